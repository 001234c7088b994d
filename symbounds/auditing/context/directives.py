"""The grammar of `symbounds:` comments, and what those met so far have put in force. Drafts store these for good."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from warnings import catch_warnings

import sympy as sp

from symbounds.auditing.context.hypotheses import Hypothesis
from symbounds.auditing.context.readings import Notation
from symbounds.auditing.context.terms import letters_in
from symbounds.auditing.source.tokens import Token
from symbounds.expr.errors import SymboundsError, SymboundsWarning, suggestion
from symbounds.expr.rebuild import substitute
from symbounds.expr.symbols import GREEK, symbols_of
from symbounds.reading.reader import ranged_constants, read, read_conditions, read_limit
from symbounds.reading.values import read_value

# Each word, with an example of what must follow it.
WORDS = {
    "assume": "0 < x < 1",
    "reset": "",
    "limit": "n -> oo",
    "log-base": "2",
    "check": "",
    "implies": "eq:goal",
    "define": "",
    "skip": "",
}
_WORD = re.compile(r"([A-Za-z_-]*):?\s*(.*)", re.DOTALL)
_IS_LATEX = re.compile(r"\\|\$|[_^]\s*\{")


@dataclass(frozen=True)
class Stated:
    """What a directive says, as it was read. Its symbols are matched with the draft's at each link."""

    terms: tuple[sp.Basic, ...]
    token: Token
    is_plain_text: bool

    def adopted(self, notation: Notation, symbols: Iterable[sp.Symbol] = ()) -> list[sp.Basic]:
        """Plain text calls a quantity by its name among the link's `symbols`, as H for the size of a class."""
        names = {x.name: x for x in symbols if self.is_plain_text}
        own = {x: names[x.name] for x in symbols_of(*self.terms) if x.name in names}
        return [notation.adopted(substitute(term, own), self.is_plain_text) for term in self.terms]


@dataclass(frozen=True)
class InForce:
    """`section` counts the resets. `lost` holds the directives that were not obeyed, each with the text it is about."""

    section: int = 0
    log_base: sp.Expr | None = None
    definitions: dict[sp.Basic, Hypothesis] = field(default_factory=dict)
    assumptions: tuple[Stated, ...] = ()
    limit: Stated | None = None
    variables: frozenset[str] = frozenset()
    lost: tuple[tuple[Token, str], ...] = ()

    def hypotheses(self, notation: Notation, symbols: list[sp.Symbol]) -> list[Hypothesis]:
        assumed = (Hypothesis(term, s.token) for s in self.assumptions for term in s.adopted(notation, symbols))
        return [*self.definitions.values(), *assumed]

    def lost_for(self, formula: str) -> str:
        """A warning, if one of the lost directives may bear on a formula."""
        for token, about in self.lost:
            if (letters_in(about) & letters_in(formula)) or (about.startswith("log") and r"\log" in formula):
                file = os.path.basename(token.file)
                return f"the directive at {file}:{token.line}, which may bear on it, is not obeyed"
        return ""

    def after(self, word: str, argument: str, token: Token) -> InForce:
        if word == "assume":
            wider = replace(self, variables=self.variables | ranged_constants(argument, is_conditions=True))
            stated = wider._conditions(argument, token, "latex" if _IS_LATEX.search(argument) else "text")
            return replace(wider, assumptions=(*self.assumptions, stated))
        if word == "limit":
            targets = tuple(sp.Tuple(*pair) for pair in read_limit(argument).items())
            return replace(self, limit=Stated(targets, token, not _IS_LATEX.search(argument)))
        if word == "log-base":
            read("1", log_base=(base := read_value(argument)))
            return replace(self, log_base=base)
        return InForce(self.section + 1) if argument else InForce(self.section + 1, self.log_base, self.definitions)

    def _conditions(self, text: str, token: Token, syntax: str) -> Stated:
        with catch_warnings(action="ignore", category=SymboundsWarning):
            conditions = read_conditions(text, syntax, self.log_base, variables=self.variables)
        names = [x.name.partition("_")[0] for x in symbols_of(*conditions)] if syntax == "text" else []
        # In the draft's formulas `nd` is a product, so one name here would silently be about something else.
        pair = next((name for name in names if re.fullmatch("[a-z]{2}", name) and name not in GREEK.values()), None)
        if pair and any(len(name) > 2 for name in names):
            raise SymboundsError(f"write `{pair}` as {'*'.join(pair)}, or the whole line in LaTeX.")
        return self._conditions(text, token, "latex") if pair else Stated(conditions, token, syntax == "text")


def parsed(directive: Token) -> tuple[str, str]:
    """Its word, and what follows that."""
    found = _WORD.fullmatch(directive.text)
    assert found is not None
    word, argument = found[1].lower(), re.split(r"(?<!\\)%", found[2])[0].strip()
    if word not in WORDS:
        raise SymboundsError(f"it is not known.{suggestion(word, WORDS)} The directives are {', '.join(WORDS)}.")
    if WORDS[word] and not argument:
        raise SymboundsError(f"`{word}` needs more, as in `{word} {WORDS[word]}`.")
    if argument and not WORDS[word] and word != "skip" and (word, argument) != ("reset", "all"):
        raise SymboundsError(f"`{word}` takes nothing after it{', or `all`' * (word == 'reset')}.")
    if word == "implies":
        argument = re.sub(r"^\\(?:eq|c)?ref\{(.*)\}$", r"\1", argument).strip("() ")
    return word, argument
