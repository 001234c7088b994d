"""Stand-ins for blocks, which record each operation as an LLVM instruction on a short vector.

No instruction has a fast-math flag, so arithmetic rounds exactly as NumPy's does.
"""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable

from symbounds.numeric.generate.graph import Node

WIDTH = 32
REAL, INTEGER, TRUTH = (f"<{WIDTH} x {element}>" for element in ("double", "i64", "i1"))
PROVIDED = "provided"
# Added to this, a whole number of the size below shows in the last bits as an integer.
_OFFSET, _MOST_CONVERTED = 1.5 * 2**52, 2.0**51


def bit_pattern(number: float) -> int:
    return int(struct.unpack("q", struct.pack("d", number))[0])


def _operator(template: str, kind: str, result: str = "", swap: bool = False) -> Callable[[Lanes, Value], Lanes]:
    def apply(x: Lanes, y: Value) -> Lanes:
        return step(
            f"{template} {kind} {{}}, {{}}", result or kind, *(as_(kind, z) for z in ((y, x) if swap else (x, y)))
        )

    return apply


class Lanes:
    """The node's `op` is an instruction with a gap for each argument, and its `detail` is the type."""

    def __init__(self, node: Node) -> None:
        self.node = node

    __add__ = __radd__ = _operator("fadd", REAL)
    __mul__ = __rmul__ = _operator("fmul", REAL)
    __sub__, __rsub__ = _operator("fsub", REAL), _operator("fsub", REAL, swap=True)
    __truediv__, __rtruediv__ = _operator("fdiv", REAL), _operator("fdiv", REAL, swap=True)
    __lt__, __le__ = _operator("fcmp olt", REAL, TRUTH), _operator("fcmp ole", REAL, TRUTH)
    __gt__, __ge__ = _operator("fcmp ogt", REAL, TRUTH), _operator("fcmp oge", REAL, TRUTH)
    __eq__, __ne__ = _operator("fcmp oeq", REAL, TRUTH), _operator("fcmp une", REAL, TRUTH)  # type: ignore[assignment]
    __and__ = __rand__ = _operator("and", TRUTH)
    __or__ = __ror__ = _operator("or", TRUTH)

    def __neg__(self) -> Lanes:
        return step(f"fneg {REAL} {{}}", REAL, as_(REAL, self))

    def __abs__(self) -> Lanes:
        return intrinsic("fabs", self)

    def __bool__(self) -> bool:
        raise TypeError("lanes have no one truth value")


Value = Lanes | float


def step(template: str, kind: str, *args: Lanes) -> Lanes:
    return Lanes(Node(template, tuple(arg.node for arg in args), detail=kind))


def as_(kind: str, x: Value) -> Lanes:
    """A constant or lanes as lanes of a type. What becomes an integer must be whole."""
    if not isinstance(x, Lanes):
        x = step(f"splat (double 0x{bit_pattern(x) % 2**64:016X})", REAL)
    if x.node.detail == kind:
        return x
    # Few processors convert vectors of integers, so that is done on their bits, and only up to a size.
    if x.node.detail == INTEGER:
        x = _cast(REAL, _on_integers(x, "add", bit_pattern(_OFFSET))) - _OFFSET
        return provided(x, abs(x) < _MOST_CONVERTED)
    if kind == INTEGER:
        x = provided(x, abs(x) < _MOST_CONVERTED)
        return _on_integers(_cast(INTEGER, x + _OFFSET), "sub", bit_pattern(_OFFSET))
    return x != 0.0 if kind == TRUTH else where(x, 1.0, 0.0)


def intrinsic(name: str, *args: Value) -> Lanes:
    gaps = ", ".join([f"{REAL} {{}}"] * len(args))
    return step(f"call {REAL} @llvm.{name}.v{WIDTH}f64({gaps})", REAL, *(as_(REAL, arg) for arg in args))


def where(condition: Value, x: Value, y: Value) -> Lanes:
    args = as_(TRUTH, condition), as_(REAL, x), as_(REAL, y)
    return step(f"select {TRUTH} {{}}, {REAL} {{}}, {REAL} {{}}", REAL, *args)


def provided(x: Value, condition: Value) -> Lanes:
    """`x`, in a loop that gives up unless the condition holds."""
    condition = as_(TRUTH, condition)
    if condition.node.op.startswith("and"):
        return functools.reduce(provided, map(Lanes, condition.node.args), as_(REAL, x))  # type: ignore[arg-type]
    return step(PROVIDED, REAL, as_(REAL, x), condition)


def on_bits(x: Lanes, *operations: tuple[str, int]) -> Lanes:
    """The floats whose bit patterns come from those of `x` by these integer instructions, each with a constant."""
    x = _cast(INTEGER, as_(REAL, x))
    for name, constant in operations:
        x = _on_integers(x, name, constant)
    return _cast(REAL, x)


def _on_integers(x: Lanes, name: str, constant: int) -> Lanes:
    return step(f"{name} {INTEGER} {{}}, splat (i64 {constant})", INTEGER, x)


def _cast(kind: str, x: Lanes) -> Lanes:
    return step(f"bitcast {x.node.detail} {{}} to {kind}", kind, x)
