"""Each rewriting of a comparison gives cases whose union is that comparison, by mpmath at random points."""

import random
from contextlib import suppress

import mpmath
import oracle
import pytest
import sympy as sp
from sympy import Max, Min, Piecewise, ceiling, erf, exp, floor, log, sqrt, tanh

from symbounds.expr.domain import Domain, is_real
from symbounds.invert.solve import real_domain
from symbounds.kernel.solving.peeling import PEELINGS, Unknown
from symbounds.kernel.solving.regions import Comparison
from symbounds.kernel.solving.shapes import SHAPES

a, b, x = sp.symbols("a b x")
DOMAINS = Domain().assuming(is_real(a), is_real(b), is_real(x)), Domain().assuming(a > 0, is_real(b), x > 0)

# Left sides, each compared with b.
CASES = {
    "subtract": [x + a],
    "divide": [a * x, (a - 1) * log(x), abs(a) / x, x * log(a)],
    "unround": [floor(a * x), ceiling(x)],
    "take_branches": [Max(x, a), Min(x, a), abs(x - a), Piecewise((x, x < a), (-x, True))],
    "take_root": [x**2, x**3, 1 / x, x**-2, sqrt(x), x**a, (x - 1) ** 3, (-x - a) ** -3, log(x + 1) ** 2 / x],
    "take_logarithms": [exp(a * x), x * 2**x],
    "apply_inverse": [log(x), tanh(x), sp.LambertW(x), erf(x), sp.acos(x / 4)],
    "balance_exponentials": [b + exp(x) - a * 2**x],
    "square_distance": [b + abs(x - a) - sqrt(x), b + sqrt(x + a) - 2 * abs(x)],
    "split_term": [x + a * Max(x, 1), abs(x) - a * x],
    "polynomial": [a * x**2 - x, x - a * sqrt(x), log(x) ** 2 + a * log(x), exp(2 * x) - a * exp(x), a / x + x],
    "lambert": [x - a * log(x), a * x + log(x), x * log(x), exp(x) - a * x, (1 + x) * log(1 + x) - x],
    "split_product": [b + (x - 1) * (x - a), b + exp(x) * (x - a)],
    "square": [sqrt(x + 1) - a * x, x - sqrt(x + a)],
    "split_at_pole": [x + 1 / (x - a)],
    "clear_denominator": [x + 1 / (x + a)],
}


def applications(rewriting):
    for lhs in CASES[rewriting.__name__]:
        for domain in DOMAINS:
            for side, strict in ((1, False), (-1, False), (1, True), (-1, True)):
                comparison = Comparison(lhs, side, strict, b)
                at = Unknown(x, real_domain(comparison.to(lhs, b), domain))
                if (cases := rewriting(at, comparison)) is not None:
                    yield comparison.to(lhs, b), at.domain, cases


def is_met(conditions, point):
    return all(oracle.holds(condition, point) for condition in conditions)


@pytest.mark.parametrize("rewriting", PEELINGS + SHAPES, ids=lambda rewriting: rewriting.__name__)
@pytest.mark.parametrize("points", [4, pytest.param(40, marks=pytest.mark.slow)])
def test_the_cases_are_the_comparison(rewriting, points):
    rng, truths = random.Random(0), set()
    for relation, domain, cases in applications(rewriting):
        for _ in range(points):
            point = {name: rng.choice((1, 1, -1)) * rng.uniform(0.05, 4) for name in "abx"}
            # An integer level is where roundings tie.
            point["b"] = round(point["b"]) if relation.has(floor, ceiling) and rng.random() < 0.5 else point["b"]
            with mpmath.workdps(30), suppress(oracle.NotReal):
                if is_met(domain.conditions(), point):
                    truth = oracle.value(relation, point)
                    assert truth == any(is_met(case.guards + case.parts, point) for case in cases), (relation, point)
                    assert all(is_met(case.known, point) for case in cases if is_met(case.guards, point))
                    truths.add(truth)
    assert truths == {True, False}
