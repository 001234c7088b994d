"""Takes a free parameter out of a theorem: at its best value, or for all of its values."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import sympy as sp

from symbounds.expr.domain import Domain, conjuncts, gap, is_strict
from symbounds.expr.errors import Impossible, SymboundsError
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import Step, phrase, series
from symbounds.expr.symbols import ordered, plain
from symbounds.expr.terms.nodes import Exists, Extremum, Infimum, Supremum, Worded
from symbounds.expr.terms.quantities import every_symbol, opened, symbols_within
from symbounds.kernel.algebra.calculus import trend
from symbounds.kernel.proof import Proved
from symbounds.kernel.rules.obligations import holds_throughout
from symbounds.kernel.solving.regions import negation
from symbounds.kernel.solving.terms import split
from symbounds.optimize.closing import attained, closed, solved_extremum
from symbounds.optimize.ranges import extremum_over, nested_extremum
from symbounds.optimize.solving import through
from symbounds.prove.decide import proves
from symbounds.prove.wording import steps_of
from symbounds.theory.arguments import Value, Variable
from symbounds.theory.inputs import check_values, parameters_of, quantity_from
from symbounds.theory.roles import FAILURE_PROBABILITY, letters
from symbounds.theory.statements.stated import Stated
from symbounds.theory.statements.words import for_each, with_values
from symbounds.typeset.printing import to_text

T = TypeVar("T", bound=Stated)

MOST_GRID_POINTS = 200
_AT_BEST = "Here {0} is chosen to make the bound best; if no choice does, this is so for every {0}."
_JUMPS, _SECONDS = (sp.Piecewise, sp.floor, sp.ceiling, sp.sign), 5.0


def optimized(theorem: T, names: Variable | Sequence[Variable], grid: Sequence[Value] | None) -> T:
    if theorem.kind not in ("upper", "lower"):
        raise Impossible(f"{theorem.name} is no bound, so it has no parameter to choose.")
    own = parameters_of(theorem.relation, names, theorem.label)
    variables, link = list(map(plain, own)), _link(theorem, own)
    for x in variables:
        if theorem.domain.role(x).is_tolerance or x in _guaranteed(theorem):
            raise Impossible(f"{x} is part of what {theorem.label} guarantees, and no free parameter. Solve for it.")
    kind, side = _objective(link, variables, theorem.kind, theorem.domain)
    body = gap(link) if side is None else side
    if grid is not None:
        return _on_grid(theorem, variables, link, kind, body, grid)
    _refuse_random(theorem, body, variables)
    node, domain = nested_extremum(kind, body, variables, theorem.domain)
    best, facts = closed(node, domain, supposing=True)
    if not best.atoms(sp.erf, sp.floor) <= body.atoms(sp.erf, sp.floor):
        # Such a closed form is solved through less well than the extremum is.
        best, facts = node, ()
    found = solved_extremum(node, domain) if facts and len(variables) == 1 else None
    argument = theorem.renaming.outward(found[1].argument) if found else None
    if argument is not None and argument.is_infinite and not theorem.is_bare:
        raise Impossible(f"{theorem.label} only improves as {own[0]} grows, so no value is best. Solve for it.")
    new, domain, ties = _with(link, body, best), facts[0].domain if facts else domain, []
    # A bound holds in the limit too, but a bare condition must be met by some value.
    is_condition = theorem.kind == "upper" and theorem.is_bare and (kind is Infimum) == (body == link.lts)
    reached = attained(node, domain) if is_condition and not is_strict(link) else sp.true
    # Short of a closed form that says otherwise, what is compared with delta is taken to bound a probability.
    if reached is not sp.true and not (link.gts == FAILURE_PROBABILITY and isinstance(reached, Exists)):
        new, ties = build(sp.Lt, new.lts, new.gts), [theorem.renaming.outward(reached)] * (reached is not sp.false)
    limits = _limits(theorem, variables)
    freedom = phrase("we are free to choose ", series(variables), *[", subject to ", sp.And(*limits)] * bool(limits))
    steps = [freedom, *(step for fact in facts for step in steps_of(fact)), Step("with the best choice")]
    optima = (*theorem.optima, *[theorem.renaming.outward(node)] * bool(facts))
    tuned = _replaced(theorem, link, new, domain, steps, body in link.args, optima=optima, ties=ties)
    if argument is None or argument.is_infinite or argument.is_Piecewise:
        told = [tuned.stated_outcome.template] if tuned.stated_outcome else []
        return tuned.revised(hypotheses=for_each([*told, *tuned.hypotheses], own, _AT_BEST)[len(told) :])
    return tuned.revised(**tuned.words_at({own[0]: argument}))


def _limits(theorem: Stated, variables: list[sp.Symbol]) -> list[sp.Basic]:
    return [c for c in theorem.domain.inequalities() if c.has(*variables)]


def _guaranteed(theorem: Stated) -> set[sp.Symbol]:
    """The symbols on which the bounded quantity depends, or the weights of a union over it."""
    terms = sp.Tuple(*theorem.subject_terms, *theorem.bounded, *getattr(theorem.likely, "indices", ()))
    worded = (x for term in terms.atoms(Worded) for x in every_symbol(term))
    return {*map(plain, (*symbols_within(terms), *worded)), *letters(*theorem.defining)}


def _link(theorem: Stated, parameters: list[sp.Symbol]) -> sp.Basic:
    """The one inequality that has the parameters, in plain symbols."""
    links = [link for link in conjuncts([theorem.relation]) if not link.free_symbols.isdisjoint(parameters)]
    if len(links) > 1:
        raise SymboundsError(f"{to_text(parameters)} must stand in one inequality. Give its range as an assumption.")
    return theorem.renaming.inward(links[0])


def _objective(
    link: sp.Basic, variables: list[sp.Symbol], kind: str, domain: Domain
) -> tuple[type[Extremum], sp.Expr | None]:
    """Which extremum is best, and of which side; of the slack, if both sides move.

    An upper bound's demand is made as easy as can be, and a lower bound's as hard. Q <= f is a guarantee instead if
    f may be unbounded, as a demand would then be empty. Otherwise the demand is the reading that is true either way.
    """
    small, large = (not side.free_symbols.isdisjoint(variables) for side in (link.lts, link.gts))
    is_guarantee = link.lhs == link.lts and link.lts.is_Symbol and not small
    is_eased = kind == "upper" and not (is_guarantee and _may_be_unbounded(link.gts, variables, domain))
    if small and not large:
        return Infimum if is_eased else Supremum, link.lts
    return Supremum if is_eased else Infimum, None if small else link.gts


def _may_be_unbounded(body: sp.Expr, variables: list[sp.Symbol], domain: Domain) -> bool:
    """Whether no finite supremum is found in closed form."""
    with suppress(SymboundsError):
        best = closed(*nested_extremum(Supremum, body, variables, domain), supposing=True)[0]
        return bool(best.has(Extremum, sp.oo))
    return True


def _with(link: sp.Basic, body: sp.Expr, best: sp.Expr) -> sp.Basic:
    if body in link.args:
        return build(link.func, *(best if side == body else side for side in link.args))
    return build(sp.Gt if is_strict(link) else sp.Ge, best, sp.S.Zero)


def _refuse_random(theorem: Stated, body: sp.Expr, variables: list[sp.Symbol]) -> None:
    """A bound that holds with high probability for each fixed value need not hold for one chosen after the sample."""
    for x in (x for x in variables if theorem.fixes_parameters and x not in theorem.random):
        moving = split(split(body, x, sp.Add)[1], x, sp.Mul)[1]
        limits = (c for c in theorem.domain.constraints if x in c.free_symbols)
        for y in ordered(theorem.renaming.outward(sp.Tuple(moving, *limits)).free_symbols):
            if theorem.is_random(y):
                raise Impossible(
                    f"the best {x} depends on {to_text(opened(y))}, which depends on the sample, and the bound holds "
                    "only for a value fixed beforehand. Take a union over a grid, as in "
                    f"optimize({x.name!r}, grid=[1, 2, 4, 8]), or put a fixed upper bound in its place."
                )


def _on_grid(
    theorem: T, variables: list[sp.Symbol], link: sp.Basic, kind: type[Extremum], body: sp.Expr, grid: Sequence[Value]
) -> T:
    x, delta, domain = variables[0], FAILURE_PROBABILITY, theorem.domain
    if variables[1:] or isinstance(grid, str) or not hasattr(grid, "__len__") or not 0 < len(grid) <= MOST_GRID_POINTS:
        raise SymboundsError(f"a grid is a list of at most {MOST_GRID_POINTS} values of one parameter.")
    if theorem.kind != "upper" or delta not in link.free_symbols or any(c.has(delta) for c in domain.constraints):
        raise Impossible("a union over a grid needs an upper bound that has delta in its formula and in no condition.")
    theorem.require_delta("a union over a grid")
    points = list(dict.fromkeys(_grid_point(theorem, x, value) for value in grid))
    best = build(sp.Min if kind is Infimum else sp.Max, *(substitute(body, {x: point}) for point in points))
    limits = [substitute(c, {x: point}) for c in domain.conditions() if x in c.free_symbols for point in points]
    limits = [c for c in limits if not holds_throughout(c, domain.without(x))]
    new = substitute(_with(link, body, best), {delta: delta / len(points)})
    if link.gts == delta and body == link.lts:
        # A tail is compared with the whole of delta.
        new = build(sp.Lt if is_strict(link) else sp.Le, len(points) * new.lts, delta)
    step = phrase(f"by a union bound over {len(points)} values of ", x, ", of which we take the best")
    union = _replaced(theorem, link, new, domain.without(x).assuming(*limits), [step], body in link.args)
    hypotheses = with_values(union.hypotheses, {delta: delta / len(points)})
    return union.revised(hypotheses=for_each(hypotheses, [x], "This is so for every {} of the grid."))


def _grid_point(theorem: Stated, x: sp.Symbol, value: Value) -> sp.Expr:
    """A number, or a formula in what is known before the sample is seen."""
    point, domain = quantity_from(value), theorem.domain
    point = substitute(point, {y: plain(y) for y in point.free_symbols})
    for y in ordered(point.free_symbols):
        if y == x or y not in domain.symbols or domain.role(y).is_tolerance or theorem.is_random(theorem.own(y)):
            raise SymboundsError(f"a grid has numbers, or formulas in the bound's fixed parameters, and {y} is none.")
    if not point.free_symbols:
        check_values(domain, {x: point})
    return point


def _replaced(
    theorem: T, link: sp.Basic, new: sp.Basic, domain: Domain, steps: list[Step], has_sides: bool, **changes: Any
) -> T:
    """The theorem with a new inequality for `link`. Unless that `has_sides` as the old one did, it bounds nothing."""
    start, outward, inward = theorem.with_stand_ins(), theorem.renaming.outward, theorem.renaming.inward
    relation = sp.And(*(outward(new) if inward(part) == link else part for part in conjuncts([start.relation])))
    if not has_sides:
        changes |= {"bound": sp.true, "subject": None, "risk": None}
    *earlier, last = (*start.stated_steps, *(step.map(outward) for step in steps))
    return start.derived(last, earlier, relation=relation, conditions=map(outward, domain.conditions()), **changes)


def for_every(theorem: T, names: Variable | Sequence[Variable], unknown: sp.Symbol, is_necessary: bool) -> T:
    """The theorem whose relation is that this one's holds for all values of some symbols."""
    own, y = parameters_of(theorem.relation, names, theorem.label), plain(unknown)
    variables, link = list(map(plain, own)), _link(theorem, own)
    if y in variables:
        raise SymboundsError(f"{y} is what is solved for, so it cannot run over all values too.")
    if any(y in c.free_symbols and c.has(*variables) for c in theorem.domain.constraints):
        raise SymboundsError(f"the range of {to_text(variables)} may not depend on {y}.")
    new, facts, domain, ties = _throughout(link, variables, y, theorem.domain, is_necessary)
    x, span = variables[0], theorem.domain.range(variables[0])
    is_apart = not variables[1:] and span.lo < 0 < span.hi and not any(c.has(x) for c in theorem.domain.constraints)
    if is_apart and any(y in node.free_symbols for node in new.atoms(Extremum)):
        # The constant often multiplies a power of x, and can be solved for only on each side of 0.
        with suppress(SymboundsError):
            sides = [_throughout(link, [x], y, theorem.domain.assuming(side), is_necessary) for side in (x < 0, x > 0)]
            if all(others == domain for _, _, others, _ in sides):
                new = sp.And(substitute(link, {x: sp.S.Zero}), *(part for part, *_ in sides))
                facts = (*sides[0][1], *sides[1][1])
                ties = ties if any(open_ for *_, open_ in sides) else []
    limits = _limits(theorem, variables)
    scope = phrase(" for all ", sp.And(*limits) if limits else series(variables))
    steps = [*(step for fact in facts for step in steps_of(fact)), phrase("as it is to hold", scope)]
    outcome = phrase(link, scope).map(theorem.renaming.outward) if theorem.is_bare else None
    ties = list(map(theorem.renaming.outward, ties))
    return _replaced(theorem, link, new, domain, steps, False, outcome=theorem.stated_outcome or outcome, ties=ties)


