"""From a place in a draft, where one sign stands, to the link that is to be judged there."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import sympy as sp

from symbounds.auditing.context.directives import InForce
from symbounds.auditing.context.hypotheses import Hypothesis, Said, said_of
from symbounds.auditing.context.readings import Formula, Readings
from symbounds.auditing.context.remarks import Dialect, Origin
from symbounds.auditing.context.scope import Remarks, Standing, Vantage
from symbounds.auditing.context.terms import atoms_of, is_plain, parts_of, spelling
from symbounds.auditing.findings import Reason, cause
from symbounds.auditing.links.attempts import Attempt
from symbounds.auditing.source.files import stray_byte
from symbounds.auditing.source.tokens import UNKNOWN
from symbounds.auditing.structure.chains import Aside, Sign, Statement
from symbounds.expr.errors import SymboundsError
from symbounds.expr.orders import Asymptotic
from symbounds.expr.rebuild import substitute
from symbounds.reading import vocabulary as v

DEFINING = (":=", "=:", r"\equiv")
EXACT = ("=", "<", ">", r"\le", r"\ge", r"\ne")

ORDER = re.compile(r"(?:(?<![A-Za-z\\])[Oo]|\\Theta|\\Omega)\}?\s*(?:\\m?left|\\[bB]igg?l?)?\(")
_NOT_NUMBERS = re.compile(r"matrix\}|\\(?:setminus|cup|cap|top|otimes|emptyset|varnothing)(?![A-Za-z])")
_OTHER_SENSE = re.compile(r"(?:\\(?:text|math)\w*|\\rm|[{} ])*(?:[?!dpDPL]|a\.?[se]\.?|w\.?h\.?p\.?|law|set)[{} ]*")


class NotJudged(SymboundsError):
    """The link is not put to the prover."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason, self.message = reason, message

    def __str__(self) -> str:
        return self.message


class Demand(Enum):
    ASKED = auto()  # by a directive, so that a failure is a refutation
    CHAINED = auto()
    LONE = auto()  # it may as well be a definition or a hypothesis


@dataclass(frozen=True)
class Context:
    """What all the links of a draft share."""

    readings: Readings
    remarks: Remarks
    speaks_of_constants: bool
    is_markdown: bool

    def comment(self, directive: str) -> str:
        return f"`<!-- symbounds: {directive} -->`" if self.is_markdown else f"`% symbounds: {directive}`"


@dataclass(frozen=True)
class Place:
    """One sign of a statement, with the directives in force and the words beside it."""

    statement: Statement
    index: int
    in_force: InForce
    section: int
    dialect: Dialect
    asides: Sequence[Aside]
    context: Context

    @property
    def sign(self) -> Sign:
        return self.statement.signs[self.index]

    @property
    def text(self) -> str:
        return self.statement.link(self.index) or ""

    @property
    def vantage(self) -> Vantage:
        references = [label for aside in self.asides for label in aside.references]
        return Vantage(self.statement, self.sign, self.section, references)


@dataclass(frozen=True)
class Link:
    """`claim` is the term of `text`, and `said` what the draft says of its symbols."""

    text: str
    claim: sp.Basic
    place: Place
    demand: Demand
    said: Said
    is_guessed: bool = False

    def attempt(self, *standings: Standing) -> Attempt:
        """With the hypotheses that are firm, and then those of these standings."""
        in_force, letters = self.place.in_force, self.place.context.readings.letters
        limit = dict(in_force.limit.adopted(letters)) if in_force.limit else {}
        wherever_defined = self.demand is not Demand.ASKED or isinstance(self.claim, sp.Eq)
        chosen = [h for standing in (Standing.FIRM, *standings) for h in self.said.hypotheses if h.standing is standing]
        ends = re.findall(
            r"\\(?:sum|prod)(?:\\limits)?_(?:\{[^{}]*\}|.)\^\{?\s*([A-Za-z])",
            " ".join(filter(None, self.place.statement.sides)),
        )
        counts = frozenset(x for x in atoms_of(self.claim) if x.is_Symbol and spelling(x) in ends)
        return Attempt(
            self.claim, limit, wherever_defined, counts=counts, kinds=self.said.statements(self.claim)
        ).assuming(chosen)


