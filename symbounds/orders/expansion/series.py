"""Finite sums of monomials in atoms, and statements about them.

A series is always exact: what an expansion leaves out stands in it as a `rough` atom, of which it is only known that
it is bounded.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import sympy as sp

from symbounds.expr.budget import tick
from symbounds.expr.errors import Undecided
from symbounds.expr.signs import ANY, NEGATIVE, POSITIVE, ZERO, Sign
from symbounds.kernel.algebra.polynomial import as_powers
from symbounds.orders.expansion.constants import tidy

# The size of a quantity is the sign of its order of magnitude. Zero counts as small.
SMALL, UNIT, LARGE = NEGATIVE, ZERO, POSITIVE
BOUNDED = SMALL | UNIT
MOST_TERMS = 400

_serial = itertools.count()


@dataclass(eq=False)
class Atom:
    """A quantity that moves with the limit. Only a positive atom may have a negative or an irrational exponent."""

    expr: sp.Expr | None = None
    sign: Sign = ANY
    size: Sign = ANY
    rough: bool = False
    # The atom is the `level`-fold logarithm of this variable, taken so that it tends to infinity.
    variable: sp.Symbol | None = None
    level: int = 0
    exp_of: Monomial | None = None
    log_of: Atom | None = None
    equals: Series | None = None
    facts: list[Fact] = field(default_factory=list, repr=False)
    serial: int = field(default_factory=lambda: next(_serial))

    @property
    def plain(self) -> bool:
        """Whether it is made of the variables by logarithms, exponentials and products alone."""
        if self.exp_of is not None:
            return all(atom.plain for atom, _ in self.exp_of)
        return self.variable is not None

    @property
    def holds_remainder(self) -> bool:
        """Whether a deeper expansion could say more of it."""
        inner = [*(atom for atom, _ in self.exp_of or ()), *(self.equals.atoms if self.equals else ()), self.log_of]
        return self.rough or any(atom is not None and atom.holds_remainder for atom in inner)

    @property
    def series(self) -> Series:
        return Series.term(sp.S.One, ((self, sp.S.One),))


Monomial = tuple[tuple[Atom, sp.Expr], ...]


def times(first: Monomial, second: Monomial) -> Monomial:
    if not first or not second:
        return first or second
    powers = dict(first)
    for atom, exponent in second:
        powers[atom] = tidy(powers[atom] + exponent) if atom in powers else exponent
    return tuple(sorted(((a, e) for a, e in powers.items() if e is not sp.S.Zero), key=lambda pair: pair[0].serial))


def raised(monomial: Monomial, exponent: sp.Expr | int) -> Monomial:
    return tuple((atom, tidy(e * exponent)) for atom, e in monomial) if exponent != 0 else ()


def ratio(first: Monomial, second: Monomial) -> Monomial:
    return times(first, tuple((atom, tidy(-e)) for atom, e in second))


def is_rough(monomial: Monomial) -> bool:
    return any(atom.rough for atom, _ in monomial)


def is_positive(monomial: Monomial) -> bool:
    return all(atom.sign == POSITIVE for atom, _ in monomial)


def written(monomial: Monomial) -> sp.Expr | None:
    """The monomial in the user's symbols, if each of its atoms has such a form."""
    factors = []
    for atom, exponent in monomial:
        if atom.expr is None:
            return None
        if atom.exp_of is not None:
            factors.append(as_powers(exponent * written(atom.exp_of)))
        elif atom.variable is not None and atom.expr.is_Pow:
            factors.append(atom.expr.base**-exponent)
        else:
            factors.append(atom.expr**exponent)
    return sp.Mul(*factors)


class Series:
    """An immutable sum of monomials with constant coefficients."""

    def __init__(self, terms: Iterable[tuple[Monomial, sp.Expr]] = ()) -> None:
        gathered: dict[Monomial, list[sp.Expr]] = {}
        for monomial, coefficient in terms:
            gathered.setdefault(monomial, []).append(coefficient)
        totals = ((m, tidy(sp.Add(*cs)) if len(cs) > 1 else cs[0]) for m, cs in gathered.items())
        self.terms = {m: c for m, c in totals if c is not sp.S.Zero}
        if len(self.terms) > MOST_TERMS:
            raise Undecided(f"an expansion has more than {MOST_TERMS} terms")

    @classmethod
    def term(cls, coefficient: sp.Expr | int, monomial: Monomial = ()) -> Series:
        return cls([(monomial, sp.Integer(coefficient) if isinstance(coefficient, int) else tidy(coefficient))])

    def __iter__(self) -> Iterator[tuple[Monomial, sp.Expr]]:
        return iter(self.terms.items())

    def __len__(self) -> int:
        return len(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Series) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __add__(self, other: Operand) -> Series:
        return Series([*self, *_series(other)])

    def __neg__(self) -> Series:
        return self * -1

    def __sub__(self, other: Operand) -> Series:
        return self + -_series(other)

    def __mul__(self, other: Operand) -> Series:
        tick()
        return Series((times(m, n), tidy(c * d)) for n, d in _series(other) for m, c in self)

    def over(self, coefficient: sp.Expr, monomial: Monomial) -> Series:
        return self * Series.term(1 / coefficient, raised(monomial, -1))

    @cached_property
    def in_order(self) -> list[tuple[Monomial, sp.Expr]]:
        """The terms, in an order that does not depend on how the sum was built."""
        return sorted(self, key=lambda term: [(atom.serial, e.sort_key()) for atom, e in term[0]])

    @property
    def constant(self) -> sp.Expr | None:
        """The value, if nothing in the series moves."""
        return None if any(self.terms) else self.terms.get((), sp.S.Zero)

    @property
    def atoms(self) -> set[Atom]:
        return {atom for monomial in self.terms for atom, _ in monomial}


Operand: TypeAlias = Series | sp.Expr | int
NOTHING, ONE = Series(), Series.term(1)


def _series(operand: Operand) -> Series:
    return operand if isinstance(operand, Series) else Series.term(operand)


@dataclass(frozen=True)
class Compare:
    """The sign of `left` less `right` is among `signs`."""

    left: Series
    signs: Sign
    right: Series = NOTHING


@dataclass(frozen=True)
class Below:
    """|left| <= K |right| for some constant K; if `strict`, for every K > 0."""

    left: Series
    right: Series
    strict: bool = False


@dataclass(frozen=True)
class Logic:
    connective: str
    parts: tuple[Fact, ...]


Fact = Compare | Below | Logic


def both(*parts: Fact) -> Logic:
    return Logic("and", parts)


def either(*parts: Fact) -> Logic:
    return Logic("or", parts)


def negation(fact: Fact) -> Fact:
    return Compare(fact.left, ~fact.signs, fact.right) if isinstance(fact, Compare) else Logic("not", (fact,))


def at_most(left: Series, right: Series) -> Compare:
    return Compare(left, NEGATIVE | ZERO, right)


def equal(left: Series, right: Series) -> Compare:
    return Compare(left, ZERO, right)


def tends_to_infinity(series: Series) -> Logic:
    return both(Compare(series, POSITIVE), Below(ONE, series, strict=True))
