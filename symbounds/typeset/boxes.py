"""How a node of a layout is set: as pieces of LaTeX that know about how wide they are and where a line may break."""

from __future__ import annotations

import copy
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import sympy as sp

from symbounds.expr.functions import FUNCTIONS
from symbounds.expr.spelling import default_spelling
from symbounds.expr.symbols import canonical_name
from symbounds.expr.terms.quantities import Quantity

# How tightly a node holds together. It needs brackets as a part of one that holds as tightly.
SUM, PRODUCT, POWER, ATOM = range(4)
# Where a node stands: on the line, inside a fraction, or in a subscript or superscript.
DISPLAY, SMALL, SCRIPT = range(3)
# What each enclosing bracket adds to the cost of a break.
_IN_BRACKETS = 3

_CONTROL_WORD_AT_END = re.compile(r"\\[A-Za-z]+$")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\?.")
_SILENT = re.compile(r"[\s{}]|\\(math.*|text|operatorname|(wide)?(hat|tilde)|bar|overline|left|right)")
# What stands under an operator in LaTeX that the user typed. It is set small, and partly shares the operator's width.
_LIMIT, _LIMIT_SIZE = re.compile(r"\\(?:sup|inf|max|min|sum|prod)_(\{(?:[^{}]|\{[^{}]*\})*\}|\w)"), 0.4
_WORDS = ["log", "max", "min", "sup", "inf", "Pr"]
_WORDS += [function.latex[1:] for function in FUNCTIONS.values() if function.bare and function.latex[1:].isalpha()]
_WIDTHS = (
    dict.fromkeys("()[]|!,.'il", 0.39)
    | dict.fromkeys("0123456789/", 0.5)
    | dict.fromkeys(("m", "w", "W", "M", r"\infty", r"\quad"), 1.0)
    | dict.fromkeys(("+", "-", r"\times"), 1.23)
    | dict.fromkeys(("<", ">", "=", r"\le", r"\ge", r"\ne", r"\sim", r"\in"), 1.34)
    | {"\\" + word: 0.5 * len(word) + 0.2 for word in _WORDS}
    | {r"\,": 0.17, r"\cdot": 0.73, r"\implies": 2.8, "_": -0.1, "^": -0.1}
)


class Piece(NamedTuple):
    """Unbreakable LaTeX, `width` ems wide. A break before it has a `cost`, and then the line opens with `lead`."""

    tex: str
    width: float
    cost: float = math.inf
    lead: str = ""


@dataclass(frozen=True)
class Box:
    """Pieces in a row. It is `tall` if ordinary brackets are too small for it."""

    pieces: tuple[Piece, ...] = ()
    tall: bool = False

    def __add__(self, other: Box) -> Box:
        return Box(self.pieces + other.pieces, self.tall or other.tall)

    @property
    def width(self) -> float:
        return sum(piece.width for piece in self.pieces)

    @property
    def tex(self) -> str:
        return spaced(piece.tex for piece in self.pieces)

    def breakable(self, cost: float, lead: str = "") -> Box:
        """This box, with a break allowed before it."""
        return Box((self.pieces[0]._replace(cost=cost, lead=lead), *self.pieces[1:]), self.tall)

    def nested(self, extra_cost: float) -> Box:
        return Box(tuple(piece._replace(cost=piece.cost + extra_cost) for piece in self.pieces), self.tall)


def spaced(parts: Iterable[str]) -> str:
    """LaTeX in a row, with a space where a command would run into a letter."""
    joined = [""]
    for part in parts:
        joined.append(" " + part if part[:1].isalnum() and _CONTROL_WORD_AT_END.search(joined[-1]) else part)
    return "".join(joined)


def box(tex: str, width: float | None = None, tall: bool = False) -> Box:
    if width is None:
        limits = _LIMIT.findall(tex)
        width, tall = _width(tex) - (1 - _LIMIT_SIZE) * _width("".join(limits)), tall or bool(limits)
    return Box((Piece(tex, width),), tall)


