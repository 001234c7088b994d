"""Sign questions put to Z3, as polynomial problems in the atoms together with lemmas about them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import sympy as sp
from flint import arb, fmpq, fmpq_mpoly
from sympy.core.relational import Relational

from symbounds.expr.budget import remaining, tick
from symbounds.expr.domain import Domain, gap
from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions.arithmetic import precision, to_int
from symbounds.expr.signs import ZERO
from symbounds.kernel.algebra.lemmas import ORDER, Clause, lemmas
from symbounds.kernel.algebra.polynomial import Ring, is_zero
from symbounds.kernel.algebra.probes import seen_negative
from symbounds.kernel.algebra.signs import image, is_whole, sign_on
from symbounds.kernel.gateway import Question, ask, comparison, literal, total
from symbounds.kernel.proof import Stuck

QUICK = 20_000  # in Z3's own units of work, which do not depend on the machine
_WORK_PER_SECOND = 60_000  # a slow machine's pace, for the arithmetic that Z3 fails to count
_MOST_BITS = 10_000


def _known(expr: sp.Expr, domain: Domain, strict: bool) -> bool | None:
    return (ZERO if is_zero(expr) else sign_on(expr, domain)).satisfies(">" if strict else ">=")


def at_sight(expr: sp.Expr, domain: Domain, strict: bool) -> bool:
    """Like `shows`, but without Z3."""
    return bool(_known(expr, domain, strict))


def shows(expr: sp.Expr, domain: Domain, strict: bool = False) -> bool:
    """True only if `expr` is at least 0 (above 0 if strict) at every point of the domain where it is defined."""
    domain = relevant(domain, expr)
    if domain.constraints and expr.free_symbols:
        box = relevant(Domain(domain.ranges), expr)
        if not seen_negative(expr, box) and _known(expr, box, strict):
            return True
    if expr.args and seen_negative(expr, domain):
        return False
    known = _known(expr, domain, strict)
    if known is not None or not expr.free_symbols:
        return bool(known)
    return not seen_negative(expr, domain) and entails(expr, strict, domain, ORDER, QUICK)


def direction(expr: sp.Expr, domain: Domain, strict: bool = False) -> int:
    """1 or -1 if that times `expr` is shown to be at least 0 (above 0 if strict), else 0."""
    return next((sign for sign in (1, -1) if shows(sign * expr, domain, strict)), 0)


def relevant(domain: Domain, expr: sp.Expr) -> Domain:
    """The domain of the symbols that constraints tie to those of `expr`."""
    return _tied(domain, frozenset(expr.free_symbols))


@lru_cache(maxsize=4096)
def _tied(domain: Domain, symbols: frozenset[sp.Symbol]) -> Domain:
    tied = set(symbols)
    for _ in domain.constraints:
        tied.update(*(c.free_symbols for c in domain.constraints if c.free_symbols & tied))
    return domain.without(*(x for x in domain.symbols if x not in tied))


@lru_cache(maxsize=8192)
def entails(expr: sp.Expr, strict: bool, domain: Domain, level: int, work: int) -> bool:
    """Whether Z3 shows, within `work`, that no point of the domain breaks the inequality."""
    stated = [(-expr, ">=" if strict else ">")]
    stated += [(gap(c), c.rel_op.replace("<", ">")) for c in domain.inequalities() if isinstance(c, Relational)]
    stated = [(g - 1, ">=") if op == ">" and is_whole(g, domain) else (g, op) for g, op in stated]
    clauses: list[Clause] = [(comparison,) for comparison in stated]
    clauses += lemmas([g for g, _ in stated], domain, level)
    try:
        script = "".join(_script(list(dict.fromkeys(clauses)), domain))
    except Stuck:
        return False
    tick()
    answer = ask(Question(script, min(remaining() + 0.01, work / _WORK_PER_SECOND), work))
    # An answer that the clock cut short must not be remembered.
    tick()
    return answer.satisfiable == [False]


def _script(clauses: list[Clause], domain: Domain) -> Iterator[str]:
    ring = Ring(expr for clause in clauses for expr, _ in clause)

    def stated(expr: sp.Expr, relation: str) -> str:
        top, bottom = ring.fraction(expr)
        if relation in ("==", "!=") or bottom.is_one():
            return comparison(_polynomial(top), relation)
        if side := sign_on(ring.expression(bottom), domain).direction:
            return comparison(_polynomial(top * side), relation)
        return f"(and (distinct {_polynomial(bottom)} 0) ({relation} (* {_polynomial(top)} {_polynomial(bottom)}) 0))"

    indices = range(len(ring.generators))
    yield from (f"(declare-const g{i} Real)" for i in indices)
    yield from (f"(assert {fact})" for i in indices for fact in _about(ring, i, domain))
    yield from (f"(assert (or {' '.join(stated(*each) for each in clause)}))" for clause in clauses)


def _about(ring: Ring, i: int, domain: Domain) -> Iterator[str]:
    """The equation of a generator that is a root, and rational bounds on one that is a function."""
    is_exp, base, unit = ring.generators[i]
    if is_exp:
        yield f"(> g{i} 0)"
    elif unit.q > 1:
        top, bottom = (_polynomial(part**unit.p) for part in ring.fraction(base))
        yield f"(and (>= g{i} 0) (= (* {f'g{i} ' * unit.q} {bottom}) {top}))"
    value = ring.monomial(int(i == j) for j in range(len(ring.generators)))
    if value.is_Symbol or (value.is_Pow and value.exp.is_Rational):
        return
    scale, bounds = 2 ** (10 if value.free_symbols else 32), []
    with suppress(Undefined, Undecided), precision(96):
        found = image(value, domain)
        for end, relation, rounded in ((found.lo, ">=", arb.floor), (found.hi, "<=", arb.ceil)) if found else ():
            if end.is_finite() and abs(end) < 2**40:
                bounds.append(comparison(f"g{i}", relation, literal(fmpq(to_int(rounded(end * scale)), scale))))
    yield from bounds


def _polynomial(polynomial: fmpq_mpoly) -> str:
    if any(c.height_bits() > _MOST_BITS for c in polynomial.coeffs()):
        raise Stuck
    return total(
        f"(* {literal(c)} 1.0 {''.join(f'g{i} ' * int(k) for i, k in enumerate(degrees))})"
        for degrees, c in polynomial.terms()
    )
