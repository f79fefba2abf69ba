"""Findings across versions. Two are the same when their rule and object are, following renames."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from domains.checking import Checked
from domains.findings import Finding, Severity, Sort, Subject
from domains.source import Location
from domains.verifying.diff import Change, Diff
from domains.verifying.pairing import pair


@dataclass(frozen=True, slots=True)
class Account:
    """What became of the rules' findings."""

    gone: frozenset[Finding]  # As the earlier version had them. An error that is now a warning is not gone.
    new_errors: tuple[Finding, ...]


def account(before: Sequence[Finding], after: Sequence[Finding], diff: Diff) -> Account:
    followed = [_followed(finding, diff) for finding in before]
    marks = [
        lambda finding: (finding.identity, finding.severity, finding.message),
        lambda finding: (finding.identity, finding.severity, finding.cause),
        lambda finding: (finding.identity, finding.severity),
        lambda finding: (finding.identity, finding.cause),
    ]
    pairs = pair(followed, after, marks)
    return Account(
        frozenset(finding for finding, (_, now) in zip(before, pairs, strict=False) if now is None),
        tuple(now for was, now in pairs if now and _is_error(now) and not (was and _is_error(was))),
    )


def uncovered_among(
    errors: Sequence[Finding], before: Checked, diff: Diff, edits: Collection[Change]
) -> tuple[Finding, ...]:
    """The new errors that stand in an unedited item which rules could not check before. The edit caused the others."""
    if not errors:
        return ()
    edited = {subject for change in edits for subject in (change.subject, change.subject.owner)}
    removed = {change.old.subject for change in edits if change.old and change.old.subject not in diff.after.parts}
    parts = before.design.parts
    earlier = {diff.follow(subject): subject for subject in parts}
    faulty = {error.subject for error in before.errors} | {name.part.subject for name in before.design.undefined}
    # A fault in one step can hide any in its workflow, and one in a grant any in its role.
    faulty |= {subject.owner for subject in faulty if subject.sort in (Sort.STEP, Sort.GRANT)}

    def was_unchecked(subject: Subject | None) -> bool:
        if subject is None:  # It was not read at all.
            return True
        involved = {subject, subject.owner, *diff.graph_before.needs([subject])}
        return any(each in faulty or parts[each].item.loose for each in involved & parts.keys())

    return tuple(
        error
        for error in errors
        if error.subject not in edited
        and error.cause not in removed
        and error.subject in diff.after.parts
        and was_unchecked(earlier.get(error.subject))
    )


def carry(findings: Iterable[Finding], before: Checked, after: Checked) -> tuple[Finding, ...]:
    """The same findings, in order, with the names and places that their objects have in the later version."""
    diff = Diff(before.design, after.design)
    was, now = _locations(before), _locations(after)
    carried = []
    for finding in findings:
        followed = _followed(finding, diff)
        location = now.get(followed.subject) or now.get(followed.subject.owner) or finding.location
        is_in_place = was.get(finding.subject) == location
        carried.append(followed if is_in_place else replace(followed, location=location))
    return tuple(carried)


def _followed(finding: Finding, diff: Diff) -> Finding:
    return replace(finding, subject=diff.follow(finding.subject), cause=finding.cause and diff.follow(finding.cause))


def _is_error(finding: Finding) -> bool:
    return finding.severity is Severity.ERROR


def _locations(checked: Checked) -> dict[Subject, Location]:
    places = [
        *((part.subject, part.item.location) for part in checked.design.written),
        *((passage.subject, passage.location) for passage in checked.outline.passages),
        *((Subject(Sort.REQUIREMENT, (each.id,)), each.location) for each in checked.outline.requirements),
    ]
    return dict(reversed(places))
