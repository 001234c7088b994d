"""One certified result, rounded to its safe side, or the reason why there is none."""

from __future__ import annotations

import numbers
from dataclasses import dataclass, field

import mpmath
import sympy as sp

from symbounds.expr.budget import within
from symbounds.expr.errors import DomainError, Impossible, LimitError, Undecided
from symbounds.kernel.evaluation.exact import to_rational
from symbounds.theory.arguments import Values
from symbounds.theory.solution import Solution
from symbounds.theory.theorem import Theorem
from symbounds.theory.values import GUARD, Answer, bound_value, safe_side, safely_rounded
from symbounds.typeset.numerals import in_full

SECONDS = 10
MOST_DIGITS = 50
_STATUS = {DomainError: "outside", Impossible: "impossible", Undecided: "undecided", LimitError: "undecided"}


@dataclass(frozen=True)
class Cell:
    """One certified value in a table or a ranking, or the reason why there is none.

    `status` is "ok", "vacuous", "outside", "impossible" or "undecided", and `note` says why, or adds a caveat.
    `value` is as `Solution.value` gives it. `text` is that value rounded to its safe side; a count is in full.
    `is_limit` tells that the unknown may be at most the value, where it usually must be at least that.
    """

    status: str
    value: int | mpmath.mpf | None = field(default=None, repr=False)
    text: str = ""
    note: str = ""
    is_limit: bool = field(default=False, repr=False)


def evaluate(quantity: Solution | Theorem, values: Values, digits: int) -> Cell:
    """A threshold or a bound at a point. Values of symbols that it lacks are ignored."""
    own = {x: value for x, value in values.items() if x in quantity.domain.symbols}

    def work() -> Cell:
        if isinstance(quantity, Solution):
            answer = quantity.answer(own, digits + GUARD)
            value, text, vacuity, caution = answer.value, answer.decimal(digits), answer.vacuity, answer.caution
            is_limit = answer.side < 0
            if quantity.edge.strict and _is_excluded(answer, text):
                caution = f"the inequality is strict, so this value itself is not enough. {caution}".strip()
        else:
            (value, vacuity), caution, is_limit = bound_value(quantity, own, digits + GUARD), "", False
            bound = quantity.renaming.inward(quantity.bound)
            text = in_full(value) if isinstance(value, int) else safely_rounded(bound, own, safe_side(quantity), digits)
        return Cell("vacuous" if vacuity else "ok", value, text, f"{vacuity}." if vacuity else caution, is_limit)

    try:
        return within(SECONDS, work, lambda: Cell("undecided", note=f"it was not certified within {SECONDS} s."))
    except tuple(_STATUS) as error:
        return failure(error)


def _is_excluded(answer: Answer, text: str) -> bool:
    """Whether rounding has left the end of an open interval where it was."""
    exact = None if answer.chart.whole or answer.is_necessary else to_rational(answer.exact, answer.chart.values)
    return exact is not None and exact == sp.Rational(text)


def failure(error: Exception) -> Cell:
    return Cell(next(status for kind, status in _STATUS.items() if isinstance(error, kind)), note=str(error))


def checked_digits(digits: object) -> int:
    if isinstance(digits, bool) or not isinstance(digits, numbers.Integral) or not 1 <= int(digits) <= MOST_DIGITS:
        raise LimitError(f"digits must be a whole number from 1 to {MOST_DIGITS}, not {digits!r}.")
    return int(digits)
