"""Rules that move one variable: by the sign of a derivative or a difference, by concavity, or to a minimum."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp

from symbounds.expr.domain import Domain, Limit, Range
from symbounds.expr.rebuild import substitute
from symbounds.kernel.algebra.bounds import limits, shadow
from symbounds.kernel.algebra.limits import limit_at
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.polynomial import collected, derivative
from symbounds.kernel.algebra.signs import evident, is_whole
from symbounds.kernel.algebra.solver import shows
from symbounds.kernel.proof import UNREAL, Goal, Inference, Stuck, compared, follows, narrowed, reduction, restricted
from symbounds.kernel.rules.obligations import continuity, definedness, require_independent


class Path:
    """The segments that join each point of a domain to its anchors, along `x`.

    `base` holds the other variables of every such point. The limits in `kept` hold along each whole segment.
    """

    def __init__(self, x: sp.Symbol, goal: Goal, *anchors: Limit) -> None:
        require_independent(goal, x)
        domain, known = goal.domain, limits(x, goal.domain)
        if not all(anchor in known or _is_stated(anchor, x, domain) for anchor in anchors):
            raise Stuck
        self.x, self.anchors = x, anchors
        self.base = restricted(domain.without(x), *shadow(x, domain))
        finite = [limit for limit in known if not limit.value.is_infinite and limit not in anchors]
        self.kept = [limit for limit in finite if all(self._spares(limit, anchor) for anchor in anchors)]

    def _spares(self, limit: Limit, anchor: Limit) -> bool:
        if limit.side != anchor.side:
            return True
        return not anchor.value.is_infinite and shows(anchor.side * (anchor.value - limit.value), self.base)

    def domain(self, inner: bool, integer: bool = False) -> list[Domain]:
        """The segments without their anchors; if `inner`, without their other ends too."""
        ends = [end.opened() if inner else end for end in self.kept] + [anchor.opened() for anchor in self.anchors]
        return narrowed(self.base.with_range(self.x, Range(integer=integer)), *(end.on(self.x) for end in ends))

    def regular(self, f: sp.Expr) -> list[Goal]:
        """Goals that make f continuous along each segment, short of the anchor, and smooth inside it."""
        goals = [goal for part in self.domain(inner=True) for goal in continuity(f, part, self.x, smooth=True)]
        return goals + [goal for part in self.domain(inner=False) for goal in continuity(f, part, self.x)]

    def at(self, f: sp.Expr, anchor: Limit, strict: bool) -> list[Goal]:
        """The goal that f, or its limit, is at least 0 at an anchor."""
        value = self.value_at(f, anchor)
        return [] if value == sp.oo else [Goal(value, strict, self.base)]

    def value_at(self, f: sp.Expr, anchor: Limit) -> sp.Expr:
        """The limit of f at an anchor, which is its value there unless the anchor is strict."""
        if not anchor.value.is_infinite:
            at_anchor = restricted(self.base.with_range(self.x, Range()), compared(self.x - anchor.value, "=="))
            if all(self._met(need, anchor) for need in continuity(f, at_anchor, self.x)):
                return substitute(f, {self.x: anchor.value})
        if not anchor.strict or not (inside := self.domain(inner=True)):
            raise Stuck
        return limit_at(f, self.x, anchor, inside[0], self.base)

    def _met(self, need: Goal, anchor: Limit) -> bool:
        value = substitute(need.expr, {self.x: anchor.value})
        if value.has(*UNREAL, sp.oo, -sp.oo):
            return False
        return shows(value, self.base, need.strict) or shows(normal(value, self.base), self.base, need.strict)


def _is_stated(anchor: Limit, x: sp.Symbol, domain: Domain) -> bool:
    if anchor.value.is_Rational:
        return evident(anchor.on(x), domain)
    return not anchor.value.has(x) and anchor.on(x) in domain.constraints


def _scaled(goal: Goal, divisor: sp.Expr) -> tuple[sp.Expr, list[Goal]]:
    if divisor == 1:
        return goal.expr, []
    conditions = [goal.needs(divisor, strict=True), *definedness(divisor, goal.domain)]
    return normal(goal.expr / divisor, goal.domain), conditions


@reduction
def monotone(goal: Goal, x: sp.Symbol, anchor: Limit, divisor: sp.Expr, steep: bool) -> Inference:
    """The expression over a positive divisor grows away from an anchor; strictly so if `steep`."""
    f, conditions = _scaled(goal, divisor)
    path = Path(x, goal, anchor)
    conditions += path.regular(f)
    start = path.at(f, anchor, goal.strict and not (steep and anchor.strict))
    slopes = [Goal(collected(anchor.side * derivative(f, x)), steep, part) for part in path.domain(inner=True)]
    return follows(f, x, anchor.value, sp.Integer(anchor.side), given=slopes + start, provided=conditions)


@reduction
def valley(goal: Goal, x: sp.Symbol, bottom: sp.Expr, divisor: sp.Expr) -> Inference:
    """The expression over a positive divisor grows away from a point, on both sides."""
    anchors = [Limit(bottom, side, False) for side in (1, -1)]
    halves = [monotone(part, x, anchor, divisor, False) for anchor in anchors for part in goal.where(anchor.on(x))]
    given = [premise for half in halves for premise in half.premises]
    conditions = [condition for half in halves for condition in half.conditions] + definedness(bottom, goal.domain)
    return follows(x, _scaled(goal, divisor)[0], bottom, given=given, provided=conditions)


@reduction
def extremes(goal: Goal, x: sp.Symbol, lo: Limit, hi: Limit, divisor: sp.Expr, concave: bool) -> Inference:
    """The expression over a positive divisor is least at an end or, unless it is concave, where it is stationary."""
    f, conditions = _scaled(goal, divisor)
    path = Path(x, goal, lo, hi)
    if (lo.side, hi.side) != (1, -1) or not (parts := path.domain(inner=True)):
        raise Stuck
    conditions += path.regular(f)
    ends = [end for anchor in (lo, hi) for end in path.at(f, anchor, goal.strict and not anchor.strict)]
    slope, inner = normal(derivative(f, x), parts[0]), Goal(f, goal.strict, parts[0])
    inside = [inner.about(collected(-derivative(slope, x)))] if concave else inner.where(compared(slope, "=="))
    return follows(f, x, lo.value, hi.value, sp.S(concave), given=inside + ends, provided=conditions)


@reduction
def stepwise(goal: Goal, x: sp.Symbol, anchor: Limit, divisor: sp.Expr) -> Inference:
    """Induction: the expression over a positive divisor grows with each whole step away from an anchor."""
    if anchor.strict or not goal.domain.range(x).integer or not is_whole(anchor.value, goal.domain):
        raise Stuck
    f, conditions = _scaled(goal, divisor)
    path = Path(x, goal, anchor)
    first, step = substitute(f, {x: anchor.value}), f - substitute(f, {x: x - anchor.side})
    later = path.domain(inner=False, integer=True)
    whole = narrowed(path.base.with_range(x, Range(integer=True)), compared(x - anchor.value, "=="))
    conditions += [need for part in later + whole for need in definedness(f, part)]
    given = [Goal(step, False, part) for part in later] + [replace(goal, expr=first, domain=path.base)]
    return follows(x, anchor.value, f, given=given, provided=conditions)
