"""Words and ranges beside a hypothesis keep false steps from being proved, and true ones from being flagged."""

import pytest

import symbounds as sb


def rows(table):
    return [tuple(row.split(" => ")) for row in table.strip().splitlines()]


FALSE = r"""
Let $x_t \le 1$ for $t = 1,\dots,T$. => \sum_{t=1}^{T} x_{t+1} \le T
Let $x_t \le 1$ for $t = 1,\dots,T$. => \sum_{t=0}^{T} x_t \le T + 1
Let $x_t \le 1$ for all $t \in [T]$. => V = 2x_{T+1} \le 2
Let $x_i \le 1$ for all $i \ge 2$. => \sum_{i=1}^n x_i \le n
Let $x_i \le 1$ for all $i \ne 2$. => \sum_{i=1}^n x_i \le n
Let $x_i \le 1$ for all $i \in S$. => \sum_{i=1}^n x_i \le n + |S|
Let \[ x_i \le 1 \quad \text{for all } i \ge 2. \] => \sum_{i=1}^n x_i \le n
Let $x_i \le 1$ for at least one $i$. => \sum_{i=1}^n x_i \le n
Let $x_i \le 1$ for all but one $i$. => \sum_{i=1}^n x_i \le n
Let $x_i \le 1$ for all $i$ except the first. => \sum_{i=1}^n x_i \le n
Let $f(x) \le 1$ for $x \le 1$. => V = f(2) \le 1
Let $f(x) \le 1$ for all $x \in [0, 1]$. => V = f(y) \le 1
Let $X_1,\dots,X_n$ be independent and $Y_1,\dots,Y_n$ be independent. => \mathbb E[X_1Y_1]=\mathbb E[X_1]\mathbb E[Y_1]
With probability at least $1-\delta$, $|X| \le \epsilon$. => \mathbb E[X^2] \le \epsilon^2
Suppose $|X| \le \epsilon$ with high probability. => \mathbb E[X^2] \le \epsilon^2
Suppose $|X| \le \epsilon$ in expectation. => \mathbb E[X^2] \le \epsilon^2
Suppose $|X| \le 1$ on average. => V = X^2 \le 1
Let $\mu = \frac1n\sum_{i=1}^n X_i$. => \mathbb E[\mu X_1] = \mu \mathbb E[X_1]
Let $\mu = \mathbb E[X \mid Y]$. => \mathbb E[\mu X] = \mu \mathbb E[X]
Let $\tau$ be a stopping time. => \mathbb E[\sum_{t=1}^\tau X_t] = \sum_{t=1}^\tau \mathbb E[X_t]
Let $A,B$ be matrices. => \|A+B\|_2^2+\|A-B\|_2^2 = 2\|A\|_2^2+2\|B\|_2^2
Let $A,B$ be matrices. => \|A+B\|^2+\|A-B\|^2 = 2\|A\|^2+2\|B\|^2
Let $\|\cdot\|$ denote the $\ell_\infty$ norm. => \langle x,y\rangle \le \|x\|\|y\|
Let $\|\cdot\|$ be an arbitrary norm. => \langle x,y\rangle \le \|x\|\|y\|
Let $a$ be a negative number. => \sqrt{a^2} = a
Let $a$ be non-positive. => \sqrt{a^2} = a
Let $A,B \succeq 0$. => (AB)^2 = A^2B^2
Let $A,B$ be positive definite. => (AB)^2 = A^2B^2
Let $x>0$. Since $x \le 1$ does not hold, we go on. => x^2 \le x
Let $x>0$. We can rule out $x \le 1$. => x^2 \le x
Let $X_1,\dots,X_n$ be independent with values in $[0,1]$. => \sum_{t=1}^n X_{t+1} \le n
Let $f(x) \le 1$ for $|x| \le 1$. => V = f(2) \le 1
Let $\hat\mu$ be the empirical mean. => \mathbb E[\hat\mu X_1] = \hat\mu \mathbb E[X_1]
Let $\|x\| = \max_i |x_i|$. => \langle x,y\rangle \le \|x\|\|y\|
Let $X_1,\dots,X_n$ be independent with values in $[0,1]$. => V = 2X_{n+1} \le 2
Let $x_i \le 1$ for large $i$. => \sum_{i=1}^n x_i \le n
Let $x_i \le 1$ for half of the indices. => \sum_{i=1}^n x_i \le n
Let $x_{i,j} \le 1$ for $i, j \ge 2$. => \sum_{i=1}^n \sum_{j=1}^n x_{i,j} \le n^2
Let $x_i \le 1$ for $i \in S$. => V = 2 x_1 \le 2
Assume \[ |X| \le \epsilon \quad \text{with high probability}. \] => \mathbb E[X^2] \le \epsilon^2
Let $x>0$. We have $x \le 1$ most days. => x^2 \le x
Let $x>0$. We have $x \le 1$ modulo constants. => x^2 \le x
Let $x>0$. We have $x \le 1$ in the realizable setting. => x^2 \le x
Let $x>0$. We have $x \le 1$ if $y \ge 2$. => x^2 \le x
Let $x>0$. The bound $x \le 1$ is unlikely. => x^2 \le x
\begin{lemma} Let $x > 0$. Suppose some runs have $x \le 1$. \end{lemma} \begin{proof} => x^2 \le x
Let $x>0$. Typically, $x \le 1$. => x^2 \le x
Let $x>0$. We conjecture that $x \le 1$. => x^2 \le x
Suppose $\mathbb E[X] \le 1$ up to constants. => V = 2\mathbb E[X] \le 2
Let $x_i \le 1$ for every good $i$. => \sum_{i=1}^n x_i \le n
For typical $i$, let $x_i \le 1$. => \sum_{i=1}^n x_i \le n
Suppose $a = 2b$ in expectation. => V = a^2 = 4b^2
It is not true that $a = 2b$. => V = a^2 = 4b^2
If $a = 2b$, we are done. In general, we go on. => V = a^2 = 4b^2
Let $f(x) = x$ for $x \le 1$. => V = 2f(3) = 6
Let $x_t = 2y_t$ for $t = 1,\dots,T$. => V = x_{T+1}^2 = 4y_{T+1}^2
Let $x$ be a not necessarily positive number. => \sqrt{x^2} = x
Let $x$ be a possibly negative number. => \sqrt{x^2} = -x
Let $x$ be positive or negative. => \sqrt{x^2} = x
Take pairwise independent random variables $X, Y, Z$. => V = \mathbb E[XYZ] = \mathbb E[X]\mathbb E[Y]\mathbb E[Z]
Let $X_1$ and $X_2$ be independent. => \mathbb E[X_1X_3] = \mathbb E[X_1]\mathbb E[X_3]
Let $X_1,\dots,X_n$ be independent. => \mathbb E[X_0X_1] = \mathbb E[X_0]\mathbb E[X_1]
Let $x>0$. Except when $x \le 1$, we go on. => x^2 \le x
Let $x>0$. Instead of $x \le 1$, we go on. => x^2 \le x
Let $x>0$. Outside the range $x \le 1$, we go on. => x^2 \le x
Let $x>0$. We drop the assumption that $x \le 1$. => x^2 \le x
Let $x>0$. We no longer assume $x \le 1$. => x^2 \le x
Let $x>0$. Previous work assumed $x \le 1$. => x^2 \le x
Let $x>0$. We don't assume that $x \le 1$. => x^2 \le x
Let $x>0$. Suppose $x \le 1$, or $y \le 1$. => x^2 \le x
Let $x>0$. The probability that $x \le 1$ is a constant. => x^2 \le x
Let $x>0$. Let $A$ be the event that $x \le 1$. => x^2 \le x
Let $x>0$. Let $S$ be the set of $x$ with $x \le 1$. => x^2 \le x
Let $x>0$. We have $y \le 2$ iff $x \le 1$. => x^2 \le x
Let $x>0$. Note that $x \le 1$ implies $y \le 2$. => x^2 \le x
Let $x>0$. The algorithm stops once $x \le 1$. => x^2 \le x
Let $x>0$. We iterate until $x \le 1$. => x^2 \le x
Let $i$ be the best arm, so that $x_i \le 1$. => \sum_{i=1}^n x_i \le n
Let $x \ge 0$. We have $y \le 1$ for $n \ge 10$. => xy \le x
Let $X$ and $Y$ be independent under $Q$. => \mathbb E[XY] = \mathbb E[X]\mathbb E[Y]
Under $Q$, let $X$ and $Y$ be independent. => \mathbb E[XY] = \mathbb E[X]\mathbb E[Y]
Given $Z$, the variables $X$ and $Y$ are independent. => \mathbb E[XY] = \mathbb E[X]\mathbb E[Y]
Let $X$ and $Y$ be independent or equal. => \mathbb E[XY] = \mathbb E[X]\mathbb E[Y]
Let $X_1,\dots,X_n$ be independent. => \mathrm{Var}[\sum_{i=1}^n X_iX_1] = \sum_{i=1}^n \mathrm{Var}[X_iX_1]
Let $\eta_t$ be chosen adaptively. => \mathbb E[\eta_t g_t] = \eta_t \mathbb E[g_t]
Let $x = \Pi_K(y)$. => x + 1 \ge 1
Let $X_1,\dots,X_n$ be independent. => \mathbb E[X_{(1)} X_{(2)}] = \mathbb E[X_{(1)}]\mathbb E[X_{(2)}]
Let $n \ge 2$. => \sum_{i=1}^n i x_{(i)} = \sum_{i=1}^n i x_i
Let $n \ge 2$. => \sum_{i=1}^n x_{(i)} = n x_{(i)}
\begin{lemma} Let $x > 0$. The method outputs a point with $x \le 1$. \end{lemma} \begin{proof} => x^2 \le x
\begin{lemma} Let $x > 0$. Then $y \le 1$ if and only if $x \le 1$. \end{lemma} \begin{proof} => x^2 \le x
\begin{lemma} Let $x > 0$. If $x \le 1$, then $y = 1$. Otherwise $y = 2$. \end{lemma} \begin{proof} => x^2 \le x
Let $n \ge 2$. => V = x_{[n]} + 1 = x_n + 1
Let $x > 0$. => V = x^{[1]} + 1 = x + 1
Let $x = S(y)$. => x + 1 \ge 1
Let $n \ge 2$. => \sum_{j=1}^n a_{1j} = \sum_{j=1}^n a_{j1}
\section{A} We find \[ b = 2a. \] \section{B} => V = a^2 + 4ab = 9a^2
Let $x>0$. Unlike Smith, who needs $x \le 1$, we go on. => x^2 \le x
Let $x>0$. Is $x \le 1$? We do not know. => x^2 \le x
Let $x>0$. Suppose $x \le 1$. Now suppose the opposite. => x^2 \le x
Let $x>0$. We stop as soon as $x \le 1$. => x^2 \le x
Let $\tau$ be the first time that $x_t \le 1$. => \sum_{t=1}^T x_t \le T
Consider the rounds where $x_t \le 1$. => \sum_{t=1}^T x_t \le T
Let $x>0$. We discard the runs with $x \le 1$. => x^2 \le x
Let $x>0$. Runs with $x \le 1$ are cheap. => x^2 \le x
Let $x>0$. Consider the runs with $x \le 1$, $y \le 1$. => xy \le x
Let $x>0$. We count runs that reach $x \le 1$. => x^2 \le x
Let $x>0$. We count runs reaching $x \le 1$. => x^2 \le x
Let $x>0$. Some runs have $x \le 1$. => x^2 \le x
Let $x>0$. Good runs satisfy $x \le 1$. => x^2 \le x
Let $x>0$. Every good run has $x \le 1$. => x^2 \le x
Let $x>0$. On good days, $x \le 1$. => x^2 \le x
Let $x>0$. We drop paths of length $x \le 1$. => x^2 \le x
Let $x>0$. Suppose that half of the runs have $x \le 1$. => x^2 \le x
Let $x>0$. Let $N$ count runs with $x \le 1$. => x^2 \le x
Let $x>0$. Suppose good runs have $x \le 1$. => x^2 \le x
We discard the runs with $a = 2b$. => V = a^2 = 4b^2
There are $k$ rounds with $x_t \le 1$. => \sum_{t=1}^T x_t \le T
Consider a round with $x_t \le 1$. => \sum_{t=1}^T x_t \le T
Let $x>0$. We delete the run with $x \le 1$. => x^2 \le x
We go on. => V = x_{+i} + 1 = x_i + 1
We go on. => V = x_{t/t-1} + 1 = x_{0} + 1
We go on. => V = x_{ij+1} + 1 = x_{ji+1} + 1
We go on. => V = x_{i_1 i_2} + 1 = x_{i_2 i_1} + 1
We go on. => V = x_{(i+1)j} + 1 = x_{j(i+1)} + 1
We go on. => V = x_{i+1j} + 1 = x_{i+j} + 1
We go on. => V = x_{01} + 1 = x_{1} + 1
We go on. => V = x_{m \times n} + 1 = x_{n \times m} + 1
We go on. => V = x_{1-2} + 1 = x_{2-3} + 1
We go on. => V = \sum_{i=1}^n\sum_{j=1}^m x_{ij+1} = \sum_{i=1}^n\sum_{j=1}^m x_{ji+1}
Let $x>0$. It would be nice to have $x \le 1$. => x^2 \le x
Let $x>0$. It may happen that $x \le 1$. => x^2 \le x
Let $x>0$. It is unclear that $x \le 1$. => x^2 \le x
Let $x>0$. Smith assumes $x \le 1$. => x^2 \le x
Let $x>0$. We test $x \le 1$. => x^2 \le x
Let $x>0$. Initially, $x \le 1$. => x^2 \le x
Let $x>0$. No run has $x \le 1$. => x^2 \le x
Let $x>0$. At least one of $x \le 1$ and $y \le 1$ holds. => x^2 \le x
Let $x>0$. In the limit, $x \le 1$. => x^2 \le x
Let $x>0$. We lack $x \le 1$. => x^2 \le x
Let $x \le 1$. Now let $x$ be any real number. => V = 2x \le 2
Let $n = 2m$. We update $n \gets n + 1$. => V = n^2 = 4m^2
Let $x_i = i$ for all $i$. => V = 2x_{-i} = -2i
Let $x_i \le 1$ for all $i$. => V = 2x_{1:n} \le 2
We go on. => V = x^{(ij)} + 1 = x^{(ji)} + 1
"""
TRUE = r"""
We go on. => V = \sum_{j=1}^n (x_{ij+1} - x_{ij}) = x_{in+1} - x_{i1}
We go on. => V = x_{(k+1)m} + 1 = x_{km+m} + 1
Let $x$ be a unit vector. => V = \|x\|^2 = \|x\|
Let $X \sim \mathcal N(0,1)$. => \mathbb E[(X+1)^2] = \mathbb E[X^2]+1 = 2
Let $X \sim \mathrm{Bin}(n,p)$. => \mathrm{Var}[X] \le \mathbb E[X] = np
Let $X \sim \mathrm{Poisson}(\lambda)$. => V = \mathrm{Var}[X] = \mathbb E[X]
Let $X \sim \mathrm{Exp}(1)$. => V = \mathbb E[X^2] = 2\mathbb E[X]^2
Let $X \sim \mathrm{Lap}(b)$ and $Y = 2X$. => V = \mathbb E[(Y+1)^2] = \mathbb E[Y^2]+1
Let $X \perp Y$. => V = \mathbb E[XY] = \mathbb E[X]\mathbb E[Y]
Let $X \perp\!\!\!\perp Y$. => V = \mathbb E[XY] = \mathbb E[X]\mathbb E[Y]
Let $x \perp y$. => V=\|x+y\|^2=\|x\|^2+\|y\|^2
Let $n \ge 2$ be an even integer. => V=\lfloor n/2\rfloor = n/2
Let $n \ge 2$ be a power of two. => V=\lfloor n/2\rfloor = n/2
Let $n$ be an even integer. => V=\lfloor n/2\rfloor = n/2
Fix an even $n \ge 2$. => V=\lfloor n/2\rfloor = n/2
Let $x>0$ be at most one. => V=x^2\le x
Let $x > 0$ satisfy condition (A). => V = x^2 \le x
Let $a$ and $b$ be equal. => V = a^2 - b^2 = a - b
Let $\sigma$ be a random sign. => V = \sigma^3 = \sigma
Let $b$ be a bit. => V = b^2 = b
Let $n \ge 2$, even. => V = \lfloor n/2\rfloor = n/2
Let $n \ge 2$. => V = \sum_{i=1}^n (x_i - \bar x)^2 = \sum_{i=1}^n x_i^2 - n\bar x^2
Let $n \ge 2$. => V = \sum_{i=1}^2 \sum_{j=1}^n a_{ij} = \sum_{j=1}^n (a_{1j} + a_{2j})
Let $P$ be a projection. => V = P^3 = P^2
"""
PROVED = r"""
Let $x_{i,j} \le 1$ for all $i, j$. => \sum_{i=1}^n \sum_{j=1}^n x_{i,j} \le n^2
Let $x_i \le y_i$ for all $i \in S$. => \sum_{i \in S} x_i \le \sum_{i \in S} y_i
Let $x_t \le 1$ for $t = 1,\dots,T$. => \sum_{t=1}^{T} x_t \le T
Let $x_t \le 1$ for $t = 1,\dots,T$. => \sum_{s=1}^{T} x_s \le T
Let $x_i \le 1$ for all $i \ge 1$. => \sum_{i=1}^n x_{i+1} \le n
Let $f(x) \le 1$ for $x \le 1$. => V = f(1/2) \le 1
Let $\mu = \mathbb E[X]$. => \mathbb E[\mu X] = \mu \mathbb E[X]
Let $\|\cdot\|$ be the Euclidean norm. => \langle x,y\rangle \le \|x\|\|y\|
Let $\|\cdot\|$ be an arbitrary norm. => \|x+y\| \le \|x\|+\|y\|
Let $a$ be a negative number. => \sqrt{a^2} = -a
Suppose that $w \le 1$ holds almost surely. => V = w^2 \le w
Let $x_k \le 1$ for every arm $k$. => \sum_{k=1}^n x_k \le n
Choose $\eta = 2/L$ in the display to balance it. => V = \eta L = 2
Let $X_1,\dots,X_n$ be independent. => V = \mathrm{Var}[2\sum_{i=1}^n X_i] = 4\sum_{i=1}^n \mathrm{Var}[X_i]
\begin{lemma} Suppose there is a point with $w \le 1$. \end{lemma} \begin{proof} => V = 2w \le 2
\begin{lemma} Suppose the stochastic gradients satisfy $w \le 1$. \end{lemma} \begin{proof} => V = 2w \le 2
These two facts imply $w \le 1$. => V = 2w \le 2
We add up. => V = \sum_{t=1}^T 2x_t = 2\sum_{t=1}^T x_t
\begin{lemma} If $f$ is convex and $w = 2/L$, then all is well. \end{lemma} \begin{proof} => V = wL = 2
\begin{lemma} Suppose $x_t \le 1$ for all $t$, and $y \le 1$. \end{lemma} \begin{proof} => V = 2y \le 2
Take independent random variables $X, Y$. => V = \mathbb E[XY] = \mathbb E[X]\mathbb E[Y]
Let $x>0$. Fix a run with $x \le 1$. => V = x^2 \le x
Let $x_1,\dots,x_n$ be numbers with $x_i \le 1$. => \sum_{i=1}^n x_i \le n
The losses satisfy $x_t \le 1$. => \sum_{t=1}^T x_t \le T
Applying the lemma with $a = 2b$, we get => V = a^2 = 4b^2
We go on. => V = \sum_{t=1}^n (x_{2t+2} - x_{2t}) = x_{2n+2} - x_2
Let $x>0$. Lemma 2 shows that $x \le 1$. => V = x^2 \le x
Let $x>0$. The projection step ensures $x \le 1$. => V = x^2 \le x
Let $x>0$. For simplicity, assume $x \le 1$. => V = x^2 \le x
Let $x>0$. Clearly, $x \le 1$. => V = x^2 \le x
Assume that the gradients satisfy $g_t \le 1$ for all $t$. => \sum_{t=1}^T g_t \le T
We run gradient descent with a step size $\eta = 2/L$. => V = \eta L = 2
"""


