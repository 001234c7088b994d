"""Regroups and orders terms and factors as a paper would: one radical, one exponential, log2, no needless minus."""

from __future__ import annotations

import math
from fractions import Fraction

import sympy as sp

from symbounds.expr.functions import BinomialSum, BinomialTail, Held
from symbounds.expr.symbols import COUNT_NAMES, GREEK, canonical_name
from symbounds.expr.terms.nodes import Binder
from symbounds.expr.terms.quantities import Quantity
from symbounds.typeset import monomials
from symbounds.typeset.monomials import Base, E, Lambert, Log, Raised, Term, Total, single, symbol_names, typical

_LARGEST_RADICAND = 512
_LARGEST_INDEX = 64
# The order of the factors in a product.
(NUMBER, CONSTANT, NUMERIC_ROOT, SIZE, LATIN, GREEK_LETTER, WORD, BINOMIAL, NUMERIC_POWER, BRACKET) = range(10)
(RADICAL, POWER, FUNCTION, EXPONENTIAL, LOGARITHM, LONG_BRACKET, LAST) = range(10, 17)


def regrouped(term: Term, leading: bool) -> list[Term]:
    """The summands in order, each with the sign that it will show.

    With `leading`, nothing stands before the term, so that a minus sign is worth more trouble to avoid.
    """
    return _ordered_terms(_settled(term, leading))


def _settled(term: Term, leading: bool) -> list[Term]:
    if not term.summands[1:]:
        term = _take_out_content(term)
        for index in sorted({k.denominator for _, k in term.powers if 1 < k.denominator <= _LARGEST_INDEX}):
            term = _one_radical(term, index)
        term = _one_exponential(_lower_self_powers(_absorb_constants(term)))
        term = _settle_signs(_change_base(_change_base(term, 2), 10), leading)
    if term.summands[1:]:
        return [settled for inner in term.summands for settled in _settled(inner, leading=False)]
    # A W_{-1} brings a minus of its own.
    flips = sum(k for base, k in term.powers if isinstance(base, Lambert) and k.denominator == 1)
    return [-term if flips % 2 else term]


def _take_out_content(term: Term) -> Term:
    """Undoes SymPy's 2(a + b) = 2a + 2b where the sum needs brackets or a fraction bar anyway."""
    for base, k in term.powers:
        if isinstance(base, Total) and abs(k) == 1:
            common = monomials.content(sizes := {abs(inner.coefficient) for inner in base.terms})
            if common and (len(sizes) == 1 or (k == 1 and common.denominator == 1 and len(sizes) == 2)):
                term = term.swapped(base, base * (1 / common), k) * common ** int(k)
    return term


def _one_radical(term: Term, index: int) -> Term:
    """Joins the roots of one index. Each radicand is nonnegative, or the term was not real."""
    outside, radicand = term, Term()
    for base, k in term.powers:
        inner = base if isinstance(base, Term) else single(base)
        if k.denominator == index and k.numerator >= -1 and (power := monomials.short_power(inner, k.numerator)):
            outside, radicand = outside.without(base), radicand * power
    if not radicand.coefficient or (index > 2 and not radicand.powers):
        return term
    moved = _moved_inside(term.coefficient, radicand, index)
    outside, radicand = outside * (1 / moved), radicand * moved**index
    if radicand == Term():
        return outside
    side = -1 if radicand.coefficient.numerator == 1 and all(k < 0 for _, k in radicand.powers) else 1
    return outside * (radicand**side) ** Fraction(side, index)


def _moved_inside(coefficient: Fraction, radicand: Term, index: int) -> Fraction:
    """The positive part of the coefficient that SymPy took out of the radical: it shares its primes with it."""
    inside = radicand.coefficient
    primes = (inside.numerator * inside.denominator) ** 8
    shared = Fraction(math.gcd(coefficient.numerator, primes) or 1, math.gcd(coefficient.denominator, primes))
    if radicand.powers and monomials.height(inside * shared**index) <= _LARGEST_RADICAND:
        return shared
    return Fraction(1, math.gcd(coefficient.denominator, inside.numerator) if index == 2 else 1)


def _absorb_constants(term: Term) -> Term:
    """Undoes SymPy's (2x)**h = 2**h x**h."""
    powers = [base for base, k in term.powers if isinstance(base, Raised) and k == 1]
    constants, hosts = sp.sift(powers, lambda power: monomials.is_positive_constant(power.base), binary=True)
    for host in hosts:
        base = host.base
        for guest in [c for c in constants if c.exponent.shape == host.exponent.shape]:
            if factor := monomials.short_power(guest.base, guest.exponent.coefficient / host.exponent.coefficient):
                base, term = base * factor, term.without(guest)
                constants.remove(guest)
        term = term.swapped(host, Raised(base, host.exponent))
    return term


def _lower_self_powers(term: Term) -> Term:
    """x**-x is 1/x**x. Other negative exponents stay, because 0**-y may be real where 1/0**y is not."""
    for power, k in term.powers:
        if isinstance(power, Raised) and set(power.base.summands) == set((-power.exponent).summands):
            term = term.without(power) * single(Raised(power.base, power.base), -k)
    return term


def _one_exponential(term: Term) -> Term:
    found = {base: k for base, k in term.powers if isinstance(base, Raised) and base.base == E and abs(k) == 1}
    if len(found) < 2:
        return term
    return term.without(*found) * monomials.raised(E, monomials.add(base.exponent * k for base, k in found.items()))


