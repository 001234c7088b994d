"""Habits of notation, each against its meaning as Python's own arithmetic computes it."""

import json
import math
from pathlib import Path

import pytest
import sympy as sp

from symbounds.reading.reader import read

POINT = {
    "n": 50, "m": 80, "N": 120, "d": 7, "k": 3, "h": 5, "T": 90, "H": 1000, "C": 40, "F": 30, "a": 1.5, "b": 2.25,
    "c": 0.7, "x": 1.3, "y": 2.9, "t": 0.06, "p": 0.2, "q": 0.1, "l": 60, "epsilon": 0.08, "delta": 0.03,
    "sigma": 0.3, "eta": 0.04, "gamma": 0.6, "mu": 4.5, "lam": 0.9, "VC": 6, "VCdim": 9, "KL": 12, "Rad": 0.02,
    "R": 0.15, "R_hat": 0.11, "R_emp": 0.12, "d_VC": 4, "E_in": 0.13, "delta_prime": 0.01, "epsilon_0": 0.21,
    "x_1": 0.37, "x_2": 0.59, "sigma_i": 0.41, "n_i": 40, "h_star": 0.17, "X_bar_n": 0.43, "L_S": 0.19, "ell": 33,
    "w_norm": 1.7, "err": 0.23, "test_error": 0.29, "S": 3.1, "E": 1.9, "beta": 0.47, "nh": 11, "total": 8.3,
}  # fmt: skip
NAMES = vars(math) | POINT | {"ln": math.log, "eps": POINT["epsilon"], "dl": POINT["delta"]}


def rows(table):
    return [tuple(map(str.strip, line.rsplit("::", 1))) for line in table.strip().splitlines()]


