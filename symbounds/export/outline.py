"""What a document says of one theorem: its statement, source, corrections, inverted forms and proofs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import sympy as sp
from sympy.core.relational import Relational

from symbounds.export.bibliography import published_corrections
from symbounds.export.subjects import DELTA, EPSILON, N, is_converse, sample_size
from symbounds.expr.domain import is_integer
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import Branch, Heading, Solving, Step, is_range_end, listing, phrase, series
from symbounds.theory.provenance import Source
from symbounds.theory.settings import SAMPLE_COMPLEXITY, SETTINGS, is_value_of
from symbounds.theory.solution import Solution
from symbounds.theory.statements.words import Remark, says_chance, without_remarks
from symbounds.theory.theorem import Theorem
from symbounds.typeset.writers import Latex, Markdown, joined

_ENVIRONMENTS = {"upper": "theorem", "lower": "theorem", "fact": "lemma", "cited": "statement"}


class Outline:
    """`key` is unique in the document, and fit for a label."""

    def __init__(self, theorem: Theorem, solutions: Sequence[Solution], key: str, write: Latex | Markdown) -> None:
        printed = [c.printed for c in published_corrections(theorem) if c.printed is not None]
        told = (x for step in theorem.stated_steps for x in step.whole.terms)
        self.write = write.about(theorem.spelt(sp.Tuple(*theorem.free_symbols, *printed, *told)).free_symbols)
        self.theorem, self.solutions, self.key, self.kind = theorem, solutions, key, _ENVIRONMENTS[theorem.kind]
        outcome, is_lemma = theorem.outcome, self.kind == "lemma"
        leads = outcome and (is_lemma or (not outcome.terms and (theorem.subject is not None or outcome.runs_on)))
        # The user's conclusion, if it leads into the formula.
        self.lead = outcome if leads else None
        self.is_size = is_value_of(SAMPLE_COMPLEXITY, theorem.subject)
        self.of_target = _of_target(theorem)

    def paragraphs(self, steps: bool) -> Iterator[str]:
        theorem, write, label, corollary = self.theorem, self.write, f"thm:{self.key}", f"cor:{self.key}"
        # A name that a rule has made, as in hoeffding-union, is no title.
        is_named = theorem.name not in ("bound", "lemma") and not theorem.stated_steps
        title = write.prose(theorem.title) or write.escape(theorem.name) * is_named
        own, derivation = (theorem.stated_steps, _merged(self.solutions)) if steps else ((), [])
        if self.kind == "theorem" and theorem.subject is None and not (theorem.setting or theorem.outcome):
            # Nothing is known of the inequality but its formula, so all that a document can do is to solve it.
            if derivation and derivation[0].formula == theorem.stated_relation:
                is_reached = own and write.key(theorem.stated_relation) in map(write.key, own[-1].whole.terms)
                derivation[:1] = [] if is_reached else [Step("we start from", theorem.stated_relation)]
            yield write.environment("lemma", title, [label, corollary], self._inequality())
            yield self._proof([*own, *derivation], "lemma", label)
            return
        yield write.environment(self.kind, title, [label], self._statement())
        yield self._proof(own, self.kind, label)
        if source := theorem.source:
            credit = f"; credited there to {write.escape(source.credit).rstrip('.')}" * bool(source.credit)
            yield f"{write.emphasis('Source.' if theorem.title else 'Derived from')} {self._citation(source)}{credit}."
        for correction in published_corrections(theorem):
            differs = " differs. " if correction.printed is None else f" prints{write.display(correction.printed)}"
            text = f"The text of {self._citation(correction.where)}, which we know only from an OCR scan,{differs}"
            yield f"{write.emphasis('Correction.')} {text}{write.prose(correction.reason)}"
        if self.solutions:
            yield write.environment("corollary", "", [corollary], self._corollary(write.reference(self.kind, label)))
            yield self._proof(derivation, "corollary", corollary)

    def _citation(self, source: Source) -> str:
        return self.write.citation(source.work.label, source.work.short, source.location)

    def _proof(self, steps: Sequence[Step], kind: str, label: str) -> str:
        """An inequality that comes again is numbered and referred to, if it is long or a heading solves it."""
        write, mentions = self.write, [(step, x) for step in steps for x in step.whole.terms]
        counts = Counter(write.key(x) for _, x in mentions if isinstance(x, Relational | sp.And))
        for i, (step, x) in enumerate(mentions):
            is_solved = isinstance(step, Heading) and step.terms[-1].is_Symbol
            if isinstance(x, Relational | sp.And) and counts[write.key(x)] > 1 and (is_solved or write.is_long(x)):
                write.labels.setdefault(write.key(x), f"eq:{self.key}:{kind}:{i}")
        return write.proof(write.paragraphs(steps, write.reference(kind, label))) if steps else ""

    def _displayed(self, words: Step, formula: sp.Basic, end: str, suffix: str = "") -> str:
        self.write.labels[self.write.key(formula)] = f"eq:{self.key}{suffix}"
        return self.write.sentence(phrase(words, " " * bool(words.template), formula), end)

    def _setting(self, conditions: Sequence[sp.Basic]) -> list[str]:
        hypotheses = without_remarks(self.theorem.hypotheses)
        sentences = [self.write.prose(text if text[-1:] in ".?!" else f"{text}.") for text in hypotheses]
        return [*sentences, self.write.sentence(_introduction(conditions))] if conditions else sentences

    def _statement(self) -> str:
        theorem, write = self.theorem, self.write
        if theorem.kind == "cited":
            sentences = self._setting(())
            return " ".join([write.prose(theorem.conclusion), *["Assumptions:"] * bool(sentences), *sentences])
        # "Let K > 0" would claim for every K what holds for one.
        free = [c for c in theorem.stated_conditions if c.free_symbols != {theorem.unspecified}]
        sentences = self._setting([c for c in free if c not in self.of_target])
        then = phrase("Then" if sentences else "We have")
        if self.lead:
            then = phrase("Then, " * bool(sentences), self._leading(bool(sentences)))
        elif theorem.kind != "fact" and theorem.subject is None:
            then = phrase("Then ", self._goal(), " only if" if theorem.kind == "lower" else " whenever")
        elif self.is_size and theorem.setting:
            then = phrase(then, " the sample complexity, the size needed for ", self._goal(), ", satisfies")
        elif theorem.confidence is not None:
            then = phrase(then, ", with probability at least ", theorem.confidence, ",")
        remarks = (write.prose(text) for text in theorem.hypotheses if isinstance(text, Remark))
        return joined(*sentences, self._displayed(then, theorem.statement, "."), *remarks)

    def _leading(self, is_inside: bool) -> Step:
        """The user's conclusion, and then the probability of the formula unless it names that itself."""
        lead, risk = self.lead or Step(""), self.theorem.risk
        if risk is not None and not says_chance(lead.template, risk):
            lead = phrase(lead.template.rstrip(",:."), ", with probability at least ", 1 - risk, ",")
        return _continued(lead, is_inside)

    def _goal(self) -> Step:
        """What the inverted forms are sufficient or necessary for."""
        theorem, outcome, level = self.theorem, self.theorem.outcome, self.theorem.confidence
        if outcome and theorem.subject is None and not self.lead and not (theorem.setting and outcome.terms):
            return _continued(replace(outcome, template=outcome.template.rstrip(".")), True)
        if theorem.setting and (theorem.subject is None or self.is_size):
            accuracy, risk = (theorem.likely.level, theorem.likely.risk) if theorem.likely else (EPSILON, DELTA)
            tail = substitute(SETTINGS[theorem.setting].tail(accuracy), {N: sample_size(theorem) or N})
            return phrase(build(sp.Le, tail, risk), " under every distribution" * (theorem.kind == "lower"))
        if theorem.subject is None or not isinstance(theorem.stated_relation, Relational):
            return phrase(theorem.stated_relation)
        goal = phrase(build(sp.Le, theorem.subject, theorem.stated_relation.gts))
        # "Some instance has" leads into a lower bound, and not into what that rules out.
        if self.lead and (theorem.kind == "upper" or says_chance(self.lead.template, DELTA)):
            return phrase(self._leading(True), " ", goal)
        return goal if level is None else phrase(goal, " with probability at least ", level)

    def _inequality(self) -> str:
        setting, relation = self._setting(self.theorem.conditions), self.theorem.stated_relation
        if not self.solutions:
            return joined(*setting, self._displayed(Step("Consider the inequality"), relation, "."))
        return joined(*setting, self._displayed(Step("Then"), relation, ""), "holds", *self._forms())

    def _corollary(self, reference: str) -> str:
        theorem, write = self.theorem, self.write
        more = [c for c in theorem.conditions if c not in theorem.stated_conditions or c in self.of_target]
        let = [write.sentence(_introduction(more, "let")), "Then"] if more else []
        goal = phrase("the condition ", theorem.relation, " holds") if is_converse(self.solutions[0]) else self._goal()
        return joined(f"Under the hypotheses of {reference},", *let, write.sentence(goal, ""), *self._forms())

    def _forms(self) -> Iterator[str]:
        """The inverted forms, which follow the words for what they are sufficient or necessary for."""
        if self.solutions[0].guarantee == "sufficient":
            link, several = "if", "any one of these sufficient conditions is"
        else:
            link, several = "only if", "these necessary conditions are"
        yield f"{link} {several if self.solutions[1:] else f'this {self.solutions[0].guarantee} condition is'} met:"
        for solution in self.solutions:
            provisos = [c for c in solution.conditions if c not in self.theorem.conditions]
            suffix = ":" + re.sub("[^A-Za-z0-9]", "", solution.variable.name) + ":relaxed" * solution.relaxed
            end = "." if solution is self.solutions[-1] else ";"
            yield self._displayed(Step(""), solution.relation, "," if provisos else end, suffix)
            if provisos:
                yield self.write.sentence(phrase("provided that ", listing(provisos)), end)


