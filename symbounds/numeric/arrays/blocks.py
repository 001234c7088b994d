"""Arrays taken apart into blocks that fit the cache, and results put together from them."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

BLOCK = 20_000
INT64 = 2.0**63

_to_int = np.frompyfunc(int, 1, 1)


def blocks_of(array: NDArray[Any], shape: tuple[int, ...]) -> Iterator[NDArray[Any]]:
    full = spread(array, shape)
    return (stretch(full, start, min(start + BLOCK, full.size)) for start in range(0, full.size, BLOCK))


def spread(array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """The array broadcast to a shape, and flat if that takes no copy."""
    full = array if array.shape == shape else np.broadcast_to(array, shape)
    return full.reshape(-1) if full.flags.c_contiguous else full


def stretch(array: NDArray[Any], start: int, stop: int) -> NDArray[Any]:
    """Some elements in row-major order, with no copy of the whole."""
    if array.ndim == 1:
        return array[start:stop]
    row = array[0].size
    first, last = start // row, (stop - 1) // row
    if row <= BLOCK // 4:
        return array[first : last + 1].reshape(-1)[start - first * row : stop - first * row]
    pieces = [stretch(array[i], max(start - i * row, 0), min(stop - i * row, row)) for i in range(first, last + 1)]
    return np.concatenate(pieces)


def greatest(values: Any) -> Any:
    """NaN if any is. `argmax` is the quicker on a block, but would copy a strided array."""
    if not isinstance(values, np.ndarray):
        return values
    return values.item(values.argmax()) if values.size <= BLOCK else values.max()


def least(values: Any) -> Any:
    if not isinstance(values, np.ndarray):
        return values
    return values.item(values.argmin()) if values.size <= BLOCK else values.min()


class Reals:
    """The results of a call, filled in block by block."""

    def __init__(self, size: int, dtype: type = float) -> None:
        self.values: NDArray[Any] = np.empty(size, dtype)

    def store(self, start: int, block: Any, bound: float = math.inf) -> None:
        """`bound` is known to exceed the size of every value."""
        self.values[start : start + BLOCK] = block

    def correct(self, position: int, value: Any) -> None:
        """Replaces a value of the last block by a certified one."""
        self.values[position] = float(value)


class FloatCounts(Reals):
    """Counts among which there may be NaN. One that no float equals goes to the safe side."""

    def __init__(self, size: int, up: bool) -> None:
        super().__init__(size)
        self._toward = math.inf if up else -math.inf

    def correct(self, position: int, value: Any) -> None:
        nearest = float(max(min(value, sys.float_info.max), -sys.float_info.max))
        safe = nearest >= value if self._toward > 0 else nearest <= value
        self.values[position] = nearest if safe else math.nextafter(nearest, self._toward)


class Counts(Reals):
    """Counts in int64 where all fit, else in floats where all are exact, else as Python's integers."""

    def __init__(self, size: int) -> None:
        super().__init__(size, np.int64)
        self._corrected_past_floats = False

    def store(self, start: int, block: Any, bound: float = math.inf) -> None:
        if self.values.dtype == np.int64 and bound >= INT64 and not -INT64 < least(block) <= greatest(block) < INT64:
            self._widen(start, object if self._corrected_past_floats else float)
        super().store(start, _to_int(block) if self.values.dtype == object else block)

    def correct(self, position: int, value: Any) -> None:
        value = int(value)
        is_float = abs(value) <= sys.float_info.max and float(value) == value
        self._corrected_past_floats |= not is_float
        if self.values.dtype != object and not (abs(value) < INT64 if self.values.dtype == np.int64 else is_float):
            self._widen((position // BLOCK + 1) * BLOCK, object)
        self.values[position] = value

    def _widen(self, filled: int, dtype: type) -> None:
        done, self.values = self.values[:filled], np.empty(self.values.size, dtype)
        self.values[:filled] = _to_int(done) if dtype is object else done
