"""Draws small models that meet some hypotheses, the plainest first, and looks for one in which a claim fails."""

from __future__ import annotations

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

import sympy as sp
from flint import fmpq

from symbounds.expr.domain import Range, conjuncts
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.steps import Step
from symbounds.expr.symbols import Point
from symbounds.expr.terms import nodes
from symbounds.expr.terms.nodes import Between, Binder, ForAll, Named
from symbounds.kernel.algebra.probes import BITS, simple_values
from symbounds.kernel.laws.context import Context, event_given, head_of
from symbounds.kernel.laws.models import Bindings, Cell, Model, NoValue, Value, as_term

_POOLS = [
    [fmpq(*pair) for pair in pool]
    for pool in (
        ((0, 1), (1, 1)),
        ((0, 1), (1, 1), (2, 1), (3, 1)),
        ((0, 1), (1, 1), (2, 1), (1, 2), (1, 4), (3, 4), (1, 10), (5, 1), (10, 1)),
        ((0, 1), (1, 1), (-1, 1), (2, 1), (-2, 1), (1, 2), (-1, 2), (3, 1)),
    )
]
_CHANCES = [tuple(fmpq(k, sum(odds)) for k in odds) for odds in ((1, 1), (1, 3), (1, 1, 1), (1, 9), (1, 2, 1))]
_RETRIES, _DRAWS = 12, 3


@lru_cache(maxsize=1024)
def _pool(own: Range, level: int) -> list[fmpq]:
    if own == Range():
        return _POOLS[level]
    inside = [x for x in map(as_term, _POOLS[level]) if not (own.integer or (own & Range(x, x, False, False)).is_empty)]
    simple = [x for x in simple_values(own) if x.is_Rational][: 3 if own.integer else 2 + 3 * level]
    return [fmpq(x.p, x.q) for x in simple + inside] or _POOLS[level]


