"""A display as chains of sides and signs, and the remarks beside them. The reader cuts its rows."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise

from symbounds.auditing.source.tokens import UNKNOWN, Kind, Stream, Token, joined, spellings, stripped
from symbounds.auditing.structure.document import Formula
from symbounds.expr.errors import SymboundsError
from symbounds.reading import vocabulary as v
from symbounds.reading.grouping.brackets import grouped
from symbounds.reading.grouping.rows import ROW, Cut, cut, trimmed
from symbounds.reading.scanning.nodes import TIGHT, Node, Source, at, holds, names_in, split, unbraced
from symbounds.reading.scanning.scanner import scan

MOST_TOKENS = 10_000

# Relations that the reader does not know still end a side.
_FOREIGN = r"\notin \subset \subseteq \supset \supseteq \subsetneq \prec \succ \nleq \ngeq \nless \ngtr \mapsto \gets"
SIGNS = v.RELATIONS | {*_FOREIGN.split(), r"\leftarrow", r"\perp", r"\lessgtr", r"\not"}
_NUMBERED_ROWS = re.compile(r"\\begin\{(?:align|alignat|flalign|gather|eqnarray|IEEEeqnarray)\*?\}")
_ASIDES = (r"\intertext", r"\shortintertext", r"\footnote", r"\tag")
_WIDE_SPACE = re.compile(r"(?<!\\)(?:(?:\\[; ]\s*){3,}|[~ ]{2,}~[~ ]{3,}|\\hspace\*?\{[0-9][^{}]*\})")
_SIZE_BEFORE = re.compile(r"(?:\\m?left|\\[bB]igg?l?)\s*(?:\\\{\s*)?$")


@dataclass(eq=False)
class Sign:
    """`directives` stand between the sign before and this one. `note` is written above it."""

    text: str
    token: Token
    formula: Formula
    note: str = ""
    directives: list[Token] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Aside:
    """Words beside a formula, and the `text` of a formula after them, if there is one."""

    token: Token
    words: list[str]
    text: str = ""
    references: list[str] = field(default_factory=list)

    def is_about(self, sign: Sign, signs: list[Sign]) -> bool:
        """Words on a row are about its link. Those before or after all rows are about every link."""
        lines = [other.token.line for other in signs]
        row = max((line for line in lines if line <= self.token.line), default=None)
        return row in (None, sign.token.line) or (not self.references and row == lines[-1])


@dataclass(eq=False)
class Statement:
    """There is one more side than there are signs. A side is None where its extent is not clear.

    `logic` is the arrow before it, and `is_implied` says that an arrow stands before or after it.
    """

    sides: list[str | None]
    signs: list[Sign]
    logic: str = ""
    is_implied: bool = False

    @property
    def is_chain(self) -> bool:
        return len(self.signs) > 1

    def link(self, index: int) -> str | None:
        left, right = self.sides[index : index + 2]
        return f"{left} {self.signs[index].text} {right}" if left and right else None


@dataclass
class Display:
    """`loose` holds the directives that no sign follows, and the faults."""

    statements: list[Statement] = field(default_factory=list)
    asides: list[Aside] = field(default_factory=list)
    loose: list[Token] = field(default_factory=list)


def split_display(formula: Formula) -> Display:
    faults = [token for token in formula.tokens if token.kind is Kind.FAULT]
    if len(formula.tokens) > MOST_TOKENS:
        faults = [formula.opener.fault(f"this display is past the limit of {MOST_TOKENS:,} tokens")]
    try:
        if not faults:
            return _Splitter(formula).display
    except SymboundsError as error:
        faults = [formula.opener.fault(f"in this display, {str(error).rstrip('.')}")]
    # What is left of a broken formula is not the author's.
    return Display(loose=[*faults, *(token for token in formula.tokens if token.kind is Kind.DIRECTIVE)])


def continued(last: Statement, first: Statement, is_adjacent: bool) -> bool:
    """Joins a display's first statement to the last one of the display before, if a sign at the break says so."""
    end, start = last.sides[-1], first.sides[0]
    is_repeated = end == start == "" and bool(last.signs and first.signs)
    is_broken_side = bool(
        re.match(r"[-+]|\\(?:cdot|times)\b", start or "") or re.search(r"(?:[-+]|\\cdot)$", end or "")
    )
    if first.logic or not (start == "" or (is_adjacent and (end == "" or is_broken_side))):
        return False
    if is_repeated:
        first.signs[0].directives[:0] = last.signs.pop().directives
        last.sides.pop()
    elif end is None or start is None or (is_broken_side and end and start):
        last.sides[-1] = None
    else:
        last.sides[-1] = end or start
    last.sides += first.sides[1:]
    last.signs += first.signs
    return True


