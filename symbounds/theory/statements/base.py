"""What theorems and solutions share as SymPy objects."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import sympy as sp

from symbounds.expr.budget import within
from symbounds.expr.domain import Domain, is_integer
from symbounds.expr.errors import DomainError, LimitError, SymboundsError, Undecided, Undefined
from symbounds.expr.rebuild import build, pack, substitute, unpack
from symbounds.expr.symbols import Renaming, Spelled, ordered, plain
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.lowering import Lowered, lower
from symbounds.expr.terms.nodes import ForAll, HasValue
from symbounds.expr.terms.quantities import Quantity, moving_with, symbols_within, term_behind
from symbounds.expr.terms.twins import only_spelled, spellings_of, with_spellings, without_spellings
from symbounds.kernel.algebra.signs import evident
from symbounds.kernel.evaluation.exact import holds
from symbounds.kernel.evaluation.written_out import standardise
from symbounds.kernel.proof import Stuck
from symbounds.kernel.rules.logic import cite, instantiate
from symbounds.optimize.closing import closed_near
from symbounds.theory.inputs import check_values, limit_from, name_of, pairs, read_aloud, refuse_dependence, values_from
from symbounds.theory.roles import default_range, is_cap, roles_of
from symbounds.theory.statements.display import abbreviated_latex, notation_from
from symbounds.typeset.printing import Notation, to_latex, to_text

if TYPE_CHECKING:
    from symbounds.orders.rate import Rate

ORDER_SECONDS = 20


class Note(sp.Atom):
    """Carries a hashable value through `subs`, `pickle` and `==`, which drop whatever is outside `args`."""

    __slots__ = ("content",)

    def __new__(cls, content: Any) -> Note:
        note: Note = sp.Atom.__new__(cls)
        note.content = content
        return note

    def __getnewargs__(self) -> tuple[Any]:
        return (self.content,)

    def _hashable_content(self) -> tuple[Any, ...]:
        return (self.content,)

    def _sympystr(self, printer: object) -> str:
        return "Note(...)"


class Statement(sp.Basic):
    """Its args hold the user's own symbols. `renaming` leads to the plain ones that the engines take."""

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        raise NotImplementedError

    def latex(self, notation: Mapping[str, str] | None = None, log: str | None = None) -> str:
        """LaTeX for math mode. `notation` respells symbols, as in {"n": "m"}; `log` is "ln" or "log"."""
        return self.latex_in(notation_for(self, notation, log))

    def latex_in(self, notation: Notation) -> str:
        return abbreviated_latex(self.spelt(self.statement(notation)), notation)

    @property
    def spellings(self) -> tuple[Spelled, ...]:
        """The symbols that the user spelt in a way of their own. The statement itself has the plain ones."""
        return tuple(x for arg in self.args if isinstance(arg, Statement) for x in arg.spellings)

    def spelt(self, formula: sp.Basic) -> sp.Basic:
        """A formula in this statement's symbols, for printing."""
        return with_spellings(formula, self.spellings)

    def statement(self, notation: Notation) -> sp.Basic:
        """What is asserted, as one relation."""
        return self.relation

    @property
    def log_name(self) -> str:
        """How the user wrote a logarithm."""
        raise NotImplementedError

    @property
    def formula_symbols(self) -> set[sp.Symbol]:
        """The symbols of the theorem's formula, without those that only its conditions have."""
        raise NotImplementedError

    def _text(self) -> str:
        return to_text(self.relation)

    def _remarks(self, notation: Notation, opening: str = "for") -> list[str]:
        """The lines of LaTeX that a notebook shows beneath the statement."""
        return (
            [rf"\text{{{opening} }} {to_latex(list(map(self.spelt, self.conditions)), notation)}"]
            if self.conditions
            else []
        )

    def subs(self, *args: Any, **keywords: Any) -> Self:
        """Substitutes all at once, exactly and by name: `subs(h, 10)`, `subs({"h": "2*w"})` or `subs(h=10)`.

        A value that breaks a condition raises. A symbol that is absent is ignored, unless it is given as a keyword.
        """
        for flag in ("simultaneous", "hack2"):
            keywords.pop(flag, None)
        given: Any = [args] if len(args) == 2 else args[0] if args else []
        given = pairs(given, {}) if hasattr(given, "items") else list(given) if isinstance(given, Iterable) else None
        if len(args) > 2 or given is None or not all(isinstance(p, tuple | list) and len(p) == 2 for p in given):
            raise SymboundsError("subs takes an old and a new value, one mapping, or a list of pairs.")
        if compound := [old for old, _ in given if isinstance(old, sp.Basic) and not old.is_Symbol]:
            raise SymboundsError(
                f"only a symbol can be substituted, or its conditions would be lost: not {compound[0]}."
            )
        inner = {name_of(x): x for arg in self._parts() for x in symbols_within(arg)}
        symbols = inner | {name_of(x): x for x in self.free_symbols}
        named = [(old, new) for old, new in given if name_of(old) in symbols]
        lowered = values_from([*named, *keywords.items()], symbols.values(), "this statement", formulas=True)
        if not lowered:
            return self
        lowered = self._unified(lowered, symbols.values())
        spellings = only_spelled(sp.Tuple(*lowered.values()))
        lowered = {x: without_spellings(value, spellings) for x, value in lowered.items()}
        values = {x: value.value for x, value in lowered.items()}
        # A plain symbol such as sigma_n has an index too.
        for x, _ in moving_with(sp.Tuple(*(self.free_symbols - values.keys())), values):
            values |= {} if isinstance(x, Quantity) else {x: Quantity(x.name, "", substitute(term_behind(x), values))}
        result = self._substituted(values)
        needs = [need for value in lowered.values() for need in value.hidden]
        # A number may be too large to write out here, and is still of use to the engines.
        with suppress(LimitError):
            needs += substitute(lower(self.relation), lowered).hidden if result.free_symbols else ()
        return result._amended(needs, spellings) if needs or spellings else result

    def _parts(self) -> list[sp.Basic]:
        """The formulas of this statement, and of those that it holds."""
        return [part for arg in self.args for part in (arg._parts() if isinstance(arg, Statement) else [arg])]

    def _amended(self, needs: list[sp.Basic], spellings: list[Spelled]) -> Self:
        """With the conditions of parts that have cancelled, and the spellings of new symbols."""
        args = (arg._amended(needs, spellings) if isinstance(arg, Statement) else arg for arg in self.args)
        result: Self = self.func(*args)
        return result

    @staticmethod
    def _unified(values: Mapping[sp.Symbol, Lowered], symbols: Iterable[sp.Symbol]) -> dict[sp.Symbol, Lowered]:
        """The values, with each of their symbols as this statement already spells it."""
        own = {plain(x): x for x in symbols if x not in values or not isinstance(x, Quantity)}

        def spelt(y: sp.Symbol) -> sp.Symbol:
            return y if isinstance(y, Quantity) and y.sort else own.setdefault(plain(y), y)

        return {x: substitute(value, {y: spelt(y) for y in value.free_symbols}) for x, value in values.items()}

    def _substituted(self, values: dict[sp.Symbol, sp.Expr]) -> Self:
        raise NotImplementedError

    def _eval_subs(self, old: sp.Basic, new: sp.Basic) -> Self | None:
        return self.subs(old, new) if old.is_Symbol else None

    def _conditions_after(self, conditions: Iterable[sp.Basic], values: dict[sp.Symbol, sp.Expr]) -> sp.Tuple:
        """The hypotheses of the kernel's instance. Those that become numeric are checked, and dropped.

        New symbols get their default ranges.
        """
        check_values(self.domain, {plain(x): value for x, value in values.items() if not value.free_symbols})
        # Such a symbol stands for any bound on what it counts, and so does a formula put for it.
        caps = [x for x, value in values.items() if value.args and is_cap(x, self.domain.role(plain(x)))]
        conditions = [condition for condition in conditions if condition not in map(is_integer, caps)]
        for condition in conditions:
            is_open = any(values[x].free_symbols for x in condition.free_symbols & values.keys())
            if is_open and _is_broken(substitute(condition, values)):
                raise DomainError(f"the condition {to_text(condition)} fails at {to_text(values)}.")
        try:
            instance = instantiate(cite("the statement", sp.true, Domain().assuming(*conditions)), values)
        except Stuck:
            raise DomainError(f"the conditions {to_text(conditions)} cannot all hold at {to_text(values)}.") from None
        kept = [hypothesis for hypothesis in instance.hypotheses if hypothesis.free_symbols]
        renamed = {value for value in values.values() if value.is_Symbol}
        for x in {y for value in values.values() for y in value.free_symbols} - self.free_symbols - renamed:
            kept += default_range(plain(x)).conditions(x) + Renaming.of(x).assumptions()
        return normal_conditions(kept)

    @cached_property
    def renaming(self) -> Renaming:
        return Renaming.of(sp.Tuple(*self.free_symbols))

    @cached_property
    def domain(self) -> Domain:
        return Domain(roles=roles_of(self.formula_symbols)).assuming(*map(self.renaming.inward, self.conditions))

    def _order(self, expr: sp.Expr, limit: object, domain: Domain) -> Rate:
        targets = limit_from(limit)
        refuse_dependence(expr, targets)
        return self.spelt(self.renaming.outward(order_of(self.renaming.inward(expr), domain, targets)))

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return unpack, ((type(self), [pack(arg) for arg in self.args]),)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def _sympystr(self, printer: object = None) -> str:
        return self._text()

    _sympyrepr = _sympystr

    def _latex(self, printer: object) -> str:
        return self.latex()

    def _repr_latex_(self) -> str:
        notation = notation_for(self)
        lines = (rf"\displaystyle {line}" for line in (self.latex_in(notation), *self._remarks(notation)))
        return r"$\displaystyle \begin{array}{l}" + r" \\ ".join(lines) + r"\end{array}$"


