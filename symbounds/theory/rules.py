"""Rules that derive a theorem from theorems.

A theorem enters the kernel as a cited fact, and the result's relation and conditions are read off the fact that the
kernel's rules make of it. What is added here is the wording.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.core.relational import Relational
from sympy.core.symbol import Str

from symbounds.expr.domain import Domain, Range, Role, conjuncts, is_integer
from symbounds.expr.errors import Impossible, SymboundsError, Undecided, UnknownName
from symbounds.expr.functions import U
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.steps import Step, phrase
from symbounds.expr.symbols import Renaming, ordered, plain
from symbounds.expr.terms.nodes import Expectation, Indicator, Probability, Worded
from symbounds.expr.terms.quantities import Quantity, hidden_values, moving_with, opened, symbols_within
from symbounds.invert.solve import invert
from symbounds.kernel.algebra.signs import decided, evident
from symbounds.kernel.integrals import guarantees
from symbounds.kernel.proof import Proved, Stuck, compared
from symbounds.kernel.rules import logic, probability
from symbounds.kernel.rules.probability import Deviation, Mean, Tail, depends, threshold
from symbounds.prove.wording import steps_of
from symbounds.theory.arguments import Formula, Value
from symbounds.theory.guarantees import (
    TWO,
    UNNAMED,
    deviation_in,
    factored,
    guarantee_of,
    is_one_sided,
    of_one_hypothesis,
)
from symbounds.theory.inputs import find_symbol, quantity_from, refuse_dependence
from symbounds.theory.roles import (
    ACCURACY,
    FAILURE_PROBABILITY,
    default_domain,
    depends_on_sample,
    usual_role,
)
from symbounds.theory.settings import SETTINGS, setting_named
from symbounds.theory.statements.likely import Likely
from symbounds.theory.statements.parameters import letters
from symbounds.theory.subjects import worded
from symbounds.theory.summing import explicit_mean, index_and_weight, weight_facts
from symbounds.theory.theorem import Theorem
from symbounds.theory.values.evaluation import label
from symbounds.typeset.printing import to_text

# The hypothesis that a union bound replaces.
FIXED = "The classifier is chosen before the sample is seen."
_ERM = "The learnt classifier minimises the empirical error over the class."


def union_bound(theorem: Theorem, over: Value | Formula, weights: Formula | Sequence[Value] | None = None) -> Theorem:
    """The guarantee for `over` events at once: each gets delta/`over`. A new symbol, alone, is a count.

    With `weights`, `over` is an index such as "n", or its range, and each of its values gets that share of delta.
    """
    _likely_bound(theorem, "a union bound")
    if weights is not None:
        return _weighted_union(theorem, *index_and_weight(over, weights))
    delta, size = _symbol(theorem, FAILURE_PROBABILITY), _spelt(quantity_from(over), theorem)
    for x in filter(depends_on_sample, ordered(size.free_symbols)):
        raise Impossible(f"the events of a union are fixed beforehand, so their number cannot depend on {x}.")
    _demand(build(sp.Ge, size, sp.S.One), theorem, "a union bound is over at least one event")
    count = [is_integer(size)] if size.is_Symbol and size not in theorem.free_symbols else []
    with refusing(theorem, "a union bound"):
        fact = probability.union_bound(as_fact(theorem), size)
        fact = _with_defaults(fact, {delta, *(size.free_symbols - theorem.free_symbols)}, *count)
    setting = SETTINGS[theorem.setting].uniform if theorem.setting else None
    hypotheses, likely = theorem.facts.hypotheses, _for_union(theorem)
    if FIXED in hypotheses:
        finite = f"The class has at most {to_text(opened(size))} classifiers, and is chosen before the sample is seen."
        hypotheses = tuple(finite if text == FIXED else text for text in hypotheses)
    if FIXED not in theorem.facts.hypotheses:
        each = ", and each meets these hypotheses with the same constants" * bool(hypotheses)
        hypotheses += (f"There are at most {to_text(opened(size))} cases{each}.",) * bool(likely)
    elif any(_speaks_of_parameter(text, theorem) for text in theorem.facts.hypotheses):
        hypotheses += ("Each of them meets these hypotheses, with the same constants.",)
    likely = likely and replace(likely, has_cases=True)
    step = phrase("by a union bound over ", size, " events")
    return _derived(theorem, fact, step, "union", setting, hypotheses=hypotheses, likely=likely)


def _weighted_union(theorem: Theorem, index: sp.Symbol, weight: sp.Expr, stated: list[sp.Basic]) -> Theorem:
    delta = _symbol(theorem, FAILURE_PROBABILITY)
    index, weight, *stated = (_spelt(part, theorem) for part in (index, weight, *stated))
    symbols = {x for part in (index, weight, *stated) for x in part.free_symbols}
    if unfit := [x for x in ordered(symbols) if usual_role(x).is_tolerance or depends_on_sample(x)]:
        raise Impossible(f"the weights of a union are fixed beforehand, so {unfit[0]} cannot stand in them.")
    if index in theorem.free_symbols and not theorem.domain.range(plain(index)).integer:
        raise Impossible(f"a union is over a countable set. Assume that {index} is an integer, or put a grid for it.")
    with refusing(theorem, "a union bound"):
        fact = as_fact(theorem)
        ends = [is_integer(x) for c in stated for x in c.free_symbols - theorem.free_symbols]
        fact = logic.discharge(fact, fact.domain.assuming(is_integer(index), *stated, *ends))
        fact = _with_defaults(fact, symbols - theorem.free_symbols)
        fact = guarantees.weighted_union(fact, index, weight, *weight_facts(fact.domain, index, weight))
        fact = _with_defaults(fact, {delta})
    hypotheses = theorem.facts.hypotheses
    hypotheses += (f"These hypotheses hold for each {index}.",) if hypotheses else ()
    if moving_with(weight, [index]):
        hypotheses += (f"The weights {to_text(weight)} are fixed beforehand, are positive, and add up to at most 1.",)
    step = phrase("by a union bound over ", index, " with the weights ", weight)
    likely = (each := _for_union(theorem)) and replace(each, indices=(*each.indices, index))
    return _derived(theorem, fact, step, "union", None, hypotheses=hypotheses, likely=likely)


def _for_union(theorem: Theorem) -> Likely | None:
    """A union needs no deviation. Without one, it speaks of the event of failure as that stands."""
    chance, delta = theorem.chance, _spelt(FAILURE_PROBABILITY, theorem)
    if chance is None or theorem.setting:
        return _guarantee(theorem)
    with suppress(Impossible):
        if depends(theorem.failure, _spelt(ACCURACY, theorem)):
            return _guarantee(theorem)
    return Likely(Indicator(theorem.failure), sp.S.Zero, delta, given=tuple(chance.given))


def erm_excess(theorem: Theorem) -> Theorem:
    """From a two-sided uniform deviation to the excess risk of empirical risk minimisation, at most twice as large."""
    _, likely = _deviation(theorem, "the step to excess risk")
    factor, deviation = factored(likely.deviation if likely else UNNAMED)
    if theorem.setting not in (None, "uniform"):
        raise Impossible(f'excess risk follows from the setting "uniform", and {theorem.name} is "{theorem.setting}".')
    if is_one_sided(deviation):
        raise Impossible(f"excess risk needs a bound on both sides, and {to_text(opened(deviation))} is one.")
    wanted = [
        UNNAMED,
        *(SETTINGS[name].deviation for name in ("uniform", *["fixed"] * bool(likely and likely.has_cases))),
    ]
    if (isinstance(deviation, Worded) and deviation not in wanted) or (likely and (likely.beside or likely.given)):
        raise Impossible(f"excess risk needs a bound over a whole class, and {label(theorem)} is none.")
    if theorem.setting is None and (own := of_one_hypothesis(theorem)):
        raise Impossible(f"excess risk needs one bound for the whole class, and {to_text(own[0])} varies within it.")
    with refusing(theorem, "the step to excess risk"):
        twice = probability.scale_deviation(as_fact(theorem), sp.Integer(2))
        excess = build(sp.Le, Deviation(Str("excess risk")), twice.conclusion.deviation)
        fact = probability.smaller_deviation(twice, logic.cite("empirical risk minimisation", excess, Domain()))
    step = Step("as the minimiser's excess risk is at most twice the uniform deviation")
    words: dict[str, Any] = {"hypotheses": (*theorem.facts.hypotheses, _ERM)}
    if likely and factor != 1:
        words["likely"] = replace(likely, deviation=factor * SETTINGS["excess"].deviation, has_cases=False)
    return _derived(theorem, fact, step, "erm", None if "likely" in words else "excess", **words)


def rescale(theorem: Theorem, factor: Value | Formula) -> Theorem:
    """The same bound for a deviation `factor` times as large, as when a loss in [0, 1] becomes one in [0, factor]."""
    _, likely = _deviation(theorem, "rescaling")
    scale = _spelt(quantity_from(factor), theorem)
    _demand(compared(scale, ">"), theorem, "a deviation is scaled by a positive factor")
    with refusing(theorem, "rescaling"):
        fact = probability.scale_deviation(as_fact(theorem), scale)
        fact = _with_defaults(fact, scale.free_symbols - theorem.free_symbols)
    step, scaled = phrase("multiplying the deviation by ", scale), likely and likely.deviation * scale
    if isinstance(fact.conclusion, Tail) or likely is None:
        return _derived(theorem, fact, step, "scaled", None, likely=likely and replace(likely, deviation=scaled))
    if isinstance(mean := _term(likely.deviation), Expectation):
        scaled = Expectation(scale * mean.body, mean.under, mean.given)
    is_shown = theorem.subject is not None and threshold(fact.conclusion.relation, likely.level) is not None
    terms = [scaled, *theorem.subject_terms[1:]] if is_shown and theorem.chance is None else ()
    return _derived(theorem, fact, step, "scaled", None, terms=terms)


def radius(theorem: Theorem) -> Theorem:
    """The same guarantee as r <= epsilon: with probability at least 1 - delta, the deviation is at most r."""
    epsilon, likely = _deviation(theorem, "a radius")
    _symbol(theorem, FAILURE_PROBABILITY)
    with refusing(theorem, "a radius"):
        fact = _solved(theorem, as_fact(theorem), epsilon)
    relation = fact.conclusion.relation
    setting = None if likely and likely.beside else theorem.setting
    solved = revised_to(theorem, fact, bound=relation.lts, setting=setting, likely=likely, **_subject(setting, fact))
    if relation == theorem.stated_relation:
        return solved
    if fact.rule is probability.restate and relation.has(U, sp.LambertW, ImplicitRoot):
        solving = Step("it suffices that", theorem.stated_relation), *steps_of(fact.premises[1])
        return solved.revised(steps=(*theorem.opening, *solving))
    return solved.reached(theorem.opening, phrase("solving for ", epsilon))


def split_delta(first: Theorem, second: Theorem, share: Value = sp.S.Half, setting: str | None = None) -> Theorem:
    """A bound on the sum of two deviations: the first gets `share` of delta, and the second the rest."""
    part = quantity_from(share)
    if setting is not None:
        setting_named(setting)
    if not (part.is_Rational and 0 < part < 1):
        raise SymboundsError(f"the share of delta must be a fraction between 0 and 1, not {part}.")
    first, second = (_likely_bound(theorem, "splitting delta") for theorem in (first, second))
    second = second.subs({x: _spelt(x, first) for x in second.free_symbols if x != _spelt(x, first)})
    if first.dimension and second.dimension and first.dimension != second.dimension:
        first, second = map(_with_stand_ins, (first, second))
    first, second = radius(first), radius(second)
    likely = _summed(first.facts.likely, second.facts.likely)
    epsilon, delta = _symbol(first, ACCURACY), _symbol(first, FAILURE_PROBABILITY)
    with refusing(first, "splitting delta"):
        parts = [
            logic.instantiate(probability.at_threshold(_unlimited(theorem, as_fact(theorem))), {delta: weight * delta})
            for theorem, weight in ((first, part), (second, 1 - part))
        ]
        total = probability.add_deviations(*parts)
        fact = _with_defaults(probability.above_threshold(total, epsilon), {epsilon, delta})
    claimed = [f"The sum of the two deviations is at least {to_text(SETTINGS[setting].deviation)}."] if setting else []
    step = Step("adding the two deviations, which fail with probabilities {} and {}", None, total.terms)
    return _derived(
        first,
        fact,
        step,
        "split",
        setting,
        dimension=first.dimension or second.dimension,
        hypotheses=tuple(dict.fromkeys((*first.facts.hypotheses, *second.facts.hypotheses, *claimed))),
        parameters=first.facts.parameters + second.facts.parameters,
        earlier=(*first.opening, *second.opening),
        likely=likely,
        unspecified=first.facts.unspecified or second.facts.unspecified,
    )


def _summed(first: Likely | None, second: Likely | None) -> Likely | None:
    if first is None or second is None:
        return None
    if first.given != second.given:
        raise Impossible("the two bounds are conditional on different events, so their chances cannot be added.")
    beside, has_cases = tuple(dict.fromkeys(first.beside + second.beside)), first.has_cases or second.has_cases
    # Two deviations that go by one name need not be the same.
    deviation = TWO if first.deviation == second.deviation else first.deviation + second.deviation
    indices = tuple(x for x in first.indices if x in second.indices)
    return replace(first, deviation=deviation, beside=beside, indices=indices, has_cases=has_cases)


def tail_to_expectation(theorem: Theorem) -> Theorem:
    """Bounds the mean of a deviation by integrating its tail, or by Jensen's inequality where that is shorter."""
    (epsilon, likely), delta = _deviation(theorem, "an expectation"), _symbol(theorem, FAILURE_PROBABILITY)
    if likely and likely.beside:
        raise Impossible(f"an expectation needs the whole tail, and this one is only where {to_text(likely.beside)}.")
    stated = letters(theorem.facts.parameters.random)
    if random := [x for x in ordered(theorem.relation.free_symbols) if depends_on_sample(x) or plain(x) in stated]:
        raise Impossible(f"{random[0]} depends on the sample, so it cannot stand in a bound on an expectation.")
    mean = _mean(theorem, epsilon, delta)
    fact = probability.above_threshold(mean, epsilon)
    if (chance := theorem.chance) is not None and not theorem.setting:
        deviation, scale = deviation_in(theorem.failure, epsilon)
        fact = _with_defaults(fact, {epsilon, *(scale.free_symbols - theorem.free_symbols)})
        if not evident(compared(scale, ">"), fact.domain):
            raise Undecided(f"the sign of {to_text(scale)}, which multiplies {epsilon} in the event, is not known.")
        subject = Expectation(deviation, chance.under, chance.given)
    else:
        fact = _with_defaults(fact, {epsilon})
        is_named = likely and likely.deviation != UNNAMED
        subject = Expectation(likely.deviation, (), likely.given) if likely and is_named else Expectation(worded("Z"))
    by_jensen = any(s.rule is guarantees.concave_mean for s in mean.walk()) or mean.terms == (2,)
    step = Step("integrating the tail" + ", and applying Jensen's inequality" * by_jensen)
    return _derived(theorem, fact, step, "mean", None, bound=mean.conclusion.level, terms=[subject])


