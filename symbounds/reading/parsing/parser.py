"""The grammar, from a statement down to a row of operands, and what reading one text has to remember.

statement   = conjunction [arrow conjunction]
conjunction = chain {("," | "and" | "or") chain}
chain       = expression {relation (expression | set)}
expression  = operands and operators, which `arithmetic` joins
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container
from typing import Any

import sympy as sp

from symbounds.expr.errors import ParseError
from symbounds.expr.terms.nodes import Member
from symbounds.reading import vocabulary as v
from symbounds.reading.parsing.arithmetic import NO_OPERAND_AFTER, NO_OPERAND_BEFORE, Piece, as_number, combined
from symbounds.reading.parsing.cursor import Cursor
from symbounds.reading.parsing.letters import letter_uses
from symbounds.reading.parsing.naming import Occurrence, new_names
from symbounds.reading.parsing.statements import Chain, Link, conjunction, set_of
from symbounds.reading.scanning.nodes import TIGHT, Node, Source, at, holds, split

STATEMENT_SIGNS = v.RELATIONS | v.SEPARATORS
_LOGICAL = {r"\wedge": "and", r"\vee": "or"}
_OPERATORS = v.OPERATORS - {"_"}
_INFIX = STATEMENT_SIGNS | _OPERATORS
_TAKES_ARGUMENT = frozenset(["^", "_", r"\frac", r"\binom", r"\sqrt"])


class Parser:
    """Reads stretches of one text as terms, and gives a letter or a quantity the same symbol in each."""

    def __init__(self, source: Source, formula: list[Node], operand: Callable[[Parser, Cursor], Piece]) -> None:
        """`operand` takes the next operand from a cursor, and calls back for what stands inside it."""
        self.source, self._operand = source, operand
        uses = set(letter_uses(source, formula))
        # The keys of the letters that the formula surely uses as numbers, and as functions.
        self.numbers = {key for key, is_applied in uses if not is_applied}
        self.functions = {key for key, is_applied in uses if is_applied}
        self.letters = {key.lstrip("\\").removeprefix("var") for key in self.numbers}
        self.names: dict[str, str] = {}
        self.symbols: dict[str, sp.Symbol] = {}
        # The letters and quantities of the statement so far, but not those inside a quantity.
        self.met: list[Occurrence] = []
        # The variables in whose scope the parser stands, each with whether it is known to run over numbers.
        self.bound: dict[sp.Symbol, bool] = {}
        self.inner_warnings: list[str] = []
        # The first word for a natural logarithm, and the key of the letter that is the shatter coefficient.
        self.log: str | None = None
        self.growth: str | None = None

    def read(self, nodes: list[Node]) -> tuple[sp.Basic, list[Link]]:
        """A whole formula or remark, and its relations in written order.

        Names are given as symbols are met. If a later symbol has a better claim to one, all is read again.
        """
        names, symbols, self.met = dict(self.names), dict(self.symbols), []
        with self.source.pointing_at(at(nodes, 0).start):
            term, links = self.statement(nodes)
            settled = new_names(self.met, names)
            if not settled.items() <= self.names.items():
                self.names, self.symbols = names | settled, symbols
                term, links = self.statement(nodes)
        if term.has(Member):
            position = next((link.position for link in links if link.term.has(Member)), None)
            raise self.source.error("this set is not an interval, the reals, the integers or the naturals.", position)
        return term, links

    def statement(self, nodes: list[Node]) -> tuple[sp.Basic, list[Link]]:
        parts, arrows = self._cut(_tidied(nodes), v.IMPLICATIONS)
        if len(arrows) > 1:
            raise self.source.error("a second arrow can be read in two ways. Give one at a time.", arrows[1].start)
        (left, links), *rest = (conjunction(self.source, *self._chains(part)) for part in parts)
        if not arrows:
            return left, links
        (right, more), arrow = rest[0], arrows[0]
        if isinstance(left, sp.Expr) or isinstance(right, sp.Expr):
            raise self.source.error("an implication needs a relation on each side.", arrow.start)
        forth, back = sp.Implies(left, right, evaluate=False), sp.Implies(right, left, evaluate=False)
        return {r"\implies": forth, r"\impliedby": back, r"\iff": sp.And(forth, back)}[arrow.text], links + more

    def arguments(self, nodes: list[Node]) -> list[Any]:
        """What commas part inside brackets. Whatever "and" or "or" joins there is one condition."""
        found = []
        for part in self._cut(_tidied(nodes), [","])[0]:
            items, signs = self._chains(part)
            found.append(conjunction(self.source, items, signs)[0] if signs else items[0])
        return found

    def bracket(self, nodes: list[Node]) -> Piece:
        """What a pair of brackets holds. Its value is a number, a `Chain`, a condition, or a list of those."""
        if not holds(nodes, STATEMENT_SIGNS):
            return self._expression(_tidied(nodes))
        items = self.arguments(nodes)
        return Piece("bracket", items[0] if len(items) == 1 else items)

    def number(self, nodes: list[Node]) -> sp.Expr:
        return as_number(self.bracket(nodes).value)

    def _cut(self, nodes: list[Node], texts: Container[str]) -> tuple[list[list[Node]], list[Node]]:
        """The parts between some signs, and those signs."""
        parts, signs = split(nodes, texts), [node for node in nodes if node.among(texts)]
        for before, sign, after in zip(parts, signs, parts[1:], strict=False):
            if not before:
                raise self.source.error(NO_OPERAND_BEFORE, sign.start)
            if sign.text == "," and after and after[0].gap == TIGHT and re.match("0[0-9]", after[0].text):
                raise self.source.error("a number takes a decimal point, and no commas.", sign.start)
        if signs and not parts[-1]:
            raise self.source.error(NO_OPERAND_AFTER, signs[-1].end)
        return parts, signs

    def _chains(self, nodes: list[Node]) -> tuple[list[Any], list[Node]]:
        parts, signs = self._cut(nodes, (",", "and", "or"))
        return list(map(self._chain, parts)), signs

    def _chain(self, nodes: list[Node]) -> Any:
        (first, *sides), signs = self._cut(nodes, v.RELATIONS)
        operands = [self._expression(first).value]
        for sign, side in zip(signs, sides, strict=True):
            members = set_of(self.source, side, self.number) if sign.text == r"\in" else None
            operands.append(members or self._expression(side).value)
        return Chain(operands, signs) if signs else operands[0]

    def _expression(self, nodes: list[Node]) -> Piece:
        if not nodes:
            raise ParseError("nothing stands where a formula is needed.")
        cursor, pieces = Cursor(self.source, nodes), []
        while not cursor.is_at_end:
            cursor.start, count = cursor.index, len(self.met)
            if cursor.peek().among(_OPERATORS) and not cursor.is_at_script:
                piece = Piece(cursor.take().text)
            else:
                with self.source.pointing_at(cursor.peek().start):
                    piece = self._operand(self, cursor)
            piece.nodes, piece.names = cursor.taken, frozenset(met.name for met in self.met[count:])
            pieces.append(piece)
        return combined(self.source, pieces)


def _tidied(nodes: list[Node]) -> list[Node]:
    r"""Without layout. Between relations, `\wedge` and `\vee` become "and" and "or"."""
    kept = [node for node in nodes if not node.is_sign("&", r"\quad")]
    kept = [node for index, node in enumerate(kept) if not _is_layout(at(kept, index - 1), node, at(kept, index + 1))]
    if holds(kept, _LOGICAL) and all(holds(part, v.RELATIONS) for part in split(kept, {*_LOGICAL, *v.SEPARATORS})):
        return [Node("sign", _LOGICAL[n.text], n.start, n.end) if n.among(_LOGICAL) else n for n in kept]
    return kept


def _is_layout(before: Node, node: Node, after: Node) -> bool:
    """Empty braces are, and so is the end of a row if an operator stands at the break."""
    if node.is_group("{"):
        return not node.children and not before.among(_TAKES_ARGUMENT)
    return node.is_sign("\\\\") and holds([before, after], _INFIX)
