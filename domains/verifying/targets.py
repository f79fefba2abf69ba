"""The findings that a candidate is meant to close, by what they let it do."""

from domains.findings import Domain, Finding, Sort
from domains.rules import RULES


def is_by_rule(target: Finding) -> bool:
    """A rule's finding is closed when the rule falls silent. A model's takes a question."""
    return target.rule in RULES


def is_about_format(target: Finding) -> bool:
    return (
        is_by_rule(target) and target.domain is Domain.FORMAT and target.subject.sort in (Sort.DOCUMENT, Sort.PASSAGE)
    )


def is_about_a_gap(target: Finding) -> bool:
    """Whether it names no object, only a requirement that nothing serves yet, or the design as a whole."""
    return target.subject.sort in (Sort.REQUIREMENT, Sort.DOCUMENT) and not is_about_format(target)