def _mean(theorem: Theorem, epsilon: sp.Symbol, delta: sp.Symbol) -> Proved:
    """By the rule for an exponential tail; else from the radius at each risk; else from the risk at each level."""
    refuse_dependence(theorem.stated_relation, [epsilon])
    tail = None
    with suppress(Stuck, SymboundsError):
        tail = _unlimited(theorem, _solved(theorem, as_fact(theorem), delta))
        return probability.integrate_tail(tail)
    with suppress(Stuck, Undecided):
        radius = probability.at_threshold(_unlimited(theorem, _solved(theorem, as_fact(theorem), epsilon)))
        risks = radius.domain.without(delta).with_range(delta, Range(sp.S.Zero, sp.S.One))
        return explicit_mean(logic.discharge(radius, risks))
    if tail and (limits := probability.partial_tail(tail)):
        raise Impossible(f"an expectation needs the whole tail, and {theorem.name} holds only for {to_text(limits)}.")
    with suppress(Stuck):
        if tail:
            return explicit_mean(tail)
    raise Undecided(f"the tail of {theorem.name} was not shown to have an integral. State the conditions for that.")


def expectation_to_tail(theorem: Theorem) -> Theorem:
    """Markov's inequality: from a bound on the mean of a deviation that is not negative, to its tail."""
    epsilon, delta = (_spelt(x, _upper(theorem, "Markov's inequality")) for x in (ACCURACY, FAILURE_PROBABILITY))
    subject, target = _term(theorem.subject), getattr(theorem.stated_relation, "gts", sp.true)
    is_size = target.is_Symbol and usual_role(target).is_count
    is_mean = not (is_size or hidden_values(target)) if subject is None else isinstance(subject, Expectation)
    others = theorem.free_symbols - {target}
    if not (target.is_Symbol and is_mean) or depends(sp.Tuple(*others), epsilon, delta, target) or target == delta:
        raise Impossible(f"{theorem.name} is no bound on an expectation, such as sqrt(d/n) <= epsilon.")
    with refusing(theorem, "Markov's inequality"):
        mean = probability.at_threshold(as_fact(theorem, target))
        nonnegative = logic.cite("a hypothesis", compared(mean.conclusion.deviation, ">="), Domain())
        fact = _with_defaults(probability.markov(mean, nonnegative, epsilon, delta), {epsilon, delta})
    stated = Expectation(worded("Z")) if subject is None else subject
    deviation = "Z, whose mean is bounded," if subject is None else to_text(opened(stated.body))
    chance = Probability(build(sp.Gt, stated.body, epsilon), stated.under, stated.given)
    terms = [Quantity("Pr", "", chance, "probability")]
    hypotheses = (*theorem.facts.hypotheses, f"The deviation {deviation} is not negative.")
    step = Step("by Markov's inequality")
    return _derived(theorem, fact, step, "tail", None, hypotheses=hypotheses, terms=terms)


