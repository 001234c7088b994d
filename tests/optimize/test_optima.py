"""Optima in closed form, as numbers and in arrays, and theorems at their best parameter."""

import json
import math
import pickle

import numpy as np
import pytest
import sympy as sp
from click.testing import CliRunner

import symbounds as sb
from symbounds.cli.main import cli

pytestmark = pytest.mark.filterwarnings("ignore::symbounds.SymboundsWarning")
slow = pytest.mark.slow

COVERING = r"\inf_{0<\alpha<1}\left\{2L\alpha + \sqrt{\frac{d\log(3/\alpha)+\log(2/\delta)}{2n}}\right\} \le \epsilon"
NET = r"2(3/r)^d e^{-2n(\epsilon - 2Lr)^2} \le \delta"
POINT = {"d": 10, "L": 1, "epsilon": 0.1, "delta": 0.05}
PAC_BAYES = "lambda/(8*n) + (KL + log(1/delta))/lambda <= epsilon"


def assert_reads_as(found, text):
    """It has the value of the formula that a paper prints, and is not much longer."""
    wanted = sb.parse(text)
    point = {x: sp.Rational(i + 3, 11) + 2 * (x.name in "NTn") for i, x in enumerate(sp.ordered(wanted.free_symbols))}
    assert float(found.subs(point)) == pytest.approx(float(wanted.subs(point)), rel=1e-12)
    assert sp.count_ops(found) <= 1.5 * sp.count_ops(wanted) + 2


@pytest.mark.parametrize(
    ("best", "formula", "assume", "value", "argument"),
    [
        (sb.minimize, "log(N)/x + x*T/8", "N >= 2", "sqrt(T*log(N)/2)", "sqrt(8*log(N)/T)"),
        (sb.maximize, "x*t - x^2*v/2", None, "t^2/(2*v)", "t/v"),
        (
            sb.minimize,
            "x*rho + log(1/delta)/(x - 1)",
            "x > 1",
            "rho + 2*sqrt(rho*log(1/delta))",
            "1 + sqrt(log(1/delta)/rho)",
        ),
        (sb.maximize, "x*t - mu*(exp(x) - 1)", "t > mu", "t*log(t/mu) - t + mu", "log(t/mu)"),
        pytest.param(
            sb.maximize,
            "x*t - v*(exp(b*x) - 1 - b*x)/b^2",
            None,
            "((v + b*t)*log(1 + b*t/v) - b*t)/b^2",
            "log(1 + b*t/v)/b",
            marks=slow,
        ),
        pytest.param(
            sb.minimize, "x^2 + 1/(n*x^d)", None, "(1 + 2/d)*(d/(2*n))^(2/(d + 2))", "(d/(2*n))^(1/(d + 2))", marks=slow
        ),
    ],
)
def test_a_closed_form_is_the_textbook_s(best, formula, assume, value, argument):
    found = best(formula, "x", assume)
    assert_reads_as(found.expr, value)
    assert_reads_as(found.argument, argument)
    assert found.attained and found.proof.rule.name == "optimum" and not found.proof.citations and found.steps
    assert pickle.loads(pickle.dumps(found)) == found


def test_an_end_of_the_range_may_win():
    best = sb.minimize("a/eta + eta*T", "eta", "eta <= 1/2")
    assert (best.value(a=10, T=4), best.value(a=1, T=16)) == (22, 8)
    assert best.best(a=10, T=4) == {"eta": 0.5}
    assert best.lambdify()(a=[10, 1], T=[4, 16]) == pytest.approx([22, 8])
    assert best.subs(a=1, T=16).argument == sp.Rational(1, 4)


def test_an_infimum_need_not_be_attained():
    best = sb.minimize("a + 1/x", "x")
    assert (best.expr, best.argument, best.attained) == (sp.Symbol("a"), sp.oo, False)
    assert [sb.check(rf"\{word}_{{x>0}} 1/x = 0").status for word in ("inf", "min")] == ["proved", "unknown"]


