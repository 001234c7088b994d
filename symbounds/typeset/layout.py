"""What stands where in a printed formula. Each kind of node has its terminal text, and sets itself in LaTeX."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import sympy as sp

from symbounds.expr.functions import named
from symbounds.expr.spelling import VARIANT, default_spelling, script
from symbounds.expr.symbols import canonical_name
from symbounds.reading.vocabulary import KNOWN_NAMES
from symbounds.typeset.boxes import ATOM, POWER, PRODUCT, SCRIPT, SUM, Box, Node, Style, box, break_lines

# What a break costs at each kind of place.
_AT_CONNECTIVE, _AT_RELATION, _AT_COMMA, _AT_SUM, _AT_PRODUCT = 0, 1, 1, 2, 4
_SCRIPT_SIZE = 0.82
_LONGEST_EXPONENT, _LONGEST_SLASHED = 7.0, 9.0

_SIGNS = {"in": r"\in", "not in": r"\notin", "<=": r"\le", ">=": r"\ge", "!=": r"\ne", "~": r"\sim"}
# From the tightest to the loosest.
_CONNECTIVES = {"and": r"\text{ and }", "or": r"\text{ or }", ",": r"\quad ", "=>": r" \implies "}
_FENCES = {"abs": ("|", "|"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")}
_OF_SETS = ("max", "min", "sup", "inf")
_FUNCTIONS = {"": "", "W_-1": "W_{-1}", "not": r"\neg", "log2": r"\log_2", "log10": r"\log_{10}"}
_FUNCTIONS |= {f"{name}tilde": rf"\tilde{{{default_spelling(name)}}}" for name in ("O", "Omega", "Theta")}
_FUNCTIONS |= {"kl_inverse": r"\mathrm{kl}^{-1}", "kl_lower_inverse": r"\mathrm{kl}_{-}^{-1}"}
_FUNCTIONS |= {name: "\\" + name for name in _OF_SETS}
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
# A spelling that takes a superscript as it stands: a letter, a styled or accented one, or |...|, then a subscript.
_SIMPLE = re.compile(rf"(\\[A-Za-z]+\s*|{_GROUP})*([A-Za-z]|\|[^|]*\|)?(_({_GROUP}|\\[A-Za-z]+|\w))?")
_OPENING = re.compile(r"(\\left|\\bigg?l)?\(")
_WORD, _PLAIN_WORD = re.compile(r"\\(mathrm|text)\{"), re.compile(r"\\mathrm\{[a-z]{3}")
_RUNS_ON = re.compile(r"([_^].|[A-Zl]|[a-z]{2})$")
_FUNCTION_LIKE = re.compile(
    r"(\\[a-z]+\{)*([fgoFGOS]|m_|\\((var)?phi|psi|ell|omega|tau_|Phi|Psi|Pi|Gamma|Omega|Theta)|\\(math|text|bold))"
)
_OPEN_ENDED = re.compile(r"\\(sup|inf|max|min|sum|prod|lim|int)(?![A-Za-z])")


class Token(Node):
    """A numeral, a constant or a mark."""

    def __init__(self, tex: str, text: str | None = None) -> None:
        self.tex, self.text = tex, tex if text is None else text

    def latex(self, style: Style) -> Box:
        return box(self.tex)

    def takes_script(self, style: Style) -> bool:
        return True


ONE, EULER, NOTHING = Token("1"), Token("e"), Token("")


class Name(Node):
    def __init__(self, symbol: sp.Symbol) -> None:
        name = re.sub(r"\W", "_", canonical_name(symbol.name))
        self.symbol, self.text = symbol, name + VARIANT if name in ("e", "E", "pi", "oo") else name

    def latex(self, style: Style) -> Box:
        return box(style.spell(self.symbol))

    def as_factor(self, style: Style, is_last: bool, is_bare: bool) -> Box:
        return style.fenced(self) if _OPEN_ENDED.match(style(self).tex) else style(self)

    def takes_script(self, style: Style) -> bool:
        return bool(_SIMPLE.fullmatch(tex := style(self).tex)) and not _OPEN_ENDED.match(tex)


class Foreign(Node):
    """Something that only SymPy's own printers know."""

    def __init__(self, thing: sp.Basic) -> None:
        self.thing, self.text, self.binding = thing, str(thing), SUM if thing.args else ATOM

    def latex(self, style: Style) -> Box:
        names = {x: style.spell(x) for x in self.thing.atoms(sp.Symbol)}
        return box(sp.latex(self.thing, symbol_names=names, ln_notation=style.log == "ln"))