def as_fact(theorem: Theorem, mean_level: sp.Symbol | None = None) -> Proved:
    """An upper bound as a fact of the kernel. One without a failure probability is about a mean, or is sure."""
    relation, deviation = theorem.stated_relation, Deviation(Str(theorem.name))
    epsilon, delta = _spelt(ACCURACY, theorem), _spelt(FAILURE_PROBABILITY, theorem)
    if mean_level is None and depends(relation, delta):
        guarantee = Tail(relation, deviation, epsilon, delta)
    else:
        guarantee = Mean(relation, deviation, epsilon if mean_level is None else mean_level)
    kept = theorem.proof
    if kept and kept.conclusion == guarantee.func(relation, kept.conclusion.deviation, *guarantee.args[2:]):
        return kept
    return logic.cite(theorem.name, guarantee, Domain().assuming(*theorem.stated_conditions))


def revised_to(theorem: Theorem, fact: Proved, *steps: Step, **changes: Any) -> Theorem:
    """The theorem with the relation and the conditions of a fact that was derived from it."""
    relation, old = fact.conclusion.relation, theorem.stated_relation
    is_greater = isinstance(old, Relational) and theorem.stated_bound == old.gts
    side = (relation.gts if is_greater else relation.lts) if isinstance(relation, Relational) else sp.true
    return theorem.revised(
        *steps, relation=relation, conditions=fact.hypotheses, proof=fact, **{"bound": side} | changes
    )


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


