import json

import pytest

from prompts.answers import (
    Declined,
    JudgeAnswer,
    Unusable,
    VerifierAnswer,
    read_answer,
    read_declined,
    schema_of,
    split_candidates,
)
from prompts.templates import built_in

PASS = '{"served": [{"requirement": "R1", "objects": []}], "findings": [], "verdict": "pass"}'


@pytest.mark.parametrize(
    "reply",
    [
        PASS,
        f"```json\n{PASS}\n```",
        f"Step {{New claim}} is fine.\n[Amount] too. So: {PASS} That is all.",
        json.dumps(json.loads(PASS), indent=2),
        '{"verdict": "PASS", "confidence": 1}',
        f'A draft: {{"verdict": "fail"}}\nOn reflection:\n{PASS}',
    ],
)
def test_an_answer_is_found_whatever_stands_around_it(reply):
    assert read_answer(reply, JudgeAnswer).verdict == "pass"


@pytest.mark.parametrize(
    "reply",
    ["", "pass", PASS[:-5], '{"a":' * 100_000, '{"verdict": "pass", "x": "\\ud800"}', '{"a": ' + "9" * 5000 + "}"],
    ids=range(6),
)
def test_anything_else_is_unusable(reply):
    with pytest.raises(Unusable):
        read_answer(reply, JudgeAnswer)


@pytest.mark.parametrize(("prompt", "shape"), [("judge.md", JudgeAnswer), ("verify.md", VerifierAnswer)])
def test_a_prompt_names_every_key_of_its_answer_but_parroting_it_is_no_answer(prompt, shape):
    schema = schema_of(shape)
    for table in (schema, *schema["$defs"].values()):
        assert (table["required"], table["additionalProperties"]) == (list(table["properties"]), False)
        assert all(f'"{key}"' in built_in()[prompt] for key in table["required"])
    with pytest.raises(Unusable):
        read_answer(built_in()[prompt], shape)


def test_candidates_are_parted_at_their_own_lines_only():
    reply = "Two ways.\n**CANDIDATE 1**\n+- Candidate 2: text\n Candidate 3 is context\n### Candidate 2: other\nB\n"
    assert split_candidates(reply) == ["\n+- Candidate 2: text\n Candidate 3 is context\n", "\nB\n"]
    assert split_candidates("A") == ["A"]


def test_a_refusal_to_fix_needs_its_word_at_the_start_of_a_line():
    assert read_declined("Sorry.\n**CONFLICT**: R1 and R2.") == Declined("CONFLICT", "R1 and R2.")
    assert read_declined("There is no CONFLICT: none.") is None
