"""Encloses integrals by Arb's quadrature. Towards an improper end it goes on until a bound on the rest is small.

A finite enclosure shows that the integrand is real between the ends, and that the integral converges absolutely.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import acb, arb, fmpq

from symbounds.expr.budget import tick
from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions.arithmetic import Number, precision
from symbounds.expr.rebuild import substitute
from symbounds.expr.terms.nodes import Between, Integral
from symbounds.kernel.evaluation.balls import Values, ball, number
from symbounds.kernel.evaluation.integration.analytic import Analytic
from symbounds.kernel.evaluation.intervals import Interval, box_at, enclose
from symbounds.kernel.evaluation.tails import remainder

_T, _S = sp.Dummy("t"), sp.Dummy("s", real=True)
_WIDTH = sp.Dummy("width")
# The logarithms of the points at which the rest is bounded.
_CUTS = (3, 6, 12, 24, 48, 96, 192, 384, 768, 1536)
_EVALUATIONS_PER_BIT = 150


def integral_ball(node: Integral, values: Values) -> Number:
    """A search moves an end by small steps. So it is cut at a round number, and the part beyond is computed once."""
    f, ends, near = Analytic(node.body, node.variable, values), [node.range.lo, node.range.hi], arb(0)
    for i in (i for i in (0, 1) if ends[i].free_symbols):
        end, other = ball(ends[i], values), arb(float(far)) if (far := ends[1 - i]).is_infinite else ball(far, values)
        cut = _round_number(end, other)
        if cut is not None and (part := _proper(f, *(end, ball(cut, {}))[:: -1 if i else 1])).is_finite():
            near, ends[i] = near + part, cut
    if any(end.free_symbols for end in ends):
        return near + _enclosure(node.func(node.variable, Between(*ends), node.body), values)
    return near + _between_constants(f, *ends)


def _round_number(end: arb, other: arb) -> sp.Rational | None:
    """One of three significant bits, from `end` towards `other` and short of it."""
    if not (end.is_finite() and (end < other or end > other) and 2.0**-900 < abs(end) < 2.0**900):
        return None
    unit = 2.0 ** (math.frexp(float(end))[1] - 3)
    cut = (math.ceil if end < other else math.floor)(float(end) / unit + (0.5 if end < other else -0.5)) * unit
    return sp.Rational(cut) if (cut < other if end < other else cut > other) else None


@lru_cache(maxsize=1024)
def _between_constants(f: Analytic, lo: sp.Expr, hi: sp.Expr) -> Number:
    return _enclosure(Integral(f.x, Between(lo, hi), f.f), f.values)


def _enclosure(node: Integral, values: Values) -> Number:
    lo, hi = node.range.lo, node.range.hi
    if lo.is_infinite or hi.is_infinite:
        if lo == hi:
            raise Undefined("an integral has the same infinity for both ends.")
        way = 1 if hi == sp.oo or lo == -sp.oo else -1
        centre = next((end for end in (lo, hi) if not end.is_infinite), sp.S.Zero)
        sides = [1 if end == sp.oo else -1 for end in (lo, hi) if end.is_infinite]
        places = [centre + side * distance for side in sides for distance in (_T, 1 / _T)]
        return way * _improper(node, places, values)
    a, b = number(lo, values), number(hi, values)
    if (width := number(hi - lo, values)) == 0:
        return fmpq(0)
    f = Analytic(node.body, node.variable, values)
    plain = _proper(f, arb(a), arb(b))
    if plain.is_finite() and plain.rel_accuracy_bits() >= min(f.bits, arb(width).rel_accuracy_bits()) - 12:
        return plain
    total = _improper(node, [lo + _WIDTH / _T, hi - _WIDTH / _T], {**values, _WIDTH: width / 2}) * width / 2
    return plain if plain.is_finite() and not total.rad() < plain.rad() else total


def _improper(node: Integral, places: list[sp.Expr], values: Values) -> arb:
    return sum((_towards(Analytic(_changed(node, place), _T, values)) for place in places), arb(0))


def _proper(f: Analytic, a: arb, b: arb) -> arb:
    """A short attempt, which is enough where the integrand is analytic on the closed range."""
    if not (f(acb(a)).is_finite() and f(acb(b)).is_finite()):
        return arb.nan()
    slack = f(acb(a)).real * (a.mid() - a) + f(acb(b)).real * (b - b.mid())
    return quadrature(f, a.mid(), b.mid(), arb(0), 10) + slack


def quadrature(f: Analytic, a: arb, b: arb, scale: arb, most: int = _EVALUATIONS_PER_BIT) -> arb:
    """The integral between exact ends, with an error that is small beside it or beside `scale`."""
    tolerance = arb(2) ** -f.bits
    failures: list[BaseException] = []

    def rough(x: arb) -> acb:
        """At a kink or a jump, the values on the real interval serve."""
        box = box_at(f.values, f.values)
        if (image := enclose(f.f, box | {f.x: Interval.of(x)})) and image.is_finite:
            return acb(image.ball)
        if x.rad() < abs(b - a) * tolerance or not enclose(f.f, box | {f.x: Interval.of(x.mid())}):
            raise Undecided("the integrand may have no value between the ends.")
        return acb(arb.nan())

    def integrand(z: acb, must_be_analytic: bool) -> acb:
        # An exception cannot pass through Arb. Zeros make it finish at once, and its result is then dropped.
        try:
            value = acb(0) if failures else f(z)
            return value if must_be_analytic or value.is_finite() else rough(z.real)
        except BaseException as failure:
            failures.append(failure)
            return acb(0)

    limits: dict[str, Any] = {"eval_limit": most * f.bits, "depth_limit": 20 * f.bits, "use_heap": True}
    try:
        with precision(2 * f.bits + 32):
            total = acb.integral(integrand, a, b, rel_tol=tolerance, abs_tol=scale.abs_lower() * tolerance, **limits)
    finally:
        tick()
    if failures and not isinstance(failures[0], Undecided):
        raise failures[0]
    return arb.nan() if failures else total.real


@lru_cache(maxsize=256)
def _changed(node: Integral, place: sp.Expr) -> sp.Expr:
    """The integrand in a variable that runs from 1 to infinity, while x = `place` runs to an end or leaves it."""
    f = substitute(node.body, {node.variable: place})
    if not place.has(1 / _T):
        return f
    # Polynomials are multiplied out, so that 1 - x**2 keeps its order of size next to x = 1.
    sums = (s for s in f.atoms(sp.Add) if s.has(_T) and not s.has(sp.Function))
    short = (s for s in sums if all(p.exp.is_Integer and (p.base == _T or 0 < p.exp < 8) for p in s.atoms(sp.Pow)))
    return substitute(f, {s: sp.expand(s) for s in short}) / _T**2


@lru_cache(maxsize=256)
def _on_log_scale(f: sp.Expr, t: sp.Symbol) -> sp.Expr:
    return sp.expand_log(substitute(f * t, {t: sp.exp(_S)}))


@lru_cache(maxsize=1024)
def _towards(f: Analytic) -> arb:
    """The integral from 1 to infinity."""
    g = Analytic(_on_log_scale(f.f, f.x), _S, f.values)
    g.bits = f.bits
    return to_infinity(
        f,
        lambda a, b, scale: quadrature(g, arb(a), arb(b), scale),
        lambda cut: remainder(f.f, f.x, arb(cut).exp(), f.values),
    )


def to_infinity(f: Analytic, part: Callable[[int, int, arb], arb], rest: Callable[[int], arb]) -> arb:
    """Adds the `part` between each two cuts, until the `rest` beyond the last is known well enough."""
    total, best, reached = arb(0), arb.nan(), 0
    with precision(2 * f.bits + 32):
        if not rest(_CUTS[-1]).is_finite():
            return best
        for cut in _CUTS:
            total, reached = total + part(reached, cut, total), cut
            if not total.is_finite():
                break
            if (beyond := rest(cut)).is_finite():
                best = total + beyond
                if beyond.rad() <= (abs(best) / 2**f.bits).max(total.rad()):
                    break
    return best
