"""The inside of binders, events and applications: how it is read, substituted into and printed."""

import pickle

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from symbounds.expr.errors import ParseError
from symbounds.expr.rebuild import substitute
from symbounds.expr.terms import nodes as t
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.lowering import lower
from symbounds.expr.terms.quantities import opened, symbols_within
from symbounds.reading.reader import read
from symbounds.theory.settings import at
from symbounds.typeset.printing import to_latex, to_text

a, b, c, i, j, n, p, s, u, w, x, A, B, D, G, X, Y = sp.symbols("a b c i j n p s u w x A B D G X Y")
FROM_1_TO_N = t.Between(1, n, integer=True)
POSITIVE = t.Between(0, sp.oo, True)


def structure(text, syntax=None):
    return lower(opened(read(text, syntax).term)).value


EXPLICIT = [
    (r"\inf_{0<x<1/c} (ax + 1/x)", t.Infimum(x, t.Between(0, 1 / c, True, True), a * x + 1 / x)),
    (r"\sup_{p\in(0,1]} p(1-p)", t.Supremum(p, t.Between(0, 1, True), p * (1 - p))),
    (r"\min_{x>0} a/x + x", t.Minimum(x, POSITIVE, a / x + x)),
    (r"\max_{x \in \mathbb R} (x - x^2)", t.Maximum(x, t.Between(-sp.oo, sp.oo), x - x**2)),
    (r"\min_{i \in \mathbb N} (i + n/i)", t.Minimum(i, t.Between(1, sp.oo, integer=True), i + n / i)),
    (r"\int_a^b x + 1\,\mathrm{d}x", t.Integral(x, t.Between(a, b), x + 1)),
    (r"\int_1^n \frac{dx}{x}", t.Integral(x, t.Between(1, n), 1 / x)),
    (r"\int_0^\infty du\, e^{-u}", t.Integral(u, t.Between(0, sp.oo), sp.exp(-u))),
    (r"\int_0^1 x\,dx/(1+x)", t.Integral(x, t.Between(0, 1), x / (1 + x))),
    (r"\int_0^1\int_0^u xu\,dx\,du", t.Integral(u, t.Between(0, 1), t.Integral(x, t.Between(0, u), x * u))),
    (r"\int_0^1 x\,dx \cdot n", n * t.Integral(x, t.Between(0, 1), x)),
    (r"\sup_{x>0} x \sup_{x>0} 2x", t.Supremum(x, POSITIVE, x) * t.Supremum(x, POSITIVE, 2 * x)),
    (r"\prod_{i=1}^n (1 + 1/i)", t.Product(i, FROM_1_TO_N, 1 + 1 / i)),
    (r"\inf_{a>0} a + \int_a^1 du/u", t.Infimum(a, POSITIVE, a + t.Integral(u, t.Between(a, 1), 1 / u))),
    (r"\sup_{x>0} x + \sup_{x>0} 2x", t.Supremum(x, POSITIVE, x) + t.Supremum(x, POSITIVE, 2 * x)),
]
X_I = t.Indexed(X, i)
OTHERS = [
    (r"\sum_{i=1}^n X_{i+1}", t.Total(i, FROM_1_TO_N, t.Indexed(X, i + 1))),
    (r"\sum_{x \in G} c\,g(x)", t.Total(x, t.Member(x, G), c * at("g", x))),
    (r"\max_{1 \le i \le n} X_i", t.Maximum(i, FROM_1_TO_N, X_I)),
    (r"\sup_{\|w\| \le 1} w^\top x", t.Supremum(w, t.Norm(w) <= 1, t.Inner(w, x))),
    (r"\mathbb E(X - a)^2", t.Expectation((X - a) ** 2)),
    (r"\mathbb E[X]^2", t.Expectation(X) ** 2),
    (r"\mathbb E_{x \sim D}[g(x) \mid Y]", t.Expectation(at("g", x), [t.Drawn(x, D)], [Y])),
    (r"\operatorname{Var}(X + Y)", t.Variance(X + Y)),
    (r"\Pr[X > s, Y \notin A]", t.Probability((s < X).reversed & ~t.Member(Y, A))),
    (r"\Pr(A \cup B^c)", t.Probability(t.Occurs(A) | ~t.Occurs(B))),
    (r"\Pr[\exists i \in [n] : X_i > s]", t.Probability(t.Exists(i, FROM_1_TO_N, sp.Gt(X_I, s, evaluate=False)))),
    (r"\mathbf 1\{x > 0\}", t.Indicator(x > 0)),
    (r"\|a - b\|_1^2", t.Norm(a - b, sp.S.One) ** 2),
    (r"c\,(a - b)^\top x + \langle a, b\rangle", c * t.Inner(a - b, x) + t.Inner(a, b)),
]


