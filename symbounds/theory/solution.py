"""A theorem solved for one of its symbols."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

import sympy as sp

from symbounds.expr.domain import Domain, Range, Role
from symbounds.expr.errors import Impossible, SymboundsError, UnknownName
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import Step, phrase, series
from symbounds.expr.symbols import plain
from symbounds.expr.terms.quantities import symbols_within
from symbounds.expr.terms.twins import for_sympy
from symbounds.invert.agreement import agreement
from symbounds.invert.answers import uncapped
from symbounds.invert.solve import Aim, Inversion, Question, inversion, real_domain
from symbounds.kernel.proof import Proved
from symbounds.kernel.solving.regions import Edge, negation, relation
from symbounds.kernel.solving.solution_sets import Problem
from symbounds.kernel.solving.terms import split
from symbounds.optimize.solving import reopened, through
from symbounds.prove.wording import steps_of, tidied
from symbounds.theory.arguments import Given, Limit, Value
from symbounds.theory.inputs import check_values, pairs, values_from, warn
from symbounds.theory.statements.base import Note, Statement, normal_conditions
from symbounds.theory.statements.stated import Stated
from symbounds.theory.values import evaluation
from symbounds.theory.values.evaluation import Answer, Number, Values
from symbounds.typeset.printing import Notation, to_latex, to_text
from symbounds.typeset.writers import Steps

if TYPE_CHECKING:
    from symbounds.numeric.compile import Compiled
    from symbounds.orders.rate import Rate

# A `Theorem`, whose module imports this one.
T = TypeVar("T", bound=Stated)
Side = Literal["least", "greatest"]

_SIDES = {None: None, "least": 1, "greatest": -1}


@dataclass(frozen=True)
class Derivation:
    """`asked` is the side that the user chose, if any. The `side` is that of the formula.

    The `proof` is the kernel's fact about the formula as it was derived, in plain symbols.
    """

    aim: Aim
    asked: int | None
    side: int
    strict: bool
    steps: tuple[Step, ...]
    has_exits: bool = False
    is_window: bool = False
    relaxed: bool = False
    proof: Proved | None = field(default=None, compare=False, repr=False)

    def __getstate__(self) -> dict[str, object]:
        """Only the kernel makes a proved fact, so a pickle has none."""
        return vars(self) | {"proof": None}


class Solution(Statement, Generic[T]):
    """A threshold for `variable`: an end of the set on which a theorem's relation holds."""

    def __new__(cls, variable: sp.Symbol, expr: sp.Expr, provisos: sp.Tuple, theorem: T, derivation: Note) -> Solution:
        solution: Solution = sp.Basic.__new__(cls, variable, expr, provisos, theorem, derivation)
        return solution

    variable = property(lambda self: self.args[0], doc="The symbol that was solved for.")
    # With the cases in which every value will do. They are computed with, but shown only as conditions.
    complete_expr = property(lambda self: self.args[1])
    # What the derivation needs beyond the theorem's own conditions.
    provisos = property(lambda self: self.args[2])

    @property
    def steps(self) -> Steps:
        """The derivation, from the theorem to the threshold."""
        return Steps(self.derivation.steps, self.spellings)

    @property
    def theorem(self) -> T:
        """What was solved."""
        theorem: T = self.args[3]
        return theorem

    @property
    def derivation(self) -> Derivation:
        derivation: Derivation = self.args[4].content
        return derivation

    @property
    def _exits(self) -> tuple[sp.Basic, ...]:
        has_exits = self.derivation.has_exits and self.complete_expr.is_Piecewise
        return tuple(self.complete_expr.args[:-1]) if has_exits else ()

    @property
    def expr(self) -> sp.Expr:
        """The right side of `relation`, unrounded."""
        return for_sympy(self._formula, self.spellings)

    @property
    def _formula(self) -> sp.Expr:
        return self.complete_expr.args[-1].expr if self._exits else self.complete_expr

    @property
    def relation(self) -> sp.Basic:
        """The threshold as an inequality. The far end of a window is among the `conditions`."""
        return relation(self.variable, self.derivation.side, self.derivation.strict, self._formula)

    @property
    def far_ends(self) -> tuple[sp.Basic, ...]:
        """Those of the `conditions` that close a window."""
        faces = "<" if self.derivation.side > 0 else ">"
        ends = (c for c in self.provisos if c.is_Relational and c.lhs == self.variable and faces in c.rel_op)
        return tuple(c for c in ends if self.derivation.is_window and self.variable not in c.rhs.free_symbols)

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """The theorem's conditions, what its formula needs to be real, and each sign that had to be assumed."""
        cases = [negation(case.cond) for case in self._exits]
        return tuple(normal_conditions([*self.theorem.conditions, *self.provisos, *cases]))

    @property
    def guarantee(self) -> Literal["sufficient", "necessary"]:
        """Whether `relation` implies the theorem's relation, or is implied by it."""
        return "sufficient" if self.derivation.aim is Aim.SUFFICIENT else "necessary"

    @cached_property
    def domain(self) -> Domain:
        return self.theorem.domain.assuming(*map(self.renaming.inward, self.provisos))

    @property
    def given_domain(self) -> Domain:
        return self.domain.without(plain(self.variable))

    @cached_property
    def edge(self) -> Edge:
        return Edge(self.derivation.side, self.renaming.inward(self.complete_expr), self.derivation.strict)

    @cached_property
    def parameters(self) -> frozenset[sp.Symbol]:
        """The plain symbols that need a value: those of the formula, and those that a condition ties to them."""
        return _tied(self.theorem.domain, map(plain, self.formula_symbols)) - {plain(self.variable)}

    @property
    def formula_symbols(self) -> set[sp.Symbol]:
        return self.theorem.formula_symbols

    @property
    def log_name(self) -> str:
        return self.theorem.log_name

    def statement(self, notation: Notation) -> sp.Basic:
        return sp.And(self.relation, *self.far_ends, evaluate=False) if self.far_ends else self.relation

    def _text(self) -> str:
        """With no symbol left but the unknown, a window is shown in numbers, and so is any interval beside it."""
        if not self.parameters and self.guarantee == "sufficient":
            with suppress(SymboundsError):
                answer = self.answer({}, digits=18)
                if (others := answer.others()) or self.far_ends or answer.side != self.edge.side:
                    return answer.summary + (f" (the inequality also holds for {others})" if others else "")
        return to_text([self.relation, *self.far_ends] if self.far_ends else self.relation)

    def _remarks(self, notation: Notation, opening: str = "for") -> list[str]:
        conditions = [c for c in self.conditions if c not in self.far_ends]
        return [rf"\text{{{self.guarantee} {opening} }} {to_latex(conditions, notation)}"] if conditions else []

    def value(self, given: Given | None = None, /, *, digits: int = 15, **keywords: Value) -> Number:
        """The certified threshold: an `int` on the safe side for a count, else an `mpmath.mpf` of `digits` digits.

        A vacuous result comes with a `SymboundsWarning`, and so does one that is only an end of a window, or is on the
        other side than the formula's. A request that nothing satisfies raises.
        """
        answer = self.answer(self._values(given, keywords), digits)
        if answer.warning:
            warn(answer.warning)
        return answer.value

    def intervals(
        self, given: Given | None = None, /, *, digits: int = 15, **keywords: Value
    ) -> list[tuple[Number | float, Number | float]]:
        """Every value at which the relation and its conditions hold, as sorted (low, high) pairs.

        The ends are `int` for a count, and `math.inf` stands for no end. An end is listed even if it is not attained.
        """
        values = self._values(given, keywords)

        def work() -> list[tuple[Number | float, Number | float]]:
            self._require(values, digits)
            return evaluation.intervals(self._question, values, digits)

        return evaluation.in_time(work)

    def answer(self, values: Values, digits: int) -> Answer:
        """The threshold at exact values of plain symbols, with all that is known of it."""

        def work() -> Answer:
            self._require(values, digits)
            found = evaluation.answer(self._question, self.edge.side, values, digits, self.theorem.is_error_rate)
            return (
                evaluation.as_necessary(found) if self.derivation.relaxed and self.guarantee == "necessary" else found
            )

        return evaluation.in_time(work)

    def _values(self, given: Given | None, keywords: dict[str, Value]) -> Values:
        return values_from(pairs(given, keywords), self.domain.symbols, evaluation.label(self.theorem))

    def _require(self, values: Values, digits: int) -> None:
        self.theorem.require_constants()
        if (x := plain(self.variable)) in values:
            raise SymboundsError(f"{x} is what was solved for, so it cannot be given too.")
        extra = values.keys() - self.parameters
        needed = self.parameters | _tied(self.theorem.domain, extra) if extra else self.parameters
        evaluation.require(self._allowed, needed, values, digits)

    @cached_property
    def _allowed(self) -> Domain:
        """Where the given symbols must lie."""
        unsolved = self.theorem.domain.without(plain(self.variable))
        return unsolved.assuming(*self._question.problem.domain.without(plain(self.variable)).conditions())

    @cached_property
    def _question(self) -> Question:
        """What the numbers are to answer. Those of a relaxed solution come from its own formula."""
        x, derivation = plain(self.variable), self.derivation
        question = _question(self.theorem, x, derivation.aim, derivation.asked)
        if not derivation.relaxed:
            return question
        inward = self.renaming.inward
        domain = question.problem.domain.assuming(*(inward(c) for c in self.provisos if c not in self.far_ends))
        if self.guarantee == "necessary":
            # The conditions on the unknown say where the theorem applies, and do not raise a necessary value.
            own = domain.range(x)
            start = min(own.lo, sp.S.One if own.integer else sp.S.Zero)
            domain = domain.without(x).with_range(x, Range(start, lo_open=start.is_infinite, integer=own.integer))
        wholes = question.wholes if self.guarantee == "sufficient" else ()
        condition = sp.And(self.edge.on(x), *map(inward, self.far_ends), evaluate=not self.far_ends)
        return Question(Problem(condition, x, domain), Aim.SUFFICIENT, derivation.side, wholes)

    def lambdify(self, *, log: bool = False, invalid: Literal["raise", "nan"] = "raise") -> Compiled:
        """`value` as a function of keyword scalars and arrays. A count is rounded to its safe side."""
        from symbounds.numeric.compile import Rounding, compile_function

        self.theorem.require_constants()
        agreed = agreement(self._question)
        edge, range_, rounding = agreed.edge, self._question.problem.domain.range(plain(self.variable)), None
        if range_.integer:
            safe: Literal["up", "down"] = "up" if (edge.side > 0) == (self.guarantee == "sufficient") else "down"
            least = range_.lo if self.derivation.aim is not Aim.NOT_RULED_OUT else min(range_.lo, 1)
            least = int(least) if range_.lo.is_finite else None
            rounding = Rounding("ceil" if edge.side > 0 else "floor", safe, edge.strict, least)
        # A test that mentions a parameter makes it an argument, which the formula may not.
        absent = self.parameters - sp.Tuple(edge.value, *agreed.tests).free_symbols
        mentions = [c for y in absent for c in self._allowed.range(y).conditions(y)[:1]]
        tests = sp.And(*agreed.tests, *mentions, evaluate=len(agreed.tests) + len(mentions) < 2)
        expr = edge.value if tests is sp.true else build(sp.Piecewise, (edge.value, tests))
        domain = replace(self._allowed, constraints=(*self._allowed.constraints, *agreed.needed))
        return compile_function(expr, domain, rounding, partial(_compiled_value, self), log=log, invalid=invalid)

    def order(self, limit: Limit) -> Rate:
        """The simplest Theta of the threshold, in a limit such as "h -> oo, epsilon -> 0"."""
        return self._order(self.complete_expr, limit, self.given_domain)

    def relax(self, near: Given | None = None) -> Solution[T]:
        """An elementary formula, proved to lie on the safe side. `near`, a mapping of values, asks for the textbook
        shape, with its constants tuned to that point."""
        from symbounds.invert.relax import relax
        from symbounds.optimize.choices import choice

        point = None if near is None else values_from(pairs(near, {}), self.domain.symbols, "this solution")
        check_values(self.domain, point or {})
        if self.derivation.relaxed and near is None:
            return self
        x, aim, asked, outward = plain(self.variable), self.derivation.aim, self.derivation.asked, self.renaming.outward
        exact, inverted = _solution(self.theorem, self.variable, aim, asked), _inverted(self.theorem, x, aim, asked)
        found = relax(inverted, point, partial(choice, point))
        if (found.edge, found.provisos) == (inverted.edge, inverted.provisos):
            return exact
        formula = found.edge.value.args[-1].expr if found.has_exits else found.edge.value
        steps = steps_of(found.fact, [inverted.fact], replace(found.edge, value=formula).on(x))
        steps = (*exact.steps, *(step.map(outward) for step in steps))
        needs = (c for c in exact.provisos if c not in map(outward, inverted.provisos))
        derivation = replace(exact.derivation, strict=found.edge.strict, steps=steps, has_exits=found.has_exits)
        derivation = replace(derivation, relaxed=True, proof=found.fact)
        provisos = sp.Tuple(*needs, *map(outward, found.provisos))
        return Solution(self.variable, outward(found.edge.value), provisos, self.theorem, Note(derivation))

    def _substituted(self, values: dict[sp.Symbol, sp.Expr]) -> Solution[T]:
        """An exact solution is solved again, so that no sign that it assumed can outlive the values."""
        variable, derivation = substitute(self.variable, values), self.derivation
        if not variable.is_Symbol or any(
            variable in symbols_within(v) for x, v in values.items() if x != self.variable
        ):
            raise SymboundsError(f"{self.variable} is what was solved for. It can be renamed, but not given or used.")
        theorem = self.theorem._substituted(values)
        if not derivation.relaxed:
            again = _solution(theorem, variable, derivation.aim, derivation.asked)
            is_plain = not any(s.provisos or s.complete_expr.has(sp.Piecewise) for s in (self, again))
            # A formula that assumed nothing still holds, and often reads better with the values put in.
            is_kept = is_plain and again.edge.side == self.edge.side and again.edge.strict == self.edge.strict
            if not is_kept or len(to_text(again.expr)) <= len(to_text(substitute(self.complete_expr, values))):
                return again
        provisos = sp.Tuple(*(c for c in self._conditions_after(self.provisos, values) if c not in theorem.conditions))
        expr = substitute(self.complete_expr, values)
        # A case that numbers have decided is no condition any more.
        has_exits = bool(self._exits) and expr.is_Piecewise and all(case.cond.free_symbols for case in expr.args[:-1])
        put = series(build(sp.Eq, *pair) for pair in values.items())
        step = phrase("putting ", put, " gives", formula=relation(variable, self.edge.side, self.edge.strict, expr))
        derivation = replace(derivation, steps=(*self.steps, step), has_exits=has_exits)
        return Solution(variable, expr, provisos, theorem, Note(derivation))


