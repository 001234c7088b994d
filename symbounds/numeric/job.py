"""What a compiled function computes, and its certified value at one point."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import sympy as sp

from symbounds.expr.budget import within
from symbounds.expr.domain import Domain, is_integer
from symbounds.expr.errors import Impossible, Undecided, Undefined
from symbounds.expr.precision import as_mpf, context
from symbounds.expr.rebuild import build, pack, unpack
from symbounds.expr.terms.definedness import defined
from symbounds.kernel.evaluation import exact as certify

_SECONDS = 10
# The precisions that a real result may be asked for. With the last, no error is left that a float could show.
_DIGITS = (17, 50, 320)

Point = Mapping[sp.Symbol, sp.Expr]
# From a point, and optionally a number of digits, to the certified result.
Exact = Callable[..., Any]


@dataclass(frozen=True)
class Rounding:
    """How a real threshold becomes a count.

    With `to` "ceil" it is the least integer at or above the threshold, raised to `least`. With "floor" it is the
    greatest at or below it, and there is none if that is under `least`. If `strict` the threshold itself does not
    count. `safe` is the side on which an error is harmless.
    """

    to: Literal["ceil", "floor"]
    safe: Literal["up", "down"]
    strict: bool = False
    least: int | None = None

    @property
    def lowest(self) -> float | None:
        """The count below which a point has no answer."""
        return None if self.least is None or self.to == "ceil" else float(self.least)


@dataclass(frozen=True)
class Job:
    expr: sp.Expr
    domain: Domain
    rounding: Rounding | None
    exact: Exact | None

    def __reduce__(self) -> tuple[Any, ...]:
        return unpack, ((Job, [pack(self.expr), self.domain, self.rounding, self.exact]),)

    def constraints(self, given: Iterable[sp.Symbol]) -> tuple[sp.Basic, ...]:
        """Those that the given symbols decide."""
        given = set(given)
        return tuple(c for c in self.domain.constraints if c.free_symbols <= given)

    def requirements(self, log: bool) -> list[sp.Basic]:
        """Conditions without which the result is surely not real."""
        needed = list(defined(self.expr, interior=True))
        for power in self.expr.atoms(sp.Pow):
            if power.exp.free_symbols and (positive := build(sp.Gt, power.base, sp.S.Zero)) in needed:
                needed.remove(positive)
                needed.append(sp.Or(build(sp.Ge, *positive.args), is_integer(power.exp), evaluate=False))
        return needed + [build(sp.Ge, self.expr, sp.S.Zero)] * log

    def certified(self, point: Point, log: bool, is_whole: bool) -> Any:
        """The certified int or mpf, or its logarithm. `is_whole` tells that every count in the point is an integer."""
        value = self._value(point, is_whole)
        if not log:
            return value
        if value < 0:
            raise Undefined("the result is negative, and has no logarithm.")
        for known, digits in pairwise(_DIGITS if self.rounding is None else ()):
            # A logarithm loses the digits that its argument shares with 1.
            if abs(context(digits).log(value)) < 10.0 ** (14 - known):
                value = self._value(point, is_whole, digits)
        return as_mpf(context().log(value))

    def _value(self, point: Point, is_whole: bool, *digits: int) -> Any:
        if self.exact is not None and is_whole:
            return self.exact(point, *digits)
        if isinstance(self.expr, sp.Piecewise) and len(self.expr.args) == 1 and fails(self.expr.args[0].cond, point):
            raise Undecided("the general formula does not apply here. Pass each count itself, not its logarithm.")
        if (rounding := self.rounding) is None:
            return _in_time(lambda: certify.to_mpf(self.expr, point, max((_DIGITS[0], *digits))))
        return _in_time(lambda: _rounded(self.expr, point, rounding))


def fails(constraint: sp.Basic, point: Point) -> bool:
    try:
        return certify.holds(constraint, point) is False
    except Undefined:
        return True


def _in_time(work: Callable[[], Any]) -> Any:
    def give_up() -> None:
        raise Undecided(f"the value could not be certified within {_SECONDS} s.")

    return within(_SECONDS, work, give_up)


def _rounded(expr: sp.Expr, point: Point, rounding: Rounding) -> int:
    direction = 1 if rounding.to == "ceil" else -1
    count = certify.floor_of(expr, point) - 3 * direction
    while (found := certify.sign(sp.Add(count, -expr, evaluate=False), point)) != direction:
        if (found == 0 and not rounding.strict) or (found is None and (rounding.safe == "up") != (direction > 0)):
            break
        count += direction
    if rounding.lowest is not None and count < rounding.lowest:
        raise Impossible(f"the result would be below {rounding.least}.")
    return count if rounding.least is None else max(count, rounding.least)