def _throughout(
    link: sp.Basic, variables: list[sp.Symbol], y: sp.Symbol, domain: Domain, is_necessary: bool
) -> tuple[sp.Basic, tuple[Proved, ...], Domain, list[sp.Basic]]:
    """What y needs for the inequality to hold for all their values; its facts, the others' domain, and its `ties`."""
    whole = domain
    if not (is_strict(link) or link.has(*_JUMPS) or any(domain.range(x).integer for x in variables)):
        # By continuity, an inequality that holds on both sides of a point holds there too.
        kept = (c for c in domain.constraints if not (isinstance(c, sp.Ne) and c.has(*variables)))
        whole = replace(domain, constraints=tuple(kept))
    node, others = extremum_over(Supremum, -gap(link), variables, whole)
    new, facts, _ = through(build(sp.Le, node, sp.S.Zero), y, others)
    if is_strict(link) and not is_necessary:
        # Beyond the best constant every inequality is strict, unless its sides can be equal along a stretch.
        is_steep = new.is_Relational and new.lhs == y and trend(gap(link), y, domain).definite
        at_best = substitute(link, {y: new.rhs}) if is_steep and not new.has(Extremum) else None
        if at_best is not None and (proof := proves(at_best, domain.without(y), seconds=_SECONDS)):
            return new, (*facts, proof), others, []
        new = build(sp.Gt if new.gts == y else sp.Lt, *new.args) if is_steep else build(sp.Lt, node, sp.S.Zero)
        reached = attained(node, others)
        return new, facts, others, [negation(reached)] * (reached is not sp.true)
    return new, facts, others, []
