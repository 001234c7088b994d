"""Tails and means of random variables, the errors of one fixed classifier among them."""

from __future__ import annotations

from sympy import E, Expr, Min, Rational, S, exp, floor, log, sqrt, symbols

from symbounds.catalogue import works
from symbounds.catalogue.entries import Entry, Eq, Ge, Le, Recipe, bound_on, fact, radius_bound, tail_bound
from symbounds.catalogue.errata import erratum
from symbounds.catalogue.index import derived, narrowed
from symbounds.catalogue.symbols import IID, N, R, R_hat, c, d, delta, epsilon, k, n, sigma, v
from symbounds.catalogue.works import BOUCHERON, HOEFFDING, PROVE2ME, REPORT
from symbounds.expr.functions import BinomialTail, kl
from symbounds.expr.steps import Step, phrase, series
from symbounds.expr.terms.nodes import Expectation, Indexed, Norm, Total
from symbounds.theory.rules import FIXED
from symbounds.theory.settings import GAP, MEAN, SETTINGS, chance, empirical_risk, of_sample, risk, size, worded
from symbounds.theory.statements.words import Remark
from symbounds.theory.theorem import Theorem

K, R_star, X, alpha, f, i, mu, mu_hat, p, rate = symbols("K R_star X alpha f i mu mu_hat p lambda")
rho, sigma_hat, tau = symbols("rho sigma_hat tau")

_OF_RISK = (IID, FIXED, "R is its risk.")
_CENTRED = "The n variables are independent, have mean 0 and lie in [-c, c]."
_SPREAD = "Each has standard deviation at most sigma."
_EMPIRICAL_CDF = "F_n is the empirical distribution function of n independent variables with distribution function F."
_EITHER_SIDE = Remark("The same bound holds for the deviation in the other direction.")
_ONE_TAIL = Remark("Either tail alone has half this bound.")


def _reaches(words: str, term: Expr | None = None, sign: str = ">=") -> Expr:
    """The chance that a quantity reaches epsilon."""
    return chance((worded(words, term), sign, epsilon))


def _for_a_classifier(centred: Theorem, values: dict[Expr, Expr]) -> Theorem:
    """A bound on a centred mean, applied to the errors of a classifier of risk R."""
    instance, subject = narrowed(centred, [S.Half >= R]).subs(values), SETTINGS["fixed"].tail(epsilon)
    errors = Step("the centred errors have variance {}, and are at most {} in size", terms=(R * (1 - R), 1 - R))
    put = phrase("putting ", series(Eq(*pair) for pair in values.items()))
    return instance.derived(put, [*centred.opening, errors], setting="fixed", subject=subject, likely=None)


FIXED_CLASSIFIER = {
    "hoeffding": Entry(
        "Hoeffding's inequality for a fixed classifier",
        HOEFFDING.via(REPORT.at("eq-2.2", "eq-2.3", "thm-2.2")),
        tail_bound("fixed", 2 * exp(-2 * n * epsilon**2)),
        [IID, FIXED],
    ),
    "hoeffding-one-sided": Entry(
        "Hoeffding's inequality, one-sided",
        HOEFFDING.via(REPORT.at("eq-4.22")),
        tail_bound("fixed-one-sided", exp(-2 * n * epsilon**2)),
        [IID, FIXED, _EITHER_SIDE],
    ),
    "hoeffding-centred": Entry(
        "Hoeffding's inequality for centred variables",
        HOEFFDING.via(REPORT.at("cor-2.1")),
        tail_bound("mean", 2 * exp(-n * epsilon**2 / (2 * c**2))),
        _CENTRED,
    ),
    "hoeffding-risk": Entry(
        "Hoeffding's inequality in terms of the risk",
        REPORT.at("eq-2.4"),
        derived(_for_a_classifier, "hoeffding-centred", {c: 1 - R}),
        _OF_RISK,
        erratum("risk-above-half"),
    ),
    "bernstein": Entry(
        "Bernstein's inequality",
        works.BERNSTEIN.via(REPORT.at("eq-2.5", "thm-2.3")),
        tail_bound("mean", 2 * exp(-n * epsilon**2 / (2 * sigma**2 + 2 * c * epsilon / 3)), [sigma >= 0]),
        [_CENTRED, _SPREAD],
    ),
    "bernstein-risk": Entry(
        "Bernstein's inequality in terms of the risk",
        REPORT.at("eq-2.6", "cor-2.2", "ex-2.1"),
        derived(_for_a_classifier, "bernstein", {c: 1 - R, sigma: sqrt(R * (1 - R))}),
        _OF_RISK,
        erratum("risk-above-half"),
    ),
    "glivenko-cantelli": Entry(
        "The Glivenko-Cantelli theorem",
        REPORT.at("sec-6.1"),
        tail_bound("distribution", 8 * (n + 1) * exp(-n * epsilon**2 / 32), [epsilon < 1]),
        _EMPIRICAL_CDF,
    ),
}


