import functools
import itertools

import mpmath
import oracle
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import symbounds as sb

VC_BOUNDS = ["eq-4.14", "eq-4.15", "eq-4.18", "eq-5.3", "eq-5.6"]
NEAR = {"h": 10, "epsilon": 0.1, "delta": 0.05}


def is_elementary(solution):
    names = {type(node).__name__ for node in sp.preorder_traversal(solution.expr)}
    return names.isdisjoint({"U", "LambertW", "ImplicitRoot"})


@pytest.mark.parametrize("key", VC_BOUNDS)
def test_within_a_tenth_of_the_exact_size(key):
    exact = sb.theorem(key).solve("n")
    relaxed = exact.relax()
    assert is_elementary(relaxed)
    for h, epsilon, delta in itertools.product([1, 30, 10**6], [0.001, 0.1, 0.5], [1e-12, 0.1]):
        point = {"h": h, "epsilon": epsilon, "delta": delta}
        assert 1 <= oracle.value(relaxed.expr, point) / oracle.value(exact.expr, point) <= 1.1


@functools.cache
def tuned(key):
    return sb.theorem(key).solve("n").relax(near=NEAR)


@pytest.mark.parametrize("key", [*VC_BOUNDS, "eq-4.17", "vc-confidence"])
@given(h=st.integers(1, 10**6), epsilon=st.floats(1e-4, 0.999), delta=st.floats(1e-30, 0.999))
def test_a_tuned_formula_suffices_everywhere(key, h, epsilon, delta):
    theorem = sb.theorem(key)
    point = {"h": h, "epsilon": epsilon, "delta": delta}
    with mpmath.workdps(40):
        assert oracle.holds(theorem.relation, point | {"n": oracle.value(tuned(key).expr, point)})


def test_the_textbook_shape():
    tuned = sb.theorem("vc-uniform").solve("n").relax(near=NEAR)
    h, epsilon, delta = sp.symbols("h epsilon delta")
    a, b, c, d = (sp.Wild(name, properties=[lambda x: x.is_Rational]) for name in "abcd")
    found = (tuned.expr * epsilon**2).match(a * h * sp.log(b / epsilon) + c * sp.log(1 / delta) + d)
    assert all(100 % number.q == 0 for number in found.values())
    assert 89880 <= tuned.value(NEAR) <= 89880 * 1.01


def test_bernstein_becomes_two_terms():
    relaxed = sb.theorem("bernstein").solve("epsilon").relax()
    level = mpmath.log(40)
    usual = mpmath.sqrt(2 * 0.09 * level / 500) + 2 * 0.8 * level / (3 * 500)
    assert len(relaxed.expr.args) == 2
    assert relaxed.value(n=500, sigma=0.3, c=0.8, delta=0.05) == pytest.approx(usual)


@pytest.mark.parametrize(
    ("formula", "assume", "kind", "unknown", "points"),
    [
        ("n/log(n) >= a", "a >= 3, n >= 3", "lower", "n", [{"a": 3}, {"a": 50}, {"a": 10**9}]),
        ("n*log(n) >= a", (), "lower", "n", [{"a": 2}, {"a": 10**9}]),
        ("exp(-n*epsilon^2/2) + 9*exp(-n*epsilon/4) <= delta", (), "upper", "n", [{"epsilon": 0.3, "delta": 0.01}]),
        (
            "s*sqrt(a/n) + 7*a/(n - 1) <= epsilon",
            "s >= 0",
            "upper",
            "n",
            [{"epsilon": 0.3, "a": 5, "s": s} for s in (0, 1)],
        ),
        (
            "binomial(n, d)*(1 - epsilon)^(n - d) <= delta",
            "epsilon < 1, n >= d",
            "upper",
            "n",
            [{"d": 5, "epsilon": 0.1, "delta": 0.01}],
        ),
        ("n*log(n) >= a", (), "upper", "n", [{"a": 0.1}, {"a": 10**9}]),
        ("a*log(n) <= n", (), "upper", "n", [{"a": 0.01}, {"a": 2}, {"a": 3}, {"a": 10**9}]),
        ("kl(r, p) >= a", "r < p < 1", "upper", "p", [{"r": 0.1, "a": 0.01}, {"r": 0.001, "a": 0.1}]),
        (
            "binomial_tail(n, k, epsilon) <= delta",
            "epsilon < 1",
            "upper",
            "n",
            [{"k": 9, "epsilon": 0.1, "delta": 1e-5}],
        ),
        ("8/epsilon^2*log(4*((2*n)^d+1)/delta) <= n", (), "upper", "n", [{"d": 3, "epsilon": 0.1, "delta": 0.1}]),
    ],
)
def test_a_users_bound_relaxes_to_the_safe_side(formula, assume, kind, unknown, points):
    exact = sb.bound(formula, assume, kind).solve(unknown)
    relaxed = exact.relax()
    assert is_elementary(relaxed)
    for point in points:
        ratio = relaxed.value(point) / exact.value(point)
        assert 1 <= ratio <= 4 if kind == "upper" else 0.4 < ratio <= 1


