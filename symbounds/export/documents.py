"""Theorems and their inverted forms as a LaTeX or Markdown document."""

from __future__ import annotations

import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.core.relational import Relational

from symbounds.catalogue.index import TOPICS, entries
from symbounds.export.bibliography import bibtex, published_corrections, thebibliography, works_cited
from symbounds.export.outline import Outline
from symbounds.export.results import Result, results_from
from symbounds.export.subjects import DELTA, EPSILON, formula_symbols, sample_size, theorem_of
from symbounds.expr.errors import DomainError, Impossible, LimitError, SymboundsError, Undecided, UnknownName
from symbounds.expr.rebuild import build
from symbounds.expr.steps import phrase
from symbounds.theory.inputs import name_of, warn
from symbounds.theory.provenance import Work
from symbounds.theory.solution import Solution
from symbounds.theory.statements.base import notation_for
from symbounds.theory.statements.words import own_words, spoken_of
from symbounds.theory.theorem import Theorem
from symbounds.typeset.printing import Notation
from symbounds.typeset.writers import Latex, Markdown

FORMATS = ("latex", "markdown", "bibtex")
# In centimetres: the text of a standalone document, and that of LaTeX's article class.
_PAGE_WIDTH, _ARTICLE_WIDTH = 15.5, 12.0
_WIDTHS = (6, 50)

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[paperwidth=%(paper)gcm,paperheight=29.7cm,textwidth=%(text)gcm,vmargin=2.5cm]{geometry}
\usepackage{amsmath,amssymb,amsthm}
\newtheorem{theorem}{Theorem}
\newtheorem{corollary}[theorem]{Corollary}
\newtheorem{lemma}[theorem]{Lemma}
\newtheorem{statement}[theorem]{Statement}
\emergencystretch=8em
\raggedbottom