def _test_set(observed: Expr, by: Expr, *where: Expr) -> Recipe:
    """Bounds the chance that a classifier of risk above epsilon has no more than the observed error."""
    misled = chance((worded("R", risk()), ">", epsilon), (worded("empirical error", empirical_risk()), "<=", observed))
    return tail_bound(misled, by, [epsilon < 1, *where], setting="test-set")


def _limit(observed: str) -> Remark:
    return Remark(f"With {observed}, the least epsilon is an upper confidence limit for the risk at level 1 - delta.")


def _poisson(u: Expr) -> Expr:
    return (1 + u) * log(1 + u) - u


def _simplified(side: int, exponent: Expr) -> Step:
    """The source has the Poisson rate, of which `exponent` is a lower bound."""
    exact = _poisson(side * epsilon)
    words = f"Chernoff's bound on the {'upper' if side > 0 else 'lower'} tail is {{}}, and"
    return Step(words, Ge(exact, exponent), (exp(-n * R * exact),))


def _one_tail(side: int, exponent: Expr, *where: Expr) -> Recipe:
    level = (1 + side * epsilon) * worded("R", risk())
    subject = chance((worded("R_hat", empirical_risk()), ">" if side > 0 else "<", level))
    return tail_bound(subject, exp(-n * R * exponent), [R > 0, *where], steps=[_simplified(side, exponent)])


def _by_markov(best: Expr) -> Step:
    return Step("this is Markov's inequality for the exponential moment at {}", terms=(Eq(rate, best),))


_CHERNOFF_POST = "a post on additive and multiplicative Chernoff bounds (github.com/Alanthink/blog)"
_CHERNOFF = works.CHERNOFF.via(_CHERNOFF_POST)
_BENNETT = works.BENNETT.via("a teaching note (deanfoster.net/teaching/public_notes/bennett.html)")
_MCDIARMID = works.MCDIARMID.via(f"Theorem 9 of Bartlett and Mendelson, 2002, in {PROVE2ME}")
_BENNETT_TAIL = exp(-n * sigma**2 / c**2 * _poisson(c * epsilon / sigma**2))
_BLOCK_STRAYS = sigma**2 / (floor(n / k) * epsilon**2)

