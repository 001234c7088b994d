r"""The sets that may follow `\in`: intervals, ranges of integers, and the number systems."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import sympy as sp

from symbounds.expr.domain import is_integer, is_real
from symbounds.expr.rebuild import build
from symbounds.reading.parsing.cursor import Cursor
from symbounds.reading.scanning.nodes import Node, Source, descend, split

_SIGNS = {"": "", "+": ">", "++": ">", "*": "!=", ">0": ">", r"\ge0": ">=", "0": ">=", "0+": ">=", "+0": ">=",
          "-": "<", "<0": "<", r"\le0": "<=", r"\ge1": ">"}  # fmt: skip
_NAMES = {"R": "R", "Z": "Z", "N": "N", "Reals": "R", "Integers": "Z", "Naturals": "N", "reals": "R", "integers": "Z"}


@dataclass(frozen=True)
class Members:
    """A set: each of its `bounds` is the sign and the right side of a relation that its members satisfy."""

    bounds: tuple[tuple[str, sp.Expr], ...] = ()
    integer: bool = False
    unbounded: bool = False

    def conditions(self, x: sp.Expr) -> list[sp.Basic]:
        relations = [build(sp.Rel.ValidRelationOperator[sign], x, end) for sign, end in self.bounds]
        return [is_real(x)] * self.unbounded + [is_integer(x)] * self.integer + relations


def set_of(source: Source, nodes: list[Node], number: Callable[[list[Node]], sp.Expr]) -> Members | None:
    """The set that these nodes name, if it is one of numbers. `number` reads an end."""
    node, parts = nodes[0], split(nodes[0].children, [","])
    if node.kind == "set":
        return _number_system(node.text, node.tex)
    if node.kind == "name" and node.text in _NAMES:
        below, above = (cursor := Cursor(source, nodes, 1)).scripts()
        marks = "".join(n.text for n in descend([*below, *above, *nodes[cursor.index :]]) if not n.is_group("{"))
        if marks not in _SIGNS:
            return None
        members = _number_system(_NAMES[node.text], _SIGNS[marks])
        return replace(members, unbounded=not members.bounds)
    if node.is_group("(", "[") and len(parts) == 2:
        members = _interval(node.text + node.closer, *map(number, parts))
    elif node.is_group("[") and len(parts) == 1:
        members = _interval("{}", sp.S.One, number(parts[0]))
    elif node.is_group("{", r"\{") and _counts_up(parts):
        members = _interval("{}", number(parts[0]), sp.oo if parts[-1][0].is_sign(r"\dots") else number(parts[-1]))
    else:
        return None
    if len(nodes) > 1:
        raise source.error("a set stands where one number is needed.", node.start)
    return members


def _interval(brackets: str, lo: sp.Expr, hi: sp.Expr) -> Members:
    """`brackets` is such as "(]", or "{}" for the integers from `lo` to `hi`."""
    ends = ((">" if brackets[0] == "(" else ">=", lo), ("<" if brackets[1] == ")" else "<=", hi))
    bounds = tuple(end for end, none in zip(ends, (-sp.oo, sp.oo), strict=True) if end[1] != none)
    return Members(bounds, brackets == "{}", len(bounds) < 2 and brackets != "{}")


def _number_system(letter: str, sign: str) -> Members:
    """The naturals start at 1 unless the sign says otherwise."""
    sign = ">" if letter == "N" and sign in ("", "!=") else sign
    if letter in ("N", "Z") and sign == ">":
        return Members(((">=", sp.S.One),), integer=True)
    return Members(((sign, sp.S.Zero),) if sign else (), letter in ("N", "Z"), letter == "R" and not sign)


def _counts_up(parts: list[list[Node]]) -> bool:
    r"""As in {0, 1}, {1, 2, 3, \dots} and {1, \dots, n}."""
    texts = ["".join(node.text for node in part) for part in parts]
    listed = texts[: texts.index(r"\dots")] if r"\dots" in texts[-2:] else texts
    if not listed or not all(text.isdigit() and len(text) < 10 for text in listed) or not all(parts):
        return False
    return [int(text) - int(listed[0]) for text in listed] == list(range(len(listed)))
