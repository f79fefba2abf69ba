"""Reports for people, made from the same JSON that `--format json` prints."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rich.text import Text

from domains.document import BOM
from domains.rows import UNREADABLE
from service.cli.excerpts import Document, excerpt
from service.cli.terminal import counted, printable

OUTCOME_STYLES = {
    "released": "bold green",
    "rules_passed": "green",
    "unresolved": "bold yellow",
    "failed": "bold red",
    "cancelled": "red",
    UNREADABLE: "red",
}
_SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}

Json = Mapping[str, Any]


def styled(words: str, style: str = "") -> Text:
    return Text.assemble((printable(words), style))


def headline(label: str, word: str, style: str, message: str = "") -> Text:
    """`label: word: message`, the way a compiler begins."""
    return Text(": ").join(filter(None, [styled(label, "bold"), styled(word, style), styled(message)]))


def findings(document: Document, found: Iterable[Json]) -> Iterator[Text]:
    for finding in sorted(found, key=document.number_at):
        style = _SEVERITY_STYLES[finding["severity"]]
        tag = f" [{finding['rule']}]" + (f" at {finding['pointer']}" if finding.get("pointer") else "")
        first = headline(document.label(finding), finding["severity"], style, finding["message"]) + styled(tag, "dim")
        yield Text("\n").join([first, excerpt(document, finding, style), Text()])


def counts_in_words(severities: Mapping[str, int]) -> str:
    return ", ".join(counted(severities[kind], kind) for kind in _SEVERITY_STYLES if severities[kind]) or "no errors"


def waived(document: Document, found: Iterable[Json]) -> Iterator[Text]:
    for finding in found:
        yield headline(document.label(finding), "waived", "dim", f"{finding['message']} [{finding['rule']}]")


def diff(unified: str) -> Text:
    lines = unified.replace(BOM, "").replace("\r\n", "\n").removesuffix("\n").split("\n")
    names, hunks = lines[:2], lines[2:]
    coloured = [styled(line, _DIFF_STYLES.get(line[:1], "")) for line in hunks]
    return Text("\n").join([*(styled(line, "bold") for line in names), *coloured, Text()])


def receipts(listed: Iterable[Json]) -> Iterator[Text]:
    """Those of a repair that no model saw say nothing, and are left out."""
    for receipt in listed:
        if receipt["status"] != "not_checked":
            objects = ", ".join(receipt["objects"])
            yield headline(f"  {receipt['requirement']}", receipt["status"], "green", objects)
