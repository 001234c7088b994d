"""One edge for the unknown, read off a solution set: an edge that suffices, or one that is necessary."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache, partial

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.errors import Impossible
from symbounds.expr.functions import U
from symbounds.expr.rebuild import build
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.steps import Solving, Step
from symbounds.kernel.algebra.signs import decided, evident, sign_on
from symbounds.kernel.algebra.simplify import is_much_shorter, length, simplified
from symbounds.kernel.proof import Fact, narrowed, restricted, rule
from symbounds.kernel.solving.regions import Edge, Piece, Region, binding, innermost, negation, relation
from symbounds.kernel.solving.roots import Shape, inner_roots, outer_root
from symbounds.kernel.solving.solution_sets import Problem, SolutionSet, solution_set, solved
from symbounds.kernel.solving.terms import shortened, tidy

Shapes = tuple[Shape | None, ...]  # one for each piece of a solution set; None for a piece in closed form


@dataclass(frozen=True)
class Threshold:
    """An `edge` that is made of the `chosen` pieces, and needs the `provisos`. In a window, those include `far` edges.

    With `has_exits`, the edge is a case distinction whose last case is the formula; in the others every value will do.
    """

    edge: Edge
    chosen: Region
    provisos: tuple[sp.Basic, ...] = ()
    far: tuple[Edge, ...] = ()
    has_exits: bool = False


@rule
def sufficient(problem: Problem, shapes: Shapes, side: int, window: int | None) -> Fact:
    """Every value within the edge satisfies the condition."""
    premise, found = solution_set(problem), inner_threshold(problem, shapes, side, window)
    conclusion = sp.Implies(found.edge.on(problem.x), problem.condition, evaluate=False)
    working = _working(problem, found, "this follows from")
    return Fact(conclusion, restricted(problem.domain, *found.provisos), (problem.x,), (premise,), working=working)


@rule
def necessary(problem: Problem, side: int, is_tight: bool) -> Fact:
    """Every value that satisfies the condition is within the edge."""
    premise, found = solution_set(problem), outer_threshold(problem, side, is_tight)
    conclusion = sp.Implies(problem.condition, found.edge.on(problem.x), evaluate=False)
    working = _working(problem, found, "this requires")
    return Fact(conclusion, restricted(problem.domain, *found.provisos), (problem.x,), (premise,), working=working)


def rewritings(problem: Problem, found: Threshold) -> list[Step]:
    """What led to the pieces of a threshold, for a reader."""
    # A derivation that another one continues is left out, so that the sentences of each case stay together.
    told = [piece.steps for piece in found.chosen]
    whole = (steps for steps in told if not any(len(s) > len(steps) and s[: len(steps)] == steps for s in told))
    steps = (step for steps in whole for step in steps)
    return list(dict.fromkeys(step.map(partial(tidy, domain=solved(problem).others)) for step in steps))


def _working(problem: Problem, found: Threshold, link: str) -> tuple[Step, ...]:
    x, value, steps = problem.x, found.edge.value, rewritings(problem, found)
    result = replace(found.edge, value=value.args[-1].expr if found.has_exits else value).on(x)
    if result.has(ImplicitRoot):
        return (*steps, Step(f"by the definition of the threshold, {link}", result))
    last = steps[-1].formula if steps else None
    if last is None or not last.is_Relational or last.lhs != x or last.rhs.has(x):
        return (*steps, Solving("solving for {} gives", result, (x,)))
    if last.rhs == result.rhs:
        return (*steps[:-1], replace(steps[-1], formula=result))
    return (*steps, Step(f"within the range of {{}}, {link}", result, (x,)))


@lru_cache(maxsize=512)
def with_roots(problem: Problem, shapes: Shapes) -> Region:
    """The pieces of the solution set, each with roots in place of its unsolved inequalities."""
    found = solved(problem)
    pairs = zip(found.pieces, shapes, strict=True)
    return [inner_roots(found, piece, shape or Shape(1)) if piece.unsolved else piece for piece, shape in pairs]


@lru_cache(maxsize=512)
def inner_threshold(problem: Problem, shapes: Shapes, side: int, window: int | None) -> Threshold:
    """From the pieces that have no far edge; or from the one piece at the index `window`, and those without edges."""
    found, region = solved(problem), with_roots(problem, shapes)
    x, others = problem.x, found.others
    if window is None:
        pieces, far = [piece for piece in region if not piece.on(-side)], []
    else:
        pieces = [*(piece for piece in region if not piece.edges), region[window]]
        far = [replace(e, value=tidy(e.value, others)) for e in binding(region[window].on(-side), others)]
    pieces.sort(key=lambda piece: (bool(piece.edges), bool(piece.edges) and not piece.conditions))
    *earlier, main = chosen = pieces
    exits = {
        negation(piece.conditions[-1])
        for piece in earlier
        if not piece.edges and piece.conditions and set(piece.conditions[:-1]) <= set(main.conditions)
    }
    has_exits = bool(earlier) and len(exits) == len(earlier) and exits <= set(main.conditions)
    needed = [c for c in main.conditions if not (has_exits and c in exits)]
    if has_exits:
        pieces = [*(Piece(conditions=(negation(c),)) for c in main.conditions if c in exits), main]
    elif needed and earlier:
        needed = [sp.Or(*(sp.And(*piece.conditions) for piece in pieces))]
    edge = _best(found, [(_with_ends(found, piece, side), piece.conditions) for piece in pieces], side)
    provisos = _hypotheses(found, *(e.on(x) for e in far), *needed)
    return Threshold(edge, chosen, provisos, tuple(far), has_exits and bool(edge.value.is_Piecewise))


def _with_ends(found: SolutionSet, piece: Piece, side: int) -> list[Edge]:
    """A piece's edges with the domain's, but not a count's plain start, which rounding takes care of."""
    edges, ends = piece.on(side), found.ends[side]
    if not found.domain.range(found.problem.x).integer:
        ends = [replace(end, strict=False) for end in ends]
    elif edges and side > 0 and ends[0].value <= 1:
        ends = ends[1:]
    return [replace(e, value=tidy(e.value, found.others)) for e in binding(edges + ends, found.others)]


