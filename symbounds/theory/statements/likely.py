"""What a bound asserts of a random deviation, in the one form that the rules work on."""

from __future__ import annotations

from dataclasses import dataclass

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import gap
from symbounds.expr.errors import Impossible
from symbounds.expr.steps import Step, phrase, series
from symbounds.expr.symbols import plain
from symbounds.expr.terms.lowering import lower
from symbounds.expr.terms.nodes import Exists, Indicator, Supremum
from symbounds.expr.terms.quantities import opened
from symbounds.kernel.rules.probability import depends
from symbounds.theory.settings import worded
from symbounds.theory.statements.record import Record
from symbounds.typeset.printing import to_text

UNNAMED = worded("deviation")


@dataclass(frozen=True, eq=False)
class Likely(Record):
    """But for a chance of `risk` on the condition `given`, the `deviation` is at most `level` if all `beside` holds.

    That is so at once for all values of the `indices`, and if it `has_cases`, in all of those.
    """

    deviation: sp.Expr
    level: sp.Expr
    risk: sp.Expr
    beside: tuple[sp.Basic, ...] = ()
    given: tuple[sp.Basic, ...] = ()
    indices: tuple[sp.Expr, ...] = ()
    has_cases: bool = False

    @property
    def words(self) -> Step:
        # An index that has been given a value runs no more.
        indices = [x for x in self.indices if x.is_Symbol]
        scopes = [Step("in all cases")] * self.has_cases
        scopes += [phrase("for all ", series(indices), " that meet the condition")] * bool(indices)
        claim = phrase(self.deviation, " is at most ", self.level)
        if isinstance(self.deviation, Indicator) and self.level == 0:
            claim = phrase("the event ", self.deviation.args[0], " does not occur")
        if self.risk == 0:
            return claim
        return phrase(
            "with probability at least ",
            1 - self.risk,
            *[" given ", series(self.given)] * bool(self.given),
            *[", and at once ", series(scopes)] * bool(scopes),
            ", ",
            *[series(self.beside), " implies that "] * bool(self.beside),
            claim,
        )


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
