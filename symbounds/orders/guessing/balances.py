"""Guesses at the order of an implicit root, by dominant balance."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress

import sympy as sp

from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions import BinomialSum, BinomialTail, Held, U, kl
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.signs import NONNEGATIVE, NONPOSITIVE, Sign
from symbounds.orders.expansion.expand import UPWARD, VANISHING, Approach
from symbounds.orders.expansion.roots import Root
from symbounds.orders.expansion.series import Monomial
from symbounds.orders.guessing.simplest import simplest

# Cruder functions with the same balance, for guessing.
_STAND_INS: dict[type, Callable[..., sp.Expr]] = {
    BinomialTail: lambda n, k, p: sp.exp(k - n * p),
    BinomialSum: lambda n, h: (sp.E * n / h) ** h,
    sp.factorial: lambda n: n**n,
    kl: lambda q, p: (p - q) ** 2 / p,
    **dict.fromkeys((sp.floor, sp.ceiling, U, Held), lambda x: x),
}


def balances(root: Root) -> Iterator[sp.Expr]:
    tried = set()
    for guess in _Balance(root).guesses():
        with suppress(Undecided, Undefined):
            if (g := simplest([root.regime], guess)) not in tried:
                tried.add(g)
                yield g


class _Balance:
    def __init__(self, root: Root) -> None:
        self.root, self.regime, self.f, self.y = root, root.regime, root.f, root.y
        self.near, self.far, self.side = root.near, root.far, root.side

    def guesses(self) -> Iterator[sp.Expr]:
        crude = self.f.replace(lambda node: type(node) in _STAND_INS, lambda node: _STAND_INS[type(node)](*node.args))
        yield from self._two_regime_guesses(crude)
        yield from self._two_sized_guesses(self.root.forms(crude)[0])
        yield from self._guesses_for(*self.root.forms(crude), *self.root.forms(self.f))
        yield from self._term_guesses(crude)
        yield from (end for end in (self.near, self.far) if end != 0 and not end.is_infinite)

    def _two_regime_guesses(self, f: sp.Expr) -> Iterator[sp.Expr]:
        """Where y meets another term in a denominator or under a root, each of the two may be the greater."""
        for power in sorted(f.atoms(sp.Pow), key=sp.default_sort_key):
            parts = power.base.as_independent(self.y, as_Add=True)
            is_polynomial = power.exp.is_Integer and power.exp > 0
            if 0 not in parts and _without_logs(parts[1], self.y).has(self.y) and not is_polynomial:
                variants = (substitute(f, {power: build(sp.Pow, part, power.exp)}) for part in parts)
                guesses = [next(self._guesses_for(*self.root.forms(variant)), None) for variant in variants]
                if None not in guesses:
                    yield from (self._capped(sp.Add(*guesses)), _least(*guesses))

    def _term_guesses(self, f: sp.Expr) -> Iterator[sp.Expr]:
        """Where several terms share one allowance, each has a root of its own, and the outermost counts."""
        allowance, rest = f.as_independent(self.y, as_Add=True)
        parts = (self.root.forms(allowance + term) for term in (rest.args if rest.is_Add else ()))
        if (guesses := [next(self._guesses_for(*forms), None) for forms in parts]) and None not in guesses:
            yield self._capped(sp.Add(*guesses)) if self.side > 0 else _least(*guesses)

    def _two_sized_guesses(self, f: sp.Expr) -> Iterator[sp.Expr]:
        """Where y may be small or large, the balances of both sizes count."""
        if self.near == 0 and self.far.is_infinite and len(self.regime.approaches) > 1:
            small, large = (list(self._balances(self._terms(f, way, 4))) for way in (VANISHING, UPWARD))
            if small and large and small[-1] != large[-1]:
                yield small[-1] + large[-1]

    def _guesses_for(self, *forms: sp.Expr) -> Iterator[sp.Expr]:
        ways = [VANISHING] if not self.far.is_infinite else (VANISHING, UPWARD)[:: 1 if self.near == 0 else -1]
        for way, f, depth in itertools.product(ways, dict.fromkeys(forms), (4, 0)):
            yield from self._balances(self._terms(f, way, depth))

    def _capped(self, guess: sp.Expr) -> sp.Expr:
        return guess if self.far.is_infinite else _least(guess, self.far)

    def _terms(self, f: sp.Expr, way: Approach, depth: int) -> dict[tuple[sp.Expr, int], sp.Expr]:
        """The leading terms of f, as the factor of y**a for each a and each sign."""
        regime = self.regime.extended(self.y, way, *self.root.inside(self.y))
        scale = regime.scale
        terms: dict[tuple[sp.Expr, int], sp.Expr] = {}
        flat = sp.Add(*(sp.expand_mul(term, deep=False) for term in sp.Add.make_args(sp.expand_multinomial(f))))
        try:
            leaders = scale.leaders(regime.expander(depth)(flat))
        except (Undecided, Undefined):
            return {}
        for monomial, c in leaders:
            powers = dict(monomial)
            a = powers.pop(scale.variables[self.y], sp.S.Zero) * -way.side
            rest = Monomial(powers.items()).written
            if rest is None or monomial.is_rough or any(e.has(self.y) for e in rest.atoms(sp.exp)):
                continue
            if (sign := scale.constants.sign(c)) != NONNEGATIVE:
                key = a, 1 if sign.is_positive else -1
                terms[key] = terms.get(key, sp.S.Zero) + (-c * rest if sign == NONPOSITIVE else rest)
        return terms

    def _balances(self, terms: dict[tuple[sp.Expr, int], sp.Expr]) -> Iterator[sp.Expr]:
        """Where each negative term is first matched by a positive one. Logarithms of y are filled in afterwards."""
        inner, outer = (_least, sp.Add) if self.side > 0 else (sp.Add, _least)
        sign, side = self.regime.constants.sign, Sign({self.side})
        crossings = [
            [(loss / gain) ** (1 / (a - b)) for (a, s), gain in terms.items() if s > 0 and sign(a - b) == side]
            for (b, s), loss in terms.items()
            if s < 0
        ]
        if not any(crossings):
            return
        g = outer(*(inner(*options) for options in crossings if options))
        logs = [log for log in g.atoms(sp.log) if log.has(self.y)]
        first = substitute(_without_logs(g, self.y), {self.y: sp.S.One}) + self.near
        padded = substitute(g, {log: sp.log(sp.E + log.args[0]) for log in logs})
        for form in dict.fromkeys((g, padded)):
            yield self._capped(substitute(form, {self.y: first}) + self.near)


def _without_logs(expr: sp.Expr, y: sp.Symbol) -> sp.Expr:
    return substitute(expr, {log: sp.S.One for log in expr.atoms(sp.log) if log.has(y)})


def _least(*options: sp.Expr) -> sp.Expr:
    return options[0] if len(options) == 1 else build(sp.Min, *options)
