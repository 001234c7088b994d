"""A formula as a function of a complex ball or a power series, which quadrature and summation bound their errors by."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cached_property, partial, reduce
from typing import Any

import sympy as sp
from flint import acb, acb_series, arb, ctx, fmpq

from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions import Declaration, declaration_of
from symbounds.expr.rebuild import instance
from symbounds.expr.terms.nodes import Binder
from symbounds.kernel.evaluation.balls import Values, ball, case_of, number
from symbounds.kernel.evaluation.intervals import Unsure

Jet = Any  # an acb, or an acb_series
Function = Callable[[Jet], Jet]

MOST_BITS = 256


class Analytic:
    """The function `f` of `x`, with every other symbol given. Equal ones share their results.

    `bits` is the accuracy to aim at: less than Arb's precision, which searches set with room to spare.
    """

    def __init__(self, f: sp.Expr, x: sp.Symbol, values: Values) -> None:
        if any(x in node.free_symbols for node in f.atoms(Binder, sp.Sum)):
            raise Undecided("a sum or an integral inside another has no enclosure.")
        self.f, self.x = f, x
        self.values = {y: number(y, values) for y in f.free_symbols - {x}}
        known = (v.rel_accuracy_bits() + 12 for v in self.values.values() if isinstance(v, arb))
        self.bits: int = max(16, min(ctx.prec, 64 + ctx.prec // 6, MOST_BITS, *known))
        finite = ((y, v) for y, v in self.values.items() if arb(v).is_finite())
        exact = ((y, v if isinstance(v, fmpq) else (v.mid().man_exp(), v.rad().man_exp())) for y, v in finite)
        self._key = f, x, frozenset(exact), self.bits

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Analytic) and self._key == other._key

    def __call__(self, z: Jet) -> Jet:
        """A finite value means that f is analytic on the ball, and is the formula's own value on its real part."""
        try:
            return self._function(z)
        except (Unsure, Undefined, AttributeError, KeyError, ValueError, ZeroDivisionError):
            return acb(arb.nan(), arb.nan())

    @cached_property
    def _function(self) -> Function:
        return self._compiled(self.f)

    def _compiled(self, node: sp.Expr) -> Function:
        if node == self.x:
            return lambda z: z
        if self.x not in node.free_symbols:
            constant = acb(ball(node, self.values))
            return lambda z: constant
        if isinstance(node, sp.Piecewise):
            gaps = {r: self._compiled(r.lhs - r.rhs) for r in node.atoms(sp.Rel)}
            cases = {case.expr: self._compiled(case.expr) for case in node.args}
            return lambda z: cases[case_of(node, lambda r: bool(r.func(_sign(gaps[r](z)), 0)))](z)
        function = declaration_of(node)
        if isinstance(node, sp.factorial):
            return self._compiled(sp.gamma(node.args[0] + 1, evaluate=False))
        if function and function.definition and not function.analytic:
            return self._compiled(instance(function.definition, *node.args))
        parts = [self._compiled(arg) for arg in node.args]
        if node.is_Pow and node.exp.is_Integer:
            k = int(node.exp)
            return (lambda z: parts[0](z) ** k) if k > 0 else (lambda z: _finite(1 / parts[0](z)) ** -k)
        outer = _declared(function) if function and function.analytic else _OPERATIONS.get(node.func, _singular)
        return lambda z: outer(*(part(z) for part in parts))


def _centre(z: Jet) -> acb:
    return z[0] if isinstance(z, acb_series) else z


def _singular(*args: Jet) -> Jet:
    raise Unsure


def _finite(z: Jet) -> Jet:
    return z if _centre(z).is_finite() else _singular()


def _sign(z: Jet) -> int:
    real = _centre(_finite(z)).real
    return 1 if real > 0 else -1 if real < 0 else _singular()


def _declared(function: Declaration) -> Function:
    limits = [(ball(end, {}), side) for end, side, _ in function.arguments[0].span.limits]
    method = operator.methodcaller(function.analytic)
    return lambda z: _finite(method(_finite(z))) if all(_sign(z - end) == side for end, side in limits) else _singular()


def _floor(z: Jet) -> acb:
    real = _centre(_finite(z)).real
    return _singular() if real.contains_integer() else acb(real.mid().floor())


def _power(base: Jet, exponent: Jet) -> Jet:
    return _finite((exponent * base.log()).exp()) if _sign(base) > 0 else _singular()


def _extreme(side: int, *args: Jet) -> Jet:
    return reduce(lambda a, b: a if _sign(a - b) == side else b, args)


_OPERATIONS: dict[Any, Any] = {
    sp.Add: lambda *terms: reduce(operator.add, terms),
    sp.Mul: lambda *factors: reduce(operator.mul, factors),
    sp.Pow: _power,
    sp.Abs: lambda z: z * _sign(z),
    sp.Max: partial(_extreme, 1),
    sp.Min: partial(_extreme, -1),
    sp.floor: _floor,
    sp.ceiling: lambda z: -_floor(-z),
    sp.atan: lambda z: z.atan() if abs(_centre(z).imag) < 1 or _sign(z) else _singular(),
}
