"""The exact value of a term in a finite model: a few outcomes, short vectors, small sets, and tables for functions."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce

import sympy as sp
from flint import arb, fmpq
from sympy.core.relational import Relational

from symbounds.expr.budget import tick
from symbounds.expr.functions import declaration_of
from symbounds.expr.functions.arithmetic import Number, add, as_integer, multiply, power
from symbounds.expr.functions.values import Evaluation, value_of
from symbounds.expr.signs import Sign
from symbounds.expr.terms import nodes
from symbounds.expr.terms.kinds import Is
from symbounds.expr.terms.nodes import Between, Binder, Named
from symbounds.kernel.laws.context import Context, event_given, head_of
from symbounds.kernel.laws.linear import as_mean

Value = Number | tuple[Number, ...]
Outcome = tuple[int, ...]
Bindings = Mapping[sp.Symbol, Number]

_MOST_TERMS = 40
_JOINS = {"sum": sp.Add, "product": sp.Mul, "inf": sp.Min, "min": sp.Min, "sup": sp.Max, "max": sp.Max}
_ELEMENT = sp.Dummy("element")
_ABS, _MAX, _MIN = (head(*sp.symbols("a b")[:count]) for head, count in ((sp.Abs, 1), (sp.Max, 2), (sp.Min, 2)))


class NoValue(Exception):
    """The term is undefined in the model, or too close to call, or has no meaning in a finite model."""


@dataclass(frozen=True)
class Cell:
    """One entry of a model: a letter, or a sequence or a function at numbers. If it is random, at one outcome."""

    term: sp.Basic
    outcome: int | None


@dataclass
class Model:
    """`chances` is the distribution of each of `coordinates` independent draws.

    With one draw, every random letter depends on it. With more, each random variable has a draw to itself.
    A set that is only named is {1, ..., size}, and an index with no range runs over it too.
    """

    context: Context
    chances: tuple[fmpq, ...] = (fmpq(1),)
    coordinates: int = 1
    size: int = 2
    cells: dict[Cell, Value] = field(default_factory=dict)
    draws: dict[Hashable, int] = field(default_factory=dict)
    means: dict[Hashable, Value] = field(default_factory=dict)

    def missing(self, cell: Cell, is_event: bool) -> Value:
        """The value of a cell that has none yet. A search chooses one here."""
        raise NoValue

    @cached_property
    def elements(self) -> set[sp.Basic]:
        return {h.args[0] for h in self.context.hypotheses if isinstance(h, nodes.Member) and h.args[0].is_Symbol}

    @cached_property
    def outcomes(self) -> list[Outcome]:
        return list(itertools.product(range(len(self.chances)), repeat=self.coordinates))

    def is_sure(self, statement: sp.Basic, bindings: Bindings | None = None) -> bool:
        outcomes = self.outcomes if _outside(statement) & self.context.letters["random"] else self.outcomes[:1]
        return all(self.holds(statement, bindings or {}, outcome) for outcome in outcomes)

    def holds(self, statement: sp.Basic, bindings: Bindings, outcome: Outcome) -> bool:
        if isinstance(statement, Relational):
            # Enclosures cannot show that two exponentials tie, but their exponents can.
            sides = [side.args[0] for side in statement.args if side.func is sp.exp]
            left, right = (self.value(x, bindings, outcome) for x in (sides if len(sides) == 2 else statement.args))
            if isinstance(left, tuple) or isinstance(right, tuple):
                raise NoValue
            truth = Sign.between(left - right, left - right).satisfies(statement.rel_op)
            if truth is None:
                raise NoValue
            return truth
        if isinstance(statement, nodes.ForAll | nodes.Exists):
            truths = (self.holds(statement.body, more, outcome) for more in self.points(statement, bindings, outcome))
            return all(truths) if isinstance(statement, nodes.ForAll) else any(truths)
        if isinstance(statement, sp.Contains | nodes.Member):
            x = self.number(statement.args[0], bindings, outcome)
            if statement.args[1] == sp.S.Reals:
                return True
            whole = as_integer(_exact(x))
            return whole is not None and (isinstance(statement, sp.Contains) or 1 <= whole <= self.size)
        if isinstance(statement, nodes.Occurs):
            return bool(self._entry(statement.args[0], bindings, outcome, is_event=True))
        truths = (self.holds(part, bindings, outcome) for part in statement.args)
        if isinstance(statement, sp.Implies):
            return not next(truths) or next(truths)
        if isinstance(statement, sp.And | sp.Or | sp.Not):
            return all(truths) if isinstance(statement, sp.And) else any(truths) != isinstance(statement, sp.Not)
        if isinstance(statement, Is) or statement in (sp.true, sp.false):
            return statement is not sp.false
        raise NoValue

    def points(self, binder: Binder, bindings: Bindings, outcome: Outcome) -> Iterator[Bindings]:
        range_, x = binder.range, binder.variable
        if not isinstance(range_, Between):
            every = ({**bindings, x: fmpq(k)} for k in range(1, self.size + 1))
            return (more for more in every if self.holds(range_, more, outcome))
        if not range_.integer or range_.lo.is_infinite or range_.hi.is_infinite:
            raise NoValue
        lo, hi = (as_integer(self.number(end, bindings, outcome)) for end in range_.args[:2])
        if lo is None or hi is None or hi - lo > _MOST_TERMS:
            raise NoValue
        return ({**bindings, x: fmpq(k)} for k in range(lo + range_.lo_open, hi + 1 - range_.hi_open))

    def number(self, term: sp.Basic, bindings: Bindings, outcome: Outcome) -> Number:
        if isinstance(value := self.value(term, bindings, outcome), tuple):
            raise NoValue
        return value

    def value(self, term: sp.Basic, bindings: Bindings, outcome: Outcome) -> Value:
        if term.is_Rational or term.is_NumberSymbol:
            return Evaluation().of(term)
        if term.is_Symbol or isinstance(term, Named | nodes.Opaque):
            return bindings[term] if term in bindings else self._entry(term, bindings, outcome)
        tick()
        match term := as_mean(term):
            case nodes.Expectation():
                if (key := (term, term.given and outcome, *bindings.items())) not in self.means:
                    self.means[key] = self._mean(term, bindings, outcome)
                return self.means[key]
            case nodes.Indicator():
                return fmpq(int(self.holds(term.event, bindings, outcome)))
            case nodes.Cardinality():
                return fmpq(self.size)
            case sp.Piecewise():
                chosen = (value for value, condition in term.args if self.holds(condition, bindings, outcome))
                return self.value(next(chosen, sp.nan), bindings, outcome)
            case Binder():
                values = [self.value(term.body, more, outcome) for more in self.points(term, bindings, outcome)]
                return _joined(_JOINS.get(term.word), values)
            case nodes.Norm():
                return _norm(self.value(term.vector, bindings, outcome), term.kind)
            case nodes.Inner():
                u, v = (self.value(side, bindings, outcome) for side in term.args[:2])
                if not (isinstance(u, tuple) and isinstance(v, tuple)):
                    raise NoValue
                return add(*map(multiply, u, v))
        if term.is_Add or term.is_Mul:
            return _joined(term.func, [self.value(arg, bindings, outcome) for arg in term.args])
        return _function(term, [self.number(arg, bindings, outcome) for arg in term.args])

    def _mean(self, mean: nodes.Expectation, bindings: Bindings, present: Outcome) -> Value:
        """A subscript is passed over. What is given and is no event keeps its present value."""
        event = event_given(mean, self.context)
        if event is not None:
            outcomes = [outcome for outcome in self.outcomes if self.holds(event, bindings, outcome)]
        else:
            seen = {o: [as_term(self.value(part, bindings, o)) for part in mean.given] for o in self.outcomes}
            outcomes = [outcome for outcome in seen if seen[outcome] == seen[present]]
        weights = [multiply(*(self.chances[k] for k in outcome)) for outcome in outcomes]
        if not outcomes:
            raise NoValue
        values, total = (self.value(mean.body, bindings, outcome) for outcome in outcomes), add(*weights)
        return _joined(sp.Add, [_joined(sp.Mul, [w / total, x]) for w, x in zip(weights, values, strict=True)])

    def cell(self, term: sp.Basic, bindings: Bindings, outcome: Outcome) -> Cell:
        place = self._place(term, bindings, outcome)
        if head_of(term) not in self.context.letters["random"]:
            return Cell(place, None)
        draw = self.draws.setdefault(place, len(self.draws)) if self.coordinates > 1 else 0
        if draw >= self.coordinates:
            raise NoValue
        return Cell(place, outcome[draw])

    def _place(self, term: sp.Basic, bindings: Bindings, outcome: Outcome) -> sp.Basic:
        """The term with numbers for its indices and arguments."""
        if not isinstance(term, Named | nodes.Opaque):
            return term
        if isinstance(term, Named) and (term.args[0] in bindings or term.args[0] in self.elements):
            element = nodes.Indexed(_ELEMENT, as_term(self.value(term.args[0], bindings, outcome)))
            term = term.func(element, *term.args[1:])
        name, *rest = term.args
        values = (as_term(self.value(x, bindings, outcome)) if isinstance(x, sp.Expr) else x for x in rest)
        return term.func(self._place(name, bindings, outcome), *values)

    def _entry(self, term: sp.Basic, bindings: Bindings, outcome: Outcome, is_event: bool = False) -> Value:
        if (cell := self.cell(term, bindings, outcome)) not in self.cells:
            self.cells[cell] = self.missing(cell, is_event)
        return self.cells[cell]


@lru_cache(maxsize=4096)
def _outside(term: sp.Basic) -> frozenset[sp.Basic]:
    """The letters whose values at one outcome it needs."""
    parts = term.given if isinstance(term, nodes.Statistic) else term.args
    return frozenset([term]) if term.is_Symbol else frozenset().union(*map(_outside, parts))


def _exact(number: Number) -> fmpq:
    if not isinstance(number, fmpq):
        raise NoValue
    return number


def as_term(value: Value) -> sp.Basic:
    if isinstance(value, tuple):
        return sp.Tuple(*map(as_term, value))
    return sp.Rational(int(_exact(value).p), int(_exact(value).q))


def _function(node: sp.Basic, args: Sequence[Number]) -> Number:
    function = declaration_of(node)
    value = power(*args) if node.is_Pow else value_of(function, args) if function and function.ball else None
    if value is None or (isinstance(value, arb) and not value.is_finite()):
        raise NoValue
    return value


def _joined(head: type | None, values: Sequence[Value]) -> Value:
    """Vectors can be added to each other, and multiplied by numbers."""
    vectors = [value for value in values if isinstance(value, tuple)]
    numbers = [value for value in values if not isinstance(value, tuple)]
    if head is sp.Add and not vectors:
        return add(fmpq(0), *numbers)
    if head is sp.Add and all(number == 0 for number in numbers):
        return tuple(add(*column) for column in zip(*vectors, strict=True))
    if head is sp.Mul and len(vectors) < 2:
        scale = multiply(fmpq(1), *numbers)
        return tuple(multiply(scale, x) for x in vectors[0]) if vectors else scale
    if head not in (sp.Max, sp.Min) or vectors or not numbers:
        raise NoValue
    return reduce(lambda a, b: _function(_MAX if head is sp.Max else _MIN, [a, b]), numbers)


def _norm(vector: Value, kind: tuple[sp.Basic, ...]) -> Value:
    """One whose subscript is not a number is Euclidean here."""
    p = kind[0] if kind and kind[0].is_number else sp.Integer(2)
    sizes = [_function(_ABS, [x]) for x in (vector if isinstance(vector, tuple) else [vector])]
    if p == sp.oo:
        return _joined(sp.Max, sizes)
    if not p.is_Rational or p <= 0:
        raise NoValue
    exponent, root = fmpq(p.p, p.q), sp.Pow(*sp.symbols("a b"))
    return _function(root, [add(*(_function(root, [size, exponent]) for size in sizes)), 1 / exponent])