def relation_at(place: Place, text: str = "") -> Formula:
    """The link as written, or another `text` in its place."""
    text, sign = text or place.text, place.sign
    if not text:
        raise NotJudged(Reason.UNREADABLE, "it is not clear where a side begins or ends, or its brackets do not match")
    if sign.text not in (*EXACT, *DEFINING, *v.ORDER_RELATIONS, r"\in") or _OTHER_SENSE.fullmatch(sign.note):
        above = f" under `{sign.note}`" * bool(sign.note)
        raise NotJudged(Reason.INFORMAL, f"`{sign.text}`{above} is neither an equation nor an inequality")
    if UNKNOWN in text:
        raise NotJudged(Reason.UNREADABLE, "it holds a stray bracket, or a macro that only TeX could expand")
    try:
        formula = place.context.readings.formula(text, place.dialect)
    except SymboundsError as error:
        if ORDER.search(text):
            raise NotJudged(Reason.INFORMAL, "it has an order such as O(...) inside a formula") from None
        if _NOT_NUMBERS.search(text):
            raise NotJudged(Reason.NOT_NUMBERS, "it is about matrices or sets") from None
        if byte := stray_byte(text):
            raise NotJudged(Reason.NOT_FOLLOWED, f"it cannot be read: {byte}") from None
        raise NotJudged(Reason.UNREADABLE, f"it cannot be read: {cause(error)}") from None
    reading = formula.reading
    if (len(reading.links) != 1 and sign.text != r"\in") or any("is set aside" in w for w in reading.warnings):
        raise NotJudged(Reason.UNREADABLE, "it cannot be read as one relation")
    return formula


def link_at(place: Place, demand: Demand) -> Link:
    if place.sign.text in DEFINING and demand is not Demand.ASKED:
        raise NotJudged(Reason.DEFINITION, "it is a definition")
    formula = relation_at(place)
    if formula.term.has(Asymptotic):
        _check_limit(formula.term, place, demand)
    said = _said(formula.term, place, {x.name: x for x in formula.reading.term.free_symbols})
    if demand is Demand.ASKED:
        said.hypotheses = [
            h for h in said.hypotheses if not h.remark or h.remark.origin in (Origin.PROSE, Origin.BESIDE)
        ]
    return Link(place.text, formula.term, place, demand, said, formula.is_guessed)


def _said(claim: sp.Basic, place: Place, names: Mapping[str, sp.Basic]) -> Said:
    context = place.context
    directed = place.in_force.hypotheses(context.readings.letters, names)
    return said_of(claim, directed, place.vantage, context.remarks, context.readings)


def _check_limit(claim: sp.Basic, place: Place, demand: Demand) -> None:
    limit = place.in_force.limit
    if not limit or not any(claim.has(x) for x, _ in limit.adopted(place.context.readings.letters)):
        advice = f"an order needs a limit in its variables: add {place.context.comment('limit n -> oo')} or the like"
        raise NotJudged(Reason.NOT_FOLLOWED if demand is Demand.ASKED else Reason.INFORMAL, advice)


def implication(premise: Sequence[Place], conclusion: Sequence[Place], both_ways: bool) -> Link:
    """Only directives, and the conditions beside its two sides, are assumed for it."""
    given, wanted = _conjunction(premise), _conjunction(conclusion)
    ways = [(given, wanted), (wanted, given)][: 1 + both_ways]
    claim = sp.And(*(sp.Implies(*way, evaluate=False) for way in ways))
    if claim.has(Asymptotic):
        raise NotJudged(Reason.INFORMAL, "an implication between orders cannot be checked")
    readings = [relation_at(place).reading for place in (*premise, *conclusion)]
    names = {x.name: x for reading in readings for x in reading.term.free_symbols}
    said = _said(claim, premise[0], names)
    beside = [h for h in _said(claim, conclusion[0], names).hypotheses if h.remark]
    said.hypotheses = [h for h in said.hypotheses + beside if not h.remark or h.remark.origin is Origin.BESIDE]
    arrow = r" \iff " if both_ways else r" \implies "
    text = arrow.join(", ".join(place.text for place in side) for side in (premise, conclusion))
    return Link(text, claim, premise[0], Demand.ASKED, said)


def _conjunction(places: Sequence[Place]) -> sp.Basic:
    r"""In n >= n_0 = f the name is substituted, and in Pr[...] <= f <= \delta the bound on Pr is taken as given."""
    terms = [relation_at(place).term for place in places]
    is_scalar = [all(map(is_plain, atoms_of(term))) for term in terms]
    if any(is_scalar) and not is_scalar[0] and not isinstance(terms[0], sp.Eq):
        terms = terms[1:]
    for term in reversed(terms):
        definition = Hypothesis(term, places[0].sign.token).definition
        others = [other for other in terms if other != term]
        if definition and definition[0] in term.args and any(definition[0] in parts_of(other) for other in others):
            terms = [substitute(other, dict([definition])) for other in others]
    return sp.And(*terms)


def in_bits(link: Link) -> Link:
    r"""The link with `\log` read to base 2."""
    return link_at(replace(link.place, dialect=link.place.dialect._replace(log_base=sp.Integer(2))), link.demand)
