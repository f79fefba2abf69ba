"""An error that is gone is not a goal that is met: it may have gone with what the design was meant to do."""

import re
from collections.abc import Collection, Iterator, Sequence

from domains.design import Field, Step
from domains.findings import Finding, Sort, Subject
from domains.items import Item
from domains.verifying.content import names_in
from domains.verifying.diff import Change, Diff
from domains.verifying.outcomes import Breach, Condition

_SELECTING = ("expression", "filter", "where", "read rows", "edit rows")
"""Keys in which every name bears on the result, so that none can be dropped without changing it."""

_OPERAND = re.compile(r"(?<!\.)[\[{]")


def purpose_breaches(diff: Diff, closed: Sequence[Finding], in_scope: Collection[Change]) -> Iterator[Breach]:
    """Only plain loss is rejected. Where something may have taken over the work, a question decides."""
    subjects = {diff.follow(target.subject) for target in closed}
    yield from _rewritten_duties(diff, subjects)
    # What a target lacked is added for that target's sake, and takes over from no other.
    lacked = {target.cause for target in closed}
    added = (change.subject for change in in_scope if change.old is None and change.subject.sort is not Sort.GRANT)
    if any(lacked.isdisjoint((subject, subject.owner)) for subject in added):
        return
    reworked = {change.old.subject for change in in_scope if change.old and change.new}
    for change in diff.changes:
        if change.old is None or change.subject not in subjects:
            continue
        partners = diff.graph_before.uses(change.old.subject) | diff.graph_before.used_by(change.old.subject)
        if any(partner.sort is Sort.FIELD for partner in partners & reworked - {change.old.subject}):
            continue
        if loss := _loss(change, change.old.subject, diff):
            message = f"The error in {change.subject} went away because {loss}. Mend it, and keep what it was for."
            yield Breach(Condition.PURPOSE_LOST, change.subject, message)


def _loss(change: Change, subject: Subject, diff: Diff) -> str | None:
    if change.old is None or change.new is None:
        return None if _did_nothing(change, subject, diff) else "it was deleted, or is no longer readable"
    old, new = change.old.item, change.new.item
    if new.loose and not old.loose:
        return "it is no longer in a form that rules can check"
    was, now = diff.before.parts.get(subject), diff.after.parts.get(change.subject)
    if isinstance(was, Field) and isinstance(now, Field) and old.type in ("formula", "lookup") and not now.is_computed:
        written = any(write.field.subject == now.subject for step in diff.after.steps for write in step.writes)
        return None if written else "it is no longer calculated, and nothing writes it"
    # A form has nothing to filter, and a step that names its record has nothing more to select.
    if old.type != new.type or new.type == "form" or new.entry("record"):
        return None
    # What depends on the item in turn has to go, or the circle stays.
    circular = {used.path[-1] for used in diff.graph_before.uses(subject) if subject in diff.graph_before.needs([used])}
    dropped = names_in(old, *_SELECTING) - names_in(new, *_SELECTING) - circular
    is_restated = names_in(new) - names_in(old) or {e.key for e in new.entries} - {e.key for e in old.entries} - {
        "note"
    }
    if dropped and not is_restated and _operands(new) < _operands(old):
        return f"its use of {', '.join(f'[{name}]' for name in sorted(dropped))} was dropped"
    return None


def _operands(item: Item) -> int:
    """`{step}.[Link].[F]` is one operand: to shorten it is to restate it, not to drop it."""
    return sum(len(_OPERAND.findall(value.text)) for key in _SELECTING for value in item.values(key))


def _did_nothing(change: Change, subject: Subject, diff: Diff) -> bool:
    """Whether the design may well do without the item."""
    part = diff.before.parts.get(subject)
    if change.subject in diff.after.parts or subject.sort is Sort.GRANT:  # It was said twice, or access decides.
        return True
    if isinstance(part, Step):
        return (
            bool(part.writes) and diff.before.is_whole(part) and all(write.field.is_computed for write in part.writes)
        )
    if isinstance(part, Field):
        wanted = "\n".join([diff.before.query, *(requirement.text for requirement in diff.before.requirements)])
        return not diff.graph_before.used_by(subject) and part.name.casefold() not in wanted.casefold()
    return False


def _rewritten_duties(diff: Diff, subjects: Collection[Subject]) -> Iterator[Breach]:
    regranted = {change.subject.owner for change in diff.changes}
    for rewording in diff.rewordings:
        role = rewording.old and rewording.old.owner
        if role and role.sort is Sort.ROLE and role not in regranted and any(each.owner == role for each in subjects):
            message = f"The error in {role} went away because its duties were rewritten. Mend its grants."
            yield Breach(Condition.PURPOSE_LOST, role, message)
