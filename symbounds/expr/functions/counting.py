"""Factorials, binomial coefficients and their sums; the gamma function and its relatives; and zeta."""

from __future__ import annotations

import math

import sympy as sp
from flint import acb, arb, arb_series, ctx, fmpq
from sympy import EulerGamma, Rational, log, oo
from sympy.printing.printer import Printer

from symbounds.expr.functions.arithmetic import Number, as_integer, exact_bits, floor, in_arb, multiply, power
from symbounds.expr.functions.declaration import NONNEGATIVE, POSITIVE, Argument, Branch, Declaration, Span, declare
from symbounds.expr.functions.tail_sums import exact_sum, tail_ball
from symbounds.expr.functions.values import Declared

# The least value of gamma, 0.88560..., is taken between these two points.
_FALLS_TO, _RISES_FROM, _LEAST = Rational(1461, 1000), Rational(1462, 1000), Rational(8856, 10000)
_MOST_ORDER = 8


class Growth(sp.Function):
    """S(n), the shatter coefficient of a class that is not yet named."""

    nargs = 1

    def _sympystr(self, printer: Printer) -> str:
        return f"S({printer._print(self.args[0])})"


class BinomialSum(Declared):
    """Phi(n, h), the sum of binomial(n, i) over 0 <= i <= h. It is 2**n for h >= n, and 0 for h < 0.

    Both arguments are rounded down, and n >= 0.
    """

    nargs = 2

    @classmethod
    def eval(cls, n: sp.Expr, h: sp.Expr) -> sp.Expr | None:
        if n.is_Integer and h.is_Integer and n >= 0 and min(n, min(n, h) * int(n).bit_length()) <= 20_000:
            return sp.Integer(exact_sum(int(n), int(h)))
        return None


class ZetaMoment(Declared):
    """The sum of ln(n)**k / n**s over n >= 1, for s > 1. It is (-1)**k times the k-th derivative of zeta."""

    nargs = 2


def _gamma(x: Number) -> Number:
    k = as_integer(x)
    return fmpq(math.factorial(k - 1)) if k is not None and k * k.bit_length() <= exact_bits() else arb(x).gamma()


def _binomial(n: Number, k: Number) -> Number | None:
    top, bottom = as_integer(n), as_integer(k)
    if bottom is None and not n > -1:
        return None if n <= -1 and not arb(k).contains_integer() else arb.nan()
    if bottom is not None and (bottom < 0 or (top is not None and 0 <= top < bottom)):
        return fmpq(0)
    if top and bottom is not None and top > 0 and min(bottom, top - bottom) * top.bit_length() <= exact_bits():
        return fmpq(math.comb(top, bottom))
    if bottom is not None and bottom <= 1000:
        return multiply(fmpq(1), *((n - i) / (i + 1) for i in range(bottom)))
    return arb(n + 1).gamma() * arb(k + 1).rgamma() * arb(n - k + 1).rgamma()


def _binomial_sum(n: Number, h: Number) -> Number | None:
    top, most = as_integer(floor(n)), as_integer(floor(h))
    if top is None or most is None:
        return arb.nan()
    if most >= top:
        return power(fmpq(2), fmpq(top))
    if most * top.bit_length() <= exact_bits():
        return fmpq(exact_sum(top, most))
    return tail_ball(top, most, arb(1) / 2) * arb(2) ** top


def _polygamma(order: Number, x: Number) -> Number | None:
    k = as_integer(order)
    if k is None:
        return arb.nan() if arb(order).contains_integer() else None
    return arb(x).digamma() if k == 0 else acb(x).polygamma(acb(k)).real


