import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from workers.models.deadlines import Deadlines


def be_hung_up_on(deadlines):
    ours, theirs = socket.socketpair()
    ours.settimeout(30)
    heard = []
    with ours, theirs, pytest.raises(TimeoutError), deadlines.hanging_up_at(time.monotonic() + 0.05, ours):
        heard.append(ours.recv(1))
    assert heard == [b""]


def test_a_near_deadline_is_kept_while_a_far_one_is_watched():
    deadlines = Deadlines()
    ours, theirs = socket.socketpair()
    with ours, theirs, deadlines.hanging_up_at(time.monotonic() + 600, ours):
        be_hung_up_on(deadlines)
        theirs.send(b"!")
        assert ours.recv(1) == b"!"


def test_simultaneous_first_calls_share_one_watcher_which_ends_after_the_last_deadline():
    deadlines, everyone, before = Deadlines(), threading.Barrier(20, timeout=60), set(threading.enumerate())

    def watchers(_):
        with socket.socket() as line:
            everyone.wait()
            with deadlines.hanging_up_at(time.monotonic() + 600, line):
                everyone.wait()
                return {thread for thread in set(threading.enumerate()) - before if thread.name == "deadlines"}

    with ThreadPoolExecutor(20) as pool:
        [watcher] = set().union(*pool.map(watchers, range(20)))
    be_hung_up_on(deadlines)
    watcher.join(30)
    assert not watcher.is_alive()
    be_hung_up_on(deadlines)
