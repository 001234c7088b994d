"""The vocabulary in which theorems are declared."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum
from functools import cached_property, partial
from typing import Any

import sympy as sp

from symbounds.catalogue.symbols import DOMAINS, delta, epsilon, h, n
from symbounds.expr.functions import Growth
from symbounds.expr.rebuild import build
from symbounds.expr.steps import Step
from symbounds.expr.symbols import ordered, symbols_of
from symbounds.expr.terms.quantities import symbols_within
from symbounds.theory.provenance import Correction, Source
from symbounds.theory.roles import default_domain, usual_role
from symbounds.theory.settings import SAMPLE_COMPLEXITY, SETTINGS, at
from symbounds.theory.theorem import Theorem, make_theorem

Conditions = Sequence[sp.Basic]
# It makes the theorem, which is left until that is asked for.
Recipe = Callable[[], Theorem]
# Relations as they are printed. SymPy's own would spend time at import on deciding them.
Eq, Ge, Gt, Le, Lt = (partial(build, relation) for relation in (sp.Eq, sp.Ge, sp.Gt, sp.Le, sp.Lt))


class Scope(Enum):
    """The distributions that a bound is about. The same letter R limits them in different ways."""

    ALL = "every distribution"
    LEAST_RISK = "distributions with a given least risk R"
    LEARNT_RISK = "learnt classifiers with a given risk R"
    EMPIRICAL_ERROR = "samples with a given empirical error R_hat"


class Entry:
    """Calling an entry gives its theorem. Its `name` is its key in the table of its topic.

    The `statement` is a recipe, or the words of a result that has no formula. The `parts` after it are hypotheses (a
    sentence or a list of them), corrections and steps. Hypotheses and steps replace those that a recipe derives.
    The symbols that only the proof chooses are `free`, and the `random` ones may depend on the sample without looking
    it. An exact tail `is_sawtooth`: it rises and falls with n, so its sample size takes a search through the sizes.
    """

    name = ""

    def __init__(
        self,
        title: str,
        source: Source,
        statement: Recipe | str,
        *parts: str | Sequence[str] | Correction | Step,
        scope: Scope = Scope.ALL,
        free: Sequence[sp.Symbol] = (),
        random: Sequence[sp.Symbol] = (),
        is_sawtooth: bool = False,
    ) -> None:
        self.title, self.source, self.scope, self.is_sawtooth = title, source, scope, is_sawtooth
        self._statement, self._free, self._random = statement, free, random
        self._parts = [item for part in parts for item in (part if isinstance(part, list | tuple) else [part])]

    def __call__(self) -> Theorem:
        return self._theorem

    @cached_property
    def _theorem(self) -> Theorem:
        stated = self._statement
        theorem = Theorem(kind="cited", conclusion=stated) if isinstance(stated, str) else stated()
        hypotheses, corrections, steps = ([p for p in self._parts if isinstance(p, t)] for t in (str, Correction, Step))
        described = [x for x in ordered(theorem.free_symbols) if not (usual_role(x).is_tolerance or x in self._free)]
        return theorem.revised(
            name=self.name,
            title=self.title,
            source=self.source,
            corrections=corrections,
            hypotheses=hypotheses or theorem.stated_hypotheses,
            steps=steps or theorem.stated_steps,
            described=described,
            defining=[x for x in described if theorem.domain.range(x).integer],
            random=self._random,
        )


def bound_on(subject: sp.Expr, by: sp.Expr, target: sp.Symbol, where: Conditions = (), **parts: Any) -> Recipe:
    """The subject is at most `by`, or with kind="lower" at least. Solving asks for `by` to be at most `target`."""

    def make() -> Theorem:
        relation, dimension = Le(by, target), [h] if by.has(Growth) else []
        conditions = _domain([relation, *symbols_within(subject), *dimension], where)
        return make_theorem(relation, by, conditions, subject=subject, dimension=dimension, **parts)

    return make


def tail_bound(of: str | sp.Expr, by: sp.Expr, where: Conditions = (), **parts: Any) -> Recipe:
    """Bounds a probability, or the chance that the deviation of a setting exceeds epsilon."""
    if isinstance(of, str):
        return bound_on(SETTINGS[of].tail(epsilon), by, delta, where, setting=of, **parts)
    return bound_on(of, by, delta, where, **parts)


def radius_bound(of: str | sp.Expr, by: sp.Expr, where: Conditions = ()) -> Recipe:
    """Bounds a quantity, or the deviation of a setting, with probability at least 1 - delta."""
    subject, setting = (SETTINGS[of].deviation, of) if isinstance(of, str) else (of, None)
    return bound_on(subject, by, epsilon, where, risk=delta, setting=setting)


def size_bound(setting: str, by: sp.Expr, where: Conditions = (), **parts: Any) -> Recipe:
    """Bounds the sample complexity of a setting."""
    return bound_on(at(SAMPLE_COMPLEXITY, epsilon, delta), by, n, where, setting=setting, **parts)


def fact(relation: sp.Basic, where: Conditions = (), bound: sp.Expr | None = None) -> Recipe:
    """A relation or a chain that holds throughout its domain. Its `bound` is by default its right side."""
    return lambda: make_theorem(relation, bound or relation.rhs, _domain([relation], where), kind="fact")


def _domain(formulas: list[sp.Basic], where: Conditions) -> list[sp.Basic]:
    symbols = symbols_of(*formulas, *where)
    return default_domain(symbols, [*where, *(c for x in symbols for c in DOMAINS.get(x, ()))]).conditions()
