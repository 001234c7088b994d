"""Rules that move a formula to one side, part by part, and a threshold with it.

A bound is a fact `expr <= formula` (`direction` 1) or `expr >= formula` (-1).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import sympy as sp

from symbounds.expr.domain import Domain, Limit, gap, is_real, is_strict
from symbounds.expr.functions import Held, U
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.nodes import Extremum
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.polynomial import is_zero
from symbounds.kernel.algebra.signs import sign_on
from symbounds.kernel.algebra.simplify import length, simplified
from symbounds.kernel.algebra.solver import shows
from symbounds.kernel.proof import Fact, Proved, Stuck, narrowed_if_possible, restricted, routine_rule, rule
from symbounds.kernel.rules.logic import joint
from symbounds.kernel.rules.obligations import holds_throughout, where_defined
from symbounds.kernel.solving.regions import Comparison, at_least, branches, innermost, joined_by, negation, relation
from symbounds.kernel.solving.terms import distribute, knowing_signs

SPECIAL = (U, sp.LambertW, ImplicitRoot, Extremum)
_RISING = (sp.Add, sp.Max, sp.Min, sp.floor, sp.ceiling, sp.exp, sp.log, Held)
_MOST_TO_MULTIPLY_OUT = 20  # symbols

# Offers a bound on a part, in a direction and on a domain, or None. What it offers is checked.
Lemmas = Callable[[sp.Expr, int, Domain], Proved | None]


def _bound(expr: sp.Expr, direction: int, formula: sp.Expr) -> sp.Basic:
    return relation(expr, -direction, False, formula)


def _implication(fact: Proved) -> tuple[sp.Basic, sp.Basic]:
    if not isinstance(fact.conclusion, sp.Implies):
        raise Stuck
    return fact.conclusion.args[0], fact.conclusion.args[1]


@routine_rule
def estimate(expr: sp.Expr, direction: int, domain: Domain, lemmas: Lemmas) -> Fact:
    """Puts bounds for parts, each on the side that its place requires. What else they need becomes a hypothesis."""
    walk = _Walk(lemmas)
    conclusion = _bound(expr, direction, walk.moved(expr, direction, domain))
    return Fact(conclusion, restricted(domain, *walk.needs), premises=tuple(dict.fromkeys(walk.used)))


@dataclass
class _Walk:
    lemmas: Lemmas
    used: list[Proved] = field(default_factory=list)
    needs: list[sp.Basic] = field(default_factory=list)

    def moved(self, node: sp.Expr, way: int, domain: Domain) -> sp.Expr:
        if not way or node.is_Symbol:
            return node
        if (lemma := self.lemmas(node, way, domain)) is not None:
            if Comparison.of(lemma.conclusion)[:2] != (node, -way):
                raise Stuck
            self.used.append(lemma)
            self.needs += [h for h in lemma.hypotheses if h not in domain.conditions()]
            return lemma.conclusion.rhs
        if isinstance(node, sp.Piecewise):
            return self._cases(node, way, domain)
        if node.is_Pow:
            return self._power(node, way, domain)
        if node.is_Mul:
            # One factor at a time, so that the sign of the others is that of what they have become.
            moving, constants = sp.sift(node.args, lambda factor: bool(factor.free_symbols), binary=True)
            args = [sp.Mul(*constants), *moving] if moving else constants
            for i, factor in enumerate(args):
                args[i] = self.moved(factor, way * sign_on(sp.Mul(*args[:i], *args[i + 1 :]), domain).direction, domain)
            return sp.Mul(*args)
        new = tuple(self.moved(arg, way, domain) for arg in node.args) if isinstance(node, _RISING) else node.args
        if new == node.args or (isinstance(node, sp.log) and way < 0 and not shows(new[0], domain, True)):
            return node
        return build(node.func, *new)

    def _power(self, node: sp.Pow, way: int, domain: Domain) -> sp.Expr:
        (base, exponent), sign = node.args, sign_on(node.base, domain)
        if not exponent.is_Rational and sign.is_positive:
            exponent = self.moved(exponent, way * sign_on(base - 1, domain).direction, domain)
        if sign.is_positive or (exponent.is_Rational and (not exponent.is_Integer or sign.is_nonnegative)):
            way *= sign_on(exponent, domain).direction
            new, may_vanish = self.moved(base, way, domain), exponent.is_Rational and exponent > 0
            if new == base or way > 0 or shows(new, domain, strict=not may_vanish):
                base = new
            elif may_vanish:
                base = build(sp.Max, sp.S.Zero, new)
        return node if (base, exponent) == node.args else build(sp.Pow, base, exponent)

    def _cases(self, node: sp.Piecewise, way: int, domain: Domain) -> sp.Expr:
        cases = []
        for value, condition in node.args:
            parts = sp.And.make_args(condition)
            inside = narrowed_if_possible(
                domain, *(part for part in parts if part.is_Relational and not part.has(*SPECIAL))
            )
            if condition.has(*SPECIAL):
                # A stronger condition sends more points to the other case, which must then be on the safe side.
                if len(node.args) != 2 or (fallback := node.args[1]).cond is not sp.true:
                    raise Stuck
                if not at_least(fallback.expr, value, way, False, restricted(inside, *parts)):
                    raise Stuck
                condition = sp.And(*(self._stronger(part, inside) if part.has(*SPECIAL) else part for part in parts))
                return build(sp.Piecewise, (self.moved(value, way, inside), condition), fallback)
            cases.append((self.moved(value, way, inside), condition))
            domain = narrowed_if_possible(domain, negation(condition))
        return build(sp.Piecewise, *cases)

    def _stronger(self, condition: sp.Basic, domain: Domain) -> sp.Basic:
        c = Comparison.of(condition)
        return c.to(self.moved(c.lhs, -c.side, domain), self.moved(c.rhs, c.side, domain))


@rule
def worst_case(node: sp.Piecewise, direction: int, domain: Domain) -> Fact:
    """A case distinction is within the outermost of its values, where all are defined."""
    if not isinstance(node, sp.Piecewise) or node.args[-1].cond is not sp.true:
        raise Stuck
    formula = innermost((case.expr for case in node.args), direction)
    return Fact(_bound(node, direction, formula), where_defined(domain, formula))


@rule
def shares(
    total: sp.Expr, terms: Sequence[sp.Expr], weights: Sequence[sp.Rational], direction: int, domain: Domain
) -> Fact:
    """The sum of some of the terms is a weighted mean of each term over its weight, and so lies among those."""
    if sum(weights) != 1 or not all(weight.is_Rational and weight > 0 for weight in weights):
        raise Stuck
    mean = innermost((term / weight for term, weight in zip(terms, weights, strict=True)), direction)
    return Fact(_bound(total, direction, _others(total, terms) + mean), where_defined(domain, total), tuple(weights))


@rule
def largest_term(total: sp.Expr, terms: Sequence[sp.Expr], direction: int, domain: Domain) -> Fact:
    """Terms that are not negative add up to at least the largest of them, and the other way round."""
    if not all(shows(-direction * term, domain) for term in terms):
        raise Stuck
    formula = _others(total, terms) + innermost(terms, -direction)
    return Fact(_bound(total, direction, formula), where_defined(domain, total))


def _others(total: sp.Expr, terms: Sequence[sp.Expr]) -> sp.Expr:
    if len(set(terms)) != len(terms) or not set(terms) <= set(sp.Add.make_args(total)):
        raise Stuck
    return sp.Add(*(term for term in sp.Add.make_args(total) if term not in terms))


@routine_rule
def loosened(bound: Proved, formula: sp.Expr | None = None) -> Fact:
    """A bound with its formula simplified, or with another whose normal form is seen to be further out."""
    (expr, side, _, old), domain = Comparison.of(bound.conclusion), bound.domain
    if formula is None:
        multiplied = distribute(knowing_signs(old, domain)) if length(old)[0] <= _MOST_TO_MULTIPLY_OUT else old
        formula = min(simplified(old, domain), simplified(multiplied, domain), key=length)
    elif shows(normal(side * (old - formula), domain), domain):
        domain = where_defined(domain, formula, old)
    else:
        raise Stuck
    return Fact(_bound(expr, -side, formula), domain, premises=(bound,))


@routine_rule
def followed(first: Proved, second: Proved) -> Fact:
    """A bound on a bound is a bound. Likewise, from A => B and B => C to A => C."""
    if first.conclusion.is_Relational:
        (expr, side, _, middle), then = Comparison.of(first.conclusion), Comparison.of(second.conclusion)
        is_linked, conclusion = then[:2] == (middle, side), _bound(expr, -side, then.rhs)
    else:
        (premise, middle), (again, result) = _implication(first), _implication(second)
        is_linked, conclusion = _is_same(middle, again), sp.Implies(premise, result, evaluate=False)
    if not is_linked:
        raise Stuck
    # By the first fact, what the second bounds has a value.
    needs = (h for h in second.hypotheses if not (isinstance(middle, Extremum) and h == is_real(middle)))
    domain = first.domain if second.domain == first.domain else restricted(first.domain, *needs)
    return Fact(conclusion, domain, premises=(first, second))


def _is_same(one: sp.Basic, other: sp.Basic) -> bool:
    return one == other or (
        Comparison.of(one).strict == Comparison.of(other).strict
        and is_zero(sp.Add(gap(one), -gap(other), evaluate=False))
    )


@routine_rule
def stronger(condition: sp.Basic, bound: Proved, domain: Domain) -> Fact:
    """An inequality follows from the same with a lower bound on its slack, and from what that bound needs."""
    slack, side, _, formula = Comparison.of(bound.conclusion)
    if side < 0 or slack != Comparison.of(condition).slack:
        raise Stuck
    domain = where_defined(domain, condition)
    needs = [h for h in bound.hypotheses if h not in domain.conditions()]
    least = next((term for term in sp.Add.make_args(formula) if isinstance(term, sp.Min)), sp.S.Zero)
    parts = [*needs, *(relation(formula - least + each, 1, is_strict(condition), 0) for each in branches(least, -1))]
    return Fact(sp.Implies(joined_by(sp.And, parts), condition, evaluate=False), domain, premises=(bound,))


@routine_rule
def all_beyond(*facts: Proved) -> Fact:
    """From the outermost of several edges on, all that they imply holds."""
    premises, conclusions = zip(*map(_implication, facts), strict=True)
    edges = list(map(Comparison.of, premises))
    if len({edge[:2] for edge in edges}) != 1:
        raise Stuck
    x, side = edges[0][:2]
    edge = relation(x, side, any(e.strict for e in edges), innermost((e.rhs for e in edges), side))
    every = joined_by(sp.And, conclusions)
    return Fact(sp.Implies(edge, every, evaluate=False), joint(facts[0].domain, *facts), premises=facts)


def beyond_root(root: ImplicitRoot, x: sp.Symbol, direction: int, domain: Domain) -> tuple[sp.Basic, Domain]:
    """What must hold of every `x` beyond a bound on the root, and the domain with `x` between the root's ends."""
    f = substitute(root.f, {root.x: x})
    limits = (Limit(end, side, True).on(x) for side in (1, -1) for end in branches(root.end(side), side))
    condition = relation(f, 1, root.strict, 0) if direction == root.side else relation(-f, 1, not root.strict, 0)
    return condition, restricted(domain.with_range(x, domain.range(x)), *limits)


