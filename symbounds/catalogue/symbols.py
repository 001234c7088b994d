"""The symbols and the hypotheses that entries share. A symbol outside `DOMAINS` has its default domain."""

from __future__ import annotations

import sympy as sp

from symbounds.expr.domain import is_integer

n, epsilon, delta = sp.symbols("n epsilon delta")
h = sp.Symbol("h")  # VC dimension
C = sp.Symbol("C")  # the size of a finite class
N = sp.Symbol("N")  # the number of distinct perceptrons
R, R_hat = sp.symbols("R R_hat")  # risk and empirical error
sigma, c = sp.symbols("sigma c")  # a variable's standard deviation, and a bound on its size
d, b, k = sp.symbols("d b k")  # inputs or parameters, bits, and a count that each entry explains
w, units = sp.symbols("w units")  # a network's weights, thresholds included, and its hidden units
l = sp.Symbol("l")  # layers, or a degree
r, s = sp.symbols("r s")  # on the slides, the inputs of a unit and the number of units
B = sp.Symbol("B")  # a bound on the components of solution sets
v = sp.Symbol("v")  # a sum of squared ranges, or of variances
KL = sp.Symbol("KL")  # a relative entropy

DOMAINS: dict[sp.Symbol, list[sp.Basic]] = {x: [is_integer(x)] for x in (h, C, d, b, k, w, units, l, s, B)} | {
    x: [x >= 0, x <= 1] for x in (R, R_hat)
}

IID = "The n examples are drawn independently from one distribution."
DIMENSION = "The class has VC dimension at most h."
REALIZABLE = (
    "Some classifier of the class has risk 0, and the learnt one is a member that makes no error on the sample."
)
