"""The types of the arguments that public functions take."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import mpmath
import sympy as sp

Variable: TypeAlias = str | sp.Symbol
"""A name such as "epsilon", its LaTeX, or a SymPy symbol."""
Formula: TypeAlias = str | sp.Basic
"""Plain text, LaTeX or a SymPy object."""
Value: TypeAlias = int | float | Fraction | Decimal | str | sp.Expr
"""A number, also as text such as "1e-30" or "2^100". Where a symbol is substituted, a formula too."""
# A mapping's key type is invariant, so naming it here would shut out a dict[str, float].
Given: TypeAlias = Mapping[Any, Value]
"""A `Value` for each of some `Variable`s. Keyword arguments add to it."""
Points: TypeAlias = Value | Iterable[Value]
"""One `Value`, or several: a list, an array, or text such as "1,10,100", "1..100" or "10..1e6:6:log"."""
Bounds: TypeAlias = Formula | Iterable[Formula]
"""A catalogue key, a `Formula`, a `Theorem` or a `Solution`, or a list of them."""
Assumptions: TypeAlias = Formula | Iterable["Assumptions"] | None
"""A condition such as "x > -1" or "k integer", or a list of them."""
Limit: TypeAlias = str | Sequence[str] | Given
"""Text such as "h -> oo, epsilon -> 0", a list of such, or a mapping from variables to their targets."""
LogBase: TypeAlias = Value | None
"""What a bare log means: a number, or "e", which is the default."""

# Not arguments: exact values by symbol, once they have been read, and a certified result.
Values: TypeAlias = Mapping[sp.Symbol, sp.Expr]
Number: TypeAlias = int | mpmath.mpf
