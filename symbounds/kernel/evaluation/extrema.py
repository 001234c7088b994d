"""Encloses an infimum or a supremum by branch and bound. Points at which its body has no value are left out."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

import sympy as sp
from flint import arb, arb_mat, ctx, fmpq

from symbounds.expr.budget import tick
from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions.arithmetic import Number, as_integer, precision
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.nodes import Between, Extremum
from symbounds.kernel.evaluation.balls import Values, number
from symbounds.kernel.evaluation.intervals import INF, REALS, Box, End, Interval, arms, box_at, enclose, exact
from symbounds.kernel.evaluation.line import Line, fraction, is_sliver, middle, slope_of

Cell = dict[sp.Symbol, tuple[End, End]]  # the two ends of each coordinate, which are equal in a point

_CELLS_PER_BIT = 12
_MOST_CELLS_OVER_BOX = 80
_MOST_DEGREE, _MOST_OPERATIONS = 6, 30
_LEVEL = sp.Dummy("level")


def extremum_ball(node: Extremum, values: Values) -> Number:
    with precision(3 * (bits := int(ctx.prec))):
        search = _search_at(node, values, bits)
        least = search.run() or REALS
        return node.sense * (least.ball if search.exact is None else search.exact)


def extremum_interval(node: Extremum, box: Box, where_defined: bool) -> Interval | None:
    least = _Search(node, box, None, int(ctx.prec) // 2).run()
    return least and (least if node.sense > 0 else -least)


def best_point(node: Extremum, values: Values, bits: int) -> dict[sp.Symbol, sp.Expr]:
    """Values of the bound variables at which the body is within 2**-bits of its extremum, in proportion."""
    with precision(3 * bits):
        search = _search_at(node, values, bits)
        if not ((least := search.run()) and least.lo >= search.level):
            raise Undecided("the best point was not found. The formula may be unbounded.")
    point = {t: sp.Rational(lo) for t, (lo, _) in search.point.items()}
    return {x: substitute(place, point) for x, place in search.places.items()}


def _search_at(node: Extremum, values: Values, bits: int) -> _Search:
    given = {y: number(y, values) for y in node.free_symbols}
    box = box_at(given, given)
    cuts = (cut for span in node.atoms(Between) for cut in span.atoms(sp.Max, sp.Min) if cut.free_symbols <= set(box))
    return _Search(substitute(node, {cut: _arm(cut, box) for cut in cuts}), box, given, bits)


def _arm(node: sp.Abs | sp.Max | sp.Min, box: Box) -> sp.Expr:
    """The branch that the node equals throughout the box, or else the node."""
    for arm in arms(node):
        leads = (enclose(arm - other, box) for other in arms(node) if other != arm)
        if all(lead and (lead.hi <= 0 if isinstance(node, sp.Min) else lead.lo >= 0) for lead in leads):
            return arm
    return node


@lru_cache(maxsize=256)
def _objective(
    outermost: Extremum,
) -> tuple[sp.Expr, dict[sp.Symbol, Between], dict[sp.Symbol, sp.Expr], list[tuple[sp.Expr, bool]]]:
    """A function to minimise, of coordinates that run from 0 to 1 or to infinity, or over a range of integers.

    With it come their ranges, each bound variable in the coordinates, and the length of each finite real range with
    whether 0 would leave it empty. An extremum of the same sense inside it adds a coordinate.
    """
    f: sp.Expr = outermost.sense * outermost
    ranges: dict[sp.Symbol, Between] = {}
    places: dict[sp.Symbol, sp.Expr] = {}
    widths: list[tuple[sp.Expr, bool]] = []
    while True:
        terms = (term.as_coeff_Mul() for term in sp.Add.make_args(f))
        nodes = (node for k, node in terms if isinstance(node, Extremum) and k * node.sense > 0 and f.count(node) == 1)
        node, t = next(nodes, None), sp.Dummy("t")
        if node is None or not isinstance(span := node.range, Between) or (span.integer and span.has(*ranges)):
            return f, ranges, places, widths
        if span.integer or (span.lo.is_infinite and span.hi.is_infinite):
            ranges[t], place = span, t
        elif span.lo.is_infinite or span.hi.is_infinite:
            is_open, place = (span.lo_open, span.lo + t) if span.hi.is_infinite else (span.hi_open, span.hi - t)
            ranges[t] = Between(0, sp.oo, is_open)
        else:
            width = sp.factor_terms(span.hi - span.lo)
            widths.append((width, (span.lo_open or span.hi_open) and not width.has(*ranges)))
            ranges[t], place = Between(0, 1, span.lo_open, span.hi_open), span.lo + width * t
        places[node.variable] = place
        f = substitute(f, {node: substitute(node.body, {node.variable: place})})
        sums = {part.args[0] for part in f.atoms(sp.log, sp.Pow) if not part.is_Pow or part.exp.is_negative}
        f = substitute(f, {total: _with_zeros(total, t, ranges[t]) for total in sums if total.is_Add and total.has(t)})


def _with_zeros(total: sp.Expr, t: sp.Symbol, span: Between) -> sp.Expr:
    """A rational function with a factor for each open end where it is 0, and where the sum would lose its sign."""
    is_short = all(abs(power.exp) <= _MOST_DEGREE for power in total.atoms(sp.Pow) if power.exp.is_Rational)
    if not (is_short and total.is_rational_function(t)) or sp.count_ops(total) > _MOST_OPERATIONS:
        return total
    top, bottom = sp.together(total).as_numer_denom()
    ends = [end for end, is_open in ((span.lo, span.lo_open), (span.hi, span.hi_open)) if is_open and end.is_Rational]
    zeros = sp.Mul(*(t - end for end in ends if sp.expand(top.subs(t, end)) == 0))
    return total if zeros == 1 else zeros * sp.quo(sp.expand(top), zeros, t, domain="EX") / bottom


class _Search:
    """The least value for every point of the `box` of the other symbols. `values` has them, if the box is one point."""

    def __init__(self, node: Extremum, box: Box, values: Values | None, bits: int) -> None:
        self.f, self.ranges, self.places, self.widths = _objective(node)
        kinks = (node for node in self.f.atoms(sp.Abs, sp.Max, sp.Min) if node.has(*self.ranges))
        self.kinks = sorted(kinks, key=sp.count_ops, reverse=True)
        self.box, self.values, self.bits = box, values, bits
        # The least value is at most the top of `best`, which encloses the value at `point`.
        self.best, self.point = Interval(INF, INF), Cell()
        self.exact: fmpq | None = None
        self._pending: list[tuple[arb, int, Cell]] = []  # each cell after a lower bound on it
        self._seen: set[tuple[tuple[End, End], ...]] = set()

    @property
    def level(self) -> arb:
        """A cell whose values are all above this need not be cut."""
        slack = (abs(self.best.hi) / 2**self.bits).max(2 * (self.best.hi - self.best.lo))
        return (self.best.hi - slack).lower() if slack.is_finite() else INF

    def run(self) -> Interval | None:
        if not (whole := self._whole_cell()):
            return None
        self._add(whole, -INF)
        closed = (itertools.compress(whole[t], (not r.lo_open, not r.hi_open)) for t, r in self.ranges.items())
        for corner in itertools.product(*closed):
            self._visit({t: (end, end) for t, end in zip(whole, corner, strict=True)})
        most = _MOST_CELLS_OVER_BOX if self.values is None else _CELLS_PER_BIT * self.bits
        for _ in range(most * len(whole) ** 2):
            tick()
            if not self._pending or self._pending[0][0] >= self.level:
                break
            floor, age, cell = self._pending[0]
            if not (halves := self._halves(cell)):
                break
            if self.values is not None and (better := self._by_convexity(cell)) >= self.level:
                heapq.heapreplace(self._pending, (better, age, cell))
                continue
            heapq.heappop(self._pending)
            for half in halves:
                self._add(half, floor)
        if not self._pending:
            raise Undefined("the formula has no real value in the range of its extremum.")
        floor, _, cell = heapq.heappop(self._pending)
        if self.values is not None and cell == self.point:
            value = number(self.f, {**self.values, **{t: exact(lo) for t, (lo, _) in cell.items()}})
            if isinstance(value, fmpq) and all(other >= value for other, *_ in self._pending):
                self.exact = value
        return Interval(floor, self.best.hi) if self.point else None

    def _whole_cell(self) -> Cell | None:
        """None if the range may be empty, or its integers are not known."""
        cell = {t: (self._end(r.lo, 1, r), self._end(r.hi, -1, r)) for t, r in self.ranges.items()}
        if any(None in ends for ends in cell.values()):
            return None
        lengths = ((enclose(width, self._on(cell)) or REALS, is_open) for width, is_open in self.widths)
        room = [length.sign.satisfies(">" if is_open else ">=") for length, is_open in lengths]
        if False in room or any(lo > hi for lo, hi in cell.values()):
            raise Undefined("the range of an extremum is empty.")
        return cell if all(room) else None

    def _end(self, end: sp.Expr, side: int, span: Between) -> End:
        if end.is_infinite or not span.integer:
            return float(end) if end.is_infinite else Fraction(int(end))
        is_open = span.lo_open if side > 0 else span.hi_open
        rounded = build(sp.ceiling if (side > 0) != is_open else sp.floor, end)
        value = (enclose(rounded, self.box) or REALS).ball if self.values is None else number(rounded, self.values)
        return None if (whole := as_integer(value)) is None else Fraction(whole + side * is_open)

    def _on(self, cell: Cell) -> Box:
        return {**self.box, **{t: Interval.span(*ends) for t, ends in cell.items()}}

    def _images(self, parts: Iterable[sp.Expr | None], cell: Cell) -> list[Interval]:
        """An enclosure of each; none at all unless each is a formula that has a value throughout the cell."""
        box = self._on(cell)
        images = [None if part is None else enclose(part, box) for part in parts]
        return list(filter(None, images)) if all(images) else []

    def _visit(self, point: Cell) -> Interval | None:
        with suppress(Undefined):
            value = enclose(self.f, self._on(point))
            if value and value.hi < self.best.hi:
                self.best, self.point = value, point
            return value
        return None

    def _smoothed(self, cell: Cell) -> sp.Expr:
        """The function with each maximum, minimum and absolute value resolved that does not turn in the cell."""
        f = self.f
        for node in self.kinks:
            f = substitute(f, {node: _arm(node, self._on(cell))})
        return f

    def _centre(self, cell: Cell) -> Cell:
        points = {t: lo if lo == hi else middle(lo, hi) for t, (lo, hi) in cell.items()}
        return {t: (max(Fraction(p // 1), cell[t][0]) if self.ranges[t].integer else p,) * 2 for t, p in points.items()}

    def _add(self, cell: Cell, floor: arb) -> None:
        """With the best of the plain enclosure and the mean value form for its lower bound."""
        with suppress(Undefined):
            box, regular = self._on(cell), self._smoothed(cell)
            if not (image := enclose(self.f, box)):
                # Beside a pole of one term, the others still have their mean value form.
                regular = sp.Add(*(term for term in sp.Add.make_args(self.f) if len(cell) > 1 and enclose(term, box)))
            slopes = self._images((slope_of(regular, t) for t in cell), cell) if regular != 0 else []
            if image and slopes:
                # Where the function is monotone in a coordinate, it is least on one face.
                cell = {t: _face(cell[t], slope) for t, slope in zip(cell, slopes, strict=True)}
            if (key := tuple(cell.values())) in self._seen:
                return
            self._seen.add(key)
            value = self._visit(centre := self._centre(cell))
            if slopes and not image:
                rest = enclose(self.f - regular, box, where_defined=True) or REALS
                value = (enclose(regular, self._on(centre)) or REALS) + rest
            image = image or enclose(self.f, box, where_defined=True) or REALS
            by_slopes = _mean_value(value, slopes, cell, centre) if value and slopes else -INF
            floor = self._by_sign(cell, max(floor, image.lo, by_slopes))
            heapq.heappush(self._pending, (floor, -len(self._seen), cell))

    def _by_sign(self, cell: Cell, floor: arb) -> arb:
        """Where enclosures are far off, as at an end with no value, the sign of f - level may still be found."""
        level = self.level
        if self.values is None or len(cell) > 1 or not (level.is_finite() and floor < level - abs(level) / 4):
            return floor
        ((t, (lo, hi)),), values = cell.items(), {**self.values, _LEVEL: level}
        with suppress(Undecided, OverflowError):
            if Line(self.f - _LEVEL, t, values).sign_on(lo, hi).is_nonnegative:
                return level
            top, bottom, s, degree = _without_poles(self.f, t)
            if lo >= 0 and degree > 1:
                roots = Interval.span(lo, hi).power(Interval.of(fmpq(1, degree)))
                lo, hi = fraction(roots.lo), fraction(roots.hi) if roots.is_finite else hi
            if (
                lo >= 0
                and (Line(top, s, values).sign_on(lo, hi) * Line(bottom, s, values).sign_on(lo, hi)).is_nonnegative
            ):
                return level
        return floor

    def _by_convexity(self, cell: Cell) -> arb:
        """Where the Hessian H is positive definite, no value is below f - g' H^-1 g / 2 at any one point.

        Newton's method takes that point to where the gradient g vanishes.
        """
        free = {t: ends for t, ends in cell.items() if ends[0] != ends[1]}
        if any(self.ranges[t].integer or _spread(*ends) > 1 or math.inf in map(abs, ends) for t, ends in free.items()):
            return -INF
        f, size, point = self._smoothed(cell), len(free), self._centre(cell)
        slopes = [slope_of(f, t) for t in free]
        bends = [None if slope is None else slope_of(slope, t) for slope in slopes for t in free]

        def matrix(parts: list[sp.Expr | None], where: Cell) -> arb_mat:
            balls = [image.ball for image in self._images(parts, where)] or [arb.nan()] * len(parts)
            return arb_mat(size, len(parts) // size, balls)

        hessian = matrix(bends, cell).tolist()
        if not (_descent(hessian, [arb(0)] * size).is_finite() and self._images([self.f, *slopes], cell)):
            return -INF
        for _ in range(self.bits.bit_length() + 3):
            value, gradient = self._visit(point) or REALS, matrix(slopes, point)
            if (floor := (value.lo - _descent(hessian, gradient.entries())).lower()) >= self.level:
                return floor
            steps = matrix(bends, point).mid().solve(gradient.mid(), nonstop=True).entries()
            targets = {t: (exact(point[t][0]) - step).mid() for t, step in zip(free, steps, strict=True)}
            if not all(exact(lo) <= targets[t] <= exact(hi) for t, (lo, hi) in free.items()):
                break
            point = point | {t: (fraction(target),) * 2 for t, target in targets.items()}
        return -INF

    def _halves(self, cell: Cell) -> list[Cell]:
        """Cut in the coordinate that is the widest, in proportion to its distance from 0 or from an open end at 1."""

        def spread(t: sp.Symbol) -> float:
            (lo, hi), span = cell[t], self.ranges[t]
            return max(_spread(lo, hi), _spread(1 - hi, 1 - lo) if span.hi == 1 and span.hi_open else 0)

        if not (wide := [t for t, (lo, hi) in cell.items() if lo != hi and not is_sliver(lo, hi, 2 * self.bits)]):
            return []
        t = max(wide, key=spread)
        (lo, hi), gap = cell[t], self.ranges[t].integer
        cut = min(self._centre(cell)[t][0], hi - gap)
        return [cell | {t: (lo, cut)}, cell | {t: (cut + gap, hi)}]


@lru_cache(maxsize=256)
def _without_poles(f: sp.Expr, t: sp.Symbol) -> tuple[sp.Expr, sp.Expr, sp.Symbol, int]:
    """f - level as a fraction in s, where t = s**degree. Its parts have derivatives at 0 more often than f has."""
    s = sp.Dummy(positive=True)
    degree = math.lcm(*(p.exp.q for p in f.atoms(sp.Pow) if p.base == t and p.exp.is_Rational))
    terms = sp.Add.make_args(substitute(f, {t: s**degree}) - _LEVEL)
    poles: dict[sp.Expr, int] = {}
    for base, k in (factor.as_base_exp() for term in terms for factor in sp.Mul.make_args(term)):
        poles[base] = max(poles.get(base, 0), -k if k.is_Integer else 0)
    below = sp.Mul(*(base**k for base, k in poles.items()))
    return sp.Add(*(term * below for term in terms)), below, s, degree


def _descent(hessian: list[list[arb]], gradient: list[arb]) -> arb:
    """g' H^-1 g / 2, by elimination; NaN unless H is positive definite."""
    if not gradient:
        return arb(0)
    (pivot, *first), *rows = hessian
    rest = [[entry - row[0] * top / pivot for entry, top in zip(row[1:], first, strict=True)] for row in rows]
    slopes = [g - row[0] * gradient[0] / pivot for g, row in zip(gradient[1:], rows, strict=True)]
    return gradient[0] * gradient[0] / (2 * pivot) + _descent(rest, slopes) if pivot > 0 else arb.nan()


def _mean_value(value: Interval, slopes: list[Interval], cell: Cell, point: Cell) -> arb:
    """The least value in a cell of the planes that have this value at a point, and these slopes."""
    steps = (Interval.span(*ends) - Interval.span(*point[t]) for t, ends in cell.items())
    return sum(map(Interval.__mul__, slopes, steps), value).lo


def _face(ends: tuple[End, End], slope: Interval) -> tuple[End, End]:
    end = ends[0] if slope.lo >= 0 else ends[1] if slope.hi <= 0 else math.inf
    return ends if isinstance(end, float) else (end, end)


def _spread(lo: End, hi: End) -> float:
    if isinstance(lo, float) or isinstance(hi, float) or lo * hi <= 0:
        # A coordinate that reaches an end waits its turn, which comes ever later as it closes in.
        ends = [end.as_integer_ratio() for end in (lo, hi) if not isinstance(end, float)]
        return 8 / (1 + max((abs(top.bit_length() - bottom.bit_length()) for top, bottom in ends), default=0))
    return float(min((hi - lo) / min(abs(lo), abs(hi)), 4))
