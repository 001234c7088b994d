"""A letter with its font, accents, scripts and marks, and what the brackets after one may hold."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from symbounds.expr.spelling import script
from symbounds.reading import vocabulary as v
from symbounds.reading.parsing.cursor import Cursor
from symbounds.reading.parsing.naming import Occurrence, key_of, letter_tex, plain_words, tex_of
from symbounds.reading.scanning.nodes import Node, Source, descend, holds, names_in, split, unbraced

_SEPARATES_ARGUMENTS = frozenset([",", ";", ":", "|", r"\|"]) | v.EVENT_SIGNS
_UPPER_INDICES = (["name"], ["number"], ["name", "name"])


@dataclass
class Letter:
    """A superscript is a `power`, a `label` or some `marks`. A label may hold an `upper_index`, as in x^{(t)}."""

    base: Node
    font: str = ""
    accents: list[str] = field(default_factory=list)
    below: list[Node] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    label: list[Node] = field(default_factory=list)
    upper_index: list[Node] = field(default_factory=list)
    power: list[Node] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.base.text

    @property
    def is_unadorned(self) -> bool:
        return not (self.font or self.accents or self.below or self.marks or self.label)

    @property
    def name(self) -> str:
        accents = [accent[1:] for accent in self.accents]
        below, label = (plain_words(nodes) if nodes else "" for nodes in (self.below, self.label))
        parts = [self.text, *accents, below, *map(v.MARKS.get, self.marks), label]
        return "_".join(filter(None, parts)).replace("-", "_")

    @property
    def key(self) -> str:
        marks = "".join(v.MARKS[mark] for mark in self.marks)
        stem = "".join(self.accents) + self.font + (self.base.tex or self.text)
        return stem + script("_", key_of(self.below)) + script("^", marks + key_of(self.label))

    def tex(self, latex: bool) -> str:
        tex = letter_tex(self.base, latex)
        for command in [self.font] * (self.font not in ("", self.base.font)) + self.accents:
            tex = (r"\boldsymbol" if command == r"\mathbf" else command.replace("scr", "cal")) + f"{{{tex}}}"
        above = "".join(r"\prime" if mark == "'" else mark for mark in self.marks)
        if set(self.marks) <= {"'", r"\prime"} and not self.label:
            tex, above = tex + "'" * len(self.marks), ""
        above += " " * bool(above and self.label) + tex_of(self.label)
        return tex + script("_", tex_of(self.below, latex)) + script("^", above)

    def occurrence(self, source: Source) -> Occurrence:
        name = "Rad" if self.is_rademacher and (self.text == "R" or self.below) else self.name
        longer = "_".join(filter(None, [self.name, v.FONTS.get(self.font)]))
        return Occurrence(self.key, longer if name in ("e", "pi") else name, longer, self.tex(True) * source.latex)

    @property
    def has_index(self) -> bool:
        """Whether its subscript is an index, as in x_i and x_{t+1}, and no label, as in d_{VC}, x_{+i}, X_{(1)}."""
        parts = [part for part in split(self.below, [","]) if part]
        is_marked = any(part[0].is_sign("+") or (len(part) == 1 and part[0].is_group(*v.BRACKETS)) for part in parts)
        if is_marked or any(node.kind == "prose" or node.font == v.UPRIGHT for node in self.below):
            return False
        is_word = all(node.kind == "name" and not node.tex for node in self.below)
        word = "".join(node.text for node in self.below)
        return not (is_word and (len(word) > 3 or word in v.LABELS)) and any(n.kind != "sign" for n in self.below)

    @property
    def is_rademacher(self) -> bool:
        return self.text == "Rad" or (self.text == "R" and self.font == r"\mathfrak")


def take_letter(cursor: Cursor) -> Letter | None:
    """Takes the letter that is next, if one is."""
    node, start = cursor.peek(), cursor.index
    if node.kind == "name":
        return with_scripts(cursor, Letter(cursor.take(), node.font if node.font in v.FONTS else ""))
    if not (node.among(v.ADORNMENTS) or node.is_group("{")):
        return None
    cursor.take()
    letter = lone_letter(cursor.source, node.children if node.kind == "group" else cursor.argument())
    if letter is None or letter.power:
        cursor.index = start
        return None
    if node.among(v.FONTS):
        letter.font = node.text
    elif node.among(v.ACCENTS):
        letter.accents.append(node.text)
    return with_scripts(cursor, letter)


def lone_letter(source: Source, nodes: list[Node]) -> Letter | None:
    letter = take_letter(cursor := Cursor(source, nodes))
    return letter if cursor.is_at_end else None


def with_scripts(cursor: Cursor, letter: Letter) -> Letter:
    while True:
        sign = cursor.peek()
        if sign.is_sign("'"):
            letter.marks.append(cursor.take().text)
        elif not cursor.is_at_script or (sign.text == "^" and letter.power) or cursor.after_transpose():
            return letter
        elif sign.text == "^":
            _place_superscript(cursor.source, letter, unbraced(cursor.script()))
        elif letter.below:
            raise cursor.source.error("a second subscript. Put both in one pair of braces.", sign.start)
        else:
            letter.below = unbraced(cursor.script())


def _place_superscript(source: Source, letter: Letter, content: list[Node]) -> None:
    while content and content[0].among(v.MARKS) and (len(content) == 1 or content[0].text not in "+-"):
        letter.marks.append(content[0].text)
        content = content[1:]
    is_bracketed = len(content) == 1 and content[0].is_group("(", "[")
    if letter.text == "e" or not content:
        letter.power = content
    elif _is_label(content):
        if len(content) > 1:
            source.warn(content[0].start, content[-1].end, "is read as a label, not as a power.")
        letter.label = content
    elif is_bracketed and [node.kind for node in content[0].children] in _UPPER_INDICES:
        source.warn(letter.base.start, content[0].end + 1, "is read as one symbol with an index, not as a power.")
        letter.label, letter.upper_index = content, content[0].children
    else:
        letter.power = content


def _is_label(content: list[Node]) -> bool:
    r"""Whether a superscript is a word, such as `opt`, or opens with one and is no formula, as `\mathrm{UCB}_1`."""
    first = content[0]
    if "".join(node.text.lstrip("\\") for node in content if node.kind != "group") in v.LABELS - {"in"}:
        return True
    is_upright = first.font == v.UPRIGHT and first.text not in v.KNOWN_NAMES
    if not (first.kind == "prose" or (is_upright and (len(first.text) > 1 or first.text.isupper()))):
        return False
    # A word in small letters is a function if an argument follows, as in n^{rank(A)}.
    is_applied = first.text.islower() and len(content) > 1 and not content[1].is_sign("_", ",")
    return not is_applied and all(node.kind != "sign" or node.is_sign("_", ",") for node in content)


def bound_letters(source: Source, below: list[Node]) -> list[list[Node]]:
    r"""The variables that the subscript of an operator brings in, as in `i, j`, `h \in H` or `1 \le i < j \le n`."""
    found: dict[str, list[Node]] = {}
    lists_values = False
    for clause in split(split(unbraced(below), [":", "|"])[0], [",", "\\\\"]):
        sides = split(clause, v.RELATIONS)
        # The n of i = 1, ..., n is a value.
        is_value = lists_values and len(sides) == 1
        lists_values = is_value or holds(clause, ["="])
        if is_value or any(names_in(clause) & names_in(letter) for letter in found.values()):
            continue
        lone = [side for side in (sides[1:-1] or sides) if lone_letter(source, side)]
        indices = [side for side in lone[1:] if len(sides) > 2 and side[0].text in "ijkl"]
        first = [[node] for node in descend(sides[0]) if node.kind == "name"][:1] if not found else []
        is_enclosed = bool(first) and sides[0][0].is_group("|", r"\|")
        found |= {key_of(side): side for side in (first if is_enclosed else [*lone[:1], *indices])}
    return list(found.values())


def is_minus_one(nodes: list[Node]) -> bool:
    return [node.text for node in nodes] == ["-", "1"]


def is_sum(nodes: list[Node]) -> bool:
    return any(node.is_sign("+", "-") and not nodes[i].is_sign("^", "_") for i, node in enumerate(nodes[1:]))


def is_one_thing(source: Source, nodes: list[Node]) -> bool:
    """Whether these are one letter or number, so that brackets round them can only mark an argument."""
    if letter := lone_letter(source, nodes):
        return not letter.power
    return len(nodes) == 1 and (nodes[0].kind == "number" or nodes[0].is_sign(r"\cdot"))


def has_several_arguments(bracket: Node) -> bool:
    return holds(unbraced(bracket.children), _SEPARATES_ARGUMENTS)


def is_argument(source: Source, bracket: Node) -> bool:
    """Whether what these brackets hold cannot be a factor."""
    return has_several_arguments(bracket) or is_one_thing(source, bracket.children)


def letter_uses(source: Source, nodes: list[Node]) -> Iterator[tuple[str, bool]]:
    """The key of each letter that surely stands for a number (False) or surely for a function (True)."""
    cursor = Cursor(source, nodes)
    while not cursor.is_at_end:
        letter = take_letter(cursor) if cursor.peek().kind != "group" else None
        if letter is None:
            node = cursor.take()
            if node.is_sign("_"):
                cursor.take()
            elif node.children and not (node.text == "|" and is_one_thing(source, node.children)):
                yield from letter_uses(source, node.children)
            continue
        yield from letter_uses(source, letter.power)
        if letter.base.is_operator:
            continue
        if not cursor.bracket().is_group(*v.BRACKETS):
            yield letter.key, False
        elif is_argument(source, cursor.bracket()):
            yield letter.key, True
            cursor.take()
