"""The values given for one symbol: reading them, and checking them against its range."""

from __future__ import annotations

import bisect
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import mpmath
import numpy as np
import sympy as sp
from numpy.typing import NDArray

from symbounds.expr.domain import Range, is_integer
from symbounds.expr.errors import DomainError, SymboundsError
from symbounds.expr.precision import context
from symbounds.expr.rebuild import build
from symbounds.kernel.evaluation import exact
from symbounds.numeric.arrays.blocks import BLOCK, blocks_of, greatest, least
from symbounds.numeric.floats import LARGEST, MOST_WHOLE, SMALLEST
from symbounds.numeric.generate.program import Slot
from symbounds.reading.values import read_value
from symbounds.typeset.numerals import approximate

# Programs are specialised to ranges with these ends: few, but enough to tell that ln(2 C/delta) is far from 0.
LOWER_ENDS = (-math.inf, -LARGEST, -MOST_WHOLE, 0.0, math.ulp(0), 2.0**-128, 2.0**-16, 1.0, 2.0)
UPPER_ENDS = (0.0, 0.5, 1.0, 2.0**24, MOST_WHOLE, LARGEST)


def _float_limits(range_: Range, logged: bool) -> tuple[float, float]:
    """The least and the greatest float whose decimal is in the range, or is the logarithm of a number in it."""
    if not logged:
        return _inner(range_.lo, range_.lo_open, 1), _inner(range_.hi, range_.hi_open, -1)
    if range_.hi <= 0:
        return math.inf, -math.inf
    most = _inner_log(range_.hi, range_.hi_open, -1)
    if range_.lo > 0:
        return _inner_log(range_.lo, range_.lo_open, 1), most
    return -LARGEST if range_.lo == 0 and range_.lo_open else -math.inf, most


def _inner(end: sp.Expr, is_open: bool, inward: int) -> float:
    nearest = float(end)
    if math.isinf(nearest):
        return math.copysign(LARGEST, nearest)
    inside = (read_value(nearest) - end) * inward
    return nearest if inside > 0 or (inside == 0 and not is_open) else math.nextafter(nearest, inward * math.inf)


def _inner_log(end: sp.Expr, is_open: bool, inward: int) -> float:
    if end.is_infinite:
        return LARGEST
    nearest = float(sp.log(end).evalf(20))
    return math.nextafter(nearest, inward * math.inf) if is_open else nearest


def widened(lo: float, hi: float, whole: bool) -> tuple[float, float, bool]:
    """What a program may assume of values from `lo` to `hi`: its range, and whether they are exact integers."""
    lower = LOWER_ENDS[bisect.bisect(LOWER_ENDS, lo) - 1] if lo == lo else -math.inf
    upper = UPPER_ENDS[bisect.bisect_left(UPPER_ENDS, hi)] if hi <= LARGEST else LARGEST
    return lower, upper, whole and lower >= -MOST_WHOLE and upper <= MOST_WHOLE


class Parameter(NamedTuple):
    """A symbol as a call names it: itself, or if `logged` its logarithm. The floats in range are `least` to `most`."""

    symbol: sp.Symbol
    range: Range
    logged: bool
    least: float
    most: float

    @classmethod
    def of(cls, symbol: sp.Symbol, range_: Range, logged: bool = False) -> Parameter:
        return cls(symbol, range_, logged, *_float_limits(range_, logged))


class Limits(NamedTuple):
    """What the values of a column must meet for its `slot` and `clean`, which came from a sample, to be true."""

    lo: float
    hi: float
    whole: bool
    normal: bool

    def admit(self, x: Any, floor: Callable[[Any], Any]) -> Any:
        fine = (x >= self.lo) & (x <= self.hi)
        if self.normal and self.lo < SMALLEST:
            fine &= (abs(x) >= SMALLEST) | (x == 0.0)
        return fine & (floor(x) == x) if self.whole else fine

    def admit_all(self, block: NDArray[Any]) -> bool:
        """The least and the greatest value settle it, with fewer passes, unless there is more to ask than the range."""
        lo = block[block.argmin()]
        if self.whole or (self.normal and lo < SMALLEST):
            return bool(self.admit(block, np.floor).all())
        return bool(self.lo <= lo and block[block.argmax()] <= self.hi)


