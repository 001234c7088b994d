"""Why an inequality holds that the kernel accepted in one step. Each reason that is given has been checked."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.steps import Step, phrase
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.polynomial import coefficients, expanded, factors, product
from symbounds.kernel.algebra.signs import sign_on
from symbounds.kernel.algebra.solver import at_sight
from symbounds.kernel.proof import Goal, Stuck

OBVIOUS = Step("")

_LARGEST = 80


def grounds(goal: Goal) -> Step:
    """A clause that can follow the inequality."""
    expr, strict, domain = goal.expr, goal.strict, goal.domain
    if at_sight(expr, domain, strict):
        return OBVIOUS
    with suppress(Stuck):
        if sp.count_ops(expr) <= _LARGEST:
            for reason in _reasons(goal):
                return reason
    is_curved = any(atom.free_symbols for atom in expr.atoms(sp.log, sp.exp))
    return Step(f"by {'tangent bounds and ' * is_curved}real algebra (machine-checked)")


def _reasons(goal: Goal) -> Iterator[Step]:
    strict, domain = goal.strict, goal.domain
    constant, powers = factors(normal(goal.expr, domain))
    if _is_plain(goal.expr, domain, strict):
        whole = product(constant, powers)
        yield Step("as its two sides are equal") if whole == 0 else phrase("as its two sides differ by ", whole)
    yield from _tangents(goal.expr, domain, strict, is_stated=True)
    greater, smaller = goal.relation.args
    if at_sight(greater, domain, False) and _is_plain(greater**2 - smaller**2, domain, strict):
        yield Step("by squaring both sides")
    signs = [sign_on(base, domain).definite for base, _ in powers]
    known = [(base * sign, k) for (base, k), sign in zip(powers, signs, strict=True) if sign]
    core = expanded(product(constant, [*powers, *((base, -k) for base, k in known)]))
    yield from _tangents(core, domain, strict)
    if all(at_sight(side, domain, True) for side in (greater, smaller)):
        in_logs = normal(sp.log(greater) - sp.log(smaller), domain)
        yield from (phrase("on taking logarithms, ", why) for why in _tangents(in_logs, domain, strict))


def _is_plain(expr: sp.Expr, domain: Domain, strict: bool) -> bool:
    return at_sight(expr, domain, strict) or at_sight(product(*factors(normal(expr, domain))), domain, strict)


def _tangents(expr: sp.Expr, domain: Domain, strict: bool, is_stated: bool = False) -> Iterator[Step]:
    """A tangent in place of one logarithm or exponential, after which the sign is plain."""
    for atom in sp.ordered(atom for atom in expr.atoms(sp.log, sp.exp) if atom.free_symbols):
        parts, y = coefficients(expr, atom), atom.args[0]
        rest = parts.pop(sp.S.One, sp.S.Zero)
        if isinstance(atom, sp.log):
            why, lines = "concavity of the logarithm", [(-1, y - 1, 1), (-1, y / sp.E, sp.E), (1, 1 - 1 / y, 1)]
        else:
            why, lines = "convexity of the exponential", [(1, 1 + y, 0), (1, sp.E * y, 1)]
        for side, line, touch in lines if list(parts) == [atom] else ():
            is_apart, left = strict and bool(sign_on(y - touch, domain).definite), parts[atom] * line + rest
            if at_sight(side * parts[atom], domain, is_apart) and _is_plain(left, domain, strict and not is_apart):
                tangent = sp.Rel(atom, line, "<>"[side > 0] + "=" * (not is_apart), evaluate=False)
                is_claim = left == 0 and abs(parts[atom]) == 1 and is_stated
                yield phrase(*["because ", tangent, " "] * (not is_claim), f"by {why}")
