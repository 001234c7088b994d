"""Signs, integrals and sums out to infinity, where plain intervals meet infinity minus infinity.

For every x >= X a quantity is enclosed as x**a (ln x)**b (ln ln x)**c times an interval.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

import sympy as sp
from flint import arb, fmpq

from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions import BinomialSum, Held, U, declaration_of
from symbounds.expr.rebuild import instance, substitute
from symbounds.expr.signs import ANY, Sign
from symbounds.expr.terms.nodes import Binder, Integral, as_total
from symbounds.kernel.evaluation.balls import Values, case_of, number
from symbounds.kernel.evaluation.intervals import INF, ONE, ZERO, Interval, Unsure, box_at, enclose

Scale = tuple[fmpq, ...]
_FLAT, _LOG, _LOG_LOG = ((fmpq(0), fmpq(b), fmpq(c)) for b, c in ((0, 0), (1, 0), (0, 1)))
_UNIT = Interval(ZERO, ONE)


@dataclass(frozen=True)
class _Term:
    scale: Scale
    size: Interval

    def __mul__(self, other: _Term) -> _Term:
        return _Term(tuple(a + b for a, b in zip(self.scale, other.scale, strict=True)), self.size * other.size)

    def __neg__(self) -> _Term:
        return _Term(self.scale, -self.size)


_SHARE = _Term(_FLAT, _UNIT)  # some number from 0 to 1


def tail_sign(f: sp.Expr, x: sp.Symbol, start: arb, values: Values) -> Sign:
    """The sign of `f` wherever it is defined for x >= start, if its leading terms already dominate there."""
    if not start >= 16:
        return ANY
    tail = _Tail(x, start, values)
    for method in (tail.of, tail.log_ratio):
        with suppress(Unsure, Undecided, Undefined):
            if found := method(f).size.sign:
                return found
    return ANY


def remainder(f: sp.Expr, x: sp.Symbol, start: arb, values: Values, whole: bool = False) -> arb:
    """The integral of `f` from `start` to infinity, or if `whole` its sum over the integers above `start`.

    It is NaN where no bound is found. Raises `Undefined` if it surely diverges.
    """
    tail = _Tail(x, start, values)
    with suppress(Unsure, Undecided):
        # Leading terms may cancel, as in 1/k - 1/(k + 1).
        primitive = tail.primitive(tail.of(sp.cancel(f) if f.is_Add and f.is_rational_function() else f), whole)
        if primitive.scale > _FLAT and primitive.size.sign.definite:
            raise Undefined(f"{'a series' if whole else 'an integral'} diverges.")
        if primitive.scale < _FLAT:
            return -tail.at_start(primitive).ball
    return arb.nan()


class _Tail:
    def __init__(self, x: sp.Symbol, start: arb, values: Values) -> None:
        self.x, self.values, self.origin = x, values, start
        self.start, self.logs = start.lower(), _logs(start.lower())

    def of(self, node: sp.Expr) -> _Term:
        if node == self.x:
            return _Term((fmpq(1), fmpq(0), fmpq(0)), Interval(ONE, ONE))
        if self.x not in node.free_symbols:
            return _Term(_FLAT, Interval.of(number(node, self.values)))
        if (node.is_Add or node.is_Function) and (small := self._vanishing(node)):
            return small
        if node.is_Add:
            return self._sum(*map(self.of, node.args))
        if node.is_Mul:
            return self._product(node)
        if self._is_exponential(node):
            return self._exp(self.log_of(node))
        if node.is_Pow and isinstance(exponent := number(node.exp, self.values), fmpq):
            return self._power(self.of(node.base), exponent)
        if isinstance(node, sp.log):
            return self.log_of(node.args[0])
        if isinstance(node, Held):
            return self.of(node.args[0])
        if isinstance(node, sp.Piecewise):
            if (case := case_of(node, lambda r: self.of(r.lhs - r.rhs).size.sign.satisfies(r.rel_op))) is None:
                raise Unsure
            return self.of(case)
        if isinstance(node, sp.Abs):
            inner = self.of(node.args[0])
            return _Term(inner.scale, abs(inner.size))
        if isinstance(node, sp.floor | sp.ceiling):
            return self._sum(self.of(node.args[0]), _Term(_FLAT, -_UNIT if isinstance(node, sp.floor) else _UNIT))
        if isinstance(node, sp.Max | sp.Min):
            terms = sorted(map(self.of, node.args), key=lambda term: term.scale)
            (scale, sizes), pick = self._aligned(terms), max if isinstance(node, sp.Max) else min
            if pick is min and all(sizes[0].hi <= size.lo for size in sizes[1:]):
                return terms[0]
            return _Term(scale, Interval(pick(s.lo for s in sizes), pick(s.hi for s in sizes)))
        if isinstance(node, sp.Sum | Integral):
            with suppress(Unsure):
                return self._accumulated(node if isinstance(node, Integral) else as_total(node))
        function = declaration_of(node)
        if function and function.tail_bound:
            bound, *margins = instance(function.tail_bound, *node.args)
            with suppress(Unsure):
                if all(self._at_least(margin, 0) for margin in margins):
                    return _SHARE * self.of(bound)
        if isinstance(node, U):
            return self._sum(self.of(node.args[0]), _SHARE * self.log_of(2 * node.args[0]))
        size = enclose(node, box_at(node.free_symbols - {self.x}, self.values) | {self.x: Interval(self.start, INF)})
        if function and function.definition and not (size and size.is_finite):
            return self.of(instance(function.definition, *node.args))
        if size is None:
            raise Unsure
        return _Term(_FLAT, size)

    def _vanishing(self, node: sp.Expr) -> _Term | None:
        """c + w g(a + y), where y tends to 0 and c + w g(a) is 0, by the mean value theorem: ln(1 + y), 1 - exp(y)."""
        constant, term = node.as_coeff_Add()
        weight, call = term.as_coeff_Mul()
        function = declaration_of(call)
        if not (function and (function.near.get(0) or function.analytic or function.inverse)):
            return None
        centre, y = call.args[0].as_coeff_Add()
        if centre != int(isinstance(call, sp.log)) or constant + weight * call.func(centre) != 0:
            return None
        with suppress(Unsure):
            if (small := self.of(y)).scale < _FLAT:
                between = self._rescaled(small, _FLAT) * _UNIT + Interval.between(centre, centre)
                slope = enclose(weight * call.func(self.x).fdiff(), {self.x: between})
                return _Term(small.scale, small.size * slope) if slope else None
        return None

    def primitive(self, term: _Term, whole: bool) -> _Term:
        """A size and a monomial G: the integral of the term over a stretch, or its sum, is that times the rise of G."""
        level = next((i for i, k in enumerate(term.scale) if k != -1), None)
        if level is None:
            raise Unsure
        scale = tuple(k + (i <= level) for i, k in enumerate(term.scale))
        slower = (Interval.of(k) * _UNIT * Interval.of(1 / self.logs[level]) for k in scale[level + 1 :])
        size = term.size * sum(slower, Interval.of(scale[level])).reciprocal()
        if whole:
            # Over one step the monomial changes by at most this factor.
            rate = reduce(Interval.__add__, (Interval.of(k) * _UNIT for k in term.scale))
            size *= (rate * Interval.of(1 / self.start)).exp()
        return _Term(scale, size)

    def at_start(self, term: _Term) -> Interval:
        return term.size * _monomial(term.scale, _logs(self.origin))

    def _accumulated(self, node: Binder) -> _Term:
        """A sum or an integral that runs up to x plus a constant, or from there to infinity."""
        lo, hi, whole = node.range.lo, node.range.hi, node.range.integer
        shift = (lo - int(whole) if hi == sp.oo else hi) - self.x
        if not shift.is_Integer or self.x in node.body.free_symbols or (hi != sp.oo and self.x in lo.free_symbols):
            raise Unsure
        own = _Tail(self.x, self.start.floor(), self.values)
        primitive = own.primitive(own.of(substitute(node.body, {node.variable: self.x + shift})), whole)
        if hi == sp.oo and primitive.scale < _FLAT:
            return -primitive
        if hi == sp.oo or not (lo.is_infinite or number(lo - shift, self.values) <= own.start):
            raise Unsure
        total = sp.Sum(node.body, (node.variable, lo, hi)) if whole else node
        first = number(total, {**self.values, self.x: own.start})
        return self._sum(_Term(_FLAT, Interval.of(first) - own.at_start(primitive)), primitive)

    def log_ratio(self, f: sp.Expr) -> _Term:
        """ln(P/N) for f = P - N, which tells exponentials apart."""
        negative, positive = sp.sift(sp.Add.make_args(f), lambda term: term.could_extract_minus_sign(), binary=True)
        if not positive or not negative:
            raise Unsure
        return self._sum(self.log_of(sp.Add(*positive)), -self.log_of(-sp.Add(*negative)))

    def log_of(self, node: sp.Expr) -> _Term:
        """The logarithm of `node`, which is shown to be positive."""
        if self.x not in node.free_symbols:
            return self._log(self.of(node))
        if isinstance(node, Held):
            return self.log_of(node.args[0])
        if isinstance(node, sp.exp):
            return self.of(node.args[0])
        if node.is_Pow:
            return self.of(node.exp) * self.log_of(node.base)
        if node.is_Mul:
            return self._sum(*map(self.log_of, node.args))
        if isinstance(node, sp.gamma):
            return self.log_of(sp.factorial(node.args[0] - 1))
        if isinstance(node, sp.factorial) and self._at_least(node.args[0], 1):
            n = node.args[0]
            return self._sum(self.of(n * sp.log(n) - n), _SHARE * self.of(1 + sp.log(n)))
        if isinstance(node, BinomialSum | sp.binomial):
            n, k = node.args
            is_count = self.x not in k.free_symbols and (self._at_least(k, 1) or self.of(k).size.sign.is_zero)
            if not (is_count and self._at_least(n - k, 0)):
                raise Unsure
            return _SHARE * self.of(k * sp.log(n + 1))
        if node.is_Add and (small := self._vanishing(sp.log(node, evaluate=False))):
            return small
        if node.is_Add and (small := self._vanishing(node)):
            return self._log(small)
        if node.is_Add and any(map(self._is_exponential, sp.preorder_traversal(node))):
            return self._log_of_sum(node)
        return self._log(self.of(node))

    def _log_of_sum(self, node: sp.Add) -> _Term:
        for lead in node.args:
            with suppress(Unsure):
                rest = self._sum(*(self.of(term / lead) for term in node.args))
                if rest.size.hi.is_finite():
                    return self._sum(self.log_of(lead), self._log(rest))
        raise Unsure

    def _at_least(self, node: sp.Expr, bound: int) -> bool:
        return self.of(node - bound).size.sign.is_nonnegative

    def _is_exponential(self, node: sp.Expr) -> bool:
        if self.x not in node.free_symbols:
            return False
        if node.is_Pow and not self._is_exponential(node.base):
            return self.x in node.exp.free_symbols or not isinstance(number(node.exp, self.values), fmpq)
        return isinstance(node, sp.Pow | sp.exp | sp.gamma | sp.factorial | sp.binomial | BinomialSum)

    def _product(self, node: sp.Mul) -> _Term:
        steep = [factor for factor in node.args if self._is_exponential(factor)]
        terms = [self.of(factor) for factor in node.args if factor not in steep]
        if steep:
            terms.append(self._exp(self._sum(*map(self.log_of, steep))))
        return reduce(_Term.__mul__, terms)

    def _power(self, base: _Term, exponent: fmpq) -> _Term:
        scale = tuple(a * exponent for a in base.scale)
        if exponent.q == 1 and exponent != 0:
            return _Term(scale, base.size.integer_power(int(exponent.p)))
        if not base.size.lo >= 0:
            raise Unsure
        return _Term(scale, base.size.power(Interval.of(exponent)))

    def _log(self, term: _Term) -> _Term:
        if not term.size.lo > 0:
            raise Unsure
        a, b, c = map(Interval.of, term.scale)
        # 0 <= ln ln ln x <= sqrt(ln ln x)
        deepest = _Term((fmpq(0), fmpq(0), fmpq(1, 2)), c * _UNIT)
        return self._sum(_Term(_LOG, a), _Term(_LOG_LOG, b), deepest, _Term(_FLAT, term.size.log()))

    def _exp(self, term: _Term) -> _Term:
        if term.scale <= _FLAT:
            return _Term(_FLAT, self._rescaled(term, _FLAT).exp())
        exponent = self._rescaled(term, _LOG)
        if exponent.lo > 0:
            return _power_of_x(min(exponent.lo, arb(2) ** 4096), Interval(ONE, INF))
        if not exponent.hi.is_finite():
            raise Unsure
        return _power_of_x(max(exponent.hi, -(arb(2) ** 4096)), _UNIT)

    def _sum(self, *terms: _Term) -> _Term:
        scale, sizes = self._aligned([term for term in terms if not term.size.sign.is_zero] or [terms[0]])
        return _Term(scale, reduce(Interval.__add__, sizes))

    def _aligned(self, terms: list[_Term]) -> tuple[Scale, list[Interval]]:
        scale = max(term.scale for term in terms)
        return scale, [self._rescaled(term, scale) for term in terms]

    def _rescaled(self, term: _Term, scale: Scale) -> Interval:
        ratio = tuple(a - b for a, b in zip(term.scale, scale, strict=True))
        if ratio == _FLAT:
            return term.size
        if ratio < _FLAT:
            return term.size * self._decaying(ratio)
        return term.size * self._decaying(tuple(-a for a in ratio)).reciprocal()

    def _decaying(self, scale: Scale) -> Interval:
        """The range of a monomial that tends to 0: up to its value at the start, if it falls from there on."""
        a, b, c = scale
        inner = b + max(c, fmpq(0)) / self.logs[1]
        falls = a + inner.max(ZERO) / self.logs[0] <= 0 if a else inner <= 0
        return Interval(ZERO, _monomial(scale, self.logs).hi if falls else INF)


def _logs(x: arb) -> tuple[arb, ...]:
    return x.log(), x.log().log(), x.log().log().log()


def _monomial(scale: Scale, logs: tuple[arb, ...]) -> Interval:
    return Interval.of(sum((k * log for k, log in zip(scale, logs, strict=True)), ZERO)).exp()


def _power_of_x(exponent: arb, size: Interval) -> _Term:
    mantissa, shift = exponent.man_exp()
    if abs(shift) > 100_000:
        raise Unsure
    return _Term((mantissa * fmpq(2) ** int(shift), *_FLAT[1:]), size)
