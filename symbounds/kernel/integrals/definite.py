"""Values of integrals, sums and products: from a formula that is proposed and then checked, or from a classical one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress

import sympy as sp

from symbounds.expr.domain import Domain, Limit, Range, is_real
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.nodes import Between, Binder, Integral, Product, as_total
from symbounds.expr.terms.quantities import moving_with
from symbounds.kernel.algebra.bounds import isolate
from symbounds.kernel.algebra.counting import summed
from symbounds.kernel.algebra.limits import limit_at
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.polynomial import as_powers, coefficients, derivative, expanded
from symbounds.kernel.algebra.signs import is_whole
from symbounds.kernel.algebra.simplify import simplified
from symbounds.kernel.algebra.solver import direction, shows
from symbounds.kernel.evaluation.intervals import arms
from symbounds.kernel.extrema.closed_forms import equals
from symbounds.kernel.proof import Fact, Goal, Proved, Stuck, compared, fresh, narrowed, restricted, routine_rule, rule
from symbounds.kernel.rules.calculus import Path
from symbounds.kernel.rules.obligations import continuity, definedness, holds_throughout, is_shown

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
    value = substitute(value, {e: as_powers(e.args[0]) for e in value.atoms(sp.exp)})
    return Fact(build(sp.Eq, node, simplified(value, domain)), domain, terms)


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
        ways = [(a, b, way) for a, b, way in ((lo, hi, 1), (hi, lo, -1)) if not shows(a - b, domain)]
        values = [way * self._upwards(f, a, b, restricted(domain, compared(b - a, ">"))) for a, b, way in ways]
        values = values or [sp.S.Zero]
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
        for kink in sp.ordered(
            node for node in f.atoms(sp.Max, sp.Min, sp.Abs) if node.has(x) and len(arms(node)) == 2
        ):
            place, way = isolate(arms(kink)[0] - arms(kink)[1], x, inside) or (lo, 0)
            if way and all(e.value.is_infinite or shows(e.side * (place - e.value), domain) for e in _ends(lo, hi)):
                demand(definedness(place, domain))
                above, below = (
                    substitute(f, {kink: arm}) for arm in arms(kink)[:: -way if kink.func is sp.Min else way]
                )
                return self.between(below, lo, place, domain) + self.between(above, place, hi, domain)
        demand(continuity(f, inside, x))
        methods = [self._by_antiderivative, self._by_euler]
        for method in methods[:: -1 if hi == sp.oo else 1]:
            with suppress(Stuck):
                return method(f, lo, hi, domain)
        raise Stuck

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


@rule
def differencing(node: sp.Sum | Product, domain: Domain, propose: Propose) -> Fact:
    """A formula in the last index that is right for no terms, and that each term changes as it should."""
    binder = as_total(node) if isinstance(node, sp.Sum) else node
    (f, i), lo, hi = body_of(binder, domain), binder.range.lo, binder.range.hi
    if not (binder.range.integer and is_whole(lo, domain) and (hi == sp.oo or is_whole(hi, domain))):
        raise Stuck
    demand(goal for end in (lo, hi) if end != sp.oo for goal in definedness(end, domain))
    demand([] if hi == sp.oo else [Goal(hi - lo + 1, False, domain)])
    join = sp.Add if isinstance(node, sp.Sum) else sp.Mul
    indices = restricted(domain.with_range(i, Range(integer=True)), Limit(hi, -1, False).on(i))
    for terms in narrowed(indices, compared(i - lo, ">=")):
        demand(definedness(f, terms))
        for formula in propose(f, i, terms):
            with suppress(Stuck):
                demand(definedness(formula, restricted(indices, compared(i - lo + 1, ">="))))
                start, before = (substitute(formula, {i: place - 1}) for place in (lo, i))
                if normal(start, domain) == join() and normal(join(before, f) - formula, terms) == 0:
                    if hi != sp.oo:
                        return equality(node, substitute(formula, {i: hi}), domain, binder.variable)
                    far = restricted(domain.with_range(i, Range(sp.S.One)), compared(i - lo, ">"))
                    demand(continuity(formula, far, i, smooth=True))
                    if not (limit := limit_at(formula, i, Limit(hi, -1, True), far, domain)).is_infinite:
                        return equality(node, limit, domain, binder.variable)
    raise Stuck


@rule
def known_series(node: sp.Sum, domain: Domain) -> Fact:
    """The exponential, geometric and logarithmic series, those of the zeta function, and the binomial theorem."""
    demand(definedness(node, domain))
    if (value := summed(node, domain)) == node:
        raise Stuck
    return equality(node, value, domain)


def along(node: sp.Sum | Product | Integral, domain: Domain) -> tuple[sp.Expr, sp.Symbol, Domain]:
    """The body in a variable that the domain does not have, and the domain with the range of that."""
    binder = as_total(node) if isinstance(node, sp.Sum) else node
    x, (lo, hi) = fresh(binder.variable.name, domain, *node.free_symbols), binder.range.args[:2]
    is_counted = not isinstance(node, Integral)
    if not (is_counted or lo == -sp.oo or hi == sp.oo or shows(hi - lo, domain)):
        raise Stuck
    ends = Between(lo, hi, not is_counted, not is_counted, is_counted).conditions(x)
    return substitute(binder.body, {binder.variable: x}), x, restricted(domain.with_range(x, Range()), *ends)


@routine_rule
def inner_values(node: sp.Sum | Product | Integral, domain: Domain, *equations: Proved) -> Fact:
    """With parts of the body replaced by what they equal throughout the range."""
    f, x, inside = along(node, domain)
    if not (equations and all(holds_throughout(h, inside) for each in equations for h in each.hypotheses)):
        raise Stuck
    # A closed form may cancel a divisor that stood beside it.
    values = equals(equations)
    names = {part: sp.Dummy() for part in values}
    demand(definedness(substitute(f, names), restricted(inside, *map(is_real, names.values()))))
    f = substitute(f, values)
    same = sp.Sum(f, (x, *node.limits[-1][1:])) if isinstance(node, sp.Sum) else node.func(x, node.range, f)
    return Fact(build(sp.Eq, node, same), domain, premises=equations)


@routine_rule
def constant_factor(node: sp.Sum | Integral, domain: Domain) -> Fact:
    """Takes out a factor of the body that does not move with the variable."""
    binder = as_total(node) if isinstance(node, sp.Sum) else node
    outer, inner = _parted(binder.body, binder.variable, domain.without(binder.variable))
    if not outer.free_symbols:
        raise Stuck
    rest = Integral(*binder.args[:2], inner) if binder is node else sp.Sum(inner, node.limits[-1])
    demand(definedness(outer * rest, domain))
    return Fact(build(sp.Eq, node, outer * rest), domain)


def _parted(f: sp.Expr, x: sp.Symbol, domain: Domain) -> tuple[sp.Expr, sp.Expr]:
    """A factor without `x` and the rest. A positive one is taken out of a power too."""
    if not f.has(x):
        return f, sp.S.One
    if f.is_Mul:
        outer, inner = zip(*(_parted(factor, x, domain) for factor in f.args), strict=True)
        return sp.Mul(*outer), sp.Mul(*inner)
    if f.is_Pow and not f.exp.has(x) and shows((parts := _parted(f.base, x, domain))[0], domain, strict=True):
        return build(sp.Pow, parts[0], f.exp), build(sp.Pow, parts[1], f.exp)
    return sp.S.One, f
