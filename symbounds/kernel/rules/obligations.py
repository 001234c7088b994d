"""What must be proved for a condition to hold, or an expression to be real, throughout a domain."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain, Limit, conjuncts, gap, is_real
from symbounds.expr.errors import SymboundsError
from symbounds.expr.functions import declaration_of
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.rebuild import build, instance, substitute
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.nodes import Between, Binder, ForAll, HasValue, Integral, Product, as_total
from symbounds.expr.terms.operations import needs_of
from symbounds.expr.terms.quantities import Quantity, moving_with
from symbounds.kernel.algebra.infinite_series import series
from symbounds.kernel.algebra.lemmas import ORDER
from symbounds.kernel.algebra.limits import limit_at
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.polynomial import is_smooth
from symbounds.kernel.algebra.probes import seen_negative
from symbounds.kernel.algebra.signs import evident, is_whole
from symbounds.kernel.algebra.solver import QUICK, entails, shows
from symbounds.kernel.evaluation.balls import ball
from symbounds.kernel.proof import Goal, Stuck, compared, fresh, narrowed, restricted

_OPPOSITE = {">": sp.Le, ">=": sp.Lt, "<": sp.Ge, "<=": sp.Gt, "==": sp.Ne, "!=": sp.Eq}
_MOST_CASES = 32
_MARGIN = sp.Rational(1, 16)


def negation(condition: sp.Basic) -> sp.Basic:
    if isinstance(condition, Relational):
        return build(_OPPOSITE[condition.rel_op], *condition.args)
    return sp.Not(condition, evaluate=False)


def cases(condition: sp.Basic, holds: bool = True) -> list[list[sp.Basic]]:
    """Lists of plain conditions such that the condition holds (or fails) just where all of some list do."""
    if condition in (sp.true, sp.false):
        return [[]] if bool(condition) == holds else []
    if isinstance(condition, sp.Not):
        return cases(condition.args[0], not holds)
    if isinstance(condition, sp.Implies):
        return cases(sp.Or(sp.Not(condition.args[0], evaluate=False), condition.args[1], evaluate=False), holds)
    if not isinstance(condition, sp.And | sp.Or):
        if not holds and not isinstance(condition, Relational):
            raise Stuck
        return [[condition if holds else negation(condition)]]
    parts = [cases(part, holds) for part in condition.args]
    if isinstance(condition, sp.Or) == holds:
        return [case for part in parts for case in part]
    found: list[list[sp.Basic]] = [[]]
    for part in parts:
        found = [one + other for one in found for other in part]
        if len(found) > _MOST_CASES:
            raise Stuck
    return found


def regions(domain: Domain, condition: sp.Basic, holds: bool = True) -> list[Domain]:
    return [part for case in cases(condition, holds) for part in narrowed(domain, *case)]


def goals_for(condition: sp.Basic, domain: Domain) -> list[Goal]:
    """Goals that together make the condition true wherever it is defined."""
    if isinstance(condition, sp.And):
        return [goal for part in condition.args for goal in goals_for(part, domain)]
    if isinstance(condition, sp.Implies):
        return [goal for part in regions(domain, condition.args[0]) for goal in goals_for(condition.args[1], part)]
    if isinstance(condition, ForAll):
        x = fresh(condition.variable.name, condition, domain)
        within, body = (substitute(part, {condition.variable: x}) for part in (condition.condition, condition.body))
        if moving_with(condition.body, [condition.variable]):
            raise Stuck
        return [goal for part in regions(domain, within) for goal in goals_for(body, part)]
    if isinstance(condition, HasValue):
        return _convergence(condition.args[0], domain)
    if isinstance(condition, Relational):
        if condition.rel_op == "==":
            return [Goal(gap(condition), False, domain), Goal(-gap(condition), False, domain)]
        return [Goal(gap(condition) ** 2, True, domain) if condition.rel_op == "!=" else Goal.of(condition, domain)]
    if isinstance(condition, sp.Contains):
        x = condition.args[0]
        if condition.args[1] not in (sp.S.Reals, sp.S.Integers):
            raise Stuck
        if condition.args[1] == sp.S.Reals or is_whole(x, domain):
            return []
        return [Goal(build(sp.floor, x) - x, False, domain)]
    if isinstance(condition, sp.Or):
        # What cannot be negated is left out, which only asks more of the rest.
        if any(evident(part, domain) for part in condition.args):
            return []
        if (goals := _of_signs(condition, domain)) is not None:
            return goals
        condition = sp.Or(*(_where_whole(part, domain) for part in condition.args), evaluate=False)
    return [Goal.empty(part) for part in regions(domain, condition, holds=False)]


def _where_whole(condition: sp.Basic, domain: Domain) -> sp.Basic:
    if isinstance(condition, sp.And):
        return sp.And(*(_where_whole(part, domain) for part in condition.args), evaluate=False)
    return sp.S(not goals_for(condition, domain)) if isinstance(condition, sp.Contains) else condition


def _of_signs(alternatives: sp.Or, domain: Domain) -> list[Goal] | None:
    """The goals of alternatives that go by the sign of one expression, as those of a power do. None for others."""
    base = next((part.lhs for part in alternatives.args if isinstance(part, sp.Gt) and part.rhs == 0), None)
    parts = [set(sp.And.make_args(part)) for part in alternatives.args]
    guards = [] if base is None else [compared(base, "=="), compared(base, "<")]
    rests = [sp.And(*part - {guard}) for guard in guards for part in parts if guard in part]
    if len(rests) != 2 or not all(any(guard in part for part in parts) for guard in guards):
        return None
    at_zero = [goal for part in narrowed(domain, guards[0]) for goal in goals_for(rests[0], part)]
    return [Goal(base, False, domain), *at_zero] if goals_for(rests[1], domain) else at_zero


def _meeting(needs: Iterable[sp.Basic], domain: Domain) -> list[Goal]:
    """The goals of some conditions, less those that are evident."""
    open_needs = (need for need in needs if not (isinstance(need, Relational) and evident(need, domain)))
    goals = dict.fromkeys(goal for need in open_needs for goal in goals_for(need, domain))
    return [goal for goal in goals if not evident(compared(goal.expr, ">" if goal.strict else ">="), goal.domain)]


def definedness(thing: sp.Basic, domain: Domain) -> list[Goal]:
    """Goals that together make a formula real throughout the domain."""
    if thing.has(sp.nan, sp.zoo) or not {sp.oo, -sp.oo}.isdisjoint(_evaluated_parts(thing)):
        raise Stuck
    binders = (*thing.atoms(Binder), *map(as_total, thing.atoms(sp.Sum)))
    if any(moving_with(node.body, node.variables) for node in binders):
        raise Stuck
    return _meeting(defined(thing), domain)


def require_independent(goal: Goal, *variables: sp.Symbol) -> None:
    """A rule that moves a variable holds the other symbols fixed, so none of them may stand for a function of it."""
    moving = moving_with(sp.Tuple(goal.expr, *goal.domain.symbols), variables)
    if any(isinstance(symbol, Quantity) for symbol, _ in moving):
        raise Stuck


def continuity(f: sp.Expr, domain: Domain, x: sp.Symbol, smooth: bool = False) -> list[Goal]:
    """Goals that make f continuous, or smooth, in `x` wherever its parts without `x` are real."""
    return _meeting(_regularity(f, x, smooth), domain)


def _regularity(node: sp.Expr, x: sp.Symbol, smooth: bool) -> Iterator[sp.Basic]:
    if node == x or x not in node.free_symbols:
        return
    if isinstance(node, Integral) and (ends := node.moving_ends(x)) is not None:
        yield from defined(node)
        for _, end, value in ends:
            yield from _regularity(end, x, smooth)
            yield from _regularity(value, x, False) if smooth else ()
        return
    if not is_smooth(node, x) and (smooth or not isinstance(node, sp.Abs | sp.Max | sp.Min)):
        raise Stuck
    for arg in node.args:
        yield from _regularity(arg, x, smooth)
    if function := declaration_of(node):
        yield from instance(function.interior if smooth else function.domain, *node.args)
    elif node.is_Pow and smooth and not node.exp.is_Integer:
        yield compared(node.base, ">")
    else:
        yield from needs_of(node.func, node.args, interior=True)


def defined_beside(goal: Goal, *things: sp.Basic) -> list[Goal]:
    """Goals that make some formulas defined wherever the goal's own expression and constraints are."""
    parts = (part for thing in things for part in new_parts(thing, goal.domain, goal.expr))
    return [need for part in parts for need in definedness(part, goal.domain)]


