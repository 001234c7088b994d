"""The laws. Each is sound whatever its arguments, and its conclusion holds surely wherever it is defined.

Markov's and Chebyshev's inequalities, and all that follows from the inclusion of events, are `pointwise` inequalities
between indicators. The union bound is one too, with `at_extremum` and `one_term`.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import is_strict
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms import nodes
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.nodes import Between, Binder, Expectation, Extremum, Indicator, Inner, Norm, Total
from symbounds.kernel.laws.context import Context, Operator, applied, at, event_given, outermost, replaced, within_range
from symbounds.kernel.laws.linear import ONE, as_mean, factors_of, is_bounded, is_norm, is_regular
from symbounds.kernel.proof import Fact, Proved, Stuck, compared, routine_rule, rule

LINEAR = (Total, nodes.Integral, Expectation)
_CONTINUOUS = (sp.Add, sp.Mul, sp.exp, sp.log, sp.Abs, sp.Max, sp.Min, sp.Ge, sp.Le, sp.Eq)


def _require(*conditions: object) -> None:
    if not all(conditions):
        raise Stuck


def _require_positive(operator: Operator, context: Context, kinds: tuple[type, ...] = LINEAR) -> None:
    """That the operator keeps order, as an integral does only if it runs forwards."""
    _require(isinstance(operator, kinds))
    if isinstance(operator, nodes.Integral) and not context.is_inhabited(operator):
        _require(context.shows(build(sp.Le, operator.range.lo, operator.range.hi)))


def _require_sign(context: Context, term: sp.Expr, relation: str, facts: Sequence[Proved]) -> None:
    sign = compared(term, relation)
    _require(context.shows(sign) or any(fact.conclusion == sign and context.use(fact) == sign for fact in facts))


@routine_rule
def together(context: Context, *facts: Proved) -> Fact:
    return context.fact(sp.And(*map(context.use, facts), evaluate=False), *facts)


@routine_rule
def for_instance(context: Context, hypothesis: sp.Basic, *values: sp.Expr) -> Fact:
    """A hypothesis for all values, at some. Inside an expectation a random value would be averaged over."""
    _require(hypothesis in context.hypotheses)
    for value in values:
        _require(isinstance(hypothesis, nodes.ForAll))
        _require_element(hypothesis, value, context)
        hypothesis = at(hypothesis, value)
    return context.fact(hypothesis)


def _require_element(binder: Binder, value: sp.Expr, context: Context) -> None:
    is_averaged = any(binder.variable in part.free_symbols for part in binder.body.atoms(nodes.Statistic))
    _require(context.shows(*within_range(binder, value)), not (is_averaged and context.is_random(value)))


@rule
def pointwise(context: Context, operator: Operator, fact: Proved, *signs: Proved) -> Fact:
    """From f <= g at every point of its range to the same between its values. A product needs 0 <= f."""
    inner = context.inside(operator)
    known = inner.use(fact)
    _require_positive(operator, context, (*LINEAR, Extremum, nodes.Product))
    _require(isinstance(known, Relational) and known.rel_op != "!=")
    if isinstance(operator, nodes.Product) and known.rel_op != "==":
        _require_sign(inner, known.lts, ">=", signs)
    is_finite = isinstance(operator, Total | nodes.Minimum | nodes.Maximum) and context.is_inhabited(operator)
    is_weakened = is_strict(known) and not (is_finite or isinstance(operator, Expectation))
    relation = known.rel_op + "=" * is_weakened
    keeps_zero = not isinstance(operator, nodes.Product)
    sides = (side if side == 0 and keeps_zero else applied(operator, side) for side in known.args)
    return context.fact(sp.Rel(*sides, relation, evaluate=False), fact, *signs)


@rule
def one_term(context: Context, binder: Binder, value: sp.Expr, *signs: Proved) -> Fact:
    """An extremum is beyond each value, and a sum of terms that are not negative is at least each."""
    _require(isinstance(binder, Total | Extremum))
    _require_element(binder, value, context)
    if isinstance(binder, Total):
        _require_sign(context.inside(binder), binder.body, ">=", signs)
    relation = sp.Le if isinstance(binder, nodes.Infimum) else sp.Ge
    return context.fact(build(relation, binder, at(binder, value)), *signs)


def _is_continuous(term: sp.Basic, x: sp.Expr) -> bool:
    if term == x or x not in outermost(term, x.func):
        return True
    is_power = term.is_Pow and (term.exp.is_Rational or (term.base.is_Rational and term.base > 0))
    return (is_power or isinstance(term, _CONTINUOUS)) and all(_is_continuous(arg, x) for arg in term.args)


@rule
def at_extremum(context: Context, goal: sp.Basic, extremum: Extremum, fact: Proved) -> Fact:
    """What holds of every value holds of an extremum that is attained, and by continuity of any other."""
    _require(isinstance(extremum, Extremum))
    point, range_ = context.renamed(extremum, goal), extremum.range
    is_finite = isinstance(range_, Between) and range_.integer and is_bounded(extremum)
    _require(is_finite or isinstance(extremum, nodes.Minimum | nodes.Maximum) or _is_continuous(goal, extremum))
    _require(context.inside(point).use(fact) == replaced(goal, extremum, point.body))
    return Fact(goal, context.domain, (point.variable, extremum), (fact,))


def curvature(value: sp.Expr, context: Context) -> tuple[int, str] | None:
    """1 if a function is convex in its first argument and -1 if concave, with the sign that the argument needs."""
    if value.is_Pow:
        p = value.exp
        if context.shows(compared(p - 1, ">=")):
            return 1, "" if p.is_even else ">="
        if context.shows(compared(p, ">"), compared(1 - p, ">=")):
            return -1, ">="
        return (1, ">") if context.shows(compared(p, "<=")) else None
    if isinstance(value, sp.exp | sp.Abs) or (isinstance(value, Norm) and is_norm(value.kind)):
        return 1, ""
    return (-1, ">") if isinstance(value, sp.log) else None


@rule
def jensen(context: Context, operator: Operator, weight: sp.Expr, value: sp.Expr, *signs: Proved) -> Fact:
    """For the operator's mean of a convex or concave `value`, under a weight that is not negative."""
    _require_positive(operator, context)
    if (shape := curvature(value, context)) is None:
        raise Stuck
    (bend, sign), (x, *rest), inner = shape, value.args, context.inside(operator)
    _require(all(not part.free_symbols or context.is_constant(part, operator) for part in rest))
    _require_sign(inner, weight, ">=", signs)
    if sign:
        _require_sign(inner, x, sign, signs)
    total, mean = applied(operator, weight), applied(operator, weight * x)
    if isinstance(value, Norm | sp.Abs):
        bound = build(value.func, mean, *rest)
    else:
        bound = total * build(value.func, mean / total, *rest)
    return context.fact(build(sp.Ge if bend > 0 else sp.Le, applied(operator, weight * value), bound), *signs)


