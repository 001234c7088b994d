"""The shapes of f >= 0 that have a closed form, and the rewritings that lead to them."""

from __future__ import annotations

import math
from dataclasses import replace

import sympy as sp

from symbounds.expr.functions import U, declaration_of
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.signs import NEGATIVE, POSITIVE
from symbounds.expr.steps import Chain, Naming, Step
from symbounds.kernel.proof import fresh
from symbounds.kernel.solving.cases import Case, Cases, Comparison, Rewriting, Unknown, after, by_sign
from symbounds.kernel.solving.peeling import in_logarithms, take_branches
from symbounds.kernel.solving.regions import relation
from symbounds.kernel.solving.terms import (
    Terms,
    distribute,
    exponential,
    gather_logs,
    is_exponential,
    knowing_signs,
    root_of_square,
    split,
    spread,
    tidy,
    total,
)

ZERO, ONE = sp.S.Zero, sp.S.One
_SQUARING = "neither side is negative, so squaring gives"


def balance_exponentials(at: Unknown, c: Comparison) -> Cases | None:
    """P - N with both positive and an exponential among their factors."""
    terms = sp.Add.make_args(c.slack)
    if len(terms) != 2 or not all(map(at.is_in, terms)):
        return None
    signs = {at.sign(term): term for term in terms}
    if signs.keys() != {POSITIVE, NEGATIVE} or not any(is_exponential(term, at.x) for term in terms):
        return None
    return in_logarithms(at, Comparison(signs[POSITIVE], 1, c.strict, -signs[NEGATIVE]))


def split_term(at: Unknown, c: Comparison) -> Cases | None:
    """A term that is a maximum, a minimum or a case distinction."""
    for term in sp.Add.make_args(c.slack):
        scale, kernel = split(term, at.x, sp.Mul)
        if isinstance(kernel, sp.Max | sp.Min | sp.Abs | sp.Piecewise):
            return take_branches(at, Comparison(kernel, at.direction(scale), c.strict, (term - c.slack) / scale))
    return None


def polynomial(at: Unknown, c: Comparison) -> Cases | None:
    """Linear or quadratic in a power of the unknown, or of any one function of it."""
    terms = _around_logarithm(at, c.slack) or spread(c.slack, at.x, at.domain)
    if all(kernel == 1 for kernel in terms):
        return [Case((relation(terms.get(ONE, ZERO), 1, c.strict, 0),))]
    if (found := _as_polynomial(at, terms)) is None:
        return None
    t, coefficients = found
    if len(coefficients) == 3:
        return _quadratic(at, t, coefficients, c.strict)
    constant, slope = coefficients
    if not _can_peel(at, t):
        return None
    return [Case((relation(sp.Mul(slope, t, evaluate=not t.is_Add), 1, c.strict, -constant),))]


def _around_logarithm(at: Unknown, f: sp.Expr) -> Terms | None:
    """The terms with a logarithm kept whole, if the unknown occurs several times and only ever inside it."""
    logs, t = [log for log in f.atoms(sp.log) if at.is_in(log)], sp.Dummy()
    if len(logs) != 1 or f.count(logs[0]) < 2 or at.is_in(in_t := substitute(f, {logs[0]: t})):
        return None
    known = at.sign(logs[0])
    terms = spread(in_t, t, at.domain.assuming(sp.Rel(t, 0, known.relation, evaluate=False)) if known else at.domain)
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


