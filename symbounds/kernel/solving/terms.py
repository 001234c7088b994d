"""Rearranges expressions around the unknown.

Unlike the normal form, it leaves the other symbols as they were written, and asks only for signs that are evident.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.errors import SymboundsError
from symbounds.expr.functions import Growth, Held
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.root import Searched
from symbounds.expr.signs import NONNEGATIVE, Sign
from symbounds.expr.terms.nodes import Binder
from symbounds.kernel.algebra.polynomial import expanded
from symbounds.kernel.algebra.signs import sign_on
from symbounds.kernel.evaluation.exact import to_mpf, to_rational
from symbounds.kernel.proof import Stuck

Terms = dict[sp.Expr, sp.Expr]  # kernel -> coefficient; only the kernel has the unknown, and 1 keys the constant

_MOST_TERMS = 60
_LARGEST_WRITTEN = 10**15


def split(expr: sp.Expr, x: sp.Symbol, head: type) -> tuple[sp.Expr, sp.Expr]:
    """The part of a sum or product that is free of `x`, and the rest."""
    moving, constant = sp.sift(head.make_args(expr), lambda part: x in part.free_symbols, binary=True)  # type: ignore[attr-defined]
    return head(*constant), head(*moving)


def powers(product: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
    """The base and the exponent of each factor."""
    return [factor.as_base_exp() for factor in sp.Mul.make_args(product)]


def _is_steep(exponent: sp.Expr) -> bool:
    return not exponent.is_Rational or abs(exponent) > 4


def is_exponential(expr: sp.Expr, x: sp.Symbol) -> bool:
    """Whether a factor is best met in logarithms."""
    return any(_is_steep(k) for _, k in powers(split(expr, x, sp.Mul)[1]))


def logarithm(positive: sp.Expr, domain: Domain) -> sp.Expr:
    """The logarithm of a positive expression, with its exponentials brought down."""
    down, rest = [], []
    for factor in sp.Mul.make_args(_bare(positive)):
        base, k = factor.as_base_exp()
        is_steep = isinstance(factor, sp.exp) or _is_steep(k)
        if isinstance(base, Growth) or (is_steep and sign_on(base, domain).is_positive):
            down.append(_bare(k) * (sp.log(base) if isinstance(base, Growth) else logarithm(base, domain)))
        else:
            rest.append(factor)
    return sp.Add(*down) + sp.log(sp.Mul(*rest))


def _bare(expr: sp.Expr) -> sp.Expr:
    return _bare(expr.args[0]) if isinstance(expr, Held) else expr


def spread(expr: sp.Expr, x: sp.Symbol, domain: Domain) -> Terms:
    """`expr` as a sum of coefficients times kernels, multiplied out only as far as `x` is concerned."""
    if x not in expr.free_symbols:
        return {sp.S.One: expr}
    if expr.is_Add:
        return _merge([pair for term in expr.args for pair in spread(term, x, domain).items()])
    if expr.is_Mul or (expr.is_Pow and expr.base.is_Add and expr.exp in (2, 3, 4)):
        product: Terms = {sp.S.One: sp.S.One}
        for factor in expr.args if expr.is_Mul else [expr.base] * int(expr.exp):
            terms = spread(factor, x, domain)
            if len(product) * len(terms) > _MOST_TERMS:
                return {expr: sp.S.One}
            product = _merge([(a * b, c * d) for a, c in product.items() for b, d in terms.items()])
        return product
    opened = _opened(expr, x, domain)
    return {expr: sp.S.One} if opened == expr else spread(opened, x, domain)


def _merge(pairs: list[tuple[sp.Expr, sp.Expr]]) -> Terms:
    terms: Terms = {}
    for kernel, coefficient in pairs:
        number, kernel = kernel.as_coeff_Mul()
        terms[kernel] = terms.get(kernel, sp.S.Zero) + number * coefficient
    return {kernel: coefficient for kernel, coefficient in terms.items() if coefficient != 0}


def _opened(expr: sp.Expr, x: sp.Symbol, domain: Domain) -> sp.Expr:
    """One identity that moves constants out of a logarithm or a power; or `expr` as it is."""
    if not isinstance(expr, sp.log | sp.exp | sp.Pow):
        return _bare(expr)
    base, exponent = (_bare(expr.args[0]), sp.S.One) if isinstance(expr, sp.log) else expr.as_base_exp()
    if x not in base.free_symbols and sign_on(base, domain).is_positive:
        constant, moving = split(_bare(exponent), x, sp.Add)
        return build(sp.Pow, base, constant) * build(sp.exp, moving * sp.log(base))
    constant, moving = split(base, x, sp.Mul)
    if x in exponent.free_symbols or not all(sign_on(inner, domain).is_positive for inner, _ in powers(moving)):
        return expr
    if isinstance(expr, sp.log):
        return logarithm(constant, domain) + sp.Add(*(_bare(k) * sp.log(_bare(inner)) for inner, k in powers(moving)))
    return build(sp.Pow, constant, exponent) * sp.Mul(*(inner ** (k * exponent) for inner, k in powers(moving)))


def distribute(expr: sp.Expr) -> sp.Expr:
    """Multiplied out, unless that would be too long."""
    with suppress(Stuck):
        return expanded(expr)
    return expr


def root_of_square(term: sp.Expr, domain: Domain) -> sp.Expr | None:
    """The root, not negative, of a product of even powers whose bases have known signs."""
    number, product = term.as_coeff_Mul()
    signed = [(sign_on(base, domain).direction * base, k) for base, k in powers(product)]
    if number > 0 and all(base != 0 and k.is_even for base, k in signed):
        return sp.sqrt(number) * sp.Mul(*(base ** (k / 2) for base, k in signed))
    return None


def rounded_by(rounding: type, value: sp.Expr) -> sp.Expr:
    """The floor or the ceiling; as a plain integer if the value is a constant of moderate size."""
    node = build(rounding, value)
    is_plain = not (value.free_symbols or value.has(Searched, Binder, sp.Sum))
    with suppress(SymboundsError):
        if is_plain and abs(to_mpf(value, digits=1)) < _LARGEST_WRITTEN:
            return node if (count := to_rational(node)) is None else count
    return node


def knowing_signs(expr: sp.Expr, domain: Domain) -> sp.Expr:
    """`expr` after the simplifications that SymPy makes of positive symbols."""
    twins = {x: sp.Dummy(x.name, positive=True) for x in expr.free_symbols if sign_on(x, domain).is_positive}
    return substitute(substitute(expr, twins), {twin: x for x, twin in twins.items()})


def shortened(condition: sp.Basic, sign: Callable[[sp.Expr], Sign]) -> sp.Basic:
    """Drops the factors of known sign from a product that is compared with 0, and a power that keeps the sign."""
    if not condition.is_Relational or condition.rhs != 0:
        return condition
    rest = sp.Mul(*(sign(factor).definite or factor for factor in sp.Mul.make_args(condition.lhs)))
    if rest.is_Pow and rest.exp.is_positive and sign(rest.base) == NONNEGATIVE:
        rest = rest.base
    return build(condition.func, rest, condition.rhs)


def tidy(expr: sp.Expr, domain: Domain) -> sp.Expr:
    """Turns logarithms so that their arguments look large, and trades a minus sign for a sum turned round."""
    if not expr.args or isinstance(expr, Held):
        return expr
    args = tuple(tidy(arg, domain) for arg in expr.args)
    expr = expr if args == expr.args else build(expr.func, *args)
    if isinstance(expr, sp.log) and (expr.args[0].is_Symbol or expr.args[0].is_Mul):
        above, below = (
            [domain.role(x).is_tolerance for x in part.free_symbols] for part in expr.args[0].as_numer_denom()
        )
        if above and all(above) and not any(below):
            return -sp.log(1 / expr.args[0])
    if expr.is_Mul and expr.as_coeff_Mul()[0] < 0:
        for base, k in powers(expr):
            if base.is_Add and k in (1, -1) and any(term.could_extract_minus_sign() for term in base.args):
                return -expr / base**k * (-base) ** k
    return expr
