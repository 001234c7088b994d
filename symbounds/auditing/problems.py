"""A declared claim as it is read, with names substituted, and its verdict on a domain or at one point."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import sympy as sp

from symbounds.auditing.claims import Claim, is_python
from symbounds.auditing.findings import Finding, failure, why_unknown
from symbounds.expr.domain import conjuncts
from symbounds.expr.errors import DomainError, SymboundsError, SymboundsWarning, Undefined
from symbounds.expr.steps import Step
from symbounds.expr.symbols import Point, Renaming, canonical_name, symbols_of
from symbounds.expr.terms.lowering import Lowered
from symbounds.kernel.evaluation.exact import holds
from symbounds.prove.outcome import Outcome
from symbounds.reading.reader import Reading
from symbounds.reading.values import read_value
from symbounds.theory.checking import Verdict, pose, sides_at, verdict_on
from symbounds.theory.inputs import limit_from, name_of, read_with, reading_from, standard
from symbounds.typeset.printing import to_text

Case = Mapping[str, Any]
Values = Mapping[sp.Symbol, sp.Expr]


@dataclass(frozen=True)
class Problem:
    """The conditions of the `reading` include the claim's assumptions, and its warnings those about every part."""

    reading: Reading
    limit: dict[sp.Symbol, sp.Expr] | None

    @classmethod
    def of(cls, statement: object, claim: Claim) -> Problem:
        """The statement under the claim's assumptions, with the formulas of its `let` put in."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", SymboundsWarning)
            syntax = claim.syntax, claim.log_base
            reading, conditions = read_with(_formula(statement), claim.assume, "a claim", *syntax, is_lenient=True)
            formulas = {name: value for name, value in (claim.let or {}).items() if not is_python(value)}
            lets = {name: reading_from(_formula(value), "a value", *syntax).term for name, value in formulas.items()}
        conditions += Renaming.of(reading.lowered, *lets.values(), *conditions).assumptions()
        doubts = tuple(str(warning.message) for warning in caught if warning.category is SymboundsWarning)
        limit = None if claim.limit is None else limit_from(claim.limit)
        problem = cls(replace(reading, conditions=tuple(conditions), warnings=doubts), limit)
        for name, value in reversed(lets.items()):
            if not isinstance(value, sp.Expr):
                raise DomainError(f"`let` needs an expression for {name}, not a relation.")
            problem = problem.at({x: value for x in problem.symbols if canonical_name(x.name) == name_of(name)})
        return problem

    @cached_property
    def claim(self) -> Lowered:
        return standard(self.reading.term)

    @cached_property
    def symbols(self) -> list[sp.Symbol]:
        return symbols_of(self.claim, *self.reading.conditions)

    def at(self, values: Values) -> Problem:
        try:
            problem = replace(self, reading=self.reading.substituted(values)) if values else self
            _ = problem.claim
        except Undefined:
            raise Undefined(f"it has no real value where {to_text(dict(values))}.") from None
        return problem

    def verdict(self, seconds: float) -> Verdict:
        return verdict_on(self.reading, self.reading.conditions, self.limit, seconds)

    def holds_at(self, values: Values) -> bool | None:
        """By exact arithmetic. Raises `Undefined` where the claim is not real."""
        if any(holds(need, values) is False for need in self.claim.hidden):
            raise Undefined("it has no real value")
        return holds(self.claim.value, values)

    def refutation_at(self, values: Values) -> Verdict:
        """For a point at which the claim does not hold."""
        formula = self.claim.value
        links = conjuncts(formula.args[1:] if isinstance(formula, sp.Implies) else [formula])
        link = next(link for link in links if holds(link, values) is False)
        step, witness = Step("At the witness, exact evaluation shows that this is false", link), Point(values)
        sides = sides_at(Outcome("refuted", witness=witness, failed=link))
        return Verdict(formula, "refuted", self.reading.conditions, (step,), witness, sides)

    def suggested_refutation(self, witness: Case) -> Verdict | None:
        """None unless the point lies in the domain, defaults included, and the claim is false there."""
        domain = pose(self.claim, self.reading.conditions).scope.domain
        point, values = values_in(witness, domain.symbols), values_in(witness, self.symbols)
        if self.limit is not None or self.reading.unread or len(point) < len(domain.symbols):
            return None
        try:
            if all(holds(c, point) for c in domain.conditions()) and self.holds_at(values) is False:
                return replace(self.refutation_at(values), conditions=tuple(domain.conditions()))
        except Undefined:
            pass
        return None

    def finding(self, verdict: Verdict) -> Finding:
        formula = self.reading.expr
        if verdict.status == "unknown":
            message = f"{to_text(formula)} is neither proved nor refuted. {why_unknown(verdict)}".rstrip(". ")
        elif verdict.status == "refuted":
            link = verdict.steps[-1].formula
            whose = f"in {to_text(link)} " if isinstance(link, sp.Rel) and not isinstance(formula, sp.Rel) else ""
            message = f"{to_text(formula)} {failure(verdict, str, whose)}"
        else:
            # SymPy may have done the whole step on reading it.
            is_trivial = isinstance(formula, sp.Eq) and formula.lhs == formula.rhs
            message = f"both sides are {to_text(formula.lhs)}" if is_trivial else f"{to_text(formula)} holds"
            if self.limit:
                message += " as " + ", ".join(f"{x} -> {to_text(target)}" for x, target in self.limit.items())
            if verdict.conditions:
                message += f" for {to_text(verdict.conditions)}"
        return replace(Finding.of(verdict, message), formula=formula)


def values_in(case: Case, symbols: list[sp.Symbol]) -> Values:
    """For those of the symbols that the case names."""
    named = {name_of(name): value for name, value in case.items()}
    return {x: read_value(named[name]) for x in symbols if (name := canonical_name(x.name)) in named}


def _formula(given: object) -> object:
    """A claim without a formula, such as a Python function, has `true` for one."""
    if isinstance(given, bool) or given is sp.true or given is sp.false:
        raise SymboundsError(f"the claim became {given} before it arrived. Give it as text, or with evaluate=False.")
    if given is None or is_python(given):
        return sp.true
    return given if isinstance(given, str | sp.Basic) else read_value(given)
