"""Proofs, solutions and orders with the functions that only their declarations tell the engines about."""

import pytest
from scipy import stats

import symbounds as sb

pytestmark = pytest.mark.filterwarnings("ignore::symbounds.expr.errors.SymboundsWarning")
slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("claim", "assume", "status"),
    [
        (r"\arcsin{x} \ge x", "0 < x < 1", "proved"),
        (r"\arcsin{2x} = 2\arcsin{x}", "0 < x < 1/2", "refuted"),
        (r"\coth x \le 1 + 1/x", "x > 0", "proved"),
        (r"\tan x \ge x", "0 < x < 3", "refuted"),
        (r"1 - \Phi(x) \le e^{-x^2/2}/2", "x >= 0", "proved"),
        (r"\Phi^{-1}(1 - p) \le \sqrt{2\ln(1/p)}", "0 < p < 1/2", "proved"),
        (r"\Gamma(p/2) \le (p/2)^{p/2}", "p >= 2", "proved"),
        (r"\zeta(s) \le 1 + \frac{1}{s - 1}", "s > 1", "proved"),
        ("digamma(x) <= ln(x)", "x > 0", "proved"),
        ("trigamma(x) <= 1/x", "x > 0", "refuted"),
        pytest.param(r"1 - \Phi(x) \le e^{-x^2/2}/3", "x >= 0", "refuted", marks=slow),
        pytest.param(r"1 - \Phi(x) \ge \frac{x e^{-x^2/2}}{(1 + x^2)\sqrt{2\pi}}", "x > 0", "proved", marks=slow),
        pytest.param(r"\Gamma(x) \le x^{x - 1}", "x >= 1", "proved", marks=slow),
        pytest.param("x! >= 0.88561", "x > -1", "refuted", marks=slow),
        pytest.param("erfinv(x) <= 10", "0 < x < 1", "refuted", marks=slow),
    ],
)
def test_verdicts(claim, assume, status):
    assert sb.check(claim, assume).status == status


@pytest.mark.parametrize(
    ("relation", "unknown", "given", "expected"),
    [
        # The noise of the Gaussian mechanism; the root is from mpmath.
        (
            r"\Phi\left(\frac{1}{2\sigma} - \epsilon\sigma\right)"
            r" - e^\epsilon\Phi\left(-\frac{1}{2\sigma} - \epsilon\sigma\right) \le \delta",
            "sigma",
            {"epsilon": 1, "delta": 1e-5},
            3.73063163481594183,
        ),
        (
            r"n \ge \frac{2\sigma^2 (z_{1-\alpha/2} + z_{1-\beta})^2}{\Delta^2}",
            "n",
            {"sigma": 1, "alpha": 0.05, "beta": 0.2, "Delta": 0.1},
            1570,
        ),
        (r"2(1 - \Phi(\epsilon\sqrt n)) \le \delta", "n", {"epsilon": 0.1, "delta": 0.05}, 385),
        (r"I_p(k + 1, n - k) \ge 1 - \delta", "p", {"k": 3, "n": 100, "delta": 0.05}, stats.beta.ppf(0.95, 4, 97)),
    ],
)
def test_solutions(relation, unknown, given, expected):
    assert float(sb.bound(relation).solve(unknown).value(**given)) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    "claim",
    [
        "acos(1 - 1/n) ~ sqrt(2/n)",
        "1 - Phi(n) ~ exp(-n^2/2)/(n*sqrt(2*pi))",
        "normal_quantile(1 - 1/n) ~ sqrt(2*ln(n))",
        "zeta(1 + 1/n) ~ n",
        "zeta(2 + 1/n) - zeta(2) = Theta(1/n)",
        "digamma(n) ~ ln(n)",
        "asinh(n) ~ ln(n)",
    ],
)
def test_orders(claim):
    assert sb.check(claim, limit="n -> oo").status == "proved"


def test_an_optimum_of_zeta():
    least = sb.minimize("zeta(2*s) + s", "s", assume="s > 1/2").value()
    assert float(least) == pytest.approx(2.58181438108939, rel=1e-12)
