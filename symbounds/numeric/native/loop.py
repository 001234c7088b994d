"""A function of lanes, compiled to one loop over blocks."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbounds.numeric.graph import Node, in_order
from symbounds.numeric.native.lanes import INTEGER, PROVIDED, REAL, TRUTH, WIDTH, Lanes, Value, as_

# Compile time grows faster than the length of the code, and would no longer be repaid.
_MOST_INSTRUCTIONS = 2_000
_OLDEST_LLVM = (20,)
_KINDS = {np.dtype(np.float64): REAL, np.dtype(np.int64): INTEGER}
_SCALAR = "double"

# The last vector overlaps the one before it, so that no element is left over and none past the end is touched.
_MODULE = """
define i64 @loop(i64 %size, {parameters}) {{
setup:
  %last = sub i64 %size, {width}
  {setup}
  br label %body
body:
  %wanted = phi i64 [0, %setup], [%next, %onward]
  %past = icmp sgt i64 %wanted, %last
  %i = select i1 %past, i64 %last, i64 %wanted
  {body}
  %all = call i64 @llvm.vector.reduce.and.v{width}i64({integer} {fine})
  %fine = icmp ne i64 %all, 0
  br i1 %fine, label %onward, label %end
onward:
  %next = add i64 %i, {width}
  %more = icmp slt i64 %next, %size
  br i1 %more, label %body, label %end
end:
  %done = phi i64 [%i, %body], [%size, %onward]
  ret i64 %done
}}
"""


class Loop:
    """`function` takes lanes and gives a sequence of them. It is compiled once for each mix of arguments' types."""

    def __init__(self, function: Callable[..., Sequence[Value]]) -> None:
        self._function = function
        self._compiled: dict[tuple[str, ...], Callable[..., int] | None] = {}

    def fill(self, outputs: Sequence[NDArray[Any]], args: Sequence[Any]) -> int:
        """Writes results to `outputs`, which no argument may overlap. Gives how many, from the first on, are good."""
        size = outputs[0].size
        if size < WIDTH or not all(out.dtype in _KINDS and out.flags.carray and out.ndim == 1 for out in outputs):
            return 0
        # The list keeps converted blocks alive during the call.
        values = [*map(_readable, args), *outputs]
        if any(type(x) is not float and x.shape != (size,) for x in values):
            return 0
        kinds = tuple(_SCALAR if type(x) is float else _KINDS[x.dtype] for x in values)
        if kinds not in self._compiled:
            self._compiled[kinds] = _compile(self._function, kinds[: len(args)], kinds[len(args) :])
        loop = self._compiled[kinds]
        return loop(size, *(x if type(x) is float else x.ctypes.data for x in values)) if loop else 0


@functools.cache
def llvm() -> Any:
    """The compiler; None if it is missing or too old, or if this process may not run code that it made."""
    try:
        from llvmlite import binding

        binding.check_jit_execution()
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        binding.get_host_cpu_features()
    except (ImportError, OSError, RuntimeError):
        return None
    return binding if binding.llvm_version_info >= _OLDEST_LLVM else None


def reads_in_place(array: NDArray[Any]) -> bool:
    return array.dtype in _KINDS and array.flags.c_contiguous


def _readable(x: Any) -> Any:
    if not getattr(x, "ndim", 0):
        return float(x)
    return x if reads_in_place(x) else x.astype(float, order="C")


def _compile(
    function: Callable[..., Sequence[Value]], given: Sequence[str], wanted: Sequence[str]
) -> Callable[..., int] | None:
    binding = llvm()
    if binding is None or (text := _module(function, given, wanted)).count("\n") > _MOST_INSTRUCTIONS:
        return None
    target = binding.Target.from_triple(binding.get_process_triple())
    features = binding.get_host_cpu_features().flatten()
    machine = target.create_target_machine(binding.get_host_cpu_name(), features, opt=1, jit=True)
    engine = binding.create_mcjit_compiler(binding.parse_assembly(text), machine)
    engine.finalize_object()
    types = (ctypes.c_double if kind == _SCALAR else ctypes.c_void_p for kind in (*given, *wanted))
    loop: Any = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, *types)(engine.get_function_address("loop"))
    # The engine owns the machine code.
    loop.engine = engine
    return loop  # type: ignore[no-any-return]


def _module(function: Callable[..., Sequence[Value]], given: Sequence[str], wanted: Sequence[str]) -> str:
    """LLVM's text for the loop. What depends on scalars alone is computed before it."""
    setup: list[str] = []
    body: list[str] = []
    parameters, inputs = [], []
    for j, kind in enumerate((*given, *wanted)):
        if kind == _SCALAR:
            parameters.append(f"double %x{j}")
            setup.append(f"%first{j} = insertelement {REAL} poison, double %x{j}, i32 0")
            spread = f"shufflevector {REAL} %first{j}, {REAL} poison, <{WIDTH} x i32> zeroinitializer"
            inputs.append(Node(spread, detail=REAL))
        else:
            parameters.append(f"ptr %x{j}")
            body.append(f"%at{j} = getelementptr i64, ptr %x{j}, i64 %i")
            inputs.append(Node(f"load {kind}, ptr %at{j}, align 1", detail=kind, is_block=True))
    results = function(*(as_(REAL, Lanes(node)) for node in inputs[: len(given)]))
    outputs = [as_(kind, result).node for kind, result in zip(wanted, results, strict=True)]
    names: dict[Any, str] = {}
    fine = "splat (i64 1)"
    for count, node in enumerate(in_order(outputs)):
        args = [names[arg] for arg in node.args]
        if node.op.startswith("splat"):
            names[node] = node.op
        elif node.op == PROVIDED:
            body.append(f"%fine{count} = select {TRUTH} {args[1]}, {INTEGER} {fine}, {INTEGER} zeroinitializer")
            names[node], fine = args[0], f"%fine{count}"
        else:
            names[node] = f"%t{count}"
            (body if node.is_block else setup).append(f"%t{count} = {node.op.format(*args)}")
    for j, node in enumerate(outputs, len(given)):
        body.append(f"store {node.detail} {names[node]}, ptr %at{j}, align 1")
    lines = {"parameters": ", ".join(parameters), "setup": "\n  ".join(setup), "body": "\n  ".join(body)}
    return _MODULE.format(width=WIDTH, integer=INTEGER, fine=fine, **lines)
