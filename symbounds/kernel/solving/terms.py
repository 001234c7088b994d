"""Rearranges expressions around the unknown. Each rewriting that needs a sign has it proved."""

from __future__ import annotations

from collections.abc import Callable

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain
from symbounds.expr.functions import Growth, Held
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.signs import NONNEGATIVE, Sign
from symbounds.kernel.algebra.signs import sign_on

Terms = dict[sp.Expr, sp.Expr]  # kernel -> coefficient; only the kernel has the unknown, and 1 keys the constant

_MOST_TERMS = 60


def split(expr: sp.Expr, x: sp.Symbol, head: type) -> tuple[sp.Expr, sp.Expr]:
    """The part of a sum or product that is free of `x`, and the rest."""
    parts = head.make_args(expr)  # type: ignore[attr-defined]
    return head(*(p for p in parts if x not in p.free_symbols)), head(*(p for p in parts if x in p.free_symbols))


def is_exponential(expr: sp.Expr, x: sp.Symbol) -> bool:
    """Whether a factor is best met in logarithms."""
    powers = (factor.as_base_exp()[1] for factor in sp.Mul.make_args(expr) if x in factor.free_symbols)
    return any(not exponent.is_Rational or abs(exponent) > 4 for exponent in powers)


def logarithm(positive: sp.Expr, domain: Domain) -> sp.Expr:
    """The logarithm of a positive expression, with its exponentials brought down."""
    if isinstance(positive, Held):
        return logarithm(positive.args[0], domain)
    down, rest = [], []
    for factor in sp.Mul.make_args(positive):
        base, exponent = factor.as_base_exp()
        steep = isinstance(factor, sp.exp) or not exponent.is_Rational or abs(exponent) > 4
        if isinstance(base, Growth):
            down.append(exponent * sp.log(base))
        elif steep and factor != sp.E and sign_on(base, domain).is_positive:
            down.append(_bare(exponent) * logarithm(base, domain))
        else:
            rest.append(factor)
    return sp.Add(*down) + sp.log(sp.Mul(*rest))


def exponential(exponent: sp.Expr) -> sp.Expr:
    """exp, with y**k for each term k log(y)."""
    factors = []
    for term in sp.Add.make_args(exponent):
        logs = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, sp.log)]
        factors.append(build(sp.Pow, logs[0].args[0], term / logs[0]) if len(logs) == 1 else build(sp.exp, term))
    return sp.Mul(*factors)


def _bare(expr: sp.Expr) -> sp.Expr:
    return expr.args[0] if isinstance(expr, Held) else expr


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
    opened = _open(expr, x, domain)
    return {expr: sp.S.One} if opened == expr else spread(opened, x, domain)


def total(terms: Terms) -> sp.Expr:
    return sp.Add(*(coefficient * kernel for kernel, coefficient in terms.items()))


def _merge(pairs: list[tuple[sp.Expr, sp.Expr]]) -> Terms:
    terms: Terms = {}
    for kernel, coefficient in pairs:
        number, kernel = kernel.as_coeff_Mul()
        terms[kernel] = terms.get(kernel, sp.S.Zero) + number * coefficient
    return {kernel: coefficient for kernel, coefficient in terms.items() if coefficient != 0}


def _open(expr: sp.Expr, x: sp.Symbol, domain: Domain) -> sp.Expr:
    """One identity that moves constants out of a logarithm or a power; or `expr` as it is."""

    def positive(part: sp.Expr) -> bool:
        return sign_on(part, domain).is_positive

    if isinstance(expr, Held):
        return expr.args[0]
    if isinstance(expr, sp.log):
        constant, moving = split(_bare(expr.args[0]), x, sp.Mul)
        powers = [factor.as_base_exp() for factor in sp.Mul.make_args(moving)]
        if all(positive(base) for base, _ in powers):
            return logarithm(constant, domain) + sp.Add(*(_bare(k) * sp.log(_bare(base)) for base, k in powers))
    if isinstance(expr, sp.exp | sp.Pow):
        base, exponent = expr.as_base_exp()
        if x not in base.free_symbols and positive(base):
            constant, moving = split(_bare(exponent), x, sp.Add)
            return build(sp.Pow, base, constant) * build(sp.exp, moving * sp.log(base))
        constant, moving = split(base, x, sp.Mul)
        powers = [factor.as_base_exp() for factor in sp.Mul.make_args(moving)]
        if x not in exponent.free_symbols and all(positive(inner) for inner, _ in powers):
            return build(sp.Pow, constant, exponent) * sp.Mul(*(inner ** (k * exponent) for inner, k in powers))
    return expr


