"""A proof that works back from its goal: "it suffices to show", until what is left is plain."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp

from symbounds.expr.domain import Domain, is_real, is_strict
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import Heading, Step, listing, phrase, series
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.polynomial import as_powers, collected, derivative, factors, is_zero
from symbounds.kernel.algebra.signs import evident
from symbounds.kernel.proof import Goal, Proved, Stuck
from symbounds.kernel.rules import algebraic, calculus, special_functions
from symbounds.prove.wording.reasons import OBVIOUS, grounds, reason_of

# What these do to an inequality does not depend on how its terms are arranged.
_ON_ANY_FORM = (algebraic.logarithms, algebraic.exponentials, algebraic.eliminate, special_functions.undo)


def _goal(step: Proved) -> Goal:
    assert step.goal is not None
    return step.goal


def _essence(step: Proved) -> Proved:
    """The first step that is not routine, or else the last."""
    while step.rule.routine and len(step.premises) == 1:
        step = step.premises[0]
    return step


@lru_cache(maxsize=256)
def in_brief(step: Proved) -> Step | None:
    """The clause that proves a step's goal, if one will do."""
    core = _essence(step)
    if core.premises:
        return None
    if core.rule is algebraic.simplify:
        return Step("as the conditions contradict each other")
    return grounds(_goal(step)) if core.rule in (algebraic.plain, algebraic.decide) else reason_of(core)


def with_reason(statement: Step, reason: Step) -> Step:
    return statement if reason == OBVIOUS else phrase(statement, ", ", reason)


def holding_for(claim: str | sp.Basic, conditions: Sequence[sp.Basic]) -> Step:
    return phrase(claim, " for ", listing(conditions)) if conditions else phrase(claim)


def restrictions(domain: Domain) -> list[sp.Basic]:
    """Its conditions, other than that a symbol is real."""
    return [c for c in domain.conditions() if c not in map(is_real, domain.symbols)]


def argument(steps: Sequence[Proved], domain: Domain) -> list[Step]:
    """Sentences that prove the goals of a claim, which the reader has just seen together with its domain."""
    place = _Place(frozenset(restrictions(domain)))
    return [step.map(_readable) for step in (place.prove(*steps) if len(steps) == 1 else place.each("we have", steps))]


def _readable(thing: sp.Basic) -> sp.Basic:
    """Writes exp(y log x) as x**y again."""
    return substitute(thing, {node: as_powers(node.args[0]) for node in thing.atoms(sp.exp) if node.has(sp.log)})


