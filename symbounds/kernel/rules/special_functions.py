"""Rules that remove a special function, by its definition or by a classical bound on it."""

from __future__ import annotations

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import is_integer
from symbounds.expr.functions import BinomialSum, BinomialTail, declaration_of
from symbounds.expr.rebuild import build, instance, substitute
from symbounds.kernel.algebra.polynomial import coefficients, linear
from symbounds.kernel.algebra.signs import is_whole
from symbounds.kernel.proof import Goal, Inference, Stuck, compared, follows, fresh, reduction
from symbounds.kernel.rules.algebraic import abstracted
from symbounds.kernel.rules.obligations import definedness, negation, require_independent


@reduction
def unfold(goal: Goal, atom: sp.Expr) -> Inference:
    """A new variable for a rounding or an invertible function, with the relation that defines it."""
    x, t, function = atom.args[0], fresh("w", goal.expr, goal.domain), declaration_of(atom)
    if function and (way := function.rounds):
        facts: tuple[sp.Basic, ...] = (is_integer(t), compared(way * (t - x), ">="), compared(1 - way * (t - x), ">"))
    else:
        _, argument, within = _inverted(atom, t)
        facts = (*within.values(), compared(argument - x, "=="))
    return follows(t, atom, given=abstracted(goal, atom, t, t, facts), provided=definedness(atom, goal.domain))


def _inverted(atom: sp.Expr, y: sp.Expr) -> tuple[int, sp.Expr, dict[int, Relational]]:
    """A strictly monotone function's trend, where it takes the value y, and the limits on y from each side."""
    function = declaration_of(atom)
    if function is None or function.inverse is None:
        raise Stuck
    branch = function.branches[0]
    within = {side: compared(side * (y - end), ">" if strict else ">=") for end, side, strict in branch.values.limits}
    return branch.trend, instance(function.inverse, y), within


def bounded(goal: Goal, atom: sp.Expr, bound: sp.Expr, side: int, strictly: bool = False) -> tuple[Goal, list[Goal]]:
    """The goal with a bound for an atom that it is linear in, below it if `side` is 1; and the conditions for that."""
    weight, rest = linear(goal.expr, atom)
    conditions = [Goal(side * weight, strictly and goal.strict, goal.domain), *definedness(bound, goal.domain)]
    return Goal(weight * bound + rest, goal.strict and not strictly, goal.domain), conditions


@reduction
def undo(goal: Goal, atom: sp.Expr, side: int) -> Inference:
    """Compares a strictly monotone function with a level through its inverse. It is above the level if `side` is 1."""
    weight, rest = linear(goal.expr, atom)
    if abs(side) != 1:
        raise Stuck
    trend, argument, within = _inverted(atom, -rest / weight)
    # A level short of all the values leaves nothing to show. One beyond them must be ruled out.
    given = goal.about(side * trend * (atom.args[0] - argument)).where(*([within[side]] if side in within else []))
    given += [Goal.of(within[-side], goal.domain)] if -side in within else []
    return follows(atom, given=given, provided=[goal.needs(side * weight, strict=True)])


