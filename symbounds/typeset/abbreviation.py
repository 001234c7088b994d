"""Names the parts of a formula that a reader is better off without, for a "where" clause."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter

import sympy as sp

from symbounds.expr.functions import U, kl
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.root import MONOTONE, ImplicitRoot
from symbounds.expr.steps import Step, phrase
from symbounds.expr.terms.nodes import Application, Binder, Indexed
from symbounds.expr.terms.quantities import every_symbol
from symbounds.typeset.arrange import arrange, fresh_symbol, is_subtracted
from symbounds.typeset.boxes import Style

Names = dict[sp.Expr, sp.Expr]

_LETTERS = "ABDFGJKLMQTVYZ"
_MOST_NAMES = 6
# Sizes count symbols, numbers and functions; widths are in ems.
_SMALLEST_REPEATED, _SMALLEST_WHOLE = 7, 20
_LINE, _WIDEST_BODY = 29.0, 20.0


def abbreviate(expr: sp.Basic, taken: Iterable[sp.Symbol] = (), in_words: bool = True) -> tuple[sp.Basic, Names]:
    """The formula with names for its implicit roots and long parts, and what each stands for.

    A letter's definition uses only the letters before it. No name is among those `taken`. Without `in_words`, a
    root stays the supremum or infimum that the reader reads back.
    """
    taken = {*every_symbol(expr), *taken}
    expr, roots = _named_roots(expr, {symbol.name for symbol in taken}) if in_words else (expr, {})
    taken |= {sp.Symbol(symbol.name.partition("_")[0]) for symbol in taken}
    formulas: list[sp.Basic] = [expr]
    letters: list[sp.Symbol] = []
    while len(letters) < _MOST_NAMES:
        free = expr.free_symbols | set(letters)
        part = _repeated_part(formulas, free) or _long_body(formulas, free) or _upper_storey(formulas, free)
        if part is None:
            break
        letters.append(fresh_symbol(_LETTERS, [*taken, *letters]))
        formulas = [*(_replaced(formula, part, letters[-1]) for formula in formulas), part]
    definitions = dict(zip(letters, formulas[1:], strict=True))
    uses = {letter: [other for other in letters if definitions[letter].has(other)] for letter in letters}
    order = list(TopologicalSorter(uses).static_order())
    renamed = dict(zip(order, letters, strict=True))
    names = {renamed[old]: substitute(definitions[old], renamed) for old in order}
    return substitute(formulas[0], renamed), names | roots


def with_names(formula: sp.Basic, names: Mapping[sp.Expr, sp.Expr]) -> sp.Basic:
    """The formula with the names that it has been given already."""
    for name, part in sorted(names.items(), key=lambda pair: not isinstance(pair[1], ImplicitRoot)):
        formula = _replaced(formula, part, name)
    return formula


def definition(name: sp.Expr, part: sp.Expr) -> Step:
    if not isinstance(part, ImplicitRoot):
        return phrase(build(sp.Eq, name, part))
    x = name.base
    fixed, moving = (substitute(side, {part.x: x}) for side in part.f.as_independent(part.x, as_Add=True))
    if fixed == 0:
        fixed, moving = (sp.Add(*ts) for ts in sp.sift(sp.Add.make_args(moving), is_subtracted, binary=True))
    is_turned = all(map(is_subtracted, sp.Add.make_args(moving))) or (fixed.is_Atom and not is_subtracted(fixed))
    below, above = (sp.Lt, sp.Gt) if part.strict else (sp.Le, sp.Ge)
    condition = build(below, -moving, fixed) if is_turned else build(above, moving, -fixed)
    limits = [build(sp.Gt if part.lo == 0 else sp.Ge, x, part.lo)] * (not part.lo.is_infinite)
    limits += [build(sp.Le, x, part.hi)] * (not part.hi.is_infinite)
    among = phrase(x, " between ", part.lo, " and ", part.hi) if len(limits) == 2 else phrase(*limits or [x])
    link = "such that" if part.shape == MONOTONE else "from which on" if part.side > 0 else "up to which"
    if part.strict:
        link = "above which" if part.side > 0 else "below which"
    return phrase(name, f" is the {'least' if part.side > 0 else 'greatest'} ", among, f" {link} ", condition)


def _named_roots(expr: sp.Basic, taken: set[str]) -> tuple[sp.Basic, Names]:
    names: Names = {}
    while roots := [r for r in _nodes(expr) if isinstance(r, ImplicitRoot) and r.free_symbols <= expr.free_symbols]:
        root = roots[-1]
        if (name := _kl_inverse(root)) is None:
            index = next(i for i in itertools.count() if f"{root.x.name}_{i}" not in taken)
            taken.add(f"{root.x.name}_{index}")
            name = Indexed(sp.Symbol(root.x.name), sp.Integer(index))
            names[name] = root
        expr = _replaced(expr, root, name)
    return expr, names


def _kl_inverse(root: ImplicitRoot) -> sp.Expr | None:
    """The p beyond q at which kl(q, p) reaches a level, or the end of (0, 1) if it never does."""
    fixed, moving = root.f.as_independent(root.x, as_Add=True)
    weight, entropy = moving.as_coeff_Mul()
    if entropy.func != kl or entropy.args[1] != root.x or entropy.args[0].has(root.x) or weight <= 0:
        return None
    q = entropy.args[0]
    if (root.lo, root.hi) != ((q, 1) if root.side > 0 else (0, q)):
        return None
    return sp.Function("kl_inverse" if root.side > 0 else "kl_lower_inverse")(q, -fixed / weight)


def _size(expr: sp.Basic) -> int:
    if expr.is_Pow and expr.exp == -1:
        return _size(expr.base)
    return sum(map(_size, expr.args)) + (not (expr.is_Add or expr.is_Mul or expr.is_Pow))


def _width(expr: sp.Basic) -> float:
    return Style({})(arrange(expr)).width


def _nodes(formula: sp.Basic) -> list[sp.Basic]:
    """Subexpressions, but not those of a sum over an index, whose letter may mean something else outside."""
    inner = () if isinstance(formula, sp.Sum | Binder | Application) else formula.args
    return [formula, *(node for argument in inner for node in _nodes(argument))]


def _multiple(node: sp.Basic, part: sp.Expr) -> sp.Expr | None:
    """k, if `node` is the part, or a sum with all the terms of k times the part: SymPy distributes and flattens."""
    if not (node.is_Add and part.is_Add):
        return sp.S.One if node == part else None
    have = node.as_coefficients_dict()
    ratios = {have.get(term, sp.S.Zero) / k for term, k in part.as_coefficients_dict().items()}
    return ratios.pop() if len(ratios) == 1 and 0 not in ratios else None


def _replaced(node: sp.Basic, part: sp.Expr, letter: sp.Symbol) -> sp.Basic:
    k = _multiple(node, part)
    if k is not None:
        rest = node - sp.Add(*(k * term for term in sp.Add.make_args(part)))
        return k * letter + _replaced(rest, part, letter)
    if isinstance(node, sp.Sum | Binder | Application):
        return node
    arguments = tuple(_replaced(argument, part, letter) for argument in node.args)
    return node if arguments == node.args else build(node.func, *arguments)


def _repeated_part(formulas: list[sp.Basic], free: set[sp.Symbol]) -> sp.Expr | None:
    if sum(map(_size, formulas)) < _SMALLEST_WHOLE:
        return None
    nodes = [node for formula in formulas for node in _nodes(formula)]
    best, most = None, 0
    for node in dict.fromkeys(nodes):
        if not isinstance(node, sp.Expr) or _size(node) < _SMALLEST_REPEATED or not node.free_symbols <= free:
            continue
        part = _without_multiplier(node)
        saving = (sum(_multiple(other, part) is not None for other in nodes) - 1) * _size(part)
        if saving > most:
            best, most = part, saving
    return best


def _long_body(formulas: list[sp.Basic], free: set[sp.Symbol]) -> sp.Expr | None:
    """In a formula too wide for a line, the innermost wide radicand, denominator, exponent, argument or bracket."""
    bodies = [
        body
        for formula in formulas
        if _width(formula) > _LINE
        for node in _nodes(formula)
        if isinstance(node, sp.Pow | sp.exp | sp.log | U | sp.Mul)
        for body in node.args
        if (body.is_Add or not node.is_Mul) and body.free_symbols <= free and _width(body) > _WIDEST_BODY
    ]
    return _without_multiplier(min(bodies, key=_width)) if bodies else None


def _upper_storey(formulas: list[sp.Basic], free: set[sp.Symbol]) -> sp.Expr | None:
    """The smallest part whose name leaves no fraction within a fraction, or else leaves the fewest."""
    if not (stacked := _stacked(formulas)):
        return None
    nodes = dict.fromkeys(node for formula in formulas for node in _nodes(formula))
    parts = [n for n in nodes if isinstance(n, sp.Add | sp.Pow | sp.Function) and n.free_symbols <= free]
    parts = [_without_multiplier(n) for n in parts if _size(n) > 3 and not (n.is_Pow and is_subtracted(n.exp))]
    left = {part: _stacked([*(_replaced(f, part, sp.Symbol("A_A")) for f in formulas), part]) for part in parts}
    return min((part for part in parts if left[part] < stacked), key=lambda p: (left[p], _size(p)), default=None)


def _stacked(formulas: list[sp.Basic]) -> int:
    """How many fractions stand within others."""
    count, opened = 0, list[bool]()
    tex = " ".join(Style({})(arrange(formula)).tex for formula in formulas)
    for mark in re.findall(r"\\frac\{|\\.|\}\{|[{}]", tex):
        if mark == "}":
            opened.pop()
        elif mark in ("{", r"\frac{"):
            count += mark != "{" and any(opened)
            opened.append(mark != "{")
    return count


def _without_multiplier(part: sp.Expr) -> sp.Expr:
    common, rest = part.primitive()
    return rest if part.is_Add and common.is_Integer else part
