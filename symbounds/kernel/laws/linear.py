"""A normal form of terms, by the linearity of sums, integrals, expectations and inner products.

A probability and a variance become expectations. An operator keeps one monomial, without the factors that are constant
under it. Sums stand outside inner products, and those outside expectations where they can.
"""

from __future__ import annotations

import itertools
import math
from functools import lru_cache

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.budget import tick
from symbounds.expr.domain import gap, is_integer
from symbounds.expr.rebuild import build
from symbounds.expr.symbols import Bound
from symbounds.expr.terms import nodes
from symbounds.expr.terms.nodes import Between, Binder, Expectation, Indicator, Inner, Norm, Statistic, Total
from symbounds.kernel.laws.context import Context, Operator, applied, at, events_given, over
from symbounds.kernel.proof import Stuck, compared

_MOST_MONOMIALS, _MOST_POWER, _MOST_WRITTEN_OUT = 200, 4, 4
ONE = sp.S.One


@lru_cache(maxsize=8192)
def as_mean(node: sp.Basic) -> sp.Basic:
    """A statistic as the expectation that defines it, and SymPy's sum as a binder."""
    if isinstance(node, nodes.Probability):
        return applied(node, Indicator(node.body))
    if isinstance(node, nodes.Variance | nodes.Covariance):
        pair = node.body if isinstance(node, nodes.Covariance) else (node.body, node.body)
        if len(pair) != 2:
            raise Stuck
        return applied(node, sp.Mul(*(x - applied(node, x) for x in pair)))
    return nodes.as_total(node) if isinstance(node, sp.Sum) else node


@lru_cache(maxsize=8192)
def normal(term: sp.Basic, context: Context) -> sp.Basic:
    """Equal to the term wherever that is defined."""
    tick()
    term = as_mean(term)
    if not term.args or isinstance(term, nodes.Opaque | nodes.ForAll | nodes.Exists):
        return term
    if isinstance(term, Indicator):
        return _indicator(term.event, context)
    if isinstance(term, Binder | Expectation):
        return _operated(context.renamed(term), context)
    args = [normal(arg, context) for arg in term.args]
    if isinstance(term, Norm):
        return _norm(args[0], term.kind, context)
    if isinstance(term, Inner) and len(args) == 2:
        return _inner(args[0], args[1], context)
    value = sp.Implies(*args, evaluate=False) if isinstance(term, sp.Implies) else build(term.func, *args)
    return sp.Add(*monomials(value, context)) if isinstance(value, sp.Expr) else value


def monomials(term: sp.Expr, context: Context) -> list[sp.Expr]:
    """Terms that add up to a combination of normal forms. No denominator is multiplied out."""
    if term.is_Add:
        return [part for arg in term.args for part in monomials(arg, context)]
    base, power = term.args if term.is_Pow else (term, ONE)
    if isinstance(base, Indicator) and power.is_Rational and power > 0:
        return [base]
    if isinstance(base, sp.Abs) and power.is_even:
        return monomials(base.args[0] ** power, context)
    if power == 2 and is_compound_euclidean(base, context):
        return list(sp.Add.make_args(_inner(base.vector, base.vector, context)))
    is_power = base.is_Add and power.is_Integer and 1 < power <= _MOST_POWER
    if not (term.is_Mul or is_power):
        return [term]
    factors = [monomials(factor, context) for factor in ([base] * int(power) if is_power else term.args)]
    if math.prod(map(len, factors)) > _MOST_MONOMIALS:
        raise Stuck
    products = (sp.Mul(*choice) for choice in itertools.product(*factors))
    return [part for product in products for part in ([term] if product == term else monomials(product, context))]


def is_compound_euclidean(term: sp.Basic, context: Context) -> bool:
    return isinstance(term, Norm) and term.kind == context.euclidean and isinstance(term.vector, sp.Add | Total)


def factors_of(monomial: sp.Expr) -> list[sp.Expr]:
    """With an exponential of a sum taken apart."""
    factors = sp.Mul.make_args(monomial)
    exponents = [term for factor in factors if factor.func is sp.exp for term in sp.Add.make_args(factor.args[0])]
    return [factor for factor in factors if factor.func is not sp.exp] + [build(sp.exp, term) for term in exponents]


def _indicator(event: sp.Basic, context: Context) -> sp.Expr:
    if isinstance(event, sp.Not):
        return ONE - _indicator(event.args[0], context)
    if isinstance(event, sp.And):
        return normal(sp.Mul(*map(Indicator, event.args)), context)
    if isinstance(event, sp.Or):
        return normal(ONE - sp.Mul(*(ONE - Indicator(part) for part in event.args)), context)
    if isinstance(event, nodes.Exists | nodes.ForAll) and context.is_inhabited(event):
        kind = nodes.Maximum if isinstance(event, nodes.Exists) else nodes.Minimum
        return normal(kind(event.variable, event.range, Indicator(event.body)), context)
    if not isinstance(event, Relational):
        return Indicator(event)
    margin = _simplest_margin(normal(gap(event), context), context)
    if event.rel_op in ("==", "!="):
        equal = Indicator(compared(-margin if margin.could_extract_minus_sign() else margin, "=="))
        return equal if event.rel_op == "==" else ONE - equal
    if event.rel_op in ("<", ">"):
        for term in sp.Add.make_args(margin):
            weight, end = term.as_coeff_Mul()
            if end.func is (nodes.Supremum if weight > 0 else nodes.Infimum):
                near = context.renamed(end, margin)
                passed = compared(margin - term + weight * near.body, ">")
                return _indicator(nodes.Exists(near.variable, near.range, passed), context)
    return Indicator(compared(margin, ">" if event.rel_op in ("<", ">") else ">="))