def latex(obj: object, notation: Mapping[str, str] | None = None, log: str | None = None) -> str:
    r"""Anything as LaTeX for math mode, as a paper would print it.

    `notation` respells symbols, as in {"n": "m", "h": r"d_{\mathrm{VC}}"}. `log` is "ln" or "log". Both default to what
    the user typed. A long part that is repeated is named in a "where" clause.
    """
    style = notation_for(obj, notation, log)
    if isinstance(obj, str):
        reading = read_aloud(obj, None, None)
        is_qualified = reading.conditions and not isinstance(reading.expr, sp.Expr)
        obj = sp.Implies(sp.And(*reading.conditions), reading.expr, evaluate=False) if is_qualified else reading.expr
    obj = getattr(obj, "claim", obj)
    if isinstance(obj, Statement):
        return obj.latex_in(style)
    if not isinstance(obj, sp.Basic):
        return to_latex(obj, style)
    formula = with_spellings(obj, spellings_of(obj))
    return abbreviated_latex(standardise(formula) if formula.has(sp.LambertW, sp.Sum) else formula, style)


def notation_for(obj: object, notation: Mapping[str, str] | None = None, log: str | None = None) -> Notation:
    return notation_from(notation, log or (obj.log_name if isinstance(obj, Statement) else "ln"))