def _width(tex: str) -> float:
    tokens = [token for token in _TOKEN.findall(tex) if not _SILENT.fullmatch(token)]
    return sum(_WIDTHS.get(token, 0.85 if token.lstrip("\\")[:1].isupper() else 0.57) for token in tokens)


@dataclass(frozen=True)
class Style:
    """How LaTeX is set: `style(node)` does it. `room` is the widest, in ems, that an unbreakable part may be."""

    spellings: Mapping[str, str]
    log: str = "ln"
    room: float = math.inf
    size: int = DISPLAY
    # A part may be tried in several styles, which without this would take time exponential in its depth.
    _done: dict[tuple[Node, float, int], Box] = field(default_factory=dict)

    def __call__(self, node: Node) -> Box:
        if (key := (node, self.room, self.size)) not in self._done:
            self._done[key] = node.latex(self)
        return self._done[key]

    def spell(self, symbol: sp.Symbol) -> str:
        own = symbol.tex if isinstance(symbol, Quantity) else self.spellings.get(canonical_name(symbol.name))
        return own or default_spelling(symbol.name)

    def small(self, node: Node, size: int = SMALL) -> Box:
        return replace(self, room=math.inf, size=max(size, self.size))(node)

    def fenced(self, node: Node | Box, left: str = "(", right: str = ")") -> Box:
        """In brackets of the right size. Those that may span lines have a fixed one."""
        inner = node if isinstance(node, Box) else self(node)
        tex, big = inner.tex, r"\bigg" if inner.tall else r"\big"
        if inner.width > self.room - 2:
            return box(f"{big}l{left}", 0.8) + inner.nested(_IN_BRACKETS) + box(f"{big}r{right}", 0.8)
        if inner.tall:
            return box(spaced([r"\left", left, tex, r"\right", right]), inner.width + 1.9, tall=True)
        if "|" in tex if left == "|" else "(" in tex and left in ("(", r"\{") and self.size < SCRIPT:
            return box(spaced([r"\bigl", left, tex, r"\bigr", right]), inner.width + 1.1)
        return box(spaced([left, tex, right]), inner.width + 0.9)

    def tight(self, node: Node) -> Box:
        """Ready for a superscript."""
        return self(node) if node.takes_script(self) else self.fenced(node)


class Node:
    """A `bulky` node is too large to stand on top of a fraction with other factors."""

    text: str
    binding = ATOM
    is_bulky = is_fraction = False

    def __str__(self) -> str:
        return self.text

    def within(self, binding: int) -> str:
        return f"({self})" if self.binding <= binding else self.text

    def spelt(self, text: str) -> Self:
        """The same in LaTeX, with other terminal text."""
        node = copy.copy(self)
        node.text = text
        return node

    def latex(self, style: Style) -> Box:
        raise NotImplementedError

    def as_factor(self, style: Style, is_last: bool, is_bare: bool) -> Box:
        """A factor shows where it ends, unless it is the last. If it `is_bare`, ln x needs no brackets."""
        return style.fenced(self) if self.binding <= PRODUCT else style(self)

    def takes_script(self, style: Style) -> bool:
        return False


def break_lines(whole: Box, width: float) -> list[str]:
    """The cheapest breaks that keep each line within `width` ems, or as near as can be."""
    pieces = whole.pieces
    # For each place where a line may start: the least cost of what comes before it, and the lines that have it.
    best: dict[int, tuple[float, list[Box]]] = {0: (0.0, [])}
    for end in (i for i in range(1, len(pieces) + 1) if i == len(pieces) or pieces[i].cost < math.inf):
        options: list[tuple[float, list[Box]]] = []
        for start, (cost, lines) in reversed(best.items()):
            line = box(pieces[start].lead) + Box(pieces[start:end])
            used = line.width
            if used > width and options:
                break
            badness = 1000 * (used - width) if used > width else (1 - used / width) ** 2
            options.append((cost + badness + (pieces[start].cost + 3 if start else 0), [*lines, line]))
        best[end] = min(options, key=lambda option: option[0])
    return [line.tex.strip().removeprefix(r"\quad ").removeprefix(r"\,") for line in best[len(pieces)][1]]
