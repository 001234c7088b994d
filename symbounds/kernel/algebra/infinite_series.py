"""Values of infinite series: exponential, geometric and logarithmic ones, and sums of reciprocal powers."""

from __future__ import annotations

import math
from functools import lru_cache

import sympy as sp

from symbounds.expr.rebuild import build, substitute
from symbounds.kernel.algebra.polynomial import factors, product
from symbounds.kernel.proof import Stuck

FEW = 12


def is_few(count: sp.Expr) -> bool:
    return bool(count.is_Integer and 0 <= count <= FEW)


def as_geometric(term: sp.Expr, i: sp.Symbol) -> tuple[list[tuple[sp.Expr, sp.Expr, sp.Expr]], sp.Expr]:
    """The factors base**(slope*i + offset) of a term, with whole slopes, and the rest of it."""
    found, rest = [], []
    for factor in sp.Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        offset, moving = sp.expand(exponent).as_independent(i, as_Add=True)
        slope = sp.expand(moving / i)
        is_geometric = not base.has(i) and slope != 0 and not slope.has(i)
        if is_geometric and slope.is_Integer:
            found.append((base, slope, offset))
        elif is_geometric and base is sp.E:
            found.append((sp.exp(slope), sp.S.One, sp.S.Zero))
            rest.append(sp.exp(offset))
        else:
            rest.append(factor)
    return found, sp.Mul(*rest)


@lru_cache(maxsize=256)
def series(node: sp.Sum) -> tuple[sp.Expr, tuple[sp.Expr, ...]]:
    """The value of a series, and what must be above 0 for it to converge."""
    i, first, _ = node.limits[0]
    if len(node.limits) > 1 or first.is_infinite:
        raise Stuck
    if not is_few(first):
        return series(sp.Sum(substitute(node.function, {i: i + first}), (i, 0, sp.oo)))
    scale, power = node.function.as_independent(i, as_Add=False)
    if power.is_Pow and power.base == i and not power.exp.has(i) and first > 0:
        if power.exp.is_Rational and power.exp >= -1:
            raise Stuck
        head = sp.Add(*(build(sp.Pow, sp.Integer(k), power.exp) for k in range(1, first)))
        return scale * (build(sp.zeta, -power.exp) - head), (-power.exp - 1,)
    powers, rest = as_geometric(node.function, i)
    # From 0, each base**offset is a factor of the first term, and so is real.
    if first != 0 and not all(offset.is_Integer for _, _, offset in powers):
        raise Stuck
    ratio = sp.Mul(*(base**slope for base, slope, _ in powers))
    scale = sp.Mul(*(base**offset for base, _, offset in powers))
    if (weight := rest * sp.factorial(i)).is_polynomial(i) and not weight.has(sp.factorial):
        return scale * _with_moments(weight, i, first, ratio, exponential=True), ()
    constant, parts = factors(rest)
    scale *= product(constant, [pair for pair in parts if not pair[0].has(i)])
    rest = product(sp.S.One, [pair for pair in parts if pair[0].has(i)])
    if rest.free_symbols - {i} or not rest.is_rational_function(i):
        raise Stuck
    fractions = sp.Add.make_args(sp.apart(rest, i))
    if ratio == 1:
        return scale * _of_reciprocals(fractions, i, first), ()
    total = _with_moments(sp.Add(*(f for f in fractions if f.is_polynomial(i))), i, first, ratio, exponential=False)
    total += sp.Add(*(_logarithmic(f, i, first, powers) for f in fractions if not f.is_polynomial(i)))
    return scale * total, (1 - ratio, 1 + ratio)


def weighted(weight: sp.Expr, i: sp.Symbol, series: sp.Expr, z: sp.Symbol) -> sp.Expr:
    """A power series in z, with its i-th term multiplied by a polynomial in i."""
    if weight != 0 and sp.degree(weight, i) > FEW:
        raise Stuck
    total = sp.S.Zero
    for coefficient in reversed(sp.Poly(weight, i).all_coeffs()):
        total, series = total + coefficient * series, z * series.diff(z)
    return total


def _with_moments(weight: sp.Expr, i: sp.Symbol, first: int, ratio: sp.Expr, exponential: bool) -> sp.Expr:
    """The sum from `first` of weight(i) ratio**i, divided by i! if exponential."""
    z = sp.Dummy("z")
    total = weighted(weight, i, sp.exp(z) if exponential else 1 / (1 - z), z)
    for k in range(first):
        total -= weight.xreplace({i: sp.Integer(k)}) * z**k / (math.factorial(k) if exponential else 1)
    return substitute(total, {z: ratio})


def _logarithmic(fraction: sp.Expr, i: sp.Symbol, first: int, powers: list[tuple[sp.Expr, ...]]) -> sp.Expr:
    """The sum from `first` of c ratio**i / (i + shift), for a shift that is whole or half of an odd number."""
    inverse = sp.expand(1 / fraction)
    if not inverse.is_polynomial(i) or sp.degree(inverse, i) != 1:
        raise Stuck
    slope, offset = sp.Poly(inverse, i).all_coeffs()
    shift = offset / slope
    if not shift.is_Rational or shift.q > 2 or not 0 < first + shift <= FEW:
        raise Stuck
    if shift.q == 2 and any(step % 2 for _, step, _ in powers):
        raise Stuck
    z = sp.Mul(*(base ** (step // shift.q) for base, step, _ in powers))
    whole = -sp.log(1 - z) if shift.q == 1 else (sp.log(1 + z) - sp.log(1 - z)) / 2
    skipped = sp.Add(*(z**k / k for k in range(1, int((first + shift) * shift.q), shift.q)))
    return (whole - skipped) * shift.q / (slope * z**shift.p)


def _of_reciprocals(fractions: tuple[sp.Expr, ...], i: sp.Symbol, first: int) -> sp.Expr:
    """The sum from `first` of terms c / (i + shift)**s with whole shifts. Those with s = 1 must cancel in the end."""
    total = divergent = sp.S.Zero
    for fraction in fractions:
        c, powers = factors(fraction)
        (base, k), *more = powers or [(i, 0)]
        if more or not is_few(skipped := base - i + first - 1) or not 0 < (s := -k) <= FEW:
            raise Stuck
        divergent += c if s == 1 else 0
        total += c * ((0 if s == 1 else sp.zeta(s)) - sp.harmonic(skipped, s))
    if divergent != 0:
        raise Stuck
    return total
