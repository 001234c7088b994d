"""Windows, several intervals, sides and implied limits. The numbers are from mpmath or from enumeration."""

import json
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import symbounds as sb

pytestmark = pytest.mark.filterwarnings("ignore::symbounds.SymboundsWarning")

DISTORTION = "2*exp(-n*(epsilon^2-epsilon^3)/4) <= delta"
EXPLORATION = "m + T*sqrt(log(T)/m) <= R"
UCB = r"N\,\mathrm{kl}(\hat\mu, q) \le \log t + 3\log\log t"
SUB_EXPONENTIAL = (
    r"\Pr[X\ge t]\le \begin{cases} e^{-t^2/(2\nu^2)} & \text{if } 0\le t\le \nu^2/b\\"
    r" e^{-t/(2b)} & \text{if } t>\nu^2/b\end{cases}"
)
TWO_RATES = "min(2*sqrt(log(log2(2*n)/delta)/n), 4*v*n*exp(-n/(50*d))) <= epsilon"
DISCOUNT = "t >= log(epsilon)/log(gamma)"


@pytest.mark.parametrize(
    ("formula", "assume", "unknown", "point", "expected"),
    [
        (DISTORTION, "epsilon < 1", "epsilon", {"n": 1000, "delta": 0.01}, 0.158718806768088017),
        ("alpha + sqrt(log(1/alpha)/n) <= epsilon", "alpha < 1", "alpha", {"n": 1000, "epsilon": 0.2}, 0.1569684982626),
        (EXPLORATION, (), "m", {"T": 10000, "R": 3000}, 111),
        (UCB, (), "q", {"N": 50, "mu_hat": 0.4, "t": 1000}, 0.739114662117968493),
        ("exp(-mu)*(e*mu/k)^k <= delta", "k > mu", "k", {"mu": 30, "delta": 1e-6}, 63.0989035622560307),
        ("p^n <= delta", (), "n", {"p": 0.9, "delta": 0.05}, 29),
        ("n >= log(delta)/log(p)", (), "n", {"p": 0.9, "delta": 0.05}, 29),
        ("g^t <= c", (), "t", {"g": 0.5, "c": 0.125}, 3),
        ("g^t <= c", (), "t", {"g": 2, "c": 8}, 3),
        (DISCOUNT, (), "gamma", {"t": 100, "epsilon": 0.05}, 0.970486950392960065),
        (r"T \le a + b\sqrt{T\log T}", "T >= 1", "T", {"a": 100, "b": 10}, 864.669641047968088),
        (r"2^m \le (em/d)^{dk}", "m >= d", "m", {"d": 5, "k": 3}, 82),
        (SUB_EXPONENTIAL, (), "t", {"nu": 2, "b": 0.1, "delta": 0.05}, 4.89549366136163309),
        (SUB_EXPONENTIAL, (), "t", {"nu": 1, "b": 2, "delta": 0.05}, 4 * math.log(20)),
        (TWO_RATES, "epsilon < 1, d >= 1", "n", {"d": 2, "v": 0.01, "epsilon": 0.25, "delta": 0.5}, 182),
        ("a <= 4*x*(exp(x) - 1)/(exp(x) + 1)", (), "x", {"a": 4 * math.tanh(0.5)}, 1),
        ("min(delta^2, a^delta) <= b", (), "delta", {"a": 0.15, "b": 0.04}, 0.2),
        ("(n - a)*(n - b) >= 0", (), "n", {"a": 2.2, "b": 2.8}, 1),
        ("n*epsilon >= 3", "n >= k", "n", {"epsilon": 0.01, "k": 1000}, 1000),
    ],
)
def test_value_and_the_compiled_function_give_the_same_end(formula, assume, unknown, point, expected):
    solution = sb.bound(formula, assume).solve(unknown)
    assert float(solution.value(point)) == pytest.approx(expected, rel=1e-11)
    assert solution.lambdify()(point) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("formula", "assume", "unknown", "point", "ends"),
    [
        (DISTORTION, "epsilon < 1", "epsilon", {"n": 1000, "delta": 0.01}, [0.158718806768088, 0.977835049807685]),
        (DISTORTION, "epsilon < 1", "epsilon", {"n": 100, "delta": 0.01}, []),
        (EXPLORATION, (), "m", {"T": 10000, "R": 3000}, [111, 2377]),
        ("(x-1)*(x-2)*(x-4) >= 0", (), "x", {}, [1, 2, 4, math.inf]),
        ("x^3 - 6*x^2 + 9*x - 4 >= 0", (), "x", {}, [1, 1, 4, math.inf]),
        (DISCOUNT, (), "gamma", {"t": 100, "epsilon": 0.05}, [0, 0.970486950392960065, 1, math.inf]),
        ("1/(x-5) <= -1", (), "x", {}, [4, 5]),
        ("1/(x-5)^2 >= 1", (), "x", {}, [4, 5, 5, 6]),
        ("a*x >= 2", "a real, x real", "x", {"a": -1}, [-math.inf, -2]),
        ("a*x >= -2", "a real, x real", "x", {"a": 0}, [-math.inf, math.inf]),
    ],
)
def test_every_interval_is_found(formula, assume, unknown, point, ends):
    found = sb.bound(formula, assume).solve(unknown).intervals(point)
    assert [float(end) for pair in found for end in pair] == pytest.approx(ends, rel=1e-12)