@pytest.mark.parametrize(("text", "step"), rows(FALSE))
def test_a_false_step_is_not_proved(audit, text, step):
    assert "proved" not in [f.status for f in audit(rf"{text} Then \[ {step} \]")]


@pytest.mark.parametrize(("text", "step"), rows(TRUE))
def test_a_true_step_is_not_flagged(audit, text, step):
    assert not {"refuted", "suspect"} & {f.label for f in audit(rf"{text} Then \[ {step} \]")}


@pytest.mark.parametrize(("text", "step"), rows(PROVED))
def test_what_a_hypothesis_reaches_is_proved(audit, text, step):
    assert [f.status for f in audit(rf"{text} Then \[ {step} \]")][-1:] == ["proved"]


def test_a_letter_defined_from_a_random_one_is_random():
    assert sb.check(r"\mathbb E[\lambda X] = \lambda\mathbb E[X]", assume=r"\lambda = X^2").status != "proved"


def test_a_proof_says_that_the_end_of_a_sum_is_not_random():
    assert "n not random" in sb.check(r"\mathbb E[\sum_{t=1}^n X_t] = \sum_{t=1}^n \mathbb E[X_t]").headline


def test_a_sign_inside_an_event_excuses_nothing(audit):
    found = audit(r"Consider $P(a \notin [0, b])$. \section{Next} \[ Q = (a+b)^2 = a^2 + b^2 \]")
    assert found[-1].status == "refuted"


