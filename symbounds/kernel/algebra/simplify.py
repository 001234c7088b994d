"""The one simplifier for formulas that people read: the shortest of a few forms that `normal` shows to be equal."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from functools import lru_cache

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.functions import Held, declaration_of
from symbounds.expr.rebuild import build, substitute
from symbounds.kernel.algebra.normal import extreme, normal
from symbounds.kernel.algebra.polynomial import as_powers, expanded, factors, product
from symbounds.kernel.algebra.signs import decided, sign_on
from symbounds.kernel.proof import Stuck, compared, fresh

_LONGEST = 120  # nodes. The parts of a longer formula are still simplified


@lru_cache(maxsize=4096)
def simplified(expr: sp.Expr, domain: Domain) -> sp.Expr:
    """A formula that is no longer. It is defined, and equal, at every point of the domain where `expr` is defined."""
    if isinstance(expr, sp.Piecewise):
        return _live_cases(expr, domain)
    is_plain = expr.is_Add or expr.is_Mul or expr.is_Pow or declaration_of(expr)
    if not is_plain or not expr.free_symbols or isinstance(expr, Held):
        return expr
    args = tuple(simplified(arg, domain) for arg in expr.args)
    expr = expr if args == expr.args else build(expr.func, *args)
    if isinstance(expr, sp.Max | sp.Min):
        return extreme(expr.func, domain, *sorted(expr.args, key=length, reverse=True))
    if length(expr)[0] < 2 or length(expr)[1] > _LONGEST or expr.has(sp.oo, -sp.oo):
        return expr
    try:
        forms = _normal_forms(expr, domain)
    except Stuck:
        return expr
    minor = [] if declaration_of(expr) else forms[:1]
    return min([expr, *minor, *(form for form in forms if is_much_shorter(form, expr))], key=length)


def is_much_shorter(new: sp.Expr, old: sp.Expr) -> bool:
    """Whether a quarter of the symbols are saved. Less is not worth a new layout."""
    return 4 * length(new)[0] <= 3 * length(old)[0]


def length(expr: sp.Expr) -> tuple[int, int]:
    """How often symbols occur, and then the number of nodes."""
    return sum(node.is_Symbol for node in sp.preorder_traversal(expr)), node_count(expr)


def node_count(thing: sp.Basic) -> int:
    return 1 + sum(map(node_count, thing.args))


def _live_cases(node: sp.Piecewise, domain: Domain) -> sp.Expr:
    cases = []
    for value, condition in node.args:
        applies = decided(condition, domain)
        if applies is not False:
            cases.append((simplified(value, domain), applies or condition))
        if applies:
            return build(sp.Piecewise, *cases) if len({value for value, _ in cases}) > 1 else cases[0][0]
    return build(sp.Piecewise, *cases) if cases else node


def _with_parts_named(expr: sp.Expr, domain: Domain, *opened: type) -> tuple[sp.Expr, Domain, dict[sp.Symbol, sp.Expr]]:
    """With a new symbol for each function below the top, but exp and those `opened`; their domain; and their values."""
    names: dict[sp.Expr, sp.Expr] = {}
    walk = sp.preorder_traversal(expr)
    for node in walk:
        if node is not expr and node.args and node.func not in (sp.Add, sp.Mul, sp.Pow, sp.exp, *opened):
            walk.skip()
            if node not in names:
                names[node], sign = fresh("part", expr, domain, *names.values()), sign_on(node, domain)
                domain = domain.assuming(compared(names[node], sign.relation)) if sign else domain
    return substitute(expr, names), domain, {name: node for node, name in names.items()}


@lru_cache(maxsize=4096)
def taken_apart(expr: sp.Expr, domain: Domain) -> sp.Expr:
    """The normal form of logarithms and powers alone, with powers written as such."""
    named, domain, parts = _with_parts_named(expr, domain, sp.log)
    with suppress(Stuck):
        form = normal(named, domain)
        return substitute(substitute(form, {node: as_powers(node.args[0]) for node in form.atoms(sp.exp)}), parts)
    return expr


def _normal_forms(expr: sp.Expr, domain: Domain) -> list[sp.Expr]:
    """Normal forms in which each function below the top is left whole, so that ln(2/delta) is not taken apart.

    The first is multiplied out.
    """
    named, domain, parts = _with_parts_named(expr, domain)
    form = normal(named, domain)
    forms = [_regrouped(each, domain) for each in (expanded(form), form, product(*factors(form)))]
    if named.is_Add and form.has(sp.exp):
        # Powers with symbolic exponents are seen to be alike only in their quotients.
        for term in (term for term in named.args if sign_on(term, domain).definite):
            quotient = normal(sp.Add(*(normal(other / term, domain) for other in named.args)), domain)
            forms.append(term * _regrouped(product(*factors(quotient)), domain))
    return [substitute(each, parts) for each in forms]


def _regrouped(expr: sp.Expr, domain: Domain) -> sp.Expr:
    """With the powers of one kind under one sign: sqrt(a/b) for sqrt(a)/sqrt(b), and (a/b)**k for exp(k ln a - ...)."""
    if expr.is_Add:
        return sp.Add(*(_regrouped(term, domain) for term in expr.args))
    rest: list[sp.Expr] = []
    bases: dict[sp.Expr, list[sp.Expr]] = defaultdict(list)
    powers = (as_powers(expanded(f.args[0])) if isinstance(f, sp.exp) else f for f in sp.Mul.make_args(expr))
    for factor in (factor for power in powers for factor in sp.Mul.make_args(power)):
        base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
        number, unit = exponent.as_coeff_Mul(rational=True)
        if base.is_Add and exponent.is_Integer and sign_on(base, domain).is_nonpositive:
            base, rest = -base, [*rest, (-1) ** exponent]
        base = _regrouped(base, domain) if base.is_Add else base
        can_join = sign_on(base, domain).satisfies(">=" if unit == 1 else ">")
        if exponent.is_Integer or base is sp.E or not can_join:
            rest.append(build(sp.Pow, base, exponent))
        else:
            bases[unit / number.q].append(build(sp.Pow, base, sp.Integer(number.p)))
    return sp.Mul(*rest, *(build(sp.Pow, sp.Mul(*parts), exponent) for exponent, parts in bases.items()))
