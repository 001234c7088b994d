"""Claims about finitely many cases: relations, Python predicates and table cells, each evaluated exactly."""

from __future__ import annotations

import inspect
import itertools
import math
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from typing import Any

import sympy as sp

from symbounds.auditing.claims import ROUNDINGS, Claim, is_python
from symbounds.auditing.findings import Finding, point_text, value_text
from symbounds.auditing.problems import Case, Problem, Values, values_in
from symbounds.expr.budget import remaining, tick
from symbounds.expr.errors import LimitError, SymboundsError, Undecided, Undefined
from symbounds.expr.rebuild import build
from symbounds.expr.symbols import Point
from symbounds.kernel.evaluation.exact import holds, to_mpf
from symbounds.reading.values import read_value
from symbounds.theory.inputs import name_of
from symbounds.typeset.numerals import approximate
from symbounds.typeset.printing import to_text

MOST_CASES = 1_000_000
_LISTED = 6


def judge_cases(claim: Claim, problem: Problem) -> Finding:
    """Checked, or refuted by the first case that fails."""
    judge, (cases, described) = _Judge(claim, problem), _cases(claim)
    if claim.witness and (tried := judge.finding(claim.witness)) and tried.status == "refuted":
        return tried
    count, last = 0, None
    for finding in filter(None, map(judge.finding, cases)):
        if finding.status == "refuted":
            return finding
        count, last = count + 1, finding
    if last is None:
        raise SymboundsError("none of the cases meets the assumptions.")
    if claim.printed is not None and len(cases) == 1:
        return last
    subject = "it" if last.formula is None else to_text(last.formula)
    message = f"{subject} holds in {count:,} case{'s' * (count > 1)}: {described}"
    if last.conditions:
        message += f", where {to_text(last.conditions)}"
    return replace(last, message=message if any(cases) else f"{subject} holds, by exact computation")


class _Judge:
    def __init__(self, claim: Claim, problem: Problem) -> None:
        self.claim, self.problem = claim, problem
        self.functions = {name: _of_a_case(value) for name, value in (claim.let or {}).items() if is_python(value)}
        self.statement = _of_a_case(claim.statement) if is_python(claim.statement) else None
        formula = None if self.statement else problem.reading.expr
        self.passed = Finding("checked", "", formula=formula, conditions=problem.reading.conditions)

    def finding(self, given: Case) -> Finding | None:
        """None if the case does not meet the assumptions."""
        tick()
        case = dict(given)
        try:
            # The functions of `let` see only cases that are admitted, and their values may be constrained too.
            if self.functions and self._admitted(case, is_complete=False) is None:
                return None
            for name, function in self.functions.items():
                case[name] = function(case)
            if (values := self._admitted(case, is_complete=True)) is None:
                return None
            return (
                self._returned(self.statement(case), case) if self.statement else self._of(self.problem, case, values)
            )
        except (Undefined, Undecided) as error:
            raise Undecided(f"at {point_text(case) or 'its only case'}, {error}") from None

    def _admitted(self, case: Case, is_complete: bool) -> Values | None:
        """The values of the case, if they meet the assumptions that they settle."""
        values, conditions = values_in(case, self.problem.symbols), self.problem.reading.conditions
        for condition in conditions:
            if condition.free_symbols <= values.keys() and not (met := holds(condition, values)):
                if met is None:
                    raise Undecided(f"the assumption {to_text(condition)} cannot be decided.")
                return None
        # Where nothing is left to the prover, an assumption on the cases must be one that they settle.
        for condition in conditions if is_complete and self.problem.claim.free_symbols <= values.keys() else ():
            if condition.free_symbols & values.keys() and not condition.free_symbols <= values.keys():
                raise SymboundsError(f"the cases do not give every symbol of {to_text(condition)}.")
        return values

    def _returned(self, result: Any, case: Case) -> Finding:
        if self.claim.printed is None and _is_truth(result):
            return self.passed if result else self._refuted(f"it fails{_where(case)}", case)
        if result is None or (self.claim.printed is None and not isinstance(result, str | sp.Basic)):
            raise SymboundsError(f"the function must return True, False or a relation, not {result!r}.")
        problem = Problem.of(result, self.claim)
        return self._of(problem, case, values_in(case, problem.symbols))

    def _of(self, problem: Problem, case: Case, values: Values) -> Finding:
        """A case that leaves symbols free is a claim about all their values."""
        formula = problem.claim.value
        if self.claim.printed is not None:
            return self._cell(formula, case, values)
        if isinstance(formula, sp.Expr):
            raise SymboundsError(f"{to_text(formula)} is not a claim. Give a relation, or a `printed` figure.")
        verdict = None
        if problem.limit is not None or not formula.free_symbols <= values.keys():
            verdict = problem.at(values).verdict(remaining())
        elif (truth := problem.holds_at(values)) is True:
            return self.passed
        elif truth is False:
            verdict = problem.refutation_at(values)
        if verdict is None or verdict.status == "unknown":
            raise Undecided(f"{to_text(problem.reading.expr)} is neither proved nor refuted.")
        if verdict.status == "proved":
            return self.passed
        witness = _point({**case, **{x.name: value for x, value in (verdict.witness or {}).items()}})
        numeric = Point({x: value for x, value in witness.items() if isinstance(value, sp.Expr)})
        message = problem.finding(replace(verdict, witness=numeric)).message
        return replace(self._refuted(message, case), witness=witness, steps=verdict.steps)

    def _cell(self, value: sp.Basic, case: Case, values: Values) -> Finding:
        printed, rounding = self.claim.printed, self.claim.rounding
        if not isinstance(value, sp.Expr) or not value.free_symbols <= values.keys():
            raise SymboundsError("a printed figure needs an expression, and a value for each symbol in it.")
        if (is_right := holds(_rounds_to(value, printed, rounding), values)) is None:
            raise Undecided("the value is too close to a tie to be rounded.")
        subject = "the value" if self.statement else to_text(self.passed.formula)
        computed = approximate(to_mpf(value, values, 30), len(str(printed)) + 3)
        rounded = "" if rounding == "exact" else f", rounded {ROUNDINGS[rounding]},"
        verb = "is" if is_right else "is not"
        message = f"{subject} is {computed}{_where(case)}, which{rounded} {verb} the printed {printed}"
        return replace(self.passed, message=message) if is_right else self._refuted(message, case)

    def _refuted(self, message: str, case: Case) -> Finding:
        return replace(self.passed, status="refuted", message=message, witness=_point(case))


