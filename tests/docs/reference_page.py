"""Writes docs/reference.md from the docstrings."""

import dataclasses
import enum
import inspect
import re
from functools import cached_property
from pathlib import Path

import symbounds as sb
from symbounds.theory import arguments

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"
OPENING = """# Reference

Every public name of `symbounds`, generated from the docstrings by `python tests/docs/reference_page.py`.
Attributes that are neither here nor elsewhere in the manual may change in any release.
"""
SECTIONS = {
    "State and solve": "theorem theorems bound parse Theorem Solution Compiled order Rate",
    "Optimise": "minimize maximize Optimum",
    "Rules": "chernoff union_bound erm_excess split_delta rescale tail_to_expectation expectation_to_tail with_growth",
    "Check and audit": "check Verdict Obstacle Point Proved audit Finding Reason Claim",
    "Write up": "latex document Steps Step Source Work Correction table Table Cell plot",
    "Compare": "compare Comparison Standing dominates crossings Crossings",
    "Concept classes": "concept_class ConceptClass srm Selection Level FiniteDistribution ErrorSplit",
    "Errors and warnings": "SymboundsError ParseError LimitError UnknownName DomainError Undefined Impossible "
    "Undecided AmbiguousVerdict SymboundsWarning",
}
# Other members of these classes serve other packages.
FIELDS = {"Theorem": "name title kind setting source corrections proof", "Solution": "variable theorem", "Optimum": ""}
MEMBERS = {
    "Theorem": "hypotheses relation bound conditions steps solve optimize value lambdify order subs latex",
    "Solution": "guarantee expr relation conditions steps value intervals lambdify relax order subs latex",
    "Optimum": "expr argument attained conditions steps value best lambdify relax order subs latex",
    "Compiled": "arguments source",
    "Rate": "expr leading latex",
    "Proved": "hypotheses citations walk",
    "Steps": "text latex",
    "Table": "latex markdown csv",
    "Comparison": "ratio",
    "Crossings": "points complete",
    "ConceptClass": "exact growth dichotomies shatters missed",
    "Selection": "best",
    "Level": "bound",
    "FiniteDistribution": "from_posterior bayes_classifier bayes_risk risk best_risk split",
    "ErrorSplit": "estimation_error approximation_error",
}


def signature(function):
    parameters = [p for name, p in inspect.signature(function).parameters.items() if name != "self"]
    text = str(inspect.signature(function).replace(parameters=parameters))
    return re.sub(r"(: |-> )(['\"])(.*?)\2", r"\1\3", text)


def prose(thing, name):
    assert thing.__doc__, f"{name} needs a docstring"
    return inspect.cleandoc(thing.__doc__)


def member(owner, name):
    label = f"{owner.__name__}.{name}"
    thing = inspect.getattr_static(owner, name)
    if isinstance(thing, property | cached_property):
        returns = inspect.get_annotations(getattr(thing, "fget", None) or thing.func).get("return")
        head = f"{name}: {returns}" if returns else name
    else:
        thing = getattr(owner, name)
        head = name + signature(thing)
    return f"- `.{head}`  \n  " + re.sub(r"\n(?=.)", "\n  ", prose(thing, label))


def entry(name):
    thing = getattr(sb, name)
    if not inspect.isclass(thing):
        return [f"### `{name}`", f"`{name}{signature(thing)}`", prose(thing, name)]
    parts = [f"### `{name}`", prose(thing, name)]
    if issubclass(thing, Exception):
        parts[1] += f" A kind of {' and '.join(f'`{base.__name__}`' for base in thing.__bases__)}."
    elif issubclass(thing, enum.Enum):
        parts.append(f"One of {', '.join(f'`{value.name}`' for value in thing)}.")
    elif dataclasses.is_dataclass(thing):
        names = FIELDS[name].split() if name in FIELDS else [field.name for field in dataclasses.fields(thing)]
        parts += [f"Fields: {', '.join(f'`{name}`' for name in names)}."] * bool(names)
    if name in MEMBERS:
        parts.append("\n".join(member(thing, part) for part in MEMBERS[name].split()))
    return parts


def aliases():
    rows = re.findall(r'^(\w+): TypeAlias = .*\n"""(.*)"""$', inspect.getsource(arguments), re.MULTILINE)
    return "\n".join(["| Type | Is |", "|---|---|", *(f"| `{name}` | {meaning} |" for name, meaning in rows)])


def page():
    parts = [OPENING.strip(), "## Arguments", aliases()]
    for heading, names in SECTIONS.items():
        parts += [f"## {heading}", *(part for name in names.split() for part in entry(name))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