CONCENTRATION = {
    "binomial-tail": Entry(
        "The exact test-set bound (Clopper-Pearson, Wilks)",
        works.CLOPPER_PEARSON.via("Sandler and Dirac, Tales from the Binomial Tail (Groundlight blog)"),
        _test_set(k / n, BinomialTail(n, k, epsilon), k >= 0, k < n),
        [IID, FIXED, _limit("its number of errors for k")],
        random=[k],
    ),
    "binomial-two-sided": Entry(
        "The exact two-sided tail of a fixed classifier",
        works.CLOPPER_PEARSON.at().checked_against("sums of binomial probabilities"),
        tail_bound(
            _reaches("|R - R_hat|", size(GAP)),
            BinomialTail(n, n * (R - epsilon), R) + BinomialTail(n, n * (1 - R - epsilon), 1 - R),
            [R > 0, R < 1, epsilon < 1],
            setting="fixed",
        ),
        [IID, FIXED, "R is its risk exactly, not a bound on it.", Remark("The bound is attained.")],
        is_sawtooth=True,
    ),
    "hoeffding-bentkus": Entry(
        "The Hoeffding-Bentkus bound for bounded losses",
        works.BATES.via("two implementations"),
        _test_set(
            k / n,
            Min(exp(-n * kl(k / n, epsilon)), E * BinomialTail(n, k, epsilon), evaluate=False),
            k >= 0,
            k < n,
            k < n * epsilon,
        ),
        [IID, FIXED, "Its losses lie in [0, 1].", _limit("their sum, rounded up, for k")],
        random=[k],
    ),
    "split-conformal": Entry(
        "Coverage of split conformal prediction, given the calibration set",
        works.VOVK.via("accounts of the beta law of the coverage"),
        tail_bound(_reaches("V", sign=">"), BinomialTail(n, k, epsilon), [epsilon < 1, k >= 0, k < n]),
        "The n calibration examples and the test example are drawn independently from one distribution, after the "
        "score function is chosen.",
        "The prediction set holds the labels whose score is at most the calibration score of rank n - k in ascending "
        "order. V is the probability that it misses the label of the test example.",
        Remark("The bound is attained if scores never tie."),
    ),
    "chernoff-kl": Entry(
        "Chernoff's relative-entropy bound",
        _CHERNOFF,
        tail_bound("fixed-one-sided", exp(-n * kl(R - epsilon, R)), [R > 0, R < 1, epsilon <= R]),
        _OF_RISK,
    ),
    "chernoff-kl-upper": Entry(
        "Chernoff's relative-entropy bound, above the mean",
        HOEFFDING.via(_CHERNOFF_POST),
        tail_bound("mean-one-sided", exp(-n * kl(R + epsilon, R)), [R > 0, R < 1, R + epsilon <= 1]),
        "The n variables are independent and identically distributed in [0, 1], with mean R.",
    ),
    "chernoff-kl-risk": Entry(
        "The test-set bound from the inverse of the relative entropy",
        _CHERNOFF,
        _test_set(R_hat, exp(-n * kl(R_hat, epsilon)), R_hat < epsilon),
        [IID, FIXED, _limit("its empirical error for R_hat")],
    ),
    "chernoff-multiplicative": Entry(
        "The multiplicative Chernoff bound, both tails",
        _CHERNOFF,
        tail_bound("fixed-relative", 2 * exp(-n * R * epsilon**2 / 3), [R > 0, epsilon <= 1]),
        _OF_RISK,
        _simplified(1, epsilon**2 / 3),
        Step("the bound on the lower tail is no larger, hence the factor 2"),
    ),
    "chernoff-multiplicative-upper": Entry(
        "The multiplicative Chernoff bound, upper tail", _CHERNOFF, _one_tail(1, epsilon**2 / (2 + epsilon)), _OF_RISK
    ),
    "chernoff-multiplicative-lower": Entry(
        "The multiplicative Chernoff bound, lower tail", _CHERNOFF, _one_tail(-1, epsilon**2 / 2, epsilon < 1), _OF_RISK
    ),
    "bennett": Entry("Bennett's inequality", _BENNETT, tail_bound("mean", 2 * _BENNETT_TAIL), [_CENTRED, _SPREAD]),
    "bennett-one-sided": Entry(
        "Bennett's inequality, one-sided", _BENNETT, tail_bound("mean-one-sided", _BENNETT_TAIL), [_CENTRED, _SPREAD]
    ),
    "empirical-bernstein": Entry(
        "The empirical Bernstein bound",
        works.MAURER_PONTIL.via(PROVE2ME, "Theorem 4"),
        radius_bound(
            "fixed-one-sided",
            sigma_hat * sqrt(2 * log(2 / delta) / n) + 7 * log(2 / delta) / (3 * (n - 1)),
            [n >= 2, sigma_hat >= 0],
        ),
        IID,
        FIXED,
        "Its losses lie in [0, 1], and sigma_hat^2 is their sample variance, with the divisor n - 1.",
    ),
    "mcdiarmid-sum": Entry(
        "McDiarmid's inequality with differences of different sizes",
        _MCDIARMID,
        tail_bound(_reaches("f - E f", f - Expectation(f)), exp(-2 * epsilon**2 / v)),
        "f is a function of independent variables, changing the i-th moves it by at most c_i, and v is the sum of the "
        "c_i^2.",
        _EITHER_SIDE,
    ),
    "mcdiarmid": Entry(
        "McDiarmid's bounded-differences inequality",
        _MCDIARMID,
        derived(Theorem.subs, "mcdiarmid-sum", v, n * c**2),
        "f is a function of n independent variables, and changing one of them moves it by at most c.",
        _EITHER_SIDE,
    ),
    "chebyshev": Entry(
        "Chebyshev's inequality for a mean",
        BOUCHERON.via(works.CANONNE),
        tail_bound("mean", sigma**2 / (n * epsilon**2)),
        ["The n variables are uncorrelated.", _SPREAD],
    ),
    "median-of-means": Entry(
        "The median of means",
        works.LUGOSI_MENDELSON.via("accounts of its proof"),
        tail_bound(
            _reaches("|estimate - mu|", size(mu_hat - mu), ">"),
            exp(-2 * k * (S.Half - _BLOCK_STRAYS) ** 2),
            [n >= k, floor(n / k) * epsilon**2 >= 2 * sigma**2],
        ),
        "The n variables are independent, with mean mu and standard deviation at most sigma.",
        "They fill k blocks of equal size, as large as possible. The estimate mu_hat is a median of the blocks' means.",
        Step(
            "by Chebyshev's inequality, the mean of a block strays with probability at most {}", terms=(_BLOCK_STRAYS,)
        ),
        Step("the median strays only if half of them do, and Hoeffding's inequality bounds the chance of that"),
    ),
    "hoeffding-serfling": Entry(
        "The Hoeffding-Serfling inequality for sampling without replacement",
        works.SERFLING.via("notes on Bardenet and Maillard, 2015"),
        tail_bound(_reaches("mean - mu", MEAN - mu), exp(-2 * n * epsilon**2 / (1 - (n - 1) / N)), [n <= N]),
        "The n variables are drawn without replacement from N numbers in [0, 1], whose mean is mu.",
        _EITHER_SIDE,
    ),
    "sub-gaussian": Entry(
        "The tail of a sub-Gaussian mean",
        BOUCHERON.at().checked_against("its own derivation"),
        tail_bound("mean-one-sided", exp(-n * epsilon**2 / (2 * tau**2))),
        "The n variables are independent, and E exp(lambda (X - E X)) <= exp(lambda^2 tau^2/2) for lambda > 0.",
        _by_markov(epsilon / tau**2),
    ),
    "sub-gamma": Entry(
        "The deviation of a sub-gamma variable",
        BOUCHERON.via("lecture notes that derive it"),
        radius_bound(worded("X"), sqrt(2 * v * log(1 / delta)) + c * log(1 / delta)),
        "ln E exp(lambda X) <= v lambda^2/(2 (1 - c lambda)) for 0 < lambda < 1/c.",
        _by_markov(1 / (c + sqrt(v / (2 * log(1 / delta))))),
    ),
}

