"""Other forms of a sum, in which terms that would cancel in floats have cancelled in the algebra."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator

import sympy as sp

from symbounds.expr.functions import NormalQuantile, erfcinv
from symbounds.expr.rebuild import build, substitute

_MOST_TERMS = 48
_MOST_POWER = 6
# f(1 - y), as a function of y.
_COMPLEMENTS: dict[type, Callable[[sp.Expr], sp.Expr]] = {
    NormalQuantile: lambda y: -NormalQuantile(y),
    sp.erfinv: erfcinv,
}


class Deviance(sp.Function):
    """x ln(x/m) + d, where d = m - x. It is never negative, and is of second order in d."""

    nargs = 3


def stable_forms(total: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    """Numerators and denominators whose quotient equals `total`."""
    terms = _expanded(total)
    if (rest := _cancelled(terms)) is not None:
        yield rest, sp.S.One
        terms = list(sp.Add.make_args(rest))
    for term in total.args:
        if any(factor.is_Pow and factor.exp.is_Rational and factor.exp.q == 2 for factor in sp.Mul.make_args(term)):
            other = total - term
            if (rest := _cancelled(_expanded(term**2) + _expanded(-(other**2)))) is not None:
                yield rest, term - other
                break
    series = {factor: found for term in terms for factor in sp.Mul.make_args(term) if (found := _series(factor))}
    if series:
        replaced = [sp.Mul(*(series.get(factor, factor) for factor in sp.Mul.make_args(term))) for term in terms]
        if (rest := _cancelled([part for term in replaced for part in _expanded(term)])) is not None:
            yield rest, sp.S.One


def less_one(ratio: sp.Expr) -> sp.Expr | None:
    """ratio - 1, if something cancels in that."""
    factors = sp.Mul.make_args(ratio)
    denominator = sp.Mul(*(1 / f for f in factors if f.is_Pow and f.exp.is_Integer and f.exp < 0))
    rest = _cancelled(_expanded(ratio * denominator) + _expanded(-denominator))
    return None if rest is None else rest / denominator


def split_exponential(product: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """z and r such that the product is exp(z) r."""
    parts = [factor.as_base_exp() for factor in sp.Mul.make_args(product)]
    return sp.Add(*(z for base, z in parts if base is sp.E)), sp.Mul(*(b**z for b, z in parts if b is not sp.E))


def stabilised(expr: sp.Expr) -> sp.Expr:
    """The same function, with the parts replaced that have a better form for floats everywhere."""
    for heads, rewrite in (((sp.Mul,), _without_quotient), (tuple(_COMPLEMENTS), _from_the_tail)):
        expr = substitute(expr, {old: new for old in expr.atoms(*heads) if (new := rewrite(old)) is not old})
    return expr


def _from_the_tail(call: sp.Expr) -> sp.Expr:
    """A quantile at 1 - y as one at y, since 1 - y loses the digits of a small y."""
    constant, rest = call.args[0].as_coeff_Add()
    return _COMPLEMENTS[call.func](-rest) if constant == 1 and call.free_symbols else call


def _without_quotient(product: sp.Expr) -> sp.Expr:
    """Uses x/W(x) = exp(W(x)), which has no pole, and whose distance from 1/e can be computed."""
    for factor in product.args:
        if factor.is_Pow and factor.exp == -1 and isinstance(w := factor.base, sp.LambertW) and len(w.args) == 1:
            exponent, rest = split_exponential(w.args[0])
            if rest.is_Add and rest in product.args:
                return sp.Mul(*(f for f in product.args if f not in (factor, rest))) * build(sp.exp, w - exponent)
    return product


def _series(factor: sp.Expr) -> sp.Expr | None:
    """A logarithm or an exponential as its linear part and the remainder."""
    if isinstance(factor, sp.log) and factor.free_symbols and (y := less_one(factor.args[0])) is not None:
        return y - Deviance(1, factor.args[0], y)
    if isinstance(factor, sp.exp) and factor.free_symbols:
        return 1 + factor.args[0] + Deviance(1, factor, factor - 1)
    return None


def _expanded(expr: sp.Expr) -> list[sp.Expr]:
    """The terms of `expr` multiplied out but not collected. Arguments of functions stay as they are."""
    if expr.is_Add:
        return [part for term in expr.args for part in _expanded(term)]
    if expr.is_Pow and expr.base.is_Add and expr.exp.is_Integer and 1 < expr.exp <= _MOST_POWER:
        factors = [_expanded(expr.base)] * int(expr.exp)
    else:
        factors = [_expanded(factor) for factor in expr.args] if expr.is_Mul else [[expr]]
    terms = [sp.S.One]
    for factor in factors:
        if len(terms) * len(factor) > _MOST_TERMS:
            return [expr]
        terms = list(sp.Add.make_args(sp.Add(*(a * b for a, b in itertools.product(terms, factor)))))
    # A product of square roots can leave a sum.
    return [part for term in terms for part in (_expanded(term) if term != expr and _has_sum(term) else [term])]


def _has_sum(term: sp.Expr) -> bool:
    return any(factor.is_Add for factor in sp.Mul.make_args(term))


def _cancelled(terms: list[sp.Expr]) -> sp.Expr | None:
    """The sum of the terms, if some of them vanish from it."""
    total = sp.Add(*terms)
    before, after = (
        {term.as_coeff_Mul()[1] for term in each if term != 0} for each in (terms, sp.Add.make_args(total))
    )
    return total if before - after else None
