"""The certified sign of a difference of thresholds along one variable, as far as time allows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.budget import within
from symbounds.expr.domain import Domain, Range, gap, is_strict
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.root import CONVEX, MONOTONE, ImplicitRoot
from symbounds.expr.signs import ANY, NEGATIVE, POSITIVE, SIGNS, ZERO, Sign
from symbounds.kernel.algebra.signs import sign_on
from symbounds.kernel.evaluation.chart import SignChart
from symbounds.kernel.evaluation.line import End, Stretch, fraction_of

DIGITS = 8
_FAR = Fraction(10) ** 1000
_OUTSIDE = Sign()  # no point of the domain is there


@dataclass(frozen=True)
class _Fork:
    """What has the sign sought where `test` is positive, negative and zero."""

    test: sp.Expr
    above: _Plan
    below: _Plan
    tie: _Plan = None


# An expression with the sign sought, or a case split, or `_OUTSIDE`, or None for a sign that cannot be told.
_Plan: TypeAlias = sp.Expr | _Fork | Sign | None


def signs_along(f: sp.Expr, x: sp.Symbol, domain: Domain, seconds: float) -> list[Stretch]:
    """Stretches that cover the domain out to 1e±1000, with ends good to `DIGITS` digits. An unsettled sign is ANY."""
    range_ = replace(domain.range(x), integer=False)
    if range_.is_empty:
        return []
    lo, hi = fraction_of(range_.lo), fraction_of(range_.hi)
    plan: _Plan = f
    for condition in domain.constraints:
        if condition.free_symbols == {x} and not isinstance(condition, sp.Ne):
            is_inequality = isinstance(condition, Relational) and condition.rel_op != "=="
            tie = _OUTSIDE if is_inequality and is_strict(condition) else plan
            plan = _Fork(gap(condition), plan, _OUTSIDE, tie) if is_inequality else None
    found: list[Stretch] = []
    stretches = _Walk(x, Domain(((x, range_),))).signs(plan, lo, hi)
    within(seconds, lambda: found.extend(stretches), lambda: None)
    return [stretch for stretch in _merged(found, lo, hi) if stretch.sign != _OUTSIDE and not _is_remote(stretch)]


@dataclass(frozen=True)
class _Walk:
    x: sp.Symbol
    domain: Domain

    def signs(self, plan: _Plan, lo: End, hi: End) -> Iterator[Stretch]:
        if plan is None or isinstance(plan, Sign):
            yield Stretch(lo, hi, plan or ANY)
        elif isinstance(plan, _Fork):
            for part in _merged(list(self.signs(plan.test, lo, hi)), lo, hi):
                branch = {POSITIVE: plan.above, NEGATIVE: plan.below, ZERO: plan.tie}.get(part.sign)
                yield from self.signs(branch, part.lo, part.hi)
        elif fork := _around_root(plan) or _by_branches(plan):
            yield from self.signs(fork, lo, hi)
        else:
            yield from self._chart(self._reduced(plan), lo, hi)

    def _reduced(self, f: sp.Expr) -> sp.Expr:
        """Without its positive factors, which only widen enclosures."""
        factors = sp.Mul.make_args(sp.factor_terms(f))
        return sp.Mul(*(factor for factor in factors if not sign_on(factor, self.domain).is_positive))

    def _chart(self, f: sp.Expr, lo: End, hi: End) -> Iterator[Stretch]:
        ends = (sp.oo * end if isinstance(end, float) else sp.Rational(end) for end in (lo, hi))
        chart = SignChart(self.x, Range(*ends), digits=DIGITS + 2)
        rest = chart.range
        for sign in (">", "<", "=="):
            found = chart.where(sp.Rel(f, 0, sign, evaluate=False), rest)
            rest = chart.without(rest, found, chart.unsettled)
            pairs = (
                [fraction_of(chart.exact(cut, side)) for cut, side in zip(part, (1, -1), strict=True)] for part in found
            )
            yield from (Stretch(a, b, SIGNS[sign]) for a, b in pairs if a < b)


def _by_branches(f: sp.Expr) -> _Fork | None:
    """Splits at a maximum or minimum, so that a branch common to both thresholds cancels."""
    node = min(f.atoms(sp.Max, sp.Min), key=sp.count_ops, default=None)
    if node is None or not node.free_symbols <= f.free_symbols:
        return None
    first, *others = node.args
    rest = build(node.func, *others) if len(others) > 1 else others[0]
    with_first, with_rest = (substitute(f, {node: branch}) for branch in (first, rest))
    return _Fork(first - rest if isinstance(node, sp.Max) else rest - first, with_first, with_rest, with_first)


def _around_root(f: sp.Expr) -> _Fork | None:
    """Places a closed form against an implicit root by the sign of the root's function there."""
    if len(roots := f.atoms(ImplicitRoot)) != 1:
        return None
    (root,) = roots
    rest, moving = f.as_independent(root, as_Add=True)
    scale = moving / root
    if not scale.is_Rational:
        return None
    point = -rest / scale
    # The sign of f where the root lies beyond the point, on the side where its function is not negative.
    beyond = scale * root.side
    passed: _Plan = -beyond if root.shape == MONOTONE else None
    if root.shape == CONVEX:
        passed = _Fork(root.side * substitute(root.f.diff(root.x), {root.x: point}), -beyond, None)
    fork = _Fork(substitute(root.f, {root.x: point}), passed, beyond)
    for end, side in ((root.lo, 1), (root.hi, -1)):
        fork = fork if end.is_infinite else _Fork(side * (point - end), fork, side * scale)
    return fork


def _merged(stretches: list[Stretch], lo: End, hi: End) -> list[Stretch]:
    """Covers `lo` to `hi`. A gap is closed if it is a sliver, and is otherwise a stretch without a sign."""
    merged: list[Stretch] = []
    start = lo
    for stretch in sorted((s for s in stretches if s.sign), key=lambda s: s.lo):
        if not _is_negligible(start, stretch.lo):
            merged.append(Stretch(start, stretch.lo, ANY))
            start = stretch.lo
        if merged and stretch.sign == merged[-1].sign:
            start = merged.pop().lo
        merged.append(replace(stretch, lo=start))
        start = stretch.hi
    if merged and _is_negligible(start, hi):
        return [*merged[:-1], replace(merged[-1], hi=hi)]
    return [*merged, Stretch(start, hi, ANY)]


def _is_remote(stretch: Stretch) -> bool:
    """Whether it is unsettled only where no search can reach, next to 0 or to infinity."""
    sizes = abs(stretch.lo), abs(stretch.hi)
    return not stretch.sign and (max(sizes) < 1 / _FAR or (min(sizes) > _FAR and (stretch.lo > 0 or stretch.hi < 0)))


def _is_negligible(a: End, b: End) -> bool:
    if isinstance(a, float) or isinstance(b, float):
        return a == b
    return (b - a) * 10 ** (DIGITS + 1) <= min(abs(a), abs(b))
