"""What theorems, solutions and optima share: conditions, substitution, orders and display."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import sympy as sp

from symbounds.expr.budget import within
from symbounds.expr.domain import Domain, is_integer
from symbounds.expr.errors import DomainError, LimitError, SymboundsError, Undecided, Undefined
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.spelling import default_spelling
from symbounds.expr.symbols import Renaming, Spelled, in_plain_symbols, ordered, plain
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.lowering import lower
from symbounds.expr.terms.nodes import ForAll, HasValue
from symbounds.expr.terms.quantities import Quantity, moving_with, symbols_within, term_behind
from symbounds.expr.terms.twins import only_spelled, spellings_of, with_spellings, without_spellings
from symbounds.kernel.algebra.signs import evident
from symbounds.kernel.evaluation.exact import holds
from symbounds.kernel.evaluation.written_out import standardise
from symbounds.kernel.proof import Stuck
from symbounds.kernel.rules.logic import cite, instantiate
from symbounds.optimize.closing import closed_near
from symbounds.theory import inputs
from symbounds.theory.arguments import Assumptions, Given, Limit, Value, Values
from symbounds.theory.inputs import check_values, name_of, pairs, values_from
from symbounds.theory.roles import default_conditions, is_cap, letters, roles_of
from symbounds.theory.statements.record import Record
from symbounds.typeset.abbreviation import abbreviate, definition
from symbounds.typeset.printing import Notation, to_latex, to_text

if TYPE_CHECKING:
    from symbounds.orders.rate import Rate

ORDER_SECONDS = 20


class Statement(Record):
    """Its formulas have the user's own symbols. `renaming` leads to the plain ones that the engines take.

    Each kind of statement has:

    - a `relation`, its `conditions`, and the `formula_symbols`, which leave out those that only a condition has;
    - a `label` for errors, and the user's `spellings` and `log_name` for printing;
    - `_substituted`, which puts values in, and `_amended`, which adds the conditions and spellings that they bring;
    - `_quantity`, the formula whose order is meant, with the domain of its symbols.
    """

    @cached_property
    def renaming(self) -> Renaming:
        return Renaming.of(sp.Tuple(*self.free_symbols))

    @cached_property
    def domain(self) -> Domain:
        return self._domain_of(self.conditions)

    def _domain_of(self, conditions: Iterable[sp.Basic]) -> Domain:
        return Domain(roles=roles_of(self.formula_symbols)).assuming(*map(self.renaming.inward, conditions))

    @property
    def statement(self) -> sp.Basic:
        """What is asserted, as one formula."""
        return self.relation

    def _values(self, given: Given | None, keywords: Mapping[str, Value]) -> Values:
        return values_from(pairs(given, keywords), self.domain.symbols, self.label)

    def order(self, limit: Limit, assume: Assumptions = ()) -> Rate:
        """The simplest Theta of the bound, threshold or best value, in a limit such as "h -> oo, epsilon -> 0"."""
        assumptions = inputs.conditions_from(assume, variables=[x.name for x in self.free_symbols])
        formula, domain = self._quantity(self.domain.assuming(*map(in_plain_symbols, assumptions)))
        targets = inputs.limit_from(limit)
        inputs.refuse_dependence(formula, targets)
        return self.spelt(self.renaming.outward(order_of(self.renaming.inward(formula), domain, targets)))

    def subs(self, *args: Any, **keywords: Any) -> Self:
        """Substitutes all at once, exactly and by name: `subs(h, 10)`, `subs({"h": "2*w"})` or `subs(h=10)`.

        A value that breaks a condition raises. A symbol that is absent is ignored, unless it is given as a keyword.
        """
        for flag in ("simultaneous", "hack2"):
            keywords.pop(flag, None)
        symbols = {name_of(x): x for x in (*symbols_within(self._formulas), *self.free_symbols)}
        named = [(old, new) for old, new in _substitution(args) if name_of(old) in symbols]
        lowered = values_from([*named, *keywords.items()], symbols.values(), "this statement", formulas=True)
        if not lowered:
            return self
        # The values take the symbols that the statement already has, and bring the spellings of the others.
        own = {plain(x): x for x in symbols.values() if x not in lowered or not isinstance(x, Quantity)}
        for x, value in lowered.items():
            letters = (y for y in value.free_symbols if not (isinstance(y, Quantity) and y.sort))
            lowered[x] = substitute(value, {y: own.setdefault(plain(y), y) for y in letters})
        spellings = only_spelled(sp.Tuple(*lowered.values()))
        lowered = {x: without_spellings(value, spellings) for x, value in lowered.items()}
        values = {x: value.value for x, value in lowered.items()}
        # A plain symbol such as sigma_n has an index too.
        for x, _ in moving_with(sp.Tuple(*(self.free_symbols - values.keys())), values):
            if not isinstance(x, Quantity):
                values[x] = Quantity(x.name, "", substitute(term_behind(x), values))
        result = self._substituted(values)
        needs = [need for value in lowered.values() for need in value.hidden]
        # A number may be too large to write out here, and is still of use to the engines.
        with suppress(LimitError):
            needs += substitute(lower(self._origin), lowered).hidden if result.free_symbols else ()
        return result._amended(needs, spellings) if needs or spellings else result

    @property
    def _origin(self) -> sp.Basic:
        """The relation that values are put into."""
        return self.relation

    def _eval_subs(self, old: sp.Basic, new: sp.Basic) -> Self | None:
        return self.subs(old, new) if old.is_Symbol else None

    @property
    def _formulas(self) -> sp.Tuple:
        """Where `subs` looks for symbols."""
        return sp.Tuple(self.statement, *self.free_symbols)

    def _conditions_after(self, conditions: Iterable[sp.Basic], values: Values) -> tuple[sp.Basic, ...]:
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
        kept = [_unshifted(hypothesis) for hypothesis in instance.hypotheses if hypothesis.free_symbols]
        new = sp.Tuple(*values.values()).free_symbols - self.free_symbols - set(values.values())
        return normal_conditions([*kept, *default_conditions(new), *Renaming.of(*new).assumptions()])

    def spelt(self, formula: sp.Basic) -> sp.Basic:
        """A formula in this statement's symbols, for printing."""
        return with_spellings(formula, self.spellings)

    def latex(self, notation: Mapping[str, str] | None = None, log: str | None = None) -> str:
        """LaTeX for math mode. `notation` respells symbols, as in {"n": "m"}; `log` is "ln" or "log"."""
        return self.latex_in(notation_for(self, notation, log))

    def latex_in(self, notation: Notation) -> str:
        return abbreviated_latex(self.spelt(self.statement), notation)

    def _remarks(self) -> dict[str, Iterable[sp.Basic]]:
        """The lines that a notebook shows beneath the statement: some words, and their formulas if there are any."""
        return {"for": self.conditions}

    def _repr_latex_(self) -> str:
        notation = notation_for(self)
        lines = [self.latex_in(notation)]
        for words, formulas in self._remarks().items():
            if formulas:
                lines.append(rf"\text{{{words} }} {to_latex(list(map(self.spelt, formulas)), notation)}")
        rows = r" \\ ".join(rf"\displaystyle {line}" for line in lines)
        return rf"$\displaystyle \begin{{array}}{{l}}{rows}\end{{array}}$"

    def _latex(self, printer: object) -> str:
        return self.latex()

    def _sympystr(self, printer: object) -> str:
        return to_text(self.relation)

    def _sympyrepr(self, printer: object) -> str:
        return self._sympystr(printer)


