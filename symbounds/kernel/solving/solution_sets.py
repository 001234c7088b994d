"""The solution set of an inequality on a domain, found by rewriting it into equivalent cases."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import sympy as sp

from symbounds.expr.budget import tick
from symbounds.expr.domain import Domain
from symbounds.expr.errors import DomainError, Undecided
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import Branch
from symbounds.expr.terms.definedness import defined
from symbounds.kernel.algebra.lemmas import ORDER
from symbounds.kernel.algebra.probes import seen_negative
from symbounds.kernel.algebra.signs import decided, is_whole, sign_on
from symbounds.kernel.algebra.solver import QUICK, entails
from symbounds.kernel.proof import Fact, narrowed, rule
from symbounds.kernel.solving import regions
from symbounds.kernel.solving.peeling import PEELINGS, Case, Rewriting, Unknown, take_logarithms
from symbounds.kernel.solving.regions import Comparison, Edge, Ends, Piece, Region, intersect, negation, relation
from symbounds.kernel.solving.shapes import SHAPES, TENTATIVE
from symbounds.kernel.solving.terms import shortened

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

    x = property(lambda self: self.problem.x)
    role = property(lambda self: self.domain.role(self.x))
    whole = property(lambda self: self.domain.range(self.x).integer)

    @cached_property
    def domain(self) -> Domain:
        return self.problem.domain.assuming(*self.assumed)

    @cached_property
    def others(self) -> Domain:
        """The domain of the other symbols."""
        return self.domain.without(self.x)

    def finite_ends(self, side: int) -> list[Edge]:
        return [end for end in self.ends[side] if not end.value.is_infinite]


@rule
def solution_set(problem: Problem) -> Fact:
    found = solved(problem)
    union = regions.joined_by(sp.Or, (regions.joined_by(sp.And, piece.parts(found.x)) for piece in found.pieces))
    both_ways = (
        sp.Implies(problem.condition, union, evaluate=False),
        sp.Implies(union, problem.condition, evaluate=False),
    )
    return Fact(sp.And(*both_ways, evaluate=False), found.domain, (found.x,))


@lru_cache(maxsize=512)
def solved(problem: Problem) -> SolutionSet:
    condition, x, domain = problem
    ends = {end.side: [Edge(end.side, end.value, end.strict, own=False)] for end in domain.range(x).limits}
    stated, given = sp.sift(domain.constraints, lambda c: x in c.free_symbols, binary=True)
    logarithms = frozenset(log for log in condition.atoms(sp.log) if log.args[0].is_Symbol)
    at = Unknown(x, replace(domain, constraints=tuple(given)), _denominator_signs(problem), logarithms)
    limits, cuts = [], []
    for constraint in dict.fromkeys(part for c in stated for part in (*defined(c, interior=True), c)):
        limits.append(limit := _side_condition(at, constraint, 0))
        if (edges := _as_edges(limit, ends)) is not None:
            ends = {side: ends[side] + [edge for edge in edges if edge.side == side] for side in ends}
        elif not isinstance(constraint, sp.Ne):
            cuts.append(limit)
        at = at.assuming(constraint)
    pieces, others = _region(at, _resolved(condition, domain), 0), at.domain.without(x)
    pieces = regions.joined(regions.within(pieces, ends, others), others)
    pieces = regions.within(intersect(pieces, *cuts), ends, others)
    return SolutionSet(problem, tuple(dict.fromkeys(at.assumed)), pieces, limits, ends)


def _denominator_signs(problem: Problem) -> list[sp.Basic]:
    """A formula is written for positive denominators. A logarithm is as often negative, so it stays open.

    So does the denominator of one case, which says nothing of the others.
    """
    condition, x, domain = problem
    shared = condition.xreplace({cases: sp.Dummy() for cases in condition.atoms(sp.Piecewise)})
    poles = {p.base for p in shared.atoms(sp.Pow) if p.exp.is_Integer and p.exp < 0 and p.exp % 2}
    open_ = (p for p in poles if set() < p.free_symbols <= condition.free_symbols - {x} and not isinstance(p, sp.log))
    signs = []
    for p in (p for p in sorted(open_, key=sp.default_sort_key) if not sign_on(p, domain)):
        # One such as b - sqrt(b^2 + a) never is, and a formula that assumed so would hold nowhere.
        is_negative = not seen_negative(-p, domain) and entails(-p, False, domain, ORDER, QUICK)
        signs.append(relation(p, -1 if is_negative else 1, True, 0))
    return signs if narrowed(domain, *signs) else []


def _resolved(condition: sp.Basic, domain: Domain) -> sp.Basic:
    """Without the absolute values and roundings that do nothing on this domain."""
    idle = [node for node in condition.atoms(sp.Abs) if sign_on(node.args[0], domain).is_nonnegative]
    idle += [node for node in condition.atoms(sp.floor, sp.ceiling) if is_whole(node.args[0], domain)]
    return substitute(condition, {node: node.args[0] for node in idle})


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
    pairs = [(edge, ends[edge.side][0]) for edge in main.edges]
    if any(end.value.is_infinite or (edge.strict and not end.strict) for edge, end in pairs):
        return None
    applies = sp.And(*main.conditions)
    return [replace(e, value=build(sp.Piecewise, (e.value, applies), (end.value, True))) for e, end in pairs]


def _region(at: Unknown, condition: sp.Basic, depth: int) -> Region:
    """`depth` counts the rewritings so far that might go round in a circle."""
    tick()
    if not at.is_in(condition):
        met = decided(condition, at.domain)
        return [Piece()] if met else [] if met is False else [Piece(conditions=(shortened(condition, at.sign),))]
    if isinstance(condition, sp.And):
        return intersect(*_each(at, condition.args, depth))
    if isinstance(condition, sp.Or):
        return [piece for region in _each(at, condition.args, depth) for piece in region]
    if isinstance(condition, sp.Eq | sp.Ne):
        is_equal = isinstance(condition, sp.Eq)
        both = [_region(at, relation(condition.lhs, side, not is_equal, condition.rhs), depth) for side in (1, -1)]
        return intersect(*both) if is_equal else both[0] + both[1]
    if isinstance(condition, sp.Not) and isinstance(condition.args[0], sp.And | sp.Or):
        return _region(at, negation(condition.args[0]), depth)
    if not condition.is_Relational:
        return [Piece(unsolved=(condition,))]
    c = Comparison.of(condition if at.is_in(condition.lhs) else condition.reversed)
    if not at.is_in(c.rhs):
        if c.lhs == at.x:
            return [Piece((Edge(c.side, c.rhs, c.strict),))]
        if (found := _rewritten(at, c, PEELINGS, depth)) is not None:
            return found
    against_zero = relation(c.slack, 1, c.strict, 0)
    if (met := decided(against_zero, at.domain)) is not None or not at.is_in(c.slack):
        return _region(at, against_zero if met is None else sp.S(met), depth)
    if (found := _rewritten(at, c, SHAPES, depth)) is not None:
        return found
    return [Piece(unsolved=(_fading(against_zero, at.x) if at.given.range(at.x).lo.is_finite else against_zero,))]


def _each(at: Unknown, parts: tuple[sp.Basic, ...], depth: int) -> Iterator[Region]:
    """The region of each part. Among several parts, a derivation says which one it rewrites."""
    for part in parts:
        opening = (Branch("take", part),) * (len(parts) > 1)
        yield [replace(p, steps=opening + p.steps) if p.steps else p for p in _region(at, part, depth)]


def _side_condition(at: Unknown, condition: sp.Basic, depth: int) -> Region:
    """Its edges are not the inequality's own, and its rewritings are no part of the derivation."""
    region = _region(at, condition, depth)
    return [replace(p, edges=tuple(replace(edge, own=False) for edge in p.edges), steps=()) for p in region]