@rule
def cauchy_schwarz(context: Context, operator: Operator, f: sp.Expr, g: sp.Expr) -> Fact:
    """For functions that are real throughout the range."""
    _require(isinstance(operator, LINEAR))
    inner = context.inside(operator)
    # The square of a root would lose what the root needs.
    needs = {need for part in (f, g) for need in defined(part)} - set(defined(operator.body))
    _require(inner.is_number(f * g), inner.shows(*needs))
    product = applied(operator, f**2) * applied(operator, g**2)
    return context.fact(build(sp.Le, applied(operator, f * g) ** 2, product))


def _are_dual(one: tuple[sp.Basic, ...], other: tuple[sp.Basic, ...], context: Context) -> bool:
    p, q = (sp.Integer(2) if kind == context.euclidean else kind[0] if kind else None for kind in (one, other))
    if p is None or q is None or not (p.is_number and q.is_number):
        return any(a == () and b == (nodes.Opaque.between(["*"], []),) for a, b in ((one, other), (other, one)))
    return is_norm((p, q)) and bool(1 / p + 1 / q == 1)


@rule
def hoelder(context: Context, u: Norm, v: Norm) -> Fact:
    """An inner product is at most the product of dual norms. With Euclidean ones that is Cauchy-Schwarz."""
    _require(isinstance(u, Norm) and isinstance(v, Norm) and _are_dual(u.kind, v.kind, context))
    product = Inner(u.vector, v.vector)
    return context.fact(sp.And(build(sp.Le, product, u * v), build(sp.Le, -product, u * v)))


@rule
def triangle(context: Context, kind: tuple[sp.Basic, ...], *vectors: sp.Expr) -> Fact:
    _require(is_norm(kind))
    return context.fact(build(sp.Le, Norm(sp.Add(*vectors), *kind), sp.Add(*(Norm(v, *kind) for v in vectors))))


