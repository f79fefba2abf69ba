import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domains.patching import Landed, Reason, land

PLAN = (Path(__file__).parents[3] / "datasets/examples/loans.json").read_text(encoding="utf-8")
FIELDS = "/tasks/1/fields"
RENAME = json.dumps({"op": "replace", "path": f"{FIELDS}/4/name", "value": "已还"})
AFTER = PLAN.replace('"name": "Returned"', '"name": "已还"')


def op(name, path, **more):
    return {"op": name, "path": path} | {key.rstrip("_"): value for key, value in more.items()}


@pytest.mark.parametrize(
    "reply",
    [
        f"[{RENAME}]",
        RENAME,
        f'{{"why": "[x]", "patch": [{RENAME}]}}',
        f'[Returned] is {{"name": ...}}, so:\n```json\n[{RENAME}]\n```\nDone [1].',
        f"[{RENAME}]\nAgain:\n[{RENAME}]",
        '@@\n-        {"name": "Returned", "type": "checkbox"}\n+        {"name": "已还", "type": "checkbox"}\n',
    ],
)
def test_a_patch_is_found_in_its_reply(reply):
    assert land(PLAN, reply) == Landed(AFTER)


def test_a_plan_stays_as_it_was_saved():
    before, after = ("\ufeff" + text.replace("\n", "\r\n") for text in (PLAN, AFTER))
    assert land(before, f"[{RENAME}]") == Landed(after)


def test_a_plan_that_does_not_parse_takes_a_diff():
    broken = PLAN.replace('loans",\n', 'loans"\n', 1)
    diff = '@@\n-  "goal": "Track equipment loans"\n+  "goal": "Track equipment loans",\n'
    assert land(broken, diff) == Landed(PLAN)
    assert land(broken, f"[{RENAME}]").reason is Reason.MALFORMED


@pytest.mark.parametrize(
    "patch",
    [
        [op("remove", f"{FIELDS}/3"), op("remove", f"{FIELDS}/1")],
        [op("remove", f"{FIELDS}/1"), op("test", f"{FIELDS}/2/name", value="Due"), op("remove", f"{FIELDS}/2")],
    ],
)
def test_indices_with_one_reading(patch):
    fields = json.loads(land(PLAN, json.dumps(patch)).text)["tasks"][1]["fields"]
    assert [field["name"] for field in fields] == ["Number", "Borrower", "Returned"]


@pytest.mark.parametrize(
    ("reason", "patch"),
    [
        (Reason.AMBIGUOUS, [op("remove", f"{FIELDS}/1"), op("remove", f"{FIELDS}/3")]),
        (Reason.AMBIGUOUS, [op("add", "/tasks/0", value={}), op("replace", "/tasks/2/name", value="A")]),
        (Reason.OVERLAPPING, [op("add", "/tasks/1/views", value=[{"name": "All"}])]),
        (Reason.NOT_FOUND, [op("replace", f"{FIELDS}/9/name", value="A")]),
        (Reason.NOT_FOUND, [op("remove", "tasks")]),
        (Reason.NOT_FOUND, [op("test", "/goal", value="Other"), op("remove", "/goal")]),
        (Reason.MALFORMED, [op("rename", "/goal")]),
        (Reason.MALFORMED, [op("add", "/note")]),
        (Reason.MALFORMED, [op("add", "/note", value=float("nan"))]),
        (Reason.MALFORMED, [{"why": "first"} | op("remove", "/goal"), op("add", "/note", value="A")]),
        (Reason.PLACEHOLDER, [op("replace", FIELDS, value=[{"name": "A"}, "... rest unchanged"])]),
        (Reason.NO_CHANGE, [op("replace", "/goal", value="Track equipment loans")]),
        (Reason.PAST_LIMITS, [op("copy", "/tasks/-", from_="/tasks")] * 40),
        (Reason.PAST_LIMITS, [op("add", "/note", value=json.loads("[" * 70 + "]" * 70))]),
        (Reason.NO_PATCH, []),
    ],
)
def test_refusals(reason, patch):
    assert land(PLAN, json.dumps(patch)).reason is reason


@pytest.mark.parametrize("reply", [f"[{RENAME}", f"[{RENAME}, {RENAME[:20]}", f"```json\n{RENAME}\n"])
def test_a_reply_that_was_cut_off(reply):
    assert land(PLAN, reply).reason is Reason.CUT_OFF


POINTERS = st.lists(st.sampled_from(["/tasks", "/goal", "/0", "/1", "/-", "/fields", "/", "/~", "x"]), max_size=4)
OPERATIONS = st.fixed_dictionaries(
    {
        "op": st.sampled_from(["add", "remove", "replace", "move", "copy", "test"]),
        "path": POINTERS.map("".join),
        "from": POINTERS.map("".join),
        "value": st.sampled_from([None, 1, "a", [], {"name": ["b"]}]),
    }
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(OPERATIONS, max_size=3))
def test_what_lands_is_json_and_nothing_raises(patch):
    outcome = land(PLAN, json.dumps(patch))
    assert not isinstance(outcome, Landed) or json.loads(outcome.text) != json.loads(PLAN)
