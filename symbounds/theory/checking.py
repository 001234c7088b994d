"""Checks a user's claim, and finds the order of a formula."""

from __future__ import annotations

import math
import numbers
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.budget import within
from symbounds.expr.domain import Domain, conjuncts, is_real
from symbounds.expr.errors import DomainError, SymboundsError, Undecided
from symbounds.expr.functions import BinomialSum, BinomialTail, Growth
from symbounds.expr.orders import Asymptotic
from symbounds.expr.rebuild import substitute
from symbounds.expr.steps import Step
from symbounds.expr.symbols import Point, Renaming, in_plain_symbols
from symbounds.expr.terms.lowering import Lowered, as_conditions, lower
from symbounds.expr.terms.nodes import (
    Binder,
    Cardinality,
    ForAll,
    HasValue,
    Indexed,
    Inner,
    Norm,
    Opaque,
    Statistic,
    Written,
)
from symbounds.expr.terms.operations import evaluated
from symbounds.expr.terms.quantities import hidden_values, moving_with, opened, term_behind
from symbounds.invert.solve import real_domain, refuse_alternating
from symbounds.kernel.algebra.signs import evident, is_whole
from symbounds.kernel.evaluation.exact import to_mpf
from symbounds.kernel.extrema.closed_forms import near_limit
from symbounds.kernel.proof import Proved, compared
from symbounds.kernel.rules.logic import conjoin
from symbounds.kernel.rules.obligations import holds_throughout
from symbounds.prove.outcome import Obstacle, Outcome, Status, check_backing
from symbounds.theory.arguments import Assumptions, Formula, Limit, LogBase
from symbounds.theory.inputs import conditions_from, flattened, limit_from, read_with, refuse_dependence, standard
from symbounds.theory.laws.stated import by_name, kinds_in, parted
from symbounds.theory.roles import Scope, claim_scope, formula_domain
from symbounds.theory.solution import Solution
from symbounds.theory.statements.base import Statement, formula_latex, order_of
from symbounds.theory.theorem import Theorem
from symbounds.typeset.printing import Notation, to_latex, to_text
from symbounds.typeset.writers import Steps

if TYPE_CHECKING:
    import mpmath

    from symbounds.orders.rate import Rate
    from symbounds.reading.reader import Reading

SECONDS = 10.0


class AmbiguousVerdict(SymboundsError, TypeError):
    """A verdict has three values, so it has no truth value."""


@dataclass(frozen=True, repr=False)
class Verdict:
    """What became of a claim. `status` is "proved", "refuted" or "unknown", on the domain in `conditions`.

    `assumed` has those of the conditions that came by default. `steps` hold the proof, the refutation, or what was
    tried. A refutation has an exact `witness` (for an order, a path in t), and for an inequality the `sides` of the
    link that fails there and, in one variable, where it `holds_on`. If the claim is about expectations, sums or norms,
    the witness has the plain numbers of a finite `model`, whose lines give every entry.
    """

    claim: sp.Basic
    status: Status
    conditions: tuple[sp.Basic, ...] = ()
    steps: tuple[Step, ...] = ()
    witness: Point | None = None
    sides: tuple[mpmath.mpf, mpmath.mpf] | None = None
    holds_on: Step | None = None
    proof: Proved | None = field(default=None, compare=False)
    assumed: tuple[sp.Basic, ...] = ()
    obstacle: Obstacle | None = None
    model: tuple[Step, ...] = ()
    limit: tuple[tuple[sp.Symbol, sp.Expr], ...] = ()

    def __post_init__(self) -> None:
        check_backing(self.status, self.proof)

    def __bool__(self) -> bool:
        raise AmbiguousVerdict('a verdict can be unknown, so it is neither true nor false. Test .status == "proved".')

    @property
    def headline(self) -> str:
        """The status, with what was assumed by default."""
        return self.status + self._assumption(" ")

    def _assumption(self, separator: str) -> str:
        return f"{separator}for {to_text(self.assumed)} (assumed)" if self.assumed else ""

    def __repr__(self) -> str:
        opening = f"{self.status} at {to_text(self.witness)}{self._assumption(', ')}" if self.witness else self.headline
        if self.model:
            opening = f"{self.status} at {'; '.join(line.render(to_text) for line in self.model)}"
        claim = to_text(evaluated(opened(self.claim)) if hidden_values(self.claim) else self.claim)
        given = [c for c in self._unshown() if c not in self.assumed] if self.status == "proved" else []
        return f"{opening}: {claim}" + (f", given {to_text(given)}" if given else "")

    def _unshown(self) -> list[sp.Basic]:
        """The conditions that the claim does not have as its premises. Without them it would say more than is true."""
        claim, shown = self.claim, set(map(is_real, self.claim.free_symbols))
        while isinstance(claim, sp.Implies):
            shown, claim = shown.union(conjuncts(claim.args[:1])), claim.args[1]
        shown |= {c.reversed for c in shown if isinstance(c, Relational)}
        return [c for c in self.conditions if c not in shown]

    def latex_in(self, notation: Notation) -> str:
        """The claim with all that it was judged under, and with its status unless that is "proved"."""
        math = partial(to_latex, notation=notation)
        limits = r",\ ".join(rf"{math(x)} \to {math(end)}" for x, end in self.limit)
        parts = [formula_latex(self.claim, notation)]
        parts += [rf"\text{{as }} {limits}"] if limits else []
        parts += [rf"\text{{for }} {math(conditions)}"] if (conditions := self._unshown()) else []
        parts += [rf"\textbf{{{self.status}}}"] * (self.status != "proved")
        lines = [line.render(math, lambda words: words and rf"\text{{{words}}}") for line in self.model]
        if witness := r";\ ".join(lines) or (self.witness and math(self.witness)):
            parts[-1] += rf" \text{{ at }} {witness}"
        return r" \quad ".join(parts)

    def _repr_latex_(self) -> str:
        proved = r" \quad \textbf{proved}" * (self.status == "proved")
        assumed = rf" \text{{ with }} {to_latex(self.assumed)} \text{{ (assumed)}}" if self.assumed else ""
        return rf"$\displaystyle {self.latex_in(Notation())}{proved}{assumed}$"


