"""Constants: numbers, and expressions in the symbols that the limit leaves fixed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.rebuild import build
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.signs import ANY, Sign
from symbounds.expr.terms.nodes import ForAll, HasValue
from symbounds.kernel.algebra.signs import evident, sign_on
from symbounds.kernel.algebra.simplify import taken_apart
from symbounds.kernel.algebra.solver import direction
from symbounds.kernel.evaluation import exact
from symbounds.kernel.proof import compared
from symbounds.prove.decide import proves

_PROOF_SECONDS = 0.3
_HIGHEST_FACTORED_DEGREE, _LONGEST_FACTORED = 16, 200


@lru_cache(maxsize=20_000)
def tidy(c: sp.Expr) -> sp.Expr:
    """A form in which equal constants mostly look alike. A zero that it misses costs a verdict, and falsifies none."""
    if any(p.base.is_Add and p.exp.is_negative for p in c.atoms(sp.Pow)):
        return factored(c)
    return sp.expand_mul(c, deep=False)


def factored(c: sp.Expr) -> sp.Expr:
    """`c` as a product, unless that could take long."""
    degrees = [p.exp.as_coeff_Mul()[0] for p in c.atoms(sp.Pow, sp.exp)]
    is_steep = any(e.is_Rational and max(abs(e.p), e.q) > _HIGHEST_FACTORED_DEGREE for e in degrees)
    is_long = c.has(sp.Piecewise, sp.Sum, ImplicitRoot) or sp.count_ops(c) > _LONGEST_FACTORED
    return c if is_steep or is_long else sp.factor(c)


def split_rational(coefficient: sp.Expr) -> tuple[sp.Rational, sp.Expr]:
    """A rational factor and the rest, which is the same for all rational multiples."""
    rational, rest = coefficient.primitive() if coefficient.is_Add else coefficient.as_coeff_Mul(rational=True)
    return (-rational, -rest) if rest.is_Add and rest.could_extract_minus_sign() else (rational, rest)


class Constants:
    """What holds of constants for every value of the fixed symbols."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._signs: dict[sp.Expr, Sign] = {}

    def sign(self, c: sp.Expr) -> Sign:
        if c not in self._signs:
            self._signs[c] = self._find_sign(c)
        return self._signs[c]

    def _find_sign(self, c: sp.Expr) -> Sign:
        if not c.free_symbols:
            side = (c.p > 0) - (c.p < 0) if c.is_Rational else exact.sign(c)
            return ANY if side is None else Sign({side})
        if (known := sign_on(c, self.domain)).is_exact:
            return known
        if (product := sp.factor_terms(c)).is_Mul:
            first, rest = product.as_two_terms()
            return known & (self.sign(first) * self.sign(rest))
        if not known and (weak := direction(c, self.domain)):
            known = Sign({0, weak})
        for side in (1, -1):
            if side in known and self.holds(compared(side * c, ">")):
                return Sign({side})
        return known

    def holds(self, condition: sp.Basic) -> bool:
        if not condition.free_symbols and not condition.has(sp.Contains, ForAll, HasValue):
            return bool(exact.holds(condition))
        if condition.is_Relational and evident(condition, self.domain):
            return True
        return proves(condition, self.domain, _PROOF_SECONDS) is not None

    def bounds(self, c: sp.Expr) -> Iterator[tuple[sp.Rational, Sign]]:
        """Rationals r, each with what is known of the sign of c - r."""
        yield sp.S.Zero, self.sign(c)
        if c.free_symbols:
            yield sp.S.One, sign_on(c - 1, self.domain)
        elif 1e-9 < abs(near := exact.to_mpf(c)) < 1e9:
            for factor in (0.99, 1.01):
                pivot = sp.Rational(f"{float(near) * factor:.3g}")
                yield pivot, self.sign(c - pivot)

    def normal(self, c: sp.Expr) -> sp.Expr:
        """With the logarithms and powers of products split."""
        if c.is_Add or c.is_Mul or (c.is_Pow and c.exp.is_Integer):
            return tidy(build(c.func, *map(self.normal, c.args)))
        return tidy(taken_apart(c, self.domain)) if isinstance(c, sp.Pow | sp.log) else c

    def power(self, c: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        return self.normal(build(sp.Pow, c, exponent))

    def log(self, c: sp.Expr) -> sp.Expr:
        return self.normal(sp.log(c))
