"""Characters to tokens. Plain text, Unicode and LaTeX come out in one vocabulary."""

from __future__ import annotations

import re
import unicodedata

from symbounds.expr.errors import ParseError
from symbounds.expr.symbols import canonical_name
from symbounds.reading import vocabulary as v
from symbounds.reading.numerals import NUMBER
from symbounds.reading.scanning.nodes import SET_APART, SPACED, TIGHT, Node, Source
from symbounds.reading.scanning.tex import closing_brace, token_at

_SPACE = re.compile(r"[\s\u200b\u2061\u2062\ufeff]+")
_SIGN = re.compile(r"<=>|==>|\.\.\.|\*\*|<=|>=|==|!=|:=|=:|=>|->|<<|>>|.", re.DOTALL)
_TEXT_SIGN = re.compile(r"<~|>~|~=?|&&?")
_PYTHON_SIGN = re.compile(r"""["`@#]|//|0[xob][0-9]""")
_TEXT_NUMBER = re.compile(NUMBER)
_LATEX_NUMBER = re.compile(
    r"(?:[0-9]{1,3}(?P<groups>(?:(?:\{,\}|\\,|,\\!)\s*[0-9]{3})+)(?![0-9])|[0-9]+)(?P<point>(?:\.|\{\.\})[0-9]+)?"
    r"(?P<power>(?:(?<=1)|(?<=\.[0-9]))[eE][-+][0-9]+|[eE][0-9]+|[eE]-[0-9]+(?<![eE]-1)(?![0-9.]*[A-Za-z(^]))?"
    r"|(?<![0-9])\.[0-9]+"
)
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_LETTERS = re.compile(r"[A-Za-z]+")
_STARRED, _STAR = (r"\operatorname", r"\tag", r"\hspace", r"\vspace"), re.compile(r"\*")
_SIZE = re.compile(r"\\(?:m?(?P<left>left)|m?(?P<right>right)|(?P<middle>middle)|[bB]igg?(?P<side>[lrm]?))")
_WORD = r"[A-Za-z][A-Za-z0-9]*(?:(?:-(?=[A-Za-z]{2})|\\_)[A-Za-z][A-Za-z0-9]*)*"
_FONT_ARGUMENT = re.compile(rf"\s*(?:\{{\s*({_WORD}|1)\s*\}}|([A-Za-z1]))")
_SWITCH = re.compile(rf"\{{\s*\\(rm|sf|tt|sc|cal|bf|frak)(?![A-Za-z])\s*({_WORD})\s*\}}")
_SWITCHED = {"cal": r"\mathcal", "bf": r"\mathbf", "frak": r"\mathfrak"} | dict.fromkeys(
    ["rm", "sf", "tt", "sc"], v.UPRIGHT
)
_SWITCHED_WORD = re.compile(r"\s*([A-Za-z]+)")
_DOUBLED = re.compile(r"frac|sqrt|log|ln|exp|le[fq ]|ge[q ]|delta|epsilon|varepsilon|math|cdot")
_WORDS = re.compile(r"\s*\{(?!log|ln|exp|d\b)(?:[A-Za-z.]|\\?[ ,;]|~)+\}")
_KEYWORDS = ("and", "or", "implies", "iff", "otherwise", "else")
_OPERATORS = {"argmax", "argmin", "limsup", "liminf", "exp", "log", "ln", "sin", "cos", "det", "tr", "rank"}
_PHRASE = re.compile(rf"(?:{'|'.join(v.CONNECTIVES)}|{v.QUALIFIER})(?= )")
_PLACEMENT = re.compile(r"\[[tbc]\]")
_ARRAY_OF_CASES = re.compile(r"\s*\\\{\s*\\begin(?=\{array\})")
_ROW_SPACE = re.compile(r"\*?(?:\[\s*-?[0-9.]+\s*(?:pt|em|ex|mm|cm|in)\s*\])?")
_INSIDE_WORD = re.compile("sqrt|max|min|log|ln|exp|(arc)?(sin|cos|tan)h?|sup")
_BRACED_BAR = re.compile(r"\{\s*(\\[lr][vV]ert)\s*\}")
_COMBINING = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0305": r"\bar", "\u0307": r"\dot"}
_UNICODE_FONTS = {"SCRIPT": r"\mathcal", "DOUBLE-STRUCK": r"\mathbb", "BLACK-LETTER": r"\mathfrak",
                  "FRAKTUR": r"\mathfrak", "BOLD": r"\mathbf"}  # fmt: skip
