"""Plugs a class into a theorem: its growth function, its VC dimension or its size."""

from __future__ import annotations

from collections.abc import Iterable

import sympy as sp

from symbounds.concepts.base import ConceptClass
from symbounds.concepts.registry import concept_class, is_class_name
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
from symbounds.theory.roles import CLASS_SIZE, DIMENSION, SAMPLE_SIZE, default_conditions, letters, usual_role
from symbounds.theory.settings import GROWTH, VC_DIMENSION, is_value_of
from symbounds.theory.statements.words import with_values
from symbounds.theory.theorem import Theorem
from symbounds.typeset.printing import to_text


def with_growth(theorem: Theorem, growth: ConceptClass | Theorem | Formula | Value) -> Theorem:
    """Supplies the class: a concept class or its name, a theorem that bounds S(n), or a formula in n.

    A theorem with a growth function gets that of the class. One stated by VC dimension or size gets those.
    """
    if not isinstance(theorem, Theorem):
        raise Impossible("a class is supplied to a theorem, from symbounds.theorem or symbounds.bound.")
    if isinstance(growth, ConceptClass) or (isinstance(growth, str) and is_class_name(growth)):
        return _supply_class(theorem, concept_class(growth))
    if isinstance(growth, Theorem):
        return _supply_theorem(theorem, growth)
    formula = quantity_from(growth)
    formula = substitute(formula, {x: plain(x) for x in _arguments(formula)})
    formula = substitute(formula, {_points_in(formula): SAMPLE_SIZE})
    new = [x for x in formula.free_symbols if plain(x) not in (SAMPLE_SIZE, *theorem.domain.symbols)]
    enough = build(sp.Ge, formula, sp.S.One)
    if not formula.free_symbols and not evident(enough, Domain()):
        raise Impossible(f"a growth function is at least 1, not {to_text(formula)}.")
    conditions = [*default_conditions(new), enough]
    return _supply_growth(theorem, formula, conditions, f"{to_text(opened(formula))} on n points")


def _arguments(*formulas: sp.Basic) -> list[sp.Symbol]:
    """Their symbols and the arguments of their quantities, without the quantities themselves."""
    return [x for x in symbols_within(sp.Tuple(*formulas)) if not isinstance(x, Quantity)]


def _points_in(formula: sp.Expr) -> sp.Symbol:
    """A growth function may call its number of points m or N."""
    counts = [x for x in _arguments(formula) if usual_role(x).is_count]
    if len(counts) > 1 and SAMPLE_SIZE not in counts:
        raise SymboundsError("in a growth function, call the number of points n.")
    return counts[0] if len(counts) == 1 else SAMPLE_SIZE


def _supply_class(theorem: Theorem, concepts: ConceptClass) -> Theorem:
    if theorem.stated_relation.has(Growth):
        if concepts.vc_dimension == sp.oo:
            raise Impossible(f"{concepts} has infinite VC dimension, so no sample size is enough for it.")
        conditions = [*concepts.conditions, *concepts.growth_conditions(SAMPLE_SIZE)]
        result = _supply_growth(theorem, concepts.growth(SAMPLE_SIZE), conditions, f"that of {concepts}")
        (h,) = theorem.dimension
        is_left = h in result.free_symbols and plain(h) not in letters(*concepts.conditions)
        return _put(result, h, concepts.vc_dimension, ()) if is_left and concepts.vc_dimension != 0 else result
    dimension = concepts.vc_lower if theorem.kind == "lower" else concepts.vc_dimension
    for x, value in ((DIMENSION, dimension), (CLASS_SIZE, concepts.size if theorem.kind == "upper" else None)):
        if x in theorem.domain.symbols and value not in (None, sp.oo):
            return _put(theorem, x, value, concepts.conditions, f"The class is {concepts}.")
    raise Impossible(f"{theorem.name} has no growth function, VC dimension h or size C that {concepts} could supply.")