def test_either_end_can_be_asked_for():
    point = {"N": 50, "mu_hat": 0.4, "t": 1000}
    assert float(sb.bound(UCB).solve("q", side="least").value(point)) == pytest.approx(0.119129124079417089)
    assert sb.bound(EXPLORATION).solve("m", side="greatest").lambdify()(T=10000, R=3000) == 2377
    assert sb.bound("(x-1)*(x-2)*(x-4) >= 0").solve("x", side="least").value() == 1
    with pytest.raises(sb.SymboundsError, match="no greatest n"):
        sb.theorem("hoeffding").solve("n", side="greatest")
    with pytest.raises(sb.SymboundsError, match='"least" or "greatest"'):
        sb.theorem("hoeffding").solve("n", side="lower")


def test_a_window_prints_as_one_and_other_intervals_are_shown(run):
    assert str(sb.bound(EXPLORATION).solve("m").subs(T=10000, R=3000)) == "111 <= m <= 2377"
    assert "111 <= m <= 2377 is sufficient" in run("solve", EXPLORATION, "T=10000", "R=3000").stdout
    fields = json.loads(run("solve", "(x-1)*(x-2)*(x-4) >= 0", "--json").stdout)
    assert (fields["result"], fields["also"]) == ("x >= 4.00000000000000", "1 <= x <= 2")


def test_where_nothing_satisfies_the_bound_every_way_of_asking_says_so():
    solution = sb.bound(DISTORTION, "epsilon < 1/2").solve("epsilon")
    with pytest.raises(sb.SymboundsError, match="no epsilon satisfies"):
        solution.value(n=100, delta=0.01)
    assert list(np.isnan(solution.lambdify(invalid="nan")(n=[100, 1000], delta=0.01))) == [True, False]
    assert "impossible" in sb.table(solution, n=[100], delta=0.01).csv()
    with pytest.raises(sb.SymboundsError):
        sb.theorem("chernoff-kl-upper").solve("epsilon").lambdify()(n=5, R=0.3, delta=0.001)


def test_a_condition_that_ties_a_symbol_to_the_others_demands_it():
    solution = sb.theorem("blumer-size").solve("delta")
    for function in (solution.value, solution.lambdify()):
        with pytest.raises(sb.SymboundsError, match=r"\bh\b"):
            function(n=100, epsilon=0.1)


def test_what_an_inequality_implies(run):
    root = sb.bound("x <= a*sqrt(x) + b").solve("x", necessary=True)
    assert (root.guarantee, root.value(a=3, b=10)) == ("necessary", 25)
    assert 25 <= root.relax().value(a=3, b=10) <= 38
    size = sb.bound("2^m <= (e*m/d)^(d*k)", "m >= d, k >= 2").solve("m", necessary=True)
    assert size.value(d=5, k=3) == size.lambdify()(d=5, k=3) == 82 <= size.relax().value(d=5, k=3) <= 110
    assert "x >= 1.00000000000000 is necessary" in run("solve", "(x-1)*(x-2)*(x-4) >= 0", "--necessary").stdout


@pytest.mark.parametrize(("old", "new"), [("q", "w"), ("q", "gamma"), ("m", "n"), ("m", "N")])
def test_renaming_within_a_role_changes_nothing(old, new):
    first, second = (sb.bound(f"{x}/a + a/{x} + log({x}) <= b").solve(x) for x in (old, new))
    assert first.value(a=30, b=8) == second.value(a=30, b=8)


def test_an_error_names_the_users_formula():
    with pytest.raises(sb.SymboundsError, match=r"`m\*t >= 3` has no n"):
        sb.bound("m*t >= 3").solve("n")


