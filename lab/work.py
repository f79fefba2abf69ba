"""What each decision of a ledger cost: its answers, matched with the votes and candidates that they became."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lab.records import Record
from workers.models.ledger import Answered, Decided
from workers.repair.events import Event, GaveUp, Proposed, Visited, Voted

_PATCHING = "patching"


@dataclass(frozen=True)
class Candidate:
    proposed: Proposed
    tokens: float
    """Its share of the call that wrote it, and the Verifier's call on it."""


@dataclass
class Visit:
    began: Visited
    rounds: list[list[Candidate]] = field(default_factory=list)
    gave_up: GaveUp | None = None
    declining_tokens: int = 0

    @property
    def candidates(self) -> list[Candidate]:
        return [candidate for candidates in self.rounds for candidate in candidates]


@dataclass(frozen=True)
class Work:
    """Recovery calls are in neither the visits nor the ballots, so that no token is charged twice."""

    record: Record
    answers: Sequence[Answered]
    visits: Sequence[Visit]
    ballots: Sequence[Sequence[tuple[Voted, float]]]
    """Each vote with its share of its call's tokens."""


def work_in(record: Record) -> Work:
    visits: list[Visit] = []
    ballots: dict[tuple[str, str], list[tuple[Voted, float]]] = {}
    rounds: dict[tuple[int, int], tuple[list[Proposed], list[Answered]]] = {}
    for event, answers in _with_answers(record):
        match event:
            case Voted():
                tokens = sum(each.answer.usage.tokens / len(listed(each, "domain")) for each in answers)
                ballots.setdefault((event.version, event.domain), []).append((event, tokens))
            case Visited():
                visits.append(Visit(event))
            case Proposed() if visits:
                proposed, paid = rounds.setdefault((len(visits) - 1, event.round), ([], []))
                proposed.append(event)
                paid.extend(answers)
            case GaveUp() if visits:
                visits[-1].gave_up, visits[-1].declining_tokens = event, tokens_of(answers)
    for (visit, _), (proposed, paid) in rounds.items():
        visits[visit].rounds.append(_shared(proposed, paid))
    every_answer = [entry for entry in record.entries if isinstance(entry, Answered)]
    return Work(record, every_answer, visits, list(ballots.values()))


def tokens_of(answers: Sequence[Answered]) -> int:
    return sum(each.answer.usage.tokens for each in answers)


def is_recovery(answer: Answered) -> bool:
    return "recovery" in answer.labels


def listed(answer: Answered, label: str) -> set[str]:
    """The values of a label, which are joined by commas."""
    return set(joined.split(",")) if (joined := answer.labels.get(label)) else set()


def _with_answers(record: Record) -> Iterator[tuple[Event, list[Answered]]]:
    """An answer is recorded before it is used, so it belongs to the next decision of each kind that it is for."""
    waiting: defaultdict[str, list[Answered]] = defaultdict(list)
    used: list[list[Answered]] = []
    for entry in record.entries:
        if isinstance(entry, Answered) and not is_recovery(entry):
            for use in [_PATCHING] if entry.purpose in ("fix", "verify") else listed(entry, "domain"):
                waiting[use].append(entry)
        elif isinstance(entry, Decided):
            used[entry.index :] = [waiting.pop(_use_of(entry), [])]
    return zip(record.events, used, strict=True)


def _use_of(decided: Decided) -> str:
    """A vote's domain, or patching."""
    if (kind := decided.event.get("kind")) == Voted.kind:
        return str(decided.event["domain"])
    return _PATCHING if kind in (Proposed.kind, GaveUp.kind) else ""


def _shared(proposed: Sequence[Proposed], answers: Sequence[Answered]) -> list[Candidate]:
    writing = tokens_of([each for each in answers if each.purpose == "fix"])
    verifying, verified = tokens_of(answers) - writing, sum(each.score is not None for each in proposed)
    return [
        Candidate(each, writing / len(proposed) + (0 if each.score is None else verifying / verified))
        for each in proposed
    ]
