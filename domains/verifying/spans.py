"""The lengths of time that a text states, in either language."""

import re

_MINUTES = {"minute": 1, "hour": 60, "day": 24 * 60, "week": 7 * 24 * 60, "month": 30 * 24 * 60}
_UNITS = {"分钟": "minute", "小时": "hour", "天": "day", "日": "day", "周": "week", "星期": "week", "月": "month"}
_NUMBERS = {"a": 1, "an": 1, "两": 2} | {
    word: number
    for words in (
        ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
        "一二三四五六七八九十",
    )
    for number, word in enumerate(words, 1)
}
_SPAN = re.compile(rf"(?<![a-z\d十])(\d{{1,4}}|{'|'.join(_NUMBERS)})[ -]?个?({'|'.join((*_MINUTES, *_UNITS))})")


def spans_in(text: str) -> set[float]:
    """In minutes. The text is in lower case."""
    found = _SPAN.findall(text)
    return {minutes_in(_NUMBERS.get(amount) or int(amount), _UNITS.get(unit, unit)) for amount, unit in found}


def minutes_in(amount: int, unit: str) -> float:
    return amount * _MINUTES[unit]