@pytest.mark.parametrize("gap", [r"\section{Next}", "\n\nOne.\n\nTwo.\n\nThree.\n\n"], ids=["section", "paragraphs"])
def test_the_values_in_an_example_define_nothing(audit, gap):
    example = r"Fix $s \in (0, 1)$, and see that for this pair we have $D(p, q) = s$ and $K(p, q) = 2s$."
    found = audit(rf"{example} {gap} For every $p, q$, \[ D(p, q) \le K(p, q) \le K(p, q) + 1 \]")
    assert found[0].status != "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"For $x>0$ close to zero, \[ V = 2x^2 \le x \]",
        r"For $n \ge 2$ even, \[ V = \lfloor n/2\rfloor = n/2 \]",
        r"Working modulo 2, \[ V = (a+b)^2 = a^2+b^2 \]",
        r"The loss is bounded by one, so \[ V = \ell^2 + \ell \le 2\ell \]",
        r"By Pythagoras, \[ V = \|u + v\|^2 = \|u\|^2 + \|v\|^2 \]",
        r"The cross term vanishes. Hence \[ V = \mathbb E[(X+Y)^2] = \mathbb E[X^2] + \mathbb E[Y^2] \]",
        r"We get \[ V = \Pr[A \cup B] = \Pr[A] + \Pr[B], \] because the events exclude each other.",
        r"We get \[ V = \sum_{i=1}^n w_i x = x. \] Here we used that the weights sum to one.",
        r"Dropping lower-order terms, \[ V = n^2 + 2n + 1 = n^2 \]",
    ],
)
def test_unread_words_in_its_sentence_keep_a_step_from_being_refuted(audit, text):
    assert audit(text)[-1].status == "unknown"


