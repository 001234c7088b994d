"""Series of sums and integrals whose one end moves, from the leading term of what is added up."""

from __future__ import annotations

from contextlib import suppress

import sympy as sp

from symbounds.expr.domain import Range
from symbounds.expr.errors import Undecided
from symbounds.expr.rebuild import substitute
from symbounds.expr.signs import NEGATIVE, POSITIVE, ZERO
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.nodes import Between, Binder, Integral, Product, as_total
from symbounds.expr.terms.quantities import moving_with
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.signs import evident, is_whole, sign_on
from symbounds.kernel.proof import Stuck, fresh
from symbounds.kernel.rules.obligations import definedness, is_shown
from symbounds.orders.expansion.expand import Expander, Regime
from symbounds.orders.expansion.series import BOUNDED, NOTHING, SMALL, UNIT, Atom, Series, written


def expand_sum(expand: Expander, expr: sp.Sum | Integral) -> Series:
    node = as_total(expr) if isinstance(expr, sp.Sum) else expr
    if node.body.has(sp.Sum, Binder) or moving_with(node.body, node.variables):
        raise _not_known(expr)
    i, first, last = sp.Dummy(node.variable.name), node.range.lo, node.range.hi
    body = substitute(node.body, {node.variable: i})
    if node is expr and not last.is_infinite and _is_at_zero(expand, first) and not expand.grows(expand(last)):
        # Next to 0, an integral is one in the reciprocal that runs far out.
        body, first, last = substitute(body, {i: 1 / i}) / i**2, 1 / last, sp.oo if first == 0 else 1 / first
    total = NOTHING
    for term in sp.Add.make_args(sp.expand_mul(body, deep=False)):
        factor, summand = sp.expand_power_base(
            term, force=_factors_are_positive(expand, term, i, first)
        ).as_independent(i, as_Add=False)
        total += expand.product(expand(factor), _Sum(expand, expr, summand, i, first, last).series())
    return expand.absorb(total)


def expand_product(expand: Expander, expr: Product) -> Series:
    """Through the sum of the logarithms of its factors, where they are positive."""
    if (rewritten := normal(expr, expand.regime.domain)) == expr:
        raise _not_known(expr)
    return expand(rewritten)


def _is_at_zero(expand: Expander, end: sp.Expr) -> bool:
    return end == 0 or (expand.regime.moves(end) and expand.grows(expand(1 / end)))


def _factors_are_positive(expand: Expander, term: sp.Expr, i: sp.Symbol, first: sp.Expr) -> bool:
    domain = expand.regime.domain.assuming(sp.Ge(i, first, evaluate=False))
    bases = [power.base for power in term.atoms(sp.Pow) if power.base.is_Mul]
    return all(sign_on(factor, domain).is_nonnegative for base in bases for factor in base.args)


def _not_known(expr: sp.Expr) -> Undecided:
    return Undecided(f"the growth of {expr} is not known")


class _Sum:
    """The sum of a summand in which nothing moves but the index: from a fixed start, or on to infinity."""

    def __init__(
        self, expand: Expander, expr: sp.Expr, summand: sp.Expr, i: sp.Symbol, first: sp.Expr, last: sp.Expr
    ) -> None:
        self.expand, self.expr, self.summand, self.i = expand, expr, summand, i
        regime = expand.regime
        self.way = -1 if last == sp.oo else 1
        self.end = first if self.way < 0 else last
        if regime.moves(summand) or (self.way > 0 and regime.moves(first)) or not expand.grows(expand(self.end)):
            raise _not_known(expr)
        self.whole = isinstance(expr, sp.Sum)
        own = regime.index_regime(i, first if self.way > 0 else sp.S.One)
        if not self.whole:
            line = own.domain.without(i).with_range(i, Range()).assuming(sp.Ge(i, first if self.way > 0 else 1))
            own = Regime(line, own.approaches, own.special)
        self.own = own
        # What lies short of the far part adds a constant, once the whole is known to have a value.
        if (self.whole and not is_whole(first, regime.domain)) or (self.way > 0 and not self._has_value(first)):
            raise _not_known(expr)

    def _has_value(self, first: sp.Expr) -> bool:
        if self.whole:
            return all(evident(need, self.own.domain) for need in defined(self.summand, interior=True))
        end = fresh("end", self.summand, self.own.domain)
        part = Integral(self.i, Between(first, end), self.summand)
        with suppress(Stuck):
            return is_shown(definedness(part, self.own.domain.without(self.i).assuming(sp.Gt(end, first))))
        return False

    def series(self) -> Series:
        scale, i = self.own.scale, self.i
        series = self.own.expander(4)(self.summand)
        (monomial, c), *others = scale.leaders(series) or [((), sp.S.Zero)]
        if others or not all(atom.plain for atom, _ in monomial) or 0 in scale.constants.sign(c):
            raise _not_known(self.expr)
        lead, powers = c * written(monomial), {atom.expr: e for atom, e in monomial}
        rate, a, b = (powers.pop(x, sp.S.Zero) for x in (sp.exp(i), i, sp.log(i)))
        if powers:
            raise _not_known(self.expr)
        # The first of these that is not 0 tells whether the terms add up to infinity, and how fast.
        cases = (
            (rate, lambda: lead / (1 - sp.exp(-self.way * rate) if self.whole else self.way * rate)),
            (a + 1, lambda: self.way * lead * i / (a + 1)),
            (b + 1, lambda: self.way * lead * i * sp.log(i) / (b + 1)),
            (sp.S.One, lambda: c * sp.log(sp.log(i))),
        )
        exponent, integral = next(case for case in cases if scale.constants.sign(case[0]) != ZERO)
        sign = scale.constants.sign(exponent)
        if sign == NEGATIVE and self.way > 0:
            positive = sign_on(self.summand, self.own.domain).is_positive
            return (Atom(sign=POSITIVE, size=UNIT) if positive else Atom(size=BOUNDED)).series
        if sign != {self.way} or (rate != 0 and self.whole and not is_whole(self.end, self.expand.regime.domain)):
            raise _not_known(self.expr)
        main = self.expand(substitute(integral(), {i: self.end}))
        if len(series) == 1 and rate == b == 0:
            # A power is monotone, so its sum is its integral to within the terms at the two ends.
            ends = [substitute(lead, {i: self.end})] + [sp.S.One] * (self.way > 0)
            return sum((self.expand.error(self.expand(end)) for end in ends), main)
        return self.expand.product(main, Atom(size=SMALL).series + 1)
