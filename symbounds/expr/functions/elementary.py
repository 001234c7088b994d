"""The exponential and the logarithm, and the functions with kinks or jumps."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy as sp
from flint import arb, fmpq
from sympy.printing.printer import Printer

from symbounds.expr.errors import SymboundsError
from symbounds.expr.functions.arithmetic import Number, floor, in_arb, log
from symbounds.expr.functions.declaration import NONNEGATIVE, POSITIVE, Argument, Branch, Declaration, Span, declare
from symbounds.expr.functions.values import Evaluation, rounded


class Held(sp.Function):
    """The identity, opaque to SymPy: it keeps 2**(10**9) from being computed and a sign from being guessed."""

    nargs = 1
    is_number = False

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.S.One

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        try:
            value = rounded(lambda: Evaluation().of(self.args[0]), prec)
        except SymboundsError:
            value = None
        return self.args[0]._evalf(prec) if value is None else value

    def _sympystr(self, printer: Printer) -> str:
        inner = printer._print(self.args[0])
        return str(inner) if self.args[0].is_Integer and self.args[0] >= 0 else f"({inner})"

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        return rf"\left({printer._print(self.args[0])}\right)" + (f"^{{{exp}}}" if exp else "")

    @staticmethod
    def _imp_(value: Any) -> Any:
        return value


def log2(x: sp.Expr) -> sp.Expr:
    return sp.log(x) / sp.log(2)


def _extreme(beats: Callable[[Number, Number], bool], name: str) -> Callable[..., Number]:
    def of_two(a: Number, b: Number) -> Number:
        return a if beats(a, b) else b if beats(b, a) else getattr(arb(a), name)(arb(b))

    return lambda *args: reduce(of_two, args)


def _sign(x: Number) -> Number:
    return fmpq(int(x > 0) - int(x < 0)) if x > 0 or x < 0 or x == 0 else arb(0, 1)


_RISING, _RISING_ROUGHLY = (Argument(trend=1),), (Argument(trend=1, smooth=False),)

declare(
    Declaration(Held, (), _RISING, lambda x: x, sign=lambda x: x, inverse=lambda y: y, definition=lambda x: x),
    Declaration(
        sp.exp, ("exp",), _RISING, in_arb("exp", {0: 1}), POSITIVE,
        inverse=sp.log, array="numpy.exp", latex=r"\exp", bare=True, analytic="exp",
    ),
    Declaration(
        sp.log, ("ln",), (Argument(POSITIVE, 1),), log,
        sign=lambda x: x - 1, inverse=sp.exp, array="numpy.log", latex=r"\ln", bare=True, analytic="log",
    ),
    Declaration(
        sp.Abs, ("abs", "Abs"), (Argument(smooth=False),), abs, NONNEGATIVE,
        sign=lambda x: x**2,
        pieces=(Branch(Span(end=0), -1, NONNEGATIVE, operator.neg), Branch(NONNEGATIVE, 1, NONNEGATIVE, operator.pos)),
    ),
    Declaration(
        sp.sign, ("sgn", "sign"), _RISING_ROUGHLY, _sign, Span(-1, 1),
        sign=lambda x: x, definition=lambda x: sp.Piecewise((1, x > 0), (-1, x < 0), (0, True)),
        whole=True, latex=r"\operatorname{sgn}",
    ),
    Declaration(sp.Max, ("max", "Max"), _RISING_ROUGHLY, _extreme(operator.ge, "max"), latex=r"\max"),
    Declaration(sp.Min, ("min", "Min"), _RISING_ROUGHLY, _extreme(operator.le, "min"), latex=r"\min"),
    Declaration(sp.floor, ("floor", "Floor"), _RISING_ROUGHLY, floor, whole=True, rounds=-1),
    Declaration(
        sp.ceiling, ("ceil", "ceiling", "Ceil", "Ceiling"), _RISING_ROUGHLY, lambda x: -floor(-x), whole=True, rounds=1
    ),
)  # fmt: skip
