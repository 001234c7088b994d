import math

import pytest
import sympy as sp

import symbounds as sb

TAIL = "2*exp(-2*m*epsilon^2) <= delta"
POINT = {"epsilon": 0.1, "delta": 0.05}


@pytest.mark.parametrize("formula", [TAIL, "m >= log(2/delta)/(2*epsilon^2)", "sqrt(log(2/delta)/(2*m)) <= epsilon"])
def test_rules_work_on_every_form_of_a_users_bound(formula):
    derived = sb.erm_excess(sb.union_bound(sb.bound(formula), over="K"))
    assert derived.solve("m").value(POINT, K=1000) == math.ceil(2 / 0.01 * math.log(2000 / 0.05))
    assert len(derived.steps) == 3
    with pytest.raises(sb.SymboundsError, match="whole number"):
        derived.solve("m").value(POINT, K=2.5)


def test_conditions_are_carried_along():
    derived = sb.erm_excess(sb.bound(TAIL, assume="m*epsilon >= 500"))
    assert derived.solve("m").value(POINT) == 10_000


def test_rescaling():
    assert sb.rescale(sb.bound(TAIL), "B").solve("m").value(POINT, B=3) == math.ceil(9 * math.log(40) / 0.02)


def test_splitting_delta():
    both = sb.split_delta(sb.bound(TAIL), sb.bound("exp(-m*epsilon) <= delta"), share=0.25)
    expected = math.sqrt(math.log(2 / 0.0125) / 200) + math.log(1 / 0.0375) / 100
    assert both.solve("epsilon").value(m=100, delta=0.05) == pytest.approx(expected)


@pytest.mark.parametrize("order", [1, -1])
def test_splitting_delta_with_a_users_own_sympy_symbols(order):
    m, epsilon, delta = sp.symbols("m epsilon delta", positive=True)
    pair = sb.bound(2 * sp.exp(-2 * m * epsilon**2) <= delta), sb.theorem("hoeffding")
    expected = math.sqrt(math.log(80) / 200) + math.sqrt(math.log(80) / 800)
    assert sb.split_delta(*pair[::order]).value(m=100, n=400, delta=0.05) == pytest.approx(expected)


def test_from_tail_to_expectation_and_back():
    mean = sb.tail_to_expectation(sb.theorem("finite-realizable"))
    assert mean.value(C=100, n=50) == pytest.approx((1 + math.log(100)) / 50)
    assert sb.tail_to_expectation(sb.bound(TAIL)).value(m=50) == pytest.approx(math.sqrt((1 + math.log(2)) / 100))
    tail = sb.expectation_to_tail(mean)
    assert tail.solve("delta").value(C=100, n=5000, epsilon=0.1) == pytest.approx((1 + math.log(100)) / 500)


def least(passes):
    return max(n for n in range(1, 5000) if not passes(n)) + 1


@pytest.mark.parametrize(
    ("growth", "count"),
    [
        ("intervals", lambda n: 1 + n * (n + 1) // 2),
        ("half-spaces(2)", lambda n: 2 * sum(math.comb(n - 1, i) for i in range(3))),
        ("(n+1)^3", lambda n: (n + 1) ** 3),
    ],
)
def test_supplying_a_growth_function(growth, count):
    found = sb.with_growth(sb.theorem("blumer"), growth).solve("n").value(POINT)
    assert found == least(lambda n: 2 * count(2 * n) * 2 ** (-n * 0.05) <= 0.05)


def test_a_class_supplies_its_dimension_or_size():
    size = sb.with_growth(sb.theorem("blumer-size"), sb.concept_class("half-spaces", 2)).solve("n")
    assert size.value(POINT) == math.ceil(80 * 3 * math.log2(130))
    finite = sb.with_growth(sb.theorem("finite-realizable"), "finite(1000)").solve("n")
    assert finite.value(POINT) == 100


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: sb.erm_excess(sb.theorem("hoeffding")),
        lambda: sb.union_bound(sb.theorem("simon"), 3),
        lambda: sb.union_bound(sb.theorem("hoeffding"), 0),
        lambda: sb.rescale(sb.theorem("hoeffding"), -1),
        lambda: sb.tail_to_expectation(sb.bound("1/(n*epsilon) <= delta")),
        lambda: sb.tail_to_expectation(sb.bound(TAIL, "epsilon < 1/2")),
        lambda: sb.expectation_to_tail(sb.theorem("hoeffding")),
        lambda: sb.with_growth(sb.theorem("hoeffding"), "intervals"),
        lambda: sb.with_growth(sb.theorem("vc-uniform"), "convex-polygons"),
    ],
)
def test_a_rule_refuses_what_it_does_not_apply_to(misuse):
    with pytest.raises(sb.SymboundsError):
        misuse()


