"""The parts of a report. They hold plain text, which whoever shows it must escape."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

_FIGURE = re.compile(r"(?:[-+]?[\d,.]*%?(?: to | of | \(|\))?)*+")

Tone = Literal["good", "bad", "doubt", "plain"]


@dataclass(frozen=True)
class Bar:
    value: float
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Bars:
    title: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[Bar]]
    are_shares: bool = False


@dataclass(frozen=True)
class Histogram:
    title: str
    series: Mapping[str, Sequence[float]]


Plot = Bars | Histogram


@dataclass(frozen=True)
class Section:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    plots: Sequence[Plot] = ()
    brief: int = 15
    """How many of its rows a terminal shows."""

    @property
    def figures(self) -> list[bool]:
        """Whether each column holds figures alone, and so is set flush right."""
        return [all(_FIGURE.fullmatch(cell) for cell in column) for column in zip(*self.rows, strict=True)]


@dataclass(frozen=True)
class Report:
    title: str
    headline: str
    tone: Tone
    notes: Sequence[str]
    sections: Sequence[Section]
    """One with no rows is not shown."""


def number(value: float) -> str:
    return f"{value:,.0f}"


def share(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else ""


def spoken(name: str) -> str:
    return name.replace("_", " ")
