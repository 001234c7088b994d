"""Reads asymptotic claims and formulas for the tests and the benchmark."""

import json
from pathlib import Path

from symbounds.expr.rebuild import substitute
from symbounds.expr.symbols import plain
from symbounds.orders.claims import decide_order
from symbounds.reading.reader import CONVENTIONS, read, read_conditions, read_limit
from symbounds.theory.roles import default_domain


def load(name):
    return json.loads((Path(__file__).parent / "cases" / name).read_text())


def unspelled(thing):
    return substitute(thing, {x: plain(x) for x in thing.free_symbols if x != plain(x)})


def problem(formula, limit, assume=()):
    """The arguments of `decide_order` and of `order`."""
    thing = unspelled(read(formula, conventions=CONVENTIONS).expr) if isinstance(formula, str) else formula
    conditions = [unspelled(condition) for text in assume for condition in read_conditions(text)]
    points = {plain(x): point for x, point in read_limit(limit).items()}
    return thing, default_domain(thing.free_symbols, conditions), points


def decide(claim, limit, assume=()):
    return decide_order(*problem(claim, limit, assume))
