"""The order of an expression in a limit."""

from __future__ import annotations

import math
from collections.abc import Mapping

import sympy as sp

from symbounds.expr.budget import remaining, within
from symbounds.expr.domain import Domain
from symbounds.expr.errors import Undecided
from symbounds.expr.orders import Asymptotic
from symbounds.expr.rebuild import substitute
from symbounds.expr.terms.definedness import defined
from symbounds.kernel.evaluation.written_out import standardise
from symbounds.orders.deciding.regimes import Case, Problem, describe
from symbounds.orders.deciding.rule import is_shown
from symbounds.orders.expansion.expand import Regime
from symbounds.orders.expansion.seeds import leading_terms, raise_factors
from symbounds.orders.guessing.cosmetics import gather_logs, one_root
from symbounds.orders.guessing.simplest import simplest
from symbounds.orders.rate import Rate
from symbounds.prove.decide import DEFAULT_SECONDS


def time_allowed() -> float:
    """Nearly all of the budget that is running, so that there is time to say that it ran out."""
    return DEFAULT_SECONDS if math.isinf(remaining()) else remaining() - 0.05


def order(expr: sp.Expr, domain: Domain, limit: Mapping[sp.Symbol, sp.Expr]) -> Rate:
    """The simplest g with |expr| = Theta(g), for all values of the fixed symbols that leave `expr` real and not 0."""

    def work() -> Rate:
        standard = standardise(expr)
        needs = [c for c in defined(standard, interior=True) if c.free_symbols.isdisjoint(limit)]
        cases = Problem(standard, domain.assuming(*needs), limit).cases
        orders = [(_moving_part(case, simplest(case.regimes, case.subject)), case) for case in cases]
        leading = {leading_term(case.regimes, case.subject) for case in cases}
        g = _by_cases([pair for pair in orders if pair[0] != 0] or orders)
        return Rate(g, leading.pop() if len(leading) == 1 else None)

    try:
        if (rate := within(time_allowed(), work, lambda: None)) is not None:
            return rate
        reason = "the time ran out"
    except Undecided as obstacle:
        reason = str(obstacle).rstrip(".")
    raise Undecided(f"no order was found as {describe(limit)}: {reason}.")


def _moving_part(case: Case, g: sp.Expr) -> sp.Expr:
    """`g` without its fixed factors. Where one of them is 0, so is the whole formula."""
    factors = [part for factor in sp.Mul.make_args(g) for part in _split_root(factor)]
    fixed = [factor for factor in factors if not case.regimes[0].moves(factor)]
    return one_root(sp.Mul(*(factor for factor in factors if factor not in fixed))) if fixed and g != 0 else g


def _split_root(factor: sp.Expr) -> tuple[sp.Expr, ...]:
    is_root_of_product = factor.is_Pow and factor.base.is_Mul and abs(factor.exp) == sp.S.Half
    return sp.Mul.make_args(raise_factors(factor.base, factor.exp) if is_root_of_product else factor)


def _by_cases(pairs: list[tuple[sp.Expr, Case]]) -> sp.Expr:
    orders, cases = zip(*pairs, strict=True)
    if len(set(orders)) == 1:
        return orders[0]
    total = sp.Add(*set(orders))
    if all(regime.same_order(g, total) for g, case in zip(orders, cases, strict=True) for regime in case.regimes):
        return simplest([regime for case in cases for regime in case.regimes], total)
    conditions = [sp.And(*case.conditions) for case in cases[:-1]] + [sp.true]
    return sp.Piecewise(*zip(orders, conditions, strict=True), evaluate=False)


def leading_term(regimes: list[Regime], expr: sp.Expr) -> sp.Expr | None:
    """In one variable, the term to which `expr` is equivalent, if it is the same from both sides."""
    regime = regimes[0]
    if len(regime.approaches) > 1:
        return None
    leaders, ((x, way),) = leading_terms(regime, expr), regime.approaches.items()
    if len(leaders) > 1 or not all(monomial.is_plain for monomial, _ in leaders):
        return None
    term = one_root(sp.Add(*(_neat(regime, c) * monomial.written for monomial, c in leaders)))
    term = term.xreplace({sp.Abs(x - way.point): way.side * (x - way.point)}) if way.two_sided else term
    return term if is_shown(Asymptotic(expr, term, "~"), regimes) else None


def _neat(regime: Regime, c: sp.Expr) -> sp.Expr:
    """A constant with positive logarithms, gathered."""
    negative = [log for log in c.atoms(sp.log) if regime.constants.sign(log).is_negative]
    turned = substitute(c, {log: -sp.log(1 / log.args[0]) for log in negative})
    return sp.factor_terms(turned).replace(lambda node: node.is_Add, gather_logs)
