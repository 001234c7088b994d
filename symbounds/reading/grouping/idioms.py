"""LaTeX's roundabout ways of writing something, each turned into the direct way."""

from __future__ import annotations

import re
from dataclasses import replace

from symbounds.reading import vocabulary as v
from symbounds.reading.scanning.nodes import SET_APART, Node, Source, at, descend, enclosed, holds, split, unbraced

_STACKS = (r"\overset", r"\stackrel", r"\underset")
_DEFINES = ("def", "defn", "df", "Delta", r"\triangle", r"\vartriangle", r"\bigtriangleup")
_NEGATED = {"=": r"\ne", r"\in": r"\notin"}
_BARRED = {r"\abs": "|", r"\norm": r"\|", r"\#": "|"}
_BIG_LETTERS = {"Sigma": r"\sum", "Pi": r"\prod"}
_JOINS = (v.RELATIONS | v.OPERATORS) - {"^", "_"}


def direct(source: Source, nodes: list[Node]) -> list[Node]:
    """Rewrites what one pair of brackets holds."""
    result: list[Node] = []
    rest = nodes[::-1]
    while rest:
        node = rest.pop()
        following, before = at(rest, len(rest) - 1), at(result, len(result) - 1)
        is_base = node.is_sign("_") and before.is_sign(r"\log") and not following.text.startswith("10")
        if source.latex and (is_base or node.is_sign(r"\frac", r"\binom")):
            _split_digits(rest, 1 if is_base else 2)
        if node.is_sign(*_STACKS) and len(rest) > 1:
            rest += reversed(_unstacked(source, node, rest.pop(), rest.pop()))
        elif node.is_sign(r"\underbrace", r"\overbrace") and following.is_group("{"):
            result.append(rest.pop())
            if at(rest, len(rest) - 1).is_sign("_", "^"):
                del rest[-2:]
        elif node.is_sign(r"\xrightarrow") and following.is_group("[", "{"):
            del rest[-2 if following.text == "[" else -1 :]
            result.append(replace(node, text=r"\to"))
        elif node.is_sign(":", r"\vcentcolon") and following.is_sign("="):
            result.append(replace(node, text=":=", end=rest.pop().end))
        elif node.is_sign("_", "^") and following.is_group("{") and not following.children and result:
            rest.pop()
        elif node.is_sign("^") and before.among(v.RELATIONS) and following.is_group("{"):
            source.notes[before.start] = source.text[following.start : rest.pop().end]
        elif node.is_group("{") and _are_needless_braces(before, node, following):
            result.append(replace(node.children[0], start=node.start, end=node.end, gap=node.gap))
        elif node.text in _BIG_LETTERS and following.is_sign("_") and holds(at(rest, len(rest) - 2).children, ["="]):
            result.append(Node("sign", _BIG_LETTERS[node.text], node.start, node.end, node.gap))
        elif node.is_sign(r"\not") and following.among(_NEGATED):
            result.append(replace(node, text=_NEGATED[following.text], end=rest.pop().end))
        elif node.among(_BARRED) and source.latex and _takes_bars(node, following):
            bars = enclosed(unbraced([rest.pop()]), _BARRED[node.text], _BARRED[node.text])
            result.append(replace(bars, start=node.start, end=following.end, gap=node.gap))
        elif node.is_group("{") and _is_only_signs(node.children) and not before.is_sign("_", "^"):
            result += node.children
        elif node.is_group("{") and len(node.children) == 1 and _is_noun(node.children[0]) and _in_formula(result):
            result.append(replace(node, children=[_as_name(node.children[0])]))
        elif node.is_group("(") and _is_column(node.children):
            above, below = split(unbraced(node.children), ["\\\\"])
            head = Node("sign", r"\binom", node.start, node.end, node.gap, doubt="is read as a binomial coefficient.")
            result += [head, enclosed(above), replace(enclosed(below), end=node.end)]
        else:
            result.append(_as_name(node) if _is_named_in_words(source, before, node, following) else node)
    return result


def _split_digits(rest: list[Node], arguments: int) -> None:
    r"""TeX takes one digit for an argument, as in `\frac12`, `\frac{n}23` and `\log_22n`."""
    for ahead in range(1, arguments + 1):
        node = at(rest, place := len(rest) - ahead)
        if node.kind == "number" and re.match("[0-9]{2}", node.text):
            first = Node("number", node.text[0], node.start, node.start + 1, node.gap)
            rest[place : place + 1] = [Node("number", node.text[1:], first.end, node.end), first]


def _unstacked(source: Source, command: Node, note: Node, main: Node) -> list[Node]:
    inside = unbraced([main])
    if len(inside) == 1 and inside[0].among(v.RELATIONS | v.IMPLICATIONS):
        words = "".join(node.text for node in descend([note]) if node.kind != "group").lower().rstrip(".")
        source.notes[inside[0].start] = source.text[note.start : note.end]
        defines = inside[0].text == "=" and words in map(str.lower, _DEFINES)
        return [replace(inside[0], text=":=") if defines else inside[0]]
    if command.text != r"\underset" or not inside:
        return [source.fail(source.error(f"`{command.text}` is read only above a relation sign.", command.start))]
    below = [Node("sign", "_", note.start, note.start), replace(note, end=main.end)]
    return [replace(inside[0], start=command.start), *inside[1:], *below]


def _are_needless_braces(before: Node, braces: Node, following: Node) -> bool:
    r"""Macros leave them round a set, as in `x \in {\mathbb R}`, or round a norm that takes a subscript."""
    if len(braces.children) != 1:
        return False
    is_norm = braces.children[0].is_group(r"\|") and following.is_sign("_") and not before.is_sign("^", "_")
    return is_norm or before.is_sign(r"\in")


def _takes_bars(command: Node, argument: Node) -> bool:
    if command.text == r"\#":
        return argument.kind == "name"
    return argument.is_group("{") and bool(unbraced([argument]))


def _is_only_signs(nodes: list[Node]) -> bool:
    return bool(nodes) and all(
        node.among(_JOINS | {":"}) or node.among(v.BIG_OPERATORS) or node.text[1:] in v.FUNCTIONS for node in nodes
    )


def _is_column(nodes: list[Node]) -> bool:
    rows = split(unbraced(nodes), ["\\\\"])
    if len(rows) != 2 or not all(rows) or holds(rows[0] + rows[1], {"&", r"\quad", ","} | v.RELATIONS):
        return False
    return not rows[0][-1].among(_JOINS) and not rows[1][0].among(_JOINS)


def _is_named_in_words(source: Source, before: Node, node: Node, following: Node) -> bool:
    r"""As in `\text{test error} \le ...`: words that stand where an operand does."""
    ends_term = following.among(_JOINS) or following.is_group("(")
    is_multiple = before.kind == "number" and node.gap != SET_APART and "{ " not in source.text[node.start : node.end]
    return _is_noun(node) and (before.among(_JOINS) or is_multiple or (before.kind == "nothing" and ends_term))


def _is_noun(node: Node) -> bool:
    is_words = node.kind == "prose" and re.fullmatch(r"[A-Za-z][A-Za-z -]*", node.text)
    return bool(is_words) and node.text.split()[0].lower() not in v.PROSE_WORDS


def _in_formula(before: list[Node]) -> bool:
    return not before or before[-1].among(_JOINS) or any(node.is_sign(r"\frac", r"\sqrt") for node in before[-2:])


def _as_name(node: Node) -> Node:
    return replace(node, kind="name", text=re.sub(r"[ -]+", "_", node.text), tex=rf"\text{{{node.text}}}")
