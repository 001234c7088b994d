"""The least or greatest value of a formula."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

import mpmath
import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.errors import SymboundsError, Undecided
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.symbols import Renaming, Spelled, plain
from symbounds.expr.terms.nodes import Extremum, Infimum, Supremum
from symbounds.expr.terms.twins import for_sympy, only_spelled, without_spellings
from symbounds.kernel.algebra.simplify import simplified
from symbounds.kernel.evaluation.exact import to_mpf
from symbounds.kernel.evaluation.extrema import best_point
from symbounds.kernel.extrema.closed_forms import Course
from symbounds.kernel.proof import Proved
from symbounds.kernel.rules.logic import conjoin
from symbounds.optimize.choices import chosen
from symbounds.optimize.closing import closed, solved_extremum
from symbounds.optimize.ranges import nested_extremum
from symbounds.prove.wording import steps_of
from symbounds.theory.arguments import Assumptions, Formula, Given, LogBase, Number, Value, Values, Variable
from symbounds.theory.inputs import check_values, log_name_in, parameters_of, read_with, standard
from symbounds.theory.roles import formula_domain
from symbounds.theory.statements.base import Statement, normal_conditions, with_needs
from symbounds.theory.values import certifying, number
from symbounds.typeset.printing import to_text
from symbounds.typeset.writers import Steps

if TYPE_CHECKING:
    from symbounds.numeric.compile import Compiled
    from symbounds.reading.reader import Reading


class _Found(NamedTuple):
    """In plain symbols. The `formula` needs the `hypotheses`, and is the extremum itself if it has no closed form."""

    formula: sp.Expr
    arguments: tuple[sp.Expr, ...] = ()
    hypotheses: tuple[sp.Basic, ...] = ()
    proof: Proved | None = None
    attained: bool | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Optimum(Statement):
    """An infimum or a supremum, from `symbounds.minimize` or `symbounds.maximize`."""

    extremum: Extremum
    stated_conditions: tuple[sp.Basic, ...]
    log_name: str
    spellings: tuple[Spelled, ...]
    # 1 if the user named the variables from the outermost on, and -1 if from the innermost.
    direction: int
    # The point that a relaxed optimum is tuned to.
    near: tuple[tuple[sp.Symbol, sp.Expr], ...] | None = None

    label = "this optimum"
    formula_symbols = property(lambda self: self.extremum.free_symbols)
    free_symbols = property(lambda self: sp.Tuple(self.extremum, *self.stated_conditions).free_symbols)
    proof = property(lambda self: self._found.proof, doc="The kernel's proof of `relation`, if there is a formula.")
    attained = property(lambda self: self._found.attained, doc="Whether `argument` reaches it; None if that varies.")

    @cached_property
    def domain(self) -> Domain:
        """Without what only the closed form needs."""
        return self._domain_of(self.stated_conditions)

    @cached_property
    def _found(self) -> _Found:
        node = self.renaming.inward(self.extremum)
        if self.near is None:
            return _closed(node, self.domain)
        formula, made = chosen(node, node.sense, self.domain, dict(self.near))
        facts, places = [each.bound for each in made], tuple(each.place for each in made)
        return _Found(formula, places, (), conjoin(*facts) if facts[1:] else facts[0])

    def _worked_out(self) -> Optimum:
        """An error is raised now, and not where the result is first looked at."""
        _ = self._found
        return self

    @property
    def expr(self) -> sp.Expr:
        """The best value: in closed form if one was found, and otherwise the extremum as a SymPy expression."""
        return for_sympy(self.renaming.outward(self._found.formula), self.spellings)

    @property
    def argument(self) -> sp.Expr | tuple[sp.Expr, ...]:
        """Where it is reached or approached; a tuple if there are several variables."""
        places = [for_sympy(self.renaming.outward(place), self.spellings) for place in self._found.arguments]
        if not places:
            raise Undecided(
                "the best argument has no closed form. `best` gives it as a number, and `relax` an explicit choice."
            )
        return tuple(places[:: self.direction]) if places[1:] else places[0]

    @property
    def variables(self) -> tuple[sp.Symbol, ...]:
        nodes = [self.extremum]
        while isinstance(nodes[-1].body, type(self.extremum)):
            nodes.append(nodes[-1].body)
        return tuple(node.variable for node in nodes[:: self.direction])

    @property
    def relation(self) -> sp.Basic:
        """The extremum beside its formula, or alone if it has none."""
        head = sp.Eq if self.near is None else sp.Le if self.extremum.sense > 0 else sp.Ge
        formula = self.renaming.outward(self._found.formula)
        return formula if formula == self.extremum else build(head, self.extremum, formula)

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """The ranges of the other symbols, and what else the closed form needs."""
        return normal_conditions([*self.stated_conditions, *map(self.renaming.outward, self._found.hypotheses)])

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

    def _sympystr(self, printer: object) -> str:
        needs = list(map(self.renaming.outward, self._found.hypotheses))
        return to_text(self.relation) + (f", if {to_text(needs)}" if needs else "")

    def _quantity(self, domain: Domain) -> tuple[sp.Expr, Domain]:
        return self.extremum if self.near is None else self.expr, domain

    def value(self, given: Given | None = None, /, *, digits: int = 15, **keywords: Value) -> Number:
        """The best value at a point, certified: an `int` where it is a whole number, else an `mpmath.mpf`."""
        return self._certified(self._values(given, keywords), digits)

    def _certified(self, values: Values, digits: int = 17) -> Number:
        def work() -> Number:
            with suppress(Undecided):
                return _number(self.complete_expr, values, digits)
            # With numbers put in, it may be seen to be 0 or unbounded.
            formula = closed(node := substitute(self.renaming.inward(self.extremum), values), Domain())[0]
            if formula.has(Extremum):
                raise Undecided(f"{to_text(node)} could not be enclosed. It may be unbounded.")
            return _number(formula, values, digits)

        return certifying(work, self.domain, self.complete_expr.free_symbols, values, digits)

    def best(self, given: Given | None = None, /, *, digits: int = 15, **keywords: Value) -> dict[str, Number]:
        """By name, values of the variables at which the formula has its best value to so many digits."""
        values, node = self._values(given, keywords), self.renaming.inward(self.extremum)

        def work() -> dict[str, Number]:
            is_known = self._found.arguments and not self._found.hypotheses
            places = self._found.arguments if is_known else best_point(node, values, 7 * digits).values()
            named = list(zip(self.variables[:: self.direction], places, strict=False))
            return {plain(x).name: _number(place, values, digits) for x, place in named[:: self.direction]}

        return certifying(work, self.domain, node.free_symbols, values, digits)

    def lambdify(self, *, log: bool = False, invalid: Literal["raise", "nan"] = "raise") -> Compiled:
        """`value` as a function of keyword scalars and arrays."""
        from symbounds.numeric.compile import compile_function

        return compile_function(self.complete_expr, self.domain, exact=self._certified, log=log, invalid=invalid)

    def relax(self, near: Given | None = None) -> Optimum:
        """An explicit choice as `argument`, and as `expr` the elementary bound that it gives, tuned to a point."""
        if self._found.arguments and not self._found.formula.has(sp.LambertW, sp.floor, sp.erf):
            return self
        check_values(self.domain, point := self._values(near, {}))
        return replace(self, near=tuple(point.items()))._worked_out()

    def _substituted(self, values: Values) -> Optimum:
        conditions = self._conditions_after(self.stated_conditions, values)
        near = self.near and tuple(pair for pair in self.near if pair[0] not in values)
        extremum = substitute(self.extremum, values)
        return replace(self, extremum=extremum, stated_conditions=conditions, near=near)._worked_out()

    def _amended(self, needs: list[sp.Basic], spellings: list[Spelled]) -> Optimum:
        conditions = with_needs(self.stated_conditions, [c for c in needs if c.is_Relational], self.extremum)
        return replace(self, stated_conditions=normal_conditions(conditions), spellings=(*self.spellings, *spellings))


def _number(formula: sp.Expr, values: Values, digits: int) -> Number:
    if formula.is_infinite:
        raise Undecided(f"the best value is only approached, towards {formula}.")
    if formula.has(Extremum):
        # It is slow to find out that such a value is not whole, unless its digits show it.
        with suppress(Undecided):
            rough = to_mpf(formula, values, digits)
            if abs(rough - mpmath.nint(rough)) > abs(rough) / 10 ** (digits - 1):
                return rough
    return number(formula, values, digits)


def _closed(node: Extremum, domain: Domain) -> _Found:
    if (solved := solved_extremum(node, domain)) is None:
        return _Found(node)
    fact, form = solved
    arguments = [form.argument]
    attained: set[bool | None] = {case.attained for case in form.cases}
    if isinstance(node.body, type(node)):
        course = Course(node, domain)
        inner = _closed(node.sense * course.f, course.inside)
        arguments += [simplified(substitute(y, {course.x: form.argument}), form.domain) for y in inner.arguments]
        attained.add(inner.attained)
    needs = tuple(h for h in fact.hypotheses if h not in domain.conditions())
    return _Found(fact.conclusion.rhs, tuple(arguments), needs, fact, attained.pop() if len(attained) == 1 else None)


def minimize(
    formula: Formula,
    over: Variable | Sequence[Variable],
    assume: Assumptions = (),
    *,
    syntax: str | None = None,
    log_base: LogBase = None,
) -> Optimum:
    """The infimum of a formula over up to three of its symbols, each in its default range unless `assume` gives one.

    A closed form is proved to be globally best. Without one, there are still certified values, arrays and an order.
    """
    return _optimum(Infimum, over, *read_with(formula, assume, "the formula", syntax, log_base))


def maximize(
    formula: Formula,
    over: Variable | Sequence[Variable],
    assume: Assumptions = (),
    *,
    syntax: str | None = None,
    log_base: LogBase = None,
) -> Optimum:
    """The supremum, as `minimize` gives the infimum."""
    return _optimum(Supremum, over, *read_with(formula, assume, "the formula", syntax, log_base))


def _optimum(
    kind: type[Extremum], over: Variable | Sequence[Variable], reading: Reading, assumptions: list[sp.Basic]
) -> Optimum:
    lowered = standard(reading.term)
    if not isinstance(lowered.value, sp.Expr):
        raise SymboundsError("an optimum is that of an expression. For an inequality, use bound(...).optimize(...).")
    spellings = only_spelled(sp.Tuple(lowered.value))
    body, *stated = without_spellings(sp.Tuple(lowered.value, *assumptions), spellings)
    variables = list(map(plain, parameters_of(body, over, f"`{to_text(body)}`")))
    renaming = Renaming.of(body, *stated, *lowered.hidden)
    inner, domain = renaming.inward(body), formula_domain(body, stated, renaming)
    domain = domain.assuming(*with_needs(domain.conditions(), map(renaming.inward, lowered.hidden), inner))
    node, others = nested_extremum(kind, inner, variables, domain)
    outward, direction = Renaming.of(body, *stated).outward, 1 if node.variable == variables[0] else -1
    conditions = normal_conditions(map(outward, others.conditions()))
    return Optimum(outward(node), conditions, log_name_in(reading), tuple(spellings), direction)._worked_out()