@pytest.mark.parametrize(("text", "term"), EXPLICIT + OTHERS, ids=lambda x: x if isinstance(x, str) else "")
def test_a_term_keeps_its_structure(text, term):
    assert structure(text) == term == structure(to_latex(term), "latex")
    assert pickle.loads(pickle.dumps(read(text).term)) == read(text).term


@pytest.mark.parametrize(("text", "term"), EXPLICIT, ids=lambda x: x if isinstance(x, str) else "")
def test_plain_text_reads_back(text, term):
    assert structure(to_text(read(text).expr), "text") == term


@pytest.mark.parametrize(
    "text", [r"\int_0^n g\,d\mu", r"\lim_{j \to \infty} j^n", r"\mathbb E[X_1 \vee \dots \vee X_n]"]
)
def test_what_cannot_be_parsed_keeps_its_symbols(text):
    assert structure(text).has(t.Opaque)
    assert n in symbols_within(read(text).expr)


def test_the_limits_of_one_sum_nest():
    assert structure("Sum(X_i, (j, 1, n), (i, 1, n))") == t.Total(i, FROM_1_TO_N, sp.Sum(X_I, (j, 1, n)))


@pytest.mark.parametrize("body", ["x^{(i)}", "A^i(s)", "a_{ijkl}", r"R^{\mathrm{UCB}_i}", "x^{(i+1)} - x^{(i)}"])
def test_a_letter_moves_with_an_index_wherever_that_stands(body):
    total = structure(rf"\sum_{{i=1}}^n ({body})")
    assert isinstance(total, t.Total) and not total.body.has(sp.Pow)
    assert all(i in part.free_symbols for part in sp.Add.make_args(total.body))


