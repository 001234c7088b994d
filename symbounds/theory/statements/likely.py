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
from symbounds.expr.terms.nodes import Exists, Expectation, Indicator, Supremum
from symbounds.expr.terms.quantities import opened, term_behind
from symbounds.kernel.rules.probability import depends
from symbounds.theory.settings import worded
from symbounds.theory.statements.record import Record
from symbounds.typeset.printing import to_text

UNNAMED = worded("deviation")


class NoDeviation(Impossible):
    """An event does not say that something exceeds epsilon."""


@dataclass(frozen=True, eq=False)
class Likely(Record):
    """But for a chance of `risk` on the condition `given`, the `deviation` is at most `level` if all `beside` holds.

    That is so at once in all cases if it `has_cases`, and for all values of an index. Each of `indices` is an index
    followed by the other symbols of its weights and range, which are the same for all of its values.
    """

    deviation: sp.Expr
    level: sp.Expr
    risk: sp.Expr
    beside: tuple[sp.Basic, ...] = ()
    given: tuple[sp.Basic, ...] = ()
    indices: tuple[sp.Tuple, ...] = ()
    has_cases: bool = False

    @property
    def words(self) -> Step:
        # An index runs no more once it has been given a value, or has been put for something that is to be constant.
        running = (x for x, *fixed in self.indices if x.is_Symbol and not depends(sp.Tuple(self.risk, *fixed), x))
        indices = list(dict.fromkeys(running))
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


def term_of(subject: sp.Basic | None) -> sp.Basic:
    return term_behind(subject) if isinstance(subject, sp.Symbol) else subject


def is_mean(subject: sp.Basic | None) -> bool:
    return isinstance(term_of(subject), Expectation)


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
    raise NoDeviation(
        f"this rule needs an event in which a deviation exceeds {epsilon}, such as |Z - mu| > {epsilon}, and not "
        f"{to_text(opened(relation))}."
    )
