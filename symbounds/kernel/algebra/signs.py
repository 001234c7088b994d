"""Signs that follow from an expression's form and the domain, without a search."""

from __future__ import annotations

from functools import lru_cache, reduce

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.budget import tick
from symbounds.expr.domain import Domain, gap, is_integer, is_strict
from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions import BinomialSum, BinomialTail, declaration_of
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.rebuild import instance, substitute
from symbounds.expr.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Sign
from symbounds.expr.terms.nodes import Between, Binder, Extremum, Integral
from symbounds.kernel.evaluation import exact
from symbounds.kernel.evaluation.balls import truth
from symbounds.kernel.evaluation.intervals import Interval, enclose
from symbounds.kernel.proof import Inequality, is_unbounded, narrowed_if_possible

_MOST_DEGREE = 8
_KEEP_INTEGERS = (sp.Add, sp.Mul, sp.Pow, sp.Max, sp.Min, sp.Abs, sp.factorial, sp.binomial)


def sign_on(expr: sp.Expr, domain: Domain) -> Sign:
    """The sign of `expr` at every point of the domain where it is defined."""
    return _sign(expr, domain, 2)


def evident(condition: sp.Basic, domain: Domain) -> bool:
    """True only if the condition holds at every point of the domain where it is defined."""
    return decided(condition, domain) is True


def decided(condition: sp.Basic, domain: Domain) -> bool | None:
    """True or False if the condition evidently is so throughout the domain."""

    def relation(r: Relational) -> bool | None:
        return r in domain.constraints or sign_on(r.lhs - r.rhs, domain).satisfies(r.rel_op)

    if isinstance(condition, sp.Contains) and condition.args[1] == sp.S.Integers and condition.free_symbols:
        return is_whole(condition.args[0], domain) or None
    try:
        return truth(condition, relation)
    except Undecided:
        return None


def is_whole(expr: sp.Expr, domain: Domain) -> bool:
    """True only if the value is an integer wherever it is defined in the domain."""
    if expr.is_Atom:
        return bool(domain.range(expr).integer if expr.is_Symbol else expr.is_Integer)
    if is_integer(expr) in domain.constraints or ((function := declaration_of(expr)) and function.whole):
        return True
    if not isinstance(expr, _KEEP_INTEGERS) or not all(is_whole(arg, domain) for arg in expr.args):
        return False
    return not expr.is_Pow or sign_on(expr.exp, domain).is_nonnegative


def in_scope(binder: Binder, domain: Domain) -> Domain:
    """A domain for the body of a binder."""
    outside = domain.without(binder.variable)
    return narrowed_if_possible(outside, binder.condition)


def image(expr: sp.Expr, domain: Domain) -> Interval | None:
    """An interval around the values of `expr` on the ranges of a domain. Raises `Undefined` if it surely has none."""
    with precision(96):
        box = {x: Interval.between(domain.range(x).lo, domain.range(x).hi) for x in expr.free_symbols}
        return enclose(expr, box, where_defined=True)


@lru_cache(maxsize=20_000)
def _sign(expr: sp.Expr, domain: Domain, effort: int) -> Sign:
    """`effort` is the number of constraints that may be combined."""
    tick()
    try:
        if is_unbounded(expr):
            return {sp.oo: POSITIVE, -sp.oo: NEGATIVE}.get(expr, ANY)
        if not expr.free_symbols:
            return ANY if (found := exact.sign(expr)) is None else Sign({found})
        best = ANY
        for method in (_by_form, _by_intervals, _by_coefficients, _by_constraints, _by_logs):
            if (sign := method(expr, domain, effort)).is_exact:
                return sign
            best = best or sign
        return best
    except Undefined:
        return ANY


