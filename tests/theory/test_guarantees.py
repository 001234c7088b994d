"""What a rule says of its result must be true of it, whatever the theorem bounded."""

import math
import re

import pytest

import symbounds as sb
from symbounds import bound, erm_excess, rescale, split_delta, tail_to_expectation, theorem, union_bound


def statement(result):
    text = sb.document(result, format="markdown", unknowns=[])
    return " ".join(re.sub(r"\\left|\\right|\$", "", text).split())


def doubled(key):
    return theorem(key).subs(epsilon="2*epsilon")


def until(last):
    return union_bound(theorem("hoeffding"), f"1 <= n <= {last}", f"1/{last}")


FAST = "R <= R_hat + sqrt(R_hat*ln(1/delta)/n) + ln(1/delta)/n w.p. >= 1 - delta"
SLOW = "R <= R_hat + sqrt(ln(h/delta)/m)"
SAID = {
    "an observed error": (lambda: bound(FAST).subs(R_hat=0), r"We assume \hat{R} = 0."),
    "a rate from the sample": (lambda: theorem("pac-bayes-lambda").subs({"lambda": "R_hat"}), "may depend on the"),
    "each classifier's variance": (lambda: union_bound(theorem("empirical-bernstein"), "K"), r"cases, R(\phi) -"),
    "a conclusion without a chance": (lambda: bound(SLOW, conclusion="for each h,"), "h, with probability at least"),
    "another kind of conclusion": (
        lambda: union_bound(bound("s >= ln(1/delta)/epsilon", conclusion="it is (epsilon, delta)-private"), "K"),
        "-private) means that the deviation is at most",
    ),
    "a conclusion at another level": (
        lambda: bound("exp(-n*epsilon) <= delta", conclusion=r"$Z \le \epsilon$").subs(epsilon="2*epsilon"),
        r"in the conclusion, read 2 \varepsilon for",
    ),
    "a printed lower bound": (
        lambda: bound(r"\mathbb E[R_T] \ge \sqrt{KT}", kind="lower", conclusion="some instance has"),
        r"Then, some instance has \mathbb{E}[R_T] \ge",
    ),
    "a shifted size": (
        lambda: union_bound(theorem("azuma").subs(n="n + 1"), "n", "2^(-n-1)"),
        r"n \ge 0 be an integer",
    ),
    "a tuned algorithm": (
        lambda: bound("R_T <= 1/eta + T*exp(eta)", hypotheses="The rate is eta.").optimize("eta"),
        r"Here \eta is chosen to make the bound best",
    ),
    "a setting without its letters": (lambda: bound("exp(-n*t) <= delta", setting="fixed"), "Consider the inequality"),
    "an exponential risk": (lambda: theorem("sub-gamma").subs(delta="exp(-t)"), r"X \le ct + \sqrt{2tv}"),
    "a wider level in a union": (lambda: union_bound(doubled("hoeffding"), "K"), r"(\phi)\vert }{2} is at most"),
    "a wider level of a radius": (lambda: union_bound(doubled("vc-confidence"), "K"), r"cases, \frac{1}{2}\sup"),
    "a wider level of excess risk": (lambda: erm_excess(doubled("finite-uniform")), r"\frac{1}{2}(R(\phi_n) -"),
    "a factor of excess risk": (lambda: erm_excess(rescale(theorem("finite-uniform"), "1/10")), r"{10}(R(\phi_n) -"),
    "a factor in a union": (lambda: union_bound(rescale(theorem("hoeffding"), "M"), "K"), r"cases, M\vert R(\phi)"),
    "errors on the sample": (lambda: union_bound(theorem("binomial-tail"), "K"), r"\le \frac{k}{n} implies that R"),
    "a variance": (lambda: rescale(union_bound(theorem("freedman"), "K"), 3), r"cases, V_n \le v implies that 3M_n"),
    "a variance in a sum": (lambda: split_delta(theorem("freedman"), theorem("azuma")), r"V_n \le v implies"),
    "a condition": (lambda: union_bound(bound(r"\Pr[Z > \epsilon \mid A] \le e^{-\epsilon^2}"), "K"), "given A"),
    "an event": (lambda: union_bound(bound(r"\Pr[Z > t] \le e^{-t^2}"), "K"), "the event Z > t does not occur"),
    "a mean": (lambda: rescale(bound(r"\mathbb E[Z] \le \sqrt{d/n}"), "M"), r"Then \mathbb{E}[M Z] \le M\sqrt"),
    "a named mean": (lambda: tail_to_expectation(theorem("hoeffding-serfling")), r"\mathbb{E}[\bar{X}_n - \mu]"),
    "weights": (lambda: union_bound(theorem("hoeffding"), "n", "2^(-n)"), "for all n that meet the condition"),
    "a lower tail": (lambda: sb.chernoff(r"\mathbb{E}[e^{-\lambda X}] \le e^{\lambda^2}"), r"\exp (- X \lambda)"),
    "a range of rates": (lambda: sb.chernoff("exp(lambda^2)", assume="lambda <= 1/b"), r"with 0 < \lambda \le 1 / b"),
    "a converse": (lambda: theorem("hoeffding").solve("n", necessary=True), r"the condition 2e^{-2n\varepsilon^2} \le"),
    "a claimed setting": (
        lambda: split_delta(theorem("vc-confidence"), theorem("hoeffding-one-sided"), setting="excess"),
        "The sum of the two deviations is at least",
    ),
    "a conclusion with delta": (
        lambda: bound(r"\Pr[Z > \epsilon] \le e^{-n\epsilon^2}", conclusion="Z is small but for a chance of delta"),
        r"a chance of \delta whenever e^{-n\epsilon^2} \le \delta",
    ),
    "a renamed level": (lambda: union_bound(theorem("hoeffding").subs(epsilon="t"), "K"), "is at most t whenever"),
    "a fixed level": (lambda: theorem("vc-erm-size").subs(epsilon=0.1), r"> 0.1] \le \delta"),
    "a fixed risk": (lambda: erm_excess(theorem("finite-uniform").subs(delta=0.05)), "probability at least 0.95"),
    "a renamed size": (lambda: union_bound(theorem("hoeffding").subs(n="m"), "K"), r"\hat{R}_m(\phi)"),
    "a doubled size": (lambda: union_bound(theorem("hoeffding").subs(n="2*n"), "K"), r"\hat{R}_{2n}(\phi)"),
    "excess risk from a mean": (
        lambda: erm_excess(bound(r"\mathbb E[\sup_{h \in H} |R(h) - \hat R(h)|] \le \sqrt{d/n}")),
        r"Then \mathbb{E}[R(\phi_n) - ",
    ),
    "excess risk from any deviation": (
        lambda: erm_excess(bound(r"\Pr[|R(h) - \hat R(h)| > \epsilon] \le 2e^{-2n\epsilon^2}")),
        "for all classifiers of the class at once",
    ),
    "a net at another level": (
        lambda: rescale(union_bound(theorem("hoeffding"), r"\mathcal{N}(\epsilon)"), 2),
        r"/ 2)) classifiers",
    ),
    "a hypothesis at another risk": (
        lambda: union_bound(bound(r"\Pr[Z > \epsilon] \le e^{-\epsilon}", hypotheses=r"The step is $\delta$."), "K"),
        r"read \delta / K for \delta",
    ),
    "a hypothesis at every level": (
        lambda: tail_to_expectation(bound(r"\Pr[Z > \epsilon] \le e^{-\epsilon}", hypotheses=r"$Z < 2\varepsilon$.")),
        "This is so for every",
    ),
    "a condition on a radius": (
        lambda: bound(r"\Pr[Z > \sqrt{\ln(1/\delta)/n} \mid A] \le \delta").subs(delta=0.1),
        "at least 0.9 given A, Z is at most",
    ),
    "a sure tail": (lambda: bound(r"\Pr[Z > \epsilon] \le e^{\hat V - \epsilon}"), r"> 0. Then \Pr[Z"),
    "a dimension in a growth bound": (
        lambda: sb.with_growth(theorem("vc-uniform").subs(h=1), theorem("sauer")),
        "VC dimension at most 1.",
    ),
    "a fast rate": (lambda: bound(r"R(h) \le 2\hat R(h) + 4\ln(1/\delta)/n"), r"with probability at least 1 - \delta"),
}
REFUSED = {
    "a rate from the posterior": (lambda: theorem("pac-bayes-catoni").subs({"lambda": "sqrt(KL)"}), "depend on KL"),
    "a sample variance": (lambda: theorem("bernstein").solve("n").subs(sigma="sigma_hat"), "depend on sigma_hat"),
    "a variance process": (lambda: theorem("freedman").subs(v="V_n"), "depend on V_n"),
    "a risk from the sample": (lambda: bound(FAST).subs(delta="R_hat"), "depend on R_hat"),
    "a class from the sample": (lambda: sb.with_growth(theorem("vc-uniform"), "n*R_hat"), "depend on R_hat"),
    "a horizon": (lambda: until("T").optimize("T"), "T is part of what"),
    "each classifier's error": (
        lambda: erm_excess(union_bound(bound("abs(R - R_hat) <= sqrt(R_hat*ln(1/delta)/n) w.p. >= 1 - delta"), "K")),
        "R_hat varies within it",
    ),
    "a mean in words": (lambda: rescale(bound("R_T <= sqrt(T)", conclusion="in expectation,"), 2), "how surely"),
    "a setting at another risk": (lambda: bound(SLOW + " w.p. >= 1 - 2*delta", setting="fixed"), "that is 2.delta"),
    "a setting at another level": (
        lambda: sb.compare("fixed", n=9, delta=0.1, bounds=[r"\Pr[|R - \hat R| > 2\epsilon] \le e^{-n\epsilon}"]),
        "that is 2.epsilon",
    ),
    "a penalty for half the deviation": (
        lambda: sb.srm([1], [0], n=99, delta=0.1, theorem=rescale(bound(SLOW), "1/2")),
        "that is 2.epsilon",
    ),
    "a larger risk": (lambda: union_bound(theorem("hoeffding").subs(delta="2*delta"), "K"), "here that is 2.delta"),
    "part of a tail": (lambda: tail_to_expectation(theorem("freedman")), "only where V_n <= v"),
    "one classifier": (lambda: erm_excess(rescale(theorem("hoeffding"), "M")), "over a whole class"),
    "a time": (lambda: theorem("azuma").optimize("n", grid=[1, 1000]), "n is part of what"),
    "a margin": (lambda: theorem("margin-linear").optimize("rho", grid=[0.1, 1]), "rho is part of what"),
    "a rank": (lambda: theorem("split-conformal").optimize("k"), "k is part of what"),
    "renamed blocks": (lambda: theorem("median-of-means").subs(k="j").optimize("j"), "j is part of what"),
    "a stopped variance": (lambda: theorem("normal-mixture").optimize("rho"), "depends on v"),
    "its mean": (lambda: tail_to_expectation(theorem("normal-mixture")), "v depends on the sample"),
    "a moving range": (lambda: tail_to_expectation(theorem("hoeffding-centred").subs(c="sqrt(epsilon)")), "varies"),
    "a moving complexity": (lambda: union_bound(theorem("rademacher").subs(Rad="delta"), "K"), "varies delta"),
    "a random factor": (lambda: rescale(theorem("hoeffding"), "R_hat"), "cannot depend on R_hat"),
    "a risk in the deviation": (lambda: union_bound(rescale(theorem("hoeffding"), "delta"), "K"), "varies delta"),
    "a level in the deviation": (lambda: rescale(rescale(theorem("hoeffding"), "1 + epsilon"), 2), "varies epsilon"),
    "a likely bound for a mean": (
        lambda: sb.expectation_to_tail(rescale(theorem("vc-confidence"), 2).subs(delta=0.05)),
        "no bound on an expectation",
    ),
    "the mean of another deviation": (lambda: erm_excess(theorem("finite-realizable-mean")), "over a whole class"),
    "a penalty at another risk": (
        lambda: sb.srm([1], [0], n=99, delta=0.1, theorem=bound("R <= R_hat + log(h/delta)/n w.p. >= 1 - 2*delta")),
        "here that is 2.delta",
    ),
    "an example in text": (
        lambda: bound("Z <= s*X_1 + log(1/delta)/s w.p. >= 1 - delta").optimize("s"),
        "depends on X_1",
    ),
    "one side": (lambda: erm_excess(theorem("mcdiarmid")), "on both sides"),
}


