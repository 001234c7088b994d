"""Findings as terminal lines, JSON, Markdown and LaTeX. What an author wrote stays text in each."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from symbounds.auditing.findings import Finding, Reason, step_text, value_text
from symbounds.typeset.printing import escape_latex, latex_lines, to_latex, to_text

_HEADINGS = {
    "refuted": "Refuted",
    "suspect": "Suspect",
    "slip": "Slips",
    "unknown": "Undecided",
    "proved": "Proved",
    "checked": "Checked in finitely many cases",
    "cited": "Cited, not checked",
    "skipped": "Skipped",
}


@dataclass(frozen=True)
class Section:
    """A part of a written report: its text, a table whose first row is the header, then findings."""

    title: str
    findings: Sequence[Finding] = ()
    text: str = ""
    table: Sequence[Sequence[str]] = ()
    is_subsection: bool = False


def by_status(findings: Sequence[Finding]) -> list[Section]:
    """The most serious first; among equals, in the order of the source."""
    ranked = sorted(findings, key=lambda finding: -finding.seriousness)
    sections = [Section(title, [f for f in ranked if f.label == label]) for label, title in _HEADINGS.items()]
    return [section for section in sections if section.findings]


@dataclass(frozen=True)
class Heading:
    title: str
    preface: str = ""
    arrange: Callable[[Sequence[Finding]], list[Section]] = by_status


def tally(findings: Sequence[Finding]) -> str:
    """The counts on one line. A draft's undecided links are counted by their reason."""
    counts = Counter(f.reason.value if f.reason and not f.suspect else f.label for f in findings)
    kinds = [*_HEADINGS, *(reason.value for reason in Reason)]
    parts = ", ".join(f"{counts[kind]} {kind}" for kind in kinds if counts[kind])
    return f"{len(findings)} finding{'s' * (len(findings) != 1)}" + f": {parts}" * bool(parts)


def summary(finding: Finding) -> str:
    """All that is said of a finding, on one line that is safe for a terminal."""
    facts = _facts(finding, finding.about.rstrip("."))
    return _printable(". ".join((f"{label}: {text}" if label else text).rstrip(".") for label, text in facts))


def _facts(finding: Finding, subject: str = "Finding") -> list[tuple[str, str]]:
    """Each with its label. That of the message is `subject`."""
    facts = [(subject, finding.message), ("Fault", finding.fault or "")]
    if correction := finding.correction:
        facts.append((f"Correction ({correction.status})", summary(correction)))
    return [(label, text) for label, text in [*facts, ("Note", finding.note)] if text]


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def as_json(finding: Finding) -> dict[str, Any]:
    witness = finding.witness
    return {
        "status": finding.status,
        "message": finding.message,
        "witness": None if witness is None else {x.name: value_text(value) for x, value in witness.items()},
        **({"file": finding.file, "line": finding.line} if finding.file else {"key": finding.key}),
        "about": finding.about,
        "formula": None if finding.formula is None else to_text(finding.formula),
        "conditions": [to_text(condition) for condition in finding.conditions],
        "steps": [step_text(step) for step in finding.steps],
        "fault": finding.fault,
        "correction": finding.correction and as_json(finding.correction),
        "note": finding.note,
        "seriousness": finding.seriousness,
        "erratum": finding.erratum,
        "suspect": finding.suspect,
        "repair": finding.repair,
        "uses": list(finding.uses),
        "reason": finding.reason and finding.reason.name.lower(),
    }


def relative(findings: Sequence[Finding], draft: str | None) -> list[Finding]:
    """With files named from the draft's folder, so that a report is the same on every machine."""
    folder = os.path.dirname(draft or "") or os.curdir
    return [replace(f, file=f.file and os.path.relpath(f.file, folder).replace(os.sep, "/")) for f in findings]


def _title(finding: Finding) -> str:
    return f"{finding.place}: {finding.about}" if finding.about else finding.place


def _markdown_text(text: str) -> str:
    line = " ".join(_printable(text).split())
    # Only what Markdown would act on is escaped, so that the source stays readable too.
    special = r"[\\`*\[\]|$~#]|(?<![^\W_])_|_(?![^\W_])|<(?![ =])|<(?==\S)|&(?! )|:(?=//)|(?<=www)\.|@"
    return re.sub(special, lambda found: "&lt;" if found[0] == "<" else "\\" + found[0], line)


def _markdown_table(header: Sequence[str], *rows: Sequence[str]) -> str:
    first, *rest = (f"| {' | '.join(map(_markdown_text, row))} |" for row in (header, *rows))
    return "\n".join([first, "|---" * len(header) + "|", *rest])


def as_markdown(findings: Sequence[Finding], heading: Heading) -> str:
    blocks = [f"# {_markdown_text(heading.title)}", _markdown_text(heading.preface)]
    for section in heading.arrange(findings):
        level = "###" if section.is_subsection else "##"
        blocks += [f"{level} {_markdown_text(section.title)}", _markdown_text(section.text)]
        if section.table:
            blocks.append(_markdown_table(*section.table))
        if brief := [(f.place, summary(f)) for f in section.findings if f.status != "refuted"]:
            blocks.append(_markdown_table(("Place", "Finding"), *brief))
        for finding in (f for f in section.findings if f.status == "refuted"):
            blocks.append(f"{level}# {_markdown_text(_title(finding))}")
            if finding.formula is not None:
                blocks.append(f"```math\n{to_latex(finding.formula)}\n```")
            blocks.append("\n".join(f"- **{label}:** {_markdown_text(text)}" for label, text in _facts(finding)))
    return "\n\n".join(filter(None, [*blocks, f"In all, {tally(findings)}."])) + "\n"


def _latex_text(text: str) -> str:
    """A formula in a message may break after an operator."""
    return r"\allowbreak{}".join(map(escape_latex, re.split(r"(?<=[*/])", text)))


def as_latex(findings: Sequence[Finding], heading: Heading) -> str:
    """A whole document for pdflatex."""
    blocks = [
        "\\documentclass{article}\n\\usepackage[T1]{fontenc}\n\\usepackage{amsmath,amssymb}\n"
        "\\setlength{\\parindent}{0pt}\n\\setlength{\\parskip}{1ex}\n\\begin{document}\n\\raggedright",
        rf"\section*{{{escape_latex(heading.title)}}}",
        escape_latex(heading.preface),
    ]
    for section in heading.arrange(findings):
        level = "subsubsection" if section.is_subsection else "subsection"
        blocks += [rf"\{level}*{{{_latex_text(section.title)}}}", _latex_text(section.text)]
        blocks += [_latex_text(". ".join(row)) + "." for row in section.table[1:]]
        for finding in section.findings:
            block = [rf"\textbf{{{_latex_text(_title(finding))}}}"]
            if finding.formula is not None and finding.status in ("refuted", "unknown", "proved"):
                rows = " \\\\\n{}".join(latex_lines(finding.formula))
                block.append(f"\\begin{{gather*}}\n{rows}\n\\end{{gather*}}")
            block += [rf"\emph{{{label}:}} {_latex_text(text.rstrip('.'))}." for label, text in _facts(finding)]
            blocks.append("\n".join(block))
    return "\n\n".join([*filter(None, blocks), f"In all, {tally(findings)}.", "\\end{document}"]) + "\n"
