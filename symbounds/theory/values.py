"""Certified values of solutions and bounds, with the checks on what goes in and the warnings on what comes out."""

from __future__ import annotations

import numbers
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import mpmath
import sympy as sp

from symbounds.expr.budget import within
from symbounds.expr.domain import Domain, Role, conjuncts
from symbounds.expr.errors import Impossible, LimitError, SymboundsError, Undecided
from symbounds.invert.answers import Located, charted, locate, uncapped
from symbounds.invert.solve import Aim, Question
from symbounds.kernel.evaluation.chart import Cut, Interval, Intervals, SignChart
from symbounds.kernel.evaluation.exact import sign, to_mpf, to_rational
from symbounds.theory.arguments import Number, Values
from symbounds.theory.inputs import check_values, place
from symbounds.theory.statements.stated import Stated
from symbounds.typeset.numerals import decimal, in_full
from symbounds.typeset.printing import to_text

T = TypeVar("T")

GUARD = 12
SECONDS = 30
MOST_DIGITS, _MOST_EXACT_EXPONENT = 100_000, 5_000
_LEAST_DIGITS, _SHOWN_DIGITS, _MOST_SHOWN = 18, 6, 4
_BEYOND_ONE = {
    Role.FAILURE_PROBABILITY: "it is a probability of 1 or more",
    Role.ACCURACY: "it is an error of 1 or more",
}


@dataclass(frozen=True)
class Answer:
    """A threshold at given values: the unknown is at least (`side` 1) or at most (-1) the `value`.

    `vacuity` says why it tells nothing, if so. `caution` is what else a user should know before relying on it.
    """

    located: Located
    exact: sp.Expr
    is_necessary: bool
    vacuity: str = ""
    caution: str = ""

    @property
    def side(self) -> int:
        return self.located.side

    @property
    def chart(self) -> SignChart:
        return self.located.charted.chart

    @cached_property
    def value(self) -> Number:
        return int(self.exact) if self.chart.whole else to_mpf(self.exact, self.chart.values, self.chart.digits)

    @property
    def warning(self) -> str:
        return vacuous(self.vacuity) if self.vacuity else self.caution

    @property
    def is_window(self) -> bool:
        """Whether the values that suffice stop short of the domain's end."""
        found, interval = self.located.charted, self.located.interval
        if interval is None or self.is_necessary:
            return False
        return interval.end(-self.side) is not found.allowed[:: self.side][-1].end(-self.side)

    def decimal(self, digits: int) -> str:
        """A count in full, or a real rounded to its safe side."""
        return _decimal(self.chart, self.exact, -self.side if self.is_necessary else self.side, digits)

    def statement(self, digits: int) -> str:
        """What is sufficient or necessary, such as "n >= 185" or "111 <= m <= 2377"."""
        cut, interval = self.located.cut, self.located.interval
        if interval and self.is_window:
            return described(self.chart, [interval], digits)
        is_strict = not self.is_necessary and cut is not None and not self.chart.is_attained(cut, self.side)
        return f"{self.chart.x} {'>' if self.side > 0 else '<'}{'' if is_strict else '='} {self.decimal(digits)}"

    @property
    def summary(self) -> str:
        """The statement to a few digits, with both ends of its interval."""
        interval = None if self.is_necessary else self.located.interval
        return described(self.chart, [interval]) if interval else self.statement(_SHOWN_DIGITS)

    def others(self, digits: int = _SHOWN_DIGITS) -> str:
        """The intervals on which the inequality holds too, and which the answer leaves out."""
        rest = [interval for interval in self.located.charted.satisfy if interval != self.located.interval]
        return "" if self.is_necessary else described(self.chart, rest, digits)


def _decimal(chart: SignChart, exact: sp.Expr, side: int, digits: int) -> str:
    return in_full(int(exact)) if chart.whole else safely_rounded(exact, chart.values, side, digits)


