"""Every claim of every declaration, against mpmath."""

import itertools
import math
import pickle
import random

import mpmath
import numpy as np
import pytest
import sympy as sp
from flint import acb, arb, fmpq

from symbounds.expr import functions
from symbounds.expr.domain import Domain, is_real
from symbounds.expr.functions import FUNCTIONS, named
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.functions.values import value_of
from symbounds.expr.rebuild import instance
from symbounds.kernel.algebra.polynomial import derivative
from symbounds.kernel.evaluation.intervals import Interval, enclose
from symbounds.numeric.compile import compile_function

mp = mpmath.MPContext()
mp.dps = 60
TINY = mp.mpf(10) ** -40


def binomial_terms(n, k, p, q):
    n, k = int(mp.floor(n)), int(mp.floor(k))
    return mp.fsum(mp.binomial(n, i) * p**i * q ** (n - i) for i in range(min(n, k) + 1))


# Any other function has its SymPy name in mpmath.
REFERENCES = {
    "Held": lambda x: x,
    "Abs": abs,
    "Max": max,
    "Min": min,
    "ceiling": mp.ceil,
    "LambertW": mp.lambertw,
    "U": lambda c: -mp.lambertw(-mp.exp(-c), -1).real,
    "erfcinv": lambda y: mp.erfinv(1 - y),
    "NormalCdf": mp.ncdf,
    "NormalQuantile": lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1),
    "BinomialSum": lambda n, h: binomial_terms(n, h, 1, 1),
    "BinomialTail": lambda n, k, p: binomial_terms(n, k, p, 1 - p),
    "BetaCdf": lambda a, b, x: mp.betainc(a, b, 0, x, regularized=True),
    "ZetaMoment": lambda k, s: (-1) ** k * mp.zeta(s, 1, int(k)),
    "kl": lambda q, p: q * mp.log(q / p) + (1 - q) * mp.log((1 - q) / (1 - p)),
}
KNOWN = [function for function in FUNCTIONS.values() if function.ball]


def each(wanted=lambda function: True):
    return pytest.mark.parametrize("function", [*filter(wanted, KNOWN)], ids=lambda function: function.head.__name__)


def real(x):
    x = sp.S(x)
    return mp.mpf(x.p) / x.q if x.is_Rational else mp.inf * sp.sign(x) if x.is_infinite else mp.mpf(sp.N(x, 60)._mpf_)


def reference(function, *args):
    name = function.head.__name__
    return (REFERENCES.get(name) or getattr(mp, name))(*args)


def formula_at(formula, *args):
    """A formula's value by the references alone."""
    symbols = sp.symbols(f"x:{len(args)}")
    names = {name: value for name in dir(mp) if callable(value := getattr(mp, name))} | {"pi": mp.pi, "e": mp.e}

    def value(node):
        if node.is_Symbol:
            return args[symbols.index(node)]
        if not node.args:
            return real(node)
        if node.is_Piecewise:
            return next(value(v) for v, c in node.args if c.subs(dict(zip(symbols, map(sp.Float, args), strict=True))))
        operation = {sp.Add: lambda *xs: mp.fsum(xs), sp.Mul: lambda *xs: mp.fprod(xs), sp.Pow: mp.power}.get(node.func)
        name = node.func.__name__
        return (operation or REFERENCES.get(name) or names[name])(*map(value, node.args))

    result = formula(*symbols)
    return [value(sp.S(part)) for part in result] if isinstance(result, tuple) else value(result)


def inside(span, rng):
    lo, hi = float(span.lo), float(span.hi)
    if math.isfinite(hi - lo):
        x = lo + (hi - lo) * rng.uniform(0.01, 0.99)
    else:
        step = math.exp(rng.uniform(-3, 2))
        x = lo + step if lo > -math.inf else hi - step if hi < math.inf else rng.choice((-1, 1)) * step
    return sp.Rational(round(x * 2**20), 2**20)


