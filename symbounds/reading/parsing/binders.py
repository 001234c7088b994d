"""The operators that bind a variable: where each one's body ends, and what its scripts say."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import sympy as sp

from symbounds.expr.domain import conjuncts, is_integer, is_real
from symbounds.expr.errors import ParseError
from symbounds.expr.rebuild import substitute
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.terms import nodes as terms
from symbounds.expr.terms.nodes import Between, Binder, Total, Written
from symbounds.expr.terms.operations import evaluated
from symbounds.reading import vocabulary as v
from symbounds.reading.grouping.clauses import as_conditions, with_sets
from symbounds.reading.parsing.arithmetic import Piece, make, negated
from symbounds.reading.parsing.cursor import Cursor
from symbounds.reading.parsing.letters import bound_letters, is_sum, lone_letter
from symbounds.reading.parsing.naming import key_of
from symbounds.reading.parsing.parser import Parser
from symbounds.reading.parsing.quantities import attempt, binding, is_differential, is_exact, number_of, opaque, whole
from symbounds.reading.scanning.nodes import Node, Source, at, descend, holds, names_in, split, unbraced

_ORDER = ["<", ">", r"\le", r"\ge"]
_KINDS: dict[str, type[Binder]] = {
    r"\sum": Total, r"\prod": terms.Product, r"\int": terms.Integral, r"\inf": terms.Infimum, r"\sup": terms.Supremum,
    r"\min": terms.Minimum, r"\max": terms.Maximum,
}  # fmt: skip
# With any other letter, d marks a variable only if the integrand has it: in f dP and f d mu it is a measure.
_VARIABLES = frozenset("rstuvwxyz")
_ENDS_LIMIT = v.RELATIONS | v.SEPARATORS | {"\\\\"}
_ALL_BODY = "is all read as the body of the operator before it."


def operator(parser: Parser, cursor: Cursor) -> Piece | None:
    """The big operator that has just been taken, with all that it governs. None for the maximum of a list."""
    source, node, following = parser.source, cursor.peek(-1), cursor.peek()
    if not source.typeset and node.text in _KINDS and following.is_sign("_") and cursor.peek(2).is_group("("):
        _, index, bracket = cursor.take_to(cursor.index + 3)
        indexed = partial(binder, parser, _KINDS[node.text], [index], [], bracket.children)
        return whole(parser, cursor.taken, *v.BIG_OPERATORS[node.text], indexed, is_spelt=False)
    if (node.is_sign(r"\Sum") or not source.latex) and (piece := _spelt_out(parser, node, following)):
        cursor.take()
        return piece
    if node.is_sign(r"\Sum"):
        raise ParseError("a sum is written Sum(term, (index, first, last)).")
    if node.is_sign(r"\max", r"\min") and (_lists_values(following) or not source.typeset):
        return None
    sort, name = v.BIG_OPERATORS[node.text]
    below, above = cursor.scripts()
    if node.is_sign(r"\sup", r"\inf") and not (below or above) and _is_root(following):
        cursor.take()
        return whole(parser, cursor.taken, sort, name, partial(_root, parser, node, following))
    body = cursor.nodes[cursor.index : reach(cursor, below, is_integral=sort == "integral")]
    body = body and _before_next_factor(source, node, below, body)
    if not cursor.take_to(cursor.index + len(body)):
        raise ParseError("nothing follows this operator.")
    if node.text == r"\int":
        variable, body = _integrand(body) if below and above else ([], body)
        *named, lower = split(below, ["="])
        is_own = all(key_of(letter) == key_of(variable) for letter in named)
        below = [*variable, replace(node, text="="), *lower] if variable and is_own else []
    inside = partial(binder, parser, _KINDS[node.text], below, above, body) if node.text in _KINDS else None
    return whole(parser, cursor.taken, sort, name, inside)


def _lists_values(bracket: Node) -> bool:
    inside = (found[0] if len(found := unbraced([bracket])) == 1 else bracket).children
    return holds(inside, [",", ";"]) and not holds(inside, [":", "|", r"\dots", *v.RELATIONS])


def _spelt_out(parser: Parser, node: Node, bracket: Node) -> Piece | None:
    """Plain text has Integral(f, (x, a, b)), and likewise Sum and Product; and inf(f, x > 0) and its kin."""
    sign, (body, *rest) = node.text.lower(), split(bracket.children, [","])
    if not (bracket.is_group("(") and sign in _KINDS and body and rest):
        return None
    below, above = with_sets(bracket.children[len(body) + 1 :]), list[Node]()
    limits = split(rest[-1][0].children, [","]) if [part.text for part in rest[-1]] == ["("] else []
    if len(limits) == 3:
        if not (all(limits) and lone_letter(parser.source, limits[0])) or sign not in (r"\sum", r"\prod", r"\int"):
            return None
        below, above = [*limits[0], replace(node, text="="), *limits[1]], limits[2]
        # The last of several limits is the outermost.
        body = [node, replace(bracket, children=bracket.children[:-2])] if len(rest) > 1 else body
    elif sign == r"\int":
        raise ParseError("an integral is written Integral(f, (x, a, b)).")
    elif not holds(below, v.RELATIONS):
        return None
    inside = partial(binder, parser, _KINDS[sign], below, above, body)
    return whole(parser, [replace(node, text=sign), bracket], *v.BIG_OPERATORS[sign], inside, is_spelt=False)


def _is_root(braces: Node) -> bool:
    """Whether they hold `x in (lo, hi) : A < B`, whose supremum or infimum is an implicit root."""
    head, *tail = split(braces.children, [":", "|"])
    signs = [sign.text for part in tail for sign in part if sign.among(v.RELATIONS | v.SEPARATORS)]
    is_interval = len(head) > 2 and head[-2].is_sign(r"\in") and head[-1].is_group("(")
    return braces.is_group("{", r"\{") and is_interval and len(tail) == 1 and len(signs) == 1 and signs[0] in _ORDER


def _root(parser: Parser, node: Node, braces: Node) -> sp.Expr | None:
    head, condition = split(braces.children, [":", "|"])
    x, ends = parser.number(head[:-2]), list(map(parser.number, split(head[-1].children, [","])))
    if len(ends) != 2 or not x.is_Symbol:
        raise ParseError(f"a root is written {node.text[1:]}{{x in (lo, hi) : A < B}}.")
    with binding(parser, [x], are_numbers=True):
        sides = list(map(parser.number, split(condition, _ORDER)))
    less, greater = sides if holds(condition, ["<", r"\le"]) else reversed(sides)
    if any(x in part.free_symbols for side in sides for part in side.atoms(terms.Application)):
        return None
    f, side = make(sp.Add, less, negated(greater)), 1 if node.text == r"\sup" else -1
    return ImplicitRoot(f, x, ends[0], ends[1], side, strict=not holds(condition, ["<", ">"]))


def reach(cursor: Cursor, below: list[Node], is_integral: bool = False) -> int:
    """The end of an operator's body: its term, and any later ones up to the last that uses its variable."""
    source, nodes, start = cursor.source, cursor.nodes, cursor.index
    bound = _bound_by(source, below)
    first = end = last = cursor.term_end(start)
    while at(nodes, last).is_sign("+", "-") and not (is_integral and _has_differential(nodes[start:end])):
        term = nodes[last : (last := cursor.term_end(last + 1))]
        if holds(list(descend(term)), [r"\int"]) if is_integral else bound & _rebound_in(source, term):
            break
        if _has_differential(term) if is_integral else bound & names_in(term):
            end = last
    if end > first and not is_integral:
        source.warn(nodes[start].start, nodes[end - 1].end, _ALL_BODY)
    return end


