"""A claim is judged as its author means it: with its definitions, its sums' ranges and the signs of its orders."""

import pytest
import sympy as sp

import symbounds as sb

pytestmark = pytest.mark.filterwarnings("ignore::symbounds.SymboundsWarning")
STEP = r" \text{ where } \eta_t = 1/\sqrt t"


@pytest.mark.parametrize(
    ("claim", "assume", "status"),
    [
        ("L <= 3 where L = ln(e/delta)", "L < 3, L real", "proved"),
        ("L <= 2 where L = ln(e/delta)", "L < 3", "refuted"),
        (r"\hat L \le 3 \text{ where } \hat L = \ln(e/\delta)", "L_hat < 3", "proved"),
        (r"L \le 3 \text{ where } L = \ln(e/\delta) \quad \text{for } L < 3", "", "proved"),
        (r"h(u) \ge 1 \text{ where } h(u) = u^2", r"h(u) \ge 2", "proved"),
        (r"\eta_{t+1} \le \eta_t" + STEP, "", "proved"),
        (r"\eta_{t+1} \ge \eta_t" + STEP, "", "refuted"),
        (r"\eta_4 = 1/2" + STEP, "", "proved"),
        (r"\sum_{s=1}^T \eta_s \le 2\sqrt T" + STEP, "", "proved"),
        (r"\eta_s \le 1" + STEP + r" \text{ for } t \ge 1", "", "unknown"),
        (r"a_0 = a_1 \text{ where } a_t = t, a_0 = 1", "", "proved"),
        (r"a_{i,j} = -a_{j,i} \text{ where } a_{i,j} = i - j", "", "proved"),
        (r"\ell_{t+1} \le 1 \text{ where } \ell_t = \min(1, g_t)", "", "unknown"),
        (r"x \le x^2 \text{ since } x \ge 1", "", "unknown"),
        ("R <= 2*sqrt(a*b)", "R <= a/eta + b*eta for all eta > 0", "unknown"),
        ("R <= 2*sqrt(a*b)", "R <= a/eta + b*eta", "refuted"),
        (r"x \le 1 \text{ if } x \le y \text{ for all } y > 1", "", "unknown"),
        (r"x \le y \text{ for all } y > 1", "x < 2*y", "refuted"),
        (r"a_{t+1} \le 1 \text{ where } a_t \le 1 \text{ for all } t", "", "unknown"),
        (r"a_{t+1} \le a_t", "a_t <= 1", "refuted"),
        ("a_1 + a_2 <= 2", "a_i <= 1", "unknown"),
        (r"\inf_\eta (\eta + 1/\eta) = 5/2", "eta >= 2", "proved"),
        (r"\inf_\eta (\eta + 1/\eta) = 2 \text{ where } \eta \ge 2", "", "refuted"),
        (r"\inf_\lambda (\lambda^2 + \lambda) = -1/4", "lambda real", "proved"),
        (r"\sup_p p^2 = a^2", "p <= a, p > 0", "proved"),
        (r"\sqrt{KT} \ge 1", "KT >= 1", "proved"),
        (r"\Sigma_{k=1}^n k = n(n+1)/2", "", "proved"),
        ("Π_{k=1}^3 k = 6", "", "proved"),
        (r"\sum_{j=1}^n a_j \le n", "a_i <= 1", "unknown"),
        (r"\sum_{i=1}^n a_i \le n \text{ where } a_i \le 1 \text{ for all } i", "", "proved"),
        (r"\sum_{i=1}^n a_i \le n/2 \text{ where } a_i \le 1 \text{ for all } i", "", "refuted"),
        (r"c \le t \text{ where } c \le 1 \text{ for all } t", "", "refuted"),
        ("c <= t", "c <= 1 for all t", "refuted"),
        (r"x \ge 1 \text{ for all } x \text{ such that } |x| \ge 1", "", "refuted"),
        ("x >= 1 for all x with abs(x) >= 1", "", "refuted"),
        (r"t \le 1 \quad \forall t, \forall c \le 1", "", "refuted"),
        (r"t \le 1 \text{ for all } t, c \le 1", "", "proved"),
        (r"x \ge 1 \quad \forall x, |x| \ge 1", "", "refuted"),
        (r"x^2 < x \quad \forall x, 0 < x < 1", "", "proved"),
        (r"x \ge 1 \text{ for all } x, y \text{ with } x + y = 1", "", "refuted"),
        (r"x > 0 \text{ for all } x; n > 0", "", "refuted"),
        ("p*(1 - p) > 0", "p, 1 - p > 0", "proved"),
        (r"t > 0 \text{ for negative } t", "", "refuted"),
        (r"t^3 \ge 0 \text{ for all real } t", "", "refuted"),
        (r"k^2 \ge k \text{ for all positive integers } k", "", "proved"),
        (r"a < 2 \text{ for } 1 < a \text{ when } b < 2", "", "refuted"),
        (r"\inf_\eta 1/\eta = L", "eta <= 1/L", "proved"),
        (r"\min_k (k + 2/k) = 3", "k integer", "proved"),
        (r"a \ge 0 \text{ for all real } b, a", "", "refuted"),
        (r"a + b > 0 \text{ for all real } a, b > 0", "", "proved"),
        (r"k^2 + j^2 \ge k + j \text{ for all integers } k, j \ge 0", "", "proved"),
        (r"x \ge 1 \text{ for integer } k, x > 0", "", "refuted"),
        (r"x^2 \ge x \text{ for positive integers } n \text{ and } x > 0", "", "refuted"),
        ("a_i <= a_j", "i = j", "unknown"),
        (r"\log |\mathcal H| \ge 0", "", "proved"),
        ("Sum(k, (k, 0, n - 1))/n <= n", "n >= 0", "unknown"),
        ("Sum(k, (k, 0, n - 1))/n <= n", "n >= 1", "proved"),
        ("ln(a)*Integral(x, (x, -1, 1)) = 0", "a real", "unknown"),
        ("inf(t^2, t > 0)/a = 0", "a real", "unknown"),
        (r"\sum_{0 < i < n/2} 1 \le n/2 - 1", "n >= 3", "refuted"),
        (r"\sum_{0 < i < n/2} 1 \ge n/2 - 1", "n >= 3", "proved"),
        (r"\sum_{k > \log_2 n} 2^{-k} \le 1/n", "", "refuted"),
        (r"\sum_{1/2 \le k \le 7/2} k = 6", "", "proved"),
    ],
)
def test_a_verdict(claim, assume, status):
    assert sb.check(claim, assume, timeout=60).status == status


