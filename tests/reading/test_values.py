"""Given values."""

import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import symbounds as sb
from symbounds.expr.errors import LimitError, SymboundsError
from symbounds.reading.values import read_value

TENTH = sp.Rational(1, 10)


@pytest.mark.parametrize(
    "value",
    [0.1, "0.1", " 1/10 ", "1e-1", "+.1", "10^-1", r"\frac1{10}", Fraction(1, 10), Decimal("0.1"), sp.Float(0.1),
     TENTH, mpmath.mpf("0.1"), np.float64(0.1), np.float32(0.1), np.array(0.1), np.str_("0.1")],
)  # fmt: skip
def test_every_way_to_give_a_tenth(value):
    assert read_value(value) == TENTH


def test_large_small_and_irrational_values():
    assert read_value("2**10000") == read_value(2**10000) == read_value(mpmath.mpf(2) ** 50) * 2**9950
    assert read_value("1" + "0" * 5000) == read_value(10**5000) == read_value(Decimal("1e5000")) == 10**5000
    assert read_value("1e-400") == read_value(mpmath.mpf("1e-400")) == sp.Rational(1, 10**400)
    assert read_value(np.int64(-7)) == read_value("-14/2") == -7
    assert read_value(0.1 * sp.pi) == read_value("pi/10") == sp.pi / 10


def test_an_mpf_keeps_the_digits_that_it_was_made_with():
    with mpmath.workdps(40):
        precise = mpmath.mpf("0.1") + mpmath.mpf("1e-30")
    assert read_value(precise) == TENTH + TENTH**30


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_float_is_the_decimal_that_it_prints_as(number):
    assert read_value(number) == Fraction(repr(number))


@pytest.mark.parametrize(
    "value",
    [float("nan"), float("inf"), "nan", "-oo", True, np.True_, 1j, np.complex128(1), mpmath.mpc(1, 1), mpmath.nan,
     Decimal("NaN"), sp.nan, sp.oo, sp.I, sp.log(-2), sp.true, sp.Symbol("x"), "x", "1/0", "1 < 2", "", None, [1],
     np.array([1, 2]), "1,000", "1/2e", sp.Function("f")(1), sp.Integer(-8) ** sp.Rational(1, 3)],
    ids=repr,
)  # fmt: skip
def test_what_is_no_value(value):
    with pytest.raises(SymboundsError):
        read_value(value)


@pytest.mark.parametrize("value", ["1e999999999", "9**9**9", Decimal("1e999999999"), mpmath.mpf(2) ** (10**12)])
def test_a_value_past_the_limit(value):
    with pytest.raises(LimitError):
        read_value(value)


def test_plain_numbers_do_not_load_the_reader():
    code = (
        "import sys; from symbounds.reading.values import read_value as r; r('1e-400'), r('3/4'), r(0.1);"
        "print({'symbounds.reading.reader'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_a_float_beyond_the_range_of_a_double_is_the_decimal_that_it_prints_as():
    x = sp.Symbol("x")
    assert sb.check(sp.Gt(x**2 + sp.Float(10) ** -400, 0)).status == "proved"