def _compiled_value(solution: Solution[T], values: Values) -> Number:
    answer = solution.answer(dict(values), 17)
    if answer.side != solution.edge.side:
        warn(f"at some values the inequality limits {solution.variable} from the other side than in {solution}.")
    return answer.value


def _tied(domain: Domain, symbols: Iterable[sp.Symbol]) -> frozenset[sp.Symbol]:
    tied = set(symbols)
    for _ in domain.constraints:
        tied.update(*(c.free_symbols for c in domain.constraints if c.free_symbols & tied))
    return frozenset(tied)


def _question(theorem: Stated, x: sp.Symbol, aim: Aim, side: int | None) -> Question:
    inequality = theorem.renaming.inward(theorem.relation)
    tied = _tied(theorem.domain, inequality.free_symbols)
    domain = theorem.domain.without(*(y for y in theorem.domain.symbols if y not in tied))
    wholes = {c: c.args[0] for c in domain.constraints if c.has(x) and c.args[1:] == (sp.S.Integers,)}
    domain = replace(domain, constraints=tuple(c for c in domain.constraints if c not in wholes))
    domain = real_domain(inequality, domain)
    optima = tuple(map(theorem.renaming.inward, theorem.facts.optima))
    inequality = through(reopened(inequality, x, domain, optima), x, domain)[0]
    return Question(Problem(inequality, x, real_domain(inequality, domain)), aim, side, tuple(wholes.values()))


