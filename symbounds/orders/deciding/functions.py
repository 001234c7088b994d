"""Series of the functions beyond `exp`, `log` and powers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce

import sympy as sp

from symbounds.expr.errors import Undecided
from symbounds.expr.functions import FUNCTIONS, BinomialSum, BinomialTail, U, declaration_of, kl
from symbounds.expr.rebuild import build, differentiated, instance, substitute
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.signs import NONNEGATIVE, POSITIVE, ZERO
from symbounds.expr.terms.nodes import Extremum, Integral, Product
from symbounds.kernel.algebra.signs import is_whole
from symbounds.orders.expansion import factorials
from symbounds.orders.expansion.expand import Expander
from symbounds.orders.expansion.extrema import same_order
from symbounds.orders.expansion.profiles import profile
from symbounds.orders.expansion.roots import locate
from symbounds.orders.expansion.series import BOUNDED, ONE, SMALL, Atom, Below, Compare, Fact, Logic, Series
from symbounds.orders.expansion.sums import expand_product, expand_sum
from symbounds.orders.guessing.balances import balances


def expand_special(expand: Expander, expr: sp.Expr) -> Series | None:
    if isinstance(expr, Extremum):
        return expand.theta(same_order(expand.regime, expr))
    if expr.is_Add and (found := profile(expand.regime, expr)):
        return expand.theta(found[1]) * found[0]
    return _RULES.get(type(expr), _declared)(expand, expr)


def _declared(expand: Expander, expr: sp.Expr) -> Series | None:
    """By a function's definition, Taylor's series, its form near an end of its span, or else by bounds on it."""
    function = declaration_of(expr)
    if function is None or expand.regime.moves(*expr.args[:-1]):
        return None
    if function.definition:
        return expand(instance(function.definition, *expr.args))
    argument, x = function.arguments[-1], expr.args[-1]
    centre, ends = _settles(expand, expand(x)), argument.span.limits
    is_inside = centre is not None and all(
        expand.constants.sign(centre - end).definite == side for end, side, _ in ends
    )
    if is_inside and argument.smooth:
        return _analytic(expand, expr, centre)
    for end, side, is_open in ends:
        if not expand.holds(Compare(expand(side * (x - end)), POSITIVE if is_open else NONNEGATIVE)):
            raise Undecided(f"{expr} could not be shown to be real near the limit")
    for end, form in function.near.items():
        if expand.grows(x * sp.sign(end)) if end in (sp.oo, -sp.oo) else centre == end:
            return expand.up_to(*map(expand, instance(form, x)))
    if (pairs := function.between(*expr.args)) and expand.nonnegative(x):
        lo, hi = pairs[0]
        is_tight = expand.holds(Below(expand(hi - lo), expand(lo), strict=True))
        return expand.up_to(expand(lo), expand(hi - lo)) if is_tight else expand.between(expr, lo, hi)
    return expand.between(expr, function.values.lo, function.values.hi) if len(function.values.limits) == 2 else None


def _settles(expand: Expander, series: Series) -> sp.Expr | None:
    """The constant that a series tends to."""
    return series.constant_term if all(expand.scale.is_small(m) for m in series.terms if m) else None


def _analytic(expand: Expander, expr: sp.Expr, centre: sp.Expr) -> Series:
    """Taylor's series in the last argument."""
    f, small = expr.func(*expr.args[:-1], x := sp.Dummy()), expand(expr.args[-1]) - centre
    return expand.taylor(small, lambda k: substitute(reduce(differentiated, [x] * k, f), {x: centre}) / sp.factorial(k))


def _by_cases(expand: Expander, expr: sp.Expr, *cases: tuple[Fact, Series]) -> Series:
    """An atom that has the value of a case whose condition holds."""

    def describe(value: Series) -> Iterator[Fact]:
        yield Logic("or", tuple(condition & Compare(value, ZERO, series) for condition, series in cases))

    return expand.scale.unknown(expr, describe)


def _extreme(expand: Expander, expr: sp.Expr) -> Series:
    scale, way = expand.scale, -1 if isinstance(expr, sp.Min) else 1

    def of_two(first: Series, second: Series) -> Series:
        lead = (first - second) * way
        for fact, winner in ((lead >= 0, first), (lead <= 0, second)):
            if scale.holds(fact):
                return winner
        tops = scale.leaders(first) + scale.leaders(second)
        if len(tops) == 2 and (top := tops[0][0]) == tops[1][0] and scale.term_sign(top, sp.S.One).is_positive:
            # The fixed symbols decide which is greater.
            rest = Series((m, sp.S.One) for side in (first, second) for m in side.terms if m != top)
            return expand.up_to(Series.term(build(sp.Max if way > 0 else sp.Min, *(c for _, c in tops)), top), rest)
        return _by_cases(expand, expr, (lead >= 0, first), (lead < 0, second))

    options = [expand(arg) for arg in expr.args]
    return of_two(options[0], -options[0]) if isinstance(expr, sp.Abs) else reduce(of_two, options)


