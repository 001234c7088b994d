"""Each rule on guarantees holds of the worst deviation that its premises allow."""

import itertools
import math
from contextlib import suppress

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sympy.core.symbol import Str

from symbounds.expr.domain import Domain, is_integer
from symbounds.expr.functions import Growth
from symbounds.expr.terms.nodes import Integral
from symbounds.kernel.integrals import guarantees
from symbounds.kernel.proof import Stuck
from symbounds.kernel.rules import logic
from symbounds.kernel.rules import probability as rules
from symbounds.theory.rules import weight_facts

c, k, n, epsilon, delta = sp.symbols("c k n epsilon delta")
Z, SMALLER = rules.Deviation(Str("Z")), rules.Deviation(Str("smaller"))
GRID = {
    c: [-1, 0.25, 1, 3],
    k: [1],
    n: [0.5, 2, 20],
    epsilon: [-0.5, 0.05, 0.3, 0.9, 1.6, 2.5, 7, 30],
    delta: [0.003, 0.04, 0.2, 0.6, 0.95],
}
LEVELS = np.concatenate([np.linspace(0, 12, 24_001), np.linspace(12.01, 60, 500)])


class Premise:
    """exp(-n epsilon) <= delta suffices, but only for lo < epsilon <= hi and delta > least, and if n >= 1."""

    def __init__(self, lo, hi, least, is_rate=False):
        self.ends, self.is_rate = (float(lo), float(hi), float(least)), is_rate
        self.domain = Domain().assuming(
            epsilon > lo, *[epsilon <= hi][: bool(hi < 9)], delta > least, delta < 1, n >= 1
        )

    def cited(self, relation):
        return logic.cite("the model", rules.Tail(relation, Z, epsilon, delta), self.domain)

    @property
    def tail(self):
        return self.cited(sp.exp(-n * epsilon) <= delta)

    @property
    def radius(self):
        return self.cited(sp.log(1 / delta) / n <= epsilon)

    def chance(self, deviation, level, point):
        """The greatest P(deviation > level) that the premise allows."""
        if deviation == Z:
            lo, hi, least = self.ends
            tail = np.maximum(np.exp(-point[n] * np.clip(level, 0, hi if hi < 9 else None)), least)
            return np.where((level < lo) | (point[n] < 1), 1.0, tail) * ~(self.is_rate & (np.array(level) >= 1))
        if deviation == SMALLER:
            return self.chance(Z, level, point)
        if isinstance(deviation, rules.Largest):
            return max(1, float(deviation.args[1].subs(point))) * self.chance(deviation.args[0], level, point)
        factor = float((deviation / Z).subs(point))
        return self.chance(Z, level / factor, point) if factor > 0 else 1.0

    def allows(self, guarantee, point, is_sum):
        if isinstance(guarantee.deviation, guarantees.Throughout):
            # Each index gets the least level that the relation allows, and the events are disjoint.
            allowed = sp.lambdify([epsilon, k], guarantee.relation.subs({n: point[n], delta: point[delta]}))
            levels = (LEVELS[allowed(LEVELS, index)].min(initial=np.inf) for index in range(1, 12))
            return sum(np.exp(-point[n] * level) for level in levels) <= point[delta] * 1.001
        level = float(guarantee.level.subs(point).replace(Integral, integrated))
        if isinstance(guarantee, rules.Mean):
            return np.trapezoid(self.chance(guarantee.deviation, LEVELS, point), LEVELS) <= level * 1.001
        if is_sum:
            parts = np.linspace(0, level, 20_001)
            chance = np.min(self.chance(Z, parts, point) + self.chance(Z, level - parts, point))
        else:
            chance = self.chance(guarantee.deviation, level, point)
        return chance <= float(guarantee.risk.subs(point)) * 1.001


def integrated(x, span, body):
    return mpmath.quad(sp.lambdify(x, body, "mpmath"), [0, 1, mpmath.inf])


def surely(relation):
    return logic.cite("the model", relation, Domain())


def halves(premise):
    one = rules.at_threshold(premise.radius)
    return (logic.instantiate(one, {delta: share * delta}) for share in (sp.Rational(1, 3), sp.Rational(2, 3)))


