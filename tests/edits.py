"""A document with some of its words changed."""


def edited(document, *edits):
    """Each edit is a pair: text that occurs once, and what to put in its place."""
    for old, new in edits:
        assert document.count(old) == 1, old
        document = document.replace(old, new)
    return document
