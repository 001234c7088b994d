"""Stable float kernels for Lambert W and for relative entropy. Each takes blocks or NumPy floats."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Block = NDArray[np.float64]

# From s = FAR up, one of Newton's steps from a fitted start gives U(1 + s). Further out, a shorter fit will do.
FAR, _FIT = 2.0, (0.0010285211, -0.012573832, 0.059810894, -0.12296404, 0.52965729, 0.20564218)
_FARTHER, _SHORT_FIT = 4.0, (0.015757829, 0.37238206, 0.2755372)
_MOST_SINGLE = 1e38
# 2 atanh(v) is 2v + v^3 times this polynomial in v^2, which has every digit for |v| < 0.172.
ATANH_SERIES = tuple(2 / k for k in range(19, 1, -2))


class Surprise(Exception):
    """A value is not as large as a hopeful program expected."""


def expect(x: Any, least: float) -> Any:
    if not np.minimum.reduce(x, None) >= least:
        raise Surprise
    return x


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Lets a function of equally long blocks take scalars too."""

    @functools.wraps(function)
    def wrapped(*args: Any) -> Any:
        if lengths := [arg.size for arg in args if isinstance(arg, np.ndarray)]:
            return function(*(arg if isinstance(arg, np.ndarray) else np.full(lengths[0], arg) for arg in args))
        result = function(*(np.array([arg], dtype=float) for arg in args))
        return tuple(part[0] for part in result) if isinstance(result, tuple) else result[0]

    return wrapped


def excess(s: Any, plus: float, least: float, most: float) -> Any:
    """`plus` + w, where w >= 0 solves w - ln(1 + w) = s. So U(1 + s) is 1 + w. `least` and `most` bound s."""
    if not isinstance(s, np.ndarray):
        return excess(np.array([s]), plus, least, most)[0]
    if least < _FARTHER or most > _MOST_SINGLE:
        least, most = s.min(), s.max()
    # Single precision is twice as fast, and is enough for the start. Past its range, w is s to every digit.
    start = _rise(s.astype(np.float32), _SHORT_FIT if least >= _FARTHER else _FIT, np.log1p).astype(float)
    start += s
    w = _newton(start, s, plus, np.log1p)
    if not FAR <= least <= most <= _MOST_SINGLE:
        np.copyto(w, s, where=s > _MOST_SINGLE)
        if (near := np.flatnonzero(s < FAR)).size:
            w[near] = plus + np.where(s[near] == 0, 0.0, _near_excess(s[near], np.sqrt, deviance))
    return w


def scalar_excess(s: float, plus: float, *bounds: float) -> float:
    if s >= FAR:
        return far_excess(s, plus, math.log1p)
    return plus + _near_excess(s, math.sqrt, scalar_deviance) if s else plus


def far_excess(s: Any, plus: float, log1p: Callable[[Any], Any]) -> Any:
    return _newton(s + _rise(s, _FIT, log1p), s, plus, log1p)


def _rise(s: Any, fit: Sequence[float], log1p: Callable[[Any], Any]) -> Any:
    """w - s, to about seven digits: L + L/(s + g(L)), where L = ln(1 + s) and g is the polynomial `fit`."""
    logarithm = log1p(s)
    below = fit[0] * logarithm
    for coefficient in fit[1:-1]:
        below += coefficient
        below *= logarithm
    below += fit[-1]
    below += s
    logarithm += logarithm / below
    return logarithm


def _newton(w: Any, s: Any, plus: float, log1p: Callable[[Any], Any]) -> Any:
    closer = log1p(w)
    closer += s
    closer += closer / w
    return closer if plus == 1 else closer + (plus - 1)


def _near_excess(s: Any, sqrt: Callable[[Any], Any], deviation: Callable[..., Any]) -> Any:
    p = sqrt(2 * s)
    w = p * (1 + p * (1 / 3 + p * (1 / 36 + p * (-1 / 270 + p * (1 / 4320 + p / 35000)))))
    for _ in range(2):
        short = s - deviation(1.0, 1 + w, w)
        w = w + (1 + w) * short / (w + 0.5 * short / w)
    return w


@kernel
def deviance(x: Block, m: Block, d: Block) -> Block:
    """x ln(x/m) + m - x for x >= 0 and m > 0, given d = m - x to its own precision."""
    ratio = d / x
    logarithm = np.log1p(ratio)
    if not -0.5 <= ratio.min() <= ratio.max() < 1e300:
        apart = np.flatnonzero((ratio < -0.5) | (ratio >= 1e300))
        quotient, of_each = m[apart] / x[apart], np.log(m[apart]) - np.log(x[apart])
        ordinary = (quotient > 1e-300) & (quotient < 1e300)
        logarithm[apart] = np.where(ordinary, np.log(quotient), np.where(x[apart] == 0, 0.0, of_each))
    result = d - x * logarithm
    near = np.flatnonzero(abs(ratio) < 0.25)
    if near.size:
        result[near] = deviance_series(x[near], d[near])
    if not (x.min() >= 0 and m.min() > 0):
        result[(x < 0) | ~(m > 0)] = np.nan
    return result


def scalar_deviance(x: float, m: float, d: float) -> float:
    if x <= 0 or m <= 0:
        return d if x == 0 < m else math.nan
    if abs(d) < 0.25 * x:
        return deviance_series(x, d)
    if -0.5 <= d / x < 1e300:
        return d - x * math.log1p(d / x)
    return d - x * (math.log(m / x) if 1e-300 < m / x < 1e300 else math.log(m) - math.log(x))


def deviance_series(x: Any, d: Any) -> Any:
    v = d / (x + x + d)
    square, total = v * v, 0.0
    for coefficient in ATANH_SERIES:
        total += coefficient
        total *= square
    return v * (d - x * total)


@kernel
def log1mexp(x: Block) -> Block:
    """ln(1 - exp(-x)) for x >= 0."""
    return np.where(x < 0.7, np.log(-np.expm1(-x)), np.log1p(-np.exp(-x)))


@kernel
def log_omega(c: Block) -> Block:
    """ln W(exp(c)): the root t of exp(t) + t = c."""
    soft = np.maximum(c, 0) + np.log1p(np.exp(-abs(c)))
    t = np.where(c < -30, c, np.log(soft * (1 - np.log1p(soft) / (2 + soft))))
    for _ in range(2):
        w = np.exp(t)
        step = (c - t - w) / (1 + w)
        t += step / (1 + 0.5 * step * (w / (1 + w)))
    return t


@kernel
def log_shortfall(s: Block) -> Block:
    """ln(-W(-exp(-1 - s))) for s >= 0: the root t <= 0 of exp(t) - 1 - t = s."""
    p = np.sqrt(2 * s)
    t = np.where(s < 2, -p * (1 + p * (1 / 6 + p * (1 / 36 + p / 270))), np.exp(-1 - s) - 1 - s)
    for _ in range(2):
        y, slope = np.exp(t), np.expm1(t)
        step = (s - np.where(t < -1, slope - t, deviance(1.0, y, slope))) / slope
        t += step / (1 + 0.5 * step * y / slope)
    return np.where(s == 0, 0.0, t)
