"""TeX's conditionals, and the tests of common packages. A test whose value only TeX could know gives None."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping

from symbounds.auditing.source.macros import NO_VALUE, TRUE, Macro
from symbounds.auditing.source.tokens import SPACE, UNKNOWN, Stream, Token, joined
from symbounds.reading.scanning.tex import is_control_word

Truth = bool | None

_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_IF_UNKNOWN = r"\ifunknown"
_UNDEFINED = (r"\undefined", r"\@undefined", r"\relax")
# A package's test takes its branches in braces. These are the numbers of arguments before them.
_BRACED = {
    "\\" + name: count
    for count, names in {
        1: "ifthenelse iftoggle ifbool ifblank ifstrempty ifempty ifmtarg @ifmtarg ifdefempty ifdef ifundef ifcsdef "
        "@ifundefined @ifpackageloaded @ifclassloaded IfFileExists "
        "IfBooleanTF IfBooleanT IfBooleanF IfValueTF IfValueT IfValueF IfNoValueTF IfNoValueT IfNoValueF",
        2: "ifstrequal ifdefstring ifnumequal @ifpackagelater",
    }.items()
    for name in names.split()
}
_LOOKING_AHEAD = (r"\@ifstar", r"\@ifnextchar")
_SETTERS = {r"\toggletrue": "true", r"\togglefalse": "false", r"\booltrue": "true", r"\boolfalse": "false"}
_SETTERS |= {r"\newtoggle": "false", r"\newbool": "false", r"\newboolean": "false"}
_SETTERS |= {r"\settoggle": "", r"\setbool": "", r"\setboolean": ""}
COMMANDS = {*_BRACED, *_LOOKING_AHEAD, *_SETTERS, *_UNDEFINED}


class Conditionals:
    """Both branches of a conditional whose value is not known are read, between tokens that no formula can hold."""

    def __init__(
        self,
        macros: Mapping[str, Macro],
        next_expanded: Callable[[Stream], Token | None],
        expanded_text: Callable[[list[Token]], str],
    ) -> None:
        self._macros, self._next_expanded, self._expanded_text = macros, next_expanded, expanded_text
        # Only mathematics is audited, so what a macro gives there is what counts.
        self.switches: dict[str, Truth] = {r"\iftrue": True, r"\iffalse": False, r"\ifmmode": True, _IF_UNKNOWN: None}
        self.branches: list[Truth] = []

    @property
    def is_in_doubt(self) -> bool:
        return None in self.branches

    def obeyed(self, token: Token, stream: Stream) -> bool:
        command = token.text
        switch = r"\if" + command[1:].removesuffix("true").removesuffix("false")
        if command == r"\newif":
            self._set(joined(stream.argument()), False)
        elif command.endswith(("true", "false")) and switch in self.switches:
            self._set(switch, command.endswith("true"))
        elif command in _SETTERS:
            name = joined(stream.argument())
            self._set(rf"\if{name}", (_SETTERS[command] or self._expanded_text(stream.argument())) == "true")
        elif command in _BRACED or command in _LOOKING_AHEAD:
            stream.push(self._chosen(token, stream))
        elif command == r"\unless" and (test := stream.take()):
            self._enter(test, _negated(self._value(test.text, stream)), stream)
        elif self._opens(token, stream):
            self._enter(token, self._value(command, stream), stream)
        elif command in (r"\else", r"\or", r"\fi") and self.branches:
            self._leave(token, stream)
        else:
            return False
        return True

    def _set(self, switch: str, value: bool) -> None:
        self.switches[switch] = None if self.is_in_doubt and self.switches.get(switch, value) != value else value

    def _enter(self, test: Token, value: Truth, stream: Stream) -> None:
        if value is not False or self._passed_over(stream) == r"\else":
            self.branches.append(value)
        if value is None:
            stream.push([test.beside(UNKNOWN)])

    def _leave(self, token: Token, stream: Stream) -> None:
        if self.branches[-1] is None:
            stream.push([token.beside(UNKNOWN)])
        if token.text == r"\fi" or (self.branches[-1] and self._passed_over(stream)):
            self.branches.pop()

    def _opens(self, token: Token, stream: Stream) -> bool:
        r"""Whether a `\fi` will close it. An unknown package's test is told by the brace after it."""
        if token.text in self.switches or not token.text.startswith(r"\if") or token.is_message:
            return token.text in self.switches
        return token.text != r"\iff" and token.text not in self._macros and stream.peek() != "{"

    def _passed_over(self, stream: Stream) -> str:
        depth, passed = 0, []
        for token in stream:
            if token.text in (r"\else", r"\fi") and not depth:
                return token.text
            passed.append(token)
            depth += self._opens(token, stream) - (token.text == r"\fi")
        raise stream.unclosed(passed)

    def _value(self, command: str, stream: Stream) -> Truth:
        if command == r"\ifnum":
            left, sign, right = self._number(stream), self._next_expanded(stream), self._number(stream)
            compare = _COMPARISONS.get(sign.text) if sign else None
            return None if left is None or right is None or compare is None else compare(left, right)
        if command == r"\ifodd":
            return None if (number := self._number(stream)) is None else number % 2 == 1
        if command == r"\if":
            first, second = (token.text if (token := self._next_expanded(stream)) else "" for _ in range(2))
            is_known = all(not is_control_word(text) or text == r"\relax" for text in (first, second))
            return first == second if is_known else None
        if command == r"\ifx":
            return self._same(*(token.text if (token := stream.single()) else "" for _ in range(2)))
        if command == r"\ifdefined":
            return self._is_defined(joined(stream.argument()))
        return self.switches.get(command)

    def _number(self, stream: Stream) -> int | None:
        """None for one of TeX's registers."""
        digits = ""
        while (token := self._next_expanded(stream)) and re.fullmatch(r" *-?[0-9]*", digits + token.text):
            digits += token.text.strip()
        if token and digits and token.text != SPACE:
            stream.push([token])
        return int(digits) if re.fullmatch("-?[0-9]{1,10}", digits) else None

    def _is_defined(self, name: str) -> Truth:
        """What the author has not defined, a package or the command line may have."""
        return True if name in self._macros else None

    def _same(self, first: str, second: str) -> Truth:
        if first == second:
            return True
        if first in self._macros and second in self._macros:
            return self._macros[first].same_as(self._macros[second])
        is_foreign = [is_control_word(text) and text not in self._macros for text in (first, second)]
        if all(is_foreign):
            return None if first in _UNDEFINED or second in _UNDEFINED else False
        is_character = not all(map(is_control_word, (first, second)))
        return None if any(is_foreign) and not is_character and not {first, second} & {*_UNDEFINED} else False

    def _chosen(self, test: Token, stream: Stream) -> list[Token]:
        name = test.text
        sought = joined(stream.argument()) if name == r"\@ifnextchar" else "*"
        arguments = [stream.argument() for _ in range(_BRACED.get(name, 0))]
        yes = [] if re.fullmatch(r"\\If\w+[a-z]F", name) else stream.argument()
        no = [] if re.fullmatch(r"\\If\w+T", name) else stream.argument()
        if name in _LOOKING_AHEAD:
            value: Truth = stream.accept(sought) if name == r"\@ifstar" else stream.peek() == sought
        else:
            value = self._tested(name, arguments)
        if value is None:
            return [test.beside(_IF_UNKNOWN), *yes, test.beside(r"\else"), *no, test.beside(r"\fi")]
        return yes if value else no

    def _tested(self, name: str, arguments: list[list[Token]]) -> Truth:
        written = joined(arguments[0])
        if name == r"\ifthenelse":
            inner = Stream(arguments[0])
            test = joined(inner.argument())
            operands = [inner.argument() for _ in range(1 + (test == r"\equal"))]
            return None if inner.peek() else self._tested(test, operands)
        if name.startswith(r"\IfBoolean"):
            return written == TRUE
        if name.startswith((r"\IfValue", r"\IfNoValue")):
            return (written == NO_VALUE) == name.startswith(r"\IfNoValue")
        if name in (r"\iftoggle", r"\ifbool", r"\boolean"):
            return self.switches.get(rf"\if{written}")
        if name in (r"\ifblank", r"\ifstrempty", r"\ifempty", r"\isempty", r"\ifmtarg", r"\@ifmtarg"):
            return not written
        if name == r"\ifstrequal":
            return written == joined(arguments[1])
        if name == r"\equal":
            first, second = map(self._expanded_text, arguments)
            return None if "\\" in first + second and first and second else first == second
        if name in (r"\ifdef", r"\ifcsdef", r"\ifundef", r"\@ifundefined", r"\isundefined"):
            is_defined = self._is_defined("\\" + written.removeprefix("\\"))
            return _negated(is_defined) if "undef" in name else is_defined
        return None


def _negated(value: Truth) -> Truth:
    return None if value is None else not value