def test_bennett_relaxes_to_bernstein():
    point = {"n": 500, "sigma": 0.3, "c": 0.8, "delta": 0.05}
    bennett, bernstein = (sb.theorem(name).solve("epsilon").relax() for name in ("bennett", "bernstein"))
    assert bennett.value(point) == pytest.approx(bernstein.value(point))
    below = sb.bound("(1+x)*log(1+x) - x >= a", kind="lower").solve("x")
    assert below.relax().value(a=0.02) == pytest.approx(0.2)


def test_a_largest_dimension_relaxes_downward():
    exact = sb.theorem("vc-uniform").solve("h")
    assert 100 < exact.relax().value(n=10**6, epsilon=0.1, delta=0.05) <= 115


def test_an_elementary_solution_stays_as_it_is():
    solution = sb.theorem("hoeffding").solve("n")
    assert solution.relax() == solution


def test_a_tuned_window_is_not_empty_at_its_own_point():
    point = {"beta": 2, "d": 1, "n": 10_000, "epsilon": 0.01}
    ((least, most),) = sb.bound("h^(2*beta) + 1/(n*h^d) <= epsilon").solve("h").relax(near=point).intervals(point)
    assert all(h**4 + 1 / (10_000 * h) <= 0.01 for h in (least, most))
    assert least < 0.1 and most > 0.3


@pytest.mark.parametrize(
    ("formula", "assume", "unknown", "point"),
    [
        ("x*sqrt(2*k*log(1/delta)) + k*x*(exp(x) - 1) <= b", (), "x", {"k": 100, "delta": 1e-6, "b": 1}),
        ("gamma^H/(1 - gamma) <= epsilon", "gamma < 1", "gamma", {"H": 100, "epsilon": 0.01}),
        ("exp(x) - 1 - x <= b", (), "x", {"b": 0.1}),
        ("factorial(k) >= n/delta", "k integer", "k", {"n": 1000, "delta": 0.01}),
    ],
)
def test_tangents_and_stirling_give_a_formula_where_nothing_else_does(formula, assume, unknown, point):
    exact = sb.bound(formula, assume).solve(unknown)
    relaxed = exact.relax(near=point)
    assert is_elementary(relaxed)
    assert oracle.holds(exact.theorem.relation, point | {unknown: oracle.value(relaxed.expr, point)})
    assert 2 / 3 < relaxed.value(point) / exact.value(point) < 3 / 2


def test_two_roots_of_logarithms_share_the_accuracy():
    exact = sb.bound("sqrt(4*log(4*n^2/delta)/n) + sqrt(log(3*n/delta)/(3*n)) <= epsilon").solve("delta")
    point = {"epsilon": 0.2, "n": 3350}
    relaxed = exact.relax(near=point)
    assert oracle.holds(exact.theorem.relation, point | {"delta": oracle.value(relaxed.expr, point)})
    assert relaxed.value(point) < 1.5 * exact.value(point)


@pytest.mark.parametrize(
    ("formula", "n"),
    [
        ("sqrt(log(3*d*n/delta)/n) + 5*log(((2*n)^d + 1)/delta)/n <= epsilon", 20_000),
        ("sqrt((d*log(1 + n/d) + 2*log(1/delta))/n) + 5*(d + log(1/delta))/n <= epsilon", 20_000),
    ],
)
def test_a_dimension_whose_formula_needs_room_has_a_second_case(formula, n):
    theorem, near = sb.bound(formula, ["1 <= d <= n"]), {"n": n, "epsilon": 0.1, "delta": 0.01}
    exact = theorem.solve("d")
    relaxed = exact.relax(near=near)
    assert is_elementary(relaxed)
    assert 0.8 <= relaxed.value(near) / exact.value(near) <= 1
    for size, epsilon, delta in itertools.product([30, 2000, 10**6], [0.05, 0.9], [1e-9, 0.5]):
        point = {"n": size, "epsilon": epsilon, "delta": delta}
        if oracle.holds(theorem.relation, point | {"d": 1}):
            assert oracle.holds(theorem.relation, point | {"d": max(1, oracle.value(relaxed.expr, point))})
