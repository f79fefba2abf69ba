"""Finds what keeps a builder from seeing a SpecDoc's sections: a fence around it, or bold text for a heading."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from domains.items import Defect
from domains.reading.blocks import Block, Bullet, Code, Heading, Paragraph, Source
from domains.reading.headings import section_of
from domains.source import Lines, Replace
from domains.vocabulary import Vocabulary

_HAS_HEADINGS = re.compile(r"^#{2,3} ", re.MULTILINE)
_FAKE_HEADING = re.compile(r"(\*\*|__)(?P<bold>[^*_\r\n]+?)[:：]?\1[:：]?|##(?P<tight>[^#\s][^\r\n]*)")


def wrapping_fence(source: Source, blocks: Sequence[Block]) -> Defect | None:
    """A fence that opens before any heading, and holds the document's headings."""
    first = next((block for block in blocks if not isinstance(block, Paragraph)), None)
    if not (isinstance(first, Code) and first.fence and _HAS_HEADINGS.search(first.text.text)):
        return None
    if first.language.lower() not in ("", "markdown", "md", "text", "txt", "plaintext"):
        return None
    # A fence inside the document closes the wrapper early, so the true end is the last bare fence that is left over.
    numbers = range(first.lines.line + 1, blocks[-1].lines.end_line + 1)
    fences = [n for n in numbers if source.lines(n, n).text.lstrip().startswith(first.fence)]
    ends = [first.lines.line, *fences[-1:]] if len(fences) % 2 else [first.lines.line]
    message = "The document is wrapped in a code fence, so it has no headings or items. Remove the fence."
    mend = tuple(Replace(source.whole_lines(n, n), "") for n in ends)
    return Defect("wrapped-in-fence", Lines(first.lines.line, first.lines.line), message, mend)


def restore_headings(blocks: Sequence[Block], words: Vocabulary) -> tuple[list[Block], list[Defect]]:
    """Reads a fake section heading as the real one that was meant, so that it is the only finding."""
    real = {section_of(block.text, words) for block in blocks if isinstance(block, Heading) and block.level <= 3}
    restored: list[Block] = []
    defects = []
    for block, following in zip_longest(blocks, blocks[1:]):
        fake = _FAKE_HEADING.fullmatch(block.text.text) if isinstance(block, Paragraph) else None
        title = block.text.part(*fake.span(fake.lastgroup or 0)).strip() if fake else block.text
        section = section_of(title, words) if fake else None
        if section and section not in real and _opens(section, following, real):
            level = 4 if section == "views" else 2
            heading = f"{'#' * level} {title.text}"
            message = f"{block.text.text} is not a heading, so its section is lost. Write `{heading}`."
            defects.append(Defect("fake-heading", block.lines, message, (Replace(block.text, heading),)))
            block = Heading(title, block.lines, level)
        restored.append(block)
    return restored, defects


def _opens(section: str, following: Block | None, real: set[str | None]) -> bool:
    """Whether what follows is that section's content in the standard form, and not what a mere label introduces."""
    match section:
        case "overview":
            return isinstance(following, Paragraph) and {"tables", "requirements"} <= real
        case "requirements":
            return isinstance(following, Bullet)
        case "views":
            return isinstance(following, Bullet) and "tables" in real and bool(re.search("[;；]", following.text.text))
        case _:
            return isinstance(following, Heading) and following.level == 3