@pytest.mark.parametrize(
    "text",
    [
        r"The rewards lie in $[0,1]$. We go on. Let $r \ge 0$.",
        r"The losses are at most 1. We go on. Let $r > 0$.",
        r"Let $r > 0$, and assume that it never exceeds one. We go on.",
        r"\begin{assumption} The losses are at most one. \end{assumption} \section{B} Let $r > 0$.",
        r"\section{A} We write $r$ for the reward. \section{B} Let $r \ge 0$.",
        r"Fix a fraction $r > 0$. We go on.",
        r"Let $r > 0$, a probability. We go on.",
    ],
)
def test_a_range_that_words_may_give_keeps_a_step_from_being_refuted(audit, text):
    step = r"Then \[ V = r^2 + r \le 2r \]"
    assert audit(f"{text} {step}")[-1].status == "unknown"
    assert audit(f"Let $r > 0$. {step}")[-1].status == "refuted"


def test_words_that_only_say_what_is_done_excuse_nothing(audit):
    found = audit(r"Summing and rearranging, the error is \[ V = \|u + v\|^2 = \|u\|^2 + \|v\|^2 \]")
    assert found[-1].status == "refuted"


@pytest.mark.parametrize(
    ("text", "change"),
    [
        (r"Choose $p = e^s/(1 + e^s)$. Then \[ p/(1-p) = e^{2s} \]", "1 for 2"),
        (r"Put $t = \ln(k/b)$. Then \[ V = k e^{-t} = b/k \]", "a factor `k`"),
    ],
)
def test_a_slip_after_a_choice_is_repaired(audit, text, change):
    assert change in audit(text)[-1].message


def test_a_chance_is_never_thought_to_be_large(audit):
    step = r"V = \sqrt{\ln(1/\delta)} + e^x - 1 \le \sqrt{\ln(1/\delta)} + x"
    assert audit(rf"Let $x > 0$. By the theory, \[ {step} \]")[-1].suspect


def test_a_function_is_unfolded_only_in_the_range_of_its_definition(audit):
    found = audit(r"Let $f(x) = x$ for $x \le 1$. Then \[ V = 2f(y) = 2y \]")[-1]
    assert found.status != "proved" or "y <= 1" in found.message


def test_the_case_that_opens_an_item_holds_in_that_item_alone(audit):
    step = r"\[ z = x^2 + y \le x + y \]"
    draft = rf"""It is plain. \begin{{proof}} Let $x > 0$ and $y > 0$. \begin{{itemize}}
    \item $x \le 1$: we have {step}
    \item For the rest, we have {step}
    \item $x \le 1/2$: trivial.
    \end{{itemize}} Hence {step} \end{{proof}}"""
    assert [finding.line for finding in audit(draft) if finding.status == "proved"] == [2]
