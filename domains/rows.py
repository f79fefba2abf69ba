"""Datasets: JSON Lines in, one row or one error for each line, and the same rows out again with their results."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from domains.document import Unreadable, decode

RESULT_COLUMN = "judgefix"


@dataclass(frozen=True)
class ColumnMap:
    """The names that a dataset gives to the three columns that are read."""

    id: str = "id"
    document: str = "document"
    query: str = "query"


@dataclass(frozen=True)
class Row:
    id: str
    document: str
    query: str = ""
    columns: str = "{}"
    """The whole row as JSON text. Text, since parsing and writing it again would round its long numbers."""


@dataclass(frozen=True)
class BadRow:
    id: str
    error: str
    columns: str = "{}"


def column_map(pairs: Iterable[str]) -> ColumnMap:
    """Reads pairs such as `document=spec`. Raises ValueError."""
    names = asdict(ColumnMap())
    for pair in pairs:
        role, _, column = pair.partition("=")
        if role not in names or not column:
            raise ValueError(f"{pair!r} maps no column: write document=COLUMN, query=COLUMN or id=COLUMN")
        names[role] = column
    return ColumnMap(**names)


def read_rows(lines: Iterable[bytes], names: ColumnMap, query: str = "") -> Iterator[Row | BadRow]:
    """A row with no id is named by its line number, and one with no query gets `query`. Blank lines are no rows."""
    for number, line in enumerate(lines, start=1):
        if line.removeprefix(b"\xef\xbb\xbf").strip():
            yield _read_row(line, str(number), names, query)


def with_result(columns: str, result: Mapping[str, Any]) -> bytes:
    """The row's line in the output: its columns as they were written, and then the result."""
    cells = columns[1:-1].strip()
    added = json.dumps({RESULT_COLUMN: result}, ensure_ascii=False)
    line = f"{{{cells}, {added[1:]}" if cells else added
    # Half a surrogate pair has no UTF-8 form; backslashreplace writes it as its JSON escape.
    return f"{line}\n".encode(errors="backslashreplace")


def _read_row(line: bytes, row_id: str, names: ColumnMap, query: str) -> Row | BadRow:
    try:
        columns, cells = _parse(line)
    except Unreadable as error:
        kept = json.dumps({"raw": line.rstrip(b"\r\n").decode(errors="backslashreplace")}, ensure_ascii=False)
        return BadRow(row_id, f"line {row_id} {error}", kept)
    try:
        row_id = _id(cells.get(names.id)) or row_id
        return Row(row_id, _document(cells, names.document), _query(cells, names.query) or query, columns)
    except Unreadable as error:
        return BadRow(row_id, str(error), columns)


def _parse(line: bytes) -> tuple[str, dict[str, Any]]:
    try:
        text = line.decode("utf-8-sig").strip()
        cells = json.loads(text)
    except UnicodeDecodeError:
        raise Unreadable("is not UTF-8: save the dataset as UTF-8") from None
    except RecursionError:
        raise Unreadable("is nested too deeply") from None
    except ValueError as error:
        raise Unreadable(f"is not JSON ({error}): a dataset has one whole object on each line") from None
    if not isinstance(cells, dict):
        raise Unreadable("is not a JSON object: a dataset has one object on each line")
    if RESULT_COLUMN in cells:
        del cells[RESULT_COLUMN]
        text = json.dumps(cells, ensure_ascii=False)
    return text, cells


def _id(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def _document(cells: Mapping[str, Any], column: str) -> str:
    match cells.get(column):
        case str(text):
            return _sound(text)
        case dict(plan):
            return _sound(json.dumps(plan, ensure_ascii=False, indent=2) + "\n")
        case None if column not in cells:
            present = ", ".join(map(repr, cells)) or "none"
            raise Unreadable(f"the row has no column {column!r} (it has {present}): map one with document=COLUMN")
        case _:
            raise Unreadable(f"column {column!r} holds neither text nor a HostPlan object")


def _query(cells: Mapping[str, Any], column: str) -> str:
    match cells.get(column):
        case None:
            return ""
        case str(text):
            return _sound(text) if text.strip() else ""
        case _:
            raise Unreadable(f"column {column!r} does not hold text")


def _sound(text: str) -> str:
    """Text in a row meets the same conditions as a file."""
    return decode(text.encode(errors="surrogatepass"))
