import csv
import io
import json
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symbounds as sb


def column(table, field="text"):
    return [getattr(row[0], field) for row in table.cells]


def axis(spec, name="x", assume=()):
    table = sb.table(sb.bound(f"y >= {name}", assume), {name: spec}, unknown="y")
    return [row[name] for row in csv.DictReader(io.StringIO(table.csv()))]


def test_counts_are_the_least_that_suffice():
    table = sb.table("vc-uniform", h=[1, 10], epsilon="0.1,0.5", delta=0.05)
    for h, row in zip((1, 10), table.cells, strict=True):
        for epsilon, cell in zip((0.1, 0.5), row, strict=True):
            before, at = (
                4 * (2 * mpmath.e * n / h) ** h * mpmath.exp(-n * epsilon**2 / 8) for n in (cell.value - 1, cell.value)
            )
            assert at <= 0.05 < before


@settings(max_examples=40, deadline=None)
@given(st.fractions(Fraction(1, 10**9), 10**9, max_denominator=10**9), st.integers(1, 9), st.booleans(), st.booleans())
def test_reals_are_rounded_to_the_safe_side(x, digits, is_lower, is_cap):
    bound = sb.bound("y <= x" if is_cap else "y >= x", kind="lower" if is_lower else "upper")
    shown = Fraction(column(sb.table(bound, x=[x], unknown="y", digits=digits))[0])
    assert shown >= x if is_lower == is_cap else shown <= x
    assert abs(shown - x) < x * Fraction(10, 10**digits)


def test_rounding_near_a_tie():
    near = ["1/4", "1/4 + 1e-40", "1/4 - 1e-40", "1 - 1e-40", "0.99995"]
    assert column(sb.table("y >= x", x=near, unknown="y")) == ["0.2500", "0.2501", "0.2500", "1.000", "1.000"]
    assert column(sb.table("y <= x", x=near, unknown="y")) == ["0.2500", "0.2500", "0.2499", "0.9999", "0.9999"]
    assert column(sb.table(sb.bound("y >= x", ["x real", "y real"]), x=["-1/3"], unknown="y")) == ["-0.3333"]


def test_a_bound_is_rounded_to_its_safe_side():
    # 2 exp(-2) = 0.270670..., and exp(-2)/4 = 0.033833...
    assert column(sb.table("hoeffding", n=[100], epsilon=0.1, unknown="bound")) == ["0.2707"]
    assert column(sb.table("devroye-lugosi", n=[5], epsilon=0.1, R=0.1, unknown="bound", digits=2)) == ["0.033"]
    assert column(sb.table("sauer", n="3..5", h=3)) == ["8", "15", "26"]


def test_values_beyond_a_float():
    # 2 exp(-2e6) = 10**-868588.6627...
    assert column(sb.table("hoeffding", n=[10**10], epsilon=0.01, digits=3)) == ["2.18e-868589"]


def test_failing_cells_are_marked_and_the_rest_go_on():
    table = sb.table("vc-uniform", n="1,10,10000", h=10, delta=0.05)
    assert column(table, "status") == ["outside", "vacuous", "ok"]
    assert "2*n >= h" in table.cells[0][0].note
    assert "out: outside the conditions" in repr(table)
    assert column(sb.table("x + 1/n <= 1", x="0.5,2"), "status") == ["ok", "impossible"]


def test_a_caveat_is_shown_and_is_not_vacuity():
    table = sb.table("n*(20 - n) >= x", x=[91])
    assert column(table, "status") == ["ok"]
    assert "7!" in repr(table)
    assert "holds only while 7 <= n <= 13" in repr(table)


@pytest.mark.parametrize(
    ("spec", "points"),
    [
        ("0.1..0.5:5", "0.1 0.2 0.3 0.4 0.5"),
        ("1e-3..1:log", "0.001 0.01 0.1 1"),
        ("1..10:3:log", "1 3.16 10"),
        ("3..1:3,7", "3 2 1 7"),
        ("1000..1000.2:3", "1000 1000.1 1000.2"),
        ("1/3,binomial(4,2)", "1/3 6"),
        (np.array([0.1, 0.25]), "0.1 0.25"),
        (range(1, 3), "1 2"),
    ],
)
def test_lists_and_ranges(spec, points):
    assert axis(spec) == points.split()


def test_ranges_of_counts_are_whole():
    assert axis("1..4", "n") == ["1", "2", "3", "4"]
    assert axis("1..10:12:log", "n") == ["1", "2", "3", "4", "5", "7", "8", "10"]
    assert axis("-1..1:3", assume=["x real", "y real"]) == ["-1", "0", "1"]


def test_a_formula_can_be_given():
    assert column(sb.table("finite-realizable", C="2^b", b="1,2", epsilon=0.1, delta=0.05)) == ["37", "44"]


def test_bounds_side_by_side_share_a_sample_size():
    table = sb.table(["hoeffding", "1/(4*m*epsilon^2) <= delta"], epsilon=[0.1], delta=0.05)
    assert [cell.value for cell in table.cells[0]] == [185, 500]
    with pytest.warns(sb.SymboundsWarning, match="unlike guarantees"):
        sb.table(["hoeffding", "hoeffding-one-sided"], epsilon=[0.1], delta=0.05)


@pytest.mark.parametrize("name", ["=1+1", "+x", "-x", "@SUM(1)", "\t=1", " =1"])
def test_csv_holds_no_formula(name):
    table = sb.table(sb.bound("y >= x", ["x real", "y real"], name=name), x=["-1/3", -2], unknown="y")
    first, second = csv.DictReader(io.StringIO(table.csv()))
    assert (first["theorem"], first["x"], second["x"], second["y"]) == ("'" + name, "'-1/3", "-2", "-2.000")


