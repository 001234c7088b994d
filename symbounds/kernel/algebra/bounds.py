"""Solves constraints for one variable."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain, Limit, gap, is_strict
from symbounds.expr.rebuild import build
from symbounds.kernel.algebra.normal import normal, without_denominator
from symbounds.kernel.algebra.polynomial import coefficients, collected, exponential
from symbounds.kernel.algebra.signs import is_whole
from symbounds.kernel.algebra.solver import direction, shows
from symbounds.kernel.proof import Inequality, Stuck, compared, others


def isolate(expr: sp.Expr, x: sp.Symbol, domain: Domain) -> tuple[sp.Expr, int] | None:
    """A value free of `x` and a side, such that `expr` has the sign of side (x - value) wherever it is defined."""
    if expr == x:
        return sp.S.Zero, 1
    parts = coefficients(without_denominator(expr, domain), x)
    rest = parts.pop(sp.S.One, sp.S.Zero)
    if len(parts) != 1:
        return None
    ((part, weight),) = parts.items()
    side = direction(weight, domain, strict=True)
    level = collected(-rest / weight)
    if not side or part == x:
        return (level, side) if side else None
    inner = _inside(part, level, domain)
    found = None if inner is None else isolate(inner, x, domain)
    return None if found is None else (found[0], side * found[1])


def _inside(part: sp.Expr, level: sp.Expr, domain: Domain) -> sp.Expr | None:
    """An expression with the sign of part - level, and with the outermost function of `part` undone."""
    if isinstance(part, sp.log):
        return part.args[0] - exponential(level)
    if isinstance(part, sp.exp) and shows(level, domain, strict=True):
        return part.args[0] - sp.log(level)
    rises = part.is_Pow and part.exp.is_Rational and part.exp > 0
    if rises and shows(part.base, domain) and shows(level, domain):
        return part.base - build(sp.Pow, level, 1 / part.exp)
    return None


def solution(expr: sp.Expr, x: sp.Symbol, domain: Domain) -> tuple[sp.Expr, int] | None:
    """Like `isolate`, with the value in normal form. It is never stuck."""
    with suppress(Stuck):
        if found := isolate(expr, x, domain):
            return normal(found[0], domain), found[1]
    return None


@lru_cache(maxsize=4096)
def solved(constraint: sp.Basic, x: sp.Symbol, domain: Domain) -> Limit | None:
    """The limit that a constraint of the domain puts on `x`. For an equation, only its value counts."""
    if not isinstance(constraint, Relational) or constraint.rel_op == "!=" or x not in constraint.free_symbols:
        return None
    if (found := solution(gap(constraint), x, others(domain, constraint))) is None:
        return None
    value, side = found
    if is_strict(constraint) and domain.range(x).integer and is_whole(value, domain):
        return Limit(value + side, side, False)
    return Limit(value, side, is_strict(constraint))


def limits(x: sp.Symbol, domain: Domain) -> list[Limit]:
    """Limits that `x` keeps throughout the domain, those of its range last."""
    found = [solved(c, x, domain) for c in domain.constraints if isinstance(c, Inequality)]
    return list(dict.fromkeys([limit for limit in found if limit] + domain.range(x).limits))


def shadow(x: sp.Symbol, domain: Domain) -> list[sp.Basic]:
    """What the other variables satisfy because `x` has room between its limits."""
    finite = [limit for limit in limits(x, domain) if not limit.value.is_infinite]
    pairs = [(a, b) for a in finite for b in finite if a.side > b.side]
    rest = domain.without(x)
    margins = [(b.value - a.value, a.strict or b.strict) for a, b in pairs]
    return [compared(m, ">" if strict else ">=") for m, strict in margins if not shows(m, rest, strict)]
