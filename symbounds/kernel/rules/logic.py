"""The rules that hold of any statement. A side condition that is not shown becomes a hypothesis."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import sympy as sp

from symbounds.expr.domain import Domain, is_strict
from symbounds.expr.orders import Asymptotic
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.definedness import defined
from symbounds.kernel.evaluation.exact import holds
from symbounds.kernel.proof import (
    UNREAL,
    Fact,
    Goal,
    Inequality,
    Proved,
    Stuck,
    proofs_of,
    restricted,
    routine_rule,
    rule,
)
from symbounds.kernel.rules.obligations import definedness, goals_for, holds_throughout, supposing, where_defined


def joint(domain: Domain, *facts: Proved) -> Domain:
    """The part of a domain on which all the facts apply."""
    return restricted(domain, *(h for fact in facts if fact.domain != domain for h in fact.hypotheses))


@rule
def cite(source: str, conclusion: sp.Basic, domain: Domain, *premises: Proved) -> Fact:
    """A result from the literature, or one that the user gave. It is taken on trust, and stays in `citations`."""
    return Fact(conclusion, joint(domain, *premises), premises=premises, source=source)


@routine_rule
def assume(condition: sp.Basic, domain: Domain) -> Fact:
    return Fact(condition, restricted(domain, condition))


@rule
def instantiate(fact: Proved, values: Mapping[sp.Symbol, sp.Expr]) -> Fact:
    """Puts expressions for symbols, in the hypotheses as in the conclusion."""
    if not all(x.is_Symbol for x in values) or fact.conclusion.has(Asymptotic):
        raise Stuck
    domain = restricted(Domain(), *(substitute(h, values) for h in fact.hypotheses))
    conclusion = substitute(fact.conclusion, values)
    for value in values.values():
        domain = where_defined(domain, value)
    # A part of a hypothesis may have cancelled, as y does from x/y > 0 when it is put for x.
    needs = (substitute(need, values) for h in fact.hypotheses for need in defined(h))
    kept = {need for h in domain.constraints for need in defined(h)}
    domain = supposing(domain, *(need for need in needs if need not in kept))
    if conclusion.has(*UNREAL):
        raise Stuck
    return Fact(conclusion, domain, tuple(build(sp.Eq, *pair) for pair in values.items()), (fact,))


@routine_rule
def discharge(fact: Proved, domain: Domain, *lemmas: Proved) -> Fact:
    """The fact on another domain. It keeps those of its hypotheses that the domain and the lemmas do not show."""
    domain = joint(domain, *lemmas)
    known = restricted(domain, *(lemma.conclusion for lemma in lemmas))
    kept = [h for h in fact.hypotheses if not holds_throughout(h, known)]
    return Fact(fact.conclusion, supposing(domain, *kept), premises=(*lemmas, fact))


@routine_rule
def conjoin(*facts: Proved) -> Fact:
    conclusion = sp.And(*(fact.conclusion for fact in facts), evaluate=False)
    return Fact(conclusion, joint(facts[0].domain, *facts), premises=facts)


@routine_rule
def implication(fact: Proved, premise: sp.Basic, domain: Domain) -> Fact:
    """Turns a hypothesis into the premise of an implication."""
    domain = where_defined(domain, premise)
    known = restricted(domain, premise)
    domain = restricted(domain, *(h for h in fact.hypotheses if not holds_throughout(h, known)))
    return Fact(sp.Implies(premise, fact.conclusion, evaluate=False), domain, premises=(fact,))


@routine_rule
def chain(first: Proved, second: Proved) -> Fact:
    """From a <= b and b <= c to a <= c. The two may come in either order, and be written either way round."""
    one, other = first.conclusion, second.conclusion
    if not all(isinstance(each, Inequality) for each in (one, other)):
        raise Stuck
    low, high = (one, other) if one.gts == other.lts else (other, one)
    if low.gts != high.lts:
        raise Stuck
    conclusion = build(sp.Lt if is_strict(low) or is_strict(high) else sp.Le, low.lts, high.gts)
    return Fact(conclusion, joint(first.domain, second), premises=(first, second))


@rule
def evaluate(claim: sp.Basic, point: Mapping[sp.Symbol, sp.Expr]) -> Fact:
    """A claim at one point, by exact arithmetic. Raises `Undefined` where it is not real."""
    if not holds(claim, point):
        raise Stuck
    place = [build(sp.Eq, x, sp.S(value)) for x, value in point.items() if x in claim.free_symbols]
    return Fact(claim, replace(Domain(), constraints=tuple(place)))


@lru_cache(maxsize=64)
def goals_of(claim: sp.Basic, domain: Domain, hidden: tuple[sp.Basic, ...] = ()) -> tuple[list[Goal], list[Goal]]:
    """The goals of a claim, and those that make it defined. `hidden` has the needs of parts that cancelled."""
    written = [goal for need in hidden for goal in goals_for(need, domain)]
    return goals_for(claim, domain), list(dict.fromkeys(definedness(claim, domain) + written))


@routine_rule
def establish(claim: sp.Basic, domain: Domain, hidden: tuple[sp.Basic, ...], proofs: Mapping[Goal, Proved]) -> Fact:
    """A claim, from a backward proof of each of its goals."""
    goals, conditions = goals_of(claim, domain, hidden)
    return Fact(claim, domain, premises=proofs_of(goals, proofs), conditions=proofs_of(conditions, proofs))
