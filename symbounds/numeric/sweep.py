"""One call over arrays: block by block in floats, and with certified values wherever floats cannot be trusted."""

from __future__ import annotations

import contextlib
import functools
import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from symbounds.expr.errors import DomainError, Impossible, SymboundsError, Undecided, Undefined
from symbounds.numeric.arrays.blocks import BLOCK, Counts, FloatCounts, Reals, greatest, least, spread, stretch
from symbounds.numeric.arrays.columns import Column
from symbounds.numeric.floats import SMALLEST, TOLERANCE
from symbounds.numeric.generate.program import Program, truth_program, value_program
from symbounds.numeric.generate.translate import Mode
from symbounds.numeric.job import Job, Point, Rounding, fails
from symbounds.numeric.kernels.elementary import Surprise
from symbounds.numeric.native.loop import reads_in_place
from symbounds.numeric.native.programs import accelerated, checked
from symbounds.numeric.native.tables import Table, as_table
from symbounds.typeset.printing import to_text

# How many counts that floats leave in doubt are certified in one call, and for how long. The rest go to the safe side.
MOST_CERTIFIED, _SECONDS = 1_000, 3.0
# While a count times the array's length is below this, a doubt is a true tie and not a coincidence.
_TIES_ONLY = 1e13
# Other doubts are certified only in a short array, and if they are few.
_SHORT, _COINCIDENCES = 2_000, 64
# So few values are quicker to certify than to examine.
_FEW = 4
_MOST_BITS = 10**6
# From this many points up, a loop of machine code is worth its compile time.
NATIVE_FROM = 2**18
_NUDGE = 64 * TOLERANCE

Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Programs = Callable[[Mode], Program]


