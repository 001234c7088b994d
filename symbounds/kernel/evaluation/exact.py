"""Decides signs and conditions at a point: by Arb at rising precision, and by algebra on a tie."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from types import MappingProxyType

import mpmath
import sympy as sp
from flint import arb, fmpq
from sympy.core.relational import Relational

from symbounds.expr.budget import tick
from symbounds.expr.errors import SymboundsError, Undecided
from symbounds.expr.functions import Held, U, declaration_of, kl
from symbounds.expr.functions.arithmetic import Number, precision, to_int
from symbounds.expr.functions.values import not_real
from symbounds.expr.rebuild import build, instance, substitute
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.signs import SIGNS
from symbounds.expr.terms.nodes import Binder
from symbounds.kernel.evaluation.balls import Values, case_of, number, truth

NO_VALUES: Values = MappingProxyType({})
_TIE_BITS = 1024
_MOST_BITS = 1 << 16
_MOST_OPERATIONS = 400


def sign(expr: sp.Expr, values: Values = NO_VALUES) -> int | None:
    """-1, 0 or 1; None if neither precision nor algebra tells. Raises `Undefined` if `expr` is not real."""
    with suppress(Undecided):
        for value in _approximations(expr, values, 64):
            if value > 0 or value < 0 or value == 0:
                return int(value > 0) - int(value < 0)
    return None


def holds(condition: sp.Basic, values: Values = NO_VALUES) -> bool | None:
    """Whether a condition holds at a point; None if that cannot be told."""

    def decide(relation: Relational) -> bool | None:
        sides = relation.lhs, relation.rhs
        if any(side.is_infinite for side in sides):
            return bool(relation.func(*(side if side.is_infinite else sp.S.Zero for side in sides)))
        # Unevaluated, so that a part common to both sides must still be defined.
        found = sign(sp.Add(sides[0], -sides[1], evaluate=False), values)
        return None if found is None else found in SIGNS[relation.rel_op]

    return truth(condition, decide)


def to_mpf(expr: sp.Expr, values: Values = NO_VALUES, digits: int = 15) -> mpmath.mpf:
    """The value with a relative error below 10**-digits."""
    bits = math.ceil(digits * math.log2(10)) + 10
    for value in _approximations(expr, values, bits + 20):
        with precision(bits + 20):
            value = arb(value)
            if value.is_finite() and (value.is_zero() or value.rel_accuracy_bits() >= bits):
                mantissa, exponent = value.mid().man_exp()
                return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(int(mantissa), int(exponent), bits, "n"))
    raise Undecided(f"the value could not be enclosed to {digits} digits.")


def rounded_value(expr: sp.Expr, values: Values, bits: int) -> sp.Float | None:
    """The value for plain SymPy, whose floats count as exact; None where there is none."""
    exact = substitute(expr, {number: sp.Rational(number) for number in expr.atoms(sp.Float)})
    try:
        return sp.Float(to_mpf(exact, values, digits=bits // 3 + 3), precision=bits)
    except SymboundsError:
        return None


def to_rational(expr: sp.Expr, values: Values = NO_VALUES) -> sp.Rational | None:
    """The exact value where it is plainly rational, or is an integer."""
    for value in _approximations(expr, values, 64):
        if isinstance(value, fmpq):
            return sp.Rational(int(value.p), int(value.q))
        if value.is_finite() and not (value.contains_integer() and abs(value) < arb(2) ** _MOST_BITS):
            return None
        if value.rad() < 2**-40 and (k := _only_integer(value)) is not None:
            return sp.Integer(k) if sign(expr - k, values) == 0 else None
    return None


def floor_of(expr: sp.Expr, values: Values = NO_VALUES, size: int = 0) -> int:
    """An integer within 2 of the value, for a search to start from. `size` is the value's length in bits, if known."""
    for value in _approximations(expr, values, 64 + size):
        if isinstance(value, fmpq):
            return int(value.floor())
        if value.is_finite() and value.rad() < 0.25:
            mantissa, exponent = map(int, value.mid().man_exp())
            return mantissa << exponent if exponent >= 0 else mantissa >> min(-exponent, mantissa.bit_length())
    raise Undecided("the value could not be enclosed to the nearest integer.")


def _approximations(expr: sp.Expr, values: Values, bits: int) -> Iterator[Number]:
    """Ever better enclosures. Once precision alone looks hopeless, ties inside `expr` are settled exactly."""
    settled = any(isinstance(value, arb) for value in values.values())
    most = max(_TIE_BITS if settled or expr.has(ImplicitRoot, Binder) else _MOST_BITS, 4 * bits)
    while bits <= most:
        tick()
        with precision(bits):
            value = number(expr, values)
        yield value
        if not settled and bits * 4 > _TIE_BITS:
            expr, values, settled = _settle(substitute(expr, _exact(values))), NO_VALUES, True
        else:
            bits *= 4


def _exact(values: Values) -> dict[sp.Basic, sp.Basic]:
    # Held, because SymPy would otherwise meet 0 * log(0), or a case that does not apply, on its own terms.
    return {x: Held(sp.Rational(int(v.p), int(v.q)) if isinstance(v, fmpq) else sp.S(v)) for x, v in values.items()}


