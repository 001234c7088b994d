"""Arguments that broadcast to a long table, whose rows and columns a loop computes once each."""

import math
import tracemalloc

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numeric_cases import SUFFICIENT, c, compiled, delta, epsilon, n, u, x

from symbounds.expr.errors import DomainError
from symbounds.numeric.native import loop
from symbounds.numeric.native.functions import NAMES
from symbounds.numeric.native.lanes import WIDTH
from symbounds.numeric.native.tables import as_table

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.skipif(not loop.llvm(), reason="needs llvmlite")]

MIXED = loop.Loop(lambda a, b, z: [NAMES["where"](a > 4.0, b * 3.0 + z, a * a - b), NAMES["expect"](a, 0.0) * 2.0])


@pytest.fixture
def calls(monkeypatch):
    """For each call of a loop, the shape of its output and how many elements it served."""
    seen, fill = [], loop.Loop.fill

    def recording(self, outputs, args):
        seen.append((outputs[0].shape, fill(self, outputs, args)))
        return seen[-1][1]

    monkeypatch.setattr(loop.Loop, "fill", recording)
    return seen


@settings(max_examples=30)
@given(st.integers(1, 5), st.integers(WIDTH, 4 * WIDTH), st.permutations(range(4)), st.sampled_from([int, float]))
def test_a_loop_broadcasts_as_numpy_does_and_writes_nothing_beside_its_table(rows, width, order, kind):
    shapes, rng = [(), (rows, 1), (1, width), (rows, width)], np.random.default_rng(width)
    a, b, z = (rng.integers(0, 9, shapes[i]).astype(kind) for i in order[:3])
    first, second = np.full((2, rows + 2, width), -7)
    assert MIXED.fill([first[1:-1], second[1:-1]], [a, b, z]) == rows * width
    assert (first[1:-1] == np.where(a > 4, b * 3 + z, a * a - b)).all()
    assert (second[1:-1] == 2 * a).all()
    assert (first[[0, -1]] == -7).all()
    assert (second[[0, -1]] == -7).all()


@pytest.mark.parametrize(("shape", "good"), [((), 0), ((1, 40), 0), ((3, 1), 80), ((3, 40), 120 - WIDTH)])
def test_a_loop_stops_before_the_first_value_that_it_declines(shape, good):
    a = np.ones(shape)
    a.flat[-1] = -1
    assert MIXED.fill(list(np.empty((2, 3, 40))), [a, 1.0, 1.0]) == good


@given(st.lists(st.sampled_from([1, 2, 5, 17]), min_size=2, max_size=4), st.data())
def test_a_table_holds_what_broadcasting_gives(shape, data):
    owns = [[data.draw(st.sampled_from([1, length])) for length in shape[first:]] for first in (0, 0, 1, len(shape))]
    arrays = [np.arange(math.prod(own)).reshape(own) for own in owns]
    table = as_table(arrays, tuple(shape))
    assert (table is None) == (math.prod(shape[1:]) < WIDTH)
    for array, part in zip(arrays, table.parts, strict=True) if table else ():
        due = np.broadcast_to(array, shape).reshape(-1, table.width)
        assert (np.broadcast_to(part, due.shape) == due).all()


@pytest.mark.parametrize(
    "shapes",
    [
        [(600, 1), (500,), ()],
        [(500,), (1,), (600, 1)],
        [(600, 500), (600, 1), (1, 500)],
        [(70, 1, 1), (61, 1), (67,)],
        [(3, 1, 1), (400, 1), (400,)],
        [(3, 1), (100_001,), (3, 1)],
    ],
    ids=str,
)
def test_a_grid_takes_one_call_of_a_loop(shapes, calls):
    rng = np.random.default_rng(0)
    sizes, deltas = rng.integers(1, 10**6, shapes[0]), rng.uniform(0.01, 0.4, shapes[1])
    xs = rng.uniform(1, 9, shapes[2])
    function = compiled(sp.Piecewise((sp.sqrt(sp.log(2 / delta) / n), x < 5), (x * sp.log(n + 1), True)))
    due = np.where(xs < 5, np.sqrt(np.log(2 / deltas) / sizes), xs * np.log(sizes + 1))
    np.testing.assert_allclose(function(n=sizes, delta=deltas, x=xs), due, rtol=1e-14)
    assert [done for _, done in calls] == [due.size]


def test_a_grid_goes_on_after_its_ties(calls):
    thousandths = np.random.default_rng(0).integers(1, 100, 701) * 10 + 3
    hundredths = np.full((600, 1), 7)
    thousandths[5], hundredths[[50, 93, 400]] = 170, 289
    found = compiled(c / epsilon**2, rounding=SUFFICIENT)(c=hundredths / 100, epsilon=thousandths / 1000)
    assert found[50, 5] == 100
    assert (found == -(-hundredths * 10_000 // thousandths**2)).all()
    assert sum(done for shape, done in calls if len(shape) == 2) > found.size / 2


@pytest.mark.parametrize(
    ("name", "at", "value", "first"),
    [("delta", 333, 1.0, "0, 333"), ("n", (411, 0), 2.5, "411, 0"), ("x", (599, 499), 11.0, "599, 499")],
)
def test_offenders_in_a_column_a_row_or_a_cell(name, at, value, first):
    function = compiled(x * sp.log(1 / delta) / n, x < n)
    columns = {"delta": np.full(500, 0.25), "n": np.full((600, 1), 10.0), "x": np.full((600, 500), 3.0)}
    columns[name][at] = value
    with pytest.raises(DomainError, match=rf"index \(?{first}\)"):
        function(columns)
    due = np.where(columns[name] == value, np.nan, np.full((600, 500), 0.3 * math.log(4)))
    np.testing.assert_allclose(function(columns, invalid="nan"), due, rtol=1e-14)


@pytest.mark.parametrize("shapes", [[(2, 1), (10**6,)], [(10**6, 1), (2,)], [(20, 1, 2000), (50, 1)]], ids=str)
def test_a_grid_of_any_shape_takes_little_memory(shapes):
    function, xs, us = compiled(sp.log(x + 1) / u), np.full(shapes[0], 3.0), np.full(shapes[1], 2.0)
    function(x=xs, u=us)
    tracemalloc.start()
    found = function(x=xs, u=us)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.25 * found.nbytes
    np.testing.assert_allclose(found, math.log(2), rtol=1e-15)