def _by_form(expr: sp.Expr, domain: Domain, effort: int) -> Sign:
    def of(part: sp.Expr) -> Sign:
        return _sign(part, domain, effort)

    if expr.is_Mul:
        return reduce(Sign.__mul__, map(of, expr.args))
    if expr.is_Add:
        found = sum(map(of, expr.args), ZERO) or _of_two_terms(expr, domain, effort)
        return found or (of(factored) if len(expr.args) <= 4 and (factored := _common_factor(expr)).is_Mul else ANY)
    if expr.is_Pow:
        return _of_power(of(expr.base), expr.exp)
    if isinstance(expr, sp.log):
        return of(expr.args[0] - 1) or _of_log_of_product(expr.args[0], domain, effort)
    if isinstance(expr, BinomialSum | BinomialTail):
        inside = isinstance(expr, BinomialSum) or of(1 - expr.args[2]).is_positive
        return POSITIVE if inside and of(expr.args[1]).is_nonnegative else NONNEGATIVE
    if isinstance(expr, sp.Max | sp.Min):
        pick, signs = max if isinstance(expr, sp.Max) else min, list(map(of, expr.args))
        return Sign.between(pick(map(min, signs)), pick(map(max, signs)))
    if isinstance(expr, Extremum):
        # Values of one sign may close in on 0.
        body = _sign(expr.body, in_scope(expr, domain), effort)
        return body | ZERO if expr.sense in body else body
    if isinstance(expr, Integral) and isinstance(span := expr.range, Between):
        width = POSITIVE if span.hi == sp.oo or span.lo == -sp.oo else of(span.hi - span.lo)
        between = in_scope(Integral(expr.variable, Between(span.lo, span.hi, True, True), expr.body), domain)
        return width * _sign(expr.body, between, effort) if width.is_nonnegative else ANY
    if (function := declaration_of(expr)) is None:
        return ANY
    if function.rounds:
        argument = of(expr.args[0])
        return argument if argument.definite == function.rounds else argument | ZERO
    by_form = of(instance(function.sign, *expr.args)) if function.sign else ANY
    return by_form or of(function.values.lo) + (POSITIVE if function.values.lo_open else NONNEGATIVE)


def _common_factor(total: sp.Add) -> sp.Expr:
    products = [sp.Mul.make_args(term) for term in total.args]
    shared = {factor for factor in products[0] if not factor.is_Number and all(factor in p for p in products)}
    return sp.Mul(*shared, sp.Add(*(sp.Mul(*(f for f in p if f not in shared)) for p in products))) if shared else total


def _of_log_of_product(product: sp.Expr, domain: Domain, effort: int) -> Sign:
    powers = [f for f in sp.Mul.make_args(product) if not f.as_base_exp()[1].is_Number]
    if not powers or not all(_sign(f.as_base_exp()[0], domain, effort).is_positive for f in powers):
        return ANY
    return sum((_sign(part - 1, domain, effort) for part in (*powers, product / sp.Mul(*powers))), ZERO)


def _of_power(base: Sign, exponent: sp.Expr) -> Sign:
    if exponent.is_Rational and exponent < 0 and base.direction:
        base &= NONZERO
    if exponent.is_Integer and exponent % 2:
        return base
    if exponent.is_Rational or base.is_nonnegative:
        return POSITIVE if base.definite or (exponent.is_Rational and exponent < 0) else NONNEGATIVE
    return ANY


def _of_two_terms(expr: sp.Add, domain: Domain, effort: int) -> Sign:
    """The sign of c (b**y - 1) is that of c y (b - 1)."""
    constant, term = expr.as_coeff_Add()
    scale, power = term.as_coeff_Mul()
    base, exponent = power.as_base_exp()
    if scale != -constant or not isinstance(power, sp.Pow | sp.exp) or not _sign(base, domain, effort).is_positive:
        return ANY
    return _sign(scale, domain, effort) * _sign(exponent, domain, effort) * _sign(base - 1, domain, effort)


def _by_intervals(expr: sp.Expr, domain: Domain, effort: int) -> Sign:
    found = None if expr.has(Extremum) else image(expr, domain)
    return found.sign if found else ANY


