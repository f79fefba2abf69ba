"""Writes a design as it was read, in either format. What was not read is carried as prose."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import assert_never

from jsonpointer import unescape

from domains import platform
from domains.checking import Checked, check
from domains.document import BOM, Format, format_of
from domains.findings import OWNERS, Sort, Subject
from domains.graph import Graph
from domains.items import CASES, READ_IN_PART, Entry, Item, Outline, Passage, subject_of, walk
from domains.reading.headings import heading_name
from domains.reading.hostplan import CHILDREN
from domains.reading.standard import SECTIONS
from domains.source import Location, Pointer, Text
from domains.vocabulary import spelling_like

_OVERVIEW = "overview"
_NOTES = "notes"
_PLAIN_NAME = re.compile(r"(?!\d+[.)、])[^\W_][\w /&'-]*")
_CHINESE = re.compile(r"[\u4e00-\u9fff]")
_ENCLOSED = re.compile(r'"[^"\\]*+"|\[[^\[\]]*+\]|\{[^{}]*+\}|\([^()"]*+\)|（[^（）]*+）|“[^“”]*+”|「[^「」]*+」')
_CUTTING = ';；`"“「[【{(（'  # Outside a closed pair, these end a value or make it run on.
_PLAIN_PROSE = re.compile(r"(?!\d+[.)、]\s?)[^\W_][^\n|]*+")


def convert(checked: Checked, to: Format) -> str:
    if to is Format.HOSTPLAN and _is_a_plan(checked):
        return checked.text.removeprefix(BOM)
    graph = Graph(checked.design)
    text = _write(checked.outline, graph, to)
    if not any(part.item.loose for part in checked.design.written):
        return text
    # The standard form would make errors of what was only unread, so the items concerned say how they were read.
    faulty = {error.subject for error in check(text, checked.query, checked.house).errors}
    faulty -= {error.subject for error in checked.errors}
    items = tuple(_marked(item, subject_of(item), faulty) for item in checked.outline.items)
    return _write(replace(checked.outline, items=items), graph, to)


def _write(outline: Outline, graph: Graph, to: Format) -> str:
    match to:
        case Format.HOSTPLAN:
            return json.dumps(_plan(outline, graph), ensure_ascii=False, indent=2) + "\n"
        case Format.SPECDOC:
            return "\n\n".join(filter(None, _specdoc(outline))) + "\n"
        case _:
            assert_never(to)


def _marked(item: Item, subject: Subject, faulty: Collection[Subject]) -> Item:
    """A workflow or a role has no note, so its items speak for it."""
    children = tuple(_marked(child, subject_of(child, subject), faulty) for child in item.children)
    if item.sort not in OWNERS or not (subject in faulty or subject.owner in faulty):
        return replace(item, children=children)
    said = " ".join(value.text for value in item.values("note")).removeprefix(READ_IN_PART)
    note = Entry("note", Text("note"), (Text(f"{READ_IN_PART} {said.strip()}".strip()),))
    return replace(item, entries=(*(entry for entry in item.entries if entry.key != "note"), note), children=children)


def _is_a_plan(checked: Checked) -> bool:
    """A plan that parses stays as it is, with its own ids, order and keys."""
    is_sound = all(defect.location != Pointer("") for defect in checked.outline.defects)
    return format_of(checked.text) is Format.HOSTPLAN and is_sound


@dataclass(frozen=True, slots=True)
class _Prose:
    """Of the document, or of one table, dashboard, workflow or role."""

    stated: list[str]  # The overview, or a role's duties.
    unread: list[str]


def _prose(outline: Outline) -> Mapping[Subject | None, _Prose]:
    names = {item.location: item.name.text for _, item in walk(outline.items)}
    prose: dict[Subject | None, _Prose] = defaultdict(lambda: _Prose([], []))
    for passage in outline.passages:
        is_stated = not passage.unread or passage.location == Pointer(f"/{_OVERVIEW}")
        (prose[passage.owner].stated if is_stated else prose[passage.owner].unread).append(_labelled(passage, names))
    return prose


def _labelled(passage: Passage, names: Mapping[Location, str]) -> str:
    """The value of a key that the format lacks means nothing without the key, and the item that has it."""
    if not isinstance(passage.location, Pointer):
        return passage.text
    parent, _, key = passage.location.pointer.rpartition("/")
    if key in ("", "description", _OVERVIEW, _NOTES) and parent.count("/") <= 2:
        return passage.text
    key = unescape(key)
    return f"{names[Pointer(parent)]}, {key}: {passage.text}" if Pointer(parent) in names else f"{key}: {passage.text}"


def _type(item: Item) -> str:
    """A field whose type was never stated is text, as the platform would make it. Its note says so."""
    return item.type or item.written_type.text or ("text" if item.loose else "")


def _value(entry: Entry) -> str:
    return (", " if entry.key == "set" else " | ").join(value.text for value in entry.values)


def _plan(outline: Outline, graph: Graph) -> dict[str, object]:
    prose = _prose(outline)
    owners = [item for sort in CHILDREN for item in outline.items if item.sort is sort]
    numbers = {subject_of(item): number for number, item in reversed(list(enumerate(owners, 1)))}
    tasks = []
    for number, item in enumerate(owners, 1):
        used = {each.owner for subject, _ in walk([item]) for each in graph.uses(subject)}
        # Only earlier tasks, since tables may refer to each other and `depends_on` has no cycle.
        earlier = sorted(numbers[owner] for owner in used if numbers.get(owner, number) < number)
        said = prose[subject_of(item)] if numbers[subject_of(item)] == number else _Prose([], [])
        head = {"id": f"t{number}", "type": item.sort.value, "name": item.name.text}
        tasks.append(head | {"depends_on": [f"t{n}" for n in earlier]} | _contents(item, said))
    return {
        "goal": outline.title,
        **_texts(overview=prose[None].stated),
        "requirements": [requirement.text for requirement in outline.requirements],
        "tasks": tasks,
        **_texts(notes=prose[None].unread),
    }


def _contents(owner: Item, said: _Prose) -> dict[str, object]:
    if owner.sort is Sort.ROLE and owner.children:
        prose = _texts(description=["\n".join(said.stated)] if said.stated else [], notes=said.unread)
    else:
        prose = _texts(description=said.unread)
    lists = {key: _objects(owner.children, sort) for key, sort in CHILDREN[owner.sort].items()}
    return prose | {key: objects for key, objects in lists.items() if objects}


def _texts(**texts: Sequence[str]) -> dict[str, object]:
    return {key: "\n\n".join(each) for key, each in texts.items() if each}


def _objects(items: Iterable[Item], sort: Sort) -> list[dict[str, object]]:
    return [_object(item) for item in items if item.sort is sort]


def _object(item: Item) -> dict[str, object]:
    result: dict[str, object] = {"name": item.name.text, "type": _type(item)}
    for entry in item.entries:
        key = re.sub("[ -]", "_", entry.key) if entry.key else entry.written.text
        while key in result:  # Given twice. The format's keys are read alike with an underscore more.
            key += "_"
        result[key] = [value.text for value in entry.values] if entry.key in platform.LIST_KEYS else _value(entry)
    return result | ({"steps": _objects(item.children, Sort.STEP)} if item.children else {})


def _specdoc(outline: Outline) -> Iterator[str]:
    """Its blocks, with the words of the format in Chinese if the tables' names are."""
    table_names = "".join(item.name.text for item in outline.items if item.sort is Sort.TABLE)
    language = chinese[0] if (chinese := _CHINESE.search(table_names)) else ""
    prose = dict(_prose(outline))
    general = prose.get(None, _Prose([], []))

    def heading(level: int, section: str) -> str:
        return f"{'#' * level} {spelling_like('sections', section, language).capitalize()}"

    yield f"# {_one_line(outline.title)}" if outline.title else ""
    if general.stated:
        yield from (heading(2, _OVERVIEW), *map(_block, general.stated))
    if outline.requirements:
        yield from (heading(2, "requirements"), "\n".join(f"- {each.text}" for each in outline.requirements))
    for section, (sort, inner) in SECTIONS.items():
        owners = [item for item in outline.items if item.sort is sort]
        yield heading(2, section) if owners else ""
        for item in owners:
            name, said = _one_line(item.name.text), prose.pop(subject_of(item), _Prose([], []))
            yield f"### {name}" if heading_name(Text(name)).text == name.rstrip("#") else f"### `{name}`"
            yield from map(_paragraph, said.stated)
            yield "\n".join(_list([child for child in item.children if child.sort is inner], language))
            if views := [child for child in item.children if child.sort is Sort.VIEW]:
                yield from (heading(4, "views"), "\n".join(_list(views, language)))
            yield _fenced("\n\n".join(said.unread))
    if general.unread:
        yield from (f"## {'备注' if language else _NOTES.capitalize()}", _fenced("\n\n".join(general.unread)))