@lru_cache(maxsize=4096)
def sides_of(text: str) -> tuple[list[str], list[str]]:
    """The sides of a formula's outermost relations, and their signs, whether or not it can be read."""
    try:
        source = Source(text, latex=True, is_lenient=True)
        nodes = unbraced(trimmed(grouped(source, scan(source))))
    except SymboundsError:
        return [text], []
    return [_written(source, side) for side in split(nodes, SIGNS)], [node.text for node in nodes if node.among(SIGNS)]


def _written(source: Source, nodes: Sequence[Node]) -> str:
    """What the author wrote, less the layout between the nodes."""
    text, parts, end = source.text, [""], nodes[0].start if nodes else 0
    for node in nodes:
        start = max(node.start - 20, end if len(parts) > 1 else 0)
        size = _SIZE_BEFORE.search(text, start, node.start) if node.kind == "group" else None
        written = text[size.start() if size else max(node.start, end) : node.end]
        written = UNKNOWN if node.kind in ("fault", "unclosed") else written
        runs_on = written[:1].isalpha() and re.search(r"\\[A-Za-z]+$", parts[-1][-30:])
        is_set_apart = re.search(r"(?<!\\)\\[,;: ]|~", text[end : node.start])
        parts.append((r"\," if is_set_apart else " " * bool(node.gap != TIGHT or runs_on)) + written)
        end = max(end, node.end)
    return stripped(re.sub(r"\s+", " ", "".join(parts)))


