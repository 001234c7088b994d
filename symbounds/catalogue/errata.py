"""The errors of the report and the slides, each once. Entries and the audit's claims refer to them by name."""

from __future__ import annotations

from dataclasses import dataclass

import sympy as sp

from symbounds.catalogue.works import REPORT, SLIDES
from symbounds.theory.provenance import Correction, Gravity, Source


@dataclass(frozen=True)
class Erratum:
    where: Source
    gravity: Gravity
    title: str
    reason: str
    remedy: str = ""


def _error(where: Source, title: str, remedy: str, reason: str) -> Erratum:
    return Erratum(where, Gravity.RESULT, title, reason, remedy)


def _wording(where: Source, title: str, reason: str) -> Erratum:
    return Erratum(where, Gravity.WORDING, title, reason)


def _misprint(where: Source, title: str, reason: str) -> Erratum:
    return Erratum(where, Gravity.MISPRINT, title, reason)


ERRATA = {
    "trained-classifier": _error(
        REPORT.at(place="note after Corollary 2.2"),
        "Bounds for one classifier are applied to a trained one",
        "Use a uniform bound, such as eq. 3.1",
        "The bounds of Section 2.1 hold for a classifier that is fixed before the sample is drawn. The later chapters "
        "rightly use uniform bounds, so nothing else depends on the note.",
    ),
    "stray-logarithm": _error(
        REPORT.at("eq-3.6"),
        "A stray logarithm makes the sample size too small",
        "Drop the outer ln",
        "The outer logarithm is stray: at b = 8, d = 2 and epsilon = delta = 0.05 it gives 2,410 examples where "
        "16,260 are due. Eq. 3.7, of which it is a special case, is right, which suggests a misprint.",
    ),
    "quadrants": _error(
        REPORT.at("ex-4.2"),
        "Quadrants are said to pick out at most 5 subsets of three points",
        "They pick out 7",
        "The maximum is given as 5, and the points (0, 2), (1, 1) and (2, 0) have 7 labellings. The 5 may be the count "
        "for the points of a figure that the scan lacks. That no three points are shattered is right.",
    ),
    "missing-complements": _error(
        REPORT.at("ex-4.6"),
        "Half-lines and intervals are said to shatter three points",
        "Add the complements of intervals",
        "The class as defined misses the labelling 1, 0, 1, so its dimension is 2. The count and the dimension 3 are "
        "right for the parabolas that the example mentions, which give the complements of intervals too.",
    ),
    "missing-1/n": _error(
        REPORT.at("eq-4.20"),
        "The error bound grows with n",
        "Divide by n under the root",
        "A factor 1/n is missing under the root, so the printed bound grows with n. Eq. 4.19, from which it comes, is "
        "right.",
    ),
    "small-samples": _error(
        REPORT.at("thm-4.15", "eq-4.23"),
        "The bounds are stated for every n",
        "They need 2n >= h",
        "The bound on the growth function needs 2n >= h, as Corollary 4.4 says of its own bound. Only samples far too "
        "small to learn from are affected.",
    ),
    "simon-factor": _error(
        REPORT.at("eq-4.27"),
        "The lower bound is about twice too large",
        "Divide by 2 inside the floor",
        "A factor 2 is missing from the denominator: at epsilon = 1/5 and delta = 1e-4 the printed bound demands 342 "
        "examples, and a majority vote succeeds with 339. The table of Example 4.13 was computed with the factor.",
    ),
    "hypothesis-space": _error(
        REPORT.at("thm-5.4"),
        "The learner may answer from any hypothesis space",
        "Take the dimension of that space",
        "The size depends on the dimension of the concept class alone, while the learner answers from a separate "
        "hypothesis space. It must answer from the class that h measures.",
    ),
    "x-log-x-range": _error(
        REPORT.at("sec-6.2.2"),
        "A lower bound on x ln x is stated for x > 1/2",
        "It needs x >= 1",
        "The bound is stated for x > 1/2, and fails between 1/2 and 1: at x = 3/4, -0.216 is below -0.208.",
    ),
    "negative-base": _error(
        REPORT.at("sec-6.2.4"),
        "Bounds on (1 + a/x)^x are stated for all x > 0",
        "They need x >= -a",
        "The range x > 0 lets the base be negative. Then the power is not real, or can be too large: (1 + a/x)^x is 1 "
        "at a = -4 and x = 2, where exp(a) is 0.018.",
    ),
    "slide-confidence-term": _error(
        SLIDES.at(place="Lower bound on sample complexity"),
        "The first term is too large",
        "Multiply it by 1 - epsilon",
        "The first term needs the factor 1 - epsilon: for the subsets of three points, at epsilon = 0.1 and delta = "
        "1e-10, 230 examples are enough and the printed term is above that. Its order is right.",
    ),
    "slide-small-samples": _error(
        SLIDES.at(place="Rate of Convergence"),
        "The bound is stated for every n",
        "It needs 2n >= d",
        "The bound on the growth function needs a sample of at least half the VC dimension.",
    ),
    "sufficient-size": _wording(
        REPORT.at(place="eqs. 3.3 to 3.8, 4.15, 4.16 and 5.2"),
        "A sufficient value is written as a lower bound or an equation",
        "The signs >= and = are used to say which values suffice. The least value that suffices is at most the printed "
        "one.",
    ),
    "risk-above-half": _wording(
        REPORT.at("eq-2.4", "cor-2.2"),
        "The assumption R <= 1/2 is not repeated",
        "The text assumes R <= 1/2 just before eq. 2.4, and does not repeat it in the statements, which need it.",
    ),
    "random-risk": _wording(
        REPORT.at("cor-3.2"),
        "The formula stands, and its derivation does not",
        "The derivation puts the risk of the learnt classifier, which is random, into a union bound that needs one "
        "variance for the whole class. The formula stands all the same, for any R <= 1/2 that is at least the least "
        "risk in the class: compare each classifier with the best one by Chernoff's bound.",
    ),
    "larger-risk": _wording(
        REPORT.at("ex-2.1"),
        "Decrease stands for increase",
        "A larger risk needs more examples, as the formulas beside the remark show.",
    ),
    "idle-steps": _wording(
        REPORT.at(place="Section 4.1.3, Lemma 4.3, eqs. 4.11 and 4.13"),
        "Intermediate steps fail for the smallest values",
        "Each of these steps needs a condition that is not stated. The result that it leads to holds all the same.",
    ),
    "degenerate-cases": _wording(
        REPORT.at(place="eq. 4.9, footnote 9, eq. 5.5 and Theorem 5.6"),
        "Degenerate cases are not excluded",
        "The statements hold but for the zero function, points on a line, a trivial class, or the end of a range.",
    ),
    "slide-direction": _wording(
        SLIDES.at(place="Rate of Convergence"),
        "The event of failure is worded loosely",
        "The slide says that with probability eta every classifier deviates by more than the term. It means that with "
        "probability at most eta some classifier does, as its last line shows.",
    ),
    "closed-ends": _misprint(
        REPORT.at("def-1.1", "def-5.1", "thm-4.16"),
        "Ranges that include 0",
        "The report writes an open end with a reversed bracket, which the scan has probably turned round.",
    ),
    "sigmoid-limits": _misprint(
        REPORT.at(place="Theorems 4.9 to 4.11"),
        "The limits of the activation",
        "Both limits stand at plus infinity. The scan has probably lost the minus sign of the limit 0.",
    ),
    "slide-fraction": _misprint(
        SLIDES.at(place="Capacity of a hyperplane"),
        "An inverted fraction",
        "The sum belongs in the numerator, with a factor 2, and the scan has probably moved it. The slide's own remark "
        "about one half at n = 2(d + 1) fits the right formula.",
    ),
    "misprints": _misprint(
        REPORT.at(),
        "Single letters, factors and numbers",
        "A symbol or a number is wrong or lost, and the text around it shows what is meant.",
    ),
}


def erratum(name: str, printed: sp.Basic | None = None) -> Correction:
    """The correction that an entry carries, with the formula as it is printed for that entry."""
    found = ERRATA[name]
    return Correction(found.where, found.reason, printed, found.gravity)


def misprint(where: Source, reason: str, printed: sp.Basic | None = None) -> Correction:
    return Correction(where, reason, printed, Gravity.MISPRINT)
