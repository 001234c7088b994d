"""Tactics that follow a derivative: which variable, after which division, and towards which anchor."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

import sympy as sp

from symbounds.expr.domain import Limit
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.rebuild import substitute
from symbounds.expr.symbols import ordered
from symbounds.kernel.algebra.bounds import limits, solution
from symbounds.kernel.algebra.polynomial import coefficients, derivative, factors
from symbounds.kernel.algebra.probes import BITS, value
from symbounds.kernel.evaluation.line import fraction
from symbounds.kernel.proof import Goal, Stuck
from symbounds.kernel.rules import calculus
from symbounds.prove.move import THREE_WAYS, Move, Moves, cut, outer_atoms, parts
from symbounds.prove.samples import seeming_sign, signs, simplest_between, table

Powers = tuple[tuple[sp.Expr, int], ...]

_USUAL_POINTS = (sp.S.Zero, sp.S.One, sp.S.Half, sp.Integer(2), sp.S.NegativeOne, sp.E)


def _variables(goal: Goal) -> list[sp.Symbol]:
    """Those in the fewest atoms first: they are the easiest to be rid of."""
    atoms = outer_atoms(goal.expr)
    return sorted(ordered(goal.expr.free_symbols), key=lambda x: sum(x in atom.free_symbols for atom in atoms))


def _moving_part(expr: sp.Expr, x: sp.Symbol) -> list[tuple[sp.Expr, int]]:
    return [(base, k) for base, k in factors(expr)[1] if x in base.free_symbols]


def _divisors(goal: Goal, x: sp.Symbol) -> list[Powers]:
    """Products, as lists of factors, after division by which some term loses its `x` under differentiation."""
    atoms = [a for a in outer_atoms(goal.expr) if x in a.free_symbols and not a.is_Pow]
    if not atoms:
        return [()]
    first: list[Powers] = []
    later: list[Powers] = []
    for part, weight in coefficients(goal.expr, *atoms).items():
        growth = [(f, 1) for f in sp.Mul.make_args(part) if isinstance(f, sp.exp)]
        alone = part != 1 and not isinstance(part, sp.exp)
        (first if alone else later).append((*_moving_part(weight, x), *growth))
        later.append(tuple(growth))
    dummies = {atom: sp.Dummy() for atom in atoms}
    by_power = coefficients(goal.expr.xreplace(dummies), x)
    if x in by_power and set(by_power) <= {x, sp.S.One}:
        later.append(tuple(_moving_part(by_power[x].xreplace({v: k for k, v in dummies.items()}), x)))
    modest = [each for each in later if not any(b.is_Add and b.has(sp.log) and len(b.args) > 2 for b, _ in each)]
    return list(dict.fromkeys([*first[:1], (), *first[1:], *modest]))[:7]


def _quotients(goal: Goal) -> Iterator[tuple[float, sp.Symbol, sp.Expr, sp.Expr]]:
    """Each variable with each divisor that keeps one sign: a cost, the two, and the slope of the quotient."""
    for order, x in enumerate(_variables(goal)):
        for rank, powers in enumerate(_divisors(goal, x)):
            if not any(_is_unsteady(base, goal) for base, _ in powers):
                with suppress(Stuck):
                    divisor = _positive(powers, goal)
                    yield 0.08 * (rank + order), x, divisor, derivative(goal.expr / divisor, x)


def _positive(powers: Iterable[tuple[sp.Expr, int]], goal: Goal) -> sp.Expr:
    return sp.Mul(*(((seeming_sign(base, goal) or 1) * base) ** k for base, k in powers))


def _is_unsteady(expr: sp.Expr, goal: Goal) -> bool:
    return not seeming_sign(expr, goal) or 0 in signs(expr, goal)


def by_steady_divisors(goal: Goal) -> Moves:
    """Cases in which a divisor keeps one sign."""
    for x in _variables(goal):
        for rank, powers in enumerate(_divisors(goal, x)[:2]):
            for base in [base for base, _ in powers if _is_unsteady(base, goal)][:1]:
                yield cut(0.5 * rank + 0.5 * (seeming_sign(base, goal) is None), base, THREE_WAYS)


def _nearest(goal: Goal, x: sp.Symbol, side: int) -> list[Limit]:
    """The limits on one side of `x`, less those that another always beats."""
    found = [limit for limit in limits(x, goal.domain) if limit.side == side]
    finite = [limit for limit in found if not limit.value.is_infinite]
    beaten = [a for a in finite for b in finite if a != b and seeming_sign(b.value - a.value, goal) == side]
    return [limit for limit in finite if limit not in beaten] or found[-1:]


def by_monotonicity(goal: Goal) -> Moves:
    for cost, x, divisor, slope in _quotients(goal):
        side = seeming_sign(slope, goal)
        for each in () if side is None else (side,) if side else (1, -1):
            anchors = _nearest(goal, x, each)
            for anchor in anchors:
                far = sp.count_ops(anchor.value) / 60 + 0.2 * anchor.value.has(sp.exp)
                yield Move(cost + far, calculus.monotone, x, anchor, divisor, False)
                if goal.strict and anchor.strict:
                    yield Move(cost + far, calculus.monotone, x, anchor, divisor, True)
            if len(anchors) > 1:
                yield cut(cost + 0.3, anchors[0].value - anchors[1].value)


def by_turning_points(goal: Goal) -> Moves:
    """Where a slope changes sign: cuts there, or where the claim is tight, or goes to the ends."""
    tight = [x - place for x in _variables(goal) for place in _landmarks(goal, x) if _is_tight_inside(goal, x, place)]
    yield from (cut(0.2 + 0.15 * len(goal.expr.free_symbols), place, THREE_WAYS) for place in tight[:2])
    for cost, x, divisor, slope in _quotients(goal):
        if seeming_sign(slope, goal) is not None:
            continue
        seen, ends = signs(slope, goal), (_nearest(goal, x, 1)[0], _nearest(goal, x, -1)[0])
        for place in (*_zeros(goal, x, slope, seen), *_landmarks(goal, x)):
            if _agree(seen, signs(x - place, goal)):
                far = sp.count_ops(place) / 30
                yield Move(cost + far, calculus.valley, x, place, divisor)
                yield cut(cost + 2 * far + 0.5, x - place, THREE_WAYS)
                break
        if seeming_sign(derivative(slope, x), goal) in (-1, 0):
            yield Move(cost + 0.1, calculus.extremes, x, *ends, divisor, True)
        if len(goal.domain.symbols) == 1 and not tight and cost < 0.2:
            for place in _near_tight_ends(goal, x, goal.expr / divisor, seen):
                yield cut(4 * cost + 0.2, x - place)
        for base, _ in factors(slope)[1]:
            if x not in base.free_symbols and seeming_sign(base, goal) is None:
                yield cut(cost + 0.8, base, THREE_WAYS)
        yield Move(3 * cost + 1.5, calculus.extremes, x, *ends, divisor, False)


def _agree(one: tuple[int | None, ...], other: tuple[int | None, ...]) -> bool:
    return {a * b for a, b in zip(one, other, strict=True) if a and b} == {1}


def _solutions(goal: Goal, x: sp.Symbol, zeros: list[sp.Expr]) -> Iterator[sp.Expr]:
    return (found[0] for zero in zeros if x in zero.free_symbols and (found := solution(zero, x, goal.domain)))


def _zeros(goal: Goal, x: sp.Symbol, slope: sp.Expr, seen: tuple[int | None, ...]) -> Iterator[sp.Expr]:
    """Where the one factor that changes the slope's sign vanishes."""
    bases = [base for base, k in _moving_part(slope, x) if k > 0]
    return _solutions(goal, x, [b for b in bases if _agree(seen, signs(b, goal)) or _agree(seen, signs(-b, goal))])


