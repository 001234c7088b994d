"""Where a claim in one variable holds, and where it fails."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import sympy as sp

from symbounds.expr.domain import Domain, Limit
from symbounds.expr.errors import LimitError, Undecided
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.steps import Step
from symbounds.expr.terms.definedness import defined
from symbounds.kernel.algebra.probes import Exact, is_long
from symbounds.kernel.evaluation.chart import Cut, Intervals, SignChart
from symbounds.kernel.evaluation.intervals import End
from symbounds.kernel.evaluation.line import bounds
from symbounds.kernel.proof import Inequality
from symbounds.prove.samples import roundest_between, simplest_between

_MOST_STRETCHES = 300
_MOST_PIECES = 4
_MOST_SUSPECTS = 40
_SIMPLE = 1000
_LONGEST_END = 10**500


def _is_on_a_line(link: sp.Basic, domain: Domain) -> bool:
    return len(domain.symbols) == 1 and isinstance(link, Inequality)


def _charted(link: sp.Basic, domain: Domain, most: int) -> tuple[SignChart, Intervals, Intervals]:
    """The chart of a link's one variable, the domain on it, and where the link holds."""
    ((x, own),) = domain.ranges
    chart = SignChart(x, own, digits=12, most=most)
    allowed = chart.where_all([part for c in domain.constraints for part in (*defined(c), c)], chart.range)
    return chart, allowed, chart.where_all([*defined(link), link], allowed)


def _inner_end(chart: SignChart, cut: Cut, side: int) -> End:
    with precision(192):
        return bounds(chart.exact(cut, side), {})[side > 0]


def _inner(lo: End, hi: End) -> Fraction:
    if isinstance(lo, float):
        return Fraction(0) if isinstance(hi, float) else -_inner(-hi, math.inf)
    return simplest_between(lo, 2 * abs(lo) + 1 if isinstance(hi, float) else hi)


def suspects(link: sp.Basic, domain: Domain, most: int) -> Iterator[Exact]:
    """A simple point from each stretch on which the link is not known to hold, after a scan of `most` stretches."""
    if not _is_on_a_line(link, domain) or is_long(link):
        return
    with suppress(Undecided, LimitError, RecursionError):
        chart, allowed, holds = _charted(link, domain, most)
        for part in [*chart.without(allowed, holds, chart.unsettled), *chart.doubts(holds)][:_MOST_SUSPECTS]:
            lo, hi = _inner_end(chart, part.lo, 1), _inner_end(chart, part.hi, -1)
            inset = 0 if isinstance(lo, float) or isinstance(hi, float) else (hi - lo) / 8
            point = _inner(*sorted((lo + inset, hi - inset)))
            for number in (math.ceil(point), math.floor(point)) if chart.whole else (point,):
                yield {chart.x: sp.Rational(number)}


def holding(link: sp.Basic, domain: Domain) -> Step | None:
    """Intervals on which the link holds, by its sign chart. An end that is not simple is rounded inwards."""
    if not _is_on_a_line(link, domain):
        return None
    pieces = []
    with suppress(Undecided, LimitError, RecursionError):
        chart, allowed, holds = _charted(link, domain, _MOST_STRETCHES)
        outer = [cut for part in allowed for cut in part] if len(allowed) == 1 else [*chart.range[0]]
        for part in holds[:_MOST_PIECES]:
            ends = [_limit(chart, part.end(side), side) for side in (1, -1) if part.end(side) not in outer]
            # Nobody reads an end of hundreds of digits.
            is_readable = all(abs(end.value.p) * end.value.q <= _LONGEST_END for end in ends)
            if ends and is_readable and (len(ends) < 2 or ends[0].value <= ends[1].value):
                pieces.append(sp.And(*(end.on(chart.x) for end in ends), evaluate=len(ends) < 2))
    if not pieces:
        return None
    return Step(f"Within the domain, it does hold for {' and for '.join(['{}'] * len(pieces))}", None, tuple(pieces))


def _limit(chart: SignChart, cut: Cut, side: int) -> Limit:
    end = _inner_end(chart, cut, side)
    if (chart.whole or (cut.lo == cut.hi and cut.lo.is_Rational)) and end.denominator <= _SIMPLE and abs(end) < 10**15:
        return Limit(sp.Rational(end), side, not chart.is_attained(cut, side))
    near, far = (end + side * abs(end) / 10**digits for digits in (7, 4))
    return Limit(sp.Rational(roundest_between(*sorted((near, far)))), side, False)
