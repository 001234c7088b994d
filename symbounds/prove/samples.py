"""Samples that follow a goal's constraints, and what an expression does at them. They prove nothing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

import sympy as sp

from symbounds.expr.domain import Domain, gap
from symbounds.expr.functions.arithmetic import precision
from symbounds.kernel.algebra.bounds import limits, solved
from symbounds.kernel.algebra.polynomial import coefficients
from symbounds.kernel.algebra.probes import BITS, Chart, Table, is_long, scatter
from symbounds.kernel.proof import Goal, Stuck

# Coordinates of the samples of one variable.
_LINE = (-math.inf, -24, -14, -9, -6.5, *(k / 3 + 0.04 for k in range(-15, 16)), 6.5, 9, 14, 24, math.inf)


def _root(equation: sp.Eq, x: sp.Symbol, domain: Domain) -> sp.Expr | None:
    """A value of `x` that meets the equation: the only one, or one root of a quadratic."""
    if found := solved(equation, x, domain):
        return found.value
    try:
        parts = coefficients(gap(equation), x)
    except Stuck:
        return None
    a, b, c = (parts.pop(x**k, sp.S.Zero) for k in (2, 1, 0))
    return None if parts or a == 0 else -b / (2 * a) + sp.sqrt((b**2 - 4 * a * c) / (4 * a**2))


def _chart(domain: Domain, order: Sequence[sp.Symbol], long: bool) -> Chart:
    """A chart that follows the constraints, as far as they can be solved in this order."""
    ends, fixed = {}, {}
    equations = [c for c in domain.constraints if isinstance(c, sp.Eq)]
    for i, x in enumerate(order):
        earlier = set(order[:i])
        ends[x] = [limit for limit in limits(x, domain) if limit.value.free_symbols <= earlier]
        for root in (_root(equation, x, domain) for equation in equations):
            if root is not None and root.free_symbols <= earlier:
                fixed[x] = root
    return Chart(domain, ends, fixed, long)


def charts(domain: Domain, long: bool) -> list[Chart]:
    """A few orders of the variables. Those that the most constraints can be solved for come last in the first."""
    ranked = sorted(domain.symbols, key=lambda x: sum(bool(solved(c, x, domain)) for c in domain.constraints))
    tied = [x for x in ranked[::-1] if any(x in c.free_symbols for c in domain.constraints)]
    orders = [ranked] + [[y for y in ranked if y != x] + [x] for x in tied[1:4]] + [ranked[::-1]] * (len(tied) > 2)
    return [_chart(domain, order, long) for order in orders]


def simplest_between(lo: Fraction, hi: Fraction) -> Fraction:
    """A fraction from `lo` to `hi` that is short to write: round if they are far apart, else of least denominator."""
    if not lo <= 0 <= hi and max(-lo, hi) >= Fraction(1, 100) and min(abs(lo), abs(hi)) <= 100:
        for most in (10**k for k in range(5)):
            nearest = (point.limit_denominator(most) for point in (lo, (lo + hi) / 2, hi))
            if inside := [near for near in nearest if lo <= near <= hi]:
                return min(inside, key=lambda near: near.denominator)
    return roundest_between(lo, hi)


def roundest_between(lo: Fraction, hi: Fraction) -> Fraction:
    """A number from `lo` to `hi` with the fewest significant digits."""
    if lo <= 0:
        return Fraction(0) if hi >= 0 else -roundest_between(-hi, -lo)
    if lo == hi:
        return lo
    unit = Fraction(10) ** (math.floor((hi.numerator.bit_length() - hi.denominator.bit_length()) * math.log10(2)) + 2)
    while math.ceil(lo / unit) * unit > hi:
        unit /= 10
    return math.ceil(lo / unit) * unit


@lru_cache(maxsize=128)
def samples(domain: Domain, long: bool) -> Table:
    """The same few dozen points each time; in ascending order if there is one variable."""
    maps = charts(domain, long)
    if len(domain.symbols) == 1:
        (x,) = domain.symbols
        line = {point[x].mid().man_exp(): point for point in maps[0].place([[s] for s in _LINE])}
        return Table(sorted(line.values(), key=lambda point: point[x].mid()))
    return scatter(maps, 24 + 12 * min(len(domain.symbols), 4) if domain.symbols else 1)


def table(goal: Goal) -> Table:
    return samples(goal.domain, is_long(goal.parts))


def signs(expr: sp.Expr, goal: Goal) -> tuple[int | None, ...]:
    """The sign of `expr` at each of the goal's points; None where it is undefined or too near 0 to tell."""
    return tuple(1 if v > 0 else -1 if v < 0 else 0 if v.is_zero() else None for v in table(goal).values(expr))


def seeming_sign(expr: sp.Expr, goal: Goal) -> int | None:
    """1 or -1 if no point shows the other sign, 0 if none shows any, and None if the sign varies."""
    seen = set(signs(expr, goal)) & {1, -1}
    return None if len(seen) == 2 else sum(sign for sign in seen if sign)


def plausible(goal: Goal) -> bool:
    if goal.expr.is_Rational and goal.expr > 0:
        return True
    return not set(signs(goal.expr, goal)) & ({-1, 0} if goal.strict else {-1})


def least_margin(goal: Goal) -> float:
    """The least share of its terms' size that the expression keeps at any point: near 0 if the claim is tight."""
    columns = [table(goal).values(term) for term in sp.Add.make_args(goal.expr)]
    shares = (total / sum(map(abs, row)) for total, *row in zip(table(goal).values(goal.expr), *columns, strict=True))
    with precision(BITS):
        return min((float(share) if share.is_finite() else 0.0 for share in shares), default=1.0)
