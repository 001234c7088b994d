"""Theorems and solutions as SymPy objects, and the values that they take."""

import copy
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp

import symbounds as sb

POINT = {"h": 10, "epsilon": 0.1, "delta": 0.05}
h, epsilon, delta, n = sp.symbols("h epsilon delta n")


def samples():
    own = sp.Symbol("m", integer=True, positive=True), sp.Symbol("t", positive=True)
    theorems = [sb.theorem(key) for key in ("vc-uniform", "vapnik-uniform", "devroye-lugosi-realizable")]
    solutions = [theorem.solve("n") for theorem in theorems]
    mine = [sb.bound(sp.exp(-own[0] * own[1]) <= 0.05), sb.bound(r"2|\mathcal{H}| e^{-2m\epsilon^2} \le \delta")]
    return [*theorems, *solutions, *mine, *(theorem.solve("m") for theorem in mine), solutions[0].subs(h, 10**9)]


@pytest.mark.parametrize("index", range(11))
def test_copies_are_equal(index):
    thing = samples()[index]
    assert isinstance(thing, sp.Basic)
    for twin in (pickle.loads(pickle.dumps(thing)), copy.deepcopy(thing), copy.copy(thing), thing.func(*thing.args)):
        assert (twin, hash(twin), twin.conditions, twin.steps) == (thing, hash(thing), thing.conditions, thing.steps)
    assert thing._repr_latex_().startswith("$")
    assert sp.latex(thing) == thing.latex() == sb.latex(thing)


def test_subs_keeps_the_rest_of_a_theorem():
    theorem = sb.theorem("vc-uniform")
    for special in (theorem.subs(h, 10), theorem.subs("h", "10"), theorem.subs({h: 10}), theorem.subs([(h, 10)])):
        assert (special.name, special.source) == (theorem.name, theorem.source)
        assert special.free_symbols == {n, epsilon, delta}
        assert special.solve("n").value(epsilon=0.1, delta=0.05) == 89880
    assert theorem.solve("n").subs(POINT).value() == 89880
    assert theorem.subs(sp.Symbol("absent"), 1) == theorem


def test_subs_is_simultaneous_and_can_rename():
    swapped = sb.bound("a - 2*b <= x").subs({"a": "b", "b": "a"})
    assert swapped.solve("x").value(a=1, b=5) == 3
    assert sb.theorem("hoeffding").solve("n").subs(n, sp.Symbol("size")).value(epsilon=0.1, delta=0.05) == 185


def test_subs_refuses_a_value_that_breaks_a_condition():
    with pytest.raises(sb.SymboundsError, match="2\\*n >= h"):
        sb.theorem("vc-uniform").subs({h: 10, n: 2})


def test_results_are_in_the_users_own_symbols():
    m, t = sp.Symbol("m", integer=True, positive=True), sp.Symbol("t", positive=True)
    solution = sb.bound(2 * sp.exp(-2 * m * t**2) <= 0.05).solve(m)
    assert solution.variable == m
    assert float(solution.expr.subs(t, 0.1)) == pytest.approx(50 * float(mpmath.log(40)))
    assert solution.value({t: 0.1}) == 185


def test_an_expression_evaluates_in_plain_sympy():
    for key, root in (("vc-uniform", 89879.5), ("vapnik-uniform", 8947.5)):
        expr = sb.theorem(key).solve("n").expr
        assert abs(expr.subs({h: 10, epsilon: 0.1, delta: 0.05}).evalf() - root) < 0.5
    assert sb.theorem("vc-uniform").solve("n").expr.rewrite(sp.LambertW).has(sp.LambertW)


@pytest.mark.parametrize("tenth", [0.1, "0.1", "1/10", "1e-1", Fraction(1, 10), sp.Rational(1, 10), np.float64(0.1)])
@pytest.mark.parametrize("name", ["epsilon", "eps", "ε", epsilon])
def test_ways_to_give_a_value(tenth, name):
    assert sb.bound("n*epsilon >= 1").solve("n").value({name: tenth}) == 10


def test_any_number_of_digits():
    found = sb.theorem("hoeffding").solve("eps").value(n=100, delta=0.05, digits=500)
    with mpmath.workdps(520):
        assert abs(found - mpmath.sqrt(mpmath.log(40) / 200)) < mpmath.mpf(10) ** -500


def test_a_vacuous_result_comes_with_a_warning():
    with pytest.warns(sb.SymboundsWarning, match="probability of 1 or more"):
        assert sb.theorem("hoeffding").solve("delta").value(n=1, epsilon=0.1) == pytest.approx(2 * mpmath.exp(-0.02))
    with pytest.warns(sb.SymboundsWarning, match="error of 1 or more"):
        assert sb.theorem("vc-uniform").solve("epsilon").value(n=10, h=10, delta=0.05) > 1


