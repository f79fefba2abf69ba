"""The formulas, filters, steps and grants that led to a result."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from domains import platform
from domains.design import Field, Part, Step
from domains.findings import Subject
from domains.source import Location
from domains.trial.automation import Automation
from domains.trial.base import Base, Record
from domains.trial.cells import display

_SHOWN_INPUTS = 8


@dataclass(frozen=True, slots=True)
class Source:
    """One part of the design that a result rests on."""

    subject: Subject
    location: Location
    definition: str  # Its type and keys, as the document gives them.
    note: str = ""  # What it read, or how often it ran.
    ran: bool = True

    def __str__(self) -> str:
        return f"{self.subject}: {self.definition}" + f" ({self.note})" * bool(self.note)


def source_of(part: Part, note: str = "", *, ran: bool = True) -> Source:
    keys = (
        f"{entry.written.text}: {' | '.join(value.text for value in entry.values)}"
        for entry in part.item.entries
        if entry.key != "note"
    )
    definition = "; ".join(filter(None, [part.item.written_type.text, *keys]))
    return Source(part.subject, part.item.location, definition, note, ran)


def computing(base: Base, fields: Iterable[Field], record: Record | None = None) -> list[Source]:
    """The formulas and lookups behind these fields, with what each read from the record."""
    derived = (field for field in base.blueprint.behind(fields) if field.type in platform.DERIVED)
    return [source_of(field, _inputs(field, record) if record else "") for field in derived]


def leading_to(automation: Automation, is_wanted: Callable[[Step], bool]) -> list[Source]:
    """The wanted steps, each after its trigger and the finds, cases and loops that decide whether it runs."""
    base, journal = automation.base, automation.journal
    sources = []
    for workflow, trigger in base.blueprint.triggers:
        had_a_chance = trigger.table is None or base.rows[trigger.table]
        if had_a_chance and (steps := list(_path(workflow.steps[1:], is_wanted))):
            for step in (trigger, *steps):
                runs = journal.runs[step.subject]
                note = {0: "never ran", 1: "ran once"}.get(runs, f"ran {runs} times")
                mishap = journal.mishaps.get(step.subject)
                sources.append(
                    (
                        not journal.runs[trigger.subject],
                        source_of(step, f"{note}; {mishap[1]}" if mishap else note, ran=runs > 0),
                    )
                )
    return [source for _, source in sorted(sources, key=lambda pair: pair[0])]


def _path(steps: Sequence[Step], is_wanted: Callable[[Step], bool]) -> Iterator[Step]:
    leads = [any(map(is_wanted, step.nested())) for step in steps]
    last = max((index for index, lead in enumerate(leads) if lead), default=-1)
    for step, lead in zip(steps[: last + 1], leads, strict=False):
        if step.type != "branch" and (lead or step.type in ("find records", "case", "wait")):
            yield step
        yield from _path(step.steps, is_wanted)


def _inputs(field: Field, record: Record) -> str:
    if field.table != record.table.name:
        return ""
    base = record.base
    inputs = [other for other in base.blueprint.reads(field) if other.table == field.table and field.type == "formula"]
    shown = list(dict.fromkeys([field, *inputs]))[:_SHOWN_INPUTS]
    return ", ".join(f"[{other.name}] is {display(base.cell(record, other), 60) or 'empty'}" for other in shown)
