"""Collects what the text says of a link's symbols, and of the symbols that those lead to."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import sympy as sp

from symbounds.auditing.context.hypotheses import Hypothesis, Instances, Standing
from symbounds.auditing.context.readings import names_in_list, relations_in, term_in
from symbounds.auditing.context.remarks import Origin, Remark
from symbounds.auditing.context.scope import Place
from symbounds.auditing.context.terms import (
    atoms_of,
    bound_in,
    is_plain,
    is_summary_of,
    letters_in,
    letters_of,
    parts_of,
    sort_key,
)
from symbounds.auditing.structure import words
from symbounds.auditing.structure.chains import sides_of
from symbounds.auditing.structure.words import Cue
from symbounds.expr.terms.kinds import Is
from symbounds.expr.terms.nodes import Applied, Indexed, Norm, Statistic
from symbounds.expr.terms.operations import evaluated
from symbounds.kernel.laws.context import head_of
from symbounds.theory.laws.letters import defined_by_chance

_ROUNDS, _MOST = 3, 24


class Said:
    """The `remarks` that bear on a claim, with their standing, and the `hypotheses` that they and the directives give.

    Both come nearest first. `known` holds the claim's parts, and those that its hypotheses lead to.
    """

    def __init__(self, claim: sp.Basic, place: Place, directed: list[Hypothesis]) -> None:
        self.claim, self.place = claim, place
        self.known = set(parts_of(claim))
        self.remarks: dict[Remark, Standing] = {}
        self._letters: frozenset[str] = frozenset()
        self._stated: dict[Remark, list[Hypothesis]] = {}
        self._facts: set[Remark] = set()
        self._chosen: dict[sp.Basic, Hypothesis] = {}
        for round_ in range(_ROUNDS):
            self._gather_remarks()
            if not self._choose(directed, is_first=round_ == 0):
                break
        nearest_first = sorted(self._chosen.values(), key=lambda hypothesis: place.distance(hypothesis.remark))
        self.hypotheses = list(_not_overridden(nearest_first))[:_MOST]

    def _gather_remarks(self) -> None:
        letters = letters_of(*self.known)
        for letter in sorted(letters - self._letters):
            self.remarks |= self.place.about(letter)
        self._letters = letters
        self.remarks = {remark: self.remarks[remark] for remark in sorted(self.remarks, key=self.place.distance)}
        for remark in self.remarks:
            if remark not in self._stated and self._may_bear(remark):
                self._stated[remark] = list(self._hypotheses_in(remark))

    def _may_bear(self, remark: Remark) -> bool:
        """A quick test by letters, which spares the reading of most remarks."""
        if not remark.is_relation or remark.kind == "random" or "," in remark.text:
            return True
        sides = map(letters_in, sides_of(remark.text)[0])
        return any(side & self._letters and len(side - self._letters) <= 1 for side in sides)

    def _hypotheses_in(self, remark: Remark) -> Iterator[Hypothesis]:
        standing = self.remarks[remark]
        described = (term for text in remark.described for term in relations_in(text, remark.dialect) or ())
        for term in (*(remark.relations or ()), *described):
            hypothesis = Hypothesis(term, remark.token, standing, remark)
            if _is_fact(hypothesis, remark):
                self._facts.add(remark)
            elif term.free_symbols and not self._is_circular(term, remark):
                is_by_chance = self.claim.has(Statistic) and not term.has(Statistic) and remark.holds_by_chance
                if hypothesis.definition and len(parts_of(term)) == 1 and not self._is_choice(remark):
                    # It is an example, and a step that keeps the symbol is not about one value of it.
                    is_kept = all(parts_of(term) <= parts_of(side) for side in self.claim.args)
                    if standing is not Standing.BACKGROUND and not is_kept:
                        yield Hypothesis(term, remark.token, Standing.POSSIBLE, remark)
                else:
                    summed = letters_of(*term.free_symbols & bound_in(self.claim))
                    is_limited = remark.is_qualified or is_by_chance or self.place.is_left_out_by(remark, summed)
                    yield hypothesis.provided(sp.false) if is_limited or self._is_outdated(remark) else hypothesis

    def _is_outdated(self, remark: Remark) -> bool:
        """Whether one of its letters has been given a new value since, in the same proof or section."""
        own, order = remark.formula, self.place.formula.order
        since = (other for other in self.remarks if own.order < other.formula.order < order)
        near = (o for o in since if o.formula.block is own.block and o.formula.sentence is not own.sentence)
        return any(other.renews & remark.letters for other in near)

    def _is_circular(self, term: sp.Basic, remark: Remark) -> bool:
        """An earlier display does not prove its own repetition, and a step of a chain is not solved for a symbol."""
        if remark.origin is Origin.CHAIN and isinstance(term, sp.Eq) and not any(atoms_of(s) == {s} for s in term.args):
            return True
        is_same = isinstance(term, sp.Rel) and self.claim in (term, term.reversed)
        return is_same and (remark.statement is not None or self.remarks[remark] is Standing.GOAL)

    def _is_choice(self, remark: Remark) -> bool:
        """A number that a symbol is set to belongs to one case or one example, unless it is a choice made nearby."""
        formula = remark.formula
        later = (other for other in self.remarks if other.formula.order > formula.order and not other.is_relation)
        if any(other.letters == remark.letters and other.cue in (Cue.GIVEN, Cue.FOR) for other in later):
            return False
        is_chosen = remark.cue is Cue.GIVEN or remark.is_marked_definition or formula.block is self.place.theorem
        is_here = formula.sentence is self.place.formula.sentence
        return is_here or (is_chosen and self.remarks[remark] is not Standing.BACKGROUND)

    def _choose(self, directed: list[Hypothesis], is_first: bool) -> bool:
        """Takes the hypotheses that bear on what is known. True if they lead to more."""
        candidates, count, reached = list(directed), len(self._chosen), set(self.known)
        for remark in filter(self._stated.get, self.remarks):
            beside = self.place.remarks.of_sentence[remark.formula.sentence]
            instances = Instances(remark, beside, self.claim, self.known)
            candidates += [h for stated in self._stated[remark] for h in instances.of(stated, unrolls=is_first)]
        for hypothesis in candidates:
            twin = self._chosen.get(hypothesis.term)
            if (twin is None or hypothesis.standing < twin.standing) and self._bears(hypothesis, is_first):
                self._chosen[hypothesis.term] = hypothesis
                if hypothesis.standing is not Standing.BACKGROUND:
                    reached |= parts_of(hypothesis.term)
        if leads_on := len(self._chosen) > count and reached != self.known:
            self.known = reached
        return leads_on

    def _bears(self, hypothesis: Hypothesis, is_first: bool) -> bool:
        """Only in the first round does anything but a definition or a directive lead on to other symbols."""
        atoms, sides, known = atoms_of(hypothesis.term), hypothesis.term.args, self.known
        if atoms <= known or hypothesis.remark is None:
            return bool(atoms & known)
        if is_first and any(is_summary_of(side, known) for side in sides):
            return all(is_plain(x) or is_summary_of(x, known) for x in atoms - known)
        may_lead = is_first and hypothesis.standing is Standing.FIRM
        if definition := hypothesis.definition:
            # With a + b = c, a bound on c bears on a and b.
            is_tie = may_lead and is_plain(definition[0]) and len(atoms - known) == 1 < len(atoms)
            return definition[0] in known or (is_tie and self._is_bounded(definition[0]))
        return (
            may_lead and any(atoms_of(side) and atoms_of(side) <= known for side in sides) and is_plain(*atoms - known)
        )

    def _is_bounded(self, name: sp.Basic) -> bool:
        """Whether a remark that is in force has it alone on a side of an inequality."""
        about = (pair for letter in letters_of(name) for pair in self.place.about(letter).items())
        stated = (c for remark, standing in about if standing is Standing.FIRM for c in remark.relations or ())
        return any(name in condition.args and not isinstance(condition, sp.Eq) for condition in stated)

    def is_ranged(self, symbol: sp.Basic, since: Remark | None = None) -> bool:
        """Whether it stands in a firm hypothesis, which if `since` is given must be later than that."""
        firm = (h for h in self.hypotheses if h.standing is Standing.FIRM and symbol in atoms_of(h.term))
        return any(not since or not h.remark or h.remark.formula.order > since.formula.order for h in firm)

    @cached_property
    def kinds(self) -> dict[sp.Basic, str]:
        """Those of the symbols, and of the names of their sequences. From afar, only some kinds are taken."""
        kinds: dict[sp.Basic, str] = {}
        for remark, standing in self.remarks.items():
            for symbol in remark.symbols if remark.kind else ():
                if standing is not Standing.BACKGROUND or (
                    remark.kind in ("random", "matrix") and not self.is_ranged(symbol)
                ):
                    kinds = dict.fromkeys([symbol, head_of(symbol)], remark.kind) | kinds
        return kinds

    @cached_property
    def independent(self) -> list[Remark]:
        """The nearest list, if it reaches the claim's terms. Two lists need not be independent of each other."""
        lists: dict[object, list[Remark]] = {}
        for remark, standing in self.remarks.items():
            if standing is Standing.FIRM and remark.says_independent and not remark.has_its_own_law:
                start = sum(word not in words.AND for word in remark.opening)
                lists.setdefault((remark.formula.sentence, start), []).append(remark)
        nearest = next(iter(lists.values()), [])
        for part in (part for part in parts_of(self.claim) if isinstance(part, Indexed)):
            own = [remark for remark in nearest if head_of(part) in map(head_of, remark.symbols)]
            if own and not any(Instances(remark, (), self.claim, self.known).includes(part) for remark in own):
                return []
        return nearest

    @cached_property
    def has_other_norm(self) -> bool:
        return any(not norm.kind for part in self.known for norm in part.atoms(Norm)) and self.place.has_other_norm

    def statements(self) -> tuple[sp.Basic, ...]:
        """What kinds of thing the claim's letters are."""
        letters = sorted(self.claim.free_symbols, key=sort_key)
        named = {kind: [x for x in letters if self.kinds.get(x) == kind] for kind in ("random", "vector", "matrix")}
        independent = {head_of(symbol) for remark in self.independent for symbol in remark.symbols}
        named["independent"] = [x for x in letters if x in independent]
        stated = [Is.of(kind, *xs) for kind, xs in named.items() if xs]
        if self.claim.has(Statistic):
            # A proof that leaves a definition out must still know that the name is random.
            defined = defined_by_chance(self.claim, [*stated, *(h.term for h in self.hypotheses if h.definition)])
            stated += [Is.of("random", x) for x in letters if x in defined]
        return (*stated, Is.of("normed")) if self.has_other_norm else tuple(stated)

    @property
    def elsewhere(self) -> set[str]:
        """The letters that stand in relations which are not firm hypotheses."""
        used = self._facts | {h.remark for h in self._chosen.values() if h.standing is Standing.FIRM}
        others = (remark for remark in self.remarks if remark.is_relation and remark not in used)
        return {letter for remark in others if remark.origin is not Origin.CHAIN for letter in remark.letters}

    def is_unread(self, remark: Remark) -> bool:
        """Whether it gives one of the link's symbols a value or a set, or compares two of them, in a way not read."""
        if remark.kind or remark not in self._stated or remark.relations is not None:
            return False
        texts, signs = sides_of(remark.text)
        sides = [term_in((names_in_list(text) or [text])[-1], remark.dialect) for text in texts]
        if self.remarks[remark] is Standing.BACKGROUND and sides[0] is not None and self.is_ranged(sides[0]):
            return False
        atoms = [frozenset() if side is None else atoms_of(side) for side in sides]
        is_own = [bool(own) and own <= self.known for own in atoms]
        if is_own[0] and signs[0] not in ("<", ">", r"\le", r"\ge", r"\ne"):
            return True
        letters = letters_of(*self.known)
        is_within = [
            own <= self.known if own else letters_in(text) <= letters for own, text in zip(atoms, texts, strict=True)
        ]
        return any(is_own) and any(map(all, pairwise(is_within)))


