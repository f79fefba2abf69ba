import pytest

from benchmarks.simulator.provider import simulating


@pytest.fixture
def simulator(monkeypatch):
    """The simulated model, which the commands that a test runs then use."""
    with simulating() as simulator:
        monkeypatch.setenv("JUDGEFIX_MODEL", "simulated")
        monkeypatch.setenv("OPENAI_BASE_URL", simulator.url)
        yield simulator
