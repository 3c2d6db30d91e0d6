"""The cluster on servers that want TLS and a password, and grant only what docs/operations.md asks for."""

import base64
import subprocess
from contextlib import ExitStack, closing
from functools import partial

import pytest
from kafka import TopicPartition

from peerlode_core.kafka.broker import Broker
from tests.cluster import secured
from tests.cluster.deployment import PEERLODE, Replica, environment_of, running
from tests.cluster.servers import started, until

WRONG = "not-the-passw0rd"


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    authority = secured.make_authority(tmp_path_factory.mktemp("authority"))
    with ExitStack() as stack:
        kinds = secured.Postgres, secured.Kafka, secured.Elasticsearch
        found = {kind.__name__: stack.enter_context(started(partial(kind, authority=authority))) for kind in kinds}
        for server in found.values():
            server.grant()
        yield found


@pytest.fixture(scope="module")
def cluster(servers, example, tmp_path_factory):
    settings = {name: value for server in servers.values() for name, value in server.for_user().items()}
    settings |= secured.PREFIXES | {"encoder": "none", "max_sweeps": 5}
    with running(tmp_path_factory.mktemp("cluster"), settings) as cluster:
        cluster.command("import", example, timeout=300)
        yield cluster


@pytest.fixture(scope="module")
def mistakes(tmp_path_factory):
    other = secured.make_authority(tmp_path_factory.mktemp("other"))
    return {"password": {"password": WRONG}, "authority": {"authority": other}}


def test_an_import_is_searchable_and_its_people_are_on_the_profile_topic(cluster):
    assert (
        "Marisol Quenneville" in cluster.command("experts", "coral bleaching", "--limit", 1, "--format", "csv").stdout
    )
    with cluster.client() as client, closing(Broker(cluster.settings).consumer()) as consumer:
        partitions = [TopicPartition("library.experts.profiles", number) for number in range(3)]
        people = client.read("/v1/status")["people"]
        until(lambda: sum(consumer.end_offsets(partitions).values()) >= people > 0, 60)


def test_the_rights_are_enough_for_a_rebuild_and_for_dead_letters(cluster):
    cluster.command("reindex", timeout=300)
    cluster.command("dead-letters", timeout=300)
    with cluster.client() as client:
        assert client.read("/v1/search/papers", q="coral")["items"]
    for replica in cluster.everyone():
        assert '"level": "error"' not in replica.output()


@pytest.mark.parametrize(
    ("server", "mistake", "causes"),
    [
        ("Postgres", "password", ["PostgreSQL", "password authentication failed"]),
        ("Postgres", "authority", ["PostgreSQL", "certificate verify failed"]),
        ("Kafka", "password", ["Kafka", "Check PEERLODE_KAFKA_USERNAME and _PASSWORD"]),
        ("Kafka", "authority", ["certificate verify failed", "Check PEERLODE_KAFKA_CA_FILE"]),
    ],
)
def test_migrate_names_a_wrong_password_or_authority(servers, cluster, mistakes, server, mistake, causes):
    message = refusal_of_migrate(cluster.options | servers[server].for_user(**mistakes[mistake]))
    assert all(cause in message for cause in causes), message
    assert WRONG not in message


@pytest.mark.parametrize(
    ("setting", "causes"),
    [("kafka_prefix", ["Kafka", "lacks a right"]), ("database_prefix", ["PostgreSQL", "permission denied"])],
)
def test_migrate_names_a_missing_right(cluster, setting, causes):
    message = refusal_of_migrate(cluster.options | {setting: "forbidden_"})
    assert all(cause in message for cause in causes), message


def refusal_of_migrate(settings):
    done = subprocess.run([PEERLODE, "migrate"], env=environment_of(settings), capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: "), done.stderr
    return " ".join(done.stderr.split())


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [("password", "Check PEERLODE_ELASTICSEARCH_USERNAME"), ("authority", "certificate verify failed")],
)
def test_a_search_names_a_wrong_password_or_authority(servers, cluster, mistakes, tmp_path, mistake, cause):
    restart_search(cluster, tmp_path, servers["Elasticsearch"].for_user(**mistakes[mistake]))
    message = " ".join(cluster.command("experts", "coral", check=False).stderr.split())
    assert cause in message
    assert cause in cluster.replicas["search"][0].output()
    with cluster.client() as client:
        assert [client.get(path).status_code for path in ("/v1/experts?q=reef", "/v1/people/pl-p1")] == [503, 200]
    assert WRONG not in message + cluster.replicas["search"][0].output()


def test_an_api_key_is_sent_in_place_of_the_password(cluster, tmp_path):
    """This build of Elasticsearch cannot make keys, so only a wrong one can be tried."""
    restart_search(cluster, tmp_path, {"elasticsearch_api_key": base64.b64encode(b"made:up").decode()})
    message = " ".join(cluster.command("experts", "coral", check=False).stderr.split())
    assert "401" in message
    assert "_API_KEY" in message


def restart_search(cluster, folder, settings):
    cluster.kill(["search"])
    port = cluster.replicas["search"][0].grpc_port
    cluster.replicas["search"] = [Replica(folder, "search", cluster.options | settings, port)]
    cluster.start(["search"])
