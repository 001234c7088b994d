"""What a "where" clause defines: letters, as in L = ln(2/delta), and functions, as in h(u) = (1+u) ln(1+u) - u."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from symbounds.expr.rebuild import build, substitute
from symbounds.expr.symbols import Bound
from symbounds.expr.terms.nodes import Applied, Binder, Total, Written, first_of
from symbounds.expr.terms.quantities import Quantity, every_symbol, opened, term_behind
from symbounds.reading import vocabulary as v
from symbounds.reading.grouping.clauses import as_conditions
from symbounds.reading.parsing.cursor import Cursor
from symbounds.reading.parsing.letters import take_letter
from symbounds.reading.scanning.nodes import Node, Source, split


def heads(source: Source, remark: list[Node]) -> Iterator[str]:
    """The letters that a remark defines as functions."""
    for clause in split(as_conditions(remark), v.SEPARATORS):
        letter = take_letter(cursor := Cursor(source, clause))
        if letter and cursor.peek().is_group("(") and cursor.peek(1).is_sign("=", ":="):
            yield letter.key


def among(stated: list[sp.Basic], term: sp.Basic) -> tuple[list[sp.Eq], list[sp.Basic]]:
    """The definitions of a clause, each before those that it uses, and what else it states.

    There are none if one is circular, or is about a sequence whose index a sum or another binder moves.
    """
    waiting = [c for c in stated if isinstance(c, sp.Eq) and c.lhs.is_Symbol and _head(c.lhs) not in _uses(c)]
    mentioned = every_symbol(term).union(*map(_uses, waiting))
    waiting = [c for c in waiting if _head(c.lhs) in mentioned]
    rest, equations = [c for c in stated if c not in waiting], list[sp.Eq]()
    while unused := [c for c in waiting if not any(_head(c.lhs) in _uses(other) for other in waiting)]:
        equations, waiting = equations + unused, [c for c in waiting if c not in unused]
    bound = {x.name for x in term.atoms(Bound)} | {binder.variable.name for binder in opened(term).atoms(Binder)}
    bound -= {x.name for x in term.free_symbols}
    sequences = (x for c in equations for x in c.free_symbols if term_behind(x) != x and not _parameters(x))
    used = {y.name for x in sequences for y in every_symbol(opened(x))}
    if waiting or used & bound or len({_head(c.lhs) for c in equations}) < len(equations):
        return [], stated
    for index, equation in enumerate(equations):
        # "for u > 0" after h(u) = ... says where h has a value.
        if domain := [c for c in rest if c.has(*_parameters(equation.lhs))]:
            only_there = Written(sp.Piecewise, sp.Tuple(sp.S.Zero, sp.And(*domain)))
            equations[index] = build(sp.Eq, equation.lhs, Written(first_of, equation.rhs, only_there))
    own = {x for equation in equations for x in _parameters(equation.lhs)} - term.free_symbols
    return equations, [put(equations, c) for c in rest if own.isdisjoint(c.free_symbols)]


def put(equations: list[sp.Eq], term: sp.Basic) -> sp.Basic:
    for equation in equations:
        term = _put(_under_binders(term, equation), equation)
    return term


def _put(term: sp.Basic, equation: sp.Eq) -> sp.Basic:
    return _applied(term, equation) if _parameters(equation.lhs) else substitute(term, dict([equation.args]))


def _under_binders(node: sp.Basic, equation: sp.Eq) -> sp.Basic:
    """Inside a sum over t, the t of a definition such as u = 1/t is that index."""
    term = node.term if isinstance(node, Quantity) else node
    letters = equation.rhs.free_symbols - {*_parameters(equation.lhs)}
    if isinstance(term, Binder) and (same := {x: term.variable for x in letters if x.name == term.variable.name}):
        inner = build(sp.Eq, equation.lhs, substitute(equation.rhs, same))
        return _with_parts(node, [*term.args[:2], _put(_under_binders(term.body, inner), inner)])
    return _with_parts(node, [_under_binders(arg, equation) for arg in term.args])


def _applied(node: sp.Basic, function: sp.Eq) -> sp.Basic:
    term = node.term if isinstance(node, Quantity) else node
    args = [_applied(arg, function) for arg in term.args]
    if isinstance(term, Applied) and term.args[:2] == function.lhs.term.args[:2]:
        return substitute(function.rhs, dict(zip(_parameters(function.lhs), args[2:], strict=True)))
    return _with_parts(node, args)


def _with_parts(node: sp.Basic, args: list[sp.Basic]) -> sp.Basic:
    term = node.term if isinstance(node, Quantity) else node
    if tuple(args) == term.args:
        return node
    changed = build(term.func, *args)
    is_formula = isinstance(changed, Total) and changed.is_explicit
    return Quantity(node.name, "", changed, node.sort) if isinstance(node, Quantity) and not is_formula else changed


def _parameters(lhs: sp.Symbol) -> tuple[sp.Symbol, ...]:
    """The arguments of h(u, v), if they are distinct letters. Anything else is defined as one quantity."""
    arguments = term.arguments if isinstance(term := term_behind(lhs), Applied) else ()
    are_letters = all(x.is_Symbol and not getattr(x, "sort", "") for x in arguments)
    return arguments if are_letters and len({*arguments}) == len(arguments) else ()


def _head(lhs: sp.Symbol) -> sp.Basic:
    return lhs.term.function if _parameters(lhs) else lhs


def _uses(equation: sp.Eq) -> set[sp.Basic]:
    functions = {node.function for node in opened(equation.rhs).atoms(Applied)}
    return (every_symbol(equation.rhs) | functions) - {*_parameters(equation.lhs)}
