"""The rule by which an asymptotic claim is proved."""

from __future__ import annotations

import sympy as sp

from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.orders import Asymptotic
from symbounds.expr.rebuild import build
from symbounds.kernel.proof import Fact, Stuck, rule
from symbounds.orders.deciding.cases import Problem
from symbounds.orders.deciding.reality import doubts
from symbounds.orders.expansion.expand import Expander, Regime
from symbounds.orders.expansion.series import Below

_LOG_POWER = 1000


@rule
def compare_orders(problem: Problem) -> Fact:
    """The claim holds, and is real, along every approach to the limit. The terms say where each variable tends."""
    for case in problem.cases:
        for regime in case.regimes:
            is_real = next(doubts(regime, case.subject, problem.needs), None) is None
            if not (is_real and any(is_shown(case.subject, expand) for expand in regime.expanders())):
                raise Stuck
    return Fact(
        problem.subject, problem.domain, tuple(build(sp.Eq, x, sp.S(point)) for x, point in problem.limit.items())
    )


def is_shown(claim: Asymptotic, expand: Expander) -> bool:
    try:
        return holds_in_size(claim, expand) and (claim.kind == "~" or expand.nonnegative(claim.rhs))
    except (Undecided, Undefined):
        return False


def holds_in_size(claim: Asymptotic, expand: Expander) -> bool:
    """Whether the claim is shown of the absolute values of its sides."""
    return all(_is_bounded(claim, expand, *comparison) for comparison in comparisons(claim))


def _is_bounded(claim: Asymptotic, expand: Expander, a: sp.Expr, b: sp.Expr, strict: bool) -> bool:
    left, right = expand(a), expand(b)
    if not is_up_to_logs(claim):
        return expand.holds(Below(left, right, strict))
    exponents = {power.exp for power in claim.atoms(sp.Pow) if not expand.regime.moves(power.exp)}
    k = _LOG_POWER + sp.Add(*(e * min(sign) for e in exponents if len(sign := expand.constants.sign(e)) == 1))
    logs = logarithms_of(expand.regime)
    return any(
        expand.holds(Below(left, right * expand.power(expand(factor), k)))
        for factor in (logs, logs * own_log(claim.rhs))
    )


def comparisons(claim: Asymptotic) -> list[tuple[sp.Expr, sp.Expr, bool]]:
    """The claim as statements |a| = O(|b|), or |a| = o(|b|) where the flag is set."""
    f, g = claim.lhs, claim.rhs
    return {
        "O": [(f, g, False)],
        "o": [(f, g, True)],
        "Omega": [(g, f, False)],
        "omega": [(g, f, True)],
        "Theta": [(f, g, False), (g, f, False)],
        "": [(sp.Add(f, -g, evaluate=False), g, True)],
    }[claim.kind.removesuffix("~")]


def is_up_to_logs(claim: Asymptotic) -> bool:
    return claim.kind.endswith("~") and claim.kind != "~"


def logarithms_of(regime: Regime) -> sp.Expr:
    return sp.Mul(*(sp.log(way.growing(x)) for x, way in regime.approaches.items()))


def own_log(g: sp.Expr) -> sp.Expr:
    return 2 + sp.Abs(sp.log(g, evaluate=False), evaluate=False)
