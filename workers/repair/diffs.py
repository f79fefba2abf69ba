"""The difference between two versions, as people, models and `patch` read it."""

import re
from difflib import unified_diff

_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # Not splitlines, which also breaks at characters that a name may hold.


def diff_of(before: str, after: str) -> str:
    if before == after:
        return ""
    lines = unified_diff(_LINE.findall(before), _LINE.findall(after), "before", "after")
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
