"""Brings the bounds and values that a user names to one form, for documents, tables, plots and comparisons."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

import sympy as sp

from symbounds.catalogue.index import find, is_key
from symbounds.expr.domain import Role
from symbounds.expr.errors import SymboundsError
from symbounds.expr.symbols import ordered, plain
from symbounds.theory.arguments import Bounds
from symbounds.theory.declare import bound
from symbounds.theory.inputs import name_of, pairs
from symbounds.theory.roles import ACCURACY, FAILURE_PROBABILITY, SAMPLE_SIZE
from symbounds.theory.solution import Solution
from symbounds.theory.theorem import Theorem

S = TypeVar("S", bound=Theorem | Solution)

N, EPSILON, DELTA = SAMPLE_SIZE, ACCURACY, FAILURE_PROBABILITY
UNKNOWNS = (N, EPSILON, DELTA)


def statements_from(given: Bounds, setting: str | None = None) -> list[Theorem | Solution]:
    """One or several of: a catalogue key, a formula (placed in `setting`), a theorem, a solution."""
    if isinstance(given, Theorem | Solution):
        return [given]
    if isinstance(given, str) and is_key(given):
        return [entry() for entry in find(given)]
    if isinstance(given, str | sp.Basic):
        return [bound(given, setting=setting)]
    if isinstance(given, Iterable) and not isinstance(given, bytes | Mapping):
        return [statement for item in given for statement in statements_from(item, setting)]
    raise SymboundsError(f"a bound is a catalogue key, a formula, a theorem or a solution, not {type(given).__name__}.")


def theorem_of(statement: Theorem | Solution) -> Theorem:
    return statement.theorem if isinstance(statement, Solution) else statement


def is_converse(statement: Theorem | Solution) -> bool:
    """Whether it says what an upper bound's inequality implies. The guarantee itself may need less than that."""
    return isinstance(statement, Solution) and statement.guarantee == "necessary" and statement.theorem.kind == "upper"


def distinct_names(statements: Iterable[Theorem | Solution]) -> list[str]:
    return numbered(map(_name, statements))


def _name(statement: Theorem | Solution) -> str:
    return theorem_of(statement).name + ", relaxed" * (isinstance(statement, Solution) and statement.relaxed)


def numbered(names: Iterable[str], separator: str = " ") -> list[str]:
    """Each name, with a number where it repeats."""
    distinct: list[str] = []
    for name in names:
        options = (f"{name}{separator}{i}" if i > 1 else name for i in itertools.count(1))
        distinct.append(next(option for option in options if option not in distinct))
    return distinct


def by_symbol(mapping: object, keywords: Mapping[str, object]) -> dict[sp.Symbol, Any]:
    """What is given, still unread, by plain symbol."""
    given: dict[sp.Symbol, object] = {}
    for key, value in pairs(mapping, keywords):
        if (x := sp.Symbol(name_of(key))) in given:
            raise SymboundsError(f"{x} is given twice.")
        given[x] = value
    return given


def formula_symbols(theorem: Theorem) -> set[sp.Symbol]:
    return set(map(plain, theorem.relation.free_symbols))


def sample_size(theorem: Theorem) -> sp.Symbol | None:
    """The count that has that role, or failing that the last by name: m before N."""
    counts = [x for x in ordered(formula_symbols(theorem)) if theorem.domain.role(x).is_count]
    return next((x for x in counts if theorem.domain.role(x) is Role.SAMPLE_SIZE), counts[-1] if counts else None)


def sized_by_n(statement: S, given: Iterable[sp.Symbol]) -> S:
    """A user's bound with its sample size called n, unless that symbol is given a value under its own name."""
    theorem = theorem_of(statement)
    size = sample_size(theorem)
    if size in (None, *given) or theorem.source or N in theorem.domain.symbols:
        return statement
    return statement.subs(size, N)


def sized_alike(statements: list[S], given: Collection[sp.Symbol]) -> list[S]:
    """The same bounds, with one name for the sample size."""
    sizes = {sample_size(theorem_of(statement)) for statement in statements} - {None}
    return [sized_by_n(statement, given) for statement in statements] if len(sizes) > 1 else statements


def listed(things: Iterable[object]) -> str:
    return ", ".join(sorted(map(str, things)))
