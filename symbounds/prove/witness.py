"""Searches for exact points of a domain, and for those at which a claim fails. Every one is checked exactly."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.budget import tick
from symbounds.expr.domain import Domain, Range, gap, is_integer
from symbounds.expr.errors import SymboundsError
from symbounds.expr.functions import Held
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.signs import Sign
from symbounds.expr.terms.nodes import ForAll, HasValue
from symbounds.kernel.algebra import probes
from symbounds.kernel.algebra.infinite_series import series
from symbounds.kernel.algebra.probes import BITS, Chart, Exact, Sample, simple_values, simplest_first, value
from symbounds.kernel.evaluation import balls
from symbounds.kernel.evaluation.balls import truth
from symbounds.kernel.evaluation.exact import floor_of, holds
from symbounds.kernel.evaluation.line import fraction
from symbounds.kernel.proof import Stuck, compared
from symbounds.kernel.rules.obligations import goals_for, is_shown
from symbounds.prove.samples import charts, samples, simplest_between

_FAR = [build(sp.Pow, sp.Integer(10), sp.Integer(k)) for k in (10**5, 10**10, 10**100, 10**1000)]
_MOST_LOGARITHM, _MOST_TERMS = 4_000, 20_000
_LONGEST_SETTLED, _MOST_BITS = 700, 1 << 16


def is_true(condition: sp.Basic, point: Exact) -> bool | None:
    """None if the condition is undefined at the point, or too close to call."""

    def by_enclosure(relation: Relational) -> bool | None:
        if any(side.is_infinite for side in relation.args):
            return holds(relation)
        margin = balls.number(sp.Add(relation.lhs, -relation.rhs, evaluate=False), point)
        return Sign.between(margin, margin).satisfies(relation.rel_op)

    try:
        if condition.has(ForAll, HasValue):
            is_exact = all(isinstance(point.get(x), sp.Expr) for x in condition.free_symbols)
            return (is_exact and is_shown(goals_for(substitute(condition, point), Domain()))) or None
        if (length := _length(*point.values())) < _LONGEST_SETTLED:
            return holds(condition, point)
        # Algebra on a long number can start a primality test, which no budget interrupts.
        with precision(min(8 * length, _MOST_BITS)):
            return truth(condition, by_enclosure)
    except (SymboundsError, Stuck):
        return None


def _length(*numbers: sp.Expr) -> int:
    """The bits of the longest rational in some numbers."""
    rationals = (r for v in numbers if isinstance(v, sp.Expr) for r in v.atoms(sp.Rational))
    return max((r.p.bit_length() + r.q.bit_length() for r in rationals), default=0)


class Hunt:
    """Looks for a point of the domain where every one of `requires` holds and `link` is false.

    A link of `false` asks for any point at all.
    """

    def __init__(self, link: sp.Basic, domain: Domain, requires: Sequence[sp.Basic] = ()) -> None:
        self.domain, self.requires, values = domain, list(requires), {}
        # A series cannot be evaluated at a point, but its closed form can, where it converges.
        for node in (node for node in link.atoms(sp.Sum) if node.limits[-1][2] == sp.oo):
            with suppress(Stuck):
                values[node], margins = series(node)
                self.requires += [compared(margin, ">") for margin in margins] + [is_integer(node.limits[-1][1])]
        self.link = link = substitute(link, values)
        self._long = probes.is_long(link, *domain.constraints)
        self._charts = charts(domain, self._long)

    def confirms(self, point: Exact) -> bool:
        tick()
        whole = [is_integer(point[x]) for x, own in self.domain.ranges if own.integer and point[x] not in _FAR]
        if not self._may_fail(point):
            return False
        if any(number.has(Held) for number in point.values()):
            # Enclosures in place of the numbers keep algebra from being tried on them.
            with precision(4 * _MOST_LOGARITHM):
                point = {x: number if number.is_Rational else value(number, {}) for x, number in point.items()}
        conditions = [*self.domain.inequalities(), *whole, *self.requires]
        return all(is_true(c, point) for c in conditions) and is_true(self.link, point) is False

    def _may_fail(self, point: Exact) -> bool:
        counts = [v for x, v in point.items() if self.domain.range(x).integer]
        if self._long and any(not v.is_Rational or abs(v) > _MOST_TERMS for v in counts):
            return False
        if not isinstance(self.link, Relational):
            return True
        length = _length(*point.values())
        with precision(BITS + 3 * length):
            margin = value(gap(self.link), point)
        if self.link.rel_op == "==":
            return bool(margin > 0 or margin < 0)
        # A tie can only be settled by algebra, which is worth its cost at a modest point alone.
        may_tie = self.link.rel_op in (">", "<", "!=") and length < 40 and not any(v.has(Held) for v in point.values())
        return bool(length < 8 if margin.is_nan() else margin < 0 or (may_tie and margin.is_finite() and 0 in margin))

    def nearby(self) -> Exact | None:
        """Among simple points, and the domain's usual samples."""
        if (found := self.first(itertools.islice(self._simple_points(), 24))) is not None:
            return found
        for sample in samples(self.domain, self._long).points:
            with precision(BITS):
                suspect = self._margin(sample) < 0
            if suspect and (found := self.exactly(sample)) is not None:
                return found
        return self.first(itertools.islice(self._simple_points(), 24, 50))

    def far_and_narrow(self, rounds: int, seed: int) -> Exact | None:
        """Among many more samples, on the edges and far out; then by descent from the tightest."""
        rng = random.Random(seed)
        if probes.takes_quadrature(self.link):
            rounds //= 4
        simple = itertools.islice(self._simple_points(), 50 + 100 * seed, 150 + 100 * seed)
        if (found := self.first(itertools.chain(simple, self._edge_points(rng, 20)))) is not None:
            return found
        starts = []
        for i in range(40 * rounds if self.domain.symbols else 0):
            chart = self._charts[i % len(self._charts)]
            place = [probes.coordinate(rng) * (rng.choice((1, 5, 30, 200)) if i % 2 else 1) for _ in chart.order]
            margin, found = self._probe(chart, place)
            if found is not None:
                return found
            starts.append((margin, i, chart, [math.asinh(max(-30, min(s, 30)) if math.isinf(s) else s) for s in place]))
        moderate = sorted(start for start in starts if max(map(abs, start[3])) < 2.5)
        tightest = [start for pair in zip(moderate, sorted(starts), strict=False) for start in pair]
        for margin, _, chart, start in tightest[:rounds]:
            if margin < 2 and (found := self._descend(chart, start)) is not None:
                return found
        return self.first(self._far_points()) if seed == 0 else None

    def first(self, points: Iterator[Exact]) -> Exact | None:
        return next((point for point in points if self.confirms(point)), None)

    def _simple_points(self) -> Iterator[Exact]:
        """Points with small coordinates, the simplest first."""
        chart = self._charts[0]
        options = {x: _simple_values(self.domain.range(x)) for x in chart.order if x not in chart.fixed}
        return map(self._completed, simplest_first(options))

    def _completed(self, point: Exact) -> Exact:
        point = dict(point)
        for x, formula in self._charts[0].fixed.items():
            point[x] = substitute(formula, point)
        return point

    def _edge_points(self, rng: random.Random, count: int) -> Iterator[Exact]:
        """Points with some coordinates exactly on a limit."""
        for i in range(count):
            chart = self._charts[i % len(self._charts)]
            point: Exact = {}
            for x in chart.order:
                own = self.domain.range(x)
                edges = [(substitute(limit.value, point), limit.side) for limit in chart.limits[x]]
                options = _simple_values(own)[:4] + [edge for edge, _ in edges] * 2
                point[x] = substitute(chart.fixed[x], point) if x in chart.fixed else rng.choice(options or [sp.S.One])
                point[x] = _rounded_up(point[x]) if own.integer else point[x]
            yield point

    def _far_points(self) -> Iterator[Exact]:
        """Simple points with one coordinate too large, or too small, for any float."""
        for point in itertools.islice(self._simple_points(), 0 if self._long else 2):
            for far, (x, own) in itertools.product(_FAR, self.domain.ranges):
                options = [far] * bool(own.hi.is_infinite) + [1 / far] * (own.lo == 0 and not own.integer)
                options += [-far] * (bool(own.lo.is_infinite) and not own.integer)
                yield from (self._completed(point | {x: option}) for option in options)

    def _margin(self, sample: Sample) -> float:
        """From -1 to 1, negative where the link fails; 2 where that cannot be told."""
        if not isinstance(self.link, Relational):
            return -1
        left, right = value(self.link.lhs, sample), value(self.link.rhs, sample)
        ratio = (left - right) / (abs(left) + abs(right))
        if not (ratio > 0 or ratio < 0):
            return 2
        size = max(abs(float(ratio)), 1e-300)
        if self.link.rel_op in ("==", "!="):
            return -size if self.link.rel_op == "==" else size
        return size if (ratio > 0) == (self.link.rel_op[0] == ">") else -size

    def _probe(self, chart: Chart, place: Sequence[float]) -> tuple[float, Exact | None]:
        tick()
        place = [s if math.isinf(s) else max(-_MOST_LOGARITHM, min(s, _MOST_LOGARITHM)) for s in place]
        bits = BITS + int(4 * max((abs(s) for s in place if math.isfinite(s)), default=0))
        with precision(bits):
            sample = next(iter(chart.place([place], bits)), None)
            margin = 3 if sample is None else self._margin(sample)
        return margin, self.exactly(sample) if sample is not None and margin < 0 else None

    def _descend(self, chart: Chart, start: list[float]) -> Exact | None:
        from scipy.optimize import minimize

        found: list[Exact] = []

        def margin(z: Sequence[float]) -> float:
            if found:
                return -2
            size, point = self._probe(chart, [math.sinh(max(-7.5, min(float(c), 7.5))) for c in z])
            found.extend([] if point is None else [point])
            return size

        simplex = [start] + [[c + 0.4 * (i == j) for j, c in enumerate(start)] for i in range(len(start))]
        limits = {"maxfev": 90 * len(start), "xatol": 1e-9, "fatol": 1e-18, "initial_simplex": simplex}
        minimize(margin, start, method="Nelder-Mead", options=limits)
        return found[0] if found else None

    def exactly(self, sample: Sample) -> Exact | None:
        """A point near the sample that is confirmed, with coordinates as simple as they can be made."""
        fixed = self._charts[0].fixed
        try:
            point = self._completed({x: sp.Rational(fraction(v.mid())) for x, v in sample.items() if x not in fixed})
        except SymboundsError:
            return None
        if not self.confirms(point):
            return None
        for x in [x for x in point if x not in fixed] * (0 if self.link is sp.false else 2):
            options = (self._completed(point | {x: simpler}) for simpler in self._simpler(x, point[x]))
            point = self.first(options) or point
        return point

    def _simpler(self, x: sp.Symbol, number: sp.Rational) -> Iterator[sp.Expr]:
        own = self.domain.range(x)
        yield from itertools.takewhile(lambda v: v != number, _simple_values(own)[:12])
        origin = min((end for end in (sp.S.Zero, own.lo, own.hi) if end.is_finite), key=lambda end: abs(number - end))
        offset = Fraction((number - origin).p, (number - origin).q)
        for bits in (0, 1, 2, 3, 5, 7, 10, 14, 20, 30, 45, 70, 100) if _length(number) > 8 else ():
            spread = 1 + Fraction(4, 2**bits)
            for pair in ((offset, offset * spread), (offset / spread, offset)):
                near = origin + sp.Rational(simplest_between(*sorted(pair)))
                if (near.is_Integer or not own.integer) and _length(near) <= _length(number) + 4:
                    yield near


def _simple_values(own: Range) -> list[sp.Expr]:
    return simple_values(own) + ([sp.E] if not own.integer and own.lo < 2 and own.hi >= 3 else [])


def _rounded_up(number: sp.Expr) -> sp.Expr:
    if number.is_Rational:
        return sp.ceiling(number)
    with precision(BITS):
        size = abs(value(number, {}))
    return sp.Integer(floor_of(number) + 1) if size < 1e40 else sp.S.One