class Sweep:
    def __init__(self, job: Job, columns: Sequence[Column], log: bool, lenient: bool) -> None:
        self._job, self._columns, self._log, self._lenient = job, columns, log, lenient
        self._constraints = job.constraints(column.symbol for column in columns)
        try:
            self._shape = np.broadcast_shapes(*(column.data.shape for column in columns))
        except ValueError:
            shapes = ", ".join(f"{c.label} {c.data.shape}" for c in columns if c.data.ndim)
            raise DomainError(f"the arguments do not broadcast to one shape: {shapes}.") from None
        self._size = math.prod(self._shape)
        self._data = [spread(c.data, self._shape) if c.data.ndim else c.data[()] for c in columns]
        self._slots = tuple(column.slot for column in columns)
        self._mode: Mode = Mode.HOPEFUL if self._size > BLOCK else Mode.PLAIN
        self._program: Program | None = None
        self._limit = most_doubt(job.rounding)
        self._allowance, self._deadline = MOST_CERTIFIED, math.inf
        self._known: dict[tuple[sp.Expr, ...], Any] = {}
        self._out = Reals(self._size) if job.rounding is None or log else Counts(self._size)
        if isinstance(self._out, Counts) and job.rounding and lenient and self._shape:
            self._out = FloatCounts(self._size, job.rounding.safe == "up")

    @np.errstate(all="ignore")
    def run(self, attempt: Sequence[Any] | None = None) -> Any:
        """`attempt` has the outputs of a program that has already run on the one and only block."""
        start = 0
        while (start := self._fused(start)) < self._size:
            self._block(start, attempt)
            start += BLOCK
        return self._out.values.reshape(self._shape) if self._shape else self._out.values.item()

    def _block(self, start: int, attempt: Sequence[Any] | None) -> None:
        stop = min(start + BLOCK, self._size)
        blocks = [block.astype(float, copy=False) for block in self._numbers(start, stop)]
        outputs = attempt or self._attempt(blocks)
        # Checked afterwards, when the block is in the cache.
        if False in list(map(Column.confirms, self._columns, blocks)):
            self._slots, self._program = tuple(column.slot for column in self._columns), None
            outputs = self._attempt(blocks)
        if self._program and outputs and is_sound(self._program, outputs, self._job.rounding):
            self._out.store(start, outputs[0], self._program.bound)
        else:
            marks = [stretch(spread(c.rough, self._shape), start, stop) for c in self._columns if c.rough is not None]
            self._troubled(start, blocks, marks, outputs)

    def _numbers(self, start: int, stop: int) -> list[Any]:
        return [stretch(data, start, stop) if data.ndim else data for data in self._data]

    def _current(self) -> Program | None:
        """The fastest program that has not yet failed; None if some value is out of range."""
        if self._program is None and all(column.clean for column in self._columns):
            self._program = self._value(self._job.rounding)(self._mode)
        return self._program

    def _fused(self, start: int) -> int:
        """Has one native loop validate, compute and store blocks. Gives the start of the first that it cannot."""
        if self._size < NATIVE_FROM or start >= self._size or (program := self._current()) is None:
            return start
        loop = checked(program.run, tuple(column.limits for column in self._columns), self._limit)
        while loop and start < self._size:
            out, args = self._window(start)
            stop, done = start + out.size, loop.fill([out], args)
            if start + done < stop:
                return start + done // BLOCK * BLOCK
            start = stop
        return start

    def _window(self, start: int) -> tuple[NDArray[Any], list[Any]]:
        """As many results from `start` on as a loop can compute with no large copy, and the arguments for them."""
        rest = self._out.values[start:]
        if all(reads_in_place(data) for data in self._data if data.ndim):
            size = rest.size
        elif (table := self._table) and start % table.width == 0:
            return rest.reshape(-1, table.width), table.from_row(start // table.width)
        else:
            size = min(BLOCK, -start % table.width if table else rest.size)
        return rest[:size], self._numbers(start, start + size)

    @functools.cached_property
    def _table(self) -> Table | None:
        return as_table([column.data for column in self._columns], self._shape)

    def _attempt(self, blocks: list[Any]) -> tuple[Any, ...] | None:
        while program := self._current():
            try:
                return (program.run if self._size < NATIVE_FROM else accelerated(program.run))(*blocks)
            except (Surprise, FloatingPointError) as error:
                self._mode, self._program = Mode.PLAIN if isinstance(error, Surprise) else Mode.WIDE, None
        return None

    def _value(self, rounding: Rounding | None) -> Programs:
        return lambda mode: value_program(self._job.expr, self._constraints, rounding, self._log, self._slots, mode)

    def _truth(self, condition: sp.Basic, roughly: bool = False) -> Programs:
        return lambda mode: truth_program(condition, self._slots, mode, roughly)

    def _troubled(self, start: int, blocks: list[Any], marks: list[Mask], outputs: Sequence[Any] | None) -> None:
        size = min(BLOCK, self._size - start)
        wrong, rough = np.zeros(size, dtype=bool), np.zeros(size, dtype=bool)
        if outputs is None:
            for column, block in zip(self._columns, blocks, strict=True):
                wrong |= column.outside(block)
                rough |= (block != 0) & (abs(block) < SMALLEST) & (not column.logged)
            for mark in marks:
                rough |= mark
                wrong &= ~mark
            outputs = list(table := np.full((3, size), np.nan))
            if (at := np.flatnonzero(~(wrong | rough))).size:
                table[:, at] = _run(self._value(self._job.rounding), blocks, at)
            for position in np.flatnonzero(rough).tolist():
                wrong[position] = self._outside(start + position) is not None
        result, doubt, valid = (np.broadcast_to(output, size) for output in outputs)
        for constraint in self._constraints:
            at = np.flatnonzero(((valid == 0) | rough) & ~wrong)
            wrong[at] = self._violates(constraint, start, blocks, at, rough[at])
        at = np.flatnonzero((~(doubt < self._limit) | np.isnan(result)) & ~wrong)
        if self._job.rounding is None:
            needed, wanted = at[~self._excused(blocks, at, result[at], doubt[at])], at[:0]
        else:
            needed, wanted = self._doubtful_counts(blocks, at, result[at], doubt[at])
        if (lost := needed[~np.isfinite(result[needed] + doubt[needed]) & ~rough[needed]]).size > _FEW:
            for requirement in self._job.requirements(self._log):
                holds, sure = _run(self._truth(requirement), blocks, lost)
                wrong[lost] |= (holds == 0) & (sure != 0)
        self._settle(start, blocks, result, wrong, needed[~wrong[needed]], wanted)

    def _violates(self, constraint: sp.Basic, start: int, blocks: list[Any], at: Indices, rough: Mask) -> Mask:
        """Where a constraint fails for certain. If the first offender raises, later ones may be missed."""
        failing, unsure = np.zeros(at.size, dtype=bool), rough.copy()
        if not rough.all():
            holds, sure = _run(self._truth(constraint), blocks, at[~rough])
            accepted = np.logical_and(*_run(self._truth(constraint, roughly=True), blocks, at[~rough]))
            failing[~rough], unsure[~rough] = (holds == 0) & (sure != 0), ~accepted & (sure == 0)
        involved = [column for column in self._columns if column.symbol in constraint.free_symbols]
        verdict = functools.cache(lambda *values: fails(constraint, dict(values)))
        for i in np.flatnonzero(unsure):
            index = self._index(start + at[i])
            failing[i] = verdict(*((column.symbol, column.point(index)) for column in involved))
            if failing[i] and not self._lenient:
                break
        return failing

    def _excused(self, blocks: list[Any], at: Indices, result: Any, doubt: Any) -> Mask:
        """Where the error is within tolerance once the formula's own conditioning is allowed for.

        Nudging each argument in turn gives a lower bound on the condition number.
        """
        condition = np.ones(at.size)
        if (some := np.flatnonzero(doubt < (1e-3 if at.size > _FEW else 1e-10))).size:
            given = [block[at[some]] if block.ndim else block for block in blocks]
            for i, (x, slot) in enumerate(zip(given, self._slots, strict=True)):
                if (doubt[some] < TOLERANCE * condition[some]).all():
                    break
                moved = np.clip(x - np.ceil(x * _NUDGE) if slot.whole else x * (1 - _NUDGE), slot.lo, slot.hi)
                other, error, _ = _run(self._value(None), [*given[:i], moved, *given[i + 1 :]], np.arange(some.size))
                ratio = other / result[some]
                change = abs(ratio - 1) - (doubt[some] + error * abs(ratio))
                condition[some] += np.where(change > 0, np.minimum(change, 1.0) / (2 * abs(1 - moved / x)), 0.0)
        return (doubt < TOLERANCE * condition) & ~np.isnan(result)

    def _doubtful_counts(self, blocks: list[Any], at: Indices, result: Any, doubt: Any) -> tuple[Indices, Indices]:
        """Of the counts at these indices, those that must be certified, and those that should be."""
        lost = ~(np.isfinite(doubt) & np.isfinite(result))
        size = np.exp(result) if self._log else abs(result)
        if (vague := np.flatnonzero(~lost & ~(doubt <= 2 + (0 if self._log else 2 * TOLERANCE * size)))).size:
            value, error, _ = _run(self._value(None), blocks, at[vague])
            lost[vague] = ~self._excused(blocks, at[vague], value, error)
        thorough = self._size <= _SHORT and at.size <= _COINCIDENCES
        return at[lost], at[~lost & ((size < max(_TIES_ONLY / self._size, 1e7)) | thorough)]

    def _settle(
        self, start: int, blocks: list[Any], result: Any, wrong: Mask, needed: Indices, wanted: Indices
    ) -> None:
        """Stores a block, with certified values at some indices, or raises for its first offender."""
        certified = self._beyond_floats(blocks, needed) if needed.size > _FEW and not self._log else {}
        short = np.zeros_like(wrong)
        if self._job.rounding and (lowest := self._job.rounding.lowest) is not None:
            short = (np.exp(result) + 0.5 if self._log else result) < lowest
            wrong |= short & ~np.isin(np.arange(wrong.size), np.union1d(needed, wanted))
        first = wrong.size if self._lenient or not wrong.any() else wrong.argmax()
        # That no count will do is never said on the safe side's word alone.
        optional = set(wanted[~short[wanted]].tolist())
        for i in sorted({*wanted.tolist(), *needed.tolist()}.difference(certified)):
            if i > first:
                break
            try:
                if i not in optional or self._may_certify():
                    certified[i] = self._certified(start + i)
            except SymboundsError as error:
                if not (i in optional and isinstance(error, Undecided)):
                    wrong[i] = True
                    if not self._lenient:
                        raise _located(error, self._describe(start + i, self._columns)) from None
        short[list(certified)] = False
        wrong |= short
        if wrong.any() and not self._lenient:
            raise self._offence(start + int(wrong.argmax()))
        if wrong.any() and not self._shape:
            self._out = Reals(1)
        if certified or wrong.any():
            result = np.where(wrong, np.nan, result)
            result[list(certified)] = 0
        self._out.store(start, result)
        for i, value in certified.items():
            self._out.correct(start + i, value)

    def _may_certify(self) -> bool:
        self._allowance -= 1
        self._deadline = min(self._deadline, time.process_time() + _SECONDS)
        return self._allowance >= 0 and time.process_time() < self._deadline

    def _beyond_floats(self, blocks: list[Any], at: Indices) -> dict[int, int]:
        """Counts too large for a float, from their logarithms, on the safe side."""
        if self._job.rounding is None or any(column.rough is not None for column in self._columns):
            return {}
        size, doubt, _ = _run(lambda mode: value_program(self._job.expr, (), None, True, self._slots, mode), blocks, at)
        bits = size * (1 + (doubt + 1e-15) * (1.1 if self._job.rounding.safe == "up" else -1.1)) / math.log(2)
        chosen = (size > 700) & (doubt < TOLERANCE) & (bits < _MOST_BITS)
        pairs = zip(at[chosen].tolist(), bits[chosen].tolist(), strict=True)
        return {i: int(2**60 * 2 ** (length % 1)) << (int(length) - 60) for i, length in pairs}

    def _certified(self, position: int) -> Any:
        point = self._point(position)
        if (key := tuple(point.values())) not in self._known:
            if len(self._known) >= BLOCK:
                self._known.clear()
            is_whole = not any(column.range.integer and column.label != column.symbol.name for column in self._columns)
            self._known[key] = self._job.certified(point, self._log, is_whole)
        return self._known[key]

    def _index(self, position: int) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(position, self._shape))) if self._shape else ()

    def _point(self, position: int) -> Point:
        index = self._index(position)
        return {column.symbol: column.point(index) for column in self._columns}

    def _outside(self, position: int) -> Column | None:
        index = self._index(position)
        return next((column for column in self._columns if column.point(index) is None), None)

    def _describe(self, position: int, columns: Sequence[Column]) -> str:
        index = self._index(position)
        text = ", ".join(column.describe(index) for column in columns)
        return f"{text} (index {index[0] if len(index) == 1 else index})" if index else text

    def _offence(self, position: int) -> SymboundsError:
        way_out = ' Pass invalid="nan" to get NaN at such points.' if self._shape else ""
        if column := self._outside(position):
            range_ = column.range.describe(column.symbol.name)
            return DomainError(f"{self._describe(position, [column])} is outside {range_}.{way_out}")
        for constraint in self._constraints:
            if fails(constraint, self._point(position)):
                involved = [column for column in self._columns if column.symbol in constraint.free_symbols]
                return DomainError(f"{to_text(constraint)} fails at {self._describe(position, involved)}.{way_out}")
        if self._job.rounding and self._job.rounding.lowest is not None:
            at = self._describe(position, self._columns)
            return Impossible(f"no count from {self._job.rounding.least} up will do at {at}.{way_out}")
        what = "logarithm of the formula" if self._log else "formula"
        return Undefined(f"the {what} has no real value at {self._describe(position, self._columns)}.{way_out}")


def is_sound(program: Program, outputs: Sequence[Any], rounding: Rounding | None) -> bool:
    """Whether the outputs of a value program can be taken as they are."""
    result, doubt, valid = outputs
    may_be_nan = rounding is None and program.bound == math.inf
    is_accurate = greatest(doubt) < most_doubt(rounding)
    return bool(least(valid) and is_accurate and not (may_be_nan and math.isnan(least(result))))


def most_doubt(rounding: Rounding | None) -> float:
    return TOLERANCE if rounding is None else 1.0


def _located(error: SymboundsError, place: str) -> SymboundsError:
    kind = type(error) if isinstance(error, DomainError | Impossible | Undecided) else SymboundsError
    return kind(f"at {place}: {error}")


def _run(programs: Programs, blocks: Sequence[Any], at: Indices) -> list[Any]:
    """A program's outputs at some indices of a block."""
    chosen = [block[at] if block.ndim else block for block in blocks]
    with contextlib.suppress(FloatingPointError):
        return [np.broadcast_to(output, at.shape) for output in programs(Mode.PLAIN).run(*chosen)]
    return [np.broadcast_to(output, at.shape) for output in programs(Mode.WIDE).run(*chosen)]
