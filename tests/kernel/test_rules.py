"""Every rule is sound, as far as exact evaluation at many points can tell; and nothing else makes a proved fact."""

import dataclasses
import importlib
import itertools
import math
import pickle
import random
from contextlib import suppress
from pathlib import Path

import mpmath
import pytest
import sympy as sp
from hypothesis import example, given, settings
from hypothesis import strategies as st
from kernel.rule_cases import FORWARD, REDUCTIONS
from kernel.test_law_rules import LAWS
from kernel.test_probability import CASES as GUARANTEES
from scipy.optimize import minimize_scalar

import symbounds as sb
from symbounds.expr.domain import Domain
from symbounds.expr.errors import Undefined
from symbounds.expr.orders import Asymptotic
from symbounds.expr.terms.nodes import Binder, Extremum, as_total
from symbounds.kernel.evaluation.exact import holds
from symbounds.kernel.proof import RULES, TRUSTED, Fact, Proved, Stuck, rule
from symbounds.kernel.rules import logic
from symbounds.prove.outcome import Outcome
from symbounds.prove.witness import Hunt

SOURCES = sorted(Path(sb.__file__).parent.rglob("*.py"))
VALUES = [sp.Rational(p, q) for q in (1, 2, 5) for p in (-7, -3, -2, -1, 0, 1, 2, 3, 4, 9, 60, 900)]
x = sp.Symbol("x")


def each(table):
    return [pytest.param(name, case, id=f"{name}{k}") for name in table for k, case in enumerate(table[name])]


def test_every_rule_has_cases():
    for path in SOURCES:
        module = ".".join(path.relative_to(Path(sb.__file__).parents[1]).with_suffix("").parts)
        if module.startswith(TRUSTED) and path.stem != "__init__":
            importlib.import_module(module)
    assert set(RULES) == {*REDUCTIONS, *FORWARD, *GUARANTEES, *LAWS}


def is_false(goal):
    hunt = Hunt(goal.relation, goal.domain)
    return hunt.nearby() is not None or hunt.far_and_narrow(3, 0) is not None


@pytest.mark.parametrize(("name", "case"), each(REDUCTIONS))
@settings(max_examples=2)
@given(margin=st.fractions("1/200", 2, max_denominator=200).map(sp.Rational))
def test_a_false_goal_leaves_a_false_subgoal(name, case, margin):
    tight, *hints = case
    RULES[name](tight, *hints)
    # Some rules need the goal to keep its factors.
    goal = tight.about(tight.expr.subs(x, x - margin) if name == "factorwise" else tight.expr - margin)
    assert is_false(goal)
    with suppress(Stuck):
        assert any(map(is_false, RULES[name](goal, *hints).subgoals))


def computed(node, point):
    """A sum, an integral or an extremum by mpmath and SciPy."""
    binder = as_total(node) if isinstance(node, sp.Sum) else node
    f = sp.lambdify(binder.variable, binder.body.subs(point), "mpmath")
    lo, hi = (float(end.subs(point)) for end in binder.range.args[:2])
    if isinstance(binder, Extremum):
        ends = (lo, hi) if hi < math.inf else (-30, 30)
        g = f if hi < math.inf else lambda s: f(lo + math.exp(s))
        least = minimize_scalar(lambda s: binder.sense * float(g(s)), bounds=ends, options={"xatol": 1e-12}).fun
        return binder.sense * least
    if binder is node:
        return mpmath.quad(f, [lo, *(k / 4 for k in range(-12, 13) if lo < k / 4 < hi), hi])
    return mpmath.fsum(f(mpmath.mpf(k)) for k in range(int(lo), int(min(hi, lo + 300)) + 1))


def roughly(statement, point):
    """Enclosures cannot confirm a tie, so there the benefit of the doubt goes to the statement."""
    if isinstance(statement, sp.Contains):
        return True
    if not statement.is_Relational:
        return statement.func(*(sp.S(bool(truth(part, point))) for part in statement.args))
    values = {node: sp.Float(computed(node, point)) for node in statement.atoms(Binder, sp.Sum)}
    left, right = (float(side.xreplace(values).subs(point)) for side in statement.args)
    return math.isclose(left, right, rel_tol=1e-6, abs_tol=1e-6) or bool(statement.func(left, right))