class Sum(Node):
    """Terms, each with whether it is subtracted. A negated node is a sum of one term."""

    binding = SUM

    def __init__(self, *terms: tuple[bool, Node]) -> None:
        first, *rest = (("- " if minus else "+ ") + term.within(SUM) for minus, term in terms)
        self.terms, self.text = terms, " ".join([first.replace(" ", "", 1).removeprefix("+"), *rest])
        self.is_bulky = any(term.is_bulky for _, term in terms)
        self.is_fraction = any(term.is_fraction for _, term in terms)

    def latex(self, style: Style) -> Box:
        whole = box("-", 0.78) if self.terms[0][0] else Box()
        for i, (minus, term) in enumerate(self.terms):
            whole += box(" - " if minus else " + ").breakable(_AT_SUM) if i else Box()
            whole += style.fenced(term) if isinstance(term, Sum) else style(term)
        return whole


def negated(node: Node) -> Node:
    return Sum((True, node))


class Product(Node):
    binding = PRODUCT

    def __init__(self, *factors: Node) -> None:
        self.factors, self.text = factors, "*".join(factor.within(PRODUCT) for factor in factors)
        self.is_bulky = any(factor.is_bulky for factor in factors)

    def latex(self, style: Style, start: Box | None = None, is_closed: bool = False) -> Box:
        """The factors after `start`. If something follows, the product `is_closed`: it has no last factor."""
        whole, before = start or Box(), None
        is_plain = sum(isinstance(factor, Operator) for factor in self.factors) < 2
        for i, factor in enumerate(self.factors, 1):
            is_last = i == len(self.factors) and not is_closed
            part = factor.as_factor(style, is_last, is_last and is_plain)
            if whole.pieces:
                glue = _glue(style, before, factor, Box(whole.pieces[-3:]).tex, part.tex)
                part = (box(glue) + part if glue else part).breakable(_AT_PRODUCT, "" if "cdot" in glue else r"\times ")
            whole, before = whole + part, factor
        return whole


def _glue(style: Style, before: Node | None, after: Node, left: str, right: str) -> str:
    """What keeps two factors from being read as one number, one word, or a function and its argument."""
    names = [style(node).tex for node in (before, after) if isinstance(node, Name)]
    are_words = len(names) == 2 and any(map(_PLAIN_WORD.match, names))
    if are_words or right[:1].isdigit() or (_OPENING.match(right) and _looks_applied(style, before, after)):
        return r" \cdot "
    is_word = _WORD.match(right) or any(map(_WORD.match, names))
    is_after_radical = isinstance(before, Call) and before.name in ("sqrt", "factorial") and right[:1].isalpha()
    if is_word or is_after_radical or left[-1:] == right[:1] == "|":
        return r"\,"
    return " " if right[:1].isalpha() and (_RUNS_ON.search(left) or right[1:2].isalpha()) else ""


def _looks_applied(style: Style, before: Node | None, bracket: Node) -> bool:
    before = before.base if isinstance(before, Power) else before
    letter = style(before).tex if isinstance(before, Name | Token) else ""
    if not letter or letter[0].isdigit() or letter[-1] in "|)]":
        return False
    is_grouping = isinstance(bracket, Sum) or (isinstance(bracket, Power) and bracket.base.binding <= PRODUCT)
    return not is_grouping or bool(_FUNCTION_LIKE.match(letter))


