"""Rules that derive a theorem from theorems.

The relation and the conditions of a result come from the kernel. What is added here is what they mean, and the wording.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy.core.symbol import Str

from symbounds.expr.domain import Domain, Range, is_integer
from symbounds.expr.errors import Impossible, SymboundsError, Undecided
from symbounds.expr.functions import U
from symbounds.expr.rebuild import build
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.steps import Step, phrase
from symbounds.expr.symbols import Spelled, ordered
from symbounds.expr.terms import nodes
from symbounds.expr.terms.lowering import lower
from symbounds.expr.terms.nodes import Expectation, Worded
from symbounds.expr.terms.operations import evaluated
from symbounds.expr.terms.quantities import hidden_values, moving_with, opened, symbols_within, term_behind
from symbounds.kernel.algebra.signs import decided, evident
from symbounds.kernel.integrals import guarantees as totals
from symbounds.kernel.proof import Proved, Stuck, compared
from symbounds.kernel.rules import logic, probability
from symbounds.kernel.rules.obligations import definedness, is_shown
from symbounds.kernel.rules.probability import Deviation, Tail, depends, threshold
from symbounds.optimize.closing import closed_total
from symbounds.prove.wording import steps_of
from symbounds.theory import guarantees
from symbounds.theory.arguments import Formula, Value, Values
from symbounds.theory.checking import SECONDS, decide_claim
from symbounds.theory.guarantees import as_fact, concluded, deviation_of, needed_symbol, refusing, with_defaults
from symbounds.theory.inputs import conditions_from, name_of, quantity_from, refuse_dependence
from symbounds.theory.roles import ACCURACY, FAILURE_PROBABILITY, is_empirical, usual_role
from symbounds.theory.settings import SETTINGS, chance_of, setting_named, worded
from symbounds.theory.statements.likely import UNNAMED, Likely, NoDeviation, deviation_in, is_mean, term_of
from symbounds.theory.statements.words import for_each, with_values, without_remarks
from symbounds.theory.theorem import Theorem
from symbounds.typeset.printing import to_text

# The hypothesis that a union bound replaces.
FIXED = "The classifier is chosen before the sample is seen."
ERM = "The learnt classifier minimises the empirical error over the class."
_UNIFORM = "The bound that this is derived from is one on |R - R_hat| for all classifiers of the class at once."
_MEANING = (
    "The conclusion that we start from ({}) means that the deviation is at most epsilon with probability at least "
    "1 - delta."
)
_TWO = worded("sum of the two deviations", Spelled("sum", r"\text{the sum of the two deviations}"))


def union_bound(theorem: Theorem, over: Value | Formula, weights: Formula | Sequence[Value] | None = None) -> Theorem:
    """The guarantee for `over` events at once: each gets delta/`over`. A new symbol, alone, is a count.

    With `weights`, `over` is an index such as "n", or its range, and each of its values gets that share of delta.
    """
    delta = _risk_of(theorem, "a union bound")
    if weights is not None:
        return _weighted_union(theorem, delta, *map(theorem.own, _weighting(over, weights)))
    size = _fixed(theorem, over, "the number of events in a union")
    _demand(build(sp.Ge, size, sp.S.One), theorem, "a union bound is over at least one event")
    new = size.free_symbols - theorem.free_symbols
    with refusing(theorem, "a union bound"):
        fact = probability.union_bound(as_fact(theorem), size)
        fact = with_defaults(fact, {delta, *new}, *[is_integer(size)] * (size in new))
    hypotheses, likely, most = _hypotheses(theorem, {delta: delta / size}), _of_each(theorem), to_text(opened(size))
    if FIXED in hypotheses:
        finite = f"The class has at most {most} classifiers, and is chosen before the sample is seen."
        hypotheses = tuple(finite if text == FIXED else text for text in hypotheses)
        # One of the symbols that the hypotheses describe is the sample size.
        hypotheses += ("Each of them meets these hypotheses, with the same constants.",) * (len(theorem.described) > 1)
    elif likely:
        each = ", and each meets these hypotheses with the same constants" * bool(hypotheses)
        hypotheses += (f"There are at most {most} cases{each}.",)
    step, likely = phrase("by a union bound over ", size, " events"), likely and replace(likely, has_cases=True)
    # What a classifier's own sample decides, as it does its variance, makes no bound on a supremum over the class.
    is_shared = not any(map(theorem.is_random, theorem.formula_symbols))
    setting = SETTINGS[theorem.setting].uniform if theorem.setting and is_shared else None
    return concluded(theorem, fact, step, "union", likely, setting, hypotheses=hypotheses)


def _weighting(over: object, weights: object) -> list[sp.Basic]:
    """The index, its weight and its conditions, from a name or a range like "0 <= k <= K", and a formula or list."""
    is_range = isinstance(over, sp.Rel | sp.And) or (isinstance(over, str) and bool(set(over) & set("<>≤≥")))
    stated = conditions_from(over) if is_range else []
    names = [x for x in (stated[0].args if stated else ()) if x.is_Symbol and all(c.has(x) for c in stated)]
    if is_range and not names:
        raise SymboundsError(f'{over} is not the range of one index, such as "1 <= t <= T".')
    index = names[0] if is_range else sp.Symbol(name_of(over))
    if isinstance(weights, str) or not isinstance(weights, Sequence):
        return [index, quantity_from(weights), *stated]
    if is_range or not weights:
        raise SymboundsError("a list of weights goes with the name of an index, which counts them from 1.")
    *first, last = map(quantity_from, weights)
    cases = [(weight, build(sp.Le, index, sp.Integer(k))) for k, weight in enumerate(first, 1)]
    return [index, build(sp.Piecewise, *cases, (last, True)), index >= 1, index <= len(weights)]


def _weighted_union(
    theorem: Theorem, delta: sp.Symbol, index: sp.Symbol, weight: sp.Expr, *stated: sp.Basic
) -> Theorem:
    symbols = sp.Tuple(index, weight, *stated).free_symbols
    if unfit := [x for x in ordered(symbols) if usual_role(x).is_tolerance or theorem.is_random(x)]:
        raise Impossible(f"the weights of a union are fixed beforehand, so {unfit[0]} cannot stand in them.")
    if index in theorem.free_symbols and not theorem.domain.range(sp.Symbol(name_of(index))).integer:
        raise Impossible(f"a union is over a countable set. Assume that {index} is an integer, or put a grid for it.")
    with refusing(theorem, "a union bound"):
        fact = as_fact(theorem)
        ends = [is_integer(x) for c in stated for x in c.free_symbols - theorem.free_symbols]
        fact = logic.discharge(fact, fact.domain.assuming(is_integer(index), *stated, *ends))
        fact = with_defaults(fact, symbols - theorem.free_symbols)
        fact = totals.weighted_union(fact, index, weight, *weight_facts(fact.domain, index, weight))
        fact = with_defaults(fact, {delta})
    hypotheses = _hypotheses(theorem, {delta: delta * weight})
    hypotheses += (f"These hypotheses hold for each {index}.",) if hypotheses else ()
    if moving_with(weight, [index]):
        hypotheses += (f"The weights {to_text(weight)} are fixed beforehand, are positive, and add up to at most 1.",)
    step = phrase("by a union bound over ", index, " with the weights ", weight)
    running = sp.Tuple(index, *ordered(symbols - {index}))
    likely = (each := _of_each(theorem)) and replace(each, indices=(*each.indices, running))
    return concluded(theorem, fact, step, "union", likely, hypotheses=hypotheses)


def weight_facts(domain: Domain, index: sp.Symbol, weight: sp.Expr) -> list[Proved]:
    """That the weights are positive and add up to at most 1. Of weights that are not known, that is a hypothesis."""
    positive, total = totals.weight_conditions(domain, index, weight)
    others = domain.without(*(x for x in domain.symbols if x == index or x not in sp.And(positive, total).free_symbols))
    indexed = others.with_range(index, Range(integer=True))
    if moving_with(weight, [index]):
        return [logic.cite("a hypothesis", positive, indexed), logic.cite("a hypothesis", total, Domain())]
    proofs = []
    for claim, place in ((positive, indexed), (total, others)):
        outcome = decide_claim(lower(claim), place, None, SECONDS)
        if outcome.proof is None:
            failure, words = (Impossible, "is false") if outcome.status == "refuted" else (Undecided, "was not proved")
            raise failure(f"the weights must be positive and add up to at most 1, and {to_text(claim)} {words}.")
        proofs.append(outcome.proof)
    return proofs


def _of_each(theorem: Theorem) -> Likely | None:
    """A union needs no deviation. Without one, it speaks of the event of failure as that stands."""
    chance = None if theorem.setting else theorem.chance
    if chance is None:
        return guarantees.guarantee_of(theorem)
    with suppress(NoDeviation):
        if depends(chance.body, ACCURACY):
            return guarantees.guarantee_of(theorem)
    return Likely(nodes.Indicator(chance.body), sp.S.Zero, theorem.own(FAILURE_PROBABILITY), given=tuple(chance.given))


def erm_excess(theorem: Theorem) -> Theorem:
    """From a two-sided uniform deviation to the excess risk of empirical risk minimisation, at most twice as large."""
    epsilon, likely = deviation_of(theorem, "the step to excess risk")
    factor, whole = _factored(likely.deviation if likely else UNNAMED)
    deviation = term_of(whole).body if is_mean(whole) else whole
    if theorem.setting not in (None, "uniform"):
        raise Impossible(f'excess risk follows from the setting "uniform", and {theorem.name} is "{theorem.setting}".')
    if _is_one_sided(deviation):
        raise Impossible(
            f"excess risk needs a bound on both sides, and {to_text(opened(deviation))} is not written as one."
        )
    settings = ["uniform", "fixed"] if likely and likely.has_cases else ["uniform"]
    wanted = [x.args[1] for x in (UNNAMED, *(SETTINGS[name].deviation for name in settings))]
    is_other = any(x.args[1] not in wanted for x in opened(deviation).atoms(Worded))
    if is_other or (likely and (likely.beside or likely.given)):
        raise Impossible(f"excess risk needs a bound over a whole class, and {theorem.label} is none.")
    if theorem.setting is None and (own := _of_one_hypothesis(theorem)):
        raise Impossible(f"excess risk needs one bound for the whole class, and {to_text(own[0])} varies within it.")
    with refusing(theorem, "the step to excess risk"):
        twice = probability.scale_deviation(as_fact(theorem), sp.Integer(2))
        below = build(sp.Le, Deviation(Str("excess risk")), twice.conclusion.deviation)
        fact = probability.smaller_deviation(twice, logic.cite("empirical risk minimisation", below, Domain()))
    excess, setting = theorem.deviation_in("excess"), "excess" if factor == 1 else None
    if is_mean(whole):
        excess, setting = Expectation(excess), None
    likely = likely and replace(likely, deviation=factor * excess, has_cases=False)
    step = Step("as the minimiser's excess risk is at most twice the uniform deviation")
    # That a user's deviation is the uniform one is a hypothesis, unless it is written as a supremum.
    is_claimed = deviation == UNNAMED or not isinstance(term_of(deviation), Worded | nodes.Supremum)
    hypotheses = (*_hypotheses(theorem, {epsilon: epsilon / 2}), *[_UNIFORM] * is_claimed, ERM)
    return concluded(theorem, fact, step, "erm", likely, setting, hypotheses=hypotheses)


def _factored(deviation: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """The factor before a deviation, and the rest."""
    is_random = (nodes.Application, nodes.Binder, sp.Abs, sp.Add)
    rest, factor = sp.sift(sp.Mul.make_args(deviation), lambda part: opened(part).has(*is_random), binary=True)
    return (sp.Mul(*factor), sp.Mul(*rest)) if rest else (sp.S.One, deviation)


def _innermost(deviation: sp.Expr) -> sp.Expr:
    """What a deviation is the supremum of, or itself."""
    term = evaluated(opened(deviation))
    while isinstance(term, nodes.Supremum | Worded):
        term = term.args[0] if isinstance(term, Worded) else term.body
    return term


def _is_one_sided(deviation: sp.Expr) -> bool:
    """Whether it is written as a difference, other than one that stands alone in bars."""
    term = _innermost(deviation)
    return not isinstance(term, sp.Abs | nodes.Norm) and any(node.is_Add for node in sp.preorder_traversal(term))


def _of_one_hypothesis(theorem: Theorem) -> list[sp.Symbol]:
    """The symbols of the formula that are the deviation's risks, or that take the hypothesis which it is about."""
    inside = symbols_within(theorem.bounded)
    values = (term for term in map(term_behind, inside) if isinstance(term, nodes.Applied))
    arguments = {x for term in values for x in sp.Tuple(*term.arguments).free_symbols} & inside
    varying = {x for x in arguments if not (usual_role(x).is_count or usual_role(x).is_tolerance)}
    varying |= set(filter(is_empirical, inside))
    return [x for x in ordered(theorem.stated_relation.free_symbols) if depends(x, *varying)]


