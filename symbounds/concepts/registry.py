"""Concept classes by name, as Python arguments or as one string such as "union(boxes(2), balls(2))"."""

from __future__ import annotations

import inspect
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeAlias

import sympy as sp

from symbounds.concepts import families
from symbounds.concepts.base import ConceptClass, element, is_collection, read_count
from symbounds.expr.domain import is_integer
from symbounds.expr.errors import DomainError, LimitError, ParseError, UnknownName, suggestion
from symbounds.expr.rebuild import build
from symbounds.kernel.evaluation.exact import sign
from symbounds.theory.arguments import Value
from symbounds.theory.inputs import quantity_from
from symbounds.theory.roles import SAMPLE_SIZE, letters
from symbounds.typeset.printing import to_text

# A number or a symbol, a class, or a list: of layers, of classes, or of the sets of a finite class.
Parameter: TypeAlias = Value | ConceptClass | Collection["Parameter"]

MOST_CHARACTERS, MOST_DEPTH, MOST_PARAMETERS = 20_000, 12, 200

# Each is a class, or a function whose parameters say by their names what they take. With it comes its description.
_CLASSES: dict[str, tuple[Any, str]] = {
    "left-half-lines": (families.LEFT_HALF_LINES, "the half-lines x <= a"),
    "half-lines": (families.HALF_LINES, "half-lines in both directions"),
    "intervals": (families.INTERVALS, "intervals of the line"),
    "half-lines-and-intervals": (
        families.HALF_LINES_AND_INTERVALS,
        "half-lines and intervals: dimension 2, though Example 4.6 of Learning Bounds says 3",
    ),
    "intervals-and-complements": (families.INTERVALS_AND_COMPLEMENTS, "intervals and their complements: dimension 3"),
    "interval-unions": (families.interval_unions, "unions of at most k intervals"),
    "orthants": (families.orthants, "the sets x <= a, coordinate by coordinate, in R^d"),
    "boxes": (families.boxes, "axis-parallel boxes in R^d"),
    "bounded-boxes": (families.bounded_boxes, "axis-parallel boxes with sides below `side`"),
    "half-spaces": (families.half_spaces, "half-spaces of R^d: a perceptron with d inputs"),
    "balls": (families.balls, "closed balls in R^d"),
    "convex-polygons": (families.CONVEX_POLYGONS, "convex polygons in the plane"),
    "sines": (families.SINES, "the sets where sin(ax) is positive"),
    "conjunctions": (families.conjunctions, "conjunctions of literals over d Boolean variables"),
    "subsets": (families.subsets, "subsets of at most h points of an infinite set"),
    "finite": (families.finite, "any class of that size; or its sets, as in finite({a, b}, {b}, {})"),
    "threshold-network": (families.threshold_network, "threshold units in layers, such as 10-5-1"),
    "sigmoid-network": (families.sigmoid_network, "the same with standard sigmoid hidden units"),
    "union": (families.union, "unions of one set from each class"),
    "intersection": (families.intersection, "intersections of one set from each class"),
    "either": (families.either, "the sets of all the classes together"),
    "complement": (families.complement, "the complements of the sets of a class"),
}
_SYNONYMS = {"perceptron": "half-spaces", "rectangles": "boxes", "thresholds": "left-half-lines"}
_COUNTS = {"d": "the dimension d", "k": "the number k", "h": "the number h", "size": "the size", "layers": "a layer"}


def class_names() -> dict[str, str]:
    """Each class as it is asked for, such as "boxes(d)", with a line that describes it."""
    return {_usage(name): description for name, (_, description) in _CLASSES.items()}


def is_class_name(text: str) -> bool:
    return text.partition("(")[0].strip() in _CLASSES


def concept_class(name: str | ConceptClass, *parameters: Parameter) -> ConceptClass:
    """A class from its name and parameters, which may be symbols, or from one string that holds both."""
    if isinstance(name, ConceptClass) and not parameters:
        return name
    if not isinstance(name, str):
        raise DomainError(f'name a concept class by a string such as "boxes(2)", not by a {type(name).__name__}.')
    name, written = _split_spec(name)
    given = [*written, *parameters]
    if name == "finite" and (sets := _listed_sets(given)) is not None:
        shown = sorted({"{" + ", ".join(sorted(set(map(_point_text, members)))) + "}" for members in sets})
        return replace(families.listed(sets), name=f"finite({', '.join(shown)})")
    kinds, given = _matched(name, given)
    if not kinds:
        return replace(_CLASSES[name][0], name=name)
    values, conditions = zip(*map(_parameter, kinds, given), strict=True)
    if "layers" in kinds and values[-1] != 1:
        raise DomainError("list a network's layers from its inputs to its one output unit, as in 10-5-1.")
    made = _CLASSES[name][0](*values)
    shown = [value.name if isinstance(value, ConceptClass) else to_text(value) for value in values]
    inside = ("-" if "layers" in kinds and all(value.is_Atom for value in values) else ", ").join(shown)
    return replace(made, name=f"{name}({inside})", conditions=families.merged(*conditions, made.conditions))


