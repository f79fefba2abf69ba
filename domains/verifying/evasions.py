"""Edits that silence a rule and leave an item which builds, but plainly no longer does its work."""

import re
from collections.abc import Collection, Iterator, Sequence

from domains import platform
from domains.design import Chart, Design, Field, Offset, Part, Step
from domains.expressions.types import Kind
from domains.findings import Finding, Sort
from domains.phrasing import quoted
from domains.terms import Call, Constant, Get, descend
from domains.verifying.content import content, names_in, wanted_text
from domains.verifying.diff import Change, Diff
from domains.verifying.outcomes import Breach, Condition
from domains.verifying.spans import minutes_in, spans_in
from domains.verifying.targets import ABOUT_A_WHOLE_VALUE, ABOUT_SEVERAL_ITEMS

# What each type is for. Types with the same work can stand in for each other.
ACTIONS = {
    "add record": "write records",
    "update records": "write records",
    "send message": "tell anyone",
    "http request": "tell anyone",
}
_WORK = {
    Sort.STEP: {**ACTIONS, "find records": "find records"},
    Sort.VIEW: dict.fromkeys(("gantt", "calendar"), "show dates"),
    Sort.CHART: {name: "show figures" for name in platform.CHART_TYPES if name != "text"},
}
_WRITTEN = re.compile(r"\[([^\[\]]+)\]\s*=\s*(\{?)")


def evasion_breaches(diff: Diff, closed: Sequence[Finding], in_scope: Collection[Change]) -> Iterator[Breach]:
    mended = [target for target in closed if target.rule not in (*ABOUT_A_WHOLE_VALUE, *ABOUT_SEVERAL_ITEMS)]
    subjects = {diff.follow(target.subject) for target in mended}
    causes = {diff.follow(target.cause) for target in mended if target.cause}
    # An item may be of the wrong type for the keys that it has, and what is added may have taken over its work.
    is_supplied = any(not change.old and change.subject not in causes for change in in_scope)
    may_shrink = {diff.follow(target.subject) for target in mended if is_supplied or target.rule == "unknown-key"}
    for change in diff.changes:
        old, new = (
            diff.before.parts.get(change.old.subject) if change.old else None,
            diff.after.parts.get(change.subject),
        )
        if new is None or new.item.loose or not (change.subject in subjects or change.subject in causes):
            continue
        reasons = [_is_constant(old, new, diff), _cancels_itself(old, new, diff), _is_a_copy(new, diff.after)]
        if old and change.subject not in may_shrink:
            reasons += (evasion(old, new, diff) for evasion in (_retyped, _shortened, _unwritten, _retimed))
        for reason in filter(None, reasons):
            message = f"The error went away, but {change.subject} {reason}. Mend it, and keep what it was for."
            yield Breach(Condition.PURPOSE_LOST, change.subject, message)


def _is_constant(old: Part | None, new: Part, diff: Diff) -> str | None:
    """A new formula may well give a fixed rate. One that gives zero or nothing is a stand-in."""
    formula = diff.after.definitions.get(new) if isinstance(new, Field) else None
    is_idle = isinstance(formula, Constant) and (names_in(old.item) if old else not formula.value)
    return "is a formula that calculates nothing" if is_idle else None


def _cancels_itself(old: Part | None, new: Part, diff: Diff) -> str | None:
    def idle(design: Design, part: Part) -> Iterator[Call]:
        calls = (node for root in design.roots_of(part) for node in descend(root) if isinstance(node, Call))
        for call in (call for call in calls if call.name in ("-", "/", "DAYS") and len(call.arguments) == 2):
            if isinstance(call.arguments[0], Get) and call.arguments[0] == call.arguments[1]:
                yield call

    call = None if old and any(idle(diff.before, old)) else next(idle(diff.after, new), None)
    return f"has {quoted(call.source)}, which is always the same" if call else None


def _is_a_copy(new: Part, design: Design) -> str | None:
    if not (isinstance(new, Chart) or new.item.type in platform.DERIVED):
        return None
    said = content(new.item)
    siblings = (item for item in design.parts[new.subject.owner].item.children if item is not new.item)
    twin = next((item for item in siblings if item.type == new.item.type and content(item) == said), None)
    return f"now says just what {twin.name.text} does" if twin else None


def _retyped(old: Part, new: Part, diff: Diff) -> str | None:
    if isinstance(old, Field) and old.options and old != diff.before.tables[old.table].primary:
        return "is now free text, with no options" if new.item.type == "text" else None
    work = _WORK.get(old.subject.sort, {})
    was, now = work.get(old.item.type or ""), work.get(new.item.type or "")
    return f"is now of type {new.item.type}, which does not {was}" if was and was != now else None


def _shortened(old: Part, new: Part, diff: Diff) -> str | None:
    """A recipient, a measure or a group went with the name that was wrong in it."""
    keys = {Sort.STEP: ("to",), Sort.CHART: ("measure", "group")}.get(old.subject.sort, ())
    wanted = wanted_text(diff.before)
    for key in keys:
        was, now = old.item.values(key), new.item.values(key)
        if len(now) < len(was) and (not now or any(name.casefold() in wanted for name in _gone(old, new, key))):
            return f"has less under `{key}`"
    counts = isinstance(new, Chart) and [measure.function for measure in new.measures] == ["count"]
    if counts and any(value.text.startswith(platform.ROLLUPS) for value in old.item.values("measure")):
        return "only counts records" if any(name.casefold() in wanted for name in _gone(old, new, "measure")) else None
    return None


def _gone(old: Part, new: Part, key: str) -> set[str]:
    return names_in(old.item, key) - names_in(new.item, key)


def _unwritten(old: Part, new: Part, diff: Diff) -> str | None:
    """A write was dropped, or a value that came from a record is now a fixed one."""
    if not (isinstance(old, Step) and isinstance(new, Step) and old.table and old.table == new.table):
        return None
    written = {write.field.name: write for write in new.writes}
    was = dict(found for value in old.item.values("set") for found in _WRITTEN.findall(value.text))
    for name, is_reference in was.items():
        field, write = diff.before.tables[old.table].fields.get(name), written.get(name)
        if write and is_reference and isinstance(write.value, Constant):
            if write.field.value.kind not in (Kind.OPTION, Kind.BOOLEAN):
                return f"writes a fixed value to [{name}]"
        elif not write and len(written) < len(was) and _is_worth_writing(name, field, diff):
            return f"no longer writes [{name}]"
    return None


def _is_worth_writing(name: str, field: Field | None, diff: Diff) -> bool:
    if field is None:
        return name.casefold() in wanted_text(diff.before)
    later = diff.after.parts.get(diff.follow(field.subject))
    return isinstance(later, Field) and not (later.is_computed or later.default or later.type == "button")


def _retimed(old: Part, new: Part, diff: Diff) -> str | None:
    """The requirements state the span that was out of range, and not the one that took its place."""
    was, now = _span(old), _span(new)
    stated = spans_in(wanted_text(diff.before))
    is_same_clock = isinstance(old, Step) and isinstance(new, Step) and old.field == new.field
    if is_same_clock and was in stated and now is not None and now not in stated:
        return "no longer runs at the time that the requirements state"
    return None


def _span(step: Part) -> float | None:
    if not isinstance(step, Step):
        return None
    return minutes_in(abs(step.time.amount), step.time.unit) if isinstance(step.time, Offset) else step.minutes
