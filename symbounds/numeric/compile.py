"""Turns an expression into a fast, checked function of numbers and arrays."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import sympy as sp

from symbounds.expr.domain import Domain
from symbounds.expr.errors import SymboundsError, UnknownName, suggestion
from symbounds.expr.functions import Growth
from symbounds.expr.symbols import canonical_name, ordered
from symbounds.kernel.evaluation.written_out import standardise
from symbounds.numeric.arrays.columns import Parameter
from symbounds.numeric.floats import MOST_WHOLE
from symbounds.numeric.generate.cancellation import stabilised
from symbounds.numeric.generate.program import Slot, value_program
from symbounds.numeric.job import Exact, Job, Rounding
from symbounds.numeric.shortcuts import Signature

__all__ = ["Compiled", "Rounding", "compile_function"]

_OPTIONS = ("log", "invalid")


def compile_function(
    expr: sp.Expr,
    domain: Domain,
    rounding: Rounding | None = None,
    exact: Exact | None = None,
    *,
    log: bool = False,
    invalid: str = "raise",
) -> Compiled:
    """`expr` as a function of its free symbols, which are checked against `domain`.

    With `rounding` the result is a count. `exact` gives the certified result at a point, and must pickle; without it
    `expr` itself is certified where floats fall short.
    """
    if unknown := sorted({str(call.func) for call in expr.atoms(Growth, sp.core.function.AppliedUndef)}):
        name = "the growth function S" if unknown[0] == "Growth" else f"the function {unknown[0]}"
        raise SymboundsError(f"the formula holds {name}, which has no values. Substitute a formula for it first.")
    return Compiled(Job(stabilised(standardise(expr)), domain, rounding, exact), *_checked(log, invalid))


class Compiled:
    """A formula as a function of numbers or arrays, passed by keyword or in one mapping.

    Arrays broadcast. `log_x=` passes the argument x as its natural logarithm, and `log=True` gives the logarithm of
    the result. A point outside the domain raises an error, or with `invalid="nan"` gives NaN.
    """

    def __init__(self, job: Job, log: bool, invalid: str) -> None:
        self._job = job
        self._options: dict[str, Any] = {"log": log, "invalid": invalid}
        self._required = ordered(job.expr.free_symbols)
        symbols = ordered({*self._required, *job.domain.symbols})
        self._names = {f"log_{canonical_name(x.name)}": (x, True) for x in symbols}
        self._names |= {canonical_name(x.name): (x, False) for x in symbols}
        self._signatures: dict[tuple[Any, ...], Signature] = {}

    @property
    def arguments(self) -> tuple[str, ...]:
        """The names that a call must give."""
        return tuple(symbol.name for symbol in self._required)

    @property
    def source(self) -> str:
        """The code for arrays anywhere in the domain. Its inputs x0, x1, ... are the `arguments`.

        It returns the result, a bound on its error, and whether the constraints hold.
        """
        job, slots = self._job, []
        for symbol in self._required:
            _, range_, _, lo, hi = Parameter.of(symbol, job.domain.range(symbol))
            most = MOST_WHOLE if range_.integer else float("inf")
            slots.append(Slot(symbol, max(lo, -most), min(hi, most), range_.integer, varying=True))
        log = bool(self._options["log"])
        return value_program(job.expr, job.constraints(self._required), job.rounding, log, tuple(slots)).source

    def __call__(self, /, *mapping: Any, **given: Any) -> Any:
        if not mapping and (known := self._signatures.get(tuple(given))):
            return known.call(given.values())
        options = {name: given.pop(name) for name in _OPTIONS if name in given and name not in self._names}
        log, invalid = _checked(**self._options | options)
        entries = self._entries(mapping) if mapping else {}
        names = (*entries, *given)
        key = (*names, log, invalid) if options else names
        if key not in self._signatures:
            self._signatures[key] = Signature(self._job, self._bind(names), log, invalid == "nan")
        return self._signatures[key].call((*entries.values(), *given.values()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self._job, *self._options.values())

    def __repr__(self) -> str:
        return f"<compiled function of {', '.join(self.arguments) or 'no arguments'}>"

    def _entries(self, mapping: tuple[Any, ...]) -> dict[Any, Any]:
        table = mapping[0]
        keys = getattr(getattr(table, "dtype", None), "names", None)
        if len(mapping) > 1 or not (keys or hasattr(table, "keys")):
            example = ", ".join(f"{name}=..." for name in self.arguments)
            raise SymboundsError(f"pass values by name, as in f({example}), or in one mapping.")
        if keys or hasattr(table, "columns"):
            # A table may well have other columns.
            return {key: table[key] for key in keys or table.keys() if _name(key) in self._names}
        return {key: table[key] for key in table.keys()}  # noqa: SIM118

    def _bind(self, keys: Iterable[Any]) -> list[Parameter]:
        bound: dict[sp.Symbol, bool] = {}
        for name in map(_name, keys):
            if name not in self._names:
                near = suggestion(name, [known for known in self._names if known[:4] != "log_" or name[:3] == "log"])
                raise UnknownName(f"there is no argument {name[:60]}.{near} {self._usage()}")
            symbol, logged = self._names[name]
            if symbol in bound:
                raise SymboundsError(f"{symbol.name} is given twice.")
            bound[symbol] = logged
        if missing := [symbol.name for symbol in self._required if symbol not in bound]:
            raise SymboundsError(f"no value is given for {', '.join(missing)}. {self._usage()}")
        return [Parameter.of(symbol, self._job.domain.range(symbol), logged) for symbol, logged in bound.items()]

    def _usage(self) -> str:
        return f"The function takes {', '.join(self.arguments) or 'no arguments'}."


def _name(key: Any) -> str:
    name = key.name if isinstance(key, sp.Symbol) else str(key)
    name = name.replace("'", "_prime")
    return "log_" + canonical_name(name[4:]) if name.startswith("log_") else canonical_name(name)


def _checked(log: Any, invalid: Any) -> tuple[bool, str]:
    if not isinstance(invalid, str) or invalid not in ("raise", "nan"):
        raise SymboundsError(f'invalid must be "raise" or "nan", not {invalid!r:.60}.')
    if getattr(log, "ndim", 0) or log not in (True, False):
        raise SymboundsError(f"log must be True or False, not {log!r:.60}.")
    return bool(log), invalid
