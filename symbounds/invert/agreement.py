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
from symbounds.kernel.solving.regions import Edge, Piece, binding, innermost, joined_by, negation, relation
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
        return _in_steps(inversion(question), agreement(question._replace(wholes=())))
    capped = _Formula(inversion(question)).agreement()
    if (wider := uncapped(question)) is None:
        return capped
    # Where a tolerance has no value below 1, it may yet have a vacuous one. Mostly the same formula gives that.
    needed: tuple[sp.Basic, ...] = ()
    with suppress(SymboundsError):
        beyond = inversion(wider)
        agreed = _Formula(beyond).agreement()
        if (
            beyond.edge == capped.edge
            and len(beyond.region) == len(beyond.threshold.chosen)
            and not beyond.threshold.far
        ):
            return agreed
        needed = agreed.needed
    return Agreement(capped.edge, needed, capped.needed + capped.tests)


def _in_steps(exact: Inversion, agreed: Agreement) -> Agreement:
    """Where x/k must be an integer, the least x of a half-line is rounded up to a multiple of k."""
    found, (whole, *more) = exact.found, exact.question.wholes
    step, others = found.x / whole, exact.question.problem.domain.without(found.x)
    is_ray = agreed.edge.side > 0 and exact.question.aim is Aim.SUFFICIENT and not exact.threshold.far
    if not is_ray or found.finite_ends(-1) or more or step.has(found.x) or not sign_on(step, others).is_positive:
        return replace(agreed, tests=(_NEVER,))
    steps = (replace(e, value=e.value / step).first_integer(others) for e in (agreed.edge, *found.ends[1]))
    tests = [is_integer(step)] if found.whole and not evident(is_integer(step), others) else []
    return Agreement(Edge(1, step * innermost(steps, 1)), agreed.needed, (*agreed.tests, *tests))


