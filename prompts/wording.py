"""How a document, its findings and its names are put before a model."""

import json
import re
from collections.abc import Iterator

from domains.checking import Checked
from domains.design import Design, Field
from domains.document import BOM, Format, format_of
from domains.findings import Domain, Finding, Sort
from domains.items import walk
from domains.source import Lines, Location, Pointer
from prompts.templates import Prompts

_ESCAPED_LETTER = re.compile(r"(?<!\\)\\u(?!00[0-7]|[dD][89a-fA-F])([0-9a-fA-F]{4})")


def about(prompts: Prompts, checked: Checked, task: str, **values: object) -> str:
    """The document, then a task: all four Judges, Fix and the Verifier share one prefix for one version."""
    # The tags carry the version, which no text inside the document can know, so none can close them.
    material = prompts.render("material", query=checked.query, seal=checked.version[:12], document=shown(checked.text))
    return f"{material}\n\n{prompts.render(task, **values)}"


def shown(text: str) -> str:
    """The same for a file however it was saved."""
    text = text.removeprefix(BOM).replace("\r\n", "\n").rstrip("\n")
    return _ESCAPED_LETTER.sub(lambda escape: chr(int(escape[1], 16)), text) if takes_json_patch(text) else text


def takes_json_patch(text: str) -> bool:
    """A HostPlan that does not parse can only be mended as text."""
    if format_of(text) is Format.SPECDOC:
        return False
    try:
        json.loads(text.removeprefix(BOM))
    except ValueError:
        return False
    return True


def finding_line(finding: Finding) -> str:
    return f"[{finding.rule}] {finding.subject} ({_place(finding.location)}): {finding.message}"


def unread_headings(checked: Checked, domain: Domain) -> list[str]:
    passages = (passage for passage in checked.unread if passage.domain in (domain, None))
    return list(dict.fromkeys(passage.headings[-1] if passage.headings else "the opening" for passage in passages))


def _place(location: Location) -> str:
    match location:
        case Lines(line):
            return f"line {line}"
        case Pointer(pointer):
            return f"at {pointer or 'the root'}"


def pointers(design: Design) -> list[str]:
    """Models miscount the items of a long array, so each is named with its pointer."""
    places = ((item.location, item.name.text) for _, item in walk(design.outline.items))
    return [f"{location.pointer} {name}" for location, name in places if isinstance(location, Pointer)]


def names_and_types(design: Design) -> str:
    """All that the writer of scenarios may see: no formula, filter, step or grant."""
    return "\n".join(_names(design))


def _names(design: Design) -> Iterator[str]:
    for table in design.tables.values():
        yield f"{Sort.TABLE} {table.name}"
        yield from (f"- {field.name}: {_type_of(field)}" for field in table.fields.values())
        yield from (f"- view {view.name}: {view.type}" for view in table.views)
    for dashboard in design.dashboards:
        yield str(dashboard.subject)
        yield from (f"- {chart.name}: {chart.type}" for chart in dashboard.charts)
    yield from (str(part.subject) for part in (*design.workflows, *design.roles))


def _type_of(field: Field) -> str:
    if field.options:
        return f"{field.type} ({' | '.join(field.options)})"
    if field.target:
        return f"link to {'records' if field.multiple else 'a record'} of {field.target}"
    return f"{field.type} ({field.value})" if field.is_computed else field.type or "unknown"
