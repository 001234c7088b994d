"""How commands print theorems, numbers and steps, as text and as JSON."""

from __future__ import annotations

import json
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click
import mpmath
import sympy as sp

from symbounds.export.cells import Cell
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.steps import Step
from symbounds.theory.statements.words import Remark, without_remarks
from symbounds.theory.theorem import Theorem
from symbounds.typeset.abbreviation import abbreviate, definition
from symbounds.typeset.numerals import approximate, in_full
from symbounds.typeset.printing import to_text, value_text
from symbounds.typeset.writers import Steps

WIDTH = 110
# Python's json module refuses an integer from here up.
_TOO_LONG = 10**sys.int_info.default_max_str_digits


def number(value: int | mpmath.mpf, digits: int = 15) -> str:
    return in_full(value) if isinstance(value, int) else approximate(value, digits)


def json_number(value: int | mpmath.mpf | None, digits: int = 15) -> int | str | None:
    """A count as a JSON integer, and a real as a string, since it may be beyond a float."""
    return value if value is None or isinstance(value, int) else number(value, digits)


def print_json(fields: dict[str, Any]) -> None:
    warnings = click.get_current_context().meta.get("warnings", [])
    click.echo(json.dumps(_readable(fields) | {"warnings": warnings}, indent=2))


def _readable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _readable(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_readable(part) for part in value]
    return in_full(value) if isinstance(value, int) and abs(value) >= _TOO_LONG else value


def step_text(step: Step) -> str:
    return step.whole.render(to_text)


def field(label: str, lines: str | Iterable[str], prose: bool = False) -> None:
    """Prints lines beside a label. Prose is wrapped; a formula stays on one line, so that it can be copied."""
    lines = [lines] if isinstance(lines, str) else list(lines)
    if prose:
        lines = [part for line in lines for part in textwrap.wrap(line, WIDTH - 13, subsequent_indent="  ")]
    for i, line in enumerate(filter(None, lines)):
        click.echo(click.style(f"{'' if i else label:<13}", dim=True) + line)


def formula_lines(formula: sp.Basic) -> list[str]:
    """A formula, with its long repeated parts named beneath it."""
    is_long = len(to_text(formula)) > WIDTH - 13 or formula.has(ImplicitRoot)
    body, names = abbreviate(formula) if is_long else (formula, {})
    return [to_text(body), *(f"  where {step_text(definition(*pair))}" for pair in names.items())]


def print_steps(steps: Sequence[Step]) -> None:
    field("steps", Steps(steps).text(WIDTH - 13).splitlines())


def print_heading(theorem: Theorem) -> None:
    """A catalogue entry's name and statement, or how the user's formula was read."""
    if theorem.title:
        click.secho(f"{theorem.name}: {theorem.title}", bold=True)
    field("theorem" if theorem.title else "read as", str(theorem), prose=theorem.kind == "cited")
    field("source", str(theorem.source or ""), prose=True)
    field("hypotheses", without_remarks(theorem.hypotheses), prose=True)
    field("remarks", (text for text in theorem.hypotheses if isinstance(text, Remark)), prose=True)


def theorem_json(theorem: Theorem) -> dict[str, Any]:
    return {
        "name": theorem.name,
        "title": theorem.title,
        "kind": theorem.kind,
        "setting": theorem.setting,
        "statement": str(theorem),
        "hypotheses": list(theorem.hypotheses),
        "source": str(theorem.source) if theorem.source else None,
        "keys": list(theorem.source.keys) if theorem.source else [],
    }


def stand_ins(theorem: Theorem) -> list[str]:
    """Where Sauer's lemma stands in for a growth function."""
    return [f"{to_text(growth)} <= {to_text(value)}, by Sauer's lemma" for growth, value in theorem.stand_ins.items()]


def given_json(values: Mapping[sp.Symbol, sp.Expr]) -> dict[str, str]:
    return {x.name: value_text(value) for x, value in values.items()}


def cell_json(cell: Cell) -> dict[str, Any]:
    """A count is a JSON integer. A real is a string, rounded to its safe side."""
    value = cell.value if cell.value is None or isinstance(cell.value, int) else cell.text
    return {"value": value, "status": cell.status, "note": cell.note}