def new_parts(thing: sp.Basic, domain: Domain, *others: sp.Basic) -> list[sp.Basic]:
    """The parts of a formula that may be undefined, at points of the domain where some other formulas are defined."""
    known = {part for whole in (*others, *domain.constraints) for part in _evaluated_parts(whole)}

    def visit(node: sp.Basic) -> Iterator[sp.Basic]:
        if node in known or node.is_Symbol or node.is_Rational:
            return
        is_polynomial = node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer and node.exp > 0)
        if is_polynomial or isinstance(node, Relational | sp.And | sp.Contains):
            for arg in node.args[: 1 if isinstance(node, sp.Contains) else None]:
                yield from visit(arg)
        else:
            yield node

    return list(dict.fromkeys(visit(thing)))


def _evaluated_parts(whole: sp.Basic) -> Iterator[sp.Basic]:
    """Parts that are defined wherever the whole is: not the branches of a case, nor the terms of a sum."""
    yield whole
    strict = sp.Function | sp.Add | sp.Mul | sp.Pow | sp.Max | sp.Min | Relational | sp.Contains
    if isinstance(whole, strict) and not isinstance(whole, sp.Piecewise):
        for arg in whole.args:
            yield from _evaluated_parts(arg)


def is_shown(goals: Iterable[Goal]) -> bool:
    """Whether each goal is seen to hold without a search."""
    return all(shows(goal.expr, goal.domain, goal.strict) or _is_shown_in_normal_form(goal) for goal in goals)


