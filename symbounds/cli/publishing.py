"""The commands `export`, `table` and `plot`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import click

import symbounds as sb
from symbounds.cli.inputs import Request, items
from symbounds.cli.results import attributes, cell_json, print_json
from symbounds.cli.terminal import UNDECIDED, with_progress
from symbounds.export.documents import with_words
from symbounds.export.sweeps import sweep
from symbounds.export.tables import tabulate
from symbounds.expr.errors import SymboundsError
from symbounds.expr.files import DOCUMENT_FORMATS, Output, check_outputs
from symbounds.theory.statements.words import own_words
from symbounds.typeset.printing import value_text

_TABLE_FORMATS = {".tex": "latex", ".md": "markdown", ".markdown": "markdown", ".csv": "csv", ".txt": "text"}


def _destination(request: Request, formats: Mapping[str, str], default: str, *others: Output) -> Output:
    """Where the text is to go, and in which format. The files are checked before any work is done."""
    path = request.output or "-"
    if not request.format and (suffix := Path(path).suffix.lower()):
        if suffix not in formats:
            raise SymboundsError(f"cannot tell the format of a {suffix} file. Use {', '.join(formats)}, or --format.")
        default = formats[suffix]
    output = Output(path, request.format or default, request.force)
    check_outputs(others if path == "-" else [output, *others])
    return output


def _write(output: Output, text: str) -> None:
    if output.path == "-":
        click.echo(text, nl=False)
    else:
        output.write(text)


def export(request: Request) -> None:
    if request.all == bool(request.arguments):
        raise SymboundsError("name the theorems to export, or pass --all, but not both. `symbounds list` shows them.")
    tasks = [task for task in (request.prove, request.minimize, request.maximize, request.optimize) if task]
    is_loaded = request.concepts or request.lower
    if request.all and (tasks or request.assume or is_loaded):
        raise SymboundsError("--assume, --class, --lower, --prove and the like go with named bounds, not with --all.")
    if tasks[1:] or (tasks and not request.optimize and is_loaded):
        raise SymboundsError("--prove, --minimize and --maximize go alone, without --optimize, --class or --lower.")
    works = [Output(request.bib, "bibtex", request.force)] if request.bib else []
    output = _destination(request, DOCUMENT_FORMATS, "latex", *works)
    bounds = _results(request) or None
    options = attributes(request, "fragment relax steps log width title hypotheses conclusion")
    if request.optimize and bounds:
        # The words may name the parameter, so they must be there when it is chosen.
        words = own_words("", options.pop("hypotheses"), options.pop("conclusion")) if len(bounds) == 1 else {}
        bounds = [with_words(theorem, words).optimize(request.optimize) for theorem in bounds]
    unknowns = [name for listed in request.unknowns for name in items(listed)]
    options |= {"format": output.format, "unknowns": unknowns or None, "notation": request.spelling}
    text = sb.document(bounds, **options)
    for file in works:
        file.write(sb.document(bounds, format="bibtex"))
    _write(output, text)


def _results(request: Request) -> list[Any]:
    if request.prove:
        return [sb.check(claim, **request.reading) for claim in request.arguments]
    if over := request.minimize or request.maximize:
        best = sb.minimize if request.minimize else sb.maximize
        return [best(formula, over, **request.reading) for formula in request.arguments]
    targets, values = request.split()
    if not (targets and values):
        return request.load_all(request.arguments)
    valued = request.changed(optimize=None, values=[text for text in request.arguments if text not in targets])
    return [theorem.subs(numbers) for theorem, numbers in map(valued.given, request.load_all(targets))]


def table(request: Request) -> int:
    if request.json and (request.output or request.format or request.latex):
        raise SymboundsError("--json prints to stdout, and goes with no other format.")
    if request.latex and request.format not in (None, "latex"):
        raise SymboundsError(f"--latex and --format {request.format} ask for different things.")
    request.format = request.format or "latex" * request.latex
    output, spelling = _destination(request, _TABLE_FORMATS, "text"), request.spelling
    if output.format in ("text", "csv"):
        request.disregard("outside LaTeX and Markdown", "notation")
    targets, values = request.split()
    swept = sweep(request.load_all(targets), values, request.unknown)
    result = tabulate(swept, request.digits, partial(with_progress, label="Certifying"))
    if request.json:
        cells = [
            {"name": series.name, "guarantee": getattr(series.quantity, "guarantee", None)}
            | {"at": {x: value_text(at[x]) for x in swept.symbols}, **cell_json(cell)}
            for series, at, cell in result.places
        ]
        given, names = {x: value_text(value) for x, value in swept.fixed.items()}, [x.name for x in swept.symbols]
        print_json(variable=swept.unknown and swept.unknown.name, swept=names, given=given, cells=cells)
    elif output.format in ("latex", "markdown"):
        _write(output, result.latex(spelling) if output.format == "latex" else result.markdown(spelling))
    else:
        _write(output, result.csv() if output.format == "csv" else f"{result}\n")
    return UNDECIDED if any(cell.status == "undecided" for row in result.cells for cell in row) else 0


def plot(request: Request) -> None:
    targets, values = request.split()
    options = attributes(request, "unknown xscale yscale")
    sb.plot(request.load_all(targets), values, path=request.output, notation=request.spelling, **options)
