"""Implicit roots for the inequalities that have no closed form.

What is claimed here holds for a function of any shape. A `Shape` only chooses which roots are taken.
"""

from __future__ import annotations

from typing import NamedTuple

import sympy as sp

from symbounds.expr.domain import gap, is_strict
from symbounds.expr.errors import Undecided
from symbounds.expr.functions import declaration_of
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.root import ANY, MONOTONE, ImplicitRoot
from symbounds.expr.terms.nodes import Product, counts_with
from symbounds.kernel.algebra.calculus import trend
from symbounds.kernel.algebra.signs import decided
from symbounds.kernel.solving.regions import Edge, Piece, binding, extreme, relation
from symbounds.kernel.solving.solution_sets import SolutionSet
from symbounds.kernel.solving.terms import tidy


class Shape(NamedTuple):
    """f >= 0 holds from a root up (`side` 1) or down (-1), and in a `window` only as far as a second root.

    A window is taken around its `peak`, if one is known. `proved` is what each root records of f.
    """

    side: int
    proved: int = ANY
    window: bool = False
    peak: sp.Expr | None = None


def span(found: SolutionSet, piece: Piece) -> dict[int, sp.Expr]:
    """By side, the ends between which a piece's roots lie."""
    return {side: extreme(found.ends[side] + piece.on(side), side, found.others) for side in (1, -1)}


def slack(found: SolutionSet, piece: Piece) -> tuple[sp.Expr, bool]:
    """The f of a piece's unsolved inequalities f >= 0, and whether they are strict."""
    if not all(part.is_Relational for part in piece.unsolved):
        raise Undecided(f"a condition on {found.problem.x} is not an inequality, so it cannot be solved for.")
    slacks = [tidy(gap(part), found.others) for part in piece.unsolved]
    return slacks[0] if len(slacks) == 1 else build(sp.Min, *slacks), any(map(is_strict, piece.unsolved))


def inner_roots(found: SolutionSet, piece: Piece, shape: Shape) -> Piece:
    """A part of the piece, with roots for edges."""
    (f, strict), x, ends, side = slack(found, piece), found.problem.x, span(found, piece), shape.side
    if strict and _may_be_flat(f, x):
        raise Undecided(f"both sides may be equal on a whole stretch of {x}. Write the inequality with <= or >=.")

    def root(function: sp.Expr, towards: int, limits: dict[int, sp.Expr]) -> ImplicitRoot:
        return ImplicitRoot(function, x, limits[1], limits[-1], towards, shape.proved)

    is_open = {s: strict or not _holds_at_jump(f, found, s) for s in (1, -1)}
    limits = binding(found.ends[-side] + piece.on(-side), found.others)
    is_closed = not is_open[side] and not any(edge.strict for edge in limits)
    if shape.peak is not None:
        peak = extreme([Edge(1, shape.peak), Edge(1, ends[1])], 1, found.others)
        peak = extreme([Edge(-1, peak), Edge(-1, ends[-1])], -1, found.others)
        roots = {s: root(f, s, ends | {-s: peak}) for s in (1, -1)}
        tests = [relation(substitute(f, {x: peak}), 1, strict, 0)]
    elif shape.window:
        first = root(-f, -side, ends)
        roots = {side: first, -side: root(f, -side, ends | {side: first})}
        tests = [relation(first, -side, True, ends[-side])] if is_closed else []
    else:
        roots = {side: root(f, side, ends)}
        # Where f is negative throughout, the root is the far end, which is then no solution.
        tests = [relation(substitute(f, {x: ends[-side]}), 1, strict, 0)] if is_closed else []
    edges = tuple(Edge(s, value, is_open[s]) for s, value in roots.items())
    needed = tuple(test for test in tests if not decided(test, found.others))
    return Piece(piece.edges + edges, piece.conditions + needed, (), piece.steps)


def outer_root(found: SolutionSet, piece: Piece, side: int, is_tight: bool) -> Piece:
    """The piece from its outermost root on, on one side. A root at a jump is left out if that must be `is_tight`."""
    (f, strict), x, ends = slack(found, piece), found.problem.x, span(found, piece)
    if not strict and _may_be_flat(f, x):
        raise Undecided(f"both sides may be equal on a whole stretch of {x}. Write the inequality with < or >.")
    rises = trend(side * f, x, found.domain).direction > 0
    value = ImplicitRoot(-f, x, ends[1], ends[-1], -side, MONOTONE if rises else ANY)
    is_open = not _holds_at_jump(f, found, side) and is_tight if _jumps(f, x) else strict
    return Piece((*piece.edges, Edge(side, value, is_open)), piece.conditions, (), piece.steps)


def _may_be_flat(f: sp.Expr, x: sp.Symbol) -> bool:
    """Whether f may be constant on a whole stretch of x, by its form."""
    if f == x or isinstance(f, sp.floor | sp.ceiling | sp.Piecewise):
        return f != x
    parts = (_may_be_flat(arg, x) for arg in f.args)
    return any(parts) if isinstance(f, sp.Max | sp.Min) else all(parts)


def _jumps(f: sp.Expr, x: sp.Symbol) -> list[tuple[sp.Expr, sp.Expr]]:
    """Each part of f that may jump as x moves, with the argument that makes it jump."""
    found = []
    for node in sp.preorder_traversal(f):
        declared = declaration_of(node)
        if isinstance(node, sp.Piecewise):
            found += [(node, case.cond) for case in node.args if x in case.cond.free_symbols]
        elif isinstance(node, sp.Sum | Product) and counts_with(node, x):
            found.append((node, x))
        elif declared and not isinstance(node, sp.Abs | sp.Max | sp.Min):
            rough = (arg for i, arg in enumerate(node.args) if not declared.argument(i).smooth)
            found += [(node, arg) for arg in rough if x in arg.free_symbols]
    return found


def _holds_at_jump(f: sp.Expr, found: SolutionSet, side: int) -> bool:
    """Whether f at a root is its limit from the side on which it holds. All but a ceiling round their argument down."""
    x = found.problem.x
    return all(
        not isinstance(node, sp.Piecewise | sp.sign | sp.Sum | Product)
        and trend(-arg if isinstance(node, sp.ceiling) else arg, x, found.domain).direction == side
        for node, arg in _jumps(f, x)
    )
