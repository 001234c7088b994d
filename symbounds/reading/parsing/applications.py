"""What a letter stands for where it is written: a symbol, a constant, a known function, or an unknown one's value."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from symbounds.expr.errors import ParseError, suggestion
from symbounds.expr.functions import BetaCdf, BinomialSum, Growth, NormalCdf, NormalQuantile
from symbounds.expr.orders import KINDS
from symbounds.expr.terms.nodes import Applied
from symbounds.reading import vocabulary as v
from symbounds.reading.parsing.arithmetic import Piece, make
from symbounds.reading.parsing.cursor import Cursor
from symbounds.reading.parsing.functions import lambert, with_double_bars
from symbounds.reading.parsing.letters import (
    Letter,
    has_several_arguments,
    is_argument,
    is_minus_one,
    is_one_thing,
    is_sum,
)
from symbounds.reading.parsing.naming import Occurrence, join_tex, key_of, plain_words, tex_of
from symbounds.reading.parsing.parser import Parser
from symbounds.reading.parsing.quantities import head_of, opaque, part_of, quantity, symbol_of, whole
from symbounds.reading.parsing.statements import Landau
from symbounds.reading.parsing.statistics import statistic
from symbounds.reading.scanning.nodes import TIGHT, Node, at, descend, enclosed, holds, names_in, split, unbraced

# The letters that stand for a function only by convention, and what each function is.
CONVENTIONS = frozenset({"Phi", "z", "zeta", "I", "S(n)"})
_MEANINGS = {
    NormalCdf: "the standard normal distribution function",
    NormalQuantile: "a quantile of the standard normal distribution",
    sp.zeta: "Riemann's zeta function",
    BetaCdf: "the regularised incomplete beta function",
}
_LEVELS = frozenset({"alpha", "beta", "gamma", "delta", "epsilon", "eta", "p", "q"})
_NAMED_IN_TEXT = v.KNOWN_NAMES - {"poly", "polylog"} | {"D_KL"}
_INTEGERS = frozenset("dijkmnNT")
_SEPARATORS = (",", ";", "|", r"\|")


def lettered(parser: Parser, cursor: Cursor, letter: Letter) -> Piece:
    """The operand that starts with the letter just taken."""
    use = _Use(parser, cursor, letter)
    use.settle_shifted_index()
    if letter.key in parser.source.defined and use.bracket.is_group(*v.BRACKETS):
        piece = use.application(is_defined=True)
    elif found := statistic(parser, cursor, letter):
        return found
    else:
        piece = use.operator() or use.conventional() or use.constant() or use.with_bracket() or use.symbol()
    if letter.power:
        piece.value = make(sp.Pow, piece.value, parser.number(letter.power))
    return piece


class _Use:
    """The readings of a letter. One that fits takes the nodes that it needs, and clears a power that it uses."""

    def __init__(self, parser: Parser, cursor: Cursor, letter: Letter) -> None:
        self.parser, self.source, self.cursor, self.letter = parser, parser.source, cursor, letter
        self.word, self.bracket, self.is_number = letter.text, cursor.bracket(), letter.key in parser.numbers

    def _call(self, head: Any, arguments: list[list[Node]]) -> Piece:
        return Piece("function", make(head, *map(self.parser.number, arguments)))

    def settle_shifted_index(self) -> None:
        """x^{(t+1)} has an index if the formula also has an x^{(t)}. By itself it is a power."""
        letter, shift = self.letter, at(self.letter.power, 0)
        is_shifted = shift.is_group("(") and [node.kind for node in shift.children] == ["name", "sign", "number"]
        if not (is_shifted and is_sum(shift.children) and len(letter.power) == 1) or self.word == "e":
            return
        if any(key.startswith(letter.key + "^{(") for key in self.parser.numbers | self.parser.functions):
            letter.label, letter.upper_index, letter.power = letter.power, shift.children, []
        elif not (self.bracket.is_group("(") and is_argument(self.source, self.bracket)):
            self.cursor.warn("is read as a power, not with an index above it.")

    def symbol(self) -> Piece:
        word, source = self.word, self.source
        is_pair = not source.latex and len(word) == 2 and word.isalpha() and not self.letter.base.tex
        is_usual = word in ("en", "em", "eN") or (source.typeset and word.islower())
        if is_pair and (is_usual or set(word) <= self.parser.numbers - {"e"}):
            self.cursor.warn(f"is read as one name, not as {'*'.join(word)}.")
        if self.letter.is_rademacher:
            met = self.letter.occurrence(source)._replace(sort="function")
            return Piece("symbol", quantity(self.parser, met, self._complexity))
        return Piece("symbol", symbol_of(self.parser, self.letter))

    def _complexity(self) -> sp.Expr:
        """A Rademacher complexity is more than a number, even where its class is not written."""
        return head_of(self.parser, self.letter) if self.letter.has_index else opaque(self.parser, self.cursor.taken)

    def operator(self) -> Piece | None:
        r"""A word that is applied with no brackets to show it, as in `\operatorname{logit} p` and `\mathrm{tr}{A}`."""
        cursor, base = self.cursor, self.letter.base
        if base.font != v.UPRIGHT or len(self.word) < 2 or self.bracket.is_group(*v.BRACKETS):
            return None
        is_operator = (base.is_operator and self.word not in v.KNOWN_NAMES) or self.word in v.FOREIGN_FUNCTIONS
        end = cursor.term_end(cursor.index)
        if self.bracket.is_group("{") and self.bracket.children and not self.letter.power:
            argument = [cursor.take()]
        elif not is_operator or cursor.peek().among(v.OPERATORS) or end == cursor.index:
            return None
        elif not is_one_thing(self.source, argument := cursor.take_to(end)) or self.letter.power:
            self.letter.power = []
            return whole(self.parser, cursor.taken, "function", self.word)
        return self._value_at(enclosed(unbraced(argument) or argument, "(", ")"))

    def conventional(self) -> Piece | None:
        r"""\Phi(x), \Phi^{-1}(p), z_{1-\alpha}, \zeta(s) and I_x(a, b)."""
        letter, cursor = self.letter, self.cursor
        if self.word not in self.source.conventions or not replace(letter, below=[]).is_unadorned:
            return None
        # In plain text, `^-1` is no part of the letter.
        has_caret = not (self.source.latex or letter.power) and cursor.peek().is_sign("^")
        after = cursor.nodes[cursor.index + 1 : cursor.index + 3] if has_caret else []
        skipped = 2 if is_minus_one(at(after, 0).children) else 3 if is_minus_one(after) else 0
        is_inverse, bracket = bool(skipped) or is_minus_one(letter.power), cursor.bracket(skipped)
        is_applied = bracket.is_group("(", "[") and bool(bracket.children) and not (self.is_number and not skipped)
        arguments = split(bracket.children, [","])
        if self.word == "z":
            head, arguments, is_meant = NormalQuantile, [letter.below], _is_level(letter.below)
        elif self.word == "I":
            # With a semicolon or capitals, it is a mutual information.
            has_capital = any(name[0].isupper() for name in names_in(bracket.children))
            is_information = has_capital or holds(bracket.children, [";", "|", r"\|"])
            head, arguments = BetaCdf, [*arguments, letter.below]
            is_meant = is_applied and len(arguments) == 3 and all(arguments) and not (is_information or letter.power)
        else:
            head = sp.zeta if self.word == "zeta" else NormalQuantile if is_inverse else NormalCdf
            is_meant = is_applied and not (letter.below or has_several_arguments(bracket))
        if not is_meant or (is_inverse and self.word in ("zeta", "I")):
            return None
        if self.word != "z":
            cursor.index += skipped + 1
            letter.power = [] if is_inverse else letter.power
        cursor.warn(f"is read as {_MEANINGS[head]}.")
        return self._call(head, arguments)

    def constant(self) -> Piece | None:
        """e and pi, and the binomial coefficient C_n^k."""
        letter, source = self.letter, self.source
        below, above = names_in(letter.below), names_in(letter.power)
        if letter.name.startswith("C_") and letter.power and letter.below and letter.below[0].kind != "number":
            if not (below <= _INTEGERS and (above or below <= set("nmN"))):
                return self.symbol()
            arguments, letter.power = [letter.below, letter.power], []
            n, k = map(source.written, arguments)
            self.cursor.warn(f"is read as the binomial coefficient {n} choose {k}, not as a power.")
            return self._call(sp.binomial, arguments)
        if self.word not in {"e", "pi", "" if source.latex else "E"} - source.variables or not letter.is_unadorned:
            return None
        may_be_function = source.typeset and (not letter.power or (self.word == "pi" and above))
        if may_be_function and self.bracket.is_group("(") and is_argument(source, self.bracket):
            return None
        role = "function" if letter.power and self.word == "e" else "number"
        return Piece(role, sp.pi if self.word == "pi" else sp.E)

    def with_bracket(self) -> Piece | None:
        """A function's value. None if the letter is a factor."""
        bracket = self.bracket
        if not (bracket.is_group("(") or (bracket.is_group(*v.BRACKETS) and is_argument(self.source, bracket))):
            return None
        if (value := self._known_function()) is not None:
            return Piece("function", value)
        is_word = len(stem := self.word.partition("_")[0].rstrip("0123456789")) > 1 and "\\" + stem not in v.LETTERS
        if not self.source.latex and self.word not in _NAMED_IN_TEXT and (is_word or not self.source.typeset):
            self._check_product_in_text(is_word)
            return None
        doubt = self._doubt(is_word)
        # Braces round the brackets of an argument are how SymPy and others print a function's value.
        is_braced = self.cursor.peek().is_group("{") and not self.cursor.peek(1).is_sign("^", "!")
        if is_braced and not self.is_number and doubt != "function":
            doubt = "function?"
        if doubt.endswith("?"):
            readings = ("a product", "a function's value") if doubt == "product?" else ("one quantity", "a product")
            self._warn("is read as {}, not as {}.".format(*readings))
        if doubt.startswith("product"):
            return None
        return self.application(is_defined=False)

    def _warn(self, how: str) -> None:
        self.source.warn(self.cursor.taken[0].start, self.bracket.end, how)

    def _known_function(self) -> sp.Expr | None:
        name, source, parts = self.letter.name, self.source, split(self.bracket.children, [",", ";"])
        is_added = is_sum(self.bracket.children)

        def arguments() -> list[sp.Expr]:
            self.cursor.take()
            return list(map(self.parser.number, parts))

        if name == "Phi" and len(parts) == 2 and not source.latex:
            return make(BinomialSum, *arguments())
        if len(parts) > 1:
            return None
        if source.latex and name in ("W_0", "W_minus_1"):
            return lambert(arguments()[0], sp.S.Zero if name == "W_0" else sp.S.NegativeOne)
        if source.latex and name == "W" and self.letter.is_unadorned and not (self.is_number or is_added):
            self._warn("is read as Lambert's function, not as a product.")
            return lambert(*arguments())
        if self.is_number and is_added:
            return None
        if name in v.ORDER_NAMES or name in v.SOFT_ORDER_NAMES:
            return Landau(KINDS.index(v.SOFT_ORDER_NAMES.get(name, name)), *arguments())
        if name == "Gamma" or (name == "gamma" and not source.typeset):
            return make(sp.gamma, *arguments())
        return make(Growth, *arguments()) if "S(n)" in source.conventions and self._is_growth() else None

    def _is_growth(self) -> bool:
        """Only one class's: a second shatter coefficient in the formula stays an unknown function."""
        letter, inside = self.letter, self.bracket.children
        head, _, index = letter.name.partition("_")
        of_class = index.isupper() and len(index) == 1 and index != "N" and head in ("S", "Pi", "m", "tau")
        of_sample = is_one_thing(self.source, inside) and any(x.isupper() for x in names_in(inside) - {"N", "M", "T"})
        of_accuracy = head == "m" and names_in(inside) & {"epsilon", "delta"}
        is_projection = head == "Pi" and not names_in(inside) <= set("dkmnMNT")
        is_count = not (has_several_arguments(self.bracket) or of_sample or of_accuracy or is_projection)
        if not ((of_class and is_count) or (letter.name == "S" and letter.is_unadorned)):
            return False
        self.parser.growth = self.parser.growth or letter.key
        return self.parser.growth == letter.key

    def _doubt(self, is_word: bool) -> str:
        """Whether a(b) is a "function" or a "product", with "?" if the other is plausible too.

        A product needs its brackets only round a sum or under a power; needless brackets mark an argument.
        """
        letter, word, inside = self.letter, self.word, unbraced(self.bracket.children)
        is_number = self.is_number or word in names_in(inside)
        looks_functional = word in v.FUNCTION_LETTERS or bool(letter.font)
        is_operator = letter.is_rademacher or (letter.base.is_operator and word not in v.KNOWN_NAMES)
        if has_several_arguments(self.bracket) or not inside or is_operator:
            return "function"
        if is_one_thing(self.source, inside):
            if inside[0].kind == "number" and is_number:
                return "product?"
            is_small = word.islower() and not (is_word or looks_functional or letter.accents or word == "h")
            of_hypothesis = any(name in "fgh" or name.isupper() for name in names_in(inside))
            return "function?" if is_small and not of_hypothesis else "function"
        if word in ("VC", "VCdim", "KL") and is_sum(inside):
            return "product?"
        if is_word or letter.font:
            return "product" if is_number else "function?" if is_sum(inside) else "function"
        if is_number:
            return "product"
        if letter.key in self.parser.functions:
            return "function?"
        if looks_functional or word in self.source.functions:
            # A power stands before a sum in G^2(1 + ln T), and is seldom written so on a function.
            is_raised = [node.kind for node in letter.power] == ["number"]
            return "product?" if is_raised and is_sum(inside) and word != "f" else "function?"
        if is_sum(inside) or self.cursor.peek(1).is_sign("^", "!") or letter.power:
            return "product"
        is_applied = inside[-1].is_group("(") and is_one_thing(self.source, inside[:-1])
        return "function?" if word in ("h", "H", "R", "L") or is_applied else "product?"

    def _check_product_in_text(self, is_word: bool) -> None:
        word, bracket = self.word, self.bracket
        if (is_word and not self.is_number) or has_several_arguments(bracket) or not bracket.children:
            known = [*dict.fromkeys(v.FUNCTIONS.values()), "gamma"]
            hint = suggestion(word, known) or f" For a product write {word[:40]}*(...)."
            raise ParseError(f"unknown function `{word[:40]}`.{hint}")
        is_lone = is_one_thing(self.source, bracket.children)
        if is_lone and not self.is_number:
            cause = f"`{word}` is not a known function. Write {word}*(...) for a product, or give the value a name."
            raise ParseError(cause)
        is_plain = is_sum(bracket.children) and word not in v.FUNCTION_LETTERS
        if is_lone or not (self.is_number or is_plain or bracket.gap != TIGHT):
            self._warn("is read as a product, not as a function's value.")

    def application(self, is_defined: bool) -> Piece:
        r"""On a function, -1 marks the inverse. Letters, as in A^j(t) and Q^\pi(s, a), mostly pick one of a family."""
        letter, power = self.letter, self.letter.power
        if is_minus_one(power) and self.word not in ("n", "m", "N"):
            letter.label, letter.power = power, []
        elif names_in(power) and not (is_defined or letter.label or holds(list(descend(power)), ["/", r"\frac"])):
            self._warn("is read with an index above it, not as a power.")
            letter.label, letter.upper_index, letter.power = power, power, []
        self.cursor.take()
        return self._value_at(self.bracket)

    def _value_at(self, bracket: Node) -> Piece:
        """An unknown function's value, as one quantity."""
        parser, latex, function = self.parser, self.source.latex, self.letter.occurrence(self.source)
        met = Occurrence(
            function.key + key_of([bracket]),
            "KL" if function.name in ("D_KL", "d_KL") else function.name,
            f"{function.name}_{plain_words(bracket.children) or 'of'}",
            join_tex(self.letter.tex(latex), tex_of([bracket], latex)),
            "function",
        )

        def inside() -> sp.Expr:
            head, nodes = head_of(parser, self.letter), with_double_bars(unbraced(bracket.children))
            marks = [bracket.text, *(node.text for node in nodes if node.among(_SEPARATORS)), bracket.closer]
            return Applied(head, Str(" ".join(marks)), *(part_of(parser, part) for part in split(nodes, _SEPARATORS)))

        return Piece("symbol", quantity(parser, met, inside))


def _is_level(below: list[Node]) -> bool:
    """Whether a subscript is a confidence level, such as 1 - alpha/2 or 0.975, and so no index."""
    words = [node.text for node in below]
    if len(words) == 1:
        return below[0].kind == "number" and words[0].lstrip("0").startswith((".8", ".9"))
    names = {name.partition("_")[0] for name in names_in(below)}
    return words[:2] == ["1", "-"] and (bool(names & _LEVELS) or (not names and "." in "".join(words)))