def _as_polynomial(at: Unknown, terms: Terms) -> tuple[sp.Expr, list[sp.Expr]] | None:
    """A function t of the unknown, and the coefficients of a polynomial in t that has the sign of the sum."""
    powers = {kernel: _as_power(kernel, at.x) for kernel in terms if kernel != 1}
    base, unit = next(iter(powers.values()))
    ratios = {kernel: sp.cancel(exponent / unit) for kernel, (_, exponent) in powers.items()}
    if any(other != base for other, _ in powers.values()) or not all(r.is_Rational for r in ratios.values()):
        return None
    positive = at.sign(base).is_positive
    if ONE in terms or not positive or len(ratios) == 1:
        ratios[ONE] = ZERO
    if unit.could_extract_minus_sign():
        unit, ratios = -unit, {kernel: -ratio for kernel, ratio in ratios.items()}
    least = min(ratios.values())
    gaps = [ratio - least for ratio in ratios.values()]
    step = sp.Rational(math.gcd(*(gap.p for gap in gaps)), math.lcm(*(gap.q for gap in gaps)))
    degrees = {int((ratio - least) / step): terms.get(kernel, ZERO) for kernel, ratio in ratios.items()}
    if max(degrees) > 2 or (least < 0 and not positive):
        return None
    return build(sp.Pow, base, step * unit), [degrees.get(k, ZERO) for k in range(max(degrees) + 1)]


def _quadratic(at: Unknown, t: sp.Expr, coefficients: list[sp.Expr], strict: bool) -> Cases:
    c, b, a = coefficients
    opens = at.direction(a, -1 if at.sign(c).is_positive and at.sign(b).is_positive else 1)
    domain = at.domain
    c, b, a = (opens * each for each in coefficients)
    centre = tidy(min(sp.factor_terms(-b / a / 2), distribute(-b / a / 2), key=sp.count_ops), domain)
    product = tidy(c / a, domain)
    discriminant = centre**2 - product
    if not at.sign(discriminant) and (root := root_of_square(product, domain)) is not None:
        rest = min(centre - root, distribute(centre - root), key=sp.count_ops)
        if at.sign(rest).is_nonnegative:
            centre, discriminant = root + rest, rest**2 + 2 * root * rest
    if not at.sign(discriminant) and at.sign(expanded := distribute(discriminant)):
        discriminant = expanded
    shape = relation(t**2 - 2 * centre * t + product, opens, strict, 0)
    step = Step("as a quadratic in {}, this is", shape, (t,))

    def cases() -> Cases:
        radius = knowing_signs(build(sp.Pow, discriminant, sp.S.Half), domain)
        small, large = centre - radius, centre + radius
        if product.has(sp.exp) and at.sign(centre).is_positive:
            # The difference would cancel by more digits than any precision has.
            small = product / large
        outer, inner = relation(t, opens, strict, large), relation(t, -opens, strict, small)
        if is_one_sided:
            return [Case((outer,), known=(relation(large, 1, True, 0),))]
        return [Case((outer, inner))] if opens < 0 else [Case((outer,)), Case((inner,))]

    # Of roots with opposite signs, only the larger is within reach.
    is_one_sided = at.sign(product).is_negative and at.sign(t).is_nonnegative
    return after(step, cases() if is_one_sided else at.provided(relation(discriminant, 1, False, 0), cases, opens > 0))


def lambert(at: Unknown, c: Comparison) -> Cases | None:
    """A y**p + B ln y + C, where y is a function of the unknown that can be undone."""
    if (change := _change_of_variable(at, total(spread(c.slack, at.x, at.domain)))) is None:
        return None
    y_of_x, in_y, y = change
    along = Unknown(y, at.domain.without(at.x).assuming(y > 0))
    terms = spread(in_y, y, along.domain)
    with_log = [kernel for kernel in terms if kernel.has(sp.log)]
    if len(with_log) != 1 or (weight := with_log[0] / sp.log(y)).has(sp.log) or not along.sign(weight).is_positive:
        return None
    terms = {kernel / weight: coefficient for kernel, coefficient in terms.items()}
    others = [kernel for kernel in terms if kernel not in (ONE, sp.log(y))]
    if len(others) != 1 or others[0].as_base_exp()[0] != y or (p := others[0].as_base_exp()[1]).has(y):
        return None
    at.direction(p)  # It must not be 0.
    z = build(sp.Pow, y_of_x, p)
    return _lambert_roots(at, z, terms[others[0]], terms[sp.log(y)] / p, terms.get(ONE, ZERO), c.strict)


