"""Two bounds against each other: where their thresholds cross as one parameter moves."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import mpmath
import sympy as sp

from symbounds.comparing.rivals import PAIR, natural_unknowns, rivals
from symbounds.comparing.stretches import DIGITS, signs_along
from symbounds.export.ranges import read_ends
from symbounds.export.subjects import by_symbol, checked_timeout, formula_symbols, listed
from symbounds.expr.domain import Range
from symbounds.expr.errors import DomainError, Impossible, SymboundsError, Undecided
from symbounds.expr.functions import U
from symbounds.expr.precision import as_mpf, context
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.signs import ANY, NEGATIVE, POSITIVE, ZERO
from symbounds.kernel.evaluation.line import End
from symbounds.theory.arguments import Formula, Given, Value, Variable
from symbounds.theory.checking import SECONDS
from symbounds.theory.inputs import find_symbol
from symbounds.theory.theorem import Theorem
from symbounds.typeset.numerals import approximate

_TIE, _UNKNOWN = "equal", "unknown"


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
    given = by_symbol(values, keywords)
    windows = {x: read_ends(v) for x, v in given.items() if isinstance(v, str) and ".." in v}
    pair = rivals(first, second, {x: value for x, value in given.items() if x not in windows})
    if pair[0].kind != pair[1].kind:
        raise Impossible("an upper and a lower bound do not cross. `compare` gives their ratio.")
    free = formula_symbols(pair[0]) | formula_symbols(pair[1])
    named = {*windows, *([] if along is None else [find_symbol(along, free, PAIR)])}
    natural = [y for y in natural_unknowns(*(t.renaming.inward(t.relation) for t in pair)) if y not in named]
    if unknown is None and not natural:
        raise SymboundsError(f"say what to compare the bounds for: one of {listed(free - named) or 'their symbols'}.")
    y = min(natural, key=partial(_difficulty, pair)) if unknown is None else find_symbol(unknown, free, PAIR)
    if len(free - {y}) != 1 or not named <= free - {y}:
        raise SymboundsError(f"to find where bounds cross, give values for all but one of: {listed(free - {y})}.")
    (x,) = free - {y}
    a, b = (theorem.solve(y) for theorem in pair)
    if a.edge.side != b.edge.side:
        raise Impossible(f"one of these limits {y} from above, and the other from below.")
    domain = a.given_domain.assuming(*b.given_domain.conditions())
    if x in windows:
        domain = domain.with_range(x, domain.range(x) & Range(min(windows[x]), max(windows[x]), False, False))
    for solution in (a, b):
        if solution.far_ends:
            raise Impossible(f"{solution.theorem.name} limits {y} from both sides, so one threshold does not rank it.")
    # The advantage of the first.
    lead = (b.edge.value - a.edge.value) * a.edge.side * (1 if a.guarantee == "sufficient" else -1)
    names = {POSITIVE: pair[0].name, NEGATIVE: pair[1].name, ZERO: _TIE, ANY: _UNKNOWN}
    found = signs_along(lead, x, domain, checked_timeout(timeout))
    if not found:
        raise Impossible(f"there is no {x} at which the conditions of both bounds hold.")
    return Crossings(y.name, x.name, tuple((_real(s.lo), _real(s.hi), names[s.sign]) for s in found))


def _difficulty(pair: tuple[Theorem, Theorem], y: sp.Symbol) -> int:
    """Which of the thresholds for y is the less elementary."""
    try:
        formulas = sp.Tuple(*(theorem.solve(y).expr for theorem in pair))
    except (Impossible, DomainError, Undecided):
        return 9
    return len(formulas.atoms(ImplicitRoot)) * 2 or int(formulas.has(U, sp.LambertW))


def _real(end: End) -> mpmath.mpf:
    return as_mpf(context().mpf(end) if isinstance(end, float) else context().mpf(end.numerator) / end.denominator)
