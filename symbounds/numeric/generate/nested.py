"""Estimates of the nodes that bind a variable, whose bodies become functions of their own."""

from __future__ import annotations

import functools
import math
import operator

import sympy as sp

from symbounds.expr.root import CONVEX, MONOTONE, ImplicitRoot
from symbounds.numeric.generate import graph
from symbounds.numeric.generate.enclosures import stays_positive
from symbounds.numeric.generate.estimate import UNKNOWN, Estimate, Estimator, Signed
from symbounds.numeric.generate.graph import Node, Term, closure, high, item, less, low, maximum, where


def summation(translator: Estimator, node: sp.Sum) -> Estimate:
    *inner, (index, *ends) = node.limits
    first, last = map(translator.value, ends)
    if not all(end.is_finite is not False for end in ends):
        return UNKNOWN
    i = Node("input", (), max(low(first.value), -(2.0**50)), min(high(last.value), 2.0**50), is_block=True)
    term = translator.binding(index, Estimate(i, grain=1.0)).value(
        sp.Sum(node.function, *inner) if inner else node.function
    )
    limits = (where(_is_whole(end), end.value, math.nan) for end in (first, last))
    results = Node("summation", (closure(i, (term.value, term.error)), *limits))
    return Estimate(item(results, 0, 0.0 if low(term.value) >= 0 else -math.inf), item(results, 1, 0.0))


def _is_whole(x: Estimate) -> Term:
    if x.grain >= 1:
        return 1.0
    fraction = x.value - graph.rising("floor", x.value)
    return graph.both(graph.negation(fraction), less(x.error, 2.0**-20))


def root(translator: Estimator, node: ImplicitRoot) -> Estimate:
    lo, hi = translator.value(node.lo), translator.value(node.hi)
    steps = node.has_steps
    x = Node("input", (), low(lo.value) - steps, high(hi.value), is_block=True)
    rough, careful = _balance(translator.binding(node.x, Estimate(x)), node.f)
    # Next to the root, f >= 0 lies above it for side 1 and below it for side -1.
    functions = closure(x, [rough * node.side]), closure(x, [careful.value * node.side, careful.error * 1.1])
    shape: list[Term] = []
    if node.shape != MONOTONE:
        shape = [node.shape == CONVEX, stays_positive(translator, node.f, node.x, node.side)]
    results = Node("root", (*functions, lo.value, hi.value, node.side, steps, *shape))
    value = item(results, 0, low(lo.value), high(hi.value))
    error: Term = item(results, 1, 0.0)
    for end, limit in ((lo, node.lo), (hi, node.hi)):
        if limit.is_finite is not False:
            error = error + end.error * less(abs(value - end.value), error + 2 * end.error, strict=False)
    return Estimate(value, error)


def skips_no_integer(translator: Estimator, node: ImplicitRoot) -> Term:
    """Whether f < 0 at the integer before the root. A count ignores a dip that lies between two integers."""
    x, start = translator.value(node), translator.value(node.lo if node.side > 0 else node.hi)
    before = (graph.rising("ceil", x.value * node.side - 2 * x.error) - 1.0) * node.side
    f = _balance(translator.binding(node.x, Estimate(before)), node.f)[1]
    is_inside = less(start.value * node.side, before * node.side, strict=False)
    return graph.either(graph.negation(is_inside), less(f.value + 1.1 * f.error, 0.0))


def _balance(translator: Estimator, f: sp.Expr) -> tuple[Term, Estimate]:
    """Two functions with the sign of f: ln(P/N), where f = P - N, and an estimate that is close to it near a root.

    A bound spans many orders of magnitude, and the secant method needs it nearly straight.
    """
    terms = sp.Add.make_args(f)
    if any(map(translator.is_wild, terms)):
        parts = [translator.signed(term) for term in terms]
        sides = [[Signed(part.size) for part in parts if graph.is_constant(part.sign, sign)] for sign in (1, -1)]
        if all(sides) and sum(map(len, sides)) == len(parts):
            positive, negative = (functools.reduce(operator.add, side).size for side in sides)
            return positive.value - negative.value, positive - negative
        scale = Signed(Estimate(-functools.reduce(maximum, (part.size.value for part in parts))))
        values = [(part * scale).estimate for part in parts]
        total = functools.reduce(operator.add, values)
    else:
        values, total = [translator.value(term) for term in terms], translator.value(f)
    gain: Term = 0.0
    loss: Term = 0.0
    for x in (value.value for value in values):
        above = x if low(x) >= 0 else 0.0 if high(x) <= 0 else maximum(x, 0.0)
        gain, loss = gain + above, loss + (0.0 if above is x else above - x)
    if len(terms) == 1 or graph.is_constant(gain, 0) or graph.is_constant(loss, 0):
        return total.value, total
    weight = graph.divide(2.0, gain + loss)
    return graph.rising("log", graph.divide(gain, loss), 0.0), Estimate(total.value * weight, total.error * weight)
