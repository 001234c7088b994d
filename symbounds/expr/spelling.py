"""How a plain name, or any other text, is written in LaTeX."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from symbounds.expr.symbols import GREEK, canonical_name

# Ends the printed name of a symbol that would otherwise be taken for a constant, or for another symbol.
VARIANT = "_var"

_LETTERS = {name: "\\" + name for name in [*GREEK.values(), "ell"]} | {"epsilon": r"\varepsilon"}
_ACCENTS = {name: "\\" + name for name in ("hat", "bar", "tilde", "check", "dot", "ddot", "vec", "breve")}
_MARKS = {"prime": r"\prime", "star": "*", "dagger": r"\dagger", "plus": "+", "minus": "-"}

_ESCAPES = (
    {c: "\\" + c for c in "#$%&_{}"}
    | {c: f"\\text{name}{{}}" for c, name in zip("\\^~", ("backslash", "asciicircum", "asciitilde"), strict=True)}
    | {c: f"\\text{name}{{}}" for c, name in zip("<>|", ("less", "greater", "bar"), strict=True)}
    | {c: f"${_LETTERS[name]}$" for c, name in GREEK.items()}
    | {"ϵ": r"$\epsilon$", "²": "$^2$", "³": "$^3$", "`": r"\textasciigrave{}", '"': "''"}
)

# pylatexenc also offers commands that need other packages or font encodings. These need none.
_PLAIN_LATEX = re.compile(
    r"""\{(\\['"^`~=.cvuHr]\{?(\\i|[A-Za-z])\}?|\\(ss|ae|AE|oe|OE|o|O|l|L|i|textsection)"""
    r"|\\text(endash|emdash|quoteleft|quoteright|quotedblleft|quotedblright|ellipsis|times|pm|degree|periodcentered)"
    r"|\\ensuremath\{(-|\\(leq?|geq?|neq|infty|in|approx|sim|pm|times|cdot|sqrt\{\}|sum|ell|rightarrow|Rightarrow))\}"
    r"|\\ensuremath\{(\\mathbb\{[A-Z]\}|\\Vert|[_^]\d)\})\}"
)


@lru_cache(maxsize=4096)
def default_spelling(name: str) -> str:
    r"""The LaTeX for a plain name: `epsilon` is `\varepsilon`, `R_hat` is `\hat{R}`, `d_VC` is `d_{\mathrm{VC}}`."""
    head, *parts = (GREEK.get(part, part) for part in canonical_name(name).split("_"))
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", head) or not all(p.isascii() and p.isalnum() for p in parts):
        return rf"\text{{{escape_latex(name)}}}"
    numbered = re.fullmatch(r"([A-Za-z]+)([0-9]+)", head)
    if numbered and _is_letter(canonical_name(numbered[1])):
        head, parts = canonical_name(numbered[1]), [numbered[2], *parts]
    tex = _word(head)
    for accent in filter(_ACCENTS.__contains__, parts):
        wide = accent in ("hat", "tilde") and tex.startswith(r"\mathrm")
        tex = rf"\wide{accent}{{{tex}}}" if wide else f"{_ACCENTS[accent]}{{{tex}}}"
    marks = [_MARKS[part] for part in parts if part in _MARKS]
    below = ",".join(_word(part) for part in parts if part not in _ACCENTS and part not in _MARKS)
    if set(marks) == {r"\prime"}:
        tex, marks = tex + "'" * len(marks), []
    return tex + script("_", below) + script("^", "".join(marks))


def split_indices(name: str) -> tuple[str, list[str]]:
    """A plain name without its indices, and those: `X_bar_n` is X_bar with the index n, and `d_VC` has none."""
    head, *parts = name.split("_")
    indices = [part for part in parts if part.isascii() and (part.isdigit() or _is_letter(canonical_name(part)))]
    return "_".join([head, *(part for part in parts if part not in indices)]), list(map(canonical_name, indices))


def script(sign: str, tex: str) -> str:
    """A subscript or superscript, in braces unless it is one character."""
    return tex and (sign + tex if len(tex) == 1 else f"{sign}{{{tex}}}")


def escape_latex(prose: str) -> str:
    """Prose as one paragraph of ASCII that LaTeX typesets and never runs."""
    return "".join(map(_escape, unicodedata.normalize("NFC", prose)))


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isspace():
        return " "
    if character.isascii() and character.isprintable():
        return character
    from pylatexenc.latexencode import unicode_to_latex

    tex: str = unicode_to_latex(
        character, replacement_latex_protection="braces-all", unknown_char_policy="ignore", unknown_char_warning=False
    )
    return tex if _PLAIN_LATEX.fullmatch(tex) else f"U+{ord(character):04X}"


def _is_letter(word: str) -> bool:
    return len(word) == 1 or word in _LETTERS


def _word(word: str) -> str:
    if word.isdigit() or len(word) == 1:
        return word
    return _LETTERS.get(word, rf"\mathrm{{{word}}}")
