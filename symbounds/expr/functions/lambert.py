"""The two real branches of Lambert's function."""

from __future__ import annotations

import sympy as sp
from flint import arb, ctx, fmpq
from sympy.printing.printer import Printer

from symbounds.expr.functions.arithmetic import Number, in_arb
from symbounds.expr.functions.declaration import Argument, Declaration, Span, declare
from symbounds.expr.functions.values import Declared


class U(Declared):
    """The root u >= 1 of u - ln u = c, for c >= 1. It equals -W_{-1}(-exp(-c)), and prints so.

    SymPy takes `LambertW(x, -1)` for non-real, and exp(-c) underflows long before U does.
    """

    nargs = 1

    @classmethod
    def eval(cls, c: sp.Expr) -> sp.Expr | None:
        return c if c in (sp.S.One, sp.oo) else None

    def _eval_rewrite_as_LambertW(self, c: sp.Expr, **hints: object) -> sp.Expr:
        return -sp.LambertW(-sp.exp(-c), -1)

    def _sympystr(self, printer: Printer) -> str:
        return f"(-LambertW(-exp({printer._print(-self.args[0])}), -1))"

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        body = rf"\left(-W_{{-1}}\left(-e^{{{printer._print(-self.args[0])}}}\right)\right)"
        return body + (f"^{{{exp}}}" if exp else "")


def lower_lambert(x: sp.Expr) -> sp.Expr:
    """W_{-1}(x) for -1/e <= x < 0, written with `U`."""
    factors = sp.Mul.make_args(-x)
    exponent = sp.Add(*(f.args[0] for f in factors if isinstance(f, sp.exp)))
    return -U(-exponent - sp.log(sp.Mul(*(f for f in factors if not isinstance(f, sp.exp)))))


def _u_ball(c: Number) -> Number:
    if c == 1:
        return fmpq(1)
    c = arb(c)
    if c > 2**20:
        # U(c) lies between c and 2c, and each round of u -> c + ln u gains 20 bits.
        u = c.union(2 * c)
        for _ in range(ctx.prec // 20 + 2):
            u = c + u.log()
        return u
    return -(-(-c).exp()).lambertw(-1)


declare(
    Declaration(
        sp.LambertW, ("LambertW", "lambertw"), (Argument(Span(-sp.exp(-1)), 1),), in_arb("lambertw", {0: 0}), Span(-1),
        sign=lambda x: x, inverse=lambda w: w * sp.exp(w),
        # SymPy's own derivative divides by x.
        derivative=lambda x: sp.exp(-sp.LambertW(x)) / (1 + sp.LambertW(x)),
        latex="W_0", analytic="lambertw",
    ),
    Declaration(
        U, (), (Argument(Span(1), 1),), _u_ball, Span(1), inverse=lambda u: u - sp.log(u),
        derivative=lambda c: U(c) / (U(c) - 1), between=lambda c: [(c, 2 * c)],
        near={1: lambda c: (1 + sp.sqrt(2 * (c - 1)) + 2 * (c - 1) / 3, sp.sqrt(2 * (c - 1)) ** 3)},
    ),
)  # fmt: skip
