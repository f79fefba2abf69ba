"""What an edit changed beside its mend of a rule error.

The rules can say what a mend needs: put back what was there, and if they find no fault with it, it did not have to go.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from domains.binding.binder import bind
from domains.checking import Checked
from domains.design import Design, Part
from domains.findings import Finding, Severity, Sort, Subject
from domains.items import Entry, Item
from domains.phrasing import quoted
from domains.reading.entries import read_values, split_list
from domains.rules import RULES, Rule
from domains.rules.logic import can_hold
from domains.source import Text
from domains.terms import Comparison, Junction, descend
from domains.verifying.content import tokens
from domains.verifying.diff import Change, Diff
from domains.verifying.evasions import ACTIONS
from domains.verifying.outcomes import Breach, Condition
from domains.verifying.targets import ABOUT_A_WHOLE_VALUE, ABOUT_SEVERAL_ITEMS
from domains.vocabulary import vocabulary

_MOST_TRIALS = 12  # Each binds the whole design again.
_CONDITIONS = ("where", "filter", "read rows", "edit rows")
# Wording and looks are for a question, and what a level allows is judged as access.
_LOOKS = ("note", "format", "entry", "fields", "title", "body", "prompt")
_FREE = (*_LOOKS, "records", "read-only fields", "create-only fields")
_UNIT = re.compile(r'\[[^\[\]]*\]|\{[^{}]*\}|"[^"]*"|[<>!]=|\d+\.\d+|\w+|\S')
_NAME = re.compile(r"[\[{]")
_CHOICE = re.compile(r'"|true|false', re.IGNORECASE)  # Another field may well take another value.


def needless_breaches(
    before: Checked, diff: Diff, aims: Sequence[Finding], in_scope: Collection[Change]
) -> Iterator[Breach]:
    """Where something was added or rebuilt, it may have taken over what went, and a question decides."""
    free = {diff.follow(aim.subject).owner for aim in aims if aim.rule in ABOUT_SEVERAL_ITEMS}
    changes = [change for change in diff.changes if change in in_scope and change.subject.owner not in free]
    yield from _deleted_bystanders(changes, {diff.follow(aim.subject) for aim in aims}, diff)

    warned = {finding.rule for finding in before.findings}
    rules = [rule for rule in RULES.values() if rule.severity is Severity.ERROR or rule.id in warned]
    remaining = cache(lambda: _problems(diff.after, rules))
    for new, key, piece in islice(_suspects(changes, aims, diff), _MOST_TRIALS):
        items = _swapped(diff.after.outline.items, new.item, _put_back(new.item, key, piece))
        outline = replace(diff.after.outline, items=items)
        design = bind(outline, vocabulary(before.house.words), before.query, before.parser)
        if _problems(design, rules) <= remaining():
            message = f"`{key}` of {new.subject} was changed further than the mend needs. Keep {quoted(Text(piece))}."
            yield Breach(Condition.OUT_OF_SCOPE, new.subject, message)


def _deleted_bystanders(changes: Sequence[Change], faulty: Collection[Subject], diff: Diff) -> Iterator[Breach]:
    """Nothing uses a view, a chart or a step that acts, so no other item's error calls for its deletion."""
    if any(_is_rebuilt(change) and (change.new or change.subject in faulty) for change in diff.changes):
        return
    for change in changes:
        old = change.old
        if old and not change.new and (old.subject.sort in (Sort.VIEW, Sort.CHART) or old.item.type in ACTIONS):
            yield Breach(Condition.OUT_OF_SCOPE, change.subject, f"{change.subject} had no error, and was removed.")


def _is_rebuilt(change: Change) -> bool:
    return change.moved or "type" in change.keys


def _suspects(changes: Sequence[Change], aims: Sequence[Finding], diff: Diff) -> Iterator[tuple[Part, str, str]]:
    """Each altered item, with a key and what it might have kept there."""
    faulty = {diff.follow(aim.subject) for aim in aims}
    tangled = {diff.follow(aim.subject) for aim in aims if aim.rule in ABOUT_A_WHOLE_VALUE}
    fields = {change.subject for change in diff.changes if change.subject.sort is Sort.FIELD}
    added = {change.subject.sort for change in diff.changes if not change.old} - {Sort.FIELD, Sort.GRANT}
    for change in changes:
        old, new = change.old, change.new
        if not (old and new) or old.item.loose or new.item.loose or old.subject.sort in added:
            continue
        if fields & (diff.graph_after.uses(new.subject) - {new.subject}):
            continue  # It follows a change in what it uses.
        lost = list(_lost(old, new, diff, whole=change.subject in tangled, is_faulty=change.subject in faulty))
        is_the_mend = change.subject in faulty and len(lost) == len(change.keys) == 1
        yield from ((new, key, piece) for key, piece in lost if not is_the_mend)
        if change.subject not in tangled:
            yield from ((new, key, each) for key, piece in lost for each in _only_renamed(piece, new, key, diff))
            yield from ((new, key, condition) for key, condition in _rejoined(old, new, diff))


