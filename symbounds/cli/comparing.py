"""The command `compare`."""

from __future__ import annotations

from functools import partial
from typing import Any

import click

import symbounds as sb
from symbounds.cli.inputs import Request
from symbounds.cli.results import attributes, cell_json, field, print_json, prose, text
from symbounds.cli.terminal import UNDECIDED
from symbounds.comparing.crossover import DIGITS
from symbounds.comparing.rivals import refuse_caps, rivals
from symbounds.export.subjects import formula_symbols
from symbounds.expr.errors import Impossible, SymboundsError
from symbounds.typeset.printing import value_text


def compare(request: Request) -> int:
    targets, values = request.split()
    has_own = request.uppers or request.lowers
    if len(targets) == 2 and not has_own:
        return _duel(request, request.load_all(targets), values)
    if len(targets) != 1 or request.along or request.lower:
        raise SymboundsError(
            "give a setting, with --bound and --lower-bound for your own; or two bounds, with --along and --lower."
        )
    if request.assume and not has_own:
        raise SymboundsError("in a ranking, --assume gives the conditions of --bound and --lower-bound.")
    return _rank(request, targets[0], values)


def _rank(request: Request, setting: str, values: dict[str, str]) -> int:
    request.disregard("on a ranking", "timeout")
    placed = request.changed(setting=setting, concepts=None)
    own = placed.load_all(request.uppers, "yours") + placed.changed(lower=True).load_all(request.lowers, "your lower")
    result = sb.compare(setting, values, bounds=own, concepts=request.supplier, **attributes(request, "unknown digits"))
    if request.json:
        groups = {
            group: [{"name": s.name, **cell_json(s), "hypotheses": s.theorem.hypotheses} for s in standings]
            for group, standings in attributes(result, "upper lower excluded").items()
        }
        given, ratio = {x: value_text(value) for x, value in result.given.items()}, text(result.ratio, 6) or None
        print_json(setting=setting, variable=result.variable, given=given, **groups, ratio=ratio)
    else:
        click.echo(result)
    is_open = any(standing.status == "undecided" for standing in result.excluded)
    if not (is_open or result.upper or result.lower):
        raise Impossible("no bound applies at these values.")
    return UNDECIDED if is_open else 0


def _duel(request: Request, pair: list[sb.Theorem], values: dict[str, str]) -> int:
    if len(pair) != 2:
        raise SymboundsError(f"name two bounds, not {len(pair)}: {', '.join(theorem.name for theorem in pair)}.")
    first, second, window = rivals(pair[0], pair[1], values)
    if not (pair[0].source or pair[1].source):
        refuse_caps(first, second)
    request.disregard("on two bounds", "digits")
    crossed = None
    if request.along or len(formula_symbols(first) | formula_symbols(second)) == 2:
        crossed = sb.crossings(pair[0], pair[1], values, **attributes(request, "along unknown timeout"))
    else:
        request.disregard("unless just two symbols have no value", "unknown")
    dominates = partial(sb.dominates, assume=window, timeout=request.timeout)
    verdicts = [(first, second, dominates(first, second)), (second, first, dominates(second, first))]
    conditions = verdicts[0][2].conditions
    if request.json:
        dominance = [{"name": a.name, "over": b.name, **attributes(v, "status witness steps")} for a, b, v in verdicts]
        print_json(conditions=conditions, dominance=dominance, crossings=crossed and _crossings_json(crossed))
    else:
        for a, b, _ in verdicts:
            prose("assumes", (f"{a.name}: {words}" for words in a.hypotheses if words not in b.hypotheses))
        field("domain", conditions)
        for a, b, verdict in verdicts:
            witness = f": {b.name} does better at {text(verdict.witness)}" if verdict.witness else ""
            field(verdict.status, f"{a.name} dominates {b.name}{witness}")
        if crossed:
            field(f"for {crossed.variable}", *repr(crossed).splitlines())
    statuses = {verdict.status for *_, verdict in verdicts}
    is_open = "unknown" in statuses and "proved" not in statuses
    return UNDECIDED if is_open or (request.along and crossed and not crossed.complete) else 0


def _crossings_json(crossed: sb.Crossings) -> dict[str, Any]:
    number = partial(text, digits=DIGITS)
    stretches = [{"from": number(lo), "to": number(hi), "better": name} for lo, hi, name in crossed.stretches]
    points = list(map(number, crossed.points))
    return attributes(crossed, "variable along complete") | {"points": points, "stretches": stretches}