@lru_cache(maxsize=64)
def _landmarks(goal: Goal, x: sp.Symbol) -> list[sp.Expr]:
    """Values of `x`, inside its range, at which claims tend to be tight."""
    zeros = [atom.args[0] - int(isinstance(atom, sp.log)) for atom in parts(goal.expr, sp.log, sp.exp)]
    logs = [atom.args[0] for atom in parts(goal.expr, sp.log)][:4]
    zeros += [a - b for a, b in itertools.combinations(logs, 2)]
    crossed = [zero for zero in zeros if seeming_sign(zero, goal) is None and not outer_atoms(zero)]
    places = [*_USUAL_POINTS, *(y for y in ordered(goal.expr.free_symbols) if y != x), *_solutions(goal, x, crossed)]
    return [place for place in dict.fromkeys(places) if seeming_sign(x - place, goal) is None]


def _is_tight_inside(goal: Goal, x: sp.Symbol, place: sp.Expr) -> bool:
    with precision(BITS):
        found = [value(goal.expr, point | {x: value(place, point)}) for point in table(goal).points[:4]]
        return any(v.is_finite() for v in found) and all(v.contains(0) for v in found)


def _near_tight_ends(goal: Goal, x: sp.Symbol, f: sp.Expr, slopes: tuple[int | None, ...]) -> Iterator[sp.Rational]:
    """Points that cut off, at an end where f all but vanishes, a piece on which it is monotone."""
    line = [entry for entry in zip(table(goal).values(x), table(goal).values(f), slopes, strict=True) if entry[2]]
    for side in (1, -1):
        run = line[::side][: next((i for i, entry in enumerate(line[::side]) if entry[2] != side), len(line))]
        if len(run) >= 3 and run[0][1] * 200 < run[-1][1]:
            ends: list[Fraction] = sorted(fraction(run[i][0].mid()) for i in (-3, -2))
            if (place := simplest_between(*ends)).denominator * abs(place.numerator) < 10**100:
                yield sp.Rational(place)


def by_induction(goal: Goal) -> Moves:
    atoms = [a for a in outer_atoms(goal.expr) if a.has(sp.factorial, sp.Sum, sp.binomial)]
    for x in (x for x in _variables(goal) if goal.domain.range(x).integer and any(a.has(x) for a in atoms)):
        weights = [w for part, w in coefficients(goal.expr, *atoms).items() if part.has(x)]
        divisor = _positive(_moving_part(weights[0], x) if weights else [], goal)
        f = goal.expr / divisor
        logarithmic = not any(isinstance(atom, sp.factorial) for atom in atoms)
        for side in (1, -1):
            for anchor in _nearest(goal, x, side):
                if not anchor.strict and seeming_sign(f - substitute(f, {x: anchor.value}), goal) in (0, 1):
                    yield Move(0 if logarithmic else 1, calculus.stepwise, x, anchor, divisor)
