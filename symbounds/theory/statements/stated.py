"""What a theorem states: a bound, the conditions under which it holds, and where it comes from."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain, conjuncts
from symbounds.expr.errors import Impossible, SymboundsError, Undefined
from symbounds.expr.functions import Growth
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import Step, phrase, series
from symbounds.expr.symbols import Renaming, Spelled, ordered, plain
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.nodes import Application, Probability, Worded
from symbounds.expr.terms.operations import evaluated
from symbounds.expr.terms.quantities import Quantity, as_totals, hidden_values, opened, symbols_within, term_behind
from symbounds.expr.terms.twins import only_spelled, with_twins, without_spellings
from symbounds.kernel.algebra.signs import evident
from symbounds.kernel.algebra.simplify import is_much_shorter, simplified
from symbounds.kernel.proof import Proved
from symbounds.kernel.rules.probability import depends
from symbounds.theory import roles
from symbounds.theory.arguments import Values
from symbounds.theory.inputs import name_of
from symbounds.theory.provenance import Correction, Source
from symbounds.theory.roles import ACCURACY, FAILURE_PROBABILITY, SAMPLE_SIZE, default_conditions, usual_role
from symbounds.theory.settings import SETTINGS
from symbounds.theory.statements.base import Statement, normal_conditions, with_needs
from symbounds.theory.statements.likely import UNNAMED, Likely, NoDeviation, deviation_in, is_mean
from symbounds.theory.statements.words import spoken_of, with_values, without_remarks
from symbounds.typeset.printing import Notation, escape_latex, to_text
from symbounds.typeset.writers import Steps

_STATED = ("relation", "bound", "conditions", "hypotheses", "steps", "outcome")
_FORMULAS = ("stated_relation", "stated_bound", "subject", "risk", "dimension", "size")
# The changes that leave of a theorem only its inequality.
NO_MEANING: dict[str, Any] = dict.fromkeys(("subject", "risk", "setting", "likely"))


@dataclass(frozen=True, eq=False, repr=False)
class Stated(Statement):
    """The parts of a theorem. `Theorem` adds what can be computed from them.

    A `stated_` field has any growth function still symbolic. The property without that prefix has Sauer's bound for it.
    """

    stated_relation: sp.Basic = sp.true
    stated_bound: sp.Basic = sp.true
    stated_conditions: tuple[sp.Basic, ...] = ()
    stated_hypotheses: tuple[str, ...] = ()
    stated_steps: tuple[Step, ...] = ()
    # The quantity that is bounded, unless the relation is itself the statement, and the chance that it is not.
    subject: sp.Expr | None = None
    risk: sp.Expr | None = None
    # The VC dimension, if there is a growth function.
    dimension: tuple[sp.Expr, ...] = ()
    name: str = "bound"
    title: str = ""
    kind: str = "upper"
    setting: str | None = None
    source: Source | None = None
    corrections: tuple[Correction, ...] = ()
    # A cited theorem is nothing but its conclusion.
    conclusion: str = ""
    # What holds, in the user's words; and as a rule, or a substitution in a setting, has left it.
    stated_outcome: Step | None = None
    likely: Likely | None = None
    # What stands for n in the terms of a setting.
    size: sp.Expr = SAMPLE_SIZE
    # Symbols, or the formulas that have been put for them. The hypotheses of a catalogue entry speak of the described
    # ones. The defining ones say what is bounded, as a number of blocks does. The random ones may depend on the sample.
    described: tuple[sp.Expr, ...] = ()
    defining: tuple[sp.Expr, ...] = ()
    random: tuple[sp.Expr, ...] = ()
    # A constant that is only known to exist. While the formula has it, there are no numbers.
    unspecified: sp.Symbol | None = None
    # The names of the symbols that the formula itself quantifies.
    for_all: tuple[str, ...] = ()
    # The extrema that `optimize` replaced by closed forms. Solving may go back to them.
    optima: tuple[sp.Expr, ...] = ()
    # The relation is strict for safety's sake. Equality will do too where these conditions hold, if there are any.
    ties: tuple[sp.Basic, ...] = ()
    # The relation is what the theorem guarantees, and not a demand on its bound.
    is_guarantee: bool = False
    log_name: str = "ln"
    spellings: tuple[Spelled, ...] = ()
    proof: Proved | None = field(default=None, compare=False)

    def revised(self, **changes: Any) -> Self:
        """A copy with some fields replaced, each named without its `stated_`. New formulas void the old proof."""
        if "conditions" in changes:
            changes["conditions"] = normal_conditions(changes["conditions"])
        changes = {name: tuple(new) if isinstance(new, list | tuple) else new for name, new in changes.items()}
        result = replace(self, **{"stated_" * (name in _STATED) + name: new for name, new in changes.items()})
        is_same = result.stated_relation == self.stated_relation
        if not (is_same and set(result.stated_conditions) == set(self.stated_conditions)):
            result = replace(result, proof=changes.get("proof"))
        if not is_same:
            result = replace(result, ties=changes.get("ties", ()))
        if result._formulas.has(Spelled) and (spellings := only_spelled(result._formulas)):
            unspelt = result.mapped(partial(without_spellings, spellings=spellings), "stated_conditions", *_FORMULAS)
            result = replace(result, spellings=result._spellings_with(spellings), **unspelt)
        return result

    def derived(self, reason: Step, earlier: Iterable[Step] | None = None, **changes: Any) -> Self:
        """The revised theorem, whose steps are the `earlier` ones and then the `reason` that leads to its statement.

        By default they start from this theorem, and the bound is the same side of the new relation.
        """
        if (new := changes.get("relation")) is not None and "bound" not in changes:
            is_greater = self.stated_bound == getattr(self.stated_relation, "gts", None)
            changes["bound"] = getattr(new, "gts" if is_greater else "lts", sp.true)
        changes["hypotheses"] = without_remarks(changes.get("hypotheses", self.stated_hypotheses))
        result, earlier = self.revised(**changes), self.opening if earlier is None else earlier
        return replace(result, stated_steps=(*earlier, phrase(reason, ", we get ", result._asserted)))

    @property
    def opening(self) -> tuple[Step, ...]:
        """The sentences that a derivation from this theorem starts with."""
        is_cited = bool(self.source and self.title)
        if self.stated_steps and not is_cited:
            return self.stated_steps
        return (phrase("we start from ", self._asserted, f" ({self.title})" * is_cited),)

    @property
    def _asserted(self) -> Step:
        level = [] if self.confidence is None else [" with probability at least ", self.confidence]
        return phrase("the condition " * (self.subject is None and self.kind != "fact"), self.statement, *level)

    @cached_property
    def stand_ins(self) -> dict[sp.Basic, sp.Basic]:
        """Sauer's bound on each value of a growth function."""
        growths = sorted(self.stated_relation.atoms(Growth), key=str)
        return {g: build(sp.Pow, sp.E * g.args[0] / h, h) for h in self.dimension for g in growths}

    def _concrete(self, formula: sp.Basic) -> sp.Basic:
        logs = {sp.log(g): h * sp.log(sp.E * g.args[0] / h) for h in self.dimension for g in self.stand_ins}
        return with_twins(substitute(formula, logs | self.stand_ins), self.spellings)

    @property
    def _sauer_steps(self) -> list[Step]:
        """The one term of each is the condition that it needs."""
        words = "by Sauer's lemma, which applies as {},"
        return [
            Step(words, build(sp.Le, growth, value), (build(sp.Ge, growth.args[0], *self.dimension),))
            for growth, value in self.stand_ins.items()
        ]

    def with_stand_ins(self) -> Self:
        """The theorem with Sauer's bound put in for good. Its steps are those that a derivation starts with."""
        parts = {"relation": self.relation, "bound": self._concrete(self.stated_bound), "conditions": self.conditions}
        steps = (*self.opening, *self._sauer_steps)
        return self.revised(hypotheses=self.hypotheses, steps=steps, dimension=(), **parts)

    @cached_property
    def relation(self) -> sp.Basic:
        """The inequality that `solve` solves."""
        return self._concrete(self.stated_relation)

    @property
    def bound(self) -> sp.Expr:
        """The bounding side, such as the tail probability."""
        if not isinstance(self.stated_bound, sp.Expr):
            raise SymboundsError(f"{self.name} has no single bounding side to evaluate.")
        return self._concrete(self.stated_bound)

    @cached_property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """The domain of every symbol, and the side conditions."""
        needs = [step.terms[0] for step in self._sauer_steps]
        return normal_conditions([*self.stated_conditions, *needs]) if needs else self.stated_conditions

    @property
    def hypotheses(self) -> tuple[str, ...]:
        """What the theorem assumes, in words."""
        growth = "S is the shatter coefficient of the class, whose VC dimension is at most {}."
        return self.stated_hypotheses + tuple(growth.format(to_text(h)) for h in self.dimension)

    @property
    def outcome(self) -> Step | None:
        return self.stated_outcome or (self.likely and self.likely.words)

    @property
    def steps(self) -> Steps:
        """How the theorem was derived from others."""
        return Steps((*self.stated_steps, *self._sauer_steps), self.spellings)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        """The bounded quantity is not among them."""
        return sp.Tuple(self.stated_relation, self.stated_bound, *self.stated_conditions, *self.dimension).free_symbols

    @property
    def formula_symbols(self) -> set[sp.Symbol]:
        return self.relation.free_symbols

    @property
    def subject_terms(self) -> sp.Tuple:
        return sp.Tuple(*(term for term in (self.subject, self.risk) if term is not None))

    @property
    def _formulas(self) -> sp.Tuple:
        return sp.Tuple(self.stated_relation, *self.stated_conditions, *self.subject_terms, *self.dimension)

    @property
    def label(self) -> str:
        """How an error refers to the theorem. A user's own bound has no name but its formula."""
        return f"`{to_text(self.relation)}`" if self.name == "bound" else self.name

    @property
    def statement(self) -> sp.Basic:
        if self.subject is None:
            return self.stated_relation
        return build(sp.Ge if self.kind == "lower" else sp.Le, self.subject, self.stated_bound)

    @property
    def confidence(self) -> sp.Expr | None:
        """The probability with which the statement holds, if it is not sure."""
        return None if self.risk is None else 1 - self.risk

    @property
    def subject_kind(self) -> object:
        """Equal for theorems that bound the same quantity, whatever its level."""
        words = frozenset(self.subject_terms.atoms(Worded))
        return (type(self.subject), words, self.risk is None) if words else self.subject

    @property
    def chance(self) -> Probability | None:
        """The probability of failure, if that is what the theorem bounds. Its `body` is the event."""
        for x in self.subject_terms[:1].free_symbols:
            if isinstance(term := term_behind(x), Probability) and self.subject in (x, 1 - x):
                event = evaluated(term.body)
                return Probability(event if self.subject == x else sp.Not(event), term.under, term.given)
        return self.subject if isinstance(self.subject, Probability) else None

    @property
    def bounds_size(self) -> bool:
        """Whether the formula is set against a count, as that of a sample complexity is."""
        level = getattr(self.stated_relation, "gts", sp.true)
        return level.is_Symbol and usual_role(level).is_count

    @property
    def guarantee(self) -> Likely | None:
        """What the theorem asserts of a deviation. None if only its inequality is known."""
        if self.likely:
            return self.likely
        epsilon, delta = self.own(ACCURACY), self.own(FAILURE_PROBABILITY)
        deviation = self.deviation_in(self.setting) if self.setting else UNNAMED
        if (chance := self.chance) is not None:
            moving, beside = sp.sift(conjuncts([chance.body]), lambda part: depends(part, epsilon), binary=True)
            if chance.body.has(Relational) and not self.setting:
                deviation = deviation_in(sp.And(*moving or beside), epsilon)[0]
            risk = delta if self.setting else self.stated_relation.gts
            return Likely(deviation, epsilon, risk, tuple(beside) if moving else (), tuple(chance.given))
        has_delta = depends(self.stated_relation, delta)
        if self.subject is not None and not self.setting:
            risk = self.risk or (delta if has_delta else sp.S.Zero)
            return None if self.bounds_size else Likely(self.subject, self.stated_relation.gts, risk)
        is_told = self.stated_outcome and has_delta and depends(self.stated_relation, epsilon)
        return Likely(deviation, epsilon, self.risk or delta) if self.setting or is_told else None

    def deviation_in(self, setting: str) -> sp.Expr:
        return substitute(SETTINGS[setting].deviation, {SAMPLE_SIZE: self.size})

    @property
    def bounded(self) -> sp.Tuple:
        """All that is said of the bounded quantity, apart from its level and the chance of failure."""
        said = (self.likely.deviation, *self.likely.beside, *self.likely.given) if self.likely else ()
        return sp.Tuple(*self.subject_terms[:1], *said)

    def own(self, formula: sp.Basic) -> sp.Basic:
        """A formula, with its symbols as this theorem has them."""
        own = {plain(x): x for x in symbols_within(sp.Tuple(*self.free_symbols))}
        symbols = (x for x in symbols_within(formula) if not isinstance(x, Quantity) or not x.sort)
        return substitute(formula, {x: own[plain(x)] for x in symbols if plain(x) in own})

    def in_symbols_of(self, other: Stated) -> Self:
        """For a rule that joins two theorems. SymPy tells a symbol with assumptions from a plain one of its name."""
        return self.revised(**self.mapped(other.own, *_FORMULAS, "stated_conditions", "likely"))

    @property
    def is_bare(self) -> bool:
        """Whether it is an inequality and no more, which says nothing of what it guarantees."""
        return self.subject is None and not (self.setting or self.likely)

    @property
    def fixes_parameters(self) -> bool:
        """Whether it holds only for parameters that are chosen before the sample is seen, unless they are `random`."""
        return self.kind == "upper" and (not self.is_bare or FAILURE_PROBABILITY in self.domain.symbols)

    def is_random(self, x: sp.Symbol) -> bool:
        return roles.depends_on_sample(x) or plain(x) in roles.letters(*self.random)

    def require_fixed(self, what: object, value: sp.Basic) -> None:
        for x in filter(self.is_random, ordered(value.free_symbols)):
            raise Impossible(
                f"{what} is fixed beforehand, so it cannot depend on {x}, which is taken to come from the sample. "
                f"Put a fixed bound on {x} in its place, under another letter."
            )

    def require_constants(self) -> None:
        if (constant := self.unspecified) in self.stated_relation.free_symbols:
            raise Impossible(
                f"{self.name} has the unspecified constant {constant}, so it gives an order of growth and no numbers."
            )

    def require_delta(self, rule: str) -> None:
        """Raises if the chance of failure is left to the conclusion, or may be more than a delta in the formula."""
        is_said = self.risk or self.setting or self.likely or self.chance or self.bounds_size or is_mean(self.subject)
        if self.subject is not None and self.stated_outcome and not is_said:
            raise Impossible(
                f"{rule} goes by the formula, and here only the conclusion says how surely that holds. End the formula "
                'with its probability, as in "... with probability at least 1 - delta". If it is sure, give the '
                "conclusion to `document` and not to `bound`."
            )
        if FAILURE_PROBABILITY not in map(plain, self.stated_relation.free_symbols):
            return
        if depends(self.bounded, FAILURE_PROBABILITY) and not self.bounds_size:
            raise Impossible(f"{rule} varies delta, and here that is part of what {self.label} bounds.")
        stated = self.risk if self.chance is None else self.stated_relation.gts
        for risk in filter(None, (stated, self.likely and self.likely.risk)):
            if not evident(build(sp.Le, self.renaming.inward(risk), FAILURE_PROBABILITY), self.domain):
                raise Impossible(
                    f"{rule} takes delta for the chance of failure, and here that is {to_text(risk)}. Rewrite it as "
                    'delta, or use subs(beta="delta", delta="epsilon") or subs(delta="delta/2").'
                )

    def require_level(self, rule: str) -> None:
        """The same, and also if the deviation is bounded by a multiple of epsilon, such as 2*epsilon."""
        self.require_delta(rule)
        with suppress(NoDeviation):
            if (likely := self.guarantee) is None or not depends(likely.level, ACCURACY):
                return
            level = likely.level / likely.deviation.as_content_primitive()[0]
            if not evident(build(sp.Le, self.renaming.inward(level), ACCURACY), self.domain):
                raise Impossible(
                    f"{rule} takes epsilon for the level of the deviation, and here that is {to_text(level)}. Rewrite "
                    'it as epsilon, or use subs(epsilon="epsilon/2").'
                )

    def about(self, variables: Iterable[object]) -> Self:
        """The theorem that has these symbols: R <= R_hat + f as it was printed, if they are of its bounded quantity."""
        subject, names = self.subject, set(map(name_of, variables))
        if subject is None or subject.atoms(Application):
            return self
        if names.isdisjoint(map(name_of, as_totals(subject).free_symbols)):
            return self
        known = sp.Add(*(-term for term in sp.Add.make_args(subject) if term.could_extract_minus_sign()))
        bound, level = known + self.stated_bound, self.stated_relation.gts
        relation = build(sp.Ge if self.kind == "lower" else sp.Le, subject + known, bound)
        # The level is the bound itself now, and what the user asked of the one is asked of the other.
        at_bound = {level: self.stated_bound} if level.is_Symbol and not relation.has(level) else {}
        conditions = [substitute(c, at_bound) for c in self.stated_conditions if c not in default_conditions(at_bound)]
        conditions += default_conditions(subject.free_symbols - self.free_symbols)
        return self.revised(relation=relation, bound=bound, conditions=conditions, is_guarantee=True, **NO_MEANING)

    def _quantity(self, domain: Domain) -> tuple[sp.Expr, Domain]:
        return self.bound, domain

    def _substituted(self, values: Values) -> Self:
        for x in (x for x in values if self.fixes_parameters and not (x in self.random or roles.depends_on_sample(x))):
            self.require_fixed(x, values[x])
        conditions = self._conditions_after(self.stated_conditions, values)
        # A formula for a dimension or a size only bounds it.
        bounded = {x for x, value in values.items() if value.args and roles.is_cap(x, usual_role(x))}
        start = replace(self, defining=tuple(x for x in self.defining if x not in bounded))
        names = (*_FORMULAS, "optima", "ties", "described", "defining", "random")
        parts = start.mapped(partial(substitute, values=values), *names) | start.words_at(values)
        relation, bound = parts.pop("stated_relation"), parts.pop("stated_bound")
        if relation.has(sp.I, sp.zoo, sp.nan):
            raise Undefined(f"the formula of {self.name} is not real at {to_text(values)}.")
        if any(value.args and value.free_symbols for value in values.values()):
            sides = {side: _cancelled(side, conditions) for side in relation.args if isinstance(side, sp.Expr)}
            relation, bound = substitute(relation, sides), sides.get(bound, bound)
        put = putting(values)
        result = self.derived(put, relation=relation, bound=bound, conditions=conditions, **parts)
        return replace(result, setting=None) if self.setting and not result._fits_setting(parts["likely"]) else result

    def _fits_setting(self, likely: Likely) -> bool:
        """A setting speaks of n, epsilon and delta. It survives a number, a new name, or a smaller level or risk."""

        def fits(value: sp.Expr, usual: sp.Symbol) -> bool:
            if usual in self.domain.symbols:
                return value == usual or evident(build(sp.Le, value, usual), self.domain)
            return value == usual or value.is_number or (value.is_Symbol and not usual_role(value).is_tolerance)

        size, level, risk = map(self.renaming.inward, (self.size, likely.level, likely.risk))
        is_sized = size == SAMPLE_SIZE or not size.has(SAMPLE_SIZE)
        return is_sized and fits(level, ACCURACY) and fits(risk, FAILURE_PROBABILITY)

    def words_at(self, values: Values) -> dict[str, Any]:
        """The hypotheses and what is asserted, once some symbols have been given values."""
        put, outcome = partial(substitute, values=values), self.stated_outcome
        hypotheses = without_remarks(self.stated_hypotheses)
        # To give a fixed value to what the sample decides is to assume something of the sample.
        assumed = [x for x in values if self.is_random(x) and not any(map(self.is_random, values[x].free_symbols))]
        unspoken = {x: values[x] for x in assumed if x not in (*self.described, *spoken_of([x], hypotheses))}
        if outcome and not outcome.terms and spoken_of(values, [outcome.template]):
            template, *rest = with_values([outcome.template, *hypotheses], values, "the conclusion")
            outcome, hypotheses = Step(template), tuple(rest)
        else:
            hypotheses = with_values(hypotheses, values)
        hypotheses += (f"We assume {to_text(unspoken)}.",) * bool(unspoken and not self.is_bare)
        likely = put(self.guarantee) if self.setting or self.likely else None
        return {"hypotheses": hypotheses, "outcome": outcome and outcome.map(put), "likely": likely}

    def _amended(self, needs: list[sp.Basic], spellings: list[Spelled]) -> Self:
        conditions = with_needs(self.stated_conditions, needs, self.stated_relation)
        return self.revised(conditions=conditions, spellings=self._spellings_with(spellings))

    def _spellings_with(self, more: list[Spelled]) -> tuple[Spelled, ...]:
        """A name keeps the spelling that it had first."""
        known = {x.name for x in self.spellings}
        return (*self.spellings, *(x for x in more if x.name not in known))

    def latex_in(self, notation: Notation) -> str:
        return rf"\text{{{escape_latex(self.conclusion)}}}" if self.kind == "cited" else super().latex_in(notation)

    def _remarks(self) -> dict[str, Iterable[sp.Basic]]:
        return {"with probability at least": [1 - risk for risk in self.subject_terms[1:]], "for": self.conditions}

    def _sympystr(self, printer: object) -> str:
        if self.subject is None:
            return self.conclusion if self.kind == "cited" else to_text(self.stated_relation)
        subject = substitute(self.subject, {x: opened(x) for x in hidden_values(self.subject)})
        line = f"{to_text(subject)} {'>=' if self.kind == 'lower' else '<='} {to_text(self.stated_bound)}"
        return line if self.risk is None else f"{line}, with probability at least {to_text(self.confidence)}"


def putting(values: Values) -> Step:
    """In equations, unless one of them would be false, as n = 2n is."""
    if sp.Tuple(*values.values()).has(*values):
        return phrase("putting ", series(phrase(value, " for ", x) for x, value in values.items()))
    return phrase("putting ", series(build(sp.Eq, *pair) for pair in values.items()))


def _cancelled(formula: sp.Expr, conditions: Iterable[sp.Basic]) -> sp.Expr:
    """The formula simplified, if that saves a quarter of it and loses no condition. Otherwise its layout is kept."""
    logs = (node for node in formula.atoms(sp.log) if isinstance(node.args[0], sp.exp))
    formula = substitute(formula, {node: node.args[0].exp for node in logs})
    renaming = Renaming.of(sp.Tuple(formula, *conditions))
    domain, long = Domain().assuming(*map(renaming.inward, conditions)), renaming.inward(formula)
    short = simplified(long, domain)
    is_better = is_much_shorter(short, long) and all(evident(need, domain) for need in defined(long))
    return renaming.outward(short) if is_better else formula