def test_a_witness_gives_equal_terms_to_equal_indices():
    assert sb.check("S_n <= n*S_1").witness["n"] != 1


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("1 + 1/n = 1 - Theta(1/n)", "refuted"),
        ("exp(-1/n) = 1 - Theta(1/n)", "proved"),
        ("1 + 1/n >= 1 - O(1/n^2)", "proved"),
        ("1 - 1/n >= 1 - O(1/n^2)", "refuted"),
        ("1 - 1/n <= 1 + O(1/n^2)", "proved"),
        ("1 + 1/n <= 1 - Omega(1/n)", "refuted"),
        ("ln(n!) >= (1 - o(1))*n*ln(n)", "proved"),
        ("n >= (1 - o(1))*2*n", "refuted"),
    ],
)
def test_the_sign_before_an_order_counts(claim, status):
    assert sb.check(claim, limit="n -> oo", timeout=60).status == status


def test_an_order_needs_no_assumption_that_its_formula_or_limit_implies():
    n, d, x = sp.symbols("n d x")
    assert sb.order("inf(h^2 + 1/(n*h^d), h > 0)", "n -> oo").expr == n ** (-2 / (d + 2))
    assert sb.order("a*n/a + (n - 3)/(n - 3)", "n -> oo").expr == n
    assert sb.order("exp(x) + 1/x", "x -> -oo").expr == 1 / abs(x)


def test_a_search_for_an_order_that_leads_back_to_its_start_ends():
    found = sb.order("gamma(1 + 1/x) - gamma(1 + 2/x)", "x -> oo").expr
    assert 0.1 < found.subs("x", 10**6).evalf(30) * 10**6 < 10


def test_dominance_refuses_a_cap_that_may_be_a_bound_or_a_condition():
    with pytest.raises(sb.SymboundsError, match="two ways"):
        sb.dominates("R <= 2/sqrt(n)", "R <= 1/sqrt(n)")
    assert sb.dominates("2/sqrt(n) <= R", "1/sqrt(n) <= R").status == "refuted"
    assert sb.dominates("eta/(2/L) <= 1", "eta/(1/L) <= 1").status == "proved"
    assert sb.dominates("h <= 2*n*epsilon", "h <= n*epsilon").status == "proved"


@pytest.mark.slow
def test_a_condition_under_an_infimum_is_not_tried_at_an_enclosure():
    chernoff = r"\inf_{\lambda > 0} e^{n\lambda^2/8 - \lambda n\epsilon} \le \delta"
    assert sb.dominates(chernoff, r"e^{-2n\epsilon^2} \le \delta", timeout=60).status == "proved"


@pytest.mark.parametrize(("unknown", "side"), [("n", "greatest"), ("epsilon", "greatest"), ("h", "least")])
def test_a_lower_bound_sets_no_limit_on_the_easy_side(unknown, side):
    lower = sb.bound("n >= h/epsilon", kind="lower")
    with pytest.raises(sb.Impossible, match="on the other side"):
        lower.solve(unknown, side=side)
    assert lower.solve("n", side="least").value(h=3, epsilon=0.1) == 30
    assert lower.solve("h", side="greatest").value(n=30, epsilon=0.1) == 3


@pytest.mark.parametrize("claim", ["x_{k+1} = x_{1+k}", "x_{2(k+1)} = x_{2k+2}", "x_{(k+1)m} = x_{km+m}"])
def test_one_term_of_a_sequence_has_one_value_however_its_index_is_written(claim):
    assert sb.check(claim).status != "refuted"
    assert sb.check(claim + " + 1").status == "refuted"
