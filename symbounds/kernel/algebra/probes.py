"""The one sampler: points of a domain, and values at many at once. They guide searches, and no proof rests on them."""

from __future__ import annotations

import itertools
import math
import operator
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial, reduce

import sympy as sp
from flint import arb, ctx
from sympy.core.relational import Relational

from symbounds.expr.budget import tick
from symbounds.expr.domain import Domain, Limit, Range, gap, is_strict
from symbounds.expr.errors import SymboundsError
from symbounds.expr.functions import BinomialSum, BinomialTail
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.signs import Sign
from symbounds.expr.terms.nodes import Binder, Integral, Product
from symbounds.kernel.evaluation.balls import ball, truth
from symbounds.kernel.proof import Inequality

Sample = dict[sp.Symbol, arb]
Exact = dict[sp.Symbol, sp.Expr]

BITS, _ROUGH_BITS = 192, 36
_MOST_REMEMBERED = 1_500
_PROBES = 14
_LONG = (sp.Sum, Integral, Product, BinomialSum, BinomialTail)
_MOST_WHEN_LONG = 4.5  # the logarithm of the largest count tried where evaluation takes a step for each term
_SIMPLE = "1 2 1/2 0 3 -1 1/4 3/4 4 1/10 -2 5 10 3/2 1/3 2/3 -1/2 9/10 1/100 -4 100 3/5 4/5 1000"
SIMPLE = tuple(map(sp.Rational, _SIMPLE.split()))


def value(expr: sp.Expr, point: Sample) -> arb:
    """An enclosure at the current precision; NaN where there is none."""
    try:
        with precision(_ROUGH_BITS if takes_quadrature(expr) else ctx.prec):
            return ball(expr, point)
    except SymboundsError:
        return arb.nan()


@lru_cache(maxsize=4096)
def takes_quadrature(expr: sp.Expr) -> bool:
    nodes = (node for node in expr.atoms(Integral, Product, sp.Sum) if node.free_symbols)
    return any(isinstance(node, Integral) or node.has(sp.oo) for node in nodes)


class Table:
    """Some points, and the values there of each subexpression met so far."""

    def __init__(self, points: Iterable[Sample], bits: int = BITS) -> None:
        self.points, self._bits = tuple(points), bits
        self._columns: dict[sp.Expr, Sequence[arb]] = {}

    def values(self, expr: sp.Expr) -> Sequence[arb]:
        with precision(self._bits):
            if len(self._columns) > _MOST_REMEMBERED:
                self._columns.clear()
            return self._column(expr)

    def _column(self, node: sp.Expr) -> Sequence[arb]:
        if node not in self._columns:
            self._columns[node] = self._computed(node)
        return self._columns[node]

    def _computed(self, node: sp.Expr) -> Sequence[arb]:
        if node.is_Symbol:
            return [point.get(node, arb.nan()) for point in self.points]
        if node.is_Add or node.is_Mul:
            combine = operator.add if node.is_Add else operator.mul
            return reduce(lambda a, b: list(map(combine, a, b)), map(self._column, node.args))
        if isinstance(node, sp.log | sp.exp):
            return list(map(arb.log if isinstance(node, sp.log) else arb.exp, self._column(node.args[0])))
        if node.is_Pow and node.exp.is_Rational:
            return list(map(operator.pow, self._column(node.base), self._column(node.exp)))
        if not node.free_symbols:
            return [value(node, {})] * len(self.points)
        return [value(node, point) for point in self.points]


def is_long(*things: sp.Basic) -> bool:
    return any(thing.has(*_LONG) for thing in things)