def _solved(theorem: Theorem, fact: Proved, x: sp.Symbol) -> Proved:
    """The fact with its relation as f <= x."""
    parts = [part for part in conjuncts([fact.conclusion.relation]) if depends(part, x)]
    if len(parts) == 1:
        fact = probability.side_conditions(fact, parts[0])
    relation = fact.conclusion.relation
    if threshold(relation, x) is not None:
        return fact
    refuse_dependence(relation, [x])
    renaming = theorem.renaming
    inner, domain = renaming.inward(relation), Domain(roles=theorem.domain.roles)
    domain = domain.assuming(*map(renaming.inward, fact.hypotheses))
    proof = invert(inner, plain(x), domain.without(*set(domain.symbols) - inner.free_symbols)).fact
    fact = probability.restate(fact, logic.instantiate(proof, renaming.to_own) if renaming.to_own else proof)
    if threshold(fact.conclusion.relation, x) is None:
        raise Impossible(f"{theorem.name} limits {x} from above, so it is no bound on a deviation.")
    return fact


def _unlimited(theorem: Theorem, fact: Proved) -> Proved:
    """An error rate is at most 1, so its guarantee is true of a larger epsilon as well."""
    if not theorem.is_error_rate:
        return fact
    at_most_one = build(sp.Le, fact.conclusion.deviation, sp.S.One)
    return probability.beyond_reach(fact, logic.cite("the range of an error rate", at_most_one, Domain()))