@rule
def root_bound(root: ImplicitRoot, fact: Proved, domain: Domain) -> Fact:
    """A root is not beyond an edge from which on its function keeps the sign that it has beyond the root."""
    edge, condition = _implication(fact)
    x, direction, _, value = Comparison.of(edge)
    if not x.is_Symbol or x in {*domain.symbols, *root.free_symbols, *value.free_symbols}:
        raise Stuck
    wanted, known = beyond_root(root, x, direction, domain)
    if direction == root.side:
        # The root is an end of the points at which f < 0, and f is defined there.
        known = restricted(known, *defined(condition))
    needs = [h for h in fact.hypotheses if not holds_throughout(h, known)]
    if not _is_same(condition, wanted) or any(x in h.free_symbols for h in needs):
        raise Stuck
    parts = [*branches(value, direction), *(e for e in branches(root.end(direction), direction) if not e.is_infinite)]
    if direction != root.side and not at_least(root.hi, root.lo, 1, False, domain):
        # Between ends that are out of order, the root is the other one.
        parts.append(innermost((root.lo, root.hi), direction))
    return Fact(_bound(root, direction, innermost(parts, direction)), restricted(domain, *needs), (x,), (fact,))


@rule
def guarded(bound: Proved, domain: Domain) -> Fact:
    """A bound on a root, on all of a domain: where its further hypotheses fail, the root is within its own ends."""
    root, side, _, formula = Comparison.of(bound.conclusion)
    if not isinstance(root, ImplicitRoot) or root.end(side).is_infinite:
        raise Stuck
    end = root.end(side)
    end = end if at_least(root.hi, root.lo, 1, False, domain) else innermost((root.lo, root.hi), -side)
    needs = [h for h in bound.hypotheses if not holds_throughout(h, domain)]
    cases = build(sp.Piecewise, (formula, joined_by(sp.And, needs)), (end, True))
    return Fact(_bound(root, -side, cases), where_defined(domain, sp.Tuple(*needs)), premises=(bound,))


