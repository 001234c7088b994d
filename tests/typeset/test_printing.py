import pickle
import re
import shutil
import subprocess
from fractions import Fraction

import pytest
import sympy as sp
from printed_formulas import CAPACITY, LEVEL, TYPICAL
from sympy import E, Rational, exp, log, sqrt

import symbounds as sb
from symbounds.expr.domain import is_integer, is_real
from symbounds.expr.errors import LimitError, SymboundsError
from symbounds.expr.functions import BinomialSum, BinomialTail, Growth, Held, U, kl
from symbounds.expr.orders import Asymptotic
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.spelling import default_spelling
from symbounds.expr.symbols import Spelled
from symbounds.theory.roles import default_domain
from symbounds.typeset.abbreviation import abbreviate
from symbounds.typeset.printing import Notation, escape_latex, latex_lines, to_latex, to_text

n, h, epsilon, delta, x, y, i, k, p, R, A = sp.symbols("n h epsilon delta x y i k p R A")
C = Spelled("C", "|C|")
HOSTILE = [r"\input{x}", "a%b", "}{", "x_", "_", "$a$", "a#b&c", "a^^5cb", "line\n\nbreak", "é∞中ж", '"q"', "\x1b[2J"]


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        (sqrt(2) * sqrt(log(2 / delta)) / (2 * sqrt(n)), r"\sqrt{\frac{\ln(2/\delta)}{2n}}"),
        (sqrt(log(sqrt(2) / sqrt(delta))) / sqrt(n), r"\sqrt{\frac{\ln(2/\delta)}{2n}}"),
        (3 * sqrt(log(2 / delta) / (2 * n)), r"3\sqrt{\frac{\ln(2/\delta)}{2n}}"),
        ((log(C) - log(delta) + log(2)) / (2 * epsilon**2), r"\frac{1}{2\varepsilon^2}\ln\frac{2|C|}{\delta}"),
        (CAPACITY, r"h\ln\frac{2en}{h} + \ln\frac{4}{\delta}"),
        (h * (log(n) - log(h) + log(2) + 1), r"h\ln\frac{2en}{h}"),
        (
            4 * 2**h * (E * n / h) ** h * exp(-n * epsilon**2 / 8),
            r"4\left(\frac{2en}{h}\right)^h e^{-n\varepsilon^2/8}",
        ),
        (
            8 * h / epsilon**2 * U(LEVEL),
            r"-\frac{8h}{\varepsilon^2}W_{-1}\left(-\frac{\varepsilon^2}{16e}(\delta/4)^{1/h}\right)",
        ),
        (x + U(y), r"x - W_{-1}(-e^{-y})"),
        (log(x) / log(2), r"\log_2 x"),
        (-log(delta) / epsilon, r"\frac{1}{\varepsilon}\ln\frac{1}{\delta}"),
        (-R * (R - 1) / n, r"\frac{R(1 - R)}{n}"),
        ((h - 1) / 32 / epsilon, r"\frac{h - 1}{32\varepsilon}"),
        (1 / sqrt(2 * n), r"\frac{1}{\sqrt{2n}}"),
        (1 - x + x**2 / 2, r"1 - x + \frac{x^2}{2}"),
        (log(n) ** 2 + log(log(n)), r"\ln^2 n + \ln\ln n"),
        (n ** sp.Symbol("VC"), r"n^{\mathrm{VC}}"),
        (n * 2**n, r"n \cdot 2^n"),
        (sp.Symbol("f") * (x + y), r"f \cdot (x + y)"),
        (sp.Symbol("S") * (x + y), r"S \cdot (x + y)"),
        (sp.Symbol("delta_prime") ** 2, r"(\delta')^2"),
        (Growth(2 * n) >= n * kl(p, R), r"S(2n) \ge n\,\mathrm{kl}(p\,\|\,R)"),
        (BinomialSum(n, i), r"\sum_{j=0}^{i}\binom{n}{j}"),
        (BinomialTail(n, k, p), r"\sum_{i=0}^{k}\binom{n}{i}p^i(1 - p)^{n - i}"),
        (Asymptotic(n, h, "O~"), r"n = \tilde{O}(h)"),
        (sp.And(x > 0, x < 1), "0 < x < 1"),
        (
            sp.Piecewise((1, x > 0), (0, True)),
            r"\begin{cases} 1 & \text{if } x > 0 \\ 0 & \text{otherwise} \end{cases}",
        ),
        (sp.Integer(2) ** 100000 * x, "2^{100000}x"),
        (Rational(1, 10**400), "10^{-400}"),
        (Held(2) ** 10**9, "2^{10^9}"),
        (sp.Float(1.5e-7) * x, r"1.5 \cdot 10^{-7}x"),
        (sp.Integral(x, x), r"\int x\, dx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_latex_is_as_a_paper_prints_it(formula, latex):
    assert to_latex(formula) == latex


@pytest.mark.parametrize(
    ("thing", "text"),
    [
        (sqrt(2) * sqrt(log(2 / delta)) / (2 * sqrt(n)), "sqrt(ln(2/delta)/(2*n))"),
        (n >= (log(C) - log(delta)) / epsilon, "n >= ln(C/delta)/epsilon"),
        (ImplicitRoot(x**2 - y, x, 0, sp.oo), "sup{x in (0, oo) : x^2 < y}"),
        (ImplicitRoot(y - x**2, y, 0, sp.Symbol("y"), -1), "inf{t in (0, y) : t < x^2}"),
        (default_domain([n, delta], [is_real(x)]), "0 < delta < 1, n >= 1, n integer, x real"),
        ({"x": Fraction(3, 4), y: Rational(19, 20)}, "x = 3/4, y = 0.95"),
        (sp.Not(sp.And(x > 0, y > 0)), "x <= 0 or y <= 0"),
        (sp.Symbol("E") * E, "e*E_var"),
        (sp.Not(is_integer(x)), "not(x integer)"),
        (-sp.oo, "-oo"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_terminal_text(thing, text):
    assert to_text(thing) == text


def test_nothing_is_regrouped_that_depends_on_a_sign():
    forms = [log(x**2), sqrt(x**2), x * sqrt(y), sqrt(x * y), log(x * y), (x**2) ** y, x**-y]
    assert to_text(forms) == "ln(x^2), sqrt(x^2), x*sqrt(y), sqrt(x*y), ln(x*y), (x^2)^y, x^(-y)"


def test_every_digit_of_a_long_integer_is_printed():
    digits = "123456789" * 600 + "1"
    number = sum(int(digit) * 10**place for place, digit in enumerate(reversed(digits)))
    assert to_text(sp.Integer(number)) == digits


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("eps", r"\varepsilon"),
        ("R_hat_n", r"\hat{R}_n"),
        ("d_VC", r"d_{\mathrm{VC}}"),
        ("delta_prime", r"\delta'"),
        ("h_star", "h^*"),
        ("KL", r"\mathrm{KL}"),
        ("c12", "c_{12}"),
        ("a%b", r"\text{a\%b}"),
    ],
)
def test_default_spelling(name, latex):
    assert default_spelling(name) == latex


def test_a_notation_overrides_spellings_and_never_merges_symbols():
    notation = Notation({"n": "m", "C": r"|\mathcal{H}|", "eps": r"\epsilon"}, log="log")
    assert to_latex(n * epsilon * log(C), notation) == r"m\epsilon\log|\mathcal{H}|"
    assert to_latex(n + sp.Symbol("m"), notation) == r"m_{\mathrm{var}} + m"
    assert to_latex(sp.Symbol("e") + E) == r"e_{\mathrm{var}} + e"
    assert len({notation, pickle.loads(pickle.dumps(notation))}) == 1


@pytest.mark.parametrize("act", [lambda: Notation(log="lg"), lambda: Notation({"n": ""}), lambda: to_latex("x + 1")])
def test_bad_input_is_refused(act):
    with pytest.raises(SymboundsError):
        act()


def nested(depth, wrap):
    formula = x
    for _ in range(depth):
        formula = wrap(formula)
    return formula


def test_deep_formulas_print_or_are_refused():
    assert to_latex(nested(30, lambda inner: 1 + 1 / inner)).count("+") == 30
    with pytest.raises(LimitError, match="nested"):
        to_text(nested(400, lambda inner: sp.Pow(inner, y, evaluate=False)))


def test_a_repeated_part_is_named_even_where_sympy_has_spread_it():
    short, named = abbreviate(A * (LEVEL + log(2 * LEVEL)))
    ((letter, definition),) = named.items()
    assert (letter.name, definition) == ("B", LEVEL)
    assert short == A * (letter + log(2 * letter))
    assert abbreviate(TYPICAL[0]) == (TYPICAL[0], {})


@pytest.mark.parametrize("formula", TYPICAL, ids=range(len(TYPICAL)))
def test_abbreviation_keeps_the_formula(formula):
    short, named = abbreviate(formula)
    for letter, definition in reversed(named.items()):
        short = short.xreplace({letter: definition})
    point = {symbol: Rational(len(symbol.name) + 6, 7) for symbol in formula.free_symbols}
    assert short == formula or abs((short - formula).evalf(30, subs=point)) < 1e-25


def test_a_bound_variable_stays_out_of_a_where_clause():
    root = ImplicitRoot(sqrt(CAPACITY) + CAPACITY / n - epsilon, n, 1, sp.oo)
    assert all(definition.free_symbols <= root.free_symbols for definition in abbreviate(root)[1].values())


def test_lines_break_at_a_relation_first_and_are_balanced():
    assert latex_lines(TYPICAL[0]) == [to_latex(TYPICAL[0])]
    assert latex_lines(TYPICAL[3] <= TYPICAL[4]) == [to_latex(TYPICAL[3]), r"\le " + to_latex(TYPICAL[4])]
    for line in (line for formula in TYPICAL for line in latex_lines(formula, width=6)):
        assert line.count(r"\left") == line.count(r"\right")
        assert len(re.findall(r"(?<!\\)\{", line)) == len(re.findall(r"(?<!\\)\}", line))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_a_page_compiles_with_nothing_in_the_margin(tmp_path):
    formulas = [
        *(sp.Ge(n, formula, evaluate=False) for formula in TYPICAL),
        *(sp.Max(*TYPICAL[j : j + 3], evaluate=False) for j in range(0, len(TYPICAL), 3)),
        sp.Piecewise((TYPICAL[-2], n > h), (TYPICAL[4], True)),
        ImplicitRoot(TYPICAL[-3] - epsilon, n, 1, sp.oo),
        *(sp.Symbol(name) ** 2 for name in HOSTILE),
    ]
    rows = (r"\\ &\quad ".join(latex_lines(formula)) for formula in formulas)
    displays = "\n".join(rf"\[\begin{{aligned}}&{row}\end{{aligned}}\]" for row in rows)
    prose = " ".join(map(escape_latex, [*HOSTILE, *map(chr, range(0x2300))]))
    preamble = r"\documentclass[11pt]{article}\usepackage{amsmath,amssymb}\setlength\textwidth{12cm}"
    (tmp_path / "page.tex").write_text(rf"{preamble}\begin{{document}}{displays}\raggedright {prose}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=120)
    assert run.returncode == 0, run.stdout[-1500:]
    assert r"Overfull \hbox" not in run.stdout


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        (r"t^2/\sum_{i=1}^n c_i^2", "t^2/Sum(c_i^2, (i, 1, n))"),
        (r"\mathbb{E}[X^2] - \mathbb{E}[X]^2", "E[X^2] - E[X]^2"),
        (r"2\Pr[X > 1]", "2*P(X > 1)"),
        (r"(\sup_x f(x))^2", "sup_x(f(x))^2"),
        (r"\sup_x f(x)^2", "sup_x(f(x)^2)"),
        (r"\mathrm{KL}(Q\|P)/n", "KL/n"),
    ],
)
def test_terminal_text_says_what_a_quantity_is(typed, text):
    assert to_text(sb.parse(typed)) == text
