"""The value of an extremum, from the set on which its body rises."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from types import UnionType

import sympy as sp

from symbounds.expr.domain import Domain, Limit, Range, gap
from symbounds.expr.errors import DomainError, Impossible, Undecided
from symbounds.expr.functions import U
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.symbols import ordered, plain
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.nodes import Between, Binder, Extremum, Integral
from symbounds.kernel.algebra import bounds
from symbounds.kernel.algebra.calculus import trend
from symbounds.kernel.algebra.normal import normal, without_denominator
from symbounds.kernel.algebra.polynomial import collected, derivative, factors
from symbounds.kernel.algebra.signs import decided, sign_on
from symbounds.kernel.algebra.simplify import length, simplified
from symbounds.kernel.algebra.solver import direction, shows
from symbounds.kernel.proof import Fact, Goal, Proved, Stuck, compared, fresh, narrowed, restricted, rule
from symbounds.kernel.rules.calculus import Path
from symbounds.kernel.rules.obligations import continuity, definedness, holds_throughout, is_shown, supposing
from symbounds.kernel.solving.regions import Edge, Piece, negation, relation
from symbounds.kernel.solving.solution_sets import Problem, solved
from symbounds.kernel.solving.terms import shortened, split, spread


def outermost(thing: sp.Basic, kind: type | UnionType = Extremum) -> list[sp.Expr]:
    if isinstance(thing, kind):
        return [thing]
    parts = () if isinstance(thing, Binder | sp.Sum | ImplicitRoot) else thing.args
    return list(dict.fromkeys(node for part in parts for node in outermost(part, kind)))


def near_limit(domain: Domain, limit: Mapping[sp.Symbol, sp.Expr]) -> Domain:
    """A part of the domain that holds all of its points near a limit."""
    far = [x > 1000 if end == sp.oo else 1000 * x < 1 for x, end in limit.items() if end in (sp.oo, 0)]
    return next(iter(narrowed(domain, *far)), domain)


class Course:
    """The function `f` of `x` that an extremum minimises. `outside` has what that needs of the other symbols."""

    def __init__(self, node: Extremum, domain: Domain) -> None:
        if not isinstance(span := node.range, Between):
            raise Stuck
        self.x = x = fresh(plain(node.variable).name, domain, *node.free_symbols)
        self.f, self.whole = node.sense * substitute(node.body, {node.variable: x}), span.integer
        ends = [Edge(1, span.lo, span.lo_open), Edge(-1, span.hi, span.hi_open)]
        if self.whole:
            ends = [Edge(end.side, end.first_integer(domain), bool(end.value.is_infinite)) for end in ends]
        self.lo, self.hi = self.ends = [Limit(end.value, end.side, end.strict) for end in ends]
        finite = [end.value for end in ends if not end.value.is_infinite]
        room = [relation(finite[0], -1, self.lo.strict or self.hi.strict, finite[1])] if len(finite) == 2 else []
        needs = [
            need for need in defined(sp.Tuple(self.f, *finite)) if x not in need.free_symbols and not need.has(Binder)
        ]
        self.outside = supposing(domain, *needs, *room)
        with suppress(Stuck):
            unshown = (goal for goal in self._path(self.f).regular(self.f) if not is_shown([goal]))
            sign = partial(sign_on, domain=self.inside)
            needs = [shortened(compared(goal.expr, ">" if goal.strict else ">="), sign) for goal in unshown]
            self.outside = restricted(self.outside, *(need for need in needs if x not in need.free_symbols))

    @property
    def span(self) -> Between:
        return Between(self.lo.value, self.hi.value, self.lo.strict, self.hi.strict, self.whole)

    @property
    def inside(self) -> Domain:
        """With the reals between the ends."""
        return self._within(self.outside.with_range(self.x, Range()), [end.opened() for end in self.ends])

    @property
    def throughout(self) -> Domain:
        """With the whole range."""
        return self._within(self.outside.with_range(self.x, Range(integer=self.whole)), self.ends)

    def _within(self, domain: Domain, ends: list[Limit]) -> Domain:
        """To be below a minimum is to be below each of its arguments."""
        for end in ends:
            values = end.value.args if isinstance(end.value, sp.Max if end.side > 0 else sp.Min) else [end.value]
            domain = restricted(domain, *(replace(end, value=value).on(self.x) for value in values))
        return domain

    def monotone_parts(self) -> tuple[sp.Expr, sp.Expr, sp.Expr]:
        """f as a sum of a constant, a rising part and a falling part. The last two are at least 0."""
        constant, moving = split(self.f, self.x, sp.Add)
        parts = sp.sift(sp.Add.make_args(moving), self.direction)
        if set(parts) != {1, -1} or not all(shows(sp.Add(*terms), self.inside) for terms in parts.values()):
            raise Stuck
        return constant, sp.Add(*parts[1]), sp.Add(*parts[-1])

    def _path(self, f: sp.Expr, *conditions: sp.Basic) -> Path:
        domain = restricted(self.outside.with_range(self.x, Range()), *conditions, *(e.on(self.x) for e in self.ends))
        domain = self._within(domain, self.ends)
        return Path(self.x, Goal(f, False, domain), *self.ends)

    def crossing(self) -> sp.Basic | None:
        """If f is the greater of a rising and a falling function, where the first is that."""
        scale, top = split(split(self.f, self.x, sp.Add)[1], self.x, sp.Mul)
        side = 1 if isinstance(top, sp.Max) else -1
        if not isinstance(top, sp.Max | sp.Min) or len(top.args) != 2 or not shows(side * scale, self.outside):
            return None
        parts = {self.direction(side * part): part for part in top.args}
        if set(parts) != {1, -1} or not all(map(self.is_smooth, top.args)):
            return None
        return relation(parts[1], side, False, parts[-1])

    def is_smooth(self, f: sp.Expr) -> bool:
        return is_shown(self._path(f).regular(f))

    def limit(self, f: sp.Expr, end: Limit, *conditions: sp.Basic) -> sp.Expr:
        """Of a smooth function at an end, where some more conditions hold. They may make some of its terms vanish."""
        if f.has(Integral):
            with suppress(Stuck):
                value = self._with_integrals(f, end)
                return substitute(value, {i: sp.S.Zero for i in value.atoms(Integral) if i.range.lo == i.range.hi})
        with suppress(Stuck):
            return self._path(f, *conditions).value_at(f, end)
        domain, terms = restricted(self.outside, *conditions), spread(f, self.x, self.inside)
        kept = (c * kernel for kernel, c in terms.items() if not (shows(-c, domain) and shows(c, domain)))
        return self._path(f := sp.Add(*kept), *conditions).value_at(f, end)

    def _with_integrals(self, f: sp.Expr, end: Limit) -> sp.Expr:
        """An integral that converges up to an end tends to its value there. Every other part must be continuous."""
        moving = [node for node in outermost(f, Integral) if self.x in node.free_symbols]
        if end.value.is_infinite or any(node.moving_ends(self.x) is None for node in moving):
            raise Stuck
        names = {node: sp.Dummy() for node in moving}
        parts = [substitute(f, names), *(value for node in moving for _, value, _ in node.moving_ends(self.x))]
        there = restricted(self.outside.with_range(self.x, Range()), compared(self.x - end.value, "=="))
        goals = [goal for part in parts for y in (self.x, *names.values()) for goal in continuity(part, there, y)]
        limits = sp.Tuple(*(substitute(node, {self.x: end.value}) for node in moving))
        if not is_shown([*goals, *definedness(limits, self.outside)]):
            raise Stuck
        return substitute(f, {self.x: end.value})

    def direction(self, f: sp.Expr) -> int:
        """1 if a smooth function never falls inside the range, -1 if it never rises, and 0 if neither is shown."""
        if moves := trend(f, self.x, self.inside):
            return moves.direction or 1
        with suppress(Stuck):
            if self.is_smooth(f):
                return direction(normal(derivative(f, self.x), self.inside), self.inside)
        return 0

    def rising(self) -> Iterator[sp.Basic]:
        """Inequalities each of which says that the slope is at least 0, inside the range."""
        with suppress(Stuck):
            yield self._balance()
        slope = derivative(self.f, self.x)
        with suppress(Stuck):
            yield compared(without_denominator(slope, self.inside), ">=")
        yield compared(slope, ">=")

    def _balance(self) -> sp.Basic:
        """Where the slope is one product less another, their ratio against 1, with a common power taken off."""
        x, domain, f = self.x, self.inside, self.f
        while True:
            scale, inner = split(split(f, x, sp.Add)[1], x, sp.Mul)
            is_root = inner.is_Pow and inner.exp.is_Rational and 0 < inner.exp < 1
            if not (isinstance(inner, sp.exp | sp.log) or is_root) or not (side := direction(scale, domain, True)):
                break
            f = side * inner.args[0]
        terms = (_product(c * derivative(kernel, x)) for kernel, c in spread(f, x, domain).items() if kernel != 1)
        gains, losses = sp.sift(terms, lambda term: shows(term, domain), binary=True)
        gain, loss = sp.Add(*gains), -sp.Add(*losses)
        if not (gains and losses and shows(loss, domain)) or not (
            shows(gain, domain, True) or shows(loss, domain, True)
        ):
            raise Stuck
        side = 1 if shows(gain, domain, True) else -1
        level, moving = split(sp.powsimp(_product((loss / gain) ** side), combine="exp"), x, sp.Mul)
        powers = [factor.as_base_exp() for factor in sp.Mul.make_args(moving)]
        signs = [direction(base, domain, True) for base, _ in powers]
        if not all(sign > 0 or (sign and k.is_Integer) for sign, (_, k) in zip(signs, powers, strict=True)):
            raise Stuck
        level *= sp.Mul(*(sign**k for sign, (_, k) in zip(signs, powers, strict=True)))
        powers, unit = [(sign * b, k) for sign, (b, k) in zip(signs, powers, strict=True)], -powers[0][1]
        if unit.has(x) or not (way := direction(unit, domain, True)) or not (way > 0 or shows(level, domain, True)):
            return relation(level * sp.Mul(*(b**k for b, k in powers)), -side, False, 1)
        base = sp.Mul(*(b ** sp.cancel(-k / unit) for b, k in powers))
        return relation(base, side * way, False, build(sp.Pow, level, 1 / unit))


def _product(expr: sp.Expr) -> sp.Expr:
    constant, powers = factors(expr)
    return sp.Mul(constant, *(base**k for base, k in powers))


@dataclass(frozen=True)
class Case:
    """Where the `condition` holds and no earlier one does, the extremum is `value`: at `argument`, or as a limit."""

    condition: sp.Basic
    argument: sp.Expr
    value: sp.Expr
    attained: bool = True


@dataclass(frozen=True)
class ClosedForm:
    """On the `domain`, the extremum is as its `cases` say. Inside the range, f rises just where `rising` holds."""

    domain: Domain
    cases: tuple[Case, ...]
    x: sp.Symbol
    rising: sp.Basic

    @property
    def argument(self) -> sp.Expr:
        places = [case.argument for case in self.cases]
        found = self._joined(places)
        # A stationary point that is cut off at an end.
        cuts = (build(head, *places) for head in (sp.Min, sp.Max) if found.is_Piecewise and len(places) == 2)
        return next((cut for cut in cuts if self._is_everywhere(cut, places)), found)

    @property
    def value(self) -> sp.Expr:
        return self._joined([case.value for case in self.cases])

    def _joined(self, formulas: list[sp.Expr]) -> sp.Expr:
        """One formula for each case, without the cases in which the last one's gives the same."""
        pairs = [(formula, case.condition) for formula, case in zip(formulas, self.cases, strict=True)]
        needed = (i + 1 for i, pair in enumerate(pairs[:-1]) if not self._agree(formulas[-1], *pair))
        return _by_cases([*pairs[: max(needed, default=0)], pairs[-1]])

    def _is_everywhere(self, formula: sp.Expr, pair: list[sp.Expr]) -> bool:
        first = self.cases[0].condition
        return self._agree(formula, pair[0], first) and self._agree(formula, pair[1], negation(first))

    def _agree(self, one: sp.Expr, other: sp.Expr, condition: sp.Basic) -> bool:
        if sp.Tuple(one, other).has(sp.oo, -sp.oo):
            return False
        return all(holds_throughout(build(sp.Eq, one, other), part) for part in narrowed(self.domain, condition))


