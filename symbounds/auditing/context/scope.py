"""How far a remark reaches: which of them hold at a place, and which only may."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile

from symbounds.auditing.context.directives import InForce
from symbounds.auditing.context.hypotheses import Standing
from symbounds.auditing.context.readings import Dialect
from symbounds.auditing.context.remarks import Origin, Remark
from symbounds.auditing.context.terms import letters_in
from symbounds.auditing.structure import grammar, words
from symbounds.auditing.structure.chains import Aside, Sign, Statement
from symbounds.auditing.structure.document import Block, Document, Formula, Part, Sentence
from symbounds.auditing.structure.words import Cue

# For each letter, only so many remarks are looked at. That keeps the time of an audit linear in its length.
_MOST_IN_BLOCK, _MOST_IN_BACKGROUND, _MOST_AFTER = 30, 25, 8
_PUBLIC = (Part.SECTION, Part.DEFINITION)
# A norm with a dot for its argument, and one that is defined.
_OWN_NORM = re.compile(
    r"(?:\\\||Vert|\|\|)[\s{]*(?:\\[,;!]\s*)?\\cdot(?:[^|V]*(?:\|+|Vert))(?![\s}]*[_|])"
    r"|^\s*\\(?:\||lVert)\s*\w\s*\\(?:\||rVert)\s*(?::?=|\\coloneqq)\s*\\(?:max|sup|sum|\|)"
)
_NUMBER_OR_INTERVAL = re.compile(r"[-+0-9./ ]+|(?:\\left)?(?:[\[(]|\\\{)[^,]+,[^,]+")
_ANY_NORM = re.compile(r"\b(?:(?:arbitrary|any|general) norm|normed|banach)\b")


class Remarks:
    """All remarks of a `document`, found by their letters, their sentence or their label.

    For each block, `turns` has the order of the formulas that start another case, and `thens` of those after "then".
    `worded` has its first range that is given to a noun, with the formula beside those words.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        self.by_letter: dict[tuple[Block | None, str], list[Remark]] = defaultdict(list)
        self.of_sentence: dict[Sentence, list[Remark]] = defaultdict(list)
        self.labelled: dict[str, list[Remark]] = defaultdict(list)
        sentences = dict.fromkeys(formula.sentence for formula in document.formulas)
        self.numbers = {sentence: number for number, sentence in enumerate(sentences)}
        self.turns: dict[Block, list[int]] = defaultdict(list)
        self.thens: dict[Block, list[int]] = defaultdict(list)
        self.about_norms: list[Formula] = []
        self.worded: dict[Block | None, tuple[Formula, str]] = {}
        for formula in document.formulas:
            said = formula.skipped + formula.lead
            if phrase := _worded_range(formula):
                block = None if formula.block.part is Part.DEFINITION else formula.block
                self.worded.setdefault(block, (formula, phrase))
            if words.OTHERWISE.among(said) or Cue.CASE.among(said):
                self.turns[formula.block].append(formula.order)
            if words.THEN.among(formula.lead):
                self.thens[formula.block].append(formula.order)
            if _OWN_NORM.search(formula.text) or _ANY_NORM.search(" ".join(said)):
                self.about_norms.append(formula)

    def add(self, remarks: Iterable[Remark]) -> None:
        for remark in remarks:
            block = remark.formula.block
            self.of_sentence[remark.formula.sentence].append(remark)
            for letter in remark.letters:
                self.by_letter[block, letter].append(remark)
                if block.part in _PUBLIC:
                    self.by_letter[None, letter].append(remark)
            for label in (
                {label for sign in remark.statement.signs for label in sign.labels} if remark.statement else ()
            ):
                self.labelled[label].append(remark)


