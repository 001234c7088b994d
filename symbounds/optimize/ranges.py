"""Binds a symbol of a formula, over the values that a domain allows it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.errors import DomainError, Undecided
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.nodes import Extremum
from symbounds.invert.solve import real_domain
from symbounds.kernel.algebra.bounds import others
from symbounds.kernel.algebra.signs import decided, evident
from symbounds.kernel.extrema.exchange import span_within
from symbounds.kernel.solving.solution_sets import Problem, solved
from symbounds.optimize.closing import solved_extremum
from symbounds.typeset.printing import to_text


def nested_extremum(
    kind: type[Extremum], body: sp.Expr, variables: Sequence[sp.Symbol], domain: Domain
) -> tuple[Extremum, Domain]:
    """Like `extremum_over`, but with the variables nested the other way if only that gives a closed form."""
    found = extremum_over(kind, body, variables, domain)
    if variables[1:] and solved_extremum(*found) is None:
        with suppress(Undecided):
            turned = extremum_over(kind, body, variables[::-1], domain)
            return turned if solved_extremum(*turned) else found
    return found


def extremum_over(
    kind: type[Extremum], body: sp.Expr, variables: Sequence[sp.Symbol], domain: Domain
) -> tuple[Extremum, Domain]:
    """The extremum over the values at which the body is real, and the domain of the other symbols."""
    undefined = {need.lhs - need.rhs for need in defined(body) if isinstance(need, sp.Ne)}
    for hole in (c for c in domain.constraints if isinstance(c, sp.Ne) and c.has(*variables)):
        if not (evident(hole, others(domain, hole)) or {hole.lhs - hole.rhs, hole.rhs - hole.lhs} & undefined):
            raise Undecided(f"with {to_text(hole)}, the range is not one interval. Take each side of that apart.")
    domain = real_domain(body, domain)
    for x in reversed(variables):
        kept = (c for c in domain.constraints if not (isinstance(c, sp.Ne) and x in c.free_symbols))
        domain = replace(domain, constraints=tuple(kept))
        found, stated = solved(Problem(sp.true, x, domain)), [c for c in domain.inequalities() if x in c.free_symbols]
        pieces = [piece for limit in found.limits for piece in limit]
        if all(found.limits) and (len(pieces) > len(found.limits) or any(piece.unsolved for piece in pieces)):
            raise Undecided(f"the range of {x}, {to_text(stated)}, is not one interval with explicit ends.")
        span, room = span_within([*found.ends[1], *found.ends[-1]], domain.range(x).integer, found.others)
        room += [condition for piece in pieces for condition in piece.conditions]
        if not all(found.limits) or any(decided(condition, found.others) is False for condition in room):
            raise DomainError(f"the range of {x} is empty: no value has {to_text(stated)}.")
        body, domain = kind(x, span, body), found.others.assuming(*room)
    return body, domain
