"""A limit, checked against a domain: the ways to approach it, and the cases into which a subject falls."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.errors import DomainError, LimitError, SymboundsError, Undecided, Undefined
from symbounds.expr.rebuild import substitute
from symbounds.expr.symbols import ordered, symbols_of
from symbounds.expr.terms.quantities import moving_with
from symbounds.orders.deciding.functions import expand_special
from symbounds.orders.expansion.expand import Approach, Regime
from symbounds.typeset.printing import to_text

_MOST_VARIABLES, _MOST_TWO_SIDED = 8, 3


class Case(NamedTuple):
    """What the subject comes to where the conditions hold."""

    subject: sp.Basic
    regimes: list[Regime]
    conditions: tuple[sp.Basic, ...] = ()


@dataclass(frozen=True)
class Problem:
    """A subject in a limit. The variables of the limit in `needs` move too, even if the subject lacks them."""

    subject: sp.Basic
    domain: Domain
    limit: Mapping[sp.Symbol, sp.Expr]
    needs: tuple[sp.Basic, ...] = ()

    @cached_property
    def cases(self) -> list[Case]:
        """Cases that cover the domain near the limit. Raises if the limit does not fit the subject or the domain."""
        for symbol, x in moving_with(sp.Tuple(self.subject, *self.domain.constraints), self.limit):
            if symbol not in self.limit:
                raise Undecided(f"{symbol} depends on {x} in a way that is not known")
        if set(self.limit).isdisjoint(own := symbols_of(self.subject, *self.needs)):
            named, listed = (", ".join(x.name for x in group) or "none" for group in (ordered(self.limit), own))
            raise SymboundsError(
                f"the limit names no symbol of the formula (in the limit: {named}; in the formula: {listed}). "
                "Give a limit such as 'n -> oo, epsilon -> 0'."
            )
        if not (regimes := self._regimes(self.domain)):
            raise DomainError(
                f"the limit {describe(self.limit)} cannot be reached where {to_text(self.domain)}. "
                "Symbols outside the limit stay fixed: add those that must move with it, or drop an assumption."
            )
        whole = Case(self.subject, regimes)
        return list(self._split(whole)) or [whole]

    def _split(self, case: Case) -> Iterator[Case]:
        """Along the cases of a `Piecewise` whose branches are real only where they apply."""
        pieces = (node for node in sp.preorder_traversal(case.subject) if isinstance(node, sp.Piecewise))
        if (piecewise := next((node for node in pieces if _needs_splitting(case.regimes, node)), None)) is None:
            yield case
            return
        earlier: list[sp.Basic] = []
        for value, condition in piecewise.args:
            conditions, regimes = (*case.conditions, *earlier, condition), []
            earlier.append(sp.Not(condition))
            with suppress(DomainError):
                regimes = self._regimes(self.domain.assuming(*conditions))
            if regimes:
                yield from self._split(Case(substitute(case.subject, {piecewise: value}), regimes, conditions))

    def _regimes(self, domain: Domain) -> list[Regime]:
        """Every way in which a domain can approach the limit."""
        present = symbols_of(self.subject, *self.needs, *domain.constraints)
        sides = {x: self._sides(x, domain) for x in ordered(self.limit) if x in present}
        if len(sides) > _MOST_VARIABLES or sum(len(ways) > 1 for ways in sides.values()) > _MOST_TWO_SIDED:
            raise LimitError(
                f"a limit may move {_MOST_VARIABLES} variables, of which {_MOST_TWO_SIDED} from both sides. "
                "Fix the others."
            )
        found = []
        for ways in itertools.product(*sides.values()):
            with suppress(DomainError):
                found.append(Regime(domain, dict(zip(sides, ways, strict=True)), expand_special))
        found = [regime for regime in found if regime.is_reachable()]
        if len(found) == 1 and any(way.two_sided for way in found[0].approaches.values()):
            one_sided = {x: replace(way, two_sided=False) for x, way in found[0].approaches.items()}
            return [Regime(domain, one_sided, expand_special)]
        return found

    def _sides(self, x: sp.Symbol, domain: Domain) -> list[Approach]:
        point, own = sp.S(self.limit[x]), domain.range(x)
        if not point.free_symbols.isdisjoint(self.limit) or point.has(sp.nan, sp.zoo, sp.I):
            raise SymboundsError(f"{x} cannot tend to {point}. A limit is oo, -oo, or a real value that stays fixed.")
        if point.is_infinite:
            return [Approach(point, -1 if point > 0 else 1)]
        if own.integer:
            raise DomainError(
                f"{x} is an integer, so it cannot tend to {point}. Assume '{x} real', or let it tend to oo."
            )
        if point in (own.lo, own.hi):
            return [Approach(point, 1 if point == own.lo else -1)]
        return [Approach(point, side, two_sided=True) for side in (1, -1)]


def describe(limit: Mapping[sp.Symbol, sp.Expr]) -> str:
    return ", ".join(f"{x} -> {point}" for x, point in limit.items())


def _needs_splitting(regimes: list[Regime], piecewise: sp.Piecewise) -> bool:
    if piecewise.args[-1].cond is not sp.true or not piecewise.free_symbols <= set(regimes[0].domain.symbols):
        return False
    try:
        for regime in regimes:
            regime.expander()(piecewise)
    except (Undecided, Undefined):
        return True
    return False
