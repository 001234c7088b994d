"""One edge for the unknown, read off a solution set: an edge that suffices, or one that is necessary.

An inequality without a closed form gives implicit roots. What is claimed of those holds for a function of any shape.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple

import sympy as sp

from symbounds.expr.domain import Domain, gap, is_strict
from symbounds.expr.errors import Impossible, Undecided
from symbounds.expr.functions import U, declaration_of
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.root import ANY, MONOTONE, ImplicitRoot
from symbounds.expr.steps import Solving, Step
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.nodes import Product, counts_with
from symbounds.kernel.algebra.calculus import trend
from symbounds.kernel.algebra.signs import decided, evident, sign_on
from symbounds.kernel.algebra.simplify import is_much_shorter, length, simplified
from symbounds.kernel.proof import Fact, narrowed_if_possible, restricted, rule
from symbounds.kernel.solving.regions import Edge, Piece, Region, binding, extreme, innermost, negation, relation
from symbounds.kernel.solving.solution_sets import Problem, SolutionSet, solution_set, solved
from symbounds.kernel.solving.terms import shortened, tidy


class Shape(NamedTuple):
    """Which roots to take: f >= 0 holds from one up (`side` 1) or down (-1), and in a `window` only to a second one.

    A window is taken around its `peak`, if one is known. `proved` is what each root records of f.
    """

    side: int
    proved: int = ANY
    window: bool = False
    peak: sp.Expr | None = None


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
    found = inner_threshold(problem, shapes, side, window)
    return _fact(problem, found, (found.edge.on(problem.x), problem.condition), "this follows from")


@rule
def necessary(problem: Problem, side: int, is_tight: bool) -> Fact:
    """Every value that satisfies the condition is within the edge."""
    found = outer_threshold(problem, side, is_tight)
    return _fact(problem, found, (problem.condition, found.edge.on(problem.x)), "this requires")


def _fact(problem: Problem, found: Threshold, sides: tuple[sp.Basic, sp.Basic], link: str) -> Fact:
    x, value, steps = problem.x, found.edge.value, rewritings(problem, found)
    result = replace(found.edge, value=value.args[-1].expr if found.has_exits else value).on(x)
    last = steps[-1].formula if steps else None
    if result.has(ImplicitRoot):
        steps.append(Step(f"by the definition of the threshold, {link}", result))
    elif last is None or not last.is_Relational or last.lhs != x or last.rhs.has(x):
        steps.append(Solving("solving for {} gives", result, (x,)))
    elif last.rhs == result.rhs:
        steps[-1] = replace(steps[-1], formula=result)
    else:
        steps.append(Step(f"within the range of {{}}, {link}", result, (x,)))
    conclusion, domain = sp.Implies(*sides, evaluate=False), restricted(problem.domain, *found.provisos)
    return Fact(conclusion, domain, (x,), (solution_set(problem),), working=tuple(steps))


def rewritings(problem: Problem, found: Threshold) -> list[Step]:
    """What led to the pieces of a threshold, for a reader."""
    # A derivation that another one continues is left out, so that the sentences of each case stay together.
    told = [piece.steps for piece in found.chosen]
    whole = (steps for steps in told if not any(len(s) > len(steps) and s[: len(steps)] == steps for s in told))
    steps = (step for steps in whole for step in steps)
    return list(dict.fromkeys(step.map(partial(tidy, domain=solved(problem).others)) for step in steps))


@lru_cache(maxsize=512)
def with_roots(problem: Problem, shapes: Shapes) -> Region:
    """The pieces of the solution set, each cut down to roots in place of its unsolved inequalities."""
    found = solved(problem)
    pairs = zip(found.pieces, shapes, strict=True)
    return [_inner_roots(found, piece, shape or Shape(1)) if piece.unsolved else piece for piece, shape in pairs]


@lru_cache(maxsize=512)
def inner_threshold(problem: Problem, shapes: Shapes, side: int, window: int | None) -> Threshold:
    """From the pieces that have no far edge; or from the one piece at the index `window`, and those without edges."""
    found, region = solved(problem), with_roots(problem, shapes)
    if window is None:
        pieces, far = [piece for piece in region if not piece.on(-side)], []
    else:
        pieces = [*(piece for piece in region if not piece.edges), region[window]]
        far = _tidied(found, region[window].on(-side))
    pieces.sort(key=lambda piece: (bool(piece.edges), bool(piece.edges) and not piece.conditions))
    *earlier, main = chosen = pieces
    needed = list(main.conditions)
    # An exit is a piece that has every value, where one of the main piece's conditions fails.
    everything = (p for p in earlier if not p.edges and p.conditions and set(p.conditions[:-1]) <= set(needed))
    exits = {negation(piece.conditions[-1]) for piece in everything}
    if has_exits := bool(earlier) and len(exits) == len(earlier) and exits <= set(needed):
        pieces = [*(Piece(conditions=(negation(c),)) for c in needed if c in exits), main]
        needed = [c for c in needed if c not in exits]
    elif needed and earlier:
        needed = [sp.Or(*(sp.And(*piece.conditions) for piece in pieces))]
    edge, provisos = _best(found, pieces, side), _hypotheses(found, *(e.on(found.x) for e in far), *needed)
    return Threshold(edge, chosen, provisos, tuple(far), has_exits and bool(edge.value.is_Piecewise))


def _tidied(found: SolutionSet, edges: list[Edge]) -> list[Edge]:
    return [replace(edge, value=tidy(edge.value, found.others)) for edge in binding(edges, found.others)]


def _with_ends(found: SolutionSet, piece: Piece, side: int) -> list[Edge]:
    """A piece's edges with the domain's, but not a count's plain start, which rounding takes care of."""
    edges, ends = piece.on(side), found.ends[side]
    if not found.whole:
        ends = [replace(end, strict=False) for end in ends]
    elif edges and side > 0 and ends[0].value <= 1:
        ends = ends[1:]
    return _tidied(found, edges + ends)