def _best(found: SolutionSet, cases: list[tuple[list[Edge], tuple[sp.Basic, ...]]], side: int) -> Edge:
    """One edge for several pieces, each of which suffices where its conditions hold. The last needs no test."""
    kinds = {edge.strict for edges, _ in cases for edge in edges}
    # Among counts, edges of mixed strictness all become weak. Among reals they all become strict.
    is_mixed = found.domain.range(found.problem.x).integer and len(kinds) > 1

    def start(edges: list[Edge]) -> Edge:
        values = (edge.first_integer(found.domain) if is_mixed and edge.strict else edge.value for edge in edges)
        return Edge(-side, innermost(values, side))

    branches = {}
    for _, conditions in cases:
        here = next(iter(narrowed(found.others, *conditions)), found.others) if len(cases) > 1 else found.others
        rivals = [start(binding(edges, here)) for edges, others in cases if set(others) <= set(conditions)]
        value = innermost((e.value for e in binding(rivals, here)), -side)
        branches[tidy(sp.And(*conditions), found.others)] = _readable(value, here)
    *earlier, (_, last) = branches.items()
    return Edge(side, _piecewise([(value, test) for test, value in earlier], last), any(kinds) and not is_mixed)


def _readable(value: sp.Expr, domain: Domain) -> sp.Expr:
    """Only repeated symbols leave much to save, and simplifying takes longer than solving does."""
    if value.has(ImplicitRoot, U, sp.LambertW) or length(value)[0] < 2 * len(value.free_symbols):
        return value
    return simpler if is_much_shorter(simpler := simplified(value, domain), value) else value


