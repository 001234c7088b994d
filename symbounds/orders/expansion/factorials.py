"""Series of factorials, binomial coefficients and their partial sums."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from symbounds.expr.rebuild import build
from symbounds.kernel.algebra.counting import polynomial_binomial
from symbounds.kernel.algebra.infinite_series import is_few
from symbounds.kernel.algebra.signs import is_whole
from symbounds.orders.expansion.expand import Expander
from symbounds.orders.expansion.series import BOUNDED, ONE, Atom, Fact, Series


def _log_gamma(expand: Expander, x: sp.Expr) -> Series:
    """log(gamma(x)), by Stirling's series."""
    if not expand.regime.moves(x) and expand.constants.sign(x).is_positive:
        value = build(sp.factorial, x - 1) if expand.constants.sign(x - 1).is_nonnegative else build(sp.gamma, x)
        return Series.term(expand.constants.log(value))
    if expand.grows(x):
        count = max(1, expand.depth // 2)
        tail = (sp.bernoulli(2 * k) / (2 * k * (2 * k - 1)) / x ** (2 * k - 1) for k in range(1, count + 1))
        main = (x - sp.S.Half) * sp.log(x) - x + sp.log(2 * sp.pi) / 2 + sp.Add(*tail)
        return expand.up_to(expand(main), expand(1 / x ** (2 * count + 1)))
    # gamma(x) x e**x / (x + 1)**(x + 1/2) stays between two positive constants for all x > 0.
    return expand((x + sp.S.Half) * sp.log(x + 1) - x - sp.log(x)) + Atom(size=BOUNDED).series


def gamma(expand: Expander, expr: sp.Expr) -> Series:
    return expand.exp(_log_gamma(expand, expr.args[0] + int(isinstance(expr, sp.factorial))))


def binomial(expand: Expander, expr: sp.Expr) -> Series:
    n, k = expr.args
    for j in (k, n - k):
        if is_few(j) and (j == k or expand.nonnegative(n)):
            return expand(polynomial_binomial(n, j))
    expand.require(expr, k, n - k)
    if len(expand.scale.variables) > 1 and expand.depth <= 2 and expand.nonnegative(k - 1):
        log = expand.between(sp.log(expr), k * sp.log(n / k), k * sp.log(sp.E * n / k))
        log.atoms.pop().facts.append(log <= expand(n * sp.log(2)))
        return expand.exp(log)
    top, left, right = (_log_gamma(expand, x + 1) for x in (n, k, n - k))
    return expand.exp(expand.absorb(top - left - right))


def _whole_parts(expand: Expander, expr: sp.Expr) -> list[sp.Expr]:
    """The number of trials and the last index of a binomial sum, which are its first two arguments rounded down."""
    return [x if is_whole(x, expand.regime.domain) else build(sp.floor, x) for x in expr.args[:2]]


def _last_term(expand: Expander, term: sp.Expr, n: sp.Expr) -> Series:
    """A sum of a fixed number of terms, each of which is O(1/n) times the next."""
    return expand.product(expand(term), expand.up_to(ONE, expand(1 / n)))


def binomial_sum(expand: Expander, expr: sp.Expr) -> Series:
    (n, h), (count, top) = expr.args, _whole_parts(expand, expr)
    expand.require(expr, n, h)
    if expand.nonnegative(h - n):
        return expand(2**count)
    if is_few(top) and expand.nonnegative(count - top):
        return expand(sp.Add(*(sp.binomial(count, i) for i in range(top + 1))))
    if not expand.regime.moves(h) and expand.grows(n):
        return _last_term(expand, sp.binomial(count, top), n)
    expand.require(expr, h - 1)
    sauer, power, room = expand(h * sp.log(sp.E * n / h)), expand(n * sp.log(2)), expand(n - h)

    def describe(log: Series) -> Iterator[Fact]:
        yield (log <= power) & (log <= expand(h * sp.log(n + 1)))
        # From about the middle on, the sum is a fixed share of 2**n.
        yield (expand(2 * h + 2 - n) < 0) | (power - 3 <= log)
        partial = (room >= 0) & (log <= sauer) & (sauer * sp.Rational(1, 8) <= log)
        if (count, top) == (n, h):
            partial &= expand(h * sp.log(n / h)) <= log
        yield partial | (room < 0) & (power - 1 <= log)

    return expand.exp(expand.scale.unknown(sp.log(expr), describe))


def binomial_tail(expand: Expander, expr: sp.Expr) -> Series:
    (n, k, p), (count, top) = expr.args, _whole_parts(expand, expr)
    expand.require(expr, n - 1, k, p)
    none = expand(n * sp.log(1 - p))
    if k == 0:
        return expand((1 - p) ** count)
    if not expand.regime.moves(k, p) and expand.constants.sign(p).is_positive and expand.grows(n):
        return _last_term(expand, sp.binomial(count, top) * p**top * (1 - p) ** (count - top), n)
    mean, cut = expand(n * p), expand(k)

    def describe(log: Series) -> Iterator[Fact]:
        yield (none <= log) & (log <= 0)
        # Chernoff's bound where the mean is far above k, and Markov's where it is below.
        yield (mean < cut * 4) | (log * 16 <= -mean)
        yield (mean * 2 > cut) | (log >= -1)

    return expand.exp(expand.scale.unknown(sp.log(expr), describe))
