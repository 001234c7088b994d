"""Proof by cutting the domain into pieces on which interval arithmetic gives the sign."""

from __future__ import annotations

import itertools
import math

import sympy as sp

from symbounds.expr.budget import tick
from symbounds.expr.domain import gap
from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.signs import ANY, Sign
from symbounds.expr.symbols import symbols_of
from symbounds.kernel.algebra.polynomial import derivative
from symbounds.kernel.evaluation.intervals import End, Interval, enclose
from symbounds.kernel.evaluation.line import Line, fraction_of, middle
from symbounds.kernel.proof import Goal, Inequality, Inference, Stuck, follows, reduction

Box = dict[sp.Symbol, tuple[End, End]]

_DEEPEST = 24  # cuts for each variable


def _ends(goal: Goal, x: sp.Symbol) -> tuple[End, End]:
    return fraction_of(goal.domain.range(x).lo), fraction_of(goal.domain.range(x).hi)


@reduction
def sweep(goal: Goal, most: int) -> Inference:
    """One variable, out to infinity."""
    if len(goal.expr.free_symbols) != 1:
        raise Stuck
    (x,) = goal.expr.free_symbols
    with precision(128):
        try:
            for count, stretch in enumerate(Line(goal.expr, x).stretches(*_ends(goal, x), bits=20), 1):
                if count > most or not stretch.sign.satisfies(">" if goal.strict else ">="):
                    raise Stuck
        except (Undecided, Undefined, OverflowError):
            raise Stuck from None
    return follows(x)


@reduction
def bisect(goal: Goal, most: int) -> Inference:
    """Any number of variables. A box is settled by its enclosure, by its mean-value form, or by a failed constraint."""
    slacks = [gap(c) for c in goal.domain.constraints if isinstance(c, Inequality)]
    symbols = symbols_of(goal.expr, *slacks)
    try:
        slopes = {x: derivative(goal.expr, x) for x in symbols}
    except Stuck:
        slopes = {}
    pending = [({x: _ends(goal, x) for x in symbols}, 0)]
    with precision(96):
        for count in itertools.count():
            tick()
            if not pending:
                return follows(sp.Integer(count))
            box, depth = pending.pop()
            if count >= most or depth >= _DEEPEST * len(symbols):
                break
            if not any(_sign(slack, box).is_negative for slack in slacks) and not _settles(goal, slopes, box):
                x = symbols[depth % len(symbols)]
                lo, hi = box[x]
                pending += [(box | {x: half}, depth + 1) for half in ((lo, middle(lo, hi)), (middle(lo, hi), hi))]
    raise Stuck


def _image(expr: sp.Expr, box: Box, where_defined: bool = False) -> Interval | None:
    try:
        return enclose(expr, {x: Interval.span(*ends) for x, ends in box.items()}, where_defined=where_defined)
    except (Undecided, Undefined):
        return None


def _sign(expr: sp.Expr, box: Box) -> Sign:
    image = _image(expr, box, where_defined=True)
    return image.sign if image else ANY


def _settles(goal: Goal, slopes: dict[sp.Symbol, sp.Expr], box: Box) -> bool:
    wanted = ">" if goal.strict else ">="
    if _sign(goal.expr, box).satisfies(wanted):
        return True
    if not slopes or _image(goal.expr, box) is None:
        return False
    centre: Box = {}
    spread = Interval.span(0, 0)
    for x, (lo, hi) in box.items():
        slope = _image(slopes[x], box)
        if slope is None:
            return False
        unbounded = isinstance(lo, float) or isinstance(hi, float)
        point = lo if slope.lo >= 0 else hi if slope.hi <= 0 else math.inf if unbounded else (lo + hi) / 2
        if isinstance(point, float):
            return False
        centre[x] = point, point
        spread += (
            slope * (Interval.span(lo, hi) - Interval.span(point, point)) if lo < point < hi else Interval.span(0, 0)
        )
    value = _image(goal.expr, centre)
    return value is not None and bool((value + spread).sign.satisfies(wanted))