CLEAR = rows(r"""
    \frac12 x                                               :: x/2
    \frac 1 2 + \frac1n + \frac\delta2 + \frac{a}b          :: 1/2 + 1/n + dl/2 + a/b
    \frac{n}23                                              :: n/2*3
    \frac1{2n}\ln\frac2\delta                               :: ln(2/dl)/(2*n)
    \dfrac{a}{b}\tfrac{c}{d}\cfrac{1}{x}                    :: a/b*c/d/x
    \sfrac{d}{n} + \nicefrac12                              :: d/n + 0.5
    {a+b \over c+d}                                         :: (a+b)/(c+d)
    \sqrt{\log n \over n}                                   :: sqrt(ln(n)/n)
    \ln {2 \over \delta }                                   :: ln(2/dl)
    {n \choose k} + \tbinom{n}{2} + \binom52                :: comb(n,k) + comb(n,2) + 10
    {n+1 \choose k-1}                                       :: comb(n+1,k-1)
    \binom{n}{\le 2}                                        :: 1 + n + comb(n,2)
    \sqrt2 n + \sqrt n + \sqrt[3]{x} + \sqrt[k]y            :: sqrt(2)*n + sqrt(n) + x**(1/3) + y**(1/k)
    \sqrt\frac dn                                           :: sqrt(d/n)
    \sqrt{2\pi n}\left(\frac ne\right)^n                    :: sqrt(2*pi*n)*(n/e)**n
    n^{-1/2} + n^{-\frac12} + x^\frac13                     :: 2/sqrt(n) + x**(1/3)
    x^2y + x^{2y}                                           :: x*x*y + x**(2*y)
    {x^2}^3 + x^{2^3}                                       :: x**6 + x**8
    {(1-\epsilon)}^m                                        :: (1-eps)**m
    \Big(\frac{em}{d}\Big)^{\!d}                            :: (e*m/d)**d
    \biggl[a + \Bigl\{b + \bigl(c+1\bigr)x\Bigr\}y\biggr]2  :: (a + (b + (c+1)*x)*y)*2
    \mleft( a+b \mright)\lbrack c+1 \rbrack                 :: (a+b)*(c+1)
    a \big/ b + a \div b + a \times b + a \ast b            :: 2*a/b + 2*a*b
    a\,b\;c\!x\ y~t\hspace{1em}p                            :: a*b*c*x*y*t*p
    -x^2 + a \cdot -b                                       :: -x*x - a*b
    3 \times 10^{-2} + .5 + 1\,000                          :: 0.03 + 0.5 + 1000
    5\% \cdot n                                             :: n/20
    n2^{k}                                                  :: n*2**k
    \frac{n!}{k!(n-k)!}                                     :: comb(n,k)
    (2k)! + \Gamma(k+1)                                     :: factorial(2*k) + factorial(k)
    d\log n                                                 :: d*ln(n)
    \log\log n + \ln\ln\frac1\delta                         :: ln(ln(n)) + ln(ln(1/dl))
    \log(2n) + \log n^2 + \log k!                           :: ln(2*n) + 2*ln(n) + ln(6)
    \log_2 n + \log_{10}(m) + \log_b{x} + \log_e y          :: log2(n) + log10(m) + log(x,b) + ln(y)
    \log^2 n + \log^{3/2}(n) + \log_2^2 m                   :: ln(n)**2 + ln(n)**1.5 + log2(m)**2
    \log\left[\frac2\delta\right] + \ln\{n\}                :: ln(2/dl) + ln(n)
    \log{\left(x \right)} y                                 :: ln(x)*y
    \log(n)/n                                               :: ln(n)/n
    \log\binom nk                                           :: ln(comb(n,k))
    \log\frac{1}{\delta}\log\frac{1}{\epsilon}              :: ln(1/dl)*ln(1/eps)
    \ln\sqrt{n}                                             :: ln(n)/2
    \operatorname{ln}(x) + \mathrm{log}\, y + \text{exp}(c) :: ln(x) + ln(y) + exp(c)
    \exp\!\Big(-\frac{nt^2}{2}\Big)                         :: exp(-n*t*t/2)
    \text{ln }x + 2\text{ log } y                           :: ln(x) + 2*ln(y)
    \exp{-\frac x2}                                         :: exp(-x/2)
    {\rm e}^{-x} + \operatorname{e}^{c} + \text{e}^{t}      :: exp(-x) + exp(c) + exp(t)
    2e^{-2\epsilon^2N}                                      :: 2*exp(-2*eps**2*N)
    \sin^2 x + \cos(2x) + \tanh y + \arctan t               :: sin(x)**2 + cos(2*x) + tanh(y) + atan(t)
    \epsilon(1+\epsilon) + n(n-1) + p(1-p)                  :: eps*(1+eps) + n*(n-1) + p*(1-p)
    n(\epsilon/2)^2 + C(2n)^k                               :: n*(eps/2)**2 + C*(2*n)**k
    h(\ln(2l/h)+1) - \ln(\eta/4)                            :: h*(ln(2*l/h)+1) - ln(eta/4)
    \gamma(1-\gamma) + 2\pi(1+x)                            :: gamma*(1-gamma) + 2*pi*(1+x)
    \lambda\ell + E + S                                     :: lam*ell + E + S
    nh \cdot 1                                              :: n*h
    \ln\vert H\vert + \ln\mid C\mid + \left\lvert F\right\rvert :: ln(H) + ln(C) + F
    2|\mathscr H|^2 + \#\mathcal F + \abs{\mathcal C}       :: 2*H*H + F + C
    |{\cal H}| e^{-\eps m}                                  :: H*exp(-eps*m)
    |x-y| + \bigl|p-\lvert q-1\rvert\bigr|                  :: abs(x-y) + abs(p-abs(q-1))
    ||x|-|y|| + |a|b|c|                                     :: abs(x-y) + a*b*c
    |c-2|q||                                                :: abs(c-2*q)
    \lceil x\rceil + \left\lfloor y\right\rfloor + \ceil{c} :: 2 + 2 + 1
    \max\{a,b\} + \min\left(a,b,c\right) + \max[x,y]        :: b + c + y
    (a-b)_+ + (b-a)^+ + (a \vee b) + (a\wedge b)            :: (b-a) + b + a
    \sum_{i=0}^{k}{n\choose i}                              :: sum(comb(n,i) for i in range(k+1))
    \sum\limits_{j=1}^{n-1} j\cdot x + 1                    :: x*n*(n-1)/2 + 1
    \sum^k_{i=1}\sum_{j=1}^i j                              :: 1 + 3 + 6
    \sum_{1\le i<k} i^2 + \sum_{j\ge1}2^{-j}                :: 5 + 1
    \sum_{i=1}^\infty \frac1{i^2}                           :: pi**2/6
    \frac{2t^2}{\sum_{i=1}^n (b_i-a_i)^2}                   :: 2*t*t/total
    \begin{cases} x & \text{if } x>2,\\ y & \text{otherwise.}\end{cases} :: y
    \left\{\begin{array}{ll} a & 0<x<2 \\ b & \text{else}\end{array}\right. :: a
    \operatorname{VCdim}(\mathcal H) + {\rm VC}(H)          :: VCdim + VC
    VC(H) + KL(Q||P) \cdot 1                                :: VC + KL
    d_{\rm VC} + d_{VC} + d_\text{VC} + d_{\mathsf{VC}}     :: 4*d_VC
    d_{\mathrm{VC}}(\mathcal H)\ln n                        :: d_VC*ln(n)
    \mathrm{KL}(\rho\,\Vert\,\pi)/n                         :: KL/n
    D_{\mathrm{KL}}\left(Q\middle\|P\right)                 :: KL
    \operatorname{kl}(q, p) + \mathrm{kl}(q \mid\mid p)     :: 2*(q*ln(q/p) + (1-q)*ln((1-q)/(1-p)))
    2\mathfrak{R}_m(\mathcal{G}) + \widehat{R}(h)           :: 2*Rad + R_hat
    R(\alpha) - R_{\mathrm{emp}}(\alpha)                    :: R - R_emp
    E_{\text{in}}(g) + L_S(h) + \mathrm{err}(h) + R[f]      :: E_in + L_S + err + R
    {\hat R} + \hat{R} + \widehat R                         :: 3*R_hat
    \delta' + \delta^\prime + \delta^{\prime2} + {\delta'}^2 :: 2*delta_prime + 2*delta_prime**2
    \sigma_i^2 + \sigma^2_i + {\sigma_{i}}^2                :: 3*sigma_i**2
    x_1x_2 + \varepsilon_0 + h^* + h^{\star}                :: x_1*x_2 + epsilon_0 + 2*h_star
    \overline{X}_n + \bar X_n                               :: 2*X_bar_n
    \frac{\|w\|^2}{\gamma^2} + \lVert w\rVert + \norm{w}    :: (w_norm/gamma)**2 + 2*w_norm
    \text{test error} + \sqrt{\frac{\text{test error}}{n}}  :: test_error + sqrt(test_error/n)
    \underbrace{a+b}_{\text{bias}} + \textcolor{red}{c}     :: a + b + c
    \left( a \right. \\ & \quad \left. + b \right) c        :: (a+b)*c
    a {+} b + {} c                                          :: a + b + c
    -W_{-1}(-2e^{-2})                                       :: 2
    W_0(3e^{3})                                             :: 3
    {\displaystyle \operatorname {P} \left(X\geq t\right)\leq \exp \left(-{\frac {2t^{2}}{n}}\right)} :: exp(-2*t*t/n)
    {\displaystyle \left({\frac {e^{\delta }}{(1+\delta )^{1+\delta }}}\right)^{\mu }} :: (exp(dl)/(1+dl)**(1+dl))**mu
    {\sqrt {{\frac {1}{N}}\left[d\left(\log \left({\tfrac {2N}{d}}\right)+1\right)\right]}} :: sqrt(d*(ln(2*N/d)+1)/N)
    \mathbb{P}_{S\sim\mathcal D^m}\big[\exists h: L(h)>\eps\big] \leqslant |\mathcal H|e^{-\eps m} :: H*exp(-eps*m)
    \mathcal D^m(\{S : L(h_S) > \epsilon\}) \le (1-\epsilon)^m :: (1-eps)**m
    \underset{S}{\mathbf{Pr}}\left\{\nonsense{X} > 1\right\} < \delta/2 :: dl/2
    P\{|\nu-\mu|>\epsilon\}\le 2e^{-2\epsilon^2N},          :: 2*exp(-2*eps**2*N)
    \mathbb E\sup_f |P_nf-Pf| \le 2\sqrt{d/n}               :: 2*sqrt(d/n)
    \begin{eqnarray*} m &\geq& \frac1\epsilon\ln\frac{|H|}\delta \nonumber \end{eqnarray*} :: ln(H/dl)/eps
    \begin{equation}\begin{split} x &\le a \\[2pt] &\quad + b.\end{split}\tag{3}\end{equation} :: a + b
    $$ x \le \boxed{a+b} $$                                 :: a + b
    \[ x \stackrel{(a)}{\le} a; \] % a comment              :: a
    \(x \overset{\text{def}}{=} b\text{.}\)                 :: b
    \max\{a; b\} + \log_28 + \|w\|^2 + 2\text{test error}   :: b + 3 + w_norm**2 + 2*test_error
    x \le \ceil{x}/4 \qquad \blacksquare                    :: 0.5
    2nε² − δ                                                :: 2*n*eps**2 - dl
    √(d/n)·ln(1∕δ) × 2                                      :: sqrt(d/n)*ln(1/dl)*2
    2|ℋ|e^(−2mε²)                                           :: 2*H*exp(-2*m*eps**2)
    log₂(n) + x₁² + n⁻¹ + ½                                 :: log2(n) + x_1**2 + 1/n + 0.5
    R(h) ≤ R̂(h) + ⌈x⌉ + δ′ + ε_0                            :: R_hat + 2 + delta_prime + epsilon_0
    𝑛𝜀 + π + ∛8                                             :: n*eps + pi + 2
    2n + 2(x+1) + (a+b)(a-b) + n(1+x)                       :: 2*n + 2*(x+1) + (a+b)*(a-b) + n*(1+x)
    -2^2 + 2^-x^2 + 2**3**2                                 :: -4 + 2**(-x*x) + 512
    a/b*c - a/b/c - --a                                     :: a/b*c - a/b/c - a
    E^x + e^y + N + S + beta*gamma*lambda                   :: exp(x) + exp(y) + N + S + beta*gamma*lam
    nh + eps + delta'                                       :: nh + eps + delta_prime
    log(n,2) + log2(n) + log_2(n) + log10(m) + ln(x)        :: 3*log2(n) + log10(m) + ln(x)
    n log n + log^2(n) + log(n)^2                           :: n*ln(n) + 2*ln(n)**2
    Max(a,b) + min(a,b) + ceil(x) + Abs(-y) + floor(y) + k! :: b + a + 2 + y + 2 + 6
    |x-y| + |H|                                             :: y - x + H
    2e-3 + 2*e-3 + 1_000 + 1.5E2                            :: 0.002 + 2*e - 3 + 1150
    binomial(n,k) + factorial(k) + gamma(k) + Rational(1,4) :: comb(n,k) + 6 + 2 + 0.25
    Sum(i^2,(i,1,k)) + Sum(2^-i,(i,0,oo)) + Phi(n,1)        :: 14 + 2 + n + 1
    binomial_tail(4, 1, p)                                  :: (1-p)**4 + 4*p*(1-p)**3
    LambertW(2*e^2) + LambertW(-3*exp(-3), -1)              :: 2 - 3
    Piecewise((a, x<1), (b, x<2 and y>2), (c, True))        :: b
    log1p(x) + expm1(t)                                     :: ln(1+x) + exp(t) - 1
    P(|R_hat - R| > eps) <= 2exp(-2n*eps^2)                 :: 2*exp(-2*n*eps**2)
""")

