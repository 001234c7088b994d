"""Puts a claim and a choice of its hypotheses to the prover."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import sympy as sp

from symbounds.auditing.context.hypotheses import Hypothesis, Standing
from symbounds.auditing.context.terms import (
    Closing,
    atoms_of,
    is_plain,
    is_summary_of,
    letters_of,
    parts_of,
    sort_key,
    with_values,
)
from symbounds.expr.domain import Domain, is_integer, is_real
from symbounds.expr.errors import DomainError
from symbounds.expr.orders import Asymptotic
from symbounds.expr.terms import nodes
from symbounds.expr.terms.lowering import as_conditions, lower
from symbounds.expr.terms.operations import evaluated
from symbounds.kernel.evaluation.exact import holds
from symbounds.kernel.laws.context import head_of
from symbounds.prove.outcome import Obstacle
from symbounds.theory.checking import Question, Verdict, pose

_MOST_PARTS, _MOST_NEEDS = 2_000, 3
_RANGES = {
    nodes.Norm: (0, sp.oo), nodes.Variance: (0, sp.oo), nodes.Cardinality: (0, sp.oo),
    nodes.Probability: (0, 1), nodes.Indicator: (0, 1),
}  # fmt: skip


@dataclass(frozen=True)
class Attempt:
    """`written` is the link. The `values` that the `definitions` give are put into it and into the `conditions`.

    `dropped` are hypotheses that contradict nearer ones, and so belong to another part of the text. The `unsigned`
    symbols have no default sign, the `counts` are whole, and the claim is defined where its `needs` are met.
    """

    written: sp.Basic
    limit: Mapping[sp.Symbol, sp.Expr] = field(default_factory=dict)
    wherever_defined: bool = True
    counts: frozenset[sp.Basic] = frozenset()
    kinds: tuple[sp.Basic, ...] = ()
    definitions: dict[sp.Basic, Hypothesis] = field(default_factory=dict)
    values: dict[sp.Basic, sp.Basic] = field(default_factory=dict)
    conditions: tuple[Hypothesis, ...] = ()
    dropped: tuple[Hypothesis, ...] = ()
    unsigned: frozenset[sp.Basic] = frozenset()
    needs: tuple[sp.Basic, ...] = ()

    def assuming(self, hypotheses: Iterable[Hypothesis]) -> Attempt:
        """With each in turn, unless it contradicts those before it. Directives are never dropped."""
        attempt = self
        for hypothesis in hypotheses:
            wider = attempt._with(hypothesis)
            is_directed = hypothesis.remark is None and hypothesis.standing is Standing.FIRM
            is_kept = is_directed or wider._is_consistent(may_be_a_point=len(wider.values) > len(attempt.values))
            attempt = wider if is_kept else replace(attempt, dropped=(*attempt.dropped, hypothesis))
        return attempt

    def _with(self, hypothesis: Hypothesis) -> Attempt:
        if (definition := hypothesis.definition) is None:
            return replace(self, conditions=(*self.conditions, hypothesis))
        name, value = definition[0], self._put_in(definition[1])
        if name in self.values or name in parts_of(value) or len(list(sp.preorder_traversal(value))) > _MOST_PARTS:
            return self
        values = {other: with_values(old, {name: value}) for other, old in self.values.items()} | {name: value}
        # A function has its value only in the range for which it was defined.
        ranges = tuple(replace(hypothesis, term=proviso) for proviso in hypothesis.provisos if proviso.free_symbols)
        return replace(
            self, definitions=self.definitions | {name: hypothesis}, values=values, conditions=self.conditions + ranges
        )

    def _is_consistent(self, may_be_a_point: bool) -> bool:
        """Two cases that meet in a point contradict each other too."""
        try:
            closing = Closing(terms := [self._put_in(h.term) for h in self.conditions])
            conditions = [c for term in terms for c in as_conditions(closing.closed(term))]
            if any(holds(c, {}) is False for c in conditions if not c.free_symbols):
                return False
            domain = Domain().assuming(*(c for c in conditions if c.free_symbols))
        except DomainError:
            return False
        return may_be_a_point or all(own.lo != own.hi for _, own in domain.ranges)

    def _put_in(self, term: sp.Basic) -> sp.Basic:
        # The second pass reaches z_t once t has its value.
        return with_values(with_values(term, self.values), self.values) if self.values else term

    @cached_property
    def claim(self) -> sp.Basic:
        return self._put_in(self.written)

    @cached_property
    def atoms(self) -> list[sp.Basic]:
        return sorted(atoms_of(self.claim), key=sort_key)

    @cached_property
    def relevant(self) -> dict[Hypothesis, sp.Basic]:
        """The conditions that reach the claim's symbols, directly or through each other, with the values put in."""
        waiting = {h: term for h in self.conditions if not _is_earlier_step(h, term := self._put_in(h.term))}
        reached = parts_of(self.claim)
        for name, value in self.values.items() if self.claim.has(nodes.Statistic, nodes.Total) else ():
            if is_summary_of(name, reached):
                waiting[self.definitions[name]] = sp.Eq(name, value, evaluate=False)

        def is_near(term: sp.Basic) -> bool:
            return any(x in reached or is_summary_of(x, reached) for x in atoms_of(term))

        while more := atoms_of(*filter(is_near, waiting.values())) - reached:
            reached |= more
        return {h: term for h, term in waiting.items() if is_near(term)}

    @cached_property
    def used(self) -> list[Hypothesis]:
        used, reached = list(self.relevant), parts_of(self.written)
        while True:
            reached = reached.union(*(parts_of(h.term) for h in used))
            if not (more := [h for name, h in self.definitions.items() if name in reached and h not in used]):
                return used
            used = more + used

    @cached_property
    def unmentioned(self) -> list[sp.Basic]:
        """The claim's atoms that stand in none of the hypotheses that are used."""
        return [x for x in self.atoms if x not in atoms_of(*(h.term for h in self.used))]

    @property
    def unshared(self) -> frozenset[str]:
        """The letters that stand on one side only."""
        sides = [letters_of(side) for side in self.claim.args]
        return frozenset.union(*sides) - frozenset.intersection(*sides)

    @cached_property
    def strangers(self) -> tuple[str, str] | None:
        """A letter of each side that the other lacks, unless a hypothesis ties such letters together."""
        if not isinstance(self.claim, sp.Rel):
            return None
        left, right = map(letters_of, evaluated(self.claim).args)
        is_tied = any(tie & (left - right) and tie & (right - left) for tie in map(letters_of, self.relevant.values()))
        return (min(left - right), min(right - left)) if left - right and right - left and not is_tied else None

    def with_ranges_only(self) -> Attempt:
        """Most links need no more, and are then decided sooner. A symbol of another condition keeps no default sign."""
        ranges = [h for h, term in self.relevant.items() if not h.remark or h.provisos or _is_range(term)]
        others = atoms_of(*(term for h, term in self.relevant.items() if h not in ranges))
        return replace(self, conditions=tuple(ranges), unsigned=self.unsigned | others) if others else self

    def without_definitions(self, of: Iterable[sp.Basic] | None = None) -> Attempt:
        """Without those `of` some names, or without any. A name that had a value keeps no default sign."""
        names = self.values.keys() if of is None else self.values.keys() & set(of)
        bare = replace(self, definitions={}, values={}, unsigned=self.unsigned.union(names))
        return bare.assuming(h for name, h in self.definitions.items() if name not in names)

    @cached_property
    def question(self) -> Question:
        closing = Closing([self.claim, *self.relevant.values(), *self.kinds])
        claim, *stated = map(closing.closed, [self.claim, *self.relevant.values()])
        said = [c for term in stated for c in as_conditions(term) if c.free_symbols]
        for x in (x for x in self.atoms if x in self.unsigned | self.counts):
            said.append((is_integer if x in self.counts else is_real)(closing.closed(x)))
        said += [*self.needs, *_whole_numbers(lower(claim).value, said)]
        symbols = sp.Tuple(claim, *stated).free_symbols
        natural = [c for term, x in closing.symbols.items() if x in symbols for c in _natural(term, x)]
        limit = {sp.Symbol(closing.symbols.get(x, x).name): end for x, end in self.limit.items()}
        return pose(
            claim,
            [*said, *natural],
            limit if claim.has(Asymptotic) else None,
            wherever_defined=self.wherever_defined,
            said=[*said, *map(closing.closed, self.kinds)],
            as_numbers=True,
        )

    def verdict(self, seconds: float) -> Verdict:
        """Raises `DomainError` if the hypotheses turn out to contradict each other."""
        return self.question.verdict(self.question.decide(seconds))

    def status_with(self, conditions: Iterable[sp.Basic], seconds: float) -> str:
        """That of the claim under more conditions. Empty if they contradict the others."""
        with suppress(DomainError):
            return self.assuming(map(Hypothesis, conditions)).verdict(seconds).status
        return ""

    def decided(self, seconds: float) -> tuple[Attempt, Verdict]:
        """One with fewer hypotheses that is proved, or else this one. If they contradict each other, the last goes."""
        try:
            for lean in self._leaner():
                if (verdict := lean._where_defined(seconds / 5)).proof:
                    return lean, verdict
            return self, self._where_defined(seconds)
        except DomainError:
            if not (stated := [h for h in self.conditions if h.remark and not h.provisos]):
                raise
            kept = tuple(h for h in self.conditions if h is not stated[-1])
            return replace(self, conditions=kept, dropped=(*self.dropped, stated[-1])).decided(seconds / 2)

    def _leaner(self) -> Iterable[Attempt]:
        """A claim can be easier with fewer conditions, or before some or all of its definitions are put in."""
        found = [self.with_ranges_only()] if is_plain(self.claim) else []
        if self.claim != self.written:
            # A step keeps a name that stands on both its sides.
            bare, shared = self.without_definitions(), frozenset.intersection(*map(parts_of, self.written.args))
            found = [bare.with_ranges_only(), *(found or [bare, self.without_definitions(shared)])]
        distinct = {(other.claim, *other.relevant): other for other in found}
        distinct.pop((self.claim, *self.relevant), None)
        return distinct.values()

    def _where_defined(self, seconds: float) -> Verdict:
        """An identity is claimed where its series converge, which the prover finds one condition at a time."""
        attempt, verdict = self, self.verdict(seconds)
        for _ in range(_MOST_NEEDS):
            need = verdict.steps[0].formula if verdict.obstacle is Obstacle.UNDEFINED else None
            if need is None or self.claim.func is not sp.Eq or not need.free_symbols <= self.claim.free_symbols:
                break
            attempt = replace(attempt, needs=(*attempt.needs, need))
            with suppress(DomainError):
                verdict = attempt.verdict(seconds)
        return verdict


