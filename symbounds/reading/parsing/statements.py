"""Relations, the sets of numbers that may follow "in", and the ways in which relations combine."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbounds.expr.domain import is_integer, is_real
from symbounds.expr.errors import ParseError
from symbounds.expr.orders import KINDS, Asymptotic, Informal
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.nodes import Between, Member, Written
from symbounds.expr.terms.operations import evaluated
from symbounds.reading import vocabulary as v
from symbounds.reading.parsing.cursor import Cursor
from symbounds.reading.scanning.nodes import Node, Source, descend, split

_EXACT = {r"\le": sp.Le, r"\ge": sp.Ge, "<": sp.Lt, ">": sp.Gt, "=": sp.Eq, ":=": sp.Eq, r"\ne": sp.Ne}
_DIRECTIONS = {r"\le": 1, "<": 1, r"\ge": -1, ">": -1}
_ORDER_DIRECTIONS = {"O": 1, "o": 1, "O~": 1, "Omega": -1, "omega": -1, "Omega~": -1}
# The kinds that may follow each in a chain.
_WEAKER = {"O": ("O~", "o", "O"), "o": ("o", "O"), "Omega": ("Omega~", "omega", "Omega"), "omega": ("omega", "Omega"),
           "Theta": KINDS, "O~": ("O~",), "Omega~": ("Omega~",), "Theta~": ("O~", "Omega~", "Theta~")}  # fmt: skip
_MISPLACED = "O(...) and its kin are read only as f = O(g), f <= O(g), f = h + O(g) or f >= h - O(g)."
# What a script on a number system says of its members' sign.
_SIGNS = {"": "", "+": ">", "++": ">", "*": "!=", ">0": ">", r"\ge0": ">=", "0": ">=", "0+": ">=", "+0": ">=",
          "-": "<", "<0": "<", r"\le0": "<=", r"\ge1": ">"}  # fmt: skip
_SYSTEMS = {"R": "R", "Z": "Z", "N": "N", "Reals": "R", "Integers": "Z", "Naturals": "N", "reals": "R", "integers": "Z"}
# A set is the tuple of the conditions on this member.
_MEMBER = sp.Dummy()


@dataclass(frozen=True)
class Link:
    r"""One relation of a formula. `position` is the offset of its sign, and `sign` the reader's spelling of that:
    `:=` for a definition (whose relation is an `Eq`), `=`, `\le`, `\lesssim`, `\approx`, `\to` and so on."""

    term: sp.Basic
    position: int
    sign: str = ""

    @property
    def relation(self) -> sp.Basic:
        return evaluated(self.term)


class Landau(sp.Function):
    """O(g) or one of its kin, until the relation that it stands in is known. Its first argument indexes `KINDS`."""

    kind = property(lambda self: KINDS[self.args[0]])
    rate = property(lambda self: self.args[1])


@dataclass
class Chain:
    operands: list[Any]
    signs: list[Node]


def conjunction(source: Source, items: list[Any], signs: list[Node]) -> tuple[sp.Basic, list[Link]]:
    """One expression, or the relations that commas, "and" or "or" join, with their links."""
    if len(items) == 1 and isinstance(items[0], sp.Expr):
        return without_order(items[0]), []
    alternatives = [sign for sign in signs if sign.text == "or"]
    if alternatives and len(alternatives) < len(signs):
        raise source.error("`or` beside `and` or a comma needs brackets.", alternatives[0].start)
    chains = [_links(source, item) for item in _distributed(source, items, signs)]
    parts = [_joined(sp.And, [link.term for link in links]) for links in chains]
    return _joined(sp.Or if alternatives else sp.And, parts), [link for links in chains for link in links]


def _joined(head: type[sp.Basic], parts: list[sp.Basic]) -> sp.Basic:
    return parts[0] if len(parts) == 1 else build(head, *parts)


def _distributed(source: Source, items: list[Any], signs: list[Node]) -> list[Any]:
    """Spreads a relation over a list: `a, b > 0`, `n >= a, b` and `0 < a, b < 1`."""
    cause = "one formula, or a list of relations, is needed here. A number takes no commas."
    no_relation = source.error(cause, signs[-1].start if signs else None)
    result: list[Any] = []
    waiting: list[sp.Expr] = []
    for sign, item in zip([None, *signs], items, strict=True):
        if isinstance(item, sp.Expr):
            waiting.append(item)
            continue
        if isinstance(item, Boolean) and not waiting:
            result.append(item)
        elif not isinstance(item, Chain):
            raise no_relation
        elif result and sign and source.text[sign.start] == "," and _encloses(result[-1], item):
            (lo, first), (last, hi), ends = result[-1].operands, item.operands, result.pop().signs + item.signs
            source.warn(ends[0].start, ends[1].start + 1, "is read with both bounds on every symbol between them.")
            result += [Chain([lo, x, hi], ends) for x in (first, *waiting, last)]
        else:
            result += [Chain([x, *item.operands[1:]], item.signs) for x in (*waiting, item.operands[0])]
        waiting = []
    is_bound = bool(result) and isinstance(result[-1], Chain) and result[-1].signs[-1].text in _DIRECTIONS
    if waiting and not (is_bound and all(x.is_Symbol for x in waiting)):
        raise no_relation
    return result + [Chain([*result[-1].operands[:-1], x], result[-1].signs) for x in waiting]


def _encloses(left: Any, right: Chain) -> bool:
    """Whether `0 < a` and `b < 1` are the two ends of one chain."""
    if not isinstance(left, Chain) or len(left.signs) != 1 or len(right.signs) != 1:
        return False
    (lo, a), (b, hi) = left.operands, right.operands
    if not all(isinstance(x, sp.Expr) for x in (lo, a, b, hi)) or not (a.is_Symbol and b.is_Symbol and a != b):
        return False
    direction, lo, hi = _DIRECTIONS.get(left.signs[0].text, 0), evaluated(lo), evaluated(hi)
    if not direction or direction != _DIRECTIONS.get(right.signs[0].text) or sp.Tuple(lo, hi).has(a, b):
        return False
    if lo.is_number and hi.is_number:
        return bool((direction * (hi - lo)).is_positive)
    # With a symbolic end, as in 1 <= i, j <= n, it takes two letters of a kind.
    are_akin = a.name[:-1] == b.name[:-1] and ord(b.name[-1]) - ord(a.name[-1]) == 1
    return direction > 0 and are_akin and bool(lo.is_number or lo == -hi)


def _links(source: Source, item: Chain | sp.Basic) -> list[Link]:
    if not isinstance(item, Chain):
        return [Link(item, 0)]
    links = []
    for (left, right), sign in zip(pairwise(item.operands), item.signs, strict=True):
        with source.pointing_at(sign.start):
            if not isinstance(left, sp.Expr) or not isinstance(right, sp.Expr | sp.Tuple):
                raise ParseError("this relation needs one expression on each side.")
            if isinstance(right, sp.Tuple):
                relations = list(substitute(right, {_MEMBER: without_order(left)}))
            elif right.has(Landau):
                relations = [_asymptotic(left, sign.text, right)]
            else:
                relations = [_relation(source, without_order(left), sign.text, right)]
        links += [Link(relation, sign.start, sign.text) for relation in relations]
    return links


def _relation(source: Source, left: sp.Expr, sign: str, right: sp.Expr) -> sp.Basic:
    if sign in _EXACT:
        return build(_EXACT[sign], left, right)
    if sign == r"\in":
        return Member(left, right)
    if sign in v.INFORMAL_RELATIONS:
        source.warnings.append(f"`{sign}` is not an equation or an inequality, and is not read as one.")
        return Informal(left, right, sign)
    if (kind := v.ORDER_RELATIONS[sign]) != "~":
        source.warnings.append(
            f"`f {sign} g` is read as f = {kind}(g), up to a constant, not as an exact inequality or equation."
        )
    return Asymptotic(left, right, kind)


def _asymptotic(left: sp.Expr, sign: str, right: sp.Expr) -> sp.Basic:
    """f = O(g), f <= O(g), f = h + k O(g), f >= h - k O(g), and the O(f) = O(g) of a chain."""
    order, unit = min(right.atoms(Landau), key=sp.count_ops), sp.Dummy()
    linear = without_order(evaluated(substitute(right, {order: unit})))
    factor = linear.diff(unit) if linear.is_polynomial(unit) else unit
    kind, known, is_whole = order.kind, substitute(right, {order: sp.S.Zero}), right == order
    if isinstance(left, Landau) and is_whole and kind in _WEAKER.get(left.kind, ()):
        left, kind = left.rate, kind if left.kind[0].isupper() else _WEAKER[left.kind][-1]
    direction, is_upper = _DIRECTIONS.get(sign, 0), _ORDER_DIRECTIONS.get(kind) == 1
    # The side of h on which f is bounded. A factor of O(g) that is no number counts by its size.
    side = sp.sign(factor) if factor.is_Rational else direction or 1
    is_related = sign in ("=", r"\in") or side * direction == _ORDER_DIRECTIONS.get(kind)
    is_scaled = factor.is_Rational or (is_upper and not factor.has(unit))
    if left.has(Landau) or not (is_related and is_scaled):
        raise ParseError(_MISPLACED)
    rest = left if is_whole else Written(sp.Add, left, Written(sp.Mul, sp.S.NegativeOne, known))
    rest = rest if side == 1 else Written(sp.Mul, sp.S(side), rest)
    # An order is about absolute values, but h - Theta(g) is below h, and f <= h + O(g) lets f be far below.
    if not is_whole and (direction or not is_upper):
        rest = Written(sp.Max, rest, sp.S.Zero)
    rate = order.rate if factor.is_Rational else Written(sp.Mul, sp.Abs(factor, evaluate=False), order.rate)
    return Asymptotic(rest, rate, kind)


def without_order(expr: sp.Expr) -> sp.Expr:
    if expr.has(Landau):
        raise ParseError(_MISPLACED)
    return expr


def set_of(source: Source, nodes: list[Node], number: Callable[[list[Node]], sp.Expr]) -> sp.Tuple | None:
    """The interval, range of integers or number system that these nodes name, if any. `number` reads an end."""
    node, parts = nodes[0], split(nodes[0].children, [","])
    if node.kind == "set":
        return _number_system(node.text, node.tex, is_signless=node.text == "R")
    if node.kind == "name" and node.text in _SYSTEMS:
        below, above = (cursor := Cursor(source, nodes, 1)).scripts()
        marks = "".join(n.text for n in descend([*below, *above, *nodes[cursor.index :]]) if not n.is_group("{"))
        return _number_system(_SYSTEMS[node.text], _SIGNS[marks], is_signless=True) if marks in _SIGNS else None
    if node.is_group("(", "[") and len(parts) == 2:
        span = Between(number(parts[0]), number(parts[1]), node.text == "(", node.closer == ")")
    elif node.is_group("[") and len(parts) == 1:
        span = Between(1, number(parts[0]), integer=True)
    elif node.is_group("{", r"\{") and _counts_up(parts):
        span = Between(number(parts[0]), sp.oo if parts[-1][0].is_sign(r"\dots") else number(parts[-1]), integer=True)
    else:
        return None
    if len(nodes) > 1:
        raise source.error("a set stands where one number is needed.", node.start)
    is_ray = not span.integer and (span.lo == -sp.oo) != (span.hi == sp.oo)
    return sp.Tuple(*[is_real(_MEMBER)] * is_ray, *span.conditions(_MEMBER))


def _number_system(letter: str, sign: str, is_signless: bool) -> sp.Tuple:
    """The naturals start at 1 unless the sign says otherwise. "k integer" leaves k its default sign, and Z does not."""
    whole = [is_integer(_MEMBER)] * (letter in ("N", "Z"))
    if (whole and sign == ">") or (letter == "N" and sign in ("", "!=")):
        return sp.Tuple(*whole, _MEMBER >= 1)
    is_any_real = letter == "R" or (is_signless and not sign)
    return sp.Tuple(*[is_real(_MEMBER)] * is_any_real, *whole, *[sp.Rel(_MEMBER, 0, sign)] if sign else [])


def _counts_up(parts: list[list[Node]]) -> bool:
    r"""As in {0, 1}, {1, 2, 3, \dots} and {1, \dots, n}."""
    texts = ["".join(node.text for node in part) for part in parts]
    listed = texts[: texts.index(r"\dots")] if r"\dots" in texts[-2:] else texts
    if not listed or not all(text.isdigit() and len(text) < 10 for text in listed) or not all(parts):
        return False
    return [int(text) - int(listed[0]) for text in listed] == list(range(len(listed)))
