"""From a theorem as a paper prints it to the inequality that is solved.

A paper states a guarantee: some quantity is at most f. What is solved is the demand that f be at most a given level.
Any other inequality is a demand already, and is taken as it stands.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Role, gap
from symbounds.expr.errors import SymboundsError
from symbounds.expr.functions import Growth
from symbounds.expr.orders import Asymptotic
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.symbols import ordered, plain
from symbounds.expr.terms.lowering import as_conditions
from symbounds.expr.terms.nodes import Binder, Exists, Expectation, ForAll, Indexed, Infimum, Probability, Supremum
from symbounds.expr.terms.operations import evaluated
from symbounds.expr.terms.quantities import (
    Quantity,
    as_totals,
    every_symbol,
    hidden_values,
    moving_with,
    opened,
    term_behind,
)
from symbounds.theory.inputs import standard, warn
from symbounds.theory.roles import ACCURACY, FAILURE_PROBABILITY, is_empirical, usual_role
from symbounds.theory.settings import chance_of
from symbounds.typeset.printing import to_text

# The letter for a new level is the first of these that the theorem does not use.
_RISKS = (FAILURE_PROBABILITY, *sp.symbols("beta alpha gamma eta"))
_SIZES = sp.symbols("n m N")
_LEVELS = (ACCURACY, *sp.symbols("t r s u"))


@dataclass(frozen=True)
class Demand:
    """The `subject` is bounded but for a chance of `risk`, on the condition `given`.

    The letter `failure` is the failure probability.
    """

    relation: sp.Basic
    subject: sp.Expr | None = None
    risk: sp.Expr | None = None
    conditions: tuple[sp.Basic, ...] = ()
    failure: sp.Symbol = FAILURE_PROBABILITY
    given: tuple[sp.Basic, ...] = ()


def demand_of(parts: list[sp.Basic], confidence: sp.Expr | None, kind: str) -> Demand:
    """What some relations, in written order, ask for. They hold with probability `confidence`, if that is stated."""
    if confidence is not None and confidence.is_Rational and not 0 < confidence <= 1:
        raise SymboundsError(f"the probability {to_text(confidence)} is not between 0 and 1.")
    parts = _with_definitions(_without_orders(parts))
    sides = [side for part in parts if isinstance(part, Relational) for side in part.args]
    if chances := [side for side in sides if isinstance(term_behind(side) if side.is_Symbol else side, Probability)]:
        return _tail(chances, parts, kind)
    chains = (_chain(side, parts, "<") for side in sides)
    chain, beside = max(chains, key=lambda found: (parts[0] not in found[1], len(found[0])), default=([], parts))
    if kind == "upper" and chain and (demand := _guarantee(chain, confidence)):
        return replace(demand, conditions=(*demand.conditions, *beside))
    # A quantity that is at least f can be at most a level only if f is.
    is_lower = kind == "lower" and confidence is None and len(parts) == 1 and isinstance(parts[0], sp.Ge)
    if is_lower and (demand := _guarantee([build(sp.Le, *parts[0].args)], None)):
        return demand
    if confidence is not None:
        warn(f"the probability {to_text(confidence)} is set aside: the inequality is solved as it stands.")
    return Demand(sp.And(*(_inequality(part, sides) for part in parts)))


def _without_orders(parts: list[sp.Basic]) -> list[sp.Basic]:
    """A chain may end in an order of growth, which gives no numbers."""
    exact = {side for part in parts if isinstance(part, Relational) for side in part.args}
    orders = [part for part in parts if isinstance(part, Asymptotic) and part.args[0] in exact]
    for order in orders:
        warn(f"{to_text(order)} is set aside: an order gives no numbers.")
    return [part for part in parts if part not in orders]


def _with_definitions(parts: list[sp.Basic]) -> list[sp.Basic]:
    """An equation after the first relation defines its letter, as in n >= L/epsilon, L = ln(1/delta)."""
    for index, part in enumerate(parts[1:], 1):
        x = part.lhs if isinstance(part, sp.Eq) else sp.S.Zero
        if x.is_Symbol and not isinstance(x, Quantity) and parts[0].has(x) and not part.rhs.has(x):
            others = (standard(other) for other in parts[:index] + parts[index + 1 :])
            return _with_definitions([c for other in others for c in as_conditions(substitute(other, {x: part.rhs}))])
    return parts


def _chain(start: sp.Expr, parts: list[sp.Basic], direction: str) -> tuple[list[Relational], list[sp.Basic]]:
    """The relations that lead up ("<") or down from one side, each turned to start where the last ended; the rest."""
    chain: list[Relational] = []
    rest = list(parts)
    # A chain ends at a number, or at a symbol such as delta, of which the rest may say more.
    while not (chain and (start.is_number or (len(chain) > 1 and start.is_Symbol and not hidden_values(start)))):
        turned = (
            (p, p if p.lhs == start else p.reversed) for p in rest if isinstance(p, Relational) and start in p.args
        )
        part, link = next(((p, link) for p, link in turned if link.rel_op[0] in (direction, "=")), (None, None))
        if link is None:
            break
        chain.append(link)
        rest.remove(part)
        start = link.rhs
    return chain, rest


def _ends(start: sp.Expr, sides: list[sp.Expr]) -> tuple[sp.Expr, sp.Expr | None]:
    """The last bound of a chain, and the level after it if the chain sets one, as ... <= f <= delta/2 does."""
    if len(sides) < 2:
        return sides[0], None
    last, earlier = sides[-1], _used(start, *sides[:-1])
    letter = last.as_independent(*last.free_symbols, as_Add=False)[1]
    is_letter = last.is_number or (letter.is_Symbol and not sides[-2].has(letter))
    is_level = is_letter or any(usual_role(x).is_tolerance and plain(x) not in earlier for x in last.free_symbols)
    return (sides[-2], last) if is_level else (last, None)


def _tail(chances: list[sp.Expr], parts: list[sp.Basic], kind: str) -> Demand:
    """From a chain that bounds a probability by f, or from below by 1 - f."""
    ways = (_chain(x, parts, direction) for x, direction in product(chances, "<>"))
    chain, beside = max(ways, key=lambda found: sum(1 + (link.rel_op != "==") for link in found[0]))
    if not chain:
        raise SymboundsError(r"a probability is read only as a tail bound, such as \Pr[...] \le 2e^{-2n\epsilon^2}.")
    if others := [part for part in beside if part.has(*chances)]:
        raise SymboundsError(f"{to_text(opened(others[0]))} is a second bound. Give one at a time.")
    chance, signs = chain[0].lhs, {link.rel_op[0] for link in chain} - {"="}
    is_certain = chain[-1].rhs.is_Add and 1 in chain[-1].rhs.args
    is_failure = (signs == {"<"}) == (kind == "upper") if signs else not is_certain
    failure = chance if is_failure else 1 - chance
    bound, level = _ends(chance, [link.rhs if is_failure else 1 - link.rhs for link in chain])
    if level is not None:
        return Demand(build(sp.Le, bound, level), failure, conditions=tuple(beside))
    if not (is_failure or is_certain or bound.is_number):
        raise SymboundsError('this bounds a probability from the other side. For a lower bound, pass kind="lower".')
    if bound.has(chance):
        raise SymboundsError(f"{to_text(opened(chance))} stands on both sides, so this is no tail bound.")
    event, _, given = term_behind(chance).args
    is_chosen = kind == "upper" and _is_chosen(bound, event)
    demand = _from_event(event, is_failure, bound) if is_chosen else None
    if demand is None and is_chosen and len(bound.free_symbols) < 2:
        raise SymboundsError(
            f"the event {to_text(opened(evaluated(event)))} sets no quantity against a formula, and the chance "
            f"{to_text(bound)} has none either. Give the threshold itself, as in epsilon >= sqrt(log(1/delta)/(2*n))."
        )
    demand = replace(demand, given=given.args) if demand else _small_chance(failure, bound, *beside)
    return replace(demand, conditions=(*demand.conditions, *beside))


def _is_chosen(risk: sp.Expr, event: sp.Basic) -> bool:
    """Whether a chance of failure is chosen, as delta/2 and 0.05 are, so that the formula lies in the event."""
    letters = [x for x in risk.free_symbols if plain(x) in _RISKS and not (risk / x).has(x, sp.exp)]
    return bool(risk.is_number or any(risk.free_symbols == {x} or x in event.free_symbols for x in letters))


def _small_chance(failure: sp.Expr, bound: sp.Expr, *others: sp.Basic) -> Demand:
    # A remark such as "delta < 1/2" may speak of the failure probability before the formula has it.
    risk = _unused(_RISKS, _used(failure, bound) | _used(*others) - {FAILURE_PROBABILITY})
    return Demand(build(sp.Le, bound, risk), failure, failure=risk)


def _from_event(event: sp.Basic, is_failure: bool, risk: sp.Expr) -> Demand | None:
    is_uniform = isinstance(event, Exists if is_failure else ForAll)
    inner = event.body if is_uniform else event
    if isinstance(inner, Relational) and inner.rel_op not in ("==", "!="):
        relation, *needs = as_conditions(standard(inner))
        success = relation.negated if is_failure else relation
        smaller, greater = success.lts, success.gts
        if is_uniform:
            greater, moving = gap(success).as_independent(event.variable, as_Add=True)
            smaller = Quantity("supremum", "", Supremum(event.variable, event.range, -moving), "supremum")
        is_apart = not is_uniform or not (moving.has(*_RISKS) or sp.Tuple(*needs).has(event.variable))
        if is_apart and (demand := _deviation(smaller, greater, risk)):
            return replace(demand, conditions=tuple(needs))
    return None


def _guarantee(chain: list[Relational], confidence: sp.Expr | None) -> Demand | None:
    """The demand of a chain that starts at a bounded quantity, if it does."""
    start, risk = chain[0].lhs, None if confidence is None else 1 - confidence
    bound, level = _ends(start, [link.rhs for link in chain])
    if risk is not None and not (_is_chosen(risk, chain[0]) or _counts(bound)) and _is_subject(start, risk):
        # The formula is in the probability, so this is a tail bound in words.
        event = build(sp.Ge if len(chain) == 1 and chain[0].rel_op == "<" else sp.Gt, start, chain[-1].rhs)
        return _small_chance(chance_of(event), risk)
    if level is not None and (risk is not None or hidden_values(start)) and not start.free_symbols & bound.free_symbols:
        return Demand(build(sp.Le, bound, level), start, risk)
    if len(chain) == 1 and moving_with(start, bound.free_symbols) and isinstance(start, Quantity):
        # A function that is defined here, or a sample complexity m(epsilon, delta), whose level is a sample size.
        is_size = sp.Symbol(_stem(start)) in _SIZES[:2] and any(usual_role(x).is_tolerance for x in _used(start))
        if is_size or chain[0].rel_op == "==":
            return Demand(build(sp.Le, bound, _unused(_SIZES if is_size else _LEVELS, _used(chain[0]))), start)
    return _deviation(start, bound, risk) if level is None else None


def _deviation(smaller: sp.Expr, greater: sp.Expr, risk: sp.Expr | None) -> Demand | None:
    """The demand of an inequality that bounds a quantity. With a `risk`, it is known to be a guarantee."""
    slack = greater - smaller
    letters, totals = [x for x in ordered(slack.free_symbols) if usual_role(x) is Role.NONE], as_totals(slack)
    above, below = ([x for x in letters if not (totals - sign * x).has(x)] for sign in (-1, 1))
    is_subject = risk is not None and _is_subject(smaller, risk)
    is_deviation = risk is not None and (not is_subject or totals != slack)
    pairs = [pair for pair in product(above, below) if _are_compared(*pair) or is_deviation]
    if pairs:
        a, b = max(pairs, key=lambda pair: _stem(pair[0]) == _stem(pair[1]))
        bound = slack.as_independent(a, b, as_Add=True)[0]
        subject = bound - slack
        if risk is None and _stem(a) != _stem(b) and _counts(bound) and not _falls_with_size(bound):
            return None
    elif is_subject or _is_bounded(smaller, greater):
        subject, bound = smaller, greater
    else:
        return None
    is_negative = all(term.could_extract_minus_sign() for term in sp.Add.make_args(bound))
    is_level = all(usual_role(x) is Role.ACCURACY for x in bound.free_symbols) or bound.is_Atom
    if is_negative or is_level:
        return None
    return Demand(build(sp.Le, bound, _unused(_LEVELS, _used(bound, subject, risk or sp.S.Zero))), subject, risk)


def _is_subject(side: sp.Expr, risk: sp.Expr) -> bool:
    """A side with the risk or a count in it is a formula, as in ln(1/delta)/epsilon <= n."""
    is_formula = _counts(as_totals(side)) and not side.has(sp.Abs)
    return bool(side.free_symbols) and not is_formula and side.free_symbols.isdisjoint(risk.free_symbols & {*_RISKS})


def _counts(formula: sp.Expr) -> set[sp.Symbol]:
    return {x for x in formula.free_symbols if usual_role(x).is_count}


def _stem(x: sp.Symbol) -> str:
    return str(x.name.partition("_")[0])


def _are_compared(a: sp.Symbol, b: sp.Symbol) -> bool:
    """Whether a - b is a deviation: of a true value from an empirical one, or of a risk from another, or the best."""
    # An optimal value f^* stands for f(x^*).
    are_hidden = bool(hidden_values(a)) and (bool(hidden_values(b)) or b.name.endswith("_star"))
    if _stem(a) == _stem(b):
        return are_hidden or is_empirical(a) != is_empirical(b)
    is_excess = are_hidden and isinstance(term_behind(a), Expectation)
    return is_excess or (is_empirical(b) and not is_empirical(a)) or isinstance(term_behind(b), Infimum | Expectation)


def _is_bounded(subject: sp.Expr, bound: sp.Expr) -> bool:
    """Whether subject <= bound is plainly a guarantee. With epsilon in it, or a factor delta, it may be a demand."""
    inside = as_totals(subject.args[0] if isinstance(subject, sp.Abs) else subject)
    if inside.free_symbols & bound.free_symbols:
        return False
    if any(inside == a - b and _are_compared(a, b) for a, b in product(inside.free_symbols, repeat=2)):
        return True
    if any(x.sort == "probability" for x in hidden_values(subject)):
        return True
    tolerances = (x for x in bound.free_symbols if usual_role(x).is_tolerance)
    has_level = any(usual_role(x) is Role.ACCURACY or not (bound / x).has(x) for x in tolerances)
    term = term_behind(inside) if inside.is_Symbol else inside
    if not inside.is_Symbol or (isinstance(term, Binder) and term.is_explicit):
        return False
    # R_T, Regret_T(u), E[Z] and averages are what theorems are about, and so is a quantity that more data makes small.
    name = getattr(term, "function", term)
    has_horizon = isinstance(name, Indexed) and not _used(*name.indices).isdisjoint(map(plain, bound.free_symbols))
    if has_level:
        # An epsilon among other terms is a parameter of the bound, as an initial wealth is.
        return has_horizon and bound.is_Add
    is_mean = isinstance(term, Expectation) or as_totals(subject) != subject
    return has_horizon or is_mean or bool(hidden_values(inside) and _falls_with_size(bound))


def _falls_with_size(bound: sp.Expr) -> bool:
    """Whether the formula stays finite as its counts grow, logarithms aside."""
    powers = bound.xreplace({node: sp.Dummy() for node in bound.atoms(sp.log, Growth)})
    counts = dict.fromkeys(_counts(powers), sp.oo)
    is_algebraic = not powers.atoms(sp.Function, sp.Max, sp.Min, sp.Sum)
    return bool(counts) and is_algebraic and not powers.xreplace(counts).has(sp.oo, -sp.oo, sp.nan)


def _inequality(part: sp.Basic, sides: list[sp.Expr]) -> sp.Basic:
    """In an equation, the side that is one letter is what the formula may come to."""
    if isinstance(part, sp.Eq):
        shares = [s for s in part.args if (x := s.as_coeff_Mul()[1]).is_Symbol and usual_role(x).is_tolerance]
        if levels := [side for side in part.args if side.is_Symbol] + shares:
            inequality = build(sp.Ge, levels[0], part.rhs if levels[0] == part.lhs else part.lhs)
            warn(f"the equation is read as {to_text(inequality)}.")
            return inequality
        if any(sides.count(side) > 1 for side in part.args):
            warn(f"{to_text(part)} is set aside: it only rewrites a side of the chain.")
            return sp.true
    if not isinstance(part, Relational) or part.rel_op in ("==", "!="):
        raise SymboundsError(
            "a bound is an inequality, such as 2*exp(-2*n*epsilon^2) <= delta, or an equation with one letter for a "
            f"side, and {to_text(opened(part))} is neither."
        )
    return part


def _used(*things: sp.Basic) -> set[sp.Symbol]:
    return set(map(plain, every_symbol(sp.Tuple(*things))))


def _unused(letters: tuple[sp.Symbol, ...], used: set[sp.Symbol]) -> sp.Symbol:
    if letter := next((x for x in letters if x not in used), None):
        return letter
    raise SymboundsError(f"the bound uses all of {to_text(letters)}. End it with a level, as in ... <= level.")
