"""Walks through a draft, obeys its directives, and lists what is to be judged."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial

from symbounds.auditing.context.directives import InForce, parsed
from symbounds.auditing.context.hypotheses import Hypothesis
from symbounds.auditing.context.readings import Dialect, Notation
from symbounds.auditing.context.remarks import remarks_in
from symbounds.auditing.context.scope import Place, Remarks
from symbounds.auditing.findings import ENGINE_FAULTS, Finding, Reason, cause
from symbounds.auditing.links.attempts import Attempt
from symbounds.auditing.links.examining import examined
from symbounds.auditing.links.link import DEFINING, EXACT, Demand, Link, NotJudged, implication, link_at, relation_at
from symbounds.auditing.source.packages import missing_warning
from symbounds.auditing.source.tokens import Kind, Token
from symbounds.auditing.structure.chains import Display, Statement, displays_of
from symbounds.auditing.structure.document import Document
from symbounds.expr.budget import within
from symbounds.expr.errors import LimitError, SymboundsError, suggestion
from symbounds.expr.terms.operations import evaluated
from symbounds.reading import vocabulary as v

# A lone relation is usually no claim at all, and gets this share of a claim's time.
_SHARE_OF_LONE = 0.2
_REPORTED = {*EXACT, *DEFINING, *v.ORDER_RELATIONS, *v.INFORMAL_RELATIONS} - {r"\to"}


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
            reason, message = error.args
            reason = Reason.NOT_FOLLOWED if self.demand is Demand.ASKED and reason is Reason.UNREADABLE else reason
            finding = Finding("unknown" if reason is Reason.NOT_FOLLOWED else "skipped", message, reason=reason)
        except (SymboundsError, *ENGINE_FAULTS) as error:
            finding = replace(late, message=cause(error))
        if self.demand is Demand.LONE and finding.label not in ("proved", "suspect"):
            return None
        return replace(finding, file=self.token.file, line=self.token.line)


class Draft:
    """`tasks` are in the order of the text, and `files` are all that were read."""

    def __init__(self, path: str) -> None:
        try:
            document = Document(path)
        except RecursionError:
            raise LimitError(f"{path}: a macro runs away. Is one defined in terms of itself?") from None
        self.files = document.files.read
        self.tasks: list[Task] = []
        self._remarks, self._in_force = Remarks(document), InForce()
        # The directives that are about a relation yet to come, each with its argument, by their word.
        self._waiting: dict[str, list[tuple[Token, str]]] = defaultdict(list)
        self._labelled: dict[str, list[Place]] = defaultdict(list)
        notation, displays = Notation(document), displays_of(document)
        statements = {statement for display in displays.values() for statement in display.statements}
        labels = {
            (label, sign.formula) for statement in statements for sign in statement.signs for label in sign.labels
        }
        self._label_counts = Counter(label for label, _ in labels)
        for formula in document.formulas:
            self._obey(formula.messages)
            display = displays.get(formula)
            texts = [aside.text for aside in display.asides] if display else [formula.text]
            self._dialect = notation.dialect_after(formula, texts, self._in_force.variables)
            self._remarks.add(remarks_in(formula, display, self._dialect_in_force(), self._in_force.section))
            if display:
                self._display(display)
        self._obey(document.messages)
        self._abandon("no displayed relation follows it")
        commands = {token.text for formula in displays for token in formula.tokens if token.kind is Kind.TEX}
        self.warning = missing_warning(document.missing, commands)

    def _dialect_in_force(self) -> Dialect:
        return replace(self._dialect, log_base=self._in_force.log_base)

    def _report(self, token: Token, message: str, reason: Reason = Reason.NOT_FOLLOWED) -> None:
        self.tasks.append(Task(token, partial(_refuse, reason, message)))

    def _ignore(self, token: Token, why: str, about: str = "") -> None:
        """Later findings about the letters of `about` will say that it was not obeyed."""
        self._report(token, f"the directive `{token.text[:60]}` is not obeyed: {why}")
        if about:
            self._in_force = replace(self._in_force, lost=(*self._in_force.lost, (token, about)))

    def _abandon(self, why: str) -> None:
        tokens = [token for word in list(self._waiting) for token, _ in self._waiting.pop(word)]
        for token in sorted(tokens, key=lambda token: token.line):
            self._ignore(token, why)

    def _obey(self, messages: list[Token]) -> None:
        for token in messages:
            if token.kind is Kind.FAULT:
                self._report(token, token.text)
                continue
            try:
                word, argument = parsed(token)
                if word in ("check", "implies", "define", "skip"):
                    self._waiting[word].append((token, argument))
                else:
                    self._in_force = self._in_force.after(word, argument, token)
            except SymboundsError as error:
                word, _, argument = token.text.partition(" ")
                about = argument if get_close_matches(word.lower(), ["assume", "limit"]) else ""
                self._ignore(token, cause(error), "log" if word.lower().startswith("log") else about)

    def _display(self, display: Display) -> None:
        skips, start = self._waiting.pop("skip", []), len(self.tasks)
        premise: list[Place] = []
        for statement in display.statements:
            if any(sign.formula is display.formula for sign in statement.signs):
                premise = self._statement(statement, display, skips, premise if statement.logic else [])
        self._abandon("the next display has no relation")
        self._obey([token for token in display.loose if not (skips and token.kind is Kind.FAULT)])
        self._abandon("it must stand before the relation sign that it is about")
        self.tasks[start:] = sorted(self.tasks[start:], key=lambda task: task.token.line)

    def _statement(
        self, statement: Statement, display: Display, skips: list[tuple[Token, str]], premise: list[Place]
    ) -> list[Place]:
        """Its part in this display. Returns its places if they are the premise of an implication that is checked."""
        signs = {index: sign for index, sign in enumerate(statement.signs) if sign.formula is display.formula}
        places: list[Place] = []
        first = signs[min(signs)]
        self._obey(first.directives)
        goals, is_checked = self._goals(), bool(self._waiting.pop("check", premise))
        is_side = bool(goals) or (is_checked and statement.is_implied)
        for index, sign in signs.items():
            self._obey([] if sign is first else sign.directives)
            asides = [aside for aside in display.asides if aside.is_about(sign, list(signs.values()))]
            places.append(
                place := Place(statement, index, self._in_force, self._dialect_in_force(), asides, self._remarks)
            )
            for label in sign.labels:
                self._labelled[label].append(place)
            is_asked = is_checked or bool(self._waiting.pop("check", None))
            self._link(place, skips + self._waiting.pop("skip", []), is_asked, is_side)
            self.tasks += [Task(sign.token, partial(_implied, [place], goal, self._labelled)) for goal in self._goals()]
        if not skips:
            self.tasks += [Task(first.token, partial(_implied, places, goal, self._labelled)) for goal in goals]
            if premise:
                sides = (places, premise) if statement.logic == r"\impliedby" else (premise, places)
                self.tasks.append(Task(first.token, partial(implication, *sides, statement.logic == r"\iff")))
            elif is_checked and statement.logic:
                self._report(first.token, "the premise of this arrow is not in the display. Use `implies LABEL`")
        return places if is_checked and statement.is_implied else []

    def _link(self, place: Place, skips: list[tuple[Token, str]], is_asked: bool, is_side: bool) -> None:
        """`is_side` says that the whole statement is one side of an implication, and so no claim by itself."""
        sign = place.sign
        demand = Demand.ASKED if is_asked else Demand.CHAINED if place.statement.is_chain else Demand.LONE
        is_claim = is_asked or sign.text in (EXACT if demand is Demand.LONE else _REPORTED)
        if defines := self._waiting.pop("define", None):
            self._define(place, defines[0][0])
        elif skips and ((is_claim and demand is not Demand.LONE) or is_side):
            why = f": {skips[0][1]}" if skips[0][1] else ""
            self._report(sign.token, f"a directive says to skip it{why}", Reason.ON_REQUEST)
        elif is_claim and not is_side and not skips:
            if not is_asked and (sign.text in DEFINING or (sign.text == "=" and demand is Demand.LONE)):
                self._forget_redefined(place)
            self.tasks.append(
                Task(sign.token, partial(link_at, replace(place, in_force=self._in_force), demand), demand)
            )
        elif sign.text in DEFINING:
            self._forget_redefined(place)

    def _define(self, place: Place, directive: Token) -> None:
        try:
            equation = _equation_at(place)
            if not (definition := equation.definition) or definition[0] not in equation.term.args:
                raise SymboundsError("it needs an equation between a name and a formula without that name")
            definitions = self._in_force.definitions | {definition[0]: equation}
            self._in_force = replace(self._in_force, definitions=definitions)
        except SymboundsError as error:
            self._ignore(directive, cause(error), place.statement.sides[place.index] or "")

    def _forget_redefined(self, place: Place) -> None:
        """A name that the text gives to something else no longer stands for what `define` gave it."""
        definitions = dict(self._in_force.definitions)
        with suppress(SymboundsError):
            if definitions and (old := definitions.pop((term := _equation_at(place).term).args[0], None)):
                left, right = evaluated(Attempt(term).assuming([old, *definitions.values()]).claim).args
                self._in_force = self._in_force if left == right else replace(self._in_force, definitions=definitions)

    def _goals(self) -> list[str]:
        """The labels of the waiting `implies` directives, less those that do not name one display."""
        labels = []
        for token, label in self._waiting.pop("implies", []):
            if self._label_counts[label] == 1:
                labels.append(label)
            elif self._label_counts[label]:
                self._ignore(token, "several displays have that label")
            else:
                self._ignore(token, f"no displayed relation has that label.{suggestion(label, self._label_counts)}")
        return labels


def _refuse(reason: Reason, message: str) -> Link:
    raise NotJudged(reason, message)


def _equation_at(place: Place) -> Hypothesis:
    term, _ = relation_at(place)
    return Hypothesis(term.reversed if place.sign.text == "=:" else term, place.sign.token)


def _implied(premise: list[Place], label: str, labelled: dict[str, list[Place]]) -> Link:
    if any(place.sign is other.sign for place in premise for other in labelled[label]):
        raise NotJudged(Reason.NOT_FOLLOWED, f"`implies` is not obeyed: `{label}` is the label of this very relation")
    return implication(premise, labelled[label], both_ways=False)
