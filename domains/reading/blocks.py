"""Splits Markdown into a flat list of blocks that know their lines and offsets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token

from domains.document import BOM, MAX_DEPTH, require_depth
from domains.source import Lines, Text

# A list and its item are a level each, and markdown-it drops in silence what is nested past its limit.
_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_DEPTH + 8}).enable("table").disable(["inline", "text_join"])
_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")
_MARKER = re.compile(r"([ \t\u3000\xa0]*+)(?:[-*+•][ \t\u3000\xa0]|\d{1,9}(?:[.)][ \t\u3000\xa0]|、))")


@dataclass(frozen=True, slots=True)
class Heading:
    text: Text
    lines: Lines
    level: int


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Its text is as written, with any line breaks and quote marks."""

    text: Text
    lines: Lines


@dataclass(frozen=True, slots=True)
class Bullet:
    """A list item's own text, without its marker. `depth` counts from 0."""

    text: Text
    lines: Lines
    depth: int


@dataclass(frozen=True, slots=True)
class Row:
    cells: tuple[str, ...]
    line: int


@dataclass(frozen=True, slots=True)
class PipeTable:
    text: Text
    lines: Lines
    header: Row
    rows: tuple[Row, ...]


@dataclass(frozen=True, slots=True)
class Code:
    """A fenced or indented block, or HTML. Its text has the fences."""

    text: Text
    lines: Lines
    fence: str = ""
    language: str = ""


Block = Heading | Paragraph | Bullet | PipeTable | Code


class Source:
    """A document's lines, numbered as markdown-it numbers them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._spans = [match.span(1) for match in _LINE.finditer(text, text.startswith(BOM))]

    def lines(self, first: int, last: int) -> Text:
        start, end = self._spans[first - 1][0], self._spans[last - 1][1]
        return Text(self.text[start:end], start)

    def whole_lines(self, first: int, last: int) -> Text:
        """With the line end after them."""
        start = self._spans[first - 1][0]
        return Text(self.text[start : self._spans[last][0] if last < len(self._spans) else None], start)


def read_blocks(source: Source) -> list[Block]:
    tokens = _MARKDOWN.parse(source.text.removeprefix(BOM))
    require_depth(max((token.level for token in tokens), default=0) // 2, "a list is")
    blocks: list[Block] = []
    indents: list[int] = []
    for index, token in enumerate(tokens):
        if token.map is None:
            continue
        lines = Lines(token.map[0] + 1, token.map[1])
        match token.type:
            case "heading_open":
                indents.clear()
                blocks.append(Heading(_title(source, lines, tokens[index + 1].content), lines, int(token.tag[1])))
            case "paragraph_open":
                blocks.extend(_running_text(source, lines, indents))
            case "table_open":
                header, *rows = _rows(tokens, index)
                blocks.append(PipeTable(source.lines(lines.line, lines.end_line), lines, header, tuple(rows)))
            case "code_block" if _MARKER.match(token.content):
                blocks.extend(_running_text(source, lines, indents))
            case "fence" | "code_block" | "html_block":
                blocks.append(Code(source.lines(lines.line, lines.end_line), lines, token.markup, token.info.strip()))
    return blocks


def _title(source: Source, lines: Lines, content: str) -> Text:
    line = source.lines(lines.line, lines.line)
    start = line.text.find(content)
    return line.part(start, start + len(content)) if start >= 0 else Text(content)


def _running_text(source: Source, lines: Lines, indents: list[int]) -> Iterator[Paragraph | Bullet]:
    """Bullets nest by their indent, as their author sees them: CommonMark drops a level for one space too few."""
    markers = {n: _MARKER.match(source.lines(n, n).text) for n in range(lines.line, lines.end_line + 1)}
    starts = [n for n, marker in markers.items() if marker or n == lines.line]
    for first, following in zip(starts, [*starts[1:], lines.end_line + 1], strict=True):
        text, place = source.lines(first, following - 1), Lines(first, following - 1)
        if marker := markers[first]:
            indent = len(marker[1].expandtabs(4))
            while indents and indents[-1] >= indent - 1:
                indents.pop()
            indents.append(indent)
            require_depth(len(indents), "a list is")
            yield Bullet(text.part(marker.end()).strip(), place, len(indents) - 1)
        else:
            yield Paragraph(text.strip(), place)


def _rows(tokens: list[Token], start: int) -> Iterator[Row]:
    end = next(index for index in range(start, len(tokens)) if tokens[index].type == "table_close")
    cells = [(token.map[0] + 1, token.content) for token in tokens[start:end] if token.type == "inline" and token.map]
    for line, row in groupby(cells, key=lambda cell: cell[0]):
        yield Row(tuple(content for _, content in row), line)
