"""Users' own inequalities: the shape of the answer, and its value against bisection."""

import itertools
import math

import mpmath
import oracle
import pytest
import sympy as sp

import symbounds as sb
from symbounds.expr.root import ImplicitRoot
from symbounds.kernel.evaluation.exact import to_mpf

CLOSED = [
    ("a*sqrt(n) + log(1/delta) <= n*epsilon", "n", {"a": 3, "delta": 0.01, "epsilon": 0.1}),
    ("a/sqrt(n) + b/n <= epsilon", "n", {"a": 3, "b": 7, "epsilon": 0.01}),
    ("n*log(n) >= a", "n", {"a": 10**6}),
    ("n/log(n) >= a", "n", {"a": 1000}),
    ("n + log(n) >= a", "n", {"a": 1000}),
    ("n^2*exp(-n*epsilon) <= delta", "n", {"epsilon": 0.01, "delta": 0.001}),
    ("log(n)/sqrt(n) <= epsilon", "n", {"epsilon": 0.01}),
    ("log(n)^2/n <= epsilon", "n", {"epsilon": 0.01}),
    ("2^n >= a*n", "n", {"a": 1000}),
    ("n^n >= a", "n", {"a": 10**30}),
    ("(1-epsilon)^n <= delta", "n", {"epsilon": 0.01, "delta": 0.05}),
    ("(1-epsilon)^300 <= delta", "epsilon", {"delta": 0.05}),
    ("sqrt(a/(n-1)) <= epsilon", "n", {"a": 3, "epsilon": 0.01}),
    ("a/(n-h) <= epsilon", "n", {"a": 3, "h": 20, "epsilon": 0.01}),
    ("exp(-n*epsilon) + exp(-2*n*epsilon) <= delta", "n", {"epsilon": 0.01, "delta": 0.05}),
    ("n*epsilon^2/(1+epsilon) >= a", "epsilon", {"n": 1000, "a": 4}),
    ("log(1/epsilon)/epsilon^2 <= n", "epsilon", {"n": 1000}),
    ("Max(a/epsilon, log(1/delta)/epsilon^2) <= n", "epsilon", {"a": 90, "delta": 0.05, "n": 1000}),
    ("n >= ceiling(log(1/delta)/epsilon)", "epsilon", {"n": 100, "delta": 0.05}),
    ("floor(n/3) > a", "n", {"a": 7}),
    ("x - r <= a*sqrt(x)", "x", {"r": 0.1, "a": 0.3}),
    ("sqrt(n+1) - sqrt(n) <= epsilon", "n", {"epsilon": 0.003}),
    ("(1+x)*log(1+x) - x >= a", "x", {"a": 0.3}),
]
IMPLICIT = [
    ("sqrt(log(log(3*n))/n) + 1/n <= epsilon", "n", {"epsilon": 0.01}),
    ("log(n)^2 <= n*epsilon + 1", "n", {"epsilon": 0.001}),
    ("exp(-n*epsilon^2) + n*exp(-n*epsilon) <= delta", "n", {"epsilon": 0.1, "delta": 0.01}),
    ("factorial(n) >= a", "n", {"a": 10**20}),
    ("2^n > Phi(n, h)^2", "n", {"h": 5}),
    ("erfc(epsilon*sqrt(n/2)) <= delta", "n", {"epsilon": 0.1, "delta": 0.05}),
    ("x^5 + x >= a", "x", {"a": 7}),
    ("kl(r, p) <= a", "p", {"r": 0.1, "a": 0.05}),
]


def is_threshold(theorem, solution, point):
    """The value passes, and its neighbour on the other side does not."""
    found, name = solution.value(point, digits=30), solution.variable.name
    side = 1 if ">" in solution.relation.rel_op else -1
    with mpmath.workdps(60):
        inside, outside = (
            (found, found - side)
            if isinstance(found, int)
            else (found * (1 + side * mpmath.mpf(s) * 10**-20) for s in (1, -1))
        )
        at = [oracle.holds(theorem.relation, point | {name: x}) for x in (inside, outside)]
        far = [oracle.holds(theorem.relation, point | {name: found * k}) for k in (2, 10, 1000)] if name == "n" else []
    return at == [True, False] and all(far)


