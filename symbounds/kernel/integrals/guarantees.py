"""The rules on guarantees that add up or integrate: a union with weights, and the mean from a tail."""

from __future__ import annotations

import sympy as sp

from symbounds.expr.domain import Domain, Range
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.nodes import Application, Between, Integral
from symbounds.expr.terms.quantities import moving_with
from symbounds.kernel.algebra.bounds import limits
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.polynomial import derivative
from symbounds.kernel.algebra.signs import evident, is_whole
from symbounds.kernel.algebra.simplify import simplified
from symbounds.kernel.integrals.definite import body_of, demand
from symbounds.kernel.proof import Fact, Goal, Proved, Stuck, compared, restricted, routine_rule, rule
from symbounds.kernel.rules.logic import joint
from symbounds.kernel.rules.obligations import continuity, definedness
from symbounds.kernel.rules.probability import Mean, Tail, depends, partial_tail, threshold, with_share


class Throughout(Application):
    """A deviation for each value of an index. Its guarantee is for all of them at once, each at its own level."""


def weight_conditions(domain: Domain, index: sp.Symbol, weight: sp.Expr) -> tuple[sp.Basic, sp.Basic]:
    """That the weights are positive, and add up to at most 1 over a range that holds the index."""
    ends = [e for e in limits(index, domain) if e.value.is_infinite or (not e.strict and is_whole(e.value, domain))]
    lo, hi = (next(end.value for end in ends if end.side == side) for side in (1, -1))
    if not domain.range(index).integer:
        raise Stuck
    positive = sp.Implies(sp.And(*Between(lo, hi).conditions(index)), compared(weight, ">"), evaluate=False)
    return positive, build(sp.Le, sp.Sum(weight, (index, lo, hi)), sp.S.One)


@rule
def weighted_union(fact: Proved, index: sp.Symbol, weight: sp.Expr, positive: Proved, total: Proved) -> Fact:
    """For every value of the index at once, each with its weight's share of the risk."""
    tail, domain = with_share(fact, 1 / weight)
    if (positive.conclusion, total.conclusion) != weight_conditions(fact.domain, index, weight):
        raise Stuck
    is_tied = any(depends(h, index) for h in (*total.hypotheses, *positive.domain.constraints))
    if is_tied or positive.domain.range(index) != Range(integer=True) or depends(weight, tail.level, tail.risk):
        raise Stuck
    conclusion = Tail(tail.relation, Throughout(tail.deviation, index), tail.level, tail.risk)
    return Fact(conclusion, joint(domain, positive, total), (index, weight), (fact, positive, total))


def is_whole_range(fact: Proved) -> bool:
    """Whether a guarantee at a level that is a formula holds for every risk in (0, 1)."""
    risk, unit = fact.conclusion.risk, Range(sp.S.Zero, sp.S.One)
    ends = fact.domain.range(risk).conditions(risk)
    is_free = not any(depends(c, risk) for c in fact.domain.constraints)
    return risk.is_Symbol and is_free and all(evident(end, Domain().with_range(risk, unit)) for end in ends)


@rule
def tail_integral(fact: Proved) -> Fact:
    """A mean is the integral of the quantiles, and at most that of the tail from 0 on."""
    if not isinstance(tail := fact.conclusion, Tail):
        raise Stuck
    level, risk = tail.level, tail.risk
    if tail.relation is sp.true and is_whole_range(fact):
        mean, domain = Integral(risk, Between(0, 1), level), fact.domain.without(risk)
    elif level.is_Symbol and (chance := threshold(tail.relation, risk)) is not None and not partial_tail(fact):
        mean = Integral(level, Between(0, sp.oo), build(sp.Min, sp.S.One, chance))
        domain = fact.domain.without(level, risk)
        demand([Goal(chance, False, fact.domain)])
    else:
        raise Stuck
    if moving_with(mean.body, [mean.variable]):
        raise Stuck
    # Where the integral has no value, this says nothing.
    return Fact(Mean(sp.true, tail.deviation, mean), domain, (), (fact,))


@rule
def concave_mean(node: Integral, domain: Domain) -> Fact:
    """From 0 to 1, a function that is concave in ln(1/x) has an integral of at most its value at 1/e."""
    f, x = body_of(node, domain)
    if node.range.args[:2] != (0, 1):
        raise Stuck
    line = restricted(domain, compared(x, ">"))
    g = substitute(f, {x: sp.exp(-x)})
    demand(definedness(g, line))
    g = normal(g, line)
    demand(continuity(g, line, x, smooth=True))
    demand(Goal(part, False, line) for part in (g, -derivative(derivative(g, x), x)))
    return Fact(build(sp.Le, node, simplified(substitute(f, {x: 1 / sp.E}), domain)), domain)


@routine_rule
def larger_mean(fact: Proved, comparison: Proved) -> Fact:
    """With a level that is at least the present one."""
    mean, order = fact.conclusion, comparison.conclusion
    if not (isinstance(mean, Mean) and isinstance(order, sp.Le | sp.Eq) and order.lhs == mean.level):
        raise Stuck
    return Fact(Mean(mean.relation, mean.deviation, order.rhs), joint(fact.domain, comparison), (), (fact, comparison))
