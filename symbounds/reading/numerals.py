"""Numbers of every Python type, and plain numerals, read exactly."""

from __future__ import annotations

import numbers
import re
from decimal import Decimal

import mpmath
import sympy as sp
from sympy.core.function import AppliedUndef

from symbounds.expr.errors import DomainError
from symbounds.expr.functions import Growth
from symbounds.expr.rebuild import substitute
from symbounds.expr.terms.constants import MOST_EXPONENT, as_decimal, exact_decimal, too_large

MOST_CHARACTERS = 20_000

NUMBER = r"(?:[0-9]+(?:_[0-9]{3})*(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_SIMPLE = re.compile(rf"([-+]?)\s*({NUMBER})(?:\s*/\s*({NUMBER}))?")
_NO_NUMBERS = (sp.nan, sp.zoo, sp.I, AppliedUndef, Growth)
_NOT_FINITE = re.compile(r"[-+]?(s?nan|inf|infinity|oo)", re.IGNORECASE)


def read_number(value: object) -> sp.Expr:
    """A finite real number, exactly. A float means the decimal that it prints as."""
    if getattr(value, "ndim", None) == 0 and hasattr(value, "__getitem__") and not isinstance(value, str):
        value = value[()]
    if isinstance(value, str):
        return _from_text(value)
    if isinstance(value, sp.Basic):
        return _from_sympy(value)
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return sp.Rational(int(value.numerator), int(value.denominator))
    if hasattr(value, "_mpf_"):
        return _from_mpf(mpmath.mp.make_mpf(value._mpf_))
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
        return _from_text(str(value))
    raise DomainError(f'a value must be a real number or a string such as "1e-400", not {type(value).__name__}.')


def is_numeral(text: str) -> bool:
    """Whether `read_number` can read or refuse it: a decimal, a fraction of two, or a word such as "nan"."""
    return len(text) <= MOST_CHARACTERS and bool(_SIMPLE.fullmatch(text.strip()) or _NOT_FINITE.fullmatch(text.strip()))


def _from_mpf(value: mpmath.mpf) -> sp.Expr:
    if not mpmath.isfinite(value):
        return _from_text(str(value))
    if value and abs(mpmath.mag(value)) > 4 * MOST_EXPONENT:
        raise too_large()
    if mpmath.isint(value) and mpmath.mag(value) <= max(53, value.bc):
        return sp.Integer(int(value))
    # A number made at a higher precision than the current one keeps its digits.
    return _from_text(mpmath.nstr(value, max(mpmath.mp.dps, mpmath.libmp.prec_to_dps(value.bc))))


def _from_text(text: str) -> sp.Expr:
    text = text.strip()
    if _NOT_FINITE.fullmatch(text):
        raise DomainError(f"a value must be a finite number, not {text}.")
    simple = _SIMPLE.fullmatch(text) if len(text) <= MOST_CHARACTERS else None
    if simple and (denominator := exact_decimal(simple[3] or "1")) != 0:
        return (-1 if simple[1] == "-" else 1) * exact_decimal(simple[2]) / denominator
    raise DomainError(f"a value must be a finite real number, not {text[:60]}.")


def _from_sympy(value: sp.Basic) -> sp.Expr:
    if value.is_Rational:
        return value
    decimals = {number: as_decimal(number) for number in value.atoms(sp.Float)}
    value = as_number(substitute(value, decimals))
    if value.is_extended_real is False:
        raise DomainError(f"a value must be a finite real number, not {value}.")
    return value


def as_number(value: sp.Basic, text: str = "") -> sp.Expr:
    if not isinstance(value, sp.Expr) or value.free_symbols or value.has(*_NO_NUMBERS) or value.is_infinite:
        raise DomainError(f"a value must be a finite real number, not {(text or str(value))[:60]}.")
    return value
