"""A frozen dataclass that is a SymPy object too."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields
from functools import cached_property
from typing import Any, Self

import sympy as sp

from symbounds.expr.rebuild import pack, unpack


class Note(sp.Atom):
    """Any hashable value, among the args of a SymPy object."""

    __slots__ = ("content",)

    def __new__(cls, content: Any) -> Note:
        note: Note = sp.Atom.__new__(cls)
        note.content = content
        return note

    def __getnewargs__(self) -> tuple[Any]:
        return (self.content,)

    _hashable_content = __getnewargs__


class Record(sp.Basic):
    """SymPy compares, copies and rebuilds an object from its args, so every field is one.

    The exception is a last field with `compare=False`. That is how a proof is kept: only the kernel makes one, so a
    copy has none.
    """

    def __new__(cls, *values: Any, **named: Any) -> Self:
        return object.__new__(cls)

    # SymPy would assign these, which a frozen class forbids.
    _args = cached_property(lambda self: tuple(_as_arg(getattr(self, f.name)) for f in fields(self) if f.compare))
    _mhash = cached_property(lambda self: hash(self._args))
    _assumptions = cached_property(lambda self: self.default_assumptions.copy())

    @classmethod
    def func(cls, *args: sp.Basic) -> Self:
        return cls(*map(_as_field, args))

    def mapped(self, change: Callable[[sp.Basic], sp.Basic], *names: str) -> dict[str, Any]:
        """Some fields by name, with a change made to their formulas."""
        changed = change(sp.Tuple(*(_as_arg(getattr(self, name)) for name in names)))
        return dict(zip(names, map(_as_field, changed), strict=True))

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _unpickled, (type(self), list(map(pack, self.args)))

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _as_arg(value: Any) -> sp.Basic:
    if isinstance(value, tuple) and all(isinstance(item, sp.Basic) for item in value):
        return sp.Tuple(*value)
    return value if isinstance(value, sp.Basic) else Note(value)


def _as_field(arg: sp.Basic) -> Any:
    return arg.content if isinstance(arg, Note) else arg.args if isinstance(arg, sp.Tuple) else arg


def _unpickled(kind: type[Record], packed: list[Any]) -> Record:
    return kind.func(*map(unpack, packed))
