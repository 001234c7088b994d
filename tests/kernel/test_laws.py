"""Claims about expectations, sums, norms and extrema. Each false one is a tempting misuse of a law."""

import pytest

import symbounds as sb

TRUE = r"""
\mathbb{E}[\sup_{f \in F} f(X)] \ge \sup_{f\in F} \mathbb{E}[f(X)]
\sup_{f \in F} (f(x)+f(y)) \le \sup_{f \in F} f(x) + \sup_{g\in F} g(y)
\sup_{x\in A} \inf_{y \in B} f(x,y) \le \inf_{y\in B}\sup_{x\in A} f(x,y)
\mathbb{E}[\sup_{w \in W} 2 Z(w)] = 2\mathbb{E}[\sup_{w \in W} Z(w)]
\sum_{t=1}^{T} x^{(t)} = x^{(T)} + \sum_{t=1}^{T-1} x^{(t)}
\min_{t\in[T]} a_t \le \frac1T\sum_{t=1}^T a_t
\sum_{t=1}^T a_t b_t \le \sqrt{\sum_{t=1}^T a_t^2}\sqrt{\sum_{t=1}^T b_t^2}
\|a+b\|^2 \le (1+\beta)\|a\|^2+(1+1/\beta)\|b\|^2
\|\sum_{i=1}^n a_i\|^2 \le n\sum_{i=1}^n \|a_i\|^2
\|\sum_{i=1}^n a_i\|^2 = \sum_{i=1}^n\sum_{j=1}^n \langle a_i,a_j\rangle
\mathbb{E}\|X - \mathbb{E}X\|^2 = \mathbb{E}\|X\|^2 - \|\mathbb{E}X\|^2
\mathbb{E}[\sum_{t=1}^T \mathbb{E}[X_t \mid \mathcal{F}_{t-1}]] = \sum_{t=1}^T \mathbb{E}[X_t]
\mathbb{E}_\sigma\|\sum_{i=1}^n \sigma_i x_i\|_2 \le \sqrt{\mathbb{E}_\sigma\|\sum_{i=1}^n \sigma_i x_i\|_2^2}
\log \mathbb{E}[e^{X}] \ge \mathbb{E}[X]
\Pr[A] \le \Pr[A \cap B] + \Pr[B^c]
\Pr[X > a] = 1 - \Pr[X \le a]
\Pr[X \ge a] \le \mathbb{E}[X]/a ;; X \ge 0
\mathbb{E}[X^p] \le \mathbb{E}[X]^p ;; X \ge 0 ;; 0 < p \le 1
\mathbb{E}[|X|^p] \ge \mathbb{E}[|X|]^p ;; p \ge 1
\mathbb{E}[X^{-p}] \ge \mathbb{E}[X]^{-p} ;; X > 0
\mathbb{E}[XY] = \mathbb{E}[X]\mathbb{E}[Y] ;; X, Y independent
\mathrm{Var}(\sum_{i=1}^n X_i) = \sum_{i=1}^n \mathrm{Var}(X_i) ;; X_i \text{ are independent}
\Pr[\sum_{i=1}^n X_i - \sum_{i=1}^n \mathbb{E}X_i \ge t] \le e^{-2t^2/n} ;; 0 \le X_i \le 1 ;; X_i independent
\sum_{i=1}^n \sum_{j=1}^i \sum_{k=1}^j 1 = n(n+1)(n+2)/6
\sum_{i=1}^n \frac1i \sum_{j=1}^i j = n(n+3)/4
\sum_{i=1}^\infty \sum_{j=i}^\infty 2^{-j} = 2
\int_0^1 \int_0^x xy \, dy \, dx = 1/8
\sum_{t=1}^T \sum_{i=1}^n p_{t,i} = T ;; \sum_{i=1}^n p_{t,i} = 1
\sum_{t=1}^T a_t \le T ;; a_t \le 1 ;; t \in [T]
\sum_{t=1}^T \sum_{i=1}^n p_{t,i} \le \sum_{t=1}^T \sum_{i=1}^n q_{t,i} ;; p_{t,i} \le q_{t,i}
\sum_{i \in A} a_i \ge 1 ;; a_i \ge 1 ;; |A| \le 5
\sum_{i \in A} a_i \le |A| ;; a_i \le 1
\sum_{i \in S} a_i \le k ;; a_i \le 1 ;; |S| \le k
\sum_{h \in \mathcal H} \Pr[X_h > 0] \le \delta ;; \Pr[X_h > 0] \le \delta/|\mathcal H|
"""
FALSE = r"""
\mathbb{E}[\sup_{f \in F} f(X)] \le \sup_{f\in F} \mathbb{E}[f(X)]
\sup_{f \in F} f(x) = \inf_{f \in F} f(x)
\sum_{f \in F} f(x) = |F| f(x)
\sum_{x \in S} x_1 = |S| x_1
\sup_{w \in W} (\sum_{i=1}^n w_i a_i - \|w\|) = \sum_{i=1}^n w_i a_i + \sup_{w\in W}(-\|w\|)
\sup_{w\in W} (x f(w)) = x \sup_{w\in W} f(w)
\sup_{w\in W} (-2 f(w)) = -2 \sup_{w\in W} f(w)
\sup_{x\in A} \inf_{y \in B} f(x,y) \ge \inf_{y\in B}\sup_{x\in A} f(x,y)
\sup_{x \in A} \lfloor f(x) \rfloor = \lfloor \sup_{x\in A} f(x)\rfloor
\sum_{t=1}^T x^{(t)} = T x^{(t)}
\sum_{t=1}^T \|x_i^{(t)}\| = T \|x_i^{(t)}\|
\sum_{i=1}^n a_{ijkl} = n a_{ijkl}
\sum_{i=1}^\infty (a_i - a_{i+1}) = a_1
\sum_{i=1}^n a_i b_i \le \max_{1\le i \le n} a_i \sum_{i=1}^n b_i
\prod_{i=1}^n a_i \le \prod_{i=1}^n (a_i + 1)
\int_a^b f(x)^2 dx \ge 0
\mathbb{E}_{x \sim P}[f(x)] = \mathbb{E}_{x\sim Q}[f(x)]
\mathbb{E}_{h \sim Q}[h(x)^2] = \mathbb{E}_{h\sim Q}[h(x)]^2
\mathbb{E}[\mathbb{E}[X \mid Y] \mid Z] = \mathbb{E}[X \mid Z]
\mathbb{E}[\mathbb{E}[X \mid Y > 0]] = \mathbb{E}[X]
\mathbb{E}[\sum_{i=1}^N X_i] = \sum_{i=1}^N \mathbb{E}[X_i] ;; \mathbb{E}[N] = 3
\mathbb{E}[1/X] \ge 1/\mathbb{E}[X]
\Pr[X \ge a] \le \mathbb{E}[X]/a
\Pr[X > a] = 1 - \Pr[X < a]
\Pr[t X \ge t a] = \Pr[X \ge a] ;; t \ge 0
\Pr[\sup_{i \in I} X_i \ge a] = \Pr[\exists i \in I: X_i \ge a]
\|x+y\|_1^2 = \|x\|_1^2 + 2\langle x,y\rangle + \|y\|_1^2
\|x+y\|_p \le \|x\|_p + \|y\|_p ;; p < 1
\|2x\|_0 = 2\|x\|_0
\langle Ax, y\rangle = \langle x, Ay\rangle
\|AB\| = \|BA\|
\mathrm{Cov}(X) = \mathbb{E}[X]
\mathbb{E}[\mathbb{E}[X \mid Z, Y = y]] = \mathbb{E}[X]
\sum_{i \in A} 1 \ge 1 ;; |A| \ge 0
\sum_{i=m}^n (a_i + 1) = \sum_{i=m}^n a_i + n - m + 1 ;; n < m
\sum_{t=1}^T a_t \le T ;; a_t \le 1 ;; t \ge 2
\mathbb{E}[\mathbb{E}[X \mid (Z, Y = 1)]] = \mathbb{E}[X]
\sum_{i \in S} a_i \le k ;; a_i \le 1 ;; |\mathcal S| \le k
\mathbb{E}[\|x\|_{V_t}^2] = \mathbb{E}[\|x\|_{V_t}]^2 + 0\|x\|
\mathbb{E}[X_{\hat k}] \le \max_{1 \le t \le n} \mathbb{E}[X_t] ;; 1 \le \hat k \le n ;; \hat k \in \mathbb N
\mathbb{E}[X^p] \le \mathbb{E}[X]^p ;; X \ge 0
\mathbb{E}[X^p] \le \mathbb{E}[X]^p ;; 0 < p \le 1
\mathbb{E}[XYZ] = \mathbb{E}[X]\mathbb{E}[Y]\mathbb{E}[Z] ;; X, Y independent
\mathbb{E}[\sum_{i=1}^N X_i] = \sum_{i=1}^N \mathbb{E}[X_i] ;; N random
\sum_{i=0}^n \frac1i \sum_{j=1}^i j = (n+1)(n+2)/4
\sum_{i=1}^n \frac{i-1}{\sum_{j=2}^i 1} = n
"""


