"""The commands `list` and `show`."""

from __future__ import annotations

from itertools import groupby
from typing import Any

import click

import symbounds as sb
from symbounds.catalogue.index import TOPICS, entries, find, is_key
from symbounds.cli.inputs import Request
from symbounds.cli.results import attributes, field, print_heading, print_json, print_steps, prose, text, theorem_json
from symbounds.theory.settings import SETTINGS


def list_(request: Request) -> None:
    from symbounds.concepts.registry import class_names

    rows: list[dict[str, Any]]
    if request.classes:
        rows = [{"name": name, "title": title} for name, title in class_names().items()]
    else:
        topics = ((entry, heading) for topic, heading in TOPICS.items() for entry in entries(topic))
        rows = [{"name": e.name, "title": e.title, "keys": e.source.keys, "topic": heading} for e, heading in topics]
    rows = [row for row in rows if all(word.lower() in _searched(row) for word in request.words)]
    if request.json:
        return print_json(**{"classes" if request.classes else "theorems": rows})
    if not rows:
        click.echo(f"nothing mentions {' and '.join(request.words)}.", err=True)
    width = max((len(row["name"]) for row in rows), default=0)
    for i, (topic, members) in enumerate(groupby(rows, lambda row: row.get("topic"))):
        if topic:
            click.secho("\n" * bool(i) + topic, bold=True)
        for row in members:
            keys = f" ({', '.join(row['keys'])})" if row.get("keys") else ""
            click.echo(f"  {row['name']:<{width}}  {row['title']}{click.style(keys, dim=True)}")


def _searched(row: dict[str, Any]) -> str:
    return " ".join([row["name"], row["title"], row.get("topic", ""), *row.get("keys", ())]).lower()


def show(request: Request) -> None:
    shown = []
    for name in [entry.name for entry in find(request.target)] if is_key(request.target) else [request.target]:
        theorem, numbers = request.given(request.load(name))
        has_bound = numbers and not theorem.stated_bound.is_Boolean
        is_complete = has_bound and {x.name for x in theorem.bound.free_symbols} <= {x.name for x in numbers}
        shown.append((theorem.subs(numbers), theorem.value(numbers) if is_complete else None))
    if (form := request.printed_form()) == "json":
        return print_json(theorems=[_fields(theorem, request) | {"value": value} for theorem, value in shown])
    for i, (theorem, value) in enumerate(shown):
        click.echo("\n" * bool(i), nl=False)
        if form == "latex":
            click.echo(theorem.latex(request.spelling, request.log))
        else:
            _print(theorem)
            print_steps(theorem.steps if request.steps else ())
            field("value", value)


def _fields(theorem: sb.Theorem, request: Request) -> dict[str, Any]:
    corrections = [
        {"printed": c.printed, "reason": c.reason, "place": str(c.where), "gravity": c.gravity.name.lower()}
        for c in theorem.corrections
    ]
    relation, tex = None if theorem.kind == "cited" else theorem.relation, theorem.latex(request.spelling, request.log)
    own = {"relation": relation, "corrections": corrections, "latex": tex}
    return theorem_json(theorem) | attributes(theorem, "conditions steps") | own


def _print(theorem: sb.Theorem) -> None:
    print_heading(theorem)
    field("conditions", theorem.conditions)
    field("setting", theorem.setting and f"{theorem.setting}: {SETTINGS[theorem.setting].description}")
    if gives := {"upper": "sufficient", "lower": "necessary"}.get(theorem.kind):
        field("to solve", f"{text(theorem.relation)}   ({theorem.kind} bound: {gives})")
    for correction in theorem.corrections:
        prose("corrected", [str(correction)])
        field("printed as", correction.printed)
