"""The value of an extremum, from the set on which its body rises."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from types import UnionType

import sympy as sp

from symbounds.expr.domain import Domain, Limit, Range, gap, is_integer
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
from symbounds.kernel.proof import (
    Fact,
    Goal,
    Proved,
    Stuck,
    compared,
    fresh,
    narrowed,
    narrowed_if_possible,
    restricted,
    rule,
)
from symbounds.kernel.rules.calculus import Path
from symbounds.kernel.rules.obligations import continuity, definedness, holds_throughout, is_shown, supposing
from symbounds.kernel.solving.regions import Edge, Piece, branches, innermost, negation, relation
from symbounds.kernel.solving.solution_sets import Problem, solved
from symbounds.kernel.solving.terms import powers, rounded_by, shortened, split, spread


def outermost(thing: sp.Basic, kind: type | UnionType = Extremum) -> list[sp.Expr]:
    if isinstance(thing, kind):
        return [thing]
    parts = () if isinstance(thing, Binder | sp.Sum | ImplicitRoot) else thing.args
    return list(dict.fromkeys(node for part in parts for node in outermost(part, kind)))


def near_limit(domain: Domain, limit: Mapping[sp.Symbol, sp.Expr]) -> Domain:
    """A part of the domain that holds all of its points near a limit."""
    far = [x > 1000 if end == sp.oo else 1000 * x < 1 for x, end in limit.items() if end in (sp.oo, 0)]
    return narrowed_if_possible(domain, *far)


def equals(equations: Sequence[Proved]) -> dict[sp.Expr, sp.Expr]:
    if not all(isinstance(each.conclusion, sp.Eq) for each in equations):
        raise Stuck
    return dict(each.conclusion.args for each in equations)


class Course:
    """The function `f` of `x` that an extremum minimises. `outside` has what that needs of the other symbols."""

    def __init__(self, node: Extremum, domain: Domain) -> None:
        if not isinstance(span := node.range, Between):
            raise Stuck
        self.node, self.x = node, (x := fresh(plain(node.variable).name, domain, *node.free_symbols))
        self.f, self.whole = node.sense * substitute(node.body, {node.variable: x}), span.integer
        ends = [Edge(1, span.lo, span.lo_open), Edge(-1, span.hi, span.hi_open)]
        if self.whole:
            ends = [Edge(end.side, end.first_integer(domain), bool(end.value.is_infinite)) for end in ends]
        self.lo, self.hi = self.ends = [Limit(end.value, end.side, end.strict) for end in ends]
        finite = [end.value for end in ends if not end.value.is_infinite]
        room = [relation(finite[0], -1, self.lo.strict or self.hi.strict, finite[1])] if len(finite) == 2 else []
        needs = [c for c in defined(sp.Tuple(self.f, *finite)) if x not in c.free_symbols and not c.has(Binder)]
        self.outside = supposing(domain, *needs, *room)
        with suppress(Stuck):
            unshown = (goal for goal in self._path(self.f).regular(self.f) if not is_shown([goal]))
            sign = partial(sign_on, domain=self.inside)
            needs = [shortened(relation(goal.expr, 1, goal.strict, 0), sign) for goal in unshown]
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
        return restricted(domain, *(replace(e, value=v).on(self.x) for e in ends for v in branches(e.value, e.side)))

    def contains(self, place: sp.Expr) -> list[sp.Basic]:
        return [*(end.on(place) for end in self.ends), *[is_integer(place)] * self.whole]

    def body(self, place: sp.Expr) -> sp.Expr:
        return substitute(self.node.sense * self.f, {self.x: place})

    def bound(self, kind: type[Extremum], span: Between, body: sp.Expr) -> Extremum:
        """An extremum over x, which gets its own spelling back."""
        own = self.node.variable if self.node.variable.name == self.x.name else self.x
        return kind(own, span, substitute(body, {self.x: own}))

    def put_in(self, equations: Sequence[Proved]) -> None:
        """Replaces parts of the body by what they equal throughout the range, its closed ends included."""
        if not all(holds_throughout(h, self.throughout) for each in equations for h in each.hypotheses):
            raise Stuck
        self.f = self.node.sense * substitute(self.body(self.x), equals(equations))

    def monotone_parts(self) -> tuple[sp.Expr, sp.Expr, sp.Expr]:
        """f as a sum of a constant, a rising part and a falling part. The last two are at least 0."""
        constant, moving = split(self.f, self.x, sp.Add)
        parts = sp.sift(sp.Add.make_args(moving), self.direction)
        if set(parts) != {1, -1} or not all(shows(sp.Add(*terms), self.inside) for terms in parts.values()):
            raise Stuck
        return constant, sp.Add(*parts[1]), sp.Add(*parts[-1])

    def _path(self, f: sp.Expr, *conditions: sp.Basic) -> Path:
        domain = restricted(self.outside.with_range(self.x, Range()), *conditions, *(e.on(self.x) for e in self.ends))
        return Path(self.x, Goal(f, False, self._within(domain, self.ends)), *self.ends)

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

    def rises_from(self, end: Limit) -> sp.Basic:
        return compared(end.side * derivative(self.f, self.x), ">=")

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
        signed = [(direction(base, domain, True), base, k) for base, k in powers(moving)]
        if not all(sign > 0 or (sign and k.is_Integer) for sign, _, k in signed):
            raise Stuck
        level, unit = level * sp.Mul(*(sign**k for sign, _, k in signed)), -signed[0][2]
        if unit.has(x) or not (way := direction(unit, domain, True)) or not (way > 0 or shows(level, domain, True)):
            raise Stuck
        base = sp.Mul(*((sign * b) ** sp.cancel(-k / unit) for sign, b, k in signed))
        return relation(base, side * way, False, build(sp.Pow, level, 1 / unit))


def _product(expr: sp.Expr) -> sp.Expr:
    constant, parts = factors(expr)
    return sp.Mul(constant, *(base**k for base, k in parts))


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
    derivative: tuple[sp.Expr, ...]  # that of the body, if it has one

    @property
    def argument(self) -> sp.Expr:
        places, first = [case.argument for case in self.cases], self.cases[0].condition
        found = self._joined(places)
        # A stationary point that is cut off at an end.
        for cut in (innermost(places, side) for side in (-1, 1) if found.is_Piecewise and len(places) == 2):
            if self._agree(cut, places[0], first) and self._agree(cut, places[1], negation(first)):
                return cut
        return found

    @property
    def attained(self) -> sp.Basic:
        """Where the argument reaches it."""
        condition = sp.S(self.cases[-1].attained)
        for case in self.cases[-2::-1]:
            condition = case.condition | condition if case.attained else negation(case.condition) & condition
        return condition

    @property
    def value(self) -> sp.Expr:
        return self._joined([case.value for case in self.cases])

    def _joined(self, formulas: list[sp.Expr]) -> sp.Expr:
        """One formula for each case, without the cases in which the last one's gives the same."""
        pairs = [(formula, case.condition) for formula, case in zip(formulas, self.cases, strict=True)]
        needed = (i + 1 for i, pair in enumerate(pairs[:-1]) if not self._agree(formulas[-1], *pair))
        return _by_cases([*pairs[: max(needed, default=0)], pairs[-1]])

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
    terms = found.x, found.rising, found.argument, *found.derivative
    return Fact(build(sp.Eq, node, found.value), found.domain, terms, (*inner, slope) if slope else inner)


