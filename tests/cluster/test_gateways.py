"""Two gateways in front of services that come and go."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cluster import deployment
from tests.cluster.checks import QUICK
from tests.cluster.servers import free_port, own_prefixes


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres, kafka, elasticsearch, example):
    folder, settings = tmp_path_factory.mktemp("cluster"), postgres | kafka | elasticsearch | own_prefixes() | QUICK
    with deployment.running(folder, settings) as cluster, cluster.client() as client:
        second = deployment.Replica(folder / "second", "gateway", cluster.options, free_port())
        cluster.replicas["gateway"].append(second)
        second.start().wait()
        assert client.load(example.read_bytes())["job"]["state"] == "done"
        yield cluster


def test_a_write_sent_to_both_at_once_is_done_once(cluster):
    rename, key = {"kind": "rename", "person": "pl-p1", "name": "Ada Once"}, {"Idempotency-Key": str(uuid.uuid4())}

    def send(number):
        with cluster.client(number % 2) as client:
            return client.post("/v1/corrections", json=rename, headers=key)

    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(send, range(6)))
    (first,) = (answer for answer in answers if answer.is_success and "idempotent-replayed" not in answer.headers)
    assert {answer.status_code for answer in answers} <= {201, 409}
    assert send(0).json() == send(1).json() == first.json()
    with cluster.client() as client:
        assert len(client.read("/v1/corrections")["items"]) == 1
        client.settle()


def test_status_names_what_is_down_and_a_gateway_is_ready_while_it_can_search(cluster):
    def down(status):
        return [service["name"] for service in status["services"] if not service["up"]]

    with cluster.client() as client:
        cluster.kill(["topic_model", "wiki_mapper"])
        status = client.read("/v1/status")
        assert down(status) == ["topic_model", "wiki_mapper"]
        assert [work["service"] for work in status["backlog"] if work["error"]] == down(status)
        assert (status["papers"], status["models"]) == (77, [])
        assert client.read("/readyz") == {"status": "ok"}
        assert client.read("/v1/experts", q="coral")["items"]
        without_concepts = client.read("/v1/experts", q="coral", model="efs")
        assert (bool(without_concepts["items"]), "wiki mapper" in without_concepts["notice"]) == (True, True)
        refused = client.get("/v1/topics")
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "5")
        assert "127.0.0.1" not in refused.text
        assert "topic_model is down" in cluster.command("status").stdout

        cluster.kill(["disambiguator"])
        assert (client.get("/healthz").status_code, client.read("/v1/status")["papers"]) == (200, None)
        assert client.get("/readyz").json()["detail"] == "Not ready: disambiguator."