def _change_of_variable(at: Unknown, f: sp.Expr) -> tuple[sp.Expr, sp.Expr, sp.Symbol] | None:
    """A positive y as a function of x, f in terms of y, and y."""
    x, y = at.x, sp.Dummy("y")
    nodes = [node for node in f.atoms(sp.log, sp.exp) if at.is_in(node)]
    if len(nodes) != 1:
        return None
    (node,) = nodes
    inner = spread(node.args[0], x, at.domain)
    kernels = [kernel for kernel in inner if kernel != 1]
    if len(kernels) != 1 or (power := kernels[0].as_base_exp())[0] != x or power[1].has(x):
        return None
    slope, offset = inner[kernels[0]], inner.get(ONE, ZERO)
    if (power[1] != 1 and (not at.sign(x).is_positive or not at.sign(power[1]).definite)) or not at.sign(
        slope
    ).definite:
        return None
    is_log = isinstance(node, sp.log)
    x_of_y = build(sp.Pow, ((y if is_log else sp.log(y)) - offset) / slope, 1 / power[1])
    return node.args[0] if is_log else node, substitute(f, {node: sp.log(y) if is_log else y, x: x_of_y}), y


def _logs_apart(expr: sp.Expr) -> list[sp.Expr]:
    """The terms, with any bracket that holds logarithms multiplied out."""
    if expr.is_Add:
        return [part for term in expr.args for part in _logs_apart(term)]
    bracket = next((f for f in sp.Mul.make_args(expr) if f.is_Add and f.has(sp.log)), None)
    return [expr] if bracket is None else [expr / bracket * part for part in _logs_apart(bracket)]


def _lambert_roots(at: Unknown, z: sp.Expr, a: sp.Expr, b: sp.Expr, constant: sp.Expr, strict: bool) -> Cases:
    """Where a z + b ln z + constant >= 0, for z > 0."""
    shift = sp.Add(*(term / b for term in _logs_apart(constant)))
    if not at.sign(a) and at.sign(b).definite and at.sign(1 - shift - sp.log(z)).is_nonnegative:
        return _principal_root(at, z, a / b, shift, at.direction(b), strict)
    rises = at.direction(a, at.written_sign(a) or (-1 if at.sign(b).is_positive else 1))
    alike = at.direction(b, at.written_sign(b) or -rises) == rises
    domain = at.domain
    scale = tidy(b / a if alike else -b / a, domain)
    c = tidy(gather_logs(shift + sp.log(scale), domain), domain)
    u = fresh("z" if sp.Symbol("u") in domain.symbols else "u", domain)
    level = fresh("c" if sp.Symbol("c") not in domain.symbols else "K", domain)
    shape = relation(u + sp.log(u), rises, strict, -level) if alike else relation(u - sp.log(u), rises, strict, level)
    named = [build(sp.Eq, level, c), *[relation(c, 1, False, 1)] * (not alike and at.sign(c - 1).is_nonnegative)]
    step = Naming("with {} and {}, this is", shape, (build(sp.Eq, u, z / scale), Chain(*named)))

    def beyond(side: int, root: sp.Expr, course: str, where: sp.Basic) -> Case:
        words = f"the left side {course} for {{}}, and there equals the right side at {{}}, which gives"
        crossing = build(sp.Eq, u, U(level) if isinstance(root, U) else _principal(level, alike))
        case = at.then(words, relation(z, side, strict, scale * root), where, crossing)
        return replace(case, known=(relation(scale * root, 1, True, 0),))

    def cases() -> Cases:
        outer = beyond(rises, U(c), "increases", relation(u, 1, False, 1))
        inner = beyond(-rises, _principal(c, alike), "decreases", relation(u, -1, False, 1))
        both = Case(outer.parts + inner.parts, (), outer.known + inner.known, outer.steps + inner.steps)
        return [outer, inner] if rises > 0 else [both]

    if alike:
        return after(step, [beyond(rises, _principal(c, alike), "increases", relation(u, 1, True, 0))])
    return after(step, at.provided(relation(c, 1, False, 1), cases, rises > 0))


def _principal(c: sp.Expr, is_rising: bool) -> sp.Expr:
    """The root of u + ln u = -c, or the one below 1 of u - ln u = c."""
    sign = 1 if is_rising else -1
    return sign * sp.LambertW(sign * exponential(-c), evaluate=False)


