"""What is printed reads back as the same function, with no warning, wherever the original is real."""

import random

import mpmath
import pytest
import sympy as sp
from printed_formulas import TYPICAL

from symbounds.expr.domain import Domain, is_real
from symbounds.expr.functions import BinomialSum, BinomialTail, Growth, Held, U, kl
from symbounds.expr.orders import KINDS, Asymptotic
from symbounds.expr.root import ImplicitRoot
from symbounds.kernel.evaluation.written_out import standardise
from symbounds.reading.reader import CONVENTIONS, read, read_conditions
from symbounds.theory.roles import default_domain
from symbounds.typeset.printing import latex_lines, to_latex, to_text

NAMES = ["x", "y", "n", "h", "epsilon", "delta", "R_hat", "f", "Phi", "K", "L", "C_n", "d_VC", "units", "x_prime"]
x, y, n, h = sp.symbols("x y n h")


class NotReal(Exception):
    pass


def require(condition):
    if not condition:
        raise NotReal


def power(base, exponent):
    require(abs(exponent) < 10**4 and (base > 0 or exponent == int(exponent) or base == 0 < exponent))
    require(base != 0 or exponent >= 0)
    return base**exponent


def defined_from(least, function, strictly=False):
    return lambda value: require(value > least or (value == least and not strictly)) or function(value)


def choices(total, most, p=None):
    weights = (1 if p is None else p**i * (1 - p) ** (total - i) for i in range(int(most) + 1))
    return sum(mpmath.binomial(total, i) * weight for i, weight in enumerate(weights))


MEANINGS = {
    sp.Add: lambda *terms: mpmath.fsum(terms),
    sp.Mul: lambda *factors: mpmath.fprod(factors),
    sp.Pow: power,
    sp.exp: lambda value: power(mpmath.e, value),
    sp.log: defined_from(0, mpmath.log, strictly=True),
    sp.Abs: abs,
    sp.Max: max,
    sp.Min: min,
    sp.floor: lambda value: mpmath.floor(value + mpmath.mpf(10) ** -40),
    sp.ceiling: lambda value: mpmath.ceil(value - mpmath.mpf(10) ** -40),
    sp.factorial: defined_from(0, lambda value: require(value < 100) or mpmath.factorial(value)),
    sp.binomial: lambda a, b: require(100 > a >= b >= 0) or mpmath.binomial(a, b),
    sp.atan: mpmath.atan,
    sp.tanh: mpmath.tanh,
    Held: lambda value: value,
    Growth: lambda value: value**2 + 1,
    BinomialSum: choices,
    BinomialTail: choices,
    kl: lambda q, p: (
        require(0 < q < 1 and 0 < p < 1) or q * mpmath.log(q / p) + (1 - q) * mpmath.log((1 - q) / (1 - p))
    ),
    U: defined_from(1, lambda c: require(c < 10**4) or -mpmath.lambertw(-mpmath.exp(-c), -1).real, strictly=True),
}


def value_of(expr, point):
    if expr.is_Symbol:
        return point[expr.name]
    if expr.is_Rational:
        return mpmath.mpf(expr.p) / expr.q
    if expr in (sp.E, sp.pi):
        return +mpmath.e if expr is sp.E else +mpmath.pi
    if isinstance(expr, sp.Sum):
        ((index, first, last),) = expr.limits
        steps = range(int(value_of(first, point)), int(value_of(last, point)) + 1)
        return mpmath.fsum(value_of(expr.function, point | {index.name: mpmath.mpf(i)}) for i in steps)
    require(expr.func in MEANINGS)
    return MEANINGS[expr.func](*(value_of(argument, point) for argument in expr.args))


def random_expression(draw, symbols, depth):
    if depth == 0 or draw.random() < 0.08:
        number = sp.Rational(draw.choice([1, 2, 3, 4, 8, 10, -1, -2]), draw.choice([1, 1, 1, 2, 3, 100]))
        return draw.choice([*symbols, *symbols, number, number, sp.E])

    def part():
        return random_expression(draw, symbols, depth - draw.choice([1, 1, min(2, depth)]))

    def logs():
        factor = part()
        return sp.Add(*(draw.choice([1, 1, -1, -2, sp.S.Half]) * factor * sp.log(part()) for _ in range(3)))

    makers = [
        *[lambda: part() + part(), lambda: part() - part(), lambda: part() * part(), lambda: part() / part()] * 3,
        *[lambda: sp.sqrt(part()), lambda: sp.log(part()), lambda: -part() * part()] * 2,
        lambda: sp.sqrt(part()) * sp.sqrt(2) / sp.sqrt(part()) / 2,
        lambda: part() ** sp.Rational(draw.choice([2, 3, -2, 1, -1]), draw.choice([1, 1, 2, 3])),
        lambda: (2 * part()) ** (draw.choice([1, -1, sp.S.Half]) * draw.choice(symbols)),
        lambda: sp.exp(-part()),
        lambda: sp.log(part()) / sp.log(2),
        lambda: logs(),
        lambda: U(draw.choice([logs, part])()),
        lambda: draw.choice([sp.Abs, sp.floor, sp.ceiling, sp.atan, sp.tanh, sp.factorial])(
            draw.choice(symbols) * part()
        ),
        lambda: draw.choice([sp.Max, sp.Min])(draw.choice(symbols) + 1, part(), evaluate=False),
        lambda: sp.Sum(part() * sp.Symbol("i"), (sp.Symbol("i"), 1, 3)),
    ]
    return draw.choice(makers)()


