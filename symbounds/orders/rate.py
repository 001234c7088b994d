"""An order of growth as a SymPy object."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy as sp

from symbounds.expr.errors import SymboundsError
from symbounds.expr.terms.twins import only_spelled, with_twins, without_spellings
from symbounds.typeset.printing import Notation, to_latex, to_text


class Rate(sp.Basic):
    """Theta(expr). In one variable, `leading` is the term with its constant, to which the ratio tends to 1."""

    def __new__(cls, expr: sp.Expr, leading: sp.Expr | None = None) -> Rate:
        rate: Rate = sp.Basic.__new__(cls, expr, *(() if leading is None else (leading,)))
        return rate

    @property
    def expr(self) -> sp.Expr:
        """The formula inside the Theta."""
        return _public(self.args[0])

    @property
    def leading(self) -> sp.Expr | None:
        """A formula whose ratio to the original tends to 1, if one was found."""
        return _public(self.args[1]) if len(self.args) > 1 else None

    def latex(self, notation: Mapping[str, str] | None = None, log: str | None = None) -> str:
        """LaTeX for math mode. `notation` respells symbols, as in {"n": "m"}; `log` is "ln" or "log"."""
        if not isinstance(notation, Mapping | None):
            raise SymboundsError('notation is a mapping from names to LaTeX, such as {"n": "m"}.')
        return self.latex_in(Notation(notation or {}, log or "ln"))

    def latex_in(self, notation: Notation) -> str:
        return rf"\Theta\left({to_latex(self.args[0], notation)}\right)"

    def _sympystr(self, printer: Any) -> str:
        return f"Theta({to_text(self.expr)})"

    def _latex(self, printer: Any) -> str:
        return self.latex()

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"


def _public(expr: sp.Expr) -> sp.Expr:
    spellings = only_spelled(expr)
    return with_twins(without_spellings(expr, spellings), spellings)
