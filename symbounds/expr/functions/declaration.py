"""The record of all that is known about one function, and the table of those records."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import sympy as sp
from flint import arb
from sympy.core.relational import Relational

from symbounds.expr.functions.arithmetic import Number

# A formula in a function's arguments. `rebuild.instance` applies one to expressions safely.
Formula = Callable[..., sp.Basic]


class Span:
    """An interval between two constants. `brackets` tells which of its finite ends belong to it."""

    def __init__(self, start: sp.Expr | int = -sp.oo, end: sp.Expr | int = sp.oo, brackets: str = "[]") -> None:
        self.lo, self.hi = sp.S(start), sp.S(end)
        self.lo_open, self.hi_open = brackets[0] == "(" or self.lo == -sp.oo, brackets[1] == ")" or self.hi == sp.oo
        # Each finite end; 1 if the span lies above it and -1 if below; and whether it is open.
        ends = (self.lo, 1, self.lo_open), (self.hi, -1, self.hi_open)
        self.limits = [limit for limit in ends if limit[0] not in (-sp.oo, sp.oo)]

    def conditions(self, x: sp.Expr, interior: bool = False) -> Iterator[Relational]:
        for end, side, is_open in self.limits:
            weak, strict = (sp.Ge, sp.Gt) if side > 0 else (sp.Le, sp.Lt)
            yield (strict if is_open or interior else weak)(x, end, evaluate=False)


REALS, POSITIVE, NONNEGATIVE = Span(), Span(0, sp.oo, "()"), Span(0)
UNIT, OPEN_UNIT = Span(0, 1), Span(0, 1, "()")


@dataclass(frozen=True)
class Argument:
    """Where one argument may lie, and how the function depends on it."""

    span: Span = REALS
    # 1 if the function never falls as this argument grows, -1 if it never rises, 0 if it does both.
    trend: int = 0
    # Whether it is continuous throughout its domain, and analytic with a known derivative in the interior.
    smooth: bool = True


@dataclass(frozen=True)
class Branch:
    """A function of one argument is continuous and strictly monotone on `span`, and takes all of `values` there."""

    span: Span
    trend: int
    values: Span
    inverse: Formula | None = None


@dataclass(frozen=True, eq=False)
class Declaration:
    head: type[sp.Basic]
    # Its words in a formula. The first is the one that is printed, unless it has a `letter`.
    names: tuple[str, ...]
    # The last stands for all further arguments of a function that takes any number.
    arguments: tuple[Argument, ...]
    # An enclosure, for arguments that are surely in their spans. None where the function has surely no real value.
    ball: Callable[..., Number | None] | None
    # A span that holds every value. For a smooth function of one argument with a trend, it is just the values.
    values: Span = REALS
    # What else its arguments must satisfy, such as to avoid a pole.
    provided: Formula | None = None
    # A simpler expression that has the sign of the function.
    sign: Formula | None = None
    # The argument that gives a value. A function with no trend has `pieces` instead.
    inverse: Formula | None = None
    pieces: tuple[Branch, ...] = ()
    # For several arguments, where trends do not tell: from the two ends of each, the points of that box among which
    # it is least, and those among which it is greatest. None if they are not known, or it may have no value there.
    extremes: Callable[..., tuple[list[tuple[arb, ...]], list[tuple[arb, ...]]] | None] | None = None
    # In its last argument, where the head's own `fdiff` will not do.
    derivative: Formula | None = None
    # The same function in simpler ones, throughout its domain. Proofs and orders use it, and arrays if need be.
    definition: Formula | None = None
    # Classical bounds, for a last argument that is not negative: pairs of a smaller and a greater expression.
    # Orders use the first pair. It is called directly, and not through `instance`.
    between: Callable[..., list[tuple[sp.Expr, sp.Expr]]] = lambda *args: []
    # For a probability: a bound on it that decays, then expressions that are at least 0 wherever that bound holds.
    tail_bound: Formula | None = None
    # For an end of the span: an approximation near that end, and the order of its error.
    near: Mapping[sp.Expr | int, Formula] = field(default_factory=dict)
    # The method of Arb's complex balls and power series that continues it, if that is analytic, but for poles, while
    # the real part of the argument is inside the span. Quadrature and summation use it, or else the definition.
    analytic: str = ""
    # Its float kernel in NumPy or `scipy.special`: right to a few units in the last place of its arguments and value.
    array: str = ""
    # Whether the slope is never more than 1 in size.
    gentle: bool = False
    # Whether the value is always an integer.
    whole: bool = False
    # 1 if it rounds its argument up to an integer, -1 if down.
    rounds: int = 0
    # Whether SymPy computes its value at a rational number by a sum or product of that length.
    laborious: bool = False
    # The Greek letter that it is written with. A formula may also use that letter for something else.
    letter: str = ""
    # What stands before its arguments in LaTeX; empty if it has a notation of its own.
    latex: str = ""
    # Whether it takes an argument without brackets, as sin x does.
    bare: bool = False

    @property
    def name(self) -> str:
        """How it is printed as text."""
        return self.letter or (self.names[0] if self.names else self.head.__name__)

    @property
    def variadic(self) -> bool:
        return self.head in (sp.Max, sp.Min)

    def argument(self, position: int) -> Argument:
        return self.arguments[min(position, len(self.arguments) - 1)]

    def is_smooth(self, x: sp.Symbol, *args: sp.Expr) -> bool:
        """Whether every argument that holds `x` is a smooth one."""
        return all(self.argument(i).smooth for i, arg in enumerate(args) if x in arg.free_symbols)

    def domain(self, *args: sp.Expr) -> sp.Tuple:
        """The conditions under which it has a real value: a `Formula`."""
        return self._conditions(args, interior=False)

    def interior(self, *args: sp.Expr) -> sp.Tuple:
        """The conditions under which it is analytic in its smooth arguments: a `Formula`."""
        return self._conditions(args, interior=True)

    def _conditions(self, args: tuple[sp.Expr, ...], interior: bool) -> sp.Tuple:
        arguments = [(self.argument(i), x) for i, x in enumerate(args)]
        spans = [c for argument, x in arguments for c in argument.span.conditions(x, interior and argument.smooth)]
        if self.provided is None:
            return sp.Tuple(*spans)
        last = self.provided(*args)
        return sp.Tuple(*spans, sp.Gt(*last.args, evaluate=False) if interior and isinstance(last, sp.Ge) else last)

    @cached_property
    def branches(self) -> tuple[Branch, ...]:
        """Where it is known to be strictly monotone: for a smooth function of one argument with a trend, everywhere."""
        x = self.arguments[0]
        if len(self.arguments) == 1 and x.smooth and x.trend:
            return (Branch(x.span, x.trend, self.values, self.inverse),)
        return self.pieces

    def limit(self, side: int) -> sp.Expr | None:
        """Its limit at the upper (`side` 1) or lower (-1) end of its one argument's span, where that is known."""
        span = self.arguments[0].span
        for branch in self.branches:
            if branch.span.hi == span.hi if side > 0 else branch.span.lo == span.lo:
                return branch.values.hi if side == branch.trend else branch.values.lo
        return None


FUNCTIONS: dict[type[sp.Basic], Declaration] = {}


def declare(*declarations: Declaration) -> None:
    FUNCTIONS.update((declaration.head, declaration) for declaration in declarations)


def declaration_of(node: sp.Basic) -> Declaration | None:
    """The declaration of the function that `node` applies. None for anything else, such as `LambertW(x, 2)`."""
    found = FUNCTIONS.get(node.func)
    return found if found and (found.variadic or len(node.args) == len(found.arguments)) else None


def named(word: str, count: int | None = None) -> Declaration | None:
    """The function with this name or letter that takes `count` arguments, or with None any number of them."""
    for found in FUNCTIONS.values():
        takes = count is None or found.variadic or count == len(found.arguments)
        if takes and word and word in (*found.names, found.letter):
            return found
    return None