@dataclass(frozen=True)
class Place:
    """One sign of a statement, with the directives in force and the words beside it."""

    statement: Statement
    index: int
    in_force: InForce
    dialect: Dialect
    asides: Sequence[Aside]
    remarks: Remarks

    @property
    def sign(self) -> Sign:
        return self.statement.signs[self.index]

    @property
    def text(self) -> str:
        return self.statement.link(self.index)

    @property
    def formula(self) -> Formula:
        return self.sign.formula

    @cached_property
    def theorem(self) -> Block | None:
        """The one that is being proved."""
        return next((block.proves for block in self.formula.block.visible if block.proves), None)

    @property
    def references(self) -> list[str]:
        return [*self.formula.sentence.references, *(label for aside in self.asides for label in aside.references)]

    @property
    def prose(self) -> list[str]:
        """The words beside it, those of its sentence, and those of the next one if that gives reasons for it."""
        formula = self.formula
        said = [*([] if formula.position else formula.skipped[-25:]), *formula.sentence.words, *self._later_reasons]
        return said + [word for aside in self.asides for word in aside.words]

    @property
    def _later_reasons(self) -> list[str]:
        following = self.formula.sentence.following
        if following is None or any(other.is_display for other in following.formulas):
            return []
        return following.words if Cue.REASON.among(following.words) else []

    @property
    def unread_grounds(self) -> str:
        """A clause that may be why it holds, and is not understood. After "Hence", that may be the sentence before."""
        formula, said = self.formula, self.formula.sentence.words
        start = max((f.position for f in formula.sentence.formulas[: formula.index] if f.is_display), default=0)
        earlier = formula.sentence.formulas[0].skipped[-12:] if Cue.CONSEQUENCE.among(said[:1]) and not start else []
        beside = [word for aside in self.asides for word in (*aside.words, ",")]
        before = [*earlier, ",", *beside, *said[start : formula.position]]
        return words.unread_grounds(before, [*formula.trail, ",", *self._later_reasons], self.prose)

    @property
    def has_other_norm(self) -> bool:
        """Whether the last that the text says of a bare norm does not make it the inner product's."""
        for other in reversed(self.remarks.about_norms):
            is_seen = other.block in self.formula.block.visible or other.block.part in _PUBLIC
            if is_seen and (other.order < self.formula.order or other.sentence is self.formula.sentence):
                has_two = any(re.search(r"[_^]\{?2", formula.text) for formula in other.sentence.formulas)
                return not (has_two or words.EUCLIDEAN.among(other.sentence.words))
        return False

    @property
    def worded_range(self) -> str:
        """One that is given to a noun, before it or right after, which may be the name of any of its symbols."""
        found = filter(None, map(self.remarks.worded.get, [*self.formula.block.visible, None]))
        earlier = (phrase for formula, phrase in found if formula.order <= self.formula.order)
        following = self.formula.sentence.following
        return next(earlier, grammar.worded_range(following.words) if following and not following.formulas else "")

    def is_left_out_by(self, remark: Remark, summed: frozenset[str]) -> bool:
        """Whether a remark picks out some objects, and this place may be about others too, as a sum over them is."""
        is_premise = remark.formula.block is self.theorem
        if is_premise and remark.opening[:1] in (["assume"], ["suppose"], ["if"]):
            # A theorem supposes "the stochastic gradients satisfy" of all of them.
            return grammar.selects_outright(remark.approach)
        if summed and not is_premise and not remark.quantifies(summed):
            return remark.is_selective or grammar.is_about_one(remark.approach)
        is_within = is_premise or remark.formula.sentence is self.formula.sentence
        return remark.is_selective and not (is_within and grammar.sets_the_scene(remark.approach))

    def about(self, letter: str) -> dict[Remark, Standing]:
        """The remarks with this letter that bear on it."""
        order, found = self.formula.order, {}
        for block in [*self.formula.block.visible, None]:
            remarks = self.remarks.by_letter.get((block, letter), [])
            start = bisect_left(remarks, order, key=lambda remark: remark.formula.order)
            end = bisect_right(remarks, order, key=lambda remark: remark.formula.order)
            for remark in remarks[
                max(start - (_MOST_IN_BLOCK if block else _MOST_IN_BACKGROUND), 0) : end + _MOST_AFTER
            ]:
                is_in_force = remark.section == self.in_force.section and remark.statement is not self.statement
                if is_in_force and (standing := self._standing(remark)):
                    found[remark] = standing
        for remark in (remark for label in self.references for remark in self.remarks.labelled.get(label, ())):
            is_goal = remark.cue is Cue.GOAL or (remark.formula.block is self.theorem and not self._is_supposed(remark))
            if letter in remark.letters and remark.formula.order < order and not is_goal:
                found[remark] = Standing.POSSIBLE if remark.statement is self.statement else Standing.FIRM
        return found

    def distance(self, remark: Remark | None) -> tuple[int, int]:
        """What is nearer overrides what is farther. Directives, which have no remark, are nearest."""
        if remark is None:
            return -2, 0
        other, blocks = remark.formula, [*self.formula.block.visible, remark.formula.block]
        rank = -1 if other.sentence is self.formula.sentence else blocks.index(other.block)
        return rank, abs(other.order - self.formula.order)

    def _standing(self, remark: Remark) -> Standing | None:
        own, other = self.formula, remark.formula
        is_visible = other.block in own.block.visible
        if remark.cue is Cue.GOAL and remark.is_relation:
            return Standing.GOAL if is_visible and other.order < own.order else None
        if other is own:
            is_earlier = remark.token.line < self.sign.token.line
            return Standing.FIRM if remark.origin is Origin.BESIDE or self.statement.is_chain or is_earlier else None
        if other.order > own.order:
            return self._standing_after(remark)
        if other.sentence is own.sentence:
            return _firm_unless(self._has_turned(remark))
        if not remark.is_relation:
            is_supposed = remark.cue is Cue.IF and other.block is not self.theorem
            return _firm_unless(is_supposed) if is_visible else Standing.BACKGROUND
        if other.block is self.theorem:
            # What a theorem concludes is not there to be used in its proof.
            has_parts = len(self.remarks.thens[other.block]) > 1 or self.remarks.turns[other.block]
            is_of_one_part = has_parts and remark.cue is Cue.IF
            is_hedged = is_of_one_part or words.HEDGE.among(remark.before) or words.may_conclude(remark.opening)
            return _firm_unless(is_hedged) if self._is_supposed(remark) else Standing.GOAL
        if _limits_another(remark):
            return Standing.POSSIBLE if other.block is own.block else None
        if is_visible and (
            other.block.part is not Part.SECTION or own.sentence.paragraph - other.sentence.paragraph <= 2
        ):
            return _firm_unless(
                not remark.is_marked_definition and (_is_conditional(remark) or self._has_turned(remark))
            )
        # In "fix x, and see that we have f = g", the equation is a result about that x.
        is_chosen = remark.cue is Cue.GIVEN and not (
            _is_conditional(remark) or Cue.CONSEQUENCE.among(remark.opening[1:])
        )
        is_in_section = is_visible or other.block.parent in own.block.visible
        return Standing.FIRM if (remark.is_marked_definition or is_chosen) and is_in_section else Standing.BACKGROUND

    def _standing_after(self, remark: Remark) -> Standing | None:
        """Only the reasons and the definitions that are given for a display count after it."""
        own, other, sentence = self.formula, remark.formula, remark.formula.sentence
        steps = self.remarks.numbers[sentence] - self.remarks.numbers[own.sentence]
        if other.block is not own.block or steps > 2 or sentence.paragraph > own.sentence.paragraph + 1:
            return None
        if not remark.is_relation:
            return None if steps else Standing.FIRM
        between = remark.opening[0 if steps else own.position :]
        has_later_display = any(later.is_display for later in sentence.formulas[other.index + 1 :])
        if has_later_display and (steps or Cue.CONSEQUENCE.among(between[:3])):
            return None
        if remark.cue is Cue.CONSEQUENCE:
            is_explanation = not steps and Cue.GIVEN.among(between[:2]) and remark.origin is Origin.PROSE
            return Standing.POSSIBLE if is_explanation else None
        is_explained = words.cue_of(between, sentence.words) is not Cue.NONE
        is_result = remark.origin is not Origin.PROSE and remark.cue is not Cue.GIVEN
        if is_result or (steps and (not is_explained or remark.cue in (Cue.FOR, Cue.IF, Cue.CASE))):
            return None
        is_for_it = remark.cue is Cue.REASON or not steps or sentence.words[:1] == ["here"]
        return _firm_unless(not (is_explained and is_for_it) or _limits_another(remark))

    def _is_supposed(self, remark: Remark) -> bool:
        """Whether a remark of a theorem is among its hypotheses."""
        formula, lead = remark.formula, remark.formula.lead
        if remark.is_marked_definition or remark.origin is Origin.BESIDE:
            return True
        if remark.cue is Cue.CONSEQUENCE:
            return False
        if formula.order < max(self.remarks.thens[formula.block], default=0) and not words.THEN.among(lead):
            return True
        if remark.origin is not Origin.PROSE:
            return Cue.GIVEN.among(word for word in lead[-2:] if word not in ("with", "such"))
        is_cued = words.cue_of(lead, formula.sentence.words) is not Cue.NONE
        said = formula.sentence.words
        is_supposing = words.SUPPOSING.among(said[:1]) and not Cue.CONSEQUENCE.among(remark.opening)
        is_premise = remark.cue is Cue.IF and words.THEN.among(said[formula.position :])
        is_listed = words.AND.among(lead[-1:]) not in ("", ",") and (
            remark.cue is Cue.GIVEN or is_supposing or is_premise
        )
        return remark.cue is not Cue.NONE and bool(is_cued or is_listed or formula.neighbour(1))

    def _has_turned(self, remark: Remark) -> bool:
        """Whether the text has gone on to another case since."""
        turns, sentence = self.remarks.turns[remark.formula.block], remark.formula.sentence
        earlier = bisect_right(turns, remark.formula.order)
        # What stands before a first "Case" holds in every case.
        is_general = not earlier and sentence.paragraph > 0 and sentence.words[:1] in (["let"], ["fix"], ["define"])
        return bisect_right(turns, self.formula.order) > earlier and not is_general


