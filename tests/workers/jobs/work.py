"""Documents, a provider that a test can hold up, and ways to wait."""

import threading

from benchmarks.deployment import DATASETS
from benchmarks.servers import eventually
from benchmarks.simulator.model import Noise
from benchmarks.simulator.provider import Conditions, Simulator
from domains.rows import Row
from workers.jobs.records import BatchStatus, Status
from workers.repair.policy import Policy

DOCUMENT = (DATASETS / "examples" / "expenses.md").read_text(encoding="utf-8")
POLICIES = {"default": Policy()}
ADA, BO = "ada", "bo"


class Provider(Simulator):
    """Answers `free` calls, and holds the rest until it is opened."""

    def __init__(self):
        super().__init__(Noise(), Conditions())
        self.open = threading.Event()
        self.open.set()
        self.free = threading.Semaphore(0)
        self.held = []
        self.override = lambda chat: None

    def hold_after(self, calls):
        self.open.clear()
        self.free = threading.Semaphore(calls)

    def __call__(self, chat):
        if not (self.open.is_set() or self.free.acquire(blocking=False)):
            self.held.append(chat)
            self.open.wait()
        return self.override(chat) or super().__call__(chat)


def rows(count, tag="row"):
    return [Row(f"{tag}-{n}", DOCUMENT, f"{tag}-{n}.", f'{{"n": {n}}}') for n in range(count)]


def result_of(jobs, repair, owner=ADA):
    eventually(lambda: jobs.status(owner, repair.id) is Status.DONE)
    return jobs.repair(owner, repair.id).result


def settled(jobs, batch, status=BatchStatus.DONE, owner=ADA):
    eventually(lambda: jobs.batch_status(owner, batch.id) is status)
    return jobs.batch(owner, batch.id)
