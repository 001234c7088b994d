"""A sweep as a table of certified values: for the terminal, booktabs, Markdown or CSV."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy as sp

from symbounds.export.captions import Captions
from symbounds.export.cells import Cell, checked_digits, evaluate
from symbounds.export.subjects import by_symbol
from symbounds.export.sweeps import Series, Sweep, sweep
from symbounds.expr.errors import LimitError
from symbounds.theory.arguments import Bounds, Points, Variable
from symbounds.theory.statements.base import notation_for
from symbounds.typeset.printing import value_text
from symbounds.typeset.writers import Latex, Markdown, Markup

MOST_CELLS = 100_000
_MARKS = {"ok": "!", "vacuous": "*", "outside": "out", "impossible": "none", "undecided": "?"}
_MEANINGS = {
    "ok": "with a caveat",
    "vacuous": "vacuous",
    "outside": "outside the conditions",
    "impossible": "no value is enough",
    "undecided": "not certified",
}
_MOST_NOTES = 3
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d+)?")

Place = tuple[sp.Expr, Series]


@dataclass(frozen=True, repr=False)
class Table:
    """Certified values, which print as a table.

    `cells` has a row for each value of the first parameter, and a column for each bound and value of the second.
    """

    sweep: Sweep
    cells: tuple[tuple[Cell, ...], ...]

    def __repr__(self) -> str:
        captions = Captions(self.sweep)
        lines = [self._caption(captions), "", *aligned(self._rows(captions))]
        return "\n".join([*lines, *[""] * bool(self._failures), *self._notes(captions)])

    def latex(self, notation: Mapping[str, str] | None = None) -> str:
        r"""A table environment. It needs \usepackage{amsmath,amssymb,booktabs}."""
        captions = self._captions(Latex, notation)
        # The braces keep a row that opens with a star or a bracket from being read as an option.
        head, *rows = (
            " & ".join([f"{{{row[0]}}}" if row[0][:1] in "*[(" else row[0], *row[1:]]) + r" \\"
            for row in self._rows(captions)
        )
        return "\n".join(
            [
                r"\begin{table}[htbp]",
                r"\centering",
                rf"\caption{{{' '.join([self._caption(captions), *self._notes(captions)])}}}",
                r"\smallskip",
                rf"\begin{{tabular}}{{{'r' * (len(self.sweep.series) + 1)}}}",
                *(r"\toprule", head, r"\midrule", *rows, r"\bottomrule"),
                r"\end{tabular}",
                "\\end{table}\n",
            ]
        )

    def markdown(self, notation: Mapping[str, str] | None = None) -> str:
        """A caption, a pipe table and the meaning of its marks. `notation` respells symbols, as in {"n": "m"}."""
        captions = self._captions(Markdown, notation)
        head, *rows = self._rows(captions)
        lines = [f"| {' | '.join(row)} |" for row in (head, ["---:"] * len(head), *rows)]
        return "\n\n".join([self._caption(captions), "\n".join(lines), *self._notes(captions)]) + "\n"

    _repr_markdown_ = markdown

    def csv(self) -> str:
        """A line for each cell, with its status and note. No field can be taken for a spreadsheet's formula."""
        sweep_, stream = self.sweep, io.StringIO()
        symbols = [*filter(None, [sweep_.axis.symbol, sweep_.second]), *sweep_.fixed]
        lines = [["theorem", *map(str, symbols), str(sweep_.unknown or "bound"), "status", "note"]]
        for (point, series), cell in self.places:
            values = series.values | {sweep_.axis.symbol: point}
            lines.append([series.name, *(value_text(values[x]) for x in symbols), cell.text, cell.status, cell.note])
        csv.writer(stream, lineterminator="\n").writerows(map(_inert, line) for line in lines)
        return stream.getvalue()

    @cached_property
    def places(self) -> list[tuple[Place, Cell]]:
        """Each cell, row by row, with the value of the first parameter and the series that it belongs to."""
        rows = zip(self.sweep.axis.points, self.cells, strict=True)
        return [((x, series), cell) for x, row in rows for series, cell in zip(self.sweep.series, row, strict=True)]

    @property
    def _failures(self) -> dict[str, list[str]]:
        found = {
            status: [cell.note for _, cell in self.places if cell.status == status and cell.note] for status in _MARKS
        }
        return {status: list(dict.fromkeys(notes)) for status, notes in found.items() if notes}

    def _captions(self, markup: type[Markup], notation: Mapping[str, str] | None) -> Captions:
        return Captions(self.sweep, markup(notation_for(None, notation)))

    def _caption(self, captions: Captions) -> str:
        is_rounded = any(cell.text and not isinstance(cell.value, int) for _, cell in self.places)
        quantity = captions.quantity
        opening = quantity[0].upper() + quantity[1:] if " " in quantity or quantity == "bound" else quantity
        context = f": {captions.context}" if captions.context else ""
        return f"{opening}{context}.{' Values are rounded to the safe side.' * is_rounded}"

    def _rows(self, captions: Captions) -> list[list[str]]:
        axis = self.sweep.axis
        head = [captions.symbol(axis.symbol), *(captions.series(s) or captions.quantity for s in self.sweep.series)]
        rows = zip(axis.points, self.cells, strict=True)
        return [head, *([captions.value(x), *(_entry(cell, captions) for cell in row)] for x, row in rows)]

    def _notes(self, captions: Captions) -> list[str]:
        """What each mark means. The terminal also gets the reasons, which name the points."""
        lines = []
        for status, notes in self._failures.items():
            meaning = f"{captions.words(_MARKS[status])}: {_MEANINGS[status]}"
            if captions.write:
                lines.append(f"{meaning}, as {captions.write.prose(notes[0])}" if len(notes) == 1 else f"{meaning}.")
            else:
                more = [f"and {len(notes) - _MOST_NOTES} more; --json has them all."] * (len(notes) > _MOST_NOTES)
                lines += [meaning, *(f"  {note}" for note in [*notes[:_MOST_NOTES], *more])]
        return lines


