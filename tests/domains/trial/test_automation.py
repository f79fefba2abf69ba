from textwrap import dedent

import pytest

from tests.domains.trial.trying import design_of, passes, run

TABLES = """
    ## Tables

    ### Teams

    - Team: text
    - Lead: user
    - Load: lookup; from: [Tasks].[Hours]; where: [Team] = this.[Team]; aggregate: sum

    ### Tasks

    - Task: text
    - Team: link; table: Teams; multiple: no
    - Owner: user; multiple: no
    - Hours: number
    - Due: date
    - Done: checkbox
    - Note: text
    - Take: button
    - Late: formula; expression: `[Due] < TODAY()`
"""
GIVEN = """
    now: 2027-03-01 08:00
    given:
      Teams: [{Team: Red, Lead: [Ada, Bo]}]
      Tasks: [{Task: A, Team: Red, Hours: 1, Due: 2027-03-10 14:00}, {Task: B, Team: Red, Hours: 2, Owner: Di}]
"""
TELL = '2. Tell: send message; to: "Desk"; body: "Hello"'


def with_workflows(*workflows):
    sections = (f"### W{number}\n\n{dedent(steps).strip()}" for number, steps in enumerate(workflows))
    return design_of(TABLES, "## Workflows", *sections)


def scenario(when, then):
    return f"{GIVEN}    when: [{when}]\n    then: [{then}]"


def hours(task, number):
    return f"{{update: Tasks, record: {task}, values: {{Hours: {number}}}}}"


@pytest.mark.parametrize(
    ("trigger", "when", "times"),
    [
        ("record added; table: Tasks", "{add: Tasks}, " + hours("A", 5), 1),
        ("record added; table: Tasks; where: [Hours] > 1", "{add: Tasks, values: {Task: C}}, " + hours("C", 5), 0),
        ("record changed; table: Tasks; watch: [Hours]", f"{hours('A', 1)}, {hours('A', 2)}, {{add: Tasks}}", 1),
        ("record changed; table: Tasks; watch: [Done]", hours("A", 2), 0),
        ("record changed; table: Teams; watch: [Load]", hours("A", 2) + ", {delete: Tasks, record: B}", 2),
        ("record matches; table: Tasks; where: [Hours] > 1", "{add: Tasks, values: {Hours: 2}}, " + hours("A", 2), 2),
        ("record matches; table: Tasks; where: [Hours] > 1", "{update: Tasks, record: B, values: {Note: x}}", 0),
        ("record matches; table: Teams; where: [Load] > 4", f"{hours('A', 2)}, {hours('A', 3)}", 1),
        ("schedule; time: daily 08:00", "{until: 2027-03-03 08:00}", 2),
        ("schedule; time: workdays 09:00", "{until: 2027-03-08 08:59}", 5),
        ("schedule; time: weekly Sunday 09:00", "{until: 2027-03-07 09:00}, {until: 2027-03-13}", 1),
        ("schedule; time: monthly 15 09:00", "{until: 2028-03-01}", 12),
        ("button pressed; table: Tasks; field: [Take]", "{press: Take, table: Tasks, record: A}", 1),
    ],
)
def test_triggers_fire_when_they_should(trigger, when, times):
    passes(with_workflows(f"1. Start: {trigger}\n{TELL}"), scenario(when, f"{{messages: {{Desk: {times}}}}}"))


@pytest.mark.parametrize(
    ("time", "before", "due"),
    [
        ("on the day 09:00", "2027-03-10 08:59", "2027-03-10 09:00"),
        ("1 week before 07:30", "2027-03-03 07:29", "2027-03-03 07:30"),
        ("1 month after 09:00", "2027-04-10 08:59", "2027-04-10 09:00"),
        ("2 hours before", "2027-03-10 11:59", "2027-03-10 12:00"),
    ],
)
def test_reminders_are_due_to_the_minute(time, before, due):
    design = with_workflows(f"1. Start: date reached; table: Tasks; field: [Due]; time: {time}\n{TELL}")
    passes(design, scenario(f"{{until: {before}}}", "{messages: {}}"))
    passes(design, scenario(f"{{until: {due}}}", "{messages: {Desk: 1}}"))


def test_a_reminder_follows_a_date_that_its_own_workflow_moves():
    design = with_workflows("""
        1. Start: date reached; table: Tasks; field: [Due]; time: 1 day after 09:00
        2. Again: update records; table: Tasks; record: {Start}; set: [Due] = TODAY()
        3. Tell: send message; to: "Desk"; body: "Hello"
    """)
    passes(design, scenario("{until: 2027-03-13 09:00}", "{messages: {Desk: 3}}"))