\begin{document}"""

# What a reader may not know: how to tell that it occurs, and what it means. Formulas stand between dollar signs.
_GLOSSARY = {
    r"R(\phi": r"$R(\phi)$ is the risk of a classifier $\phi$",
    r"\hat{R}_n(": r"$\hat{R}_n$ is the empirical error on $n$ examples",
    r"\phi_n": r"$\phi_n$ is the classifier learnt from $n$ examples",
    r"\mathcal{C}": r"$\mathcal{C}$ is the class",
    r"S_{\mathcal{C}}": r"$S_{\mathcal{C}}$ is its shatter coefficient",
    r"\bar{X}_n": r"$\bar{X}_n$ is the mean of $n$ variables",
    r"\mathrm{kl}": r"$\mathrm{kl}$ is the relative entropy between two Bernoulli distributions",
    "W_0": "$W_0$ is the principal branch of Lambert's function",
    "W_{-1}": "$W_{-1}$ is the lower real branch of Lambert's function",
    r"\mathrm{kl}^{-1}": r"$\mathrm{kl}^{-1}(q, b)$ is the greatest $p \le 1$ with $\mathrm{kl}(q\,\|\,p) \le b$",
    r"\mathrm{kl}_{-}": r"$\mathrm{kl}_{-}^{-1}(q, b)$ is the least $p \ge 0$ with $\mathrm{kl}(q\,\|\,p) \le b$",
}


def document(
    bounds: Result | Iterable[Result] | None = None,
    *,
    format: str = "latex",
    fragment: bool = False,
    unknowns: object = None,
    relax: bool = False,
    steps: bool = False,
    notation: Mapping[str, str] | None = None,
    log: str | None = None,
    width: float | None = None,
    title: str = "",
    hypotheses: str | Sequence[str] = (),
    conclusion: str = "",
) -> str:
    r"""The text of a document on keys, formulas, theorems, solutions, optima or proved verdicts; else the catalogue.

    `format` is "latex", "markdown", or "bibtex" for the works cited. A `fragment` is for \input. Each bound is solved
    for `unknowns`, by default n, epsilon and delta. `relax` adds elementary forms, and `steps` the proofs.
    Formulas are broken to fit `width` centimetres. `title`, `hypotheses` and `conclusion` word a single result.
    """
    if format not in FORMATS:
        raise UnknownName(f"the format of a document is one of {', '.join(FORMATS)}, not {format!r}.")
    sections = _catalogue() if bounds is None else {"": list(dict.fromkeys(results_from(bounds)))}
    theorems = [theorem_of(statement) for statements in sections.values() for statement in statements]
    if not theorems:
        raise SymboundsError("give at least one bound.")
    words = own_words(title, hypotheses, conclusion)
    if words and len(theorems) > 1:
        raise SymboundsError("a title, hypotheses and a conclusion go with one result. Give each bound its own words.")
    works = works_cited(theorems)
    if format == "bibtex":
        return bibtex(works)
    width = _checked_width(width, _ARTICLE_WIDTH if fragment else _PAGE_WIDTH)
    markup = Latex(Notation(), width, fragment=fragment) if format == "latex" else Markdown(Notation(), width)
    wanted, keys = _wanted(unknowns, theorems), _keys(theorems)
    paragraphs = []
    for heading, statements in sections.items():
        paragraphs += [markup.heading(heading)] if heading else []
        for statement in statements:
            theorem = theorem_of(statement)
            write = _writer(replace(markup, notation=notation_for(theorem, notation, log)), theorem)
            solutions = tuple(_solutions(statement, wanted, relax))
            paragraphs += Outline(_worded(theorem, words), solutions, next(keys), write).paragraphs(steps)
    body = "\n\n".join(paragraph.strip() for paragraph in paragraphs)
    if key := _glossary(body, replace(markup, notation=notation_for(None, notation, log))):
        body = f"{key}\n\n{body}"
    if format == "markdown":
        return body + "\n" + f"\n```bibtex\n{bibtex(works)}```\n" * bool(works)
    return _fragment(body, works) if fragment else _standalone(body, works, width)


def _worded(theorem: Theorem, words: dict[str, Any]) -> Theorem:
    """The user's hypotheses come on top of those that a theorem has, which it cannot do without."""
    if "outcome" in words and theorem.kind == "fact" and theorem.outcome:
        words = words | {"outcome": phrase(theorem.outcome, " ", words["outcome"])}
    outcome = words.get("outcome", theorem.outcome)
    if outcome and not outcome.terms and theorem.chance is not None and isinstance(theorem.relation, Relational):
        # A conclusion that speaks of the failure probability takes the place of the tail.
        level = theorem.stated_relation.gts.free_symbols - theorem.stated_bound.free_symbols
        words = words | ({"subject": None} if spoken_of(level, [outcome.template]) else {})
    return theorem.revised(**words | {"hypotheses": (*words.get("hypotheses", ()), *theorem.stated_hypotheses)})


def _glossary(body: str, write: Latex | Markdown) -> str:
    meanings = [
        re.sub(r"\$(.*?)\$", lambda found: write.inline(write.respelt(found[1])), meaning)
        for sign, meaning in _GLOSSARY.items()
        if write.respelt(sign) in body
    ]
    return f"{write.emphasis('Notation.')} Here {'; '.join(meanings)}." if meanings else ""


def _catalogue() -> dict[str, list[Theorem | Solution]]:
    return {heading: [entry() for entry in entries(topic)] for topic, heading in TOPICS.items()}


def _checked_width(width: object, default: float) -> float:
    if width is None:
        return default
    if not isinstance(width, numbers.Real) or not _WIDTHS[0] <= float(width) <= _WIDTHS[1]:
        raise LimitError(f"the width is in centimetres, from {_WIDTHS[0]} to {_WIDTHS[1]}, not {width!r}.")
    return float(width)


def _wanted(unknowns: object, theorems: list[Theorem]) -> list[sp.Symbol] | None:
    if unknowns is None:
        return None
    wanted = [sp.Symbol(name_of(x)) for x in (unknowns if isinstance(unknowns, list | tuple) else [unknowns])]
    for x in wanted:
        if not any(x in formula_symbols(theorem) for theorem in theorems):
            raise UnknownName(f"no formula here has {x} to solve for.")
    return list(dict.fromkeys(wanted))


