"""The normal, binomial and beta distribution functions, the error functions, and relative entropy."""

from __future__ import annotations

import sympy as sp
from flint import arb, fmpq
from sympy import erf, erfc, erfinv, exp, gamma, oo, pi, sqrt

from symbounds.expr.functions.arithmetic import Number, add, in_arb, log, multiply
from symbounds.expr.functions.declaration import OPEN_UNIT, POSITIVE, UNIT, Argument, Declaration, Span, declare
from symbounds.expr.functions.tail_sums import beta_cdf, binomial_tail
from symbounds.expr.functions.values import Declared


class NormalCdf(Declared):
    """Phi(x), the standard normal distribution function."""

    nargs = 1

    @classmethod
    def eval(cls, x: sp.Expr) -> sp.Expr | None:
        return {sp.S.Zero: sp.S.Half, oo: sp.S.One, -oo: sp.S.Zero}.get(x)


class NormalQuantile(Declared):
    """The inverse of `NormalCdf`, for 0 < p < 1."""

    nargs = 1

    @classmethod
    def eval(cls, p: sp.Expr) -> sp.Expr | None:
        return sp.S.Zero if p == sp.S.Half else p.args[0] if isinstance(p, NormalCdf) else None


class erfcinv(Declared):
    """The inverse of erfc. SymPy has one, but cannot evaluate it."""

    nargs = 1


class BinomialTail(Declared):
    """P(X <= k) for X binomial with n trials and success probability p. It is 1 for k >= n, and 0 for k < 0.

    Both n and k are rounded down, n >= 0 and 0 <= p <= 1.
    """

    nargs = 3


class BetaCdf(Declared):
    """I_x(a, b), the regularised incomplete beta function, of the arguments a, b and x."""

    nargs = 3


class kl(Declared):
    """The binary relative entropy q ln(q/p) + (1 - q) ln((1 - q)/(1 - p)), with 0 ln 0 = 0."""

    nargs = 2

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        q, p = self.args
        return sp.log(q / p) - sp.log((1 - q) / (1 - p)) if argindex == 1 else (p - q) / (p * (1 - p))

    def _eval_rewrite_as_log(self, q: sp.Expr, p: sp.Expr, **hints: object) -> sp.Expr:
        return sp.Add(*(a * sp.log(a / b) for a, b in ((q, p), (1 - q, 1 - p)) if a != 0))


def _normal_cdf(x: Number) -> Number:
    return fmpq(1, 2) if x == 0 else (-arb(x) / arb(2).sqrt()).erfc() / 2


def _erfinv(y: Number) -> Number:
    return arb(y).erfinv() if -1 < 2 * y < 1 else _erfcinv(1 - y)


def _erfcinv(y: Number) -> Number:
    """From whichever of y, 1 - y and 2 - y is small, so that a rational loses nothing."""
    if 1 < 2 * y < 3:
        return fmpq(0) if y == 1 else arb(1 - y).erfinv()
    return -arb(2 - y).erfcinv() if y > 1 else arb(y).erfcinv()


def _kl(q: Number, p: Number) -> Number:
    # Between balls `!=` means "surely unequal", which is not the opposite of `==`.
    return add(*(multiply(a, log(a / b)) for a, b in ((q, p), (1 - q, 1 - p)) if not a == 0))  # noqa: SIM201


def _kl_extremes(q_lo: arb, q_hi: arb, p_lo: arb, p_hi: arb) -> tuple[list[tuple[arb, ...]], list[tuple[arb, ...]]]:
    """It grows away from the diagonal q = p, on either side."""
    above, below = (q_lo, p_hi), (q_hi, p_lo)
    if q_hi <= p_lo:
        return [below], [above]
    return ([above], [below]) if q_lo >= p_hi else ([], [above, below])


def _hoeffding(n: sp.Expr, k: sp.Expr, p: sp.Expr) -> tuple[sp.Expr, ...]:
    """Hoeffding's inequality, for floor(n) >= n - 1 trials."""
    margin = p - k / (n - 1)
    return exp(-2 * (n - 1) * margin**2), k, n - 2, margin


def _erfc_far_out(x: sp.Expr, limit: int, way: int = 1) -> tuple[sp.Expr, sp.Expr]:
    """`limit` plus `way` times the asymptotic series of erfc, which is odd in x; and the order of what is left."""
    return limit + way * exp(-(x**2)) / (x * sqrt(pi)) * (1 - 1 / (2 * x**2) + 3 / (4 * x**4)), exp(-(x**2)) / x**7


