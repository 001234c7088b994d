"""Words and formulas together: sentences, displays and proofs, as terminal text, Markdown or LaTeX."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import sympy as sp

from symbounds.expr.errors import SymboundsError
from symbounds.expr.rebuild import substitute
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.spelling import default_spelling, escape_latex
from symbounds.expr.steps import Applying, Chain, Heading, Naming, Showing, Step, phrase, series
from symbounds.expr.symbols import Spelled, canonical_name
from symbounds.expr.terms.quantities import Quantity, every_symbol
from symbounds.typeset.abbreviation import Names, abbreviate, definition, with_names
from symbounds.typeset.numerals import number_latex
from symbounds.typeset.printing import Notation, latex_lines, to_latex, to_text
from symbounds.typeset.prose import split_prose, split_typed

_LETTER = re.compile(r"\\(?:math|text|operatorname)[a-z]*\{[^{}]*\}|\\[A-Za-z]+|[A-Za-z]")
# In centimetres.
_NUMBER_WIDTH = 1.2
_LETTERS_PER_CM = 4
_INLINE_SHARE, _UNBROKEN_SHARE = 0.5, 0.33


@dataclass(frozen=True)
class Writer:
    """Writes terminal text, `width` characters wide. Its subclasses write markup, so many centimetres wide.

    `names` are the symbols that prose may use. A writer remembers the parts that it has `defined` and the `labels` of
    formulas, and does not write them out again. The `numbers` of the labelled displays are shared by the writers of one
    document, and so is where each general inequality was `shown`.
    """

    notation: Notation = field(default_factory=Notation)
    width: float = 12.0
    names: frozenset[str] = frozenset()
    defined: Names = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)
    shown: dict[Step, str] = field(default_factory=dict)

    def escape(self, text: str) -> str:
        return "".join(c if c.isprintable() else " " for c in text)

    def prose(self, text: str) -> str:
        return self.escape(text)

    def emphasis(self, markup: str) -> str:
        return markup

    def number(self, decimal: str) -> str:
        return decimal

    def math(self, formula: object) -> str:
        return to_text(formula)

    def display(self, formula: sp.Basic, label: str = "", end: str = ".") -> str:
        return f"\n    {self.math(formula)}{end}\n"

    def is_long(self, formula: sp.Basic) -> bool:
        """Whether it is too wide or too tall to stand in a sentence."""
        return len(to_text(formula)) > _INLINE_SHARE * self.width

    def equation(self, label: str) -> str:
        """How to refer to a display."""
        return f"({self.numbers[label]})"

    def key(self, formula: sp.Basic) -> str:
        """For `labels`: the same for formulas that print alike, whichever way they face."""
        return to_latex(formula.reversed if isinstance(formula, sp.Ge | sp.Gt) else formula, self.notation)

    def sentence(self, step: Step, end: str = ".") -> str:
        """Its short formulas run with the words, and the others are displayed."""
        whole = step.whole
        first, *rest = (whole.template.rstrip(".") + end).split("{}", len(whole.terms))
        text = self.prose(first)
        for term, words in zip(whole.terms, rest, strict=True):
            mark = words[:1] * (words[:1] in ",.;:")
            formula = self._formula(sp.S(term), mark, " holds" * text.endswith(" that "))
            text = (text.rstrip() if formula[:1] == "\n" else text) + formula
            text += self.prose(words[len(mark) :].lstrip(" " * text.endswith("\n")))
        return text

    def _formula(self, formula: sp.Basic, mark: str, verb: str) -> str:
        """The first mention of a formula with a label is a numbered display, and the later ones refer to that."""
        label = self.labels.get(self.key(formula), "") if self.labels else ""
        if label in self.numbers:
            return self.equation(label) + verb + mark
        if label:
            self.numbers[label] = len(self.numbers) + 1
        body, names = with_names(formula, self.defined), Names()
        if label or body.has(ImplicitRoot) or (self.is_long(body) and not _is_definition(body)):
            body, names = abbreviate(body, map(sp.Symbol, [*self.names, *map(to_text, self.defined)]))
        end = "," if names else mark
        text = self.display(body, label, end) if label or self.is_long(body) else self.math(body) + end
        if names:
            where = phrase("where ", series(definition(*pair) for pair in names.items()))
            text = joined(text, self.sentence(where, mark or ","))
            self.defined.update(names)
        return text

    def paragraphs(self, steps: Sequence[Step], place: str = "") -> str:
        """A proof's sentences as running text. `place` is the markup that refers to what it proves."""
        symbols = {x.name for step in steps for term in step.whole.terms for x in every_symbol(sp.S(term))}
        write = replace(self, names=self.names | symbols, defined=dict(self.defined))
        parts, aliases, is_repeated = [], Names(), False
        for step in steps:
            if isinstance(step, Naming):
                step, aliases = write._naming(step)
            said = step.map(partial(substitute, values=aliases))
            if isinstance(said, Showing):
                is_repeated = _unlettered(step) in self.shown
                source = self.shown.setdefault(_unlettered(step), place)
                earlier = "above" if source == place else f"in the proof of {source}"
                parts += [f"As shown {earlier},", write.sentence(said.claim)] if is_repeated else []
            is_repeated = is_repeated and not isinstance(step, Applying)
            if is_repeated or (isinstance(step, Applying) and not step.terms):
                continue
            opening = re.sub(r"^[a-z](?=[a-z]|\s[a-z]{2})", lambda found: found[0].upper(), step.template)
            words = write.sentence(replace(said, template=opening))
            if isinstance(step, Naming):
                write.defined.update((x, with_names(y, write.defined)) for x, y in step.definitions if y.is_Add)
            if isinstance(step, Heading):
                words = "\n\n" * bool(parts) + (words if "\n" in words else self.emphasis(words))
            parts.append(words)
        return joined(*parts)

    def _naming(self, step: Naming) -> tuple[Step, Names]:
        """The sentence without the names that it gives to parts which have one; and which name to use for each."""
        for name, _ in step.definitions:
            self.defined.pop(name, None)
        known = {name: with_names(part, self.defined) for name, part in step.definitions}
        aliases = {name: letter for name, letter in known.items() if letter in self.defined}
        if not aliases:
            return step, aliases
        new = [term for term, name in zip(step.terms, known, strict=True) if name not in aliases]
        facts = [link for term in step.terms if term not in new and isinstance(term, Chain) for link in term[1:]]
        words = phrase("with ", series(new), ", this is ", step.formula, *[", and ", series(facts)] * bool(facts))
        return words, aliases


