"""The values that a parameter takes in a sweep: lists, and ranges written LO..HI[:POINTS][:log|:linear]."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import sympy as sp

from symbounds.expr.errors import LimitError, SymboundsError
from symbounds.expr.precision import context
from symbounds.kernel.evaluation.exact import to_mpf
from symbounds.reading.values import read_value

MOST_POINTS = 100_000
_TABLE_POINTS = 10
# Values that are so many times apart are shown on a logarithmic scale.
WIDE = 50
_RANGE = re.compile(r"(?P<lo>[^:]+?)\.\.(?P<hi>[^:.][^:]*)(:\s*(?P<points>\d{1,9})\s*)?(:\s*(?P<scale>log|linear))?")
_COMMA = re.compile(r",(?![^(]*\))")


class Axis(NamedTuple):
    """Exact values of one symbol. `scale` is "log" or "linear" for a range, and None for a list."""

    symbol: sp.Symbol
    points: tuple[sp.Expr, ...]
    scale: str | None = None


def is_sweep(given: object) -> bool:
    if isinstance(given, str):
        return ".." in given or bool(_COMMA.search(given))
    return isinstance(given, Iterable) and not isinstance(given, bytes | Mapping) and getattr(given, "ndim", 1) > 0


def read_axis(symbol: sp.Symbol, given: Iterable[object], is_count: bool, dense: int | None = None) -> Axis:
    """With `dense`, a range has that many points unless it says otherwise, and a wide one is logarithmic."""
    points: list[sp.Expr] = []
    scale = None
    for item in itertools.islice(_COMMA.split(given) if isinstance(given, str) else given, MOST_POINTS + 1):
        if isinstance(item, str) and ".." in item:
            more, scale = _range(item.strip(), is_count, dense)
            points += more
        elif isinstance(item, str) and re.fullmatch(r"0\d\d", item):
            raise SymboundsError("a comma separates the values of a list, so write 1000 and not 1,000.")
        else:
            points.append(read_value(item))
        _check_size(len(points))
    if not points:
        raise SymboundsError("the list is empty.")
    return Axis(symbol, tuple(dict.fromkeys(points)), scale)


def read_ends(text: str) -> tuple[sp.Expr, sp.Expr]:
    """The two ends of LO..HI."""
    found = _RANGE.fullmatch(text)
    if not found:
        raise SymboundsError(f"{text[:60]!r} is not a range. Write 1..100, 0.01..0.1:10 or 10..1e6:6:log.")
    lo, hi = read_value(found["lo"]), read_value(found["hi"])
    if not (lo.is_Rational and hi.is_Rational) or lo == hi:
        raise SymboundsError(f"the ends of the range {text[:60]} must be two different rational numbers.")
    return lo, hi


def _check_size(size: int) -> None:
    if size > MOST_POINTS:
        raise LimitError(f"a sweep has at most {MOST_POINTS:,} points. Say how many, as in 1..1e6:20:log.")


def _range(text: str, is_count: bool, dense: int | None) -> tuple[list[sp.Expr], str]:
    lo, hi = read_ends(text)
    options = [part.strip() for part in text.split(":")[1:]]
    is_wide = dense and min(lo, hi) > 0 and max(lo / hi, hi / lo) >= WIDE
    is_log = "log" in options or bool(is_wide and "linear" not in options)
    if is_log and min(lo, hi) <= 0:
        raise SymboundsError(f"the ends of the logarithmic range {text[:60]} must be positive.")
    steps = abs(hi - lo) if is_count else _TABLE_POINTS - 1
    steps = math.ceil(abs(context().log10(to_mpf(hi / lo))) - 1e-9) if is_log else int(steps)
    size = int(options[0]) if options and options[0].isdigit() else dense or max(steps + 1, 2)
    if size < 2:
        raise SymboundsError("a range has at least 2 points.")
    _check_size(size)
    return [lo, *_between(lo, hi, size, is_log, is_count), hi], "log" if is_log else "linear"


def _between(lo: sp.Expr, hi: sp.Expr, size: int, is_log: bool, is_count: bool) -> list[sp.Expr]:
    """The inner points, as short decimals, so that what a table shows is what was evaluated."""
    if lo.is_Integer and not is_log and abs(hi - lo) == size - 1:
        return [sp.Integer(k) for k in range(lo, hi, 1 if hi > lo else -1)[1:]]
    mp = context(60)
    a, b = mp.mpf(to_mpf(lo, digits=60)), mp.mpf(to_mpf(hi, digits=60))
    shares = [mp.mpf(i) / (size - 1) for i in range(size)]
    exact = [a * (b / a) ** t if is_log else mp.chop(a + (b - a) * t, abs(b - a) / 10**50) for t in shares]
    points = []
    for x, after in itertools.pairwise(exact[1:]):
        # Enough digits to place the point within a hundredth of a step.
        digits = 3 + max(0, int(mp.log10(abs(x / (after - x))))) if x and x != after else 1
        point = read_value(mp.nstr(x, digits))
        points.append(sp.floor(point + sp.S.Half) if is_count else point)
    return points