def test_a_count_is_a_whole_number():
    best = sb.minimize("m*g + T*g*exp(-m*g^2/4)", "m")
    for T, g in ((10000, 0.2), (50, 0.2), (700, 0.9)):
        value, m = min((m * g + T * g * math.exp(-m * g**2 / 4), m) for m in range(1, 1000))
        assert best.value(T=T, g=g) == pytest.approx(value, rel=1e-13) and best.best(T=T, g=g) == {"m": m}
        assert best.lambdify()(T=T, g=g) == pytest.approx(value, rel=1e-12)


def test_an_array_of_best_counts_compares_both_ends():
    best = sb.maximize("a*k^2 + b*exp(-k)", "k", "1 <= k <= 3, k integer")
    assert best.lambdify()(a=[0.05, 0.5], b=1.3) == pytest.approx([0.05 + 1.3 / math.e, 4.5 + 1.3 / math.e**3])


def test_a_closed_form_shows_what_it_needs():
    best = sb.minimize("(a - 1)*x + 1/x", "x")
    assert str(best.conditions) == "(a > 1,)" and best.value(a=5) == 4
    with pytest.raises(sb.SymboundsError, match=r"a > 1|unbounded"):
        best.subs(a=0.5)


def test_two_parameters_in_closed_form():
    best = sb.minimize("a/x + b/y + x*y", ["x", "y"])
    assert_reads_as(best.expr, "3*(a*b)^(1/3)")
    assert best.best(a=1, b=8) == pytest.approx({"x": 0.5, "y": 4})


def test_the_order_of_two_parameters_does_not_matter():
    best = sb.minimize("log(K)/eta + eta*K*T/gamma + gamma*T", "eta, gamma", "K >= 2, gamma < 1")
    gamma = (3 * math.log(3) / 10**4) ** (1 / 3)
    assert best.best(K=3, T=10**4) == pytest.approx({"eta": gamma**2 / 3, "gamma": gamma})
    assert [float(place.subs({"K": 3, "T": 10**4})) for place in best.argument] == pytest.approx([gamma**2 / 3, gamma])
    assert str(best.order("T -> oo")) == "Theta(T^(2/3))"


def test_a_maximum_is_least_where_its_parts_cross():
    assert_reads_as(sb.minimize("max(a/x, x*T)", "x").expr, "sqrt(a*T)")
    assert_reads_as(sb.maximize("min(x*T, a/x^2)", "x").argument, "(a/T)^(1/3)")


def test_a_value_at_a_kink_or_beside_a_pole():
    assert [sb.minimize(f"abs(x - 3) + x^2/{k}", "x", "x real").value() for k in (1, 100)] == pytest.approx(
        [2.75, 0.09]
    )
    orders = np.linspace(4, 7, 300_000)
    best = sb.minimize("alpha/2 + log(10^5)/(alpha - 1) + log(1 - 1/alpha)", "alpha", "alpha > 1")
    assert best.value() == pytest.approx(min(orders / 2 + math.log(1e5) / (orders - 1) + np.log(1 - 1 / orders)))


@pytest.mark.parametrize(
    ("formula", "over", "assume"),
    [
        ("T*r + sqrt(5*T*log(1/r))", "r", "r < 1"),
        ("5*m + T*sqrt(2*log(T)/m)", "m", "T >= 2"),
        ("exp(-T*t^2/2) + t", "t", None),
        pytest.param("2*r + sqrt((5*log(3/r) + log(40/s))/T) + log(20/(1 - s))/T", "r, s", "r < 1, s < 1", marks=slow),
    ],
)
def test_a_choice_stays_close_far_from_where_it_was_tuned(formula, over, assume):
    best = sb.minimize(formula, over, assume)
    tuned, plain = best.relax({"T": 1000}), best.relax()
    assert best.value(T=1000) <= tuned.value(T=1000) <= 1.05 * best.value(T=1000)
    for relaxed in (tuned, plain):
        assert not relaxed.expr.has(sp.LambertW) and 1 <= relaxed.value(T=10**12) / best.value(T=10**12) < 1.6


