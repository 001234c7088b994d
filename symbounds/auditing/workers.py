"""Runs an audit's tasks on several cores, and gives their results in order as they come.

The workers are fresh interpreters on pipes. Unlike those of `multiprocessing` they never import the caller's main
module and fork nothing, so a script without a main guard and a notebook are both safe.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

T = TypeVar("T")

# A worker takes about a second to start, which a short audit would not win back.
_SECONDS_BEFORE_WORKERS, _TASKS_PER_WORKER = 1.5, 8


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def results(tasks: Sequence[Callable[[float], T]], seconds: float, jobs: int) -> Iterator[T]:
    """This process works too, and it takes over any task that a worker fails to finish."""
    futures: list[Future[T]] = [Future() for _ in tasks]
    waiting, start = enumerate(futures), time.monotonic()
    with ExitStack() as workers:
        for index, future in enumerate(futures):
            if jobs > 1 and time.monotonic() - start >= _SECONDS_BEFORE_WORKERS:
                with suppress(OSError, RecursionError):
                    work = pickle.dumps((tasks, seconds))
                    for _ in range(min(jobs - 1, (len(tasks) - index) // _TASKS_PER_WORKER)):
                        threading.Thread(target=_feed, args=(_started(workers), work, waiting), daemon=True).start()
                jobs = 1
            while not future.done() and (own := next(waiting, None)):
                own[1].set_result(tasks[own[0]](seconds))
            yield tasks[index](seconds) if future.exception() else future.result()


def _started(workers: ExitStack) -> subprocess.Popen[bytes]:
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        # Ctrl-C, or a notebook's interrupt, goes to a whole process group.
        start_new_session=True,
    )
    workers.callback(worker.wait)
    workers.callback(worker.kill)
    return worker


def _feed(worker: subprocess.Popen[bytes], work: bytes, waiting: Iterator[tuple[int, Future[Any]]]) -> None:
    assert worker.stdin and worker.stdout
    with suppress(OSError, EOFError), worker.stdin as requests, worker.stdout as replies:
        requests.write(work)
        requests.flush()
        pickle.load(replies)
        for index, future in waiting:
            try:
                pickle.dump(index, requests)
                requests.flush()
                future.set_result(pickle.load(replies))
            except Exception as error:
                future.set_exception(error)
                return


def _serve() -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    tasks, seconds = pickle.load(requests)
    result = "ready"
    with suppress(EOFError):
        while True:
            replies.write(pickle.dumps(result))
            replies.flush()
            result = tasks[pickle.load(requests)](seconds)


if __name__ == "__main__":
    _serve()
