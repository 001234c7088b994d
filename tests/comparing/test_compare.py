import json
import math

import mpmath
import pytest

import symbounds as sb

CHEBYSHEV = "1/(4*m*epsilon^2) <= delta"


def values(standings):
    return {standing.name: standing.value for standing in standings}


def reasons(result):
    return {standing.name: standing.note for standing in result.excluded}


def test_a_ranking_and_its_ratio():
    result = sb.compare("realizable", C=1024, h=10, epsilon=0.1, delta=0.01)
    best, floor = math.ceil(math.log(1024 / 0.01) / 0.1), math.ceil(9 * math.log(100))
    assert (result.variable, result.upper[0].name, result.upper[0].value) == ("n", "finite-realizable", best)
    assert result.lower[0].value == floor
    assert result.ratio == pytest.approx(best / floor)
    assert [s.value for s in result.upper] == sorted(s.value for s in result.upper)
    assert {s.theorem.setting for s in (*result.upper, *result.lower)} == {"realizable"}
    assert len(result.upper + result.lower + result.excluded) == sum(bool(t.setting) for t in sb.theorems())


def test_each_reason():
    unplaced = sb.bound("n >= 1/epsilon", name="unplaced")
    why = reasons(sb.compare("realizable", h=10, epsilon=0.2, delta=0.01, bounds=unplaced))
    assert "value for C" in why["finite-realizable"]
    assert "epsilon = 0.2 is outside" in why["ehrenfeucht"]
    assert "unspecified" in why["realizable-optimal"]
    assert "setting is uniform" in why["vc-uniform"]
    assert "setting=" in why["unplaced"]


def test_a_hypothesis_on_the_dimension_needs_its_value():
    given = {"R": 0.1, "epsilon": 0.05, "delta": 0.05}
    assert "value for h" in reasons(sb.compare("excess", given))["devroye-lugosi"]
    assert "h >= 2" in reasons(sb.compare("excess", given, h=1))["devroye-lugosi"]
    assert values(sb.compare("excess", given, h=2).lower)["devroye-lugosi"] == math.ceil(10 * math.log(5))


def test_the_unknown_is_what_is_not_given():
    result = sb.compare("fixed", n=100, delta=0.05, bounds=CHEBYSHEV)
    assert result.variable == "epsilon"
    assert values(result.upper) == pytest.approx({"hoeffding": math.sqrt(math.log(40) / 200), "bound": 0.05**0.5})
    assert sb.compare("fixed", n=100, epsilon=0.1).variable == "delta"


def test_a_vacuous_bound_gives_no_ratio():
    result = sb.compare("realizable", n=20, h=10, delta=0.01)
    assert (result.upper[0].status, result.lower[0].status, result.ratio) == ("vacuous", "ok", None)


def test_a_class_supplies_upper_and_lower_bounds():
    plugged = sb.compare("realizable", epsilon=0.01, delta=0.01, concepts="half-spaces(299)")
    direct = sb.compare("realizable", epsilon=0.01, delta=0.01, h=300)
    assert values(plugged.lower)["ehrenfeucht"] == math.ceil(299 / 0.32)
    assert values(plugged.upper)["blumer-size"] == values(direct.upper)["blumer-size"]
    assert values(plugged.upper)["blumer"] < values(direct.upper)["blumer"]


@pytest.mark.parametrize(
    ("setting", "given", "name", "size"),
    [
        ("uniform-one-sided", {"C": 1024}, "finite-uniform", math.log(2048 / 0.05) / 0.02),
        ("mean-one-sided", {"c": 1}, "hoeffding-centred", math.log(40) / 0.005),
    ],
)
def test_a_two_sided_bound_serves_for_one_side(setting, given, name, size):
    result = sb.compare(setting, given, epsilon=0.1, delta=0.05)
    assert values(result.upper) == {name: math.ceil(size)}
    assert "two-sided" in next(line for line in repr(result).splitlines() if line.startswith("1."))


def test_a_one_sided_bound_does_not_serve_for_two():
    assert list(values(sb.compare("fixed", epsilon=0.1, delta=0.05).upper)) == ["hoeffding"]
    floor = sb.bound("n >= 1/epsilon", kind="lower", setting="fixed")
    assert not sb.compare("fixed-one-sided", epsilon=0.1, delta=0.05, bounds=floor).lower


