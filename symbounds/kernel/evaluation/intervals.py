"""Interval arithmetic over wide and unbounded ranges, where a ball would lose everything."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial, reduce, singledispatch

import sympy as sp
from flint import arb, ctx
from sympy.core.relational import Relational

from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions import FUNCTIONS, BinomialSum, Declaration, Span, declaration_of, kl
from symbounds.expr.functions.arithmetic import Number, to_int
from symbounds.expr.functions.declaration import NONNEGATIVE, POSITIVE
from symbounds.expr.functions.values import not_real, value_of
from symbounds.expr.rebuild import instance
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.signs import Sign
from symbounds.expr.terms.nodes import Binder
from symbounds.kernel.evaluation import balls
from symbounds.kernel.evaluation.balls import truth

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
        return cls(
            lo.lower() if lo.is_finite() else -INF,
            hi.upper() if hi.is_finite() else INF,
        )

    @classmethod
    def between(cls, lo: sp.Expr, hi: sp.Expr) -> Interval:
        return cls.of(*(arb.nan() if end.is_infinite else balls.ball(end, {}) for end in (lo, hi)))

    @property
    def sign(self) -> Sign:
        return Sign.between(self.lo, self.hi)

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
        if k % 2 == 0:
            return abs(self).rising(lambda x: x**k, ZERO)
        return self.rising(lambda x: x**k)


REALS = Interval(-INF, INF)
Box = Mapping[sp.Symbol, Interval]


class _Unsure(Exception):
    pass


def enclose(expr: sp.Expr, box: Box, where_defined: bool = False) -> Interval | None:
    """An interval around every value of `expr` on the box, or None if `expr` may be undefined somewhere on it.

    With `where_defined`, the points at which `expr` is undefined are left out instead; if that is surely all of
    them, this raises `Undefined`.
    """
    try:
        return _Enclosure(box, where_defined).of(expr)
    except (_Unsure, Undecided):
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
            return Interval.of(balls.ball(node, {}))
        if node.is_Add:
            return reduce(Interval.__add__, map(self.of, node.args))
        if node.is_Mul:
            return reduce(Interval.__mul__, map(self.of, node.args))
        if node.is_Pow:
            return self._power(node)
        if isinstance(node, sp.Piecewise):
            return self._piecewise(node)
        if isinstance(node, ImplicitRoot) and self.where_defined:
            return Interval(*(INF * side if end.is_infinite else self._end(end, side) for end, side in _ends(node)))
        if isinstance(node, Binder | sp.Sum) and (image := binder_interval(node, self.box, self.where_defined)):
            return image
        function = declaration_of(node)
        return self._narrow(node) if function is None else self._function(node, function)

    def _function(self, node: sp.Expr, function: Declaration) -> Interval:
        args = [self._within(self.of(arg), node, function.argument(i).span) for i, arg in enumerate(node.args)]
        image = _OWN_RULES.get(node.func, partial(_image, function))(*args)
        if image is None and function.definition:
            image = self.of(instance(function.definition, *node.args))
        elif image is None and function.provided:
            image = self._narrow(node)
        elif image is None:
            image = _by_balls(function, args)
        return image & _outer(function.values)

    def _end(self, end: sp.Expr, side: int) -> arb:
        return self.of(end).hi if side > 0 else self.of(end).lo

    def _within(self, x: Interval, node: sp.Expr, span: Span) -> Interval:
        if _is_inside(x, span):
            return x
        if not self.where_defined:
            raise _Unsure
        outer = _outer(span)
        below = x.hi <= outer.lo if span.lo_open else x.hi < outer.lo
        above = x.lo >= outer.hi if span.hi_open else x.lo > outer.hi
        if below or above:
            raise not_real(node)
        return x & outer

    def _power(self, node: sp.Pow) -> Interval:
        base, exponent = self.of(node.base), self.of(node.exp)
        if node.exp.is_Integer or (
            exponent.lo == exponent.hi and exponent.lo.is_integer() and abs(exponent.lo) < 2**64
        ):
            k = int(node.exp) if node.exp.is_Integer else to_int(exponent.lo)
            if k < 0:
                self._within(abs(base), node, POSITIVE)
            return base.integer_power(k) if k else Interval(ONE, ONE)
        if base.lo < 0 and self.where_defined and not node.exp.is_Rational:
            # A negative base is allowed wherever the exponent happens to be an integer.
            size = abs(base).power(exponent)
            return size | -size if exponent.hi.floor() >= exponent.lo or not exponent.hi.is_finite() else size
        base = self._within(base, node, NONNEGATIVE if exponent.lo > 0 else POSITIVE)
        if node.exp == sp.S.Half:
            return base.rising(arb.sqrt, ZERO)
        return base.power(exponent)

    def _piecewise(self, node: sp.Piecewise) -> Interval:
        possible = []
        for value, condition in node.args:
            applies = truth(condition, self._relation)
            if applies is not False:
                possible.append(value)
            if applies:
                break
        else:
            raise _Unsure
        try:
            return reduce(Interval.__or__, map(self.of, possible))
        except Undefined:
            raise _Unsure from None

    def _relation(self, relation: Relational) -> bool | None:
        return (self.of(relation.lhs) - self.of(relation.rhs)).sign.satisfies(relation.rel_op)

    def _narrow(self, node: sp.Expr) -> Interval:
        """Falls back on balls, which serve while the box is small."""
        box = [(x, self.box.get(x, REALS)) for x in node.free_symbols]
        if isinstance(node, ImplicitRoot) or not all(side.lo.is_finite() and side.hi.is_finite() for _, side in box):
            raise _Unsure
        try:
            value = balls.ball(node, {x: side.lo if side.lo == side.hi else side.lo.union(side.hi) for x, side in box})
        except Undefined:
            raise _Unsure from None
        if not value.is_finite():
            raise _Unsure
        return Interval.of(value)


def _ends(root: ImplicitRoot) -> tuple[tuple[sp.Expr, int], ...]:
    return (root.lo, -1), (root.hi, 1)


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


def _corners(function: Declaration, least: Sequence[arb], most: Sequence[arb]) -> Interval:
    """From the value at one corner to that at another. A corner with no value gives no bound."""
    ends = [value_of(function, corner) if all(x.is_finite() for x in corner) else None for corner in (least, most)]
    return Interval.of(*(arb.nan() if end is None else end for end in ends))


def _monotone(function: Declaration, args: Sequence[Interval], trends: Sequence[int]) -> Interval:
    least, most = zip(*((x.lo, x.hi)[::trend] for x, trend in zip(args, trends, strict=True)), strict=True)
    return _corners(function, least, most)


def _image(function: Declaration, *args: Interval) -> Interval | None:
    """The image by the declared trends or branches, if they cover the arguments."""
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
    if function.ball is None or not all(x.lo.is_finite() and x.hi.is_finite() for x in args):
        return REALS
    value = value_of(function, [x.lo if x.lo == x.hi else x.lo.union(x.hi) for x in args])
    return REALS if value is None else Interval.of(value)


def _kl(q: Interval, p: Interval) -> Interval:
    """It grows with the distance between its arguments."""
    below, above = (q.hi, p.lo), (q.lo, p.hi)
    between = partial(_corners, FUNCTIONS[kl])
    if q.hi <= p.lo:
        return between(below, above)
    return between(above, below) if q.lo >= p.hi else between((INF,), above) | between((INF,), below)


def _binomial(n: Interval, k: Interval) -> Interval | None:
    if not (k.lo >= 0 and n.lo >= k.hi):
        return None
    if k.lo == k.hi:
        return n.rising(lambda x: (x + 1).gamma() * (k.lo + 1).rgamma() * (x - k.lo + 1).rgamma(), ZERO)
    top, left, right = (_image(FUNCTIONS[sp.factorial], x & Interval(ZERO, INF)) for x in (n, k, n - k))
    return top * (left * right).reciprocal() if top and left and right else None


def _binomial_sum(n: Interval, h: Interval) -> Interval:
    return _corners(FUNCTIONS[BinomialSum], (n.lo, h.lo), (n.hi, min(n.hi, h.hi)))


# What the declarations cannot say: a value at an infinite corner, or a trend that depends on the other argument.
_OWN_RULES: dict[type, Callable[..., Interval | None]] = {
    sp.exp: Interval.exp,
    sp.Abs: abs,
    sp.Max: lambda *args: Interval(max(x.lo for x in args), max(x.hi for x in args)),
    sp.Min: lambda *args: Interval(min(x.lo for x in args), min(x.hi for x in args)),
    sp.binomial: _binomial,
    BinomialSum: _binomial_sum,
    kl: _kl,
}
