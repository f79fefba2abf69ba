"""The typed design: what a document means, whatever its format and language.

Two parts are equal when they mean the same. A name that did not resolve is left out, and `Design.is_whole` says so.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import time
from enum import StrEnum
from functools import cached_property
from typing import Literal, TypeVar

from domains import platform
from domains.expressions.types import Type
from domains.findings import Sort, Subject
from domains.graph import Graph
from domains.items import Item, Outline, Passage, Requirement, walk
from domains.phrasing import a
from domains.source import Text
from domains.terms import Condition, Term, descend, fields_in

Node = TypeVar("Node")
ALL_TABLES = "all tables"


@dataclass(frozen=True)
class Part:
    """Anything that has a name and a place in the document."""

    subject: Subject
    item: Item = field(compare=False, repr=False)
    name: str = field(init=False, compare=False, repr=False)  # Stored, since a trial reads it for every cell.

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.subject.path[-1])


@dataclass(frozen=True)
class Field(Part):
    type: str | None  # A key of platform.FIELD_TYPES.
    value: Type = field(compare=False)  # What reading it gives.
    multiple: bool = False
    options: tuple[str, ...] = ()
    target: str | None = None  # The table that a link points at.
    reverse: str | None = None  # The field there that points back.
    implied: bool = field(default=False, compare=False)  # An unlisted reverse field. Its item is the other side's.
    default: tuple[Term, ...] = ()
    manual: bool = False
    format: str | None = None

    def __hash__(self) -> int:
        return hash(self.subject)

    @property
    def table(self) -> str:
        return self.subject.path[0]

    @property
    def described(self) -> str:
        return f"[{self.name}] is {a(f'{self.type} field')}"

    @property
    def is_computed(self) -> bool:
        return self.type is not None and platform.FIELD_TYPES[self.type].computed


@dataclass(frozen=True)
class Lookup:
    source: Field | None
    where: Condition | None
    aggregate: str  # A key of platform.AGGREGATES.


@dataclass(frozen=True)
class Order:
    field: Field
    descending: bool


@dataclass(frozen=True)
class View(Part):
    type: str | None
    filter: Condition | None = None
    group: tuple[Field, ...] = ()
    sort: tuple[Order, ...] = ()
    fields: tuple[Field, ...] = ()
    start: Field | None = None
    end: Field | None = None
    title: Field | None = None
    cover: Field | None = None


@dataclass(frozen=True)
class Table(Part):
    fields: Mapping[str, Field]  # In order, the implied ones last.
    views: tuple[View, ...]

    @cached_property
    def primary(self) -> Field | None:
        return next((field for field in self.fields.values() if not field.implied), None)


@dataclass(frozen=True)
class Measure:
    function: str  # "count", or one of platform.ROLLUPS.
    field: Field | None = None


@dataclass(frozen=True)
class Chart(Part):
    type: str | None
    table: str | None = None
    measures: tuple[Measure, ...] = ()
    group: tuple[Field, ...] = ()
    filter: Condition | None = None
    body: str | None = None


@dataclass(frozen=True)
class Dashboard(Part):
    charts: tuple[Chart, ...]


@dataclass(frozen=True)
class Schedule:
    every: Literal["daily", "workdays", "weekly", "monthly"]
    day: int | None  # Weekly: 0 is Monday. Monthly: the day of the month.
    at: time


@dataclass(frozen=True)
class Offset:
    amount: int  # Negative is before.
    unit: str  # A key of platform.OFFSETS.
    at: time | None  # Minutes and hours need none.


@dataclass(frozen=True)
class Write:
    field: Field
    value: Term


@dataclass(frozen=True)
class Step(Part):
    """A trigger, an action, a branch, a loop, or a branch's `case` or `otherwise`."""

    type: str | None
    table: str | None = None
    where: Condition | None = None
    watch: tuple[Field, ...] = ()
    field: Field | None = None
    time: Schedule | Offset | None = None
    record: Term | None = None
    over: Term | None = None
    writes: tuple[Write, ...] = ()
    to: tuple[Term, ...] = ()
    title: Term | None = None
    body: Term | None = None
    url: Term | None = None
    method: str | None = None
    prompt: Term | None = None
    minutes: float | None = None
    steps: tuple["Step", ...] = ()

    @property
    def watched(self) -> tuple[Field, ...]:
        """The fields whose change a trigger notices. `record matches` notices those of its condition."""
        return tuple(fields_in(self.where)) if self.type == "record matches" else self.watch

    def nested(self) -> Iterator["Step"]:
        yield self
        for step in self.steps:
            yield from step.nested()


