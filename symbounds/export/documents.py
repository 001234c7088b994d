"""Theorems and their inverted forms as a LaTeX or Markdown document."""

from __future__ import annotations

import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.core.relational import Relational

from symbounds.catalogue.index import TOPICS, entries
from symbounds.export.bibliography import bibtex, thebibliography, works_cited
from symbounds.export.outline import Outline
from symbounds.export.results import Result, results_from
from symbounds.export.subjects import DELTA, EPSILON, formula_symbols, numbered, sample_size, theorem_of
from symbounds.expr.errors import DomainError, Impossible, LimitError, SymboundsError, Undecided, UnknownName
from symbounds.expr.rebuild import build
from symbounds.expr.steps import phrase
from symbounds.theory.inputs import name_of, warn
from symbounds.theory.solution import Solution
from symbounds.theory.statements.base import notation_for
from symbounds.theory.statements.words import own_words, spoken_of
from symbounds.theory.theorem import Theorem
from symbounds.typeset.writers import Latex, Markdown

FORMATS = ("latex", "markdown", "bibtex")
# In centimetres: the text of a standalone document, and that of LaTeX's article class.
_PAGE_WIDTH, _ARTICLE_WIDTH = 15.5, 12.0
_NARROWEST, _WIDEST = 6, 50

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
    r"R(\phi_": r"$\phi_n$ is the classifier learnt from $n$ examples",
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
    if bounds is None:
        sections = {heading: results_from(entry() for entry in entries(topic)) for topic, heading in TOPICS.items()}
    else:
        sections = {"": list(dict.fromkeys(results_from(bounds)))}
    theorems = [theorem_of(statement) for statements in sections.values() for statement in statements]
    if not theorems:
        raise SymboundsError("give at least one bound.")
    words = own_words(title, hypotheses, conclusion)
    if words and len(theorems) > 1:
        raise SymboundsError("a title, hypotheses and a conclusion go with one result. Give each bound its own words.")
    works = works_cited(theorems)
    if format == "bibtex":
        return bibtex(works)
    width = (_ARTICLE_WIDTH if fragment else _PAGE_WIDTH) if width is None else width
    if not isinstance(width, numbers.Real) or not _NARROWEST <= width <= _WIDEST:
        raise LimitError(f"the width is in centimetres, from {_NARROWEST} to {_WIDEST}, not {width!r}.")
    markup = Latex(width=float(width), fragment=fragment) if format == "latex" else Markdown(width=float(width))
    names = ("-".join(re.findall(r"[A-Za-z0-9]+", theorem.name))[:60] or "bound" for theorem in theorems)
    wanted, keys, paragraphs = _wanted(unknowns, theorems), iter(numbered(names, "-")), []
    for heading, statements in sections.items():
        paragraphs.append(heading and markup.heading(heading))
        for statement in statements:
            theorem, solutions = theorem_of(statement), list(_solutions(statement, wanted, relax))
            write = replace(markup, notation=notation_for(theorem, notation, log))
            paragraphs += Outline(_worded(theorem, words), solutions, next(keys), write).paragraphs(steps)
    glossary = _glossary("".join(paragraphs), replace(markup, notation=notation_for(None, notation, log)))
    body = "\n\n".join(paragraph.strip() for paragraph in (glossary, *paragraphs) if paragraph)
    if format == "markdown":
        return body + "\n" + f"\n```bibtex\n{bibtex(works)}```\n" * bool(works)
    lines = ["The works cited, for a .bib file:", "", *bibtex(works).splitlines()] if works else []
    comments = "".join(f"% {line}".strip() + "\n" for line in lines)
    if fragment:
        return _fragment(body) + comments
    parts = [_PREAMBLE % {"text": width, "paper": max(21, width + 4)}, body, thebibliography(works), r"\end{document}"]
    return "\n\n".join(filter(None, parts)) + "\n" + comments


def with_words(theorem: Theorem, words: dict[str, Any]) -> Theorem:
    """The user's hypotheses come on top of those that a theorem has, which it cannot do without."""
    return theorem.revised(**words | {"hypotheses": (*words.get("hypotheses", ()), *theorem.stated_hypotheses)})