def _erfcinv_near_zero(y: sp.Expr, way: int = 1) -> tuple[sp.Expr, sp.Expr]:
    size = sp.log(1 / y)
    return way * (sqrt(size) - sp.log(pi * size) / (4 * sqrt(size))), sp.log(size) ** 2 / sqrt(size) ** 3


_RISING, _OPEN_WAVE, _UP_TO_TWO = (Argument(trend=1),), Span(-1, 1, "()"), Span(0, 2, "()")

declare(
    Declaration(
        erf, ("erf",), _RISING, in_arb("erf", {0: 0}), _OPEN_WAVE,
        sign=lambda x: x, inverse=erfinv,
        between=lambda x: [(x / (1 + x), 2 * x / (1 + x)), (1 - exp(-(x**2)), 2 * x / sqrt(pi))],
        near={oo: lambda x: _erfc_far_out(x, 1, -1), -oo: lambda x: _erfc_far_out(x, -1, -1)},
        array="scipy.special.erf", latex=r"\operatorname{erf}", bare=True, analytic="erf",
    ),
    Declaration(
        erfc, ("erfc",), (Argument(trend=-1),), in_arb("erfc", {0: 1}), _UP_TO_TWO,
        inverse=erfcinv, definition=lambda x: 1 - erf(x), tail_bound=lambda x: (exp(-(x**2)), x),
        array="scipy.special.erfc", latex=r"\operatorname{erfc}", bare=True, analytic="erfc",
    ),
    Declaration(
        erfinv, ("erfinv",), (Argument(_OPEN_WAVE, 1),), _erfinv,
        sign=lambda y: y, inverse=erf,
        near={1: lambda y: _erfcinv_near_zero(1 - y), -1: lambda y: _erfcinv_near_zero(1 + y, -1)},
        array="scipy.special.erfinv", latex=r"\operatorname{erfinv}",
    ),
    Declaration(
        erfcinv, ("erfcinv",), (Argument(_UP_TO_TWO, -1),), _erfcinv,
        sign=lambda y: 1 - y, inverse=erfc, definition=lambda y: erfinv(1 - y),
        derivative=lambda y: -sqrt(pi) * exp(erfcinv(y) ** 2) / 2,
        array="scipy.special.erfcinv", latex=r"\operatorname{erfcinv}",
    ),
    Declaration(
        NormalCdf, ("normal_cdf", "normcdf", "ndtr"), _RISING, _normal_cdf, OPEN_UNIT,
        inverse=NormalQuantile, definition=lambda x: (1 + erf(x / sqrt(2))) / 2,
        derivative=lambda x: exp(-(x**2) / 2) / sqrt(2 * pi), tail_bound=lambda x: (exp(-(x**2) / 2), -x),
        array="scipy.special.ndtr", letter="Phi", latex=r"\Phi",
    ),
    Declaration(
        NormalQuantile, ("normal_quantile", "norminv", "ndtri", "probit"), (Argument(OPEN_UNIT, 1),),
        lambda p: multiply(-arb(2).sqrt(), _erfcinv(2 * p)),
        sign=lambda p: 2 * p - 1, inverse=NormalCdf, definition=lambda p: sqrt(2) * erfinv(2 * p - 1),
        derivative=lambda p: sqrt(2 * pi) * exp(NormalQuantile(p) ** 2 / 2),
        array="scipy.special.ndtri", latex=r"\Phi^{-1}",
    ),
    Declaration(
        BinomialTail, ("binomial_tail",),
        (Argument(Span(0), -1, smooth=False), Argument(trend=1, smooth=False), Argument(UNIT, -1, smooth=False)),
        binomial_tail, UNIT, tail_bound=_hoeffding, latex=r"\operatorname{binomial\_tail}",
        # As a difference of tails, because a binomial coefficient would overflow in floats.
        derivative=lambda n, k, p: sp.floor(n) * (BinomialTail(n - 1, k - 1, p) - BinomialTail(n - 1, k, p)),
    ),
    Declaration(
        BetaCdf, ("betainc",),
        (Argument(POSITIVE, -1, smooth=False), Argument(POSITIVE, 1, smooth=False), Argument(UNIT, 1)),
        beta_cdf, UNIT, sign=lambda a, b, x: x, array="scipy.special.betainc", latex=r"\operatorname{betainc}",
        derivative=lambda a, b, x: x ** (a - 1) * (1 - x) ** (b - 1) * gamma(a + b) / (gamma(a) * gamma(b)),
    ),
    Declaration(
        kl, ("kl",), (Argument(UNIT), Argument(OPEN_UNIT)), _kl, Span(0),
        sign=lambda q, p: (q - p) ** 2, extremes=_kl_extremes, latex=r"\operatorname{kl}",
    ),
)  # fmt: skip
