"""A function of lanes, compiled to one loop over a block or a table."""

from __future__ import annotations

import ctypes
import functools
import os
import threading
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbounds.numeric.native.assembly import Assembly, Operand, Traced, Varies
from symbounds.numeric.native.lanes import INTEGER, REAL, WIDTH

# Compile time grows faster than the length of the code, and would no longer be repaid.
_MOST_INSTRUCTIONS = 2_000
_OLDEST_LLVM = (20,)
_KINDS = {np.dtype(np.float64): REAL, np.dtype(np.int64): INTEGER}
_SCALAR = Operand(REAL, Varies.NEVER)

# A child forked while another thread is inside LLVM would wait for ever, so a fork waits for this.
_IN_LLVM = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_IN_LLVM.acquire, after_in_parent=_IN_LLVM.release, after_in_child=_IN_LLVM.release)


class Loop:
    """`function` takes lanes and gives a sequence of them. It is compiled once for each mix of kinds of argument."""

    def __init__(self, function: Traced) -> None:
        self._function = function
        self._compiled: dict[tuple[Operand, ...], Any] = {}

    def fill(self, outputs: Sequence[NDArray[Any]], args: Sequence[Any]) -> int:
        """Writes results to `outputs`, which no argument may overlap. Gives how many, from the first on, are good.

        The outputs are blocks or tables of one shape. An argument has that shape too, or is a scalar, or is one row or
        one column of a table.
        """
        shape = outputs[0].shape
        rows, width = (1, 1, *shape)[-2:]
        writable = all(out.dtype in _KINDS and out.flags.carray and out.shape == shape for out in outputs)
        if not writable or len(shape) > 2 or width < WIDTH or not rows:
            return 0
        # The list keeps converted blocks alive during the call.
        values = [*map(_readable, args), *outputs]
        layouts = {(rows, 1): Varies.DOWN, (1, width): Varies.ACROSS, shape: Varies.BOTH}
        if any(type(x) is not float and x.shape not in layouts for x in values):
            return 0
        operands = tuple(_SCALAR if type(x) is float else Operand(_KINDS[x.dtype], layouts[x.shape]) for x in values)
        if operands not in self._compiled:
            with _IN_LLVM:
                self._compiled[operands] = _compile(self._function, operands[: len(args)], operands[len(args) :])
        if (loop := self._compiled[operands]) is None:
            return 0
        kept = np.empty((loop.kept, width + WIDTH))
        return int(loop(rows, width, *(x if type(x) is float else x.ctypes.data for x in (kept, *values))))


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


def _compile(function: Traced, given: Sequence[Operand], wanted: Sequence[Operand]) -> Any:
    binding = llvm()
    if binding is None or (assembly := Assembly(function, given, wanted)).text.count("\n") > _MOST_INSTRUCTIONS:
        return None
    target = binding.Target.from_triple(binding.get_process_triple())
    features = binding.get_host_cpu_features().flatten()
    machine = target.create_target_machine(binding.get_host_cpu_name(), features, opt=1, jit=True)
    engine = binding.create_mcjit_compiler(binding.parse_assembly(assembly.text), machine)
    engine.finalize_object()
    types = (ctypes.c_void_p if operand.varies else ctypes.c_double for operand in (*given, *wanted))
    signature = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64, ctypes.c_void_p, *types)
    loop: Any = signature(engine.get_function_address("loop"))
    loop.kept = assembly.kept
    # The engine owns the machine code, which another thread may still be running at exit.
    weakref.finalize(loop, _close, engine).atexit = False
    return loop


def _close(engine: Any) -> None:
    with _IN_LLVM:
        engine.close()
