"""Decimals and floats as exact numbers, and the limits on the size of constants."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import arb

from symbounds.expr.errors import LimitError
from symbounds.expr.functions import FUNCTIONS, Held
from symbounds.expr.functions.arithmetic import Number, add, multiply, precision
from symbounds.expr.functions.values import Declared, Evaluation, value_of
from symbounds.expr.rebuild import build

MOST_EXPONENT = 10**8
_MOST_MAGNITUDE = MOST_EXPONENT * 3.321928094888 + 3
_MOST_EXACT_BITS = 1_000_000
_ROUGH_BITS, _MOST_EXTRA_BITS = 128, 20_000


def too_large() -> LimitError:
    return LimitError("a constant is past the limit on size: it must be 0, or between 10^(-10^8) and 10^(10^8).")


def exact_decimal(digits: str) -> sp.Expr:
    """The value of a literal such as -1.5e-7."""
    mantissa, _, power = digits.lower().replace("_", "").partition("e")
    whole, _, fraction = mantissa.partition(".")
    # Decimal has no limit on digits, as int has.
    significand, exponent = int(Decimal(whole + fraction)), int(Decimal(power or 0)) - len(fraction)
    if abs(exponent) > MOST_EXPONENT:
        raise too_large()
    return significand * build(sp.Pow, sp.Integer(10), sp.Integer(exponent))


def as_decimal(number: sp.Float) -> sp.Expr:
    """The decimal that a float prints as. For one of double precision, that is Python's shortest."""
    is_double = number._prec <= 53 and sys.float_info.min < abs(float(number)) < sys.float_info.max
    return exact_decimal(repr(float(number)) if is_double else str(number))


def within_limits(head: Any, args: Sequence[sp.Expr]) -> Sequence[sp.Expr]:
    """The arguments, held if `head(*args)` is too long to write out. Raises if it is a constant past the limits."""
    size = _estimate_of(head, args)
    coefficients = (arg.as_coeff_Mul(rational=True)[0] for arg in args if head in (sp.Add, sp.Mul))
    if sum(c.p.bit_length() + c.q.bit_length() for c in coefficients) > _MOST_EXACT_BITS:
        raise LimitError("the constants of one sum or product are past the limit of a million exact bits.")
    is_long = size is not None and _magnitude(size) > _MOST_EXACT_BITS // 10
    return tuple(map(Held, args)) if is_long and head in FUNCTIONS and FUNCTIONS[head].laborious else args


@lru_cache(maxsize=4096)
def _estimate(expr: sp.Basic) -> arb | None:
    """A rough value of a constant. It serves only to refuse a number before SymPy computes it."""
    if not (expr.is_Rational or expr in (sp.E, sp.pi)):
        return _estimate_of(expr.func, expr.args)
    with precision(_ROUGH_BITS):
        return arb(Evaluation().of(expr)).mid()


def _estimate_of(head: Any, args: Sequence[sp.Expr]) -> arb | None:
    function = FUNCTIONS.get(head)
    # SymPy never computes a function of our own, and one with bounded values cannot run away.
    is_watched = function and function.ball and len(function.values.limits) < 2 and not issubclass(head, Declared)
    values = [x for x in map(_estimate, args) if x is not None] if is_watched or head in _OPERATIONS else []
    if not values or len(values) < len(args):
        return None
    bits = max(0, *map(_magnitude, values))
    with precision(_ROUGH_BITS + min(bits, _MOST_EXTRA_BITS)):
        value = value_of(function, values) if function else _OPERATIONS[head](*values)
        # At a large argument, Arb's failure is an overflow.
        if value is None or (not arb(value).is_finite() and bits < _ROUGH_BITS):
            return None
        if not arb(value).is_finite() or abs(_magnitude(arb(value))) > _MOST_MAGNITUDE:
            raise too_large()
        return arb(value).mid()


def _magnitude(x: arb) -> int:
    """About the binary logarithm of the largest size in a ball; 0 for 0."""
    mantissa, exponent = x.abs_upper().man_exp()
    return int(exponent) + mantissa.bit_length()


def _power(base: arb, exponent: arb) -> arb | None:
    """By logarithms, since squaring would take as many steps as the exponent has bits."""
    return None if base == 0 else (exponent * abs(base).log()).exp() * (exponent.cos_pi() if base < 0 else 1)


_OPERATIONS: dict[type, Callable[..., Number | None]] = {sp.Add: add, sp.Mul: multiply, sp.Pow: _power}
