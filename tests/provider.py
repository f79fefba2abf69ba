"""The simulated model, which a test can hold up at a known call instead of racing it."""

import threading
from contextlib import contextmanager

from benchmarks.servers import eventually
from benchmarks.simulator.model import Noise
from benchmarks.simulator.provider import Conditions, Simulator
from benchmarks.simulator.server import serving


class Provider(Simulator):
    def __init__(self):
        super().__init__(Noise(), Conditions())
        self.open = threading.Event()
        self._answering = []
        self.reset()

    @property
    def settings(self):
        return {"JUDGEFIX_MODEL": "simulated", "OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": "sk-only-for-tests"}

    def hold_after(self, calls):
        """Answer so many calls, and hold the rest until it is opened."""
        self._free = threading.Semaphore(calls)
        self.open.clear()

    def reset(self):
        self.open.set()
        eventually(lambda: not self._answering)
        self.noise, self.conditions, self.held = Noise(), Conditions(), []
        self.override = lambda chat: None

    def __call__(self, chat):
        self._answering.append(chat)
        try:
            if not (self.open.is_set() or self._free.acquire(blocking=False)):
                self.held.append(chat)
                self.open.wait()
            return self.override(chat) or super().__call__(chat)
        finally:
            self._answering.pop()


@contextmanager
def providing(monkeypatch=None):
    """With `monkeypatch`, it is the model of this process and of those that it starts."""
    provider = Provider()
    with serving(provider) as provider.url:
        for name, value in provider.settings.items() if monkeypatch else ():
            monkeypatch.setenv(name, value)
        try:
            yield provider
        finally:
            provider.open.set()
