"""The hypotheses of a claim about terms, and what they say of its letters.

An operator is a `Binder` or an `Expectation`, taken apart from its body. A hypothesis about a random letter holds
surely. Every operator that a fact mentions is taken to have a finite value, by absolute convergence if it has no end.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import sympy as sp

from symbounds.expr.domain import Domain, conjuncts
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms import nodes
from symbounds.expr.terms.kinds import WORDS, Is, said_to_be
from symbounds.expr.terms.nodes import Application, Between, Binder, Expectation, Named, Opaque, Statistic
from symbounds.kernel.algebra.signs import evident
from symbounds.kernel.proof import Fact, Inequality, Proved, Stuck, narrowed_if_possible
from symbounds.kernel.rules.obligations import holds_throughout

Operator = Binder | Statistic
UNKNOWNS = (Application, Binder, nodes.Member, nodes.Occurs, nodes.Drawn, nodes.HasValue, Is)
_SCALARS = (nodes.Norm, nodes.Inner, nodes.Indicator, nodes.Cardinality, nodes.Probability)
_INDICES = "ijklrstuv"


def head_of(term: sp.Basic) -> sp.Basic:
    """The f of f_i(x)."""
    return head_of(term.args[0]) if isinstance(term, Named) else term


def applied(operator: Operator, body: sp.Basic) -> sp.Expr:
    if isinstance(operator, Binder):
        return operator.func(operator.variable, operator.range, body)
    return Expectation(body, operator.under, operator.given)


def binds_name(binder: Binder) -> bool:
    """Whether its variable runs over functions or sequences, as in the supremum of f(x) over f."""
    heads = {head_of(part) for part in binder.atoms(Named)}
    return not isinstance(binder.range, Between) and binder.variable in heads


def moved(part: sp.Basic, binder: Binder, value: sp.Expr) -> sp.Basic:
    """The binder's range or body, with a value for its variable."""
    if not binds_name(binder):
        return substitute(part, {binder.variable: value})
    if not (value.is_Symbol or isinstance(value, Named)):
        raise Stuck
    # A substitution gives a name only to a dummy, or to a symbol that is called the same.
    hole = sp.Dummy(head_of(value).name)
    return substitute(substitute(part, {binder.variable: hole}), {hole: value})


def at(binder: Binder, value: sp.Expr) -> sp.Basic:
    return moved(binder.body, binder, value)


def over(binder: Binder, x: sp.Symbol) -> Binder:
    """With another variable."""
    return binder.func(x, moved(binder.range, binder, x), at(binder, x))


def within_range(binder: Binder, value: sp.Expr) -> list[sp.Basic]:
    range_ = binder.range
    if isinstance(binder, nodes.Integral):
        range_ = Between(range_.lo, range_.hi, True, True)
    if isinstance(range_, Between):
        return range_.conditions(value)
    return list(conjuncts([moved(range_, binder, value)]))


def outermost(term: sp.Basic, *kinds: type) -> Iterator[sp.Basic]:
    """The parts of these kinds that lie inside no operator, and so are values at the present point."""
    if isinstance(term, kinds):
        yield term
    if not isinstance(term, Operator | sp.Sum):
        for arg in term.args:
            yield from outermost(arg, *kinds)


def mapped(change: Callable[[sp.Basic], sp.Basic], term: sp.Basic) -> sp.Basic:
    """The term with each of its arguments changed."""
    if (args := tuple(map(change, term.args))) == term.args:
        return term
    return term.func(*args, evaluate=False) if isinstance(term, sp.Implies) else build(term.func, *args)


def rewritten(term: sp.Basic, change: Callable[[sp.Basic], sp.Basic | None]) -> sp.Basic:
    """Each outermost part for which `change` gives something is replaced, also under a binder."""
    changed = change(term)
    return mapped(partial(rewritten, change=change), term) if changed is None else changed


def replaced(term: sp.Basic, old: sp.Basic, new: sp.Basic) -> sp.Basic:
    """At the places outside all operators."""
    return rewritten(term, lambda part: new if part == old else part if isinstance(part, Operator | sp.Sum) else None)


@lru_cache(maxsize=8192)
def _follows(condition: sp.Basic, ranges: Domain) -> bool:
    if evident(condition, ranges):
        return True
    is_linear = isinstance(condition, Inequality) and not condition.has(sp.Pow, sp.Function)
    is_tied = any(other.free_symbols & condition.free_symbols for other in ranges.constraints)
    return is_linear and is_tied and holds_throughout(condition, ranges)


