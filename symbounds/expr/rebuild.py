"""Builds expressions without letting SymPy compute something astronomical or decide something with floats."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import sympy as sp
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.functions.elementary.trigonometric import InverseTrigonometricFunction, TrigonometricFunction

from symbounds.expr.errors import Undefined
from symbounds.expr.functions import FUNCTIONS, Held, declaration_of
from symbounds.expr.functions.declaration import Formula
from symbounds.expr.functions.values import constant_sign

_MOST_BITS = 40_000
_MOST_FACTORIAL = 2_000
_MOST_SUMMED = 40
_UNEVALUATED = (sp.Add, sp.Mul, sp.Pow, sp.Function, sp.Max, sp.Min, Relational, sp.Contains)
_CONTAINERS = (sp.Tuple, sp.And, sp.Or)


class Inert(sp.Expr):
    """A node of a term, which SymPy neither evaluates nor takes for a number."""

    is_commutative = True
    is_number = False


def build(head: Callable[..., sp.Basic], *args: sp.Basic) -> sp.Basic:
    """`head(*args)`, with an argument `Held` wherever SymPy's own evaluation would hang or could be wrong."""
    if isinstance(head, type) and issubclass(head, Relational):
        return head(*args, evaluate=False)
    if head in (sp.And, sp.Or):
        return _joined(head, sp.Tuple(*args))
    if head is sp.Contains:
        return head(*args, evaluate=False)
    if head in (sp.Max, sp.Min):
        args = tuple(part for arg in args for part in (arg.args if arg.func is head else (arg,)))
        return head(*_held_rivals(args), evaluate=all(arg.is_Rational for arg in args))
    if head is sp.Piecewise:
        return _cases(args)
    if head is ExprCondPair:
        # SymPy would evaluate a condition that has cases of its own, and rewrite it.
        return sp.Basic.__new__(head, sp.S(args[0]), sp.S(_held_constants(args[1])))
    if head is sp.Pow or head in FUNCTIONS:
        value = _applied(head, *(args if head is Held else map(_shielded, args)))
        return Held(value) if value.is_Function and _is_misjudged(value) else value
    return head(*args)


def _cases(pairs: Sequence[Any]) -> sp.Basic:
    kept: list[ExprCondPair] = []
    for case in (build(ExprCondPair, *pair) for pair in pairs):
        if case.cond is not sp.false and not (kept and kept[-1].cond is sp.true):
            kept.append(case)
    return kept[0].expr if kept and kept[0].cond is sp.true else sp.Basic.__new__(sp.Piecewise, *kept)


def _joined(head: Any, parts: sp.Tuple) -> sp.Basic:
    """SymPy takes "A or not A" for true. In a term it holds only where A is defined, as a = a does for a side a."""
    joined = head(*parts)
    if not joined.is_Atom or not parts.has(Inert):
        return joined
    sides = [side for relation in parts.atoms(Relational) for side in relation.args]
    return sp.And(*(build(sp.Eq if joined else sp.Lt, side, side) for side in sides))


def _applied(head: Any, *args: sp.Expr) -> sp.Expr:
    if head is sp.Abs and args[0].free_symbols:
        # SymPy takes a plain symbol for complex, and would turn |exp(x)| into exp(re(x)).
        return head(*args, evaluate=False) if head(*args).has(sp.re, sp.im, sp.arg) else head(*args)
    if head is sp.Pow and args[0] is sp.E:
        return build(sp.exp, args[1])
    if head is sp.Pow and _explodes(*args):
        return sp.Pow(Held(args[0]), args[1])
    if head is sp.exp and _hides_power(args[0]):
        return sp.exp(Held(args[0]))
    if head in (sp.floor, sp.ceiling) and any(t.is_number and not t.is_Rational for t in sp.Add.make_args(args[0])):
        return head(Held(args[0]))
    if head is not sp.Pow and FUNCTIONS[head].laborious and _is_laborious(head, *args):
        return head(*(Held(arg) if arg.is_number else arg for arg in args))
    if issubclass(head, InverseTrigonometricFunction) and args[0].is_number and args[0].has(TrigonometricFunction):
        # SymPy picks the branch of arcsin(sin c) by floats.
        return head(Held(args[0]))
    return head(*args)


