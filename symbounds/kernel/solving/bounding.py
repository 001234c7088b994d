"""Rules that move a formula to one side, part by part, and a threshold with it.

A bound is a fact `expr <= formula` (`direction` 1) or `expr >= formula` (-1).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import sympy as sp

from symbounds.expr.domain import Domain, gap, is_real, is_strict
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
from symbounds.kernel.proof import Fact, Proved, Stuck, narrowed, restricted, routine_rule, rule
from symbounds.kernel.rules.logic import joint
from symbounds.kernel.rules.obligations import holds_throughout, where_defined
from symbounds.kernel.solving.cases import Comparison
from symbounds.kernel.solving.regions import at_least, innermost, negation, relation
from symbounds.kernel.solving.terms import distribute, knowing_signs

SPECIAL = (U, sp.LambertW, ImplicitRoot, Extremum)
_RISING = (sp.Add, sp.Max, sp.Min, sp.floor, sp.ceiling, sp.exp, sp.log, Held)
_MOST_TO_MULTIPLY_OUT = 20  # symbols

# Offers a bound on a part, in a direction and on a domain, or None. What it offers is checked.
Lemmas = Callable[[sp.Expr, int, Domain], Proved | None]


def comparison(statement: sp.Basic) -> Comparison:
    if not statement.is_Relational or statement.rel_op in ("==", "!="):
        raise Stuck
    return Comparison.of(statement)


def branches(expr: sp.Expr, side: int) -> tuple[sp.Expr, ...]:
    """The arguments of a maximum (`side` 1) or a minimum (-1). Any other formula is its one branch."""
    return tuple(expr.args) if isinstance(expr, sp.Max if side > 0 else sp.Min) else (expr,)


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
            if comparison(lemma.conclusion)[:2] != (node, -way):
                raise Stuck
            self.used.append(lemma)
            self.needs += [h for h in lemma.hypotheses if h not in domain.conditions()]
            return lemma.conclusion.rhs
        if isinstance(node, sp.Piecewise):
            return self._cases(node, way, domain)
        if node.is_Pow:
            return self._power(node, way, domain)
        args = list(node.args)
        if node.is_Mul:
            # One factor at a time, so that the sign of the others is that of what they have become.
            args = list(node.as_independent(*node.free_symbols)[:1]) if node.free_symbols else []
            args += [factor for factor in node.args if factor.free_symbols or not node.free_symbols]
            for i, factor in enumerate(args):
                args[i] = self.moved(factor, way * _sign(sp.Mul(*args[:i], *args[i + 1 :]), domain), domain)
            return sp.Mul(*args)
        if isinstance(node, _RISING):
            args = [self.moved(arg, way, domain) for arg in args]
        if args == list(node.args) or (isinstance(node, sp.log) and way < 0 and not shows(args[0], domain, True)):
            return node
        return build(node.func, *args)

    def _power(self, node: sp.Pow, way: int, domain: Domain) -> sp.Expr:
        base, exponent = node.args
        if not exponent.is_Rational and sign_on(base, domain).is_positive:
            exponent = self.moved(exponent, way * _sign(base - 1, domain), domain)
        rises = _sign(exponent, domain)
        is_root = exponent.is_Rational and not exponent.is_Integer
        if sign_on(base, domain).is_positive or (exponent.is_Rational and (is_root or _sign(base, domain) > 0)):
            new = self.moved(base, way * rises, domain)
            if new == base or way * rises > 0 or shows(new, domain, strict=not (exponent.is_Rational and rises > 0)):
                base = new
            elif exponent.is_Rational and rises > 0:
                base = build(sp.Max, sp.S.Zero, new)
        return node if (base, exponent) == node.args else build(sp.Pow, base, exponent)

    def _cases(self, node: sp.Piecewise, way: int, domain: Domain) -> sp.Expr:
        cases = []
        for value, condition in node.args:
            inside = _given(domain, condition)
            if condition.has(*SPECIAL):
                # A stronger condition sends more points to the other case, which must then be on the safe side.
                if len(node.args) != 2 or node.args[1].cond is not sp.true:
                    raise Stuck
                fallback, parts = node.args[1].expr, sp.And.make_args(condition)
                if not at_least(fallback, value, way, False, restricted(inside, *parts)):
                    raise Stuck
                condition = sp.And(*(self._stronger(part, inside) for part in parts))
            cases.append((self.moved(value, way, inside), condition))
            if node.args[0].cond.has(*SPECIAL):
                return build(sp.Piecewise, *cases, node.args[1])
            if condition is not sp.true:
                domain = next(iter(narrowed(domain, negation(condition))), domain)
        return build(sp.Piecewise, *cases)

    def _stronger(self, condition: sp.Basic, domain: Domain) -> sp.Basic:
        if not condition.has(*SPECIAL):
            return condition
        lhs, side, strict, rhs = comparison(condition)
        return relation(self.moved(lhs, -side, domain), side, strict, self.moved(rhs, side, domain))


def _sign(expr: sp.Expr, domain: Domain) -> int:
    return sign_on(expr, domain).direction


def _given(domain: Domain, condition: sp.Basic) -> Domain:
    plain = (part for part in sp.And.make_args(condition) if part.is_Relational and not part.has(*SPECIAL))
    return next(iter(narrowed(domain, *plain)), domain)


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
    (expr, side, _, old), domain = comparison(bound.conclusion), bound.domain
    if formula is None:
        is_short = length(old)[0] <= _MOST_TO_MULTIPLY_OUT
        forms = (
            simplified(form, domain) for form in (old, distribute(knowing_signs(old, domain)) if is_short else old)
        )
        return Fact(_bound(expr, -side, min(forms, key=length)), domain, premises=(bound,))
    if not shows(normal(side * (old - formula), domain), domain):
        raise Stuck
    return Fact(_bound(expr, -side, formula), where_defined(domain, formula, old), premises=(bound,))


@routine_rule
def followed(first: Proved, second: Proved) -> Fact:
    """A bound on a bound is a bound. Likewise, from A => B and B => C to A => C."""
    if first.conclusion.is_Relational:
        (expr, side, _, middle), then = comparison(first.conclusion), comparison(second.conclusion)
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
        comparison(one).strict == comparison(other).strict and is_zero(sp.Add(gap(one), -gap(other), evaluate=False))
    )


@routine_rule
def stronger(condition: sp.Basic, bound: Proved, domain: Domain) -> Fact:
    """An inequality follows from the same with a lower bound on its slack, and from what that bound needs."""
    slack, side, _, formula = comparison(bound.conclusion)
    if side < 0 or slack != comparison(condition).slack:
        raise Stuck
    domain = where_defined(domain, condition)
    needs = [h for h in bound.hypotheses if h not in domain.conditions()]
    least = next((term for term in sp.Add.make_args(formula) if isinstance(term, sp.Min)), sp.S.Zero)
    parts = [*needs, *(relation(formula - least + each, 1, is_strict(condition), 0) for each in branches(least, -1))]
    premise = sp.And(*parts, evaluate=False) if parts[1:] else parts[0]
    return Fact(sp.Implies(premise, condition, evaluate=False), domain, premises=(bound,))


@routine_rule
def all_beyond(*facts: Proved) -> Fact:
    """From the outermost of several edges on, all that they imply holds."""
    premises, conclusions = zip(*map(_implication, facts), strict=True)
    edges = list(map(comparison, premises))
    if len({edge[:2] for edge in edges}) != 1:
        raise Stuck
    x, side = edges[0][:2]
    edge = relation(x, side, any(e.strict for e in edges), innermost((e.rhs for e in edges), side))
    every = sp.And(*conclusions, evaluate=False) if facts[1:] else conclusions[0]
    return Fact(sp.Implies(edge, every, evaluate=False), joint(facts[0].domain, *facts), premises=facts)


def interval_of(root: ImplicitRoot, x: sp.Symbol, domain: Domain) -> Domain:
    """The domain with `x` for the root's variable, between its ends."""
    ends = [(side, end) for side, whole in ((1, root.lo), (-1, root.hi)) for end in branches(whole, side)]
    limits = (relation(x, side, True, end) for side, end in ends if not end.is_infinite)
    return restricted(domain.with_range(x, domain.range(x)), *limits)