def _of_target(theorem: Theorem) -> list[sp.Basic]:
    """The conditions on a symbol that enters only on solving, as delta does for a tail bound."""
    if theorem.subject is None or not isinstance(theorem.stated_relation, Relational):
        return []
    stated = sp.Tuple(theorem.stated_bound, theorem.subject_terms, theorem.dimension).free_symbols
    target = theorem.stated_relation.gts.free_symbols - stated
    conditions = [c for c in theorem.stated_conditions if c.free_symbols & target]
    return conditions if all(c.free_symbols <= target for c in conditions) else []


def _continued(words: Step, is_inside: bool) -> Step:
    """The user's words, with a small letter first if they go on from ours."""
    text = words.template
    is_plain = re.match(r"(With|For|Every|The|Each|All|Any|There|An?|If|We|It|No|Some)\b", text)
    first = text[:1].lower() if is_inside and is_plain else text[:1] if is_inside else text[:1].upper()
    return replace(words, template=first + text[1:])


def _introduction(conditions: Sequence[sp.Basic], let: str = "Let") -> Step:
    """The sentence that introduces the symbols: counts first, then the rest."""
    members = [c for c in conditions if isinstance(c, sp.Contains) and c.args[0].is_Symbol]
    counts = [c.args[0] for c in members if c.args[1] == sp.S.Integers]
    own = {x: [c for c in conditions if c not in members and c.args[:1] == (x,) and is_range_end(c)] for x in counts}
    rest = [c for c in conditions if not any(c in stated or c == is_integer(x) for x, stated in own.items())]
    kind = " be integers" if len(counts) > 1 else " be an integer"
    whole = [series(sp.And(*stated) if stated else x for x, stated in own.items()), kind] * bool(counts)
    return phrase(let, " ", *whole, ", and let " * bool(counts and rest), listing(rest))


