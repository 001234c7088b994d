"""A theorem's sentences: those that the user gives, and what a substitution or a rule makes of them.

Sentences are searched for symbols only to word the result. No formula, condition or refusal depends on them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

import sympy as sp

from symbounds.expr.errors import LimitError, SymboundsError
from symbounds.expr.steps import Step
from symbounds.expr.symbols import GREEK, canonical_name, ordered
from symbounds.theory.arguments import Values
from symbounds.theory.inputs import name_of
from symbounds.typeset.printing import to_text

MOST_CHARACTERS = 5000
# A word for which a value can be put: no TeX command, no function's name, and no part of a compound.
_ALONE = re.compile(r"(?<![\w'\\])[A-Za-z]\w*(?![\w(]|-[a-z]{2})")


class Remark(str):
    """Kept with the hypotheses, it says something more of this very bound, and not of those derived from it."""


def without_remarks(sentences: Iterable[str]) -> tuple[str, ...]:
    return tuple(text for text in sentences if not isinstance(text, Remark))


def own_words(title: str, hypotheses: str | Sequence[str], conclusion: str) -> dict[str, Any]:
    """The parts of a theorem that the user has given words for."""
    sentences = list(hypotheses) if isinstance(hypotheses, list | tuple) else [hypotheses]
    if not all(isinstance(text, str) for text in (title, conclusion, *sentences)):
        raise SymboundsError("a title and a conclusion are text, and the hypotheses are a sentence or a list of them.")
    if sum(map(len, (title, conclusion, *sentences))) > MOST_CHARACTERS:
        raise LimitError(f"the words of a theorem are limited to {MOST_CHARACTERS:,} characters.")
    title, conclusion, *given = (" ".join(str(text).split()) for text in (title, conclusion, *sentences))
    outcome = conclusion and Step(conclusion.replace("{}", "{ }"))
    words = {"title": title, "hypotheses": tuple(filter(None, given)), "outcome": outcome}
    return {field: value for field, value in words.items() if value}


def with_values(sentences: Iterable[str], values: Values) -> tuple[str, ...]:
    """The sentences with values for symbols. Where one cannot be put in safely, a last sentence gives it."""
    named, result = {name_of(x): value for x, value in values.items()}, []
    unsaid: dict[str, sp.Expr] = {}

    def replaced(found: re.Match[str]) -> str:
        if (value := named.get(canonical_name(found[0]))) is None:
            return found[0]
        return to_text(value) if value.is_Symbol or (value.is_Integer and value >= 0) else f"({to_text(value)})"

    for sentence in sentences:
        free = _free(named, sentence)
        is_safe = free == _spoken(named, sentence) and not _spoken(free, _ALONE.sub("", sentence))
        if free and is_safe and "$" not in sentence and all(map(_is_no_word, free)):
            sentence = _ALONE.sub(replaced, sentence)
        else:
            unsaid |= {name: named[name] for name in free}
        result.append(sentence)
    if any(name_of(x) in unsaid for value in unsaid.values() for x in value.free_symbols):
        places = " and ".join(f"{to_text(value)} for {name}" for name, value in unsaid.items())
        return (*result, f"In the hypotheses so far, read {places}.")
    return (*result, f"Here {to_text(unsaid)}.") if unsaid else tuple(result)


def for_each(sentences: Sequence[str], symbols: Iterable[sp.Symbol], among: str = "") -> tuple[str, ...]:
    """The sentences, said of all values of those symbols that they leave free."""
    free = list(map(name_of, spoken_of(symbols, sentences)))
    return (*sentences, *[f"This is so for every {' and '.join(free)}{among}."] * bool(free))


def spoken_of(symbols: Iterable[sp.Symbol], sentences: Sequence[str]) -> list[sp.Symbol]:
    """Those of the symbols that the sentences leave free."""
    return [x for x in ordered(symbols) if any(_free([name_of(x)], text) for text in sentences)]


def _free(names: Iterable[str], sentence: str) -> list[str]:
    """A sentence with "for every r > 0" says as much of any value."""
    quantified = map(canonical_name, re.findall(r"\b(?:every|all|each|any) \W*(\w+)", sentence))
    return _spoken(sorted(set(names) - set(quantified)), sentence)


def _spoken(names: Iterable[str], sentence: str) -> list[str]:
    """The article does not count as the symbol a, and any spelling of a Greek letter counts as that letter."""
    sentence = re.sub(r"\b[aA] (?!and|is|or)(?=[A-Za-z]{2})", "", sentence)
    sentence = re.sub(r"[^\W\d_]+", lambda word: canonical_name(word[0]), sentence)
    return [name for name in sorted(names) if re.search(rf"(?<![A-Za-z_']){re.escape(name)}(?![A-Za-z_(])", sentence)]


def _is_no_word(name: str) -> bool:
    is_plain = name.isalpha() and name.islower() and len(name) > 1 and name not in GREEK.values()
    return not is_plain and name not in ("a", "A", "I")