def rescale(theorem: Theorem, factor: Value | Formula) -> Theorem:
    """The same bound for a deviation `factor` times as large, as when a loss in [0, 1] becomes one in [0, factor]."""
    epsilon, likely = deviation_of(theorem, "rescaling")
    scale = _fixed(theorem, factor, "the factor of a deviation")
    _demand(compared(scale, ">"), theorem, "a deviation is scaled by a positive factor")
    with refusing(theorem, "rescaling"):
        fact = probability.scale_deviation(as_fact(theorem), scale)
        fact = with_defaults(fact, scale.free_symbols - theorem.free_symbols)
    step, parts = phrase("multiplying the deviation by ", scale), {}
    if likely and is_mean(likely.deviation):
        mean = term_of(likely.deviation)
        likely = replace(likely, deviation=Expectation(scale * mean.body, mean.under, mean.given))
    elif likely:
        likely = replace(likely, deviation=scale * likely.deviation)
    is_shown = theorem.subject is not None and threshold(fact.conclusion.relation, epsilon) is not None
    if likely and is_shown and theorem.chance is None and not isinstance(fact.conclusion, Tail):
        parts, likely = {"subject": likely.deviation, "risk": theorem.risk}, None
    hypotheses = _hypotheses(theorem, {epsilon: epsilon / scale})
    return concluded(theorem, fact, step, "scaled", likely, None, hypotheses=hypotheses, **parts)


