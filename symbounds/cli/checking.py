"""The commands `check` and `audit`."""

from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path

import click

import symbounds as sb
from symbounds.cli.inputs import Request
from symbounds.cli.results import attributes, field, print_json, print_steps
from symbounds.cli.terminal import REFUTED, UNDECIDED, with_progress
from symbounds.expr.files import Output, check_outputs
from symbounds.theory.inputs import warn
from symbounds.typeset.numerals import told_apart

_COLOURS = {"proved": "green", "checked": "green", "refuted": "red", "suspect": "yellow", "slip": "yellow"}
_URGENT = ("refuted", "suspect")


def check(request: Request) -> int:
    verdict = sb.check(request.claim, limit=request.limit, timeout=request.timeout, **request.reading)
    sides = verdict.sides and told_apart(*verdict.sides, 8)
    if request.json:
        print_json(**attributes(verdict, "status claim conditions assumed witness holds_on steps"), sides=sides)
    else:
        click.secho(verdict.headline, bold=True, fg=_COLOURS.get(verdict.status, "yellow"))
        field("read as", verdict.claim)
        field("domain", verdict.conditions)
        field("path" if request.limit else "witness", verdict.witness)
        field("sides", sides and f"left {sides[0]}, right {sides[1]}")
        field("elsewhere", verdict.holds_on)
        # Where there is no proof, the steps are the reason.
        print_steps(verdict.steps if request.steps or verdict.status != "proved" else ())
    return {"proved": 0, "refuted": REFUTED, "unknown": UNDECIDED}[verdict.status]


def audit(request: Request) -> int:
    from symbounds.auditing import errata, reports, running
    from symbounds.auditing.findings import Reason

    draft = request.draft
    if request.report == (draft is not None):
        raise click.UsageError("give either a draft, such as paper.tex, or --report.")
    plan = running.plan_for(running.report_claims() if draft is None else draft)
    formats = ((request.markdown, "markdown", reports.as_markdown), (request.latex, "latex", reports.as_latex))
    outputs = {render: Output(path, format_, request.force) for path, format_, render in formats if path is not None}
    for path in (output.path for output in outputs.values()):
        if Path(path).exists() and any(map(Path(path).samefile, plan.files)):
            raise click.UsageError(f"{path} is part of the draft, which is never changed. Choose another file.")
    check_outputs(list(outputs.values()))
    heading = errata.REPORT if draft is None else reports.Heading(f"Audit of {Path(draft).name}")
    findings, later = [], []
    done = zip(with_progress(plan.tasks, "Auditing"), plan.run(request.timeout, request.jobs), strict=True)
    for finding in (finding for _, finding in done if finding is not None):
        findings.append(finding)
        label = click.style(finding.label, fg=_COLOURS.get(finding.label), bold=finding.label in _URGENT)
        is_urgent = request.report or finding.label in _URGENT or finding.reason is Reason.NOT_FOLLOWED
        if is_urgent and not request.json:
            # This clears the progress bar's line.
            click.echo("\r\033[K" * sys.stderr.isatty(), err=True, nl=False)
            # Whoever reads the findings may close the pipe, and the files are still to be written.
            with suppress(*[BrokenPipeError] if outputs else []):
                click.echo(f"{finding.place}: {label}: {reports.summary(finding)}")
        elif request.all:
            later.append(f"{finding.place}: {label}: {reports.summary(finding)}")
    if not findings:
        warn(
            f"nothing in {draft} is a claim. Inline formulas are hypotheses, and so is a lone displayed relation "
            "that is not proved, unless a directive `check` or `implies LABEL` stands before it."
        )
    for render, output in outputs.items():
        output.write(render(reports.relative(findings, draft), heading))
    if request.json:
        print_json(findings=list(map(reports.as_json, findings)), note=heading.preface)
    else:
        click.echo("\n".join(filter(None, [*later, heading.preface, reports.tally(findings)])))
    statuses = {finding.status for finding in findings}
    return REFUTED if "refuted" in statuses else UNDECIDED if request.strict and "unknown" in statuses else 0
