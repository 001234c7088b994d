"""Explicit edges for x >= g(x), where g grows like a power of a logarithm, and for x <= g(x)."""

from __future__ import annotations

from dataclasses import dataclass, field

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.rebuild import build, substitute
from symbounds.kernel.algebra.bounds import isolate
from symbounds.kernel.algebra.calculus import trend
from symbounds.kernel.algebra.polynomial import as_powers
from symbounds.kernel.algebra.simplify import simplified
from symbounds.kernel.algebra.solver import direction, shows
from symbounds.kernel.proof import Fact, Stuck, rule
from symbounds.kernel.rules.obligations import where_defined
from symbounds.kernel.solving.regions import Comparison, branches, innermost, relation
from symbounds.kernel.solving.terms import distribute, split

ZERO, ONE = sp.S.Zero, sp.S.One
_ABOVE_1_OVER_E = sp.Rational(368, 1000)


@rule
def outgrow(edge: sp.Basic, domain: Domain, level: sp.Rational, inner: int = 1) -> Fact:
    """An explicit edge that implies x >= g(x), or x <= g(x) by the same argument for 1/x. Any `level` from 1 will do.

    Write g <= N(h), where h gains at most ln s when x is multiplied by s, and N has degree k. Take t >= N(k level).
    If x <= g(x), then h(x) - h(t) <= k ln(h(x)/(k level)) <= h(x)/(e level), as ln y <= y/e. So h(x) <= c h(t) for
    c = 1/(1 - 1/(e level)), and x <= N(c h(t)). That is tightest where h(x) is about e k level.
    A logarithm inside another is taken to be at least `inner` at t, which slows the outer one down.
    """
    x, side, strict, g = Comparison.of(edge)
    if not (x.is_Symbol and level.is_Rational and level >= 1 and inner >= 1 and shows(x, domain, strict=True)):
        raise Stuck
    moving, fixed = sp.sift(branches(g, side), lambda branch: x in branch.free_symbols, binary=True)
    found = [_Growth(x, side, domain, inner).outgrown(branch, level) for branch in moving]
    value = innermost([*fixed, *(part for parts, _ in found for part in parts)], side)
    return _implying(edge, relation(x, side, strict, value), domain, [point for _, point in found])


@rule
def iterate(edge: sp.Basic, domain: Domain) -> Fact:
    """If g rises and x is above a, then x <= g(g(a)) implies x <= g(x). Likewise with every inequality reversed."""
    x, side, strict, g = Comparison.of(edge)
    if not x.is_Symbol or not _ends(x, domain)[-side] or not trend(g, x, domain).is_nonnegative:
        raise Stuck
    point = _inside(substitute(g, {x: innermost(_ends(x, domain)[-side], -side)}), x, domain)
    # Either x is short of g(a), which is short of g(x); or g(x) is beyond g(g(a)).
    fact = _implying(edge, relation(x, side, strict, substitute(g, {x: point})), domain, [point])
    return Fact(fact.conclusion, where_defined(fact.domain, point), fact.terms)


def _implying(edge: sp.Basic, explicit: sp.Basic, domain: Domain, points: list[sp.Expr]) -> Fact:
    if explicit.has(sp.nan, sp.zoo, sp.I, sp.oo):
        raise Stuck
    conclusion = sp.Implies(explicit, edge, evaluate=False)
    return Fact(conclusion, where_defined(where_defined(domain, edge), explicit), (edge.lhs, *points))


def _ends(x: sp.Symbol, domain: Domain) -> dict[int, list[sp.Expr]]:
    """By side, the ends of a domain that is plainly one real interval in `x`."""
    own = domain.range(x)
    limits = [Comparison.of(c) for c in (*own.inequalities(x), *domain.constraints) if x in c.free_symbols]
    if own.integer or any(c.lhs != x or x in c.rhs.free_symbols for c in limits):
        raise Stuck
    return {side: [c.rhs for c in limits if c.side == side] for side in (1, -1)}


def _inside(point: sp.Expr, x: sp.Symbol, domain: Domain) -> sp.Expr:
    for side, ends in _ends(x, domain).items():
        point = innermost((point, *ends), side)
    return simplified(point, domain.without(x))


