"""A display's rows, columns and punctuation: what is the formula, and what only stands beside it."""

from __future__ import annotations

from dataclasses import dataclass, field

from symbounds.reading import vocabulary as v
from symbounds.reading.scanning.nodes import NOTHING, SET_APART, Node, Source, at, holds, names_in, split, unbraced

ROW = "\\\\"
CONTINUES = v.RELATIONS | v.OPERATORS | v.SEPARATORS

_GAPS = (r"\quad", "&")
_PUNCTUATION = (".", ",", ";", *_GAPS, ROW)
_LIST_GOES_ON = v.RELATIONS | {","}


@dataclass
class Cut:
    """The formula with its rows joined, and the remarks that stood beside it.

    `unclear` holds the starts of the nodes next to a break where the page does not say whether the formula goes on.
    """

    formula: list[Node] = field(default_factory=list)
    remarks: list[list[Node]] = field(default_factory=list)
    unclear: set[int] = field(default_factory=set)


def cut(source: Source, nodes: list[Node]) -> Cut:
    """A row that starts a statement of its own is joined by "and"."""
    result = Cut()
    formula, is_related, is_ended = result.formula, False, False
    for written in _by_column(split(unbraced(trimmed(nodes)), [ROW])):
        row = _without_remarks(trimmed(written), result.remarks, continues=bool(formula))
        if row and formula:
            _join(source, result, row, written, is_related, is_ended)
        if row:
            is_related |= holds(row, v.RELATIONS)
            is_ended = at(written, len(written) - 1).is_sign(",", ".", ";")
            formula += row
    return result


def _join(source: Source, result: Cut, row: list[Node], written: list[Node], is_related: bool, is_ended: bool) -> None:
    """Settles how a row follows the formula so far."""
    first, last = row[0], result.formula[-1]
    has_left_side = holds(written, ["&"]) and not written[0].is_sign(*_GAPS)
    may_be_new = is_related and holds(row, v.RELATIONS) and not last.among(CONTINUES)
    is_unclear = False
    if first.among(CONTINUES - v.SEPARATORS) and first.text == last.text:
        source.warn(last.start, first.end, "is read as one sign, repeated at the break.")
        result.formula.pop()
    elif may_be_new and (not first.among(CONTINUES) or (first.is_sign("-") and (has_left_side or is_ended))):
        result.formula.append(Node("sign", "and", first.start, first.start))
        is_unclear = not is_ended and holds(written[:2], [r"\quad"]) and not has_left_side
    elif first.among(CONTINUES) or last.among(CONTINUES):
        is_unclear = may_be_new and first.is_sign("-")
    elif is_related or holds(row, v.RELATIONS):
        source.warn(first.start, row[-1].end, "is read as a factor that continues the row before.")
        is_unclear = True
    else:
        source.fail(source.error("this row starts a second formula. Give one at a time.", first.start))
        is_unclear = True
    if is_unclear:
        result.unclear |= {last.start, first.start}


def _by_column(rows: list[list[Node]]) -> list[list[Node]]:
    """Where two chains stand side by side, the rows of the left one come first."""
    if not any(_starts_second_chain(split(row, ["&"])) for row in rows):
        return rows
    ends = [[i for i, node in enumerate(row) if node.is_sign("&")][1:2] or [len(row)] for row in rows]
    left = [row[:end] for row, (end,) in zip(rows, ends, strict=True)]
    return left + _by_column([row[end + 1 :] for row, (end,) in zip(rows, ends, strict=True)])


def _starts_second_chain(cells: list[list[Node]]) -> bool:
    left_side = trimmed(cells[2]) if len(cells) > 3 else []
    if not left_side or _is_wordy(left_side[0]) or left_side[0].among(v.RELATIONS):
        return False
    return at(cells[3], 0).among(v.RELATIONS) or left_side[-1].among(v.RELATIONS)


def trimmed(nodes: list[Node]) -> list[Node]:
    start, end = 0, len(nodes)
    while end and (
        nodes[end - 1].is_sign(*_PUNCTUATION) or (nodes[end - 1].is_group("{") and not nodes[end - 1].children)
    ):
        end -= 1
    while start < end and nodes[start].is_sign(*_GAPS, ROW, ","):
        start += 1
    return nodes[start:end]


