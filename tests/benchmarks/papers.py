"""How much of some real drafts an audit decides, and how many planted slips it flags.

python tests/benchmarks/papers.py [--every N] DRAFT...

It prints each flagged link, to be read for false alarms. Slips are planted in memory, in links that were proved.
"""

import argparse
import random
import re
from collections import Counter

from symbounds.auditing.context.scope import Place
from symbounds.auditing.links.draft import Draft
from symbounds.auditing.links.link import Demand

SECONDS, SLIPS = 3, 50
FLAGGED = ("refuted", "suspect")
LETTER = r"(?<![A-Za-z\\_{])(?<!\^)[a-df-z](?![A-Za-z_(])"
REVERSED = {r"\le": r"\ge", r"\ge": r"\le", "<": ">", ">": "<"}


def slips(side, sign):
    """By kind, each slip that fits: a side and a sign."""

    def changed(pattern, new):
        return [(side[: m.start()] + new(m[0]) + side[m.end() :], sign) for m in re.finditer(pattern, side)]

    letters = sorted(set(re.findall(LETTER, side)))
    kinds = {
        "constant": changed(r"(?<![_^])(?<![_^]\{)[0-9]", lambda digit: str((int(digit) + 1) % 10)),
        "sign": changed("[-+]", {"+": "-", "-": "+"}.get),
        "exponent": changed(r"\^[2-8]", lambda power: "" if power == "^2" else f"^{int(power[1]) - 1}"),
        "letter": changed(LETTER, lambda x: letters[letters.index(x) - 1]) if len(letters) > 1 else [],
        "direction": [(side, REVERSED[sign])] if sign in REVERSED else [],
    }
    return {kind: found for kind, found in kinds.items() if found}


def planted(task, choice):
    """The kind of slip and what became of it, or None if none fits."""
    place = task.link.args[0]
    sides, sign, right = place.statement.sides, place.sign, place.index + 1
    before = sides[right], sign.text
    if not (kinds := slips(*before)):
        return None
    kind = choice.choice(sorted(kinds))
    sides[right], sign.text = choice.choice(kinds[kind])
    finding = task(SECONDS)
    print(f"planted {kind}: {finding!r}", flush=True)
    sides[right], sign.text = before
    return kind, finding.label


def measured(path, every, proved):
    links, lone = Counter(), Counter()
    for task in Draft(path).tasks[::every]:
        if not isinstance(task.link.args[0], Place):
            continue
        finding = task(SECONDS)
        label = finding and (finding.reason.value if finding.reason and not finding.suspect else finding.label)
        (lone if task.demand is Demand.LONE else links)[label or "silent"] += 1
        if label in FLAGGED:
            print(repr(finding), flush=True)
        proved += [task] * (label == "proved" and task.demand is not Demand.LONE)
    print(f"{path}\n  {links.total()} links: {dict(links)}\n  {lone.total()} lone: {dict(lone)}", flush=True)
    return links


def plant(proved):
    choice, outcomes = random.Random(1), Counter()
    for task in choice.sample(proved, len(proved)):
        # A change that leaves the link true is no slip.
        if (outcome := planted(task, choice)) and outcome[1] != "proved":
            outcomes[outcome] += 1
        if outcomes.total() == SLIPS:
            break
    flagged = sum(count for (_, label), count in outcomes.items() if label in FLAGGED)
    print(f"{flagged} of {outcomes.total()} planted slips are flagged: {dict(outcomes)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--every", type=int, default=1, help="Take only every Nth relation.")
    parser.add_argument("drafts", nargs="+")
    given, tasks = parser.parse_args(), []
    total = sum((measured(path, given.every, tasks) for path in given.drafts), Counter())
    print(f"{total['proved'] + total['refuted']} of {total.total()} links are decided: {dict(total)}", flush=True)
    plant(tasks)
