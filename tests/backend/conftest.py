import secrets
import shutil

import pytest

from casekin import Cluster, Library
from casekin.law import china
from tests.backend import opensearch
from tests.backend.proxy import proxy


@pytest.fixture
def index(server_url):
    name = f"casekin-test-{secrets.token_hex(4)}"
    yield name
    opensearch.delete_indices(server_url, name)


@pytest.fixture
def copy(embedded_demo, tmp_path):
    return shutil.copytree(embedded_demo, tmp_path / "moved")


@pytest.fixture
def embedded(embedded_demo):
    with Library.open(embedded_demo) as library:
        yield library


@pytest.fixture
def between(server_url, monkeypatch):
    monkeypatch.setattr("casekin.backend.elastic.server.FIRST_WAIT_SECONDS", 0.001)
    with proxy(server_url) as server:
        yield server


@pytest.fixture
def pushed(copy, server_url, index):
    with Library.open(copy) as library:
        library.push(Cluster(server_url, index=index, shards=2))
        yield library


@pytest.fixture
def proxied(pushed, between):
    pushed.push(between.url)
    between.calls.clear()
    return pushed


@pytest.fixture
def no_passages(monkeypatch):
    """A backend finds exactly the best by its own fields. Passages are scored above it."""
    monkeypatch.setattr(china, "WEIGHTS", china.WEIGHTS._replace(passage=0))
