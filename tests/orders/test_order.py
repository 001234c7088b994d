"""Simplest orders and leading terms. Those of roots are checked against bisection."""

import pickle

import mpmath
import pytest
import sympy as sp
from order_cases import problem
from sympy import E, Max, exp, log, oo, sqrt

from symbounds.expr.errors import Undecided
from symbounds.expr.functions import BinomialTail, U, kl
from symbounds.expr.rebuild import substitute
from symbounds.expr.root import ANY, CONVEX, MONOTONE, ImplicitRoot
from symbounds.expr.terms.nodes import Between, Integral
from symbounds.orders.order import order
from symbounds.orders.rate import Rate

n, h, epsilon, delta, k, p, r, x, c = sp.symbols("n h epsilon delta k p r x c")
PAC = ["h integer", "0 < epsilon < 1", "k integer", "0 < r < 1"]
ALL = "h -> oo, epsilon -> 0, delta -> 0"
L = log(1 / delta)
VC = (h * log(1 / epsilon) + L) / epsilon**2
UNIFORM = Max(h / 2, 8 * h / epsilon**2 * U(log(16 * E / epsilon**2) + log(4 / delta) / h))
VAPNIK = n * (epsilon - 1 / n) ** 2 - h * log(2 * E * n / h) - log(4 / delta)
BENNETT = n * ((1 + x) * log(1 + x) - x) - log(2 / delta)
TAIL = 4 * (2 * E * n / h) ** h * exp(-n * epsilon**2 / 8)


def rate(formula, limit, assume=PAC):
    return order(*problem(formula, limit, assume))


@pytest.mark.parametrize(
    ("formula", "limit", "expected"),
    [
        (UNIFORM, ALL, VC),
        (UNIFORM, "epsilon -> 0", log(1 / epsilon) / epsilon**2),
        (UNIFORM, "epsilon -> 0, delta -> 0", log(1 / (delta * epsilon)) / epsilon**2),
        (
            2 * h / (epsilon * log(2)) * U(log(2 * sqrt(E * h) / (epsilon * log(2))) + log(2 / delta) / (2 * h)),
            ALL,
            (h * log(h / epsilon) + L) / epsilon,
        ),
        (ImplicitRoot(VAPNIK, n, Max(h / 2, 1 / epsilon), oo, 1, CONVEX), ALL, VC),
        (
            ImplicitRoot(n * epsilon**2 / 8 - log(4 * ((2 * n) ** h + 1) / delta), n, 1, oo, 1, ANY),
            ALL,
            (h * log(h / epsilon) + L) / epsilon**2,
        ),
        (
            ImplicitRoot(delta - BinomialTail(n, k, epsilon), n, k, oo, 1, MONOTONE),
            "k -> oo, epsilon -> 0, delta -> 0",
            (k + L) / epsilon,
        ),
        (ImplicitRoot(kl(r, r + x) - c / n, x, 0, 1 - r, 1, MONOTONE), "n -> oo, r -> 0", sqrt(r / n) + 1 / n),
        ((L / 3 + sqrt(L**2 / 9 + 2 * n * c * L)) / n, "n -> oo, delta -> 0", sqrt(L / n) + L / n),
        (Max(sp.floor((h - 1) / (32 * epsilon)), (1 - epsilon) / epsilon * L), ALL, (h + L) / epsilon),
        (
            ImplicitRoot(epsilon - exp(-x / h) - c / x, x, 0, oo, 1, MONOTONE),
            "h -> oo, epsilon -> 0",
            h * log(1 / epsilon) + 1 / epsilon,
        ),
        (ImplicitRoot(sp.factorial(x) - n, x, 2, oo, 1, ANY), "n -> oo", log(n) / log(log(n))),
        (TAIL, "n -> oo", n**h * exp(-n * epsilon**2 / 8)),
        (1 - exp(-n * epsilon), "n -> oo, epsilon -> 0", sp.Min(1, n * epsilon)),
        (sqrt(h**2 + 4 * n) - h, "n -> oo, h -> oo", n / (h + sqrt(n))),
        (sp.Piecewise((n, n > h), (h, True)), "n -> oo, h -> oo", n + h),
        (log(p), "p -> 1", sp.Abs(p - 1)),
    ],
    ids=range(17),
)
def test_order(formula, limit, expected):
    assert rate(formula, limit).expr == expected


def test_a_constraint_decides_what_stays_inside_a_logarithm():
    width = sqrt(32 * (h * log(2 * E * n / h) + log(4 / delta)) / n)
    assert rate(width, "n -> oo, h -> oo", ["n >= h"]).expr == sqrt(h * log(E * n / h) / n)
    assert rate(width, "n -> oo, h -> oo", ["n >= h**2"]).expr == sqrt(h * log(n) / n)


