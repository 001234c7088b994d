"""Claims that are declared in Python, as their source prints them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import sympy as sp

from symbounds.expr.errors import SymboundsError

WRONG_FORMULA, MISSING_CONDITION, REVERSED_SIGN = FAULTS = ("wrong formula", "missing condition", "reversed sign")
ROUNDINGS = {"nearest": "to the nearest", "up": "up", "down": "down", "exact": "not at all"}


@dataclass(frozen=True, eq=False)
class Claim:
    """Something that a text asserts. `symbounds.audit` computes its status.

    `statement` is a relation, chain, implication or order (with `limit`) as text, LaTeX or SymPy, on the domain that
    `assume` gives; or a Python function of a case that returns whether the claim holds there.

    - `key` names the place in the source, `about` says in words what is claimed, and `note` is printed beside it.
    - `let` maps names to formulas, each of which may use those before it, or to Python functions of a case.
    - `cases` narrows the claim to a grid such as {"n": range(1, 9), "h": 2}, or to a list of mappings. Those that do
      not meet `assume` are left out. `witness` is a point to try first.
    - `printed` makes it a table cell: the statement is then a value, which `rounding` ("nearest", "up", "down" or
      "exact") must turn into the printed figure.
    - `correction` is what holds instead: a `Claim`, or a statement that replaces this one. `needs` is the condition
      that is missing. `fault` is worked out from them unless it is given. A higher `seriousness` is reported first.
    - `erratum` names the error that the claim shows. Claims with the same name are consequences of one error.
    - `slip` describes a typo or a wrong cross-reference; its corrected reading is `correction`.
    - `cited` and `skipped` give the reason why a claim is not checked.
    """

    statement: Any = None
    assume: Any = ()
    _: KW_ONLY
    key: str = ""
    about: str = ""
    note: str = ""
    limit: Any = None
    let: Mapping[str, Any] | None = None
    cases: Mapping[str, Any] | Iterable[Mapping[str, Any]] | None = None
    witness: Mapping[str, Any] | None = None
    printed: int | float | str | None = None
    rounding: str = "nearest"
    correction: Any = None
    needs: Any = None
    fault: str | None = None
    seriousness: int = 0
    erratum: str = ""
    slip: str = ""
    cited: str = ""
    skipped: str = ""
    syntax: str | None = None
    log_base: Any = None

    def __post_init__(self) -> None:
        if problem := self._misdeclared():
            raise SymboundsError(f"the claim {self.key}: {problem}" if self.key else problem)
        # An iterator would be spent by the first audit.
        object.__setattr__(self, "assume", _lasting(self.assume))
        cases = self.cases
        kept = {x: _lasting(values) for x, values in cases.items()} if isinstance(cases, Mapping) else _lasting(cases)
        object.__setattr__(self, "cases", kept)

    def _misdeclared(self) -> str:
        for name in ("key", "about", "note", "erratum", "slip", "cited", "skipped"):
            if not isinstance(getattr(self, name), str):
                return f"`{name}` must be text."
        for name in ("let", "witness"):
            if not isinstance(getattr(self, name), Mapping | None):
                return f"`{name}` must be a mapping from names to values."
        reasons = sum(map(bool, (self.slip, self.cited, self.skipped)))
        problems = {
            "a claim needs a statement, or a reason as `cited`, `skipped` or `slip`.": self.statement is None
            and not reasons,
            "give only one of `slip`, `cited` and `skipped`.": reasons > 1,
            "give `correction` or `needs`, not both.": self.correction is not None and self.needs is not None,
            "`needs` goes with a statement.": self.needs is not None and self.statement is None,
            "`cases` must be a mapping or a list of mappings.": not isinstance(self.cases, Iterable | None),
            "`seriousness` must be an integer.": not isinstance(self.seriousness, int),
            f"`rounding` must be one of {', '.join(ROUNDINGS)}.": self.rounding not in tuple(ROUNDINGS),
            f"`fault` must be one of {', '.join(FAULTS)}.": self.fault not in (None, *FAULTS),
        }
        return next((problem for problem, found in problems.items() if found), "")


def is_python(thing: object) -> bool:
    return callable(thing) and not isinstance(thing, sp.Basic)


def _lasting(values: Any) -> Any:
    return tuple(values) if hasattr(values, "__next__") else values


def corrected(claim: Claim) -> Claim | None:
    """The claim that is offered in place of this one."""
    if isinstance(claim.correction, Claim):
        return replace(claim.correction, key=claim.correction.key or claim.key)
    if claim.correction is None and claim.needs is None:
        return None
    bare = replace(claim, about="", note="", slip="", cited="", skipped="", correction=None, needs=None, statement="")
    if claim.needs is not None:
        return replace(bare, statement=claim.statement, assume=(claim.assume, claim.needs), about=claim.about)
    return replace(bare, statement=claim.correction)
