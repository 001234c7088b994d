"""Reads nodes from left to right, taking arguments and scripts as TeX does."""

from __future__ import annotations

from dataclasses import dataclass

from symbounds.reading import vocabulary as v
from symbounds.reading.scanning.nodes import Node, Source, at, unbraced

_TAKES_ARGUMENTS = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1} | dict.fromkeys(v.ADORNMENTS, 1)


@dataclass
class Cursor:
    """`index` is the place of the next node, and `start` that of the first one of the operand being read."""

    source: Source
    nodes: list[Node]
    index: int = 0
    start: int = 0

    @property
    def is_at_end(self) -> bool:
        return self.index >= len(self.nodes)

    @property
    def taken(self) -> list[Node]:
        return self.nodes[self.start : self.index]

    def warn(self, how: str) -> None:
        self.source.warn(self.nodes[self.start].start, self.nodes[self.index - 1].end, how)

    def peek(self, ahead: int = 0) -> Node:
        return at(self.nodes, self.index + ahead)

    def bracket(self, ahead: int = 0) -> Node:
        """As `peek`, but sees through braces that only stand round a pair of brackets."""
        inside = unbraced([self.peek(ahead)])
        return inside[0] if len(inside) == 1 and inside[0].is_group(*v.BRACKETS) else self.peek(ahead)

    def take(self) -> Node:
        self.index += 1
        return self.peek(-1)

    def take_to(self, end: int) -> list[Node]:
        nodes, self.index = self.nodes[self.index : end], end
        return nodes

    def argument(self) -> list[Node]:
        """Takes the argument of a command or a script sign."""
        is_index = self.peek().is_group("(") and self.peek(-1).is_sign("_") and not self.source.latex
        if (is_index or self.peek().is_group("{")) and self.peek().children:
            return self.take().children
        start, due = self.index, 1
        while due:
            node = self.take()
            if node.kind == "nothing" or node.among(v.RELATIONS) or (node.is_group("{") and not node.children):
                owner = next(node for node in reversed(self.nodes[:start]) if node.kind == "sign")
                raise self.source.error(f"`{self.source.written([owner])}` lacks an argument.", owner.start)
            due += (_TAKES_ARGUMENTS.get(node.text, 0) if node.kind == "sign" else 0) - 1
        return self.nodes[start : self.index]

    @property
    def is_at_script(self) -> bool:
        """In plain text `^` is an operator, unless a Unicode superscript put it there. So is `**` everywhere."""
        node = self.peek()
        if node.is_sign("^"):
            return self.source.text[node.start] != "*" and (self.source.latex or self.peek(1).is_group("{"))
        return node.is_sign("_")

    def script(self) -> list[Node]:
        """Takes a `_` or a `^`, and gives its argument."""
        sign, first, second = self.take(), self.peek(), self.peek(1)
        if sign.is_sign("^") and first.is_sign("-") and second.kind in ("number", "name", "group") and not second.gap:
            self.source.warn(sign.start, second.end, "is read as one exponent. LaTeX needs braces round it.")
            return self.take_to(self.index + 2)
        if self.source.latex and first.kind == "number" and len(first.text) > 1:
            how = "is read as one number, though LaTeX would take only its first digit."
            self.source.warn(sign.start, first.end, how)
        return self.argument()

    def scripts(self) -> tuple[list[Node], list[Node]]:
        """Takes a subscript and a superscript, in either order. One that is absent is empty."""
        found: dict[str, list[Node]] = {}
        while (sign := self.peek()).is_sign("_", "^") and sign.text not in found:
            found[sign.text] = self.script()
        return found.get("_", []), found.get("^", [])

    def after_transpose(self) -> list[Node]:
        r"""The b of `a^\top b`, if its `^` is next. An italic T will do before a bold letter. Nothing is taken."""
        mark, *more = unbraced([self.peek(1)]) or [self.peek()]
        is_bold = r"\mathbf" in (self.peek(2).font, self.peek(2).text)
        is_transpose = mark.is_sign(r"\top") or (mark.text == "T" and (mark.font == v.UPRIGHT or is_bold))
        if more or not (is_transpose and self.peek().is_sign("^")):
            return []
        ahead = Cursor(self.source, self.nodes[self.index + 2 :])
        while _may_be_vector(ahead.peek()) or (ahead.index and ahead.peek().is_sign("'")):
            ahead.take()
            ahead.scripts()
        return ahead.taken

    def term_end(self, start: int) -> int:
        """The place of the first sign from `start` on that ends a term of a sum."""
        for index in range(start, len(self.nodes)):
            node = self.nodes[index]
            is_added = node.is_sign("+", "-") and index > start and not self.nodes[index - 1].among(v.OPERATORS)
            if is_added or node.among(v.SEPARATORS):
                return index
        return len(self.nodes)


def _may_be_vector(node: Node) -> bool:
    return node.kind == "name" or node.is_group("{", *v.BRACKETS) or node.among(v.ADORNMENTS) or node.is_sign(r"\nabla")
