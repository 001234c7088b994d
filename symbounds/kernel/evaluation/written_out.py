"""Recognises special functions where a user has written them out."""

from __future__ import annotations

import itertools

import sympy as sp

from symbounds.expr.functions import BetaCdf, BinomialSum, BinomialTail, NormalCdf, erfcinv, kl, lower_lambert
from symbounds.expr.rebuild import build
from symbounds.expr.terms.constants import as_decimal


def standardise(thing: sp.Basic) -> sp.Basic:
    """The same formula with binomial sums, relative entropies and W_{-1} as functions, and decimals exact."""
    if thing.is_Float:
        return as_decimal(thing)
    if not thing.args:
        return thing
    args = [standardise(arg) for arg in thing.args]
    # A function of constants is built anew, so that it is held if SymPy might misjudge it.
    if args != list(thing.args) or thing.has(sp.Float) or (thing.is_Function and thing.is_number):
        thing = build(thing.func, *args)
    if isinstance(thing, sp.LambertW) and thing.args[1:] == (-1,):
        return lower_lambert(thing.args[0])
    if isinstance(thing, sp.erfcinv):
        return erfcinv(*thing.args)
    if isinstance(thing, sp.betainc_regularized):
        a, b, start, end = thing.args
        return BetaCdf(a, b, end) - (BetaCdf(a, b, start) if start != 0 else 0)
    if isinstance(thing, sp.Sum):
        return _binomial_sum(thing)
    return _upper_tail(_relative_entropy(thing)) if thing.is_Add else thing


def _binomial_sum(node: sp.Sum) -> sp.Expr:
    if len(node.limits) > 1:
        return node
    i, first, last = node.limits[0]
    factors = sp.Mul.make_args(node.function)
    choose = [f for f in factors if isinstance(f, sp.binomial) and f.args[1] == i and not f.args[0].has(i)]
    if len(choose) != 1 or last.is_infinite or not (first.is_Integer or last == choose[0].args[0]):
        return node
    n = choose[0].args[0]
    # The functions round n down, and the coefficients of a written sum do not.
    if not n.xreplace({x: sp.Dummy(integer=True, positive=True) for x in n.free_symbols}).is_integer:
        return node
    scale, rest = (node.function / choose[0]).as_independent(i, as_Add=False)
    if rest == 1:
        if last != n and first > 0:
            last = sp.Max(last, first - 1)  # a sum that ends before it starts is 0
        return scale * (BinomialSum(n, last) - (BinomialSum(n, first - 1) if first != 0 else 0))
    powers = {exponent: base for base, exponent in (factor.as_base_exp() for factor in sp.Mul.make_args(rest))}
    if len(sp.Mul.make_args(rest)) != 2 or i not in powers or not (n - i in powers or i - n in powers):
        return node
    p, q = powers[i], powers[n - i] if n - i in powers else 1 / powers[i - n]
    if p.has(i) or sp.expand(p + q) != 1:
        return node
    if first == 0:
        return scale * BinomialTail(n, last, p)
    if last == n:
        return scale * BinomialTail(n, n - first, q)
    return node


def _upper_tail(total: sp.Expr) -> sp.Expr:
    """c - c Phi(x) as c Phi(-x), in which nothing cancels far out."""
    constant, rest = total.as_coeff_Add()
    for term in sp.Add.make_args(rest):
        weight, function = term.as_coeff_Mul()
        if isinstance(function, NormalCdf) and weight == -constant:
            return rest - term + constant * NormalCdf(-function.args[0])
    return total


def _relative_entropy(total: sp.Add) -> sp.Expr:
    """Finds c q ln(q/p) + c (1 - q) ln((1 - q)/(1 - p)) among the terms."""
    logs = []
    for term in total.args:
        found = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, sp.log) and factor.free_symbols]
        if len(found) == 1:
            logs.append((term, term / found[0], found[0].args[0]))
    for (one, weight, ratio), (other, other_weight, other_ratio) in itertools.permutations(logs[:6], 2):
        q, p = ratio.as_numer_denom()
        if q.could_extract_minus_sign() or q.is_Add or p.is_Add or q == 1 or p == 1:
            continue
        scale = weight / q
        if sp.cancel(other_ratio - (1 - q) / (1 - p)) == 0 and sp.expand(other_weight - scale * (1 - q)) == 0:
            return total - one - other + scale * kl(q, p)
    return total
