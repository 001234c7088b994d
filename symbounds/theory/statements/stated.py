"""What a theorem states: a bound, the conditions under which it holds, and where it comes from."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.errors import Impossible, SymboundsError, Undefined
from symbounds.expr.functions import Growth
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import Step, phrase, series
from symbounds.expr.symbols import Renaming, Spelled, plain
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.nodes import Application, Probability, Worded
from symbounds.expr.terms.operations import evaluated
from symbounds.expr.terms.quantities import hidden_values, opened, term_behind
from symbounds.expr.terms.twins import only_spelled, with_twins, without_spellings
from symbounds.kernel.algebra.signs import evident
from symbounds.kernel.algebra.simplify import is_much_shorter, simplified
from symbounds.kernel.proof import Proved
from symbounds.theory.inputs import name_of
from symbounds.theory.provenance import Correction, Source
from symbounds.theory.roles import ACCURACY, FAILURE_PROBABILITY, default_range, usual_role
from symbounds.theory.settings import SETTINGS
from symbounds.theory.statements.base import Note, Statement, normal_conditions, with_needs
from symbounds.theory.statements.likely import Likely
from symbounds.theory.statements.parameters import Parameters
from symbounds.theory.statements.words import with_values, without_remarks
from symbounds.typeset.printing import Notation, escape_latex, to_latex, to_text
from symbounds.typeset.writers import Steps


@dataclass(frozen=True)
class Facts:
    """All of a theorem that is not a formula in its symbols.

    `kind` is "upper" or "lower" for a bound, "fact" for a relation that holds throughout its domain, and "cited" for a
    statement in words alone.
    `unspecified` is a constant that is only known to exist: while the formula has it, there are no numbers.
    `for_all` names the symbols that the formula itself quantifies.
    `optima` are the extrema that `optimize` replaced by closed forms. Solving may go back to them.
    `outcome` says in words what holds. If a rule has derived the theorem, `proof` is the kernel's fact, and `likely`
    is what those words say of a tail.
    """

    name: str = "bound"
    title: str = ""
    kind: str = "upper"
    setting: str | None = None
    hypotheses: tuple[str, ...] = ()
    conclusion: str = ""
    source: Source | None = None
    corrections: tuple[Correction, ...] = ()
    steps: tuple[Step, ...] = ()
    log: str = "ln"
    unspecified: sp.Symbol | None = None
    spellings: tuple[Spelled, ...] = ()
    for_all: tuple[str, ...] = ()
    optima: tuple[sp.Expr, ...] = ()
    outcome: Step | None = None
    likely: Likely | None = None
    parameters: Parameters = field(default_factory=Parameters)
    proof: Proved | None = field(default=None, compare=False)


def _cancelled(formula: sp.Expr, conditions: Iterable[sp.Basic]) -> sp.Expr:
    """The formula simplified, if that saves a quarter of it and loses no condition. Otherwise its layout is kept."""
    renaming = Renaming.of(sp.Tuple(formula, *conditions))
    domain, long = Domain().assuming(*map(renaming.inward, conditions)), renaming.inward(formula)
    short = simplified(long, domain)
    is_better = is_much_shorter(short, long) and all(evident(need, domain) for need in defined(long))
    return renaming.outward(short) if is_better else formula


def _spelling_too(facts: Facts, spellings: list[Spelled]) -> Facts:
    """A name keeps the spelling that it had first."""
    known = {x.name for x in facts.spellings}
    return replace(facts, spellings=(*facts.spellings, *(x for x in spellings if x.name not in known)))


class Stated(Statement):
    """The parts of a theorem. `Theorem` adds what can be computed from them."""

    def __new__(
        cls,
        relation: sp.Basic,
        bound: sp.Basic,
        conditions: sp.Tuple,
        terms: sp.Tuple,
        dimension: sp.Tuple,
        facts: Note,
    ) -> Self:
        parts = sp.Tuple(relation, bound, conditions, terms, dimension)
        if parts.has(Spelled) and (spellings := only_spelled(parts)):
            parts, facts = without_spellings(parts, spellings), Note(_spelling_too(facts.content, spellings))
        theorem: Self = sp.Basic.__new__(cls, *parts, facts)
        return theorem

    # As stated, with any growth function still symbolic.
    stated_relation = property(lambda self: self.args[0])
    stated_bound = property(lambda self: self.args[1])
    stated_conditions = property(lambda self: self.args[2])
    # The quantity that is bounded, if the relation is not itself the statement; then the chance that it is not.
    subject_terms = property(lambda self: self.args[3])
    subject = property(lambda self: self.args[3][0] if self.args[3] else None)
    dimension = property(lambda self: self.args[4])

    @property
    def facts(self) -> Facts:
        facts: Facts = self.args[5].content
        return facts

    @property
    def name(self) -> str:
        """The key of a catalogue entry, such as "vc-uniform", or the name given to `bound`."""
        return self.facts.name

    @property
    def title(self) -> str:
        """What a paper would call the theorem."""
        return self.facts.title

    @property
    def kind(self) -> str:
        """A bound is "upper" or "lower". A "fact" holds throughout its domain, and a "cited" one has no formula."""
        return self.facts.kind

    @property
    def setting(self) -> str | None:
        """What is guaranteed, such as "realizable". Bounds of one setting can be compared."""
        return self.facts.setting

    @property
    def source(self) -> Source | None:
        """The publication to cite."""
        return self.facts.source

    @property
    def corrections(self) -> tuple[Correction, ...]:
        """Where a source prints something else."""
        return self.facts.corrections

    @property
    def proof(self) -> Proved | None:
        """The kernel's fact, if a rule derived this theorem from another."""
        return self.facts.proof

    @property
    def spellings(self) -> tuple[Spelled, ...]:
        return self.facts.spellings

    @property
    def hypotheses(self) -> tuple[str, ...]:
        """What the theorem assumes, in words."""
        growth = "S is the shatter coefficient of the class, whose VC dimension is at most {}."
        return self.facts.hypotheses + tuple(growth.format(to_text(h)) for h in self.dimension)

    @cached_property
    def relation(self) -> sp.Basic:
        """The inequality that `solve` solves."""
        return with_twins(self._concrete(self.stated_relation), self.spellings)

    @property
    def bound(self) -> sp.Expr:
        """The bounding side, such as the tail probability."""
        if not isinstance(self.stated_bound, sp.Expr):
            raise SymboundsError(f"{self.name} has no single bounding side to evaluate.")
        return with_twins(self._concrete(self.stated_bound), self.spellings)

    @cached_property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """The domain of every symbol, and the side conditions."""
        needs = [build(sp.Ge, growth.args[0], self.dimension[0]) for growth in self.stand_ins]
        return tuple(normal_conditions([*self.stated_conditions, *needs]) if needs else self.stated_conditions)

    @property
    def steps(self) -> Steps:
        """How the theorem was derived from others."""
        sauer = "by Sauer's lemma, which applies as {},"
        standing_in = (
            Step(sauer, build(sp.Le, growth, value), (build(sp.Ge, growth.args[0], self.dimension[0]),))
            for growth, value in self.stand_ins.items()
        )
        return Steps((*self.facts.steps, *standing_in), self.spellings)

    @property
    def opening(self) -> tuple[Step, ...]:
        """The sentences that a derivation from this theorem starts with."""
        is_cited = bool(self.source and self.title)
        start = phrase("we start from ", self._asserted, f" ({self.title})" * is_cited)
        return self.facts.steps if self.facts.steps and not is_cited else (start,)

    @property
    def _asserted(self) -> Step:
        level = [] if self.confidence is None else [" with probability at least ", self.confidence]
        return phrase(
            "the condition " * (self.subject is None and self.kind != "fact"), self.statement(Notation()), *level
        )

    def reached(self, earlier: Iterable[Step], reason: Step) -> Self:
        """The theorem with these steps, and a last one that leads to its statement."""
        return self.revised(steps=(*earlier, phrase(reason, ", we get ", self._asserted)))

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        """The bounded quantity is not among them."""
        return set(sp.Tuple(*self.args[:3], self.dimension).free_symbols)

    @property
    def subject_kind(self) -> object:
        """Equal for theorems that bound the same quantity, whatever its level."""
        words = frozenset(self.subject_terms.atoms(Worded))
        return (type(self.subject), words, self.confidence is None) if words else self.subject

    @property
    def event(self) -> sp.Basic | None:
        """The event of failure, if the user stated a bound on its probability."""
        for chance in (x for x in self.subject_terms.free_symbols if isinstance(term_behind(x), Probability)):
            event = evaluated(chance.term.body)
            return event if chance == self.subject else sp.Not(event)
        return None

    @property
    def chance(self) -> Probability | None:
        """The probability in the bounded quantity, be it the user's or the catalogue's."""
        terms = (self.subject, *map(term_behind, self.subject_terms[:1] and self.subject.free_symbols))
        return next((term for term in terms if isinstance(term, Probability)), None)

    @property
    def failure(self) -> sp.Basic:
        """The event whose `chance` is bounded."""
        return self.subject.body if self.event is None else self.event

    @property
    def formula_symbols(self) -> set[sp.Symbol]:
        return set(self.relation.free_symbols)

    @property
    def log_name(self) -> str:
        return self.facts.log

    @property
    def confidence(self) -> sp.Expr | None:
        """The probability with which the statement holds, if it is not sure."""
        return 1 - self.subject_terms[1] if len(self.subject_terms) > 1 else None

    def statement(self, notation: Notation) -> sp.Basic:
        if self.subject is None:
            return self.stated_relation
        return build(sp.Ge if self.kind == "lower" else sp.Le, self.subject, self.stated_bound)

    @property
    def has_own_subject(self) -> bool:
        """Whether the bounded quantity is a formula in the user's symbols, as R - R_hat is."""
        return self.subject is not None and not self.subject.atoms(Application)

    def require_delta(self, rule: str) -> None:
        """Raises if the formula has delta, and the stated chance of failure may be more than that."""
        stated = [self.stated_relation.gts] if self.chance is not None else list(self.subject_terms[1:])
        stated += [self.facts.likely.risk] if self.facts.likely else []
        for risk in stated if FAILURE_PROBABILITY in self.renaming.inward(self.stated_relation).free_symbols else ():
            if not evident(build(sp.Le, self.renaming.inward(risk), FAILURE_PROBABILITY), self.domain):
                raise Impossible(
                    f"{rule} takes delta for the chance of failure, and here that is {to_text(risk)}. Use subs to make "
                    'it delta, as in subs(beta="delta", delta="epsilon") or subs(delta="delta/2").'
                )

    def about(self, variables: Iterable[object]) -> Self:
        """The theorem that has these symbols: R <= R_hat + f as it was printed, if they are of its bounded quantity."""
        subject, names = self.subject, set(map(name_of, variables))
        if not self.has_own_subject or names.isdisjoint(map(name_of, subject.free_symbols)):
            return self
        known = sp.Add(*(-term for term in sp.Add.make_args(subject) if term.could_extract_minus_sign()))
        bound, level = known + self.stated_bound, self.stated_relation.gts
        relation = build(sp.Ge if self.kind == "lower" else sp.Le, subject + known, bound)
        # The level is the bound itself now, and what the user asked of the one is asked of the other.
        at_bound = {level: self.stated_bound} if level.is_Symbol and not relation.has(level) else {}
        usual = default_range(level).conditions(level) if at_bound else []
        conditions = [substitute(c, at_bound) for c in self.stated_conditions if c not in usual]
        new = subject.free_symbols - self.free_symbols
        conditions += [c for x in new for c in default_range(x).conditions(x)]
        return self.revised(relation=relation, bound=bound, conditions=conditions, terms=())

    def latex_in(self, notation: Notation) -> str:
        if self.kind == "cited":
            return rf"\text{{{escape_latex(self.facts.conclusion)}}}"
        return super().latex_in(notation)

    def _text(self) -> str:
        if self.subject is None:
            return self.facts.conclusion if self.kind == "cited" else to_text(self.stated_relation)
        sign, level = ">=" if self.kind == "lower" else "<=", self.confidence
        shown = {x: opened(x) for x in hidden_values(self.subject)}
        line = f"{to_text(substitute(self.subject, shown))} {sign} {to_text(self.stated_bound)}"
        return line if level is None else f"{line}, with probability at least {to_text(level)}"

    def _remarks(self, notation: Notation, opening: str = "for") -> list[str]:
        level = self.confidence
        likely = (
            [] if level is None else [rf"\text{{with probability at least }} {to_latex(self.spelt(level), notation)}"]
        )
        return likely + super()._remarks(notation, opening)

    def require_constants(self) -> None:
        if (constant := self.facts.unspecified) in self.stated_relation.free_symbols:
            raise Impossible(
                f"{self.name} has the unspecified constant {constant}, so it gives an order of growth and no numbers."
            )

    @cached_property
    def stand_ins(self) -> dict[sp.Basic, sp.Basic]:
        growths = sorted(self.stated_relation.atoms(Growth), key=str)
        return {g: build(sp.Pow, sp.E * g.args[0] / h, h) for h in self.dimension for g in growths}

    @property
    def is_error_rate(self) -> bool:
        """Whether the deviation can never exceed 1, so that a larger epsilon is vacuous but true."""
        return bool(self.setting and SETTINGS[self.setting].is_error_rate)

    def _concrete(self, formula: sp.Basic) -> sp.Basic:
        logs = {sp.log(g): h * sp.log(sp.E * g.args[0] / h) for h in self.dimension for g in self.stand_ins}
        return substitute(formula, logs | self.stand_ins)

    def revised(self, *steps: Step, **changes: Any) -> Self:
        """A copy with some args or facts replaced, and more steps."""
        names = ("relation", "bound", "conditions", "terms", "dimension")
        args = {name: changes.pop(name, arg) for name, arg in zip(names, self.args, strict=False)}
        changes["steps"] = tuple(changes.get("steps", self.facts.steps + steps))
        args["conditions"] = args["conditions"] if isinstance(args["conditions"], sp.Tuple) else [*args["conditions"]]
        if args["relation"] != self.stated_relation or set(args["conditions"]) != set(self.stated_conditions):
            changes.setdefault("proof", None)
        if args["relation"] != self.stated_relation:
            changes["hypotheses"] = without_remarks(changes.get("hypotheses", self.facts.hypotheses))
        if likely := changes.get("likely"):
            changes["outcome"] = likely.words
        facts = replace(self.facts, **changes)
        conditions = (
            args["conditions"]
            if args["conditions"] is self.stated_conditions
            else normal_conditions(args["conditions"])
        )
        terms, dimension = sp.Tuple(*args["terms"]), sp.Tuple(*args["dimension"])
        return type(self)(args["relation"], args["bound"], conditions, terms, dimension, Note(facts))

    def _substituted(self, values: dict[sp.Symbol, sp.Expr]) -> Self:
        conditions = self._conditions_after(self.stated_conditions, values)
        relation, bound, terms, dimension = (substitute(self.args[i], values) for i in (0, 1, 3, 4))
        if relation.has(sp.I, sp.zoo, sp.nan):
            raise Undefined(f"the formula of {self.name} is not real at {to_text(values)}.")
        if any(value.args and value.free_symbols for value in values.values()):
            sides = {side: _cancelled(side, conditions) for side in relation.args if isinstance(side, sp.Expr)}
            relation, bound = substitute(relation, sides), sides.get(bound, bound)
        parts = {"relation": relation, "bound": bound, "conditions": conditions, "terms": terms, "dimension": dimension}
        parts["optima"] = tuple(substitute(node, values) for node in self.facts.optima)
        parts["parameters"] = self.facts.parameters.substituted(values)
        parts["setting"] = self.setting if self._keeps_setting(values) else None
        put = phrase("putting ", series(build(sp.Eq, *pair) for pair in values.items()))
        return self.revised(**parts, **self.words_at(values)).reached(self.opening, put)

    def _keeps_setting(self, values: dict[sp.Symbol, sp.Expr]) -> bool:
        """A setting speaks of epsilon and delta. It survives a number, a new name or a smaller value for either."""
        levels = {x: value for x, value in values.items() if plain(x) in (ACCURACY, FAILURE_PROBABILITY)}
        others = (value for x, value in values.items() if x not in levels)
        missing = {ACCURACY, FAILURE_PROBABILITY} - set(self.domain.symbols)
        return all(
            value.is_number
            or (value.is_Symbol and not usual_role(value).is_tolerance)
            or evident(self.renaming.inward(build(sp.Le, value, x)), self.domain)
            for x, value in levels.items()
        ) and all(value.is_Symbol or missing.isdisjoint(map(plain, value.free_symbols)) for value in others)

    def words_at(self, values: dict[sp.Symbol, sp.Expr]) -> dict[str, Any]:
        """The hypotheses and the outcome, once some symbols have been given values."""
        outcome = self.facts.outcome and self.facts.outcome.map(lambda term: substitute(term, values))
        hypotheses = with_values(without_remarks(self.facts.hypotheses), values)
        if outcome and not outcome.terms:
            template, *here = with_values([outcome.template], values)
            outcome, hypotheses = Step(template), tuple(dict.fromkeys((*hypotheses, *here)))
        return {
            "hypotheses": hypotheses,
            "outcome": outcome,
            "likely": self.facts.likely and self.facts.likely.substituted(values),
        }

    def _amended(self, needs: list[sp.Basic], spellings: list[Spelled]) -> Self:
        conditions = with_needs(self.stated_conditions, needs, self.stated_relation)
        return self.revised(conditions=conditions, spellings=_spelling_too(self.facts, spellings).spellings)