@dataclass
class _Growth:
    """How the parts of a formula grow as x**side does. That is bounded only for `x` beyond all the `starts`."""

    x: sp.Symbol
    side: int
    domain: Domain
    inner: int
    starts: list[sp.Expr] = field(default_factory=list)
    logarithms: dict[sp.Expr, tuple[sp.Symbol, sp.Expr]] = field(default_factory=dict)  # each with a name and a slope

    def outgrown(self, g: sp.Expr, level: sp.Rational) -> tuple[list[sp.Expr], sp.Expr]:
        """The branches of the explicit edge, and the point t."""
        x, side, domain = self.x, self.side, self.domain
        if side < 0 and not shows(g, domain, strict=True):
            raise Stuck
        majorant, degree = self._majorant(g**side)
        if not shows(degree, domain, strict=True):
            raise Stuck
        first = substitute(majorant, {name: slope * degree * level for name, slope in self.logarithms.values()})
        t = _inside(innermost((first**side, *self.starts), side), x, domain)
        values = {h: substitute(h, {x: t}) for h in self.logarithms}
        for h, (name, slope) in self.logarithms.items():
            # A multiple of h that is negative is below x anyway.
            if side < 0 or ((len(values) > 1 or (majorant / name).has(name)) and not shows(h, domain)):
                values[h] = build(sp.Max, ZERO if side > 0 else slope, values[h])
        gain = sp.ceiling(100 / (1 - _ABOVE_1_OVER_E / level)) / 100 - 1
        largest = innermost((values[h] / slope for h, (_, slope) in self.logarithms.items()), 1)
        final = {
            name: sp.Mul(1 + gain, values[h]) if len(values) == 1 else values[h] + gain * slope * largest
            for h, (name, slope) in self.logarithms.items()
        }
        # Short of t, a logarithm is below its value at t only if it rises.
        rises = all(trend(side * h, x, domain).is_nonnegative for h in self.logarithms)
        return [substitute(majorant, final) ** side, *([] if rises else [t])], t

    def _majorant(self, node: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        """A formula in the positive parts of the logarithms that is at least `node` and 0, and rises; its degree."""
        x, domain = self.x, self.domain
        if x not in node.free_symbols or shows(-node, domain):
            return self._positive_part(node), ZERO
        scale, moving = split(node, x, sp.Mul)
        if scale != 1 and shows(scale, domain):
            majorant, degree = self._majorant(moving)
            return scale * majorant, degree
        if self._is_logarithmic(node):
            slope = simplified(self._slope(node, self.side), domain)
            slope = direction(slope, domain, strict=True) * slope or 1 + self._positive_part(slope)
            return self.logarithms.setdefault(node, (sp.Dummy(), slope))[0], ONE
        if isinstance(node, sp.exp) and (powers := as_powers(distribute(node.args[0]))) != node:
            return self._majorant(powers)
        if node.is_Pow and not node.exp.has(x) and shows(node.exp, domain, strict=True):
            if (node.exp.is_Rational and not node.exp.is_Integer) or shows(node.base, domain):
                majorant, degree = self._majorant(node.base)
                return build(sp.Pow, majorant, node.exp), degree * node.exp
        elif isinstance(node, sp.Add | sp.Max | sp.Min | sp.Mul):
            majorants, degrees = zip(*map(self._majorant, node.args), strict=True)
            if not node.is_Mul:
                return build(node.func, *majorants), self._largest(*degrees)
            if sum(not shows(factor, domain) for factor in node.args) <= 1:
                return sp.Mul(*majorants), sp.Add(*degrees)
        raise Stuck

    def _positive_part(self, node: sp.Expr) -> sp.Expr:
        sign = direction(-node, self.domain)
        return ZERO if sign > 0 else node if sign else self._largest(ZERO, node)

    def _largest(self, *values: sp.Expr) -> sp.Expr:
        return simplified(innermost(values, 1), self.domain)

    def _is_logarithmic(self, node: sp.Expr) -> bool:
        """Whether it is affine in logarithms, or a maximum or minimum of such."""
        moving = [arg for arg in node.args if self.x in arg.free_symbols]
        is_affine = isinstance(node, sp.Add | sp.Max | sp.Min) or (node.is_Mul and len(moving) == 1)
        return isinstance(node, sp.log) or (is_affine and all(map(self._is_logarithmic, moving)))

    def _slope(self, node: sp.Expr, way: int) -> sp.Expr:
        """An upper bound on the derivative of a logarithmic node in `way` ln x."""
        if self.x not in node.free_symbols:
            return ZERO
        if isinstance(node, sp.log):
            return self._degree(node.args[0], way)
        if node.is_Mul:
            scale, moving = split(node, self.x, sp.Mul)
            return self._signed(scale) * scale * self._slope(moving, way * self._signed(scale))
        slopes = [self._slope(arg, way) for arg in node.args]
        return sp.Add(*slopes) if node.is_Add else self._largest(*slopes)

    def _degree(self, node: sp.Expr, way: int) -> sp.Expr:
        """An upper bound on the derivative of ln |node| in `way` ln x."""
        x = self.x
        if node == x or x not in node.free_symbols:
            return sp.Integer(way * (node == x))
        if node.is_Mul:
            return sp.Add(*(self._degree(factor, way) for factor in node.args))
        if node.is_Pow and not node.exp.has(x):
            return self._signed(node.exp) * node.exp * self._degree(node.base, way * self._signed(node.exp))
        if self._is_logarithmic(node):
            self._from_start(node - self.inner)
            return self._positive_part(self._slope(node, way)) / self.inner
        if isinstance(node, sp.Add | sp.Max | sp.Min) and all(shows(arg, self.domain) for arg in node.args):
            return self._largest(*(self._degree(arg, way) for arg in node.args))
        constant, moving = split(node, x, sp.Add)
        if constant != 0 and shows(-constant, self.domain):
            self._from_start(moving + 2 * constant)
            return 2 * self._positive_part(self._degree(moving, way))
        raise Stuck

    def _signed(self, constant: sp.Expr) -> int:
        if not (sign := direction(constant, self.domain)):
            raise Stuck
        return sign

    def _from_start(self, margin: sp.Expr) -> None:
        """Sees to it that a margin is at least 0 beyond the point t."""
        if not shows(margin, self.domain):
            found = isolate(margin, self.x, self.domain)
            if found is None or found[1] != self.side:
                raise Stuck
            self.starts.append(found[0])
