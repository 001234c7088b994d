"""What a letter means: the role and the default range of each symbol. No engine looks at a name.

A default never narrows what the user stated: it gives way wherever a stated condition reaches beyond it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain, Range, Role, as_range, conjuncts, gap, is_integer, is_real
from symbounds.expr.errors import SymboundsError
from symbounds.expr.functions import BinomialSum, BinomialTail
from symbounds.expr.rebuild import substitute
from symbounds.expr.symbols import Renaming, ordered, plain, symbols_of
from symbounds.expr.terms.nodes import Between, Indexed, Product, Statistic
from symbounds.expr.terms.quantities import Quantity, term_behind
from symbounds.kernel.algebra.signs import decided, evident, sign_on
from symbounds.kernel.evaluation.exact import holds, sign

Roles = tuple[tuple[sp.Symbol, Role], ...]

SAMPLE_SIZE, ACCURACY, FAILURE_PROBABILITY, DIMENSION, CLASS_SIZE = sp.symbols("n epsilon delta h C")

_ROLES = {
    SAMPLE_SIZE: Role.SAMPLE_SIZE,
    ACCURACY: Role.ACCURACY,
    FAILURE_PROBABILITY: Role.FAILURE_PROBABILITY,
    DIMENSION: Role.DIMENSION,
} | dict.fromkeys(sp.symbols("m N"), Role.COUNT)
_UNSIGNED = frozenset(sp.symbols("x y z"))
_INDICES = frozenset(sp.symbols("i j k"))
_EXAMPLES = frozenset(sp.symbols("X Y Z"))
_EMPIRICAL = re.compile(r".*_(hat|emp|train)(_.*)?|(L|R|err?)_S(_.*)?|E_in|(empirical|train|training)_.*")
_CAP = re.compile(r"[CHNdh]|(d_)?(VC|Pdim|Ldim).*")
_DIVERGENCE = re.compile(r"(D_)?(KL|kl)(_.*)?")

_POSITIVE = Range(sp.S.Zero)
_FROM_ZERO = Range(sp.S.Zero, lo_open=False)
_INTEGERS = Range(integer=True)
_NEGATIVE = [-(sp.Integer(2) ** k) for k in (40, 20, 10, 6, 4, 3, 2, 1, 0, -1, -2, -4, -10, -40)]


def usual_role(x: sp.Symbol) -> Role:
    """The role that the letter has by itself."""
    return _ROLES.get(plain(x), Role.NONE)


def roles_of(symbols: Iterable[sp.Symbol]) -> Roles:
    """The roles of one formula's symbols, made plain. Its only count is its sample size."""
    symbols = ordered(symbols)
    roles = {plain(x): usual_role(x) for x in symbols}
    counts = [x for x in symbols if usual_role(x).is_count]
    # Beside m, a covering number N(epsilon) is not the sample size.
    counts = [x for x in counts if not isinstance(x, Quantity)] or counts
    if len(counts) == 1:
        roles[plain(counts[0])] = Role.SAMPLE_SIZE
    return tuple((x, role) for x, role in roles.items() if role is not Role.NONE)


def is_empirical(x: sp.Symbol) -> bool:
    """Whether the symbol is written as something that is computed from the sample."""
    return bool(_EMPIRICAL.fullmatch(x.name))


def depends_on_sample(term: sp.Basic) -> bool:
    """Whether it has an empirical quantity or an example such as X_i, outside every expectation.

    A divergence counts too, as in a bound it is that of a posterior chosen from the sample.
    """
    if isinstance(term, sp.Symbol):
        is_named_so = is_empirical(term) or bool(_DIVERGENCE.fullmatch(term.name))
        return is_named_so or ((behind := term_behind(term)) != term and depends_on_sample(behind))
    if isinstance(term, Indexed) and term.args[0].is_Symbol and plain(term.args[0]) in _EXAMPLES:
        return True
    return not isinstance(term, Statistic) and any(map(depends_on_sample, term.args))


def letters(*formulas: sp.Basic) -> set[sp.Symbol]:
    """The plain symbols of some formulas."""
    return set(map(plain, sp.Tuple(*formulas).free_symbols))


def is_cap(x: sp.Symbol, role: Role) -> bool:
    """Whether the symbol is a dimension or the size of a class, for which a theorem takes any bound on it."""
    return isinstance(x, Quantity) or (role is not Role.SAMPLE_SIZE and bool(_CAP.fullmatch(x.name)))


def default_range(x: sp.Symbol) -> Range:
    role = usual_role(x)
    if role.is_count:
        return _POSITIVE & _INTEGERS
    if role is Role.FAILURE_PROBABILITY:
        return Range(sp.S.Zero, sp.S.One)
    return _FROM_ZERO if is_empirical(x) else _POSITIVE