def _by_cases(pairs: list[tuple[sp.Expr, sp.Basic]]) -> sp.Expr:
    return build(sp.Piecewise, *pairs[:-1], (pairs[-1][0], True)) if len(pairs) > 1 else pairs[0][0]


@rule
def optimum(node: Extremum, domain: Domain, inner: tuple[Proved, ...] = (), slope: Proved | None = None) -> Fact:
    """A function that falls and then rises is least where it turns, or at the end that is nearest to that."""
    found = closed_form(node, domain, inner, slope)
    terms = found.x, found.rising, found.argument
    return Fact(build(sp.Eq, node, found.value), found.domain, terms, (*inner, slope) if slope else inner)


@lru_cache(maxsize=256)
def closed_form(
    node: Extremum, domain: Domain, inner: tuple[Proved, ...] = (), slope: Proved | None = None
) -> ClosedForm:
    """The `inner` facts are equations for parts of the body, and `slope` may prove that its derivative has one sign.

    Raises `Impossible` if the body is unbounded.
    """
    course = Course(node, domain)
    for fact in inner:
        if not isinstance(fact.conclusion, sp.Eq) or not all(
            holds_throughout(h, course.inside) for h in fact.hypotheses
        ):
            raise Stuck
        course.f = substitute(course.f, dict([fact.conclusion.args]))
    if (crossing := course.crossing()) is None and not course.is_smooth(course.f):
        raise Stuck
    if crossing is None and slope is not None:
        for side, end in zip((1, -1), course.ends, strict=True):
            if (
                slope.conclusion == compared(side * derivative(course.f, course.x), ">=")
                and slope.domain == course.inside
            ):
                return _Cases(course, node.sense, course.outside).closed([(sp.true, end)], sp.S(side > 0))
        raise Stuck
    for rising in course.rising() if crossing is None else [crossing]:
        with suppress(Stuck, Undecided, DomainError):
            found = solved(Problem(rising, course.x, course.inside))
            if not sp.Tuple(*found.assumed).has(course.x):
                cases = _Cases(course, node.sense, restricted(course.outside, *found.assumed))
                return cases.closed(cases.places(found.pieces), rising)
    raise Stuck


