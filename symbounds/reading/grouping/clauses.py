"""Lists of conditions, and the words that stand in them."""

from __future__ import annotations

import re
from collections.abc import Set
from dataclasses import dataclass, replace
from itertools import chain

from symbounds.expr.errors import ParseError
from symbounds.reading import vocabulary as v
from symbounds.reading.grouping.rows import CONTINUES, ROW, is_side_condition, trimmed
from symbounds.reading.scanning.nodes import Node, at, descend, enclosed, holds, names_in, split, unbraced

_FILLERS = frozenset(["is", "are", "be", "a", "an", "any", "number", "numbers"])
_QUALIFIES = re.compile(v.QUALIFIER, re.IGNORECASE)
_KINDS = "|".join([*v.SET_WORDS, *v.SIGN_WORDS, "non-negative", "non-positive", "numbers?"])
_DESCRIBED = re.compile(rf"(?:{v.QUALIFIER})(?P<kind>(?: (?:{_KINDS}))+)", re.IGNORECASE)
_JOINT = re.compile(rf"[,; ]*(?:and )?(?:({v.QUALIFIER}|for some)|(all|any|every|each))[, ]*", re.IGNORECASE)
_JUSTIFIES = re.compile(
    r"\W*(by|since|because|using|from|via|see|hence|thus|therefore|we (have|get|obtain)|(so|as)(?! long| soon))\b"
    r"(?!.*(provided|assuming))",
    re.IGNORECASE,
)
_RESTRICTS = re.compile(
    r"\b(for|if|when|whenever|provided|given|assum\w+|suppos\w+|as (long|soon)|so long|unless|except|only|not|mod"
    r"|such|s\.t|subject|probability|whp|w\.h\.p|eventually|forall)\b",
    re.IGNORECASE,
)
_DENIES = re.compile(
    r"\W*(not\W*$|(it |this )?(is (false|wrong|impossible|not (true|the case))|(does ?not|cannot|never) holds?|fails)\b"
    r"|((holds )?for|there (is|exists)) no\b)",
    re.IGNORECASE,
)
_WIDENS = re.compile(r"\b(negative|sign|reals?|complex|matri\w+|arbitrary|between)\b")
# The scanner gives "otherwise" as True.
_OPENS_CASE = re.compile(r"\W*(if|when|whenever|provided|for|True)\b")
_CONFINES = re.compile(r"\b(large|small|even|odd|probability|at least|at most|exceeds)\b")


@dataclass(frozen=True)
class Unread:
    """Words that were set aside, although the formula may not be meant at every point, as under "for some c".

    They may give a range to the symbols in `ranged`. If they `confine` one, as "for large n" does, they surely do.
    """

    words: str
    ranged: frozenset[str] = frozenset()
    confine: bool = False


def as_conditions(nodes: list[Node]) -> list[Node]:
    """A list of conditions in any layout, with commas between them."""
    result: list[Node] = []
    phrases = _phrases(nodes)
    # In "for all x such that y > 0", the x states nothing. Left in the list, it would share the bound of y.
    for node in chain.from_iterable([phrase for phrase in phrases if not _only_names(phrase)] or phrases):
        if node.is_sign("&") or (node.text in ("all", "any", "every") and at(result, len(result) - 1).is_sign(",")):
            continue
        if node.is_sign(r"\quad", ROW, ","):
            node = Node("sign", ",", node.start, node.end)
        if node.is_sign(",", "and") and at(result, len(result) - 1).is_sign(","):
            result.pop()
        result.append(node)
    return with_sets(_with_counts(trimmed(result)))


def _phrases(nodes: list[Node]) -> list[list[Node]]:
    """What stands between words such as "for all" and "such that"."""
    found: list[list[Node]] = [[]]
    for node in trimmed(unbraced(trimmed(nodes))):
        if node.is_sign(r"\forall", ";") or (node.kind == "prose" and _QUALIFIES.fullmatch(node.text.strip(", "))):
            found.append([Node("sign", ",", node.start, node.end)])
        elif node.kind == "prose" and (words := _DESCRIBED.fullmatch(node.text.strip(", "))):
            found.append([Node("sign", ",", node.start, node.start), replace(node, text=words["kind"])])
        else:
            found[-1].append(node)
    return [_with_list_described(phrase) for phrase in found if trimmed(phrase)]