@lru_cache(maxsize=16_384)
def _is_misjudged(node: sp.Expr) -> bool:
    """Whether `node` is a constant of which SymPy's floats might get a sign wrong, as they do of ln(1 + 1e-30).

    SymPy takes signs from two digits. It is trusted with a constant only where Arb confirms those of every part.
    """
    if node.is_Atom or not node.is_number or node.has(sp.Float, sp.oo, -sp.oo, sp.zoo, sp.nan, sp.I):
        return False
    if any(isinstance(arg, sp.Expr) and _is_misjudged(arg) for arg in node.args):
        return True
    if node.is_Mul or (node.is_Pow and node.exp.is_Rational):
        return False
    try:
        sign = constant_sign(node)
        rough = None if sign is None else node.evalf(2)
    except Undefined:
        return False
    except OverflowError:
        return True
    return not (rough is not None and rough.is_Number and sp.sign(rough) == sign)


def _shielded(arg: sp.Expr) -> sp.Expr:
    """An argument whose sign SymPy may ask for, with each constant factor or term `Held` that it might misjudge."""
    if arg.is_number:
        return Held(arg) if _is_misjudged(arg) else arg
    if not (arg.is_Add or arg.is_Mul):
        return arg
    constants, others = sp.sift(arg.args, lambda part: part.is_number, binary=True)
    parts = [arg.func(*constants), *others]
    shielded = [_shielded(part) for part in parts]
    return arg if shielded == parts else arg.func(*shielded)


def _held_rivals(args: tuple[sp.Expr, ...]) -> list[sp.Expr]:
    """The arguments of a maximum, safe from a comparison by floats if SymPy should build it anew."""
    constants = [arg for arg in args if arg.is_number]
    unsafe = {a for a in constants if not a.is_Rational and any(_is_misjudged(a - b) for b in constants)}
    return [Held(arg) if arg in unsafe else arg for arg in args]


def _held_constants(condition: sp.Basic | bool) -> sp.Basic | bool:
    """SymPy settles a case by floats if it compares constants, or divides by zero if the left one is rational."""
    if isinstance(condition, bool):
        return condition
    constant = (r for r in condition.atoms(Relational) if r.lhs.is_number and r.rhs.is_number)
    return substitute(condition, {r: build(r.func, Held(r.lhs), r.rhs) for r in constant})


