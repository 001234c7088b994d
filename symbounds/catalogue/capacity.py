"""How many labellings a class can give: Sauer's lemma, Cover's count, simple classes and networks."""

from __future__ import annotations

from sympy import E, Expr, Symbol, factorial, floor, log

from symbounds.catalogue import works
from symbounds.catalogue.entries import Conditions, Entry, Eq, Ge, Le, Recipe, bound_on
from symbounds.catalogue.errata import erratum, misprint
from symbounds.catalogue.index import derived, narrowed, theorem
from symbounds.catalogue.symbols import DIMENSION, IID, REALIZABLE, B, d, h, k, l, n, r, s, units, w
from symbounds.catalogue.works import BAUM_HAUSSLER, COVER, REPORT, SLIDES
from symbounds.concepts.supply import with_growth
from symbounds.expr.domain import is_integer
from symbounds.expr.functions import BinomialSum, log2
from symbounds.expr.steps import Step
from symbounds.theory.provenance import Correction
from symbounds.theory.settings import GROWTH, VC_DIMENSION, at
from symbounds.theory.statements.words import Remark
from symbounds.theory.theorem import Theorem

_EXACT = Remark("The bound is attained.")
_HALF_SPACES = "The class is that of half-spaces in R^d, which is that of perceptrons with d inputs."


def growth_bound(by: Expr, where: Conditions = ()) -> Recipe:
    """Bounds the ways in which the class labels n points. Solving asks for no more than S labellings."""
    return bound_on(at(GROWTH, n), by, Symbol("S"), where)


def dimension_bound(by: Expr, where: Conditions = (), kind: str = "upper") -> Recipe:
    """Bounds the VC dimension. Solving asks for a dimension of at most h."""
    return bound_on(VC_DIMENSION, by, h, where, kind=kind)


