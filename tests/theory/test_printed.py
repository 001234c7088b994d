"""Theorems as papers print them. Each expected value is the closed form, worked out by hand, in mpmath."""

import pytest
import sympy as sp
from mpmath import ceil, exp, findroot, log, sqrt

import symbounds as sb

pytestmark = pytest.mark.filterwarnings("ignore::symbounds.SymboundsWarning")

ROOT = r"\sqrt{\frac{\ln(1/\delta)}{2n}}"
RISK = rf"R \le \hat R + {ROOT}"
TAIL = r"e^{-2n\epsilon^2}"
CHERNOFF = r"\Pr[X \ge (1+\delta)\mu] \le e^{-\mu\delta^2/(2+\delta)}"


@pytest.mark.parametrize(
    "text",
    [
        RISK,
        rf"R(h) \ge \hat R_n(h) - {ROOT}",
        rf"|L_D(h) - L_S(h)| \le {ROOT}",
        rf"R(\hat h) \le \inf_{{h \in H}} R(h) + {ROOT}",
        rf"\sup_{{h \in H}} |R(h) - \hat R(h)| \le {ROOT}",
        rf"\mathbb E[Z] \le {ROOT}",
        rf"f(x_n) - f^* \le {ROOT}",
        rf"\mathbb E[f(x_n)] - f^* \le {ROOT}",
        rf"\frac{{R_n}}{{n}} \le {ROOT}",
        rf"\frac1n \sum_{{t=1}}^n \|\nabla f(x_t)\|^2 \le {ROOT}",
        rf"|\frac1n \sum_{{i=1}}^n X_i - \mu| \le {ROOT} \text{{ with probability at least }} 1 - \delta",
        rf"\frac1n \sum_{{i=1}}^n X_i \le \mu + {ROOT} \text{{ with probability at least }} 1 - \delta",
        rf"\mu \le \frac1n \sum_{{i=1}}^n X_i + {ROOT} \text{{ with probability at least }} 1 - \delta",
        rf"\mathbb E[Z] \le {ROOT} \le \epsilon",
        rf"\epsilon = {ROOT} = O(1/\sqrt n)",
        rf"Z \le {ROOT} \quad \text{{with probability at least }} 1 - \delta \text{{ over }} S \sim D^n",
        rf"\text{{With probability at least $1-\delta$, }} X \ge \mu - {ROOT}",
        rf"With probability at least $1-\delta$, we have $Z \le {ROOT}$.",
        "Z <= sqrt(L/(2*n)) w.p. >= 1 - delta, where L = log(1/delta)",
        rf"\Pr\left[{RISK}\right] \ge 1 - \delta",
        rf"\Pr\left[\exists h \in H : R(h) > \hat R(h) + {ROOT}\right] \le \delta",
        rf"Z \le \epsilon \text{{ with probability at least }} 1 - {TAIL}",
        rf"\Pr[Z > \epsilon] \le 2{TAIL} \le 2\delta",
        rf"\Pr[Z \le \epsilon] \ge 1 - {TAIL}/2 \ge 1 - \delta/2",
        rf"p(Z > \epsilon) \le \mathbb E[e^Z] \le {TAIL}",
        rf"{TAIL}/2 = \delta/2",
        r"\Pr[Z > \epsilon] \le g(\sqrt n \epsilon)^2, \text{ where } g(u) = e^{-q(u)}, q(u) = u^2 \text{ for } u > -1",
        r"n \ge L/\epsilon^2, \quad L = \ln(1/\delta)/2",
    ],
)
def test_one_bound_in_many_forms(text):
    assert sb.bound(text).solve("n").value(epsilon=0.05, delta=0.01) == ceil(log(100) * 200)


