"""Learning beyond the VC dimension: Rademacher complexity, margins, stability, compression, PAC-Bayes and mistakes."""

from __future__ import annotations

from sympy import Expr, S, exp, log, sqrt, symbols

from symbounds.catalogue import works
from symbounds.catalogue.entries import Entry, Eq, Le, Recipe, bound_on, radius_bound, size_bound, tail_bound
from symbounds.catalogue.symbols import IID, KL, C, N, R_hat, c, d, delta, epsilon, h, k, n, r
from symbounds.catalogue.works import MOHRI, PROVE2ME, SLIDES
from symbounds.expr.domain import is_integer
from symbounds.expr.functions import BinomialSum, BinomialTail, Growth, kl, log2
from symbounds.expr.steps import Step
from symbounds.expr.symbols import Spelled
from symbounds.expr.terms.nodes import Between, Infimum, Supremum
from symbounds.theory.settings import (
    CLASS,
    IN_CLASS,
    LEARNT,
    SETTINGS,
    at,
    chance,
    empirical_risk,
    of_sample,
    risk,
    worded,
)
from symbounds.theory.statements.words import Remark

Rad, Rad_hat = symbols("Rad Rad_hat")  # the Rademacher complexity, in expectation and on the sample
K, L, Lambda, M, Q, T, alpha, beta, eta, rate, rho = symbols("K L Lambda M Q T alpha beta eta lambda rho")

_RADEMACHER, _HANNEKE = MOHRI.via(PROVE2ME, "Theorem 3.3"), works.HANNEKE.via(PROVE2ME, "Theorem 2")
_LOSSES = "The losses lie in [0, 1]."
_CORRELATION = "the mean, over fair signs s_i, of the supremum over the class of (1/n) sum s_i loss_i"
_MAJORITY = (
    IID,
    "The class has VC dimension at most h and at least three classifiers, and one of them has risk 0.",
    "The learner is Hanneke's majority vote of consistent classifiers. A consistent learner alone may need more.",
)
_CONFIDENCE = sqrt(log(1 / delta) / (2 * n))
_BY_MASSART = sqrt(log(Growth(n)) / (2 * n))
_ON_NET = sqrt((d * log(1 + 2 * r / alpha) + log(2 / delta)) / (2 * n))

