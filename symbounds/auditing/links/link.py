"""From a place in a draft, where one sign stands, to the link that is to be judged there."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import sympy as sp

from symbounds.auditing.context.hypotheses import Hypothesis, Standing
from symbounds.auditing.context.remarks import Origin
from symbounds.auditing.context.said import Said
from symbounds.auditing.context.scope import Place
from symbounds.auditing.context.terms import atoms_of, is_plain, parts_of, spelling
from symbounds.auditing.findings import Reason, cause
from symbounds.auditing.links.attempts import Attempt
from symbounds.auditing.source.files import stray_byte
from symbounds.auditing.source.tokens import UNKNOWN, Token
from symbounds.auditing.structure.words import Cue
from symbounds.expr.errors import SymboundsError
from symbounds.expr.orders import Asymptotic
from symbounds.expr.rebuild import substitute
from symbounds.expr.terms.nodes import Applied
from symbounds.reading.reader import Reading
from symbounds.reading.vocabulary import ORDER_RELATIONS

DEFINING = (":=", "=:", r"\equiv")
EXACT = ("=", "<", ">", r"\le", r"\ge", r"\ne")

ORDER = re.compile(r"(?:(?<![A-Za-z\\])[Oo]|\\Theta|\\Omega)\}?\s*(?:\\m?left|\\[bB]igg?l?)?\(")
_NOT_NUMBERS = re.compile(r"matrix\}|\\(?:setminus|cup|cap|top|otimes|emptyset|varnothing)(?![A-Za-z])")
_OTHER_SENSE = re.compile(r"(?:\\(?:text|math)\w*|\\rm|[{} ])*(?:[?!dpDPL]|a\.?[se]\.?|w\.?h\.?p\.?|law|set)[{} ]*")
_END_OF_SUM = re.compile(r"\\(?:sum|prod)(?:\\limits)?_(?:\{[^{}]*\}|.)\^\{?\s*([A-Za-z])")
_GUESSES = re.compile("not as a function's value|above it, not as|read as a product of letters|continues the row")


class NotJudged(SymboundsError):
    """The link is not put to the prover. Its arguments are a `Reason` and a message."""

    def __str__(self) -> str:
        return str(self.args[1])


class Demand(Enum):
    ASKED = auto()  # by a directive, so that a failure is a refutation
    CHAINED = auto()
    LONE = auto()  # it may as well be a definition or a hypothesis


@dataclass(frozen=True)
class Link:
    """`said` is what the draft says of the symbols of `text`. `is_guessed` says that another reading is plausible."""

    text: str
    said: Said
    demand: Demand
    is_guessed: bool = False

    @property
    def claim(self) -> sp.Basic:
        return self.said.claim

    @property
    def place(self) -> Place:
        return self.said.place

    @property
    def is_asked(self) -> bool:
        return self.demand is Demand.ASKED

    def attempt(self, *standings: Standing) -> Attempt:
        """With the hypotheses that are firm, and then those of these standings."""
        ends = _END_OF_SUM.findall(" ".join(filter(None, self.place.statement.sides)))
        counts = frozenset(x for x in atoms_of(self.claim) if x.is_Symbol and spelling(x) in ends)
        wherever_defined = not self.is_asked or isinstance(self.claim, sp.Eq)
        attempt = Attempt(self.claim, _limit_at(self.place), wherever_defined, counts, self.said.statements())
        return attempt.assuming(
            h for own in (Standing.FIRM, *standings) for h in self.said.hypotheses if h.standing is own
        )

    def with_far_definitions(self, attempt: Attempt) -> Attempt | None:
        """A definition from elsewhere is the one meant if it makes an equation true, or is that of a function."""
        wider = attempt.assuming(filter(self._is_far_definition, self.said.hypotheses))
        return wider if wider.claim != attempt.claim and not self.is_asked else None

    def _is_far_definition(self, hypothesis: Hypothesis) -> bool:
        if hypothesis.standing is Standing.FIRM or not hypothesis.definition or sp.false in hypothesis.provisos:
            return False
        if hypothesis.remark and hypothesis.remark.is_hypothetical:
            return False
        name, value = hypothesis.definition
        if hypothesis.standing is Standing.GOAL and (name in self.claim.args or not name.is_Symbol):
            return False
        is_chosen = hypothesis.remark and (hypothesis.remark.is_marked_definition or hypothesis.remark.cue is Cue.GIVEN)
        if hypothesis.standing is Standing.BACKGROUND and name.is_Symbol and not is_chosen:
            # It is a result about that letter as it was used there.
            return False
        # A step that keeps a function's value on both sides does not unfold it.
        is_kept = all(name in parts_of(side) for side in self.claim.args)
        is_telling = not is_kept if isinstance(name, Applied) else self.claim.func is sp.Eq
        return is_telling and name in hypothesis.term.args and bool(value.free_symbols)

    def line_of(self, token: Token) -> str:
        is_here = token.file == self.place.sign.token.file
        return f"line {token.line}" if is_here else f"{os.path.basename(token.file)}:{token.line}"

    def advice(self, directive: str) -> str:
        return self.place.remarks.document.comment(directive)


def _limit_at(place: Place) -> dict[sp.Symbol, sp.Expr]:
    return dict(place.in_force.limit.adopted(place.dialect.notation)) if place.in_force.limit else {}


def relation_at(place: Place, text: str = "") -> tuple[sp.Basic, Reading]:
    """The term and the reading of the link as written, or of another `text` in its place."""
    text, sign = text or place.text, place.sign
    if not text:
        raise NotJudged(Reason.UNREADABLE, "it is not clear where a side begins or ends, or its brackets do not match")
    if sign.text not in (*EXACT, *DEFINING, *ORDER_RELATIONS, r"\in") or _OTHER_SENSE.fullmatch(sign.note):
        above = f" under `{sign.note}`" * bool(sign.note)
        raise NotJudged(Reason.INFORMAL, f"`{sign.text}`{above} is neither an equation nor an inequality")
    if UNKNOWN in text:
        raise NotJudged(Reason.UNREADABLE, "it holds a stray bracket, or a macro that only TeX could expand")
    try:
        term, reading = place.dialect.read(text)
    except SymboundsError as error:
        if ORDER.search(text):
            raise NotJudged(Reason.INFORMAL, "it has an order such as O(...) inside a formula") from None
        if _NOT_NUMBERS.search(text):
            raise NotJudged(Reason.NOT_NUMBERS, "it is about matrices or sets") from None
        if byte := stray_byte(text):
            raise NotJudged(Reason.NOT_FOLLOWED, f"it cannot be read: {byte}") from None
        raise NotJudged(Reason.UNREADABLE, f"it cannot be read: {cause(error)}") from None
    if (len(reading.links) != 1 and sign.text != r"\in") or reading.set_aside:
        raise NotJudged(Reason.UNREADABLE, "it cannot be read as one relation")
    return term, reading


def link_at(place: Place, demand: Demand) -> Link:
    if place.sign.text in DEFINING and demand is not Demand.ASKED:
        raise NotJudged(Reason.DEFINITION, "it is a definition")
    claim, reading = relation_at(place)
    if claim.has(Asymptotic) and not claim.has(*_limit_at(place)):
        advice = place.remarks.document.comment("limit n -> oo")
        reason = Reason.NOT_FOLLOWED if demand is Demand.ASKED else Reason.INFORMAL
        raise NotJudged(reason, f"an order needs a limit in its variables: add {advice} or the like")
    said = _said(claim, place, [reading])
    if demand is Demand.ASKED:
        said.hypotheses = [h for h in said.hypotheses if not (h.remark and h.remark.statement)]
    return Link(place.text, said, demand, any(map(_GUESSES.search, reading.warnings + reading.inner_warnings)))


def _said(claim: sp.Basic, place: Place, readings: list[Reading]) -> Said:
    symbols = [x for reading in readings for x in reading.term.free_symbols]
    return Said(claim, place, place.in_force.hypotheses(place.dialect.notation, symbols))


def implication(premise: Sequence[Place], conclusion: Sequence[Place], both_ways: bool) -> Link:
    """Only directives, and the conditions beside its two sides, are assumed for it."""
    given, wanted = _conjunction(premise), _conjunction(conclusion)
    ways = [(given, wanted), (wanted, given)][: 1 + both_ways]
    claim = sp.And(*(sp.Implies(*way, evaluate=False) for way in ways))
    if claim.has(Asymptotic):
        raise NotJudged(Reason.INFORMAL, "an implication between orders cannot be checked")
    readings = [relation_at(place)[1] for place in (*premise, *conclusion)]
    said = _said(claim, premise[0], readings)
    beside = [h for h in _said(claim, conclusion[0], readings).hypotheses if h.remark]
    said.hypotheses = [h for h in said.hypotheses + beside if not h.remark or h.remark.origin is Origin.BESIDE]
    arrow = r" \iff " if both_ways else r" \implies "
    return Link(arrow.join(", ".join(p.text for p in side) for side in (premise, conclusion)), said, Demand.ASKED)


def _conjunction(places: Sequence[Place]) -> sp.Basic:
    r"""In n >= n_0 = f the name is substituted, and in Pr[...] <= f <= \delta the bound on Pr is taken as given."""
    terms = [relation_at(place)[0] for place in places]
    if any(map(is_plain, terms)) and not is_plain(terms[0]) and not isinstance(terms[0], sp.Eq):
        terms = terms[1:]
    for term in reversed(terms):
        definition, others = Hypothesis(term).definition, [other for other in terms if other != term]
        if definition and definition[0] in term.args and any(definition[0] in parts_of(other) for other in others):
            terms = [substitute(other, dict([definition])) for other in others]
    return sp.And(*terms)
