"""Constants: numbers, and expressions in the symbols that the limit leaves fixed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain, Range
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.signs import ANY, NEGATIVE, POSITIVE, Sign
from symbounds.expr.terms.nodes import ForAll, HasValue
from symbounds.kernel.algebra.signs import evident, sign_on
from symbounds.kernel.evaluation import exact
from symbounds.prove.decide import proves

_PROOF_SECONDS = 0.3
_SMALL_INTEGER = 10**6
_HIGHEST_FACTORED_DEGREE, _LONGEST_FACTORED = 16, 200


@lru_cache(maxsize=20_000)
def tidy(c: sp.Expr) -> sp.Expr:
    """A form in which equal constants mostly look alike. A zero that it misses costs a verdict, and falsifies none."""
    if c.is_Atom:
        return c
    if any(p.base.is_Add and p.exp.is_negative for p in c.atoms(sp.Pow)):
        return factored(c)
    return sp.expand_mul(c, deep=False)


def factored(c: sp.Expr) -> sp.Expr:
    """`c` as a product, unless that could take long."""
    degrees = [p.exp.as_coeff_Mul()[0] for p in c.atoms(sp.Pow, sp.exp)]
    hard = any(e.is_Rational and max(abs(e.p), e.q) > _HIGHEST_FACTORED_DEGREE for e in degrees)
    return (
        c if hard or c.has(sp.Piecewise, sp.Sum, ImplicitRoot) or sp.count_ops(c) > _LONGEST_FACTORED else sp.factor(c)
    )


def vanishing_factors(c: sp.Expr) -> list[sp.Expr]:
    """Constants of which one is 0 exactly if `c` is."""
    factors = (factor for factor in sp.Mul.make_args(factored(c)) if not factor.is_Rational)
    bases = (factor.base if factor.is_Pow and factor.exp.is_Rational else factor for factor in factors)
    return [tidy(base) for base in bases]


def split_rational(coefficient: sp.Expr) -> tuple[sp.Rational, sp.Expr]:
    """A rational factor and the rest, which is the same for all rational multiples."""
    rational, rest = coefficient.primitive() if coefficient.is_Add else coefficient.as_coeff_Mul(rational=True)
    return (-rational, -rest) if rest.is_Add and rest.could_extract_minus_sign() else (rational, rest)


class Constants:
    """Signs, powers and logarithms of constants, valid for every value of the fixed symbols."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._signs: dict[sp.Expr, Sign] = {}

    def sign(self, c: sp.Expr) -> Sign:
        if c.is_Rational:
            return Sign({(c.p > 0) - (c.p < 0)})
        if c not in self._signs:
            self._signs[c] = self._find_sign(c)
        return self._signs[c]

    def _find_sign(self, c: sp.Expr) -> Sign:
        if not c.free_symbols:
            sign = exact.sign(c)
            return ANY if sign is None else Sign({sign})
        known = sign_on(c, self.domain)
        if len(known) == 1:
            return known
        if c.is_Mul:
            first, rest = c.as_two_terms()
            return known & self.sign(first) * self.sign(rest)
        if (product := sp.factor_terms(c)).is_Mul:
            return known & self.sign(product)
        if roundings := c.atoms(sp.floor, sp.ceiling):
            known &= self._sign_of_rounded(c, min(roundings, key=sp.default_sort_key))
        for sign, relation in ((1, sp.Gt), (-1, sp.Lt)):
            if sign in known and self.holds(relation(c, 0, evaluate=False)):
                return Sign({sign})
        return known

    def _sign_of_rounded(self, c: sp.Expr, rounding: sp.Expr) -> Sign:
        fraction = sp.Dummy("fraction")
        value = rounding.args[0] + (fraction if isinstance(rounding, sp.ceiling) else -fraction)
        domain = self.domain.with_range(fraction, Range(sp.S.Zero, sp.S.One, lo_open=False))
        return sign_on(substitute(c, {rounding: value}), domain)

    def holds(self, condition: sp.Basic) -> bool:
        if not condition.free_symbols and not condition.has(sp.Contains, ForAll, HasValue):
            return bool(exact.holds(condition))
        if isinstance(condition, Relational) and evident(condition, self.domain):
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

    def _positive_factors(self, c: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr]]:
        """A positive constant as powers of positive bases."""
        factors = sp.Mul.make_args(sp.factor_terms(c))
        if any(self.sign(factor) not in (POSITIVE, NEGATIVE) for factor in factors):
            yield c, sp.S.One
            return
        for signed in factors:
            factor = signed * min(self.sign(signed))
            base, exponent = (factor, sp.S.One) if factor.is_Rational else signed.as_base_exp()
            if exponent != 1 and (sign := self.sign(base)) in (POSITIVE, NEGATIVE):
                yield from ((b, e * exponent) for b, e in self._positive_factors(base * min(sign)))
            elif factor.is_Rational and max(factor.p, factor.q) < _SMALL_INTEGER:
                yield from ((sp.Integer(p), sp.Integer(e)) for p, e in sp.factorrat(factor).items())
            else:
                yield factor, sp.S.One

    def power(self, c: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        """A positive constant raised to a constant."""
        if exponent.is_Integer:
            return build(sp.Pow, c, exponent)
        return sp.Mul(*(build(sp.Pow, base, e * exponent) for base, e in self._positive_factors(c)))

    def log(self, c: sp.Expr) -> sp.Expr:
        """The logarithm of a positive constant."""
        return tidy(sp.Add(*(e * sp.log(base) for base, e in self._positive_factors(c))))

    def normal(self, c: sp.Expr) -> sp.Expr:
        """`c` with its logarithms and powers split as `log` and `power` split them."""
        if c.is_Add or c.is_Mul:
            return tidy(c.func(*map(self.normal, c.args)))
        if isinstance(c, sp.log) and self.sign(c.args[0]) == POSITIVE:
            return self.log(self.normal(c.args[0]))
        if c.is_Pow and self.sign(c.base) == POSITIVE:
            return self.power(self.normal(c.base), self.normal(c.exp))
        return c
