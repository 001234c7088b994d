"""Finds entries by name or by source key, also for those that are derived from them."""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable, Iterator

from symbounds.catalogue.entries import Conditions, Entry, Recipe
from symbounds.catalogue.symbols import DOMAINS
from symbounds.expr.errors import UnknownName, suggestion
from symbounds.expr.symbols import symbols_of
from symbounds.theory.roles import default_domain
from symbounds.theory.theorem import Theorem

# Each table of declarations in its module, with the heading under which its entries are listed.
TOPICS = {
    "probability.FIXED_CLASSIFIER": "One classifier or one mean",
    "classical.FINITE_CLASSES": "Finite classes",
    "classical.VC_CLASSES": "VC classes",
    "classical.LOWER_BOUNDS": "Lower bounds",
    "probability.CONCENTRATION": "Sharper concentration, and exact binomial bounds",
    "modern.COMPLEXITIES": "Rademacher, margin, stability, compression and scenario bounds",
    "modern.PAC_BAYES": "PAC-Bayes bounds",
    "probability.MARTINGALES": "Martingales, and bounds that hold at all times",
    "probability.VECTORS": "Distributions, vectors and matrices",
    "probability.EXPECTATIONS": "Expectations and general inequalities",
    "capacity.SIMPLE_CLASSES": "Growth functions and VC dimensions",
    "capacity.NETWORKS": "Networks and parametrised classes",
    "modern.MISTAKES": "Mistake bounds",
    "background.STATEMENTS": "Definitions and statements in words",
    "background.FORMULAS": "Elementary inequalities, identities and series",
}


def entries(topic: str | None = None) -> Iterator[Entry]:
    """A module is imported only once its turn has come."""
    for module, table in (key.split(".") for key in ([topic] if topic else TOPICS)):
        for name, entry in getattr(importlib.import_module(f"symbounds.catalogue.{module}"), table).items():
            entry.name = name
            yield entry


def derived(rule: Callable[..., Theorem], name: str, *arguments: object, where: Conditions = ()) -> Recipe:
    """A rule applied to another entry."""
    return lambda: narrowed(rule(theorem(name), *arguments), where)


def narrowed(theorem: Theorem, where: Conditions = ()) -> Theorem:
    """A derived theorem with more side conditions, and with the catalogue's domain for each of its symbols."""
    new = set(symbols_of(*where)) - theorem.free_symbols
    own = [c for x in symbols_of(*where, theorem.stated_relation) for c in DOMAINS.get(x, ())]
    own += default_domain(new, [c for c in (*where, *own) if c.free_symbols <= new]).conditions()
    return theorem.revised(conditions=[*theorem.stated_conditions, *where, *own])


def is_key(text: str) -> bool:
    """Whether a text is meant as the name of an entry. Otherwise it is a formula."""
    return re.fullmatch(r"[\w\s.-]*", text) is not None


def find(key: str) -> list[Entry]:
    """The entry with this name, or else all those with this source key."""
    if not isinstance(key, str):
        raise UnknownName(f'a theorem is found by a name or key such as "vc-uniform" or "eq-4.14", not {key!r}.')
    wanted = re.sub(r"\.?[\s_]+", "-", key.strip().lower())
    if named := next((entry for entry in entries() if entry.name == wanted), None):
        return [named]
    if keyed := [entry for entry in entries() if wanted in entry.source.keys]:
        return keyed
    keys = {key: entry.name for entry in entries() for key in entry.source.keys}
    if numbered := [f"{key} ({name})" for key, name in keys.items() if key.partition("-")[2] == wanted]:
        raise UnknownName(
            f"the report numbers equations and theorems apart. For {wanted}, ask for {' or '.join(numbered)}."
        )
    near = suggestion(wanted, [entry.name for entry in entries()] + list(keys))
    raise UnknownName(f"there is no theorem {key[:80]!r}.{near} `symbounds list` shows them all.")


def theorem(key: str) -> Theorem:
    """A catalogue entry, by its name or by a source key such as "eq-4.14"."""
    found = find(key)
    if len(found) > 1:
        raise UnknownName(f"{key} covers several entries. Ask for one of: {', '.join(entry.name for entry in found)}.")
    return found[0]()


def theorems() -> list[Theorem]:
    """Every catalogue entry."""
    return [entry() for entry in entries()]
