"""Where `repair` writes. No input is overwritten unasked, and a file appears whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from domains.document import Format, format_of
from domains.rows import ColumnMap, Row
from service.cli.inputs import DATASET_SUFFIXES, DOCUMENT_SUFFIXES, STDIN, Input
from service.cli.terminal import Stop


def places_under(target: Path, inputs: Sequence[Input], ending: str = "") -> dict[Input, Path]:
    """Each input's name in the folder `target`, with `ending` added. A lone input may be given a file instead."""
    if len(inputs) == 1 and target.suffix.lower() in DOCUMENT_SUFFIXES + DATASET_SUFFIXES and not target.is_dir():
        return {inputs[0]: target}
    if target.exists() and not target.is_dir():
        raise Stop(f"{target} is a file, and several results need a folder")
    return {each: target / (_name(each) + ending) for each in inputs}


def require_apart(inputs: Sequence[Input], *plans: Mapping[Input, Path]) -> None:
    """Stops unless every planned file is neither an input, by any name, nor planned twice."""
    sources = {_identity(each.source): each for each in inputs}
    taken: dict[str, Input] = {}
    for each, place in (planned for plan in plans for planned in plan.items()):
        if (identity := _identity(str(place))) and identity in sources:
            raise Stop(f"writing {place} would overwrite the input {sources[identity].source}: that takes --in-place")
        # Folded, since two such names are one file on macOS and Windows.
        name = str(place.resolve()).casefold()
        if name in taken:
            raise Stop(f"{taken[name].source} and {each.source} would both be written to {place}: repair them apart")
        taken[name] = each


def require_folder(folder: Path) -> None:
    """Made before any work is paid for, so that a path which cannot be written stops the run at its start."""
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK | os.X_OK):
        raise Stop(f"{folder}: no permission to write there")


@contextmanager
def whole_file(place: Path) -> Iterator[BinaryIO]:
    """A file that takes its place only if the block ends well. It keeps the mode of the one it replaces."""
    place = place.resolve()
    partial = place.with_name(f".judgefix-{token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(place, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(place)
    finally:
        partial.unlink(missing_ok=True)


def _name(each: Input) -> str:
    if each.source != STDIN:
        return each.path.name
    is_plan = any(isinstance(row, Row) and format_of(row.document) is Format.HOSTPLAN for row in each.rows(ColumnMap()))
    return "stdin.json" if is_plan else "stdin.md"


def _identity(source: str) -> tuple[int, int] | None:
    """The same for every name of one file: links, other spellings, a redirected standard input."""
    try:
        status = os.fstat(sys.stdin.fileno()) if source == STDIN else Path(source).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
