"""Each process, and then each backing server, is killed with SIGKILL in the middle of an import."""

from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.cluster import corpora, deployment, servers
from tests.cluster.checks import QUICK, assert_holds_exactly, assert_topic_has_the_profiles, finished

PAPERS = 900  # two events
# The stage at which each is at work.
VICTIMS = {
    "gateway": "storing papers",
    "extractor": "reading",
    "disambiguator": "identifying people",
    "topic_model": "topics",
    "wiki_mapper": "mapping titles",
    "search": "indexing",
    "Kafka": "storing papers",
    "Elasticsearch": "indexing",
    "Postgres": "identifying people",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ExitStack() as stack:
        kinds = servers.Kafka, servers.Elasticsearch, servers.Postgres
        backing = {kind.__name__: stack.enter_context(servers.started(kind)) for kind in kinds}
        settings = {name: value for server in backing.values() for name, value in server.settings.items()}
        cluster = stack.enter_context(deployment.running(tmp_path_factory.mktemp("cluster"), settings | QUICK))
        processes = backing | {name: replicas[0] for name, replicas in cluster.replicas.items()}
        yield SimpleNamespace(cluster=cluster, processes=processes, records=[])


def is_at(client, stage):
    return any(stage in work["stage"] for work in client.read("/v1/status")["backlog"])


def stop_at(client, process, stage, start_import):
    """A stage can pass between two looks. Then it is tried again, with more papers."""
    for attempt in range(5):
        started = start_import(attempt)
        while not (is_there := is_at(client, stage)):
            if client.read(started.headers["location"])["job"]["state"] == "done":
                break
        if is_there:
            process.kill()
            return started
    raise AssertionError(f"No import was seen at {stage!r}.")


@pytest.mark.parametrize(("victim", "stage"), VICTIMS.items())
def test_an_import_ends_whole_after_a_kill(site, victim, stage):
    batches = []

    def start_import(attempt):
        batches.append(f"batch{victim.replace('_', '').lower()}{'x' * attempt}q")
        site.records += (new := list(corpora.papers(batches[-1], PAPERS)))
        return client.post("/v1/imports", content=corpora.as_file(new))

    with site.cluster.client() as client:
        started = stop_at(client, site.processes[victim], stage, start_import)
        site.processes[victim].start().wait()
        done = finished(client, started)
        assert (done["job"]["state"], done["read"], done["added"]) == ("done", PAPERS, PAPERS), done
        assert_holds_exactly(client, site.records, batches[-1])


def test_with_kafka_down_writes_wait_and_reads_go_on(site):
    site.records += (new := list(corpora.papers("waitingq", 40)))
    with site.cluster.client() as client:
        site.processes["Kafka"].kill()
        started = client.post("/v1/imports", content=corpora.as_file(new))
        job = client.until(started.headers["location"], lambda found: "Kafka" in found["job"]["stage"])["job"]
        assert job["state"] == "running"
        person = client.read("/v1/experts", q="coral")["items"][0]["person"]["id"]
        renaming = {"kind": "rename", "person": person, "name": "Oriane Vossberg"}
        assert client.post("/v1/corrections", json=renaming).status_code == 201
        site.processes["Kafka"].start().wait()
        assert finished(client, started)["job"]["state"] == "done"
        assert_holds_exactly(client, site.records, "waitingq")


def test_health_tells_when_the_database_is_gone(site):
    with site.cluster.client() as client:
        site.processes["Postgres"].kill()
        servers.until(lambda: not site.processes["search"].is_serving(""))
        assert site.processes["search"].is_serving("alive")
        assert [client.get(path).status_code for path in ("/healthz", "/readyz", "/v1/people")] == [200, 503, 503]
        site.processes["Postgres"].start().wait()
        client.until("/readyz", bool, patient=True)


def test_after_all_that_the_profile_topic_has_the_profiles_and_no_letter_is_dead(site):
    with site.cluster.client() as client:
        client.until("/v1/status", lambda status: not status["backlog"], patient=True)
        assert_topic_has_the_profiles(site.cluster, client)
    assert site.cluster.command("dead-letters", "--format", "json").stdout == '{"items":[]}\n'
