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
from symbounds.expr.steps import Step
from symbounds.expr.symbols import ordered
from symbounds.theory.statements.words import Remark, without_remarks
from symbounds.theory.theorem import Theorem
from symbounds.typeset.arrange import is_named_by_kind
from symbounds.typeset.numerals import approximate, in_full
from symbounds.typeset.printing import to_text
from symbounds.typeset.writers import Steps

# In characters: a label, and what stands beside it.
_MARGIN, WIDTH = 13, 97
# Python's json module refuses an integer from here up.
_TOO_LONG = 10**sys.int_info.default_max_str_digits


def text(thing: Any, digits: int = 15) -> str:
    """A number, a step, a formula or a list of conditions, on one line. Nothing is empty."""
    match thing:
        case None | str():
            return thing or ""
        case Step():
            return thing.whole.render(to_text)
        case int():
            return in_full(thing)
        case mpmath.mpf():
            return approximate(thing, digits)
        case Mapping():
            return ", ".join(f"{getattr(x, 'name', x)} = {text(value, digits)}" for x, value in thing.items())
    return to_text(thing)


def field(label: str, *things: object) -> None:
    """Prints things beside a label, each on one line, so that a formula can be copied."""
    for i, line in enumerate(filter(None, map(text, things))):
        click.echo(click.style(("" if i else label).ljust(_MARGIN), dim=True) + line)


def _wrapped(words: str) -> list[str]:
    """No line breaks at a hyphen or a minus sign."""
    glued = words.replace(" - ", "\0-\0")
    lines = textwrap.wrap(glued, WIDTH, subsequent_indent="  ", break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines]


def prose(label: str, sentences: Iterable[str]) -> None:
    field(label, *(line for words in sentences for line in _wrapped(words)))


def print_steps(steps: Sequence[Step]) -> None:
    field("steps", *Steps(steps).text(WIDTH).splitlines())


def print_heading(theorem: Theorem, unoptimised: Theorem | None = None) -> None:
    """A catalogue entry's name and statement, or how the user's formula was read."""
    if theorem.title:
        click.secho(f"{theorem.name}: {theorem.title}", bold=True)
    if theorem.kind == "cited":
        prose("theorem", [str(theorem)])
    elif unoptimised is not None and not theorem.title:
        field("read as", str(unoptimised))
        field("optimised", str(theorem))
    else:
        field("theorem" if theorem.title else "read as", str(theorem))
    field("names", *(f"{x.name} for {to_text(x)}" for x in ordered(theorem.free_symbols) if is_named_by_kind(x)))
    prose("source", [str(theorem.source or "")])
    prose("hypotheses", without_remarks(theorem.hypotheses))
    prose("remarks", (words for words in theorem.hypotheses if isinstance(words, Remark)))
    field("growth", *(f"{text(growth)} <= {text(by)}, by Sauer's lemma" for growth, by in theorem.stand_ins.items()))


def print_json(**fields: object) -> None:
    """A count is a JSON integer. Formulas and steps become text, and so does a real, which may be beyond a float."""
    warnings = click.get_current_context().meta.get("warnings", [])
    click.echo(json.dumps(_readable(fields) | {"warnings": warnings}, indent=2))


def _readable(value: object) -> Any:
    match value:
        case Mapping():
            return {getattr(key, "name", key): _readable(part) for key, part in value.items()}
        case list() | tuple():
            return list(map(_readable, value))
    is_long = isinstance(value, int) and abs(value) >= _TOO_LONG
    return text(value) if is_long or isinstance(value, sp.Basic | Step | mpmath.mpf) else value


def attributes(thing: object, names: str) -> dict[str, Any]:
    return {name: getattr(thing, name) for name in names.split()}


def theorem_json(theorem: Theorem) -> dict[str, Any]:
    source = theorem.source
    cited = {"source": source and str(source), "keys": source.keys if source else []}
    return attributes(theorem, "name title kind setting hypotheses") | {"statement": str(theorem)} | cited


def cell_json(cell: Cell) -> dict[str, Any]:
    """A real is rounded to its safe side."""
    value = cell.value if isinstance(cell.value, int | None) else cell.text
    return {"value": value, "status": cell.status, "note": cell.note}