@pytest.mark.filterwarnings("ignore:the inequality holds only while")
@pytest.mark.parametrize(("formula", "unknown", "point"), CLOSED + IMPLICIT)
def test_the_answer_is_the_threshold(formula, unknown, point):
    theorem = sb.bound(formula)
    solution = theorem.solve(unknown)
    assert is_threshold(theorem, solution, point)
    assert float(solution.lambdify()(point)) == pytest.approx(float(solution.value(point)), rel=1e-10)


@pytest.mark.parametrize(("formula", "unknown", "point"), CLOSED)
def test_a_closed_form_is_found(formula, unknown, point):
    assert not sb.bound(formula).solve(unknown).expr.has(ImplicitRoot)


@pytest.mark.parametrize("level", [0.01, 1, 5])
def test_one_formula_serves_where_a_lambert_coefficient_changes_sign(level):
    theorem = sb.bound("(1+x)*log(1+x) - x >= a")
    assert is_threshold(theorem, theorem.solve("x"), {"a": level})
    assert theorem.solve("x").lambdify()(a=level) == pytest.approx(float(theorem.solve("x").value(a=level)))


def test_the_direction_of_an_implicit_root_follows_the_inequality():
    assert sb.bound("2*n^h/factorial(h) <= S", "h integer, h <= n").solve("h").value(n=100, S=10**6) == 3


def test_the_far_end_of_a_bracket_is_no_root():
    solution = sb.bound("exp(-n*kl(R - epsilon, R)) <= delta", "epsilon <= R, R < 1").solve("epsilon")
    with pytest.raises(sb.SymboundsError, match="no epsilon"):
        solution.value(n=10, R=0.1, delta=0.05)


def test_a_threshold_next_to_the_end_of_the_domain():
    for formula in ("-log(1 - p) >= a", "kl(1/2, p) >= a/2 - log(2)"):
        found = sb.bound(formula, "1/2 < p < 1").solve("p").value(a=100, digits=60)
        assert float((1 - found) / mpmath.exp(-100)) == pytest.approx(1)


def test_stretches_that_overlap_are_one():
    assert sb.bound("log(a) + Min(x, 3/2) <= a*x").solve("x").value(a=0.3) == 0


def test_a_formula_that_is_nowhere_real_has_no_threshold():
    with pytest.raises(sb.SymboundsError):
        sb.bound("sqrt(x - a*x) <= (x + 1)^2").solve("x").value(a=40)


def test_a_lower_bound_with_cases_limits_the_dimension_from_above():
    assert sb.theorem("devroye-lugosi-realizable-size").solve("h").value(n=100, epsilon=0.01, delta=0.05) == 13


@pytest.mark.parametrize("powers", [*itertools.combinations(["1/2", "1", "3/2", "2", "2/3"], 2), ("1", "2", "1/2")])
def test_no_power_of_the_unknown_is_lost(powers):
    theorem = sb.bound(" + ".join(f"{k + 3}/x^({power})" for k, power in enumerate(powers)) + " <= epsilon")
    assert is_threshold(theorem, theorem.solve("x"), {"epsilon": 0.21})


def test_a_tiny_root_of_a_quadratic():
    found = sb.bound("-log(x*(1 - x)) <= n", "x < 1/2").solve("x").value(n=10**6)
    assert mpmath.log(found) == pytest.approx(-(10**6))


def test_a_trivial_case_is_a_condition_and_not_part_of_the_formula():
    solution = sb.bound("2*H*exp(-2*m*epsilon^2) <= delta").solve("epsilon")
    assert solution.latex() == r"\varepsilon \ge \sqrt{\frac{\ln(2H/\delta)}{2m}}"
    assert not all(oracle.holds(c, {"H": 0.01, "delta": 0.5, "m": 1, "epsilon": 1}) for c in solution.conditions)
    assert solution.value(H=0.01, delta=0.5, m=1) == solution.lambdify()(H=0.01, delta=0.5, m=1) == 0
    assert solution.subs(H=0.01, delta=0.5).expr == 0


