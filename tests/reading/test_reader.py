"""Statements, symbols, conditions, refusals and limits of the reader."""

import contextlib
import math
import pickle
import re

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from symbounds.expr.domain import Domain, is_integer, is_real
from symbounds.expr.errors import LimitError, ParseError, SymboundsError, SymboundsWarning
from symbounds.expr.functions import Growth, U, kl
from symbounds.expr.orders import Asymptotic, Informal
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.symbols import Spelled
from symbounds.expr.terms.nodes import Probability
from symbounds.expr.terms.operations import evaluated
from symbounds.expr.terms.quantities import hidden_values
from symbounds.reading.reader import read, read_conditions, read_limit, read_name
from symbounds.typeset.printing import to_latex, to_text

a, b, c, f, g, h, k, n, p, x, y, delta, epsilon = sp.symbols("a b c f g h k n p x y delta epsilon")


def names(text):
    return sorted(symbol.name for symbol in read(text).expr.free_symbols)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x <= y", x <= y),
        ("y ≥ x", y >= x),
        ("x == y", sp.Eq(x, y)),
        ("x != y", sp.Ne(x, y)),
        (r"x \not= y", sp.Ne(x, y)),
        ("x = x", sp.Eq(x, x, evaluate=False)),
        ("2 < 1", sp.Lt(2, 1, evaluate=False)),
        ("a < b <= c", (a < b) & (b <= c)),
        ("a < b and x > 0", (a < b) & (x > 0)),
        (r"a < b \\ x > 0", (a < b) & (x > 0)),
        (r"a < b, \quad y^2 < x + 1", (a < b) & (y**2 < x + 1)),
        ("(a < b or x > 0) and y > 1", ((a < b) | (x > 0)) & (y > 1)),
        ("x > 1 => x > 0", sp.Implies(x > 1, x > 0)),
        ("x > 1 implies x > 1", sp.Implies(x > 1, x > 1, evaluate=False)),
        (r"x>0 \wedge y>0 \quad\Rightarrow\quad xy>0", sp.Implies((x > 0) & (y > 0), x * y > 0)),
        ("f = O(n^2)", Asymptotic(f, n**2, "O")),
        ("f = o(1)", Asymptotic(f, sp.S.One, "o")),
        ("f = omega(n)", Asymptotic(f, n, "omega")),
        (r"f \in \mathcal{O}(n)", Asymptotic(f, n, "O")),
        (r"f \ge \Omega\left(n\right)", Asymptotic(f, n, "Omega")),
        (r"f \asymp g", Asymptotic(f, g, "Theta")),
        (r"f \gtrsim g", Asymptotic(f, g, "Omega")),
        ("f ~ g", Asymptotic(f, g, "~")),
        *[(f"f = {soft}(n)", Asymptotic(f, n, "O~")) for soft in ("O~", "Otilde", "Õ", r"\tilde{\mathcal O}")],
        ("f = n + O(1/n)", Asymptotic(f - n, 1 / n, "O")),
        ("f = n - Theta(k)", Asymptotic(sp.Max(n - f, 0), k, "Theta")),
        ("f = O(n) = O(n^2)", Asymptotic(f, n, "O") & Asymptotic(n, n**2, "O")),
        (r"f \ll g", Informal(f, g, r"\ll")),
        (r"n \to \infty", Informal(n, sp.oo, r"\to")),
        ("LambertW(-exp(-c), -1)", -U(c)),
        (r"S_{\mathcal H}(2n)", Growth(2 * n)),
        ("S(1-S)", sp.Symbol("S") * (1 - sp.Symbol("S"))),
        ("inf{x in (0, oo) : x < c}", ImplicitRoot(x - c, x, 0, sp.oo, -1)),
        (r"\sup\{x \in (0, 1) : c > x^2\}", ImplicitRoot(x**2 - c, x, 0, 1, 1)),
        ("kl_inverse(a, 2*c)", ImplicitRoot(kl(a, p) - 2 * c, p, a, 1, 1)),
        (r"\mathrm{kl}_{-}^{-1}\left(a, c\right)^2", ImplicitRoot(kl(a, p) - c, p, 0, a, -1) ** 2),
        ("0.1 + 1e-400", sp.Rational(1, 10) + sp.Rational(1, 10**400)),
        ("log(8, 2)", 3),
    ],
)
def test_statements_and_special_forms(text, expected):
    assert read(text, conventions=["S(n)"]).expr == expected


def test_links_keep_their_order_places_and_signs():
    text = "a := b \\\\\n &\\le c \\approx x \\overset{\\text{def}}{=} y"
    links = read(text).links
    assert [link.sign for link in links] == [":=", r"\le", r"\approx", ":="]
    assert [link.position for link in links] == [2, text.index(r"\le"), text.index(r"\approx"), text.rindex("=")]
    assert links[1].relation == (b <= c)


