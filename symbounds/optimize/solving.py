"""Rewrites an inequality that holds an extremum into one that is quick to solve."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import sympy as sp

from symbounds.expr.budget import within
from symbounds.expr.domain import Domain
from symbounds.expr.errors import DomainError, SymboundsError, Undecided
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.nodes import Binder, Extremum
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.extrema.exchange import exchange
from symbounds.kernel.proof import Proved, Stuck
from symbounds.kernel.solving.solution_sets import Problem, solved
from symbounds.optimize.closing import SECONDS, closed


class Rewritten(NamedTuple):
    """A condition that is equivalent on the domain, by the `facts`. If not `is_exact`, it may lack its threshold."""

    condition: sp.Basic
    facts: tuple[Proved, ...] = ()
    is_exact: bool = True


@lru_cache(maxsize=256)
def through(inequality: sp.Basic, y: sp.Symbol, domain: Domain) -> Rewritten:
    """To solve for y first and then optimise the threshold mostly gives the better formula."""
    if not inequality.has(Binder, sp.Sum):
        return Rewritten(inequality)
    if isinstance(inequality, sp.And):
        parts, facts, exact = zip(*(through(part, y, domain) for part in inequality.args), strict=True)
        return Rewritten(sp.And(*parts), sum(facts, ()), all(exact))
    exchanged = _exchanged(inequality, y, domain)
    if exchanged and exchanged.is_exact and not exchanged.condition.has(Binder, sp.Piecewise):
        return exchanged
    direct, facts = closed(inequality, domain)
    if exchanged:
        is_hard = any(y in node.free_symbols for node in direct.atoms(Extremum, sp.floor, sp.ceiling))
        has_more_cases = direct.has(sp.Piecewise) and not exchanged.condition.has(Binder)
        if is_hard or has_more_cases or not _is_solved(direct, y, domain):
            return exchanged
    return Rewritten(direct, facts)


def closure(condition: sp.Basic, y: sp.Symbol) -> sp.Basic:
    """With each strict inequality in y made weak."""
    if isinstance(condition, sp.And | sp.Or):
        return condition.func(*(closure(part, y) for part in condition.args))
    is_open = isinstance(condition, sp.Lt | sp.Gt) and y in condition.free_symbols
    return build(sp.Le if isinstance(condition, sp.Lt) else sp.Ge, *condition.args) if is_open else condition


def reopened(inequality: sp.Basic, y: sp.Symbol, domain: Domain, optima: tuple[Extremum, ...]) -> sp.Basic:
    """With extrema back in the place of their closed forms, if y cannot be solved for in those, or only in cases."""
    if not optima or (not inequality.has(sp.Piecewise) and _is_solved(inequality, y, domain)):
        return inequality
    sides = [side for side in inequality.args if isinstance(side, sp.Expr)]
    parts = [*sides, *(part for side in sides if side.is_Add or side.is_Mul for part in side.args)]
    for node in (node for node in optima if y in node.free_symbols and node.free_symbols <= set(domain.symbols)):
        with suppress(Stuck, SymboundsError):
            form = closed(node, domain)[0]
            # A substitution may have rearranged it.
            same = (p for p in parts if p.free_symbols == form.free_symbols and normal(p - form, domain) == 0)
            inequality = substitute(inequality, {form if inequality.has(form) else next(same, form): node})
    return inequality


def _is_solved(inequality: sp.Basic, y: sp.Symbol, domain: Domain) -> bool:
    with suppress(Undecided):
        return not any(piece.unsolved for piece in solved(Problem(inequality, y, domain)).pieces)
    return False


def _exchanged(inequality: sp.Basic, y: sp.Symbol, domain: Domain) -> Rewritten | None:
    with suppress(Stuck, Undecided, DomainError):
        if fact := within(SECONDS, lambda: exchange(inequality, y, domain), lambda: None):
            _, enough, needed = fact.terms
            (main,) = (case for case in sp.Or.make_args(enough) if y in case.free_symbols)
            conditions = [part for part in sp.And.make_args(main) if y not in part.free_symbols]
            condition, facts = closed(enough, domain.without(y).assuming(*conditions))
            return Rewritten(condition, (fact, *facts), enough == needed)
    return None