@rule
def reindex(context: Context, total: Total, shift: sp.Expr, direction: int, other: Between) -> Fact:
    """Puts shift + direction*i for the index i, and then moves the ends to those of the `other` range."""
    total = context.renamed(total, shift, other)
    i, (lo, hi) = total.variable, total.range.args[:2] if isinstance(total.range, Between) else (None, None)
    _require(total.func in (Total, nodes.Product) and is_regular(total, context) and direction in (1, -1))
    moved = total.func(i, other, at(total, shift + direction * i))
    ends = (lo - shift, hi - shift) if direction > 0 else (shift - hi, shift - lo)
    own = total.func(i, Between(*ends, integer=True), moved.body)
    _require(is_regular(own, context), is_regular(moved, context))
    if defined(moved.body):
        # No term may lie outside both ranges, where it need not be defined.
        overlaps = ((other.lo, ends[1]), (ends[0], other.hi))
        _require(context.shows(*(compared(last - first + 1, ">=") for first, last in overlaps if last != sp.oo)))
    sides: list[list[sp.Expr]] = [[total], [moved]]
    for start, stop in ((ends[0] - 1, other.lo - 1), (other.hi, ends[1])):
        if start != stop:
            is_ahead = stop == sp.oo or (start != sp.oo and context.shows(build(sp.Le, start, stop)))
            _require(is_ahead or start == sp.oo or context.shows(build(sp.Ge, start, stop)))
            first, last = (start, stop) if is_ahead else (stop, start)
            sides[is_ahead].append(total.func(i, Between(first + 1, last, integer=True), moved.body))
    join = sp.Add if total.func is Total else sp.Mul
    return context.fact(build(sp.Eq, *(join(*side) for side in sides)))


@rule
def logarithm_of_product(context: Context, product: nodes.Product, *signs: Proved) -> Fact:
    _require(isinstance(product, nodes.Product), is_bounded(product))
    _require_sign(context.inside(product), product.body, ">", signs)
    total = Total(product.variable, product.range, build(sp.log, product.body))
    return context.fact(sp.And(compared(product, ">"), build(sp.Eq, sp.log(product), total)), *signs)


@rule
def interchange(context: Context, outer: Binder, inner: Binder, region: Total | None = None) -> Fact:
    """Of two sums or integrals, of which `inner` is a factor of the other's body.

    If one range depends on the other, `region` is a double sum over the same pairs in the other order.
    """
    factors = list(map(as_mean, sp.Mul.make_args(outer.body)))
    _require(all(isinstance(b, Total | nodes.Integral) for b in (outer, inner)), inner in factors)
    factors.remove(inner)
    second = context.renamed(inner, outer, outer.variable)
    body, i, j = sp.Mul(*factors) * second.body, outer.variable, second.variable
    # Absolute convergence is assumed of unknown terms. Of a formula it may simply be false.
    is_finite = any(isinstance(b, Total) and is_bounded(b) for b in (outer, second))
    is_unknown = any({i, j} & part.free_symbols for part in body.atoms(nodes.Named, nodes.Statistic))
    _require(is_finite or is_unknown or context.inside(outer).inside(second).shows(compared(body, ">=")))
    if region is None:
        _require(i not in second.range.free_symbols)
        return context.fact(build(sp.Eq, outer, applied(second, applied(outer, body))))
    _require(all(isinstance(b, Total) and isinstance(b.range, Between) for b in (outer, inner, region, region.body)))
    _require(not region.free_symbols & {i, j})
    across = Total(i, substitute(region.body.range, {region.variable: j}), body)
    swapped = Total(j, region.range, across)
    for one, other in itertools.permutations([(outer, second), (swapped, across)]):
        pairs = context.inside(one[0]).inside(one[1])
        _require(all(pairs.shows(*within_range(binder, binder.variable)) for binder in other))
    return context.fact(build(sp.Eq, outer, swapped))


@rule
def split_integral(context: Context, integral: nodes.Integral, point: sp.Expr) -> Fact:
    _require(isinstance(integral, nodes.Integral), not point.is_infinite)
    x, (lo, hi) = integral.variable, integral.range.args[:2]
    _require(x not in point.free_symbols, context.shows(*Between(lo, hi).conditions(point)), point not in (lo, hi))
    parts = (nodes.Integral(x, Between(*ends), integral.body) for ends in ((lo, point), (point, hi)))
    return context.fact(build(sp.Eq, integral, sp.Add(*parts)))


