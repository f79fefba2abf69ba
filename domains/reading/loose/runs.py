"""Finds runs of fields: rows of a pipe table, lines of a list, a list on one line, or objects in a block of JSON."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from domains.reading.loose.cards import Slot, column_label, marked_name, slots_of, slots_under, text_of
from domains.reading.loose.drafts import SEVERAL, Draft, Run, named, type_phrases, typed
from domains.reading.loose.layout import Node, Shape
from domains.reading.loose.phrases import LONGEST, phrases_of, plain, undecorated
from domains.vocabulary import Vocabulary

_BEFORE_A_TYPE = re.compile(r"[:：(（【\[｜\t]|\s(?:[-–—|=→]+|->)\s|[–—→]+")
_DESCRIBED = re.compile(r"(?i)an? (?P<type>[a-z -]{3,40}?) field\b")
_NAME_AND_TYPE = re.compile(r"([^、，,;；。:：()（）]++)(?:[(（]((?:[^()（）]|[(（][^()（）]*+[)）])*+)[)）])?")
_JOINING_WORDS = re.compile(r"^(?:.{0,40}(?:包含|包括|字段有|字段为)|以及|[和及]|and )")
_JSON_FIELD = re.compile(r'"(?:field_name|name)"\s*+:\s*+"([^"\n]++)"\s*+,\s*+"type"\s*+:\s*+"?(\w++)"?([^\n{}]*+)')


def find_runs(root: Node, words: Vocabulary) -> Iterator[Run]:
    """Every list that has the shape of fields. Whether it is a table's is for the titles above it to say."""
    details: set[Node] = set()
    for node in root.downward():
        if node in details:
            details.update(node.children)
            continue
        shapes = {Shape.GRID: (_rows,), Shape.ROW: (), Shape.CODE: (_json, _lines)}.get(node.shape, (_one_line, _lines))
        run = next((run for shape in shapes if (run := shape(node, words)) and run.drafts), None)
        if run and run.is_typed and len(run.drafts) > 1:
            details.update(draft.node for draft in run.drafts if draft.type and draft.node.shape is not Shape.LINE)
        if run:
            yield run


def _run(node: Node, drafts: Iterable[Draft], words: Vocabulary, has_header: bool = False) -> Run:
    return Run(node, tuple(each for draft in drafts for each in named(draft, words)), has_header)


def _rows(grid: Node, words: Vocabulary) -> Run | None:
    labels = [column_label(plain(header), words) for header in grid.cells]
    rows = [row for row in grid.children if sum(map(bool, row.cells)) > 1 or len(row.cells) < 3]
    type_at = _type_column(labels, rows, words)
    name_at = _name_column(grid, labels, type_at, words)
    if name_at is None:
        return None
    has_header = "part" in phrases_of(words, "title-words").meanings(grid.cells[name_at]) or labels[name_at] == "field"
    if not has_header and (type_at is None or _mostly_types([row.cells[name_at] for row in rows], words)):
        return None  # Sample data, or a list of types and their other names.
    return _run(grid, (draft for row in rows for draft in _row(row, name_at, type_at, words)), words, has_header)


def _row(row: Node, name_at: int, type_at: int | None, words: Vocabulary) -> Iterator[Draft]:
    slots = tuple(slot for at, slot in enumerate(slots_of(row, words)) if at not in (name_at, type_at) and slot.text)
    names, types = [row.cells[name_at]], ["" if type_at is None else row.cells[type_at]]
    if 1 < len(each := types[0].split(" / ")) == len(names[0].split(" / ")) and _mostly_types(each, words):
        names, types = names[0].split(" / "), each
    for name, text in zip(names, types, strict=True):
        written = plain(text).strip("-–— ")
        number = words.word("type-numbers", written)
        yield typed(name, row, text, words, slots) or Draft(name, row, number, written, slots=slots)


def _type_column(labels: Sequence[str | None], rows: Sequence[Node], words: Vocabulary) -> int | None:
    """The one whose header says so. Without such a header, types must fill most of a column."""

    def types_in(at: int) -> int:
        return sum(typed("", row, row.cells[at], words) is not None for row in rows)

    if headed := [at for at, label in enumerate(labels) if label == "type"]:
        return max(headed, key=types_in)
    others = [at for at, label in enumerate(labels) if at and label not in ("field", "name")]
    best = max(others, key=types_in, default=None) if "field" in labels else None
    return best if best and 3 * types_in(best) > 2 * len(rows) else None


def _name_column(grid: Node, labels: Sequence[str | None], type_at: int | None, words: Vocabulary) -> int | None:
    if "field" in labels:
        return labels.index("field")
    title_words = phrases_of(words, "title-words")
    about_fields = (at for at in range(type_at or 0) if "part" in title_words.meanings(grid.cells[at]))
    return next(about_fields, labels.index("name") if "name" in labels else None)


