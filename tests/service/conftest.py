"""Servers that the tests of the API and the pages share."""

import pytest

from benchmarks.simulator.model import Noise
from benchmarks.simulator.provider import Conditions, simulating
from tests.service.servers import KEYS, WITH_KEYS, serving, using


@pytest.fixture(scope="session")
def plain_server(tmp_path_factory):
    """No model and no keys. It also knows a policy named `lenient`."""
    policy = tmp_path_factory.mktemp("policies") / "lenient.toml"
    policy.write_text('[severities]\nunknown-field = "warning"\n')
    with serving("--named-policy", f"lenient={policy}") as server:
        yield server


@pytest.fixture(scope="session")
def shared_provider():
    with simulating(Noise(), Conditions()) as simulator:
        yield simulator


@pytest.fixture
def provider(shared_provider):
    """The model of `keyed_server`. A test may change how it behaves."""
    yield shared_provider
    shared_provider.noise, shared_provider.conditions = Noise(), Conditions()


@pytest.fixture(scope="session")
def keyed_server(shared_provider):
    """A simulated model, and two keys."""
    with serving(env=using(shared_provider) | WITH_KEYS) as server:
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
