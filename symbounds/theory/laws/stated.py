"""What the assumptions of a claim say of its letters in words, as in "X, Y independent" and "N random"."""

from __future__ import annotations

import re
from collections.abc import Sequence

import sympy as sp

from symbounds.expr.errors import SymboundsError
from symbounds.expr.symbols import in_plain_symbols, plain
from symbounds.expr.terms.kinds import Is, said_to_be
from symbounds.expr.terms.nodes import Indexed, Named
from symbounds.expr.terms.quantities import opened
from symbounds.kernel.laws.context import head_of
from symbounds.reading.reader import read

_KINDS = {"independent": "independent", "random": "random", "not random": "fixed"}
_STATEMENT = re.compile(
    r"(?P<names>[^<>=]+?)(?:\s|\\text\{)+(?:(?:is|are) )?(?P<words>independent|not random|random)[\s}]*"
)


def parted(items: Sequence[object]) -> tuple[list[re.Match[str]], list[object]]:
    """The assumptions that are such statements, and the others."""
    found = [_STATEMENT.fullmatch(item) if isinstance(item, str) else None for item in items]
    return list(filter(None, found)), [item for item, match in zip(items, found, strict=True) if match is None]


def kinds_in(statements: Sequence[re.Match[str]], claim: sp.Basic, assumptions: Sequence[sp.Basic]) -> list[Is]:
    """In the letters of a claim and of its other assumptions."""
    whole, kinds = opened(sp.Tuple(claim, *assumptions)), []
    numeric = (c for c in map(opened, assumptions) if not c.has(Named))
    ranged = set(map(plain, sp.Tuple(*numeric).free_symbols)) - set(map(plain, opened(claim).free_symbols))
    letters = {plain(x): x for x in whole.free_symbols}
    for statement in statements:
        names = [in_plain_symbols(opened(read(name).term)) for name in re.split(r",(?![^{]*\})", statement["names"])]
        if not all(name.is_Symbol or isinstance(name, Indexed) for name in names):
            raise SymboundsError(f"`{statement[0]}` must list letters, or name the general term of a sequence.")
        if statement["words"] != "random":
            _check_general(names, in_plain_symbols(whole), statement[0])
            for index in ranged.intersection(names[0].args[1:]):
                raise SymboundsError(f"`{statement[0]}` speaks of every {index}, so {index} can have no range.")
        own = [name.xreplace(letters) for name in dict.fromkeys(names) if head_of(name) in letters]
        kinds += [Is.of(_KINDS[statement["words"]], *own)] if own else []
    if sum(said.kind == "independent" for said in kinds) > 1:
        raise SymboundsError("two lists of independent variables need not be independent of each other. Give one.")
    fixed, *random = (said_to_be(kind, map(by_name, kinds)) for kind in ("fixed", "random", "independent"))
    for x in fixed & set().union(*random):
        raise SymboundsError(f"{x} is said to be both random and not random.")
    return kinds


def by_name(said: Is) -> Is:
    """As the laws take it, with X for X_i."""
    return Is.of(said.kind, *map(head_of, said.letters))


def _check_general(names: list[sp.Basic], claim: sp.Basic, text: str) -> None:
    """The laws give every term of a letter the letter's kind, so the statement must say as much."""
    indices = [index for name in names for index in name.args[1:]]
    if indices and (len(names) > 1 or len({x for x in indices if x.is_Symbol}) < len(indices)):
        raise SymboundsError(f"`{text}` must list plain letters, or name the general term of one sequence, as X_i.")
    uses = claim.atoms(Named)
    uses |= claim.xreplace({use: sp.Dummy() for use in uses}).free_symbols
    for name, use in ((name, use) for name in names for use in uses if head_of(use) == head_of(name)):
        if (use.func, len(use.args)) != (name.func, len(name.args)):
            raise SymboundsError(f"`{text}` gives {head_of(name)} other indices than the claim does.")
