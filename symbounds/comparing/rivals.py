"""Two bounds against each other: whether one dominates."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import mpmath
import sympy as sp
from sympy.core.relational import Relational

from symbounds.catalogue.index import is_key
from symbounds.export.ranges import read_ends
from symbounds.export.subjects import by_symbol, distinct_names, sized_alike, statements_from
from symbounds.expr.budget import remaining, within
from symbounds.expr.domain import Domain, Range, Role, gap
from symbounds.expr.errors import DomainError, Impossible, LimitError, SymboundsError, Undecided
from symbounds.expr.precision import context
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.steps import Step
from symbounds.expr.symbols import Point, Renaming, in_plain_symbols
from symbounds.expr.terms.lowering import lower
from symbounds.invert.solve import invert, real_domain
from symbounds.kernel.algebra.probes import Exact, simple_values, simplest_first
from symbounds.kernel.algebra.signs import evident
from symbounds.kernel.evaluation.exact import holds, to_mpf
from symbounds.kernel.proof import Inequality, Stuck
from symbounds.kernel.rules.logic import assume, implication
from symbounds.prove.outcome import Obstacle, Outcome
from symbounds.reading.values import read_value
from symbounds.theory.arguments import Assumptions, Formula, Given, Value
from symbounds.theory.checking import SECONDS, Question, Verdict, checked_timeout, decide_claim
from symbounds.theory.declare import bound
from symbounds.theory.inputs import conditions_from, find_symbol
from symbounds.theory.roles import Scope, default_range, roles_of, usual_role
from symbounds.theory.statements.base import Statement
from symbounds.theory.theorem import Theorem

PAIR = "this pair of bounds"
_ROUND = tuple(
    map(sp.Rational, ("1/10", "10", "1/100", "1000", "1e-6", "1e6", "1/2", "1", "2", "9/10", "1e1000", "1e-100"))
)
_UNKNOWNS = (Role.SAMPLE_SIZE, Role.COUNT, Role.ACCURACY, Role.FAILURE_PROBABILITY)
_MOST_TRIES = 150
_MOST_BITS = 10_000


def rivals(first: Formula, second: Formula, values: Mapping[Any, object]) -> tuple[Theorem, Theorem, list[sp.Basic]]:
    """Two bounds on the same guarantee, under distinct names, with the values put in; and the ends of any LO..HI."""
    both = [*statements_from(first), *statements_from(second)]
    pair = [theorem for theorem in both if isinstance(theorem, Theorem) and theorem.kind in ("upper", "lower")]
    if len(both) != 2 or len(pair) != 2:
        raise SymboundsError("give two upper or lower bounds, each as a name, a formula or a theorem.")
    pair = [theorem.revised(name=name) for theorem, name in zip(pair, distinct_names(pair), strict=True)]
    if any(None not in both and both[0] != both[1] for both in zip(*map(_guarantee, pair), strict=True)):
        described = (f"{t.name} is {f'of the setting {t.setting}' if t.setting else t}" for t in pair)
        raise Impossible(f"these guarantees are unlike, and cannot be compared: {' and '.join(described)}.")
    # This raises if one name stands for two quantities, such as R(h) and R(g).
    Renaming.of(*(theorem.relation for theorem in pair))
    given, window = by_symbol(values, {}), []
    a, b = sized_alike(pair, given)
    for x, value in list(given.items()):
        find_symbol(x, {*a.domain.symbols, *b.domain.symbols}, PAIR)
        if isinstance(value, str) and ".." in value:
            lo, hi = sorted(read_ends(str(given.pop(x))))
            window += [x >= lo, x <= hi]
    return a.subs(given), b.subs(given), window


def _guarantee(theorem: Theorem) -> tuple[object, object, object]:
    """What is known of it: the catalogue's subject, a stated probability, or the level and sides of a stated event."""
    if theorem.setting or theorem.source:
        return (theorem.setting or theorem.subject_kind,), None, None
    if not isinstance(event := getattr(theorem.chance, "body", None), Relational):
        return None, theorem.confidence and in_plain_symbols(theorem.confidence), None
    level = gap(event).as_independent(*theorem.stated_relation.free_symbols, as_Add=True)[1]
    return None, None, (in_plain_symbols(level), event.gts.has(sp.Abs))


