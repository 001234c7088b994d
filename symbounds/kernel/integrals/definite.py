"""The value of an integral, from an antiderivative that is proposed and then checked, or from Euler's integrals."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import sympy as sp

from symbounds.expr.domain import Domain, Limit, Range
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.nodes import Binder, Integral
from symbounds.expr.terms.quantities import moving_with
from symbounds.kernel.algebra.bounds import isolate
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.polynomial import coefficients, derivative, expanded
from symbounds.kernel.algebra.simplify import simplified
from symbounds.kernel.algebra.solver import direction, shows
from symbounds.kernel.proof import Fact, Goal, Stuck, compared, fresh, narrowed, restricted, rule
from symbounds.kernel.rules.calculus import Path
from symbounds.kernel.rules.obligations import continuity, definedness, is_shown

# From a function, its variable and a domain to candidates. Nothing rests on them.
Propose = Callable[[sp.Expr, sp.Symbol, Domain], Iterable[sp.Expr]]


def demand(goals: Iterable[Goal]) -> None:
    if not is_shown(goals):
        raise Stuck


def body_of(node: Binder, domain: Domain) -> tuple[sp.Expr, sp.Symbol]:
    """The body in a variable that the domain does not have."""
    if moving_with(node.body, [node.variable]) or node.body.has(Binder, sp.Sum):
        raise Stuck
    x = fresh(node.variable.name, domain, *node.free_symbols)
    return substitute(node.body, {node.variable: x}), x


def equality(node: sp.Expr, value: sp.Expr, domain: Domain, *terms: sp.Basic) -> Fact:
    demand(definedness(value, domain))
    return Fact(build(sp.Eq, node, simplified(_with_powers(value), domain)), domain, terms)


def _with_powers(value: sp.Expr) -> sp.Expr:
    """Undoes the normal form's exp(y ln x), in which x is positive."""

    def power(term: sp.Expr) -> sp.Expr:
        logs = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, sp.log)]
        return build(sp.Pow, logs[0].args[0], term / logs[0]) if len(logs) == 1 else build(sp.exp, term)

    return substitute(value, {e: sp.Mul(*map(power, sp.Add.make_args(e.args[0]))) for e in value.atoms(sp.exp)})


@rule
def antiderivative(node: Integral, domain: Domain, propose: Propose) -> Fact:
    """The rise of a function that is smooth between the ends and has the integrand for its derivative."""
    f, x = body_of(node, domain)
    lo, hi = node.range.lo, node.range.hi
    demand(goal for end in (lo, hi) if not end.is_infinite for goal in definedness(end, domain))
    return equality(node, _Integrator(x, propose).between(f, lo, hi, domain), domain, node.variable)


class _Integrator:
    def __init__(self, x: sp.Symbol, propose: Propose) -> None:
        self.x, self.propose = x, propose

    def between(self, f: sp.Expr, lo: sp.Expr, hi: sp.Expr, domain: Domain) -> sp.Expr:
        """One formula must serve for every order of the ends that the domain allows."""
        if lo == hi and not lo.is_infinite:
            return sp.S.Zero
        if lo == sp.oo or hi == -sp.oo:
            return -self._upwards(f, hi, lo, domain)
        if lo.is_infinite or hi.is_infinite or shows(hi - lo, domain, strict=True):
            return self._upwards(f, lo, hi, domain)
        ways = [(lo, hi, 1), (hi, lo, -1)]
        parts = [
            (a, b, way, restricted(domain, compared(b - a, ">"))) for a, b, way in ways if not shows(a - b, domain)
        ]
        values = [way * self._upwards(f, a, b, part) for a, b, way, part in parts] or [sp.S.Zero]
        if normal(values[0] - values[-1], domain) != 0:
            raise Stuck
        if not direction(hi - lo, domain, strict=True) and not _vanishes_with(values[0], hi - lo, domain):
            raise Stuck
        return values[0]

    def _inside(self, lo: sp.Expr, hi: sp.Expr, domain: Domain) -> Domain:
        return restricted(domain.with_range(self.x, Range()), *(end.on(self.x) for end in _ends(lo, hi)))

    def _upwards(self, f: sp.Expr, lo: sp.Expr, hi: sp.Expr, domain: Domain) -> sp.Expr:
        if lo == hi:
            raise Stuck
        x, inside = self.x, self._inside(lo, hi, domain)
        demand(definedness(f, inside))
        f = normal(f, inside)
        for place, below, above in self._kinks(f, inside):
            if all(end.value.is_infinite or shows(end.side * (place - end.value), domain) for end in _ends(lo, hi)):
                demand(definedness(place, domain))
                return self.between(below, lo, place, domain) + self.between(above, place, hi, domain)
        demand(continuity(f, inside, x))
        methods = [self._by_antiderivative, self._by_euler]
        for method in methods[:: -1 if hi == sp.oo else 1]:
            with suppress(Stuck):
                return method(f, lo, hi, domain)
        raise Stuck

    def _kinks(self, f: sp.Expr, inside: Domain) -> Iterator[tuple[sp.Expr, sp.Expr, sp.Expr]]:
        """Each place at which a maximum, a minimum or an absolute value turns, with f below and above it."""
        for node in sp.ordered(f.atoms(sp.Max, sp.Min, sp.Abs)):
            pair = (node.args[0], -node.args[0]) if isinstance(node, sp.Abs) else node.args
            if len(pair) == 2 and node.has(self.x) and (found := isolate(pair[0] - pair[1], self.x, inside)):
                way = -found[1] if isinstance(node, sp.Min) else found[1]
                above, below = (substitute(f, {node: branch}) for branch in pair[::way])
                yield found[0], below, above

    def _by_antiderivative(self, f: sp.Expr, lo: sp.Expr, hi: sp.Expr, domain: Domain) -> sp.Expr:
        x, inside = self.x, self._inside(lo, hi, domain)
        for primitive in self.propose(f, x, inside):
            with suppress(Stuck):
                demand(definedness(primitive, inside) + continuity(primitive, inside, x, smooth=True))
                if normal(derivative(primitive, x) - f, inside) == 0:
                    path = Path(x, Goal(primitive, False, inside), *_ends(lo, hi))
                    first, last = (path.value_at(primitive, end) for end in _ends(lo, hi))
                    if not (first.is_infinite or last.is_infinite):
                        return last - first
        raise Stuck

    def _by_euler(self, f: sp.Expr, lo: sp.Expr, hi: sp.Expr, domain: Domain) -> sp.Expr:
        """Term by term, once the range is moved to (0, oo) or to (0, 1)."""
        x = self.x
        if lo == -sp.oo and hi == sp.oo:
            return self._upwards(f, lo, sp.S.Zero, domain) + self._upwards(f, sp.S.Zero, hi, domain)
        if lo.is_infinite or hi.is_infinite:
            changes = [(_gamma, hi - x if lo.is_infinite else lo + x, sp.S.One)]
        else:
            changes = [
                (_beta, lo + (hi - lo) * x, hi - lo),
                (_gamma, lo + (hi - lo) * sp.exp(-x), (hi - lo) * sp.exp(-x)),
            ]
        for integral, place, weight in changes:
            with suppress(Stuck):
                inside = self._inside(sp.S.Zero, sp.S.One if integral is _beta else sp.oo, domain)
                g = normal(substitute(f, {x: place}) * weight, inside)
                demand(continuity(g, inside, x, smooth=True))
                return sp.Add(*(c * integral(term, x, inside) for term, c in coefficients(g, x).items()))
        raise Stuck


