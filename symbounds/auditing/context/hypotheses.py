"""A hypothesis, and its instances at the indices and arguments that a link has."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import cached_property
from itertools import product

import sympy as sp

from symbounds.auditing.context import terms
from symbounds.auditing.context.readings import names_in_list, relations_in, term_in
from symbounds.auditing.context.remarks import Remark
from symbounds.auditing.context.terms import atoms_of, letters_in, letters_of, parts_of, sort_key
from symbounds.auditing.source.tokens import Token
from symbounds.auditing.structure import words
from symbounds.auditing.structure.chains import sides_of
from symbounds.expr.domain import gap, is_strict
from symbounds.expr.rebuild import substitute
from symbounds.expr.terms.nodes import Applied, Between, Binder, Indexed, Named, Opaque
from symbounds.expr.terms.operations import evaluated, truth_of
from symbounds.kernel.laws.context import head_of, rewritten

Values = dict[sp.Symbol, sp.Basic]

_NOWHERE = Token("")


class Standing(IntEnum):
    FIRM = auto()  # a proof may use it
    POSSIBLE = auto()  # it is near and may still apply, so a counterexample must meet it
    GOAL = auto()  # it is yet to be shown, so a counterexample must meet it and no proof may use it
    BACKGROUND = auto()  # the same, from another part of the draft


@dataclass(frozen=True)
class Hypothesis:
    """A relation stated at `token`. One without a `remark` comes from a directive or a convention.

    The text states it only under its `provisos`. They include `false` if it may well not be meant here, and `true`
    if that is only uncertain.
    """

    term: sp.Basic
    token: Token = _NOWHERE
    standing: Standing = Standing.FIRM
    remark: Remark | None = None
    provisos: tuple[sp.Basic, ...] = ()

    @cached_property
    def definition(self) -> tuple[sp.Basic, sp.Basic] | None:
        """The name and its value, if it is an equation that can be put in."""
        if not isinstance(self.term, sp.Eq):
            return None
        for name, value in (self.term.args, self.term.args[::-1]):
            if (name.is_Symbol or terms.is_quantity(name)) and name not in parts_of(value):
                return name, value
        difference = gap(evaluated(self.term))
        for name in sorted(atoms_of(difference), key=sort_key, reverse=True):
            factor = difference.coeff(name)
            if factor.is_Rational and factor and not (rest := difference - factor * name).has(name):
                return name, -rest / factor
        return None

    def provided(self, *provisos: sp.Basic) -> Hypothesis:
        """With a proviso it is no longer firm."""
        standing = max(self.standing, Standing.POSSIBLE) if provisos else self.standing
        return replace(self, standing=standing, provisos=self.provisos + provisos)


class Instances:
    """Those of what one `remark` states, for a `claim` and the `known` parts that it leads to.

    The remarks `beside` it in its sentence may limit its indices and arguments.
    """

    def __init__(self, remark: Remark, beside: Sequence[Remark], claim: sp.Basic, known: Set[sp.Basic]) -> None:
        self.remark, self.beside, self.claim, self.known = remark, beside, claim, known
        self.bound = terms.bound_in(claim)

    def of(self, hypothesis: Hypothesis, unrolls: bool) -> Iterator[Hypothesis]:
        """As it stands, and at other values. A recurrence has those only if it `unrolls`."""
        term, definition = hypothesis.term, hypothesis.definition
        named = _named(parts_of(term))
        yield hypothesis.provided(*self._provisos(named, term, {x: x for x in term.free_symbols & self.bound}, None))
        patterns = [definition[0]] if definition and definition[0] in named else named
        if not unrolls and definition and patterns and definition[1].has(head_of(patterns[0])):
            return
        for pattern, part in product(patterns, _named(self.known)):
            if (values := _matched(pattern, part)) and (term := _instance(hypothesis, pattern, values)) is not None:
                is_meant = all(self._is_general(hypothesis, x, pattern) for x in values)
                standing = hypothesis.standing if is_meant else max(hypothesis.standing, Standing.POSSIBLE)
                instance = replace(hypothesis, term=term, standing=standing)
                yield instance.provided(*self._provisos(named, term, values, pattern))

    def includes(self, part: Indexed) -> bool:
        """Whether a term of a sequence is among those that the remark names."""
        if self.remark.listed_range and (index := term_in("i", self.remark.dialect)):
            return not self._unmet({index: part.indices[0]}, part)
        return any(x == part or not isinstance(x, Indexed) or x.indices[0].free_symbols for x in self.remark.symbols)

    def _is_general(self, hypothesis: Hypothesis, x: sp.Symbol, pattern: Named) -> bool:
        """Whether the text means it for every value of an index or an argument."""
        remark = self.remark
        is_defined = hypothesis.definition and (remark.is_marked_definition or remark.cue is words.Cue.GIVEN)
        is_summed = isinstance(pattern, Indexed) and x in self.bound
        is_listed = not remark.is_relation and not letters_of(x) & remark.letters
        return bool(is_defined or is_summed or is_listed or remark.quantifies(letters_of(x)))

    def _provisos(self, named: list[Named], term: sp.Basic, values: Values, pattern: Named | None) -> list[sp.Basic]:
        """The laws take what is said of the index of a sum for all its values, so it must reach each that is used."""
        for part in _named(parts_of(self.claim) - set(named)) if term.free_symbols & self.bound else ():
            matches = [(other, own) for own in named if (other := _matched(own, part))]
            if matches and all(self._unmet(*match) for match in matches):
                return [sp.false]
        return self._unmet(values, pattern)

    def _unmet(self, values: Values, pattern: Named | None) -> list[sp.Basic]:
        """The limits on indices and arguments that the values are not known to meet."""
        unmet = []
        for x, value in values.items():
            is_summed = bool(value.free_symbols & self.bound)
            is_argument = isinstance(pattern, Applied) and not is_summed
            for stated, letters in self._limits(x, is_summed or not value.is_Symbol):
                binders = {binder for part in (self.claim, *self.known) for binder in part.atoms(Binder)}
                if stated is None:
                    # A set that is not read is known to hold only the index of a sum over it.
                    ranges = [b.range for b in binders if value.has(b.variable) and b.range is not sp.true]
                    is_met = all(not isinstance(r, Between) and letters <= letters_of(r) for r in ranges)
                    is_met &= bool(value.is_Symbol) or is_argument
                elif is_argument:
                    due = (substitute(c, {x: value}) for c in stated if c.has(x) and not c.has(sp.S.Reals))
                    truths = {c: truth_of(evaluated(c)) for c in due if value != x}
                    unmet += [c for c, truth in truths.items() if truth is None]
                    is_met = False not in truths.values()
                else:
                    is_met = _is_within(value, x, stated, [b for b in binders if isinstance(b.range, Between)])
                if not is_met or stated == [sp.false]:
                    return [sp.false]
                if is_summed and not letters <= letters_of(self.claim):
                    # The sum does not say whether it keeps to that range.
                    unmet.append(sp.true)
        return unmet

    def _limits(self, x: sp.Symbol, is_other: bool) -> Iterator[tuple[list[sp.Basic] | None, frozenset[str]]]:
        """Each range that the sentence gives x, as conditions or None if not read, with the letters of its ends."""
        remark, own = self.remark, letters_of(x)
        if is_other and remark.listed_range:
            yield relations_in(remark.listed_range, remark.dialect) or [], frozenset()
            return
        for other in self.beside:
            text = other.text.removeprefix(r"\forall")
            sides = (side for side in sides_of(text)[0] if other.is_relation or names_in_list(side))
            ranged = next((s for s in sides if own in map(letters_in, [s, *names_in_list(s)])), None)
            if ranged and other is not remark and not (other.statement and other.formula is not remark.formula):
                is_partial = words.leaves_some_out(other.before, other.after, remark.formula.sentence.words)
                yield [sp.false] if is_partial else other.relations, letters_in(text) - letters_in(ranged)


def _named(parts: Set[sp.Basic]) -> list[Named]:
    return sorted((part for part in parts if isinstance(part, Named)), key=sort_key)


def _matched(pattern: Named, part: sp.Basic) -> Values | None:
    """The values that turn x_{i+1} or f(x) into another term of the same sequence or function."""
    if type(part) is not type(pattern) or len(part.args) != len(pattern.args) or part == pattern:
        return None
    values: Values | None = {}
    if pattern.args[0] != part.args[0]:
        values = _matched(pattern.args[0], part.args[0]) if isinstance(pattern.args[0], Named) else None
    if values is None:
        return None
    for own, other in zip(pattern.args[1:], part.args[1:], strict=True):
        shift, x = own.as_coeff_Add() if isinstance(own, sp.Expr) else (0, own)
        # What is said of every x_i is not said of x_{1:n}, nor of x_{-i}, which may be all the others.
        is_label = isinstance(part, Indexed) and (other.has(Opaque) or (other.is_Mul and (-other).is_Symbol))
        if x.is_Symbol and isinstance(other, sp.Expr) and not is_label:
            if values.setdefault(x, other - shift) != other - shift:
                return None
        elif own != other:
            return None
    return {x: value for x, value in values.items() if x != value}


def _instance(hypothesis: Hypothesis, pattern: Named, values: Values) -> sp.Basic | None:
    """None if it is no rule for other arguments: a function's value at one point, or a name that cannot be changed."""
    term, definition = hypothesis.term, hypothesis.definition
    if isinstance(pattern, Applied) and definition and definition[0] == pattern:
        arguments = sp.Tuple(*pattern.arguments).free_symbols
        if arguments & values.keys() and not arguments & definition[1].free_symbols:
            return None
    names = {head_of(part) for part in term.atoms(Named)} & values.keys()
    if not all(values[x].is_Symbol for x in names):
        return None
    holes = {x: sp.Dummy(values[x].name) for x in names}
    values = {holes.get(x, x): value for x, value in values.items()}
    return terms.normalised(substitute(rewritten(term, holes.get), values))