def verdict(line):
    claim, *assumptions = line.split(" ;; ")
    return sb.check(claim, assumptions, syntax="latex", timeout=5)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("line", TRUE.strip().split("\n"))
def test_a_law_is_proved(line):
    assert verdict(line).status == "proved"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("line", FALSE.strip().split("\n"))
def test_a_misuse_is_not_proved(line):
    assert verdict(line).status != "proved"


def test_a_model_is_a_distribution_at_which_the_claim_fails():
    found = verdict(r"\mathbb{E}[X^2] = \mathbb{E}[X]^2")
    values, chances = ([*step.terms][-2:] for step in found.model)
    mean, square = (sum(p * x**k for x, p in zip(values, chances, strict=True)) for k in (1, 2))
    assert found.status == "refuted" and sum(chances) == 1
    assert found.sides == (square, mean**2) and square != mean**2


def test_series_of_a_formula_are_not_exchanged_on_trust():
    # The rows add up to 1, 0, 0, ..., and every column to 0.
    body = r"(\mathbf{1}\{i = j\} - \mathbf{1}\{i = j + 1\})"
    assert (
        verdict(rf"\sum_{{i \ge 1}} \sum_{{j \ge 1}} {body} = \sum_{{j \ge 1}} \sum_{{i \ge 1}} {body}").status
        != "proved"
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "line",
    [
        r"\mathbb{E}[f(X)] \le 1 ;; f(x) \le 1",
        r"\mathbb{E}[f(X)] \le \mathbb{E}[g(X)] ;; f \le g",
        r"\sum_{i=1}^n a_i \le \sum_{i=1}^n b_i ;; a \le b",
        r"\mathbb{E}[\hat\mu] = \mu ;; \hat\mu = \frac1n \sum_{i=1}^n X_i ;; \mathbb{E}[X_i] = \mu",
        r"\mathbb{E}[X] \le 1 ;; X_t \le 1",
        r"\mathbb{E}[X^+] \ge \mathbb{E}[X]",
        r"\Pr[\bar A] = 1 - \Pr[A]",
    ],
)
def test_what_a_model_may_misread_is_not_refuted(line):
    assert verdict(line).headline == "unknown"