COMPLEXITIES = {
    "rademacher": Entry(
        "Uniform convergence from the Rademacher complexity",
        _RADEMACHER,
        radius_bound("uniform-one-sided", 2 * Rad + _CONFIDENCE, [Rad >= 0]),
        [IID, _LOSSES, f"Rad is at least the expectation, over samples of this size, of {_CORRELATION}."],
    ),
    "rademacher-empirical": Entry(
        "Uniform convergence from the empirical Rademacher complexity",
        _RADEMACHER,
        radius_bound("uniform-one-sided", 2 * Rad_hat + 3 * sqrt(log(2 / delta) / (2 * n)), [Rad_hat >= 0]),
        [IID, _LOSSES, f"On the sample, Rad_hat is at least {_CORRELATION}."],
    ),
    "massart": Entry(
        "Massart's lemma for a finite class",
        works.MASSART_LEMMA.via(f"Lemma 26.8 of Shalev-Shwartz and Ben-David, 2014, in {PROVE2ME}"),
        bound_on(
            worded("empirical Rademacher complexity", at(of_sample(Spelled("Rad_hat", r"\hat{\mathfrak{R}}")), CLASS)),
            c * sqrt(2 * log(C) / n),
            Rad_hat,
        ),
        "On the sample, the class has at most C vectors of losses.",
        "Each is within c of one centre, such as their mean, in root mean square.",
        Remark("The left side is the empirical Rademacher complexity. For losses in [0, 1], c = 1/2 will do."),
    ),
    "rademacher-vc": Entry(
        "Uniform convergence over a VC class, from the Rademacher complexity",
        MOHRI.via(PROVE2ME, "Corollary 3.19"),
        radius_bound("uniform-one-sided", 2 * _BY_MASSART + _CONFIDENCE),
        IID,
        Step("this is the bound by Rademacher complexity, as Massart's lemma gives", Le(Rad, _BY_MASSART)),
    ),
    "margin-linear": Entry(
        "The margin bound for linear classifiers",
        MOHRI.via(PROVE2ME, "Corollary 5.11"),
        radius_bound(
            worded("sup (R - margin error)", Supremum(*IN_CLASS, risk() - at(of_sample("R_hat", rho), "phi"))),
            2 * r * Lambda / (rho * sqrt(n)) + _CONFIDENCE,
        ),
        IID,
        "The inputs have norm at most r, and the classifiers are the signs of linear functions of norm at most Lambda.",
        "The margin rho is chosen before the sample is seen. R_hat_n_rho is the fraction of the examples whose margin "
        "is below rho.",
    ),
    "uniform-stability": Entry(
        "Generalisation of a uniformly stable learner",
        works.BOUSQUET_ELISSEEFF.via("lecture notes, in the form for replacing one example"),
        radius_bound(
            worded("R(learnt) - R_hat(learnt)", risk(LEARNT) - empirical_risk(LEARNT)),
            beta + (2 * n * beta + M) * _CONFIDENCE,
            [beta >= 0],
        ),
        IID,
        "The losses lie in [0, M]. Replacing one of the n examples changes the loss of the learnt classifier by at "
        "most beta at every point.",
    ),
    "sample-compression": Entry(
        "Consistent learning by sample compression",
        works.FLOYD_WARMUTH.via("a note at github.com/lazyinspirit/prestige-math-library", "Theorem 5"),
        tail_bound("realizable", BinomialSum(n, k) * (1 - epsilon) ** (n - k), [epsilon < 1, k >= 0, k < n]),
        IID,
        "A rule that is fixed in advance rebuilds the learnt classifier from an unordered subset of at most k of the "
        "examples, with no side information.",
        "That classifier makes no error on the sample.",
        Step(
            "each subset of at most k examples gives a bad classifier that fits the rest with probability at most {}",
            terms=((1 - epsilon) ** (n - k),),
        ),
        Step("a union bound gives the claim"),
    ),
    "scenario": Entry(
        "The scenario approach to convex programs",
        works.CAMPI_GARATTI.via(f"Theorem 3.7 of their book of 2018, in {PROVE2ME}"),
        tail_bound("scenario", BinomialTail(n, d - 1, epsilon), [epsilon < 1, n >= d]),
        "A linear cost in d variables is minimised under n closed convex constraints, drawn independently from one "
        "distribution.",
        "The program has exactly one solution for every sample of every size.",
        "V(x_n) is the probability that the solution x_n breaks a new constraint.",
    ),
    "realizable-optimal": Entry(
        "The optimal order of the sample size in the realizable case",
        _HANNEKE,
        size_bound("realizable", K * (h + log(1 / delta)) / epsilon, [epsilon < 1], unspecified=K),
        [*_MAJORITY, "K is a universal constant."],
    ),
    "realizable-optimal-explicit": Entry(
        "The optimal order, with the constants of its proof",
        _HANNEKE,
        size_bound("realizable", 1800 * (h + log(18 / delta)) / epsilon, [epsilon < 1]),
        _MAJORITY,
    ),
    "covering-lipschitz": Entry(
        "Uniform convergence for a Lipschitz loss, from the best net",
        works.HOEFFDING.at().checked_against("its own derivation from Hoeffding's inequality and a union bound"),
        radius_bound("uniform", Infimum(alpha, Between(0, r, True), 2 * L * alpha + _ON_NET)),
        [IID, _LOSSES, "The loss is L-Lipschitz in a parameter that lies in a ball of radius r in d dimensions."],
        Step("the ball has a net of radius {} with at most {} points", terms=(alpha, (1 + 2 * r / alpha) ** d)),
        Step("by Hoeffding's inequality and a union bound, the deviation on the net is at most {}", terms=(_ON_NET,)),
        Step("away from the net each risk moves by at most {}, and any radius will do", terms=(L * alpha,)),
    ),
}

_MAURER = works.MAURER.via("notes at github.com/james-ccoats/pac-bayes-root-finding")
_BUDGET = (KL + log(2 * sqrt(n) / delta)) / n
_POSTERIOR = (
    IID,
    "A prior over the classifiers is chosen before the sample is seen. The posterior Q may depend on the sample.",
    "KL is at least the relative entropy of Q from the prior. R(Q) and R_hat(Q) are the means over Q of the risk and "
    "the empirical error.",
)
_OBSERVED = "R_hat is the value of R_hat(Q)."
_SUPREMUM = "The supremum is over the posteriors that meet this KL and have R_hat(Q) = R_hat."