class Scoped(sp.Basic):
    """A node that substitution may not simply walk into, as it binds a variable or keeps a term out of sight."""

    __slots__ = ()

    def substituted(self, values: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
        raise NotImplementedError


def substitute(thing: sp.Basic, values: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """Replace symbols, or whole subexpressions, all at once. Relations stay unevaluated.

    It reaches into events and arguments. A bound variable is left alone, and is renamed if a value would be captured.
    """
    if not values:
        return thing
    done: dict[sp.Basic, sp.Basic] = dict(values)

    def walk(node: sp.Basic) -> sp.Basic:
        if node not in done:
            if isinstance(node, Scoped):
                done[node] = node.substituted(values)
            elif isinstance(node, sp.Sum):
                done[node] = _substitute_in_sum(node, values)
            else:
                args = [walk(arg) for arg in node.args]
                same = all(new is old or new == old for new, old in zip(args, node.args, strict=True))
                done[node] = node if same else build(node.func, *args)
        return done[node]

    return walk(thing)


def instance(formula: Formula, *args: sp.Basic) -> sp.Basic:
    """A formula of a function's declaration at these arguments, built safely. A tuple becomes a `sympy.Tuple`."""
    holes, template = _template(formula, len(args))
    return substitute(template, dict(zip(holes, args, strict=True)))


@cache
def _template(formula: Formula, count: int) -> tuple[list[sp.Dummy], sp.Basic]:
    holes = [sp.Dummy() for _ in range(count)]
    template = formula(*holes)
    return holes, sp.Tuple(*template) if isinstance(template, tuple) else template


def differentiated(f: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """SymPy's derivative, completed by those that only a declaration has, such as zeta's."""

    def declared(call: sp.Expr, *variables: sp.Tuple) -> sp.Basic:
        function = declaration_of(call)
        if function and function.derivative and variables == ((call.args[-1], 1),):
            return instance(function.derivative, *call.args)
        return sp.Derivative(call, *variables)

    slope = f.diff(x).replace(sp.Derivative, declared)
    done = (node for node in slope.atoms(sp.Subs) if not node.has(sp.Derivative))
    return substitute(slope, {n: substitute(n.expr, dict(zip(n.variables, n.point, strict=True))) for n in done})


def substitute_under(
    variable: sp.Symbol, scope: Sequence[sp.Basic], values: Mapping[sp.Basic, sp.Basic]
) -> list[sp.Basic]:
    """The variable of a binder and the parts in its scope, after a substitution."""
    free = {old: new for old, new in values.items() if variable not in old.free_symbols}
    inside = _names_in(sp.Tuple(*scope))
    if any(variable.name in _names_in(new) for old, new in free.items() if _names_in(old) <= inside):
        # The same substitution must give the same term each time, so the new variable is not drawn at random.
        taken = sp.Tuple(*scope, *free.values()).atoms(sp.Dummy)
        fresh = (sp.Dummy(variable.name, dummy_index=index) for index in itertools.count())
        free[variable] = next(x for x in fresh if x not in taken)
    return [free.get(variable, variable), *(substitute(part, free) for part in scope)]


def _names_in(thing: sp.Basic) -> set[str]:
    """The names of the free symbols, of their indices, and of the symbols in the terms that they stand for."""
    names = {part for x in thing.free_symbols for part in (x.name, *x.name.split("_")[1:])}
    return names.union(*(_names_in(x.term) for x in thing.free_symbols if isinstance(x, Scoped)))


def _substitute_in_sum(node: sp.Sum, values: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    *inner, (index, first, last) = node.limits
    index, term = substitute_under(index, [sp.Sum(node.function, *inner) if inner else node.function], values)
    return sp.Sum(term, (index, substitute(first, values), substitute(last, values)))


def pack(thing: Any) -> Any:
    """A form for `pickle`. Its own would evaluate every node anew, and turn a condition such as n >= 1 into True."""
    if not isinstance(thing, sp.Basic) or not thing.args or not isinstance(thing, (*_UNEVALUATED, *_CONTAINERS, Inert)):
        return thing
    return thing.func, [pack(arg) for arg in thing.args]


def unpack(packed: Any) -> Any:
    if not isinstance(packed, tuple):
        return packed
    head, args = packed[0], [unpack(arg) for arg in packed[1]]
    if head in (sp.Piecewise, ExprCondPair):
        return build(head, *args)
    return head(*args, evaluate=False) if issubclass(head, _UNEVALUATED) else head(*args)


def _height(number: sp.Rational) -> int:
    return int(max(abs(number.p), number.q))


def _is_laborious(head: type, *args: sp.Expr) -> bool:
    if head in (sp.factorial, sp.gamma):
        return bool(args[0].is_Rational and abs(args[0]) > _MOST_FACTORIAL)
    if head is sp.binomial:
        n, k = args
        return bool(k.is_Rational and (not k.is_Integer or abs(k) > _MOST_FACTORIAL or _bits(n) * abs(k) > _MOST_BITS))
    return any(arg.is_Rational and _height(arg) > _MOST_SUMMED for arg in args)


def _bits(base: sp.Expr) -> int:
    """A bound on the size of the rationals that a power of `base` would raise."""
    if base.is_Rational:
        return _height(base).bit_length() - 1
    if base.is_Mul:
        return sum(map(_bits, base.args))
    if base.is_Pow and base.exp.is_Rational:
        return _bits(base.base) * _height(base.exp)
    return 0


def _explodes(base: sp.Expr, exponent: sp.Expr) -> bool:
    if not exponent.is_Rational or abs(exponent) == 1:
        return False
    # A root of a long integer sets off a search for its factors.
    return _bits(base) * _height(exponent) > (_MOST_BITS if exponent.is_Integer else 2_000)


def _hides_power(exponent: sp.Expr) -> bool:
    """SymPy turns exp(k log x) into x**k, and gathers logarithms inside any product to see if it can."""
    logs = exponent.atoms(sp.log)
    return (
        bool(logs)
        and any(_height(number) > 1_000 for number in exponent.atoms(sp.Rational))
        and (any(_bits(log.args[0]) for log in logs))
    )