def table(
    bounds: Bounds,
    values: Mapping[Any, Points] | None = None,
    /,
    *,
    unknown: Variable | None = None,
    digits: int = 4,
    **keywords: Points,
) -> Table:
    """Certified values of one or more bounds, as one or two parameters run through lists or ranges.

    A range is written "1..100", "0.01..0.1:10" or "10..1e6:6:log". `unknown` is solved for; by default it is the symbol
    without a value, and "bound" asks for the bound itself. Reals are rounded to their safe side at `digits` digits.
    """
    return tabulate(sweep(bounds, by_symbol(values, keywords), unknown), digits)


def tabulate(sweep_: Sweep, digits: int, track: Callable[[Sequence[Place]], Iterable[Place]] = iter) -> Table:
    """`track` wraps the places of the cells as they are worked through, to show progress."""
    axis, digits = sweep_.axis, checked_digits(digits)
    if (size := len(axis.points) * len(sweep_.series)) > MOST_CELLS:
        raise LimitError(f"this table has {size:,} cells, and the limit is {MOST_CELLS:,}. For more, use lambdify.")
    places = track(list(itertools.product(axis.points, sweep_.series)))
    cells = [evaluate(series.quantity, series.values | {axis.symbol: x}, digits) for x, series in places]
    width = len(sweep_.series)
    return Table(sweep_, tuple(tuple(cells[i : i + width]) for i in range(0, size, width)))


def aligned(rows: list[list[str]], left: Iterable[int] = ()) -> list[str]:
    """Lines of columns, flush right but for those in `left`."""
    widths, left = [max(map(len, column)) for column in zip(*rows, strict=True)], set(left)
    pad = [str.ljust if i in left else str.rjust for i in range(len(widths))]
    return ["  ".join(pad[i](text, widths[i]) for i, text in enumerate(row)).rstrip() for row in rows]


def _entry(cell: Cell, captions: Captions) -> str:
    return (captions.number(cell.text) if cell.text else "") + captions.words(_MARKS[cell.status]) * bool(cell.note)


def _inert(field: str) -> str:
    is_live = field[:1] in "\t\r\n" or field.lstrip()[:1] in "=+-@＝＋－＠"
    return "'" + field if field and is_live and not _NUMBER.fullmatch(field) else field
