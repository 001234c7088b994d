"""Expands macros as TeX does, with its groups and conditionals, and follows `\\input` and local packages."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

from symbounds.auditing.source import conditionals, packages
from symbounds.auditing.source.files import INCLUDABLE, Files
from symbounds.auditing.source.macros import DECLARATIONS, OPAQUE, Macro
from symbounds.auditing.source.tokens import PARAGRAPH, SPACE, UNKNOWN, Kind, Stream, Token, Unclosed, joined, tokenize
from symbounds.expr.errors import LimitError
from symbounds.reading.vocabulary import SIGNS

MOST_TOKENS_OF_ONE_USE = 100_000
MOST_TOKENS_OF_ALL_USES = 3_000_000

DISPLAYS = "equation|displaymath|align|alignat|flalign|gather|multline|eqnarray|IEEEeqnarray|dmath|empheq"

_ARGUMENT_COUNTS = {r"\sqrt": 1} | {sign: 2 for sign, same in SIGNS.items() if same in (r"\frac", r"\binom")}
_INPUTS = (r"\input", r"\include", r"\subfile", r"\import", r"\subimport")
_LOADERS = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls"}
_GROUPS = {"{": "}", r"\begingroup": r"\endgroup", r"\bgroup": r"\egroup", r"\[": r"\]", r"\(": r"\)"}
# Styles redefine these for their looks. The audit needs their meaning.
_STRUCTURE = re.compile(
    r"\\(?:begin|end|[][()\\]|label|tag|left|right|item|par|(?:sub)*section|chapter|(?:eq|[cC]|auto)?ref|cite\w*"
    rf"|newtheorem|(?:begin|end)\{{(?:{DISPLAYS}|document|proof)\*?\}})"
)
_PROGRAMMING = re.compile(r"\\(?:futurelet|loop|catcode|afterassignment|aftergroup|advance|the|[A-Za-z]*@.*)")


class Runaway(LimitError):
    """A macro's expansion does not end."""