def _substitution(args: tuple[Any, ...]) -> list[Any]:
    """The pairs of an old and a new value, in any of the ways in which SymPy's `subs` takes them."""
    given: Any = [args] if len(args) == 2 else args[0] if args else []
    given = pairs(given, {}) if hasattr(given, "items") else list(given) if isinstance(given, Iterable) else None
    if len(args) > 2 or given is None or not all(isinstance(p, tuple | list) and len(p) == 2 for p in given):
        raise SymboundsError("subs takes an old and a new value, one mapping, or a list of pairs.")
    if compound := [old for old, _ in given if isinstance(old, sp.Basic) and not old.is_Symbol]:
        raise SymboundsError(f"only a symbol can be substituted, or its conditions would be lost: not {compound[0]}.")
    return given


def _unshifted(condition: sp.Basic) -> sp.Basic:
    """n + 1 is an integer just if n is."""
    if condition.args[1:] != (sp.S.Integers,):
        return condition
    shift, rest = condition.args[0].as_coeff_Add()
    return is_integer(rest) if shift.is_Integer else condition


def _is_broken(condition: sp.Basic) -> bool:
    """Whether its symbols have cancelled, and left something that is false or undefined."""
    if isinstance(condition, sp.Rel) and condition.free_symbols:
        condition = build(condition.func, condition.lhs - condition.rhs, sp.S.Zero)
    try:
        return not condition.free_symbols and (condition.has(sp.nan, sp.zoo, sp.I) or holds(condition) is False)
    except Undefined:
        return True


