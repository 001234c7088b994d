"""Structural risk minimisation: among nested classes, the one whose bound on the risk is least."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import mpmath
import sympy as sp

from symbounds.catalogue import index
from symbounds.concepts.base import ConceptClass, is_collection, read_count
from symbounds.concepts.registry import concept_class
from symbounds.concepts.supply import with_growth
from symbounds.export.subjects import sized_by_n
from symbounds.expr.errors import DomainError, Impossible, SymboundsError
from symbounds.expr.precision import as_mpf, context
from symbounds.kernel.evaluation.exact import to_mpf
from symbounds.reading.values import read_value
from symbounds.theory.arguments import Value
from symbounds.theory.inputs import check_values, shown, warn
from symbounds.theory.roles import ACCURACY, DIMENSION, FAILURE_PROBABILITY, SAMPLE_SIZE, default_domain, letters
from symbounds.theory.theorem import Theorem
from symbounds.theory.values import safely_rounded

_UNIFORM = ("uniform", "uniform-one-sided")


@dataclass(frozen=True)
class Level:
    """One class, or its VC dimension, with its share of delta.

    Where the theorem does not apply, `penalty` and `bound` are None, and `reason` says why.
    """

    index: int
    concepts: ConceptClass | sp.Expr
    error: sp.Expr
    delta: sp.Expr
    penalty: mpmath.mpf | None
    reason: str = ""

    @property
    def bound(self) -> mpmath.mpf | None:
        """The training error plus the penalty."""
        return None if self.penalty is None else as_mpf(context().fadd(to_mpf(self.error), self.penalty))

    def __str__(self) -> str:
        name = self.concepts if isinstance(self.concepts, ConceptClass) else f"h = {self.concepts}"
        if self.penalty is None:
            return f"{name}: no bound, since {self.reason}"
        exact = sp.Rational(sp.Float(self.penalty, 30))
        penalty, bound = (safely_rounded(x, {}, 1, 6) for x in (exact, self.error + exact))
        return f"{name}: risk <= {mpmath.nstr(to_mpf(self.error), 6)} + {penalty} = {bound}"


@dataclass(frozen=True)
class Selection:
    """With probability at least 1 - delta, every level's `bound` holds for the risk of the classifier learnt there."""

    levels: tuple[Level, ...]

    @property
    def best(self) -> Level:
        """The level with the least bound, and the first of them on a tie."""
        return min((level for level in self.levels if level.penalty is not None), key=lambda level: level.bound or 0)

    def __str__(self) -> str:
        best = self.best
        return "\n".join(f"{'*' if level is best else ' '} {level}" for level in self.levels)


def srm(
    classes: Collection[ConceptClass | Value],
    errors: Collection[Value],
    *,
    n: Value,
    delta: Value,
    weights: Collection[Value] | None = None,
    theorem: Theorem | str = "vc-confidence",
) -> Selection:
    """Structural risk minimisation: the class whose training error plus penalty is least.

    `classes` lists VC dimensions, concept classes or their names, and `errors` the training error in each. The penalty
    is the epsilon of `theorem`, a bound on the uniform deviation, at the class's share of `delta`. The shares are
    equal, or `weights` times delta; weights that add up to more than 1 are scaled down. Choose the classes and the
    weights before seeing the sample.
    """
    bound = index.theorem(theorem) if isinstance(theorem, str) else theorem
    # A user's own bound need not name its setting.
    is_upper = isinstance(bound, Theorem) and bound.kind == "upper"
    if not (is_upper and (bound.setting in _UNIFORM or not (bound.setting or bound.source))):
        raise Impossible(f"srm takes an upper bound of the setting {' or '.join(_UNIFORM)}, such as vc-confidence.")
    bound.require_constants()
    bound = sized_by_n(bound, ())
    bound.require_level("srm")
    classes = list(map(_concepts, _listed(classes, "classes")))
    errors = list(map(_error, _listed(errors, "training errors", len(classes))))
    values = {SAMPLE_SIZE: read_value(n), FAILURE_PROBABILITY: read_value(delta)}
    check_values(default_domain(values), values)
    levels = []
    for i, (concepts, error, share) in enumerate(zip(classes, errors, _shares(weights, len(classes)), strict=True)):
        own = share * values[FAILURE_PROBABILITY]
        levels.append(Level(i, concepts, error, own, *_penalty(bound, concepts, values | {FAILURE_PROBABILITY: own})))
    if all(level.penalty is None for level in levels):
        raise Impossible(f"{bound.name} applies to none of the classes. For the first, {levels[0].reason}")
    selection = Selection(tuple(levels))
    if (selection.best.bound or 0) >= 1:
        warn("the result is vacuous: every bound on the risk is 1 or more.")
    return selection


def _penalty(theorem: Theorem, concepts: Any, values: dict[sp.Symbol, sp.Expr]) -> tuple[mpmath.mpf | None, str]:
    """The penalty, or the reason why there is none."""
    if not isinstance(concepts, ConceptClass):
        if DIMENSION not in theorem.domain.symbols:
            raise Impossible(f"{theorem.name} has no VC dimension h. Give concept classes, or take another theorem.")
        values = values | {DIMENSION: concepts}
    try:
        own = with_growth(theorem, concepts) if isinstance(concepts, ConceptClass) else theorem
        if FAILURE_PROBABILITY not in letters(own.relation):
            raise SymboundsError(f"{theorem.name} has no delta to share among the classes.")
        if (solution := own.solve(ACCURACY)).side < 0:
            raise Impossible(f"{theorem.name} limits epsilon from above, so it gives no penalty.")
        return solution.answer(values, 17).value, ""
    except (DomainError, Impossible) as error:
        return None, str(error)


def _listed(given: object, what: str, length: int | None = None) -> Collection[Any]:
    if not is_collection(given) or isinstance(given, Mapping | set | frozenset) or not len(given):
        raise DomainError(f"give the {what} as a list, from the smallest class to the largest.")
    if length is not None and len(given) != length:
        raise DomainError(f"there are {length} classes and {len(given)} {what}. Give one for each class.")
    return given


def _concepts(given: object) -> ConceptClass | sp.Expr:
    if isinstance(given, ConceptClass) or (isinstance(given, str) and given.strip()[:1].isalpha()):
        return concept_class(given)
    return read_count(read_value(given), "a VC dimension")


def _error(given: object) -> sp.Expr:
    error = read_value(given)
    if not 0 <= error <= 1:
        raise DomainError(f"a training error is a fraction from 0 to 1, not {shown(error)}.")
    return error


def _shares(weights: object, count: int) -> list[sp.Expr]:
    shares = [sp.S.One] * count if weights is None else list(map(read_value, _listed(weights, "weights", count)))
    if not all(share > 0 for share in shares):
        raise DomainError("every class needs a positive weight, which is its share of delta.")
    return [share / sp.Max(1, sum(shares)) for share in shares]