def _piecewise(branches: list[tuple[sp.Expr, sp.Basic]], otherwise: sp.Expr) -> sp.Expr:
    known = [None if test.free_symbols else decided(test, Domain()) for _, test in branches]
    branches = [
        (v, sp.true if truth else test) for (v, test), truth in zip(branches, known, strict=True) if truth is not False
    ]
    for i, (value, condition) in enumerate(branches):
        if condition is sp.true:
            return _piecewise(branches[:i], value)
    if all(value == otherwise for value, _ in branches):
        return otherwise
    return build(sp.Piecewise, *branches, (otherwise, True))


def _hypotheses(found: SolutionSet, *conditions: sp.Basic) -> tuple[sp.Basic, ...]:
    """The signs that were assumed and some conditions, shortened, and less those that follow from the others."""
    kept, domain = list(dict.fromkeys((*found.assumed, *conditions))), found.problem.domain

    def others(condition: sp.Basic) -> Domain:
        return restricted(domain, *(other for other in kept if other != condition))

    for i, condition in enumerate(kept):
        kept[i] = shortened(condition, partial(sign_on, domain=others(condition)))
    kept = list(dict.fromkeys(kept))
    for condition in kept[::-1]:
        if evident(condition, others(condition)):
            kept.remove(condition)
    return tuple(tidy(condition, domain) for condition in kept)


@lru_cache(maxsize=512)
def outer_threshold(problem: Problem, side: int, is_tight: bool) -> Threshold:
    """The outermost end of the solution set. If it `is_tight`, empty pieces do not count, and no edge is weakened."""
    found = solved(problem)
    others, range_ = found.others, found.domain.range(problem.x)
    pieces = [outer_root(found, piece, side, is_tight) if piece.unsolved else piece for piece in found.pieces]
    starts = [_with_ends(found, piece, side) for piece in pieces]
    for piece, edges in zip(pieces, starts, strict=True):
        if not piece.conditions and all(edge.value.is_infinite for edge in edges):
            raise Impossible(f"nothing limits {problem.x} from {'below' if side > 0 else 'above'}.")
    kinds = {edge.strict for edges in starts for edge in edges}
    # Among counts, edges of mixed strictness all become strict, at the integer just outside.
    strict, is_mixed = range_.integer and kinds != {False}, range_.integer and len(kinds) > 1

    def value(edge: Edge) -> sp.Expr:
        return Edge(-side, edge.value, True).first_integer(others) if is_mixed and not edge.strict else edge.value

    values = [innermost(map(value, edges), side) for edges in starts]
    if len(pieces) == 1 and not is_tight:
        return Threshold(Edge(side, values[0], strict), pieces, _hypotheses(found, *pieces[0].conditions))
    start = sp.oo if side > 0 else min(range_.lo, sp.S.One if range_.integer else sp.S.Zero)
    nothing = start - 1 if range_.integer and not strict else start
    tests = [_is_inhabited(found, piece, side, start) for piece in pieces]
    cases = [_piecewise([case], nothing) for case in zip(values, tests, strict=True)]
    if not any(case.has(sp.Piecewise) for case in cases):
        cases = [edge.value for edge in binding([Edge(-side, case) for case in cases], others)]
    return Threshold(Edge(side, innermost(cases, -side) if cases else nothing, strict), pieces, _hypotheses(found))


def _is_inhabited(found: SolutionSet, piece: Piece, side: int, start: sp.Expr) -> sp.Basic:
    """The test that a piece has a value. One that ends before the range's plain `start` does no harm untested."""
    others, is_whole = found.others, found.domain.range(found.problem.x).integer
    near, far = (binding(piece.on(s) + found.ends[s], others) for s in (side, -side))
    tests = [
        e.on(stop.first_integer(others)) if is_whole else relation(stop.value, side, e.strict or stop.strict, e.value)
        for stop in far
        for e in near
        if not (stop.value.is_infinite or e.value.is_infinite or stop == Edge(1, start, not is_whole))
    ]
    return tidy(sp.And(*piece.conditions, *(test for test in tests if not evident(test, others))), others)
