"""The grammar of one item: `name: type; key: value; key: value`."""

import re
from collections.abc import Iterator

from domains import platform
from domains.findings import Sort
from domains.items import Entry, Item, as_noted
from domains.source import Location, Text
from domains.vocabulary import Vocabulary

# No pattern looks past the next opening mark, so that unclosed marks cost linear time.
_ENCLOSED = (
    r'`[^`]*+`|"(?:[^"\\]|\\.)*+"|“[^“”]*+”|「[^「」]*+」|\[[^\[\]]*+\]|【[^【】]*+】|\{[^{}]*+\}'
    r'|\((?:[^()"]|"[^"]*+"|\([^()]*+\))*+\)|（[^（）]*+）'
)
_SEMICOLON, _COLON, _BAR, _COMMA, _SLASH = (
    re.compile(f"{_ENCLOSED}|(?P<mark>[{marks}])") for marks in (";；", ":：", "|｜", "、,，", "/")
)


def read_item(sort: Sort, text: Text, location: Location, words: Vocabulary) -> Item | None:
    """The item that a line spells, known type or not; None if the line has another shape."""
    head, *rest = _split(text, _SEMICOLON) or [text]
    name, written_type = _pair(head)
    if written_type is None or not name.text:
        return None
    entries = []
    for key, value in map(_pair, rest):
        known = words.word(f"{sort}-keys", key.text) if value else None
        entries.append(Entry(known, key, read_values(known, value.inside("``")) if value else ()))
    type_ = words.word(f"{sort}-types", written_type.text)
    return as_noted(Item(sort, name.inside("``"), location, type_, written_type, tuple(entries)))


def read_values(key: str | None, value: Text) -> tuple[Text, ...]:
    if key in platform.LIST_KEYS:
        return split_list(value, on_slash=key != "measure")  # Between measures, a slash is a division.
    return (value,) if value.text else ()


def split_list(value: Text, on_slash: bool = True) -> tuple[Text, ...]:
    for separator in (_BAR, _COMMA, _SLASH) if on_slash else (_BAR, _COMMA):
        if next(_marks(value, separator), None) is not None:
            return tuple(part.inside("``") for part in _split(value, separator))
    return (value,) if value.text else ()


def _marks(text: Text, separator: re.Pattern[str]) -> Iterator[int]:
    return (match.start() for match in separator.finditer(text.text) if match.lastgroup)


def _split(text: Text, separator: re.Pattern[str]) -> list[Text]:
    marks = list(_marks(text, separator))
    parts = (text.part(start + 1, end).strip() for start, end in zip([-1, *marks], [*marks, None], strict=True))
    return [part for part in parts if part.text]


def _pair(text: Text) -> tuple[Text, Text | None]:
    colon = next(_marks(text, _COLON), None)
    return (text, None) if colon is None else (text.part(0, colon).strip(), text.part(colon + 1).strip())
