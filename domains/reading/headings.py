"""What a heading names, under its numbering and decoration."""

import re

from domains.source import Text
from domains.vocabulary import Vocabulary

_NUMBERING = re.compile(r"\d+(?:\.\d+)*[.、)）]\s*(?!\d)|\d+(?:\.\d+)+\s+|[一二三四五六七八九十]+[、.]\s*")


def heading_name(heading: Text) -> Text:
    numbering = _NUMBERING.match(heading.text)
    return (heading.part(numbering.end()) if numbering else heading).inside("``")


def section_of(heading: Text, words: Vocabulary) -> str | None:
    """A word of the group `sections`."""
    return words.word("sections", heading_name(heading).text)
