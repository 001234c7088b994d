"""Works as BibTeX entries, and as a list that LaTeX resolves without BibTeX."""

from __future__ import annotations

from collections.abc import Iterable

from symbounds.theory.provenance import Correction, Gravity, Work
from symbounds.theory.theorem import Theorem


def published_corrections(theorem: Theorem) -> list[Correction]:
    """Those that belong in a paper. Loose wording and faults of the scan do not."""
    return [correction for correction in theorem.corrections if correction.gravity is Gravity.RESULT]


def works_cited(theorems: Iterable[Theorem]) -> list[Work]:
    """In the order of their first citation. What an entry was only checked against is not among them."""
    sources = (
        source
        for theorem in theorems
        for source in (theorem.source, *(correction.where for correction in published_corrections(theorem)))
    )
    return list(dict.fromkeys(source.work for source in sources if source))


def bibtex(works: Iterable[Work]) -> str:
    entries = []
    for work in works:
        fields = "".join(f"  {name} = {{{value}}},\n" for name, value in work.fields)
        entries.append(f"@{work.entry_type}{{{work.label},\n{fields}}}\n")
    return "\n".join(entries)


def thebibliography(works: list[Work]) -> str:
    items = "".join(f"\\bibitem{{{work.label}}} {_reference(work)}\n" for work in works)
    return f"\\begin{{thebibliography}}{{{len(works)}}}\n\\raggedright\n{items}\\end{{thebibliography}}" * bool(works)


def _reference(work: Work) -> str:
    fields = dict(work.fields)
    authors = [" ".join(name.split(", ", 1)[::-1]) for name in fields.get("author", "").split(" and ")]
    number = fields.get("number", "")
    place = [
        *(fields.get(name, "") for name in ("journal", "booktitle", "series", "howpublished")),
        f"{fields['edition']} edition" if "edition" in fields else "",
        f"Technical Report {number}".strip() * (work.entry_type == "techreport"),
        fields["volume"] + f"({number})" * bool(number) if "volume" in fields else "",
        f"pages {fields['pages']}" if "pages" in fields else "",
        *(fields.get(name, "") for name in ("institution", "school", "publisher", "address")),
        f"{fields.get('archivePrefix', 'arXiv')}:{fields['eprint']}" if "eprint" in fields else "",
        fields.get("year", ""),
    ]
    sentences = [
        " and ".join(filter(None, [", ".join(authors[:-1]), authors[-1]])),
        rf"\emph{{{fields['title']}}}",
        ", ".join(filter(None, place)),
        fields.get("note", ""),
    ]
    return " ".join(
        sentence if sentence.endswith((".", "?}")) else f"{sentence}." for sentence in sentences if sentence
    ).replace("/", r"\slash{}")