def described(chart: SignChart, intervals: Intervals, digits: int = _SHOWN_DIGITS) -> str:
    """Intervals as inequalities, with their ends rounded inwards."""
    x = chart.x

    def end(cut: Cut, side: int) -> str:
        try:
            text = _decimal(chart, chart.exact(cut, side), side, digits)
            return re.sub(r"\.?0+(?=e|$)", "", text, count=1) if re.search(r"\.\d*0(e|$)", text) else text
        except LimitError:
            return safely_rounded(cut.lo, chart.values, side, digits)

    def one(interval: Interval) -> str:
        ends = [(cut, side) for cut, side in zip(interval, (1, -1), strict=True) if not cut.lo.is_infinite]
        texts = [(end(cut, side), "=" if chart.is_attained(cut, side) else "") for cut, side in ends]
        if len(ends) < 2:
            return f"{x} {'>' if ends[0][1] > 0 else '<'}{texts[0][1]} {texts[0][0]}" if ends else f"any {x}"
        (lo, below), (hi, above) = texts
        return f"{x} = {lo}" if lo == hi else f"{lo} <{below} {x} <{above} {hi}"

    more = f" and {len(intervals) - _MOST_SHOWN} more intervals" if len(intervals) > _MOST_SHOWN else ""
    return " and ".join(map(one, intervals[:_MOST_SHOWN])) + more


def answer(question: Question, lean: int, values: Values, digits: int, is_error_rate: bool) -> Answer:
    """`lean` is the side of the general formula. An error rate has no upper limit, and yet is vacuous from 1 on."""
    (condition, x, domain), aim = question.problem, question.aim
    role, digits = domain.role(x), max(digits, _LEAST_DIGITS)
    located = locate(question, lean, values, digits)
    if aim is Aim.NOT_RULED_OUT:
        return _not_ruled_out(located, domain)
    if located.cut is None and (wider := uncapped(question)):
        beyond = locate(wider._replace(side=1), 1, values, digits)
        located = beyond if beyond.cut is not None and beyond.charted.is_own(beyond.cut) else located
    side, cut, found = located.side, located.cut, located.charted
    if cut is None:
        raise Impossible(f"no {x} satisfies {to_text(condition)} and its conditions{place(values)}.")
    if cut.lo.is_infinite:
        end = "least" if side > 0 else "greatest"
        raise Impossible(f"no {x} is the {end} that satisfies {to_text(condition)}{place(values)}.")
    is_necessary = aim is Aim.NECESSARY
    exact = found.chart.exact(cut, -side if is_necessary and not found.chart.whole else side)
    result = Answer(located, exact, is_necessary)
    is_capped = role.is_tolerance and (domain.range(x).hi <= 1 or (is_error_rate and role is Role.ACCURACY))
    if is_capped and side > 0 and not is_necessary and result.value >= 1:
        return replace(result, vacuity=_BEYOND_ONE[role])
    if is_necessary and not any(found.is_own(end) for end in located.interval or ()):
        return replace(result, vacuity=f"the inequality sets no limit to {x} here")
    return replace(result, caution=" ".join(_cautions(result, lean, role)))


def _cautions(result: Answer, lean: int, role: Role) -> Iterable[str]:
    chart, found = result.chart, result.located.charted
    if result.side != lean:
        direction = "below" if result.side > 0 else "above"
        yield f"here the inequality limits {chart.x} from {direction}: {result.summary}."
    elif result.is_window:
        yield f"the inequality holds only while {result.summary}."
    if result.is_necessary and role.is_count and (span := result.located.interval) and all(map(found.is_own, span)):
        yield f"the inequality limits {chart.x} on both sides: {described(chart, [span])}."
    if role is Role.NONE and (others := result.others()):
        yield f"the inequality also holds for {others}."
    if doubts := chart.doubts(found.satisfy):
        yield f"it was not settled whether the inequality holds for {described(chart, doubts)}."


def _not_ruled_out(located: Located, domain: Domain) -> Answer:
    chart, side, cut = located.charted.chart, located.side, located.cut
    start = min(domain.range(chart.x).lo, sp.S.One if chart.whole else sp.S.Zero)
    if cut is None and (side < 0 or start.is_infinite):
        raise Impossible(f"this lower bound rules out no {chart.x} here.")
    if cut is None:
        return Answer(located, start, True, f"the lower bound rules out no {chart.x} here")
    exact = chart.exact(cut, side if chart.whole else -side)
    if side < 0 and chart.whole and exact < start:
        raise Impossible(f"this lower bound rules out every {chart.x} here.")
    return Answer(located, exact, True)