def default_conditions(symbols: Iterable[sp.Symbol]) -> list[sp.Basic]:
    return [condition for x in symbols for condition in default_range(plain(x)).conditions(x)]


def bound_range(x: sp.Symbol, stated: Range | None = None) -> Range:
    """The range of the variable of an extremum. An index that starts at a whole number runs over the integers."""
    if stated is None:
        return Range() if plain(x) in _UNSIGNED else default_range(x)
    is_index = plain(x) in _INDICES and stated.lo.is_Integer and not stated.lo_open
    is_whole = stated.integer or ((is_index or usual_role(x).is_count) and stated.hi > 1)
    is_positive = stated.lo.is_infinite and stated.hi > 0 and not stated.hi.is_infinite and plain(x) not in _UNSIGNED
    return replace(stated, lo=sp.S.Zero if is_positive else stated.lo, integer=bool(is_whole))


def default_domain(
    symbols: Iterable[sp.Symbol], assumptions: Iterable[sp.Basic] = (), formula: sp.Basic = sp.true
) -> Domain:
    """The domain of a bound or a formula: the assumptions, and the defaults that they leave standing."""
    symbols, stated = set(symbols), list(conjuncts(assumptions))
    trials = [node.args[0] for node in formula.atoms(BinomialSum, BinomialTail)]
    defaults = _defaults(symbols | set(symbols_of(*stated)), sp.Tuple(formula, *stated), trials)
    return Domain(_standing(defaults, stated), roles=roles_of(symbols)).assuming(*stated)


def formula_domain(formula: sp.Basic, assumptions: Iterable[sp.Basic], renaming: Renaming) -> Domain:
    """The same from the user's own symbols, with what those assume of themselves."""
    inner = renaming.inward(formula)
    return default_domain(inner.free_symbols, [*map(renaming.inward, assumptions), *renaming.assumptions()], inner)


@dataclass(frozen=True)
class Scope:
    """The `domain` of a claim, and those of its conditions that were `assumed` by default."""

    domain: Domain
    assumed: tuple[sp.Basic, ...]

    @classmethod
    def of(cls, domain: Domain, stated: Iterable[sp.Basic]) -> Scope:
        """Whatever does not plainly follow from the stated conditions was assumed."""
        given = Domain().assuming(*stated)
        known = {*given.conditions(), *map(is_real, domain.symbols)}
        return cls(domain, tuple(c for c in domain.conditions() if c not in known and not evident(c, given)))


def claim_scope(
    claim: sp.Basic,
    assumptions: Iterable[sp.Basic],
    needs: Iterable[sp.Basic] = (),
    limit: Mapping[sp.Symbol, sp.Expr] | None = None,
    wherever_defined: bool = False,
    sizes: Sequence[sp.Symbol] = (),
) -> Scope:
    """The scope of a claim in plain symbols. `needs` say where it is defined, and `sizes` are those of sets.

    A claim gets fewer defaults than a bound: x, y, z and a symbol alone in bars have no sign, and run over all values
    at which the claim is defined unless they are given a range. `delta > 0` leaves delta without an upper end.
    """
    stated, needs, limit = list(conjuncts(assumptions)), list(conjuncts(needs)), limit or {}
    written = sp.Tuple(claim, *stated)
    defaults = _defaults({*symbols_of(written, *needs)}, written, sizes)
    # SymPy takes a constant factor out of bars, which leaves the sample size of |2n| alone in them.
    barred = {node.args[0] for node in written.atoms(sp.Abs)} - {SAMPLE_SIZE}
    # A limit is approached from the positive side, as `x -> 0+` is read as `x -> 0`.
    unsigned = {x for x in defaults if x in _UNSIGNED | barred and x not in limit}
    unsigned |= {x for x in defaults if limit.get(x, sp.S.Zero).is_extended_negative}
    bounds = [(x, own) for x, own in filter(None, map(as_range, stated)) if not own.integer]
    ranged = {x for x, _ in bounds} | _reaching_below_zero(stated, defaults)

    defaults |= {x: Range(integer=defaults[x].integer) for x in unsigned}
    defaults |= {x: replace(defaults[x], hi=sp.oo) for x, own in bounds if own.lo.is_finite}
    premises = [part.args[0] for part in claim.atoms(sp.Implies)]
    domain = Domain(_standing(defaults, stated, premises), roles=roles_of(claim.free_symbols)).assuming(*stated)
    for need in needs:
        unranged = need.free_symbols - ranged
        need = _simplest(need, domain)
        # The 0 that an empirical quantity is allowed must not make the claim undefined.
        zeros = [x > 0 for x in unranged if domain.range(x) == _FROM_ZERO]
        is_free = wherever_defined or unranged & unsigned
        if need.free_symbols and decided(need, domain) is None:
            if zeros and evident(need, domain.assuming(*zeros)):
                domain = domain.assuming(*(zero for zero in zeros if need.has(zero.lhs)))
            elif is_free and all(isinstance(part, Relational) for part in conjuncts([need])):
                domain = domain.assuming(need)
    domain = _without_zeros(domain)
    return Scope.of(domain, stated)