def _is_wordy(node: Node) -> bool:
    if node.is_group("(", "["):
        return bool(node.children) and all(child.kind == "prose" for child in node.children[:1])
    return node.kind == "prose" or node.is_sign(r"\forall", r"\exists")


def _without_remarks(row: list[Node], remarks: list[list[Node]], continues: bool) -> list[Node]:
    if continues and _is_wordy(at(row, 0)) and not _goes_on(row, 0):
        remarks.append(row)
        return []
    start, last = 0, max((index for index, node in enumerate(row) if node.among(v.RELATIONS)), default=0)
    while _is_wordy(at(row, start)):
        end = next((index for index in range(start + 1, last) if _ends_preamble(row, index)), None)
        if end is None and row[start].kind == "sign":
            break
        end = start + 1 if end is None or row[start].text.endswith((",", ":")) else end
        remarks.append(row[start:end])
        start = end
        while at(row, start).is_sign(",", ":", *_GAPS):
            start += 1
    row = row[start:]
    remarks += [[node] for index, node in enumerate(row) if _is_interjection(row, index)]
    row = [node for index, node in enumerate(row) if not _is_interjection(row, index)]
    end = _start_of_remark(row, continues)
    if remark := trimmed(row[end:]):
        remarks.append(remark)
    kept = [node for node in trimmed(row[:end]) if not node.is_sign("&")]
    return _with_gaps_read(kept)


def _goes_on(row: list[Node], index: int) -> bool:
    """Whether the formula plainly continues after the node at `index`."""
    following = next((row[i] for i in range(index + 1, len(row)) if not row[i].is_sign(*_GAPS)), NOTHING)
    return following.among(v.RELATIONS) or following.is_sign("+", "*", "/", r"\cdot")


def _is_interjection(row: list[Node], index: int) -> bool:
    return row[index].kind == "prose" and row[index].text.startswith("(") and _goes_on(row, index)


def _ends_preamble(row: list[Node], index: int) -> bool:
    r"""The first comma of `\forall a, b > 0, ...` does not."""
    if row[index].is_sign(","):
        opens_list = _is_wordy(at(row, index - 2)) or at(row, index - 2).is_sign(",")
        return not (opens_list and at(row, index + 1).kind == "name" and at(row, index + 2).among(_LIST_GOES_ON))
    return row[index].is_sign(":", *_GAPS) or _is_wordy(row[index])


def _start_of_remark(row: list[Node], continues: bool) -> int:
    related = continues
    for index, node in enumerate(row):
        before = at(row, index - 1)
        is_argument = node.kind == "group" and before.kind != "sign" and node.gap != SET_APART
        if index and _is_wordy(node) and not (is_argument or before.is_sign("_", "^") or _goes_on(row, index)):
            return index
        is_gap = node.is_sign(r"\quad") or (node.is_sign("&") and before.is_sign("&"))
        if is_gap and index and not before.among(CONTINUES - {",", ";"}) and not before.is_sign(r"\quad"):
            rest = trimmed(row[index:])
            if rest and not rest[0].among(CONTINUES) and (is_side_condition(rest) or not related):
                return index
        related |= node.among(v.RELATIONS)
    return len(row)


def is_side_condition(nodes: list[Node]) -> bool:
    """After a wide space, `x > 0` or `(by Jensen)` is a remark; a relation between longer sides is a second claim."""
    first = split(nodes, [r"\quad"])[0]
    if not holds(first, v.RELATIONS):
        return first[0].kind != "sign" and (len(first) == 1 or not holds(first, v.OPERATORS))
    sides = split(first, v.RELATIONS | {","})
    has_symbol = any(len(side) == 1 + 2 * holds(side, ["_"]) and names_in(side) for side in sides)
    is_simple = has_symbol and all(len(names_in(side[:1] if holds(side, ["_"]) else side)) <= 1 for side in sides)
    return is_simple or holds(first, [r"\in", r"\to", r"\dots"])


def _with_gaps_read(row: list[Node]) -> list[Node]:
    """A wide space between two relations is "and"; elsewhere it is only a space."""
    result: list[Node] = []
    for index, node in enumerate(row):
        if not node.is_sign(r"\quad", ";"):
            result.append(node)
            continue
        is_between = result and not result[-1].among(CONTINUES) and not at(row, index + 1).among(CONTINUES | {r"\quad"})
        if is_between and (node.is_sign(";") or holds(row[index:], v.RELATIONS)):
            result.append(Node("sign", ",", node.start, node.end))
    return result