def _is_range(term: sp.Basic) -> bool:
    is_bound = not isinstance(term, sp.Rel) or any(not side.free_symbols for side in term.args)
    return is_bound and len(atoms_of(term)) == 1


def _is_earlier_step(hypothesis: Hypothesis, term: sp.Basic) -> bool:
    """With its definitions put in, a display may be a claim of algebra, which has its own finding and may be false."""
    is_displayed = hypothesis.remark and hypothesis.remark.statement and not hypothesis.provisos
    return bool(is_displayed) and is_plain(term) and len(set(map(atoms_of, term.args))) == 1


def _natural(term: sp.Basic, x: sp.Symbol) -> Iterator[sp.Basic]:
    """What is true of a quantity whatever it is of. A term of a sequence has the default of its letter."""
    if ends := _RANGES.get(type(term)):
        yield from nodes.Between(*ends).conditions(x)
    elif not term.is_Symbol and (not isinstance(term, nodes.Indexed) or head_of(term).name in "xyz"):
        yield is_real(x)


def _whole_numbers(claim: sp.Basic, conditions: list[sp.Basic]) -> list[sp.Basic]:
    """A letter under a factorial or in a binomial coefficient counts, unless it is said to be real."""
    letters = set()
    for count in (arg for node in claim.atoms(sp.factorial, sp.binomial) for arg in node.args):
        terms = (term.as_coeff_Mul() for term in sp.Add.make_args(count))
        if all(factor.is_Integer and (x.is_Symbol or x == 1) for factor, x in terms):
            letters |= count.free_symbols & claim.free_symbols
    return [is_integer(x) for x in sorted(letters, key=sort_key) if is_real(x) not in conditions]
