"""Claims declared in Python."""

import dataclasses
import math
from fractions import Fraction

import pytest
import sympy as sp

import symbounds as sb
from symbounds import Claim


def finding(*args, **keywords):
    (found,) = sb.audit([Claim(*args, **keywords)])
    return found


@pytest.mark.parametrize(("constant", "status"), [(2, "proved"), ("2.01", "refuted")])
def test_a_constant_decides_a_tight_claim(constant, status):
    assert finding(f"n >= log(2/delta)/({constant}*eps^2) => 2*exp(-2*n*eps^2) <= delta").status == status


def test_statements_as_latex_sympy_and_orders():
    x = sp.Symbol("x", real=True)
    claims = [
        Claim(r"\sqrt{a+b} \le \sqrt{a} + \sqrt{b} \le 2\sqrt{a+b}", key="chain"),
        Claim(x**2 >= x),
        Claim("n^2 = O(n)", limit="n -> oo"),
        Claim(r"\Pr[A] \le 1"),
        Claim("x <"),
        Claim(1 < 2),
    ]
    findings = sb.audit(iter(claims))
    assert [f.status for f in findings] == ["proved", "refuted", "refuted", "skipped", "unknown", "unknown"]
    assert findings[0].key == "chain" and findings[0].steps
    assert 0 < findings[1].witness["x"] < 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        findings[1].status = "proved"


@pytest.mark.parametrize(
    ("keywords", "fault", "status"),
    [
        ({"needs": "x <= 1"}, "missing condition", "proved"),
        ({"correction": Claim("x^2 <= x", "0 < x < 1")}, "missing condition", "proved"),
        ({"correction": "x^2 >= x"}, "reversed sign", "proved"),
        ({"correction": "x^2 <= x^3"}, "wrong formula", "proved"),
        ({"correction": "x^2 <= 2*x"}, "wrong formula", "refuted"),
    ],
)
def test_a_correction_is_checked_and_names_the_fault(keywords, fault, status):
    found = finding("x^2 <= x", "x >= 1", **keywords)
    assert (found.status, found.fault, found.correction.status) == ("refuted", fault, status)


def test_a_claim_that_holds_has_no_fault():
    found = finding("a <= 2*a", correction="a <= 3*a", fault="wrong formula", slip="a typo")
    assert (found.status, found.fault, found.correction) == ("proved", None, None)


@pytest.mark.parametrize(("suggested", "is_used"), [("7/8", True), (5, False), ("1/8", False)])
def test_a_suggested_witness_is_verified(suggested, is_used):
    found = finding("x <= x^2", "x > 1/4", witness={"x": suggested})
    assert found.status == "refuted"
    assert (found.witness["x"] == sp.Rational(suggested)) == is_used


def test_cases_are_checked_and_named():
    found = finding("Phi(n, h) <= n^h + 1", "n > 2*h", cases={"n": range(1, 20), "h": [1, 2]})
    assert found.status == "checked"
    assert "32 cases: n = 1, 2, ..., 19; h = 1, 2, where n > 2*h" in found.message
    assert finding("x^h + 1 >= x", cases=({"h": h} for h in (1, 2))).status == "checked"
    assert finding("x^h >= x", cases={"h": [1, 2]}).witness["h"] == 2


def test_a_count_against_a_formula():
    def intervals(n):
        return len({tuple(a <= i < b for i in range(n)) for a in range(n + 1) for b in range(n + 1)})

    found = finding("S = n^2-n+2", let={"S": intervals}, cases={"n": range(1, 6)}, correction="S = 1+n*(n+1)/2")
    assert (found.status, found.witness["n"], found.witness["S"]) == ("refuted", 3, 7)
    assert found.correction.status == "checked"


def test_predicates():
    assert finding(lambda n, k: math.comb(n, k) <= n**k, cases={"n": range(1, 6), "k": range(4)}).status == "checked"
    assert finding(lambda p: f"{p} <= exp(-1)", cases={"p": [Fraction(1, 3), Fraction(2, 5)]}).witness[
        "p"
    ] == sp.Rational(2, 5)
    assert finding(lambda points: len(points) < 2, witness={"points": (0, 1)}).witness["points"] == (0, 1)


