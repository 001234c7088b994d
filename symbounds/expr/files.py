"""Writes files whole or not at all, and never over the user's own text.

A LaTeX, BibTeX or Markdown file that we write ends in a comment with a digest of the rest. That tells a file that can
be made again from one that somebody wrote, or has edited since.
"""

from __future__ import annotations

import hashlib
import itertools
import os
import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from symbounds.expr.errors import SymboundsError

DOCUMENT_FORMATS = {".tex": "latex", ".md": "markdown", ".markdown": "markdown", ".bib": "bibtex"}
_COMMENTS = {"latex": "% {}\n", "bibtex": "% {}\n", "markdown": "\n<!-- {} -->\n"}
_SIGNATURE = "Written by symbounds, which replaces this file only while it is unchanged"


class Output(NamedTuple):
    """A text file that a command was asked to write. `force` allows it to replace the user's own."""

    path: str
    format: str
    force: bool = False

    def check(self) -> None:
        target = Path(os.path.realpath(self.path))
        suffixes = {Path(self.path).suffix.lower(), target.suffix.lower()}
        is_document = self.format in _COMMENTS or not suffixes.isdisjoint(DOCUMENT_FORMATS)
        if obstacle := _obstacle(self.path):
            raise SymboundsError(f"cannot write {self.path}: {obstacle}. Choose another file.")
        if self.force or not is_document or not os.path.isfile(target):
            return
        try:
            old = target.read_text("utf-8-sig", errors="replace").rstrip()
        except OSError as error:
            raise SymboundsError(f"cannot tell whether {self.path} may be replaced: {error.strerror}.") from error
        body, _, last = old.rpartition("\n")
        if old and last not in (_comment(body, format_).strip() for format_ in _COMMENTS):
            cause = "was edited after symbounds wrote it" if _SIGNATURE in old else "is not marked as symbounds' output"
            raise SymboundsError(f"{self.path} {cause}, so it is left alone. Choose another file, or pass --force.")

    def write(self, text: str) -> None:
        self.check()
        write_whole(self.path, text + _comment(text, self.format) if self.format in _COMMENTS else text)


def _obstacle(path: str) -> str:
    """Why a file cannot be written, as far as that can be told beforehand."""
    folder = os.path.dirname(os.path.realpath(path))
    if path == "-":
        return "this output cannot go to stdout"
    if os.path.isdir(path):
        return "it is a folder"
    if not os.path.isdir(folder):
        return "its folder does not exist"
    if os.path.exists(path) and not os.access(path, os.W_OK):
        return "it is read-only"
    is_device = os.path.exists(path) and not os.path.isfile(path)
    return "" if is_device or os.access(folder, os.W_OK) else "its folder is read-only"


def check_outputs(outputs: Sequence[Output]) -> None:
    """Call this before the work starts, so that either every file is written or none is."""
    for first, second in itertools.combinations((output.path for output in outputs), 2):
        if _is_same_file(first, second):
            raise SymboundsError(f"{second} is named for two outputs, which need a file each.")
    for output in outputs:
        output.check()


def _is_same_file(first: str, second: str) -> bool:
    if os.path.exists(first) and os.path.exists(second):
        return os.path.isfile(first) and os.path.samefile(first, second)
    return os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))


def _comment(text: str, format_: str) -> str:
    digest = hashlib.sha256(text.rstrip().encode()).hexdigest()[:16]
    return _COMMENTS[format_].format(f"{_SIGNATURE} ({digest}).")


def write_whole(path: str | os.PathLike[str], data: str | bytes) -> None:
    """Replace `path` by `data` (text as UTF-8) in one step, so that a failure leaves the old file as it was."""
    content = data.encode() if isinstance(data, str) else data
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A pipe or a device must be written to, not replaced. A folder fails here.
            Path(path).write_bytes(content)
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise SymboundsError(f"cannot write {os.fspath(path)}: {error.strerror}. Choose another file.") from error


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
