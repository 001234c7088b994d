"""Products and sums in a form of our own, which SymPy cannot evaluate back into its own.

`term_of` reads an expression into it, gathering logarithms and common denominators on the way. Every step here and in
`regroup` keeps the value wherever the expression was real. Some widen where it is real.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import sympy as sp

from symbounds.expr.functions import Held, U
from symbounds.expr.symbols import COUNT_NAMES, canonical_name

_LARGEST_GATHERED_POWER = 4
_TYPICAL = dict.fromkeys(("delta", "epsilon", "alpha", "beta", "eta"), 0.05) | dict.fromkeys("hdkwCH", 10.0)
_TYPICAL |= dict.fromkeys(COUNT_NAMES, 1e4)


@dataclass(frozen=True)
class Term:
    """A rational coefficient times rational powers."""

    coefficient: Fraction = Fraction(1)
    powers: tuple[tuple[Base, Fraction], ...] = ()

    def __mul__(self, other: Term | Fraction | int) -> Term:
        if not isinstance(other, Term):
            return Term(self.coefficient * other, self.powers)
        powers = dict(self.powers)
        for base, k in other.powers:
            powers[base] = powers.get(base, 0) + k
        return Term(self.coefficient * other.coefficient, tuple(pair for pair in powers.items() if pair[1]))

    def __neg__(self) -> Term:
        return self * -1

    def __pow__(self, k: Fraction | int) -> Term:
        """Only a reciprocal is taken factor by factor: sqrt(ab) is not sqrt(a) sqrt(b) where both are negative."""
        if abs(k) == 1 and self.coefficient:
            return Term(self.coefficient ** int(k), tuple((base, j * k) for base, j in self.powers))
        if self.coefficient == 1 and len(self.powers) == 1:
            ((base, j),) = self.powers
            if j == 1 or j.denominator > 1 or k.denominator == 1:
                return single(base, j * k)
        return single(self, k)

    def without(self, *bases: Base | None) -> Term:
        return Term(self.coefficient, tuple(pair for pair in self.powers if pair[0] not in bases))

    def swapped(self, old: Base, new: Base, k: Fraction | int = 1) -> Term:
        """The term with old**k divided out and new**k put in."""
        return self * single(old, -k) * single(new, k)

    @property
    def shape(self) -> frozenset[tuple[Base, Fraction]]:
        """Equal for terms that are rational multiples of each other."""
        return frozenset(self.powers)

    @property
    def summands(self) -> tuple[Term, ...]:
        """The terms of a sum or of minus a sum; otherwise the term itself."""
        match self:
            case Term(1 | -1 as sign, [(Total() as total, 1)]):
                return (total * sign).terms
        return (self,)


@dataclass(frozen=True)
class Total:
    terms: tuple[Term, ...]

    def __mul__(self, factor: Term | Fraction | int) -> Total:
        return Total(tuple(term * factor for term in self.terms))


@dataclass(frozen=True)
class Log:
    """A logarithm, natural unless it has a `base`."""

    argument: Term
    base: int | None = None


@dataclass(frozen=True)
class Raised:
    """A power whose exponent is not kept as a rational."""

    base: Term
    exponent: Term


@dataclass(frozen=True)
class Lambert:
    """Minus W_{-1}(-argument), which is at least 1."""

    argument: Term


Base: TypeAlias = sp.Basic | Term | Total | Log | Raised | Lambert


def single(base: Base, k: Fraction | int = 1) -> Term:
    return Term(powers=((base, Fraction(k)),) if k else ())


def multiply(terms: Iterable[Term]) -> Term:
    return math.prod(terms, start=Term())


E = single(sp.E)


def parts(base: Base) -> tuple[Base, ...]:
    match base:
        case Term(_, powers):
            return tuple(inner for inner, _ in powers)
        case Total(terms):
            return terms
        case Log(argument) | Lambert(argument):
            return (argument,)
        case Raised(inner, exponent):
            return inner, exponent
    return ()


def symbol_names(base: Base) -> list[str]:
    if isinstance(base, sp.Basic):
        return sorted(canonical_name(symbol.name) for symbol in base.free_symbols)
    return [name for part in parts(base) for name in symbol_names(part)]


def log_depth(base: Base) -> int:
    return isinstance(base, Log) + max(map(log_depth, parts(base)), default=0)


def is_positive_constant(base: Base) -> bool:
    """Whether it is a product of powers of positive rationals, e and pi."""
    if isinstance(base, Term):
        return base.coefficient > 0 and all(map(is_positive_constant, parts(base)))
    return base in (sp.E, sp.pi)


def height(number: Fraction) -> int:
    return max(abs(number.numerator), number.denominator)


def content(numbers: Iterable[Fraction]) -> Fraction:
    """The largest rational of which all are whole multiples."""
    tops, bottoms = zip(*(number.as_integer_ratio() for number in numbers), strict=True)
    return Fraction(math.gcd(*tops), math.lcm(*bottoms))


def typical(base: Base) -> float:
    """A guess at the value, from what letters usually mean, or NaN. It only ever chooses between equal forms."""
    try:
        match base:
            case Term(coefficient, powers):
                return float(coefficient) * math.prod(math.pow(typical(inner), k) for inner, k in powers)
            case Total(terms):
                return sum(map(typical, terms))
            case Log(argument):
                return math.log(typical(argument))
            case Raised(inner, exponent):
                return math.pow(typical(inner), typical(exponent))
            case sp.Symbol():
                return _TYPICAL.get(canonical_name(base.name).partition("_")[0], 1.0)
            case sp.NumberSymbol() | sp.Number():
                return float(base)
        return typical(base.args[0]) if isinstance(base, Held) else 10.0
    except (OverflowError, ValueError, ZeroDivisionError):
        return math.nan


def term_of(expr: sp.Basic) -> Term:
    if not expr.is_commutative:
        return single(expr)
    if expr.is_Rational:
        return Term(Fraction(int(expr.p), int(expr.q)))
    if expr.is_Number and expr.is_extended_negative:
        return -single(-expr)
    if expr.is_Mul or expr.is_Add:
        return (multiply if expr.is_Mul else add)(map(term_of, expr.args))
    if expr.is_Pow or isinstance(expr, sp.exp):
        return raised(term_of(expr.base), term_of(expr.exp))
    if isinstance(expr, sp.log):
        natural = [_logarithm(term_of(argument)) for argument in expr.args]
        return multiply([natural[0], *(base**-1 for base in natural[1:])])
    return single(Lambert(_exponential(-term_of(expr.args[0]))) if isinstance(expr, U) else expr)


def raised(base: Term, exponent: Term) -> Term:
    k = exponent.coefficient
    is_exponential = exponent.powers or (base == E and (k.denominator > 1 or k < -1))
    return single(Raised(base, exponent)) if is_exponential else base**k


def short_power(term: Term, k: Fraction | int) -> Term | None:
    """term**k, if that needs no exponent: it is the term, its reciprocal, or a small rational."""
    if abs(k) == 1:
        return term**k
    is_small = k.denominator == 1 and not term.powers and height(term.coefficient).bit_length() * abs(int(k)) <= 24
    return Term(term.coefficient ** int(k)) if is_small and term.coefficient else None


def _expanded_power(term: Term, k: int) -> Term:
    """An integer power, taken factor by factor."""
    factors = (
        _expanded_power(base, int(j * k))
        if isinstance(base, Term) and base.coefficient and (j * k).denominator == 1 and abs(j * k) <= 16
        else single(base, j * k)
        for base, j in term.powers
    )
    return multiply(factors) * term.coefficient**k


def add(terms: Iterable[Term]) -> Term:
    groups: dict[object, list[Term]] = {}
    for term in (inner for outer in terms for inner in outer.summands):
        groups.setdefault(term.without(_plain_log(term)).shape, []).append(term)
    gathered = [term for group in groups.values() for term in _gather_logs(group)]
    if len(gathered) == 1:
        return gathered[0]
    common = _common_denominator(gathered)
    return single(Total(tuple(gathered)) * common) * common**-1


def _logarithm(argument: Term) -> Term:
    """Lifts a root out: ln(sqrt(2)/sqrt(x)) is ln(2/x)/2. The argument is positive, so it may be raised."""
    unknown = [k for base, k in argument.powers if symbol_names(base)]
    index = math.lcm(*(k.denominator for _, k in argument.powers))
    if not unknown or any(k.denominator == 1 for k in unknown) or index > _LARGEST_GATHERED_POWER:
        return single(Log(argument))
    return single(Log(_expanded_power(argument, index))) * Fraction(1, index)


def _plain_log(term: Term, most_depth: float = 1) -> Log | None:
    """The one logarithm among the factors, unless it is nested more deeply than that."""
    logs = [base for base, k in term.powers if isinstance(base, Log) and k == 1]
    is_plain = len(logs) == 1 and logs[0].argument.coefficient and term.coefficient and log_depth(logs[0]) <= most_depth
    return logs[0] if is_plain else None


def _gather_logs(group: list[Term]) -> list[Term]:
    """Joins multiples of logarithms that have one cofactor. A term without a logarithm may join them as ln e."""
    logs = [(term, log) for term in group if (log := _plain_log(term))]
    if len(logs) < 2:
        return group
    unknown = [term.coefficient for term, log in logs if symbol_names(log)]
    every = [term.coefficient for term, _ in logs]
    trials = [
        (unit, [(term, power) for term, log in logs if (power := _inside(log.argument, term.coefficient / unit))])
        for unit in (min(map(abs, unknown or every)), content(every))
    ]
    unit, joined = max(trials, key=lambda trial: len(trial[1]))
    if len(joined) < 2:
        return group
    joined += [(t, E ** (t.coefficient / unit)) for t in group if abs(t.coefficient) == unit and not _plain_log(t)]
    taken, argument = [term for term, _ in joined], multiply(power for _, power in joined)
    if typical(argument) < 1 or all(term.coefficient < 0 for term in taken):
        unit, argument = -unit, argument**-1
    cofactor = Term(unit, logs[0][0].without(logs[0][1]).powers)
    return [cofactor * single(Log(argument)), *(term for term in group if term not in taken)]


def _inside(argument: Term, k: Fraction) -> Term | None:
    """argument**k, if k ln(argument) looks better with k inside."""
    is_divisor = argument.powers and k in range(-_LARGEST_GATHERED_POWER, -1)
    return _expanded_power(argument, int(k)) if is_divisor else short_power(argument, k)


def _common_denominator(terms: list[Term]) -> Term:
    """The denominator, if all terms have the same one. Those that belong under a radical or to a log2 stay."""
    first, *others = map(_denominator, terms)
    is_rationalised = any(
        k.denominator > 1 and is_positive_constant(base) for term in terms if term.powers[1:] for base, k in term.powers
    )
    is_same = all((term.coefficient, term.shape) == (first.coefficient, first.shape) for term in others)
    return first if is_same and not is_rationalised else Term()


def _denominator(term: Term) -> Term:
    top, bottom = term.coefficient.as_integer_ratio()
    # A coefficient such as 17.6 is better read as a decimal.
    is_decimal = bottom % 5 == 0 and 1000 % bottom == 0 and abs(top) >= 10
    units = [base for base, _ in term.powers if isinstance(base, Log) and not base.argument.powers]
    powers = tuple((base, -k) for base, k in term.without(*units).powers if k < 0 and k.denominator == 1)
    return Term(Fraction(1 if is_decimal else bottom), powers)


def _exponential(exponent: Term) -> Term:
    """e**exponent, with each multiple of a logarithm turned into a power of its argument, which is positive."""
    result, rest = Term(), []
    for term in _distributed(exponent):
        log = _plain_log(term, math.inf)
        if log is None or log_depth(k := term.without(log)):
            rest.append(term)
            continue
        argument = log.argument
        if k.coefficient < 0 and (has_denominator(argument) or not k.powers):
            argument, k = argument**-1, -k
        is_small = not k.powers and k.coefficient in range(1, _LARGEST_GATHERED_POWER + 1)
        result *= _expanded_power(argument, int(k.coefficient)) if is_small else raised(argument, k)
    return result * raised(E, add(rest)) if rest else result


def _distributed(term: Term) -> list[Term]:
    totals = [base for base, k in term.powers if isinstance(base, Total) and k == 1 and log_depth(base)]
    if len(totals) != 1:
        return list(term.summands)
    return [piece for inner in totals[0].terms for piece in _distributed(inner * term.without(totals[0]))]


def has_denominator(term: Term) -> bool:
    return term.coefficient.denominator > 1 or any(k < 0 for _, k in term.powers)
