"""Finds the terms at which a law may apply. Nothing here needs to be right, as the kernel checks each instance."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import conjuncts
from symbounds.expr.rebuild import build
from symbounds.expr.terms import nodes
from symbounds.expr.terms.nodes import Binder, Expectation, Extremum, Named, Norm, Total
from symbounds.kernel.laws.context import (
    Context,
    Operator,
    applied,
    at,
    binds_name,
    head_of,
    moved,
    replaced,
)
from symbounds.kernel.laws.linear import ONE, as_mean, coordinates, mass, normal


def distinct(parts: Iterable[sp.Basic]) -> list[sp.Basic]:
    return list(dict.fromkeys(parts))


def as_relation(margin: sp.Expr, relation: str) -> Relational:
    right = -sp.Add(*(term for term in sp.Add.make_args(margin) if term.could_extract_minus_sign()))
    return sp.Rel(margin + right, right, relation, evaluate=False)


def is_like(one: Operator, other: Operator) -> bool:
    return bool(one.func == other.func and applied(one, ONE) == applied(other, ONE))


def taken_out(term: sp.Expr, operator: Operator, context: Context) -> tuple[sp.Expr, sp.Expr]:
    """f and r such that the term is r plus the operator's value at f."""
    term = as_mean(term)
    if term.is_Add:
        bodies, rests = zip(*(taken_out(arg, operator, context) for arg in term.args), strict=True)
        return sp.Add(*bodies), sp.Add(*rests)
    for factor in term.args if term.is_Mul else ():
        body, rest = taken_out(factor, operator, context)
        scale = term / factor
        is_linear = not any(x.func is operator.func for x in map(as_mean, sp.Mul.make_args(scale)))
        if body != 0 and is_linear and context.is_constant(scale, operator):
            return scale * body, scale * rest
    if term.func is operator.func and isinstance(term, Expectation) and is_like(term, operator):
        return term.body, sp.S.Zero
    is_binder = term.func is operator.func and isinstance(term, Binder)
    if is_binder and moved(term.range, term, operator.variable) == operator.range:
        return at(term, operator.variable), sp.S.Zero
    if isinstance(term, Total) and isinstance(operator, Expectation):
        body, rest = taken_out(term.body, operator, context.inside(term))
        if body != 0:
            return applied(term, body), applied(term, rest) if rest != 0 else rest
    return sp.S.Zero, term


def factor_of(term: sp.Expr, product: nodes.Product, context: Context) -> sp.Expr | None:
    """f, if the term is the product of f over the same range."""
    total = Total(*product.args)
    if term.is_Mul:
        factors = [factor_of(factor, product, context) for factor in term.args]
        return None if None in factors else sp.Mul(*factors)
    if term.func is sp.exp or term.is_Pow:
        base, exponent = term.as_base_exp()
        body, rest = taken_out(exponent, total, context)
        return build(sp.Pow, base, body + rest / mass(total, context)) if not base.has(nodes.Product) else None
    body, rest = taken_out(term, product, context)
    return body if rest == 0 else None


def differing_parts(left: sp.Expr, right: sp.Expr) -> tuple[sp.Expr, ...]:
    """The smallest parts, outside all operators, beyond which two terms are alike."""
    for join in (sp.Add, sp.Mul):
        own, other = join.make_args(left), join.make_args(right)
        if left != right and set(own) & set(other):
            return differing_parts(join(*(x for x in own if x not in other)), join(*(x for x in other if x not in own)))
    is_function = left.is_Pow or left.is_Function or isinstance(left, nodes.Applied | Norm)
    if is_function and left.func is right.func and len(left.args) == len(right.args):
        pairs = [pair for pair in zip(left.args, right.args, strict=True) if pair[0] != pair[1]]
        if len(pairs) == 1 and all(isinstance(part, sp.Expr) for part in pairs[0]):
            return differing_parts(*pairs[0])
    return left, right


def with_bounds(body: sp.Expr, stated: list[sp.Basic], context: Context) -> Iterator[sp.Expr]:
    """The body with a part replaced by a bound on it; and with all such parts at once."""
    for form in distinct([body, normal(body, context)]):
        every = form
        for relation in (h for h in conjuncts(stated) if isinstance(h, Relational)):
            for old, new in (relation.args, relation.args[::-1]):
                old = old if form is body else normal(old, context)
                is_part = old.free_symbols and not new.has(old) and new != 0
                if is_part and (context.is_random(old) or not old.is_Symbol):
                    if (changed := replaced(form, old, new)) != form:
                        every = replaced(every, old, new)
                        yield changed
                    elif isinstance(old, sp.Abs) and (changed := replaced(form, old.args[0], new)) != form:
                        yield changed
        yield from [every] * (every != form)


def values_for(binder: Binder, terms: list[sp.Basic], context: Context) -> list[sp.Expr]:
    """The values of the variable at which the body has a term of a sequence, or a function's value, that these have."""
    x, patterns, found = binder.variable, list(sp.ordered(binder.body.atoms(Named))), []
    free = set().union(*(term.free_symbols for term in terms))
    parts = [part for term in terms for part in sp.ordered(term.atoms(Named))]
    targets = [part for part in parts if part.free_symbols <= free]
    # Under a sum over i, p_{t,i} still shows a value of t.
    for pattern, part in itertools.product(patterns, parts if binder.body.has(Binder) else targets):
        for own, other in zip(pattern.args[1:], part.args[1:], strict=False):
            if head_of(pattern) == head_of(part) and isinstance(own, sp.Expr) and isinstance(other, sp.Expr):
                found += [other - own + x] if x in own.free_symbols and not (own - x).has(x) else []
    if binds_name(binder):
        return distinct(y for part in targets for y in (head_of(part), part.args[0]))
    if isinstance(binder, Extremum) and binder.range is not sp.true:
        found += [arg for part in targets for arg in part.args[1:] if arg.is_Symbol]
    if not isinstance(binder, Total) and not any(x in pattern.free_symbols for pattern in patterns):
        found = [y for y in sp.ordered(free) if y in context.letters["number"]]
    return distinct(value for value in found if value.free_symbols <= free)


def shifts(one: Binder, other: Binder) -> list[tuple[sp.Expr, int]]:
    """Substitutions i -> shift + direction*i that may give one sum the other's terms."""
    (lo, hi), (start, stop) = one.range.args[:2], other.range.args[:2]
    moves = [(lo - start, 1), (sp.S.Zero, 1), (hi - stop, 1), (hi + start, -1), *((sp.S(k), 1) for k in (1, -1, 2, -2))]
    moves = [move for move in dict.fromkeys(moves) if not move[0].has(sp.oo, -sp.oo, sp.nan)]
    return [move for move in moves if move != (0, 1) or one.range != other.range]


def combination(target: sp.Expr, vectors: tuple[sp.Expr, ...], context: Context) -> list[sp.Expr]:
    """The scalars, none of them 0, with which independent vectors add up to the target."""
    columns = [coordinates(vector, context) for vector in (*vectors, target)]
    bases = distinct(basis for column in columns[:-1] for basis in column)
    if not columns[-1].keys() <= set(bases):
        return []
    reduced, pivots = sp.Matrix([[column.get(basis, 0) for column in columns] for basis in bases]).rref()
    weights = list(reduced[: len(vectors), -1]) if pivots == tuple(range(len(vectors))) else []
    return weights if all(weight != 0 for weight in weights) else []
