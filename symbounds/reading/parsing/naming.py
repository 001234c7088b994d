"""How the letters and quantities of a formula are spelt, and the distinct name that each gets."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from symbounds.expr.functions import named
from symbounds.expr.spelling import default_spelling, escape_latex, script
from symbounds.reading import vocabulary as v
from symbounds.reading.scanning.nodes import Node, Source, descend, unbraced

# What is written in the place of a sign that needs a package, or a place in a display.
_UNIVERSAL = {r"\mathscr": r"\mathcal", "and": r"\wedge", "or": r"\vee", "√": r"\surd"}
_UNIVERSAL |= dict.fromkeys(["\\\\", "&", r"\quad"], "")


class Occurrence(NamedTuple):
    """A letter or a quantity where it is written. Two with the same `key` are the same, however they are spelt.

    `name` is the one it gets if no other wants it, else `longer`. An empty `tex` means the default spelling.
    `sort` is that of its `Quantity`.
    """

    key: str
    name: str
    longer: str
    tex: str = ""
    sort: str = ""


def new_names(met: Iterable[Occurrence], known: Mapping[str, str]) -> dict[str, str]:
    """A name for each key that has none yet. Where several want one name, the plainest keeps it."""
    distinct = {quantity.key: quantity for quantity in met if quantity.key not in known}
    taken = set(known.values())
    wanted = Counter([*taken, *(quantity.name for quantity in distinct.values())])
    tries: Counter[str] = Counter()
    names = {}
    for quantity in sorted(distinct.values(), key=lambda q: (wanted[q.name] > 1, q.name != q.longer)):
        name = stem = quantity.name if wanted[quantity.name] == 1 else quantity.longer
        while name in taken or (name != quantity.name and name in wanted):
            tries[stem] += 1
            name = f"{stem}_{tries[stem] + 1}"
        taken.add(name)
        names[quantity.key] = name
    return names


def settle_variants(source: Source, nodes: Sequence[Node]) -> None:
    r"""Gives `\eps` the spelling that the rest of the formula uses, and warns of `\epsilon` beside `\varepsilon`."""
    letters = [node for node in descend(nodes) if node.kind == "name" and "\\" + node.text in v.LETTERS]
    first: dict[str, str] = {}
    for node in letters:
        if source.latex and node.tex and first.setdefault(node.text, node.tex) != node.tex:
            source.warn(node.start, node.end, f"and `{first[node.text]}` are read as two different symbols.")
    for node in letters:
        node.tex = (source.latex and node.tex) or first.get(node.text) or default_spelling(node.text)


def plain_words(nodes: Sequence[Node]) -> str:
    """A fragment of a name: `i,j` is i_j, `t+1` is t_plus_1, and letters side by side stay so."""
    words = []
    for node in descend(nodes):
        if node.kind in ("name", "number", "prose"):
            word = re.sub(r"[^A-Za-z0-9]+", "_", node.text)
            words.append(f"_{word}_" if node.tex else word)
        elif node.kind == "sign" and (node.text in v.MARKS or node.text[1:].isalpha()) and node.text not in v.FONTS:
            words.append(f"_{v.MARKS.get(node.text, node.text[1:])}_")
        elif not node.is_group("{"):
            words.append("_")
    return re.sub(r"_+", "_", "".join(words)).strip("_")[:40].rstrip("_")


def key_of(nodes: Sequence[Node]) -> str:
    """The same for spellings that differ only in spacing, needless braces and upright type."""
    parts = []
    for node in nodes:
        if node.kind == "group":
            inside = key_of(node.children)
            needless = node.text == "{" and len(unbraced([node])) == 1
            parts.append(inside if needless else f"{node.text}{inside}{node.closer}")
        else:
            font = node.font if node.font in v.FONTS else ""
            parts.append(font + (node.tex + " " if node.tex else "'" if node.is_sign(r"\prime") else node.text))
    return "".join(parts)


def tex_of(nodes: Sequence[Node], latex: bool = True) -> str:
    """LaTeX put together from known tokens alone, so that none of the user's own commands reaches a document."""
    tex, pending = "", ""
    for node in nodes:
        if node.is_sign("_", "^") and not pending:
            pending = node.text
            continue
        if pending:
            inside = node.children if node.is_group("{") or (node.is_group("(") and not latex) else [node]
            part, pending = script(pending, tex_of(inside, latex)), ""
        elif node.is_group("(") and tex.endswith(r"\sqrt"):
            part = f"{{{tex_of(node.children, latex)}}}"
        else:
            part = _node_tex(node, latex)
        tex = join_tex(tex, part)
    return tex


def join_tex(left: str, right: str) -> str:
    runs_on = right[:1].isalpha() and re.search(r"\\[A-Za-z]+$", left[-24:])
    return left + (" " if runs_on else "") + right


def letter_tex(node: Node, latex: bool = True) -> str:
    letter = node.tex or (node.text.replace("_", r"\_") if latex or node.font else default_spelling(node.text))
    if node.text == "Pr":
        return r"\Pr"
    font = r"\mathcal" if node.font == r"\mathscr" else node.font
    if font == r"\mathbb" and not node.text.isupper():
        font = r"\mathbf"
    return f"{font}{{{letter}}}" if font else letter


def _node_tex(node: Node, latex: bool) -> str:
    if node.kind == "group":
        opener, closer = (node.text, node.closer) if node.text != r"\begin" else (r"\{", r"\}")
        return join_tex(opener, tex_of(node.children, latex)) + closer
    if node.kind == "name":
        return letter_tex(node, latex)
    if node.kind == "number":
        return node.text.replace("_", "")
    if node.kind == "prose":
        return rf"\text{{ {escape_latex(node.text)} }}"
    if node.text in _UNIVERSAL or node.text in v.PRINTABLE:
        return _UNIVERSAL.get(node.text, node.text)
    word = node.text.lstrip("\\")
    if word in v.BARE_FUNCTIONS and (function := named(word)):
        return function.latex
    return rf"\mathrm{{{word}}}" if word.isascii() and word.isalnum() else rf"\text{{{escape_latex(word)}}}"
