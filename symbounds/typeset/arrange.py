"""Lays out an expression or a statement, in the forms that the reader reads back."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction

import sympy as sp
from sympy.core.relational import Relational
from sympy.core.symbol import Str

from symbounds.expr.domain import conjuncts
from symbounds.expr.functions import BinomialSum, BinomialTail, Growth, Held, declaration_of
from symbounds.expr.orders import Asymptotic
from symbounds.expr.rebuild import substitute
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.spelling import default_spelling
from symbounds.expr.steps import Chain
from symbounds.expr.symbols import Spelled
from symbounds.expr.terms import nodes as terms
from symbounds.expr.terms.kinds import WORDS, Is
from symbounds.expr.terms.nodes import Between, Binder
from symbounds.expr.terms.operations import evaluated
from symbounds.expr.terms.quantities import Quantity, every_symbol, symbols_within
from symbounds.typeset import layout
from symbounds.typeset.boxes import PRODUCT, Node
from symbounds.typeset.layout import NOTHING, Call, Fenced, Phrase, Power, Row, Sum, Token, negated, product
from symbounds.typeset.monomials import Base, Lambert, Log, Raised, Term, Total, single, term_of
from symbounds.typeset.numerals import float_factors, integer_factors, rational_factors
from symbounds.typeset.regroup import ordered_factors, regrouped

_TOKENS = {
    sp.E: layout.EULER,
    sp.pi: Token(r"\pi", "pi"),
    sp.oo: Token(r"\infty", "oo"),
    sp.true: Token(r"\text{true}", "true"),
    sp.false: Token(r"\text{false}", "false"),
    sp.S.Integers: Token(r"\mathbb{Z}", "integer"),
    sp.S.Reals: Token(r"\mathbb{R}", "real"),
}
_CALLS = {sp.Tuple: "", sp.Not: "not", Growth: "S"}
_RUNNING = {terms.Total: (r"\sum", "Sum"), terms.Product: (r"\prod", "Product"), terms.Integral: (r"\int", "Integral")}
_STATISTICS = {
    terms.Probability: Token(r"\Pr", "P"),
    terms.Expectation: Token(r"\mathbb{E}", "E"),
    terms.Variance: Token(r"\mathrm{Var}", "Var"),
    terms.Covariance: Token(r"\mathrm{Cov}", "Cov"),
}
_MARKS = {",": Token(", "), ";": Token("; "), "|": Token(r" \mid ", " | "), r"\|": Token(r"\|", " || ")}


def arrange(thing: sp.Basic) -> Node:
    thing = evaluated(thing) if isinstance(thing, terms.Written) else thing
    return _signed(term_of(thing)) if isinstance(thing, sp.Expr) else _statement(thing)


def arrange_list(things: Iterable[sp.Basic], sign: str = ",") -> Node:
    """Statements or expressions side by side, with inequalities that share a side merged into chains."""
    chains: list[list[sp.Basic]] = []
    for thing in things:
        if not any(_extend(chain, thing) for chain in chains):
            chains.append([thing])
    items = [_chain(chain) if chain[1:] else arrange(chain[0]) for chain in chains] or [NOTHING]
    return Row(items, [sign] * len(items[1:])) if items[1:] else items[0]


def _extend(chain: list[sp.Basic], link: sp.Basic) -> bool:
    if not all(isinstance(part, sp.Lt | sp.Le | sp.Gt | sp.Ge) for part in (link, chain[0])):
        return False
    if chain[-1].gts == link.lts and link.lts.free_symbols:
        chain.append(link)
    elif link.gts == chain[0].lts and link.gts.free_symbols:
        chain.insert(0, link)
    else:
        return False
    return True


def _chain(links: list[sp.Basic]) -> Node:
    sides, signs = [links[0].lts, *(link.gts for link in links)], [link.rel_op for link in links]
    if all(">" in sign for sign in signs):
        return _related(sides[::-1], *signs[::-1])
    return _related(sides, *(sign.replace(">", "<") for sign in signs))


def _related(sides: Iterable[sp.Basic], *signs: str) -> Row:
    return Row(list(map(_side, sides)), [sign.replace("==", "=") for sign in signs])


def _side(thing: sp.Basic) -> Node:
    """A big operator is read with brackets round it, which it does not need as a whole side."""
    if isinstance(thing, Quantity) and isinstance(thing.term, Binder) and thing.tex.startswith(r"\left("):
        return Token(thing.tex.removeprefix(r"\left(").removesuffix(r"\right)"), arrange(evaluated(thing.term)).text)
    return arrange(thing)


def _statement(thing: sp.Basic) -> Node:
    match thing:
        case Relational():
            row = _related(thing.args, thing.rel_op)
            is_carried_out = row.items[0].text == row.items[1].text and thing.lhs != thing.rhs
            return Row(list(map(_ungrouped, thing.args)), row.signs[1:]) if is_carried_out else row
        case Chain():
            return _related([thing[0].lhs, *(link.rhs for link in thing)], *(link.rel_op for link in thing))
        case sp.And():
            return arrange_list(conjuncts(thing.args), "and")
        case sp.Or() | sp.Implies():
            return _related(thing.args, *["or" if isinstance(thing, sp.Or) else "=>"] * len(thing.args[1:]))
        case sp.Not(args=[sp.And() | sp.Or() as inner]):
            return arrange((sp.Or if isinstance(inner, sp.And) else sp.And)(*map(sp.Not, inner.args)))
        case sp.Not(args=[terms.Member() as inner]):
            return _related(inner.args, "not in")
        case terms.Member() | terms.Drawn():
            return _related(thing.args, "in" if isinstance(thing, terms.Member) else "~")
        case sp.ITE(args=[test, then, otherwise]):
            return arrange(sp.Or(sp.And(test, then), sp.And(sp.Not(test), otherwise)))
        case sp.Contains(args=[_, sp.S.Integers | sp.S.Reals]):
            row = _related(thing.args, "in")
            return row.spelt(" ".join(map(str, row.items)))
        case Asymptotic(kind="~"):
            return _related([thing.lhs, thing.rhs], "~")
        case Asymptotic():
            return Row([arrange(thing.lhs), Call(thing.kind.replace("~", "tilde"), arrange(thing.rhs))], ["="])
        case Is():
            words = WORDS[thing.kind].removeprefix("{}")
            return Phrase(_listed(thing.letters), Token(rf"\text{{{words}}}", words))
        case terms.HasValue():
            return Phrase(arrange(thing.args[0]), Token(r"\text{ exists}", " exists"))
        case terms.Occurs():
            return arrange(thing.args[0])
    return _leaf(thing)


def _ungrouped(side: sp.Expr) -> Node:
    """Part by part, for an identity such as ln x + ln y = ln(xy), which regrouping would carry out."""
    if side.is_Add:
        minus, plus = sp.sift(side.as_ordered_terms(), lambda term: term.could_extract_minus_sign(), binary=True)
        return Sum(*((False, arrange(term)) for term in plus), *((True, arrange(-term)) for term in minus))
    is_product = side.is_Mul and not side.could_extract_minus_sign() and sp.denom(side) == 1
    return layout.Product(*map(arrange, side.as_ordered_factors())) if is_product else arrange(side)


def _signed(term: Term, leading: bool = True) -> Node:
    summands = [(inner.coefficient < 0, _unsigned(inner)) for inner in regrouped(term, leading)]
    return Sum(*summands) if summands[1:] or summands[0][0] else summands[0][1]


def _unsigned(term: Term) -> Node:
    above, below = rational_factors(abs(term.coefficient), alone=not term.powers)
    for base, k in ordered_factors(term):
        if isinstance(base, sp.Float) and k == 1:
            above += float_factors(base)
        elif k > 0 or (len(term.powers) == 1 and k < -1 and isinstance(base, Held)):
            above.append(_power(base, k))
        else:
            below.append(_power(base, -k))
    return product(above, below)


def _power(base: Base, k: Fraction) -> Node:
    node = negated(_leaf(base)) if isinstance(base, Lambert) and k.denominator > 1 else _leaf(base)
    if k in (1, Fraction(1, 2)):
        return node if k == 1 else Call("sqrt", layout.kept_whole(node))
    exponent = product(integer_factors(abs(k.numerator)), integer_factors(k.denominator))
    return Power(node, exponent if k > 0 else negated(exponent))


def _leaf(thing: Base) -> Node:
    match thing:
        case Term() | Total():
            return _signed(thing if isinstance(thing, Term) else single(thing))
        case Log(argument, number):
            return layout.Operator(f"log{number}" if number else "ln", _signed(argument))
        case Raised(inner, exponent):
            return Power(_signed(inner), layout.kept_whole(_signed(exponent, leading=False)))
        case Lambert(argument):
            return Call("W_-1", _signed(-argument, leading=False))
        case sp.LambertW(args=[argument, -1]):
            return Call("W_-1", arrange(argument))
        case Quantity():
            return _quantity(thing)
        case sp.Symbol():
            return layout.Name(thing)
        case sp.Float():
            return product(float_factors(thing))
        case Held():
            return arrange(thing.args[0])
        case sp.Sum() if all(len(limit) == 3 for limit in thing.limits):
            return _binder(terms.as_binder(thing))
        case Binder():
            return _binder(thing)
        case terms.Application():
            return _application(thing)
        case BinomialSum() | BinomialTail():
            return _binomial_series(thing)
        case ImplicitRoot():
            return _root(thing)
        case sp.Piecewise():
            return layout.Cases(*((arrange(v), None if c is sp.true else arrange(c)) for v, c in thing.args))
    return _TOKENS.get(thing) or _function(thing)


def _function(thing: sp.Basic) -> Node:
    function = None if thing.func in _CALLS else declaration_of(thing)
    if function and function.bare:
        return layout.Operator(function.name, arrange(thing.args[0]))
    if function or thing.func in _CALLS or isinstance(thing, sp.Function):
        name = function.name if function else _CALLS.get(thing.func, thing.func.__name__)
        return Call(name, *map(arrange, thing.args))
    return layout.Foreign(thing)


def is_named_by_kind(symbol: sp.Symbol) -> bool:
    """Whether it is a quantity with a name such as `total` or `expectation`, which does not say what it stands for."""
    return isinstance(symbol, Quantity) and isinstance(symbol.term, Binder | terms.Statistic | terms.Indicator)


def _quantity(symbol: Quantity) -> Node:
    """LaTeX has it as it was typed, and terminal text has its name, unless a substitution has changed it."""
    if symbol.tex and not is_named_by_kind(symbol):
        return layout.Name(symbol)
    term = arrange(evaluated(symbol.term))
    return layout.Name(symbol).spelt(term.within(PRODUCT)) if symbol.tex else term


def _application(node: terms.Application) -> Node:
    first = node.args[0]
    match node:
        case terms.Indexed():
            return _subscripted(_head(first), node.indices)
        case terms.Applied():
            left, *marks, right = node.marks
            return Phrase(_head(first), Fenced(_listed(node.arguments, marks), left, right))
        case terms.Statistic():
            body = first if isinstance(first, sp.Tuple) else [first]
            inside = Fenced(_listed([*body, *node.given], [*[","] * (len(body) - 1), "|"]), "[", "]")
            inside = inside.spelt(f"({inside.inside})") if isinstance(node, terms.Probability) else inside
            return Phrase(_subscripted(_STATISTICS[type(node)], node.under), inside)
        case terms.Worded():
            return arrange(first).spelt(node.args[1].name)
        case terms.Indicator():
            return Phrase(Token(r"\mathbf{1}", "I"), Fenced(arrange(first), "[", "]"))
        case terms.Norm():
            return _subscripted(Fenced(arrange(first), r"\|", r"\|"), node.kind)
        case terms.Inner():
            return _subscripted(Fenced(_listed(node.args[:2]), r"\langle", r"\rangle"), node.args[2:])
        case terms.Cardinality():
            return Fenced(arrange(first), "|", "|")
    return Phrase(*map(_unparsed, node.args))


def _head(name: sp.Basic) -> Node:
    """With an index or an argument, e and pi are not taken for the constants."""
    is_reserved = name.is_Symbol and name.name in ("e", "pi") and not isinstance(name, Spelled)
    return Token(default_spelling(name.name), name.name) if is_reserved else arrange(name)


def _unparsed(part: sp.Basic) -> Node:
    if isinstance(part, Str):
        return Token(part.name, re.sub(r"(\\[A-Za-z]+)$", r"\1 ", part.name))
    if part.is_Symbol or isinstance(part, terms.Indexed):
        return arrange(part)
    return Phrase(Token("{", ""), Fenced(arrange(part), "(", ")"), Token("}", ""))


def _listed(things: Iterable[sp.Basic], marks: Iterable[str] = ()) -> Node:
    """With the marks between them, and then with commas."""
    signs = itertools.chain([NOTHING], map(_MARKS.__getitem__, marks), itertools.repeat(_MARKS[","]))
    return Phrase(*(part for thing in things for part in (next(signs), arrange(thing))))


def _subscripted(base: Node, indices: Sequence[sp.Basic]) -> Node:
    parts: list[Node] = []
    for index in indices:
        # An index is written t + 1, where a number would be 1 + t.
        shift, rest = index.as_coeff_Add() if index.is_Add else (0, index)
        is_shifted = shift and rest.is_Symbol
        node = Sum((False, arrange(rest)), (bool(shift < 0), arrange(abs(shift)))) if is_shifted else arrange(index)
        parts += [Token(","), node]
    return layout.Subscripted(base, Phrase(*parts[1:])) if parts else base


def fresh_symbol(letters: str, taken: Iterable[sp.Symbol]) -> sp.Symbol:
    """The first of these letters, or else a numbered one, that is not the name of a symbol taken."""
    names = {part for symbol in taken for part in (symbol.name, *symbol.name.split("_")[1:])}
    numbered = (f"{letters[0]}_{i}" for i in itertools.count(1))
    return sp.Symbol(next(name for name in itertools.chain(letters, numbered) if name not in names))


def _rebound(scope: sp.Basic, bound: sp.Symbol, whole: sp.Basic, letters: str) -> tuple[sp.Basic, sp.Symbol]:
    """The scope and its bound variable, renamed if a free symbol has the same name."""
    if all(symbol.name != bound.name for symbol in symbols_within(whole)):
        return scope, bound
    fresh = sp.Dummy(fresh_symbol(letters, every_symbol(whole)).name, dummy_index=0)
    return substitute(scope, {bound: fresh}), fresh


def _binder(binder: Binder) -> Node:
    is_discrete = isinstance(binder, terms.Total | terms.Product)
    # The ends of a sum or an integral lie outside its scope.
    has_ends = type(binder) in _RUNNING and isinstance(binder.range, Between)
    scope = sp.Tuple(binder.body, sp.true if has_ends else binder.range)
    (inside, range_), variable = _rebound(scope, binder.variable, binder, "ijk" if is_discrete else "xtuv")
    x, body = arrange(variable), arrange(inside)
    sign, word = _RUNNING.get(type(binder), ("\\" + binder.word, binder.word))
    if has_ends:
        lo, hi = map(arrange, binder.range.args[:2])
        below, end = (Phrase(x, Token("="), lo), NOTHING) if is_discrete else (lo, Phrase(Token(r"\,d"), x))
        return layout.Big(sign, below, hi, body, f"{word}({body}, ({x}, {lo}, {hi}))", end)
    below = x if range_ is sp.true else _range(variable, range_, inside)
    if not isinstance(binder, sp.Expr):
        return Row([Phrase(Token(sign, word + " "), below), body], [":"])
    text = f"{layout.Subscripted(Token(word), x)}({body})" if range_ is sp.true else f"{word}({body}, {below})"
    return layout.Big(sign, below, NOTHING, body, text)


def _range(x: sp.Symbol, range_: sp.Basic, body: sp.Basic) -> Node:
    if not isinstance(range_, Between):
        return arrange(range_)
    if any(x in part.indices for part in body.atoms(terms.Indexed)):
        # That an index is an integer goes without saying.
        range_ = Between(*range_.args[:4])
    sets, ends = sp.sift(range_.conditions(x), lambda condition: isinstance(condition, sp.Contains), binary=True)
    return _listed([sp.And(*ends, evaluate=False), *sets] if ends[1:] else [*ends, *sets])


def _binomial_series(series: BinomialSum | BinomialTail) -> Node:
    n, last, *chance = series.args
    i = fresh_symbol("ijk", series.atoms(sp.Symbol))
    factors: list[Node] = [Call("binomial", arrange(n), arrange(i))]
    for p in chance:
        factors += [Power(arrange(p), arrange(i)), Power(arrange(1 - p), arrange(n - i))]
    text = f"{'binomial_tail' if chance else 'Phi'}({_listed(series.args)})"
    return layout.Big(r"\sum", Phrase(arrange(i), Token("=0")), arrange(last), product(factors), text)


def _root(root: ImplicitRoot) -> Node:
    """The sup or inf of the points of an open interval at which the root's inequality fails."""
    f, x = _rebound(root.f, root.x, root, "xtuv")
    minus, plus = sp.sift(sp.Add.make_args(f), is_subtracted, binary=True)
    smaller, larger = sp.Add(*plus), sp.Add(*(-term for term in minus))
    sides, sign = ((smaller, larger), "<") if smaller.has(x) else ((larger, smaller), ">")
    points = _related([x, sp.Tuple(root.lo, root.hi), *sides], "in", ":", sign + "=" * root.strict)
    name = "sup" if root.side > 0 else "inf"
    return Call(name, points).spelt(f"{name}{{{points}}}")


def is_subtracted(term: sp.Expr) -> bool:
    return bool(term.as_coeff_Mul()[0].is_negative)