def _ends(lo: sp.Expr, hi: sp.Expr) -> tuple[Limit, Limit]:
    return Limit(lo, 1, True), Limit(hi, -1, True)


def _vanishes_with(value: sp.Expr, width: sp.Expr, domain: Domain) -> bool:
    for y in sp.ordered(width.free_symbols):
        if found := isolate(width, y, domain):
            parts = narrowed(domain, compared(width, "=="))
            return all(normal(substitute(value, {y: found[0]}), part) == 0 for part in parts)
    return False


def _rate(f: sp.Expr, x: sp.Symbol, weight: sp.Expr, inside: Domain) -> dict[sp.Expr, sp.Expr]:
    """The parts of weight * f'/f. They determine f up to a factor."""
    demand([*continuity(f, inside, x, smooth=True), Goal(f**2, True, inside)])
    return coefficients(normal(expanded(weight * derivative(f, x) / f), inside), x)


def _gamma(f: sp.Expr, x: sp.Symbol, inside: Domain) -> sp.Expr:
    """From 0 to infinity, x**(a - 1) exp(-b x**p) has the integral Gamma(a/p)/(|p| b**(a/p))."""
    parts, base = _rate(f, x, x, inside), inside.without(x)
    a = parts.pop(sp.S.One, sp.S.Zero) + 1
    if len(parts) != 1:
        raise Stuck
    ((power, weight),) = parts.items()
    p = _rate(power, x, x, inside)
    if set(p) != {sp.S.One} or not (side := direction(p[sp.S.One], base, strict=True)):
        raise Stuck
    b, shape = (normal(top / p[sp.S.One], base) for top in (-weight * substitute(power, {x: sp.S.One}), a))
    demand([Goal(b, True, base), Goal(shape, True, base)])
    scale = normal(substitute(f, {x: sp.S.One}) * build(sp.exp, b), base)
    return scale * build(sp.gamma, shape) / (side * p[sp.S.One] * build(sp.Pow, b, shape))


def _beta(f: sp.Expr, x: sp.Symbol, inside: Domain) -> sp.Expr:
    """From 0 to 1, x**(a - 1) (1 - x)**(b - 1) has the integral Gamma(a) Gamma(b)/Gamma(a + b)."""
    parts, base = _rate(f, x, x * (1 - x), inside), inside.without(x)
    a = parts.pop(sp.S.One, sp.S.Zero) + 1
    b = 2 - a - parts.pop(x, sp.S.Zero)
    if any(weight != 0 for weight in parts.values()):
        raise Stuck
    demand([Goal(a, True, base), Goal(b, True, base)])
    scale = normal(substitute(f, {x: sp.S.Half}) * build(sp.Pow, sp.Integer(2), a + b - 2), base)
    return scale * build(sp.gamma, a) * build(sp.gamma, b) / build(sp.gamma, a + b)
