"""What the form of a link, the words round it and its symbols say against reporting its failure."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

import sympy as sp

from symbounds.auditing.context.hypotheses import Standing
from symbounds.auditing.context.remarks import Origin, cue_at
from symbounds.auditing.context.terms import atoms_of, is_name, is_plain, letters_of, parts_of, sort_key, spelling
from symbounds.auditing.findings import Reason
from symbounds.auditing.links.attempts import Attempt
from symbounds.auditing.links.link import ORDER, Demand, Link
from symbounds.auditing.structure import words
from symbounds.auditing.structure.words import Cue
from symbounds.expr.domain import gap
from symbounds.expr.errors import SymboundsError
from symbounds.expr.terms.nodes import Applied, Named, Opaque, Statistic
from symbounds.expr.terms.operations import evaluated
from symbounds.kernel.evaluation.exact import to_mpf
from symbounds.kernel.laws.context import head_of
from symbounds.theory.checking import Verdict
from symbounds.typeset.printing import to_latex

_AVERAGED = re.compile(r"\\(?:bar|overline)[\s{]*(\\?[A-Za-z]+)")
_ROUGH = (sp.Abs, sp.Max, sp.Min, sp.floor, sp.ceiling, sp.Piecewise, sp.sign)


class Weight(IntEnum):
    CAVEAT = auto()  # the link is not refuted, but a repair makes it suspect
    GUESS = auto()  # at what makes the link true, which gives way to a repair that speaks against it
    EXCUSE = auto()


CAVEAT, GUESS, EXCUSE = Weight


class Doubt(NamedTuple):
    """Why a failure may not be the author's."""

    weight: Weight
    message: str
    reason: Reason = Reason.UNSTATED


