"""Gathers instances of the laws about a claim's quantities, the cheapest first, until its scalar core is proved."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain, conjuncts, gap
from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms import nodes
from symbounds.expr.terms.nodes import Between, Binder, Expectation, Extremum, ForAll, Inner, Norm, Total
from symbounds.kernel.algebra.lemmas import ORDER
from symbounds.kernel.algebra.solver import QUICK
from symbounds.kernel.laws import rules
from symbounds.kernel.laws.context import (
    Context,
    Operator,
    applied,
    at,
    outermost,
    replaced,
)
from symbounds.kernel.laws.core import by_algebra
from symbounds.kernel.laws.linear import ONE, as_mean, factors_of, is_bounded, mass, normal
from symbounds.kernel.proof import Goal, Inequality, Proved, Stuck, compared
from symbounds.kernel.rules import algebraic
from symbounds.kernel.rules.logic import establish, goals_of
from symbounds.kernel.rules.obligations import negation
from symbounds.prove.laws import matching
from symbounds.prove.laws.counterexamples import failing
from symbounds.prove.laws.matching import distinct
from symbounds.prove.samples import plausible
from symbounds.prove.search import Search
from symbounds.prove.witness import Hunt

DEPTH, _FIRST_STEPS = 4, 6
_STEPS, _MODELS, _MOST_NORMS, _MOST_COMPARED = 120, 12, 7, 4
_FAILURES = (Stuck, Undefined, Undecided)
_OPERATORS = (Binder, nodes.Statistic, sp.Sum)

Facts = Iterator[Proved | None]


def scalar_proof(claim: sp.Basic, domain: Domain) -> Proved | None:
    proofs = {}
    for goal in itertools.chain(*goals_of(claim, domain)):
        if (proof := _tried(algebraic.plain.prove, goal, (), {}) or _searched(goal)) is None:
            return None
        proofs[goal] = proof
    return establish(claim, domain, (), proofs)


def _searched(goal: Goal) -> Proved | None:
    """Z3 settles an algebraic goal at once or not at all."""
    parts = sp.Tuple(goal.expr, *goal.domain.constraints)
    is_algebraic = not parts.has(sp.Sum) and all(power.exp.is_Rational for power in parts.atoms(sp.Pow))
    if is_algebraic and all(isinstance(node, sp.Abs) for node in parts.atoms(sp.Function)):
        return _tried(algebraic.decide.prove, goal, (ORDER, 100 * QUICK), {})
    if not plausible(goal):
        return None
    search = Search(goal)
    return search.run(_FIRST_STEPS) or (None if Hunt(goal.relation, goal.domain).nearby() else search.run(_STEPS))


def _tried(law: Callable[..., Proved], *args: object) -> Proved | None:
    """None if the law does not apply, or one of its premises was not proved."""
    with suppress(*_FAILURES):
        return None if any(arg is None for arg in args) else law(*args)
    return None


def _found(facts: Facts) -> Iterator[Proved]:
    with suppress(*_FAILURES):
        yield from filter(None, facts)


class Laws:
    """One search. It remembers its subgoals."""

    def __init__(self) -> None:
        self._done: dict[tuple[sp.Basic, Context], Proved | None] = {}

    def prove(self, goal: sp.Basic, context: Context, depth: int = DEPTH) -> Proved | None:
        if isinstance(goal, sp.And):
            proofs = itertools.takewhile(bool, (self.prove(part, context, depth) for part in goal.args))
            return rules.together(context, *found) if len(found := list(proofs)) == len(goal.args) else None  # type: ignore[arg-type]
        if (goal, context) not in self._done and depth >= 0:
            self._done[goal, context] = None
            with suppress(*_FAILURES):
                self._done[goal, context] = _Inquiry(self, goal, context, depth).proof()
        return self._done.get((goal, context))


class _Inquiry:
    def __init__(self, laws: Laws, goal: sp.Basic, context: Context, depth: int) -> None:
        self.laws, self.goal, self.context, self.depth = laws, goal, context, depth
        self.facts: dict[sp.Basic, Proved] = {}
        # The hypotheses, instances and identities that are about quantities.
        self.known: list[Relational] = []

    def proof(self) -> Proved | None:
        goal, context = self.goal, self.context
        if isinstance(goal, Relational) and normal(gap(goal), context) == 0:
            return self._by_algebra()
        if self.depth < DEPTH and failing(goal, context, _MODELS):
            return None
        self.facts = {fact.conclusion: fact for fact in instances(context, goal)}
        if found := self._by_algebra():
            return found
        stages = [self._identities, self._lifted, self._differences, self._aligned]
        if not isinstance(goal, sp.Eq):
            stages += [self._tails, self._inequalities, self._halves, self._extrema, self._bounds]
        elif self.depth > 1:
            stages += [self._halves, self._bounds] if goal.has(Extremum) or self.depth == DEPTH else []
        for stage in stages if isinstance(goal, Relational) else ():
            count = len(self.facts)
            if stage in stages[:2]:
                stated = conjuncts([*context.hypotheses, *self.facts])
                self.known = [h for h in stated if isinstance(h, Relational) and h.has(*_OPERATORS, Norm, Inner)]
            for fact in _found(stage()):
                if fact.conclusion == goal:
                    return fact
                self.facts.setdefault(fact.conclusion, fact)
                if stage == self._lifted and (found := self._by_algebra([fact])):
                    return found
            if len(self.facts) > count and (found := self._by_algebra()):
                return found
        return None

    def _by_algebra(self, facts: list[Proved] | None = None) -> Proved | None:
        return self._law(by_algebra, self.goal, facts or list(self.facts.values()), scalar_proof)

    def _law(self, law: Callable[..., Proved], *args: object) -> Proved | None:
        return _tried(law, self.context, *args)

    def _apt(self, law: Callable[..., Proved], *args: object) -> Proved | None:
        fact = self._law(law, *args)
        return fact if fact and self._is_apt(fact.conclusion) else None

    def _subgoal(self, goal: sp.Basic) -> Proved | None:
        return self.laws.prove(goal, self.context, self.depth - 1)

    def _inside(self, operator: Operator, goal: sp.Basic) -> Proved | None:
        return self.laws.prove(goal, self.context.inside(operator), self.depth - 1)

    def _pointwise(self, operator: Operator, goal: sp.Basic) -> Proved | None:
        needs_sign = isinstance(operator, nodes.Product) and goal.rel_op != "=="
        signs = [self._inside(operator, compared(goal.lts, ">="))] if needs_sign else []
        return self._law(rules.pointwise, operator, self._inside(operator, goal), *signs)

    def _parts(self, *kinds: type, of: Iterable[sp.Basic] = ()) -> list[sp.Basic]:
        """As written, and in the normal form."""
        terms = [self.goal, *of]
        terms += [normal(gap(term), self.context) for term in terms]
        return distinct(as_mean(part) for term in terms for part in outermost(term, *kinds))

    def _operators(self, of: Iterable[sp.Basic] = ()) -> list[Operator]:
        found = (part for part in self._parts(*_OPERATORS, of=of) if isinstance(part, sp.Expr))
        return distinct(self.context.renamed(part, self.goal, *self.known) for part in found)

    def _operators_of(self, term: sp.Basic) -> list[Operator]:
        return [self.context.renamed(as_mean(o), self.goal, *self.known) for o in outermost(term, *_OPERATORS)]

    @cached_property
    def _atoms(self) -> set[sp.Basic]:
        return set(self._parts(*_OPERATORS, Inner, of=self.known))

    def _is_apt(self, statement: sp.Basic) -> bool:
        """Whether it brings in no operator that nothing else is known of."""
        with suppress(*_FAILURES):
            return set(outermost(normal(statement, self.context), *_OPERATORS, Inner)) <= self._atoms
        return False

    def _identities(self) -> Facts:
        context, operators = self.context, self._operators(self.known)
        for one, other in self._pairs(operators):
            target = normal(other.body, context)
            for shift, direction in matching.shifts(one, other):
                if normal(at(one, shift + direction * one.variable), context) == target:
                    yield self._law(rules.reindex, one, shift, direction, other.range)
                    break
        for variance in outermost(self.goal, nodes.Variance):
            totals = (context.renamed(total, self.goal) for total in outermost(variance.body, Total))
            yield from (self._law(rules.variance_of_sum, total) for total in totals)
        integrals = [o for o in operators if isinstance(o, nodes.Integral)]
        for whole, point in itertools.product(integrals, distinct(end for o in integrals for end in o.range.args[:2])):
            yield self._apt(rules.split_integral, whole, point)
        for operator in operators:
            if isinstance(operator, Expectation):
                yield self._law(rules.conditioning if operator.given else rules.independence, operator)
                if isinstance(operator.body, nodes.Indicator) and isinstance(event := operator.body.event, Relational):
                    complement = nodes.Indicator(negation(event))
                    if self._is_apt(applied(operator, complement)):
                        yield self._pointwise(operator, build(sp.Eq, operator.body + complement, ONE))
            if isinstance(operator, nodes.Product):
                sign = self._inside(operator, compared(operator.body, ">"))
                yield self._law(rules.logarithm_of_product, operator, sign)
            for inner in (factor for factor in sp.Mul.make_args(operator.body) if isinstance(factor, Binder)):
                yield self._apt(rules.interchange, operator, inner)

    def _pairs(self, operators: list[Operator]) -> list[tuple[Binder, Binder]]:
        """Sums or products, of which one may be another with a new index or other ends."""
        counted = [o for o in operators if o.func in (Total, nodes.Product) and isinstance(o.range, Between)]
        # Two series that diverge may differ by one that converges, and only that one was written.
        if any(not is_bounded(o) and normal(o, self.context).is_Add for o in counted):
            counted = list(filter(is_bounded, counted))
        return [(a, b) for a, b in itertools.combinations(counted, 2) if a.func is b.func]

    def _aligned(self) -> Facts:
        """With one of two sums moved to the other's range, or with the order of a double sum changed to match it."""
        written = self._operators_of(self.goal)
        if len(written) != 2 or self.depth < DEPTH - 1 or not self._pairs(written):
            return
        if matching.is_like(*written) and self.goal.rel_op != "==":
            return
        places = list(outermost(self.goal, *_OPERATORS))
        for place, (one, other) in zip(places, (written, written[::-1]), strict=True):
            facts = [self._law(rules.reindex, one, *move, other.range) for move in matching.shifts(one, other)[:4]]
            for first, second in itertools.product(*(map(as_mean, sp.Mul.make_args(o.body)) for o in (one, other))):
                if isinstance(first, Total):
                    region = applied(other, applied(second, ONE)) if isinstance(second, Total) else None
                    facts.insert(0, self._law(rules.interchange, one, first, region))
            for fact in filter(None, facts if one.func is Total else ()):
                value = fact.conclusion.rhs - fact.conclusion.lhs + one
                goal = replaced(self.goal, place, value)
                if not value.has(one) and (rest := self.laws.prove(goal, self.context, DEPTH - 2)):
                    yield from (fact, rest)
                    return

    def _lifted(self) -> Facts:
        """The goal, or what the hypotheses leave of it, as one operator's value at a function of known sign."""
        context, margin = self.context, gap(self.goal)
        relation = "==" if self.goal.rel_op == "==" else ">="
        helps = [gap(h) for h in self.known if h.rel_op != "!=" and h.has(*_OPERATORS)][:3] * (relation != "==")
        margins = [margin, normal(margin, context), margin - sp.Add(*helps), *(margin - other for other in helps)]
        operators = [o for o in self._operators() if isinstance(o, rules.LINEAR)]
        for whole, operator in itertools.product(distinct(margins), distinct(applied(o, ONE) for o in operators)):
            body, rest = matching.taken_out(whole, operator, context)
            bodies = [body] if body != 0 else []
            with suppress(Stuck):
                is_free = not any(o.func is operator.func for o in self._operators_of(rest))
                if bodies and rest != 0 and is_free and context.is_constant(rest, operator):
                    bodies.insert(0, body + rest / mass(operator, context))
            yield next(
                filter(None, (self._pointwise(operator, matching.as_relation(b, relation)) for b in bodies)), None
            )

        for product in (o for o in self._operators() if isinstance(o, nodes.Product)):
            factors = [matching.factor_of(side, product, context) for side in self.goal.args]
            yield None if None in factors else self._pointwise(product, build(self.goal.func, *factors))

    def _differences(self) -> Facts:
        """The order of the two parts in which the sides differ."""
        pair = matching.differing_parts(*self.goal.args)
        if pair != self.goal.args and sp.Tuple(*pair).has(*_OPERATORS, Norm):
            relations = [sp.Eq] if self.goal.rel_op == "==" else [sp.Le, sp.Ge]
            proofs = (self._subgoal(build(relation, *pair)) for relation in relations)
            if proof := next(filter(None, proofs), None):
                yield proof
                yield self._law(rules.congruence, self.goal.lhs, proof)

    def _tails(self) -> Facts:
        """With a bound in the place of a probability: the union bound, or Hoeffding's."""
        for place in distinct(outermost(self.goal, nodes.Probability)):
            union = normal(place, self.context)
            if isinstance(union, Expectation) and isinstance(each := union.body, nodes.Maximum):
                total = Total(each.variable, each.range, applied(union, each.body))
                steps = build(sp.Le, place, total), replaced(self.goal, place, total)
                yield self._subgoal(sp.And(*steps)) if self.depth == DEPTH else None
            elif isinstance(place.body, Inequality):
                yield from self._hoeffding(place)

    def _hoeffding(self, chance: nodes.Probability) -> Facts:
        context, (large, small) = self.context, (chance.body.gts, chance.body.lts)
        totals = distinct(filter(context.is_random, outermost(chance.body, Total)))
        if len(totals) != 1 or not context.letters["independent"]:
            return
        total = context.renamed(totals[0], self.goal)
        inner = context.inside(total)
        stated = list(conjuncts(fact.conclusion for fact in instances(inner, total.body)))
        bounds = list(matching.with_bounds(total.body, stated, inner))
        bounds = [b for b in (*bounds, sp.S.Zero, ONE) if not context.is_random(b) and not b.has(total.variable)]
        means = [h for h in stated if isinstance(h, sp.Eq) and h.lhs == Expectation(total.body)]
        centre = applied(total, means[0].rhs if means else Expectation(total.body))
        # The event is that a multiple of the sum's deviation passes a level, on either side if it has bars.
        margins = [side * large.args[0] - small for side in (1, -1)] if isinstance(large, sp.Abs) else [large - small]
        scale = sp.expand_mul(margins[0]).coeff(totals[0])
        level = normal(-substitute(margins[0], {totals[0]: centre}) / scale, context)
        level = -level if context.shows(compared(scale, "<")) else level
        lows = [(b, self._inside(total, compared(total.body - b, ">="))) for b in bounds]
        highs = [(b, self._inside(total, compared(b - total.body, ">="))) for b in bounds]
        for (low, above), (high, below) in itertools.product(lows, highs):
            if above and below:
                sign = self.laws.prove(compared(level, ">="), context, 1)
                mean = self._pointwise(total, means[0]) if means else None
                tails = self._law(rules.hoeffding, total, low, high, level, above, below, sign, *[mean] * bool(mean))
                chances = [tail.lhs for tail in tails.conclusion.args] if tails else []
                covers = [sp.Add(*chances)] if len(margins) > 1 else chances
                yield tails
                yield from (self.laws.prove(build(sp.Le, chance, cover), context, 1) for cover in covers)
                return

    def _inequalities(self) -> Facts:
        context, operators = self.context, self._operators(self.known)
        yield from self._of_norms()
        for operator in operators:
            if isinstance(operator, Extremum | Total):
                for value in matching.values_for(operator, [self.goal, *self.known], context):
                    is_sum = isinstance(operator, Total)
                    signs = [self._inside(operator, compared(operator.body, ">="))] if is_sum else []
                    yield self._law(rules.one_term, operator, value, *signs)
        linear = [operator for operator in operators if isinstance(operator, rules.LINEAR)]
        for operator in linear:
            yield from self._jensen(operator)
            factors = factors_of(operator.body)
            roots = [o.body.base for o in linear if matching.is_like(o, operator) and o.body.is_Pow and o.body.exp == 2]
            pairs = [(operator.body, ONE), *((f, operator.body / f) for f in factors if len(factors) > 1)]
            for f, g in pairs + list(itertools.combinations(roots, 2)):
                yield self._apt(rules.cauchy_schwarz, operator, f, g)

    def _jensen(self, operator: Operator) -> Facts:
        for value in sp.Mul.make_args(operator.body):
            weight, shape = operator.body / value, rules.curvature(value, self.context)
            if shape is None or self.context.is_constant(value, operator):
                continue
            mean = applied(operator, weight * value.args[0])
            if self._is_apt(mean):
                signs = [compared(weight, ">=")] * (weight != 1) + [compared(value.args[0], s) for s in shape[1:] if s]
                if shape[1]:
                    yield self._pointwise(operator, compared(weight * value.args[0], shape[1]))
                proofs = (self._inside(operator, sign) for sign in signs)
                yield self._law(rules.jensen, operator, weight, value, *proofs)

    def _of_norms(self) -> Facts:
        context = self.context
        norms = self._parts(Norm, of=self.known)
        norms = distinct(part for norm in norms for part in outermost(normal(norm, context), Norm))[:_MOST_NORMS]
        for u, v in itertools.combinations(norms, 2):
            if self._is_apt(Inner(u.vector, v.vector)) or (u.kind == context.euclidean and u.vector.is_Add):
                yield self._law(rules.hoelder, u, v)
        for norm in (norm for norm in norms if isinstance(norm.vector, rules.LINEAR)):
            operator = context.renamed(norm.vector, self.goal)
            size = Norm(operator.body, *norm.kind)
            yield self._law(rules.jensen, operator, ONE, size)
            yield self._law(rules.cauchy_schwarz, operator, size, ONE)
        for norm in norms:
            others = [other.vector for other in norms if other != norm and other.kind == norm.kind]
            for vectors in (c for count in (2, 3) for c in itertools.combinations(others, count)):
                if weights := matching.combination(norm.vector, vectors, context):
                    yield self._law(rules.triangle, norm.kind, *map(sp.Mul, weights, vectors))

    def _extrema(self) -> Facts:
        """An extremum that works against the goal becomes its body at a general point, which bounds the others."""
        for goal in distinct([self.goal, normal(self.goal, self.context)]):
            for extremum in distinct(outermost(goal, Extremum)):
                weight = gap(goal).coeff(extremum) * extremum.sense
                if weight != 0 and self.context.shows(compared(weight, "<")):
                    continue
                point = self.context.renamed(extremum, goal)
                proof = self._inside(point, replaced(goal, extremum, point.body))
                if fact := self._law(rules.at_extremum, goal, extremum, proof):
                    yield fact
                    return

    def _bounds(self) -> Facts:
        """On each quantity by itself: its sign, what the hypotheses make of its body, and its order with the others."""
        for operator in self._operators() if self.depth > 1 else ():
            body, inner = operator.body, self.context.inside(operator)
            positive = None if body.has(nodes.Indicator) else self._pointwise(operator, compared(body, ">"))
            yield positive or self._pointwise(operator, compared(body, ">="))
            stated = [*inner.hypotheses, *(fact.conclusion for fact in instances(inner, body))]
            bounds = distinct(matching.with_bounds(body, stated, inner))
            alike = {
                normal(o.body, inner): o.body for o in self._operators(self.known) if matching.is_like(o, operator)
            }
            others = [other for form, other in alike.items() if form != normal(body, inner)]
            for bound in bounds[:_MOST_COMPARED] + (others if len(others) < _MOST_COMPARED else []):
                yield from (self._pointwise(operator, build(relation, body, bound)) for relation in (sp.Le, sp.Ge))

    def _halves(self) -> Facts:
        """An equation is two inequalities, and so is a bound on an absolute value."""
        goal = self.goal
        if goal.rel_op == "==":
            halves = [build(sp.Le, *goal.args), build(sp.Ge, *goal.args)]
        elif goal.rel_op != "!=" and isinstance(goal.lts, sp.Abs):
            halves = [compared(goal.gts + sign * goal.lts.args[0], ">=") for sign in (1, -1)]
        else:
            return
        if self._operators() and (goal.has(Extremum, sp.Abs) or self.known):
            yield self._subgoal(sp.And(*halves))


def instances(context: Context, term: sp.Basic) -> Iterator[Proved]:
    """Of the hypotheses for all values, at those that the term has."""

    def choices(statement: sp.Basic) -> Iterator[tuple[sp.Expr, ...]]:
        if not isinstance(statement, ForAll):
            yield ()
            return
        for value in matching.values_for(statement, [term], context):
            yield from ((value, *rest) for rest in choices(at(statement, value)))

    for hypothesis in (h for h in context.hypotheses if isinstance(h, ForAll)):
        yield from filter(None, (_tried(rules.for_instance, context, hypothesis, *v) for v in choices(hypothesis)))