@routine_rule
def moved_edge(fact: Proved, x: sp.Symbol, bound: Proved) -> Fact:
    """Puts a bound for an edge of `x`: further in among the premise and the hypotheses, further out in the conclusion.

    In a premise, it leaves out the branches that the plain start of a count sees to.
    """
    (old, side, _, new), (premise, conclusion) = Comparison.of(bound.conclusion), _implication(fact)
    own = Domain(((x, fact.domain.range(x)),))

    def moved(condition: sp.Basic, faces: int, value: sp.Expr) -> sp.Basic:
        is_edge = condition.is_Relational and condition.args == (x, old) and Comparison.of(condition).side == faces
        return build(condition.func, x, value) if is_edge else condition

    def is_idle(part: sp.Expr) -> bool:
        return (
            own.range(x).integer and part.is_number and part <= 1 and holds_throughout(moved(premise, -side, part), own)
        )

    kept = [part for part in branches(new, -side) if not is_idle(part)]
    sides = moved(premise, -side, innermost(kept or [new], -side)), moved(conclusion, side, new)
    domain = replace(fact.domain, constraints=tuple(moved(c, -side, new) for c in fact.domain.constraints))
    # The old edge is defined wherever the fact applies, and so is each extremum in it.
    is_defined = {is_real(node) for node in old.atoms(Extremum)} if fact.conclusion.has(old) else set()
    domain = restricted(domain, *(h for h in bound.hypotheses if h not in is_defined))
    return Fact(sp.Implies(*sides, evaluate=False), domain, premises=(bound, fact))
