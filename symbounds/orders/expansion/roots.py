"""The order of an implicit root.

A guess g is proved: the function has one sign at every y that is infinitely greater than g, and the other sign just
infinitely below it.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from symbounds.expr.domain import Range
from symbounds.expr.errors import Undecided, Undefined
from symbounds.expr.functions import BinomialSum, BinomialTail, kl
from symbounds.expr.rebuild import substitute
from symbounds.expr.root import CONVEX, MONOTONE, ImplicitRoot
from symbounds.expr.terms.definedness import defined
from symbounds.kernel.algebra.calculus import trend
from symbounds.kernel.algebra.signs import evident
from symbounds.kernel.proof import compared, sides
from symbounds.orders.expansion.constants import factored
from symbounds.orders.expansion.expand import UPWARD, Place, Regime
from symbounds.typeset.printing import to_text

Guess = Callable[["Root"], Iterator[sp.Expr]]


def locate(regime: Regime, root: ImplicitRoot, guess: Guess) -> Place:
    if root not in regime.places:
        regime.places[root] = _best_place(regime, root, guess)
    if (place := regime.places[root]) is None:
        raise Undecided(f"no order could be proved for the root {to_text(root)}")
    return place


def _best_place(regime: Regime, root: ImplicitRoot, guess: Guess) -> Place | None:
    """A root that closes in on an end of a bounded interval is best measured from that end."""
    if any(way.slow for way in regime.approaches.values()):
        return None
    ends = [(end, way) for end, way in ((root.lo, 1), (root.hi, -1)) if not end.is_infinite]
    origin = [(sp.S.Zero, 1)]
    found = None
    for anchor, way in dict.fromkeys(ends + origin if len(ends) == 2 else origin + ends):
        place = Root(regime, root, anchor, way).place(guess)
        if place and (len(ends) < 2 or regime.is_below(place.offset, root.hi - root.lo, strict=True)):
            return place
        found = place or found
    return found


def _less(first: sp.Expr, second: sp.Expr | int) -> sp.Basic:
    return sp.Lt(first, second, evaluate=False)


class Root:
    """The root in terms of y, its distance from the anchor, which lies between `near` and `far`."""

    def __init__(self, regime: Regime, root: ImplicitRoot, anchor: sp.Expr, way: int) -> None:
        self.regime, self.root, self.anchor, self.way = regime, root, anchor, way
        self.y = sp.Dummy("y")
        self.f = substitute(root.f, {root.x: anchor + way * self.y})
        self.near, self.far = (way * (end - anchor) for end in (root.lo, root.hi)[::way])
        self.side = root.side * way

    def place(self, guess: Guess) -> Place | None:
        if self.near.is_infinite or not self.regime.shows(compared(self.near, ">="), 1):
            return None
        if not (self.far.is_infinite or self.regime.shows(_less(0, self.far), 1)):
            return None
        g = next(filter(self._is_order, guess(self)), None)
        return None if g is None else Place(self.anchor, self.way, g, self._constant(g))

    def inside(self, y: sp.Expr) -> list[sp.Basic]:
        return [_less(self.near, y)] + ([] if self.far.is_infinite else [_less(y, self.far)])

    def forms(self, f: sp.Expr) -> list[sp.Expr]:
        """Functions with the sign of f, wherever they are defined."""
        gains, losses = sides(f)
        steep = [node for node in f.atoms(sp.exp, sp.Pow, sp.factorial, BinomialTail, BinomialSum) if node.has(self.y)]
        if 0 not in (gains, losses) and any(not (node.is_Pow and node.exp.is_Rational) for node in steep):
            return [sp.log(gains, evaluate=False) - sp.log(losses, evaluate=False), f]
        return [f]

    def _is_inside(self, g: sp.Expr, strict: bool) -> tuple[bool, bool]:
        """Whether g is at least of the order of `near`, and at most of the order of `far`."""
        below = self.regime.is_below
        return below(self.near, g, strict), bool(self.far.is_infinite) or below(g, self.far, strict)

    def _is_order(self, g: sp.Expr) -> bool:
        if not (all(self._is_inside(g, strict=False)) and self.regime.shows(_less(0, g), 1)):
            return False
        if not self._has_sign(-1, g, -self.side, nearby=True):
            return False
        # A convex function that has risen through 0 stays above it. The fall was just seen, if there is room for it.
        convex = self.root.shape == CONVEX and self._is_inside(g, strict=True)[self.side < 0]
        return self._has_sign(1, g, self.side, nearby=convex or self._is_monotone())

    def _has_sign(self, sign: int, g: sp.Expr, way: int, nearby: bool) -> bool:
        """Whether f has this sign at g K**way for all K that tend to infinity, or if `nearby` all that do so slowly."""
        k = sp.Dummy("K")
        y = g * k**way
        regime = self.regime.extended(k, replace(UPWARD, slow=nearby), *self.inside(y))
        claims = [_less(0, sign * substitute(f, {self.y: y})) for f in self.forms(self.f)]
        return not regime.is_reachable() or any(regime.shows(claim, 4) for claim in claims)

    def _is_monotone(self) -> bool:
        if self.root.shape == MONOTONE:
            return True
        domain = self.regime.domain.with_range(self.y, Range(sp.S.Zero)).assuming(*self.inside(self.y))
        is_real = all(evident(need, domain) for need in defined(self.f, interior=True))
        return is_real and trend(self.side * self.f.rewrite(kl, sp.log), self.y, domain).is_nonnegative

    def _constant(self, g: sp.Expr) -> sp.Expr | None:
        """The C at which the leading coefficient of f(C g), which must be alpha C**p + beta, changes sign."""
        if len(self.regime.approaches) > 1 or not all(self._is_inside(g, strict=True)):
            return None
        c = sp.Dummy("C")
        regime = self.regime.extended(c, None)
        y = c * g * (1 + regime.infinitesimal())
        sign = regime.constants.sign
        for f, depth in itertools.product(self.forms(self.f), (2, 4)):
            with suppress(Undecided, Undefined):
                if top := regime.scale.top(regime.expander(depth)(substitute(f, {self.y: y}))):
                    beta, moving = sp.expand(top[1], power_base=False, log=False).as_independent(c, as_Add=True)
                    alpha, p = factored(moving).as_coeff_exponent(c)
                    has_root = not (alpha.has(c) or p.has(c)) and sign(factored(alpha * beta)).is_negative
                    if has_root and sign(alpha * p).definite == self.side:
                        return regime.constants.power(factored(-beta / alpha), 1 / p)
        return None