def _with_list_described(phrase: list[Node]) -> list[Node]:
    """Turns "for integers j, k > 0" into "j, k integers, j, k > 0"."""
    comma, kind, rest = phrase[0], at(phrase, 1), phrase[2:]
    letters = split(rest, v.RELATIONS)[0]
    is_list = all(at(part, 0).kind == "name" and not holds(part, ["+", "-"]) for part in split(letters, v.SEPARATORS))
    if not (comma.is_sign(",") and _describes(kind) and is_list and holds(letters, v.SEPARATORS)):
        return phrase
    if rest == letters:
        return [comma, *letters, kind]
    # "Integer k, x > 0" and "integers k and x > 0" say nothing of the kind of x.
    return phrase if "integer" in _words(kind) or holds(letters, ["and"]) else [comma, *letters, kind, comma, *rest]


def _only_names(phrase: list[Node]) -> bool:
    return not holds(list(descend(phrase)), v.RELATIONS) and not any(n.kind == "prose" or _describes(n) for n in phrase)


def quantified_in(remark: list[Node]) -> list[Node]:
    """The part of a remark that brings in its letters: the "x, y" of "for all x, y such that z > 0", or else all."""
    phrases = _phrases(remark)
    return as_conditions(phrases[0] if phrases and _only_names(phrases[0]) else remark)


def _with_counts(nodes: list[Node]) -> list[Node]:
    r"""Turns `n = 4, 5, \dots` and `i = 1, \dots, n` into memberships."""
    for dots in (i for i, node in enumerate(nodes) if node.is_sign(r"\dots")):
        start = dots
        while at(nodes, start - 1).is_sign(",") and at(nodes, start - 2).kind == "number":
            start -= 2
        last = [*split(nodes[dots + 1 :], v.SEPARATORS), []][1] if at(nodes, dots + 1).is_sign(",") else []
        end = dots + 1 + (1 + len(last) if last and not holds(last, v.RELATIONS) else 0)
        if start < dots and at(nodes, start - 1).is_sign("="):
            members = [replace(nodes[start - 1], text=r"\in"), enclosed(nodes[start:end], r"\{", r"\}")]
            return [*nodes[: start - 1], *members, *_with_counts(nodes[end:])]
    return nodes


def qualifies(remark: list[Node]) -> bool:
    """Whether a remark states conditions on the formula, as "for all x > 0" does and "for some c" does not."""
    return not re.search(r"\b(some|exists?)\b", _text(remark))


def is_universal(remark: list[Node]) -> bool:
    words = {word for node in remark[:2] for word in node.text.replace(",", " ").split()}
    return bool(words & {r"\forall", "forall", "all", "every", "any", "each"})


def second_statement(remark: list[Node]) -> Node | None:
    """Where a remark goes on to a relation with a condition of its own, as in "A if P, and B if Q"."""
    for clause in split(remark, [",", ";", "and", r"\quad"])[1:]:
        end = next((i for i, node in enumerate(clause) if i and _OPENS_CASE.match(node.text)), 0)
        if holds(clause[:end], v.RELATIONS) and not is_side_condition(clause[:end]):
            return clause[0]
    return None


def clauses_of(remark: list[Node]) -> list[list[Node]]:
    """A remark cut at its joints, each piece after the words that govern it. A description at its end is left out."""
    nodes = remark[0].children if len(remark) == 1 and remark[0].children else remark
    if re.search(r"\b(or|either|not)\b", _text(nodes)):
        return [remark]
    pieces: list[list[Node]] = [[]]
    opening: list[Node] = []
    for index, node in enumerate(nodes):
        rest, is_related = split(nodes[index + 1 :], v.SEPARATORS)[0], holds(pieces[-1], v.RELATIONS)
        if joint := _JOINT.fullmatch(node.text) if node.kind == "prose" else None:
            node = replace(node, text=f"for {joint[2]}" if joint[2] else joint[1])
        if node.is_sign(r"\forall", r"\exists") or (node.kind == "prose" and (joint or not index)):
            pieces.append([*(opening := [node])])
        elif node.is_sign("and", ";") or (node.is_sign(",") and is_related and holds(rest, v.RELATIONS)):
            pieces.append([replace(word, start=node.end) for word in opening])
        elif not (node.kind == "prose" and is_related and re.match("(is|are) (the|an?) ", node.text)):
            pieces[-1].append(node)
    return [trimmed(piece) for piece in pieces if any(node.kind != "prose" for node in trimmed(piece))]


