"""A proved claim or an optimum, as the lemma that a document states."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

import sympy as sp

from symbounds.export.subjects import statements_from
from symbounds.expr.domain import conjuncts
from symbounds.expr.errors import Impossible
from symbounds.expr.orders import Asymptotic
from symbounds.expr.steps import Step, phrase, series
from symbounds.expr.terms.kinds import Is
from symbounds.expr.terms.twins import only_spelled, without_spellings
from symbounds.theory.checking import Verdict
from symbounds.theory.optimum import Optimum
from symbounds.theory.solution import Solution
from symbounds.theory.theorem import Theorem, make_theorem
from symbounds.typeset.printing import to_text

Result: TypeAlias = str | sp.Basic | Verdict

_LEMMA = {"name": "lemma", "kind": "fact"}


def results_from(given: Result | Iterable[Result]) -> list[Theorem | Solution]:
    if isinstance(given, Verdict):
        return [_of_verdict(given)]
    if isinstance(given, Optimum):
        return [_of_optimum(given)]
    if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping | sp.Basic):
        return [result for item in given for result in results_from(item)]
    return statements_from(given)


def _of_verdict(verdict: Verdict) -> Theorem:
    if verdict.status != "proved":
        raise Impossible(f"only a proved claim is a lemma, and this one is {verdict!r}.")
    claim = verdict.claim
    while isinstance(claim, sp.Implies) and verdict.proof and not isinstance(verdict.proof.conclusion, sp.Implies):
        # The premise has joined the conditions.
        claim = claim.args[1]
    needed = dict.fromkeys(conjuncts([*verdict.conditions, *verdict.assumed]))
    kinds, conditions = sp.sift(needed, lambda condition: isinstance(condition, Is), binary=True)
    spellings = only_spelled(sp.Tuple(claim, *conditions))
    limits = [phrase(x, " tends to ", end) for x, end in getattr(verdict, "limit", ())]
    if claim.has(Asymptotic) and not limits:
        raise Impossible("an order cannot be stated as a lemma.")
    outcome = phrase("as ", series(limits), ",") if limits else None
    steps = tuple(step.map(lambda term: without_spellings(term, spellings)) for step in verdict.steps)
    parts = {"steps": steps, "outcome": outcome, "hypotheses": [f"We assume {to_text(kind)}." for kind in kinds]}
    return make_theorem(claim, sp.true, conditions, proof=verdict.proof, **_LEMMA, **parts)


def _of_optimum(optimum: Optimum) -> Theorem:
    if optimum.proof is None:
        raise Impossible(f"{to_text(optimum.extremum)} has no closed form to state. Its relax() gives a bound on it.")
    places = optimum.argument if isinstance(optimum.argument, tuple) else (optimum.argument,)
    at = series(sp.Eq(x, place, evaluate=False) for x, place in zip(optimum.variables, places, strict=False))
    best = "minimum" if optimum.extremum.sense > 0 else "maximum"
    outcome: Step | None = phrase(f"with the {best} attained at ", at, ",") if optimum.attained else None
    parts = _LEMMA | {name: getattr(optimum, name) for name in ("steps", "log_name", "spellings", "proof")}
    return make_theorem(optimum.relation, sp.true, optimum.conditions, outcome=outcome, **parts)
