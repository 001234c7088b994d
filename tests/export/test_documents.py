import re

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import symbounds as sb
from symbounds.typeset.printing import Notation
from symbounds.typeset.writers import Latex, Markdown

HOSTILE = r"a]\input{missing} $ % _ # & ^^5c ~ *b* <script> [x](y) | é 中"


def article(body, packages="amsmath,amssymb"):
    return rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}{body}\end{{document}}"


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--steps",)])
def test_the_catalogue_compiles_within_the_margins(run, typeset, tmp_path, options):
    run("export", "--all", *options, "-o", "all.tex")
    text = (tmp_path / "all.tex").read_text()
    typeset(text)
    assert set(re.findall(r"\\label\{thm:(.*?)\}", text)) == {theorem.name for theorem in sb.theorems()}
    assert (r"\begin{proof}" in text) == bool(options)
    # Such escapes, or a Greek name in words, would be mathematics that was left as text.
    words = re.sub(r"\\(cite|label|ref|bibitem).*|%.*", "", text)
    assert re.findall(r".{20}(?:\\text(?:less|greater|asciicircum)|(?<= )(?:epsilon|delta|sigma)\b)", words) == []


@pytest.mark.parametrize("bounds", ["hoeffding sauer simon", pytest.param("--all", marks=pytest.mark.slow)])
def test_a_fragment_compiles_with_its_bibtex(run, typeset, bounds):
    run("export", *bounds.split(), "--fragment", "--notation", "n=m", "-o", "part.tex", "--bib", "works.bib")
    typeset(article(r"\input{part}\raggedright\bibliographystyle{plain}\bibliography{works}"), True)


def test_a_fragment_uses_the_environments_of_its_host(run, typeset, tmp_path):
    run("export", r"2|H| e^{-2m\epsilon^2} \le \delta", "--fragment", "--steps", "--relax", "-o", "part.tex")
    typeset(article(r"\newtheorem{theorem}{Satz}\input{part} See \ref{cor:bound}.", "amsmath,amssymb,amsthm"))
    assert r"m \ge \frac{1}{2\epsilon^2}\ln\frac{2|H|}{\delta}" in (tmp_path / "part.tex").read_text()


def test_a_narrow_column(typeset):
    typeset(sb.document(["vc-uniform", "vapnik-excess", "bernstein", "blumer-size"], steps=True, width=8))


def test_forms_are_called_sufficient_or_necessary():
    upper, lower = sb.document("hoeffding"), sb.document("simon")
    assert r"n \ge \frac{1}{2\varepsilon^2}\ln\frac{2}{\delta}" in upper
    assert r"\varepsilon \ge \sqrt{\frac{\ln(2/\delta)}{2n}}" in upper
    assert ("sufficient" in upper, "necessary" in upper) == (True, False)
    assert ("sufficient" in lower, "necessary" in lower) == (False, True)


def test_every_condition_is_stated():
    text = sb.document("vapnik-uniform")
    assert all(part in text for part in (r"n\varepsilon \ge 1", r"2n \ge h", r"0 < \delta < 1"))
    assert "provided that" in sb.document("blumer-size")


def test_only_an_error_that_changes_a_result_is_published():
    wrong = sb.document("simon-confidence")
    assert (wrong.count("Correction"), wrong.count("OCR")) == (1, 1)
    for name in ("finite-erm", "hyperplane-capacity"):
        assert sb.theorem(name).corrections and "Correction" not in sb.document(name)


def test_relaxed_forms_are_added():
    plain, relaxed = (sb.document("vc-uniform", unknowns="n", relax=flag) for flag in (False, True))
    added = r"n \ge \frac{8h}{\varepsilon^2}\bigl(A + \ln(2A)\bigr)"
    assert (added in plain, added in relaxed) == (False, True)


def test_notation_reaches_prose_and_subjects():
    text = sb.document("vc-uniform", fragment=True, notation={"n": "m", "h": r"d_{\mathrm{VC}}"}, log="log")
    assert "The $m$ examples" in text
    assert r"at most $d_{\mathrm{VC}}$" in text
    assert not re.search(r"\\ln|(?<![A-Za-z\\:])[nh](?![A-Za-z])", re.sub(r"\\label\{.*?\}|%.*", "", text))


def test_notation_keeps_two_symbols_apart():
    text = sb.document(sb.bound("m*exp(-n) <= delta"), notation={"n": "m"})
    assert r"\tilde{m}e^{-m} \le \delta" in text