@pytest.mark.parametrize(
    ("text", "kind", "doubt"),
    [
        (r"G^2(1+\ln T)", sp.Mul, "not as a function's value"),
        (r"g^2(a - b)", sp.Mul, "not as a function's value"),
        (r"f^2(a - b)", sp.Pow, "not as a product"),
        (r"\sigma^2(X)", sp.Pow, ""),
        (r"R_T^{\mathrm{UCB}_1}(I)", t.Applied, "not as a power"),
        (r"n^{\mathrm{rank}(A)}", sp.Pow, ""),
        (r"A^j(T)", t.Applied, "not as a power"),
        (r"Q^\pi(s, a)", t.Applied, "not as a power"),
        (r"\pi^j(S)", t.Applied, "not as a power"),
        (r"\operatorname{logit}^{-1} p", t.Opaque, ""),
        (r"(f + g)(x)", sp.Mul, "not as a function's value"),
        (r"a^{(n+1)}", sp.Pow, "not with an index"),
        (r"P_M(z)", t.Applied, ""),
        (r"P(x, y)", t.Applied, ""),
        (r"P(A)", t.Probability, ""),
        (r"P_M(z > 0)", t.Probability, ""),
        (r"\mathbf 1_{x > 0}(a - b)", sp.Mul, ""),
        (r"x^2_1!", sp.factorial, ""),
        (r"(a < b \wedge c < s)", sp.And, ""),
    ],
)
def test_what_a_script_or_a_bracket_after_a_letter_means(text, kind, doubt):
    said = " ".join(read(text, "latex").warnings)
    assert isinstance(structure(text, "latex"), kind)
    assert doubt in said and bool(doubt) == bool(said)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (r"\mathbf w^T \mathbf x", r"\mathbf w^\top \mathbf x"),
        (r"\prod_{i=1}^n a_i \prod_{i=1}^n b_i", r"(\prod_{i=1}^n a_i)(\prod_{i=1}^n b_i)"),
        (r"\prod_{i=1}^n a_i / \sum_j b_j", r"\frac{\prod_{i=1}^n a_i}{\sum_j b_j}"),
        (r"\prod_{i=1}^n a_i \sum_j b_{ij}", r"\prod_{i=1}^n (a_i \cdot \sum_j b_{ij})"),
        (r"\max_i a_i \ln \max_i b_i", r"\max_i (a_i \ln(\max_i b_i))"),
        (r"\operatorname{Var} X / n", r"\operatorname{Var}(X) / n"),
        (r"\operatorname{Var} X \operatorname{Var} Y", r"\operatorname{Var}(X) \operatorname{Var}(Y)"),
        (r"\max_{i=1,\dots,n} X_i", r"\max_{1 \le i \le n} X_i"),
    ],
)
def test_where_an_operator_ends(text, meant):
    assert structure(text) == structure(meant)


@pytest.mark.parametrize(
    "text",
    [
        r"\frac{dL}{dw_i}",
        r"\frac{d \ln p}{d\hat\theta}",
        r"\sum_{i \text{ even}, i=0}^n i",
        r"\sum_{|i|=1}^n i",
        r"\sum_{i=1,3}^n i",
        r"\sum_{d | n, d \ge 1} d",
    ],
)
def test_what_only_looks_like_a_formula(text):
    assert structure(text).has(t.Opaque) and not structure(text).has(sp.Sum)


def test_a_bound_variable_is_not_captured():
    integral = structure(r"\int_0^x ax\,dx")
    assert to_text(substitute(integral, {a: x, x: b})) == "Integral(t*x, (t, 0, b))"
    mean = structure(r"\mathbb E_{x \sim D}[ax]")
    assert substitute(mean, {x: b}) == mean
    assert substitute(mean, {a: x}).free_symbols == {x, D}
    assert substitute(structure(r"n_i \cdot n"), {n: b}) == t.Indexed(n, i) * b


# Each with its value, or None where it is not real.

STEPS = {
    "sqrt({0})": lambda v: sp.sqrt(v) if v >= 0 else None,
    "({0})^2": lambda v: v**2,
    "1/({0})": lambda v: 1 / v if v else None,
    "exp(log({0}))": lambda v: v if v > 0 else None,
    "({0}) - 1": lambda v: v - 1,
    "-({0})": lambda v: -v,
    "({0})/({0})": lambda v: sp.S.One if v else None,
    "0*({0}) + x": None,
}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(sorted(STEPS)), min_size=1, max_size=4), st.integers(-2, 4))
def test_a_term_is_defined_just_where_each_operation_is(steps, at_x):
    text, value = "x", sp.Integer(at_x)
    for step in steps:
        text = step.format(text)
        value = None if value is None else STEPS[step](value) if STEPS[step] else sp.Integer(at_x)
    try:
        term = read(text).term
    except ParseError:
        assert value is None
        return
    for needs in (defined(term), lower(term).needs):
        assert all(is_true(need, at_x) for need in needs) == (value is not None)
    assert value is None or sp.simplify(lower(term).value.subs(x, at_x) - value) == 0


def is_true(need, at_x):
    sides = [side.subs(x, at_x) for side in need.args]
    return all(side.is_real for side in sides) and bool(need.func(*sides))
