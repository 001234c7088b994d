"""The commands `solve`, `optimize` and `order`."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import click
import sympy as sp

import symbounds as sb
from symbounds.catalogue.index import find, is_key
from symbounds.cli import results
from symbounds.cli.inputs import Request, assignments, items
from symbounds.cli.results import attributes, field, print_json, print_steps, text
from symbounds.export.subjects import formula_symbols, is_converse
from symbounds.expr.errors import SymboundsError, Undecided, UnknownName
from symbounds.expr.rebuild import substitute
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.symbols import in_plain_symbols, plain
from symbounds.theory.inputs import name_of, read_with, shown, standard, values_from, warn
from symbounds.theory.values import GUARD, MOST_DIGITS, Answer
from symbounds.typeset.abbreviation import abbreviate, definition
from symbounds.typeset.printing import value_text


def solve(request: Request) -> None:
    if request.grid and not request.optimize:
        raise SymboundsError("--grid needs --optimize, to say whose values these are.")
    form, digits = request.printed_form(), request.digits
    theorem = read = request.load(request.target)
    if request.optimize:
        theorem = read.optimize(items(request.optimize), items(request.grid) if request.grid else None)
    named = [request.unknown] if request.unknown else assignments(request.values)
    theorem, numbers = request.given(theorem.about(named))
    unknown = _unknown(request, theorem, numbers) if request.unknown is None else request.unknown
    solution = _relaxed(theorem.solve(unknown, **attributes(request, "side necessary for_all")), request)
    answer = _answer(solution, numbers, digits) if solution.parameters <= numbers.keys() else None
    solution = solution.subs(numbers) if answer is None else solution
    point = text({x: shown(number) for x, number in numbers.items()})
    result = answer and f"{answer.statement(digits)} is {solution.guarantee}{f' at {point}' * bool(point)}"
    result = result and result + ", for this inequality to hold" * is_converse(solution)
    if form == "json":
        print_json(
            theorem=results.theorem_json(theorem),
            variable=solution.variable.name,
            **attributes(solution, "guarantee relation expr conditions steps"),
            latex=solution.latex(request.spelling, request.log),
            given={x: value_text(number) for x, number in numbers.items()},
            side="least" if (answer or solution.edge).side > 0 else "greatest",
            value=answer and (answer.value if isinstance(answer.value, int) else answer.decimal(digits)),
            result=answer and answer.statement(digits),
            also=answer and (answer.others(digits) or None),
        )
    elif form == "latex":
        tex = solution.latex(request.spelling, request.log)
        reading = "" if theorem.title else f"read as: {read}\n"
        click.echo(f"{reading}{solution.guarantee} for {text(solution.conditions)}", err=True)
        click.echo(tex + f"\n% {result}" * bool(result))
    else:
        results.print_heading(theorem, read if request.optimize else None)
        print_steps(solution.steps if request.steps else ())
        field("given", "" if answer else point)
        field(solution.guarantee, *[str(solution)] if solution.far_ends else _abbreviated(solution.relation))
        field("", "for this inequality to hold" * (is_converse(solution) and not answer))
        field("conditions", [c for c in solution.conditions if c not in solution.far_ends])
        if answer:
            field("result", click.style(result, bold=True))
            field("also holds", answer.others(digits))
            results.prose("certified", [_certificate(solution, answer, digits)])


def _unknown(request: Request, theorem: sb.Theorem, numbers: dict[sp.Symbol, sp.Expr]) -> str:
    """The one symbol that has no value and is not quantified."""
    missing = sorted(x.name for x in formula_symbols(theorem) - numbers.keys())
    quantified = list(map(name_of, items(request.for_all))) if request.for_all else theorem.for_all
    missing = [name for name in missing if name not in quantified] or missing
    if numbers and not missing:
        raise SymboundsError("every symbol has a value. Leave out the one to solve for, or evaluate it with `show`.")
    if missing[1:] and theorem.kind in ("upper", "lower"):
        raise SymboundsError(f"say what to solve for with --for: {', '.join(missing)}.")
    return "".join(missing)


def _relaxed(result: Any, request: Request) -> Any:
    return result.relax(request.tuning_point) if request.relax or request.near else result


def _answer(solution: sb.Solution, numbers: dict[sp.Symbol, sp.Expr], digits: int) -> Answer:
    answer = solution.answer(numbers, digits + GUARD * (0 < digits <= MOST_DIGITS - GUARD))
    # The result itself shows a window, and the intervals beside it.
    if answer.vacuity or answer.side != solution.edge.side or answer.chart.unsettled:
        warn(answer.warning)
    return answer


def _abbreviated(formula: sp.Basic) -> list[str]:
    """A formula, with its implicit roots and long repeated parts named beneath it."""
    is_long = len(text(formula)) > results.WIDTH or formula.has(ImplicitRoot)
    body, names = abbreviate(formula) if is_long else (formula, {})
    return [text(body), *(f"  where {text(definition(*pair))}" for pair in names.items())]


def _certificate(solution: sb.Solution, answer: Answer, digits: int) -> str:
    if not isinstance(answer.value, int):
        return f"by interval arithmetic, and rounded to the safe side at {digits} digits"
    if solution.relaxed:
        return "the formula's value, rounded to the safe side by interval arithmetic"
    x = solution.variable.name
    beyond, before, back = ("larger", f"{x} - 1", "down") if answer.side > 0 else ("smaller", f"{x} + 1", "up")
    if solution.guarantee == "sufficient":
        rest = "every one to the other end" if answer.is_window else f"every {beyond} one that the conditions allow"
        return f"by interval arithmetic: this {x} passes, so does {rest}, and {before} fails or is not allowed"
    if answer.located.interval is None:
        return f"by interval arithmetic: the bound does not rule out this {x}, nor any {beyond} one"
    return f"by interval arithmetic: this {x} passes, and none from {before} {back}"


def optimize(request: Request) -> None:
    best = (sb.maximize if request.max else sb.minimize)(request.formula, request.optimize, **request.reading)
    (best, given), form, digits = request.given(best), request.printed_form(), request.digits
    is_complete = {x.name for x in best.formula_symbols} <= {x.name for x in given}
    best = _relaxed(best if is_complete else best.subs(given), request)
    value = best.value(given, digits=digits) if is_complete else None
    argument = places = None
    with suppress(Undecided):
        argument = dict(zip(best.variables, best.argument if best.variables[1:] else [best.argument], strict=False))
    with suppress(Undecided):
        places = {x: text(at, digits) for x, at in best.best(given, digits=digits).items()} if is_complete else None
    tex = best.latex(request.spelling, request.log)
    attained = best.subs(given).attained if places and given and best.attained is None and argument else best.attained
    where = ", approached at" if attained is False else " at"
    result = text(value, digits) + f"{where} {text(places)}" * bool(places)
    if form == "json":
        fields = attributes(best, "expr attained conditions steps") | {"argument": argument or None, "latex": tex}
        number = value if isinstance(value, int | None) else text(value, digits)
        print_json(formula=best.extremum, **fields, value=number, best=places or None)
    elif form == "latex":
        _print_latex(best.extremum, tex + f"\n% {result}" * bool(given and result))
    else:
        field("read as", best.extremum)
        print_steps(best.steps if request.steps else ())
        field("bound" if request.relax or request.near else "optimum", best.expr if argument else "no closed form")
        field("approached" if best.attained is False else "at", argument)
        field("conditions", best.conditions)
        field("result", result)


def order(request: Request) -> None:
    if request.limit is None:
        raise SymboundsError("say in which limit, such as --limit 'n -> oo'.")
    if not _is_expression(request):
        theorem, numbers = request.given(request.load(request.target))
        statement = (theorem if request.unknown is None else theorem.solve(request.unknown)).subs(numbers)
        rate, formula = statement.order(request.limit), statement.bound if request.unknown is None else statement.expr
    elif request.unknown is None:
        request.disregard("on an expression", "concepts", "lower")
        reading, conditions = read_with(request.target, what="the formula", **request.reading)
        lowered = standard(reading.term)
        given = values_from(assignments(request.values).items(), lowered.value.free_symbols, "the formula", True)
        lowered, values = substitute(lowered, given), {plain(x): value.value for x, value in given.items()}
        conditions = [substitute(in_plain_symbols(condition), values) for condition in conditions]
        rate, formula = sb.order(lowered, request.limit, conditions), lowered.value
    else:
        raise SymboundsError("--for needs a theorem or an inequality to solve, and this is an expression.")
    tex = sb.latex(rate, request.spelling, request.log)
    if (form := request.printed_form()) == "json":
        print_json(formula=formula, order=str(rate), expr=rate.expr, leading=rate.leading, latex=tex)
    elif form == "latex":
        _print_latex(formula, tex)
    else:
        field("formula", formula)
        field("order", f"{rate} as {request.limit.strip()}")
        field("leading term", rate.leading)


def _is_expression(request: Request) -> bool:
    """Whether the target is neither a key nor an inequality."""
    try:
        find(request.target)
    except UnknownName:
        formula = sb.parse(request.target, request.syntax, request.log_base)
        # A misspelt key reads as a difference of symbols, none of which is in the limit.
        if is_key(request.target) and not any(x.name in request.limit for x in formula.free_symbols if len(x.name) < 9):
            raise
        return isinstance(formula, sp.Expr)
    return False


def _print_latex(reading: sp.Basic, tex: str) -> None:
    click.echo(f"read as: {text(reading)}", err=True)
    click.echo(tex)