def test_two_classes_keep_their_own_dimensions():
    both = sb.split_delta(sb.theorem("vc-uniform"), sb.theorem("vc-uniform").subs(h="d"))
    radii = [math.sqrt(8e-6 * (h * math.log(2e6 * math.e / h) + math.log(160))) for h in (3, 1000)]
    assert both.value(n=10**6, h=3, d=1000, delta=0.05) == pytest.approx(sum(radii))


@pytest.mark.parametrize("growth", [lambda: "m + 1", lambda: "n + 1", lambda: sb.bound("S(k) <= k + 1")])
def test_a_growth_function_is_taken_at_the_theorems_own_argument(growth):
    supplied = sb.with_growth(sb.bound("4*S(2*m)*exp(-m*epsilon^2/8) <= delta"), growth())
    assert supplied.value(m=8000, epsilon=0.2) == pytest.approx(4 * 16001 * math.exp(-40))


@pytest.mark.parametrize("limit", ["epsilon > log(2)", "epsilon < 1/sqrt(2)", "delta < 1/100", "m*epsilon >= 1"])
def test_an_expectation_needs_the_whole_tail(limit):
    with pytest.raises(sb.SymboundsError, match="whole tail"):
        sb.tail_to_expectation(sb.bound(TAIL, limit))


@pytest.mark.parametrize(
    ("derive", "point"),
    [
        (lambda: sb.split_delta(sb.bound(TAIL), sb.bound(TAIL, "epsilon <= 1/sqrt(2)")), {"m": 2, "delta": 0.05}),
        (lambda: sb.union_bound(sb.bound(TAIL, "delta > 1/100"), 1000), {"m": 99, "epsilon": 0.9, "delta": 0.05}),
        (
            lambda: sb.expectation_to_tail(sb.bound("1/m <= epsilon", "m >= j, j >= k, k >= 9")),
            {"m": 20, "epsilon": 0.5, "k": 2},
        ),
    ],
)
def test_no_condition_is_lost(derive, point):
    with pytest.raises(sb.SymboundsError, match=r"condition|outside|contradict"):
        derive().value(point)


def test_a_union_over_a_cover_keeps_its_radius_real():
    assert sb.union_bound(sb.bound(TAIL), "(3/r)^d").solve("m").value(POINT, r=0.03, d=1) == math.ceil(
        50 * math.log(4000)
    )


@pytest.mark.parametrize("rule", [sb.union_bound, sb.rescale, sb.with_growth, sb.split_delta])
def test_a_name_is_not_a_theorem(rule):
    with pytest.raises(sb.SymboundsError, match=r"symbounds\.theorem"):
        rule("hoeffding", "3")


def test_a_condition_inside_the_formula_survives_an_expectation():
    mean = sb.tail_to_expectation(sb.bound("exp(-n*epsilon^2) <= delta, n >= 1000"))
    assert mean.solve("n").value(epsilon=0.5) == 1000
    # The tail may be 1 up to 1/n, so the worst mean is 1/n + sqrt(pi/n) erfc(1/sqrt(n))/2.
    mean = sb.tail_to_expectation(sb.bound("exp(-n*epsilon^2) <= delta, n*epsilon >= 1"))
    assert mean.value(n=4) == pytest.approx(0.25 + math.sqrt(math.pi) * math.erfc(0.5) / 4)


def test_a_condition_inside_the_formula_survives_splitting_delta():
    both = sb.split_delta(sb.bound("exp(-n*epsilon^2) <= delta, n >= 1000"), sb.bound("exp(-n*epsilon) <= delta"))
    assert both.solve("n").value(epsilon=0.9, delta=0.5) == 1000


def test_a_radius_is_added_only_where_it_is_not_negative():
    both = sb.split_delta(sb.bound("log(1/delta)/m - 1 <= epsilon"), sb.bound(TAIL))
    with pytest.raises(sb.SymboundsError, match="condition"):
        both.value(m=100, delta=0.05)


def test_an_expectation_is_not_bounded_by_the_sample():
    with pytest.raises(sb.SymboundsError, match="depends on the sample"):
        sb.tail_to_expectation(sb.bound("exp(-n*epsilon^2/(R_hat + 1)) <= delta"))


