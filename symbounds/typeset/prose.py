"""Finds the mathematics in a sentence: LaTeX between dollar signs, and plain text, which it writes as LaTeX.

Both go token by token, so the order stays as written and nothing but known commands can come out.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from symbounds.expr.functions import FUNCTIONS
from symbounds.expr.symbols import GREEK, canonical_name
from symbounds.reading.vocabulary import ALSO_NAMES
from symbounds.typeset.numerals import number_latex

_SYMBOLS = """ell varepsilon varphi vartheta varrho infty le leq ge geq ne neq in notin subset subseteq cup cap setminus
to mapsto times cdot circ dots ldots cdots pm sim approx mid colon forall exists nabla partial top star ast emptyset sum
prod int sup inf max min lim ln log exp sin cos Pr langle rangle lceil rceil lfloor rfloor lvert rvert lVert rVert quad
{ } | , ; !"""
# The part of a typed token in the syntax: an atom, a font, an accent, a fraction, or an end of a growing bracket.
_PARTS = {
    "a": [*_SYMBOLS.split(), *GREEK.values()],
    "f": ["mathcal", "mathbb", "mathrm", "mathbf", "mathsf", "mathfrak", "boldsymbol"],
    "u": ["hat", "bar", "tilde", "widehat", "widetilde", "overline", "sqrt", "operatorname"],
    "b": ["frac", "tfrac", "binom"],
}
_PART_OF = {"\\" + name: part for part, names in _PARTS.items() for name in names} | {c: c for c in "{}_^'"}
_TERMS = r"(?:[ac](?:'*(?:_a)?|_a'+|_a\^a|\^a(?:_a)?))*"
_LONGEST_TYPED = 400

_SIGN = r"(?:<=|>=|!=|->|\.\.\.|[+*/^=<>])"
_TOKEN = re.compile(
    r"(?P<other>(?:[A-Za-z]\.){2,}|(?<=[A-Za-z])'[a-z]+|[^-\w\s+*/^=<>()\[\]{},|!.]|_|\.(?!\.\.))"
    r"|(?P<number>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e-?\d+)?)"
    r"|(?P<word>[A-Za-z][^\W_]*(?:_[^\W_]+)*)"
    rf"|(?P<sign>{_SIGN}|-)|(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<mark>[,|!])",
    re.ASCII,
)
_TEX = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "->": r"\to", "...": r"\dots", "*": r"\cdot", "{": r"\{", "}": r"\}"}
_OPERATORS = {word: f.latex for f in FUNCTIONS.values() if f.bare for word in f.names if word not in ALSO_NAMES}
_OPERATORS |= {"log": r"\log", "log2": r"\log_2"}
# These are English words too, and are mathematics only before a bracket.
_CALLS = {name: "\\" + name for name in ("min", "max", "sup", "inf", "sqrt")}
_CALLS |= {name: rf"\operatorname{{{name}}}" for name in ("abs", "sgn", "sign", "kl", "floor", "ceil")}
_ARTICLES = ("a", "A", "I")
_SHORT_WORD = re.compile(r"a[nst]|and|b[ey]|for|i[fnst]|not?|o[fnr]|one|per|so|the|tw?o|st|[nr]d|th|[A-Z].*")
# The word at \0 stands beside a sign other than a hyphen, or is alone in the brackets of a function.
_IN_FORMULA = re.compile(
    rf"(?:{_SIGN}\s*|-\s+|(?:{_SIGN}|[-(\[{{])\s*-|\d)\0|\0(?:\s*{_SIGN}|\s+-)|(?<!\s)[(\[{{]\s*\0\s*[,)\]]"
)
_OPERANDS = ("name", "number")


def split_typed(text: str) -> Iterator[tuple[bool, str]]:
    """The sentence in pieces: (False, words) and (True, LaTeX). As in Markdown, "$5 or $6" is words."""
    start = 0
    for found in re.finditer(r"\$(?=\S)([^$]+)(?<=\S)\$(?!\d)", text):
        if len(found[1]) <= _LONGEST_TYPED and _is_harmless(found[1]):
            yield from ((False, text[start : found.start()]), (True, " ".join(found[1].split())))
            start = found.end()
    yield False, text[start:]


def _is_harmless(tex: str) -> bool:
    """Whether it is well formed, and can only be typeset."""
    tokens = re.findall(r"\\(?:left|right) ?(?:[()\[\]|.]|\\[{}|])|\\sqrt\s*\[|\\[A-Za-z]+|\\?\S|\\", tex)
    shape, before = "".join(map(_part, tokens)), ""
    while shape != before:
        before, shape = shape, re.sub(rf"ua|baa|l{_TERMS}r", "c", re.sub(rf"\{{{_TERMS}\}}|fa", "a", shape))
    return bool(re.fullmatch(_TERMS, shape))


def _part(token: str) -> str:
    if re.fullmatch(r"\\(left|right)\W+", token):
        return token[1]
    return "a" if re.fullmatch(r"[-A-Za-z0-9+=<>()\[\]|/,.:;!*]", token) else _PART_OF.get(token, "?")


class _Token(NamedTuple):
    text: str
    spaced: bool
    kind: str
    tex: str


def split_prose(text: str, spell: Callable[[str], str], names: Collection[str]) -> Iterator[tuple[bool, str]]:
    """The same for plain text. `names` are the symbols that it may use."""
    tokens, words, i = [_token(found, spell, names) for found in _TOKEN.finditer(text)], "", 0
    while i < len(tokens):
        words += " " * tokens[i].spaced
        if end := _formula_end(tokens, i):
            yield from ((False, words), (True, _latex(tokens[i:end])))
            words, i = "", end
        else:
            words, i = words + tokens[i].text, i + 1
    yield False, words + " " * text[-1:].isspace()


def _token(found: re.Match[str], spell: Callable[[str], str], names: Collection[str]) -> _Token:
    """Decides whether a word is a name, a function or English, and finds the LaTeX of any token."""
    word, kind, tex = found[0], str(found.lastgroup), _TEX.get(found[0], found[0])
    before, after = found.string[: found.start()][-20:], found.string[found.end() :][:40]
    following = next(iter(_TOKEN.finditer(after)), [""])[0]
    is_english = word in _ARTICLES or (word.islower() and not re.search(r"\bis\s*$", before))
    # A Greek letter stays a word in the name of a distribution, as in sub-gamma and chi-square.
    is_spelt_out = len(word) > 2 and (before.endswith("sub-") or after.startswith("-squar"))
    if kind != "word":
        is_times = word == "*" and re.search(r"[\w)\]}]\s*$", before) and following[:1].isalpha()
        tex = number_latex(word) if kind == "number" else "" if is_times else tex
    elif word == "oo" or (word, following) == ("E", "["):
        kind, tex = "name", r"\infty" if word == "oo" else r"\mathbb{E}"
    elif (word, following) == ("R", "^") and re.search(r"\b(in|on|of)\s*$", before):
        kind, tex = "name", r"\mathbb{R}"
    elif word in _OPERATORS and (re.match(r"[\d(\[{]", following) or _is_name(following)):
        kind, tex = "function", _OPERATORS[word]
    elif (word in _CALLS and after[:1] == "(") or (word == "sum" and "_" in following[1:]):
        kind, tex = "function", _CALLS.get(word, r"\sum")
    elif (_is_name(word) and word not in _ARTICLES and not is_spelt_out) or (word in names and not is_english):
        kind, tex = "name", spell(word)
    elif _IN_FORMULA.search(f"{before}\0{after}"):
        if word in names or word in _ARTICLES:
            kind, tex = "name", spell(word)
        elif len(word) <= 3 and not _SHORT_WORD.fullmatch(word):
            kind, tex = "name", " ".join(map(spell, word))
    return _Token(word, before[-1:].isspace(), kind, tex)


def _is_name(word: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z](\d?|\w*_\w+)", word)) or canonical_name(word) in GREEK.values()


def _formula_end(tokens: list[_Token], start: int) -> int | None:
    """The end of the longest well-formed formula that starts here, unless it is a bare number or none at all."""
    first = tokens[start]
    is_glued = start > 0 and not first.spaced and tokens[start - 1].kind not in ("open", "mark")
    if first.kind in ("sign", "close", "mark") and (first.text not in "-|" or is_glued):
        return None
    end, depth, bars, is_math = None, 0, 0, False
    for i, token in enumerate(tokens[start:], start):
        depth += (token.kind == "open") - (token.kind == "close")
        bars += token.text == "|"
        is_apart = i > start and token.spaced and token.kind == "number" and tokens[i - 1].kind in _OPERANDS
        if token.kind in ("word", "other") or depth < 0 or is_apart or (token.text == "," and not depth):
            break
        is_math |= token.kind == "name" or token.text in ("=", "<", ">", "<=", ">=", "/", "^", "+", "*", ",")
        is_math |= token.kind == "number" and ("e" in token.text or (i > start and first.text == "-"))
        if is_math and not depth and not bars % 2 and (token.kind in (*_OPERANDS, "close") or token.text in "|!"):
            end = i + 1
    return end


def _latex(tokens: list[_Token]) -> str:
    parts: list[str] = []
    while tokens:
        token, *tokens = tokens
        if token.text in ("^", "sqrt") and tokens:
            end = _operand_end(tokens)
            inner, tokens = tokens[1 : end - 1] if tokens[0].text == "(" else tokens[:end], tokens[end:]
            # An empty group keeps a second superscript legal.
            is_second = token.text == "^" and bool(parts) and bool(re.search(r"[\^']", parts[-1]))
            parts.append("{}" * is_second + f"{token.tex}{{{_latex(inner)}}}")
        elif token.tex not in ("^", ""):
            parts.append(token.tex)
    return re.sub(r" (?=[\^,)\]!])|(?<=[(\[]) ", "", " ".join(parts))


def _operand_end(tokens: list[_Token]) -> int:
    depth = 0
    for end, token in enumerate(tokens, 1):
        depth += (token.kind == "open") - (token.kind == "close")
        if depth <= 0 and token.text != "-":
            return end
    return len(tokens)
