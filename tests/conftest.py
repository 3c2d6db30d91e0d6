import json
import os
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from hypothesis import settings

from peerlode import embedded
from peerlode_core.settings import Settings

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("quick")
EXAMPLE = Path(__file__).parent.parent / "examples/papers.jsonl"


class Server(httpx.Client):
    def read(self, path, **query):
        return self.get(path, params=query).raise_for_status().json()

    def until(self, path, condition, patient=False):
        """If `patient`, the server may be unavailable meanwhile."""
        deadline = time.monotonic() + 300
        while True:
            answer = self.get(path)
            if not (patient and answer.status_code == 503) and condition(found := answer.raise_for_status().json()):
                return found
            assert time.monotonic() < deadline, answer.text
            time.sleep(0.2 if patient else 0.03)

    def finish(self, started):
        assert started.status_code == 202, started.text
        return self.until(started.headers["location"], lambda found: found["job"]["state"] not in ("queued", "running"))

    def load(self, papers):
        body = papers if isinstance(papers, bytes) else "\n".join(map(json.dumps, papers))
        return self.finish(self.post("/v1/imports", content=body))

    def settle(self):
        return self.until("/v1/status", lambda status: not status["backlog"])


def pytest_addoption(parser):
    parser.addoption("--cluster", action="store_true", help="serve from separate processes on real servers")


def pytest_runtest_setup(item):
    if (mark := item.get_closest_marker("embedded")) and item.config.getoption("cluster"):
        pytest.skip(f"only embedded: {mark.args[0]}")


@contextmanager
def embedded_server(folder, **options):
    with (
        embedded.running(Settings(data=folder, **options), port=0) as url,
        Server(base_url=url, trust_env=False, timeout=120) as server,
    ):
        yield server


def _settings_for(kind, setting):
    """A server that is running already can stand in, to save its start: TEST_KAFKA_SERVERS and the like."""

    @pytest.fixture(scope="session")
    def settings():
        from tests.cluster import servers

        if given := os.environ.get(f"TEST_{setting.upper()}"):
            yield {setting: given}
        else:
            with servers.started(getattr(servers, kind)) as server:
                yield server.settings

    return settings


kafka = _settings_for("Kafka", "kafka_servers")
elasticsearch = _settings_for("Elasticsearch", "elasticsearch_url")
postgres = _settings_for("Postgres", "database_url")


@pytest.fixture
def prefixes():
    """Settings that keep one test's schemas, topics and indexes apart from every other's."""
    from tests.cluster.servers import own_prefixes

    return own_prefixes()


@pytest.fixture(scope="session")
def example():
    return EXAMPLE


@pytest.fixture(scope="session")
def serve(request):
    """Starts the product on a folder, with some settings, and gives a client. With --cluster, it is a cluster."""
    if not request.config.getoption("cluster"):
        return embedded_server
    from tests.cluster import deployment, servers

    backing = {
        k: v for name in ("postgres", "kafka", "elasticsearch") for k, v in request.getfixturevalue(name).items()
    }

    @contextmanager
    def clustered(folder, **options):
        with (
            deployment.running(folder, backing | servers.own_prefixes() | options) as cluster,
            cluster.client() as server,
        ):
            yield server

    return clustered


@pytest.fixture
def empty(tmp_path, serve):
    with serve(tmp_path / "data") as server:
        yield server


@pytest.fixture(scope="session")
def loaded(tmp_path_factory, serve):
    """A server with the example corpus, for tests that change nothing."""
    with serve(tmp_path_factory.mktemp("loaded")) as server:
        assert server.load(EXAMPLE.read_bytes())["job"]["state"] == "done"
        yield server