class Doubts:
    """Those about a link that fails with its firm hypotheses."""

    def __init__(self, link: Link, attempt: Attempt, verdict: Verdict) -> None:
        self.link, self.attempt, self.verdict = link, attempt, verdict
        self.place, self.claim, self.value = link.place, attempt.claim, evaluated(attempt.claim)
        self.is_identity = _is_identity(self.value)
        own = (h.term for h in attempt.used if not h.remark or h.remark.formula.block is link.place.theorem)
        self._ranged_by_theorem = atoms_of(*own)

    def __iter__(self) -> Iterator[Doubt]:
        link = self.link
        if lost := self.place.in_force.lost_for(link.text):
            yield Doubt(EXCUSE, lost)
        spellings = {spelling(x) for x in link.claim.free_symbols}
        for twin in sorted(tex for tex in spellings if tex.replace(r"\var", "\\") in spellings - {tex}):
            yield Doubt(EXCUSE, f"`{twin}` and its other form are read as two symbols, and may be meant as one")
        if not self.verdict.model and self._is_rounded():
            yield Doubt(EXCUSE, "the two sides agree up to rounding", Reason.INFORMAL)
        if link.is_asked:
            for remark in link.said.remarks:
                if remark.origin is Origin.BESIDE and link.said.is_unread(remark):
                    yield Doubt(EXCUSE, f"the condition `{remark.text}` beside it could not be read")
            for atom in filter(self._is_unknown, self.attempt.unmentioned):
                yield Doubt(EXCUSE, f"it depends on what `{to_latex(atom)}` is")
            return
        yield from self._of_its_form()
        yield from self._of_its_sides() if isinstance(self.claim, sp.Rel) else ()
        yield from self._of_its_words()
        yield from self._of_remarks()
        yield from self._of_constants()
        yield from () if self.is_identity else self._of_its_symbols()

    def _is_unknown(self, atom: sp.Basic) -> bool:
        """Whether it is a quantity to which the witness gives a value that it may not have."""
        return not is_plain(atom) and (not self.verdict.model or atom.has(Applied))

    def _is_rounded(self) -> bool:
        formula, has_decimals = self.attempt.question.written, bool(re.search(r"\.[0-9]", self.link.text))
        if formula.func is not sp.Eq:
            return False
        try:
            left, right = (to_mpf(side, dict(self.verdict.witness or {})) for side in formula.args)
        except SymboundsError:
            return False
        figure = next((side for side in formula.args[::-1] if side.is_Rational), None)
        if figure is None or formula.free_symbols:
            return has_decimals and abs(left - right) < abs(right) / 200
        unit = next((10.0**-digits for digits in range(20) if (figure * 10**digits).is_Integer), 0)
        is_inexact = has_decimals or (figure.is_Integer and abs(figure) >= 10 and not gap(formula).is_Rational)
        return is_inexact and abs(left - right) < unit * (1 - 1e-9)

    def _of_its_form(self) -> Iterator[Doubt]:
        if self.place.statement.is_implied:
            yield Doubt(EXCUSE, "it is part of an implication, so it may be a hypothesis or follow from one")
        if re.search(r"\\[pb]?mod\b[^()]*$", self.place.statement.sides[-1] or "") or "modulo" in self.place.prose:
            yield Doubt(EXCUSE, "the chain may be a congruence")
        if re.search(r"_\{[^{}]*\\in\s*\{?\\mathbb\s*\{?N[}\s]*+(?![_^])", self.link.text):
            yield Doubt(EXCUSE, "the natural numbers may start at 0 or at 1")
        if any(re.search(rf"{re.escape(x)}_", self.link.text) for x in _AVERAGED.findall(self.link.text)):
            yield Doubt(CAVEAT, "a letter with a bar may be the average of its terms")
        if self.link.is_guessed or self.claim.has(Opaque):
            yield Doubt(GUESS, "a part of it may have been misread, or is not understood")

    def _of_its_sides(self) -> Iterator[Doubt]:
        """A relation may define or constrain its symbols, and not be a claim about them."""
        written, claim, relevant = self.link.claim, self.claim, self.attempt.relevant.values()
        name, is_equation = written.lhs, isinstance(claim, sp.Eq)
        left, right = map(letters_of, self.value.args)
        if any(is_name(side) and not other.free_symbols for side, other in (written.args, written.args[::-1])):
            yield Doubt(EXCUSE, f"it is a condition on `{to_latex(*atoms_of(written))}`", Reason.DEFINITION)
        if is_equation and isinstance(name, sp.Symbol | Named) and not written.rhs.has(head_of(name)):
            weight = GUESS if isinstance(name, Applied) and name in self.attempt.values else EXCUSE
            yield Doubt(weight, f"it defines or computes `{to_latex(name)}`", Reason.DEFINITION)
        if is_equation and left and written.rhs == 0:
            yield Doubt(EXCUSE, "it may be an equation that is to be solved", Reason.DEFINITION)
        for atom in sorted(atoms_of(self.value) - set(map(evaluated, atoms_of(*relevant))), key=sort_key):
            if not is_plain(atom) and (alone := letters_of(atom) & (left ^ right) - letters_of(*atoms_of(*relevant))):
                yield Doubt(GUESS, f"it depends on what {min(alone)} is in `{to_latex(atom)}`")
        tied = letters_of(*filter(self._is_tie, relevant))
        for letter in sorted(left ^ right):
            count = sum(claim.count(x) for x in claim.free_symbols if letter in letters_of(x))
            if is_equation or (letter not in tied and count == 1):
                yield Doubt(CAVEAT, f"it may be a condition on {letter}, which stands on one side only")
        if self.link.demand is Demand.LONE:
            formula = self.place.formula
            is_supposed = formula.lead and cue_at(formula) in (Cue.GIVEN, Cue.IF, Cue.CASE, Cue.GOAL)
            weight = EXCUSE if is_supposed or left != right or not left else CAVEAT
            yield Doubt(weight, "a lone relation may be a definition or a hypothesis")

    def _is_tie(self, term: sp.Basic) -> bool:
        """A rewriting, or a bound on some other quantity, says little of the letters that it has."""
        is_rewriting = isinstance(term, sp.Eq) and atoms_of(term.lhs) == atoms_of(term.rhs)
        return not is_rewriting and is_plain(*atoms_of(term) - parts_of(self.claim))

    def _of_its_words(self) -> Iterator[Doubt]:
        place, claim, prose = self.place, self.claim, self.place.prose
        if hedge := words.hedge_in(prose):
            yield Doubt(CAVEAT if self.is_identity else GUESS, f'the text qualifies it ("{hedge}")')
        word = words.PROPERTY.among(prose)
        if claim.has(Named) or is_plain(claim):
            word = word or words.OF_FUNCTIONS.among(prose)
        basis = "another result" if place.references or "ref{" in place.sign.note else word and f'"{word}"'
        # If its theorem gives the range of every symbol, no other result can make it true.
        is_closed = is_plain(claim) and atoms_of(claim) <= self._ranged_by_theorem and not self.attempt.unshared
        if is_closed or self.is_identity:
            return
        if basis:
            yield Doubt(GUESS, f"it rests on {basis}, which was not taken into account")
        elif grounds := place.unread_grounds:
            yield Doubt(CAVEAT, f'it may rest on words that were not understood ("{grounds}")')

    def _of_remarks(self) -> Iterator[Doubt]:
        """What the text says of its symbols, and a witness is not known to meet."""
        said, terms = self.link.said, sp.Tuple(self.link.claim, self.claim, *self.attempt.relevant.values())
        letters, averaged = letters_of(terms), letters_of(*terms.atoms(Statistic))
        if said.has_other_norm:
            yield Doubt(EXCUSE, "it may rest on which norm the text means")
        for remark, standing in said.remarks.items():
            line = self.link.line_of(remark.token)
            is_unused = standing is Standing.FIRM and remark.says_independent and remark not in said.independent
            if drawn := averaged & (remark.subjects if is_unused else remark.drawn):
                yield Doubt(EXCUSE, f"it may rest on the distribution of {min(drawn)} ({line}), which was not used")
            if remark.has_unread_sign and len(remark.letters & letters) >= min(2, len(remark.letters)):
                yield Doubt(EXCUSE, f"`{remark.text}` ({line}) could not be used")
            if (unread := remark.unread_words) and (subjects := remark.subjects & letters):
                is_narrowed, is_discrete = words.NARROWING.among(unread), words.DISCRETE.among(unread)
                is_outdated = standing is Standing.BACKGROUND and all(said.is_ranged(x, remark) for x in remark.symbols)
                is_telling = not self.is_identity or is_discrete or (is_narrowed and not is_plain(self.claim))
                if is_telling and not is_outdated:
                    yield Doubt(
                        EXCUSE if is_narrowed or is_discrete else CAVEAT,
                        f"{line} says in words what {min(subjects)} is",
                    )
            if said.is_unread(remark):
                weight = GUESS if remark.formula is self.place.formula or ORDER.search(remark.text) else CAVEAT
                yield Doubt(weight, f"`{remark.text}` ({line}) could not be used")
        for line in (self.link.line_of(hypothesis.token) for hypothesis in self.attempt.dropped):
            yield Doubt(CAVEAT, f"{line} says otherwise of its symbols than a nearer line")

    def _of_constants(self) -> Iterator[Doubt]:
        value, constants = self.value, "CcK" if self.place.remarks.document.speaks_of_constants else "C"
        moving = atoms_of(gap(value) if isinstance(value, sp.Rel) else value) - self.attempt.counts
        for atom in (x for x in self.attempt.unmentioned if x in moving and is_plain(x) and head_of(x).is_Symbol):
            if (name := spelling(head_of(atom)).rstrip("'")) in list(constants):
                # No new value of a constant factor makes up for a ratio of the sides that varies.
                ratio = sp.powsimp(value.lhs / value.rhs) if isinstance(value, sp.Eq) else atom
                weight = GUESS if ratio.free_symbols and not ratio.has(atom) else EXCUSE
                advice = self.link.advice(f"assume {to_latex(atom)} > 0")
                yield Doubt(
                    weight, f"{name} may be a constant that changes from line to line. If it is fixed, add {advice}"
                )
            if name == "i" and any(power.has(atom) for power in value.atoms(sp.exp)):
                yield Doubt(EXCUSE, "i may be the imaginary unit")

    def _is_enclosed(self, atom: sp.Basic) -> bool:
        """Whether formulas give its whole range. After "r >= 0", the meaning of r may still give the other end."""
        own = [h for h, term in self.attempt.relevant.items() if atom in atoms_of(term)]
        if atom not in ranged_in(self.attempt):
            return False
        return len(own) > 1 or not own[0].remark or not isinstance(own[0].term, sp.Rel) or bool(own[0].definition)

    def _of_its_symbols(self) -> Iterator[Doubt]:
        said, ranged = self.link.said, ranged_in(self.attempt)
        if self.attempt.atoms and (phrase := self.place.worded_range):
            yield Doubt(CAVEAT, f'a range that the text gives in words ("{phrase}") may be that of one of its symbols')
        for atom in self.attempt.atoms:
            if self._is_unknown(atom):
                # Values that were chosen for several quantities one by one may be impossible together.
                is_free = (
                    self.verdict.model or atom in ranged or all(atom in atoms_of(side) for side in self.claim.args)
                )
                message = f"it depends on what `{to_latex(atom)}` is"
                yield Doubt(CAVEAT, message) if is_free else Doubt(GUESS, message, Reason.UNDECIDED)
            elif not (is_plain(atom) and self._is_enclosed(atom)):
                letters = letters_of(head_of(atom))
                is_own = is_plain(atom) and atom in self._ranged_by_theorem
                for remark, standing in said.remarks.items():
                    is_far = standing is Standing.BACKGROUND
                    is_described = (remark.is_explained or (remark.kind and is_far)) and not (is_far and is_own)
                    if is_described and (
                        own := letters & (remark.subjects if remark.names or remark.is_relation else remark.letters)
                    ):
                        yield Doubt(CAVEAT, f"{self.link.line_of(remark.token)} says in words what {min(own)} is")
                if letters & said.elsewhere and (atom not in ranged or not is_plain(atom)):
                    yield Doubt(CAVEAT, f"the text may mean more of `{to_latex(atom)}` than it says here")


def _is_identity(claim: sp.Basic) -> bool:
    """An equation between smooth formulas in the same symbols. If it fails, it fails almost everywhere."""
    if not isinstance(claim, sp.Eq) or atoms_of(claim.lhs) != atoms_of(claim.rhs):
        return False
    is_smooth = not claim.has(*_ROUGH) and not any(power.base.is_negative for power in claim.atoms(sp.Pow))
    return is_smooth and sum(not atom.is_Symbol for atom in atoms_of(claim)) <= 1


def ranged_in(attempt: Attempt) -> frozenset[sp.Basic]:
    """The symbols whose range the text or a directive gives. An earlier step that they stand in gives none."""
    return atoms_of(
        *(term for h, term in attempt.relevant.items() if not h.remark or h.remark.origin is not Origin.CHAIN)
    )
