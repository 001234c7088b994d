"""Candidate paths into a limit, simplest first. Each variable is a function of a whole number `T`."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import sympy as sp

from symbounds.expr.domain import Domain, is_integer
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.symbols import ordered, symbols_of
from symbounds.kernel.algebra.bounds import solved
from symbounds.kernel.algebra.probes import simple_values, simplest_first
from symbounds.kernel.algebra.signs import is_whole
from symbounds.orders.expansion.expand import Regime
from symbounds.prove.witness import is_true

Path = dict[sp.Symbol, sp.Expr]
Item = TypeVar("Item")

T = sp.Dummy("t")  # a claim may have a t of its own
STEPS = Domain().assuming(is_integer(T), T >= 1)
_SPEEDS = (T, T**2, 2**T, 2 * T, 2 ** (2**T), T**10, T + 1, 2 ** (T**2), 2 ** (2 ** (2**T)))
_VALUES = tuple(map(sp.Rational, (1, "1/2", 2, "1/10", 3, "9/10", 10, 0, -1, "1/1000", 1000, "-1/2", -10)))
_MOST_SHAPES, _MOST_POINTS, _MOST_PATHS = 400, 120, 2000


def in_turn(streams: Iterable[Iterator[Item]]) -> Iterator[Item]:
    return (item for row in itertools.zip_longest(*streams) for item in row if item is not None)


def paths(regime: Regime, subject: sp.Basic, hints: Sequence[list[int]]) -> Iterator[Path]:
    """Values of the fixed symbols, paired with shapes of the variables. Each hint lists powers of t for those."""
    points = itertools.islice(_points(regime, subject), _MOST_POINTS)
    shapes = itertools.islice(_shapes(regime, hints), _MOST_SHAPES)
    for point, shape in itertools.islice(_pairs(points, shapes), _MOST_PATHS):
        for x, formula in shape.items():
            value = substitute(formula, point)
            is_fractional = regime.domain.range(x).integer and not is_whole(value, STEPS)
            point = point | {x: build(sp.ceiling, value) if is_fractional else value}
        yield point


def _pairs(first: Iterator[Path], second: Iterator[Path]) -> Iterator[tuple[Path, Path]]:
    """In the order of the product of their positions."""
    left: list[Path] = []
    right: list[Path] = []
    for product in range(1, _MOST_PATHS):
        left += itertools.islice(first, 1)
        right += itertools.islice(second, 1)
        for i, one in enumerate(left, 1):
            if product % i == 0 and product // i <= len(right):
                yield one, right[product // i - 1]


def _points(regime: Regime, subject: sp.Basic) -> Iterator[Path]:
    """Simple values, and those next to the numbers in the subject."""
    targets = [way.point for way in regime.approaches.values()]
    fixed = [x for x in symbols_of(subject, *regime.domain.constraints, *targets) if x not in regime.approaches]
    conditions = [c for c in regime.constants.domain.constraints if c.free_symbols <= set(fixed)]
    landmarks, options = sorted(sp.Tuple(subject, *conditions).atoms(sp.Rational)), {}
    for x in fixed:
        ends = [end.value for end in regime.domain.range(x).limits if end.value.is_finite]
        near = [*(r + k for r in landmarks for k in (0, 1)), *((r + end) / 2 for r in landmarks for end in ends)]
        options[x] = simple_values(regime.domain.range(x), (*_VALUES[:3], *ends, *_VALUES[3:], *near))
    return (p for p in itertools.islice(simplest_first(options), 5000) if all(is_true(c, p) for c in conditions))


def _shapes(regime: Regime, hints: Sequence[list[int]]) -> Iterator[Path]:
    """Free shapes, in turn with shapes that run along the edges of constraints between the variables."""
    edges = []
    for constraint in regime.domain.constraints:
        if len(variables := ordered(constraint.free_symbols & set(regime.approaches))) > 1:
            edges += [(x, limit.value) for x in variables if (limit := solved(constraint, x, regime.domain))]
    edges = sorted(dict.fromkeys(edges), key=lambda edge: sp.count_ops(edge[1]))
    groups = (group for size in (0, 1, 2, 3) for group in itertools.combinations(edges, size))
    distinct = (dict(group) for group in groups if len(dict(group)) == len(group) < len(regime.approaches))
    seen = set()
    for shape in in_turn(_tied_shapes(regime, tied, hints) for tied in itertools.islice(distinct, 60)):
        if (key := frozenset(shape.items())) not in seen:
            seen.add(key)
            yield shape


def _tied_shapes(regime: Regime, tied: Path, hints: Sequence[list[int]]) -> Iterator[Path]:
    """Each `tied` variable is a multiple of its edge. There is no such shape if the edges depend on each other."""
    ways = regime.approaches
    free = [x for x in ways if x not in tied]
    hinted = [{x: T**k for x, k in zip(ways, hint, strict=True) if x in free} for hint in hints]
    ranked = (speeds for speeds in simplest_first(dict.fromkeys(free, _SPEEDS)) if T in speeds.values())
    for speeds in itertools.chain(itertools.islice(ranked, 3), hinted, ranked):
        for margin in (1, 2, sp.S.Half, T, 1 / T) if tied else (1,):
            shape = {x: ways[x].value(speed) for x, speed in speeds.items()}
            for _ in tied:
                ready = [x for x in tied if x not in shape and tied[x].free_symbols & ways.keys() <= shape.keys()]
                if not ready:
                    return
                shape[ready[0]] = substitute(tied[ready[0]] * margin, shape)
            yield shape
