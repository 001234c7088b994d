"""Probabilities, expectations and indicators, and the events in them."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp

from symbounds.expr.errors import ParseError
from symbounds.expr.terms import nodes as terms
from symbounds.reading import vocabulary as v
from symbounds.reading.parsing.arithmetic import Piece
from symbounds.reading.parsing.binders import binder, reach
from symbounds.reading.parsing.cursor import Cursor
from symbounds.reading.parsing.letters import Letter, is_argument, is_sum
from symbounds.reading.parsing.naming import key_of
from symbounds.reading.parsing.parser import Parser
from symbounds.reading.parsing.quantities import attempt, binding, is_exact, number_of, opaque, part_of, whole
from symbounds.reading.scanning.nodes import Node, at, descend, holds, split, unbraced

_MOMENTS = {"E": terms.Expectation, "Cov": terms.Covariance} | dict.fromkeys(["Var", "var", "V"], terms.Variance)
_USUAL = frozenset(["1", "I", "P", "Pr", "Prob", "prob", *_MOMENTS])
_QUANTIFIERS = {r"\exists": terms.Exists, r"\bigcup": terms.Exists, r"\forall": terms.ForAll, r"\bigcap": terms.ForAll}
_CONNECTIVES = [(sp.Or, ("or", r"\vee", r"\cup")), (sp.And, ("and", ",", r"\wedge", r"\cap"))]
_RELATING = v.RELATIONS | {r"\notin"}


def statistic(parser: Parser, cursor: Cursor, letter: Letter) -> Piece | None:
    """The probability, expectation or indicator that the letter just taken opens, if it opens one."""
    letter = letter if parser.source.latex else _with_subscript(letter, cursor.bracket())
    kind, bracket, head = _kind(parser, letter, cursor.bracket()), cursor.bracket(), cursor.taken
    if kind is None:
        return None
    is_closed = bracket.is_group("{", *v.BRACKETS)
    if kind is terms.Indicator and is_closed and letter.below and not is_argument(parser.source, bracket):
        # In 1_{x > 0}(a - b), the brackets hold a factor.
        is_closed = letter.base.kind == "name" and not _is_event(letter.below)
    if kind is terms.Expectation and bracket.text == "(" and is_sum(bracket.children):
        # In E(X - a)^2 and E(X - a)(Y - b), the brackets are those of the sum.
        is_closed = not (cursor.peek(1).is_sign("^") or cursor.peek(1).is_group("("))
    if is_closed:
        cursor.take()
        body = unbraced(bracket.children)
    else:
        end = cursor.index if kind is terms.Indicator else reach(cursor, letter.below)
        if kind is not terms.Expectation and not holds(cursor.nodes[cursor.index : end], v.BIG_OPERATORS):
            # A factor cannot be taken into a variance, as it can into a mean.
            end = next((i for i in range(cursor.index + 1, end) if _starts_factor(cursor.nodes[i])), end)
        body = unbraced(cursor.take_to(end))
    is_usual = not (letter.accents or letter.marks or letter.label or letter.power) and letter.text in _USUAL

    def inside() -> sp.Basic | None:
        if kind is terms.Indicator:
            is_plain = is_usual and bool(letter.below) != bool(body)
            return terms.Indicator(_event(parser, letter.below or body)) if is_plain else None
        # An empirical mean, or a measure with a name of its own, is another operator.
        return _statistic(parser, kind, [] if is_usual else [opaque(parser, head)], letter.below, body)

    name = kind.__name__.lower()
    sort = "expectation" if letter.text in _MOMENTS else name
    return whole(parser, cursor.taken, sort, "Pr" if kind is terms.Probability else name, inside)


def _with_subscript(letter: Letter, bracket: Node) -> Letter:
    """Plain text has one name in E_x[f] and P_S(X > 1)."""
    stem, _, index = letter.text.partition("_")
    is_operator = bracket.is_group("[") if stem in _MOMENTS else stem in ("P", "Pr") and _is_event(bracket.children)
    if not (index and is_operator) or letter.below:
        return letter
    below = replace(letter.base, kind="number" if index.isdigit() else "name", text=index)
    return replace(letter, base=replace(letter.base, text=stem), below=[below])


def _starts_factor(node: Node) -> bool:
    return node.is_sign("*", "/", r"\cdot") or (node.text in _USUAL and node.font in (v.UPRIGHT, r"\mathbb"))


def _kind(parser: Parser, letter: Letter, bracket: Node) -> type[terms.Application] | None:
    word, has_bracket = letter.text, bracket.is_group("{", *v.BRACKETS)
    is_styled = bool(letter.base.font or letter.font) and letter.font not in (r"\mathcal", r"\mathfrak")
    has_event = has_bracket and _is_event(bracket.children)
    if word == "1" or (word == "I" and (has_event or letter.font == r"\mathbb")):
        return terms.Indicator
    if word == "Pr" and not has_bracket and parser.source.latex:
        raise ParseError("a probability needs its event in brackets.")
    if word in ("Pr", "Prob") or (word in ("P", "prob") and (is_styled or _names_event(parser, letter, bracket))):
        return terms.Probability if has_bracket else None
    if has_event and (word[0] in "PD" or word == "p"):
        return terms.Probability
    is_expected = is_styled or (has_bracket and (bracket.text in ("[", r"\{") or len(word) > 1))
    if word == "E" and not parser.source.latex:
        is_expected |= bracket.is_group("(") and is_argument(parser.source, bracket)
    return _MOMENTS.get(word) if is_expected and (word != "V" or letter.font == r"\mathbb") else None


def _is_event(nodes: list[Node]) -> bool:
    inside = unbraced(nodes)
    if len(inside) == 1 and inside[0].is_group(r"\{"):
        inside = inside[0].children
    return holds(inside, v.EVENT_SIGNS | {"and", "or"})


def _names_event(parser: Parser, letter: Letter, bracket: Node) -> bool:
    """Whether a plain P is a probability though its brackets hold no relation: P(A) is, but not P(x) or P_M(z)."""
    if letter.key in parser.numbers or (bracket.text == "(" and not is_argument(parser.source, bracket)):
        return False
    if bracket.text != "(" or letter.text != "P" or not parser.source.typeset:
        return True
    names = (node for node in descend(bracket.children) if node.kind in ("name", "prose"))
    return letter.is_unadorned and any(node.text[0].isupper() or node.font or node.kind == "prose" for node in names)


def _statistic(
    parser: Parser, kind: type[terms.Application], under: list[sp.Basic], below: list[Node], inside: list[Node]
) -> sp.Expr | None:
    body, *given = split(inside, ["|"])
    if len(given) > 1 or not body:
        return None
    if len(sides := split(below, [r"\sim"])) == 2:
        drawn = [part_of(parser, name) for name in split(sides[0], [","])]
        under.append(terms.Drawn(sp.Tuple(*drawn) if len(drawn) > 1 else drawn[0], part_of(parser, sides[1])))
    elif below:
        under += [part_of(parser, part) for part in split(below, [","])]
    with binding(parser, terms.Expectation(sp.S.Zero, under).variables, are_numbers=False):
        conditions = [part_of(parser, item) for nodes in given for item in split(nodes, [","])]
        if kind is terms.Covariance:
            return kind(sp.Tuple(*(number_of(parser, part) for part in split(body, [","]))), under, conditions)
        return kind((_event if kind is terms.Probability else number_of)(parser, body), under, conditions)


def _event(parser: Parser, nodes: list[Node]) -> sp.Basic:
    nodes = [node for node in unbraced(nodes) if not node.is_sign("&", r"\quad")]
    while len(nodes) == 1 and nodes[0].is_group("{", *v.BRACKETS):
        nodes = nodes[0].children
    event = _compound_event(parser, nodes)
    return terms.Occurs(opaque(parser, nodes)) if event is None else event


def _compound_event(parser: Parser, nodes: list[Node]) -> sp.Basic | None:
    first, is_related = at(nodes, 0), holds(nodes, _RELATING)
    if first.is_sign(r"\exists", r"\forall"):
        end = next((i for i, node in enumerate(nodes) if node.is_sign(":") or node.kind == "prose"), 0)
        end = end or next((i for i, node in enumerate(nodes) if node.is_sign(",", ";")), 0)
        return binder(parser, _QUANTIFIERS[first.text], nodes[1:end], [], nodes[end + 1 :], _event)
    if first.is_sign(r"\bigcup", r"\bigcap") and not is_related and not holds(nodes, [r"\cup", r"\cap"]):
        below, above = (cursor := Cursor(parser.source, nodes, 1)).scripts()
        return binder(parser, _QUANTIFIERS[first.text], below, above, nodes[cursor.index :], _event)
    for connective, signs in _CONNECTIVES:
        parts = split(nodes, signs)
        # In X \wedge Y > t and x \in A \cup B, the sign joins no events.
        if len(parts) > 1 and all(parts) and len({holds(part, _RELATING) for part in parts}) == 1:
            return connective(*(_event(parser, part) for part in parts))
    if len(sides := split(nodes, [r"\notin"])) == 2:
        member = attempt(parser, [*sides[0], replace(nodes[len(sides[0])], text=r"\in"), *sides[1]])
        return sp.Not(member) if is_exact(member) else None
    if not is_related and (first.is_sign(r"\neg") or key_of(nodes[-2:]) == "^c"):
        return sp.Not(_event(parser, nodes[1:] if first.is_sign(r"\neg") else nodes[:-2]))
    event = attempt(parser, nodes)
    return terms.Occurs(event) if isinstance(event, sp.Expr) else event if is_exact(event) else None
