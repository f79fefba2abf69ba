from hypothesis import given, settings
from hypothesis import strategies as st

from service.pages.comparison import Version, side_by_side
from workers.repair.diffs import diff_of

LINES = st.sampled_from(
    ["", "- a: text", "- a: 数字", "-- before", "++ after", "@@ -1 +1 @@", "\\ x", "a\rb", "a\x0cb"]
)
DOCUMENTS = st.builds(
    lambda lines, end, last: end.join(["# T", *lines, "end"]) + (end if last else ""),
    st.lists(LINES, max_size=20),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)


def compared(before, after, findings=()):
    return side_by_side(Version(before), Version(after, findings), diff_of(before, after))


@settings(derandomize=True, deadline=None)
@given(DOCUMENTS, DOCUMENTS)
def test_each_side_is_its_whole_document_and_unchanged_lines_stand_together(before, after):
    pairs = [pair for stretch in compared(before, after) for pair in stretch.pairs]
    for side, document in zip(zip(*pairs, strict=True), (before, after), strict=True):
        assert [line.text for line in side if line] == document.replace("\r\n", "\n").removesuffix("\n").split("\n")
    assert all(old.text == new.text for old, new in pairs if old and not old.changed)


def test_only_what_is_far_from_a_change_or_a_finding_is_folded():
    before = "".join(f"line {number}\n" for number in range(1, 41))
    stretches = compared(before, before.replace("line 10\n", "line ten\n"), [{"line": 30}])
    shown = [new.number for stretch in stretches if not stretch.folded for _, new in stretch.pairs]
    assert shown == [*range(7, 14), *range(27, 34)]


def test_a_finding_on_a_plan_that_does_not_parse_is_at_its_first_line():
    [stretch] = compared('{"tasks": [', '{"tasks": [', [{"pointer": ""}])
    assert stretch.pairs[0][1].findings == [{"pointer": ""}]
