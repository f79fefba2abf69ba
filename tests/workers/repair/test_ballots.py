from itertools import product

import pytest

from workers.repair.ballots import Ballot


@pytest.mark.parametrize(("votes", "need"), [(votes, need) for votes in range(1, 8) for need in range(1, votes + 1)])
def test_early_stopping_decides_as_a_full_count_does_and_takes_no_vote_too_many(votes, need):
    for pattern in product([True, False], repeat=votes):
        ballot = Ballot(votes, need).counting(pattern)
        assert (ballot.is_won, ballot.is_lost) == (sum(pattern) >= need, sum(pattern) < need)
        before_the_last = pattern[: ballot.cast - 1]
        endings = product([True, False], repeat=votes - len(before_the_last))
        assert {sum(before_the_last + ending) >= need for ending in endings} == {True, False}
