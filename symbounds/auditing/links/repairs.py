"""The nearest step that is proved: the link with one constant, sign, exponent, letter or direction changed."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import sympy as sp

from symbounds.auditing.context.readings import SCRIPT
from symbounds.auditing.context.terms import atoms_of
from symbounds.auditing.links.attempts import Attempt
from symbounds.auditing.links.link import Link, relation_at
from symbounds.auditing.source.tokens import stripped
from symbounds.expr.budget import remaining, tick
from symbounds.expr.errors import SymboundsError
from symbounds.expr.terms.operations import evaluated
from symbounds.kernel.evaluation.exact import holds
from symbounds.reading.vocabulary import LETTERS
from symbounds.theory.checking import Question, Verdict
from symbounds.theory.roles import usual_role

_REVERSED = {r"\le": r"\ge", r"\ge": r"\le", "<": ">", ">": "<"}
_WEAK = {"<": r"\le", ">": r"\ge"}
_SECONDS_FOR_ONE, _MOST_LETTERS = 1.0, 3
_TOKEN = re.compile(r"\\(?:text|math|operator)\w*\s*\{[^{}]*\}|\\[A-Za-z]+|[A-Za-z]")
_FACTOR = re.compile(r"\s*(?:[A-Za-z(]|\\(?:sqrt|left|ln|log|exp|[a-z]*ta|\w*epsilon))")
# A letter's own subscript is part of its name, but that of a sum is a range. TeX takes a `single` digit by itself.
_SITE = re.compile(
    r"""
      (?P<name>\\(?:text|math|operator)\w*\s*\{[^{}]*\}|\\(?:sum|prod|int)(?:\\limits)?_|_\s*(?:\{[0-9,]*\}|[0-9]))
    | (?P<single>\\[dt]?frac\s*(?:[0-9]|\{[0-9]+\})\s*[0-9]|\^\s*(?:[0-9]|\{[0-9]\}))
    | (?P<exponential>e\}?\s*\^\s*\{|\\exp\s*(?:\\!\s*)?(?:\\m?left|\\[bB]igg?l?)?(?:[(\[{]|\\\{))
    | (?P<command>\\[A-Za-z]+|\\.)
    | (?P<number>[0-9]+(?![0-9]*\.[0-9])(?<!\.[0-9]))
    | (?P<sign>[-+])
    """,
    re.VERBOSE,
)


# What is replaced, as its start and end in a side; what stands there instead; and the words for that.
Edit = tuple[tuple[int, int], str, str]


class Repair(NamedTuple):
    """`change` completes "with ... it holds"."""

    text: str
    change: str
    is_reversal: bool = False
    is_of_a_letter: bool = False


def repair_of(link: Link, attempt: Attempt, failure: Verdict) -> Repair | None:
    """Within the ambient time budget."""
    if not isinstance(link.claim, sp.Rel):
        return None
    return _first_proved(link, _bases(link, attempt), failure, _candidates(link), is_strict=False)


def telling_repair(link: Link, attempt: Attempt, failure: Verdict) -> Repair | None:
    """One that speaks against the link whatever else is true: if both held, the change would make no difference.

    That is any repair of an equation, and the reverse of an inequality if it needs no sign that was only assumed.
    """
    if not isinstance(link.claim, sp.Rel) or link.claim.func is sp.Ne:
        return None
    bases, candidates = [base for base in _bases(link, attempt) if len(base.unshared) <= 1], _candidates(link)
    if link.claim.func is not sp.Eq:
        bases = [_unsigned(base) for base in bases if not base.unshared]
        candidates = (repair for repair in candidates if repair.is_reversal)
    is_algebra = link.claim.func is sp.Eq and all(x.is_Symbol for x in atoms_of(link.claim))
    return _first_proved(link, bases, failure, candidates, is_strict=not is_algebra) if bases else None


def _bases(link: Link, attempt: Attempt) -> list[Attempt]:
    """The choices of definitions with which a link may be proved."""
    others = [attempt.without_definitions(), link.with_far_definitions(attempt) or attempt]
    return [attempt, *(other for other in others if other.claim != attempt.claim)]


def _unsigned(attempt: Attempt) -> Attempt:
    letters = {x for x in attempt.atoms if not (x.is_Symbol and usual_role(x).is_count)}
    return replace(attempt, unsigned=attempt.unsigned | letters - attempt.counts)


def _first_proved(
    link: Link, bases: list[Attempt], failure: Verdict, candidates: Iterator[Repair], is_strict: bool
) -> Repair | None:
    """Each counterexample met on the way rules out later candidates at no cost.

    If it `is_strict`, a repair must say something, and have the same letters on both sides.
    """
    failures = defaultdict(list, {link.attempt().claim: [failure]})
    for repair, base in product(candidates, bases):
        tick()
        with suppress(SymboundsError):
            other = replace(base, written=relation_at(link.place, repair.text)[0])
            # A true step that puts a value in has a repair whose sides are the same but for their order.
            is_trivial = evaluated(other.written.lhs) == evaluated(other.written.rhs)
            if is_trivial and (is_strict or repair.is_of_a_letter or link.claim.func is not sp.Eq):
                continue
            if (is_strict and other.unshared) or other.strangers:
                continue
            if not any(_fails_alike(other.question, verdict) for verdict in failures[base.claim]):
                if (verdict := other.verdict(min(_SECONDS_FOR_ONE / (1 + is_strict), remaining()))).proof:
                    return repair
                failures[base.claim].append(verdict)
    return None


def _fails_alike(question: Question, verdict: Verdict) -> bool:
    """Whether it is false at the verdict's witness."""
    if verdict.witness and not verdict.model and not question.laws:
        with suppress(KeyError, SymboundsError):
            return holds(question.written, {x: verdict.witness[x] for x in question.written.free_symbols}) is False
    return False


def _candidates(link: Link) -> Iterator[Repair]:
    """The smallest changes first, and among them those of the right side, which is the new one."""
    statement, index = link.place.statement, link.place.index
    left, right, sign = statement.sides[index] or "", statement.sides[index + 1] or "", link.place.sign.text

    def on_the_right(edits: Iterator[Edit], is_of_a_letter: bool = False) -> Iterator[Repair]:
        for (start, end), new, change in edits:
            yield Repair(f"{left} {sign} {stripped(right[:start] + new + right[end:])}", change, False, is_of_a_letter)

    if sign in _WEAK:
        yield Repair(f"{left} {_WEAK[sign]} {right}", f"`{_WEAK[sign]}` for `{sign}`")
    yield from on_the_right(_replacements(right, sign))
    if sign in _REVERSED:
        yield Repair(f"{left} {_REVERSED[sign]} {right}", f"`{_REVERSED[sign]}` for `{sign}`", is_reversal=True)
    for (start, end), new, change in _replacements(left, sign):
        yield Repair(f"{left[:start]}{new}{left[end:]} {sign} {right}", change)
    yield from on_the_right(_insertions(right, sign))
    if sign == "=":
        yield from on_the_right(_letters(right, left), is_of_a_letter=True)
        yield from on_the_right(_factors(right, left), is_of_a_letter=True)


def _replacements(side: str, sign: str) -> Iterator[Edit]:
    for site in _SITE.finditer(side):
        before, written, after = side[: site.start()], site[0], side[site.end() :]
        if site["number"]:
            # Only a range may start at 0, and a factor 1 is not written.
            for number in (number for number in _near(int(written)) if number or re.search(r"=\s*$", before)):
                is_unwritten = number == 1 and _FACTOR.match(after) and not before.endswith("^")
                yield site.span(), "" if is_unwritten else str(number), f"{number} for {written}"
        elif site["single"]:
            head, digit = written.rstrip("}")[:-1], written.rstrip("}")[-1]
            for number in filter(None, _near(int(digit))):
                new = f"{head.rstrip('{')}{{{number}}}"
                yield site.span(), new.replace("^{1}", " "), f"{number} for {digit}"
        elif written == "+":
            yield site.span(), "-", "`-` for `+`"
        elif written == "-" and re.search(r"[^\s({\[,=<>]\s*$", before):
            yield site.span(), "+", "`+` for `-`"
        elif written == "-" and sign == "=":
            # Without its leading minus, nearly any bound of the form exp(-x) would be true.
            yield site.span(), "", "one minus sign less"
        elif site["exponential"] and not after.lstrip().startswith("-"):
            yield site.span(), f"{written}-", "a minus sign in the exponent"


def _near(number: int) -> list[int]:
    halves = [number // part for part in (2, 4) if number % part == 0]
    near = [*halves[:1], number - 1, number + 1, 2 * number, *halves[1:], 4 * number, number - 2, number + 2]
    return [other for other in dict.fromkeys(near) if other >= 0 and other != number]


def _insertions(side: str, sign: str) -> Iterator[Edit]:
    """A constant or an exponent of 1 is not written, and may be the one at fault."""
    whole = _bracketed(side)
    for factor, name in (("2", "2"), (r"\frac{1}{2}", "1/2"), ("4", "4")):
        yield (0, len(side)), rf"{factor} \cdot {whole}", f"a factor {name} on the right"
    if sign == "=":
        yield (0, len(side)), f"-{whole}", "the other sign on the right"
    for found in re.finditer(r"(?:[-+]|\^\{|frac\{|\}\{|\\sqrt\{)\s*(?=[A-Za-z(]|\\(?!right|[lc]dots))", side):
        yield found.span(), f"{found[0]}2 ", "2 for 1"
    for found in re.finditer(rf"(?:\\[A-Za-z]+|[A-Za-z)\]]|\\\|)(?:_{SCRIPT})?", side):
        is_operand = _is_operand(found[0]) and not re.match(r"\s*[\^_{(\[]", side[found.end() :])
        if is_operand and not re.search(r"(?:math|text|operator)\w*\{\w*$", side[: found.start()]):
            yield found.span(), f"{found[0]}^2 ", f"the exponent 2 on `{found[0]}`"


def _letters(side: str, other: str) -> Iterator[Edit]:
    """One letter changed to one that the other side has more often."""
    sites, others = ([m for m in _TOKEN.finditer(text) if _is_operand(m[0])] for text in (side, other))
    counts = Counter(m[0] for m in others)
    counts.subtract(m[0] for m in sites)
    for new, site in product([x for x, _ in counts.most_common(_MOST_LETTERS)], sites):
        if counts[site[0]] <= counts[new] and site[0] != new:
            before = " " * bool(re.search(r"\\[A-Za-z]+$", side[: site.start()]))
            after = " " * (len(new) > 1 and side[site.end() :][:1].isalpha())
            yield site.span(), before + new + after, f"`{new}` for `{site[0]}`"


def _factors(side: str, other: str) -> Iterator[Edit]:
    """A letter of both sides that was lost as a factor, or gained."""
    own, others = (Counter(filter(_is_operand, _TOKEN.findall(text))) for text in (side, other))
    for x, _ in (own & others).most_common(_MOST_LETTERS):
        for factor, name in ((x, f"`{x}`"), (rf"\frac{{1}}{{{x}}}", f"`1/{x}`")):
            yield (0, len(side)), rf"{factor} \cdot {_bracketed(side)}", f"a factor {name} on the right"


def _bracketed(side: str) -> str:
    return rf"\left({side}\right)" if re.search("[-+]", side) else side


def _is_operand(text: str) -> bool:
    command = re.match(r"\\[A-Za-z]+", text)
    return command is None or command[0] in LETTERS or command[0] in (r"\rVert", r"\rvert")
