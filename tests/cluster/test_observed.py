"""What an operator sees of a cluster: its traces, logs and metrics."""

import json
import re
import subprocess
import sys

import httpx
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from peerlode import databases
from peerlode_core.storage import inbox
from tests.cluster.deployment import PROCESSES, Cluster, Replica
from tests.cluster.servers import free_port, own_prefixes, until
from tests.collector import collecting

IMPORT, CORRECTION = "1" * 32, "2" * 32
CONSUMERS = "topic_model", "wiki_mapper", "search"


def traced(trace_id):
    return {"traceparent": f"00-{trace_id}-b7ad6b7169203331-01", "x-request-id": f"request-{trace_id[0]}"}


def split_someone(client, headers=None):
    person = client.read("/v1/experts", q="coral")["items"][0]["person"]["id"]
    body = {"kind": "split", "person": person, "papers": [client.read(f"/v1/people/{person}/papers")["items"][0]["id"]]}
    client.post("/v1/corrections", json=body, headers=headers).raise_for_status()


@pytest.fixture(scope="module")
def collector():
    with collecting() as collector:
        yield collector


@pytest.fixture(scope="module")
def cluster(postgres, kafka, elasticsearch, collector, example, tmp_path_factory):
    folder, quick = tmp_path_factory.mktemp("observed"), {"encoder": "none", "max_sweeps": 5}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in collector.variables.items():
            patch.setenv(name, value)
        cluster = Cluster(folder, postgres | kafka | elasticsearch | own_prefixes() | quick)
        cluster.metrics_ports = {name: cluster.replicas[name][0].port for name in PROCESSES} | {"gateway": free_port()}
        options = cluster.options | {"metrics_port": cluster.metrics_ports["gateway"]}
        cluster.replicas["gateway"] = [Replica(folder / "gateway", "gateway", options, 0)]
    cluster.command("migrate")
    try:
        cluster.start()
        with cluster.client() as client:
            job = client.finish(client.post("/v1/imports", content=example.read_bytes(), headers=traced(IMPORT)))
            assert job["job"]["state"] == "done"
            split_someone(client, traced(CORRECTION))
            client.read("/v1/experts", q="xylophone")
            client.settle()
        yield cluster
    finally:
        cluster.kill()


def scraped(cluster, name):
    text = httpx.get(f"http://127.0.0.1:{cluster.metrics_ports[name]}/metrics", trust_env=False, timeout=60).text
    return list(text_string_to_metric_families(text))


def reading(cluster, name, metric, **labels):
    samples = (sample for family in scraped(cluster, name) for sample in family.samples)
    return sum(s.value for s in samples if s.name == f"peerlode_{metric}" and labels.items() <= s.labels.items())


def route_to(collector, trace_id, service):
    """The Kafka spans on the way from the request to that service's step, once they have all been exported."""

    def lineage():
        steps = [span for span in collector.trace(trace_id) if span.name == f"step {service}"]
        found = (collector.lineage(step) for step in steps if step.service == f"peerlode-{service}")
        return next((spans for spans in found if spans[0].service == "peerlode-gateway"), None)

    spans = until(lineage, 60, lambda: str(collector.trace(trace_id)))
    return [(span.service.removeprefix("peerlode-"), span.kind) for span in spans if span.kind != "INTERNAL"]


@pytest.mark.parametrize("service", CONSUMERS)
def test_one_trace_follows_an_import_to_each_consumer(cluster, collector, service):
    assert route_to(collector, IMPORT, service)[:7] == [
        ("gateway", "SERVER"),
        ("gateway", "CLIENT"),
        ("extractor", "SERVER"),
        ("extractor", "PRODUCER"),
        ("disambiguator", "CONSUMER"),
        ("disambiguator", "PRODUCER"),
        (service, "CONSUMER"),
    ]


@pytest.mark.parametrize("service", CONSUMERS)
def test_one_trace_follows_a_correction_to_each_consumer(cluster, collector, service):
    assert route_to(collector, CORRECTION, service)[:5] == [
        ("gateway", "SERVER"),
        ("gateway", "CLIENT"),
        ("disambiguator", "SERVER"),
        ("disambiguator", "PRODUCER"),
        (service, "CONSUMER"),
    ]


