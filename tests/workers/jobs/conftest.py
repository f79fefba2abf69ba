import pytest

from benchmarks.simulator.server import serving
from tests.workers.jobs.work import Provider


@pytest.fixture
def store(database_url, monkeypatch):
    monkeypatch.setenv("JUDGEFIX_DATABASE_URL", database_url)


@pytest.fixture
def provider(monkeypatch):
    provider = Provider()
    with serving(provider) as url:
        provider.settings = {"JUDGEFIX_MODEL": "simulated", "OPENAI_BASE_URL": url, "JUDGEFIX_MODEL_PATIENCE": "0"}
        for name, value in provider.settings.items():
            monkeypatch.setenv(name, value)
        yield provider
        provider.open.set()
