"""A display as chains of sides and signs, and the remarks beside them. The reader cuts its rows."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, groupby, pairwise, zip_longest

from symbounds.auditing.source.tokens import UNKNOWN, Kind, Stream, Token, joined, spellings, stripped
from symbounds.auditing.structure.document import Document, Formula
from symbounds.expr.errors import SymboundsError
from symbounds.reading import vocabulary as v
from symbounds.reading.grouping.brackets import grouped
from symbounds.reading.grouping.rows import ROW, cut, trimmed
from symbounds.reading.scanning.nodes import TIGHT, Node, Source, at, holds, names_in, split, unbraced
from symbounds.reading.scanning.scanner import scan

MOST_TOKENS = 10_000

# Relations that the reader does not know still end a side.
_FOREIGN = r"\notin \subset \subseteq \supset \supseteq \subsetneq \prec \succ \nleq \ngeq \nless \ngtr \mapsto \gets"
SIGNS = v.RELATIONS | {*_FOREIGN.split(), r"\leftarrow", r"\perp", r"\lessgtr", r"\not"}
_NUMBERED_ROWS = re.compile(r"\\begin\{(?:align|alignat|flalign|gather|eqnarray|IEEEeqnarray)\*?\}")
_ASIDES = (r"\intertext", r"\shortintertext", r"\footnote", r"\tag")
_LABELS = (r"\label", r"\tag", r"\eqno")
_SPOKEN = {r"\forall": "for all", r"\exists": "for some", r"\because": "since", r"\quad": "", "&": ""}
_DOLLARS = re.compile(r"\$|\\[()]")
_REFERENCE = re.compile(r"\\(?:\w*ref|cite\w*)\s*\{(.*?)\}")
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
    """It starts in `formula`. There is one more side than there are signs, and a side of unclear extent is None.

    `logic` is the arrow before it, and `is_implied` says that an arrow stands before or after it.
    """

    formula: Formula
    sides: list[str | None]
    signs: list[Sign]
    logic: str = ""
    is_implied: bool = False

    @property
    def is_chain(self) -> bool:
        return len(self.signs) > 1

    def link(self, index: int) -> str:
        left, right = self.sides[index : index + 2]
        return f"{left} {self.signs[index].text} {right}" if left and right else ""

    def takes_up(self, other: Statement, is_adjacent: bool) -> bool:
        """Joins on the first statement of the next display, if a sign at the break says that it continues this."""
        end, start = self.sides[-1], other.sides[0]
        is_broken_side = re.match(r"[-+]|\\(?:cdot|times)\b", start or "") or re.search(r"(?:[-+]|\\cdot)$", end or "")
        if other.logic or not (start == "" or (is_adjacent and (end == "" or is_broken_side))):
            return False
        if end == start == "" and self.signs and other.signs:
            # The sign is repeated, and counts in the later display.
            other.signs[0].directives[:0] = self.signs.pop().directives
            self.sides.pop()
        else:
            self.sides[-1] = None if None in (end, start) or (end and start) else end or start
        self.sides += other.sides[1:]
        self.signs += other.signs
        return True


def displays_of(document: Document) -> dict[Formula, Display]:
    """A statement that runs over several displays is among those of each."""
    displays: dict[Formula, Display] = {}
    last: Display | None = None
    for formula in (formula for formula in document.formulas if formula.is_display):
        display = displays[formula] = Display(formula)
        if last and last.statements and display.statements and last.formula.block is formula.block:
            is_adjacent = last.formula.order == formula.order - 1 and not formula.skipped + formula.lead
            if last.statements[-1].takes_up(display.statements[0], is_adjacent):
                display.statements[0] = last.statements[-1]
        last = display
    return displays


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


class Display:
    """Its `statements` and `asides`. `loose` holds the directives that no sign follows, and the faults."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.statements: list[Statement] = []
        self.asides: list[Aside] = []
        self.loose = [token for token in formula.tokens if token.kind is Kind.FAULT]
        self._signs: dict[int, Sign] = {}
        self._labels: list[tuple[int, str]] = []
        if len(formula.tokens) > MOST_TOKENS:
            self.loose = [formula.opener.fault(f"this display is past the limit of {MOST_TOKENS:,} tokens")]
        try:
            if not self.loose:
                self._split()
                return
        except SymboundsError as error:
            self.loose = [formula.opener.fault(f"in this display, {str(error).rstrip('.')}")]
        # What is left of a broken formula is not the author's.
        self.statements, self.asides = [], []
        self.loose += [token for token in formula.tokens if token.kind is Kind.DIRECTIVE]

    def _split(self) -> None:
        self._tokens = self._without_asides()
        parts = spellings(self._tokens)
        self._starts = [0, *accumulate(map(len, parts))]
        # Several spaces in a row set a remark apart. The text keeps its length.
        text = _WIDE_SPACE.sub(lambda found: r"\quad".ljust(len(found[0])), "".join(parts))
        self._source = Source(text, latex=True, is_lenient=True)
        nodes = grouped(self._source, scan(self._source))
        self._cut = cut(self._source, nodes)
        self._add_statements(self._cut.formula)
        for remark in self._cut.remarks:
            self._add_remark(remark)
        positions = sorted(self._signs)
        for token, start in zip(self._tokens, self._starts, strict=False):
            if token.kind is Kind.DIRECTIVE:
                following = positions[bisect_left(positions, start) :]
                (self._signs[following[0]].directives if following else self.loose).append(token)
        self._place_labels(positions, [node.start for node in nodes if node.is_sign(ROW)])
        for index in (self._index(node) for node in nodes if node.kind == "unclosed"):
            if any(v.SIGNS.get(token.text) in SIGNS for token in self._tokens[index:]):
                message = "this bracket is never closed, so the rest of the display is not audited"
                self.loose.append(self._tokens[index].fault(message))

    def _without_asides(self) -> list[Token]:
        """Labels, tags and the words between rows are no part of any formula."""
        kept: list[Token] = []
        stream = Stream(self.formula.tokens)
        if self.formula.opener.text.startswith((r"\begin{alignat", r"\begin{IEEEeqnarray", r"\begin{empheq")):
            stream.optional(), stream.argument()
        for token in stream:
            if token.text not in (*_ASIDES, *_LABELS) or token.is_message:
                kept.append(token)
                continue
            stream.accept("*")
            argument = list(stream) if token.text == r"\eqno" else stream.argument()
            kept += [part for part in argument if part.is_message]
            if token.text in _LABELS:
                self._labels.append((len(kept), joined(argument).strip("() ")))
            if token.text in _ASIDES:
                self._add_asides(token, *_DOLLARS.split(joined(argument)))
            if token.text.endswith("intertext"):
                kept.append(token.beside(ROW))
        return kept

    def _index(self, node: Node) -> int:
        """That of the token in which it starts."""
        return min(bisect_right(self._starts, node.start), len(self._tokens)) - 1

    def _add_statements(self, nodes: list[Node]) -> None:
        for index, (logic, part) in enumerate(_clauses(nodes)):
            sides = [self._side(side) for side in split(part, SIGNS)]
            signs = [self._sign(node) for node in part if node.among(SIGNS)]
            if logic and index:
                self.statements[-1].is_implied = True
            self.statements.append(Statement(self.formula, sides, signs, logic, is_implied=bool(logic)))

    def _side(self, nodes: list[Node]) -> str | None:
        is_clear = not any(node.start in self._cut.unclear or node.kind in ("fault", "unclosed") for node in nodes)
        return _written(self._source, nodes) if is_clear else None

    def _sign(self, node: Node) -> Sign:
        written, note = self._source.text[node.start : node.end], self._source.notes.get(node.start, "").strip("{} ")
        text = "=:" if written in ("=:", r"\eqqcolon") else written if written in (r"\equiv", r"\preceq") else node.text
        sign = self._signs[node.start] = Sign(text, self._tokens[self._index(node)], self.formula, note)
        self._add_asides(sign.token, *_DOLLARS.split(note if re.search(r"\$|\\text|ref\{", note) else f"${note}$"))
        return sign

    def _add_asides(self, token: Token, *parts: str) -> None:
        """The parts are words and formulas by turns."""
        for prose, formula in zip_longest(parts[::2], parts[1::2], fillvalue=""):
            references = _REFERENCE.findall(prose + formula)
            said = re.findall(r"[^\W\d_]+", re.sub(r"\\[A-Za-z]+", " ", _REFERENCE.sub(" ", prose)).lower())
            if said or formula.strip() or references:
                self.asides.append(Aside(token, said, "" if references else formula.strip(), references))

    def _add_remark(self, nodes: list[Node]) -> None:
        """A chain among its formulas is audited too."""
        nodes = trimmed(nodes)
        nodes = nodes[0].children if len(nodes) == 1 and nodes[0].is_group("(", "[", "{") else nodes

        def is_word(node: Node) -> bool:
            is_name = node.kind == "name" and len(node.text) > 2 and node.font == v.UPRIGHT and not holds(nodes, SIGNS)
            return is_name or node.kind == "prose" or node.among(_SPOKEN)

        prose = ""
        for are_words, run in groupby(nodes, is_word):
            if are_words:
                prose += " " + " ".join(_SPOKEN.get(node.text, node.text) for node in run)
            elif formula := trimmed(list(run)):
                if is_chain := _is_chain(formula):
                    self._add_statements(formula)
                text = "" if is_chain else _written(self._source, formula)
                self._add_asides(self._tokens[self._index(formula[0])], prose, text)
                prose = ""
        if nodes:
            self._add_asides(self._tokens[self._index(nodes[-1])], prose)

    def _place_labels(self, positions: list[int], breaks: list[int]) -> None:
        """On a row of `align` a label names that row's links, and elsewhere all of them."""
        text = self.formula.opener.text + self._source.text
        breaks = breaks if _NUMBERED_ROWS.search(text) and not re.search(r"\\begin\{(split|aligned)", text) else []
        for index, label in self._labels:
            start = self._starts[index]
            named = [position for position in positions if bisect_right(breaks, position) == bisect_left(breaks, start)]
            for position in named or positions[: bisect_left(positions, start)][-1:]:
                self._signs[position].labels.append(label)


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
