"""What is known of a sign."""

from __future__ import annotations

from collections.abc import Set
from functools import cache
from typing import Any


class Sign(frozenset[int]):
    """The values among -1, 0 and 1 that the sign of a quantity may take. It is falsy if it allows all three.

    `a + b`, `a * b` and `-a` follow the quantities. `a & b`, `a | b`, `~a` and `a <= b` are those of sets.
    """

    @staticmethod
    def between(lo: Any, hi: Any) -> Sign:
        """The sign of every number from `lo` to `hi`, which are exact numbers or enclosures."""
        if lo > 0 or hi < 0:
            return POSITIVE if lo > 0 else NEGATIVE
        return (NONNEGATIVE if lo >= 0 else ANY) & (NONPOSITIVE if hi <= 0 else ANY)

    is_positive = property(lambda self: self == {1})
    is_negative = property(lambda self: self == {-1})
    is_zero = property(lambda self: self == {0})
    is_nonnegative = property(lambda self: -1 not in self)
    is_nonpositive = property(lambda self: 1 not in self)

    @property
    def is_exact(self) -> bool:
        return len(self) == 1

    @property
    def direction(self) -> int:
        """1 if the quantity may be positive but not negative, -1 if the reverse, else 0."""
        return sum(self)

    @property
    def definite(self) -> int:
        """1 if it is positive, -1 if it is negative, else 0."""
        return 0 if 0 in self else sum(self)

    @property
    def relation(self) -> str:
        """How the quantity compares with 0, as SymPy spells it. `ANY` has no relation."""
        return _RELATIONS[self]

    def satisfies(self, relation: str) -> bool | None:
        """Whether the quantity stands in a relation to 0; None if it may or may not."""
        return True if self <= SIGNS[relation] else False if self.isdisjoint(SIGNS[relation]) else None

    def __bool__(self) -> bool:
        return len(self) < 3

    def __add__(self, other: Sign) -> Sign:
        return _sum(self, other)

    def __mul__(self, other: Sign) -> Sign:
        return _product(self, other)

    def __neg__(self) -> Sign:
        return self * NEGATIVE

    def __and__(self, other: Set[Any]) -> Sign:
        return Sign(self.intersection(other))

    def __or__(self, other: Set[Any]) -> Sign:
        return Sign(self.union(other))

    def __invert__(self) -> Sign:
        return Sign(ANY.difference(self))


@cache
def _product(first: Sign, second: Sign) -> Sign:
    return Sign(a * b for a in first for b in second)


@cache
def _sum(first: Sign, second: Sign) -> Sign:
    return ANY if -1 in first * second else Sign(a or b for a in first for b in second)


NEGATIVE, ZERO, POSITIVE, ANY = Sign({-1}), Sign({0}), Sign({1}), Sign({-1, 0, 1})
NONNEGATIVE, NONZERO, NONPOSITIVE = ~NEGATIVE, ~ZERO, ~POSITIVE
SIGNS = {">": POSITIVE, "<": NEGATIVE, "==": ZERO, ">=": NONNEGATIVE, "<=": NONPOSITIVE, "!=": NONZERO}
_RELATIONS = {sign: relation for relation, sign in SIGNS.items()}
