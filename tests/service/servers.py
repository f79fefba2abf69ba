"""`judgefix serve` in a process of its own, as a user starts it."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import pytest

from benchmarks.servers import eventually
from tests.service.cli.running import started

KEYS = "ada-0f3c9a7d51e2b846", "bo-77d1c04be9a35f28"
WITH_KEYS = {"JUDGEFIX_API_KEYS": ", ".join(KEYS)}


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen
    folder: Path

    @property
    def log(self):
        whole_lines = (self.folder / "log").read_text().split("\n")[:-1]
        return [json.loads(line) for line in whole_lines]

    @property
    def url(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        return next((line["url"] for line in self.log if line["event"] == "serving"), None)

    def client(self, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=90, trust_env=False)


@contextmanager
def serving(*args, env=None):
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        env = {"JUDGEFIX_HOME": f"{folder}/home", **(env or {})}
        server = Server(started("serve", "--port", 0, *args, env=env, stdout=None, stderr=log), Path(folder))
        try:
            eventually(lambda: server.url)
            yield server
        finally:
            server.process.kill()
            server.process.wait()


def program(*names):
    """One that `make test` cannot provide. A machine without it skips the test, and CI fails it."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on the PATH")


def text_of(path):
    return path.read_text(encoding="utf-8")


def json_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def submitted(client, document, **members):
    answer = client.post("/v1/repairs", json={"document": document, **members})
    assert answer.status_code == 202, answer.text
    return answer.headers["location"]


def finished(client, location):
    state = client.get(location, params={"wait": 80}).json()
    assert state["status"] == "done", state
    return state


def repaired(client, document, **members):
    return finished(client, submitted(client, document, **members))


def problem(answer, status):
    """The detail of an answer that must be a problem document with this status."""
    assert answer.status_code == status, answer.text
    assert answer.headers["content-type"] == "application/problem+json"
    assert answer.json()["status"] == status
    assert {"type", "title"} <= answer.json().keys()
    return answer.json()["detail"]
