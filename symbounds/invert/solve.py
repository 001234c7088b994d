"""One threshold for the unknown, from the set on which an inequality holds."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache, partial
from typing import NamedTuple

import sympy as sp

from symbounds.expr.budget import within
from symbounds.expr.domain import Domain, Role
from symbounds.expr.errors import DomainError, Impossible, Undecided
from symbounds.expr.steps import Solving, Step
from symbounds.expr.terms.definedness import defined
from symbounds.invert.choice import proof_of, shape_of, side_of
from symbounds.kernel.algebra.bounds import others
from symbounds.kernel.algebra.signs import decided, evident, sign_on
from symbounds.kernel.proof import Proved, Stuck
from symbounds.kernel.rules.logic import discharge
from symbounds.kernel.solving import thresholds
from symbounds.kernel.solving.regions import Edge, Region, negation, relation
from symbounds.kernel.solving.solution_sets import Problem, SolutionSet, solved
from symbounds.kernel.solving.terms import shortened
from symbounds.kernel.solving.thresholds import Shapes, Threshold
from symbounds.prove.wording import steps_of
from symbounds.typeset.printing import to_text

SECONDS = 20
_MOST_ASSUMED = 4


class Aim(Enum):
    SUFFICIENT = "values that satisfy the inequality"
    NECESSARY = "a limit that every such value keeps"
    # For a lower bound. To rule out one value is to rule out the harder ones too: fewer examples, a larger dimension.
    NOT_RULED_OUT = "the values beyond the last at which the inequality fails"


class Question(NamedTuple):
    """`side` is 1 for the least value, -1 for the greatest, and None for the end that the inequality sets.

    `wholes` are formulas in the unknown that must be integers, such as m/2. They move numbers, but not the formula.
    If there are `ties`, the condition only suffices: so does meeting them all. The first is its closure.
    """

    problem: Problem
    aim: Aim
    side: int | None
    wholes: tuple[sp.Expr, ...] = ()
    ties: tuple[sp.Basic, ...] = ()


@dataclass(frozen=True)
class Inversion:
    """The `edge` that answers a question, as the kernel's `fact` has it. The fact is about the set that was `found`.

    The `provisos` are its hypotheses beyond the question's domain. The `region` is the set, with implicit roots.
    """

    question: Question
    found: SolutionSet
    region: Region
    threshold: Threshold
    fact: Proved

    @property
    def edge(self) -> Edge:
        edge = self.threshold.edge
        if self.question.aim is not Aim.NOT_RULED_OUT:
            return edge
        return Edge(-edge.side, edge.value, self.found.whole and not edge.strict)

    @property
    def provisos(self) -> tuple[sp.Basic, ...]:
        return beyond(self.fact, self.question.problem.domain)

    @property
    def steps(self) -> tuple[Step, ...]:
        if self.question.aim is not Aim.NOT_RULED_OUT:
            return steps_of(self.fact)
        problem, x = self.found.problem, self.found.x
        closing: Step = Solving("solving for {} leaves only", self.edge.on(x), (x,))
        if any(piece.on(self.edge.side) for piece in self.region):
            words = "a value of {} at which it fails rules out every harder value too, and what is left is"
            closing = Step(words, self.edge.on(x), (x,))
        return Step("this fails if", problem.condition), *thresholds.rewritings(problem, self.threshold), closing


def invert(
    inequality: sp.Basic, x: sp.Symbol, domain: Domain, necessary: bool = False, side: int | None = None
) -> Inversion:
    """The values of `x` that make the inequality hold; with `necessary`, a limit that all of them keep."""
    problem = Problem(inequality, x, real_domain(inequality, domain))
    return inversion(Question(problem, Aim.NECESSARY if necessary else Aim.SUFFICIENT, side))


@lru_cache(maxsize=512)
def inversion(question: Question) -> Inversion:
    def give_up() -> Inversion:
        raise Undecided(f"solving for {question.problem.x} took more than {SECONDS} s.")

    return within(SECONDS, lambda: _inversion(question), give_up)


def refuse_alternating(formula: sp.Basic, symbols: set[sp.Symbol]) -> None:
    """Raises if a negative number has an exponent in these symbols."""
    for power in formula.atoms(sp.Pow):
        if power.base.is_Rational and power.base < 0 and set() < power.exp.free_symbols <= symbols:
            raise Undecided(f"{to_text(power)} changes sign at each step. Take even and odd exponents apart.")


def real_domain(formula: sp.Basic, domain: Domain) -> Domain:
    """The domain, narrowed to where the formula is real."""
    refuse_alternating(formula, set(domain.symbols))
    for whole in defined(formula, interior=True):
        need = shortened(whole, partial(sign_on, domain=domain))
        known = sign_on(need.lhs - need.rhs, domain)
        if need.rel_op == "!=" and known.direction and not known.definite:
            need = relation(need.lhs, known.direction, True, need.rhs)
        if decided(need, domain) is False:
            raise DomainError(f"the formula is nowhere real on the domain {to_text(domain)}: it needs {to_text(need)}.")
        if not evident(need, domain):
            domain = domain.assuming(need)
    return domain


def opposite(sign: sp.Basic) -> sp.Basic:
    """a < b for a > b, and the other way round."""
    return relation(sign.lhs, -1 if ">" in sign.rel_op else 1, True, sign.rhs)


def _inversion(question: Question) -> Inversion:
    condition, x, domain = problem = question.problem
    for constraint in domain.constraints:
        if (rest := others(domain, constraint)).constraints and decided(constraint, rest) is False:
            raise DomainError(
                f"the conditions contradict each other: {to_text(constraint)} fails where {to_text(rest)}."
            )
    is_lower = question.aim is Aim.NOT_RULED_OUT
    found = solved(Problem(negation(condition), x, domain)) if is_lower else _inhabited(problem, question.ties)
    asked = None if is_lower else question.side
    shapes = tuple(shape_of(found, piece, asked) if piece.unsolved else None for piece in found.pieces)
    region = thresholds.with_roots(found.problem, shapes)
    try:
        if question.aim is Aim.SUFFICIENT:
            threshold, fact = _sufficient(found, region, shapes, question.side)
        else:
            threshold, fact = (_not_ruled_out if is_lower else _necessary)(found, region, question.side)
            region = threshold.chosen
        return Inversion(question, found, region, threshold, _discharged(fact, problem))
    except Stuck:
        raise Undecided(f"no formula for {x} was found that applies where {to_text(domain)}.") from None


def _inhabited(problem: Problem, ties: tuple[sp.Basic, ...]) -> SolutionSet:
    """The solution set under the signs that the solver assumes, or else under others that leave it a value."""
    pending, tries = [problem.domain], 0
    while pending:
        if (found := solved(problem._replace(domain=pending.pop()))).pieces:
            return found
        tries += len(found.assumed)
        for i, sign in enumerate(found.assumed if tries <= _MOST_ASSUMED else ()):
            if decided(opposite(sign), domain := found.problem.domain.assuming(*found.assumed[:i])) is not False:
                pending.append(domain.assuming(opposite(sign)))
    claim = f"{problem.x} satisfies {to_text(problem.condition)} where {to_text(problem.domain)}"
    if tries:
        raise Undecided(f"no formula was found: unless a factor is 0, it seems that no {claim}.")
    if ties and solved(problem._replace(condition=ties[0])).pieces:
        raise Undecided(f"no {claim}, and it was not settled whether equality will do.")
    raise Impossible(f"no {claim}.")


def _sufficient(found: SolutionSet, region: Region, shapes: Shapes, asked: int | None) -> tuple[Threshold, Proved]:
    side = asked or side_of(found, region)
    candidates = [i for i, piece in enumerate(region) if piece.has_own(side)] or range(len(region))
    window = None if any(not region[i].on(-side) for i in candidates) else candidates[0]
    threshold = thresholds.inner_threshold(found.problem, shapes, side, window)
    if asked and threshold.edge.value.is_infinite:
        raise Impossible(f"there is no {'least' if side > 0 else 'greatest'} {found.x}.")
    return threshold, thresholds.sufficient(found.problem, shapes, side, window)


def _necessary(found: SolutionSet, region: Region, asked: int | None) -> tuple[Threshold, Proved]:
    sides = [side for side in (1, -1) if all(piece.on(side) for piece in region if piece.edges)]
    if not sides and not asked:
        raise Undecided(f"the inequality may rule out only a middle stretch of {found.x}. Choose a side.")
    side = asked or (sides[0] if len(sides) == 1 else side_of(found, region))
    return thresholds.outer_threshold(found.problem, side, False), thresholds.necessary(found.problem, side, False)


def _not_ruled_out(found: SolutionSet, region: Region, asked: int | None) -> tuple[Threshold, Proved]:
    """The set that was `found` is where the inequality fails."""
    open_ = {side for piece in region for side in (1, -1) if piece.edges and not piece.on(side)}
    side = asked or (open_.pop() if len(open_) == 1 else -1 if found.role is Role.DIMENSION else 1)
    with suppress(Impossible):
        return thresholds.outer_threshold(found.problem, -side, True), thresholds.necessary(found.problem, -side, True)
    raise Impossible(f"this lower bound rules out every {'large' if side > 0 else 'small'} {found.x}.")


def _discharged(fact: Proved, problem: Problem) -> Proved:
    """The fact, less those of its hypotheses that the prover shows from the domain and the others."""
    _, x, domain = problem
    for hypothesis in beyond(fact, domain)[::-1]:
        rest = domain.assuming(*(other for other in beyond(fact, domain) if other != hypothesis))
        if lemma := proof_of(hypothesis, rest if x in hypothesis.free_symbols else rest.without(x)):
            fact = discharge(fact, rest, lemma)
    return fact


def beyond(fact: Proved, domain: Domain) -> tuple[sp.Basic, ...]:
    """The inequalities among its hypotheses that the domain does not state."""
    stated = domain.inequalities()
    return tuple(c for c in fact.domain.inequalities() if c not in stated)
