"""From a SymPy expression to estimates.

A part that can leave the range of floats (an exponential, a symbolic power, a factorial, an argument given as its
logarithm) is *wild*. Products and sums of wild parts are computed in logarithms, and everything else directly.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum

import sympy as sp

from symbounds.expr.functions import BinomialSum, BinomialTail, Held, U, declaration_of, kl
from symbounds.expr.rebuild import build, instance
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.terms.nodes import Extremum
from symbounds.numeric.floats import UNIT
from symbounds.numeric.generate import estimate as es
from symbounds.numeric.generate import extrema, graph, nested, special
from symbounds.numeric.generate.cancellation import Deviance, less_one, split_exponential, stable_forms
from symbounds.numeric.generate.conditions import cases
from symbounds.numeric.generate.estimate import ONE, UNKNOWN, ZERO, Estimate, Signed
from symbounds.numeric.generate.graph import Term, high, is_constant, less, low, where
from symbounds.numeric.generate.special import constant_parts

_EXPONENTIAL = (sp.exp, sp.factorial, sp.gamma, sp.binomial, BinomialSum, BinomialTail)
_MOST_POWER = 16


class Mode(Enum):
    # Also expects that logarithms are well above 0, which makes error bounds constant. Raises `Surprise` if not.
    HOPEFUL = 0
    # Raises `FloatingPointError` if a product overflows or underflows.
    PLAIN = 1
    # Takes every product for wild: slower and less accurate, but nothing overflows.
    WIDE = 2


class Translator:
    """`given` holds each symbol as an estimate, or as a `Signed` if it comes as a logarithm.

    The symbols in `varying` are arrays, and enter a sum or product after the scalars.
    """

    def __init__(self, given: Mapping[sp.Symbol, Estimate | Signed], mode: Mode, varying: frozenset[sp.Symbol]) -> None:
        self._given, self._mode, self._varying, self._wide = given, mode, varying, mode is Mode.WIDE
        # Arguments of logarithms whose distance from 1 is being estimated. That can lead back to the same logarithm.
        self._refining: set[sp.Expr] = set()
        self.value = functools.cache(self._value)
        self.signed = functools.cache(self._signed)
        self.is_wild = functools.cache(self._is_wild)

    def binding(self, symbol: sp.Symbol, value: Estimate) -> Translator:
        mode = Mode.WIDE if self._wide else Mode.PLAIN
        return Translator({**self._given, symbol: value}, mode, self._varying | {symbol})

    def result(self, e: sp.Expr) -> Estimate:
        """The value, where it is the last step and so may overflow."""
        if not self.is_wild(e) or not e.free_symbols or isinstance(e, sp.Add | sp.Max | sp.Min | sp.Piecewise):
            return self.value(e)
        value = self.signed(e).estimate
        return es.nearest(value) if self._is_integer(e) else value

    def log(self, e: sp.Expr) -> Estimate:
        """The logarithm of `e`; NaN where that is negative."""
        if self.is_wild(e) or not e.free_symbols:
            return es.finite(self.signed(e).log)
        if quotient := self._large_over_small(e):
            return self.log(quotient[0]) - es.log(self.value(quotient[1]))
        plain = es.log(self.value(e))
        y = less_one(e) if plain.least < 0.1 and e not in self._refining else None
        if y is None:
            return es.expecting(plain) if self._mode is Mode.HOPEFUL else plain
        self._refining.add(e)
        near = es.log1p(self.value(y))
        self._refining.remove(e)
        return near if low(self.value(y).value) >= -0.75 or y.as_coeff_Mul()[1].is_Symbol else es.better(plain, near)

    def _large_over_small(self, e: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
        """The parts of a quotient such as 2/delta, whose logarithm is quicker as a difference and loses nothing."""
        scale, rest = e.as_independent(*e.free_symbols, as_Add=False)
        if self.is_wild(e) or not (rest.is_Pow and rest.exp < 0 and low(self.value(scale).value) > 1):
            return None
        divisor = self.value(1 / rest).value
        return (scale, 1 / rest) if 0 < low(divisor) <= high(divisor) <= 1 else None

    def rounded(self, e: sp.Expr, direction: int = -1) -> Estimate:
        """The floor of `e`, or with `direction` 1 its ceiling."""
        name, value = "floor" if direction < 0 else "ceil", self._snapped(e)
        if (quotient := self._quotient(e)) is not None:
            return Estimate(graph.rising(name, quotient), grain=1.0)
        if e.is_Symbol and e not in self._varying and not self.is_wild(e) and not value.is_exact:
            # Up to 2**53 a float has the same floor as the decimal that it prints as.
            beyond = less(2.0**53, abs(value.value)) if value.most > 2**53 else 0.0
            return Estimate(graph.rising(name, value.value), 0.0, beyond * UNIT)
        return es.floor(value) if direction < 0 else -es.floor(-value)

    def _quotient(self, e: sp.Expr) -> Term | None:
        """`e` by one division of exact integers, which never rounds onto or across an integer."""
        if not e.is_rational_function() or e.has(sp.Function) or self._wide:
            return None
        top, bottom = map(self.value, e.as_numer_denom())
        exact = min(top.grain, bottom.grain) >= 1 and max(top.most, bottom.most) < 2**53
        return graph.divide(top.value, bottom.value) if exact and bottom.least > 0 else None

    def span(self, e: sp.Expr) -> tuple[Term, Term]:
        """Floats below and above `e`. They coincide where an exact part of a `Max` or `Min` wins."""
        if isinstance(e, sp.Max | sp.Min):
            pick = graph.maximum if isinstance(e, sp.Max) else graph.minimum
            below, above = zip(*map(self.span, self._in_order(e.args)), strict=True)
            return functools.reduce(pick, below), functools.reduce(pick, above)
        quotient = self._quotient(e)
        return self._snapped(e).span() if quotient is None else (quotient, quotient)

    def _snapped(self, e: sp.Expr) -> Estimate:
        value = self.value(e)
        return es.nearest(value) if not value.is_exact and self._is_integer(e, signed=True) else value

    def _is_wild(self, e: sp.Expr) -> bool:
        if not e.free_symbols:
            return e.is_finite is not False and not 1e-100 < self.value(e).most < 1e100 and e != 0
        if e.is_Symbol:
            return isinstance(self._given[e], Signed)
        if e.is_Pow:
            return self._wide or not _is_plain_power(e.exp) or self.is_wild(e.base)
        if e.is_Mul and self._wide:
            coefficient, rest = e.as_coeff_Mul()
            if coefficient != -1 and not (rest.is_Symbol and self.value(rest).grain):
                return True
        if e.is_Add and self._wide and sum(self.value(term).most > 1e300 for term in e.args) > 1:
            return True
        if e.is_Add:
            # Beside an ordinary term, one that cannot overflow does no harm.
            wild = [term for term in e.args if self.is_wild(term)]
            return len(wild) == len(e.args) or any(self.value(term).most > 1e30 for term in wild)
        if e.is_Mul or isinstance(e, sp.Max | sp.Min | sp.Abs | Held):
            return any(map(self.is_wild, e.args))
        if isinstance(e, sp.Piecewise):
            return any(self.is_wild(value) for value, _ in e.args)
        return isinstance(e, _EXPONENTIAL)

    def _value(self, e: sp.Expr) -> Estimate:
        if not e.free_symbols:
            return constant_parts(e)[0]
        if e.is_Add:
            return self._stable_sum(e)
        if isinstance(e, sp.Max | sp.Min):
            return _extreme(e, map(self.value, self._in_order(e.args)))
        if isinstance(e, sp.Piecewise):
            return cases(self, e, self.value)
        if self.is_wild(e):
            return es.finite(self.result(e))
        if e.is_Symbol:
            return self._given[e]  # type: ignore[return-value]
        if e.is_Mul or e.is_Pow:
            return self._product(sp.Mul.make_args(e))
        return self._function(e, *e.args)

    def _function(self, e: sp.Expr, x: sp.Expr, *rest: sp.Expr) -> Estimate:
        if isinstance(e, sp.log):
            return self.log(x) / self.log(rest[0]) if rest else self.log(x)
        if isinstance(e, Held | sp.Abs):
            return self.value(x) if isinstance(e, Held) else abs(self.value(x))
        if isinstance(e, sp.floor | sp.ceiling):
            return self.rounded(x, -1 if isinstance(e, sp.floor) else 1)
        if isinstance(e, U):
            return self._excess(x, 1.0)
        if isinstance(e, sp.LambertW) and not rest:
            return self.signed(e).estimate
        if isinstance(e, kl):
            p, apart = rest[0], self.value(rest[0] - x)
            first = special.deviance(self.value(x), self.value(p), apart)
            return first + special.deviance(self.value(1 - x), self.value(1 - p), -apart)
        if isinstance(e, Deviance):
            return special.deviance(*map(self.value, e.args))
        if isinstance(e, Extremum):
            return extrema.extremum(self, e)
        if isinstance(e, ImplicitRoot):
            return nested.root(self, e)
        if isinstance(e, sp.Sum):
            return nested.summation(self, e)
        function = declaration_of(e)
        if function and function.array:
            return special.declared(function, [self.value(arg) for arg in e.args])
        return self.value(instance(function.definition, *e.args)) if function and function.definition else UNKNOWN

    def _excess(self, c: sp.Expr, plus: float = 0.0) -> Estimate:
        """U(c) - 1 + `plus`."""
        if isinstance(c, sp.Max):
            return special.excess(_extreme(c, (self.value(arg - 1) for arg in c.args)), plus)
        return special.excess(self.value(c - 1), plus)

    def _product(self, factors: Sequence[sp.Expr]) -> Estimate:
        constant = self.value(sp.Mul(*(factor for factor in factors if not factor.free_symbols), evaluate=False))
        return self._monomial(constant, [_as_power(factor) for factor in factors if factor.free_symbols])

    def _monomial(self, constant: Estimate, powers: list[tuple[sp.Expr, sp.Expr]]) -> Estimate:
        """A product of powers, in as few passes over arrays as may be."""
        if all(exponent.q == 2 for _, exponent in powers) and low(constant.value) > 0:
            bases = [base for base, _ in powers]
            if len(powers) == 1 and powers[0][1] == sp.S.Half:
                inner = sp.Mul.make_args(bases[0])
                scale = self.value(sp.Mul(*(factor for factor in inner if not factor.free_symbols), evaluate=False))
                rest = [_as_power(factor) for factor in inner if factor.free_symbols]
                return es.sqrt(self._monomial(constant * constant * scale, rest))
            if all(low(self.value(base).value) >= 0 for base in bases):
                return es.sqrt(self._monomial(constant * constant, [(base, 2 * k) for base, k in powers]))
        powers = sorted(powers, key=lambda power: (self._varies(power[0]), bool(power[1] < 0)))
        # With no scalar to join, the constant goes last, where the margin of a count folds into it.
        last = self._varies(powers[0][0]) and powers[0][1] > 0
        product = ONE if last else constant
        for base, exponent in powers:
            power = es.sqrt(self.value(base)) if exponent.q == 2 else self.value(base)
            product = product / power**-exponent.p if exponent < 0 else product * power**exponent.p
        return product * constant if last else product

    def _stable_sum(self, e: sp.Expr) -> Estimate:
        total = self._sum(e)
        if is_constant(total.tidy().absolute, 0) or self._less_constant(e):
            return total
        for numerator, denominator in stable_forms(e):
            total = es.better(total, self._sum(numerator) / self._sum(denominator))
        return total

    def _sum(self, e: sp.Expr) -> Estimate:
        constant, moving = e.as_independent(*e.free_symbols, as_Add=True)
        if found := self._less_constant(e):
            return found * self.value(-constant)
        terms = []
        for term in self._in_order(sp.Add.make_args(moving)):
            if isinstance(term, sp.log) and len(term.args) == 1 and (parts := self._large_over_small(term.args[0])):
                constant += build(sp.log, parts[0])
                terms.append(-es.log(self.value(parts[1])))
            else:
                terms.append(self.value(term))
        terms.insert(0, self.value(constant))
        # Terms of one sign add with no loss, so they go first.
        negative = [term for term in terms if high(term.value) <= 0]
        positive = [term for term in terms if not high(term.value) <= 0]
        return functools.reduce(operator.add, positive, ZERO) + functools.reduce(operator.add, negative, ZERO)

    def _less_constant(self, e: sp.Expr) -> Estimate | None:
        """e/-c, where e = c + k f vanishes just where the logarithm of |f| does, or its excess over 1."""
        constant, moving = e.as_coeff_Add()
        coefficient, f = moving.as_coeff_Mul()
        if isinstance(f, sp.LambertW) and len(f.args) == 1 and coefficient == constant:
            w = self.signed(f)
            return es.choice(less(0.0, w.sign), -w.estimate - ONE, es.expm1(w.size))
        if constant == 0 or coefficient != -constant or not f.free_symbols:
            return None
        if isinstance(f, U):
            return self._excess(f.args[0])
        if not f.is_Add and self.is_wild(f) and is_constant(self.signed(f).sign, 1) and not self._is_integer(f):
            return es.expm1(self.signed(f).size)
        return None

    def _signed(self, e: sp.Expr) -> Signed:
        if not e.free_symbols:
            return constant_parts(e)[1]
        if isinstance(e, sp.LambertW) and len(e.args) == 1:
            x = self.signed(e.args[0])
            exponent, rest = split_exponential(-e.args[0])
            below = self.value(-1 - exponent) - self.log(rest)
            return Signed(special.log_lambert(x, below), x.sign)
        if not self.is_wild(e):
            return Signed(self.log(e)) if low(self.value(e).value) >= 0 else Signed.of(self.value(e))
        if e.is_Symbol:
            return self._given[e]  # type: ignore[return-value]
        if e.is_Add or e.is_Mul:
            wild = self._in_order(arg for arg in e.args if self.is_wild(arg) or self._wide)
            tame = [arg for arg in e.args if arg not in wild]
            operands = map(self.signed, [e.func(*tame), *wild] if tame else wild)
            return functools.reduce(operator.add if e.is_Add else operator.mul, operands)
        if e.is_Pow:
            return self._power(e.base, e.exp)
        if isinstance(e, Held | sp.Abs):
            return self.signed(e.args[0]) if isinstance(e, Held) else Signed(self.signed(e.args[0]).size)
        if isinstance(e, _EXPONENTIAL):
            return Signed(self._log_of_exponential(e, *e.args))
        parts = [value for value, _ in e.args] if isinstance(e, sp.Piecewise) else e.args
        if not all(part != 0 and is_constant(self.signed(part).sign, 1) for part in parts):
            return Signed.of(self.value(e))
        return Signed(cases(self, e, self.log) if isinstance(e, sp.Piecewise) else _extreme(e, map(self.log, parts)))

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Signed:
        if not self._is_integer(exponent, signed=True):
            return Signed(self.value(exponent) * self.log(base))
        x, k = self.signed(base), self.value(exponent)
        if is_constant(x.sign, 1):
            return Signed(k * self.log(base))
        odd = less(graph.rising("floor", k.value * 0.5) * 2.0, k.value)
        sign = where(odd, x.sign, abs(x.sign))
        return Signed(k * es.finite(x.size), sign if k.is_exact else where(less(0.0, x.sign), 1.0, math.nan))

    def _log_of_exponential(self, e: sp.Expr, x: sp.Expr, *rest: sp.Expr) -> Estimate:
        if isinstance(e, sp.exp):
            return self.value(x)
        if isinstance(e, sp.factorial | sp.gamma):
            return special.log_gamma(self.value(x + 1 if isinstance(e, sp.factorial) else x))
        if isinstance(e, sp.binomial):
            return special.log_choose(self.value(x), self.value(rest[0]))
        n, k = self.rounded(x), self.rounded(rest[0])
        if isinstance(e, BinomialSum):
            return special.log_choose(n, k, "log_sum")
        return special.log_tail(n, k, self.value(rest[1]), self.value(1 - rest[1]))

    def _is_integer(self, e: sp.Expr, signed: bool = False) -> bool:
        """Whether `e` is surely an integer; unless `signed`, one that is not negative."""
        if e.is_Integer or e.is_Symbol:
            whole = e.is_Integer or (not self.is_wild(e) and self.value(e).grain >= 1)
            return bool(whole) and (signed or low(self.value(e).value) >= 0)
        if e.is_Add:
            return all(self._is_integer(arg, True) for arg in e.args) and (signed or low(self.value(e).value) >= 0)
        if isinstance(e, sp.Max | sp.Min):
            return all(self._is_integer(arg, signed) for arg in e.args)
        if e.is_Pow:
            return self._is_integer(e.base, signed) and self._is_integer(e.exp)
        if e.is_Mul or isinstance(e, sp.factorial | sp.binomial | sp.gamma):
            return all(self._is_integer(arg, signed or not e.is_Mul) for arg in e.args)
        return isinstance(e, BinomialSum) or (signed and isinstance(e, sp.floor | sp.ceiling))

    def _in_order(self, parts: Iterable[sp.Expr]) -> list[sp.Expr]:
        return sorted(parts, key=self._varies)

    def _varies(self, e: sp.Expr) -> bool:
        return not self._varying.isdisjoint(e.free_symbols)


def _as_power(factor: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    return (factor.base, factor.exp) if factor.is_Pow else (factor, sp.S.One)


def _is_plain_power(exponent: sp.Expr) -> bool:
    return bool(exponent.is_Rational and exponent.q <= 2 and abs(exponent.p) <= _MOST_POWER)


def _extreme(e: sp.Expr, parts: Iterable[Estimate]) -> Estimate:
    if isinstance(e, sp.Max):
        return functools.reduce(es.larger, parts)
    return -functools.reduce(es.larger, map(operator.neg, parts))