def radius(theorem: Theorem) -> Theorem:
    """The same guarantee as r <= epsilon: with probability at least 1 - delta, the deviation is at most r."""
    epsilon, likely = deviation_of(theorem, "a radius")
    needed_symbol(theorem, FAILURE_PROBABILITY)
    with refusing(theorem, "a radius"):
        fact = guarantees.solved_fact(theorem, epsilon)
    relation = fact.conclusion.relation
    parts = guarantees.formulas_of(fact) | guarantees.meaning_of(theorem, fact, likely, theorem.setting)
    parts["bound"] = relation.lts
    if relation == theorem.stated_relation:
        return theorem.revised(**parts)
    solved = theorem.derived(phrase("solving for ", epsilon), None, **parts)
    if fact.rule is probability.restate and relation.has(U, sp.LambertW, ImplicitRoot):
        solving = Step("it suffices that", theorem.stated_relation), *steps_of(fact.premises[1])
        return solved.revised(steps=(*theorem.opening, *solving))
    return solved


def split_delta(first: Theorem, second: Theorem, share: Value = sp.S.Half, setting: str | None = None) -> Theorem:
    """A bound on the sum of two deviations: the first gets `share` of delta, and the second the rest."""
    part = quantity_from(share)
    claimed = None if setting is None else setting_named(setting).deviation
    if not (part.is_Rational and 0 < part < 1):
        raise SymboundsError(f"the share of delta must be a fraction between 0 and 1, not {part}.")
    delta, _ = (_risk_of(theorem, "splitting delta") for theorem in (first, second))
    second = second.in_symbols_of(first)
    if first.dimension and second.dimension and first.dimension != second.dimension:
        # Two classes must not share the one symbol S.
        first, second = first.with_stand_ins(), second.with_stand_ins()
    first, second = radius(first), radius(second)
    likely, epsilon = _summed(first.guarantee, second.guarantee), needed_symbol(first, ACCURACY)
    parts, hypotheses = [], list[str]()
    with refusing(first, "splitting delta"):
        for theorem, weight in ((first, part), (second, 1 - part)):
            at_radius = probability.at_threshold(guarantees.unlimited(theorem, as_fact(theorem)))
            parts.append(logic.instantiate(at_radius, {delta: weight * delta}))
            hypotheses += for_each(_hypotheses(theorem, {delta: weight * delta}), [epsilon])
        total = probability.add_deviations(*parts)
        fact = with_defaults(probability.above_threshold(total, epsilon), {epsilon, delta})
    if claimed is not None:
        hypotheses.append(f"The sum of the two deviations is at least {to_text(claimed)}.")
    return concluded(
        first,
        fact,
        Step("adding the two deviations, which fail with probabilities {} and {}", None, total.terms),
        "split",
        likely,
        setting,
        earlier=(*first.opening, *second.opening),
        hypotheses=tuple(dict.fromkeys(hypotheses)),
        dimension=first.dimension or second.dimension,
        unspecified=first.unspecified or second.unspecified,
        **{name: getattr(first, name) + getattr(second, name) for name in ("described", "defining", "random")},
    )


