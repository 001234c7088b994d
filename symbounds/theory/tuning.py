"""Takes a free parameter out of a theorem: at its best value, or for all of its values."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import sympy as sp

from symbounds.expr.domain import Domain, conjuncts, gap, is_strict
from symbounds.expr.errors import Impossible, SymboundsError
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import Step, phrase, series
from symbounds.expr.symbols import ordered, plain
from symbounds.expr.terms.nodes import Extremum, Indexed, Infimum, Statistic, Supremum, Worded
from symbounds.expr.terms.quantities import Quantity, every_symbol, opened, symbols_within
from symbounds.kernel.algebra.calculus import trend
from symbounds.kernel.proof import Proved
from symbounds.kernel.rules.obligations import holds_throughout
from symbounds.kernel.solving.terms import split
from symbounds.optimize.closing import closed, solved_extremum
from symbounds.optimize.ranges import extremum_over, nested_extremum
from symbounds.optimize.solving import through
from symbounds.prove.decide import proves
from symbounds.prove.wording import steps_of
from symbounds.theory.arguments import Value, Variable
from symbounds.theory.inputs import check_values, quantity_from
from symbounds.theory.optimum import parameters_of
from symbounds.theory.roles import FAILURE_PROBABILITY, depends_on_sample
from symbounds.theory.statements.parameters import letters
from symbounds.theory.statements.stated import Stated
from symbounds.theory.statements.words import for_each
from symbounds.theory.values.evaluation import label
from symbounds.typeset.printing import to_text

T = TypeVar("T", bound=Stated)

MOST_GRID_POINTS = 200
_EXAMPLES = frozenset(sp.symbols("X Y Z"))
_JUMPS, _SECONDS = (sp.Piecewise, sp.floor, sp.ceiling, sp.sign), 5.0
_BEST = Step("with the best choice")


def optimized(theorem: T, names: Variable | Sequence[Variable], grid: Sequence[Value] | None) -> T:
    if theorem.kind not in ("upper", "lower"):
        raise Impossible(f"{theorem.name} is no bound, so it has no parameter to choose.")
    own = parameters_of(theorem.relation, names, label(theorem))
    variables, link = list(map(plain, own)), _link(theorem, own)
    for x in variables:
        if theorem.domain.role(x).is_tolerance or x in _guaranteed(theorem):
            raise Impossible(f"{x} is part of what {label(theorem)} guarantees, and no free parameter. Solve for it.")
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
    limits = [c for c in theorem.domain.inequalities() if c.has(*variables)]
    freedom = phrase("we are free to choose ", series(variables), *[", subject to ", sp.And(*limits)] * bool(limits))
    steps = [freedom, *(step for fact in facts for step in steps_of(fact))]
    found = solved_extremum(node, domain) if facts and len(variables) == 1 else None
    if found and (theorem.subject is not None or theorem.setting) and found[1].argument.is_infinite:
        raise Impossible(f"{label(theorem)} only improves as {own[0]} grows, so no value is best. Solve for it.")
    chosen = {own[0]: theorem.renaming.outward(found[1].argument)} if found else {}
    new = _with(link, body, best)
    # A bound holds in the limit too, but a bare condition must be met by some value.
    is_condition = theorem.subject is None and not theorem.setting and (kind is Infimum) == (body == link.lts)
    is_short = (
        bool(found and not any(case.attained for case in found[1].cases)) and is_condition and theorem.kind == "upper"
    )
    new = build(sp.Lt, new.lts, new.gts) if is_short else new
    tuned = _revised(theorem, link, new, facts[0].domain if facts else domain, *steps, _BEST)
    tuned = tuned.revised(optima=(*theorem.facts.optima, *[theorem.renaming.outward(node)] * bool(facts)))
    if chosen and not any(value.is_infinite or value.is_Piecewise for value in chosen.values()):
        return tuned.revised(**tuned.words_at(chosen))
    return tuned.revised(hypotheses=for_each(tuned.hypotheses, own))


def _guaranteed(theorem: Stated) -> set[sp.Symbol]:
    """The symbols on which the bounded quantity depends."""
    likely = theorem.facts.likely
    terms = sp.Tuple(*theorem.subject_terms, *((likely.deviation, *likely.beside, *likely.given) if likely else ()))
    worded = (x for term in terms.atoms(Worded) for x in every_symbol(term))
    return {*map(plain, (*symbols_within(terms), *worded)), *letters(theorem.facts.parameters.defining)}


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
    if theorem.kind != "upper" or not (FAILURE_PROBABILITY in theorem.domain.symbols or theorem.subject is not None):
        return
    for x in variables:
        moving = split(split(body, x, sp.Add)[1], x, sp.Mul)[1]
        limits = (c for c in theorem.domain.constraints if x in c.free_symbols)
        for y in ordered(theorem.renaming.outward(sp.Tuple(moving, *limits)).free_symbols):
            if _is_random(y) or plain(y) in letters(theorem.facts.parameters.random):
                raise Impossible(
                    f"the best {x} depends on {to_text(opened(y))}, which depends on the sample, and the bound holds "
                    "only for a value fixed beforehand. Take a union over a grid, as in "
                    f"optimize({x.name!r}, grid=[1, 2, 4, 8]), or put a fixed upper bound in its place."
                )


def _is_random(term: sp.Basic) -> bool:
    """Whether it has an empirical quantity, or an example such as X_i, outside every expectation."""
    if isinstance(term, Statistic):
        return False
    if isinstance(term, Indexed) and term.args[0].is_Symbol and plain(term.args[0]) in _EXAMPLES:
        return True
    if not term.is_Symbol:
        return any(map(_is_random, term.args))
    return depends_on_sample(term) or (isinstance(term, Quantity) and _is_random(term.term))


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
    relation = substitute(_with(link, body, best), {delta: delta / len(points)})
    step = phrase(f"by a union bound over {len(points)} values of ", x, ", of which we take the best")
    revised = _revised(theorem, link, relation, domain.without(x).assuming(*limits), step)
    revised = revised.revised(hypotheses=for_each(revised.hypotheses, [x], " of the grid"))
    # The bounding side of a tail is now compared with a share of delta.
    is_tail = link.gts == delta and revised.stated_bound == relation.lts
    if not is_tail:
        return revised
    total = theorem.renaming.outward(len(points) * relation.lts)
    revised = revised.revised(relation=build(sp.Le, total, theorem.renaming.outward(delta)), bound=total)
    return revised.reached(revised.steps[:-1], step)


def _grid_point(theorem: Stated, x: sp.Symbol, value: Value) -> sp.Expr:
    """A number, or a formula in what is known before the sample is seen."""
    point, domain = quantity_from(value), theorem.domain
    point = substitute(point, {y: plain(y) for y in point.free_symbols})
    for y in ordered(point.free_symbols):
        if y == x or y not in domain.symbols or domain.role(y).is_tolerance or _is_random(theorem.renaming.outward(y)):
            raise SymboundsError(f"a grid has numbers, or formulas in the bound's fixed parameters, and {y} is none.")
    if not point.free_symbols:
        check_values(domain, {x: point})
    return point


def _revised(theorem: T, link: sp.Basic, new: sp.Basic, domain: Domain, *steps: Step) -> T:
    outward, inward = theorem.renaming.outward, theorem.renaming.inward
    relation = sp.And(*(outward(new) if inward(part) == link else part for part in conjuncts([theorem.relation])))
    sides = dict(zip(link.args, new.args, strict=True)) if link.func is new.func and new.rhs != 0 else {}
    bound = sides.get(inward(theorem.bound), sp.true) if isinstance(theorem.stated_bound, sp.Expr) else sp.true
    *earlier, last = (step.map(outward) for step in steps)
    revised = theorem.revised(
        relation=relation,
        bound=outward(bound),
        conditions=list(map(outward, domain.conditions())),
        terms=theorem.subject_terms if bound is not sp.true else (),
        dimension=(),
        hypotheses=theorem.hypotheses,
    )
    return revised.reached((*theorem.opening, *theorem.steps[len(theorem.facts.steps) :], *earlier), last)


def for_every(theorem: T, names: Variable | Sequence[Variable], unknown: sp.Symbol, is_necessary: bool) -> T:
    """The theorem whose relation is that this one's holds for all values of some symbols."""
    own, y = parameters_of(theorem.relation, names, label(theorem)), plain(unknown)
    variables, link = list(map(plain, own)), _link(theorem, own)
    if y in variables:
        raise SymboundsError(f"{y} is what is solved for, so it cannot run over all values too.")
    if any(y in c.free_symbols and c.has(*variables) for c in theorem.domain.constraints):
        raise SymboundsError(f"the range of {to_text(variables)} may not depend on {y}.")
    new, facts, domain = _throughout(link, variables, y, theorem.domain, is_necessary)
    x, span = variables[0], theorem.domain.range(variables[0])
    is_apart = not variables[1:] and span.lo < 0 < span.hi and not any(c.has(x) for c in theorem.domain.constraints)
    if is_apart and any(y in node.free_symbols for node in new.atoms(Extremum)):
        # The constant often multiplies a power of x, and can be solved for only on each side of 0.
        with suppress(SymboundsError):
            sides = [_throughout(link, [x], y, theorem.domain.assuming(side), is_necessary) for side in (x < 0, x > 0)]
            if all(others == domain for *_, others in sides):
                new = sp.And(substitute(link, {x: sp.S.Zero}), *(part for part, *_ in sides))
                facts = (*sides[0][1], *sides[1][1])
    limits = [c for c in theorem.domain.inequalities() if c.has(*variables)]
    scope = phrase(" for all ", sp.And(*limits) if limits else series(variables))
    steps = [*(step for fact in facts for step in steps_of(fact)), phrase("as it is to hold", scope)]
    revised = _revised(theorem, link, new, domain, *steps).revised(bound=sp.true, terms=())
    is_bare = theorem.subject is None and not (theorem.setting or theorem.facts.outcome)
    return revised.revised(outcome=phrase(link, scope).map(theorem.renaming.outward)) if is_bare else revised


