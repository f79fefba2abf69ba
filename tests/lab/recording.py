"""Repairs with scripted answers, as the lab reads them."""

from lab.records import read_record
from tests.workers.repair.scripted import run
from workers.models.calls import CallFailed, Failure
from workers.models.ledger import exported

UNLANDING = "```diff\n@@\n-- No such line\n+- Another\n```"


def throttled(asked):
    raise CallFailed(Failure.THROTTLED, "Throttled.")


def saved(path, entries):
    path.write_bytes(exported(entries))
    return path


def recorded(folder, document, model, **options):
    return read_record(saved(folder / "a.ledger.jsonl", run(document, model, **options).ledger.entries()))