@dataclass(frozen=True)
class Question:
    """A claim as it was `written`, and for the engines: in plain symbols, with its premises in its `scope`.

    One about quantities goes to the `laws` first. With `as_numbers`, each is then taken for a free number.
    """

    written: sp.Basic
    claim: Lowered
    scope: Scope
    renaming: Renaming
    limit: dict[sp.Symbol, sp.Expr] | None = None
    laws: Callable[[float], Outcome] | None = None
    as_numbers: bool = False

    def decide(self, seconds: float) -> Outcome:
        if self.laws:
            share = (0.7 if hidden_values(self.written) else 0.4) if self.as_numbers else 1
            start, outcome = time.monotonic(), self.laws(seconds * share)
            if outcome.status != "unknown" or not self.as_numbers:
                return outcome
            seconds = max(seconds - (time.monotonic() - start), 0.3 * seconds)
        start, domain = time.monotonic(), self.scope.domain
        outcome = decide_claim(self.claim, domain, self.limit, seconds)
        if outcome.witness and (apart := self._apart(outcome.witness)):
            left = max(seconds - (time.monotonic() - start), 0.3 * seconds)
            with suppress(DomainError):
                outcome = decide_claim(self.claim, domain.assuming(*apart), self.limit, left)
            if not outcome.witness or self._apart(outcome.witness):
                return _unknown(
                    "it fails only where two terms of a sequence differ although their indices may be equal"
                )
        return outcome

    def _apart(self, point: Point) -> list[sp.Basic]:
        """The engines take a_i and a_j for free numbers. Where they differ at a point with i = j, this has i != j.

        If the indices are always equal, or could not be read, it has a_i = a_j.
        """
        terms = {x: in_plain_symbols(term_behind(self.renaming.outward(x))) for x in point}
        indexed = {x: evaluated(term) for x, term in terms.items() if isinstance(term, Indexed)}
        found: list[sp.Basic] = []
        for (x, one), (y, other) in combinations(indexed.items(), 2):
            if point[x] == point[y] or one.args[0] != other.args[0]:
                continue
            if one == other or one.has(Opaque) or other.has(Opaque):
                found.append(sp.Eq(x, y, evaluate=False))
            elif evaluated(substitute(one, point)) == evaluated(substitute(other, point)):
                found += [
                    sp.Ne(i, j, evaluate=False) for i, j in zip(one.indices, other.indices, strict=True) if i != j
                ]
        return found

    def verdict(self, outcome: Outcome) -> Verdict:
        """The outcome in the user's own symbols."""
        outward, conditions, assumed = self.renaming.outward, self.scope.domain.conditions(), self.scope.assumed
        if outcome.conditions is not None:
            outward, conditions, assumed = Renaming({}, {}).outward, list(outcome.conditions), outcome.assumed
        return Verdict(
            self.written,
            outcome.status,
            tuple(map(outward, conditions)),
            Steps(step.map(outward) for step in outcome.steps),
            outcome.witness and Point({outward(x): value for x, value in outcome.witness.items()}),
            sides_at(outcome),
            outcome.holds_on and outcome.holds_on.map(outward),
            outcome.proof,
            tuple(map(outward, assumed)),
            outcome.obstacle,
            outcome.model,
            tuple((outward(x), end) for x, end in (self.limit or {}).items()),
        )