def _is_within(value: sp.Basic, x: sp.Symbol, stated: Sequence[sp.Basic], sums: list[Binder]) -> bool:
    """Whether an index meets the `stated` bounds on x, throughout each sum that it runs in."""
    bounds = [c for c in map(evaluated, stated) if c.has(x) and isinstance(c, sp.Rel) and c.rel_op != "=="]
    if bounds and (any(c.rel_op == "!=" for c in bounds) or not isinstance(value, sp.Expr)):
        return False
    margins = [gap(c) - int(is_strict(c)) for c in bounds]
    # A sequence that is given up to a letter has its first few terms.
    due = [m for m in margins if not (value.is_number and m.coeff(x).is_negative and m.free_symbols - {x})]
    known = margins if all(binder.variable != x for binder in sums) else []
    return all(_is_kept(margin.subs(x, value), sums, known) for margin in due)


def _is_kept(margin: sp.Expr, sums: list[Binder], known: list[sp.Expr]) -> bool:
    """Whether it is not negative at the worse end of each sum. A letter that is left counts, and so is at least 1."""
    margin = sp.expand(margin)
    own = [binder for binder in sums if margin.has(binder.variable)]
    for binder in own:
        range_, slope = binder.range, margin.diff(binder.variable)
        if not slope.is_number:
            return False
        end = evaluated(range_.lo) + int(range_.lo_open) if slope > 0 else evaluated(range_.hi) - int(range_.hi_open)
        others = [other for other in sums if other.variable != binder.variable]
        if not _is_kept(margin.subs(binder.variable, end), others, known):
            return False
    counts = {y: sp.Dummy(nonnegative=True) + 1 for y in margin.free_symbols}
    return bool(own) or any(sp.expand((margin - m).subs(counts)).is_extended_nonnegative for m in (0, *known))
