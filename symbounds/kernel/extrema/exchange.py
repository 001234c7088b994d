"""Solving through an extremum: the threshold of the best choice is the best of the choices' thresholds."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from symbounds.expr.domain import Domain, Limit, Range, gap
from symbounds.expr.rebuild import substitute
from symbounds.expr.signs import ANY, NONNEGATIVE
from symbounds.expr.terms.nodes import Between, Extremum, Infimum, Supremum
from symbounds.kernel.algebra.calculus import trend
from symbounds.kernel.algebra.polynomial import derivative
from symbounds.kernel.algebra.signs import evident, sign_on
from symbounds.kernel.extrema.closed_forms import Course, outermost
from symbounds.kernel.proof import Fact, Goal, Stuck, compared, fresh, narrowed, restricted, rule
from symbounds.kernel.rules.obligations import continuity, definedness, holds_throughout, is_shown
from symbounds.kernel.solving.regions import Edge, Piece, binding, branches, extreme, innermost, negation, relation
from symbounds.kernel.solving.solution_sets import Problem, solved
from symbounds.kernel.solving.terms import logarithm, tidy


def limit_on(node: Extremum, inequality: sp.Basic, domain: Domain) -> Edge:
    """The inequality as a limit on one extremum in it."""
    w = fresh("w", inequality, domain)
    signs = [compared(w, known.relation)] if (known := sign_on(node, domain)) else []
    in_w, along = substitute(inequality, {node: w}), restricted(domain.with_range(w, Range()), *signs)
    if not inequality.is_Relational or in_w.has(Extremum) or not is_shown(definedness(in_w, along)):
        raise Stuck
    piece = _one_piece(in_w, w, along)
    if piece.conditions or len(piece.edges) != 1 or piece.edges[0].value.has(w):
        raise Stuck
    return piece.edges[0]


def _one_piece(condition: sp.Basic, x: sp.Symbol, domain: Domain) -> Piece:
    """The whole solution set. A sign that the solver assumed must be one without which there is no solution."""
    found = solved(Problem(condition, x, domain))
    if len(found.pieces) != 1 or found.pieces[0].unsolved:
        raise Stuck
    for sign in found.assumed:
        if not all(holds_throughout(negation(condition), part) for part in narrowed(domain, negation(sign))):
            raise Stuck
    return Piece(conditions=found.assumed) & found.pieces[0]


@rule
def exchange(inequality: sp.Basic, y: sp.Symbol, domain: Domain) -> Fact:
    """If f(x, y) <= c just where y >= g(x), then inf f <= c just where y >= inf g, and sup f <= c where y >= sup g.

    Its terms are the inequality, a condition that suffices for it, and one that it implies. They differ where it is not
    known whether the threshold itself will do.
    """
    piece, exits, is_unsure = _exchanged(inequality, y, domain.with_range(y, replace(domain.range(y), integer=False)))
    enough, needed = (
        sp.Or(*exits, sp.And(*map(negation, exits), *piece.conditions, replace(edge, strict=strict).on(y)))
        for edge in piece.edges
        for strict in (edge.strict or is_unsure, edge.strict)
    )
    both_ways = sp.Implies(enough, inequality, evaluate=False), sp.Implies(inequality, needed, evaluate=False)
    return Fact(sp.And(*both_ways, evaluate=False), domain, (inequality, enough, needed))


def _exchanged(inequality: sp.Basic, y: sp.Symbol, domain: Domain) -> tuple[Piece, list[sp.Basic], bool]:
    """The solution set, which has one edge; the conditions under which every y is a solution instead; and whether the
    edge itself is in doubt."""
    nodes = [node for node in outermost(inequality) if y in node.free_symbols]
    if len(nodes) != 1 or (course := Course(node := nodes[0], domain)).outside != domain:
        raise Stuck
    level, x = limit_on(node, inequality, domain), course.x
    for_all, inner = level.side == node.sense, level.on(course.body(x))
    if level.strict and for_all:
        raise Stuck
    if any(y in each.free_symbols for each in outermost(inner)):
        piece, exits, is_unsure = _exchanged(inner, y, course.throughout)
    else:
        piece, exits, is_unsure = _one_piece(inner, y, course.throughout), [], False
    if exits or len(piece.edges) != 1 or (for_all and (is_unsure or piece.conditions or piece.edges[0].strict)):
        raise Stuck
    (edge,), fixed = piece.edges, course
    if moves := y in node.range.free_symbols:
        if for_all or course.whole or inner.has(Extremum):
            raise Stuck
        fixed = _unmoved(course, y, piece)
    if not (for_all or level.strict):
        # Ties are ruled out for one variable at a time, which leaves the threshold itself in doubt if there are two.
        is_finite = course.whole and not any(end.strict for end in course.ends)
        exits, is_lost = ([], False) if is_finite else _ties(course, gap(inner), y, edge.side)
        is_unsure = is_lost or moves or inner.has(Extremum)
    allowed = _one_piece(sp.And(*piece.conditions), x, fixed.throughout.without(y)) if piece.conditions else Piece()
    ends = (Edge(end.side, end.value, end.strict) for end in fixed.ends)
    span, room = span_within([*allowed.edges, *ends], course.whole, restricted(domain, *map(negation, exits)))
    best = course.bound(Supremum if (edge.side > 0) == for_all else Infimum, span, tidy(edge.value, fixed.throughout))
    return Piece((Edge(edge.side, best, edge.strict or level.strict),), (*allowed.conditions, *room)), exits, is_unsure


def _unmoved(course: Course, y: sp.Symbol, solutions: Piece) -> Course:
    """The range without those of its ends that move with y. The solutions for y must keep x within them anyway."""
    kept, moving = [], []
    for end in course.ends:
        values = branches(end.value, end.side)
        moving += [replace(end, value=value).on(course.x) for value in values if value.has(y)]
        kept.append(innermost([value for value in values if not value.has(y)] or [-end.side * sp.oo], end.side))
    fixed = Course(Infimum(course.x, Between(kept[0], kept[1], *course.span.args[2:4]), course.x), course.outside)
    if fixed.outside != course.outside or not is_shown(definedness(solutions.edges[0].value, fixed.throughout)):
        raise Stuck
    if not all(holds_throughout(limit, restricted(fixed.throughout, *solutions.parts(y))) for limit in moving):
        raise Stuck
    return fixed


def span_within(edges: list[Edge], whole: bool, domain: Domain) -> tuple[Between, list[sp.Basic]]:
    """The range within some edges, and the conditions under which it is not empty."""
    if whole:
        edges = [Edge(edge.side, edge.first_integer(domain)) for edge in edges]
    lows, highs = (binding([edge for edge in edges if edge.side == side], domain) for side in (1, -1))
    pairs = ((a, b) for a in lows for b in highs if not (a.value.is_infinite or b.value.is_infinite))
    room = [relation(a.value, -1, a.strict or b.strict, b.value) for a, b in pairs]
    is_open = [any(edge.strict for edge in ends) for ends in (lows, highs)]
    span = Between(extreme(lows, domain), extreme(highs, domain), is_open[0], is_open[1], whole)
    return span, [c for c in room if not evident(c, domain)]


def _ties(course: Course, slack: sp.Expr, y: sp.Symbol, side: int) -> tuple[list[sp.Basic], bool]:
    """The supremum of the slack may be 0 while no x reaches it. That does no harm if, towards each open end, the slack
    is negative or moves strictly with y. Where its limit is free of y and not negative, every y is a solution.

    With the conditions for that comes whether a limit was not found, which leaves the threshold itself in doubt.
    """
    for node in outermost(slack):
        inner = Course(node, course.inside)
        span, slack = Between(*course.span.args[:4]), substitute(slack, {node: inner.body(inner.x)})
        if _ties(Course(Infimum(course.x, span, slack), inner.inside.without(course.x)), slack, y, side)[0]:
            raise Stuck
        return [], True
    if not course.is_smooth(slack):
        raise Stuck

    def is_harmless(limit: sp.Expr, domain: Domain) -> bool:
        if limit.is_infinite:
            return bool(limit < 0)
        return _rises(side * limit, y, domain) or _is_negative(limit, domain)

    exits, in_doubt = [], False
    for end in (end for end in course.ends if end.strict):
        try:
            limit = course.limit(slack, end)
        except Stuck:
            if not _steepens(side * slack, y, course, end):
                raise
            in_doubt = True
            continue
        ways = (_by_cases(limit, end, course.outside, order) for order in (1, -1))
        if not any(all(is_harmless(*case) for case in cases) for cases in ways):
            if limit.is_infinite or y in limit.free_symbols:
                raise Stuck
            exits.append(Goal(limit, False, course.outside).relation)
    return exits, in_doubt


def _steepens(f: sp.Expr, y: sp.Symbol, course: Course, end: Limit) -> bool:
    """Whether f rises with y, and ever faster towards an end."""
    slope = derivative(f, y)
    goals = [*continuity(f, course.inside, y, smooth=True), Goal(slope, True, course.inside)]
    return is_shown(goals) and trend(-end.side * slope, course.x, course.inside).is_nonnegative


def _by_cases(limit: sp.Expr, end: Limit, domain: Domain, order: int) -> Iterator[tuple[sp.Expr, Domain]]:
    """The limit at an end that is the innermost of several values, where each of them is the first to be that."""
    values = branches(end.value, end.side)[::order]
    for i, value in enumerate(values):
        beats = (relation(value, end.side, j < i, other) for j, other in enumerate(values) if j != i)
        for part in narrowed(domain, *beats):
            yield substitute(limit, {end.value: value}) if values[1:] else limit, part


def _rises(expr: sp.Expr, y: sp.Symbol, domain: Domain) -> bool:
    if (moves := trend(expr, y, domain)) not in (ANY, NONNEGATIVE):
        return bool(moves.is_positive)
    with suppress(Stuck):
        return is_shown([*continuity(expr, domain, y, smooth=True), Goal(derivative(expr, y), True, domain)])
    return False


def _is_negative(expr: sp.Expr, domain: Domain) -> bool:
    """Powers are more easily compared by their logarithms."""
    goal = Goal(-expr, True, domain)
    if is_shown([goal]):
        return True
    sides = goal.relation.args
    if not all(sign_on(side, domain).is_positive for side in sides):
        return False
    return is_shown([goal.about(logarithm(sides[0], domain) - logarithm(sides[1], domain))])
