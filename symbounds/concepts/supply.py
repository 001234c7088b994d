"""Plugs a class into a theorem: its growth function, its VC dimension or its size."""

from __future__ import annotations

from collections.abc import Iterable

import sympy as sp

from symbounds.concepts.base import ConceptClass
from symbounds.concepts.registry import class_names, concept_class
from symbounds.expr.domain import Domain, is_integer
from symbounds.expr.errors import Impossible, SymboundsError
from symbounds.expr.functions import Growth
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import phrase, series
from symbounds.expr.symbols import plain
from symbounds.expr.terms.quantities import Quantity, opened, symbols_within
from symbounds.kernel.algebra.signs import evident
from symbounds.kernel.proof import restricted
from symbounds.kernel.rules.logic import cite
from symbounds.kernel.rules.probability import larger_growth
from symbounds.theory.arguments import Formula, Value
from symbounds.theory.guarantees import as_fact, formulas_of, refusing
from symbounds.theory.inputs import quantity_from, refuse_dependence
from symbounds.theory.roles import DIMENSION, SAMPLE_SIZE, default_domain, usual_role
from symbounds.theory.settings import GROWTH, VC_DIMENSION, is_value_of
from symbounds.theory.theorem import Theorem
from symbounds.typeset.printing import to_text

_N, _H, _C = SAMPLE_SIZE, DIMENSION, sp.Symbol("C")
_DIMENSION = "The class has VC dimension at most {}."


def with_growth(theorem: Theorem, growth: ConceptClass | Theorem | Formula | Value) -> Theorem:
    """Supplies the class: a concept class or its name, a theorem that bounds S(n), or a formula in n.

    A theorem with a growth function gets that of the class. One stated by VC dimension or size gets those.
    """
    if not isinstance(theorem, Theorem):
        raise Impossible("a class is supplied to a theorem, from symbounds.theorem or symbounds.bound.")
    if isinstance(growth, str) and growth.split("(")[0].strip() in {usage.split("(")[0] for usage in class_names()}:
        growth = concept_class(growth)
    if isinstance(growth, ConceptClass):
        return _supply_class(theorem, growth)
    if isinstance(growth, Theorem):
        return _supply_theorem(theorem, growth)
    formula = quantity_from(growth)
    formula = substitute(formula, {x: plain(x) for x in _letters(formula)})
    formula = substitute(formula, _as_n(formula))
    new = {x for x in formula.free_symbols if plain(x) not in (_N, *theorem.domain.symbols)}
    enough = build(sp.Ge, formula, sp.S.One)
    if not formula.free_symbols and not evident(enough, Domain()):
        raise Impossible(f"a growth function is at least 1, not {to_text(formula)}.")
    conditions = [*default_domain(new).conditions(), enough]
    return _supply_growth(theorem, formula, conditions, f"{to_text(opened(formula))} on n points")


def _letters(formula: sp.Expr) -> list[sp.Symbol]:
    """Its symbols and the arguments of its quantities, without the quantities themselves."""
    return [x for x in symbols_within(formula) if not isinstance(x, Quantity)]


def _as_n(formula: sp.Expr) -> dict[sp.Symbol, sp.Symbol]:
    """A growth function may call its number of points m or N."""
    counts = [x for x in _letters(formula) if usual_role(x).is_count]
    if len(counts) > 1 and _N not in counts:
        raise SymboundsError("in a growth function, call the number of points n.")
    return {counts[0]: _N} if len(counts) == 1 else {}


def _supply_class(theorem: Theorem, concepts: ConceptClass) -> Theorem:
    if theorem.stated_relation.has(Growth):
        if concepts.vc_dimension == sp.oo:
            raise Impossible(f"{concepts} has infinite VC dimension, so no sample size is enough for it.")
        conditions = [*concepts.conditions, *concepts.growth_conditions(_N)]
        result = _supply_growth(theorem, concepts.growth(_N), conditions, f"that of {concepts}")
        h = theorem.dimension[0]
        is_left = h in result.free_symbols and plain(h) not in sp.Tuple(*concepts.conditions).free_symbols
        return _put(result, h, concepts.vc_dimension, ()) if is_left and concepts.vc_dimension != 0 else result
    dimension = concepts.vc_lower if theorem.kind == "lower" else concepts.vc_dimension
    if _H in theorem.domain.symbols and dimension != sp.oo:
        return _put(theorem, _H, dimension, concepts.conditions, f"The class is {concepts}.")
    if _C in theorem.domain.symbols and concepts.size is not None and theorem.kind == "upper":
        return _put(theorem, _C, concepts.size, concepts.conditions, f"The class is {concepts}.")
    raise Impossible(f"{theorem.name} has no growth function, VC dimension h or size C that {concepts} could supply.")


