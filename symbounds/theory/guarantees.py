"""What every rule does: it checks a theorem, hands it to the kernel as a fact, and states the fact that comes back."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from symbounds.expr.domain import Domain, conjuncts
from symbounds.expr.errors import Impossible, UnknownName
from symbounds.expr.rebuild import build
from symbounds.expr.steps import Step
from symbounds.expr.symbols import Renaming, ordered, plain
from symbounds.invert.solve import invert
from symbounds.kernel.algebra.signs import sign_on
from symbounds.kernel.proof import Proved, Stuck
from symbounds.kernel.rules import logic, probability
from symbounds.kernel.rules.probability import Deviation, Mean, Tail, depends, threshold
from symbounds.theory.inputs import find_symbol, refuse_dependence
from symbounds.theory.roles import ACCURACY, FAILURE_PROBABILITY, default_domain, letters, usual_role
from symbounds.theory.settings import SETTINGS, chance
from symbounds.theory.statements.likely import Likely
from symbounds.theory.statements.stated import NO_MEANING
from symbounds.theory.theorem import Theorem
from symbounds.typeset.printing import to_text


def require_upper(theorem: Theorem, rule: str) -> None:
    """Raises unless a rule may take this for an upper bound whose level and risk it is free to vary."""
    if not isinstance(theorem, Theorem) or theorem.kind != "upper":
        raise Impossible(f"{rule} takes an upper bound, from symbounds.theorem or symbounds.bound.")
    theorem.require_delta(rule)
    for x in ordered(letters(*theorem.described) & {ACCURACY, FAILURE_PROBABILITY}):
        raise Impossible(f"{rule} varies {x}, on which a hypothesis of {theorem.name} now depends. Substitute later.")


def needed_symbol(theorem: Theorem, usual: sp.Symbol) -> sp.Symbol:
    try:
        return find_symbol(usual, theorem.stated_relation.free_symbols, theorem.label)
    except UnknownName as error:
        raise UnknownName(f'{error} This rule needs that name: rename yours, as in subs(t="{usual}").') from None


def guarantee_of(theorem: Theorem) -> Likely | None:
    """What an upper bound asserts, with epsilon for its level and delta for its risk as far as that can be had."""
    if (likely := theorem.guarantee) is None:
        return None
    epsilon, delta = theorem.own(ACCURACY), theorem.own(FAILURE_PROBABILITY)
    # `require_upper` has shown the risk to be at most delta, and in a setting the level is at most epsilon.
    likely = replace(likely, risk=delta) if depends(theorem.stated_relation, delta) else likely
    if theorem.setting and depends(likely.level, epsilon):
        return replace(likely, level=epsilon)
    if not depends(scale := likely.level / epsilon, epsilon) and sign_on(scale, Domain()).is_positive:
        return replace(likely, deviation=likely.deviation / scale, level=epsilon)
    return likely


def deviation_of(theorem: Theorem, rule: str) -> tuple[sp.Symbol, Likely | None]:
    """Epsilon and what the theorem asserts, once it is clear that this is a deviation of at most epsilon."""
    require_upper(theorem, rule)
    epsilon, likely = needed_symbol(theorem, ACCURACY), guarantee_of(theorem)
    if likely and likely.level != epsilon:
        level = to_text(likely.level)
        raise Impossible(f"this rule takes {epsilon} for the level of the deviation, and here that is {level}.")
    if likely and depends(likely.deviation, epsilon):
        raise Impossible(f"{rule} varies {epsilon}, and here that is part of the deviation itself.")
    return epsilon, likely


def as_fact(theorem: Theorem, mean_level: sp.Symbol | None = None) -> Proved:
    """An upper bound as a fact of the kernel. One without a failure probability is about a mean, or is sure."""
    relation, deviation = theorem.stated_relation, Deviation(Str(theorem.name))
    epsilon, delta = theorem.own(ACCURACY), theorem.own(FAILURE_PROBABILITY)
    if mean_level is None and depends(relation, delta):
        guarantee = Tail(relation, deviation, epsilon, delta)
    else:
        guarantee = Mean(relation, deviation, epsilon if mean_level is None else mean_level)
    kept = theorem.proof
    if kept and kept.conclusion == guarantee.func(relation, kept.conclusion.deviation, *guarantee.args[2:]):
        return kept
    return logic.cite(theorem.name, guarantee, Domain().assuming(*theorem.stated_conditions))


def solved_fact(theorem: Theorem, x: sp.Symbol) -> Proved:
    """The same, with its relation as f <= x."""
    fact, renaming = as_fact(theorem), theorem.renaming
    parts = [part for part in conjuncts([fact.conclusion.relation]) if depends(part, x)]
    fact = probability.side_conditions(fact, parts[0]) if len(parts) == 1 else fact
    if threshold(fact.conclusion.relation, x) is not None:
        return fact
    refuse_dependence(fact.conclusion.relation, [x])
    relation = renaming.inward(fact.conclusion.relation)
    domain = Domain(roles=theorem.domain.roles).assuming(*map(renaming.inward, fact.hypotheses))
    proof = invert(relation, plain(x), domain.without(*set(domain.symbols) - relation.free_symbols)).fact
    fact = probability.restate(fact, logic.instantiate(proof, renaming.to_own) if renaming.to_own else proof)
    if threshold(fact.conclusion.relation, x) is None:
        raise Impossible(f"{theorem.name} limits {x} from above, so it is no bound on a deviation.")
    return fact


def unlimited(theorem: Theorem, fact: Proved) -> Proved:
    """An error rate is at most 1, so its guarantee is true of a larger epsilon as well."""
    if not (theorem.setting and SETTINGS[theorem.setting].is_error_rate):
        return fact
    at_most_one = build(sp.Le, fact.conclusion.deviation, sp.S.One)
    return probability.beyond_reach(fact, logic.cite("the range of an error rate", at_most_one, Domain()))


def with_defaults(fact: Proved, symbols: set[sp.Symbol], *conditions: sp.Basic) -> Proved:
    """The fact where these symbols have their default ranges. That of a new symbol gives way to the hypotheses."""
    renaming = Renaming.of(sp.Tuple(*symbols))
    new = [x for x in symbols if not usual_role(x).is_tolerance]
    stated = [renaming.inward(h) for x in new for h in fact.domain.range(x).inequalities(x)]
    defaults = default_domain(map(plain, symbols), [*stated, *renaming.assumptions()]).conditions()
    return logic.discharge(fact, fact.domain.assuming(*map(renaming.outward, defaults), *conditions))


@contextmanager
def refusing(theorem: Theorem, what: str) -> Iterator[None]:
    """Turns the kernel's refusal into an error for the user."""
    try:
        yield
    except Stuck:
        raise Impossible(
            f"{what} cannot be derived from {theorem.name}: its conditions, {to_text(theorem.conditions)}, would "
            "contradict each other or could not be carried along."
        ) from None