_MARTINGALE = "M_n is the sum of the first n differences of a martingale."

MARTINGALES = {
    "azuma": Entry(
        "The Azuma-Hoeffding inequality",
        works.AZUMA.via("a statement for formalisation in Lean"),
        tail_bound(_reaches("|M_n|", size(of_sample("M"))), 2 * exp(-(epsilon**2) / (2 * n * c**2))),
        [_MARTINGALE, "Each difference lies in [-c, c].", _ONE_TAIL],
    ),
    "freedman": Entry(
        "Freedman's inequality",
        works.FREEDMAN.via("a paper's notes on its references", "Theorem 1.6"),
        tail_bound(
            chance((worded("M_n", of_sample("M")), ">=", epsilon), (worded("V_n", of_sample("V")), "<=", v)),
            exp(-(epsilon**2) / (2 * (v + c * epsilon / 3))),
        ),
        [_MARTINGALE, "Each difference lies in [-c, c], and V_n is the sum of their conditional variances."],
        random=[symbols("V_n")],
    ),
    "normal-mixture": Entry(
        "The two-sided normal mixture boundary",
        works.HOWARD.via("two accounts of it, which agree", "eq. 14"),
        radius_bound(worded("|M_n|", size(of_sample("M"))), sqrt((v + rho) * (log(1 + v / rho) + 2 * log(1 / delta)))),
        _MARTINGALE,
        "Each difference is conditionally sub-Gaussian, and v is the sum of the variance proxies of the first n.",
        "The tuning parameter rho is chosen in advance, and n may be any stopping time.",
        random=[v],
    ),
}

