"""Certified sign changes of a function of one variable, out to infinity."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq

from symbounds.expr.budget import tick
from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions import Held, declaration_of
from symbounds.expr.functions.arithmetic import Number, precision
from symbounds.expr.rebuild import differentiated, substitute
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.signs import ANY, NONNEGATIVE, POSITIVE, ZERO, Sign
from symbounds.expr.terms.nodes import Integral, counts_with
from symbounds.kernel.evaluation.balls import Values, ball, number
from symbounds.kernel.evaluation.exact import NO_VALUES
from symbounds.kernel.evaluation.intervals import Interval, enclose
from symbounds.kernel.evaluation.tails import tail_sign

End = Any  # a Fraction, or a float for an infinite end

MOST_BOXES = 6_000
_MOST_DERIVATIVES = 3
_USUAL_BITS = 100


@dataclass(frozen=True)
class Stretch:
    """From `lo` to `hi`, the function has this `sign` wherever it is defined.

    A sign that is not exact marks a sliver. Between opposite signs, it holds the crossing.
    """

    lo: End
    hi: End
    sign: Sign


# The order of a scan: from the ends of a box, and the number of splits that made it, to a key.
Order = Callable[[End, End, int], Any]


def ascending(lo: End, hi: End, depth: int) -> End:
    return lo


def descending(lo: End, hi: End, depth: int) -> End:
    return -hi


def usual_first(lo: End, hi: End, depth: int) -> tuple[bool, int]:
    """Wide boxes before narrow ones, and remote ones last, so that a hard place cannot take the time of the others."""
    near, far = sorted((abs(lo), abs(hi)))
    return (near > 2**_USUAL_BITS and (lo > 0 or hi < 0)) or far * 2**_USUAL_BITS < 1, depth


class Line:
    """The function `f` of `x`, with every other symbol given. It works at Arb's current precision.

    If `x` is `whole`, a scan splits only at integers.
    """

    def __init__(self, f: sp.Expr, x: sp.Symbol, values: Values = NO_VALUES, whole: bool = False) -> None:
        self.f, self.x, self.whole = f, x, whole
        self.values = {y: value for y, value in values.items() if y != x}
        self._box = {y: Interval.of(number(y, self.values)) for y in f.free_symbols - {x}}
        self._points: dict[End, arb] = {}

    def at(self, point: End) -> arb:
        """An enclosure of the value; NaN where there is none."""
        if point not in self._points:
            try:
                finite = not isinstance(point, float)
                self._points[point] = ball(self.f, self.values | {self.x: _exact(point)}) if finite else arb.nan()
            except Undefined:
                self._points[point] = arb.nan()
        return self._points[point]

    def sign_on(self, lo: End, hi: End) -> Sign:
        """How f relates to 0 wherever it is defined from `lo` to `hi`. Raises `Undefined` if that is nowhere."""
        if self._logarithmic is not None and self._logarithmic.is_defined_on(lo, hi):
            return self._logarithmic.sign_on(lo, hi) or self._direct_sign(lo, hi)
        found = self._direct_sign(lo, hi)
        if found.is_exact or not self.is_defined_on(lo, hi):
            return found
        return self._by_slope(lo, hi, _MOST_DERIVATIVES) or found

    def _by_slope(self, lo: End, hi: End, derivatives: int) -> Sign:
        """From the values at the ends, if f is monotone."""
        left, right = self.at(lo), self.at(hi)
        if not derivatives or left * right < 0:
            return ANY
        if (slope := self._slope) is None or not slope.is_defined_on(lo, hi):
            return ANY
        return self._by_ends(lo, hi, slope._direct_sign(lo, hi) or slope._by_slope(lo, hi, derivatives - 1))

    def is_defined_on(self, lo: End, hi: End) -> bool:
        return enclose(self.f, self._on(lo, hi)) is not None

    def _by_ends(self, lo: End, hi: End, slope: Sign) -> Sign:
        if not slope:
            return ANY
        least, most = (lo, hi) if slope.is_nonnegative else (hi, lo)
        return Sign.between(self.at(least), self.at(most))

    def _on(self, lo: End, hi: End) -> dict[sp.Symbol, Interval]:
        return self._box | {self.x: Interval.of(*(arb.nan() if isinstance(e, float) else _exact(e) for e in (lo, hi)))}

    def _direct_sign(self, lo: End, hi: End) -> Sign:
        image = enclose(self.f, self._on(lo, hi), where_defined=True)
        found = image.sign if image else ANY
        if found.is_exact:
            return found
        if hi == math.inf and lo > 0:
            return tail_sign(self.f, self.x, arb(_exact(lo)), self.values) or found
        if lo == -math.inf and hi < 0:
            return tail_sign(substitute(self.f, {self.x: -self.x}), self.x, arb(_exact(-hi)), self.values) or found
        for end, side in ((lo, 1), (hi, -1)) if hi - lo <= Fraction(1, 16) else ():
            is_root = self.at(end).is_zero()
            if (is_root or not self.at(end).is_finite()) and lo < hi and end.denominator < 2**20:
                # Next to a point where f is 0 or has no value, the reciprocal of the distance runs out to infinity.
                inverted = substitute(self.f, {self.x: sp.Rational(end) + side / self.x})
                beside = tail_sign(inverted, self.x, arb(_exact(1 / (hi - lo))), self.values)
                return (beside | ZERO if is_root else beside) or found
        return found

    @cached_property
    def _logarithmic(self) -> Line | None:
        """ln P - ln N for f = P - N. Where it is defined it has the sign of f, and no huge power times a tiny one."""
        sides = sorted(sp.Add.make_args(self.f), key=lambda term: term.could_extract_minus_sign())
        if [side.could_extract_minus_sign() for side in sides] != [False, True]:
            return None
        powers: list[tuple[Any, ...]] = [
            (weight, *factor.as_base_exp())
            for weight, side in ((1, sides[0]), (-1, -sides[1]))
            for factor in sp.Mul.make_args(side)
        ]
        moving = [k for _, base, k in powers if self.x in base.free_symbols | k.free_symbols]
        if len(moving) < 2 or all(k.is_Rational and abs(k) <= 4 for k in moving):
            return None
        logs = (weight * k * (1 if base == sp.E else sp.log(Held(base))) for weight, base, k in powers)
        return Line(sp.Add(*logs), self.x, self.values) if all(base != 0 for _, base, _ in powers) else None

    @cached_property
    def _slope(self) -> Line | None:
        slope = slope_of(self.f, self.x)
        return None if slope is None else Line(slope, self.x, self.values)

    def stretches(
        self, lo: End, hi: End, bits: int, order: Order = ascending, enough: Sign = POSITIVE
    ) -> Iterator[Stretch]:
        """Stretches that cover `lo` to `hi`. A sliver is about 2**-bits of its position wide.

        A stretch that merely touches 0 is split down to a sliver, unless its sign is `enough`.
        """
        pending = [(order(lo, hi, 0), lo, hi, 0)]
        for _ in range(MOST_BOXES):
            if not pending:
                return
            tick()
            _, a, b, depth = heapq.heappop(pending)
            found = self.sign_on(a, b)
            if found.is_exact or found == enough or self._is_sliver(a, b, bits):
                yield Stretch(a, b, found)
                continue
            for c, d in pairwise([a, *self._cuts(a, b, bits, touches=bool(found)), b]):
                if c < d:
                    heapq.heappush(pending, (order(c, d, depth + 1), c, d, depth + 1))
        raise Undecided(f"the sign of {self.f} was not settled within {MOST_BOXES:,} intervals.")

    def _is_sliver(self, a: End, b: End, bits: int) -> bool:
        return (self.whole and b - a <= 1) or is_sliver(a, b, bits)

    def _inside(self, point: End, a: End, b: End) -> End:
        return min(max(Fraction(math.floor(point)), a + 1), b - 1) if self.whole else point

    def _cuts(self, a: End, b: End, bits: int, touches: bool) -> list[End]:
        left, right = self.at(a), self.at(b)
        if touches and (left.is_zero() or right.is_zero()) and b - a < min(abs(a), abs(b)):
            step = min(abs(a), abs(b)) / 2 ** (bits + 1)
            cuts = [a + step] if left.is_zero() else [b - step]
        elif not left * right < 0 or (cuts := list(self._bracket(a, b, bits))) == [a, b]:
            cuts = [middle(a, b)]
        # A multiple root is settled only from a cut that hits it, and such roots are mostly simple fractions.
        simple = Fraction(cuts[0]).limit_denominator(100) if abs(cuts[0]) < 2**40 and not self.whole else a
        if a < simple < b and self.at(simple).is_zero():
            return [simple]
        return [cut if cut in (a, b) else self._inside(cut, a, b) for cut in cuts]

    def _bracket(self, a: End, b: End, bits: int) -> tuple[End, End]:
        """Narrows a change of sign by regula falsi (the Illinois variant), bisecting whenever that stalls."""
        fa, fb = self.at(a).mid(), self.at(b).mid()
        widths: list[End] = [math.inf] * 3
        kept = 0
        while not self._is_sliver(a, b, bits):
            tick()
            step = Fraction(max(abs(a), abs(b))) / 2 ** (bits + 2)
            point = middle(a, b)
            if b - a < min(abs(a), abs(b)) and 2 * (b - a) < widths[-3]:
                share = max((fa / (fa - fb)).mid(), arb(2) ** -bits)
                point = min(max(round((a + (b - a) * fraction(share)) / step) * step, a + step), b - step)
            point = self._inside(point, a, b)
            value = self.at(point)
            if not (value > 0 or value < 0):
                step = 0 if self.whole else abs(Fraction(point)) / 2 ** (bits + 2)
                return max(a, point - step), min(b, point + step)
            widths.append(b - a)
            if value * fa > 0:
                a, fa, fb, kept = point, value.mid(), fb / 2 if kept > 0 else fb, 1
            else:
                b, fb, fa, kept = point, value.mid(), fa / 2 if kept < 0 else fa, -1
        return a, b


@lru_cache(maxsize=1024)
def slope_of(f: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    """A formula that is the derivative wherever it has a value, if there is a short one."""
    if not _is_smooth(f, x) or sp.count_ops(f) > 300:
        return None
    slope = differentiated(f, x)
    return None if slope.has(sp.Derivative, sp.Subs) else slope


def _is_smooth(node: sp.Basic, x: sp.Symbol) -> bool:
    """Whether it has a derivative in `x` wherever that derivative's formula has a value."""
    if isinstance(node, Integral):
        ends = node.moving_ends(x)
        return ends is not None and all(_is_smooth(part, x) for _, *parts in ends for part in parts)
    declared = declaration_of(node)
    return all(
        (node.is_Add or node.is_Mul or node.is_Pow or bool(declared and declared.argument(i).smooth))
        and _is_smooth(arg, x)
        for i, arg in enumerate(node.args)
        if x in arg.free_symbols
    )