class Quotient(Node):
    """Bulky factors stand `after` a small fraction and not on top of it, unless it is to be kept `whole`."""

    binding = PRODUCT
    is_bulky = is_fraction = True

    def __init__(self, above: Sequence[Node], below: Sequence[Node], whole: bool = False) -> None:
        self.above, self.below = above, below
        whole = whole or any(isinstance(factor, Operator) or factor.is_bulky for factor in below)
        bulky = (i for i, f in enumerate(above) if not whole and (f.is_bulky or (i and _is_long_bracket(f))))
        first = next(bulky, len(above))
        self.top, self.bottom, self.after = product(above[:first]), product(below), above[first:]
        if first and self.after:
            self.text = Product(Quotient(above[:first], below), *self.after).text
        else:
            self.text = f"{Product(*above)}/{self.bottom.within(PRODUCT)}"

    def latex(self, style: Style) -> Box:
        if style.size and (slashed := self._slashed(style)).width <= _LONGEST_SLASHED and not slashed.tall:
            return slashed
        top, bottom = style.small(self.top), style.small(self.bottom)
        if (width := max(top.width, bottom.width) + 0.25) <= style.room:
            return Product(*self.after).latex(style, box(rf"\frac{{{top.tex}}}{{{bottom.tex}}}", width, tall=True))
        if bottom.width < style.room / 2 and not self.after:
            return Product(*self.above).latex(style, style(product([], self.below)))
        return self._slashed(style)

    def _slashed(self, style: Style) -> Box:
        below = style.fenced(self.bottom) if self.below[1:] else self.bottom.as_factor(style, False, False)
        return Product(*self.above).latex(style, is_closed=True) + box("/").breakable(_AT_PRODUCT) + below


def product(above: Sequence[Node], below: Sequence[Node] = ()) -> Node:
    above = above or [ONE]
    return Quotient(above, below) if below else Product(*above) if above[1:] else above[0]


def kept_whole(node: Node) -> Node:
    """Under a radical or in an exponent, a quotient is one fraction, unless a long bracket or a W would sit on it."""
    match node:
        case Sum(terms=[(True, term)]):
            return negated(kept_whole(term))
        case Quotient(above=above) if len(above) == 1 or not any(
            _is_long_bracket(factor) or (isinstance(factor, Call | Big) and factor.is_bulky) for factor in above
        ):
            return Quotient(above, node.below, whole=True)
    return node


def _is_long_bracket(node: Node) -> bool:
    terms = node.terms if isinstance(node, Sum) else ()
    factors = (factor for _, term in terms for factor in (term.factors if isinstance(term, Product) else [term]))
    return any(isinstance(factor, Operator) or factor.is_bulky for factor in factors)


class Power(Node):
    binding = POWER

    def __init__(self, base: Node, exponent: Node) -> None:
        self.base, self.exponent = base, exponent
        if base is EULER:
            self.text, self.is_bulky = f"exp({exponent})", exponent.is_fraction
        else:
            self.text, self.is_bulky = f"{base.within(POWER)}^{exponent.within(POWER)}", base.is_bulky

    def latex(self, style: Style) -> Box:
        return self.as_factor(style, True, True)

    def as_factor(self, style: Style, is_last: bool, is_bare: bool) -> Box:
        base, exponent = self.base, style.small(self.exponent, SCRIPT)
        if base is EULER and (exponent.tall or exponent.width > _LONGEST_EXPONENT):
            return box(r"\exp") + style.fenced(self.exponent)
        raised = box(script("^", exponent.tex), _SCRIPT_SIZE * exponent.width + 0.05, exponent.tall)
        if isinstance(base, Operator) and self.exponent.text.isdigit():
            return base.as_factor(style, is_last, is_bare, raised)
        is_ratio = isinstance(base, Quotient) and len(base.above) == len(base.below) == 1
        if is_ratio and self.exponent.is_fraction and style.small(base).width < 2.5:
            return style.fenced(style.small(base)) + raised
        # C_n^k is a binomial coefficient to some readers, and an upright superscript is a label.
        word = re.fullmatch(r"\\(?:mathrm|text)\{([^{}]*)\}", exponent.tex)
        if isinstance(base, Name) and ((word and word[1] not in KNOWN_NAMES) or re.match(r"C_\D", style(base).tex)):
            return style.fenced(base) + raised
        return style.tight(base) + raised


