"""The two rules that read requirements."""

import pytest

from benchmarks.simulator.faults import example
from tests.domains.rules.designs import EXPENSES, found, with_line
from tests.edits import edited

R3 = "Each project shows its remaining budget, calculated from approved claims."
STORED = with_line(EXPENSES, "- Remaining budget: currency")


@pytest.mark.parametrize(
    ("requirement", "rules"),
    [
        (R3, "uncalculated-value"),
        ("The remaining budget is calculated automatically.", "uncalculated-value"),
        ("The system calculates each project's remaining budget from the budget.", "uncalculated-value"),
        (
            "Projects show their spent and their remaining budget (budget less spent), both computed.",
            "uncalculated-value",
        ),
        ("The expected remaining budget is calculated.", "uncalculated-value?"),
        ("The remaining budget is typed by hand, never calculated.", ""),
        ("Spent is calculated from the remaining budget and the budget.", ""),
        ("Each project shows the share of its remaining budget used, calculated monthly.", ""),
    ],
)
def test_a_stored_field_that_a_requirement_has_calculated(requirement, rules):
    assert found(edited(STORED, (R3, requirement))) == rules.split()


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("training.md", "- 培训完成度：进度"),
        ("purchasing.md", "- 当前库存：数字"),
        ("purchasing.md", "- 到货率：进度；填写：手动"),
        ("projects.md", "- 实际工时：数字"),
        ("cashflow.md", "- Net cash flow: currency"),
        ("cashflow.md", "- Outstanding: currency"),
        ("crm.md", "- Win rate: progress"),
    ],
)
def test_in_the_examples(name, line):
    assert found(with_line(example(name), line)) == ["uncalculated-value"]


def test_the_query_counts_as_a_requirement():
    silent = edited(STORED, (R3, "Projects are listed."))
    assert found(silent) == []
    assert found(silent, query=R3) == ["uncalculated-value"]


def test_a_field_that_a_workflow_writes_is_not_uncalculated():
    step = "1. Remind: update records; table: Projects; where: [Budget] > 0; set: [Remaining budget] = 0"
    assert found(with_line(STORED, step)) == []


@pytest.mark.parametrize(
    ("name", "old", "new", "rules"),
    [
        ("expenses.md", "- all tables: edit;", "- Projects: read\n- all tables: edit;", ["duty-without-edit"]),
        ("training.md", "- 培训概览：仅可阅读", "- 课程：仅可阅读", ["duty-without-edit"]),
        ("projects.md", "- 风险：可编辑；记录操作：新增 | 删除\n", "", ["duty-without-edit"]),
        ("loans.json", '"edit", "records": ["add", "delete"]', '"read"', ["duty-without-edit?"]),
        ("crm.md", "- Deals: read\n", "", []),
    ],
)
def test_a_role_that_cannot_edit_what_it_maintains(name, old, new, rules):
    assert [rule for rule in found(edited(example(name), (old, new))) if rule != "unfilled-table?"] == rules
