"""Cases for the test of each rule's soundness, by the rule's name."""

import sympy as sp
from sympy import E, Rational, Sum, binomial, exp, factorial, floor, log, oo, sqrt

from symbounds.expr.domain import Domain, Limit, is_integer, is_real
from symbounds.expr.errors import SymboundsError, Undecided
from symbounds.expr.functions import BinomialSum, U
from symbounds.expr.orders import Asymptotic
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.terms.nodes import Between, Infimum, Integral, Supremum
from symbounds.invert.solve import invert, real_domain
from symbounds.kernel.algebra.lemmas import CURVES
from symbounds.kernel.extrema import comparisons
from symbounds.kernel.extrema.exchange import exchange
from symbounds.kernel.integrals.definite import constant_factor, inner_values
from symbounds.kernel.integrals.guarantees import concave_mean
from symbounds.kernel.proof import Goal, Stuck
from symbounds.kernel.rules import logic
from symbounds.kernel.solving import bounding, fixed_point, solution_sets
from symbounds.kernel.solving.regions import relation
from symbounds.optimize.closing import closed_form
from symbounds.orders.deciding.regimes import Problem
from symbounds.orders.deciding.rule import compare_orders
from symbounds.orders.expansion.seeds import Seeds, has_order
from symbounds.prove.decide import proves

h, i, n, t, x, y = sp.symbols("h i n t x y")
ZERO, ONE = sp.S.Zero, sp.S.One
REAL = Domain().assuming(is_real(x), is_real(y))
COUNTS = is_integer(n), n >= 1
PAIRS = *COUNTS, is_integer(h), h >= 0
PHI, EITHER = BinomialSum(n, h), sp.Or(x >= 2, x <= -1)
SQUARES, HALVES = Sum(i**2, (i, 1, n)), Sum(2**-i, (i, 1, n))
HARMONIC = Sum(1 / i, (i, 1, n))


def _area(end):
    return Integral(t, Between(0, end), exp(t**2))


AREA = _area(y)


def least_zero(expr, *conditions):
    """An expression whose infimum is 0, so that it fails to be at least any positive number."""
    return Goal(expr, False, Domain().assuming(*conditions))