@pytest.mark.parametrize("errors", [0, 5])
def test_the_count_of_errors_and_their_rate_give_each_other(errors):
    counted, rated = (sb.compare("test-set", x, n=100, delta=0.05) for x in ({"k": errors}, {"R_hat": errors / 100}))
    assert values(counted.upper) == pytest.approx(values(rated.upper))
    assert set(values(counted.upper)) == {"binomial-tail", "hoeffding-bentkus", "chernoff-kl-risk"}

    def chernoff(n):
        q = errors / n
        return (0.1 / q) ** errors * (0.9 / (1 - q)) ** (n - errors) if errors else 0.9**n

    size = values(sb.compare("test-set", k=errors, epsilon=0.1, delta=0.05).upper)["chernoff-kl-risk"]
    assert chernoff(size) <= 0.05 < chernoff(size - 1)


def test_no_bound_takes_more_errors_than_examples():
    assert not sb.compare("test-set", n=100, k=200, delta=0.05).upper


def test_the_best_realizable_size():
    best = sb.compare("realizable", h=10, epsilon=0.1, delta=0.01).upper[0]
    fails = [n for n in range(2, 1300) if 2 * (0.6 * math.e * n) ** 10 * (5 / 6) ** (n / 2 - 1) > 0.01]
    assert best.value <= max(fails) + 1 < 1300


def test_a_ratio_needs_bounds_about_the_same_distributions():
    result = sb.compare("excess", C=1024, epsilon=0.01, delta=0.01, R=0.01)
    assert (result.upper[0].name, result.lower[0].name) == ("finite-erm-bernstein", "simon-confidence")
    assert result.ratio is None and "no ratio: finite-erm-bernstein is about" in repr(result)
    assert sb.compare("excess", C=1024, epsilon=0.01, delta=0.01).ratio > 1


def test_a_long_search_through_the_sizes_does_not_hold_up_a_ranking():
    assert sb.compare("fixed", R=0.1, epsilon=0.1, delta=0.05).upper[0].name == "binomial-two-sided"
    assert "search" in reasons(sb.compare("fixed", R=0.1, epsilon=0.01, delta=0.05))["binomial-two-sided"]


def test_warnings():
    with pytest.warns(sb.SymboundsWarning, match="cannot both hold"):
        sb.compare("realizable", C=2, h=500, epsilon=0.1, delta=0.01)
    with pytest.warns(sb.SymboundsWarning, match="uses H here. Did you mean h"):
        sb.compare("uniform", H=2, epsilon=0.1, delta=0.01)


def test_a_crossing_of_closed_forms():
    # 1/2 = 2R(1 - R) + 2 epsilon (1 - R)/3 at epsilon = 8/15.
    found = sb.crossings("hoeffding", "bernstein-risk", R=0.1, delta=0.05)
    assert found.complete
    assert found.points == pytest.approx([8 / 15], rel=1e-8)
    assert [better for *_, better in found.stretches] == ["bernstein-risk", "hoeffding"]


def test_a_crossing_of_lambert_forms():
    def blumer(h, n):
        return mpmath.log(40) + h * mpmath.log(2 * mpmath.e * n / h) - n * mpmath.log(2) / 20

    def shawe_taylor(h, n):
        return mpmath.log(40) + h * mpmath.log(mpmath.e * n**2 / h) - n * mpmath.log(2) / 10

    h, _ = mpmath.findroot([blumer, shawe_taylor], (14, 3000))
    assert sb.crossings("blumer", "shawe-taylor", epsilon=0.1, delta=0.05).points == pytest.approx([h], rel=1e-8)


@pytest.mark.parametrize(("sign", "order"), [(">=", ["root", "line"]), ("<=", ["line", "root"])])
def test_a_crossing_with_an_implicit_root(sign, order):
    root, line = sb.bound(f"y^5 + y^3 + y {sign} x", name="root"), sb.bound(f"y {sign} 2", name="line")
    for pair in ((root, line), (line, root)):
        found = sb.crossings(*pair, unknown="y")
        assert (found.points, [better for *_, better in found.stretches]) == (pytest.approx([42]), order)


def test_crossings_keep_to_the_conditions_and_the_range():
    first, second = sb.bound("y >= x^2 + 2", "x^2 > 2", name="a"), sb.bound("y >= 3*x", name="b")
    found = sb.crossings(first, second)
    assert (found.stretches[0][0], *found.points) == pytest.approx([2**0.5, 2])
    assert sb.crossings(first, second, x="3..4").stretches == ((3, 4, "b"),)


def test_a_shared_branch_is_a_tie_and_no_crossing():
    found = sb.crossings(sb.bound("y >= max(5, x)", name="a"), sb.bound("y >= max(5, x/2)", name="b"))
    assert ([better for *_, better in found.stretches], found.points) == (["equal", "b"], ())