def test_a_condition_on_an_absent_symbol_is_not_demanded():
    solution = sb.theorem("simon").solve("n")
    assert solution.value(h=4, epsilon=0.01) == 125
    with pytest.raises(sb.SymboundsError, match="delta"):
        solution.value(h=4, epsilon=0.01, delta=0.5)


def test_a_compiled_largest_count_is_never_below_the_least_one():
    with pytest.raises(sb.SymboundsError):
        sb.theorem("finite-uniform").solve("C").lambdify()(n=[10, 1000], epsilon=0.1, delta=0.05)


@pytest.mark.filterwarnings("ignore:.*is read as")
def test_a_quantity_that_hides_the_unknown_is_named():
    covering = sb.bound(r"\mathcal{M}(\epsilon) e^{-n\epsilon^2} \le \delta")
    with pytest.raises(sb.SymboundsError, match="depends on epsilon"):
        covering.solve("epsilon")


def test_a_tail_bound_can_be_solved():
    for formula in (
        r"\Pr[|Z| \ge t] \le 2e^{-2nt^2}",
        r"\Pr[|Z| < t] \ge 1 - 2e^{-2nt^2}",
        "P(abs(Z) > t) <= 2*exp(-2*n*t^2) <= delta",
    ):
        assert sb.bound(formula).solve("n").value(t=0.1, delta=0.05) == 185


def test_the_users_notation_is_kept_or_set():
    mine = sb.bound(r"m \epsilon \ge \log(|\mathcal{H}|/\delta)").solve("m").latex()
    assert all(part in mine for part in (r"\epsilon", r"\log", r"|\mathcal{H}|"))
    theirs = sb.theorem("vc-erm-size").solve("n").latex({"n": "m", "h": r"d_{\mathrm{VC}}"}, log="log")
    assert theirs.startswith(r"m \ge") and r"d_{\mathrm{VC}}" in theirs and r"\ln" not in theirs
    with pytest.raises(sb.SymboundsError):
        sb.theorem("hoeffding").latex({"n": r"\input{secret}"})


def test_a_verdict_has_no_truth_value():
    verdict = sb.check("x*log(x) >= x-1+(x-1)**2/(2*x)", assume="x > 1/2")
    x = mpmath.mpf(verdict.witness["x"].p) / verdict.witness["x"].q
    assert verdict.status == "refuted"
    assert verdict.sides == pytest.approx((x * mpmath.log(x), x - 1 + (x - 1) ** 2 / (2 * x)))
    with pytest.raises(TypeError):
        bool(verdict)


def test_check_uses_the_assumptions_of_sympy_symbols():
    x = sp.Symbol("x", real=True)
    verdict = sb.check(sp.exp(x) >= 1)
    assert verdict.status == "refuted"
    assert verdict.witness[x] < 0
    assert sb.check(sp.exp(sp.Symbol("x", positive=True)) >= 1 - sp.Symbol("t")).status == "proved"


def test_what_sympy_cancels_is_still_undefined():
    assert sb.check("exp(log(x)) <= x", assume="x real").status != "proved"


def test_the_order_of_the_vc_sample_size():
    rate = sb.theorem("eq-4.14").solve("n").order("h -> oo, epsilon -> 0, delta -> 0")
    assert sp.expand(rate.expr - (h * sp.log(1 / epsilon) + sp.log(1 / delta)) / epsilon**2) == 0


@pytest.mark.parametrize(
    ("arguments", "tex"),
    [
        (("n^2 <= 2^n", "n >= 4"), r"n^2 \le 2^n \quad \text{for } n \ge 4,\quad n \in \mathbb{Z}"),
        (("a + 1/a >= 2",), r"a + \frac{1}{a} \ge 2 \quad \text{for } a > 0"),
        (("x > 1 => x^2 > x",), r"x > 1 \implies x^2 > x"),
        (("x^2 = o(x)", (), "x -> 0"), r"x^2 = o(x) \quad \text{as } x \to 0 \quad \text{for } x > 0"),
        (("x^2 >= x",), r"x^2 \ge x \quad \textbf{refuted} \text{ at } x = \frac{1}{2}"),
    ],
)
def test_a_verdict_is_printed_as_no_more_than_it_is(arguments, tex):
    assert sb.latex(sb.check(*arguments)) == tex


def test_an_optimum_has_an_order_and_a_limit_may_be_a_mapping():
    assert sb.order(sb.minimize("a/x + x", "x"), {"a": "oo"}).expr == sp.sqrt(sp.Symbol("a"))
