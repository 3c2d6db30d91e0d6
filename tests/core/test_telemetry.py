"""Traces, metrics and workers' logs in one process. tests/cluster/test_observed.py follows them through Kafka."""

import json
import logging
import subprocess
import sys

import pytest
from prometheus_client import REGISTRY

from peerlode_core.telemetry import tracing
from tests.collector import collecting

CALLER = "b7ad6b7169203331"
IMPORT, SEARCH, UNSAMPLED = (f"{number:032x}" for number in (1, 2, 3))


def traced(trace_id, flags="01"):
    return {"traceparent": f"00-{trace_id}-{CALLER}-{flags}"}


@pytest.fixture(scope="module")
def collector(serve, example, tmp_path_factory):
    with collecting() as collector, pytest.MonkeyPatch.context() as patch:
        for name, value in collector.variables.items():
            patch.setenv(name, value)
        with tracing.exporting("test"), serve(tmp_path_factory.mktemp("traced"), encoder="none", max_sweeps=5) as api:
            api.finish(api.post("/v1/imports", content=example.read_bytes(), headers=traced(IMPORT)))
            api.get("/v1/experts?q=coral+xylophone", headers=traced(SEARCH)).raise_for_status()
            api.get("/v1/experts?q=coral", headers=traced(UNSAMPLED, "00")).raise_for_status()
            assert api.get("/v1/people/xylophone", headers={"traceparent": "nonsense"}).status_code == 404
            api.read("/healthz")
        yield collector


def test_a_search_is_one_tree_under_the_callers_span(collector):
    lineages = [collector.lineage(span) for span in collector.trace(SEARCH)]
    assert {lineage[0].parent for lineage in lineages} == {CALLER}
    deepest = max(lineages, key=len)
    assert [span.kind for span in deepest] == ["SERVER", "CLIENT", "SERVER", "CLIENT", "SERVER"]
    assert deepest[0].attributes["http.response.status_code"] == 200
    assert "SearchService" in deepest[1].name


def test_an_import_is_followed_into_every_services_step(collector):
    steps = {span.name for span in collector.trace(IMPORT) if span.name.startswith("step ")}
    assert steps >= {f"step {name}" for name in ("extractor", "disambiguator", "topic_model", "wiki_mapper", "search")}


def test_no_span_holds_a_path_or_a_query(collector):
    assert b"xylophone" not in collector.raw


def test_every_trace_starts_at_a_request_that_is_not_a_probe(collector):
    roots = {collector.lineage(span)[0].id: collector.lineage(span)[0] for span in collector.spans}.values()
    assert {root.attributes["http.response.status_code"] for root in roots} == {200, 202, 404}
    assert "is_alive" not in {root.name for root in roots}


def test_the_callers_choice_not_to_sample_holds(collector):
    assert not collector.trace(UNSAMPLED)


def test_calls_are_counted_by_method_and_outcome(collector):
    labels = {"method": "disambiguator.v1.NetworkService/GetPerson", "code": "NOT_FOUND"}
    assert REGISTRY.get_sample_value("peerlode_grpc_seconds_count", labels) >= 1
    assert REGISTRY.get_sample_value("peerlode_step_seconds_count", {"loop": "search"}) >= 1


@pytest.mark.parametrize(
    ("variables", "is_on"),
    [
        ({}, False),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "URL", "OTEL_SDK_DISABLED": "True"}, False),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "URL", "OTEL_TRACES_EXPORTER": "none"}, False),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "URL", "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}, False),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "URL", "OTEL_SERVICE_NAME": "theirs"}, True),
    ],
)
def test_the_standard_variables_decide_and_when_off_nothing_is_imported(variables, is_on):
    program = (
        "import sys\nfrom peerlode_core.telemetry import tracing\n"
        "with tracing.exporting('test'), tracing.request('HTTP', {}): print('opentelemetry' in sys.modules)"
    )
    with collecting() as collector:
        url = collector.variables["OTEL_EXPORTER_OTLP_ENDPOINT"]
        environment = {name: value.replace("URL", url) for name, value in variables.items()}
        ran = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert ran.stdout.strip() == str(is_on)
    assert [span.service for span in collector.spans] == ["theirs"] * is_on
    assert ("Traces are off" in ran.stderr) == ("grpc" in variables.values())


class Talker:
    def talk(self, text):
        logging.getLogger("peerlode_search").info("Talking with s3cret.")
        raise KeyError(text)


def test_a_workers_lines_are_json_with_the_request_and_without_the_data(tmp_path, pytestconfig):
    program = f"""
import logging
from pathlib import Path
from peerlode_core import calls, worker
from peerlode_core.telemetry import logs
logs.install(logs.Setup("search", ("s3cret",)))
with calls.carrying(request_id="r1"):
    try:
        worker.Worker(Path({str(tmp_path / "lease")!r}), "tests.core.test_telemetry:Talker").call("talk", "manuscript")
    except RuntimeError:
        logging.exception("A call failed.")
"""
    ran = subprocess.run([sys.executable, "-c", program], cwd=pytestconfig.rootpath, capture_output=True, text=True)
    child, parent = map(json.loads, ran.stderr.splitlines())
    assert (child["service"], child["request_id"], child["message"]) == ("search", "r1", "Talking with ***.")
    assert child["pid"] != parent["pid"]
    assert parent["stack"][-2].endswith("in talk")
    assert parent["stack"][-1] == "KeyError"
    assert "manuscript" not in ran.stderr
