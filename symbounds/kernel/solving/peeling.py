"""Rewritings of a comparison into equivalent cases, and those that take the outermost operation off its left side."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.functions import Held, declaration_of
from symbounds.expr.functions.declaration import NONNEGATIVE, POSITIVE
from symbounds.expr.rebuild import build, instance, substitute
from symbounds.expr.signs import SIGNS, Sign
from symbounds.expr.steps import Branch, Step
from symbounds.kernel.algebra.polynomial import as_powers
from symbounds.kernel.algebra.signs import decided, sign_on
from symbounds.kernel.evaluation.intervals import arms
from symbounds.kernel.proof import Inequality
from symbounds.kernel.solving.regions import Comparison, Edge, negation, relation
from symbounds.kernel.solving.terms import is_exponential, logarithm, powers, split, spread, tidy

_POWERS = {2: "squaring", sp.S.Half: "taking square roots", -1: "taking reciprocals"}


@dataclass(frozen=True)
class Case:
    """Where the `guards` hold, and so do the `parts`. The `known` facts follow from the guards."""

    parts: tuple[sp.Basic, ...] = ()
    guards: tuple[sp.Basic, ...] = ()
    known: tuple[sp.Basic, ...] = ()
    steps: tuple[Step, ...] = ()


Cases = list[Case]


def becomes(reason: str, part: sp.Basic, *terms: sp.Basic) -> Cases:
    """The one case of another comparison, as a step of the derivation."""
    return [Case((part,), steps=(Step(reason, part, terms),))]


def after(step: Step, cases: Cases, *guards: sp.Basic) -> Cases:
    return [replace(case, guards=(*guards, *case.guards), steps=(step, *case.steps)) for case in cases]


def by_sign(part: sp.Expr, positive: Cases, negative: Cases, nonzero: bool = True) -> Cases:
    """Some cases where `part` is positive (or 0, unless it is `nonzero`), and others where it is negative."""
    sides = (relation(part, 1, nonzero, 0), positive), (relation(part, -1, True, 0), negative)
    return [case for guard, cases in sides for case in after(Branch("suppose that {}", terms=(guard,)), cases, guard)]


@dataclass(frozen=True)
class Unknown:
    """`x` on a domain. A sign that the domain leaves open is added to `assumed`, and becomes a hypothesis."""

    x: sp.Symbol
    given: Domain
    assumed: list[sp.Basic] = field(default_factory=list)
    logarithms: frozenset[sp.Expr] = frozenset()  # those of a symbol that the problem is written with

    @property
    def domain(self) -> Domain:
        return self.given.assuming(*self.assumed) if self.assumed else self.given

    def assuming(self, *conditions: sp.Basic) -> Unknown:
        return replace(self, given=self.given.assuming(*conditions)) if conditions else self

    def is_in(self, expr: sp.Basic) -> bool:
        return self.x in expr.free_symbols

    def sign(self, expr: sp.Expr) -> Sign:
        for known in (*self.assumed, *self.given.constraints):
            if isinstance(known, Inequality) and known.rhs == 0 and known.lhs in (expr, -expr):
                stated = SIGNS[known.rel_op] if known.lhs == expr else -SIGNS[known.rel_op]
                return stated if stated.definite or not (found := sign_on(expr, self.domain)).definite else found
        return sign_on(expr, self.domain)

    def usual_sign(self, expr: sp.Expr) -> int:
        """A guess, for a multiple of a logarithm of symbols that have roles; else 0."""
        number, rest = tidy(expr, self.given).as_coeff_Mul()
        has_roles = isinstance(rest, sp.log) and rest.free_symbols & dict(self.given.roles).keys()
        return int(sp.sign(number)) if has_roles else 0

    def written_sign(self, expr: sp.Expr) -> int:
        """A guess: a logarithm that the user wrote, as in ln K, is positive. One that came from p**n need not be."""
        return self.sign(sp.Mul(*set(sp.Mul.make_args(expr)) - self.logarithms)).definite

    def direction(self, constant: sp.Expr, expected: int = 1, firm: bool = False) -> int:
        """The sign of a factor free of `x`. One that is open is assumed: as is usual, unless `expected` is `firm`."""
        if (known := self.sign(constant)).definite:
            return known.definite
        side = known.direction or (not firm and self.usual_sign(constant)) or expected
        open_factors = [f for f in sp.Mul.make_args(constant) if not self.sign(f).definite]
        if len(open_factors) == 1 and constant.is_Mul:
            rest = self.direction(constant / open_factors[0])
            base, exponent = open_factors[0].as_base_exp()
            return rest * self.direction(base if exponent == -1 else open_factors[0], side * rest, firm)
        self.assumed.append(relation(constant, side, True, 0))
        return side

    def provided(self, condition: sp.Basic, cases: Callable[[], Cases], otherwise_everywhere: bool) -> Cases:
        """Some cases where a condition on the other symbols holds. Elsewhere every value will do, or none."""
        if met := decided(condition, self.domain):
            return cases()
        inside = [] if met is False else [replace(case, guards=(condition, *case.guards)) for case in cases()]
        return [*inside, Case(guards=(condition.negated,))] if otherwise_everywhere else inside


# Wherever the domain, the signs that it assumes and the comparison's definedness hold, the union of its cases is the
# comparison. It gives None where it does not apply.
Rewriting = Callable[[Unknown, Comparison], Cases | None]


def _peeled(at: Unknown, action: str, part: sp.Basic, *terms: sp.Basic) -> Cases:
    """Around a single occurrence of the unknown, a reader needs no word on it."""
    return [Case((part,))] if part.count(at.x) == 1 else becomes(f"{action}, this becomes", part, *terms)


def subtract(at: Unknown, c: Comparison) -> Cases | None:
    constant, moving = split(c.lhs, at.x, sp.Add)
    return None if constant == 0 else [Case((c.to(moving, c.rhs - constant),))]


def divide(at: Unknown, c: Comparison) -> Cases | None:
    constant, moving = split(c.lhs, at.x, sp.Mul)
    if constant == 1:
        return None
    weight, level, own = at.sign(constant), at.sign(c.rhs).definite, at.sign(moving).definite
    if weight.is_zero:
        return [Case((c.to(sp.S.Zero, c.rhs),))]
    if weight.direction and not weight.definite and level:
        (kernel, scale), *more = spread(moving, at.x, at.domain).items()
        if not more and kernel.is_Pow and kernel.exp.is_negative and at.sign(kernel).is_positive:
            # A factor that may be 0 can stay above the bar.
            return [Case((c.to(1 / kernel, constant * scale / c.rhs, -level),))]
    # An open sign is taken to be the one that leaves something to solve, or else the one that it is written with.
    if level:
        turn = at.direction(constant, level * own or 1, firm=bool(own))
    elif moving == at.x and at.given.role(at.x).is_count:
        turn = at.direction(constant, c.side, firm=True)
    else:
        turn = at.direction(constant, (own > 0 and at.usual_sign(c.rhs)) or int(sp.sign(constant.as_coeff_Mul()[0])))
    quotient = c.rhs / constant
    known = (relation(quotient, turn * level, True, 0),) if level and not at.sign(quotient) else ()
    return [Case((c.to(moving, quotient, turn),), known=known)]


def _among(at: Unknown, c: Comparison, limits: list[tuple[sp.Expr, int, bool]], cases: Callable[[], Cases]) -> Cases:
    """Some cases where the right side is within the limits of the left's values. Elsewhere it is beyond them all."""
    if not limits:
        return cases()
    (end, side, is_open), *rest = limits
    if at.sign(side * (c.rhs - end)).satisfies(">" if is_open else ">="):
        return _among(at, c, rest, cases)
    return at.provided(relation(c.rhs, side, is_open, end), lambda: _among(at, c, rest, cases), side == c.side)


