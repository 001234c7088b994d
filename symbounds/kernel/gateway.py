"""The one way to Z3. It runs in a child process, which is this file run as a script.

Z3 now and then crashes after a query was cut short, so a process that has had one is retired. A child can also be
stopped when Z3 overstays, and it leaves Ctrl-C to the caller.
"""

from __future__ import annotations

import atexit
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any

_GRACE = 0.3
_START_SECONDS = 20.0
_LONGEST_SECONDS = 3600.0
_MOST_IDLE = 8
_RETIRED = 75
_OPERATORS = {"==": "=", "!=": "distinct"}
_CAN_FORK = hasattr(os, "fork")


@dataclass(frozen=True)
class Question:
    """Whether the assertions of an SMT-LIB script have a model, with those of each of the `cases` added.

    A nonlinear question states its `work`, in Z3's own units. With `values`, the last model gives those constants.
    """

    script: str
    seconds: float
    work: int = 0
    cases: Sequence[str] = ("",)
    values: Sequence[str] = ()


@dataclass(frozen=True)
class Answer:
    """For each case, whether it has a model; None if that is not known."""

    satisfiable: list[bool | None]
    values: dict[str, Fraction] = field(default_factory=dict)


def literal(number: Any) -> str:
    """A rational, of Python, SymPy or FLINT, in SMT-LIB."""
    magnitude = f"(/ {abs(number.numerator)}.0 {number.denominator}.0)"
    return f"(- {magnitude})" if number.numerator < 0 else magnitude


def total(terms: Iterable[str]) -> str:
    return f"(+ 0.0 0.0 {' '.join(terms)})"


def comparison(left: str, relation: str, right: str = "0.0") -> str:
    """A relation, as SymPy spells it, in SMT-LIB."""
    return f"({_OPERATORS.get(relation, relation)} {left} {right})"


def ask(question: Question) -> Answer:
    seconds = max(0.001, min(question.seconds, _LONGEST_SECONDS))
    query = json.dumps(asdict(question) | {"seconds": seconds}).encode()
    idle = _idle.setdefault(os.getpid(), [])
    reply = None
    if child := _take(idle):
        try:
            reply = child.ask(query, seconds)
        finally:
            if reply is None or len(idle) >= _MOST_IDLE or (None in reply[0] and not _CAN_FORK):
                child.stop()
            else:
                idle.append(child)
    if child is None or not child.has_spoken:
        reply = _answer(query, _new_context())
    satisfiable, values = reply or ([None] * len(question.cases), {})
    return Answer(satisfiable, {name: Fraction(value) for name, value in values.items()})


Reply = tuple[list[bool | None], dict[str, str]]


class _Child:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(p for p in sys.path if p and isinstance(p, str))},
            # Ctrl-C, or a notebook's interrupt, goes to a whole process group.
            start_new_session=True,
        )
        self.has_spoken = False

    def ask(self, query: bytes, seconds: float) -> Reply | None:
        """None if the child died or was too slow."""
        assert self.process.stdin and self.process.stdout
        alarm = threading.Timer(seconds + (_GRACE if self.has_spoken else _START_SECONDS), self._kill)
        alarm.daemon = True
        try:
            alarm.start()
            with suppress(OSError):
                self.process.stdin.write(query + b"\n")
                self.process.stdin.flush()
                for line in self.process.stdout:
                    self.has_spoken = True
                    if line.startswith(b"answer ") and line.endswith(b"\n"):
                        satisfiable, values = json.loads(line.removeprefix(b"answer "))
                        return satisfiable, values
            return None
        finally:
            alarm.cancel()

    def _kill(self) -> None:
        if _CAN_FORK and self.process.returncode is None:
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()

    def stop(self) -> None:
        self._kill()
        self.process.wait()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()


# Only a child that has answered its last query is idle, so no reply can be taken for that to another.
# By process, since a fork must not share its parent's pipes. A thread takes a child out while it uses it.
_idle: dict[int, list[_Child]] = {}


def _take(idle: list[_Child]) -> _Child | None:
    with suppress(IndexError):
        while (child := idle.pop()).process.poll() is not None:
            child.stop()
        return child
    # In a frozen application, the executable is the application itself.
    if not sys.executable or getattr(sys, "frozen", False):
        return None
    try:
        return _Child()
    except OSError:
        return None


@atexit.register
def _stop_all() -> None:
    for child in _idle.pop(os.getpid(), []):
        child.stop()


def _new_context() -> Any:
    import z3

    return z3.Context()


def _answer(query: bytes, context: Any) -> Reply:
    import z3

    question = Question(**json.loads(query))
    solver = z3.Tactic("qfnra-nlsat", context).solver() if question.work else z3.SimpleSolver(ctx=context)
    solver.set(rlimit=question.work, timeout=max(1, int(1000 * question.seconds)), ctrl_c=False)
    solver.from_string(question.script)
    verdicts: list[bool | None] = []
    values: dict[str, str] = {}
    for case in question.cases:
        if case:
            solver.push()
            solver.from_string(case)
        verdicts.append({"sat": True, "unsat": False}.get(str(solver.check())))
        if verdicts[-1] is None:
            break
        if verdicts[-1] and question.values:
            model = solver.model()
            values = {x: str(model.eval(z3.Real(x, context), True).as_fraction()) for x in question.values}
        if case:
            solver.pop()
    return verdicts + [None] * (len(question.cases) - len(verdicts)), values


def _serve() -> None:
    """Keeps Z3 loaded, and forks a worker in place of each one that retires."""
    import z3  # noqa: F401

    print("ready", flush=True)
    while _CAN_FORK and (worker := os.fork()):
        if os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]) != _RETIRED:
            return
    shared, unused = cache(_new_context), _new_context()
    for query in sys.stdin.buffer:
        # A limit on work can be met or missed according to what a context has seen, so such a query gets a new one.
        is_limited = json.loads(query)["work"]
        reply = _answer(query, unused if is_limited else shared())
        print("answer", json.dumps(reply), flush=True)
        if None in reply[0]:
            os._exit(_RETIRED)
        if is_limited:
            unused = _new_context()


if __name__ == "__main__":
    _serve()
