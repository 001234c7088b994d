"""Finds the facts that a union with weights and a mean from a tail rest on."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import sympy as sp

from symbounds.expr.domain import Domain, Range
from symbounds.expr.errors import Impossible, SymboundsError, Undecided
from symbounds.expr.rebuild import build
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.terms.lowering import lower
from symbounds.expr.terms.nodes import Integral
from symbounds.expr.terms.quantities import moving_with
from symbounds.kernel.integrals import guarantees
from symbounds.kernel.proof import Proved, Stuck
from symbounds.kernel.rules import logic
from symbounds.kernel.rules.obligations import definedness, is_shown
from symbounds.optimize.totals import closed_total
from symbounds.theory.checking import SECONDS, decide_claim
from symbounds.theory.inputs import conditions_from, name_of, quantity_from
from symbounds.typeset.printing import to_text


def index_and_weight(over: object, weights: object) -> tuple[sp.Symbol, sp.Expr, list[sp.Basic]]:
    """From a name or a range such as "0 <= k <= K", and a formula or a list. With them comes the stated range."""
    is_range = isinstance(over, sp.Rel | sp.And) or (isinstance(over, str) and bool(set(over) & set("<>≤≥")))
    stated = conditions_from(over) if is_range else []
    names = [x for x in (stated[0].args if stated else ()) if x.is_Symbol and all(c.has(x) for c in stated)]
    if is_range and not names:
        raise SymboundsError(f'{over} is not the range of one index, such as "1 <= t <= T".')
    index = names[0] if is_range else sp.Symbol(name_of(over))
    if isinstance(weights, str) or not isinstance(weights, Sequence):
        return index, quantity_from(weights), stated
    if is_range or not weights:
        raise SymboundsError("a list of weights goes with the name of an index, which counts them from 1.")
    *first, last = map(quantity_from, weights)
    cases = [(weight, build(sp.Le, index, sp.Integer(k))) for k, weight in enumerate(first, 1)]
    return index, build(sp.Piecewise, *cases, (last, True)) if first else last, [index >= 1, index <= len(weights)]


def weight_facts(domain: Domain, index: sp.Symbol, weight: sp.Expr) -> tuple[Proved, Proved]:
    """That the weights are positive and add up to at most 1. Of weights that are not known, that is a hypothesis."""
    positive, total = guarantees.weight_conditions(domain, index, weight)
    others = domain.without(*(x for x in domain.symbols if x == index or x not in sp.And(positive, total).free_symbols))
    places = others.with_range(index, Range(integer=True)), others
    if moving_with(weight, [index]):
        return logic.cite("a hypothesis", positive, places[0]), logic.cite("a hypothesis", total, Domain())
    proofs = []
    for claim, place in zip((positive, total), places, strict=True):
        outcome = decide_claim(lower(claim), place, None, SECONDS)
        if outcome.proof is None:
            failure, words = (Impossible, "is false") if outcome.status == "refuted" else (Undecided, "was not proved")
            raise failure(f"the weights must be positive and add up to at most 1, and {to_text(claim)} {words}.")
        proofs.append(outcome.proof)
    return proofs[0], proofs[1]


def explicit_mean(fact: Proved) -> Proved:
    """The mean of a tail: its integral if that is elementary, else by Jensen's inequality, else whole."""
    mean = guarantees.tail_integral(fact)
    node, domain = mean.conclusion.level, mean.domain
    if node.has(ImplicitRoot):
        raise Stuck
    exact = closed_total(node, domain)
    if exact is None or exact.conclusion.rhs.has(Integral, sp.erf):
        with suppress(Stuck):
            return guarantees.larger_mean(mean, guarantees.concave_mean(node, domain))
    if exact is None and not is_shown(definedness(node, domain)):
        raise Stuck
    return guarantees.larger_mean(mean, exact) if exact else mean