def _bound_by(source: Source, below: list[Node]) -> frozenset[str]:
    return frozenset(name for letter in bound_letters(source, below) for name in names_in(letter[:2]))


def _rebound_in(source: Source, term: list[Node]) -> set[str]:
    inner = list(descend(term))
    operators = (i for i, node in enumerate(inner) if node.among(v.BIG_OPERATORS) and not node.is_sign(r"\int"))
    return {x for i in operators if at(inner, i + 1).is_sign("_") for x in _bound_by(source, inner[i + 2 : i + 3])}


def _before_next_factor(source: Source, node: Node, below: list[Node], body: list[Node]) -> list[Node]:
    """A gradient ends at a transpose, and an integral at its differential.

    An extremum or a product ends at another over its variable, and a product at any that has nothing to do with it.
    """
    if node.text == r"\nabla":
        return body[: next((i for i in range(len(body)) if Cursor(source, body, i).after_transpose()), None)]
    if node.text == r"\int":
        return _up_to_differential(body)
    sort, bound = v.BIG_OPERATORS[node.text][0], _bound_by(source, below)
    for index in range(1, len(body)) if sort in ("supremum", "product") else ():
        before, rest = body[index - 1], body[index:]
        is_apart = sort == "product" and bound & names_in(body[:index]) and not bound & names_in(rest)
        is_next = rest[0].among(v.BIG_OPERATORS) and before.text[1:] not in v.FUNCTIONS
        if is_next and (is_apart or bound & _rebound_in(source, rest[:3])):
            return body[: index - before.among(v.OPERATORS)] or body
        if is_apart and before.is_sign(r"\cdot", "*", "/"):
            source.warn(body[0].start, body[-1].end, _ALL_BODY)
    return body