class Expander:
    r"""In its output, `\begin{name}` and `\end{name}` are one token each. `missing` lists packages not found."""

    def __init__(self, path: str) -> None:
        self.files = Files(path)
        self.missing: list[str] = []
        self._macros: dict[str, Macro] = {}
        # Each open group's closer, and what the names that were defined in it meant before.
        self._groups: list[tuple[str, dict[str, Macro | None]]] = []
        self._conditionals = conditionals.Conditionals(self._macros, self._next_expanded, self._expanded_text)
        self._is_global = False
        self._spent = self._spent_on_use = 0
        self._run_silently(tokenize(packages.BUILT_IN))

    def expanded(self, tokens: Iterable[Token]) -> Iterator[Token]:
        stream = tokens if isinstance(tokens, Stream) else Stream(tokens)
        while True:
            self._spent_on_use *= bool(stream.ahead)
            if (token := stream.take()) is None:
                return
            if token.text[:1] != "\\" or token.is_message:
                self._follow_groups(token.text)
                yield token
                continue
            try:
                if token.text in (r"\begin", r"\end"):
                    token = token.beside(f"{token.text}{{{self._expanded_text(stream.argument())}}}")
                if token.text in _INPUTS:
                    yield from self._included(token, stream)
                elif not self._expands(token, stream) and not self._obeyed(token, stream):
                    self._brace_macros(stream, _ARGUMENT_COUNTS.get(token.text, 0))
                    self._follow_groups(token.text)
                    yield token
            except Unclosed as error:
                yield token.fault(f"the argument of `{token.text}` is never closed")
                self._charge(token, 0, *error.args)

    def _expanded_text(self, tokens: list[Token]) -> str:
        return joined(self.expanded(tokens) if any(token.text[:1] == "\\" for token in tokens) else tokens)

    def _next_expanded(self, stream: Stream) -> Token | None:
        while (token := stream.single()) is not None and self._expands(token, stream):
            pass
        return token

    def _expands(self, token: Token, stream: Stream) -> bool:
        """Puts one step of the token's expansion back on the stream, if it has one."""
        if token.kind is not Kind.TEX or token.text[:1] != "\\":
            return False
        if token.text in self._macros:
            return self._expands_macro(token, stream)
        if token.text == r"\expandafter":
            first, second = stream.single(), stream.single()
            if second is not None and not self._expands(second, stream):
                stream.push([second])
            stream.push([first] if first else [])
        elif token.text == r"\csname":
            stream.push([token.beside("\\" + self._expanded_text(stream.until(r"\endcsname")))])
        elif token.text == r"\detokenize":
            stream.push([token.beside(character) for character in joined(stream.argument())])
        else:
            return self._conditionals.obeyed(token, stream)
        return True

    def _expands_macro(self, use: Token, stream: Stream) -> bool:
        macro = self._macros[use.text]
        is_environment = use.text.startswith((r"\begin{", r"\end{"))
        if any(self._needs_tex(token.text) for token in macro.body):
            if is_environment:
                return False
            macro = OPAQUE
        body = macro.expansion(use, stream)
        if is_environment:
            boundary = use.beside(use.text, Kind.BOUNDARY)
            body = [boundary, *body] if use.text.startswith(r"\begin") else [*body, boundary]
        stream.push(body)
        self._charge(use, len(macro.body) + 1, len(body))
        return True

    def _needs_tex(self, command: str) -> bool:
        is_known = command in self._macros or command in conditionals.COMMANDS or command == r"\@"
        return not is_known and _PROGRAMMING.fullmatch(command) is not None

    def _brace_macros(self, stream: Stream, count: int) -> None:
        r"""In `\frac1\size` the whole macro is the argument, however long its expansion."""
        taken: list[Token] = []
        for later in reversed(range(count)):
            if not stream.peek() or (token := stream.single()) is None:
                break
            opener, closer = token.beside("{"), token.beside("}")
            if token.text in self._macros and not self._macros[token.text].parameters:
                taken += [opener, token, closer]
            else:
                taken += [opener, *stream.until("}"), closer] if token.text == "{" and later else [token]
        stream.push(taken)

    def _charge(self, use: Token, on_this_use: int, in_all: int) -> None:
        self._spent_on_use += on_this_use
        self._spent += in_all
        if self._spent_on_use > MOST_TOKENS_OF_ONE_USE or self._spent > MOST_TOKENS_OF_ALL_USES:
            raise Runaway(
                f"{use.file}:{use.line}: the macro {use.text} runs away, past the limit on expansion. "
                "Is it defined in terms of itself?"
            )

    def _follow_groups(self, text: str) -> None:
        """In Markdown, a definition outlasts the formula or the division that it stands in."""
        if self.files.is_markdown and text not in ("{", "}"):
            return
        if text in _GROUPS or text.startswith(r"\begin{"):
            self._groups.append((_GROUPS.get(text) or text.replace("begin", "end", 1), {}))
        elif text[:1] in "}\\" and any(closer == text for closer, _ in self._groups[-5:]):
            closer = ""
            while closer != text:
                closer, shadowed = self._groups.pop()
                for name, macro in shadowed.items():
                    self._assign(name, macro)

    def _obeyed(self, token: Token, stream: Stream) -> bool:
        command = token.text
        if command in DECLARATIONS:
            self._is_global |= command in (r"\gdef", r"\xdef")
            for name, macro in DECLARATIONS[command](stream).items():
                if command in (r"\edef", r"\xdef"):
                    macro = replace(macro, body=tuple(self.expanded(macro.body)))
                if not (command.lower().startswith(r"\provide") and name in self._macros):
                    self._define(name, macro)
        elif command in (r"\let", r"\LetLtxMacro", r"\NewCommandCopy"):
            name, _, _ = joined(stream.argument()), stream.accept("="), stream.peek()
            old = stream.single() if command == r"\let" else token.beside(joined(stream.argument()))
            self._let(name, old or token.beside(r"\relax"))
        elif command in _LOADERS:
            stream.optional()
            for name in self._expanded_text(stream.argument()).split(","):
                self._load(name.strip(), token)
        elif command == r"\endinput":
            self.files.end_input()
        elif command not in (r"\global", r"\noexpand"):
            return False
        self._is_global = command == r"\global"
        return True

    def _let(self, name: str, old: Token) -> None:
        switches = self._conditionals.switches
        if old.text in switches:
            switches[name] = switches[old.text]
        elif old.text in (r"\relax", r"\undefined", r"\@undefined"):
            self._define(name, None)
        else:
            self._define(name, self._macros.get(old.text) or Macro((old.beside(old.text, Kind.FROZEN),)))

    def _define(self, name: str, macro: Macro | None) -> None:
        if _STRUCTURE.fullmatch(name):
            return
        known = self._macros.get(name)
        if self._conditionals.is_in_doubt and known and not (macro and macro.same_as(known)):
            macro = OPAQUE
        if self._is_global:
            for _, shadowed in self._groups:
                shadowed.pop(name, None)
        elif self._groups:
            self._groups[-1][1].setdefault(name, known)
        self._assign(name, macro)

    def _assign(self, name: str, macro: Macro | None) -> None:
        if macro is None:
            self._macros.pop(name, None)
        else:
            self._macros[name] = macro

    def _load(self, name: str, asker: Token) -> None:
        path = self.files.find(name, (_LOADERS[asker.text],), asker)
        if name in packages.PROVIDED:
            self._run_silently(tokenize(packages.PROVIDED[name]))
        elif name in packages.STANDARD:
            return
        elif path is None:
            self.missing.append(name + _LOADERS[asker.text])
        elif path not in self.files.read:
            self._run_silently(self.files.tokens(path, asker))

    def _run_silently(self, tokens: Iterable[Token]) -> None:
        """For a package's definitions. Whatever its other code leaves open or cannot finish is forgotten."""
        stream, groups, depth = Stream(tokens), self._groups, len(self._conditionals.branches)
        self._groups = []
        while stream.peek():
            try:
                list(self.expanded(stream))
            except Runaway:
                if self._spent > MOST_TOKENS_OF_ALL_USES:
                    raise
                stream.ahead.clear()
                self._spent_on_use = 0
        self._groups = groups
        del self._conditionals.branches[depth:]

    def _included(self, token: Token, stream: Stream) -> Iterator[Token]:
        folder = joined(stream.argument()) if token.text.endswith("import") else ""
        bare = takewhile(lambda part: part.text not in (SPACE, PARAGRAPH, r"\relax", UNKNOWN), stream)
        written = stream.until("}") if stream.accept("{") else list(bare)
        name = os.path.join(folder, self._expanded_text(written).strip('"'))
        path = self.files.find(name, (".tex", ""), token)
        if path is None:
            yield token.fault(f"the file `{name[:80]}` is not found, so it is not audited")
        elif not path.lower().endswith(INCLUDABLE):
            yield token.fault(f"the file `{name[:80]}` is not LaTeX by its name, so it is not read")
        else:
            tokens = self.expanded(self.files.tokens(path, token))
            yield from (part for part in tokens if part.text != r"\end{document}")
