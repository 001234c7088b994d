import re

import pytest

import symbounds as sb

RISK = r"R \le \hat R + \sqrt{\frac{d + \ln(1/\delta)}{2m}}"


def proofs(text):
    return re.findall(r"\\begin\{proof\}(.*?)\\end\{proof\}", text, re.DOTALL)


def test_the_vc_proof_is_short_and_gives_the_step_that_matters_a_reason():
    (proof,) = proofs(sb.document("vc-uniform", unknowns="n", relax=True, steps=True))
    assert r"$A \ge \ln(2A)$, which holds because $\ln A \le A - 1$" in proof
    assert len(proof) < 1300


def test_a_rewriting_subtracts_nothing_that_it_could_add():
    (proof,) = proofs(sb.document("hoeffding", steps=True))
    assert r"$2n\varepsilon^2 \ge \ln\frac{2}{\delta}$" in proof


@pytest.mark.parametrize(
    ("format", "reference"),
    [("latex", r"Corollary~\ref{cor:vc-uniform}"), ("markdown", "[the corollary](#cor-vc-uniform)")],
)
def test_a_general_inequality_is_proved_once(format, reference):
    text = sb.document(["vc-uniform", "blumer"], relax=True, steps=True, format=format)
    assert text.count("We show that") == 1
    assert f"As shown in the proof of {reference}," in text


def test_markdown_numbers_its_displays_throughout():
    numbers = re.findall(r"\\qquad \((\d+)\)", sb.document(["hoeffding", "vc-uniform"], steps=True, format="markdown"))
    assert numbers == [str(i) for i in range(1, len(numbers) + 1)]
    assert len(numbers) > 5


def test_the_forms_go_back_to_a_whole_inequality_and_not_to_one_branch():
    (proof,) = proofs(sb.document("ehrenfeucht", steps=True))
    assert re.search(r"\\label\{(.*?)\}\s*\\max.*Solving \\eqref\{\1\}", proof, re.DOTALL)


def test_the_sentences_of_each_case_stay_together():
    best = sb.theorem("pac-bayes-lambda").optimize("lambda", grid=[0.5, 1])
    proof = proofs(sb.document(best, steps=True, unknowns="n"))[-1]
    assert "".join(re.findall(r"e\^\{-([AB])\}", proof)) in ("AABB", "BBAA")


def test_a_notation_keeps_clear_of_a_bound_variable():
    (proof,) = proofs(sb.document(sb.maximize("x*exp(-a*x)", "x"), steps=True, notation={"a": "x"}))
    assert r"greatest at $\tilde{x} = \frac{1}{x}$" in proof


def test_a_proved_claim_is_a_lemma(typeset):
    verdict = sb.check(r"e^x \le 1 + x + x^2", assume="x <= 1")
    text = sb.document(verdict, steps=True, title="A quadratic bound")
    assert r"\begin{lemma}[{A quadratic bound}]" in text
    assert r"Let $x \le 1$." in text
    assert "Its derivative" in proofs(text)[0]
    typeset(text)


@pytest.mark.parametrize("claim", ["x^2 >= x", "sin(n) != 0"])
def test_only_a_proved_claim_is_a_lemma(claim):
    with pytest.raises(sb.Impossible, match="only a proved claim"):
        sb.document(sb.check(claim, timeout=0.3))


def test_an_optimum_is_a_lemma():
    text = sb.document(sb.minimize(r"\ln(N)/\eta + \eta T/8", "eta", assume="N >= 2"), steps=True)
    assert r"minimum attained at $\eta = \sqrt{\frac{8\ln N}{T}}$" in text
    assert r"derivative $\frac{T}{8} - \frac{\ln N}{\eta^2}$" in proofs(text)[0]


def test_a_risk_bound_with_delta_is_not_stated_as_sure():
    assert r"with probability at least $1 - \delta$" in sb.document(sb.bound(RISK))
    assert "probability" not in sb.document(sb.bound(r"\mathbb E[Z] \le \delta + 1/\sqrt m"), unknowns="m")


@pytest.mark.parametrize(("delta", "level"), [("2*delta", r"1 - 2\delta"), (0.05, "0.95")])
def test_a_substitution_reaches_that_probability(delta, level):
    text = sb.document(sb.bound(RISK).subs(delta=delta), unknowns="m")
    assert text.count(f"with probability at least ${level}$") == 2


