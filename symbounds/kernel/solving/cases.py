"""The form that every rewriting has: from one comparison to cases whose union is equivalent to it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import sympy as sp

from symbounds.expr.domain import Domain, is_strict
from symbounds.expr.signs import SIGNS, Sign
from symbounds.expr.steps import Branch, Step
from symbounds.kernel.algebra.signs import decided, sign_on
from symbounds.kernel.solving.regions import relation
from symbounds.kernel.solving.terms import tidy


class Comparison(NamedTuple):
    """lhs >= rhs for `side` 1 and lhs <= rhs for -1, or the strict form."""

    lhs: sp.Expr
    side: int
    strict: bool
    rhs: sp.Expr

    @classmethod
    def of(cls, inequality: sp.Basic) -> Comparison:
        return cls(inequality.lhs, 1 if ">" in inequality.rel_op else -1, is_strict(inequality), inequality.rhs)

    @property
    def relation(self) -> sp.Basic:
        return relation(*self)

    @property
    def slack(self) -> sp.Expr:
        return self.side * (self.lhs - self.rhs)

    def to(self, lhs: sp.Expr, rhs: sp.Expr | int, turn: int = 1) -> sp.Basic:
        """The same comparison between other sides; with `turn` -1, the reverse one."""
        return relation(lhs, turn * self.side, self.strict, rhs)


@dataclass(frozen=True)
class Case:
    """Where the `guards` hold, and so do the `parts`. The `known` facts follow from the guards."""

    parts: tuple[sp.Basic, ...] = ()
    guards: tuple[sp.Basic, ...] = ()
    known: tuple[sp.Basic, ...] = ()
    steps: tuple[Step, ...] = ()


Cases = list[Case]


@dataclass(frozen=True)
class Unknown:
    """`x` on a domain. A sign that the domain leaves open is added to `assumed`, and becomes a hypothesis.

    The `logarithms` are those that the problem is written with.
    """

    x: sp.Symbol
    given: Domain
    assumed: list[sp.Basic] = field(default_factory=list)
    logarithms: frozenset[sp.Expr] = frozenset()

    @property
    def domain(self) -> Domain:
        return self.given.assuming(*self.assumed) if self.assumed else self.given

    def assuming(self, *conditions: sp.Basic) -> Unknown:
        return replace(self, given=self.given.assuming(*conditions)) if conditions else self

    def is_in(self, expr: sp.Basic) -> bool:
        return self.x in expr.free_symbols

    def sign(self, expr: sp.Expr) -> Sign:
        for known in (*self.assumed, *self.given.constraints):
            if isinstance(known, sp.Gt | sp.Lt | sp.Ge | sp.Le) and known.rhs == 0 and known.lhs in (expr, -expr):
                stated = SIGNS[known.rel_op if known.lhs == expr else known.reversed.rel_op]
                found = stated if stated.definite else sign_on(expr, self.domain)
                return found if found.definite else stated
        return sign_on(expr, self.domain)

    def usual_sign(self, expr: sp.Expr) -> int | None:
        """A guess, for a multiple of a logarithm of symbols that have roles."""
        _, product = tidy(expr, self.given).as_coeff_Mul()
        if not isinstance(product, sp.log) or not product.free_symbols & dict(self.given.roles).keys():
            return None
        return -1 if tidy(expr, self.given).could_extract_minus_sign() else 1

    def written_sign(self, expr: sp.Expr) -> int | None:
        """A guess: a logarithm that the user wrote, as in ln K, is positive. One that came from p**n need not be."""
        return self.sign(sp.Mul(*set(sp.Mul.make_args(expr)) - self.logarithms)).definite or None

    def direction(self, constant: sp.Expr, expected: int = 1, firm: bool = False) -> int:
        """The sign of a factor free of `x`. One that is open is assumed: as is usual, unless `expected` is `firm`."""
        known = self.sign(constant)
        if known.definite:
            return known.definite
        side = known.direction or (not firm and self.usual_sign(constant)) or expected
        open_factors = [f for f in sp.Mul.make_args(constant) if not self.sign(f).definite]
        if len(open_factors) == 1 and constant.is_Mul:
            rest = self.direction(constant / open_factors[0])
            base, exponent = open_factors[0].as_base_exp()
            return rest * self.direction(base if exponent == -1 else open_factors[0], side * rest, firm)
        self.assumed.append(relation(constant, side, True, 0))
        return side

    def then(self, reason: str, part: sp.Basic, *terms: sp.Basic) -> Case:
        """The case of one comparison, as a step of the derivation."""
        return Case((part,), steps=(Step(reason, part, terms),))

    def provided(self, condition: sp.Basic, cases: Callable[[], Cases], otherwise_everywhere: bool) -> Cases:
        """Some cases where a condition on the other symbols holds. Elsewhere every value will do, or none."""
        met = decided(condition, self.domain)
        if met:
            return cases()
        inside = [] if met is False else [replace(case, guards=(condition, *case.guards)) for case in cases()]
        return [*inside, Case(guards=(condition.negated,))] if otherwise_everywhere else inside


def by_sign(part: sp.Expr, positive: Iterable[sp.Basic], negative: Iterable[sp.Basic], nonzero: bool = True) -> Cases:
    """The case where `part` is positive (or 0, unless it is `nonzero`), and the case where it is negative."""
    guards = relation(part, 1, nonzero, 0), relation(part, -1, True, 0)
    return [
        Case(tuple(parts), (guard,), steps=(Branch("suppose that {}", terms=(guard,)),))
        for guard, parts in zip(guards, (positive, negative), strict=True)
    ]


def after(step: Step, cases: Cases) -> Cases:
    return [replace(case, steps=(step, *case.steps)) for case in cases]


# Wherever the domain, the signs that it assumes and the comparison's definedness hold, the union of its cases is the
# comparison. It gives None where it does not apply.
Rewriting = Callable[[Unknown, Comparison], Cases | None]
