"""Names that are not defined, or are defined twice."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from domains.design import Design, Field, Lookup, Part, Place, Undefined
from domains.findings import Sort, Subject
from domains.graph import missing_subject
from domains.items import Item
from domains.reading.entries import split_list
from domains.rules.rule import Problem, rule
from domains.rules.suggestions import Suggestions
from domains.source import Remove, Text
from domains.terms import Call, Comparison, Constant, Get, Term

_COMPARING = ("=", "!=", "CONTAIN", "CONTAINSALL", "CONTAINSONLY")


@rule(
    "unknown-table",
    wrong="- Project: link; table: Project list",
    right="- Project: link; table: Projects; multiple: no",
)
def unknown_table(design: Design) -> Iterator[Problem]:
    """A link, lookup, formula, chart, step or grant names a table that is not defined.

    A name that unread text mentions may be defined there, and is a warning.
    """
    suggestions, unread = Suggestions(), _Unread(design)
    for name in design.undefined:
        if name.what in ("table", "grant"):
            advice, mend = suggestions.offer(name.name, name.known)
            several = all(each.text in name.known for each in split_list(name.name))
            what = "table or dashboard" if name.what == "grant" else "table"
            message = "Name one table only." if several else f"There is no {what} {name.name.text}.{advice}"
            doubtful = not mend and unread.may_define(name.name.text)
            yield Problem(name.part, message, doubtful, None if mend or several else missing_subject(name), mend)


@rule(
    "unknown-field",
    wrong="- Remaining budget: formula; expression: `[Budget] - [Costs]`",
    right="- Remaining budget: formula; expression: `[Budget] - [Spent]`",
    firm=True,
)
def unknown_field(design: Design) -> Iterator[Problem]:
    """A name in brackets is no field of the table that it is looked for in.

    Names are exact. Where part of the table is unread and may define the field, this is a warning.
    """
    suggestions, unread = Suggestions(), _Unread(design)
    dialect = {value.part.subject for value in design.malformed}
    for name in design.undefined:
        if name.what == "field":
            advice, mend = suggestions.offer(name.name, name.known, "[{}]")
            remedy = "" if mend else " Name the field that was meant, or add this one."
            message = f"{name.table} has no field [{name.name.text}].{advice}{remedy}"
            guessed = name.part.item.loose and (name.name.offset is None or name.part.subject in dialect)
            doubtful = guessed or (not mend and unread.may_define_field(name))
            yield Problem(name.part, message, doubtful, None if mend else missing_subject(name), mend)


@rule(
    "unknown-option",
    wrong='- Waiting: grid; filter: [Status] = "Pending"',
    right='- Waiting: grid; filter: [Status] = "Waiting"',
)
def unknown_option(design: Design) -> Iterator[Problem]:
    """A select is compared with, set to or defaults to a value that is not one of its options."""
    suggestions = Suggestions()
    options = cache(lambda select: frozenset(select.options))
    for part, field, value in _select_values(design):
        select = _select_behind(design, field)
        if select is None or not isinstance(value, Constant) or not isinstance(value.value, str) or not value.value:
            continue
        several = [each.text for each in split_list(Text(value.value))] if select.multiple else []
        if value.value not in options(select) and not (several and options(select).issuperset(several)):
            advice, mend = suggestions.offer(value.source.inside('""'), select.options, '"{}"')
            remedy = "" if mend else " Use the option that was meant, or add this one."
            message = f'[{select.name}] has no option "{value.value}".{advice}{remedy}'
            yield Problem(part, message, select.item.loose, None if mend else select.subject, mend)


@rule("duplicate-name", wrong="- Receipt: attachment\n- Receipt: url", right="- Receipt: attachment")
def duplicate_name(design: Design) -> Iterator[Problem]:
    """A name is defined twice: among tables, dashboards, workflows or roles, within one of them, or among options."""
    first: dict[Subject, Item] = {}
    repeated_owners: set[Subject] = set()
    for part in design.written:
        item = part.item
        earlier = first.setdefault(part.subject, item)
        if earlier is not item and part.subject.owner not in repeated_owners:
            repeated_owners.update({part.subject} & {part.subject.owner})
            # A step that is written twice may be meant to run twice.
            mend = (Remove(item.location),) if _said(item) == _said(earlier) and item.sort is not Sort.STEP else ()
            advice = "Remove this copy." if mend else "Rename one, or merge them."
            yield Problem(part, f"The {item.sort} {item.name.text} is defined twice. {advice}", mend=mend)
    for field in design.fields:
        if twice := [option for option, count in Counter(field.options).items() if count > 1]:
            yield Problem(field, f'The option "{twice[0]}" is listed twice. List it once.')


def _said(item: Item) -> object:
    entries = [(entry.written.text, [value.text for value in entry.values]) for entry in item.entries]
    return object() if item.children or item.type is None else (item.type, entries)


def _select_values(design: Design) -> Iterator[tuple[Part, Field, Term | None]]:
    yield from ((field, field, value) for field in design.fields for value in field.default)
    yield from ((step, write.field, write.value) for step in design.steps for write in step.writes)
    for where, test in design.every(Comparison):
        if isinstance(test.left, Get):
            yield where.part, test.left.field, test.right
    for where, call in design.every(Call):
        arguments = call.arguments
        if call.name in _COMPARING and where.place is Place.FORMULA:
            gets = [term for term in arguments[: 2 if call.name in ("=", "!=") else 1] if isinstance(term, Get)]
            yield from ((where.part, get.field, other) for get in gets for other in arguments)
        elif call.name == "SWITCH" and arguments and isinstance(arguments[0], Get):
            yield from ((where.part, arguments[0].field, label) for label in arguments[1:-1:2])


def _select_behind(design: Design, field: Field) -> Field | None:
    lookup = design.definitions.get(field) if field.type == "lookup" else None
    if isinstance(lookup, Lookup) and lookup.source and lookup.aggregate in ("values", "unique"):
        field = lookup.source
    return field if field.options else None


class _Unread:
    """A rule never raises an error because of what the reader failed to read."""

    def __init__(self, design: Design) -> None:
        self._tables = design.tables
        passages: dict[Subject | None, list[str]] = defaultdict(list)
        for passage in design.unread:
            passages[passage.owner].append(passage.text)
        self._texts = {owner: "\n".join(texts) for owner, texts in passages.items()}

    def may_define(self, name: str) -> bool:
        return name in self._texts.get(None, "")

    def may_define_field(self, name: Undefined) -> bool:
        table = self._tables[name.table or ""]
        if table.primary is None or name.name.text in self._texts.get(table.subject, ""):
            return True
        return table.item.loose and self.may_define(name.name.text)
