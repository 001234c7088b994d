"""Expressions as fractions of polynomials in their atoms: the logarithms, exponentials, roots and symbols in them.

Each result equals the expression wherever that is defined, and is defined there too.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce

import sympy as sp
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from symbounds.expr.functions import FUNCTIONS, declaration_of
from symbounds.expr.rebuild import build, instance
from symbounds.expr.terms.nodes import Integral
from symbounds.kernel.proof import Stuck

_MOST_DEGREE = 48
_MOST_TERMS = 1_500

Factors = tuple[sp.Rational, tuple[tuple[sp.Expr, int], ...]]
Fraction = tuple[fmpq_mpoly, fmpq_mpoly]


def exponential(exponent: sp.Expr) -> sp.Expr:
    if all(term.free_symbols and not any(f.is_Add for f in term.args) for term in sp.Add.make_args(exponent)):
        return sp.exp(exponent)
    return build(sp.exp, exponent)


def as_powers(exponent: sp.Expr) -> sp.Expr:
    """exp, with y**k for each term k log(y)."""
    factors = []
    for term in sp.Add.make_args(exponent):
        logs = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, sp.log)]
        factors.append(build(sp.Pow, logs[0].args[0], term / logs[0]) if len(logs) == 1 else build(sp.exp, term))
    return sp.Mul(*factors)


def _is_small(number: sp.Expr) -> bool:
    return bool(number.is_Rational and max(abs(number.p), number.q) <= _MOST_DEGREE)


def _split(node: sp.Expr) -> tuple[list[tuple[sp.Expr, int]], list[tuple[tuple[bool, sp.Expr], sp.Rational]]]:
    """A leaf as whole powers of other expressions, times rational powers of keys. A key (True, m) means exp(m)."""
    if node is sp.E or isinstance(node, sp.exp):
        terms = (term.as_coeff_Mul(rational=True) for term in sp.Add.make_args(node.args[0] if node.args else sp.S.One))
        return [], [((True, rest), coefficient) for coefficient, rest in terms]
    if not node.is_Pow or not _is_small(node.exp):
        return [], [((False, node), sp.S.One)]
    if node.exp.is_Integer:
        return [(node.base, int(node.exp))], []
    if node.base.is_Symbol:
        return [], [((False, node.base), node.exp)]
    return [(node.base, node.exp.p // node.exp.q)], [((False, node.base), node.exp % 1)]


class Ring:
    """Polynomials in the atoms of some expressions. A generator is base**unit, or exp(unit*base)."""

    def __init__(self, expressions: Iterable[sp.Expr]) -> None:
        self._powers: dict[tuple[bool, sp.Expr], set[sp.Rational]] = defaultdict(set)
        seen: set[sp.Expr] = set()
        for expr in expressions:
            self._collect(expr, seen)
        self._place: dict[tuple[tuple[bool, sp.Expr], sp.Rational], tuple[int, int]] = {}
        self.generators: list[tuple[bool, sp.Expr, sp.Rational]] = []
        for key in sorted(self._powers, key=lambda key: (key[0], sp.default_sort_key(key[1]))):
            self._add_generators(key, sorted(self._powers[key]))
        self._context = fmpq_mpoly_ctx.get(("g", len(self.generators)), "lex")
        self._fractions: dict[sp.Expr, Fraction] = {}

    def _collect(self, node: sp.Expr, seen: set[sp.Expr]) -> None:
        if node in seen or node.is_Rational:
            return
        seen.add(node)
        if node.is_Add or node.is_Mul:
            inner = list(node.args)
        else:
            whole, keyed = _split(node)
            inner = [base for base, _ in whole]
            for key, power in keyed:
                self._powers[key].add(power)
        for part in inner:
            self._collect(part, seen)

    def _add_generators(self, key: tuple[bool, sp.Expr], powers: list[sp.Rational]) -> None:
        unit = sp.Rational(math.gcd(*(p.p for p in powers)) if key[0] else 1, math.lcm(*(p.q for p in powers)))
        crowded = max(map(abs, powers)) > unit * _MOST_DEGREE
        for power in powers:
            generator = (*key, abs(power) if crowded else unit)
            if generator not in self.generators:
                self.generators.append(generator)
            self._place[key, power] = self.generators.index(generator), int(power / generator[2])

    def fraction(self, node: sp.Expr) -> Fraction:
        """The numerator and denominator, in lowest terms."""
        if node not in self._fractions:
            self._fractions[node] = self._convert(node)
        return self._fractions[node]

    def _convert(self, node: sp.Expr) -> Fraction:
        one = self._context.constant(1)
        if node.is_Rational:
            return one * fmpq(node.p, node.q), one
        if node.is_Add:
            return reduce(lambda a, b: _lowest(a[0] * b[1] + b[0] * a[1], a[1] * b[1]), map(self.fraction, node.args))
        if node.is_Mul:
            parts = list(map(self.fraction, node.args))
        else:
            whole, keyed = _split(node)
            places = [self._place[pair] for pair in keyed]
            parts = [_raised(self.fraction(base), power) for base, power in whole]
            parts += [_raised((self._context.gen(index), one), power) for index, power in places]
        return reduce(_times, parts, (one, one))

    def monomial(self, degrees: Iterable[int]) -> sp.Expr:
        powers, exponent = [], []
        for (is_exp, base, unit), degree in zip(self.generators, degrees, strict=True):
            if degree and is_exp:
                exponent.append(unit * int(degree) * base)
            elif degree:
                powers.append(base ** (unit * int(degree)))
        return sp.Mul(*powers, exponential(sp.Add(*exponent)) if exponent else sp.S.One)

    def expression(self, polynomial: fmpq_mpoly) -> sp.Expr:
        return sp.Add(*(_rational(c) * self.monomial(degrees) for degrees, c in polynomial.terms()))

    def factors(self, fraction: Fraction) -> Factors:
        (above, upper), (below, lower) = fraction[0].factor(), fraction[1].factor()
        powers = [(self.expression(p), int(k)) for p, k in upper] + [(self.expression(p), -int(k)) for p, k in lower]
        return _rational(above / below), tuple(powers)

    def groups(self, node: sp.Expr) -> Iterator[tuple[sp.Expr, Fraction]]:
        """The expression as a sum of products of transcendental atoms, each with its coefficient."""
        numerator, denominator = self.fraction(node)
        outer = [bool(base.free_symbols) and (is_exp or base.is_Function) for is_exp, base, _ in self.generators]
        gathered: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = defaultdict(dict)
        for degrees, coefficient in numerator.terms():
            key = tuple(d if out else 0 for d, out in zip(degrees, outer, strict=True))
            gathered[key][tuple(d - k for d, k in zip(degrees, key, strict=True))] = coefficient
        for key, terms in gathered.items():
            top, bottom = _lowest(self._context.from_dict(terms), denominator)
            shared = bottom.term_content().degrees()
            shared = tuple(d if out else 0 for d, out in zip(shared, outer, strict=True))
            atoms = self.monomial(k - d for k, d in zip(key, shared, strict=True))
            yield atoms, (top, bottom / self._context.from_dict({shared: 1}))


def _rational(number: fmpq) -> sp.Rational:
    return sp.Rational(int(number.p), int(number.q))


def _lowest(numerator: fmpq_mpoly, denominator: fmpq_mpoly) -> Fraction:
    if denominator.is_zero() or max(len(numerator), len(denominator)) > _MOST_TERMS:
        raise Stuck
    if denominator.is_one():
        return numerator, denominator
    common = numerator.gcd(denominator)
    return numerator / common, denominator / common


def _times(a: Fraction, b: Fraction) -> Fraction:
    return _lowest(a[0] * b[0], a[1] * b[1])


def _raised(fraction: Fraction, power: int) -> Fraction:
    top, bottom = fraction if power >= 0 else fraction[::-1]
    if max(top.total_degree(), bottom.total_degree()) * abs(power) > 8 * _MOST_DEGREE:
        raise Stuck
    return reduce(_times, [(top, bottom)] * abs(power), (top**0, top**0))


def product(constant: sp.Expr, powers: Iterable[tuple[sp.Expr, int]]) -> sp.Expr:
    return sp.Mul(*(base**k for base, k in powers)) * constant


@lru_cache(maxsize=4096)
def factors(expr: sp.Expr) -> Factors:
    """A rational constant, and irreducible polynomials in the atoms with their powers, negative in the denominator."""
    ring = Ring([expr])
    return ring.factors(ring.fraction(expr))


@lru_cache(maxsize=4096)
def collected(expr: sp.Expr) -> sp.Expr:
    """The expression with one term, its coefficient factored, for each product of transcendental atoms."""
    ring = Ring([expr])
    return sp.Add(*(product(*ring.factors(coefficient)) * atoms for atoms, coefficient in ring.groups(expr)))


@lru_cache(maxsize=4096)
def expanded(expr: sp.Expr) -> sp.Expr:
    """The expression multiplied out, but for its denominators."""
    ring, terms = Ring([expr]), []
    for atoms, (numerator, denominator) in ring.groups(expr):
        below = product(*ring.factors((numerator**0, denominator)))
        terms += [sp.Mul(_rational(c), ring.monomial(degrees), below, atoms) for degrees, c in numerator.terms()]
    return sp.Add(*terms)


@lru_cache(maxsize=4096)
def is_zero(expr: sp.Expr) -> bool:
    """True only if the terms cancel, whatever the atoms are."""
    try:
        return bool((expr.is_Add or expr.is_Mul) and Ring([expr]).fraction(expr)[0].is_zero())
    except Stuck:
        return False


def coefficients(expr: sp.Expr, *atoms: sp.Basic) -> dict[sp.Expr, sp.Expr]:
    """The multiplied-out expression as a map from each part that holds one of `atoms`, or 1, to its coefficient."""
    gathered: dict[sp.Expr, list[sp.Expr]] = defaultdict(list)
    for term in sp.Add.make_args(expanded(expr)):
        inside, outside = sp.sift(sp.Mul.make_args(term), lambda factor: factor.has(*atoms), binary=True)
        gathered[sp.Mul(*inside)].append(sp.Mul(*outside))
    return {part: sp.Add(*terms) for part, terms in gathered.items()}


def linear(expr: sp.Expr, atom: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """The weight and the rest, where the expression is weight * atom + rest. Stuck if it is not."""
    parts = coefficients(expr, atom)
    if set(parts) - {sp.S.One} != {atom}:
        raise Stuck
    return parts[atom], parts.get(sp.S.One, sp.S.Zero)


@lru_cache(maxsize=4096)
def derivative(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """The derivative by the usual rules, several times faster than SymPy's. The caller answers for smoothness."""
    if x not in expr.free_symbols:
        return sp.S.Zero
    if expr == x:
        return sp.S.One
    if isinstance(expr, Integral) and (ends := expr.moving_ends(x)) is not None:
        return sp.Add(*(side * value * derivative(end, x) for side, end, value in ends))
    if not is_smooth(expr, x):
        raise Stuck
    inner = [derivative(arg, x) for arg in expr.args]
    if expr.is_Add:
        return sp.Add(*inner)
    if expr.is_Mul:
        return sp.Add(*(sp.Mul(*expr.args[:i], d, *expr.args[i + 1 :]) for i, d in enumerate(inner) if d != 0))
    if expr.is_Pow:
        by_base = expr.exp * expr.base ** (expr.exp - 1) * inner[0] if inner[0] != 0 else sp.S.Zero
        return by_base + (expr * sp.log(expr.base) * inner[1] if inner[1] != 0 else 0)
    own = FUNCTIONS[expr.func].derivative
    moving = [(i, slope) for i, slope in enumerate(inner, 1) if slope != 0]
    return sp.Add(*(slope * (instance(own, *expr.args) if own else expr.fdiff(i)) for i, slope in moving))


def is_smooth(node: sp.Basic, x: sp.Symbol) -> bool:
    """Whether the outermost operation is smooth, in the interior of its domain, in the arguments that hold `x`."""
    function = declaration_of(node)
    return function.is_smooth(x, *node.args) if function else bool(node.is_Add or node.is_Mul or node.is_Pow)
