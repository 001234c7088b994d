"""A proof as an author would write it: each fact after those that it rests on, and no word on what is routine.

An implication is told backwards, from what is wanted to what suffices for it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import sympy as sp

from symbounds.expr.domain import Domain, gap
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import SHOWING, Applying, Branch, Chain, Naming, Showing, Step, phrase, series
from symbounds.kernel.algebra.polynomial import is_zero
from symbounds.kernel.algebra.signs import evident
from symbounds.kernel.extrema.closed_forms import optimum
from symbounds.kernel.extrema.comparisons import choose
from symbounds.kernel.extrema.exchange import exchange
from symbounds.kernel.proof import Inequality, Proved, fresh, sides
from symbounds.kernel.rules import logic
from symbounds.kernel.solving import bounding
from symbounds.prove.wording.backward import argument, holding_for, in_brief, restrictions, vanishes, with_reason
from symbounds.prove.wording.reasons import OBVIOUS, reason_of

# These say how a sum is split, and the inequality that they lead to shows the rest.
_SPLITTINGS = (bounding.shares, bounding.largest_term)


def steps_of(proof: Proved, known: Collection[Proved] = (), result: sp.Basic | None = None) -> tuple[Step, ...]:
    """The sentences of a proof, for a reader who has seen its conclusion, its hypotheses and the `known` facts.

    They end in the `result`, if one is given.
    """
    if _is_backward(proof):
        return tuple(argument(_goals(proof), proof.domain))
    account = _Account(proof, known)
    steps = tuple(account.of(proof))
    if result is None or (steps and steps[-1].formula == result):
        return steps
    return (*steps, Step("rounding the constants to the safe side gives" if account.rounds else "this gives", result))


def _is_backward(step: Proved) -> bool:
    return step.goal is not None or step.rule is logic.establish


def _goals(step: Proved) -> tuple[Proved, ...]:
    return (step,) if step.goal else step.premises


def _brief(step: Proved) -> Step | None:
    return in_brief(_goals(step)[0]) if len(_goals(step)) == 1 else None


class _Account:
    def __init__(self, proof: Proved, known: Collection[Proved]) -> None:
        self.proof, self.domain, self.rounds = proof, proof.domain, False
        self.told = {fact.conclusion for fact in known}
        namings = (step for fact in known for part in fact.walk() for step in part.working if isinstance(step, Naming))
        self.named = {name: part for step in namings for name, part in step.definitions}

    def of(self, *facts: Proved) -> Iterator[Step]:
        for fact in facts:
            if fact.conclusion not in self.told:
                yield from self._fact(fact)
                self.told.add(fact.conclusion)

    def _fact(self, step: Proved) -> Iterator[Step]:
        if step.working:
            yield from tidied(step.working, step.domain)
        elif _is_backward(step):
            yield from self._lemma(step)
        elif isinstance(step.conclusion, sp.Implies):
            yield from self._implication(step)
        elif step.rule is logic.chain:
            yield from self.of(*(links := _links(step)))
            relations = (link.conclusion for link in links)
            yield Step("hence", Chain(*(c.reversed if ">" in c.rel_op else c for c in relations)))
        elif step.rule is logic.instantiate and (_is_backward(step.premises[0]) or step.premises[0].source):
            yield from self._instance(step)
        elif step.rule is bounding.root_bound:
            root, (fact,) = step.conclusion.lhs, step.premises
            yield phrase("to bound ", root, ", we go back to", formula=_balanced(fact.conclusion.args[1]))
            yield from self.of(fact)
        elif step.rule is bounding.estimate and step.premises and all(p.rule is logic.evaluate for p in step.premises):
            self.rounds = True
        elif step.rule is exchange:
            yield phrase(reason_of(step), ", this becomes", formula=step.terms[1])
        elif step.rule is choose:
            yield phrase("we take ", build(sp.Eq, *step.terms[:2]))
        elif step.rule is optimum:
            inner = [part for part in step.premises if part.rule is optimum]
            yield from self.of(*inner)
            body = substitute(step.conclusion.lhs.body, dict(part.conclusion.args for part in inner))
            function = "the objective" if step is self.proof and not inner else phrase("the function ", body)
            yield phrase(function, " ", reason_of(step), formula=step.conclusion.rhs)
        elif step.rule not in _SPLITTINGS:
            yield from self.of(*step.premises)
            if not step.rule.routine:
                yield phrase(reason_of(step), ", we have", formula=step.conclusion)

    def _implication(self, step: Proved) -> Iterator[Step]:
        if step.rule in (bounding.followed, bounding.moved_edge):
            yield from self.of(*reversed(step.premises))
        elif step.rule is logic.instantiate:
            yield phrase("put ", series(step.terms), ", and for now hold ", series(e.lhs for e in step.terms), " fixed")
            yield from self.of(*step.premises)
        elif step.rule is bounding.all_beyond and step.premises[1:]:
            for premise in step.premises:
                yield Branch("take", _balanced(premise.conclusion.args[1]))
                yield from self.of(premise)
        elif step.rule is bounding.stronger:
            yield from self.of(*step.premises)
            splittings = [reason_of(part) for part in step.premises[0].premises if part.rule in _SPLITTINGS]
            opening = phrase(series(splittings), ",") if splittings else "so"
            yield phrase(opening, " it suffices that", formula=_balanced(step.conclusion.args[0]))
        else:
            yield from self.of(*step.premises)
            if not step.rule.routine:
                yield phrase(reason_of(step), ", it suffices that", formula=step.conclusion.args[0])

    def _lemma(self, step: Proved, granted: Domain | None = None) -> Iterator[Step]:
        known, ranges = (self.domain if granted is None else granted).conditions(), Domain(step.domain.ranges)
        own = [c for c in restrictions(step.domain) if c not in known]
        claim = holding_for(step.conclusion, [c for c in own if c in ranges.conditions() or not evident(c, ranges)])
        if (reason := _brief(step)) is None:
            yield phrase(SHOWING, claim).as_a(Step if granted is None else Showing)
            yield from argument(_goals(step), step.domain)
        elif reason != OBVIOUS:
            yield with_reason(phrase("we have ", claim), reason)

    def _instance(self, step: Proved) -> Iterator[Step]:
        """A general inequality, in letters that the reader cannot take for others, and what they stand for."""
        (lemma,) = step.premises
        if lemma.source or _brief(lemma) == OBVIOUS:
            yield phrase(*[reason_of(lemma), ", "] if lemma.source else [], "we have", formula=step.conclusion)
            return
        letters, values = dict[sp.Symbol, sp.Symbol](), list[sp.Basic]()
        in_use = sp.Tuple(*self.domain.symbols, *self.named, *step.conclusion.free_symbols)
        for x, value in (equation.args for equation in step.terms):
            names = (y for y, part in self.named.items() if vanishes(part - value, self.domain))
            name = next(names, value if x == value else None)
            others = sp.Tuple(*(lemma.conclusion.free_symbols - {x}), *letters.values())
            letters[x] = name if name is not None else fresh(x.name, in_use, others)
            values += [build(sp.Eq, letters[x], value)] * (name is None and letters[x] != value)
        if lemma.conclusion in self.told:
            yield Step("likewise,", step.conclusion)
            return
        self.told.add(lemma.conclusion)
        yield from (said.map(lambda term: substitute(term, letters)) for said in self._lemma(lemma, Domain()))
        if values:
            yield phrase("we apply the inequality with ", series(values)).as_a(Applying)
        elif not _brief(lemma):
            yield Applying("this proves it")


def _balanced(condition: sp.Basic) -> sp.Basic:
    """With the terms that are subtracted on the other side."""
    if isinstance(condition, sp.And):
        return sp.And(*map(_balanced, condition.args), evaluate=False)
    is_against_zero = isinstance(condition, sp.Ge | sp.Gt) and condition.rhs == 0
    return build(condition.func, *sides(condition.lhs)) if is_against_zero else condition


def _links(step: Proved) -> list[Proved]:
    """The links of a chain, from its smallest side up."""
    if step.rule is not logic.chain:
        return [step]
    parts = sorted(step.premises, key=lambda part: part.conclusion.lts != step.conclusion.lts)
    return [link for part in parts for link in _links(part)]


def tidied(steps: Sequence[Step], domain: Domain) -> list[Step]:
    """The rewritings of an inversion as an author would have them. One that only regroups the last takes its place."""
    told: list[Step] = []
    for step in steps:
        if told and _is_rewriting(told[-1], step) and is_zero(gap(told[-1].formula) - gap(step.formula)):
            step = replace(told.pop(), formula=step.formula)
        told.append(step)
    return [replace(s, formula=_positive(s.formula, domain)) if _is_rewriting(s) else s for s in told]


def _is_rewriting(*steps: Step) -> bool:
    return all(type(step) is Step and isinstance(step.formula, Inequality) for step in steps)


def _positive(relation: sp.Basic, domain: Domain) -> sp.Basic:
    """If all that is on the right is negative, each negative term changes sides."""

    def is_negative(term: sp.Expr) -> bool:
        if term.as_coeff_Mul()[0] < 0:
            return not evident(build(sp.Ge, term, sp.S.Zero), domain)
        return bool(evident(build(sp.Lt, term, sp.S.Zero), domain))

    (lost, kept), (owed, rest) = (sp.sift(sp.Add.make_args(side), is_negative, binary=True) for side in relation.args)
    if rest or not lost:
        return relation
    return build(relation.func, sp.Add(*kept, *(-t for t in owed)), sp.Add(*(-t for t in lost))).reversed
