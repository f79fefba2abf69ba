import pytest

from tests.provider import providing


@pytest.fixture
def store(database_url, monkeypatch):
    monkeypatch.setenv("JUDGEFIX_DATABASE_URL", database_url)


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv("JUDGEFIX_MODEL_PATIENCE", "0")
    with providing(monkeypatch) as provider:
        yield provider
