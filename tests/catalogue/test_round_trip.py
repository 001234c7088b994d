"""What is printed of an entry or a solution reads back as the same function."""

import random
import warnings

import pytest
import sympy as sp
from catalogue.references import SAWTOOTH, UNSOLVABLE, sampled

import symbounds as sb
from symbounds.expr.terms.operations import evaluated
from symbounds.kernel.evaluation.exact import holds, to_mpf
from symbounds.kernel.evaluation.written_out import standardise
from symbounds.theory.inputs import computable

BOUNDS = [theorem.name for theorem in sb.theorems() if theorem.kind in ("upper", "lower")]


def points(statement):
    rng = random.Random(1)
    integers = {c.args[0] for c in statement.conditions if isinstance(c, sp.Contains)}
    symbols = sorted(statement.free_symbols, key=str)
    for _ in range(3000):
        point = {
            x: sp.S(rng.randint(1, 9)) if x in integers else sp.Rational(rng.randint(1, 99), rng.choice([100, 9000]))
            for x in symbols
        }
        point |= {x: sp.S(rng.randint(500, 90_000)) for x in symbols if x.name in ("n", "w")}
        point |= {x: sp.S(rng.randint(500, 90_000)) for x in symbols if x.name == "N" and "k" not in map(str, symbols)}
        point |= {x: sp.S(rng.randint(1, 60)) for x in symbols if x.name == "d"}
        point |= {x: sp.S(10) ** 60 for x in symbols if x.name == "S"}
        unknown = getattr(statement, "variable", None)
        try:
            if all(holds(c, point) for c in statement.conditions if unknown not in c.free_symbols):
                yield point
        except sb.SymboundsError:
            continue


def assert_same(expr, printed, syntax, point, side):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        read = standardise(evaluated(computable(sb.parse(printed, syntax))))
    read = read.args[side] if side is not None else read
    by_name = {x.name: value for x, value in point.items()}
    expected = to_mpf(expr, point, 12)
    assert abs(to_mpf(read, {x: by_name[x.name] for x in read.free_symbols}, 12) - expected) <= 1e-10 * abs(expected)


@pytest.mark.parametrize("name", sampled(BOUNDS, 0.25))
def test_printing_and_parsing(name):
    theorem = sb.theorem(name)
    assert_same(theorem.bound, sb.latex(theorem.bound), "latex", next(points(theorem)), None)
    assert isinstance(sb.parse(theorem.latex(), "latex"), sp.Rel)
    for x in theorem.relation.free_symbols & set(sp.symbols("n epsilon delta")):
        if (theorem.name, x.name) in {*UNSOLVABLE, (SAWTOOTH, "n")}:
            continue
        solution = theorem.solve(x)
        for printed, syntax in ((solution.latex(), "latex"), (str(solution), "text")):
            assert_same(solution.expr, printed, syntax, next(points(solution)), 1)