def _with_defaults(fact: Proved, symbols: set[sp.Symbol], *conditions: sp.Basic) -> Proved:
    """The fact where these symbols have their default ranges. That of a new symbol gives way to the hypotheses."""
    renaming = Renaming.of(sp.Tuple(*symbols))
    new = [x for x in symbols if not usual_role(x).is_tolerance]
    stated = [renaming.inward(h) for x in new for h in fact.domain.range(x).inequalities(x)]
    defaults = default_domain(map(plain, symbols), [*stated, *renaming.assumptions()]).conditions()
    return logic.discharge(fact, fact.domain.assuming(*map(renaming.outward, defaults), *conditions))


def _demand(condition: sp.Basic, theorem: Theorem, rule: str) -> None:
    if decided(condition, Domain().assuming(*theorem.stated_conditions)) is False:
        raise Impossible(f"{rule}, not {to_text(condition.lhs)}.")


def _with_stand_ins(theorem: Theorem) -> Theorem:
    """Two classes must not share the one symbol S."""
    concrete = {"relation": theorem.relation, "bound": theorem.bound, "conditions": theorem.conditions}
    return theorem.revised(dimension=(), steps=theorem.steps, hypotheses=theorem.hypotheses, **concrete)


def _upper(theorem: Theorem, what: str) -> Theorem:
    if not isinstance(theorem, Theorem) or theorem.kind != "upper":
        raise Impossible(f"{what} takes an upper bound, from symbounds.theorem or symbounds.bound.")
    theorem.require_delta(what)
    for x in ordered(letters(theorem.facts.parameters.described) & {ACCURACY, FAILURE_PROBABILITY}):
        raise Impossible(f"{what} varies {x}, on which a hypothesis of {theorem.name} now depends. Substitute later.")
    return theorem


