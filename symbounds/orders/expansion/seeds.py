"""The order of a formula, from its leading terms and the orders of its factors."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress

import sympy as sp

from symbounds.expr.errors import Undecided
from symbounds.expr.orders import Asymptotic
from symbounds.expr.rebuild import build
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.terms.nodes import Extremum
from symbounds.kernel.proof import Fact, rule
from symbounds.orders.expansion.expand import Regime
from symbounds.orders.expansion.series import UNIT, Monomial, Term


@rule
def has_order(seeds: Seeds, expr: sp.Expr, *forms: sp.Expr) -> Fact:
    """A formula has the order of its seed, and of each of a chain of forms, where its fixed parts are real."""
    chain = [seeds.seed(expr), *forms]
    for one, other in itertools.pairwise(chain):
        if one != other and not seeds.same(one, other):
            raise Undecided(f"{other} could not be shown to have the order of {one}")
    targets = tuple(build(sp.Eq, x, way.point) for x, way in seeds.regime.approaches.items())
    return Fact(Asymptotic(expr, chain[-1], "Theta"), seeds.regime.domain, targets)


class Seeds:
    """Orders in each of some regimes. A subclass proposes `candidates`, of which only a proved one is used."""

    def __init__(self, regimes: Sequence[Regime]) -> None:
        self.regimes, self.regime = regimes, regimes[0]
        self._seeds: dict[sp.Expr, sp.Expr] = {}
        self._sought: set[sp.Expr] = set()

    def same(self, first: sp.Expr, second: sp.Expr, attempts: int = 1) -> bool:
        return all(regime.same_order(first, second, attempts) for regime in self.regimes)

    def seed(self, expr: sp.Expr) -> sp.Expr:
        """A product of factors >= 0 that has the order of |expr|, with constants and cancellation worked out."""
        if expr not in self._seeds:
            if expr in self._sought:
                raise Undecided(f"the search for the order of {expr} leads back to it")
            self._sought.add(expr)
            try:
                self._seeds[expr] = self._find_seed(expr)
            finally:
                self._sought.remove(expr)
        return self._seeds[expr]

    def _find_seed(self, expr: sp.Expr) -> sp.Expr:
        if not self.regime.moves(expr):
            # A constant that may vanish stays.
            sign = self.regime.constants.sign(expr)
            if 0 in sign and expr.is_Mul:
                return sp.Mul(*map(self.seed, expr.args))
            return sp.S.One if 0 not in sign else expr if sign.is_nonnegative else sp.Abs(expr)
        found = self._explicit(expr)
        if found is not None and not found.is_Add:
            return found
        if expr.is_Mul:
            return sp.Mul(*map(self.seed, expr.args))
        if expr.is_Pow and not self.regime.moves(expr.exp):
            return raise_factors(self.seed(expr.base), expr.exp)
        if found is not None:
            return found
        for candidate in self.candidates(expr):
            if self.same(expr, candidate, attempts=2):
                return candidate
        if expr.is_Add and (found := self._explicit(expr, distribute=True)) is not None:
            return found
        if expr.has(ImplicitRoot, Extremum):
            raise Undecided(f"the order of {expr} could not be written without its root")
        return expr if self.same(expr, expr) else sp.Abs(expr)

    def _explicit(self, expr: sp.Expr, distribute: bool = False) -> sp.Expr | None:
        found = {_plain_order(regime, leading_terms(regime, expr, distribute)) for regime in self.regimes}
        return found.pop() if len(found) == 1 else None

    def candidates(self, expr: sp.Expr) -> Iterator[sp.Expr]:
        return iter(())


def leading_terms(regime: Regime, expr: sp.Expr, distribute: bool = False) -> list[Term]:
    """The leading terms of `expr`, expanded until no remainder is among them, if that can be done."""
    *shallow, deepest = (regime.expander(depth, distribute) for depth in (2, 4, 8)[: 2 + (len(regime.approaches) == 1)])
    for expand in shallow:
        # A shallow expansion may not even tell the sign of a denominator.
        with suppress(Undecided):
            if expand.is_resolved(expr):
                return regime.scale.leaders(expand(expr))
    return regime.scale.leaders(deepest(expr))


def _plain_order(regime: Regime, leaders: list[Term]) -> sp.Expr | None:
    """The sum of the leading terms, if they cannot cancel and hold only the variables, logs and exponentials."""
    signs = {regime.scale.term_sign(*term) for term in leaders}
    if len(signs) > 1 or not all(sign.is_exact for sign in signs):
        return None
    monomials = [Monomial((atom, e) for atom, e in m if regime.scale.size(atom**e) != UNIT) for m, _ in leaders]
    return sp.Add(*{m.written for m in monomials}) if all(m.is_plain for m in monomials) else None


def raise_factors(product: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    return sp.Mul(*(base ** (e * exponent) for base, e in map(_base_and_exponent, sp.Mul.make_args(product))))


def _base_and_exponent(factor: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    base, exponent = factor.as_base_exp()
    return (sp.Abs(base), exponent) if base.is_Add and exponent.is_even and may_cancel(base) else (base, exponent)


def may_cancel(total: sp.Expr) -> bool:
    return any(term.could_extract_minus_sign() for term in total.args)