def points(function, count=12):
    """Points of the domain whose coordinates are floats. Some have whole ones."""
    rng, found = random.Random(function.name), []
    arguments = function.arguments * (2 if function.variadic else 1)
    while len(found) < count:
        point = [inside(argument.span, rng) for argument in arguments]
        point = [sp.floor(x) if len(point) > 1 and rng.random() < 0.3 else x for x in point]
        if all(condition.doit() for condition in instance(function.interior, *point)):
            found.append(point)
    return found


def exact(point):
    return [fmpq(x.p, x.q) for x in point]


def near(a, b, tolerance=TINY):
    return abs(a - b) <= tolerance * abs(b) + TINY**1.2


def as_mpf(x):
    return mp.inf * (1 if x > 0 else -1) if not x.is_finite() else mp.ldexp(*map(int, x.mid().man_exp()))


def holds(span, x):
    margins = [(side * (x - real(end)), strict) for end, side, strict in span.limits]
    return all(margin > 0 if strict else margin >= 0 for margin, strict in margins)


@each()
def test_values(function):
    for point in points(function):
        expected = reference(function, *map(real, point))
        with precision(220):
            value = arb(value_of(function, exact(point)))
            assert near(as_mpf(value), expected)
            assert value.rad() < 1e-40 * (1 + abs(value))
        assert holds(function.values, expected)
        assert not function.whole or expected == int(expected)
        assert not function.rounds or 0 <= function.rounds * (expected - real(point[0])) < 1
        if function.sign:
            assert mp.sign(formula_at(function.sign, *map(real, point))) == mp.sign(expected)
        if function.definition:
            assert near(formula_at(function.definition, *map(real, point)), expected, TINY**0.5)
        if function.tail_bound:
            bound, *margins = formula_at(function.tail_bound, *map(real, point))
            assert min(margins) < 0 or 0 <= expected <= bound
        for lo, hi in function.between(*point) if point[-1] >= 0 else ():
            assert real(lo) <= expected <= real(hi)


@each()
def test_there_is_no_value_outside_the_domain(function):
    (point,) = points(function, 1)
    with precision(64):
        for i, argument in enumerate(function.arguments):
            for end, side, is_open in argument.span.limits:
                args = exact(point)
                args[i] = arb(float(end)) - side / 1000
                assert value_of(function, args) is None
                args[i] = arb(float(end), 1e-3)
                assert value_of(function, args).is_nan()
                if end.is_Rational:
                    args[i] = exact([end])[0]
                    assert (value_of(function, args) is None) == is_open


@each()
def test_trends_and_derivatives(function):
    for point, other in itertools.pairwise(points(function, 6)):
        symbols, at = sp.symbols(f"x:{len(point)}"), list(map(real, point))
        for i, x in enumerate(symbols):

            def along(t, i=i, at=at):
                return reference(function, *at[:i], t, *at[i + 1 :])

            if trend := function.argument(i).trend:
                assert trend * (along(real(other[i])) - along(at[i])) * (real(other[i]) - at[i]) >= -TINY
            if function.argument(i).smooth:
                slope = formula_at(lambda *_, x=x, symbols=symbols: derivative(function.head(*symbols), x), *at)
                assert near(slope, (along(at[i] + TINY**0.5) - along(at[i] - TINY**0.5)) / (2 * TINY**0.5), 1e-20)


@each(lambda function: function.branches)
def test_branches(function):
    rng = random.Random(1)
    for branch in function.branches:
        xs = sorted(real(inside(branch.span, rng)) for _ in range(8))
        ys = [reference(function, x) for x in xs]
        assert all(branch.trend * (b - a) > 0 for a, b in itertools.pairwise(ys))
        for x, y in zip(xs, ys, strict=True):
            assert holds(branch.values, y)
            assert branch.inverse is None or near(formula_at(branch.inverse, y), x, 1e-20)
        # The values at the two ends of the span are the two ends of the values.
        ends = zip((branch.span.lo, branch.span.hi), (branch.values.lo, branch.values.hi)[:: branch.trend], strict=True)
        for side, (end, value) in zip((1, -1), ends, strict=True):
            y = reference(function, -side * mp.mpf(10) ** 12 if end.is_infinite else real(end) + side * TINY)
            assert y * sp.sign(value) > 8 if value.is_infinite else abs(y - real(value)) < 1e-5


