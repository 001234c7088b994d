"""Balls, intervals, tails and signs, against mpmath at high precision."""

import math
from fractions import Fraction

import flint
import mpmath
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import E, Rational, exp, log, sqrt

from symbounds.expr.domain import Range
from symbounds.expr.errors import Undefined
from symbounds.expr.functions import BinomialSum, BinomialTail, Held, U, kl
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.signs import ANY, SIGNS
from symbounds.kernel.algebra.signs import sign_on
from symbounds.kernel.evaluation.chart import SignChart
from symbounds.kernel.evaluation.exact import holds, sign, to_mpf
from symbounds.kernel.evaluation.intervals import Interval, enclose
from symbounds.kernel.evaluation.tails import tail_sign
from symbounds.kernel.evaluation.written_out import standardise
from symbounds.theory.roles import default_domain

x, y, n, h, i, delta = sp.symbols("x y n h i delta")


def formulas(*symbols):
    leaves = st.sampled_from([*symbols, *symbols, *map(sp.S, (1, 2, -1, 3, Rational(1, 3)))])
    return st.recursive(
        leaves,
        lambda inner: st.one_of(
            st.builds(lambda a, b: a + b, inner, inner),
            st.builds(lambda a, b: a - b, inner, inner),
            st.builds(lambda a, b: a * b, inner, inner),
            st.builds(lambda a, k: a**k, inner, st.sampled_from([2, 3, -1, Rational(1, 2)])),
            st.builds(log, inner),
            st.builds(lambda a: exp(-a), leaves),
            st.builds(lambda a, b: a**b, leaves, leaves),
        ),
        max_leaves=7,
    ).filter(lambda f: f.free_symbols and not f.has(sp.I, sp.zoo, sp.nan))


def reference(f, point):
    """The real value by mpmath, or None if any part of the formula is not real."""
    with mpmath.workdps(80):
        args = [reference(arg, point) for arg in f.args]
        if None in args:
            return None
        if f.is_Atom:
            return mpmath.mpf(point.get(f, f).evalf(80)._mpf_) if point.get(f, f) != 0 else mpmath.mpf(0)
        rule = {sp.Add: lambda *a: sum(a), sp.Mul: lambda *a: math.prod(a), sp.Pow: pow, log: mpmath.log}
        try:
            value = rule.get(f.func, mpmath.exp)(*args)
        except ZeroDivisionError:
            return None
        return value if isinstance(value, mpmath.mpf) and mpmath.isfinite(value) else None


def agrees(known, value):
    if not known or value is None:
        return True
    slack = 1e-60
    return {
        ">": value > -slack,
        ">=": value > -slack,
        "<": value < slack,
        "<=": value < slack,
        "==": abs(value) < slack,
    }[known.relation]


@settings(max_examples=150)
@given(formulas(x, y), st.fractions(-3, 3, max_denominator=4), st.fractions(0, 4, max_denominator=4))
def test_an_interval_holds_every_value(f, lo, width):
    lo, hi = Rational(lo), Rational(lo + width)
    points = [{x: a, y: b} for a in (lo, hi, (lo + 2 * hi) / 3) for b in (lo, hi)]
    values = [value for point in points if (value := reference(f, point)) is not None]
    with precision(64):
        try:
            image = enclose(f, dict.fromkeys((x, y), Interval.between(lo, hi)), where_defined=True)
        except Undefined:
            assert not values
            return
    assert all(
        float(image.lo) - 1e-9 <= v + abs(v) * 1e-12 and v - abs(v) * 1e-12 <= float(image.hi) + 1e-9 for v in values
    )


@settings(max_examples=150)
@given(formulas(x), formulas(x), st.sampled_from([16, 1000, 10**9]))
def test_a_tail_sign_holds_all_the_way_out(f, g, start):
    with precision(64):
        known = tail_sign(f - g, x, flint.arb(start), {})
    assert all(agrees(known, reference(f - g, {x: sp.S(start * k)})) for k in (1, 2, 50, 10**6, 10**30))


@settings(max_examples=150)
@given(formulas(n, h, delta))
def test_a_sign_holds_on_the_domain(f):
    known = sign_on(f, default_domain([n, h, delta], [2 * n >= h]))
    for point in [(1, 2, "1/2"), (1, "1/100", "99/100"), (50, 100, "1/1000"), (7, 1, "1/3")]:
        assert agrees(known, reference(f, dict(zip((n, h, delta), map(Rational, point), strict=True))))


@pytest.mark.parametrize(
    ("f", "expected"),
    [
        (log(1 / delta), ">"),
        (1 - delta ** (1 / n), ">"),
        (n - 1, ">="),
        (log(2 * E * n / h), ">"),
        (4 * n - h, ">"),
        (n * (1 - delta) - (1 - delta), ">="),
        (n - h, None),
        (log(n), ">="),
    ],
)
def test_signs_are_as_strict_as_is_true(f, expected):
    assert sign_on(f, default_domain([n, h, delta], [2 * n >= h])) == SIGNS.get(expected, ANY)