def _simplest_margin(margin: sp.Expr, context: Context) -> sp.Expr:
    """One of the same sign: without an exponential or a logarithm on both sides, and without a positive factor."""
    low, high = sp.sift(sp.Add.make_args(margin), lambda term: term.could_extract_minus_sign(), binary=True)
    if len(low) == len(high) == 1:
        sides = high[0], -low[0]
        if all(side.func is sp.log for side in sides):
            return _simplest_margin(sides[0].args[0] - sides[1].args[0], context)
        factors = [[factor for factor in factors_of(side) if factor != 1] for side in sides]
        if all(factor.func is sp.exp for side in factors for factor in side):
            above, below = (sp.Add(*(factor.args[0] for factor in side)) for side in factors)
            return _simplest_margin(above - below, context)
    factors = sp.Mul.make_args(sp.factor_terms(margin, clear=True))
    return sp.Add(*monomials(sp.Mul(*(x for x in factors if not context.shows(compared(x, ">")))), context))


def _operated(operator: Operator, context: Context) -> sp.Expr:
    if isinstance(operator, Binder) and isinstance(range_ := operator.range, Between):
        ends = (normal(end, context) for end in range_.args[:2])
        operator = operator.func(operator.variable, range_ := Between(*ends, *range_.args[2:]), operator.body)
        count = range_.hi - range_.lo + 1
        if isinstance(operator, Total | nodes.Product) and count.is_Integer and count <= _MOST_WRITTEN_OUT:
            join = sp.Add if isinstance(operator, Total) else sp.Mul
            return normal(join(*(at(operator, range_.lo + k) for k in range(count))), context)
    inner = context.inside(operator)
    body = normal(operator.body, inner)
    if isinstance(operator, nodes.Extremum):
        return _extremum(operator, body, context)
    if isinstance(operator, nodes.Product):
        return _product(operator, body, context)
    parts = []
    for monomial in sp.Add.make_args(body):
        constants, moving = sp.sift(factors_of(monomial), lambda x: context.is_constant(x, operator), binary=True)
        parts.append(sp.Mul(*constants) * _of_monomial(operator, moving, context) if monomial != 0 else monomial)
    return sp.Add(*monomials(sp.Add(*parts), context))


def _extremum(operator: nodes.Extremum, body: sp.Expr, context: Context) -> sp.Expr:
    """Without a constant term or a positive constant factor. One that has a value has a range that is not empty."""
    constants, moving = sp.sift(sp.Add.make_args(body), lambda x: context.is_constant(x, operator), binary=True)
    if not moving or body.has(Indicator):
        return _closed(operator, body)
    factors = sp.Mul.make_args(sp.factor_terms(sp.Add(*moving), clear=True))
    sizes = (abs(x) if x.is_Rational else x for x in factors if context.is_constant(x, operator))
    scale = sp.Mul(*(x for x in sizes if context.shows(compared(x, ">"))))
    rest = sp.Add(*(part for x in moving for part in monomials(x / scale, context)))
    return sp.Add(*constants) + scale * _closed(operator, rest)


def _of_monomial(operator: Operator, factors: list[sp.Expr], context: Context) -> sp.Expr:
    if not factors:
        return mass(operator, context)
    body = sp.Mul(*factors)
    for inner in (x for x in factors if isinstance(x, Expectation) and isinstance(operator, Expectation)):
        # The tower property.
        is_outermost = not (operator.under or operator.given or inner.under)
        if is_outermost and not events_given(inner, context) and context.is_constant(body / inner, inner):
            return normal(Expectation(body / inner * inner.body), context)
    for base, power in (factor.as_base_exp() for factor in factors if isinstance(operator, Statistic)):
        is_sum = isinstance(base, Total) and power.is_Integer and power > 0 and is_bounded(base)
        if is_sum and context.is_constant(applied(base, ONE), operator):
            total = context.renamed(base, body, operator)
            return normal(applied(total, applied(operator, body / base * total.body)), context)
        if isinstance(base, Inner) and power == 1 and len(base.args) == 2 and context.is_number(body):
            for moving, steady in (base.args, base.args[::-1]):
                if context.is_constant(steady, operator):
                    return normal(Inner(applied(operator, body / base * moving), steady), context)
    return _closed(operator, body)


