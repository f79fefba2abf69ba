"""What each part of a design uses. A name that is missing is in the graph too, as what it would have named."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeVar

from domains.findings import Sort, Subject
from domains.terms import AllRows, Get, Output

if TYPE_CHECKING:
    from domains.design import Design, Field, Part, Undefined

Node = TypeVar("Node", bound=Hashable)


class Graph:
    def __init__(self, design: Design) -> None:
        self._uses: dict[Subject, set[Subject]] = defaultdict(set)
        self._users: dict[Subject, set[Subject]] = defaultdict(set)
        for user, used in (*_named_by_keys(design), *_named_by_expressions(design)):
            self._uses[user.subject].add(used)
            self._users[used].add(user.subject)

    def uses(self, subject: Subject) -> frozenset[Subject]:
        return frozenset(self._uses.get(subject, ()))

    def used_by(self, subject: Subject) -> frozenset[Subject]:
        return frozenset(self._users.get(subject, ()))

    def needs(self, subjects: Iterable[Subject]) -> frozenset[Subject]:
        """All that these use, directly or not."""
        needed: set[Subject] = set()
        pending = list(subjects)
        while pending:
            fresh = self._uses.get(pending.pop(), set()) - needed
            needed |= fresh
            pending += fresh
        return frozenset(needed)


def cycles(edges: Mapping[Node, Iterable[Node]]) -> Iterator[list[Node]]:
    """Circles in a directed graph: at least one in each knot, and no two through the same node."""
    done: set[Node] = set()
    for start in edges:
        path = {start: iter(edges[start])} if start not in done else {}
        while path:
            node = next(reversed(path))
            following = next((each for each in path[node] if each in edges and each not in done), None)
            if following is None:
                done.add(path.popitem()[0])
            elif following not in path:
                path[following] = iter(edges[following])
            else:
                circle = [path.popitem()[0]]
                while circle[-1] != following:
                    circle.append(path.popitem()[0])
                done.update(circle)
                yield circle[::-1]


def named_owners(design: Design) -> dict[Subject, set[Subject]]:
    """The tables and dashboards that each table, dashboard, workflow and role names outright."""
    named = defaultdict(set)
    for part, subject in _named_by_keys(design):
        if subject.sort is not Sort.FIELD:
            named[part.subject.owner].add(subject)
    return named


def missing_subject(name: Undefined) -> Subject | None:
    match name.what:
        case "table" | "grant":
            return _table(name.name.text)
        case "field":
            return Subject(Sort.FIELD, (name.table or "", name.name.text))
        case "step":
            return Subject(Sort.STEP, (name.part.subject.path[0], name.name.text))
        case "function":
            return None


def _table(name: str) -> Subject:
    return Subject(Sort.TABLE, (name,))


def _named_by_keys(design: Design) -> Iterator[tuple[Part, Subject]]:
    yield from ((part, field.subject) for part, fields in _listed_fields(design) for field in fields if field)
    yield from ((field, _table(field.target)) for field in design.fields if field.target)
    yield from ((chart, _table(chart.table)) for chart in design.charts if chart.table)
    yield from ((step, _table(step.table)) for step in design.steps if step.table)
    for grant in design.grants:
        if grant.on and grant.names_one:
            yield grant, Subject(grant.on, (grant.name,))
    for field in design.fields:
        if field.implied and field.target and field.reverse:
            yield field, Subject(Sort.FIELD, (field.target, field.reverse))


def _listed_fields(design: Design) -> Iterator[tuple[Part, Iterable[Field | None]]]:
    for field in design.definitions:
        yield field, design.reads(field)
    for view in design.views:
        ordered = [order.field for order in view.sort]
        yield view, (*view.group, *ordered, *view.fields, view.start, view.end, view.title, view.cover)
    for chart in design.charts:
        yield chart, (*chart.group, *(measure.field for measure in chart.measures))
    for step in design.steps:
        yield step, (*step.watch, step.field, *(write.field for write in step.writes))
    for grant in design.grants:
        yield grant, (*grant.read_only, *grant.create_only, *grant.hidden)


def _named_by_expressions(design: Design) -> Iterator[tuple[Part, Subject]]:
    yield from ((where.part, get.field.subject) for where, get in design.every(Get))
    yield from ((where.part, _table(rows.table)) for where, rows in design.every(AllRows))
    for where, output in design.every(Output):
        yield where.part, Subject(Sort.STEP, (where.part.subject.path[0], output.step))
    yield from ((name.part, missing) for name in design.undefined if (missing := missing_subject(name)))
