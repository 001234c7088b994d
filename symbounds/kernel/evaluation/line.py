"""Certified sign changes of a function of one variable, out to infinity."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, ctx, fmpq

from symbounds.expr.budget import tick
from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions import Held, declaration_of
from symbounds.expr.functions.arithmetic import Number, precision
from symbounds.expr.rebuild import differentiated, substitute
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.signs import ANY, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO, Sign
from symbounds.expr.terms.nodes import Integral, counts_with
from symbounds.kernel.evaluation.balls import Values, ball, number
from symbounds.kernel.evaluation.exact import NO_VALUES
from symbounds.kernel.evaluation.intervals import REALS, Box, End, Interval, box_at, enclose, exact
from symbounds.kernel.evaluation.tails import tail_sign

MOST_BOXES = 6_000
_MOST_DERIVATIVES = 3
_USUAL_BITS = 100


class Stretch(NamedTuple):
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
        self._box = box_at(f.free_symbols - {x}, values)
        self._points: dict[End, arb] = {}

    def at(self, point: End) -> arb:
        """An enclosure of the value; NaN where there is none."""
        if point not in self._points:
            value = arb.nan()
            with suppress(Undefined):
                value = value if isinstance(point, float) else ball(self.f, self.values | {self.x: exact(point)})
            self._points[point] = value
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
        if not derivatives or left * right < 0 or (slope := self._slope) is None or not slope.is_defined_on(lo, hi):
            return ANY
        if not (moves := slope._direct_sign(lo, hi) or slope._by_slope(lo, hi, derivatives - 1)):
            return ANY
        return Sign.between(left, right) if moves.is_nonnegative else Sign.between(right, left)

    def is_defined_on(self, lo: End, hi: End) -> bool:
        return enclose(self.f, self._on(lo, hi)) is not None

    def _on(self, lo: End, hi: End) -> Box:
        return self._box | {self.x: Interval.span(lo, hi)}

    def _direct_sign(self, lo: End, hi: End) -> Sign:
        found = (enclose(self.f, self._on(lo, hi), where_defined=True) or REALS).sign
        if found.is_exact:
            return found

        def far_out(place: sp.Expr, start: End) -> Sign:
            return tail_sign(substitute(self.f, {self.x: place}), self.x, arb(exact(start)), self.values)

        for end, other, side in ((lo, hi, 1), (hi, lo, -1)):
            if other == side * math.inf and side * end > 0:
                return far_out(side * self.x, side * end) or found
            is_near = 0 < hi - lo <= Fraction(1, 16) and end.denominator < 2**20
            if is_near and ((is_root := self.at(end).is_zero()) or not self.at(end).is_finite()):
                # Next to a point where f is 0 or has no value, the reciprocal of the distance runs out to infinity.
                beside = far_out(sp.Rational(end) + side / self.x, 1 / (hi - lo))
                return (beside | ZERO if is_root else beside) or found
        return found

    @cached_property
    def _logarithmic(self) -> Line | None:
        """ln P - ln N for f = P - N. Where it is defined it has the sign of f, and no huge power times a tiny one."""
        sides = {-1 if term.could_extract_minus_sign() else 1: term for term in sp.Add.make_args(self.f)}
        if len(sides) != 2 or len(self.f.args) != 2:
            return None
        powers = [(s, part.as_base_exp()) for s, term in sides.items() for part in sp.Mul.make_args(s * term)]
        moving = [k for _, (base, k) in powers if self.x in base.free_symbols | k.free_symbols]
        if len(moving) < 2 or all(k.is_Rational and abs(k) <= 4 for k in moving):
            return None
        logs = (side * k * (1 if base == sp.E else sp.log(Held(base))) for side, (base, k) in powers)
        return Line(sp.Add(*logs), self.x, self.values)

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
    is_own = declared.is_smooth(x, *node.args) if declared else node.is_Add or node.is_Mul or node.is_Pow
    return all(is_own and _is_smooth(arg, x) for arg in node.args if x in arg.free_symbols)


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
        fails, enough = ("<=", NONPOSITIVE) if root.strict else ("<", NONNEGATIVE)
        for stretch in Line(root.f, root.x, values).stretches(outer_lo, outer_hi, bits, order, enough):
            edge = stretch.hi if root.side > 0 else stretch.lo
            if stretch.sign.satisfies(fails) and stretch.hi > inner_lo and stretch.lo < inner_hi:
                return _hull([*doubt, edge], near if edge in (outer_lo, outer_hi) else None, values)
            if stretch.sign.satisfies(fails) is not False:
                doubt.append(edge)
        return _hull(doubt, far, values)


def _hull(points: list[End], end: sp.Expr | None, values: Values) -> Number:
    is_endless = end is not None and end.is_infinite
    if is_endless and len(points) <= 1:
        raise Undefined("the inequality has no threshold: it keeps one sign out to infinity.")
    if is_endless or any(isinstance(point, float) for point in points):
        return arb.nan()
    parts = [exact(point) for point in points] + ([] if end is None else [number(end, values)])
    return reduce(lambda a, b: a if a == b else arb(a).union(arb(b)), parts)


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
