"""What is known of a concept class."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sized
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple, TypeAlias, TypeGuard

import sympy as sp

from symbounds.concepts.pickers import Picker, Points
from symbounds.expr.budget import within
from symbounds.expr.domain import Domain, is_integer
from symbounds.expr.errors import DomainError, LimitError, Undecided
from symbounds.expr.functions import BinomialSum
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.symbols import Bound
from symbounds.kernel.algebra.signs import is_whole
from symbounds.kernel.evaluation.exact import holds, sign, to_rational
from symbounds.reading.values import read_value
from symbounds.theory.arguments import Value
from symbounds.theory.inputs import quantity_from

MOST_POINTS = 16
MOST_SECONDS = 30

# The number of points, in a growth function.
N = Bound("n")

Labels = tuple[int, ...]
# A point as a user gives it: a number or a word, or its coordinates.
Point: TypeAlias = Value | Collection[Value]


class Exact(NamedTuple):
    """Which figures are the true ones. The others are upper bounds."""

    dimension: bool
    growth: bool


@dataclass(frozen=True)
class Space:
    """Where the points lie: R^d, the corners {0,1}^d of a cube, or, without a dimension, anywhere."""

    dimension: sp.Expr | None = None
    corners: bool = False

    def __str__(self) -> str:
        return "any set" if self.dimension is None else f"{'{0,1}' if self.corners else 'R'}^{self.dimension}"

    def point(self, given: object) -> Any:
        """A tuple of exact coordinates; without a dimension, an element."""
        if self.dimension is None:
            return element(given)
        if self.corners and isinstance(given, str) and set(given) <= {"0", "1"}:
            given = list(given)
        coordinates = tuple(map(_coordinate, given if is_collection(given) else [given]))
        if len(coordinates) != self.dimension or (self.corners and not set(coordinates) <= {0, 1}):
            raise DomainError(f"{str(given)[:60]} is not a point of {self}. Give each point as its coordinates.")
        return coordinates


@dataclass(frozen=True, repr=False)
class ConceptClass:
    """A class of sets. `symbounds.concept_class` makes one.

    `vc_dimension` and `growth` are upper bounds unless `exact` says otherwise, and `vc_lower` is a lower bound.
    `size` is None unless the class is finite, and for a combination it is an upper bound.
    `conditions` are what its symbolic parameters must satisfy. `constants` holds 0 if the class picks the empty subset
    of any finite set, and 1 if it picks the whole.
    """

    name: str
    vc_dimension: sp.Expr
    vc_lower: sp.Expr
    formula: sp.Expr
    growth_is_exact: bool
    source: tuple[str, ...]
    space: Space = Space()
    picker: Picker | None = field(default=None, compare=False)
    constants: frozenset[int] = frozenset({0, 1})
    size: sp.Expr | None = None
    conditions: tuple[sp.Basic, ...] = ()
    formula_conditions: tuple[sp.Basic, ...] = ()

    def __repr__(self) -> str:
        return self.name

    @property
    def exact(self) -> Exact:
        """Whether the VC dimension and the growth function are exact, or only upper bounds."""
        return Exact(self.vc_dimension == self.vc_lower, self.growth_is_exact)

    def growth(self, n: Value) -> sp.Expr:
        """The most dichotomies of n >= 1 points, or a bound on it. For a symbolic n, mind `growth_conditions`."""
        n = read_count(n, "the number of points")
        value = substitute(self.formula, {N: n})
        if n.free_symbols or self.conditions:
            return value
        if self.growth_is_exact:
            return whole_part(value)
        bounds = [build(sp.Pow, sp.Integer(2), n)]
        bounds += [BinomialSum(n, self.vc_dimension)] if self.vc_dimension != sp.oo else []
        bounds += [value] if all(map(holds, self.growth_conditions(n))) else []
        return whole_part(reduce(lambda least, bound: bound if sign(bound - least) == -1 else least, bounds))

    def growth_conditions(self, n: Value) -> tuple[sp.Basic, ...]:
        n = read_count(n, "the number of points")
        return tuple(substitute(condition, {N: n}) for condition in self.formula_conditions)

    def dichotomies(self, points: Iterable[Point]) -> tuple[Labels, ...]:
        """Every labelling of the points by a member of the class, 1 for inside. Repeated points share a label."""
        given = self._read(points)
        distinct = tuple(dict.fromkeys(given))
        places = [distinct.index(point) for point in given]
        return tuple(sorted(tuple(subset >> place & 1 for place in places) for subset in self._picked(distinct)))

    def shatters(self, points: Iterable[Point]) -> bool:
        """Whether the class gives these points every labelling."""
        return self.missed(points) is None

    def missed(self, points: Iterable[Point]) -> Labels | None:
        """A labelling that no member gives, or None if the points are shattered."""
        given = self._read(points)
        first: dict[object, int] = {}
        for i, point in enumerate(given):
            if first.setdefault(point, i) != i:
                return tuple(int(j == i) for j in range(len(given)))
        # Any h + 1 of the points miss a labelling already.
        some = given[: int(self.vc_dimension) + 1] if self.vc_dimension.is_Integer else given
        picked = self._picked(some)
        subset = next((subset for subset in range(1 << len(some)) if subset not in picked), None)
        return None if subset is None else tuple(subset >> i & 1 for i in range(len(given)))

    def _read(self, points: Iterable[Point]) -> Points:
        if self.conditions:
            raise DomainError(f"dichotomies of {self} cannot be counted until its parameters are numbers.")
        if not isinstance(points, Iterable) or isinstance(points, str | Mapping):
            raise DomainError("give the points as a list, such as [1, 2, 3] or [(0, 0), (1, 0)].")
        return tuple(map(self.space.point, points))

    def _picked(self, points: Points) -> set[int]:
        picker = self.picker
        if picker is None:
            raise Undecided(f"the dichotomies of {self} cannot be counted exactly. Its growth function bounds them.")
        if len(points) > MOST_POINTS:
            raise LimitError(f"dichotomies are counted for at most {MOST_POINTS} points, not {len(points)}.")

        def too_slow() -> set[int]:
            raise LimitError(f"counting the dichotomies of {self} took over {MOST_SECONDS} s. Give fewer points.")

        return within(MOST_SECONDS, lambda: picker(points), too_slow) if points else {0}


def is_collection(thing: object) -> TypeGuard[Collection[Any]]:
    is_container = isinstance(thing, Sized) and isinstance(thing, Iterable) and not isinstance(thing, str | bytes)
    return is_container and getattr(thing, "ndim", 1) > 0


def element(given: object) -> Any:
    """A point of an arbitrary set: a word, or exact coordinates, so that 1, 1.0, "1" and (1,) are one point."""
    if is_collection(given):
        return tuple(x for part in given for x in element(part))
    return (given.strip(),) if isinstance(given, str) and given.strip().isidentifier() else (_coordinate(given),)


def _coordinate(given: object) -> sp.Rational:
    value = read_value(int(given) if isinstance(given, bool) else given)
    if not value.is_Rational:
        raise DomainError(f"dichotomies are counted exactly, so a coordinate must be rational, and {value} is not.")
    return value


def read_count(given: object, what: str, least: int = 1) -> sp.Expr:
    """A whole number from `least` up, or an expression in symbols that stands for one."""
    if (value := quantity_from(given)).free_symbols:
        return value
    if not (holds(build(sp.Ge, value, sp.Integer(least))) and (is_whole(value, Domain()) or holds(is_integer(value)))):
        raise DomainError(f"{what} must be a whole number, at least {least}, not {str(given)[:60]}.")
    return value


def whole_part(value: sp.Expr) -> sp.Expr:
    """A bound on a count, rounded down if it is a number of manageable size."""
    if value.free_symbols or value.is_Integer or value == sp.oo or sign(value - sp.Integer(2) ** 20_000) != -1:
        return value
    found = to_rational(build(sp.floor, value))
    return value if found is None else found