@each(lambda function: function.near)
def test_forms_near_the_ends(function):
    for end, form in function.near.items():
        span = function.arguments[0].span
        steps = [sp.sign(end) * k for k in (4, 6, 9)] if sp.S(end).is_infinite else []
        steps = steps or [end + (1 if end == span.lo else -1) * sp.Rational(1, 10**k) for k in (3, 10, 25)]
        for x in map(real, steps):
            main, error = formula_at(form, x)
            assert abs(reference(function, x) - main) <= 2 * abs(error) + TINY


@each()
def test_intervals_hold_every_value(function):
    found = points(function)
    for one, other in itertools.pairwise(found):
        symbols = sp.symbols(f"x:{len(one)}")
        with precision(64):
            box = {x: Interval.of(*exact(sorted(ends))) for x, *ends in zip(symbols, one, other, strict=True)}
            image = enclose(function.head(*symbols, evaluate=False), box, where_defined=True)
        for point in found:
            if all(min(a, b) <= x <= max(a, b) for x, a, b in zip(point, one, other, strict=True)):
                assert as_mpf(image.lo) - TINY <= reference(function, *map(real, point)) <= as_mpf(image.hi) + TINY


@each()
def test_plain_sympy(function):
    # SymPy's own code for these two does not reach negative arguments.
    is_count = function.head in (sp.factorial, sp.binomial)
    found = [point for point in points(function) if not is_count or min(point) >= 0][:4]
    symbols = sp.symbols(f"x:{len(found[0])}")
    node = function.head(*symbols)
    expected = [float(reference(function, *map(real, point))) for point in found]
    columns = np.array(found, dtype=float).T
    assert sp.lambdify(symbols, node)(*columns) == pytest.approx(expected, rel=1e-9)
    assert sp.lambdify(symbols, node)(*columns[:, 0]) == pytest.approx(expected[0], rel=1e-9)
    assert float(sp.N(node.subs(dict(zip(symbols, found[0], strict=True))))) == pytest.approx(expected[0], rel=1e-12)
    assert "x_{0}" in sp.latex(node**2)
    assert pickle.loads(pickle.dumps(node)) == node


@each(lambda function: function.array or function.definition)
def test_arrays(function):
    found = points(function)
    symbols = sp.symbols(f"x:{len(found[0])}")
    compiled = compile_function(function.head(*symbols, evaluate=False), Domain().assuming(*map(is_real, symbols)))
    expected = [float(reference(function, *map(real, point))) for point in found]
    columns = dict(zip(symbols, np.array(found, dtype=float).T, strict=True))
    assert compiled(columns) == pytest.approx(expected, rel=1e-11, abs=0)
    first = {x: float(column[0]) for x, column in columns.items()}
    assert compiled(first) == pytest.approx(expected[0], rel=1e-11, abs=0)


def test_no_two_functions_share_a_spelling():
    for function in FUNCTIONS.values():
        for word in filter(None, (*function.names, function.letter)):
            assert named(word, len(function.arguments)) is function


@pytest.mark.parametrize(
    ("a", "b", "x"), [(0.5, 0.5, 0.999), (2000.5, 3000.25, 0.41), (100_000.5, 0.5, 0.99999), (30.5, 2.5, 1e-9)]
)
def test_the_incomplete_beta_function_far_from_small_arguments(a, b, x):
    from scipy.special import betainc

    assert functions.BetaCdf._imp_(a, b, x) == pytest.approx(betainc(a, b, x), rel=1e-10)


@pytest.mark.parametrize("function", [f for f in FUNCTIONS.values() if f.analytic], ids=lambda f: f.name)
def test_continuation(function):
    for (x,) in points(function, 4):
        value = getattr(acb(float(x), 0.125), function.analytic)()
        name = function.head.__name__
        expected = getattr(mp, {"LambertW": "lambertw"}.get(name, name))(mp.mpc(float(x), 0.125))
        assert complex(value) == pytest.approx(complex(expected))
