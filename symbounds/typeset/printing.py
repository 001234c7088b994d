"""Formulas out: LaTeX as a paper prints it, and terminal text that can be read back.

Printing regroups, and never changes a value. The printed form may be real at more points than the original:
sqrt(a) sqrt(b) prints as sqrt(ab).
"""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

import sympy as sp

from symbounds.expr.domain import Domain, conjuncts
from symbounds.expr.errors import LimitError, SymboundsError
from symbounds.expr.rebuild import substitute
from symbounds.expr.spelling import VARIANT, default_spelling, escape_latex
from symbounds.expr.symbols import Spelled, canonical_name
from symbounds.expr.terms.lowering import Lowered
from symbounds.expr.terms.nodes import Written
from symbounds.expr.terms.operations import evaluated
from symbounds.expr.terms.quantities import Quantity, symbols_within
from symbounds.typeset.arrange import arrange_list
from symbounds.typeset.boxes import Style, break_lines
from symbounds.typeset.numerals import exact_decimal

__all__ = ["Notation", "escape_latex", "latex_lines", "to_latex", "to_text", "value_text"]

# At 11 points; and what an environment may add to a line, for an indent and punctuation.
_EMS_PER_CM, _INDENT = 2.6, 2.0


@dataclass(frozen=True, init=False)
class Notation:
    """LaTeX for symbols by name, which overrides their own, and whether natural logarithms are "ln" or "log"."""

    symbols: tuple[tuple[str, str], ...]
    log: str

    def __init__(self, symbols: Mapping[str, str] | Iterable[tuple[str, str]] = (), log: str = "ln") -> None:
        if log not in ("ln", "log"):
            raise SymboundsError(f'a natural logarithm is written "ln" or "log", not {log!r}.')
        spellings = {canonical_name(str(name)): tex for name, tex in dict(symbols).items()}
        for name, tex in spellings.items():
            if not isinstance(tex, str) or not tex.strip():
                raise SymboundsError(f'the notation for {name} must be LaTeX, such as "m", not {tex!r}.')
        object.__setattr__(self, "symbols", tuple(sorted(spellings.items())))
        object.__setattr__(self, "log", log)


def to_text(obj: object) -> str:
    """An expression, a statement, a number, a `Domain`, a mapping of values or a list, as terminal text."""
    with _shallow():
        items = _items(obj)
        text = arrange_list(items).text
    return text if _has_pi(items) else re.sub(rf"\bpi{VARIANT}\b", "pi", text)


def _has_pi(items: list[sp.Basic]) -> bool:
    """Whether a symbol pi has to be told from the constant."""
    return any(item.has(sp.pi, sp.Symbol("pi" + VARIANT)) for item in items)


def value_text(value: sp.Expr) -> str:
    """A given value, exactly."""
    return exact_decimal(value) or to_text(value)


def to_latex(obj: object, notation: Notation | None = None) -> str:
    """The same as LaTeX for math mode. It needs amsmath and amssymb."""
    return latex_lines(obj, notation, math.inf)[0]


def latex_lines(obj: object, notation: Notation | None = None, width: float = 12.0) -> list[str]:
    """LaTeX in lines that fit a text block `width` centimetres wide, for `aligned` or `multline`.

    The lines have no `&` and no `\\\\`. A bracket that spans lines has a fixed size, so each line is balanced.
    """
    notation, room = notation or Notation(), max(width * _EMS_PER_CM - _INDENT, 8.0)
    with _shallow():
        items = [_respelt(item, dict(notation.symbols)) for item in _items(obj)]
        node, style = arrange_list(items), Style(_spellings(items, notation), notation.log)
        whole = style(node)
        return [whole.tex] if whole.width <= room else break_lines(replace(style, room=0.8 * room)(node), room)


@contextmanager
def _shallow() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise LimitError("the formula is nested too deeply to print. Name some of its parts.") from None


def _respelt(thing: sp.Basic, spellings: Mapping[str, str]) -> sp.Basic:
    """A quantity is no longer shown as it was typed if the notation changes it, or a symbol inside it."""
    changed: dict[sp.Basic, sp.Basic] = {}
    for x in thing.atoms(Quantity) if spellings else ():
        if x.name in spellings:
            changed[x] = sp.Symbol(x.name)
        elif any(y.name in spellings for y in symbols_within(x)):
            changed[x] = Quantity(x.name, "", _respelt(x.term, spellings), x.sort)
    return substitute(thing, changed)


def _items(obj: object) -> list[sp.Basic]:
    if isinstance(obj, Lowered):
        return [obj.value]
    if isinstance(obj, sp.Basic):
        return [evaluated(obj) if obj.has(Written) else obj]
    if isinstance(obj, Domain):
        return obj.conditions()
    if isinstance(obj, Mapping):
        names = (sp.Symbol(key) if isinstance(key, str) else key for key in obj)
        return [sp.Eq(name, *_items(value), evaluate=False) for name, value in zip(names, obj.values(), strict=True)]
    if isinstance(obj, list | tuple):
        return list(conjuncts(item for element in obj for item in _items(element)))
    if isinstance(obj, numbers.Real):
        return [sp.sympify(obj, strict=True)]
    raise SymboundsError(f"a {type(obj).__name__} cannot be printed as a formula. Pass an expression or a relation.")


def _spellings(items: list[sp.Basic], notation: Notation) -> dict[str, str]:
    """LaTeX for each name. One whose spelling another has taken, or a constant has, gets a subscript."""
    symbols = _letters(sp.Tuple(*items))
    names = sorted({canonical_name(symbol.name) for symbol in symbols}, key=lambda name: (-len(name), name))
    own = sorted((canonical_name(symbol.name), symbol.tex) for symbol in symbols if isinstance(symbol, Spelled))
    chosen: dict[str, str] = {}
    for name, tex in (*notation.symbols, *own, *((name, default_spelling(name)) for name in names)):
        if name in names and name not in chosen:
            is_taken = tex in chosen.values() or tex == "e" or (tex == r"\pi" and _has_pi(items))
            chosen[name] = default_spelling(name + VARIANT) if is_taken else tex
    return chosen


def _letters(thing: sp.Basic) -> set[sp.Symbol]:
    """The symbols that are printed, other than quantities."""
    quantities = thing.atoms(Quantity)
    return set(thing.atoms(sp.Symbol) - quantities).union(*(_letters(x.term) for x in quantities if not x.tex))
