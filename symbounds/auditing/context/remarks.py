"""Everything that a draft says beside its claims: relations in its prose, lone displays, and symbols that it names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise, takewhile

import sympy as sp

from symbounds.auditing.context.readings import (
    DOTS,
    SCRIPT,
    Dialect,
    has_distribution,
    names_in_list,
    relations_in,
    term_in,
)
from symbounds.auditing.context.terms import letters_in, letters_of
from symbounds.auditing.source.tokens import Token
from symbounds.auditing.structure import grammar, words
from symbounds.auditing.structure.chains import Display, Statement, sides_of
from symbounds.auditing.structure.document import Formula
from symbounds.auditing.structure.words import Cue
from symbounds.kernel.laws.context import head_of

_LONGEST_LIST = 8
_RELATION = re.compile(r"[=<>≤≥∈≠]|\\(?:[lg]eq?(?:slant)?|neq?|in|sim|coloneqq?|triangleq|equiv)(?![A-Za-z])")
_LOEWNER = re.compile(r"\\(?:succ|prec)(?:eq|curlyeq)?(?![A-Za-z])")
_UNREAD_SIGN = re.compile(r"(?<![_^])(?<![_^]\{)\\(?:[pP]erp|bot|indep\w*|upmodels|notin|nmid|propto)(?![A-Za-z])")
_KINDS = {words.MATRIX: "matrix", words.VECTOR: "vector", words.RANDOM: "random", words.OF_A_SAMPLE: "random"}

# Phrases, in words that are joined by spaces.
_VALUES = {
    "values in|bounded in|supported (?:in|on)|variables? in": r"{} \in {}",
    "(?:with|and|has|have|having|of|common) (?:mean|expectation|expected value)": r"\mathbb E[{}] = {}",
    "(?:with|and|has|have|having|of|common) variance": r"\operatorname{{Var}}[{}] = {}",
}
_ON_AN_EVENT = re.compile(r"\b(?:with (?:\w+ ){0,2}(?:probability|confidence)(?! one)|whp|w h p|w p|on th\w+ event)\b")
_IN_DOUBT = re.compile(r"\b(?:not|or|either|half|non|(?!strictly|sufficiently|arbitrarily|family)\w+ly)\b")


class Origin(Enum):
    PROSE = auto()
    BESIDE = auto()  # words or a formula inside a display
    LONE = auto()
    CHAIN = auto()  # what a displayed chain defines or concludes


@dataclass(eq=False)
class Remark:
    """A formula with the words `before` and `after` it. Those of a list, as in "real a and b", are shared by all.

    `notes` are the words inside its display. `section` counts the `reset` directives before it.
    """

    text: str
    token: Token
    formula: Formula
    dialect: Dialect
    section: int
    origin: Origin
    before: Sequence[str]
    after: Sequence[str] = ()
    statement: Statement | None = None
    notes: Sequence[str] = ()

    @cached_property
    def letters(self) -> frozenset[str]:
        return letters_in(self.text)

    @cached_property
    def is_relation(self) -> bool:
        return bool(_RELATION.search(self.text) and sides_of(self.text)[1])

    @property
    def relations(self) -> list[sp.Basic] | None:
        """None if it cannot be read."""
        return relations_in(self.text, self.dialect) if self.is_relation else []

    @cached_property
    def cue(self) -> Cue:
        return words.cue_of(self.before, self.before) if self.origin is Origin.BESIDE else cue_at(self.formula)

    @property
    def opening(self) -> list[str]:
        """All the words of its sentence before it."""
        return self.formula.sentence.words[: self.formula.position]

    @property
    def is_marked_definition(self) -> bool:
        return any(sign in (":=", "=:") for sign in sides_of(self.text)[1])

    @property
    def is_hypothetical(self) -> bool:
        """As in "if a = b", "an arm having a = b" and "we show that a = b", but not "that a = b is enough"."""
        if list(self.before[-1:]) in (["having"], ["satisfying"]):
            return True
        is_subject = words.COPULA.among(self.after[:1])
        return not is_subject and words.cue_of(self.before[-3:], self.before) in (Cue.GOAL, Cue.IF, Cue.CASE)

    @cached_property
    def is_qualified(self) -> bool:
        """Whether words such as "in expectation" may keep a relation from holding as it is written."""
        if not self.is_relation or self.is_marked_definition:
            return False
        if Cue.FOR.among(self.before) and "," not in self.before:
            # Words after "for all x > 0" can only narrow that range.
            return False
        (name, *_), signs = sides_of(self.text)
        is_definition = signs[0] == "=" and names_in_list(name.partition("(")[0])
        if is_definition and words.CHOOSING.among(self.before[-2:]) and not re.search("[_(]", name):
            return False
        sentence, trail = [*self.formula.sentence.words, *self.notes], self.formula.trail
        if (self.before and words.only_mentions(self.opening)) or words.qualifies([",", *self.notes], sentence):
            return True
        # A comma ends a clause that starts with "if", and "for some" before a formula only gives that a name.
        is_ended = trail[:1] == [","] and self.cue in (Cue.FOR, Cue.IF, Cue.CASE, Cue.REASON)
        if is_ended or (self.formula.neighbour(1) and re.fullmatch(r"(, )?for some( \w+)?", " ".join(trail))):
            return False
        return words.qualifies_definition(trail, sentence) if is_definition else words.qualifies(trail, sentence)

    @cached_property
    def approach(self) -> list[str]:
        """Its opening with `$` for each formula, if it is a relation that an English sentence leads up to."""
        formula, opening = self.formula, self.opening
        if not self.is_relation or self.is_marked_definition or self.origin in (Origin.BESIDE, Origin.CHAIN):
            return []
        for earlier in reversed(formula.sentence.formulas[: formula.index]):
            opening.insert(earlier.position, "$")
        return opening[-60:] if all(map(str.isascii, formula.sentence.words)) else []

    @cached_property
    def is_selective(self) -> bool:
        """Whether it may only pick out some objects or times, as in "the runs with x <= 1", or not be asserted."""
        return bool(self.approach) and grammar.selects(self.approach, sides_of(self.text)[1] == ["="])

    @cached_property
    def holds_by_chance(self) -> bool:
        """Whether it holds only on some event, and so not throughout an expectation."""
        if not self.is_relation:
            return False
        if _ON_AN_EVENT.search(" ".join([*self.notes, *self.formula.trail[:6] * (self.cue is not Cue.FOR)])):
            return True
        if self.cue is not Cue.GIVEN:
            return bool(words.BY_CHANCE.among([*self.opening, *self.formula.trail[:3]]))
        *earlier, last = _ON_AN_EVENT.split(" ".join(self.opening))
        return bool(earlier) and not Cue.GIVEN.among(last.split())

    @property
    def renews(self) -> frozenset[str]:
        r"""The letters to which it gives new values, as "let x be arbitrary" and `n \gets n + 1` do."""
        if len(parts := re.split(r"\\(?:gets|leftarrow)(?![A-Za-z])", self.text)) > 1:
            return letters_in(re.sub(f"_{SCRIPT}", "", parts[0]))
        is_free = not self.is_relation and {"any", "arbitrary"} & set(self.predicate[:2]) and "let" in self.before
        return self.subjects if is_free else frozenset()

    def quantifies(self, letters: frozenset[str]) -> bool:
        """Whether its sentence means it for every value of these letters."""
        others = [f.text for f in self.formula.sentence.formulas if not f.is_display and words.quantifies(f.lead)]
        others += re.findall(r"\\forall\s*_?\{?([^:]{1,12})", self.formula.text)
        # The letters before the first sign, which in `1 \le i \le n` is the second.
        names = (_RELATION.split(re.sub(r"^\s*[0-9]+\s*(?:<|\\leq?(?:slant)?)", "", text))[0] for text in others)
        return bool(words.EVERY.among(self.before[-2:])) or letters <= letters_in(" ".join(names))

    @cached_property
    def names(self) -> list[str]:
        """The symbols that the words beside it are about."""
        if _LOEWNER.search(self.text):
            return [name for side in _LOEWNER.split(self.text) for name in names_in_list(side)]
        sides = sides_of(self.text)[0] if self.is_relation else [self.text]
        return next(filter(None, map(names_in_list, sides)), [])

    @property
    def symbols(self) -> list[sp.Basic]:
        return [term for name in self.names if (term := term_in(name, self.dialect)) is not None]

    @property
    def subjects(self) -> frozenset[str]:
        """The letters of its names, without their indices."""
        return letters_of(*map(head_of, self.symbols))

    @cached_property
    def predicate(self) -> list[str]:
        """The words after "be" in "let n be an even integer"."""
        clause = self.after[1:9] if words.COPULA.among(self.after[:1]) else []
        return list(takewhile(lambda word: word != "," and word not in words.THEN, clause))

    @cached_property
    def description(self) -> list[str]:
        """The words that say what it is, as in "a positive integer n" and "let n be a positive integer"."""
        leading = list(takewhile(words.DESCRIBING.__contains__, reversed(self.before)))
        return [*leading[::-1], *takewhile(lambda word: word not in words.ENDS_DESCRIPTION, self.predicate[:5])]

    @cached_property
    def kind(self) -> str:
        """One of "random", "vector", "matrix" and "other", which is no real number in some other way; or empty."""
        if space := re.search(r"\\in\s*\{*\\(?:mathbb\s*\{?([RC])|R\b)[}\s]*(\^(?!\{?[+*]).*)?$", self.text):
            if space[1] == "C":
                return "other"
            if space[2]:
                return "matrix" if r"\times" in space[2] else "vector"
        if _LOEWNER.search(self.text):
            return "matrix"
        if words.OTHER_OBJECT.among([*self.description, *self.after[:4]]):
            return "other"
        kinds = (kind for nouns, kind in _KINDS.items() if nouns.among(self.description))
        return next(kinds, "random" if has_distribution(self.text) else "")

    @cached_property
    def described(self) -> list[str]:
        """What its words say, as formulas."""
        return [*self._ranges(), *self._values()]

    def _ranges(self) -> Iterator[str]:
        """Those of "real a and b" and "let k be a positive integer", but not of "a possibly negative number"."""
        said = re.sub(r"non (negative|positive)", r"non\1", " ".join(self.description))
        # A negative binomial variable is not negative, and neither is a negative log-likelihood.
        said = re.sub(r"\bnegative (?!numbers?|reals?|integers?|constants?|scalars?|random)", "", said)
        adverbs = [word for word in self.before[-3:] if word not in words.DESCRIBING][-1:]
        is_led = words.DESCRIBING.among(self.before[-1:])
        if self.kind in ("", "random") and not _IN_DOUBT.search(" ".join([said, *(adverbs if is_led else [])])):
            for adjectives, relation in words.RANGES.items():
                yield from (f"{name} {relation}" for name in self.names if adjectives.among(said.split()))

    def _values(self) -> Iterator[str]:
        """What "Y_1, ..., Y_m with values in [0, 1] and mean v" says of every Y_i."""
        if self.is_relation or not self.names or self.formula.is_display or self.cue is Cue.GOAL:
            return
        names = [re.sub(f"_{SCRIPT}", "_i", self.names[0])] if re.search(DOTS, self.text) else self.names
        for other in self.formula.sentence.formulas[self.formula.index + 1 :]:
            lead = " ".join(other.lead)
            form = next((form for pattern, form in _VALUES.items() if re.search(rf"\b(?:{pattern})$", lead)), None)
            # In "the sum of variables with mean v", the mean is not the sum's.
            if form is None or re.search(r"\b(?:let|not|if|whose|(?<!sequence )of(?! mean| variance))\b", lead):
                return
            yield from (form.format(name, sides_of(other.text)[0][0]) for name in names)

    @property
    def listed_range(self) -> str:
        r"""The range of i in what is said of every Y_i, for `Y_1, \dots, Y_m`."""
        ends = re.findall(f"_({SCRIPT})", self.text)
        if self.is_relation or len(ends) < 2 or not re.search(DOTS, self.text):
            return ""
        return rf"{ends[0]} \le i" + ("" if re.search(rf"(?:{DOTS})\s*$", self.text) else rf" \le {ends[-1]}")

    @cached_property
    def says_independent(self) -> bool:
        """As "let X and Y be independent" does, and "X is independent of Y" or "pairwise independent" does not."""
        if self.is_relation or self.cue is Cue.GOAL or words.CONDITIONALLY.among(self.after[:7]):
            return False
        if led := re.search(r"(\S*) ?\bindependent( random variables)?$", " ".join(self.before)):
            return led[1] in ("", "mutually", "jointly") or (led[1] in words.UNDERSTOOD and led[1] != "non")
        return bool(re.match(r"(be|are) (mutually )?(independent(?! of| in pairs)|i i)", " ".join(self.after)))

    @property
    def has_its_own_law(self) -> bool:
        """Whether its independence may hold only under some law or condition, as in "independent under Q"."""
        fronted = " ".join(self.opening).rpartition(",")[0].split()
        is_fronted = words.CONDITIONALLY.among(fronted) and not ("given" in fronted and "let" in self.opening)
        return bool(is_fronted or "under" in self.opening or words.LIMITING.among(self.after[:6]))

    @property
    def drawn(self) -> frozenset[str]:
        """The letters to which it gives a distribution."""
        found = re.match(r"(.*?)(?:\\(?:overset|stackrel).*?)?\\sim(?![A-Za-z])", self.text)
        if self.origin is Origin.CHAIN or not found or not names_in_list(found[1]):
            return frozenset()
        return letters_in(re.sub(f"_{SCRIPT}", "", found[1]))

    @property
    def has_unread_sign(self) -> bool:
        r"""As `X \perp Y` and `k \mid n` have. One in brackets belongs to an event, and states nothing."""
        heads = (self.text[: sign.start()] for sign in _UNREAD_SIGN.finditer(self.text))
        is_outermost = any(len(re.findall(r"[(\[{]", head)) == len(re.findall(r"[)\]}]", head)) for head in heads)
        return bool(is_outermost or re.fullmatch(r"\w+\s*(?:\\mid\b|\|)\s*\w+", self.text))

    @property
    def unread_words(self) -> list[str]:
        """Those that may narrow a range, as in "let n > 1 be an even integer" and "for odd n"."""
        leading = takewhile(lambda word: word in words.DESCRIBING or word in words.NARROWING, reversed(self.before))
        is_followed = (
            self.is_relation and not self.predicate and words.qualifies(self.after, self.formula.sentence.words)
        )
        near = [*leading, *(self.after[:3] if is_followed else ())]
        if self.origin is Origin.PROSE and sides_of(self.text)[1] in (["<"], [">"], [r"\le"], [r"\ge"]):
            near += grammar.name_before(self.before)
            near += grammar.name_after(self.after) if self.cue is Cue.GIVEN else []
        said = [*self.predicate, *(w for w in near if w not in ("most", "least", "between", "above", "below"))]
        return [word for word in said if word in words.NARROWING or word not in words.UNDERSTOOD]

    @property
    def is_explained(self) -> bool:
        """Whether the text gives a symbol a meaning that may carry a range or a value with it."""
        return not self.is_relation and any(w not in words.UNDERSTOOD for w in (*self.before[-3:], *self.after[:4]))


def cue_at(formula: Formula) -> Cue:
    said = formula.sentence.words
    return words.cue_of(said[max(formula.position - 60, 0) : formula.position], said[:60])


def remarks_in(formula: Formula, display: Display | None, dialect: Dialect, section: int) -> Iterator[Remark]:
    place = formula, dialect, section
    if display is None:
        # In "an integer n and x > 0", the x has a statement of its own.
        first, last = (formula if _RELATION.search(formula.text) else _end_of_list(formula, step) for step in (-1, 1))
        yield Remark(formula.text, formula.opener, *place, Origin.PROSE, first.lead, last.trail)
        return
    yield from (
        Remark(aside.text, aside.token, *place, Origin.BESIDE, aside.words) for aside in display.asides if aside.text
    )
    notes = [word for aside in display.asides for word in aside.words]
    for statement in display.statements:
        if statement.formula is formula and not statement.is_implied:
            origin = Origin.CHAIN if statement.is_chain else Origin.LONE
            for text, token in _relations(statement):
                yield Remark(text, token, *place, origin, formula.lead, (), statement, notes)


def _end_of_list(formula: Formula, step: int) -> Formula:
    """The farthest inline formula in one direction that only commas and "and" part from this one."""
    for _ in range(_LONGEST_LIST):
        other, between = formula.neighbour(step), formula.lead if step < 0 else formula.trail
        if other is None or other.is_display or not all(word in words.AND for word in between):
            break
        formula = other
    return formula


def _relations(statement: Statement) -> Iterator[tuple[str, Token]]:
    """The relation between a chain's ends, its first link, and those that tie different letters."""
    sides, signs = statement.sides, [sign.text for sign in statement.signs]
    unequal = set(signs) - {"=", ":=", "=:"}
    if statement.is_chain and sides[0] and sides[-1] and (unequal <= {"<", r"\le"} or unequal <= {">", r"\ge"}):
        overall = next((sign for sign in ("<", ">", r"\le", r"\ge") if sign in unequal), "=")
        yield f"{sides[0]} {overall} {sides[-1]}", statement.signs[-1].token
    for index, (left, right) in enumerate(pairwise(sides)):
        is_tie = not letters_in(left or "") & letters_in(right or "") or signs[index] in (":=", "=:")
        if (text := statement.link(index)) and (index == 0 or is_tie):
            yield text, statement.signs[index].token