@slow
def test_a_split_of_delta_with_a_radius():
    from scipy.optimize import minimize

    def radius(point, n):
        alpha, s = point
        first, second = 10 * math.log(3 / alpha) + math.log(40 / s), math.log(20 / (1 - s))
        return 2 * alpha + math.sqrt(first / (2 * n)) + math.sqrt(second / (2 * n))

    formula = "2*alpha + sqrt((10*log(3/alpha) + log(40/s))/(2*n)) + sqrt(log(20/(1 - s))/(2*n))"
    size = sb.bound(f"{formula} <= epsilon", "alpha < 1, s < 1").optimize("alpha, s").solve("n")
    n = size.value(epsilon=0.1)
    assert n <= size.relax(near={"epsilon": 0.1}).value(epsilon=0.1) <= 1.1 * n
    options = {"method": "Nelder-Mead", "bounds": [(1e-6, 0.999)] * 2, "tol": 1e-13}
    before, at = (minimize(radius, (0.01, 0.3), count, **options).fun for count in (n - 1, n))
    assert at <= 0.1 < before
    best = sb.minimize(formula, "alpha, s", "alpha < 1, s < 1")
    assert best.value(n=n) == pytest.approx(at, rel=1e-10)
    assert str(best.order("n -> oo")) == "Theta(sqrt(ln(n)/n))"
    assert at < best.relax({"n": n}).value(n=n) < 1.1 * at


def test_a_covering_radius_is_solved_through():
    size = sb.bound(COVERING).solve("n")
    assert size.value(POINT) == 4116
    assert list(size.lambdify()(POINT | {"d": [10, 50]})) == [4116, 19734]


def test_a_tail_on_a_net_is_solved_through_its_radius():
    size = sb.bound(NET, ["r < epsilon/(2*L)", "r < 1"]).optimize("r").solve("n")
    radii = np.linspace(1e-4, 0.04, 4000)
    least = [math.ceil(min((d * np.log(3 / radii) + math.log(40)) / (2 * (0.1 - 2 * radii) ** 2))) for d in (10, 5)]
    assert size.value(POINT) == least[0] and list(size.lambdify()(POINT | {"d": [10, 5]})) == least
    assert least[0] <= size.relax(near=POINT).value(POINT) <= size.relax().value(POINT) <= 1.5 * least[0]
    assert str(size.order("d -> oo, epsilon -> 0")) == "Theta((d/epsilon^2)*ln(1/epsilon))"


def test_the_range_of_the_radius_may_depend_on_the_unknown():
    level = sb.bound(NET, ["r < epsilon/(2*L)", "r < 1"]).optimize("r").solve("epsilon")
    radii = np.linspace(1e-4, 1, 200_000)
    for L, n in ((1, 2164), (0.001, 20)):
        least = min(2 * L * radii + np.sqrt((5 * np.log(3 / radii) + math.log(40)) / (2 * n)))
        assert level.value(d=5, L=L, n=n, delta=0.05) == pytest.approx(least, rel=1e-6)


def test_every_size_will_do_where_the_limit_at_an_end_is_small_enough():
    size = sb.bound(NET, "r < epsilon/(2*L)").optimize("r").solve("n")
    assert size.value(POINT) == 4116
    # Towards r = 10 the tail tends to 0.18, whatever n is.
    assert size.value(d=2, L="1/200", epsilon=0.1, delta=0.5) == 1


def test_an_argument_has_no_needless_cases():
    assert_reads_as(sb.minimize("ln(N)/eta + eta*T/8", "eta").argument, "sqrt(8*log(N)/T)")
    assert sb.minimize("a/eta + eta*T", "eta", "eta <= 1/2").argument == sb.parse("min(1/2, sqrt(a/T))")


