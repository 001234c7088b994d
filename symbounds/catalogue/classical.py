"""Learning a finite class or one of finite VC dimension: what suffices, and what no learner can do without."""

from __future__ import annotations

from dataclasses import replace

from sympy import E, Max, Ne, Rational, S, exp, floor, log, pi, sqrt, symbols

from symbounds.catalogue import works
from symbounds.catalogue.entries import Entry, Eq, Ge, Gt, Le, Scope, bound_on, size_bound, tail_bound
from symbounds.catalogue.errata import erratum, misprint
from symbounds.catalogue.index import derived, narrowed, theorem
from symbounds.catalogue.symbols import DIMENSION, IID, KL, REALIZABLE, C, N, R, R_hat, b, d, delta, epsilon, h, k, n
from symbounds.catalogue.works import BLUMER, DEVROYE_LUGOSI, REPORT, SLIDES, VAPNIK
from symbounds.expr.functions import Growth, log2
from symbounds.expr.steps import Step, phrase
from symbounds.expr.terms.nodes import Maximum, Probability, Supremum
from symbounds.theory.declare import bound
from symbounds.theory.provenance import Correction
from symbounds.theory.rules import ERM, erm_excess, radius, rescale, split_delta, tail_to_expectation, union_bound
from symbounds.theory.settings import LEARNT, SETTINGS, chance, risk, worded
from symbounds.theory.theorem import Theorem

n_L, epsilon_L = symbols("n_L epsilon_L")  # sample complexity and estimation error, in printed forms
Delta, P, eta, j, m, psi, q = symbols("Delta P eta j m psi q")

_FINITE = "The class has C classifiers."
_LEAST_RISK = "Some classifier of the class has a risk of at most R."
_INTEGER_WEIGHTS = "The class is that of perceptrons with d inputs, whose d + 1 weights are integers from -k to k."
_BERNSTEIN_SIZE = 4 * (2 * R * (1 - R) + (1 - R) * epsilon / 3) / epsilon**2


def _each_classifier(bernstein: Theorem) -> Theorem:
    return union_bound(bernstein.revised(setting="fixed"), C)


def _against_the_best(bernstein: Theorem) -> Theorem:
    """Bernstein's inequality gives the formula, but needs R to fit every classifier. The steps need only the best."""
    formula, spread = erm_excess(union_bound(bernstein, C)), (sqrt(q + epsilon) + sqrt(q)) ** 2
    steps = (
        Step(
            "if the best classifier errs on an example and a rival does not with probability {}, then by Chernoff's "
            "bound a rival that is worse by epsilon does as well on the sample with probability at most {}",
            terms=(q, exp(-n * epsilon**2 / spread)),
        ),
        Step("as {} and {}, we have", Le(spread, _BERNSTEIN_SIZE * epsilon**2), (q <= R, 2 * q + epsilon <= 1)),
        Step("a union bound over the rivals gives", formula.statement),
    )
    return formula.revised(steps=steps)


def _finite_realizable() -> Theorem:
    one = tail_bound("realizable", exp(-n * epsilon))()
    words = "a classifier whose risk is above epsilon makes no error on the sample with probability at most {}"
    whole = narrowed(union_bound(one, C)).revised(setting=one.setting, subject=one.subject, likely=None)
    return whole.derived(Step("by a union bound over the class"), [Step(words, terms=(one.bound,))])


