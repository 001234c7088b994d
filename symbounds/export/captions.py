"""The words and symbols that label a sweep, in any markup."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from symbounds.export.sweeps import Series, Sweep
from symbounds.theory.solution import Solution
from symbounds.typeset.numerals import exact_decimal, number_latex
from symbounds.typeset.printing import value_text
from symbounds.typeset.writers import Markup


@dataclass(frozen=True)
class Captions:
    """Without a writer, plain text."""

    sweep: Sweep
    write: Markup | None = None

    def words(self, text: str) -> str:
        return self.write.escape(text) if self.write else text

    def symbol(self, x: sp.Symbol) -> str:
        return self.write.math(self.sweep.spelt(x)) if self.write else x.name

    def number(self, text: str) -> str:
        return self.write.inline(number_latex(text)) if self.write else text

    def value(self, value: sp.Expr) -> str:
        if self.write and exact_decimal(value) is None:
            return self.write.math(value)
        return self.number(value_text(value))

    def point(self, values: Mapping[sp.Symbol, sp.Expr]) -> str:
        # Neighbouring formulas join into one.
        sign = "$ = $" if self.write else " = "
        return ", ".join((self.symbol(x) + sign + self.value(v)).replace("$$", "") for x, v in values.items())

    @property
    def quantity(self) -> str:
        """Such as "sufficient n"."""
        if self.sweep.unknown is None:
            return "bound"
        guarantees = {_guarantee(series) for series in self.sweep.series}
        return (f"{guarantees.pop()} " if len(guarantees) == 1 else "") + self.symbol(self.sweep.unknown)

    @cached_property
    def _has_several_bounds(self) -> bool:
        return self.sweep.has_several_bounds

    @cached_property
    def _differences(self) -> list[Callable[[Series], str]]:
        return [trait for trait in (_guarantee, _setting) if len(set(map(trait, self.sweep.series)) - {""}) > 1]

    def series(self, series: Series) -> str:
        """What tells this series from the others; empty if it is alone."""
        sweep, parts = self.sweep, []
        if self._has_several_bounds:
            remark = ", ".join(filter(None, (trait(series) for trait in self._differences)))
            parts.append(self.words(series.name + f" ({remark})" * bool(remark)))
        if sweep.second is not None:
            parts.append(self.point({sweep.second: series.values[sweep.second]}))
        return ", ".join(parts)

    @property
    def context(self) -> str:
        """What all series share: the bound if there is one, and the fixed values."""
        name = "" if self._has_several_bounds else self.sweep.series[0].name
        return ", ".join(filter(None, [self.words(name) * (name != "bound"), self.point(self.sweep.fixed)]))


def _guarantee(series: Series) -> str:
    return series.quantity.guarantee if isinstance(series.quantity, Solution) else ""


def _setting(series: Series) -> str:
    return series.theorem.setting or ""