# Each is a tight goal, and hints with which the rule applies to it.
REDUCTIONS = {
    "plain": [(least_zero(x**2 + y, is_real(x), y >= 0),)],
    "decide": [(least_zero(x - 1 - log(x), x > 0), CURVES, 10**5)],
    "simplify": [(least_zero(log(x * y) - log(y), x >= 1, y > x),), (least_zero((x - 1) / (y - 1), x >= 1, y > 1),)],
    "eliminate": [(least_zero(x - 2 * y, sp.Eq(x, y**2 + 1), y > 0), x, sp.Eq(x, y**2 + 1))],
    "name": [(least_zero(x / y + y / x - 2, x > 0, y > 0), t, x / y, x)],
    "split": [(least_zero(x**2, is_real(x)), x, cases) for cases in ((">", "<="), (">=", "<"), (">", "==", "<"))],
    "branch": [(least_zero(x**2 - 1, EITHER), EITHER)],
    "factorwise": [(least_zero(x * (y - 1), x >= 0, y >= 1), 0, sign) for sign in (1, -1)],
    "add": [(least_zero(x**2 + y, is_real(x), y >= 0), y, False)],
    "logarithms": [(least_zero(exp(x) - 1 - x, x >= 0), exp(x))],
    "exponentials": [(least_zero(x - log(1 + x), x > -1), x)],
    "powers": [(least_zero(sqrt(x) - y, x >= y**2, is_real(y)), sqrt(x), 2), (least_zero(x + 1, x >= -1), x, 2)],
    "contrapose": [(least_zero(x - 1, x > 0, x**3 >= 1), x**3 >= 1)],
    "widen": [(least_zero(x**2, x >= y), (x >= y,))],
    "project": [(least_zero(x - 1, x >= y, y >= 1), y)],
    "strengthen": [(least_zero(x - 1, x > 0, x**3 >= 1), x >= 1, (x**3 >= 1,))],
    "generalise": [(least_zero(exp(x) - 1, x >= 0), exp(x), t, (t >= 1,))],
    "sweep": [(least_zero(x**3 - 1, x >= 1, x <= 2), 40)],
    "bisect": [(least_zero(x * y, x >= 0, x <= 1, y >= 1, y <= 2), 100)],
    "monotone": [
        (least_zero(x - 1 - log(x), x >= 1), x, Limit(ONE, 1, False), x, False),
        (least_zero(1 / x - log(1 + 1 / x), x > 0), x, Limit(oo, -1, True), ONE, False),
    ],
    "valley": [(least_zero(x * log(x) + 1 / E, x > 0), x, bottom, ONE) for bottom in (1 / E, ONE)],
    "extremes": [
        (least_zero(x * (2 - x), x >= 0, x <= 1), x, Limit(ZERO, 1, False), Limit(ONE, -1, False), ONE, True),
        *(
            (
                least_zero((2 * x - 1) ** 2, x >= 0, x <= 1),
                x,
                Limit(ZERO, 1, False),
                Limit(ONE, -1, False),
                ONE,
                concave,
            )
            for concave in (True, False)
        ),
    ],
    "stepwise": [(least_zero(f, *COUNTS, n <= 9), n, Limit(ONE, 1, False), ONE) for f in (SQUARES - n, (n - 3) ** 2)],
    "unfold": [
        (least_zero(x - floor(x), x > 0), floor(x)),
        (least_zero(U(x) - x, x >= 1), U(x)),
        (least_zero(sp.asin(x) - x, x > -1, x < 1), sp.asin(x)),
    ],
    "undo": [
        (least_zero(U(x) - x, x >= 1), U(x), 1),
        (least_zero(x - sp.LambertW(x), x >= 0), sp.LambertW(x), -1),
        (least_zero(sp.atan(x) - x / 2, x > -5, x < 5), sp.atan(x), 1),
        (least_zero(2 * x - sp.acos(x), x > -1, x < 1), sp.acos(x), -1),
    ],
    "stirling": [(least_zero(factorial(n) - 1, *COUNTS), factorial(n), terms) for terms in (1, 2, 3)],
    "tilt": [(least_zero(2**n - PHI, *PAIRS), PHI, weight) for weight in (ONE, ONE / 2, ONE * 2)],
    "last_term": [(least_zero(PHI - binomial(n, h), *PAIRS), PHI)],
    "pascal": [(least_zero((n + 1) ** h - PHI, *PAIRS, n <= 9, h <= 9), PHI, -1)],
    "telescope": [(least_zero(1 - HALVES, *COUNTS), HALVES, -(2**-i), -1)],
    "termwise": [(least_zero(SQUARES - n, *COUNTS), (SQUARES,))],
    "extend": [(least_zero(Sum(i**2, (i, 1, h)) - SQUARES, *PAIRS, h >= n), SQUARES, h)],
    "truncate": [(least_zero(1 - Sum(2**-i, (i, 1, oo))), Sum(2**-i, (i, 1, oo)))],
    "integrandwise": [(least_zero(AREA - y, y >= 0, y <= 1), (AREA,))],
    "longer_range": [(least_zero(_area(1) - AREA, y >= 0, y <= 1), AREA, ZERO, hi) for hi in (ONE, y / 2)],
    "integral_test": [
        (least_zero(side * (HARMONIC - level), *COUNTS), HARMONIC, Integral(i, Between(1, n), 1 / i), back, side)
        for side, level in ((1, 1), (-1, 1 + log(n)))
        for back in (0, 1)
    ],
    "ratio_test": [(least_zero(1 - HALVES, *COUNTS), HALVES, ratio) for ratio in (ONE / 2, ONE / 3)],
}


def given(condition, *others):
    return logic.assume(condition, REAL.assuming(*others))


def _order(a, b):
    claim = Asymptotic(n ** abs(a) + b * log(n), n ** (abs(b) + 1), "O")
    return compare_orders(Problem(claim, Domain().assuming(*COUNTS), {n: oo}))


def _simplest(a, b):
    (case,) = Problem(n, Domain().assuming(*COUNTS), {n: oo}).cases
    try:
        return has_order(Seeds(case.regimes), (n ** (a + 1) + log(n)) * sqrt(n + b), n**b * sqrt(n))
    except Undecided:
        raise Stuck from None


def _proof(a, b):
    proof = proves(log(x) <= x / (abs(a) + 1) + log(abs(a) + 1) + b, Domain().assuming(x > 0))
    return proof or proves(x**2 >= 0, REAL)


# Each takes two small rationals of either sign, and applies the rule or raises `Stuck`.
_SOLVABLE = [
    lambda a, b: x <= y * sqrt(x) + b,
    lambda a, b: x**2 + a * x < y,
    lambda a, b: sp.Max(x - y, log(x)) <= b,
    lambda a, b: x - 2 * log(x) <= y + a,
    lambda a, b: y / (x - a) <= b,
    lambda a, b: floor(x / 2) * y > a,
]


def _problem(condition):
    return solution_sets.Problem(condition, x, real_domain(condition, REAL))


def _inverted(condition, necessary):
    try:
        return invert(condition, x, REAL, necessary).fact
    except SymboundsError:
        raise Stuck from None