def normal_conditions(conditions: Iterable[sp.Basic]) -> tuple[sp.Basic, ...]:
    """The same conditions in a fixed order, with numeric bounds merged, and without what those imply."""
    conditions = list(conditions)
    renaming = Renaming.of(*conditions)
    domain = Domain().assuming(*map(renaming.inward, conditions))
    box = Domain(domain.ranges)
    binding = (c for c in domain.constraints if not all(evident(x, box) for x in (*defined(c, interior=True), c)))
    return tuple(map(renaming.outward, (*box.conditions(), *binding)))


def with_needs(conditions: Iterable[sp.Basic], needs: Iterable[sp.Basic], formula: sp.Basic) -> list[sp.Basic]:
    """The conditions of a formula, with those of its parts that have cancelled, unless they hold anyway."""
    conditions, needs = list(conditions), list(needs)
    if not needs:
        return conditions
    from symbounds.prove.decide import proves

    renaming = Renaming.of(*conditions, *needs, formula)
    conditions += default_conditions(map(renaming.outward, ordered(letters(*needs) - letters(*conditions))))
    shown = [need for need in defined(formula, interior=True) if need.free_symbols]
    domain = Domain().assuming(*map(renaming.inward, (*conditions, *shown)))
    for need in needs:
        if evident(inner := renaming.inward(need), domain):
            continue
        if not need.has(ForAll, HasValue):
            conditions.append(sp.Or(sp.Not(need.args[0]), need.args[1]) if isinstance(need, sp.Implies) else need)
        elif proves(inner, domain) is None:
            raise Undecided(f"a part that cancels is real only if {to_text(need)}. Leave that part out.")
    return conditions


def order_of(expr: sp.Expr, domain: Domain, limit: dict[sp.Symbol, sp.Expr]) -> Rate:
    from symbounds.orders import order as engine

    def give_up() -> Rate:
        raise Undecided(f"the order was not found within {ORDER_SECONDS:g} s.")

    return within(ORDER_SECONDS, lambda: engine.order(closed_near(expr, domain, limit), domain, limit), give_up)


def latex(obj: Any, notation: Mapping[str, str] | None = None, log: str | None = None) -> str:
    r"""Anything as LaTeX for math mode, as a paper would print it.

    `notation` respells symbols, as in {"n": "m", "h": r"d_{\mathrm{VC}}"}. `log` is "ln" or "log". Both default to what
    the user typed. A long part that is repeated is named in a "where" clause. A verdict comes with its conditions,
    and with its status unless it is proved.
    """
    style = notation_for(obj, notation, log)
    if hasattr(obj, "latex_in"):
        return obj.latex_in(style)
    obj = inputs.parse(obj) if isinstance(obj, str) else obj
    return formula_latex(obj, style) if isinstance(obj, sp.Basic) else to_latex(obj, style)


def formula_latex(formula: sp.Basic, notation: Notation) -> str:
    """A formula that has come from the user, who may have written out one of our functions."""
    formula = with_spellings(formula, spellings_of(formula))
    return abbreviated_latex(standardise(formula) if formula.has(sp.LambertW, sp.Sum) else formula, notation)


def abbreviated_latex(formula: sp.Basic, notation: Notation) -> str:
    """LaTeX in which an implicit root, or a long part that is repeated, is named in a "where" clause."""
    body, names = abbreviate(formula, in_words=not isinstance(formula, sp.Expr))
    spelt = {x.name: x.tex for x in formula.atoms(Spelled) if not isinstance(x, Quantity)}
    math = partial(to_latex, notation=Notation(spelt | dict(notation.symbols), notation.log))
    where = r",\ ".join(definition(*pair).render(math, lambda w: w and rf"\text{{{w}}}") for pair in names.items())
    return math(body) + (rf",\quad\text{{where }} {where}" if where else "")


def notation_for(obj: object, notation: Mapping[str, str] | None = None, log: str | None = None) -> Notation:
    if notation is not None and not isinstance(notation, Mapping):
        raise SymboundsError('notation is a mapping from names to LaTeX, such as {"n": "m"}.')
    spellings = {name_of(name): _spelling(tex) for name, tex in (notation or {}).items()}
    return Notation(spellings, log or (obj.log_name if isinstance(obj, Statement) else "ln"))


def _spelling(tex: object) -> str:
    """The LaTeX of one symbol, rebuilt by the reader so that nothing else can come through."""
    symbol = getattr(tex, "spelled", tex)
    if isinstance(tex, str):
        is_name = tex.isidentifier() and len(tex) > 1 and "_" not in tex
        symbol = inputs.read_aloud(tex, None if is_name else "latex").expr
    if not isinstance(symbol, sp.Symbol):
        raise SymboundsError(rf"a notation is the LaTeX of one symbol, such as m or d_{{\mathrm{{VC}}}}, not {tex!r}.")
    return symbol.tex if isinstance(symbol, Spelled) else default_spelling(symbol.name)