def test_the_syntax_and_the_base_can_be_given():
    assert read("nh", syntax="latex").expr == n * h
    assert read("nh").expr == sp.Symbol("nh")
    assert read(r"\log x + \ln y", log_base=2).expr == sp.log(x) / sp.log(2) + sp.log(y)
    assert [read(text).log for text in ("log(x)", r"\ln x", "log2(x)")] == ["log", "ln", None]
    for options in ({"syntax": "tex"}, {"log_base": 1}, {"log_base": "b"}):
        with pytest.raises(SymboundsError):
            read("log(x)", **options)


def test_requirements_outlive_cancellation():
    assert read("x/x").lowered.hidden == (sp.Ne(x, 0),)
    assert read("exp(log(x)) + sqrt(y)^2").lowered.hidden == (x > 0, y >= 0)
    for text in ("log(2)/3 + 2^x", "Sum(1/k, (k, 1, n))", "Piecewise((log(x), x > 0), (0, True))", "1/sqrt(2*a*b)"):
        assert read(text).lowered.hidden == ()


def test_a_symbol_remembers_only_an_unusual_spelling():
    assert read(r"\varepsilon + \eps + \hat R + d_{\mathrm{VC}}").expr == 2 * epsilon + sum(sp.symbols("R_hat d_VC"))
    assert read(r"\eps + \epsilon").expr == 2 * Spelled("epsilon", r"\epsilon")
    assert read(r"\left|\mathcal H\right|").expr.tex == r"|\mathcal{H}|"
    reading = read(r"\Pr[X > t] \le |\mathcal H|")
    assert pickle.loads(pickle.dumps(reading)) == reading


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"H + |\mathcal H| + \mathcal H", "H H_cal H_card"),
        (r"R(h) - R(g) \cdot R", "R R_g R_h"),
        (r"R_h + R(h) \cdot R", "R R_h R_h_2"),
        (r"\epsilon + \varepsilon", "epsilon epsilon_2"),
        (r"x_{12} + x_{1,2} + x_{1 2}", "x_12 x_1_2"),
        (r"\mathrm{KL}(Q\|P) + \mathrm{KL}(P\|Q)", "KL_P_Q KL_Q_P"),
        (r"\Pr[A] + \Pr[B] + \Pr\left[A\right]", "Pr Pr_2"),
        (r"w + \mathbf w + \|w\|_1 + \|w\|_2", "w w_bold w_norm w_norm_2"),
        (r"H(p) + H(1-p)", "H_1_minus_p H_p"),
        (r"\|w\|_2^2 + \|w\|^2_2", "w_norm"),
        (r"\Pi_H(S) + \Pi_H(n)", "Pi_H n"),
        (r"S_H(n) + S_G(n)", "S_G n"),
    ],
)
def test_two_quantities_never_merge(text, expected):
    symbols = read(text, "latex", conventions=["S(n)"]).expr.free_symbols
    assert sorted(symbol.name for symbol in symbols) == expected.split()


def test_a_projection_is_no_growth_function():
    assert not read(r"\Pi_K(y)", "latex", conventions=["S(n)"]).expr.has(Growth)


def test_two_epsilons_are_warned_of():
    assert "two different symbols" in read(r"\epsilon + \varepsilon").warnings[0]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (r"\Pr_{S}\{\unknown{x} > 1\}", "probability"),
        ("Pr[X >= t]", "probability"),
        (r"\mathbb E_x[f(x)]", "expectation"),
        ("E[X]", "expectation"),
        (r"\operatorname{Var}(X)", "expectation"),
        (r"\sup_{h\in H} |R(h) - \hat R(h)|", "supremum"),
        (r"\max_i x_i", "supremum"),
        (r"\int_0^1 f(x) + 1\,dx", "integral"),
        (r"\sum_{i=1}^n x_i", "sum"),
        (r"\prod_i (1-p_i)", "product"),
        (r"\lim_{n\to\infty} a_n", "limit"),
        (r"\frac{d}{dx} x^2", "derivative"),
        (r"\mathbb 1[x>0]", "indicator"),
        (r"\langle w, x\rangle", "norm"),
        (r"\Omega(N, \mathcal H, \delta)", "function"),
    ],
)
def test_what_is_read_as_one_opaque_quantity(text, kind):
    reading = read(text + " + c")
    assert [(x, x.sort) for x in hidden_values(reading.expr)] == [(reading.expr - c, kind)]


def test_a_tail_bound_keeps_its_event():
    reading = read(r"\Pr\left[ |\bar X - \mu| \ge t \right] \le 2e^{-n}")
    assert reading.expr == sp.Le(reading.expr.lhs, 2 * sp.exp(-n))
    mean, mu, t = sp.symbols("X_bar mu t")
    assert evaluated(reading.expr.lhs.term) == Probability(abs(mean - mu) >= t)