def test_dominance_is_proved():
    assert sb.dominates("hoeffding", "hoeffding-risk").status == "proved"
    assert sb.dominates("blumer-size", "blumer-size-sum").status == "proved"
    strong, weak = (sb.bound(f"n >= {c}/epsilon", kind="lower") for c in (2, 1))
    assert (sb.dominates(strong, weak).status, sb.dominates(weak, strong).status) == ("proved", "refuted")


def test_a_witness_is_a_point_where_the_second_does_better():
    verdict = sb.dominates("shawe-taylor", "blumer", epsilon=0.1, delta=0.05)
    h, n = (int(verdict.witness[name]) for name in "hn")
    tails = [
        2 * (mpmath.e * size / h) ** h * mpmath.mpf(2) ** (-n * rate) for size, rate in ((2 * n, 0.05), (n * n, 0.1))
    ]
    assert verdict.status == "refuted"
    assert tails[0] <= 0.05 < tails[1]


def test_a_witness_far_from_the_usual_values():
    assert sb.dominates("finite-uniform", "vc-uniform").status == "refuted"


def test_vacuous_values_refute_nothing():
    assert sb.dominates("x^2 <= delta", "x <= delta").status == "proved"
    assert sb.dominates("x <= delta", "x^2 <= delta").status == "refuted"


def test_a_strict_inequality_does_not_dominate_its_weak_form():
    assert sb.dominates("n > x", "n >= x").status == "refuted"
    assert sb.dominates("n >= x", "n > x").status == "proved"


@pytest.mark.parametrize("question", [sb.dominates, sb.crossings])
@pytest.mark.parametrize(
    "pair", [("hoeffding", "hoeffding-one-sided"), ("blumer", "ehrenfeucht"), ("sauer", "hoeffding")]
)
def test_unlike_bounds_are_refused(question, pair):
    with pytest.raises(sb.SymboundsError, match=r"unlike|upper and a lower"):
        question(*pair)


def test_the_command_ranks(run):
    arguments = ["compare", "fixed", "eps=0.1", "delta=0.05", "--bound", CHEBYSHEV, "--lower-bound", "n >= 5/epsilon"]
    found = json.loads(run(*arguments, "--json").stdout)
    assert [(s["name"], s["value"]) for s in found["upper"]] == [("hoeffding", 185), ("yours", 500)]
    assert (found["lower"][0]["value"], found["ratio"]) == (50, "3.7")
    assert "ratio 3.7: hoeffding over your lower" in run(*arguments).stdout


def test_the_command_sets_two_bounds_against_each_other(run):
    found = json.loads(run("compare", "hoeffding", CHEBYSHEV, "epsilon=0.1", "--for", "n", "--json").stdout)
    crossing = mpmath.findroot(lambda delta: 2 * delta * mpmath.log(2 / delta) - 1, 0.2)
    assert [float(point) for point in found["crossings"]["points"]] == pytest.approx([crossing], rel=1e-7)
    assert [verdict["status"] for verdict in found["dominance"]] == ["refuted", "refuted"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("realisable epsilon=0.1 delta=0.05", "Did you mean realizable"),
        ("fixed epsilon=0.1 delta=5", "delta=0.05"),
        ("fixed n=5 epsilon=0.1 delta=0.05", "Leave out"),
        ("uniform epsilon=0.1 delta=0.05", "no bound applies"),
        ("hoeffding bernstein-risk --along R", "all but one"),
        ("hoeffding bernstein-risk q=1", "has no q"),
        ("hoeffding bernstein-risk --timeout 0", "timeout"),
        ("a b c", "two bounds"),
    ],
)
def test_bad_input(run, arguments, message):
    assert message in run("compare", *arguments.split(), code=2).stderr


def test_the_converse_of_an_upper_bound_is_not_ranked_as_sufficient():
    size = sb.bound("n >= log(n)/epsilon^2 + 1/delta", setting="fixed").solve("n", necessary=True, side="least")
    result = sb.compare("fixed", epsilon=0.1, delta=0.05, bounds=size)
    assert "need not suffice" in reasons(result)["bound"]


def test_an_absolute_value_is_split():
    found = sb.crossings("y >= x", "y >= abs(x - 2) + 1/4", unknown="y")
    assert (found.complete, found.points) == (True, pytest.approx([9 / 8]))


def test_an_upper_limit_at_these_values_is_not_ranked():
    result = sb.compare("fixed", epsilon=0.1, delta=0.05, bounds="n*(100 - n) >= 1/epsilon + 1/delta")
    assert reasons(result)["bound"] == "it limits n from above."
