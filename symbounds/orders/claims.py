"""Proves or refutes asymptotic claims."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy as sp

from symbounds.expr.budget import within
from symbounds.expr.domain import Domain
from symbounds.expr.errors import SymboundsError, Undecided, Undefined
from symbounds.expr.orders import KINDS, Asymptotic
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import Step
from symbounds.expr.symbols import Point
from symbounds.expr.terms.lowering import Lowered, lower
from symbounds.kernel.evaluation.written_out import standardise
from symbounds.kernel.proof import Stuck, fresh
from symbounds.orders.deciding.functions import expand_special
from symbounds.orders.deciding.refutation import entering, failure
from symbounds.orders.deciding.regimes import Problem
from symbounds.orders.deciding.rule import compare_orders, comparisons, doubt, holds_in_size, is_shown, logarithms_of
from symbounds.orders.expansion.expand import UPWARD, Regime
from symbounds.orders.expansion.magnitudes import Query
from symbounds.orders.expansion.series import Below
from symbounds.orders.guessing.paths import STEPS, Path, T, in_turn, paths
from symbounds.orders.guessing.simplest import simplest
from symbounds.orders.order import leading_term, time_allowed
from symbounds.prove.decide import decide
from symbounds.prove.outcome import Obstacle, Outcome, equations

# Ways to expand, and then paths, that each round tries.
_ROUNDS = ((1, 24), (3, 80), (None, None))
_STEP_SECONDS = 1.0


def decide_order(term: Asymptotic | Lowered, domain: Domain, limit: Mapping[sp.Symbol, sp.Expr]) -> Outcome:
    """Decides a claim within the budget that is running. Raises if the limit does not fit the claim or the domain."""
    lowered = lower(term)
    claim = lowered.value
    if claim.kind not in KINDS:
        raise SymboundsError(f"{claim.kind} is no kind of asymptotic claim. Use one of {', '.join(KINDS)}.")
    standard = Asymptotic(standardise(claim.lhs), standardise(claim.rhs), claim.kind)
    search = _Search(Problem(standard, domain, limit, lowered.hidden))
    outcome = within(time_allowed(), search.run, lambda: search.unknown(Obstacle.TIME))
    return replace(outcome, failed=claim) if outcome.status == "refuted" else outcome


class _Search:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.line = problem, Regime(STEPS, {T: UPWARD}, expand_special)
        self.obstacles: list[Step] = []
        self.tried = 0

    def run(self) -> Outcome:
        try:
            cases = self.problem.cases
        except Undecided as obstacle:
            return Outcome("unknown", (Step(str(obstacle)),), obstacle=Obstacle.NO_RULE)
        steps: list[Step] = []
        are_shown = True
        for claim, regimes, conditions in cases:
            heading = [Step("in the case", sp.And(*conditions))] if conditions else []
            found = self._settle(claim, regimes, heading)
            if isinstance(found, Outcome):
                return replace(found, steps=(*heading, *found.steps))
            steps += [*heading, *_explanation(claim, regimes)] if found else []
            are_shown &= found
        if are_shown:
            # A trivial claim is proved just where the assumptions have a point, and raises if they contradict.
            fixed, trivial = self.problem.domain.without(*self.problem.limit), build(sp.Ge, sp.S.One, sp.S.Zero)
            if fixed.constraints and (inhabited := decide(trivial, fixed)).status != "proved":
                return inhabited
            with suppress(Stuck):
                return Outcome("proved", tuple(steps), proof=compare_orders(self.problem))
        return self.unknown(Obstacle.EXHAUSTED)

    def unknown(self, obstacle: Obstacle) -> Outcome:
        reason = "the time ran out" if obstacle is Obstacle.TIME else "no proof was found"
        summary = Step(f"{reason}, and the claim was not seen to fail on any of {self.tried} paths into the limit")
        return Outcome("unknown", (*self.obstacles, summary), obstacle=obstacle)

    def _settle(self, claim: Asymptotic, regimes: list[Regime], heading: list[Step]) -> Outcome | bool:
        """A refutation of one case; or else whether it is shown. What stands in the way is noted meanwhile."""
        earlier, need = self.obstacles, doubt(regimes, claim, self.problem.needs)
        if need is not None:
            notes = [Step("the claim is real only under a condition that could not be shown", need)]
        else:
            notes = [note for regime in regimes if not is_shown(claim, [regime], 1) for note in _notes(claim, regime)]
        self.obstacles = [*earlier, *heading, *dict.fromkeys(notes)]
        candidates = in_turn(self._candidates(claim, regime) for regime in regimes)
        for attempts, count in _ROUNDS:
            if need is None and is_shown(claim, regimes, attempts):
                self.obstacles = earlier
                return True
            for regime, path in itertools.islice(candidates, count):
                if refutation := self._refutation(claim, regime, path):
                    return refutation
        return False

    def _candidates(self, claim: Asymptotic, regime: Regime) -> Iterator[tuple[Regime, Path]]:
        """Paths, of which some go by powers of t at which the solver could not rule a failure out."""
        expand, atoms, hints = regime.expander(), regime.scale.variables.values(), []
        with suppress(Undecided, Undefined):
            for a, b, strict in comparisons(claim) if len(atoms) > 1 else ():
                query = Query(regime.scale, [*regime.scale.constraints, ~Below(expand(a), expand(b), strict)])
                if exponents := query.solve(atoms)[1]:
                    hints.append([int(exponents[atom]) for atom in atoms])
        yield from ((regime, path) for path in paths(regime, sp.Tuple(claim, *self.problem.needs), hints))

    def _refutation(self, whole: Asymptotic, regime: Regime, path: Path) -> Outcome | None:
        if (claim := entering(self.line, regime, whole, self.problem.needs, path)) is None:
            return None
        self.tried += 1
        if (why := failure(self.line, claim, substitute(logarithms_of(regime), path))) is None:
            return None
        route = "take " + ", ".join(["{}"] * len(path)) + ", and let the whole number {} tend to infinity"
        steps = [Step(route, None, (*equations(path), T))]
        for name, side in (("left", claim.lhs), ("right", claim.rhs)):
            with suppress(Undecided, Undefined):
                if (leading := leading_term([self.line], side)) is not None:
                    steps.append(Step(f"the leading term of the {name} side is {{}}", None, (leading,)))
        named = partial(substitute, values={T: fresh("t", *(x for x in path if x not in regime.approaches))})
        witness = Point({x: named(value) for x, value in path.items()})
        return Outcome("refuted", (*(step.map(named) for step in steps), Step(why)), witness)


def _notes(claim: Asymptotic, regime: Regime) -> Iterator[Step]:
    """Why the first attempt did not show a claim, if there is more to say than that."""
    try:
        if holds_in_size(claim, regime.expander()):
            yield Step("it holds in absolute value, but {} could not be shown to be positive", None, (claim.rhs,))
    except (Undecided, Undefined) as error:
        yield Step(str(error).rstrip("."))


def _explanation(claim: Asymptotic, regimes: list[Regime]) -> list[Step]:
    def orders() -> Iterator[Step]:
        for name, side in (("left", claim.lhs), ("right", claim.rhs)):
            with suppress(Undecided, Undefined):
                leading = leading_term(regimes, side)
                g, kind = (simplest(regimes, side), "Theta") if leading is None else (leading, "~")
                if g != side and regimes[0].moves(side):
                    yield Step(f"the {name} side, less what is negligible", Asymptotic(side, g, kind))

    several = len(regimes[0].approaches) > 1
    method = "by exact linear arithmetic on the orders of magnitude" if several else "by the leading terms"
    conditions = tuple(filter(regimes[0].moves, regimes[0].domain.constraints))
    given = ", given " + " and ".join(["{}"] * len(conditions)) if conditions else ""
    sides: list[Step] = within(min(_STEP_SECONDS, time_allowed() / 2), lambda: list(orders()), list)
    return [*sides, Step(method + given, claim, conditions)]
