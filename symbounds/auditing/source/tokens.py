"""A file's text as TeX tokens, each with its file and line. Comments and verbatim text are left out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from symbounds.expr.errors import SymboundsError
from symbounds.reading.scanning.tex import is_control_word, token_at

SPACE, PARAGRAPH = " ", "\n\n"
# Stands for text that only TeX could work out. No formula that holds it is read.
UNKNOWN = r"\UnknownText"

_DIRECTIVE = re.compile(
    r"%*\s*symbounds(?:\s*:|(?=\s+(?:assume|reset|check|implies|limit|log-base|define|skip)\b))(.*)", re.I | re.S
)
_VERBATIM = r"[BL]?[vV]erbatim\*?|lstlisting|minted|comment|filecontents\*?|alltt"
_EXCLUDED = re.compile(r"\\(?:excludecomment|lstnewenvironment|DefineVerbatimEnvironment)\{(\w+)\}")
_INLINE_VERBATIM = re.compile(
    r"\\(?:url|href|path|lstinline(?:\[[^\]\n]{0,200}\])?)\{[^}\n]{0,2000}\}"
    r"|\\(?:verb\*?|lstinline(?:\[[^\]\n]{0,200}\])?)([^A-Za-z\s])[^\n]{0,2000}?\1"
)


class Kind(Enum):
    TEX = auto()
    FROZEN = auto()  # a command that keeps its built-in meaning, whatever the author makes of its name
    BOUNDARY = auto()  # the \begin or \end of one of the author's environments, beside what that expands to
    DIRECTIVE = auto()
    FAULT = auto()  # its text says what could not be followed


class Token(NamedTuple):
    """TeX drops the space after a control word. `is_spaced` remembers it, so that a formula is quoted as written."""

    text: str
    file: str = ""
    line: int = 0
    kind: Kind = Kind.TEX
    is_spaced: bool = False

    @property
    def is_message(self) -> bool:
        return self.kind in (Kind.DIRECTIVE, Kind.FAULT)

    def beside(self, text: str, kind: Kind = Kind.TEX) -> Token:
        """Another token at the same place."""
        return Token(text, self.file, self.line, kind)

    def fault(self, message: str) -> Token:
        return self.beside(message, Kind.FAULT)


def directive_in(comment: str, file: str, line: int) -> list[Token]:
    found = _DIRECTIVE.match(comment)
    if found is None:
        return []
    if ":" not in comment[: found.start(1)]:
        return [Token("a directive needs a colon, as in `symbounds: check`", file, line, Kind.FAULT)]
    return [Token(found[1].strip(), file, line, Kind.DIRECTIVE)]


def tokenize(text: str, file: str = "", line: int = 1) -> Iterator[Token]:
    verbatim = re.compile(rf"\\begin\s*\{{({'|'.join([_VERBATIM, *_EXCLUDED.findall(text)[:20]])})\}}")
    position, skips_space = 0, False
    while position < len(text):
        start = position
        kind, written = token_at(text, start)
        position += len(written)
        if kind == "space":
            if written.count("\n") > 1:
                yield Token(PARAGRAPH, file, line)
            elif not skips_space:
                yield Token(SPACE, file, line)
        elif kind == "comment":
            yield from directive_in(written, file, line)
        elif kind != "command":
            yield Token(written, file, line)
        elif hidden := _INLINE_VERBATIM.match(text, start):
            position = hidden.end()
        elif hidden := verbatim.match(text, start):
            closer = rf"\end{{{hidden[1]}}}"
            if (end := text.find(closer, start)) < 0:
                message = f"the environment {hidden[1]} is never closed, so the rest is not read"
                yield Token(message, file, line, Kind.FAULT)
                return
            position = end + len(closer)
        else:
            is_spaced = is_control_word(written) and text[position : position + 1].isspace()
            yield Token("\\ " if written[1:].isspace() else written, file, line, is_spaced=is_spaced)
        skips_space = is_control_word(written)
        line += text.count("\n", start, position)


def spellings(tokens: list[Token]) -> list[str]:
    """What each token adds to the text that they make together."""
    parts, last = [], Token("")
    for token in tokens:
        if token.kind not in (Kind.TEX, Kind.FROZEN):
            parts.append("")
            continue
        runs_on = is_control_word(last.text) and (token.text[:1].isalpha() or token.text == "@")
        parts.append(SPACE * (last.is_spaced or runs_on) + (SPACE if token.text == PARAGRAPH else token.text))
        last = token
    return parts


def joined(tokens: Iterable[Token]) -> str:
    return stripped("".join(spellings(list(tokens))))


def stripped(text: str) -> str:
    """Without the spaces round it. A control space at the end stays whole."""
    text = text.strip()
    return text + SPACE * ((len(text) - len(text.rstrip("\\"))) % 2)


class Stream:
    """Tokens with push-back, and TeX's ways of taking arguments from them."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.ahead: list[Token] = []
        self._rest = iter(tokens)

    def __iter__(self) -> Iterator[Token]:
        return iter(self.take, None)

    def take(self) -> Token | None:
        return self.ahead.pop() if self.ahead else next(self._rest, None)

    def push(self, tokens: list[Token]) -> None:
        self.ahead += reversed(tokens)

    def single(self) -> Token | None:
        """The next token as TeX counts them: one letter of a word."""
        token = self.take()
        if token is not None and token.kind is Kind.TEX and token.text[1:] and token.text[0].isalpha():
            self.push([token.beside(token.text[1:])])
            return token.beside(token.text[0])
        return token

    def peek(self) -> str:
        """The text of the next token that is not a space."""
        token = next((token for token in self if token.text != SPACE), None)
        self.push([token] if token else [])
        return token.text if token else ""

    def accept(self, text: str) -> bool:
        return self.peek() == text and self.take() is not None

    def until(self, *closer: str) -> list[Token]:
        """Up to the tokens of `closer` outside all braces, which are dropped."""
        tokens: list[Token] = []
        depth = 0
        for token in iter(self.single if any(map(str.isalpha, closer)) else self.take, None):
            tokens.append(token)
            if token.text == closer[-1] and depth <= 0 and tuple(t.text for t in tokens[-len(closer) :]) == closer:
                return tokens[: -len(closer)]
            depth += (token.text == "{") - (token.text == "}")
        raise self.unclosed(tokens)

    def unclosed(self, taken: list[Token]) -> Unclosed:
        """For a search that has run to the end. What it took is read again."""
        self._rest = iter(taken)
        return Unclosed(len(taken))

    def argument(self) -> list[Token]:
        if self.accept("{"):
            return self.until("}")
        token = self.single()
        return [token] if token else []

    def name(self) -> str:
        """An argument as text, after any star."""
        self.accept("*")
        return joined(self.argument())

    def optional(self) -> list[Token] | None:
        return self.until("]") if self.accept("[") else None


class Unclosed(SymboundsError):
    """An argument runs to the end of the text. The error holds its number of tokens."""

    def __str__(self) -> str:
        return "a brace or a bracket is never closed"