@slow
def test_a_covering_bound_has_an_order_and_a_textbook_form():
    size = sb.bound(COVERING).solve("n")
    assert str(size.order("d -> oo, epsilon -> 0")) == "Theta((d/epsilon^2)*ln(1/epsilon))"
    assert 4116 <= size.relax(near=POINT).value(POINT) <= 1.25 * 4116
    best = sb.minimize("2*alpha + sqrt((10*log(3/alpha) + log(40))/(2*n))", "alpha", "alpha < 1")
    assert str(best.order("n -> oo")) == "Theta(sqrt(ln(n)/n))"
    relaxed, sizes = best.relax({"n": 4116}), np.array([1, 50, 4116, 10**9])
    ratios = relaxed.lambdify()(n=sizes) / best.lambdify()(n=sizes)
    assert all(ratios >= 1) and ratios[2] < 1.25 and relaxed.proof.rule.name == "choose"


@pytest.mark.parametrize(
    ("formula", "order"),
    [
        (r"\min_{u>0} \left(u + T\sqrt{\log T/u}\right)", "T^(2/3)*log(T)^(1/3)"),
        ("inf(m + T*exp(-m), m >= 1)", "log(T)"),
        pytest.param("inf(h^2 + log(1/h)/(T*h), 0 < h < 1)", "log(T)^(2/3)/T^(2/3)", marks=slow),
    ],
)
def test_orders(formula, order):
    ratio = sb.order(formula, "T -> oo").expr / sb.parse(order)
    assert float(ratio.subs("T", 10**30) / ratio.subs("T", 10**300)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("bound", "unknown", "formula"),
    [
        (r"\Pr[X\ge t] \le \inf_{\lambda>0} \exp(-\lambda t + \lambda^2\sigma^2/2)", "t", "sigma*sqrt(2*log(1/delta))"),
        (r"\exp(-n\sup_\lambda(\lambda\epsilon-\lambda^2/8)) \le \delta", "n", "log(1/delta)/(2*epsilon^2)"),
        (r"\inf_{0<l<1/c} e^{-l t + \frac{vl^2}{2(1-cl)}} \le \delta", "t", "sqrt(2*v*log(1/delta)) + c*log(1/delta)"),
    ],
)
def test_a_tail_is_solved_through_its_infimum(bound, unknown, formula):
    assert_reads_as(sb.bound(bound).solve(unknown).expr, formula)


def test_a_threshold_with_a_pole_at_an_irrational_end():
    size = sb.bound("r^2 + 5*log(3/r)/n <= epsilon", "r < 1").optimize("r").solve("n")
    radii = np.linspace(1e-3, 0.14, 10_000)
    assert size.value(epsilon=0.02) == math.ceil(min(5 * np.log(3 / radii) / (0.02 - radii**2)))


def test_a_threshold_that_no_choice_reaches():
    assert sb.bound("inf(1/x + 1/n, x > 0) <= epsilon").solve("n").value(epsilon=0.1) == 10
    assert sb.bound("inf(1/x + 1/n, x > 0) < epsilon").solve("n").value(epsilon=0.1) == 11


