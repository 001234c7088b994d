"""Exact rewritings that put an order in the form in which a paper writes it. Every factor is taken to be >= 0."""

from __future__ import annotations

import sympy as sp

from symbounds.orders.expansion.seeds import may_cancel, raise_factors

_MOST_SPREAD_TERMS = 16
_HIGHEST_POWER_IN_LOG = 12


def distributed(expr: sp.Expr) -> sp.Expr:
    """`expr` with its outer products multiplied out."""
    terms = _terms(expr)
    return sp.Add(*terms) if len(terms) <= _MOST_SPREAD_TERMS else expr


def _terms(expr: sp.Expr) -> list[sp.Expr]:
    if expr.is_Add and not may_cancel(expr):
        return [term for arg in expr.args for term in _terms(arg)]
    if expr.is_Pow and expr.base.is_Mul:
        return [raise_factors(expr.base, expr.exp)]
    if expr.is_Mul:
        first, rest = map(_terms, expr.as_two_terms())
        return [a * b for a in first for b in rest][: _MOST_SPREAD_TERMS + 1]
    return [expr]


def paper_form(expr: sp.Expr) -> sp.Expr:
    """Logarithms gathered, common factors taken out, and square roots under one sign."""
    if expr.is_Add:
        total = gather_logs(expr)
        common = _common_factor(total)
        return one_root(common) * sp.Add(*(_paper_term(term / common) for term in sp.Add.make_args(total)))
    return _paper_term(expr)


def _paper_term(expr: sp.Expr) -> sp.Expr:
    factors = []
    for base, exponent in (factor.as_base_exp() for factor in sp.Mul.make_args(expr)):
        inner = paper_form(base) if base.is_Add and not may_cancel(base) else base
        factors.append(raise_factors(inner, exponent) if inner != base else base**exponent)
    return one_root(sp.Mul(*factors))


def one_root(product: sp.Expr) -> sp.Expr:
    roots, others = sp.sift(
        sp.Mul.make_args(product), lambda f: bool(f.is_Pow and f.exp.is_Rational and f.exp.q == 2), binary=True
    )
    if len(roots) < 2:
        return product
    way = 1 if any(root.exp > 0 for root in roots) else -1
    return sp.Mul(*others) * sp.sqrt(sp.Mul(*(root.base ** (2 * way * root.exp) for root in roots))) ** way


def _common_factor(total: sp.Expr) -> sp.Expr:
    """The powers that all terms share. Roots stay in their terms, unless all have the same."""
    if not total.is_Add:
        return sp.S.One
    first, *others = (dict(factor.as_base_exp() for factor in sp.Mul.make_args(term)) for term in total.args)
    return sp.Mul(*(base**e for base, e in first.items() if all(other.get(base) == e for other in others)))


def gather_logs(total: sp.Expr) -> sp.Expr:
    """a log(x) + 2 a log(y) as a log(x y**2)."""
    groups: dict[sp.Expr, list[tuple[sp.Rational, sp.Expr]]] = {}
    rest = []
    for term in sp.Add.make_args(total):
        weight, product = term.as_coeff_Mul(rational=True)
        logs = [factor for factor in sp.Mul.make_args(product) if isinstance(factor, sp.log)]
        if len(logs) == 1:
            groups.setdefault(product / logs[0], []).append((weight, logs[0].args[0]))
        else:
            rest.append(term)
    for cofactor, logs in groups.items():
        unit = min((abs(weight) for weight, x in logs if x.free_symbols), default=min(abs(w) for w, _ in logs))
        if all((weight / unit).is_Integer and abs(weight) <= _HIGHEST_POWER_IN_LOG * unit for weight, _ in logs):
            rest.append(unit * cofactor * sp.log(sp.Mul(*(x ** (weight / unit) for weight, x in logs))))
        else:
            rest += [weight * cofactor * sp.log(x) for weight, x in logs]
    return sp.Add(*rest)
