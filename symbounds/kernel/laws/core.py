"""The scalar core of a claim: its normal form, with a real variable for each quantity, and what is known of those."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain, conjuncts, gap, is_integer, is_real
from symbounds.expr.rebuild import substitute
from symbounds.expr.terms import nodes
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.kinds import Is
from symbounds.expr.terms.nodes import Application, Binder, Indicator, Norm, Total
from symbounds.expr.terms.operations import evaluated, truth_of
from symbounds.kernel.laws.context import Context, mapped
from symbounds.kernel.laws.linear import is_bounded, is_compound_euclidean, is_regular, normal
from symbounds.kernel.proof import Fact, Proved, Stuck, compared, narrowed, restricted, rule
from symbounds.kernel.rules.obligations import holds_throughout, negation

_MOST_EVENTS = 4

Prover = Callable[[sp.Basic, Domain], Proved | None]


def _is_indicator(term: sp.Basic) -> bool:
    if isinstance(term, nodes.Extremum):
        return _is_indicator(term.body)
    return all(map(_is_indicator, term.args)) if term.is_Mul else isinstance(term, Indicator)


class Core:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.symbols: dict[sp.Basic, sp.Symbol] = {}
        self.natural: list[sp.Basic] = []
        self.events: dict[sp.Symbol, sp.Basic] = {}

    def of(self, statement: sp.Basic) -> sp.Basic:
        if isinstance(statement, Relational):
            relation = {"<": ">", "<=": ">="}.get(statement.rel_op, statement.rel_op)
            return compared(self._closed(normal(gap(statement), self.context)), relation)
        return self._closed(normal(statement, self.context))

    def _closed(self, term: sp.Basic) -> sp.Basic:
        is_explicit = isinstance(term, Total) and not term.has(Application) and is_bounded(term)
        if is_explicit and is_regular(term, self.context) and isinstance(series := evaluated(term), sp.Sum):
            return series
        if isinstance(term, Application | Binder | nodes.Occurs | nodes.Member):
            if term not in self.symbols:
                self.symbols[term] = x = sp.Symbol(f"quantity {len(self.symbols)}")
                self.natural.extend(self._natural(term, x))
                if isinstance(term, Indicator):
                    self.events[x] = self._closed(term.event)
            return self.symbols[term] if isinstance(term, sp.Expr) else compared(self.symbols[term], ">")
        return mapped(self._closed, term)

    def _natural(self, term: sp.Basic, x: sp.Symbol) -> Iterator[sp.Basic]:
        """What is true of a quantity by its form."""
        if isinstance(term, Norm):
            yield x >= 0
        if is_compound_euclidean(term, self.context):
            yield compared(x**2 - self._closed(normal(term**2, self.context)), "==")
        if isinstance(term, nodes.Cardinality):
            yield from (x >= 0, is_integer(x))
        if _is_indicator(term.body if isinstance(term, nodes.Expectation) else term):
            yield from (x >= 0, x <= 1)


def _connected(conditions: list[sp.Basic], symbols: set[sp.Symbol]) -> set[sp.Symbol]:
    """The symbols that the conditions tie to these. All of them, if there is none to start from."""
    symbols = symbols or set().union(*(c.free_symbols for c in conditions))
    while (more := symbols.union(*(c.free_symbols for c in conditions if c.free_symbols & symbols))) != symbols:
        symbols = more
    return symbols


@rule
def by_algebra(context: Context, goal: sp.Basic, facts: Sequence[Proved], prover: Prover) -> Fact:
    """A relation, from the proofs of its core that the prover finds: one for each case of its indicators."""
    core = Core(context)
    claim = core.of(goal)
    if isinstance(claim, Relational) and claim.lhs == 0 and claim.rel_op in ("==", ">="):
        return context.fact(goal)
    stated = []
    for hypothesis in context.hypotheses:
        with suppress(Stuck):
            stated += [] if isinstance(hypothesis, Is | nodes.ForAll) else [core.of(hypothesis)]
    known = [(part, fact) for fact in facts for part in map(core.of, conjuncts([context.use(fact)]))]
    for fact in (fact for part, fact in known if part == claim):
        return context.fact(goal, fact)
    stated += core.natural
    ties = [*stated, *(part for part, _ in known), *(sp.Tuple(*pair) for pair in core.events.items())]
    symbols = _connected(ties, claim.free_symbols)
    domain = restricted(Domain(), *map(is_real, symbols), *(c for c in stated if c.free_symbols & symbols))
    used = []
    for part, fact in known:
        # A fact holds only where it is defined, and as a constraint it would rule out the other points.
        is_true = fact.rule.name == "for_instance"
        if part.free_symbols & symbols and (is_true or all(holds_throughout(need, domain) for need in defined(part))):
            domain = restricted(domain, part)
            used.append(fact)
    proofs = []
    for case, part in _cases(claim, domain, [pair for pair in core.events.items() if pair[0] in symbols]):
        if (proof := prover(case, part)) is None or proof.conclusion != case or proof.domain != part:
            raise Stuck
        proofs.append(proof)
    return Fact(goal, context.domain, premises=tuple(dict.fromkeys(used)), conditions=tuple(proofs))


def _cases(
    claim: sp.Basic, domain: Domain, events: list[tuple[sp.Symbol, sp.Basic]]
) -> Iterator[tuple[sp.Basic, Domain]]:
    """With 0 or 1 for each indicator, but for the cases in which the claim is plainly true."""
    events = events[:_MOST_EVENTS]
    for truths in itertools.product((sp.S.One, sp.S.Zero), repeat=len(events)):
        values = {x: truth for (x, _), truth in zip(events, truths, strict=True)}
        if truth_of(case := substitute(claim, values)):
            continue
        sides = [event if values[x] else negation(event) for x, event in events if isinstance(event, Relational)]
        for part in narrowed(Domain(), *(substitute(c, values) for c in (*domain.conditions(), *sides))):
            yield case, part
