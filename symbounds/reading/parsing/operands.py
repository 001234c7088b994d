"""Takes one operand: a number, a letter, a group or a command, with the scripts and signs that follow it."""

from __future__ import annotations

import sympy as sp

from symbounds.expr.errors import ParseError, suggestion
from symbounds.expr.terms.constants import exact_decimal
from symbounds.expr.terms.nodes import Cardinality, Inner, Norm
from symbounds.reading import vocabulary as v
from symbounds.reading.parsing import functions
from symbounds.reading.parsing.applications import lettered
from symbounds.reading.parsing.arithmetic import Piece, as_number, make
from symbounds.reading.parsing.binders import operator
from symbounds.reading.parsing.cursor import Cursor
from symbounds.reading.parsing.letters import Letter, is_one_thing, is_sum, lone_letter, take_letter, with_scripts
from symbounds.reading.parsing.parser import Parser
from symbounds.reading.parsing.quantities import opaque, part_of, quantity, whole
from symbounds.reading.scanning.nodes import MOST_NESTING, Node, enclosed, names_in, split, too_deep, unbraced

_CONSTANTS = {r"\infty": sp.oo, "True": sp.true}
_ROOTS = {"√": "sqrt", "∛": "cbrt"}
_DELIMITED = {"|": sp.Abs, r"\lceil": sp.ceiling, r"\lfloor": sp.floor}
CLASSES = ("C", "F", "G", "H", "S", "Theta", "Pi", "Omega")
_REFUSALS = {
    r"\dots": "dots cannot be read. Write the terms as a sum with limits.",
    r"\pm": "`±` stands for two formulas. Write one at a time.",
    "|": "this bar is never closed. To nest bars, use abs(...) or `\\left|` and `\\right|`.",
    r"\|": "this double bar is never closed.",
    "_": "this subscript has no letter before it.",
    "'": "a prime can only follow a letter.",
    "%": "`%` cannot be read. For 5% write 0.05.",
}


def operand(parser: Parser, cursor: Cursor) -> Piece:
    node, count = cursor.peek(), len(parser.met)
    if node.doubt:
        parser.source.warn(node.start, node.end, node.doubt)
    if letter := take_letter(cursor):
        piece = lettered(parser, cursor, letter)
    else:
        piece = (_group if node.kind == "group" else _token)(parser, cursor, cursor.take())
    if right := cursor.after_transpose():
        del parser.met[count:]
        piece = _inner_product(parser, cursor, cursor.taken, right)
    while piece.role != "prefix" and (cursor.is_at_script or cursor.peek().is_sign("!", r"\%")):
        piece.value = _postfixed(parser, cursor, piece)
    return piece


def _postfixed(parser: Parser, cursor: Cursor, piece: Piece) -> sp.Expr:
    source, sign, value = parser.source, cursor.peek(), as_number(piece.value)
    if sign.is_sign("!") and cursor.peek(1).is_sign("!"):
        if all(cursor.peek(step).is_sign("!") for step in range(MOST_NESTING)):
            raise too_deep()
        raise source.error("`!!` may be a double factorial or (n!)!. Write which.", sign.start)
    if sign.is_sign("!", r"\%"):
        return make(sp.factorial, value) if cursor.take().text == "!" else make(sp.Mul, value, sp.S.One / 100)
    if sign.is_sign("^") and cursor.peek(-2).is_sign("^"):
        raise source.error("a second superscript. Write a^{b^c} or (a^b)^c.", sign.start)
    content = cursor.script()
    if len(content) == 1 and content[0].is_sign("+") and piece.role == "bracket":
        return make(sp.Max, value, sp.S.Zero)
    if sign.is_sign("_"):
        raise source.error(_REFUSALS["_"], sign.start)
    return make(sp.Pow, value, parser.number(content))


def _token(parser: Parser, cursor: Cursor, node: Node) -> Piece:
    """A number, or a command with what it takes."""
    if node.kind == "prose":
        raise ParseError(f"the words `{node.text[:40]}` cannot be read inside a formula.")
    if node.kind == "number" and node.text == "1" and cursor.peek().is_sign("_"):
        return lettered(parser, cursor, with_scripts(cursor, Letter(node)))
    if node.kind == "number":
        return Piece("number", exact_decimal(node.text))
    if node.among(_CONSTANTS):
        return Piece("symbol", _CONSTANTS[node.text])
    if (node.among(v.BIG_OPERATORS) or node.is_sign(r"\Sum")) and (piece := operator(parser, cursor)):
        return piece
    if node.is_sign(r"\frac", r"\binom"):
        return functions.fraction(parser, cursor)
    if node.is_sign(r"\sqrt") and parser.source.latex and not cursor.peek().is_group("("):
        return functions.radical(parser, cursor)
    if name := v.FUNCTIONS.get(node.text[1:]) if node.text.startswith("\\") else _ROOTS.get(node.text):
        return functions.function(parser, cursor, name)
    if node.among(v.ADORNMENTS):
        name = f"{min(names_in(cursor.argument()), default='x')}_{node.text[1:]}"
        return whole(parser, cursor.taken, "function", name)
    raise ParseError(_REFUSALS.get(node.text) or _refusal(parser.source.text[node.start : node.end][:40]))