def _is_shown_in_normal_form(goal: Goal) -> bool:
    if not goal.expr.free_symbols and goal.domain.constraints:
        return entails(goal.expr, goal.strict, goal.domain, ORDER, QUICK)
    return not seen_negative(goal.expr, goal.domain) and shows(normal(goal.expr, goal.domain), goal.domain, goal.strict)


def where_defined(domain: Domain, thing: sp.Basic, *others: sp.Basic) -> Domain:
    """The domain, narrowed by what a formula needs in order to be defined where some others are."""
    for part in new_parts(thing, domain, *others):
        try:
            needs = [need for need in definedness(part, domain) if not is_shown([need])]
            is_plain = all(need.domain == domain for need in needs)
        except Stuck:
            needs, is_plain = [], False
        if not is_plain and not isinstance(part, sp.Expr):
            raise Stuck
        domain = restricted(domain, *([need.relation for need in needs] if is_plain else [is_real(part)]))
    return domain


def holds_throughout(condition: sp.Basic, domain: Domain) -> bool:
    """Whether a condition is seen to be defined and true at every point of the domain."""
    if condition in domain.conditions():
        return True
    with suppress(Stuck):
        needs = [need for part in new_parts(condition, domain) for need in definedness(part, domain)]
        return is_shown(needs) and (evident(condition, domain) or is_shown(goals_for(condition, domain)))
    return False


def supposing(domain: Domain, *conditions: sp.Basic) -> Domain:
    """The domain, narrowed by those of a rule's side conditions that it does not show."""
    for condition in conjuncts(conditions):
        if not holds_throughout(condition, domain):
            domain = restricted(domain, condition)
    return domain


