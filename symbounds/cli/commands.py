"""The commands with their options and help. Nothing here imports SymPy, so that --help is quick."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

import click
from click import Argument, Choice, Option

COMMANDS: dict[str, click.Command] = {}


class _Command(click.Command):
    """Takes an argument that starts with a minus sign, such as '-log(x) <= 1', for a formula."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags = {flag for parameter in self.params for flag in parameter.opts}
        valued = {flag: p for p in self.params if isinstance(p, Option) and not p.is_flag for flag in p.opts}
        marked = []
        for before, arg in zip(["", *args], args, strict=False):
            option = valued.get(before)
            # Click would take the next option for the value, so that `--latex --json` wrote a file of that name.
            if option and (arg in flags or not (arg.strip() or option.multiple or option.default == "")):
                raise click.UsageError(f"{before} needs a value, and is followed by {arg!r}.", ctx)
            is_formula = not option and len(arg) > 2 and arg[0] == "-" and arg[1] != "-" and arg not in flags
            marked.append(" " * is_formula + arg)
        return super().parse_args(ctx, marked)


def _command(module: str, shared: list[click.Parameter], *own: click.Parameter) -> Callable[[Callable[[], None]], None]:
    """Declares a command by its help. The function of the same name in `module` runs it, and may give an exit code."""

    def declare(described: Callable[[], None]) -> None:
        def run(**values: Any) -> None:
            from symbounds.cli.inputs import Request

            work = getattr(importlib.import_module(f"symbounds.cli.{module}"), described.__name__)
            click.get_current_context().exit(work(Request(**values)) or 0)

        name = described.__name__.removesuffix("_")
        COMMANDS[name] = _Command(name, callback=run, params=[*own, *shared], help=described.__doc__)

    return declare


def _flag(names: str, help_: str) -> Option:
    return Option(names.split(), is_flag=True, help=help_)


def _option(names: str, metavar: str | None, help_: str, **more: Any) -> Option:
    return Option(names.split(), metavar=metavar, help=help_, show_default=bool(more.get("default")), **more)


def _choice(names: str, choices: str, help_: str) -> Option:
    return Option(names.split(), type=Choice(choices.split()), help=help_)


def _digits(default: int) -> Option:
    return _option("--digits", None, "Digits of a real result.", type=int, default=default)


_TARGET = Argument(["target"], metavar="KEY|FORMULA")
_VALUES = Argument(["values"], nargs=-1, metavar="[NAME=VALUE]...")
_SWEEP = Argument(["arguments"], nargs=-1, required=True, metavar="KEY|FORMULA... NAME=VALUES...")
_SHOWN = _option("--for unknown", "NAME|bound", "What to show. By default, the symbol without a value.")
_LIMIT = _option("--limit", "LIMIT", "Such as 'h -> oo, epsilon -> 0'.")
_NOTATION = _option("--notation", "NAME=LATEX", "Respell a symbol: n=m. Repeatable.", multiple=True)
_LOG = _choice("--log", "ln log", "How LaTeX writes the natural logarithm.")
_JSON = _flag("--json", "Print one JSON object.")
_LATEX = _flag("--latex", "Print LaTeX alone, ready to paste.")
_FORCE = _flag("--force", "Replace a file even if symbounds did not write it.")
_STEPS = _flag("--steps", "Show the derivation.")
_PRINTING = (_LATEX, _JSON, _NOTATION, _LOG)
_READING = (
    _option("--assume", "CONDITION", "Such as 'x > -1' or 'k integer'. Repeatable.", multiple=True),
    _choice("--syntax", "text latex", "Detected unless given."),
    _option("--log-base", "BASE", "What a bare log means. Natural unless given."),
)
_LOADING = (
    _option(
        "--class concepts",
        "CLASS",
        "Plug in a class, such as 'half-spaces(3)' (see list --classes), "
        "a catalogue bound on growth or dimension, or a growth function of n.",
    ),
    _flag("--lower", "The formula is a lower bound, so its result is necessary."),
    *_READING,
)


@_command("browsing", [Argument(["words"], nargs=-1), _JSON], _flag("--classes", "List the concept classes instead."))
def list_() -> None:
    """List the catalogue, or the entries that mention all of WORDS.

    \b
    Examples:
      symbounds list
      symbounds list bernstein
      symbounds list --classes
    """


@_command("browsing", [_TARGET, _VALUES, *_LOADING, _STEPS, *_PRINTING])
def show() -> None:
    """Show a theorem with its conditions, source and corrections.

    With values, the bound is evaluated there. A source key that covers several entries shows them all.

    \b
    Examples:
      symbounds show vc-uniform
      symbounds show eq-3.6 --steps
      symbounds show sauer n=100 h=3
      symbounds show hoeffding --latex --notation n=m
    """


