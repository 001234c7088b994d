"""The many ways in which users name a symbol, give a value or state a formula, brought to one form each."""

from __future__ import annotations

import inspect
import re
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from symbounds.expr import errors
from symbounds.expr.domain import Domain, Range, Role, as_range, is_integer, is_real
from symbounds.expr.errors import DomainError, LimitError, SymboundsError, Undecided, UnknownName
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.symbols import canonical_name, in_plain_symbols, ordered, plain
from symbounds.expr.terms.lowering import Lowered, as_conditions, as_sympy, as_term, lower
from symbounds.expr.terms.nodes import Applied, Between, Binder, Extremum, ForAll, Integral, Named, Product
from symbounds.expr.terms.operations import evaluated
from symbounds.expr.terms.quantities import Quantity, moving_with, opened, symbols_within
from symbounds.expr.terms.twins import only_spelled, spellings_of, with_spellings, with_twins, without_spellings
from symbounds.kernel.algebra.signs import evident
from symbounds.kernel.evaluation.exact import holds
from symbounds.kernel.evaluation.written_out import standardise
from symbounds.reading import reader
from symbounds.reading.grouping.clauses import Unread
from symbounds.reading.parsing.binders import interval
from symbounds.reading.reader import CONVENTIONS, Reading
from symbounds.reading.values import read_value
from symbounds.theory.arguments import Values, Variable
from symbounds.theory.roles import bound_range, claim_scope, default_domain, usual_role
from symbounds.typeset.printing import to_text

MOST_NODES = 5_000
MOST_DEPTH = 100
_COMPUTED = (Extremum, Integral, Product)


