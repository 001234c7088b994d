"""Reads a draft's formulas in the light of the whole, so that a letter is the same symbol throughout."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp

from symbounds.auditing.context.terms import letters_in, letters_of, normalised, spelling
from symbounds.auditing.findings import ENGINE_FAULTS, cause
from symbounds.auditing.structure import words
from symbounds.auditing.structure.document import Block, Document, Formula
from symbounds.expr.domain import conjuncts
from symbounds.expr.errors import SymboundsError
from symbounds.expr.rebuild import substitute
from symbounds.expr.terms.nodes import Indexed, Written
from symbounds.expr.terms.quantities import opened, sequence_above
from symbounds.kernel.laws.context import head_of, rewritten
from symbounds.reading.reader import Reading, ranged_constants, read

DOTS = r"\\[lc]?dots[bc]?|\.\.\.?"
SCRIPT = r"(?:\{[^{}]*\}|\\[A-Za-z]+|.)"

_SIZES = re.compile(r"\\(?:m?left|m?right|[bB]igg?[lr]?)(?![A-Za-z])|\\[!,;]")
_LETTER = r"\\[A-Za-z]+|(?<![A-Za-z\\])[A-Za-z]"
_APPLIED = re.compile(rf"({_LETTER})\s*\(\s*(?:\\[A-Za-z]+|\w)\s*[,)]")
_TRANSPOSE = re.compile(r"\^\s*(?:T|\{\s*T\s*\})")
_LETTER_T = re.compile(r"(?<![A-Za-z\\^])(?<!\^\{)(?<!\^ )T(?![A-Za-z])|=[^{}]*\}\s*\^\{?T|\^\{T\s*[^}\s]")
_RANGED_CONSTANT = re.compile(r"(?:.{0,20}(?:<|\\leq?)\s*)?(?:\\pi|e)\s*(?:[<>=:]|\\(?:in|[lg]eq?)\b)")
# A letter has its conventional meaning from the sentence on in which it stands with such a word.
_CONVENTIONS = {
    "Phi": (r"\Phi", words.Words("normal- gauss-")),
    "z": ("z_", words.Words("quantiles?")),
    "zeta": (r"\zeta", words.Words("riemann")),
    "I": ("I_", words.Words("incomplete")),
}

_NAME = rf"(?P<name>\\(?:mathbf|bm|boldsymbol|bar|hat|tilde)\s*\{{\s*\\?[A-Za-z]+\}}|{_LETTER})"
_BELOW = r"\}?(?:_(?:\{[^{}]*\}|\w))?"
_ABOVE = rf"{_NAME}{_BELOW}\^(?P<brace>\{{)?(?P<index>[ijknrst])(?(brace)(?:\s*[-+]\s*1)?\}})"
# An index in brackets, an update rule, and a term that stands where only a vector can.
_ITERATES = [
    rf"{_NAME}{_BELOW}\^\{{\((?P<index>[a-z])\)\}}",
    rf"^\W*{_ABOVE}\s*&?\s*(?::?=|\\gets|\\leftarrow)\s*&?\s*(?P=name)\^\{{?(?P=index)[-1]*\}}?\s*[-+]",
    rf"(?:\\\||\\lVert|\\langle|\\nabla\s*\w(?:_\w)?\s*\()[\s{{]*(?![A-Z]){_ABOVE}[\s}}]*(?:[-+,)]|\\\||\\r)",
]

_DRAWN = re.compile(
    r"(.*?)\\sim\s*(?:\\(?:math\w+|text\w*|operatorname)\*?)?[{\s]*(?:\\rm\s*)?(\w+)[}\s]*\((.*)\)[}\s]*"
)
_CHANCE, _COUNT, _RATE = r"0 \le {0} \le 1", r"{0} \in \mathbb Z, {0} \ge 0", "{0} > 0"
# The range of each parameter, and then of the variable.
_DISTRIBUTIONS = {
    "bin|binom|binomial": ([_COUNT, _CHANCE], _COUNT),
    "ber|bern|bernoulli|be": ([_CHANCE], r"{0} \in \{{0, 1\}}"),
    "geo|geom|geometric": ([r"0 < {0} \le 1"], _COUNT),
    "poi|pois|poiss|poisson|po": ([_RATE], _COUNT),
    "exp|exponential": ([_RATE], r"{0} \ge 0"),
    "n|normal|gaussian": ([r"{0} \in \mathbb R", _RATE], r"{0} \in \mathbb R"),
    "beta": ([_RATE, _RATE], _CHANCE),
    "gamma": ([_RATE, _RATE], _RATE),
}
_COUNTING = re.compile(rf"([^=]*)=([^=]*,\s*(?:{DOTS})[^=]*)")
_FINITE_SET = re.compile(r"(.*)\\in\s*\\\{((?:\s*(?:[-+]|\\pm)?\s*[0-9./]+\s*,?){1,4})\\\}")


class Notation:
    """What a draft's formulas show of each other: which letters are functions, and which have an index above them."""

    def __init__(self, document: Document) -> None:
        texts = [_SIZES.sub("", formula.text) for formula in document.formulas]
        self.functions = frozenset(name.lstrip("\\") for text in texts for name in _APPLIED.findall(text))
        # In a draft that has no other T, this one is no power.
        self.has_transposes = not _LETTER_T.search(" ".join(texts))
        self._commands = {token.text for formula in document.formulas for token in formula.tokens}
        self._symbols: dict[str, sp.Symbol] = {}
        self._variables: dict[Block, set[str]] = defaultdict(set)
        self._conventions: set[str] = set()
        self._indices_above: dict[str, set[str]] = defaultdict(set)
        for formula, text in zip(document.formulas, texts, strict=True):
            is_called_one = words.ITERATE.among(formula.sentence.words[: formula.position + 4][-7:])
            for pattern in [*_ITERATES, rf"^\W*{_ABOVE}\W*$"] if is_called_one else _ITERATES:
                for found in (found for found in re.finditer(pattern, text) if found["name"] != "e"):
                    self._indices_above[re.sub("[{} ]", "", found["name"])].add(found["index"])

    def dialect_after(self, formula: Formula, remarks: Iterable[str], variables: frozenset[str]) -> Dialect:
        """Follows the text. The `remarks` stand in or beside the formula, and directives have made the `variables`."""
        for text in remarks:
            if text == r"\pi":
                self._variables[formula.block].add("pi")
            elif _RANGED_CONSTANT.match(text):
                self._variables[formula.block] |= ranged_constants(text, "latex", is_conditions=True)
            for name, (letter, signs) in _CONVENTIONS.items():
                if text.startswith(letter) and signs.among(formula.sentence.words):
                    self._conventions.add(name)
        variables = variables.union(*(self._variables[block] for block in formula.block.visible))
        return Dialect(self, variables, frozenset(self._conventions))

    def adopted(self, term: sp.Basic, is_plain_text: bool = False) -> sp.Basic:
        """The term with its quantities opened, and in the draft's own symbols."""
        term = rewritten(opened(term), self._as_iterate)
        return normalised(substitute(term, {x: self._symbol(x, is_plain_text) for x in term.free_symbols}))

    def _as_iterate(self, part: sp.Basic) -> sp.Basic | None:
        if not (isinstance(part, Written) and part.head is sp.Pow):
            return None
        base, index = part.operands
        head = head_of(base)
        above = self._indices_above.get(re.sub("[{} ]", "", spelling(head))) if head.is_Symbol else None
        if not above or not (index in (0, 1) or (index.free_symbols and letters_of(index) <= above)):
            return None
        terms = {x: Indexed(sequence_above(head), index, *x.indices) for x in base.atoms(Indexed) if x.base == head}
        return rewritten(base, (terms | {head: Indexed(sequence_above(head), index)}).get)

    def _symbol(self, x: sp.Symbol, is_plain_text: bool) -> sp.Symbol:
        r"""The spelling says which symbols are the same. `\epsilon` is `\varepsilon`, unless the draft has both."""
        key = spelling(x)
        for letter in re.findall(r"\\var([a-z]+)", key):
            if not {rf"\var{letter}", "\\" + letter} <= self._commands:
                key = key.replace(rf"\var{letter}", "\\" + letter)
        key = re.sub(r"\\(?:mathrm|text|left|right)(?![a-z])|[{} ]", "", key)
        if is_plain_text and key not in self._symbols:
            named = [other for other in self._symbols.values() if other.name == x.name]
            return named[0] if len(named) == 1 else x
        return self._symbols.setdefault(key, x)


