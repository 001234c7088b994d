"""Words beside a formula are read as its conditions, or keep it from being judged as if they were not there."""

import pytest
import sympy as sp

import symbounds as sb

pytestmark = pytest.mark.filterwarnings("ignore::symbounds.SymboundsWarning")
TAIL = r"2e^{-n\epsilon^2} \le \delta"


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("x^2 >= x assuming x > 1", "proved"),
        ("x^2 >= x as long as x > 1", "proved"),
        ("x^2 >= x unless 0 < x < 1", "proved"),
        ("x^2 >= x only if x > 1", "refuted"),
        ("x >= 0 or x < 0", "proved"),
        (r"x < 0 \text{ only if } x \le 1", "proved"),
        (r"n^2 \le 2^n \text{ for } n = 4, 5, \dots", "proved"),
        (r"n^2 \le 2^n \text{ for } n = 3, 4, \dots", "refuted"),
        (r"i \le n/x \text{ for } i = 1, 2, \dots, n, x \in (0,1)", "proved"),
        (r"n^2 \le 2^n \text{ for } n = 4, 6, \dots", "unknown"),
        (r"\exists x > 0: x > 1", "unknown"),
        (r"n \ge 5 \text{ for large n}", "unknown"),
        (r"(-1)^n = 1 \text{ for even } n", "unknown"),
        (r"x^2 \ge x \text{ except for } 0 < x < 1", "unknown"),
        (r"\ln n \le C \sqrt n \text{ where } C \text{ is a constant}", "unknown"),
        (r"x^2 \ge x \quad \text{by convexity of } x^2", "refuted"),
        (r"x^2 \ge x \quad \text{(Jensen)}", "refuted"),
        (r"\text{hence } x^2 \ge x", "refuted"),
        (r"n^2 \ge 100 n \text{ as } n \to \infty", "unknown"),
        (r"n^2 \ge 100 n \quad (n \to \infty)", "unknown"),
        (r"2^n \ge n^3 \text{ asymptotically}", "unknown"),
        ("x^2 >= x only when x >= 1", "refuted"),
        (r"a^2 + a \ge 0 \text{ for } a \text{ between } -1 \text{ and } 1", "unknown"),
        (r"a^3 \ge 0 \text{ where } a \text{ may be negative}", "unknown"),
        (r"a^3 \ge 0 \text{ on } [-1, 1]", "unknown"),
        (r"\exists a < 0 : a^3 \ge 0", "unknown"),
        (r"n \ge 1 \text{ including } n = 0", "unknown"),
        (r"n^2 \ge n \text{ for } n \in \mathbb{R}_+", "refuted"),
        (r"n^2 \ge n \text{ for all positive real } n", "refuted"),
        (r"a^2 + 1 \ge 2a \text{ with equality iff } a = 1", "proved"),
        (r"n^2 \ge n \text{ where } n \text{ is the sample size}", "proved"),
        (r"n^2 \ge n \text{ for large } n", "proved"),
        (r"|S|^2 \ge |S|, \quad S > -1", "refuted"),
        (r"|H| \ge 1 \text{ for real } H", "refuted"),
        (r"|H|^2 \ge 2|H|, \quad |H| \ge 2", "proved"),
        (r"2n \le n \text{ up to constants}", "unknown"),
        (r"h^{-1}(x) = 1/x^2 \text{ where } h(x) = x^2", "unknown"),
    ],
)
def test_a_claim_is_judged_with_its_remarks(claim, status):
    assert sb.check(claim).status == status


@pytest.mark.parametrize("claim", [r"\text{It is not the case that } a^2 \ge 0", r"a^2 \ge 0 \text{ never holds}"])
def test_a_denied_formula_is_not_proved(claim):
    with pytest.raises(sb.ParseError, match="deny"):
        sb.check(claim)


def test_a_letter_in_bars_is_no_set_once_it_is_assumed_to_be_a_number():
    assert sb.check(r"|S|^2 \ge |S|").status == "proved"
    assert sb.check(r"|S|^2 \ge |S|", assume="S > -1").status == "refuted"
    assert sb.check(r"|S| \ge 0", assume="S real").status == "proved"
    assert sb.check(r"|S|^2 \ge |S|", assume="S > 0").status == "proved"


@pytest.mark.parametrize(
    "rest",
    [
        r", \quad x^2 \ge 2x \text{ for } x \ge 0",
        r", \text{ and } x^2 \ge 2x \text{ for all } x \ge 0",
        r"\text{ and } x^2 \le 2x \text{ otherwise}",
    ],
)
def test_a_second_statement_is_not_taken_for_a_condition_of_the_first(rest):
    with pytest.raises(sb.ParseError, match="second statement"):
        sb.check(r"x^2 \ge x \text{ for } x \ge 1" + rest)


