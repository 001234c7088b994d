"""Expressions to series in a regime: sums, products, powers, `exp` and `log`.

An argument with one dominant term is expanded around it. Any other becomes an atom of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import sympy as sp

from symbounds.expr.budget import tick
from symbounds.expr.domain import Domain, Range, gap, is_strict
from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.signs import ANY, POSITIVE, SIGNS, Sign
from symbounds.kernel.algebra.polynomial import as_powers
from symbounds.kernel.algebra.signs import is_whole
from symbounds.kernel.proof import compared
from symbounds.orders.expansion.constants import Constants, split_rational
from symbounds.orders.expansion.magnitudes import Query
from symbounds.orders.expansion.scale import Scale
from symbounds.orders.expansion.series import (
    BOUNDED,
    FIXED,
    LARGE,
    NOTHING,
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
)

# The series of a function beyond `exp`, `log` and powers, or of a sum whose terms cancel; None if there is none.
Special = Callable[["Expander", sp.Expr], Series | None]

_HIGHEST_MULTIPLIED_POWER = 4
# Each attempt is a depth of expansion, and whether products are multiplied out.
ATTEMPTS = ((2, False), (0, False), (4, False), (2, True), (4, True), (8, True))


class Place(NamedTuple):
    """The root is anchor + way * y, where y = Theta(offset); y / offset tends to `constant`, if that is known."""

    anchor: sp.Expr
    way: int
    offset: sp.Expr
    constant: sp.Expr | None


@dataclass(frozen=True)
class Approach:
    """A variable tends to `point`: from above if `side` is 1, from below if it is -1."""

    point: sp.Expr
    side: int
    two_sided: bool = False
    slow: bool = False

    def growing(self, x: sp.Expr) -> sp.Expr:
        """The function of x that tends to infinity."""
        if self.point.is_infinite:
            return x if self.side < 0 else sp.Abs(x)
        return 1 / (sp.Abs(x - self.point) if self.two_sided else self.side * (x - self.point))

    def value(self, growing: sp.Expr) -> sp.Expr:
        """The inverse of `growing`."""
        return -self.side * growing if self.point.is_infinite else self.point + self.side / growing


UPWARD, VANISHING = Approach(sp.oo, -1), Approach(sp.S.Zero, 1)


class Regime:
    """The points of a domain that are near a limit, with each variable on one side of it.

    A condition that cannot be expanded is left out. That only widens the regime, so proofs stand.
    """

    def __init__(self, domain: Domain, approaches: Mapping[sp.Symbol, Approach], special: Special) -> None:
        self.domain, self.approaches, self.special = domain, approaches, special
        self.places: dict[sp.Expr, Place | None] = {}
        self._start(domain.without(*approaches))
        if implied := [condition for fact in self.scale.constraints for condition in self._implied(fact)]:
            self._start(self.constants.domain.assuming(*implied))

    def _start(self, fixed: Domain) -> None:
        slow = next((x for x, way in self.approaches.items() if way.slow), None)
        self.constants = Constants(fixed)
        self.scale = Scale(self.constants, {x: way.growing(x) for x, way in self.approaches.items()}, slow)
        self.symbols = {x: self._series_of(self.scale.variables[x], way) for x, way in self.approaches.items()}
        self._expanders: dict[tuple[int, bool], Expander] = {}
        for fact in self._facts(filter(self.moves, self.domain.inequalities())):
            if not (isinstance(fact, Compare) and self.scale.quick_sign(fact.left) <= fact.signs):
                self.scale.assume(fact)

    def _series_of(self, atom: Atom, way: Approach) -> Series:
        if way.point.is_infinite:
            return atom.series * -way.side
        return Series.term(way.side, atom**-1) + self.constants.normal(way.point)

    def _facts(self, conditions: Iterable[sp.Basic]) -> Iterator[Fact]:
        for condition in conditions:
            with suppress(Undecided, Undefined):
                yield self.expander().fact(condition)

    def _implied(self, fact: Fact) -> Iterator[sp.Basic]:
        """What a constraint demands of the fixed symbols: p + epsilon < 1 needs p < 1 as epsilon tends to 0."""
        if isinstance(fact, Compare) and fact.signs.is_nonnegative and (top := self.scale.top(fact.left)):
            monomial, c = top
            if not self.constants.sign(c).is_exact:
                strict = self.scale.quick_sign(fact.left - Series.term(c, monomial)).is_negative
                yield compared(c, ">" if strict else ">=")

    def is_reachable(self) -> bool:
        """False if the constraints are proved to keep every point away from the limit."""
        facts = [*self.scale.constraints, *self._facts(self.constants.domain.constraints)]
        return not facts or not Query(self.scale, facts, fine=True).solve()[0]

    def moves(self, *things: sp.Basic) -> bool:
        return any(x in self.symbols for thing in things for x in thing.free_symbols)

    def infinitesimal(self) -> sp.Symbol:
        """A new symbol for any quantity that tends to 0."""
        self.symbols[symbol := sp.Dummy()] = Atom(size=SMALL).series
        return symbol

    def expander(self, depth: int = 2, distribute: bool = False) -> Expander:
        return self._expanders.setdefault((depth, distribute), Expander(self, depth, distribute))

    def expanders(self, attempts: int | None = None) -> list[Expander]:
        """Ever more thorough ways to expand."""
        return [self.expander(*attempt) for attempt in ATTEMPTS[:attempts]]

    def extended(self, x: sp.Symbol, way: Approach | None, *conditions: sp.Basic) -> Regime:
        """This regime with one more positive symbol, which is fixed if it has no `way`.

        It serves to locate roots, so it leaves out the conditions that speak of one.
        """
        domain = self.domain.with_range(x, Range(sp.S.Zero)).assuming(*self.constants.domain.inequalities())
        constraints = tuple(c for c in domain.constraints + conditions if not c.has(ImplicitRoot))
        approaches = {**self.approaches, **({x: way} if way else {})}
        return Regime(replace(domain, constraints=constraints), approaches, self.special)

    def alone(self, x: sp.Symbol, way: Approach, *conditions: sp.Basic) -> Regime:
        """The regime in which only a new variable moves."""
        return Regime(self.constants.domain.assuming(*conditions), {x: way}, self.special)

    def proves(self, statement: Callable[[Expander], Fact], attempts: int | None = 1) -> bool:
        """Whether a statement can be expanded, and then proved."""
        for expand in self.expanders(attempts):
            with suppress(Undecided, Undefined):
                if expand.holds(statement(expand)):
                    return True
        return False

    def shows(self, condition: sp.Basic, attempts: int | None = None) -> bool:
        """Whether a condition is proved to hold near the limit."""
        return self.proves(lambda e: e.fact(condition), attempts)

    def is_below(self, first: sp.Expr, second: sp.Expr, strict: bool = False) -> bool:
        return self.proves(lambda e: Below(e(first), e(second), strict))

    def same_order(self, f: sp.Expr, g: sp.Expr, attempts: int = 1) -> bool:
        """Whether g is proved not to be negative, and |f| to be Theta(g)."""
        return self.proves(lambda e: Below(e(f), e(g)) & Below(e(g), e(f)) & (e(g) >= 0), attempts)


class Expander:
    """Expands to `depth` terms of each Taylor series, or none if it is 0.

    Unless told to `distribute`, it keeps a sum whose terms may cancel, such as log(n) - log(h), whole in a product.
    """

    def __init__(self, regime: Regime, depth: int, distribute: bool) -> None:
        self.regime, self.scale, self.constants = regime, regime.scale, regime.constants
        self.depth, self._distribute = depth, distribute
        self._done: dict[sp.Expr, Series] = {}

    def __call__(self, expr: sp.Expr) -> Series:
        if expr not in self._done:
            tick()
            self._done[expr] = self._expand(expr)
        return self._done[expr]

    def _expand(self, expr: sp.Expr) -> Series:
        if not self.regime.moves(expr):
            if expr.has(sp.nan, sp.zoo, sp.I) or expr.is_infinite:
                raise Undecided(f"{expr} is not a real number")
            return Series.term(self.constants.normal(expr))
        if expr.is_Symbol:
            return self.regime.symbols[expr]
        if expr.is_Add and not self.depth and (found := self.regime.special(self, expr)) is not None:
            return found
        if expr.is_Add:
            return self.absorb(Series(term for arg in expr.args for term in self(arg)))
        if expr.is_Mul:
            moving, fixed = sp.sift(expr.args, self.regime.moves, binary=True)
            return reduce(self.product, map(self.whole if moving[1:] else self, moving), self(sp.Mul(*fixed)))
        if expr.is_Pow and self.regime.moves(expr.exp):
            return self.exp(self.product(self.whole(expr.exp), self.whole(sp.log(expr.base, evaluate=False))))
        if expr.is_Pow:
            return self.power(self(expr.base), self.constants.normal(expr.exp), expr.base)
        if isinstance(expr, sp.exp):
            return self.exp(self(expr.args[0]))
        if isinstance(expr, sp.log) and len(expr.args) == 1:
            return self.log(self(expr.args[0]), expr.args[0])
        if (found := self.regime.special(self, expr)) is None:
            raise Undecided(f"the growth of {expr} is not known")
        return found

    def holds(self, fact: Fact) -> bool:
        """Whether a fact is proved. Only the first attempt, which must be quick, leaves out the finer axioms."""
        return self.scale.holds(fact, fine=self.depth != 2)

    def is_resolved(self, expr: sp.Expr) -> bool:
        """Whether a deeper expansion would leave the leading terms as they are."""
        powers = [pair for monomial, _ in self.scale.leaders(self(expr)) for pair in monomial]
        return not any(atom.holds_remainder and self.scale.size(atom**e) != UNIT for atom, e in powers)

    def grows(self, expr: sp.Expr) -> bool:
        return self.holds((self(expr) > 0) & Below(ONE, self(expr), strict=True))

    def nonnegative(self, expr: sp.Expr) -> bool:
        return self.holds(self(expr) >= 0)

    def require(self, expr: sp.Expr, *nonnegative: sp.Expr) -> None:
        for part in nonnegative:
            if not self.nonnegative(part):
                raise Undecided(f"the order of {expr} is known where {part} >= 0, which was not shown near the limit")

    def between(self, expr: sp.Expr, lo: sp.Expr, hi: sp.Expr) -> Series:
        """An atom for `expr`, of which only these bounds are known."""
        least, most = self(lo), self(hi)
        atom = Atom(expr, POSITIVE if self.holds(least > 0) else ANY)
        if atom.sign == POSITIVE and self.scale.quick_size(least) == LARGE:
            atom.size = LARGE
        atom.facts += [least <= atom.series, atom.series <= most]
        return atom.series

    def theta(self, expr: sp.Expr) -> Series:
        """`expr` times an unknown factor that stays between two positive constants."""
        return self(expr) * Atom(sign=POSITIVE, size=UNIT).series

    def up_to(self, main: Series, error: Series) -> Series:
        """main + O(error)."""
        return self.absorb(sum((_rough(m) for m, _ in self.scale.leaders(error)), main))

    def fact(self, condition: sp.Basic) -> Fact:
        if condition.is_Relational:
            if is_strict(condition) and is_whole(gap(condition), self.regime.domain):
                return self(gap(condition)) - 1 >= 0
            return Compare(self(gap(condition)), SIGNS[condition.rel_op.replace("<", ">")])
        if condition in (sp.true, sp.false):
            return Logic("and" if condition else "or", ())
        if not isinstance(condition, sp.And | sp.Or | sp.Not):
            raise Undecided(f"the condition {condition} is not an inequality")
        return Logic(type(condition).__name__.lower(), tuple(map(self.fact, condition.args)))

    def whole(self, expr: sp.Expr) -> Series:
        """The series of `expr`, as one term if its own terms may cancel."""
        series = self(expr)
        if self._distribute or len(series) < 2 or self.scale.quick_sign(series):
            return series
        leading = [atom for monomial, _ in self.scale.leaders(series) for atom, _ in monomial]
        if len(self.scale.variables) == 1 and all(atom.is_plain or atom.holds_remainder for atom in leading):
            return series
        return self._named(series, expr, self.scale.sign(series))

    def _named(self, series: Series, expr: sp.Expr | None, sign: Sign) -> Series:
        """One term that equals `series`. Series that differ by a plain factor share their atom."""
        if sign.is_negative:
            return -self._named(-series, None if expr is None else -expr, POSITIVE)
        last = series.in_order[-1][1]
        rational, rest = split_rational(last)
        side = all(split_rational(c)[1] == rest for m, c in series if m) and self.constants.sign(last).definite
        content, common = last * side if side else abs(rational), _common_factor(series)
        expr = None if expr is None or common.written is None else expr / (content * common.written)
        return self.scale.name(series.over(content, common), expr, sign).series * Series.term(content, common)

    def product(self, first: Series, second: Series) -> Series:
        return self.absorb(first * second)

    def absorb(self, series: Series) -> Series:
        """The same quantity, with the terms that a remainder hides merged into it."""
        errors: list[Monomial] = []
        for monomial in series.terms:
            if monomial.is_rough and not self._is_hidden(monomial, errors):
                errors = [other for other in errors if not self._is_hidden(other, [monomial.smooth])]
                errors.append(monomial.smooth)
        kept = Series((m, c) for m, c in series if not m.is_rough and not self._is_hidden(m, errors))
        return series if len(kept) + len(errors) == len(series) else sum(map(_rough, errors), kept)

    def _is_hidden(self, monomial: Monomial, errors: list[Monomial]) -> bool:
        return any(self.scale.size(monomial.smooth / error) <= BOUNDED for error in errors)

    def taylor(self, small: Series, coefficient: Callable[[int], sp.Expr]) -> Series:
        """An analytic function of a quantity that tends to 0, from its Taylor coefficients."""
        depth = max(self.depth, 1)
        errors = [m.smooth**depth for m, _ in self.scale.leaders(small)]
        total, power = Series.term(coefficient(0)), ONE
        for k in range(1, depth):
            power = Series((m, c) for m, c in power * small if not self._is_hidden(m, errors))
            total += power * coefficient(k)
        return self.absorb(sum(map(_rough, errors), total))

    def _factor(self, series: Series, expr: sp.Expr | None) -> tuple[sp.Expr, Monomial, Series]:
        """A positive series as c M (1 + u), with c and M positive and u tending to 0."""
        (monomial, c), *others = self.scale.leaders(series, thorough=True) if self.depth else series
        if others or not monomial.is_positive or not self.constants.sign(c).is_positive:
            ((monomial, c),) = self._named(series, expr, POSITIVE)
            return c, monomial, NOTHING
        return c, monomial, Series(term for term in series if term[0] != monomial).over(c, monomial)

    def power(self, series: Series, exponent: sp.Expr, expr: sp.Expr | None = None) -> Series:
        """A series raised to a constant. `expr` is what the series stands for."""
        if exponent.is_Integer and 0 <= exponent <= _HIGHEST_MULTIPLIED_POWER:
            return reduce(self.product, [series if expr is None else self.whole(expr)] * int(exponent), ONE)
        sign = self.scale.sign(series, fine=True)
        if sign.is_negative and exponent.is_Integer:
            return self.power(-series, exponent) * (-1) ** exponent
        if sign.is_positive:
            c, monomial, small = self._factor(series, expr)
            lead = Series.term(self.constants.power(c, exponent), monomial**exponent)
            return lead * self.taylor(small, lambda k: sp.Mul(*(exponent - i for i in range(k))) / sp.factorial(k))
        if not (exponent.is_Rational and exponent > 0 and (exponent.is_Integer or sign.is_nonnegative)):
            raise _sign_needed(expr, "not zero" if exponent.is_Integer else "positive")
        if len(series) > 1 or not all(m.is_positive for m in series.terms):
            series = self._named(series, expr, sign)
        return Series((m**exponent, self.constants.power(c, exponent)) for m, c in series)

    def log(self, series: Series, expr: sp.Expr | None = None) -> Series:
        if not self.scale.holds(series > 0, fine=True):
            raise _sign_needed(expr, "positive")
        c, monomial, small = self._factor(series, expr)
        rest = self.taylor(small, lambda k: sp.Rational(-((-1) ** k), k) if k else sp.S.Zero)
        return self.absorb(monomial.log + self.constants.log(c) + rest)

    def exp(self, series: Series) -> Series:
        small = Series((m, c) for m, c in series if self.depth and m and self.scale.is_small(m))
        factors = (self.scale.exp_atom(m) ** c for m, c in series if m and m not in small.terms)
        lead = Series.term(as_powers(series.constant_term), reduce(Monomial.__mul__, factors, FIXED))
        return lead * self.taylor(small, lambda k: 1 / sp.factorial(k))


def _rough(monomial: Monomial) -> Series:
    """An unknown bounded multiple of a monomial."""
    return Series.term(1, Atom(size=BOUNDED, rough=True) ** 1 * monomial.smooth)


def _common_factor(series: Series) -> Monomial:
    powers = [dict(monomial) for monomial in series.terms]
    common = FIXED
    for atom in series.atoms:
        exponents = [power.get(atom, sp.S.Zero) for power in powers]
        if atom.sign == POSITIVE and all(e.is_Rational for e in exponents) and (e := min(exponents, key=abs)):
            common *= atom**e
    return common


def _sign_needed(expr: sp.Expr | None, wanted: str) -> Undecided:
    return Undecided(f"{'an argument' if expr is None else expr} could not be shown to be {wanted} near the limit")