def _likely_bound(theorem: Theorem, what: str) -> Theorem:
    if isinstance(_term(_upper(theorem, what).subject), Expectation):
        raise Impossible(f"{what} takes a bound that holds with high probability, and {theorem.name} is on a mean.")
    return theorem


def _term(subject: sp.Basic | None) -> Any:
    return subject.term if isinstance(subject, Quantity) else subject


def _symbol(theorem: Theorem, usual: sp.Symbol) -> sp.Symbol:
    try:
        return find_symbol(usual, theorem.stated_relation.free_symbols, label(theorem))
    except UnknownName as error:
        raise UnknownName(f'{error} This rule needs that name: rename yours, as in subs(t="{usual}").') from None


def _guarantee(theorem: Theorem) -> Likely | None:
    return guarantee_of(theorem, _spelt(ACCURACY, theorem), _spelt(FAILURE_PROBABILITY, theorem))


def _deviation(theorem: Theorem, what: str) -> tuple[sp.Symbol, Likely | None]:
    """Epsilon and what the theorem asserts, once it is clear that this is a deviation of at most epsilon."""
    epsilon, likely = _symbol(_upper(theorem, what), ACCURACY), _guarantee(theorem)
    if likely and likely.level != epsilon:
        level = to_text(likely.level)
        raise Impossible(f"this rule takes {epsilon} for the level of the deviation, and here that is {level}.")
    return epsilon, likely


def _spelt(expr: sp.Expr, theorem: Theorem) -> sp.Expr:
    """`expr`, with its symbols as the theorem has them."""
    own = {plain(x): x for x in symbols_within(sp.Tuple(*theorem.free_symbols))}
    letters = (x for x in symbols_within(expr) if not isinstance(x, Quantity) or not x.sort)
    return substitute(expr, {x: own[plain(x)] for x in letters if plain(x) in own})


def _subject(setting: str | None, fact: Proved) -> dict[str, Any]:
    """How the guarantee is shown: as a tail, as a bound that is likely, or by its relation alone."""
    guarantee = fact.conclusion
    if setting is not None and isinstance(guarantee, Tail) and guarantee.relation.has(guarantee.level):
        if threshold(guarantee.relation, guarantee.level) is not None:
            return {"terms": [SETTINGS[setting].deviation, guarantee.risk]}
        is_tail = not any(depends(c, guarantee.risk) for c in fact.domain.constraints)
        if is_tail and threshold(guarantee.relation, guarantee.risk) is not None:
            return {"terms": [SETTINGS[setting].tail(guarantee.level)]}
    return {"terms": ()}


def _speaks_of_parameter(sentence: str, theorem: Theorem) -> bool:
    words = set(re.findall(r"\w+", sentence))
    return any(x.name in words for x in theorem.domain.symbols if theorem.domain.role(x) is not Role.SAMPLE_SIZE)


def _derived(
    theorem: Theorem,
    fact: Proved,
    reason: Step,
    suffix: str,
    setting: str | None,
    earlier: tuple[Step, ...] = (),
    **changes: Any,
) -> Theorem:
    words = {"name": f"{theorem.name}-{suffix}", "title": "", "outcome": None, "likely": None, "corrections": ()}
    derived = revised_to(theorem, fact, setting=setting, **_subject(setting, fact) | words | changes)
    return derived.reached(earlier or theorem.opening, reason)
