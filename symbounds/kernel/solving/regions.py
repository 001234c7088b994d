"""Sets of values of the unknown: unions of intervals with symbolic ends."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import permutations

import sympy as sp

from symbounds.expr.domain import Domain, is_integer
from symbounds.expr.errors import Undecided
from symbounds.expr.rebuild import build
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.steps import Step
from symbounds.kernel.algebra.signs import evident, sign_on
from symbounds.kernel.solving.terms import tidy

_MOST_PIECES = 64


def relation(lhs: sp.Expr, side: int, strict: bool, rhs: sp.Expr | int) -> sp.Basic:
    """lhs >= rhs for `side` 1 and lhs <= rhs for -1, or the strict form."""
    head = (sp.Gt if strict else sp.Ge) if side > 0 else (sp.Lt if strict else sp.Le)
    return build(head, sp.S(lhs), sp.S(rhs))


def negation(condition: sp.Basic) -> sp.Basic:
    if isinstance(condition, sp.And | sp.Or):
        return (sp.Or if isinstance(condition, sp.And) else sp.And)(*map(negation, condition.args))
    return condition.negated if condition.is_Relational else sp.Not(condition)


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
        is_whole = self.value.free_symbols and evident(is_integer(self.value), domain)
        return (self.value if is_whole else build(rounding, self.value)) + self.side * self.strict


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


def as_condition(region: Iterable[Piece], x: sp.Symbol) -> sp.Basic:
    def joint(head: type, parts: list[sp.Basic]) -> sp.Basic:
        return head(*parts, evaluate=len(parts) < 2)

    return joint(sp.Or, [joint(sp.And, piece.parts(x)) for piece in region])


def intersect(*regions: Region) -> Region:
    common = [Piece()]
    for region in regions:
        common = [a & b for a in common for b in region]
        if len(common) > _MOST_PIECES:
            raise Undecided(f"the inequality splits into more than {_MOST_PIECES} cases.")
    return common


def disowned(region: Region) -> Region:
    """The region as that of a side condition, whose rewritings are no part of the derivation."""
    return [replace(p, edges=tuple(replace(edge, own=False) for edge in p.edges), steps=()) for p in region]


def at_least(a: sp.Expr, b: sp.Expr, side: int, strict: bool, domain: Domain) -> bool:
    """Whether evidently a >= b (`side` 1) or a <= b (-1)."""
    if a.is_infinite or b.is_infinite:
        return bool(b == -side * sp.oo or a == side * sp.oo)
    if isinstance(a, ImplicitRoot) and not strict:
        end = a.lo if side > 0 else a.hi
        parts = end.args if isinstance(end, sp.Max if side > 0 else sp.Min) else (end,)
        # Between ends that are out of order, a root is the one that it moves away from.
        if any(at_least(part, b, side, False, domain) for part in parts) and (a.side == side or _is_ordered(a, domain)):
            return True
    if evident(relation(a, side, strict, b), domain):
        return True
    return sign_on(b, domain).is_positive and evident(relation(a / b, side, strict, 1), domain)


def _is_ordered(root: ImplicitRoot, domain: Domain) -> bool:
    return at_least(root.hi, root.lo, 1, False, domain)


def implies(edge: Edge, other: Edge, domain: Domain) -> bool:
    return at_least(edge.value, other.value, edge.side, other.strict and not edge.strict, domain)


def excludes(edge: Edge, opposite: Edge, domain: Domain) -> bool:
    return at_least(edge.value, opposite.value, edge.side, not (edge.strict or opposite.strict), domain)


def binding(edges: list[Edge], domain: Domain) -> list[Edge]:
    """The edges, less those that another one evidently implies."""
    kept = list(dict.fromkeys(edges))
    for edge in kept[::-1]:
        if any(other is not edge and implies(other, edge, domain) for other in kept):
            kept.remove(edge)
    return kept


def innermost(values: Iterable[sp.Expr], side: int) -> sp.Expr:
    """The greatest for `side` 1, and the least for -1."""
    values = list(dict.fromkeys(values))
    return values[0] if len(values) == 1 else build(sp.Max if side > 0 else sp.Min, *values)


def extreme(edges: list[Edge], side: int, domain: Domain) -> sp.Expr:
    return tidy(innermost((edge.value for edge in binding(edges, domain)), side), domain)


def within(region: Region, ends: Ends, domain: Domain) -> Region:
    """Without the pieces that evidently miss the domain, and the edges that it makes idle."""

    def trimmed(piece: Piece) -> Piece:
        needed = tuple(e for e in piece.edges if not any(implies(end, e, domain) for end in ends[e.side]))
        # A piece with only idle edges keeps them, as they tell which way it faces.
        return replace(piece, edges=needed) if needed else piece

    def is_empty(piece: Piece) -> bool:
        return any(excludes(e, end, domain) for e in piece.edges for end in ends[-e.side] + piece.on(-e.side))

    return [trimmed(piece) for piece in region if not is_empty(piece)]


def joined(region: Region, domain: Domain) -> Region:
    """Drops the far edge of a piece where it reaches into a half-line."""
    closed = [piece for piece in region if piece.edges and not piece.unsolved]
    for ray, piece in permutations(closed, 2):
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
        if all(any(implies(edge, end, domain) for edge in narrow.edges) for end in wide.edges):
            return [replace(wide, steps=one.steps)]
    first, *more = edges = one.edges + other.edges
    if len(more) > 1 or first.strict != more[0].strict:
        return [one, other]
    return [replace(one, edges=(replace(first, value=innermost((e.value for e in edges), -first.side)),))]