def _polygamma_bounds(k: sp.Expr, x: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
    """Two successive partial sums of its asymptotic series, which lie on either side of it."""
    if k == 0:
        return [(log(x) - 1 / (2 * x) - 1 / (12 * x**2), log(x) - 1 / (2 * x))]
    if not (k.is_Integer and 0 < k <= _MOST_ORDER):
        return []
    first = sp.factorial(k - 1) / x**k + sp.factorial(k) / (2 * x ** (k + 1))
    second = first + sp.factorial(k + 1) / (12 * x ** (k + 2))
    return [(first, second) if k % 2 else (-second, -first)]


def _zeta(s: Number) -> Number:
    # Far out it is between 1 and 1 + 2**(1 - s), where Arb gives up on an inexact argument.
    return 1 + arb(0).union(arb(2) ** -ctx.prec) if s > ctx.prec + 1 else arb(s).zeta()


def _zeta_moment(order: Number, s: Number) -> Number | None:
    if (k := as_integer(order)) is None or k > _MOST_ORDER:
        return arb.nan() if arb(order).contains_integer() else None
    if s > ctx.prec + k + 2:
        # As ln(n)**k < n**k, the terms after the first add up to less than 2**(1 + k - s).
        return int(k == 0) + arb(0).union(arb(2) ** -ctx.prec)
    taylor = arb_series([s, -1], prec=k + 1).zeta().coeffs()
    return taylor[k] * math.factorial(k) if k < len(taylor) else arb.nan()


def _valley(head: type[sp.Function], shift: int = 0) -> tuple[Branch, Branch]:
    falls_to, rises_from = _FALLS_TO - shift, _RISES_FROM - shift
    return (
        Branch(Span(-shift, falls_to, "(]"), -1, Span(head(falls_to, evaluate=False))),
        Branch(Span(rises_from), 1, Span(head(rises_from, evaluate=False))),
    )


def _is_whole(x: sp.Expr) -> sp.Basic:
    return sp.Contains(x, sp.S.Integers, evaluate=False)


_ROUGH, _ORDER, _ABOVE_ONE = Argument(smooth=False), Argument(NONNEGATIVE, smooth=False), Span(1, oo, "()")

declare(
    Declaration(Growth, (), (_ROUGH,), None, Span(1), latex="S"),
    Declaration(
        sp.gamma, (), (Argument(POSITIVE),), _gamma, Span(_LEAST),
        pieces=_valley(sp.gamma), laborious=True, letter="Gamma", latex=r"\Gamma", analytic="gamma",
    ),
    Declaration(
        sp.factorial, ("factorial",), (Argument(Span(-1, oo, "()")),), lambda x: _gamma(x + 1), Span(_LEAST),
        pieces=_valley(sp.factorial, 1), derivative=lambda x: sp.factorial(x) * sp.polygamma(0, x + 1), laborious=True,
    ),
    Declaration(
        sp.loggamma, ("loggamma", "lgamma", "gammaln"), (Argument(POSITIVE),), in_arb("lgamma", {1: 0, 2: 0}),
        Span(-Rational(1, 8)), sign=lambda x: (x - 1) * (x - 2), pieces=_valley(sp.loggamma),
        definition=lambda x: log(sp.gamma(x)), laborious=True, latex=r"\operatorname{loggamma}", analytic="lgamma",
    ),
    Declaration(
        sp.polygamma, ("polygamma",), (_ORDER, Argument(POSITIVE)), _polygamma,
        provided=lambda k, x: _is_whole(k), between=_polygamma_bounds,
        laborious=True, latex=r"\operatorname{polygamma}",
    ),
    Declaration(
        sp.binomial, ("binomial", "binom", "choose", "comb"), (_ROUGH, _ROUGH), _binomial,
        provided=lambda n, k: sp.Or(_is_whole(k), sp.Gt(n, -1, evaluate=False), evaluate=False), laborious=True,
        extremes=lambda m, n, j, k: ([(m, j), (m, k)], [(n, (n / 2).max(j).min(k))]) if j >= 0 and m >= k else None,
    ),
    Declaration(
        BinomialSum, (), (Argument(NONNEGATIVE, 1, smooth=False), Argument(trend=1, smooth=False)), _binomial_sum,
        NONNEGATIVE, extremes=lambda m, n, j, k: ([(m, j)], [(n, min(n, k))]), whole=True, letter="Phi", latex=r"\Phi",
    ),
    # Only where it is the sum of its series, which is how bounds come by it.
    Declaration(
        sp.zeta, (), (Argument(_ABOVE_ONE, -1),), _zeta, _ABOVE_ONE, derivative=lambda s: -ZetaMoment(1, s),
        between=lambda s: [(1 / (s - 1) + sp.S.Half, s / (s - 1))],
        near={1: lambda s: (1 / (s - 1) + EulerGamma, s - 1), oo: lambda s: (1 + 2**-s + 3**-s, 4**-s)},
        array="scipy.special.zeta", laborious=True, letter="zeta", latex=r"\zeta",
    ),
    Declaration(
        ZetaMoment, ("zeta_moment",), (_ORDER, Argument(_ABOVE_ONE, -1)), _zeta_moment, POSITIVE,
        provided=lambda k, s: _is_whole(k), derivative=lambda k, s: -ZetaMoment(k + 1, s),
        latex=r"\operatorname{zeta\_moment}",
    ),
)  # fmt: skip
