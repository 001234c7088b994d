"""From a term to the value that engines compute with, which keeps the conditions under which the term is real."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair

from symbounds.expr.domain import conjuncts
from symbounds.expr.errors import SymboundsError
from symbounds.expr.functions import declaration_of
from symbounds.expr.rebuild import Scoped, build, substitute
from symbounds.expr.terms.constants import as_decimal
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.nodes import (
    Between,
    ForAll,
    HasValue,
    Integral,
    Product,
    Total,
    Values,
    Written,
    as_binder,
    first_of,
)
from symbounds.expr.terms.operations import evaluated, is_positive_constant, nonzero, truth_of


class Lowered(Scoped):
    """A SymPy `value`, with the conditions of the parts that cancelled from it: x/x is 1, with x != 0 `hidden`."""

    value = property(lambda self: self.args[0])
    hidden = property(lambda self: tuple(self.args[1]))

    @property
    def needs(self) -> tuple[sp.Basic, ...]:
        """All the conditions under which the term is real."""
        return (*defined(self.value), *self.hidden)

    def substituted(self, values: Values) -> Lowered:
        """A value may be a term, or lowered itself. What cancels only now is kept too."""
        used = {old: lower(new) for old, new in values.items() if not new.is_Symbol}
        values = {**values, **{old: new.value for old, new in used.items()}}
        hidden = [substitute(need, values) for need in self.hidden]
        if not used and len({values.get(x, x) for x in self.free_symbols}) == len(self.free_symbols):
            return Lowered(substitute(self.value, values), sp.Tuple(*hidden))
        result = lower(substitute(as_term(self.value), values))
        hidden += [need for old, new in used.items() if self.has(old) for need in new.hidden]
        return _with_needs(result.value, [*result.hidden, *hidden])

    def rewritten(self, change: Callable[[sp.Basic], sp.Basic]) -> Lowered:
        """With the value in another form, such as a function for the formula that defines it."""
        value = change(self.value)
        plain_needs = [need for need in defined(self.value) if isinstance(need, sp.Rel)] if value != self.value else []
        return _with_needs(value, [*plain_needs, *self.hidden])


def lower(term: sp.Basic) -> Lowered:
    """Raises `Undefined` for a constant with no real value, and `LimitError` for one that is too large."""
    if isinstance(term, Lowered):
        return term
    value = evaluated(term)
    return _with_needs(value, () if value == term else defined(term))


def _with_needs(value: sp.Basic, needs: Iterable[sp.Basic]) -> Lowered:
    needs = list(needs)
    shown = {part for need in defined(value) for part in _parts(need)} if needs else set()
    hidden = (need for need in needs if not _parts(need) <= shown and not truth_of(need))
    return Lowered(value, sp.Tuple(*dict.fromkeys(map(_out_of_range, hidden))))


def _parts(need: sp.Basic) -> set[sp.Basic]:
    """A condition in the pieces that survive SymPy's regrouping, which turns 1/sqrt(2*n) into sqrt(2)*n^(-1/2)/2."""
    if isinstance(need, ForAll):
        return {ForAll(need.variable, need.range, part) for part in _parts(need.body)}
    if isinstance(need, sp.Implies):
        return {sp.Implies(need.args[0], part, evaluate=False) for part in _parts(need.args[1])}
    if not isinstance(need, sp.Gt | sp.Ge) or need.rhs != 0:
        return {need}
    factors = sp.Mul.make_args(need.lhs)
    rest = sp.Mul(*(factor for factor in factors if not is_positive_constant(factor)))
    return {build(sp.Ge, rest, sp.S.Zero), *(nonzero(rest) if isinstance(need, sp.Gt) else [])}


def _out_of_range(need: sp.Basic) -> sp.Basic:
    """A plain condition serves more engines, and asks for more only where the range is empty."""
    if not isinstance(need, ForAll):
        return need
    body = _out_of_range(need.body)
    return ForAll(need.variable, need.range, body) if need.variable in body.free_symbols else body


def as_conditions(assumption: sp.Basic) -> list[sp.Basic]:
    """An assumption as plain conditions. It holds only where it is defined, so what cancels from it is assumed too."""
    lowered = lower(assumption)
    if any(need.has(ForAll, HasValue) for need in lowered.hidden):
        raise SymboundsError(f"a sum or a series cancels from the assumption {lowered.value}. Leave that part out.")
    # A stated x != 0 would also say that x may be negative.
    needs = [build(sp.Gt, c.lhs**2, sp.S.Zero) if isinstance(c, sp.Ne) else c for c in lowered.hidden]
    cases = [sp.Or(sp.Not(c.args[0]), c.args[1]) if isinstance(c, sp.Implies) else c for c in needs]
    return list(conjuncts([lowered.value, *cases]))


def as_term(formula: sp.Basic) -> sp.Basic:
    """A SymPy formula as a term. What was built with `evaluate=False` then keeps its conditions as it is lowered."""
    if formula.is_Float:
        return as_decimal(formula)
    if isinstance(formula, sp.Sum | sp.Product | sp.Integral) and all(len(limit) == 3 for limit in formula.limits):
        formula = as_binder(formula)
    if formula.is_Add or formula.is_Mul or formula.is_Pow or formula.is_Piecewise or declaration_of(formula):
        return Written(formula.func, *map(as_term, formula.args))
    if isinstance(formula, sp.Set | sp.Expr) and not isinstance(formula, Total | Product | Integral):
        return formula
    return _rebuilt(formula, list(map(as_term, formula.args)))


def _rebuilt(node: sp.Basic, args: list[sp.Basic]) -> sp.Basic:
    if isinstance(node, ExprCondPair):
        return sp.Tuple(*args)
    if tuple(args) == node.args:
        return node
    return node.func(*args, evaluate=False) if isinstance(node, sp.Implies) else build(node.func, *args)


def as_sympy(term: sp.Basic) -> sp.Basic:
    """A term in SymPy's own nodes: evaluated, except for an operation whose value would hide a condition."""
    lowered = lower(term)
    if not lowered.hidden:
        return lowered.value
    if not isinstance(term, Written):
        args = list(map(as_sympy, term.args))
        if isinstance(term, Total) and isinstance(term.range, Between):
            # The constructor of a sum would evaluate its term.
            series = sp.Expr.__new__(sp.Sum, args[2], sp.Tuple(args[0], args[1].lo, args[1].hi))
            series.is_commutative = True
            return series
        return _rebuilt(term, args)
    args = list(map(as_sympy, term.operands))
    if term.head is first_of:
        return sp.Add(args[0], *(sp.Mul(0, arg, evaluate=False) for arg in args[1:]), evaluate=False)
    return term.head(*args, evaluate=False)
