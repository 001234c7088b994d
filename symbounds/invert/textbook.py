"""Turns a multiple of U(c) into the textbook shape, (a h ln(b/epsilon) + c ln(1/delta) + c')/epsilon**p."""

from __future__ import annotations

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.precision import context
from symbounds.expr.rebuild import build
from symbounds.kernel.algebra.signs import sign_on
from symbounds.kernel.evaluation.exact import sign, to_mpf
from symbounds.kernel.solving.terms import knowing_signs


def round_up(constant: sp.Expr) -> sp.Rational:
    """A short decimal, certified to be at least the constant: two digits, or three if it starts with a 1."""
    mp = context()
    value = mp.mpf(to_mpf(constant))
    if value == 0:
        return sp.S.Zero
    unit = sp.Integer(10) ** int(mp.floor(mp.log10(abs(value) / 2)) - 1)
    rounded = int(mp.floor(value / to_mpf(unit))) * unit
    while sign(rounded - constant) not in (0, 1):
        rounded += unit
    return rounded


def is_short(constant: sp.Expr) -> bool:
    """Whether a constant reads no worse than a rounded one: 1/3, 17.6, sqrt(2) or e, but not 200/37 or 3 sqrt(2)."""
    if constant.is_Rational:
        return bool(max(abs(constant.p), constant.q) <= 20 or round_up(constant) == constant)
    return constant in (sp.E, sp.pi, sp.sqrt(2))


def textbook(scale: sp.Expr, c: sp.Expr, root: sp.Expr, domain: Domain) -> tuple[sp.Expr, sp.Expr]:
    """A formula that is at least scale (c + ln t - 1) t/(t - 1) for the t returned with it, which is near `root`.

    The leading constant is rounded first and t is chosen to fit it, so that only constants whose rise is always safe
    are rounded afterwards. `scale` is positive.
    """
    number, rest = scale.as_independent(*scale.free_symbols, as_Add=False) if scale.free_symbols else (scale, sp.S.One)
    leading = round_up(number * root / (root - 1))
    t = leading / (leading - number)
    above, below = rest.as_numer_denom()
    inside, shift, terms = sp.S.One, sp.log(t) - 1, []
    for term in sp.Add.make_args(c):
        logs = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, sp.log) and factor.free_symbols]
        weight = term / logs[0] if len(logs) == 1 else None
        if not term.free_symbols:
            shift += term
        elif weight is not None and weight.is_Rational:
            inside *= build(sp.Pow, logs[0].args[0], weight)
        elif weight is not None and sign_on(weight * above, domain).is_positive:
            terms += _apart(leading * above * weight, logs[0].args[0])
        else:
            terms.append(leading * above * term)
    terms.append(leading * above * _one_logarithm(knowing_signs(inside, domain), shift, domain))
    return sp.Add(*terms) / below, t


def _constant_factor(product: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """A positive constant factor, and the rest."""
    constant = sp.Mul(*(factor for factor in sp.Mul.make_args(product) if not factor.free_symbols))
    return (constant, product / constant) if sign(constant) == 1 else (sp.S.One, product)


def _apart(weight: sp.Expr, argument: sp.Expr) -> list[sp.Expr]:
    """At least weight ln(argument), as a logarithm without a constant and a rounded term."""
    constant, rest = _constant_factor(argument)
    number, symbolic = _constant_factor(weight)
    return [weight * sp.log(rest), round_up(number * sp.log(constant)) * symbolic]


def _one_logarithm(argument: sp.Expr, shift: sp.Expr, domain: Domain) -> sp.Expr:
    """At least ln(argument) + shift, as p ln(b/epsilon) where the argument has epsilon**-p."""
    constant, rest = _constant_factor(argument)
    if rest == 1:
        return round_up(sp.log(constant) + shift)
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(rest)]
    lowest = min((k for _, k in powers if k.is_Rational), default=0)
    power = -lowest if lowest < 0 and all(sign_on(base, domain).is_positive for base, _ in powers) else sp.S.One
    b = round_up(sp.exp((sp.log(constant) + shift) / power, evaluate=False))
    return power * sp.log(b * sp.Mul(*(base ** (k / power) for base, k in powers)))