def _list(items: Sequence[Item], language: str, indent: str = "") -> Iterator[str]:
    for number, item in enumerate(items, 1):
        marker = f"{number}. " if item.sort is Sort.STEP and item.type not in CASES else "- "
        yield indent + marker + _line(item, language)
        yield from _list(item.children, language, indent + " " * len(marker))


def _line(item: Item, language: str) -> str:
    colon, semicolon = ("：", "；") if language else (": ", "; ")
    name = _one_line(item.name.text)
    type_ = spelling_like(f"{item.sort}-types", item.type, language) if item.type else _one_line(_type(item))
    parts = [(name if _PLAIN_NAME.fullmatch(name) else f"`{name}`") + colon + type_]
    for entry in item.entries:
        key = spelling_like(f"{item.sort}-keys", entry.key, language) if entry.key else _one_line(entry.written.text)
        parts.append(key + colon + _written(entry) if entry.key or entry.values else key)
    return semicolon.join(parts)


def _written(entry: Entry) -> str:
    """In backticks wherever the grammar would otherwise cut it, or run on into the next key."""
    if entry.key in platform.LIST_KEYS:
        values = [_one_line(value.text) for value in entry.values]
        listed = " | ".join(value if _is_whole(value, "|｜") else f"`{value}`" for value in values)
        # A bar after a single value keeps a comma or a slash in it from counting as the separator.
        would_split = len(values) == 1 and re.search("[|｜、,，/]", _ENCLOSED.sub("", values[0]))
        return f"{listed} |" if would_split else listed
    value = _one_line(_value(entry))
    if entry.key == "note":
        value = value.replace("`", "'")
    return value if _is_whole(value) and entry.key != "expression" else f"`{value}`"


def _is_whole(value: str, separators: str = "") -> bool:
    return set(_ENCLOSED.sub("", value)).isdisjoint(_CUTTING + separators)


def _one_line(text: str) -> str:
    return " ".join(line.strip() for line in re.split(r"[\r\n]+", text))


def _block(text: str) -> str:
    return text if _PLAIN_PROSE.fullmatch(text) else _fenced(text)


def _paragraph(text: str) -> str:
    """Duties must be a paragraph, so a line that would start a list or a heading is escaped."""
    return re.sub(r"(?m)^[ \t]*+(\d*+)(?=[-+#>`~=|<]|\* |(?<=\d)[.)] )", r"\1\\", text)


def _fenced(text: str) -> str:
    """In a fence, unread text cannot turn into headings or items."""
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return text and f"{fence}markdown\n{text}\n{fence}"