_PYTHON = "this looks like Python code, which is never run. Write a formula, such as 2*exp(-2*n*epsilon^2) <= delta."


def scan(source: Source) -> list[Node]:
    scanner = _Scanner(source)
    scanner.run(len(source.text))
    return scanner.tokens


def _script_of(character: str) -> str:
    tag = unicodedata.decomposition(character).partition(" ")[0] if character else ""
    return {"<super>": "^", "<sub>": "_"}.get(tag, "")


class _Scanner:
    """A token runs from `start` to `position`, and `gap` is the space before it."""

    def __init__(self, source: Source) -> None:
        self.source, self.text = source, source.text
        self.tokens: list[Node] = []
        self.start = self.position = 0
        self.gap = TIGHT
        # For each open array, whether it follows a brace and so holds cases.
        self.arrays: list[bool] = []

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.position):
            self.position = found.end()
        return found

    def emit(self, kind: str, text: str, tex: str = "", font: str = "", doubt: str = "") -> None:
        self.tokens.append(Node(kind, text, self.start, self.position, self.gap, tex, font, doubt))
        self.gap = TIGHT

    def sign(self, text: str) -> None:
        self.emit("sign", v.SIGNS.get(text, text))

    def simple(self, text: str, font: str = "") -> None:
        """One letter, number or sign."""
        if text in v.LETTERS:
            self.emit("name", *v.LETTERS[text])
        elif text.isascii() and text.isalnum():
            self.emit("number" if text.isdigit() and not font else "name", text, font=font)
        else:
            self.sign(text)

    def run(self, end: int) -> None:
        while self.position < end:
            self.start, character = self.position, self.text[self.position]
            try:
                if self.take(_SPACE):
                    self.gap = max(self.gap, SPACED)
                elif not character.isascii():
                    self.position += 1
                    self.unicode(character)
                elif self.source.latex:
                    self.latex(character)
                else:
                    self.plain()
            except ParseError as error:
                self.tokens.append(self.source.fail(error))

    def unicode(self, character: str) -> None:
        base, *marks = list(unicodedata.normalize("NFD", character))
        if base.isascii() and len(marks) == 1 and marks[0] in _COMBINING:
            self.emit("name", base)
            character = marks[0]
        if character in _COMBINING and self.tokens and self.tokens[-1].kind == "name":
            letter = self.tokens.pop()
            self.tokens += [Node("sign", _COMBINING[character], letter.start, letter.start, letter.gap), letter]
            letter.end, letter.gap = self.position, TIGHT
            return
        script = _script_of(character)
        while script and _script_of(self.text[self.position : self.position + 1]) == script:
            self.position += 1
        plain = unicodedata.normalize("NFKC", self.text[self.start : self.position])
        if script or re.fullmatch(r"[0-9]+⁄[0-9]+", plain):
            for part in re.findall(r"[0-9]+|.", f"{script}{{{plain}}}" if script else f"({plain})"):
                self.simple(part)
        elif character in v.LETTERS or not (plain in v.LETTERS or re.fullmatch("[A-Za-z0-9]", plain)):
            self.simple(character)
        else:
            fonts = (font for word, font in _UNICODE_FONTS.items() if word in unicodedata.name(character, ""))
            self.simple(plain, next(fonts, ""))

    def punctuation(self) -> None:
        found = self.take(_SIGN)
        assert found
        if found[0] == "!=" and self.source.latex and self.gap == TIGHT:
            self.source.warn(self.start, self.position, r"is read as a factorial and an equals sign, not as `\ne`.")
            self.position -= 1
        elif found[0] == "!=" and self.gap == TIGHT and "!" in self.text[self.position :].replace("!=", ""):
            raise self.source.error("this may be a factorial or `is not equal`. Write `! =` or ` != `.", self.start)
        self.sign(self.text[self.start : self.position])

    def plain(self) -> None:
        if _PYTHON_SIGN.match(self.text, self.position):
            raise self.source.error(_PYTHON, self.start)
        if found := self.take(_TEXT_NUMBER):
            self.number(found[0])
        elif found := self.take(_PHRASE):
            self.word(found[0], r"\text")
        elif found := self.take(_IDENTIFIER):
            self.identifier(found[0])
        elif found := self.take(_TEXT_SIGN):
            self.sign({"&": "and", "&&": "and", "~": r"\sim"}.get(found[0], found[0]))
        else:
            self.punctuation()

    def number(self, digits: str, doubt: str = "") -> None:
        if re.match(r"\.[0-9]", self.text[self.position : self.position + 2]):
            raise self.source.error("this number has a second decimal point.", self.position)
        self.emit("number", digits, doubt=doubt)

    def identifier(self, word: str) -> None:
        following = self.text[self.position : self.position + 2]
        is_lambda = word == "lambda" and re.compile(r"[\w\s,]*:").match(self.text, self.position)
        if "__" in word or word in v.PYTHON_WORDS or is_lambda or re.fullmatch(r"\.[A-Za-z_]", following):
            raise self.source.error(_PYTHON, self.start)
        if word.lower() == "nan":
            raise self.source.error(f"{word} is not a number.", self.start)
        head, _, tail = word.partition("_")
        if word in v.KEYWORDS or (word == "inf" and "{" not in following and following[:1] != "("):
            self.sign(v.KEYWORDS.get(word, r"\infty"))
        elif tail.isalnum() and following[:1] == "(" and head in v.INDEXED_BINDERS and not self.source.typeset:
            self.sign(v.INDEXED_BINDERS[head])
            self.sign("_")
            self.emit("name", canonical_name(tail))
        elif word in ("sup", "inf"):
            self.sign("\\" + word)
        elif word in v.SPELT_BINDERS and following[:1] == "(":
            self.sign(v.SPELT_BINDERS[word])
        elif word in v.PROSE_WORDS:
            self.emit("prose", word)
        elif word in v.FUNCTIONS and not (word in v.ALSO_NAMES and following[:1] != "("):
            self.emit("sign", "\\" + v.FUNCTIONS[word])
        elif head == "log" and (tail.isdigit() or len(tail) == 1):
            for part in (r"\log", "_", tail):
                self.simple(part)
        elif word.startswith("_") and self.tokens and self.gap == TIGHT:
            self.position = self.start + 1
            self.sign("_")
        elif head and word == head + "_" and following[:1] == "(":
            self.emit("name", canonical_name(head))
            self.sign("_")
        elif word.startswith("_") or word.endswith("_"):
            raise self.source.error("a name must start with a letter, and cannot end with `_`.", self.start)
        elif word in v.ORDER_NAMES and following == "~(":
            self.position += 1
            self.emit("name", word + "_tilde")
        else:
            self.emit("name", canonical_name(word))

    def latex(self, character: str) -> None:
        kind, token = token_at(self.text, self.position)
        if kind == "command":
            self.position += len(token)
            self.command(token + "*" if token in _STARRED and self.take(_STAR) else token)
        elif found := self.take(_LATEX_NUMBER):
            self.latex_number(found)
        elif found := self.take(_LETTERS):
            self.letters(found[0])
        elif found := self.take(_SWITCH):
            self.word(found[2], _SWITCHED[found[1]])
        elif found := self.take(_BRACED_BAR):
            self.sign(found[1])
        elif kind == "comment":
            self.position += len(token.partition("\n")[0])
            if self.tokens and self.tokens[-1].kind == "number" and self.gap == TIGHT:
                self.source.warn(self.start, self.position, r"is read as a comment. For per cent, write `\%`.")
        elif character in "$~":
            self.position += 1
            self.command(character)
        else:
            self.punctuation()

    def latex_number(self, found: re.Match[str]) -> None:
        digits = re.sub(r"[^-+.eE0-9]", "", found[0])
        doubt = ""
        if found["power"]:
            doubt = "is read as a power of ten, not with " + ("Euler's number." if "e" in digits else "a symbol E.")
        elif "{,}" in found[0]:
            doubt = f"is read as {digits}, not with a decimal comma."
        if found["groups"] and digits.startswith("0"):
            raise self.source.error("this looks like a decimal comma. Write a decimal point.", self.start)
        self.number(digits, doubt)

    def letters(self, run: str) -> None:
        """Letters side by side are a product, unless they spell a word that has lost its backslash."""
        if self.tokens and self.tokens[-1].is_sign("_") and len(run) > 1 and run not in v.KNOWN_NAMES:
            self.bare_subscript(run)
        elif run in v.KNOWN_NAMES:
            doubt = "" if self.text.startswith(("(", "[", "\\", "_"), self.position) else "is read as one name."
            self.emit("name", run, font=v.UPRIGHT, doubt=doubt)
        elif len(run) > 2 and "\\" + run in v.LETTERS:
            name, tex = v.LETTERS["\\" + run]
            self.emit("name", name, tex, doubt=rf"is read as `\{run}`, not as a product of letters.")
        elif run in v.FUNCTIONS and len(run) > 2 and self.text.startswith("(", self.position):
            self.emit("sign", "\\" + run, doubt="is read as a function, not as a product of letters.")
        elif len(run) > 2 and (run in v.PROSE_WORDS or run in {"and", "otherwise", *v.SET_WORDS, *v.SIGN_WORDS}):
            self.word(run, r"\text")
        else:
            word = _INSIDE_WORD.search(run)
            self.spell_out(run[: word.start()] if word else run)
            if word:
                self.start, self.position = self.position, self.position + len(word[0])
                self.emit("sign", "\\" + word[0], doubt=rf"is read as `\{word[0]}`, not as a product of letters.")

    def bare_subscript(self, run: str) -> None:
        if run in v.LABELS:
            self.source.warn(self.start - 1, self.position, "is read as one subscript. LaTeX needs braces round it.")
            self.emit("name", run, font=v.UPRIGHT)
            return
        if len(run) > 2:
            self.source.warn(self.start - 1, self.position, f"is read as the subscript {run[0]} and then a product.")
        self.spell_out(run[0])

    def spell_out(self, run: str) -> None:
        self.position = self.start
        for index, letter in enumerate(run):
            self.start, self.position = self.position, self.position + 1
            wordlike = index == 0 and len(run) + self.text.startswith("(", self.start + len(run)) > 3
            doubt = rf"starts `{run[:30]}`, which is read as a product of letters. For one name, use `\mathrm`."
            self.emit("name", letter, doubt=doubt if wordlike else "")

    def command(self, command: str) -> None:
        sign = v.SIGNS.get(command, command)
        if command in v.LETTERS:
            self.simple(command)
        elif command in v.COMMON_MACROS:
            self.word(*reversed(v.COMMON_MACROS[command]))
            self.tokens[-1].is_operator = command[1:] in v.FOREIGN_FUNCTIONS
        elif command == "\\\\" and _DOUBLED.match(self.text, self.position):
            raise self.source.error("this backslash is doubled. A command has one.", self.start)
        elif command[1:] in _SWITCHED and (found := self.take(_SWITCHED_WORD)):
            self.word(found[1], _SWITCHED[command[1:]])
        elif command in v.SPACES:
            self.gap = SET_APART
        elif command in v.LAYOUT_WITH_ARGUMENT:
            self.raw_argument()
        elif size := _SIZE.fullmatch(command):
            self.sized(size["side"] or size[size.lastgroup or 0][:1])
        elif sign in v.FONTS or sign == v.UPRIGHT or command in v.TEXT_COMMANDS:
            self.in_font(command, sign)
        elif command in (r"\begin", r"\end"):
            self.environment(command)
        elif command[1:] in v.LATEX_FUNCTIONS:
            self.sign("\\" + v.LATEX_FUNCTIONS[command[1:]])
        elif command not in v.LAYOUT:
            if sign == "\\\\":
                self.take(_ROW_SPACE)
            self.sign(command)

    def sized(self, side: str) -> None:
        """Only bars need the side that `\\left` or `\\bigr` gives them."""
        if side == "l" and self.take(_ARRAY_OF_CASES):
            self.environment(r"\begin", is_braced=True)
            return
        self.take(_SPACE)
        _, written = token_at(self.text, self.position)
        bar = {"|": "vert", r"\|": "Vert"}.get(v.SIGNS.get(written, ""))
        if written in ("<", ">") and side in ("l", "r"):
            self.position += 1
            self.sign(rf"\{side}angle")
        elif written == "." or (bar and side in ("l", "r")):
            self.position += len(written)
            if bar:
                self.sign(f"\\{side}{bar}")

    def raw_argument(self) -> tuple[int, int]:
        """Passes over one braced argument, and says where its content lies."""
        self.take(_SPACE)
        opened = self.position
        if not self.text.startswith("{", opened):
            raise self.source.error("this command needs an argument in braces.", self.start)
        if (closed := closing_brace(self.text, opened)) is None:
            raise self.source.error("this `{` is never closed.", opened)
        self.position = closed + 1
        return opened + 1, closed

    def in_font(self, command: str, font: str) -> None:
        is_text = command.startswith(r"\text") or command in v.TEXT_COMMANDS
        found = _FONT_ARGUMENT.match(self.text, self.position)
        if found and not (is_text and " " in found[0].strip()):
            self.position = found.end()
            self.word(found[1] or found[2], font if font in v.FONTS else r"\text" if is_text else v.UPRIGHT)
            self.tokens[-1].is_operator = command.startswith(r"\operatorname") and len(found[1] or "") > 1
        elif is_text or (font == v.UPRIGHT and _WORDS.match(self.text, self.position)):
            self.prose(*self.raw_argument())
        elif font in v.FONTS:
            self.sign(font)

    def word(self, word: str, font: str) -> None:
        word = word.replace(r"\_", "_")
        if font in v.FONTS:
            self.emit("name", word, font=font)
        elif word in v.LATEX_FUNCTIONS or "\\" + word in v.BIG_OPERATORS:
            self.sign("\\" + v.LATEX_FUNCTIONS.get(word, word))
        elif (keyword := v.CONNECTIVES.get(word, word)) in _KEYWORDS:
            self.sign(v.KEYWORDS[keyword])
        elif word in v.PROSE_WORDS or re.fullmatch(v.QUALIFIER, word):
            self.emit("prose", word)
        else:
            self.emit("name", word, font=v.UPRIGHT)

    def prose(self, start: int, end: int) -> None:
        """Words, with any formulas between dollar signs among them."""
        command, after, nested, count = self.start, self.position, False, len(self.tokens)
        for part in re.split(r"\$|\\[()]", self.text[start:end]):
            words = re.sub(r"\\[ ,;:!]|~|\\q?quad", " ", part).strip()
            if nested:
                self.position = start
                self.run(start + len(part))
            self.start, self.position = start, start + len(part)
            if not nested and (keyword := v.CONNECTIVES.get(bare := words.strip("., "), bare)) in _KEYWORDS:
                self.sign(v.KEYWORDS[keyword])
            elif not nested and words.replace(" ", "") in _OPERATORS:
                self.word(words.replace(" ", ""), v.UPRIGHT)
            elif not nested and words:
                is_number = _TEXT_NUMBER.fullmatch(words)
                self.emit("sign" if words in (".", ",", ";") else "number" if is_number else "prose", words)
            start += len(part) + (1 if self.text.startswith("$", start + len(part)) else 2)
            nested = not nested
        self.position = after
        if len(self.tokens) > count and self.tokens[count].kind == "prose":
            self.tokens[count].start = command
        if len(self.tokens) > count and self.tokens[-1].kind == "prose":
            self.tokens[-1].end = after

    def environment(self, command: str, is_braced: bool = False) -> None:
        """Cases and a matrix are brackets. Any other environment is only layout."""
        start, end = self.raw_argument()
        name, begins = self.text[start:end].strip().rstrip("*"), command == r"\begin"
        if name not in v.ENVIRONMENTS | {"cases", "dcases", "pmatrix"}:
            cause = f"the environment `{name[:30]}` is not one that holds a formula."
            self.tokens.append(self.source.fail(self.source.error(cause, start)))
            name = "cases"
        if begins:
            self.take(_PLACEMENT)
        if begins and name in ("array", "alignat", "alignedat", "IEEEeqnarray"):
            self.raw_argument()
        if name == "array" and begins:
            self.arrays.append(is_braced)
        elif name == "array" and self.arrays:
            is_braced = self.arrays.pop()
        if is_braced or name.endswith("cases"):
            self.sign(command)
        elif name == "pmatrix":
            self.sign("(" if begins else ")")