def _summed(first: Likely | None, second: Likely | None) -> Likely | None:
    if first is None or second is None:
        return None
    if first.given != second.given:
        raise Impossible("the two bounds are conditional on different events, so their chances cannot be added.")
    beside, has_cases = tuple(dict.fromkeys(first.beside + second.beside)), first.has_cases or second.has_cases
    # Two deviations that go by one name need not be the same.
    deviation = _TWO if first.deviation == second.deviation else first.deviation + second.deviation
    indices = tuple(ours + theirs[1:] for ours in first.indices for theirs in second.indices if ours[0] == theirs[0])
    return replace(first, deviation=deviation, beside=beside, indices=indices, has_cases=has_cases)


def tail_to_expectation(theorem: Theorem) -> Theorem:
    """Bounds the mean of a deviation by integrating its tail, or by Jensen's inequality where that is shorter."""
    (epsilon, likely), delta = deviation_of(theorem, "an expectation"), needed_symbol(theorem, FAILURE_PROBABILITY)
    if likely and likely.beside:
        raise Impossible(f"an expectation needs the whole tail, and this one is only where {to_text(likely.beside)}.")
    deviation, given = (likely.deviation, likely.given) if likely else (UNNAMED, ())
    for x in filter(theorem.is_random, ordered(theorem.formula_symbols)):
        raise Impossible(f"{x} depends on the sample, so it cannot stand in a bound on an expectation.")
    mean, chance = _mean(theorem, epsilon, delta), None if theorem.setting else theorem.chance
    scale = sp.S.One if chance is None else deviation_in(chance.body, epsilon)[1]
    new = scale.free_symbols - theorem.free_symbols
    fact = with_defaults(probability.above_threshold(mean, epsilon), {epsilon, *new})
    if not evident(compared(scale, ">"), fact.domain):
        raise Undecided(f"the sign of {to_text(scale)}, which multiplies {epsilon} in the event, is not known.")
    subject = Expectation(worded("Z") if deviation == UNNAMED else deviation, getattr(chance, "under", ()), given)
    by_jensen = any(s.rule is totals.concave_mean for s in mean.walk()) or mean.terms == (2,)
    step = Step("integrating the tail" + ", and applying Jensen's inequality" * by_jensen)
    hypotheses = for_each(_hypotheses(theorem, {}), [epsilon, delta])
    return concluded(theorem, fact, step, "mean", bound=mean.conclusion.level, subject=subject, hypotheses=hypotheses)