@dataclass(frozen=True)
class Workflow(Part):
    steps: tuple[Step, ...]

    @property
    def trigger(self) -> Step | None:
        return self.steps[0] if self.steps and self.steps[0].type in platform.TRIGGERS else None

    def all_steps(self) -> Iterator[Step]:
        for step in self.steps:
            yield from step.nested()


@dataclass(frozen=True)
class Grant(Part):
    """Its name is that of a table or a dashboard, or ALL_TABLES."""

    level: str | None  # manage, edit, read or none
    on: Sort | None  # TABLE, which ALL_TABLES is too, or DASHBOARD.
    records: frozenset[str] | None = None  # Of add and delete. None where it is left unstated.
    edit_rows: Condition | None = None
    read_rows: Condition | None = None
    read_only: tuple[Field, ...] = ()
    create_only: tuple[Field, ...] = ()
    hidden: tuple[Field, ...] = ()

    @property
    def names_one(self) -> bool:
        return self.name != ALL_TABLES

    @property
    def can_edit(self) -> bool:
        return self.level in ("edit", "manage")


@dataclass(frozen=True)
class Role(Part):
    grants: tuple[Grant, ...]
    duties: str = ""

    def grant_on(self, table: str) -> Grant | None:
        return self._by_table.get(table) or self._by_table.get(ALL_TABLES)

    @cached_property
    def _by_table(self) -> dict[str, Grant]:
        return {grant.name: grant for grant in reversed(self.grants) if grant.on is Sort.TABLE}


class Place(StrEnum):
    """Where an expression stands, which decides what it may hold."""

    FORMULA = "a formula"
    DEFAULT = "a default"
    LOOKUP = "a lookup's condition"
    VIEW = "a view's filter"
    CHART = "a chart's filter"
    TRIGGER = "a trigger's condition"
    RECORD_FILTER = "a record filter"
    CASE = "a case"
    ROWS = "a row filter"
    WRITE = "a written value"
    RECORD = "a step's record"
    RECIPIENT = "a recipient"
    TEXT = "text"


@dataclass(frozen=True)
class Expression:
    part: Part
    place: Place
    root: Term | Condition


@dataclass(frozen=True)
class Undefined:
    """A name that the binder could not resolve."""

    part: Part
    what: Literal["table", "field", "step", "function", "grant"]
    name: Text
    known: Mapping[str, object]  # The names that could have stood there.
    table: str | None = None  # Where a field was looked for.


@dataclass(frozen=True)
class Malformed:
    """A value that the binder could not take as written. `rule` names the rule that reports it."""

    part: Part
    rule: str
    source: Text
    advice: str
    standard: str | None = None  # What to write in its place, where there is only one reading.


