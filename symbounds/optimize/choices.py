"""Explicit choices for the variable of an extremum. Any point of its range gives a bound, so these are only guesses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import sympy as sp

from symbounds.expr.domain import Domain, Range
from symbounds.expr.errors import SymboundsError, Undecided
from symbounds.expr.functions import U
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.nodes import Extremum, Infimum, Integral
from symbounds.invert.choice import proof_of
from symbounds.kernel.algebra.calculus import trend
from symbounds.kernel.algebra.probes import typical
from symbounds.kernel.algebra.signs import sign_on
from symbounds.kernel.algebra.simplify import simplified
from symbounds.kernel.algebra.solver import shows
from symbounds.kernel.evaluation.exact import to_mpf
from symbounds.kernel.evaluation.extrema import best_point
from symbounds.kernel.extrema.closed_forms import Course, equals, outermost
from symbounds.kernel.extrema.comparisons import choose, restated
from symbounds.kernel.proof import Proved, Stuck, compared
from symbounds.kernel.rules.obligations import holds_throughout
from symbounds.kernel.solving.bounding import estimate, followed
from symbounds.kernel.solving.regions import innermost, relation
from symbounds.kernel.solving.solution_sets import Problem, solved
from symbounds.optimize.closing import closed
from symbounds.typeset.printing import to_text

Point = Mapping[sp.Symbol, sp.Expr]

# A rounder choice is preferred while it loses no more than this share of the optimum.
_LOSS = 0.04
# Where no point is given and nothing balances, the choice is one of these shares of the range.
_SHARES = (sp.S.Half, sp.Rational(1, 4), sp.Rational(1, 10))
_UNTUNED_LOSS = 0.25


class Choice(NamedTuple):
    place: sp.Expr
    bound: Proved


def chosen(expr: sp.Expr, direction: int, domain: Domain, near: Point | None) -> tuple[sp.Expr, list[Choice]]:
    """A formula above (`direction` 1) or below (-1), and the choice that was made in each extremum."""
    made = []
    while nodes := outermost(expr):
        node, w = nodes[0], sp.Dummy()
        sign = sign_on(node, domain)
        along = domain.with_range(w, Range()).assuming(*([compared(w, sign.relation)] if sign else []))
        if trend(substitute(expr, {node: w}), w, along).direction != direction * node.sense:
            raise Undecided(f"a choice of {node.variable} would bound {to_text(node)} from the wrong side.")
        made.append(best := _best_choice(node, domain, near))
        expr = substitute(expr, {node: simplified(best.bound.conclusion.rhs, domain)})
    return expr, made


def choice(near: Point | None, node: sp.Expr, direction: int, domain: Domain) -> Proved | None:
    """The bound that a choice gives, if the node is an extremum and that is on the right side."""
    if not isinstance(node, Extremum) or direction != node.sense:
        return None
    bound = _best_choice(node, domain, near).bound
    inner = choice(near, bound.conclusion.rhs, direction, domain)
    return followed(bound, inner) if inner else bound


def _best_choice(node: Extremum, domain: Domain, near: Point | None) -> Choice:
    """Without a point to tune it to, a choice that follows the other symbols is taken as it is."""
    point, losses = typical(domain) | dict(near or {}), {}
    with suppress(Stuck):
        course = Course(node, domain)
        balances = [] if near else [*_ends(course), *(_inside(course, place) for place in _balances(course))]
        for place in choices(node, domain, point) if near else dict.fromkeys([*balances, *_plain_places(course)]):
            with suppress(Stuck, SymboundsError):
                fact = choose(node, place, domain)
                if all(h.has(node) or holds_throughout(h, domain) for h in fact.hypotheses):
                    best, found = (0, 0) if place in balances else (to_mpf(x, point, 4) for x in fact.conclusion.args)
                    losses[fact] = abs(found - best) / (abs(best) or 1)
                    if losses[fact] <= (_LOSS if near else _UNTUNED_LOSS):
                        break
    if not losses:
        raise Undecided(f"no explicit choice of {node.variable} was found for {to_text(node)}.")
    fact = min(losses, key=losses.__getitem__)
    place = fact.terms[1]
    if fact.conclusion.rhs.has(Extremum):
        return Choice(place, fact)
    if equations := closed(fact.conclusion.rhs, domain)[1]:
        fact = restated(substitute(fact.conclusion, equals(equations)), fact, *equations)
    with suppress(Stuck, SymboundsError):
        uncut = {}
        for cut in place.atoms(sp.Min, sp.Max):
            formulas = [arg for arg in cut.args if arg.free_symbols] or cut.args
            uncut[cut] = (min if isinstance(cut, sp.Min) else max)(formulas, key=lambda arg: to_mpf(arg, point, 4))
        bound = estimate(fact.conclusion.rhs, node.sense, fact.domain, partial(_without_cuts, uncut))
        fact = followed(fact, bound) if bound.premises else fact
    return Choice(place, fact)


def _without_cuts(uncut: dict[sp.Expr, sp.Expr], node: sp.Expr, way: int, domain: Domain) -> Proved | None:
    """A choice is cut off to keep it in range. The bound needs that only where it would otherwise get better."""
    is_leaf = node in uncut or (node.is_Pow and node.exp.is_Integer and node.base.is_Add and node.has(*uncut))
    return proof_of(relation(node, -way, False, substitute(node, uncut)), domain) if is_leaf else None


def choices(node: Extremum, domain: Domain, point: Point) -> Iterator[sp.Expr]:
    """Formulas that come close to the best value at one point, the roundest first."""
    course = Course(node, domain)
    balances, origin, width = list(_balances(course)), *_extent(course)
    yield from _ends(course)
    yield from (_inside(course, place) for place in balances[:1])
    best = best_point(node, point, 24)[node.variable]
    shapes = [(start, _shape(place - start, course)) for place in balances for start in (origin, sp.S.Zero)]
    for start, shape in dict.fromkeys([*shapes, (origin, width), (origin, sp.S.One)]):
        if shape is not None:
            factor = float(to_mpf((best - start) / shape, point, 4))
            share = float(to_mpf((best - origin) / width, point, 4)) if width is not None else 0
            for digits in (1, 2, 4):
                margin = max(sp.S.Half, _rounded((1 + share) / 2, digits))
                yield _inside(course, start + _rounded(factor, digits) * shape, margin)


def _extent(course: Course) -> tuple[sp.Expr, sp.Expr | None]:
    """The end from which a choice is measured, and the signed length of the range if that is finite."""
    start, far = (end.value for end in course.ends[:: -1 if course.lo.value.is_infinite else 1])
    return sp.S.Zero if start.is_infinite else start, None if far.is_infinite else far - start


def _ends(course: Course) -> list[sp.Expr]:
    """At an open end the bound is a limit, as is Dudley's integral without its cut-off."""
    return [end.value for end in course.ends if not end.value.is_infinite and course.f.has(Integral)][:1]


