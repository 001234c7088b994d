"""Phrases that are handled before a formula is read: its confidence, and an implicit root that is named in words."""

from __future__ import annotations

import re

from symbounds.expr.errors import ParseError

_GAP = r"(?:\s|~|\\[ ,;:])"
_OPENING = re.compile(
    rf"(?:with{_GAP}+(?:a{_GAP}+)?(?:probability|prob\.?|confidence)|\bw\.{_GAP}*p\.)"
    rf"(?:{_GAP}|[$}}]|\\\(|of|at{_GAP}+least|(?:greater|more|larger|no{_GAP}+less){_GAP}+than|exceeding"
    r"|\\ge(?:q|qslant)?(?![a-z])|>=?|≥)*(?=[0-9.])",
    re.IGNORECASE,
)
_END = r"[,;:]|\.(?![0-9])|\\q?quad|\\\\|\\[\]]|\\end|&|\b(?:we have|it holds that|that)\b"
_ENDS_LEVEL = re.compile(rf"{_END}|\$|\\\)|\\(?:text|mbox|forall|[lg]eq?\b)|[<>≤≥]|\b(?:over|for|where|if|when)\b")
_ENDS_PHRASE = re.compile(rf"{_END}|\\forall|\b(?:for|where|if|when)\b")
_SAMPLE = re.compile(rf"(?:{_GAP}|[$}}]|\\\)|\\text\{{)*over\b")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_NAMED_ROOT = re.compile(
    r"(?:\\text\{)? is the (?P<end>least|greatest) \}?(?P<x>.{1,40}?)"
    r"(?:(?:\\text\{)? between \}?(?P<lo>.+?)(?:\\text\{)? and \}?(?P<hi>.+?)"
    r"| (?P<sign>\\[lg]e|[<>]=?) (?P<limit>.+?))?"
    r"(?:\\text\{)? (?:such that|from which on|up to which) \}?(?P<left>.+?) (?P<holds>\\[lg]e|[<>]=) (?P<right>.+?)"
    r"(?=,\\ |, where |$)"
)


def as_extrema(text: str, is_latex: bool) -> str:
    """Turns "r is the least x such that ...", as an implicit root is printed, into a supremum or an infimum."""

    def extremum(found: re.Match[str]) -> str:
        infinity, is_below = r"\infty" if is_latex else "oo", found["sign"] in (r"\le", "<=", "<")
        lo = found["lo"] or (not is_below and found["limit"]) or f"-{infinity}"
        hi = found["hi"] or (is_below and found["limit"]) or infinity
        fails = " ".join([found["left"], "<" if found["holds"] in (">=", r"\ge") else ">", found["right"]])
        form = r" = \%s\{%s \in (%s, %s) : %s\}" if is_latex else " = %s{%s in (%s, %s) : %s}"
        return form % ("sup" if found["end"] == "least" else "inf", found["x"], lo, hi, fails)

    return _NAMED_ROOT.sub(extremum, text) if " is the " in text else text


def without_confidence(text: str) -> tuple[str, str]:
    """The text with spaces in the place of "with probability at least 1 - delta", and any such probability."""
    if not (opening := _OPENING.search(text)):
        return text, ""
    end = _end_of_level(text, opening.end())
    level = text[opening.end() : end]
    if text[end : end + 3].startswith((r"\le", r"\ge", *"<>≤≥")):
        raise ParseError("put a comma between this probability and the formula.", text, opening.end())
    if sample := _SAMPLE.match(text, end):
        found = _ENDS_PHRASE.search(text, sample.end())
        end = found.start() if found else len(text)
    if joint := re.compile(rf"(?:{_GAP}|[$,]|\\\))*(?:(?:we have|it holds that|that)\b|:)").match(text, end):
        end = joint.end()
    # The phrase may open or close a \text{...} or a pair of dollar signs that reaches beyond it.
    phrase = text[opening.start() : end]
    kept = re.sub(r"[^{}]", "", re.sub(r"\\[{}]", "", phrase))
    while "{}" in kept:
        kept = kept.replace("{}", "")
    kept = kept.replace("{", r"\text{") + "$" * (len(re.findall(r"\$|\\[()]", phrase)) % 2)
    return text[: opening.start()] + kept.rjust(len(phrase)) + text[end:], level


def _end_of_level(text: str, start: int) -> int:
    """The first place outside all brackets at which the probability cannot go on."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if not depth and (token[0] in ")]}" or _ENDS_LEVEL.match(text, token.start())):
            return token.start()
        depth += (token[0] in "([{") - (token[0] in ")]}")
    return len(text)
