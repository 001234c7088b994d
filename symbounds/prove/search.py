"""A best-first search for a proof. Samples discard false subgoals; the kernel has the last word."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import sympy as sp

from symbounds.expr.budget import tick
from symbounds.expr.errors import Undecided, Undefined
from symbounds.kernel.algebra.lemmas import CURVES, ORDER, TANGENTS
from symbounds.kernel.algebra.probes import is_long
from symbounds.kernel.algebra.simplify import node_count
from symbounds.kernel.algebra.solver import QUICK
from symbounds.kernel.proof import Goal, Proved, Stuck
from symbounds.kernel.rules import algebraic as rules
from symbounds.kernel.rules import boxes
from symbounds.prove import algebra, analysis, functions
from symbounds.prove.move import Move, Moves, parts
from symbounds.prove.samples import least_margin, plausible

Tactic = Callable[[Goal], Moves]

_MOST_NODES = 1_100
_STEP = 0.25
_AFTER_FORCED = 3
# Further questions for Z3: the cost of each, the lemmas that it gets, and its work.
_WITH_LOGARITHMS = ((0.5, TANGENTS, 3), (2, CURVES, 5), (6, CURVES, 30))
_WITHOUT = ((0.5, ORDER, 10), (4, ORDER, 60))


def _difficulty(goal: Goal) -> float:
    atoms = sum(0.3 if isinstance(atom, sp.log | sp.exp) else 1.2 for atom in parts(goal.parts, sp.Function, sp.Sum))
    return 0.5 * len(goal.expr.free_symbols) + atoms + (node_count(goal.parts) - 1) / 80


def _by_solver(goal: Goal) -> Moves:
    if goal.expr.free_symbols or goal.domain.constraints:
        harder = _WITH_LOGARITHMS if goal.parts.has(sp.log, sp.exp) else _WITHOUT
        yield from (Move(cost, rules.decide, level, work * QUICK) for cost, level, work in ((0, ORDER, 2), *harder))


def _by_boxes(goal: Goal) -> Moves:
    if is_long(goal.expr):
        return
    room = least_margin(goal)
    if len(goal.expr.free_symbols) == 1:
        yield from (Move(0 if room > 1e-4 else 1, boxes.sweep, 40), Move(3, boxes.sweep, 400))
    if 1 <= len(goal.expr.free_symbols) <= 3 and room > 1e-6:
        yield from (Move(2, boxes.bisect, 100), Move(6, boxes.bisect, 2_000))


# Each tactic with the cost at which the search first consults it.
_TACTICS: tuple[tuple[float, Tactic], ...] = (
    (0, algebra.by_factors),
    (0, _by_solver),
    (0, algebra.by_exponentials),
    (0, algebra.by_logarithms),
    (0, functions.by_definitions),
    (0, functions.by_counting),
    (0, functions.by_comparison),
    (0, analysis.by_induction),
    (0, functions.by_stirling),
    (0, algebra.by_fewer_constraints),
    (0.1, _by_boxes),
    (0.1, algebra.by_powers),
    (0.1, analysis.by_monotonicity),
    (0.25, analysis.by_turning_points),
    (0.4, analysis.by_steady_divisors),
    (0.4, algebra.by_contraposition),
    (0.5, algebra.by_dropping),
    (0.1, algebra.by_new_variable),
    (0.6, algebra.by_peeling),
)
# These need what the normal form would spell out.
_EARLY_TACTICS = ((0.5, functions.by_counting), (0.5, functions.by_entropy_bounds))


@dataclass(eq=False)
class _Node:
    goal: Goal
    tidy: bool
    proof: Proved | None = None
    waiting: list[_Attempt] = field(default_factory=list)
    tried: set[tuple[object, ...]] = field(default_factory=set)


@dataclass(eq=False)
class _Attempt:
    """A move whose subgoals are taken up one by one, the hardest first."""

    node: _Node
    move: Move
    subgoals: tuple[Goal, ...]
    cost: float
    proofs: dict[Goal, Proved] = field(default_factory=dict)


class Search:
    """The search for one goal. It can be paused and taken up again."""

    def __init__(self, goal: Goal) -> None:
        self._nodes: dict[tuple[Goal, bool], _Node] = {}
        self._queue: list[tuple[float, int, _Node, Move | Tactic]] = []
        self._ticket = itertools.count()
        self._root = self._node(goal, False, 0)
        self.steps = 0

    @property
    def proof(self) -> Proved | None:
        return self._root.proof

    def run(self, steps: float) -> Proved | None:
        """Goes on until there is a proof, nothing is left to try, or `steps` have been taken in all."""
        while self._queue and self.proof is None and self.steps < steps:
            tick()
            cost, _, node, task = heapq.heappop(self._queue)
            if self._is_wanted(node, set()):
                self.steps += 1
                with suppress(Stuck, Undecided, Undefined, RecursionError):
                    if isinstance(task, Move):
                        self._apply(node, task, cost)
                    else:
                        self._consult(node, task, cost)
        return self.proof

    def _is_wanted(self, node: _Node, seen: set[_Node]) -> bool:
        if node.proof is not None or node in seen:
            return False
        seen.add(node)
        return node is self._root or any(self._is_wanted(attempt.node, seen) for attempt in node.waiting)

    def _consult(self, node: _Node, tactic: Tactic, cost: float) -> None:
        if tactic is _forced:
            forced = list(_forced(node.goal))
            for delay, other in _TACTICS:
                self._push(cost + delay + (_AFTER_FORCED if forced and other is not _by_solver else 0), node, other)
        for move in tactic(node.goal):
            self._push(cost + move.cost, node, move)

    def _push(self, cost: float, node: _Node, task: Move | Tactic) -> None:
        heapq.heappush(self._queue, (cost, next(self._ticket), node, task))

    def _node(self, goal: Goal, tidy: bool, cost: float) -> _Node:
        node = self._nodes.get((goal, tidy))
        if node is None or (node.proof is None and not self._is_wanted(node, set())):
            node = self._nodes[goal, tidy] = _Node(goal, tidy)
            self._push(cost, node, Move(0, rules.plain))
            for delay, tactic in ((0, _forced),) if tidy else ((0, _tidying), *_EARLY_TACTICS):
                self._push(cost + delay, node, tactic)
        return node

    def _apply(self, node: _Node, move: Move, cost: float) -> None:
        if (move.rule, move.hints) in node.tried:
            return
        node.tried.add((move.rule, move.hints))
        subgoals = move.rule(node.goal, *move.hints).subgoals
        if move.rule is rules.simplify or all(g != node.goal and _is_sound_bet(g) for g in subgoals):
            self._advance(_Attempt(node, move, subgoals, cost))

    def _advance(self, attempt: _Attempt) -> None:
        node = attempt.node
        if node.proof is not None:
            return
        left = [goal for goal in attempt.subgoals if goal not in attempt.proofs]
        if not left:
            node.proof = attempt.move.rule.prove(node.goal, attempt.move.hints, attempt.proofs)
            for parent in node.waiting:
                parent.proofs[node.goal] = node.proof
                self._advance(parent)
            return
        goal = max(left, key=lambda goal: (not goal.is_thin, _difficulty(goal)))
        tidy = attempt.move.rule is rules.simplify
        child = self._node(goal, tidy, self._cost_of(goal, tidy, attempt))
        child.waiting.append(attempt)
        if child.proof is not None:
            attempt.proofs[goal] = child.proof
            self._advance(attempt)

    def _cost_of(self, goal: Goal, tidy: bool, attempt: _Attempt) -> float:
        """Progress is cheap: a subgoal simpler than the last tidy goal above it goes before that goal's other moves."""
        if not tidy:
            return attempt.cost
        above = [parent.node.goal for parent in attempt.node.waiting]
        change = _difficulty(goal) - _difficulty(above[0]) if above else 0
        return attempt.cost + _STEP + max(-0.8, min(0.6 * change, 1.2) if change > 0 else change)


def _is_sound_bet(goal: Goal) -> bool:
    return node_count(goal.expr) <= _MOST_NODES and plausible(goal)


def _tidying(goal: Goal) -> Moves:
    yield Move(0, rules.simplify)
    yield Move(1.5, rules.decide, TANGENTS, 2 * QUICK)
    try:
        rules.simplify(goal)
    except Stuck:
        yield from _forced(goal)
        yield Move(0, rules.logarithms, goal.relation.lhs)


def _forced(goal: Goal) -> Moves:
    """The first move that loses nothing, if there is one."""
    for move in itertools.chain(algebra.equations(goal), algebra.bystanders(goal), algebra.corners(goal)):
        with suppress(Stuck):
            if goal not in move.rule(goal, *move.hints).subgoals:
                yield move
                return