def _best(found: SolutionSet, pieces: Region, side: int) -> Edge:
    """One edge for several pieces, each of which suffices where its conditions hold. The last needs no test."""
    starts = [_with_ends(found, piece, side) for piece in pieces]
    kinds = {edge.strict for edges in starts for edge in edges}
    # Among counts, edges of mixed strictness all become weak. Among reals they all become strict.
    is_mixed = found.whole and len(kinds) > 1

    def start(edges: list[Edge]) -> Edge:
        values = (edge.first_integer(found.domain) if is_mixed and edge.strict else edge.value for edge in edges)
        return Edge(-side, innermost(values, side))

    values = {}
    for conditions in (piece.conditions for piece in pieces):
        here = narrowed_if_possible(found.others, *conditions) if pieces[1:] else found.others
        apply = (edges for edges, p in zip(starts, pieces, strict=True) if set(p.conditions) <= set(conditions))
        value = innermost((e.value for e in binding([start(binding(edges, here)) for edges in apply], here)), -side)
        values[tidy(sp.And(*conditions), found.others)] = _readable(value, here)
    _, last = values.popitem()
    return Edge(side, _piecewise(values, last), any(kinds) and not is_mixed)


def _readable(value: sp.Expr, domain: Domain) -> sp.Expr:
    """Only repeated symbols leave much to save, and simplifying takes longer than solving does."""
    if value.has(ImplicitRoot, U, sp.LambertW) or length(value)[0] < 2 * len(value.free_symbols):
        return value
    return simpler if is_much_shorter(simpler := simplified(value, domain), value) else value