def _mean(theorem: Theorem, epsilon: sp.Symbol, delta: sp.Symbol) -> Proved:
    """By the rule for an exponential tail; else from the radius at each risk; else from the risk at each level."""
    refuse_dependence(theorem.stated_relation, [epsilon])
    tail = None
    with suppress(Stuck, SymboundsError):
        tail = guarantees.unlimited(theorem, guarantees.solved_fact(theorem, delta))
        return probability.integrate_tail(tail)
    with suppress(Stuck, Undecided):
        radius = probability.at_threshold(guarantees.unlimited(theorem, guarantees.solved_fact(theorem, epsilon)))
        risks = radius.domain.without(delta).with_range(delta, Range(sp.S.Zero, sp.S.One))
        return _integrated(logic.discharge(radius, risks))
    if tail and (limits := probability.partial_tail(tail)):
        raise Impossible(f"an expectation needs the whole tail, and {theorem.name} holds only for {to_text(limits)}.")
    with suppress(Stuck):
        if tail:
            return _integrated(tail)
    raise Undecided(f"the tail of {theorem.name} was not shown to have an integral. State the conditions for that.")


def _integrated(fact: Proved) -> Proved:
    """The mean of a tail: its integral if that is elementary, else by Jensen's inequality, else whole."""
    mean = totals.tail_integral(fact)
    node, domain = mean.conclusion.level, mean.domain
    if node.has(ImplicitRoot):
        raise Stuck
    exact = closed_total(node, domain)
    if exact is None or exact.conclusion.rhs.has(nodes.Integral, sp.erf):
        with suppress(Stuck):
            return totals.larger_mean(mean, totals.concave_mean(node, domain))
    if exact is None and not is_shown(definedness(node, domain)):
        raise Stuck
    return totals.larger_mean(mean, exact) if exact else mean


