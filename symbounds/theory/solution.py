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
from symbounds.expr.steps import Step, phrase
from symbounds.expr.symbols import Spelled, plain
from symbounds.expr.terms.quantities import symbols_within
from symbounds.expr.terms.twins import for_sympy
from symbounds.invert.agreement import agreement
from symbounds.invert.answers import uncapped
from symbounds.invert.solve import Aim, Inversion, Question, inversion, real_domain
from symbounds.kernel.proof import Proved
from symbounds.kernel.solving.regions import Edge, negation, relation
from symbounds.kernel.solving.solution_sets import Problem
from symbounds.kernel.solving.terms import split
from symbounds.optimize.solving import closure, reopened, through
from symbounds.prove.wording import steps_of, tidied
from symbounds.theory.arguments import Given, Number, Value, Values
from symbounds.theory.inputs import check_values, warn
from symbounds.theory.settings import SETTINGS
from symbounds.theory.statements.base import Statement, normal_conditions
from symbounds.theory.statements.stated import Stated, putting
from symbounds.theory.values import Answer, answer, as_necessary, certifying, intervals
from symbounds.typeset.printing import to_text
from symbounds.typeset.writers import Steps

if TYPE_CHECKING:
    from symbounds.numeric.compile import Compiled

# A `Theorem`, whose module imports this one.
T = TypeVar("T", bound=Stated)
Side = Literal["least", "greatest"]