class Operator(Node):
    """A function that LaTeX may write before its argument without brackets, such as ln, log2 or sin."""

    def __init__(self, name: str, argument: Node) -> None:
        self.name, self.argument, self.text, self.is_bulky = name, argument, f"{name}({argument})", argument.is_bulky

    def latex(self, style: Style) -> Box:
        return self.as_factor(style, True, True)

    def as_factor(self, style: Style, is_last: bool, is_bare: bool, raised: Box | None = None) -> Box:
        name = box("\\" + style.log if self.name == "ln" else _head(self.name, 1)) + (raised or Box())
        inner, argument = self.argument, style(self.argument)
        while isinstance(inner, Operator):
            inner = inner.argument
        is_fraction = isinstance(inner, Quotient) and len(style(inner).pieces) == 1
        if is_bare and (is_fraction or (isinstance(inner, Token | Name) and inner.takes_script(style))):
            return name + box(" " if argument.tex[:1].isalnum() else "") + argument
        return name + style.fenced(argument)


class Call(Node):
    """Any other function, by its name in terminal text. A tuple has the empty name."""

    def __init__(self, name: str, *arguments: Node) -> None:
        self.name, self.arguments, inside = name, arguments, ", ".join(map(str, arguments))
        self.text = f"LambertW({inside}, -1)" if name == "W_-1" else re.sub(r"\W", "_", name) + f"({inside})"
        self.is_bulky = name in ("binomial", "W_-1", "sup", "inf") or any(part.is_bulky for part in arguments)

    def latex(self, style: Style) -> Box:
        match self.name, self.arguments:
            case "sqrt", (radicand,):
                if (body := style(radicand)).width + 1 > style.room:
                    return style.fenced(body) + box("^{1/2}")
                return box(rf"\sqrt{{{body.tex}}}", body.width + 1, body.tall)
            case "binomial", (_, _):
                top, bottom = map(style.small, self.arguments)
                return box(rf"\binom{{{top.tex}}}{{{bottom.tex}}}", max(top.width, bottom.width) + 1.5, tall=True)
            case "factorial", (argument,):
                return style.tight(argument) + box("!")
            case "kl", (q, p):
                return box(r"\mathrm{kl}") + style.fenced(style(q) + box(r"\,\|\,") + style(p))
            case name, (argument,) if name in _FENCES:
                return style.fenced(argument, *_FENCES[name])
        inside = Box()
        for part in map(style, self.arguments):
            inside += box(", ", 0.5) + part.breakable(_AT_COMMA) if inside.pieces else part
        brackets = (r"\{", r"\}") if self.name in _OF_SETS else "()"
        return box(_head(self.name, len(self.arguments))) + style.fenced(inside, *brackets)

    def takes_script(self, style: Style) -> bool:
        return self.name not in ("sqrt", "factorial")


def _head(name: str, count: int) -> str:
    function = named(name, count)
    return _FUNCTIONS.get(name, function.latex if function else default_spelling(name))


class Row(Node):
    """Items with a sign between neighbours: a relation, a connective or a comma, as terminal text writes it."""

    binding = SUM

    def __init__(self, items: Sequence[Node], signs: Sequence[str]) -> None:
        self.items, self.signs = items, ("", *signs)
        self.looseness = list(_CONNECTIVES).index(signs[0]) + 1 if signs[0] in _CONNECTIVES else 0
        self.text = "".join(
            {"": "", ",": ", "}.get(sign, f" {sign} ") + (f"({item})" if self._encloses(item) else item.text)
            for sign, item in zip(self.signs, items, strict=True)
        )

    def _encloses(self, item: Node) -> bool:
        """Mixed connectives are always bracketed, so that nobody has to know their precedence."""
        is_mixed = self.signs[1] == "or"
        return isinstance(item, Row) and item.looseness >= self.looseness - is_mixed

    def latex(self, style: Style) -> Box:
        whole = Box()
        for sign, item in zip(self.signs, self.items, strict=True):
            if sign in _CONNECTIVES:
                whole += box(",") if sign == "," else Box()
                whole += box(_CONNECTIVES[sign], 1.2 if sign == "," else 2.8).breakable(_AT_CONNECTIVE)
            elif sign:
                whole += box(f" {_SIGNS.get(sign, sign)} ").breakable(math.inf if sign in ("in", ":") else _AT_RELATION)
            part = style.fenced(item) if self._encloses(item) else style(item)
            whole += part.breakable(_AT_CONNECTIVE) if sign == ":" else part
        return whole


