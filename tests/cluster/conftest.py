"""`make test-cluster` runs these tests, on real servers."""

import os
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.cluster import servers


@contextmanager
def started(kind):
    with tempfile.TemporaryDirectory(prefix="peerlode-") as scratch:
        Path(scratch).chmod(0o755)
        server = kind(Path(scratch, "server"))
        try:
            yield server.start().wait()
        finally:
            server.kill()


def _settings_for(kind, setting):
    """A server that is running already can stand in, to save its start: TEST_KAFKA_SERVERS and the like."""

    @pytest.fixture(scope="session")
    def settings():
        if given := os.environ.get(f"TEST_{setting.upper()}"):
            yield {setting: given}
        else:
            with started(kind) as server:
                yield server.settings

    return settings


kafka = _settings_for(servers.Kafka, "kafka_servers")
elasticsearch = _settings_for(servers.Elasticsearch, "elasticsearch_url")
postgres = _settings_for(servers.Postgres, "database_url")


def own_prefixes():
    name = f"t{uuid.uuid4().hex[:8]}"
    return {"database_prefix": f"{name}_", "kafka_prefix": f"{name}.", "elasticsearch_prefix": f"{name}-"}


@pytest.fixture
def prefixes():
    """Settings that keep one test's schemas, topics and indexes apart from every other's."""
    return own_prefixes()