def _has_differential(nodes: list[Node]) -> bool:
    inner = list(descend(nodes))
    return any(is_differential(inner, index) for index in range(len(inner)))


def _up_to_differential(body: list[Node]) -> list[Node]:
    """What follows the last differential is another factor, unless it has the variable, as in dx/(1 + x)."""
    found = [i for i in range(1, len(body)) if is_differential(body, i) and not body[i - 1].among(v.OPERATORS)]
    end = next((i for i in range(found[0], len(body)) if body[i].is_sign(r"\int")), len(body)) if found else len(body)
    if (last := max((i for i in found if i < end), default=0)) and body[last + 1].text in _VARIABLES:
        rest = body[last + 2 : end]
        goes_on = at(rest, 0).is_sign("_", "^") or at(rest, 0).is_group("(")
        if body[last + 1].text not in names_in(rest) and not goes_on:
            return body[: last + 2]
    return body[: end - body[end - 1].among(v.OPERATORS)]


def _integrand(body: list[Node]) -> tuple[list[Node], list[Node]]:
    r"""The variable, and the body without its differential, which may be in a numerator as in `\frac{dx}{x}`."""
    letters = [node.text for node in descend(body) if node.kind == "name"]
    for index in reversed(range(len(body))):
        if body[index].is_group("{") and at(body, index - 1).is_sign(r"\frac"):
            variable, inside = _without_differential(body[index].children, len(body[index].children) - 2, letters)
            rest = [*body[:index], replace(body[index], children=inside), *body[index + 1 :]]
        else:
            variable, rest = _without_differential(body, index, letters)
        if variable and not is_sum(body[index].children):
            return variable, rest
    return [], body


def _without_differential(nodes: list[Node], index: int, letters: list[str]) -> tuple[list[Node], list[Node]]:
    if index < 0 or not is_differential(nodes, index):
        return [], nodes
    end = index + (4 if at(nodes, index + 2).is_sign("_") else 2)
    before, variable, after = nodes[:index], nodes[index + 1 : end], nodes[end:]
    is_variable = variable[0].text in _VARIABLES or letters.count(variable[0].text) > 1
    if not is_variable or at(after, 0).is_sign("^") or (before and at(after, 0).is_group("(")):
        return [], nodes
    place = nodes[index].start
    one, times = Node("number", "1", place, place), Node("sign", "*", place, place)
    before += [one] if not before or before[-1].among(v.OPERATORS) else []
    return variable, [*before, *([times] if after and not after[0].among(v.OPERATORS) else []), *after]


def binder(
    parser: Parser,
    kind: type[Binder],
    below: list[Node],
    above: list[Node],
    body: list[Node],
    read: Callable[[Parser, list[Node]], sp.Basic] = number_of,
) -> sp.Basic | None:
    """Its term, with one binder for each variable. None if the scripts cannot be read. `read` reads the body."""
    letters, sides = bound_letters(parser.source, below), split(unbraced(below), ["="])
    variables = [attempt(parser, letter) for letter in letters]
    symbols = [x for x in variables if isinstance(x, sp.Symbol)]
    if not symbols or symbols != variables or not body:
        return None
    ranges: list[sp.Basic] = []
    if not above:
        ranges = _ranges(parser, symbols, below, is_discrete=kind in (Total, terms.Product))
    elif len(sides) == 2 and split(sides[0], [","]) == letters and not holds(sides[1], _ENDS_LIMIT):
        lo, hi = (_summed(parser, end) if kind is Total else number_of(parser, end) for end in (sides[1], above))
        ranges = [Between(lo, hi, integer=kind is not terms.Integral)] * len(symbols)
    if not ranges:
        return None
    are_intervals = all(isinstance(range_, Between) for range_ in ranges)
    is_series = kind is Total and are_intervals and not holds(below, [",", r"\in"])
    with binding(parser, symbols, are_intervals):
        term = (_summed if is_series else read)(parser, unbraced(body))
    for x, range_ in zip(reversed(symbols), reversed(ranges), strict=True):
        if isinstance(range_, Between) and any(x in index.indices for index in term.atoms(terms.Indexed)):
            range_ = Between(range_.lo, range_.hi, range_.lo_open, range_.hi_open, kind is not terms.Integral)
        # In the integral from 0 to t of f(t) dt, the end is another t.
        own = sp.Dummy(x.name, dummy_index=0) if above and x in range_.free_symbols else x
        term = kind(own, range_, substitute(term, {x: own}))
    return _settled(parser.source, term, below) if isinstance(term, Total) else term


def _summed(parser: Parser, nodes: list[Node]) -> sp.Expr:
    """A sum between two ends is mostly a formula to compute with, so a mistake in it is an error."""
    if isinstance(term := number_of(parser, nodes), terms.Opaque):
        parser.arguments(nodes)
    return term