def _kinds(name: str) -> list[str]:
    make = _CLASSES[name][0]
    return [kind.rstrip("_") for kind in inspect.signature(make).parameters] if callable(make) else []


def _usage(name: str) -> str:
    return f"{name}({', '.join(kinds)})" if (kinds := _kinds(name)) else name


def _split_spec(spec: str) -> tuple[str, list[str]]:
    if len(spec) > MOST_CHARACTERS:
        raise LimitError(f"a concept class is described in at most {MOST_CHARACTERS} characters.")
    head, bracket, rest = spec.strip().partition("(")
    known = {_squeezed(name): _SYNONYMS.get(name, name) for name in (*_CLASSES, *_SYNONYMS)}
    if _squeezed(head) not in known:
        hint = suggestion(head, _CLASSES) or f" The classes are {', '.join(_CLASSES)}."
        raise UnknownName(f"no concept class is called {head.strip()[:60]!r}.{hint}")
    if bracket and not rest.endswith(")"):
        raise ParseError("a concept class must end with the bracket that closes its parameters.", spec, len(spec))
    return known[_squeezed(head)], _split_list(rest[:-1])


def _squeezed(name: str) -> str:
    return re.sub(r"[-_\s]", "", name.lower()).removesuffix("s")


def _split_list(text: str) -> list[str]:
    """The items between commas that no bracket encloses."""
    commas, opened = [-1], []
    for i, character in enumerate(text):
        if character in "({":
            opened.append(i)
        elif character in ")}" and (not opened or text[opened.pop()] + character not in ("()", "{}")):
            raise ParseError("this bracket closes nothing.", text, i)
        elif character == "," and not opened:
            commas.append(i)
        if len(opened) > MOST_DEPTH:
            raise LimitError(f"concept classes nest at most {MOST_DEPTH} deep.")
    if opened:
        raise ParseError("this bracket is never closed.", text, opened[-1])
    items = [text[start + 1 : end].strip() for start, end in pairwise([*commas, len(text)])]
    if "" in items and items != [""]:
        raise ParseError("a parameter is missing beside a comma.", text, 0)
    return [item for item in items if item]


def _unwrapped(given: Any, brackets: str) -> Any:
    is_list = isinstance(given, str) and given[:1] + given[-1:] == brackets
    return _split_list(given[1:-1]) if is_list else given


def _listed_sets(given: list[Any]) -> list[list[Any]] | None:
    """The sets of finite({1}, {2}) or of finite([{1}, {2}]); None where a size is given."""
    sets = [_unwrapped(members, "{}") for members in given]
    if not any(map(is_collection, sets)):
        return None
    if len(sets) == 1 and not isinstance(given[0], str) and all(map(is_collection, sets[0])):
        sets = list(sets[0])
    if not all(map(is_collection, sets)):
        raise DomainError("give a finite class its size, or else sets only, as in finite({a, b}, {b}, {}).")
    return [[_unwrapped(point, "()") for point in members] for members in sets]


def _point_text(given: object) -> str:
    parts = [part if isinstance(part, str) else to_text(part) for part in element(given)]
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def _matched(name: str, given: list[Any]) -> tuple[list[str], list[Any]]:
    """The kind of each parameter, and the parameters with a list of layers or classes spread out."""
    kinds = _kinds(name)
    if kinds in (["layers"], ["classes"]):
        if len(given) == 1:
            only = _unwrapped(given[0], "()")
            is_dashed = kinds == ["layers"] and isinstance(only, str)
            given = list(only) if is_collection(only) else re.split("[-,]", only) if is_dashed else given
        if len(given) > MOST_PARAMETERS:
            raise LimitError(f"{name} takes at most {MOST_PARAMETERS} {kinds[0]}.")
        if len(given) < 2:
            raise DomainError(f"{_usage(name)} needs two or more {kinds[0]}: {_CLASSES[name][1]}.")
        kinds *= len(given)
    if len(given) != len(kinds):
        raise DomainError(f"write {_usage(name)}: it takes {len(kinds)} parameter(s), not {len(given)}.")
    return kinds, given


def _parameter(kind: str, given: Any) -> tuple[Any, Collection[sp.Basic]]:
    """Its value, and the conditions on its symbols."""
    if kind in ("class", "classes"):
        return (part := concept_class(given)), part.conditions
    if isinstance(given, str) and not given.strip():
        raise DomainError(f"{_COUNTS.get(kind, kind)} is missing.")
    value = read_count(given, _COUNTS[kind], int(kind != "h")) if kind in _COUNTS else quantity_from(given)
    if SAMPLE_SIZE in letters(value):
        raise DomainError("n is the sample size, so it cannot be a parameter of a class. Use d or the like.")
    if not value.free_symbols:
        if kind == "side" and sign(value) != 1:
            raise DomainError(f"the side must be positive, not {to_text(value)}.")
        return value, []
    if kind == "side":
        return value, [build(sp.Gt, value, sp.S.Zero)]
    return value, [build(sp.Ge, value, sp.S.One), *[is_integer(value)] * value.is_Symbol]