def _keys(theorems: list[Theorem]) -> Iterator[str]:
    used: set[str] = set()
    for theorem in theorems:
        key = base = "-".join(re.findall(r"[A-Za-z0-9]+", theorem.name))[:60] or "bound"
        copies = 1
        while key in used:
            copies += 1
            key = f"{base}-{copies}"
        used.add(key)
        yield key


def _writer(write: Latex | Markdown, theorem: Theorem) -> Latex | Markdown:
    printed = [c.printed for c in published_corrections(theorem) if c.printed is not None]
    told = (x for step in theorem.stated_steps for x in step.whole.terms)
    return write.about(theorem.spelt(sp.Tuple(*theorem.free_symbols, *printed, *told)).free_symbols)


def _solutions(statement: Theorem | Solution, wanted: Sequence[sp.Symbol] | None, relax: bool) -> Iterator[Solution]:
    """The inverted forms that exist and say something new, each followed by its relaxed form."""
    theorem = theorem_of(statement)
    if isinstance(statement, Solution):
        found = [statement]
    elif theorem.kind in ("upper", "lower"):
        symbols = formula_symbols(theorem)
        is_guarantee = bool(symbols & {EPSILON, DELTA}) or not theorem.source
        usual = [sample_size(theorem), EPSILON, DELTA] * is_guarantee
        found = [s for x in (usual if wanted is None else wanted) if x in symbols for s in _solved(theorem, x)]
    else:
        found = []
    for solution in found:
        is_told = theorem.outcome and solution.relation == theorem.relation
        if not is_told and (solution is statement or wanted or not _restates(solution)):
            yield solution
        if relax:
            yield from _relaxed(solution)


def _solved(theorem: Theorem, x: sp.Symbol) -> list[Solution]:
    try:
        return [theorem.solve(x)]
    except (Impossible, DomainError, Undecided) as error:
        warn(f"{theorem.name} is not solved for {x}: {error}")
        return []


def _relaxed(solution: Solution) -> list[Solution]:
    try:
        relaxed = solution.relax()
    except (Impossible, Undecided) as error:
        warn(f"{solution.theorem.name} is not relaxed for {solution.variable}: {error}")
        return []
    return [] if relaxed.expr == solution.expr else [relaxed]


def _restates(solution: Solution) -> bool:
    """Whether the theorem already has this symbol alone on one side, and nothing stands in for a part of it."""
    theorem = solution.theorem
    is_stated = theorem.stated_relation in (
        build(sp.Le, theorem.stated_bound, solution.variable),
        build(sp.Ge, solution.variable, theorem.stated_bound),
    )
    return is_stated and not theorem.stand_ins and solution.variable not in theorem.stated_bound.free_symbols


def _commented(works: list[Work]) -> str:
    lines = ["The works cited, for a .bib file:", "", *bibtex(works).splitlines()] if works else []
    return "".join(f"% {line}".strip() + "\n" for line in lines)


def _fragment(body: str, works: list[Work]) -> str:
    kinds = [kind for kind in ("theorem", "corollary", "lemma", "statement") if rf"\begin{{{kind}}}" in body]
    defined = "".join(rf"\ifdefined\{kind}\else\newtheorem{{{kind}}}{{{kind.title()}}}\fi" + "\n" for kind in kinds)
    # Without amsthm, a proof environment of our own ends with the group.
    proof = r"\ifdefined\proof\else\newenvironment{proof}{\par\noindent\emph{Proof.}}{\hfill$\square$\par}\fi"
    proof = rf"{proof}\providecommand{{\qedhere}}{{}}" * (r"\begin{proof}" in body)
    return (
        f"% For \\input. It needs \\usepackage{{amsmath,amssymb}}.\n{defined}\\begingroup\\emergencystretch=8em\n"
        f"{proof}\n\n{body}\n\n\\endgroup\n{_commented(works)}"
    )


def _standalone(body: str, works: list[Work], width: float) -> str:
    preamble = _PREAMBLE % {"text": width, "paper": max(21, width + 4)}
    references = [thebibliography(works)] if works else []
    return "\n\n".join([preamble, body, *references, "\\end{document}\n"]) + _commented(works)
