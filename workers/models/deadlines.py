"""Hangs up on replies that outlast their deadlines. One thread watches them all, since a timer each costs a thread."""

import math
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class Deadlines:
    """The thread lives only while a deadline is ahead, and sleeps until the nearest."""

    def __init__(self) -> None:
        self._watched: dict[socket.socket, float] = {}
        self._nearest = math.inf
        self._changed = threading.Condition()

    @contextmanager
    def hanging_up_at(self, deadline: float, line: socket.socket) -> Iterator[None]:
        """Raises TimeoutError if the deadline passed, since hanging up looks like a broken line or the reply's end."""
        with self._changed:
            if self._nearest == math.inf:
                threading.Thread(target=self._watch, name="deadlines", daemon=True).start()
            if deadline < self._nearest:
                self._nearest = deadline
                self._changed.notify()
            self._watched[line] = deadline
        try:
            yield
        finally:
            with self._changed:
                del self._watched[line]
            if time.monotonic() >= deadline:
                raise TimeoutError

    def _watch(self) -> None:
        with self._changed:
            while self._nearest < math.inf:
                self._changed.wait(self._nearest - time.monotonic())
                now = time.monotonic()
                for line, deadline in self._watched.items():
                    if deadline <= now:
                        with suppress(OSError):
                            line.shutdown(socket.SHUT_RDWR)
                self._nearest = min((each for each in self._watched.values() if each > now), default=math.inf)
