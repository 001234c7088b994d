"""Joins operands by the precedence of their operators, and settles the reach of what is written without brackets."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import sympy as sp

from symbounds.expr.errors import ParseError, Undefined
from symbounds.expr.symbols import COUNT_NAMES
from symbounds.expr.terms.nodes import Written
from symbounds.expr.terms.operations import evaluated
from symbounds.reading.scanning.nodes import MOST_NESTING, SET_APART, TIGHT, Node, Source, descend, too_deep, unbraced

OPERANDS = ("number", "symbol", "bracket", "fraction", "radical", "function")
NO_OPERAND_BEFORE = "this sign needs an operand before it."
NO_OPERAND_AFTER = "something is missing here: an operand is needed."

_SIMPLE = ("number", "symbol")
_OF_ANGLES = (r"\sin", r"\cos", r"\tan", r"\cot", r"\sec", r"\csc")
_MOST_DEPTH = 2 * MOST_NESTING + 10


@dataclass
class Piece:
    """An operand, whose `role` is its shape on the page; an operator, whose role is its sign; or a "prefix".

    That is a function without brackets, and its value is a Python function that awaits the argument.
    `names` are those of the symbols and quantities in the `nodes`.
    """

    role: str
    value: Any = None
    nodes: list[Node] = field(default_factory=list)
    names: frozenset[str] = frozenset()

    start = property(lambda self: self.nodes[0].start)
    end = property(lambda self: self.nodes[-1].end)
    gap = property(lambda self: self.nodes[0].gap)
    text = property(lambda self: (unbraced(self.nodes) or self.nodes)[0].text)
    number = property(lambda self: as_number(self.value, self.start))
    is_numeral = property(lambda self: [node.kind for node in unbraced(self.nodes)] == ["number"])


def as_number(thing: object, position: int | None = None) -> sp.Expr:
    if not isinstance(thing, sp.Expr):
        what = "a list" if isinstance(thing, list) else "a statement or a set"
        raise ParseError(f"{what} stands where one number is needed.", position=position)
    return thing


def make(head: Any, *operands: sp.Basic) -> sp.Expr:
    """An operation as it is written. Its value is computed at once, so that an error can point at it."""
    node = Written(head, *operands)
    if _depth(node) > 2 * _MOST_DEPTH or _depth(evaluated(node)) > _MOST_DEPTH:
        raise too_deep()
    return node


@lru_cache(maxsize=4096)
def _depth(node: sp.Basic) -> int:
    return 1 + max(map(_depth, node.args), default=0)


def negated(value: sp.Expr) -> sp.Expr:
    return -value if value.is_Number else make(sp.Mul, sp.S.NegativeOne, value)


def inverse(value: sp.Expr) -> sp.Expr:
    if evaluated(value) == 0:
        raise Undefined("it divides by zero")
    return make(sp.Pow, value, sp.S.NegativeOne)


def ratio(above: sp.Expr, below: sp.Expr) -> sp.Expr:
    return make(sp.Mul, above, inverse(below))


def combined(source: Source, pieces: list[Piece]) -> Piece:
    """The one operand that a row of operands and operators makes."""
    arithmetic = _Arithmetic(source, pieces)
    if len(arithmetic.rest) == 1 and arithmetic.role in OPERANDS:
        return arithmetic.rest[0]
    with source.pointing_at(pieces[0].start):
        return _joined("bracket", arithmetic.extremum(), pieces)


def _joined(role: str, value: sp.Expr, pieces: list[Piece]) -> Piece:
    names = frozenset(name for piece in pieces for name in piece.names)
    return Piece(role, value, [node for piece in pieces for node in piece.nodes], names)


def _product_of(factors: list[Piece], signs: list[Piece]) -> sp.Expr:
    value = make(sp.Mul, *(factor.number for factor in factors)) if len(factors) > 1 else factors[0].number
    return negated(value) if sum(sign.role == "-" for sign in signs) % 2 else value


class _Arithmetic:
    """`rest` holds the pieces that are still to be read, the next one last."""

    def __init__(self, source: Source, pieces: list[Piece]) -> None:
        """Powers and functions without brackets bind most tightly, and from the right."""
        self.source, self.end = source, pieces[-1].end
        self.rest: list[Piece] = []
        for piece in reversed(pieces):
            if piece.role == "prefix" or (piece.role in OPERANDS and self.role == "^"):
                with source.pointing_at(piece.start):
                    piece = self._applied(piece) if piece.role == "prefix" else self._raised(piece)
            elif self.rest and piece.is_numeral:
                self._check_after_numeral(piece, self.rest[-1])
            self.rest.append(piece)

    @property
    def role(self) -> str:
        return self.rest[-1].role if self.rest else ""

    def _while(self, roles: tuple[str, ...], widest_gap: int = SET_APART) -> list[Piece]:
        taken = []
        while self.role in roles and self.rest[-1].gap <= widest_gap:
            taken.append(self.rest.pop())
        return taken

    def _unspaced(self, *roles: str) -> list[Piece]:
        """The factors of these shapes that follow with no space between that a reader of the page would see."""
        return self._while(roles, SET_APART - 1 if self.source.latex else TIGHT)

    def _signed_operand(self) -> tuple[list[Piece], Piece]:
        signs = self._while(("+", "-"))
        if not self.rest:
            raise self.source.error(NO_OPERAND_AFTER, self.end)
        if self.role not in OPERANDS:
            raise self.source.error(NO_OPERAND_BEFORE, self.rest[-1].start)
        return signs, self.rest.pop()

    def extremum(self) -> sp.Expr:
        r"""`a \wedge b` is a minimum, and `a \vee b` a maximum."""
        parts, signs = [self._terms()], []
        while self.rest:
            signs.append(self.rest.pop())
            parts.append(self._terms())
        if not signs:
            return make(sp.Add, *parts[0]) if len(parts[0]) > 1 else parts[0][0]
        if any(sign.role != signs[0].role for sign in signs) or any(len(terms) > 1 for terms in parts):
            raise self.source.error("this minimum or maximum needs brackets round its parts.", signs[0].start)
        return make(sp.Min if signs[0].role == r"\wedge" else sp.Max, *(terms[0] for terms in parts))

    def _terms(self) -> list[sp.Expr]:
        terms = [self._product()]
        while self.role in ("+", "-"):
            sign = self.rest.pop()
            terms.append(negated(self._product()) if sign.role == "-" else self._product())
        return terms

    def _product(self) -> sp.Expr:
        factors = [self._side_by_side()]
        while self.role in ("*", r"\cdot", "/", *OPERANDS):
            # An operand is next only where a denominator has ended before it.
            sign = None if self.role in OPERANDS else self.rest.pop()
            factors.append(self._divisor(sign) if sign and sign.role == "/" else self._side_by_side())
        return make(sp.Mul, *factors) if len(factors) > 1 else factors[0]

    def _side_by_side(self) -> sp.Expr:
        signs, first = self._signed_operand()
        return _product_of([first, *self._while(OPERANDS)], signs)

    def _divisor(self, slash: Piece) -> sp.Expr:
        """In a/2n and a/2(1+b) the whole product divides. A function, as in 1/n log n, is not part of it."""
        signs, first = self._signed_operand()
        factors = [first] if first.role == "bracket" else [first, *self._unspaced(*_SIMPLE, "bracket", "radical")]
        is_followed = self.role in OPERANDS
        if len(factors) > 1 or (is_followed and (self.source.latex or first.role != "bracket")):
            self._warn_of_reach(slash, factors, self.rest[-1] if is_followed else factors[-1], "denominator")
        with self.source.pointing_at(slash.start):
            return inverse(_product_of(factors, signs))

    def _raised(self, base: Piece) -> Piece:
        caret, (signs, exponent) = self.rest.pop(), self._signed_operand()
        if exponent.role in _SIMPLE and self.role in _SIMPLE and self.rest[-1].gap == TIGHT:
            self.source.warn(caret.start, self.rest[-1].end, "is read with only its first factor in the exponent.")
        return _joined(base.role, make(sp.Pow, base.number, _product_of([exponent], signs)), [base, caret, exponent])

    def _applied(self, function: Piece) -> Piece:
        """The argument runs over letters and numbers, and may be a ratio."""
        signs = self._while(("+", "-"))
        if self.role not in OPERANDS:
            raise ParseError(f"`{self.source.written(function.nodes)}` lacks an argument.")
        factors = [first := self.rest.pop()]
        is_root = function.text in (r"\sqrt", "√")
        if first.role == "number":
            factors += self._unspaced(*_SIMPLE, "radical")
        elif first.role == "symbol" and not is_root:
            factors += self._unspaced(*_SIMPLE)
        argument, value = [*signs, *factors], _product_of(factors, signs)
        is_divided = self.role == "/" and len(self.rest) > 1 and self.rest[-2].role in OPERANDS
        is_divided &= first.role in (*_SIMPLE, "radical")
        is_doubtful = len(argument) > 1 or is_divided
        if is_divided and not is_root and _is_ratio(argument, self.rest[-2], function.text):
            slash, divisor = self.rest.pop(), [self.rest.pop(), *self._unspaced(*_SIMPLE)]
            argument, value = [*argument, slash, *divisor], ratio(value, _product_of(divisor, []))
        if is_doubtful or (self.role in OPERANDS and (first.role in _SIMPLE or self.role in _SIMPLE)):
            follower = self.rest[-1:] if self.role in OPERANDS else self.rest[-2:-1] if self.role == "/" else []
            self._warn_of_reach(function, argument, (follower or argument)[-1], "argument")
        return _joined("function", function.value(value), [function, *argument])

    def _warn_of_reach(self, first: Piece, chosen: list[Piece], last: Piece, what: str) -> None:
        shown = self.source.written([chosen[0].nodes[0], chosen[-1].nodes[-1]])[:60]
        self.source.warn(first.start, last.end, f"is read with `{shown}` as the whole {what}. Use brackets to be sure.")

    def _check_after_numeral(self, numeral: Piece, following: Piece) -> None:
        if following.is_numeral:
            raise self.source.error("two numbers stand side by side. Put an operator between them.", following.start)
        inside = (node for node in descend(following.nodes) if not node.is_group("{") and not node.is_sign(r"\frac"))
        if following.role == "fraction" and all(node.kind == "number" for node in inside):
            self.source.warn(numeral.start, following.end, "is read as a product, not as a mixed number.")


def _is_ratio(above: list[Piece], below: Piece, function: str) -> bool:
    """Whether log a/b means log(a/b), as with 1/x, H/delta and en/d, or (log a)/b, as with m/m, d/n and H/epsilon."""
    if below.role not in (*_SIMPLE, "bracket"):
        return False
    if above[0].text == "1" and len(above) == 1:
        return True
    if function in _OF_ANGLES and above[-1].text == "pi":
        return below.role == "number"
    upper, lower = {name for piece in above for name in piece.names}, below.names
    if not lower or upper & lower or lower & {*COUNT_NAMES, "T"}:
        return False
    if any(name.startswith("delta") for name in lower):
        return True
    return above[0].role == "number" or bool(upper & COUNT_NAMES and lower <= {"d", "h", "k"})