@pytest.mark.parametrize(
    ("text", "unknown", "point", "expected"),
    [
        (r"k = 8\ln n/\epsilon^2", "epsilon", {"k": 2000, "n": 100}, sqrt(8 * log(100) / 2000)),
        (r"Z \le t \text{ with probability at least } 1 - e^{-t^2}", "t", {"delta": 0.1}, sqrt(log(10))),
        (r"\Pr[Z > \alpha t] \le \alpha e^{-t}", "t", {"alpha": 2, "delta": 0.1}, log(20)),
        (r"\tau = 3n^2", "n", {"tau": 100}, 5),
        (CHERNOFF, "mu", {"delta": 2, "beta": 0.01}, log(100)),
        (r"\Pr[X > \delta] \le e^{-\beta\delta}", "delta", {"beta": 2, "alpha": 0.01}, log(10)),
        (rf"\Pr[Z > \epsilon] \le {TAIL}, \quad n\epsilon^2 \ge 20", "n", {"epsilon": 0.1, "delta": 0.05}, 2000),
        (rf"\Pr[Z > \epsilon] \le {TAIL} \le \delta/K", "n", {"epsilon": 0.1, "delta": 0.1, "K": 10}, 231),
        (r"R \le \hat R + \epsilon + 1/\sqrt n", "n", {"epsilon": 0.1, "t": 0.2}, 100),
        (r"R_T \le 2\sqrt{KT}", "T", {"K": 4, "epsilon": 100}, 625),
        (r"R_T \le 2\sqrt{KT} + \epsilon", "T", {"K": 4, "epsilon": 1, "t": 101}, 625),
        (r"\mathbb E[F(w_T)] - F(u) \le G/\sqrt T", "T", {"G": 2, "epsilon": 0.1}, 400),
        (r"R(h) \le \ln(|H|/\delta)/m", "m", {"H": 10, "delta": 0.1, "epsilon": 0.1}, 47),
        (r"m(\epsilon) \le 4/\epsilon^2", "epsilon", {"n": 400}, 0.1),
        (r"\mathrm{kl}(\hat R \| R) \le K/n", "R", {"R_hat": 0, "K": 1, "n": 10}, 1 - exp(-0.1)),
        (r"\mathrm{KL}(Q \| P) \le n\epsilon^2", "n", {"KL": 2, "epsilon": 0.1}, 200),
        (
            r"\Pr[X > t] \le \begin{cases} e^{-t^2} & t \le 1 \\ e^{-t} & t > 1 \end{cases}",
            "t",
            {"delta": 0.1},
            log(10),
        ),
        (
            "exp(-v*h(t/v)) <= delta where h(u) = (1 + u)*log(1 + u) - u for u >= -1",
            "t",
            {"v": 10, "delta": 0.05},
            findroot(lambda t: (10 + t) * log(1 + t / 10) - t - log(20), 9),
        ),
        (r"x \ge \sum_{i=1}^k f(i) \text{ where } f(i) = i^2", "x", {"k": 3}, 14),
    ],
)
def test_values(text, unknown, point, expected):
    assert float(sb.bound(text).solve(unknown).value(point)) == pytest.approx(float(expected), rel=1e-12)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"\Pr[Z > t] \le e^{-cnt^2} \text{ for some \emph{absolute} constant } c", "for some absolute constant $c$"),
        (r"R \le \hat R + \sqrt{d/n} \quad (\text{in expectation})", "in expectation"),
        (r"R(h) \le \ln(1/\delta)/n \text{ for every consistent } h", "for every consistent $h$"),
        (r"R(h) \le 1/\sqrt n \quad \text{for some $h$ in the class.}", "for some $h$ in the class"),
        (r"$R \le \hat R + C/\sqrt n$ for some constant $C$.", "for some constant $C$"),
    ],
)
def test_a_document_keeps_a_remark_that_was_not_read(text, words):
    assert words in " ".join(sb.document([sb.bound(text).solve("n")]).split())


def test_a_defined_function_keeps_its_domain():
    with pytest.raises(sb.SymboundsError, match=r"fails|outside"):
        sb.bound(r"x \ge f(a - 1) \text{ where } f(u) = u^2 \text{ for } u \ge 2").solve("x").value(a=2)


