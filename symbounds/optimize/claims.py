"""Decides a claim that holds an extremum: by its closed form, by its enclosure, or by its body's values."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from symbounds.expr.budget import remaining
from symbounds.expr.domain import Domain, conjuncts
from symbounds.expr.errors import Impossible, SymboundsError
from symbounds.expr.orders import Asymptotic
from symbounds.expr.rebuild import substitute
from symbounds.expr.steps import Step
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.lowering import Lowered
from symbounds.expr.terms.nodes import Extremum, Maximum, Minimum
from symbounds.kernel.algebra.probes import typical
from symbounds.kernel.extrema.closed_forms import Course, equals, outermost
from symbounds.kernel.extrema.comparisons import by_points, pointwise, restated
from symbounds.kernel.proof import Proved, Stuck
from symbounds.kernel.rules.logic import conjoin, discharge, evaluate
from symbounds.kernel.rules.obligations import definedness, holds_throughout, is_shown
from symbounds.optimize.choices import choices
from symbounds.optimize.closing import closed, solved_extremum
from symbounds.prove.decide import proves
from symbounds.prove.outcome import Obstacle, Outcome
from symbounds.prove.wording import steps_of


def decide_through(written: Lowered, domain: Domain, decide: Callable[[Lowered], Outcome]) -> Outcome:
    """`decide` is the engine for a claim about formulas. It may refute one about an extremum, but not prove it."""
    claim = written.value
    try:
        for node in outermost(claim):
            found = solved_extremum(node, domain) if isinstance(node, Minimum | Maximum) else None
            if found and not any(case.attained for case in found[1].cases):
                raise Impossible(f"the {node.word}imum over {node.variable} is not attained")
        rewritten, equations = closed(claim, domain)
    except Impossible as why:
        return Outcome("unknown", (Step(str(why).rstrip(".")),), obstacle=Obstacle.UNDEFINED)
    # A closed form may cancel what stood beside it, as the n of Sum(k, (k, 1, n))/n.
    values = equals(equations)
    covered = {_unguarded(need) for node in values for need in defined(node)}
    beside = (substitute(need, values) for need in defined(claim) if _unguarded(need) not in covered)
    needs, proof = (*written.hidden, *(need for need in beside if need not in defined(rewritten))), None
    if outermost(rewritten) and not claim.has(Asymptotic) and all(holds_throughout(need, domain) for need in needs):
        with suppress(Stuck):
            links = [_proof(link, domain) for link in conjuncts([rewritten])]
            proof = links[0] if len(links) == 1 else conjoin(*links)
    outcome = Outcome.of(proof) if proof else decide(Lowered(rewritten, sp.Tuple(*needs)))
    if outcome.proof is None:
        return replace(outcome, steps=(*(step for fact in equations for step in steps_of(fact)), *outcome.steps))
    return Outcome.of(restated(claim, outcome.proof, *equations)) if equations else outcome


def _unguarded(need: sp.Basic) -> sp.Basic:
    return _unguarded(need.args[1]) if isinstance(need, sp.Implies) else need


def _proof(link: sp.Basic, domain: Domain) -> Proved:
    if not (nodes := outermost(link)):
        if (proof := proves(link, domain, min(3, remaining() / 4))) is None:
            raise Stuck
        return proof
    if not link.free_symbols and all(_is_real(node, domain) for node in nodes):
        with suppress(Stuck, SymboundsError):
            return discharge(evaluate(link, {}), domain)
    for place in _places(nodes[0], domain):
        with suppress(Stuck):
            return by_points(link, nodes[0], domain, place, _proof(*pointwise(link, nodes[0], domain, place)))
    raise Stuck


def _is_real(node: Extremum, domain: Domain) -> bool:
    """An enclosure leaves out the points at which the body has no value."""
    course = Course(node, domain)
    if inner := outermost(course.f):
        return all(_is_real(each, course.throughout) for each in inner)
    return is_shown(definedness(course.f, course.throughout))


def _places(node: Extremum, domain: Domain) -> Iterator[sp.Expr | None]:
    yield None
    with suppress(SymboundsError):
        yield from dict.fromkeys(choices(node, domain, typical(domain)))
