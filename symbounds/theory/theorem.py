"""A theorem, and what can be computed from it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbounds.expr.domain import Role
from symbounds.expr.errors import Impossible
from symbounds.expr.symbols import ordered
from symbounds.theory.arguments import Given, Number, Value, Variable
from symbounds.theory.inputs import find_symbol, name_of, pairs, refuse_dependence, warn
from symbounds.theory.roles import usual_role
from symbounds.theory.solution import Side, Solution, solve_theorem
from symbounds.theory.statements.stated import Stated
from symbounds.theory.tuning import for_every, optimized
from symbounds.theory.values import bound_value, vacuous

if TYPE_CHECKING:
    from symbounds.numeric.compile import Compiled


class Theorem(Stated):
    """A bound that can be solved, evaluated and printed. `symbounds.theorem` and `symbounds.bound` make them.

    For an upper bound, `relation` is what suffices for the guarantee; for a lower bound, what the guarantee requires.
    A growth function S(n) stays symbolic in the statement. Until one is supplied, Sauer's (en/h)**h stands in for it in
    `relation`, `bound` and `conditions`.

    `name` is a key such as "vc-uniform", and `title` what a paper would call it. The `kind` of a bound is "upper" or
    "lower"; a "fact" holds throughout its domain, and a "cited" one has no formula. Bounds of one `setting`, such as
    "realizable", can be compared. `source` is the publication to cite, and `corrections` say where a source prints
    something else. If a rule has derived the theorem from another, `proof` is the kernel's fact.
    """

    def solve(
        self,
        variable: Variable,
        *,
        side: Side | None = None,
        necessary: bool = False,
        for_all: Variable | Sequence[Variable] | None = None,
    ) -> Solution[Theorem]:
        """The values of a symbol that suffice for an upper bound, or that a lower bound makes necessary.

        `side` is "least" or "greatest"; by default it is the end that the inequality sets. With `necessary`, the result
        is what the relation implies. With `for_all`, it serves for all values of those symbols.
        """
        if self.kind in ("cited", "fact"):
            why = "is a cited statement without a formula" if self.kind == "cited" else "holds throughout its domain"
            raise Impossible(f"{self.name} {why}, so there is nothing to solve for.")
        theorem = self.about([variable])
        refuse_dependence(theorem.relation, [sp.Symbol(name_of(variable))])
        symbol = find_symbol(variable, theorem.formula_symbols, theorem.label)
        quantified = [x for x in theorem.formula_symbols if name_of(x) in theorem.for_all]
        if for_all is None and quantified and symbol not in quantified and usual_role(symbol) is Role.NONE:
            for_all = ordered(quantified)
        theorem = theorem if for_all is None else for_every(theorem, for_all, symbol, necessary)
        return solve_theorem(theorem, symbol, side, necessary)

    def optimize(self, parameter: Variable | Sequence[Variable], grid: Sequence[Value] | None = None) -> Theorem:
        """The theorem at the best value of a free parameter, or of two, which it then no longer has.

        A parameter may not be tuned on what depends on the sample. With `grid` it may: the result is a union bound over
        those values, and takes the best of them.
        """
        return optimized(self, parameter, grid)

    def value(self, given: Given | None = None, /, *, digits: int = 15, **keywords: Value) -> Number:
        """The bound at a point, certified: an `int` where it is a whole number, else an `mpmath.mpf`."""
        own = set(map(name_of, self.formula_symbols))
        theorem = self.about(x for x, _ in pairs(given, keywords) if name_of(x) not in own)
        value, vacuity = bound_value(theorem, theorem._values(given, keywords), digits)
        if vacuity:
            warn(vacuous(vacuity))
        return value

    def lambdify(self, *, log: bool = False, invalid: str = "raise") -> Compiled:
        """The bound as a function of keyword scalars and arrays."""
        from symbounds.numeric.compile import compile_function

        self.require_constants()
        return compile_function(self.renaming.inward(self.bound), self.domain, log=log, invalid=invalid)


def make_theorem(relation: sp.Basic, bound: sp.Basic, conditions: Iterable[sp.Basic], **parts: Any) -> Theorem:
    """The other `parts` are as for `revised`."""
    return Theorem().revised(relation=relation, bound=bound, conditions=conditions, **parts)
