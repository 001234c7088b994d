"""The least or greatest value of a formula."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal, Self

import mpmath
import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.errors import SymboundsError, Undecided
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.symbols import Renaming, Spelled, plain
from symbounds.expr.terms.nodes import Extremum, Infimum, Supremum
from symbounds.expr.terms.twins import for_sympy, only_spelled, without_spellings
from symbounds.kernel.algebra.simplify import simplified
from symbounds.kernel.evaluation.exact import to_mpf, to_rational
from symbounds.kernel.evaluation.extrema import best_point
from symbounds.kernel.extrema.closed_forms import Course
from symbounds.kernel.proof import Proved
from symbounds.kernel.rules.logic import conjoin
from symbounds.optimize.choices import chosen
from symbounds.optimize.closing import closed, solved_extremum
from symbounds.optimize.ranges import nested_extremum
from symbounds.prove.wording import steps_of
from symbounds.theory.arguments import Assumptions, Formula, Given, Limit, LogBase, Value, Variable
from symbounds.theory.inputs import (
    check_values,
    find_symbol,
    pairs,
    read_with,
    refuse_dependence,
    standard,
    values_from,
)
from symbounds.theory.roles import default_domain
from symbounds.theory.statements.base import Note, Statement, normal_conditions, with_needs
from symbounds.theory.values.evaluation import Number, Values, in_time, require
from symbounds.typeset.printing import to_text
from symbounds.typeset.writers import Steps

if TYPE_CHECKING:
    from symbounds.numeric.compile import Compiled
    from symbounds.orders.rate import Rate


@dataclass(frozen=True)
class Manner:
    """How the formula was written. `near` is the point that a relaxed optimum is tuned to.

    The user named the variables from the outermost on, or else from the innermost, if their `order` is -1.
    """

    log: str = "ln"
    spellings: tuple[Spelled, ...] = ()
    order: int = 1
    near: tuple[tuple[sp.Symbol, sp.Expr], ...] | None = None


@dataclass(frozen=True)
class _Found:
    """In plain symbols. The `formula` needs the `hypotheses`, and is the extremum itself if it has no closed form."""

    formula: sp.Expr
    arguments: tuple[sp.Expr, ...] = ()
    hypotheses: tuple[sp.Basic, ...] = ()
    proof: Proved | None = None
    attained: bool | None = None


class Optimum(Statement):
    """An infimum or a supremum, from `symbounds.minimize` or `symbounds.maximize`."""

    def __new__(cls, extremum: Extremum, conditions: sp.Tuple, manner: Note) -> Self:
        optimum: Self = sp.Basic.__new__(cls, extremum, conditions, manner)
        return optimum

    extremum = property(lambda self: self.args[0])
    spellings = property(lambda self: self._manner.spellings)
    log_name = property(lambda self: self._manner.log)
    formula_symbols = property(lambda self: self.extremum.free_symbols)
    proof = property(lambda self: self._found.proof, doc="The kernel's proof of `relation`, if there is a formula.")
    attained = property(lambda self: self._found.attained, doc="Whether `argument` reaches it; None if that varies.")

    @property
    def _manner(self) -> Manner:
        manner: Manner = self.args[2].content
        return manner

    @cached_property
    def _stated(self) -> Domain:
        return default_domain(()).assuming(*map(self.renaming.inward, self.args[1]))

    @cached_property
    def _found(self) -> _Found:
        node = self.renaming.inward(self.extremum)
        if self._manner.near is None:
            return _closed(node, self._stated)
        formula, made = chosen(node, node.sense, self._stated, dict(self._manner.near))
        facts, places = [each.bound for each in made], tuple(each.place for each in made)
        return _Found(formula, places, (), conjoin(*facts) if facts[1:] else facts[0])

    @property
    def expr(self) -> sp.Expr:
        """The best value: in closed form if one was found, and otherwise the extremum as a SymPy expression."""
        return self._public(self._found.formula)

    @property
    def argument(self) -> sp.Expr | tuple[sp.Expr, ...]:
        """Where it is reached or approached; a tuple if there are several variables."""
        if not (found := self._found.arguments):
            raise Undecided(
                "the best argument has no closed form. `best` gives it as a number, and `relax` an explicit choice."
            )
        return tuple(map(self._public, found[:: self._manner.order])) if found[1:] else self._public(found[0])

    def _public(self, formula: sp.Expr) -> sp.Expr:
        return for_sympy(self.renaming.outward(formula), self.spellings)

    @property
    def variables(self) -> tuple[sp.Symbol, ...]:
        nodes = [self.extremum]
        while isinstance(nodes[-1].body, type(self.extremum)):
            nodes.append(nodes[-1].body)
        return tuple(node.variable for node in nodes[:: self._manner.order])

    @property
    def relation(self) -> sp.Basic:
        """The extremum beside its formula, or alone if it has none."""
        head = sp.Eq if self._manner.near is None else sp.Le if self.extremum.sense > 0 else sp.Ge
        formula = self.renaming.outward(self._found.formula)
        return formula if formula == self.extremum else build(head, self.extremum, formula)

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """The ranges of the other symbols, and what else the closed form needs."""
        return tuple(normal_conditions([*self.args[1], *map(self.renaming.outward, self._found.hypotheses)]))

    @property
    def steps(self) -> Steps:
        """The proof of the closed form, if there is one."""
        steps = steps_of(self.proof) if self.proof else ()
        return Steps((step.map(self.renaming.outward) for step in steps), self.spellings)

    @cached_property
    def complete_expr(self) -> sp.Expr:
        """In plain symbols, and for every point of the stated domain."""
        formula, needs, node = self._found.formula, self._found.hypotheses, self.renaming.inward(self.extremum)
        return build(sp.Piecewise, (formula, sp.And(*needs)), (node, True)) if needs else formula

    def value(self, given: Given | None = None, /, *, digits: int = 15, **keywords: Value) -> Number:
        """The best value at a point, certified: an `int` where it is a whole number, else an `mpmath.mpf`."""
        return self.certified(self._values(given, keywords), digits)

    def certified(self, values: Values, digits: int) -> Number:
        """The same, at exact values of plain symbols."""
        require(self._stated, self.complete_expr.free_symbols, values, digits)

        def number(formula: sp.Expr) -> Number:
            if formula.has(Extremum):
                with suppress(Undecided):
                    rough = to_mpf(formula, values, digits)
                    if abs(rough - mpmath.nint(rough)) > abs(rough) / 10 ** (digits - 1):
                        return rough
            return _number(formula, values, digits)

        def work() -> Number:
            try:
                return number(self.complete_expr)
            except Undecided:
                # With numbers put in, it may be seen to be 0 or unbounded.
                formula = closed(node := substitute(self.renaming.inward(self.extremum), values), Domain())[0]
                if formula.has(Extremum):
                    raise Undecided(f"{to_text(node)} could not be enclosed. It may be unbounded.") from None
                return number(formula)

        return in_time(work)

    def best(self, given: Given | None = None, /, *, digits: int = 15, **keywords: Value) -> dict[str, Number]:
        """By name, values of the variables at which the formula has its best value to so many digits."""
        values, node = self._values(given, keywords), self.renaming.inward(self.extremum)
        require(self._stated, node.free_symbols, values, digits)
        found = self._found
        if found.arguments and not found.hypotheses:
            places = list(found.arguments)
        else:
            places = list(in_time(lambda: best_point(node, values, 7 * digits)).values())
        named = zip(self.variables[:: self._manner.order], places, strict=False)
        return {plain(x).name: _number(place, values, digits) for x, place in list(named)[:: self._manner.order]}

    def _values(self, given: Given | None, keywords: dict[str, Value]) -> Values:
        return values_from(pairs(given, keywords), self._stated.symbols, "this optimum")

    def lambdify(self, *, log: bool = False, invalid: Literal["raise", "nan"] = "raise") -> Compiled:
        """`value` as a function of keyword scalars and arrays."""
        from symbounds.numeric.compile import compile_function

        exact = partial(self.certified, digits=17)
        return compile_function(self.complete_expr, self._stated, exact=exact, log=log, invalid=invalid)

    def order(self, limit: Limit) -> Rate:
        """The simplest Theta of the best value, in a limit such as "T -> oo"."""
        return self._order(self.extremum if self._manner.near is None else self.expr, limit, self._stated)

    def relax(self, near: Given | None = None) -> Optimum:
        """An explicit choice as `argument`, and as `expr` the elementary bound that it gives, tuned to a point."""
        if self._found.arguments and not self._found.formula.has(sp.LambertW, sp.floor, sp.erf):
            return self
        point = values_from(pairs(near, {}), self._stated.symbols, "this optimum")
        check_values(self._stated, point)
        return _worked_out(Optimum(self.extremum, self.args[1], Note(replace(self._manner, near=tuple(point.items())))))

    def _substituted(self, values: dict[sp.Symbol, sp.Expr]) -> Optimum:
        conditions = self._conditions_after(self.args[1], values)
        near = self._manner.near and tuple(pair for pair in self._manner.near if pair[0] not in values)
        return _worked_out(
            Optimum(substitute(self.extremum, values), conditions, Note(replace(self._manner, near=near)))
        )

    def _amended(self, needs: list[sp.Basic], spellings: list[Spelled]) -> Optimum:
        conditions = normal_conditions(with_needs(self.args[1], [c for c in needs if c.is_Relational], self.extremum))
        return Optimum(self.extremum, conditions, Note(replace(self._manner, spellings=(*self.spellings, *spellings))))


def _number(place: sp.Expr, values: Values, digits: int) -> Number:
    if place.is_infinite:
        raise Undecided(f"the best value is only approached, towards {place}.")
    exact = to_rational(place, values)
    return int(exact) if exact is not None and exact.is_Integer else to_mpf(place, values, digits)


def _worked_out(optimum: Optimum) -> Optimum:
    """An error is raised now, and not where the result is first looked at."""
    _ = optimum.expr
    return optimum


def _closed(node: Extremum, domain: Domain) -> _Found:
    if (solved := solved_extremum(node, domain)) is None:
        return _Found(node)
    fact, form, _ = solved
    arguments = [form.argument]
    attained: set[bool | None] = {case.attained for case in form.cases}
    if isinstance(node.body, type(node)):
        course = Course(node, domain)
        inner = _closed(node.sense * course.f, course.inside)
        arguments += [simplified(substitute(y, {course.x: form.argument}), form.domain) for y in inner.arguments]
        attained.add(inner.attained)
    hypotheses = tuple(h for h in fact.hypotheses if h not in domain.conditions())
    return _Found(
        fact.conclusion.rhs, tuple(arguments), hypotheses, fact, attained.pop() if len(attained) == 1 else None
    )


def minimize(
    formula: Formula,
    over: Variable | Sequence[Variable],
    assume: Assumptions = (),
    *,
    syntax: str | None = None,
    log_base: LogBase = None,
) -> Optimum:
    """The infimum of a formula over one or two of its symbols, each in its default range unless `assume` gives one.

    A closed form is proved to be globally best. Without one, there are still certified values, arrays and an order.
    """
    return _optimum(Infimum, formula, over, assume, syntax, log_base)


def maximize(
    formula: Formula,
    over: Variable | Sequence[Variable],
    assume: Assumptions = (),
    *,
    syntax: str | None = None,
    log_base: LogBase = None,
) -> Optimum:
    """The supremum, as `minimize` gives the infimum."""
    return _optimum(Supremum, formula, over, assume, syntax, log_base)


def _optimum(
    kind: type[Extremum],
    formula: Formula,
    over: Variable | Sequence[Variable],
    assume: Assumptions,
    syntax: str | None,
    log_base: LogBase,
) -> Optimum:
    reading, assumptions = read_with(formula, assume, "the formula", syntax, log_base)
    lowered = standard(reading.term)
    if not isinstance(lowered.value, sp.Expr):
        raise SymboundsError("an optimum is that of an expression. For an inequality, use bound(...).optimize(...).")
    spellings = only_spelled(sp.Tuple(lowered.value))
    body, *stated = without_spellings(sp.Tuple(lowered.value, *assumptions), spellings)
    variables = parameters_of(body, over, f"`{to_text(body)}`")
    renaming = Renaming.of(body, *stated, *lowered.hidden)
    inner = renaming.inward(body)
    domain = default_domain(inner.free_symbols, [*map(renaming.inward, stated), *renaming.assumptions()], inner)
    domain = domain.assuming(*with_needs(domain.conditions(), map(renaming.inward, lowered.hidden), inner))
    node, others = nested_extremum(kind, inner, list(map(plain, variables)), domain)
    outward = Renaming.of(body, *stated).outward
    log = reading.log if reading.syntax == "latex" and reading.log else "ln"
    manner = Manner(log, tuple(spellings), 1 if node.variable == plain(variables[0]) else -1)
    return _worked_out(Optimum(outward(node), normal_conditions(map(outward, others.conditions())), Note(manner)))


def parameters_of(formula: sp.Basic, names: Variable | Sequence[Variable], where: str) -> list[sp.Symbol]:
    """The symbols to optimise over, from one name, a list, or names with commas between them."""
    listed = names.split(",") if isinstance(names, str) else names if isinstance(names, list | tuple) else [names]
    found = [find_symbol(x.strip() if isinstance(x, str) else x, formula.free_symbols, where) for x in listed]
    if not 1 <= len(set(found)) == len(found) <= 3:
        raise SymboundsError("name one, two or three different symbols to optimise over.")
    refuse_dependence(formula, found)
    return found