def _simplest(need: sp.Basic, domain: Domain) -> sp.Basic:
    """The need of a power has cases: a positive base, a base of 0, or a negative one under a whole exponent."""
    if not isinstance(need, sp.Or):
        return need
    cases = [[c for c in conjuncts([case]) if not evident(c, domain)] for case in need.args]
    # An exponent that is not known to be whole is so only by accident.
    plain_cases = [c[0] for c in cases if len(c) == 1 and isinstance(c[0], Relational)]
    if not all(cases) or not plain_cases or len({case.args for case in plain_cases}) > 1:
        return need
    signs = "".join(sorted(case.rel_op[0] for case in plain_cases))
    relation = {">": ">", "=>": ">=", "<>": "!=", "<": "<", "<=": "<=", "=": "=="}.get(signs)
    return sp.true if relation is None else sp.Rel(*plain_cases[0].args, relation, evaluate=False)


def _without_zeros(domain: Domain) -> Domain:
    """With x >= 0 and x != 0 joined to x > 0."""
    for x in domain.symbols:
        if domain.range(x).lo == 0 and (nonzero := sp.Ne(x, 0, evaluate=False)) in domain.constraints:
            domain = replace(domain, constraints=tuple(c for c in domain.constraints if c != nonzero)).assuming(x > 0)
    return domain


def _defaults(symbols: set[sp.Symbol], formula: sp.Basic, counts: Sequence[sp.Expr] = ()) -> dict[sp.Symbol, Range]:
    """The default of each letter. What ends a sum or a product is an integer, and a count of errors may be 0."""
    defaults = {x: default_range(x) for x in ordered(symbols)}
    for errors in (tail.args[1] for tail in formula.atoms(BinomialTail)):
        if errors in defaults and not defaults[errors].integer:
            defaults[errors] = _FROM_ZERO
    ends = [*counts, *(node.args[1] for node in formula.atoms(BinomialSum, BinomialTail))]
    ends += [end for node in formula.atoms(sp.Sum) for _, *both in node.limits for end in both]
    ends += [end for node in formula.atoms(Product) if isinstance(node.range, Between) for end in node.range.args[:2]]
    for end in ends:
        if end.is_polynomial() and all(number.is_Integer for number in end.atoms(sp.Number, sp.NumberSymbol)):
            defaults |= {x: defaults[x] & _INTEGERS for x in end.free_symbols & symbols if defaults[x].hi > 1}
    return defaults


def _standing(
    defaults: Mapping[sp.Symbol, Range], stated: list[sp.Basic], premises: Sequence[sp.Basic] = ()
) -> tuple[tuple[sp.Symbol, Range], ...]:
    """What is left of the defaults beside the stated conditions, and beside premises that hold only in part."""
    # A SymPy symbol that is an integer is real too, and by that says nothing against a count.
    counts = [x for x in defaults if usual_role(x).is_count and is_integer(x) in stated]
    stated = [condition for condition in stated if condition not in map(is_real, counts)]
    ranges, relations = dict(defaults), list(_relations([*stated, *premises]))
    for x, own in Domain().assuming(*stated).ranges:
        # Nobody confines a count to [0, 1]: this m or n is a real number.
        is_fraction = own.hi <= 1 and own.lo >= 0 and own.lo != own.hi if own.lo.is_finite else own.hi == 1
        if ranges[x].integer and not own.integer and (is_fraction or (own & _INTEGERS).is_empty):
            ranges[x] = replace(ranges[x], lo=sp.S.Zero, lo_open=True, integer=False) if ranges[x].lo > 0 else Range()
    for x, own in filter(None, map(as_range, relations)):
        ranges[x] = _given_way(ranges[x], own)
    ranges |= {x: Range() for x in ranges if is_real(x) in relations}
    below = _reaching_below_zero(stated, defaults, premises)
    return tuple((x, replace(r, lo=-sp.oo, lo_open=True) if x in below else r) for x, r in ranges.items())