def _plain_places(course: Course) -> list[sp.Expr]:
    origin, width = _extent(course)
    steps = [sp.S.One, -sp.S.One] if width is None else [share * width for share in _SHARES]
    return [_inside(course, origin + step) for step in steps]


def _shape(offset: sp.Expr, course: Course) -> sp.Expr | None:
    """A positive offset without its constant factor."""
    if not sign_on(offset := simplified(offset, course.outside), course.outside).is_positive:
        return None
    return sp.Mul(*(factor for factor in sp.Mul.make_args(offset) if factor.free_symbols))


def _inside(course: Course, place: sp.Expr, share: sp.Expr = sp.S.Half) -> sp.Expr:
    """Cut off at each closed end that it may pass, and before an open one at a `share` of the range."""
    origin, width = _extent(course)
    for end in course.ends:
        is_rounded_up_to = course.whole and end.side > 0
        if end.value.is_infinite or shows(
            end.side * (place - end.value) + int(is_rounded_up_to), course.outside, end.strict or is_rounded_up_to
        ):
            continue
        if not end.strict or width is not None:
            place = innermost([place, origin + share * width if end.strict else end.value], end.side)
    return build(sp.ceiling, place) if course.whole else place


def _rounded(number: float, digits: int) -> sp.Rational:
    """To so many digits; or a unit fraction, if that is as close."""
    size = abs(number)
    if digits == 1 and 0.05 < size < 0.6:
        return sp.Rational(1 if number > 0 else -1, round(1 / size))
    return sp.Rational(f"{number:.{digits - 1}e}")


def _balances(course: Course) -> Iterator[sp.Expr]:
    """Where the slope is 0, or a rising part meets a falling one, with logarithms as constants if need be."""
    later, domain = [], course.outside
    course = Course(Infimum(course.x, course.span, _explicit(course)), domain)
    for condition in _turns(course):
        with suppress(Stuck, SymboundsError):
            pieces = solved(Problem(condition, course.x, course.inside)).pieces
            for edge in (edge for piece in pieces if not piece.unsolved for edge in piece.on(1)):
                place = substitute(edge.value, {w: _like(w) for w in edge.value.atoms(sp.LambertW, U)})
                turned = substitute(place, {log: -sp.log(1 / log.args[0]) for log in place.atoms(sp.log)})
                if place != edge.value or any(power.free_symbols for power in place.atoms(sp.exp)):
                    later.append(place)
                elif edge.own and not place.has(sp.Piecewise):
                    yield simplified(min(place, turned, key=sp.count_ops), domain)
    yield from later


def _turns(course: Course) -> Iterator[sp.Basic]:
    def frozen(formula: sp.Basic) -> sp.Basic:
        return substitute(formula, {log: sp.S.One for log in formula.atoms(sp.log) if log.has(course.x)})

    with suppress(Stuck):
        yield next(course.rising())
    with suppress(Stuck):
        _, rising, falling = course.monotone_parts()
        yield frozen(relation(rising, 1, False, falling))
    with suppress(Stuck):
        if course.f.has(Integral):
            yield frozen(course.rises_from(course.lo))
        else:
            yield next(Course(Infimum(course.x, course.span, frozen(course.f)), course.outside).rising())


def _like(w: sp.Expr) -> sp.Expr:
    """A logarithm of the order of Lambert's function."""
    return w.args[0] if isinstance(w, U) else sp.log(1 + w.args[0])


def _explicit(course: Course) -> sp.Expr:
    """The body, with the main case of each closed form in it, and a first guess in each other extremum."""
    f = closed(course.f, course.inside, supposing=True)[0]
    f = course.f if f.has(sp.erf) else f
    f = substitute(f, {cases: cases.args[-1].expr for cases in f.atoms(sp.Piecewise)})
    for node in outermost(f):
        inner = Course(node, course.inside)
        place = next(_balances(inner), _plain_places(inner)[0])
        f = substitute(f, {node: node.sense * substitute(_explicit(inner), {inner.x: place})})
    return f
