"""Rules on guarantees about a random deviation. A side condition becomes a hypothesis."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbounds.expr.domain import Domain, Range, conjuncts, gap, is_strict
from symbounds.expr.functions import Growth
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.terms.nodes import Application
from symbounds.expr.terms.quantities import moving_with, symbols_within
from symbounds.kernel.algebra.calculus import trend
from symbounds.kernel.algebra.signs import evident
from symbounds.kernel.proof import Fact, Inequality, Proved, Stuck, compared, restricted, routine_rule, rule
from symbounds.kernel.rules.logic import joint


class Deviation(Application):
    """A random variable, known by its name. It does not depend on the level or the risk of a guarantee."""


class Largest(Application):
    """The largest of several random variables, each of which has the guarantee of the first argument."""


class Guarantee(Boolean):
    """If `relation` holds and the other parts are defined, the `deviation` keeps to the `level`."""

    relation = property(lambda self: self.args[0])
    deviation = property(lambda self: self.args[1])
    level = property(lambda self: self.args[2])


class Tail(Guarantee):
    """P(deviation > level) <= risk."""

    risk = property(lambda self: self.args[3])


class Mean(Guarantee):
    """E[deviation] <= level."""


def threshold(relation: sp.Basic, x: sp.Symbol) -> sp.Expr | None:
    """f, if the relation is f <= x or f < x and f does not depend on x."""
    is_solved = isinstance(relation, Inequality) and relation.gts == x
    return relation.lts if is_solved and not depends(relation.lts, x) else None


def depends(thing: sp.Basic, *symbols: sp.Symbol) -> bool:
    return not {x.name for x in symbols_within(thing)}.isdisjoint(x.name for x in symbols)


def _guarantee(fact: Proved, kind: type[Guarantee] = Guarantee) -> Guarantee:
    if not isinstance(fact.conclusion, kind):
        raise Stuck
    return fact.conclusion


def _with(guarantee: Guarantee, **parts: sp.Basic) -> Guarantee:
    names = ("relation", "deviation", "level", "risk")
    return guarantee.func(*(parts.get(name, arg) for name, arg in zip(names, guarantee.args, strict=False)))


def _moved(domain: Domain, values: Mapping[sp.Symbol, sp.Expr], *unchanged: sp.Basic) -> Domain:
    """The hypotheses at other values, but for some that imply their own counterparts."""
    return restricted(Domain(), *(h if h in unchanged else substitute(h, values) for h in domain.conditions()))


def _divided(relation: sp.Basic, x: sp.Symbol, factor: sp.Expr) -> sp.Basic:
    """The relation at x/factor, for a positive factor. f <= x becomes factor*f <= x."""
    if threshold(relation, x) is None:
        return substitute(relation, {x: x / factor})
    return build(relation.func, *(side if side == x else factor * side for side in relation.args))


def with_share(fact: Proved, size: sp.Expr) -> tuple[Guarantee, Domain]:
    """A tail's relation and hypotheses at the risk divided by a size that is at least 1."""
    tail = _guarantee(fact, Tail)
    risk = tail.risk
    if not risk.is_Symbol or depends(tail.level, risk):
        raise Stuck
    own = fact.domain.range(risk)
    ends = Range(own.lo if own.lo == 0 else -sp.oo, own.hi if own.hi >= 1 else sp.oo, own.lo_open, own.hi_open)
    domain = _moved(fact.domain, {risk: risk / size}, *ends.inequalities(risk))
    return _with(tail, relation=_divided(tail.relation, risk, size)), domain


@rule
def union_bound(fact: Proved, size: sp.Expr) -> Fact:
    """For at most `size` deviations at once, each with the risk divided by that."""
    tail, domain = with_share(fact, size)
    conclusion = _with(tail, deviation=Largest(tail.deviation, size))
    return Fact(conclusion, restricted(domain, build(sp.Ge, size, sp.S.One)), (size,), (fact,))