def _convergence(node: sp.Expr, domain: Domain) -> list[Goal]:
    """A series or an integral converges if it is of a known kind, has an enclosure, or is small at its open ends."""
    if isinstance(node, Product) and not node.range.lo.is_infinite:
        logs = sp.Sum(sp.log(node.body), (node.variable, node.range.lo, node.range.hi))
        return [] if _is_enclosed(node) else definedness(logs, domain)
    if not isinstance(node, sp.Sum | Integral):
        raise Stuck
    with suppress(Stuck):
        if isinstance(node, sp.Sum) and node.limits[-1][2] == sp.oo:
            return [Goal(margin, True, domain) for margin in series(node)[1]]
    if _is_enclosed(node):
        return []
    binder = as_total(node) if isinstance(node, sp.Sum) else node
    x, (lo, hi) = fresh(binder.variable.name, domain, *node.free_symbols), binder.range.args[:2]
    f = substitute(binder.body, {binder.variable: x})
    if binder is not node:
        if lo.is_infinite or hi != sp.oo:
            raise Stuck
        far = restricted(domain, compared(x - 1, ">"), compared(x - lo, ">"))
        if f.has(sp.factorial) and shows(f**2, far, strict=True):
            ratio = normal(substitute(f, {x: x + 1}) / f, far)
            if limit_at(ratio, x, Limit(sp.oo, -1, True), far, domain) == 0:
                return continuity(ratio, far, x, smooth=True)
        return _integrable(f, x, Between(lo + 1, hi, True), far, tail_only=True)
    if lo.is_infinite or hi.is_infinite:
        if lo == sp.oo or hi == -sp.oo:
            raise Stuck
        return _integrable(f, x, Between(lo, hi, True, True), domain)
    ways = [(a, b) for a, b in ((lo, hi), (hi, lo)) if not shows(a - b, domain)]
    parts = [(Between(a, b, True, True), part) for a, b in ways for part in narrowed(domain, compared(b - a, ">"))]
    return [goal for span, part in parts for goal in _integrable(f, x, span, part)]


def _is_enclosed(node: sp.Expr) -> bool:
    with suppress(SymboundsError), precision(64):
        return not node.free_symbols and ball(node, {}).is_finite()
    return False


def _uncapped(f: sp.Expr) -> sp.Expr:
    """With g for each factor min(1, g), which makes it no smaller in size."""
    capped = [p for p in sp.Mul.make_args(f) if isinstance(p, sp.Min) and len(p.args) == 2 and 1 in p.args]
    return sp.Mul(*(sp.Mul(*p.args) if p in capped else p for p in sp.Mul.make_args(f)))


def _integrable(f: sp.Expr, x: sp.Symbol, span: Between, domain: Domain, tail_only: bool = False) -> list[Goal]:
    """Towards each end, f is continuous up to it, or is at most a multiple of a power that has an integral."""
    inside, base = restricted(domain, *span.conditions(x)), domain.without(x)
    goals = continuity(f, inside, x)
    ends = [Limit(span.hi, -1, True), Limit(span.lo, 1, True)]
    for end, other in (ends, ends[::-1])[: 1 if tail_only else 2]:
        far = end.value.is_infinite
        closed = [] if far else continuity(f, restricted(domain, replace(end, strict=False).on(x), other.on(x)), x)
        if far or not is_shown(closed):
            weight = (-end.side * x) ** (1 + _MARGIN) if far else (end.side * (x - end.value)) ** (1 - _MARGIN)
            near = restricted(inside, compared(-end.side * x, ">")) if far else inside
            with suppress(Stuck):
                if not limit_at((size := _uncapped(f)) * weight, x, end, near, base).is_infinite:
                    goals += continuity(size, near, x, smooth=True)
                    continue
            if far:
                raise Stuck
            goals += closed
    return goals
