"""The sign chart: where a condition on one variable holds, as intervals with certified ends.

An end that the condition names, as in x >= sqrt(2), is exact. Any other is enclosed by a scan of the whole range, and
an enclosure narrower than the digits asked for is taken as one point. Over the integers every end is exact.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cmp_to_key, lru_cache
from itertools import groupby
from typing import NamedTuple

import mpmath
import sympy as sp
from flint import arb, fmpq
from sympy.core.relational import Relational

from symbounds.expr.budget import remaining
from symbounds.expr.domain import Range, gap, is_integer, is_real, is_strict
from symbounds.expr.errors import LimitError, Undecided, Undefined
from symbounds.expr.functions.arithmetic import Number, precision
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.signs import ANY, NONNEGATIVE, NONPOSITIVE, Sign
from symbounds.kernel.evaluation.balls import Values, ball, number
from symbounds.kernel.evaluation.exact import NO_VALUES, floor_of, holds, sign, to_mpf
from symbounds.kernel.evaluation.intervals import End
from symbounds.kernel.evaluation.line import MOST_BOXES, Line, Stretch, bounds, fraction, is_sliver, usual_first

MOST_COUNT_DIGITS = 40_000
_MOST_COUNT_BITS = int(MOST_COUNT_DIGITS / math.log10(2))
_FINEST_BITS = 1024
_SIMPLE = 10**6


@dataclass(frozen=True, eq=False)
class Cut:
    """A place on the line, just before or just `after` a number from `lo` to `hi`. A count's cuts are all before."""

    lo: sp.Expr
    hi: sp.Expr
    after: bool
    ball: arb


class Interval(NamedTuple):
    lo: Cut
    hi: Cut

    def end(self, side: int) -> Cut:
        """The least end for `side` 1, and the greatest for -1."""
        return self.lo if side > 0 else self.hi


Intervals = list[Interval]  # disjoint, and in ascending order