_SIDES = {None: None, "least": 1, "greatest": -1}


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Statement, Generic[T]):
    """A threshold for `variable`: an end of the set on which the relation of its `theorem` holds."""

    variable: sp.Symbol
    theorem: T
    aim: Aim
    # The side that the user chose, if any, and that of the formula: 1 if the variable is at least the threshold.
    asked: int | None
    side: int
    strict: bool
    # If it has exits, its first cases are those in which every value will do. They are shown only as conditions.
    complete_expr: sp.Expr
    has_exits: bool
    # What the derivation needs beyond the theorem's own conditions. In a window, its far end is one of them.
    provisos: tuple[sp.Basic, ...]
    is_window: bool
    derivation: tuple[Step, ...]
    relaxed: bool = False
    # The kernel's fact about the formula as it was derived, in plain symbols.
    proof: Proved | None = field(default=None, compare=False)

    formula_symbols = property(lambda self: self.theorem.formula_symbols)
    label = property(lambda self: self.theorem.label)
    log_name = property(lambda self: self.theorem.log_name)
    spellings = property(lambda self: self.theorem.spellings)
    _formulas = property(lambda self: self.theorem._formulas)

    @property
    def steps(self) -> Steps:
        """The derivation, from the theorem to the threshold."""
        return Steps(self.derivation, self.spellings)

    @property
    def _exits(self) -> tuple[sp.Basic, ...]:
        return self.complete_expr.args[:-1] if self.has_exits and self.complete_expr.is_Piecewise else ()

    @property
    def _formula(self) -> sp.Expr:
        return self.complete_expr.args[-1].expr if self._exits else self.complete_expr

    @property
    def expr(self) -> sp.Expr:
        """The right side of `relation`, unrounded."""
        return for_sympy(self._formula, self.spellings)

    @property
    def relation(self) -> sp.Basic:
        """The threshold as an inequality. The far end of a window is among the `conditions`."""
        return relation(self.variable, self.side, self.strict, self._formula)

    @property
    def far_ends(self) -> tuple[sp.Basic, ...]:
        """Those of the `conditions` that close a window."""
        faces = "<" if self.side > 0 else ">"
        ends = (c for c in self.provisos if c.is_Relational and c.lhs == self.variable and faces in c.rel_op)
        return tuple(c for c in ends if self.is_window and self.variable not in c.rhs.free_symbols)

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """The theorem's conditions, what its formula needs to be real, and each sign that had to be assumed."""
        cases = [negation(case.cond) for case in self._exits]
        return normal_conditions([*self.theorem.conditions, *self.provisos, *cases])

    @property
    def guarantee(self) -> Literal["sufficient", "necessary"]:
        """Whether `relation` implies the theorem's relation, or is implied by it."""
        return "sufficient" if self.aim is Aim.SUFFICIENT else "necessary"

    @cached_property
    def domain(self) -> Domain:
        return self.theorem.domain.assuming(*map(self.renaming.inward, self.provisos))

    @property
    def given_domain(self) -> Domain:
        return self.domain.without(plain(self.variable))

    @cached_property
    def edge(self) -> Edge:
        return Edge(self.side, self.renaming.inward(self.complete_expr), self.strict)

    @cached_property
    def parameters(self) -> frozenset[sp.Symbol]:
        """The plain symbols that need a value: those of the formula, and those that a condition ties to them."""
        return _tied(self.theorem.domain, map(plain, self.formula_symbols)) - {plain(self.variable)}

    @property
    def statement(self) -> sp.Basic:
        return sp.And(self.relation, *self.far_ends, evaluate=False) if self.far_ends else self.relation

    def _sympystr(self, printer: object) -> str:
        """With no symbol left but the unknown, a window is shown in numbers, and so is any interval beside it."""
        if not self.parameters and self.guarantee == "sufficient":
            with suppress(SymboundsError):
                found = self.answer({}, digits=18)
                if (others := found.others()) or self.far_ends or found.side != self.side:
                    return found.summary + (f" (the inequality also holds for {others})" if others else "")
        return to_text([self.relation, *self.far_ends] if self.far_ends else self.relation)

    def _remarks(self) -> dict[str, Iterable[sp.Basic]]:
        return {f"{self.guarantee} for": [c for c in self.conditions if c not in self.far_ends]}

    def _quantity(self, domain: Domain) -> tuple[sp.Expr, Domain]:
        return self.complete_expr, domain.without(plain(self.variable))

    def value(self, given: Given | None = None, /, *, digits: int = 15, **keywords: Value) -> Number:
        """The certified threshold: an `int` on the safe side for a count, else an `mpmath.mpf` of `digits` digits.

        A vacuous result comes with a `SymboundsWarning`, and so does one that is only an end of a window, or is on the
        other side than the formula's. A request that nothing satisfies raises.
        """
        found = self.answer(self._values(given, keywords), digits)
        if found.warning:
            warn(found.warning)
        return found.value

    def intervals(
        self, given: Given | None = None, /, *, digits: int = 15, **keywords: Value
    ) -> list[tuple[Number | float, Number | float]]:
        """Every value at which the relation and its conditions hold, as sorted (low, high) pairs.

        The ends are `int` for a count, and `math.inf` stands for no end. An end is listed even if it is not attained.
        """
        values = self._values(given, keywords)
        work = partial(intervals, self._question, values, digits)
        return certifying(work, self._allowed, self._needed(values), values, digits)

    def answer(self, values: Values, digits: int) -> Answer:
        """The threshold at exact values of plain symbols, with all that is known of it."""
        setting = self.theorem.setting
        is_error_rate = bool(setting and SETTINGS[setting].is_error_rate)
        work = partial(answer, self._question, self.side, values, digits, is_error_rate)
        found = certifying(work, self._allowed, self._needed(values), values, digits)
        return as_necessary(found) if self.relaxed and self.guarantee == "necessary" else found

    def _needed(self, values: Values) -> frozenset[sp.Symbol]:
        """The symbols that must have a value, if these have one."""
        self.theorem.require_constants()
        if (x := plain(self.variable)) in values:
            raise SymboundsError(f"{x} is what was solved for, so it cannot be given too.")
        extra = values.keys() - self.parameters
        return self.parameters | _tied(self.theorem.domain, extra) if extra else self.parameters

    @cached_property
    def _allowed(self) -> Domain:
        """Where the given symbols must lie."""
        x = plain(self.variable)
        return self.theorem.domain.without(x).assuming(*self._question.problem.domain.without(x).conditions())

    @cached_property
    def _question(self) -> Question:
        """What the numbers are to answer. Those of a relaxed solution come from its own formula."""
        x, inward = plain(self.variable), self.renaming.inward
        question = _question(self.theorem, x, self.aim, self.asked)
        if not self.relaxed:
            return question
        domain = question.problem.domain.assuming(*(inward(c) for c in self.provisos if c not in self.far_ends))
        if self.guarantee == "necessary":
            # The conditions on the unknown say where the theorem applies, and do not raise a necessary value.
            own = domain.range(x)
            start = min(own.lo, sp.S.One if own.integer else sp.S.Zero)
            domain = domain.without(x).with_range(x, Range(start, lo_open=start.is_infinite, integer=own.integer))
        wholes = question.wholes if self.guarantee == "sufficient" else ()
        condition = sp.And(self.edge.on(x), *map(inward, self.far_ends), evaluate=not self.far_ends)
        return Question(Problem(condition, x, domain), Aim.SUFFICIENT, self.side, wholes)

    def lambdify(self, *, log: bool = False, invalid: Literal["raise", "nan"] = "raise") -> Compiled:
        """`value` as a function of keyword scalars and arrays. A count is rounded to its safe side."""
        from symbounds.numeric.compile import Rounding, compile_function

        self.theorem.require_constants()
        agreed = agreement(self._question)
        edge, range_, rounding = agreed.edge, self._question.problem.domain.range(plain(self.variable)), None
        if range_.integer:
            safe: Literal["up", "down"] = "up" if (edge.side > 0) == (self.guarantee == "sufficient") else "down"
            least = range_.lo if self.aim is not Aim.NOT_RULED_OUT else min(range_.lo, 1)
            least = int(least) if range_.lo.is_finite else None
            rounding = Rounding("ceil" if edge.side > 0 else "floor", safe, edge.strict, least)
        elif self.aim is Aim.NOT_RULED_OUT and edge.side > 0 and range_.lo == 0:
            # A lower bound that is negative rules nothing out.
            edge = replace(edge, value=build(sp.Max, sp.S.Zero, edge.value))
        # A test that mentions a parameter makes it an argument, which the formula may not.
        absent = self.parameters - sp.Tuple(edge.value, *agreed.tests).free_symbols
        mentions = [c for y in absent for c in self._allowed.range(y).conditions(y)[:1]]
        tests = sp.And(*agreed.tests, *mentions, evaluate=len(agreed.tests) + len(mentions) < 2)
        expr = edge.value if tests is sp.true else build(sp.Piecewise, (edge.value, tests))
        domain = replace(self._allowed, constraints=(*self._allowed.constraints, *agreed.needed))
        return compile_function(expr, domain, rounding, self._compiled_value, log=log, invalid=invalid)

    def _compiled_value(self, values: Values, digits: int = 17) -> Number:
        found = self.answer(dict(values), digits)
        if found.side != self.side:
            warn(f"at some values the inequality limits {self.variable} from the other side than in {self}.")
        return found.value

    def relax(self, near: Given | None = None) -> Solution[T]:
        """An elementary formula, proved to lie on the safe side. `near`, a mapping of values, asks for the textbook
        shape, with its constants tuned to that point."""
        from symbounds.invert.relax import relax
        from symbounds.optimize.choices import choice

        point = None if near is None else self._values(near, {})
        check_values(self.domain, point or {})
        if self.relaxed and near is None:
            return self
        x, outward = plain(self.variable), self.renaming.outward
        exact = _solution(self.theorem, self.variable, self.aim, self.asked)
        inverted = _inverted(_question(self.theorem, x, self.aim, self.asked))
        found = relax(inverted, point, partial(choice, point))
        if (found.edge, found.provisos) == (inverted.edge, inverted.provisos):
            return exact
        formula = found.edge.value.args[-1].expr if found.has_exits else found.edge.value
        steps = steps_of(found.fact, [inverted.fact], replace(found.edge, value=formula).on(x))
        needs = (c for c in exact.provisos if c not in map(outward, inverted.provisos))
        return replace(
            exact,
            strict=found.edge.strict,
            complete_expr=outward(found.edge.value),
            has_exits=found.has_exits,
            provisos=(*needs, *map(outward, found.provisos)),
            derivation=(*exact.derivation, *(step.map(outward) for step in steps)),
            relaxed=True,
            proof=found.fact,
        )

    @property
    def _origin(self) -> sp.Basic:
        return self.relation if self.relaxed else self.theorem.relation

    def _substituted(self, values: Values) -> Solution[T]:
        """An exact solution is solved again, so that no sign that it assumed can outlive the values."""
        variable = substitute(self.variable, values)
        others = sp.Tuple(*(value for x, value in values.items() if x != self.variable))
        if not variable.is_Symbol or variable in symbols_within(others):
            raise SymboundsError(f"{self.variable} is what was solved for. It can be renamed, but not given or used.")
        theorem = self.theorem._substituted(values)
        if not self.relaxed:
            again = _solution(theorem, variable, self.aim, self.asked)
            is_plain = not any(s.provisos or s.complete_expr.has(sp.Piecewise) for s in (self, again))
            # A formula that assumed nothing still holds, and often reads better with the values put in.
            is_kept = is_plain and (again.side, again.strict) == (self.side, self.strict)
            if not is_kept or len(to_text(again.expr)) <= len(to_text(substitute(self.complete_expr, values))):
                return again
        provisos = tuple(c for c in self._conditions_after(self.provisos, values) if c not in theorem.conditions)
        expr = substitute(self.complete_expr, values)
        # A case that numbers have decided is no condition any more.
        has_exits = bool(self._exits) and expr.is_Piecewise and all(case.cond.free_symbols for case in expr.args[:-1])
        step = phrase(putting(values), " gives", formula=relation(variable, self.side, self.strict, expr))
        result = replace(self, variable=variable, theorem=theorem, derivation=(*self.derivation, step))
        return replace(result, complete_expr=expr, has_exits=has_exits, provisos=provisos)

    def _amended(self, needs: list[sp.Basic], spellings: list[Spelled]) -> Solution[T]:
        return replace(self, theorem=self.theorem._amended(needs, spellings))


