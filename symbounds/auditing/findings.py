"""What an audit gives: one finding for each claim, and the phrases that its message is made of."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum
from typing import Any, Literal

import sympy as sp

from symbounds.expr.errors import ParseError, SymboundsError
from symbounds.expr.orders import Asymptotic
from symbounds.expr.steps import Step
from symbounds.expr.symbols import Point
from symbounds.kernel.proof import Proved
from symbounds.theory.checking import Verdict
from symbounds.typeset.numerals import told_apart
from symbounds.typeset.printing import to_text

Status = Literal["refuted", "slip", "unknown", "proved", "checked", "cited", "skipped"]

# What SymPy and the engines raise when a formula defeats them. One such formula must not stop an audit.
ENGINE_FAULTS = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


class Reason(Enum):
    """Why a link of a draft is not decided. The values are the words of the report's last line."""

    NOT_FOLLOWED = "not followed"
    UNDECIDED = "not decided"
    UNSTATED = "resting on words"
    DEFINITION = "definitions or conditions"
    NOT_NUMBERS = "not about numbers"
    INFORMAL = "informal"
    UNREADABLE = "unreadable"
    ON_REQUEST = "skipped on request"


@dataclass(frozen=True, repr=False)
class Finding:
    """What became of a claim, at `key` in its source or at `line` of `file`.

    `status` is "proved", "refuted", "checked" (in finitely many cases), "cited", "slip", "unknown" or "skipped".
    `formula` is the claim as it was read, `conditions` its domain, and `steps` the proof or what was tried. A
    refutation has a `witness`; if a `correction` was offered, that is a finding too, and `fault` says what was wrong.

    In a draft, `uses` lists the lines whose hypotheses were used, and `repair` is the nearest step that is proved, in
    the author's LaTeX. A `suspect` link has a repair and fails, but words that were not understood may yet save it.
    """

    status: Status
    message: str
    _: KW_ONLY
    witness: Point | None = None
    key: str | None = None
    file: str | None = None
    line: int | None = None
    about: str = ""
    formula: sp.Basic | None = None
    conditions: tuple[sp.Basic, ...] = ()
    steps: tuple[Step, ...] = ()
    correction: Finding | None = None
    fault: str | None = None
    note: str = ""
    seriousness: int = 0
    erratum: str = ""
    suspect: bool = False
    repair: str | None = None
    uses: tuple[int, ...] = ()
    reason: Reason | None = None
    proof: Proved | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.status == "proved" and not isinstance(self.proof, Proved):
            raise TypeError('a finding is "proved" only if the kernel has made a proof of it.')

    @classmethod
    def of(cls, verdict: Verdict, message: str) -> Finding:
        shared = {name: getattr(verdict, name) for name in ("witness", "conditions", "steps", "proof")}
        return cls(verdict.status, message, formula=verdict.claim, **shared)

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file else self.key or "claim"

    @property
    def label(self) -> str:
        return "suspect" if self.suspect else self.status

    def __repr__(self) -> str:
        return f"{self.place}: {self.label}: {self.message}"


def cause(error: Exception) -> str:
    """An error on one line."""
    if not isinstance(error, SymboundsError):
        return f"symbounds failed on it ({type(error).__name__})"
    if isinstance(error, ParseError) and error.position is not None and error.text[error.position :].strip():
        return f"at `{' '.join(error.text[error.position :].split())[:30]}`, {error.cause.rstrip('.')}"
    return " ".join((error.cause if isinstance(error, ParseError) else str(error)).split()).rstrip(".")


def failure(verdict: Verdict, spelt: Callable[[sp.Basic], str], whose: str = "") -> str:
    """Where a claim fails and by how much, to follow the claim."""
    message = "fails"
    if verdict.model:
        message += " at " + "; ".join(line.render(spelt) for line in verdict.model)
    elif verdict.witness:
        is_path = verdict.claim.has(Asymptotic)
        point = point_text({spelt(x) if isinstance(x, sp.Symbol) else x: value for x, value in verdict.witness.items()})
        message += f" along {point} as t grows" if is_path else f" at {point}"
    if verdict.sides:
        left, right = told_apart(*verdict.sides)
        message += f": {whose}the left side is {left} and the right side is {right}"
    return message + (f". {step_text(verdict.holds_on)}" if verdict.holds_on else "")


def why_unknown(verdict: Verdict) -> str:
    reason = step_text(verdict.steps[0]).split(". The search")[0] if verdict.steps else ""
    return reason[:1].upper() + reason[1:]


def value_text(value: Any) -> str:
    """A case may hold anything, such as a tuple of points."""
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(value_text, value))) + "}"
    if isinstance(value, list | tuple):
        return "(" + ", ".join(map(value_text, value)) + ")"
    return to_text(value) if isinstance(value, sp.Basic) else getattr(value, "__name__", None) or str(value)


def point_text(point: Mapping[Any, Any]) -> str:
    return ", ".join(f"{x} = {value_text(value)}" for x, value in point.items())


def step_text(step: Step) -> str:
    reason = step.render(to_text)
    return reason if step.formula is None else f"{reason}: {to_text(step.formula)}"