def solve_theorem(theorem: T, variable: sp.Symbol, side: Side | None, necessary: bool) -> Solution[T]:
    if not isinstance(side, str | None) or side not in _SIDES:
        raise UnknownName(f'the side is "least" or "greatest", not {side!r}.')
    if not isinstance(necessary, bool):
        raise SymboundsError(f"necessary must be True or False, not {necessary!r}.")
    role = theorem.domain.role(plain(variable))
    if theorem.kind == "lower" and role is not Role.NONE:
        aim = Aim.NOT_RULED_OUT
    else:
        aim = Aim.NECESSARY if necessary or theorem.kind == "lower" else Aim.SUFFICIENT
    solution = _solution(theorem, variable, aim, _SIDES[side])
    if aim is Aim.SUFFICIENT and role is Role.SAMPLE_SIZE and side is None:
        _warn_if_backwards(solution)
    return solution


def _warn_if_backwards(solution: Solution[T]) -> None:
    """Papers state a guarantee, R <= R_hat + g(n), where a sample size needs the demand g(n) <= epsilon."""
    theorem, x = solution.theorem, plain(solution.variable)
    if solution.derivation.side < 0 and theorem.setting is None and theorem.source is None:
        term = split(getattr(theorem.renaming.inward(theorem.relation), "gts", sp.S.Zero), x, sp.Add)[1]
        advice = f" For the size that makes its term small, solve {to_text(term)} <= epsilon." if term != 0 else ""
        warn(f"this relation limits {x} from above.{advice}")