SIMPLE_CLASSES = {
    "sauer": Entry(
        "Sauer's lemma",
        works.SAUER.via(REPORT.at("eq-4.3", "eq-4.4", "eq-4.6", "thm-4.1")),
        growth_bound(BinomialSum(n, h), [h >= 0]),
        DIMENSION,
    ),
    "sauer-exponential": Entry(
        "Sauer's lemma in closed form",
        works.BLUMER.via(REPORT.at("eq-4.5", "eq-4.7", "lemma-4.2", "thm-4.2")),
        growth_bound((E * n / h) ** h, [n >= h]),
        DIMENSION,
    ),
    "sauer-factorial": Entry(
        "Sauer's lemma with a factorial",
        works.BLUMER.via(REPORT.at("sec-4.1.2", place="eq. 4.5")),
        growth_bound(2 * n**h / factorial(h), [n >= h]),
        DIMENSION,
    ),
    "sauer-logarithmic": Entry(
        "Sauer's lemma in logarithms",
        works.VAPNIK_CHERVONENKIS_1974.via(REPORT.at("sec-4.1.2", place="eq. 4.7")),
        bound_on(log(at(GROWTH, n)), h * (1 + log(n / h)), Symbol("G"), [n >= h]),
        DIMENSION,
    ),
    "sauer-polynomial": Entry(
        "Sauer's lemma as a polynomial",
        REPORT.at("sec-4.1.3"),
        growth_bound((n + 1) ** h, [h >= 0]),
        DIMENSION,
        Correction(
            REPORT.at("sec-4.1.3"),
            "The report reaches n^h + 1 through this link, which fails for h = 1 and h = 2: at h = 1 and n = 3 it "
            "reads 8.15 <= 4. The bound n^h + 1 itself holds.",
            Le((E * n / h) ** h, n**h + 1),
        ),
    ),
    "sauer-power-plus-one": Entry(
        "Sauer's lemma as a power plus one",
        works.VAPNIK_CHERVONENKIS_1971.via(REPORT.at(place="Section 4.1.3, item 2")),
        growth_bound(n**h + 1, [n > 2 * h]),
        DIMENSION,
    ),
    "sauer-power": Entry(
        "Sauer's lemma as a power",
        REPORT.at(place="Section 4.1.3, item 2"),
        growth_bound(n**h, [n > 2 * h, h > 2]),
        DIMENSION,
    ),
    "boolean-combination": Entry(
        "The VC dimension of a Boolean combination of classes",
        REPORT.at("eq-4.8", "lemma-4.3"),
        bound_on(VC_DIMENSION, 2 * k * log2(E * k) * h, Symbol("V")),
        "The class applies one Boolean function to members of k classes, each of VC dimension at most h.",
    ),
    "cover": Entry(
        "Cover's count of linearly separable dichotomies",
        COVER.via(REPORT.at("eq-4.9", "eq-4.10", "thm-4.3", "cor-4.1", "cor-4.2", "cor-4.3")),
        growth_bound(2 * BinomialSum(n - 1, d)),
        _HALF_SPACES,
        Remark("The count is exact for points of which no d + 1 or fewer are affinely dependent."),
        Correction(
            REPORT.at("cor-4.2"),
            "Footnote 9 takes general position to mean that any d of the points are linearly independent. Three points "
            "on a line in the plane can be so, and have 6 dichotomies where the count is 8.",
        ),
    ),
    "cover-linear-space": Entry(
        "Cover's count for a linear space of functions",
        COVER.via(REPORT.at(place="Theorem 4.3")),
        growth_bound(2 * BinomialSum(n - 1, d - 1)),
        "The class is that of the sets {g >= 0}, for the g other than 0 in a linear space of dimension d.",
        "Any d of the n points, or all if there are fewer, have linearly independent features.",
        _EXACT,
        Correction(
            REPORT.at("thm-4.3"),
            "The report lets g be 0, which adds the set of all points: with d = 1 and g(x) = ax, the points -1 and 1 "
            "have 3 labellings where the count is 2.",
        ),
    ),
    "cover-polynomial": Entry(
        "Cover's count as a polynomial",
        REPORT.at(place="Corollary 4.1"),
        growth_bound(2 * (n - 1) ** d + 2),
        _HALF_SPACES,
    ),
    "hyperplane-capacity": Entry(
        "The fraction of dichotomies that a hyperplane separates",
        COVER.via(SLIDES.at("slide-capacity")),
        bound_on(at("f", n, d), 2 * BinomialSum(n - 1, d) / 2**n, Symbol("p"), [Symbol("p") <= 1]),
        "f(n, d) is the fraction of the dichotomies of n points in R^d that are linearly separable.",
        Remark("The bound is attained by points in general position."),
        erratum("slide-fraction", Eq(Symbol("f"), 1 / (2**n * BinomialSum(n - 1, d)))),
    ),
    "quadrants-growth": Entry(
        "The growth function of quadrants",
        REPORT.at("ex-4.2"),
        growth_bound(n * (n + 1) / 2 + 1),
        ["The class is that of the quadrants {x <= a, y <= b} in the plane.", _EXACT],
        erratum("quadrants"),
    ),
    "left-half-lines-growth": Entry(
        "The growth function of left half-lines",
        REPORT.at("ex-4.3"),
        growth_bound(n + 1),
        ["The class is that of the half-lines {x <= a}, of VC dimension 1.", _EXACT],
    ),
    "intervals-growth": Entry(
        "The growth function of intervals",
        REPORT.at("ex-4.4"),
        growth_bound(n * (n + 1) / 2 + 1),
        ["The class is that of intervals, of VC dimension 2.", _EXACT],
    ),
    "half-lines-growth": Entry(
        "The growth function of half-lines",
        REPORT.at("ex-4.5"),
        growth_bound(2 * n),
        ["The class is that of half-lines in both directions, of VC dimension 2.", _EXACT],
    ),
    "intervals-and-complements-growth": Entry(
        "The growth function of intervals and their complements",
        REPORT.at("ex-4.6", "ex-4.7"),
        growth_bound(n**2 - n + 2),
        ["The class is that of intervals and their complements, of VC dimension 3.", _EXACT],
        erratum("missing-complements"),
    ),
    "small-subsets-growth": Entry(
        "Subsets of at most h points attain Sauer's bound",
        REPORT.at("ex-4.8"),
        growth_bound(BinomialSum(n, h), [h >= 0]),
        ["The class is that of the subsets with at most h members of a set with at least n.", _EXACT],
        misprint(REPORT.at("ex-4.8"), "For n <= h the report gives 2^h labellings. There are 2^n."),
    ),
    "orthants-vc": Entry(
        "The VC dimension of orthants",
        REPORT.at(place="Section 4.1.3, item 4"),
        dimension_bound(d),
        ["The class is that of the sets {x_1 <= a_1, ..., x_d <= a_d}.", _EXACT],
    ),
    "boxes-vc": Entry(
        "The VC dimension of axis-parallel boxes",
        REPORT.at(place="Section 4.1.3, item 4"),
        dimension_bound(2 * d),
        ["The class is that of axis-parallel boxes in R^d.", _EXACT],
        Correction(
            REPORT.at("sec-4.1.3"), "The report speaks of all rectangles. Their sides must be parallel to the axes."
        ),
    ),
    "half-spaces-vc": Entry(
        "The VC dimension of half-spaces",
        REPORT.at(place="Corollaries 4.1 and 4.3"),
        dimension_bound(d + 1),
        [_HALF_SPACES, _EXACT],
    ),
    "balls-vc": Entry(
        "The VC dimension of balls",
        REPORT.at(place="footnote 10"),
        dimension_bound(d + 2),
        "The class is that of closed balls in R^d.",
    ),
    "conjunctions-vc": Entry(
        "The VC dimension of conjunctions",
        SLIDES.at("slide-conjunctions"),
        dimension_bound(d, [d >= 2]),
        ["The class is that of conjunctions of literals in d Boolean variables.", _EXACT],
        Correction(
            SLIDES.at(),
            "The slide omits d >= 2. With one variable and the contradictory conjunction, the dimension is 2.",
        ),
    ),
}

