"""Constants and special functions as estimates: which kernel computes each, and how errors pass through it."""

from __future__ import annotations

import functools
import math
from dataclasses import replace

import sympy as sp

from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions import Declaration
from symbounds.expr.precision import context
from symbounds.kernel.evaluation import exact
from symbounds.numeric.floats import CALL, TINY, UNIT
from symbounds.numeric.generate import graph
from symbounds.numeric.generate.estimate import UNKNOWN, ZERO, Estimate, Signed, choice, gentle
from symbounds.numeric.generate.graph import INF, Node, Term, item, less, low, rising, where


@functools.lru_cache(maxsize=4096)
def constant_parts(e: sp.Expr) -> tuple[Estimate, Signed]:
    """A constant as a float, and by its logarithm."""
    if e.is_infinite and e.is_extended_real:
        return Estimate(float(e)), Signed(Estimate(math.inf), float(sp.sign(e)))
    try:
        number = exact.to_mpf(e, digits=40)
    except (Undefined, Undecided):
        return UNKNOWN, Signed(UNKNOWN)
    if number == 0:
        return ZERO, Signed(Estimate(-math.inf))
    value, size = float(number), float(context(40).log(context(40).fabs(number)))
    signed = Signed(
        ZERO if e in (1, -1) else Estimate(size, 0.0 if abs(size) > 1e-20 else 1e-39, UNIT), math.copysign(1, value)
    )
    if e.is_Rational and math.isfinite(value) and sp.Rational(value) == e:
        return Estimate.exact(value), signed
    return Estimate(value, 0.0 if abs(value) > TINY else TINY, UNIT), signed


def declared(function: Declaration, args: list[Estimate]) -> Estimate:
    """A function by its declared kernel. Unless it is gentle it is monotone, so two corners bound the error."""
    name = function.array.rpartition(".")[2]
    lo, hi = float(function.values.lo), float(function.values.hi)
    if function.gentle:
        return gentle(name, args[0], max(-lo, hi) * (1 + CALL))
    spans = [Estimate(x.value, x.absolute, x.relative + CALL).span() for x in args]
    corners = zip(*(span[:: function.argument(i).trend] for i, span in enumerate(spans)), strict=True)
    least, most = (Node(name, corner) for corner in corners)
    value = Node(name, tuple(x.value for x in args), lo - CALL * abs(lo), hi + CALL * abs(hi))
    return Estimate(value, abs(most - least) + TINY, 16 * CALL)


def excess(s: Estimate, plus: float) -> Estimate:
    """`plus` + w, where w = U(1 + s) - 1 is concave, at least s, and 0 at 0, so it magnifies no relative error."""
    least, most = max(low(s.value), 0.0), graph.high(s.value)
    value = Node("excess", (s.value, plus, least, most), least + plus, 2 * most + 2 + plus)
    if least >= 0.5:
        return Estimate(value, s.absolute * (1 + 1 / least), s.relative + 8 * CALL)
    share = graph.divide(value - plus + 2 * UNIT, value) if plus and not graph.is_constant(s.absolute, 0) else 1.0
    return Estimate(value, 0.0, s.ratio() * share + 8 * CALL)


def log_shortfall(s: Estimate) -> Estimate:
    """ln(-W(-exp(-1 - s))), which passes errors on as `excess` does."""
    return Estimate(Node("log_shortfall", (s.value,), -INF, 0.0), 0.0, s.ratio() + 3 * CALL)


def log_lambert(x: Signed, below_branch: Estimate) -> Estimate:
    """ln |W(x)| on the principal branch. `below_branch` is -1 - ln |x|."""
    value = Node("log_omega", (x.size.value,))
    positive = Estimate(value, x.size.error / (1 + rising("exp", value)) + 2 * CALL, CALL)
    return choice(less(0.0, x.sign), positive, log_shortfall(below_branch))


def deviance(x: Estimate, m: Estimate, d: Estimate) -> Estimate:
    value = Node("deviance", (x.value, m.value, d.value), 0.0)
    return Estimate(value, 0.0, 6 * (x.ratio() + m.ratio(pole=True)) + 64 * UNIT + 3 * d.ratio())


def log_gamma(x: Estimate) -> Estimate:
    value = where(less(0.0, x.value), Node("log_gamma", (x.value,), -0.13), math.nan)
    slope = abs(x.value * rising("log", x.value, 0.0)) + 1
    return Estimate(value, x.ratio(pole=True) * slope + 2 * CALL, 2 * CALL)


def log_choose(n: Estimate, k: Estimate, kernel: str = "log_choose") -> Estimate:
    """ln binomial(n, k), or with the kernel `log_sum` the logarithm of the partial sum up to it."""
    few = graph.maximum(graph.minimum(k.value, n.value), 0.0)
    rest = n.value - few + 0.5
    by_n: Term = rising("log1p", few / rest, -1.0) * 1.5
    by_k = abs(rising("log", rest / (few + 0.5), 0.0)) + 1
    return Estimate(Node(kernel, (n.value, k.value)), n.error * by_n + k.error * by_k + 32 * CALL, 2 * CALL)


def log_tail(n: Estimate, k: Estimate, p: Estimate, q: Estimate) -> Estimate:
    results = Node("log_tail", (n.value, k.value, p.value, q.value))
    # One more trial, or one more success, changes the odds' effect by about 1/n or 1/k of itself.
    counts = n.error / graph.maximum(n.value - k.value, 1.0) + k.error / graph.maximum(k.value, 1.0)
    counts = where(less(counts, 1e-9), counts * 4, math.nan)
    odds = p.ratio() + q.ratio() + counts + 2 * UNIT
    estimate = Estimate(item(results, 0, -INF, 0.0), item(results, 1, 0.0))
    return replace(estimate, absolute=estimate.absolute + odds * item(results, 2, 0.0))