def _settled(source: Source, total: Total, below: list[Node]) -> Total:
    r"""Checks the ends of a sum of formulas. One over `i \le k` starts at 0, unless it is over the pairs i < j."""
    x, range_ = total.variable, total.range
    if isinstance(range_, sp.Lt | sp.Le) and range_.lhs == x and str(range_.rhs) not in ("i", "j"):
        from_zero = interval(x, [sp.Ge(x, 0, evaluate=False), range_], is_discrete=True)
        if from_zero and Total(x, from_zero, total.body).is_explicit:
            source.warn(below[0].start, below[-1].end, "is read as a range from 0, not from 1.")
            total = Total(x, from_zero, total.body)
    if total.is_explicit:
        first, last = evaluated(total.range.lo), evaluated(total.range.hi)
        if [node.text for node in below[1:]] in ([">", "i"], [">", "j"]):
            source.warn(below[0].start, below[-1].end, "is read as a range with no upper end.")
        if x.is_Dummy or first == sp.oo or last == -sp.oo:
            raise ParseError("the ends of this sum must be numbers or other symbols, in order.")
        if any(end.is_Rational and not end.is_Integer for end in (first, last)):
            raise ParseError("the ends of a sum must be integers.")
    return total


def _ranges(parser: Parser, symbols: list[sp.Symbol], below: list[Node], is_discrete: bool) -> list[sp.Basic]:
    """Each condition goes to the last variable that it has. There are no ranges if a variable is left over."""
    head, *tails = split(unbraced(below), [":", "|"])
    if not holds(head, v.RELATIONS) and len(split(head, [","])) > len(symbols):
        return []
    # In d | n, the bar means "divides".
    divides = holds(unbraced(below), ["|"]) and not holds(split(tails[0], [","])[0], v.EVENT_SIGNS)
    conditions: list[sp.Basic] = []
    with binding(parser, symbols, are_numbers=False):
        for part in [below] if divides else [head] * holds(head, v.RELATIONS) + tails:
            stated = attempt(parser, as_conditions(part))
            conditions += conjuncts([stated if is_exact(stated) else terms.Occurs(opaque(parser, part))])
    ranges = []
    for x in reversed(symbols):
        own = [c for c in conditions if x in c.free_symbols or x == symbols[0]]
        conditions = [c for c in conditions if c not in own]
        ranges.append(interval(x, own, is_discrete) or sp.And(*own))
    if is_discrete and len(ranges) == 2 and all(isinstance(range_, Between) for range_ in ranges):
        # In 1 <= i < j <= n, i ends at n too.
        inner, outer = ranges
        if outer.hi == sp.oo and evaluated(inner.lo) - symbols[0] in (0, 1) and not inner.hi.has(symbols[0]):
            ranges[1] = Between(outer.lo, inner.hi, integer=True)
    return ranges[::-1]


def interval(x: sp.Symbol, conditions: list[sp.Basic], is_discrete: bool) -> Between | None:
    """The range, if the conditions only give its ends. A sum needs its first term, as t <= T does not say which."""
    ends: dict[bool, tuple[sp.Expr, bool]] = {}
    for condition in conditions:
        if condition in (is_real(x), is_integer(x)):
            continue
        if not isinstance(condition, sp.Lt | sp.Le | sp.Gt | sp.Ge) or x not in condition.args:
            return None
        is_lower = condition.gts == x
        end = condition.lts if is_lower else condition.gts
        if is_lower in ends or x in end.free_symbols:
            return None
        ends[is_lower] = end, condition.rel_op in ("<", ">")
    if not conditions or (is_discrete and True not in ends):
        return None
    (lo, lo_open), (hi, hi_open) = ends.get(True, (-sp.oo, True)), ends.get(False, (sp.oo, True))
    if not is_discrete:
        return Between(lo, hi, lo_open, hi_open, is_integer(x) in conditions)
    return Between(_whole_end(lo, lo_open, 1), _whole_end(hi, hi_open, -1), integer=True)


def _whole_end(end: sp.Expr, is_open: bool, inwards: int) -> sp.Expr:
    """The first or last integer that a bound admits. The letters of an end such as 2n - 1 are taken for integers."""
    value = evaluated(end)
    if value.is_infinite:
        return end
    is_whole = value.is_polynomial() and all(number.is_Integer for number in value.atoms(sp.Number, sp.NumberSymbol))
    if not (is_whole or value.has(sp.floor, sp.ceiling, terms.Application)):
        end = Written(sp.floor if is_open == (inwards > 0) else sp.ceiling, end)
    return Written(sp.Add, end, sp.S(inwards)) if is_open else end