def _piecewise(values: dict[sp.Basic, sp.Expr], otherwise: sp.Expr) -> sp.Expr:
    """The value of the first test that holds. Tests between numbers are carried out."""
    cases = []
    for test, value in values.items():
        if (known := None if test.free_symbols else decided(test, Domain())) is None:
            cases.append((value, test))
        elif known:
            otherwise = value
            break
    return (
        otherwise if all(value == otherwise for value, _ in cases) else build(sp.Piecewise, *cases, (otherwise, True))
    )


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
    rooted = [_outer_root(found, piece, side, is_tight) for piece in found.pieces]
    pieces, needed = [piece for piece, _ in rooted], [need for _, need in rooted]
    starts = [_with_ends(found, piece, side) for piece in pieces]
    for piece, edges in zip(pieces, starts, strict=True):
        if not piece.conditions and all(edge.value.is_infinite for edge in edges):
            raise Impossible(f"nothing limits {found.x} from {'below' if side > 0 else 'above'}.")
    kinds = {edge.strict for edges in starts for edge in edges}
    # Among counts, edges of mixed strictness all become strict, at the integer just outside.
    strict, is_mixed = found.whole and kinds != {False}, found.whole and len(kinds) > 1

    def opened(edge: Edge) -> Edge:
        return Edge(side, edge.value if edge.strict else Edge(-side, edge.value, True).first_integer(found.others))

    if is_mixed:
        starts = [binding(list(map(opened, edges)), found.others) for edges in starts]
    values = [innermost((edge.value for edge in edges), side) for edges in starts]
    if len(pieces) == 1 and not is_tight:
        return Threshold(Edge(side, values[0], strict), pieces, _hypotheses(found, *pieces[0].conditions, *needed))
    if len(set(values)) == 1 and not is_tight and all(evident(need, found.others) for need in defined(values[0])):
        return Threshold(Edge(side, values[0], strict), pieces, _hypotheses(found, *needed))
    start = sp.oo if side > 0 else min(found.ends[1][0].value, sp.S.One if found.whole else sp.S.Zero)
    nothing = start - 1 if found.whole and not strict else start
    tests = [_is_inhabited(found, piece, side, start) for piece in pieces]
    cases = [_piecewise({test: value}, nothing) for value, test in zip(values, tests, strict=True)]
    if not any(case.has(sp.Piecewise) for case in cases):
        cases = [edge.value for edge in binding([Edge(-side, case) for case in cases], found.others)]
    return Threshold(Edge(side, innermost(cases or [nothing], -side), strict), pieces, _hypotheses(found, *needed))


def _is_inhabited(found: SolutionSet, piece: Piece, side: int, start: sp.Expr) -> sp.Basic:
    """The test that a piece has a value. One that ends before the range's plain `start` does no harm untested."""
    others = found.others
    near, far = (binding(piece.on(s) + found.ends[s], others) for s in (side, -side))
    tests = [
        e.on(stop.first_integer(others))
        if found.whole
        else relation(stop.value, side, e.strict or stop.strict, e.value)
        for stop in far
        for e in near
        if not (stop.value.is_infinite or e.value.is_infinite or stop == Edge(1, start, not found.whole))
    ]
    return tidy(sp.And(*piece.conditions, *(test for test in tests if not evident(test, others))), others)


def unsolved(found: SolutionSet, piece: Piece) -> tuple[sp.Expr, bool, dict[int, sp.Expr]]:
    """The f of a piece's unsolved inequalities f >= 0, whether they are strict, and by side the piece's ends."""
    if not all(part.is_Relational for part in piece.unsolved):
        raise Undecided(f"a condition on {found.x} is not an inequality, so it cannot be solved for.")
    f = innermost((tidy(gap(part), found.others) for part in piece.unsolved), -1)
    ends = {side: extreme(found.ends[side] + piece.on(side), found.others) for side in (1, -1)}
    return f, any(map(is_strict, piece.unsolved)), ends


def _inner_roots(found: SolutionSet, piece: Piece, shape: Shape) -> Piece:
    """A part of the piece, with roots for edges."""
    (f, strict, ends), x, side = unsolved(found, piece), found.x, shape.side

    def root(function: sp.Expr, towards: int, limits: dict[int, sp.Expr]) -> ImplicitRoot:
        return ImplicitRoot(function, x, limits[1], limits[-1], towards, shape.proved, strict and function == f)

    is_open = {s: strict or not _jump_sides(f, found) <= {s} for s in (1, -1)}
    is_closed = _is_closed(found, piece, -side)
    if (peak := shape.peak) is not None:
        for s in (1, -1):
            peak = extreme([Edge(s, peak), Edge(s, ends[s])], found.others)
        roots = {s: root(f, s, ends | {-s: peak}) for s in (1, -1)}
        test = relation(substitute(f, {x: peak}), 1, strict, 0)
    elif shape.window:
        first = root(-f, -side, ends)
        roots = {side: first, -side: root(f, -side, ends | {side: first})}
        test = relation(first, -side, True, ends[-side]) if is_closed and not is_open[side] else sp.true
    else:
        roots = {side: root(f, side, ends)}
        # The root says nothing of the far end itself.
        test = relation(substitute(f, {x: ends[-side]}), 1, strict, 0) if is_closed else sp.true
    edges = tuple(Edge(s, value, is_open[s]) for s, value in roots.items())
    return replace(piece, unsolved=()) & Piece(edges, () if decided(test, found.others) else (test,))