@_command(
    "deriving",
    [_TARGET, _VALUES, _digits(15), *_LOADING, _STEPS, *_PRINTING],
    _option("--for unknown", "NAME", "The unknown. By default, the one symbol without a value."),
    _choice("--side", "least greatest", "By default, the end that the inequality sets."),
    _flag("--necessary", "Give what the inequality implies, not what suffices for it."),
    _option("--for-all", "NAME[,NAME]", "Give the best constant that serves for all values of these."),
    _option("--optimize", "NAME[,NAME]", "First take the best value of these free parameters."),
    _option("--grid", "VALUE,...", "Optimize over these values only, with a union bound over them."),
    _flag("--relax", "Give an elementary formula, proved to lie on the safe side."),
    _option("--near", "NAME=VALUE,...", "Relax to the textbook shape, tuned to this point."),
)
def solve() -> None:
    """Solve a theorem, or your own inequality, for one symbol.

    With every other symbol given, the result is a certified number. With some, it is a formula in the rest.

    \b
    Examples:
      symbounds solve vc-uniform --for n h=10 epsilon=0.1 delta=0.05
      symbounds solve vc-uniform --for n --relax --latex
      symbounds solve blumer --for n --class 'threshold-network(10-5-1)' epsilon=0.1 delta=0.05
      symbounds solve '2*exp(-2*n*epsilon^2) <= delta' --for epsilon delta=0.05
      symbounds solve '2|H| e^{-2m\\epsilon^2} \\le \\delta' --for m --latex
    """


@_command(
    "deriving",
    [Argument(["formula"]), _VALUES, _digits(15), *_READING, _STEPS, *_PRINTING],
    _option("--over optimize", "NAME[,NAME]", "The parameters to choose: one, two or three.", required=True),
    _flag("--max", "Give the greatest value, not the least."),
    _flag("--relax", "Give an explicit choice, and the bound that follows from it."),
    _option("--near", "NAME=VALUE,...", "Relax, with the choice tuned to this point."),
)
def optimize() -> None:
    """Give the least or greatest value of a formula over a parameter.

    With every other symbol given, the result is also a certified number. For a theorem, use solve --optimize.

    \b
    Examples:
      symbounds optimize 'log(N)/eta + eta*T/8' --over eta --assume 'N >= 2'
      symbounds optimize 'lambda*t - lambda^2*v/2' --over lambda --max t=3 v=7
    """


@_command(
    "deriving",
    [_TARGET, _VALUES, _LIMIT, *_LOADING, *_PRINTING],
    _option("--for unknown", "NAME", "Solve for this first, and give the order of the solution."),
)
def order() -> None:
    """Give the simplest Theta of a theorem, a solution or a formula.

    In one variable, the leading term comes with its constant.

    \b
    Examples:
      symbounds order vc-uniform --for n --limit 'h -> oo, epsilon -> 0, delta -> 0'
      symbounds order 'sqrt(n+1) - sqrt(n)' --limit 'n -> oo'
    """


@_command(
    "checking",
    [Argument(["claim"]), _LIMIT, *_READING, _STEPS, _JSON],
    _option("--timeout", "SECONDS", "When to give up.", type=float, default=10.0),
)
def check() -> None:
    """Prove or refute an inequality, identity, chain, implication or order.

    Exits 0 if it is proved, 1 if it is refuted and 3 if it is undecided.

    \b
    Examples:
      symbounds check '(1+1/x)^x < e' --assume 'x > 0'
      symbounds check 'x*log(x) >= x-1+(x-1)^2/(2*x)' --assume 'x > 1/2'
      symbounds check 'h^2 = O(h*n)' --limit 'h -> oo, n -> oo' --assume 'n >= h'
    """


@_command(
    "checking",
    [Argument(["draft"], required=False), _FORCE, _JSON],
    _flag("--report", "Audit the report Learning Bounds and the slides, not a draft."),
    _flag("--all", "Also list what is proved, undecided or skipped."),
    _flag("--strict", "Exit 3 if a finding is unknown."),
    _option("--timeout", "SECONDS", "For each claim: 10, or less in a long draft.", type=float),
    _option("--jobs", "N", "Processes to use. By default, one for each core.", type=click.IntRange(1)),
    _option("--markdown", "FILE", "Also write the findings as Markdown."),
    _option("--latex", "FILE", "Also write the findings as a LaTeX document."),
)
def audit() -> None:
    """Check the algebra of a LaTeX or Markdown draft, claim by claim.

    Each displayed relation is tried under the hypotheses that the text states. What is refuted or suspect is printed
    as it is found. Comments such as "% symbounds: assume 0 < x < 1" steer the audit: assume, reset, check,
    implies LABEL, limit, log-base, define and skip. Exits 1 if anything is refuted.

    \b
    Examples:
      symbounds audit paper.tex
      symbounds audit notes.md --strict --markdown findings.md
      symbounds audit --report
    """


