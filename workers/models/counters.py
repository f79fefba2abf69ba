"""Counts that all workers share through Redis. Without it, or while it is away, each process counts alone."""

import math
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from limits import RateLimitItem
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import MovingWindowRateLimiter

REDIS_REST = 5.0

T = TypeVar("T")

_EXTEND = b"""
if redis.call('pttl', KEYS[1]) < 1000 * ARGV[1] then redis.call('set', KEYS[1], 1, 'ex', ARGV[1]) end
"""
_BY_THE_CLOCK_OF_REDIS = b"""
local now = redis.call('time')
local ARGV = {now[1] + now[2] / 1e6, unpack(ARGV, 2)}
"""


class _Shared(RedisStorage):
    # The library stamps a window with each worker's own clock, and one that is ahead would overlook the others.
    SCRIPT_ACQUIRE_MOVING_WINDOW = _BY_THE_CLOCK_OF_REDIS + RedisStorage.SCRIPT_ACQUIRE_MOVING_WINDOW

    def extend(self, name: str, seconds: int) -> None:
        """In one step, since many calls are throttled at the same moment and the longest pause must stand."""
        self.storage.eval(_EXTEND, 1, self.prefixed_key(name), seconds)


class Counters:
    def __init__(self, redis_url: str | None) -> None:
        self._own = MovingWindowRateLimiter(MemoryStorage())
        self._paused_until: dict[str, float] = {}
        self._lock = threading.Lock()
        self._shared = None
        if redis_url:
            self._shared = _Shared(redis_url, key_prefix="judgefix:limits", socket_timeout=2, max_connections=1000)
        self._away_until = 0.0

    def take(self, limit: RateLimitItem, name: str, amount: int = 1) -> bool:
        taken = self._share(lambda shared: MovingWindowRateLimiter(shared).hit(limit, name, cost=amount))
        return self._own.hit(limit, name, cost=amount) if taken is None else taken

    def is_paused(self, name: str) -> bool:
        if time.monotonic() < self._paused_until.get(name, 0):
            return True
        return bool(self._share(lambda shared: shared.get(name)))

    def pause(self, name: str, seconds: float) -> None:
        """This process keeps to it even if Redis forgets."""
        whole = math.ceil(seconds)
        with self._lock:
            self._paused_until[name] = max(self._paused_until.get(name, 0), time.monotonic() + whole)
        self._share(lambda shared: shared.extend(name, whole))

    def _share(self, act: Callable[[_Shared], T]) -> T | None:
        if self._shared and time.monotonic() >= self._away_until:
            try:
                return act(self._shared)
            except self._shared.base_exceptions:
                self._away_until = time.monotonic() + REDIS_REST
        return None


@cache
def counters_at(redis_url: str | None) -> Counters:
    """One for the process, so that policies which name the same endpoint share its limits."""
    return Counters(redis_url)
