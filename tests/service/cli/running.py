"""Runs the command as a user does: in a process of its own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.edits import edited

# A shell starts its background jobs, and so perhaps these tests, with Ctrl-C ignored.
_HEAR_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
COMMAND = [sys.executable, "-c", f"{_HEAR_CTRL_C}; from service.cli import main; main()"]
DATASETS = Path(__file__).parents[3] / "datasets"
SOUND = DATASETS / "examples/expenses.md"
PLAN = DATASETS / "examples/loans.json"
SLIPS = DATASETS / "demo/slips.md"
NEEDS_A_MODEL = DATASETS / "demo/needs-a-model.md"


@dataclass(frozen=True)
class Ran:
    returncode: int
    stdout: bytes
    stderr: bytes

    @property
    def out(self):
        return self.stdout.decode()

    @property
    def err(self):
        return self.stderr.decode()

    @property
    def rows(self):
        return rows_in(self.stdout)


def judgefix(*args, stdin=b"", env=None, cwd=None):
    done = subprocess.run(
        [*COMMAND, *map(str, args)],
        input=stdin,
        capture_output=True,
        env=os.environ | (env or {}),
        cwd=cwd,
        timeout=120,
        check=False,
    )
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    return Ran(done.returncode, done.stdout, done.stderr)


def started(*args, env=None, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen([*COMMAND, *map(str, args)], env=os.environ | (env or {}), **streams)


def rows_in(data):
    return [json.loads(line) for line in data.splitlines()]


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def edited_file(path, old, new):
    return edited(path.read_text(encoding="utf-8"), (old, new))
