"""Short constants, and the textbook shape (a h ln(b/epsilon) + c ln(1/delta) + c')/epsilon**p."""

from __future__ import annotations

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.precision import context
from symbounds.expr.rebuild import build
from symbounds.kernel.algebra.signs import sign_on
from symbounds.kernel.evaluation.exact import sign, to_mpf
from symbounds.kernel.proof import Proved
from symbounds.kernel.rules.logic import evaluate
from symbounds.kernel.solving.regions import relation
from symbounds.kernel.solving.terms import knowing_signs, powers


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


def rounded(node: sp.Expr, way: int, domain: Domain) -> Proved | None:
    """A short decimal beyond a constant, unless that reads no worse: 1/3, 17.6, sqrt(2) or e, but not 3 sqrt(2)."""
    if node.free_symbols or node.is_infinite or node in (sp.E, sp.pi, sp.sqrt(2)):
        return None
    if node.is_Rational and (max(abs(node.p), node.q) <= 20 or round_up(node) == node):
        return None
    return evaluate(relation(node, -way, False, way * round_up(way * node)), {})


def textbook(scale: sp.Expr, c: sp.Expr, root: sp.Expr, domain: Domain) -> tuple[sp.Expr, sp.Expr]:
    """A formula that is at least scale (c + ln t - 1) t/(t - 1) for the t returned with it, which is near `root`.

    The leading constant is rounded first and t is chosen to fit it, so that only constants whose rise is always safe
    are rounded afterwards. `scale` is positive.
    """
    number, rest = _constant_factor(scale)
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
            (constant, argument), (factor, symbolic) = map(
                _constant_factor, (logs[0].args[0], leading * above * weight)
            )
            terms += [factor * symbolic * sp.log(argument), round_up(factor * sp.log(constant)) * symbolic]
        else:
            terms.append(leading * above * term)
    terms.append(leading * above * _one_logarithm(knowing_signs(inside, domain), shift, domain))
    return sp.Add(*terms) / below, t


def _constant_factor(product: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """A positive constant factor, and the rest."""
    constant = sp.Mul(*(factor for factor in sp.Mul.make_args(product) if not factor.free_symbols))
    return (constant, product / constant) if sign(constant) == 1 else (sp.S.One, product)


def _one_logarithm(argument: sp.Expr, shift: sp.Expr, domain: Domain) -> sp.Expr:
    """At least ln(argument) + shift, as p ln(b/epsilon) where the argument has epsilon**-p."""
    constant, rest = _constant_factor(argument)
    if rest == 1:
        return round_up(sp.log(constant) + shift)
    lowest = min((k for _, k in powers(rest) if k.is_Rational), default=0)
    power = -lowest if lowest < 0 and all(sign_on(base, domain).is_positive for base, _ in powers(rest)) else sp.S.One
    b = round_up(sp.exp((sp.log(constant) + shift) / power, evaluate=False))
    return power * sp.log(b * sp.Mul(*(base ** (k / power) for base, k in powers(rest))))
