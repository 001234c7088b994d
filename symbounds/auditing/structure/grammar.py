"""What the build of an English clause says of a formula, whatever its nouns are.

A clause is its words joined by spaces, with `$` for each formula.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from symbounds.auditing.structure.words import ROUTINE, Words

_BOUNDARY = re.compile(
    r"(?<!\$ ),|,(?! (?:and |or )?(?:\$|$))|\b(?:so|hence|thus|therefore|then|since|because|if|gives?|yields?|implies"
    r"|we (?:\w+ )?(?:have|get|obtain|find|see|know)|(?:note|notice|observe|recall|fact|follows) that)\b"
)
_SUPPOSES = r"\b(?:let|(?:suppos|assum)(?:e|ing))\b"
_INTRODUCES = re.compile(
    rf"\b(?:fix|given|(?:consider|tak|choos|pick)(?:e|ing)?)\b|{_SUPPOSES}.*\b(?:be|denote|there|is|are|we)\b"
    r"|\$ (?:is|are) (?!called)[^,$]*$|\bthere (?:is|exists?) [^,]*\$"
)
_PLURAL = r"(?!(?:has|was|does|holds|follows|always|satisfies)\b)\w+[^\Wsui]s\b"
_PART = r"(?:some|(?<!at )most|many|few|several|half|those|certain|other|(?:set|number|fraction) of|at \w+ one)\b"
_ONE = r"(?:an?|any|each|every|no|one)\b"
_HAS = r"(?:ha(?:s|ve)|satisf(?:y|ies))"
# The start of a phrase that hangs on a noun, and all that follows it up to the formula.
_RELATIVE = (
    r"(?:with(?! respect)|where|when|whose|who|(?:(?:for|in|on|at) )?which|such that|that(?= \w)|having|satisfying)"
    r"(?: \w+){0,4}(?: \$(?: ,| and| or)+)*$"
)
# "the runs with", "those t for which", "some runs have"
_SELECTED = re.compile(
    rf"\b(?:the (?:\w+ ){{0,2}}{_PLURAL} (?:\$ )?(?:(?!are|be)\w+ )?{_RELATIVE}|{_PART}.* (?:{_RELATIVE}|{_HAS}$))"
)
# "runs with", "any run that reaches", "the t with"
_RESTRICTED = re.compile(
    rf"\b(?:{_PLURAL} (?:\$ )?(?:\w+ )?|{_ONE} (?:\S+ ){{1,4}}|(?:the|all) \$ (?:\w+ )?){_RELATIVE}"
)
_SINGLED_OUT = re.compile(rf"\bthe (?:\w+ ){{1,2}}(?=with|whose|\w+ which){_RELATIVE}")
_ONE_UNNAMED = re.compile(rf"\b(?:an?|one) (?:\w+ ){{1,2}}{_RELATIVE}")
# "good runs reach", "runs of length", "every good run has"
_SUBJECT = re.compile(
    rf"\b{_PLURAL} (?:\$ )?(?:of )?(?!(?:that|and|or|for|as|to|by|in|an?|the|imply|ensure|guarantee|\w+s)$)\w+$"
    rf"|\b{_ONE} \w+ \w+ (?:\$ )?{_HAS}$"
)
_SCENE = re.compile(r"(?:(?:then|now|so|hence|thus) (?:, )?)?(?:for|on|in|every|each|any|all|an?)\b")
_WHOLE = re.compile(
    rf"(?:^|\b(?:the|all|our|both|and|that|assume|suppose) ){_PLURAL} (?:\$ )?(?:all )?(?:{_HAS}|obey|are)\b"
)
# "on good days,", "initially,"
_FRAME = re.compile(r"((?:on|in|for|at|during|among|within|inside|after|before|up) [^,$]*?|\w+ly)(?: ,| we\b)")
# "we test", "it is unclear that", "Smith assumes": these words must be known to assert.
_ATTITUDE = re.compile(
    r"\bwe ((?:\w+ )?\w+)(?: that)?$|\bit (?:is|seems|was) ((?:\w+ )?\w+) (?:that|to \w+(?: that)?)$"
    r"|(\w+) (?:assumes|supposes|needs|requires|claims|takes)(?: that)?$"
)
_ASSERTING = Words(
    "require know notice showed shown proved saw seen obtained got found established had just already may "
    "clear obvious easy easily evident immediate immediately known well likewise consequently additionally "
    "obviously evidently specifically precisely equivalently notably lastly secondly "
    "importantly trivially words contrast summary",
    ROUTINE,
)
_UNASSERTED = re.compile(
    r"\b(?:would|could|should|were|no(?! more| less| larger| greater)"
    r"|(?:may|will)(?! (?:\w+ )?(?:assume|require|use))|up to)\b[^,$]*$"
    r"|\b(?:(?<!size )(?<!rate )of|than)$"
)
_NAME = re.compile(rf"\b(?:the|our|its|their|all|for|with|of|{_ONE}) ((?:\w+ ){{0,2}}?\w+)(?: (?:is|are|{_HAS}))?$")
_LIMIT = (
    r"\b(?:bounded|at most|at least|(?:\w+er|less|more) than|below|above|between|exceeds?|(?:lies?|are|is|values) in"
    r"|(?:sums?|adds?)(?: up)? to)\b(?: \w+){0,3}? (?:zero|one|two|half|unity?|#)(?!\w)"
)
# Figures in prose are not among its words, so "is at most 1" ends early.
_WORDED_RANGE = re.compile(
    rf"{_LIMIT}|\b(?:are|is|be) (?:\w+ )?"
    r"(?:(?:normali[sz]ed|clipped|binary|probabilities)\b|(?:at most|at least|bounded|\w+ than|between)(?= (?!by$)))"
)


def _last_clause(opening: Sequence[str]) -> str:
    return _BOUNDARY.split(" ".join(opening[-40:]) + " ")[-1].strip()


def _is_routine(phrase: str) -> bool:
    return all(word in _ASSERTING or word == "$" for word in phrase.split())


def selects(opening: Sequence[str], is_equation: bool) -> bool:
    """Whether the words before a relation may say it of only some objects ("the runs with"), or not assert it.

    What is said of several things, or of any one of them, is taken so unless they are supposed or plainly all meant.
    """
    clause, said = _last_clause(opening), " ".join(opening)
    if selects_outright(opening) or (not is_equation and _UNASSERTED.search(said)):
        return True
    if not is_equation and (attitude := _ATTITUDE.search(said)) and not _is_routine(attitude[attitude.lastindex or 0]):
        return True
    if _INTRODUCES.search(said):
        return False
    if not is_equation and _SINGLED_OUT.search(clause):
        return True
    frame = None if re.search(_SUPPOSES, said) else _FRAME.match(said)
    if _RESTRICTED.search(clause) or (frame and not _is_routine(frame[1])):
        return True
    return bool(_SUBJECT.search(clause)) and not (is_equation or _is_routine(clause) or _WHOLE.search(clause))


def selects_outright(opening: Sequence[str]) -> bool:
    """As "the runs with" and "some runs have" do, even in a hypothesis."""
    return _SELECTED.search(_last_clause(opening)) is not None


def is_about_one(opening: Sequence[str]) -> bool:
    """Whether the words before a relation say it of a single object, which has no symbol: "fix a round with"."""
    return _ONE_UNNAMED.search(_last_clause(opening)) is not None and " $ be " not in " ".join(opening)


def sets_the_scene(opening: Sequence[str]) -> bool:
    """Whether the rest of the sentence is about the objects that these words select, as after "for runs with"."""
    is_single = _SINGLED_OUT.search(_last_clause(opening)) and not selects_outright(opening)
    return bool(_SCENE.match(" ".join(opening)) or is_single)


def name_before(before: Sequence[str]) -> list[str]:
    """The words that name the symbol of a relation, as in "for a reward r > 0"."""
    found = _NAME.search(_last_clause(before))
    return [word for word in found[1].split() if word not in ROUTINE] if found else []


def name_after(after: Sequence[str]) -> list[str]:
    """The same in "let r > 0, a reward"."""
    found = re.match(r", (?:which (?:is|are)|an?|the) ([^,]*)", " ".join(after[:7]))
    return found[1].split() if found else []


def worded_range(said: Sequence[str]) -> str:
    """A range that is given to a noun, as in "the rewards are bounded by one". A `#` is a number or an interval."""
    found = _WORDED_RANGE.search(" ".join(said).strip())
    return found[0] if found else ""
