"""Reads a draft's formulas as they are needed, and remembers them."""

from __future__ import annotations

import re
from dataclasses import dataclass

import sympy as sp

from symbounds.auditing.context.conventions import as_relations, iterates_in
from symbounds.auditing.context.remarks import Dialect
from symbounds.auditing.context.terms import Letters
from symbounds.auditing.findings import ENGINE_FAULTS
from symbounds.auditing.source.tokens import joined
from symbounds.auditing.structure.document import Document
from symbounds.expr.domain import conjuncts
from symbounds.expr.errors import SymboundsError
from symbounds.reading.reader import Reading, read

_LETTER = r"\\[A-Za-z]+|(?<![A-Za-z\\])[A-Za-z]"
_APPLIED = re.compile(
    rf"({_LETTER})\s*(?:\\m?left|\\[bB]igg?l?)?\s*\(\s*(?:\\[A-Za-z]+|\w)\s*(?:,|(?:\\m?right|\\[bB]igg?r?)?\s*\))"
)
# In a draft that has no other T, this one is no power.
_TRANSPOSE = re.compile(r"\^\s*(?:T|\{\s*T\s*\})")
_GUESSES = ("not as a function's value", "read as a product of letters", "continues the row", "above it, not as")


@dataclass(frozen=True)
class Formula:
    """`term` is open and in the draft's symbols. `is_guessed` says that another reading is plausible too."""

    term: sp.Basic
    reading: Reading
    is_guessed: bool


class Readings:
    def __init__(self, document: Document) -> None:
        self.letters = Letters(
            (token.text for formula in document.formulas for token in formula.tokens), iterates_in(document)
        )
        self._functions = frozenset(
            name.lstrip("\\") for f in document.formulas for name in _APPLIED.findall(joined(f.tokens))
        )
        whole = " ".join(joined(formula.tokens) for formula in document.formulas)
        self._transposes = not re.search(r"(?<![A-Za-z\\])T(?![A-Za-z])", _TRANSPOSE.sub("", whole))
        self._terms: dict[tuple[str, Dialect], sp.Basic | None] = {}
        self._relations: dict[tuple[str, Dialect], tuple[sp.Basic, ...] | None] = {}

    def formula(self, text: str, dialect: Dialect) -> Formula:
        if self._transposes:
            text = _TRANSPOSE.sub(r"^{\\top}", text)
        try:
            reading = read(text, "latex", dialect.log_base, dialect.conventions, dialect.variables, self._functions)
            doubts = (*reading.warnings, *reading.inner_warnings)
            is_guessed = any(guess in doubt for doubt in doubts for guess in _GUESSES)
            return Formula(self.letters.adopted(reading.term), reading, is_guessed)
        except ENGINE_FAULTS as error:
            raise SymboundsError(f"symbounds failed on it ({type(error).__name__})") from error

    def term(self, text: str, dialect: Dialect) -> sp.Basic | None:
        if (text, dialect) not in self._terms:
            try:
                self._terms[text, dialect] = self.formula(text, dialect).term
            except SymboundsError:
                self._terms[text, dialect] = None
        return self._terms[text, dialect]

    def relations(self, text: str, dialect: Dialect) -> tuple[sp.Basic, ...] | None:
        """The exact relations that a remark states. None if it cannot be read."""
        if (text, dialect) not in self._relations:
            self._relations[text, dialect] = self._read_relations(as_relations(text), dialect)
        return self._relations[text, dialect]

    def _read_relations(self, text: str, dialect: Dialect) -> tuple[sp.Basic, ...] | None:
        try:
            formula = self.formula(text, dialect)
        except SymboundsError:
            return None
        found = tuple(conjuncts([formula.term]))
        is_whole = not formula.reading.conditions and not any("is set aside" in w for w in formula.reading.warnings)
        return found if is_whole and all(isinstance(c, sp.Rel | sp.Contains | sp.Or) for c in found) else None
