"""The entry point: finds the command, and turns errors and warnings into messages and exit codes."""

from __future__ import annotations

import contextlib
import gc
import io
import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from typing import Any, TextIO

import click

from symbounds import __version__
from symbounds.cli.commands import COMMANDS
from symbounds.cli.terminal import BAD_INPUT, CLOSED_PIPE, INTERRUPTED, UNDECIDED
from symbounds.expr.budget import OutOfTime
from symbounds.expr.errors import SymboundsError, SymboundsWarning, Undecided, suggestion


@contextlib.contextmanager
def _exit_codes() -> Iterator[None]:
    """Left to Click or to Python, each of these would exit with 1, which means "refuted"."""
    try:
        yield
    except SymboundsError as error:
        is_undecided = isinstance(error, Undecided)
        _tell(f"{'undecided' if is_undecided else 'error'}: {error}")
        sys.exit(UNDECIDED if is_undecided else BAD_INPUT)
    except KeyboardInterrupt:
        _tell("interrupted.")
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        _discard(sys.stdout)
        _discard(sys.stderr)
        sys.exit(CLOSED_PIPE)


def _tell(message: str) -> None:
    """A message that nobody reads is no reason to stop."""
    try:
        click.echo(message, err=True)
    except BrokenPipeError:
        _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    """Python would fail again as it flushes the stream at exit."""
    with contextlib.suppress(io.UnsupportedOperation):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            raise click.UsageError(f"there is no command {name!r}.{suggestion(name, COMMANDS)}", ctx)
        return COMMANDS[name]

    @_exit_codes()
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args)

    @_exit_codes()
    def invoke(self, ctx: click.Context) -> Any:
        said: list[str] = ctx.meta.setdefault("warnings", [])

        def say(message: Warning | str, *where: object, **more: object) -> None:
            if str(message) not in said:
                said.append(str(message))
                _tell(f"warning: {message}")

        with warnings.catch_warnings():
            warnings.simplefilter("always", SymboundsWarning)
            warnings.showwarning = say
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"max_content_width": 110, "help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="symbounds", message="%(prog)s %(version)s")
def cli() -> None:
    """Derive, check and typeset the bounds of statistical learning theory.

    \b
    Examples:
      symbounds solve vc-uniform --for n h=10 epsilon=0.1 delta=0.05
      symbounds solve '2*exp(-2*n*epsilon^2) <= delta' --for epsilon --latex
      symbounds check '(1+1/x)^x < e' --assume 'x > 0'
      symbounds audit paper.tex

    Exit codes: 0 done or proved, 1 refuted, 2 bad or impossible input, 3 undecided.
    """


def main() -> None:
    # Importing SymPy makes many lasting objects, and collecting among them, also at exit, is a tenth of a short run.
    gc.set_threshold(200_000, 50, 100)
    sys.set_int_max_str_digits(0)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        # On Windows, Click would expand n*d as a file pattern.
        cli(prog_name="symbounds", windows_expand_args=False)
    except (Exception, OutOfTime) as error:
        if sys.flags.dev_mode:
            traceback.print_exc()
        _tell(f"undecided: symbounds failed on this input ({type(error).__name__}: {error}).")
        sys.exit(UNDECIDED)
    finally:
        gc.freeze()
