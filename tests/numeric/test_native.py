"""The loops of machine code that long arrays take: against mpmath, and against NumPy for the odd values."""

import itertools
import math
import multiprocessing
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from numeric_cases import (
    CASES,
    SUFFICIENT,
    assert_close,
    c,
    compiled,
    decimal,
    delta,
    entropy,
    epsilon,
    n,
    refuse,
    u,
    x,
)

from symbounds.expr.errors import DomainError
from symbounds.numeric import sweep
from symbounds.numeric.floats import CALL
from symbounds.numeric.kernels import runtime
from symbounds.numeric.kernels.elementary import excess, scalar_excess
from symbounds.numeric.native import loop
from symbounds.numeric.native.functions import NAMES
from symbounds.numeric.native.lanes import WIDTH

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.skipif(not loop.llvm(), reason="needs llvmlite")]

LONG = sweep.NATIVE_FROM + 5
LOOPS = {name: loop.Loop(lambda *args, f=f: [f(*args)]) for name, f in NAMES.items()}
LOOPS["excess"] = loop.Loop(lambda s: [NAMES["excess"](s, 0.0)])
ODD = [
    0.0,
    1.0,
    -1.0,
    0.5,
    -2.5,
    3.0,
    5e-324,
    1e-200,
    1e200,
    -1e308,
    1.7e308,
    709.5,
    -745.0,
    math.inf,
    -math.inf,
    math.nan,
]
HOEFFDING = sp.log(2 / delta) / (2 * epsilon**2)


@pytest.fixture
def served(monkeypatch):
    """For each call of a loop, the share of its elements that it served."""
    shares, fill = [], loop.Loop.fill

    def counting(self, outputs, args):
        done = fill(self, outputs, args)
        shares.append(done / outputs[0].size)
        return done

    monkeypatch.setattr(loop.Loop, "fill", counting)
    return shares


def through(name, *columns):
    """None if the loop declines."""
    out = np.empty(len(columns[0]))
    return out if LOOPS[name].fill([out], columns) == out.size else None


def awkward(name, rng):
    """Points all over the range, next to the zero, and where the reduction of the argument changes its step."""
    tiny = rng.choice([-1, 1], 16) * 10 ** rng.uniform(-17, -0.1, 16)
    if name in ("exp", "expm1"):
        return [*tiny, *rng.uniform(-700, 700, 16), *(rng.integers(-3, 3, 16) + 0.5) * math.log(2) + tiny / 9]
    seams = 2 ** (rng.integers(-2, 2, 16) + 0.5) * (1 + tiny / 9)
    if name == "log":
        return [*(1 + tiny), *10 ** rng.uniform(-307, 308, 16), *seams]
    return [*tiny, *10 ** rng.uniform(-300, 300, 16), *(seams - 1), *(abs(tiny) ** 0.9 - 1)]


@pytest.mark.parametrize("name", ["log", "log1p", "exp", "expm1"])
@given(seed=st.integers(0, 10**6))
def test_an_elementary_function_errs_no_more_than_the_error_bound_assumes(name, seed):
    points = np.array(awkward(name, np.random.default_rng(seed)))
    with mp.workdps(40):
        for point, found in zip(points, through(name, points), strict=True):
            due = getattr(mp, name)(mp.mpf(point))
            assert abs(found - due) <= CALL * abs(due), point


@pytest.mark.parametrize("lo, hi", [(2, 4), (4, 12), (12, 1e8), (1e8, 1e290)])
@given(seed=st.integers(0, 10**6))
def test_the_lower_branch_errs_no_more_than_the_error_bound_assumes(lo, hi, seed):
    points = lo * (hi / lo) ** np.random.default_rng(seed).random(WIDTH)
    with np.errstate(all="ignore"):
        found = through("excess", points), excess(points, 0.0, lo, hi), [scalar_excess(s, 0.0) for s in points]
    with mp.workdps(40):
        for s, *values in zip(points, *found, strict=True):
            due = -mp.lambertw(-mp.exp(-1 - mp.mpf(s)), -1) - 1 if s < 1e8 else s + mp.log1p(s + mp.log1p(s))
            assert all(abs(value - due) <= 8 * CALL * due for value in values), s


@pytest.mark.parametrize("s", [1.9, -1.0, math.inf, math.nan])
def test_a_loop_leaves_the_branch_point_and_odd_values_to_numpy(s):
    assert through("excess", np.full(WIDTH, s)) is None