@dataclass(frozen=True)
class Dialect:
    r"""How formulas are read at a place: which of e and pi are symbols, what Phi stands for, and the base of `\log`."""

    notation: Notation
    variables: frozenset[str]
    conventions: frozenset[str]
    log_base: sp.Expr | None = None

    def read(self, text: str) -> tuple[sp.Basic, Reading]:
        """The term, open and in the draft's symbols, and the reading that it comes from."""
        if self.notation.has_transposes:
            text = _TRANSPOSE.sub(r"^{\\top}", text)
        try:
            reading = read(text, "latex", self.log_base, self.conventions, self.variables, self.notation.functions)
            return self.notation.adopted(reading.term), reading
        except ENGINE_FAULTS as error:
            raise SymboundsError(cause(error)) from error


@lru_cache(maxsize=4096)
def term_in(text: str, dialect: Dialect) -> sp.Basic | None:
    """None unless the whole text can be read."""
    try:
        term, reading = dialect.read(text)
    except SymboundsError:
        return None
    return None if reading.conditions or reading.set_aside else term


def relations_in(text: str, dialect: Dialect) -> list[sp.Basic] | None:
    """The exact relations that a remark states. None if it cannot be read."""
    if (term := term_in(_spelt_out(text), dialect)) is None:
        return None
    found = list(conjuncts([term]))
    return found if all(isinstance(part, sp.Rel | sp.Contains | sp.Or) for part in found) else None