def _product(operator: Binder, body: sp.Expr, context: Context) -> sp.Expr:
    if not is_bounded(operator):
        return _closed(operator, body)
    total = Total(*operator.args)
    constants, moving = sp.sift(factors_of(body), lambda x: context.is_constant(x, operator), binary=True)
    exponentials, others = sp.sift(moving, lambda x: x.func is sp.exp, binary=True)
    power = build(sp.Pow, sp.Mul(*constants), mass(total, context)) if constants else ONE
    exponent = normal(applied(total, sp.Add(*(factor.args[0] for factor in exponentials))), context)
    return power * build(sp.exp, exponent) * sp.Mul(*(_closed(operator, factor) for factor in others))


def is_bounded(binder: Binder) -> bool:
    return not isinstance(binder.range, Between) or not any(end.is_infinite for end in binder.range.args[:2])


def mass(operator: Operator, context: Context) -> sp.Expr:
    """The value of a linear operator at 1."""
    if isinstance(operator, Statistic):
        return ONE
    range_ = operator.range
    if not is_bounded(operator):
        raise Stuck
    if isinstance(range_, nodes.Member) and range_.args[0] == operator.variable not in range_.args[1].free_symbols:
        return nodes.Cardinality(range_.args[1])
    if isinstance(operator, nodes.Integral):
        return range_.hi - range_.lo
    if isinstance(range_, Between) and is_regular(operator, context):
        return range_.hi - range_.lo + 1
    return _closed(operator, ONE)


def is_regular(total: Binder, context: Context) -> bool:
    """Whether it runs over integers, and ends no earlier than just before it starts."""
    range_ = total.range
    if not (isinstance(range_, Between) and range_.integer) or range_.lo_open:
        return False
    if range_.hi == sp.oo:
        return context.shows(is_integer(range_.lo))
    ends = is_integer(range_.lo), is_integer(range_.hi), compared(range_.hi - range_.lo + 1, ">=")
    return not range_.hi_open and context.shows(*ends)


def _height(term: sp.Basic) -> int:
    return isinstance(term, Binder) + max(map(_height, term.args), default=0)


def _closed(operator: Operator, body: sp.Expr) -> sp.Expr:
    """With a variable that depends only on the depth of the binders within, so that equal terms look alike."""
    if not isinstance(operator, Binder):
        return applied(operator, body)
    depth = max(_height(body), _height(operator.range))
    return over(applied(operator, body), Bound("ijk"[depth % 3] + "'" * (depth // 3)))


def coordinates(vector: sp.Expr, context: Context) -> dict[sp.Expr, sp.Expr]:
    """A normal form as a combination of vectors, each with its scalar."""
    found: dict[sp.Expr, sp.Expr] = {}
    for monomial in sp.Add.make_args(vector) if vector != 0 else ():
        scalars, others = sp.sift(sp.Mul.make_args(monomial), context.is_number, binary=True)
        if not others:
            raise Stuck
        found[sp.Mul(*others)] = found.get(sp.Mul(*others), sp.S.Zero) + sp.Mul(*scalars)
    return {basis: found[basis] for basis in sp.ordered(found)}


def is_norm(kind: tuple[sp.Basic, ...]) -> bool:
    """The count of entries that are not 0 is written like one, and so is a power below 1."""
    return not any(index.is_number and not (index == sp.oo or (index.is_Rational and index >= 1)) for index in kind)


def _norm(vector: sp.Basic, kind: tuple[sp.Basic, ...], context: Context) -> sp.Expr:
    if not isinstance(vector, sp.Expr) or not is_norm(kind):
        return Norm(vector, *kind)
    parts = coordinates(vector, context)
    if not parts:
        return sp.S.Zero
    first, *others = parts.values()
    if all((other / first).is_Rational for other in others):
        scale = first
    else:
        scale = -ONE if first.could_extract_minus_sign() else ONE
    unit = sp.Add(*monomials(sp.Add(*(weight / scale * basis for basis, weight in parts.items())), context))
    size = next((s for s in (scale, -scale) if context.shows(compared(s, ">="))), build(sp.Abs, scale))
    return size * Norm(unit, *(context.euclidean if kind == (2,) else kind))


def _inner(left: sp.Basic, right: sp.Basic, context: Context) -> sp.Expr:
    if not (isinstance(left, sp.Expr) and isinstance(right, sp.Expr)):
        raise Stuck
    pairs = itertools.product(coordinates(left, context).items(), coordinates(right, context).items())
    return sp.Add(*monomials(sp.Add(*(a * b * _pairing(u, v, context) for (u, a), (v, b) in pairs)), context))


def _pairing(u: sp.Expr, v: sp.Expr, context: Context) -> sp.Expr:
    for one, other in ((u, v), (v, u)):
        if isinstance(one, Total):
            total = context.renamed(one, other)
            return normal(applied(total, Inner(total.body, other)), context)
    return Norm(u, *context.euclidean) ** 2 if u == v else Inner(*sp.ordered([u, v]))
