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
from symbounds.expr.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO, Sign
from symbounds.kernel.algebra.polynomial import as_powers
from symbounds.orders.expansion.constants import tidy

# The size of a quantity is the sign of its order of magnitude. Zero counts as small.
SMALL, UNIT, LARGE, BOUNDED = NEGATIVE, ZERO, POSITIVE, NONPOSITIVE
MOST_TERMS = 400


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
    serial: int = field(default_factory=itertools.count().__next__)

    @property
    def is_plain(self) -> bool:
        """Whether it is made of the variables by logarithms, exponentials and products alone."""
        return self.variable is not None if self.exp_of is None else self.exp_of.is_plain

    @property
    def holds_remainder(self) -> bool:
        """Whether a deeper expansion could say more of it."""
        inner = [*(atom for atom, _ in self.exp_of or ()), *(self.equals.atoms if self.equals else ()), self.log_of]
        return self.rough or any(atom is not None and atom.holds_remainder for atom in inner)

    def __pow__(self, exponent: sp.Expr | int) -> Monomial:
        return Monomial([(self, sp.S(exponent))])

    @property
    def series(self) -> Series:
        return Series.term(1, self**1)

    @cached_property
    def log(self) -> Monomial:
        """The logarithm of a positive atom."""
        if self.exp_of is not None:
            return self.exp_of
        sign, size = {LARGE: (POSITIVE, LARGE), UNIT: (ANY, BOUNDED)}.get(self.size, (ANY, ANY))
        expr = None if self.expr is None else sp.log(self.expr)
        return Atom(expr, sign, size, variable=self.variable, level=self.level + 1, log_of=self) ** 1


class Monomial(tuple[tuple[Atom, sp.Expr], ...]):
    """A product of powers of atoms, in the order in which the atoms were made."""

    is_rough = property(lambda self: any(atom.rough for atom, _ in self))
    is_plain = property(lambda self: all(atom.is_plain for atom, _ in self))
    is_positive = property(lambda self: all(atom.sign == POSITIVE for atom, _ in self))

    def __mul__(self, other: Monomial) -> Monomial:  # type: ignore[override]
        if not self or not other:
            return self or other
        powers = dict(self)
        for atom, exponent in other:
            powers[atom] = tidy(powers[atom] + exponent) if atom in powers else exponent
        return Monomial(sorted(((a, e) for a, e in powers.items() if e is not sp.S.Zero), key=lambda p: p[0].serial))

    def __pow__(self, exponent: sp.Expr | int) -> Monomial:
        return Monomial((atom, tidy(e * exponent)) for atom, e in self if exponent != 0)

    def __truediv__(self, other: Monomial) -> Monomial:
        return self * Monomial((atom, tidy(-e)) for atom, e in other)

    @property
    def smooth(self) -> Monomial:
        """Without its rough atoms."""
        return Monomial(pair for pair in self if not pair[0].rough)

    @property
    def log(self) -> Series:
        """The logarithm of a monomial in positive atoms."""
        return Series((atom.log, exponent) for atom, exponent in self)

    @property
    def written(self) -> sp.Expr | None:
        """In the user's symbols, if each of its atoms has such a form."""
        factors = []
        for atom, exponent in self:
            if atom.expr is None:
                return None
            if atom.exp_of is not None:
                factors.append(as_powers(exponent * atom.exp_of.written))
            elif atom.variable is not None and atom.expr.is_Pow:
                factors.append(atom.expr.base**-exponent)
            else:
                factors.append(atom.expr**exponent)
        return sp.Mul(*factors)


Term = tuple[Monomial, sp.Expr]
FIXED = Monomial()  # the monomial of a constant term


class Series:
    """An immutable sum of monomials with constant coefficients. An inequality between two is a `Fact`."""

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        gathered: dict[Monomial, list[sp.Expr]] = {}
        for monomial, coefficient in terms:
            gathered.setdefault(monomial, []).append(coefficient)
        totals = ((m, tidy(sp.Add(*cs)) if len(cs) > 1 else cs[0]) for m, cs in gathered.items())
        self.terms = {m: c for m, c in totals if c is not sp.S.Zero}
        if len(self.terms) > MOST_TERMS:
            raise Undecided(f"an expansion has more than {MOST_TERMS} terms")

    @classmethod
    def term(cls, coefficient: sp.Expr | int, monomial: Monomial = FIXED) -> Series:
        return cls([(monomial, sp.Integer(coefficient) if isinstance(coefficient, int) else tidy(coefficient))])

    def __iter__(self) -> Iterator[Term]:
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
        return Series((m * n, tidy(c * d)) for n, d in _series(other) for m, c in self)

    def __lt__(self, other: Operand) -> Fact:
        return Compare(self, NEGATIVE, _series(other))

    def __le__(self, other: Operand) -> Fact:
        return Compare(self, NONPOSITIVE, _series(other))

    def __gt__(self, other: Operand) -> Fact:
        return Compare(self, POSITIVE, _series(other))

    def __ge__(self, other: Operand) -> Fact:
        return Compare(self, NONNEGATIVE, _series(other))

    def over(self, coefficient: sp.Expr, monomial: Monomial) -> Series:
        return self * Series.term(1 / coefficient, monomial**-1)

    @cached_property
    def in_order(self) -> list[Term]:
        """The terms, in an order that does not depend on how the sum was built."""
        return sorted(self, key=lambda term: [(atom.serial, e.sort_key()) for atom, e in term[0]])

    @property
    def constant_term(self) -> sp.Expr:
        return self.terms.get(FIXED, sp.S.Zero)

    @property
    def atoms(self) -> set[Atom]:
        return {atom for monomial in self.terms for atom, _ in monomial}


Operand: TypeAlias = Series | sp.Expr | int
NOTHING, ONE = Series(), Series.term(1)


def _series(operand: Operand) -> Series:
    return operand if isinstance(operand, Series) else Series.term(operand)


class Fact:
    """A statement about series, which holds or fails at each point."""

    def __and__(self, other: Fact) -> Fact:
        return Logic("and", (self, other))

    def __or__(self, other: Fact) -> Fact:
        return Logic("or", (self, other))

    def __invert__(self) -> Fact:
        return Compare(self.left, ~self.signs, self.right) if isinstance(self, Compare) else Logic("not", (self,))


@dataclass(frozen=True)
class Compare(Fact):
    """The sign of `left` less `right` is among `signs`."""

    left: Series
    signs: Sign
    right: Series = NOTHING


@dataclass(frozen=True)
class Below(Fact):
    """|left| <= K |right| for some constant K; if `strict`, for every K > 0."""

    left: Series
    right: Series
    strict: bool = False


@dataclass(frozen=True)
class Logic(Fact):
    connective: str
    parts: tuple[Fact, ...]