def _floors(node, way, domain):
    """Offers y - 1 <= floor(y) <= y."""
    if isinstance(node, floor):
        return logic.cite("rounding", relation(node, -way, False, node.args[0] - int(way < 0)), domain)
    return None


def _estimated(expr, way, domain=REAL):
    return bounding.estimate(expr, way, domain, _floors)


def _root_bound(a, b, direction, domain=REAL):
    root, others = ImplicitRoot(x**3 - y**3, x, a + Rational(1, 7), a + 5 + b), REAL.without(x)
    edge, condition = (
        relation(x, direction, True, y + direction * (1 + b**2) / 9),
        bounding.beyond_root(root, x, direction, others)[0],
    )
    return bounding.root_bound(root, logic.cite("algebra", sp.Implies(edge, condition), domain), others)


def _closed(node, *conditions):
    """With the closed form that the engines propose."""
    try:
        fact = closed_form(node, REAL.without(x).assuming(*conditions))
    except SymboundsError:
        fact = None
    if fact is None:
        raise Stuck
    return fact


def _extremum(kind, body, lo=ZERO, hi=oo):
    return kind(x, Between(lo, hi, True, True), body)


def _by_points(claim, node, place):
    domain = Domain().assuming(y > 0)
    if (proof := proves(*comparisons.pointwise(claim, node, domain, place))) is None:
        raise Stuck
    return comparisons.by_points(claim, node, domain, place, proof)


def _put_back(a, b):
    equation = _closed(Integral(t, Between(a, y), t))
    node, value = equation.conclusion.args
    return comparisons.restated(node >= b, given(value >= b), equation)


def _put_in(a, b):
    equation = _closed(Integral(t, Between(a, y), t))
    return comparisons.restated(equation.conclusion.rhs >= b, given(equation.conclusion.lhs >= b), equation)


def _inner_values(a, b):
    inner = Sum(a * i * y, (i, 1, 4))
    return inner_values(Sum(t * inner + b, (t, 1, 3)), REAL.without(t), _closed(inner))


def _in_body(a, b):
    total = Sum(a * i * y + b, (i, 1, 4))
    node = Infimum(x, Between(1, 2), x**2 + x * total)
    return comparisons.in_body(node, REAL.without(x), _closed(total))