def warn(message: str) -> None:
    """Issues a warning that points at the user's own line."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("symbounds."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, errors.SymboundsWarning, stacklevel=level)


def parse(text: str, syntax: str | None = None, log_base: object = None) -> sp.Basic:
    """Text or LaTeX as a SymPy expression or relation.

    The syntax, "text" or "latex", is detected unless given. `log_base` says what a bare log means. A doubtful reading
    issues a `SymboundsWarning`, and an unreadable formula raises a `SymboundsError` that points at the place.
    """
    reading = read_aloud(text, syntax, log_base)
    formula = reading.term
    if reading.conditions and not isinstance(formula, sp.Expr):
        formula = sp.Implies(sp.And(*reading.conditions), formula, evaluate=False)
        for x in reversed(reading.for_all):
            formula = ForAll(x, sp.true, formula)
    spellings = only_spelled(reading.term)
    return with_twins(as_sympy(without_spellings(formula, spellings)), spellings)


def read_aloud(text: str, syntax: str | None = None, log_base: object = None, variables: Iterable[str] = ()) -> Reading:
    """Reads a formula, and warns of each doubtful reading."""
    reading = reader.read(text, syntax, log_base, CONVENTIONS, variables)
    for message in reading.warnings:
        warn(message)
    return reading


def reading_from(given: object, what: str, syntax: str | None, log_base: object, names: Iterable[str] = ()) -> Reading:
    """The one way in for a formula, be it text, LaTeX or SymPy. The `names` are symbols, and not constants."""
    if isinstance(given, str):
        return read_aloud(given, syntax, log_base, names)
    reading = Reading(term_from(given, what))
    while isinstance(claim := reading.term, ForAll):
        conditions = (*reading.conditions, *as_conditions(claim.condition))
        reading = Reading(claim.body, conditions=conditions, for_all=(*reading.for_all, claim.variable))
    return reading


def read_with(
    given: object, assume: object, what: str, syntax: str | None, log_base: object, is_lenient: bool = False
) -> tuple[Reading, list[sp.Basic]]:
    """A formula and all its conditions. A constant that any of them gives a range is a symbol in all.

    A condition that cannot be read is an error, unless the caller `is_lenient` and sees to it.
    """
    items = flattened(assume)
    variables = {x for item in items if isinstance(item, str) for x in reader.ranged_constants(item, syntax, True)}
    variables |= {x.name for item in items if isinstance(item, sp.Basic) for x in item.free_symbols}
    variables |= reader.ranged_constants(given, syntax) if isinstance(given, str) else set()
    reading = reading_from(given, what, syntax, log_base, variables)
    for words in (unread.words for unread in reading.unread if unread.confine and not is_lenient):
        raise errors.ParseError(f"`{words}` cannot be read as conditions. State them as inequalities, or leave it out.")
    stated = (conditions_from(item, syntax or _syntax_beside(item, reading), log_base, variables) for item in items)
    assumed = [_with_products(c, reading.term) for conditions in stated for c in conditions]
    conditions = [*assumed, *reading.conditions]
    if reading.definitions:
        conditions = conditions_from(reading.with_conditions(map(as_term, assumed)).conditions)
    term, conditions = _with_stated_ranges(reading.term, conditions)
    texts = [text for text in (given, *items) if isinstance(text, str) and conditions]
    general = {name for text in texts for name in reader.quantified(text, syntax, text is not given)}
    doubts = [Unread(f"{to_text(c)} for all {x}") for c in conditions for x in _general(c, term, general)]
    return replace(reading, term=computable(term), unread=(*reading.unread, *doubts)), conditions


def _syntax_beside(item: object, reading: Reading) -> str | None:
    """Only LaTeX has unknown functions, so `f(x) > 0` is LaTeX beside a formula with an f."""
    if not isinstance(item, str) or "(" not in item:
        return None
    names = {str(value.function) for value in opened(reading.term).atoms(Applied)}
    return "latex" if names & set(re.findall(r"\b(\w)\(", item)) and not re.search("[a-z]{2}", item) else None


def _with_products(condition: sp.Basic, term: sp.Basic) -> sp.Basic:
    r"""Plain text has one name in `KT >= 1`. Beside `\sqrt{KT}`, which has no such symbol, it is a product."""
    own = {x.name: x for x in term.free_symbols}
    for x in ordered(condition.free_symbols):
        if x.name not in own and set(x.name) <= own.keys():
            warn(f"`{x}` in the assumptions is read as {'*'.join(x.name)}.")
            condition = substitute(condition, {x: sp.Mul(*map(own.get, x.name))})
    return condition


def _with_stated_ranges(term: sp.Basic, conditions: list[sp.Basic]) -> tuple[sp.Basic, list[sp.Basic]]:
    """The conditions on a letter that is only the variable of an extremum without a range become that range."""
    extrema = [x for x in term.free_symbols if isinstance(x, Quantity) and isinstance(x.term, Extremum)]
    used, free = set[sp.Basic](), {x.name for x in symbols_within(term)}
    for x in (x for x in extrema if x.term.range is sp.true and x.term.variable.name not in free):
        variable = x.term.variable
        own = {c: y for c in conditions for y in c.free_symbols if y.name == variable.name}
        if stated := [substitute(c, {y: variable}) for c, y in own.items()]:
            domain = claim_scope(sp.true, map(in_plain_symbols, own)).domain
            standing = [*domain.range(plain(variable)).conditions(variable), *(c for c in stated if not as_range(c))]
            span = interval(variable, standing, False) or interval(variable, stated, False) or sp.And(*standing)
            node = x.term.func(variable, span, x.term.body)
            term, used = substitute(term, {x: Quantity(x.name, "", node, x.sort)}), used | {*own}
    return term, [c for c in conditions if c not in used]


def _general(condition: sp.Basic, term: sp.Basic, quantified: set[str]) -> list[str]:
    """The letters of a condition that stand for every value, though the engines give them one."""
    free = {x.name for x in symbols_within(term)}
    related = condition.free_symbols if len(condition.free_symbols) > 1 else set()
    found = {x.name for x in related} & quantified - free
    own, others = (in_plain_symbols(opened(part)).atoms(Named) for part in (condition, term))
    for member in (x for x in own if any(x.args[0] == y.args[0] for y in others - own)):
        found |= {x.name for x in sp.Tuple(*member.args[1:]).free_symbols if x.name in quantified or x.name not in free}
    # Beside f(X) or a sum of f_i, a plain f in a condition is the whole function or sequence.
    wholes = {str(y.args[0]) for y in others} - {str(x.args[0]) for x in own}
    wholes -= {x.name for x in symbols_within(term) if not isinstance(x, Quantity)}
    found |= {f"values of {x.name}" for x in symbols_within(condition) if x.name in wholes}
    # The laws of sums apply a condition on a_i to each term of a sum over i.
    return sorted(found - {binder.variable.name for binder in opened(term).atoms(Binder) if not binder.is_explicit})


def flattened(assume: object) -> list[object]:
    if isinstance(assume, Iterable) and not isinstance(assume, str | bytes | Mapping):
        return [item for part in assume for item in flattened(part)]
    return [assume]


def log_name_in(reading: Reading) -> str:
    """How results are to write a logarithm."""
    return reading.log if reading.syntax == "latex" and reading.log else "ln"


def computable(term: sp.Basic) -> sp.Basic:
    """The term with each binder of formulas in the place of its symbol. Other binders stay quantities."""
    found = {x: _with_range(x.term) for x in term.free_symbols if isinstance(x, Quantity)}
    return substitute(term, {x: computable(node) for x, node in found.items() if _is_computed(node)})


def _is_computed(node: sp.Basic) -> bool:
    return isinstance(node, _COMPUTED) and all(
        isinstance(part, _COMPUTED) and part.is_explicit for part in evaluated(node).atoms(Binder)
    )


def _with_range(node: sp.Basic) -> sp.Basic:
    """An extremum's variable has the default of its letter, as far as the subscript leaves that open."""
    if isinstance(node, sp.Symbol) or not node.has(Extremum):
        return node
    args = list(map(_with_range, node.args))
    if isinstance(node, Extremum) and node.range is sp.true and node.variable in node.body.free_symbols:
        args[1] = Between(*vars(bound_range(node.variable)).values())
    elif isinstance(node, Extremum) and isinstance(span := node.range, Between):
        lo, hi = evaluated(span.lo), evaluated(span.hi)
        stated = Range(lo if lo.is_Rational else -sp.oo, hi if hi.is_Rational else sp.oo, span.lo_open, span.hi_open)
        own = bound_range(node.variable, replace(stated, integer=span.integer))
        start = (own.lo, own.lo_open) if lo == -sp.oo else (span.lo, span.lo_open)
        args[1] = Between(start[0], span.hi, start[1], span.hi_open, own.integer)
    return build(node.func, *args)


