"""Interval arithmetic over wide and unbounded ranges, where a ball would lose everything."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, reduce, singledispatch
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq
from sympy.core.relational import Relational

from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions import Declaration, Span, declaration_of
from symbounds.expr.functions.arithmetic import Number, to_int
from symbounds.expr.functions.declaration import NONNEGATIVE, POSITIVE
from symbounds.expr.functions.values import not_real, value_of
from symbounds.expr.rebuild import instance
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.signs import Sign
from symbounds.expr.terms.nodes import Binder
from symbounds.kernel.evaluation.balls import Values, ball, number, truth

End = Any  # a Fraction, or a float for an infinite end

INF, ZERO, ONE = arb.pos_inf(), arb(0), arb(1)


@dataclass(frozen=True, slots=True)
class Interval:
    """The reals from `lo` to `hi`, each an exact arb or infinite."""

    lo: arb
    hi: arb

    @classmethod
    def of(cls, lo: Number, hi: Number | None = None) -> Interval:
        """The interval from the bottom of one enclosure to the top of another (or of the same)."""
        lo, hi = arb(lo), arb(lo if hi is None else hi)
        return cls(lo.lower() if lo.is_finite() else -INF, hi.upper() if hi.is_finite() else INF)

    @classmethod
    def span(cls, lo: End, hi: End) -> Interval:
        return cls.of(*(arb.nan() if isinstance(end, float) else exact(end) for end in (lo, hi)))

    @classmethod
    def between(cls, lo: sp.Expr, hi: sp.Expr) -> Interval:
        return cls.of(*(arb.nan() if end.is_infinite else ball(end, {}) for end in (lo, hi)))

    @property
    def sign(self) -> Sign:
        return Sign.between(self.lo, self.hi)

    @property
    def is_finite(self) -> bool:
        return self.lo.is_finite() and self.hi.is_finite()

    @property
    def ball(self) -> arb:
        """NaN if the interval is unbounded."""
        return arb.nan() if not self.is_finite else self.lo if self.lo == self.hi else self.lo.union(self.hi)

    def __add__(self, other: Interval) -> Interval:
        return Interval.of(self.lo + other.lo, self.hi + other.hi)

    def __neg__(self) -> Interval:
        return Interval.of(-self.hi, -self.lo)

    def __sub__(self, other: Interval) -> Interval:
        return self + -other

    def __mul__(self, other: Interval) -> Interval:
        ends = [ZERO if a.is_zero() or b.is_zero() else a * b for a in (self.lo, self.hi) for b in (other.lo, other.hi)]
        return Interval(
            min(end.lower() if end.is_finite() else end for end in ends),
            max(end.upper() if end.is_finite() else end for end in ends),
        )

    def __or__(self, other: Interval) -> Interval:
        return Interval(min(self.lo, other.lo), max(self.hi, other.hi))

    def __and__(self, other: Interval) -> Interval:
        return Interval(max(self.lo, other.lo), min(self.hi, other.hi))

    def __abs__(self) -> Interval:
        return self if self.lo >= 0 else -self if self.hi <= 0 else Interval(ZERO, max((-self).hi, self.hi))

    def rising(self, f: Callable[[arb], Number | None], least: arb = -INF, most: arb = INF) -> Interval:
        """The image under an increasing function whose values lie from `least` to `most`."""
        ends = [f(end) if end.is_finite() else None for end in (self.lo, self.hi)]
        image = Interval.of(*(arb.nan() if end is None else end for end in ends))
        return Interval(max(image.lo, least), min(image.hi, most))

    def reciprocal(self) -> Interval:
        if not self.sign.direction:
            return REALS
        if self.hi <= 0:
            return -(-self).reciprocal()
        return Interval.of(1 / self.hi if self.hi.is_finite() else ZERO, 1 / self.lo)

    def exp(self) -> Interval:
        image = self.rising(arb.exp, ZERO)
        # Arb gives up on a huge argument, and exp(x) > x still holds.
        return Interval(max(image.lo, self.lo), image.hi)

    def log(self) -> Interval:
        """The logarithms of the positive numbers in the interval."""
        return self.rising(lambda x: x.log() if x > 0 else None)

    def power(self, exponent: Interval) -> Interval:
        """The powers of the nonnegative numbers in the interval."""
        return (exponent * self.log()).exp()

    def integer_power(self, k: int) -> Interval:
        if k < 0:
            return self.integer_power(-k).reciprocal()
        return self.rising(lambda x: x**k) if k % 2 else abs(self).rising(lambda x: x**k, ZERO)


REALS = Interval(-INF, INF)
Box = Mapping[sp.Symbol, Interval]

# These have a value everywhere, and a limit at each infinite end.
_OPERATIONS: dict[type, Callable[..., Interval]] = {
    sp.Add: lambda *terms: reduce(Interval.__add__, terms),
    sp.Mul: lambda *factors: reduce(Interval.__mul__, factors),
    sp.exp: Interval.exp,
    sp.Abs: Interval.__abs__,
    sp.Max: lambda *args: Interval(max(x.lo for x in args), max(x.hi for x in args)),
    sp.Min: lambda *args: Interval(min(x.lo for x in args), min(x.hi for x in args)),
}


def exact(end: End) -> fmpq:
    return fmpq(*end.as_integer_ratio())


def box_at(symbols: Iterable[sp.Symbol], values: Values) -> dict[sp.Symbol, Interval]:
    return {x: Interval.of(number(x, values)) for x in symbols}


def arms(node: sp.Abs | sp.Max | sp.Min) -> tuple[sp.Expr, ...]:
    """The formulas of which it is the greatest or the least."""
    return (node.args[0], -node.args[0]) if isinstance(node, sp.Abs) else node.args


class Unsure(Exception):
    """No enclosure was found."""


def enclose(expr: sp.Expr, box: Box, where_defined: bool = False) -> Interval | None:
    """An interval around every value of `expr` on the box, or None if `expr` may be undefined somewhere on it.

    With `where_defined`, the points at which `expr` is undefined are left out instead; if that is surely all of
    them, this raises `Undefined`.
    """
    try:
        return _Enclosure(box, where_defined).of(expr)
    except (Unsure, Undecided):
        return REALS if where_defined else None


@singledispatch
def binder_interval(node: Binder | sp.Sum, box: Box, where_defined: bool) -> Interval | None:
    """What `enclose` gives for a node that binds a variable. A search that itself encloses registers its node here."""
    return None


class _Enclosure:
    def __init__(self, box: Box, where_defined: bool) -> None:
        self.box, self.where_defined = box, where_defined
        self.done: dict[sp.Basic, Interval] = {}

    def of(self, node: sp.Expr) -> Interval:
        if node not in self.done:
            self.done[node] = self._compute(node)
        return self.done[node]

    def _compute(self, node: sp.Expr) -> Interval:
        if node.is_Symbol:
            return self.box.get(node, REALS)
        if node.is_Atom:
            return Interval.of(ball(node, {}))
        if node.func in _OPERATIONS:
            return _OPERATIONS[node.func](*map(self.of, node.args))
        if node.is_Pow:
            return self._power(node)
        if isinstance(node, sp.Piecewise):
            return self._piecewise(node)
        if isinstance(node, ImplicitRoot) and self.where_defined:
            lo, hi = (REALS if end.is_infinite else self.of(end) for end in (node.lo, node.hi))
            # Between ends that are out of order, a root is the one that it moves away from.
            between, start = Interval(lo.lo, hi.hi), node.end(node.side)
            return between if start.is_infinite else between | self.of(start)
        if isinstance(node, Binder | sp.Sum) and (image := binder_interval(node, self.box, self.where_defined)):
            return image
        function = declaration_of(node)
        return self._narrow(node) if function is None else self._function(node, function)

    def _function(self, node: sp.Expr, function: Declaration) -> Interval:
        args = [self._within(self.of(arg), node, function.argument(i).span) for i, arg in enumerate(node.args)]
        image = _image(function, args)
        if image is None and function.definition:
            image = self.of(instance(function.definition, *node.args))
        elif image is None:
            image = self._narrow(node) if function.provided else _by_balls(function, args)
        return image & _outer(function.values)

    def _within(self, x: Interval, node: sp.Expr, span: Span) -> Interval:
        if _is_inside(x, span):
            return x
        if not self.where_defined:
            raise Unsure
        outer = _outer(span)
        below = x.hi <= outer.lo if span.lo_open else x.hi < outer.lo
        above = x.lo >= outer.hi if span.hi_open else x.lo > outer.hi
        if below or above:
            raise not_real(node)
        return x & outer

    def _power(self, node: sp.Pow) -> Interval:
        base, exponent = self.of(node.base), self.of(node.exp)
        if node.exp.is_Integer or (exponent.ball.is_integer() and abs(exponent.lo) < 2**64):
            k = int(node.exp) if node.exp.is_Integer else to_int(exponent.lo)
            if k < 0:
                self._within(abs(base), node, POSITIVE)
            return base.integer_power(k) if k else Interval(ONE, ONE)
        if base.lo < 0 and self.where_defined and not node.exp.is_Rational:
            # A negative base is allowed wherever the exponent happens to be an integer.
            size = abs(base).power(exponent)
            return size | -size if exponent.hi.floor() >= exponent.lo or not exponent.hi.is_finite() else size
        base = self._within(base, node, NONNEGATIVE if exponent.lo > 0 else POSITIVE)
        return base.rising(arb.sqrt, ZERO) if node.exp == sp.S.Half else base.power(exponent)

    def _piecewise(self, node: sp.Piecewise) -> Interval:
        possible = []
        for value, condition in node.args:
            if (applies := truth(condition, self._relation)) is not False:
                possible.append(value)
            if applies:
                with suppress(Undefined):
                    return reduce(Interval.__or__, map(self.of, possible))
                break
        raise Unsure

    def _relation(self, relation: Relational) -> bool | None:
        return (self.of(relation.lhs) - self.of(relation.rhs)).sign.satisfies(relation.rel_op)

    def _narrow(self, node: sp.Expr) -> Interval:
        """Falls back on balls, which serve while the box is small."""
        values = {x: self.box.get(x, REALS).ball for x in node.free_symbols}
        with suppress(Undefined):
            is_bounded = not isinstance(node, ImplicitRoot) and all(map(arb.is_finite, values.values()))
            if is_bounded and (value := ball(node, values)).is_finite():
                return Interval.of(value)
        raise Unsure


@lru_cache(maxsize=1024)
def _ends_of(span: Span, bits: int) -> tuple[Interval, Interval]:
    """An interval around each end of the span."""
    lo, hi = (Interval.between(end, end) for end in (span.lo, span.hi))
    return Interval(-INF, -INF) if span.lo.is_infinite else lo, Interval(INF, INF) if span.hi.is_infinite else hi


def _outer(span: Span) -> Interval:
    lo, hi = _ends_of(span, ctx.prec)
    return Interval(lo.lo, hi.hi)


def _is_inside(x: Interval, span: Span, closure: bool = False) -> bool:
    lo, hi = _ends_of(span, ctx.prec)
    above = x.lo > lo.hi or (x.lo == lo.hi and (closure or not span.lo_open or not x.lo.is_finite()))
    below = x.hi < hi.lo or (x.hi == hi.lo and (closure or not span.hi_open or not x.hi.is_finite()))
    return above and below


def _at(function: Declaration, point: Sequence[arb]) -> Interval:
    """A point that is infinite, or has no value, gives no bound."""
    value = value_of(function, point) if all(x.is_finite() for x in point) else None
    return REALS if value is None else Interval.of(value)


def _monotone(function: Declaration, args: Sequence[Interval], trends: Sequence[int]) -> Interval:
    least, most = zip(*((x.lo, x.hi)[::trend] for x, trend in zip(args, trends, strict=True)), strict=True)
    return Interval(_at(function, least).lo, _at(function, most).hi)


def _image(function: Declaration, args: Sequence[Interval]) -> Interval | None:
    """The image by the declared extremes, trends or branches, if they cover the arguments."""
    if function.extremes and (points := function.extremes(*(end for x in args for end in (x.lo, x.hi)))):
        least, most = ([_at(function, point) for point in candidates] for candidates in points)
        return Interval(min((value.lo for value in least), default=-INF), max(value.hi for value in most))
    trends = [function.argument(i).trend or int(x.lo == x.hi) for i, x in enumerate(args)]
    if all(trends) and not function.provided and function.ball:
        return _monotone(function, args, trends)
    x = args[0]
    for branch in function.branches:
        if _is_inside(x, branch.span, closure=not function.provided):
            return _monotone(function, args, [branch.trend]) & _outer(branch.values)
    if len(function.branches) == 2 and not function.provided:
        left, right = sorted(function.branches, key=lambda branch: _outer(branch.span).lo)
        end, start = _ends_of(left.span, ctx.prec)[1].lo, _ends_of(right.span, ctx.prec)[0].hi
        ends = [(Interval(x.lo, end), left), (Interval(start, x.hi), right)]
        parts = [(part, branch) for part, branch in ends if part.lo <= part.hi]
        if all(_is_inside(part, branch.span, closure=True) for part, branch in parts):
            turn = _by_balls(function, [x & Interval(end, start)])
            return reduce(Interval.__or__, (_monotone(function, [part], [b.trend]) for part, b in parts), turn)
    return None


def _by_balls(function: Declaration, args: Sequence[Interval]) -> Interval:
    return _at(function, [x.ball for x in args]) if function.ball else REALS
