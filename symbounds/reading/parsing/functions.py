"""Fractions, radicals, cases and the known functions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import sympy as sp

from symbounds.expr.errors import ParseError, Undefined
from symbounds.expr.functions import BinomialSum, kl, lower_lambert, named
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.symbols import Bound
from symbounds.expr.terms.lowering import as_term
from symbounds.expr.terms.nodes import first_of
from symbounds.expr.terms.operations import evaluated
from symbounds.reading import vocabulary as v
from symbounds.reading.parsing.arithmetic import Piece, as_number, inverse, make, negated, ratio
from symbounds.reading.parsing.cursor import Cursor
from symbounds.reading.parsing.letters import is_minus_one, is_one_thing, is_sum, lone_letter
from symbounds.reading.parsing.parser import Parser
from symbounds.reading.parsing.quantities import whole
from symbounds.reading.parsing.statements import conjunction
from symbounds.reading.scanning.nodes import Node, Source, at, holds, names_in, split, unbraced


def _log(x: sp.Expr, base: sp.Expr) -> sp.Expr:
    natural = make(sp.log, x)
    if base is sp.E:
        return natural
    value, x, base = ratio(natural, make(sp.log, base)), evaluated(x), evaluated(base)
    if x.is_Rational and base.is_Integer and (exact := sp.log(x, base)).is_Rational:
        return make(first_of, exact, value) if value.free_symbols else exact
    return value


def lambert(x: sp.Expr, branch: sp.Expr = sp.S.Zero) -> sp.Expr:
    if evaluated(branch) == 0:
        return make(sp.LambertW, x)
    if evaluated(branch) != -1:
        raise Undefined("only the branches 0 and -1 of Lambert's function are real")
    factors = sp.Mul.make_args(-evaluated(x))
    logarithm = make(sp.log, sp.Mul(*(factor for factor in factors if not isinstance(factor, sp.exp))))
    return make(first_of, as_term(lower_lambert(evaluated(x))), x, logarithm)


def _kl_inverse(q: sp.Expr, level: sp.Expr, side: int) -> sp.Expr:
    """The p above q (`side` 1) or below it at which kl(q, p) reaches the level."""
    p, (lo, hi) = Bound("p"), (q, sp.S.One) if side > 0 else (sp.S.Zero, q)
    return ImplicitRoot(make(sp.Add, make(kl, q, p), negated(level)), p, lo, hi, side)


# The functions that are only notation for others, each with the numbers of arguments that it takes.
_NOTATION: dict[str, tuple[Callable[..., sp.Expr], list[int]]] = {
    "log": (_log, [1, 2]),
    "lg": (partial(_log, base=sp.Integer(2)), [1]),
    "log2": (partial(_log, base=sp.Integer(2)), [1]),
    "log10": (partial(_log, base=sp.Integer(10)), [1]),
    "log1p": (lambda x: make(sp.log, make(sp.Add, x, sp.S.One)), [1]),
    "expm1": (lambda x: make(sp.Add, make(sp.exp, x), sp.S.NegativeOne), [1]),
    "sqrt": (lambda x: make(sp.Pow, x, sp.S.Half), [1]),
    "cbrt": (lambda x: make(sp.Pow, x, sp.Rational(1, 3)), [1]),
    "digamma": (lambda x: make(sp.polygamma, sp.S.Zero, x), [1]),
    "trigamma": (lambda x: make(sp.polygamma, sp.S.One, x), [1]),
    "Rational": (ratio, [2]),
    "LambertW": (lambert, [1, 2]),
    "kl_inverse": (partial(_kl_inverse, side=1), [2]),
    "kl_lower_inverse": (partial(_kl_inverse, side=-1), [2]),
}


def _called(parser: Parser, name: str, arguments: list[Any]) -> sp.Expr:
    if name == "Piecewise":
        return _piecewise(parser, arguments)
    if name in ("max", "min") and len(arguments) == 1 and isinstance(arguments[0], list):
        arguments = arguments[0]
    if name == "log" and len(arguments) == 1:
        arguments = [*arguments, parser.source.log_base]
    if name in _NOTATION:
        formula, counts = _NOTATION[name]
    elif declared := named(name):
        formula, counts = partial(make, declared.head), [] if declared.variadic else [len(declared.arguments)]
    if len(arguments) not in counts if counts else len(arguments) < 2:
        due = " or ".join(map(str, counts)) or "at least 2"
        raise ParseError(f"{name} is given {len(arguments)} argument(s), and takes {due}.")
    return formula(*map(as_number, arguments))


def function(parser: Parser, cursor: Cursor, name: str) -> Piece:
    """The function whose name has just been taken, with its scripts, and its argument if that is in brackets."""
    node = cursor.peek(-1)
    if name == "lg":
        cursor.warn("is read as the logarithm to base 2, not to base 10.")
    below, above = cursor.scripts()
    if name == "kl" and is_minus_one(above) and all(node.is_sign("-") for node in below):
        name, below, above = "kl_lower_inverse" if below else "kl_inverse", [], []
    if below and name != "log":
        raise ParseError(f"{name} takes no subscript.")
    if name == "ln" or (name == "log" and not below and parser.source.log_base is sp.E):
        parser.log = parser.log or name
    if is_minus_one(above) and name in v.INVERSES:
        cursor.warn("is read as the inverse function, not as a power.")
        name, above = v.INVERSES[name], []
    base, power = [parser.number(below)] if below else [], _power(parser, cursor, name, above) if above else None

    def value(*arguments: Any) -> sp.Expr:
        result = _called(parser, name, [*arguments, *base])
        return result if power is None else make(sp.Pow, result, power)

    bracket = cursor.bracket()
    # Braces do not print, so \log{1}/x is no clearer than \log 1/x.
    is_bare = name in v.LOGARITHMS and bracket.text == "{" and len(bracket.children) == 1 and cursor.peek(1).text == "/"
    if bracket.is_group("{", *v.BRACKETS) and not is_bare and not _power_is_inside(cursor, name):
        cursor.take()
        arguments = parser.arguments(_with_commas(cursor, name, bracket))
        return Piece("radical" if name == "sqrt" else "function", value(*arguments))
    if name not in v.BARE_FUNCTIONS and not node.is_sign("√", "∛", r"\sqrt"):
        raise ParseError(f"{name} is a function, and needs brackets: {name}(...).")
    return Piece("prefix", value)


def _power(parser: Parser, cursor: Cursor, name: str, power: list[Node]) -> sp.Expr:
    if power[0].among(v.MARKS) and (name not in v.LOGARITHMS or len(power) == 1):
        raise parser.source.error(f"this superscript on {name} may be a power or another function.", power[0].start)
    if power[0].is_group("(") and len(power) == 1 and parser.source.latex:
        raise parser.source.error(f"this may be a power of {name} or its iterate. Write it out.", power[0].start)
    if power[0].is_sign("-"):
        cursor.warn("is read as a power, not as an inverse function.")
    return parser.number(power)


def _power_is_inside(cursor: Cursor, name: str) -> bool:
    """On a page, log(x)^2 mostly squares the logarithm, and log(en/d)^d mostly raises its argument."""
    if name not in v.LOGARITHMS or not cursor.source.latex or not cursor.peek(1).is_sign("^", "!"):
        return False
    shown, ahead = at(unbraced([cursor.peek()]), 0), Cursor(cursor.source, cursor.nodes, cursor.index + 1, cursor.index)
    power = ahead.script() if ahead.peek().text == "^" else ahead.take().children
    is_visible = shown.is_group(*v.BRACKETS)
    is_inside = not (is_visible and power) or (bool(names_in(power)) and not is_one_thing(ahead.source, shown.children))
    what, how = "power" if power else "factorial", "its argument" if is_inside else "the logarithm"
    ahead.warn(f"after a logarithm is read with the {what} on {how}.")
    return is_inside


def _with_commas(cursor: Cursor, name: str, bracket: Node) -> list[Node]:
    """What the brackets hold, with commas for the other separators of max(a; b) and kl(q || p)."""
    check_closed(bracket)
    if name == "log" and cursor.source.latex and holds(bracket.children, [","]):
        cursor.warn("is read with a base after the comma.")
    separators = {"max": [";"], "min": [";"], "kl": ["|", r"\|", ";"]}.get(name, [])
    return [replace(n, text=",") if n.among(separators) else n for n in with_double_bars(bracket.children)]


def with_double_bars(nodes: list[Node]) -> list[Node]:
    """Two single bars are one double bar, as in KL(Q||P)."""
    doubled = [i for i, node in enumerate(nodes) if node.is_sign("|") and at(nodes, i + 1).is_sign("|")]
    return [replace(n, text=r"\|") if i in doubled else n for i, n in enumerate(nodes) if i - 1 not in doubled]


def check_closed(bracket: Node) -> None:
    """A half-open interval is no pair of brackets."""
    if v.CLOSERS.get(bracket.text, "|") != bracket.closer:
        raise ParseError(f"this `{bracket.text}` is closed by `{bracket.closer}`.", position=bracket.start)


def fraction(parser: Parser, cursor: Cursor) -> Piece:
    r"""The `\frac` or `\binom` that has just been taken."""
    is_binomial, above, below = cursor.peek(-1).is_sign(r"\binom"), cursor.argument(), cursor.argument()
    if is_binomial:
        head, below = (BinomialSum, below[1:]) if below[0].is_sign(r"\le") else (sp.binomial, below)
        return Piece("fraction", make(head, parser.number(above), parser.number(below)))
    if _is_derivative(parser.source, above, below):
        cursor.take_to(cursor.term_end(cursor.index))
        return whole(parser, cursor.taken, "derivative", "derivative")
    return Piece("fraction", ratio(parser.number(above), parser.number(below)))


def _is_derivative(source: Source, above: list[Node], below: list[Node]) -> bool:
    """As a ratio, d/dx would have its d cancelled."""
    if not all(part[0].kind == "name" and part[0].text == "d" for part in (above, below)):
        return above[0].is_sign(r"\partial")
    variable = below[1:-1] if below[-1].is_group("(") else below[1:]
    return not is_sum(above) and lone_letter(source, variable) is not None


def radical(parser: Parser, cursor: Cursor) -> Piece:
    r"""The `\sqrt` of LaTeX that has just been taken."""
    degree = cursor.take() if cursor.peek().is_group("[") else None
    inside = parser.number(cursor.argument())
    if cursor.peek(-1).kind == "number" and len(cursor.peek(-1).text) > 1:
        cursor.warn("is read with the whole number under the root.")
    return Piece("radical", make(sp.Pow, inside, inverse(parser.number(degree.children)) if degree else sp.S.Half))


def cases(parser: Parser, environment: Node) -> sp.Expr:
    pairs = []
    for row in filter(None, split(environment.children, ["\\\\"])):
        cells = [cell for cell in map(_without_filler, split(row, ["&", r"\quad"])) if cell]
        if len(cells) != 2:
            raise parser.source.error("each case needs a value, `&` and a condition.", row[0].start)
        pairs.append([item for cell in cells for item in parser.arguments(cell)])
    if not pairs:
        raise ParseError("there are no cases here.")
    return _piecewise(parser, pairs)


def _without_filler(cell: list[Node]) -> list[Node]:
    cell = [n for n in cell if not (n.kind == "prose" and n.text.strip(", ") in ("if", "for", "when", "whenever"))]
    while cell and cell[-1].is_sign(",", ".", ";"):
        cell.pop()
    return cell


def _piecewise(parser: Parser, pairs: list[Any]) -> sp.Expr:
    if not all(isinstance(pair, list) and len(pair) == 2 and not isinstance(pair[1], sp.Expr) for pair in pairs):
        raise ParseError("cases are written Piecewise((value, condition), ..., (value, True)).")
    branches = (sp.Tuple(as_number(value), conjunction(parser.source, [when], [])[0]) for value, when in pairs)
    return make(sp.Piecewise, *branches)
