"""Whether a claim fails along a path: each variable a function of a whole number t, each fixed symbol a value."""

from __future__ import annotations

from contextlib import suppress

import sympy as sp

from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.orders import Asymptotic
from symbounds.expr.rebuild import substitute
from symbounds.expr.signs import NONZERO
from symbounds.expr.terms.definedness import defined
from symbounds.kernel.algebra.signs import is_whole
from symbounds.kernel.evaluation import exact
from symbounds.orders.deciding.rule import comparisons, is_met, is_up_to_logs, own_log
from symbounds.orders.expansion.expand import Expander, Regime
from symbounds.orders.expansion.series import Below, Compare, Series
from symbounds.orders.guessing.paths import Path

_ABOVE = "the left side outgrows every multiple of the right"
_BELOW = "the left side falls below every multiple of the right"
# What the failure of each of a kind's `comparisons` means.
_FAILURES = {
    "O": [_ABOVE],
    "o": ["the ratio of the left side to the right does not tend to 0"],
    "Omega": [_BELOW],
    "omega": ["the ratio of the left side to the right stays bounded"],
    "Theta": [_ABOVE, _BELOW],
    "": ["the ratio of the two sides does not tend to 1"],
}


def entering(
    line: Regime, regime: Regime, claim: Asymptotic, needs: tuple[sp.Basic, ...], path: Path
) -> Asymptotic | None:
    """The claim in t, if the path is proved to tend to the limit, and from some t on to meet the domain and `needs`."""

    def along(thing: sp.Basic) -> sp.Basic:
        own = (substitute(condition, path) for condition in defined(thing, interior=True))
        if not all(c.free_symbols or exact.holds(c) for c in own):
            raise Undefined("the path makes a constant undefined")
        return substitute(thing, path)

    ways = regime.approaches.items()
    growing = [-way.side * x if way.point.is_infinite else way.side / (x - way.point) for x, way in ways]
    fixed = [c for c in regime.domain.conditions() if not regime.moves(c) and c.free_symbols <= path.keys()]
    with suppress(Undecided, Undefined, TypeError, ValueError):  # SymPy raises the last two when it must compare 1/0
        if (
            all(line.expander().grows(substitute(each, path)) for each in growing)
            and all(is_whole(path[x], line.domain) for x in regime.approaches if regime.domain.range(x).integer)
            and all(exact.holds(condition, path) for condition in fixed)
            and all(line.shows(along(c), 3) for c in regime.domain.inequalities() if regime.moves(c))
            and all(is_met(line, along(need)) for need in needs)
        ):
            return along(claim)
    return None


def failure(line: Regime, claim: Asymptotic, logs: sp.Expr) -> str | None:
    """How a claim in t is proved to fail, in words, if it is."""
    kind, allowance = claim.kind.removesuffix("~"), logs * own_log(claim.rhs) if is_up_to_logs(claim) else None
    for depth in (2, 4, 8):
        expand = line.expander(depth)
        try:
            for (a, b, strict), words in zip(comparisons(claim), _FAILURES[kind], strict=True):
                if _exceeds(expand, expand(a), expand(b), strict, allowance):
                    return words + ", and does so by more than any power of the logarithms" * is_up_to_logs(claim)
            if kind in ("O", "o", "Theta") and expand.holds(expand(claim.rhs) < 0):
                return "the right side is negative, so no multiple of it bounds the size of the left"
            # A bounded factor that is still unknown leaves an order as it is, but not a ratio's limit.
            if claim.kind != "~" and expand.is_resolved(claim.lhs) and expand.is_resolved(claim.rhs):
                return None
        except (Undecided, Undefined):
            if depth > 2:
                return None
    return None


def _exceeds(expand: Expander, a: Series, b: Series, strict: bool, logs: sp.Expr | None) -> bool:
    """Whether a = O(b) is proved false: a = o(b), if `strict`; a = O(b logs**k) for every k, if there are `logs`."""
    scale = expand.scale
    if not scale.holds(Below(b, a, not strict) & Compare(a, NONZERO)):
        return False
    if logs is None or scale.quick_sign(b).is_zero:
        return True
    excess = expand.log(a * min(scale.sign(a))) - expand.log(b * min(scale.sign(b)))
    return scale.holds(Below(expand(sp.log(logs)), excess, strict=True))