@given(st.integers(0, 10**6))
def test_relative_entropy_near_and_far(seed):
    rng = np.random.default_rng(seed)
    q = rng.integers(1, 2**20, 32) / 2**21
    p = np.append(q[:16] + rng.integers(1, 2**10, 16) / 2**41, 2.0 ** -rng.integers(1, 50, 16))
    found = through("deviance", q, p, p - q) + through("deviance", 1 - q, 1 - p, q - p)
    with mp.workdps(60):
        due = [float(entropy(mp.mpf(a), mp.mpf(b))) for a, b in zip(q, p, strict=True)]
    np.testing.assert_allclose(found, due, rtol=1e-14)


@pytest.mark.parametrize("name", sorted(NAMES.keys() - {"inf", "nan", "abs", "expect", "excess"}))
def test_on_odd_values_a_loop_agrees_with_numpy_or_declines(name):
    peer = runtime.load(f"evaluate = {name}", scalar=False)
    count = 3 if name in ("where", "deviance") else 2 if name.startswith("watched") else getattr(peer, "nin", 1)
    answered = 0
    for point in itertools.product(ODD, repeat=min(count, 2)):
        point += (point[-1] - point[0],) * (count - len(point))
        columns = [np.full(WIDTH, value) for value in point]
        if (found := through(name, *columns)) is not None:
            answered += 1
            with np.errstate(all="ignore"):
                np.testing.assert_allclose(found, peer(*columns), rtol=2e-15, atol=1e-323, err_msg=str(point))
    assert answered >= 3


@pytest.mark.parametrize("size", [WIDTH, WIDTH + 1, 3 * WIDTH - 1])
def test_a_loop_writes_its_outputs_and_nothing_beside_them(size):
    room = np.full(size + 2 * WIDTH, -7)
    assert LOOPS["add"].fill([room[WIDTH:-WIDTH]], [np.arange(size), 2.0]) == size
    assert room.tolist() == [-7] * WIDTH + list(range(2, size + 2)) + [-7] * WIDTH


def test_a_loop_declines_what_it_cannot_address():
    ones, out = np.ones(2 * WIDTH), np.empty(2 * WIDTH)
    assert not LOOPS["add"].fill([out[:3]], [ones[:3], 1.0])
    assert not LOOPS["add"].fill([out], [ones[1:], 1.0])
    assert not LOOPS["add"].fill([out[::2]], [ones[::2], 1.0])
    assert not LOOPS["add"].fill([out.astype(object)], [ones, 1.0])


@pytest.mark.parametrize("name", CASES)
def test_shapes_of_formula(name, monkeypatch):
    monkeypatch.setattr(sweep, "NATIVE_FROM", WIDTH)
    case = CASES[name]
    columns = case.sample(WIDTH + 3, seed=5)
    found = compiled(case.expr, exact=refuse, log=case.log)(columns)
    with mp.workdps(100):
        for i in (0, 7, WIDTH + 2):
            arguments = [mp.mpf(int(v[i])) if v.dtype.kind == "i" else decimal(v[i]) for v in columns.values()]
            assert_close(found[i], (lambda *a: mp.log(case.reference(*a))) if case.log else case.reference, arguments)


@pytest.mark.parametrize("name", ["vc size", "vapnik size", "hoeffding", "root of delta", "kl", "log vc tail"])
def test_long_arrays_go_through_loops(name, served):
    case = CASES[name]
    function, columns = compiled(case.expr, exact=refuse, log=case.log), case.sample(LONG)
    some = function({key: values[::997] for key, values in columns.items()})
    assert not served
    np.testing.assert_allclose(function(columns)[::997], some, rtol=1e-11)
    assert served.count(1) > len(served) / 3


