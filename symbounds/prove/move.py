"""A proposal of a rule, and the helpers that tactics share."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

import sympy as sp

from symbounds.expr.terms.nodes import Binder
from symbounds.kernel.algebra.lemmas import atoms_of
from symbounds.kernel.proof import Reduction
from symbounds.kernel.rules import algebraic as rules

THREE_WAYS = (">", "==", "<")


class Move:
    """`cost` orders the search: the higher, the longer the subgoals wait."""

    def __init__(self, cost: float, rule: Reduction, *hints: Hashable) -> None:
        self.cost, self.rule, self.hints = cost, rule, hints


Moves = Iterator[Move]


def cut(cost: float, expr: sp.Expr, relations: tuple[str, ...] = (">", "<=")) -> Move:
    return Move(cost, rules.split, expr, relations)


def outer_atoms(expr: sp.Expr) -> list[sp.Expr]:
    """The functions and irrational powers of variables that stand outside all others."""
    atoms = (a for a in atoms_of(expr) if a.args and a.free_symbols and not (a.is_Pow and a.exp.is_Integer))
    return sorted(set(atoms), key=sp.default_sort_key)


def parts(expr: sp.Basic, *heads: type[sp.Basic]) -> list[sp.Expr]:
    """The distinct subexpressions of these kinds that hold a variable, innermost first. None is inside a sum."""
    args = () if isinstance(expr, sp.Sum | sp.Piecewise | Binder) else expr.args
    found = [part for arg in args for part in parts(arg, *heads)]
    return list(dict.fromkeys(found + ([expr] if isinstance(expr, heads) and expr.free_symbols else [])))
