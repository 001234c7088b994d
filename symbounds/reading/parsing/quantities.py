"""The symbols for letters and quantities, and the parts inside a quantity.

A part that cannot be read becomes `Opaque`, which keeps the symbols that it mentions.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import sympy as sp

from symbounds.expr.errors import ParseError
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.spelling import default_spelling
from symbounds.expr.symbols import Spelled
from symbounds.expr.terms.nodes import Binder, Indexed, Member, Opaque, Total
from symbounds.expr.terms.operations import evaluated
from symbounds.expr.terms.quantities import Quantity, sequence_above, symbols_within, term_behind
from symbounds.reading import vocabulary as v
from symbounds.reading.parsing.arithmetic import Piece
from symbounds.reading.parsing.cursor import Cursor
from symbounds.reading.parsing.letters import Letter, lone_letter, take_letter
from symbounds.reading.parsing.naming import Occurrence, key_of, new_names, plain_words, tex_of
from symbounds.reading.parsing.parser import Parser
from symbounds.reading.scanning.nodes import Node, at, descend, holds, names_in, split, unbraced

# Reads the term that a quantity stands for. It is not called again for a quantity that is already known.
Inside = Callable[[], sp.Basic | None]

# Marks the place of a symbol in LaTeX. It has two characters, so that a script gets its braces.
_HOLE = "\0\0"


def quantity(parser: Parser, met: Occurrence, inside: Inside | None = None) -> sp.Expr:
    """The symbol for a letter or a quantity; but its term, if that is a formula or moves with a bound variable."""
    if met.key in parser.symbols and not parser.bound:
        parser.met.append(met)
        return parser.symbols[met.key]
    parser.names |= new_names([met._replace(name=met.longer) if met.name in parser.letters else met], parser.names)
    symbol, warnings = _spelt(parser.names[met.key], met.tex), parser.source.warnings
    count, mark = len(parser.met), len(warnings)
    term = (inside() if inside else None) or term_behind(_spelt(met.name, met.tex))
    if _is_formula(term):
        return term
    parser.met[count:] = [met]
    if not (isinstance(term, Binder) and term.is_explicit):
        parser.inner_warnings += warnings[mark:]
        del warnings[mark:]
    if not term.is_Symbol:
        within = symbols_within(term)
        # A variable that runs over numbers is not the x of x_1. One that runs over vectors or functions is.
        if any(x in within or (x in term.free_symbols and not is_number) for x, is_number in parser.bound.items()):
            return term
        if met.sort or isinstance(symbol, Spelled) or any(x.name in parser.letters for x in within):
            tex = met.tex or ("" if isinstance(term, Binder) else default_spelling(symbol.name))
            symbol = Quantity(symbol.name, tex, term, met.sort)
    return parser.symbols.setdefault(met.key, symbol)


def _is_formula(term: sp.Basic) -> bool:
    is_series = isinstance(term, Total) and term.is_explicit and isinstance(evaluated(term), sp.Sum)
    return (is_series or isinstance(term, ImplicitRoot)) and not term.has(Opaque)


def _spelt(name: str, tex: str) -> sp.Symbol:
    return sp.Symbol(name) if tex in ("", default_spelling(name)) else Spelled(name, tex)


def whole(
    parser: Parser, nodes: list[Node], sort: str, name: str, inside: Inside | None = None, is_spelt: bool = True
) -> Piece:
    """One quantity for a stretch of the formula. If `inside` gives no term, only its symbols are known.

    It is printed as it was typed, if that `is_spelt` in a way that LaTeX has too.
    """
    tex = tex_of(nodes, parser.source.latex)
    if nodes[0].among(v.BIG_OPERATORS) or (sort == "norm" and not nodes[0].is_group(r"\|", r"\langle")):
        tex = rf"\left({tex}\right)"
    if sort == "norm" and len(words := plain_words(nodes[0].children)) < 12 and words[:1].isalpha():
        name = f"{words}_{name}"
    met = Occurrence(key_of(nodes), name, name, tex if is_spelt else "", sort)
    value = quantity(parser, met, lambda: (inside() if inside else None) or opaque(parser, nodes))
    return Piece("symbol" if sort == "norm" else "function", value)


def symbol_of(parser: Parser, letter: Letter) -> sp.Expr:
    met = letter.occurrence(parser.source)
    if letter.has_index or letter.upper_index:
        return quantity(parser, met, lambda: head_of(parser, letter))
    if _variables_in_labels(parser, letter) and term_behind(_spelt(met.name, met.tex)).is_Symbol:
        return head_of(parser, letter)
    return quantity(parser, met)


def head_of(parser: Parser, letter: Letter) -> sp.Expr:
    """The name of a function or a sequence, with its indices. It may be that of a quantity too, as R is of R(h)."""
    below = letter.below if letter.has_index else []
    stem = replace(letter, below=[] if below else letter.below, label=[] if letter.upper_index else letter.label)
    met = stem.occurrence(parser.source)
    name = parser.symbols.setdefault(met.key, _spelt(parser.names.setdefault(met.key, met.name), met.tex))
    indices = [*_indices(parser, letter.upper_index), *_indices(parser, below)]
    if hidden := _variables_in_labels(parser, stem):
        name = Spelled(name.name, f"{{{stem.tex(parser.source.latex)}}}")
    name = sequence_above(name) if letter.upper_index else name
    return Indexed(name, *indices, *hidden) if indices or hidden else name


def _indices(parser: Parser, nodes: list[Node]) -> list[sp.Basic]:
    """Letters side by side are so many indices, as in a_{ij}, a_{1j} and a_{j2}. But 2j is a product."""
    is_product = len(nodes) > 1 and nodes[0].kind == "number" and nodes[0].text not in ("0", "1")
    is_run = all(node.kind in ("name", "number") for node in nodes) and not is_product
    return [_index(parser, index) for index in ([[node] for node in nodes] if is_run else split(nodes, [","]))]


def _index(parser: Parser, nodes: list[Node]) -> sp.Basic:
    """As written, if arithmetic would merge what may be several indices: `ij+1`, `t/t-1`, `1-2`, `01`."""
    for before, node, after in ((at(nodes, i - 1), node, at(nodes, i + 1)) for i, node in enumerate(nodes)):
        is_factor = (node.kind == "name" or node.text in ("0", "1")) and not before.is_sign("_", "^")
        is_joined = (is_factor and after.kind in ("name", "number")) or re.fullmatch("0[0-9]+", node.text)
        is_span = node.is_sign("-") and len(nodes) == 3 and before.kind == after.kind == "number"
        if is_joined or is_span:
            return opaque(parser, nodes)
    if len(parts := split(nodes, ["/"])) > 1 and names_in(parts[0]) & names_in(parts[-1]):
        return opaque(parser, nodes)
    term = part_of(parser, nodes)
    summands = sp.Add.make_args(evaluated(term)) if isinstance(term, sp.Expr) and len(nodes) > 1 else ()
    factors = (sp.Mul.make_args(sp.numer(part)) for part in summands)
    has_product = any(sum(not x.is_number for x in own) > 1 for own in factors)
    return opaque(parser, nodes) if has_product else term


def _variables_in_labels(parser: Parser, letter: Letter) -> list[sp.Symbol]:
    """The bound variables in scripts that are not read as indices. A sum over i still moves a_{ijkl}."""
    labels = (letter.below, letter.label)
    return [x for x in parser.bound if any(x.name in names_in(y) and plain_words(y) not in v.LABELS for y in labels)]


@contextmanager
def binding(parser: Parser, variables: Iterable[sp.Symbol], are_numbers: bool) -> Iterator[None]:
    before, parser.bound = parser.bound, parser.bound | dict.fromkeys(variables, are_numbers)
    try:
        yield
    finally:
        parser.bound = before


def attempt(parser: Parser, nodes: list[Node]) -> sp.Basic | None:
    """The expression or statement, if it can be read."""
    mark = len(parser.source.warnings)
    try:
        with parser.source.pointing_at(0):
            return parser.statement(nodes)[0]
    except ParseError:
        del parser.source.warnings[mark:]
        return None


def is_exact(statement: sp.Basic | None) -> bool:
    if isinstance(statement, sp.And | sp.Or):
        return all(map(is_exact, statement.args))
    return isinstance(statement, sp.Rel | sp.Contains | Member)


def part_of(parser: Parser, nodes: list[Node]) -> sp.Basic:
    """An argument or an index: a number, a tuple or an exact statement."""
    nodes = unbraced(nodes)
    if len(nodes) == 1 and nodes[0].is_group("(") and len(items := split(nodes[0].children, [","])) > 1:
        return sp.Tuple(*(part_of(parser, item) for item in items))
    term = attempt(parser, nodes)
    return term if isinstance(term, sp.Expr) or is_exact(term) else opaque(parser, nodes)


def number_of(parser: Parser, nodes: list[Node]) -> sp.Expr:
    term = attempt(parser, nodes)
    return term if isinstance(term, sp.Expr) else opaque(parser, nodes)


def opaque(parser: Parser, nodes: list[Node]) -> Opaque:
    symbols: list[sp.Basic] = []
    is_calculus = holds(list(descend(nodes)), [r"\int", r"\iint", r"\oint"]) or at(nodes, 0).is_sign(r"\frac")

    def with_holes(part: list[Node]) -> Iterator[Node]:
        cursor = Cursor(parser.source, part)
        while not cursor.is_at_end:
            node, cursor.start = cursor.peek(), cursor.index
            is_letter = node.kind != "group" and not (is_calculus and is_differential(part, cursor.index))
            letter = take_letter(cursor) if is_letter else None
            if letter and letter.power:
                cursor.index = cursor.start + len(split(cursor.taken, ["^"])[0])
                letter = lone_letter(parser.source, cursor.taken)
            if letter and not _is_notation(letter):
                symbols.append(symbol_of(parser, letter))
                yield Node("name", "", node.start, node.end, tex=_HOLE)
            else:
                cursor.index = cursor.start + 1
                yield replace(node, children=list(with_holes(node.children)))

    return Opaque.between(tex_of(list(with_holes(nodes)), parser.source.latex).split(_HOLE), symbols)


def _is_notation(letter: Letter) -> bool:
    """Whether it names an operator, a number system or a constant."""
    is_constant = letter.text in ("e", "pi") and letter.is_unadorned
    return is_constant or letter.is_rademacher or letter.base.font == v.UPRIGHT or letter.font == r"\mathbb"


def is_differential(nodes: list[Node], index: int) -> bool:
    """Whether a d and a letter start here."""
    node, letter = nodes[index], at(nodes, index + 1)
    return node.kind == letter.kind == "name" and node.text == "d" and not at(nodes, index - 1).is_sign("_", "^")
