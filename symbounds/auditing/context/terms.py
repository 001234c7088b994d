"""What a draft's terms are made of, and their passage to the engines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import lru_cache

import sympy as sp

from symbounds.expr.rebuild import substitute
from symbounds.expr.spelling import default_spelling
from symbounds.expr.symbols import Spelled, ordered
from symbounds.expr.terms import nodes
from symbounds.expr.terms.nodes import Application, Binder, Indexed, Named, Statistic
from symbounds.expr.terms.operations import evaluated
from symbounds.expr.terms.quantities import Quantity
from symbounds.kernel.laws.context import head_of, rewritten
from symbounds.reading.vocabulary import LETTERS

_remembered = lru_cache(maxsize=20_000)
_ONE_NAME = re.compile(r"\\(?:text\w*|operatorname|mathrm|mathsf|mbox|begin|end)\*?\s*\{[^{}]*\}|\\mathbb\s*\{?.")


def spelling(symbol: sp.Symbol) -> str:
    return symbol.tex if isinstance(symbol, Spelled) and symbol.tex else default_spelling(symbol.name)


@_remembered
def letters_in(formula: str) -> frozenset[str]:
    """The Latin and Greek letters of a formula, whatever their fonts. Plain text spells Greek without a backslash."""
    letters = set()
    for word in re.findall(r"\\?[A-Za-z]+|[^\W\d_]", _ONE_NAME.sub(" ", formula)):
        if known := LETTERS.get(word) or LETTERS.get("\\" + word):
            letters.add(known[0])
        elif word[0] != "\\":
            letters |= set(word)
    return frozenset(letters - {"e"})


def letters_of(*terms: sp.Basic) -> frozenset[str]:
    return frozenset().union(*(letters_in(spelling(x)) for term in terms for x in term.free_symbols))


def is_quantity(term: sp.Basic) -> bool:
    """Whether the engines take it as one symbol. They compute with a sum, an integral or an extremum of formulas."""
    if isinstance(term, Binder) and isinstance(term, sp.Expr):
        return not term.is_explicit
    return isinstance(term, Application)


@_remembered
def atoms_of(*terms: sp.Basic) -> frozenset[sp.Basic]:
    """The letters and the quantities that formulas are made of."""
    found: set[sp.Basic] = set()
    for term in terms:
        own = {term} if term.is_Symbol or is_quantity(term) else atoms_of(*term.args)
        is_binding = isinstance(term, Binder | sp.Sum) and not is_quantity(term)
        found |= {x for x in own if not (is_binding and x.has(*term.variables))}
    return frozenset(found)


@_remembered
def parts_of(term: sp.Basic) -> frozenset[sp.Basic]:
    """Its atoms, and those within its quantities at every depth. The name of a function or a sequence is not one."""
    found = frozenset().union(*map(parts_of, term.args[isinstance(term, Named) :]))
    found |= {term} if term.is_Symbol or is_quantity(term) else set()
    return found - set(term.variables) if isinstance(term, Binder | Statistic | sp.Sum) else found


def is_plain(*terms: sp.Basic) -> bool:
    """Whether their atoms are only names for numbers, as x and x_i are."""
    return all(x.is_Symbol or isinstance(x, Indexed | nodes.Cardinality) for x in atoms_of(*terms))


def is_name(term: sp.Basic) -> bool:
    return atoms_of(term) == {term} and is_plain(term)


def is_summary_of(term: sp.Basic, parts: Set[sp.Basic]) -> bool:
    """Whether it is a mean, a variance or a sum of some of these parts, so that its value says something of them."""
    if not isinstance(term, nodes.Expectation | nodes.Variance | nodes.Total) or not is_quantity(term):
        return False
    own = {head_of(x) for x in atoms_of(term.body)}
    return all(x.is_Symbol for x in own) and own <= set(map(head_of, parts))


@_remembered
def sort_key(term: sp.Basic) -> str:
    return term.name if term.is_Symbol else f"{type(term).__name__} {' '.join(map(sort_key, term.args)) or term}"


def bound_in(term: sp.Basic) -> set[sp.Symbol]:
    return {binder.variable for binder in term.atoms(Binder)}


@_remembered
def normalised(term: sp.Basic) -> sp.Basic:
    """With indices and arguments worked out, so that z_{s+1-1} is z_s."""

    def change(part: sp.Basic) -> sp.Basic | None:
        if not isinstance(part, Named):
            return None
        return part.func(part.args[0], *(evaluated(normalised(arg)) for arg in part.args[1:]))

    return rewritten(term, change)


def with_values(term: sp.Basic, values: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """A definition of x_i or of f(i) also holds for the i of a sum, where a substitution does not reach."""
    bound = bound_in(term)
    general = {
        name: value
        for name, value in values.items()
        if isinstance(name, Named) and name.free_symbols & bound and value.free_symbols & bound <= name.free_symbols
    }
    return normalised(substitute(rewritten(term, general.get) if general else term, values))


class Closing:
    """Gives each quantity of some formulas one symbol, and each symbol a name of its own."""

    def __init__(self, terms: Sequence[sp.Basic]) -> None:
        self.symbols: dict[sp.Basic, sp.Symbol] = {}
        letters = ordered({x for term in terms for x in term.free_symbols})
        for x in sorted(letters, key=lambda x: (isinstance(x, Spelled), len(spelling(x)), spelling(x))):
            name = self._new_name(x.name)
            self.symbols[x] = x if name == x.name else Spelled(name, spelling(x))
        self._renamed = {x: new for x, new in self.symbols.items() if x != new}

    def closed(self, term: sp.Basic) -> sp.Basic:
        return rewritten(rewritten(term, self._renamed.get) if self._renamed else term, self._symbol)

    def _symbol(self, term: sp.Basic) -> sp.Basic | None:
        if not is_quantity(term):
            return term if isinstance(term, nodes.ForAll) else None
        if (value := evaluated(term)) not in self.symbols:
            sort = "" if is_plain(term) else type(term).__name__.lower()
            self.symbols[value] = Quantity(self._new_name("_".join(_words(term))[:40]), "", term, sort)
        return self.symbols[value]

    def _new_name(self, stem: str) -> str:
        taken = {x.name for x in self.symbols.values()}
        return next(name for count in range(1, 10_000) if (name := stem + f"_{count}" * (count > 1)) not in taken)


def _words(term: sp.Basic) -> Iterator[str]:
    if isinstance(term, Named):
        yield from _words(term.args[0])
        parts = term.indices if isinstance(term, Indexed) else term.arguments
        text = " ".join(map(str, parts)).replace("+", "plus").replace("-", "minus")
        yield from re.findall("[A-Za-z0-9]+", text) or ["of"]
    elif term.is_Symbol:
        yield term.name
    else:
        yield type(term).__name__.lower()
        yield from (x.name for x in ordered(term.free_symbols)[:2])