def _mostly_types(texts: Sequence[str], words: Vocabulary) -> bool:
    return 5 * sum(type_phrases(words).get(plain(text)) is not None for text in texts) >= 4 * len(texts)


def _lines(parent: Node, words: Vocabulary) -> Run | None:
    lines = [node for node in parent.children if node.text and node.shape is not Shape.CODE]
    readings = {node: _readings(node, words) for node in lines}
    # `进度（百分比）：数字` can be cut in two places. Its neighbours show which one the author means.
    habits = Counter(next(iter(each)) for each in readings.values() if each)
    drafts = {node: each[max(each, key=habits.__getitem__)] for node, each in readings.items() if each}
    others = [node for node in lines if node not in drafts and node.shape is Shape.BULLET]
    if len(drafts) <= len(others):
        untyped = {node: draft for node in others if (draft := _untyped(node, words))}
        if 5 * len(untyped) < 4 * len(others):
            return None
        drafts |= untyped
    return _run(parent, (drafts[node] for node in lines if node in drafts), words)


def _readings(node: Node, words: Vocabulary) -> dict[str, Draft]:
    """Each way in which a line is a name and a type, by the mark that stands between them."""
    own, under = slots_of(node, words), slots_under(node, words)
    name, type_ = text_of(own, "field", "name"), text_of([*own, *under], "type")
    if name and type_:
        others = tuple(slot for slot in (*own, *under) if slot.label not in ("field", "name", "type"))
        return {"label": typed(name, node, type_, words, others) or Draft(name, node, None, plain(type_), slots=others)}
    if _has_fields_under(node, words):
        return {}
    if type_ := text_of(under, "type"):
        others = tuple(slot for slot in under if slot.label != "type")
        draft = typed(undecorated(node.text, keep_marks=True).rstrip(":："), node, type_, words, others)
        return {"card": draft} if draft else {}
    return _cuts(node, () if node.shape is Shape.LINE else tuple(under), words)


def _has_fields_under(node: Node, words: Vocabulary) -> bool:
    """Rather than the details of one field, which have labels such as `Type:` and `Options:`."""
    if node.shape is Shape.LINE:
        return False
    under = [(child, slots_of(child, words)) for child in node.children[:8]]
    return any(
        (child.shape in (Shape.GRID, Shape.TITLE) and node.shape is Shape.TITLE)
        or (text_of(slots, "field", "name") and text_of(slots, "type"))
        or (slots[0].label in (None, "name") and _cuts(child, (), words))
        for child, slots in under
    )


def _cuts(node: Node, under: tuple[Slot, ...], words: Vocabulary) -> dict[str, Draft]:
    text = undecorated(node.text, keep_marks=True) if node.shape is Shape.TITLE else node.text
    marked = marked_name(text)
    if marked and not SEVERAL.match(text, len(text) - len(marked[1])):
        if draft := typed(f"`{marked[0]}`", node, marked[1], words, under):
            return {"mark": draft}
        text = text.replace("**", "")
    cuts: dict[str, Draft] = {}
    for mark in _BEFORE_A_TYPE.finditer(text, 1, LONGEST):
        if draft := typed(text[: mark.start()], node, text[mark.start() :], words, under):
            cuts.setdefault(mark[0], draft)
        if mark[0] in ":：":
            break
    return cuts


def _untyped(node: Node, words: Vocabulary) -> Draft | None:
    """A bullet that is a name, alone or before a description, which may start `A ... field`."""
    marked = marked_name(node.text)
    name, *rest = marked or re.split(r"[:：]|\s[-–—]\s", node.text, maxsplit=1)
    if len(name.split()) > 6 or len(name.encode()) > 48 or (marked and re.match(r"\s*+\w", marked[1])):
        return None
    description = "".join(rest).lstrip(":：–—- ")
    slots = (Slot("note", "", description),) if description else ()
    described = _DESCRIBED.match(description)
    draft = described and typed(name, node, described["type"], words, slots)
    return replace(draft, after_type="") if draft else Draft(name, node, slots=slots)


def _one_line(node: Node, words: Vocabulary) -> Run | None:
    """`Fields: Name (text), Due (date), Owner (person)`."""
    if node.shape is Shape.TITLE or node.text.count("(") + node.text.count("（") < 3:
        return None
    pairs = [(_JOINING_WORDS.sub("", name.strip()), text) for name, text in _NAME_AND_TYPE.findall(node.text) if text]
    drafts = [draft for name, text in pairs if (draft := typed(name, node, text, words))]
    return _run(node, drafts, words) if len(drafts) >= max(3, len(pairs) - 1) else None


def _json(code: Node, words: Vocabulary) -> Run | None:
    """The definitions in a request to the platform's API."""
    drafts = (
        Draft(name, code, type_, text, "multiple" if re.search(r'"multiple": ?true', rest) else "")
        for name, text, rest in _JSON_FIELD.findall(code.text)
        if (type_ := words.word("type-numbers", text) or type_phrases(words).get(text))
    )
    return _run(code, drafts, words)