def _change_base(term: Term, base: int) -> Term:
    """Spends each ln(base) in the denominator on a logarithm, or on a sum of them, in the numerator."""
    unit = Log(Term(Fraction(base)))
    for factor, k in term.powers:
        left = dict(term.powers).get(unit, Fraction(0))
        if factor == unit or k * left >= 0 or abs(k) > abs(left):
            continue
        if isinstance(factor, Log) and factor.base is None:
            term = term.swapped(factor, Log(factor.argument, base), k) * single(unit, k)
        elif isinstance(factor, Total) and left < 0 and all(map(_has_natural_log, factor.terms)):
            term = term.swapped(factor, factor * single(unit, -1), k) * single(unit, k)
    return term


def _has_natural_log(term: Term) -> bool:
    return any(isinstance(base, Log) and k == 1 for base, k in term.powers)


def _settle_signs(term: Term, leading: bool) -> Term:
    """Moves minus signs into the factors that look negative: -ln(delta) is ln(1/delta), -x(p - 1) is x(1 - p)."""
    odd = [base for base, k in term.powers if isinstance(base, Log | Total) and k % 2 == 1]
    flips, odd = sp.sift(odd, _is_all_subtracted, binary=True)
    negative = [base for base in odd if typical(base) < 0]
    if term.coefficient * (-1) ** len(flips) < 0:
        flips += (negative or [base for base in odd if leading and not typical(base) > 0])[:1]
    totals = [base for base in negative if isinstance(base, Total) and base not in flips]
    # They are flipped in pairs. But 1 - n is surely negative, and is not to hide the sign of its term.
    if len(totals) % 2 and not COUNT_NAMES.issuperset(symbol_names(totals[-1]) or "?"):
        totals.pop()
    for base in (*flips, *totals):
        opposite = base * -1 if isinstance(base, Total) else Log(base.argument**-1, base.base)
        if (k := dict(term.powers).get(base, 0)) % 2 == 1:
            term = -term.swapped(base, opposite, k)
    return term


def _is_all_subtracted(base: Base) -> bool:
    return isinstance(base, Total) and all(term.coefficient < 0 and not typical(term) > 0 for term in base.terms)


def ordered_factors(term: Term) -> list[tuple[Base, Fraction]]:
    return sorted(term.powers, key=lambda pair: (_rank(*pair), _complexity(pair[0]), symbol_names(pair[0])))


def _complexity(base: Base) -> int:
    match base:
        case Raised(Term(1, [(inner, 1)]) | inner):
            return _complexity(inner)
        case sp.Basic():
            return len(list(sp.preorder_traversal(base)))
    return 2 + monomials.log_depth(base)


def _rank(base: Base, k: Fraction) -> int:
    if abs(k) == Fraction(1, 2):
        return RADICAL if symbol_names(base) else NUMERIC_ROOT
    match base:
        case Quantity(tex="", term=Binder()) | Binder() | sp.Sum() | BinomialSum() | BinomialTail():
            return LAST
        case Lambert() | sp.Piecewise():
            return LAST
        case sp.Symbol():
            head = canonical_name(base.name).partition("_")[0]
            if head in GREEK.values():
                return GREEK_LETTER
            return SIZE if head in COUNT_NAMES else LATIN if len(head) == 1 else WORD
        case sp.NumberSymbol():
            return CONSTANT
        case Raised(Term(_, ()), exponent):
            return NUMERIC_POWER if exponent.coefficient > 0 else EXPONENTIAL
        case Raised():
            return EXPONENTIAL if base.base == E else POWER
        case Log():
            return LOGARITHM
        case Term(_, ()) | sp.Number() | Held(args=[sp.Number()]):
            return NUMBER
        case Total() | Term():
            return LONG_BRACKET if monomials.log_depth(base) else BRACKET
    return BINOMIAL if isinstance(base, sp.binomial) else FUNCTION


def _ordered_terms(terms: list[Term]) -> list[Term]:
    """Positive terms first, the plainest leading and the confidence term last; a polynomial goes by degree."""
    if len(terms) < 2:
        return terms
    if len(terms) > 2 and len({base for term in terms for base, _ in term.powers}) == 1 and all(map(_is_plain, terms)):
        rising = sorted(terms, key=_degree)
        is_series = any(map(monomials.has_denominator, terms)) or rising[-1].coefficient < 0
        if (by_degree := rising if is_series else rising[::-1])[0].coefficient > 0:
            return by_degree
    others = [term for term in terms if term.powers and term.coefficient > 0]
    has_large = any(typical(term) > 1 and not monomials.has_denominator(term) for term in others)
    constant_leads = any(map(_has_radical, others)) or (Term() in terms and not has_large)
    return sorted(terms, key=lambda term: (term.coefficient < 0, bool(term.powers) == constant_leads, _key(term)))


def _key(term: Term) -> tuple[object, ...]:
    names, is_fraction = symbol_names(term), monomials.has_denominator(term)
    if _is_plain(term):
        return (0, is_fraction, -_degree(term), abs(term.coefficient) != 1, COUNT_NAMES.isdisjoint(names), names)
    shape = 1 if _has_radical(term) else 2 if is_fraction else 0
    return (1, monomials.log_depth(term) > 1, "delta" in names, shape, not names, names)


def _degree(term: Term) -> Fraction | int:
    return sum(k for _, k in term.powers)


def _is_plain(term: Term) -> bool:
    return all(isinstance(base, sp.Symbol) and k > 0 and k.denominator == 1 for base, k in term.powers)


def _has_radical(term: Term) -> bool:
    return any(k.denominator > 1 for _, k in term.powers)
