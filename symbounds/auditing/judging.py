"""Turns a declared claim into its finding."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp

from symbounds.auditing.cases import judge_cases
from symbounds.auditing.claims import MISSING_CONDITION, REVERSED_SIGN, WRONG_FORMULA, Claim, corrected, is_python
from symbounds.auditing.findings import ENGINE_FAULTS, Finding, cause
from symbounds.auditing.problems import Case, Problem
from symbounds.expr.budget import within
from symbounds.expr.domain import gap
from symbounds.expr.errors import SymboundsError
from symbounds.theory.checking import beyond_algebra


def judge(claim: Claim, seconds: float) -> Finding:
    """The claim, and then its correction, each get `seconds`. Whatever cannot be read or decided is "unknown"."""
    declared = {name: getattr(claim, name) for name in ("about", "note", "seriousness", "erratum")}
    finding = replace(_by_itself(claim, seconds), key=claim.key or None, **declared)
    if claim.slip and finding.status == "refuted":
        finding = replace(finding, status="slip", message=f"{claim.slip.rstrip('.')}. As printed, {finding.message}")
    offered = corrected(claim)
    if offered is None or finding.status not in ("refuted", "slip", "cited", "skipped"):
        return replace(finding, fault=claim.fault if finding.status == "refuted" else None)
    correction = judge(offered, seconds)
    finding = replace(finding, correction=correction)
    if finding.status == "slip" and correction.status in ("refuted", "unknown"):
        message = f"{finding.message.rstrip('.')}. But the corrected reading is not confirmed: {correction.message}"
        return replace(finding, status=correction.status, message=message, witness=correction.witness)
    return replace(finding, fault=claim.fault or _fault(claim, finding)) if finding.status == "refuted" else finding


def _by_itself(claim: Claim, seconds: float) -> Finding:
    try:
        problem = Problem.of(claim.statement, claim)
        formula = None if claim.statement is None or is_python(claim.statement) else problem.reading.expr
        if claim.cited or claim.skipped:
            return Finding("cited" if claim.cited else "skipped", claim.cited or claim.skipped, formula=formula)
        if claim.statement is None:
            return Finding("slip", claim.slip)
        functions = filter(is_python, [claim.statement, *(claim.let or {}).values()])
        if claim.cases is not None or claim.printed is not None or any(functions):
            late = Finding("unknown", f"the cases were not all checked in {seconds:g} s", formula=formula)
            finding = within(seconds, lambda: judge_cases(claim, problem), lambda: late)
        elif obstacle := beyond_algebra(problem.claim, problem.limit):
            return Finding("skipped", obstacle, formula=formula)
        else:
            finding = _decided(problem, claim.witness or {}, seconds)
    except SymboundsError as error:
        return Finding("unknown", cause(error))
    doubts = " ".join(problem.reading.warnings)
    return replace(finding, message=f"{finding.message}. Note that {doubts}".rstrip(".")) if doubts else finding


def _decided(problem: Problem, witness: Case, seconds: float) -> Finding:
    refutation = within(seconds, lambda: problem.suggested_refutation(witness), lambda: None) if witness else None
    try:
        return problem.finding(problem.verdict(seconds) if refutation is None else refutation)
    except ENGINE_FAULTS as error:
        return Finding("unknown", cause(error), formula=problem.reading.expr)


def _fault(claim: Claim, finding: Finding) -> str:
    printed, right = finding.formula, finding.correction and finding.correction.formula
    if claim.needs is not None or (claim.printed is None and printed is not None and printed == right):
        return MISSING_CONDITION
    return REVERSED_SIGN if _is_reversed(printed, right) else WRONG_FORMULA


def _is_reversed(one: sp.Basic | None, other: sp.Basic | None) -> bool:
    if isinstance(one, sp.Implies) and isinstance(other, sp.Implies):
        return all(a == b or _is_reversed(a, b) for a, b in zip(one.args, other.args, strict=True))
    inequalities = [r for r in (one, other) if isinstance(r, sp.Rel) and r.rel_op not in ("==", "!=")]
    return len(inequalities) == 2 and gap(inequalities[0]) + gap(inequalities[1]) == 0