def _merged(solutions: Sequence[Solution]) -> list[Step]:
    """One proof for all the inverted forms of a theorem. What they share is said once."""
    # The theorem's own proof has been given. A relaxed form comes after the exact one, and goes on from it.
    derivations = {s.variable: s.steps[len(_shared(s.theorem.stated_steps, s.steps)) :] for s in solutions}
    if len(derivations) < 2:
        told = [step for steps in derivations.values() for step in steps]
        # There is nothing to solve in an inequality that has the unknown alone on one side.
        is_solved = len(told) == 2 and any(s.relation.reversed == s.theorem.relation for s in solutions)
        return told[:1] if is_solved else told
    told = list(takewhile(lambda step: not isinstance(step, Branch), _shared(*derivations.values())))
    while told and (type(told[-1]) is not Step or told[-1].formula is None):
        told.pop()
    start: sp.Expr = told[-1].formula if told else solutions[0].theorem.relation
    same = (start, start.reversed) if start.is_Relational else (start,)
    routine, headed = dict[sp.Symbol, Step](), list[Step]()
    for x, steps in derivations.items():
        if not (own := list(steps[len(told) :])) or own[-1].formula in same:
            continue
        if isinstance(own[-1], Solving) and (len(own) == 1 or start.count(x) == 1):
            routine[x] = own[-1]
            continue
        if isinstance(own[0], Solving):
            own[:1] = [] if own[0].formula in same else [Step(f"this{_verb(own[0])}", own[0].formula)]
        headed += [Heading("solving {} for {}", terms=(start, x)), *own]
    if results := list(routine.values()):
        forms = series(result.formula for result in results)
        told.append(phrase("solving this for ", series(routine), _verb(results[0]), " ", forms))
    return told + headed


def _verb(solving: Step) -> str:
    return solving.template.partition("{}")[2]


def _shared(*derivations: Sequence[Step]) -> list[Step]:
    return [same[0] for same in takewhile(lambda same: len(set(same)) == 1, zip(*derivations, strict=False))]