def test_logs_are_json_that_joins_a_request_to_its_trace_and_holds_nothing_private(cluster, collector):
    texts = {replica.name: (replica.folder / "out.log").read_text() for replica in cluster.everyone()}
    for name, text in texts.items():
        assert {json.loads(line)["service"] for line in text.splitlines()} == {name}
    (line,) = (json.loads(line) for line in texts["gateway"].splitlines() if "request-2" in line)
    assert (line["trace_id"], line["status"]) == (CORRECTION, 201)
    everything = "".join(texts.values()).lower() + collector.raw.decode(errors="replace").lower()
    for private in "xylophone", "quenneville", cluster.options["first_key"], cluster.options["service_token"]:
        assert private.lower() not in everything


def test_latencies_are_measured_at_the_gateway_and_in_the_services(cluster):
    assert reading(cluster, "gateway", "request_seconds_count", operation="find_experts", status="200") >= 2
    assert reading(cluster, "search", "grpc_seconds_count", code="OK") >= 2


def test_the_alerts_and_the_manual_name_exactly_the_metrics_that_exist(cluster, pytestconfig):
    families = [family for name in PROCESSES for family in scraped(cluster, name) if family.name.startswith("peerlode")]
    exported = {family.name + "_total" * (family.type == "counter") for family in families}
    manual = (pytestconfig.rootpath / "docs/operations.md").read_text()
    assert set(re.findall(r"^\| `(peerlode_\w+)`", manual, re.MULTILINE)) == exported
    rules = (pytestconfig.rootpath / "k8s/alerts.yml").read_text()
    samples = [sample for family in families for sample in family.samples]
    assert set(re.findall(r"peerlode_\w+", rules)) <= {sample.name for sample in samples}
    for label, pattern in re.findall(r'\b(operation|loop)[=!]~?"([^"]+)"', rules):
        for choice in pattern.split("|"):
            assert any(re.fullmatch(choice, sample.labels.get(label, "")) for sample in samples), choice


def test_the_health_checks_of_compose_tell_a_running_process_from_none(cluster, pytestconfig):
    services = yaml.safe_load((pytestconfig.rootpath / "docker-compose.yml").read_text())["services"]
    ports = {"gateway": cluster.replicas["gateway"][0].port, "search": cluster.replicas["search"][0].grpc_port}
    for name, port in ports.items():
        *command, program = services[name]["healthcheck"]["test"]
        assert command == ["CMD", "python", "-c"]
        for tried, status in (port, 0), (free_port(), 1):
            check = [sys.executable, "-c", re.sub(r":[89]000", f":{tried}", program)]
            assert subprocess.run(check, env={}, capture_output=True).returncode == status


def test_a_consumer_that_is_down_shows_as_lag_and_as_an_old_outbox(cluster):
    def of_changes(metric, **labels):
        return reading(cluster, "disambiguator", metric, stream="changes", **labels)

    cluster.kill(["wiki_mapper"])
    with cluster.client() as client:
        split_someone(client)
    until(lambda: of_changes("outbox_age_seconds") > 1 and not of_changes("consumer_lag_events", consumer="search"), 90)
    assert of_changes("consumer_lag_events", consumer="wiki_mapper") >= 1
    assert of_changes("outbox_unsent_events") == 0
    cluster.start(["wiki_mapper"])
    until(lambda: of_changes("outbox_age_seconds") == 0, 90)
    assert of_changes("consumer_lag_events") == 0
    assert reading(cluster, "wiki_mapper", "lease_held") == reading(cluster, "wiki_mapper", "database_up") == 1


def test_dead_letters_are_counted(cluster):
    assert reading(cluster, "search", "dead_letters") == 0
    with databases.in_cluster(cluster.settings, "search") as database, database.write() as connection:
        letter = {"stream": "models", "position": 0, "payload": b"", "trail": "", "failure": "It is made up."}
        connection.execute(inbox.insert(), letter)
    assert reading(cluster, "search", "dead_letters", stream="models") == 1