class Chart:
    """Maps real coordinates onto a domain. Each variable in turn is placed between the limits that the earlier set.

    A coordinate is the logarithm of the distance from a limit, so that the edges and the far field are both in reach.
    """

    def __init__(
        self, domain: Domain, limits: Mapping[sp.Symbol, list[Limit]], fixed: Mapping[sp.Symbol, sp.Expr], long: bool
    ) -> None:
        """`fixed` has the variables that an equation determines."""
        self.domain, self.order, self.fixed = domain, tuple(limits), fixed
        self.limits = {x: [end for end in ends if not end.value.is_infinite] for x, ends in limits.items()}
        self._most = _MOST_WHEN_LONG if long else math.inf

    def place(self, rows: Sequence[Sequence[float]], bits: int = BITS) -> list[Sample]:
        """The point of each row of coordinates, unless it breaks a constraint. An infinity asks for a closed end."""
        table = Table(({} for _ in rows), bits)
        with precision(bits):
            for i, x in enumerate(self.order):
                tick()
                ends = [[table.values(e.value) for e in self.limits[x] if e.side == side] for side in (1, -1)]
                for j, (point, row) in enumerate(zip(table.points, rows, strict=True)):
                    lo = max((column[j] for column in ends[0]), key=arb.mid, default=None)
                    hi = min((column[j] for column in ends[1]), key=arb.mid, default=None)
                    point[x] = table.values(self.fixed[x])[j] if x in self.fixed else self._between(x, lo, hi, row[i])
            points = [point for point in table.points if all(number.is_finite() for number in point.values())]
            for condition in self.domain.inequalities():
                points = self._meeting(condition, Table(points, bits))
        return points

    def _between(self, x: sp.Symbol, lo: arb | None, hi: arb | None, s: float) -> arb:
        integer = self.domain.range(x).integer
        if math.isinf(s):
            end = lo if s < 0 else hi
            if end is not None and end.is_exact() and not any(e.strict and e.side * s < 0 for e in self.limits[x]):
                return end.ceil() if integer else end
            s = math.copysign(3, s)
        if lo is not None and hi is not None:
            place = lo + (hi - lo) / (1 + arb(-s).exp())
        elif lo is None and hi is None:
            place = arb(max(-self._most, min(s, self._most))).sinh()
        else:
            edge = arb(hi if lo is None else lo)
            step = arb(min(s, self._most)).exp() * (abs(edge) if abs(edge) > 8 and math.isinf(self._most) else 1)
            place = edge - step if lo is None else edge + step
        if not integer:
            return place.mid()
        whole = (place + 0.5).mid().floor().mid()
        return whole + 1 if lo is not None and whole < lo else whole - 1 if hi is not None and whole > hi else whole

    def _meeting(self, condition: sp.Basic, table: Table) -> list[Sample]:
        def relation(r: Relational, j: int) -> bool | None:
            difference = table.values(r.lhs)[j] - table.values(r.rhs)[j]
            if r.rel_op == "==" and self.fixed and difference.contains(0) and difference.is_finite():
                return True
            return Sign.between(difference, difference).satisfies(r.rel_op)

        if isinstance(condition, Inequality):
            slacks, strict = table.values(gap(condition)), is_strict(condition)
            return [p for p, slack in zip(table.points, slacks, strict=True) if (slack > 0 if strict else slack >= 0)]
        return [point for j, point in enumerate(table.points) if truth(condition, partial(relation, j=j))]


def coordinate(rng: random.Random) -> float:
    return rng.choice((-math.inf, math.inf)) if rng.random() < 0.1 else rng.gauss(0, rng.choice((1, 1.5, 2, 4, 9)))


def scatter(charts: Sequence[Chart], wanted: int) -> Table:
    """About so many points, the same each time."""
    rng = random.Random(0)
    found: list[Sample] = []
    for chart in itertools.islice(itertools.cycle(charts), 5):
        found += chart.place([[coordinate(rng) for _ in chart.order] for _ in range(wanted)])
        if len(found) >= wanted * 3 // 4:
            break
    return Table(found)


@lru_cache(maxsize=256)
def _probes(domain: Domain) -> Table:
    """A few points that are found without solving a constraint, which would itself ask for signs."""
    if not all(isinstance(c, Relational) and c.rel_op != "==" and not _is_costly(c) for c in domain.constraints):
        return Table(())
    return scatter([Chart(domain, {x: own.limits for x, own in domain.ranges}, {}, long=False)], _PROBES)


def _is_costly(thing: sp.Basic) -> bool:
    return is_long(thing) or thing.has(ImplicitRoot, Binder)


def seen_negative(expr: sp.Expr, domain: Domain) -> bool:
    return not _is_costly(expr) and any(v < 0 for v in _probes(domain).values(expr))


@lru_cache(maxsize=256)
def simple_values(own: Range, preferred: tuple[sp.Rational, ...] = SIMPLE) -> list[sp.Expr]:
    """Those of the preferred numbers that lie in a range, and then simple ones near its ends."""
    ends = [end.value + end.side * k for end in own.limits if end.value.is_finite for k in range(8)]
    ends += [own.lo + (own.hi - own.lo) * k / 10 for k in (5, 1, 9)] if own.lo.is_finite and own.hi.is_finite else []
    return [v for v in dict.fromkeys([*preferred, *ends]) if not (own & Range(v, v, False, False)).is_empty]


def simplest_first(options: Mapping[sp.Symbol, Sequence[sp.Expr]]) -> Iterator[Exact]:
    """Every way to take one option for each symbol, in the order of the sum of their positions."""

    def summing(total: int, rest: list[Sequence[sp.Expr]]) -> Iterator[tuple[sp.Expr, ...]]:
        if not rest:
            yield from [()] if total == 0 else []
            return
        least = max(0, total - sum(len(values) - 1 for values in rest[1:]))
        for i, first in enumerate(rest[0][least : total + 1], least):
            yield from ((first, *others) for others in summing(total - i, rest[1:]))

    for total in range(sum(map(len, options.values())) + 1):
        for values in summing(total, list(options.values())):
            tick()
            yield dict(zip(options, values, strict=True))


def typical(domain: Domain) -> Exact:
    """Ordinary values for each symbol's range and role. They help to choose which question to answer."""
    point = {}
    for x, own in domain.ranges:
        if own.hi.is_finite:
            place = own.lo + (own.hi - own.lo) / 10 if own.lo.is_finite else own.hi - 1
        else:
            step = 10**5 if domain.role(x).is_count else 3 if own.integer or own.lo >= 1 else sp.Rational(1, 10)
            place = (own.lo if own.lo.is_finite else 0) + sp.S(step)
        point[x] = sp.floor(place) if own.integer else place
    return point