def has_distribution(text: str) -> bool:
    return _DRAWN.fullmatch(_SIZES.sub("", text)) is not None


def _spelt_out(text: str) -> str:
    r"""`s \in \{-1, 1\}`, `t = 1, \dots, T` or `Y \sim Bin(m, q)` as the ranges that it gives."""
    bare = _SIZES.sub("", text).strip()
    if drawn := _DRAWN.fullmatch(bare):
        for family, (ranges, support) in _DISTRIBUTIONS.items():
            if re.fullmatch(family, drawn[2].lower()) and len(values := drawn[3].split(",")) == len(ranges):
                stated = [form.format(value) for form, value in zip(ranges, values, strict=True) if letters_in(value)]
                return r" \text{ and } ".join([*stated, *map(support.format, names_in_list(drawn[1]))])
    if counting := _COUNTING.fullmatch(bare):
        return rf"{counting[1]} \in \{{{counting[2]}\}}"
    if (finite := _FINITE_SET.fullmatch(bare)) and (names := names_in_list(finite[1])):
        members = re.sub(r"\\pm([^,]*)", r"-\1,\1", finite[2]).split(",")
        return r" \text{ and } ".join("(" + r" \text{ or } ".join(f"{x} = {v}" for v in members) + ")" for x in names)
    return re.sub(r"^\\forall\s*", "", text)


def names_in_list(text: str) -> list[str]:
    r"""The names of `a, b` or of `Y_1, \dots, Y_m`. Empty if it is anything else."""
    items = [item.strip() for item in text.split(",") if not re.fullmatch(DOTS, item.strip())]
    for head in (re.sub(rf"[_^]{SCRIPT}|'", "", item) for item in items):
        if len(letters_in(head)) != 1 or re.search(r"[-+/|(\[0-9]|\\(?:frac|sqrt|l[no])", head):
            return []
    return items
