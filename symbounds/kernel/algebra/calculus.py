"""Which way an expression moves with a variable: by its form, or else by the sign of its derivative."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, reduce

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain, gap
from symbounds.expr.functions import Declaration, declaration_of
from symbounds.expr.rebuild import instance
from symbounds.expr.signs import ANY, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO, Sign
from symbounds.expr.terms.nodes import Extremum
from symbounds.expr.terms.operations import needs_of
from symbounds.expr.terms.quantities import moving_with
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.polynomial import derivative
from symbounds.kernel.algebra.signs import evident, in_scope, sign_on
from symbounds.kernel.proof import Stuck


@lru_cache(maxsize=4096)
def trend(expr: sp.Expr, x: sp.Symbol, domain: Domain) -> Sign:
    """The sign of every change of `expr` as `x` grows along an interval of the domain on which `expr` is defined."""
    if moving_with(expr, [x]):
        return ANY
    if x not in expr.free_symbols:
        return ZERO
    domain = domain.with_range(x, replace(domain.range(x), integer=False))
    found = POSITIVE if expr == x else _by_form(expr, x, domain)
    return found if found.definite else _by_slope(expr, x, domain) or found


def _by_form(expr: sp.Expr, x: sp.Symbol, domain: Domain) -> Sign:
    if isinstance(expr, Extremum) and x not in expr.range.free_symbols:
        return trend(expr.body, x, in_scope(expr, domain)) | ZERO
    if not (expr.is_Add or expr.is_Mul or expr.is_Pow or declaration_of(expr)):
        return ANY
    inner = [trend(arg, x, domain) for arg in expr.args]
    if not all(inner):
        return ANY
    return sum(map(Sign.__mul__, inner, _partial_signs(expr, domain)), ZERO)


def _partial_signs(expr: sp.Expr, domain: Domain) -> list[Sign]:
    """How a node moves with each argument, while the others keep any values of their known signs."""
    if declared := declaration_of(expr):
        return [_partial_sign(declared, expr, i, domain) for i in range(len(expr.args))]
    if expr.is_Add:
        return [POSITIVE] * len(expr.args)
    signs = [sign_on(arg, domain) for arg in expr.args]
    if expr.is_Mul:
        return [reduce(Sign.__mul__, signs[:i] + signs[i + 1 :]) for i in range(len(signs))]
    base, exponent = signs
    if base.is_positive:
        return [exponent, sign_on(expr.base - 1, domain)]
    if expr.exp.is_Integer and expr.exp % 2 and (expr.exp > 0 or base.direction):
        return [exponent, ANY]
    if expr.exp.is_Integer and base.direction < 0:
        return [-exponent, ANY]
    is_root = expr.exp.is_Rational and not expr.exp.is_Integer
    return [exponent if is_root or (base.is_nonnegative and exponent.is_positive) else ANY, ANY]


def _partial_sign(declared: Declaration, node: sp.Expr, position: int, domain: Domain) -> Sign:
    for branch in declared.branches:
        is_whole = branch.span is declared.arguments[0].span
        if is_whole or all(evident(end, domain) for end in branch.span.conditions(node.args[0])):
            return Sign({branch.trend})
    return {1: NONNEGATIVE, -1: NONPOSITIVE}.get(declared.argument(position).trend, ANY)


def _by_slope(expr: sp.Expr, x: sp.Symbol, domain: Domain) -> Sign:
    with suppress(Stuck):
        slope = derivative(expr, x)
        if all(_is_regular(node, x, domain) for node in expr.atoms(sp.Pow, sp.Function) if x in node.free_symbols):
            return sign_on(slope, domain) or sign_on(normal(slope, domain), domain)
    return ANY


def _is_regular(node: sp.Expr, x: sp.Symbol, domain: Domain) -> bool:
    """Whether a node has no pole, and the formula for its derivative fails at one value of `x` at most."""
    declared = declaration_of(node)
    needs = instance(declared.interior, *node.args) if declared else needs_of(node.func, node.args, interior=True)
    own = [need for need in needs if x in need.free_symbols]
    if all(evident(need, domain) for need in own):
        return True
    has_pole = node.is_Pow and not (node.exp.is_Rational and node.exp > 0)
    if has_pole or not all(isinstance(need, Relational) and need.rel_op != "!=" for need in own):
        return False
    return all(trend(gap(need), x, domain).definite for need in own)
