"""Tails of the binomial and beta distributions, summed with a bound on what is left.

Arb's own incomplete beta function can stall for large parameters.
"""

from __future__ import annotations

import math

from flint import arb, ctx, fmpq

from symbounds.expr.budget import tick
from symbounds.expr.errors import Undecided
from symbounds.expr.functions.arithmetic import Number, add, as_integer, exact_bits, floor, precision

_MOST_TERMS = 500_000


def binomial_tail(n: Number, k: Number, p: Number) -> Number:
    trials, most = as_integer(floor(n)), as_integer(floor(k))
    if trials is None or most is None:
        return arb.nan()
    if isinstance(p, fmpq) and ctx.prec > 500 and trials * p.height_bits() <= exact_bits() // 8:
        return fmpq(exact_sum(trials, most, int(p.p), int(p.q - p.p))) / p.q**trials
    with precision(ctx.prec + trials.bit_length()):
        return tail_ball(trials, most, arb(p))


def beta_cdf(a: Number, b: Number, x: Number) -> Number:
    if x == 0 or x == 1:
        return x
    if as_integer(a) is not None and as_integer(b) is not None:
        return binomial_tail(add(a, b, fmpq(-1)), b - 1, 1 - x)
    with precision(ctx.prec + 30 + (as_integer(floor(arb(a + b).upper())) or 0).bit_length()):
        return _beta_ball(arb(a), arb(b), arb(x), arb(1 - x)) if 0 < x < 1 else arb(0).union(arb(1))


def exact_sum(n: int, h: int, success: int = 1, failure: int = 1) -> int:
    """The sum of binomial(n, i) success**i failure**(n - i) over i <= h."""
    h = min(n, h)
    total, coefficient = 0, 1
    for i in range(h + 1):
        total = total * failure + coefficient
        coefficient = coefficient * (n - i) * success // (i + 1)
    return total * failure ** (n - h) if h >= 0 else 0


def tail_ball(n: int, k: int, p: arb) -> arb:
    """An enclosure of P(X <= k) for 0 <= p <= 1, with relative accuracy deep in the tail."""
    if k < 0 or k >= n:
        return arb(int(k >= n))
    if p.is_zero() or p == 1:
        return arb(int(p.is_zero()))
    if not 0 < p < 1:
        return arb(0).union(arb(1))
    with precision(ctx.prec + n.bit_length() + 20):
        if k <= (n * p).mid():
            return _lower_tail(n, k, p, 1 - p)
        return 1 - _lower_tail(n, n - k - 1, 1 - p, p)


def _lower_tail(n: int, k: int, p: arb, q: arb) -> arb:
    log_choose = arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()
    scale = (log_choose + k * p.log() + (n - k) * q.log()).exp()
    odds, negligible = q / p, arb(2) ** (n.bit_length() + 10 - ctx.prec)
    total = term = arb(1)
    stride = max(16, math.isqrt(k) // 16)
    for i in range(k, 0, -1):
        ratio = odds * i / (n - i + 1)
        term *= ratio
        total += term
        if i % stride == 0 or i % 4096 == 0:
            tick()
            # The ratios fall with i, so a geometric series bounds what is left.
            if ratio < 1 and (rest := term * ratio / (1 - ratio)) < negligible:
                return scale * (total + rest.union(arb(0)))
    return scale * total


def _beta_ball(a: arb, b: arb, x: arb, y: arb) -> arb:
    """An enclosure of I_x(a, b) for 0 < x < 1, given y = 1 - x to its own precision."""
    if _length(b, a, y, x) < _length(a, b, x, y):
        return 1 - _beta_series(b, a, y, x)
    return _beta_series(a, b, x, y)


def _length(a: arb, b: arb, x: arb, y: arb) -> arb:
    """About how many terms the series takes: they grow while k y < x (a + b) - a, and in the end fall like x**k."""
    return (((x * (a + b) - a).max(arb(0)) + ctx.prec) / y).mid()


def _beta_series(a: arb, b: arb, x: arb, y: arb) -> arb:
    scale = (a * x.log() + b * y.log() + (a + b).lgamma() - (a + 1).lgamma() - b.lgamma()).exp()
    total = term = arb(1)
    for k in range(_MOST_TERMS):
        ratio = x * (a + b + k) / (a + 1 + k)
        term *= ratio
        total += term
        if k % 16 == 0:
            tick()
            # The ratios move steadily towards x, so a geometric series bounds what is left.
            most = ratio.max(x)
            if most < 1 and (rest := term * most / (1 - most)).mid() < total.mid() / arb(2) ** ctx.prec:
                return scale * (total + rest.union(arb(0)))
            if not (x < 1 and total.is_finite()):
                return arb.nan()
    raise Undecided(f"the incomplete beta function needs more than {_MOST_TERMS:,} terms here.")
