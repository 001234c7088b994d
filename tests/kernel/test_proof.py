"""The checker, and the facts that its rules rest on, against mpmath."""

import mpmath
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from symbounds.expr.domain import Domain, Limit, is_integer, is_real
from symbounds.expr.functions import BinomialSum, U
from symbounds.kernel.algebra.calculus import trend
from symbounds.kernel.algebra.infinite_series import series
from symbounds.kernel.algebra.lemmas import CURVES, lemmas
from symbounds.kernel.algebra.limits import limit_at
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.polynomial import derivative
from symbounds.kernel.proof import Goal, Stuck
from symbounds.kernel.rules import algebraic as rules
from symbounds.kernel.rules import calculus
from symbounds.kernel.rules import special_functions as special
from symbounds.kernel.rules.logic import establish
from symbounds.theory.roles import default_domain

x, y, n, k = sp.symbols("x y n k")
POSITIVE = default_domain([x, y])
LINE = default_domain([x], [is_real(x)])
NUMBERS = st.fractions("1/20", 20, max_denominator=20).map(sp.Rational)


def near(a, b):
    return abs(sp.N(a, 40) - sp.N(b, 40)) < 1e-25 * (1 + abs(sp.N(b)))


def test_a_proof_of_another_goal_is_rejected():
    proof = rules.plain.prove(Goal(x, True, POSITIVE), (), {})
    with pytest.raises(Stuck):
        establish(x > 0, LINE, (), {Goal(x, True, LINE): proof})


def test_a_missing_case_is_rejected():
    case = Goal(x, True, LINE.assuming(x > 0))
    with pytest.raises(Stuck):
        rules.split.prove(Goal(x, True, LINE), (x, (">", "<=")), {case: rules.plain.prove(case, (), {})})
    with pytest.raises(Stuck):
        rules.split(Goal(x**2, True, LINE), x, (">", "<"))


def test_an_anchor_must_bound_the_domain():
    with pytest.raises(Stuck):
        calculus.monotone(Goal(x - 1, False, POSITIVE), x, Limit(sp.S.One, 1, False), sp.S.One, False)


def test_a_path_across_a_pole_leaves_a_false_condition():
    domain = default_domain([x], [x >= -1, sp.Ne(x, 0)])
    inference = calculus.monotone(Goal(-1 / x - 1, False, domain), x, Limit(-sp.S.One, 1, False), sp.S.One, False)
    assert any(
        goal.strict and goal.expr.subs(x, 0) == 0 and not goal.domain.constraints for goal in inference.conditions
    )


@pytest.mark.parametrize(
    "atom",
    [
        sp.log(x) + sp.log(y) + sp.log(2),
        sp.exp(x) + sp.exp(y - 3) + sp.E,
        sp.exp(-x) + sp.log(x + y),
        sp.Abs(x - y) + sp.Max(x, y) + sp.Min(x, y),
        sp.floor(x) + sp.ceiling(y - 4),
        sp.LambertW(x) + U(1 + y),
        sp.sin(x - 5),
        x**y + sp.sqrt(x + y),
    ],
    ids=str,
)
def test_every_lemma_holds(atom):
    clauses = lemmas([atom], POSITIVE, CURVES)
    assert clauses
    tests = {">": lambda v: v > 0, ">=": lambda v: v >= 0, "==": lambda v: v == 0, "!=": lambda v: v != 0}
    values = [[(sp.lambdify((x, y), expr, "mpmath"), tests[op]) for expr, op in clause] for clause in clauses]

    @given(NUMBERS, NUMBERS)
    def at(a, b):
        with mpmath.workdps(80):
            point = mpmath.mpf(a.p) / a.q, mpmath.mpf(b.p) / b.q
            assert all(any(test(mpmath.chop(f(*point), 1e-50)) for f, test in clause) for clause in values)

    at()


@pytest.mark.parametrize(
    "expr",
    [
        sp.log(12 * x**2 * y / (x + y)),
        sp.log((x - y) ** 2 + 1) + sp.sqrt((x - y) ** 2 * x),
        (x / y) ** (x - y) * 2 ** (y / 3),
        sp.exp(sp.log(x) / 2 + y / (1 + x)),
        sp.Abs(x * (y - 2)) + sp.Max(x, x + y, 3) + sp.tanh(x),
        sp.factorial(x + 2) / sp.gamma(x),
        sp.sqrt(x + y) * (x + y) ** sp.Rational(-3, 2) + sp.cbrt(8 * x),
    ],
    ids=str,
)
@given(a=NUMBERS, b=NUMBERS)
def test_the_normal_form_keeps_the_value(expr, a, b):
    assert near(normal(expr, POSITIVE).subs({x: a, y: b}), expr.subs({x: a, y: b}))