@dataclass(frozen=True)
class _Place:
    """What the reader takes for `granted` at some point of a proof, and the `number` of the case that it is in."""

    granted: frozenset[sp.Basic]
    number: str = ""

    def _new(self, step: Proved) -> list[sp.Basic]:
        domain, symbols = _goal(step).domain, step.conclusion.free_symbols
        new = [c for c in restrictions(domain) if c not in self.granted and c != step.conclusion]
        return [c for c in new if not symbols or c.free_symbols & symbols or c in domain.constraints]

    def _within(self, step: Proved, number: str | None = None) -> _Place:
        return _Place(self.granted.union(restrictions(_goal(step).domain)), self.number if number is None else number)

    def _claim(self, step: Proved) -> Step:
        new = self._new(step)
        if new and _goal(step).expr.is_Rational:
            return phrase("no point has ", series(new))
        return holding_for(step.conclusion, new)

    def prove(self, step: Proved) -> Iterator[Step]:
        core = _essence(step)
        if (reason := in_brief(step)) is not None:
            yield phrase("this holds ", reason if reason != OBVIOUS else _at_sight(step))
        elif core.rule in (calculus.monotone, calculus.valley):
            yield from self._within(core)._by_derivative(core)
        elif core.rule in (algebraic.split, algebraic.branch):
            yield from self._within(core)._by_cases(core)
        elif core.rule is calculus.stepwise and len(core.premises) == 2 and (reason := in_brief(core.premises[1])):
            yield phrase("at ", build(sp.Eq, *core.terms[:2]), " this ", _holds(reason))
            yield from self.each("by induction, it suffices to show that", core.premises[:1])
        else:
            is_as_stated = core.rule in _ON_ANY_FORM or core.conclusion == step.conclusion
            if not (is_as_stated or vanishes(_goal(core).expr - _goal(step).expr, _goal(step).domain)):
                yield Step("after rearranging, it suffices to show that", core.conclusion)
            yield from self.each(phrase(reason_of(core), ", it suffices to show that"), core.premises)

    def each(self, opening: str | Step, steps: Sequence[Proved]) -> Iterator[Step]:
        """States several goals, and proves them."""
        steps = [step for step in steps if not _is_trivial(step)] or steps[:1]
        clear, rest = sp.sift(steps, lambda step: in_brief(step) == OBVIOUS, binary=True)
        if len(steps) == 1 or len(rest) == 1:
            (main, *_), reason = rest or clear, in_brief((rest or clear)[0])
            aside = [" (as clearly ", series(map(self._claim, clear)), ")"] if rest and clear else []
            yield phrase(opening, " ", self._claim(main), *aside, *[", which ", _holds(reason)] if reason else [])
            yield from () if reason else self._within(main).prove(main)
            return
        yield phrase(opening, " ", series(self._claim(step) for step in steps))
        long = [step for step in steps if in_brief(step) is None]
        for i, step in sorted(enumerate(steps), key=lambda pair: pair[1] in long):
            which = ("first", "second", "third")[i] if i < 3 else f"{i + 1}th"
            if reason := in_brief(step):
                yield phrase(f"the {which} ", _holds(reason))
            else:
                yield Heading(f"the {which} inequality") if long[1:] else Step(f"that leaves the {which}")
                yield from self._within(step).prove(step)

    def _by_cases(self, step: Proved) -> Iterator[Step]:
        cases = [(series(self._new(_tidiest(p)) or self._new(p) or [sp.true]), p) for p in step.premises]
        briefs = [in_brief(part) for part in step.premises]
        long = [case for case, reason in zip(cases, briefs, strict=True) if reason is None]
        for (condition, _), reason in zip(cases, briefs, strict=True):
            if reason is not None:
                yield phrase("if ", condition, ", the claim ", _holds(reason))
        for i, (condition, part) in enumerate(long, 1):
            number = f"{self.number}.{i}".lstrip(".") if len(long) > 1 else self.number
            heading = phrase(f"case {number}: " if len(long) > 1 else "so let ", condition)
            yield heading.as_a(Heading) if len(long) > 1 else heading
            yield from self._within(part, number).prove(part)

    def _by_derivative(self, step: Proved) -> Iterator[Step]:
        f, x, anchor = step.terms[:3] if step.rule is calculus.monotone else (step.terms[i] for i in (1, 0, 2))
        slopes, starts = sp.sift(step.premises, lambda part: x in _goal(part).domain.symbols, binary=True)
        yield phrase("this follows if ", f, f" is {_sign(step)}")
        signs, closed = [], {c.canonical for c in self.granted if c.is_Relational}
        for part in slopes:
            is_right = evident(build(sp.Ge, x, anchor), _goal(part).domain) if step.rule is calculus.valley else None
            side = step.terms[3] if is_right is None else 1 if is_right else -1
            new = [c for c in self._new(part) if c.has(x) and c.is_Relational]
            # The interior of the range goes without saying.
            new = [c for c in new if not (is_strict(c) and build(sp.Ge, c.gts, c.lts).canonical in closed)]
            where = holding_for(_sign(part, side), new)
            signs.append(with_reason(where, in_brief(part) or OBVIOUS))
        pending = [part for part in step.premises if in_brief(part) is None]
        verb = ", which we show below to be " if set(pending) & set(slopes) else ", which is "
        yield phrase("its derivative in ", x, " is ", collected(derivative(f, x)), verb, series(signs))
        place = phrase("as ", x, " tends to ", anchor) if anchor.is_infinite else phrase("at ", build(sp.Eq, x, anchor))
        ending = Step("is infinite")
        for start in starts[:1]:
            value = _goal(start).expr
            if vanishes(value, _goal(start).domain):
                ending = Step("vanishes")
            elif value.is_Rational:
                ending = phrase("is ", value)
            else:
                ending = with_reason(phrase("is ", value, f". That is {_sign(start)}"), in_brief(start) or OBVIOUS)
        yield phrase("so the function is least ", place, ", where it ", ending)
        if pending:
            yield from self.each("it remains to show that", pending)


def _sign(step: Proved, side: int = 1) -> str:
    return (("nonpositive", "negative"), ("nonnegative", "positive"))[bool(side > 0)][_goal(step).strict]


def vanishes(expr: sp.Expr, domain: Domain) -> bool:
    with suppress(Stuck):
        return is_zero(expr) or factors(normal(expr, domain))[0] == 0
    return False


def _holds(reason: Step) -> Step:
    return Step("is clear") if reason == OBVIOUS else phrase("holds ", reason)


def _tidiest(step: Proved) -> Proved:
    """A case as it stands once its condition has been simplified."""
    return step.premises[0] if step.rule is algebraic.simplify and step.premises else step


def _at_sight(step: Proved) -> str:
    goal = _goal(step)
    if vanishes(goal.expr, goal.domain):
        return "as its two sides are equal"
    return "by the ranges of its terms" if goal.expr.free_symbols else "by direct evaluation"


def _is_trivial(step: Proved) -> bool:
    goal = _goal(step)
    return bool(goal.expr.is_Rational and (goal.expr > 0 if goal.strict else goal.expr >= 0))
