"""A theorem's sentences: those that the user gives, and what a substitution or a rule makes of them.

Sentences are searched only to word the result. No formula or condition depends on them.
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
EVERY = "This is so for every {}."
_READ = "In the hypotheses so far"
# Letters that are no symbols: an article, an abbreviation such as i.i.d., and what follows an apostrophe.
_ENGLISH = re.compile(r"\b[aA] (?!and|is|or)(?=[A-Za-z]{2})|\b(?:[a-z]\.){2,}|(?<=[A-Za-z])'[st]\b")
# A word for which a value can be put: no TeX command, no function's name, and no part of a compound.
_ALONE = re.compile(r"(?<![\w'\\])(?<![a-z]\.)[A-Za-z]\w*(?![\w(]|-[a-z]{2}|\.[a-z])")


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


def remark_sentence(remarks: Iterable[str]) -> str:
    """The remarks beside a formula as a hypothesis. Without "for some c" or "in expectation", a theorem is false."""
    return f"The bound is stated with the remark: {'; '.join(map(_as_prose, remarks))}."


def _as_prose(remark: str) -> str:
    """Words with formulas between dollar signs, from those or from a formula with words in it."""
    remark = re.sub(r"\\(?:emph|textit|textbf)\{([^{}]*)\}", r"\1", remark).replace(r"\%", "%")
    pieces = re.split(r"\\(?:text(?:rm)?|mbox)\s*\{((?:[^{}]|\{[^{}]*\})*)\}?", remark)
    if len(pieces) > 1 or remark.startswith("\\"):
        pieces[::2] = (f"${piece.strip(' $')}$" if re.search("[A-Za-z]", piece) else piece for piece in pieces[::2])
    words = " ".join(" ".join(pieces).split()).strip("(),; ").rstrip(".").replace(" ,", ",")
    return words + ")" * (words.count("(") - words.count(")")) + "$" * (words.count("$") % 2)


def with_values(sentences: Sequence[str], values: Values, place: str = "") -> tuple[str, ...]:
    """The sentences with values for symbols. Where one cannot be put in safely, a last sentence gives it.

    That speaks of the hypotheses, and of another `place` if one of the sentences is to stand there.
    """
    named = {name_of(x): value for x, value in values.items()}

    def replaced(found: re.Match[str]) -> str:
        if (value := named.get(canonical_name(found[0]))) is None:
            return found[0]
        return to_text(value) if value.is_Symbol or (value.is_Integer and value >= 0) else f"({to_text(value)})"

    def is_safe(sentence: str) -> bool:
        free = _free(named, sentence)
        rest = _ALONE.sub(lambda word: "" if canonical_name(word[0]) in named else word[0], sentence)
        is_whole = _quantified(sentence).isdisjoint(named) and not _spoken(free, rest)
        return bool(free) and is_whole and not re.search(rf"\$|^{_READ}", sentence) and all(map(_is_no_word, free))

    unsaid = {name: named[name] for text in sentences if not is_safe(text) for name in _free(named, text)}
    used = {name: named[name] for text in sentences for name in _free(named, text)}
    if any(name_of(x) in unsaid for value in used.values() for x in value.free_symbols):
        # A letter would have its old meaning in one sentence and its new one in another.
        changes = " and ".join(f"{to_text(value)} for {name}" for name, value in used.items())
        return (*sentences, f"{_READ}{f' and in {place}' * bool(place)}, read {changes}.")
    result = (_ALONE.sub(replaced, text) if is_safe(text) else text for text in sentences)
    return (*result, *[f"Here {to_text(unsaid)}."] * bool(unsaid))


def for_each(sentences: Sequence[str], symbols: Iterable[sp.Symbol], words: str = EVERY) -> tuple[str, ...]:
    """The sentences, and then `words` about those of the symbols that they leave free."""
    free = " and ".join(map(name_of, spoken_of(symbols, sentences)))
    return (*sentences, *[words.format(free)] * bool(free))


def spoken_of(symbols: Iterable[sp.Symbol], sentences: Sequence[str]) -> list[sp.Symbol]:
    """Those of the symbols that the sentences leave free."""
    return [x for x in ordered(symbols) if any(_free([name_of(x)], text) for text in sentences)]


def says_chance(conclusion: str, risk: sp.Expr) -> bool:
    """Whether a conclusion has words for the probability with which a formula holds."""
    return bool(
        re.search(r"(?i)probab|chance|confidence|w\.h?\.?p", conclusion) or spoken_of(risk.free_symbols, [conclusion])
    )


def _free(names: Iterable[str], text: str) -> list[str]:
    sentences = re.split(r"(?<=\.) (?=[A-Z])", text)
    return sorted({name for part in sentences for name in _spoken(set(names) - _quantified(part), part)})


def _quantified(sentence: str) -> set[str]:
    """One with "for every r > 0" says as much of any value. One with "all n variables" does not."""
    found = re.findall(r"\b(?i:every|all|each|any) \W*(\w+)\b(?!\$?(?:-| [a-z]{2,}s\b))", sentence)
    return set(map(canonical_name, found))


def _spoken(names: Iterable[str], sentence: str) -> list[str]:
    r"""The names whose parts all occur, however they are spelt: sigma_hat in $\hat\sigma^2$, and n in X_n or $2nc$.

    It errs on the side of a mention, as one that is missed leaves a false hypothesis.
    """
    typed = re.sub(r"\\[A-Za-z]+", "", "".join(sentence.split("$")[1::2]))
    words = re.findall(r"[A-Za-z]+|[^\W\d_]", _ENGLISH.sub(" ", sentence).replace(r"\wide", "\\"))
    found = {*map(canonical_name, words), *typed}
    return [name for name in sorted(names) if found.issuperset(re.findall(r"[^\W\d_]+", name))]


def _is_no_word(name: str) -> bool:
    is_plain = name.isalpha() and name.islower() and len(name) > 1 and name not in GREEK.values()
    return not is_plain and name not in ("a", "A", "I")