def test_the_bounded_quantity_is_still_there():
    theorem, point = sb.bound(RISK), {"R_hat": 0.1, "n": 200, "delta": 0.01}
    expected = pytest.approx(float(0.1 + sqrt(log(100) / 400)))
    assert float(theorem.solve("R").value(point)) == expected
    assert float(theorem.value(point)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\Pr[Z > \epsilon] \le \delta", "the event Z > epsilon"),
        (r"\Pr[\forall t : X_t \le \sqrt{t \ln(1/\delta)}] \ge 1 - \delta", "sets no quantity"),
        (r"n\epsilon^2 = \ln(2/\delta)", r"n\*epsilon\^2 = ln\(2/delta\) is neither"),
        ("Z <= 1/sqrt(n) with probability at least 95", "95 is not between 0 and 1"),
        (r"\text{with probability } 1 - \delta Z \le 1/n", "put a comma"),
    ],
)
def test_refusals_are_in_the_notation_of_the_user(text, message):
    with pytest.raises(sb.SymboundsError, match=message):
        sb.bound(text)


@pytest.mark.parametrize(
    "derive",
    [
        lambda: sb.union_bound(sb.bound(CHERNOFF), 10),
        lambda: sb.tail_to_expectation(sb.bound(rf"\Pr[Z > \epsilon] \le {TAIL} \le 2\delta")),
        lambda: sb.union_bound(sb.bound(rf"Z \le {ROOT} \text{{ with probability }} 1 - 2\delta"), 10),
        lambda: sb.rescale(sb.bound(r"R \le \hat R + \epsilon + 1/\sqrt n"), 2),
    ],
)
def test_a_rule_refuses_a_letter_that_means_something_else(derive):
    with pytest.raises(sb.SymboundsError, match="and here that is"):
        derive()


def test_rules_take_a_printed_theorem():
    size = sb.union_bound(sb.bound(RISK), 10).solve("n")
    assert size.value(epsilon=0.05, delta=0.1) == ceil(log(100) * 200)
    tail = sb.expectation_to_tail(sb.bound(r"\mathbb E[Z] \le 1/\sqrt n"))
    assert tail.solve("n").value(epsilon=0.5, delta=0.1) == 400


def test_a_formula_may_say_for_all_itself():
    assert sb.bound(r"x(1 - x) \le c \quad \forall x \in (0, 1)").solve("c").value() == 0.25


@pytest.mark.parametrize(
    ("condition", "status"), [("t^2 < 4", "refuted"), ("exp(t) > 1/2", "refuted"), ("exp(t) < 2", "proved")]
)
def test_a_negative_lower_end_need_not_be_written_out(condition, status):
    assert sb.check("t + 1/4 > 0", condition).status == status


def test_a_quantity_in_a_result_is_a_plain_symbol():
    size = sb.bound(r"\mathrm{KL}(Q \| P)/n \le \epsilon").solve("n").expr
    kl, epsilon = sp.symbols("KL epsilon")
    assert (size.diff(kl), size.xreplace({kl: 2})) == (1 / epsilon, 2 / epsilon)
    assert r"\mathrm{KL}(Q" in sb.latex(size)


def test_a_formula_put_for_a_sample_size_must_be_whole():
    half = sb.theorem("hoeffding").subs(n="m/2")
    with pytest.raises(sb.SymboundsError, match="m/2 integer fails at m = 3"):
        half.value(m=3, epsilon=0.1)
    assert half.solve("m").value(epsilon=0.1, delta=0.01) == ceil(100 * log(200))


def test_a_formula_put_for_the_size_of_a_class_is_a_bound_on_it():
    covered = sb.bound("N*exp(-n*epsilon^2) <= delta").subs(N="(2/epsilon)^d")
    assert covered.solve("n").value(epsilon=0.1, delta=0.1, d=2.5) == ceil(100 * log(10 * 20**2.5))