def as_necessary(found: Answer) -> Answer:
    """The value of a relaxed formula that is necessary: it claims nothing of the values within it."""
    is_idle = found.side > 0 and not found.located.charted.is_own(found.located.charted.satisfy[0].lo)
    return Answer(found.located, found.exact, True, f"the lower bound rules out no {found.chart.x} here" * is_idle)


def intervals(question: Question, values: Values, digits: int) -> list[tuple[Number | float, Number | float]]:
    found = charted(question, values, max(digits, _LEAST_DIGITS))
    chart = found.chart
    if doubts := chart.doubts(found.satisfy):
        raise Undecided(f"it was not settled whether the inequality holds for {described(chart, doubts)}.")
    return [(chart.number(lo, 1), chart.number(hi, -1)) for lo, hi in found.satisfy]


def bound_value(theorem: Stated, values: Values, digits: int) -> tuple[Number, str]:
    """A theorem's bound at a point, and why it is vacuous, if it is."""
    theorem.require_constants()
    bound = theorem.renaming.inward(theorem.bound)
    value = certifying(partial(number, bound, values, digits), theorem.domain, bound.free_symbols, values, digits)
    roles = [theorem.domain.role(side) for side in theorem.renaming.inward(theorem.relation).args[1:]]
    is_vacuous = theorem.kind == "upper" and roles == [Role.FAILURE_PROBABILITY] and value >= 1
    return value, _BEYOND_ONE[Role.FAILURE_PROBABILITY] if is_vacuous else ""


def number(formula: sp.Expr, values: Values, digits: int) -> Number:
    exact = to_rational(formula, values)
    return int(exact) if exact is not None and exact.is_Integer else to_mpf(formula, values, digits)


def certifying(work: Callable[[], T], domain: Domain, needed: Iterable[sp.Symbol], values: Values, digits: int) -> T:
    """Checks what the user has given, and then does the work, within a limit on time."""

    def checked() -> T:
        check_values(domain, values)
        if missing := sorted(x.name for x in needed if x not in values):
            raise SymboundsError(f"a value is missing for {', '.join(missing)}. To keep a formula in them, use subs.")
        if isinstance(digits, bool) or not isinstance(digits, numbers.Integral) or not 1 <= digits <= MOST_DIGITS:
            raise LimitError(f"digits must be a whole number from 1 to {MOST_DIGITS:,}, not {digits!r}.")
        return work()

    def give_up() -> T:
        raise Undecided(f"the value could not be certified within {SECONDS} s.")

    return within(SECONDS, checked, give_up)


def vacuous(reason: str) -> str:
    return f"the result is vacuous: {reason}."


def safe_side(theorem: Stated) -> int:
    """1 if what a theorem claims stays true when its bound is rounded up, -1 if down, and 0 for an exact quantity."""
    links = [c for c in conjuncts([theorem.stated_relation]) if c.is_Relational and c.rel_op not in ("==", "!=")]
    bound = theorem.stated_bound
    smaller = any(link.lts == bound for link in links) - any(link.gts == bound for link in links)
    # The relation of an upper bound is a demand on its bound. Any other is a consequence.
    return smaller if theorem.kind == "upper" and not theorem.is_guarantee else -smaller


def safely_rounded(exact: sp.Expr, values: Values, side: int, digits: int) -> str:
    """A decimal at or above (`side` 1) or below (-1) a formula's value, or the nearest one (0)."""
    value = to_mpf(exact, values, digits + GUARD)
    if not value:
        return "0"
    written = mpmath.nstr(value, digits + GUARD, strip_zeros=False, min_fixed=1, max_fixed=0)
    mantissa, _, exponent = written.partition("e")
    long, power, unit = int(mantissa.replace(".", "")), int(exponent or 0) - digits + 1, 10**GUARD
    nearest = (long + unit // 2) // unit
    error = long - nearest * unit
    if abs(error) < 100 and side:
        # The value is too close to this decimal for its own digits to say on which side it lies.
        found = sign(exact - nearest * sp.Integer(10) ** power, values) if abs(power) < _MOST_EXACT_EXPONENT else None
        error = side if found is None else found
    step = side * (error * side > 0)
    if abs(nearest + step) < 10 ** (digits - 1):
        nearest, power = 10 * nearest, power - 1
    return decimal(nearest + step, power, digits)
