"""Facts about the atoms of some expressions, true wherever those expressions are defined."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.functions import BinomialSum, Declaration, Held, U, declaration_of
from symbounds.expr.rebuild import build, instance
from symbounds.kernel.algebra.signs import evident, is_whole

# A clause holds if one of its comparisons with zero does.
Clause = tuple[tuple[sp.Expr, str], ...]
Pair = tuple[sp.Expr, sp.Expr]  # a positive quantity and its logarithm

ORDER, TANGENTS, CURVES = 0, 1, 2
_MOST_PAIRS = 8


def atoms_of(expr: sp.Expr) -> Iterator[sp.Expr]:
    """The leaves under sums, products and integer powers. A reciprocal counts too."""
    if expr.is_Add or expr.is_Mul:
        for arg in expr.args:
            yield from atoms_of(arg)
    elif not expr.is_Rational:
        if expr.is_Pow and expr.exp.is_Integer:
            yield from atoms_of(expr.base)
        yield expr


def lemmas(expressions: Iterable[sp.Expr], domain: Domain, level: int) -> list[Clause]:
    clauses: list[Clause] = []
    atoms: dict[sp.Expr, None] = {}
    pending = list(expressions)
    while pending:
        for atom in atoms_of(pending.pop()):
            if atom not in atoms:
                atoms[atom] = None
                found = list(_own(atom, domain))
                clauses += found
                pending += [expr for clause in found for expr, _ in clause]
    found_atoms = list(atoms)
    return [*clauses, *_of_logarithms(found_atoms, level), *_of_roundings(found_atoms, domain), *_in_order(found_atoms)]


def _each(*comparisons: tuple[sp.Expr, str]) -> list[Clause]:
    return [(comparison,) for comparison in comparisons]


def _same_sign(a: sp.Expr, b: sp.Expr) -> list[Clause]:
    return [((-a, ">="), (b, ">")), ((a, ">="), (-b, ">")), ((-b, ">="), (a, ">")), ((b, ">="), (-a, ">"))]


def _own(atom: sp.Expr, domain: Domain) -> list[Clause]:
    if not atom.args:
        return []
    x = atom.args[0]
    if atom.is_Pow:
        return _of_power(atom)
    if isinstance(atom, sp.log):
        return _each((x, ">"))
    if isinstance(atom, sp.exp):
        return [*_each((atom, ">")), ((x, ">="), (1 - atom, ">"))]
    if isinstance(atom, Held) and x.free_symbols:
        return _each((atom - x, "=="))
    if isinstance(atom, sp.Abs | sp.Max | sp.Min):
        options, side = (x, -x) if isinstance(atom, sp.Abs) else atom.args, -1 if isinstance(atom, sp.Min) else 1
        return [*_each(*((side * (atom - a), ">=") for a in options)), tuple((atom - a, "==") for a in options)]
    if (function := declaration_of(atom)) is None:
        return []
    if way := function.rounds:
        return _each((way * (atom - x), ">="), (1 - way * (atom - x), ">"))
    if isinstance(atom, sp.LambertW | U) and function.inverse:
        return _each((atom - function.values.lo, ">="), (instance(function.inverse, atom) - x, "=="))
    if isinstance(atom, sp.sin | sp.cos):
        return _of_waves(x)
    return _of_counts(atom, domain) + list(_declared(atom, function, domain) if atom.free_symbols else ())


def _declared(atom: sp.Expr, function: Declaration, domain: Domain) -> Iterator[Clause]:
    """The values, the sign and the bounds that a function's declaration gives."""
    yield from _each(*((side * (atom - end), ">" if strict else ">=") for end, side, strict in function.values.limits))
    if function.sign:
        yield from _same_sign(atom, instance(function.sign, *atom.args))
    pairs = function.between(*atom.args)
    if pairs and (function.arguments[-1].span.lo >= 0 or evident(build(sp.Ge, atom.args[-1], sp.S.Zero), domain)):
        for lo, hi in pairs:
            yield from _each((atom - lo, ">="), (hi - atom, ">="))


