"""Applies mechanical fixes: the edits that findings with only one reading carry."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

from jsonpointer import JsonPointer

from domains.checking import Checked, check
from domains.document import BOM, Unreadable
from domains.json_text import rewrite
from domains.reading.blocks import Source
from domains.source import Append, Edit, Lines, Pointer, Remove, Replace

_ROUNDS = 8  # One mend can uncover the next: a fence, then a table's name, then a field of that table.


def mend(checked: Checked) -> Checked:
    """The document with no mechanical fix left to make. Mending it again changes nothing."""
    for _ in range(_ROUNDS):
        edits = list(dict.fromkeys(edit for finding in checked.errors for edit in finding.mend))
        if not edits:
            break
        try:
            checked = check(_edited(checked.text, edits), checked.query, checked.house)
        except Unreadable:  # The mend took it past a limit, or laid bare a part that is.
            break
    return checked


def _edited(text: str, edits: Sequence[Edit]) -> str:
    source = Source(text)
    in_text: list[Replace] = []
    in_plan: list[Edit] = []
    for edit in edits:
        match edit:
            case Remove(location=Lines(line, end_line)):
                in_text.append(Replace(source.whole_lines(line, end_line), ""))
            case Replace() if edit.old.pointer is None:
                in_text.append(edit)
            case _:
                in_plan.append(edit)
    return _replaced(text, in_text) if in_text else rewrite(text, _edited_plan(text, in_plan))


def _replaced(text: str, edits: Iterable[Replace]) -> str:
    """Of two edits that overlap, the second waits for the next round."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: edit.old.offset or 0):
        start = edit.old.offset or 0
        if start >= position:
            pieces += [text[position:start], edit.new]
            position = start + len(edit.old.text)
    return "".join((*pieces, text[position:]))


def _edited_plan(text: str, edits: Sequence[Edit]) -> object:
    plan = json.loads(text.removeprefix(BOM))
    replacements: dict[str, list[Replace]] = defaultdict(list)
    removals = []
    for edit in edits:
        match edit:
            case Replace():
                replacements[edit.old.pointer or ""].append(edit)
            case Append():
                holder, key = JsonPointer(edit.pointer).to_last(plan)
                holder[key] = [*(holder.get(key) or ()), edit.value]
            case Remove(location=Pointer(pointer)):
                removals.append(JsonPointer(pointer).to_last(plan))
    for pointer, each in replacements.items():
        holder, key = JsonPointer(pointer).to_last(plan)
        holder[key] = _replaced(holder[key], each)
    for array, index in sorted(removals, key=lambda removal: int(removal[1] or 0), reverse=True):
        del array[index]
    return plan
