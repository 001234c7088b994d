"""Walks through a draft, obeys its directives, and lists what is to be judged."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from warnings import catch_warnings

from symbounds.auditing.context import remarks
from symbounds.auditing.context.conventions import Dialects
from symbounds.auditing.context.directives import Directive, InForce, directive_of
from symbounds.auditing.context.hypotheses import Hypothesis
from symbounds.auditing.context.readings import Readings
from symbounds.auditing.context.scope import Remarks
from symbounds.auditing.findings import ENGINE_FAULTS, Finding, Reason, cause
from symbounds.auditing.links.attempts import Attempt
from symbounds.auditing.links.examining import examined
from symbounds.auditing.links.places import (
    DEFINING,
    EXACT,
    Context,
    Demand,
    Link,
    NotJudged,
    Place,
    implication,
    link_at,
    relation_at,
)
from symbounds.auditing.source.packages import missing_warning
from symbounds.auditing.source.tokens import Kind, Token
from symbounds.auditing.structure.chains import Aside, Display, Sign, Statement, continued, split_display
from symbounds.auditing.structure.document import Document, Formula, read_document
from symbounds.expr.budget import within
from symbounds.expr.errors import LimitError, SymboundsError, SymboundsWarning, suggestion
from symbounds.expr.terms.operations import evaluated
from symbounds.reading import vocabulary as v

# A lone relation is usually no claim at all, and gets this share of a claim's time.
_SHARE_OF_LONE = 0.2
_REPORTED = {*EXACT, *DEFINING, *v.ORDER_RELATIONS, *v.INFORMAL_RELATIONS} - {r"\to"}

# The signs of a statement that stand in one display, after the index of the first.
Part = tuple[Statement, int, list[Sign]]


@dataclass(frozen=True)
class Task:
    """What is to be judged at a token. `link` reads it, or raises the reason why it cannot be judged."""

    token: Token
    link: Callable[[], Link]
    demand: Demand = Demand.ASKED

    def __call__(self, seconds: float) -> Finding | None:
        """None for a lone relation that is neither proved nor flagged."""
        seconds *= _SHARE_OF_LONE if self.demand is Demand.LONE else 1
        late = Finding("unknown", f"it was not settled in {seconds:g} s", reason=Reason.UNDECIDED)
        try:
            finding = within(4 * seconds + 5, lambda: examined(self.link(), seconds), lambda: late)
        except NotJudged as error:
            is_owed = self.demand is Demand.ASKED and error.reason is Reason.UNREADABLE
            reason = Reason.NOT_FOLLOWED if is_owed else error.reason
            finding = Finding("unknown" if reason is Reason.NOT_FOLLOWED else "skipped", error.message, reason=reason)
        except SymboundsError as error:
            finding = replace(late, message=cause(error))
        except ENGINE_FAULTS as error:
            finding = replace(late, message=f"symbounds failed on it ({type(error).__name__})")
        if self.demand is Demand.LONE and finding.label not in ("proved", "suspect"):
            return None
        return replace(finding, file=self.token.file, line=self.token.line)


def _raising(error: NotJudged) -> Link:
    raise error


class Draft:
    """`tasks` are in the order of the text, and `files` are all that were read."""

    def __init__(self, path: str) -> None:
        try:
            document = read_document(path)
        except RecursionError:
            raise LimitError(f"{path}: a macro runs away. Is one defined in terms of itself?") from None
        self.files = document.files.read
        self.tasks: list[Task] = []
        self._context = Context(Readings(document), Remarks(), document.speaks_of_constants, document.files.is_markdown)
        self._in_force, self._section = InForce(), 0
        self._waiting: list[Directive] = []
        self._labelled: dict[str, list[Place]] = {}
        dialects = Dialects()
        displays = dict(_displays(document))
        signs = [sign for _, parts in displays.values() for _, _, signs in parts for sign in signs]
        self._label_counts = Counter(label for label, _ in {(label, s.formula) for s in signs for label in s.labels})
        for formula in document.formulas:
            self._obey(formula.before)
            display, parts = displays.get(formula, (None, []))
            said = list(remarks.in_display(formula, display)) if display else [remarks.in_prose(formula)]
            self._dialect = dialects.after(formula, said, self._in_force.variables)
            for remark in said:
                remark.section, remark.dialect = self._section, self._dialect._replace(log_base=self._in_force.log_base)
            self._context.remarks.add(formula, said)
            if display:
                self._display(display, parts)
        self._obey(document.after)
        self._abandon("no displayed relation follows it")
        commands = {token.text for formula in displays for token in formula.tokens if token.kind is Kind.TEX}
        self.warnings = list(filter(None, [missing_warning(document.missing, commands)]))

    def _report(self, token: Token, message: str, reason: Reason = Reason.NOT_FOLLOWED) -> None:
        self.tasks.append(Task(token, partial(_raising, NotJudged(reason, message))))

    def _ignored(self, token: Token, why: str) -> None:
        self._report(token, f"the directive `{token.text[:60]}` is not obeyed: {why}")

    def _abandon(self, why: str) -> None:
        for directive in self._waiting:
            self._ignored(directive.token, why)
        self._waiting = []

    def _lose(self, token: Token, error: SymboundsError, about: str) -> None:
        self._ignored(token, cause(error))
        self._in_force = replace(self._in_force, lost=(*self._in_force.lost, (token, about)))

    def _obey(self, tokens: list[Token]) -> None:
        for token in tokens:
            if token.kind is Kind.FAULT:
                self._report(token, token.text)
                continue
            try:
                directive = directive_of(token)
                if directive.word in ("check", "implies", "define", "skip"):
                    self._waiting.append(directive)
                    continue
                with catch_warnings(action="ignore", category=SymboundsWarning):
                    self._in_force = self._in_force.after(directive)
                self._section += directive.word == "reset"
            except SymboundsError as error:
                word, _, argument = token.text.lower().partition(" ")
                is_premise = get_close_matches(word, ["assume", "limit"])
                about = (
                    "log" if word.startswith("log") else token.text[-len(argument) :] if is_premise and argument else ""
                )
                self._lose(token, error, about)

    def _taken(self, word: str) -> list[Directive]:
        taken = [directive for directive in self._waiting if directive.word == word]
        self._waiting = [directive for directive in self._waiting if directive.word != word]
        return taken

    def _display(self, display: Display, parts: list[Part]) -> None:
        skips = self._taken("skip")
        premise: list[Place] | None = None
        start = len(self.tasks)
        for statement, first, signs in parts:
            # A sign at the end of a display may be repeated by the next one, and then counts there.
            if signs := [sign for sign in signs if sign in statement.signs]:
                part = (statement, first, signs)
                premise = self._statement(part, display.asides, skips, premise if statement.logic else None)
        self._abandon("the next display has no relation")
        self._obey([token for token in display.loose if not (skips and token.kind is Kind.FAULT)])
        self._abandon("it must stand before the relation sign that it is about")
        self.tasks[start:] = sorted(self.tasks[start:], key=lambda task: task.token.line)

    def _statement(
        self, part: Part, asides: list[Aside], skips: list[Directive], premise: list[Place] | None
    ) -> list[Place] | None:
        """Returns its places if they are the premise of an implication that is being checked."""
        statement, first, signs = part
        places: list[Place] = []
        self._obey(signs[0].directives)
        goals, is_checked = self._goals(), bool(self._taken("check")) or premise is not None
        is_whole = bool(goals) or (is_checked and statement.is_implied)
        for index, sign in enumerate(signs, first):
            self._obey(sign.directives if index > first else [])
            beside = [aside for aside in asides if aside.is_about(sign, signs)]
            dialect = self._dialect._replace(log_base=self._in_force.log_base)
            place = Place(statement, index, self._in_force, self._section, dialect, beside, self._context)
            places.append(place)
            for label in sign.labels:
                self._labelled.setdefault(label, []).append(place)
            self._link(place, skips + self._taken("skip"), is_checked or bool(self._taken("check")), is_whole)
            for goal in self._goals():
                self.tasks.append(Task(sign.token, partial(_implied, [place], goal, self._labelled)))
        token = signs[0].token
        for goal in goals if not skips else ():
            self.tasks.append(Task(token, partial(_implied, places, goal, self._labelled)))
        if premise is not None and not skips:
            sides = (places, premise) if statement.logic == r"\impliedby" else (premise, places)
            self.tasks.append(Task(token, partial(implication, *sides, statement.logic == r"\iff")))
        elif is_checked and statement.logic and not skips:
            self._report(token, "the premise of this arrow is not in the display. Use `implies LABEL`")
        return places if is_checked and statement.is_implied else None

    def _link(self, place: Place, skips: list[Directive], asked: bool, is_part: bool) -> None:
        """`is_part` says that the whole statement is one side of an implication, and so no claim by itself."""
        sign, statement = place.sign, place.statement
        demand = Demand.ASKED if asked else Demand.CHAINED if statement.is_chain else Demand.LONE
        is_claim = asked or (sign.text in (EXACT if demand is Demand.LONE else _REPORTED))
        if defines := self._taken("define"):
            self._define(place, defines[0])
        elif skips and ((is_claim and demand is not Demand.LONE) or is_part):
            reason = f": {skips[0].argument}" * bool(skips[0].argument)
            self._report(sign.token, f"a directive says to skip it{reason}", Reason.ON_REQUEST)
        elif is_claim and not is_part and not skips:
            if not asked and (sign.text in DEFINING or (sign.text == "=" and not statement.is_chain)):
                self._forget_redefined(place)
            self.tasks.append(
                Task(sign.token, partial(link_at, replace(place, in_force=self._in_force), demand), demand)
            )
        elif sign.text in DEFINING:
            self._forget_redefined(place)

    def _equation(self, place: Place) -> Hypothesis:
        term = relation_at(place).term
        return Hypothesis(term.reversed if place.sign.text == "=:" else term, place.sign.token)

    def _define(self, place: Place, directive: Directive) -> None:
        try:
            equation = self._equation(place)
            if not (definition := equation.definition) or definition[0] not in equation.term.args:
                raise SymboundsError("it needs an equation between a name and a formula without that name")
            definitions = self._in_force.definitions | {definition[0]: equation}
            self._in_force = replace(self._in_force, definitions=definitions)
        except SymboundsError as error:
            self._lose(directive.token, error, place.statement.sides[place.index] or "")

    def _forget_redefined(self, place: Place) -> None:
        """A name that the text gives to something else no longer stands for what `define` gave it."""
        definitions = dict(self._in_force.definitions)
        with suppress(SymboundsError):
            if definitions and (old := definitions.pop((term := self._equation(place).term).args[0], None)):
                left, right = evaluated(Attempt(term).assuming([old, *definitions.values()]).claim).args
                self._in_force = self._in_force if left == right else replace(self._in_force, definitions=definitions)

    def _goals(self) -> list[str]:
        """The labels of the waiting `implies` directives, less those that do not name one display."""
        labels = []
        for directive in self._taken("implies"):
            if (count := self._label_counts[directive.argument]) == 1:
                labels.append(directive.argument)
            elif count:
                self._ignored(directive.token, "several displays have that label")
            else:
                near = suggestion(directive.argument, self._label_counts)
                self._ignored(directive.token, f"no displayed relation has that label.{near}")
        return labels


def _implied(premise: list[Place], label: str, labelled: dict[str, list[Place]]) -> Link:
    if any(place.sign is other.sign for place in premise for other in labelled[label]):
        raise NotJudged(Reason.NOT_FOLLOWED, f"`implies` is not obeyed: `{label}` is the label of this very relation")
    return implication(premise, labelled[label], both_ways=False)


def _displays(document: Document) -> Iterator[tuple[Formula, tuple[Display, list[Part]]]]:
    """A display that starts with a sign continues the one before it, and the two make a chain."""
    last: tuple[Statement, Formula] | None = None
    for index, formula in enumerate(document.formulas):
        if not formula.is_display:
            continue
        display = split_display(formula)
        parts = [(statement, 0, list(statement.signs)) for statement in display.statements]
        if last and parts and last[1].block is formula.block:
            is_adjacent = document.formulas[index - 1] is last[1] and not formula.skipped + remarks.lead_of(formula)
            if continued(last[0], parts[0][0], is_adjacent):
                parts[0] = (last[0], len(last[0].signs) - len(parts[0][2]), parts[0][2])
                del display.statements[0]
        last = (parts[-1][0], formula) if parts else None
        yield formula, (display, parts)