def _in_order(atoms: list[sp.Expr]) -> Iterator[Clause]:
    """A strictly monotone function keeps or reverses the order of its arguments. Logarithms have more lemmas."""
    others = [atom for atom in atoms if atom.is_Function and not isinstance(atom, sp.log | sp.exp | Held)]
    for a, b in itertools.combinations(others[:_MOST_PAIRS], 2):
        function = declaration_of(a)
        if a.func == b.func and function and function.branches and (trend := function.arguments[0].trend):
            yield from _same_sign(a - b, trend * (a.args[0] - b.args[0]))


def _of_waves(x: sp.Expr) -> list[Clause]:
    sine, cosine = sp.sin(x), sp.cos(x)
    clauses = _each((sine**2 + cosine**2 - 1, "=="), (x**2 - sine**2, ">="))
    for outside, inside in ((">", ">="), (">=", ">")):
        clauses += [((x**2 - sp.pi**2 / 4, outside), (cosine, inside))]
        clauses += [((-y, outside), (y - sp.pi, outside), (sp.sin(y), inside)) for y in (x, -x)]
    return clauses


def _of_power(atom: sp.Pow) -> list[Clause]:
    base, exponent = atom.args
    if exponent.is_Integer:
        return _each((base, "!=")) if exponent < 0 else []
    if exponent.is_Rational:
        return _each((base, ">" if exponent < 0 else ">="), (atom, ">="))
    if base == -1:
        return [((atom - 1, "=="), (atom + 1, "=="))]
    return [((-base, ">"), (atom, ">=")), ((-base, ">="), (atom, ">"))]


def _of_counts(atom: sp.Expr, domain: Domain) -> list[Clause]:
    x = atom.args[0]
    if isinstance(atom, sp.factorial):
        return _each((atom - 1, ">=")) if is_whole(x, domain) else []
    if isinstance(atom, sp.binomial) and all(is_whole(arg, domain) for arg in atom.args):
        k = atom.args[1]
        return [((-x, ">"), (atom, ">=")), ((-k, ">"), (k - x, ">"), (atom - 1, ">="))]
    return [((-atom.args[1], ">"), (atom - 1, ">="))] if isinstance(atom, BinomialSum) else []


def _of_logarithms(atoms: list[sp.Expr], level: int) -> Iterator[Clause]:
    """The logarithm rises, and lies below its tangents. An exponential is the same curve, read the other way."""
    pairs: list[Pair] = [(a.args[0], a) for a in atoms if isinstance(a, sp.log)]
    pairs += [(a, a.args[0]) for a in atoms if isinstance(a, sp.exp)] + [(a, sp.S.One) for a in atoms if a is sp.E]
    moving = [pair for pair in pairs if pair[0].free_symbols]
    fixed = [(sp.S.One, sp.S.Zero)] + [pair for pair in pairs if not pair[0].free_symbols]
    couples = *itertools.product(moving, fixed[:_MOST_PAIRS]), *itertools.combinations(moving[:_MOST_PAIRS], 2)
    for (u, log_u), (v, log_v) in couples:
        yield from _same_sign(u - v, log_u - log_v)
        if level >= TANGENTS or v == 1:
            yield (u / v - 1 - log_u + log_v, ">"), (u - v, "==")
            yield (v / u - 1 + log_u - log_v, ">"), (u - v, "==")
    for u, log_u in moving if level >= CURVES else ():
        yield from _curves(u, log_u)


def _curves(u: sp.Expr, log_u: sp.Expr) -> Iterator[Clause]:
    """Padé bounds on a logarithm, or Taylor bounds on an exponential, at u and at 1/u."""
    for y, log_y in ((u, log_u), (1 / u, -log_u)):
        if isinstance(u, sp.exp):
            yield ((y - 1 - log_y - log_y**2 / 2 - log_y**3 / 6, ">="),)
        else:
            yield (((y - 1) * (y + 5) - (4 * y + 2) * log_y, ">="),)


def _of_roundings(atoms: list[sp.Expr], domain: Domain) -> Iterator[Clause]:
    """No integer lies strictly between two neighbouring ones."""
    rounded = [atom for atom in atoms if isinstance(atom, sp.floor | sp.ceiling)][:4]
    integers = [sp.S.Zero] + [atom for atom in atoms if atom.is_Symbol and domain.range(atom).integer]
    for a, b in (*itertools.combinations(rounded, 2), *itertools.product(rounded, integers)):
        yield (b - a, ">="), (a - b - 1, ">=")
        yield (a - b, ">="), (b - a - 1, ">=")