def _settle(node: sp.Expr) -> sp.Expr:
    """A constant equal to `node`, with every rounding, case and vanishing sum in it resolved where algebra can."""
    if node.is_Atom or isinstance(node, sp.Sum | ImplicitRoot | Binder):
        return node
    if isinstance(node, sp.Piecewise):
        return node if (case := case_of(node, holds)) is None else _settle(case)
    args = [_settle(arg) for arg in node.args]
    if isinstance(node, Held):
        return args[0]
    if isinstance(node, sp.Max | sp.Min):
        wins = sp.Ge if isinstance(node, sp.Max) else sp.Le
        best = (a for a in args if all(a == b or holds(build(wins, a, b)) for b in args))
        return next(best, node)
    if isinstance(node, sp.Abs):
        return node if (found := sign(args[0])) is None else found * args[0]
    if not node.is_Add and not node.is_Mul:
        args = [_as_integer(arg) for arg in args]
    rebuilt = build(node.func, *args)
    if rebuilt.has(sp.I, sp.zoo, sp.nan) or (rebuilt.has(sp.oo, -sp.oo) and not rebuilt.has(sp.Sum, Binder)):
        raise not_real(node)
    if isinstance(rebuilt, kl):
        return _settle(rebuilt.rewrite(sp.log)) if _rough(rebuilt).is_finite() else rebuilt
    return _as_integer(rebuilt) if rebuilt.is_Add else rebuilt


def _rough(constant: sp.Expr) -> arb:
    with precision(_TIE_BITS):
        return arb(number(constant, NO_VALUES))


def _as_integer(constant: sp.Expr) -> sp.Expr:
    if constant.is_Atom:
        return constant
    with precision(_TIE_BITS):
        value = number(constant, NO_VALUES)
    if isinstance(value, fmpq):
        return sp.Integer(int(value.p)) if value.q == 1 and value.height_bits() < _TIE_BITS else constant
    k = _only_integer(value)
    return sp.Integer(k) if k is not None and _vanishes(constant - k) else constant


def _only_integer(value: arb) -> int | None:
    """The integer in a narrow ball."""
    if not (value.rad() < 0.25 and abs(value) < arb(2) ** _MOST_BITS and value.contains_integer()):
        return None
    with precision(2 * _MOST_BITS):
        return to_int((value.mid() + 0.5).mid().floor())


def _vanishes(constant: sp.Expr, depth: int = 3) -> bool:
    """True only if identities show that the constant is 0."""
    if constant == 0:
        return True
    if not depth or not constant.is_Add or sp.count_ops(constant) > _MOST_OPERATIONS:
        return False
    if _expands_to_zero(constant):
        return True
    for term in constant.args:
        other = term - constant
        if not _rough(term) * _rough(other) > 0:
            continue
        scale, inner = term.as_independent(U, sp.LambertW)
        if isinstance(inner, U | sp.LambertW) and (function := declaration_of(inner)) and function.inverse:
            is_value = _rough(other / scale - function.values.lo) > 0
            return bool(is_value) and _vanishes(instance(function.inverse, other / scale) - inner.args[0], depth - 1)
        direction = 1 if _rough(term) > 0 else -1
        if _expands_to_zero(_split_log(direction * term) - _split_log(direction * other)):
            return True
        has_root = any(f.is_Pow and f.exp.is_Rational and f.exp.q == 2 for f in sp.Mul.make_args(term))
        if has_root and _vanishes(term**2 - _expand(other**2), depth - 1):
            return True
    return False


def _expand(constant: sp.Expr) -> sp.Expr:
    if any(p.base.is_Add and p.exp.is_Rational and abs(p.exp) > 12 for p in constant.atoms(sp.Pow)):
        return constant
    return sp.expand(constant, log=False, power_base=False, power_exp=False)


def _expands_to_zero(constant: sp.Expr) -> bool:
    split = substitute(constant, {log: _split_log(log.args[0]) for log in constant.atoms(sp.log)})
    integers = {log: int(log.args[0]) for log in split.atoms(_Log)}
    base = _coprime_base(set(integers.values()))
    split = substitute(
        split, {log: sp.Add(*(sp.multiplicity(p, k) * _Log(p) for p in base)) for log, k in integers.items()}
    )
    return bool(_expand(split.as_numer_denom()[0]) == 0)


# The logarithm of an integer. Asked for that, SymPy may test a long one for primality, which no budget can interrupt.
_Log = sp.Function("ln")


def _split_log(x: sp.Expr) -> sp.Expr:
    """The logarithm of a positive constant, as a sum over its factors."""
    if x.is_Rational:
        return _Log(x.p) - _Log(x.q)
    if isinstance(x, Held):
        return _split_log(x.args[0])
    if isinstance(x, sp.exp):
        return x.args[0].args[0] if isinstance(x.args[0], Held) else x.args[0]
    if x.is_Pow and _rough(x.base) > 0:
        return x.exp * _split_log(x.base)
    if x.is_Mul and all(_rough(factor) > 0 for factor in x.args):
        return sp.Add(*map(_split_log, x.args))
    return sp.log(x)


def _coprime_base(integers: set[int]) -> set[int]:
    """Pairwise coprime integers of which all these are products. It stands in for primes, at the cost of gcds."""
    base = integers - {1}
    while pair := next((pair for pair in combinations(base, 2) if math.gcd(*pair) > 1), None):
        tick()
        common = math.gcd(*pair)
        base = (base - set(pair) | {common, *(k // common ** sp.multiplicity(common, k) for k in pair)}) - {1}
    return base
