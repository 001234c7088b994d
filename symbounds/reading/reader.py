"""Reads formulas, conditions, limits and names, in plain text, Unicode or LaTeX. Nothing is ever executed.

The stages are the sub-packages `scanning` (tokens), `grouping` (brackets, rows and remarks) and `parsing` (terms).
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import sympy as sp

from symbounds.expr.budget import within
from symbounds.expr.domain import conjuncts
from symbounds.expr.errors import LimitError, ParseError, SymboundsError, SymboundsWarning, Undefined, UnknownName
from symbounds.expr.orders import Asymptotic
from symbounds.expr.rebuild import substitute
from symbounds.expr.symbols import canonical_name
from symbounds.expr.terms.lowering import Lowered, as_conditions, as_term, lower
from symbounds.reading import definitions
from symbounds.reading.grouping import clauses
from symbounds.reading.grouping.brackets import grouped
from symbounds.reading.grouping.rows import cut
from symbounds.reading.numerals import MOST_CHARACTERS, as_number, read_number
from symbounds.reading.parsing.applications import CONVENTIONS
from symbounds.reading.parsing.letters import bound_letters
from symbounds.reading.parsing.naming import settle_variants
from symbounds.reading.parsing.operands import CLASSES, operand
from symbounds.reading.parsing.parser import Parser
from symbounds.reading.parsing.statements import Link
from symbounds.reading.phrases import as_extrema
from symbounds.reading.scanning.nodes import Node, Source, names_in, too_deep
from symbounds.reading.scanning.scanner import scan

__all__ = ["CONVENTIONS", "Link", "Reading", "read", "read_conditions", "read_limit", "read_name"]

T = TypeVar("T")

MOST_SECONDS = 5
_LATEX = re.compile(r"\\|\$|[_^]\s*\{|\{,\}")
_CONSTANTS = frozenset({"e", "E", "pi"})
_IN_BARS = frozenset(f"|{letter}|" for letter in CLASSES)
_LONE_CONSTANT = re.compile(rf"(?<![A-Za-z|])({'|'.join([*_CONSTANTS, *CLASSES])}|π)(?![A-Za-z^_])")
_FROM_ABOVE = re.compile(r"(?<=0)(\^\+|\^\{\+\}|\+|⁺)(?= *(,|;|\$|$))")


@dataclass(frozen=True)
class Reading:
    """A formula as it was read: its `term`, and the `links` of that in written order.

    `conditions` are those of a remark such as "for all x > 0", and `for_all` the symbols that such a remark quantifies.
    `set_aside` has the words of the remarks that were not read, and `unread` those that may qualify the formula.
    `definitions` are the equations of a "where" clause, which have been put in.
    `inner_warnings` are the doubts about what stands inside a quantity, which matter only to one who opens it.
    """

    term: sp.Basic
    links: tuple[Link, ...] = ()
    syntax: str = "text"
    warnings: tuple[str, ...] = ()
    log: str | None = None
    conditions: tuple[sp.Basic, ...] = ()
    for_all: tuple[sp.Symbol, ...] = ()
    inner_warnings: tuple[str, ...] = ()
    unread: tuple[clauses.Unread, ...] = ()
    definitions: tuple[sp.Eq, ...] = ()
    set_aside: tuple[str, ...] = ()

    @cached_property
    def lowered(self) -> Lowered:
        return lower(self.term)

    @property
    def expr(self) -> sp.Basic:
        """The value alone. Whatever judges the formula, or substitutes into it, takes `term` or `lowered`."""
        return self.lowered.value

    def substituted(self, values: Mapping[sp.Symbol, sp.Basic]) -> Reading:
        """With terms in the place of symbols."""
        return self.changed(lambda term: substitute(term, values))

    def with_conditions(self, stated: Iterable[sp.Basic]) -> Reading:
        """With more conditions, into which the definitions are put."""
        more = _lowered([definitions.put(self.definitions, condition) for condition in stated])
        return replace(self, conditions=self.conditions + more)

    def changed(self, change: Callable[[sp.Basic], sp.Basic]) -> Reading:
        return replace(
            self,
            term=change(self.term),
            links=tuple(replace(link, term=change(link.term)) for link in self.links),
            conditions=tuple(c for old in self.conditions for c in as_conditions(change(as_term(old)))),
        )


def read(
    text: str,
    syntax: str | None = None,
    log_base: object = None,
    conventions: Container[str] = (),
    variables: Iterable[str] = (),
    functions: Container[str] = (),
) -> Reading:
    """An expression or a statement. Raises `ParseError` or `LimitError`.

    `conventions` are those of `CONVENTIONS` that hold: all in a formula by itself, and in a draft those that it states.
    `variables` names the constants that are symbols here, beside those that the formula itself gives a range or value.
    `functions` names the letters that the text round the formula applies to arguments.
    """
    variables = frozenset({*variables, *ranged_constants(text, syntax)})
    source = _source(text, syntax, log_base, conventions=conventions, variables=variables, functions=functions)
    return _guarded(_formula, source)


def read_conditions(
    text: str,
    syntax: str | None = None,
    log_base: object = None,
    conventions: Container[str] = (),
    variables: Iterable[str] = (),
) -> tuple[sp.Basic, ...]:
    """The conditions of a list, in written order. A doubtful reading issues a `SymboundsWarning`."""
    source = _source(text, syntax, log_base, conventions=conventions, variables=frozenset(variables))
    found = _guarded(lambda source: _lowered(_listed(source)), source)
    for message in dict.fromkeys(source.warnings):
        warnings.warn(message, SymboundsWarning, stacklevel=2)
    return found


def ranged_constants(text: str, syntax: str | None = None, is_conditions: bool = False) -> set[str]:
    r"""Those of e, E and pi that a condition, a premise or a remark gives a range or a value, as `0 < \pi < 1` does.

    Likewise |H| is among them, and is then no size of a set, if H has a range. In a list of conditions by itself H may
    be the name of that size, so there the range must let it be negative.
    """
    source = _source(text, syntax, variables=_CONSTANTS | _IN_BARS)
    try:
        stated = _guarded(_listed if is_conditions else _premises, source) if _LONE_CONSTANT.search(text) else []
    except ParseError:
        return set()
    lone = [(x, c) for c in stated for x in c.args if c.free_symbols == {x} or (isinstance(c, sp.Eq) and x == c.lhs)]
    numbers = {f"|{x}|" for x, c in lone if x.is_Symbol and (not is_conditions or _allows_negative(c))} & _IN_BARS
    return {x.name for x, _ in lone if x.is_Symbol and x.name in _CONSTANTS} | numbers


def _allows_negative(condition: sp.Basic) -> bool:
    is_cap = isinstance(condition, sp.Le | sp.Lt | sp.Ge | sp.Gt) and condition.gts == 0
    return is_cap or any(side == sp.S.Reals or (side.is_Number and side < 0) for side in condition.args)


def quantified(text: str, syntax: str | None = None, is_conditions: bool = False) -> set[str]:
    """The names of the letters under "for all". Beside a formula, only those that were used before it."""
    nodes, found = _guarded(_nodes, source := _source(text, syntax)), set[str]()
    for index in (i for i, node in enumerate(nodes) if clauses.is_universal([node])):
        letters = names_in([letter[0] for letter in bound_letters(source, clauses.quantified_in(nodes[index + 1 :]))])
        found |= letters if is_conditions else letters & names_in(nodes[:index])
    return found


def read_limit(text: str) -> dict[sp.Symbol, sp.Expr]:
    """Each symbol of "h -> oo, epsilon -> 0" with its target."""
    source = _source(text, None)
    source.text = _FROM_ABOVE.sub(lambda found: " " * len(found[0]), text)
    return _guarded(_limit, source)


def read_name(text: str) -> str:
    r"""The plain name of one symbol: `eps` and `ε` are epsilon, `\hat R` is R_hat."""
    if isinstance(text, str) and re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", text.strip()):
        return canonical_name(text.strip())
    symbol = read(text, variables=_CONSTANTS).expr
    if not isinstance(symbol, sp.Symbol):
        raise ParseError(f"`{text[:60]}` is not the name of one symbol.")
    return str(symbol.name)


def _source(text: str, syntax: str | None, log_base: object = None, **dialect: Any) -> Source:
    if not isinstance(text, str):
        raise ParseError(f"a formula must be a string, not {type(text).__name__}.")
    if syntax not in (None, "text", "latex"):
        raise UnknownName(f'the syntax must be "text" or "latex", not {syntax!r}.')
    if len(text) > MOST_CHARACTERS:
        raise LimitError(f"the formula has {len(text):,} characters, past the limit of {MOST_CHARACTERS:,}.")
    if escaped := re.search("[\a\b\f\v]|\t(?=imes|heta|ilde|ext|frac|au)|\r(?=ight|ceil|floor|vert|ho)", text):
        cause = 'a backslash has become a control character. In Python, write LaTeX as a raw string: r"\\frac12".'
        raise ParseError(cause, text, escaped.start())
    is_latex = syntax == "latex" if syntax else bool(_LATEX.search(text))
    return Source(as_extrema(text, is_latex), is_latex, log_base=_base(log_base), **dialect)


def _base(log_base: object) -> sp.Expr:
    if log_base is None:
        return sp.E
    base = as_number(read(log_base).expr) if isinstance(log_base, str) else read_number(log_base)
    if not (base.evalf() > 1):
        raise SymboundsError(f"the base of logarithms must be above 1, not {base}.")
    return base


def _guarded(work: Callable[[Source], T], source: Source) -> T:
    def too_slow() -> T:
        raise LimitError(f"the formula is too intricate to read within the limit of {MOST_SECONDS} seconds.")

    try:
        return within(MOST_SECONDS, partial(work, source), too_slow)
    except RecursionError:
        raise too_deep() from None


def _nodes(source: Source) -> list[Node]:
    nodes = grouped(source, scan(source))
    settle_variants(source, nodes)
    return nodes


def _without_remarks(source: Source) -> tuple[Parser, Reading, list[list[Node]]]:
    """The formula alone, with the parser that read it and the remarks that are left."""
    parts = cut(source, _nodes(source))
    if not (formula := clauses.with_sets(parts.formula)):
        raise ParseError("there is no formula to read.")
    defining = filter(clauses.defines, parts.remarks)
    source.defined = {key for remark in defining for key in definitions.heads(source, remark)}
    parser = Parser(source, formula, operand)
    term, links = parser.read(formula)
    return parser, Reading(term, tuple(links), "latex" if source.latex else "text", log=parser.log), parts.remarks


def _premises(source: Source) -> list[sp.Basic]:
    parser, reading, remarks = _without_remarks(source)
    stated = [condition for remark in remarks for condition in _stated_in(parser, remark)]
    return stated + list(conjuncts(reading.term.args[:1] if isinstance(reading.term, sp.Implies) else []))


def _formula(source: Source) -> Reading:
    parser, reading, remarks = _without_remarks(source)
    for remark in remarks:
        if not clauses.defines(remark) and (second := clauses.second_statement(remark)):
            raise source.error(
                "a second statement starts here, with its own condition. Give one at a time.", second.start
            )
        for part, stated in _parts_of(parser, remark):
            reading = _with_remark(parser, reading, part, stated)
    doubts, inner = (tuple(dict.fromkeys(said)) for said in (source.warnings, parser.inner_warnings))
    reading = replace(reading, warnings=doubts, inner_warnings=inner)
    try:
        _ = reading.lowered
    except Undefined as cause:
        raise source.error(f"with its definitions put in, this is undefined: {cause}.", None) from None
    return reading


def _parts_of(parser: Parser, remark: list[Node]) -> list[tuple[list[Node], list[sp.Basic]]]:
    """A remark with what it states. If only some of its clauses can be read, each of the others comes apart."""
    if len(remark) == 1 and remark[0].text.lower() == "then":
        return []
    if (stated := _stated_in(parser, remark)) or not parser.source.typeset:
        return [(remark, stated)]
    parts = [(clause, _stated_in(parser, clause)) for clause in clauses.clauses_of(remark)]
    if not (known := [condition for _, found in parts for condition in found]):
        return [(remark, [])]
    nodes = [node for clause, found in parts if found for node in clause]
    return [(nodes, known), *(part for part in parts if not part[1])]


def _with_remark(parser: Parser, reading: Reading, remark: list[Node], stated: list[sp.Basic]) -> Reading:
    """A remark defines letters, states conditions, or is set aside."""
    source, symbols = parser.source, reading.term.free_symbols
    equations, rest = definitions.among(stated, reading.term) if clauses.defines(remark) else ([], stated)
    if equations:
        reading = reading.changed(partial(definitions.put, equations))
    reading = replace(reading, definitions=(*reading.definitions, *equations)).with_conditions(rest)
    if definitions.leaves_terms(stated, reading.term):
        reading = replace(reading, unread=(*reading.unread, clauses.Unread(source.written(remark))))
    if equations:
        return reading
    how = "is read as a condition, not as" if stated else "is set aside: it is not"
    source.warn(remark[0].start, remark[-1].end, how + " part of the formula.")
    letters = bound_letters(source, clauses.quantified_in(remark)) if clauses.is_universal(remark) else []
    for_all = [x for letter in letters if (x := parser.read(letter)[0]) in symbols]
    set_aside = () if stated else (source.written(remark),)
    reading = replace(reading, for_all=(*reading.for_all, *for_all), set_aside=reading.set_aside + set_aside)
    names = {name for x in symbols for name in (x.name, x.name.partition("_")[0])}
    with source.pointing_at(remark[0].start):
        unread = not stated and clauses.unread(remark, source.written(remark), names, reading.term.has(Asymptotic))
    return replace(reading, unread=(*reading.unread, unread)) if unread else reading


def _limit(source: Source) -> dict[sp.Symbol, sp.Expr]:
    nodes, usage = clauses.as_conditions(_nodes(source)), 'a limit is written like "n -> oo, epsilon -> 0".'
    limit: dict[sp.Symbol, sp.Expr] = {}
    for link in Parser(source, nodes, operand).read(nodes)[1] if nodes else ():
        if link.sign != r"\to" or not link.relation.lhs.is_Symbol or link.relation.rhs.free_symbols:
            raise source.error(usage, link.position)
        if limit.setdefault(link.relation.lhs, link.relation.rhs) != link.relation.rhs:
            raise source.error(f"{link.relation.lhs} is given two limits.", link.position)
    if not limit:
        raise source.error(usage, None)
    return limit


def _listed(source: Source) -> list[sp.Basic]:
    nodes = clauses.as_conditions(written := _nodes(source))
    return _stated(Parser(source, nodes, operand), nodes, clauses.is_universal(written)) if nodes else []


def _lowered(conditions: list[sp.Basic]) -> tuple[sp.Basic, ...]:
    return tuple(dict.fromkeys(part for condition in conditions for part in as_conditions(condition)))


def _stated(parser: Parser, nodes: list[Node], is_universal: bool) -> list[sp.Basic]:
    term, links = parser.read(nodes)
    if is_universal:
        # In "for all x, |x| > 1", the x before the comma does not share the bound.
        relations = [link for link in links if isinstance(link.term, sp.Rel)]
        compound = {link.position for link in relations if not link.term.lhs.is_Symbol}
        links = [k for k in links if not (k in relations and k.position in compound and k.term.lhs.is_Symbol)]
    if isinstance(term, sp.Expr | sp.Implies):
        cause = 'a condition is a relation such as "0 < x < 1", or is like "x real" or "k integer".'
        raise parser.source.error(cause, nodes[0].start)
    for link in links:
        if link.sign and not isinstance(link.term, sp.Rel | sp.Contains):
            raise parser.source.error("a condition must be an exact relation.", link.position)
    return [term] if isinstance(term, sp.Or) else list(conjuncts(link.term for link in links))


def _stated_in(parser: Parser, remark: list[Node]) -> list[sp.Basic]:
    """The conditions of a remark. In a paper, one that is no list of conditions states none."""
    nodes = clauses.as_conditions(remark[0].children if len(remark) == 1 and remark[0].children else remark)
    try:
        return _stated(parser, nodes, clauses.is_universal(remark)) if clauses.qualifies(remark) else []
    except ParseError:
        if parser.source.typeset:
            return []
        raise parser.source.error("these words are neither a formula nor its conditions.", remark[0].start) from None
