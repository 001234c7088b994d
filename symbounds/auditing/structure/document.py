"""Finds the formulas of a draft, each with its sentence and with the section, theorem or proof that it stands in."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from symbounds.auditing.source.expansion import DISPLAYS, Expander
from symbounds.auditing.source.tokens import PARAGRAPH, Kind, Stream, Token, Unclosed, joined, tokenize
from symbounds.auditing.structure import words

_DISPLAY_ENDS = {r"\[": r"\]", "$$": "$$"} | {
    rf"\begin{{{name}{star}}}": rf"\end{{{name}{star}}}" for name in DISPLAYS.split("|") for star in ("", "*")
}
_INLINE_ENDS = {"$": "$", r"\(": r"\)", r"\begin{math}": r"\end{math}"}
_MOST_BLOCKS = 50
_ENDS_ITEM = (r"\item", r"\end{itemize}", r"\end{enumerate}", r"\end{description}")
_SECTIONS = (r"\chapter", r"\section", r"\subsection", r"\subsubsection", r"\appendix")
_REFERENCE = re.compile(r"\\(?:eq|[cC]|auto)?ref|\\cite\w*")


class Part(Enum):
    SECTION = auto()
    THEOREM = auto()
    PROOF = auto()
    DEFINITION = auto()
    ASIDE = auto()


_ENVIRONMENTS = {
    Part.PROOF: re.compile(r"(?i).*(?:proof|solution).*|pf|dem"),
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

    @cached_property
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
    following: Sentence | None = field(default=None, repr=False)


@dataclass(eq=False)
class Formula:
    """`order` counts the draft's formulas, and `position` the words of its sentence before it.

    Since the last formula came the `messages`, which are directives and faults, and the `skipped` words of sentences
    without a formula.
    """

    opener: Token
    tokens: list[Token]
    block: Block
    sentence: Sentence
    order: int
    position: int
    messages: list[Token]
    skipped: list[str]

    @property
    def is_display(self) -> bool:
        return self.opener.text in _DISPLAY_ENDS

    @cached_property
    def text(self) -> str:
        return joined(self.tokens).rstrip(".,; ")

    @cached_property
    def index(self) -> int:
        return self.sentence.formulas.index(self)

    def neighbour(self, step: int) -> Formula | None:
        """The formula so many places later in its sentence."""
        formulas = self.sentence.formulas
        return formulas[self.index + step] if 0 <= self.index + step < len(formulas) else None

    @property
    def lead(self) -> list[str]:
        """The words since the formula before it, or since the start of the sentence."""
        return self.sentence.words[other.position if (other := self.neighbour(-1)) else 0 : self.position]

    @property
    def trail(self) -> list[str]:
        return other.lead if (other := self.neighbour(1)) else self.sentence.words[self.position :]


class Document:
    """`messages` are the directives and faults that no formula follows, and `missing` the packages not found."""

    def __init__(self, path: str) -> None:
        self.formulas: list[Formula] = []
        self.messages: list[Token] = []
        self.speaks_of_constants = False
        expander = Expander(path)
        self.files, self.missing = expander.files, expander.missing
        reader = _Reader(self, expander)
        reader.read(Stream(expander.expanded(self.files.tokens(path, Token("")))))
        reader.expand_directives()

    def comment(self, directive: str) -> str:
        """As the author would write it."""
        return f"`<!-- symbounds: {directive} -->`" if self.files.is_markdown else f"`% symbounds: {directive}`"


class _Reader:
    def __init__(self, document: Document, expander: Expander) -> None:
        self.document, self.expander = document, expander
        self.block, self.sentence = Block(Part.SECTION), Sentence(0)
        self.theorem: Block | None = None
        self.labelled: dict[str, Block] = {}
        self.declared: set[str] = set()
        # Whether a capital would start a new sentence, and whether a paragraph break or a full stop has just been read.
        self.may_end = self.has_break = self.has_stop = False
        self.skipped: list[str] = []
        # The first sentence of the latest item of a list.
        self.item = Sentence(0)
        self.unexpanded = [document.messages]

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
                    self.document.messages.append(token)
                elif text == r"\end{document}":
                    return
                elif closer := _DISPLAY_ENDS.get(text) or _INLINE_ENDS.get(text):
                    self._formula(token, *_body(stream, closer))
                elif text[0] == "\\":
                    self._command(token, stream)
                else:
                    self._prose(text, stream)
            except Unclosed:
                self.document.messages.append(token.fault(f"the argument of `{text}` is never closed"))

    def _prose(self, text: str, stream: Stream) -> None:
        if text[0].isalpha():
            if self.may_end and text[0].isupper():
                self._new_sentence()
            if self.has_break and not self.sentence.words and text[0].isupper():
                self._heading(text.lower(), stream)
            self.may_end = self.has_break = self.has_stop = False
            self.document.speaks_of_constants |= text.lower() in words.CONSTANT
            self.sentence.words.append(text.lower())
        elif text == PARAGRAPH:
            self.may_end = self.has_break = True
        elif text in ".!?":
            self.has_stop |= not self.sentence.words or len(self.sentence.words[-1]) > 3 or stream.peek()[:1].isupper()
            self.may_end |= self.has_stop
        elif text in ",;:":
            if text == ":" and self.sentence is self.item and not self.item.words and len(self.item.formulas) == 1:
                # An item that opens with "x <= 1:" is a case.
                self.item.words, self.item.formulas[0].position = ["case"], 1
            self.sentence.words.append(",")

    def _new_sentence(self) -> None:
        self.skipped += [] if self.sentence.formulas else self.sentence.words
        is_empty = not self.sentence.words and not self.sentence.formulas
        self.sentence.following = Sentence(self.sentence.paragraph + (self.has_break and not is_empty))
        self.sentence = self.sentence.following
        self.may_end = self.has_stop = False

    def _heading(self, word: str, stream: Stream) -> None:
        """A paragraph may open with "Proof." or "Lemma 2." in place of an environment."""
        if self.block.closer:
            return
        if word in words.PROOF:
            self._open(Part.PROOF, "")
        elif word in words.THEOREM and (stream.peek().isdigit() or stream.peek() in ".:"):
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
        if text in _ENDS_ITEM and words.Cue.CASE.among(self.item.words):
            self.skipped, self.item = [*self.skipped, "otherwise"], Sentence(0)
        if text.startswith(r"\begin{"):
            self._environment(text, stream)
        elif text.startswith(r"\end{"):
            self._close(text)
        elif text in _SECTIONS and not self.block.closer:
            stream.accept("*"), stream.optional()
            title = joined(stream.argument()) if stream.peek() == "{" else ""
            self.block, self.theorem = Block(Part.SECTION), None
            self._new_paragraph()
            if "ref{" in title and words.PROOF.among(title.lower().split()):
                self._open(Part.PROOF, "", title)
                self.theorem = self.block.proves
        elif text in (r"\item", r"\par", r"\paragraph"):
            self._new_paragraph()
            self.item = self.sentence if text == r"\item" else self.item
        elif text == r"\label":
            self.labelled[joined(stream.argument())] = self.block
        elif _REFERENCE.fullmatch(text):
            stream.accept("*"), stream.optional(), stream.optional()
            self.sentence.references += joined(stream.argument()).split(",")
        elif text == r"\newtheorem":
            self.declared.add(stream.name())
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
        part = Part.PROOF if name.lower() in words.PROOF else part or (Part.THEOREM if name in self.declared else None)
        if part and len(self.block.visible) < _MOST_BLOCKS:
            title = stream.optional() or []
            self._open(part, opener.replace("begin", "end", 1), joined(title))
            self.document.messages += [token for token in title if token.is_message]

    def _formula(self, opener: Token, body: list[Token], is_closed: bool) -> None:
        document, is_display = self.document, opener.text in _DISPLAY_ENDS
        # A directive at the very start of a display is about the whole of it.
        start = next((i for i, t in enumerate(body) if t.kind is not Kind.DIRECTIVE and t.text.strip()), len(body))
        document.messages += [t for t in (body[:start] if is_display and is_closed else body) if t.is_message]
        if is_display and not is_closed:
            document.messages.append(opener.fault(f"this `{opener.text}` is never closed"))
            return
        if self.has_stop or (self.may_end and not is_display):
            self._new_sentence()
        tokens = _without_ensuremath(body[start:] if is_display else [t for t in body if not t.is_message])
        place = self.block, self.sentence, len(document.formulas), len(self.sentence.words)
        formula = Formula(opener, tokens, *place, document.messages, self.skipped)
        document.formulas.append(formula)
        self.sentence.formulas.append(formula)
        if is_display:
            self.expand_directives(tokens)
        document.messages, self.skipped = [], []
        self.unexpanded.append(document.messages)
        self.has_break, self.has_stop = False, not is_display and joined(tokens[-2:]).endswith(".")
        self.may_end = is_display or self.has_stop

    def expand_directives(self, *more: list[Token]) -> None:
        """A directive's macros mean what they mean at the display after it, so it may stand above their definitions."""
        for tokens in (*self.unexpanded, *more):
            for index, token in enumerate(tokens):
                if token.kind is Kind.DIRECTIVE and token.text.lower().startswith(("assume", "limit", "log")):
                    parts = list(self.expander.expanded(tokenize(token.text, token.file, token.line)))
                    if all(part.kind is not Kind.FAULT for part in parts):
                        tokens[index] = token._replace(text=joined(parts))
        self.unexpanded = []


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
        is_over = token.text == PARAGRAPH and (is_inline or closer == "$$")
        if is_over or (token.text in _DISPLAY_ENDS and not is_nested) or token.text == r"\end{document}":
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
