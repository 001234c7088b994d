"""Which end of a solution set the formula is for, and which roots stand in where there is no closed form.

Samples help to choose. They prove nothing, and numbers overrule them.
"""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from flint import arb

from symbounds.expr.domain import Domain, Role, gap
from symbounds.expr.errors import DomainError, SymboundsError
from symbounds.expr.functions import BinomialSum, BinomialTail
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.root import ANY, CONVEX, MONOTONE, ImplicitRoot
from symbounds.kernel.algebra.calculus import trend
from symbounds.kernel.algebra.polynomial import derivative
from symbounds.kernel.algebra.probes import BITS, is_long, value
from symbounds.kernel.proof import Proved, Stuck
from symbounds.kernel.solving.regions import Piece, Region, relation
from symbounds.kernel.solving.solution_sets import Problem, SolutionSet, solved
from symbounds.kernel.solving.thresholds import Shape, unsolved
from symbounds.prove.samples import samples

Pattern = tuple[bool, bool]  # whether an inequality holds at the lower end of a range, and at the upper end
WINDOW: Pattern = (False, False)

_POINTS, _VOTES = 24, 5
# Distances from an end, as powers of 10. A logarithm needs the extreme ones to show where it is heading.
_STEPS = [-12, -3, -1.5, -0.7, -0.3, 0, 0.3, 0.7, 1.2, 2, 3, 4.5, 6, 12, 40]
_EXTREME = 10**9


def usual_side(role: Role) -> int:
    """The end that is wanted of a window: the least for a sample size or a tolerance, and otherwise the greatest."""
    return 1 if role.is_count or role.is_tolerance else -1


def shape_of(found: SolutionSet, piece: Piece, side: int | None) -> Shape:
    (f, _, ends), x, domain = unsolved(found, piece), found.x, found.domain
    with suppress(DomainError):
        domain = domain.assuming(*(edge.on(x) for edge in piece.edges), *piece.conditions)
    # A root is real, so what is proved must hold between the integers too.
    domain = domain.with_range(x, replace(domain.range(x), integer=False))
    if moves := trend(f, x, domain).direction:
        return Shape(moves, MONOTONE)
    slope = None
    with suppress(Stuck):
        slope = None if any(isinstance(c, sp.Ne) and c.has(x) for c in domain.constraints) else derivative(f, x)
    if (pattern := _pattern(f, found, ends)) == WINDOW:
        peak = None if slope is None else _peak(slope, x, domain)
        return Shape(side or usual_side(found.role), ANY if peak is None else MONOTONE, True, peak)
    towards = (side or (-1 if found.role is Role.DIMENSION else 1)) if all(pattern) else 1 if pattern[1] else -1
    if slope is not None and trend(slope, x, domain).direction > 0:
        return Shape(towards, CONVEX)
    is_monotone = slope is not None and proof_of(relation(slope, towards, False, 0), domain)
    return Shape(towards, MONOTONE if is_monotone else ANY)


def _peak(slope: sp.Expr, x: sp.Symbol, domain: Domain) -> sp.Expr | None:
    """Where a function stops rising and starts to fall, if it does so once, at a point in closed form."""
    with suppress(SymboundsError):
        match solved(Problem(relation(slope, 1, False, 0), x, domain)):
            case SolutionSet(assumed=[], pieces=[Piece([edge], conditions=[], unsolved=[])]) if edge.side < 0:
                return edge.value
    return None


def proof_of(claim: sp.Basic, domain: Domain) -> Proved | None:
    """Asks the prover, which is slow to load and to fail, only if no sample speaks against the claim."""
    if not claim.is_Relational or not claim.free_symbols <= set(domain.symbols) or claim.has(ImplicitRoot):
        return None
    domain = replace(domain, constraints=tuple(c for c in domain.constraints if not c.has(ImplicitRoot)))
    if any(margin < 0 for margin in samples(domain, is_long(claim)).values(gap(claim))):
        return None
    from symbounds.prove.decide import proves

    return proves(claim, domain, seconds=1)


def side_of(found: SolutionSet, region: Region) -> int:
    """1 if the formula is for the least value, -1 if it is for the greatest."""
    edges, usual = [edge for piece in region for edge in piece.edges], usual_side(found.role)
    own = [edge for edge in edges if edge.own]
    if len(sides := list(dict.fromkeys(edge.side for edge in own or edges))) < 2:
        return sides[0] if sides else 1
    is_sampled = not any(edge.value.has(ImplicitRoot) for edge in edges)
    sets = {side: sum(_times_inside(found, e.value) for e in own if is_sampled and e.side == side) for side in sides}
    rays = [side for side in sides if any(piece.has_own(side) and not piece.on(-side) for piece in region)]
    if rays and found.role is Role.NONE:
        return max(rays, key=sets.__getitem__)
    return usual if sets[usual] or not sets[-usual] else -usual


def _times_inside(found: SolutionSet, edge: sp.Expr) -> int:
    """At how many sample points an edge lies inside the domain."""
    table = samples(found.domain, is_long(found.problem.condition))
    margins = [table.values(side * (edge - end.value)) for side in (1, -1) for end in found.finite_ends(side)]
    return sum(v.is_finite() and all(m > 0 for m in row) for v, *row in zip(table.values(edge), *margins, strict=True))


def _pattern(f: sp.Expr, found: SolutionSet, ends: dict[int, sp.Expr]) -> Pattern:
    """How f >= 0 mostly fares at the two ends, at those sample points where it does not fare alike throughout."""
    x, votes, is_met = found.x, Counter[Pattern](), False
    usual = (False, True) if usual_side(found.role) > 0 else (True, False)
    # A binomial sum whose length and last index both grow has ever more terms that matter.
    is_slow = any(all(arg.has(x) for arg in node.args[:2]) for node in f.atoms(BinomialSum, BinomialTail))
    if is_slow and found.role.is_count:
        return usual
    is_plain = all(isinstance(node, sp.log | sp.exp) for node in f.atoms(sp.Function)) and not is_long(f)
    steps = [-_EXTREME, *_STEPS, _EXTREME] if is_plain else _STEPS[: 10 if is_slow or f.has(sp.Sum) else None]
    if f.free_symbols - {x}:
        points = samples(found.domain, is_long(f)).points[:_POINTS]
    else:
        points, steps = ({},), sorted({*steps, *(k / 8 for k in range(-24, 48))})
    with precision(BITS):
        for point in points:
            lo, hi = (None if ends[side].is_infinite else value(ends[side], point) for side in (1, -1))
            slacks = [value(f, point | {x: place}) for place in _places(lo, hi, steps)]
            signs = [bool(v > 0) for v in slacks if v > 0 or v < 0]
            is_met |= any(signs)
            if len(set(signs)) == 2:
                votes[signs[0], signs[-1]] += 1
            if votes.total() == _VOTES:
                break
    if votes[WINDOW] and not votes[usual]:
        return WINDOW
    return votes.most_common(1)[0][0] if votes else (True, True) if is_met else WINDOW


def _places(lo: arb | None, hi: arb | None, steps: list[float]) -> list[arb]:
    def place(t: arb) -> arb:
        if lo is None:
            return t - 1 / t if hi is None else hi - 1 / t
        return lo + t * abs(lo).max(1) if hi is None else (lo + hi * t) / (1 + t)

    places = (place(arb(10) ** step).mid() for step in steps)
    return [at for at in places if (lo is None or at > lo) and (hi is None or at < hi)]
