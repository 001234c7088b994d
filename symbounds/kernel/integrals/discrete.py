"""The value of a sum or a product, from a formula that is proposed and then checked by induction."""

from __future__ import annotations

from contextlib import suppress

import sympy as sp

from symbounds.expr.domain import Domain, Limit, Range
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.nodes import Integral, Product, as_total
from symbounds.kernel.algebra.counting import summed
from symbounds.kernel.algebra.limits import limit_at
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.signs import is_whole
from symbounds.kernel.algebra.solver import shows
from symbounds.kernel.integrals.definite import Propose, body_of, demand, equality
from symbounds.kernel.proof import Fact, Goal, Stuck, compared, narrowed, restricted, routine_rule, rule
from symbounds.kernel.rules.obligations import continuity, definedness


@rule
def differencing(node: sp.Sum | Product, domain: Domain, propose: Propose) -> Fact:
    """A formula in the last index that is right for no terms, and that each term changes as it should."""
    binder = as_total(node) if isinstance(node, sp.Sum) else node
    (f, i), lo, hi = body_of(binder, domain), binder.range.lo, binder.range.hi
    if not (binder.range.integer and is_whole(lo, domain) and (hi == sp.oo or is_whole(hi, domain))):
        raise Stuck
    demand(goal for end in (lo, hi) if end != sp.oo for goal in definedness(end, domain))
    demand([] if hi == sp.oo else [Goal(hi - lo + 1, False, domain)])
    join = sp.Add if isinstance(node, sp.Sum) else sp.Mul
    indices = restricted(domain.with_range(i, Range(integer=True)), Limit(hi, -1, False).on(i))
    for terms in narrowed(indices, compared(i - lo, ">=")):
        demand(definedness(f, terms))
        for formula in propose(f, i, terms):
            with suppress(Stuck):
                demand(definedness(formula, restricted(indices, compared(i - lo + 1, ">="))))
                start, before = (substitute(formula, {i: place - 1}) for place in (lo, i))
                if normal(start, domain) == join() and normal(join(before, f) - formula, terms) == 0:
                    value = _limit(formula, i, lo, domain) if hi == sp.oo else substitute(formula, {i: hi})
                    return equality(node, value, domain, binder.variable)
    raise Stuck


def _limit(formula: sp.Expr, i: sp.Symbol, first: sp.Expr, domain: Domain) -> sp.Expr:
    far = restricted(domain.with_range(i, Range(sp.S.One)), compared(i - first, ">"))
    demand(continuity(formula, far, i, smooth=True))
    if (value := limit_at(formula, i, Limit(sp.oo, -1, True), far, domain)).is_infinite:
        raise Stuck
    return value


@rule
def known_series(node: sp.Sum, domain: Domain) -> Fact:
    """The exponential, geometric and logarithmic series, those of the zeta function, and the binomial theorem."""
    demand(definedness(node, domain))
    if (value := summed(node, domain)) == node:
        raise Stuck
    return equality(node, value, domain)


@routine_rule
def constant_factor(node: sp.Sum | Integral, domain: Domain) -> Fact:
    """Takes out a factor of the body that does not move with the variable."""
    binder = as_total(node) if isinstance(node, sp.Sum) else node
    outer, inner = _parted(binder.body, binder.variable, domain.without(binder.variable))
    if not outer.free_symbols:
        raise Stuck
    rest = Integral(*binder.args[:2], inner) if binder is node else sp.Sum(inner, node.limits[-1])
    demand(definedness(outer * rest, domain))
    return Fact(build(sp.Eq, node, outer * rest), domain)


def _parted(f: sp.Expr, x: sp.Symbol, domain: Domain) -> tuple[sp.Expr, sp.Expr]:
    """A factor without `x` and the rest. A positive one is taken out of a power too."""
    if not f.has(x):
        return f, sp.S.One
    if f.is_Mul:
        outer, inner = zip(*(_parted(factor, x, domain) for factor in f.args), strict=True)
        return sp.Mul(*outer), sp.Mul(*inner)
    if f.is_Pow and not f.exp.has(x) and shows((parts := _parted(f.base, x, domain))[0], domain, strict=True):
        return build(sp.Pow, parts[0], f.exp), build(sp.Pow, parts[1], f.exp)
    return sp.S.One, f