def unread(remark: list[Node], words: str, symbols: Set[str], is_order: bool) -> Unread | None:
    """How a remark that was not read may bear on a formula, whose symbols have these names.

    A name such as "(Jensen)" does not, nor the limit of an order, nor a reason unless it is like "since x > 1".
    """
    text = _text(remark)
    if _DENIES.match(text):
        raise ParseError("these words deny the formula. Write the opposite relation.")
    nodes, names = list(descend(remark)), {*names_in(remark), *re.findall(r"\b[A-Zb-z]\b", text)}
    about, is_limit, restricts = symbols & names, holds(nodes, [r"\to"]), bool(_RESTRICTS.search(text))
    is_definite = bool(holds(nodes, v.RELATIONS - {r"\in"}) or _CONFINES.search(text))
    if _JUSTIFIES.match(text):
        return Unread(words) if (not is_order if is_limit else about and is_definite) else None
    has_values = not is_limit and "equality" not in text and any(node.kind in ("number", "set") for node in nodes)
    is_range = has_values or holds(nodes, [r"\in", r"\notin"]) or _WIDENS.search(text)
    ranged = frozenset((about if names else symbols) if is_range else ())
    if about and is_definite and qualifies(remark) and restricts:
        return Unread(words, ranged, confine=True)
    is_prose = remark[0].kind == "prose" and text[:1].islower() and not names_in(remark)
    is_general = is_prose or re.search(r"\b(probability|whp|w\.h\.p|eventually|mod)\b", text)
    binds = restricts or re.search(r"\b(where|with|some|exists?|including)\b", text)
    is_relevant = is_general or (about and (binds or (is_limit and not is_order)))
    return Unread(words, ranged) if is_relevant else None


def _text(remark: list[Node]) -> str:
    return " ".join(node.text for node in descend(remark) if node.kind != "group")


def defines(remark: list[Node]) -> bool:
    """Whether a remark may define letters: it opens with "where" or "with", or with no word at all."""
    return remark[0].text.strip(", ") in ("where", "with") or remark[0].kind == "name"


def with_sets(nodes: list[Node]) -> list[Node]:
    r"""Turns "x real" and "integer n >= 1" into memberships."""
    result: list[Node] = []
    start = 0
    for end in [*(i for i, node in enumerate(nodes) if node.among(v.SEPARATORS)), len(nodes)]:
        result += [*_clause_with_set(nodes[start:end]), *nodes[end : end + 1]]
        start = end + 1
    return result


def _clause_with_set(clause: list[Node]) -> list[Node]:
    described = [i for i, node in enumerate(clause) if _describes(node)]
    if not described or len(clause) < 2 or at(clause, described[0] - 1).among(CONTINUES):
        return clause
    first, last = described[0], described[-1] + 1
    while first > 1 and _words(clause[first - 1]) <= _FILLERS:
        first -= 1
    while last < len(clause) and _words(clause[last]) <= {"number", "numbers"}:
        last += 1
    words = {word for node in clause[first:last] for word in _words(node)} - _FILLERS
    systems, signs = ([table[w] for w in sorted(words) if w in table] for table in (v.SET_WORDS, v.SIGN_WORDS))
    rest = clause[:first] + clause[last:]
    if len(systems) + len(signs) < len(words) or max(len(systems), len(signs)) > 1 or not rest:
        return clause
    if (first and last < len(clause) and not clause[last].among(v.RELATIONS)) or rest[0].among(CONTINUES - {"-"}):
        return clause
    place = clause[first].start
    members = Node("set", "".join(systems), place, clause[last - 1].end, tex="".join(signs))
    subject = clause[:first] if last < len(clause) and first else next(filter(names_in, split(rest, v.RELATIONS)), rest)
    membership = [*subject, Node("sign", r"\in", place, place), members]
    return [*rest, Node("sign", ",", place, place), *membership] if holds(rest, v.RELATIONS) else membership


def _words(node: Node) -> set[str]:
    return set(node.text.replace("non-", "non").split()) if node.kind in ("name", "prose") else {""}


def _describes(node: Node) -> bool:
    return any(word in v.SET_WORDS or word in v.SIGN_WORDS for word in _words(node))