def formulas_of(fact: Proved) -> dict[str, Any]:
    """The parts of a theorem that a fact gives."""
    return {"relation": fact.conclusion.relation, "conditions": fact.hypotheses, "proof": fact}


def meaning_of(theorem: Theorem, fact: Proved, likely: Likely | None, setting: str | None) -> dict[str, Any]:
    """The parts of a theorem that say what a fact bounds: in the terms of a setting where those fit, or in words."""
    tail, parts = fact.conclusion, NO_MEANING | {"outcome": None}
    is_whole = isinstance(tail, Tail) and depends(tail.relation, tail.level)
    if not (setting and is_whole) or (likely and (likely.beside or likely.given or likely.level != tail.level)):
        return parts | {"likely": likely}
    deviation, is_tail = theorem.deviation_in(setting), not depends(sp.Tuple(*fact.domain.constraints), tail.risk)
    if threshold(tail.relation, tail.level) is not None:
        parts |= {"subject": deviation, "risk": tail.risk}
    elif is_tail and threshold(tail.relation, tail.risk) is not None:
        parts["subject"] = chance((deviation, ">", tail.level))
    return parts | {"setting": setting}


def concluded(
    theorem: Theorem,
    fact: Proved,
    reason: Step,
    suffix: str,
    likely: Likely | None = None,
    setting: str | None = None,
    **changes: Any,
) -> Theorem:
    """The theorem that a rule has derived. The `suffix` goes on its name."""
    names: dict[str, Any] = {"name": f"{theorem.name}-{suffix}", "title": "", "corrections": ()}
    return theorem.derived(reason, **names | formulas_of(fact) | meaning_of(theorem, fact, likely, setting) | changes)
