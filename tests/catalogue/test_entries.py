"""What every entry can do, against formulas that are typed a second time."""

import copy
import pickle
import random
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from catalogue.references import BOUNDS, SAWTOOTH, UNSOLVABLE, at_most, kl, point, real, reference, sampled

import symbounds as sb
from symbounds.catalogue.index import entries
from symbounds.expr.functions import BinomialSum

pytestmark = pytest.mark.filterwarnings("ignore:the result is vacuous")

NAMES = [entry.name for entry in entries()]
FACTS = ["error-variance", *(entry.name for entry in entries("background.FORMULAS"))]
SOLVABLE = [name for name in BOUNDS if name not in FACTS]


@pytest.fixture(autouse=True)
def precision():
    with mp.workdps(40):
        yield


def values_for(formula, name):
    return {x: value for x, value in point(name).items() if sp.Symbol(x) in formula.free_symbols}


def test_every_formula_has_a_reference():
    assert {t.name for t in sb.theorems() if t.kind != "cited"} == {*BOUNDS, "realizable-optimal"}
    assert {t.name for t in sb.theorems() if t.kind == "fact"} == set(FACTS)


@pytest.mark.parametrize("name", NAMES)
def test_an_entry_prints_and_survives_pickling(name):
    theorem = sb.theorem(name)
    assert theorem.title and str(theorem.source) and str(theorem)
    latex = theorem.latex()
    assert latex.count("{") == latex.count("}") > 0 or "{" not in latex
    assert "@" not in latex + str(theorem)
    assert all(sb.latex(c.printed) for c in theorem.corrections if c.printed is not None)
    assert all(step.reason and (step.formula is None or sb.latex(step.formula)) for step in theorem.steps)
    again = pickle.loads(pickle.dumps(theorem))
    assert again == theorem == copy.deepcopy(theorem) and hash(again) == hash(theorem) and str(again) == str(theorem)


@pytest.mark.parametrize("name", BOUNDS)
def test_a_bound_has_the_value_of_its_reference(name):
    theorem = sb.theorem(name)
    values, expected = values_for(theorem.bound, name), reference(name, point(name))
    assert mp.almosteq(theorem.value(values, digits=30), expected, 1e-25, 0)
    arrays = {x: np.full(2, float(value)) for x, value in values.items()}
    assert theorem.lambdify(log=True)(arrays) == pytest.approx(float(mp.log(expected)), rel=1e-10, abs=1e-12)


# Serfling's n is limited by the population, and the orders of the others take cases or many seconds.
NO_ORDER = ("hoeffding-serfling", "hoeffding-bentkus", SAWTOOTH)
WITH_ORDER = [name for name in BOUNDS if "n" in BOUNDS[name].__code__.co_varnames and name not in NO_ORDER]


@pytest.mark.parametrize("name", sampled(WITH_ORDER, 0.25))
def test_the_order_in_n_keeps_pace_with_the_reference(name):
    others = {x: sp.Rational(value) for x, value in point(name).items() if x != "n"}
    rate = sb.theorem(name).order("n -> oo").expr.rewrite(sp.log).subs(others)
    with mp.workdps(300):
        near, far = (
            reference(name, point(name) | {"n": n}) / sp.lambdify("n", rate, "mpmath")(mp.mpf(n))
            for n in (10**50, 10**250)
        )
    assert 0.6 < near / far < 1.6


def unknowns(name):
    """The sample size, the accuracy and the target; in a bound without the first two, every symbol."""
    relation = sb.theorem(name).relation
    symbols = {x.name for x in relation.free_symbols}
    return sorted(symbols & {"n", "epsilon", "w", str(relation.rhs)} if symbols & {"n", "epsilon"} else symbols)


