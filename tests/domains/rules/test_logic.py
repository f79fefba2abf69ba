from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.domains.rules.designs import EXPENSES, found, with_line

TESTS = {"=": float.__eq__, "!=": float.__ne__, ">": float.__gt__, ">=": float.__ge__, "<": float.__lt__}
COMPARISONS = st.tuples(st.sampled_from(["Budget", "Spent"]), st.sampled_from(list(TESTS)), st.integers(0, 3))
VALUES = [None, *(half / 2 for half in range(-1, 8))]


def passes(value, operator, bound):
    return operator == "!=" if value is None else TESTS[operator](value, float(bound))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(COMPARISONS, min_size=2, max_size=4), min_size=1, max_size=2))
def test_never_true_agrees_with_trying_every_value(alternatives):
    where = " or ".join(" and ".join(f"[{f}] {op} {n}" for f, op, n in tests) for tests in alternatives)
    rows = [{"Budget": budget, "Spent": spent} for budget, spent in product(VALUES, VALUES)]
    can_pass = any(all(passes(row[f], op, n) for f, op, n in tests) for tests in alternatives for row in rows)
    document = with_line(EXPENSES, f"1. Monday: record added; table: Projects; where: {where}")
    assert found(document) == ([] if can_pass else ["never-true"])
