"""Tactics for special functions: Lambert's, roundings, relative entropy, factorials and sums."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from symbounds.expr.functions import FUNCTIONS, BinomialSum, BinomialTail, kl
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.nodes import Integral
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.polynomial import linear
from symbounds.kernel.integrals import comparisons
from symbounds.kernel.proof import Goal, Stuck, compared, fresh
from symbounds.kernel.rules import algebraic as rules
from symbounds.kernel.rules import special_functions as special
from symbounds.prove.move import Move, Moves, cut, parts
from symbounds.prove.primitives import antiderivatives, partial_sums
from symbounds.prove.samples import plausible, seeming_sign, signs

# These are better known by the functions that they invert. Logarithms and exponentials have tactics of their own.
_INVERSES = {f.head for f in FUNCTIONS.values() if f.inverse and not f.definition} - {sp.log, sp.exp}


def _side(goal: Goal, atom: sp.Expr) -> int | None:
    """1 if the goal is linear in the atom and bounds it from below, -1 if from above."""
    with suppress(Stuck):
        return seeming_sign(linear(goal.expr, atom)[0], goal)
    return None


def by_definitions(goal: Goal) -> Moves:
    for atom in parts(goal.parts, *_INVERSES, sp.floor, sp.ceiling)[::-1][:2]:
        rounding = isinstance(atom, sp.floor | sp.ceiling)
        if not rounding and (side := _side(goal, atom)):
            yield Move(0, special.undo, atom, side)
        yield Move(0 if rounding else 0.3, special.unfold, atom)


def by_stirling(goal: Goal) -> Moves:
    for atom in parts(goal.parts, sp.factorial)[:1]:
        if 0 in signs(atom.args[0], goal):
            yield cut(0.2, atom.args[0])
        else:
            yield from (Move(0.6 * terms, special.stirling, atom, terms) for terms in (1, 2, 3))


def by_counting(goal: Goal) -> Moves:
    atoms = parts(goal.parts, BinomialSum, BinomialTail, sp.binomial, sp.Sum)
    constant = (node for node in goal.expr.atoms(sp.Sum) if not node.free_symbols and node.limits[0][2] == sp.oo)
    atoms += sorted(constant, key=sp.default_sort_key)
    sums = [atom for atom in atoms if isinstance(atom, sp.Sum)]
    for atom in atoms:
        if (len(sums) < 2 or atom not in sums) and (side := _side(goal, atom)):
            yield from _of_sum(goal, atom, side) if isinstance(atom, sp.Sum) else _of_binomials(goal, atom, side)
    for shorter, longer in itertools.permutations(sums, 2):
        if shorter.limits != longer.limits:
            yield Move(0, special.extend, shorter, longer.limits[0][2])
    if sums:
        yield Move(0, special.termwise, tuple(atom for atom in atoms if isinstance(atom, sp.Sum | BinomialSum)))
    for atom in [atom for atom in atoms if isinstance(atom, BinomialSum)][-1:]:
        yield from _by_growth_bounds(goal, atom)


def by_comparison(goal: Goal) -> Moves:
    integrals = [atom for atom in sp.ordered(goal.expr.atoms(Integral)) if goal.expr.free_symbols]
    if integrals:
        yield Move(0, comparisons.integrandwise, tuple(integrals))
    for atom in (atom for atom in integrals if _side(goal, atom) == -1):
        lo, hi = atom.range.args[:2]
        longer = [*(other.range.args[:2] for other in integrals), (lo, sp.oo), (sp.S.Zero, hi)]
        yield from (Move(0.2, comparisons.longer_range, atom, *ends) for ends in longer if ends != (lo, hi))
    for atom in parts(goal.parts, sp.Sum):
        if side := _side(goal, atom):
            yield from (Move(0, comparisons.integral_test, atom, each, k, side) for each in integrals for k in (0, 1))
        if side == -1:
            yield from (Move(0.3, comparisons.ratio_test, atom, normal(r, goal.domain)) for r in _ratios(atom))


def _ratios(atom: sp.Sum) -> Iterator[sp.Expr]:
    """For terms with a factorial or an exponential: the ratio of the first two, and that of their geometric part."""
    (i, first, _), term = atom.limits[-1], atom.function
    if any(node.has(i) for node in (*term.atoms(sp.factorial), *(p.exp for p in term.atoms(sp.Pow, sp.exp)))):
        yield substitute(term, {i: first + 1}) / substitute(term, {i: first})
        powers = [p for p in sp.Mul.make_args(term) if isinstance(p, sp.Pow | sp.exp) and not p.base.has(i)]
        yield substitute(sp.Mul(*(p.base ** p.exp.diff(i) for p in powers)), {i: first})


def _by_growth_bounds(goal: Goal, atom: BinomialSum) -> Moves:
    """Trades a binomial sum for an elementary bound on it, which is then proved in its turn."""
    (n, h), t = atom.args, fresh("s", goal.expr, goal.domain)
    side = _side(goal, atom)
    for rank, bound in enumerate((build(sp.Pow, sp.E * n / h, h), build(sp.Pow, n + 1, h))):
        if side is None:
            yield Move(0.3 * rank, rules.generalise, atom, t, (compared(t, ">"), build(sp.Le, t, bound)))
        elif side < 0 and goal.expr.free_symbols != atom.free_symbols:
            yield Move(0.3 * rank, rules.add, linear(goal.expr, atom)[0] * (atom - bound), False)


def _of_binomials(goal: Goal, atom: sp.Expr, side: int) -> Moves:
    n, k = atom.args[:2]
    if side < 0:
        odds = (1 - atom.args[2]) / atom.args[2] if isinstance(atom, BinomialTail) else sp.S.One
        weights = (sp.S.One, k / n, odds * k / (n - k))
        delay = 0.6 * (isinstance(atom, BinomialSum) and goal.expr.free_symbols != atom.free_symbols)
        yield from (Move(delay + 0.1 * i, special.tilt, atom, t) for i, t in enumerate(weights))
        edges = (k, n - k, *(edge for p in atom.args[2:] for edge in (p, 1 - p)))
        yield from (cut(1, edge) for edge in edges if 0 in signs(edge, goal))
    if not isinstance(atom, BinomialSum):
        return
    if side > 0:
        yield Move(0.2, special.last_term, atom)
    if goal.domain.constraints and goal.expr.free_symbols == atom.free_symbols:
        yield Move(0.1, rules.widen, goal.domain.constraints)
        cost = -0.1 if len(goal.domain.symbols) > len(atom.free_symbols) else 0.2
        yield Move(cost, rules.strengthen, compared(n - k, ">="), goal.domain.constraints)
    yield Move(0.5, special.pascal, atom, side)
    for shifted in (arg for arg in atom.args if arg.is_Add and len(arg.free_symbols) == 1):
        yield Move(0.2, rules.name, fresh("t", goal.expr, goal.domain), shifted, *shifted.free_symbols)
    if seeming_sign(n - k, goal) is None:
        yield cut(1, n - k)


def _of_sum(goal: Goal, atom: sp.Sum, side: int) -> Moves:
    i, first, last = atom.limits[0]
    if last == sp.oo:
        yield Move(0.2, special.truncate, atom)
        return
    if side < 0:
        ends = [choice.args[0] for choice in parts(atom.function, sp.binomial)] or [sp.oo]
        yield Move(0.1, special.extend, atom, ends[0])
    if len(atom.limits) > 1 or sp.count_ops(atom.function) > 12 or atom.function.has(sp.binomial, sp.factorial):
        return
    along = goal.domain.without(i).assuming(build(sp.Ge, i, first))
    for primitive in partial_sums(first, atom.function, i, along):
        yield Move(0.3, special.telescope, atom, primitive, side)
    for primitive in antiderivatives(atom.function, i, along):
        for rank, shift in enumerate((0, 1, sp.S.Half)):
            yield Move(0.5 + 0.2 * rank, special.telescope, atom, substitute(primitive, {i: i + shift}), side)


def by_entropy_bounds(goal: Goal) -> Moves:
    """Trades a relative entropy for a quadratic bound on it, which is then proved in its turn."""
    for atom in parts(goal.parts, kl)[:1]:
        (q, p), t = atom.args, fresh("k", goal.expr, goal.domain)
        if goal.expr.has(atom) and len(goal.expr.free_symbols) <= 2:
            return
        side = seeming_sign(p - q, goal)
        if side is None:
            yield cut(1, p - q)
            return
        larger, smaller = (p, q) if side > 0 else (q, p)
        for cost, scale in enumerate((sp.Rational(1, 4), larger, 1 - smaller)):
            fact = build(sp.Ge, 2 * scale * t, (p - q) ** 2)
            move = Move(0.3 * cost, rules.generalise, atom, t, (fact,))
            if all(map(plausible, rules.generalise(goal, *move.hints).premises)):
                yield move
