import json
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


@contextmanager
def _serve(folder, **options):
    with (
        embedded.running(Settings(data=folder, **options), port=0) as url,
        Server(base_url=url, trust_env=False, timeout=120) as server,
    ):
        yield server


@pytest.fixture(scope="session")
def example():
    return EXAMPLE


@pytest.fixture(scope="session")
def serve():
    return _serve


@pytest.fixture
def empty(tmp_path):
    with _serve(tmp_path / "data") as server:
        yield server


@pytest.fixture(scope="session")
def loaded(tmp_path_factory):
    """A server with the example corpus, for tests that change nothing."""
    with _serve(tmp_path_factory.mktemp("loaded")) as server:
        assert server.load(EXAMPLE.read_bytes())["job"]["state"] == "done"
        yield server
