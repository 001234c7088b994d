"""Proved facts, and the two kinds of rule that alone can make one.

A `rule` works forwards, from proved facts to a new one. A `reduction` works backwards, from a goal to subgoals, and
gives a proved fact once each of those has one. Either raises `Stuck` where it does not apply.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import InitVar, dataclass, replace
from functools import cached_property, lru_cache, update_wrapper
from typing import Generic, ParamSpec

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain, gap, is_real, is_strict
from symbounds.expr.errors import DomainError
from symbounds.expr.rebuild import build
from symbounds.expr.steps import Step

Arguments = ParamSpec("Arguments")

TRUSTED = ("symbounds.kernel.", "symbounds.orders.deciding.", "symbounds.orders.expansion.")
RULES: dict[str, Reason] = {}
_SEAL = object()

Inequality = sp.Gt | sp.Ge | sp.Lt | sp.Le
UNREAL = (sp.nan, sp.zoo, sp.I)


class Stuck(Exception):
    """A rule does not apply. That says nothing about the claim."""


@dataclass(frozen=True, eq=False)
class Fact:
    """What a forward rule asserts: the conclusion is defined and true wherever the hypotheses of the domain are.

    It follows from the `premises`, with the `terms` for the rule's letters, and given the `source` if one is cited.
    The side `conditions` are routine. The `working` of a rule that makes many rewritings is only for a reader.
    """

    conclusion: sp.Basic
    domain: Domain
    terms: tuple[sp.Basic, ...] = ()
    premises: tuple[Proved, ...] = ()
    conditions: tuple[Proved, ...] = ()
    source: str | None = None
    working: tuple[Step, ...] = ()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Proved(Fact):
    """A fact that a `rule` has made. A step of a backward proof has its `goal`, and supposes that to be defined."""

    seal: InitVar[object]
    rule: Reason
    goal: Goal | None = None

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only a rule of the kernel makes a proved fact.")

    @property
    def hypotheses(self) -> tuple[sp.Basic, ...]:
        """The conditions under which the conclusion holds."""
        return tuple(self.domain.conditions())

    @cached_property
    def citations(self) -> tuple[str, ...]:
        """The sources that the proof takes on trust."""
        return tuple(dict.fromkeys(step.source for step in self.walk() if step.source is not None))

    def walk(self, seen: set[Proved] | None = None) -> Iterator[Proved]:
        """Every step once, each after those that it rests on."""
        seen = set() if seen is None else seen
        if self not in seen:
            seen.add(self)
            for part in self.conditions + self.premises:
                yield from part.walk(seen)
            yield self

    def __repr__(self) -> str:
        return f"{self.domain} |- {self.conclusion}"


class Reason:
    """A member of `RULES`, which enumerates them. A reader needs no word on a `routine` one."""

    routine = False

    def __init__(self, function: Callable[..., object]) -> None:
        self.name = function.__name__
        if not function.__module__.startswith(TRUSTED) or self.name in RULES:
            raise TypeError(f"{self.name} is not a new rule of the kernel.")
        RULES[self.name] = self
        update_wrapper(self, function)  # type: ignore[arg-type]

    def __reduce__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return self.name


class Rule(Reason, Generic[Arguments]):
    def __init__(self, function: Callable[Arguments, Fact]) -> None:
        super().__init__(function)
        self._function = function

    def __call__(self, *args: Arguments.args, **keywords: Arguments.kwargs) -> Proved:
        return Proved(**vars(self._function(*args, **keywords)), seal=_SEAL, rule=self)


class Reduction(Reason):
    """Its function takes a goal and any hints at all, and is sound whatever they are."""

    def __init__(self, function: Callable[..., Inference]) -> None:
        super().__init__(function)
        self._function = lru_cache(maxsize=1024)(function)

    def __call__(self, goal: Goal, *hints: Hashable) -> Inference:
        return self._function(goal, *hints)

    def prove(self, goal: Goal, hints: tuple[Hashable, ...], proofs: Mapping[Goal, Proved]) -> Proved:
        inference = self(goal, *hints)
        parts = proofs_of(inference.premises, proofs), proofs_of(inference.conditions, proofs)
        domain = replace(goal.domain, constraints=(*goal.domain.constraints, is_real(goal.expr)))
        return Proved(goal.relation, domain, inference.terms, *parts, seal=_SEAL, rule=self, goal=goal)


class _RoutineRule(Rule[Arguments]):
    routine = True


class _RoutineReduction(Reduction):
    routine = True


rule, reduction = Rule, Reduction
routine_rule, routine_reduction = _RoutineRule, _RoutineReduction


def proofs_of(goals: Iterable[Goal], proofs: Mapping[Goal, Proved]) -> tuple[Proved, ...]:
    found = {goal: proofs.get(goal) for goal in goals}
    if not all(isinstance(proof, Proved) and proof.goal == goal for goal, proof in found.items()):
        raise Stuck
    return tuple(proofs[goal] for goal in found)


@dataclass(frozen=True)
class Goal:
    """`expr` is at least 0, or above 0 if strict, at every point of the domain where it is defined.

    A point belongs to the domain if every constraint is defined and true there.
    """

    expr: sp.Expr
    strict: bool
    domain: Domain

    @classmethod
    def of(cls, relation: Relational, domain: Domain) -> Goal:
        return cls(gap(relation), is_strict(relation), domain)

    @classmethod
    def empty(cls, domain: Domain) -> Goal:
        """The domain has no point."""
        return cls(sp.S.NegativeOne, False, domain)

    def about(self, expr: sp.Expr) -> Goal:
        return replace(self, expr=expr)

    def needs(self, expr: sp.Expr, strict: bool = False) -> Goal:
        """Another inequality on the same domain."""
        return Goal(expr, strict, self.domain)

    def dropping(self, *constraints: sp.Basic) -> Goal:
        return replace(self, domain=others(self.domain, *constraints))

    def where(self, *conditions: sp.Basic) -> list[Goal]:
        """This goal on a part of its domain; nothing if that part is plainly empty."""
        return [replace(self, domain=part) for part in narrowed(self.domain, *conditions)]

    @property
    def parts(self) -> sp.Tuple:
        """The expression and the constraints."""
        return sp.Tuple(self.expr, *self.domain.constraints)

    @property
    def equations(self) -> list[sp.Eq]:
        return [c for c in self.domain.constraints if isinstance(c, sp.Eq)]

    @property
    def is_thin(self) -> bool:
        """Whether a constraint or a range leaves some variable no room."""
        return bool(self.equations) or any(own.lo == own.hi for _, own in self.domain.ranges)

    @property
    def relation(self) -> Relational:
        return build(sp.Gt if self.strict else sp.Ge, *sides(self.expr))


def sides(expr: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """A and B in A - B, where B has the terms that are written with a minus sign."""
    right = -sp.Add(*(term for term in sp.Add.make_args(expr) if term.as_coeff_Mul()[0] < 0))
    return expr + right, right


def narrowed(domain: Domain, *conditions: sp.Basic) -> list[Domain]:
    """The domain under more conditions; nothing if that is plainly empty."""
    if any(condition.has(*UNREAL) for condition in conditions):
        raise Stuck
    try:
        return [domain.assuming(*conditions)]
    except DomainError:
        return []
    except ValueError:  # Python will not print an end of thousands of digits, even in a message that nobody reads
        raise Stuck from None


def restricted(domain: Domain, *conditions: sp.Basic) -> Domain:
    """The domain under more conditions. Raises `Stuck` if they plainly leave nothing."""
    for part in narrowed(domain, *conditions):
        return part
    raise Stuck


def narrowed_if_possible(domain: Domain, *conditions: sp.Basic) -> Domain:
    """The domain under more conditions, or as it is if they plainly leave nothing."""
    return next(iter(narrowed(domain, *conditions)), domain)


def others(domain: Domain, *dropped: sp.Basic) -> Domain:
    """The domain without some constraints."""
    return replace(domain, constraints=tuple(c for c in domain.constraints if c not in dropped))


def is_unbounded(expr: sp.Expr) -> bool:
    """Whether an infinity is among its terms or factors. SymPy's `is_infinite` is slow to say no."""
    return any(map(is_unbounded, expr.args)) if expr.is_Add or expr.is_Mul else bool(expr.is_Atom and expr.is_infinite)