def test_a_proof_shows_what_it_took_its_letters_for():
    stopped = verdict(r"\mathbb{E}[X_\tau] \le \max_{1 \le t \le n} \mathbb{E}[X_t] ;; \tau \in [n]")
    assert "tau not random" in stopped.headline
    assert "S not random" in verdict(r"\mathbb{E}[\sum_{i \in S} X_i] = \sum_{i \in S} \mathbb{E}[X_i]").headline
    assert sb.check(r"\int_0^1 f(x) dx \ge 0", assume="f(x) > 0").status == "proved"
    product = verdict(r"\mathbb{E}[X_1 X_2] = \mathbb{E}[X_1]\mathbb{E}[X_2] ;; X_i independent")
    assert repr(product).endswith("given X_i independent")


@pytest.mark.parametrize(
    "said",
    [
        "X, Y independent",
        "X_i independent ;; i < 3",
        "X_1, X_2 independent",
        "X_i independent ;; Y_i independent",
        "X_i random ;; X_i not random",
    ],
)
def test_kinds_that_say_too_little_or_conflict_are_refused(said):
    with pytest.raises(sb.SymboundsError):
        verdict(r"\mathbb{E}[X_1 X_3 Y_1] = \mathbb{E}[X_1]\mathbb{E}[X_3]\mathbb{E}[Y_1] ;; " + said)


@pytest.mark.parametrize("claim", ["E_x[x^2] >= 0", "P_S(X > 1) <= 1", "Var_x[x] >= 0"])
def test_an_operator_with_a_subscript_reads_back_from_text(claim):
    found = sb.check(claim)
    assert found.status == "proved" and repr(found).endswith(claim)
