"""Makes a theorem of a user's formula."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy.core.relational import Relational

from symbounds.expr.domain import Domain, conjuncts, gap, is_integer
from symbounds.expr.errors import SymboundsError, UnknownName
from symbounds.expr.functions import Growth
from symbounds.expr.rebuild import substitute
from symbounds.expr.symbols import Renaming, plain
from symbounds.expr.terms.lowering import lower
from symbounds.kernel.algebra.calculus import trend
from symbounds.reading.confidence import without_confidence
from symbounds.theory.arguments import Assumptions, Formula, LogBase
from symbounds.theory.demands import Demand, demand_of
from symbounds.theory.inputs import conditions_from, name_of, quantity_from, read_with, standard
from symbounds.theory.roles import DIMENSION, FAILURE_PROBABILITY, default_domain, is_empirical, usual_role
from symbounds.theory.settings import setting_named
from symbounds.theory.statements.base import with_needs
from symbounds.theory.statements.parameters import Parameters
from symbounds.theory.statements.stated import Facts
from symbounds.theory.statements.words import own_words, spoken_of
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
    relation, likely = without_confidence(relation) if isinstance(relation, str) else (relation, "")
    reading, assumptions = read_with(relation, assume, "a bound", syntax, log_base)
    log = reading.log if reading.syntax == "latex" and reading.log else "ln"
    term = reading.term
    while isinstance(term, sp.Implies):
        term, assumptions = term.args[1], assumptions + conditions_from(lower(term.args[0]))
    lowered = standard(term)
    written = [standard(link.term).value for link in reading.links] if isinstance(lowered.value, sp.And) else []
    parts = sorted(conjuncts([lowered.value]), key=lambda part: [*written, part].index(part))
    demand = demand_of(parts, quantity_from(likely) if likely else None, kind)
    words = own_words(title, hypotheses, conclusion)
    demand = _with_risk(demand, conclusion)
    relation, assumptions = demand.relation, [*assumptions, *conditions_from(demand.conditions)]
    for_all = () if demand.terms else tuple(map(name_of, reading.for_all))
    facts = Facts(str(name), kind=kind, setting=setting, log=log, for_all=for_all)
    spoken = spoken_of(relation.free_symbols, words.get("hypotheses", ()))
    described = tuple(plain(x) for x in spoken if not usual_role(x).is_tolerance)
    facts = replace(facts, parameters=Parameters(described), **words)
    if not relation.free_symbols:
        raise SymboundsError("this bound has no symbol left in it, so there is nothing to solve for.")
    renaming = Renaming.of(relation, *assumptions, *lowered.hidden)
    own = renaming.outward(renaming.inward(relation))
    assumptions = [*map(renaming.inward, assumptions), *renaming.assumptions()]
    dimension = [DIMENSION] if relation.has(Growth) else []
    # Where another letter is the failure probability, it and delta trade their default ranges.
    swap = {FAILURE_PROBABILITY: demand.risk, demand.risk: FAILURE_PROBABILITY}
    formula, risk, *stated = substitute(
        sp.Tuple(renaming.inward(relation), sp.Tuple(*demand.terms[1:]), *assumptions), swap
    )
    symbols = {*formula.free_symbols, *map(plain, risk.free_symbols), *dimension}
    defaults = default_domain(symbols, stated + [is_integer(h) for h in dimension], formula)
    domain = Domain().assuming(*(substitute(condition, swap) for condition in defaults.conditions()))
    _check_growth(renaming.inward(relation), domain, kind)
    conditions = with_needs(map(renaming.outward, domain.conditions()), lowered.hidden, own)
    side = own.lhs if demand.terms else _bounding_side(own)
    return make_theorem(own, side, conditions, facts, demand.terms, map(renaming.outward, dimension))


def _with_risk(demand: Demand, conclusion: str) -> Demand:
    """R <= R_hat + f(delta) is never sure. It fails with probability delta, or as the user's conclusion says."""
    risks = [x for x in demand.relation.free_symbols if plain(x) == FAILURE_PROBABILITY]
    if (
        len(demand.terms) != 1
        or not risks
        or not any(map(is_empirical, sp.Tuple(demand.relation, *demand.terms).free_symbols))
    ):
        return demand
    with suppress(SymboundsError):
        likely = without_confidence(conclusion)[1]
        risk = 1 - quantity_from(likely) if likely else risks[0]
        if set(map(plain, risk.free_symbols)) <= {FAILURE_PROBABILITY}:
            return replace(demand, terms=(*demand.terms, substitute(risk, dict.fromkeys(risk.free_symbols, risks[0]))))
    return demand


def _check_growth(relation: sp.Basic, domain: Domain, kind: str) -> None:
    """Only upper bounds on a growth function are ever put in, so a larger one must make the guarantee harder."""
    stand_ins = {growth: sp.Dummy("S") for growth in relation.atoms(Growth)}
    domain = domain.assuming(*(s >= 1 for s in stand_ins.values()))
    for part in conjuncts([relation]):
        slack = substitute(gap(part), stand_ins)
        if any(
            kind != "upper" or trend(slack, s, domain).direction >= 0
            for s in slack.free_symbols & {*stand_ins.values()}
        ):
            raise SymboundsError(
                "a growth function S may stand only in an upper bound that plainly grows with it, because Sauer's "
                "lemma bounds it from above. Write out the formula that you mean."
            )


def _bounding_side(relation: sp.Basic) -> sp.Basic:
    """The side that is a formula where the other is a lone symbol or a number; otherwise the smaller side."""
    if not isinstance(relation, Relational):
        return sp.true
    return max((relation.lts, relation.gts), key=lambda side: bool(side.free_symbols) + (not side.is_Atom))