def _lost(old: Part, new: Part, diff: Diff, whole: bool, is_faulty: bool) -> Iterator[tuple[str, str]]:
    """The pieces that went. The whole value stands for them if it was at fault as a whole, or only grew."""
    tests = _tests(diff.after, new)
    restated = {was.source.text for was in _tests(diff.before, old) if any(_agree(was, now) for now in tests)}
    for key in dict.fromkeys(entry.key for entry in old.item.entries if entry.key and entry.key not in _FREE):
        was, now = _pieces(diff.before, old, key), _pieces(diff.after, new, key)
        kept = {tuple(tokens(piece)) for piece in (*now, *restated)}
        gone = [piece for piece in was if tuple(tokens(piece)) not in kept]
        if key == "options" and len(now) >= len(was):
            continue  # One was renamed or added.
        may_grow = is_faulty and key in _CONDITIONS  # To say what a missing name such as `[Won amount]` said.
        if (whole and gone) or (not (gone or may_grow) and 0 < len(was) < len(now)):
            yield key, (", " if key == "set" else " | ").join(value.text for value in old.item.values(key))
        else:
            yield from ((key, piece) for piece in gone)


def _pieces(design: Design, part: Part, key: str) -> list[str]:
    """The comparisons of a condition, the writes of a step, the members of a list, or else the one value."""
    values = part.item.values(key)
    if key in _CONDITIONS:
        tests = dict.fromkeys(test.source.text for test in _tests(design, part))
        return [test for test in tests if any(test in value.text for value in values)]
    if key == "set":
        return [write.text for value in values for write in split_list(value, on_slash=False)]
    return [value.text for value in values]


def _tests(design: Design, part: Part) -> list[Comparison]:
    return [node for root in design.roots_of(part) for node in descend(root) if isinstance(node, Comparison)]


def _agree(first: Comparison, second: Comparison) -> bool:
    return first.left == second.left and not (can_hold([first], [second]) or can_hold([second], [first]))


def _only_renamed(piece: str, new: Part, key: str, diff: Diff) -> Iterator[str]:
    """A piece that has other names and one other number, operator or function, with only its names changed."""
    was = _UNIT.findall(piece)
    for later in _pieces(diff.after, new, key):
        now = list(_UNIT.finditer(later))
        differing = [(unit, place) for unit, place in zip(was, now, strict=False) if unit != place[0]]
        others = [(unit, place) for unit, place in differing if not (_NAME.match(unit) and _NAME.match(place[0]))]
        if len(was) == len(now) and len(others) == 1 < len(differing):
            ((unit, place),) = others
            if not any(pattern.match(each) for pattern in (_NAME, _CHOICE) for each in (unit, place[0])):
                yield later[: place.start()] + unit + later[place.end() :]


def _rejoined(old: Part, new: Part, diff: Diff) -> Iterator[tuple[str, str]]:
    """A condition whose `and` became `or`, or the other way round, as it would be with its own word."""
    for was, now in zip(diff.before.roots_of(old), diff.after.roots_of(new), strict=False):
        if isinstance(was, Junction) and isinstance(now, Junction) and was.word != now.word:
            tests = [part.source.text for part in now.parts if isinstance(part, Comparison)]
            keys = (key for key in _CONDITIONS if _pieces(diff.after, new, key) == tests)
            yield from ((key, f" {was.word} ".join(tests)) for key in keys if len(tests) == len(was.parts))


def _put_back(item: Item, key: str, piece: str) -> Item:
    """The piece stands alone under its key. Options are the exception, since other items use the rest of them."""
    values = (*item.values(key), Text(piece)) if key == "options" else read_values(key, Text(piece))
    return replace(item, entries=(*(each for each in item.entries if each.key != key), Entry(key, Text(key), values)))


def _swapped(items: Sequence[Item], old: Item, new: Item) -> tuple[Item, ...]:
    return tuple(new if item is old else replace(item, children=_swapped(item.children, old, new)) for item in items)


def _problems(design: Design, rules: Sequence[Rule]) -> Counter[tuple[str, Subject, str]]:
    return Counter((rule.id, each.about.subject, each.message) for rule in rules for each in rule.find(design))
