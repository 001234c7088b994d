"""Reads off a theorem what it bounds, in the one form that the rules work on."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain, conjuncts, gap
from symbounds.expr.errors import Impossible
from symbounds.expr.symbols import Spelled, ordered, plain
from symbounds.expr.terms.lowering import lower
from symbounds.expr.terms.nodes import Application, Applied, Binder, Exists, Norm, Supremum, Worded
from symbounds.expr.terms.operations import evaluated
from symbounds.expr.terms.quantities import opened, symbols_within, term_behind
from symbounds.kernel.algebra.signs import sign_on
from symbounds.kernel.rules.probability import depends
from symbounds.theory.roles import is_empirical, usual_role
from symbounds.theory.settings import SETTINGS
from symbounds.theory.statements.likely import Likely
from symbounds.theory.statements.stated import Stated
from symbounds.theory.subjects import worded
from symbounds.typeset.printing import to_text

UNNAMED, TWO = (
    worded("deviation"),
    worded("sum of the two deviations", Spelled("sum", r"\text{the sum of the two deviations}")),
)


def guarantee_of(theorem: Stated, epsilon: sp.Symbol, delta: sp.Symbol) -> Likely | None:
    """With `epsilon` for its level, if the theorem has that symbol. None if only its inequality is known."""
    relation, chance = theorem.stated_relation, theorem.chance
    if found := theorem.facts.likely:
        deviation, level = found.deviation, found.level
    elif chance is not None:
        event = theorem.failure
        moving, beside = sp.sift(conjuncts([event]), lambda part: depends(part, epsilon), binary=True)
        found = Likely(UNNAMED, epsilon, delta, tuple(beside) if moving else (), tuple(chance.given))
        if theorem.setting or not event.has(Relational):
            deviation, level = UNNAMED, epsilon
        else:
            return replace(found, deviation=deviation_in(sp.And(*moving or beside), epsilon)[0])
    elif theorem.subject is not None and not theorem.setting:
        if relation.gts.is_Symbol and usual_role(relation.gts).is_count:
            return None
        found, deviation, level = Likely(UNNAMED, epsilon, delta), theorem.subject, relation.gts
    elif theorem.setting or theorem.facts.outcome:
        found, deviation, level = Likely(UNNAMED, epsilon, delta), UNNAMED, epsilon
    else:
        return None
    if theorem.setting:
        return replace(found, deviation=SETTINGS[theorem.setting].deviation, level=epsilon, risk=delta)
    if level != epsilon and not depends(scale := level / epsilon, epsilon) and sign_on(scale, Domain()).is_positive:
        deviation, level = deviation / scale, epsilon
    return replace(found, deviation=deviation, level=level, risk=delta)


def deviation_in(event: sp.Basic, epsilon: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    """Z and c, such that the event is Z > epsilon if c is positive: (X - mu)/2 and 2 for X > mu + 2*epsilon."""
    if isinstance(event, Exists) and not depends(event.range, epsilon):
        deviation, scale = deviation_in(event.body, epsilon)
        if not depends(scale, event.variable):
            return Supremum(event.variable, event.range, deviation), scale
    relation = lower(event).value
    if isinstance(relation, Relational) and relation.rel_op not in ("==", "!="):
        moving = [x for x in relation.free_symbols if plain(x) == plain(epsilon)]
        terms = (sp.expand_mul(term) if term.has(*moving) else term for term in sp.Add.make_args(gap(relation)))
        rest, part = sp.Add(*terms).as_independent(*moving, as_Add=True)
        scale = sp.factor_terms(-part) / moving[0] if moving else sp.S.Zero
        if not (scale.could_extract_minus_sign() or scale == 0 or depends(sp.Tuple(rest, scale), epsilon)):
            return rest / scale, scale
    raise Impossible(
        f"this rule needs an event in which a deviation exceeds {epsilon}, such as |Z - mu| > {epsilon}, and not "
        f"{to_text(opened(relation))}."
    )


def factored(deviation: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """The factor before a deviation, and the rest."""
    is_random = (Application, Binder, sp.Abs, sp.Add)
    rest, factor = sp.sift(sp.Mul.make_args(deviation), lambda part: opened(part).has(*is_random), binary=True)
    return (sp.Mul(*factor), sp.Mul(*rest)) if rest else (sp.S.One, deviation)


def of_one_hypothesis(theorem: Stated) -> list[sp.Symbol]:
    """The symbols of the formula that are the deviation's risks, or that take the hypothesis which it is about."""
    inside = symbols_within(sp.Tuple(*theorem.subject_terms[:1]))
    values = (term for term in map(term_behind, inside) if isinstance(term, Applied))
    arguments = {x for term in values for x in sp.Tuple(*term.arguments).free_symbols} & inside
    risks = set(filter(is_empirical, inside))
    varying = risks | {x for x in arguments if not (usual_role(x).is_count or usual_role(x).is_tolerance)}
    return [x for x in ordered(theorem.stated_relation.free_symbols) if depends(x, *varying)]


def is_one_sided(deviation: sp.Expr) -> bool:
    """Whether it is written as a difference, other than one that stands alone in bars."""
    term = evaluated(opened(deviation))
    while isinstance(term, Supremum | Worded):
        term = term.args[0] if isinstance(term, Worded) else term.body
    return not isinstance(term, sp.Abs | Norm) and any(node.is_Add for node in sp.preorder_traversal(term))
