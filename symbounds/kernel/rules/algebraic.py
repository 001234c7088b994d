"""The algebraic rules of inference."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain, Range, gap, is_integer
from symbounds.expr.rebuild import build, substitute
from symbounds.kernel.algebra.bounds import limits, others, shadow, solved
from symbounds.kernel.algebra.lemmas import atoms_of
from symbounds.kernel.algebra.normal import cleared, normal, without_denominator
from symbounds.kernel.algebra.polynomial import coefficients, expanded, factors, product
from symbounds.kernel.algebra.signs import decided, evident, is_whole
from symbounds.kernel.algebra.solver import at_sight, entails, relevant, shows
from symbounds.kernel.proof import Goal, Inference, Stuck, compared, follows, narrowed, reduction, routine_reduction
from symbounds.kernel.rules.obligations import definedness, goals_for, negation, new_parts, regions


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
    """Normal forms of the expression and the constraints, without factors of known sign."""
    domains = _tidied(goal.domain)
    if not domains:
        return follows()
    (domain,) = domains
    # An equation can make a factor vanish throughout, and the goal would be lost with it.
    thin = any(isinstance(c, sp.Eq) for c in domain.constraints) or any(own.lo == own.hi for _, own in domain.ranges)
    expr = normal(goal.expr, domain) if thin else cleared(goal.expr, domain, goal.strict)
    return follows(given=[_trimmed(Goal(expr, goal.strict, domain))])


def _trimmed(goal: Goal) -> Goal:
    """The goal without the variables that it does not need: it is true of them all if their part is not empty."""
    domain = goal.domain
    for x in domain.symbols:
        if x not in goal.expr.free_symbols and not any(x in c.free_symbols for c in domain.constraints):
            domain = domain.without(x)
    return replace(goal, domain=domain)


def _separated(constraint: sp.Basic, domain: Domain) -> list[sp.Basic]:
    """What beats a maximum beats each of its arguments; likewise below a minimum."""
    if isinstance(constraint, Relational) and constraint.rel_op not in ("==", "!=") and constraint.has(sp.Max, sp.Min):
        for atom in (a for a in atoms_of(gap(constraint)) if isinstance(a, sp.Max | sp.Min)):
            parts = coefficients(gap(constraint), atom)
            rest, side = parts.pop(sp.S.One, sp.S.Zero), 1 if isinstance(atom, sp.Min) else -1
            if list(parts) == [atom] and shows(side * parts[atom], domain):
                return [compared(parts[atom] * arg + rest, constraint.rel_op.replace("<", ">")) for arg in atom.args]
    return [constraint]


def _tidied(domain: Domain) -> list[Domain]:
    separated = [part for constraint in domain.constraints for part in _separated(constraint, domain)]
    domain = replace(domain, constraints=tuple(dict.fromkeys(separated)))
    for constraint in domain.constraints:
        if not isinstance(constraint, Relational):
            continue
        rest = others(domain, constraint)
        tidy = _tidy(constraint, domain, rest)
        known = decided(tidy, rest)
        parts = [] if known is False else [rest] if known else narrowed(rest, tidy)
        if not parts:
            return []
        domain = parts[0]
    return [replace(domain, constraints=tuple(sorted(domain.constraints, key=sp.default_sort_key)))]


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
    return build(sp.Rel(slack, 0, relation, evaluate=False).func, *Goal(slack, False, rest).relation.args)


@reduction
def eliminate(goal: Goal, x: sp.Symbol, equation: Relational | None) -> Inference:
    """Substitutes the value that an equation of the domain, or a range of one point, gives `x`."""
    own = goal.domain.range(x)
    if equation is None and own.lo == own.hi:
        value = own.lo
    elif (
        isinstance(equation, sp.Eq)
        and equation in goal.domain.constraints
        and (found := solved(equation, x, goal.domain))
    ):
        value = found.value
    else:
        raise Stuck
    moved = [c for c in goal.domain.constraints if x in c.free_symbols and c != equation] + own.inequalities(x)
    rest = Goal(substitute(goal.expr, {x: value}), goal.strict, goal.domain.without(x))
    return follows(x, value, given=rest.where(*(_at(c, x, value) for c in moved)))


def _at(condition: sp.Basic, x: sp.Symbol, value: sp.Expr) -> sp.Basic:
    if not isinstance(condition, Relational):
        return substitute(condition, {x: value})
    return compared(substitute(gap(condition), {x: value}), condition.rel_op.replace("<", ">"))


@reduction
def name(goal: Goal, t: sp.Symbol, value: sp.Expr, x: sp.Symbol) -> Inference:
    """Changes variable from `x` to t = value."""
    if t in goal.domain.symbols or goal.expr.has(t) or value.has(t):
        raise Stuck
    signs = [compared(t, op) for sign, op in ((1, ">"), (-1, "<")) if shows(sign * value, goal.domain, True)]
    equation = build(sp.Eq, t, value)
    known = signs[:1] + [is_integer(t)] * is_whole(value, goal.domain)
    parts = [part for named in goal.where(equation, *known) for part in eliminate(named, x, equation).premises]
    return follows(t, value, given=parts, provided=definedness(value, goal.domain))


@reduction
def split(goal: Goal, expr: sp.Expr, relations: tuple[str, ...]) -> Inference:
    """Cases by the sign of any expression."""
    if relations not in ((">", "<="), (">=", "<"), (">", "==", "<")):
        raise Stuck
    parts = [part for relation in relations for part in goal.where(compared(expr, relation))]
    return follows(expr, given=parts, provided=_defined(expr, goal))


def _defined(expr: sp.Expr, goal: Goal) -> list[Goal]:
    """Goals that make `expr` defined wherever the goal's own expression and constraints are."""
    return [need for part in new_parts(expr, goal.domain, goal.expr) for need in definedness(part, goal.domain)]