FINITE_CLASSES = {
    "finite-uniform": Entry(
        "Uniform convergence over a finite class",
        REPORT.at("eq-3.1", "thm-3.1"),
        derived(union_bound, "hoeffding", C),
        [IID, _FINITE],
    ),
    "finite-uniform-bernstein": Entry(
        "Uniform convergence over a finite class, from Bernstein's inequality",
        REPORT.at("eq-3.2", "thm-3.1"),
        derived(_each_classifier, "bernstein"),
        IID,
        _FINITE,
        "The centred error of every classifier lies in [-c, c] and has standard deviation at most sigma.",
        Correction(
            REPORT.at("eq-3.2"),
            "The report does not say whose sigma and c these are. They must bound those of every classifier.",
        ),
    ),
    "finite-erm": Entry(
        "Excess risk of empirical risk minimisation over a finite class",
        REPORT.at("eq-3.3", "eq-3.4", "cor-3.1"),
        derived(erm_excess, "finite-uniform"),
        erratum("sufficient-size", Ge(n_L, 2 / epsilon**2 * log(2 * C / delta))),
    ),
    "finite-erm-bernstein": Entry(
        "Excess risk over a finite class, from Bernstein's inequality",
        REPORT.at("eq-3.5", "cor-3.2"),
        derived(_against_the_best, "bernstein-risk"),
        [IID, _FINITE, ERM, _LEAST_RISK],
        erratum("sufficient-size", Ge(n_L, _BERNSTEIN_SIZE * log(2 * C / delta))),
        erratum("random-risk"),
        scope=Scope.LEAST_RISK,
    ),
    "perceptron-bits": Entry(
        "Perceptrons with weights of b bits",
        REPORT.at("eq-3.6", "thm-3.2"),
        derived(Theorem.subs, "finite-erm", C, 2 ** (b * (d + 1))),
        [IID, "The class is that of perceptrons with d inputs, whose d + 1 weights have b bits each.", ERM],
        erratum("stray-logarithm", Ge(n_L, 2 / epsilon**2 * log(b * (d + 1) * log(2) + log(2 / delta)))),
    ),
    "perceptron-integer": Entry(
        "Perceptrons with bounded integer weights",
        REPORT.at("eq-3.7"),
        derived(Theorem.subs, "finite-erm", C, (2 * k + 1) ** (d + 1)),
        [IID, _INTEGER_WEIGHTS, ERM],
        erratum("sufficient-size", Ge(n_L, 2 / epsilon**2 * log(2 * (2 * k + 1) ** (d + 1) / delta))),
    ),
    "perceptron-bernstein": Entry(
        "Perceptrons with bounded integer weights, from Bernstein's inequality",
        REPORT.at("eq-3.8", "thm-3.3"),
        derived(Theorem.subs, "finite-erm-bernstein", C, N, where=[(2 * k + 1) ** (d + 1) >= N]),
        IID,
        _INTEGER_WEIGHTS,
        "N is the number of distinct classifiers among them, which the report writes N(k, d) and does not give.",
        ERM,
        _LEAST_RISK,
        erratum("sufficient-size", Ge(n_L, _BERNSTEIN_SIZE * log(2 * N / delta))),
        erratum("random-risk"),
        scope=Scope.LEAST_RISK,
    ),
    "finite-realizable": Entry(
        "Consistent learning of a finite class",
        works.VAPNIK_CHERVONENKIS_1974.via(REPORT.at("eq-5.1", "eq-5.2", "thm-5.2", "slide-finite")),
        _finite_realizable,
        [IID, _FINITE, REALIZABLE],
        erratum("sufficient-size", Eq(n_L, log(C / delta) / epsilon)),
    ),
    "erm-deviation": Entry(
        "Excess risk is at most twice the uniform deviation",
        works.VAPNIK_CHERVONENKIS_1974.via(REPORT.at("lemma-2.1", "thm-2.5")),
        bound_on(SETTINGS["excess"].deviation, 2 * Delta, epsilon, [Delta >= 0]),
        [ERM, "On this sample, no classifier of the class has an empirical error more than Delta from its risk."],
        Correction(
            REPORT.at("thm-2.5"),
            "The proof of Theorem 2.5 puts the learnt classifier inside the supremum. The supremum must range over the "
            "deviations of the whole class, since that of the best classifier is needed too.",
        ),
    ),
    "finite-realizable-mean": Entry(
        "The expected risk of consistent learning of a finite class",
        works.VAPNIK_CHERVONENKIS_1974.via(REPORT.at("thm-5.1")),
        derived(tail_to_expectation, "finite-realizable"),
    ),
}


def _excess_from(learnt: Theorem, reason: str = "") -> Theorem:
    """Excess risk is at most the learnt classifier's deviation plus that of the best one, in the other direction."""
    both = split_delta(narrowed(learnt), theorem("hoeffding-one-sided"), setting="excess")
    words = "so with probability at least {} the learnt classifier's risk exceeds its error by at most {}"
    steps = (
        *theorem("vapnik-relative").opening,
        Step(words + reason, terms=(1 - delta, learnt.stated_bound)),
        Step("the excess risk is at most that deviation, plus the best classifier's deviation in the other direction"),
    )
    return both.derived(phrase("by Hoeffding's inequality for the latter, and with ", delta / 2, " for each"), steps)


def _excess_by_error(relative: Theorem) -> Theorem:
    relative, solved = radius(relative), bound(R - R_hat <= epsilon * sqrt(R), assume=[R_hat >= 0]).solve(R)
    gap = (solved.expr - R_hat).subs(epsilon, relative.stated_bound)
    learnt = relative.revised(relation=Le(gap, epsilon), bound=gap)
    return _excess_from(learnt, ", on solving a quadratic in the square root of its risk")