def solve_theorem(theorem: T, variable: sp.Symbol, side: Side | None, necessary: bool) -> Solution[T]:
    if not isinstance(side, str | None) or side not in _SIDES:
        raise UnknownName(f'the side is "least" or "greatest", not {side!r}.')
    if not isinstance(necessary, bool):
        raise SymboundsError(f"necessary must be True or False, not {necessary!r}.")
    x, aim = plain(variable), Aim.NECESSARY if necessary else Aim.SUFFICIENT
    if theorem.domain.role(x) is Role.NONE and (theorem.kind == "lower" or theorem.is_guarantee):
        aim = Aim.NECESSARY
    elif theorem.kind == "lower":
        aim = Aim.NOT_RULED_OUT
        # A failure rules out the harder values, and says nothing of the easier ones.
        if side and _SIDES[side] != _solution(theorem, variable, aim, None).side:
            raise Impossible(f"this lower bound gives no {side} {x}. It limits {x} on the other side.")
    solution = _solution(theorem, variable, aim, _SIDES[side])
    is_size = aim is Aim.SUFFICIENT and theorem.domain.role(x) is Role.SAMPLE_SIZE
    if is_size and solution.side < 0 and not (side or theorem.setting or theorem.source):
        # Papers state a guarantee, R <= R_hat + g(n), where a sample size needs the demand g(n) <= epsilon.
        term = split(getattr(theorem.renaming.inward(theorem.relation), "gts", sp.S.Zero), x, sp.Add)[1]
        advice = f" For the size that makes its term small, solve {to_text(term)} <= epsilon." if term != 0 else ""
        warn(f"this relation limits {x} from above.{advice}")
    return solution