@pytest.mark.parametrize("name", SAID)
def test_the_statement_keeps(name):
    derive, words = SAID[name]
    assert words in statement(derive())


@pytest.mark.parametrize("name", REFUSED)
def test_a_rule_refuses(name):
    derive, cause = REFUSED[name]
    with pytest.raises(sb.Impossible, match=cause):
        derive()


def test_a_free_count_can_be_chosen():
    assert theorem("double-sample").optimize("m", grid=[500, 5000]).value(n=1000, h=1, epsilon=0.1) < 1e-20


@pytest.mark.parametrize("fixed", [{"epsilon": 0.5}, {"n": 10_000}])
def test_a_ranking_leaves_out_a_bound_at_another_value(fixed):
    ranked = sb.compare("fixed", n=100, epsilon=0.1, bounds=[theorem("hoeffding").subs(fixed)]).upper
    assert [float(standing.value) for standing in ranked] == pytest.approx([2 * math.exp(-2)])


def test_one_value_of_an_index_is_not_all_of_them():
    assert "at once" not in statement(union_bound(theorem("hoeffding"), "n", "2^(-n)").subs(n=10))


@pytest.mark.parametrize(("values", "runs"), [({"T": "n"}, False), ({"delta": "1/n"}, False), ({"T": "2*K"}, True)])
def test_an_index_runs_only_while_the_weights_and_the_risk_are_constant(values, runs):
    assert ("at once for all n" in statement(until("T").subs(values))) == runs


