"""The jobs that one process is working on: a thread for each, and their leases kept alive."""

import threading
from collections.abc import Callable, Sequence

from workers.jobs.job import run_job
from workers.jobs.logs import logger
from workers.jobs.scribe import Scribe
from workers.jobs.settings import Settings
from workers.jobs.setups import Setups
from workers.jobs.store import leases
from workers.jobs.store.database import Database
from workers.jobs.store.leases import Lease
from workers.jobs.store.tickets import Ticket

_SLOTS_WITH_NO_MODEL = 4
"""Rules wait for nothing, so more threads would only take turns."""

log = logger(__name__)


class Slots:
    """`take` is for one thread only."""

    def __init__(
        self, database: Database, setups: Setups, settings: Settings, holder: str, on_free: Callable[[], None]
    ) -> None:
        self._database = database
        self._scribe = Scribe(database)
        self._setups = setups
        self._size = settings.concurrency if setups.use_a_model else min(settings.concurrency, _SLOTS_WITH_NO_MODEL)
        self._lease_seconds = settings.lease_seconds
        self._holder = holder
        self._on_free = on_free
        self._halts: dict[Lease, threading.Event] = {}
        self._changed = threading.Condition()
        self._taking = threading.Lock()
        self._stopped = False

    def free(self, wait: float = 0) -> int:
        with self._changed:
            return self._changed.wait_for(lambda: self._size - len(self._halts), wait)

    def take(self, tickets: Sequence[Ticket]) -> int:
        """Start the jobs that can be claimed, and say how many."""
        with self._taking:
            if self._stopped or not tickets:
                return 0
            claimed = self._database.write(leases.claim, tickets, self._holder, self._lease_seconds)
            for lease in claimed:
                with self._changed:
                    self._halts[lease] = halt = threading.Event()
                threading.Thread(target=self._run, args=(lease, halt), daemon=True).start()
            return len(claimed)

    def renew(self) -> None:
        """This is also how a job that is waiting learns that it was cancelled, deleted or given to another worker."""
        if halts := self._running():
            held = self._database.write(leases.renew, halts, self._lease_seconds)
            for lease, halt in halts.items():
                if lease.token not in held:
                    halt.set()

    def stop(self, grace: float) -> None:
        """Send no more calls, wait a while for the answers to those in flight, and hand every job back."""
        with self._taking:
            self._stopped = True
        for halt in (halts := self._running()).values():
            halt.set()
        if halts and grace:
            log.info("waiting for the calls in flight", jobs=len(halts), seconds=grace)
        with self._changed:
            self._changed.wait_for(lambda: not self._halts, grace)
        if halts := self._running():
            self._database.write(leases.release, halts)

    def _running(self) -> dict[Lease, threading.Event]:
        with self._changed:
            return dict(self._halts)

    def _run(self, lease: Lease, halt: threading.Event) -> None:
        try:
            run_job(self._database, self._scribe, self._setups, lease, halt)
        finally:
            with self._changed:
                del self._halts[lease]
                self._changed.notify_all()
            self._on_free()
