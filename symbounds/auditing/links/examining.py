"""Examines a link: first for a proof, then whether a failure can fairly be reported, and with what repair."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import sympy as sp

from symbounds.auditing.context.terms import atoms_of, is_plain, letters_of
from symbounds.auditing.findings import Finding, Reason, failure, why_unknown
from symbounds.auditing.links import fairness
from symbounds.auditing.links.attempts import Attempt
from symbounds.auditing.links.doubts import Doubt, check_is_about_numbers, introduced, line_of, strangers
from symbounds.auditing.links.places import Demand, Link, NotJudged
from symbounds.auditing.links.proving import best_attempt
from symbounds.auditing.links.repairs import Repair, repair_of, telling_repair
from symbounds.expr.budget import within
from symbounds.theory.checking import Verdict
from symbounds.typeset.printing import to_latex, to_text


def examined(link: Link, seconds: float) -> Finding:
    """Raises `NotJudged` for a link that is no claim about numbers."""
    attempt = link.attempt()
    check_is_about_numbers(link, attempt)
    if (name := introduced(link, attempt)) is not None:
        raise NotJudged(Reason.DEFINITION, f"it defines or bounds `{to_latex(name)}`")
    attempt, verdict = best_attempt(link, attempt, seconds)
    if verdict.status == "proved":
        lost = link.place.in_force.lost_for(link.text)
        return _finding(attempt, verdict, _proof(link, attempt, verdict) + f". But {lost}" * bool(lost))
    if link.demand is not Demand.ASKED and (pair := strangers(attempt.without_definitions()) and strangers(attempt)):
        raise NotJudged(Reason.DEFINITION, f"it ties {pair[0]} to {pair[1]}, and no hypothesis does")
    if link.demand is Demand.LONE and len(set(map(letters_of, link.claim.args))) > 1:
        raise NotJudged(Reason.DEFINITION, "it may be a definition or a hypothesis")
    if verdict.status == "unknown":
        message = f"`{link.text}` is neither proved nor refuted. {why_unknown(verdict)}"
        return replace(_finding(attempt, verdict, message), reason=Reason.UNDECIDED)
    return _failed(link, attempt, verdict, seconds)


def _failed(link: Link, attempt: Attempt, verdict: Verdict, seconds: float) -> Finding:
    late = Doubt(f"whether the text gives a hypothesis for it was not settled in {seconds:g} s", is_excuse=True)
    doubts, verdict = within(seconds, lambda: fairness.weighed(link, attempt, verdict), lambda: ([late], verdict))
    if excuses := sorted((doubt for doubt in doubts if doubt.is_excuse), key=lambda doubt: doubt.is_guess):
        is_open = excuses[0].is_guess and link.demand is not Demand.ASKED
        telling = within(seconds / 2, partial(_telling, link, attempt, verdict), lambda: None) if is_open else None
        if telling:
            return _suspect(link, attempt, verdict, telling, excuses[0])
        return _withheld(link, attempt, verdict, next(doubt for doubt in doubts if doubt.is_excuse))
    if not doubts and link.demand is not Demand.ASKED and (signs := fairness.unsaid_signs(link, attempt, verdict)):
        signed = Repair(rf"{link.text} \quad \text{{for }} {signs}", f"`{signs}`")
        return _suspect(link, attempt, verdict, signed, Doubt("the text does not say so"))
    repair = within(seconds, lambda: repair_of(link, attempt, verdict), lambda: None)
    if not doubts:
        message = _failure(link, attempt, verdict, repair) + fairness.hint(link, attempt, verdict)
        return replace(_finding(attempt, verdict, message), repair=repair.text if repair else None)
    if repair is None:
        return _withheld(link, attempt, verdict, doubts[0])
    if excuse := within(seconds, partial(fairness.customary_range, link, attempt, repair), lambda: late):
        return _withheld(link, attempt, verdict, excuse)
    return _suspect(link, attempt, verdict, repair, doubts[0])


def _telling(link: Link, attempt: Attempt, verdict: Verdict) -> Repair | None:
    if (repair := telling_repair(link, attempt, verdict)) is None:
        return None
    doubts, _ = fairness.with_all_that_is_said(link, attempt, verdict, [])
    return None if any(doubt.is_excuse and not doubt.is_guess for doubt in doubts) else repair


def _is_shown(attempt: Attempt, verdict: Verdict) -> bool:
    """Values that quantities may not be able to take together are not worth showing."""
    return bool(verdict.model) or all(map(is_plain, atoms_of(attempt.claim)))


def _suspect(link: Link, attempt: Attempt, verdict: Verdict, repair: Repair, doubt: Doubt) -> Finding:
    finding = _finding(attempt, verdict, f"{_failure(link, attempt, verdict, repair)}. But {doubt.message}")
    finding = finding if _is_shown(attempt, verdict) else replace(finding, witness=None, steps=())
    return replace(finding, status="unknown", suspect=True, repair=repair.text, reason=doubt.reason)


def _withheld(link: Link, attempt: Attempt, verdict: Verdict, doubt: Doubt) -> Finding:
    if doubt.reason in (Reason.DEFINITION, Reason.INFORMAL):
        return Finding("skipped", doubt.message, formula=verdict.claim, reason=doubt.reason)
    if all(map(is_plain, atoms_of(attempt.claim))):
        message = f"{_failure(link, attempt, verdict, None)}. But {doubt.message}"
    else:
        message = f"`{link.text}` is not proved: {doubt.message}"
    return replace(_finding(attempt, verdict, message), status="unknown", witness=None, steps=(), reason=doubt.reason)


def _finding(attempt: Attempt, verdict: Verdict, message: str) -> Finding:
    return replace(Finding.of(verdict, message), uses=tuple(sorted({h.token.line for h in attempt.used})))


def _basis(link: Link, attempt: Attempt, verdict: Verdict) -> str:
    lines = dict.fromkeys(line_of(h.token, link) for h in sorted(attempt.used, key=lambda h: h.token.line) if h.remark)
    used = f". It uses {', '.join(lines)}" * bool(lines)
    return used + (f". By default {to_text(verdict.assumed)}" if verdict.assumed else "")


def _proof(link: Link, attempt: Attempt, verdict: Verdict) -> str:
    stated = [condition for condition in verdict.conditions if condition not in verdict.assumed]
    stated = [condition for condition in stated if not condition.has(sp.S.Reals)]
    return f"`{link.text}` holds" + (f" for {to_text(stated)}" if stated else "") + _basis(link, attempt, verdict)


def _failure(link: Link, attempt: Attempt, verdict: Verdict, repair: Repair | None) -> str:
    is_shown = link.demand is Demand.ASKED or _is_shown(attempt, verdict)
    fate = failure(verdict, to_latex) + _basis(link, attempt, verdict) if is_shown else "does not follow"
    message = f"`{link.text}` {fate}"
    return message + (f". With {repair.change} it holds: `{repair.text}`" if repair else "")