@pytest.mark.parametrize(
    ("given", "values", "due"),
    [
        (["They are i.i.d. in d dimensions."], {"d": 5}, "They are i.i.d. in 5 dimensions."),
        (["Z is the mean of X_1, ..., X_n."], {"n": "2*n"}, "X_n. In the hypotheses so far, read 2*n for n."),
        (["Z is fair, and all n variables are too."], {"n": 7}, "all 7 variables are too."),
        (["X <= L. For each L there is a model."], {"L": 2}, "For each L there is a model. Here L = 2."),
        (["For every L > 0 there is a net."], {"L": 2}, "For every L > 0 there is a net."),
        (["The norm is at most L(1 + x)."], {"L": 2}, "L(1 + x). Here L = 2."),
        (["The variance is σ²."], {"sigma": 2}, "Here sigma = 2."),
        ([r"The gap is $\lambda_{\min}$."], {"lambda_min": 2}, "Here lambda_min = 2."),
        (["They lie in $[0, 2nL]$."], {"L": 2}, "Here L = 2."),
        (["X <= L.", "$Y < L$."], {"L": "2*L"}, "X <= L. $Y < L$. In the hypotheses so far, read 2*L for L."),
        (
            ["X <= d.", "$Y < L$."],
            {"L": 2, "d": "L"},
            "X <= d. $Y < L$. In the hypotheses so far, read L for d and 2 for L.",
        ),
    ],
)
def test_a_substitution_reaches_every_mention_in_the_hypotheses(given, values, due):
    tail = bound("exp(-n*epsilon*lambda_min/(d*L*sigma)) <= delta", hypotheses=given)
    assert " ".join(tail.subs(values).hypotheses).endswith(due)


