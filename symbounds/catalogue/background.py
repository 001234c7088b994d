"""Definitions, results that have no formula, and the elementary formulas of the report's appendix."""

from __future__ import annotations

from sympy import And, E, Implies, Ne, S, Sum, binomial, exp, factorial, log, oo, pi, sqrt, symbols

from symbounds.catalogue import works
from symbounds.catalogue.entries import Entry, Eq, Ge, Le, Lt, fact
from symbounds.catalogue.errata import erratum, misprint
from symbounds.catalogue.symbols import h, k, n
from symbounds.catalogue.works import REPORT, SLIDES
from symbounds.expr.domain import is_real
from symbounds.expr.functions import BinomialSum, log2
from symbounds.theory.provenance import Correction
from symbounds.theory.statements.words import Remark

STATEMENTS = {
    "empirical-error": Entry(
        "Risk and empirical error",
        REPORT.at("sec-1.1", "eq-2.1"),
        "The risk R of a classifier is the probability that it mislabels a random example. Its empirical error R_hat "
        "is the fraction of the n examples that it mislabels. For a classifier chosen before an independent sample is "
        "seen, n R_hat is binomial with n trials and success probability R.",
    ),
    "bayes-classifier": Entry(
        "The Bayes classifier",
        REPORT.at("sec-1.2"),
        "No classifier has less risk than the one that gives each point its likelier label. The excess of a learnt "
        "classifier over that Bayes risk has two parts: the estimation error, down to the least risk in its class, and "
        "the approximation error, from there on.",
    ),
    "learning-algorithm": Entry(
        "Learning algorithm, sample complexity and estimation error",
        REPORT.at("def-1.1", "def-1.2", "def-1.3"),
        "A learning algorithm maps samples to members of a class so that, for all epsilon and delta in (0, 1), from "
        "some sample size on and under every distribution, its excess risk is below epsilon with probability at least "
        "1 - delta. The least such size is its sample complexity n_L(epsilon, delta), and the least epsilon at a given "
        "n is its estimation error. The inherent complexity of the class is the least sample complexity of any "
        "learner.",
        erratum("closed-ends"),
        misprint(
            REPORT.at("def-1.2"),
            "Definition 1.2 takes the minimum for the estimation error over sample sizes. It is over error bounds.",
        ),
    ),
    "pac-learning": Entry(
        "Probably approximately correct learning",
        REPORT.at("def-5.1", "def-5.2"),
        "In the realizable case a member of the class gives the labels. A learning algorithm has, from some sample "
        "size on and for every target and distribution, a risk of at most epsilon with probability above 1 - delta. It "
        "is PAC if its time, and so that size, is polynomial in 1/epsilon, 1/delta, the number of inputs and the size "
        "of a concept's description.",
        erratum("closed-ends"),
    ),
    "pac-finite-dimension": Entry(
        "A class is learnable exactly when its VC dimension is finite",
        works.BLUMER.via(REPORT.at(place="Theorem 5.4, part i")),
        "A class is PAC-learnable if and only if its VC dimension is finite.",
        "Only the sample size counts, not the running time.",
        "The class meets the usual conditions of measurability.",
        Correction(
            REPORT.at("def-5.2"),
            "The report's Definition 5.2 also asks for polynomial time, which finite dimension does not give.",
        ),
    ),
    "shatter-coefficient": Entry(
        "Shattering and the growth function",
        works.VAPNIK_CHERVONENKIS_1971.via(REPORT.at("def-4.1", "def-4.2", "def-4.3", "eq-4.1", "eq-4.2", "ex-4.1")),
        "The shatter coefficient S(n) of a class is the greatest number of labellings that it gives n points. Points "
        "that get all 2^n are shattered. S is also called the growth function, a name that the report keeps for ln S.",
    ),
    "vc-dimension": Entry(
        "The Vapnik-Chervonenkis dimension",
        works.VAPNIK_CHERVONENKIS_1971.via(REPORT.at("def-4.4")),
        "The VC dimension of a class is the size of the largest set that it shatters, and is infinite if there is no "
        "largest. It is 0 only for a class of one classifier.",
        Correction(
            REPORT.at("sec-4.1.1"),
            "To show that the dimension is at most u, the report asks that no u points be shattered. It is enough that "
            "no u + 1 are.",
        ),
    ),
    "growth-of-combinations": Entry(
        "Growth functions of combined classes",
        REPORT.at(place="Section 4.1.3, item 3"),
        "Pooling two classes at most adds their shatter coefficients. Taking the unions, or the intersections, of a "
        "member of each at most multiplies them. Taking complements leaves a shatter coefficient as it is.",
    ),
    "solution-components": Entry(
        "The solution set components bound",
        REPORT.at("def-4.5", "def-4.6", "def-4.7", "ex-4.10"),
        "A k-combination applies one Boolean function to the signs of k real functions that share their parameters. "
        "Functions intersect regularly if every subset has a Jacobian of full rank at its common zeros. A family on "
        "R^d has solution set components bound B if the common zeros of up to d members that intersect regularly never "
        "form more than B connected components. For affine functions, B = 1.",
    ),
    "convex-polygons": Entry(
        "Convex polygons have infinite VC dimension",
        REPORT.at(place="Section 4.1.3, item 5"),
        "The class of convex polygons in the plane has infinite VC dimension.",
    ),
    "sine-classifiers": Entry(
        "One parameter can give infinite VC dimension",
        REPORT.at("lemma-4.4"),
        "The classifiers sgn(sin(ax)) with a > 0 have infinite VC dimension: they shatter the first d powers of 2, for "
        "every d.",
    ),
    "sigmoid-dominates-threshold": Entry(
        "A sigmoid network can do what a threshold network does",
        REPORT.at("thm-4.9"),
        "If the hidden units of a feed-forward threshold network get a sigmoid activation, the network still gives "
        "every labelling of a finite set that it gave before. So its VC dimension does not fall.",
        "The activation tends to 0 at minus infinity and to 1 at plus infinity.",
        erratum("sigmoid-limits"),
    ),
    "contrived-sigmoid": Entry(
        "A smooth sigmoid that gives infinite VC dimension",
        works.ANTHONY_BARTLETT.via(REPORT.at("thm-4.10")),
        "A network with one input, two hidden units and a threshold output has infinite VC dimension if the activation "
        "is 1/(1 + exp(-x)) + c x^3 exp(-x^2) sin(x) with c > 0. For small c that activation is shaped like the "
        "standard sigmoid: analytic, convex below 0 and concave above.",
        erratum("sigmoid-limits"),
    ),
    "rbf-machines": Entry(
        "Radial basis function machines have infinite VC dimension",
        works.BURGES.via(SLIDES.at("slide-rbf")),
        "Support vector machines with a radial basis function kernel, like the Gaussian, have infinite VC dimension.",
        "The kernel is a Mercer kernel that tends to 0 as its two points move apart.",
        "K(x, x) is bounded, and bounded away from 0.",
        "The points may lie anywhere in R^d, and the penalty on errors may take any value.",
    ),
    "structural-risk": Entry(
        "Structural risk minimisation",
        works.VAPNIK.via(SLIDES.at("slide-srm")),
        "Among nested classes, choose the one whose training error plus confidence term is least. If the levels' "
        "chances of failure add up to delta, that sum bounds the chosen risk with probability at least 1 - delta.",
        "The classes and their shares of delta are chosen before the sample is seen.",
        Correction(
            SLIDES.at(),
            "The slide uses the dimension of the whole class and the whole chance of failure at every level. Each "
            "level needs its own dimension and its own share of delta.",
        ),
    ),
}