@lru_cache(maxsize=512)
def _solution(theorem: T, variable: sp.Symbol, aim: Aim, side: int | None) -> Solution[T]:
    question, outward = _question(theorem, plain(variable), aim, side), theorem.renaming.outward
    found, domain = _inverted(question), question.problem.domain
    needs = [c for c in domain.inequalities() if c not in theorem.domain.inequalities()]
    supposing = "it is necessary that" if theorem.kind == "lower" else "suppose that"
    opening = Step("it suffices that" if aim is Aim.SUFFICIENT else supposing, theorem.relation)
    return Solution(
        variable,
        theorem,
        aim,
        asked=side,
        side=found.edge.side,
        strict=found.edge.strict,
        complete_expr=outward(found.edge.value),
        has_exits=found.threshold.has_exits,
        provisos=tuple(map(outward, (*needs, *found.provisos))),
        is_window=bool(found.threshold.far),
        derivation=(*theorem.steps, opening, *(step.map(outward) for step in tidied(found.steps, domain))),
        proof=found.fact,
    )


def _question(theorem: Stated, x: sp.Symbol, aim: Aim, side: int | None) -> Question:
    inequality = theorem.renaming.inward(theorem.relation)
    tied = _tied(theorem.domain, inequality.free_symbols)
    domain = theorem.domain.without(*(y for y in theorem.domain.symbols if y not in tied))
    wholes = {c: c.args[0] for c in domain.constraints if c.has(x) and c.args[1:] == (sp.S.Integers,)}
    domain = replace(domain, constraints=tuple(c for c in domain.constraints if c not in wholes))
    domain = real_domain(inequality, domain)
    optima = tuple(map(theorem.renaming.inward, theorem.optima))
    condition, _, is_exact = through(reopened(inequality, x, domain, optima), x, domain)
    if ties := (*map(theorem.renaming.inward, theorem.ties), *[inequality] * (not is_exact)):
        weak = closure(condition, x)
        condition, ties = (condition, (weak, *ties)) if aim is Aim.SUFFICIENT else (weak, ())
    return Question(Problem(condition, x, real_domain(condition, domain)), aim, side, tuple(wholes.values()), ties)


def _tied(domain: Domain, symbols: Iterable[sp.Symbol]) -> frozenset[sp.Symbol]:
    """These symbols, and those that a chain of conditions links to them."""
    tied = set(symbols)
    for _ in domain.constraints:
        tied.update(*(c.free_symbols for c in domain.constraints if c.free_symbols & tied))
    return frozenset(tied)


def _inverted(question: Question) -> Inversion:
    """If no epsilon or delta below 1 will do, the vacuous threshold beyond it."""
    try:
        return inversion(question)
    except Impossible:
        if (wider := uncapped(question)) is None or not (found := inversion(wider)).region[0].has_own(1):
            raise
        return found