@lru_cache(maxsize=256)
def closed_form(
    node: Extremum, domain: Domain, inner: tuple[Proved, ...] = (), slope: Proved | None = None
) -> ClosedForm:
    """The `inner` facts are equations for parts of the body, and `slope` may prove that its derivative has one sign.

    Raises `Impossible` if the body is unbounded.
    """
    course = Course(node, domain)
    course.put_in(inner)
    if (crossing := course.crossing()) is None and not course.is_smooth(course.f):
        raise Stuck
    own = () if crossing is not None else (derivative(course.body(course.x), course.x),)
    if own and slope is not None and slope.domain == course.inside:
        for end in course.ends:
            if slope.conclusion == course.rises_from(end):
                cases = _cases(course, course.outside, [(sp.true, end)])
                return ClosedForm(*cases, course.x, sp.S(end.side > 0), own)
    for rising in course.rising() if crossing is None else [crossing]:
        with suppress(Stuck, Undecided, DomainError):
            found = solved(Problem(rising, course.x, course.inside))
            if not sp.Tuple(*found.assumed).has(course.x):
                domain = restricted(course.outside, *found.assumed)
                return ClosedForm(*_cases(course, domain, _places(course, domain, found.pieces)), course.x, rising, own)
    raise Stuck


# Under a condition, the least value is at an end of the range, or at a point inside it.
_Place = tuple[sp.Basic, Limit | sp.Expr]


