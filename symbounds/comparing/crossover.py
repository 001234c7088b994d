"""Two bounds against each other: where their thresholds cross as one parameter moves."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import mpmath
import sympy as sp

from symbounds.comparing.rivals import PAIR, natural_unknowns, rivals
from symbounds.export.subjects import by_symbol, formula_symbols, listed
from symbounds.expr.budget import within
from symbounds.expr.domain import Domain
from symbounds.expr.errors import DomainError, Impossible, SymboundsError, Undecided
from symbounds.expr.functions import U
from symbounds.expr.precision import as_mpf, context
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.root import CONVEX, MONOTONE, ImplicitRoot
from symbounds.kernel.algebra.signs import sign_on
from symbounds.kernel.evaluation.chart import Interval, Intervals, SignChart
from symbounds.theory.arguments import Formula, Given, Value, Variable
from symbounds.theory.checking import SECONDS, checked_timeout
from symbounds.theory.inputs import find_symbol
from symbounds.theory.theorem import Theorem
from symbounds.typeset.numerals import approximate

DIGITS = 8
_FAR = 10**1000
_TIE, _UNKNOWN, _OUTSIDE = "equal", "unknown", ""

Stretch = tuple[mpmath.mpf, mpmath.mpf, str]


@dataclass(frozen=True, repr=False)
class Crossings:
    """Which of two bounds has the better threshold for `variable`, as the parameter `along` runs over the reals.

    Each of the `stretches` is (from, to, better), where better is a bound's name, "equal" or "unknown". They cover
    the values at which the conditions of both bounds hold. Thresholds are compared before they are rounded.
    """

    variable: str
    along: str
    stretches: tuple[tuple[mpmath.mpf, mpmath.mpf, str], ...]

    @property
    def points(self) -> tuple[mpmath.mpf, ...]:
        """Where the better bound changes, certified to 8 digits."""
        neighbours = pairwise(self.stretches)
        return tuple(a[1] for a, b in neighbours if a[1] == b[0] and not {a[2], b[2]} & {_TIE, _UNKNOWN})

    @property
    def complete(self) -> bool:
        """Whether every stretch is settled, so that there is no other crossing from 1e-1000 to 1e1000."""
        return all(better != _UNKNOWN for *_, better in self.stretches)

    def __repr__(self) -> str:
        words = {_TIE: "they are equal", _UNKNOWN: "not settled"}
        return "\n".join(
            f"{self.along} from {approximate(lo, DIGITS)} to {approximate(hi, DIGITS)}: "
            f"{words.get(better, f'{better} is better')}"
            for lo, hi, better in self.stretches
        )


def crossings(
    first: Formula,
    second: Formula,
    values: Given | None = None,
    /,
    *,
    along: Variable | None = None,
    unknown: Variable | None = None,
    timeout: float = SECONDS,
    **keywords: Value,
) -> Crossings:
    """Where two bounds cross, by interval arithmetic, and which is better in between.

    Each bound is a catalogue key, a formula or a theorem. Two symbols are left without a value: the thresholds for
    `unknown` are followed `along` the other. By default the unknown is whichever has the simpler formulas. To look at
    a part only, give a range, as in epsilon="0.001..0.5". What is not settled in `timeout` seconds is marked as such.
    """
    *pair, window = rivals(first, second, by_symbol(values, keywords))
    first, second = pair
    if first.kind != second.kind:
        raise Impossible("an upper and a lower bound do not cross. `compare` gives their ratio.")
    free = formula_symbols(first) | formula_symbols(second)
    named = {*(end.lhs for end in window), *([] if along is None else [find_symbol(along, free, PAIR)])}
    natural = [y for y in natural_unknowns(*(t.renaming.inward(t.relation) for t in pair)) if y not in named]
    if unknown is None and not natural:
        raise SymboundsError(f"say what to compare the bounds for: one of {listed(free - named) or 'their symbols'}.")
    y = min(natural, key=partial(_difficulty, pair)) if unknown is None else find_symbol(unknown, free, PAIR)
    if len(free - {y}) != 1 or not named <= free - {y}:
        raise SymboundsError(f"to find where bounds cross, give values for all but one of: {listed(free - {y})}.")
    (x,) = free - {y}
    a, b = first.solve(y), second.solve(y)
    if a.edge.side != b.edge.side:
        raise Impossible(f"one of these limits {y} from above, and the other from below.")
    for solution in (a, b):
        if solution.far_ends:
            raise Impossible(f"{solution.theorem.name} limits {y} from both sides, so one threshold does not rank it.")
    advantage = (b.edge.value - a.edge.value) * a.edge.side * (1 if a.guarantee == "sufficient" else -1)
    domain = a.given_domain.assuming(*b.given_domain.conditions())
    chart = _Chart(x, domain)
    conditions = [*window, *(c for c in domain.constraints if c.free_symbols == {x})]
    names = {">": first.name, "<": second.name, "==": _TIE}
    found: list[tuple[Intervals, str]] = []
    parts = ((part, names.get(sign, sign)) for part, sign in chart.signs_where(advantage, conditions))
    within(checked_timeout(timeout), lambda: found.extend(parts), lambda: None)
    found.append((chart.without(chart.range, *(part for part, _ in found)), _UNKNOWN))
    stretches = _joined([(*chart.ends(interval), better) for part, better in found for interval in part])
    if not stretches:
        raise Impossible(f"there is no {x} at which the conditions of both bounds hold.")
    return Crossings(y.name, x.name, tuple((as_mpf(lo), as_mpf(hi), better) for lo, hi, better in stretches))


def _difficulty(pair: list[Theorem], y: sp.Symbol) -> int:
    """Which of the thresholds for y is the less elementary."""
    try:
        formulas = sp.Tuple(*(theorem.solve(y).expr for theorem in pair))
    except (Impossible, DomainError, Undecided):
        return 9
    return len(formulas.atoms(ImplicitRoot)) * 2 or int(formulas.has(U, sp.LambertW))


class _Fork(NamedTuple):
    """For each sign of `test`, something that has the sign sought there. Elsewhere that sign cannot be told."""

    test: sp.Expr
    branches: dict[str, sp.Expr | _Fork]


class _Chart(SignChart):
    """Along a parameter that is taken as real."""

    def __init__(self, x: sp.Symbol, domain: Domain) -> None:
        self.domain = Domain(((x, replace(domain.range(x), integer=False)),))
        super().__init__(x, self.domain.range(x), digits=DIGITS + 2)

    def signs_where(self, f: sp.Expr, conditions: list[sp.Basic]) -> Iterator[tuple[Intervals, str]]:
        allowed = self.where_all(conditions, self.range)
        yield self.without(self.range, allowed, self.unsettled), _OUTSIDE
        yield from self._signs(f, allowed)

    def _signs(self, f: sp.Expr | _Fork, among: Intervals) -> Iterator[tuple[Intervals, str]]:
        """The parts on which f is positive, negative and zero."""
        among = [interval for interval in among if not _is_sliver(*self.ends(interval))]
        if fork := f if isinstance(f, _Fork) else _around_root(f) or _by_branches(f):
            for part, sign in self._signs(fork.test, among):
                yield from self._signs(fork.branches[sign], part) if part and sign in fork.branches else ()
            return
        # Positive factors only widen enclosures.
        factors = sp.Mul.make_args(sp.factor_terms(f))
        f = sp.Mul(*(factor for factor in factors if not sign_on(factor, self.domain).is_positive))
        for sign in (">", "<", "=="):
            yield (found := self.where(sp.Rel(f, 0, sign, evaluate=False), among)), sign
            among = self.without(among, found, self.unsettled)

    def ends(self, interval: Interval) -> tuple[mpmath.mpf, mpmath.mpf]:
        return context().mpf(self.number(interval.lo, 1)), context().mpf(self.number(interval.hi, -1))


def _by_branches(f: sp.Expr) -> _Fork | None:
    """Splits at a maximum, a minimum or an absolute value, so that a branch common to both thresholds cancels."""
    node = min(f.atoms(sp.Max, sp.Min, sp.Abs), key=sp.count_ops, default=None)
    if node is None or not node.free_symbols <= f.free_symbols:
        return None
    first, *others = (node.args[0], -node.args[0]) if isinstance(node, sp.Abs) else node.args
    rest = build(node.func, *others) if others[1:] else others[0]
    branches = {sign: substitute(f, {node: branch}) for sign, branch in ((">", first), ("<", rest), ("==", first))}
    return _Fork(rest - first if isinstance(node, sp.Min) else first - rest, branches)


def _around_root(f: sp.Expr) -> _Fork | None:
    """Places a closed form against an implicit root by the sign of the root's function there."""
    if len(roots := f.atoms(ImplicitRoot)) != 1:
        return None
    (root,) = roots
    rest, moving = f.as_independent(root, as_Add=True)
    if not (scale := moving / root).is_Rational:
        return None
    # `beyond` has the sign of f where the root lies beyond the point, on the side where its function is not negative.
    point, beyond = {root.x: -rest / scale}, scale * root.side
    fork = _Fork(substitute(root.f, point), {"<": beyond})
    if root.shape == MONOTONE:
        fork.branches[">"] = -beyond
    elif root.shape == CONVEX:
        fork.branches[">"] = _Fork(root.side * substitute(root.f.diff(root.x), point), {">": -beyond})
    for end, side in ((root.lo, 1), (root.hi, -1)):
        fork = fork if end.is_infinite else _Fork(side * (point[root.x] - end), {">": fork, "<": side * scale})
    return fork


def _joined(stretches: list[Stretch]) -> list[Stretch]:
    """They cover a range. In order, without the slivers between them, and without those that are not to be reported."""
    joined: list[Stretch] = []
    for lo, hi, better in sorted(stretches):
        if lo >= hi or (better == _UNKNOWN and _is_sliver(lo, hi) and len(stretches) > 1):
            continue
        if joined:
            lo = joined.pop()[0] if joined[-1][2] == better else joined[-1][1]
        joined.append((lo, hi, better))
    inside = (stretch for stretch in joined if stretch[2] != _OUTSIDE)
    return [(lo, hi, better) for lo, hi, better in inside if better != _UNKNOWN or not _is_remote(lo, hi)]


def _is_sliver(lo: mpmath.mpf, hi: mpmath.mpf) -> bool:
    return bool((hi - lo) * 10 ** (DIGITS + 1) <= min(abs(lo), abs(hi)) < mpmath.inf)


def _is_remote(lo: mpmath.mpf, hi: mpmath.mpf) -> bool:
    """Whether it lies where no search can reach, next to 0 or to infinity."""
    return bool(max(-lo, hi) * _FAR < 1 or max(lo, -hi) > _FAR)