def _throughout(
    link: sp.Basic, variables: list[sp.Symbol], y: sp.Symbol, domain: Domain, is_necessary: bool
) -> tuple[sp.Basic, tuple[Proved, ...], Domain]:
    """What y needs for the inequality to hold for all their values, its facts, and the other symbols' domain."""
    whole = domain
    if not (is_strict(link) or link.has(*_JUMPS) or any(domain.range(x).integer for x in variables)):
        # By continuity, an inequality that holds on both sides of a point holds there too.
        kept = (c for c in domain.constraints if not (isinstance(c, sp.Ne) and c.has(*variables)))
        whole = replace(domain, constraints=tuple(kept))
    node, others = extremum_over(Supremum, -gap(link), variables, whole)
    new, facts = through(build(sp.Le, node, sp.S.Zero), y, others)
    if is_strict(link) and not is_necessary:
        # Beyond the best constant every inequality is strict, unless its sides can be equal along a stretch.
        is_steep = new.is_Relational and new.lhs == y and trend(gap(link), y, domain).definite
        at_best = substitute(link, {y: new.rhs}) if is_steep and not new.has(Extremum) else None
        if at_best is not None and (proof := proves(at_best, domain.without(y), seconds=_SECONDS)):
            return new, (*facts, proof), others
        new = build(sp.Gt if new.gts == y else sp.Lt, *new.args) if is_steep else build(sp.Lt, node, sp.S.Zero)
    return new, facts, others