def pose(
    claim: sp.Basic,
    hypotheses: Sequence[sp.Basic] = (),
    limit: dict[sp.Symbol, sp.Expr] | None = None,
    *,
    wherever_defined: bool = False,
    said: Sequence[sp.Basic] | None = None,
    as_numbers: bool = False,
) -> Question:
    """The one way from a claim to the engines. Raises `DomainError` if the hypotheses plainly contradict each other.

    With `wherever_defined`, what the claim needs in order to have a value is assumed, and need not be proved.
    `said` has the hypotheses for the laws, if they are others: terms, with `ForAll` and `Is` among them. With
    `as_numbers`, a claim that the laws leave open is judged as if its quantities were free numbers.
    """
    lowered = standard(claim)
    laws = None
    if not limit and _is_for_laws(lowered, as_numbers):
        from symbounds.theory.laws.deciding import decide_by_laws

        terms = hypotheses if said is None else said
        laws = partial(decide_by_laws, lowered, terms, wherever_defined=wherever_defined, in_prose=as_numbers)
        # Each formula names its quantities by itself, so only their terms tell them apart.
        hypotheses = hypotheses if as_numbers else ()
    renaming = Renaming.of(lowered, *hypotheses)
    inner, stated = renaming.inward(lowered), [*map(renaming.inward, hypotheses), *renaming.assumptions()]
    while isinstance(inner.value, sp.Implies) and all(map(_is_hypothesis, conjuncts(inner.value.args[:1]))):
        premise, conclusion = inner.value.args
        guarded, own = sp.sift(inner.hidden, lambda need: isinstance(need, sp.Implies), binary=True)
        stated += as_conditions(Lowered(premise, sp.Tuple(*own)))
        inner = Lowered(conclusion, sp.Tuple(*(need.args[1] if need.args[0] == premise else need for need in guarded)))
    needs = [need for need in inner.needs if not need.has(ForAll, HasValue, sp.Implies)]
    sizes = [renaming.inward(x) for x in lowered.free_symbols if isinstance(term_behind(x), Cardinality)]
    scope = claim_scope(inner.value, stated, needs, limit, wherever_defined, sizes)
    return Question(lowered.value, inner, scope, renaming, limit, laws, as_numbers)


def _is_for_laws(claim: Lowered, as_numbers: bool) -> bool:
    """If the engines get a turn too, the laws also try a step from one sum of formulas to another."""
    if claim.has(Growth, Asymptotic) or not _is_claim(claim.value):
        return False
    if not as_numbers:
        return bool(hidden_values(claim))
    is_step = isinstance(claim.value, Relational) and all(side.has(Binder, sp.Sum) for side in claim.value.args)
    return is_step or any(opened(x).has(Binder, Statistic, Norm, Inner) for x in hidden_values(claim))


def _is_hypothesis(premise: sp.Basic) -> bool:
    """Whether a domain can hold it. A premise about constants alone is part of what is to be decided."""
    return isinstance(premise, Relational | sp.Contains) and bool(premise.free_symbols)


def checked_timeout(timeout: object) -> float:
    if isinstance(timeout, numbers.Real) and not isinstance(timeout, bool) and 0 < float(timeout) < math.inf:
        return float(timeout)
    raise SymboundsError(f"the timeout must be a positive number of seconds, not {timeout!r}.")


