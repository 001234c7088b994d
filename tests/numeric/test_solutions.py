"""Compiled solutions agree with mpmath, however the arguments and the result are passed."""

import math

import mpmath as mp
import numpy as np
import pytest
from numeric_cases import compiled, delta, refuse
from scipy import special
from sympy import Piecewise, erfinv

import symbounds as sb
from symbounds.expr.functions import NormalQuantile

pytestmark = pytest.mark.filterwarnings("ignore::symbounds.SymboundsWarning")


def function(inequality, unknown="t"):
    return sb.bound(inequality).solve(unknown).lambdify()


def test_a_logarithm_whose_distance_from_one_holds_its_own_argument():
    xs = np.array([1e-9, 1.0, 50.0])
    with mp.workdps(60):
        due = [float(-mp.log(1 - mp.exp(-mp.mpf(x)))) for x in xs]
    assert function("log(1/(1 - exp(-x))) <= t")(x=xs) == pytest.approx(due, rel=1e-12, abs=0)
    assert function("log(1/(1 - delta)) <= t")(log_delta=-50) == pytest.approx(math.exp(-50), rel=1e-12, abs=0)


def test_logarithms_where_the_general_formula_does_not_apply():
    root = function("x^x >= a", "x")
    assert root(log_a=math.log(27)) == pytest.approx(3)
    assert root(a=1.0000001, log=True) == pytest.approx(float(mp.lambertw(mp.log1p("1e-7")).real), rel=1e-12, abs=0)
    assert function("Sum(1/i, (i, 1, n)) >= a", "n")(log_a=math.log(5)) == 83
    with pytest.raises(sb.SymboundsError, match="Pass each count itself"):
        function("x*(log(n) - 2) >= log(n) - 3", "x")(log_n=1.0)


def test_the_logarithm_of_a_result_next_to_one():
    assert function("tanh(n) <= t")(n=[50, 700_000], log=True) == pytest.approx([-2 * math.exp(-100), 0], abs=0)


def test_an_argument_too_large_for_mpmath():
    assert function("erfc(1/delta) <= t")(delta=1e-300, log=True) == -math.inf


def test_upper_quantiles_need_no_certification():
    deltas = np.geomspace(1e-30, 0.5, 20)
    found = compiled(NormalQuantile(1 - delta / 2) + erfinv(1 - delta), exact=refuse)(delta=deltas)
    assert found == pytest.approx((1 + math.sqrt(2)) * special.erfcinv(deltas), rel=1e-12)


def test_a_case_that_depends_on_an_empty_or_a_very_long_sum():
    cases = sb.bound("Piecewise((1, Sum(1/i^2, (i, k, n)) < 2), (2, True)) <= t").lambdify()
    assert cases(k=[10, 10, 1, 1], n=[3, 9, 5, 10**8]).tolist() == [1, 1, 1, 1]


def test_a_lower_bound_that_rules_nothing_out():
    chance = sb.theorem("fano").solve("delta")
    found = chance.lambdify()(C=4, KL=0.1, n=[1, 100])
    assert found.tolist() == [pytest.approx(0.5 - 0.1 / math.log(4)), chance.value(C=4, KL=0.1, n=100)]
    assert found[1] == 0


def test_a_guarantee_with_the_risk_on_both_sides():
    risk = sb.bound(r"R \le \hat R + \sqrt{2R\ln(1/\delta)/n} \text{ with probability at least } 1 - \delta").solve("R")
    assert risk.guarantee == "necessary"
    assert not risk.expr.has(Piecewise)
    errors, c = np.array([0, 0.1, 0.5]), math.log(20) / 100
    assert risk.lambdify()(R_hat=errors, n=100, delta=0.05) == pytest.approx(errors + c + np.sqrt(c * (c + 2 * errors)))
