"""Bounds on integrals and sums, by comparing integrands, ranges and the ratios of terms."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp

from symbounds.expr.domain import Range
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.nodes import Between, Integral, as_total
from symbounds.kernel.algebra.polynomial import coefficients, derivative
from symbounds.kernel.integrals.definite import body_of
from symbounds.kernel.proof import Goal, Inference, Stuck, compared, follows, reduction
from symbounds.kernel.rules.obligations import continuity, definedness
from symbounds.kernel.rules.special_functions import bounded, over


def _along(goal: Goal, x: sp.Symbol, lo: sp.Expr, hi: sp.Expr, closed: bool = False) -> list[Goal]:
    line = replace(goal, domain=goal.domain.with_range(x, Range()))
    return line.where(*Between(lo, hi, not closed, not closed).conditions(x))


def _in_order(goal: Goal, lo: sp.Expr, hi: sp.Expr, strict: bool = False) -> list[Goal]:
    if lo == -sp.oo or hi == sp.oo:
        return [] if lo != hi or not strict else [Goal.empty(goal.domain)]
    return [Goal(hi - lo, strict, goal.domain)]


@reduction
def integrandwise(goal: Goal, atoms: tuple[Integral, ...]) -> Inference:
    """Compares integrals over one range point by point. What stands outside them is spread evenly over it."""
    weights = coefficients(goal.expr, *atoms)
    rest = weights.pop(sp.S.One, sp.S.Zero)
    if not all(isinstance(atom, Integral) for atom in weights) or len({atom.range.args[:2] for atom in weights}) != 1:
        raise Stuck
    first = next(iter(weights))
    lo, hi, x = first.range.lo, first.range.hi, body_of(first, goal.domain.with_range(first.variable, Range()))[1]
    if goal.expr.has(x):
        raise Stuck
    f = sp.Add(*(weight * substitute(atom.body, {atom.variable: x}) for atom, weight in weights.items()))
    if lo.is_infinite or hi.is_infinite:
        return follows(
            given=[*_along(goal.about(f), x, lo, hi), Goal(rest, False, goal.domain)], provided=_in_order(goal, lo, hi)
        )
    empty = goal.about(rest).where(compared(hi - lo, "=="))
    return follows(given=_along(goal.about(f + rest / (hi - lo)), x, lo, hi), provided=_in_order(goal, lo, hi) + empty)


@reduction
def longer_range(goal: Goal, atom: Integral, lo: sp.Expr, hi: sp.Expr) -> Inference:
    """Bounds an integral by one over a longer range, on which the integrand is not negative."""
    if not isinstance(atom, Integral):
        raise Stuck
    (f, x), own = body_of(atom, goal.domain), atom.range
    longer = Integral(atom.variable, Between(lo, hi), atom.body)
    main, conditions = bounded(goal, atom, longer, -1)
    conditions += [need for ends in ((lo, own.lo), (own.lo, own.hi), (own.hi, hi)) for need in _in_order(goal, *ends)]
    return follows(
        build(sp.Le, atom, longer), given=[main, *_along(Goal(f, False, goal.domain), x, lo, hi)], provided=conditions
    )


@reduction
def integral_test(goal: Goal, atom: sp.Sum, integral: Integral, back: int, side: int) -> Inference:
    """Compares each term of a monotone function with its integral over the next unit, or if `back` is 1 the last.

    A term whose unit lies outside the integral's range is kept. The sum is bounded from below if `side` is 1.
    """
    if not (isinstance(atom, sp.Sum) and isinstance(integral, Integral) and back in (0, 1) and abs(side) == 1):
        raise Stuck
    total, (f, x), (lo, hi) = as_total(atom), body_of(integral, goal.domain), integral.range.args[:2]
    first, last = total.range.lo, total.range.hi
    is_alike = not total.has(x) or x == total.variable
    if not (is_alike and substitute(total.body, {total.variable: x}) == f and not first.is_infinite):
        raise Stuck
    if lo not in (first, first - back) or hi not in (last, last + 1 - back):
        raise Stuck
    kept = [end for end, is_outside in ((first, lo != first - back), (last, hi != last + 1 - back)) if is_outside]
    bound = integral + sp.Add(*(substitute(f, {x: end}) for end in kept))
    main, conditions = bounded(goal, atom, bound, side)
    slopes = _along(Goal(side * (2 * back - 1) * derivative(f, x), False, goal.domain), x, lo, hi)
    conditions += [need for part in slopes for need in continuity(f, part.domain, x, smooth=True)]
    conditions += [need for part in _along(goal, x, first, last, True) for need in continuity(f, part.domain, x)]
    conditions += _in_order(goal, lo, hi)
    return follows(build(sp.Ge if side > 0 else sp.Le, atom, bound), given=[main, *slopes], provided=conditions)


@reduction
def ratio_test(goal: Goal, atom: sp.Sum, ratio: sp.Expr) -> Inference:
    """Terms that are not negative and fall by a ratio below 1 add up to at most the first over 1 - ratio."""
    if not isinstance(atom, sp.Sum):
        raise Stuck
    total = as_total(atom)
    (f, i), first = body_of(total, goal.domain), total.range.lo
    if ratio.has(i) or first.is_infinite:
        raise Stuck
    bound = substitute(f, {i: first}) / (1 - ratio)
    main, conditions = bounded(goal, atom, bound, -1)
    terms = over(Goal(f, False, goal.domain), i, first, sp.oo)
    conditions += [Goal(1 - ratio, True, goal.domain), Goal(ratio, False, goal.domain), *terms]
    conditions += definedness(ratio, goal.domain) + [need for part in terms for need in definedness(f, part.domain)]
    falls = [part.about(ratio * f - substitute(f, {i: i + 1})) for part in terms]
    return follows(ratio, build(sp.Le, atom, bound), given=[main, *falls], provided=conditions)
