"""The words for each rule of the kernel, and why an inequality holds that it accepted in one step."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.functions import declaration_of
from symbounds.expr.rebuild import build, instance
from symbounds.expr.steps import Step, phrase, series
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.polynomial import coefficients, expanded, factors, product
from symbounds.kernel.algebra.signs import evident, sign_on
from symbounds.kernel.algebra.solver import at_sight
from symbounds.kernel.proof import Goal, Proved, Stuck, fresh

_Y = sp.Symbol("y")
# In operations: the longest derivative that is shown, and the longest inequality for which a reason is sought.
_LONGEST_SLOPE, _LONGEST_GOAL = 30, 80

OBVIOUS = Step("")


def _listed(step: Proved) -> str:
    return series(["{}"] * len(step.terms)).template


def _optimum(step: Proved) -> Step:
    (x, rising, place, *slopes), node = step.terms, step.conclusion.lhs
    rising = rising if rising.free_symbols else sp.true if evident(rising, step.domain) else sp.false
    course, other = ("increases", "decreases")[:: node.sense]
    is_turning = not place.has(sp.Max, sp.Min, sp.Piecewise, sp.floor, sp.ceiling) and place not in node.range.args
    moves = phrase(f"{other if rising is sp.false else course} with ", x)
    if rising not in (sp.true, sp.false):
        moves = phrase(moves, " exactly where ", rising)
    best = "least" if node.sense > 0 else "greatest"
    if rising.is_Relational and rising.lhs == x and is_turning:
        turn = phrase(f"{other} up to ", build(sp.Eq, x, place), f" and {course} from there on. Its {best} value is")
        return phrase(*map(_by_slope, slopes), turn)
    if place.is_infinite or place.is_Piecewise:
        return phrase(moves, f", so its {'infimum' if node.sense > 0 else 'supremum'} is")
    return phrase(moves, f", so it is {best} at ", build(sp.Eq, x, place), ", where it is")


def _by_slope(slope: sp.Expr) -> Step:
    is_plain = sp.count_ops(slope := sp.powsimp(slope)) <= _LONGEST_SLOPE
    return phrase("has the derivative ", slope, ", so it ") if is_plain else Step("")


def _undo(step: Proved) -> Step:
    atom = step.terms[0]
    function, y = declaration_of(atom), fresh("y", atom)
    assert function is not None and function.inverse is not None
    equation = build(sp.Eq, instance(function.inverse, y), atom.args[0])
    return phrase("as ", build(sp.Eq, y, atom), " solves ", equation, " on a branch where the left side is monotone")


# By the rule's name, which serves where there is no entry: a clause that can open or end a sentence. Each {} takes the
# next of the step's terms. Routine rules need none, nor do those that `backward` words in full.
_WORDS: dict[str, str | Callable[[Proved], str | Step]] = {
    "eliminate": "putting {} = {}",
    "name": "with {} = {}",
    "factorwise": "factor by factor",
    "add": "splitting the difference of the sides in two",
    "logarithms": "taking logarithms",
    "exponentials": "taking exponentials",
    "powers": "raising both sides to the power {}",
    "contrapose": "supposing that this fails, in order to contradict {}",
    "strengthen": "by way of {}",
    "generalise": "writing {} for {}",
    "sweep": "by interval arithmetic along {}",
    "bisect": "by interval arithmetic on {} boxes",
    "extremes": lambda s: (
        "as {} is least at an end, if it is concave in {} between {} and {}"
        if s.terms[4]
        else "as {} is least where its derivative in {} vanishes, or at {} or {}"
    ),
    "stepwise": "by induction on {} from {}",
    "unfold": "writing {} for {}",
    "undo": _undo,
    "stirling": "as Stirling's series gives {} = {} for some {} between {} and {}",
    "tilt": "as the binomial theorem, with the powers of {} for weights, gives {}",
    "last_term": "as {} is at least its last term",
    "pascal": "by induction along Pascal's rule for {}",
    "telescope": "by telescoping {}",
    "termwise": "term by term",
    "extend": "as {}",
    "antiderivative": "by integrating over {}",
    "differencing": "by induction on the last value of {}",
    "known_series": "by a classical series",
    "integrandwise": "by comparing the integrands",
    "longer_range": "as {}",
    "integral_test": "as the terms are monotone, so that {}",
    "ratio_test": "as each term is at most {} times the last, so that {}",
    "weighted_union": "by a union bound over {}, with weights {}",
    "tail_integral": "by integrating the tail",
    "concave_mean": "by Jensen's inequality",
    "truncate": "by the partial sums of {}",
    "cite": lambda s: f"by {s.source}",
    "instantiate": lambda s: f"putting {_listed(s)}",
    "evaluate": "by exact evaluation",
    "optimum": _optimum,
    "exchange": "solving it at each point of the range",
    "by_points": lambda s: "taking {} = {}" if s.terms[1:] else "as this is so for every {}",
    "shares": lambda s: f"allowing the terms the shares {_listed(s)} of the total",
    "largest_term": "keeping only the largest term",
    "worst_case": "whichever case applies",
    "outgrow": lambda s: phrase(
        "the right side varies slowly. Comparing each logarithm with its value at ",
        series([build(sp.Eq, s.terms[0], point) for point in s.terms[1:]]),
        ", and using ",
        build(sp.Le, sp.log(_Y), _Y / sp.E),
    ),
    "iterate": "as the right side increases with {}, and by its value at {}",
    "by_algebra": "by linearity and algebra",
    "pointwise": "as this holds at each point of the range, or each outcome",
    "one_term": "by one term",
    "at_extremum": "as {} is any point of the range of {}",
    "for_instance": "by assumption",
    "jensen": "by Jensen's inequality",
    "cauchy_schwarz": "by the Cauchy-Schwarz inequality",
    "hoelder": "by the Cauchy-Schwarz or Hölder inequality",
    "variance_of_sum": "since the variances of independent terms add up",
    "hoeffding": "by Hoeffding's inequality",
    "triangle": "by the triangle inequality",
    "reindex": "by moving the index and the ends",
    "interchange": "by changing the order",
    "split_integral": "by splitting the range",
    "logarithm_of_product": "as each factor is positive",
    "conditioning": "by the definition of conditioning",
}


def reason_of(step: Proved) -> Step:
    """The words for the last step of a proof."""
    words = _WORDS.get(step.rule.name, f"by {step.rule.name.replace('_', ' ')}")
    template = words if isinstance(words, str) else words(step)
    if isinstance(template, Step):
        return template
    terms = list(step.terms[: template.count("{}")])
    before, equation, after = template.partition("{} = {}")
    if equation:
        i = before.count("{}")
        template, terms[i : i + 2] = f"{before}{{}}{after}", [sp.Eq(*terms[i : i + 2], evaluate=False)]
    return Step(template, None, tuple(terms))


def grounds(goal: Goal) -> Step:
    """A clause that can follow the inequality. Each reason that is given has been checked."""
    if at_sight(goal.expr, goal.domain, goal.strict):
        return OBVIOUS
    with suppress(Stuck):
        for reason in _reasons(goal) if sp.count_ops(goal.expr) <= _LONGEST_GOAL else ():
            return reason
    is_curved = any(atom.free_symbols for atom in goal.expr.atoms(sp.log, sp.exp))
    return Step(f"by {'tangent bounds and ' * is_curved}real algebra (machine-checked)")


def _reasons(goal: Goal) -> Iterator[Step]:
    strict, domain = goal.strict, goal.domain
    constant, powers = factors(normal(goal.expr, domain))
    if _is_plain(goal.expr, domain, strict):
        whole = product(constant, powers)
        yield Step("as its two sides are equal") if whole == 0 else phrase("as its two sides differ by ", whole)
    yield from _tangents(goal.expr, domain, strict, is_stated=True)
    greater, smaller = goal.relation.args
    if at_sight(greater, domain, False) and _is_plain(greater**2 - smaller**2, domain, strict):
        yield Step("by squaring both sides")
    signs = [sign_on(base, domain).definite for base, _ in powers]
    known = [(base * sign, k) for (base, k), sign in zip(powers, signs, strict=True) if sign]
    core = expanded(product(constant, [*powers, *((base, -k) for base, k in known)]))
    yield from _tangents(core, domain, strict)
    if all(at_sight(side, domain, True) for side in (greater, smaller)):
        in_logs = normal(sp.log(greater) - sp.log(smaller), domain)
        yield from (phrase("on taking logarithms, ", why) for why in _tangents(in_logs, domain, strict))


def _is_plain(expr: sp.Expr, domain: Domain, strict: bool) -> bool:
    return at_sight(expr, domain, strict) or at_sight(product(*factors(normal(expr, domain))), domain, strict)


def _tangents(expr: sp.Expr, domain: Domain, strict: bool, is_stated: bool = False) -> Iterator[Step]:
    """A tangent in place of one logarithm or exponential, after which the sign is plain."""
    for atom in sp.ordered(atom for atom in expr.atoms(sp.log, sp.exp) if atom.free_symbols):
        parts, y = coefficients(expr, atom), atom.args[0]
        rest = parts.pop(sp.S.One, sp.S.Zero)
        if isinstance(atom, sp.log):
            why, lines = "concavity of the logarithm", [(-1, y - 1, 1), (-1, y / sp.E, sp.E), (1, 1 - 1 / y, 1)]
        else:
            why, lines = "convexity of the exponential", [(1, 1 + y, 0), (1, sp.E * y, 1)]
        for side, line, touch in lines if list(parts) == [atom] else ():
            is_apart, left = strict and bool(sign_on(y - touch, domain).definite), parts[atom] * line + rest
            if at_sight(side * parts[atom], domain, is_apart) and _is_plain(left, domain, strict and not is_apart):
                tangent = sp.Rel(atom, line, "<>"[side > 0] + "=" * (not is_apart), evaluate=False)
                is_claim = left == 0 and abs(parts[atom]) == 1 and is_stated
                yield phrase(*["because ", tangent, " "] * (not is_claim), f"by {why}")
