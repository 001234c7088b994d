"""Moves a threshold to an elementary formula on its safe side. This search only proposes, and the kernel checks.

Lambert's W has its own estimates. An implicit root is bounded by solving a simpler inequality.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from operator import eq, itemgetter

import sympy as sp

from symbounds.expr.budget import within
from symbounds.expr.domain import Domain, Range, conjuncts, gap, is_real
from symbounds.expr.errors import DomainError, SymboundsError, Undecided, Undefined
from symbounds.expr.functions import Held, U
from symbounds.expr.rebuild import build, substitute
from symbounds.expr.root import ImplicitRoot
from symbounds.expr.terms.definedness import defined
from symbounds.expr.terms.nodes import Extremum
from symbounds.invert import estimates as es
from symbounds.invert.choice import proof_of
from symbounds.invert.solve import SECONDS, Aim, Inversion, beyond, invert, real_domain
from symbounds.invert.textbook import round_up, rounded, textbook
from symbounds.kernel.algebra.probes import typical
from symbounds.kernel.algebra.signs import sign_on
from symbounds.kernel.algebra.simplify import is_much_shorter, length
from symbounds.kernel.algebra.solver import shows
from symbounds.kernel.evaluation.exact import to_mpf
from symbounds.kernel.proof import Proved, Stuck, fresh, restricted
from symbounds.kernel.rules.logic import conjoin, discharge, instantiate
from symbounds.kernel.rules.obligations import where_defined
from symbounds.kernel.solving import bounding
from symbounds.kernel.solving.bounding import SPECIAL, Lemmas, estimate, followed, loosened
from symbounds.kernel.solving.fixed_point import iterate, outgrow
from symbounds.kernel.solving.regions import Comparison, Edge, branches, relation
from symbounds.kernel.solving.solution_sets import Problem, solved
from symbounds.kernel.solving.terms import powers, root_of_square, shortened
from symbounds.kernel.solving.thresholds import Shape, sufficient

Point = Mapping[sp.Symbol, sp.Expr]

_MOST_DEPTH = 3
_CLOSE = 0.15  # a loss at the tuning point, in proportion, that ends the search for a better formula
_MOST_BULK = 2  # likewise without such a point: its length, over that of the inequality
_LEVELS = tuple(map(sp.Rational, ("4", "2", "10", "1", "30")))  # the first serves without a tuning point
_LEAST_SHARE = 2  # parts
_MOST_FACTOR = 4  # between a last resort and the exact value
_INSIDE = 0.1  # of a window's width


@dataclass(frozen=True)
class Relaxation:
    """The `fact` is like the inversion's, with the new `edge`. Its hypotheses beyond the domain are the `provisos`.

    Of a lower bound it is the inversion's own, together with a proof that the new edge asks no more than the old.
    """

    edge: Edge
    provisos: tuple[sp.Basic, ...]
    fact: Proved
    has_exits: bool


def relax(exact: Inversion, near: Point | None, choices: Lemmas) -> Relaxation:
    """An elementary threshold, valid on the whole domain. Its constants are chosen to be tight at `near`.

    `choices` offers a bound on each infimum or supremum.
    """

    def give_up() -> Relaxation:
        raise Undecided(f"no elementary formula was found in {SECONDS} s.")

    with suppress(Stuck):
        return within(SECONDS, lambda: _relaxation(exact, _Relaxer(near, choices)), give_up)
    is_limit = exact.question.aim is Aim.SUFFICIENT and exact.edge.side < 0
    advice = " For an upper limit that every solution keeps, solve with necessary=True." * is_limit
    raise Undecided(f"no elementary formula was found that is provably on the safe side of this one.{advice}")


def _relaxation(exact: Inversion, relaxer: _Relaxer) -> Relaxation:
    (condition, x, domain), aim, fact = exact.question.problem, exact.question.aim, exact.fact
    if aim is Aim.SUFFICIENT and any(proviso.has(ImplicitRoot) for proviso in exact.provisos):
        # Each end of a window without a closed form gets its share of the inequality. Shares that are exact at an end
        # would leave no other value, so they are taken a little inside.
        points = [relaxer.point(e.value, exact.found.others, x) for e in (exact.edge, *exact.threshold.far[:1])]
        a, b = float(points[0][x]), float(points[-1][x])
        inside = {**points[0], x: sp.Rational(a * (b / a) ** _INSIDE if a * b > 0 else a + (b - a) * _INSIDE)}
        simpler = _simpler(condition, domain, _Search(x, exact.edge.side, inside, relaxer.near is not None).shared)
        exact = invert(simpler.conclusion.args[0], x, domain, side=exact.edge.side)
        fact = followed(exact.fact, simpler)
    edge, has_exits = exact.edge, exact.threshold.has_exits
    others = fact.domain.without(x).assuming(*map(is_real, edge.value.atoms(Extremum)))
    # A tuned formula is one for every case. Otherwise the cases in which every value will do stay apart.
    direction = edge.side if aim is Aim.SUFFICIENT else -edge.side
    bound = relaxer.finished(edge.value, direction, others, is_one_case=relaxer.near is not None or not has_exits)
    if aim is Aim.NOT_RULED_OUT:
        return Relaxation(replace(edge, value=bound.conclusion.rhs), exact.provisos, conjoin(fact, bound), False)
    fact = bounding.moved_edge(fact, x, bound)
    for far in (far for far in exact.threshold.far if far.value.has(*SPECIAL)):
        fact = bounding.moved_edge(fact, x, relaxer.finished(far.value, far.side, others, is_one_case=False))
    value = fact.conclusion.args[aim is Aim.NECESSARY].rhs
    return Relaxation(replace(edge, value=value), beyond(fact, domain), fact, has_exits and value.is_Piecewise)


def _unconditional(fact: Proved, domain: Domain) -> Proved:
    """The fact on the whole domain. Raises `Stuck` if it has a hypothesis that is not proved there."""
    known = set(domain.conditions())
    if not known.issuperset(fact.hypotheses):
        fact = discharge(fact, domain)
    for hypothesis in [h for h in fact.hypotheses if h not in known]:
        if (lemma := proof_of(hypothesis, domain)) is None:
            raise Stuck
        fact = discharge(fact, domain, lemma)
    if not known.issuperset(fact.hypotheses):
        raise Stuck
    return fact


def _simpler(condition: sp.Basic, domain: Domain, lemmas: Lemmas) -> Proved:
    """That another inequality implies this one."""
    domain = where_defined(domain, condition)
    bound = estimate(Comparison.of(condition).slack, -1, domain, lemmas)
    if not bound.premises:
        raise Stuck
    return bounding.stronger(condition, bound, domain)


def _value(formula: sp.Expr, point: Point) -> float:
    with suppress(SymboundsError, OverflowError):
        return float(to_mpf(formula, point, 5))
    return math.nan


def _one_case(node: sp.Expr, way: int, domain: Domain) -> Proved | None:
    if isinstance(node, sp.Piecewise) and way > 0 and not node.has(sp.oo, -sp.oo):
        with suppress(Stuck):
            return _unconditional(bounding.worst_case(node, way, domain), domain)
    return None


@dataclass(frozen=True)
class _Relaxer:
    """Bounds each special part of a formula. `depth` counts the implicit roots that led to it."""

    near: Point | None
    choices: Lemmas
    depth: int = 0

    def finished(self, expr: sp.Expr, direction: int, domain: Domain, is_one_case: bool) -> Proved:
        """An elementary bound as it is printed: simplified, in one case if possible, and with short constants."""
        bound = self._bound(expr, direction, domain)
        if bound.conclusion.rhs == expr:
            simpler = loosened(bound)
            return simpler if is_much_shorter(simpler.conclusion.rhs, expr) else bound
        if is_one_case:
            bound = followed(bound, estimate(bound.conclusion.rhs, direction, domain, _one_case))
        if self.near is None or not expr.has(U):
            bound = loosened(bound)
        if expr.has(ImplicitRoot) or (self.near is not None and expr.has(*SPECIAL)):
            bound = followed(bound, estimate(bound.conclusion.rhs, direction, domain, rounded))
        return bound

    def _bound(self, expr: sp.Expr, direction: int, domain: Domain) -> Proved:
        found = estimate(expr, direction, domain, self._lemma)
        if found.conclusion.rhs.has(*SPECIAL):
            raise Stuck
        return _unconditional(found, domain)

    def point(self, root: sp.Expr, domain: Domain, x: sp.Symbol) -> Point:
        """Where formulas are compared, with the exact value for `x`."""
        point = typical(domain) | self._tuning(root)
        exact = _value(root, point) if self.near is not None else math.nan
        return point | {x: sp.Rational(exact) if math.isfinite(exact) else sp.Integer(1000)}

    def _tuning(self, expr: sp.Expr) -> dict[sp.Symbol, sp.Expr]:
        if self.near is not None and (missing := sorted(x.name for x in expr.free_symbols - self.near.keys())):
            raise SymboundsError(f"to tune the constants, near needs a value for {', '.join(missing)} too.")
        return dict(self.near or {})

    def _at_near(self, expr: sp.Expr) -> sp.Rational:
        with suppress(Undefined):
            return round_up(substitute(expr, {x: Held(value) for x, value in self._tuning(expr).items()}))
        raise DomainError("the formula is not real at the point to tune it to.")

    def _lemma(self, node: sp.Expr, way: int, domain: Domain) -> Proved | None:
        if isinstance(node, ImplicitRoot):
            return self._root(node, way, domain) if self.depth < _MOST_DEPTH else None
        if (chosen := self.choices(node, way, domain)) is not None:
            return followed(chosen, self._bound(chosen.conclusion.rhs, way, chosen.domain))
        roots = [factor for factor in sp.Mul.make_args(node) if isinstance(factor, U)]
        # The tangent is real for all values, so that the cases of an inner solution can be joined.
        wants_tangent = way > 0 and (self.near is not None or self.depth)
        if wants_tangent and len(roots) == 1 and not (scale := node / roots[0]).has(*SPECIAL):
            return self._tangent(scale, roots[0], domain) if sign_on(scale, domain).is_positive else None
        if fits := es.fitting(es.LAMBERT, node, way, domain):
            if self.near is not None:
                near, touch = self._tuning(node), sp.exp(node, evaluate=False)
                fits = [(each, v | {es.t: self._at_near(touch)} if es.t in v else v) for each, v in fits]
                fits.sort(key=lambda fit: way * _value(substitute(fit[0].bound, fit[1]), near))
            return fits[0][0].at(fits[0][1], domain)
        if node.is_Pow and node.exp == sp.S.Half and node.base.is_Add and way > 0 and not node.has(*SPECIAL):
            return self._split_root(node, domain)
        return None

    def _tangent(self, scale: sp.Expr, root: U, domain: Domain) -> Proved:
        c = root.args[0]
        touch = _LEVELS[0] if self.near is None else self._at_near(U(build(sp.Max, sp.Rational(6, 5), c)))
        formula, t = textbook(scale, c, touch, domain)
        lemma = es.U_TANGENT.at({es.c: c, es.t: t}, domain)
        bound = estimate(scale * root, 1, domain, lambda node, *_: lemma if node == root else None)
        with suppress(Stuck):
            return _unconditional(loosened(bound, formula), domain)
        return bound

    def _split_root(self, root: sp.Pow, domain: Domain) -> Proved | None:
        """sqrt(a + b**2), in the root of a quadratic."""
        for term in sorted(root.base.args, key=sp.count_ops, reverse=True):
            b = root_of_square(term, domain) if term.is_Mul else None
            if b is not None and es.SPLIT_ROOT.applies(values := {es.a: root.base - term, es.b: b}, domain):
                loss = substitute(es.SPLIT_ROOT.bound, values) / root - 1
                is_loose = self.near is not None and _value(loss, self.near) > _CLOSE / 3
                return None if is_loose or b**2 != term else es.SPLIT_ROOT.at(values, domain)
        return None

    def _root(self, root: ImplicitRoot, way: int, domain: Domain) -> Proved | None:
        """The first bound that is close at the tuning point or, without one, short. Failing that, the best."""
        x = fresh(root.x.name, domain, *root.free_symbols)
        search = _Search(x, way, self.point(root, domain, x), self.near is not None)
        usual, last_resorts = search.attempts(*bounding.beyond_root(root, x, way, domain))
        found: list[tuple[float, Proved]] = []
        for attempt in (*usual, *last_resorts):
            if found and attempt in last_resorts[: 1 if search.is_tuned else None]:
                break
            with suppress(Stuck, SymboundsError):
                bound, is_guarded = self._elementary(bounding.root_bound(root, attempt(), domain), way, domain)
                formula = bound.conclusion.rhs
                if attempt in last_resorts:
                    # Away from where it touches, a tangent is so far off that having no formula is better.
                    smaller, greater = sorted(_value(each, search.point) for each in (formula, root))
                    if is_guarded or greater > max(_MOST_FACTOR * smaller, 0):
                        continue
                bulk = length(formula)[0] / length(root.f)[0] - _MOST_BULK
                found.append((search.loss(formula) - _CLOSE * (not is_guarded) if search.is_tuned else bulk, bound))
                if found[-1][0] <= 0 and not is_guarded:
                    break
        return min(found, key=itemgetter(0))[1] if found else None

    def _elementary(self, bound: Proved, way: int, domain: Domain) -> tuple[Proved, bool]:
        """A bound on a root, relaxed in turn; and whether it has a second case, for where its hypotheses fail."""
        try:
            bound, where = _unconditional(bound, domain), domain
        except Stuck:
            if way > 0:
                raise
            where = bound.domain
        bound = followed(bound, replace(self, depth=self.depth + 1)._bound(bound.conclusion.rhs, way, where))
        return (bound, False) if where == domain else (_unconditional(bounding.guarded(bound, domain), domain), True)


@dataclass(frozen=True)
class _Search:
    """Ways to prove that an inequality holds for all `x` beyond an edge. The edge may hold a simpler root.

    If it `is_tuned`, the `point` has the exact threshold for `x`.
    """

    x: sp.Symbol
    side: int
    point: Point
    is_tuned: bool

    def loss(self, formula: sp.Expr) -> float:
        """How far a formula is beyond the exact value, in proportion."""
        exact = float(self.point[self.x])
        loss = self.side * (_value(formula, self.point) - exact) / (abs(exact) or 1)
        return math.inf if math.isnan(loss) else loss

    def attempts(self, condition: sp.Basic, domain: Domain) -> tuple[list[Callable[[], Proved]], ...]:
        """The usual ways, and last resorts."""

        def through(lemmas: Lemmas) -> Callable[[], Proved]:
            return partial(self._through, condition, domain, lemmas)

        slow: Callable[[], Proved] = partial(self._slow_logarithms, condition, domain)
        classical = through(partial(_by_table, es.CLASSICAL, lambda node: self.x in node.free_symbols))
        dominant, shared = through(self._dominant), through(self.shared)
        finely = through(partial(self.shared, parts=10_000))
        # Shares give the simplest formula, but only those from a tuning point give a tight one.
        usual = [classical, dominant, shared, slow, finely] if self.is_tuned else [classical, slow, dominant, shared]
        parts = [*sp.ordered(node for node in condition.atoms(sp.exp, sp.log) if node.has(self.x))][::-1]
        return usual, [through(partial(_by_table, es.LINEAR, partial(eq, part))) for part in parts]

    def _through(self, condition: sp.Basic, domain: Domain, lemmas: Lemmas) -> Proved:
        simpler = _simpler(condition, domain, lemmas)
        parts = conjuncts(simpler.conclusion.args[:1])
        return followed(bounding.all_beyond(*(self._solved(part, domain) for part in parts)), simpler)

    def _solved(self, condition: sp.Basic, domain: Domain) -> Proved:
        """Unlike `invert`, it spends no time on the shapes of roots."""
        problem = Problem(condition, self.x, real_domain(condition, domain))
        pieces = solved(problem).pieces
        if all(piece.on(-self.side) for piece in pieces):
            raise Stuck
        return sufficient(problem, (Shape(self.side),) * len(pieces), self.side, None)

    def _dominant(self, node: sp.Expr, way: int, domain: Domain) -> Proved | None:
        """Of several terms that all help, keeps only the one that helps most."""
        terms = [term for term in node.args if self.x in term.free_symbols] if node.is_Add else []
        if len(terms) < 2 or not all(sign_on(term, domain).direction == -way for term in terms):
            return None
        return bounding.largest_term(node, terms, way, domain)

    def shared(self, node: sp.Expr, way: int, domain: Domain, parts: int = 100) -> Proved | None:
        """Gives each of several terms of one sign the share of their sum that it has at the point, in whole `parts`."""
        x = self.x
        if not (node.is_Add and node.has(x)):
            return None
        sizes = {term: way * _value(term, self.point) for term in node.args}
        costs = [term for term, size in sizes.items() if size >= 0 and sign_on(term, domain).direction != -way]
        gains = [term for term in sizes if term not in costs and term.has(x)]
        groups = [term for term in costs if term.has(x)], gains, costs if gains else []

        def is_logarithm(term: sp.Expr) -> bool:
            return _is_slow(term, x) and all(k.is_Integer or not (base**k).has(x) for base, k in powers(term))

        # Logarithms are left together, for `_slow_logarithms`, unless they stand under different roots.
        if not (terms := next((group for group in groups if group[1:] and not all(map(is_logarithm, group))), [])):
            return None
        total = sum(sizes[term] for term in terms)
        if not (self.is_tuned and total and math.isfinite(total)):
            return bounding.shares(node, terms, [sp.Rational(1, len(terms))] * len(terms), way, domain)
        terms.sort(key=lambda term: abs(sizes[term]))
        weights = [sp.Rational(max(_LEAST_SHARE, round(parts * sizes[term] / total)), parts) for term in terms[:-1]]
        return bounding.shares(node, terms, [*weights, 1 - sum(weights)], way, domain)

    def _slow_logarithms(self, condition: sp.Basic, domain: Domain) -> Proved:
        """Solves for x as if the logarithms were constants, and then gets x out of them."""
        x, real, slack, frozen, names = self.x, domain.assuming(*defined(condition)), gap(condition), domain, {}
        if (parts := _slow_parts(slack, x)) == [slack]:
            parts = [node.args[0] for node in slack.atoms(sp.log) if _is_slow(node.args[0], x) and node.has(x)]
        for part in sorted(parts, key=sp.default_sort_key):
            name = names[part] = fresh("H", frozen)
            known = Range(sp.S.Zero, lo_open=shows(part, real, strict=True)) if shows(part, real) else Range()
            frozen = frozen.with_range(name, known)
        inside = {sp.log(part): sp.log(name) for part, name in names.items()}
        simpler = substitute(condition, inside if _is_slow(slack, x) else names)
        if not names or not simpler.has(x) or (fact := self._solved(simpler, frozen)).conclusion.args[0].has(*SPECIAL):
            raise Stuck
        fact, found = instantiate(fact, {name: part for part, name in names.items()}), []
        edge = fact.conclusion.args[0]
        if self.side < 0:
            # An upper limit leaves room for a positive x only where it is positive itself.
            limits = (sp.factor_terms(limit) for limit in branches(edge.rhs, -1) if limit.has(x))
            room = (shortened(relation(limit, 1, True, 0), partial(sign_on, domain=real)) for limit in limits)
            needs = [c for c in (*fact.hypotheses, *room) if not c.has(x)]
            domain, real = restricted(domain, *needs), restricted(real, *needs)
        for explicit in self._explicit(edge, domain):
            found.append((self.loss(explicit.conclusion.args[0].rhs), explicit))
            if not self.is_tuned or found[-1][0] <= _CLOSE / 3:
                break
        return _unconditional(followed(min(found, key=itemgetter(0))[1], fact), real)

    def _explicit(self, edge: sp.Basic, domain: Domain) -> Iterator[Proved]:
        """The ends of the domain may clutter the formula, which is then made for all positive x."""
        x, sizes = self.x, {}
        for where in (domain, domain.without(x).assuming(x > 0)) if domain.range(x).hi.is_infinite else (domain,):
            with suppress(Stuck):
                sizes[where] = length(outgrow(edge, where, _LEVELS[0]).conclusion.args[0])
        if not sizes:
            yield iterate(edge, domain)
            return
        is_nested = any(node.has(x) for outer in edge.atoms(sp.log) for node in outer.args[0].atoms(sp.log))
        for level, inner in product(_LEVELS, (1, 4) if is_nested else (1,)):
            with suppress(Stuck):
                yield outgrow(edge, min(sizes, key=sizes.__getitem__), level, inner)


def _by_table(
    table: tuple[es.Estimate, ...], is_wanted: Callable[[sp.Expr], bool], node: sp.Expr, way: int, domain: Domain
) -> Proved | None:
    """What an estimate needs joins the inequality."""
    fits = es.fitting(table, node, way, domain) if is_wanted(node) else []
    return next((each.at(values, domain) for each, values in fits), None)


def _is_slow(node: sp.Expr, x: sp.Symbol) -> bool:
    """Whether x stands only inside logarithms."""
    return isinstance(node, sp.log) or (node != x and all(_is_slow(arg, x) for arg in node.args))


def _slow_parts(node: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """The largest logarithms of x, and sums of them."""
    if x not in node.free_symbols:
        return []
    if _is_slow(node, x) and not (node.is_Mul or node.is_Pow):
        return [node]
    return list(dict.fromkeys(part for arg in node.args for part in _slow_parts(arg, x)))
