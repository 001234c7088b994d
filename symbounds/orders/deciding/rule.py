"""The rule by which an asymptotic claim is proved."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

import sympy as sp

from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.orders import Asymptotic
from symbounds.expr.rebuild import build
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.nodes import Between, ForAll, HasValue
from symbounds.kernel.algebra.signs import is_whole
from symbounds.kernel.proof import Fact, Stuck, rule
from symbounds.orders.deciding.regimes import Problem
from symbounds.orders.expansion.expand import Expander, Regime
from symbounds.orders.expansion.series import Below

_LOG_POWER = 1000


@rule
def compare_orders(problem: Problem) -> Fact:
    """The claim holds, and is real, along every approach to the limit. The terms say where each variable tends."""
    for claim, regimes, _ in problem.cases:
        if doubt(regimes, claim, problem.needs) is not None or not is_shown(claim, regimes):
            raise Stuck
    targets = tuple(build(sp.Eq, x, sp.S(point)) for x, point in problem.limit.items())
    return Fact(problem.subject, problem.domain, targets)


def is_shown(claim: Asymptotic, regimes: list[Regime], attempts: int | None = None) -> bool:
    def is_shown_by(expand: Expander) -> bool:
        with suppress(Undecided, Undefined):
            return holds_in_size(claim, expand) and (claim.kind == "~" or expand.nonnegative(claim.rhs))
        return False

    return all(any(map(is_shown_by, regime.expanders(attempts))) for regime in regimes)


def holds_in_size(claim: Asymptotic, expand: Expander) -> bool:
    """Whether the claim is shown of the absolute values of its sides."""
    if not is_up_to_logs(claim):
        return all(expand.holds(Below(expand(a), expand(b), strict)) for a, b, strict in comparisons(claim))
    exponents = {power.exp for power in claim.atoms(sp.Pow) if not expand.regime.moves(power.exp)}
    k = _LOG_POWER + sp.Add(*(e * expand.constants.sign(e).definite for e in exponents))
    factors = logarithms_of(expand.regime), logarithms_of(expand.regime) * own_log(claim.rhs)
    return all(
        any(expand.holds(Below(expand(a), expand(b) * expand.power(expand(factor), k))) for factor in factors)
        for a, b, _ in comparisons(claim)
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


def doubt(regimes: list[Regime], claim: Asymptotic, cancelled: Iterable[sp.Basic]) -> sp.Basic | None:
    """A condition that the claim needs in order to be real, and that is not proved.

    An expansion sees to the parts that move, but not to the others, nor to those that have `cancelled`.
    """

    def needs(regime: Regime) -> Iterator[sp.Basic]:
        yield from cancelled
        yield from (_fixed_part(need, set(regime.approaches)) for need in defined(sp.Tuple(claim.lhs, claim.rhs)))

    return next((need for regime in regimes for need in needs(regime) if not is_met(regime, need)), None)


def is_met(regime: Regime, need: sp.Basic) -> bool:
    if not regime.moves(need):
        with suppress(Undefined):
            return regime.constants.holds(need)
        return False
    if isinstance(need, sp.Contains):
        return need.args[1] == sp.S.Integers and is_whole(need.args[0], regime.domain)
    if isinstance(need, sp.And):
        return all(is_met(regime, part) for part in need.args)
    return (isinstance(need, sp.Or) and any(is_met(regime, part) for part in need.args)) or regime.shows(need)


def _fixed_part(need: sp.Basic, moving: set[sp.Symbol]) -> sp.Basic:
    """What a need asks of the fixed symbols, however far the others have moved."""
    if isinstance(need, sp.Implies):
        guard, body = need.args[0], _fixed_part(need.args[1], moving)
        return sp.Implies(guard, body) if moving.isdisjoint(guard.free_symbols) else body
    if isinstance(need, ForAll) and isinstance(span := need.range, Between):
        if not moving.isdisjoint(span.lo.free_symbols):
            return _fixed_part(need.body, moving | {need.variable})
        end, body = span.hi if moving.isdisjoint(span.hi.free_symbols) else sp.oo, _fixed_part(need.body, moving)
        return body if body is sp.true else ForAll(need.variable, Between(span.lo, end, *span.args[2:]), body)
    is_located = isinstance(need, HasValue) and isinstance(need.args[0], ImplicitRoot)
    return need if moving.isdisjoint(need.free_symbols) and not is_located else sp.true
