"""What an engine reports of a claim."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

import sympy as sp

from symbounds.expr.steps import Step
from symbounds.expr.symbols import Point
from symbounds.kernel.proof import Proved
from symbounds.prove.wording import steps_of

Status = Literal["proved", "refuted", "unknown"]


class Obstacle(Enum):
    """Why a claim is neither proved nor refuted."""

    UNDEFINED = auto()
    NO_POINT = auto()
    NO_RULE = auto()
    EXHAUSTED = auto()
    TIME = auto()


def check_backing(status: str, proof: Proved | None) -> None:
    if (status == "proved") != (isinstance(proof, Proved) and not proof.citations):
        raise TypeError('a claim is "proved" just if the kernel has made a proof of it that cites nothing.')


def equations(point: Mapping[sp.Symbol, sp.Expr]) -> tuple[sp.Eq, ...]:
    return tuple(sp.Eq(x, value, evaluate=False) for x, value in Point(point).items())


@dataclass(frozen=True)
class Outcome:
    """The result of a search. `steps` hold the proof, the refutation in words, or what was tried.

    A refuted inequality has an exact `witness`, and `failed` is the link of the claim that is false there.
    A refuted order has a path as its witness: each variable as a function of `t`, which tends to infinity.
    `holds_on` says where a refuted claim in one variable does hold.

    A claim about quantities is refuted by a `model`, a line for each entry, and `failed` then has the values of its
    sides. The laws make defaults of their own, so they give the `conditions` and those that were `assumed`.
    """

    status: Status
    steps: tuple[Step, ...] = ()
    witness: Point | None = None
    failed: sp.Basic | None = None
    holds_on: Step | None = None
    proof: Proved | None = None
    obstacle: Obstacle | None = None
    model: tuple[Step, ...] = ()
    conditions: tuple[sp.Basic, ...] | None = None
    assumed: tuple[sp.Basic, ...] = ()

    def __post_init__(self) -> None:
        check_backing(self.status, self.proof)

    @classmethod
    def of(cls, proof: Proved) -> Outcome:
        return cls("proved", steps_of(proof), proof=proof)