@pytest.mark.parametrize(("a", "expected"), [(50, 50), (100, 100), (500, 101)])
def test_a_bound_that_jumps_between_its_cases(a, expected):
    solution = sb.bound("Piecewise((a/n, n <= 100), (1/n, True)) <= 1").solve("n")
    assert solution.value(a=a) == solution.lambdify()(a=a) == expected
    assert solution.intervals(a=a) == [(expected, math.inf)]


def test_a_guarded_function_with_cases_pickles():
    compiled = sb.bound("a*log(n) <= n").solve("n").lambdify()
    assert list(pickle.loads(pickle.dumps(compiled))(a=[2, 3])) == [1, 5]


@pytest.mark.parametrize("assume", ["epsilon < 1/2", "epsilon < 1"])
def test_an_array_learns_of_empty_sets_without_a_chart_for_each(assume, monkeypatch):
    compiled = sb.bound(DISTORTION, assume).solve("epsilon").lambdify(invalid="nan")
    monkeypatch.setattr(sb.Solution, "answer", None)
    found = compiled(n=np.array([*range(10, 110, 10), 1000]), delta=0.01)
    assert np.isnan(found[:-1]).all() and found[-1] == pytest.approx(0.158718806768088)


def test_a_closed_form_that_is_exactly_a_count_is_settled_on_the_inequality():
    assert sb.bound("n*(2*log2(n) + 6) + 1 <= w").solve("n", side="greatest").value(w=97) == 8


def test_a_triple_root_is_an_exact_end():
    assert sb.bound("x*log(x) >= x - 1 + (x - 1)^2/(2*x)", "x > 1/2").solve("x").intervals() == [(1, math.inf)]


def test_a_special_case_keeps_the_form_of_the_general_formula():
    special = sb.theorem("vc-uniform").solve("n").subs(h=10)
    assert str(5**10) not in str(special)
    assert special.value(epsilon=0.1, delta=0.05) == 89880


@pytest.mark.parametrize(
    ("size", "given", "count"),
    [
        ("m/2", {}, lambda m: Fraction(m, 2)),
        ("(m - 1)/2", {}, lambda m: Fraction(m - 1, 2)),
        ("m/K", {"K": 7}, lambda m: Fraction(m, 7)),
        ("m/K", {"K": 2.5}, lambda m: Fraction(2 * m, 5)),
        ("sqrt(m)", {}, lambda m: Fraction(math.sqrt(m))),
    ],
)
def test_a_value_keeps_a_substituted_sample_size_whole(size, given, count):
    solution = sb.theorem("hoeffding").subs(n=size).solve("m")
    compiled = solution.lambdify()(given, epsilon=[0.2, 0.3], delta=0.05)
    for epsilon, number in zip((0.2, 0.3), compiled, strict=True):
        least = next(
            m for m in range(1, 9999) if count(m).denominator == 1 and count(m) > math.log(40) / 2 / epsilon**2
        )
        assert solution.value(given, epsilon=epsilon, delta=0.05) == number == least
        assert solution.intervals(given, epsilon=epsilon, delta=0.05) == [(least, math.inf)]


def test_a_number_of_blocks_divides_the_sample():
    blocks = sb.theorem("vc-uniform").subs(n="N/m").solve("m")
    assert blocks.relation.rel_op == "<="
    # A block needs 29,646 examples, which would allow 33 of them.
    assert blocks.value(N=10**6, h=3, epsilon=0.1, delta=0.05) == 32


def test_a_sample_size_that_is_never_whole_has_no_value():
    with pytest.raises(sb.SymboundsError, match=r"Write floor\(ln\(m\)\)"):
        sb.theorem("hoeffding").subs(n="log(m)").solve("m").value(epsilon=0.5, delta=0.5)


def test_a_necessary_size_names_its_other_limit():
    with pytest.warns(sb.SymboundsWarning, match="2 <= m <= 231"):
        assert sb.bound("2^m <= (e*m/d)^(d*k)").solve("m", necessary=True).value(d=3, k=10) == 2


@pytest.mark.parametrize(
    ("formula", "unknown", "printed"),
    [
        (r"P_e \ge 1 - \frac{n I + \log 2}{\log M}", "n", "n >= ((1 - P_e)*ln(M) - ln(2))/I"),
        ("T >= max(1/L^2, floor(1/L^2) + 1)", "T", "T >= floor(1/L^2) + 1"),
        ("sqrt(T/(8*log(N)))*log(N) + T*sqrt(log(N)/(8*T)) <= R", "R", "R >= sqrt(T*ln(N)/2)"),
    ],
)
def test_a_formula_is_printed_as_a_paper_would(formula, unknown, printed):
    assert str(sb.bound(formula).solve(unknown)) == printed


