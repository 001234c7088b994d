"""Puts closed forms in the place of the binders of a formula."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, singledispatch

import sympy as sp

from symbounds.expr.budget import within
from symbounds.expr.domain import Domain
from symbounds.expr.errors import DomainError, Impossible, Undecided
from symbounds.expr.rebuild import substitute
from symbounds.expr.terms.nodes import Binder, Extremum, Integral, Product
from symbounds.invert.choice import proof_of
from symbounds.kernel.algebra.polynomial import derivative
from symbounds.kernel.extrema import closed_forms
from symbounds.kernel.extrema.closed_forms import ClosedForm, Course, near_limit
from symbounds.kernel.extrema.comparisons import in_body
from symbounds.kernel.proof import Proved, Stuck, compared
from symbounds.kernel.rules.obligations import holds_throughout
from symbounds.optimize.totals import closed_total
from symbounds.typeset.printing import to_text

SECONDS = 8


@singledispatch
def closed_form(node: Binder, domain: Domain) -> Proved | None:
    """The fact that a binder equals a formula. It may have hypotheses beyond the domain."""
    return None


closed_form.register(Integral | Product | sp.Sum, closed_total)


@closed_form.register
def _extremum(node: Extremum, domain: Domain) -> Proved | None:
    found = solved_extremum(node, domain)
    return found[0] if found else _with_closed_body(node, domain)


def _with_closed_body(node: Extremum, domain: Domain) -> Proved | None:
    """That the extremum equals one with fewer binders in it. Cases or error functions would make it harder."""
    with suppress(Stuck):
        if node.body.has(Binder, sp.Sum):
            course = Course(node, domain)
            facts = closed(node.sense * course.f, course.throughout)[1]
            if plain := [fact for fact in facts if not fact.conclusion.rhs.has(sp.Piecewise, sp.floor, sp.erf)]:
                return in_body(node, domain, *plain)
    return None


@lru_cache(maxsize=256)
def solved_extremum(node: Extremum, domain: Domain) -> tuple[Proved, ClosedForm, tuple[Proved, ...]] | None:
    """Its value as a fact, its cases, and the facts about the binders in it. Raises if it is unbounded."""

    def work() -> tuple[Proved, ClosedForm, tuple[Proved, ...]] | None:
        with suppress(Stuck, Undecided, DomainError):
            course = Course(node, domain)
            inner = closed(node.sense * course.f, course.inside)[1] if node.body.has(Binder, sp.Sum) else ()
            slope = None
            try:
                found = closed_forms.closed_form(node, domain, inner)
            except Stuck:
                f = substitute(course.f, dict(fact.conclusion.args for fact in inner))
                signs = (compared(side * derivative(f, course.x), ">=") for side in (1, -1))
                if (slope := next(filter(None, (proof_of(sign, course.inside) for sign in signs)), None)) is None:
                    return None
                found = closed_forms.closed_form(node, domain, inner, slope)
            return closed_forms.optimum(node, domain, inner, slope), found, inner
        return None

    try:
        return within(SECONDS, work, lambda: None)
    except Impossible as why:
        raise Impossible(f"{to_text(node)} does not exist: {why}.") from None


def closed(formula: sp.Basic, domain: Domain, supposing: bool = False) -> tuple[sp.Basic, tuple[Proved, ...]]:
    """The formula with a closed form for each outermost binder that has one throughout the domain, and their proofs.

    With `supposing`, those that need more hypotheses are taken too.
    """
    facts = []
    for node in closed_forms.outermost(formula, Binder | sp.Sum):
        fact = closed_form(node, domain)
        if fact and (supposing or all(holds_throughout(h, domain) for h in fact.hypotheses)):
            facts.append(fact)
    return substitute(formula, dict(fact.conclusion.args for fact in facts)), tuple(facts)


def closed_near(formula: sp.Expr, domain: Domain, limit: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
    """With the closed forms that hold near a limit. One with a best integer in it has no plainer order than before."""
    found = closed(formula, near_limit(domain, limit))[0] if formula.has(Binder, sp.Sum) else formula
    return found if found.atoms(sp.floor) <= formula.atoms(sp.floor) else formula