def standard(term: sp.Basic) -> Lowered:
    """A term as the engines take it: lowered, with its special functions recognised."""
    return lower(term).rewritten(standardise)


def term_from(given: object, what: str) -> sp.Basic:
    """A user's own SymPy object as a term, if it is within the limits. Its decimals become exact."""
    if isinstance(given, Lowered):
        return given
    if isinstance(given, bool):
        return sp.S(given)
    if not isinstance(given, sp.Basic):
        raise SymboundsError(f"{what} must be text, LaTeX or a SymPy object, not {type(given).__name__}.")
    level, nodes = [given], 0
    for _ in range(MOST_DEPTH):
        nodes += len(level)
        if nodes > MOST_NODES:
            raise LimitError(f"{what} has more than {MOST_NODES:,} parts, which is the limit.")
        level = [arg for node in level for arg in node.args]
    if level:
        raise LimitError(f"{what} is nested more than {MOST_DEPTH} deep, which is the limit.")
    if unknown := given.atoms(AppliedUndef):
        raise SymboundsError(f"{what} has the undefined function {min(map(str, unknown))}. Put a symbol in its place.")
    if given.has(sp.nan, sp.zoo, sp.I):
        raise DomainError(f"{what} is not real: {given}.")
    given = substitute(given, {member: _membership(member) for member in given.atoms(sp.Contains)})
    return with_spellings(as_term(given), spellings_of(given))


def conditions_from(
    assume: object, syntax: str | None = None, log_base: object = None, variables: Collection[str] = ()
) -> list[sp.Basic]:
    """One condition or several, each as text, LaTeX or SymPy."""
    if assume is None:
        return []
    if isinstance(assume, str):
        assume = reader.read_conditions(assume, syntax, log_base, CONVENTIONS, variables) if assume.strip() else ()
    if isinstance(assume, Iterable) and not isinstance(assume, bytes | Mapping):
        return [condition for item in assume for condition in conditions_from(item, syntax, log_base, variables)]
    found = as_conditions(standard(computable(term_from(assume, "an assumption"))))
    for condition in found:
        if not (isinstance(condition, Relational | sp.Contains | sp.Or | sp.Not) or condition is sp.false):
            raise SymboundsError(f'the assumption {condition} is not a condition such as "x > 0" or "k integer".')
    return found


