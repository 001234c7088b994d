"""The subsets of distinct points that each kind of class picks out, in exact arithmetic. Bit i stands for point i."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from operator import and_, or_
from typing import Any

import sympy as sp

from symbounds.expr.budget import remaining, tick
from symbounds.expr.errors import Undecided
from symbounds.kernel.gateway import Question, ask, literal

Points = tuple[Any, ...]
Picker = Callable[[Points], set[int]]


def _subset(flags: Iterable[object]) -> int:
    return sum(1 << i for i, flag in enumerate(flags) if flag)


def _joined(join: Callable[[int, int], int], families: Iterable[set[int]]) -> set[int]:
    """The unions, or the intersections, of one subset from each family."""

    def pairwise(left: set[int], right: set[int]) -> set[int]:
        joined: set[int] = set()
        for a in left:
            tick()
            joined.update(join(a, b) for b in right)
        return joined

    return reduce(pairwise, families)


def orthants(points: Points) -> set[int]:
    axes = ({_subset(x <= end for x in axis) for end in axis} for axis in zip(*points, strict=True))
    return _joined(and_, axes) | {0}


def boxes(points: Points, side: sp.Expr = sp.oo) -> set[int]:
    """Axis-parallel boxes whose sides are all shorter than `side`."""
    axes = (
        {_subset(lo <= x <= hi for x in axis) for lo in axis for hi in axis if 0 <= hi - lo < side}
        for axis in zip(*points, strict=True)
    )
    return _joined(and_, axes) | {0}


def interval_unions(most: int, points: Points) -> set[int]:
    return _joined(or_, [boxes(points)] * min(most, len(points)))


def half_spaces(points: Points) -> set[int]:
    return _sign_patterns([(0, *point, 1) for point in points])


def balls(points: Points) -> set[int]:
    """|x - c|**2 <= r**2 is linear in c and in r**2 - |c|**2."""
    return _sign_patterns([(-sum(x * x for x in point), *point, 1) for point in points])


def _sign_patterns(forms: list[tuple[Any, ...]]) -> set[int]:
    """Which of the affine forms, each a constant and then coefficients, can be nonnegative while the rest are not."""
    script = "".join(f"(declare-const w{i} Real)" for i in range(1, len(forms[0])))
    for j, (constant, *weights) in enumerate(forms):
        terms = " ".join(f"(* {literal(a)} w{i})" for i, a in enumerate(weights, 1))
        script += f"(declare-const in{j} Bool)(assert (= in{j} (>= (+ {literal(constant)} {terms}) 0)))"
    patterns = [0]
    for j in range(len(forms)):
        tick()
        patterns += [pattern | 1 << j for pattern in patterns]
        cases = [" ".join(f"in{i}" if p >> i & 1 else f"(not in{i})" for i in range(j + 1)) for p in patterns]
        answer = ask(Question(script, remaining(), cases=[f"(assert (and {case}))" for case in cases]))
        if None in answer.satisfiable:
            tick()
            raise Undecided("Z3 could not decide whether a labelling is linearly separable.")
        patterns = list(itertools.compress(patterns, answer.satisfiable))
    return set(patterns)


def convex_polygons(points: Points) -> set[int]:
    """A subset is picked unless another point lies in its hull, and so in the hull of three of its points."""
    picked = set(range(1 << len(points)))
    for triple in itertools.combinations_with_replacement(points, 3):
        tick()
        corners, covered = _subset(p in triple for p in points), _subset(_in_triangle(p, *triple) for p in points)
        if covered != corners:
            picked = {s for s in picked if s & corners != corners or s & covered == covered}
    return picked


def _in_triangle(p: Any, a: Any, b: Any, c: Any) -> bool:
    # The bounding box settles the case in which the three corners are in line.
    if not all(min(ends) <= x <= max(ends) for x, *ends in zip(p, a, b, c, strict=True)):
        return False
    turns = [(v[0] - u[0]) * (p[1] - u[1]) - (v[1] - u[1]) * (p[0] - u[0]) for u, v in ((a, b), (b, c), (c, a))]
    return bool(min(turns) >= 0 or max(turns) <= 0)


def small_subsets(most: int, points: Points) -> set[int]:
    return {subset for subset in range(1 << len(points)) if subset.bit_count() <= most}


def listed(sets: Iterable[frozenset[Any]], points: Points) -> set[int]:
    return {_subset(point in members for point in points) for members in sets}


def combined(how: str, parts: Sequence[Picker], points: Points) -> set[int]:
    """The "union" or "intersection" of one member of each class, a member of "either", or a "complement"."""
    picked = [part(points) for part in parts]
    if how == "complement":
        return {subset ^ ((1 << len(points)) - 1) for subset in picked[0]}
    return set().union(*picked) if how == "either" else _joined(or_ if how == "union" else and_, picked)


def threshold_network(widths: tuple[int, ...], points: Points) -> set[int]:
    """The `widths` are those of the layers before the one output unit."""

    @cache
    def computed(inputs: Points, hidden: tuple[int, ...]) -> set[int]:
        if not hidden:
            return half_spaces(inputs)
        # The next layer can undo a negation, so one of each pair of opposite units serves.
        units = sorted(subset for subset in computed(inputs, ()) if subset & 1)
        found: set[int] = set()
        for layer in itertools.combinations(units, min(hidden[0], len(units))):
            tick()
            outputs = [tuple(unit >> i & 1 for unit in layer) for i in range(len(inputs))]
            image = tuple(sorted(set(outputs)))
            places = [image.index(output) for output in outputs]
            found.update(_subset(s >> place & 1 for place in places) for s in computed(image, hidden[1:]))
            if len(found) == 1 << len(inputs):
                break
        return found

    return computed(points, widths)