def _is_fact(hypothesis: Hypothesis, remark: Remark) -> bool:
    """Whether it says nothing of the draft's symbols.

    A relation with the same letters on both sides is a claim of algebra, unless the text supposes it. From afar,
    f(p) = c with no p in c is a value of f in some example, and does not define it.
    """
    term, is_far = hypothesis.term, hypothesis.standing is Standing.BACKGROUND
    if is_far and (definition := hypothesis.definition) and isinstance(definition[0], Applied):
        return bool(sp.Tuple(*definition[0].arguments).free_symbols.isdisjoint(definition[1].free_symbols))
    if not isinstance(term, sp.Rel) or not is_plain(term):
        return False
    left, right = map(atoms_of, term.args)
    is_supposed = remark.cue in (Cue.GIVEN, Cue.IF, Cue.FOR) and not (
        remark.statement or Cue.REASON.among(remark.before)
    )
    if left == right:
        return is_far or not is_supposed
    if is_supposed or (left and right):
        return False
    value = evaluated(term)
    return value.has(sp.exp, sp.log) or any(power.exp.free_symbols for power in value.atoms(sp.Pow))


def _not_overridden(hypotheses: list[Hypothesis]) -> Iterator[Hypothesis]:
    """A directive's range takes precedence over the text's, and a name that is introduced anew loses its old value."""
    directed = {atom for h in hypotheses if not h.remark and len(own := atoms_of(h.term)) == 1 for atom in own}
    introduced: dict[sp.Basic, Remark] = {}
    for hypothesis in hypotheses:
        remark, atoms, definition = hypothesis.remark, atoms_of(hypothesis.term), hypothesis.definition
        if remark and remark.origin is not Origin.BESIDE and atoms <= directed and (len(atoms) == 1 or not definition):
            continue
        nearer = introduced.get(definition[0]) if definition else None
        if remark and nearer and nearer.formula.sentence is not remark.formula.sentence:
            if hypothesis.standing is Standing.BACKGROUND:
                continue
            if nearer.formula.block is not remark.formula.block or nearer.cue is Cue.FOR:
                hypothesis = replace(hypothesis, standing=Standing.POSSIBLE)
        if remark and hypothesis.standing is Standing.FIRM and remark.cue in (Cue.GIVEN, Cue.FOR):
            introduced = {side: remark for side in hypothesis.term.args if side.is_Symbol} | introduced
        yield hypothesis