@rule
def scale_deviation(fact: Proved, factor: sp.Expr) -> Fact:
    known = _guarantee(fact)
    level = known.level
    if not level.is_Symbol or depends(sp.Tuple(*known.args[3:]), level):
        raise Stuck
    domain = _moved(fact.domain, {level: level / factor}, compared(level, ">"), compared(level, ">="))
    conclusion = _with(known, relation=_divided(known.relation, level, factor), deviation=factor * known.deviation)
    return Fact(conclusion, restricted(domain, compared(factor, ">")), (factor,), (fact,))


@rule
def smaller_deviation(fact: Proved, comparison: Proved) -> Fact:
    """For a deviation that is surely at most this one."""
    known, order = _guarantee(fact), comparison.conclusion
    if not isinstance(order, sp.Le) or order.rhs != known.deviation:
        raise Stuck
    return Fact(_with(known, deviation=order.lhs), joint(fact.domain, comparison), premises=(fact, comparison))


@routine_rule
def beyond_reach(fact: Proved, limit: Proved) -> Fact:
    """A deviation that is surely at most c needs no upper end, from c on, to the range of its level."""
    tail, order = _guarantee(fact, Tail), limit.conclusion
    if not (isinstance(order, sp.Le) and order.lhs == tail.deviation and order.rhs.is_Rational):
        raise Stuck
    own, domain = fact.domain.range(tail.level), joint(fact.domain, limit)
    if own.hi.is_finite and own.hi >= order.rhs and evident(compared(tail.risk, ">="), domain.without(tail.level)):
        domain = joint(fact.domain.with_range(tail.level, replace(own, hi=sp.oo, hi_open=True)), limit)
    return Fact(tail, domain, premises=(fact, limit))


@routine_rule
def restate(fact: Proved, implication: Proved) -> Fact:
    """With a relation that implies the present one."""
    known, link = _guarantee(fact), implication.conclusion
    if not isinstance(link, sp.Implies) or link.args[1] != known.relation:
        raise Stuck
    relation = link.args[0].reversed if isinstance(link.args[0], sp.Ge | sp.Gt) else link.args[0]
    return Fact(_with(known, relation=relation), joint(fact.domain, implication), premises=(fact, implication))


@routine_rule
def side_conditions(fact: Proved, relation: sp.Basic) -> Fact:
    """With one part of the relation in its place, and the other parts as hypotheses."""
    known = _guarantee(fact)
    others = (part for part in conjuncts([known.relation]) if part != relation)
    return Fact(_with(known, relation=relation), restricted(fact.domain, *others), premises=(fact,))


@routine_rule
def at_threshold(fact: Proved) -> Fact:
    """From "if r <= level" to the guarantee at r itself."""
    known = _guarantee(fact)
    level = known.level
    least = threshold(known.relation, level) if level.is_Symbol else None
    if least is None or depends(sp.Tuple(*known.args[3:]), level):
        raise Stuck
    own, others = fact.domain.range(level), [h for h in fact.hypotheses if h.free_symbols != {level}]
    is_range_alone = len(others) + len(own.conditions(level)) == len(fact.hypotheses) and not own.integer
    if is_range_alone and not depends(sp.Tuple(*others), level):
        # What holds at every level just above r holds at r too, so r may be the open lower end of the range.
        ends = replace(own, lo_open=False, hi_open=own.hi_open or is_strict(known.relation)).inequalities(least)
        domain = restricted(Domain(), *others)
        domain = restricted(domain, *(end for end in ends if not evident(end, domain)))
    elif is_strict(known.relation):
        raise Stuck
    else:
        domain = _moved(fact.domain, {level: least})
    return Fact(_with(known, relation=sp.true, level=least), domain, premises=(fact,))


@routine_rule
def above_threshold(fact: Proved, level: sp.Symbol) -> Fact:
    """From the guarantee at r to "if r <= level"."""
    known = _guarantee(fact)
    relation = sp.And(known.relation, build(sp.Le, known.level, level))
    return Fact(_with(known, relation=relation, level=level), fact.domain, premises=(fact,))


