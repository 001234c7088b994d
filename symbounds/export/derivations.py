"""One proof for all the inverted forms of a theorem."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

import sympy as sp

from symbounds.expr.steps import Branch, Heading, Solving, Step, phrase, series
from symbounds.theory.solution import Solution


def merged(solutions: Sequence[Solution]) -> list[Step]:
    """What the forms share is said once."""
    derivations: dict[sp.Symbol, list[Step]] = {}
    for solution in solutions:
        # The theorem's own proof has been given. A relaxed form comes after the exact one, and goes on from it.
        given = len(_shared([solution.theorem.stated_steps, solution.steps]))
        derivations[solution.variable] = list(solution.steps[given:])
    if len(derivations) < 2:
        return [step for steps in derivations.values() for step in steps]
    common = list(takewhile(lambda step: not isinstance(step, Branch), _shared(list(derivations.values()))))
    while common and (type(common[-1]) is not Step or common[-1].formula is None):
        common.pop()
    start: sp.Expr = common[-1].formula if common else solutions[0].theorem.relation
    same = (start, start.reversed) if start.is_Relational else (start,)
    own = {x: steps[len(common) :] for x, steps in derivations.items()}
    own = {x: steps for x, steps in own.items() if steps and steps[-1].formula not in same}
    routine = {
        x: steps[-1]
        for x, steps in own.items()
        if isinstance(steps[-1], Solving) and (len(steps) == 1 or start.count(x) == 1)
    }
    if routine:
        verb, results = next(iter(routine.values())).template.partition("{}")[2], (s.formula for s in routine.values())
        common.append(phrase("solving this for ", series(routine), f"{verb} ", series(results)))
    for x, steps in own.items():
        if x not in routine:
            common += [Heading("solving {} for {}", terms=(start, x)), *_after_heading(steps, same)]
    return common


def _after_heading(steps: list[Step], said: Sequence[sp.Basic]) -> list[Step]:
    first, *rest = steps
    if not isinstance(first, Solving):
        return steps
    return rest if first.formula in said else [Step("this" + first.template.partition("{}")[2], first.formula), *rest]


def _shared(derivations: Sequence[Sequence[Step]]) -> list[Step]:
    return [same[0] for same in takewhile(lambda same: len(set(same)) == 1, zip(*derivations, strict=False))]
