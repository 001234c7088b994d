"""Which extremum is meant, over which set, and whether its end counts. The values are worked out by hand."""

import pytest

import symbounds as sb


@pytest.mark.parametrize(
    ("formula", "assume", "given", "least"),
    [
        ("n*r*(1-r) >= a", "0.1 <= r <= 0.9", {"a": 9}, 36),
        ("a <= r*n", "1 <= r <= 2", {"a": 10}, 5),
        ("1 - exp(-n*r) >= p", ["0.1 <= r <= 0.5", "p < 1"], {"p": 0.95}, 6),
        ("n*(r*epsilon - r^2/8) >= t", (), {"t": 2, "epsilon": 0.5}, 4),
        ("1/(r*n) <= epsilon", "r < 1", {"epsilon": 0.1}, 11),
        ("1/(r*n) <= epsilon", "r <= 1", {"epsilon": 0.1}, 10),
        ("r + 1/n <= epsilon", (), {"epsilon": 0.1}, 11),
    ],
)
def test_some_value_of_the_parameter_meets_the_condition(formula, assume, given, least):
    assert sb.bound(formula, assume).optimize("r").solve("n").value(given) == least


def test_a_letter_below_an_unbounded_formula_is_guaranteed():
    assert sb.bound("L <= a/r + r*b").optimize("r").solve("L").value(a=4, b=9) == 12


@pytest.mark.parametrize(
    "call",
    [
        lambda: sb.maximize("1/(1+k^2)", "k", assume=["k integer", "k != 0"]),
        lambda: sb.minimize("x^2 + a", "x", assume="x != 0"),
        lambda: sb.bound("c <= k^2", assume=["k integer", "k != 0"]).solve("c", for_all="k"),
        lambda: sb.bound("(k-3)^2 + 1/n <= epsilon", assume=["k integer", "k != 3"]).optimize("k"),
    ],
)
def test_a_hole_in_the_range_is_not_filled(call):
    with pytest.raises(sb.Undecided, match="not one interval"):
        call()


@pytest.mark.parametrize(
    ("formula", "necessary", "ends"),
    [
        ("ln(1+x) < n*x", True, 1),
        ("ln(1+x) < n*x", False, 1),
        ("n*x < exp(x) - 1", False, 1),
        ("2*x < n*(1+x^2)", False, 2),
    ],
)
def test_a_strict_inequality_may_hold_at_the_best_constant(formula, necessary, ends):
    assert sb.bound(formula).solve("n", for_all="x", necessary=necessary).value() == ends


@pytest.mark.parametrize(("formula", "hole", "a", "due"), [("n^2 <= a", 3, 10, 2), ("1/n <= a", 10, 0.105, 11)])
def test_a_compiled_count_keeps_out_of_a_hole(formula, hole, a, due):
    solution = sb.bound(formula, assume=f"n != {hole}").solve("n")
    assert solution.value(a=a) == solution.lambdify()(a=a) == due


def test_an_alternating_formula_is_not_called_unreal():
    with pytest.raises(sb.Undecided, match="changes sign"):
        sb.maximize("(-1)^m/m", "m")


def test_a_test_between_numbers_is_carried_out():
    assert str(sb.bound("(x-1)*(x-2)*(x-4) >= 0").solve("x", necessary=True)).startswith("x >= 1")


def test_an_inner_closed_form_must_hold_at_a_closed_end():
    # The supremum is 1 for every x > 0, but 0 at x = 0.
    best = sb.minimize(r"x + \sup_{t>0}(1 - e^{-x t})", "x", "0 <= x <= 1")
    assert best.expr != 1


@pytest.mark.parametrize(
    ("formula", "over", "assume", "given", "least"),
    [
        ("r + s + 1/n <= epsilon", "r, s", (), {"epsilon": 0.1}, 11),
        # The best r is sqrt(a n), which is 1 in the first case and so out of reach.
        ("a/r + r/n <= epsilon", "r", "r < 1", {"a": 0.05, "epsilon": 0.1}, 21),
        ("a/r + r/n <= epsilon", "r", "r < 1", {"a": 0.08, "epsilon": 0.1}, 51),
        ("a/r + r/n <= epsilon", "r", "r < 1", {"a": 0.01, "epsilon": 0.1}, 4),
    ],
)
def test_equality_will_do_just_where_the_best_value_is_reached(formula, over, assume, given, least):
    size = sb.bound(formula, assume).optimize(over).solve("n")
    assert size.value(given) == size.lambdify()(given) == size.intervals(given)[0][0] == least


def test_a_condition_without_a_closed_form_is_strict_unless_its_best_value_is_reached():
    assert sb.bound("r*(2 + sin(1/r)) + 1/n <= epsilon", "r < 1").optimize("r").relation.rel_op == "<"
    assert sb.bound("r + exp(1/r)/n <= epsilon").optimize("r").relation.rel_op == "<="


def test_a_strict_inequality_holds_at_a_best_constant_that_is_only_approached():
    size = sb.bound("2*x/(a + x^2) < n*a", "x < 1").solve("n", for_all="x")
    assert [size.value(a=1), size.lambdify()(a=1), size.value(a="1/4")] == [1, 1, 9]


def test_a_best_constant_that_is_not_proved_is_not_called_impossible(monkeypatch):
    monkeypatch.setattr("symbounds.theory.tuning.proves", lambda *args, **keywords: None)
    with pytest.raises(sb.Undecided, match="whether equality will do"):
        sb.bound("ln(1 + x) < c*x", "c <= 1").solve("c", for_all="x")


def test_a_threshold_through_two_infima_is_not_left_out():
    theorem = sb.bound("inf(inf((x + y)/n, 1 <= y <= 2), 1 <= x <= 2) <= 1")
    assert theorem.solve("n").value() == theorem.solve("n", necessary=True).value() == 2
