"""The atoms of one limit, what is known of them, and the comparison of series.

Most questions are settled by exponents alone. The others go to `magnitudes`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce

import sympy as sp

from symbounds.expr.budget import tick
from symbounds.expr.signs import ANY, NEGATIVE, POSITIVE, ZERO, Sign
from symbounds.orders.expansion.constants import Constants
from symbounds.orders.expansion.magnitudes import Query
from symbounds.orders.expansion.series import (
    BOUNDED,
    LARGE,
    ONE,
    SMALL,
    UNIT,
    Atom,
    Below,
    Compare,
    Fact,
    Monomial,
    Series,
    is_rough,
    negation,
    ratio,
    written,
)

Term = tuple[Monomial, sp.Expr]


class Scale:
    def __init__(self, constants: Constants, growing: dict[sp.Symbol, sp.Expr], slow: sp.Symbol | None) -> None:
        """`growing` gives for each variable of the limit the expression in it that tends to infinity.

        The `slow` variable is outgrown by every iterated logarithm of the others that a proof mentions.
        """
        self.constants, self.slow = constants, slow
        self.variables = {x: Atom(expr, POSITIVE, LARGE, variable=x) for x, expr in growing.items()}
        self.constraints: list[Fact] = []
        self._logs: dict[Atom, Atom] = {}
        self._exps: dict[Monomial, Atom] = {}
        self._names: dict[Series, Atom] = {}
        self._sizes: dict[Monomial, Sign] = {}
        self._answers: dict[tuple[Fact, bool], bool] = {}
        self._examples: list[dict[Atom, Fraction]] = []

    def assume(self, fact: Fact) -> None:
        self.constraints.append(fact)
        self._answers.clear()
        self._examples.clear()

    def log_monomial(self, monomial: Monomial) -> Series:
        """The logarithm of a monomial in positive atoms."""
        return Series((self._log(atom), exponent) for atom, exponent in monomial)

    def _log(self, atom: Atom) -> Monomial:
        if atom.exp_of is not None:
            return atom.exp_of
        if atom not in self._logs:
            log = self._logs[atom] = Atom(None if atom.expr is None else sp.log(atom.expr), log_of=atom)
            log.variable, log.level = atom.variable, atom.level + 1
            if atom.size == LARGE:
                log.sign, log.size = POSITIVE, LARGE
            elif atom.size == UNIT:
                log.size = BOUNDED
        return ((self._logs[atom], sp.S.One),)

    def exp_atom(self, monomial: Monomial) -> Atom:
        if len(monomial) == 1 and monomial[0][1] == 1 and (base := monomial[0][0].log_of) is not None:
            return base
        if monomial not in self._exps:
            exponent = written(monomial)
            expr = None if exponent is None else sp.exp(exponent, evaluate=False)
            self._exps[monomial] = Atom(expr, POSITIVE, exp_of=monomial)
        return self._exps[monomial]

    def name(self, series: Series, expr: sp.Expr | None, sign: Sign) -> Atom:
        """An atom that equals `series`, whose sign is known to be among `sign`."""
        if series not in self._names:
            self._names[series] = Atom(expr, sign, self.quick_size(series), equals=series)
        self._names[series].sign &= sign
        return self._names[series]

    def unknown(self, expr: sp.Expr, describe: Callable[[Series], Iterable[Fact]]) -> Series:
        """A new atom, with the facts that `describe` states of it."""
        atom = Atom(expr)
        atom.facts = list(describe(atom.series))
        if self.holds(Compare(atom.series, POSITIVE)):
            atom.sign = POSITIVE
        return atom.series

    def size(self, monomial: Monomial) -> Sign:
        """What the exponents alone say of the size of a monomial."""
        if monomial not in self._sizes:
            self._sizes[monomial] = self._find_size(monomial)
        return self._sizes[monomial]

    def _find_size(self, monomial: Monomial) -> Sign:
        tick()
        size, explicit = UNIT, []
        for atom, exponent in monomial:
            if atom.variable is not None or atom.exp_of is not None:
                explicit.append((atom, exponent))
            elif 0 in atom.sign and self.constants.sign(exponent) != POSITIVE:
                return ANY
            else:
                size = size + atom.size * self.constants.sign(exponent)
        if any(atom.exp_of is not None for atom, _ in explicit):
            log = Series((m, c) for m, c in self.log_monomial(tuple(explicit)) if not self.size(m) <= BOUNDED)
            sign = self.quick_sign(log)
            return size + (sign if self.quick_size(log) == LARGE else sign | UNIT)
        own = dict.fromkeys((atom.variable for atom, _ in explicit), UNIT)
        for atom, exponent in sorted(explicit, key=lambda pair: pair[0].level):
            own[atom.variable] = _first_decides(own[atom.variable], self.constants.sign(exponent))
        slow = own.pop(self.slow, UNIT)
        fast = sum(own.values(), UNIT)
        return size + (fast if fast == ANY else _first_decides(fast, slow))

    def is_small(self, monomial: Monomial) -> bool:
        size = self.size(monomial)
        if size == SMALL or -1 not in size or any(0 in a.sign and not e.is_positive for a, e in monomial):
            return size == SMALL
        smooth = tuple((atom, e) for atom, e in monomial if not atom.rough)
        if not self.constraints and all(atom.plain for atom, _ in smooth):
            return False
        if all(e.is_Rational for _, e in smooth) and any(
            sum(Fraction(e.p, e.q) * example[atom] for atom, e in smooth) >= 0
            for example in self._examples
            if all(atom in example for atom, _ in smooth)
        ):
            return False
        return self._follows(Below(Series.term(1, smooth), ONE, strict=True))

    def leaders(self, series: Series, thorough: bool = False) -> list[Term]:
        """The terms that are not known to be negligible beside another."""
        leaders = self._leaders(list(series), lambda m: self.size(m) == SMALL)
        return self._leaders(leaders, self.is_small) if thorough else leaders

    def _leaders(self, terms: list[Term], is_small: Callable[[Monomial], bool]) -> list[Term]:
        def beats(first: Term, second: Term) -> bool:
            return is_small(ratio(second[0], first[0])) and 0 not in self.constants.sign(first[1])

        leaders: list[Term] = []
        for term in terms:
            if not any(beats(leader, term) for leader in leaders):
                leaders = [leader for leader in leaders if not beats(term, leader)] + [term]
        return leaders

    def top(self, series: Series) -> Term | None:
        """The term whose monomial dominates all the others, even if its coefficient may vanish."""
        leaders = self.leaders(Series((m, sp.S.One) for m in series.terms))
        return (leaders[0][0], series.terms[leaders[0][0]]) if len(leaders) == 1 else None

    def term_sign(self, monomial: Monomial, coefficient: sp.Expr) -> Sign:
        signs = (Sign(map(abs, atom.sign)) if e.is_even else atom.sign for atom, e in monomial)
        return reduce(Sign.__mul__, signs, self.constants.sign(coefficient))

    def quick_sign(self, series: Series) -> Sign:
        return sum((self.term_sign(*term) for term in self.leaders(series)), ZERO)

    def quick_size(self, series: Series) -> Sign:
        if not series:
            return SMALL
        sizes = [self.size(m) | (SMALL if 0 in self.constants.sign(c) else Sign()) for m, c in self.leaders(series)]
        lowest = max(map(min, sizes)) if self._is_coherent(series) else -1
        return Sign(range(lowest, max(map(max, sizes)) + 1))

    def _is_coherent(self, series: Series) -> bool:
        """Whether the leading terms cannot cancel, so that the series has the order of the greatest."""
        return len(self.leaders(series)) == 1 or not self.quick_sign(series) >= POSITIVE | NEGATIVE

    def sign(self, series: Series, fine: bool = False) -> Sign:
        known = self.quick_sign(series)
        for signs in (POSITIVE, NEGATIVE, POSITIVE | ZERO, NEGATIVE | ZERO):
            if len(known) > 1 and self.holds(Compare(series, signs), fine):
                return known & signs
        return known

    def holds(self, fact: Fact, fine: bool = False) -> bool:
        """Whether the fact is proved for all points that are far enough into the limit."""
        if isinstance(fact, Compare):
            sign = self.quick_sign(fact.left - fact.right)
            if sign <= fact.signs or sign.isdisjoint(fact.signs):
                return sign <= fact.signs
        elif isinstance(fact, Below):
            if self._is_plainly_below(fact):
                return True
        elif fact.connective == "and":
            return all(self.holds(part, fine) for part in fact.parts)
        else:
            return self._follows(fact, fine)
        return not self._is_settled_by_exponents(fact.left, fact.right) and self._follows(fact, fine)

    def _is_plainly_below(self, fact: Below) -> bool:
        sizes = SMALL if fact.strict else BOUNDED
        tops = [m for m, c in self.leaders(fact.right) if 0 not in self.constants.sign(c)]
        return not fact.left or (
            self._is_coherent(fact.right)
            and all(any(self.size(ratio(m, top)) <= sizes for top in tops) for m in fact.left.terms)
        )

    def _is_settled_by_exponents(self, *sides: Series) -> bool:
        if len(self.variables) > 1 or self.constraints:
            return False
        leaders = [self.leaders(side) for side in sides]
        return any(is_rough(m) for terms in leaders for m, _ in terms) or all(
            len(terms) <= 1 and all(atom.plain for m, c in terms for atom, _ in m) and self.quick_sign(side) != ANY
            for side, terms in zip(sides, leaders, strict=True)
        )

    def _follows(self, fact: Fact, fine: bool = False) -> bool:
        if (fact, False) not in self._answers:
            query = Query(self, [*self.constraints, negation(fact)])
            self._answers[fact, False] = answer = self._refutes(query)
            if answer or not query.can_be_finer:
                self._answers[fact, True] = answer
        if (fact, fine) not in self._answers:
            self._answers[fact, fine] = self._refutes(Query(self, [*self.constraints, negation(fact)], fine))
        return self._answers[fact, fine]

    def _refutes(self, query: Query) -> bool:
        contradictory, example = query.solve()
        if example:
            self._examples.append(example)
        return contradictory


def _first_decides(first: Sign, second: Sign) -> Sign:
    return (first & ~UNIT) | second if 0 in first else first
