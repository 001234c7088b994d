"""Closed forms of integrals, sums and products."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial

import sympy as sp

from symbounds.expr.budget import remaining, within
from symbounds.expr.domain import Domain
from symbounds.expr.errors import Impossible, SymboundsError, Undefined
from symbounds.expr.functions.arithmetic import precision
from symbounds.expr.terms.nodes import Binder, Integral, Product, as_total
from symbounds.kernel.evaluation.balls import ball
from symbounds.kernel.integrals import definite, discrete
from symbounds.kernel.proof import Proved, Stuck
from symbounds.prove import primitives
from symbounds.typeset.printing import to_text

SECONDS = 4


@lru_cache(maxsize=256)
def closed_total(node: Integral | Product | sp.Sum, domain: Domain) -> Proved | None:
    """Its value, or else its form with a constant factor outside. Raises if it surely has no value."""

    def work() -> Proved | None:
        for attempt in _attempts(node, domain):
            with suppress(Stuck, SymboundsError):
                return attempt()
        return None

    fact = within(min(SECONDS, remaining() / 2), work, lambda: None)
    for rest in [node] if fact is None else fact.conclusion.rhs.atoms(Integral, sp.Sum):
        if not rest.free_symbols:
            _require_value(rest)
    return fact


def _attempts(node: Integral | Product | sp.Sum, domain: Domain) -> Iterator[Callable[[], Proved]]:
    if isinstance(node, Integral):
        yield partial(definite.antiderivative, node, domain, primitives.antiderivatives)
    elif isinstance(node, Product):
        yield partial(discrete.differencing, node, domain, partial(primitives.partial_products, node.range.lo))
    else:
        yield partial(discrete.known_series, node, domain)
        yield partial(discrete.differencing, node, domain, partial(primitives.partial_sums, as_total(node).range.lo))
    if not isinstance(node, Product):
        yield partial(discrete.constant_factor, node, domain)


def _require_value(node: Binder | sp.Sum) -> None:
    try:
        with precision(64):
            ball(node, {})
    except Undefined as error:
        raise Impossible(f"{to_text(node)} has no value: {error}") from None
    except SymboundsError:
        return