class SignChart:
    """Conditions on `x`, with every other symbol given. A condition fails wherever it is undefined.

    What could be settled neither way is left out of each result, and added to `unsettled`. A scan stops after
    `most` stretches, or half of the time that is left.
    """

    def __init__(
        self, x: sp.Symbol, range_: Range, values: Values = NO_VALUES, digits: int = 15, most: int = MOST_BOXES
    ) -> None:
        self.x, self.values, self.whole, self.digits, self.most = x, values, range_.integer, digits, most
        self.unsettled: Intervals = []
        self._enclosures: dict[sp.Expr, Number] = {}
        self.range = self._between(self._cut(range_.lo, range_.lo_open), self._cut(range_.hi, not range_.hi_open))
        self._bits = math.ceil(digits * math.log2(10)) + 12

    def where(self, condition: sp.Basic, among: Intervals) -> Intervals:
        """The part of some intervals on which the condition holds. Ends that it does not move stay the same objects."""
        with suppress(Undefined):
            return among and self._where(condition, among)
        return []

    def where_all(self, conditions: list[sp.Basic], among: Intervals) -> Intervals:
        """Each condition is looked at only where those before it hold."""
        for condition in conditions:
            among = self.where(condition, among)
        return among

    def _where(self, condition: sp.Basic, among: Intervals) -> Intervals:
        if not _cost(condition, self.x):
            met = holds(condition, self.values)
            return self._give_up(among) if met is None else among if met else []
        if condition == is_real(self.x) or (self.whole and condition == is_integer(self.x)):
            return among
        if isinstance(condition, sp.And):
            return self.where_all(sorted(condition.args, key=lambda part: _cost(part, self.x)), among)
        if isinstance(condition, sp.Or):
            return self.common(among, self.union(*(self.where(part, among) for part in condition.args)))
        if isinstance(condition, sp.Not):
            doubts = len(self.unsettled)
            return self.without(among, self.where(condition.args[0], among), self.unsettled[doubts:])
        if isinstance(condition, sp.Implies):
            return self._where(sp.Or(sp.Not(condition.args[0], evaluate=False), condition.args[1]), among)
        if not isinstance(condition, Relational):
            return self._give_up(among)
        if condition.rel_op in ("==", "!="):
            join, *heads = (sp.And, sp.Ge, sp.Le) if condition.rel_op == "==" else (sp.Or, sp.Gt, sp.Lt)
            return self._where(join(*(build(head, *condition.args) for head in heads), evaluate=False), among)
        if _cost(condition, self.x) > 1:
            return self.common(among, self.union(*(self._scanned(condition, part) for part in among)))
        if condition.gts == self.x:
            return self.common(among, self._between(self._cut(condition.lts, is_strict(condition)), _TOP))
        return self.common(among, self._between(_BOTTOM, self._cut(condition.gts, not is_strict(condition))))

    def _give_up(self, among: Intervals) -> Intervals:
        self.unsettled += among
        return []

    def doubts(self, *settled: Intervals) -> Intervals:
        """What is unsettled outside some intervals."""
        return self.without(self.union(self.unsettled), *settled) if self.unsettled else []

    def union(self, *sets: Intervals) -> Intervals:
        merged: Intervals = []
        parts = [part for each in sets for part in each]
        for part in sorted(parts, key=lambda part: cmp_to_key(self.order)(part.lo)):
            if not merged or self.order(part.lo, merged[-1].hi) > 0:
                merged.append(part)
            elif self.order(part.hi, merged[-1].hi) > 0:
                merged[-1] = Interval(merged[-1].lo, part.hi)
        return merged

    def common(self, first: Intervals, second: Intervals) -> Intervals:
        """The intersection. Of two equal ends it keeps the first's."""
        found, i, j = [], 0, 0
        while i < len(first) and j < len(second):
            a, b = first[i], second[j]
            goes_on = self.order(a.hi, b.hi) > 0
            found += self._between(b.lo if self.order(a.lo, b.lo) < 0 else a.lo, b.hi if goes_on else a.hi)
            i, j = (i, j + 1) if goes_on else (i + 1, j)
        return found

    def without(self, among: Intervals, *sets: Intervals) -> Intervals:
        cuts = [_BOTTOM, *(cut for part in self.union(*sets) for cut in part), _TOP]
        gaps = zip(cuts[::2], cuts[1::2], strict=True)
        return self.common(among, [part for ends in gaps for part in self._between(*ends)])

    def _between(self, lo: Cut, hi: Cut) -> Intervals:
        return [Interval(lo, hi)] if self.order(lo, hi) < 0 else []

    def order(self, a: Cut, b: Cut) -> int:
        """-1, 0 or 1, as `a` lies below, at or above `b`."""
        if a.ball < b.ball or a.ball > b.ball:
            return 1 if a.ball > b.ball else -1
        if a.lo.is_infinite or b.lo.is_infinite:
            places = [int(cut is _TOP) - int(cut is _BOTTOM) for cut in (a, b)]
            return (places[0] > places[1]) - (places[0] < places[1])
        for high, low, result in ((a, b, 1), (b, a, -1)) if (a.lo, a.hi) != (b.lo, b.hi) else ():
            found = sign(high.lo - low.hi, self.values)
            if found is None:
                raise Undecided(f"two ends of the values of {self.x} could not be told apart.")
            if found > 0:
                return result
        return a.after - b.after

    def _cut(self, value: sp.Expr, after: bool) -> Cut:
        if value.is_infinite:
            return _TOP if value == sp.oo else _BOTTOM
        if (near := self._enclosures.get(value)) is None:
            with precision(96):
                near = self._enclosures[value] = number(value, self.values)
        if isinstance(near, fmpq):
            first = near.floor() + 1 if after else near.ceil()
            return _at(int(first), False) if self.whole else _at(Fraction(int(near.p), int(near.q)), after)
        count = self._first_count(value, after, near) if self.whole else None
        return Cut(value, value, after, near) if count is None else _at(count, False)

    def _first_count(self, value: sp.Expr, after: bool, near: arb) -> int | None:
        """The first integer past a cut; None if it is too long to write down."""
        size = 0 if abs(near) < 2**48 else max(int(mpmath.mag(to_mpf(value, self.values, 2) or 1)), 0)
        if size > _MOST_COUNT_BITS:
            return None
        with precision(size + 96):
            near = ball(value, self.values) if size else near
            if 0 < near < 1 or -1 < near < 0:
                return int(near > 0)
            if near.is_finite() and not near.contains_integer():
                return math.ceil(fraction(near.mid()))
        count = floor_of(value, self.values, size) - 2
        while (beyond := sign(value - count, self.values)) == 1 or (beyond == 0 and after):
            count += 1
        if beyond is None:
            place = count if count.bit_length() < 200 else f"about 2^{count.bit_length()}"
            raise Undecided(f"the two sides could not be told apart at {self.x} = {place}.")
        return count

    def is_attained(self, cut: Cut, side: int) -> bool:
        """Whether the least (`side` 1) or greatest (-1) end of an interval belongs to it."""
        return not cut.lo.is_infinite and (self.whole or cut.after == (side < 0))

    def exact(self, cut: Cut, side: int) -> sp.Expr:
        """The least (`side` 1) or greatest (-1) end of an interval. Of an enclosure, it is the inner bound."""
        if not self.whole or cut.lo.is_infinite:
            return cut.hi if side > 0 else cut.lo
        if not cut.lo.is_Integer or cut.after:
            digits = mpmath.nstr(mpmath.mpf(mpmath.mag(to_mpf(cut.lo, self.values, 2))) * math.log10(2), 4)
            raise LimitError(
                f"the answer has about {digits} digits, past the limit of {MOST_COUNT_DIGITS:,} for an exact integer. "
                "Its formula can still be lambdified, with log=True."
            )
        return cut.lo if side > 0 else cut.lo - 1

    def number(self, cut: Cut, side: int) -> int | float | mpmath.mpf:
        """That end as an `int` for a count, and as a float only if it is infinite."""
        end = self.exact(cut, side)
        return float(end) if end.is_infinite else int(end) if self.whole else to_mpf(end, self.values, self.digits)

    def _scanned(self, relation: Relational, part: Interval) -> Intervals:
        scan = _Scan(self, relation)
        with precision(2 * max(self._bits, 64) + 64):
            lo, hi = bounds(part.lo.hi, self.values)[0], bounds(part.hi.lo, self.values)[1]
        cells = scan.counts(lo, hi - 1, 64) if self.whole else scan.reals(lo, hi, self._bits)
        found: dict[bool | None, Intervals] = {True: [], False: [], None: []}
        for met, run in groupby(cells, lambda cell: cell[2]):
            neighbours = list(run)
            found[met] += self._between(neighbours[0][0], neighbours[-1][1])
        sure = self.union(found[True])
        self.unsettled += self.without(self.common([part], self.union(found[None])), sure, found[False])
        return sure


