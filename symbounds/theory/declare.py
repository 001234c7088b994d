"""Makes a theorem of a user's formula."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain, Role, conjuncts, gap, is_integer
from symbounds.expr.errors import SymboundsError, UnknownName
from symbounds.expr.functions import Growth
from symbounds.expr.rebuild import substitute
from symbounds.expr.symbols import Renaming, plain
from symbounds.expr.terms.lowering import lower
from symbounds.kernel.algebra.calculus import trend
from symbounds.reading.phrases import without_confidence
from symbounds.theory.arguments import Assumptions, Formula, LogBase
from symbounds.theory.demands import demand_of
from symbounds.theory.inputs import conditions_from, log_name_in, name_of, quantity_from, read_with, standard
from symbounds.theory.roles import DIMENSION, FAILURE_PROBABILITY, SAMPLE_SIZE, default_domain, is_empirical, letters
from symbounds.theory.settings import setting_named
from symbounds.theory.statements.base import with_needs
from symbounds.theory.statements.words import own_words, remark_sentence, says_chance
from symbounds.theory.theorem import Theorem, make_theorem


def bound(
    relation: Formula,
    assume: Assumptions = (),
    kind: str = "upper",
    setting: str | None = None,
    *,
    name: str = "bound",
    title: str = "",
    hypotheses: str | Sequence[str] = (),
    conclusion: str = "",
    syntax: str | None = None,
    log_base: LogBase = None,
) -> Theorem:
    r"""A theorem from an inequality in text, LaTeX or SymPy. It can do all that a catalogue entry can.

    The inequality says when the guarantee holds, as `2*exp(-2*n*epsilon^2) <= delta` does. A theorem may also come as
    it is printed: `\Pr[...] \le f` stands for f <= delta, and `R \le \hat R + f` for f <= epsilon.
    `kind="lower"` marks a lower bound, whose inequality is necessary. `setting` lets `compare` place it.
    `title`, `hypotheses` and `conclusion` are the words of the theorem that `document` writes.
    """
    if kind not in ("upper", "lower"):
        raise UnknownName(f'the kind of a bound is "upper" or "lower", not {kind!r}.')
    if setting is not None:
        setting_named(setting)
    words = own_words(title, hypotheses, conclusion)
    relation, confidence = without_confidence(relation) if isinstance(relation, str) else (relation, "")
    reading, assumptions = read_with(relation, assume, "a bound", syntax, log_base)
    if reading.set_aside:
        words["hypotheses"] = (*words.get("hypotheses", ()), remark_sentence(reading.set_aside))
    term = reading.term
    while isinstance(term, sp.Implies):
        term, assumptions = term.args[1], assumptions + conditions_from(lower(term.args[0]))
    lowered = standard(term)
    written = [standard(link.term).value for link in reading.links] if isinstance(lowered.value, sp.And) else []
    parts = sorted(conjuncts([lowered.value]), key=lambda part: [*written, part].index(part))
    demand = demand_of(parts, quantity_from(confidence) if confidence else None, kind)
    relation, subject, risk = demand.relation, demand.subject, demand.risk
    if not relation.free_symbols:
        raise SymboundsError("this bound has no symbol left in it, so there is nothing to solve for.")
    is_told = kind == "lower" or says_chance(conclusion, FAILURE_PROBABILITY)
    if subject is not None and risk is None and not is_told and any(map(is_empirical, letters(relation, subject))):
        # R <= R_hat + f(delta) is never sure. Unless the user has words for that, it fails with probability delta.
        risk = next((x for x in relation.lhs.free_symbols if plain(x) == FAILURE_PROBABILITY), None)

    assumptions += conditions_from(demand.conditions)
    renaming = Renaming.of(relation, *assumptions, *lowered.hidden)
    inner, dimension = renaming.inward(relation), [DIMENSION] if relation.has(Growth) else []
    # Where another letter is the failure probability, it and delta trade their default ranges.
    swap = {FAILURE_PROBABILITY: demand.failure, demand.failure: FAILURE_PROBABILITY}
    stated = sp.Tuple(*map(renaming.inward, assumptions), *renaming.assumptions(), *map(is_integer, dimension))
    formula, stated, symbols = substitute(sp.Tuple(inner, stated, (*letters(inner, risk or sp.S.Zero),)), swap)
    defaults = default_domain([*symbols, *dimension], stated, formula)
    domain = Domain().assuming(*(substitute(condition, swap) for condition in defaults.conditions()))
    _check_growth(inner, domain, kind)

    own, sizes = renaming.outward(inner), [x for x, role in defaults.roles if role is Role.SAMPLE_SIZE]
    theorem = make_theorem(
        own,
        _bounding_side(own) if subject is None else own.lhs,
        with_needs(map(renaming.outward, domain.conditions()), lowered.hidden, own),
        subject=subject,
        risk=risk,
        dimension=list(map(renaming.outward, dimension)),
        size=renaming.outward(sizes[0] if sizes else SAMPLE_SIZE),
        name=str(name),
        kind=kind,
        log_name=log_name_in(reading),
        for_all=list(map(name_of, reading.for_all)) if subject is None else (),
        **words,
    )
    if setting and kind == "upper":
        theorem.revised(outcome=None).require_level(f'the setting "{setting}"')
    theorem = theorem.revised(setting=setting)
    if demand.given and (likely := theorem.guarantee):
        # "With probability at least" before an inequality would leave out what that probability is conditional on.
        return theorem.revised(subject=None, risk=None, likely=replace(likely, given=demand.given))
    return theorem


def _check_growth(relation: sp.Basic, domain: Domain, kind: str) -> None:
    """Only upper bounds on a growth function are ever put in, so a larger one must make the guarantee harder."""
    stand_ins = {growth: sp.Dummy("S") for growth in relation.atoms(Growth)}
    domain = domain.assuming(*(s >= 1 for s in stand_ins.values()))
    for part in conjuncts([relation]):
        slack = substitute(gap(part), stand_ins)
        moving = slack.free_symbols & set(stand_ins.values())
        if any(kind != "upper" or trend(slack, s, domain).direction >= 0 for s in moving):
            raise SymboundsError(
                "a growth function S may stand only in an upper bound that plainly grows with it, because Sauer's "
                "lemma bounds it from above. Write out the formula that you mean."
            )


def _bounding_side(relation: sp.Basic) -> sp.Basic:
    """The side that is a formula where the other is a lone symbol or a number; otherwise the smaller side."""
    if not isinstance(relation, Relational):
        return sp.true
    return max((relation.lts, relation.gts), key=lambda side: bool(side.free_symbols) + (not side.is_Atom))
