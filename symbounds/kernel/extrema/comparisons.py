"""Inequalities about binders, from facts about formulas."""

from __future__ import annotations

import sympy as sp

from symbounds.expr.domain import Domain, is_real
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.nodes import Extremum
from symbounds.kernel.algebra.signs import sign_on
from symbounds.kernel.extrema.closed_forms import Course, equals
from symbounds.kernel.extrema.exchange import limit_on
from symbounds.kernel.proof import Fact, Proved, Stuck, restricted, routine_rule, rule
from symbounds.kernel.rules.logic import joint
from symbounds.kernel.rules.obligations import supposing, where_defined
from symbounds.kernel.solving.regions import relation


@routine_rule
def restated(claim: sp.Basic, fact: Proved, *equations: Proved) -> Fact:
    """A claim that is the fact, but for parts that are equal."""
    if (rewritten := substitute(claim, equals(equations))) != substitute(fact.conclusion, equals(equations)):
        raise Stuck
    premises = (fact, *equations) if rewritten == claim else (*equations, fact)
    return Fact(claim, joint(fact.domain, *equations), premises=premises)


@routine_rule
def in_body(node: Extremum, domain: Domain, *equations: Proved) -> Fact:
    """An extremum, with parts of its body replaced by what they equal throughout its range."""
    course = Course(node, domain)
    course.put_in(equations)
    same = course.bound(node.func, node.range, course.body(course.x))
    return Fact(build(sp.Eq, node, same), course.outside, premises=equations)


def pointwise(claim: sp.Basic, node: Extremum, domain: Domain, place: sp.Expr | None) -> tuple[sp.Basic, Domain]:
    """What the body must satisfy for the claim to hold: throughout its range, or at one `place` in that."""
    course, level = Course(node, domain), limit_on(node, claim, domain)
    if course.outside != domain:
        raise Stuck
    if place is None and level.side == node.sense and not level.strict:
        return level.on(course.body(course.x)), course.throughout
    if place is None or level.side == node.sense or not sign_on(course.f, course.throughout).is_nonnegative:
        raise Stuck
    return sp.And(level.on(course.body(place)), *course.contains(place)), domain


@rule
def by_points(claim: sp.Basic, node: Extremum, domain: Domain, place: sp.Expr | None, fact: Proved) -> Fact:
    """An infimum is at least what every value is at least, and at most any one value, if they are bounded below."""
    if (fact.conclusion, fact.domain) != pointwise(claim, node, domain, place):
        raise Stuck
    return Fact(claim, domain, (node.variable, *([] if place is None else [place])), (fact,))


@rule
def choose(node: Extremum, place: sp.Expr, domain: Domain) -> Fact:
    """An infimum, where it exists, is at most the value at any point of its range, and the limit at an end."""
    course = Course(node, domain)
    if open_end := next((end for end in course.ends if end.strict and end.value == place), None):
        if not course.is_smooth(course.f) or (value := node.sense * course.limit(course.f, open_end)).is_infinite:
            raise Stuck
        domain = course.outside
    else:
        value, domain = course.body(place), supposing(domain, *course.contains(place))
    if not value.has(Extremum):
        domain = where_defined(domain, value)
    domain = restricted(domain, is_real(node))
    return Fact(relation(node, -node.sense, False, value), domain, (node.variable, place))
