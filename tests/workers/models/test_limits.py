import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from benchmarks.servers import Redis, eventually
from workers.models.counters import Counters
from workers.models.endpoints import Endpoint
from workers.models.limits import Gate


class WouldWait(Exception):
    pass


def impatient(seconds):
    if seconds:
        raise WouldWait


def gate(redis_url=None, sleep=time.sleep, model="m", **limits):
    """As in a worker of its own: it shares nothing but Redis."""
    return Gate(Endpoint(model=model, **limits), Counters(redis_url), sleep)


def entry_times(gates, calls):
    def enter(number):
        gates[number % len(gates)].enter(1)
        return time.monotonic()

    with ThreadPoolExecutor(calls) as pool:
        return sorted(pool.map(enter, range(calls)))


def test_calls_leave_evenly():
    started = time.monotonic()
    assert entry_times([gate(requests_per_minute=6000)], 51)[-1] - started >= 0.5


def test_two_workers_share_one_limit(redis_url):
    started = time.monotonic()
    times = entry_times([gate(redis_url, requests_per_minute=3000) for _ in range(3)], 60)
    assert times[50] - started >= 1


def test_two_workers_share_a_minutes_tokens(redis_url):
    one, other = (gate(redis_url, impatient, tokens_per_minute=100_000) for _ in range(2))
    one.enter(60_000)
    other.enter(30_000)
    with pytest.raises(WouldWait):
        other.enter(10_000)


def test_tokens_beyond_the_estimate_are_charged():
    only = gate(sleep=impatient, tokens_per_minute=100_000)
    only.enter(10_000)
    only.settle(80_000)
    with pytest.raises(WouldWait):
        only.enter(10_000)


def test_a_call_larger_than_the_limit_is_left_for_the_provider_to_refuse():
    only = gate(sleep=impatient, tokens_per_minute=1000)
    only.enter(5000)
    with pytest.raises(WouldWait):
        only.enter(1)


def test_a_pause_holds_back_every_worker_of_that_endpoint(redis_url):
    gate(redis_url).pause(60)
    gate(redis_url, impatient, model="another").enter(1)
    with pytest.raises(WouldWait):
        gate(redis_url, impatient).enter(1)


def test_a_short_pause_does_not_end_a_long_one(redis_url):
    gate(redis_url).pause(60)
    gate(redis_url).pause(1)
    time.sleep(1.1)
    with pytest.raises(WouldWait):
        gate(redis_url, impatient).enter(1)


def test_of_pauses_that_begin_together_the_longest_stands(redis_url):
    workers = [Counters(redis_url) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool, redis.Redis.from_url(redis_url) as client:
        for name in "abcdefghij":
            list(pool.map(Counters.pause, workers, [name] * 8, [1, 1, 1, 600, 1, 1, 1, 1]))
        assert [client.ttl(key) > 500 for key in client.scan_iter()] == [True] * 10


def test_a_worker_keeps_to_its_pause_when_redis_forgets_it(redis_url, redis_server):
    only = gate(redis_url, impatient)
    only.enter(1)
    only.pause(60)
    redis_server.empty()
    with pytest.raises(WouldWait):
        only.enter(1)


def test_a_worker_whose_clock_is_ahead_shares_the_limit(redis_url, monkeypatch):
    gate(redis_url, impatient, tokens_per_minute=100_000).enter(90_000)
    monkeypatch.setattr(time, "time", lambda true=time.time: true() + 90)
    with pytest.raises(WouldWait):
        gate(redis_url, impatient, tokens_per_minute=100_000).enter(10_000)


def test_calls_come_back_slowly_after_a_pause():
    only = gate()
    only.pause(1)
    only.enter(1)
    started = time.monotonic()
    assert entry_times([only], 50)[-1] - started > 0.1


def test_a_single_document_overtakes_the_backlog():
    stuck, waiting = threading.Event(), []

    def sleep(seconds):
        if seconds:
            waiting.append(seconds)
            stuck.wait()

    only = gate(sleep=sleep, requests_per_minute=60)
    with ThreadPoolExecutor(41) as pool:
        try:
            backlog = [pool.submit(only.enter, 1, backlog=True) for _ in range(18)]
            eventually(lambda: len(waiting) >= 16)
            pool.submit(only.enter, 1).result(timeout=30)
            assert sum(call.done() for call in backlog) <= 1
        finally:
            stuck.set()


def test_limits_hold_while_redis_is_emptied_and_away():
    with Redis() as server:
        only = gate(server.url, impatient, tokens_per_minute=100_000)
        only.enter(10_000)
        server.empty()
        only.enter(10_000)
        server.stop()
        only.enter(60_000)
        with pytest.raises(WouldWait):
            only.enter(60_000)
