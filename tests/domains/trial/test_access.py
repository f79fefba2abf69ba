import pytest

from tests.domains.trial.trying import design_of, run

TABLES = """
    ## Tables

    ### Notes

    - Title: text
    - Owners: user
    - Secret: text
    - Length: formula; expression: `LEN([Title])`
    - Send: button

    ## Permissions

    ### Writer
"""
ADD = "add: Notes, values: {Secret: x}"
UPDATE = "update: Notes, record: Mine, values: {Secret: x}"
UPDATE_OTHER = "update: Notes, record: Theirs, values: {Secret: x}"
DELETE = "delete: Notes, record: Mine"
PRESS = "press: Send, table: Notes, record: Mine"
GIVEN = "given: {Notes: [{Title: Mine, Owners: [Ada, Bo]}, {Title: Theirs, Owners: Cy}]}\n"


@pytest.mark.parametrize(
    ("grant", "act", "allowed"),
    [
        ("all tables: manage", DELETE, True),
        ("all tables: manage", "update: Notes, record: Mine, values: {Length: 1}", False),
        ("all tables: manage\n- Notes: read", UPDATE, False),
        ("all tables: none", PRESS, False),
        ("Notes: edit; records: add", ADD, True),
        ("Notes: edit; records: add", DELETE, False),
        ("Notes: edit; records: none", ADD, False),
        ("Notes: edit", ADD, None),
        ("Notes: edit; records: add; create-only fields: [Secret]", ADD, True),
        ("Notes: edit; records: add; create-only fields: [Secret]", UPDATE, False),
        ("Notes: edit; records: add; hidden fields: [Secret]", ADD, False),
        ("Notes: edit; records: none; edit rows: [Owners] = me", UPDATE, True),
        ("Notes: edit; records: none; edit rows: [Owners] = me", UPDATE_OTHER, False),
        ("Notes: edit; records: none; read rows: [Owners] = me", UPDATE_OTHER, False),
        ("Notes: edit; records: none", PRESS, True),
        ("Notes: read", PRESS, None),
        ("Notes: edit; records: none; edit rows: [Nobody] = me", UPDATE, None),
    ],
)
def test_grants_are_enforced(grant, act, allowed):
    design = design_of(TABLES, f"- {grant}")
    assert run(design, GIVEN + f"when: [{{as: Writer, user: Ada, {act}}}]").passed is allowed
    refusal = run(design, GIVEN + f"when: [{{as: Writer, user: Ada, {act}, refused: true}}]")
    assert refusal.passed is (None if allowed is None else not allowed)


def test_a_role_with_duties_and_no_grants_cannot_be_told():
    design = design_of(TABLES, "Writes and reads all the notes.")
    assert run(design, GIVEN + "then: [{table: Notes, as: Writer, records: []}]").passed is None