def _worded(theorem: Theorem, words: dict[str, Any]) -> Theorem:
    """The theorem as it is to be printed."""
    if "outcome" in words and theorem.kind == "fact" and theorem.outcome:
        words = words | {"outcome": phrase(theorem.outcome, " ", words["outcome"])}
    outcome = words.get("outcome", theorem.outcome)
    if outcome and not outcome.terms and theorem.chance is not None and isinstance(theorem.relation, Relational):
        # A conclusion that speaks of the failure probability takes the place of the tail.
        level = theorem.stated_relation.gts.free_symbols - theorem.stated_bound.free_symbols
        words = words | ({"subject": None} if spoken_of(level, [outcome.template]) else {})
    if theorem.kind == "upper" and not theorem.likely and EPSILON not in formula_symbols(theorem):
        # What a setting guarantees is said with epsilon, for which this formula has another letter.
        words = words | {"setting": None}
    return with_words(theorem, words)


def _glossary(body: str, write: Latex | Markdown) -> str:
    meanings = [
        re.sub(r"\$(.*?)\$", lambda found: write.inline(write.respelt(found[1])), meaning)
        for sign, meaning in _GLOSSARY.items()
        if write.respelt(sign) in body
    ]
    return f"{write.emphasis('Notation.')} Here {'; '.join(meanings)}." if meanings else ""


def _wanted(unknowns: object, theorems: list[Theorem]) -> list[sp.Symbol] | None:
    if unknowns is None:
        return None
    wanted = [sp.Symbol(name_of(x)) for x in (unknowns if isinstance(unknowns, list | tuple) else [unknowns])]
    for x in wanted:
        if not any(x in formula_symbols(theorem) for theorem in theorems):
            raise UnknownName(f"no formula here has {x} to solve for.")
    return list(dict.fromkeys(wanted))


def _solutions(statement: Theorem | Solution, wanted: Sequence[sp.Symbol] | None, relax: bool) -> Iterator[Solution]:
    """The inverted forms that exist and say something new, each followed by its relaxed form."""
    theorem, symbols = theorem_of(statement), formula_symbols(theorem_of(statement))
    found = [statement] if isinstance(statement, Solution) else []
    if not found and theorem.kind in ("upper", "lower"):
        is_guarantee = bool(symbols & {EPSILON, DELTA}) or not theorem.source
        for x in [sample_size(theorem), EPSILON, DELTA] * is_guarantee if wanted is None else wanted:
            with _warning(f"{theorem.name} is not solved for {x}"):
                found += [theorem.solve(x)] if x in symbols else []
    for solution in found:
        is_told = theorem.outcome and solution.relation == theorem.relation
        if not is_told and (solution is statement or wanted or not _restates(theorem, solution.variable)):
            yield solution
        with _warning(f"{theorem.name} is not relaxed for {solution.variable}"):
            if relax and (relaxed := solution.relax()).expr != solution.expr:
                yield relaxed


@contextmanager
def _warning(failure: str) -> Iterator[None]:
    try:
        yield
    except (Impossible, DomainError, Undecided) as error:
        warn(f"{failure}: {error}")


def _restates(theorem: Theorem, x: sp.Symbol) -> bool:
    """Whether the theorem already has this symbol alone on one side, and nothing stands in for a part of it."""
    bound = theorem.stated_bound
    is_stated = theorem.stated_relation in (build(sp.Le, bound, x), build(sp.Ge, x, bound))
    return is_stated and not theorem.stand_ins and x not in bound.free_symbols


def _fragment(body: str) -> str:
    kinds = [kind for kind in ("theorem", "corollary", "lemma", "statement") if rf"\begin{{{kind}}}" in body]
    defined = "".join(rf"\ifdefined\{kind}\else\newtheorem{{{kind}}}{{{kind.title()}}}\fi" + "\n" for kind in kinds)
    # Without amsthm, a proof environment of our own ends with the group.
    proof = r"\ifdefined\proof\else\newenvironment{proof}{\par\noindent\emph{Proof.}}{\hfill$\square$\par}\fi"
    proof = rf"{proof}\providecommand{{\qedhere}}{{}}" * (r"\begin{proof}" in body)
    return (
        f"% For \\input. It needs \\usepackage{{amsmath,amssymb}}.\n{defined}\\begingroup\\emergencystretch=8em\n"
        f"{proof}\n\n{body}\n\n\\endgroup\n"
    )