def real_points(draw, expr, signs=(1, 1, 1, -1)):
    """Points at which `expr` is real, with its values. Some coordinates are negative, and some whole."""
    found = []
    for _ in range(25):
        sizes = {s.name: draw.choice([draw.uniform(0.05, 0.9), draw.uniform(1, 9), 2, 3]) for s in expr.free_symbols}
        point = {name: mpmath.mpf(size) * draw.choice(signs) for name, size in sorted(sizes.items())}
        try:
            found.append((point, value_of(expr, point)))
        except NotReal:
            continue
    return found[:4]


def assert_reads_back(expr, points):
    broken = " ".join(latex_lines(expr, width=6))
    for printed, syntax in ((to_text(expr), "text"), (to_latex(expr), "latex"), (broken, "latex")):
        reading = read(printed, syntax, conventions=CONVENTIONS)
        assert not reading.warnings, printed
        for point, value in points:
            assert mpmath.almosteq(value_of(reading.expr, point), value, 1e-25, 1e-25), (expr, printed, point)


def check_random_expression(seed, depth=3):
    draw = random.Random(seed)
    symbols = sorted(sp.symbols(draw.sample(NAMES, 3)), key=str)
    try:
        expr = random_expression(draw, symbols, depth)
    except (ValueError, TypeError):  # SymPy refuses to compare or round a complex number.
        return False
    with mpmath.workdps(80):
        points = real_points(draw, expr)
        if points:
            assert_reads_back(expr, points)
    return bool(points)


def test_random_expressions_read_back():
    assert sum(map(check_random_expression, range(90))) > 50


@pytest.mark.parametrize(
    "formula",
    [
        sp.E * sp.Symbol("x_prime") ** 2,
        sp.exp(x / 2) / sp.sqrt(2 * h * (x + y + 1) * (n + sp.log(x * y * h + 1) + sp.log(n * y + 2))),
    ],
    ids=["a constant before a bracket", "a factor after a broken fraction"],
)
def test_neighbours_stay_apart(formula):
    with mpmath.workdps(80):
        assert_reads_back(formula, real_points(random.Random(0), formula, signs=(1,)))


@pytest.mark.parametrize("formula", TYPICAL, ids=range(len(TYPICAL)))
def test_typical_bounds_read_back(formula):
    with mpmath.workdps(80):
        ordinary = {"epsilon": "0.1", "delta": "0.05", "R": "0.3", "R_hat": "0.2", "p": "0.4", "n": "50", "h": "4"}
        point = {symbol.name: mpmath.mpf(ordinary.get(symbol.name, 3)) for symbol in formula.free_symbols}
        assert_reads_back(formula, [(point, value_of(formula, point))])


@pytest.mark.parametrize(
    "statement",
    [
        *(relation(x, y / 2) for relation in (sp.Lt, sp.Le, sp.Gt, sp.Ge, sp.Eq, sp.Ne)),
        *(Asymptotic(n, h * sp.log(h), kind) for kind in KINDS),
        sp.Implies(sp.And(x > y, h > 1), sp.Or(x * y > 1, x + y < 3)),
        sp.Piecewise((2**n, sp.And(h >= n, n > 1)), (n**h, True)),
        ImplicitRoot(BinomialTail(n, h, x) - y, x, 0, 1, -1),
        ImplicitRoot(n * y - sp.log(n), n, 1, sp.oo),
        sp.Integer(2) ** 10000 + 1,
        sp.Rational(3, 10**400),
        1 - sp.Rational(1, 10**400),
        sp.Integer(7) ** 6000 + sp.Integer(3) ** 100,
    ],
    ids=lambda statement: type(statement).__name__,
)
def test_statements_and_large_numbers_read_back(statement):
    for printed, syntax in ((to_text(statement), "text"), (to_latex(statement), "latex")):
        found = standardise(read(printed, syntax).expr)
        assert to_text(found) == to_text(statement)
        assert found.func == statement.func


def test_a_domain_reads_back():
    domain = default_domain(sp.symbols("n delta epsilon"), [n >= h, is_real(x)])
    for printed, syntax in ((to_text(domain), "text"), (to_latex(domain), "latex")):
        assert Domain(roles=domain.roles).assuming(*read_conditions(printed, syntax)) == domain


@pytest.mark.parametrize("latex", [r"\sum_{i,j} b_{i,j}", r"c(\max_i b_i)^2", r"c\prod_k x_{k+1}", r"\inf_x f(x)"])
def test_an_index_without_a_range_is_read_back(latex):
    text = to_text(read(latex).expr)
    assert to_text(read(text).expr) == text
