"""The solution set of an inequality on a domain, found by rewriting it into equivalent cases."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import sympy as sp

from symbounds.expr.budget import tick
from symbounds.expr.domain import Domain, is_integer
from symbounds.expr.errors import DomainError, Undecided
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import Branch
from symbounds.expr.terms.definedness import defined
from symbounds.kernel.algebra.signs import decided, evident, sign_on
from symbounds.kernel.proof import Fact, rule
from symbounds.kernel.solving.cases import Case, Comparison, Rewriting, Unknown
from symbounds.kernel.solving.peeling import PEELINGS, take_logarithms
from symbounds.kernel.solving.regions import (
    Edge,
    Ends,
    Piece,
    Region,
    as_condition,
    disowned,
    intersect,
    joined,
    negation,
    relation,
    within,
)
from symbounds.kernel.solving.shapes import SHAPES, TENTATIVE
from symbounds.kernel.solving.terms import fading, shortened

_MOST_DEPTH = 8
_MOST_OPERATIONS = 800


class Problem(NamedTuple):
    """A combination of inequalities, its unknown, and a domain on which it is defined."""

    condition: sp.Basic
    x: sp.Symbol
    domain: Domain


@dataclass(frozen=True)
class SolutionSet:
    """On the problem's domain, and where the `assumed` signs hold, the condition holds just on the `pieces`.

    The domain's own conditions on x hold just within all the `limits`. Of those, the `ends` are single edges.
    """

    problem: Problem
    assumed: tuple[sp.Basic, ...]
    pieces: Region
    limits: list[Region]
    ends: Ends

    @cached_property
    def domain(self) -> Domain:
        return self.problem.domain.assuming(*self.assumed)

    @cached_property
    def others(self) -> Domain:
        """The domain of the other symbols."""
        return self.domain.without(self.problem.x)


@rule
def solution_set(problem: Problem) -> Fact:
    found = solved(problem)
    sides = problem.condition, as_condition(found.pieces, problem.x)
    both_ways = (sp.Implies(*pair, evaluate=False) for pair in (sides, sides[::-1]))
    return Fact(sp.And(*both_ways, evaluate=False), found.domain, (problem.x,))


@lru_cache(maxsize=512)
def solved(problem: Problem) -> SolutionSet:
    condition, x, domain = problem
    range_, assumed = domain.range(x), _denominator_signs(problem)
    ends = {1: [Edge(1, range_.lo, range_.lo_open, False)], -1: [Edge(-1, range_.hi, range_.hi_open, False)]}
    given = replace(domain, constraints=tuple(c for c in domain.constraints if x not in c.free_symbols))
    at = Unknown(x, given, assumed, frozenset(log for log in condition.atoms(sp.log) if log.args[0].is_Symbol))
    limits, cuts = [], []
    stated = (c for c in domain.constraints if x in c.free_symbols)
    for constraint in dict.fromkeys(part for c in stated for part in (*defined(c, interior=True), c)):
        limits.append(limit := disowned(_Search().region(at, constraint)))
        if (edges := _as_edges(limit, ends)) is not None:
            ends = {side: ends[side] + [edge for edge in edges if edge.side == side] for side in ends}
        elif not isinstance(constraint, sp.Ne):
            cuts.append(limit)
        at = at.assuming(constraint)
    pieces = _Search().region(at, _resolved(condition, domain))
    others = at.domain.without(x)
    pieces = within(intersect(joined(within(pieces, ends, others), others), *cuts), ends, others)
    return SolutionSet(problem, tuple(dict.fromkeys(assumed)), pieces, limits, ends)


def _denominator_signs(problem: Problem) -> list[sp.Basic]:
    """A formula is written for positive denominators. A logarithm is as often negative, so it stays open."""
    condition, x, domain = problem
    poles = {p.base for p in condition.atoms(sp.Pow) if p.exp.is_Integer and p.exp < 0 and p.exp % 2}
    others = condition.free_symbols - {x}
    open_ = [p for p in poles if p.free_symbols and p.free_symbols <= others and not isinstance(p, sp.log)]
    signs = [relation(p, 1, True, 0) for p in sorted(open_, key=sp.default_sort_key) if not sign_on(p, domain)]
    with suppress(DomainError):
        domain.assuming(*signs)
        return signs
    return []


def _resolved(condition: sp.Basic, domain: Domain) -> sp.Basic:
    """Without the absolute values and roundings that do nothing on this domain."""
    idle = {node: node.args[0] for node in condition.atoms(sp.Abs) if sign_on(node.args[0], domain).is_nonnegative}
    rounded = condition.atoms(sp.floor, sp.ceiling)
    idle |= {node: node.args[0] for node in rounded if node.free_symbols and evident(is_integer(node.args[0]), domain)}
    return substitute(condition, idle)


def _as_edges(limit: Region, ends: Ends) -> list[Edge] | None:
    """The edges of a side condition, if it is one interval, or else is no limit at all."""
    bounded = [piece for piece in limit if piece.edges]
    if not limit or any(piece.unsolved for piece in limit) or len(bounded) > 1:
        return None
    if len(limit) == 1 or not bounded:
        return [edge for piece in bounded for edge in piece.edges]
    (main,) = bounded
    if not all(p is main or any(negation(c) in main.conditions for c in p.conditions) for p in limit):
        return None
    applies = sp.And(*main.conditions)
    cases = [(edge, ((edge.value, applies), (ends[edge.side][0].value, True))) for edge in main.edges]
    if any(values[1][0].is_infinite or (edge.strict and not ends[edge.side][0].strict) for edge, values in cases):
        return None
    return [replace(edge, value=build(sp.Piecewise, *values)) for edge, values in cases]


@dataclass(frozen=True)
class _Search:
    """Applies the first rewriting that fits, and goes on with each of its cases."""

    depth: int = 0
    needs_closed_form: bool = False

    def region(self, at: Unknown, condition: sp.Basic) -> Region:
        tick()
        if not at.is_in(condition):
            met = decided(condition, at.domain)
            return [Piece()] if met else [] if met is False else [Piece(conditions=(shortened(condition, at.sign),))]
        if isinstance(condition, sp.And):
            return intersect(*self._each(at, condition.args))
        if isinstance(condition, sp.Or):
            return [piece for region in self._each(at, condition.args) for piece in region]
        if isinstance(condition, sp.Eq | sp.Ne):
            is_equal = isinstance(condition, sp.Eq)
            both = [self.region(at, relation(condition.lhs, side, not is_equal, condition.rhs)) for side in (1, -1)]
            return intersect(*both) if is_equal else both[0] + both[1]
        if isinstance(condition, sp.Not) and isinstance(condition.args[0], sp.And | sp.Or):
            return self.region(at, negation(condition.args[0]))
        if not condition.is_Relational:
            return self._unsolved(condition)
        return self._compared(at, Comparison.of(condition if at.is_in(condition.lhs) else condition.reversed))

    def _each(self, at: Unknown, parts: tuple[sp.Basic, ...]) -> Iterator[Region]:
        """The region of each part. Among several parts, a derivation says which one it rewrites."""
        for part in parts:
            opening = (Branch("take", part),) * (len(parts) > 1)
            yield [replace(p, steps=opening + p.steps) if p.steps else p for p in self.region(at, part)]

    def _compared(self, at: Unknown, c: Comparison) -> Region:
        if not at.is_in(c.rhs):
            if c.lhs == at.x:
                return [Piece((Edge(c.side, c.rhs, c.strict),))]
            for rewriting in PEELINGS:
                if (found := self._rewritten(at, c, rewriting)) is not None:
                    return found
        if not at.is_in(c.slack) or decided(relation(c.slack, 1, c.strict, 0), at.domain) is not None:
            met = decided(relation(c.slack, 1, c.strict, 0), at.domain)
            return self.region(at, relation(c.slack, 1, c.strict, 0) if met is None else sp.S(met))
        for rewriting in SHAPES:
            if (found := self._rewritten(at, c, rewriting)) is not None:
                return found
        f = fading(c.slack, at.x) if at.given.range(at.x).lo.is_finite else c.slack
        return self._unsolved(relation(f, 1, c.strict, 0))

    def _unsolved(self, condition: sp.Basic) -> Region:
        if self.needs_closed_form:
            raise Undecided(f"{condition} has no closed form.")
        return [Piece(unsolved=(condition,))]

    def _rewritten(self, at: Unknown, c: Comparison, rewriting: Rewriting) -> Region | None:
        may_loop = rewriting not in PEELINGS or rewriting is take_logarithms
        if may_loop and self.depth >= _MOST_DEPTH:
            return None
        before, is_tentative = len(at.assumed), rewriting in TENTATIVE
        deeper = _Search(self.depth + may_loop, self.needs_closed_form or is_tentative)
        try:
            cases = rewriting(at, c)
            if cases is not None and not any(c.relation in case.parts and not case.guards for case in cases):
                region = [piece for case in cases for piece in deeper._case(at, case, c)]
                if not is_tentative or _size(region) <= _MOST_OPERATIONS:
                    return region
        except Undecided:
            if self.needs_closed_form and not is_tentative:
                raise
        del at.assumed[before:]
        return None

    def _case(self, at: Unknown, case: Case, c: Comparison) -> Region:
        region = [Piece(steps=case.steps)]
        for guard in case.guards:
            region = intersect(region, disowned(self.region(at, guard)))
            if not region:
                return []
            try:
                at = at.assuming(guard)
            except DomainError:
                return []
        try:
            at = at.assuming(*case.known)
        except DomainError:
            return []
        if c.relation in case.parts and self.depth >= _MOST_DEPTH:
            return intersect(region, self._unsolved(c.relation))
        search = replace(self, depth=self.depth + (c.relation in case.parts))
        return intersect(region, *search._each(at, case.parts))


def _size(region: Region) -> int:
    return sum(sp.count_ops(part) for piece in region for part in (*piece.conditions, *(e.value for e in piece.edges)))
