"""What theorems bound: quantities as terms, and the settings within which bounds can be ranked."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import sympy as sp
from sympy.core.symbol import Str

from symbounds.expr.errors import UnknownName, suggestion
from symbounds.expr.rebuild import build
from symbounds.expr.symbols import Spelled
from symbounds.expr.terms.nodes import Applied, Expectation, Indexed, Infimum, Member, Probability, Supremum, Worded
from symbounds.expr.terms.quantities import Quantity

_PHI, _Z = sp.symbols("phi z")
CLASS = Spelled("C_cal", r"\mathcal{C}")
IN_CLASS = _PHI, Member(_PHI, CLASS)


def at(function: str | sp.Expr, *arguments: str | sp.Expr) -> sp.Expr:
    """An unknown function's value."""
    function, *terms = (sp.Symbol(x) if isinstance(x, str) else x for x in (function, *arguments))
    return Applied(function, Str(" ".join(["(", *"," * (len(terms) - 1), ")"])), *terms)


def of_sample(name: str | sp.Expr, *indices: sp.Expr) -> sp.Expr:
    """A quantity with the sample size for its index."""
    return Indexed(sp.Symbol(name) if isinstance(name, str) else name, sp.Symbol("n"), *indices)


def worded(words: str, term: sp.Expr | None = None) -> sp.Expr:
    """A term that is no number of the theorem's, with what terminal text calls it. By default it is that letter."""
    return Worded(sp.Symbol(words) if term is None else term, Str(words))


def size(term: sp.Expr) -> sp.Expr:
    return sp.Abs(term, evaluate=False)


def chance(*events: tuple[sp.Expr, str, sp.Expr]) -> sp.Expr:
    """The probability that all of these relations hold."""
    relations = (build(sp.Rel.ValidRelationOperator[sign], left, right) for left, sign, right in events)
    return Probability(sp.And(*relations))


def chance_of(event: sp.Basic, under: Iterable[sp.Basic] = (), given: Iterable[sp.Basic] = ()) -> Quantity:
    """A probability as the reader would give it, had the user written it."""
    return Quantity("Pr", "", Probability(event, under, given), "probability")


def risk(classifier: str | sp.Expr = _PHI) -> sp.Expr:
    return at("R", classifier)


def empirical_risk(classifier: str | sp.Expr = _PHI) -> sp.Expr:
    return at(of_sample("R_hat"), classifier)


def is_value_of(function: sp.Symbol, subject: sp.Basic | None) -> bool:
    return isinstance(subject, Applied) and subject.function == function


LEARNT, MEAN = of_sample(_PHI), of_sample("X_bar")
GAP = risk() - empirical_risk()
SAMPLE_COMPLEXITY = sp.Symbol("n_L")
GROWTH = Spelled("S", r"S_{\mathcal{C}}")
VC_DIMENSION = worded("VCdim", at("VC", CLASS))


@dataclass(frozen=True)
class Setting:
    """A guarantee: `deviation` is at most epsilon with probability at least 1 - delta.

    `uniform` names the setting that a union bound leads to, and `two_sided` the one whose guarantee implies this one.
    """

    description: str
    deviation: sp.Expr
    is_error_rate: bool = True
    uniform: str | None = None
    two_sided: str | None = None

    def tail(self, level: sp.Expr) -> sp.Expr:
        return chance((self.deviation, ">", level))


SETTINGS = {
    "fixed": Setting("one fixed classifier, two-sided", worded("|R - R_hat|", size(GAP)), uniform="uniform"),
    "fixed-one-sided": Setting(
        "one fixed classifier, one-sided", worded("R - R_hat", GAP), uniform="uniform-one-sided", two_sided="fixed"
    ),
    "uniform": Setting(
        "uniform deviation over a class, two-sided", worded("sup |R - R_hat|", Supremum(*IN_CLASS, size(GAP)))
    ),
    "uniform-one-sided": Setting(
        "uniform deviation over a class, one-sided",
        worded("sup (R - R_hat)", Supremum(*IN_CLASS, GAP)),
        two_sided="uniform",
    ),
    "relative": Setting(
        "relative uniform deviation over a class",
        worded("sup (R - R_hat)/sqrt(R)", Supremum(*IN_CLASS, GAP / sp.sqrt(risk()))),
    ),
    "excess": Setting(
        "excess risk of the learnt classifier over the best of its class",
        worded("R(learnt) - inf R", risk(LEARNT) - Infimum(*IN_CLASS, risk())),
    ),
    "realizable": Setting(
        "risk of the learnt classifier when the class has a perfect one", worded("R(learnt)", risk(LEARNT))
    ),
    "test-set": Setting("risk of one fixed classifier, given its errors on the sample", worded("R", risk())),
    "fixed-relative": Setting(
        "one fixed classifier, two-sided, as a fraction of its risk",
        worded("|R - R_hat|/R", size(GAP) / risk()),
        False,
    ),
    "pac-bayes": Setting(
        "deviation of a classifier drawn from a posterior, one-sided",
        worded("R(Q) - R_hat(Q)", risk("Q") - empirical_risk("Q")),
    ),
    "pac-bayes-risk": Setting("risk of a classifier drawn from a posterior", worded("R(Q)", risk("Q"))),
    "scenario": Setting(
        "chance that the solution of a sampled convex program breaks a new constraint",
        worded("V(solution)", at("V", of_sample("x"))),
    ),
    "mean": Setting(
        "a mean of independent variables, two-sided", worded("|mean - E mean|", size(MEAN - Expectation(MEAN))), False
    ),
    "mean-one-sided": Setting(
        "a mean of independent variables, one-sided",
        worded("mean - E mean", MEAN - Expectation(MEAN)),
        False,
        two_sided="mean",
    ),
    "distribution": Setting(
        "an empirical distribution function, two-sided",
        worded("sup |F - F_n|", Supremum(_Z, sp.true, size(at("F", _Z) - at(of_sample("F"), _Z)))),
    ),
}


def setting_named(name: str) -> Setting:
    if not isinstance(name, str) or name not in SETTINGS:
        raise UnknownName(
            f"there is no setting {name!r}.{suggestion(str(name), SETTINGS)} The settings: {', '.join(SETTINGS)}."
        )
    return SETTINGS[name]