@dataclass
class Drawn(Model):
    """A model that chooses each entry when it is first needed."""

    rng: random.Random = field(default_factory=random.Random)
    level: int = 0

    def missing(self, cell: Cell, is_event: bool) -> Value:
        rng = self.rng
        if head_of(cell.term) in self.context.letters["vector"]:
            return tuple(rng.choice(_POOLS[3 if self.level else 0]) for _ in range(2))
        if self.coordinates > 1 and cell.outcome is not None:
            # Independent terms of a sequence are mostly meant to have one distribution.
            alike = (c for c in self.cells if (head_of(c.term), c.outcome) == (head_of(cell.term), cell.outcome))
            if (twin := next(alike, None)) is not None:
                return self.cells[twin]
        return rng.choice(_pool(self.context.ranges.range(cell.term), 0 if is_event else self.level))

    def meets(self, hypothesis: sp.Basic, bindings: Bindings) -> bool:
        """Tries other values for the entries that the hypothesis is the first to need."""
        if isinstance(hypothesis, ForAll):
            points = self.points(hypothesis, bindings, self.outcomes[0])
            return all(self.meets(hypothesis.body, more) for more in points)
        before, level = dict(self.cells), self.level
        try:
            for attempt in range(_RETRIES):
                with suppress(NoValue):
                    self._solve(hypothesis, bindings)
                    if self.is_sure(hypothesis, bindings):
                        return True
                if len(self.cells) == len(before):
                    break
                self.cells, self.means, self.level = dict(before), {}, max(level, attempt // 3)
            return False
        finally:
            self.level = level

    def _solve(self, hypothesis: sp.Basic, bindings: Bindings) -> None:
        """An equation gives a side that has no value yet the other's."""
        for name, value in (hypothesis.args, hypothesis.args[::-1]) if isinstance(hypothesis, sp.Eq) else ():
            for outcome in self.outcomes if name.is_Symbol or isinstance(name, Named) else ():
                if name not in bindings and (cell := self.cell(name, bindings, outcome)) not in self.cells:
                    self.cells[cell] = found = self.value(value, bindings, outcome)
                    as_term(found)


def models(context: Context, count: int, signed: bool = True) -> Iterator[Drawn]:
    """Those of `count` attempts that meet the hypotheses. Unless `signed`, they avoid negative entries."""
    rng, is_random = random.Random(0), bool(context.letters["random"])
    coordinates = _DRAWS if context.letters["independent"] else 1
    ordered = sorted(context.relations, key=lambda h: (not isinstance(h, ForAll), not isinstance(h, sp.Eq)))
    levels, failures = len(_POOLS) - (not signed), 0
    for attempt in range(count):
        level = attempt * levels // count
        chances = rng.choice(_CHANCES[: 2 if coordinates > 1 else 1 + 2 * level]) if is_random else (fmpq(1),)
        model = Drawn(context, chances, coordinates, rng.choice((2, 3) if level else (2,)), rng=rng, level=level)
        is_met = False
        with suppress(NoValue), precision(BITS):
            is_met = all(model.meets(h, {}) for h in ordered)
        failures = 0 if is_met else failures + 1
        if is_met:
            yield model
        elif failures > 30:
            return


def failing(claim: sp.Basic, context: Context, count: int, signed: bool = True) -> tuple[Model, sp.Basic] | None:
    """A model of the hypotheses, with the link of the claim that is false in it."""
    for model in models(context, count, signed):
        for link in conjuncts([claim]):
            with suppress(NoValue), precision(BITS):
                if not model.is_sure(link) and _is_complete(model) and all(map(model.is_sure, context.hypotheses)):
                    return model, link
    return None


def _is_complete(model: Drawn) -> bool:
    """Whether a hypothesis for all indices also holds at those beyond the model's set that the claim has reached."""
    reached = {i for cell in model.cells for place in cell.term.atoms(Named) for i in place.args[1:] if i.is_Rational}
    indices = sorted({fmpq(i.p, i.q) for i in reached} | set(map(fmpq, range(1, model.size + 1))))

    def meets(statement: sp.Basic, bindings: Bindings) -> bool:
        if not isinstance(statement, ForAll) or isinstance(statement.range, Between):
            return model.meets(statement, bindings)
        cases = ({**bindings, statement.variable: i} for i in indices)
        return all(meets(statement.body, case) for case in cases if model.is_sure(statement.range, case))

    return all(meets(h, {}) for h in model.context.hypotheses if isinstance(h, ForAll))


def is_faithful(claim: sp.Basic, context: Context) -> bool:
    """Whether a model gives each part its own meaning. If not, it only shows that the laws cannot prove the claim."""
    whole = sp.Tuple(claim, *context.hypotheses)
    # Beside a_{ij}, the one index of a_{12} or a_{2j} may be two.
    named = (x for x in whole.atoms(Named) if isinstance(x, nodes.Indexed) or head_of(x) in context.letters["vector"])
    shapes = {(head_of(x), x.func, len(x.args)) for x in named}
    names = {part.args[-1] for part in whole.atoms(nodes.Member, nodes.Cardinality, nodes.Occurs)}
    return (
        not (whole.has(nodes.Opaque) or context.is_random(claim))
        and all(not mean.under and event_given(mean, context) is not None for mean in whole.atoms(nodes.Statistic))
        and all(len(product.args) == 2 for product in whole.atoms(nodes.Inner))
        and all(kind.is_number for norm in whole.atoms(nodes.Norm) for kind in norm.kind)
        and len({head for head, _, _ in shapes}) == len(shapes)
        and all(x.is_Symbol or isinstance(x, Named) for x in names)
        and all(_is_finite(binder, binder in context.hypotheses) for binder in whole.atoms(Binder))
    )


def _is_finite(binder: Binder, is_hypothesis: bool) -> bool:
    """A hypothesis for all i is checked at the model's indices. The other terms can repeat one of those."""
    x = binder.variable
    if any(head_of(part) == x for part in binder.atoms(Named)):
        return False
    if isinstance(binder.range, Between) or (isinstance(binder.range, nodes.Member) and binder.range.args[0] == x):
        return True
    bare = {part: sp.Dummy() for part in binder.body.atoms(Named) if x in part.args[1:]}
    return is_hypothesis and binder.range is sp.true and x not in binder.body.xreplace(bare).free_symbols


def described(model: Model, *terms: sp.Basic) -> tuple[dict[sp.Symbol, sp.Expr], list[Step]]:
    """The model's plain numbers, and a line for each of its entries."""
    tables: dict[sp.Basic, dict[int | None, sp.Basic]] = {}
    for cell, value in model.cells.items():
        tables.setdefault(cell.term, {})[cell.outcome] = as_term(value)
    fixed = {x: table[None] for x, table in tables.items() if None in table}
    plain = {x: value for x, value in fixed.items() if x.is_Symbol and value.is_Rational}
    varying = tables.keys() - fixed.keys()
    sets = {part.args[-1] for term in terms for part in term.atoms(nodes.Member, nodes.Cardinality)}
    lines = [_listed("{} = ", x, value) for x, value in Point(plain).items()]
    lines += [_listed("{} has the elements ", x, *map(sp.Integer, range(1, model.size + 1))) for x in sp.ordered(sets)]
    lines += [_listed("{} = ", x, fixed[x]) for x in sp.ordered(fixed.keys() - plain.keys())]
    outcomes = range(len(model.chances))
    lines += [_listed("{} = ", x, *(tables[x].get(k, sp.S.Zero) for k in outcomes)) for x in sp.ordered(varying)]
    if varying:
        manner = "independently, each " if model.coordinates > 1 and len(varying) > 1 else ""
        lines.append(_listed(f"{manner}with probabilities ", *map(as_term, model.chances)))
    return plain, lines


def _listed(opening: str, *terms: sp.Basic) -> Step:
    return Step(opening + ", ".join(["{}"] * (len(terms) - opening.count("{}"))), None, terms)