def _rewritten(at: Unknown, c: Comparison, rewritings: tuple[Rewriting, ...], depth: int) -> Region | None:
    """Applies the first rewriting that fits, and goes on with each of its cases."""
    before, stated = len(at.assumed), relation(*c)
    for rewriting in rewritings:
        deeper = depth + (rewritings is SHAPES or rewriting is take_logarithms)
        with suppress(Undecided):
            cases = rewriting(at, c) if deeper <= _MOST_DEPTH else None
            if cases is not None and not any(stated in case.parts and not case.guards for case in cases):
                region = [piece for case in cases for piece in _case(at, case, deeper)]
                if rewriting not in TENTATIVE or _is_readable(region):
                    return region
        del at.assumed[before:]
    return None


def _case(at: Unknown, case: Case, depth: int) -> Region:
    region = [Piece(steps=case.steps)]
    try:
        for guard in case.guards:
            if not (region := intersect(region, _side_condition(at, guard, depth))):
                return []
            at = at.assuming(guard)
        at = at.assuming(*case.known)
    except DomainError:
        return []
    return intersect(region, *_each(at, case.parts, depth))


def _is_readable(region: Region) -> bool:
    parts = (part for piece in region for part in (*piece.conditions, *(edge.value for edge in piece.edges)))
    return not any(piece.unsolved for piece in region) and sum(map(sp.count_ops, parts)) <= _MOST_OPERATIONS


def _fading(condition: sp.Basic, x: sp.Symbol) -> sp.Basic:
    """With (e**x - 1)/(e**x + 1) as (1 - e**-x)/(1 + e**-x), and so on. Enclosures of the first are useless far out."""
    t, changes = sp.Dummy(), {}
    for product in condition.atoms(sp.Mul):
        above, below = ({e for e in part.atoms(sp.exp) if x in e.free_symbols} for part in sp.fraction(product))
        for growing in (e for e in above & below if not e.args[0].could_extract_minus_sign()):
            changes[product] = substitute(sp.together(substitute(product, {growing: 1 / t})), {t: 1 / growing})
    return substitute(condition, changes)