def _worded_range(formula: Formula) -> str:
    """Words after a formula are about that, until they have a subject of their own."""
    later = list(dropwhile(lambda word: word not in ("it", "they", "the", "all", "both"), formula.trail))
    for said, end in (
        ([] if formula.index else formula.skipped + formula.lead, formula),
        (later, formula.neighbour(1)),
    ):
        is_number = end is not None and _NUMBER_OR_INTERVAL.fullmatch(end.text)
        if phrase := grammar.worded_range([*said, "#" if is_number else "" if end else "."]):
            return phrase.replace("#", end.text) if end else phrase
    return ""


def _firm_unless(doubt: object) -> Standing:
    return Standing.POSSIBLE if doubt else Standing.FIRM


def _is_conditional(remark: Remark) -> bool:
    """Whether it is said only under an "if", or only for some values."""
    said = remark.opening
    is_for_some = remark.cue is Cue.FOR and remark.origin is Origin.PROSE and not words.EVERY.among(said[-4:])
    trail, following = remark.formula.trail, remark.formula.neighbour(1)
    is_premise = trail[:1] == ["implies"] and remark.cue not in (Cue.GIVEN, Cue.REASON)
    # As in "y <= 1 for n >= 10", where n is no index of y.
    is_limited = trail == ["for"] and following is not None and not letters_in(following.text) & remark.letters
    return Cue.IF.among(said) or is_for_some or is_premise or is_limited or bool(words.HEDGE.among(said[-4:]))


def _limits_another(remark: Remark) -> bool:
    """As in "ln(1 + x) <= x for x > -1", where the x is not the text's own."""
    earlier = remark.formula.neighbour(-1)
    if remark.cue is not Cue.FOR or remark.origin is not Origin.PROSE or not earlier or earlier.is_display:
        return False
    is_about_it = len(earlier.text) > len(remark.text) and letters_in(earlier.text) & remark.letters
    return bool(is_about_it) and Cue.FOR.among(remark.before)
