"""Which letters are random, and which are vectors, where nothing says so. A verdict shows each choice that matters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import sympy as sp

from symbounds.expr.rebuild import substitute
from symbounds.expr.spelling import default_spelling
from symbounds.expr.symbols import ordered
from symbounds.expr.terms import nodes
from symbounds.expr.terms.kinds import Is, said_to_be
from symbounds.expr.terms.nodes import Application, Binder, Indexed, Inner, Named, Norm, Statistic, Written
from symbounds.kernel.laws.context import head_of, mapped, outermost, rewritten
from symbounds.kernel.proof import Stuck

_USUALLY_RANDOM, _USUALLY_SCALAR = "WXYZ", ("alpha", "beta", "gamma", "epsilon", "eta", "lambda", "sigma")


def _stem(x: sp.Symbol) -> str:
    return str(x.name.partition("_")[0])


def _outside(term: sp.Basic) -> set[sp.Symbol]:
    """The letters that stand outside every expectation and probability."""
    if term.is_Symbol or isinstance(term, Statistic):
        return {term} if term.is_Symbol else set()
    return set().union(*map(_outside, term.args))


def _counters(whole: sp.Basic) -> set[sp.Symbol]:
    """The ends of ranges, the names of sets, and the small letters that are indices."""
    ranges = {x for binder in whole.atoms(Binder) for x in binder.range.free_symbols}
    indices = {x for term in whole.atoms(Indexed) for index in term.indices for x in index.free_symbols}
    return ranges | {x for x in indices if x.name.islower() and not _is_estimate(x)}


def _is_estimate(x: sp.Symbol) -> bool:
    return "hat" in x.name.split("_")[1:]


def random_letters(claim: sp.Basic, stated: Sequence[sp.Basic]) -> tuple[list[Is], list[Is]]:
    """What is said of each letter, and the part of that which a reader must be told.

    A letter is constant if it also stands outside every expectation. Otherwise capitals, sequences and letters with a
    hat are random, and an expectation that has none of these is taken over all its letters.
    """
    related = [claim, *(h for h in stated if h.has(Statistic))]
    whole = sp.Tuple(claim, *(h for h in stated if not isinstance(h, Is)))
    means = sorted(whole.atoms(Statistic), key=lambda mean: (mean.count(Statistic), sp.default_sort_key(mean)))
    fixed, random = said_to_be("fixed", stated), said_to_be("random", stated) | said_to_be("independent", stated)
    events = {head_of(x.args[0]) for x in whole.atoms(nodes.Occurs) if head_of(x.args[0]).is_Symbol}
    drawn = {x for mean in means for x in mean.variables} - whole.free_symbols
    random |= events | drawn | {x for x in whole.free_symbols - fixed if means and _stem(x) in _USUALLY_RANDOM}
    random |= {x for mean in means for x in mean.under if x in mean.body.free_symbols} - _counters(whole)
    constant = (fixed | _counters(whole) | set().union(*map(_outside, related))) - random
    for mean in means:
        own = (mean.free_symbols & whole.free_symbols) - constant
        sequences = {head_of(term) for term in mean.atoms(Indexed)}
        random |= {x for x in own if x.name[0].isupper() or x in sequences or _is_estimate(x)}
    for mean in means:
        own = mean.free_symbols & whole.free_symbols
        if not (mean.body.atoms(sp.Symbol) & random):
            random |= own - constant or own - fixed - _counters(whole) or (own - fixed) & {mean.body}
    while more := _defined_from(random, stated) - random - fixed:
        random |= more
    others = whole.free_symbols - random
    beside = [h for h in stated if h.free_symbols & random and not isinstance(h, Is)]
    # An index such as tau may well be a stopping time.
    usual = {x for x in _counters(whole) if len(x.name) == 1}
    shown = others & sp.Tuple(*means, *beside).free_symbols - fixed - usual
    shown |= others & {x for mean in means for binder in mean.atoms(Binder) for x in binder.range.free_symbols} - fixed
    return [*_said("random", random), *_said("fixed", others), *_said("event", events)], _said("fixed", shown)


def has_relatives(letters: set[sp.Symbol]) -> bool:
    """Whether two differ only in their marks, as X does from its positive part, its copy X' or the mean with a bar."""
    return len(set(map(_stem, letters))) < len(letters)


