"""Where the general formula gives the same number as the solution set does. Compiled functions test this."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

import sympy as sp

from symbounds.expr.domain import is_integer
from symbounds.expr.errors import SymboundsError
from symbounds.expr.functions import Held, U
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.root import ANY, MONOTONE, ImplicitRoot
from symbounds.expr.terms.definedness import defined
from symbounds.invert.answers import uncapped
from symbounds.invert.choice import usual_side
from symbounds.invert.solve import Aim, Inversion, Question, inversion
from symbounds.kernel.algebra.calculus import trend
from symbounds.kernel.algebra.signs import evident, sign_on
from symbounds.kernel.solving.regions import Edge, Piece, binding, innermost, negation, relation
from symbounds.kernel.solving.terms import distribute

# A root that is this near an end of its interval, in proportion, may be stuck there.
_MARGIN = sp.Rational(1, 10**9)
# A test that fails. SymPy would drop a plain False, and the formula with it.
_NEVER = relation(Held(0), 1, True, 1)


@dataclass(frozen=True)
class Agreement:
    """Where one of the `needed` conditions fails, there is no answer. Where all the `tests` hold, it is the `edge`."""

    edge: Edge
    needed: tuple[sp.Basic, ...]
    tests: tuple[sp.Basic, ...]


def agreement(question: Question) -> Agreement:
    if question.wholes:
        return _in_steps(question, agreement(question._replace(wholes=())))
    capped = _agreement(inversion(question))
    if (wider := uncapped(question)) is None:
        return capped
    # Where a tolerance has no value below 1, it may yet have a vacuous one. Mostly the same formula gives that.
    needed: tuple[sp.Basic, ...] = ()
    with suppress(SymboundsError):
        beyond = inversion(wider)
        is_ray = len(beyond.region) == len(beyond.threshold.chosen) and not beyond.threshold.far
        if is_ray and beyond.edge == capped.edge:
            return _agreement(beyond)
        needed = _agreement(beyond).needed
    return Agreement(capped.edge, needed, capped.needed + capped.tests)


def _in_steps(question: Question, agreed: Agreement) -> Agreement:
    """Where x/k must be an integer, the least x of a half-line is rounded up to a multiple of k."""
    (_, x, domain), edge, found = question.problem, agreed.edge, inversion(question)
    step, others, is_count = x / question.wholes[0], domain.without(x), domain.range(x).integer
    is_ray = edge.side > 0 and question.aim is Aim.SUFFICIENT and not found.threshold.far
    is_plain = len(question.wholes) == 1 and not step.has(x) and sign_on(step, others).is_positive
    if not (is_ray and is_plain and all(end.value.is_infinite for end in found.found.ends[-1])):
        return Agreement(edge, agreed.needed, (_NEVER,))
    steps = (replace(e, value=e.value / step).first_integer(others) for e in (edge, *found.found.ends[1]))
    tests = [is_integer(step)] if is_count and not evident(is_integer(step), others) else []
    return Agreement(Edge(1, step * innermost(steps, 1)), agreed.needed, (*agreed.tests, *tests))


def _agreement(inversion: Inversion) -> Agreement:
    found, formula = inversion.found, _Formula(inversion)
    room = [c for limit in found.limits if len(limit) == 1 for c in limit[0].conditions]
    tests = list(formula.root_tests())
    is_barred = inversion.question.aim is Aim.NOT_RULED_OUT
    if not is_barred:
        room += formula.room()
        tests += [*formula.window_tests(), *formula.rival_tests()]
    holes = (c for c in inversion.question.problem.domain.constraints if isinstance(c, sp.Ne) and c.has(formula.x))
    tests += [substitute(c, {formula.x: formula.result}) for c in holes if formula.whole]
    tests = [_NEVER if test is sp.false else test for test in tests]
    room, tests = ([c for c in dict.fromkeys(part) if not evident(c, found.others)] for part in (room, tests))
    room = list(dict.fromkeys([*(c for c in inversion.provisos if found.problem.x not in c.free_symbols), *room]))
    is_whole_set = not found.assumed and found.problem == inversion.question.problem and len(inversion.region) == 1
    if is_barred or not is_whole_set or any(root.shape != MONOTONE for root in formula.roots):
        return Agreement(inversion.edge, (), (*room, *tests))
    # A condition at an end of a root's interval may have no value though the set has.
    needed = [c for c in (*room, *formula.reach()) if not formula.roots or formula.is_defined(c)]
    return Agreement(inversion.edge, tuple(dict.fromkeys(needed)), (*(c for c in room if c not in needed), *tests))


class _Formula:
    def __init__(self, inversion: Inversion) -> None:
        self.inversion, self.found, self.edge = inversion, inversion.found, inversion.edge
        self.x, self.side, self.others = self.found.problem.x, self.edge.side, self.found.others
        self.role, range_ = self.found.domain.role(self.x), self.found.domain.range(self.x)
        self.whole, self.chosen = range_.integer, inversion.threshold.chosen
        self.is_sufficient = inversion.question.aim is Aim.SUFFICIENT
        self.far = [edge for piece in self.chosen for edge in piece.on(-self.side)]
        self.result = self.edge.first_integer(self.others) if self.whole else self.edge.value
        values = dict.fromkeys(edge.value for piece in self.chosen for edge in piece.edges)
        self.roots = [value for value in values if isinstance(value, ImplicitRoot)]

    def is_defined(self, condition: sp.Basic) -> bool:
        domain = self.inversion.domain.without(self.x)
        return not condition.has(sp.nan, sp.zoo, sp.I) and all(evident(c, domain) for c in defined(condition))

    def reach(self) -> Iterator[sp.Basic]:
        """A monotone inequality holds somewhere only if it does at the end of its range."""
        for root in self.roots if self.is_sufficient and len(self.roots) == 1 else ():
            if not (end := root.hi if root.side > 0 else root.lo).is_infinite and not root.f.has(sp.Piecewise):
                with suppress(SymboundsError):
                    yield relation(substitute(root.f, {root.x: end}), 1, False, 0)

    def _inside(self, edge: Edge) -> sp.Basic:
        """The result is within a far edge."""
        return relation(self.result, edge.side, edge.strict or (self.edge.strict and not self.whole), edge.value)

    def room(self) -> list[sp.Basic]:
        """The formula's interval has a value. Roots see to that among themselves."""
        ends = self.found.ends[-self.side]
        far = binding([edge for edge in self.far if not edge.value.has(ImplicitRoot)] + ends, self.others)
        # Rounding refuses a count below its range, and raises one that is too small.
        far = [e for e in far if not e.value.is_infinite and not (self.whole and e == ends[0] and e.side > 0)]
        if isinstance(self.edge.value, ImplicitRoot) and not self.whole and self.edge.value.side == self.side:
            far = [e for e in far if e.value != (self.edge.value.hi if self.side > 0 else self.edge.value.lo)]
        start = self.found.ends[1][0].value
        raised = [e.on(start) for e in far] if self.whole and self.side > 0 and start.is_finite else []
        return [*map(self._inside, far), *raised]

    def window_tests(self) -> list[sp.Basic]:
        """By default the answer is the end that the inequality sets, which may be the window's other one."""
        far = [edge for edge in self.far if edge.own]
        if not self.is_sufficient and len(self.chosen) > 1:
            return [sp.false]
        if self.inversion.question.side or not far:
            return []
        ends = {s: [end for end in self.found.ends[s] if not end.value.is_infinite] for s in (1, -1)}
        if self.side != usual_side(self.role):
            return [sp.Or(*(relation(end.value, e.side, True, e.value) for end in ends[e.side])) for e in far]
        before = self.result - self.side * self.whole
        return [relation(before, self.side, end.strict or not self.whole, end.value) for end in ends[self.side]]

    def root_tests(self) -> Iterator[sp.Basic]:
        """An implicit root is an end of the set only inside its interval, and says little of what lies outside."""
        own = [root for root in self.roots if self.edge.value.has(root)]
        for root in (own or self.roots) if self.inversion.question.aim is not Aim.NOT_RULED_OUT else ():
            # A root that only closes the formula's interval faces the other way.
            side = self.side if own else -self.side
            may_turn = not self.is_sufficient and not self.inversion.question.side and root.shape != MONOTONE
            # A window that starts where the domain does may be followed by one with an end of its own.
            may_yield = self.far and root.shape != MONOTONE
            for towards in (side, -side) if may_turn or may_yield else (side,):
                if not (end := root.hi if towards > 0 else root.lo).is_infinite:
                    yield relation(root, -towards, True, end - towards * _MARGIN * build(sp.Abs, end))
            if may_turn and self.side != usual_side(self.role):
                yield sp.false
            if root.shape != MONOTONE and self.is_sufficient:
                yield from self._alone(root) if own else [sp.false]
        if self.whole and self.roots and (self.far or self.edge.strict or any(r.shape != MONOTONE for r in own)):
            yield from self._integer_tests()

    def _alone(self, root: ImplicitRoot) -> Iterator[sp.Basic]:
        """No other root of a function that is not monotone has a better claim."""
        is_outermost = self.role.is_tolerance or (self.inversion.question.side and not self.role.is_count)
        if self.role.is_count and (self.far or self.side < 0):
            yield sp.false
        elif is_outermost and not self.far and root.shape == ANY:
            first = ImplicitRoot(-root.f, root.x, root.lo, root.hi, -root.side)
            yield relation(first, self.side, False, root - self.side * _MARGIN * build(sp.Abs, root))

    def _integer_tests(self) -> Iterator[sp.Basic]:
        """A stretch between two roots need not have an integer in it."""
        condition, before = self.inversion.question.problem.condition, self.result - self.side
        if self.is_sufficient and not self.far and self.edge.value == self.roots[0]:
            root = self.roots[0]
            start = Edge(self.side, root.lo if self.side > 0 else root.hi)
            ends, fails = [start], relation(substitute(root.f, {root.x: before}), -1, True, 0)
        else:
            ends, fails = self.found.ends[self.side], substitute(negation(condition), {self.x: before})
        yield sp.Or(*(negation(end.on(before)) for end in ends if not end.value.is_infinite), fails, evaluate=False)
        if self.inversion.question.aim is Aim.NECESSARY or (self.is_sufficient and self.far):
            yield substitute(condition, {self.x: self.result})

    def rival_tests(self) -> Iterator[sp.Basic]:
        """No other piece adds to the formula's interval at its start, or has a better claim to be the answer."""
        if not self.is_sufficient:
            return
        for one, other in combinations([piece for piece in self.chosen if piece.edges], 2):
            mine, its = set(one.conditions), set(other.conditions)
            if not (mine <= its or its <= mine):
                yield negation(sp.And(*mine, *its))
        if not self.role.is_count and len(self.inversion.region) > len(self.chosen):
            # An edge that only parts two cases, such as a pole, is not an end that the inequality sets.
            for near in (piece.on(self.side) for piece in self.chosen):
                own = [edge.value for edge in near if edge.own]
                yield from (sp.Or(*(relation(v, self.side, True, e.value) for v in own)) for e in near if not e.own)
        for exact, piece in zip(self.found.pieces, self.inversion.region, strict=True):
            if piece not in self.chosen:
                is_exact = all(e.value.shape == MONOTONE for e in piece.edges if isinstance(e.value, ImplicitRoot))
                yield self._is_harmless(piece if is_exact else exact)

    def _is_harmless(self, piece: Piece) -> sp.Basic:
        side, value = self.side, self.edge.value
        asked, role = self.inversion.question.side, self.role
        if role.is_count:
            # The last interval is the answer.
            may_be_behind, may_be_ahead = side > 0, side < 0 or not self.far
        else:
            may_be_behind = not (self.far or role.is_tolerance or asked) or not (piece.has_own(side) or piece.unsolved)
            may_be_ahead = bool(not self.far or side > 0 or asked)
        ways = [negation(condition) for condition in piece.conditions]
        if may_be_behind:
            for far in (self._roughly(edge.value, side) for edge in piece.on(-side)):
                margin = distribute(side * (self._roughly(value, -side) - far) - int(self.whole))
                if value.has(U) and sign_on(margin, self.others).is_positive:
                    return sp.true
                ways.append(relation(value - side * self.whole, side, True, far))
        if may_be_ahead:
            ways += [relation(e.value, side, True, value) for e in piece.on(side)]
        return sp.Or(*ways, evaluate=len(ways) < 2)

    def _roughly(self, value: sp.Expr, side: int) -> sp.Expr:
        """A simpler value above (`side` 1) or below (-1) this one, by U(c) >= c and W >= -1."""
        t, nodes = sp.Dummy(), list(value.atoms(sp.LambertW, U))
        if len(nodes) != 1:
            return value
        (node,) = nodes
        least, known = (node.args[0], [t >= 1]) if isinstance(node, U) else (sp.S.NegativeOne, [t >= -1, t < 0])
        applies = relation(least, 1, False, 1) if isinstance(node, U) else relation(node.args[0], -1, True, 0)
        in_t = substitute(value, {node: t})
        falls = trend(in_t, t, self.others.assuming(*known)).direction == -side
        return substitute(in_t, {t: least}) if falls and evident(applies, self.others) else value