@rule
def add_deviations(first: Proved, second: Proved) -> Fact:
    one, other = _guarantee(first, Tail), _guarantee(second, Tail)
    sums = (a + b for a, b in zip(one.args[1:], other.args[1:], strict=True))
    # Where the sum is defined so are its terms, unless they cancel.
    if any(term.free_symbols and -term in sp.Add.make_args(other.level) for term in sp.Add.make_args(one.level)):
        raise Stuck
    conclusion = Tail(sp.And(one.relation, other.relation), *sums)
    return Fact(conclusion, joint(first.domain, second), (one.risk, other.risk), (first, second))


@rule
def markov(fact: Proved, nonnegative: Proved, level: sp.Symbol, risk: sp.Symbol) -> Fact:
    mean = _guarantee(fact, Mean)
    if nonnegative.conclusion != compared(mean.deviation, ">="):
        raise Stuck
    conclusion = Tail(sp.And(mean.relation, build(sp.Le, mean.level / level, risk)), mean.deviation, level, risk)
    return Fact(conclusion, restricted(joint(fact.domain, nonnegative), compared(level, ">")), (), (fact, nonnegative))


def partial_tail(fact: Proved) -> list[sp.Basic]:
    """The hypotheses that keep a tail bound from holding at every positive level and every risk in (0, 1)."""
    tail = _guarantee(fact, Tail)
    whole = Domain().assuming(compared(tail.level, ">"), compared(tail.risk, ">"), compared(tail.risk - 1, "<"))
    ends = [end for x in whole.symbols for end in fact.domain.range(x).conditions(x) if not evident(end, whole)]
    return ends + [h for h in fact.domain.constraints if depends(h, tail.level, tail.risk)]


@rule
def integrate_tail(fact: Proved) -> Fact:
    """A tail A exp(-b t**p) with A >= 1 has E[Z**p] <= (1 + ln A)/b, and Jensen's inequality takes the root."""
    tail = _guarantee(fact, Tail)
    t, risk = tail.level, tail.risk
    chance = threshold(tail.relation, risk) if t.is_Symbol and risk.is_Symbol else None
    if chance is None or partial_tail(fact) or moving_with(chance, [t]):
        raise Stuck
    domain = fact.domain.without(t, risk)
    steep = [factor.as_base_exp() for factor in sp.Mul.make_args(chance) if factor.has(t)]
    height = sp.Mul(*(factor for factor in sp.Mul.make_args(chance) if not factor.has(t)))
    if not all(evident(compared(base, ">"), domain) for base, _ in steep):
        raise Stuck
    constant, exponent = sp.Add(*(power * sp.log(base) for base, power in steep)).as_independent(t, as_Add=True)
    if evident(compared(height - 1, ">="), domain) and evident(compared(constant, ">="), domain):
        log_height = sp.log(height) + constant
    else:
        log_height = sp.log(build(sp.Max, sp.S.One, height * build(sp.exp, constant)))
    for p in (1, 2):
        rate = sp.factor_terms(sp.expand_mul(-exponent / t**p))
        if not rate.has(t) and evident(compared(rate, ">"), domain):
            level = ((1 + log_height) / rate) ** sp.Rational(1, p)
            return Fact(Mean(sp.true, tail.deviation, level), domain, (sp.Integer(p),), (fact,))
    raise Stuck


@rule
def larger_growth(fact: Proved, *bounds: Proved) -> Fact:
    """Puts an upper bound for each of some growth functions, where a larger one makes the relation harder."""
    known = _guarantee(fact)
    if not all(isinstance(b.conclusion, sp.Le) and isinstance(b.conclusion.lhs, Growth) for b in bounds):
        raise Stuck
    values = dict(bound.conclusion.args for bound in bounds)
    holes = {count: sp.Dummy("S") for count in values}
    domain = joint(fact.domain, *bounds)
    along = restricted(domain, *(build(sp.Ge, hole, sp.S.One) for hole in holes.values()))
    for part in conjuncts([substitute(known.relation, holes)]):
        moving = part.free_symbols & set(holes.values())
        if moving and not isinstance(part, Inequality):
            raise Stuck
        if any(not trend(gap(part), hole, along).is_nonpositive for hole in moving):
            raise Stuck
    return Fact(_with(known, relation=substitute(known.relation, values)), domain, premises=(fact, *bounds))
