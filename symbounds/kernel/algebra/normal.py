"""A normal form that uses the signs of a domain: logarithms of products are split, and powers become exponentials.

The result is defined, and equal to the expression, at every point of the domain where the expression is defined.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import sympy as sp

from symbounds.expr.budget import tick
from symbounds.expr.domain import Domain
from symbounds.expr.functions import BinomialSum, BinomialTail, Held, declaration_of, kl
from symbounds.expr.rebuild import build, instance, substitute
from symbounds.expr.terms.nodes import Integral, Product
from symbounds.kernel.algebra import counting
from symbounds.kernel.algebra.polynomial import collected, expanded, exponential, factors, product
from symbounds.kernel.algebra.signs import decided, is_whole
from symbounds.kernel.algebra.solver import direction, shows
from symbounds.kernel.proof import UNREAL, Stuck, fresh, is_unbounded, narrowed

_PASSES = 4


@lru_cache(maxsize=4096)
def normal(expr: sp.Expr, domain: Domain) -> sp.Expr:
    for _ in range(_PASSES):
        before, expr = expr, _rewrite(counting.aligned(expr, domain), domain)
        if expr.has(*UNREAL):
            raise Stuck
        expr = collected(expr)
        if expr == before:
            break
    return expr


def cleared(expr: sp.Expr, domain: Domain, strict: bool) -> sp.Expr:
    """The normal form less its factors of known sign. Where it is at least (or above) 0, so is `expr`."""
    constant, powers = factors(normal(expr, domain))
    sign, kept = sp.sign(constant), []
    for base, k in powers:
        needs_strict = strict and k > 0
        if k % 2 == 0 and not needs_strict:
            continue
        if found := direction(base, domain, needs_strict):
            sign *= found ** abs(k)
        else:
            kept.append((base, 2 - k % 2 if k > 0 else -1))
    return collected(product(sign, kept))


def without_denominator(expr: sp.Expr, domain: Domain) -> sp.Expr:
    """The normal form less those factors that are evidently nonzero and of one sign. It has the sign of `expr`."""
    return collected(_by_sign(normal(expr, domain), domain, strict=True)[2])


@lru_cache(maxsize=16_384)
def _rewrite(node: sp.Expr, domain: Domain) -> sp.Expr:
    tick()
    if node.is_Atom:
        return node
    if isinstance(node, sp.Piecewise):
        return _piecewise(node, domain)
    if isinstance(node, sp.Sum):
        return counting.summed(node, domain)
    if isinstance(node, Integral) and node.range.lo == node.range.hi:
        return sp.S.Zero
    if isinstance(node, Product):
        return _product(node, domain)
    function = declaration_of(node)
    if not (function or node.is_Add or node.is_Mul or node.is_Pow or isinstance(node, sp.re)):
        return node
    args = [_rewrite(arg, domain) for arg in node.args]
    if isinstance(node, Held) and args[0].is_Rational and not node.args[0].is_Rational:
        return args[0]
    if isinstance(node, sp.Max | sp.Min):
        return extreme(node.func, domain, *map(collected, args))
    if node.func in _RULES:
        return _RULES[node.func](domain, *args)
    if function and function.definition:
        return _rewrite(instance(function.definition, *args), domain)
    return build(node.func, *map(collected, args)) if function else node.func(*args)


def _product(node: Product, domain: Domain) -> sp.Expr:
    """With positive factors, it is the exponential of a sum."""
    i = fresh(node.variable.name, domain, *node.free_symbols)
    factor = substitute(node.body, {node.variable: i})
    if all(shows(factor, part, strict=True) for part in narrowed(domain, *node.range.conditions(i))):
        return sp.exp(sp.Sum(sp.log(factor), (i, node.range.lo, node.range.hi)), evaluate=False)
    return node


def _piecewise(node: sp.Piecewise, domain: Domain) -> sp.Expr:
    for value, condition in node.args:
        if (applies := decided(condition, domain)) is not False:
            return _rewrite(value, domain) if applies else node
    return node


def _by_sign(x: sp.Expr, domain: Domain, strict: bool) -> tuple[sp.Rational, list[tuple[sp.Expr, int]], sp.Expr]:
    """`x` as a positive constant, powers of bases that are at least (or above) 0, and a rest of unknown sign."""
    constant, powers = factors(x)
    sign, known, unknown = sp.sign(constant), [], []
    for base, k in powers:
        if found := direction(base, domain, strict and k > 0):
            sign *= found ** abs(k)
            known.append((found * base, k))
        else:
            unknown.append((base, k))
    return abs(constant), known, product(sign, unknown)


def _log(domain: Domain, x: sp.Expr) -> sp.Expr:
    constant, known, rest = _by_sign(x, domain, strict=False)
    if rest.is_Number and rest != 1:
        raise Stuck
    return sp.Add(_log_of_rational(constant), *(k * _log_of_factor(base, domain) for base, k in known), sp.log(rest))


def _log_of_factor(base: sp.Expr, domain: Domain) -> sp.Expr:
    if isinstance(base, sp.exp):
        return base.args[0]
    if base.is_Pow and shows(base.base, domain, strict=not base.exp.is_Rational):
        return base.exp * _log(domain, base.base)
    return sp.log(base)


def _log_of_rational(number: sp.Rational) -> sp.Expr:
    if max(number.p, number.q).bit_length() > 400:
        return sp.log(number.p) - sp.log(number.q)
    return sp.Add(*(k * sp.log(p) for p, k in sp.factorrat(number, limit=1000).items()))


def _exp(domain: Domain, x: sp.Expr) -> sp.Expr:
    powers, rest = [], []
    for term in sp.Add.make_args(expanded(x)):
        coefficient, part = term.as_coeff_Mul()
        if isinstance(part, sp.log):
            powers.append(build(sp.Pow, part.args[0], coefficient))
        else:
            rest.append(term)
    return sp.Mul(*powers, exponential(sp.Add(*rest)))


def _power(domain: Domain, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    exponent = collected(exponent)
    if exponent.is_Integer:
        return build(sp.Pow, base, exponent)
    if exponent.is_Rational:
        return _root(domain, base, exponent)
    if collected(base) == 0 and shows(exponent, domain, strict=True):
        return sp.S.Zero
    if shows(base, domain, strict=True):
        return _exp(domain, exponent * _log(domain, base))
    if is_whole(exponent, domain) and shows(-base, domain, strict=True):
        signs = (sign for sign, rest in ((1, 0), (-1, 1)) if is_whole(expanded((exponent - rest) / 2), domain))
        return next(signs, build(sp.Pow, sp.S.NegativeOne, exponent)) * _power(domain, -base, exponent)
    return build(sp.Pow, collected(base), exponent)


def _root(domain: Domain, base: sp.Expr, exponent: sp.Rational) -> sp.Expr:
    constant, known, rest = _by_sign(base, domain, strict=False)
    if rest != 1:
        # Where a factor vanishes, the rest may be negative.
        constant, known, rest = _by_sign(base, domain, strict=True)
    if rest == -1:
        raise Stuck
    powers = [(factor, k * exponent) for factor, k in known]
    parts = [_exp(domain, f.args[0] * k) if isinstance(f, sp.exp) else build(sp.Pow, f, k) for f, k in powers]
    return sp.Mul(build(sp.Pow, constant, exponent), *parts, build(sp.Pow, rest, exponent))


def _abs(domain: Domain, x: sp.Expr) -> sp.Expr:
    constant, known, rest = _by_sign(x, domain, strict=False)
    return product(constant, known) * (abs(rest) if rest.is_Number else sp.Abs(rest, evaluate=False))


def extreme(head: type, domain: Domain, *args: sp.Expr) -> sp.Expr:
    """A maximum or minimum, without the arguments that another beats. Of equal ones the last stays."""
    side, kept = 1 if head is sp.Max else -1, list(dict.fromkeys(args))

    def beats(one: sp.Expr, other: sp.Expr) -> bool:
        if is_unbounded(one) or is_unbounded(other):
            return bool(one == side * sp.oo or other == -side * sp.oo)
        with suppress(Stuck):
            return shows(side * (one - other), domain) or shows(normal(side * (one - other), domain), domain)
        return False

    for arg in list(kept):
        if any(other != arg and beats(other, arg) for other in kept):
            kept.remove(arg)
    return build(head, *kept) if len(kept) > 1 else kept[0]


def _rounded(head: type, domain: Domain, x: sp.Expr) -> sp.Expr:
    whole = sp.Add(*(term for term in sp.Add.make_args(expanded(x)) if is_whole(term, domain)))
    return whole + build(head, collected(x - whole))


def _kl(domain: Domain, q: sp.Expr, p: sp.Expr) -> sp.Expr:
    parts = [(a, b) for a, b in ((q, p), (1 - q, 1 - p)) if collected(a) != 0]
    if all(shows(a, domain, strict=True) for a, _ in parts):
        return sp.Add(*(a * _log(domain, a / b) for a, b in parts))
    return kl(q, p)


_RULES: dict[Any, Callable[..., sp.Expr]] = {
    sp.log: _log,
    sp.exp: _exp,
    sp.Pow: _power,
    sp.Abs: _abs,
    sp.floor: partial(_rounded, sp.floor),
    sp.ceiling: partial(_rounded, sp.ceiling),
    sp.re: lambda domain, x: x,
    sp.factorial: counting.factorial,
    sp.gamma: lambda domain, x: counting.factorial(domain, x - 1),
    sp.binomial: counting.binomial,
    BinomialSum: counting.binomial_sum,
    BinomialTail: counting.binomial_tail,
    Held: lambda domain, x: x if x.free_symbols else Held(x),
    kl: _kl,
}