@pytest.mark.parametrize(
    "claim",
    [
        Claim("x/x = 1", cases={"x": [1, 0]}),
        Claim("n > 5", "n > 9", cases={"n": range(3)}),
        Claim("n > 5", cases=[]),
        Claim("n + 1", cases={"n": 1}),
        Claim(lambda n: n, cases={"n": [1]}),
        Claim(lambda n: None, cases={"n": [1]}),
        Claim(lambda k: True, cases={"n": [1]}),
        Claim(lambda n, k: True, "k <= j", cases={"n": [1], "k": [1]}),
        Claim("n > 0", cases={"n": range(1, 10**12)}),
        Claim("n*k", cases={"n": 2}, printed=2),
    ],
)
def test_what_was_not_checked_is_unknown(claim):
    assert sb.audit(claim)[0].status == "unknown"


def test_cases_end_with_the_time():
    (found,) = sb.audit(Claim("n > 0", cases={"n": range(1, 10**5)}), timeout=0.01)
    assert found.status == "unknown"


@pytest.mark.parametrize(
    ("printed", "rounding", "status"),
    [
        (57, "up", "checked"),
        (57, "nearest", "refuted"),
        (56, "down", "checked"),
        (56, "up", "refuted"),
        ("56.05", "nearest", "checked"),
        ("56.050", "nearest", "refuted"),
        (56, "exact", "refuted"),
    ],
)
def test_table_cells(printed, rounding, status):
    assert 18 * math.log2(6 / math.log(2)) == pytest.approx(56.047, abs=1e-3)
    cell = {"let": {"k": "h+1", "w": "d*h+h+k"}, "cases": {"d": 2, "h": 2}, "printed": printed, "rounding": rounding}
    found = finding("2*w*log2(2*k/log(2))", **cell)
    assert found.status == status
    assert "56.047" in found.message


def test_slips():
    pascal = {"cases": {"n": range(2, 6), "i": [1, 2]}, "slip": "an index is misprinted"}
    printed = "binomial(n, i) = 2*binomial(n-1, i)"
    found = finding(printed, correction="binomial(n, i) = binomial(n-1, i) + binomial(n-1, i-1)", **pascal)
    assert (found.status, found.correction.status) == ("slip", "checked")
    assert finding(printed, correction="binomial(n, i) = n", **pascal).status == "refuted"
    assert finding(slip="it cites the wrong figure").status == "slip"


def test_declared_statuses_carry_their_reason():
    assert [(f.status, f.message) for f in sb.audit([Claim(cited="Hoeffding"), Claim("1 > 2", skipped="lost")])] == [
        ("cited", "Hoeffding"),
        ("skipped", "lost"),
    ]


@pytest.mark.parametrize(
    "keywords",
    [{}, {"cited": True}, {"cited": "a", "slip": "b"}, {"statement": "1", "rounding": "even"}, {"slip": "a", "let": 3}],
)
def test_a_misdeclared_claim_raises(keywords):
    with pytest.raises(sb.SymboundsError):
        Claim(**keywords)


@pytest.mark.parametrize(("source", "timeout"), [(None, 1), (["x > 0"], 1), ([], 0), ("absent.tex", 1)])
def test_bad_arguments_raise(source, timeout):
    with pytest.raises(sb.SymboundsError):
        sb.audit(source, timeout=timeout)


@pytest.mark.parametrize(
    ("statement", "keywords"),
    [
        (r"x^2 \le x \quad \text{for small } x", {"assume": "x > 0"}),
        (r"-n^2 \le O(n)", {"limit": "n -> oo"}),
        (r"\pi^2 \le \pi", {"assume": r"0 < \pi < 1"}),
    ],
)
def test_a_true_claim_is_not_refuted_by_a_reading_that_check_would_not_make(statement, keywords):
    assert finding(statement, **keywords).status != "refuted"
