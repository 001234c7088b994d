"""Sign questions put to Z3, as polynomial problems in the atoms together with lemmas about them."""

from __future__ import annotations

from collections.abc import Iterator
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
from symbounds.kernel.algebra.signs import is_whole, sign_on
from symbounds.kernel.evaluation.intervals import Interval, enclose
from symbounds.kernel.gateway import Question, ask, literal
from symbounds.kernel.proof import Stuck

QUICK = 20_000  # in Z3's own units of work, which do not depend on the machine
_WORK_PER_SECOND = 60_000  # a slow machine's pace, for the arithmetic that Z3 fails to count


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
        script = "".join(_Problem(clauses, domain).script())
    except Stuck:
        return False
    tick()
    answer = ask(Question(script, min(remaining() + 0.01, work / _WORK_PER_SECOND), work))
    # An answer that the clock cut short must not be remembered.
    tick()
    return answer.satisfiable == [False]


class _Problem:
    def __init__(self, clauses: list[Clause], domain: Domain) -> None:
        self.clauses, self.domain = list(dict.fromkeys(clauses)), domain
        self.ring = Ring(expr for clause in self.clauses for expr, _ in clause)
        self._signs: dict[str, int] = {}

    def script(self) -> Iterator[str]:
        for i in range(len(self.ring.generators)):
            yield f"(declare-const g{i} Real)"
        for i in range(len(self.ring.generators)):
            yield from (f"(assert {fact})" for fact in self._about(i))
        for clause in self.clauses:
            yield f"(assert (or {' '.join(self._comparison(*each) for each in clause)}))"

    def _about(self, i: int) -> Iterator[str]:
        is_exp, base, unit = self.ring.generators[i]
        if is_exp:
            yield f"(> g{i} 0)"
        elif unit.q > 1:
            top, bottom = (_polynomial(part**unit.p) for part in self.ring.fraction(base))
            yield f"(and (>= g{i} 0) (= (* {f'g{i} ' * unit.q} {bottom}) {top}))"
        if is_exp or not base.is_Symbol:
            yield from self._enclosure(i)

    def _enclosure(self, i: int) -> Iterator[str]:
        value = self.ring.monomial(int(i == j) for j in range(len(self.ring.generators)))
        if value.is_Pow and value.exp.is_Rational:
            return
        with precision(96):
            ranges = {x: self.domain.range(x) for x in value.free_symbols}
            try:
                image = enclose(value, {x: Interval.between(r.lo, r.hi) for x, r in ranges.items()}, where_defined=True)
            except (Undefined, Undecided):
                return
            for end, relation, rounded in ((image.lo, ">=", arb.floor), (image.hi, "<=", arb.ceil)) if image else ():
                if end.is_finite() and abs(end) < 2**40:
                    scale = 2 ** (10 if ranges else 32)
                    yield f"({relation} g{i} {_number(fmpq(to_int(rounded(end * scale)), scale))})"

    def _comparison(self, expr: sp.Expr, relation: str) -> str:
        top, bottom = self.ring.fraction(expr)
        if relation in ("==", "!="):
            return f"({'=' if relation == '==' else 'distinct'} {_polynomial(top)} 0)"
        sign = self._sign(bottom)
        if sign:
            return f"({relation} {_polynomial(top * sign)} 0)"
        return f"(and (distinct {_polynomial(bottom)} 0) ({relation} (* {_polynomial(top)} {_polynomial(bottom)}) 0))"

    def _sign(self, denominator: fmpq_mpoly) -> int:
        key = str(denominator)
        if key not in self._signs:
            self._signs[key] = sign_on(self.ring.expression(denominator), self.domain).direction
        return self._signs[key]


def _number(value: fmpq) -> str:
    if value.height_bits() > 10_000:
        raise Stuck
    return literal(value)


def _polynomial(polynomial: fmpq_mpoly) -> str:
    terms = (
        f"(* {_number(c)} 1.0 {''.join(f'g{i} ' * int(k) for i, k in enumerate(degrees))})"
        for degrees, c in polynomial.terms()
    )
    return f"(+ 0.0 0.0 {' '.join(terms)})"