@_command(
    "publishing",
    [Argument(["arguments"], nargs=-1, metavar="[KEY|FORMULA]... [NAME=VALUE]..."), _STEPS, *_LOADING, _NOTATION, _LOG],
    _FORCE,
    _flag("--all", "The whole catalogue."),
    _option("-o --output", "FILE", "A .tex, .md or .bib file. By default, stdout."),
    _choice("--format", "latex markdown bibtex", "By default, by FILE."),
    _flag("--fragment", "No preamble: a file to \\input."),
    _option("--bib", "FILE", "Also write the BibTeX entries to this file."),
    _option("--for unknowns", "NAME[,NAME]", "Solve for these, not n, epsilon and delta.", multiple=True),
    _flag("--relax", "Add elementary formulas, proved to lie on the safe side."),
    _option("--width", "CM", "Break formulas to fit this width, such as 8 for a column.", type=float),
    _flag("--prove", "The formulas are claims: prove them, and state them as lemmas."),
    _option("--minimize", "NAME", "The formulas are expressions: state their least values over NAME."),
    _option("--maximize", "NAME", "The same, for their greatest values."),
    _option("--optimize", "NAME", "State the bounds at the best value of this parameter."),
    _option("--title", None, "The theorem's title.", default=""),
    _option("--hypothesis hypotheses", "TEXT", "An assumption in words. Repeatable.", multiple=True),
    _option("--conclusion", "TEXT", "What holds, in words.", default=""),
)
def export() -> None:
    """Write theorems, lemmas and their proofs as LaTeX or Markdown.

    \b
    Examples:
      symbounds export hoeffding vc-uniform -o bounds.tex
      symbounds export vc-uniform --relax --steps --fragment --notation n=m -o vc.tex --bib vc.bib
      symbounds export '2|H| e^{-2m\\epsilon^2} \\le \\delta' -o mine.md
      symbounds export 'ln(2*c) <= c' --assume 'c >= 1' --prove --steps
      symbounds export --all -o catalogue.tex
    """


@_command(
    "publishing",
    [_SWEEP, _SHOWN, _digits(4), _FORCE, *_LOADING, _LATEX, _JSON, _NOTATION],
    _option("-o --output", "FILE", "A .tex, .md, .csv or .txt file. By default, stdout."),
    _choice("--format", "text latex markdown csv", "By default, by FILE."),
)
def table() -> None:
    """Sweep one or two parameters into a table of certified values.

    VALUES is one value, a list such as 1,10,100, or a range LO..HI, with :POINTS and :log if wanted. A table has at
    most 100,000 cells. A real is rounded to its safe side. A cell without a useful value is marked, and the rest go on.

    \b
    Examples:
      symbounds table vc-uniform h=1,10,100 epsilon=0.1,0.05 delta=0.05
      symbounds table vc-uniform vapnik-uniform n=100..1e6:log h=10 delta=0.05 -o radius.tex
      symbounds table sauer n=1..10 h=3 --format csv
    """


@_command(
    "comparing",
    [_digits(6), *_LOADING, _JSON],
    Argument(["arguments"], nargs=-1, required=True, metavar="SETTING|(KEY|FORMULA KEY|FORMULA) [NAME=VALUE]..."),
    _option("--for unknown", "NAME", "By default, the first of n, epsilon, delta without a value."),
    _option("--bound uppers", "FORMULA", "Rank your own bound too. Repeatable.", multiple=True),
    _option("--lower-bound lowers", "FORMULA", "The same for a lower bound.", multiple=True),
    _option("--along", "NAME", "For two bounds: find where they cross in this parameter."),
    _option("--timeout", "SECONDS", "For each question on two bounds.", type=float, default=10),
)
def compare() -> None:
    """Rank the bounds of a setting, or set two bounds against each other.

    The settings include fixed, uniform, excess and realizable; any other word lists them all. A real is rounded to its
    safe side. For two bounds, it says whether one dominates, and where they cross if one parameter has no value.

    \b
    Examples:
      symbounds compare realizable h=10 epsilon=0.1 delta=0.05
      symbounds compare uniform n=100000 delta=0.05 --class 'half-spaces(3)'
      symbounds compare fixed epsilon=0.1 delta=0.05 --bound '1/(4*n*epsilon^2) <= delta'
      symbounds compare blumer shawe-taylor epsilon=0.1 delta=0.05
    """


@_command(
    "publishing",
    [_SWEEP, _SHOWN, *_LOADING, _NOTATION],
    _option("-o --output", "FILE", "A .pdf, .svg or .png file.", required=True),
    _choice("--xscale", "log linear", "By default, log where the values are far apart."),
    _choice("--yscale", "log linear", "Likewise."),
)
def plot() -> None:
    """Draw bounds against the parameter that has a range LO..HI.

    A list such as 1,10,100 for a second parameter gives a curve for each value. It needs matplotlib, which the plot
    extra installs.

    \b
    Examples:
      symbounds plot blumer shawe-taylor ehrenfeucht h=2..1000 epsilon=0.1 delta=0.01 -o sizes.pdf
      symbounds plot vc-uniform n=100..1e7 h=1,10,100 delta=0.05 -o radius.svg
    """
