"""Proves or refutes asymptotic claims."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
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
from symbounds.orders.deciding.cases import Problem
from symbounds.orders.deciding.limits import time_allowed
from symbounds.orders.deciding.reality import doubts
from symbounds.orders.deciding.refutation import Failure, Path, T, along_t, entering, failure
from symbounds.orders.deciding.rule import (
    compare_orders,
    comparisons,
    holds_in_size,
    is_shown,
    is_up_to_logs,
    logarithms_of,
)
from symbounds.orders.expansion.expand import Expander, Regime
from symbounds.orders.expansion.magnitudes import Query
from symbounds.orders.expansion.series import Below, negation
from symbounds.orders.guessing.balances import balances
from symbounds.orders.guessing.paths import paths
from symbounds.orders.guessing.simplest import simplest
from symbounds.orders.order import leading_term
from symbounds.prove.decide import decide
from symbounds.prove.outcome import Obstacle, Outcome

# Ways to expand, and then paths, that each round tries.
_ROUNDS = ((1, 24), (3, 80), (None, None))
_STEP_SECONDS = 1.0
_BY_LOGS = ", and does so by more than any power of the logarithms"
_WHY = {
    Failure.ABOVE: "the left side outgrows every multiple of the right",
    Failure.BELOW: "the left side falls below every multiple of the right",
    Failure.NOT_VANISHING: "the ratio of the left side to the right does not tend to 0",
    Failure.BOUNDED: "the ratio of the left side to the right stays bounded",
    Failure.NOT_EQUIVALENT: "the ratio of the two sides does not tend to 1",
    Failure.NEGATIVE: "the right side is negative, so no multiple of it bounds the size of the left",
}


def decide_order(term: Asymptotic | Lowered, domain: Domain, limit: Mapping[sp.Symbol, sp.Expr]) -> Outcome:
    """Decides a claim within the budget that is running. Raises if the limit does not fit the claim or the domain."""
    lowered = lower(term)
    claim, cancelled = lowered.value, lowered.hidden
    if claim.kind not in KINDS:
        raise SymboundsError(f"{claim.kind} is no kind of asymptotic claim. Use one of {', '.join(KINDS)}.")
    standard = Asymptotic(standardise(claim.lhs), standardise(claim.rhs), claim.kind)
    problem = Problem(standard, domain, limit, balances, cancelled)
    searches: list[_Search] = []

    def work() -> Outcome:
        steps: list[Step] = []
        try:
            cases = problem.cases
        except Undecided as obstacle:
            return Outcome("unknown", (Step(str(obstacle)),), obstacle=Obstacle.NO_RULE)
        undecided: list[Step] = []
        for case in cases:
            searches.append(_Search(case.subject, cancelled))
            heading = [Step("in the case", sp.And(*case.conditions))] if case.conditions else []
            failure = searches[-1].run(case.regimes)
            if failure is None:
                steps += [*heading, *searches[-1].explanation(case.regimes)]
            elif failure.status == "refuted":
                return replace(failure, steps=(*heading, *failure.steps), failed=claim)
            else:
                undecided += [*heading, *failure.steps]
        if undecided:
            return Outcome("unknown", tuple(undecided), obstacle=Obstacle.EXHAUSTED)
        if (fixed := domain.without(*limit)).constraints:
            # A trivial claim is proved just where the assumptions have a point, and raises if they contradict.
            inhabited = decide(build(sp.Ge, sp.S.One, sp.S.Zero), fixed)
            if inhabited.status != "proved":
                return inhabited
        try:
            return Outcome("proved", tuple(steps), proof=compare_orders(problem))
        except Stuck:
            return searches[-1].unknown()

    return within(time_allowed(), work, lambda: (searches or [_Search(standard)])[-1].unknown(Obstacle.TIME))


class _Search:
    def __init__(self, claim: Asymptotic, cancelled: tuple[sp.Basic, ...] = ()) -> None:
        self.claim, self.cancelled = claim, cancelled
        self.obstacles: dict[Step, None] = {}
        self.tried = 0
        self.line = along_t(balances)

    def run(self, regimes: list[Regime]) -> Outcome | None:
        """None if the claim is shown."""
        real = all(map(self._is_real, regimes))
        candidates = self._candidates(regimes)
        for attempts, count in _ROUNDS:
            if real and all(any(map(self._proves, regime.expanders()[:attempts])) for regime in regimes):
                return None
            for regime, path in itertools.islice(candidates, count):
                if refutation := self._refutation(regime, path):
                    return refutation
        return self.unknown()

    def unknown(self, obstacle: Obstacle = Obstacle.EXHAUSTED) -> Outcome:
        reason = "the time ran out" if obstacle is Obstacle.TIME else "no proof was found"
        summary = Step(f"{reason}, and the claim was not seen to fail on any of {self.tried} paths into the limit")
        return Outcome("unknown", (*self.obstacles, summary), obstacle=obstacle)

    def _is_real(self, regime: Regime) -> bool:
        if (doubt := next(doubts(regime, self.claim, self.cancelled), None)) is not None:
            self.obstacles[Step("the claim is real only under a condition that could not be shown", doubt)] = None
        return doubt is None

    def _proves(self, expand: Expander) -> bool:
        if is_shown(self.claim, expand):
            return True
        try:
            if not holds_in_size(self.claim, expand):
                return False
            obstacle = Step(
                "it holds in absolute value, but {} could not be shown to be positive", None, (self.claim.rhs,)
            )
        except (Undecided, Undefined) as error:
            obstacle = Step(str(error).rstrip("."))
        if expand is expand.regime.expander():
            self.obstacles[obstacle] = None
        return False

    def explanation(self, regimes: list[Regime]) -> tuple[Step, ...]:
        several = len(regimes[0].approaches) > 1
        method = "by exact linear arithmetic on the orders of magnitude" if several else "by the leading terms"
        conditions = [c for c in regimes[0].domain.constraints if regimes[0].moves(c)]
        given = ", given " + " and ".join(["{}"] * len(conditions)) if conditions else ""
        sides: tuple[Step, ...] = within(
            min(_STEP_SECONDS, time_allowed() / 2), lambda: tuple(self._orders(regimes)), tuple
        )
        return (*sides, Step(method + given, self.claim, tuple(conditions)))

    def _orders(self, regimes: list[Regime]) -> Iterator[Step]:
        for name, side in (("left", self.claim.lhs), ("right", self.claim.rhs)):
            try:
                leading = leading_term(regimes, side)
                g, kind = (simplest(regimes, side), "Theta") if leading is None else (leading, "~")
            except (Undecided, Undefined):
                continue
            if g != side and regimes[0].moves(side):
                yield Step(f"the {name} side, less what is negligible", Asymptotic(side, g, kind))

    def _candidates(self, regimes: list[Regime]) -> Iterator[tuple[Regime, Path]]:
        streams = [
            zip(itertools.repeat(r), paths(r, sp.Tuple(self.claim, *self.cancelled), list(self._hints(r))))
            for r in regimes
        ]
        yield from filter(None, itertools.chain.from_iterable(itertools.zip_longest(*streams)))

    def _hints(self, regime: Regime) -> Iterator[list[int]]:
        """Powers of t at which the solver could not rule a failure out."""
        expand, scale = regime.expander(), regime.scale
        for a, b, strict in comparisons(self.claim) if len(scale.variables) > 1 else ():
            try:
                query = Query(scale, [*scale.constraints, negation(Below(expand(a), expand(b), strict))])
            except (Undecided, Undefined):
                return
            if exponents := query.solve(scale.variables.values())[1]:
                yield [int(exponents[atom]) for atom in scale.variables.values()]

    def _refutation(self, regime: Regime, path: Path) -> Outcome | None:
        if (claim := entering(self.line, regime, self.claim, self.cancelled, path)) is None:
            return None
        self.tried += 1
        if (found := failure(self.line, claim, substitute(logarithms_of(regime), path))) is None:
            return None
        why = Step(_WHY[found] + (_BY_LOGS if is_up_to_logs(claim) and found is not Failure.NEGATIVE else ""))
        equations = tuple(sp.Eq(x, value, evaluate=False) for x, value in Point(path).items())
        route = "take " + ", ".join(["{}"] * len(path)) + ", and let the whole number {} tend to infinity"
        steps = (Step(route, None, (*equations, T)), *self._sides(claim), why)
        named = partial(substitute, values={T: fresh("t", *(x for x in path if x not in regime.approaches))})
        return Outcome("refuted", tuple(s.map(named) for s in steps), Point({x: named(v) for x, v in path.items()}))

    def _sides(self, claim: Asymptotic) -> Iterator[Step]:
        for name, side in (("left", claim.lhs), ("right", claim.rhs)):
            try:
                leading = leading_term([self.line], side)
            except (Undecided, Undefined):
                continue
            if leading is not None:
                yield Step(f"the leading term of the {name} side is {{}}", None, (leading,))