def _refusal(written: str) -> str:
    if written.startswith("\\") and written[1:].isalpha() and written not in {*v.PRINTABLE, *v.SIGNS}:
        known = [*v.SIGNS, *v.LETTERS, *v.ADORNMENTS, *("\\" + word for word in v.LATEX_FUNCTIONS), r"\sqrt"]
        hint = suggestion(written, known) or " If it is a macro, write out what it stands for."
        return f"unknown command `{written}`.{hint}"
    return f"`{written if written.isprintable() else ascii(written)}` cannot be read here."


def _group(parser: Parser, cursor: Cursor, node: Node) -> Piece:
    if node.text == r"\begin":
        return Piece("bracket", functions.cases(parser, node))
    if node.text in (r"\|", r"\langle"):
        return _norm(parser, cursor, node)
    if node.text == "|" and (size := _cardinality(parser, node)):
        return size
    functions.check_closed(node)
    inside = parser.bracket(node.children)
    if node.text in _DELIMITED:
        return Piece("symbol" if node.text == "|" else "bracket", make(_DELIMITED[node.text], as_number(inside.value)))
    if node.text == "{" and parser.source.latex and is_sum(node.children):
        neighbours = (cursor.peek(-2), cursor.peek())
        if not all(other.kind == "nothing" or other.is_sign("+") for other in neighbours):
            cursor.warn("is read as if in brackets, though its braces do not print.")
    follows_bracket = node.text == "(" and parser.source.typeset and cursor.peek(-2).is_group(*v.BRACKETS)
    if follows_bracket and inside.role == "symbol" and is_one_thing(parser.source, node.children):
        # As in (f + g)(x) and T(f)(x).
        parser.source.warn(cursor.peek(-2).start, node.end, "is read as a product, not as a function's value.")
    return Piece(inside.role if node.text == "{" else "bracket", inside.value)


def _cardinality(parser: Parser, bars: Node) -> Piece | None:
    """|H| is the size of a set if the letter is calligraphic, or is a usual name for a class and no number."""
    letter = lone_letter(parser.source, bars.children)
    if letter is None or letter.power:
        return None
    is_class = letter.text.partition("_")[0] in (CLASSES if parser.source.typeset else ("C", "H"))
    is_number = letter.key in parser.numbers or f"|{letter.text}|" in parser.source.variables
    if letter.font not in (r"\mathcal", r"\mathscr") and (is_number or not is_class):
        return None
    inner = letter.occurrence(parser.source)
    size = inner._replace(key=f"|{inner.key}|", longer=f"{inner.name}_card", tex=inner.tex and f"|{inner.tex}|")
    inside = (lambda: Cardinality(part_of(parser, bars.children))) if inner.tex else None
    return Piece("symbol", quantity(parser, size, inside))


def _norm(parser: Parser, cursor: Cursor, node: Node) -> Piece:
    """A norm, or an inner product in angle brackets."""
    below, above = cursor.scripts()
    is_norm, body = node.text == r"\|", unbraced(node.children)
    vectors = [body] if is_norm else split(body, [",", "|"])

    def inside() -> sp.Expr | None:
        if not all(vectors) or not (is_norm or len(vectors) == 2):
            return None
        return (Norm if is_norm else Inner)(*(part_of(parser, part) for part in [*vectors, below] if part))

    nodes = [node, Node("sign", "_", node.end, node.end), enclosed(below)] if below else [node]
    piece = whole(parser, nodes, "norm", "norm" if is_norm else "inner", inside)
    return Piece(piece.role, make(sp.Pow, piece.value, parser.number(above))) if above else piece


def _inner_product(parser: Parser, cursor: Cursor, left: list[Node], right: list[Node]) -> Piece:
    r"""a^\top b. Products commute in a term, and those of matrices do not, so b is opaque unless it is one vector."""
    cursor.index += 2 + len(right)
    right = unbraced(right) or right
    is_vector = len(right) == 1 or is_one_thing(parser.source, right[: -1 if right[-1].is_group("(") else None])
    read = part_of if is_vector else opaque
    return whole(parser, cursor.taken, "norm", "inner", lambda: Inner(part_of(parser, left), read(parser, right)))