@dataclass(frozen=True)
class Design:
    tables: Mapping[str, Table]
    definitions: Mapping[Field, Term | Lookup]  # Of formulas and lookups, where they were read.
    dashboards: tuple[Dashboard, ...]
    workflows: tuple[Workflow, ...]
    roles: tuple[Role, ...]
    outline: Outline = field(compare=False, repr=False)
    query: str = field(compare=False, repr=False)
    expressions: tuple[Expression, ...] = field(compare=False, repr=False)
    undefined: tuple[Undefined, ...] = field(compare=False, repr=False)
    malformed: tuple[Malformed, ...] = field(compare=False, repr=False)

    @property
    def requirements(self) -> tuple[Requirement, ...]:
        return self.outline.requirements

    @cached_property
    def unread(self) -> tuple[Passage, ...]:
        return tuple(passage for passage in self.outline.passages if passage.unread)

    @cached_property
    def unread_under(self) -> Mapping[Subject | None, list[Passage]]:
        """By the table, dashboard, workflow or role that it stands under, or None. Only those that have any."""
        by_owner: dict[Subject | None, list[Passage]] = {}
        for passage in self.unread:
            by_owner.setdefault(passage.owner, []).append(passage)
        return by_owner

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        return tuple(field for table in self.tables.values() for field in table.fields.values())

    @cached_property
    def views(self) -> tuple[View, ...]:
        return tuple(view for table in self.tables.values() for view in table.views)

    @cached_property
    def charts(self) -> tuple[Chart, ...]:
        return tuple(chart for dashboard in self.dashboards for chart in dashboard.charts)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for workflow in self.workflows for step in workflow.all_steps())

    @cached_property
    def grants(self) -> tuple[Grant, ...]:
        return tuple(grant for role in self.roles for grant in role.grants)

    def stored_values(self) -> Iterator[tuple[Part, Field, Term]]:
        """Every default and written value, with the field or step that gives it and the field that it goes in."""
        yield from ((field, field, value) for field in self.fields for value in field.default)
        yield from ((step, write.field, write.value) for step in self.steps for write in step.writes)

    @cached_property
    def parts(self) -> Mapping[Subject, Part]:
        """Every typed part. Of two with one name, the first."""
        owners = *self.tables.values(), *self.dashboards, *self.workflows, *self.roles
        parts: dict[Subject, Part] = {}
        for part in (*owners, *self.fields, *self.views, *self.charts, *self.steps, *self.grants):
            parts.setdefault(part.subject, part)
        return parts

    @cached_property
    def written(self) -> tuple[Part, ...]:
        """Every item as it was written, second definitions included."""
        return tuple(self.parts_of(self.outline.items))

    def parts_of(self, items: Iterable[Item], parent: Subject | None = None) -> Iterator[Part]:
        """These items and all that is under them. A grant is typed, since ALL_TABLES has a name in each language."""
        return (self._grants_by_item.get(id(item)) or Part(subject, item) for subject, item in walk(items, parent))

    @cached_property
    def graph(self) -> Graph:
        return Graph(self)

    def reads(self, field: Field) -> list[Field]:
        """The fields that the definition of a formula or a lookup names."""
        definition = self.definitions.get(field)
        if isinstance(definition, Lookup):
            return [*filter(None, [definition.source]), *fields_in(definition.where)]
        return list(fields_in(definition))

    def primary_behind(self, link: Field) -> Field | None:
        """The field that a link is shown and compared as: the primary one of its table."""
        return self.tables[link.target].primary if link.target else None

    def is_whole(self, part: Part) -> bool:
        """Whether all that its item says is in the typed part. A loose item may still say more in unread text."""
        return part.subject not in self._incomplete and all(entry.key for entry in part.item.entries)

    def roots_of(self, part: Part) -> list[Term | Condition]:
        """The expressions in one item."""
        return self._roots.get(part.subject, [])

    def every(self, kind: type[Node]) -> list[tuple[Expression, Node]]:
        """Every term or condition of one class, with the expression that holds it."""
        return self._nodes.get(kind, [])  # type: ignore[return-value]

    @cached_property
    def _roots(self) -> dict[Subject, list[Term | Condition]]:
        roots: dict[Subject, list[Term | Condition]] = {}
        for expression in self.expressions:
            roots.setdefault(expression.part.subject, []).append(expression.root)
        return roots

    @cached_property
    def _grants_by_item(self) -> dict[int, Grant]:
        return {id(grant.item): grant for grant in self.grants}

    @cached_property
    def _incomplete(self) -> frozenset[Subject]:
        unclear = (value.part.subject for value in self.malformed if value.standard is None)
        return frozenset((*(name.part.subject for name in self.undefined), *unclear))

    @cached_property
    def _nodes(self) -> dict[type, list[tuple[Expression, Term | Condition]]]:
        nodes: dict[type, list[tuple[Expression, Term | Condition]]] = {}
        for expression in self.expressions:
            for node in descend(expression.root):
                nodes.setdefault(type(node), []).append((expression, node))
        return nodes