def _places(course: Course, domain: Domain, rising: list[Piece]) -> list[_Place]:
    # Every engine does better with the extremum itself than with Lambert's W of symbols.
    turns = sp.Tuple(*(edge.value for piece in rising for edge in piece.edges))
    if any(piece.unsolved for piece in rising) or any(w.free_symbols for w in turns.atoms(sp.LambertW, U)):
        raise Stuck

    def is_beyond(edge: Edge, end: Limit, domain: Domain) -> bool:
        return not end.value.is_infinite and shows(end.side * (end.value - edge.value), domain)

    ends, places, turning = {end.side: end for end in course.ends}, list[_Place](), []
    for piece in rising:
        for part in narrowed(domain, *piece.conditions):
            if not any(is_beyond(edge, ends[-edge.side], part) for edge in piece.edges):
                inside = [(e, piece.conditions) for e in piece.edges if not is_beyond(e, ends[e.side], part)]
                places += [] if inside else [(sp.And(*piece.conditions), course.lo)]
                turning += inside
    if turning[1:]:
        raise Stuck
    for turn, given in turning:
        if turn.side < 0:
            # It rises and then falls, so the better end wins.
            first, last = (course.limit(course.f, end, *given) for end in course.ends)
            is_first = first == -sp.oo if first.is_infinite or last.is_infinite else relation(first, -1, False, last)
            places.append((sp.And(*given, is_first), course.lo))
        else:
            finite = [end for end in course.ends if not end.value.is_infinite]
            places += [(sp.And(*given, relation(turn.value, -end.side, False, end.value)), end) for end in finite]
        places.append((sp.And(*given), course.hi if turn.side < 0 else turn.value))
    return [*places, (sp.true, course.hi)]


def _cases(course: Course, domain: Domain, places: list[_Place]) -> tuple[Domain, tuple[Case, ...]]:
    """A case whose value is not found is ruled out by a hypothesis, which narrows the domain."""
    cases: list[Case] = []
    hypotheses: list[sp.Basic] = []
    left, unbounded, sense = domain, None, course.node.sense
    for condition, place in places:
        parts = [_readable(c, left) for c in sp.And.make_args(condition) if not _is_sure(c, left)]
        if any(_is_sure(negation(part), left) for part in parts):
            continue
        condition = sp.And(*parts)
        for here in narrowed(left, condition):
            case = _case(course, condition, place, here)
            # Nothing rises from infinity, so a case with that value does not occur.
            if case and not case.value.is_infinite:
                cases.append(case)
            elif not case or case.value == -sense * sp.oo:
                unbounded = case if case and not (cases or hypotheses or parts) else None
                hypotheses.append(sp.Or(negation(condition), *(case.condition for case in cases)))
        if not (rest := narrowed(left, negation(condition))):
            break
        (left,) = rest
    if unbounded and domain == course.outside:
        way = "below" if sense > 0 else "above"
        raise Impossible(f"it is unbounded {way}, as {course.x} tends to {unbounded.argument}")
    if not cases:
        raise Stuck
    return restricted(domain, *hypotheses), tuple(cases)


def _case(course: Course, condition: sp.Basic, place: Limit | sp.Expr, domain: Domain) -> Case | None:
    sense = course.node.sense
    if isinstance(place, Limit):
        try:
            value = sense * course.limit(course.f, place, *domain.conditions())
        except Stuck:
            return None
        return Case(condition, place.value, value if value.is_infinite else _shortest(value, domain), not place.strict)
    domain, turn = restricted(domain, *(end.opened().on(place) for end in course.ends)), simplified(place, domain)
    if not course.whole:
        return Case(condition, turn, _shortest(course.body(turn), domain))
    below, above = (rounded_by(rounding, turn) for rounding in (sp.floor, sp.ceiling))
    better = relation(course.body(below), -sense, False, course.body(above))
    if (known := decided(better, domain)) is not None:
        return Case(condition, count := below if known else above, course.body(count))
    return Case(condition, _by_cases([(below, better), (above, sp.true)]), innermost(better.args, -sense))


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
