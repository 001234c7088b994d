"""Numbers of any size, exactly and briefly, or as decimals."""

from __future__ import annotations

import math
from decimal import Decimal
from fractions import Fraction

import mpmath
import sympy as sp

from symbounds.expr.precision import context
from symbounds.typeset.boxes import Node
from symbounds.typeset.layout import ONE, Power, Sum, Token, negated, product

_LONG = 10**15
_FEWEST_ZEROS = 6
_MOST_FIGURES = 30


def in_full(n: int) -> str:
    # Decimal is free of the interpreter's limit on the digits of an int.
    return f"{Decimal(n):f}"


def approximate(value: int | float | mpmath.mpf, digits: int = 15) -> str:
    """The nearest decimal of at most so many digits."""
    text = context().nstr(context().convert(value), digits, min_fixed=-5, max_fixed=max(digits, 16))
    return str(text).replace("inf", "oo").replace(".0e", "e").removeprefix("+").removesuffix(".0")


def told_apart(left: mpmath.mpf, right: mpmath.mpf, digits: int = 6) -> tuple[str, str]:
    """Two decimals, with more than `digits` digits if it takes more to show that they differ."""
    enough = next((d for d in (digits, 15, 40, 200) if approximate(left, d) != approximate(right, d)), digits)
    return approximate(left, enough), approximate(right, enough)


def decimal(mantissa: int, power: int, digits: int) -> str:
    """mantissa * 10**power, with its zeros kept up to `digits` figures, and with an exponent only far from 1."""
    minus, figures = "-" if mantissa < 0 else "", in_full(abs(mantissa))
    exponent = power + len(figures) - 1
    figures = figures[:digits]
    if not -5 < exponent < max(len(figures), 7):
        return f"{minus}{figures[0]}.{figures[1:]}".rstrip(".") + f"e{exponent}"
    if exponent < 0:
        return f"{minus}0.{'0' * (-exponent - 1)}{figures}"
    figures = figures.ljust(exponent + 1, "0")
    return f"{minus}{figures[: exponent + 1]}.{figures[exponent + 1 :]}".rstrip(".")


def _as_decimal(top: int, bottom: int) -> tuple[int, int] | None:
    """The digits of a fraction and the number of its decimal places, if they end."""
    places = max(sp.multiplicity(prime, bottom) for prime in (2, 5))
    digits, rest = divmod(top * 10**places, bottom)
    return None if rest else (digits, places)


def exact_decimal(value: sp.Expr) -> str | None:
    """The value as a decimal, if it has a short one."""
    if not value.is_Rational or not (found := _as_decimal(value.p, value.q)):
        return None
    whole, places = found
    zeros = sp.multiplicity(10, whole) if whole else 0
    figures = whole // 10**zeros
    return decimal(figures, zeros - places, _MOST_FIGURES) if abs(figures) < 10**_MOST_FIGURES else None


def number_latex(number: str) -> str:
    """A decimal such as 1.5e-7 or 2,410 for math mode."""
    mantissa, _, exponent = number.replace(",", "{,}").partition("e")
    if not exponent:
        return mantissa
    return ("" if mantissa == "1" else rf"{mantissa} \times ") + f"10^{{{int(exponent)}}}"


def _numeral(n: int) -> Node:
    return negated(_numeral(-n)) if n < 0 else Token(in_full(n))


def _power(base: int, k: int) -> Node:
    return Power(_numeral(base), _numeral(k))


def integer_factors(n: int) -> list[Node]:
    """Factors whose product is n >= 0, such as 3 and 10^8. There are none for 1."""
    zeros = sp.multiplicity(10, n) if n else 0
    if zeros >= _FEWEST_ZEROS and (n < 1000 * 10**zeros or 10**zeros >= _LONG):
        return [*integer_factors(n // 10**zeros), _power(10, zeros)]
    if n < _LONG:
        return [] if n == 1 else [_numeral(n)]
    powers = [(prime, k) for prime in sp.primerange(100) if prime ** (k := sp.multiplicity(prime, n)) > 10**6]
    if (rest := n // math.prod(prime**k for prime, k in powers)) < _LONG:
        return [*integer_factors(rest), *(_power(*pair) for pair in powers)]
    for base in (2, 10):
        k = round(math.log(n, base))
        if abs(offset := n - base**k) ** 3 < n and abs(offset) < _LONG:
            return [Sum((False, _power(base, k)), (offset < 0, _numeral(abs(offset))))]
    return [_numeral(n)]


def rational_factors(number: Fraction, alone: bool) -> tuple[list[Node], list[Node]]:
    """The factors above and below the bar for number >= 0: a decimal where that is shorter than a fraction."""
    top, bottom = number.as_integer_ratio()
    if bottom % 5 == 0 and (alone or top >= 10) and (found := _as_decimal(top, bottom)):
        digits, places = found
        is_short = digits < _LONG**2 and places <= _MOST_FIGURES
        if (digits < 100 and alone and places >= _FEWEST_ZEROS) or (digits < _LONG and not is_short):
            return [*integer_factors(digits), _power(10, -places)], []
        if is_short and len(text := f"{Decimal(f'{digits}e-{places}'):f}") <= len(f"{top}/{bottom}") - (top < 10):
            return [Token(text)], []
        if not is_short and 0 < bottom - top < 100:
            return [Sum((False, ONE), (True, product(*rational_factors(1 - number, True))))], []
    return integer_factors(top), integer_factors(bottom)


def float_factors(number: sp.Float) -> list[Node]:
    """There are none for 1."""
    mantissa, _, exponent = sp.sstr(number, full_prec=False).partition("e")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    digits: list[Node] = [] if mantissa == "1" else [Token(mantissa)]
    return [*digits, _power(10, int(exponent))] if exponent else digits
