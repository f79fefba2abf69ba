"""What becomes of a patch."""

from dataclasses import dataclass
from enum import StrEnum

MAX_EDITS = 200
"""Hunks in a diff, or operations in a JSON Patch. Each may cost a search of the whole document."""

_SHOWN = 300


class Reason(StrEnum):
    NO_PATCH = "no patch"
    CUT_OFF = "cut off"
    MALFORMED = "malformed"
    PLACEHOLDER = "placeholder"
    NOT_FOUND = "not found"
    AMBIGUOUS = "ambiguous"
    OVERLAPPING = "overlapping"
    NO_CHANGE = "no change"
    PAST_LIMITS = "past limits"


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    text: str


@dataclass(frozen=True, slots=True)
class Landed:
    text: str


@dataclass(frozen=True, slots=True)
class Refused:
    reason: Reason
    message: str
    nearest: tuple[Line, ...] = ()

    def __str__(self) -> str:
        """All that the next attempt needs to know."""
        lines = [f"{line.number:>5} | {shortened(line.text)}" for line in self.nearest]
        return "\n".join([f"{self.reason}: {self.message}", *(["Nearest lines:", *lines] if lines else [])])


class Refusal(Exception):
    """Carries a refusal out to `land`, which returns it."""

    def __init__(self, reason: Reason, message: str, nearest: tuple[Line, ...] = ()) -> None:
        self.refused = Refused(reason, message, nearest)


def shortened(text: str) -> str:
    return text if len(text) <= _SHOWN else text[:_SHOWN] + "…"