def test_a_fixed_factor_of_the_whole_drops_out_even_if_it_may_vanish():
    assert rate(log(c / delta) / epsilon**2, "epsilon -> 0") == Rate(1 / epsilon**2, log(c / delta) / epsilon**2)
    assert rate(sqrt(log(h) * log(n) / n), "n -> oo").expr == sqrt(log(n) / n)
    assert rate(sp.Piecewise((0, c <= 1), (sqrt(log(c) / n), True)), "n -> oo").expr == 1 / sqrt(n)


def test_the_factor_of_one_term_stays_if_it_may_vanish():
    width = (1 + sqrt(1 + 2 * n * c * log(2 / delta))) / n
    assert rate(width, "n -> oo", ["c > 0"]).expr == 1 / sqrt(n)
    assert rate(width, "n -> oo", ["c >= 0"]) == Rate(sqrt(c / n) + 1 / n)


def test_cases_of_different_orders_stay_apart():
    size = sp.Piecewise((sqrt(log(c) / n), c > 1), (1 / n, True))
    assert rate(size, "n -> oo").expr == sp.Piecewise((1 / sqrt(n), c > 1), (1 / n, True))


@pytest.mark.parametrize(
    ("formula", "limit", "expected"),
    [
        (UNIFORM, "epsilon -> 0", 16 * h * log(1 / epsilon) / epsilon**2),
        (log(2 / delta) / (2 * epsilon**2), "epsilon -> 0", log(2 / delta) / (2 * epsilon**2)),
        (L / -log(1 - epsilon), "epsilon -> 0", L / epsilon),
        (1 / ((1 + x) * log(1 + x) - x), "x -> 0", 2 / x**2),
        (sp.binomial(n, h), "n -> oo", n**h / sp.factorial(h)),
        (sp.sin(x - 1) ** 2, "x -> 1", (x - 1) ** 2),
        (sp.Abs(x - 1) + (x - 1) / 2, "x -> 1", None),
        (UNIFORM, ALL, None),
    ],
    ids=range(8),
)
def test_leading_term(formula, limit, expected):
    assert rate(formula, limit).leading == expected


@pytest.mark.parametrize(
    ("root", "anchor", "bracket"),
    [
        (ImplicitRoot(BENNETT, x, 0, oo, 1, ANY), 0, (0, 1)),
        (ImplicitRoot(kl(r, p) - L / n, p, r, 1, 1, MONOTONE), r, (0.25, 0.9)),
        (ImplicitRoot(kl(r, p) - L / n, p, 0, r, -1, MONOTONE), r, (0.01, 0.25)),
    ],
    ids=range(3),
)
def test_the_leading_term_of_a_root_matches_bisection(root, anchor, bracket):
    values = {n: sp.Integer(10**10), delta: sp.Rational(1, 20), r: sp.Rational(1, 4)}
    f = sp.lambdify(root.x, root.f.rewrite(kl, log).subs(values), "mpmath")
    with mpmath.workdps(40):
        distance = mpmath.findroot(f, bracket, solver="bisect", maxsteps=150) - sp.S(anchor).subs(values)
    assert float(rate(root - anchor, "n -> oo").leading.subs(values) / distance) == pytest.approx(1, abs=1e-4)


def test_a_root_of_unknown_shape_is_not_taken_for_its_first_crossing():
    f = (x - n) * (x - n**2) * (x - n**3)
    assert rate(ImplicitRoot(f, x, 1, oo, 1, ANY), "n -> oo").expr == n**3
    assert rate(ImplicitRoot(-f, x, 1, oo, -1, ANY), "n -> oo").expr == n


def test_no_order_is_an_error_with_the_reason():
    with pytest.raises(Undecided, match=r"growth of S\(n\) is not known"):
        rate("S(n)/n", "n -> oo")


def test_a_rate_is_a_sympy_object():
    theta = rate(3 * log(n) / n + h / n, "n -> oo")
    assert theta == Rate(log(n) / n, 3 * log(n) / n) == pickle.loads(pickle.dumps(theta))
    assert substitute(theta, {n: k}) == Rate(log(k) / k, 3 * log(k) / k)
    assert str(theta) == "Theta(ln(n)/n)"
    assert theta.latex().startswith(r"\Theta\left(")
    assert sp.latex(theta) == theta.latex() == theta._repr_latex_().strip("$")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (Integral(x, Between(1 / n, 1), 1 / x), log(n)),
        (Integral(x, Between(n, oo), exp(-c * x)), exp(-c * n) / c),
        ("Sum(1/(i*log(i)), (i, 2, n))", log(log(n))),
        ("Phi(n, 3)", n**3 / 6),
        ("Phi(n, 2*n)", 2**n),
        ("binomial(n, n - 2)", n**2 / 2),
        ("max(c*n, p*n + 1)", n * Max(c, p)),
        ("1/n - LambertW(1/n)", 1 / n**2),
        (U(1 + 1 / n) - 1, sqrt(2 / n)),
        ("2**(n + c)*3**(p + 1)", 3 * 2**c * 3**p * 2**n),
    ],
    ids=str,
)
def test_leading_terms_of_functions_sums_and_integrals(formula, expected):
    assert rate(formula, "n -> oo").leading == expected