def with_growth(premise):
    # The class has one member, which any c >= 1 bounds.
    fact = premise.cited(Growth(n) * sp.exp(-n * epsilon) <= delta)
    return rules.larger_growth(fact, logic.cite("the model", Growth(n) <= c, Domain().assuming(c >= 1)))


def restated(premise):
    stronger = 2 * c * sp.exp(-n * epsilon) <= delta
    proof = logic.cite("algebra", premise.tail.conclusion.relation, Domain().assuming(c >= 1, stronger))
    return rules.restate(premise.tail, logic.implication(proof, stronger, Domain()))


def weighted(premise):
    fact = logic.discharge(premise.tail, premise.domain.assuming(is_integer(k), k >= 1))
    return guarantees.weighted_union(fact, k, 2**-k, *weight_facts(fact.domain, k, 2**-k))


def surely_above(premise):
    level = rules.integrate_tail(premise.tail).conclusion.level
    return logic.cite("algebra", sp.Le(level, c * level), Domain().assuming(c >= 1))


CASES = {
    "union_bound": [lambda p: rules.union_bound(p.tail, c), lambda p: rules.union_bound(p.radius, c / epsilon)],
    "scale_deviation": [lambda p: rules.scale_deviation(p.tail, c), lambda p: rules.scale_deviation(p.radius, c)],
    "smaller_deviation": [lambda p: rules.smaller_deviation(p.tail, surely(sp.Le(SMALLER, Z)))],
    "beyond_reach": [lambda p: rules.beyond_reach(p.tail, surely(Z <= 1))],
    "restate": [restated],
    "side_conditions": [
        lambda p: rules.side_conditions(p.cited((c >= 1) & (r := c * sp.exp(-n * epsilon) <= delta)), r)
    ],
    "at_threshold": [lambda p: rules.at_threshold(p.radius)],
    "above_threshold": [lambda p: rules.above_threshold(rules.at_threshold(p.radius), epsilon)],
    "add_deviations": [lambda p: rules.add_deviations(*halves(p))],
    "integrate_tail": [lambda p, a=a: rules.integrate_tail(p.cited(a * sp.exp(-n * epsilon) <= delta)) for a in (1, 3)],
    "markov": [lambda p: rules.markov(rules.integrate_tail(p.tail), surely(Z >= 0), epsilon, delta)],
    "larger_growth": [with_growth],
    "weighted_union": [weighted],
    "tail_integral": [lambda p: guarantees.tail_integral(p.tail)],
    "larger_mean": [lambda p: guarantees.larger_mean(rules.integrate_tail(p.tail), surely_above(p))],
}


@pytest.mark.parametrize(("name", "case"), [(name, case) for name in CASES for case in CASES[name]])
def test_a_conclusion_holds_of_the_worst_deviation(name, case):
    checked = []

    @settings(max_examples=2, derandomize=True, deadline=None)
    @example(0, 9, 0)
    @example(sp.Rational(1, 5), 2, sp.Rational(1, 50))
    @given(*(st.sampled_from(list(map(sp.Rational, v))) for v in (["0", "1/2"], ["4/5", "1", "9"], ["0", "1/10"])))
    def apply(lo, hi, least):
        premise = Premise(lo, hi, least, is_rate=name == "beyond_reach")
        with suppress(Stuck):
            fact = case(premise)
            hypotheses = [h for h in (*fact.hypotheses, fact.conclusion.relation) if not isinstance(h, sp.Contains)]
            applies = sp.lambdify(list(GRID), sp.And(*hypotheses), math)
            points = [dict(zip(GRID, values, strict=True)) for values in itertools.product(*GRID.values())]
            for point in points[::7]:
                with suppress(ValueError, ZeroDivisionError):
                    if applies(*point.values()):
                        checked.append(premise.allows(fact.conclusion, point, name == "add_deviations"))
                        assert checked[-1], point

    apply()
    assert checked


def test_a_smaller_growth_function_is_not_put_where_it_helps():
    fact = Premise(0, 9, 0).cited(sp.exp(-n * epsilon) / Growth(n) <= delta)
    with pytest.raises(Stuck):
        rules.larger_growth(fact, surely(Growth(n) <= n + 1))
