"""The symbols that stand for terms, and what they depend on."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self

import sympy as sp

from symbounds.expr.rebuild import Scoped, substitute
from symbounds.expr.spelling import default_spelling, split_indices
from symbounds.expr.symbols import Bound, Spelled, ordered
from symbounds.expr.terms.nodes import Binder, Indexed, Named, Statistic, Values, Worded


class Quantity(Scoped, Spelled):
    """The symbol for a term that the engines cannot see into. It takes its value by its name.

    `tex` is how it was typed. It is empty once a substitution has changed the term, which is then printed instead.
    `sort` says in a word what it is, and is empty for what is plainly one number: x_i, or the size of a set.
    """

    __slots__ = ("sort", "term")
    term: sp.Basic
    sort: str

    def __new__(cls, name: str, tex: str, term: sp.Basic, sort: str = "") -> Self:
        symbol: Self = Spelled.__new__(cls, name, tex)  # type: ignore[assignment]
        symbol.term, symbol.sort = term, sort
        return symbol

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.name, self.tex, self.term, self.sort), {}

    def _hashable_content(self) -> tuple[Any, ...]:
        return (*super()._hashable_content(), self.sort, self.term)

    def substituted(self, values: Values) -> sp.Basic:
        term = substitute(self.term, values)
        if term == self.term:
            return self
        changed = ((old, new) for old, new in values.items() if not old.is_Symbol or old in every_symbol(self.term))
        is_respelling = all(old.is_Symbol and new.is_Symbol and old.name == new.name for old, new in changed)
        return Quantity(self.name, self.tex if is_respelling else "", term, self.sort)

    def _latex(self, printer: object) -> str:
        return self.tex or str(sp.latex(sp.Symbol(self.name)))


def respelt(symbol: sp.Symbol, name: str, tex: str) -> sp.Symbol:
    """The same letter or quantity under another name or spelling."""
    return Quantity(name, tex, symbol.term, symbol.sort) if isinstance(symbol, Quantity) else Spelled(name, tex)


def sequence_above(x: sp.Symbol) -> sp.Symbol:
    """The sequence whose index stands above the letter, as in x^{(t)}. That of x_t is another."""
    return Spelled(f"{x.name}_above", f"{{{getattr(x, 'tex', '') or default_spelling(x.name)}^{{(\\cdot)}}}}")


def term_behind(symbol: sp.Symbol) -> sp.Basic:
    """What a symbol stands for: itself, if it is only a letter. A plain name such as x_i is an indexed quantity."""
    if isinstance(symbol, Quantity):
        return symbol.term
    stem, indices = (symbol.name, []) if isinstance(symbol, Spelled) else split_indices(symbol.name)
    # The number 1 is not the 01 of x_01.
    parts = [sp.Integer(index) if index.isdigit() else sp.Symbol(index) for index in indices]
    return Indexed(sp.Symbol(stem), *parts) if parts and list(map(str, parts)) == list(indices) else symbol


def opened(thing: sp.Basic) -> sp.Basic:
    """The formula with each quantity's term in the place of its symbol, at every depth."""
    terms = {x: opened(term) for x in thing.free_symbols if (term := term_behind(x)) != x}
    return substitute(thing, terms)


def hidden_values(thing: sp.Basic) -> list[Quantity]:
    """The quantities of a formula that are more than a name for a number, so that algebra cannot judge it."""
    return [x for x in ordered(thing.free_symbols) if isinstance(x, Quantity) and x.sort]


def every_symbol(thing: sp.Basic) -> set[sp.Symbol]:
    """The symbols at every depth, also those that are bound or that name a function."""
    own = thing.atoms(sp.Symbol)
    return set(own.union(*(every_symbol(x.term) for x in own if isinstance(x, Quantity))))


def symbols_within(thing: sp.Basic) -> set[sp.Symbol]:
    """The free symbols of a formula, with those that its quantities take as arguments, at every depth.

    The name of a function or of a sequence is not among them: n_i does not depend on n.
    """
    if isinstance(thing, sp.Symbol):
        term = term_behind(thing)
        return {thing} if term == thing else {thing} | symbols_within(term)
    if isinstance(thing, Worded):
        return set()
    parts = thing.args[1:] if isinstance(thing, Named) and thing.args[0].is_Symbol else thing.args
    found = {x for part in parts for x in symbols_within(part)}
    if isinstance(thing, Binder | Statistic | sp.Sum):
        return found - set(thing.variables)
    return {x for x in found if not isinstance(x, Bound) or x in thing.free_symbols}


def as_totals(formula: sp.Expr) -> sp.Expr:
    """The formula without the divisors of its averages, such as R_T/T: they are part of what is measured."""
    for total, count in moving_with(formula, formula.free_symbols):
        formula = formula.xreplace({total / count: total, -total / count: -total})
    return formula


def moving_with(thing: sp.Basic, variables: Iterable[sp.Symbol]) -> list[tuple[sp.Symbol, sp.Symbol]]:
    """Each symbol of a formula that stands for something which depends on one of the variables, with that variable."""
    by_name = {x.name: x for x in variables}
    return [
        (quantity, by_name[x.name])
        for quantity in ordered(thing.free_symbols)
        for x in ordered(symbols_within(quantity))
        if x.name in by_name and x.name != quantity.name
    ]
