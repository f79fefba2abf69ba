from hypothesis import given, settings
from hypothesis import strategies as st
from unidiff import PatchSet

from workers.repair.diffs import diff_of

texts = st.lists(st.sampled_from("abcdefghij"), max_size=30).map(lambda lines: "".join(f"{line}\n" for line in lines))


@settings(derandomize=True, max_examples=200)
@given(texts, texts)
def test_a_diff_leads_from_one_text_to_the_other(before, after):
    lines = before.splitlines(keepends=True)
    for file in PatchSet(diff_of(before, after)):
        for hunk in reversed(file):
            start = hunk.source_start - bool(hunk.source_length)
            assert lines[start : start + hunk.source_length] == [line.value for line in hunk.source_lines()]
            lines[start : start + hunk.source_length] = [line.value for line in hunk.target_lines()]
    assert "".join(lines) == after


def test_many_small_edits_in_a_long_document_stay_small():
    before = [f"- field {number}: text\n" for number in range(20_000)]
    after = [line if number % 10 else line.upper() for number, line in enumerate(before)]
    [file] = PatchSet(diff_of("".join(before), "".join(after)))
    assert (file.removed, file.added) == (2000, 2000)


def test_a_missing_last_line_end_is_marked():
    assert diff_of("a\u2028b", "c\n").endswith("@@ -1,1 +1,1 @@\n-a\u2028b\n\\ No newline at end of file\n+c\n")
