"""The examples of docs/rest.md, run with curl."""

import json
import os
import re
import subprocess

from tests.service.cli.running import DATASETS
from tests.service.servers import program

ROOT = DATASETS.parent
EXAMPLE = re.compile(r"```sh\n(.*?)```\n\n```json\n(.*?)```", re.DOTALL)


def shortened(answer, like):
    if isinstance(like, dict):
        return {key: shortened(answer[key], value) for key, value in like.items()}
    if isinstance(like, list):
        return [shortened(*pair) for pair in zip(answer, like, strict=True)]
    return answer


def test_each_example_gets_the_answer_that_is_shown(plain_server):
    program("curl")
    manual = (ROOT / "docs/rest.md").read_text(encoding="utf-8")
    commands, shown = zip(*EXAMPLE.findall(manual), strict=True)
    assert len(commands) == manual.count("```sh")
    script = "printf '\\0'\n".join(commands).replace("http://127.0.0.1:8000", plain_server.url)
    env = os.environ | {"no_proxy": "127.0.0.1"}
    printed = subprocess.run(["sh", "-ec", script], cwd=ROOT, env=env, capture_output=True, check=True).stdout
    for answer, expected in zip(printed.split(b"\0"), map(json.loads, shown), strict=True):
        assert shortened(json.loads(answer), expected) == expected
