"""Hangs up on replies that outlast their deadlines. One thread watches them all, since a timer each costs a thread."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

_ROUND_SECONDS = 0.1

_watched: set[tuple[float, socket.socket]] = set()


@contextmanager
def hanging_up_at(deadline: float, line: socket.socket) -> Iterator[None]:
    """Raises TimeoutError if the deadline passed, since hanging up looks like a broken line or the reply's end."""
    _start_watching()
    _watched.add((deadline, line))
    try:
        yield
    finally:
        _watched.discard((deadline, line))
        if time.monotonic() >= deadline:
            raise TimeoutError


@cache
def _start_watching() -> None:
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    while True:
        time.sleep(_ROUND_SECONDS)
        for deadline, line in _watched.copy():
            if time.monotonic() >= deadline:
                with suppress(OSError):
                    line.shutdown(socket.SHUT_RDWR)