@dataclass(frozen=True)
class Context:
    hypotheses: tuple[sp.Basic, ...]

    @cached_property
    def domain(self) -> Domain:
        return Domain(constraints=self.hypotheses)

    @cached_property
    def ranges(self) -> Domain:
        """What the hypotheses say of plain letters."""
        plain = (h for h in self.hypotheses if h.free_symbols and not h.has(*UNKNOWNS))
        return narrowed_if_possible(Domain(), *plain)

    @cached_property
    def letters(self) -> dict[str, set[sp.Symbol]]:
        """Those that are said to be of each kind."""
        kinds = [h for h in self.hypotheses if isinstance(h, Is)]
        return {kind: said_to_be(kind, kinds) for kind in WORDS}

    @property
    def relations(self) -> list[sp.Basic]:
        """The hypotheses that are not about kinds."""
        return [h for h in self.hypotheses if not isinstance(h, Is)]

    @property
    def euclidean(self) -> tuple[sp.Basic, ...]:
        """The subscript of the inner product's norm."""
        return () if Is.of("Euclidean") in self.hypotheses else (sp.Integer(2),)

    def use(self, fact: Proved) -> sp.Basic:
        """The conclusion of a fact that needs no other hypotheses."""
        if fact.domain.ranges or not set(fact.domain.constraints) <= set(self.hypotheses):
            raise Stuck
        return fact.conclusion

    def fact(self, conclusion: sp.Basic, *premises: Proved) -> Fact:
        return Fact(conclusion, self.domain, premises=premises)

    def shows(self, *conditions: sp.Basic) -> bool:
        return all(c in self.hypotheses or (not c.has(*UNKNOWNS) and _follows(c, self.ranges)) for c in conditions)

    def fresh(self, *terms: sp.Basic) -> sp.Symbol:
        taken = {x.name for term in (*self.hypotheses, *terms) for x in term.free_symbols}
        names = (letter + "'" * primes for primes in range(len(taken) + 1) for letter in _INDICES)
        return sp.Symbol(next(name for name in names if name not in taken))

    def renamed(self, operator: Operator, *terms: sp.Basic) -> Operator:
        """With a variable that the hypotheses and the terms do not have."""
        return over(operator, self.fresh(operator, *terms)) if isinstance(operator, Binder) else operator

    def inside(self, operator: Operator) -> Context:
        """At a general point of the operator's range. What was said of another letter of that name is dropped."""
        own = set(operator.variables)
        kept = [Is.of(h.kind, *(x for x in h.letters if x not in own)) for h in self.hypotheses if isinstance(h, Is)]
        kept += [h for h in self.relations if not h.free_symbols & own]
        if isinstance(operator, Binder):
            x = operator.variable
            kept += [Is.of("number", x)] * isinstance(operator.range, Between)
            # A range that is random holds at one outcome, and a hypothesis must hold at all.
            if not self.is_random(applied(operator, sp.S.One)):
                kept += [Is.of("fixed", x), *within_range(operator, x)]
        return Context(tuple(dict.fromkeys(kept)))

    def within(self, statement: sp.Basic) -> tuple[sp.Basic, Context]:
        """What a statement for all values says at a general one, and the hypotheses there."""
        if not isinstance(statement, nodes.ForAll):
            return statement, self
        statement = self.renamed(statement)
        return self.inside(statement).within(statement.body)

    def is_random(self, term: sp.Basic, mean: Statistic | None = None, bound: tuple[sp.Symbol, ...] = ()) -> bool:
        """Whether it may be. Under a `mean`, what is given is constant, and so is another value of that operator."""
        if (
            mean is not None
            and term in mean.given
            and isinstance(term, sp.Expr)
            and head_of(term) not in self.letters["event"]
        ):
            return False
        if term.is_Symbol:
            return term not in self.letters["fixed"] and term not in bound
        if isinstance(term, Statistic):
            return bool(term.under or term.given) and (mean is None or term.args[1:] != mean.args[1:])
        if isinstance(term, Binder | sp.Sum):
            bound += tuple(term.variables)
        # The star of a dual norm is a label, but the matrix of a weighted one is a value.
        parts = [part for part in term.args if part.free_symbols] if isinstance(term, nodes.Norm) else term.args
        return isinstance(term, Opaque) or any(self.is_random(part, mean, bound) for part in parts)

    def is_constant(self, term: sp.Basic, operator: Operator) -> bool:
        if term.free_symbols & set(operator.variables):
            return False
        if isinstance(operator, Statistic):
            return not self.is_random(term, operator)
        # Dots, or a part that was not read, may hide the variable.
        return not any(not part.free_symbols for part in outermost(term, Opaque))

    def is_number(self, term: sp.Basic) -> bool:
        if isinstance(term, _SCALARS):
            return True
        if term.is_Symbol or isinstance(term, Named | Opaque):
            return head_of(term) in self.letters["number"]
        if isinstance(term, Binder | Statistic):
            return self.inside(term).is_number(term.body)
        return all(map(self.is_number, term.args))

    def is_inhabited(self, binder: Binder) -> bool:
        """Whether its range is known not to be empty."""
        range_ = binder.range
        if isinstance(range_, nodes.Member) and range_.args[0] == binder.variable:
            return build(sp.Ge, nodes.Cardinality(range_.args[1]), sp.S.One) in self.hypotheses
        if not isinstance(range_, Between):
            return range_ is sp.true
        is_closed = range_.integer and not (range_.lo_open or range_.hi_open)
        is_endless = range_.lo == -sp.oo or range_.hi == sp.oo
        return is_endless or (is_closed and self.shows(build(sp.Le, range_.lo, range_.hi)))


def events_given(mean: Statistic, context: Context) -> list[sp.Basic]:
    """Those of its conditions that are events, and not random variables or sigma-algebras."""
    events = context.letters["event"]
    parts = (nodes.Occurs(part) if head_of(part) in events else part for part in sp.flatten(mean.given))
    return [part for part in parts if not isinstance(part, sp.Expr)]


def event_given(mean: Statistic, context: Context) -> sp.Basic | None:
    """The event that it is conditioned on, if it is conditioned on nothing else."""
    return sp.And(*events) if len(events := events_given(mean, context)) == len(sp.flatten(mean.given)) else None
