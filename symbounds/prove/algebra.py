"""Tactics that reshape a goal: cases, factors, logarithms, powers, new variables, fewer constraints."""

from __future__ import annotations

import itertools

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import gap, is_strict
from symbounds.expr.functions import BinomialSum, kl
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.rebuild import substitute
from symbounds.expr.symbols import ordered
from symbounds.kernel.algebra.bounds import limits, solved
from symbounds.kernel.algebra.polynomial import coefficients, factors
from symbounds.kernel.algebra.probes import BITS, is_long, value
from symbounds.kernel.algebra.signs import decided, is_whole
from symbounds.kernel.algebra.solver import direction, shows
from symbounds.kernel.proof import Goal, Inequality, Reduction, fresh
from symbounds.kernel.rules import algebraic as rules
from symbounds.prove.move import THREE_WAYS, Move, Moves, cut, outer_atoms, parts
from symbounds.prove.samples import seeming_sign, signs, table


def equations(goal: Goal) -> Moves:
    """Substitutions that lose nothing."""
    for x, own in goal.domain.ranges:
        if own.lo == own.hi:
            yield Move(0, rules.eliminate, x, None)
    for equation in goal.equations:
        found = {x: limit.value for x in ordered(equation.free_symbols) if (limit := solved(equation, x, goal.domain))}
        for x in sorted(found, key=lambda x: (goal.domain.range(x).integer, sp.count_ops(found[x]))):
            yield Move(0, rules.eliminate, x, equation)


def bystanders(goal: Goal) -> Moves:
    """Variables that the expression lacks, and that their constraints only keep between limits."""
    for x in (x for x in goal.domain.symbols if x not in goal.expr.free_symbols):
        own = [c for c in goal.domain.constraints if x in c.free_symbols]
        unbounded = any(all(e.value.is_infinite for e in limits(x, goal.domain) if e.side == side) for side in (1, -1))
        are_limits = all(isinstance(c, Inequality) and solved(c, x, goal.domain) for c in own)
        if are_limits and (unbounded or not goal.domain.range(x).integer):
            yield Move(0, rules.project, x)


def corners(goal: Goal) -> Moves:
    """Cases in each of which some piecewise function is smooth, or some term has a normal form."""
    for constraint in goal.domain.constraints:
        if isinstance(constraint, sp.Or | sp.Not | sp.Implies):
            yield Move(0, rules.branch, constraint)
        elif isinstance(constraint, sp.Ne):
            yield cut(0, gap(constraint), THREE_WAYS)
    heads = (sp.Abs, sp.Max, sp.Min, sp.Piecewise, kl, sp.Pow, sp.binomial, BinomialSum)
    for atom in parts(goal.parts, *heads):
        yield from _corners_of(atom, goal)


def _corners_of(atom: sp.Expr, goal: Goal) -> Moves:
    x, domain = atom.args[0], goal.domain
    if isinstance(atom, sp.Abs):
        yield cut(0, x)
    elif isinstance(atom, sp.Max | sp.Min):
        yield cut(0, x - atom.args[1])
    elif isinstance(atom, sp.Piecewise):
        relations = (r for case in atom.args for r in sorted(case.cond.atoms(Relational), key=sp.default_sort_key))
        if (r := next((r for r in relations if decided(r, domain) is None), None)) is not None:
            two_ways = (">", "<=") if is_strict(r) else (">=", "<")
            yield cut(0, gap(r), two_ways if isinstance(r, Inequality) else THREE_WAYS)
    elif isinstance(atom, kl):
        yield from (cut(0, side) for side in (x, 1 - x) if not shows(side, domain, strict=True))
    elif isinstance(atom, sp.binomial):
        k = atom.args[1]
        yield from (cut(0, side, (">=", "<")) for side in (k, x - k) if not shows(side, domain))
    elif isinstance(atom, BinomialSum):
        yield from [cut(0, atom.args[1] - x, (">=", "<")), cut(0, atom.args[1])] * bool(x.is_Integer and x < 6)
    elif not atom.exp.is_Rational and not direction(x, domain, strict=True):
        yield cut(0, x, THREE_WAYS) if x != 0 else cut(0, atom.exp)


def by_factors(goal: Goal) -> Moves:
    powers = factors(goal.expr)[1]
    if sum(abs(k) for _, k in powers) < 2:
        return
    ranked = sorted(range(len(powers)), key=lambda i: sp.count_ops(powers[i][0]))
    steady = [(i, sign) for i in ranked if (sign := seeming_sign(powers[i][0], goal))]
    yield from (Move(0, rules.factorwise, *hints) for hints in steady[:1])
    if not steady:
        yield cut(0.2, powers[ranked[0]][0], THREE_WAYS)


def _sides(goal: Goal, group: sp.Expr, cost: float, rule: Reduction, *hints: int) -> Moves:
    """Sets a group of terms against the rest."""
    rest = goal.expr - group
    mine, theirs = seeming_sign(group, goal), seeming_sign(rest, goal)
    if mine is None or theirs is None:
        varying = [base for base, _ in factors(group if mine is None else rest)[1] if seeming_sign(base, goal) is None]
        yield from (cut(cost + 1, base, THREE_WAYS) for base in varying[:1])
    elif mine * theirs < 0:
        yield Move(cost, rule, group if mine > 0 else rest, *hints)
        for side in (group, rest):
            if 0 in signs(side, goal) and rule is rules.logarithms:
                yield from (cut(cost, base, THREE_WAYS) for base, _ in factors(side)[1] if 0 in signs(base, goal))


