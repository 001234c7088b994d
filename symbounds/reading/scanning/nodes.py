"""What the stages of reading pass along: the text with its warnings, and its tokens grouped by their brackets."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import sympy as sp

from symbounds.expr.errors import LimitError, ParseError, Undefined

MOST_NESTING = 50
TIGHT, SPACED, SET_APART = range(3)


@dataclass
class Source:
    text: str
    latex: bool
    warnings: list[str] = field(default_factory=list)
    # What is written above a relation sign, by the sign's position.
    notes: dict[int, str] = field(default_factory=dict)
    # A draft's display is cut into links even if a part of it cannot be read.
    is_lenient: bool = False
    # Those of e, E and pi that are symbols here, and not constants; and |H| if that is an absolute value.
    variables: frozenset[str] = frozenset()
    # The letters that have their conventional meaning, such as Phi for the normal distribution function.
    conventions: Container[str] = ()
    functions: Container[str] = ()
    # The letters that a "where" clause defines as functions.
    defined: Container[str] = ()
    log_base: sp.Expr = sp.E

    @property
    def typeset(self) -> bool:
        """Whether a paper's habits hold, such as R(h) for a quantity: in LaTeX, and in text with Unicode signs."""
        return self.latex or not self.text.isascii()

    def error(self, cause: str, position: int | None) -> ParseError:
        return ParseError(cause, self.text, position)

    @contextmanager
    def pointing_at(self, position: int) -> Iterator[None]:
        """Gives this place to an error that has none, and to a constant with no value."""
        try:
            yield
        except Undefined as cause:
            raise self.error(f"this is undefined: {cause}.", position) from None
        except ParseError as error:
            raise self.error(error.cause, position if error.position is None else error.position) from None

    def written(self, nodes: Sequence[Node]) -> str:
        return " ".join(self.text[nodes[0].start : nodes[-1].end].split())

    def fail(self, error: ParseError, kind: str = "fault") -> Node:
        """Raises the error, or if lenient gives a node that marks its place."""
        if not self.is_lenient:
            raise error from None
        return Node(kind, error.cause, error.position or 0, error.position or 0)

    def warn(self, start: int, end: int, how: str) -> None:
        shown = " ".join(self.text[start:end].split())
        self.warnings.append(f"`{shown if len(shown) <= 80 else shown[:77] + '...'}` {how}")


@dataclass
class Node:
    """A token, or a pair of brackets with what they hold.

    `kind` is "number", "name", "sign", "prose" or "group". A group's `text` is its opening bracket.
    """

    kind: str
    text: str
    start: int
    end: int
    gap: int = TIGHT
    tex: str = ""
    font: str = ""
    doubt: str = ""
    children: list[Node] = field(default_factory=list)
    closer: str = ""
    depth: int = 0
    # Whether a name was set by \operatorname, so that what follows it is its argument.
    is_operator: bool = False

    def is_sign(self, *texts: str) -> bool:
        return self.kind == "sign" and self.text in texts

    def among(self, texts: Container[str]) -> bool:
        return self.kind == "sign" and self.text in texts

    def is_group(self, *openers: str) -> bool:
        return self.kind == "group" and self.text in openers


NOTHING = Node("nothing", "", 0, 0)


def at(nodes: Sequence[Node], index: int) -> Node:
    return nodes[index] if 0 <= index < len(nodes) else NOTHING


def group(opener: Node, children: list[Node], closer: Node) -> Node:
    depth = 1 + max((child.depth for child in children), default=0)
    if depth > MOST_NESTING:
        raise too_deep()
    return Node("group", opener.text, opener.start, closer.end, opener.gap, "", "", "", children, closer.text, depth)


def enclosed(nodes: list[Node], opener: str = "{", closer: str = "}") -> Node:
    """Brackets that the text leaves implicit."""
    start, end = nodes[0].start, nodes[-1].end
    return group(Node("sign", opener, start, start, nodes[0].gap), nodes, Node("sign", closer, end, end))


def unbraced(nodes: list[Node]) -> list[Node]:
    while len(nodes) == 1 and nodes[0].is_group("{"):
        nodes = nodes[0].children
    return nodes


def descend(nodes: Sequence[Node]) -> Iterator[Node]:
    stack = list(reversed(nodes))
    while stack:
        yield (node := stack.pop())
        stack.extend(reversed(node.children))


def names_in(nodes: Sequence[Node]) -> frozenset[str]:
    return frozenset(node.text for node in descend(nodes) if node.kind == "name")


def split(nodes: Sequence[Node], signs: Container[str]) -> list[list[Node]]:
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if node.among(signs):
            parts.append([])
        else:
            parts[-1].append(node)
    return parts


def holds(nodes: Sequence[Node], signs: Container[str]) -> bool:
    return any(node.among(signs) for node in nodes)


def too_deep() -> LimitError:
    return LimitError(f"the formula is past the limit on nesting, {MOST_NESTING} levels. Give a part of it a name.")
