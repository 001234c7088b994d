"""The Chernoff method: from a bound on a moment generating function to one on the upper tail."""

from __future__ import annotations

import sympy as sp
from sympy.core.symbol import Str

from symbounds.expr.domain import Domain
from symbounds.expr.errors import SymboundsError
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.steps import Step
from symbounds.expr.symbols import Renaming, plain
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.nodes import Expectation
from symbounds.expr.terms.operations import evaluated
from symbounds.expr.terms.quantities import opened, symbols_within, term_behind
from symbounds.kernel.algebra.signs import evident, sign_on
from symbounds.kernel.proof import compared
from symbounds.kernel.rules import logic, probability
from symbounds.kernel.rules.probability import Deviation, Mean
from symbounds.kernel.solving.terms import logarithm
from symbounds.theory.arguments import Assumptions, Formula, LogBase, Variable
from symbounds.theory.inputs import find_symbol, read_with, refuse_dependence, standard
from symbounds.theory.roles import ACCURACY, FAILURE_PROBABILITY, SAMPLE_SIZE, default_domain
from symbounds.theory.settings import MEAN, chance_of, worded
from symbounds.theory.statements.base import with_needs
from symbounds.theory.theorem import Theorem, make_theorem
from symbounds.typeset.printing import to_text


def chernoff(
    mgf: Formula,
    over: Variable = "lambda",
    assume: Assumptions = (),
    *,
    mean: bool = False,
    syntax: str | None = None,
    log_base: LogBase = None,
) -> Theorem:
    r"""A bound on P(X >= epsilon), at the best positive lambda that `assume` allows.

    `mgf` is a formula that is at least E[exp(lambda X)], or an inequality such as `\ln E[e^{\lambda X}] \le ...`.
    With `mean`, the bound is for the mean of n independent variables that each have this property.
    """
    reading, assumptions = read_with(mgf, assume, "the bound", syntax, log_base)
    lowered = standard(reading.term)
    moments, exponent = _moments(lowered.value)
    own = find_symbol(over, moments.free_symbols, f"`{to_text(moments)}`")
    refuse_dependence(moments, [own])
    variable = worded("X") if exponent is None else sp.expand_mul(exponent / own)
    if own in symbols_within(variable):
        raise SymboundsError(f"the exponent {to_text(exponent)} is not {own} times a random variable.")
    renaming = Renaming.of(moments, *assumptions)
    moments, rate, n = renaming.inward(moments), plain(own), SAMPLE_SIZE if mean else sp.S.One
    if taken := moments.free_symbols & {ACCURACY, FAILURE_PROBABILITY, n}:
        raise SymboundsError(f"the tail bound needs the letter {to_text(taken.pop())}. Give yours another name.")
    stated = [*map(renaming.inward, assumptions), *renaming.assumptions(), compared(rate, ">")]
    stated += _before_poles(moments, rate, default_domain(moments.free_symbols, stated))
    domain = default_domain({*moments.free_symbols, ACCURACY, FAILURE_PROBABILITY, *n.free_symbols}, stated)

    # The generating function of an independent sum is the product of those of its terms.
    level, tilted, cumulant = sp.Dummy(), Deviation(Str("exp")), logarithm(moments, domain)
    start = logic.cite("the hypothesis", Mean(sp.true, tilted, build(sp.exp, n * cumulant)), domain)
    tail = probability.markov(start, logic.cite("exp", compared(tilted, ">="), domain), level, FAILURE_PROBABILITY)
    relation = logic.instantiate(tail, {level: build(sp.exp, n * rate * ACCURACY)}).conclusion.relation
    relation = renaming.outward(build(sp.Le, sp.powsimp(relation.lhs, combine="exp"), relation.rhs))

    subject = chance_of(build(sp.Ge, worded("mean", MEAN) if mean else variable, ACCURACY))
    power = f"{rate} X" if mean or exponent is None else to_text(opened(exponent))
    limits = to_text([c for c in stated if c.has(rate)])
    hypothesis = f"E[exp({power})] <= {to_text(moments)} for all {rate} with {limits}"
    theorem = make_theorem(
        relation,
        relation.lhs,
        with_needs(map(renaming.outward, domain.conditions()), lowered.hidden, relation),
        subject=subject,
        name="chernoff",
        title="A tail bound by the Chernoff method",
        hypotheses=(f"The n variables are independent, and each has {hypothesis}." if mean else f"Let {hypothesis}.",),
        steps=(Step("by Markov's inequality for the exponential moment,", build(sp.Le, subject, relation.lhs)),),
    )
    return theorem.optimize(own)


def _before_poles(moments: sp.Expr, rate: sp.Symbol, domain: Domain) -> list[sp.Basic]:
    """A generating function is finite on an interval round 0. Beyond a pole, its formula says nothing of it."""
    divisors = (need.lhs for need in defined(moments) if isinstance(need, sp.Ne) and not evident(need, domain))
    signs = ((d, sign_on(substitute(d, {rate: sp.S.Zero}), domain)) for d in divisors if d.has(rate))
    return [compared(divisor, sign.relation) for divisor, sign in signs if sign.definite]


def _moments(given: sp.Basic) -> tuple[sp.Expr, sp.Expr | None]:
    """The bound on E[exp(Y)], and Y if it was written."""
    if isinstance(given, sp.Expr):
        return given, None
    if isinstance(given, sp.Le | sp.Lt | sp.Ge | sp.Gt | sp.Eq):
        small, large = given.args if isinstance(given, sp.Eq) else (given.lts, given.gts)
        small, large = (small.args[0], build(sp.exp, large)) if isinstance(small, sp.log) else (small, large)
        term = evaluated(term_behind(small)) if small.is_Symbol else small
        if isinstance(term, Expectation) and isinstance(term.body, sp.exp) and not term.given:
            return large, term.body.args[0]
    raise SymboundsError(r"give a bound on a moment generating function, such as E[e^{\lambda X}] \le e^{\lambda^2/8}.")
