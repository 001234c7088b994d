"""Puts closed forms in the place of the binders of a formula."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, partial

import sympy as sp

from symbounds.expr.budget import remaining, within
from symbounds.expr.domain import Domain
from symbounds.expr.errors import DomainError, Impossible, SymboundsError, Undecided, Undefined
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.nodes import Binder, Exists, Extremum, Integral, Product, as_total
from symbounds.invert.choice import proof_of
from symbounds.kernel.evaluation.balls import ball
from symbounds.kernel.extrema import closed_forms
from symbounds.kernel.extrema.closed_forms import ClosedForm, Course, equals, near_limit, outermost
from symbounds.kernel.extrema.comparisons import in_body, restated
from symbounds.kernel.integrals import definite
from symbounds.kernel.proof import Proved, Stuck
from symbounds.kernel.rules.obligations import holds_throughout
from symbounds.prove import primitives
from symbounds.typeset.printing import to_text

SECONDS = 8


def closed(formula: sp.Basic, domain: Domain, supposing: bool = False) -> tuple[sp.Basic, tuple[Proved, ...]]:
    """The formula with a closed form for each outermost binder that has one throughout the domain, and their proofs.

    With `supposing`, those that need more hypotheses are taken too.
    """
    facts = []
    for node in outermost(formula, Extremum | Integral | Product | sp.Sum):
        fact = closed_form(node, domain)
        if fact and (supposing or all(holds_throughout(h, domain) for h in fact.hypotheses)):
            facts.append(fact)
    return substitute(formula, equals(facts)), tuple(facts)


def closed_near(formula: sp.Expr, domain: Domain, limit: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
    """With the closed forms that hold near a limit. One with a best integer in it has no plainer order than before."""
    found = closed(formula, near_limit(domain, limit))[0] if formula.has(Binder, sp.Sum) else formula
    return found if found.atoms(sp.floor) <= formula.atoms(sp.floor) else formula


def closed_form(node: Extremum | Integral | Product | sp.Sum, domain: Domain) -> Proved | None:
    """The fact that a binder equals a formula, or else a simpler binder. It may have hypotheses beyond the domain."""
    if not isinstance(node, Extremum):
        return _nested(node, domain) or closed_total(node, domain)
    if found := solved_extremum(node, domain):
        return found[0]
    with suppress(Stuck):
        # Cases or error functions would make it harder.
        if plain := [f for f in _inner(node, domain) if not f.conclusion.rhs.has(sp.Piecewise, sp.floor, sp.erf)]:
            return in_body(node, domain, *plain)
    return None


def _nested(node: Integral | Product | sp.Sum, domain: Domain) -> Proved | None:
    """From the inside out, if its body has binders with closed forms."""
    with suppress(Stuck, DomainError):
        body, _, inside = definite.along(node, domain)
        if body.has(Binder, sp.Sum):
            first = definite.inner_values(node, domain, *closed(body, inside)[1])
            second = closed_total(first.conclusion.rhs, domain)
            return restated(build(sp.Eq, node, second.conclusion.rhs), first, second) if second else first
    return None


def _inner(node: Extremum, domain: Domain) -> tuple[Proved, ...]:
    if not node.body.has(Binder, sp.Sum):
        return ()
    course = Course(node, domain)
    return closed(course.body(course.x), course.throughout)[1]


@lru_cache(maxsize=256)
def solved_extremum(node: Extremum, domain: Domain) -> tuple[Proved, ClosedForm] | None:
    """Its value as a fact, and its cases. Raises if it is unbounded."""

    def work() -> tuple[Proved, ClosedForm] | None:
        with suppress(Stuck, Undecided, DomainError):
            inner, slope = _inner(node, domain), None
            try:
                closed_forms.closed_form(node, domain, inner, slope)
            except Stuck:
                course = Course(node, domain)
                course.put_in(inner)
                slope = next(filter(None, (proof_of(course.rises_from(e), course.inside) for e in course.ends)), None)
                if slope is None:
                    raise
            arguments = node, domain, inner, slope
            return closed_forms.optimum(*arguments), closed_forms.closed_form(*arguments)
        return None

    try:
        return within(SECONDS, work, lambda: None)
    except Impossible as why:
        raise Impossible(f"{to_text(node)} does not exist: {why}.") from None


def attained(node: Extremum, domain: Domain) -> sp.Basic:
    """The condition under which some point reaches an extremum. Where nothing is known, it says just that."""
    unknown = Exists(node.variable, node.range, build(sp.Eq, node.body, node))
    with suppress(Stuck, SymboundsError):
        course = Course(node, domain)
        body = course.body(course.x)
        inner = attained(body, course.throughout) if isinstance(body, type(node)) else sp.true
        if inner is not sp.true:
            return inner if inner is sp.false else unknown
        if (found := solved_extremum(node, domain)) and all(holds_throughout(h, domain) for h in found[0].hypotheses):
            return found[1].attained
        # A continuous function has a least value if it grows without bound towards each open end.
        limits = (course.limit(course.f, end) for end in course.ends if end.strict)
        if course.is_smooth(course.f) and all(limit == sp.oo for limit in limits):
            return sp.true
    return unknown


@lru_cache(maxsize=256)
def closed_total(node: Integral | Product | sp.Sum, domain: Domain) -> Proved | None:
    """Its value, or else its form with a constant factor outside. Raises if it surely has no value."""
    rules: list[Callable[..., Proved]]
    if isinstance(node, Integral):
        rules = [partial(definite.antiderivative, propose=primitives.antiderivatives), definite.constant_factor]
    elif isinstance(node, Product):
        rules = [partial(definite.differencing, propose=partial(primitives.partial_products, node.range.lo))]
    else:
        sums = partial(primitives.partial_sums, as_total(node).range.lo)
        rules = [definite.known_series, partial(definite.differencing, propose=sums), definite.constant_factor]

    def work() -> Proved | None:
        for rule in rules:
            with suppress(Stuck, SymboundsError):
                return rule(node, domain)
        return None

    fact = within(min(SECONDS, remaining()) / 2, work, lambda: None)
    left = [node] if fact is None else fact.conclusion.rhs.atoms(Integral, sp.Sum)
    for rest in (rest for rest in left if not rest.free_symbols):
        try:
            with precision(64):
                ball(rest, {})
        except Undefined as error:
            raise Impossible(f"{to_text(rest)} has no value: {error}") from None
        except SymboundsError:
            continue
    return fact
