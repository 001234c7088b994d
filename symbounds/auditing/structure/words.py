"""The words that say how a text uses a formula, in English and the commonest other languages of lecture notes.

A draft in any other language is still audited by its structure. Its words then count as not understood, which only
withholds refutations.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cache
from itertools import dropwhile, pairwise, takewhile


class Words:
    """A list of words, in which one that ends in `-` is a stem. It also has those of the `others`."""

    def __init__(self, words: str, *others: Words) -> None:
        self._pattern: re.Pattern[str] = re.compile(
            "|".join([*words.replace("-", r"\w*").split(), *(other._pattern.pattern for other in others)])
        )

    def __contains__(self, word: str) -> bool:
        return self._pattern.fullmatch(word) is not None

    def among(self, words: Iterable[str]) -> str:
        """The first of these words that it has, or an empty string."""
        return next(filter(self._pattern.fullmatch, words), "")


class Cue(Enum):
    """How a relation is introduced, with the words that do so. A goal is yet to be shown, or is denied."""

    GIVEN = """
        let letting set setting put putting defin- denot- writ- choos- choice pick- take taking fix fixing suppos-
        assum- where with given consider substitut- plug- recall such here
        niech załóżmy ustalmy weźmy oznacz- przyjm- podstaw- gdzie soit soient pos[eo]- supposons où avec
        sei seien setze- wähle- wobei sea sean supongamos donde sia siano poniamo dove seja sejam onde пусть положим где
    """
    IF = """
        if iff when whenever once soon until provided long
        jeśli jeżeli gdy si lorsque wenn falls cuando se quando если
    """
    FOR = "for dla pour für para per при для"
    CASE = "cases? przypad- cas fall caso случа-"
    CONSEQUENCE = """
        then hence thus therefore so get obtain- gives? yields? impl- follows holds have has conclude
        wtedy wówczas zatem więc mamy zachodzi to alors donc dann also gilt folgt entonces allora então тогда то
    """
    REASON = """
        since because using use[ds]? by as due thanks noting ponieważ skoro bo car puisque comme da weil como poiché так
    """
    GOAL = """
        show prove proving verify check suffic(?:es|e) want wish need remains? claim equivalent- solv- establish aim
        goal conjectur- hope might not cannot never unless either or whether contradict-
        pokaż- pokazać udowodni- wystarczy chcemy równoważn- nie lub albo montr- suffit pas ou zeig- genügt nicht oder
        demostrar probar basta dimostr- mostrar докаж- не или
    """
    NONE = ""

    def among(self, words: Iterable[str]) -> bool:
        return any(_cue_of_word(word) is self and word not in _AMBIGUOUS for word in words)


_CUES = {cue: Words(cue.value) for cue in Cue}
_NEGATION = Words("""
    not cannot never nor longer don doesn isn without except outside exclud- drop remove relax
    unlike impossible false fails? violat- nie pas nicht не
""")
_PAIRS = {("follows", "from"): "since", ("instead", "of"): "not"}
_PAIRS |= {(word, "out"): "not" for word in ("rule", "rules", "ruled", "ruling")}
ENGLISH = Words("the we of is that and let then suppose assume since with for have where holds by hence thus therefore")
# In English these introduce nothing.
_AMBIGUOUS = ("to", "also", "per", "fall", "falls")

PROOF = Words("proofs? dow[oó]d preuve démonstration beweis demostración dimostrazione demonstração доказательство")
THEOREM = Words("theorem lemma proposition corollary claim twierdzenie lemat théorème lemme satz teorema lema теорема")
CONSTANT = Words("constant- konstant- costant- stał[aąey]- констант-")
EVERY = Words("all every each any każd- wszystk- dowoln- tout- tous chaque alle jede- todo- toda- cada ogni люб- всех")
THEN = Words("then wtedy wówczas alors dann entonces allora então тогда")
OTHERWISE = Words("otherwise else conversely complement opposite przeciwnym sinon sonst andernfalls altrimenti иначе")
AND = Words(", and i oraz et und y e и")
COPULA = Words("be is are denotes? będzie będą jest są un une des sont ein eine sind una um uma")
ENDS_DESCRIPTION = Words("of in on with for such that whose from to at by", AND)
SUPPOSING = Words("let suppose assume")
CHOOSING = Words("set setting put putting defin- denot- writ- choos- pick- take taking substitut- plug-")
CONDITIONALLY = Words("given conditional- conditioned")
LIMITING = Words("under only or if when- unless provided")
BY_CHANCE = Words("probability event whp prawdopodobie- probabilité wahrscheinlichkeit")
# The formula holds only in some sense, or only for values that the text does not give.
HEDGE = Words("""
    some enough sufficiently large small eventually asymptotic- approximat- roughly negligible suitabl- appropriat-
    ignor- neglect- heuristic- mistake exists? contradict- sprzeczn- absurd- widerspruch generality wlog
    dostatecznie odpowiednio duż- mał- pewn- assez suffisamment hinreichend genügend suficiente-