class Column:
    """`data` holds the numbers, or if `logged` their logarithms. It is `clean` if all are plainly in range.

    Anything but machine numbers is read exactly; `rough` then marks the values that `data` cannot stand for.
    """

    def __init__(self, parameter: Parameter, value: object) -> None:
        self.symbol, self.range, self.logged, self._least, self._most = parameter
        self.label = f"log_{self.symbol.name}" if self.logged else self.symbol.name
        self.data = self._given = _as_array(self.label, value)
        self.rough: NDArray[np.bool_] | None = None
        self._points: NDArray[Any] | None = None
        kind, width = self.data.dtype.kind, self.data.dtype.itemsize
        if kind in "OUT" or (kind == "f" and width > 8):
            self._read_exactly()
            self._least, self._most = _float_limits(self.range, self.logged)
        elif kind == "f" and width < 8:
            decimals = [block.astype(str).astype(float) for block in blocks_of(self.data, self.data.shape)]
            self.data = np.concatenate([np.empty(0), *decimals]).reshape(self.data.shape)
        elif kind not in "iuf":
            raise DomainError(f"{self.label} must hold real numbers, not values of type {self.data.dtype}.")
        self._is_integral = self.range.integer and not self.logged
        # A long array is judged by a sample at first, and each block is checked while it is in the cache anyway.
        self.limits: Limits | None = None
        if self.data.size > 2 * BLOCK and self.data.flags.c_contiguous:
            flat, floats = self.data.reshape(-1), self.data.dtype.kind == "f" and not self.logged
            self._survey(np.append(flat[:: flat.size // 256], flat[-1]))
            lo, hi = max(self._least, self.slot.lo), min(self._most, self.slot.hi)
            self.limits = Limits(lo, hi, floats and self._is_integral, floats)
        else:
            self._survey(self.data)

    def confirms(self, block: Any) -> bool:
        """Whether `slot` and `clean` are true of a block of floats. If not, they are made true of all the data."""
        if self.limits is None or self.limits.admit_all(block):
            return True
        self.limits = None
        self._survey(self.data)
        return False

    def outside(self, block: Any) -> Any:
        """Where floats are out of range. Values that were read exactly have been checked already."""
        if self._points is not None:
            return np.isnan(block)
        wrong = ~((self._least <= block) & (block <= self._most))
        return wrong | (np.floor(block) != block) if self._is_integral else wrong

    def point(self, index: tuple[int, ...]) -> sp.Expr | None:
        """The exact value at an index of the broadcast arrays; None if it is out of range."""
        if self._points is not None:
            return _element(self._points, index)
        number = _element(self.data, index)
        if self.outside(np.float64(number)):
            return None
        if self.logged:
            return sp.S.Zero if number == -math.inf else build(sp.exp, read_value(number))
        return read_value(number)

    def describe(self, index: tuple[int, ...]) -> str:
        value = _element(self._given, index)
        if isinstance(value, int) and value.bit_length() > 200:
            return f"{self.label} = {approximate(value, 6)}"
        return f"{self.label} = {str(value)[:60]}"

    def _survey(self, data: NDArray[Any]) -> None:
        lo, hi = (float(least(data)), float(greatest(data))) if data.size else (math.nan, math.nan)
        whole = (self._is_integral or not data.ndim or data.dtype.kind != "f") and self._is_whole(data)
        self.clean = self._least <= lo and hi <= self._most and whole >= self._is_integral and self.rough is None
        if not self.clean and data.size:
            lo, hi = float(np.fmin.reduce(data, None)), float(np.fmax.reduce(data, None))
            if self._points is None:
                lo, hi = max(self._least, lo), min(self._most, hi)
        if self.clean and lo < SMALLEST and not self.logged and data.dtype.kind == "f":
            self.clean = not any(map(has_subnormal, blocks_of(data, data.shape)))
        self.slot = Slot(self.symbol, *widened(lo, hi, whole or self._is_integral), self.logged, data.ndim > 0)

    def _is_whole(self, data: NDArray[Any]) -> bool:
        if self.logged or self.data.dtype.kind != "f":
            return not self.logged
        return all((np.floor(block) == block).all() for block in blocks_of(data, data.shape))

    def _read_exactly(self) -> None:
        points = [self._exact(value) for value in self.data.flat]
        numbers = [mpmath.nan if point is None else exact.to_mpf(point, digits=40) for point in points]
        self.logged = self.logged or any(map(_is_beyond_floats, numbers))
        data = [float(x) if not self.logged else float(context(40).log(x)) if x >= 0 else math.nan for x in numbers]
        rough = [point is not None and self._misleads(x, point) for point, x in zip(points, data, strict=True)]
        shape, self._points = self.data.shape, np.empty(self.data.shape, dtype=object)
        self._points.flat[:] = points
        self.data = np.array(data, dtype=float).reshape(shape)
        self.rough = np.array(rough).reshape(shape) if any(rough) else None

    def _misleads(self, number: float, point: sp.Expr) -> bool:
        """A float that lands on an integer would pass for exact, and a logarithm near 0 has lost digits."""
        if self.logged:
            return math.isnan(number) or (abs(number) < 1e-20 and point != 1)
        return number.is_integer() and abs(number) <= 2**53 and point != int(number)

    def _exact(self, value: Any) -> sp.Expr | None:
        if value is None or (isinstance(value, float | np.floating | mpmath.mpf) and value - value != 0):
            return None
        try:
            point = read_value(value)
        except SymboundsError as error:
            raise DomainError(f"{self.label}: {error}") from None
        point = build(sp.exp, point) if self.logged else point
        integer = [is_integer(point)] if self.range.integer and not self.logged else []
        return point if all(map(exact.holds, [*self.range.inequalities(point), *integer])) else None


def has_subnormal(block: Any) -> bool:
    """Such a float may be far from the decimal that it prints as."""
    return bool(((abs(block) < SMALLEST) & (block != 0)).any())


def _is_beyond_floats(number: Any) -> bool:
    return bool(abs(number) > 1e300 or 0 < abs(number) < 1e-300)


def _element(array: NDArray[Any], index: tuple[int, ...]) -> Any:
    own = index[len(index) - array.ndim :]
    return array[tuple(i if length > 1 else 0 for i, length in zip(own, array.shape, strict=True))]


def _as_array(label: str, value: object) -> NDArray[Any]:
    if isinstance(value, np.ma.MaskedArray):
        value = np.where(np.ma.getmaskarray(value), np.nan, value.data)
    try:
        array = np.asarray(value)
    except ValueError:
        raise DomainError(f"{label} is not a number or a rectangular array of numbers.") from None
    # NumPy turns a list that mixes large integers with other numbers into floats.
    if isinstance(value, list | tuple) and array.dtype.kind == "f" and array.size and abs(array).max() > 2**53:
        objects = np.asarray(value, dtype=object)
        return objects if any(isinstance(x, int) and abs(x) > 2**53 for x in objects.flat) else array
    if array.dtype == object and all(type(x) is float or (type(x) is int and abs(x) < 2**53) for x in array.flat):
        return array.astype(float)
    return array