def root_ball(root: ImplicitRoot, values: Values) -> Number:
    """An enclosure of the root, whatever the shape of its function, by a scan from the side on which f >= 0."""
    if counts_with(root.f, root.x):
        # Such a function has values at the integers alone, which the sign chart scans.
        return arb.nan()
    bits = int(ctx.prec)
    with precision(2 * bits + 32):
        (outer_lo, inner_lo), (inner_hi, outer_hi) = bounds(root.lo, values), bounds(root.hi, values)
        far, near = (root.lo, root.hi)[:: root.side]
        if inner_lo >= inner_hi:
            return number(far, values)
        if isinstance(near, ImplicitRoot) and near.f == -root.f:
            # The scan starts where a window does, and must not take that root for the next one.
            inset = min(abs(inner_hi if root.side > 0 else inner_lo), inner_hi - inner_lo) / 2**bits
            outer_lo, outer_hi = (outer_lo, inner_hi - inset) if root.side > 0 else (inner_lo + inset, outer_hi)
        doubt: list[End] = []
        order = descending if root.side > 0 else ascending
        for stretch in Line(root.f, root.x, values).stretches(outer_lo, outer_hi, bits, order, NONNEGATIVE):
            edge = stretch.hi if root.side > 0 else stretch.lo
            if stretch.sign.is_negative and stretch.hi > inner_lo and stretch.lo < inner_hi:
                return _hull([*doubt, edge], near if edge in (outer_lo, outer_hi) else None, values)
            if not stretch.sign.is_nonnegative:
                doubt.append(edge)
        return _hull(doubt, far, values)