@pytest.mark.parametrize("name", sampled(SOLVABLE, 0.25))
def test_a_solution_is_where_the_reference_meets_its_target(name):
    theorem = sb.theorem(name)
    tied = (c for c in theorem.conditions if c.free_symbols & theorem.relation.free_symbols)
    target, values = str(theorem.relation.rhs), values_for(sp.Tuple(theorem.relation, *tied), name)
    slack = Fraction(mp.nstr(reference(name, point(name)) * 1.01, 8))
    usual = slack if Fraction(1, 10**12) < slack < Fraction(1, 2) else point(name)["delta"]
    values[target] = {"n": int(slack) + 1, "h": int(slack) + 1, "delta": usual}.get(target, slack)

    def is_met(at):
        return reference(name, at) <= real(at[target])

    for x in unknowns(name):
        if (name, x) == ("bartlett-maiorov-meir", "l"):  # There its side condition limits l first.
            continue
        if (name, x) in UNSOLVABLE:
            continue
        solution, given = theorem.solve(x), {y: value for y, value in values.items() if y != x}
        found, inwards = solution.value(given), 1 if solution.relation.rel_op[0] == ">" else -1
        step = inwards * abs(found) * mp.mpf("1e-10")
        inside, outside = (found, found - inwards) if isinstance(found, int) else (found + step, found - step)
        assert is_met(given | {x: inside}) and not is_met(given | {x: outside}), x
        if x in ("n", "epsilon") and max(given.values(), default=0) < 1e300:
            assert solution.lambdify()({y: float(value) for y, value in given.items()}) == pytest.approx(float(found))


def is_true(claim, at):
    """A condition or a claim by SymPy's and mpmath's own arithmetic."""
    if isinstance(claim, sp.And | sp.Implies):
        return bool(claim.func(*(is_true(part, at) for part in claim.args)))
    if isinstance(claim, sp.Contains):
        return bool(claim.args[0].subs(at) in claim.args[1])
    gap = (claim.lhs - claim.rhs).replace(BinomialSum, lambda n, h: sp.Sum(sp.binomial(n, _J), (_J, 0, h)))
    gap = gap.subs(at).replace(sp.Sum, added_up).evalf(30)
    return bool(claim.func(0 if abs(gap) < 1e-20 else gap, 0))


_J = sp.Dummy("j")


def added_up(term, limits):
    i, first, last = limits
    if last.is_finite:
        return sum(term.subs(i, j) for j in range(first, last + 1))
    return sp.Float(mp.nsum(sp.lambdify(i, term, "mpmath"), [int(first), mp.inf]), 35)


@pytest.mark.parametrize("name", FACTS)
def test_a_fact_holds_on_samples(name):
    theorem, generator, checked = sb.theorem(name), random.Random(name), 0
    counts = {c.args[0] for c in theorem.conditions if isinstance(c, sp.Contains) and c.args[1] == sp.S.Integers}
    hundredths = (-400, -100, -50, 0, 10, 50, 60, 75, 100, 125, 190, 300, 401, 900, 1607, 7000)
    reals = [sp.Rational(x, 100) for x in hundredths]
    series = theorem.relation.has(sp.oo)
    for _ in range(300):
        at = {
            x: sp.Integer(generator.randrange(12)) if x in counts else generator.choice(reals[:12] if series else reals)
            for x in sorted(theorem.free_symbols, key=str)
        }
        if all(is_true(condition, at) for condition in theorem.conditions):
            assert is_true(theorem.relation, at), at
            if (checked := checked + 1) == (5 if series else 15):
                break
    assert checked >= 5


@pytest.mark.parametrize("name", ["sine-classifiers", "log-tangent"])
def test_a_statement_that_bounds_nothing_cannot_be_solved(name):
    with pytest.raises(sb.SymboundsError, match="nothing to solve"):
        sb.theorem(name).solve("x")


@pytest.mark.parametrize("use", [sb.Theorem.value, sb.Theorem.subs, lambda t, **given: t.lambdify()(**given)])
def test_an_entry_is_guarded_by_its_own_conditions(use):
    with pytest.raises(sb.SymboundsError, match=r"n >= d \+ 1 fails"):
        use(sb.theorem("eq-4.11"), n=1, d=2, units=1)