@pytest.mark.parametrize(
    ("f", "values", "expected"),
    [
        (sp.ceiling(log(x) / log(2)) - 42, {x: 2**41 + 1}, 0),
        (sp.ceiling(log(x) / log(2)) - 41, {x: 2**41}, 0),
        (log(x) + log(y) - log(x * y), {x: 6, y: Rational(10, 9)}, 0),
        (sqrt(x + 2 * sqrt(2)) - 1 - sqrt(2), {x: 3}, 0),
        (x**n - 4 ** (n / 2), {x: 2, n: 10**9 + 1}, 0),
        (2 * exp(-2 * n * x**2) - delta, {x: sqrt(log(40) / 200), n: 100, delta: Rational(1, 20)}, 0),
        (U(x - log(x)) - x, {x: 3}, 0),
        (exp(x) - 1 - x, {x: Rational(1, 10**400)}, 1),
        (BinomialTail(n, 2, x) - Rational(1, 2), {n: 5, x: Rational(1, 2)}, 0),
        (Held(sp.S(2)) ** (10**9) - x, {x: 10**400}, 1),
    ],
)
def test_ties_and_near_ties(f, values, expected):
    assert sign(f, {symbol: sp.S(value) for symbol, value in values.items()}) == expected


def test_a_part_that_cancels_must_still_be_defined():
    with pytest.raises(Undefined):
        holds(sp.Le(log(x), log(x) + 1, evaluate=False), {x: sp.S(-1)})


def test_a_tie_beside_an_astronomically_small_term():
    assert sign(exp(-x) + log(y) - 2 * log(sqrt(y)), {x: sp.S(10) ** 400, y: sp.S(3)}) in (1, None)
    assert to_mpf(kl(BinomialTail(n, n, x), delta), {n: sp.S(3), x: sp.S.Half, delta: sp.S.Half}) == pytest.approx(
        math.log(2)
    )


def test_a_binomial_coefficient_with_a_fractional_index_far_out():
    # At n = 1000 the coefficient is 35.7, and the right side is 31.8.
    with precision(64):
        assert tail_sign(n ** Rational(501, 1000) - sp.binomial(n, x), n, flint.arb(1000), {x: sp.S.Half}) != ">"


def test_precision_is_left_as_found():
    before = flint.ctx.prec, mpmath.mp.prec
    to_mpf(U(sp.S(5)), digits=300)
    assert (flint.ctx.prec, mpmath.mp.prec) == before


def test_an_implicit_root_to_many_digits():
    found = to_mpf(ImplicitRoot(x - 100 * log(x) - sqrt(x), x, 0, sp.oo), digits=200)
    with mpmath.workdps(220):
        assert abs(found / mpmath.findroot(lambda t: t - 100 * mpmath.log(t) - mpmath.sqrt(t), 700) - 1) < 1e-200


def test_a_chart_finds_every_crossing():
    chart = SignChart(x, Range(sp.S.Zero))
    found = chart.where((x - 1) * (x - Rational(1001, 1000)) * (log(log(x + 3)) - 5) >= 0, chart.range)
    ends = [float(chart.number(cut, side)) for part in found for cut, side in zip(part, (1, -1), strict=True)]
    assert ends == pytest.approx([1, 1.001, math.exp(math.exp(5)), math.inf])
    assert not chart.unsettled


def test_the_last_failure_may_be_far_beyond_the_first_success():
    chart = SignChart(n, Range(sp.S.One, lo_open=False, integer=True))
    found = chart.where((n - 10) * (n - 10**30) * (n - 10**30 - 2) > 0, chart.range)
    assert [(chart.number(lo, 1), chart.number(hi, -1)) for lo, hi in found] == [
        (11, 10**30 - 1),
        (10**30 + 3, math.inf),
    ]


@given(st.integers(1, 300), st.integers(0, 300), st.integers(1, 99))
def test_binomial_tail_against_the_exact_sum(trials, k, percent):
    p = Fraction(percent, 100)
    exact = sum(math.comb(trials, j) * p**j * (1 - p) ** (trials - j) for j in range(min(k, trials) + 1))
    found = to_mpf(BinomialTail(trials, k, Rational(p)))
    assert abs(found * exact.denominator / exact.numerator - 1) < 1e-14


def test_binomial_sum_at_a_trillion():
    exact = sum(math.comb(10**12, j) for j in range(601))
    assert abs(to_mpf(BinomialSum(10**12, 600)) / exact - 1) < 1e-14


def test_written_out_functions_are_recognised():
    mass = sp.binomial(n, i) * x**i * (1 - x) ** (n - i)
    assert standardise(sp.Sum(mass, (i, 0, h - 1))) == BinomialTail(n, h - 1, x)
    assert standardise(sp.Sum(mass, (i, h, n))) == BinomialTail(n, n - h, 1 - x)
    assert standardise(sp.Sum(sp.binomial(n, i), (i, 0, h))) == BinomialSum(n, h)
    assert standardise(y * log(y / x) + (1 - y) * log((1 - y) / (1 - x)) - 0.1) == kl(y, x) - Rational(1, 10)
