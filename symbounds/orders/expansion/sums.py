"""Series of sums and integrals whose one end moves, from the leading term of what is added up."""

from __future__ import annotations

from contextlib import suppress

import sympy as sp

from symbounds.expr.domain import Domain, is_integer
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.nodes import Between, Binder, Integral, Product, as_total
from symbounds.expr.terms.quantities import moving_with
from symbounds.kernel.algebra.normal import normal
from symbounds.kernel.algebra.signs import evident, is_whole, sign_on
from symbounds.kernel.proof import Stuck, fresh
from symbounds.kernel.rules.obligations import definedness, is_shown
from symbounds.orders.expansion.expand import UPWARD, Expander
from symbounds.orders.expansion.series import BOUNDED, NOTHING, ONE, SMALL, Atom, Series


def expand_product(expand: Expander, expr: Product) -> Series | None:
    """Through the sum of the logarithms of its factors, where they are positive."""
    return None if (rewritten := normal(expr, expand.regime.domain)) == expr else expand(rewritten)


def expand_sum(expand: Expander, expr: sp.Sum | Integral) -> Series | None:
    whole = isinstance(expr, sp.Sum)
    node = as_total(expr) if whole else expr
    if node.body.has(sp.Sum, Binder) or moving_with(node.body, node.variables):
        return None
    i, first, last = sp.Dummy(node.variable.name), node.range.lo, node.range.hi
    body = substitute(node.body, {node.variable: i})
    if not whole and not last.is_infinite and _is_at_zero(expand, first) and not expand.grows(last):
        # Next to 0, an integral is one in the reciprocal that runs far out.
        body, first, last = substitute(body, {i: 1 / i}) / i**2, 1 / last, sp.oo if first == 0 else 1 / first
    total, domain = NOTHING, expand.regime.domain.assuming(build(sp.Ge, i, first))
    for term in sp.Add.make_args(sp.expand_mul(body, deep=False)):
        factors = [factor for power in term.atoms(sp.Pow) if power.base.is_Mul for factor in power.base.args]
        can_split = all(sign_on(factor, domain).is_nonnegative for factor in factors)
        weight, summand = sp.expand_power_base(term, force=can_split).as_independent(i, as_Add=False)
        if (part := _of_summand(expand, summand, i, first, last, whole)) is None:
            return None
        total += expand.product(expand(weight), part)
    return expand.absorb(total)


def _is_at_zero(expand: Expander, end: sp.Expr) -> bool:
    return end == 0 or (expand.regime.moves(end) and expand.grows(1 / end))


def _has_value(f: sp.Expr, i: sp.Symbol, first: sp.Expr, domain: Domain, whole: bool) -> bool:
    """Whether the sum or integral from `first` has a value, wherever it stops."""
    if whole:
        return all(evident(need, domain) for need in defined(f, interior=True))
    end = fresh("end", f, domain)
    with suppress(Stuck):
        return is_shown(definedness(Integral(i, Between(first, end), f), domain.without(i).assuming(end > first)))
    return False


def _of_summand(
    expand: Expander, f: sp.Expr, i: sp.Symbol, first: sp.Expr, last: sp.Expr, whole: bool
) -> Series | None:
    """Nothing moves in f but the index. It runs from a fixed start if `way` is 1, and on to infinity if -1."""
    regime = expand.regime
    way, start, end = (-1, sp.S.One, first) if last == sp.oo else (1, first, last)
    if regime.moves(f, start) or not expand.grows(end) or (whole and not is_whole(first, regime.domain)):
        return None
    own = regime.alone(i, UPWARD, build(sp.Ge, i, start), *[is_integer(i)] * whole)
    # What lies short of the far part adds a constant, once the whole is known to have a value.
    if way > 0 and not _has_value(f, i, first, own.domain, whole):
        return None
    series = own.expander(4)(f)
    if (leader := own.scale.plain_leader(series)) is None or 0 in own.constants.sign(leader[1]):
        return None
    lead, powers = leader[1] * leader[0].written, {atom.expr: e for atom, e in leader[0]}
    rate, a, b = (powers.pop(x, sp.S.Zero) for x in (sp.exp(i), i, sp.log(i)))
    # The first of these that is not 0 tells whether the terms add up to infinity, and how fast.
    cases = (
        (rate, lambda: lead / (1 - sp.exp(-way * rate) if whole else way * rate)),
        (a + 1, lambda: way * lead * i / (a + 1)),
        (b + 1, lambda: way * lead * i * sp.log(i) / (b + 1)),
        (sp.S.One, lambda: leader[1] * sp.log(sp.log(i))),
    )
    exponent, integral = next(case for case in cases if not own.constants.sign(case[0]).is_zero)
    growth = 0 if powers else own.constants.sign(exponent).definite
    if growth < 0 < way:
        return expand.theta(sp.S.One) if sign_on(f, own.domain).is_positive else Atom(size=BOUNDED).series
    if growth != way or (rate != 0 and whole and not is_whole(end, regime.domain)):
        return None
    main = expand(substitute(integral(), {i: end}))
    if len(series) == 1 and rate == b == 0:
        # A power is monotone, so its sum is its integral to within the terms at the two ends.
        main = expand.up_to(main, expand(substitute(lead, {i: end})))
        return expand.up_to(main, ONE) if way > 0 else main
    return expand.product(main, Atom(size=SMALL).series + 1)
