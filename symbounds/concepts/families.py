"""The figures of each kind of class: geometric and finite ones, networks, and Boolean combinations."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import sympy as sp

from symbounds.concepts import pickers
from symbounds.concepts.base import ConceptClass, N, Space, element, whole_part
from symbounds.concepts.pickers import Picker
from symbounds.expr.budget import tick
from symbounds.expr.errors import DomainError
from symbounds.expr.functions import BinomialSum, Held, log2
from symbounds.expr.rebuild import build
from symbounds.kernel.evaluation.exact import holds, sign

# Listed sets get exact figures while (subsets of the points) x (sets) is at most this.
MOST_TRACES = 2**23
_LARGEST_SEARCHED = 10**15


def _known(
    h: sp.Expr, growth: sp.Expr, d: sp.Expr, picker: Picker | None, *source: str, exact: bool = True
) -> ConceptClass:
    """A class in R^d whose VC dimension is exactly h."""
    return ConceptClass("", sp.S(h), sp.S(h), growth, exact, source, Space(sp.S(d)), picker)


LEFT_HALF_LINES = _known(1, N + 1, 1, pickers.orthants, "ex-4.3", "ex-4.7")
HALF_LINES = _known(2, 2 * N, 1, pickers.half_spaces, "ex-4.5", "ex-4.7")
INTERVALS = _known(2, BinomialSum(N, 2), 1, pickers.boxes, "ex-4.4")
# On finitely many points a half-line is one more interval, so the labelling 1, 0, 1 stays out of reach.
HALF_LINES_AND_INTERVALS = replace(INTERVALS, source=("ex-4.6",))
_EITHER_SIDE = partial(
    pickers.combined, "either", (pickers.boxes, partial(pickers.combined, "complement", [pickers.boxes]))
)
INTERVALS_AND_COMPLEMENTS = _known(3, 2 * BinomialSum(N - 1, 2), 1, _EITHER_SIDE, "ex-4.6", "ex-4.7")
CONVEX_POLYGONS = _known(sp.oo, 2**N, 2, pickers.convex_polygons, "sec-4.1.3")
SINES = replace(_known(sp.oo, 2**N, 1, None, "lemma-4.4"), constants=frozenset())


def interval_unions(k: sp.Expr) -> ConceptClass:
    """A labelling with j runs of ones is a choice of 2j of the n + 1 gaps, and those choices add up to Phi(n, 2k)."""
    picker = partial(pickers.interval_unions, int(k)) if k.is_Integer else None
    return _known(2 * k, BinomialSum(N, 2 * k), 1, picker, "sec-4.1.3")


def orthants(d: sp.Expr) -> ConceptClass:
    """In the plane, points on a falling line meet Sauer's bound."""
    return _known(d, BinomialSum(N, d), d, pickers.orthants, "sec-4.1.3", "ex-4.2", exact=d in (1, 2))


def boxes(d: sp.Expr) -> ConceptClass:
    return _known(2 * d, BinomialSum(N, 2 * d), d, pickers.boxes, "sec-4.1.3", exact=d == 1)


def bounded_boxes(d: sp.Expr, side: sp.Expr) -> ConceptClass:
    """Any points can be shrunk to fit, so the figures are those of all boxes."""
    picker = partial(pickers.boxes, side=side)
    return replace(boxes(d), picker=picker, constants=frozenset({0}), source=("ex-4.1", "ex-4.2"))


def half_spaces(d: sp.Expr) -> ConceptClass:
    return _known(d + 1, 2 * BinomialSum(N - 1, d), d, pickers.half_spaces, "cor-4.1", "eq-4.10")


def balls(d: sp.Expr) -> ConceptClass:
    """Each point is a hyperplane among the d + 1 parameters, and n in general position make Phi(n, d + 1) cells.

    The report's footnote gives the weaker bound d + 2.
    """
    return _known(d + 1, BinomialSum(N, d + 1), d, pickers.balls, "sec-4.1.4")


def conjunctions(d: sp.Expr) -> ConceptClass:
    """With the contradiction, which makes the dimension 2 and not 1 for one variable.

    On the corners of the cube a conjunction is a box.
    """
    h, size = 2 if d == 1 else d, build(sp.Pow, sp.Integer(3), d) + 1
    known = _known(h, build(sp.Min, BinomialSum(N, h), size), d, pickers.boxes, "slide-find-s", exact=d == 1)
    conditions = (build(sp.Ge, d, sp.Integer(2)),) if d.free_symbols else ()
    return replace(known, space=Space(d, corners=True), size=size, conditions=conditions)