def test_the_formulas_for_a_score_interval_are_wilsons():
    solution, point = sb.bound("abs(q - p) <= z*sqrt(p*(1 - p)/n)", "p < 1").solve("p"), {"q": 0.2, "z": 1.96, "n": 100}
    ends = [float(end.rhs.subs(point)) for end in (*solution.far_ends, solution.relation)]
    assert ends == pytest.approx([0.13336592255909879, 0.28883096192650236])


def test_a_bloom_filter_has_one_window_of_hash_counts():
    (window,) = sb.bound("(1 - exp(-k*n/m))^k <= delta").solve("k").intervals(m=10_000, n=1000, delta=0.01)
    assert [(1 - math.exp(-k / 10)) ** k for k in window] == pytest.approx([0.01, 0.01])


def test_a_compiled_function_takes_a_primed_name():
    assert sb.bound("1/n <= epsilon'").solve("n").lambdify()({"epsilon'": 0.3}) == 4


def test_two_sides_that_vanish_together_at_0_are_told_apart_there():
    near, far = sb.bound("2*t*(1 - t) <= sqrt(a*t)").solve("t").intervals(a=0.16)
    assert (near[0], far[1]) == (0, math.inf)
    assert [4 * t * (1 - t) ** 2 for t in (near[1], far[0])] == pytest.approx([0.16, 0.16])


def test_a_maximum_whose_cases_leave_a_disjunction():
    solution = sb.bound("max(1/T, p) - sqrt(log(K)/T) <= 1 - b", "p < 1").solve("T")
    assert solution.value(p=0.1, K=1, b=0.5) == 2


def test_a_compiled_root_does_not_miss_a_hump_that_starts_at_0():
    compiled = sb.bound("sqrt(q*(K - q)) + sqrt(a*q) <= b").solve("q", side="least").lambdify()
    default = sb.bound("sqrt(q*(K - q)) + sqrt(a*q) < b").solve("q").lambdify()
    for q in (compiled(K=2, a=4.6, b=3.245), default(K=2, a=4.6, b=3.245)):
        assert math.sqrt(q * (2 - q)) + math.sqrt(4.6 * q) == pytest.approx(3.245)


def test_a_logarithm_that_is_written_is_taken_to_be_positive():
    solution = sb.bound("t*log(t/delta) <= K*log(K)").solve("t")
    assert float(solution.expr.subs({"K": 7, "delta": 0.01})) == pytest.approx(2.47202492)
    assert all(c.subs({"K": 7, "delta": 0.01, "t": 1}) for c in solution.conditions)


@pytest.mark.filterwarnings("ignore::symbounds.SymboundsWarning")
@pytest.mark.parametrize(
    ("formula", "assume", "unknown", "side", "a", "end"),
    [
        ("n^3 + n > a", (), "n", "least", 1, 1),
        ("n^3 + n > a", (), "n", "least", 10, 3),
        ("n^3 + n < a", "n <= 5", "n", "greatest", 1000, 5),
        ("x^2*(1 + exp(x)) <= a*x^3*log(2 + x)", "x >= 0", "x", "least", 20, 0),
    ],
)
def test_a_necessary_limit_keeps_an_end_of_the_range_that_is_a_solution(formula, assume, unknown, side, a, end):
    limit = sb.bound(formula, assume).solve(unknown, side=side, necessary=True)
    assert limit.value(a=a) == limit.lambdify()(a=a) == end
    assert limit.relation.func(end, round(float(limit.expr.subs("a", a)), 9))


@pytest.mark.filterwarnings("ignore::symbounds.SymboundsWarning")
@pytest.mark.parametrize(("formula", "necessary", "b"), [("2^n - n^3 >= b", True, 1), ("1/n^2 + 2^n < b", False, 3)])
def test_a_root_is_not_claimed_where_the_sides_are_equal_at_the_first_count(formula, necessary, b):
    solution = sb.bound(formula).solve("n", necessary=necessary, side="least" if necessary else "greatest")
    assert not all(c.subs("b", b) for c in solution.conditions if c.free_symbols == {sp.Symbol("b")})


@pytest.mark.filterwarnings("ignore::symbounds.SymboundsWarning")
def test_a_compiled_window_that_starts_at_a_pole_gives_its_other_end():
    size = sb.bound("min(n^2, 4/(n - a)) >= b").solve("n")
    assert size.value(a=8, b=2) == size.lambdify()(a=8, b=2) == 10