def take_root(at: Unknown, c: Comparison) -> Cases | None:
    degrees = [abs(k) for base, k in powers(c.lhs) if isinstance(base, sp.log)]
    if c.lhs.is_Pow and not at.is_in(c.lhs.exp):
        base, exponent = c.lhs.args
    elif c.lhs.is_Mul and len(degrees) == 1 and degrees[0].is_Rational and (exponent := degrees[0]) > 1:
        # The root of y (ln y)**k has a plain logarithm.
        if not all(at.sign(base).is_nonnegative for base, _ in powers(c.lhs)):
            return None
        base = sp.Mul(*(base ** (k / exponent) for base, k in powers(c.lhs)))
    else:
        return None
    if (exponent.is_Rational and not exponent.is_Integer) or at.sign(base).is_nonnegative:
        # Where the base may be 0, a power is defined only if its exponent is not negative.
        return _root_of_positive(at, c, base, exponent)
    return _root_of_any_sign(at, c, base, exponent) if exponent.is_Integer else None


def _root_of_positive(at: Unknown, c: Comparison, base: sp.Expr, exponent: sp.Expr) -> Cases:
    rising = at.direction(exponent)

    def cases() -> Cases:
        root, terms = build(sp.Pow, c.rhs, 1 / exponent), sp.Add.make_args(c.rhs)
        if exponent == sp.S.Half and len(terms) == 2 and any(term.as_base_exp()[1] == exponent for term in terms):
            root = terms[0] ** 2 + 2 * terms[0] * terms[1] + terms[1] ** 2
        if action := _POWERS.get(1 / exponent):
            return _peeled(at, action, c.to(base, root, rising))
        return _peeled(at, "raising both sides to the power {}", c.to(base, root, rising), 1 / exponent)

    return _among(at, c, (NONNEGATIVE if rising > 0 else POSITIVE).limits, cases)