@pytest.mark.parametrize(
    ("bound", "assume", "over", "relation", "value"),
    [
        (r"\ln(1+x) \le c\sqrt{x} \quad \forall x > 0", None, None, ">=", 0.804742342549411811),
        ("exp(x) <= 1 + x + c*x^2", "0 < x <= 1", "x", ">=", math.e - 2),
        ("exp(x) >= 1 + x + c*x^2", None, "x", "<=", 0.5),
        ("log(1 + x) >= x - c*x^2", "x >= -1/2", "x", ">=", 4 * math.log(2) - 2),
        ("log(n) < c*sqrt(n)", None, "n", ">", math.log(7) / math.sqrt(7)),
    ],
)
def test_the_best_constant(bound, assume, over, relation, value):
    solution = sb.bound(bound, assume).solve("c", for_all=over)
    assert solution.relation.rel_op == relation and solution.value() == pytest.approx(value, rel=1e-14)


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        (r"\min_{\eta>0}\left(\frac{a}{\eta} + \eta b\right) = 2\sqrt{ab}", "proved"),
        (r"\min_{\eta>0} (a/\eta + b\eta) = \sqrt{ab}", "refuted"),
        (r"\sup_{p\in(0,1)} p(1-p) \le \frac15", "refuted"),
        (r"\inf_{x>0} (x^2 + a e^{-x} + 1/x) \ge 1", "proved"),
        pytest.param(r"\inf_{x>0} (x^2 + a e^{-x} + 1/x) \ge 2", "refuted", marks=slow),
        pytest.param(r"\inf_{x>0} (x^2 + a e^{-x} + 1/x) \le 2 + a", "proved", marks=slow),
        pytest.param(r"\sup_{x>0} (x e^{-x} + \sin(x)/(10+x^2)) \le 0.47", "proved", marks=slow),
        pytest.param(r"\inf_{0<x<2} (x + \sqrt{x - 1}) \ge 0", "unknown", marks=slow),
    ],
)
def test_claims(claim, status):
    assert sb.check(claim, timeout=5 if status == "unknown" else 30).status == status


def test_a_theorem_loses_its_parameter():
    theorem = sb.bound(PAC_BAYES.replace("KL", "K")).optimize("lambda")
    assert sp.Symbol("lambda") not in theorem.free_symbols
    assert_reads_as(theorem.solve("n").expr, "(K + log(1/delta))/(2*epsilon^2)")
    assert_reads_as(sb.bound("Q <= log(N)/eta + eta*T/8", "N >= 2").optimize("eta").bound, "sqrt(T*log(N)/2)")
    # A lower bound holds for every value, so the best is the hardest to meet.
    assert sb.bound("n >= p*(1 - p)/epsilon^2", "p < 1", "lower").optimize("p").solve("n").value(epsilon=0.1) == 25


def test_a_parameter_is_not_tuned_on_the_sample():
    for theorem in (sb.bound(PAC_BAYES), sb.theorem("pac-bayes-catoni")):
        with pytest.raises(sb.SymboundsError, match=r"depends on the sample.*grid="):
            theorem.optimize("lambda")
    on_grid = sb.bound(PAC_BAYES).optimize("lambda", grid=[10, 100, 1000])
    assert on_grid.value(n=500, KL=3, delta=0.05) == pytest.approx(100 / 4000 + (3 + math.log(60)) / 100)
    tail = sb.bound("exp(-lambda*epsilon + lambda^2*R_hat) <= delta").optimize("lambda", grid=[1, 2])
    assert tail.value(epsilon=4, R_hat=1) == pytest.approx(2 * math.exp(-4))


def test_a_sum_over_the_examples_depends_on_the_sample():
    tail = r"\Pr[Z > \epsilon] \le e^{-\lambda\epsilon + \lambda^2 \sum_i %s}"
    with pytest.raises(sb.SymboundsError, match="depends on the sample"):
        sb.bound(tail % "X_i^2").optimize("lambda")
    assert sp.Symbol("lambda") not in sb.bound(tail % r"\mathbb{E}[X_i^2]").optimize("lambda").free_symbols


def test_a_grid_may_follow_the_sample_size():
    on_grid = sb.bound(PAC_BAYES).optimize("lambda", grid=["sqrt(n)", "4*sqrt(n)"])
    assert on_grid.value(n=400, KL=3, delta=0.05) == pytest.approx(80 / 3200 + (3 + math.log(40)) / 80)
    assert str(on_grid.order("n -> oo")) == "Theta(1/sqrt(n))"