def test_a_spelling_holds_none_of_the_users_commands():
    symbols = read(r"\Pr[\input{a} \write18{b} \text{\def # $x$} \catcode`@] + x_{\openout}").expr.free_symbols
    used = {command for symbol in symbols for command in re.findall(r"\\[A-Za-z]+", to_latex(symbol))}
    assert used <= {r"\Pr", r"\mathrm", r"\text", r"\textbackslash", r"\textasciigrave"}


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        (r"x^2 \ge y \quad \text{for all } x \in \mathbb R", (is_real(x),)),
        (r"x^2 \ge y, \qquad x > 1", (x > 1,)),
        (r"x^2 \ge y \quad (n \ge 2)", (n >= 2,)),
        (r"x^2 \ge y \text{ for $x > 1$}", (x > 1,)),
        (r"\forall x, y > 1: x^2 \ge y", (x > 1, y > 1)),
        (r"x^2 \ge y \\ \text{for } y = 2", (sp.Eq(y, 2),)),
        (r"x^2 \quad\text{(by Lemma 2)}\quad \ge y", ()),
        (r"x^2 &\ge y && \text{(by Jensen)}", ()),
        (r"x^2 \ge y \text{ for some } x > 1", ()),
        ("x^2 >= y where y > 2", (y > 2,)),
    ],
)
def test_a_remark_is_set_aside_aloud(text, conditions):
    reading = read(text)
    assert (reading.expr, reading.conditions, len(reading.warnings)) == (x**2 >= y, conditions, 1)


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("0<eps<1, n>=h", "0 < epsilon < 1, h real, n real, n >= h"),
        ("x real; k integer", "k integer, x real"),
        ("a, b > 0", "a > 0, b > 0"),
        ("a, b real and k is a positive integer", "a real, b real, integer k >= 1"),
        ("integer 1 <= k <= 5", "integer 1 <= k <= 5"),
        ("1 <= h, delta < 1", "delta < 1, h >= 1"),
        ("x in [0, oo), y ∈ ℝ", "x >= 0, y real"),
        (r"x \in (0,1], k \in \mathbb N", "integer k >= 1, 0 < x <= 1"),
        (r"a, b \in \mathbb R_{\ge 0},\quad k \in \{0, 1, \dots, 9\}", "a >= 0, b >= 0, integer 0 <= k <= 9"),
        (r"|\mathcal H| \ge 1, k \in [4], x \text{ real}", "H >= 1, integer 1 <= k <= 4, x real"),
        (r"x \in ]0,1[, y \in [0,1[", "0 < x < 1, 0 <= y < 1"),
        ("", ""),
    ],
)
def test_conditions(text, domain):
    assert str(Domain().assuming(*read_conditions(text))) == domain


def test_bounds_round_a_list_hold_for_all_of_it_with_a_warning():
    with pytest.warns(SymboundsWarning, match="both bounds"):
        assert str(Domain().assuming(*read_conditions("0 < a, b < 1"))) == "0 < a < 1, 0 < b < 1"
    assert read_conditions("k integer") == (is_integer(k),)


@pytest.mark.parametrize("text", ["x", "n even", "x > 0 => y > 0", "f = O(n)", r"x \in \mathcal X", "x ~= 1"])
def test_what_is_no_condition(text):
    with pytest.raises(ParseError):
        read_conditions(text)