""")
# A step may rest on a property that no formula states.
PROPERTY = Words("""
    independ- iid uncorrelated martingale- symmetr- orthogonal- orthonormal unbiased centered centred stationar-
    optimal- minimi[sz]er- maximi[sz]er- disjoint definition lemma theorem proposition corollary assumption
    hypothesis construction property induction event niezależ- rozłączn- definicj- lemat- twierdzeni-
    indépend- unabhängig- indipenden-
""")
OF_FUNCTIONS = Words("convex- concav- lipschitz smooth- monoton- increasing decreasing wypukł- wklęsł- konvex- rosnąc-")
# They narrow a symbol's range in a way that is not read.
NARROWING = Words("""
    even odd powers? multiples? divisible divisor prime perfect most least less greater smaller larger bigger below
    above between exceed- unit not nonzero parzyst- nieparzyst-
""")
# They leave a symbol so few values that it meets equations which fail almost everywhere.
DISCRETE = Words("bits? signs? binary boolean rademacher indicators? equal projections? idempotent")
ITERATE = Words("iterates? iterations?")
OTHER_OBJECT = Words("tensors? complex iterates? permutations? zespolon- komplex- complexes?")
VECTOR = Words("vectors? vectores wektor- vecteurs? vektor- vettor- вектор-")
MATRIX = Words("matri- macierz- operators? hessian jacobian definite semidefinite psd матриц-")
RANDOM = Words("random integrable losow- aléatoires? zufalls- aleatori- случайн-")
OF_A_SAMPLE = Words("stopping hitting estimators? empirical adaptive- played pulled")
EUCLIDEAN = Words("euclid- euklid- hilbert frobenius inner")
# Each with what it says of a symbol.
RANGES = {
    Words("integers? całkowit- naturaln- entiers? ganze- enteros? inter[oi] цел-"): r"\in \mathbb Z",
    Words("reals? rzeczywist- réel- reell- reales reali веществен-"): r"\in \mathbb R",
    Words("positive dodatni- positiv- положительн-"): "> 0",
    Words("nonnegative nieujemn- nichtnegativ- неотрицательн-"): r"\ge 0",
    Words("negative ujemn- отрицательн-"): "< 0",
    Words("nonpositive niedodatni- неположительн-"): r"\le 0",
}
# They may stand right before a symbol to say what it is.
DESCRIBING = Words("numbers? variables? non", VECTOR, MATRIX, RANDOM, OTHER_OBJECT, *RANGES)
# They say nothing of a symbol beside them, or only what is read.
UNDERSTOOD = Words(
    """
    , a an the be is are of on in and that this these it its we which now first next finally non
    numbers? variables? functions? bounded finite square space euclidean arbitrary fixed set values? both two terms?
    sum inequality mean variance
    """,
    *(EVERY, RANDOM, VECTOR, *RANGES, *_CUES.values()),
)

# After a formula, these start another clause, and so end what may qualify it.
_NEW_CLAUSE = Words(
    """
    and we it there which where whereas while but such that so then hence thus therefore since because by using be
    let denot- defin- set put choos- take to into gives? giving yields? impl- means follows ha(?:s|ve) note
    observe recall probability confidence whp event ,
    """
)
# After a comma, only these go on with the same clause.
_QUALIFYING = Words(
    "or even odd in on at up with for under if when- provided assuming unless except only modulo ignoring most "
    "approximately roughly asymptotically eventually typically usually sometimes often"
)
# They leave a formula as it stands.
_HARMLESS = Words(
    """
    for all every each any a an the this these its our is are holds? true valid also always again here above previous
    satisf- following last almost surely everywhere pointwise uniformly simultaneously respectively fixed given known
    chosen arbitrary at in on with from of as high equality particular addition order turn general fact inequality
    equation bound definition assumption lemma theorem numbers? constants? functions? values? pairs? index indices
    rounds? steps? times? terms? coordinates? points? iterations? samples? examples? arms? actions? players? experts?
    """,
    *RANGES,
)
# They say what is done to a formula, and nothing of its symbols.
ROUTINE = Words(
    """
    summ- add- subtract- multipl- divid- rearrang- simplif- expand- combin- appl- integrat- comput- calculat- rewrit-
    telescop- bound- conclu- deduc- deriv- find see note observe arrive can will us s over together back everything
    similarly moreover furthermore however indeed altogether overall clearly direct- simple straightforward algebra
    identity second third lines? left right hand sides? other upper lower proof steps? linearity expectations? short
    there while but into means union triangle cauchy schwarz young am gm
    """,
    *(UNDERSTOOD, _HARMLESS),
)
_ROUGHLY = re.compile(
    r"\b(?:(?:lower|higher|to first|to second|leading) order|up to (?:\w+ ){0,2}(?:constant|factor|term)s?)\b"
)
_SOME = Words("some exists? one but almost many several certain single half large small pewn- istnieje", NARROWING)
_EXCEPTING = Words("except but other apart save such with satisfying where that which", HEDGE, NARROWING)
# What stands before a formula that is only mentioned. After "the ... that", only a few nouns assert it.
_MENTIONING = re.compile(
    r"(?:in expectation|on average|typically|usually|sometimes|often|roughly|ideally|e g)(?: ,)?(?: we have)?$"
    r"|(?:previous|prior|earlier) works?\b[^,]*$"
    r"|^(?:is|does|can|unlike)\b[^,]*(?:, who \w+)?$"
    r"|\bthe (?:first|last|final) (?:time|round|index|iteration)(?: that| where| when)?$"
    r"|\b(?:the|an?) (?!fact|assum|hypoth|condition|observ|requir|constraint|property|guarantee|sense)\w+ that$"
)
_CONCLUDING = re.compile(
    r"(?:only if|iff)$"
    r"|^(?!(?:let|suppose|assume|if)\b(?!.*\bthen\b)).*\b(?:there|outputs|returns|finds)\b[^,]*(?:with|that)$"
)


@cache
def _cue_of_word(word: str) -> Cue | None:
    return next((cue for cue, words in _CUES.items() if word in words), None)


def cue_of(before: Sequence[str], sentence: Sequence[str]) -> Cue:
    """The nearest of the words before a formula that says how it is used. A goal outweighs what follows from it."""
    ignored = _AMBIGUOUS if ENGLISH.among(sentence) else ()
    before = [_PAIRS.get(pair, pair[1]) for pair in pairwise(["", *before])]
    cues = [cue for word in before if word not in ignored and (cue := _cue_of_word(word))]
    if _NEGATION.among(before[-4:]) or (Cue.GOAL in cues and cues[-1] in (Cue.CONSEQUENCE, Cue.REASON)):
        return Cue.GOAL
    return Cue.CASE if Cue.CASE in cues[-2:] else cues[-1] if cues else Cue.NONE


def qualifies(after: Sequence[str], sentence: Sequence[str]) -> bool:
    """Whether the words after a formula may keep it from holding as it is written, as "on average" does.

    In English any word does so that is not known to be harmless, up to the end of the clause.
    """
    if not ENGLISH.among(sentence):
        clause = list(takewhile(lambda word: word not in AND, after[:3]))
        return bool(HEDGE.among(clause) or _NEGATION.among(clause[:2]) or Cue.IF.among(clause[:1]))
    if list(after[:1]) == [","] and _QUALIFYING.among(after[1:2]):
        after = after[1:]
    # These start a new clause, a restatement or a description.
    if re.match(
        r"(?:the|this|one|or equivalently|or in|(?:is|are) (?:an?|the|some|independent))\b", " ".join(after[:2])
    ):
        return False
    return next((word for word in after if word in _NEW_CLAUSE or word not in _HARMLESS), ",") not in _NEW_CLAUSE


def qualifies_definition(after: Sequence[str], sentence: Sequence[str]) -> bool:
    """Words may go on about the name, as in "where f(x) = ... is convex", and leave the equation as it is."""
    rest = dropwhile(lambda word: word in (",", "holds", "is", "true"), after)
    return bool(_NEGATION.among(after[:2])) or qualifies([",", *rest], sentence)


def hedge_in(prose: Sequence[str]) -> str:
    found = _ROUGHLY.search(" ".join(prose))
    return found[0] if found else HEDGE.among(prose)


def unread_grounds(before: Sequence[str], after: Sequence[str], prose: Sequence[str]) -> str:
    """In English, a clause round a display that says more than what is done to it: "the weights sum to one, so".

    The clause that leads into the display only names its subject, unless it gives a reason.
    """
    *clauses, last = re.split(
        r",| (?=(?:so|hence|thus|therefore|then|whence|gives|yields|implies)\b)", " ".join(before)
    )
    clauses += [clause for clause in (last, *" ".join(after).split(",")) if Cue.REASON.among(clause.split())]
    unread = (clause.strip() for clause in clauses if not all(word in ROUTINE for word in clause.split()))
    return next(unread, "") if ENGLISH.among(prose) else ""


def only_mentions(opening: Sequence[str]) -> bool:
    """Whether the words before a formula name it as an event or as the rule of a set, or state it only loosely."""
    return _MENTIONING.search(" ".join(opening[-20:])) is not None


def may_conclude(opening: Sequence[str]) -> bool:
    """Whether the words before a formula of a theorem make a result of what looks like a hypothesis."""
    return _CONCLUDING.search(" ".join(opening)) is not None


def quantifies(before: Sequence[str]) -> bool:
    """Whether the words before a formula make it run over all its values."""
    return bool(EVERY.among(before[-3:]) or _CUES[Cue.FOR].among(before[-1:]))


def leaves_some_out(before: Sequence[str], after: Sequence[str], sentence: Sequence[str]) -> bool:
    """Whether the words round an index may, as in "for most i", "for all i except the first" and "let i be the"."""
    starts = [index for index, word in enumerate(before) if word in _CUES[Cue.FOR] or word in EVERY]
    is_narrowed = bool(starts) and qualifies(before[starts[0] :], sentence)
    return (
        is_narrowed or bool(_SOME.among(before[-3:]) or _EXCEPTING.among(after[:1])) or list(after[:2]) == ["be", "the"]
    )