def _supply_theorem(theorem: Theorem, other: Theorem) -> Theorem:
    refuse_dependence(other.stated_relation, _arguments(other.stated_relation))
    inward, relation = other.renaming.inward, other.renaming.inward(other.stated_relation)
    if isinstance(growth := getattr(relation, "lts", None), Growth) and growth.args[0].is_Symbol:
        # The user has written S(m) <= f. Its h is that of the theorem, and needs no stand-in.
        points, bound, what = growth.args[0], relation.gts, "as supplied"
        conditions = list(map(inward, other.stated_conditions))
    else:
        bound, what = inward(other.bound), f"the bound of {other.name}"
        unused = inward(other.relation).free_symbols - bound.free_symbols
        # The symbol that the bound is compared with takes the bound's value, and so do the conditions on it.
        change = {x: bound for x in unused if x == getattr(relation, "gts", None)}
        idle = [*default_conditions(unused), *(c for x in unused for c in (x >= 1, is_integer(x)))]
        conditions = [substitute(c, change) for c in other.domain.conditions() if c not in idle]
        if other.subject == VC_DIMENSION and other.kind == theorem.kind and DIMENSION in theorem.domain.symbols:
            return _put(theorem, DIMENSION, bound, conditions, *other.hypotheses)
        if not (other.subject is None or is_value_of(GROWTH, other.subject)) or other.kind != "upper":
            raise Impossible(
                f"{other.name} bounds neither a growth function nor a VC dimension as {theorem.name} needs."
            )
        if relation.has(Growth):
            raise Impossible(f"{other.name} has a growth function of its own. Write a bound on one as S(n) <= ...")
        points = _points_in(bound)
    bound, *conditions = substitute(sp.Tuple(bound, *conditions), {points: SAMPLE_SIZE})
    return _supply_growth(theorem, bound, conditions, what, *other.stated_hypotheses)


def _put(theorem: Theorem, x: sp.Symbol, value: sp.Expr, conditions: Iterable[sp.Basic], *words: str) -> Theorem:
    _require_fixed(theorem, value)
    result = theorem.subs(x, value)
    conditions = [*result.stated_conditions, *map(result.renaming.outward, conditions)]
    return result.revised(conditions=conditions, hypotheses=(*result.stated_hypotheses, *words))


def _supply_growth(theorem: Theorem, formula: sp.Expr, conditions: list[sp.Basic], what: str, *words: str) -> Theorem:
    """`formula` bounds the growth function at n points, under the `conditions`. Both are in plain symbols."""
    if not theorem.stand_ins or theorem.kind != "upper":
        raise Impossible(f"{theorem.name} is not an upper bound with a growth function S(n) left to supply.")
    _require_fixed(theorem, formula)
    # A growth function is only ever taken at a whole number.
    known = Domain().assuming(*(c for c in conditions if c != is_integer(SAMPLE_SIZE))).conditions()
    (h,), own = theorem.dimension, {x: theorem.renaming.outward(x) for x in _arguments(formula, *conditions)}
    bounds = []
    with refusing(theorem, "a bound for this class"):
        for growth in theorem.stand_ins:
            value, *needs = substitute(sp.Tuple(formula, *known), own | {SAMPLE_SIZE: growth.args[0], DIMENSION: h})
            needs = [c for c in needs if not isinstance(c, sp.Contains) or c.args[0].is_Symbol]
            bounds.append(cite(what, build(sp.Le, growth, value), restricted(Domain(), *needs)))
        fact = larger_growth(as_fact(theorem), *bounds)
    parts = formulas_of(fact)
    words = (*words, f"The shatter coefficient of the class is at most {what}.")
    hypotheses = [*theorem.stated_hypotheses, *with_values(words, {} if h == DIMENSION else {DIMENSION: h})]
    # The VC dimension goes with the growth function, unless something else is said of it.
    said = sp.Tuple(parts["relation"], *fact.domain.constraints).free_symbols
    if any(x in said or fact.domain.range(x).hi.is_finite for x in h.free_symbols):
        hypotheses.append(f"The class has VC dimension at most {to_text(h)}.")
    elif h.free_symbols:
        parts |= {"conditions": fact.domain.without(*h.free_symbols).conditions(), "proof": None}
    reason = phrase("as ", series(bound.conclusion for bound in bounds))
    return theorem.derived(reason, hypotheses=list(dict.fromkeys(hypotheses)), dimension=(), **parts)


def _require_fixed(theorem: Theorem, figure: sp.Expr) -> None:
    theorem.require_fixed("a class", figure)
    shared = (x for x in _arguments(figure) if plain(x) in theorem.domain.symbols and usual_role(x).is_tolerance)
    if name := min(map(str, shared), default=""):
        raise SymboundsError(f"a class cannot depend on {name}.")