def test_the_chernoff_method_gives_the_catalogue_s_bounds():
    tail = sb.chernoff(r"\mathbb{E}[e^{\lambda X}] \le e^{\lambda^2 \tau^2/2}", mean=True)
    assert tail.bound == sb.theorem("sub-gaussian").bound
    coins = sb.chernoff("1 - p + p*exp(lambda)", assume="p < epsilon < 1", mean=True)
    assert coins.value(n=20, p=0.2, epsilon=0.5) == pytest.approx(0.8**20)


@slow
def test_the_chernoff_method_for_a_sub_gamma_variable():
    tail = sb.chernoff(r"\ln \mathbb{E}[e^{s (Z-\mu)}] \le \frac{v s^2}{2(1-cs)}", "s", "|s| < 1/c")
    given = {"v": 3, "c": 2, "delta": 0.05}
    assert str(tail).startswith("P(Z - mu >= epsilon)")
    assert_reads_as(tail.solve("epsilon").expr, "sqrt(2*v*log(1/delta)) + c*log(1/delta)")
    assert tail.solve("epsilon").value(given) == pytest.approx(sb.theorem("sub-gamma").value(given))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sb.minimize("log(x) + a*x", "x"), "unbounded below, as x tends to 0"),
        (lambda: sb.bound("x <= c*sqrt(x)").solve("c", for_all="x"), "unbounded above"),
        (lambda: sb.minimize("a/x + x", "x", "a + 1 < x < a"), "range of x is empty"),
        (lambda: sb.minimize("a/x + x", "eta"), "has no eta"),
        (lambda: sb.minimize("a/x + x", "x, x"), "different symbols"),
        (lambda: sb.minimize("a/x <= x", "x"), "that of an expression"),
        (lambda: sb.minimize(r"N(x) + \frac{1}{x}", "x"), "depends on x"),
        (lambda: sb.theorem("hoeffding").optimize("epsilon"), "no free parameter"),
        (lambda: sb.bound(PAC_BAYES).optimize("lambda", grid=[1, -1]), "outside"),
        (lambda: sb.bound(PAC_BAYES).optimize("lambda", grid=["KL"]), "fixed parameters"),
        (lambda: sb.bound(r"\Pr[Z > 1] \le e^{-n}").optimize("n"), "only improves as n grows"),
        (lambda: sb.chernoff("x <= exp(lambda^2)"), "moment generating function"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(sb.SymboundsError, match=message):
        call()


def test_the_commands():
    def run(*arguments):
        return json.loads(CliRunner().invoke(cli, [*arguments, "--json"], catch_exceptions=False).stdout)

    best = run("optimize", "lambda*t - lambda^2*v/2", "--over", "lambda", "--max", "t=6", "v=2")
    assert (best["value"], best["best"], best["argument"]) == (9, {"lambda": "3"}, {"lambda": "t/v"})
    assert run("solve", "a/n + x + 1/x <= epsilon", "--optimize", "x", "a=10", "epsilon=3")["value"] == 10
    assert float(run("solve", "x*(1 - x) <= c", "--for-all", "x")["value"]) == 0.25


def test_the_denominator_of_one_case_is_no_condition_of_the_others():
    descent = sb.bound("D^2/(2*eta*T) + eta*G^2/2 <= epsilon", "eta <= 1/L").optimize("eta").solve("T")
    assert not descent.provisos
    assert descent.value(D=1, G=1, L=1, epsilon=0.1) == 100


def test_a_best_constant_over_the_integers_is_written_out():
    assert str(sb.bound("ln(n) <= c*n").solve("c", for_all="n")) == "c >= ln(3)/3"


def test_a_closed_form_is_printed_with_what_it_needs():
    best = sb.minimize("a*x^2 + b*x", "x", assume="a, b real, -1 <= x <= 1")
    assert repr(best).endswith(", if a > 0") and best.value(a=-1, b=-1) == -2
