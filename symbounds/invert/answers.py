"""The solution set at given values, from the sign chart, and the end of it that a question asks for."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import sympy as sp

from symbounds.expr.domain import Domain, is_integer
from symbounds.expr.errors import DomainError, Impossible, Undecided, Undefined
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.definedness import defined
from symbounds.invert.choice import usual_side
from symbounds.invert.solve import Aim, Question, opposite, real_domain
from symbounds.kernel.evaluation.balls import Values
from symbounds.kernel.evaluation.chart import Cut, Interval, Intervals, SignChart
from symbounds.kernel.evaluation.exact import floor_of, holds
from symbounds.kernel.solving.regions import Piece, Region, negation
from symbounds.kernel.solving.solution_sets import Problem, solved
from symbounds.typeset.printing import to_text

_MOST_MOVES, _MOST_GROWTH = 1_000, 10**6


class Charted(NamedTuple):
    """Of the `allowed` values of the unknown, those that `satisfy` the condition."""

    chart: SignChart
    allowed: Intervals
    satisfy: Intervals

    def is_own(self, cut: Cut) -> bool:
        """Whether the inequality sets this end, and not the domain."""
        return not any(cut is end for interval in self.allowed for end in interval)

    def unsettled_from(self, cut: Cut, side: int) -> Intervals:
        """What is not settled at a cut, or above (`side` 1) or below (-1) it."""
        return [
            doubt for doubt in self.chart.doubts(self.satisfy) if side * self.chart.order(doubt.end(-side), cut) >= 0
        ]


@dataclass(frozen=True)
class Located:
    """The `cut` from which the values are taken upwards (`side` 1) or downwards (-1), and its `interval`, if any."""

    charted: Charted
    side: int
    cut: Cut | None
    interval: Interval | None = None


def charted(question: Question, values: Values, digits: int) -> Charted:
    chart, allowed, satisfy = _charted(question.problem, values, digits)
    # Next to real values that satisfy the condition, it does not matter whether their end does too.
    if question.ties and (chart.whole or not satisfy):
        satisfy = chart.union(satisfy, chart.where_all(list(question.ties), chart.without(allowed, satisfy)))
    if question.wholes:
        for side in (1, -1):
            allowed, satisfy = (_trimmed(chart, question.wholes, part, side) for part in (allowed, satisfy))
        satisfy = chart.common(allowed, satisfy)
    return Charted(chart, allowed, satisfy)


def _trimmed(chart: SignChart, wholes: tuple[sp.Expr, ...], intervals: Intervals, side: int) -> Intervals:
    """With their ends on one side moved inwards, to the first value at which all the formulas are integers."""
    return [rest for interval in intervals for rest in _from_whole(chart, wholes, interval, side)]


def _from_whole(chart: SignChart, wholes: tuple[sp.Expr, ...], interval: Interval, side: int) -> Intervals:
    farthest = (abs(interval.end(side).ball) + 1) * _MOST_GROWTH
    for _ in range(_MOST_MOVES):
        if (cut := interval.end(side)).lo.is_infinite:
            return [interval]
        point = {**chart.values, chart.x: substitute(chart.exact(cut, side), chart.values)}
        # At a pole there is no first such value.
        if not all(_is_met(c, point) for g in wholes for c in defined(g)):
            return [interval]
        if not (odd := [g for g in wholes if not _is_met(is_integer(g), point)]) and chart.is_attained(cut, side):
            return [interval]
        g = (odd or wholes)[0]
        k = floor_of(g, point) + 3
        while holds(build(sp.Le, g, sp.Integer(k)), point):
            k -= 1
        # At an end that is not attained, g may be k + 1 and leave it either way.
        bands = ([build(sp.Gt, g, sp.Integer(j)), build(sp.Lt, g, sp.Integer(j + 1))] for j in (k, k + 1))
        skipped = chart.union(*(chart.where_all(band, [interval]) for band in bands))
        if not skipped or chart.order(skipped[::side][0].end(side), cut):
            break
        if not (rest := chart.without([interval], skipped[::side][:1])):
            return []
        interval = rest[0]
        if (cut := interval.end(side)).lo != cut.hi or abs(cut.ball) > farthest:
            break
    raise Undecided(f"no {chart.x} was found at which {to_text(g)} is an integer. Write floor({to_text(g)}) for it.")


def _charted(problem: Problem, values: Values, digits: int) -> Charted:
    """From the solution set; or from the conditions as stated, where a tie in a closed form cannot be settled."""
    with suppress(Undecided):
        found, is_scanned = _from_solution_set(problem, values, digits)
        if is_scanned or not found.chart.unsettled:
            return found
    condition, x, domain = problem
    chart = SignChart(x, domain.range(x), values, digits)
    stated = [part for c in domain.constraints if x in c.free_symbols for part in (*defined(c, interior=True), c)]
    allowed = chart.where_all(stated, chart.range)
    return Charted(chart, allowed, chart.where(condition, allowed))


def _from_solution_set(problem: Problem, values: Values, digits: int) -> tuple[Charted, bool]:
    """Also whether that took a scan. Where a sign that the solver assumed is wrong, it solves with the right one."""
    x, found = problem.x, solved(problem)
    while (wrong := next((sign for sign in found.assumed if not _is_met(sign, values)), None)) is not None:
        if _is_met(opposite(wrong), values) and opposite(wrong) not in problem.domain.constraints:
            found = solved(problem := problem._replace(domain=problem.domain.assuming(opposite(wrong))))
        elif problem.condition.free_symbols - {x}:
            found = solved(problem := _with_values(problem, values))
        else:
            raise Undecided(f"the sign in {to_text(wrong)} could not be decided.")
    chart = SignChart(x, problem.domain.range(x), values, digits)
    allowed = chart.range
    for limit in found.limits:
        allowed = _where(chart, limit, allowed)
    is_scanned = any(piece.unsolved for region in (found.pieces, *found.limits) for piece in region)
    return Charted(chart, allowed, _where(chart, found.pieces, allowed)), is_scanned


def _is_met(condition: sp.Basic, values: Values) -> bool:
    with suppress(Undefined):
        return bool(holds(condition, values))
    return False


def _with_values(problem: Problem, values: Values) -> Problem:
    condition, x, domain = problem
    own = Domain(((x, domain.range(x)),), roles=domain.roles)
    try:
        own = own.assuming(*(substitute(c, values) for c in domain.constraints if x in c.free_symbols))
    except DomainError:
        return Problem(sp.false, x, own)
    return Problem(substitute(condition, values), x, own)


def _where(chart: SignChart, region: Region, among: Intervals) -> Intervals:
    return chart.union(*(chart.where_all(_parts(piece, chart.x), among) for piece in region))


_parts = lru_cache(maxsize=2048)(Piece.parts)


def locate(question: Question, lean: int, values: Values, digits: int) -> Located:
    """The end that is asked for. `lean` is the side of the general formula, which decides where nothing else does."""
    problem, aim, side = question[:3]
    if aim is Aim.NOT_RULED_OUT:
        failing = question._replace(problem=problem._replace(condition=negation(problem.condition)))
        return _past_failures(charted(failing, values, digits), lean)
    found, role = charted(question, values, digits), problem.domain.role(problem.x)
    if not found.satisfy:
        if found.chart.unsettled:
            raise _unsettled(problem.x)
        return Located(found, side or lean, None)
    if aim is Aim.NECESSARY:
        candidates = [Interval(found.satisfy[0].lo, found.satisfy[-1].hi)]
    else:
        # A sample size is one from which on the inequality holds, for as long as it ever does.
        candidates = found.satisfy[-1:] if role.is_count else found.satisfy
    own = {s: [interval for interval in candidates if found.is_own(interval.end(s))][::s] for s in (1, -1)}
    if side is None and own[1] and own[-1]:
        side = usual_side(role) if len(candidates) == 1 or role.is_tolerance else lean
    side = side or (1 if own[1] else -1 if own[-1] else lean)
    interval, last = (own[side] or candidates[::side])[0], candidates[::side][-1]
    if question.side is None and not role.is_tolerance and last in own[side] and last not in own[-side]:
        # Unless the least or greatest value is asked for, a half-line is worth more than a window before it.
        interval = last
    cut = interval.end(side)
    # All that lies above a sample size must be settled, and all that lies outside a necessary limit.
    beyond = found.unsettled_from(cut, -side) if aim is Aim.NECESSARY else found.unsettled_from(cut, 1) * role.is_count
    if beyond or any(found.chart.order(doubt.end(-side), cut) == 0 for doubt in found.chart.doubts(found.satisfy)):
        raise _unsettled(problem.x)
    return Located(found, side, cut, interval)


def _past_failures(failing: Charted, side: int) -> Located:
    x = failing.chart.x
    cut = failing.satisfy[::side][-1].end(-side) if failing.satisfy else None
    if failing.chart.unsettled if cut is None else failing.unsettled_from(cut, side):
        raise _unsettled(x)
    if cut is not None and cut.lo.is_infinite:
        raise Impossible(f"this lower bound rules out every {'large' if side > 0 else 'small'} {x} here.")
    return Located(failing, side, cut)


def _unsettled(x: sp.Symbol) -> Undecided:
    return Undecided(f"interval arithmetic did not settle for which {x} the inequality holds.")


def uncapped(question: Question) -> Question | None:
    """The question without the limit of 1 on a tolerance. Beyond it lie the answers that are vacuous."""
    _, x, domain = question.problem
    range_ = domain.range(x)
    if question.aim is not Aim.SUFFICIENT or not domain.role(x).is_tolerance or range_.hi != 1 or range_.integer:
        return None
    domain = domain.with_range(x, replace(range_, hi=sp.oo, hi_open=True))
    with suppress(DomainError):
        domain = real_domain(question.problem.condition, domain)
        return question._replace(problem=question.problem._replace(domain=domain))
    return None