class _Formula:
    """In symbols, what `answers.locate` decides in numbers."""

    def __init__(self, exact: Inversion) -> None:
        self.exact, self.found, self.edge, self.chosen = exact, exact.found, exact.edge, exact.threshold.chosen
        self.side, self.aim, self.asked = exact.edge.side, exact.question.aim, exact.question.side
        self.others, self.role, self.whole = self.found.others, self.found.role, self.found.whole
        self.is_sufficient = self.aim is Aim.SUFFICIENT
        self.far = [edge for piece in self.chosen for edge in piece.on(-self.side)]
        self.result = self.edge.first_integer(self.others) if self.whole else self.edge.value
        self.before = self.result - self.side * self.whole
        values = dict.fromkeys(edge.value for piece in self.chosen for edge in piece.edges)
        self.roots = [value for value in values if isinstance(value, ImplicitRoot)]

    def agreement(self) -> Agreement:
        (_, x, domain), found = self.exact.question.problem, self.found
        room = [c for limit in found.limits if len(limit) == 1 for c in limit[0].conditions]
        tests = list(self._integer_tests())
        if self.aim is not Aim.NOT_RULED_OUT:
            room += self._room()
            tests += [*self._root_tests(), *self._window_tests(), *(self._rival_tests() if self.is_sufficient else ())]
        if self.aim is Aim.NECESSARY and len(self.chosen) > 1:
            tests.append(joined_by(sp.Or, [sp.And(*piece.conditions) for piece in self.chosen]))
        if self.whole:
            tests += [substitute(c, {x: self.result}) for c in domain.constraints if isinstance(c, sp.Ne) and c.has(x)]
        if ties := self.exact.question.ties:
            tests += [relation(self.before, -self.side, True, self.edge.value)] * self.whole
        tests = [_NEVER if test is sp.false else test for test in tests]
        room, tests = ([c for c in dict.fromkeys(part) if not evident(c, self.others)] for part in (room, tests))
        room = list(dict.fromkeys([*(c for c in self.exact.provisos if x not in c.free_symbols), *room]))
        # With the whole set in the formula, there is no answer where it has no room. For a lower bound the set differs.
        is_all = found.problem == self.exact.question.problem and len(self.exact.region) == 1 and not found.assumed
        if ties or not is_all or any(root.shape != MONOTONE for root in self.roots):
            return Agreement(self.edge, (), (*room, *tests))

        def is_defined(c: sp.Basic) -> bool:
            """A condition at an end of a root's interval may have no value though the set has."""
            return not c.has(sp.nan, sp.zoo, sp.I) and all(evident(need, domain.without(x)) for need in defined(c))

        needed = dict.fromkeys(c for c in (*room, *self._reach()) if not self.roots or is_defined(c))
        return Agreement(self.edge, tuple(needed), (*(c for c in room if c not in needed), *tests))

    def _reach(self) -> Iterator[sp.Basic]:
        """A monotone inequality holds somewhere only if it does at the end of its range."""
        for root in self.roots if self.is_sufficient and len(self.roots) == 1 else ():
            if not (end := root.end(-root.side)).is_infinite and not root.f.has(sp.Piecewise):
                with suppress(SymboundsError):
                    yield relation(substitute(root.f, {root.x: end}), 1, False, 0)

    def _room(self) -> Iterator[sp.Basic]:
        """The formula's interval has a value. Roots see to that among themselves."""
        ends, start, value = self.found.ends[-self.side], self.found.ends[1][0], self.edge.value
        is_root = isinstance(value, ImplicitRoot) and not self.whole and value.side == self.side
        for e in binding([edge for edge in self.far if not edge.value.has(ImplicitRoot)] + ends, self.others):
            # Rounding refuses a count below its range, and raises one that is too small.
            if e.value.is_infinite or (self.whole and e == start) or (is_root and e.value == value.end(e.side)):
                continue
            yield relation(self.result, e.side, e.strict or (self.edge.strict and not self.whole), e.value)
            if self.whole and self.side > 0 and start.value.is_finite:
                yield e.on(start.value)

    def _window_tests(self) -> list[sp.Basic]:
        """By default the answer is the end that the inequality sets, which may be the window's other one."""
        far, side, ends = [edge for edge in self.far if edge.own], self.side, self.found.finite_ends
        nears = {tuple(piece.on(side)) for piece in self.chosen}
        if not self.is_sufficient and (len(nears) > 1 or any(piece.unsolved for piece in self.chosen)):
            return [sp.false]
        if self.asked or not far:
            return []
        if side != usual_side(self.role):
            return [sp.Or(*(relation(end.value, e.side, True, e.value) for end in ends(e.side))) for e in far]
        return [relation(self.before, side, end.strict or not self.whole, end.value) for end in ends(side)]

    def _root_tests(self) -> Iterator[sp.Basic]:
        """An implicit root is an end of the set only inside its interval, and says little of what lies outside."""
        own = [root for root in self.roots if self.edge.value.has(root)]
        # A root that only closes the formula's interval faces the other way.
        side, role, may_turn = self.side if own else -self.side, self.role, not (self.is_sufficient or self.asked)
        for root in own or self.roots:
            # A window that starts where the domain does may be followed by one with an end of its own.
            for towards in (side, -side) if root.shape != MONOTONE and (may_turn or self.far) else (side,):
                if not (end := root.end(-towards)).is_infinite:
                    yield relation(root, -towards, True, end - towards * _MARGIN * build(sp.Abs, end))
            if root.shape == MONOTONE:
                continue
            # No other root of the function has a better claim.
            if not self.is_sufficient:
                yield sp.S(not may_turn or self.side == usual_side(role))
            elif not own or (role.is_count and (self.far or self.side < 0)):
                yield sp.false
            elif (role.is_tolerance or (self.asked and not role.is_count)) and not self.far and root.shape == ANY:
                first = ImplicitRoot(-root.f, root.x, root.lo, root.hi, -root.side)
                yield relation(first, self.side, False, root - self.side * _MARGIN * build(sp.Abs, root))

    def _integer_tests(self) -> Iterator[sp.Basic]:
        """A stretch between two roots need not have an integer in it."""
        may_skip = any(root.shape != MONOTONE for root in self.roots if self.edge.value.has(root))
        if not (self.whole and self.roots and (self.far or self.edge.strict or may_skip or self.aim is Aim.NECESSARY)):
            return
        (condition, x, _), root = self.exact.question.problem, self.roots[0]
        if self.is_sufficient and not self.far and self.edge.value == root:
            ends, fails = [Edge(self.side, root.end(self.side))], substitute(relation(root.f, -1, True, 0), {root.x: x})
        else:
            ends, fails = self.found.ends[self.side], negation(condition)
        outside = (negation(end.on(self.before)) for end in ends if not end.value.is_infinite)
        yield sp.Or(*outside, substitute(fails, {x: self.before}), evaluate=False)
        if self.aim is Aim.NECESSARY or (self.is_sufficient and self.far):
            yield substitute(condition, {x: self.result})

    def _rival_tests(self) -> Iterator[sp.Basic]:
        """No other piece adds to the formula's interval at its start, or has a better claim to be the answer."""
        for mine, its in combinations([set(piece.conditions) for piece in self.chosen if piece.edges], 2):
            if not (mine <= its or its <= mine):
                yield negation(sp.And(*mine, *its))
        if (self.far and not self.asked) or (not self.role.is_count and len(self.exact.region) > len(self.chosen)):
            # An edge that only parts two cases, such as a pole, is not an end that the inequality sets.
            for near in (piece.on(self.side) for piece in self.chosen):
                own = [edge.value - self.side * self.whole for edge in near if edge.own]
                yield from (sp.Or(*(relation(v, self.side, True, e.value) for v in own)) for e in near if not e.own)
        for whole, piece in zip(self.found.pieces, self.exact.region, strict=True):
            if piece not in self.chosen:
                is_exact = all(e.value.shape == MONOTONE for e in piece.edges if isinstance(e.value, ImplicitRoot))
                yield self._is_harmless(piece if is_exact else whole)

    def _is_harmless(self, piece: Piece) -> sp.Basic:
        side, value, role = self.side, self.edge.value, self.role
        if role.is_count:
            # The last interval is the answer.
            may_be_behind, may_be_ahead = side > 0, side < 0 or not self.far
        else:
            may_be_behind = not (self.far or role.is_tolerance or self.asked) or not (
                piece.has_own(side) or piece.unsolved
            )
            may_be_ahead = bool(not self.far or side > 0 or self.asked)
        ways = [negation(condition) for condition in piece.conditions]
        for far in (self._roughly(edge.value, side) for edge in piece.on(-side) if may_be_behind):
            margin = distribute(side * (self._roughly(value, -side) - far) - int(self.whole))
            if value.has(U) and sign_on(margin, self.others).is_positive:
                return sp.true
            ways.append(relation(value - side * self.whole, side, True, far))
        return joined_by(sp.Or, ways + [relation(e.value, side, True, value) for e in piece.on(side) if may_be_ahead])

    def _roughly(self, value: sp.Expr, side: int) -> sp.Expr:
        """A simpler value above (`side` 1) or below (-1) this one, by U(c) >= c and W >= -1."""
        if len(nodes := value.atoms(sp.LambertW, U)) != 1:
            return value
        t, (node,) = sp.Dummy(), nodes
        if isinstance(node, U):
            least, known, applies = node.args[0], [t >= 1], relation(node.args[0], 1, False, 1)
        else:
            least, known, applies = sp.S.NegativeOne, [t >= -1, t < 0], relation(node.args[0], -1, True, 0)
        falls = trend(substitute(value, {node: t}), t, self.others.assuming(*known)).direction == -side
        return substitute(value, {node: least}) if falls and evident(applies, self.others) else value