def by_logarithms(goal: Goal) -> Moves:
    atoms = [a for a in outer_atoms(goal.expr) if isinstance(a, sp.exp | sp.factorial)]
    atoms += [p for p in parts(goal.expr, sp.Pow) if p.exp.is_Rational and max(abs(p.exp.p), p.exp.q) > 24]
    if not atoms:
        return
    groups = [part * weight for part, weight in coefficients(goal.expr, *atoms).items()]
    if len(groups) == 2:
        yield from _sides(goal, groups[0], 2 * is_long(goal.expr), rules.logarithms)
    elif len(groups) > 2:
        positive = [group for group in groups if seeming_sign(group, goal) == 1]
        alone = len(positive) in (1, len(groups) - 1)
        yield from _sides(goal, sp.Add(*positive), 0.5 if alone else 2, rules.logarithms)


def by_exponentials(goal: Goal) -> Moves:
    terms = [term.as_coeff_Mul() for term in sp.Add.make_args(goal.expr)]
    if all(isinstance(part, sp.log) or not part.free_symbols for _, part in terms) and goal.expr.has(sp.log):
        yield Move(0, rules.exponentials, sp.Add(*(c * part for c, part in terms if c > 0)))


def by_powers(goal: Goal) -> Moves:
    roots = [a for a in outer_atoms(goal.expr) if a.is_Pow and a.exp.is_Rational and a.exp.q <= 4]
    if not roots:
        return
    terms = sp.Add.make_args(goal.expr)
    choices = (set(roots), *({root} for root in roots))
    groups = [sp.Add(*(term for term in terms if some.intersection(outer_atoms(term)))) for some in choices]
    if len(roots) > 1:
        groups.insert(0, sp.Add(*(term for term in terms if seeming_sign(term, goal) == 1)))
    simple = all(root.base.is_Symbol for root in roots)
    for i, group in enumerate(list(dict.fromkeys(groups))[:3]):
        yield from _sides(goal, group, i + (2 if simple else 0.3), rules.powers, int(max(r.exp.q for r in roots)))


def by_dropping(goal: Goal) -> Moves:
    """Leaves out the terms that hold some atom or variable, if they only help."""
    terms = sp.Add.make_args(goal.expr)
    for atom in outer_atoms(goal.expr) + ordered(goal.expr.free_symbols):
        group = sp.Add(*(term for term in terms if term.has(atom)))
        if group != goal.expr and seeming_sign(group, goal) == 1 and seeming_sign(goal.expr - group, goal) == 1:
            yield Move(1, rules.add, group, False)


def by_new_variable(goal: Goal) -> Moves:
    """Names a combination of variables, where that leaves fewer of them."""
    symbols = ordered(goal.expr.free_symbols)
    t = fresh("t", goal.expr, goal.domain)
    inner = [atom.args[0].as_coeff_Mul()[1] for atom in parts(goal.expr, sp.exp, sp.log, sp.LambertW, sp.sin, sp.cos)]
    for part in (part for part in inner if len(part.free_symbols) > 1 and part.is_Mul):
        for x in (x for x in symbols if x in part.args and not (part / x).has(x)):
            result = [base for base, _ in factors(substitute(goal.expr, {x: t * x / part}))[1] if base.has(t)]
            if len(sp.Mul(*result).free_symbols) < len(symbols):
                yield Move(0, rules.name, t, part, x)
                return
    for a, b in itertools.combinations(symbols[:4], 2):
        for k in (1, -1):
            if _is_homogeneous(goal, {a: 2, b: 2**k}):
                yield Move(0, rules.name, t, a / b**k, a)


def _is_homogeneous(goal: Goal, scales: dict[sp.Symbol, float]) -> bool:
    with precision(BITS):
        moved = [(p, p | {x: p[x] * scale for x, scale in scales.items()}) for p in table(goal).points[:5]]
        ratios = [r for p, q in moved if (r := value(goal.expr, q) / value(goal.expr, p)).is_finite()]
        return len(ratios) > 2 and all(ratio.overlaps(ratios[0]) for ratio in ratios)


def by_fewer_constraints(goal: Goal) -> Moves:
    for x in goal.domain.symbols:
        if x not in goal.expr.free_symbols:
            yield Move(0.2, rules.project, x)
    if awkward := tuple(filter(_is_awkward, goal.domain.constraints)):
        yield Move(0.2, rules.widen, awkward)


def _is_awkward(constraint: sp.Basic) -> bool:
    """Whether it is compound, or more than rational."""
    if not isinstance(constraint, Relational | sp.Contains):
        return True
    return bool(outer_atoms(sp.Add(*constraint.args) if constraint.is_Relational else constraint.args[0]))


def by_contraposition(goal: Goal) -> Moves:
    for constraint in goal.domain.constraints:
        if isinstance(constraint, Inequality):
            stuck = any(not solved(constraint, x, goal.domain) for x in constraint.free_symbols)
            if not goal.expr.free_symbols or (stuck and outer_atoms(gap(constraint))):
                yield Move(1 if goal.expr.free_symbols else 0.3, rules.contrapose, constraint)


def by_peeling(goal: Goal) -> Moves:
    """Treats a closed end of a variable apart: the first value of a count, above all."""
    counts = goal.expr.has(sp.factorial, sp.floor, sp.ceiling) or len(goal.expr.free_symbols) == 1
    for x in ordered(goal.expr.free_symbols):
        own = goal.domain.range(x)
        for limit in limits(x, goal.domain):
            if not limit.strict and (not own.integer or is_whole(limit.value, goal.domain)):
                cost = (0.4 if counts else 1.5) if own.integer else 2.5
                yield cut(cost + 0.5 * (limit.side < 0), limit.side * (x - limit.value))