def _outer_root(found: SolutionSet, piece: Piece, side: int, is_tight: bool) -> tuple[Piece, sp.Basic]:
    """The piece from its outermost root on, on one side, and a hypothesis of that.

    If it `is_tight`, the piece has a value at its edge, or arbitrarily near. A root at a jump is then left out.
    """
    if not piece.unsolved:
        return piece, sp.true
    (f, strict, ends), x = unsolved(found, piece), found.x
    reals = found.domain.with_range(x, replace(found.domain.range(x), integer=False))
    jumps, shape = _jump_sides(f, found), MONOTONE if trend(f, x, reals).direction == side else ANY
    if is_tight and found.whole and shape == ANY:
        return replace(piece, unsolved=()) & Piece((_outer_count(found, piece, side),)), sp.true
    root = ImplicitRoot(-f, x, ends[1], ends[-1], -side, shape, not strict)
    at_end = {s: relation(substitute(f, {x: ends[s]}), 1, strict, 0) for s in ends if _is_closed(found, piece, s)}
    is_open, needed, test = is_tight and jumps != {side} if jumps else strict, sp.true, sp.true
    if side in at_end:
        # A root speaks only of what lies between the ends. It may be stuck at one that is a solution, or pass it by.
        if (is_met := decided(at_end[side], found.others)) is True:
            return piece, sp.true
        is_open &= is_tight
        if is_met is None and shape == ANY and not is_tight and not (strict and jumps <= {side}):
            needed = build(sp.Ne, *at_end[side].args) if jumps <= {side} else negation(at_end[side])
    if is_tight and not is_open and -side in at_end:
        # Without any solution, the root is the far end all the same.
        test = sp.Or(at_end[-side], *[relation(root, -side, True, ends[-side])] * (shape == ANY))
    tests = () if decided(test, found.others) else (test,)
    return replace(piece, unsolved=()) & Piece((Edge(side, root, is_open),), tests), needed


def _outer_count(found: SolutionSet, piece: Piece, side: int) -> Edge:
    """The edge at the outermost integer of a piece. A root of f itself may lie at a stretch between two integers."""
    (f, strict, _), x, others = unsolved(found, piece), found.x, found.others
    first, last = (
        extreme([Edge(s, edge.first_integer(others)) for edge in found.ends[s] + piece.on(s)], others) for s in (1, -1)
    )
    in_steps = substitute(f, {x: build(sp.floor, x)})
    return Edge(side, ImplicitRoot(-in_steps, x, first, last + 1, -side, ANY, not strict), side < 0)


def _is_closed(found: SolutionSet, piece: Piece, side: int) -> bool:
    return not any(edge.strict for edge in binding(found.ends[side] + piece.on(side), found.others))


def _jump_sides(f: sp.Expr, found: SolutionSet) -> set[int]:
    """For each part of f that may jump, the side from which it is continuous there; 0 if that is not known."""
    x, sides = found.x, set()
    for node in sp.preorder_traversal(f):
        has_cases = isinstance(node, sp.Piecewise) and any(x in case.cond.free_symbols for case in node.args)
        if has_cases or (isinstance(node, sp.Sum | Product) and counts_with(node, x)):
            sides.add(0)
        elif (declared := declaration_of(node)) and not isinstance(node, sp.Abs | sp.Max | sp.Min):
            # All but the ceiling and the sign round their argument down.
            way = 0 if isinstance(node, sp.sign) else -declared.rounds or 1
            rough = (arg for i, arg in enumerate(node.args) if not declared.argument(i).smooth)
            sides |= {way * trend(arg, x, found.domain).direction for arg in rough if x in arg.free_symbols}
    return sides
