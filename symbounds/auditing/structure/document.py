"""Finds the formulas of a draft, each with its sentence and with the section, theorem or proof that it stands in."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto

from symbounds.auditing.source.expansion import DISPLAYS, Expander
from symbounds.auditing.source.files import Files
from symbounds.auditing.source.tokens import PARAGRAPH, Kind, Stream, Token, Unclosed, joined, tokenize
from symbounds.auditing.structure import words

_DISPLAY_ENDS = {r"\[": r"\]", "$$": "$$"} | {
    rf"\begin{{{name}{star}}}": rf"\end{{{name}{star}}}" for name in DISPLAYS.split("|") for star in ("", "*")
}
_INLINE_ENDS = {"$": "$", r"\(": r"\)", r"\begin{math}": r"\end{math}"}
_MOST_BLOCKS = 50
_SECTIONS = (r"\chapter", r"\section", r"\subsection", r"\subsubsection", r"\appendix")
_REFERENCE = re.compile(r"\\(?:eq|[cC]|auto)?ref|\\cite\w*")


class Part(Enum):
    SECTION = auto()
    THEOREM = auto()
    PROOF = auto()
    DEFINITION = auto()
    ASIDE = auto()


_ENVIRONMENTS = {
    Part.PROOF: re.compile(rf"(?i).*(?:proof|solution).*|pf|dem|{words.PROOF.pattern}"),
    Part.DEFINITION: re.compile(r"(?i)d.?f.*|.*(?:definition|assum|notation|hypo|condition|setting|algorithm).*|asm"),
    Part.THEOREM: re.compile(r"(?i).*(?:thm|theo|lem|prop|cor|claim|fact|exam|remark|exerc|problem|restat).*|exm|exr"),
    Part.ASIDE: re.compile(r"(?i).*(?:figure|table|picture|abstract|bibliography).*"),
}


@dataclass(eq=False)
class Block:
    """A proof `proves` a theorem. A block without a `closer` was opened by a heading, and ends at the next one."""

    part: Part
    parent: Block | None = None
    closer: str = ""
    proves: Block | None = None

    @property
    def visible(self) -> list[Block]:
        """Those whose remarks count in it, the nearest first."""
        return [self, *filter(None, [self.proves]), *(self.parent.visible if self.parent else [])]


@dataclass(eq=False)
class Sentence:
    """`words` are in lower case, with commas among them. `references` are the labels and sources that it cites."""

    paragraph: int
    words: list[str] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    formulas: list[Formula] = field(default_factory=list)


@dataclass(eq=False)
class Formula:
    """It stands after `position` words of its sentence.

    Since the last formula came the directives and faults in `before`, and the `skipped` words of sentences with none.
    """

    opener: Token
    tokens: list[Token]
    is_display: bool
    block: Block
    sentence: Sentence
    position: int
    before: list[Token]
    skipped: list[str]


@dataclass
class Document:
    """`after` holds the directives and faults that no formula follows, and `missing` the packages not found."""

    files: Files
    missing: list[str]
    formulas: list[Formula] = field(default_factory=list)
    after: list[Token] = field(default_factory=list)
    speaks_of_constants: bool = False


def read_document(path: str) -> Document:
    reader = _Reader(Expander(path))
    reader.read(Stream(reader.expander.expanded(reader.expander.files.tokens(path, Token("")))))
    reader.expand_directives()
    reader.document.after = list(reader.with_macros(reader.document.after))
    return reader.document


class _Reader:
    def __init__(self, expander: Expander) -> None:
        self.expander = expander
        self.document = Document(expander.files, expander.missing)
        self.block, self.sentence = Block(Part.SECTION), Sentence(0)
        self.theorem: Block | None = None
        self.labelled: dict[str, Block] = {}
        self.declared: set[str] = set()
        self.may_end = self.has_break = self.has_stop = False
        self.expanded = 0
        self.skipped: list[str] = []

    def read(self, stream: Stream) -> None:
        for token in stream:
            text = token.text
            if text == "$" and (following := stream.take()):
                if following.text == "$":
                    token = token.beside(text := "$$")
                else:
                    stream.push([following])
            try:
                if token.is_message:
                    self.document.after.append(token)
                elif text == r"\end{document}":
                    return
                elif text in _DISPLAY_ENDS or text in _INLINE_ENDS:
                    self._formula(token, *_body(stream, (_DISPLAY_ENDS | _INLINE_ENDS)[text]))
                elif text[0] == "\\":
                    self._command(token, stream)
                else:
                    self._prose(text, stream)
            except Unclosed:
                self.document.after.append(token.fault(f"the argument of `{text}` is never closed"))

    def _prose(self, text: str, stream: Stream) -> None:
        if text[0].isalpha():
            if self.may_end and text[0].isupper():
                self._new_sentence()
            if self.has_break and not self.sentence.words and text[0].isupper():
                self._heading(text.lower(), stream)
            self.may_end = self.has_break = self.has_stop = False
            self.document.speaks_of_constants |= bool(words.CONSTANT.fullmatch(text.lower()))
            self.sentence.words.append(text.lower())
        elif text == PARAGRAPH:
            self.may_end = self.has_break = True
        elif text in ".!?":
            self.has_stop |= not self.sentence.words or len(self.sentence.words[-1]) > 3 or stream.peek()[:1].isupper()
            self.may_end |= self.has_stop
        elif text in ",;:":
            self.sentence.words.append(",")

    def _new_sentence(self) -> None:
        self.skipped += [] if self.sentence.formulas else self.sentence.words
        is_empty = not self.sentence.words and not self.sentence.formulas
        self.sentence = Sentence(self.sentence.paragraph + (self.has_break and not is_empty))
        self.may_end = self.has_stop = False

    def _heading(self, word: str, stream: Stream) -> None:
        """A paragraph may open with "Proof." or "Lemma 2." in place of an environment."""
        if self.block.closer:
            return
        if words.PROOF.fullmatch(word):
            self._open(Part.PROOF, "")
        elif words.THEOREM.fullmatch(word) and (stream.peek().isdigit() or stream.peek() in ".:"):
            self._open(Part.THEOREM, "")

    def _open(self, part: Part, closer: str, title: str = "") -> None:
        while self.block.parent and not self.block.closer and (not closer or part is not Part.ASIDE):
            self.block = self.block.parent
        named = [self.labelled[label] for label in re.findall(r"ref\{(.*?)\}", title) if label in self.labelled]
        proves = named[0] if named else None if "ref{" in title else self.theorem
        self.block = Block(part, self.block, closer, proves if part is Part.PROOF else None)
        self.theorem = self.block if part is Part.THEOREM else self.theorem
        self._new_paragraph()

    def _close(self, closer: str) -> None:
        block: Block | None = self.block
        while block and block.closer != closer:
            block = block.parent
        if block and block.parent:
            self.block = block.parent
            self.theorem = block.proves or (block if block.part is Part.THEOREM else self.theorem)
            self._new_paragraph()

    def _new_paragraph(self) -> None:
        self.has_break = True
        self._new_sentence()

    def _command(self, token: Token, stream: Stream) -> None:
        text = token.text
        if text.startswith(r"\begin{"):
            self._environment(text, stream)
        elif text.startswith(r"\end{"):
            self._close(text)
        elif text in _SECTIONS and not self.block.closer:
            stream.accept("*"), stream.optional()
            title = joined(stream.argument()) if stream.peek() == "{" else ""
            self.block, self.theorem = Block(Part.SECTION), None
            self._new_paragraph()
            if "ref{" in title and any(map(words.PROOF.fullmatch, title.lower().split())):
                self._open(Part.PROOF, "", title)
                self.theorem = self.block.proves
        elif text in (r"\item", r"\par", r"\paragraph"):
            self._new_paragraph()
        elif text == r"\label":
            self.labelled[joined(stream.argument())] = self.block
        elif _REFERENCE.fullmatch(text):
            stream.accept("*"), stream.optional(), stream.optional()
            self.sentence.references += joined(stream.argument()).split(",")
        elif text == r"\newtheorem":
            stream.accept("*")
            self.declared.add(joined(stream.argument()))
            stream.optional(), stream.argument(), stream.optional()
        elif text == r"\ensuremath":
            self._formula(token, [part for part in stream.argument() if part.text != "$"], True)
        elif text == r"\footnote":
            note, outer = stream.argument(), (self.block, self.sentence, self.may_end, self.has_break)
            self._open(Part.ASIDE, text)
            self.read(Stream(note))
            self.block, self.sentence, self.may_end, self.has_break = outer

    def _environment(self, opener: str, stream: Stream) -> None:
        name = opener[len(r"\begin{") : -1].rstrip("*")
        if name == "document":
            self._new_paragraph()
            self.skipped = []
        part = next((part for part, pattern in _ENVIRONMENTS.items() if pattern.fullmatch(name)), None)
        part = part or (Part.THEOREM if name in self.declared else None)
        if part and len(self.block.visible) < _MOST_BLOCKS:
            title = stream.optional() if stream.peek() == "[" else None
            self._open(part, opener.replace("begin", "end", 1), joined(title or []))
            self.document.after += [token for token in title or [] if token.is_message]

    def _formula(self, opener: Token, body: list[Token], is_closed: bool) -> None:
        document, is_display = self.document, opener.text in _DISPLAY_ENDS
        # A directive at the very start of a display is about the whole of it.
        start = next((i for i, t in enumerate(body) if t.kind is not Kind.DIRECTIVE and t.text.strip()), len(body))
        ahead = start if is_display and is_closed else len(body)
        document.after += [token for token in body[:ahead] if token.is_message]
        if is_display and not is_closed:
            document.after.append(opener.fault(f"this `{opener.text}` is never closed"))
            return
        if self.has_stop or (self.may_end and not is_display):
            self._new_sentence()
        tokens = list(self.with_macros(body[start:])) if is_display else [t for t in body if not t.is_message]
        tokens = _without_ensuremath(tokens)
        formula = Formula(
            opener,
            tokens,
            is_display,
            self.block,
            self.sentence,
            len(self.sentence.words),
            document.after,
            self.skipped,
        )
        document.formulas.append(formula)
        self.sentence.formulas.append(formula)
        document.after, self.skipped = [], []
        self.has_break = False
        self.has_stop = not is_display and joined(tokens[-2:]).endswith(".")
        self.may_end = is_display or self.has_stop
        if is_display:
            self.expand_directives()

    def expand_directives(self) -> None:
        for formula in self.document.formulas[self.expanded :]:
            formula.before = list(self.with_macros(formula.before))
        self.expanded = len(self.document.formulas)

    def with_macros(self, tokens: list[Token]) -> Iterator[Token]:
        """A directive's macros mean what they mean at the display after it, so it may stand above their definitions."""
        for token in tokens:
            if token.kind is Kind.DIRECTIVE and token.text.lower().startswith(("assume", "limit", "log")):
                parts = list(self.expander.expanded(tokenize(token.text, token.file, token.line)))
                is_whole = all(part.kind is not Kind.FAULT for part in parts)
                token = token._replace(text=joined(parts)) if is_whole else token
            yield token


def _body(stream: Stream, closer: str) -> tuple[list[Token], bool]:
    """A formula that is left open ends with its paragraph or at the next display, so that the rest is still read."""
    body: list[Token] = []
    depth, is_inline = 0, closer in _INLINE_ENDS.values()
    for token in stream:
        if token.text == closer and (depth <= 0 or closer != "$"):
            return body, True
        if token.text == "$" and closer == "$$" and stream.peek() == "$":
            return body, stream.accept("$")
        # Markdown puts whole environments between dollars.
        is_nested = closer == r"\]" and token.text.startswith(r"\begin")
        if (token.text in _DISPLAY_ENDS and not is_nested) or token.text == r"\end{document}":
            stream.push([token])
            break
        if token.text == PARAGRAPH and (is_inline or closer == "$$"):
            stream.push([token])
            break
        depth += (token.text == "{") - (token.text == "}")
        body.append(token)
    return body, False


def _without_ensuremath(tokens: list[Token]) -> list[Token]:
    """In a formula it gives its argument, without the braces."""
    stream, kept = Stream(tokens), []
    with suppress(Unclosed):
        for token in stream:
            stream.push(stream.argument()) if token.text == r"\ensuremath" else kept.append(token)
        return kept
    return tokens