def check(
    claim: Formula | Theorem,
    assume: Assumptions = (),
    limit: Limit | None = None,
    *,
    timeout: float = SECONDS,
    syntax: str | None = None,
    log_base: LogBase = None,
) -> Verdict:
    """Proves or refutes an inequality, an identity, a chain, an implication, or with `limit` an order such as f = O(g).

    It ends within about `timeout` seconds. Assumptions that contradict each other raise.
    """
    seconds = checked_timeout(timeout)
    if isinstance(claim, Theorem):
        if claim.kind != "fact":
            raise SymboundsError(f"{claim.name} is cited, not algebra. Check a claim about its formula instead.")
        claim, assume = claim.relation, [assume, claim.conditions]
    statements, others = parted(flattened(assume))
    reading, assumptions = read_with(claim, others, "a claim", syntax, log_base, is_lenient=True)
    kinds = kinds_in(statements, reading.term, assumptions) if statements else []
    verdict = verdict_on(reading, assumptions, None if limit is None else limit_from(limit), seconds, kinds)
    if verdict.claim in (sp.true, sp.false) and not isinstance(claim, str):
        reason = f"SymPy turned the claim into {claim} before it arrived. Give it as text, or with evaluate=False"
        return Verdict(verdict.claim, "unknown", verdict.conditions, Steps([Step(reason)]), obstacle=Obstacle.NO_RULE)
    return verdict


def verdict_on(
    reading: Reading,
    assumptions: Sequence[sp.Basic],
    targets: dict[sp.Symbol, sp.Expr] | None,
    seconds: float,
    kinds: Sequence[sp.Basic] = (),
) -> Verdict:
    """`check`, for a claim that has been read. `kinds` say which of its letters are random or independent."""
    lowered, said = standard(reading.term), [*assumptions, *map(by_name, kinds)]
    question = pose(lowered, assumptions, targets, said=said)
    if signed := _signed_orders(reading, question):
        lowered = standard(substitute(reading.term, signed))
        question = pose(lowered, assumptions, targets, said=said)
    obstacle = "" if question.laws else beyond_algebra(lowered, targets)
    outcome = _unknown(obstacle) if obstacle else question.decide(seconds)
    if outcome.status == "refuted" and reading.unread:
        reason = f"it is false without `{reading.unread[0].words}`, which could not be read as a condition"
        outcome = replace(_unknown(reason), conditions=outcome.conditions)
    verdict = question.verdict(outcome)
    verdict = replace(verdict, conditions=(*verdict.conditions, *kinds))
    for unread in reading.unread if outcome.status == "proved" else ():
        ranged = {x for x in verdict.claim.free_symbols if x.name in unread.ranged}
        if narrowed := [c for c in verdict.assumed if c.free_symbols & ranged]:
            reason = f"it holds for {to_text(narrowed)}, but `{unread.words}` may mean more. State that as inequalities"
            return question.verdict(_unknown(reason))
    return verdict


def _signed_orders(reading: Reading, question: Question) -> dict[sp.Basic, sp.Basic]:
    """An order is about absolute values, but f <= O(g) and f >= Omega(g) speak only of the positive part of f."""
    signs = (r"\le", r"\ge", "<", ">", r"\lesssim", r"\gtrsim")
    orders = (link.term for link in reading.links if link.sign in signs and isinstance(link.term, Asymptotic))
    return {
        order: order.func(Written(sp.Max, order.lhs, sp.S.Zero), *order.args[1:])
        for order in orders
        if not evident(compared(question.renaming.inward(standard(order.lhs).value), ">="), question.scope.domain)
    }


def beyond_algebra(claim: sp.Basic, limit: Mapping[sp.Symbol, sp.Expr] | None) -> str:
    """Why the engines, which take each quantity for a number that is free and fixed, cannot judge a claim."""
    if claim.has(Growth):
        return "it is about a growth function, which algebra cannot see into"
    for x in hidden_values(claim):
        article = "an" if x.sort[0] in "aeiou" else "a"
        return f"`{to_latex(x)}` is {article} {x.sort}, which algebra cannot see into"
    for quantity, x in moving_with(claim, limit or ()):
        return f"`{to_latex(quantity)}` depends on {x}, in a way that is not known"
    return ""