def expectation_to_tail(theorem: Theorem) -> Theorem:
    """Markov's inequality: from a bound on the mean of a deviation that is not negative, to its tail."""
    guarantees.require_upper(theorem, "Markov's inequality")
    epsilon, delta = theorem.own(ACCURACY), theorem.own(FAILURE_PROBABILITY)
    mean, target = term_of(theorem.subject), getattr(theorem.stated_relation, "gts", sp.true)
    if mean is None and theorem.likely and theorem.likely.level == target:
        mean = term_of(theorem.likely.deviation)
    if is_bare := mean is None and not (
        theorem.setting or theorem.likely or theorem.bounds_size or hidden_values(target)
    ):
        mean = Expectation(worded("Z"))
    is_taken = depends(sp.Tuple(*theorem.free_symbols - {target}), epsilon, delta, target) if target.is_Symbol else True
    if is_taken or target == delta or not isinstance(mean, Expectation):
        raise Impossible(f"{theorem.name} is no bound on an expectation, such as sqrt(d/n) <= epsilon.")
    with refusing(theorem, "Markov's inequality"):
        fact = probability.at_threshold(as_fact(theorem, target))
        nonnegative = logic.cite("a hypothesis", compared(fact.conclusion.deviation, ">="), Domain())
        fact = with_defaults(probability.markov(fact, nonnegative, epsilon, delta), {epsilon, delta})
    deviation = "Z, whose mean is bounded," if is_bare else to_text(opened(mean.body))
    hypotheses = for_each(theorem.stated_hypotheses, [target])
    if not isinstance(_innermost(mean.body), sp.Abs | nodes.Norm):
        hypotheses += (f"The deviation {deviation} is not negative.",)
    subject = chance_of(build(sp.Gt, mean.body, epsilon), mean.under, mean.given)
    return concluded(theorem, fact, Step("by Markov's inequality"), "tail", hypotheses=hypotheses, subject=subject)


def _risk_of(theorem: Theorem, rule: str) -> sp.Symbol:
    """Delta, once it is clear that the theorem fails with at most that probability."""
    guarantees.require_upper(theorem, rule)
    if is_mean(theorem.subject):
        raise Impossible(f"{rule} takes a bound that holds with high probability, and {theorem.name} is on a mean.")
    return needed_symbol(theorem, FAILURE_PROBABILITY)


def _hypotheses(theorem: Theorem, values: Values) -> tuple[str, ...]:
    """A rule uses its theorem at another level or risk, and needs the hypotheses there.

    That a conclusion in the user's words is about a deviation and its chance is one more.
    """
    hypotheses, told = without_remarks(theorem.stated_hypotheses), theorem.stated_outcome
    if told and theorem.is_bare and theorem.guarantee:
        return (*with_values(hypotheses, values), _MEANING.format(told.render(to_text).rstrip(".")))
    return with_values(hypotheses, values)


def _fixed(theorem: Theorem, given: object, what: str) -> sp.Expr:
    """A rule's argument, in the theorem's symbols."""
    theorem.require_fixed(what, value := theorem.own(quantity_from(given)))
    return value


def _demand(condition: sp.Basic, theorem: Theorem, rule: str) -> None:
    if decided(condition, Domain().assuming(*theorem.stated_conditions)) is False:
        raise Impossible(f"{rule}, not {to_text(condition.lhs)}.")