_TWO_LAYERS = "The threshold network has d inputs, one hidden layer and one output. The hidden layer's size is units."
_TWO_LAYER_WEIGHTS = units * d + 2 * units + 1
_SAKURAI = "Sakurai, 1993"
_COMBINATION = "Each classifier is one Boolean function of the signs of k real functions that share d parameters."
_COMPONENTS = (
    "The real functions have d continuous derivatives in the parameters, and come from a family that is closed under "
    "adding constants and has solution set components bound B."
)
_PERCEPTRONS = "The network is layered and acyclic, with s perceptrons of r inputs each."
_BASE = Correction(SLIDES.at(), "The logarithm has no base. The counting argument gives base 2.")


def _dimension_from(growth: Theorem, by: Expr) -> Theorem:
    """The dimension that the source draws from a growth bound."""
    steps = (
        Step("by the bound on the growth function, n points are shattered only if", Le(2**n, growth.bound)),
        Step("as the source states, this implies that", Le(n, by)),
    )
    return dimension_bound(by)().revised(hypotheses=growth.hypotheses, steps=steps)


def _perceptron_network_size() -> Theorem:
    return narrowed(with_growth(theorem("blumer-size-sum"), theorem("perceptron-network-vc")))


NETWORKS = {
    "two-layer-growth": Entry(
        "The growth function of a two-layer threshold network",
        BAUM_HAUSSLER.via(REPORT.at("eq-4.11")),
        growth_bound(
            (E * n / (d + 1)) ** (units * (d + 1)) * (E * n / (units + 1)) ** (units + 1), [n >= d + 1, n >= units + 1]
        ),
        _TWO_LAYERS,
        Correction(
            REPORT.at("eq-4.11"),
            "The report omits that n exceeds both d and the number of hidden units. At n = 1, d = 2 and one unit the "
            "bound is 1.37, and there are 2 labellings.",
        ),
    ),
    "two-layer-growth-sum": Entry(
        "The growth function of a two-layer threshold network, by binomial sums",
        BAUM_HAUSSLER.via(REPORT.at(place="eq. 4.11")),
        growth_bound(BinomialSum(n, d + 1) ** units * BinomialSum(n, units + 1)),
        _TWO_LAYERS,
    ),
    "two-layer-growth-power": Entry(
        "The growth function of a two-layer threshold network, as one power",
        BAUM_HAUSSLER.via(REPORT.at(place="eq. 4.11")),
        growth_bound((E * n) ** _TWO_LAYER_WEIGHTS),
        _TWO_LAYERS,
    ),
    "two-layer-vc": Entry(
        "The VC dimension of a two-layer threshold network",
        BAUM_HAUSSLER.via(REPORT.at("thm-4.4")),
        derived(_dimension_from, "two-layer-growth-power", 2 * _TWO_LAYER_WEIGHTS * log2(E * _TWO_LAYER_WEIGHTS)),
    ),
    "threshold-network-growth": Entry(
        "The growth function of a threshold network",
        BAUM_HAUSSLER.via(REPORT.at("eq-4.12")),
        growth_bound((E * n * k / w) ** w, [n >= w]),
        "The network is feed-forward, with k threshold units and w weights, thresholds included.",
    ),
    "threshold-network-vc": Entry(
        "The VC dimension of a threshold network",
        BAUM_HAUSSLER.via(REPORT.at("thm-4.5", "ex-4.9")),
        derived(_dimension_from, "threshold-network-growth", 2 * w * log2(2 * k / log(2))),
    ),
    "sakurai": Entry(
        "A lower bound on the VC dimension of a two-layer threshold network",
        REPORT.at("eq-4.13", "thm-4.6", "ex-4.9", credit=_SAKURAI),
        dimension_bound(d * units / 8 * log2(units / 4), [d >= 3, units <= 2 ** (d / 2 - 2)], kind="lower"),
        [_TWO_LAYERS, "Each hidden unit is connected to every input."],
        Correction(
            REPORT.at("eq-4.13"),
            "This second link needs at least 4 hidden units. With fewer the logarithm is negative, and the link "
            "reverses.",
            Ge(d * units / 8 * log2(units / 4), w / 32 * log2(units / 4)),
        ),
    ),
    # Its condition is Sakurai's limit on the hidden units, with the number of inputs taken from w.
    "sakurai-weights": Entry(
        "Sakurai's lower bound in terms of the weights",
        REPORT.at(credit=_SAKURAI, place="eq. 4.13"),
        dimension_bound(w / 32 * log2(units / 4), [units >= 4, w >= units * (2 * log2(units) + 6) + 1], kind="lower"),
        "The threshold network is fully connected, with w weights and one hidden layer, whose size is units.",
    ),
    "solution-components-growth": Entry(
        "A growth function from the components of solution sets",
        REPORT.at("thm-4.7"),
        growth_bound(B * (E * n * k / d) ** d, [n * k >= d]),
        [_COMBINATION, _COMPONENTS],
    ),
    "solution-components-growth-sum": Entry(
        "A growth function from the components of solution sets, by a binomial sum",
        REPORT.at(place="Theorem 4.7"),
        growth_bound(B * BinomialSum(n * k, d), [n * k >= d]),
        [_COMBINATION, _COMPONENTS],
    ),
    "goldberg-jerrum-growth": Entry(
        "The growth function of signs of polynomials",
        works.GOLDBERG_JERRUM.via(REPORT.at("thm-4.8")),
        growth_bound(2 * (2 * E * n * k * l / d) ** d, [n * k >= d]),
        [_COMBINATION, "The real functions are polynomials of degree at most l in the parameters."],
    ),
    "goldberg-jerrum-vc": Entry(
        "The VC dimension of signs of polynomials",
        works.GOLDBERG_JERRUM.via(REPORT.at(place="Theorem 4.8")),
        derived(_dimension_from, "goldberg-jerrum-growth", 2 * d * log2(12 * k * l)),
    ),
    "bartlett-maiorov-meir": Entry(
        "A lower bound on the VC dimension of some deep sigmoid network",
        works.BARTLETT_MAIOROV_MEIR.via(REPORT.at("thm-4.11", "ex-4.11")),
        dimension_bound(floor(l / 2) * floor(w / 2), [w >= 10 * l - 14], kind="lower"),
        "The activation tends to 0 at minus infinity and to 1 at plus infinity, and has a nonzero slope somewhere.",
        "The network is the richest feed-forward one with l layers, w parameters and a threshold output unit.",
        misprint(
            REPORT.at("thm-4.11"),
            "The k in this condition occurs nowhere else. It is the number of layers l.",
            Ge(w, 10 * k - 14),
        ),
        erratum("sigmoid-limits"),
        Correction(
            REPORT.at("ex-4.11"),
            "Example 4.11 applies this to a given two-layer network. It says only that some network attains it.",
        ),
    ),
    "karpinski-macintyre-growth": Entry(
        "The growth function of a sigmoid network",
        works.KARPINSKI_MACINTYRE.via(REPORT.at("thm-4.12")),
        growth_bound(2 ** ((w * k) ** 2 / 2) * (18 * w * k**2) ** (5 * w * k) * (E * n / w) ** w, [n >= w]),
        "The network is feed-forward, with w parameters and k units: standard sigmoids, and a threshold output unit.",
    ),
    "karpinski-macintyre-vc": Entry(
        "The VC dimension of a sigmoid network",
        works.KARPINSKI_MACINTYRE.via(REPORT.at("ex-4.11", place="Theorem 4.12, Example 4.11")),
        derived(_dimension_from, "karpinski-macintyre-growth", (w * k) ** 2 + 11 * w * k * log2(18 * w * k**2)),
    ),
    "perceptron-network-vc": Entry(
        "The VC dimension of a network of perceptrons",
        BAUM_HAUSSLER.via(SLIDES.at("slide-network-vc")),
        dimension_bound(2 * (r + 1) * s * log2(E * s), [s >= 2, is_integer(r)]),
        _PERCEPTRONS,
        _BASE,
    ),
    "perceptron-network-size": Entry(
        "A sample size for a network of perceptrons",
        SLIDES.at("slide-network-size"),
        _perceptron_network_size,
        [IID, _PERCEPTRONS, REALIZABLE],
        _BASE,
    ),
}