def decide_claim(term: sp.Basic, domain: Domain, limit: dict[sp.Symbol, sp.Expr] | None, seconds: float) -> Outcome:
    """Hands a claim in plain symbols to the engine for its kind."""
    from symbounds.optimize.claims import decide_through
    from symbounds.orders.claims import decide_order
    from symbounds.prove.decide import decide

    lowered = lower(term)
    claim = lowered.value
    if not _is_claim(claim):
        raise SymboundsError(f"{to_text(claim)} is not a claim. Give an inequality, an equation, a chain or f = O(g).")
    if claim.has(Asymptotic) != (limit is not None):
        raise SymboundsError(
            'an order such as f = O(g) needs a limit, such as "n -> oo".'
            if limit is None
            else "a limit goes with an order, such as f = O(g), and this claim has none."
        )

    def work(whole: Lowered) -> Outcome:
        claim = whole.value
        for top in sp.ordered({node.args[0] for node in claim.atoms(BinomialSum, BinomialTail)}):
            if top.free_symbols and not is_whole(top, domain):
                return _unknown(f"a binomial sum needs a whole number on top. Assume that {to_text(top)} is an integer")
        links = claim.args if isinstance(claim, sp.And) and claim.has(Asymptotic) else (claim,)
        outcomes = [
            decide_order(link, domain, limit or {}) if isinstance(link.value, Asymptotic) else decide(link, domain)
            for link in (Lowered(value, sp.Tuple(*whole.hidden)) for value in links)
        ]
        worst = min(outcomes, key=lambda outcome: ("refuted", "unknown", "proved").index(outcome.status))
        if worst.status != "proved" or len(outcomes) == 1:
            return worst
        steps = tuple(step for outcome in outcomes for step in outcome.steps)
        return Outcome("proved", steps, proof=conjoin(*(outcome.proof for outcome in outcomes if outcome.proof)))

    late = f"neither a proof nor a counterexample was found in {seconds:g} s"
    through = partial(decide_through, lowered, domain, work) if claim.has(Binder, sp.Sum) else partial(work, lowered)
    return within(seconds, through, lambda: _unknown(late, Obstacle.TIME))


def _is_claim(claim: sp.Basic) -> bool:
    if isinstance(claim, sp.And | sp.Or | sp.Implies):
        return all(_is_claim(part) for part in claim.args) and (isinstance(claim, sp.And) or not claim.has(Asymptotic))
    if isinstance(claim, sp.Not):
        return _is_claim(claim.args[0]) and not claim.has(Asymptotic)
    return isinstance(claim, Relational | Asymptotic | sp.Contains) or claim in (sp.true, sp.false)


def _unknown(reason: str, obstacle: Obstacle = Obstacle.NO_RULE) -> Outcome:
    return Outcome("unknown", (Step(reason),), obstacle=obstacle)


def sides_at(outcome: Outcome) -> tuple[mpmath.mpf, mpmath.mpf] | None:
    """Both sides of the failing link at the witness, with enough digits to tell them apart."""
    if outcome.witness is None or not isinstance(outcome.failed, Relational):
        return None
    values = dict(outcome.witness)
    try:
        for digits in (15, 40, 200):
            left, right = (to_mpf(side, values, digits) for side in outcome.failed.args)
            if abs(left - right) > 10 ** (3 - digits) * abs(left):
                break
    except SymboundsError:
        return None
    return left, right


def order(
    formula: Formula | Theorem | Solution,
    limit: Limit,
    assume: Assumptions = (),
    *,
    syntax: str | None = None,
    log_base: LogBase = None,
) -> Rate:
    """The simplest Theta of a formula, a theorem's bound or a solution, in a limit such as "n -> oo".

    The result has `.expr`, and in one variable `.leading`, the leading term with its constant.
    """
    if isinstance(formula, Statement):
        return formula.order(limit, conditions_from(assume, syntax, log_base, [x.name for x in formula.free_symbols]))
    reading, assumptions = read_with(formula, assume, "the formula", syntax, log_base)
    lowered, targets = standard(reading.term), limit_from(limit)
    expr, needs = lowered.value, lowered.hidden
    refuse_dependence(expr, targets)
    for x in hidden_values(expr):
        if isinstance(x.term, Binder) and x.term.is_explicit:
            raise Undecided(f"the sign of {to_text(x)} is not known. Put a symbol in its place.")
    if not isinstance(expr, sp.Expr):
        raise SymboundsError("an order is that of an expression. For a relation, make it a bound, and solve it or not.")
    refuse_alternating(expr, expr.atoms(sp.Symbol))
    renaming = Renaming.of(lowered, *assumptions)
    inner = renaming.inward(expr)
    negative = [is_real(x) for x, end in targets.items() if end.is_extended_negative]
    domain = formula_domain(lowered, [*assumptions, *negative], renaming)
    near = near_limit(real_domain(inner, domain), targets) if needs else domain
    if lost := [need for need in needs if not holds_throughout(in_plain_symbols(need), near)]:
        raise Undecided(f"a part that cancels is real only where {to_text(lost)}. Assume that, or leave the part out.")
    return renaming.outward(order_of(inner, domain, targets))
