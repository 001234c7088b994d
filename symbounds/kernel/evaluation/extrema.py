"""Encloses an infimum or a supremum by branch and bound. Points at which its body has no value are left out."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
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
from symbounds.kernel.evaluation.intervals import INF, Box, Interval, enclose
from symbounds.kernel.evaluation.line import End, Line, fraction, is_sliver, middle, slope_of

Cell = tuple[tuple[End, End], ...]  # the two ends of each coordinate

_CELLS_PER_BIT = 12
_MOST_CELLS_OVER_BOX = 80
_MOST_DEGREE, _MOST_OPERATIONS = 6, 30
_LEVEL = sp.Dummy("level")


@dataclass(frozen=True)
class _Objective:
    """A function to minimise, of coordinates that run from 0 to 1 or to infinity, or over a range of integers.

    `places` gives each bound variable in the coordinates, and `widths` the lengths of the finite real ranges.
    """

    f: sp.Expr
    ranges: dict[sp.Symbol, Between]
    places: dict[sp.Symbol, sp.Expr]
    widths: list[tuple[sp.Expr, bool]]


@lru_cache(maxsize=256)
def _objective(outermost: Extremum) -> _Objective:
    """An extremum of the same sense inside it adds a coordinate."""
    f: sp.Expr = outermost.sense * outermost
    ranges: dict[sp.Symbol, Between] = {}
    places: dict[sp.Symbol, sp.Expr] = {}
    widths: list[tuple[sp.Expr, bool]] = []
    while True:
        terms = (term.as_coeff_Mul() for term in sp.Add.make_args(f))
        nodes = (node for k, node in terms if isinstance(node, Extremum) and k * node.sense > 0 and f.count(node) == 1)
        node = next(nodes, None)
        if node is None or not isinstance(span := node.range, Between) or (span.integer and span.has(*ranges)):
            return _Objective(f, ranges, places, widths)
        t = sp.Dummy("t")
        if span.integer or (span.lo.is_infinite and span.hi.is_infinite):
            ranges[t], place = span, t
        elif span.lo.is_infinite or span.hi.is_infinite:
            is_open, place = (span.lo_open, span.lo + t) if span.hi.is_infinite else (span.hi_open, span.hi - t)
            ranges[t] = Between(0, sp.oo, is_open)
        else:
            width = sp.factor_terms(span.hi - span.lo)
            ranges[t], place = Between(0, 1, span.lo_open, span.hi_open), span.lo + width * t
            widths.append((width, span.lo_open or span.hi_open))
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


def extremum_ball(node: Extremum, values: Values) -> Number:
    bits = int(ctx.prec)
    with precision(3 * bits):
        search = _search_at(node, values, bits)
        least = search.run()
        if search.exact is not None:
            return node.sense * search.exact
        return node.sense * least.lo.union(least.hi) if least else arb.nan()


def extremum_interval(node: Extremum, box: Box, where_defined: bool) -> Interval | None:
    least = _Search(node, box, None, int(ctx.prec) // 2).run()
    return least and (least if node.sense > 0 else -least)


def best_point(node: Extremum, values: Values, bits: int) -> dict[sp.Symbol, sp.Expr]:
    """Values of the bound variables at which the body is within 2**-bits of its extremum, in proportion."""
    with precision(3 * bits):
        search = _search_at(node, values, bits)
        if not (search.run() and search.is_settled and search.point):
            raise Undecided("the best point was not found. The formula may be unbounded.")
    point = {t: sp.Rational(lo) for t, (lo, _) in zip(search.ranges, search.point, strict=True)}
    return {x: substitute(place, point) for x, place in search.places.items()}


def _search_at(node: Extremum, values: Values, bits: int) -> _Search:
    given = {y: number(y, values) for y in node.free_symbols}
    box = {y: Interval.of(value) for y, value in given.items()}
    cuts = (cut for span in node.atoms(Between) for cut in span.atoms(sp.Max, sp.Min) if cut.free_symbols <= set(box))
    return _Search(substitute(node, {cut: _branch(cut, box) for cut in cuts}), box, given, bits)


def _branch(node: sp.Abs | sp.Max | sp.Min, box: Box) -> sp.Expr:
    """The branch that the node equals throughout the box, or else the node."""
    branches = (node.args[0], -node.args[0]) if isinstance(node, sp.Abs) else node.args
    for branch in branches:
        leads = (enclose(branch - other, box) for other in branches if other != branch)
        if all(lead and (lead.hi <= 0 if isinstance(node, sp.Min) else lead.lo >= 0) for lead in leads):
            return branch
    return node


class _Search:
    """The least value for every point of the `box` of the other symbols. `values` has them, if the box is one point."""

    def __init__(self, node: Extremum, box: Box, values: Values | None, bits: int) -> None:
        objective = _objective(node)
        self.f, self.ranges, self.places, self.widths = vars(objective).values()
        self.kinks = [node for node in self.f.atoms(sp.Abs, sp.Max, sp.Min) if node.has(*self.ranges)]
        self.box, self.values, self.bits = box, values, bits
        # The least value is at most the top of `best`, which encloses the value at `point`.
        self.best, self.point = Interval(INF, INF), Cell()
        self.exact: fmpq | None = None
        self.is_settled = False
        self._pending: list[tuple[arb, int, Cell]] = []
        self._seen: set[Cell] = set()

    def run(self) -> Interval | None:
        if (whole := self._whole_cell()) is None:
            return None
        self._add(whole, -INF)
        ends = zip(whole, self.ranges.values(), strict=True)
        closed = ([e for e, is_open in zip(pair, r.args[2:4], strict=True) if not is_open] for pair, r in ends)
        for corner in itertools.product(*closed):
            self._visit(tuple((end, end) for end in corner))
        most = _MOST_CELLS_OVER_BOX if self.values is None else _CELLS_PER_BIT * self.bits
        for _ in range(most * len(whole) ** 2):
            tick()
            if not self._pending or (found := self._pending[0])[0] >= self._level or _is_point(found[2]):
                break
            floor, _, cell = heapq.heappop(self._pending)
            if self.values is not None and (better := self._by_convexity(cell)) >= self._level:
                heapq.heappush(self._pending, (better, 0, cell))
                continue
            if not (halves := self._halves(cell)):
                heapq.heappush(self._pending, found)
                break
            for half in halves:
                self._add(half, floor)
        return self._result()

    def _result(self) -> Interval | None:
        if not self._pending:
            raise Undefined("the formula has no real value in the range of its extremum.")
        floor, _, cell = heapq.heappop(self._pending)
        self.is_settled = bool(floor >= self._level)
        if self.values is not None and _is_point(cell) and cell == self.point:
            value = number(self.f, {**self.values, **dict(zip(self.ranges, (_exact(a) for a, _ in cell), strict=True))})
            if isinstance(value, fmpq) and all(other >= value for other, *_ in self._pending):
                self.exact = value
        return Interval(floor, self.best.hi) if self.point else None

    @property
    def _level(self) -> arb:
        """A cell whose values are all above this need not be cut."""
        slack = (abs(self.best.hi) / 2**self.bits).max(2 * (self.best.hi - self.best.lo))
        return (self.best.hi - slack).lower() if slack.is_finite() else INF

    def _whole_cell(self) -> Cell | None:
        """None if the range may be empty, or its integers are not known."""
        ends = [(self._end(r.lo, 1, r), self._end(r.hi, -1, r)) for r in self.ranges.values()]
        if any(end is None for pair in ends for end in pair):
            return None
        for width, is_open in self.widths:
            length = enclose(width, self._on(tuple(ends)))
            is_fixed = not width.has(*self.ranges)
            if not (met := length and length.sign.satisfies(">" if is_open and is_fixed else ">=")):
                if met is None:
                    return None
                ends = [(1, 0)]
        if any(lo > hi for lo, hi in ends):
            raise Undefined("the range of an extremum is empty.")
        return tuple(ends) or None

    def _end(self, end: sp.Expr, side: int, span: Between) -> End:
        if end.is_infinite or not span.integer:
            return float(end) if end.is_infinite else Fraction(int(end))
        is_open = span.lo_open if side > 0 else span.hi_open
        rounded = build(sp.ceiling if (side > 0) != is_open else sp.floor, end)
        image = enclose(rounded, self.box)
        whole = image and image.lo == image.hi and as_integer(image.lo)
        whole = as_integer(number(rounded, self.values)) if self.values is not None else whole
        return Fraction(whole + side * is_open) if type(whole) is int else None

    def _on(self, cell: Cell) -> Box:
        return {**self.box, **{t: _interval(*ends) for t, ends in zip(self.ranges, cell, strict=True)}}

    def _visit(self, point: Cell) -> Interval | None:
        with suppress(Undefined):
            value = enclose(self.f, self._on(point))
            if value and value.hi < self.best.hi:
                self.best, self.point = value, point
            return value
        return None

    def _slopes(self, cell: Cell) -> list[sp.Expr | None]:
        """Of the function with each maximum, minimum and absolute value resolved that does not turn in the cell."""
        f, box = self.f, self._on(cell)
        for node in sorted(self.kinks, key=sp.count_ops, reverse=True):
            f = substitute(f, {node: _branch(node, box)})
        return [slope_of(f, t) for t in self.ranges]

    def _add(self, cell: Cell, floor: arb) -> None:
        with suppress(Undefined):
            image = enclose(self.f, self._on(cell))
            slopes = [s if s is None else enclose(s, self._on(cell)) for s in self._slopes(cell)] if image else [None]
            if known := [slope for slope in slopes if slope] if None not in slopes else []:
                # Where the function is monotone in a coordinate, it is least on one face.
                cell = tuple(_face(ends, slope) for ends, slope in zip(cell, known, strict=True))
            if cell in self._seen:
                return
            self._seen.add(cell)
            centre = tuple((point, point) for point in map(self._inside, cell, self.ranges.values()))
            value, image = self._visit(centre), image or enclose(self.f, self._on(cell), where_defined=True)
            floor = max(floor, image.lo) if image else floor
            if value and known:
                floor = max(floor, _mean_value(value, known, cell, centre).lo)
            elif cell[1:] and self.f.is_Add:
                floor = max(floor, self._by_terms(cell, centre))
            heapq.heappush(self._pending, (self._by_sign(cell, floor), -len(self._seen), cell))

    def _by_terms(self, cell: Cell, centre: Cell) -> arb:
        """Beside a pole of one term, the others still have their mean value form."""
        box = self._on(cell)
        regular = sp.Add(*(term for term in self.f.args if enclose(term, box)))
        slopes = [s if (s := slope_of(regular, t)) is None else enclose(s, box) for t in self.ranges]
        value, rest = enclose(regular, self._on(centre)), enclose(self.f - regular, box, where_defined=True)
        if not (value and rest and all(slopes)):
            return -INF
        return (_mean_value(value, list(filter(None, slopes)), cell, centre) + rest).lo

    def _by_sign(self, cell: Cell, floor: arb) -> arb:
        """Where enclosures are far off, as at an end with no value, the sign of f - level may still be found."""
        level = self._level
        if self.values is None or len(cell) > 1 or not (level.is_finite() and floor < level - abs(level) / 4):
            return floor
        (t,), ((lo, hi),), values = self.ranges, cell, {**self.values, _LEVEL: level}
        with suppress(Undecided, OverflowError):
            if Line(self.f - _LEVEL, t, values).sign_on(lo, hi).is_nonnegative:
                return level
            top, bottom, s, degree = _without_poles(self.f, t)
            ends = (lo, hi) if degree == 1 else (_root(lo, degree, arb.lower), _root(hi, degree, arb.upper))
            above, below = (Line(part, s, values).sign_on(*ends) for part in (top, bottom))
            if lo >= 0 and (above * below).is_nonnegative:
                return level
        return floor

    @staticmethod
    def _inside(ends: tuple[End, End], span: Between) -> End:
        point = ends[0] if ends[0] == ends[1] else middle(*ends)
        return max(Fraction(math.floor(point)), ends[0]) if span.integer else point

    def _by_convexity(self, cell: Cell) -> arb:
        """Where the Hessian H is positive definite, no value is below f - g' H^-1 g / 2 at any one point.

        Newton's method takes that point to where the gradient g vanishes.
        """
        free = [i for i, (lo, hi) in enumerate(cell) if lo != hi]
        variables, spans = list(self.ranges), list(self.ranges.values())
        slopes = [slope for i, slope in enumerate(self._slopes(cell)) if i in free]
        if None in slopes or any(
            spans[i].integer or _spread(*cell[i]) > 1 or math.inf in map(abs, cell[i]) for i in free
        ):
            return -INF
        rows = [[slope_of(slope, variables[j]) for j in free] for slope in slopes]

        def balls(parts: list[sp.Expr | None], where: Cell) -> list[arb]:
            images = (None if part is None else enclose(part, self._on(where)) for part in parts)
            return [image.lo.union(image.hi) if image else arb.nan() for image in images]

        hessian = [balls(row, cell) for row in rows]
        if not sum(balls([self.f, *slopes], cell), _descent(hessian, [arb(0)] * len(free))).is_finite():
            return -INF
        point = [(middle(lo, hi),) * 2 if lo != hi else (lo, hi) for lo, hi in cell]
        for _ in range(self.bits.bit_length() + 3):
            value, gradient = self._visit(tuple(point)), balls(slopes, tuple(point))
            floor = (value.lo - _descent(hessian, gradient)).lower() if value else -INF
            if floor >= self._level:
                break
            here = arb_mat([[entry.mid() for entry in balls(row, tuple(point))] for row in rows])
            steps = here.solve(arb_mat([[g.mid()] for g in gradient]), nonstop=True).entries()
            targets = [arb(_exact(point[i][0])) - step for i, step in zip(free, steps, strict=True)]
            if not all(_exact(cell[i][0]) <= x.mid() <= _exact(cell[i][1]) for i, x in zip(free, targets, strict=True)):
                break
            for i, x in zip(free, targets, strict=True):
                point[i] = (fraction(x.mid()),) * 2
        return floor if floor.is_finite() else -INF

    def _halves(self, cell: Cell) -> list[Cell]:
        """Cut in the coordinate that is the widest, in proportion to its distance from 0 or from an open end at 1."""
        spans = list(self.ranges.values())
        spreads = [
            max(_spread(lo, hi), _spread(1 - hi, 1 - lo) if span.hi == 1 and span.hi_open else 0)
            for (lo, hi), span in zip(cell, spans, strict=True)
        ]
        for i in sorted(range(len(cell)), key=lambda i: -spreads[i]):
            lo, hi = cell[i]
            if lo != hi and not is_sliver(lo, hi, 2 * self.bits):
                cut = min(self._inside(cell[i], spans[i]), hi - spans[i].integer)
                return [(*cell[:i], half, *cell[i + 1 :]) for half in ((lo, cut), (cut + spans[i].integer, hi))]
        return []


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


def _root(end: End, degree: int, outwards: Callable[[arb], arb]) -> End:
    return end if isinstance(end, float) or end <= 0 else fraction(outwards(arb(_exact(end)).root(degree)))


def _descent(hessian: list[list[arb]], gradient: list[arb]) -> arb:
    """g' H^-1 g / 2, by elimination; NaN unless H is positive definite."""
    if not gradient:
        return arb(0)
    (pivot, *first), *rows = hessian
    rest = [[entry - row[0] * top / pivot for entry, top in zip(row[1:], first, strict=True)] for row in rows]
    slopes = [g - row[0] * gradient[0] / pivot for g, row in zip(gradient[1:], rows, strict=True)]
    return gradient[0] * gradient[0] / (2 * pivot) + _descent(rest, slopes) if pivot > 0 else arb.nan()


