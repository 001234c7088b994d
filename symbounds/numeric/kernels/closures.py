"""Generated functions that a kernel calls many times, and the kernel for finite sums."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbounds.numeric.floats import UNIT
from symbounds.numeric.kernels.elementary import Block

Indices = NDArray[np.intp]
Function = Callable[..., tuple[Any, ...]]

_MOST_TERMS = 10**7
_CHUNK = 8192


class Closure:
    """A generated function of one variable, with the values of its other inputs."""

    def __init__(self, function: Function, *fixed: Any) -> None:
        self.function, self.fixed = function, fixed

    @staticmethod
    def fused(function: Function) -> Function:
        """How to run straight-line code that uses only the names of generated source. Long arrays override it."""
        return function

    def __call__(self, x: Block) -> list[Block]:
        parts = self.fused(self.function)(x, *self.fixed)
        return [part if np.ndim(part) else np.full_like(x, part) for part in parts]

    def at(self, indices: Indices) -> Closure:
        return type(self)(self.function, *taken(indices, *self.fixed))


def taken(indices: Indices, *blocks: Any) -> list[Any]:
    return [block[indices] if np.ndim(block) else block for block in blocks]


def as_blocks(function: Closure, *values: Any) -> tuple[list[Block], Any]:
    """The values as blocks of the common length, and the index that gives a result its proper shape back."""
    shape = np.broadcast_shapes(*map(np.shape, (*values, *function.fixed)))
    return [np.full(shape or 1, value, dtype=float) for value in values], slice(None) if shape else 0


def summation(term: Closure, first: Any, last: Any) -> tuple[Any, Any]:
    """The sum of `term` from `first` to `last`, and its error. `term` gives a value and an error."""
    (first, last), shape = as_blocks(term, first, last)
    counts = np.maximum(last - first + 1, 0)
    feasible = counts <= _MOST_TERMS
    ends = np.cumsum(np.where(feasible, counts, 0)).astype(np.int64)
    # With an error of 0, a condition on a missing sum would count as surely false.
    total, error = np.where(feasible, 0.0, np.nan), np.where(feasible, 0.0, np.nan)
    for start in range(0, ends[-1], _CHUNK):
        positions = np.arange(start, min(start + _CHUNK, ends[-1]))
        owners = np.searchsorted(ends, positions, side="right")
        values, errors = term.at(owners)(last[owners] - (ends[owners] - 1 - positions))
        present, cuts = np.unique(owners, return_index=True)
        total[present] += np.add.reduceat(values, cuts)
        error[present] += np.add.reduceat(errors + 32 * UNIT * abs(values), cuts) + UNIT * abs(total[present])
    return total[shape], error[shape]
