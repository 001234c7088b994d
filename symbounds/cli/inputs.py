"""From the arguments of a command to theorems and values."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any, TypeVar

import click
import sympy as sp

import symbounds as sb
from symbounds.catalogue.index import find, is_key
from symbounds.concepts.supply import with_growth
from symbounds.expr.errors import SymboundsError, UnknownName
from symbounds.expr.symbols import in_plain_symbols
from symbounds.theory.inputs import conditions_from, name_of, values_from, warn
from symbounds.theory.theorem import Theorem

_ASSIGNMENT = re.compile(r"[^\s=<>≤≥*/+^()]+=[^=<>≤≥]*")
S = TypeVar("S", Theorem, "sb.Optimum")


class Request(SimpleNamespace):
    """The arguments and options of a command, under the names that `commands` gives them."""

    setting: str | None = None
    optimize: str | None = None

    def changed(self, **options: object) -> Request:
        return Request(**vars(self) | options)

    def disregard(self, where: str, *names: str) -> None:
        """Warns of each of these options that the user gave."""
        context = click.get_current_context()
        for option in context.command.params:
            source = context.get_parameter_source(option.name or "")
            if option.name in names and source is click.core.ParameterSource.COMMANDLINE:
                warn(f"{option.opts[-1]} has no effect {where}.")

    def printed_form(self) -> str:
        """Whether the result is to be "json", "latex" or "text"."""
        if self.json:
            return "json"
        if self.latex:
            self.disregard("with --latex. `export --steps` writes a proof", "steps")
            return "latex"
        self.disregard("without --latex", "notation", "log")
        return "text"

    @property
    def tuning_point(self) -> dict[str, str] | None:
        """The values of --near, which commas or spaces part."""
        return assignments(re.split(r"[,\s]+(?=[^\s,=()]+\s*=)", self.near.strip())) if self.near else None

    @property
    def reading(self) -> dict[str, Any]:
        """How a formula is read, as keywords."""
        return {"assume": self.assume, "syntax": self.syntax, "log_base": self.log_base}

    @property
    def spelling(self) -> dict[str, str]:
        return assignments(self.notation)

    @property
    def supplier(self) -> Any:
        """What --class names: a class, a catalogue bound, or else a formula."""
        from symbounds.concepts.registry import concept_class

        text = self.concepts
        if not re.match(r"(?!binomial)\s*([a-z]{2,}(-[a-z]+)+|[a-z]{5,}\s*(\(|$))", text or ""):
            return text
        try:
            return concept_class(text)
        except UnknownName as error:
            try:
                return sb.theorem(text)
            except UnknownName:
                raise error from None

    def load(self, target: str) -> Theorem:
        """A catalogue entry or the user's own bound. Assumptions can only narrow an entry's conditions."""
        kind = "lower" if self.lower else "upper"
        own = None if is_key(target) else sb.bound(target, kind=kind, setting=self.setting, **self.reading)
        theorem = sb.theorem(target) if own is None else own
        if self.lower and theorem.kind != "lower":
            raise SymboundsError(f"--lower marks a formula of your own, and {theorem.name} is not a lower bound.")
        if self.concepts is not None:
            theorem = with_growth(theorem, self.supplier)
        if self.assume and own is None:
            extra = map(in_plain_symbols, conditions_from(**self.reading))
            theorem = theorem.revised(conditions=[*theorem.stated_conditions, *extra])
        return theorem

    def load_all(self, targets: Sequence[str], name: str = "bound") -> list[Theorem]:
        """The bounds. A source key gives all its entries, and a formula is echoed as it was read."""
        formulas, theorems = [target for target in targets if not is_key(target)], []
        for target in targets:
            if target in formulas:
                number = f" {formulas.index(target) + 1}" if formulas[1:] else ""
                theorems.append(self.load(target).revised(name=name + number))
                click.echo(f"{name}{number} read as: {theorems[-1]}", err=True)
            else:
                theorems += [self.changed(lower=self.lower and not formulas).load(entry.name) for entry in find(target)]
        return theorems

    def given(self, theorem: S) -> tuple[S, dict[sp.Symbol, sp.Expr]]:
        """The theorem or optimum with each NAME=FORMULA substituted, and the numbers that are given for its symbols."""
        pairs, symbols = assignments(self.values).items(), theorem.domain.symbols
        known = [(name, value) for name, value in pairs if sp.Symbol(name) in symbols]
        names = {x.name for x, value in values_from(known, symbols, theorem.label, True).items() if value.free_symbols}
        formulas, numbers = sp.sift(pairs, lambda pair: pair[0] in names, binary=True)
        theorem = theorem.subs(formulas)
        chosen = {name_of(name) for name in items(self.optimize)} if self.optimize else set()
        if used := sorted(chosen & {x.name for x in theorem.free_symbols} if formulas else ()):
            raise SymboundsError(f"a value cannot use {used[0]}, which is optimised. Write it into the formula.")
        return theorem, values_from(numbers, theorem.domain.symbols, theorem.label)

    def split(self) -> tuple[list[str], dict[str, str]]:
        """The keys and formulas among the arguments, and the NAME=VALUE pairs."""
        pairs, targets = sp.sift(self.arguments, lambda text: bool(_ASSIGNMENT.fullmatch(text)), binary=True)
        return targets, assignments(pairs)


def items(listed: str) -> list[str]:
    """The parts of a list, whose commas inside brackets part nothing."""
    parts: list[str] = []
    for piece in listed.split(","):
        is_open = parts and sum(map(parts[-1].count, "({")) > sum(map(parts[-1].count, ")}"))
        parts.append(f"{parts.pop()},{piece}" if is_open else piece)
    return [part.strip() for part in parts]


def assignments(arguments: Iterable[str]) -> dict[str, str]:
    """The value of each NAME=VALUE, by the symbol's plain name."""
    values: dict[str, str] = {}
    for argument in arguments:
        name, _, value = map(str.strip, argument.partition("="))
        if not (name and value):
            advice = "Write h=10 without spaces, and quote a formula."
            raise SymboundsError(f"{argument.strip()[:60]!r} is not NAME=VALUE. {advice}")
        if name.endswith(("<", ">", "!")):
            raise SymboundsError(f"{argument[:60]!r} is not NAME=VALUE. Give a condition with --assume.")
        if name_of(name) in values:
            raise SymboundsError(f"{name} is given twice.")
        values[name_of(name)] = value
    return values