def _mean_value(value: Interval, slopes: list[Interval], cell: Cell, centre: Cell) -> Interval:
    steps = (_interval(*ends) - _interval(*point) for ends, point in zip(cell, centre, strict=True))
    return sum(map(Interval.__mul__, slopes, steps), value)


def _face(ends: tuple[End, End], slope: Interval) -> tuple[End, End]:
    end = ends[0] if slope.lo >= 0 else ends[1] if slope.hi <= 0 else math.inf
    return ends if isinstance(end, float) else (end, end)


def _spread(lo: End, hi: End) -> float:
    if isinstance(lo, float) or isinstance(hi, float) or lo * hi <= 0:
        # A coordinate that reaches an end waits its turn, which comes ever later as it closes in.
        ends = [end.as_integer_ratio() for end in (lo, hi) if not isinstance(end, float)]
        return 8 / (1 + max((abs(top.bit_length() - bottom.bit_length()) for top, bottom in ends), default=0))
    return float(min((hi - lo) / min(abs(lo), abs(hi)), 4))


def _is_point(cell: Cell) -> bool:
    return all(lo == hi for lo, hi in cell)


def _exact(end: End) -> fmpq:
    return fmpq(*end.as_integer_ratio())


def _interval(lo: End, hi: End) -> Interval:
    return Interval.of(*(arb.nan() if isinstance(end, float) else _exact(end) for end in (lo, hi)))
