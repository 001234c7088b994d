"""Identities for factorials, binomial coefficients and sums, each used only where its conditions are shown."""

from __future__ import annotations

import itertools
import math

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.functions import BinomialSum, BinomialTail
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.definedness import defined
from symbounds.kernel.algebra.infinite_series import FEW, as_geometric, is_few, series, weighted
from symbounds.kernel.algebra.polynomial import collected, expanded, factors
from symbounds.kernel.algebra.signs import evident, is_whole
from symbounds.kernel.algebra.solver import shows


def factorial(domain: Domain, x: sp.Expr) -> sp.Expr:
    """x! in terms of the factorial whose argument has the least constant term, not below 0, that the domain allows."""
    x = expanded(x)
    shift = x.as_coeff_Add()[0]
    if x.free_symbols and -FEW <= shift < 0:
        return factorial(domain, x + 1) / (x + 1)
    if x.free_symbols and 1 <= shift <= FEW and shows(x - 1, domain):
        return factorial(domain, x - 1) * x
    return build(sp.factorial, x)


def polynomial_binomial(n: sp.Expr, k: int) -> sp.Expr:
    return sp.Mul(*(n - i for i in range(k))) / math.factorial(k)


def binomial(domain: Domain, n: sp.Expr, k: sp.Expr) -> sp.Expr:
    n, k = expanded(n), expanded(k)
    if not (n.free_symbols or k.free_symbols):
        return build(sp.binomial, n, k)
    if is_few(k):
        return polynomial_binomial(n, k)
    if shows(k, domain) and shows(n - k, domain):
        return factorial(domain, n) / (factorial(domain, k) * factorial(domain, n - k))
    outside = shows(-k, domain, True) or (is_whole(n, domain) and shows(n, domain) and shows(k - n, domain, True))
    return sp.S.Zero if is_whole(k, domain) and outside else build(sp.binomial, n, k)


def binomial_sum(domain: Domain, n: sp.Expr, h: sp.Expr) -> sp.Expr:
    n, h = expanded(n), expanded(h)
    if shows(-h, domain, True):
        return sp.S.Zero
    if n.free_symbols and is_whole(n, domain):
        if shows(h - n, domain):
            return 2**n
        if is_few(h):
            return sp.Add(*(binomial(domain, n, sp.Integer(i)) for i in range(h + 1)))
        if is_few(n - h):
            return 2**n - binomial_sum(domain, n, n - h - 1)
        if is_whole(h, domain) and n == 2 * h + 1:
            return 2 ** (n - 1)
    return BinomialSum(n, h)


def binomial_tail(domain: Domain, n: sp.Expr, k: sp.Expr, p: sp.Expr) -> sp.Expr:
    if shows(-k, domain, True):
        return sp.S.Zero
    if shows(k - n, domain):
        return sp.S.One
    if n.free_symbols and is_whole(n, domain):
        if p == sp.S.Half:
            return BinomialSum(n, k) / 2**n
        if is_few(k) and (shows(1 - p, domain, True) or shows(n - k, domain)):
            return sp.Add(*(binomial(domain, n, sp.Integer(i)) * p**i * (1 - p) ** (n - i) for i in range(k + 1)))
    return BinomialTail(n, k, p)


def aligned(expr: sp.Expr, domain: Domain) -> sp.Expr:
    """Where two sums differ by whole steps in their arguments, writes the longer in terms of the shorter."""
    for _ in range(FEW):
        sums = sorted(_outer_sums(expr), key=sp.default_sort_key)
        steps = ((one, _step_towards(one, other, domain)) for one, other in itertools.permutations(sums, 2))
        found = next((pair for pair in steps if pair[1] is not None), None)
        if found is None:
            break
        expr = substitute(expr, dict([found]))
    return expr


def _outer_sums(expr: sp.Expr) -> set[sp.Expr]:
    if isinstance(expr, sp.Sum | BinomialSum):
        return {expr}
    return set().union(*map(_outer_sums, expr.args)) if isinstance(expr, sp.Expr) and not expr.is_Piecewise else set()


def _step_towards(one: sp.Expr, other: sp.Expr, domain: Domain) -> sp.Expr | None:
    if isinstance(one, BinomialSum) and isinstance(other, BinomialSum):
        (n, h), (down, left) = one.args, (expanded(a - b) for a, b in zip(one.args, other.args, strict=True))
        if not (is_whole(n, domain) and is_whole(h, domain)):
            return None
        if down != 0 and is_few(down) and left.is_Integer:
            return BinomialSum(n - 1, h) + BinomialSum(n - 1, h - 1)
        if down == 0 and left != 0 and is_few(left):
            return BinomialSum(n, h - 1) + build(sp.binomial, n, h)
    if isinstance(one, sp.Sum) and isinstance(other, sp.Sum) and len(one.limits) == len(other.limits) == 1:
        (i, first, last), (j, start, end) = one.limits[0], other.limits[0]
        alike = (one.function, i, first) == (other.function, j, start) and last.is_finite is not False
        if alike and last != end and is_few(last - end) and shows(last - first, domain):
            return sp.Sum(one.function, (i, first, last - 1)) + substitute(one.function, {i: last})
    return None


def summed(node: sp.Sum, domain: Domain) -> sp.Expr:
    """A closed form of the sum if one is known here, else the sum."""
    if len(node.limits) > 1:
        return node
    term, (i, first, last) = node.function, node.limits[0]
    if last == sp.oo:
        value, margins = series(node)
        margins += tuple(base**2 for base, k in factors(value)[1] if k < 0)
        return collected(value) if all(shows(margin, domain, True) for margin in margins) else node
    if last.is_infinite or first.is_infinite:
        return node
    if is_few(count := expanded(last - first + 1)):
        return sp.Add(*(substitute(term, {i: first + k}) for k in range(count)))
    if i not in term.free_symbols:
        # An empty sum has a value even where its term has none.
        is_real = all(evident(need, domain) for need in defined(term))
        return count * term if shows(count, domain, strict=not is_real) else node
    return _by_binomial_theorem(node, domain) or node


def _by_binomial_theorem(node: sp.Sum, domain: Domain) -> sp.Expr | None:
    """The sum of P(i) binomial(n, i) a**i b**(n - i), for a polynomial P, over all i from 0 to n."""
    i, first, n = node.limits[0]
    powers, rest = as_geometric(node.function / sp.binomial(n, i), i)
    if first != 0 or not shows(n, domain) or not rest.is_polynomial(i) or sp.degree(rest, i) > 4:
        return None
    a = b = scale = sp.S.One
    for base, slope, offset in powers:
        if slope > 0 and offset == 0:
            a *= base**slope
        elif slope < 0 and offset == -slope * n:
            b *= base**-slope
        elif shows(base, domain, True):
            a, scale = a * base**slope, scale * build(sp.Pow, base, offset)
        else:
            return None
    # The derivatives of (a z + b)**n come with a division by it.
    if rest.has(i) and not shows(collected(a + b) ** 2, domain, True):
        return None
    whole, z = collected(a + b), sp.Dummy("z")
    return scale * substitute(weighted(rest, i, (whole + a * (z - 1)) ** n, z), {z: sp.S.One})
