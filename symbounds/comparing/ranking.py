"""Ranks the bounds of one setting at a point."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TypeAlias

import mpmath
import sympy as sp

from symbounds.catalogue.entries import Entry, Scope
from symbounds.catalogue.index import entries
from symbounds.catalogue.symbols import R_hat, k, n
from symbounds.concepts.base import ConceptClass
from symbounds.concepts.supply import with_growth
from symbounds.export import subjects
from symbounds.export.cells import Cell, checked_digits, evaluate, failure
from symbounds.export.subjects import UNKNOWNS, listed, theorem_of
from symbounds.export.tables import aligned
from symbounds.expr.errors import DomainError, Impossible, SymboundsError, Undecided, UnknownName, suggestion
from symbounds.expr.precision import as_mpf, context
from symbounds.expr.rebuild import build
from symbounds.theory.arguments import Bounds, Formula, Given, Value, Variable
from symbounds.theory.inputs import check_values, name_of, values_from, warn
from symbounds.theory.roles import default_domain
from symbounds.theory.settings import SETTINGS, setting_named
from symbounds.theory.solution import Solution
from symbounds.theory.theorem import Theorem
from symbounds.typeset.numerals import approximate
from symbounds.typeset.printing import value_text

Concepts: TypeAlias = ConceptClass | Formula | Value

_WIDTH = 110
_MOST_SIZES_SEARCHED = 1000


@dataclass(frozen=True, kw_only=True)
class Standing(Cell):
    """One bound's result in a ranking: a `Cell`, with the bound's `name` and its `theorem`.

    The `status` can also be "incomplete", where a value is missing, or "unlike", for another guarantee. The `scope`
    says which distributions the bound is about. A bound of the user's has none, and is taken to share the others'.
    """

    name: str
    theorem: Theorem
    scope: Scope | None = None


@dataclass(frozen=True, repr=False)
class Comparison:
    """The bounds of a `setting`, solved for `variable` at the `given` values.

    `upper` and `lower` hold the bounds that apply, best first. Each of `excluded` says why not in its `note`.
    """

    setting: str
    variable: str
    given: Mapping[sp.Symbol, sp.Expr]
    upper: tuple[Standing, ...]
    lower: tuple[Standing, ...]
    excluded: tuple[Standing, ...]

    @property
    def ratio(self) -> mpmath.mpf | None:
        """The best upper bound over the best lower one, if both say something about the same distributions."""
        best = [ranked[0].value for ranked in (self.upper, self.lower) if ranked and ranked[0].status == "ok"]
        return as_mpf(context().fdiv(*best)) if len(best) == 2 and not self._mismatch() else None

    def _mismatch(self) -> str:
        """Why the best lower bound does not limit the best upper one, which may leave out the hardest distributions."""
        if not (self.upper and self.lower):
            return ""
        upper, lower = self.upper[0], self.lower[0]
        if upper.scope is None or lower.scope is None or upper.scope in (Scope.ALL, lower.scope):
            return ""
        return f"{upper.name} is about {upper.scope.value}, and {lower.name} about {lower.scope.value}."

    def __repr__(self) -> str:
        at = ", ".join(f"{x} = {value_text(value)}" for x, value in self.given.items())
        lines = [f"{self.setting}: {SETTINGS[self.setting].description}", *[f"at {at}"] * bool(at)]
        hypotheses = list(dict.fromkeys(h for s in (*self.upper, *self.lower) for h in s.theorem.hypotheses))
        rows: list[list[str]] = []
        for guarantee, ranked in (("sufficient", self.upper), ("necessary", self.lower)):
            rows += [[""] * 4, ["", guarantee, self.variable, "assumes" * bool(hypotheses)]] * bool(ranked)
            rows += [_row(i, standing, hypotheses, self.setting) for i, standing in enumerate(ranked, 1)]
        lines += aligned(rows, left=(1, 3))
        if self.ratio is not None:
            lines += ["", f"ratio {approximate(self.ratio, 4)}: {self.upper[0].name} over {self.lower[0].name}"]
        elif mismatch := self._mismatch():
            lines += ["", textwrap.fill(f"no ratio: {mismatch}", _WIDTH, break_on_hyphens=False)]
        lines += ["", "hypotheses"] * bool(hypotheses)
        lines += [_wrapped(f"[{i}] {hypothesis}") for i, hypothesis in enumerate(hypotheses, 1)]
        reasons: dict[str, list[str]] = {}
        for standing in self.excluded:
            if standing.status != "unlike" or not standing.theorem.source:
                reasons.setdefault(standing.note, []).append(standing.name)
        lines += ["", "not applicable"] * bool(self.excluded)
        lines += [_wrapped(f"{', '.join(names)}: {reason}") for reason, names in reasons.items()]
        if unlike := len(self.excluded) - sum(map(len, reasons.values())):
            lines.append(_wrapped(f"{unlike} entries of other settings: their guarantees are unlike this one."))
        return "\n".join(lines)


def _row(rank: int, standing: Standing, hypotheses: list[str], setting: str) -> list[str]:
    assumes = " ".join(f"[{i}]" for i, text in enumerate(hypotheses, 1) if text in standing.theorem.hypotheses)
    remark = "vacuous" if standing.status == "vacuous" else standing.note
    if standing.theorem.setting != setting:
        remark = f"two-sided  {remark}"
    return [f"{rank}.", standing.name, standing.text, f"{assumes}  {remark}".strip()]


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent="  ", subsequent_indent="      ", break_on_hyphens=False)


def compare(
    setting: str,
    values: Given | None = None,
    /,
    *,
    unknown: Variable | None = None,
    bounds: Bounds = (),
    concepts: Concepts | None = None,
    digits: int = 6,
    **keywords: Value,
) -> Comparison:
    """Ranks every bound of a setting, such as "realizable", for whichever of n, epsilon and delta is not given.

    `bounds` adds your own: formulas, or theorems made with `setting=`. `concepts` plugs in a class, as `with_growth`
    does. A bound applies only if all its symbols are given and its conditions hold. A two-sided upper bound also
    serves for one side. Values are certified, and a real is printed with `digits` digits, rounded to its safe side.
    """
    setting_named(setting)
    raw = subjects.by_symbol(values, keywords)
    given = values_from(raw.items(), raw, setting)
    check_values(default_domain(UNKNOWNS), given)
    contest = _Contest(setting, _unknown(unknown, given), given, checked_digits(digits), concepts)
    declared = {entry(): entry for entry in entries() if entry().setting}
    own = (s for s in subjects.statements_from(bounds, setting) if s not in declared)
    statements = list(dict.fromkeys(subjects.sized_by_n(statement, given) for statement in own))
    names = subjects.distinct_names(statements)
    named: list[tuple[str, Theorem | Solution, Entry | None]]
    named = [(entry.name + " (catalogue)" * (entry.name in names), t, entry) for t, entry in declared.items()]
    named += [(name, statement, None) for name, statement in zip(names, statements, strict=True)]
    # A search through the sample sizes comes last, when the other bounds have told how far it would go.
    for name, statement, entry in sorted(named, key=lambda item: bool(item[2] and item[2].is_sawtooth)):
        contest.enter(name, statement, entry)
    known = {x for s in contest.standings if s.status != "unlike" for x in s.theorem.domain.symbols}
    for x in sorted(given.keys() - known, key=str):
        warn(f"no bound of the setting {setting} uses {x} here.{suggestion(x.name, map(str, known))}")
    upper, lower = contest.ranked("upper"), contest.ranked("lower")
    excluded = sorted((s for s in contest.standings if s.value is None), key=lambda s: s.status == "unlike")
    result = Comparison(setting, contest.x.name, given, upper, lower, tuple(excluded))
    if result.ratio is not None and result.ratio < 1:
        clash = f"{lower[0].name} demands more than {upper[0].name} finds enough"
        warn(f"{clash}, so their hypotheses cannot both hold at these values.")
    return result


def _unknown(unknown: Variable | None, given: Mapping[sp.Symbol, sp.Expr]) -> sp.Symbol:
    """The one asked for, or else the first of n, epsilon and delta that has no value."""
    if not (free := [x for x in UNKNOWNS if x not in given]):
        raise SymboundsError("n, epsilon and delta all have values. Leave out the one to compare the bounds for.")
    if (x := free[0] if unknown is None else sp.Symbol(name_of(unknown))) not in free:
        raise UnknownName(f"bounds are compared for n, epsilon or delta, whichever has no value: {listed(free)}.")
    return x


@dataclass(frozen=True)
class _Contest:
    """Solves one bound after another for `x`, and keeps their standings."""

    setting: str
    x: sp.Symbol
    given: dict[sp.Symbol, sp.Expr]
    digits: int
    concepts: Concepts | None
    standings: list[Standing] = field(default_factory=list)

    def ranked(self, kind: str) -> tuple[Standing, ...]:
        applying = (s for s in self.standings if s.value is not None and s.theorem.kind == kind)
        return tuple(sorted(applying, key=attrgetter("value"), reverse=kind == "lower"))

    def enter(self, name: str, statement: Theorem | Solution, entry: Entry | None) -> None:
        try:
            if (cell := self._unlike(statement)) is None:
                statement = self._supplied(statement)
                cell = self._obstacle(theorem_of(statement), entry) or self._result(statement)
        except (Impossible, DomainError, Undecided) as error:
            cell = failure(error)
        scope = entry.scope if entry else None
        self.standings.append(Standing(**vars(cell), name=name, theorem=theorem_of(statement), scope=scope))

    def _unlike(self, statement: Theorem | Solution) -> Cell | None:
        """Why it does not give the setting's guarantee at the given values."""
        theorem = theorem_of(statement)
        is_upper = theorem.kind == "upper"
        if theorem.setting is None:
            return Cell("unlike", note="it has no setting. Make it with setting=.")
        if theorem.setting not in (self.setting, is_upper and SETTINGS[self.setting].two_sided):
            return Cell("unlike", note=f"its setting is {theorem.setting}.")
        if subjects.is_converse(statement):
            return Cell("unlike", note="it is what an upper bound's inequality needs, which need not suffice.")
        if is_upper and (fixed := [y for y in UNKNOWNS if y in self.given and y not in theorem.domain.symbols]):
            return Cell("incomplete", note=f"it has no {fixed[0]} for that value.")
        return None

    def _supplied(self, statement: Theorem | Solution) -> Theorem | Solution:
        """With the class plugged in, and the errors on a test set both as a count and as a rate."""
        if self.concepts is not None and isinstance(statement, Theorem):
            # A theorem without a growth function stays as it is if the class has nothing to give it.
            with suppress(*[] if statement.dimension else [Impossible]):
                statement = with_growth(statement, self.concepts)
        given = self.given if self.setting == "test-set" else {}
        if k in given and R_hat not in given:
            return statement.subs({R_hat: given[k] / given.get(n, n)})
        if {R_hat, n} <= given.keys() and k not in given:
            return statement.subs({k: build(sp.ceiling, given[R_hat] * given[n])})
        return statement

    def _obstacle(self, theorem: Theorem, entry: Entry | None) -> Cell | None:
        if (constant := theorem.unspecified) in theorem.free_symbols:
            return Cell("incomplete", note=f"its constant {constant} is unspecified, so it gives no numbers.")
        if self.x not in subjects.formula_symbols(theorem):
            return Cell("incomplete", note=f"its formula has no {self.x}.")
        # A symbol that only the conditions have is a hypothesis, such as h >= 2, which nothing here would vouch for.
        if missing := set(theorem.domain.symbols) - {self.x, *self.given}:
            return Cell("incomplete", note=f"it needs a value for {listed(missing)}.")
        is_search = entry and entry.is_sawtooth and self.x == n
        if is_search and any(best.value and best.value > _MOST_SIZES_SEARCHED for best in self.ranked("upper")[:1]):
            return Cell("incomplete", note=f"it takes a search through more than {_MOST_SIZES_SEARCHED} sizes.")
        return None

    def _result(self, statement: Theorem | Solution) -> Cell:
        solution = statement if isinstance(statement, Solution) else statement.solve(self.x)
        if name_of(solution.variable) != self.x.name:
            return Cell("unlike", note=f"it is solved for {solution.variable}.")
        cell = evaluate(solution, self.given, self.digits)
        return Cell("unlike", note=f"it limits {self.x} from above.") if cell.is_limit else cell