def fading(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """With (e**x - 1)/(e**x + 1) as (1 - e**-x)/(1 + e**-x), and so on. Enclosures of the first are useless far out."""
    t, changes = sp.Dummy(), {}
    for product in expr.atoms(sp.Mul):
        above, below = ({e for e in part.atoms(sp.exp) if x in e.free_symbols} for part in sp.fraction(product))
        for growing in (e for e in above & below if not e.args[0].could_extract_minus_sign()):
            changes[product] = substitute(sp.together(substitute(product, {growing: 1 / t})), {t: 1 / growing})
    return substitute(expr, changes)


def distribute(expr: sp.Expr) -> sp.Expr:
    """Multiplies out products and squares of sums, but nothing inside a function or below a fraction bar."""
    if expr.is_Add:
        return sp.Add(*map(distribute, expr.args))
    if not (expr.is_Mul or (expr.is_Pow and expr.exp == 2)):
        return expr
    terms = [sp.S.One]
    for factor in expr.args if expr.is_Mul else [expr.base] * 2:
        terms = [term * other for term in terms for other in sp.Add.make_args(distribute(factor))]
        if len(terms) > _MOST_TERMS:
            return expr
    return sp.Add(*terms)


def root_of_square(term: sp.Expr, domain: Domain) -> sp.Expr | None:
    """The root, not negative, of a product of even powers whose bases have known signs."""
    number, product = term.as_coeff_Mul()
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(product)]
    signs = [sign_on(base, domain) for base, _ in powers]
    if not (number > 0 and all(k.is_even for _, k in powers) and all(signs)):
        return None
    bases = (-base if sign.direction < 0 else base for (base, _), sign in zip(powers, signs, strict=True))
    return sp.sqrt(number) * sp.Mul(*(base ** (k / 2) for base, (_, k) in zip(bases, powers, strict=True)))


def gather_logs(expr: sp.Expr, domain: Domain) -> sp.Expr:
    """Joins the terms of a sum that are small multiples of logarithms."""
    inside, rest = [], []
    for term in sp.Add.make_args(expr):
        number, kernel = term.as_coeff_Mul()
        if isinstance(kernel, sp.log) and abs(number.p) <= 4 and number.q <= 2:
            inside.append(build(sp.Pow, kernel.args[0], number))
        else:
            rest.append(term)
    return sp.Add(*rest) + sp.log(knowing_signs(sp.powsimp(sp.Mul(*inside), combine="exp"), domain))


def knowing_signs(expr: sp.Expr, domain: Domain) -> sp.Expr:
    """`expr` after the simplifications that SymPy makes of positive symbols."""
    twins = {x: sp.Dummy(x.name, positive=True) for x in expr.free_symbols if sign_on(x, domain).is_positive}
    return substitute(substitute(expr, twins), {twin: x for x, twin in twins.items()})


def shortened(condition: sp.Basic, sign: Callable[[sp.Expr], Sign]) -> sp.Basic:
    """Drops the factors of known sign from a product that is compared with 0, and a power that keeps the sign."""
    if not isinstance(condition, Relational) or condition.rhs != 0:
        return condition
    signs = {factor: sign(factor) for factor in sp.Mul.make_args(condition.lhs)}
    rest = sp.Mul(*(-1 if known.is_negative else factor for factor, known in signs.items() if not known.is_positive))
    if rest.is_Pow and rest.exp.is_positive and sign(rest.base) == NONNEGATIVE:
        rest = rest.base
    return build(condition.func, rest, condition.rhs)


def tidy(expr: sp.Expr, domain: Domain) -> sp.Expr:
    """Turns logarithms so that their arguments look large, and trades a minus sign for a sum turned round."""
    if not expr.args or isinstance(expr, Held):
        return expr
    args = [tidy(arg, domain) for arg in expr.args]
    if args != list(expr.args):
        expr = build(expr.func, *args)
    if isinstance(expr, sp.log) and _looks_small(expr.args[0], domain):
        return -sp.log(1 / expr.args[0])
    if expr.is_Mul and expr.as_coeff_Mul()[0] < 0:
        for factor in expr.args:
            base, exponent = factor.as_base_exp()
            if base.is_Add and exponent in (1, -1) and any(term.could_extract_minus_sign() for term in base.args):
                return -expr / factor * (-base) ** exponent
    return expr


def _looks_small(argument: sp.Expr, domain: Domain) -> bool:
    if not (argument.is_Symbol or argument.is_Mul):
        return False
    above, below = ([domain.role(x).is_tolerance for x in part.free_symbols] for part in argument.as_numer_denom())
    return bool(above) and all(above) and not any(below)
