"""One operation of a term: what it needs of its operands, and its value."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import is_integer
from symbounds.expr.errors import Undefined
from symbounds.expr.functions import FUNCTIONS
from symbounds.expr.functions.values import constant_sign
from symbounds.expr.rebuild import build, instance
from symbounds.expr.signs import SIGNS
from symbounds.expr.terms.constants import within_limits
from symbounds.expr.terms.nodes import Binder, Total, Written


def needs_of(head: Any, args: Sequence[sp.Expr], interior: bool = False) -> list[sp.Basic]:
    """What `head(*args)` needs to be real, if its arguments are. Conditions that plainly hold are left out."""
    if head is sp.Pow:
        needs = _power_needs(args[0], args[1], interior)
    else:
        needs = list(instance(FUNCTIONS[head].domain, *args)) if head in FUNCTIONS else []
    return [need for need in needs if truth_of(need) is not True]


def _power_needs(base: sp.Expr, exponent: sp.Expr, interior: bool) -> list[sp.Basic]:
    if exponent.is_Integer:
        return nonzero(base) if exponent < 0 else []
    if exponent.is_Rational or interior:
        return [build(sp.Ge if exponent.is_Rational and exponent > 0 else sp.Gt, base, sp.S.Zero)]
    cases = {sp.Gt: sp.true, sp.Eq: build(sp.Ge, exponent, sp.S.Zero), sp.Lt: is_integer(exponent)}
    signs = {build(relation, base, sp.S.Zero): need for relation, need in cases.items()}
    known = [need for sign, need in signs.items() if truth_of(sign)]
    return known or [sp.Or(*(sp.And(sign, need) for sign, need in signs.items()))]


def nonzero(value: sp.Expr) -> list[sp.Basic]:
    """A condition for each factor, since SymPy inverts the factors of a product one by one."""
    if value.is_Mul:
        return [need for factor in value.args for need in nonzero(factor)]
    base, exponent = value.as_base_exp()
    if base != value and value.free_symbols and is_positive_constant(base):
        return []
    if value.is_Pow and exponent.is_Rational:
        return nonzero(base)
    return [] if truth_of(need := build(sp.Ne, value, sp.S.Zero)) else [need]


def is_positive_constant(value: sp.Expr) -> bool:
    return not value.free_symbols and bool(truth_of(build(sp.Gt, value, sp.S.Zero)))


def truth_of(condition: sp.Basic) -> bool | None:
    """Whether a condition on constants holds, if that is certain."""
    if condition in (sp.true, sp.false):
        return bool(condition)
    if isinstance(condition, sp.And | sp.Or):
        decisive, truths = isinstance(condition, sp.Or), set(map(truth_of, condition.args))
        return decisive if decisive in truths else None if None in truths else not decisive
    if isinstance(condition, sp.Contains) and condition.args[0].is_Rational:
        return condition.args[1] == sp.S.Reals or bool(condition.args[0].is_Integer)
    if not isinstance(condition, Relational) or condition.free_symbols:
        return None
    try:
        sign = constant_sign(condition.lhs - condition.rhs)
    except Undefined:
        return False
    return None if sign is None else sign in SIGNS[condition.rel_op]


@lru_cache(maxsize=50_000)
def evaluated(term: sp.Basic) -> sp.Basic:
    """The value alone, which may be real at more points than the term. To keep those apart, use `lower`.

    Raises `Undefined` for a constant with no real value, and `LimitError` for one that is too large.
    """
    if isinstance(term, Written):
        return _carried_out(term.head, list(map(evaluated, term.operands)))
    args = tuple(map(evaluated, term.args))
    if isinstance(term, Total) and (total := Total(*args)).is_explicit and total.range.integer:
        return _series(total)
    if args == term.args:
        return term
    return sp.Implies(*args, evaluate=False) if isinstance(term, sp.Implies) else build(term.func, *args)


def _carried_out(head: Any, args: list[sp.Expr]) -> sp.Expr:
    if any(arg in (sp.oo, -sp.oo) for arg in args):
        raise Undefined("infinity can only be the end of a range or the target of a limit")
    for need in needs_of(head, args):
        if truth_of(need) is False:
            name = FUNCTIONS[head].name if head in FUNCTIONS else "a power"
            raise Undefined(f"it has no real value, as {name} needs {need}")
    value = build(head, *within_limits(head, args))
    if value in (sp.nan, sp.zoo):
        raise Undefined("it has no value")
    return value


def _series(total: Total) -> sp.Expr:
    if total.body.has(Binder):
        return total
    return sp.Sum(total.body, (total.variable, total.range.lo, total.range.hi))
