"""Each law proves a tight claim, but not the claim nudged to be false, and its conclusions hold in finite models."""

from unittest import mock

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from symbounds.expr.terms.kinds import Is
from symbounds.kernel.laws.context import Context
from symbounds.prove.laws.counterexamples import failing
from symbounds.reading.reader import read
from symbounds.theory.checking import pose
from symbounds.theory.inputs import conditions_from
from symbounds.theory.laws import deciding

pytestmark = pytest.mark.filterwarnings("ignore::symbounds.SymboundsWarning")
SUM = r"\sum_{i=1}^n"
# Each claim is true with 0 for C, and false with any positive number.
LAWS = {
    "by_algebra": (r"\mathbb E[2X + Y] = 2\mathbb E[X] + (1 + C)\mathbb E[Y]", ""),
    "together": (r"0 \le \Pr[A] \le 1 - C", ""),
    "for_instance": (rf"{SUM} a_i \le (1 - C) n", r"a_i \le 1"),
    "pointwise": (r"\Pr[X \ge t] \le (1 - C)\mathbb E[X]/t", r"X \ge 0"),
    "one_term": (rf"(1 + C) a_1^2 \le {SUM} a_i^2", ""),
    "at_extremum": (rf"(1 + C) \max_{{1 \le i \le n}} a_i^2 \le {SUM} a_i^2", ""),
    "jensen": (r"(1 + C) e^{\mathbb E[X]} \le \mathbb E[e^X]", ""),
    "cauchy_schwarz": (rf"(1 + C) ({SUM} a_i b_i)^2 \le ({SUM} a_i^2)({SUM} b_i^2)", ""),
    "hoelder": (r"(1 + C) \langle u, v \rangle \le \|u\|_1 \|v\|_\infty", ""),
    "triangle": (r"(1 + C) \|u + v\|_1 \le \|u\|_1 + \|v\|_1", ""),
    "reindex": (rf"{SUM} (a_{{i+1}} - a_i) = a_{{n+1}} - (1 + C) a_1", ""),
    "logarithm_of_product": (rf"\ln \prod_{{i=1}}^n a_i = (1 + C) {SUM} \ln a_i", "a_i > 0"),
    "interchange": (rf"{SUM} \sum_{{j=1}}^m a_{{i,j}} = (1 + C) \sum_{{j=1}}^m {SUM} a_{{i,j}}", ""),
    "split_integral": (r"\int_0^2 f(x)\,dx = \int_0^1 f(x)\,dx + (1 + C) \int_1^2 f(x)\,dx", ""),
    "congruence": (r"g(\mathbb E[X]) = (1 + C) g(\mathbb E[Y])", r"\mathbb E[X] = \mathbb E[Y]"),
    "conditioning": (r"\Pr[A \mid B] \Pr[B] = (1 + C) \Pr[A \cap B]", r"\Pr[B] > 0"),
    "independence": (r"\mathbb E[XY] = (1 + C) \mathbb E[X] \mathbb E[Y]", ""),
    "variance_of_sum": (rf"\mathrm{{Var}}[{SUM} X_i] = (1 + C) {SUM} \mathrm{{Var}}[X_i]", ""),
    "hoeffding": (rf"\Pr[{SUM} X_i - \mathbb E[{SUM} X_i] \ge t] \le e^{{-(2 + C) t^2/n}}", r"0 \le X_i \le 1"),
}
INDEPENDENT = {"independence": "X Y", "variance_of_sum": "X", "hoeffding": "X"}


def verdict(name, margin):
    """Without the models that would refute a false claim before any law is tried."""
    claim, assume = LAWS[name]
    said = conditions_from(assume)
    if name in INDEPENDENT:
        said.append(Is.of("independent", *map(sp.Symbol, INDEPENDENT[name].split())))
    with mock.patch.object(deciding, "failing", return_value=None):
        return pose(read(claim.replace("C", f"({margin})")).term, said).decide(60)


@pytest.mark.parametrize("name", LAWS)
def test_a_law_concludes_what_holds_in_every_model(name):
    steps = [step for step in verdict(name, 0).proof.walk() if step.rule.name == name]
    assert steps
    for step in steps:
        assert failing(step.conclusion, Context(step.hypotheses), 20) is None


@pytest.mark.parametrize("name", LAWS)
@settings(max_examples=2)
@given(margin=st.fractions("1/200", "1/2", max_denominator=200))
def test_a_law_proves_no_more_than_is_true(name, margin):
    assert verdict(name, margin).status != "proved"