def test_an_unspecified_constant_blocks_numbers_and_not_orders():
    theorem, given = sb.theorem("realizable-optimal"), {"h": 3, "epsilon": 0.1, "delta": 0.1}
    size = theorem.solve("n")
    for use in (lambda: theorem.value(given), lambda: size.value(given, K=1), theorem.lambdify, size.lambdify):
        with pytest.raises(sb.SymboundsError, match="unspecified constant K"):
            use()
    h, epsilon, delta = sp.symbols("h epsilon delta")
    rate = size.order("h -> oo, epsilon -> 0, delta -> 0").expr
    assert sp.simplify(sp.expand_log(rate - (h - sp.log(delta)) / epsilon, force=True)) == 0
    assert size.subs(K=2).value(given) == mp.ceil(20 * (3 + mp.log(10)))


def test_the_two_forms_of_pac_bayes_kl_state_their_own_events():
    risk, deviation = (sb.theorem(name).latex() for name in ("pac-bayes-kl", "pac-bayes-kl-deviation"))
    assert risk != deviation and risk.count("varepsilon") == deviation.count("varepsilon") == 2


def test_published_figures():
    assert sb.theorem("binomial-tail").solve("n").value(k=0, epsilon=0.05, delta=0.05) == 59
    assert sb.theorem("scenario").solve("n").value(d=10, epsilon=0.1, delta=1e-5) == 285
    risk = sb.theorem("pac-bayes-kl").solve("epsilon").value(n=10_000, KL=20, R_hat=0.05, delta=0.05)
    assert risk == pytest.approx(0.06810865, abs=1e-8)
    catoni = sb.theorem("pac-bayes-catoni").value({"lambda": 0.234}, n=1000, KL=0, R_hat=0.2, delta=0.01)
    assert catoni == pytest.approx(0.240159, abs=1e-6)
    dimension = sb.theorem("threshold-network-vc").solve("h")
    assert [dimension.value(w=4 * units + 1, k=units + 1) for units in range(2, 7)] == [57, 92, 131, 173, 217]


@pytest.mark.parametrize(
    ("name", "given", "tail"),
    [
        ("binomial-tail", {"k": 300}, lambda n, x: at_most(n, 300, x)),
        ("scenario", {"d": 50}, lambda n, x: at_most(n, 49, x)),
        ("chernoff-kl", {"R": "1/8"}, lambda n, x: mp.exp(-n * kl(0.125 - x, mp.mpf(0.125)))),
        ("chernoff-kl-risk", {"R_hat": 0}, lambda n, x: (1 - x) ** n),
        ("pac-bayes-kl", {"R_hat": "1/8", "KL": 9}, lambda n, x: 2 * n**0.5 * mp.exp(9 - n * kl(mp.mpf(0.125), x))),
        (
            "sample-compression",
            {"k": 50},
            lambda n, x: at_most(n, 50, mp.mpf(0.5)) * mp.mpf(2) ** n * (1 - x) ** (n - 50),
        ),
    ],
)
def test_a_billion_examples_deep_in_the_tail(name, given, tail):
    solution = sb.theorem(name).solve("epsilon")
    found = solution.value(given, n=10**9, delta="1e-300", digits=25)
    assert mp.almosteq(tail(10**9, found), mp.mpf("1e-300"), 1e-12, 0)
    assert solution.lambdify()(given, n=10**9, delta=1e-300) == pytest.approx(float(found), rel=1e-10)


def test_a_network_bound_plugs_into_a_vc_theorem():
    erm, given = sb.theorem("vc-erm"), {"n": 10**6, "k": 6, "epsilon": 0.1, "delta": 0.05}
    weights = sb.with_growth(erm, sb.theorem("threshold-network-growth")).solve("w").value(given)
    assert weights == max(w for w in range(1, 99) if 4 * (mp.e * 12e6 / w) ** w * mp.exp(-1e4 / 32) <= 0.05)
