from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from unittest import mock

import pytest
import sympy as sp
from prove.stated import PATIENCE, cases, stated, verdict
from sampled import sampled

from symbounds.expr.domain import Domain
from symbounds.expr.errors import DomainError
from symbounds.kernel.proof import Stuck, narrowed
from symbounds.prove.decide import decide, proves
from symbounds.prove.witness import is_true

LEMMAS = cases("lemmas")
# The benchmark runs them all.
CHOSEN = [case for batch in ("first", "second") for case in [c for c in LEMMAS if c["batch"] == batch][::4]]
CHOSEN += [case for case in LEMMAS if case["batch"] == "report"][1::8]


def sympy_says(condition, point):
    """The truth of a relation at a point, by SymPy's own evaluation."""
    left, right = (side.subs(dict(point)).evalf(200) for side in condition.args)
    difference = left - right
    return bool(condition.func(0 if abs(difference) < sp.Float("1e-150") else difference, 0))


@pytest.mark.parametrize(
    "case", sampled(cases("inequalities"), 2) + sampled(CHOSEN, 3), ids=lambda case: case["claim"][:50]
)
def test_cases(case):
    outcome = verdict(case["claim"], *case["assume"])
    assert outcome.status == ("proved" if case["truth"] else "refuted")
    assert outcome.steps and all("{}" not in str(step) for step in outcome.steps)
    if not case["truth"]:
        domain = stated(case["claim"], *case["assume"])[1]
        assert not sympy_says(outcome.failed, outcome.witness)
        assert all(sympy_says(condition, outcome.witness) for condition in domain.inequalities())
        assert all(outcome.witness[x].is_Integer for x, own in domain.ranges if own.integer)


@pytest.mark.parametrize(
    "claim",
    [
        ("Sum(binomial(p,i)*x**i,(i,0,p)) = (1+x)**p", "p integer", "p >= 0", "x real"),
        ("binomial(n,i) = binomial(n-1,i)+binomial(n-1,i-1)", "i integer", "i >= 0"),
        ("log(x) = 2*Sum((x-1)**(2*k+1)/((2*k+1)*(x+1)**(2*k+1)),(k,0,oo))",),
        ("Sum(6*delta/(pi**2*k**2),(k,1,oo)) = delta",),
        ("Sum(k,(k,1,n)) = n*(n+1)/2",),
        ("Sum(1/k**2,(k,1,n)) <= 2",),
        ("Phi(n,d) <= 2*n**d/factorial(d)", "d integer", "n >= d"),
        ("(d/n)**d*Sum(binomial(n,i),(i,0,d)) <= Sum(binomial(n,i)*(d/n)**i,(i,0,d)) <= exp(d)", "d integer", "n >= d"),
        ("Sum(1/(k+a)**2,(k,1,n)) <= 1/a",),
        ("x*y <= 1/2", "x**2+y**2 = 1"),
        ("(1-p)**n >= 1-n*p", "0 <= p <= 1"),
        ("floor(x)+floor(y) <= floor(x+y)", "x real", "y real"),
        ("(n-3)*(n-4) >= 0",),
        ("x**1000 <= exp(1000*(x-1))",),
        ("a**2+b**2 >= 1/2", "a real", "b real", "a+b = 1"),
        ("sin(x) >= 2*x/pi", "0 <= x <= pi/2"),
        ("-LambertW(-exp(-c),-1) <= c+log(2*c)", "c >= 1"),
    ],
    ids=lambda claim: claim[0],
)
def test_each_kind_of_claim_is_proved(claim):
    assert verdict(*claim).status == "proved"


def test_a_refutation_is_simple_and_says_where_the_claim_holds():
    outcome = verdict("x*log(x) >= x-1+(x-1)**2/(2*x)", "x > 1/2")
    assert outcome.witness["x"].q <= 4
    assert outcome.holds_on.terms == (sp.Symbol("x") >= 1,)


def test_the_last_count_at_which_a_claim_holds_is_exact():
    last = next(n for n in range(1, 100) if 2**n > n**10 and n > 1) - 1
    assert verdict("2**n <= n**10", "n >= 2").holds_on.terms == (sp.Symbol("n") <= last,)


@pytest.mark.parametrize(
    "claim",
    [
        ("(x-pi)**2+(y-sqrt(2))**2 >= 1/10**12",),
        ("log(1+x) >= x-x**2/2.0001",),
        ("log(x) < x/e",),
        ("log(1/x) <= 900", "x < 1"),
        ("log(1/x) <= 10**100", "x < 1"),
        ("log(log(log(x))) <= 5", "x >= 16"),
    ],
    ids=lambda claim: claim[0],
)
def test_narrow_and_far_failures_are_found(claim):
    assert verdict(*claim).status == "refuted"


def test_a_series_is_refuted_only_where_it_converges():
    assert verdict("(1+u)*log(1+u) = u+Sum((-u)**k/factorial(k),(k,2,oo))", "u < 1").status == "refuted"
    assert 0 < verdict("Sum(x**k,(k,0,oo)) <= 2").witness["x"] < 1
    assert verdict("Sum(x**k,(k,0,oo)) >= 0", "x > 1").status == "unknown"


def test_a_chain_names_the_link_that_fails():
    assert verdict("0 < log(1+x) <= x <= x**2").failed == stated("x <= x**2")[0]