@pytest.mark.parametrize("words", ["With probability at least 1 - 2*delta,", "But for a chance of 2*delta,"])
def test_a_rule_takes_no_probability_for_granted_beside_a_conclusion(words):
    with pytest.raises(sb.Impossible, match="End the formula with its probability"):
        sb.union_bound(sb.bound(RISK, conclusion=words), "K")


def test_a_corollary_holds_as_the_users_conclusion_says():
    text = sb.document(sb.bound(RISK, conclusion="With probability at least 1 - 2*delta,"), steps=True)
    assert text.count(r"with probability at least $1 - 2 \delta$") == 2
    assert r"1 - \delta" not in text


def test_a_covering_bound_with_its_radius_optimised_fits_its_page(typeset):
    tail = r"\Pr[\sup_{f \in \mathcal F} |R(f) - \hat R(f)| > \epsilon] \le 2(3/r)^d e^{-2m(\epsilon - 2Lr)^2}"
    best = sb.bound(tail, assume=["r < epsilon/(2*L)", "epsilon < L"]).optimize("r")
    text = sb.document(best, unknowns="m", relax=True, steps=True)
    assert r"We are free to choose $r$, subject to $0 < r < \frac{\epsilon}{2L}$." in text
    typeset(text)
    assert "We take $r = " in text


def test_a_best_constant_is_stated_with_its_inequality():
    text = sb.document(sb.bound("exp(x) <= 1 + x + c*x^2", assume="0 < x <= 1").solve("c", for_all="x"))
    assert re.search(r"\$e\^x \\le .*\$ for all \$0 < x \\le 1\$ whenever\s.*\sc \\ge e - 2\.", text)


def test_a_supremum_in_an_event_has_no_brackets():
    assert r"[\sup_{f\in F}Z_f > " in sb.document(sb.bound(r"\Pr[\sup_{f \in F} Z_f > \epsilon] \le 2e^{-m\epsilon^2}"))


def test_the_terminal_and_a_notebook_show_the_proof():
    steps = sb.theorem("hoeffding").solve("n").steps
    assert repr(steps).startswith("It suffices that 2*exp(-2*n*epsilon^2) <= delta.")
    assert steps._repr_markdown_().startswith(r"It suffices that $2e^{-2n\varepsilon^2} \le \delta$.")


@pytest.mark.parametrize("every", [1000, pytest.param(5, marks=pytest.mark.slow)])
@pytest.mark.filterwarnings("ignore::symbounds.SymboundsWarning")
def test_an_audit_of_an_export_flags_nothing(every, tmp_path):
    bounds = dict.fromkeys([sb.theorem("bernstein"), *sb.theorems()[every::every]])
    (tmp_path / "paper.tex").write_text(sb.document(list(bounds), relax=True, steps=True))
    findings = sb.audit(tmp_path / "paper.tex")
    assert [f for f in findings if f.status == "refuted" or f.suspect] == []
    assert any(f.status == "proved" for f in findings)


@pytest.mark.parametrize(
    ("claim", "shown"),
    [
        ("ln(x) + ln(y) = ln(x*y)", r"\ln x + \ln y = \ln(xy)"),
        ("ln(x) - ln(y) = ln(x/y)", r"\ln x - \ln y = \ln\frac{x}{y}"),
        ("exp(a)*exp(b) = exp(a + b)", "e^a e^b = e^{a + b}"),
        ("sqrt(a)*sqrt(b) <= sqrt(a*b)", r"\sqrt{a}\,\sqrt{b} \le \sqrt{ab}"),
    ],
)
def test_an_identity_is_not_carried_out_in_print(claim, shown):
    assert shown.replace(r"\,", "") in sb.document(sb.check(claim)).replace(r"\,", "")


def test_a_lemma_keeps_what_the_laws_assumed():
    text = sb.document(sb.check(r"\Pr[X \ge t] \le \mathbb{E}[X]/t", assume="X >= 0"))
    assert "We assume $t$ not random. We assume finite extrema" in text


def test_a_reference_is_no_clause_without_a_verb():
    text = sb.document(sb.bound("n >= 1/epsilon", conclusion="The algorithm halts."), steps=True)
    assert r"It suffices that \eqref{eq:bound} holds." in text


def test_an_optimum_in_two_variables_is_proved_for_both():
    proof = sb.minimize("a/x + b*x + c*y + d/y", "x,y").steps.text(1000)
    assert proof.index("y = sqrt(d/c)") < proof.index("x = sqrt(a/b)")