@pytest.mark.parametrize("words", ["assuming", "so long as", "holds for", "which is valid only for", "such that"])
def test_a_bound_keeps_a_condition_under_any_usual_words(words):
    assert sb.bound(rf"{TAIL} \text{{ {words} }} n \ge 100").solve("n").value(epsilon=1, delta=0.5) == 100


@pytest.mark.parametrize(
    "remark",
    [
        r"\text{ for sufficiently large } n",
        r"\text{ except when } n < 100",
        r"\text{ if } n \text{ is at least } 100",
        r"\text{ by Theorem 2, provided } n \ge 100",
    ],
)
def test_a_bound_refuses_a_condition_that_it_cannot_read(remark):
    with pytest.raises(sb.ParseError, match="cannot be read as conditions"):
        sb.bound(TAIL + remark)


@pytest.mark.parametrize("text", ["not x > 0", "n mod 2 < 2", "1.5.2", "n!=n*(n-1)!"])
def test_words_and_slips_are_no_products(text):
    with pytest.raises(sb.ParseError):
        sb.parse(text)


@pytest.mark.parametrize("text", [r"\text{not } 0 \le x^2", r"x^2 \ge 0 \text{ is false}", r"x = x \text{ for no } x"])
def test_words_that_deny_a_claim_are_not_set_aside(text):
    with pytest.raises(sb.SymboundsError, match="deny"):
        sb.check(text)


def test_an_order_may_name_its_limit():
    assert sb.check(r"n^2 = O(n) \text{ as } n \to \infty", limit="n -> oo").status == "refuted"


def test_a_share_of_pi_is_an_angle():
    assert sb.parse(r"\sin \pi/2") == 1


def test_a_proved_claim_is_shown_with_its_stated_conditions():
    assert repr(sb.check("n^2 <= 2^n", "n >= 4")) == "proved for n integer (assumed): n^2 <= 2^n, given n >= 4"
    assert repr(sb.check("0 < x < 1 => x^2 < x")) == "proved: 0 < x < 1 => x^2 < x"


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("n - n^2 <= O(n)", "proved"),
        ("n - n^2 = O(n)", "refuted"),
        (r"n^2 - n \lesssim n", "refuted"),
        (r"n^2 - 5n \gtrsim n", "proved"),
        (r"-n^2 \gtrsim n", "refuted"),
    ],
)
def test_an_inequality_with_an_order_has_a_side(claim, status):
    assert sb.check(claim, limit="n -> oo").status == status


def test_a_sympy_set_is_not_taken_for_the_integers():
    assert sb.check(sp.Contains(sp.Symbol("k", integer=True), sp.S.Naturals)).status == "refuted"
    assert sb.check(sp.Contains(sp.Symbol("x") ** 2, sp.Interval(0, sp.oo))).status == "proved"


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        (r"\sum_{t=1}^T \eta \le 2\sqrt T \text{ where } \eta = 1/\sqrt t", "proved"),
        (r"\int_0^1 u\,dx = 1/3 \text{ where } u = x^2", "proved"),
        (r"\inf_{x>0} u = 2 \text{ where } u = x + 1/x", "proved"),
        (r"\sum_{i=1}^n g(i) = n \text{ where } g(u) = u/i", "proved"),
        (r"\sum_{i=1}^n L = n L \text{ where } L = i", "refuted"),
    ],
)
def test_a_definition_moves_with_the_variable_of_a_binder(claim, status):
    assert sb.check(claim).status == status


def test_what_an_expectation_is_over_is_no_constant():
    assert sb.check(r"\mathbb E_\sigma[\sigma X] = \sigma \mathbb E_\sigma[X]").status != "proved"


@pytest.mark.parametrize(
    "remark",
    [
        r"\text{where } n \ge 8d \text{ and } d \text{ is the dimension}",
        r"\text{where } n \ge 8d \text{ is the sample size}",
        r"\text{for all } h \in \mathcal H \text{ and } n \ge 8d",
        r"\forall h \in \mathcal H, n \ge 8d",
        r"\text{for some } C > 0 \text{ and all } n \ge 8d",
        r"\text{for } n \ge 8d, \text{ where } d \text{ is the dimension}",
    ],
)
def test_a_clause_that_cannot_be_read_takes_no_condition_with_it(remark):
    assert sb.bound(rf"R \le \hat R + \sqrt{{d/n}} \quad {remark}").solve("n").value(d=10, epsilon=5) == 80


@pytest.mark.parametrize(
    ("claim", "assume", "status"),
    [
        ("j >= 1", "1 <= i, j <= n", "proved"),
        ("x*y <= B^2", "-B <= x, y <= B", "proved"),
        ("b <= 1", "1 >= a, b >= 0", "proved"),
        ("t <= n", "0 < t, d <= n", "refuted"),
        ("x > 0", r"x \in \mathbb R^*", "refuted"),
        ("k >= 1", r"k \in \mathbb N^*", "proved"),
    ],
)
def test_usual_ways_to_state_a_range(claim, assume, status):
    assert sb.check(claim, assume).status == status