@routine_rule
def congruence(context: Context, term: sp.Expr, fact: Proved) -> Fact:
    """Equal arguments give equal values."""
    _require(isinstance(equation := context.use(fact), sp.Eq))
    return context.fact(build(sp.Eq, term, replaced(term, *equation.args)), fact)


@rule
def conditioning(context: Context, mean: Expectation) -> Fact:
    """E[X | B] P(B) = E[X 1(B)]."""
    if not isinstance(mean, Expectation) or (event := event_given(mean, context)) is None:
        raise Stuck
    chance, joint = (Expectation(body * Indicator(event), mean.under) for body in (ONE, mean.body))
    return context.fact(build(sp.Eq, mean * chance, joint))


@rule
def independence(context: Context, mean: Expectation) -> Fact:
    """The mean of a product is the product of the means, if each factor has an independent variable to itself."""
    _require(isinstance(mean, Expectation) and not (mean.under or mean.given))
    body = mean.body
    exponent = body.args[0] if body.func is sp.exp else ONE
    if factor := next((x for x in sp.Mul.make_args(exponent) if isinstance(x, Total)), None):
        total = context.renamed(factor, exponent)
        body = nodes.Product(total.variable, total.range, build(sp.exp, exponent / factor * total.body))
    if isinstance(body, nodes.Product):
        product = context.renamed(body)
        source = _source(product.body, context.inside(product))
        _require(is_bounded(product), not context.is_random(applied(product, ONE)))
        _require(isinstance(source, nodes.Indexed) and product.variable in source.indices)
        return context.fact(build(sp.Eq, mean, applied(product, Expectation(product.body))))
    groups = sp.sift(factors_of(body), lambda factor: _source(factor, context))
    for one, other in itertools.combinations((x for x in groups if isinstance(x, nodes.Indexed)), 2):
        differences = (build(sp.Ne, *pair) for pair in zip(one.indices, other.indices, strict=False))
        _require(one.base != other.base or any(map(context.shows, differences)))
    return context.fact(build(sp.Eq, mean, sp.Mul(*(Expectation(sp.Mul(*group)) for group in groups.values()))))


def _require_independent_terms(total: Total, context: Context) -> None:
    _require(isinstance(total, Total), is_bounded(total), not context.is_random(applied(total, ONE)))
    source = _source(total.body, context.inside(total))
    _require(isinstance(source, nodes.Indexed) and total.variable in source.indices)


@rule
def variance_of_sum(context: Context, total: Total) -> Fact:
    """The variances of independent terms add up."""
    _require_independent_terms(total, context)
    return context.fact(build(sp.Eq, nodes.Variance(total), applied(total, nodes.Variance(total.body))))


@rule
def hoeffding(context: Context, total: Total, low: sp.Expr, high: sp.Expr, level: sp.Expr, *signs: Proved) -> Fact:
    """Both tails of a sum of independent terms that lie between two constants."""
    _require_independent_terms(total, context)
    _require(is_regular(total, context))
    inner, count = context.inside(total), total.range.hi - total.range.lo + 1
    constants = sp.Tuple(low, high, level, count)
    _require(not context.is_random(constants), total.variable not in constants.free_symbols)
    for margin in (total.body - low, high - total.body):
        _require_sign(inner, margin, ">=", signs)
    _require_sign(context, level, ">=", signs)
    # A fact among the others may give the sum of the means.
    means = applied(total, Expectation(total.body))
    equations = (context.use(fact) for fact in signs if isinstance(fact.conclusion, sp.Eq))
    deviation = total - next((equation.rhs for equation in equations if equation.lhs == means), means)
    bound = build(sp.exp, -2 * level**2 / (count * (high - low) ** 2))
    tails = (build(sp.Le, nodes.Probability(build(sp.Ge, side * deviation, level)), bound) for side in (1, -1))
    return context.fact(sp.And(*tails), *signs)


def _source(term: sp.Expr, context: Context) -> sp.Expr:
    """The one independent variable that a term depends on."""
    independent, hole = context.letters["independent"], sp.Dummy()
    for x in outermost(term, sp.Symbol, nodes.Indexed):
        is_fixed_index = x.is_Symbol or not any(map(context.is_random, x.indices))
        if (x if x.is_Symbol else x.base) in independent and is_fixed_index:
            _require(not context.is_random(replaced(term, x, hole), bound=(hole,)))
            return x
    raise Stuck
