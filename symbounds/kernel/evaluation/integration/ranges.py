"""Encloses an integral, a sum or a product while its ends and its other symbols range over a box."""

from __future__ import annotations

from contextlib import suppress

import sympy as sp
from flint import arb

from symbounds.expr.errors import LimitError, Undecided, Undefined
from symbounds.expr.terms.nodes import Between, Binder, Integral, Product, as_total
from symbounds.kernel.evaluation.balls import ball
from symbounds.kernel.evaluation.intervals import INF, REALS, ZERO, Box, Interval, enclose

_ENDS = sp.Dummy("lo"), sp.Dummy("hi")
_ONE = Interval.of(arb(1))


def product_interval(node: Product, box: Box, where_defined: bool) -> Interval | None:
    ends = _ends(node, box, where_defined)
    factors = ends and enclose(node.body, {**box, node.variable: ends[0] | ends[1]})
    if not (factors and factors.lo >= 0 and (where_defined or factors.lo > 0)):
        return None
    logs = sp.Sum(sp.log(node.body), (node.variable, node.range.lo, node.range.hi))
    image = total_interval(logs, box, where_defined) if factors.lo > 0 else factors.log() * Interval(ZERO, INF)
    return image and image.exp()


def total_interval(node: Integral | sp.Sum, box: Box, where_defined: bool) -> Interval | None:
    """The length of the range times the values on it; and, if the other symbols are narrow, the value between two
    exact ends, plus what the rest of each end may add."""
    total = as_total(node) if isinstance(node, sp.Sum) else node
    if (ends := _ends(total, box, where_defined)) is None:
        return None
    (lo, hi), whole = ends, total.range.integer

    def over(stretch: Interval, length: Interval) -> Interval | None:
        with suppress(Undefined):
            image = enclose(total.body, {**box, total.variable: stretch}, where_defined)
            return image and image * length
        return None

    length = hi - lo + _ONE if whole else hi - lo
    if total.range.lo == -sp.oo or total.range.hi == sp.oo:
        length = Interval(ZERO, INF)
    rough = over(lo | hi, Interval(max(length.lo, ZERO), max(length.hi, ZERO)) if whole else length)
    if not where_defined and (total.range.lo.is_infinite or total.range.hi.is_infinite):
        rough = None
    others = {y: box.get(y, REALS) for y in total.body.free_symbols - {total.variable}}
    is_narrow = all(side.is_finite and 4 * (side.hi - side.lo) <= abs(side.lo) for side in others.values())
    if not is_narrow or (whole and not length.lo >= 0):
        return rough
    values = {y: side.ball for y, side in others.items()}
    limits = [end if end.is_infinite else symbol for end, symbol in zip(total.range.args[:2], _ENDS, strict=True)]
    slack: list[Interval | None] = []
    for end, image, side in zip(limits, ends, (-1, 1), strict=True):
        if end.is_Symbol:
            values[end] = inner = next(filter(arb.is_finite, (*(image.lo, image.hi)[::side], ZERO)))
            moved = (image - Interval(inner, inner)) * Interval.of(arb(side))
            slack += [over(image, moved)] if image.lo < image.hi else []
    x, body = total.variable, total.body
    fixed = sp.Sum(body, (x, *limits)) if whole else Integral(x, Between(*limits), body)
    with suppress(Undefined, Undecided, LimitError):
        if None not in slack and (value := ball(fixed, values)).is_finite():
            return sum(filter(None, slack), Interval.of(value)) & (rough or REALS)
    return rough


def _ends(node: Binder, box: Box, where_defined: bool) -> list[Interval] | None:
    """Those of a sum are rounded inwards, as it has a value only where they are whole."""
    found = []
    for end in (node.range.lo, node.range.hi):
        image = Interval(arb(float(end)), arb(float(end))) if end.is_infinite else enclose(end, box, where_defined)
        if image and node.range.integer:
            lo, hi = image.lo, image.hi
            image = Interval(lo.ceil() if lo.is_finite() else lo, hi.floor() if hi.is_finite() else hi)
        if image is None or not (image.lo <= image.hi and image.lo.rad() == 0 == image.hi.rad()):
            return None
        found.append(image)
    return found
