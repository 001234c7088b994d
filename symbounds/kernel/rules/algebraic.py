"""The algebraic rules of inference."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain, Range, gap, is_integer
from symbounds.expr.rebuild import build, substitute
from symbounds.kernel.algebra.bounds import shadow, solved
from symbounds.kernel.algebra.lemmas import atoms_of
from symbounds.kernel.algebra.normal import cleared, normal, without_denominator
from symbounds.kernel.algebra.polynomial import coefficients, expanded, factors, product
from symbounds.kernel.algebra.signs import decided, evident, is_whole
from symbounds.kernel.algebra.solver import at_sight, direction, entails, relevant, shows
from symbounds.kernel.proof import (
    Goal,
    Inequality,
    Inference,
    Stuck,
    compared,
    follows,
    narrowed,
    others,
    reduction,
    routine_reduction,
    sides,
)
from symbounds.kernel.rules.obligations import (
    cases,
    defined_beside,
    definedness,
    goals_for,
    negation,
)


@routine_reduction
def plain(goal: Goal) -> Inference:
    if not at_sight(goal.expr, goal.domain, goal.strict):
        raise Stuck
    return follows()


@reduction
def decide(goal: Goal, level: int, work: int) -> Inference:
    if not entails(goal.expr, goal.strict, goal.domain, level, work):
        raise Stuck
    return follows(sp.Integer(level))


@routine_reduction
def simplify(goal: Goal) -> Inference:
    """Normal forms of the expression and the constraints, without factors of known sign or variables to spare."""
    if (domain := _tidied(goal.domain)) is None:
        return follows()
    goal = replace(goal, domain=domain)
    # An equation can make a factor vanish throughout, and the goal would be lost with it.
    goal = goal.about(normal(goal.expr, domain) if goal.is_thin else cleared(goal.expr, domain, goal.strict))
    return follows(given=[replace(goal, domain=domain.without(*set(domain.symbols) - goal.parts.free_symbols))])


def _separated(constraint: sp.Basic, domain: Domain) -> list[sp.Basic]:
    """What beats a maximum beats each of its arguments; likewise below a minimum."""
    if isinstance(constraint, Inequality) and constraint.has(sp.Max, sp.Min):
        for atom in (a for a in atoms_of(gap(constraint)) if isinstance(a, sp.Max | sp.Min)):
            parts = coefficients(gap(constraint), atom)
            rest, side = parts.pop(sp.S.One, sp.S.Zero), 1 if isinstance(atom, sp.Min) else -1
            if list(parts) == [atom] and shows(side * parts[atom], domain):
                return [compared(parts[atom] * arg + rest, constraint.rel_op.replace("<", ">")) for arg in atom.args]
    return [constraint]


def _tidied(domain: Domain) -> Domain | None:
    """None if it turns out to be empty."""
    separated = [part for constraint in domain.constraints for part in _separated(constraint, domain)]
    domain = replace(domain, constraints=tuple(dict.fromkeys(separated)))
    for constraint in (c for c in domain.constraints if isinstance(c, Relational)):
        rest = others(domain, constraint)
        tidy = _tidy(constraint, domain, rest)
        known = decided(tidy, rest)
        parts = [] if known is False else [rest] if known else narrowed(rest, tidy)
        if not parts:
            return None
        domain = parts[0]
    return replace(domain, constraints=tuple(sorted(domain.constraints, key=sp.default_sort_key)))


def _tidy(constraint: Relational, domain: Domain, rest: Domain) -> Relational:
    relation = constraint.rel_op.replace("<", ">")
    if len(constraint.free_symbols) == 1 and (limit := solved(constraint, *constraint.free_symbols, domain)):
        (x,) = constraint.free_symbols
        return compared(x - limit.value, "==") if relation == "==" else limit.on(x)
    slack = without_denominator(gap(constraint), rest)
    if relation == ">" and slack.free_symbols and is_whole(slack, rest):
        slack, relation = slack - 1, ">="
    if relation == ">=" and evident(compared(slack, "<="), rest):
        relation = "=="
    return sp.Rel(*sides(slack), relation, evaluate=False)


@reduction
def eliminate(goal: Goal, x: sp.Symbol, equation: Relational | None) -> Inference:
    """Substitutes the value that an equation of the domain, or a range of one point, gives `x`."""
    own = goal.domain.range(x)
    if equation is None and own.lo == own.hi:
        value = own.lo
    elif equation in goal.equations and (found := solved(equation, x, goal.domain)):
        value = found.value
    else:
        raise Stuck
    moved = [c for c in goal.domain.constraints if x in c.free_symbols and c != equation] + own.inequalities(x)
    moved = [compared(gap(c), c.rel_op.replace("<", ">")) if isinstance(c, Relational) else c for c in moved]
    rest = Goal(substitute(goal.expr, {x: value}), goal.strict, goal.domain.without(x))
    return follows(x, value, given=rest.where(*(substitute(c, {x: value}) for c in moved)))


@reduction
def name(goal: Goal, t: sp.Symbol, value: sp.Expr, x: sp.Symbol) -> Inference:
    """Changes variable from `x` to t = value."""
    if t in goal.domain.symbols or goal.expr.has(t) or value.has(t):
        raise Stuck
    equation, side = build(sp.Eq, t, value), direction(value, goal.domain, strict=True)
    known = [compared(t, ">" if side > 0 else "<")] * abs(side) + [is_integer(t)] * is_whole(value, goal.domain)
    parts = [part for named in goal.where(equation, *known) for part in eliminate(named, x, equation).premises]
    return follows(t, value, given=parts, provided=definedness(value, goal.domain))


@reduction
def split(goal: Goal, expr: sp.Expr, relations: tuple[str, ...]) -> Inference:
    """Cases by the sign of any expression."""
    if relations not in ((">", "<="), (">=", "<"), (">", "==", "<")):
        raise Stuck
    parts = [part for relation in relations for part in goal.where(compared(expr, relation))]
    return follows(expr, given=parts, provided=defined_beside(goal, expr))


@reduction
def branch(goal: Goal, constraint: sp.Basic) -> Inference:
    """Cases by the alternatives of a compound constraint."""
    if constraint not in goal.domain.constraints:
        raise Stuck
    parts = [part for case in cases(constraint) for part in goal.dropping(constraint).where(*case)]
    return follows(constraint, given=parts)


@reduction
def factorwise(goal: Goal, index: int, sign: int) -> Inference:
    """One factor and the product of the rest have the same sign."""
    constant, powers = factors(goal.expr)
    base, k = powers[index]
    rest = product(constant, [*powers[:index], (base, k - 1 if k > 0 else k + 1), *powers[index:][1:]])
    if abs(sign) != 1 or index < 0:
        raise Stuck
    return follows(given=[goal.about(sign * base), goal.about(sign * rest)])


@reduction
def add(goal: Goal, part: sp.Expr, strict: bool) -> Inference:
    """A part and the rest are both at least 0. If the goal is strict, the part is when `strict`, or else the rest."""
    parts = [goal.needs(goal.expr - part, goal.strict and not strict), goal.needs(part, strict)]
    return follows(given=parts, provided=defined_beside(goal, part))


@reduction
def logarithms(goal: Goal, left: sp.Expr) -> Inference:
    right = expanded(left - goal.expr)
    positive = [goal.needs(side, strict=True) for side in (left, right)]
    main = goal.about(normal(sp.log(left) - sp.log(right), goal.domain))
    return follows(given=[main], provided=positive + defined_beside(goal, left))


@reduction
def exponentials(goal: Goal, left: sp.Expr) -> Inference:
    main = goal.about(build(sp.exp, left) - build(sp.exp, expanded(left - goal.expr)))
    return follows(given=[main], provided=defined_beside(goal, left))


@reduction
def powers(goal: Goal, left: sp.Expr, k: int) -> Inference:
    """If left >= 0 and left**k >= right**k, then left >= right."""
    if k < 1:
        raise Stuck
    main = goal.about(build(sp.Pow, left, sp.Integer(k)) - build(sp.Pow, expanded(left - goal.expr), sp.Integer(k)))
    return follows(sp.Integer(k), given=[main], provided=[goal.needs(left), *defined_beside(goal, left)])


@reduction
def contrapose(goal: Goal, constraint: Relational) -> Inference:
    """Wherever the goal would fail, so does one of its constraints."""
    if constraint not in goal.domain.constraints or not isinstance(constraint, Inequality):
        raise Stuck
    failing = compared(goal.expr, "<=" if goal.strict else "<")
    parts = [Goal.of(negation(constraint), part) for part in narrowed(others(goal.domain, constraint), failing)]
    return follows(constraint, given=parts)


@routine_reduction
def widen(goal: Goal, dropped: tuple[sp.Basic, ...]) -> Inference:
    """The goal holds even without some of the constraints."""
    return follows(given=[replace(goal, domain=relevant(others(goal.domain, *dropped), goal.expr))])


@routine_reduction
def project(goal: Goal, x: sp.Symbol) -> Inference:
    """Forgets a variable that only the constraints mention, but for the room that it needs."""
    if x in goal.expr.free_symbols:
        raise Stuck
    return follows(given=replace(goal, domain=goal.domain.without(x)).where(*shadow(x, goal.domain)))


@reduction
def strengthen(goal: Goal, fact: Relational, dropped: tuple[sp.Basic, ...]) -> Inference:
    """Proves a fact, and uses it in place of some constraints."""
    parts = goal.dropping(*dropped).where(fact) + goals_for(fact, goal.domain)
    return follows(fact, given=parts, provided=defined_beside(goal, gap(fact)))


@reduction
def generalise(goal: Goal, part: sp.Expr, t: sp.Symbol, facts: tuple[Relational, ...]) -> Inference:
    """Puts a new variable for a part, and keeps only some facts: stated of the variable, proved of the part."""
    proved = [substitute(fact, {t: part}) for fact in facts]
    given = abstracted(goal, part, t, t, facts) + [each for fact in proved for each in goals_for(fact, goal.domain)]
    return follows(t, part, given=given, provided=defined_beside(goal, part, *map(gap, proved)))


def abstracted(goal: Goal, part: sp.Expr, t: sp.Symbol, value: sp.Expr, facts: tuple[sp.Basic, ...]) -> list[Goal]:
    """The goal with `value`, a function of the new variable `t`, in place of `part`, given facts about `t`."""
    if t in goal.domain.symbols or any(thing.has(t) for thing in (goal.expr, part)):
        raise Stuck
    ranges = Domain(goal.domain.ranges).with_range(t, Range())
    constraints = [substitute(c, {part: value}) for c in goal.domain.constraints]
    return Goal(substitute(goal.expr, {part: value}), goal.strict, ranges).where(*constraints, *facts)