DOUBTFUL = rows(r"""
    \log 1/\delta                                           :: ln(1/dl)
    \log 1/\epsilon^2                                       :: ln(1/eps**2)
    \ln 2|H|/\delta                                         :: ln(2*H/dl)
    \log |\mathcal H|/\delta                                :: ln(H/dl)
    \log 2\sqrt{n}/\delta                                   :: ln(2*sqrt(n)/dl)
    d\log en/d                                              :: d*ln(e*n/d)
    d\log n/d                                               :: d*ln(n/d)
    \log m/m                                                :: ln(m)/m
    \log d/n                                                :: ln(d)/n
    \ln|H|/\epsilon                                         :: ln(H)/eps
    \log n/\log 2                                           :: log2(n)
    \log n\log m                                            :: ln(n)*ln(m)
    \log 2n                                                 :: ln(2*n)
    \log{1}/{n}                                             :: ln(1/n)
    \mathrm{VC}(\ln n + 1)                                  :: VC*(ln(n)+1)
    \log nd                                                 :: ln(n*d)
    \log n\, x                                              :: ln(n)*x
    \log(n)^2 + 1                                           :: ln(n)**2 + 1
    \log(n)^k                                               :: ln(n)**k
    \log\left(\frac{en}{d}\right)^d                         :: d*ln(e*n/d)
    \log^{-1}(n)                                            :: 1/ln(n)
    \lg n                                                   :: log2(n)
    \exp -x                                                 :: exp(-x)
    \sqrt{\ln(1/\delta)/2n}                                 :: sqrt(ln(1/dl)/(2*n))
    e^{-nt^2/2(1-p)^2}                                      :: exp(-n*t*t/(2*(1-p)**2))
    1/2\sqrt n                                              :: 1/(2*sqrt(n))
    8/\epsilon^2\ln(4/\delta)                               :: 8/eps**2*ln(4/dl)
    1/2\,x                                                  :: x/2
    1/2 e^{-x}                                              :: exp(-x)/2
    1/2n                                                    :: 1/(2*n)
    1/2 x                                                   :: x/2
    e^2x                                                    :: e*e*x
    √2x                                                     :: sqrt(2*x)
    2^10 \cdot x                                            :: 1024*x
    e^-x \cdot 2                                            :: 2*exp(-x)
    1e-5 \cdot x                                            :: x/100000
    1{,}000{,}000                                           :: 10**6
    2\frac12                                                :: 1
    \sqrt{\frac{ln(2/\delta)}{2n}}                          :: sqrt(ln(2/dl)/(2*n))
    d log n + \frac{1}{delta}                               :: d*ln(n) + 1/dl
    R_emp + \delta                                          :: R_emp + dl
    d(\log n)                                               :: d*ln(n)
    2n_{i}(t)                                               :: 2*n_i
    C_{n}^{k}                                               :: comb(n,k)
    \begin{pmatrix} n \\ k \end{pmatrix}                    :: comb(n,k)
    \sum_{i\le k}\binom ni                                  :: sum(comb(n,i) for i in range(k+1))
    \sum_{i=1}^k i + i^2                                    :: 6 + 14
    2{a+b} \cdot 1                                          :: 2*(a+b)
    |2|x|-3|                                                :: abs(2*x-3)
    x \le a \quad\text{for all } x>0                        :: a
    x \le a, \qquad \forall h\in\mathcal H                  :: a
    \text{with probability } 1-\delta,\quad x \le b         :: b
    x \lesssim \sqrt{d/n}                                   :: sqrt(d/n)
    x \approx \sqrt{d/n}                                    :: sqrt(d/n)
""")


def value_of(reading, point):
    expr = reading.expr if isinstance(reading.expr, sp.Expr) else reading.expr.rhs
    exact = {x: sp.Rational(str(point[x.name])) for x in expr.free_symbols}
    return float(expr.subs(exact).doit().evalf(20))


@pytest.mark.parametrize(("formula", "meaning"), CLEAR + DOUBTFUL)
def test_a_habit_has_its_meaning_and_warns_only_if_doubtful(formula, meaning):
    reading = read(formula)
    assert value_of(reading, POINT | {"lambda": POINT["lam"]}) == pytest.approx(eval(meaning, dict(NAMES)), rel=1e-11)
    assert bool(reading.warnings) == ((formula, meaning) in DOUBTFUL), reading.warnings


@pytest.mark.parametrize("case", json.loads((Path(__file__).parents[1] / "cases/notation.json").read_text("utf-8")))
def test_the_notation_cases(case):
    reading = read(case["latex"])
    point = case["point"] | {"d_VC": case["point"].get("d_vc")}
    assert value_of(reading, point) == pytest.approx(float(case["value"]), rel=1e-12)
    assert bool(reading.warnings) == case["ambiguous"]
