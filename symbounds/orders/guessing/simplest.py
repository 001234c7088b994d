"""The simplest expression of a given order. Candidates are proposed freely, and `has_order` accepts or not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import sympy as sp

from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions import BinomialSum, Held, U, kl
from symbounds.expr.rebuild import build
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.terms.nodes import Extremum
from symbounds.kernel.algebra.simplify import node_count
from symbounds.kernel.proof import sides
from symbounds.orders.expansion.expand import Regime
from symbounds.orders.expansion.extrema import same_order
from symbounds.orders.expansion.profiles import profile
from symbounds.orders.expansion.seeds import Seeds, has_order, raise_factors
from symbounds.orders.guessing.cosmetics import distributed, paper_form

_WORTH_OF_FLATNESS = 4


def simplest(regimes: Sequence[Regime], expr: sp.Expr) -> sp.Expr:
    """A short g >= 0 with |expr| = Theta(g) in each regime. Raises `Undecided` if `expr` cannot be expanded."""
    search = _Simplifier(regimes)
    *steps, g = search.shrinking(search.seed(expr))
    forms = [paper_form(g)]
    if (spread := distributed(g)) != g:
        flat = paper_form(search.shrinking(spread)[-1])
        forms.insert(int(node_count(flat) > node_count(forms[0]) + _WORTH_OF_FLATNESS), flat)
    best = next((form for form in forms if form == g or search.same(g, form)), g)
    return has_order(search, expr, *steps, g, best).conclusion.rhs


class _Simplifier(Seeds):
    def _seeds_of(self, *parts: sp.Expr) -> Iterator[sp.Expr]:
        """The sum of the parts' seeds, unless one has none."""
        with suppress(Undecided, Undefined):
            yield sp.Add(*set(map(self.seed, parts)))

    def candidates(self, expr: sp.Expr) -> Iterator[sp.Expr]:
        args = expr.args
        if isinstance(expr, (sp.Add, sp.Max, sp.Abs, Held, U, sp.floor, sp.ceiling)):
            yield from self._seeds_of(*args)
        if isinstance(expr, sp.ceiling):
            yield from self._seeds_of(*args, sp.S.One)
        elif isinstance(expr, sp.Max):
            yield from (seed for arg in args for seed in self._seeds_of(arg))
        elif isinstance(expr, sp.Min):
            yield build(sp.Min, *set(map(self.seed, args)))
        elif isinstance(expr, sp.Piecewise):
            for parts in (*([case.expr] for case in args), [case.expr for case in args]):
                yield from self._seeds_of(*parts)
            yield build(sp.Piecewise, *((self.seed(case.expr), case.cond) for case in args))
        elif isinstance(expr, sp.log):
            yield from self._logarithms(args[0])
        elif isinstance(expr, sp.LambertW):
            yield from self._seeds_of(sp.log(1 + args[0]))
        elif isinstance(expr, kl):
            yield from self._seeds_of((args[0] - args[1]) ** 2 / args[1])
        elif isinstance(expr, Extremum):
            yield from self._seeds_of(same_order(self.regime, expr))
        elif isinstance(expr, ImplicitRoot):
            place = self.regime.places[expr]
            yield from self._seeds_of(place.anchor, place.offset) if place else ()
        elif expr.is_Add:
            yield from self._differences(expr)
            if found := profile(self.regime, expr):
                yield from self._seeds_of(found[1])

    def _logarithms(self, argument: sp.Expr) -> Iterator[sp.Expr]:
        g = self.seed(argument)
        if g != 1:
            lifted = g - 1 + sp.E if g.as_coeff_Add()[0] == 1 else sp.E * g
            yield from map(sp.log, (g, 1 / g, lifted, sp.E / g))
        for excess in self._seeds_of(argument - 1):
            yield from (excess, sp.log(1 + excess), sp.log(sp.E + excess))
        if isinstance(argument, (sp.binomial, BinomialSum)):
            n, k = argument.args
            yield from self._seeds_of(k * sp.log(sp.E * n / k))

    def _differences(self, expr: sp.Expr) -> Iterator[sp.Expr]:
        """A - B is (A**2 - B**2) / (A + B), and of the order of A min(1, log(A / B)) if A is the greater."""
        a, b = sides(expr)
        if 0 in (a, b):
            return
        if any(power.exp == sp.S.Half and power.base.is_Add for power in expr.atoms(sp.Pow)):
            squares = sp.expand(a**2 - b**2)
            if node_count(squares) < node_count(expr):
                yield from self._seeds_of(squares / (a + b))
        if expr.has(sp.exp) or any(self.regime.moves(power.exp) for power in expr.atoms(sp.Pow)):
            for log in self._seeds_of(sp.expand_log(sp.log(a / b), force=True)):
                yield from self._seeds_of((a + b) * build(sp.Min, sp.S.One, log))

    def shrinking(self, g: sp.Expr) -> list[sp.Expr]:
        """`g`, and what is left of it as each part that its order does not need is removed."""
        steps, tried = [g], {g}
        while True:
            for candidate in sorted(set(self._cuts(g, False)) - tried, key=lambda c: (node_count(c), c.sort_key())):
                tried.add(candidate)
                if node_count(candidate) <= node_count(g) and self.same(g, candidate):
                    steps.append(g := candidate)
                    break
            else:
                return steps

    def _cuts(self, node: sp.Expr, in_log: bool) -> Iterator[sp.Expr]:
        """Every expression that is one small cut away from `node`."""
        args = node.args
        if not isinstance(node, (sp.Add, sp.Mul, sp.Pow, sp.log, sp.Min, sp.Max, sp.Abs)):
            return
        if isinstance(node, (sp.Add, sp.Min, sp.Max)) or (node.is_Mul and (in_log or self.regime.scale.constraints)):
            yield from (build(node.func, *args[:i], *args[i + 1 :]) for i in range(len(args)))
        if node.is_Mul and node.args[0].is_Rational and node.args[0] > 0:
            yield node.as_coeff_Mul()[1]
        if node.is_Pow and in_log and node.exp.is_Rational:
            yield node.base ** (1 if node.exp > 0 else -1)
        if node.is_Pow and node.base.is_Add and node.exp.is_Rational and 0 < node.exp < 1:
            yield sp.Add(*(raise_factors(term, node.exp) for term in node.base.args))
        for i, arg in enumerate(args[:1] if node.is_Pow else args):
            for cut in self._cuts(arg, in_log or isinstance(node, sp.log)):
                if cut != 0 and not cut.has(sp.I, sp.zoo):
                    yield build(node.func, *args[:i], cut, *args[i + 1 :])