@pytest.mark.parametrize(
    "expr",
    [
        BinomialSum(n + 2, k) - BinomialSum(n, k - 1),
        BinomialSum(n, n - 2) + BinomialSum(2 * k + 1, k),
        sp.binomial(n + k, k) + sp.binomial(n, 3),
        sp.Sum(x**2 * sp.binomial(n, x) * 3**x * 2 ** (n - x), (x, 0, n)),
    ],
    ids=str,
)
def test_counting_identities_keep_the_value(expr):
    result = normal(expr, default_domain([n, k], [is_integer(k)]))
    assert result != expr
    for point in ({n: a, k: b} for a in range(1, 5) for b in range(1, 5)):
        assert near(result.subs(point).doit(), expr.subs(point).doit())


@pytest.mark.parametrize(
    ("term", "first"),
    [
        (k**2 * x**k, 1),
        (k * x**k / sp.factorial(k), 2),
        ((-x) ** k / (k * (k - 1)), 2),
        (x ** (2 * k + 1) / (2 * k + 3), 1),
        (sp.exp(-k * x), 0),
        (1 / (k * (k + 1) ** 2), 2),
    ],
    ids=str,
)
def test_series(term, first):
    third = sp.Rational(1, 3)
    expected = mpmath.nsum(sp.lambdify(k, term.subs(x, third), "mpmath"), [first, mpmath.inf])
    assert abs(series(sp.Sum(term, (k, first, sp.oo)))[0].subs(x, third) - expected) < 1e-12


def test_a_divergent_series_has_no_value():
    with pytest.raises(Stuck):
        series(sp.Sum(1 / (k + 1), (k, 1, sp.oo)))
    with pytest.raises(Stuck):
        series(sp.Sum(1 / k, (k, 1, sp.oo)))


@pytest.mark.parametrize(
    ("f", "end", "expected"),
    [
        (x * sp.log(x), 0, 0),
        (x**y * sp.log(x) ** 2, 0, 0),
        ((sp.exp(x) - 1 - x) / x**2, 0, sp.S.Half),
        (x / sp.log(1 + 2 * x), 0, sp.S.Half),
        (x * sp.log(1 + y / x), sp.oo, y),
        (x**9 * sp.exp(-y * x), sp.oo, 0),
        (x - sp.log(x), sp.oo, sp.oo),
        (sp.log(x) - sp.sqrt(x), sp.oo, -sp.oo),
    ],
    ids=str,
)
def test_limits(f, end, expected):
    assert limit_at(f, x, Limit(sp.S(end), -1 if end else 1, True), POSITIVE, POSITIVE.without(x)) == expected


@pytest.mark.parametrize("f", [sp.sin(x), x * sp.sin(x), sp.exp(x * (y - 1))], ids=str)
def test_no_limit_is_given_where_there_is_no_single_one(f):
    with pytest.raises(Stuck):
        limit_at(f, x, Limit(sp.oo, -1, True), POSITIVE, POSITIVE.without(x))


@given(NUMBERS)
def test_derivatives(a):
    f = x**x * sp.LambertW(x) / sp.sqrt(1 + sp.log(1 + x)) + U(1 + x)
    with mpmath.workdps(40):
        expected = mpmath.diff(sp.lambdify(x, f, "mpmath"), mpmath.mpf(a.p) / a.q)
    assert abs(derivative(f, x).subs(x, a).evalf(30) / expected - 1) < 1e-12


@given(NUMBERS, st.integers(1, 3))
def test_stirling_brackets_the_factorial(a, terms):
    *_, lo, hi = special.stirling(Goal(sp.factorial(x), True, POSITIVE), sp.factorial(x), terms).terms
    remainder = (sp.loggamma(a + 1) - sp.log(2 * sp.pi * a) / 2 - a * sp.log(a) + a).evalf(50)
    assert max(0, lo.subs(x, a)) < remainder < hi.subs(x, a)


@pytest.mark.parametrize("power", [-3, -2, -1, 2, 3])
@pytest.mark.parametrize("end", [x <= 1, x < 1, x >= 1], ids=str)
def test_the_trend_of_a_power_beside_its_pole(power, end):
    f, start = (x - 1) ** power, sp.Integer(3 if isinstance(end, sp.Ge) else -3)
    assert sp.sign(f.subs(x, start + 1) - f.subs(x, start)) in trend(f, x, Domain().assuming(end))