def _piecewise(expand: Expander, expr: sp.Expr) -> Series:
    cases: list[tuple[Fact, Series]] = []
    earlier: Fact = Logic("or", ())
    for value, condition in expr.args:
        fact = expand.fact(condition)
        if not expand.scale.holds(~fact):
            cases.append((~earlier & fact, expand(value)))
            earlier |= fact
            if expand.scale.holds(fact) or (cases[1:] and expand.scale.holds(earlier)):
                return _by_cases(expand, expr, *cases) if cases[1:] else cases[0][1]
    raise Undecided(f"no case of {expr} could be shown to apply near the limit")


def _rounded(expand: Expander, expr: sp.Expr) -> Series:
    (argument,) = expr.args
    if is_whole(argument, expand.regime.domain):
        return expand(argument)
    # The floor of x is x less a fraction; the ceiling is minus the floor of -x.
    way, scale = -FUNCTIONS[expr.func].rounds, expand.scale
    x = expand(argument) * way
    if (centre := _settles(expand, x)) is not None:
        for whole in (build(sp.floor, centre), build(sp.floor, centre) - 1):
            if scale.holds((x - whole >= 0) & (x - whole - 1 < 0)):
                return Series.term(whole * way)
    if scale.holds(Below(ONE, x, strict=True)):
        fraction = Atom(sign=NONNEGATIVE, size=BOUNDED)
        fraction.facts.append(fraction.series < 1)
        return (x - fraction.series) * way

    def describe(value: Series) -> Iterator[Fact]:
        floor = value * way
        yield (floor <= x) & (x < floor + 1)
        yield from ((x - k >= 0) & (floor >= k) | (x - k < 0) & (floor <= k - 1) for k in (-1, 0, 1))

    return scale.unknown(expr, describe)


def _large_root(expand: Expander, c: sp.Expr, way: int) -> Series | None:
    """The root of u = c + way log(u), for a large c with one leading term. Each round divides the error by c."""
    if not expand.depth or len(expand.scale.leaders(expand(c))) > 1:
        return None
    root = expand.up_to(expand(c), expand.log(expand(c)))
    for _ in range(expand.depth - 1):
        root = expand.absorb(expand(c) + expand.log(root) * way)
    return root


def _lower_lambert(expand: Expander, expr: sp.Expr) -> Series | None:
    (c,) = expr.args
    if expand.grows(c):
        if root := _large_root(expand, c, 1):
            return root
        if expand.depth > 2:
            return expand.up_to(expand(c + sp.log(c)), expand(sp.log(c) / c))
    return _declared(expand, expr)


def _lambert(expand: Expander, expr: sp.Expr) -> Series | None:
    x, *branch = expr.args
    if branch:
        return None
    if expand.grows(x) and (root := _large_root(expand, sp.log(x), -1)):
        return root
    centre = _settles(expand, expand(x))
    if centre == 0:
        return expand.taylor(expand(x), lambda k: sp.Integer(-k) ** (k - 1) / sp.factorial(k) if k else sp.S.Zero)
    if centre is not None and expand.constants.sign(centre).is_positive:
        return _analytic(expand, expr, centre)
    expand.require(expr, x)
    return expand.between(expr, sp.log(1 + x) / 2, sp.log(1 + x))


def _relative_entropy(expand: Expander, expr: sp.Expr) -> Series:
    q, p = expr.args
    expand.require(expr, q, 1 - q)
    expand(sp.log(p) + sp.log(1 - p))
    if not expand.depth:
        return expand.between(expr, (p - q) ** 2 / (2 * (p + q)), (p - q) ** 2 / (p * (1 - p)))
    return expand(expr.rewrite(sp.log, deep=False))


def _root(expand: Expander, root: ImplicitRoot) -> Series:
    anchor, way, offset, constant = locate(expand.regime, root, balances)
    distance = expand.theta(offset) if constant is None else expand(offset) * (Atom(size=SMALL).series + constant)
    return expand.absorb(expand(anchor) + distance * way)


_RULES: dict[type, Callable[[Expander, sp.Expr], Series | None]] = {
    **dict.fromkeys((sp.Max, sp.Min, sp.Abs), _extreme),
    **dict.fromkeys((sp.floor, sp.ceiling), _rounded),
    **dict.fromkeys((sp.factorial, sp.gamma), factorials.gamma),
    **dict.fromkeys((sp.Sum, Integral), expand_sum),
    sp.Piecewise: _piecewise,
    sp.binomial: factorials.binomial,
    BinomialSum: factorials.binomial_sum,
    BinomialTail: factorials.binomial_tail,
    U: _lower_lambert,
    sp.LambertW: _lambert,
    kl: _relative_entropy,
    Product: expand_product,
    ImplicitRoot: _root,
}