def beyond_root(root: ImplicitRoot, x: sp.Symbol, direction: int) -> sp.Basic:
    """What must hold of every `x` beyond a bound on the root."""
    f = substitute(root.f, {root.x: x})
    return relation(f, 1, False, 0) if direction == root.side else relation(-f, 1, True, 0)


@rule
def root_bound(root: ImplicitRoot, fact: Proved, domain: Domain) -> Fact:
    """A root is not beyond an edge from which on its function keeps the sign that it has beyond the root."""
    edge, condition = _implication(fact)
    x, direction, _, value = comparison(edge)
    if not x.is_Symbol or x in {*domain.symbols, *root.free_symbols, *value.free_symbols}:
        raise Stuck
    known = interval_of(root, x, domain)
    if direction == root.side:
        # The root is an end of the points at which f < 0, and f is defined there.
        known = restricted(known, *defined(condition))
    needs = [h for h in fact.hypotheses if not holds_throughout(h, known)]
    if not _is_same(condition, beyond_root(root, x, direction)) or any(x in h.free_symbols for h in needs):
        raise Stuck
    end = root.lo if direction > 0 else root.hi
    parts = [*branches(value, direction), *(() if end.is_infinite else branches(end, direction))]
    if direction != root.side and not at_least(root.hi, root.lo, 1, False, domain):
        # Between ends that are out of order, the root is the other one.
        parts.append(innermost((root.lo, root.hi), direction))
    return Fact(_bound(root, direction, innermost(parts, direction)), restricted(domain, *needs), (x,), (fact,))


@routine_rule
def moved_edge(fact: Proved, x: sp.Symbol, bound: Proved) -> Fact:
    """Puts a bound for an edge of `x`: further in among the premise and the hypotheses, further out in the conclusion.

    In a premise, it leaves out the branches that the range of `x` sees to.
    """
    old, side, _, new = comparison(bound.conclusion)

    def moved(condition: sp.Basic, faces: int, value: sp.Expr) -> sp.Basic:
        is_edge = condition.is_Relational and condition.args == (x, old) and comparison(condition).side == faces
        return relation(x, faces, is_strict(condition), value) if is_edge else condition

    premise, conclusion = _implication(fact)
    own = Domain(((x, fact.domain.range(x)),))
    kept = [part for part in branches(new, -side) if not (part.is_number and _is_idle(premise, part, own))]
    premise, conclusion = moved(premise, -side, innermost(kept or [new], -side)), moved(conclusion, side, new)
    domain = replace(fact.domain, constraints=tuple(moved(c, -side, new) for c in fact.domain.constraints))
    # The old edge is defined wherever the fact applies, and so is each extremum in it.
    is_defined = {is_real(node) for node in old.atoms(Extremum)} if fact.conclusion.has(old) else set()
    domain = restricted(domain, *(h for h in bound.hypotheses if h not in is_defined))
    return Fact(sp.Implies(premise, conclusion, evaluate=False), domain, premises=(bound, fact))


def _is_idle(premise: sp.Basic, value: sp.Expr, own: Domain) -> bool:
    ((x, range_),) = own.ranges
    if not (range_.integer and premise.is_Relational and premise.lhs == x and value <= 1):
        return False
    return holds_throughout(build(premise.func, x, value), own)
