"""The order of an infimum: between two bounds, or where a rising part meets a falling one."""

from __future__ import annotations

from contextlib import suppress
from itertools import product

import sympy as sp

from symbounds.expr.domain import Domain, Range
from symbounds.expr.errors import Undecided
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.root import MONOTONE, ImplicitRoot
from symbounds.expr.terms.nodes import Extremum, Infimum
from symbounds.kernel.algebra.solver import shows
from symbounds.kernel.extrema.closed_forms import Course, near_limit
from symbounds.kernel.proof import Stuck, compared, restricted
from symbounds.orders.expansion.expand import Regime


def same_order(regime: Regime, node: Extremum) -> sp.Expr:
    """A formula whose ratio to the extremum stays between two positive constants."""
    domain = near_limit(regime.domain, {x: way.point for x, way in regime.approaches.items()})
    for method in (_of_nested,) if isinstance(node.body, Extremum) else (_between_bounds, _at_crossing):
        with suppress(Stuck, Undecided):
            return node.sense * method(regime, _course(regime, node, domain))
    raise Undecided(f"the order of the {node.word} over {node.variable} is not known")


def _course(regime: Regime, node: Extremum, domain: Domain) -> Course:
    course = Course(node, domain)
    needs = (c for c in course.outside.inequalities() if c not in domain.inequalities())
    if not (course.f.has(Extremum) or course.is_smooth(course.f)) or not all(regime.shows(need, 2) for need in needs):
        raise Stuck
    return course


def _at_crossing(regime: Regime, course: Course) -> sp.Expr:
    """P + N is at least the greater of the two where they cross, and there at most twice that."""
    x, (constant, rising, falling) = course.x, course.monotone_parts()
    crossing = ImplicitRoot(rising - falling, x, course.lo.value, course.hi.value, 1, MONOTONE)
    size = substitute(rising, {x: crossing})
    if course.whole and not regime.is_below(substitute(rising, {x: crossing + 1}), size):
        raise Stuck
    last = course.limit(falling, course.hi)
    if last.is_infinite or not (constant == 0 or regime.shows(compared(constant, ">="), 2)):
        raise Stuck
    return constant + (size if last == 0 else build(sp.Max, size, last))


def _between_bounds(regime: Regime, course: Course) -> sp.Expr:
    """The value in the middle or at an end, if it is no greater in order than a lower bound."""
    middle, lows, highs = {course.x: _middle(course)}, [], []
    with suppress(Stuck):
        lows.append(_least(course, course.f))
    with suppress(Stuck):
        constant, *parts = course.monotone_parts()
        # On each side of a point, one of the parts is at least what it is there.
        lows.append(constant + build(sp.Min, *(substitute(part, middle) for part in parts)))
    highs.append(substitute(course.f, middle))
    for end in course.ends:
        with suppress(Stuck):
            highs.append(course.limit(course.f, end))
    for high, low in product(highs, lows):
        with suppress(Undecided):
            if not high.is_infinite and shows(low, course.outside, strict=True) and regime.is_below(high, low):
                return high
    raise Stuck


def _of_nested(regime: Regime, outer: Course) -> sp.Expr:
    """With one variable in the middle of its range, if the order is the same with each part at its least in that."""
    if outer.f.func is not Infimum or outer.f.range.has(outer.x):
        raise Stuck
    inner = Course(outer.f, outer.outside.with_range(outer.x, Range()))
    for fixed, free in ((inner, outer), (outer, inner)):
        with suppress(Stuck, Undecided):
            within = restricted(outer.outside, *free.span.conditions(free.x))
            course = Course(Infimum(fixed.x, fixed.span, inner.f), within)
            least = _least(course, course.f)
            if course.outside == within and course.is_smooth(course.f) and shows(least, within):
                bodies = substitute(course.f, {course.x: _middle(course)}), least
                high, low = (same_order(regime, Infimum(free.x, free.span, body)) for body in bodies)
                if regime.is_below(high, low):
                    return high
    raise Stuck


def _middle(course: Course) -> sp.Expr:
    """A point of the range."""
    finite = [end for end in course.ends if not end.value.is_infinite]
    if len(finite) == 2:
        return finite[0].value if course.whole else (finite[0].value + finite[1].value) / 2
    return finite[0].value + finite[0].side if finite else sp.S.Zero


def _least(course: Course, f: sp.Expr) -> sp.Expr:
    """A lower bound, with each monotone part at its own best end."""
    if course.x not in f.free_symbols:
        return f
    if way := course.direction(f):
        if (limit := course.limit(f, course.lo if way > 0 else course.hi)).is_infinite:
            raise Stuck
        return limit
    is_power = f.is_Pow and f.exp.is_Rational and f.exp > 0
    if not (f.is_Add or f.is_Mul or is_power):
        raise Stuck
    parts = [_least(course, part) for part in f.args]
    if not f.is_Add and not all(shows(part, course.outside) for part in parts):
        raise Stuck
    return build(f.func, *parts)