def test_the_users_event_is_left_as_written():
    mine = sb.bound(r"\Pr[\sup_{h \in H} X(h) > \epsilon] \le 2|H| e^{-m\epsilon^2}")
    assert r"\sup_{h\in H}X(h)" in sb.document(mine, notation={"h": "d"})


@pytest.mark.parametrize(
    ("prose", "latex"),
    [
        ("It omits 2n >= h.", r"It omits $2 n \ge h$."),
        ("R_hat is below epsilon/2, a small number", r"$\hat{R}$ is below $\varepsilon / 2$, a small number"),
        ("lie in [-c, c].", r"lie in $[- c, c]$."),
        ("at delta = 1e-4 it gives 2,410", r"at $\delta = 10^{-4}$ it gives 2,410"),
        ("below (en/h)^h", r"below $(e n / h)^{h}$"),
        ("x >= -a. A class", r"$x \ge - a$. A class"),
        ("the i-th of Sauer's i.i.d. sets (see 4.2)", "the $i$-th of Sauer's i.i.d. sets (see 4.2)"),
        ("one and/or two, PAC-learnable", "one and/or two, PAC-learnable"),
        ("sqrt(ln(2/delta)) or min(r, 1 - r)", r"$\sqrt{\ln (2 / \delta)}$ or $\min (r, 1 - r)$"),
        ("2^(n - 1) points in R^d", r"$2^{n - 1}$ points in $\mathbb{R}^{d}$"),
    ],
)
def test_mathematics_in_prose(prose, latex):
    assert Latex(Notation()).prose(prose) == latex


def test_any_prose_compiles(typeset):
    pieces = st.sampled_from([*"xa2^_()[]{}|-/=<,!.'$\\% ", "sqrt", "ln", "R_hat", "x_prime", "the"])
    samples = []

    @settings(max_examples=400, database=None)
    @given(st.lists(pieces, max_size=10).map("".join))
    def collect(text):
        samples.append(Latex(Notation()).prose(text))

    collect()
    assert any("$" in sample for sample in samples)
    typeset(article("\n\n".join(samples)))


def hostile_bound():
    n, delta = sp.symbols("n delta")
    return sb.bound(sp.Symbol(r"\input{missing}$%") * sp.exp(-n) <= delta, name=HOSTILE)


def test_hostile_names_stay_text_in_latex(typeset):
    text = sb.document([hostile_bound(), hostile_bound().subs("delta", "t")], steps=True)
    assert r"\input" not in text
    typeset(text)


def test_hostile_names_stay_text_in_markdown():
    text = sb.document(hostile_bound(), format="markdown")
    assert not any(live in text for live in ("<script>", "[x](y)", "*b*", r"\input{"))
    assert Markdown(Notation()).inline(r"|H| \| a<b") == r"$\vert H\vert  \Vert  a< b$"


def test_markdown_is_chosen_by_the_extension(run, tmp_path):
    run("export", "hoeffding", "--steps", "-o", "out.md")
    text = (tmp_path / "out.md").read_text()
    assert "$$\nn \\ge \\frac{1}{2\\varepsilon^2}\\ln\\frac{2}{\\delta}; \\qquad (2)\n$$" in text
    assert "@article{hoeffding1963," in text
    assert not re.search(r"\\(label|cite|ref|emph|begin\{theorem)", text)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "--all"),
        (("hoeffding", "--all"), "not both"),
        (("hoefding",), "Did you mean hoeffding"),
        (("hoeffding", "--for", "q"), "no formula here has q"),
        (("hoeffding", "--width", "1"), "centimetres"),
        (("hoeffding", "--notation", r"n=\input{x}"), "input"),
        (("hoeffding", "--bib", "old.tex"), "a file each"),
    ],
)
def test_bad_input_leaves_the_file_alone(run, tmp_path, arguments, message):
    (tmp_path / "old.tex").write_text("old")
    assert message in run("export", *arguments, "-o", "old.tex", "--force", code=2).stderr
    assert (tmp_path / "old.tex").read_text() == "old"


def test_a_constant_that_only_exists_is_not_left_to_the_reader():
    assert "K > 0" not in sb.document("realizable-optimal")


def test_a_pair_of_inequalities_is_displayed_once():
    assert sb.document("blumer-size", steps=True).count(r"\le n\text{ and }") == 1
