"""The names that generated source may use, over lanes.

The logarithms and exponentials are ours, since LLVM has none for vectors. Each stays within `floats.CALL`.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from symbounds.numeric.floats import SMALLEST
from symbounds.numeric.kernels.elementary import ATANH_SERIES, FAR, deviance_series, far_excess
from symbounds.numeric.native.lanes import REAL, Lanes, Value, as_, bit_pattern, intrinsic, on_bits, provided, where

# ln 2 in two parts. The first is short enough for its product with any exponent to be exact.
_LN2, _LN2_REST = 0.6931471803691238, 1.9082149292705877e-10
# The last bit of a float from here up to twice as much is worth 1.
_UNITS = 2.0**52
_EXP_SERIES = tuple(1 / math.factorial(k) for k in range(2, 14))

_fma = functools.partial(intrinsic, "fmuladd")


def _polynomial(coefficients: Sequence[Value], x: Lanes) -> Value:
    """From the constant term up, by Estrin's scheme, whose steps need not wait for each other."""
    if len(coefficients) == 1:
        return coefficients[0]
    pairs = [coefficients[i : i + 2] for i in range(0, len(coefficients), 2)]
    return _polynomial([_fma(pair[1], x, pair[0]) if pair[1:] else pair[0] for pair in pairs], x * x)


def log(x: Lanes, correction: Lanes | None = None) -> Lanes:
    return _normal_log(provided(x, (x >= SMALLEST) & (x < math.inf)), correction)


def _normal_log(x: Lanes, correction: Lanes | None = None) -> Lanes:
    """With x = 2^k (1 + f), where 1 + f is within a factor sqrt(2) of 1: k ln 2 + 2 atanh(f/(2 + f))."""
    start = bit_pattern(math.sqrt(0.5))
    shift = "add", bit_pattern(1.0) - start
    k = on_bits(x, shift, ("lshr", 52), ("or", bit_pattern(_UNITS))) - (_UNITS + 1023)
    f = on_bits(x, shift, ("and", 2**52 - 1), ("add", start)) - 1.0
    s = f / (2.0 + f)
    square = s * s
    small = k * _LN2_REST if correction is None else _fma(k, _LN2_REST, correction)
    return _fma(k, _LN2, f + _fma(s, _fma(square, _polynomial(ATANH_SERIES[::-1], square), -f), small))


def log1p(x: Lanes) -> Lanes:
    rounded = 1.0 + x
    return log(rounded, (x - (rounded - 1.0)) / rounded)


def _reduced(x: Lanes) -> tuple[Lanes, Lanes]:
    """A whole k and a small p such that exp(x) = 2^k (1 + p)."""
    k = intrinsic("rint", x * (1 / math.log(2)))
    most, rest = _fma(k, -_LN2, x), k * -_LN2_REST
    r = most + rest
    return k, most + _fma(r * r, _polynomial(_EXP_SERIES, r), rest)


def _power_of_two(k: Lanes) -> Lanes:
    return on_bits(k + (_UNITS + 1023), ("shl", 52))


def exp(x: Lanes) -> Lanes:
    k, p = _reduced(where(x < -750.0, -750.0, where(x > 750.0, 750.0, x)))
    # In two halves, so that the result may overflow or underflow where 2^k is no float.
    half = intrinsic("floor", k * 0.5)
    return (1.0 + p) * _power_of_two(half) * _power_of_two(k - half)


def expm1(x: Lanes) -> Lanes:
    k, p = _reduced(provided(where(x < -40.0, -40.0, x), x < 709.0))
    scale = _power_of_two(k)
    return scale * p + (scale - 1.0)


def _deviance(x: Lanes, m: Lanes, d: Lanes) -> Lanes:
    ratio = d / x
    rounded, apart = 1.0 + ratio, ratio < -0.5
    logarithm = log(where(apart, m / x, rounded), where(apart, 0.0, (ratio - (rounded - 1.0)) / rounded))
    result = where(abs(ratio) < 0.25, deviance_series(x, d), d - x * logarithm)
    return provided(result, (x > 0.0) & (m > 0.0))


def _excess(s: Value, plus: float, *bounds: float) -> Lanes:
    s = as_(REAL, s)
    return far_excess(provided(s, (s >= FAR) & (s < 1e300)), plus, lambda x: _normal_log(1.0 + x))


def _watched(operation: Callable[[Lanes, Lanes], Lanes]) -> Callable[[Lanes, Lanes], Lanes]:
    def apply(x: Lanes, y: Lanes) -> Lanes:
        result = operation(x, y)
        fine = abs(result) < math.inf
        if operation in (operator.mul, operator.truediv):
            fine &= (abs(result) > SMALLEST) | (x == 0.0) | (y == 0.0)
        return provided(result, fine)

    return apply


def _as_ufunc(function: Callable[..., Lanes]) -> Callable[..., Lanes]:
    def call(*args: Value, out: Lanes | None = None) -> Lanes:
        result = function(*(arg if isinstance(arg, Lanes) else as_(REAL, arg) for arg in args))
        if out is not None:
            out.node = result.node
        return result

    return call


_ARITHMETIC = {"add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "divide": operator.truediv}
_FUNCTIONS: dict[str, Callable[..., Lanes]] = {
    **_ARITHMETIC,
    **{f"watched_{name}": _watched(operation) for name, operation in _ARITHMETIC.items()},
    **{name: functools.partial(intrinsic, name) for name in ("sqrt", "floor", "ceil", "rint")},
    **{function.__name__: function for function in (log, log1p, exp, expm1, where)},
    "abs": abs,
    "absolute": abs,
    "negative": operator.neg,
    "maximum": lambda x, y: where((x > y) | (x != x), x, y),
    "minimum": lambda x, y: where((x < y) | (x != x), x, y),
    "sign": lambda x: where(x > 0.0, 1.0, where(x < 0.0, -1.0, abs(x))),
    "expect": lambda x, least: provided(x, x >= least),
    "deviance": _deviance,
    "log1mexp": lambda x: where(x < 0.7, log(-expm1(-x)), log1p(-exp(-x))),
}
NAMES: dict[str, Any] = {name: _as_ufunc(f) for name, f in _FUNCTIONS.items()} | {"inf": math.inf, "nan": math.nan}
NAMES["excess"] = _excess