def _inverted(theorem: Stated, x: sp.Symbol, aim: Aim, side: int | None) -> Inversion:
    question = _question(theorem, x, aim, side)
    try:
        return inversion(question)
    except Impossible:
        if (wider := uncapped(question)) is None or not (found := inversion(wider)).region[0].has_own(1):
            raise
        return found


@lru_cache(maxsize=512)
def _solution(theorem: T, variable: sp.Symbol, aim: Aim, side: int | None) -> Solution[T]:
    x, outward = plain(variable), theorem.renaming.outward
    question, found = _question(theorem, x, aim, side), _inverted(theorem, x, aim, side)
    needs = [c for c in question.problem.domain.inequalities() if c not in theorem.domain.inequalities()]
    edge, threshold = found.edge, found.threshold
    opening = (
        "it suffices that"
        if aim is Aim.SUFFICIENT
        else "it is necessary that"
        if theorem.kind == "lower"
        else "suppose that"
    )
    rewritings = tidied(found.steps, question.problem.domain)
    worded = (*theorem.steps, Step(opening, theorem.relation), *(step.map(outward) for step in rewritings))
    derivation = Derivation(aim, side, edge.side, edge.strict, worded, threshold.has_exits, bool(threshold.far))
    provisos = sp.Tuple(*map(outward, (*needs, *found.provisos)))
    return Solution(variable, outward(edge.value), provisos, theorem, Note(replace(derivation, proof=found.fact)))
