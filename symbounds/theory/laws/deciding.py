"""The outcome of a claim about quantities: a proof from the laws, a finite model in which it fails, or neither."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp
from flint import arb
from sympy.core.relational import Relational

from symbounds.expr.budget import remaining, within
from symbounds.expr.domain import conjuncts
from symbounds.expr.errors import DomainError
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.rebuild import build
from symbounds.expr.steps import Step
from symbounds.expr.symbols import Point
from symbounds.expr.terms import nodes
from symbounds.expr.terms.lowering import Lowered
from symbounds.expr.terms.nodes import Binder, Indicator, Inner, Named, Norm, Statistic
from symbounds.kernel.algebra.probes import BITS
from symbounds.kernel.evaluation.line import fraction
from symbounds.kernel.laws.context import Context, head_of
from symbounds.kernel.laws.models import Model
from symbounds.kernel.proof import Stuck, compared
from symbounds.prove.laws.counterexamples import described, failing, is_faithful, models
from symbounds.prove.laws.search import Laws
from symbounds.prove.outcome import Obstacle, Outcome
from symbounds.theory.laws.letters import has_relatives
from symbounds.theory.laws.situation import Situation, situation_of

_OPERATORS = (Binder, Statistic, Norm, Inner, Named, Indicator)
_FEW_MODELS, _MANY_MODELS = 40, 400


def decide_by_laws(
    claim: Lowered, said: Sequence[sp.Basic], seconds: float, wherever_defined: bool, in_prose: bool
) -> Outcome:
    """In the claim's own letters. `in_prose`, the caller weighs what else a text may mean by them."""

    def work() -> Outcome:
        try:
            situation = situation_of(claim, said, wherever_defined)
            outcome = _Case(situation, wherever_defined, in_prose).outcome()
        except Stuck:
            return _unknown("it may be about vectors or matrices, or has an index or a norm that the laws do not cover")
        outward = situation.renaming.outward
        return replace(
            outcome,
            steps=tuple(step.map(outward) for step in outcome.steps),
            model=tuple(step.map(outward) for step in outcome.model),
            witness=outcome.witness and Point({outward(x): value for x, value in outcome.witness.items()}),
            conditions=tuple(map(outward, situation.context.relations)),
            assumed=tuple(map(outward, outcome.assumed)),
        )

    late = f"neither a proof nor a counterexample was found in {seconds:g} s"
    return within(seconds, work, lambda: _unknown(late, Obstacle.TIME))


def _unknown(reason: str, obstacle: Obstacle = Obstacle.NO_RULE, formula: sp.Basic | None = None) -> Outcome:
    return Outcome("unknown", (Step(reason, formula),), obstacle=obstacle, conditions=())


def _ways(need: sp.Basic) -> list[sp.Basic]:
    """Conditions that each imply it. For `x > 0 or (x = 0 and p >= 0)`, one is `x >= 0 and p >= 0`."""
    if isinstance(need, sp.Ne):
        return [build(relation, *need.args) for relation in (sp.Gt, sp.Lt)]
    if not isinstance(need, sp.Or):
        return [need]
    closed = {build(sp.Eq, *way.args): build(sp.Ge, *way.args) for way in need.args if isinstance(way, sp.Gt)}
    return [sp.And(*(closed.get(part, part) for part in conjuncts([way]))) for way in need.args]


class _Case:
    def __init__(self, situation: Situation, wherever_defined: bool, in_prose: bool) -> None:
        self.situation, self.wherever_defined, self.in_prose = situation, wherever_defined, in_prose
        self.claim, self.laws = situation.claim, Laws()
        # The alternatives that a power needs would only slow the search.
        self.needs = tuple(need for need in situation.needs if not need.has(sp.Or))
        self.context = Context((*situation.context.hypotheses, *self.needs))

    def outcome(self) -> Outcome:
        claim, context = self.claim, self.context
        if found := failing(claim, context, _FEW_MODELS):
            return self._refuted(*found)
        subscripts = {part for norm in claim.atoms(Norm) for part in norm.kind}
        if claim.atoms(nodes.Opaque) - subscripts and not self.in_prose:
            return _unknown("a part of it could not be read")
        if proof := within(0.8 * remaining(), lambda: self.laws.prove(claim, context), lambda: None):
            if not any(models(context, 4)) and self.laws.prove(compared(sp.S.NegativeOne, ">="), context, 0):
                raise DomainError("the assumptions contradict each other.")
            for need in () if self.wherever_defined else self.situation.needs:
                if not self._holds(need):
                    return _unknown("It may be undefined. Narrow the assumptions, so that", Obstacle.UNDEFINED, need)
            assumed = self.situation.assumed + self.needs * self.wherever_defined
            return replace(Outcome.of(proof), assumed=assumed)
        if self._can_be_refuted() and (found := failing(claim, context, _MANY_MODELS // (1 + 2 * self.in_prose))):
            return self._refuted(*found)
        reason = "it does not follow from the laws that were tried, and fails in no small model"
        return _unknown(reason, Obstacle.EXHAUSTED)

    def _holds(self, need: sp.Basic) -> bool:
        need, context = self.situation.context.within(need)
        return any(self.laws.prove(way, context) for way in _ways(need))

    def _can_be_refuted(self) -> bool:
        """A function with a name, or at a fixed argument, is probably a particular one, such as a risk."""
        steady = self.claim.free_symbols - self.context.letters["random"]
        is_particular = has_relatives(self.context.letters["random"]) or any(
            len(head_of(value).name) > 1 or sp.Tuple(*value.arguments).free_symbols <= steady
            for value in self.claim.atoms(nodes.Applied)
        )
        is_open = self.in_prose or not is_particular
        if isinstance(self.claim, Relational) and not all(side.has(*_OPERATORS) for side in self.claim.args):
            # A bound on a quantity of which nothing is said is a statement about a particular one.
            named = {head_of(x) for x in self.claim.atoms(Named)} | self.claim.free_symbols - steady
            is_open &= any(h.free_symbols & named for h in self.situation.context.relations)
        # The engines find better witnesses for sums of formulas.
        is_open &= self.claim.has(nodes.Application)
        return is_open and self.situation.is_whole and is_faithful(self.claim, self.context)

    def _refuted(self, model: Model, link: sp.Basic) -> Outcome:
        if not self._can_be_refuted():
            return _unknown("it depends on what its quantities are, and the laws alone do not give it")
        if self.in_prose and not self.claim.has(sp.Abs, Norm, Inner):
            # A text rarely says that its counts and weights are not negative.
            if (found := failing(self.claim, self.context, _FEW_MODELS, signed=False)) is None:
                return _unknown("it fails only where some of its quantities are negative")
            model, link = found
        plain, lines = described(model, self.claim)
        failed = link
        if isinstance(link, Relational):
            with precision(BITS):
                sides = [arb(model.number(side, {}, model.outcomes[0])).mid() for side in link.args]
            failed = build(link.func, *(sp.Rational(fraction(side)) for side in sides))
        steps = (*lines, Step("In this model, exact evaluation shows that this is false", link))
        return Outcome("refuted", steps, Point(plain), failed, model=tuple(lines))
