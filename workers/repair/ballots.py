"""Counting votes. A ballot takes no vote once its result is certain."""

from collections.abc import Iterable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Ballot:
    """At most `votes` votes, of which `need` must pass."""

    votes: int
    need: int
    passes: int = 0
    fails: int = 0

    @property
    def cast(self) -> int:
        return self.passes + self.fails

    @property
    def is_won(self) -> bool:
        return self.passes >= self.need

    @property
    def is_lost(self) -> bool:
        return self.fails > self.votes - self.need

    @property
    def is_open(self) -> bool:
        return not (self.is_won or self.is_lost)

    def counting(self, votes: Iterable[bool]) -> "Ballot":
        """This ballot after more votes, true for a pass. It stops early: those after the deciding one do not count."""
        ballot = self
        for passed in votes:
            if ballot.is_open:
                ballot = replace(ballot, passes=ballot.passes + passed, fails=ballot.fails + (not passed))
        return ballot