def test_an_implication():
    x = sp.Symbol("x")
    domain = stated("x > 0")[1]
    assert decide(sp.Implies(x >= 3, sp.log(x) > 1), domain).status == "proved"
    assert 2 <= decide(sp.Implies(x >= 2, sp.log(x) > 1), domain).witness[x] <= sp.E
    with pytest.raises(DomainError, match="contradict"):
        decide(sp.Implies(sp.log(x) > x, x > 7), domain)


@pytest.mark.parametrize(
    "claim",
    [
        ("(1-1/x)**x < 1", "0 < x < 1.5"),
        ("x/x >= 1", "x real"),
        ("exp(log(x)) >= x", "x real"),
        ("sqrt(x)**2 >= 0", "x > -1"),
        ("Sum(x**k,(k,0,oo)) > 0", "x <= 1"),
        ("x*log(x) >= -1", "x >= 0"),
    ],
    ids=lambda claim: claim[0],
)
def test_a_claim_undefined_somewhere_is_unknown_and_the_point_is_named(claim):
    outcome = verdict(*claim)
    assert outcome.status == "unknown"
    assert outcome.steps[0].reason.startswith("It is undefined at")


@pytest.mark.parametrize(
    "assume", [("x > y", "y > x"), ("log(x) > x",), ("exp(x) < 1+x+x**2/2",), ("x >= 3", "x <= e"), ("n < x", "x < 1")]
)
def test_contradictory_assumptions_are_an_error(assume):
    with pytest.raises(DomainError, match="contradict"):
        verdict("x > 0", *assume)
    assert proves(*stated("x > 0", *assume)[:2], seconds=PATIENCE) is None


def test_unknown_says_what_was_tried():
    outcome = verdict("Sum((-1)**k/sqrt(k),(k,1,oo)) <= 2")
    assert outcome.status == "unknown"
    assert "counterexample" in outcome.steps[-1].reason


def test_the_budget_ends_a_hopeless_search():
    assert proves(*stated("sin(n) != 0")[:2], seconds=0.2) is None


def test_proves_gives_a_proof_or_nothing():
    assert proves(*stated("h*log(2*e*n/h) > 0", "n >= h")[:2], seconds=PATIENCE).citations == ()
    assert proves(*stated("h*log(2*e*n/h) > 0")[:2], seconds=PATIENCE) is None


def test_threads_agree():
    claims = [f"log(1+{k}*x) {relation} {k}*x" for k in range(2, 6) for relation in "<>"]
    with ThreadPoolExecutor(4) as pool:
        assert [outcome.status for outcome in pool.map(verdict, claims)] == ["proved", "refuted"] * 4


def test_a_sum_without_an_integral_is_proved():
    assert verdict("Sum(floor(k/2),(k,1,n)) <= n**2").status == "proved"


@pytest.mark.parametrize("digits", [5, 400, 20_000])
def test_a_long_number_is_judged_without_algebra(digits):
    x = sp.Symbol("x")
    point = {x: sp.Rational(1, 10**digits + 7)}
    with mock.patch("sympy.ntheory.primetest.isprime", side_effect=AssertionError) if digits > 5 else nullcontext():
        assert is_true(sp.Gt(sp.exp(x), 1 + x), point) is (True if digits < 1000 else None)
        assert is_true(sp.Gt(x**2, x), point) is False
        assert is_true(sp.Ge(x * (x + 1), x**2 + x), point) is True


def test_a_case_with_a_long_end_is_no_traceback():
    x = sp.Symbol("x")
    with suppress(Stuck):
        assert narrowed(Domain().assuming(x > 10**5000), x < 1) == []


@pytest.mark.parametrize(
    ("claim", "assume", "status"),
    [
        ("x**(2*n) >= 0", "x real", "proved"),
        ("x**(2*n+1) <= 0", "x <= 0", "proved"),
        ("(-1)**n*x <= x", "x > 0", "proved"),
        ("x**(3*n) <= 0", "x <= 0", "refuted"),
        ("Sum(g**t,(t,n,oo)) = g**n/(1-g)", "0 <= g < 1", "proved"),
        ("Sum(g**t,(t,n,oo)) = g**(n+1)/(1-g)", "g < 1", "refuted"),
        ("Sum(k**(-a),(k,1,oo)) <= a/(a-1)", "a > 1", "proved"),
        ("Sum(1/k**3,(k,1,oo)) <= 3/2", "n >= 1", "proved"),
        ("Sum(log(k)/k**2,(k,1,oo)) >= 0", "n >= 1", "proved"),
        ("Sum(1/k**3,(k,1,oo)) <= 6/5", "n >= 1", "refuted"),
        ("Sum(k**(-a),(k,1,oo)) >= 0", "a >= 1", "unknown"),
        ("Sum(1/(k*log(k)),(k,2,oo)) >= 0", "n >= 1", "unknown"),
        ("Sum(1/(1+a*k**2),(k,1,oo)) >= 0", "a >= 0", "unknown"),
        ("Sum(1/(1+k**2),(k,-oo,oo)) < 0", "n >= 1", "refuted"),
        ("Sum(1/k**2,(k,-n,oo)) >= 0", "n >= 1", "unknown"),
    ],
)
def test_negative_bases_and_series(claim, assume, status):
    assert verdict(claim, assume).status == status