def _pac_bayes_kl(setting: str, limit: Expr) -> Recipe:
    """Some posterior with the given KL and R_hat has a risk above `limit` only with this probability."""
    deviation, words = SETTINGS[setting].deviation.args
    worst = chance((worded(f"sup_Q ({words})", Supremum(Q, S.true, deviation)), ">", epsilon))
    where = [n >= 8, KL >= 0, R_hat < limit, limit < 1]
    return tail_bound(worst, 2 * sqrt(n) * exp(KL - n * kl(R_hat, limit)), where, setting=setting)


PAC_BAYES = {
    "pac-bayes-kl": Entry(
        "The PAC-Bayes-kl bound of Seeger, with Maurer's constant",
        _MAURER,
        _pac_bayes_kl("pac-bayes-risk", epsilon),
        [*_POSTERIOR, _SUPREMUM],
    ),
    "pac-bayes-kl-deviation": Entry(
        "The PAC-Bayes-kl bound as a deviation",
        _MAURER,
        _pac_bayes_kl("pac-bayes", R_hat + epsilon),
        [*_POSTERIOR, _SUPREMUM],
    ),
    "pac-bayes-mcallester": Entry(
        "McAllester's PAC-Bayes bound, with Maurer's constant",
        _MAURER,
        radius_bound("pac-bayes", sqrt(_BUDGET / 2), [n >= 8, KL >= 0]),
        _POSTERIOR,
        Step(
            "the PAC-Bayes-kl bound implies this, as by Pinsker's inequality,",
            Le(2 * epsilon**2, kl(R_hat, R_hat + epsilon)),
        ),
    ),
    "pac-bayes-catoni": Entry(
        "Catoni's PAC-Bayes bound",
        works.CATONI.via("the book's numerical example, as a review of a formalisation recomputes it", "Theorem 1.2.6"),
        radius_bound(
            "pac-bayes-risk", (1 - exp(-rate * R_hat - (KL + log(1 / delta)) / n)) / (1 - exp(-rate)), [KL >= 0]
        ),
        *_POSTERIOR,
        _OBSERVED,
        "The rate lambda, which is Catoni's divided by n, is chosen before the sample is seen.",
    ),
    "pac-bayes-lambda": Entry(
        "The PAC-Bayes-lambda bound",
        works.THIEMANN.via("notes that derive it from PAC-Bayes-kl"),
        radius_bound("pac-bayes-risk", (R_hat + _BUDGET / rate) / (1 - rate / 2), [n >= 8, KL >= 0, rate < 2]),
        [*_POSTERIOR, _OBSERVED, "The rate lambda may depend on the sample too."],
        random=[rate],
    ),
}

MISTAKES = {
    "find-s": Entry(
        "The mistake bound of Find-S",
        works.MITCHELL.via(SLIDES.at("slide-find-s")),
        bound_on(worded("mistakes"), d + 1, M),
        "The labels are those of a conjunction of literals in d Boolean variables, without noise.",
        "The learner starts from all 2d literals, and drops those that a positive example contradicts.",
    ),
    "halving": Entry(
        "The mistake bound of the Halving algorithm",
        works.LITTLESTONE.via(SLIDES.at("slide-halving")),
        bound_on(worded("mistakes"), log2(C), M, [M >= 0]),
        "The labels are those of one of C classifiers, without noise.",
        "The learner follows the majority of the classifiers that have made no mistake so far.",
    ),
    "hedge": Entry(
        "The regret of exponential weights",
        works.CESA_BIANCHI_LUGOSI.via("other accounts of it", "Theorem 2.2"),
        bound_on(worded("regret"), sqrt(T * log(N) / 2), epsilon, [N >= 2, is_integer(T)]),
        "There are N experts and T rounds, and the losses lie in [0, 1].",
        "The learner weights an expert whose loss so far is L by exp(-eta L), with eta = sqrt(8 ln(N)/T).",
        Step("by the source, for any {} the regret is at most {}", terms=(eta, log(N) / eta + eta * T / 8)),
        Step("this is least at {}", terms=(Eq(eta, sqrt(8 * log(N) / T)),)),
    ),
}