def subsets(h: sp.Expr) -> ConceptClass:
    picker = partial(pickers.small_subsets, int(h)) if h.is_Integer else None
    return ConceptClass("", h, h, BinomialSum(N, h), True, ("ex-4.8",), picker=picker, constants=frozenset({0}))


def finite(size: sp.Expr) -> ConceptClass:
    most = sp.Integer(int(size).bit_length() - 1) if size.is_Integer else whole_part(log2(size))
    least = sp.S.Zero if size == 1 or size.free_symbols else sp.S.One
    return ConceptClass("", most, least, size, size in (1, 2), ("sec-4.1.1",), constants=frozenset(), size=size)


def listed(given: Iterable[Iterable[object]]) -> ConceptClass:
    sets = frozenset(frozenset(map(element, members)) for members in given)
    if not sets:
        raise DomainError("a finite class needs at least one set.")
    constants = frozenset({0} if frozenset() in sets else ())
    known = replace(finite(sp.Integer(len(sets))), picker=partial(pickers.listed, sets), constants=constants)
    # Points that lie in the same sets count once, and those in all of them not at all.
    points = {tuple(point in members for members in sets): point for point in frozenset().union(*sets)}
    telling = tuple(point for column, point in points.items() if not all(column))
    if not telling or len(sets) << len(telling) > MOST_TRACES:
        return known
    # For each n, the most subsets that the sets pick out of n of the points.
    picked, counts = pickers.listed(sets, telling), [1] * (len(telling) + 1)
    for window in range(1 << len(telling)):
        tick()
        if counts[n := window.bit_count()] < min(len(sets), 1 << n):
            counts[n] = max(counts[n], len({members & window for members in picked}))
    h = sp.Integer(max(n for n, count in enumerate(counts) if count == 2**n))
    steps = [(count, sp.Lt(N, n + 1)) for n, count in enumerate(counts) if n and count < len(sets)]
    growth = sp.Piecewise(*steps, (len(sets), True))
    return replace(known, vc_dimension=h, vc_lower=h, formula=growth, growth_is_exact=True)


def threshold_network(*layers: sp.Expr) -> ConceptClass:
    """Given the layers before it, each unit is a half-space, so the product of Cover's counts bounds the growth.

    That is below (enk/w)**w, and the dimension is where it falls below 2**n, so below 2w log2(2k/ln 2).
    """
    # After a layer of one unit, the rest can only negate it or be constant, as that unit can itself.
    layers = layers[: layers.index(1, 1) + 1]
    if len(layers) == 2:
        return half_spaces(layers[0])
    w, k = _weights(layers), sp.Add(*layers[1:])
    growth = sp.Mul(*(build(sp.Pow, 2 * BinomialSum(N - 1, d), units) for d, units in pairwise(layers)))
    most, source = _sharpened(2 * w * log2(2 * k / sp.log(2)), growth), ("thm-4.5", "eq-4.12", "eq-4.10")
    picker = partial(pickers.threshold_network, layers[1:-1]) if k.is_Integer else None
    return ConceptClass("", most, _network_lower(*layers[:2]), growth, False, source, Space(layers[0]), picker)


def sigmoid_network(*layers: sp.Expr) -> ConceptClass:
    """Hidden units are standard sigmoids. On finitely many points they can do what threshold units do."""
    if len(layers) == 2:
        return half_spaces(layers[0])
    w, k = _weights(layers), sp.Add(*layers[1:])
    powers = ((sp.Integer(2), (w * k) ** 2 / 2), (18 * w * k**2, 5 * w * k), (sp.E * N / w, w))
    growth = sp.Mul(*(build(sp.Pow, Held(base) if w.is_number else base, exponent) for base, exponent in powers))
    needs = (build(sp.Ge, N, w),)
    most = _sharpened((w * k) ** 2 + 11 * w * k * log2(18 * w * k**2), growth, needs)
    least, source = _network_lower(*layers[:2]), ("thm-4.12", "thm-4.9")
    return ConceptClass("", most, least, growth, False, source, Space(layers[0]), formula_conditions=needs)


def _weights(layers: tuple[sp.Expr, ...]) -> sp.Expr:
    """Those of a fully connected network, thresholds included."""
    return sum(d * units + units for d, units in pairwise(layers))


