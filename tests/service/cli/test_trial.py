import pytest

from tests.service.cli.running import DATASETS, PLAN, SOUND, edited_file, judgefix, saved

SCENARIOS = DATASETS / "scenarios/expenses.yaml"


def test_scenarios_that_pass():
    ran = judgefix("trial", SOUND, "--scenarios", SCENARIOS, "--format", "json")
    assert ran.returncode == 0
    assert [scenario["passed"] for scenario in ran.rows[0]["scenarios"]] == [True] * 10


def test_a_failure_points_at_its_line(tmp_path):
    document = saved(tmp_path / "a.md", edited_file(SOUND, "[Budget] - [Spent]", "[Budget] + [Spent]"))
    ran = judgefix("trial", document, "--scenarios", SCENARIOS)
    assert ran.returncode == 1
    assert "[Remaining budget] of Projects P1: expected 750; got 1250" in ran.out
    assert f"{document}:19: field Projects / Remaining budget: formula; expression: [Budget] + [Spent]" in ran.out


def test_cannot_tell_is_null_and_no_success(tmp_path):
    document = saved(tmp_path / "a.md", edited_file(SOUND, "[Budget] - [Spent]", "RANDOMBETWEEN(1, 9)"))
    ran = judgefix("trial", document, "--scenarios", SCENARIOS, "--format", "json")
    assert ran.returncode == 1
    assert {scenario["passed"] for scenario in ran.rows[0]["scenarios"]} == {True, None}


def test_the_preview_shows_tables_charts_messages_and_roles():
    ran = judgefix("trial", PLAN)
    assert ran.returncode == 0
    for part in ("Table Loans", "Chart Overview / Open loans", "Please return", "Role Office manager", "Nothing broke"):
        assert part in ran.out


def test_a_break_is_an_error_and_users_text_stays_text():
    text = "## Tables\n\n### T\x1b[31m\n\n- [red]A: number\n- B: formula; expression: `1 / 0`\n"
    ran = judgefix("trial", "-", stdin=text.encode())
    assert (ran.returncode, "\x1b" in ran.out, "[red]A" in ran.out) == (1, False, True)
    (broken,) = judgefix("trial", "-", "--format", "json", stdin=text.encode()).rows[0]["preview"]["breaks"]
    assert (broken["line"], broken["object"]) == (6, "field T\x1b[31m / B")


@pytest.mark.parametrize(("content", "cause"), [(b"- {name: a, than: []}", "than: unknown key"), (b"\xff", "UTF-8")])
def test_a_bad_scenario_file_is_named_with_the_cause(tmp_path, content, cause):
    ran = judgefix("trial", SOUND, "--scenarios", saved(tmp_path / "s.yaml", content))
    assert (ran.returncode, ran.out) == (2, "")
    assert "s.yaml" in ran.err
    assert cause in ran.err