def dominates(
    first: Formula,
    second: Formula,
    values: Given | None = None,
    /,
    *,
    assume: Assumptions = (),
    timeout: float = SECONDS,
    **keywords: Value,
) -> Verdict:
    """Whether the first bound is at least as good as the second wherever the conditions of both hold.

    Each is a catalogue key, a formula or a theorem, and equal names are taken for equal quantities. An upper bound
    dominates if it gives the guarantee whenever the other does, and a lower bound if it rules out all that the other
    does. Values and `assume` narrow the domain. A refutation's witness is a point at which the second does better.
    """
    typed = [_is_formula(first), _is_formula(second)]
    pair = [bound(rival, assume) if is_typed else rival for rival, is_typed in zip((first, second), typed, strict=True)]
    a, b, window = rivals(pair[0], pair[1], by_symbol(values, keywords))
    if a.kind != b.kind:
        raise Impossible("an upper and a lower bound do not dominate each other. `compare` gives their ratio.")
    premise, conclusion = (t.renaming.inward(t.relation) for t in ((b, a) if a.kind == "upper" else (a, b)))
    if all(typed):
        refuse_caps(a, b)
    names = [x.name for x in a.free_symbols | b.free_symbols]
    assumptions = [in_plain_symbols(c) for c in conditions_from([assume, window], variables=names)]
    try:
        domain = a.domain.assuming(*b.domain.conditions(), *assumptions)
        domain = real_domain(conclusion, real_domain(premise, domain))
    except DomainError as error:
        raise DomainError(f"{a.name} and {b.name} have no common domain: {error}") from None
    claim, timeout = sp.Implies(premise, conclusion, evaluate=False), checked_timeout(timeout)
    late = Step(f"neither a proof nor a counterexample was found in {timeout:g} s")
    unknown = Outcome("unknown", (late,), obstacle=Obstacle.TIME)
    outcome = within(timeout, partial(_decide, claim, domain), lambda: unknown)
    symbols = {x for theorem in itertools.compress((a, b), typed) for x in theorem.domain.symbols}
    usual, stated = [c for x in symbols for c in default_range(x).conditions(x)], Domain().assuming(*assumptions)
    assumed = tuple(c for c in domain.conditions() if c in usual and not evident(c, stated))
    return Question(claim, lower(claim), Scope(domain, assumed), Renaming.of()).verdict(outcome)


def refuse_caps(*pair: Theorem) -> None:
    """Raises for two typed formulas of which it is not clear whether the larger or the smaller is the better."""
    relations = (t.renaming.inward(t.relation) if t.subject is None else None for t in pair)
    x, y = (c.lts if isinstance(c, Inequality) and not _lone(c) else None for c in relations)
    if x == y and isinstance(x, sp.Symbol) and not usual_role(x).is_count and usual_role(x) is not Role.DIMENSION:
        raise SymboundsError(
            f"`{x} <= f` can be read in two ways. If a smaller f is better, as in a bound on {x}, write `f <= {x}`."
            f" If a larger f is better, as in a condition on {x}, write `{x}/f <= 1`."
        )


def _is_formula(rival: object) -> bool:
    is_known = is_key(rival) if isinstance(rival, str) else isinstance(rival, Statement)
    return isinstance(rival, str | sp.Basic) and not is_known


def natural_unknowns(first: sp.Basic, second: sp.Basic) -> list[sp.Symbol]:
    """What two inequalities are most usefully solved for, in order."""
    roles = dict(roles_of(first.free_symbols & second.free_symbols))
    usual = [x for wanted in _UNKNOWNS for x, role in roles.items() if role is wanted]
    lone = [y for y in (_lone(first), _lone(second)) if y in first.free_symbols & second.free_symbols]
    return list(dict.fromkeys(usual + lone if any(role.is_tolerance for role in roles.values()) else lone + usual))


def _lone(inequality: sp.Basic) -> sp.Symbol | None:
    """y, if the inequality reads y >= g."""
    is_solved = isinstance(inequality, Relational) and inequality.gts.is_Symbol
    return inequality.gts if is_solved and inequality.gts not in inequality.lts.free_symbols else None


def _decide(claim: sp.Implies, domain: Domain) -> Outcome:
    premise, conclusion = claim.args
    if premise == conclusion:
        return Outcome.of(implication(assume(premise, domain), premise, domain))
    if point := within(remaining() / 4, lambda: next(_witnesses(claim, domain), None), lambda: None):
        return Outcome("refuted", (Step("the premise holds here, and the conclusion fails"),), Point(point))
    return decide_claim(claim, domain, None, remaining())


def _witnesses(claim: sp.Implies, domain: Domain) -> Iterator[Exact]:
    """Round values between the thresholds of the two sides. That is a sliver, which plain sampling would miss."""
    premise, conclusion = claim.args
    thresholds, needs = dict[sp.Symbol, sp.Tuple](), [*domain.conditions(), premise]
    for y in natural_unknowns(premise, conclusion):
        with suppress(Impossible, DomainError, Undecided, Stuck):
            edges = [invert(side, y, domain).edge for side in claim.args]
            thresholds |= {y: sp.Tuple(*(edge.value for edge in edges))} if min(e.side for e in edges) > 0 else {}
    for y in sorted(thresholds, key=lambda y: thresholds[y].has(ImplicitRoot)):
        options = {x: simple_values(own, _ROUND) for x, own in domain.without(y).ranges}
        for values in itertools.islice(simplest_first(options), _MOST_TRIES):
            with suppress(DomainError, Undecided, LimitError):
                lo, hi = (to_mpf(threshold, values) for threshold in thresholds[y])
                for guess in _between(lo, hi, domain.range(y)):
                    point = values | {y: guess}
                    if all(holds(c, point) for c in needs) and holds(conclusion, point) is False:
                        yield point


def _between(lo: mpmath.mpf, hi: mpmath.mpf, range_: Range) -> Iterator[sp.Expr]:
    """Their middle, to more and more digits."""
    hi = min(hi, to_mpf(range_.hi)) if range_.hi.is_finite else hi
    for digits in (1, 2, 4, 12) if lo < hi and abs(mpmath.mag(hi or 1)) < _MOST_BITS else ():
        guess = read_value(mpmath.nstr((context().mpf(lo) + hi) / 2, digits))
        yield sp.floor(guess) if range_.integer else guess