def test_limits_and_names():
    assert read_limit("h -> oo, eps -> 0+") == {h: sp.oo, epsilon: 0}
    assert read_limit(r"n, h \to +\infty,\ \delta \downarrow 0") == {n: sp.oo, h: sp.oo, delta: 0}
    for text in ("", "n", "n = 3", "n -> h", "2n -> oo", "n -> 0, n -> oo"):
        with pytest.raises(ParseError):
            read_limit(text)
    written = ["eps", "ε", r"\hat R", r"|\mathcal H|", r"\delta'", "d_VC"]
    assert list(map(read_name, written)) == ["epsilon", "epsilon", "R_hat", "H", "delta_prime", "d_VC"]
    with pytest.raises(ParseError):
        read_name("2*x")


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("2*lgo(x)", "lgo", "log"),
        ("1 + f(x)", "f(", "not a known function"),
        ("1 + eval('1')", "eval", "Python"),
        ("__import__('os').system('ls')", "__", "Python"),
        ("np.log(x)", "np", "Python"),
        ("lambda x: x", "lambda", "Python"),
        ("x if y else z", "if", "neither"),
        ("x + (y", "(", "never closed"),
        ("x + y)", ")", "closes nothing"),
        ("x + * y", "*", "operand"),
        ("x + 2 3", "3", "side by side"),
        ("log(1,024)", ",", "commas"),
        ("x + max(y)", "max", "argument"),
        ("x + 1/0", "/", "zero"),
        ("x + log(-1)", "log", "no real value"),
        ("x + sqrt(1 - e)", "sqrt", "no real value"),
        ("x + LambertW(1, -1)", "Lam", "no real value"),
        ("1 + Sum(1/k, (0, 1, n))", "Sum", "is written"),
        ("1 + Sum(x_i, j)", "Sum", "is written"),
        (r"1 + \sum_{i=1}^n \lgo i", r"\lgo", r"\log"),
        ("x + gamma(-1/2)", "gamma", "no real value"),
        ("x + nan", "nan", "not a number"),
        ("x < 2^O(n)", "<", "read only as"),
        ("x <= y - O(n)", "<", "read only as"),
        (r"x + \lgo y", r"\lgo", r"\log"),
        (r"x + \frac{1}{2", "{2", "never closed"),
        (r"x + \frac{1}", r"\frac", "argument"),
        (r"x \le y \text{ bits} + 1", r"\text", "words"),
        (r"x \pm y", r"\pm", "two formulas"),
        (r"1 + \dots + n", r"\dots", "dots"),
        (r"\log^* n", "*", "another function"),
        (r"\alpha^a^b", "^b", "second superscript"),
        (r"1 + |\alpha", "|", "never closed"),
        ("x^|| + 1", "|", "nothing"),
        (r"\begin{bmatrix} 1 \end{bmatrix}", "bmatrix", "environment"),
        ("1 + \frac{1}{2}", "\f", "raw string"),
    ],
)
def test_an_error_points_at_its_cause(text, place, cause):
    with pytest.raises(ParseError) as caught:
        read(text)
    assert caught.value.position == text.index(place)
    assert cause in caught.value.cause


TOO_MUCH = [
    "9**9**9**9", "factorial(10**12)", "1e999999999", "exp(exp(exp(100)))", "(1/2)**(10**12)", "((9!)!)!",
    "binomial(10**12, 10**11)", "x+" * 10**4 + "x", "(" * 999 + "x" + ")" * 999,
    "x^" * 999 + "x", "x" + "!" * 999, "log " * 999 + "x", r"\sqrt" * 999 + " x", r"\hat" * 999 + " x",
    "|" * 999 + "x" + "|" * 999, "(x^x^x^x^x^" * 40 + "x" + ")" * 40, "2**39000*" * 99 + "1",
]  # fmt: skip


@pytest.mark.parametrize("text", TOO_MUCH, ids=lambda text: text[:20])
def test_input_past_a_limit(text):
    with pytest.raises(LimitError):
        read(text)


def test_large_input_within_the_limits():
    assert read("2**10000").expr == 2**10000
    assert read("-" * 1001 + "x").expr == -x
    assert read("(" * 50 + "x" + ")" * 50).expr == x
    assert read("9" * 5000).expr == 10**5000 - 1
    assert float(sp.log(read("2**(10**6)").expr.evalf())) == pytest.approx(10**6 * math.log(2))
    assert names("(2*e*n/h)**(10**9)") == ["h", "n"]


WORDS = r"""x n e 1 0 + - * / ^ _ ( ) { } [ ] | , : = < \in \log \frac \sqrt \sum \sup \hat \Pr O S \text{if} \quad & \\
    ! ' \infty \over \forall => Sum Piecewise max real (x) {x} (i,1,n) √ ²""".split()  # noqa: SIM905


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join) | st.text(max_size=8))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(SymboundsError):
        assert isinstance(read(text).expr, sp.Basic)


def combined(parts):
    shapes = [
        lambda p, q: p + q, lambda p, q: p * q, lambda p, q: p / q, lambda p, q: sp.log(1 + p) * q,
        lambda p, q: sp.sqrt(p) / q, lambda p, q: sp.exp(-p / (p + q)), lambda p, q: p ** (1 / (1 + q)),
    ]  # fmt: skip
    return st.builds(lambda shape, p, q: shape(p, q), st.sampled_from(shapes), parts, parts)


@settings(max_examples=60)
@given(st.recursive(st.sampled_from([n, h, f, epsilon, delta, sp.S(2), sp.Rational(3, 7)]), combined, max_leaves=6))
def test_what_is_printed_reads_back_without_a_warning(expr):
    point = {n: 50, h: 3, f: 1.7, epsilon: 0.2, delta: 0.03}
    for reading in (read(to_text(expr), "text"), read(to_latex(expr), "latex")):
        assert not reading.warnings
        assert float(reading.expr.subs(point)) == pytest.approx(float(expr.subs(point)), rel=1e-10)


def test_a_where_clause_defines_its_letters():
    reading = read(r"x^2 \ge B, \quad \text{where } A = y + 1,\ B = 2A")
    assert (reading.expr, reading.conditions, reading.warnings) == (x**2 >= 2 * y + 2, (), ())
