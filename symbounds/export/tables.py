"""A sweep as a table of certified values: for the terminal, booktabs, Markdown or CSV."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp

from symbounds.export.cells import Cell, checked_digits, evaluate
from symbounds.export.subjects import by_symbol
from symbounds.export.sweeps import Series, Sweep, number, sweep
from symbounds.expr.errors import LimitError
from symbounds.theory.arguments import Bounds, Points, Variable
from symbounds.theory.statements.base import notation_for
from symbounds.typeset.printing import value_text
from symbounds.typeset.writers import Latex, Markdown, Markup, Writer

MOST_CELLS = 100_000
# For each status: the mark of a cell with a note, and what it means.
_MARKS = {
    "ok": ("!", "with a caveat"),
    "vacuous": ("*", "vacuous"),
    "outside": ("out", "outside the conditions"),
    "impossible": ("none", "there is no threshold"),
    "undecided": ("?", "not certified"),
}
_MOST_NOTES = 3
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d+)?")


@dataclass(frozen=True, repr=False)
class Table:
    """Certified values, which print as a table.

    `cells` has a row for each value of the first parameter, and a column for each bound and value of the second.
    """

    sweep: Sweep
    cells: tuple[tuple[Cell, ...], ...]

    def __repr__(self) -> str:
        caption, rows, notes = self._parts(Writer())
        return "\n\n".join(filter(None, [caption, "\n".join(aligned(rows)), "\n".join(notes)]))

    def latex(self, notation: Mapping[str, str] | None = None) -> str:
        r"""A table environment. It needs \usepackage{amsmath,amssymb,booktabs}."""
        caption, rows, notes = self._parts(Latex(notation_for(None, notation)))
        # The braces keep a row that opens with a star or a bracket from being read as an option.
        head, *body = (" & ".join([f"{{{x}}}" if x[:1] in "*[(" else x, *rest]) + r" \\" for x, *rest in rows)
        lines = [r"\begin{table}[htbp]", r"\centering", rf"\caption{{{' '.join([caption, *notes])}}}", r"\smallskip"]
        lines += [rf"\begin{{tabular}}{{{'r' * len(rows[0])}}}", r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
        return "\n".join([*lines, r"\end{tabular}", "\\end{table}\n"])

    def markdown(self, notation: Mapping[str, str] | None = None) -> str:
        """A caption, a pipe table and the meaning of its marks. `notation` respells symbols, as in {"n": "m"}."""
        caption, (head, *rows), notes = self._parts(Markdown(notation_for(None, notation)))
        lines = [f"| {' | '.join(row)} |" for row in (head, ["---:"] * len(head), *rows)]
        return "\n\n".join([caption, "\n".join(lines), *notes]) + "\n"

    _repr_markdown_ = markdown

    def csv(self) -> str:
        """A line for each cell, with its status and note. No field can be taken for a spreadsheet's formula."""
        symbols, stream = [*self.sweep.symbols, *self.sweep.fixed], io.StringIO()
        lines = [["theorem", *map(str, symbols), str(self.sweep.unknown or "bound"), "status", "note"]]
        for series, at, cell in self.places:
            lines.append([series.name, *(value_text(at[x]) for x in symbols), cell.text, cell.status, cell.note])
        csv.writer(stream, lineterminator="\n").writerows(map(_inert, line) for line in lines)
        return stream.getvalue()

    @property
    def places(self) -> Iterator[tuple[Series, dict[sp.Symbol, sp.Expr], Cell]]:
        """Each cell, row by row, after the series that it belongs to and the values that it was computed at."""
        for (series, at), cell in zip(_places(self.sweep), itertools.chain(*self.cells), strict=True):
            yield series, at, cell

    def _parts(self, write: Writer) -> tuple[str, list[list[str]], list[str]]:
        """The caption, the rows with their head, and the notes."""
        swept, cells = self.sweep, list(itertools.chain(*self.cells))
        quantity, context = swept.quantity(write), swept.context(write)
        caption = re.sub(r"^(bound$|sufficient |necessary )", lambda word: word[0].title(), quantity)
        caption += f": {context}." if context else "."
        if any(cell.text and not isinstance(cell.value, int) for cell in cells):
            caption += " Values are rounded to the safe side."
        rows = [[swept.symbol(swept.axis.symbol, write), *(swept.label(s, write) or quantity for s in swept.series)]]
        for x, row in zip(swept.axis.points, self.cells, strict=True):
            rows.append([number(x, write), *(_entry(cell, write) for cell in row)])
        return caption, rows, list(_notes(cells, write))


def _entry(cell: Cell, write: Writer) -> str:
    return (cell.text and write.number(cell.text)) + (cell.note and write.escape(_MARKS[cell.status][0]))


def _notes(cells: list[Cell], write: Writer) -> Iterator[str]:
    """What each mark means. The terminal also gets the reasons, which name the points."""
    for status, (mark, meaning) in _MARKS.items():
        notes = list(dict.fromkeys(cell.note for cell in cells if cell.status == status and cell.note))
        opening = f"{write.escape(mark)}: {meaning}"
        if notes and isinstance(write, Markup):
            yield f"{opening}." if notes[1:] else f"{opening}, as {write.prose(notes[0])}"
        elif notes:
            more = [f"and {len(notes) - _MOST_NOTES} more; --json has them all."] if notes[_MOST_NOTES:] else []
            yield "\n  ".join([opening, *notes[:_MOST_NOTES], *more])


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


def tabulate(swept: Sweep, digits: int, track: Callable[[Sequence[Any]], Iterable[Any]] = iter) -> Table:
    """`track` wraps the places of the cells as they are worked through, to show progress."""
    width, digits = len(swept.series), checked_digits(digits)
    if (size := len(swept.axis.points) * width) > MOST_CELLS:
        raise LimitError(f"this table has {size:,} cells, and the limit is {MOST_CELLS:,}. For more, use lambdify.")
    cells = [evaluate(series.quantity, at, digits) for series, at in track(_places(swept))]
    return Table(swept, tuple(tuple(cells[i : i + width]) for i in range(0, size, width)))


def _places(swept: Sweep) -> list[tuple[Series, dict[sp.Symbol, sp.Expr]]]:
    return [(series, series.values | {swept.axis.symbol: x}) for x in swept.axis.points for series in swept.series]


def aligned(rows: list[list[str]], left: Collection[int] = ()) -> list[str]:
    """Lines of columns, flush right but for those in `left`."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pattern = "  ".join(f"{{:{'<' if i in left else '>'}{width or ''}}}" for i, width in enumerate(widths))
    return [pattern.format(*row).rstrip() for row in rows]


def _inert(field: str) -> str:
    is_live = field[:1] in "\t\r\n" or field.lstrip()[:1] in "=+-@＝＋－＠"
    return "'" + field if field and is_live and not _NUMBER.fullmatch(field) else field
