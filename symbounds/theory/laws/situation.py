"""A claim with its quantities opened, and the hypotheses under which the laws see it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import conjuncts, is_real
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.symbols import Renaming, ordered
from symbounds.expr.terms import nodes
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.kinds import Is, said_to_be
from symbounds.expr.terms.lowering import Lowered
from symbounds.expr.terms.nodes import Between, Binder, ForAll, Indexed, Member, Named, Total
from symbounds.expr.terms.operations import evaluated
from symbounds.expr.terms.quantities import opened
from symbounds.kernel.laws.context import UNKNOWNS, Context, head_of, mapped
from symbounds.kernel.laws.linear import as_mean, is_bounded
from symbounds.kernel.proof import Inequality, Stuck, compared
from symbounds.theory.laws import letters
from symbounds.theory.roles import claim_scope


@dataclass(frozen=True)
class Situation:
    """In plain letters. The claim is defined where its `needs` hold, which are not among the hypotheses yet.

    It `is_whole` unless a hypothesis was left out or a range is not known, and only then can a model refute it.
    """

    claim: sp.Basic
    context: Context
    needs: tuple[sp.Basic, ...]
    assumed: tuple[sp.Basic, ...]
    renaming: Renaming
    is_whole: bool


def situation_of(lowered: Lowered, said: Sequence[sp.Basic], wherever_defined: bool) -> Situation:
    """Raises `Stuck` for a claim about vectors or matrices themselves, which do not obey the laws of numbers."""
    terms = [letters.with_names_freed(opened(term)) for term in (lowered.value, sp.Tuple(*lowered.hidden), *said)]
    terms = letters.with_sizes(terms)
    renaming = Renaming.of(*terms)
    written, hidden, *given = map(renaming.inward, terms)
    given += renaming.assumptions()
    while isinstance(written, sp.Implies):
        given, written = [*given, written.args[0]], written.args[1]
    given = list(conjuncts(given))
    for equation in [h for h in given if isinstance(h, sp.Eq)]:
        if letters.shape_of(equation.lhs) in letters.vector_shapes(evaluated(written)):
            written, *given = substitute(sp.Tuple(written, *(h for h in given if h != equation)), dict([equation.args]))
    unranged = {b.variable.name for b in written.atoms(Total, nodes.Product) if b.range is sp.true}
    written = _with_sets(written, unranged)
    given = [_with_sets(h, unranged) for h in _generalised(given, written)]
    claim, stated = evaluated(written), list(map(evaluated, given))

    random, shown = letters.random_letters(claim, stated)
    vectors, more = letters.vector_letters(claim, stated)
    shapes = letters.vector_shapes(sp.Tuple(claim, *stated))
    kept = [h for h in stated if shapes.isdisjoint(map(letters.shape_of, letters.bare(h)))]
    is_of_vectors = not shapes.isdisjoint(map(letters.shape_of, letters.bare(claim)))
    # The 2-norm of a matrix comes from no inner product.
    is_spectral = letters.has_norm_of_matrix(claim, stated, (sp.Integer(2),))
    if is_of_vectors or is_spectral or letters.may_not_commute(sp.Tuple(written, *given), [*stated, *vectors]):
        raise Stuck

    needs = [part for need in (*defined(written), *hidden) for part in _usable(need)]
    needs += _of_draws(written) if wherever_defined else []
    known = [*kept, *random, *vectors, *(part for h in kept for need in defined(h) for part in _usable(need))]
    ranges, assumed = _defaults(claim, known, needs, wherever_defined)
    context = Context(tuple(dict.fromkeys([*known, *ranges])))
    extents = [c for c in dict.fromkeys(_extents(claim)) if not context.shows(c)]
    if any(context.shows(build(sp.Lt, *c.args)) for c in extents if c.lhs in _exponents(claim)):
        raise Stuck
    # A range that is stated is not cut down.
    ranged = [
        h.free_symbols for h in stated if isinstance(h, Inequality) and not (wherever_defined or h.gts.is_positive)
    ]
    extents = [c for c in extents if c.lhs in _exponents(claim) or c.free_symbols not in ranged]
    context = Context((*context.hypotheses, *extents))
    general = {need: context.within(need) for need in needs}
    needs = [need for need, (body, inner) in general.items() if not inner.shows(body)]
    is_endless = claim.has(nodes.Statistic) or any(not _is_counted(binder) for binder in _binders(claim))
    assumed += [*extents, *shown, *more, *[Is.of("finite")] * is_endless]
    # A draft's reader has already said which of its hypotheses are for all indices.
    is_whole = kept == stated and not (unranged or _may_mean_more(claim, [] if wherever_defined else stated))
    return Situation(claim, context, tuple(needs), tuple(assumed), renaming, is_whole)


def _may_mean_more(claim: sp.Basic, stated: list[sp.Basic]) -> bool:
    """A set that stands as a number may mean its size, and an index that only a hypothesis has may mean every one."""
    whole = sp.Tuple(claim, *stated)
    indices = {x for h in stated for part in h.atoms(Indexed) for x in h.free_symbols.intersection(part.indices)}
    return bool(set(letters.sets_in(whole)) & set(letters.bare(whole)) or indices - claim.free_symbols)


def _with_sets(term: sp.Basic, names: set[str]) -> sp.Basic:
    """A sum over i and one over j, neither with a range, need not have the same."""
    term = mapped(lambda arg: _with_sets(arg, names), term) if names else term
    if (
        isinstance(term, Binder)
        and not isinstance(term, ForAll)
        and term.range is sp.true
        and term.variable.name in names
    ):
        return term.func(term.variable, Member(term.variable, sp.Symbol(f"I_{term.variable.name}")), term.body)
    return term


def _generalised(given: list[sp.Basic], claim: sp.Basic) -> Iterator[sp.Basic]:
    """Beside a sum over i, or a name for one, a_i >= 0 is said of every i, within any range that i is given."""
    definitions = (h for h in given if isinstance(h, sp.Eq) and head_of(h.lhs) in claim.free_symbols)
    bound = {binder.variable.name for binder in sp.Tuple(claim, *definitions).atoms(Binder)}
    bound -= {x.name for x in claim.free_symbols}
    limits = [h for h in given if not h.has(*UNKNOWNS) and any(x.name in bound for x in h.free_symbols)]
    for hypothesis in (h for h in given if h not in limits):
        for x in ordered(hypothesis.free_symbols):
            if x.name in bound and any(x in sp.Tuple(*part.args[1:]).free_symbols for part in hypothesis.atoms(Named)):
                hypothesis = ForAll(x, sp.And(*(h for h in limits if x in h.free_symbols)), hypothesis)
        yield hypothesis


def _usable(need: sp.Basic) -> list[sp.Basic]:
    if need.has(nodes.HasValue):
        return []
    if isinstance(need, ForAll):
        parts = _usable(need.body)
        return [ForAll(need.variable, need.range, p) if need.variable in p.free_symbols else p for p in parts]
    return [need]


def _of_draws(claim: sp.Basic) -> list[sp.Basic]:
    """What a mean over x needs of each x that is drawn."""
    means = (mean for mean in sp.ordered(claim.atoms(nodes.Expectation)) if len(mean.variables) == 1)
    needs = ((mean.variables[0], need) for mean in means for need in defined(mean.body, interior=True))
    return [ForAll(x, sp.true, need) for x, need in needs if any(x in part.free_symbols for part in need.atoms(Named))]


def _binders(term: sp.Basic) -> list[Binder]:
    return [as_mean(node) for node in sp.ordered(term.atoms(Binder, sp.Sum))]


def _is_counted(binder: Binder) -> bool:
    return isinstance(binder.range, Between) and binder.range.integer and is_bounded(binder)


def _exponents(claim: sp.Basic) -> list[sp.Symbol]:
    """The p of each p-norm."""
    return ordered({p for norm in claim.atoms(nodes.Norm) for p in norm.kind if p.is_Symbol and p.name in "pqr"})


def _extents(claim: sp.Basic) -> Iterator[sp.Basic]:
    """A named set has an element, a sum ends no earlier than just before it starts, and a p-norm is a norm."""
    yield from (build(sp.Ge, p, sp.S.One) for p in _exponents(claim))
    for binder in _binders(claim):
        range_ = binder.range
        if not range_.free_symbols - {binder.variable} <= claim.free_symbols:
            continue
        if isinstance(range_, Member) and range_.args[0] == binder.variable:
            yield build(sp.Ge, nodes.Cardinality(range_.args[1]), sp.S.One)
        elif _is_counted(binder) and (count := range_.hi - range_.lo + 1).free_symbols:
            yield compared(count if isinstance(binder, Total | nodes.Product) else count - 1, ">=")


def _defaults(
    claim: sp.Basic, known: list[sp.Basic], needs: list[sp.Basic], wherever_defined: bool
) -> tuple[list[sp.Basic], list[sp.Basic]]:
    """The conditions on the constant numbers, which have their usual defaults, and those of them that are assumed."""
    whole = sp.Tuple(claim, *(h for h in known if not isinstance(h, Is)))
    constants = said_to_be("fixed", known) & said_to_be("number", known)
    # A subscript that no binder moves is part of a name.
    moving = {head_of(x) for x in whole.atoms(Named) if not (isinstance(x, Indexed) and x.free_symbols <= constants)}
    sets = set(letters.sets_in(whole))
    labelled = [x for x in sp.ordered(whole.atoms(Indexed) - sets) if head_of(x) not in moving]
    names = {x: sp.Symbol(f"{head_of(x).name}_{'x' * k}") for k, x in enumerate(labelled)}
    counts = {x for binder in _binders(whole) if isinstance(binder.range, Between) for x in binder.range.free_symbols}
    inside = (arg for quantity in whole.atoms(nodes.Norm, nodes.Inner) for arg in quantity.args)
    symbols = (constants & counts.union(letters.bare(sp.Tuple(whole, *inside)))) | set(names.values())

    def plain(conditions: list[sp.Basic]) -> list[sp.Basic]:
        closed = (substitute(c, names) for c in conditions if not isinstance(c, Is | ForAll))
        return [c for c in closed if c.free_symbols and c.free_symbols <= symbols and not c.has(*UNKNOWNS)]

    # A lower bound on a quantity, or its value, has no sign.
    others = [h for h in whole[1:] if isinstance(h, Relational) and h.rel_op != "!=" and not plain([h])]
    others += [h.body for h in whole[1:] if isinstance(h, ForAll) and isinstance(h.body, sp.Le | sp.Ge | sp.Eq)]
    sides = [side for h in others for side in (h.args if h.rel_op == "==" else [h.lts])]
    stated = plain([*known, *map(is_real, (side for side in sides if side.is_Symbol or side in names))])
    index = sp.Dummy()
    sums = [sp.Sum(index, (index, b.range.lo, b.range.hi)) for b in _binders(claim) if _is_counted(b)]
    barred = plain(list(claim.atoms(sp.Abs)))
    outline = sp.Tuple(*symbols, *barred, *plain(sums))
    scope = claim_scope(outline, stated, plain(needs), None, wherever_defined)
    back = {name: x for x, name in names.items()}
    conditions = [c for c in scope.domain.conditions() if not c.has(sp.S.Reals)]
    return [substitute(c, back) for c in conditions], [substitute(c, back) for c in scope.assumed]
