"""The implicit root: a SymPy node for a threshold that has no closed form."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, ClassVar

import sympy as sp
from sympy.printing.printer import Printer

from symbounds.expr.functions import BinomialSum, BinomialTail
from symbounds.expr.functions.arithmetic import Number
from symbounds.expr.functions.values import as_exact, elementwise
from symbounds.expr.rebuild import differentiated, substitute
from symbounds.expr.symbols import Bound, ordered

# What has been proved of the function between the ends. Only float kernels rely on it; certified values do not.
ANY, MONOTONE, CONVEX = 0, 1, 2

Evaluator = Callable[[sp.Expr, Mapping[sp.Symbol, Number], int], sp.Float | None]


class Searched(sp.Expr):
    """A node that binds a variable, and whose value takes a search. Plain `N` and `lambdify` ask the kernel for it."""

    is_commutative = True
    # From a node, values of its symbols and a number of bits to its value. The kernel sets this as it is imported.
    evaluator: ClassVar[Evaluator | None] = None
    # Generated code refers to a node by its place in this list, and so holds none of the user's text.
    _compiled: ClassVar[list[Searched]] = []

    @property
    def is_number(self) -> bool:
        return not self.free_symbols

    def __getstate__(self) -> Evaluator | None:
        """A pickle names the evaluator, so that loading it imports the kernel."""
        return Searched.evaluator

    def __setstate__(self, evaluator: Evaluator) -> None:
        Searched.evaluator = evaluator

    def value_at(self, values: Mapping[sp.Symbol, Number], bits: int) -> sp.Float | None:
        return Searched.evaluator(self, values, bits) if Searched.evaluator else None

    def _eval_is_extended_positive_negative(self, positive: bool) -> None:
        """SymPy would start the search to answer any query, such as `is_infinite`."""

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        return None if self.free_symbols else self._value(prec + -prec % 64)

    @lru_cache(maxsize=256)  # noqa: B019
    def _value(self, bits: int) -> sp.Float | None:
        """Kept, because SymPy asks again for every sign that it wants to know, each time at another precision."""
        return self.value_at({}, bits)

    def _eval_derivative(self, s: sp.Symbol) -> sp.Expr:
        t = Bound(f"{s.name}_{len(self.atoms(Bound))}")
        return Slope(substitute(self, {s: t}), t, s)

    def _pythoncode(self, printer: Any) -> str:
        if self not in self._compiled:
            self._compiled.append(self)
        arguments = [str(self._compiled.index(self)), *map(printer._print, ordered(self.free_symbols))]
        return f"{printer._module_format(f'{__name__}.searched_value')}({', '.join(arguments)})"

    _numpycode = _scipycode = _mpmathcode = _pythoncode


def searched_value(place: int, *args: Any) -> Any:
    """What the code from `sympy.lambdify` calls for a `Searched` node."""
    node = Searched._compiled[place]
    symbols = ordered(node.free_symbols)
    return elementwise(lambda point, bits: node.value_at(dict(zip(symbols, point, strict=True)), bits), args)


class Slope(Searched):
    """The derivative of a searched node in t at t = point, where it has no formula. Only plain `diff` makes one."""

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        node, t, point = self.args
        return set((node.free_symbols - {t}) | point.free_symbols)

    def value_at(self, values: Mapping[sp.Symbol, Number], bits: int) -> sp.Float | None:
        """A central difference, over a step so short that its error is below the last bit."""
        node, t, point = self.args
        finer = 2 * bits + 40
        if not Searched.evaluator or (centre := Searched.evaluator(point, values, finer)) is None:
            return None
        step = (abs(centre) or sp.Float(1, precision=finer)) / 2 ** (bits // 2 + 20)
        left, right = (node.value_at({**values, t: as_exact(centre + side * step)}, finer) for side in (-1, 1))
        return None if left is None or right is None else sp.Float((right - left) / (2 * step), precision=bits)

    def _latex(self, printer: Printer) -> str:
        node, t, point = map(printer._print, self.args)
        return rf"\left.\frac{{d}}{{d {t}}} {node}\right|_{{{t} = {point}}}"


class ImplicitRoot(Searched):
    """Where f >= 0 starts or stops holding, for x between `lo` and `hi`.

    With `side` 1 it is sup{x in (lo, hi) : f < 0}, or `lo` if there is no such x: f >= 0 from there up.
    With `side` -1 it is inf{x in (lo, hi) : f < 0}, or `hi` if there is no such x: f >= 0 up to there.
    If it is `strict`, it is about f > 0, and its set is that of f <= 0. That differs where f touches 0 or stays there.
    A `MONOTONE` f rises towards the side on which it holds.
    """

    def __new__(
        cls, f: sp.Expr, x: sp.Symbol, lo: sp.Expr, hi: sp.Expr, side: int = 1, shape: int = ANY, strict: bool = False
    ) -> ImplicitRoot:
        if not isinstance(x, Bound):
            f, x = substitute(f, {x: Bound(x.name)}), Bound(x.name)
        flags = map(sp.Integer, (side, shape, int(strict)))
        root: ImplicitRoot = sp.Expr.__new__(cls, f, x, sp.S(lo), sp.S(hi), *flags)
        return root

    f = property(lambda self: self.args[0])
    x = property(lambda self: self.args[1])
    lo = property(lambda self: self.args[2])
    hi = property(lambda self: self.args[3])
    side = property(lambda self: int(self.args[4]))
    shape = property(lambda self: int(self.args[5]))
    strict = property(lambda self: bool(self.args[6]))

    @property
    def has_steps(self) -> bool:
        """Whether f depends on the floor of x alone."""
        return _only_floored(self.f, self.x)

    def end(self, side: int) -> sp.Expr:
        """The end that it lies above (`side` 1) or below (-1)."""
        return self.lo if side > 0 else self.hi

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set((self.f.free_symbols - {self.x}) | self.lo.free_symbols | self.hi.free_symbols)

    def _eval_derivative(self, s: sp.Symbol) -> sp.Expr:
        """By the implicit function theorem, unless the root is an end of its interval."""
        x, t = sp.Dummy(real=True), sp.Dummy(real=True)
        f = substitute(self.f, {self.x: x, s: t})
        slope = -differentiated(f, t) / differentiated(f, x)
        if slope.has(sp.Derivative, Slope):
            return super()._eval_derivative(s)
        inside = substitute(slope, {x: self, t: s})
        ends = [(self.lo, sp.Le), (self.hi, sp.Ge)]
        cases = [(end.diff(s), beyond(self, end, evaluate=False)) for end, beyond in ends if not end.is_infinite]
        return sp.Piecewise(*cases, (inside, True), evaluate=False) if cases else inside

    def _sympystr(self, printer: Printer) -> str:
        f, x, lo, hi = map(printer._print, self.args[:4])
        return f"{'sup' if self.side > 0 else 'inf'}{{{x} in ({lo}, {hi}) : {f} {'<=' if self.strict else '<'} 0}}"

    def _latex(self, printer: Printer) -> str:
        f, x, lo, hi = map(printer._print, self.args[:4])
        name, sign = r"\sup" if self.side > 0 else r"\inf", r"\le" if self.strict else "<"
        return rf"{name}\left\{{{x} \in \left({lo}, {hi}\right) : {f} {sign} 0\right\}}"


def _only_floored(f: sp.Basic, x: sp.Symbol) -> bool:
    floored = 2 if isinstance(f, BinomialSum | BinomialTail) else isinstance(f, sp.floor)
    return f != x and all((i < floored and arg == x) or _only_floored(arg, x) for i, arg in enumerate(f.args))
