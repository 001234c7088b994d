"""Examines a link: first for a proof, then whether a failure can fairly be reported, and with what repair."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

import sympy as sp

from symbounds.auditing.context.readings import SCRIPT
from symbounds.auditing.context.terms import atoms_of, is_name, is_plain, parts_of, spelling
from symbounds.auditing.findings import Finding, Reason, failure, why_unknown
from symbounds.auditing.links import fairness
from symbounds.auditing.links.attempts import Attempt
from symbounds.auditing.links.doubts import CAVEAT, EXCUSE, GUESS, Doubt, Doubts
from symbounds.auditing.links.link import Demand, Link, NotJudged
from symbounds.auditing.links.repairs import Repair, repair_of, telling_repair
from symbounds.expr.budget import within
from symbounds.expr.errors import DomainError
from symbounds.expr.terms.nodes import Applied, Inner, Norm, Opaque
from symbounds.expr.terms.operations import evaluated
from symbounds.kernel.laws.context import head_of
from symbounds.theory.checking import Verdict
from symbounds.typeset.printing import to_latex, to_text

_NOT_A_NUMBER = re.compile(r"^\\(?:mathbf|boldsymbol|vec|mathbb)\b|\\(?:top|dagger)\b|\{\\(?:mathbf|boldsymbol)")
_CAPITAL = rf"([A-Z])\}}?(?:[_^]{SCRIPT})*\s*"


def examined(link: Link, seconds: float) -> Finding:
    """Raises `NotJudged` for a link that is no claim about numbers."""
    attempt = link.attempt()
    if why := _why_not_about_numbers(link, attempt):
        raise NotJudged(Reason.NOT_NUMBERS, why)
    if (name := _introduced(link, attempt)) is not None:
        raise NotJudged(Reason.DEFINITION, f"it defines or bounds `{to_latex(name)}`")
    # A link between different letters is hardly ever true outright.
    strangers = not link.is_asked and attempt.without_definitions().strangers and attempt.strangers
    trial = _Trial(link, *attempt.decided(seconds / 8 if strangers else seconds))
    if not trial.verdict.proof and (wider := link.with_far_definitions(trial.attempt)) and not wider.strangers:
        with suppress(DomainError):
            if (other := _Trial(link, *wider.decided(seconds / 2))).verdict.proof:
                trial = other
    if trial.verdict.proof:
        return trial.proved()
    if strangers:
        raise NotJudged(Reason.DEFINITION, f"it ties {strangers[0]} to {strangers[1]}, and no hypothesis does")
    is_worked_out = link.claim.func is sp.Eq and not attempt.unshared
    if link.demand is Demand.LONE and attempt.without_definitions().unshared and not is_worked_out:
        raise NotJudged(Reason.DEFINITION, "it may be a definition or a hypothesis")
    if trial.verdict.status == "unknown":
        message = f"`{link.text}` is neither proved nor refuted. {why_unknown(trial.verdict)}"
        return replace(trial.finding(message), reason=Reason.UNDECIDED)
    return trial.failed(seconds)


@dataclass
class _Trial:
    link: Link
    attempt: Attempt
    verdict: Verdict

    def finding(self, message: str) -> Finding:
        return replace(Finding.of(self.verdict, message), uses=tuple(sorted({h.token.line for h in self.attempt.used})))

    def proved(self) -> Finding:
        stated = [c for c in self.verdict.conditions if c not in self.verdict.assumed and not c.has(sp.S.Reals)]
        message = f"`{self.link.text}` holds" + (f" for {to_text(stated)}" if stated else "") + self._basis()
        lost = self.link.place.in_force.lost_for(self.link.text)
        return self.finding(f"{message}. But {lost}" if lost else message)

    def failed(self, seconds: float) -> Finding:
        link, attempt = self.link, self.attempt
        late = Doubt(EXCUSE, f"whether the text gives a hypothesis for it was not settled in {seconds:g} s")
        doubts = within(seconds, self._weighed, lambda: [late])
        if excuses := [doubt for doubt in doubts if doubt.weight > CAVEAT]:
            is_open = all(doubt.weight is GUESS for doubt in excuses)
            telling = within(seconds / 2, self._telling_repair, lambda: None) if is_open else None
            return self._suspect(telling, excuses[0]) if telling else self._withheld(excuses[0])
        if not doubts and not link.is_asked and (signs := fairness.unsaid_signs(attempt, self.verdict)):
            signed = Repair(rf"{link.text} \quad \text{{for }} {signs}", f"`{signs}`")
            return self._suspect(signed, Doubt(CAVEAT, "the text does not say so"))
        repair = within(seconds, lambda: repair_of(link, attempt, self.verdict), lambda: None)
        if not doubts:
            message = self._failure(repair) + fairness.hint(link, attempt, self.verdict)
            return replace(self.finding(message), repair=repair.text if repair else None)
        if repair is None:
            return self._withheld(doubts[0])
        if link.demand is Demand.LONE and repair.is_reversal:
            return self._withheld(Doubt(EXCUSE, "it may be a condition"))
        excuse = within(seconds, lambda: fairness.customary_range(attempt), lambda: late)
        return self._withheld(excuse) if excuse else self._suspect(repair, doubts[0])

    def _weighed(self) -> list[Doubt]:
        """The witness may give way to one that meets more of the text."""
        doubts = list(Doubts(self.link, self.attempt, self.verdict))
        if self.link.is_asked or any(doubt.weight > CAVEAT for doubt in doubts):
            return doubts
        more, self.verdict = fairness.retried(self.link, self.attempt, self.verdict)
        return doubts + more

    def _telling_repair(self) -> Repair | None:
        repair = telling_repair(self.link, self.attempt, self.verdict)
        doubts = fairness.retried(self.link, self.attempt, self.verdict)[0] if repair else []
        return None if any(doubt.weight is EXCUSE for doubt in doubts) else repair

    def _suspect(self, repair: Repair, doubt: Doubt) -> Finding:
        finding = self.finding(f"{self._failure(repair)}. But {doubt.message}")
        finding = finding if self._has_witness() else replace(finding, witness=None, steps=())
        return replace(finding, status="unknown", suspect=True, repair=repair.text, reason=doubt.reason)

    def _withheld(self, doubt: Doubt) -> Finding:
        if doubt.reason in (Reason.DEFINITION, Reason.INFORMAL):
            return Finding("skipped", doubt.message, formula=self.verdict.claim, reason=doubt.reason)
        opening = (
            f"{self._failure(None)}. But" if is_plain(self.attempt.claim) else f"`{self.link.text}` is not proved:"
        )
        finding = self.finding(f"{opening} {doubt.message}")
        return replace(finding, status="unknown", witness=None, steps=(), reason=doubt.reason)

    def _has_witness(self) -> bool:
        """Values that quantities may not be able to take together are not worth showing."""
        return bool(self.verdict.model) or is_plain(self.attempt.claim)

    def _failure(self, repair: Repair | None) -> str:
        is_shown = self.link.is_asked or self._has_witness()
        fate = failure(self.verdict, to_latex) + self._basis() if is_shown else "does not follow"
        return f"`{self.link.text}` {fate}" + (f". With {repair.change} it holds: `{repair.text}`" if repair else "")

    def _basis(self) -> str:
        tokens = sorted((h.token for h in self.attempt.used if h.remark), key=lambda token: token.line)
        used = f". It uses {', '.join(dict.fromkeys(map(self.link.line_of, tokens)))}" if tokens else ""
        return used + (f". By default {to_text(self.verdict.assumed)}" if self.verdict.assumed else "")


def _why_not_about_numbers(link: Link, attempt: Attempt) -> str:
    """Vectors and matrices obey the laws of numbers only in a linear equation."""
    claim = attempt.claim
    if not link.is_asked and any(side in (sp.oo, -sp.oo) for side in claim.args):
        return "one side is infinite"
    value, directed = evaluated(claim), atoms_of(*(h.term for h in attempt.used if h.remark is None))
    others = [atom for atom in attempt.atoms if atom not in directed and _is_no_number(atom, link.said.kinds)]
    if others and not (isinstance(claim, sp.Eq) and all(_degree(side, others) <= 1 for side in value.args)):
        return f"`{to_latex(others[0])}` is a vector, a matrix or a set, not a number"
    if link.claim.has(Norm, Inner, Applied, Opaque) and _swaps_capitals(link.text):
        return "it looks like a product of matrices"
    powers = [power for power in value.atoms(sp.Pow) if power.base.is_Symbol and str(power.exp) == "T"]
    if powers and not directed and value.count(powers[0].exp) == len(powers):
        return "the power T looks like a transpose"
    return ""


def _is_no_number(atom: sp.Basic, kinds: dict[sp.Basic, str]) -> bool:
    """An entry of a vector is a number, but a term of a sequence of vectors is not."""
    if atom.is_Symbol and _NOT_A_NUMBER.search(spelling(atom)):
        return True
    kind = kinds.get(head_of(atom))
    return is_plain(atom) and (kind == "other" or (kind in ("vector", "matrix") and atom in kinds))


def _degree(term: sp.Expr, others: list[sp.Basic]) -> float:
    if term in others or not term.has(*others):
        return int(term in others)
    degrees = [_degree(arg, others) for arg in term.args]
    return sum(degrees) if term.is_Mul else max(degrees) if term.is_Add else 2


def _swaps_capitals(text: str) -> bool:
    """Whether it has both AB and BA. Inside a norm or a trace those are hardly numbers."""
    bare = re.sub(r"\\(?:mathbf|bm|boldsymbol)\s*\{|(?<![_^])\\[A-Z][a-z]+", "", text)
    runs = (re.findall(_CAPITAL, run[0]) for run in re.finditer(f"(?:{_CAPITAL})+", bare))
    pairs = {pair for run in runs for pair in combinations(run, 2)}
    return any(a != b and (b, a) in pairs for a, b in pairs)


def _introduced(link: Link, attempt: Attempt) -> sp.Basic | None:
    """The name that the link defines or bounds, if nothing else is known of that name. A range is no value."""
    if link.is_asked or not isinstance(claim := link.claim, sp.Rel):
        return None
    telling = (h for h in attempt.used if claim.func is not sp.Eq or h.definition or len(atoms_of(h.term)) > 1)
    known = atoms_of(*(h.term for h in telling))
    names = (name for name, other in (claim.args, claim.args[::-1]) if name not in parts_of(other) | known)
    return next(filter(is_name, names), None)
