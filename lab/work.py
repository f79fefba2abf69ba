"""What each decision of a ledger cost: its answers, matched with the votes and candidates that they became."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lab.records import Record
from workers.models.ledger import Answered, Decided
from workers.repair.events import Event, GaveUp, Proposed, Visited, Voted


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
    ballots: Sequence[Sequence[tuple[Voted, int]]]
    """Each vote with its tokens."""


def work_in(record: Record) -> Work:
    visits: list[Visit] = []
    ballots: dict[tuple[str, str], list[tuple[Voted, int]]] = {}
    rounds: dict[tuple[int, int], tuple[list[Proposed], list[Answered]]] = {}
    for event, answers in _with_answers(record):
        match event:
            case Voted():
                ballots.setdefault((event.version, event.domain), []).append((event, tokens_of(answers)))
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


def _with_answers(record: Record) -> Iterator[tuple[Event, list[Answered]]]:
    """An answer is recorded before it is used, so it belongs to the next decision of its kind."""
    waiting: list[Answered] = []
    used: list[list[Answered]] = []
    for entry in record.entries:
        if isinstance(entry, Answered) and not is_recovery(entry):
            waiting.append(entry)
        elif isinstance(entry, Decided):
            used[entry.index :] = [[answer for answer in waiting if _leads_to(answer, entry)]]
            waiting = [answer for answer in waiting if not _leads_to(answer, entry)]
    return zip(record.events, used, strict=True)


def _leads_to(answer: Answered, decided: Decided) -> bool:
    if decided.event.get("kind") == Voted.kind:
        return answer.purpose == "judge" and answer.labels.get("domain") == decided.event.get("domain")
    return decided.event.get("kind") in (Proposed.kind, GaveUp.kind) and answer.purpose in ("fix", "verify")


def _shared(proposed: Sequence[Proposed], answers: Sequence[Answered]) -> list[Candidate]:
    writing = tokens_of([each for each in answers if each.purpose == "fix"])
    verifying, verified = tokens_of(answers) - writing, sum(each.score is not None for each in proposed)
    return [
        Candidate(each, writing / len(proposed) + (0 if each.score is None else verifying / verified))
        for each in proposed
    ]
