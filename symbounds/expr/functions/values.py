"""Values from the declarations: enclosures of constants, and what plain SymPy needs for `N` and `lambdify`."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any

import mpmath
import sympy as sp
from flint import arb, fmpq
from sympy.printing.printer import Printer

from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions.arithmetic import Number, add, multiply, power, precision
from symbounds.expr.functions.declaration import FUNCTIONS, Declaration, declaration_of

# From exact arguments and a number of bits to the value, or to None where there is none.
Rounded = Callable[[Sequence[Number], int], sp.Float | None]

_MOST_BITS = 1 << 14
_CONSTANTS: dict[sp.Basic, Callable[[], arb]] = {
    sp.E: arb.const_e,
    sp.pi: arb.pi,
    sp.EulerGamma: arb.const_euler,
    sp.Catalan: arb.const_catalan,
}
_OPERATIONS: dict[type, Callable[..., Number | None]] = {sp.Add: add, sp.Mul: multiply, sp.Pow: power}


def as_given(node: sp.Basic) -> str:
    """For a message. To order the terms of a sum, SymPy evaluates them, and on a series that may never end."""
    return str(sp.sstr(node, order="none"))


def not_real(node: sp.Basic) -> Undefined:
    return Undefined(f"{as_given(node)} has no real value here.")


def value_of(function: Declaration, args: Sequence[Number]) -> Number | None:
    """An enclosure of the function's value: None if there surely is none, and NaN if that cannot be told."""
    if function.ball is None:
        raise Undecided(f"{function.name} is not known, so it has no value.")
    inside = True
    for argument, x in zip(function.arguments, args, strict=False):
        for end, side, is_open in argument.span.limits:
            margin = (x - Evaluation().of(end)) * side
            if margin < 0 or (is_open and margin == 0):
                return None
            inside &= bool(margin > 0 if is_open else margin >= 0)
    value = function.ball(*args) if inside else arb.nan()
    return None if value is None else _finite(value)


def _finite(x: Number) -> Number:
    # Arb also reports a failure by an unbounded ball, which a bounded function such as sin would pass for a value.
    return arb.nan() if isinstance(x, arb) and not x.is_finite() else x


class Evaluation:
    """Encloses constants, at Arb's current precision. The kernel extends `other` to symbols, cases and binders."""

    def __init__(self) -> None:
        self._done: dict[sp.Basic, Number] = {}

    def of(self, node: sp.Expr) -> Number:
        """An `fmpq` or an `arb`, which is NaN where the precision cannot tell whether the value is real."""
        if node.is_Rational:
            return fmpq(int(node.p), int(node.q))
        if node not in self._done:
            self._done[node] = self._compute(node)
        return self._done[node]

    def _compute(self, node: sp.Expr) -> Number:
        function = declaration_of(node)
        if function is None and node.func not in _OPERATIONS:
            return _CONSTANTS[node]() if node in _CONSTANTS else _finite(self.other(node))
        args = [self.of(arg) for arg in node.args]
        if any(isinstance(arg, arb) and arg.is_nan() for arg in args):
            return arb.nan()
        result = value_of(function, args) if function else _OPERATIONS[node.func](*args)
        if result is None:
            raise not_real(node)
        return _finite(result)

    def other(self, node: sp.Expr) -> Number:
        if node.is_Atom and not (node.is_Float or node.is_Symbol):
            raise Undefined(f"{node} is not a real number.")
        raise Undecided(f"{as_given(node)} cannot be evaluated rigorously.")


def constant_sign(constant: sp.Expr) -> int | None:
    """-1, 0 or 1; None if Arb cannot tell, as on a tie that only algebra settles. Raises `Undefined` if not real."""
    for bits in (64, 512, 4096):
        try:
            with precision(bits):
                value = Evaluation().of(constant)
        except Undecided:
            return None
        if value > 0 or value < 0 or value == 0:
            return int(value > 0) - int(value < 0)
    return None


def rounded(enclosure: Callable[[], Number | None], bits: int) -> sp.Float | None:
    """The value to so many bits, by raising the precision. None if there is no value, or no precision is enough."""
    working = bits + 30
    while working <= max(_MOST_BITS, 8 * bits):
        with precision(working):
            if (value := enclosure()) is None:
                return None
            if arb(value).is_finite() and arb(value).rel_accuracy_bits() > bits + 4:
                mantissa, exponent = map(int, arb(value).mid().man_exp())
                return sp.Float._new(mpmath.libmp.from_man_exp(mantissa, exponent, bits, "n"), bits, zero=False)
        working *= 4
    return None


class Declared(sp.Function):
    """A function of our own. Its `Declaration` gives its values, its derivative and its LaTeX."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        derivative = FUNCTIONS[self.func].derivative
        return derivative(*self.args) if derivative and argindex == len(self.args) else super().fdiff(argindex)

    @classmethod
    def _rounded(cls, args: Sequence[Number], bits: int) -> sp.Float | None:
        return rounded(lambda: value_of(FUNCTIONS[cls], args), bits)

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        # Near a branch point half of an argument's digits are lost.
        args = [arg if arg.is_Number else arg._evalf(2 * prec + 20) for arg in self.args]
        if not all(arg.is_Number and arg.is_finite for arg in args):
            return None
        return self._rounded([as_exact(arg) for arg in args], prec)

    @classmethod
    def _imp_(cls, *args: Any) -> Any:
        return elementwise(cls._rounded, args)

    def _sympystr(self, printer: Printer) -> str:
        return f"{FUNCTIONS[self.func].name}({', '.join(map(printer._print, self.args))})"

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        call = rf"{FUNCTIONS[self.func].latex}\left({', '.join(map(printer._print, self.args))}\right)"
        return f"{call}^{{{exp}}}" if exp else call


def elementwise(function: Rounded, args: Sequence[Any]) -> Any:
    """The function at the floats, arrays or mpmath numbers that `sympy.lambdify` passes; NaN where it has no value."""

    def at(*point: Any, bits: int = 53) -> sp.Float:
        is_real = all(x.imag == 0 and abs(x) < math.inf for x in point)
        value = function([as_exact(x.real) for x in point], bits) if is_real else None
        return sp.nan if value is None else value

    if any(isinstance(x, mpmath.mpf | mpmath.mpc) for x in args):
        return at(*args, bits=mpmath.mp.prec)._to_mpmath(mpmath.mp.prec)
    if all(isinstance(x, numbers.Number) for x in args):
        return float(at(*args))
    import numpy as np

    return np.vectorize(lambda *point: float(at(*point)), otypes=[float])(*args)


def as_exact(x: Any) -> Number:
    if isinstance(x, sp.Float | mpmath.mpf):
        negative, mantissa, exponent, _ = x._mpf_
        if abs(exponent) > _MOST_BITS:
            return arb((-int(mantissa) if negative else int(mantissa), int(exponent)))
        return fmpq(-int(mantissa) if negative else int(mantissa)) * fmpq(2) ** int(exponent)
    if isinstance(x, numbers.Rational):
        return fmpq(int(x.numerator), int(x.denominator))
    return fmpq(*float(x).as_integer_ratio())
