"""Elementary bounds on special functions. The prover proves each when it is first used, unless it is cited."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import sympy as sp
from sympy import E, LambertW, ceiling, exp, floor, log, sqrt

from symbounds.expr.domain import Domain
from symbounds.expr.errors import Undecided
from symbounds.expr.functions import BinomialSum, BinomialTail, U, kl
from symbounds.expr.rebuild import substitute
from symbounds.expr.terms.definedness import defined
from symbounds.kernel.algebra.signs import evident
from symbounds.kernel.proof import Proved
from symbounds.kernel.rules.logic import cite, discharge, instantiate
from symbounds.kernel.solving.regions import relation
from symbounds.kernel.solving.terms import distribute

a, b, c, k, n, p, q, t, x = sp.symbols("a b c k n p q t x")
Values = dict[sp.Symbol, sp.Expr]


@dataclass(frozen=True)
class Estimate:
    """`pattern` is at most (`direction` 1) or at least (-1) `bound`, wherever the `conditions` hold."""

    pattern: sp.Expr
    direction: int
    bound: sp.Expr
    conditions: tuple[sp.Basic, ...] = ()
    source: str | None = None
    # From the arguments of a function to the letters' values, unless those are the arguments themselves.
    letters: Callable[..., Values] | None = None

    def applies(self, values: Values, domain: Domain) -> bool:
        return all(evident(substitute(condition, values), domain) for condition in self.conditions)

    def at(self, values: Values, domain: Domain) -> Proved:
        return discharge(instantiate(self._proof(), values), domain)

    @cache  # noqa: B019 (estimates are constants of this module)
    def _proof(self) -> Proved:
        from symbounds.prove.decide import proves

        claim, domain = relation(self.pattern, -self.direction, False, self.bound), Domain().assuming(*self.conditions)
        domain = domain.assuming(*(need for need in defined(claim, interior=True) if not evident(need, domain)))
        found = cite(self.source, claim, domain) if self.source else proves(claim, domain, 20)
        if found is None:
            raise Undecided(f"the lemma {claim} was not proved in time.")
        return found


def fitting(table: Iterable[Estimate], node: sp.Expr, direction: int, domain: Domain) -> list[tuple[Estimate, Values]]:
    """The estimates of a function that evidently apply. If none does, those with the last one's conditions."""
    found = [
        (each, each.letters(*node.args) if each.letters else dict(zip(each.pattern.args, node.args, strict=True)))
        for each in table
        if (each.pattern.func, each.direction) == (node.func, direction)
    ]
    sure = [(each, values) for each, values in found if each.applies(values, domain)]
    return sure or [(each, values) for each, values in found if each.conditions == found[-1][0].conditions]


def _from_branch_point(z: sp.Expr) -> Values:
    return {c: distribute(E * z + 1)}


U_TANGENT = Estimate(U(c), 1, (c + log(t) - 1) * t / (t - 1), (c >= 1, t > 1))
SPLIT_ROOT = Estimate(sqrt(a + b**2), 1, sqrt(a) + b, (a >= 0, b >= 0))

# The simplest come first. A bound with the letter t is exact where t is exp(W(x)).
LAMBERT = (
    Estimate(U(c), 1, c + log(2 * c), (c >= 1,)),
    Estimate(U(c), -1, c + log(c), (c >= 1,)),
    Estimate(U(c), -1, c + log(c + log(c)), (c >= 1,)),
    Estimate(U(c), -1, 1 + sqrt(2 * (c - 1)) + 2 * (c - 1) / 3, (c >= 1,)),
    Estimate(LambertW(x), 1, x / (1 + x), (x <= 0,)),
    Estimate(LambertW(x), -1, x / (1 + (E - 1) * x), (x <= 0,)),
    Estimate(LambertW(x), 1, log((x + t) / (1 + log(t))), (x >= 0, t >= 1), letters=lambda z: {x: z, t: 1 + z}),
    Estimate(LambertW(x), -1, log(x / log(1 + x)), (x > 0,)),
    Estimate(LambertW((c - 1) / E), 1, log(1 + sqrt(2 * c) + 2 * c / 3) - 1, (c >= 0,), letters=_from_branch_point),
    Estimate(LambertW((c - 1) / E), -1, log(1 + sqrt(2 * c)) - 1, (c >= 0,), letters=_from_branch_point),
)

# For the functions that keep an inequality from having a closed form.
CLASSICAL = (
    Estimate(kl(q, p), -1, (p - q) ** 2 / (2 * p), (q >= 0, p >= q)),
    Estimate(kl(q, p), -1, 2 * (p - q) ** 2, (q >= 0,)),
    Estimate(BinomialTail(n, k, p), 1, exp(-((n * p - k) ** 2) / (2 * n * p)), (n * p >= k,), "Chernoff's bound"),
    Estimate(BinomialSum(n, k), 1, (E * n / k) ** k, (n >= k, k > 0), "the binomial theorem"),
    Estimate(sp.binomial(n, k), 1, (E * n / k) ** k, (n >= k, k > 0), "the binomial theorem"),
    Estimate(sp.factorial(k), -1, (k / E) ** k, (k > 0,), "Stirling's inequality"),
    Estimate(sp.factorial(k), 1, k**k, (k >= 1,), "the bound k! <= k^k"),
    Estimate(floor(x), 1, x),
    Estimate(floor(x), -1, x - 1),
    Estimate(ceiling(x), 1, x + 1),
    Estimate(ceiling(x), -1, x),
)

# Tangents and a chord, close where the exponent or the logarithm is small. The last resort, for one part at a time.
LINEAR = (
    Estimate(exp(x), 1, 1 + 7 * x / 4, (x >= 0, x <= 1)),
    Estimate(exp(x), -1, 1 + x),
    Estimate(log(x), 1, x - 1),
    Estimate(log(x), -1, 1 - 1 / x),
)