def test_counts_are_the_exact_ceilings_ties_included(served):
    thousandths = np.random.default_rng(0).integers(1, 1000, LONG) | 1
    thousandths[thousandths % 5 == 0] = 999
    thousandths[[100_000, -1]] = 100, 50
    found = compiled(c / epsilon**2, rounding=SUFFICIENT)(c=0.07, epsilon=thousandths / 1000)
    assert found.dtype == np.int64
    assert (found == -(-70_000 // thousandths**2)).all()
    assert max(served) > 0.5


@pytest.mark.parametrize("position", [1, 40_001, LONG - 2])
@pytest.mark.parametrize(
    ("name", "value"), [("delta", 1.0), ("delta", 0.0), ("delta", math.nan), ("x", math.inf), ("n", 2.5), ("x", 11.0)]
)
def test_one_offender_among_many(name, value, position):
    function = compiled(x * sp.log(1 / delta) / n, x < n)
    columns = {"delta": np.full(LONG, 0.25), "x": np.full(LONG, 3.0), "n": np.full(LONG, 10.0)}
    columns[name][position] = value
    with pytest.raises(DomainError, match=rf"index {position}\)"):
        function(columns)
    assert np.flatnonzero(np.isnan(function(columns, invalid="nan"))).tolist() == [position]


def test_late_values_that_need_more_than_floats():
    xs, us = np.full(LONG, 1e-150), np.full(LONG, 1e-100)
    xs[[50_001, 150_001, 250_001]], us[[150_001, 250_001]] = (5e-324, 1e-200, 1e200), (1e-300, 1e300)
    assert compiled(x / u)(x=xs, u=us)[50_001] == pytest.approx(5e-224, rel=1e-12, abs=0)
    assert compiled(x**2 / u)(x=xs, u=us)[[150_001, 250_001]] == pytest.approx([1e-100, 1e100], rel=1e-12, abs=0)


def test_a_late_logarithm_near_zero():
    xs = np.full(LONG, 50.0)
    xs[[0, 70_001]] = 9.0, 7.000000000007
    with mp.workdps(40):
        assert_close(compiled(sp.log(x / u))(x=xs, u=7)[70_001], lambda x: mp.log(x / 7), [decimal(xs[70_001])])
    assert through("expect", xs, 7.0) is not None
    assert through("expect", xs, 8.0) is None


@pytest.mark.parametrize("large", [2**51, 2**53 + 1, 2**63 - 1])
def test_large_integers_do_not_wrap(large):
    sizes = np.full(LONG, 7)
    sizes[70_001] = large
    found = compiled(3 * n / 2, rounding=SUFFICIENT)(n=sizes)
    assert int(found[70_001]) == pytest.approx(1.5 * large, rel=1e-14)
    assert 2 * int(found[70_001]) >= 3 * large
    assert found[0] == found[-1] == 11


def test_any_layout_of_an_array():
    function, sizes = compiled(sp.sqrt(n) / u), np.arange(1, 2**18 + 1)
    unaligned = np.frombuffer(b"." + sizes.tobytes(), sizes.dtype, offset=1)
    square = sizes.reshape(512, -1)
    for array in (sizes[::-1], sizes.astype(">f8"), sizes.astype(np.uint32), unaligned, square, square.T):
        np.testing.assert_allclose(function(n=array, u=4), np.sqrt(array.astype(float)) / 4, rtol=1e-15)
    np.testing.assert_allclose(function(n=square[:, :1], u=square[0]), np.sqrt(square[:, :1]) / square[0], rtol=1e-15)


def test_without_a_compiler(monkeypatch, served):
    monkeypatch.setattr(loop, "llvm", lambda: None)
    found = compiled(x / 7 + Fraction(1, 977))(x=np.full(LONG, 14.0))
    np.testing.assert_allclose(found, 2 + 1 / 977, rtol=1e-15)
    assert set(served) == {0}


@pytest.mark.slow
def test_threads_and_processes():
    function = compiled(HOEFFDING, rounding=SUFFICIENT)
    tables = [{"epsilon": np.full(LONG, 0.1), "delta": 0.05}] * 2
    for pool in ThreadPoolExecutor(2), ProcessPoolExecutor(1, multiprocessing.get_context("spawn")):
        with pool:
            assert all((found == 185).all() for found in pool.map(function, tables))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_fork_waits_for_a_thread_that_compiles():
    started, traced = threading.Event(), []

    def slow(a):
        started.set()
        time.sleep(0.1)
        traced.append(a)
        return [a + 1.0]

    def child():
        assert traced
        assert loop.Loop(lambda a: [a * 3.0]).fill([np.empty(WIDTH)], [1.0]) == WIDTH

    threading.Thread(target=loop.Loop(slow).fill, args=([np.empty(WIDTH)], [1.0])).start()
    started.wait()
    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0