def compared(expr: sp.Expr, relation: str) -> Relational:
    """`expr` in a relation to zero."""
    if expr.has(*UNREAL):
        raise Stuck
    return sp.Rel(expr, sp.S.Zero, relation, evaluate=False)


def fresh(name: str, *taken: sp.Basic | Domain) -> sp.Symbol:
    """A symbol that none of the formulas and domains uses."""
    used = {x.name for t in taken for x in (t.symbols if isinstance(t, Domain) else t.atoms(sp.Symbol))}
    return next(sp.Symbol(n) for n in (name, *(f"{name}_{i}" for i in range(1, len(used) + 2))) if n not in used)


@dataclass(frozen=True)
class Inference:
    """What a reduction asserts: its goal follows from the `premises` and the routine side `conditions`."""

    terms: tuple[sp.Basic, ...] = ()
    premises: tuple[Goal, ...] = ()
    conditions: tuple[Goal, ...] = ()

    @property
    def subgoals(self) -> tuple[Goal, ...]:
        return self.premises + self.conditions


def follows(*terms: sp.Basic, given: Iterable[Goal] = (), provided: Iterable[Goal] = ()) -> Inference:
    inference = Inference(terms, tuple(dict.fromkeys(given)), tuple(dict.fromkeys(provided)))
    if any(goal.expr.has(*UNREAL) or is_unbounded(goal.expr) for goal in inference.subgoals):
        raise Stuck
    return inference
