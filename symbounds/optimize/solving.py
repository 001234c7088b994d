"""Rewrites an inequality that holds an extremum into one that is quick to solve."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

import sympy as sp

from symbounds.expr.budget import within
from symbounds.expr.domain import Domain
from symbounds.expr.errors import DomainError, SymboundsError, Undecided
from symbounds.expr.rebuild import substitute
from symbounds.expr.terms.nodes import Binder, Extremum
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.extrema.exchange import exchange
from symbounds.kernel.proof import Proved, Stuck
from symbounds.kernel.solving.solution_sets import Problem, solved
from symbounds.optimize.closing import SECONDS, closed

Rewritten = tuple[sp.Basic, tuple[Proved, ...]]


@lru_cache(maxsize=256)
def through(inequality: sp.Basic, y: sp.Symbol, domain: Domain) -> Rewritten:
    """An equivalent condition on the domain, and the facts that make it so.

    To solve for y first and then optimise the threshold mostly gives the better formula.
    """
    if not inequality.has(Binder, sp.Sum):
        return inequality, ()
    if isinstance(inequality, sp.And):
        parts = [through(part, y, domain) for part in inequality.args]
        return sp.And(*(part for part, _ in parts)), tuple(fact for _, facts in parts for fact in facts)
    exchanged = _exchanged(inequality, y, domain)
    if exchanged and not exchanged[0].has(Binder, sp.Piecewise):
        return exchanged
    direct, facts = closed(inequality, domain)
    is_hard = any(y in node.free_symbols for node in direct.atoms(Extremum, sp.floor, sp.ceiling))
    is_hard = is_hard or (direct.has(sp.Piecewise) and exchanged is not None and not exchanged[0].has(Binder))
    return exchanged if exchanged and (is_hard or not _is_solved(direct, y, domain)) else (direct, facts)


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
        if any(y in node.free_symbols for node in inequality.atoms(Extremum)):
            if (fact := within(SECONDS, lambda: exchange(inequality, y, domain), lambda: None)) is None:
                return None
            (main,) = (case for case in sp.Or.make_args(fact.terms[1]) if y in case.free_symbols)
            conditions = [part for part in sp.And.make_args(main) if y not in part.free_symbols]
            condition, facts = closed(fact.terms[1], domain.without(y).assuming(*conditions))
            return condition, (fact, *facts)
    return None