def _excess_by_risk(relative: Theorem) -> Theorem:
    # The relative deviation is at most 1, so it is an error rate before it is scaled.
    relative = radius(relative)
    unlimited = relative.revised(conditions=[c for c in relative.stated_conditions if c != (epsilon < 1)])
    return _excess_from(rescale(unlimited, sqrt(R)))


def _vc_confidence() -> Theorem:
    tail = tail_bound("uniform-one-sided", 4 * Growth(2 * n) * exp(-n * epsilon**2), [epsilon < 1])
    return radius(tail()).revised(steps=())


_CONFIDENCE_TERM, _DIMENSION_TERM = 4 / epsilon * log2(2 / delta), 8 * h / epsilon * log2(13 / epsilon)
_SHAWE_TAYLOR = "Shawe-Taylor et al., 1993"
_LONGER_GHOST = REPORT.at(place="the method of Theorem 5.5", credit=_SHAWE_TAYLOR).checked_against(
    "its own derivation, as no statement of this form was found"
)
_ALL_LAST = (m / (n + m)) ** (epsilon * m - 1)
_DOUBLE_SAMPLE = 2 * Growth(n + m) * _ALL_LAST

VC_CLASSES = {
    "vc-uniform": Entry(
        "Uniform convergence over a VC class",
        works.VAPNIK_CHERVONENKIS_1971.via(REPORT.at("eq-4.14", "thm-4.13")),
        tail_bound("uniform", 4 * Growth(2 * n) * exp(-n * epsilon**2 / 8), [epsilon < 1]),
        IID,
        Correction(REPORT.at("eq-4.14"), "The supremum over the class is left to the reader."),
    ),
    "vc-erm": Entry(
        "Excess risk of empirical risk minimisation over a VC class",
        REPORT.at("eq-4.15", "cor-4.4"),
        derived(erm_excess, "vc-uniform", where=[epsilon < 1]),
        misprint(
            REPORT.at("eq-4.15"), "The m is n.", Eq(epsilon_L, sqrt(32 / n * (h * log(2 * E * m / h) + log(4 / delta))))
        ),
        erratum("sufficient-size"),
    ),
    "vc-erm-size": Entry(
        "A sample size for empirical risk minimisation",
        REPORT.at("eq-4.16"),
        size_bound("excess", 64 / epsilon**2 * (2 * h * log(12 / epsilon) + log(4 / delta)), [epsilon < 1]),
        [IID, DIMENSION, ERM],
        erratum("sufficient-size"),
    ),
    "vapnik-uniform": Entry(
        "Vapnik's two-sided bound",
        VAPNIK.via(REPORT.at("eq-4.17", "thm-4.14")),
        tail_bound("uniform", 4 * Growth(2 * n) * exp(-n * (epsilon - 1 / n) ** 2), [epsilon < 1, n * epsilon >= 1]),
        IID,
    ),
    "devroye": Entry(
        "Devroye's two-sided bound",
        replace(works.ABU_MOSTAFA.via("published solutions to its problems", "Problem 2.20"), credit="Devroye"),
        tail_bound("uniform", 4 * Growth(n**2) * exp(4 * epsilon + 4 * epsilon**2 - 2 * n * epsilon**2), [epsilon < 1]),
        IID,
    ),
    "vapnik-relative": Entry(
        "Vapnik's bound on the relative deviation",
        VAPNIK.via(REPORT.at("eq-4.18", "eq-4.21", "thm-4.14")),
        tail_bound("relative", 4 * Growth(2 * n) * exp(-n * epsilon**2 / 4), [epsilon < 1]),
        IID,
    ),
    "vapnik-erm": Entry(
        "Excess risk from Vapnik's two-sided bound",
        REPORT.at("eq-4.19", "eq-4.20", "cor-4.5"),
        derived(erm_excess, "vapnik-uniform", where=[epsilon < 1]),
        erratum("missing-1/n", Eq(epsilon, 2 * (1 / n + sqrt(h * (1 + log(2 * n / h)) - log(delta / 4))))),
    ),
    "vapnik-excess-empirical": Entry(
        "Excess risk in terms of the empirical error",
        REPORT.at("eq-4.23"),
        derived(_excess_by_error, "vapnik-relative"),
        [IID, ERM, "R_hat is the empirical error of the learnt classifier."],
        erratum("small-samples"),
        scope=Scope.EMPIRICAL_ERROR,
    ),
    "vapnik-excess": Entry(
        "Excess risk in terms of the risk",
        REPORT.at("eq-4.24", "thm-4.15"),
        derived(_excess_by_risk, "vapnik-relative"),
        [IID, ERM, "R is at least the risk of the learnt classifier; R = 1 is always safe."],
        erratum("small-samples"),
        scope=Scope.LEARNT_RISK,
    ),
    "vc-confidence": Entry(
        "The VC confidence term of structural risk minimisation",
        VAPNIK.via(SLIDES.at("slide-convergence")),
        _vc_confidence,
        IID,
        erratum("slide-small-samples"),
        erratum("slide-direction", Gt(R - R_hat, sqrt((h * (log(2 * n / h) + 1) - log(eta / 4)) / n))),
    ),
    "blumer": Entry(
        "Consistent learning of a VC class",
        BLUMER.via(REPORT.at("eq-5.3", "thm-5.3")),
        tail_bound("realizable", 2 * Growth(2 * n) * 2 ** (-n * epsilon / 2), [epsilon < 1]),
        [IID, REALIZABLE],
    ),
    "blumer-size": Entry(
        "A sample size for consistent learning",
        BLUMER.via(REPORT.at("eq-5.4", "thm-5.4", "ex-5.1")),
        size_bound("realizable", Max(_CONFIDENCE_TERM, _DIMENSION_TERM, evaluate=False), [epsilon < 1]),
        [IID, DIMENSION, REALIZABLE],
        erratum("hypothesis-space"),
    ),
    "blumer-size-sum": Entry(
        "A sample size for consistent learning, as a sum",
        BLUMER.via(SLIDES.at("slide-vc-size")),
        size_bound("realizable", _CONFIDENCE_TERM + _DIMENSION_TERM, [epsilon < 1]),
        [IID, DIMENSION, REALIZABLE],
    ),
    "shawe-taylor": Entry(
        "A sharper bound for consistent learning",
        REPORT.at("eq-5.6", "thm-5.5", "ex-5.1", credit=_SHAWE_TAYLOR),
        tail_bound("realizable", 2 * Growth(n**2) * 2 ** (-n * epsilon), [epsilon < 1]),
        [IID, REALIZABLE],
    ),
    "double-sample": Entry(
        "Consistent learning, from a ghost sample of any size",
        _LONGER_GHOST,
        tail_bound("realizable", _DOUBLE_SAMPLE, [epsilon < 1]),
        [IID, REALIZABLE, "m is the size of a second sample that serves only in the proof, so any m will do."],
        Step(
            "a binomial count reaches the integer part of its mean with probability at least 1/2, so with that "
            "probability a classifier of risk above epsilon errs on more than {} further examples out of {}",
            terms=(epsilon * m - 1, m),
        ),
        Step(
            "in a random order of both samples, all those errors come last with probability at most {}",
            terms=(_ALL_LAST,),
        ),
        Step(
            "a union bound over the labellings of both samples gives",
            Le(SETTINGS["realizable"].tail(epsilon), _DOUBLE_SAMPLE),
        ),
        free=[m],
    ),
    "shawe-taylor-size": Entry(
        "Consistent learning, from a ghost sample five times as long",
        _LONGER_GHOST,
        derived(Theorem.subs, "double-sample", m, 5 * n),
        [IID, REALIZABLE],
    ),
}

