"""Sets of values of the unknown: unions of intervals with symbolic ends."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import NamedTuple

import sympy as sp

from symbounds.expr.domain import Domain, is_strict
from symbounds.expr.errors import Undecided
from symbounds.expr.rebuild import build
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.steps import Step
from symbounds.kernel.algebra.signs import evident, is_whole, sign_on
from symbounds.kernel.proof import Inequality, Stuck
from symbounds.kernel.solving.terms import rounded_by, tidy

_MOST_PIECES = 64


def relation(lhs: sp.Expr, side: int, strict: bool, rhs: sp.Expr | int) -> sp.Basic:
    """lhs >= rhs for `side` 1 and lhs <= rhs for -1, or the strict form."""
    head = (sp.Gt if strict else sp.Ge) if side > 0 else (sp.Lt if strict else sp.Le)
    return build(head, sp.S(lhs), sp.S(rhs))


class Comparison(NamedTuple):
    """The arguments of `relation`."""

    lhs: sp.Expr
    side: int
    strict: bool
    rhs: sp.Expr

    @classmethod
    def of(cls, inequality: sp.Basic) -> Comparison:
        if not isinstance(inequality, Inequality):
            raise Stuck
        return cls(inequality.lhs, 1 if ">" in inequality.rel_op else -1, is_strict(inequality), inequality.rhs)

    @property
    def slack(self) -> sp.Expr:
        return self.side * (self.lhs - self.rhs)

    def to(self, lhs: sp.Expr, rhs: sp.Expr | int, turn: int = 1) -> sp.Basic:
        """The same comparison between other sides; with `turn` -1, the reverse one."""
        return relation(lhs, turn * self.side, self.strict, rhs)


def negation(condition: sp.Basic) -> sp.Basic:
    if isinstance(condition, sp.And | sp.Or):
        return (sp.Or if isinstance(condition, sp.And) else sp.And)(*map(negation, condition.args))
    return condition.negated if condition.is_Relational else sp.Not(condition)


def joined_by(head: type, parts: Iterable[sp.Basic]) -> sp.Basic:
    """`And` or `Or`, of the parts as they are."""
    parts = list(parts)
    return head(*parts, evaluate=len(parts) < 2)


def innermost(values: Iterable[sp.Expr], side: int) -> sp.Expr:
    """The greatest for `side` 1, and the least for -1."""
    values = list(dict.fromkeys(values))
    return values[0] if len(values) == 1 else build(sp.Max if side > 0 else sp.Min, *values)


def branches(expr: sp.Expr, side: int) -> tuple[sp.Expr, ...]:
    """The arguments of a maximum (`side` 1) or a minimum (-1). Any other formula is its one branch."""
    return tuple(expr.args) if isinstance(expr, sp.Max if side > 0 else sp.Min) else (expr,)


def at_least(a: sp.Expr, b: sp.Expr, side: int, strict: bool, domain: Domain) -> bool:
    """Whether evidently a >= b (`side` 1) or a <= b (-1)."""
    if a.is_infinite or b.is_infinite:
        return bool(b == -side * sp.oo or a == side * sp.oo)
    if isinstance(a, ImplicitRoot) and not strict:
        is_passed = any(at_least(end, b, side, False, domain) for end in branches(a.end(side), side))
        # Between ends that are out of order, a root is the one that it moves away from.
        if is_passed and (a.side == side or at_least(a.hi, a.lo, 1, False, domain)):
            return True
    if evident(relation(a, side, strict, b), domain):
        return True
    return sign_on(b, domain).is_positive and evident(relation(a / b, side, strict, 1), domain)


@dataclass(frozen=True)
class Edge:
    """The unknown is at least `value` (`side` 1) or at most `value` (-1).

    An edge is the inequality's `own` unless it comes from the domain, or only parts one case from the next.
    """

    side: int
    value: sp.Expr
    strict: bool = False
    own: bool = field(default=True, compare=False)

    def on(self, x: sp.Expr) -> sp.Basic:
        return relation(x, self.side, self.strict, self.value)

    def first_integer(self, domain: Domain) -> sp.Expr:
        if self.value.is_infinite:
            return self.value
        rounding = sp.ceiling if (self.side > 0) != self.strict else sp.floor
        count = self.value if is_whole(self.value, domain) else rounded_by(rounding, self.value)
        return count + self.side * self.strict

    def implies(self, other: Edge, domain: Domain) -> bool:
        return at_least(self.value, other.value, self.side, other.strict and not self.strict, domain)

    def excludes(self, opposite: Edge, domain: Domain) -> bool:
        return at_least(self.value, opposite.value, self.side, not (self.strict or opposite.strict), domain)


def binding(edges: list[Edge], domain: Domain) -> list[Edge]:
    """Of some edges on one side, those that no other one evidently implies."""
    kept = list(dict.fromkeys(edges))
    for edge in kept[::-1]:
        if any(other is not edge and other.implies(edge, domain) for other in kept):
            kept.remove(edge)
    return kept


def extreme(edges: list[Edge], domain: Domain) -> sp.Expr:
    """The innermost value of some edges on one side."""
    return tidy(innermost((edge.value for edge in binding(edges, domain)), edges[0].side), domain)


@dataclass(frozen=True)
class Piece:
    """The values within all `edges` that meet the `unsolved` inequalities, if the other symbols meet `conditions`."""

    edges: tuple[Edge, ...] = ()
    conditions: tuple[sp.Basic, ...] = ()
    unsolved: tuple[sp.Basic, ...] = ()
    steps: tuple[Step, ...] = ()

    def on(self, side: int) -> list[Edge]:
        return [edge for edge in self.edges if edge.side == side]

    def has_own(self, side: int) -> bool:
        return any(edge.own for edge in self.on(side))

    def parts(self, x: sp.Symbol) -> list[sp.Basic]:
        """What its values satisfy. Each part is defined where those before it hold."""
        return [*self.conditions, *(edge.on(x) for edge in self.edges), *self.unsolved]

    def __and__(self, other: Piece) -> Piece:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Piece(*(tuple(dict.fromkeys(mine + its)) for mine, its in pairs))


Region = list[Piece]  # the piece of most interest comes first
Ends = dict[int, list[Edge]]  # by side, the edges that the domain sets; that of the range comes first


def intersect(*regions: Region) -> Region:
    common = [Piece()]
    for region in regions:
        common = [a & b for a in common for b in region]
        if len(common) > _MOST_PIECES:
            raise Undecided(f"the inequality splits into more than {_MOST_PIECES} cases.")
    return common


def within(region: Region, ends: Ends, domain: Domain) -> Region:
    """Without the pieces that evidently miss the domain, and the edges that it makes idle."""
    kept = []
    for piece in region:
        if not any(e.excludes(end, domain) for e in piece.edges for end in ends[-e.side] + piece.on(-e.side)):
            needed = tuple(e for e in piece.edges if not any(end.implies(e, domain) for end in ends[e.side]))
            # A piece with only idle edges keeps them, as they tell which way it faces.
            kept.append(replace(piece, edges=needed or piece.edges))
    return kept


def joined(region: Region, domain: Domain) -> Region:
    """Drops the far edge of a piece where it reaches into a half-line."""
    for ray, piece in permutations([piece for piece in region if piece.edges and not piece.unsolved], 2):
        side = ray.edges[0].side
        if ray.on(-side) or len(piece.on(-side)) != 1 or piece.conditions != ray.conditions:
            continue
        (far,) = piece.on(-side)
        tests = [(far.value, start.value, side, far.strict and start.strict) for start in ray.edges]
        open_ = [relation(a, s, strict, b) for a, b, s, strict in tests if not at_least(a, b, s, strict, domain)]
        if len(open_) == len(tests):
            continue
        rest = [other for other in region if other not in (ray, piece)]
        longer = Piece(tuple(piece.on(side)), (*ray.conditions, *open_), (), (piece & ray).steps)
        if not open_:
            return joined([*_either(longer, ray, domain), *rest], domain)
        apart = replace(piece, conditions=(*piece.conditions, negation(sp.And(*open_))))
        return joined([longer, ray, *rest, apart], domain)
    return region


def _either(one: Piece, other: Piece, domain: Domain) -> Region:
    """The union of two half-lines on one side, as one of them if that can be."""
    for wide, narrow in ((one, other), (other, one)):
        if all(any(edge.implies(end, domain) for edge in narrow.edges) for end in wide.edges):
            return [replace(wide, steps=one.steps)]
    first, *more = edges = one.edges + other.edges
    if len(more) > 1 or first.strict != more[0].strict:
        return [one, other]
    return [replace(one, edges=(replace(first, value=innermost((e.value for e in edges), -first.side)),))]