# Under a condition, the least value is at an end of the range, or at a point inside it.
_Place = tuple[sp.Basic, Limit | sp.Expr]


class _Cases:
    def __init__(self, course: Course, sense: int, domain: Domain) -> None:
        self.course, self.sense, self.domain = course, sense, domain

    def places(self, rising: list[Piece]) -> list[_Place]:
        lo, hi = self.course.ends
        # Every engine does better with the extremum itself than with Lambert's W of symbols.
        turns = sp.Tuple(*(edge.value for piece in rising for edge in piece.edges))
        if any(piece.unsolved for piece in rising) or any(w.free_symbols for w in turns.atoms(sp.LambertW, U)):
            raise Stuck
        pieces = [trimmed for piece in rising for trimmed in self._trimmed(piece)]
        places: list[_Place] = [(sp.And(*piece.conditions), lo) for piece in pieces if not piece.edges]
        bounded = [piece for piece in pieces if piece.edges]
        if len(bounded) > 1 or any(len(piece.edges) > 1 for piece in bounded):
            raise Stuck
        for piece in bounded:
            turn, given = piece.edges[0].value, piece.conditions
            if piece.edges[0].side < 0:
                # It rises and then falls, so the better end wins.
                first, last = (self.course.limit(self.course.f, end, *given) for end in (lo, hi))
                is_first = (
                    sp.S(first == -sp.oo) if first.is_infinite or last.is_infinite else relation(first, -1, False, last)
                )
                places += [(sp.And(*given, is_first), lo), (sp.And(*given), hi)]
            else:
                finite = [end for end in (lo, hi) if not end.value.is_infinite]
                places += [(sp.And(*given, relation(turn, -end.side, False, end.value)), end) for end in finite]
                places.append((sp.And(*given), turn))
        return [*places, (sp.true, hi)]

    def _trimmed(self, piece: Piece) -> Iterator[Piece]:
        """Without the edges that lie beyond the range. Nothing, if the piece lies beyond it."""
        ends = {end.side: end.value for end in self.course.ends}
        for domain in narrowed(self.domain, *piece.conditions):

            def passes(edge: Edge, side: int, domain: Domain = domain) -> bool:
                return not ends[side].is_infinite and shows(side * (ends[side] - edge.value), domain)

            if not any(passes(edge, -edge.side) for edge in piece.edges):
                yield replace(piece, edges=tuple(edge for edge in piece.edges if not passes(edge, edge.side)))

    def closed(self, places: list[_Place], rising: sp.Basic) -> ClosedForm:
        """A case whose value is not found is ruled out by a hypothesis."""
        cases: list[Case] = []
        hypotheses: list[sp.Basic] = []
        left, unbounded = [self.domain], None
        for condition, place in places:
            if not left:
                break
            parts = [self._readable(c, left[0]) for c in sp.And.make_args(condition) if not _is_sure(c, left[0])]
            if any(_is_sure(negation(part), left[0]) for part in parts):
                continue
            condition = sp.And(*parts)
            for domain in narrowed(left[0], condition):
                case = self._case(condition, place, domain)
                # Nothing rises from infinity, so a case with that value does not occur.
                if case and not case.value.is_infinite:
                    cases.append(case)
                elif not case or case.value == -self.sense * sp.oo:
                    unbounded = case if case and not (cases or hypotheses or parts) else None
                    hypotheses.append(sp.Or(negation(condition), *(case.condition for case in cases)))
            left = narrowed(left[0], negation(condition))
        if unbounded and self.domain == self.course.outside:
            way = "below" if self.sense > 0 else "above"
            raise Impossible(f"it is unbounded {way}, as {self.course.x} tends to {unbounded.argument}")
        if not cases:
            raise Stuck
        return ClosedForm(restricted(self.domain, *hypotheses), tuple(cases), self.course.x, rising)

    def _case(self, condition: sp.Basic, place: Limit | sp.Expr, domain: Domain) -> Case | None:
        course, sense = self.course, self.sense
        if isinstance(place, Limit):
            try:
                value = sense * course.limit(course.f, place, *domain.conditions())
            except Stuck:
                return None
            return Case(
                condition, place.value, value if value.is_infinite else _shortest(value, domain), not place.strict
            )
        domain, turn = restricted(domain, *(end.opened().on(place) for end in course.ends)), simplified(place, domain)
        if not course.whole:
            return Case(condition, turn, _shortest(sense * substitute(course.f, {course.x: turn}), domain))
        counts = [build(rounding, turn) for rounding in (sp.floor, sp.ceiling)]
        values = [sense * substitute(course.f, {course.x: count}) for count in counts]
        better = relation(values[0], -sense, False, values[1])
        if (known := decided(better, domain)) is not None:
            return Case(condition, counts[not known], values[not known])
        argument = _by_cases([(counts[0], better), (counts[1], sp.true)])
        return Case(condition, argument, build(sp.Min if sense > 0 else sp.Max, *values))

    @staticmethod
    def _readable(condition: sp.Basic, domain: Domain) -> sp.Basic:
        """The condition solved for one of its symbols, if that is shorter."""
        limits = ((y, bounds.solved(condition, y, domain)) for y in ordered(condition.free_symbols))
        return min([*(limit.on(y) for y, limit in limits if limit), condition], key=sp.count_ops)


def _shortest(value: sp.Expr, domain: Domain) -> sp.Expr:
    """At a stationary point the logarithms often cancel, or gather, once they are taken apart."""
    forms = [simplified(value, domain)]
    with suppress(Stuck):
        forms += [simplified(normal(value, domain), domain), collected(forms[0])] if forms[0].has(sp.log) else []
    return min(forms, key=length)


def _is_sure(condition: sp.Basic, domain: Domain) -> bool:
    if not condition.is_Relational or condition.rel_op in ("==", "!="):
        return bool(decided(condition, domain))
    return shows(gap(condition), domain, condition.rel_op in ("<", ">"))
