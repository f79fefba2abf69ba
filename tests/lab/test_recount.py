from itertools import product

import pytest

from lab.files import BadInput
from lab.recount import FULL_COUNT, OURS, recount
from lab.votes import decision_of, series_in_sheet
from workers.repair.ballots import Ballot

BALLOTS = {"报销": "ppf", "b": "fpf", "c": "pfp", "d": "p", "e": "fff", "f": "pf"}
VOTES = "case,domain,version,index,vote\n" + "".join(
    f"{case},tables,v1,{index},{'pass' if vote == 'p' else 'fail'}\n"
    for case, votes in BALLOTS.items()
    for index, vote in enumerate(votes, start=1)
)
HEADER, *LINES = VOTES.splitlines(keepends=True)


@pytest.fixture
def counted(tmp_path):
    def count(text, votes=3, need=2):
        (path := tmp_path / "votes.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return recount(list(series_in_sheet(path)), votes, need)

    return count


def test_early_stopping_decides_as_a_full_count_does_for_every_pattern_of_up_to_seven_votes():
    for votes in range(1, 8):
        for need, pattern in product(range(1, votes + 1), product((True, False), repeat=votes)):
            early, full = (scheme.count(Ballot(votes, need), pattern) for scheme in (OURS, FULL_COUNT))
            assert decision_of(early) is decision_of(full) is (sum(pattern) >= need)
            assert OURS.count(Ballot(votes, need), pattern[: early.cast - 1]).is_open


def test_the_counts_of_each_scheme(counted):
    found = counted(VOTES)
    assert (found.ballots, found.passed, found.failed, found.undetermined) == (6, 2, 2, 2)
    assert (found.votes_recorded, found.votes_used, found.flips) == (15, 13, [])
    assert [(each.calls, each.calls_saved, each.undetermined) for each in found.schemes] == [
        (10, 6, 2),
        (12, 4, 2),
        (3, 1, 5),
        (4, 0, 5),
    ]
    split = found.disagreement
    assert (split.ballots, split.split, split.pairs, split.pairs_that_differ) == (5, 4, 13, 7)


def test_decisions_flip_under_another_quorum_and_without_the_first_vote(counted):
    assert [(flip.case, flip.passes_now) for flip in counted(VOTES, need=3).flips] == [("报销", False), ("c", False)]
    assert [each.flipped for each in counted(VOTES, votes=1, need=1).schemes] == [0, 0, 3, 3]


def test_a_spoiled_answer_is_no_vote(counted):
    assert counted(VOTES + "d,tables,v1,2,spoiled\n") == counted(VOTES)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + VOTES.replace("\n", "\r\n"),
        VOTES.replace("\n", "\r"),
        "sep=;\n" + VOTES.replace(",", ";").replace(";1;", ";1,0;"),
        VOTES.replace(",", "\t"),
        "Votes, March,,,\n,,,,\n" + VOTES.replace("\n", "\n,,,,\n"),
        HEADER.upper() + "".join(reversed(LINES)).replace(",", ", "),
        VOTES.replace("pass", "TRUE").replace("fail", "Fail ").replace(",2,", ",2.0,"),
        VOTES.replace("tables", "Tables.", 1).replace("\n", ",note\n"),
        HEADER + "".join(LINES[:4]) + HEADER + "".join(LINES[4:]),
    ],
)
def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_count(counted, saved):
    assert counted(saved) == counted(VOTES)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "empty"),
        (HEADER, "no votes"),
        (VOTES.encode("gbk"), "not UTF-8"),
        (VOTES.encode("utf-16"), "UTF-8"),
        (VOTES.replace("version", "v"), "missing: version"),
        (VOTES.replace("vote\n", "vote,vote\n"), "two columns are named vote"),
        (VOTES + LINES[0], "line 17: line 2 has the same"),
        (VOTES + "g,tables,v1,1,maybe\n", "line 17: the vote is 'maybe'"),
        (VOTES + "g,tables,v1,1.5,pass\n", "the index is '1.5'"),
        (VOTES + ",tables,v1,3,pass\n", "merged cells"),
        (VOTES + "g,tables,1.23E+11,1,pass\n", "rounded by a spreadsheet"),
        (VOTES + "g,h,tables,v1,1,pass\n", "more cells"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused_with_its_cause(counted, saved, message):
    with pytest.raises(BadInput, match=message):
        counted(saved)