def joined(*parts: str) -> str:
    """With spaces, except next to a display."""
    text = ""
    for part in filter(None, parts):
        text = text.rstrip() + part if part[0] == "\n" else text + " " * (text[-1:] not in "\n") + part
    return text


def _unlettered(step: Step) -> Step:
    """The same for two sentences that differ only in the names of their letters, if those are in the same order."""
    letters = sorted(sp.Tuple(*step.terms).free_symbols, key=lambda x: x.name.lower())
    return step.map(partial(substitute, values={x: sp.Symbol(f"x_{i}") for i, x in enumerate(letters)}))


def _is_definition(formula: sp.Basic) -> bool:
    first = formula[0] if isinstance(formula, Chain) else formula
    return isinstance(first, sp.Eq) and first.lhs.is_Symbol


@dataclass(frozen=True)
class Markup(Writer):
    """Formulas are LaTeX between dollar signs. `own` are the spellings that the theorem has, and that are kept."""

    own: frozenset[tuple[str, str]] = frozenset()

    def about(self, symbols: Collection[sp.Symbol]) -> Self:
        """This writer for one theorem. A symbol whose letter the notation gives to another gets a tilde."""
        # A quantity is printed from its term, which the notation reaches.
        letters = [x for x in symbols if not (isinstance(x, Quantity) and (x.sort or not x.tex))]
        own = {canonical_name(x.name): x.tex if isinstance(x, Spelled) else default_spelling(x.name) for x in letters}
        asked = dict(self.notation.symbols)
        taken = {tex for name, tex in asked.items() if name in own}
        kept = {name: rf"\tilde{{{tex}}}" if tex in taken else tex for name, tex in own.items() if name not in asked}
        spelt = {name: tex for name, tex in kept.items() if tex != default_spelling(name)}
        notation, as_typed = Notation(spelt | asked, self.notation.log), frozenset(spelt.items() & own.items())
        return replace(self, notation=notation, names=frozenset(own), own=as_typed, defined={}, labels={})

    def spell(self, name: str) -> str:
        return dict(self.notation.symbols).get(canonical_name(name)) or self.respelt(default_spelling(name))

    def respelt(self, tex: str) -> str:
        r"""Ready LaTeX, such as \hat{R}_n, in the user's notation."""
        asked = (pair for pair in self.notation.symbols if pair not in self.own)
        # Epsilon may have been typed in either of its shapes.
        olds = ((old, new) for name, new in asked for old in (default_spelling(name), "\\" * (len(name) > 1) + name))
        changes = {old: new if len(new) == 1 else f"{{{new}}}" for old, new in olds if old != new}
        return _LETTER.sub(lambda letter: changes.get(letter[0], letter[0]), tex)

    def inline(self, tex: str) -> str:
        return f"${tex}$"

    def number(self, decimal: str) -> str:
        return self.inline(number_latex(decimal))

    def math(self, formula: object) -> str:
        return self.inline(to_latex(formula, self.notation))

    def prose(self, text: str) -> str:
        """Words, with proper symbols for the mathematics in them."""
        pieces: list[tuple[bool, str]] = []
        for is_typed, part in split_typed(text):
            pieces += [(True, self.respelt(part))] if is_typed else split_prose(part, self.spell, self.names)
        return "".join(
            self.inline(re.sub(r"(?<=\\)ln(?![A-Za-z])", self.notation.log, piece)) if is_math else self.escape(piece)
            for is_math, piece in pieces
        )

    def is_long(self, formula: sp.Basic) -> bool:
        # TeX cannot break a line inside brackets that it sizes.
        share = _UNBROKEN_SHARE if r"\left[" in to_latex(formula, self.notation) else _INLINE_SHARE
        first, *rest = latex_lines(formula, self.notation, share * self.width)
        is_tall = first.count(r"\frac") + first.count(r"\left") > 3 or r"\begin" in first
        return bool(rest) or is_tall or (isinstance(formula, Chain) and len(formula) > 2)

    def _lines(self, formula: sp.Basic, label: str, end: str) -> str:
        """What stands in a display."""
        first, *rest = latex_lines(formula, self.notation, self.width - _NUMBER_WIDTH * (0.5 + bool(label)))
        # After an alignment mark a leading minus would be spaced as a subtraction, hence its braces.
        lines = " \\\\\n&\\qquad ".join([re.sub("^-", "{-}", first), *rest])
        return _within("aligned", f"&{lines}{end}") if rest else first + end


