"""Proves or refutes a claim on a domain."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.budget import remaining, within
from symbounds.expr.domain import Domain
from symbounds.expr.errors import DomainError
from symbounds.expr.steps import Step
from symbounds.expr.symbols import Point, symbols_of
from symbounds.expr.terms.lowering import Lowered, lower
from symbounds.kernel.algebra.probes import Exact
from symbounds.kernel.proof import Goal, Proved, Stuck
from symbounds.kernel.rules.logic import establish, goals_of
from symbounds.kernel.rules.obligations import regions
from symbounds.prove.outcome import Obstacle, Outcome, equations
from symbounds.prove.region import holding, suspects
from symbounds.prove.samples import plausible
from symbounds.prove.search import Search
from symbounds.prove.witness import Hunt
from symbounds.typeset.printing import to_text

DEFAULT_SECONDS = 10.0
# Steps of proof search, then stretches of the sign chart and rounds of sampling in the search for a counterexample;
# and so on until the time is up.
_TURNS = ((60, 25, 0), (300, 0, 3), (900, 300, 8), (2_500, 0, 20), (20_000, 0, 60))
_WHY = {
    Obstacle.UNDEFINED: "It cannot be proved as it stands",
    Obstacle.NO_POINT: "No point that meets the assumptions was found, nor a proof that there is none",
    Obstacle.NO_RULE: "The claim has a form that the prover has no rules for",
    Obstacle.EXHAUSTED: "Every rule was tried",
    Obstacle.TIME: "The time ran out",
}


def decide(claim: sp.Basic, domain: Domain) -> Outcome:
    """The verdict on a relation, a conjunction or an implication, within the ambient time budget.

    A term or a `Lowered` brings the needs of its parts that cancel. Raises `DomainError` if the domain is empty.
    """
    seconds = DEFAULT_SECONDS if math.isinf(remaining()) else remaining()
    inquiry = _Inquiry(lower(claim), domain)
    return within(seconds - min(0.6, seconds / 10), inquiry.settle, lambda: inquiry.unknown(Obstacle.TIME))


def proves(claim: sp.Basic, domain: Domain, seconds: float = 1.0) -> Proved | None:
    """A proof, or None. It does not look for counterexamples, beyond a few samples that spare it a hopeless search."""
    return within(seconds, _Inquiry(lower(claim), domain).quick_proof, lambda: None)


def _links(claim: sp.Basic, domain: Domain) -> Iterator[tuple[sp.Basic, Domain]]:
    if isinstance(claim, sp.And):
        for part in claim.args:
            yield from _links(part, domain)
    elif isinstance(claim, sp.Implies):
        for region in regions(domain, claim.args[0]):
            yield from _links(claim.args[1], region)
    else:
        yield claim, domain


def _scanned(hunt: Hunt, stretches: int) -> Exact | None:
    """Where a true claim is tight, each stretch is slow to settle, so the scan gets only a share of the time."""
    seconds = remaining() * stretches / 1_000
    return within(seconds, lambda: hunt.first(suspects(hunt.link, hunt.domain, stretches)), lambda: None)


class _Inquiry:
    def __init__(self, claim: Lowered, domain: Domain) -> None:
        for x in symbols_of(claim):
            domain = domain.with_range(x, domain.range(x))
        self.claim, self.domain, self.hidden = claim.value, domain, claim.hidden
        self._searches: dict[Goal, Search] = {}
        self._notes: list[Step] = []
        self._refutation: Outcome | None = None
        self._obstacle: Obstacle | None = None

    def _supposed(self) -> list[Domain]:
        """Where the claim says something: the domain, or the parts of it in which a premise holds."""
        return regions(self.domain, self.claim.args[0]) if isinstance(self.claim, sp.Implies) else [self.domain]

    def _prove(self, goals: Sequence[Goal], steps: float) -> bool:
        for goal in goals:
            if goal not in self._searches:
                self._searches[goal] = Search(goal)
            if self._searches[goal].run(steps) is None:
                return False
        return True

    def _proof(self) -> Proved:
        proofs = {goal: search.proof for goal, search in self._searches.items() if search.proof}
        return establish(self.claim, self.domain, self.hidden, proofs)

    def quick_proof(self) -> Proved | None:
        with suppress(Stuck, RecursionError):
            goals = [goal for group in goals_of(self.claim, self.domain, self.hidden) for goal in group]
            hopeful = self._prove(goals, 1) or all(map(plausible, goals))
            if hopeful and self._prove(goals, math.inf) and self._has_point(rounds=0):
                return self._proof()
        return None

    def _has_point(self, rounds: int) -> bool:
        hunts = [Hunt(sp.false, part) for part in self._supposed()]
        if any(hunt.nearby() is not None for hunt in hunts):
            return True
        return bool(rounds) and any(hunt.far_and_narrow(rounds, rounds // 4) is not None for hunt in hunts)

    def settle(self) -> Outcome:
        with suppress(Stuck, RecursionError):
            return self._settle() if self._is_inhabited() else self.unknown(Obstacle.NO_POINT)
        return self.unknown(Obstacle.NO_RULE)

    def _settle(self) -> Outcome:
        hunts = [Hunt(link, part, self.hidden) for link, part in _links(self.claim, self.domain)]
        for hunt in hunts:
            if (point := hunt.nearby()) is not None:
                return self._refuted(hunt, point)
        goals = self._provable_goals()
        for turn, (steps, stretches, rounds) in enumerate(_TURNS[:3] if goals is None else _TURNS):
            if goals is not None and self._prove(goals, steps):
                return Outcome.of(self._proof())
            for hunt in hunts:
                point = _scanned(hunt, stretches) if stretches else None
                if (point := point or hunt.far_and_narrow(rounds, turn)) is not None:
                    return self._refuted(hunt, point)
        return self.unknown(Obstacle.EXHAUSTED)

    def _is_inhabited(self) -> bool:
        if self._has_point(rounds=0):
            return True
        self._notes.append(Step("The assumptions may contradict each other"))
        for steps, _, rounds in _TURNS:
            if self._prove([Goal.empty(part) for part in self._supposed()], steps):
                premise = self.claim.args[:1] if isinstance(self.claim, sp.Implies) else ()
                conditions = to_text([*self.domain.conditions(), *premise])
                raise DomainError(f"the assumptions contradict each other: no point has {conditions}.")
            if self._has_point(rounds):
                self._notes.pop()
                return True
        return False

    def _provable_goals(self) -> list[Goal] | None:
        """The conditions and then the goals; None if the claim is seen to be undefined somewhere, or has no rules."""
        try:
            goals, conditions = goals_of(self.claim, self.domain, self.hidden)
        except Stuck:
            self._obstacle = Obstacle.NO_RULE
            self._notes.append(
                Step("It holds a function, or a sum, that is not known to be real throughout the domain")
            )
            return None
        for need in (need for need in conditions if not self._prove([need], 12)):
            if (point := Hunt(need.relation, need.domain).nearby()) is not None:
                values = equations({x: point[x] for x in self.domain.symbols if x in point})
                words = f"at {', '.join(['{}'] * len(values))}" if values else "as written"
                self._obstacle = Obstacle.UNDEFINED
                self._notes.append(
                    Step(f"It is undefined {words}. Narrow the assumptions, so that", need.relation, values)
                )
                return None
        return conditions + goals

    def _refuted(self, hunt: Hunt, point: Exact) -> Outcome:
        summed = not self.claim.has(hunt.link)
        place = f"At {', '.join(['{}'] * len(point))}, exact" if point else "Exact"
        words = f"{place} evaluation{', with each series summed,' * summed} shows that this is false"
        # It is kept, in case the time runs out while the rest of the line is charted.
        self._refutation = Outcome("refuted", (Step(words, hunt.link, equations(point)),), Point(point), hunt.link)
        if summed or not isinstance(self.claim, Relational):
            return self._refutation
        region = within(min(2.0, remaining() / 2), lambda: holding(hunt.link, hunt.domain), lambda: None)
        return replace(self._refutation, holds_on=region)

    def unknown(self, obstacle: Obstacle) -> Outcome:
        if self._refutation is not None:
            return self._refutation
        obstacle, steps = self._obstacle or obstacle, sum(search.steps for search in self._searches.values())
        tried = (
            f"{_WHY[obstacle]}. The search for a proof took {steps} steps: real algebra with bounds on "
            "logarithms and exponentials, cases, derivatives, induction and interval arithmetic",
            "No counterexample turned up among simple points, samples, the edges of the domain or local minima",
        )
        left = [goal for goal, search in self._searches.items() if search.proof is None and goal.expr.free_symbols]
        notes = (*self._notes, *map(Step, tried), *(Step("Not shown", goal.relation) for goal in left[:1]))
        return Outcome("unknown", notes, obstacle=obstacle)