def _membership(member: sp.Contains) -> sp.Basic:
    """The engines know two sets, the reals and the integers. Others become relations."""
    x, set_ = member.args
    if isinstance(set_, sp.Interval):
        ends = Range(set_.start, set_.end, set_.left_open, set_.right_open).inequalities(x)
        return sp.And(is_real(x), *ends) if x.is_Symbol and len(ends) < 2 else sp.And(*ends)
    if set_ in (sp.S.Naturals, sp.S.Naturals0):
        return sp.And(is_integer(x), build(sp.Ge, x, set_.inf))
    if set_ not in (sp.S.Reals, sp.S.Integers):
        raise SymboundsError(f"the set in {member} cannot be used. State it by inequalities.")
    return member


def name_of(variable: object) -> str:
    if isinstance(variable, sp.Symbol):
        return canonical_name(variable.name)
    if not isinstance(variable, str):
        raise UnknownName(f"a variable is a name or a SymPy symbol, not {type(variable).__name__}.")
    if variable.isidentifier():
        return canonical_name(variable)
    return reader.read_name(variable)


def find_symbol(variable: object, among: Iterable[sp.Symbol], where: str) -> sp.Symbol:
    by_name = {canonical_name(symbol.name): symbol for symbol in among}
    name = name_of(variable)
    if name not in by_name:
        has = f" It has {', '.join(sorted(by_name))}." if by_name else ""
        if name in ("e", "E", "pi"):
            has += f' {name} is read as a constant unless it has a range, as in assume="{name} > 0".'
        raise UnknownName(f"{where} has no {name}.{errors.suggestion(name, by_name)}{has}")
    return by_name[name]


def parameters_of(formula: sp.Basic, names: Variable | Sequence[Variable], where: str) -> list[sp.Symbol]:
    """The symbols to optimise over, from one name, a list, or names with commas between them."""
    listed = names.split(",") if isinstance(names, str) else names if isinstance(names, list | tuple) else [names]
    found = [find_symbol(x.strip() if isinstance(x, str) else x, formula.free_symbols, where) for x in listed]
    if not 1 <= len(set(found)) == len(found) <= 3:
        raise SymboundsError("name one, two or three different symbols to optimise over.")
    refuse_dependence(formula, found)
    return found


def pairs(mapping: object, keywords: Mapping[str, object]) -> list[tuple[object, object]]:
    if mapping is not None and not hasattr(mapping, "items"):
        raise SymboundsError("give values by name, as keywords or in one mapping, so that they cannot be swapped.")
    return [*(mapping.items() if mapping is not None else ()), *keywords.items()]


def values_from(
    given: Iterable[tuple[object, object]], among: Iterable[sp.Symbol], where: str, formulas: bool = False
) -> dict[sp.Symbol, sp.Expr]:
    """Exact values by symbol. With `formulas`, a value may have symbols of its own, and is `Lowered`."""
    among = list(among)
    values: dict[sp.Symbol, sp.Expr] = {}
    for key, value in given:
        symbol = find_symbol(key, among, where)
        if symbol in values:
            raise SymboundsError(f"{symbol} is given twice.")
        try:
            values[symbol] = lowered_from(value) if formulas else read_value(value)
        except SymboundsError as error:
            raise type(error)(f"the value of {symbol}: {error}") from None
    return values


def lowered_from(given: Any) -> Lowered:
    """A number, or an expression as text, LaTeX or SymPy."""
    is_text = isinstance(given, str) and any(c.isalpha() and c != "e" for c in given)
    if is_text and given.strip("+- ").lower() not in ("nan", "inf", "infinity", "oo"):
        reading = read_aloud(given)
        if reading.conditions:
            raise SymboundsError(f"a value takes no conditions. Give {to_text(reading.conditions)} in assume.")
        term = reading.term
    elif getattr(given, "free_symbols", None):
        term = term_from(given, "the expression")
    else:
        return lower(read_value(given))
    if not isinstance(term, sp.Expr):
        raise SymboundsError(f"an expression is needed here, not the statement {to_text(term)}.")
    return standard(term) if term.free_symbols else lower(read_value(lower(term).value))


