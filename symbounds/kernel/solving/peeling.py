"""Rewritings that take the outermost operation off a left side. The right side is free of the unknown."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import sympy as sp

from symbounds.expr.domain import is_integer
from symbounds.expr.functions import Held, Span, declaration_of
from symbounds.expr.rebuild import build, instance, substitute
from symbounds.expr.signs import SIGNS, Sign
from symbounds.expr.steps import Branch, Step
from symbounds.kernel.algebra.signs import evident
from symbounds.kernel.solving.cases import Case, Cases, Comparison, Rewriting, Unknown, by_sign
from symbounds.kernel.solving.regions import negation, relation
from symbounds.kernel.solving.terms import exponential, is_exponential, logarithm, split, spread

_POSITIVE, _NONNEGATIVE = Span(0, sp.oo, "()"), Span(0)
_POWERS = {2: "squaring", sp.S.Half: "taking square roots", -1: "taking reciprocals"}


def _peeled(at: Unknown, action: str, part: sp.Basic, *terms: sp.Basic) -> Case:
    """Around a single occurrence of the unknown, a reader needs no word on it."""
    return Case((part,)) if part.count(at.x) == 1 else at.then(f"{action}, this becomes", part, *terms)


def _branch(words: str, part: sp.Basic) -> Case:
    return Case((part,), steps=(Branch(words, part),))


def subtract(at: Unknown, c: Comparison) -> Cases | None:
    constant, moving = split(c.lhs, at.x, sp.Add)
    return None if constant == 0 else [Case((c.to(moving, c.rhs - constant),))]


def divide(at: Unknown, c: Comparison) -> Cases | None:
    constant, moving = split(c.lhs, at.x, sp.Mul)
    if constant == 1:
        return None
    weight, level = at.sign(constant), at.sign(c.rhs)
    if weight.is_zero:
        return [Case((c.to(sp.S.Zero, c.rhs),))]
    if weight.direction and not weight.definite and level.definite:
        (kernel, scale), *more = spread(moving, at.x, at.domain).items()
        if not more and kernel.is_Pow and kernel.exp.is_negative and at.sign(kernel).is_positive:
            # A factor that may be 0 can stay above the bar.
            return [Case((c.to(1 / kernel, constant * scale / c.rhs, -at.direction(c.rhs)),))]
    turn = at.direction(constant, *_natural_sign(at, c, constant, moving))
    quotient = c.rhs / constant
    is_hidden = level.definite and not at.sign(quotient)
    known = (relation(quotient, turn * at.direction(c.rhs), True, 0),) if is_hidden else ()
    return [Case((c.to(moving, quotient, turn),), known=known)]


def _natural_sign(at: Unknown, c: Comparison, factor: sp.Expr, moving: sp.Expr) -> tuple[int, bool]:
    """The sign of the factor that leaves something to solve, and whether the domain leaves no doubt of that."""
    level, own = at.sign(c.rhs), at.sign(moving)
    if level.definite:
        return -1 if (level * own).is_negative else 1, bool(own.definite)
    if moving == at.x and at.given.role(at.x).is_count:
        return c.side, True
    # With nothing to go by, the factor has the sign that it is written with, as -1/ln M has.
    return (own.is_positive and at.usual_sign(c.rhs)) or (-1 if factor.as_coeff_Mul()[0] < 0 else 1), False


def _among(at: Unknown, c: Comparison, values: Span, cases: Callable[[], Cases]) -> Cases:
    """Some cases where the right side is among the values of the left. Elsewhere it is beyond them all."""

    def within(limits: list[tuple[sp.Expr, int, bool]]) -> Cases:
        if not limits:
            return cases()
        end, side, is_open = limits[0]
        if at.sign(side * (c.rhs - end)).satisfies(">" if is_open else ">="):
            return within(limits[1:])
        return at.provided(relation(c.rhs, side, is_open, end), lambda: within(limits[1:]), side == c.side)

    return within(values.limits)


def take_root(at: Unknown, c: Comparison) -> Cases | None:
    if c.lhs.is_Pow and not at.is_in(c.lhs.exp):
        base, exponent = c.lhs.args
    elif c.lhs.is_Mul and (exponent := _degree_of_logarithm(c.lhs)) > 1:
        powers = [factor.as_base_exp() for factor in c.lhs.args]
        if not all(at.sign(base).is_nonnegative for base, _ in powers):
            return None
        base = sp.Mul(*(base ** (k / exponent) for base, k in powers))
    else:
        return None
    known = at.sign(base) if exponent.is_Integer or not exponent.is_Rational else SIGNS[">="]
    if known.is_nonnegative:
        # Where the base may be 0, a power is defined only if its exponent is not negative.
        return _root_of_positive(at, c, base, exponent)
    return _root_of_any_sign(at, c, base, exponent, known) if exponent.is_Integer else None


def _degree_of_logarithm(product: sp.Mul) -> sp.Expr:
    """The k of the one factor (ln y)**k, if there is such a factor; else 0."""
    degrees = [k for base, k in (factor.as_base_exp() for factor in product.args) if isinstance(base, sp.log)]
    return abs(degrees[0]) if len(degrees) == 1 and degrees[0].is_Rational else sp.S.Zero


def _root_of_positive(at: Unknown, c: Comparison, base: sp.Expr, exponent: sp.Expr) -> Cases:
    rising = at.direction(exponent)

    def cases() -> Cases:
        root, terms = build(sp.Pow, c.rhs, 1 / exponent), sp.Add.make_args(c.rhs)
        if exponent == sp.S.Half and len(terms) == 2 and any(term.as_base_exp()[1] == exponent for term in terms):
            root = terms[0] ** 2 + 2 * terms[0] * terms[1] + terms[1] ** 2
        if action := _POWERS.get(1 / exponent):
            return [_peeled(at, action, c.to(base, root, rising))]
        return [_peeled(at, "raising both sides to the power {}", c.to(base, root, rising), 1 / exponent)]

    return _among(at, c, _NONNEGATIVE if rising > 0 else _POSITIVE, cases)


def _root_of_any_sign(at: Unknown, c: Comparison, base: sp.Expr, exponent: sp.Integer, known: Sign) -> Cases:
    parity = -1 if exponent % 2 else 1
    if parity < 0 < exponent and (level := at.sign(c.rhs)):
        turn = level.direction or 1
        root = turn * build(sp.Pow, turn * c.rhs, 1 / exponent)
        return [_peeled(at, "taking the root of odd degree {}", c.to(base, root), exponent)]
    if known.is_nonpositive:
        return _root_of_positive(at, c._replace(side=parity * c.side, rhs=parity * c.rhs), -base, exponent)
    if parity > 0:
        return _root_of_positive(at, c, sp.Abs(base, evaluate=False), exponent)
    return by_sign(base, [c.relation], [c.relation], nonzero=bool(exponent < 0))


def take_logarithms(at: Unknown, c: Comparison) -> Cases | None:
    if not is_exponential(c.lhs, at.x) or not at.sign(c.lhs).is_positive:
        return None
    return _among(at, c, _POSITIVE, lambda: in_logarithms(at, c))


def in_logarithms(at: Unknown, c: Comparison) -> Cases:
    """Both sides are positive."""
    sides = (logarithm(side, at.domain) for side in (c.lhs, c.rhs))
    return [at.then("taking logarithms, this becomes", c.to(*sides))]


def apply_inverse(at: Unknown, c: Comparison) -> Cases | None:
    """A function that its declaration says is strictly monotone."""
    declared = declaration_of(c.lhs)
    if declared is None or len(declared.branches) != 1 or declared.pieces or declared.inverse is None:
        return None
    (branch,), formula = declared.branches, declared.inverse

    def cases() -> Cases:
        t = sp.Dummy()
        inverse = substitute(instance(formula, t), {sp.exp(t): exponential(c.rhs), t: c.rhs})
        part = c.to(c.lhs.args[0], inverse, branch.trend)
        words = "exponentiating" if isinstance(c.lhs, sp.log) else "applying the inverse function"
        return [Case((part,)) if isinstance(c.lhs, Held) else _peeled(at, words, part)]

    return _among(at, c, branch.values, cases)


def unround(at: Unknown, c: Comparison) -> Cases | None:
    if not isinstance(c.lhs, sp.floor | sp.ceiling):
        return None
    # The left side is an integer, so first make the right side one, and the inequality weak.
    is_whole = c.rhs.free_symbols and evident(is_integer(c.rhs), at.domain)
    rounding = sp.floor if (c.side > 0) == c.strict else sp.ceiling
    level = (c.rhs if is_whole else build(rounding, c.rhs)) + c.side * c.strict
    is_loose = isinstance(c.lhs, sp.floor) == (c.side < 0)
    part = relation(c.lhs.args[0], c.side, is_loose, level - c.side * is_loose)
    return [_peeled(at, "without the rounding", part)]


def take_branches(at: Unknown, c: Comparison) -> Cases | None:
    """A maximum, a minimum, an absolute value or a case distinction. Here the right side may have the unknown."""
    if isinstance(c.lhs, sp.Piecewise):
        values, tests = zip(*c.lhs.args, strict=True)
        cases = (_branch("in one case the inequality is", c.to(value, c.rhs)) for value in values)
        return [replace(case, guards=(*map(negation, tests[:i]), tests[i])) for i, case in enumerate(cases)]
    if not isinstance(c.lhs, sp.Max | sp.Min | sp.Abs):
        return None
    branches = (c.lhs.args[0], -c.lhs.args[0]) if isinstance(c.lhs, sp.Abs) else c.lhs.args
    parts = tuple(c.to(branch, c.rhs) for branch in branches)
    if isinstance(c.lhs, sp.Min) == (c.side > 0):
        return [Case(parts, steps=(Step("this means", sp.And(*parts, evaluate=False)),))]
    return [_branch(f"{'another' if i else 'one'} way for it to hold is", part) for i, part in enumerate(parts)]


PEELINGS: tuple[Rewriting, ...] = (subtract, divide, unround, take_branches, take_root, take_logarithms, apply_inverse)