def test_a_test_set_size_at_a_given_error_rate():
    from scipy.stats import binom

    found = (
        sb.bound("binomial_tail(n, floor(n*q), p) <= delta", "q < p < 1").solve("n").value(q=0.05, p=0.1, delta=0.05)
    )
    assert found == 1 + max(n for n in range(1, 3000) if binom.cdf(n // 20, n, 0.1) > 0.05)


def test_a_sample_size_that_only_pays_off_far_out():
    theorem = sb.bound("log(n)^2 + log(n + 3) <= n/10^15")
    assert is_threshold(theorem, theorem.solve("n"), {})


def test_a_limit_from_the_other_side_is_named():
    with pytest.warns(sb.SymboundsWarning, match="limits x from above: x <= -2"):
        assert sb.bound("a*x >= 2", "a real, x real").solve("x").value(a=-1) == -2


def test_where_there_is_no_root_every_n_will_do():
    solution = sb.bound("a*log(n) <= n").solve("n")
    assert (solution.value(a=2), solution.value(a=3)) == (1, 5)
    assert list(solution.lambdify()(a=[2, 3])) == [1, 5]


def test_a_failing_stretch_without_an_integer_in_it_does_not_count():
    assert sb.bound("(n - 2.2)*(n - 2.8) >= 0").solve("n").value() == 1


def test_an_open_sign_becomes_a_condition():
    solution = sb.bound("n*(epsilon - r) >= 3").solve("n")
    epsilon, r = sp.symbols("epsilon r")
    assert sp.Gt(epsilon - r, 0) in solution.conditions
    assert solution.value(epsilon=0.3, r=0.2) == 30
    with pytest.raises(sb.SymboundsError, match="no n satisfies"):
        solution.value(epsilon=0.1, r=0.2)


def test_what_the_formula_needs_to_be_real_becomes_a_condition():
    solution = sb.bound("n*log(1 - epsilon) <= log(delta)").solve("n")
    assert sp.Lt(sp.Symbol("epsilon"), 1) in solution.conditions


def test_a_side_condition_can_decide():
    assert sb.bound("n*epsilon >= 1", assume="n >= h^2").solve("n").value(epsilon=0.1, h=30) == 900
    assert sb.bound("n*epsilon >= h", assume="n >= h^2").solve("n").lambdify()(epsilon=0.1, h=30) == 900


@pytest.mark.parametrize(
    ("formula", "expected"), [("2^n >= 1024", 10), ("2^n > 1024", 11), ("n*log(2) >= log(8^5)", 15)]
)
def test_ties_are_exact(formula, expected):
    assert sb.bound(formula).solve("n").value() == expected


def test_a_lower_bound_is_not_raised_by_its_side_conditions():
    solution = sb.bound("n >= a", assume="n >= h", kind="lower").solve("n")
    assert solution.value(a=50.5, h=20) == 51
    with pytest.warns(sb.SymboundsWarning, match="rules out no n"):
        assert solution.value(a=10, h=20) == 1
    assert sb.bound("n >= a", assume="n <= 30", kind="lower").solve("n").value(a=50) == 31


@pytest.mark.parametrize("assume", [(), "M integer"])
def test_a_lower_bound_on_another_unknown_is_implied_by_the_inequality(assume):
    fano = sb.bound("1 - (n*epsilon^2 + log(2))/log(M) <= delta", assume, kind="lower").solve("M")
    assert fano.value(n=200, epsilon=0.1, delta=0.5) == pytest.approx(4 * math.exp(4), abs=1)
    with pytest.raises(sb.SymboundsError, match="middle stretch"):
        sb.bound("n*(p - q)^2 >= log(1/delta)", kind="lower").solve("p")


@pytest.mark.parametrize("assume", ["n >= 1000*log(n)", "n*epsilon + sqrt(n)*log(n) >= 1000"])
def test_a_side_condition_without_one_closed_form_enters_the_formula(assume):
    theorem = sb.bound("2*exp(-2*n*epsilon^2) <= delta", assume)
    point = {"epsilon": 0.1, "delta": 0.05}
    condition = sb.parse(assume)
    expected = (
        oracle.last_true(lambda n: not oracle.holds(condition, point | {"n": n}), range(1, 20_000, 100), True) + 1
    )
    assert theorem.solve("n").value(point) == theorem.solve("n").lambdify()(point) == expected


@pytest.mark.parametrize(
    ("formula", "assume", "unknown", "point"),
    [
        ("n*epsilon >= 3", "n <= 100", "n", {"epsilon": 0.01}),
        ("n*epsilon >= 3", "n >= k", "n", {"epsilon": 0.01}),
        ("n*epsilon >= 3", "epsilon <= 1/10", "epsilon", {"n": 10}),
        ("d + n*k <= epsilon", (), "k", {"d": 1, "n": 1, "epsilon": 0.1}),
    ],
)
def test_a_compiled_function_keeps_the_conditions_on_the_unknown(formula, assume, unknown, point):
    with pytest.raises(sb.SymboundsError):
        sb.bound(formula, assume).solve(unknown).lambdify()(point)


def test_values_beyond_a_pole_are_not_the_answer():
    solution = sb.bound("k >= 4*log(n)/(epsilon^2/2 - epsilon^3/3)").solve("epsilon")
    expected = mpmath.findroot(lambda t: 1000 * (t**2 / 2 - t**3 / 3) - 4 * mpmath.log(1000), 0.3)
    with pytest.warns(sb.SymboundsWarning, match="only while"):
        assert solution.value(k=1000, n=1000) == pytest.approx(expected)


def test_assumptions_in_sympys_own_terms_are_used_or_refused():
    epsilon = sp.Symbol("epsilon")
    with pytest.raises(sb.SymboundsError, match="outside"):
        sb.bound("n*epsilon >= 3", sp.Contains(epsilon, sp.Interval(0, 0.01))).solve("n").value(epsilon=0.1)
    with pytest.raises(sb.SymboundsError, match="even"):
        sb.bound(sp.Symbol("n", even=True) * epsilon >= 3)


@pytest.mark.parametrize("formula", ["gamma^n/(1 - gamma) <= epsilon", "10*gamma^n <= epsilon"])
def test_an_open_sign_is_taken_so_that_more_examples_help(formula):
    assert sb.bound(formula).solve("n").lambdify()(gamma=0.9, epsilon=0.1) == math.ceil(math.log(0.01) / math.log(0.9))


def test_other_stretches_are_named():
    with pytest.warns(sb.SymboundsWarning, match="also holds for 0 < p <= 0.1"):
        sb.bound("p*(1 - p) <= a").solve("p").value(a=0.09)
    with pytest.warns(sb.SymboundsWarning, match="only while 0.5 <= q <= 2"):
        assert sb.bound("1/q + q <= a").solve("q").value(a=2.5) == 2


@pytest.mark.parametrize(
    ("formula", "unknown", "options", "point", "edge"),
    [
        # On a step at which both sides are equal: C(10, 0) + C(10, 1) = 11, and with C(10, 2) it is 56.
        ("binomial_tail(n, k, 1/2) < delta", "k", {}, {"n": 10, "delta": "11/1024"}, "k < 1"),
        ("binomial_tail(n, k, 1/2) <= delta", "k", {}, {"n": 10, "delta": "11/1024"}, "k < 2"),
        ("Phi(n, d) >= M", "d", {"necessary": True}, {"n": 10, "M": 56}, "d >= 2"),
        ("Phi(n, d) > M", "d", {"necessary": True}, {"n": 10, "M": 56}, "d >= 3"),
        ("floor(x) + ln(floor(x) + 1) > k + ln(k + 1)", "x", {}, {"k": 3}, "x > 4"),
        # It fails from 1 to 1.15, but at no integer.
        ("n^3 + a/n >= b", "n", {"kind": "lower"}, {"a": 4, "b": 5}, "n >= 1"),
        ("n^3 + a/n > b", "n", {"kind": "lower"}, {"a": 4, "b": 5}, "n >= 2"),
        ("n^3 + a/n >= b", "n", {"kind": "lower"}, {"a": 4, "b": 100}, "n >= 5"),
        ("n + ln(n) + sqrt(n) > b", "n", {"kind": "lower"}, {"b": 1}, "n > 0"),
    ],
)
def test_a_printed_root_is_true_at_ties_and_between_integers(formula, unknown, options, point, edge):
    theorem = sb.bound(formula, kind=options.get("kind", "upper"))
    solution = theorem.solve(unknown, necessary=options.get("necessary", False))
    name, sign, printed = str(solution).split(" ", 2)
    root = sb.parse(printed)
    value = to_mpf(root, {x: sp.S(point[x.name]) for x in root.free_symbols})
    assert f"{name} {sign} {float(value):g}" == edge


def test_the_index_of_a_binomial_sum_is_a_count():
    from scipy.stats import binom

    found = sb.bound("binomial_tail(n, k, p) <= delta").solve("k").value(n=1000, p=0.1, delta=0.05)
    assert binom.cdf(found, 1000, 0.1) <= 0.05 < binom.cdf(found + 1, 1000, 0.1)


def test_a_hypothesis_counts_once_its_symbol_is_given():
    solution = sb.bound("sqrt(d/n) <= epsilon", "epsilon <= 1/k", kind="lower").solve("epsilon")
    assert solution.value(d=100, n=1000, k=100) == pytest.approx(0.01)
    assert solution.subs(k=100).lambdify()(d=100, n=1000) == pytest.approx(0.01)


@pytest.mark.parametrize(("formula", "kind"), [("S(n)*exp(-n) <= delta", "lower"), ("S(n) >= 2^n*delta", "upper")])
def test_sauer_stands_in_only_where_an_upper_bound_is_safe(formula, kind):
    with pytest.raises(sb.SymboundsError, match="growth function"):
        sb.bound(formula, kind=kind)


def test_astronomical_input():
    found = sb.theorem("finite-uniform").solve("n").value(C=2**10000, epsilon=0.1, delta="1e-400")
    assert found == math.ceil((10001 * math.log(2) + 400 * math.log(10)) / 0.02)
    size = sb.theorem("finite-uniform").solve("C").value(n=10**5, epsilon=0.1, delta=0.05)
    with mpmath.workdps(1000):
        assert size == int(mpmath.floor(mpmath.exp(2000) / 40))


@pytest.mark.parametrize("formula", ["1/n <= 0", "log(n) >= n", "n*(100 - n) >= 2600", "exp(-n) + 1/2 <= 1/4"])
def test_a_bound_that_no_n_satisfies(formula):
    with pytest.raises(sb.SymboundsError, match="no n"):
        sb.bound(formula).solve("n").value()


def test_the_binomial_tail_at_a_billion_trials():
    from scipy.stats import beta

    found = sb.bound("binomial_tail(n, k, p) <= delta", "p < 1").solve("p").value(n=10**9, k=10**6, delta=1e-6)
    assert float(found) == pytest.approx(beta.isf(1e-6, 10**6 + 1, 10**9 - 10**6), rel=1e-8)


def test_a_case_that_cannot_be_decided_is_not_taken():
    # The case turns on sin^2 + cos^2 - 1, which is 0, and which no enclosure can tell from 0.
    solution = sb.bound("x^2 >= a", "a real").solve("x").subs(a="sin(1)^2 + cos(1)^2 - 1")
    with pytest.raises(sb.SymboundsError, match="did not settle"):
        solution.value()


def test_the_warning_on_a_backward_size_comes_with_every_call():
    theorem = sb.bound("r <= 1/sqrt(n)")
    for _ in range(2):
        with pytest.warns(sb.SymboundsWarning, match="limits n from above"):
            theorem.solve("n")


def test_the_largest_possible_deviation_is_no_solution():
    with pytest.raises(sb.SymboundsError, match="no epsilon"):
        sb.theorem("chernoff-kl").solve("epsilon").value(n=10, R=0.1, delta=0.05)


def test_values_at_which_the_formula_is_not_real_can_be_substituted():
    assert str(sb.bound("ln(n)/n <= epsilon").solve("n").subs(epsilon=0.4)) == "n >= 1"