def _given_way(default: Range, stated: Range) -> Range:
    """The default, less each end that the stated range passes, or that would leave nothing of it."""

    def beyond(end: sp.Expr, default_end: sp.Expr, side: int, tie: bool) -> bool:
        if end.is_infinite or default_end.is_infinite:
            return False
        return tie if end == default_end else sign(end - default_end) != -side

    below = beyond(stated.lo, default.lo, -1, tie=default.lo_open and not stated.lo_open)
    below |= beyond(stated.hi, default.lo, -1, tie=default.lo_open or stated.hi_open)
    above = beyond(stated.hi, default.hi, 1, tie=not stated.hi_open) or beyond(stated.lo, default.hi, 1, tie=True)
    default = replace(default, lo=-sp.oo, lo_open=True) if below else default
    return replace(default, hi=sp.oo, hi_open=True) if above else default


def _relations(conditions: Iterable[sp.Basic]) -> Iterator[sp.Basic]:
    for condition in conditions:
        if isinstance(condition, sp.And | sp.Or):
            yield from _relations(condition.args)
        else:
            yield is_real(condition.gts) if getattr(condition, "lts", None) == -sp.oo else condition


def _reaching_below_zero(
    stated: list[sp.Basic], defaults: Mapping[sp.Symbol, Range], premises: Sequence[sp.Basic] = ()
) -> set[sp.Symbol]:
    """The symbols that these conditions let be negative, as `-a <= t` and `t != 0` do."""
    relations = list(_relations([*stated, *premises]))
    found = {x for x in defaults if is_real(x) in relations}
    found |= {x for x, own in filter(None, map(as_range, relations)) if _given_way(_FROM_ZERO, own).lo < 0}
    others = [r for r in relations if isinstance(r, Relational) and r.free_symbols and not as_range(r)]
    found |= {x for relation in others for x in _not_meant_positive(relation)}
    found |= {x for r in others for x in r.free_symbols if _may_be_negative(x) and _ends_below_zero(r, x)}
    ends = [end for relation in others for end in _ends(relation)]
    capped = {x for x, side, _ in ends if side > 0}
    capped |= {x for x, own in filter(None, map(as_range, relations)) if own.hi.is_finite}
    numeric = [condition for condition in stated if as_range(condition)]
    # One symbol's loss of its sign may pass to the next, as in `a < 0, a <= t`.
    for _ in ends:
        known = default_domain(defaults, [*numeric, *map(is_real, found)])
        for x, side, end in ends:
            known_sign = sign_on(end, known)
            is_written_negative = all(term.could_extract_minus_sign() for term in sp.Add.make_args(end))
            is_open = not known_sign and side < 0 and _may_be_negative(x)
            if known_sign.direction < 0 or (is_open and (is_written_negative or x in capped or end.has(*found))):
                found.add(x)
    return found


def _may_be_negative(x: sp.Symbol) -> bool:
    """A count or a tolerance loses its sign only to a condition that leaves no doubt."""
    return not (usual_role(x).is_count or usual_role(x).is_tolerance)


def _ends_below_zero(relation: Relational, x: sp.Symbol) -> bool:
    """Whether a condition on x alone sets it a negative lower end, as x^2 < 4 and exp(x) > 1/2 do."""
    truths = []
    for point in _NEGATIVE if relation.free_symbols == {x} else ():
        with suppress(SymboundsError):
            truths.append(holds(relation, {x: point}))
    return (False, True) in pairwise(truths)


def _not_meant_positive(relation: Relational) -> set[sp.Symbol]:
    """A condition that is always or never true of positive numbers, as a*b > 0 is, was not written for them."""
    positive = Domain(tuple((x, _POSITIVE) for x in ordered(relation.free_symbols)))
    if not gap(relation).is_rational_function() or decided(relation, positive) is None:
        return set()
    if lone := {side for side in relation.args if side.is_Symbol}:
        return lone if relation.rel_op == "!=" else set()
    top, bottom = gap(relation).as_numer_denom()
    odd = {x for x in top.free_symbols - bottom.free_symbols if substitute(top, {x: -x}) != top}
    return set(filter(_may_be_negative, odd))


def _ends(relation: Relational) -> Iterator[tuple[sp.Symbol, int, sp.Expr]]:
    """Each symbol that stands alone on a side, with the other side as its lower (-1) or its upper (1) end."""
    for one in (relation, relation.reversed):
        x, end = one.args
        sides = {">": [-1], "<": [1], "=": [-1, 1], "!": []}[one.rel_op[0]]
        if x.is_Symbol and not end.has(x):
            yield from ((x, side, end) for side in sides)
        elif isinstance(x, sp.Abs) and sides:
            # |t - c| <= r puts t between c - r and c + r, and |t| >= r lets it be below -r.
            for term in sp.Add.make_args(x.args[0]):
                if term.is_Symbol and not (centre := term - x.args[0]).has(term) and not end.has(term):
                    yield from ((term, -1, centre - end), (term, 1, centre + end))