def _hull(points: list[End], end: sp.Expr | None, values: Values) -> Number:
    if end is not None and end.is_infinite and len(points) <= 1:
        raise Undefined("the inequality has no threshold: it keeps one sign out to infinity.")
    if any(isinstance(point, float) for point in points) or (end is not None and end.is_infinite):
        return arb.nan()
    parts = [_exact(point) for point in points] + ([] if end is None else [number(end, values)])
    hull = parts[0]
    for part in parts[1:]:
        hull = hull if hull == part else arb(hull).union(arb(part))
    return hull


def bounds(end: sp.Expr, values: Values) -> tuple[End, End]:
    """Exact numbers on either side of a value."""
    if end.is_infinite:
        return float(end), float(end)
    value = number(end, values)
    if isinstance(value, fmpq):
        return (Fraction(int(value.p), int(value.q)),) * 2
    if not value.is_finite():
        raise Undecided(f"{end} could not be enclosed.")
    return fraction(value.lower()), fraction(value.upper())


def _exact(point: End) -> fmpq:
    return fmpq(*point.as_integer_ratio())


def fraction_of(end: sp.Expr) -> End:
    return float(end) if end.is_infinite else Fraction(end.p, end.q)


def fraction(exact: arb) -> Fraction:
    mantissa, exponent = map(int, exact.man_exp())
    if abs(exponent) > 10**7:
        raise Undecided("a number is too large or too small to search around.")
    return mantissa * Fraction(2) ** exponent


def _order(x: End) -> int:
    numerator, denominator = x.as_integer_ratio()
    return numerator.bit_length() - denominator.bit_length()


def is_sliver(a: End, b: End, bits: int) -> bool:
    if isinstance(a, float) or isinstance(b, float):
        return any(not isinstance(end, float) and end != 0 and _order(end) > 256 * bits for end in (a, b))
    if a == 0 or b == 0:
        return a == b or _order(b - a) < -256 * bits
    return (b - a) * 2**bits <= max(abs(a), abs(b))


def middle(a: End, b: End) -> End:
    """A point to split at: geometric over wide ranges, so that 1e400 is a few steps away."""
    if a < 0:
        return Fraction(0) if b > 0 else -middle(-b, -a)
    if b == math.inf:
        return Fraction(1) if a < Fraction(1, 2) else Fraction(2) ** (2 * _order(a) + 3)
    if a == 0:
        return Fraction(1) if b > 2 else Fraction(2) ** min(2 * _order(b) - 2, _order(b) - 2)
    if _order(b) - _order(a) >= 4:
        return Fraction(2) ** ((_order(a) + _order(b)) // 2)
    return (a + b) / 2