def _principal_root(at: Unknown, z: sp.Expr, a: sp.Expr, shift: sp.Expr, side: int, strict: bool) -> Cases:
    """Where a z + ln z + shift has the sign `side`, for a of either sign, given that ln z + shift <= 1 throughout."""
    argument = tidy(a * exponential(-shift), at.domain)
    root = sp.exp(-shift - sp.LambertW(argument, evaluate=False), evaluate=False)
    reason = "on the principal branch of Lambert's function, where the domain lies, this is"
    real = relation(argument, 1, False, -sp.exp(-1))
    return at.provided(real, lambda: [at.then(reason, relation(z, side, strict, root))], side < 0)


def square(at: Unknown, c: Comparison) -> Cases | None:
    """A term with a square root of the unknown, squared away."""
    candidates = []
    for term in sp.Add.make_args(c.slack):
        roots = [p for p in sp.Mul.make_args(term) if p.is_Pow and p.exp.is_Rational and p.exp.q == 2]
        if any(map(at.is_in, roots)) and (side := at.sign(term).direction):
            candidates.append((side, side * term, side * (term - c.slack)))
    if not candidates:
        return None
    side, root, other = min(candidates, key=lambda candidate: not at.sign(candidate[2]).is_nonnegative)
    squared = at.then(_SQUARING, relation(root**2, side, c.strict, other**2))
    if at.sign(other).is_nonnegative:
        return [squared]
    positive, negative = by_sign(other, squared.parts, [sp.S(side > 0)], nonzero=False)
    return [replace(positive, steps=positive.steps + squared.steps), negative]


def square_distance(at: Unknown, c: Comparison) -> Cases | None:
    """|u| against a root of the unknown, as in a score interval. Its two branches would cut the window in half."""
    terms = sp.Add.make_args(c.slack)
    distances = [f for term in terms for f in sp.Mul.make_args(term) if isinstance(f, sp.Abs) and at.is_in(f)]
    if len(terms) != 2 or len(distances) != 1 or (cases := square(at, c)) is None or cases[1:]:
        return None
    squared = substitute(cases[0].parts[0], {distances[0] ** 2: distances[0].args[0] ** 2})
    return [at.then(_SQUARING, squared)]


def _denominators(at: Unknown, c: Comparison) -> list[sp.Expr]:
    powers = (factor.as_base_exp() for term in sp.Add.make_args(c.slack) for factor in sp.Mul.make_args(term))
    return [base for base, k in powers if k in (-1, -2) and at.is_in(base)]


def _cleared(at: Unknown, c: Comparison, base: sp.Expr, side: int) -> Case:
    product = sp.Add(*(term * base for term in sp.Add.make_args(c.slack)))
    return at.then("multiplying by {}, this becomes", relation(product, side, c.strict, 0), base)


def clear_denominator(at: Unknown, c: Comparison) -> Cases | None:
    """Multiplies by a denominator that has the unknown in it, and one sign."""
    for base in _denominators(at, c):
        if known := at.sign(base):
            return [_cleared(at, c, base, known.direction or -1)]
    return None


def split_at_pole(at: Unknown, c: Comparison) -> Cases | None:
    """Multiplies by a denominator that has the unknown in it, once for each sign."""
    for base in _denominators(at, c):
        if not at.sign(base):
            sides = [_cleared(at, c, base, side) for side in (1, -1)]
            cases = by_sign(base, sides[0].parts, sides[1].parts)
            return [replace(case, steps=case.steps + side.steps) for case, side in zip(cases, sides, strict=True)]
    return None


def split_product(at: Unknown, c: Comparison) -> Cases | None:
    """A product against 0 has the sign of its factors."""
    factors = [factor for factor in sp.Mul.make_args(c.slack) if at.is_in(factor)]
    if len(factors) < 2:
        return None
    first, rest = factors[0], c.slack / factors[0]
    if side := at.sign(first).definite:
        return [at.then("dividing by {}, this becomes", relation(rest, side, c.strict, 0), first)]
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
