"""The order of a function of one argument whose size is open, such as (1 + u) log(1 + u) - u with u = h/n.

A continuous function that keeps its sign for u > 0 is determined, up to constants, by its orders at 0 and at infinity.
"""

from __future__ import annotations

import sympy as sp

from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.rebuild import build, substitute
from symbounds.kernel.proof import compared
from symbounds.orders.expansion.expand import UPWARD, VANISHING, Regime
from symbounds.prove.decide import proves

_W = sp.Dummy("u")
_PROOF_SECONDS = 1.0


def profile(regime: Regime, expr: sp.Expr) -> tuple[int, sp.Expr] | None:
    """The sign of a sum and its order, if it is such a function of a positive argument."""
    if len(regime.approaches) < 2 or not any(term.could_extract_minus_sign() for term in expr.args):
        return None
    if expr.atoms(sp.Function, sp.Max, sp.Min, sp.Sum) - expr.atoms(sp.log, sp.exp):
        return None
    for call in sorted(expr.atoms(sp.log, sp.exp), key=sp.default_sort_key):
        u = sp.Add(*(term for term in sp.Add.make_args(call.args[0]) if regime.moves(term)))
        u = -u if u.could_extract_minus_sign() else u
        if u != 0 and not regime.moves(function := _in_terms_of(regime, expr, u)) and function.has(_W):
            found = _of_function(regime, function) if regime.shows(compared(u, ">"), 1) else None
            return None if found is None else (found[0], substitute(found[1], {_W: u}))
    return None


def _in_terms_of(regime: Regime, node: sp.Expr, u: sp.Expr) -> sp.Expr:
    if not regime.moves(node):
        return node
    for k in (1, 2, 3, -1):
        if not regime.moves(factor := node / u**k):
            return factor * _W**k
    if node.is_Add or node.is_Mul or node.is_Pow or isinstance(node, (sp.log, sp.exp)):
        return build(node.func, *(_in_terms_of(regime, arg, u) for arg in node.args))
    return node


def _of_function(regime: Regime, function: sp.Expr) -> tuple[int, sp.Expr] | None:
    ends = [regime.alone(_W, way, _W > 0) for way in (VANISHING, UPWARD)]
    try:
        first, last = (end.scale.plain_leader(end.expander(6)(function)) for end in ends)
    except (Undecided, Undefined):
        return None
    if first is None or last is None:
        return None
    small, large, sign = first[0].written, last[0].written, min(ends[0].scale.term_sign(*first))
    g = substitute(small, {_W: _W / (1 + _W)}) * substitute(large, {sp.log(_W): sp.log(2 + _W), _W: 1 + _W})
    positive = all(proves(compared(side, ">"), ends[0].domain, _PROOF_SECONDS) for side in (sign * function, g))
    return (sign, g) if positive and all(end.same_order(function, g, attempts=3) for end in ends) else None
