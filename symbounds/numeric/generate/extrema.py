"""Estimates of an infimum or a supremum: the value at the one point where the slope changes its sign."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import lru_cache

import sympy as sp

from symbounds.expr.domain import Domain, Range
from symbounds.expr.rebuild import build
from symbounds.expr.root import ANY, MONOTONE, ImplicitRoot
from symbounds.expr.symbols import ordered
from symbounds.expr.terms.nodes import Extremum
from symbounds.kernel.algebra.calculus import trend
from symbounds.kernel.algebra.normal import without_denominator
from symbounds.kernel.algebra.polynomial import derivative
from symbounds.kernel.extrema.closed_forms import Course
from symbounds.kernel.proof import Stuck, compared
from symbounds.kernel.rules.obligations import continuity
from symbounds.numeric.generate import estimate as es
from symbounds.numeric.generate.conditions import surely
from symbounds.numeric.generate.estimate import UNKNOWN, Estimate, Estimator
from symbounds.numeric.generate.graph import high, low, where


def extremum(translator: Estimator, node: Extremum) -> Estimate:
    """Where the body may turn more than once, the error is NaN, which leaves that point to branch and bound."""
    domain = Domain(tuple((y, _range(translator.value(y))) for y in ordered(node.free_symbols)))
    with suppress(Stuck):
        course = Course(node, domain)
        if course.is_smooth(course.f):
            value = _least(translator, course)
            needs = sp.And(*(c for c in course.outside.inequalities() if c not in domain.inequalities()))
            value = Estimate(value.value, where(surely(translator, needs), value.absolute, math.nan), value.relative)
            return value if node.sense > 0 else -value
    return UNKNOWN


def _least(translator: Estimator, course: Course) -> Estimate:
    x, ends = course.x, (course.lo.value, course.hi.value)
    slope, shape = _slope(course.f, x, course.inside)
    if shape == MONOTONE:
        turn = translator.value(ImplicitRoot(slope, x, *ends, 1, MONOTONE))
    else:
        # The function falls up to the first root and rises from the last, so the error spans both.
        last, first = (translator.value(ImplicitRoot(side * slope, x, *ends, side, ANY)) for side in (1, -1))
        turn = Estimate(last.value, last.error + first.error + abs(last.value - first.value))
    at = translator.binding(x, turn)
    if not course.whole:
        return at.value(course.f)
    counts = (translator.binding(x, at.value(build(rounding, x))) for rounding in (sp.floor, sp.ceiling))
    return -es.larger(*(-count.value(course.f) for count in counts))


@lru_cache(maxsize=256)
def _slope(f: sp.Expr, x: sp.Symbol, domain: Domain) -> tuple[sp.Expr, int]:
    """A function with the sign of the derivative. One that is proved to rise spares a scan for other roots."""
    from symbounds.prove.decide import proves

    forms = without_denominator(derivative(f, x), domain), derivative(f, x)
    for form in forms:
        if trend(form, x, domain).is_positive:
            return form, MONOTONE
    for form in forms:
        needs = sp.And(*(goal.relation for goal in continuity(form, domain, x, smooth=True)))
        if proves(sp.And(compared(derivative(form, x), ">="), needs), domain, seconds=2):
            return form, MONOTONE
    return forms[0], ANY


def _range(y: Estimate) -> Range:
    """What the ranges of a program's inputs tell of a symbol's sign, and of its place beside 1."""
    lo, hi = low(y.value), high(y.value)
    start, end = (1 if lo >= 1 else 0 if lo >= 0 else -sp.oo), (1 if hi <= 1 else sp.oo)
    return Range(sp.S(start), sp.S(end), bool(lo > start or lo < 0), bool(hi < end or hi > 1))
