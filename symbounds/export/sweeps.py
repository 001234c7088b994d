"""What a table or a plot shows: one quantity along one parameter, for each bound and each value of a second."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import sympy as sp

from symbounds.export import subjects
from symbounds.export.ranges import Axis, is_sweep, read_axis
from symbounds.export.subjects import DELTA, EPSILON, listed, theorem_of
from symbounds.expr.errors import Impossible, LimitError, SymboundsError
from symbounds.expr.symbols import plain
from symbounds.theory.arguments import Bounds, Variable
from symbounds.theory.inputs import check_values, find_symbol, name_of, quantity_from, warn
from symbounds.theory.solution import Solution
from symbounds.theory.theorem import Theorem
from symbounds.typeset.numerals import exact_decimal
from symbounds.typeset.writers import Markup, Writer

_CONVERSE = "needed for the inequality to hold"


@dataclass(frozen=True)
class Series:
    """A column or a curve. `values` has every symbol that is fixed in it."""

    name: str
    quantity: Solution | Theorem
    values: dict[sp.Symbol, sp.Expr]

    @property
    def theorem(self) -> Theorem:
        return theorem_of(self.quantity)

    @property
    def traits(self) -> tuple[str, str, str]:
        """What its values are, such as "sufficient" and "at least", and for which setting. Any may be empty."""
        if not isinstance(self.quantity, Solution):
            return "", "", self.theorem.setting or ""
        guarantee = _CONVERSE if subjects.is_converse(self.quantity) else self.quantity.guarantee
        return guarantee, "at least" if self.quantity.side > 0 else "at most", self.theorem.setting or ""


@dataclass(frozen=True)
class Sweep:
    """`unknown` is None where the bound itself is shown. The `symbols` are that of the axis, and any second one.

    The methods give its labels, in the markup of any writer.
    """

    unknown: sp.Symbol | None
    axis: Axis
    symbols: tuple[sp.Symbol, ...]
    fixed: dict[sp.Symbol, sp.Expr]
    series: tuple[Series, ...]

    def symbol(self, x: sp.Symbol, write: Writer) -> str:
        """As the first bound that has it writes it."""
        theorem = next(series.theorem for series in self.series if x in series.theorem.domain.symbols)
        return write.math(theorem.spelt(theorem.renaming.outward(x))) if isinstance(write, Markup) else x.name

    def quantity(self, write: Writer) -> str:
        """Such as "sufficient n"."""
        if self.unknown is None:
            return "bound"
        traits = zip(self.series[0].traits, self._differs, strict=True)
        guarantee, side, _ = ("" if differs else trait for trait, differs in traits)
        x = self.symbol(self.unknown, write) + " (at most)" * (side == "at most")
        return f"{x} {guarantee}" if guarantee == _CONVERSE else f"{guarantee} {x}".strip()

    def label(self, series: Series, write: Writer) -> str:
        """What tells this series from the others; empty if it is alone."""
        remark = ", ".join(filter(None, compress(series.traits, self._differs)))
        name = "" if self._name else series.name + f" ({remark})" * bool(remark)
        return self._described(name, {x: series.values[x] for x in self.symbols[1:]}, write)

    def context(self, write: Writer) -> str:
        """What all series share: the bound if there is one, and the fixed values."""
        return self._described("" if self._name == "bound" else self._name, self.fixed, write)

    def _described(self, name: str, values: Mapping[sp.Symbol, sp.Expr], write: Writer) -> str:
        # Neighbouring formulas join into one.
        point = (f"{self.symbol(x, write)} = {number(v, write)}".replace("$ = $", " = ") for x, v in values.items())
        return ", ".join(filter(None, [write.escape(name), *point]))

    @cached_property
    def _name(self) -> str:
        """That of the bound; empty if there are several."""
        return self.series[0].name * (len({series.name for series in self.series}) == 1)

    @cached_property
    def _differs(self) -> list[bool]:
        return [len(set(column) - {""}) > 1 for column in zip(*(s.traits for s in self.series), strict=True)]


def number(value: sp.Expr, write: Writer) -> str:
    return write.number(decimal) if (decimal := exact_decimal(value)) else write.math(value)


def sweep(bounds: Bounds, values: Mapping[Any, Any], unknown: Variable | None, dense: int | None = None) -> Sweep:
    """The first list or range is the axis. For a `dense` sweep, a range comes before a list, then the longer one."""
    statements, given = subjects.statements_from(bounds), subjects.by_symbol(values, {})
    if not statements:
        raise SymboundsError("give at least one bound.")
    for theorem in map(theorem_of, statements):
        if theorem.kind == "cited":
            raise Impossible(f"{theorem.name} is a statement in words, so it has no values.")
        theorem.require_constants()
    named = {*given, *([] if unknown in (None, "bound") else [sp.Symbol(name_of(unknown))])}
    foreign = named.difference(*(theorem_of(statement).domain.symbols for statement in statements))
    statements = [s.about(foreign) if isinstance(s, Theorem) else s for s in statements]
    fixed, formulas = dict[sp.Symbol, sp.Expr](), dict[sp.Symbol, sp.Expr]()
    for x in (x for x in given if not is_sweep(given[x])):
        with _value_of(x):
            value = quantity_from(given[x])
        (formulas if value.free_symbols else fixed)[x] = value
    names, known = subjects.distinct_names(statements), [x for s in statements for x in s.domain.symbols]
    statements = [statement.subs(formulas) for statement in subjects.sized_alike(statements, given)]
    known += [x for statement in statements for x in statement.domain.symbols]
    axes = []
    for x, value in given.items():
        find_symbol(x, known, "this set of bounds" if statements[1:] else "this bound")
        if is_sweep(value):
            with _value_of(x):
                axes.append(read_axis(x, value, any(s.domain.range(x).integer for s in statements), dense))
    if dense:
        axes.sort(key=lambda axis: (axis.scale is None, -len(axis.points)))
    swept = tuple(axis.symbol for axis in axes)
    if not 1 <= len(swept) <= 2:
        advice = "give one or two parameters a list or a range, as in h=1,10,100 or h=1..1000:10:log."
        raise SymboundsError(advice + f" Here {listed(swept)} all have one." * bool(swept))
    solved = _unknown(statements, {*fixed, *swept}, unknown)
    quantities = [_quantity(statement, solved, {*fixed, *swept}) for statement in statements]
    _check_together(list(map(theorem_of, quantities)), fixed)
    seconds = [{axis.symbol: point} for axis in axes[1:] for point in axis.points] or [{}]
    series = (Series(name, q, fixed | second) for name, q in zip(names, quantities, strict=True) for second in seconds)
    return Sweep(solved, axes[0], swept, fixed, tuple(series))


@contextmanager
def _value_of(x: sp.Symbol) -> Iterator[None]:
    try:
        yield
    except SymboundsError as error:
        raise (LimitError if isinstance(error, LimitError) else SymboundsError)(f"the value of {x}: {error}") from None


def _unknown(statements: list[Theorem | Solution], given: set[sp.Symbol], unknown: Variable | None) -> sp.Symbol | None:
    if unknown is not None:
        x = None if unknown == "bound" else sp.Symbol(name_of(unknown))
    elif solutions := [statement for statement in statements if isinstance(statement, Solution)]:
        x = plain(solutions[0].variable)
    else:
        theorems = list(map(theorem_of, statements))
        missing = set().union(*map(subjects.formula_symbols, theorems)) - given
        is_guarantee = missing and missing <= {EPSILON, DELTA, *map(subjects.sample_size, theorems)}
        # With R_hat given, the bound in |R - R_hat| <= f is not what is asked for.
        is_asked = missing and any(t.is_guarantee and given - _needed(t) for t in theorems)
        if not (is_guarantee or is_asked) and all(_needed(theorem) <= given for theorem in theorems):
            return None
        if len(missing) > 1:
            raise SymboundsError(f"give values for all but one of {listed(missing)}. That one is solved for.")
        (x,) = missing
    if x in given:
        raise SymboundsError(f"{x} is what is solved for, so it cannot be given too.")
    return x


def _needed(quantity: Theorem | Solution) -> frozenset[sp.Symbol]:
    return quantity.parameters if isinstance(quantity, Solution) else frozenset(map(plain, quantity.bound.free_symbols))


def _quantity(statement: Theorem | Solution, x: sp.Symbol | None, given: Collection[sp.Symbol]) -> Solution | Theorem:
    theorem = theorem_of(statement)
    quantity = theorem if x is None else statement if isinstance(statement, Solution) else theorem.solve(x)
    if isinstance(quantity, Solution) and plain(quantity.variable) != x:
        raise Impossible(f"{theorem.name} is solved for {quantity.variable}, and the others for {x}.")
    if missing := _needed(quantity).difference(given):
        raise SymboundsError(f"{theorem.name} needs a value for {listed(missing)}.")
    return quantity


def _check_together(theorems: list[Theorem], fixed: dict[sp.Symbol, sp.Expr]) -> None:
    """Raises if the fixed values alone rule out every bound, and warns if the bounds cannot be compared."""
    errors = []
    for theorem in theorems:
        try:
            check_values(theorem.domain, fixed)
        except SymboundsError as error:
            errors.append(error)
    if len(errors) == len(theorems):
        raise errors[0]
    if len(settings := {theorem.setting for theorem in theorems} - {None}) > 1:
        warn(f"these bounds give unlike guarantees ({listed(settings)}), so the least is not the best.")