@reduction
def branch(goal: Goal, constraint: sp.Basic) -> Inference:
    """Cases by the alternatives of a compound constraint."""
    if constraint not in goal.domain.constraints:
        raise Stuck
    parts = regions(others(goal.domain, constraint), constraint)
    return follows(constraint, given=[replace(goal, domain=part) for part in parts])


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
    parts = [Goal(goal.expr - part, goal.strict and not strict, goal.domain), Goal(part, strict, goal.domain)]
    return follows(given=parts, provided=_defined(part, goal))


@reduction
def logarithms(goal: Goal, left: sp.Expr) -> Inference:
    right = expanded(left - goal.expr)
    sides = [Goal(side, True, goal.domain) for side in (left, right)]
    main = goal.about(normal(sp.log(left) - sp.log(right), goal.domain))
    return follows(given=[main], provided=sides + _defined(left, goal))


@reduction
def exponentials(goal: Goal, left: sp.Expr) -> Inference:
    main = goal.about(build(sp.exp, left) - build(sp.exp, expanded(left - goal.expr)))
    return follows(given=[main], provided=_defined(left, goal))


@reduction
def powers(goal: Goal, left: sp.Expr, k: int) -> Inference:
    """If left >= 0 and left**k >= right**k, then left >= right."""
    if k < 1:
        raise Stuck
    main = goal.about(build(sp.Pow, left, sp.Integer(k)) - build(sp.Pow, expanded(left - goal.expr), sp.Integer(k)))
    sides = [Goal(left, False, goal.domain), *_defined(left, goal)]
    return follows(sp.Integer(k), given=[main], provided=sides)


@reduction
def contrapose(goal: Goal, constraint: Relational) -> Inference:
    """Wherever the goal would fail, so does one of its constraints."""
    if constraint not in goal.domain.constraints or constraint.rel_op in ("==", "!="):
        raise Stuck
    failing = compared(goal.expr, "<=" if goal.strict else "<")
    parts = [Goal.of(negation(constraint), part) for part in narrowed(others(goal.domain, constraint), failing)]
    return follows(constraint, given=parts)


@routine_reduction
def widen(goal: Goal, dropped: tuple[sp.Basic, ...]) -> Inference:
    """The goal holds even without some of the constraints."""
    domain = replace(goal.domain, constraints=tuple(c for c in goal.domain.constraints if c not in dropped))
    return follows(given=[replace(goal, domain=relevant(domain, goal.expr))])


@routine_reduction
def project(goal: Goal, x: sp.Symbol) -> Inference:
    """Forgets a variable that only the constraints mention, but for the room that it needs."""
    if x in goal.expr.free_symbols or not limits(x, goal.domain):
        raise Stuck
    rest = replace(goal, domain=goal.domain.without(x))
    return follows(given=rest.where(*shadow(x, goal.domain)))


@reduction
def strengthen(goal: Goal, fact: Relational, dropped: tuple[sp.Basic, ...]) -> Inference:
    """Proves a fact, and uses it in place of some constraints."""
    domain = replace(goal.domain, constraints=tuple(c for c in goal.domain.constraints if c not in dropped))
    parts = replace(goal, domain=domain).where(fact) + goals_for(fact, goal.domain)
    return follows(fact, given=parts, provided=_defined(gap(fact), goal))


@reduction
def generalise(goal: Goal, part: sp.Expr, t: sp.Symbol, facts: tuple[Relational, ...]) -> Inference:
    """Puts a new variable for a part, and keeps only some facts: stated of the variable, proved of the part."""
    proved = [substitute(fact, {t: part}) for fact in facts]
    needs = [need for side in (part, *map(gap, proved)) for need in _defined(side, goal)]
    given = abstracted(goal, part, t, t, facts) + [each for fact in proved for each in goals_for(fact, goal.domain)]
    return follows(t, part, given=given, provided=needs)


def abstracted(goal: Goal, part: sp.Expr, t: sp.Symbol, value: sp.Expr, facts: tuple[sp.Basic, ...]) -> list[Goal]:
    """The goal with `value`, a function of the new variable `t`, in place of `part`, given facts about `t`."""
    if t in goal.domain.symbols or any(thing.has(t) for thing in (goal.expr, part)):
        raise Stuck
    ranges = Domain(goal.domain.ranges).with_range(t, Range())
    constraints = [substitute(c, {part: value}) for c in goal.domain.constraints]
    return Goal(substitute(goal.expr, {part: value}), goal.strict, ranges).where(*constraints, *facts)
