import pytest

from tests.provider import providing


@pytest.fixture
def simulator(monkeypatch):
    """The simulated model, which the commands that a test runs then use."""
    with providing(monkeypatch) as simulator:
        yield simulator
