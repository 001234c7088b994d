"""What a "where" clause defines: a letter L = ln(2/delta), a function h(u) = u ln u, or a sequence a_t = 1/t."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import sympy as sp

from symbounds.expr.rebuild import build, substitute
from symbounds.expr.symbols import Bound, plain
from symbounds.expr.terms.nodes import Applied, Binder, Indexed, Total, Written, first_of
from symbounds.expr.terms.quantities import Quantity, every_symbol, moving_with, opened, term_behind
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
    waiting = [c for c in stated if isinstance(c, sp.Eq) and c.lhs.is_Symbol and _head(c) not in _uses(c)]
    mentioned = _mentioned(term).union(*map(_uses, waiting))
    waiting = [c for c in waiting if _head(c) in mentioned]
    rest, equations = [c for c in stated if c not in waiting], list[sp.Eq]()
    while unused := [c for c in waiting if not any(_head(c) in _uses(other) for other in waiting)]:
        equations, waiting = equations + unused, [c for c in waiting if c not in unused]
    bound = {x.name for x in term.atoms(Bound)} | {binder.variable.name for binder in opened(term).atoms(Binder)}
    bound -= {x.name for x in term.free_symbols}
    sequences = (x for c in equations if not _indices(c) for x in c.free_symbols if term_behind(x) != x)
    sequences = (x for x in sequences if not _parameters(x))
    used = {y.name for x in sequences for y in every_symbol(opened(x))}
    if waiting or used & bound or len({*map(_head, equations)}) < len(equations):
        return [], stated
    for index, equation in enumerate(equations):
        # "for u > 0" after h(u) = ... says where h has a value.
        if domain := [c for c in rest if c.has(*_variables(equation))]:
            only_there = Written(sp.Piecewise, sp.Tuple(sp.S.Zero, sp.And(*domain)))
            equations[index] = build(sp.Eq, equation.lhs, Written(first_of, equation.rhs, only_there))
    own = {x for equation in equations for x in _variables(equation)} - put(equations, term).free_symbols
    return equations, [c for c in rest if own.isdisjoint(c.free_symbols)]


def leaves_terms(stated: list[sp.Basic], term: sp.Basic) -> bool:
    """Whether an equation gives one term of a sequence by its index, and the formula has another that is not put in."""
    own = [term_behind(c.lhs) for c in stated if isinstance(c, sp.Eq) and c.lhs.is_Symbol]
    own = [x for x in own if isinstance(x, Indexed) and not all(index.is_number for index in x.indices)]
    return any(_sequence(x) == _sequence(y) and x != y for x in own for y in opened(term).atoms(Indexed))


def put(equations: Iterable[sp.Eq], term: sp.Basic) -> sp.Basic:
    for equation in equations:
        term = _put(_under_binders(term, equation), equation)
    return term


def _put(term: sp.Basic, equation: sp.Eq) -> sp.Basic:
    if _variables(equation):
        return _applied(term, equation)
    # An assumption is read by itself, and may spell the letter otherwise.
    return substitute(term, {x: equation.rhs for x in every_symbol(term) if _is_same(x, equation.lhs)})


def _is_same(x: sp.Symbol, letter: sp.Symbol) -> bool:
    return x == letter or (type(x) is sp.Symbol and x.name == letter.name)


def _under_binders(node: sp.Basic, equation: sp.Eq) -> sp.Basic:
    """Inside a sum over t, the t of a definition such as u = 1/t is that index."""
    term = node.term if isinstance(node, Quantity) else node
    letters = equation.rhs.free_symbols - {*_variables(equation)}
    if isinstance(term, Binder) and (same := {x: term.variable for x in letters if x.name == term.variable.name}):
        inner = build(sp.Eq, equation.lhs, substitute(equation.rhs, same))
        return _with_parts(node, [*term.args[:2], _put(_under_binders(term.body, inner), inner)])
    return _with_parts(node, [_under_binders(arg, equation) for arg in term.args])


def _applied(node: sp.Basic, function: sp.Eq) -> sp.Basic:
    term, model = term_behind(node) if node.is_Symbol else node, term_behind(function.lhs)
    args = [_applied(arg, function) for arg in term.args]
    if isinstance(term, Applied) and isinstance(model, Applied) and term.args[:2] == model.args[:2]:
        return substitute(function.rhs, dict(zip(model.arguments, args[2:], strict=True)))
    if isinstance(term, Indexed) and isinstance(model, Indexed) and _sequence(term) == _sequence(model):
        return substitute(function.rhs, dict(zip(model.indices, args[1:], strict=True)))
    return node if tuple(args) == term.args else _with_parts(node, args)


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


def _indices(equation: sp.Eq) -> tuple[sp.Symbol, ...]:
    """Those of a_{i,j}, if it is given by a formula in them alone, and not by a recursion or through a sequence."""
    term, formula = term_behind(equation.lhs), equation.rhs
    if not isinstance(term, Indexed) or len({*term.indices} & formula.free_symbols) < len(term.indices):
        return ()
    return () if moving_with(formula, term.indices) or _sequence(term) in _mentioned(formula) else term.indices


def _variables(equation: sp.Eq) -> tuple[sp.Symbol, ...]:
    return _parameters(equation.lhs) or _indices(equation)


def _sequence(term: Indexed) -> sp.Basic:
    return sp.Tuple(plain(term.base) if term.base.is_Symbol else term.base, len(term.indices))


def _head(equation: sp.Eq) -> sp.Basic:
    if _indices(equation):
        return _sequence(term_behind(equation.lhs))
    return equation.lhs.term.function if _parameters(equation.lhs) else equation.lhs


def _mentioned(term: sp.Basic) -> set[sp.Basic]:
    whole = opened(term)
    return {*every_symbol(term), *(x.function for x in whole.atoms(Applied)), *map(_sequence, whole.atoms(Indexed))}


def _uses(equation: sp.Eq) -> set[sp.Basic]:
    """What must be put in after it. A single term, as in a_0 = 1, goes before the rest of its sequence."""
    own = set() if _indices(equation) else set(map(_sequence, opened(equation.lhs).atoms(Indexed)))
    return own | (_mentioned(equation.rhs) - {*_variables(equation)})