class Phrase(Node):
    """Parts side by side, as in E[X], which are not broken across lines."""

    def __init__(self, *parts: Node) -> None:
        self.parts, self.text = parts, "".join(map(str, parts))

    def latex(self, style: Style) -> Box:
        whole = sum(map(style, self.parts), Box())
        return box(whole.tex, whole.width, whole.tall)

    def takes_script(self, style: Style) -> bool:
        return isinstance(self.parts[-1], Fenced)


class Fenced(Node):
    def __init__(self, inside: Node, left: str, right: str) -> None:
        spelt = {r"\|": "||", r"\{": "{", r"\}": "}", r"\langle": "<", r"\rangle": ">"}
        self.inside, self.brackets = inside, (left, right)
        self.text = spelt.get(left, left) + inside.text + spelt.get(right, right)

    def latex(self, style: Style) -> Box:
        return style.fenced(self.inside, *self.brackets)

    def takes_script(self, style: Style) -> bool:
        return True


class Subscripted(Node):
    def __init__(self, base: Node, index: Node) -> None:
        self.base, self.index = base, index
        self.text = f"{base}_{index}" if index.text.isalnum() else f"{base}_({index})"

    def latex(self, style: Style) -> Box:
        base, index = style(self.base), style.small(self.index, SCRIPT)
        tex = f"{{{base.tex}}}" if isinstance(self.base, Name) and "_" in base.tex else base.tex
        return box(tex + script("_", index.tex), base.width + _SCRIPT_SIZE * index.width, base.tall)

    def takes_script(self, style: Style) -> bool:
        return True


class Big(Node):
    """A sum, an integral, an infimum or the like. Terminal text has a form of its own."""

    is_bulky = True

    def __init__(self, sign: str, below: Node, above: Node, body: Node, text: str, end: Node = NOTHING) -> None:
        self.sign, self.scripts, self.body, self.text, self.end = sign, {"_": below, "^": above}, body, text, end

    def latex(self, style: Style) -> Box:
        scripts = {mark: style.small(part, SCRIPT) for mark, part in self.scripts.items()}
        width = max(1.45, *(_SCRIPT_SIZE * part.width for part in scripts.values())) + 0.35 + bool(style.size)
        tex = self.sign + "".join(f"{mark}{{{part.tex}}}" for mark, part in scripts.items() if part.tex)
        body = style.fenced(self.body) if isinstance(self.body, Sum) else style(self.body)
        return box(tex, width, tall=True) + body + style(self.end)

    def as_factor(self, style: Style, is_last: bool, is_bare: bool) -> Box:
        return style(self) if is_last else style.fenced(self)


class Cases(Node):
    """Values with their conditions. None stands for "otherwise"."""

    is_bulky = True
    as_factor = Big.as_factor

    def __init__(self, *branches: tuple[Node, Node | None]) -> None:
        self.branches = branches
        self.text = f"Piecewise({', '.join(f'({value}, {when or True})' for value, when in branches)})"

    def _rows(self, set_: Callable[[Node], Box]) -> list[tuple[Box, Box]]:
        return [(set_(x), box(r"\text{if } ") + set_(c) if c else box(r"\text{otherwise}")) for x, c in self.branches]

    def latex(self, style: Style) -> Box:
        pairs = self._rows(style.small)
        width = sum(max(part.width for part in column) for column in zip(*pairs, strict=True)) + 2.2
        rows = [f"{value.tex} & {when.tex}" for value, when in pairs]
        if width > style.room:
            # Each value on lines of its own, and its condition under it.
            rows, room = [], style.room - 4
            for value, when in self._rows(replace(style, room=room)):
                rows += [r"\displaystyle " + r"\quad " * bool(i) + x for i, x in enumerate(break_lines(value, room))]
                rows += [rf"\displaystyle \qquad {line}" for line in break_lines(when, room)]
        return box(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", min(width, style.room), tall=True)
