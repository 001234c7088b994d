"""Tokens to groups: pairs the brackets, and decides which bars open and which close."""

from __future__ import annotations

from dataclasses import replace

from symbounds.expr.errors import ParseError
from symbounds.reading import vocabulary as v
from symbounds.reading.grouping.dots import with_dots_spelt_out
from symbounds.reading.grouping.idioms import direct
from symbounds.reading.scanning.nodes import MOST_NESTING, Node, Source, at, enclosed, group, holds, split, too_deep

_CLOSING = frozenset(v.CLOSERS.values())
_INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}
_BARS = {r"\lvert": "|", r"\rvert": "|", r"\lVert": r"\|", r"\rVert": r"\|"}
_ENDS_OPERAND = frozenset(["!", "'", r"\infty", r"\star", r"\dagger", r"\prime", r"\top", r"\%"])


def grouped(source: Source, tokens: list[Node]) -> list[Node]:
    stack: list[tuple[Node, list[Node]]] = []
    nodes: list[Node] = []
    _turn_interval_ends(tokens)
    for token in tokens:
        if token.among(v.CLOSERS):
            stack.append((token, nodes))
            nodes = []
            if len(stack) > MOST_NESTING:
                raise too_deep()
        elif not token.among(_CLOSING):
            nodes.append(token)
        elif token.text in _BARS and not (stack and v.CLOSERS[stack[-1][0].text] == token.text):
            token.text = _BARS[token.text]
            nodes.append(token)
        elif not stack:
            cause = f"this `{source.written([token])}` closes nothing."
            nodes.append(source.fail(source.error(cause, token.start)))
        else:
            opener, outer = stack.pop()
            if not _is_pair(opener, nodes, token):
                outer.append(source.fail(_unclosed(source, opener)))
            opener.text, token.text = _BARS.get(opener.text, opener.text), _BARS.get(token.text, token.text)
            outer.append(group(opener, _tidied(source, nodes), token))
            nodes = outer
    if stack:
        nodes = [*stack[0][1], source.fail(_unclosed(source, stack[-1][0]), "unclosed")]
    return _tidied(source, nodes)


def _unclosed(source: Source, opener: Node) -> ParseError:
    return source.error(f"this `{source.written([opener])}` is never closed.", opener.start)


def _is_pair(opener: Node, inside: list[Node], closer: Node) -> bool:
    half_open = opener.text + closer.text in ("(]", "[)") and sum(node.is_sign(",") for node in inside) == 1
    return v.CLOSERS[opener.text] == closer.text or half_open


def _turn_interval_ends(tokens: list[Node]) -> None:
    """The open interval ]a, b[ becomes (a, b)."""
    due = False
    for index, token in enumerate(tokens):
        if token.is_sign("[", "]") and at(tokens, index - 1).is_sign(r"\in"):
            token.text, due = token.text.replace("]", "("), True
        elif token.is_sign("[", "]") and due:
            is_end = token.text == "[" and at(tokens, index + 1).kind not in ("name", "number")
            token.text, due = ")" if is_end else token.text, False
        elif token.among(v.RELATIONS):
            due = False


def _tidied(source: Source, nodes: list[Node]) -> list[Node]:
    r"""What one pair of brackets holds. `a \over b` and `n \choose k` become commands with two arguments."""
    nodes = direct(source, nodes)
    if not (sign := next((node for node in nodes if node.among(_INFIX)), None)):
        return with_dots_spelt_out(_with_bars(source, nodes))
    above, below, *more = split(nodes, _INFIX)
    if more or not above or not below or holds(above + below[1:], v.RELATIONS):
        raise source.error(f"`{sign.text}` needs braces round its two parts: {{a {sign.text} b}}.", sign.start)
    head = Node("sign", _INFIX[sign.text], above[0].start, above[0].start)
    return [head, enclosed(_with_bars(source, above)), enclosed(_with_bars(source, below))]


def _with_bars(source: Source, nodes: list[Node]) -> list[Node]:
    """Bars close as early as they can, as in |a|b|c|, unless only nesting pairs them all, as in |a-2|b||."""
    if not holds(nodes, _BARS.values()):
        return nodes
    early, late = _paired_bars(nodes, nests=False), _paired_bars(nodes, nests=True)
    if holds(late, _BARS.values()):
        return early
    if holds(early, _BARS.values()):
        return late
    odd = [node for node in early if node.is_group("|") and _is_odd_in_bars(node.children)]
    if odd and len(late) < len(early):
        source.warn(nodes[0].start, nodes[-1].end, "is read with one pair of bars inside another, not side by side.")
        return late
    return early


def _is_odd_in_bars(nodes: list[Node]) -> bool:
    return at(nodes, 0).is_sign("+", "-") or (len(nodes) == 1 and nodes[0].kind == "number")


def _paired_bars(nodes: list[Node], nests: bool) -> list[Node]:
    """A bar that pairs with none stays, as in P(A|B). If `nests`, one that stands before an operand opens."""
    result: list[Node] = []
    opened: list[int] = []
    for index, node in enumerate(nodes):
        if node.among(v.RELATIONS) or node.is_sign(",", ":"):
            opened.clear()
        opens = nests and at(nodes, index + 1).kind in ("name", "number", "group")
        if not node.is_sign("|", r"\|"):
            result.append(node)
        elif opened and result[opened[-1]].text == node.text and _ends_operand(result) and not opens:
            start = opened.pop()
            result[start:] = [_barred(result[start], result[start + 1 :], node)]
        else:
            opened.append(len(result))
            result.append(node)
    return result


def _ends_operand(nodes: list[Node]) -> bool:
    last = nodes[-1]
    return last.kind != "sign" or last.among(_ENDS_OPERAND) or at(nodes, len(nodes) - 2).is_sign("^", "_")


def _barred(opener: Node, inside: list[Node], closer: Node) -> Node:
    if len(inside) == 1 and inside[0].is_group("|") and opener.is_sign("|"):
        return replace(inside[0], text=r"\|", closer=r"\|", start=opener.start, end=closer.end, gap=opener.gap)
    return group(opener, inside, closer)