def test_a_notation_reaches_typed_hypotheses():
    tail = bound(r"\Pr[Z > \epsilon] \le m e^{-n\epsilon}", hypotheses=r"$m \le n\epsilon$.")
    assert r"${\tilde{m}} \le mt$" in sb.document(tail, notation={"n": "m", "epsilon": "t"})


def test_a_rate_that_may_depend_on_the_sample_is_tuned_on_it():
    radius = theorem("pac-bayes-lambda").optimize("lambda").solve("epsilon")
    point, budget = {"n": 1000, "KL": 3, "R_hat": 0.1, "delta": 0.05}, (3 + math.log(2 * math.sqrt(1000) / 0.05)) / 1000
    least = min((0.1 + budget / (k / 5000)) / (1 - k / 10_000) for k in range(1, 10_000))
    # Its denominator is never positive, so the formula must not assume that it is.
    assert float(radius.expr.subs(point)) == pytest.approx(least)
    assert all(condition.subs(point | {"epsilon": 1}) for condition in radius.conditions)


def test_a_printed_risk_is_rounded_up():
    level = sb.srm([1], [0.3], n=1000, delta=0.025, theorem=bound(SLOW)).best
    # sqrt(ln(40)/1000) = 0.06073614...
    assert str(level).endswith("0.3 + 0.0607362 = 0.360737")


def test_a_mean_after_a_substitution_bounds_what_it_names():
    mean = tail_to_expectation(theorem("hoeffding").subs(epsilon="10*epsilon"))
    assert r"(\phi)|}{10}]" in statement(mean)
    # One toss of a fair coin deviates by 1/2.
    assert mean.value(n=1) >= 0.5 / 10


def test_a_setting_survives_only_a_smaller_level():
    assert doubled("hoeffding").setting is theorem("hoeffding").subs(n="2*n").setting is None
    assert theorem("hoeffding").subs(epsilon="t").subs(t="2*s").subs(s="epsilon").setting is None
    halved = theorem("hoeffding").subs(epsilon="epsilon/2")
    ranked = sb.compare("fixed", epsilon=0.1, delta=0.05, bounds=[doubled("hoeffding"), halved]).upper
    assert [standing.value for standing in ranked] == [math.ceil(math.log(40) / (2 * e**2)) for e in (0.1, 0.05)]