def _root_of_any_sign(at: Unknown, c: Comparison, base: sp.Expr, exponent: sp.Integer) -> Cases:
    parity = -1 if exponent % 2 else 1
    if parity < 0 < exponent and (level := at.sign(c.rhs)):
        turn = level.direction or 1
        root = turn * build(sp.Pow, turn * c.rhs, 1 / exponent)
        return _peeled(at, "taking the root of odd degree {}", c.to(base, root), exponent)
    negative = _root_of_positive(at, c._replace(side=parity * c.side, rhs=parity * c.rhs), -base, exponent)
    if at.sign(base).is_nonpositive:
        return negative
    if parity > 0:
        return _root_of_positive(at, c, sp.Abs(base, evaluate=False), exponent)
    return by_sign(base, _root_of_positive(at, c, base, exponent), negative, nonzero=bool(exponent < 0))


def take_logarithms(at: Unknown, c: Comparison) -> Cases | None:
    if not is_exponential(c.lhs, at.x) or not at.sign(c.lhs).is_positive:
        return None
    return _among(at, c, POSITIVE.limits, lambda: in_logarithms(at, c))


def in_logarithms(at: Unknown, c: Comparison) -> Cases:
    """Both sides are positive."""
    return becomes("taking logarithms, this becomes", c.to(logarithm(c.lhs, at.domain), logarithm(c.rhs, at.domain)))


def apply_inverse(at: Unknown, c: Comparison) -> Cases | None:
    """A function that its declaration says is strictly monotone."""
    declared = declaration_of(c.lhs)
    if declared is None or len(declared.branches) != 1 or declared.pieces or declared.inverse is None:
        return None
    (branch,), formula = declared.branches, declared.inverse

    def cases() -> Cases:
        t = sp.Dummy()
        inverse = substitute(instance(formula, t), {sp.exp(t): as_powers(c.rhs), t: c.rhs})
        part = c.to(c.lhs.args[0], inverse, branch.trend)
        words = "exponentiating" if isinstance(c.lhs, sp.log) else "applying the inverse function"
        return [Case((part,))] if isinstance(c.lhs, Held) else _peeled(at, words, part)

    return _among(at, c, branch.values.limits, cases)


def unround(at: Unknown, c: Comparison) -> Cases | None:
    if not isinstance(c.lhs, sp.floor | sp.ceiling):
        return None
    level = Edge(c.side, c.rhs, c.strict).first_integer(at.domain)
    is_loose = isinstance(c.lhs, sp.floor) == (c.side < 0)
    return _peeled(at, "without the rounding", relation(c.lhs.args[0], c.side, is_loose, level - c.side * is_loose))


def take_branches(at: Unknown, c: Comparison) -> Cases | None:
    """A maximum, a minimum, an absolute value or a case distinction. Here the right side may have the unknown."""

    def branch(words: str, value: sp.Expr, *guards: sp.Basic) -> Case:
        return Case((c.to(value, c.rhs),), guards, steps=(Branch(words, c.to(value, c.rhs)),))

    if isinstance(c.lhs, sp.Piecewise):
        values, tests = zip(*c.lhs.args, strict=True)
        words = "in one case the inequality is"
        return [branch(words, value, *map(negation, tests[:i]), tests[i]) for i, value in enumerate(values)]
    if not isinstance(c.lhs, sp.Max | sp.Min | sp.Abs):
        return None
    if isinstance(c.lhs, sp.Min) == (c.side > 0):
        parts = tuple(c.to(arm, c.rhs) for arm in arms(c.lhs))
        return [Case(parts, steps=(Step("this means", sp.And(*parts, evaluate=False)),))]
    return [branch(f"{'another' if i else 'one'} way for it to hold is", arm) for i, arm in enumerate(arms(c.lhs))]


PEELINGS: tuple[Rewriting, ...] = (subtract, divide, unround, take_branches, take_root, take_logarithms, apply_inverse)
