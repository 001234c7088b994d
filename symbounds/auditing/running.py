"""The audit itself: where its claims come from, and the run through them."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from symbounds.auditing import workers
from symbounds.auditing.claims import Claim
from symbounds.auditing.findings import Finding
from symbounds.auditing.judging import judge
from symbounds.expr.budget import within
from symbounds.expr.errors import LimitError, SymboundsError
from symbounds.theory.checking import SECONDS, checked_timeout
from symbounds.theory.inputs import warn

MOST_SECONDS_TO_READ = 120

_SECONDS_FOR_A_DRAFT, _LEAST_SECONDS = 400, 2
_DERIVATIONS = "symbounds._derivations"


@dataclass(frozen=True)
class Plan:
    """Each task makes a finding, given its seconds, or None if it has nothing to say. `files` are the draft's."""

    tasks: Sequence[Callable[[float], Finding | None]]
    files: Sequence[str] = ()

    def run(self, timeout: float | None, jobs: int | None) -> Iterator[Finding | None]:
        """Declared claims may hold the caller's own functions, and so stay in this process."""
        if jobs is not None and (isinstance(jobs, bool) or not isinstance(jobs, int) or jobs < 1):
            raise SymboundsError(f"the number of jobs must be a positive integer, not {jobs!r}.")
        shared = max(_SECONDS_FOR_A_DRAFT / max(len(self.tasks), 1), _LEAST_SECONDS) if self.files else SECONDS
        seconds = min(shared, SECONDS) if timeout is None else checked_timeout(timeout)
        return workers.results(self.tasks, seconds, (jobs or workers.cores()) if self.files else 1)


def audit(
    source: str | os.PathLike[str] | Claim | Iterable[Claim], *, timeout: float | None = None, jobs: int | None = None
) -> list[Finding]:
    """The findings for a LaTeX or Markdown draft, or for claims declared in Python, in the order of their source.

    Each claim gets about `timeout` seconds: by default 10, or down to 2 in a long draft. A long draft is shared among
    `jobs` processes, by default one for each core. A file is only read: it is never run or changed.
    """
    return list(filter(None, plan_for(source).run(timeout, jobs)))


def plan_for(source: object) -> Plan:
    if isinstance(source, str | os.PathLike):
        from symbounds.auditing.links.draft import Draft

        def too_slow() -> Draft:
            raise LimitError(f"{path} takes more than {MOST_SECONDS_TO_READ} seconds to read. Audit it in parts.")

        path = os.fsdecode(source)
        draft = within(MOST_SECONDS_TO_READ, partial(Draft, path), too_slow)
        if draft.warning:
            warn(draft.warning)
        return Plan(draft.tasks, draft.files)
    claims: list[Any] = list(source) if isinstance(source, Iterable) else [source]
    for claim in claims:
        if not isinstance(claim, Claim):
            raise SymboundsError(f"an audit takes the path of a draft, or Claim objects, not {type(claim).__name__}.")
    return Plan([partial(judge, claim) for claim in claims])


def report_claims() -> list[Claim]:
    """What the packaged derivations declare: the chapters in order, then the slides."""
    package = Path(__file__).resolve().parents[1]
    folder = package / "_derivations" if (package / "_derivations").is_dir() else package.parent / "derivations"
    modules = [*sorted(folder.glob("claims/chapter*.py")), *folder.glob("claims/slides.py")]
    if not modules:
        raise SymboundsError("this installation lacks the report's derivations. Install symbounds again.")
    if _DERIVATIONS not in sys.modules:
        # One package wherever the folder is, so that its modules can import their helpers from each other.
        spec = importlib.util.spec_from_loader(_DERIVATIONS, None, is_package=True)
        assert spec is not None
        spec.submodule_search_locations = [str(folder)]
        sys.modules[_DERIVATIONS] = importlib.util.module_from_spec(spec)
    names = [f"{_DERIVATIONS}.claims.{path.stem}" for path in modules]
    return [claim for name in names for claim in importlib.import_module(name).claims()]