_VALLEY = _extremum(Infimum, x + y / x)
_SLOW = REAL.assuming(x > 1, y > 0)
FORWARD = {
    "estimate": [
        lambda a, b, way=way, f=f: _estimated(f(a, b), way, REAL.assuming(x >= 1))
        for way in (1, -1)
        for f in (
            lambda a, b: a * floor(x) * floor(y) + b * sqrt(floor(x + a**2)) + log(floor(x)) + 1 / floor(x),
            lambda a, b: (1 + a**2) ** (-floor(x / 9)) - floor(y) ** 2 + sp.Piecewise((floor(y), y > b), (a, True)),
        )
    ],
    "worst_case": [lambda a, b: bounding.worst_case(sp.Piecewise((log(x), x > 1), (y, x > a), (b, True)), 1, REAL)],
    "shares": [
        lambda a, b, way=way: bounding.shares(x + y + log(x) + a, [x, y], [b / 3, 1 - b / 3], way, REAL)
        for way in (1, -1)
    ],
    "largest_term": [lambda a, b: bounding.largest_term(a * x**2 + y**2 + x, [a * x**2, y**2], -1, REAL)],
    "loosened": [
        lambda a, b: bounding.loosened(given(y <= sp.Max(x, x + a) * sqrt(x**2))),
        lambda a, b: bounding.loosened(given(y <= log(2 * x)), log(3 * x) + a),
    ],
    "followed": [
        lambda a, b: bounding.followed(given(x <= y + a), given(y + a <= b)),
        lambda a, b: bounding.followed(given(sp.Implies(x > a, y > 1)), given(sp.Implies(y > b - 1, x < 4))),
    ],
    "stronger": [lambda a, b: bounding.stronger(floor(x) > a * y, _estimated(floor(x) - a * y, -1), REAL)],
    "all_beyond": [
        lambda a, b: bounding.all_beyond(
            *(
                logic.cite("algebra", sp.Implies(e, c), REAL)
                for e, c in ((x > a, x**3 > a**3), (x >= y, x + b >= y + b))
            )
        )
    ],
    "root_bound": [lambda a, b, way=way: _root_bound(a, b, way) for way in (1, -1)],
    "guarded": [
        lambda a, b, way=way: bounding.guarded(_root_bound(a, b, way, REAL.assuming(y > b)), REAL.without(x))
        for way in (1, -1)
    ],
    "moved_edge": [
        lambda a, b, way=way, f=f: bounding.moved_edge(f(a), x, _estimated(floor(y), way))
        for way in (1, -1)
        for f in (
            lambda a: logic.cite("algebra", sp.Implies(x >= floor(y), x > y - 1 - a**2), REAL),
            lambda a: logic.cite("algebra", sp.Implies(x > y, x >= floor(y)), REAL),
            lambda a: logic.cite("algebra", sp.Implies(x > a, x <= y), REAL.assuming(x <= floor(y))),
        )
    ],
    "outgrow": [
        lambda a, b: fixed_point.outgrow(x >= y * log(x) ** 2 + a * y + b, _SLOW, 1 + abs(b)),
        lambda a, b: fixed_point.outgrow(x > y * (log(log(1 + x)) + a) * log(x), _SLOW, 1 + abs(b), 2),
        lambda a, b: fixed_point.outgrow(x >= sqrt(y * log(1 + 9 / x)) + a, _SLOW, 1 + abs(b)),
        lambda a, b: fixed_point.outgrow(x <= y / log(2 + (9 + a) / x), _SLOW, 1 + abs(b)),
    ],
    "iterate": [lambda a, b: fixed_point.iterate(x <= a * y * log(2 + x) + b, _SLOW)],
    "cite": [lambda a, b: logic.cite("algebra", x + y >= a + b, REAL, given(x >= a), given(y >= b))],
    "assume": [lambda a, b: given(log(x + a) >= b)],
    "instantiate": [
        lambda a, b: logic.instantiate(
            logic.cite("algebra", x + y**2 >= a, REAL, given(x >= a)), {x: b / y, y: log(x)}
        ),
        lambda a, b: logic.instantiate(logic.cite("algebra", y**2 > 0, REAL, given(x / y > a)), {x: 3 * y}),
    ],
    "discharge": [
        lambda a, b: logic.discharge(given(x >= a), REAL, given(x >= b)),
        lambda a, b: logic.discharge(given(log(x) <= x + abs(a)), REAL),
    ],
    "conjoin": [lambda a, b: logic.conjoin(given(x >= a), given(y <= b * x))],
    "implication": [lambda a, b: logic.implication(given(x >= a, y >= b), sqrt(x) >= b, REAL)],
    "evaluate": [lambda a, b: logic.evaluate(exp(x) >= 1 + 2 * y, {x: a, y: b})],
    "establish": [_proof],
    "chain": [lambda a, b: logic.chain(given(x + a > y), given(b <= y))],
    "solution_set": [lambda a, b, f=f: solution_sets.solution_set(_problem(f(a, b))) for f in _SOLVABLE],
    "sufficient": [lambda a, b, f=f: _inverted(f(a, b), False) for f in _SOLVABLE],
    "necessary": [lambda a, b, f=f: _inverted(f(a, b), True) for f in _SOLVABLE[:4]],
    "optimum": [
        lambda a, b: _closed(_extremum(Infimum, (x - y) ** 2 + b * x, a, a + 2)),
        lambda a, b: _closed(_extremum(Supremum, y * log(x) - (1 + a**2) * x), y > 0),
    ],
    "exchange": [
        lambda a, b: exchange(_extremum(Infimum, x / y + (1 + a**2) / x) <= 1 + b**2, y, Domain().assuming(y > 0))
    ],
    "by_points": [
        lambda a, b: _by_points(sp.Ge(_VALLEY, a * sqrt(y) + b), _VALLEY, None),
        lambda a, b: _by_points(sp.Le(_VALLEY, a + y + b), _VALLEY, a),
    ],
    "choose": [lambda a, b: comparisons.choose(_VALLEY, a * y + b, Domain().assuming(y > 0))],
    "restated": [_put_back, _put_in],
    "in_body": [_in_body],
    "inner_values": [_inner_values],
    "antiderivative": [
        lambda a, b, f=f: _closed(Integral(t, Between(a, y), f(b)), y >= a)
        for f in (lambda b: t * exp(b * t), lambda b: 1 / (t + b), lambda b: abs(t - b))
    ],
    "differencing": [
        lambda a, b: _closed(Sum(i**2 + a * i + b, (i, 1, n)), *COUNTS),
        lambda a, b: _closed(Sum(1 / ((i + a) * (i + a + 1)), (i, 1, n)), *COUNTS),
    ],
    "known_series": [lambda a, b: _closed(Sum((a * i + b) * y**i, (i, 1, oo)), y > 0, y < 1)],
    "constant_factor": [lambda a, b: constant_factor(Sum(sqrt((y + a) * i), (i, 1, n)), REAL.assuming(*COUNTS, y > 0))],
    "concave_mean": [
        lambda a, b: concave_mean(Integral(t, Between(0, 1), sqrt(a + log(1 / t)) + b * log(1 / t) ** 2), Domain())
    ],
    "compare_orders": [_order],
    "has_order": [_simplest],
}