def test_booktabs_compiles_and_markdown_keeps_its_columns(typeset):
    mine = sb.bound(r"2|H| e^{-2m\epsilon^2} \le \delta", name=r"\input{missing} & 50% | [a]")
    table = sb.table([mine, "hoeffding"], epsilon="0.001,1/3,-1", H=4, n=10)
    typeset(
        rf"\documentclass{{article}}\usepackage{{amsmath,amssymb,booktabs}}\begin{{document}}{table.latex()}\end{{document}}"
    )
    rows = [line for line in table.markdown().splitlines() if line.startswith("|")]
    assert [row.replace(r"\|", "").count("|") for row in rows] == [4] * 5


@pytest.mark.parametrize(("key", "message"), [("pac-learning", "in words"), ("realizable-optimal", "unspecified")])
def test_an_entry_without_numbers_is_refused(key, message):
    with pytest.raises(sb.SymboundsError, match=message):
        sb.table(key, h=[1, 2], epsilon=0.1, delta=0.1)


def test_the_command(run, tmp_path):
    found = json.loads(run("table", "hoeffding", "eps=0.1,0", "delta=0.05", "--json").stdout)
    assert (found["variable"], found["swept"], found["given"]) == ("n", ["epsilon"], {"delta": "0.05"})
    assert [(c["at"], c["value"], c["status"]) for c in found["cells"]] == [
        ({"epsilon": "0.1"}, 185, "ok"),
        ({"epsilon": "0"}, None, "outside"),
    ]
    for suffix, sign in (("tex", r"\toprule"), ("md", "| ---: |"), ("csv", "hoeffding,0.1,0.05,185,ok,")):
        run("table", "hoeffding", "eps=0.1,0.2", "delta=0.05", "-o", f"t.{suffix}")
        assert sign in (tmp_path / f"t.{suffix}").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("h=10 epsilon=0.1 delta=0.05", "a list or a range"),
        ("h=1,2 epsilon=0.1,0.2 delta=0.1,0.2", "all have one"),
        ("h=1..1e9 epsilon=0.1 delta=0.05", "at most 100,000 points"),
        ("h=1..2000 epsilon=0.1..0.2:100 delta=0.05", "200,000 cells"),
        ("h=1,000 epsilon=0.1 delta=0.05", "not 1,000"),
        ("h=1..5:x epsilon=0.1 delta=0.05", "not a range"),
        ("h=0..5:log epsilon=0.1 delta=0.05", "positive"),
        ("h=1,2 epsilom=0.1 delta=0.05", "Did you mean epsilon"),
        ("h=1,2 epsilon=0.1 delta=5", "delta=0.05"),
        ("h=1,2 delta=0.05", "all but one of epsilon, n"),
        ("h=1,2 epsilon=0.1 delta=0.05 --for h", "cannot be given"),
        ("h=1,2 epsilon=0.1 delta=0.05 --digits 0", "digits"),
        ("h=1,2 epsilon=0.1 delta=0.05 -o t.xlsx", "--format"),
    ],
)
def test_bad_input(run, arguments, message):
    assert message in run("table", "vc-uniform", *arguments.split(), code=2).stderr


def test_the_converse_of_an_upper_bound_is_not_called_necessary():
    converse = sb.theorem("hoeffding").solve("n", necessary=True)
    alone = sb.table(converse, epsilon=[0.1], delta=0.05)
    assert repr(alone).startswith("n needed for the inequality to hold: hoeffding")
    assert "necessary" not in repr(sb.table([converse, "hoeffding"], epsilon=[0.1], delta=0.05)).lower()
    assert repr(sb.table("simon", epsilon=[0.01], h=4)).startswith("Necessary n")


def test_the_end_of_a_strict_inequality_is_marked():
    notes = column(sb.table("y > x", x=["1/4", "1/3"], unknown="y"), "note")
    assert ["not enough" in note for note in notes] == [True, False]


def test_a_caption_tells_an_upper_limit():
    assert repr(sb.table("y <= x", x=[1], unknown="y")).startswith("Sufficient y (at most).")
    assert "bound (at most)  bound 2 (at least)" in repr(sb.table(["y <= x", "y >= x"], x=[1], unknown="y"))


@pytest.mark.parametrize("unknown", [None, "R"])
def test_a_printed_guarantee_takes_its_empirical_error_and_is_rounded_up(unknown):
    printed = r"R \le \hat R + \sqrt{\frac{\ln(1/\delta)}{2n}} \text{ with probability at least } 1 - \delta"
    # The square root is 0.122387...
    assert column(sb.table(printed, R_hat=[0, 0.1], n=100, delta=0.05, unknown=unknown, digits=3)) == ["0.123", "0.223"]


def test_a_two_sided_guarantee_with_its_empirical_error():
    printed = r"|R - \hat R| \le \sqrt{\ln(2/\delta)/(2n)}"
    # The square root is 0.135810...
    assert column(sb.table(printed, R_hat=[0.1, 0.5], n=100, delta=0.05, digits=2)) == ["0.24", "0.64"]
    beside = sb.table([printed, "chernoff-kl-risk"], R_hat=[0.1, 0.5], n=100, delta=0.05, digits=2)
    assert column(beside) == ["0.14", "0.14"]


def test_no_caveat_at_an_empirical_error_of_zero():
    (cell,) = sb.table("chernoff-kl-risk", R_hat=[0], n=1000, delta=0.05).cells[0]
    assert (float(cell.value), cell.note) == (pytest.approx(1 - 0.05**0.001), "")