x, a, alpha, q, i = symbols("x a alpha q i")
_LOGARITHMS, _BINOMIALS, _EXPONENTIALS = (REPORT.at(f"sec-6.2.{part}") for part in (2, 3, 4))
_THRESHOLD = 2 * q * log2(q)
_FACTORIAL, _POWER = 2 * n**h / factorial(h), (E * n / h) ** h
_BELOW, _ABOVE = (n**n * exp(-n) * sqrt(2 * pi * n) * exp(1 / (12 * n + extra)) for extra in (1, 0))

FORMULAS = {
    "log-tangent": Entry(
        "The logarithm lies below its tangents",
        _LOGARITHMS,
        fact(Le(log(x), alpha * x - log(alpha) - 1)),
        Remark("The two sides are equal only at alpha x = 1."),
    ),
    "log-linear": Entry("Twice the logarithm is below its argument", _LOGARITHMS, fact(Lt(2 * log(x), x))),
    "log-series-odd": Entry(
        "A series for the logarithm in odd powers",
        _LOGARITHMS,
        fact(Eq(log(x), 2 * Sum(((x - 1) / (x + 1)) ** (2 * i + 1) / (2 * i + 1), (i, 0, oo))), [], log(x)),
    ),
    "log-series": Entry(
        "A series for the logarithm",
        _LOGARITHMS,
        fact(Eq(log(x), Sum(((x - 1) / x) ** i / i, (i, 1, oo))), [x > S.Half], log(x)),
    ),
    "x-log-x-lower": Entry(
        "A lower bound on x ln x",
        _LOGARITHMS,
        fact(Ge(x * log(x), x - 1 + (x - 1) ** 2 / (2 * x)), [x >= 1]),
        erratum("x-log-x-range"),
    ),
    "x-log-x-upper": Entry(
        "An upper bound on x ln x", _LOGARITHMS, fact(Le(x * log(x), x - 1 + (x - 1) ** 2 / 2), [x >= 1])
    ),
    "x-log-x-series": Entry(
        "A series for x ln x",
        _LOGARITHMS,
        fact(Eq(x * log(x), x - 1 + Sum((1 - x) ** i / (i * (i - 1)), (i, 2, oo))), [x <= 2], x * log(x)),
        Correction(
            _LOGARITHMS,
            "The report gives three terms with the denominators 1!, 2! and 3!, and no range. The terms are right, but "
            "the next denominators are 12 and 20, and the series diverges above x = 2.",
        ),
    ),
    "log-threshold": Entry(
        "Where a number overtakes a multiple of its logarithm",
        _LOGARITHMS,
        fact(Implies(x >= _THRESHOLD, x > q * log2(x)), [q > 4, x >= 1], _THRESHOLD),
    ),
    "log-threshold-contrapositive": Entry(
        "A number below a multiple of its logarithm is small",
        _LOGARITHMS,
        fact(Implies(x <= q * log2(x), x < _THRESHOLD), [q > 4, x >= 1], _THRESHOLD),
    ),
    "binomial-theorem": Entry(
        "The binomial theorem",
        _BINOMIALS,
        fact(Eq((1 + x) ** n, Sum(binomial(n, i) * x**i, (i, 0, n))), [is_real(x)], (1 + x) ** n),
    ),
    "binomial-total": Entry(
        "The binomial coefficients add up to a power of 2", _BINOMIALS, fact(Eq(BinomialSum(n, n), 2**n))
    ),
    "pascal": Entry(
        "Pascal's rule",
        _BINOMIALS,
        fact(Eq(binomial(n, k), binomial(n - 1, k) + binomial(n - 1, k - 1))),
        misprint(
            _BINOMIALS,
            "The second term needs k - 1 below. At n = 3 and k = 1 the printed rule reads 3 = 4.",
            Eq(binomial(n, k), 2 * binomial(n - 1, k)),
        ),
    ),
    "pascal-sum": Entry(
        "Pascal's rule for binomial sums",
        REPORT.at("sec-6.2.3", "lemma-4.1"),
        fact(Eq(BinomialSum(n, h), BinomialSum(n - 1, h) + BinomialSum(n - 1, h - 1))),
    ),
    "binomial-sum-exponential": Entry(
        "A binomial sum is below (en/h)^h",
        _BINOMIALS,
        fact(And(Lt(BinomialSum(n, h), _FACTORIAL), Le(_FACTORIAL, _POWER)), [n > h], _POWER),
    ),
    "binomial-sum-power-plus-one": Entry(
        "A binomial sum is at most n^h + 1", _BINOMIALS, fact(Le(BinomialSum(n, h), n**h + 1), [h >= 0, n > 2 * h])
    ),
    "binomial-sum-power": Entry(
        "A binomial sum is at most n^h", _BINOMIALS, fact(Le(BinomialSum(n, h), n**h), [h > 2, n > 2 * h])
    ),
    "exp-tangent": Entry(
        "The exponential lies above its tangent at 0", _EXPONENTIALS, fact(Le(1 + x, exp(x)), [is_real(x)])
    ),
    "compound-growth": Entry("Compound growth stays below e", _EXPONENTIALS, fact(Lt((1 + 1 / x) ** x, E))),
    "compound-decay": Entry(
        "Compound decay stays below 1/e",
        _EXPONENTIALS,
        fact(Lt((1 - 1 / x) ** x, exp(-1)), [x >= 1]),
        erratum("negative-base"),
    ),
    "euler-inequality": Entry(
        "Euler's inequality",
        _EXPONENTIALS,
        fact(Lt((1 + a / x) ** x, exp(a)), [is_real(a), Ne(a, 0), x > 0, x + a >= 0]),
        erratum("negative-base"),
    ),
    "stirling": Entry(
        "Stirling's formula, with bounds on both sides",
        works.ROBBINS.via(REPORT.at("sec-6.2.5")),
        fact(And(Lt(_BELOW, factorial(n)), Lt(factorial(n), _ABOVE)), bound=_ABOVE),
    ),
}