def truth(statement, point):
    """None where it is undefined."""
    if isinstance(statement, sp.Equivalent):
        return len({bool(truth(side, point)) for side in statement.args}) == 1
    if statement.has(Binder, sp.Sum):
        return roughly(statement, point)
    try:
        if isinstance(statement, sp.Contains):
            holds(sp.Gt(statement.args[0] ** 2 + 1, 0, evaluate=False), point)
        return holds(statement, point)
    except Undefined:
        return None


def points_of(proof):
    """Points that meet the hypotheses."""
    symbols = sorted(sp.Tuple(proof.conclusion, *proof.hypotheses).free_symbols, key=str)
    pinned = {h.lhs: h.rhs for h in proof.hypotheses if isinstance(h, sp.Eq) and h.lhs.is_Symbol and h.rhs.is_Rational}
    values = [v for v in VALUES if v < 10] if proof.conclusion.has(Binder, sp.Sum) else VALUES
    options = [
        [v for v in values if all(holds(c, {y: v}) for c in proof.domain.range(y).conditions(y))] for y in symbols
    ]
    rng = random.Random(0)
    points = (dict(zip(symbols, map(rng.choice, options), strict=True)) | pinned for _ in range(100 * all(options)))
    return itertools.islice((p for p in points if all(truth(h, p) for h in proof.hypotheses)), 25)


def checked_points(proof):
    if isinstance(proof.conclusion, Asymptotic):
        ((y, _),) = (term.args for term in proof.terms)
        near, far = (abs(proof.conclusion.lhs / proof.conclusion.rhs).subs(y, sp.Float(10) ** k) for k in (100, 1000))
        assert far <= 2 * near
        return 1
    points = list(points_of(proof))
    assert [point for point in points if not truth(proof.conclusion, point)] == [], proof
    return len(points)


@pytest.mark.parametrize(("name", "case"), each(FORWARD))
def test_a_conclusion_holds_wherever_its_hypotheses_do(name, case):
    counts = []

    @settings(max_examples=4)
    @example(sp.S.One, sp.Integer(2))
    @example(sp.Integer(2), sp.S.Zero)
    @example(sp.S.NegativeOne, sp.S.One)
    @given(*[st.fractions(-3, 3, max_denominator=4).map(sp.Rational)] * 2)
    def apply(a, b):
        with suppress(Stuck):
            counts.extend(checked_points(step) for step in case(a, b).walk() if step.rule.name == name)

    apply()
    assert any(counts)


def test_nothing_outside_the_kernel_makes_a_proved_fact():
    fact = logic.assume(x > 0, Domain())
    with pytest.raises(TypeError, match="only a rule"):
        Proved(x > 0, Domain(), seal=object(), rule=logic.assume)
    with pytest.raises((TypeError, ValueError), match="seal"):
        dataclasses.replace(fact, domain=Domain())
    with pytest.raises(dataclasses.FrozenInstanceError):
        fact.domain = Domain()
    with pytest.raises(TypeError, match="not a new rule"):
        rule(lambda: Fact(x > 0, Domain()))
    assert [path.name for path in SOURCES if "_SEAL" in path.read_text(encoding="utf-8")] == ["proof.py"]


def test_proved_needs_a_proof_that_cites_nothing():
    with pytest.raises(TypeError, match="kernel"):
        Outcome("proved")
    with pytest.raises(TypeError, match="kernel"):
        Outcome.of(logic.cite("a book", x > 0, Domain()))
    with pytest.raises(TypeError, match="kernel"):
        dataclasses.replace(sb.check("x >= 1", "x > 0"), status="proved")


@pytest.mark.parametrize("limit", [None, "x -> oo"])
def test_a_verdict_keeps_its_proof_and_hypotheses_through_pickle(limit):
    verdict = sb.check("log(x) = O(x)" if limit else "log(x) >= 1", "x >= 3", limit)
    proof = pickle.loads(pickle.dumps(verdict)).proof
    assert proof.hypotheses == (x >= 3,) and proof.rule is verdict.proof.rule
