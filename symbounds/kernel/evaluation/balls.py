"""Encloses the value of an expression at a point, in rationals where it can and in Arb balls otherwise."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import singledispatch
from typing import Any

import sympy as sp
from flint import arb, fmpq
from sympy.core.relational import Relational

from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions import Held
from symbounds.expr.functions.arithmetic import Number
from symbounds.expr.functions.values import Evaluation, as_given
from symbounds.expr.signs import Sign

Values = Mapping[sp.Symbol, Any]  # each an exact expression, an fmpq or an arb


def ball(expr: sp.Expr, values: Values) -> arb:
    """An enclosure at the current precision: NaN where that cannot tell whether `expr` is real."""
    return arb(number(expr, values))


def number(expr: sp.Expr, values: Values) -> Number:
    """Like `ball`, but an `fmpq` where the value is plainly rational."""
    return _Evaluation(values).of(expr)


def truth(condition: sp.Basic, relation: Callable[[Relational], bool | None]) -> bool | None:
    """Three-valued logic over a condition whose relations the callback decides."""
    if condition in (sp.true, sp.false):
        return bool(condition)
    if isinstance(condition, sp.Not):
        inner = truth(condition.args[0], relation)
        return None if inner is None else not inner
    if isinstance(condition, sp.Implies):
        premise = truth(condition.args[0], relation)
        conclusion = premise is False or truth(condition.args[1], relation)
        return conclusion if premise or conclusion else None
    if isinstance(condition, sp.And | sp.Or):
        return _connective(condition, relation)
    if isinstance(condition, sp.Contains) and condition.args[1] in (sp.S.Reals, sp.S.Integers):
        x = condition.args[0]
        return condition.args[1] == sp.S.Reals or relation(sp.Eq(x, sp.floor(Held(x)), evaluate=False))
    if not isinstance(condition, Relational):
        raise Undecided(f"{as_given(condition)} is not a condition that can be evaluated.")
    return relation(condition)


def _connective(condition: sp.Basic, relation: Callable[[Relational], bool | None]) -> bool | None:
    decisive, unsure, undefined = isinstance(condition, sp.Or), False, None
    for part in condition.args:
        try:
            found = truth(part, relation)
        except Undefined as error:
            undefined = error
            continue
        if found is decisive:
            return decisive
        unsure |= found is None
    if undefined is not None and not unsure:
        raise undefined
    return None if unsure else not decisive


def case_of(node: sp.Piecewise, relation: Callable[[Relational], bool | None]) -> sp.Expr | None:
    """The formula of the case that applies; None if the callback leaves that open."""
    for value, condition in node.args:
        if (applies := truth(condition, relation)) is not False:
            return value if applies else None
    raise Undefined(f"no case of {as_given(node)} applies here.")


@singledispatch
def binder_ball(node: sp.Expr, values: Values) -> Number:
    """An enclosure of a node that binds a variable. A search that itself calls `number` registers its node here."""
    return Evaluation().other(node)


class _Evaluation(Evaluation):
    def __init__(self, values: Values) -> None:
        super().__init__()
        self.values = values

    def other(self, node: sp.Expr) -> Number:
        if node.is_Symbol:
            if (value := self.values.get(node)) is None:
                raise Undecided(f"{node} has no value.")
            return value if isinstance(value, arb | fmpq) else number(sp.S(value), {})
        if isinstance(node, sp.Piecewise):
            return arb.nan() if (case := case_of(node, self._relation)) is None else self.of(case)
        return binder_ball(node, self.values)

    def _relation(self, relation: Relational) -> bool | None:
        difference = self.of(relation.lhs) - self.of(relation.rhs)
        return Sign.between(difference, difference).satisfies(relation.rel_op)