def quantity_from(given: object) -> sp.Expr:
    """The same, for a caller that cannot carry the conditions of a part that cancels."""
    lowered = lowered_from(given)
    if lost := [need for need in lowered.hidden if not evident(need, default_domain(need.free_symbols))]:
        raise DomainError(f"a part that cancels is real only where {to_text(lost)}. Leave that part out.")
    return lowered.value


def refuse_dependence(formula: sp.Basic, variables: Iterable[sp.Symbol]) -> None:
    """Raises if a quantity depends on a variable in a way that is not known. Engines would hold it fixed."""
    for quantity, x in moving_with(formula, variables):
        raise Undecided(
            f"{to_text(opened(quantity))} depends on {x}, in a way that is not known. "
            f'Put its formula in its place, or a symbol for a bound on it, as in subs({quantity.name}="c").'
        )


def check_values(domain: Domain, values: Values) -> None:
    """Raises unless the values meet every condition whose symbols they all give."""
    for x, value in values.items():
        range_ = domain.range(x)
        if value.is_Rational and _is_inside(value, range_):
            continue
        if range_.integer and holds(is_integer(x), values) is False:
            raise DomainError(f"{x} = {shown(value)} is not a whole number, and {x} is a count.")
        if not all(holds(condition, values) for condition in range_.inequalities(x)):
            raise DomainError(f"{x} = {shown(value)} is outside {to_text(range_.inequalities(x))}.{_hint(x, value)}")
    for condition in (c for c in domain.constraints if c.free_symbols <= values.keys()):
        try:
            met = holds(condition, values)
        except errors.Undefined:
            met = False
        if not met:
            at = place({x: values[x] for x in sorted(condition.free_symbols, key=str)})
            error, words = (Undecided, "could not be decided") if met is None else (DomainError, "fails")
            raise error(f"the condition {to_text(condition)} {words}{at}.")


def _is_inside(value: sp.Rational, range_: Range) -> bool:
    """By integer arithmetic, since a table asks for each of its cells."""
    ends = [end for end in range_.limits if end.value.is_Rational]
    gaps = ((end.side * (value.p * end.value.q - end.value.p * value.q), end.strict) for end in ends)
    return (value.q == 1 or not range_.integer) and all(gap > 0 or (gap == 0 and not strict) for gap, strict in gaps)


def shown(value: sp.Expr) -> str:
    """A given value as it was probably typed."""
    if value.is_Rational and value.q > 1 and 10**12 % value.q == 0 and abs(value) < 1000:
        return repr(float(value))
    text = to_text(value)
    return text if len(text) <= 60 else text[:57] + "..."


def place(values: Values) -> str:
    """The end of a sentence, such as " at n = 10"."""
    return f" at {', '.join(f'{x} = {shown(value)}' for x, value in values.items())}" if values else ""


def _hint(x: sp.Symbol, value: sp.Expr) -> str:
    if usual_role(x) is Role.FAILURE_PROBABILITY and value.is_Rational and 1 < value < 100:
        risk = min(value, 100 - value)
        return f" For {shown(100 - risk)}% confidence, pass delta={shown(risk / 100)}."
    return ""


def limit_from(limit: object) -> dict[sp.Symbol, sp.Expr]:
    """Each plain symbol with its target, from "h -> oo, epsilon -> 0", a list of such, or a mapping."""
    if isinstance(limit, Mapping):
        return {sp.Symbol(name_of(x)): _target(target) for x, target in limit.items()}
    if isinstance(limit, list | tuple) and all(isinstance(part, str) for part in limit):
        limit = ", ".join(limit)
    if not isinstance(limit, str):
        raise SymboundsError('a limit is written like "n -> oo, epsilon -> 0".')
    return {sp.Symbol(name_of(x)): target for x, target in reader.read_limit(limit).items()}


def _target(target: object) -> sp.Expr:
    infinite = {"oo": sp.oo, "inf": sp.oo, "-oo": -sp.oo, "-inf": -sp.oo}
    is_named = isinstance(target, str | float | sp.Basic) and str(target) in infinite
    return infinite[str(target)] if is_named else read_value(target)
