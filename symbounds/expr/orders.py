"""Asymptotic and informal relations as SymPy objects."""

from __future__ import annotations

from typing import Any, Self

import sympy as sp
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean

# The "~" after a letter means up to logarithmic factors; alone, it means that the ratio tends to 1.
KINDS = ("O", "o", "Omega", "omega", "Theta", "~", "O~", "Omega~", "Theta~")


class _Related(Boolean):
    def __new__(cls, lhs: sp.Expr, rhs: sp.Expr, kind: str | Str) -> Self:
        relation: Self = sp.Basic.__new__(cls, lhs, rhs, Str(str(kind)))
        return relation

    lhs = property(lambda self: self.args[0])
    rhs = property(lambda self: self.args[1])
    kind = property(lambda self: str(self.args[2]))


class Asymptotic(_Related):
    """The claim lhs = kind(rhs), with `kind` one of `KINDS`."""

    def _sympystr(self, printer: Any) -> str:
        lhs, rhs = printer._print(self.lhs), printer._print(self.rhs)
        return f"{lhs} ~ {rhs}" if self.kind == "~" else f"{lhs} = {self.kind}({rhs})"


class Informal(_Related):
    r"""A relation that is neither true nor false. Its `kind` is `\approx`, `\ll`, `\gg`, `\propto` or `\to`."""

    def _sympystr(self, printer: Any) -> str:
        sign = {r"\approx": "~=", r"\ll": "<<", r"\gg": ">>", r"\to": "->", r"\propto": "∝"}[self.kind]
        return f"{printer._print(self.lhs)} {sign} {printer._print(self.rhs)}"

    def _latex(self, printer: Any) -> str:
        return f"{printer._print(self.lhs)} {self.kind} {printer._print(self.rhs)}"