@reduction
def stirling(goal: Goal, atom: sp.factorial, terms: int) -> Inference:
    """For x > 0, the partial sums of Stirling's series lie on alternate sides of ln x!."""
    if not isinstance(atom, sp.factorial) or not 1 <= terms <= 3:
        raise Stuck
    x, r = atom.args[0], fresh("r", goal.expr, goal.domain)
    sums = [sp.S.Zero, 1 / (12 * x), 1 / (12 * x) - 1 / (360 * x**3)]
    sums.append(sums[-1] + 1 / (1260 * x**5))
    lo, hi = sums[terms // 2 * 2], sums[(terms - 1) // 2 * 2 + 1]
    value = sp.sqrt(2 * sp.pi * x) * build(sp.exp, x * sp.log(x) - x + r)
    facts = compared(r, ">"), compared(r - lo, ">"), compared(hi - r, ">")
    conditions = [goal.needs(x, strict=True), *definedness(x, goal.domain)]
    return follows(atom, value, r, lo, hi, given=abstracted(goal, atom, r, value, facts), provided=conditions)


@reduction
def tilt(goal: Goal, atom: sp.Expr, t: sp.Expr) -> Inference:
    """Weights the i-th term of a binomial sum by t**(i - k), which is at least 1, and sums over all i."""
    if not isinstance(atom, BinomialTail | BinomialSum | sp.binomial):
        raise Stuck
    (n, k, *p), single = atom.args, isinstance(atom, sp.binomial)
    whole = 1 - p[0] + p[0] * t if p else 1 + t
    if not is_whole(n, goal.domain) or (single and not is_whole(k, goal.domain)):
        raise Stuck
    bound = build(sp.Pow, whole, n) / build(sp.Pow, t, k)
    main, conditions = bounded(goal, atom, bound, -1)
    conditions += [goal.needs(t, strict=True), goal.needs(n if single else 1 - t)]
    return follows(t, build(sp.Le, atom, bound), given=[main], provided=conditions + definedness(t, goal.domain))


@reduction
def last_term(goal: Goal, atom: BinomialSum) -> Inference:
    """A binomial sum is at least its last term."""
    if not isinstance(atom, BinomialSum) or not all(is_whole(arg, goal.domain) for arg in atom.args):
        raise Stuck
    main, conditions = bounded(goal, atom, build(sp.binomial, *atom.args), 1)
    return follows(atom, given=[main], provided=conditions)


@reduction
def pascal(goal: Goal, atom: BinomialSum, side: int) -> Inference:
    """Induction along Phi(n, h) = Phi(n - 1, h) + Phi(n - 1, h - 1), from the edges of the domain."""
    if not isinstance(atom, BinomialSum) or len(set(atom.args)) != 2 or abs(side) != 1:
        raise Stuck
    n, h = atom.args
    if not all(x.is_Symbol and goal.domain.range(x).integer for x in (n, h)):
        raise Stuck
    require_independent(goal, n, h)
    weight, rest = linear(goal.expr, atom)
    level, earlier = -rest / weight, [{n: n - 1}, {n: n - 1, h: h - 1}]
    stated = [c for c in goal.domain.inequalities() if c.free_symbols & {n, h}]
    if not all(isinstance(c, Relational) for c in stated):
        raise Stuck
    inside = [substitute(c, step) for step in earlier for c in stated]
    step = Goal(side * (sp.Add(*(substitute(level, step) for step in earlier)) - level), False, goal.domain)
    edges = [part for i, c in enumerate(inside) for part in goal.where(*inside[:i], negation(c))]
    conditions = [goal.needs(side * weight, strict=True), goal.needs(n)]
    conditions += [need for thing in (goal.expr, *inside) for need in definedness(thing, goal.domain)]
    return follows(atom, given=step.where(*inside) + edges, provided=conditions)


@reduction
def telescope(goal: Goal, atom: sp.Sum, primitive: sp.Expr, side: int) -> Inference:
    """Bounds each term after the first by a difference of `primitive`, below it if `side` is 1."""
    i = fresh("i", goal.expr, goal.domain)
    term, first, last = _as_sum(atom, i)
    if not isinstance(atom, sp.Sum) or abs(side) != 1 or primitive.has(i):
        raise Stuck
    primitive = substitute(primitive, {atom.limits[0][0]: i})

    def at(expr: sp.Expr, place: sp.Expr) -> sp.Expr:
        return substitute(expr, {i: place})

    main, conditions = bounded(goal, atom, at(term, first) + at(primitive, last) - at(primitive, first), side)
    terms = over(goal.needs(side * (term - primitive + at(primitive, i - 1))), i, first + 1, last)
    conditions += [need for part in over(goal, i, first, last) for need in definedness(primitive, part.domain)]
    conditions.append(goal.needs(last - first))
    return follows(atom, given=[main, *terms], provided=conditions)


def _as_sum(atom: sp.Expr, i: sp.Symbol) -> tuple[sp.Expr, sp.Expr, sp.Expr]:
    """The term, in the index `i`, and the two ends of a finite sum."""
    if isinstance(atom, BinomialSum):
        return build(sp.binomial, atom.args[0], i), sp.S.Zero, atom.args[1]
    if not isinstance(atom, sp.Sum) or len(atom.limits) > 1 or any(end.is_infinite for end in atom.limits[0][1:]):
        raise Stuck
    index, first, last = atom.limits[0]
    return substitute(atom.function, {index: i}), first, last


def over(goal: Goal, i: sp.Symbol, first: sp.Expr, last: sp.Expr) -> list[Goal]:
    if not all(end == sp.oo or is_whole(end, goal.domain) for end in (first, last)):
        raise Stuck
    return goal.where(is_integer(i), compared(i - first, ">="), *[compared(last - i, ">=")] * (last != sp.oo))


@reduction
def termwise(goal: Goal, atoms: tuple[sp.Expr, ...]) -> Inference:
    """Compares sums over one range term by term. Each term takes an equal share of what stands outside them."""
    i, weights = fresh("i", goal.expr, goal.domain), coefficients(goal.expr, *atoms)
    rest = weights.pop(sp.S.One, sp.S.Zero)
    sums = {atom: _as_sum(atom, i) for atom in weights}
    whole = all(is_whole(atom.args[0], goal.domain) for atom in sums if isinstance(atom, BinomialSum))
    if len({found[1:] for found in sums.values()}) != 1 or not whole:
        raise Stuck
    _, first, last = next(iter(sums.values()))
    term = sp.Add(*(weights[atom] * found[0] for atom, found in sums.items())) + rest / (last - first + 1)
    some = [goal.needs(last - first)] * (goal.strict or rest != 0)
    return follows(given=over(goal.about(term), i, first, last), provided=some)


@reduction
def extend(goal: Goal, atom: sp.Sum, end: sp.Expr) -> Inference:
    """Bounds a sum by a longer one, whose further terms are not negative."""
    i = fresh("i", goal.expr, goal.domain)
    term, first, last = _as_sum(atom, i)
    if not isinstance(atom, sp.Sum) or end.has(i):
        raise Stuck
    longer = sp.Sum(term, (i, first, end))
    main, conditions = bounded(goal, atom, longer, -1)
    conditions += over(goal.needs(term), i, first, end)
    conditions += [goal.needs(end - last)] * (end != sp.oo)
    return follows(build(sp.Le, atom, longer), given=[main], provided=conditions)


@reduction
def truncate(goal: Goal, atom: sp.Sum) -> Inference:
    """What holds of every partial sum holds of a convergent series, unless it is strict."""
    if not isinstance(atom, sp.Sum) or len(atom.limits) > 1 or atom.limits[0][2] != sp.oo or goal.strict:
        raise Stuck
    (weight, rest), (index, first, _), last = (
        linear(goal.expr, atom),
        atom.limits[0],
        fresh("N", goal.expr, goal.domain),
    )
    partial = goal.about(weight * sp.Sum(atom.function, (index, first, last)) + rest)
    return follows(atom, given=over(partial, last, first, sp.oo))