def _supply_theorem(theorem: Theorem, other: Theorem) -> Theorem:
    refuse_dependence(other.stated_relation, _letters(other.stated_relation))
    if isinstance(getattr(other.stated_relation, "lts", None), Growth) and other.stated_relation.lts.args[0].is_Symbol:
        # The user has written S(m) <= f. Its h is that of the theorem, and needs no stand-in.
        inward = other.renaming.inward
        change = {inward(other.stated_relation.lts.args[0]): _N}
        stated = [substitute(inward(c), change) for c in other.stated_conditions]
        return _supply_growth(
            theorem,
            substitute(inward(other.stated_relation.gts), change),
            stated,
            "as supplied",
            *other.stated_hypotheses,
        )
    bound, kind = other.renaming.inward(other.bound), other.kind
    unused = other.renaming.inward(other.relation).free_symbols - bound.free_symbols
    # The symbol that the bound is compared with takes the bound's value, and so do the conditions on it.
    target = getattr(other.renaming.inward(other.relation), "gts", None)
    idle = default_domain(unused, [is_integer(x) for x in unused]).conditions() + default_domain(unused).conditions()
    change = {target: bound} if target in unused else {}
    conditions = [substitute(c, change) for c in other.domain.conditions() if c not in idle]
    if other.subject == VC_DIMENSION and kind == theorem.kind and _H in theorem.domain.symbols:
        return _put(theorem, _H, bound, conditions, *other.hypotheses)
    if not (other.subject is None or is_value_of(GROWTH, other.subject)) or kind != "upper":
        raise Impossible(f"{other.name} bounds neither a growth function nor a VC dimension as {theorem.name} needs.")
    if other.stated_relation.has(Growth):
        raise Impossible(f"{other.name} has a growth function of its own. Write a bound on one as S(n) <= ...")
    change = _as_n(bound)
    conditions = [substitute(condition, change) for condition in conditions]
    return _supply_growth(
        theorem, substitute(bound, change), conditions, f"the bound of {other.name}", *other.stated_hypotheses
    )


def _put(theorem: Theorem, x: sp.Symbol, value: sp.Expr, conditions: Iterable[sp.Basic], *words: str) -> Theorem:
    _refuse_clash(theorem, value.free_symbols - {x})
    result = theorem.subs(x, value)
    conditions = [*result.stated_conditions, *map(result.renaming.outward, conditions)]
    return result.revised(conditions=conditions, hypotheses=(*result.stated_hypotheses, *words))


def _supply_growth(theorem: Theorem, formula: sp.Expr, conditions: list[sp.Basic], what: str, *words: str) -> Theorem:
    """`formula` bounds the growth function at n points, under the `conditions`. Both are in plain symbols."""
    growths = sorted(theorem.stated_relation.atoms(Growth), key=str)
    if not growths or theorem.kind != "upper":
        raise Impossible(f"{theorem.name} is not an upper bound with a growth function S(n) left to supply.")
    _refuse_clash(theorem, set(_letters(formula)))
    # A growth function is only ever taken at a whole number.
    known = Domain().assuming(*(c for c in conditions if c != is_integer(_N)))
    spelt = {x: theorem.renaming.outward(x) for x in _letters(sp.Tuple(formula, *conditions))}
    bounds = []
    with refusing(theorem, "a bound for this class"):
        for growth in growths:
            at = spelt | {_N: growth.args[0], _H: theorem.dimension[0]}
            needs = [substitute(c, at) for c in known.conditions()]
            needs = [c for c in needs if not isinstance(c, sp.Contains) or c.args[0].is_Symbol]
            bounds.append(cite(what, build(sp.Le, growth, substitute(formula, at)), restricted(Domain(), *needs)))
        fact = larger_growth(as_fact(theorem), *bounds)
    reason = phrase("as ", series(bound.conclusion for bound in bounds))
    hypotheses = (*theorem.stated_hypotheses, *words, f"The shatter coefficient of the class is at most {what}.")
    return _without_dimension(theorem.derived(reason, hypotheses=hypotheses, **formulas_of(fact)))


def _without_dimension(theorem: Theorem) -> Theorem:
    """The VC dimension that came with a growth function goes with it, unless something else is said of it."""
    (h,), domain = theorem.dimension, Domain().assuming(*theorem.stated_conditions)
    is_limited = any(domain.range(x).hi.is_finite for x in h.free_symbols)
    if is_limited or h.free_symbols & sp.Tuple(theorem.stated_relation, *domain.constraints).free_symbols:
        hypotheses = (*theorem.stated_hypotheses, _DIMENSION.format(to_text(h)))
        return theorem.revised(dimension=(), hypotheses=tuple(dict.fromkeys(hypotheses)))
    return theorem.revised(dimension=(), conditions=domain.without(*h.free_symbols).conditions())


def _refuse_clash(theorem: Theorem, symbols: set[sp.Symbol]) -> None:
    if shared := sorted(x.name for x in symbols if plain(x) in theorem.domain.symbols and usual_role(x).is_tolerance):
        raise SymboundsError(f"a class cannot depend on {shared[0]}.")