def _of_a_case(function: Callable[..., Any]) -> Callable[[Case], Any]:
    """A function takes those values of a case that it names."""
    parameters = inspect.signature(function).parameters
    named = {name: p for name, p in parameters.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters.values())

    def call(case: Case) -> Any:
        if lacking := [name for name, p in named.items() if p.default is p.empty and name not in case]:
            raise SymboundsError(f"the function needs {', '.join(lacking)}, which the cases do not give.")
        return function(**{name: value for name, value in case.items() if takes_all or name in named})

    return call


def _is_truth(result: object) -> bool:
    is_numpy = getattr(result, "dtype", None) == "bool" and getattr(result, "ndim", None) == 0
    return isinstance(result, bool) or result is sp.true or result is sp.false or is_numpy


def _where(case: Case) -> str:
    return f" at {point_text(case)}" if case else ""


def _point(case: Case) -> Point:
    return Point({sp.Symbol(name_of(name)): _exact(value) for name, value in case.items()})


def _exact(value: Any) -> Any:
    try:
        return read_value(value) if isinstance(value, numbers.Real | str) else value
    except SymboundsError:
        return value


def _rounds_to(value: sp.Expr, figure: object, rounding: str) -> sp.Basic:
    """The relation that says that `value` rounds to the printed figure, at that figure's last digit."""
    try:
        decimal = Decimal(str(figure).replace(",", ""))
    except InvalidOperation:
        raise SymboundsError(f"`printed` must be a decimal figure, not {figure!r}.") from None
    printed, unit = read_value(decimal), read_value(f"1e{decimal.as_tuple().exponent}")
    ends = {
        "nearest": ((sp.Ge, printed - unit / 2), (sp.Le, printed + unit / 2)),
        "up": ((sp.Gt, printed - unit), (sp.Le, printed)),
        "down": ((sp.Ge, printed), (sp.Lt, printed + unit)),
        "exact": ((sp.Eq, printed),),
    }
    return sp.And(*(build(relation, value, end) for relation, end in ends[rounding]))


def _cases(claim: Claim) -> tuple[list[Case], str]:
    """All of them, and the words that list them."""
    if isinstance(claim.cases, Mapping):
        axes = {name: _axis(values) for name, values in claim.cases.items()}
        if math.prod(len(axis[: MOST_CASES + 1]) for axis in axes.values()) > MOST_CASES:
            raise LimitError(f"there are more than {MOST_CASES:,} cases, which is the limit.")
        described = [
            f"{name} = {_abridged(axis, value_text)}"
            + (f" ({len(axis)} values)" if isinstance(axis, list) and len(axis) > _LISTED else "")
            for name, axis in axes.items()
        ]
        grid = itertools.product(*axes.values()) if all(axes.values()) else ()
        return [dict(zip(axes, values, strict=True)) for values in grid], "; ".join(described)
    cases = [claim.witness or {}] if claim.cases is None else list(claim.cases)
    if not all(isinstance(case, Mapping) for case in cases):
        raise SymboundsError('each case must be a mapping, such as {"n": 3}.')
    return cases, _abridged(cases, lambda case: f"({point_text(case)})")


def _axis(values: Any) -> Sequence[Any]:
    if isinstance(values, set | frozenset):
        return sorted(values, key=value_text)
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    return [values] if is_one else values if isinstance(values, range) else list(values)


def _abridged(items: Sequence[Any], text_of: Callable[[Any], str]) -> str:
    if items[_LISTED:]:
        return f"{text_of(items[0])}, {text_of(items[1])}, ..., {text_of(items[-1])}"
    return ", ".join(map(text_of, items))