def order_of(expr: sp.Expr, domain: Domain, limit: dict[sp.Symbol, sp.Expr]) -> Rate:
    from symbounds.orders import order as engine

    def give_up() -> Rate:
        raise Undecided(f"the order was not found within {ORDER_SECONDS:g} s.")

    return within(ORDER_SECONDS, lambda: engine.order(closed_near(expr, domain, limit), domain, limit), give_up)


def normal_conditions(conditions: Iterable[sp.Basic]) -> sp.Tuple:
    """The same conditions with numeric bounds merged, in a fixed order."""
    conditions = list(conditions)
    renaming = Renaming.of(*conditions)
    domain = Domain().assuming(*map(renaming.inward, conditions))
    binding = tuple(c for c in domain.constraints if not is_idle(c, Domain(domain.ranges)))
    return sp.Tuple(*map(renaming.outward, Domain(domain.ranges, binding).conditions()))


def _is_broken(condition: sp.Basic) -> bool:
    """Whether its symbols have cancelled, and left something that is false or undefined."""
    if isinstance(condition, sp.Rel) and condition.free_symbols:
        condition = build(condition.func, condition.lhs - condition.rhs, sp.S.Zero)
    try:
        return not condition.free_symbols and (condition.has(sp.nan, sp.zoo, sp.I) or holds(condition) is False)
    except Undefined:
        return True


def is_idle(condition: sp.Basic, domain: Domain) -> bool:
    """Whether the condition is defined and true throughout the domain."""
    return all(evident(c, domain) for c in (*defined(condition, interior=True), condition))


def with_needs(conditions: Iterable[sp.Basic], needs: Iterable[sp.Basic], formula: sp.Basic) -> list[sp.Basic]:
    """The conditions of a formula, with those of its parts that have cancelled, unless they hold anyway."""
    conditions, needs = list(conditions), list(needs)
    renaming = Renaming.of(*conditions, *needs, formula)
    stated = Domain().assuming(*map(renaming.inward, conditions))
    new = {x for need in needs for x in renaming.inward(need).free_symbols} - set(stated.symbols)
    conditions += [renaming.outward(c) for x in ordered(new) for c in default_range(x).conditions(x)]
    shown = [need for need in defined(formula, interior=True) if need.free_symbols]
    domain = Domain().assuming(*map(renaming.inward, (*conditions, *shown))) if needs else stated
    for need in needs:
        if evident(inner := renaming.inward(need), domain):
            continue
        if not need.has(ForAll, HasValue):
            conditions.append(sp.Or(sp.Not(need.args[0]), need.args[1]) if isinstance(need, sp.Implies) else need)
        elif not _is_proved(inner, domain):
            raise Undecided(f"a part that cancels is real only if {to_text(need)}. Leave that part out.")
    return conditions


def _is_proved(need: sp.Basic, domain: Domain) -> bool:
    from symbounds.prove.decide import proves

    return proves(need, domain) is not None
