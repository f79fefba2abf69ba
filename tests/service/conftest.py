"""Servers that the tests of the API and the pages share."""

import pytest

from tests.provider import providing
from tests.service.servers import KEYS, WITH_KEYS, serving


@pytest.fixture(scope="session")
def plain_server(tmp_path_factory):
    """No model and no keys. It also knows a policy named `lenient`."""
    policy = tmp_path_factory.mktemp("policies") / "lenient.toml"
    policy.write_text('[severities]\nunknown-field = "warning"\n')
    with serving("--named-policy", f"lenient={policy}") as server:
        yield server


@pytest.fixture(scope="session")
def shared_provider():
    with providing() as provider:
        yield provider


@pytest.fixture
def provider(shared_provider):
    """The model of `keyed_server`. A test may change how it behaves."""
    yield shared_provider
    shared_provider.reset()


@pytest.fixture(scope="session")
def keyed_server(shared_provider):
    """A simulated model, and two keys."""
    with serving(env=shared_provider.settings | WITH_KEYS) as server:
        yield server


@pytest.fixture
def plain(plain_server):
    with plain_server.client() as client:
        yield client


@pytest.fixture
def ada(keyed_server):
    with keyed_server.client(KEYS[0]) as client:
        yield client


@pytest.fixture
def bo(keyed_server):
    with keyed_server.client(KEYS[1]) as client:
        yield client
