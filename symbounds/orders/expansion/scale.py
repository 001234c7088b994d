"""The atoms of one limit, what is known of them, and the comparison of series.

Most questions are settled by exponents alone. The others go to `magnitudes`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, reduce

import sympy as sp

from symbounds.expr.budget import tick
from symbounds.expr.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO, Sign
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
    Logic,
    Monomial,
    Series,
    Term,
)


class Scale:
    def __init__(self, constants: Constants, growing: dict[sp.Symbol, sp.Expr], slow: sp.Symbol | None) -> None:
        """`growing` gives for each variable of the limit the expression in it that tends to infinity.

        The `slow` variable is outgrown by every iterated logarithm of the others that a proof mentions.
        """
        self.constants, self.slow = constants, slow
        self.variables = {x: Atom(expr, POSITIVE, LARGE, variable=x) for x, expr in growing.items()}
        self.constraints: list[Fact] = []
        self.size = cache(self._size)
        self._exps: dict[Monomial, Atom] = {}
        self._names: dict[Series, Atom] = {}
        self._answers: dict[tuple[Fact, bool], bool] = {}
        # Magnitudes that earlier queries could not rule out. They spare later ones.
        self._examples: list[dict[Atom, Fraction]] = []

    def assume(self, fact: Fact) -> None:
        self.constraints.append(fact)
        self._answers.clear()
        self._examples.clear()

    def exp_atom(self, monomial: Monomial) -> Atom:
        if len(monomial) == 1 and monomial[0][1] == 1 and (base := monomial[0][0].log_of) is not None:
            return base
        if monomial not in self._exps:
            expr = None if monomial.written is None else sp.exp(monomial.written, evaluate=False)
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
        if self.holds(atom.series > 0):
            atom.sign = POSITIVE
        return atom.series

    def _size(self, monomial: Monomial) -> Sign:
        """What the exponents alone say of the size of a monomial."""
        tick()
        size, explicit = UNIT, []
        for atom, exponent in monomial:
            if atom.variable is not None or atom.exp_of is not None:
                explicit.append((atom, exponent))
            elif 0 in atom.sign and not self.constants.sign(exponent).is_positive:
                return ANY
            else:
                size += atom.size * self.constants.sign(exponent)
        if any(atom.exp_of is not None for atom, _ in explicit):
            log = Series((m, c) for m, c in Monomial(explicit).log if not self.size(m) <= BOUNDED)
            sign = self.quick_sign(log)
            return size + (sign if self.quick_size(log) == LARGE else sign | UNIT)
        own = dict.fromkeys((atom.variable for atom, _ in explicit), UNIT)
        for atom, exponent in sorted(explicit, key=lambda pair: pair[0].level):
            own[atom.variable] = _first_decides(own[atom.variable], self.constants.sign(exponent))
        slow = own.pop(self.slow, UNIT)
        return size + _first_decides(sum(own.values(), UNIT), slow)

    def is_small(self, monomial: Monomial) -> bool:
        size, smooth = self.size(monomial), monomial.smooth
        if size == SMALL or -1 not in size or any(0 in a.sign and not e.is_positive for a, e in monomial):
            return size == SMALL
        if not self.constraints and smooth.is_plain:
            return False
        examples = (each for each in self._examples if all(atom in each and e.is_Rational for atom, e in smooth))
        if any(sum(Fraction(e.p, e.q) * each[atom] for atom, e in smooth) >= 0 for each in examples):
            return False
        return self._follows(Below(Series.term(1, smooth), ONE, strict=True))

    def leaders(self, terms: Iterable[Term], thorough: bool = False) -> list[Term]:
        """The terms that are not known to be negligible beside another: by exponents, unless it is `thorough`."""

        def beats(first: Term, second: Term) -> bool:
            ratio = second[0] / first[0]
            is_small = self.is_small(ratio) if thorough else self.size(ratio) == SMALL
            return is_small and 0 not in self.constants.sign(first[1])

        leaders: list[Term] = []
        for term in self.leaders(terms) if thorough else terms:
            if not any(beats(leader, term) for leader in leaders):
                leaders = [leader for leader in leaders if not beats(term, leader)] + [term]
        return leaders

    def plain_leader(self, series: Series) -> Term | None:
        """The one leading term, if it holds only the variables, logarithms and exponentials."""
        leaders = self.leaders(series)
        return leaders[0] if len(leaders) == 1 and leaders[0][0].is_plain else None

    def top(self, series: Series) -> Term | None:
        """The term whose monomial is positive and dominates all the others, even if its coefficient may vanish."""
        tops = [m for m, _ in self.leaders((m, sp.S.One) for m in series.terms)]
        return (tops[0], series.terms[tops[0]]) if len(tops) == 1 and tops[0].is_positive else None

    def term_sign(self, monomial: Monomial, coefficient: sp.Expr) -> Sign:
        signs = (Sign(map(abs, atom.sign)) if e.is_even else atom.sign for atom, e in monomial)
        return reduce(Sign.__mul__, signs, self.constants.sign(coefficient))

    def quick_sign(self, series: Series) -> Sign:
        return sum((self.term_sign(*term) for term in self.leaders(series)), ZERO)

    def quick_size(self, series: Series) -> Sign:
        if not series:
            return SMALL
        sizes = [self.size(m) | SMALL if 0 in self.constants.sign(c) else self.size(m) for m, c in self.leaders(series)]
        return Sign(range(max(map(min, sizes)) if self._is_coherent(series) else -1, max(map(max, sizes)) + 1))

    def _is_coherent(self, series: Series) -> bool:
        """Whether the leading terms cannot cancel, so that the series has the order of the greatest."""
        return len(self.leaders(series)) == 1 or not self.quick_sign(series) >= NONZERO

    def sign(self, series: Series, fine: bool = False) -> Sign:
        known = self.quick_sign(series)
        for signs in () if known.is_exact else (POSITIVE, NEGATIVE, NONNEGATIVE, NONPOSITIVE):
            if self.holds(Compare(series, signs), fine):
                return known & signs
        return known

    def holds(self, fact: Fact, fine: bool = False) -> bool:
        """Whether the fact is proved for all points that are far enough into the limit."""
        if isinstance(fact, Logic) and fact.connective == "and":
            return all(self.holds(part, fine) for part in fact.parts)
        if not isinstance(fact, Compare | Below):
            return self._follows(fact, fine)
        if isinstance(fact, Compare):
            sign = self.quick_sign(fact.left - fact.right)
            if sign <= fact.signs or sign.isdisjoint(fact.signs):
                return sign <= fact.signs
        elif self._is_plainly_below(fact):
            return True
        return not self._is_settled_by_exponents(fact.left, fact.right) and self._follows(fact, fine)

    def _is_plainly_below(self, fact: Below) -> bool:
        sizes = SMALL if fact.strict else BOUNDED
        tops = [m for m, c in self.leaders(fact.right) if 0 not in self.constants.sign(c)]
        is_topped = all(any(self.size(m / top) <= sizes for top in tops) for m in fact.left.terms)
        return not fact.left or (is_topped and self._is_coherent(fact.right))

    def _is_settled_by_exponents(self, *sides: Series) -> bool:
        if len(self.variables) > 1 or self.constraints:
            return False
        is_rough = any(m.is_rough for side in sides for m, _ in self.leaders(side))
        return is_rough or all(not side or (self.plain_leader(side) and self.quick_sign(side)) for side in sides)

    def _follows(self, fact: Fact, fine: bool = False) -> bool:
        """By a quick query, and then if asked by a fine one."""
        for is_fine in (False, fine):
            if (fact, is_fine) not in self._answers:
                query = Query(self, [*self.constraints, ~fact], is_fine)
                answer, example = query.solve()
                self._examples += [example] if example else []
                self._answers[fact, is_fine] = answer
                if answer or not query.can_be_finer:
                    self._answers[fact, True] = answer
        return self._answers[fact, fine]


def _first_decides(first: Sign, second: Sign) -> Sign:
    return (first & NONZERO) | second if 0 in first and first != ANY else first