def _by_coefficients(expr: sp.Expr, domain: Domain, effort: int) -> Sign:
    """Maps each range onto the positive reals; a polynomial whose coefficients then share a sign has that sign."""
    if not (expr.is_Add or expr.is_Symbol):
        return ANY
    if any(p.exp.is_Integer and abs(p.exp) > _MOST_DEGREE for p in expr.atoms(sp.Pow)):
        return ANY
    numerator, denominator = expr.as_numer_denom()
    if denominator.free_symbols:
        return _sign(numerator, domain, effort) * _of_power(_sign(denominator, domain, effort), sp.S.NegativeOne)
    symbols = list(expr.free_symbols)
    if len(symbols) > 6 or not expr.is_polynomial(*symbols) or expr.atoms(sp.Function, sp.Max, sp.Min, sp.Sum):
        return ANY
    ring = sp.ring(symbols, sp.QQ)[0]
    try:
        polynomial = ring.from_expr(expr)
    except ValueError:
        return ANY
    if not polynomial:
        return ZERO
    closed = []
    for i, x in enumerate(symbols):
        ends = [end for end in domain.range(x).limits if end.value.is_finite]
        if not ends:
            return ANY
        # x is at the first end for t = 0, and nears the other as t grows.
        t, degree = ring.gens[i], polynomial.degree(i)
        top = ring(ends[0].value) + t * ring(ends[1].value if ends[1:] else ends[0].side)
        bottom = 1 + t if ends[1:] else ring.one
        parts = (polynomial.coeff_wrt(i, k) * (top**k if k else 1) * bottom ** (degree - k) for k in range(degree + 1))
        polynomial = sum(parts, ring.zero)
        closed.append([k for k, end in zip((0, degree), ends, strict=False) if not end.strict])
    sign = Sign(1 if coefficient > 0 else -1 for coefficient in polynomial.coeffs())
    return sign if sign.is_exact and _nowhere_zero(polynomial.monoms(), closed) else sign | ZERO


def _nowhere_zero(monomials: list[tuple[int, ...]], closed: list[list[int]], i: int = 0) -> bool:
    """Whether some monomial survives on every face that belongs to the box. `closed` lists each face's degree."""
    if i == len(closed) or not monomials:
        return bool(monomials)
    faces = [[m for m in monomials if m[i] == degree] for degree in closed[i]] or [monomials]
    return all(_nowhere_zero(face, closed, i + 1) for face in faces)


def _by_logs(expr: sp.Expr, domain: Domain, effort: int) -> Sign:
    """Joins a multiple of a logarithm and the term that cancels its factor e: a ln(ey) - a is a ln y."""
    terms = set(expr.args) if expr.is_Add else set()
    for term in sorted(terms, key=sp.default_sort_key):
        for log in sp.Mul.make_args(term):
            if isinstance(log, sp.log) and sp.E in sp.Mul.make_args(log.args[0]) and -term / log in terms:
                return _sign(expr - term + term / log * (sp.log(log.args[0] / sp.E)) + term / log, domain, effort)
    return ANY


def _by_constraints(expr: sp.Expr, domain: Domain, effort: int) -> Sign:
    """Writes `expr` in terms of the slack of one constraint."""
    best = ANY
    for constraint in domain.constraints if effort and not expr.is_Mul else ():
        if not isinstance(constraint, Inequality):
            continue
        slack, slack_sign = gap(constraint), POSITIVE if is_strict(constraint) else NONNEGATIVE
        if not (expr.is_Add or expr.is_Symbol or slack in (expr, -expr)):
            continue
        for rest, weight in _eliminations(expr, slack):
            found = _sign(weight, domain, 0) * slack_sign + _sign(rest, domain, effort - 1)
            if found.definite:
                return found
            best = best or found
    return best


def _eliminations(expr: sp.Expr, slack: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
    """Pairs (rest, weight) with expr = rest + weight * slack."""
    mine, its = expr.as_coefficients_dict(), slack.as_coefficients_dict()
    weights = {mine[term] / its[term] for term in its if term in mine and term.free_symbols}
    found = [(expr - weight * slack, weight) for weight in sorted(weights)]
    for x in sorted(expr.free_symbols & slack.free_symbols, key=str):
        slopes = [_slope(side, x) for side in (expr, slack)]
        if None not in slopes and slopes[1].is_Rational and slopes[1] != 0 and slopes[0] / slopes[1] not in weights:
            edge = -substitute(slack, {x: sp.S.Zero}) / slopes[1]
            found.append((substitute(expr, {x: edge}), slopes[0] / slopes[1]))
    return found


def _slope(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """The coefficient of `x` if `expr` is affine in it, else None."""
    parts = [term.as_independent(x, as_Add=False) for term in sp.Add.make_args(expr) if x in term.free_symbols]
    return sp.Add(*(scale for scale, _ in parts)) if all(rest == x for _, rest in parts) else None
