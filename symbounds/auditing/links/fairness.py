"""Tries a failing link again with all that the text may mean, to tell a slip from a step that rests on the unsaid.

Nothing here turns a failure into a proof. A failure is only ever withheld, or explained.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from symbounds.auditing.context.hypotheses import Hypothesis, Standing
from symbounds.auditing.context.terms import atoms_of, is_plain, sort_key, spelling
from symbounds.auditing.links.attempts import Attempt
from symbounds.auditing.links.doubts import CAVEAT, EXCUSE, GUESS, Doubt, ranged_in
from symbounds.auditing.links.link import Link, link_at
from symbounds.expr.budget import remaining
from symbounds.expr.domain import is_integer
from symbounds.expr.errors import DomainError
from symbounds.expr.orders import Asymptotic
from symbounds.expr.terms.nodes import Applied
from symbounds.expr.terms.operations import evaluated
from symbounds.kernel.proof import compared
from symbounds.theory.checking import Verdict
from symbounds.theory.roles import usual_role
from symbounds.typeset.printing import to_latex

_COUNT = re.compile(r"[dhijkKMT](?:_.*)?|.*VC.*")
_CHANCES = ("delta", "p")


def retried(link: Link, attempt: Attempt, verdict: Verdict) -> tuple[list[Doubt], Verdict]:
    """The doubts that other readings raise, and if there are none a witness that meets all that the text may mean."""
    if link.place.dialect.log_base is None and re.search(r"\\log(?![A-Za-z])\s*+(?!_)", link.text):
        in_bits = replace(link.place, dialect=replace(link.place.dialect, log_base=sp.Integer(2)))
        if link_at(in_bits, link.demand).attempt().verdict(remaining() / 4).proof:
            return [Doubt(EXCUSE, f"it holds if log is to base 2. If so, add {link.advice('log-base 2')}")], verdict
    doubts, habits = [], [] if link.claim.has(Asymptotic) else list(_habits(attempt))
    for standings in ([Standing.POSSIBLE], [Standing.POSSIBLE, Standing.GOAL, Standing.BACKGROUND]):
        wider = link.attempt(*standings).assuming(Hypothesis(habit, standing=Standing.POSSIBLE) for habit in habits)
        # These gave way to hypotheses that are no firmer than themselves.
        contested = atoms_of(*(h.term for h in wider.used if h.standing is not Standing.FIRM))
        dropped = (h for h in wider.dropped if h.standing is Standing.POSSIBLE and h.remark)
        if rivals := [h for h in dropped if atoms_of(h.term) & contested]:
            doubts.append(Doubt(CAVEAT, f"the text also has {_quoted(rivals, link)}, which may be the case meant"))
        if not (more := [h for h in wider.used if h not in attempt.used]):
            continue
        try:
            other = wider.verdict(remaining() / 1.5)
        except DomainError:
            return [*doubts, Doubt(CAVEAT, f"the text also has {_quoted(more, link)}")], verdict
        if other.status != "refuted":
            weight, fate = (EXCUSE, "it is proved") if other.proof else (GUESS, "it is not refuted")
            advice = link.advice(f"assume {_listed([h.term for h in more])}")
            return [Doubt(weight, f"with {_quoted(more, link)} {fate}. If that applies here, add {advice}")], verdict
        verdict = other if wider.claim == attempt.claim else verdict
    return doubts, verdict


def _habits(attempt: Attempt) -> Iterator[sp.Basic]:
    """What goes unsaid: a count is whole, a chance is at most 1, a function or a base is not negative, and n >= k."""
    used, symbols = attempt.used, [x for x in attempt.atoms if x.is_Symbol]
    ranged = atoms_of(*(h.term for h in used if not h.remark or isinstance(h.term, sp.Contains)))
    ranged |= {h.term.lhs for h in used if isinstance(h.term, sp.Lt | sp.Le) and h.term.rhs == 1}
    yield from (is_integer(x) for x in symbols if x not in ranged and _COUNT.fullmatch(spelling(x)))
    # An inequality is claimed on all of a stated range, but an equation may be about its usual part.
    is_equation = attempt.claim.func is sp.Eq
    bounded = atoms_of(*(h.term for h in used if not (is_equation and h.remark and sp.S.Zero in h.term.args)))
    yield from (x <= 1 for x in symbols if x.name in _CHANCES and x not in bounded)
    yield from (compared(x, ">=") for x in attempt.unmentioned if isinstance(x, Applied))
    value, atoms = evaluated(attempt.claim), set(attempt.atoms)
    yield from (sp.Ge(*node.args, evaluate=False) for node in value.atoms(sp.binomial) if node.free_symbols <= atoms)
    bases = (power.base for power in value.atoms(sp.Pow) if power.exp.free_symbols and power.base.is_Add)
    yield from (compared(base, ">=") for base in sorted(bases, key=sort_key) if atoms_of(base) <= atoms)


def customary_range(attempt: Attempt) -> Doubt | None:
    """An inequality is not suspect if it may well hold for small or large values, of which the text says nothing."""
    free = [x for x in attempt.atoms if is_plain(x) and x not in ranged_in(attempt)][:4]
    if attempt.claim.func is sp.Eq or not free:
        return None
    reals = [x for x in free if not (x.is_Symbol and (usual_role(x).is_count or _COUNT.fullmatch(spelling(x))))]
    small = {x: [compared(x, ">"), sp.Le(x, sp.S.Half, evaluate=False)] for x in reals}
    large = {x: [sp.Ge(x, 2 if x in reals else 20, evaluate=False)] for x in free}
    together = [condition for x in free for condition in small.get(x, large[x])]
    alone = [large[x] for x in reals if not (x.is_Symbol and x.name in _CHANCES)]
    for conditions in (together, *alone, *(small.values() if len(free) > 1 else ())):
        if attempt.status_with(conditions, 1.0) in ("proved", "unknown"):
            return Doubt(EXCUSE, f"it may hold for `{_listed(conditions)}`")
    return None


def unsaid_signs(attempt: Attempt, verdict: Verdict) -> str:
    """That some letters are positive, if the link fails only where they are not and nothing is said of them."""
    assumed = {x.name for condition in verdict.assumed for x in condition.free_symbols}
    signs = [x > 0 for x in attempt.unmentioned if x.is_Symbol and x.name not in assumed]
    return _listed(signs) if signs and attempt.status_with(signs, 1.0) == "proved" else ""


def hint(link: Link, attempt: Attempt, verdict: Verdict) -> str:
    """One of the commonest hypotheses that go without saying, if it would do. A count is never below 1."""
    if not isinstance(link.claim, sp.Rel) or isinstance(link.claim, sp.Eq):
        return ""
    counts = {c.args[0].name for c in verdict.conditions if c.has(sp.S.Integers) and c.args[0].is_Symbol}
    for x in [x for x in attempt.unmentioned if x.is_Symbol][:3]:
        for conditions in ([x >= 2], [x >= 3]) if x.name in counts else ([x > 0], [x > 0, x < 1], [x >= 1]):
            if attempt.status_with(conditions, 0.3) == "proved":
                return f". It is proved with {link.advice(f'assume {_listed(conditions)}')}"
    return ""


def _listed(conditions: list[sp.Basic]) -> str:
    return ", ".join(map(to_latex, conditions))


def _quoted(hypotheses: list[Hypothesis], link: Link) -> str:
    return " and ".join(f"`{to_latex(h.term)}`" + f" ({link.line_of(h.token)})" * bool(h.remark) for h in hypotheses)
