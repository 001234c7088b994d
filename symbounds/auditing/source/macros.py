"""The author's macros: how they are declared, and what one use of each stands for."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from symbounds.auditing.source.tokens import SPACE, UNKNOWN, Stream, Token, joined, tokenize

NO_VALUE, TRUE, FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"


@dataclass(frozen=True)
class Parameter:
    """With an `opener` and a `closer` it is optional. An opener alone is an optional sign, such as a star."""

    opener: str = ""
    closer: tuple[str, ...] = ()
    default: tuple[Token, ...] = (Token(NO_VALUE),)

    def argument(self, use: Token, stream: Stream) -> list[Token]:
        is_given = not self.opener or stream.accept(self.opener)
        if not self.closer:
            return [use.beside(TRUE if is_given else FALSE)] if self.opener else stream.argument()
        if is_given:
            return _unbraced(stream.until(*self.closer))
        return [token._replace(file=use.file, line=use.line) for token in self.default]


def _unbraced(tokens: list[Token]) -> list[Token]:
    """TeX strips braces that enclose a whole argument."""
    stream = Stream(tokens)
    inside = stream.argument() if tokens and tokens[0].text == "{" else tokens
    return inside if stream.take() is None else tokens


@dataclass(frozen=True)
class Macro:
    """`opening` is what must follow the name before any argument."""

    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()
    opening: tuple[str, ...] = ()

    def same_as(self, other: Macro) -> bool:
        return (joined(self.body), len(self.parameters)) == (joined(other.body), len(other.parameters))

    def expansion(self, use: Token, stream: Stream) -> list[Token]:
        """The body stands at the line of its use, while the arguments keep their own."""
        for text in self.opening:
            if (token := stream.single()) is not None and token.text != text:
                stream.push([token])
                return [use.beside(UNKNOWN)]
        arguments = [parameter.argument(use, stream) for parameter in self.parameters]
        tokens: list[Token] = []
        body = iter(self.body)
        for token in body:
            if token.text == "#" and (token := next(body, token)).text in "123456789"[: len(arguments)]:
                tokens += arguments[int(token.text) - 1]
            else:
                tokens.append(Token(token.text, use.file, use.line, token.kind, token.is_spaced))
        return tokens


OPAQUE = Macro((Token(UNKNOWN),))

Declared = dict[str, Macro]


def _signature(stream: Stream) -> tuple[Parameter, ...]:
    count, default = joined(stream.optional() or []), stream.optional()
    parameters = [Parameter()] * (int(count) if re.fullmatch("[0-9]", count) else 0)
    if parameters and default is not None:
        parameters[0] = Parameter("[", ("]",), tuple(_unbraced(default)))
    return tuple(parameters)


def _command(stream: Stream) -> Declared:
    name, signature = stream.name(), _signature(stream)
    return {name: Macro(tuple(stream.argument()), signature)}


def _environment(stream: Stream) -> Declared:
    name, signature = stream.name(), _signature(stream)
    opening, closing = Macro(tuple(stream.argument()), signature), Macro(tuple(stream.argument()))
    return {rf"\begin{{{name}}}": opening, rf"\end{{{name}}}": closing}


def _def(stream: Stream) -> Declared:
    name = joined(stream.argument())
    pattern = [token.text for token in iter(Stream(stream.until("{")).single, None)]
    body = tuple(stream.until("}"))
    marks = [index for index, text in enumerate(pattern) if text == "#"]
    if pattern[-1:] == ["#"]:
        return {name: OPAQUE}
    ends = [tuple(pattern[start + 2 : end]) for start, end in zip(marks, [*marks[1:], len(pattern)], strict=False)]
    parameters = tuple(Parameter(closer=end) for end in ends)
    return {name: Macro(body, parameters, tuple(pattern[: marks[0]] if marks else pattern))}


def _operator(stream: Stream) -> Declared:
    name = stream.name()
    words = [token for token in stream.argument() if token.text not in (r"\,", r"\;", SPACE)]
    is_set_already = bool(words) and words[0].text.startswith(("\\", "{"))
    return {name: Macro(tuple(words) if is_set_already else (*tokenize(r"\operatorname{"), *words, Token("}")))}


def _paired_delimiter(stream: Stream, has_body: bool = False, has_affixes: bool = False) -> Declared:
    """The star and the size come before the author's own arguments, whose numbers therefore grow by two."""
    name, signature = stream.name(), _signature(stream) if has_body else (Parameter(),)
    before, left, right = stream.argument() if has_affixes else [], stream.argument(), stream.argument()
    after, inside = stream.argument() if has_affixes else [], stream.argument() if has_body else tokenize("#1")
    text = joined([*before, Token(r"\left"), *left, *inside, Token(r"\right"), *right, *after])
    text = re.sub(r"#([1-7])", lambda found: f"#{int(found[1]) + 2}", text.replace(r"\delimsize", ""))
    return {name: Macro(tuple(tokenize(text)), (Parameter("*"), Parameter("[", ("]",)), *signature))}


def _document_command(stream: Stream) -> Declared:
    """With xparse's arguments m, s, t, o, O, d, D, g and G."""
    name, specification = stream.name(), Stream(stream.argument())
    body, parameters = tuple(stream.argument()), []
    while letter := joined(specification.argument()):
        if letter == "m":
            parameters.append(Parameter())
        elif letter in ("s", "t"):
            parameters.append(Parameter("*" if letter == "s" else joined(specification.argument())))
        elif letter.lower() in ("o", "d", "g"):
            marks = {"o": "[]", "g": "{}"}.get(letter.lower()) or [joined(specification.argument()) for _ in range(2)]
            default = tuple(specification.argument()) if letter.isupper() else Parameter.default
            parameters.append(Parameter(marks[0], (marks[1],), default))
        elif letter not in ("+", "!"):
            return {name: OPAQUE}
    return {name: Macro(body, tuple(parameters))}


_DECLARERS: dict[str, Callable[[Stream], Declared]] = {
    "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd": _command,
    "newenvironment renewenvironment": _environment,
    "def gdef edef xdef": _def,
    "DeclareMathOperator": _operator,
    "DeclarePairedDelimiter": _paired_delimiter,
    "DeclarePairedDelimiterX": partial(_paired_delimiter, has_body=True),
    "DeclarePairedDelimiterXPP": partial(_paired_delimiter, has_body=True, has_affixes=True),
    "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand ProvideDocumentCommand": _document_command,
}
DECLARATIONS = {"\\" + name: declare for names, declare in _DECLARERS.items() for name in names.split()}