def defined_by_chance(claim: sp.Basic, stated: Sequence[sp.Basic]) -> set[sp.Symbol]:
    """The letters that an equation defines from random ones."""
    return _defined_from(said_to_be("random", random_letters(claim, stated)[0]), stated)


def _defined_from(random: set[sp.Symbol], stated: Sequence[sp.Basic]) -> set[sp.Symbol]:
    found = set()
    for equation in (h for h in stated if isinstance(h, sp.Eq)):
        name, value = equation.args if head_of(equation.lhs).is_Symbol else equation.args[::-1]
        given = [x for mean in outermost(value, Statistic) for x in mean.given if isinstance(x, sp.Expr)]
        is_random = given or (_outside(value) & value.free_symbols) - name.free_symbols & random
        if head_of(name).is_Symbol and is_random:
            found.add(head_of(name))
    return found


def _said(kind: str, letters: set[sp.Symbol]) -> list[Is]:
    return [Is.of(kind, *ordered(letters))] if letters else []


def sets_in(term: sp.Basic) -> list[sp.Basic]:
    return [part.args[-1] for part in sp.ordered(term.atoms(nodes.Member, nodes.Cardinality))]


def with_sizes(terms: Sequence[sp.Basic]) -> list[sp.Basic]:
    """With one name for each set, which each formula has named by itself, and with |A| as the size of a set A."""

    def spelling(x: sp.Symbol) -> str:
        return getattr(x, "tex", "") or default_spelling(x.name)

    names: dict[str, sp.Symbol] = {}
    for x in (x for term in terms for x in sets_in(term) if x.is_Symbol):
        names.setdefault(spelling(x), x)
    terms = [substitute(t, {x: names[spelling(x)] for x in t.free_symbols if spelling(x) in names}) for t in terms]
    sets = sets_in(sp.Tuple(*terms))

    def size(part: sp.Basic) -> sp.Basic | None:
        is_barred = (part.head if isinstance(part, Written) else part.func) is sp.Abs
        return nodes.Cardinality(part.args[-1]) if is_barred and part.args[-1] in sets else None

    return [rewritten(term, size) for term in terms] if sets else terms


def with_names_freed(term: sp.Basic) -> sp.Basic:
    """The laws take w_i for an entry of a bound w. Where it is rather another w, as in |w - w_t|, that is renamed."""
    term = mapped(with_names_freed, term) if term.has(Binder) else term
    if not isinstance(term, Binder):
        return term
    x = term.variable
    if any(_hides(label, x.name) for y in term.body.free_symbols for label in y.name.split("_")[1:]):
        raise Stuck
    if not any(head_of(part) == x for part in term.atoms(Named)):
        return term
    other = sp.Symbol(f"{x.name}'")
    freed = term.func(other, *(substitute(part, {x: other}) for part in term.args[1:]))
    level = list(bare(freed.body))
    has_entries = other not in level and any(head_of(part) == x for part in level)
    is_applied = any(part.function == x for part in term.atoms(nodes.Applied))
    is_element = is_applied or has_entries or other not in freed.body.free_symbols
    return term if is_element and not isinstance(term.range, nodes.Between) else freed


def _hides(label: str, letter: str) -> bool:
    """Whether a subscript that was read as part of a name has the letter for an index."""
    return label == letter or (set(label) <= set("ijklmn") and label != "min" and letter in label)


def shape_of(term: sp.Basic) -> tuple[sp.Basic, int]:
    """x_i may be an entry of the vector x, or a term of a sequence of vectors."""
    return head_of(term), len(term.args)


def bare(term: sp.Basic) -> Iterator[sp.Basic]:
    """The letters, terms of sequences and values of functions that stand outside every norm and inner product."""
    if term.is_Symbol or isinstance(term, Named | nodes.Opaque):
        yield term
    elif isinstance(term, sp.Sum):
        yield from bare(term.function)
    elif isinstance(term, Binder | Statistic):
        yield from bare(term.body)
    elif not isinstance(term, Norm | Inner | nodes.Cardinality | nodes.Member | Is):
        for arg in term.args:
            yield from bare(arg)


