"""One-sided limits, by continuity, by the orders of powers, logarithms and exponentials, and by l'Hôpital's rule."""

from __future__ import annotations

from dataclasses import dataclass, replace

import sympy as sp

from symbounds.expr.budget import tick
from symbounds.expr.domain import Domain, Limit, Range, gap
from symbounds.expr.functions import Held, declaration_of
from symbounds.expr.rebuild import build, substitute
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.polynomial import derivative, expanded
from symbounds.kernel.algebra.solver import direction, shows
from symbounds.kernel.proof import Stuck, compared, fresh, restricted


def limit_at(f: sp.Expr, x: sp.Symbol, anchor: Limit, inside: Domain, base: Domain) -> sp.Expr:
    """The limit as `x` nears the anchor through `inside`, where f is smooth. It is real where f's other parts are."""
    t = fresh("t", f, inside)
    position = {x: -anchor.side / t if anchor.value.is_infinite else anchor.value + anchor.side * t}
    margins = (expanded(substitute(gap(c), position)) for c in inside.inequalities() if x in c.free_symbols)
    near = restricted(base.with_range(t, Range(sp.S.Zero)), *(compared(margin, ">") for margin in margins))
    return _Approach(t, near, base).limit(normal(substitute(f, position), near))


@dataclass(frozen=True)
class _Approach:
    """Limits as t falls to 0 through `near`. L'Hôpital's rule may take so many more `derivatives`."""

    t: sp.Symbol
    near: Domain
    base: Domain
    derivatives: int = 4

    def limit(self, f: sp.Expr) -> sp.Expr:
        tick()
        if not f.has(self.t):
            return f
        if f == self.t:
            return sp.S.Zero
        if f.is_Add:
            return self._of_sum(f)
        if f.is_Mul or f.is_Pow:
            return self._of_product(f)
        if len(f.args) != 1:
            raise Stuck
        return self._of_function(f, self.limit(f.args[0]))

    def _of_function(self, f: sp.Expr, inner: sp.Expr) -> sp.Expr:
        function = declaration_of(f)
        if isinstance(f, Held):
            return inner
        if function is None or function.provided or not function.arguments[0].smooth:
            raise Stuck
        span = function.arguments[0].span
        for side, end, is_open in ((-1, span.lo, span.lo_open), (1, span.hi, span.hi_open)):
            if is_open and inner == end and (value := function.limit(side)) is not None:
                return value
        # A limit of arguments cannot lie beyond an end that belongs to the span.
        margins = [side * (inner - end) for end, side, is_open in span.limits if is_open]
        if inner.is_infinite or not all(shows(margin, self.base, True) for margin in margins):
            raise Stuck
        return build(f.func, inner)

    def _of_sum(self, f: sp.Expr) -> sp.Expr:
        parts = [self.limit(term) for term in f.args]
        if sp.oo not in parts or -sp.oo not in parts:
            return next((part for part in parts if part.is_infinite), None) or normal(sp.Add(*parts), self.base)
        # Its terms diverge both ways, so it is taken as one power of t times the rest.
        least = min(self._parts(term)[0].as_coeff_Add()[0] for term in f.args)
        if least >= 0:
            raise Stuck
        return self._times_power(sp.Add(*(term / self.t**least for term in f.args)), least)

    def _parts(self, term: sp.Expr) -> tuple[sp.Expr, list[sp.Expr]]:
        """The power of t in a product, and its other factors."""
        order, rest = sp.S.Zero, []
        for factor in sp.Mul.make_args(term):
            base, exponent = factor.as_base_exp()
            if base == self.t and exponent.is_Rational:
                order += exponent
            elif base is sp.E and not (slope := exponent.coeff(sp.log(self.t))).has(self.t):
                order += slope
                rest.append(build(sp.exp, expanded(exponent - slope * sp.log(self.t))))
            elif factor.is_Pow and exponent.is_Integer and exponent < 0 and self._known(base) == 0:
                order += exponent
                rest.append(Held(base / self.t) ** exponent)
            else:
                rest.append(factor)
        return order, rest

    def _of_product(self, f: sp.Expr) -> sp.Expr:
        order, rest = self._parts(f)
        fading, lasting = sp.sift(rest, self._fades, binary=True)
        if all(map(self._is_slow, lasting)) and (fading or shows(order, self.base, True)):
            return sp.S.Zero
        if order == 0:
            return self._multiplied([self._of_power(factor) for factor in rest])
        if not shows(-order, self.base, True):
            raise Stuck
        return self._times_power(sp.Mul(*rest), order)

    def _times_power(self, f: sp.Expr, order: sp.Expr) -> sp.Expr:
        """The limit of f t**order, for a negative order."""
        value = self.limit(f)
        if value != 0:
            return self._multiplied([value, sp.oo])
        if not self.derivatives or not order.is_Rational:
            raise Stuck
        deeper = replace(self, derivatives=self.derivatives - 1)
        return deeper.limit(normal(derivative(f, self.t) * self.t ** (order + 1) / -order, self.near))

    def _of_power(self, f: sp.Expr) -> sp.Expr:
        if not f.is_Pow or not f.has(self.t):
            return self.limit(f)
        if not f.exp.is_Rational:
            raise Stuck
        base = self.limit(f.base)
        if base.is_infinite:
            return sp.S.Zero if f.exp < 0 else base**f.exp
        if f.exp < 0 and not direction(base, self.base, strict=True):
            raise Stuck
        return build(sp.Pow, base, f.exp)

    def _multiplied(self, values: list[sp.Expr]) -> sp.Expr:
        finite = normal(sp.Mul(*(value for value in values if not value.is_infinite)), self.base)
        infinite = [value for value in values if value.is_infinite]
        if not infinite:
            return finite
        if not (sign := direction(finite, self.base, strict=True)):
            raise Stuck
        return sp.Mul(sign, *infinite)

    def _known(self, f: sp.Expr) -> sp.Expr | None:
        try:
            return self.limit(f)
        except Stuck:
            return None

    def _is_slow(self, f: sp.Expr) -> bool:
        """Whether f times any positive power of t tends to 0."""
        if not f.has(self.t) or f in (self.t, sp.log(self.t)):
            return True
        if f.is_Add or f.is_Mul:
            return all(map(self._is_slow, f.args))
        if f.is_Pow and f.exp.is_Rational:
            if f.exp > 0:
                return self._is_slow(f.base)
            base = self._known(f.base)
            return base is not None and bool(base.is_infinite or direction(base, self.base, strict=True))
        if isinstance(f, sp.log) and self._known(f.args[0]) == sp.oo:
            return self._is_slow(f.args[0])
        value = None if f.is_Pow else self._known(f)
        return value is not None and not value.is_infinite

    def _fades(self, f: sp.Expr) -> bool:
        """Whether f is an exponential that tends to 0 faster than every power of t."""
        if not isinstance(f, sp.exp) or not f.has(self.t):
            return False
        return self._known(expanded(f.args[0] * self.t ** sp.Rational(1, 8))) == -sp.oo