def stepped_root(root: ImplicitRoot, values: Values) -> Number:
    """The root of a function that is constant from each integer to the next, from a scan of the integers."""
    x, side = root.x, root.side
    chart = SignChart(x, Range(integer=True), values)
    inside = chart.where_all([build(sp.Gt, x, root.lo - 1), build(sp.Lt, x, root.hi)], chart.range)
    fails = chart.where(build(sp.Le if root.strict else sp.Lt, substitute(root.f, {sp.floor(x): x}), sp.S.Zero), inside)
    if chart.doubts(fails):
        return arb.nan()
    edge = fails[::side][-1].end(-side).lo if fails else root.end(side)
    if edge.is_infinite:
        raise Undefined("the inequality has no threshold: it keeps one sign out to infinity.")
    for way, head in ((-side, sp.Min if side > 0 else sp.Max), (side, sp.Max if side > 0 else sp.Min)):
        edge = edge if root.end(way).is_infinite else build(head, edge, root.end(way))
    return number(edge, values)


_Cell = tuple[Cut, Cut, bool | None]


@dataclass(frozen=True)
class _Scan:
    """Cuts a range into cells on each of which an inequality holds, fails, or is not settled."""

    chart: SignChart
    relation: Relational

    def _meets(self, known: Sign) -> bool | None:
        return known.satisfies(">" if is_strict(self.relation) else ">=")

    def _holds_at(self, point: End) -> bool | None:
        try:
            return holds(self.relation, {**self.chart.values, self.chart.x: sp.Rational(point)})
        except Undefined:
            return False

    def _stretches(self, lo: End, hi: End, bits: int) -> list[Stretch]:
        """They cover the range. What the scan did not reach has no sign."""
        found, spare = [], remaining() / 2
        enough = NONPOSITIVE if is_strict(self.relation) else NONNEGATIVE
        with precision(2 * bits + 64), suppress(Undecided, Undefined, OverflowError):
            line = Line(gap(self.relation), self.chart.x, self.chart.values, self.chart.whole)
            for stretch in line.stretches(lo, hi, bits, usual_first, enough):
                found.append(stretch)
                if remaining() < spare or len(found) >= self.chart.most:
                    break
        found.sort()
        ends = zip([lo, *(s.hi for s in found)], [*(s.lo for s in found), hi], strict=True)
        return sorted([*found, *(Stretch(a, b, ANY) for a, b in ends if a < b)])

    def counts(self, lo: End, hi: End, bits: int) -> Iterator[_Cell]:
        lo, hi = (end if isinstance(end, float) else Fraction(math.floor(end)) for end in (lo, hi))
        for a, b, known in self._stretches(lo, hi, bits) if lo < hi else [Stretch(lo, hi, ANY)]:
            is_open = self._meets(known) is None and not isinstance(a, float) and not isinstance(b, float)
            if is_open and b - a <= 1:
                yield from ((_at(k, False), _at(k + 1, False), self._holds_at(k)) for k in dict.fromkeys((a, b)))
            elif is_open and bits < (needed := int(abs(b)).bit_length() + 8) and is_sliver(a, b, bits):
                yield from self.counts(a, b, needed)
            else:
                yield _at(a, False), _at(b + 1, False), self._meets(known)

    def reals(self, lo: End, hi: End, bits: int) -> Iterator[_Cell]:
        if lo == hi:
            yield _at(lo, False), _at(lo, True), self._holds_at(lo)
            return
        runs = [(met, list(run)) for met, run in groupby(self._stretches(lo, hi, bits), lambda s: self._meets(s.sign))]
        for i, (met, run) in enumerate(runs):
            a, b = run[0].lo, run[-1].hi
            halves = ((a, 0), (0, b)) if a < 0 < b else ((a, b),)
            if met is not None:
                yield _at(a, i > 0), _at(b, i == len(runs) - 1), met
            elif math.inf not in (-a, b) and all(is_sliver(c, d, bits - 8) for c, d in halves):
                neighbours = (runs[j][0] if 0 <= j < len(runs) else None for j in (i - 1, i + 1))
                yield from self._sliver(run, bits, *neighbours)
            else:
                yield _at(a, False), _at(b, True), None

    def _sliver(self, run: list[Stretch], bits: int, before: bool | None, after: bool | None) -> Iterator[_Cell]:
        """A short run without a verdict, between two with one. A neighbour is None at an end of the range."""
        a, b = run[0].lo, run[-1].hi
        start, stop = _at(a, False), _at(b, True)
        simple = Fraction((a + b) / 2).limit_denominator(_SIMPLE)
        is_simple = a <= simple <= b
        is_root = is_simple and self._is_singular(simple)
        weak, is_crossing = {stretch.sign for stretch in run}, {before, after} == {True, False}
        if is_crossing and not is_root:
            is_held = self._holds_at(simple) if is_simple else not is_strict(self.relation)
            crossing = replace(start, hi=stop.hi, after=bool(is_held) == before, ball=start.ball.union(stop.ball))
            yield from ((start, crossing, before), (crossing, stop, after))
        elif is_root and (weak in ({NONNEGATIVE}, {NONPOSITIVE}) or is_crossing):
            sides = (before, after) if is_crossing else (weak == {NONNEGATIVE},) * 2
            yield start, _at(simple, False), sides[0]
            yield _at(simple, False), _at(simple, True), self._holds_at(simple)
            yield _at(simple, True), stop, sides[1]
        elif is_root and a < simple < b:
            yield from self.reals(a, simple, bits)
            yield from self.reals(simple, b, bits)
        elif bits < _FINEST_BITS and a * b > 0:
            yield from self.reals(a, b, 4 * bits)
        else:
            yield start, stop, None

    def _is_singular(self, point: Fraction) -> bool:
        """Whether the two sides are equal or undefined there."""
        try:
            return sign(gap(self.relation), {**self.chart.values, self.chart.x: sp.Rational(point)}) == 0
        except Undefined:
            return True


def _at(point: End, after: bool) -> Cut:
    if isinstance(point, float):
        return _TOP if point > 0 else _BOTTOM
    top, bottom = point.as_integer_ratio()
    value = sp.Rational(top, bottom)
    return Cut(value, value, after, arb(top) if bottom == 1 else arb(fmpq(top, bottom)))


_BOTTOM, _TOP = Cut(-sp.oo, -sp.oo, True, arb.neg_inf()), Cut(sp.oo, sp.oo, False, arb.pos_inf())


@lru_cache(maxsize=4096)
def _cost(condition: sp.Basic, x: sp.Symbol) -> int:
    """0 without x, 1 if it names an end, and 2 if it takes a scan."""
    moving = [side for side in condition.args if x in side.free_symbols]
    return 0 if x not in condition.free_symbols else 1 if moving == [x] else 2