def test_a_condition_on_the_dimension_outlives_the_growth_function():
    theorem = sb.bound("4*S(2*n)*exp(-n*epsilon^2/8) <= delta", "n >= 10^6*h")
    assert sb.with_growth(theorem, "intervals").solve("n").value(POINT) == 2 * 10**6
    assert sb.with_growth(theorem, "n + 1").solve("n").value(POINT, h=3) == 3 * 10**6


def test_a_growth_bound_brings_its_conditions_and_hypotheses():
    with pytest.raises(sb.SymboundsError, match=r"condition|outside"):
        sb.with_growth(sb.theorem("blumer"), sb.bound("n^2 <= s", "s < 100")).value(n=50, epsilon=0.5)
    network = sb.theorem("threshold-network-vc")
    assert set(network.hypotheses) <= set(sb.with_growth(sb.theorem("vc-uniform"), network).hypotheses)


def test_a_union_does_not_say_that_the_classifier_is_fixed():
    hypotheses = " ".join(sb.union_bound(sb.theorem("hoeffding"), "K").hypotheses)
    assert "at most K classifiers" in hypotheses and "The classifier is chosen" not in hypotheses


def test_an_unspecified_constant_stays_unspecified():
    with pytest.raises(sb.SymboundsError, match="unspecified constant"):
        sb.split_delta(sb.theorem("hoeffding"), sb.theorem("realizable-optimal")).value(n=99, h=1, K=1, delta=0.1)


@pytest.mark.parametrize(
    ("tail", "mean"),
    [
        (r"\Pr[Z > \mu + \epsilon] \le e^{-n\epsilon^2}", "E[Z - mu]"),
        (r"\Pr[Z < \mu - 2\epsilon] \le e^{-n\epsilon^2}", "E[(mu - Z)/2]"),
        (r"\Pr[Z > (1 + \epsilon)\mu] \le e^{-n\epsilon^2}", "E[(Z - mu)/mu]"),
        (r"\Pr[|Z - \mu| \le \epsilon] \ge 1 - e^{-n\epsilon^2}", "E[abs(Z - mu)]"),
        (r"\Pr[Z > \epsilon \mid A] \le e^{-n\epsilon^2}", "E[Z | A]"),
    ],
)
def test_an_expectation_is_that_of_the_events_own_deviation(tail, mean):
    assert str(sb.tail_to_expectation(sb.bound(tail))) == f"{mean} <= 1/sqrt(n)"


def test_markov_keeps_the_deviation():
    mean = sb.tail_to_expectation(sb.bound(r"\Pr[Z > \mu + \epsilon] \le e^{-n\epsilon^2}"))
    assert "P(Z - mu > epsilon)" in str(sb.expectation_to_tail(mean))


@pytest.mark.parametrize("rule", [sb.tail_to_expectation, sb.erm_excess])
@pytest.mark.parametrize("event", [r"Z > \epsilon^2", r"Z < \epsilon", "Z > t"])
def test_epsilon_must_be_what_the_deviation_exceeds(rule, event):
    with pytest.raises(sb.SymboundsError, match="deviation exceeds"):
        rule(sb.bound(rf"\Pr[{event}] \le e^{{-n\epsilon^2}}"))


def test_a_rule_reaches_into_a_quantity_or_refuses():
    covering = sb.bound(r"8 \mathcal{N}(\epsilon) e^{-n\epsilon^2/128} \le \delta")
    assert "N(epsilon/2)" in str(sb.erm_excess(covering))
    assert "N(epsilon/2)" in str(sb.rescale(sb.union_bound(sb.theorem("hoeffding"), r"\mathcal{N}(\epsilon)"), 2))
    assert "N(2*n)" in str(sb.with_growth(sb.theorem("vc-uniform"), r"\mathcal{N}(n) + 1"))
    for derive in (sb.tail_to_expectation, lambda theorem: sb.split_delta(theorem, theorem)):
        with pytest.raises(sb.SymboundsError, match="depends on epsilon"):
            derive(covering)


@pytest.mark.parametrize("condition", ["m >= h + 1", "m - h >= 1", "m/h >= 2"])
def test_a_condition_whose_symbols_cancel_is_still_checked(condition):
    with pytest.raises(sb.SymboundsError, match="condition"):
        sb.bound(TAIL, condition).subs(m="h")


def test_hypotheses_in_words_follow_a_substitution():
    assert sb.theorem("finite-uniform").subs(C=100).hypotheses[1].startswith("The class has 100 classifiers")