VECTORS = {
    "dkw": Entry(
        "The Dvoretzky-Kiefer-Wolfowitz inequality, with Massart's constant",
        works.MASSART_DKW.at().checked_against("its abstract"),
        tail_bound("distribution", 2 * exp(-2 * n * epsilon**2)),
        _EMPIRICAL_CDF,
    ),
    "multinomial-l1": Entry(
        "The total deviation of an empirical distribution",
        works.WEISSMAN.via("two accounts of it, which agree", "Theorem 2.1"),
        tail_bound(
            _reaches("|p_hat - p|_1", Norm(of_sample("p_hat") - p, S.One)),
            (2**k - 2) * exp(-n * epsilon**2 / 2),
            [k >= 2],
        ),
        "p_hat_n is the empirical distribution of n independent draws from a distribution p on k outcomes.",
    ),
    "chi-square": Entry(
        "The upper tail of the chi-square distribution",
        works.LAURENT_MASSART.via("notes that quote it", "Lemma 1"),
        radius_bound(worded("Z") - d, 2 * sqrt(d * log(1 / delta)) + 2 * log(1 / delta)),
        "Z is the sum of the squares of d independent standard normal variables.",
    ),
    "johnson-lindenstrauss": Entry(
        "The Johnson-Lindenstrauss lemma",
        works.DASGUPTA_GUPTA.via("the dimension that libraries compute from it", "Theorem 2.1"),
        tail_bound(
            _reaches("D", sign=">"),
            N * (N - 1) * exp(-k / 2 * (epsilon**2 / 2 - epsilon**3 / 3)),
            [N >= 2, epsilon < 1],
        ),
        "N points are projected on a uniformly random subspace of dimension k, and scaled so that squared distances "
        "keep their means.",
        "D is the largest relative change in a squared distance.",
    ),
    "matrix-bernstein": Entry(
        "The matrix Bernstein inequality",
        works.TROPP.via("notes that quote it"),
        tail_bound(chance((Norm(worded("Y")), ">=", epsilon)), 2 * d * exp(-(epsilon**2) / 2 / (v + K * epsilon / 3))),
        "Y is a sum of independent self-adjoint matrices of size d, each with mean 0 and spectral norm at most K.",
        "The mean of Y^2 has spectral norm at most v.",
    ),
}

_CENTRED_SUM = Total(i, S.true, Indexed(X, i) - Expectation(Indexed(X, i)))
_ESTIMATION_ERROR = worded("|estimate - Bayes risk|", size(of_sample("R_hat") - R_star))

EXPECTATIONS = {
    "markov": Entry(
        "Markov's inequality",
        REPORT.at("sec-6.2.1"),
        tail_bound(_reaches("Z"), mu / epsilon, [mu >= 0]),
        "The random variable Z is not negative, and its mean is at most mu.",
    ),
    "markov-converse": Entry(
        "From a tail back to the mean",
        REPORT.at("sec-1.3"),
        bound_on(Expectation(worded("Z")), epsilon + delta, alpha),
        "The random variable Z is at most 1, and reaches epsilon with probability at most delta.",
    ),
    "hoeffding-sum": Entry(
        "Hoeffding's inequality for a sum of variables with different ranges",
        HOEFFDING.via(REPORT.at("thm-2.1")),
        tail_bound(_reaches("|sum - E sum|", size(_CENTRED_SUM)), 2 * exp(-2 * epsilon**2 / v)),
        "The variables are independent, X_i lies in [a_i, b_i], and v is the sum of the (b_i - a_i)^2.",
        _ONE_TAIL,
    ),
    "error-variance": Entry(
        "The variance of the empirical error",
        REPORT.at("sec-2.1"),
        fact(Le(R * (1 - R) / n, 1 / (4 * n))),
        [IID, FIXED, "R is its risk, and the left side is the variance of its empirical error."],
    ),
    "bayes-estimation": Entry(
        "The Bayes risk cannot be estimated at a uniform rate",
        REPORT.at("thm-2.4"),
        bound_on(Expectation(_ESTIMATION_ERROR), Rational(1, 4) - epsilon, alpha, kind="lower"),
        "R_hat_n is any estimate of the Bayes risk R_star from n examples.",
        "The distribution is a worst one for that estimate, for n and for epsilon.",
    ),
}
