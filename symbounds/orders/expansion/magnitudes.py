"""Orders of magnitude as exact linear arithmetic.

If a statement fails in the limit, it fails along a sequence of points, which may be read as one point with infinite
coordinates. There each quantity q has a value `v`, an infinite part `b` (the value modulo bounded quantities), and a
magnitude `m` (the infinite part of log |q|). Sums are linear in v and b, products are linear in m, and `log` and `exp`
identify the m of one quantity with the b of another. Every assertion below is true at any such point, so if Z3 finds
them inconsistent with the failure, there is no such sequence.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

import sympy as sp

from symbounds.expr.budget import remaining, tick
from symbounds.expr.signs import POSITIVE, Sign
from symbounds.kernel.gateway import Question, ask, comparison, literal, total
from symbounds.orders.expansion.constants import Constants, factored, split_rational, tidy
from symbounds.orders.expansion.series import (
    FIXED,
    LARGE,
    ONE,
    Atom,
    Below,
    Compare,
    Fact,
    Logic,
    Monomial,
    Series,
    Term,
)

# An infinite ratio exceeds any number, so any number may stand for it. Z3 is quicker with a small one.
_MARGIN = 1000
_QUERY_SECONDS = 4.0
_STEEPEST_HINT = 40
_MOST_COMPARED_TERMS = 3


def _compare(left: str, signs: Sign, right: str = "0.0") -> str:
    return comparison(left, signs.relation, right) if 0 < len(signs) < 3 else "true" if len(signs) else "false"


@dataclass(frozen=True)
class _Quantity:
    """A rational multiple of the quantity that the solver knows by this number."""

    key: int
    factor: sp.Rational = sp.S.One

    def _scaled(self, name: str) -> str:
        return f"{name}{self.key}" if self.factor == 1 else f"(* {literal(self.factor)} {name}{self.key})"

    v = property(lambda self: self._scaled("v"))
    b = property(lambda self: self._scaled("b"))
    m = property(lambda self: f"m{self.key}")
    zero = property(lambda self: f"z{self.key}" if self.factor else "true")

    def times(self, factor: sp.Rational) -> _Quantity:
        return _Quantity(self.key, self.factor * factor)


class Atoms(Protocol):
    """What a query needs to know of the atoms of a limit."""

    constants: Constants
    constraints: list[Fact]
    slow: sp.Symbol | None

    def leaders(self, series: Series) -> list[Term]: ...


class Query:
    """The assertions that bear on some facts. A `fine` query also weighs each large sum against its own terms."""

    def __init__(self, scale: Atoms, facts: Iterable[Fact], fine: bool = False) -> None:
        self._scale, self._fine = scale, fine
        self.can_be_finer = False
        self._height = 1
        self._declarations: list[str] = []
        self._assertions: list[str] = []
        self._known: dict[object, _Quantity] = {}
        self._done: set[object] = set()
        self._logarithmic: dict[int, None] = {}
        self._assertions += [self._formula(fact) for fact in facts]
        self._assertions += [self._formula(fact) for fact in self._rescaled_constraints()]
        bases = (atom.log_of for atom in self._known if isinstance(atom, Atom))
        for pair in itertools.combinations([base for base in bases if base and base.equals and fine], 2):
            self._compare_sums(*pair)
        for first, second in itertools.permutations(self._logarithmic, 2):
            self._dominance(first, second, "B")
        atoms = [atom for atom in self._known if isinstance(atom, Atom)]
        self._link(*(self._known[atom] for atom in atoms if atom.equals is not None))
        for slow, other in itertools.product(atoms, repeat=2):
            if slow.variable == scale.slow is not None and other.variable not in (None, scale.slow):
                self._assertions.append(f"(< (* huge {self._known[slow].m}) {self._known[other].m})")

    def solve(self, whole: Iterable[Atom] = ()) -> tuple[bool, dict[Atom, Fraction]]:
        """Whether the facts are proved contradictory; if not, magnitudes that they seem to allow, as a hint.

        The magnitudes of the atoms in `whole` are to be small integers.
        """
        tick()
        wishes = [f"(and (is_int {m}) (<= {m} {_STEEPEST_HINT}.0))" for m in (self._atom(a).m for a in whole)]
        script = f"(define-fun huge () Real {_MARGIN * self._height}.0)" + "".join(self._declarations)
        script += "".join(f"(assert {a})" for a in self._assertions + wishes)
        names = {q.m: atom for atom, q in self._known.items() if isinstance(atom, Atom) and atom.sign == POSITIVE}
        answer = ask(Question(script, min(_QUERY_SECONDS, remaining()), values=list(names)))
        return answer.satisfiable == [False] and not wishes, {names[m]: value for m, value in answer.values.items()}

    def _rescaled_constraints(self) -> list[Fact]:
        """In an exponent constants count, so n >= h / epsilon**2 is also stated as n epsilon**2 >= h."""
        exponents = [atom.exp_of for atom in self._known if isinstance(atom, Atom) and atom.exp_of is not None]
        return [
            Compare(fact.left * Series.term(1, factor), fact.signs)
            for fact in self._scale.constraints
            if isinstance(fact, Compare)
            for exponent, monomial in itertools.product(exponents, fact.left.terms)
            if dict(exponent).keys() & dict(monomial).keys() and (factor := exponent / monomial).is_positive
        ]

    def _note(self, r: sp.Rational) -> sp.Rational:
        self._height = max(self._height, abs(r.p) // r.q + 1, r.q // abs(r.p) + 1)
        return r

    def _is_new(self, *key: object) -> bool:
        new = key not in self._done
        self._done.add(key)
        return new

    def _formula(self, fact: Fact) -> str:
        if isinstance(fact, Logic):
            neutral = {"and": "true", "or": "false", "not": ""}[fact.connective]
            return f"({fact.connective} {neutral} {' '.join(map(self._formula, fact.parts))})"
        assert isinstance(fact, Compare | Below)
        left, right = self._sum(fact.left), self._sum(fact.right)
        if fact.left and fact.right:
            self._link(left, right)
        if isinstance(fact, Below):
            self._quotients(fact.left, fact.right)
            return f"(or {left.zero} (and (not {right.zero}) ({'<' if fact.strict else '<='} {left.m} {right.m})))"
        self._assertions += [f"(=> ({op} {left.v} {right.v}) ({op} {left.b} {right.b}))" for op in ("<=", ">=")]
        return _compare(left.v, fact.signs, right.v)

    def _quotients(self, left: Series, right: Series) -> None:
        """An irrational exponent is no linear coefficient, so terms that have one are compared as quotients."""
        for first, second in itertools.product(left.terms, right.terms):
            if first.is_positive and second.is_positive and not all(e.is_Rational for _, e in first + second):
                a, b, quotient = map(self._monomial, (first, second, first / second))
                self._assertions.append(f"(= {quotient.m} (- {a.m} {b.m}))")

    def _compare_sums(self, first: Atom, second: Atom) -> None:
        """Say how far apart the logarithms of two sums are, once a leading term that they share is matched."""
        a, b = first.equals or ONE, second.equals or ONE
        shared = (m for m, c in self._scale.leaders(a) if self._is_positive(m, c) and m in b.terms)
        if (m := next(shared, None)) is not None and self._is_positive(m, b.terms[m]):
            c = a.terms[m] / b.terms[m]
            self._difference(first.series, second.series * c, self._sum(a - b * c, compare_terms=False))

    def _declare(self, key: object, positive: bool = False) -> _Quantity:
        k = len(self._known)
        self._known[key] = _Quantity(k)
        size = "{0}" if positive else "(ite (< {0} 0.0) (- {0}) {0})"
        self._declarations += [
            *(f"(declare-const {name}{k} Real)" for name in "vbm"),
            f"(define-fun z{k} () Bool {'false' if positive else f'(= v{k} 0.0)'})",
            f"(define-fun V{k} () Real {size.format(f'v{k}')})",
            f"(define-fun B{k} () Real {size.format(f'b{k}')})",
        ]
        self._assertions += [
            f"(ite (and (not z{k}) (> m{k} 0.0))"
            f" (and (> V{k} huge) (> B{k} (* huge m{k})) (= (> v{k} 0.0) (> b{k} 0.0))) (= b{k} 0.0))",
            f"(=> (< m{k} 0.0) (< (* huge V{k}) 1.0))",
            f"(> v{k} 0.0)" if positive else "true",
        ]
        return self._known[key]

    def _dominance(self, first: int, second: int, part: str) -> None:
        if self._is_new(part, first, second):
            guard = f"(not z{first})" if part == "V" else f"(> B{first} 0.0)"
            self._assertions.append(
                f"(=> (and {guard} (> m{first} m{second})) (> {part}{first} (* huge {part}{second})))"
            )

    def _link(self, *quantities: _Quantity) -> None:
        """Of any two of these, one of greater magnitude is far greater in value."""
        for first, second in itertools.permutations(dict.fromkeys(q.key for q in quantities), 2):
            self._dominance(first, second, "V")

    def _logarithm(self, series: Series) -> _Quantity:
        """A quantity whose infinite part is a magnitude."""
        quantity = self._sum(series, compare_terms=False)
        for part in (quantity, *(self._term(m, c) for m, c in series if m)):
            self._logarithmic[part.key] = None
        return quantity

    def _atom(self, atom: Atom) -> _Quantity:
        if atom in self._known:
            return self._known[atom]
        q = self._declare(atom, atom.sign == POSITIVE)
        self._assertions += [_compare(q.v, atom.sign), _compare(q.m, atom.size)]
        if atom.exp_of is not None:
            self._assertions.append(f"(= {q.m} {self._logarithm(Series.term(1, atom.exp_of)).b})")
        if atom.equals is not None:
            same = self._sum(atom.equals)
            if all(len(m) == 1 and m[0][0].log_of is not None for m in atom.equals.terms if m):
                self._logarithm(atom.equals)
            self._assertions.append(f"(and (= {q.v} {same.v}) (= {q.b} {same.b}) (or {q.zero} (= {q.m} {same.m})))")
        if (base := atom.log_of) is not None:
            self._assertions.append(f"(= {self._atom(base).m} {self._logarithm(atom.series).b})")
            self._compare_with_parts(base)
        self._assertions += [self._formula(fact) for fact in atom.facts]
        return q

    def _compare_with_parts(self, atom: Atom) -> None:
        """Say how far an atom's logarithm is from 0 and from the logarithms of its terms."""
        self.can_be_finer |= atom.variable is None
        if atom.variable is None and (self._fine or atom.size != LARGE):
            whole = atom.equals or atom.series
            parts = [Series.term(c, m) for m, c in whole if self._is_positive(m, c)] if len(whole) > 1 else []
            for part in dict.fromkeys([ONE, *parts[:_MOST_COMPARED_TERMS]]):
                self._difference(atom.series, part, self._sum(whole - part, compare_terms=False))

    def _is_positive(self, monomial: Monomial, coefficient: sp.Expr) -> bool:
        return monomial.is_positive and self._scale.constants.sign(coefficient).is_positive

    def _difference(self, first: Series, second: Series, gap: _Quantity) -> None:
        """For positive terms, A - B has the sign of D = log A - log B, and the order of max(A, B) min(1, |D|)."""
        ((m, c),), ((n, d),) = first, second
        constants, a, b = self._scale.constants, self._sum(first), self._sum(second)
        logs = self._logarithm((m / n).log + constants.log(c) - constants.log(d))
        order = f"(+ (ite (> {a.m} {b.m}) {a.m} {b.m}) (ite (< {logs.m} 0.0) {logs.m} 0.0))"
        self._assertions += [
            f"(and (= (> {gap.v} 0.0) (> {logs.v} 0.0)) (= (< {gap.v} 0.0) (< {logs.v} 0.0)))",
            f"(or {gap.zero} (= {gap.m} {order}))",
        ]

    def _monomial(self, monomial: Monomial) -> _Quantity:
        if len(monomial) == 1 and monomial[0][1] == 1:
            return self._atom(monomial[0][0])
        if monomial in self._known:
            return self._known[monomial]
        q = self._declare(monomial, monomial.is_positive)
        magnitudes, zeros, negatives = [], [], []
        for atom, exponent in monomial:
            factor = self._atom(atom)
            if exponent.is_Rational:
                magnitudes.append(f"(* {literal(self._note(exponent))} {factor.m})")
            zeros.append(factor.zero)
            if -1 in atom.sign and exponent.is_odd:
                negatives.append(f"(< {factor.v} 0.0)")
        if irrational := Monomial(pair for pair in monomial if not pair[1].is_Rational):
            magnitudes.append(self._logarithm(irrational.log).b)
        negative = f"(xor false false {' '.join(negatives)})"
        self._assertions.append(
            f"(ite (or false {' '.join(zeros)}) {q.zero}"
            f" (and (= {q.m} {total(magnitudes)}) (ite {negative} (< {q.v} 0.0) (> {q.v} 0.0))))"
            if monomial
            else f"(and (= {q.v} 1.0) (= {q.m} 0.0))"
        )
        return q

    def _term(self, monomial: Monomial, coefficient: sp.Expr) -> _Quantity:
        rational, c = split_rational(coefficient)
        self._note(rational)
        if c == 1:
            return self._monomial(monomial).times(rational)
        if (monomial, c) not in self._known:
            self._multiple(monomial, c)
        return self._known[monomial, c].times(rational)

    def _multiple(self, monomial: Monomial, c: sp.Expr) -> None:
        q = self._declare((monomial, c), self._is_positive(monomial, c))
        self._relate(q, c, self._monomial(monomial))
        if c.is_Add:
            self._add_up(q, [self._term(monomial, part) for part in c.args])
        if monomial or 0 not in self._scale.constants.sign(c):
            return
        factors = (factor for factor in sp.Mul.make_args(factored(c)) if not factor.is_Rational)
        if (bases := [tidy(f.base if f.is_Pow and f.exp.is_Rational else f) for f in factors]) != [c]:
            self._assertions.append(f"(= {q.zero} (or false {' '.join(self._term(FIXED, b).zero for b in bases)}))")

    def _groups(self, series: Series) -> Iterator[_Quantity]:
        """The parts of a sum that share an irrational factor, within which terms may cancel."""
        factors = Counter(split_rational(c)[1] for m, c in series if m)
        for c in (c for c, count in factors.items() if count > 1 and c != 1):
            bare = Series((m, split_rational(d)[0]) for m, d in series if split_rational(d)[1] == c)
            group = self._sum(Series((m, d) for m, d in series if m in bare.terms))
            self._relate(group, c, self._sum(bare))
            yield group

    def _relate(self, q: _Quantity, c: sp.Expr, base: _Quantity) -> None:
        """Say what is linear in q = c * base."""
        constant = self._term(FIXED, c)
        self._assertions.append(
            f"(ite (or {base.zero} {constant.zero}) {q.zero} (and (not {q.zero}) (= {q.m} {base.m})"
            f" (= (< {q.v} 0.0) (xor (< {base.v} 0.0) (< {constant.v} 0.0)))))"
        )
        for pivot, signs in self._scale.constants.bounds(c):
            self._note(pivot or sp.S.One)
            for own, other in ((q.v, base.v), (q.b, base.b)):
                scaled = f"(* {literal(pivot)} {other})"
                self._assertions += [
                    f"(=> (> {other} 0.0) {_compare(own, signs, scaled)})",
                    f"(=> (< {other} 0.0) {_compare(scaled, signs, own)})",
                ]

    def _add_up(self, q: _Quantity, parts: list[_Quantity]) -> None:
        self._assertions += [f"(= {q.v} {total(p.v for p in parts)})", f"(= {q.b} {total(p.b for p in parts)})"]

    def _sum(self, series: Series, compare_terms: bool = True) -> _Quantity:
        tick()
        if len(series) <= 1:
            return self._term(*series.in_order[0]) if series else self._monomial(FIXED).times(sp.S.Zero)
        rational = split_rational(series.in_order[0][1])[0]
        series = series * (1 / rational)
        if series not in self._known:
            q = self._declare(series, all(self._is_positive(m, c) for m, c in series))
            parts = [self._term(m, c) for m, c in series]
            self._add_up(q, parts)
            self._link(q, *parts, *self._groups(series))
        q = self._known[series]
        if compare_terms and len(series) == 2 and self._is_new(series):
            for (m, c), (n, d) in itertools.permutations(series):
                if self._is_positive(m, c) and self._is_positive(n, -d):
                    self._difference(Series.term(c, m), Series.term(-d, n), q)
        return q.times(rational)