@dataclass(frozen=True)
class Latex(Markup):
    """Without amsthm a theorem's title cannot break, so in a `fragment` a long one opens the text instead."""

    fragment: bool = False

    def escape(self, text: str) -> str:
        return escape_latex(text).replace("[", "{[}").replace("]", "{]}")

    def emphasis(self, markup: str) -> str:
        return rf"\smallskip\noindent\emph{{{markup}}}"

    def math(self, formula: object) -> str:
        return self.inline(r" \allowbreak ".join(latex_lines(formula, self.notation, _INLINE_SHARE * self.width)))

    def display(self, formula: sp.Basic, label: str = "", end: str = ".") -> str:
        body = self._lines(formula, label, end)
        return "\n" + (_within("equation", body, rf"\label{{{label}}}") if label else f"\\[\n{body}\n\\]") + "\n"

    def equation(self, label: str) -> str:
        return rf"\eqref{{{label}}}"

    def environment(self, kind: str, title: str, labels: Sequence[str], body: str) -> str:
        note = f"[{{{title}}}]" if title else ""
        if self.fragment and len(title) > _LETTERS_PER_CM * (self.width - 4):
            note, body = "", rf"\textup{{({title})}} {body}"
        return _within(kind, body.strip(), note + "".join(rf"\label{{{label}}}" for label in labels))

    def reference(self, kind: str, label: str) -> str:
        return rf"{kind.title()}~\ref{{{label}}}"

    def citation(self, label: str, short: str, location: str) -> str:
        place = re.sub(r" (?=\d)", "~", self.escape(location))
        place = re.sub(r"(?<=[a-z]\.)(?=[A-Za-z]{2})|(?<=\\_)", r"\\allowbreak{}", place)
        return rf"\cite{f'[{place}]' * bool(place)}{{{label}}}"

    def heading(self, text: str) -> str:
        return rf"\section{{{self.escape(text)}}}"

    def proof(self, body: str) -> str:
        body = body.strip().removeprefix(r"\smallskip\noindent")
        return _within("proof", re.sub(r"(?=\n\\\]$)", r" \\qedhere", body))