def test_a_run_waits_and_keeps_what_it_saw():
    design = with_workflows("""
        1. Start: record changed; table: Tasks; watch: [Done]
        2. Pause: wait; minutes: 30
        3. Write: update records; table: Tasks; record: {Start}; set: [Note] = "was {Start}.[Hours]", [Due] = NOW()
    """)
    when = "{update: Tasks, record: A, values: {Done: true}}, " + hours("A", 9)
    passes(design, scenario(when + ", {until: 2027-03-01 08:29}", "{table: Tasks, record: A, values: {Note: null}}"))
    then = "{table: Tasks, record: A, values: {Note: was 1, Due: 2027-03-01 08:30}}"
    passes(design, scenario(when + ", {until: 2027-03-02}", then))


def test_finds_give_a_count_a_first_and_a_list_and_a_button_its_user():
    design = with_workflows("""
        1. Start: button pressed; table: Tasks; field: [Take]
        2. Peers: find records; table: Tasks; where: [Team] = {Start}.[Team]
        3. Write: update records; table: Tasks; record: {Start}; set: [Owner] = {Start}.user, [Hours] = {Peers}.count
        4. Name: update records; table: Tasks; where: [Hours] > 1; set: [Note] = "{Peers}.first.[Task]/{Peers}.[Task]"
        5. Tell: send message; to: {Start}.[Team].[Lead] | {Peers}.[Owner] | "Ada"; body: "Hello"
    """)
    then = (
        '{table: Tasks, record: A, values: {Owner: Cy, Hours: 2, Note: "A/A, B"}}, {messages: {Ada: 1, Bo: 1, Di: 1}}'
    )
    passes(design, scenario("{user: Cy, press: Take, table: Tasks, record: A}", then))


def test_workflows_that_fire_each_other_for_ever_are_stopped():
    flip = """
        1. Start: record changed; table: Tasks; watch: [Done]; where: [Done] = {0}
        2. Flip: update records; table: Tasks; record: {{Start}}; set: [Done] = {1}
    """
    design = with_workflows(flip.format("true", "false"), flip.format("false", "true"))
    result = run(design, scenario("{update: Tasks, record: A, values: {Done: true}}", "{messages: {}}"))
    assert result.passed is None
    assert "goes on firing" in result.detail


def test_a_cascade_that_doubles_is_stopped():
    design = with_workflows("""
        1. Start: record added; table: Tasks
        2. One: add record; table: Tasks; set: [Hours] = 1
        3. Two: add record; table: Tasks; set: [Hours] = 2
    """)
    assert run(design, scenario("{add: Tasks}", "{messages: {}}")).passed is None


def test_only_what_rests_on_generated_text_cannot_be_told():
    design = with_workflows("""
        1. Start: record changed; table: Tasks; watch: [Hours]
        2. Call: http request; url: "https://example.com/{Start}.[Task]"; method: POST
        3. Summary: generate text; prompt: "Sum up {Start}.[Task]"
        4. Write: update records; table: Tasks; record: {Start}; set: [Note] = {Summary}, [Done] = true
        5. Tell: send message; to: "Desk"; body: "{Summary}"
    """)
    passes(design, scenario(hours("A", 5), "{table: Tasks, record: A, values: {Done: true}}, {messages: {Desk: 1}}"))
    assert run(design, scenario(hours("A", 5), "{table: Tasks, record: A, values: {Note: x}}")).passed is None


@pytest.mark.parametrize(
    ("trigger", "reason"),
    [
        ("schedule; time: monthly 31 09:00", "shorter month"),
        ("record matches; table: Tasks; where: [Late] = true", "only the time has changed"),
    ],
)
def test_undocumented_firings_cannot_be_told(trigger, reason):
    result = run(with_workflows(f"1. Start: {trigger}\n{TELL}"), scenario("{until: 2027-05-01}", "{messages: {}}"))
    assert result.passed is None
    assert reason in result.detail


def test_a_workflow_in_prose_leaves_acts_in_doubt_but_not_given_rows():
    design = with_workflows("Whenever the hours of a task change, the desk is told.")
    for told in ("{}", "{Desk: 1}"):
        assert run(design, scenario(hours("A", 5), f"{{messages: {told}}}")).passed is None
    passes(design, scenario("", "{table: Teams, record: Red, values: {Load: 3}}"))


def test_an_unread_step_matters_only_when_its_workflow_runs():
    design = with_workflows(f"1. Start: record added; table: Teams\n{TELL}\n3. Then do whatever else seems right")
    passes(design, scenario(hours("A", 5), "{messages: {}}"))
    assert run(design, scenario("{add: Teams}", "{messages: {Desk: 1}}")).passed is None