_ANY_LEARNER = "The learner is arbitrary, and the distribution is a worst one for that learner and for n."
_DETERMINISTIC = "The learner is any deterministic one, and the distribution is a worst one for that learner and for n."
_AT_LEAST_H = "The class has VC dimension at least h."
_PERFECT = "Some classifier of the class has risk 0."
_TEST = "A test psi sees n independent draws from one of {} distributions P_j, and names j."
_LEARNT = worded("R(learnt)", risk(LEARNT))
_WORST_TEST = Maximum(j, S.true, Probability(Ne(worded("test", psi), j, evaluate=False), [j]))
_RARE_POINT = (1 - epsilon) / epsilon * log(1 / delta)
_LOG_TERM = (1 - epsilon**2) / epsilon**2 * log(1 / (8 * delta * (1 - 2 * delta)))
_QUARTER = Rational(1, 4)

LOWER_BOUNDS = {
    "devroye-lugosi": Entry(
        "A lower bound in terms of the least risk",
        DEVROYE_LUGOSI.via(REPORT.at("eq-4.25", "eq-4.26", "thm-4.16", "ex-4.13")),
        tail_bound(
            Supremum(P, S.true, chance((_LEARNT - R, ">=", epsilon))),
            exp(-4 * n * epsilon**2 / R) / 4,
            [R > 0, R <= _QUARTER, epsilon <= R, h >= 2],
            kind="lower",
            setting="excess",
        ),
        [_ANY_LEARNER, _AT_LEAST_H, "The supremum is over the distributions whose least risk in the class is R."],
        erratum("closed-ends"),
        scope=Scope.LEAST_RISK,
    ),
    "simon": Entry(
        "A lower bound in terms of the VC dimension",
        REPORT.at("thm-4.17", credit="Simon, 1996"),
        size_bound(
            "excess", h / (320 * epsilon**2), [epsilon < Rational(1, 64), delta < Rational(1, 64)], kind="lower"
        ),
        [_ANY_LEARNER, _AT_LEAST_H],
    ),
    "simon-confidence": Entry(
        "A lower bound in terms of the confidence",
        REPORT.at("eq-4.27", "ex-4.13", credit="Simon, 1996"),
        size_bound("excess", 2 * floor(_LOG_TERM / 2), [epsilon < 1, delta < _QUARTER], kind="lower"),
        [_ANY_LEARNER, "The class has at least two classifiers."],
        erratum("simon-factor", Ge(n_L, 2 * floor(_LOG_TERM))),
        Correction(REPORT.at("eq-4.27"), "The printed range is delta < 1/64. Example 4.13 uses the wider one here."),
    ),
    "blumer-lower": Entry(
        "A lower bound for the realizable case",
        BLUMER.via(REPORT.at("eq-5.5", "ex-5.2")),
        size_bound(
            "realizable",
            Max(_RARE_POINT, h * (1 - 2 * (epsilon * (1 - delta) + delta)), evaluate=False),
            [epsilon < S.Half],
            kind="lower",
        ),
        _DETERMINISTIC,
        _AT_LEAST_H,
        "The class has two concepts that differ at some point and agree at another.",
        _PERFECT,
        Correction(
            REPORT.at("eq-5.5"), "The class must not be trivial: one example tells two complementary concepts apart."
        ),
    ),
    "devroye-lugosi-realizable": Entry(
        "A lower bound on the tail in the realizable case",
        DEVROYE_LUGOSI.via(REPORT.at("eq-5.7", "thm-5.6")),
        tail_bound(
            Supremum(P, S.true, chance((_LEARNT, ">=", epsilon))),
            (2 * n * E * epsilon / (h - 1)) ** ((h - 1) / 2)
            * exp(-4 * n * epsilon / (1 - 4 * epsilon))
            / (E * sqrt(pi * h)),
            [epsilon < _QUARTER, h >= 2, n >= h - 1],
            kind="lower",
            setting="realizable",
        ),
        [_ANY_LEARNER, _AT_LEAST_H, _PERFECT],
        Correction(REPORT.at("thm-5.6"), "The range includes epsilon = 1/4, where the bound is undefined."),
    ),
    # The report has a failure probability of 1/10. Another account of the paper has 1/20, which is the safe one.
    "devroye-lugosi-realizable-size": Entry(
        "A lower bound on the sample size in the realizable case",
        DEVROYE_LUGOSI.via(REPORT.at(place="Theorem 5.6, second part")),
        size_bound(
            "realizable",
            (h - 1) / (12 * epsilon),
            [delta <= Rational(1, 20), epsilon < _QUARTER, h >= 180 * epsilon + 1],
            kind="lower",
        ),
        [_ANY_LEARNER, _AT_LEAST_H, _PERFECT],
    ),
    "ehrenfeucht": Entry(
        "A lower bound of order h/epsilon for the realizable case",
        works.EHRENFEUCHT.via(SLIDES.at("slide-lower-bound")),
        size_bound(
            "realizable",
            Max(_RARE_POINT, (h - 1) / (32 * epsilon), evaluate=False),
            [epsilon <= Rational(1, 8), delta <= Rational(1, 100), h >= 2],
            kind="lower",
        ),
        [_DETERMINISTIC, _AT_LEAST_H, _PERFECT],
        erratum(
            "slide-confidence-term", Ge(n_L, Max(log(1 / delta) / epsilon, (h - 1) / (32 * epsilon), evaluate=False))
        ),
        Correction(SLIDES.at(), "The ranges of epsilon and delta, and the quantifiers, are left out."),
    ),
    "bretagnolle-huber": Entry(
        "The Bretagnolle-Huber bound on telling two distributions apart",
        works.BRETAGNOLLE_HUBER.via(works.CANONNE),
        tail_bound(_WORST_TEST, exp(-n * KL) / 4, kind="lower"),
        [_TEST.format("two"), "The relative entropy of one from the other is at most KL."],
    ),
    "fano": Entry(
        "Fano's bound on telling many distributions apart",
        works.FANO.via("lecture notes on minimax bounds"),
        tail_bound(_WORST_TEST, 1 - (n * KL + log(2)) / log(C), [C >= 2], kind="lower"),
        [_TEST.format("C"), "The relative entropy of each from every other is at most KL."],
    ),
}