class _Splitter:
    def __init__(self, formula: Formula) -> None:
        self.formula, self.display = formula, Display()
        self.labels: list[tuple[int, str]] = []
        self.tokens = self._without_asides(formula.tokens)
        parts = spellings(self.tokens)
        self.starts = [0, *accumulate(map(len, parts))]
        # Several spaces in a row set a remark apart. The text keeps its length.
        text = _WIDE_SPACE.sub(lambda found: r"\quad".ljust(len(found[0])), "".join(parts))
        self.source = Source(text, latex=True, is_lenient=True)
        self.signs: list[tuple[int, Sign]] = []
        nodes = grouped(self.source, scan(self.source))
        self.cut: Cut = cut(self.source, nodes)
        self._statements(self.cut.formula)
        for remark in self.cut.remarks:
            self._remark(remark)
        self.signs.sort(key=lambda pair: pair[0])
        self._place_directives()
        self._place_labels([node.start for node in nodes if node.is_sign(ROW)])
        for node in nodes:
            if node.kind == "unclosed" and any(
                v.SIGNS.get(t.text) in SIGNS for t in self.tokens[self._index(node.start) :]
            ):
                message = "this bracket is never closed, so the rest of the display is not audited"
                self.display.loose.append(self._token(node).fault(message))

    def _without_asides(self, tokens: list[Token]) -> list[Token]:
        """Labels, tags and the words between rows are no part of any formula."""
        kept: list[Token] = []
        stream = Stream(tokens)
        if self.formula.opener.text.startswith((r"\begin{alignat", r"\begin{IEEEeqnarray", r"\begin{empheq")):
            stream.optional(), stream.argument()
        for token in stream:
            if token.text not in (*_ASIDES, r"\label", r"\eqno") or token.is_message:
                kept.append(token)
                continue
            stream.accept("*")
            argument = list(stream) if token.text == r"\eqno" else stream.argument()
            kept += [part for part in argument if part.is_message]
            if token.text in (r"\label", r"\tag", r"\eqno"):
                self.labels.append((len(kept), joined(argument).strip("() ")))
            if token.text in _ASIDES:
                self._aside(token, joined(argument))
            if token.text.endswith("intertext"):
                kept.append(token.beside(ROW))
        return kept

    def _index(self, position: int) -> int:
        return min(bisect_right(self.starts, position), len(self.tokens)) - 1

    def _token(self, node: Node) -> Token:
        return self.tokens[self._index(node.start)]

    def _statements(self, nodes: list[Node]) -> None:
        last: Statement | None = None
        for logic, part in _clauses(nodes):
            sides = [self._side(side) for side in split(part, SIGNS)]
            signs = [self._sign(node) for node in part if node.among(SIGNS)]
            if logic and last:
                last.is_implied = True
            last = Statement(sides, signs, logic, is_implied=bool(logic))
            self.display.statements.append(last)

    def _side(self, nodes: list[Node]) -> str | None:
        is_clear = not any(node.start in self.cut.unclear or node.kind in ("fault", "unclosed") for node in nodes)
        return _written(self.source, nodes) if is_clear else None

    def _sign(self, node: Node) -> Sign:
        written = self.source.text[node.start : node.end]
        text = "=:" if written in ("=:", r"\eqqcolon") else written if written in (r"\equiv", r"\preceq") else node.text
        sign = Sign(text, self._token(node), self.formula, self.source.notes.get(node.start, "").strip("{} "))
        self.signs.append((node.start, sign))
        self._aside(
            sign.token, sign.note if "$" in sign.note or re.search(r"\\text|ref\{", sign.note) else f"${sign.note}$"
        )
        return sign

    def _aside(self, token: Token, text: str) -> None:
        """Words, with any formulas between dollars among them."""
        parts = [*re.split(r"\$|\\[()]", text), ""]
        for prose, formula in zip(parts[::2], parts[1::2], strict=False):
            self._add_aside(token, prose, formula)

    def _add_aside(self, token: Token, prose: str, formula: str) -> None:
        references = re.findall(r"\\(?:\w*ref|cite\w*)\s*\{(.*?)\}", prose + formula)
        said = re.findall(r"[^\W\d_]+", re.sub(r"\\(?:\w*ref|cite\w*)\s*\{.*?\}|\\[A-Za-z]+", " ", prose).lower())
        if said or formula.strip() or references:
            self.display.asides.append(Aside(token, said, "" if references else formula.strip(), references))

    def _remark(self, nodes: list[Node]) -> None:
        """A chain among its formulas is audited too."""
        prose, formula = "", []
        nodes = trimmed(nodes)
        nodes = nodes[0].children if len(nodes) == 1 and nodes[0].is_group("(", "[", "{") else nodes
        for node in [*nodes, Node("prose", "", 0, 0)]:
            is_word = node.kind == "name" and len(node.text) > 2 and node.font == v.UPRIGHT and not holds(nodes, SIGNS)
            if not (
                node.kind == "prose" or is_word or node.is_sign(r"\forall", r"\exists", r"\because", r"\quad", "&")
            ):
                formula.append(node)
                continue
            if formula := trimmed(formula):
                if _is_chain(formula):
                    self._statements(formula)
                self._add_aside(
                    self._token(formula[0]), prose, "" if _is_chain(formula) else _written(self.source, formula)
                )
                prose, formula = "", []
            prose += " " + {r"\forall": "for all", r"\exists": "for some", r"\because": "since"}.get(
                node.text, node.text
            )
        if nodes:
            self._add_aside(self._token(nodes[-1]), prose, "")

    def _place_directives(self) -> None:
        positions = [position for position, _ in self.signs]
        for token, start in zip(self.tokens, self.starts, strict=False):
            if token.kind is Kind.DIRECTIVE:
                index = bisect_right(positions, start - 1)
                (self.signs[index][1].directives if index < len(positions) else self.display.loose).append(token)

    def _place_labels(self, breaks: list[int]) -> None:
        """On a row of `align` a label names that row's links, and elsewhere all of them."""
        text = self.source.text
        by_row = _NUMBERED_ROWS.search(self.formula.opener.text + text) and not re.search(
            r"\\begin\{(split|aligned)", text
        )
        for index, label in self.labels:
            row = bisect_right(breaks, self.starts[index] - 1)
            named = [sign for position, sign in self.signs if not by_row or bisect_right(breaks, position) == row]
            for sign in named or [sign for position, sign in self.signs if position < self.starts[index]][-1:]:
                sign.labels.append(label)


def _clauses(nodes: list[Node]) -> Iterator[tuple[str, list[Node]]]:
    """Each statement, after the arrow that leads to it. A comma parts only two that have a relation each."""
    logic, start = "", 0
    last_sign = max((index for index, node in enumerate(nodes) if node.among(SIGNS)), default=-1)
    for index, node in enumerate(nodes):
        is_list = node.is_sign(",") and not (index < last_sign and holds(nodes[start:index], SIGNS))
        if (node.among(v.SEPARATORS) or node.is_sign(".")) and not is_list:
            if part := trimmed(nodes[start:index]):
                yield logic, part
                logic = ""
            logic, start = node.text if node.among(v.IMPLICATIONS) else logic, index + 1
    if part := trimmed(nodes[start:]):
        yield logic, part


def _is_chain(nodes: list[Node]) -> bool:
    """Unlike 0 < x < 1, a chain of claims has a letter on both sides of some sign."""
    sides = split(nodes, SIGNS)
    is_list = holds(nodes, v.SEPARATORS) or at(nodes, 0).among(SIGNS)
    return len(sides) > 2 and not is_list and any(names_in(a) & names_in(b) for a, b in pairwise(sides))