@pytest.mark.parametrize("text", [r"\mathbb E[X] \le n\delta", r"c \le \hat\sigma + \sqrt n", r"r \le 1/n"])
def test_what_may_be_a_demand_stands_as_it_is(text):
    assert sb.bound(text).subject is None


def test_a_condition_on_the_level_is_one_on_the_bound():
    with pytest.raises(sb.SymboundsError, match="fails"):
        sb.bound(r"R \le \hat R + 1/\sqrt n, \quad n\epsilon \ge 5").solve("R").value(R_hat=0, n=4)


def test_excess_risk_needs_both_sides():
    with pytest.raises(sb.SymboundsError, match="both sides"):
        sb.erm_excess(sb.bound(RISK))


@pytest.mark.parametrize(
    "text",
    [
        r"\Pr[\sup_h (R(h) - \hat R(h)) > \epsilon] \le H e^{-2n\epsilon^2}",
        r"\Pr[\exists h: R(h) - \hat R(h) > \epsilon] \le H e^{-2n\epsilon^2}",
        r"\sup_h (R(h) - \hat R(h)) \le \sqrt{\ln(H/\delta)/n}",
    ],
)
def test_a_uniform_bound_on_one_side_gives_no_excess_risk(text):
    with pytest.raises(sb.Impossible, match="both sides"):
        sb.erm_excess(sb.bound(text))


def test_markov_does_not_take_a_lower_bound_on_a_mean():
    with pytest.raises(sb.Impossible, match="no bound on an expectation"):
        sb.expectation_to_tail(sb.bound(r"\mathbb E[Z] \ge v/n"))


def test_a_generating_function_ends_at_its_pole():
    # The gamma distribution of shape 2: (t/2)^2 exp(2 - t).
    assert float(sb.chernoff("1/(1-lambda)^2").value(epsilon=6)) == pytest.approx(0.16484074999860762)


@pytest.mark.parametrize(
    "radius",
    [r"\sqrt{\hat R(h) \ln(H/\delta)/n}", r"\sqrt{(\ln(1/p(h)) + \ln(2/\delta))/n}", r"\sigma(h)/\sqrt{n\delta}"],
)
def test_a_radius_that_varies_with_the_hypothesis_gives_no_excess_risk(radius):
    printed = rf"|R(h) - \hat R(h)| \le {radius} \text{{ with probability at least }} 1 - \delta"
    with pytest.raises(sb.Impossible, match="whole class"):
        sb.erm_excess(sb.bound(printed))


def test_the_sample_size_is_no_hypothesis():
    excess = sb.erm_excess(sb.bound(r"|R(f) - \hat R_n(f)| \le \sqrt{d/n}"))
    assert excess.value(d=1, n=100) == pytest.approx(0.2)


def test_a_union_is_of_tails_and_is_fixed_beforehand():
    with pytest.raises(sb.Impossible, match="on a mean"):
        sb.union_bound(sb.bound(r"\mathbb E[Z] \le \sqrt{\ln(1/\delta)/n}"), "K")
    with pytest.raises(sb.Impossible, match="fixed beforehand"):
        sb.union_bound(sb.theorem("hoeffding"), r"1/\hat R")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (r"\Pr[Z > 2t] \le e^{-nt}", r"\Pr[Z > t] \le 2e^{-nt}"),
        (r"\Pr[Z > t] \le e^{-nt}", r"\Pr[|Z| > t] \le 2e^{-nt}"),
        (r"Z \le \ln(1/\delta)/n \text{ w.p. } 1 - 5\delta", r"Z \le \ln(2/\delta)/n \text{ w.p. } 1 - \delta"),
    ],
)
def test_printed_theorems_about_other_events_are_no_rivals(first, second):
    with pytest.raises(sb.Impossible, match="unlike"):
        sb.dominates(first, second)


def test_the_name_of_a_deviation_does_not_part_rivals():
    assert sb.dominates(r"\Pr[X - \mu > t] \le e^{-nt}", r"\Pr[Z > t] \le 2e^{-nt}").status == "proved"
