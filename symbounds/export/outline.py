"""What a document says of one theorem: its statement, source, corrections, inverted forms and proofs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import sympy as sp
from sympy.core.relational import Relational

from symbounds.export.bibliography import published_corrections
from symbounds.export.derivations import merged
from symbounds.export.subjects import DELTA, EPSILON, N, sample_size
from symbounds.expr.domain import is_integer
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import Heading, Step, is_range_end, listing, phrase, series
from symbounds.expr.symbols import plain
from symbounds.theory.provenance import Source
from symbounds.theory.settings import SAMPLE_COMPLEXITY, SETTINGS, is_value_of
from symbounds.theory.solution import Solution
from symbounds.theory.statements.words import Remark, without_remarks
from symbounds.theory.theorem import Theorem
from symbounds.typeset.writers import Latex, Markdown, joined

_ENVIRONMENTS = {"upper": "theorem", "lower": "theorem", "fact": "lemma", "cited": "statement"}


@dataclass(frozen=True)
class Outline:
    """`key` is unique in the document, and fit for a label."""

    theorem: Theorem
    solutions: tuple[Solution, ...]
    key: str
    write: Latex | Markdown

    def paragraphs(self, steps: bool) -> Iterator[str]:
        theorem, write = self.theorem, self.write
        title = write.prose(theorem.title) or write.escape(theorem.name) * self._is_named
        if self._is_bare:
            body = self._forms(self._inequality())
            yield write.environment("lemma", title, [self._label, f"cor:{self.key}"], body)
            yield from self._proof([*theorem.stated_steps, *self._derivations()] if steps else [], "lemma", self._label)
            return
        yield write.environment(self._kind, title, [self._label], self._statement())
        yield from self._proof(theorem.stated_steps * steps, self._kind, self._label)
        if source := theorem.source:
            credit = f"; credited there to {write.escape(source.credit).rstrip('.')}" * bool(source.credit)
            yield f"{write.emphasis('Source.')} {self._citation(source)}{credit}."
        for correction in published_corrections(theorem):
            formula = correction.printed
            differs = " differs. " if formula is None else f" prints{write.display(formula)}"
            text = f"The text of {self._citation(correction.where)}, which we know only from an OCR scan,{differs}"
            yield f"{write.emphasis('Correction.')} {text}{write.prose(correction.reason)}"
        if self.solutions:
            yield write.environment("corollary", "", [f"cor:{self.key}"], self._forms(self._corollary()))
            yield from self._proof(self._derivations() if steps else [], "corollary", f"cor:{self.key}")

    def _proof(self, steps: Sequence[Step], kind: str, label: str) -> list[str]:
        """An inequality that comes again is numbered and referred to, if it is long or a heading solves it."""
        write, mentions = self.write, [(step, x) for step in steps for x in step.whole.terms]
        counts = Counter(write.key(x) for _, x in mentions if isinstance(x, Relational))
        for i, (step, x) in enumerate(mentions):
            is_repeated = isinstance(x, Relational) and counts[write.key(x)] > 1 and write.key(x) not in write.labels
            if is_repeated and (write.is_long(x) or (isinstance(step, Heading) and step.terms[-1].is_Symbol)):
                write.labels[write.key(x)] = f"eq:{self.key}:{kind}:{i}"
        return [write.proof(write.paragraphs(steps, write.reference(kind, label)))] if steps else []

    def _derivations(self) -> list[Step]:
        sentences = merged(self.solutions)
        if self._is_bare and sentences and sentences[0].formula == self.theorem.stated_relation:
            sentences[0] = Step("we start from", self.theorem.stated_relation)
        return sentences

    def _citation(self, source: Source) -> str:
        return self.write.citation(source.work.label, source.work.short, source.location)

    @property
    def _kind(self) -> str:
        return _ENVIRONMENTS[self.theorem.kind]

    @property
    def _label(self) -> str:
        return f"thm:{self.key}"

    @property
    def _of_target(self) -> list[sp.Basic]:
        """The conditions on a symbol that enters only on solving, as delta does for a tail bound."""
        theorem = self.theorem
        if theorem.subject is None or not isinstance(theorem.stated_relation, Relational):
            return []
        stated = sp.Tuple(theorem.stated_bound, theorem.subject_terms, theorem.dimension).free_symbols
        target = theorem.stated_relation.gts.free_symbols - stated
        conditions = [c for c in theorem.stated_conditions if c.free_symbols & target]
        return conditions if all(c.free_symbols <= target for c in conditions) else []

    @property
    def _is_named(self) -> bool:
        """A name that a rule has made, as in hoeffding-union, is no title."""
        return self.theorem.name not in ("bound", "lemma") and not self.theorem.stated_steps

    @property
    def _is_bare(self) -> bool:
        """Whether nothing is known of the inequality but its formula, so that all a document can do is to solve it."""
        theorem = self.theorem
        return self._kind == "theorem" and theorem.subject is None and not (theorem.setting or theorem.outcome)

    @property
    def _lead(self) -> Step | None:
        """The user's conclusion, if it leads into the formula."""
        outcome, is_asserted = self.theorem.outcome, self.theorem.subject is not None or self._kind == "lemma"
        is_own = outcome and (not outcome.terms or self._kind == "lemma")
        return outcome if outcome and is_own and (is_asserted or outcome.runs_on) else None

    def _setting(self, conditions: Sequence[sp.Basic]) -> list[str]:
        hypotheses = without_remarks(self.theorem.hypotheses)
        sentences = [self.write.prose(text if text[-1:] in ".?!" else f"{text}.") for text in hypotheses]
        return [*sentences, self.write.sentence(_introduction(conditions))] if conditions else sentences

    def _statement(self) -> str:
        theorem, write = self.theorem, self.write
        if theorem.kind == "cited":
            sentences = self._setting(())
            return " ".join([write.prose(theorem.conclusion), *["Assumptions:"] * bool(sentences), *sentences])
        sentences = self._setting([c for c in theorem.stated_conditions if c not in self._of_target])
        then = phrase("Then" if sentences else "We have")
        if lead := self._lead:
            then = phrase("Then, " * bool(sentences), _continued(lead, bool(sentences)))
        elif theorem.kind != "fact" and theorem.subject is None:
            then = phrase("Then ", self._goal(), " only if" if theorem.kind == "lower" else " whenever")
        elif is_value_of(SAMPLE_COMPLEXITY, theorem.subject) and theorem.setting:
            then = phrase(
                then, " the sample complexity, the size needed for ", self._goal_of(theorem.setting), ", satisfies"
            )
        elif (level := theorem.confidence) is not None:
            then = phrase(then, ", with probability at least ", level, ",")
        claim = self._displayed(then, theorem.statement, f"eq:{self.key}", ".")
        remarks = (write.prose(text) for text in theorem.hypotheses if isinstance(text, Remark))
        return joined(*sentences, claim, *remarks)

    def _displayed(self, words: Step, formula: sp.Basic, label: str, end: str) -> str:
        self.write.labels[self.write.key(formula)] = label
        return self.write.sentence(phrase(words, " " * bool(words.template), formula), end)

    def _goal_of(self, setting: str) -> Step:
        level, risk = (likely.level, likely.risk) if (likely := self.theorem.likely) else (EPSILON, DELTA)
        tail = substitute(SETTINGS[setting].tail(level), {N: sample_size(self.theorem) or N})
        return phrase(build(sp.Le, tail, risk), " under every distribution" * (self.theorem.kind == "lower"))

    def _goal(self) -> Step:
        """What the inverted forms are sufficient or necessary for."""
        theorem = self.theorem
        outcome = theorem.outcome
        if outcome and theorem.subject is None and not self._lead and not (theorem.setting and outcome.terms):
            return _continued(replace(outcome, template=outcome.template.rstrip(".")), True)
        is_size = is_value_of(SAMPLE_COMPLEXITY, theorem.subject)
        if theorem.setting and (theorem.subject is None or is_size):
            return self._goal_of(theorem.setting)
        if theorem.subject is None or not isinstance(theorem.stated_relation, Relational):
            return phrase(theorem.stated_relation)
        goal, level = phrase(build(sp.Le, theorem.subject, theorem.stated_relation.gts)), theorem.confidence
        if lead := self._lead:
            return phrase(_continued(lead, True), " ", goal)
        return goal if level is None else phrase(goal, " with probability at least ", level)

    def _inequality(self) -> str:
        theorem = self.theorem
        opening, end = ("Then", "") if self.solutions else ("Consider the inequality", ".")
        relation = self._displayed(Step(opening), theorem.stated_relation, f"eq:{self.key}", end)
        return joined(*self._setting(theorem.conditions), relation, "holds" * bool(self.solutions))

    def _corollary(self) -> str:
        theorem, write = self.theorem, self.write
        more = [c for c in theorem.conditions if c not in theorem.stated_conditions or c in self._of_target]
        opening = f"Under the hypotheses of {write.reference(self._kind, self._label)},"
        let = write.sentence(_introduction(more)) if more else ""
        let = let[:1].lower() + let[1:]
        # What an upper bound's inequality implies is not needed for the guarantee itself.
        is_converse = theorem.kind == "upper" and self.solutions[0].guarantee == "necessary"
        goal = phrase("the condition ", theorem.relation, " holds") if is_converse else self._goal()
        return joined(opening, let, write.sentence(phrase("Then " * bool(more), goal), ""))

    def _forms(self, opening: str) -> str:
        """The inverted forms, after the words for what they are sufficient or necessary for."""
        if not self.solutions:
            return opening
        count, guarantee = len(self.solutions), self.solutions[0].guarantee
        several = "these necessary conditions are"
        several = "any one of these sufficient conditions is" if guarantee == "sufficient" else several
        link = f"if {several if count > 1 else f'this {guarantee} condition is'} met:"
        text = joined(opening, "only" * (guarantee == "necessary"), link)
        for place, solution in enumerate(self.solutions):
            provisos = [c for c in solution.conditions if c not in self.theorem.conditions]
            name = "".join(c for c in plain(solution.variable).name if c.isascii() and c.isalnum())
            label = f"eq:{self.key}:{name}" + ":relaxed" * solution.relaxed
            end = "." if place == count - 1 else ";"
            text = joined(text, self._displayed(Step(""), solution.relation, label, "," if provisos else end))
            if provisos:
                text = joined(text, self.write.sentence(phrase("provided that ", listing(provisos)), end))
        return text


def _continued(words: Step, is_inside: bool) -> Step:
    """The user's words, with a small letter first if they go on from ours."""
    text = words.template
    is_plain = re.match(r"(With|For|Every|The|Each|All|Any|There|An?|If|We|It|No|Some)\b", text)
    first = text[:1].lower() if is_inside and is_plain else text[:1] if is_inside else text[:1].upper()
    return replace(words, template=first + text[1:])


def _introduction(conditions: Sequence[sp.Basic]) -> Step:
    """The sentence that introduces the symbols: counts first, then the rest."""
    members = [c for c in conditions if isinstance(c, sp.Contains) and c.args[0].is_Symbol]
    counts = [c.args[0] for c in members if c.args[1] == sp.S.Integers]
    own = {x: [c for c in conditions if c not in members and c.args[:1] == (x,) and is_range_end(c)] for x in counts}
    rest = [c for c in conditions if not any(c in stated or c == is_integer(x) for x, stated in own.items())]
    kind = " be integers" if len(counts) > 1 else " be an integer"
    whole = [series(sp.And(*stated) if stated else x for x, stated in own.items()), kind] * bool(counts)
    return phrase("Let ", *whole, ", and let " * bool(counts and rest), listing(rest))