def _within(environment: str, body: str, options: str = "") -> str:
    return f"\\begin{{{environment}}}{options}\n{body}\n\\end{{{environment}}}"


class Markdown(Markup):
    def escape(self, text: str) -> str:
        inert = re.sub(r"[\\`*_\[\]|#$~!@{}]|(?<=\w):(?=//)|(?<=www)\.", r"\\\g<0>", super().escape(text))
        return inert.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    def emphasis(self, markup: str) -> str:
        return f"*{markup}*"

    def inline(self, tex: str) -> str:
        # A bar would end a table's cell, and a bracket before a letter could open a tag.
        tex = re.sub(r"\\\|| ?\|", lambda m: r"\Vert " if "\\" in m[0] else r"\vert ", tex)
        return "$" + re.sub(r"<(?=\S)", "< ", tex).strip() + "$"

    def display(self, formula: sp.Basic, label: str = "", end: str = ".") -> str:
        number = rf" \qquad {self.equation(label)}" if label else ""
        return f"\n\n$$\n{self._lines(formula, label, end)}{number}\n$$\n\n"

    def environment(self, kind: str, title: str, labels: Sequence[str], body: str) -> str:
        name = f"**{kind.title()}** ({title})." if title else f"**{kind.title()}.**"
        return f'<a id="{labels[0].replace(":", "-")}"></a>\n{name} {body.strip()}'

    def reference(self, kind: str, label: str) -> str:
        return f"[the {kind}](#{label.replace(':', '-')})"

    def citation(self, label: str, short: str, location: str) -> str:
        return self.escape(", ".join(filter(None, [short, location])))

    def heading(self, text: str) -> str:
        return f"## {self.escape(text)}"

    def proof(self, body: str) -> str:
        return f"*Proof.* {body} \N{END OF PROOF}"


class _Unbroken(Writer):
    def math(self, formula: object) -> str:
        return to_text(formula).replace(" ", "\N{NO-BREAK SPACE}")


class Steps(tuple[Step, ...]):
    """The sentences of a proof, which print as running text."""

    notation = Notation()

    def __new__(cls, steps: Iterable[Step] = (), spellings: Iterable[Spelled] = ()) -> Self:
        made = super().__new__(cls, steps)
        made.notation = Notation({x.name: x.tex for x in spellings})
        return made

    def text(self, width: int = 100) -> str:
        """Plain text, in lines of at most `width` characters. No line breaks inside a formula."""
        if not isinstance(width, int) or width < 1:
            raise SymboundsError(f"the width is a number of characters, not {width!r}.")
        paragraphs = _Unbroken(width=width).paragraphs(self).splitlines()
        lines = (textwrap.fill(p, width, break_long_words=False, break_on_hyphens=False) for p in paragraphs)
        return "\n".join(lines).replace("\N{NO-BREAK SPACE}", " ")

    def latex(self) -> str:
        """A proof environment. It needs amsmath, amssymb and amsthm."""
        write = Latex(self.notation)
        return write.proof(write.paragraphs(self))

    def _repr_markdown_(self) -> str:
        return Markdown(self.notation, 15.0).paragraphs(self)

    __repr__ = text