def _network_lower(d: sp.Expr, units: sp.Expr) -> sp.Expr:
    """Two units make a thin slab through any d points in general position, and slabs can cover the rarer label.

    Sakurai's bound (Theorem 4.6) takes over for thousands of units.
    """
    bounds = [d + 1, 2 * d * sp.floor(units / 2) + 1]
    if d.is_Integer and units.is_Integer and units > 4 and (int(16 * units**2) - 1).bit_length() <= d:
        bounds.append(whole_part(d * units * log2(units / 4) / 8))
    return build(sp.Max, *bounds)


def _sharpened(bound: sp.Expr, formula: sp.Expr, conditions: tuple[sp.Basic, ...] = ()) -> sp.Expr:
    """A bound on the VC dimension, lowered by bisection to where the growth bound falls below 2**n."""
    bound = whole_part(bound)
    if not bound.is_Integer or bound > _LARGEST_SEARCHED or formula.free_symbols - {N}:
        return bound
    # The margin spares the search the ties at which the bound is exactly 2**n.
    excess = sp.log(formula, evaluate=False) - N * sp.log(2) + sp.Rational(1, 10**30)

    def is_past(n: int) -> bool:
        at = {N: sp.Integer(n)}
        return all(holds(condition, at) for condition in conditions) and sign(excess, at) == -1

    return sp.Integer(bisect_left(range(1, int(bound) + 1), True, key=is_past))


def complement(class_: ConceptClass) -> ConceptClass:
    picker = class_.picker and partial(pickers.combined, "complement", [class_.picker])
    constants = frozenset(1 - constant for constant in class_.constants)
    return replace(class_, source=merged(["sec-4.1.3"], class_.source), picker=picker, constants=constants)


def union(*classes: ConceptClass) -> ConceptClass:
    if all(part.picker is pickers.boxes and part.space == INTERVALS.space for part in classes):
        return interval_unions(sp.Integer(len(classes)))
    return _combination("union", classes, neutral=0)


def intersection(*classes: ConceptClass) -> ConceptClass:
    return _combination("intersection", classes, neutral=1)


def either(*classes: ConceptClass) -> ConceptClass:
    return _combination("either", classes, neutral=None)


def _combination(how: str, parts: tuple[ConceptClass, ...], neutral: int | None) -> ConceptClass:
    """A part survives whole if every other can be the `neutral` set: empty in a union, full in an intersection."""
    space, *others = [*dict.fromkeys(part.space for part in parts if part.space != Space())] or [Space()]
    if others:
        raise DomainError(f"classes on {space} and on {others[0]} cannot be combined. Give them one space.")
    k, dimensions = len(parts), [part.vc_dimension for part in parts]
    constants = frozenset().union(*(part.constants for part in parts))
    if neutral is None:
        # Phi(n, a) + Phi(n, b) < 2**n at n = a + b + 2, so each further class adds its dimension and 1 at most.
        count, most, lacking, source = sp.Add, sp.Add(*dimensions) + k - 1, [], ["sec-4.1.3"]
    else:
        count, most, source = sp.Mul, 2 * k * log2(sp.E * k) * _largest(dimensions), ["sec-4.1.3", "eq-4.8"]
        lacking = [part for part in parts if neutral not in part.constants]
    surviving = [] if lacking[1:] else lacking or parts
    # A class on any set may shatter less of the few corners of a cube, or of a space that lacks its listed points.
    lower = [part.vc_lower for part in surviving if part.space == space or not (space.corners or part.size)]
    growth, needs = count(*(part.formula for part in parts)), merged(*(part.formula_conditions for part in parts))
    sizes, found = [part.size for part in parts], [part.picker for part in parts if part.picker]
    return ConceptClass(
        name="",
        vc_dimension=sp.oo if most.has(sp.oo) else _sharpened(most, growth, needs),
        vc_lower=_largest(lower or [sp.S.Zero]),
        formula=growth,
        growth_is_exact=False,
        source=merged(source, *(part.source for part in parts)),
        space=space,
        picker=partial(pickers.combined, how, found) if len(found) == k else None,
        constants=constants - {neutral} if lacking else constants,
        size=None if None in sizes else count(*sizes),
        conditions=merged(*(part.conditions for part in parts)),
        formula_conditions=needs,
    )


def _largest(values: list[sp.Expr]) -> sp.Expr:
    return sp.oo if sp.oo in values else build(sp.Max, *dict.fromkeys(values))


def merged(*groups: Iterable) -> tuple:
    return tuple(dict.fromkeys(item for group in groups for item in group))
