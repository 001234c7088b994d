"""A written-out binomial sum keeps its value when it is recognised as a function."""

import math
from fractions import Fraction

import pytest

from symbounds import check


@pytest.mark.parametrize("last", range(-1, 7))
@pytest.mark.parametrize("first", [0, 1, 3])
def test_a_sum_has_its_terms_and_no_others(first, last):
    total = sum(math.comb(5, i) for i in range(first, last + 1))
    claim = f"Sum(binomial(n, i), (i, {first}, d - 2)) = {total}"
    assert check(claim, ["n = 5", f"d = {last + 2}"]).status == "proved"


def test_a_fractional_top_is_not_rounded():
    assert check(f"Sum(binomial(n/2, i), (i, 0, 1)) = {1 + Fraction(3, 2)}", "n = 3").status == "proved"
    assert check("Sum(binomial(n/2, i), (i, 0, 1)) <= 2", "n = 3").status == "refuted"


@pytest.mark.parametrize(
    "claim",
    ["Sum(binomial(x, i), (i, 0, 1)) <= 3", "Sum(binomial(x, i)*p**i*(1 - p)**(x - i), (i, 0, 0)) >= 4/9"],
)
def test_a_real_top_is_unknown_until_it_is_assumed_whole(claim):
    between = ["x >= 2", "x <= 5/2", "p = 1/3"]
    assert check(claim, between).status == "unknown"
    assert check(claim, [*between, "x integer"]).status == "proved"


@pytest.mark.parametrize(("least", "status"), [(0, "refuted"), (1, "proved")])
def test_an_empty_sum_is_zero_where_its_term_has_no_value(least, status):
    assert check("Sum(1/n, (i, 1, n)) >= 1", ["n integer", f"n >= {least}"]).status == status
