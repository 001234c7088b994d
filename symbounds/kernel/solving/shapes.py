"""The shapes of f >= 0 that have a closed form, and the rewritings that lead to them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import sympy as sp

from symbounds.expr.functions import U, declaration_of
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import Chain, Naming, Step
from symbounds.kernel.algebra.polynomial import as_powers
from symbounds.kernel.proof import compared, fresh
from symbounds.kernel.solving import peeling
from symbounds.kernel.solving.peeling import Case, Cases, Rewriting, Unknown, after, becomes, by_sign
from symbounds.kernel.solving.regions import Comparison, relation
from symbounds.kernel.solving.terms import (
    Terms,
    distribute,
    is_exponential,
    knowing_signs,
    powers,
    root_of_square,
    split,
    spread,
    tidy,
)

ZERO, ONE = sp.S.Zero, sp.S.One
_SQUARING = "neither side is negative, so squaring gives"


def balance_exponentials(at: Unknown, c: Comparison) -> Cases | None:
    """P - N with both positive and an exponential among their factors."""
    terms = sp.Add.make_args(c.slack)
    if len(terms) != 2 or not all(map(at.is_in, terms)) or not any(is_exponential(t, at.x) for t in terms):
        return None
    signed = {at.sign(term).definite: term for term in terms}
    if signed.keys() != {1, -1}:
        return None
    return peeling.in_logarithms(at, Comparison(signed[1], 1, c.strict, -signed[-1]))


def split_term(at: Unknown, c: Comparison) -> Cases | None:
    """A term that is a maximum, a minimum or a case distinction."""
    for term in sp.Add.make_args(c.slack):
        scale, kernel = split(term, at.x, sp.Mul)
        if isinstance(kernel, sp.Max | sp.Min | sp.Abs | sp.Piecewise):
            alone = Comparison(kernel, at.direction(scale), c.strict, (term - c.slack) / scale)
            return peeling.take_branches(at, alone)
    return None


def polynomial(at: Unknown, c: Comparison) -> Cases | None:
    """Linear or quadratic in a power of the unknown, or of any one function of it."""
    terms = _around_logarithm(at, c.slack) or spread(c.slack, at.x, at.domain)
    if all(kernel == 1 for kernel in terms):
        return [Case((relation(terms.get(ONE, ZERO), 1, c.strict, 0),))]
    match _as_polynomial(at, terms):
        case t, constant, slope if _can_peel(at, t):
            return [Case((relation(sp.Mul(slope, t, evaluate=not t.is_Add), 1, c.strict, -constant),))]
        case t, constant, slope, leading:
            return _quadratic(at, t, leading, slope, constant, c.strict)
    return None


def _around_logarithm(at: Unknown, f: sp.Expr) -> Terms | None:
    """The terms with a logarithm kept whole, if the unknown occurs several times and only ever inside it."""
    logs, t = [log for log in f.atoms(sp.log) if at.is_in(log)], sp.Dummy()
    if len(logs) != 1 or f.count(logs[0]) < 2 or at.is_in(in_t := substitute(f, {logs[0]: t})):
        return None
    known = at.sign(logs[0])
    terms = spread(in_t, t, at.domain.assuming(compared(t, known.relation)) if known else at.domain)
    return {substitute(kernel, {t: logs[0]}): coefficient for kernel, coefficient in terms.items()}


def _can_peel(at: Unknown, t: sp.Expr) -> bool:
    if is_exponential(t, at.x):
        return at.sign(t).is_positive
    declared = declaration_of(t)
    return isinstance(t, sp.Symbol | sp.Pow | sp.floor | sp.ceiling) or bool(declared and declared.inverse)


def _as_power(kernel: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    base, exponent = kernel.as_base_exp()
    scale, moving = split(exponent, x, sp.Mul)
    return build(sp.Pow, base, moving), scale


def _as_polynomial(at: Unknown, terms: Terms) -> list[sp.Expr]:
    """A function t of the unknown, then the coefficients of a polynomial in t that has the sign of the sum."""
    found = {kernel: _as_power(kernel, at.x) for kernel in terms if kernel != 1}
    base, unit = next(iter(found.values()))
    unit = -unit if unit.could_extract_minus_sign() else unit
    ratios = {kernel: sp.cancel(exponent / unit) for kernel, (_, exponent) in found.items()}
    if any(other != base for other, _ in found.values()) or not all(r.is_Rational for r in ratios.values()):
        return []
    positive = at.sign(base).is_positive
    if ONE in terms or not positive or len(ratios) == 1:
        ratios[ONE] = ZERO
    least = min(ratios.values())
    gaps = [ratio - least for ratio in ratios.values()]
    step = sp.Rational(math.gcd(*(gap.p for gap in gaps)), math.lcm(*(gap.q for gap in gaps)))
    degrees = {int((ratio - least) / step): terms.get(kernel, ZERO) for kernel, ratio in ratios.items()}
    if max(degrees) > 2 or (least < 0 and not positive):
        return []
    return [build(sp.Pow, base, step * unit), *(degrees.get(k, ZERO) for k in range(max(degrees) + 1))]


def _quadratic(at: Unknown, t: sp.Expr, a: sp.Expr, b: sp.Expr, c: sp.Expr, strict: bool) -> Cases:
    """Where a t**2 + b t + c >= 0."""
    opens = at.direction(a, -1 if at.sign(c).is_positive and at.sign(b).is_positive else 1)
    a, b, c, domain = opens * a, opens * b, opens * c, at.domain
    centre = tidy(min(sp.factor_terms(-b / a / 2), distribute(-b / a / 2), key=sp.count_ops), domain)
    product = tidy(c / a, domain)
    discriminant = centre**2 - product
    # Its sign may show once a square is taken out, or once it is multiplied out.
    if not at.sign(discriminant) and (root := root_of_square(product, domain)) is not None:
        rest = min(centre - root, distribute(centre - root), key=sp.count_ops)
        if at.sign(rest).is_nonnegative:
            centre, discriminant = root + rest, rest**2 + 2 * root * rest
    if not at.sign(discriminant) and at.sign(expanded := distribute(discriminant)):
        discriminant = expanded
    step = Step("as a quadratic in {}, this is", relation(t**2 - 2 * centre * t + product, opens, strict, 0), (t,))
    radius = knowing_signs(build(sp.Pow, discriminant, sp.S.Half), domain)
    large = centre + radius
    # With an exponential, the difference would cancel by more digits than any precision has.
    small = product / large if product.has(sp.exp) and at.sign(centre).is_positive else centre - radius
    outer = relation(t, opens, strict, large)
    if at.sign(product).is_negative and at.sign(t).is_nonnegative:
        # Of roots with opposite signs, only the larger is within reach.
        return [Case((outer,), known=(relation(large, 1, True, 0),), steps=(step,))]

    def cases() -> Cases:
        inner = relation(t, -opens, strict, small)
        return [Case((outer, inner))] if opens < 0 else [Case((outer,)), Case((inner,))]

    return after(step, at.provided(relation(discriminant, 1, False, 0), cases, opens > 0))


def lambert(at: Unknown, c: Comparison) -> Cases | None:
    """A y**p + B ln y + C, where y is a function of the unknown that can be undone."""
    f = sp.Add(*(coefficient * kernel for kernel, coefficient in spread(c.slack, at.x, at.domain).items()))
    y = sp.Dummy("y")
    if (change := _change_of_variable(at, f, y)) is None:
        return None
    y_of_x, in_y = change
    along = Unknown(y, at.domain.without(at.x).assuming(y > 0))
    terms = spread(in_y, y, along.domain)
    with_log = [kernel for kernel in terms if kernel.has(sp.log)]
    if len(with_log) != 1 or (weight := with_log[0] / sp.log(y)).has(sp.log) or not along.sign(weight).is_positive:
        return None
    terms = {kernel / weight: coefficient for kernel, coefficient in terms.items()}
    constant, b = terms.pop(ONE, ZERO), terms.pop(sp.log(y))
    match [(a, *kernel.as_base_exp()) for kernel, a in terms.items()]:
        case [(a, base, p)] if base == y and not p.has(y):
            at.direction(p)  # It must not be 0.
            return _lambert_roots(at, build(sp.Pow, y_of_x, p), a, b / p, constant, c.strict)
    return None


def _change_of_variable(at: Unknown, f: sp.Expr, y: sp.Symbol) -> tuple[sp.Expr, sp.Expr] | None:
    """A positive y as a function of x, and f in terms of y. It is the one exponential, or is in the one logarithm."""
    x, nodes = at.x, [node for node in f.atoms(sp.log, sp.exp) if at.is_in(node)]
    inner = spread(nodes[0].args[0], x, at.domain) if len(nodes) == 1 else {}
    offset = inner.pop(ONE, ZERO)
    if len(inner) != 1:
        return None
    (node,), ((kernel, slope),) = nodes, inner.items()
    base, k = kernel.as_base_exp()
    is_one_to_one = base == x and not k.has(x) and (k == 1 or (at.sign(x).is_positive and at.sign(k).definite))
    if not (is_one_to_one and at.sign(slope).definite):
        return None
    y_of_x, argument, value = (node.args[0], y, sp.log(y)) if isinstance(node, sp.log) else (node, sp.log(y), y)
    return y_of_x, substitute(f, {node: value, x: build(sp.Pow, (argument - offset) / slope, 1 / k)})


def _logs_apart(expr: sp.Expr) -> list[sp.Expr]:
    """The terms, with any bracket that holds logarithms multiplied out."""
    if expr.is_Add:
        return [part for term in expr.args for part in _logs_apart(term)]
    bracket = next((f for f in sp.Mul.make_args(expr) if f.is_Add and f.has(sp.log)), None)
    return [expr] if bracket is None else [expr / bracket * part for part in _logs_apart(bracket)]


def _logs_joined(at: Unknown, expr: sp.Expr) -> sp.Expr:
    """With one logarithm for the terms that are small multiples of logarithms."""
    inside, rest = [], []
    for term in sp.Add.make_args(expr):
        number, kernel = term.as_coeff_Mul()
        if isinstance(kernel, sp.log) and abs(number.p) <= 4 and number.q <= 2:
            inside.append(build(sp.Pow, kernel.args[0], number))
        else:
            rest.append(term)
    return sp.Add(*rest) + sp.log(knowing_signs(sp.powsimp(sp.Mul(*inside), combine="exp"), at.domain))


def _lambert_roots(at: Unknown, z: sp.Expr, a: sp.Expr, b: sp.Expr, constant: sp.Expr, strict: bool) -> Cases:
    """Where a z + b ln z + constant >= 0, for z > 0. With u a multiple of z, it is u + ln u or u - ln u against c."""
    shift = sp.Add(*(term / b for term in _logs_apart(constant)))
    if not at.sign(a) and at.sign(b).definite and at.sign(1 - shift - sp.log(z)).is_nonnegative:
        return _principal_root(at, z, a / b, shift, at.direction(b), strict)
    rises = at.direction(a, at.written_sign(a) or (-1 if at.sign(b).is_positive else 1))
    way, domain = rises * at.direction(b, at.written_sign(b) or -rises), at.domain
    scale = tidy(way * b / a, domain)
    c = tidy(_logs_joined(at, shift + sp.log(scale)), domain)
    u = fresh("z" if sp.Symbol("u") in domain.symbols else "u", domain)
    level = fresh("c" if sp.Symbol("c") not in domain.symbols else "K", domain)
    has_roots = relation(c, 1, False, 1)
    named = Chain(build(sp.Eq, level, c), *[has_roots] * (way < 0 and at.sign(c - 1).is_nonnegative))
    shape = relation(u + way * sp.log(u), rises, strict, -way * level)
    step = Naming("with {} and {}, this is", shape, (build(sp.Eq, u, z / scale), named))

    def principal(c: sp.Expr) -> sp.Expr:
        return way * sp.LambertW(way * as_powers(-c), evaluate=False)

    def beyond(course: int, root: Callable[[sp.Expr], sp.Expr], where: sp.Basic) -> Case:
        words = f"the left side {'increases' if course > 0 else 'decreases'} for {{}}, "
        words += "and there equals the right side at {}, which gives"
        edge = scale * root(c)
        (case,) = becomes(words, relation(z, course * rises, strict, edge), where, build(sp.Eq, u, root(level)))
        return replace(case, known=(relation(edge, 1, True, 0),))

    def cases() -> Cases:
        outer, inner = beyond(1, U, relation(u, 1, False, 1)), beyond(-1, principal, relation(u, -1, False, 1))
        both = Case(outer.parts + inner.parts, (), outer.known + inner.known, outer.steps + inner.steps)
        return [outer, inner] if rises > 0 else [both]

    if way > 0:
        return after(step, [beyond(1, principal, relation(u, 1, True, 0))])
    return after(step, at.provided(has_roots, cases, rises > 0))


def _principal_root(at: Unknown, z: sp.Expr, a: sp.Expr, shift: sp.Expr, side: int, strict: bool) -> Cases:
    """Where a z + ln z + shift has the sign `side`, for a of either sign, given that ln z + shift <= 1 throughout."""
    argument = tidy(a * as_powers(-shift), at.domain)
    root = sp.exp(-shift - sp.LambertW(argument, evaluate=False), evaluate=False)
    reason = "on the principal branch of Lambert's function, where the domain lies, this is"
    real = relation(argument, 1, False, -sp.exp(-1))
    return at.provided(real, lambda: becomes(reason, relation(z, side, strict, root)), side < 0)


def square(at: Unknown, c: Comparison) -> Cases | None:
    """A term with a square root of the unknown, squared away."""
    candidates = []
    for term in sp.Add.make_args(c.slack):
        has_root = any(at.is_in(base) and k.is_Rational and k.q == 2 for base, k in powers(term))
        if has_root and (side := at.sign(term).direction):
            candidates.append((side, side * term, side * (term - c.slack)))
    if not candidates:
        return None
    side, root, other = min(candidates, key=lambda candidate: not at.sign(candidate[2]).is_nonnegative)
    squared = becomes(_SQUARING, relation(root**2, side, c.strict, other**2))
    if at.sign(other).is_nonnegative:
        return squared
    return by_sign(other, squared, [Case()] if side > 0 else [], nonzero=False)


def square_distance(at: Unknown, c: Comparison) -> Cases | None:
    """|u| against a root of the unknown, as in a score interval. Its two branches would cut the window in half."""
    terms = sp.Add.make_args(c.slack)
    distances = [f for term in terms for f in sp.Mul.make_args(term) if isinstance(f, sp.Abs) and at.is_in(f)]
    if len(terms) != 2 or len(distances) != 1 or (cases := square(at, c)) is None or cases[0].guards:
        return None
    return becomes(_SQUARING, substitute(cases[0].parts[0], {distances[0] ** 2: distances[0].args[0] ** 2}))


def _denominators(at: Unknown, c: Comparison) -> list[sp.Expr]:
    return [base for term in sp.Add.make_args(c.slack) for base, k in powers(term) if k in (-1, -2) and at.is_in(base)]


def _cleared(c: Comparison, base: sp.Expr, side: int) -> Cases:
    product = sp.Add(*(term * base for term in sp.Add.make_args(c.slack)))
    return becomes("multiplying by {}, this becomes", relation(product, side, c.strict, 0), base)


def clear_denominator(at: Unknown, c: Comparison) -> Cases | None:
    """Multiplies by a denominator that has the unknown in it, and one sign."""
    return next((_cleared(c, base, side) for base in _denominators(at, c) if (side := at.sign(base).direction)), None)


def split_at_pole(at: Unknown, c: Comparison) -> Cases | None:
    """Multiplies by a denominator that has the unknown in it, once for each sign."""
    pole = next((base for base in _denominators(at, c) if not at.sign(base)), None)
    return None if pole is None else by_sign(pole, _cleared(c, pole, 1), _cleared(c, pole, -1))


def split_product(at: Unknown, c: Comparison) -> Cases | None:
    """A product against 0 has the sign of its factors."""
    factors = [factor for factor in sp.Mul.make_args(c.slack) if at.is_in(factor)]
    if len(factors) < 2:
        return None
    first, rest = factors[0], c.slack / factors[0]
    if side := at.sign(first).definite:
        return becomes("dividing by {}, this becomes", relation(rest, side, c.strict, 0), first)
    return [Case(tuple(relation(part, side, c.strict, 0) for part in (first, rest))) for side in (1, -1)]


SHAPES: tuple[Rewriting, ...] = (
    balance_exponentials,
    square_distance,
    split_term,
    polynomial,
    lambert,
    split_product,
    square,
    split_at_pole,
    clear_denominator,
)
# These are kept only where they lead to a closed form of readable size. An implicit root is better off without them.
TENTATIVE = frozenset({square, square_distance, clear_denominator})