def _vectors(whole: sp.Basic) -> list[sp.Basic]:
    return [norm.vector for norm in whole.atoms(Norm)] + [side for pair in whole.atoms(Inner) for side in pair.args[:2]]


def _alone(vector: sp.Basic) -> Iterator[sp.Basic]:
    """The parts that must be vectors themselves, as no other factor can be."""
    if isinstance(vector, Binder | Statistic):
        yield from _alone(vector.body)
    elif vector.is_Add:
        yield from (part for term in vector.args for part in _alone(term))
    elif vector.is_Mul:
        factors = [x for x in vector.args if x.is_Add or x.is_Symbol or isinstance(x, Application | Binder)]
        factors = [factor for factor in factors if any(bare(factor))]
        yield from _alone(factors[0]) if len(factors) == 1 else ()
    elif vector.is_Symbol or isinstance(vector, Named):
        yield vector


def vector_shapes(whole: sp.Basic) -> set[tuple[sp.Basic, int]]:
    return {shape_of(part) for vector in _vectors(whole) for part in _alone(vector)}


def vector_letters(claim: sp.Basic, stated: Sequence[sp.Basic]) -> tuple[list[Is], list[Is]]:
    """As `random_letters`. A letter in a norm is a scalar if it also stands outside, or is usual for a step size."""
    whole = sp.Tuple(claim, *stated)
    inside = {head_of(part) for vector in _vectors(whole) for part in bare(vector)}
    said = said_to_be("vector", stated) | said_to_be("matrix", stated)
    compared = [claim, *(h for h in stated if not isinstance(h, sp.Eq))]
    scalars = {head_of(part) for term in compared for part in bare(term)} | _counters(whole)
    scalars |= {x for x in inside if x.is_Symbol and _stem(x) in _USUALLY_SCALAR} | said_to_be("number", stated)
    vectors = (inside - scalars) | {head for head, _ in vector_shapes(whole)} | said
    numbers = whole.free_symbols - vectors
    kinds = [*_said("number", numbers), Is.of("vector", *sp.ordered(vectors))]
    shown = _said("number", numbers & inside - _counters(whole) - said_to_be("number", stated))
    subscripts = {norm.kind for norm in whole.atoms(Norm)}
    is_of_squares = isinstance(claim, sp.Eq) and any(x.base.func is Norm and x.exp == 2 for x in claim.atoms(sp.Pow))
    is_said = Is.of("Euclidean") in stated or Is.of("normed") in stated or has_norm_of_matrix(whole, stated, ())
    if (whole.has(Inner) or is_of_squares) and subscripts == {()} and not is_said:
        return [*kinds, Is.of("Euclidean")], [*shown, Is.of("Euclidean")]
    return kinds, shown


def has_norm_of_matrix(term: sp.Basic, stated: Sequence[sp.Basic], kind: tuple[sp.Basic, ...]) -> bool:
    """Whether it has a norm with this subscript of a matrix, and not of a matrix times a vector."""
    matrices = said_to_be("matrix", stated)
    inside = ({head_of(part) for part in _alone(norm.vector)} for norm in term.atoms(Norm) if norm.kind == kind)
    return any(letters & matrices for letters in inside)


def may_not_commute(written: sp.Basic, stated: Sequence[sp.Basic]) -> bool:
    """Whether a product in a term, as it was written, may be one of matrices. SymPy would sort its factors."""
    vectors = said_to_be("vector", stated)
    if any(r"\top" in getattr(x, "tex", "") or x.name.endswith("_top") for x in written.atoms(sp.Symbol)):
        return True
    matrices = said_to_be("matrix", stated) | {x for x in vectors if x.is_Symbol and x.name[0].isupper()}

    def directed(term: sp.Basic) -> set[sp.Basic]:
        return {head_of(part) for part in bare(term)} & vectors

    for node in written.atoms(Written, sp.Mul, sp.Pow):
        head, operands = (node.head, node.operands) if isinstance(node, Written) else (node.func, node.args)
        is_product = head is sp.Mul and sum(bool(directed(part)) for part in operands) > 1
        if (is_product or head is sp.Pow) and len(directed(node) & matrices) > 1:
            return True
    sides = (directed(side) for pair in written.atoms(Inner) for side in pair.args[:2])
    return any(side and side <= said_to_be("matrix", stated) for side in sides)
