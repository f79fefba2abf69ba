"""The files that the lab is given. Whatever is wrong with one is said with its name."""

import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

STDIN = Path("-")


class BadInput(Exception):
    """The message names the file and the cause, and is fit to show."""


def read_text(path: Path) -> str:
    try:
        text = (_standard_input() if path == STDIN else path.read_bytes()).decode("utf-8-sig")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: not UTF-8 text (byte {error.start}). Save it as UTF-8 (CSV UTF-8 in Excel).") from None
    if "\0" in text:
        raise BadInput(f"{path}: binary data or UTF-16, not text. Save it as UTF-8 (CSV UTF-8 in Excel).")
    if not text.strip():
        raise BadInput(f"{path}: the file is empty.")
    return text


def files_at(paths: Iterable[Path]) -> list[Path]:
    """Each file once. A folder stands for its .jsonl files, and for those of a folder `ledgers` in it."""
    found: dict[Path, Path] = {}
    for path in paths:
        inside = sorted([*path.glob("[!.]*.jsonl"), *path.glob("ledgers/[!.]*.jsonl")]) if path.is_dir() else [path]
        if not inside:
            raise BadInput(f"{path}: this folder has no .jsonl file. `judgefix repair --ledger DIR` saves ledgers.")
        found |= {each.resolve(): each for each in inside}
    return list(found.values())


@cache
def _standard_input() -> bytes:
    return sys.stdin.buffer.read()
