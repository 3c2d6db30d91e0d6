"""The Kubernetes manifests: valid for a real API server, and true to the code."""

import copy
import re
from ipaddress import ip_address, ip_network
from itertools import product

import pytest

from peerlode.cluster.channels import WRITER
from peerlode.cluster.replica import ALIVE, DRAIN_SECONDS
from peerlode.wiring import SERVICES
from peerlode_core.clients import Clients
from peerlode_core.settings import Settings
from tests.cluster import manifests
from tests.cluster.deployment import PROCESSES
from tests.cluster.manifests import COMPONENTS, OVERLAYS, ROOT, connects, lets, of_kind, pods, selects, with_components
from tests.cluster.servers import started

GRPC_PORT, PORT = Settings.model_fields["grpc_port"].default, Settings.model_fields["port"].default


def dashed(names):
    return {name.replace("_", "-") for name in names}


@pytest.fixture(scope="module")
def api_server():
    with started(manifests.ApiServer) as server:
        namespace = of_kind(with_components(), "Namespace").values()  # a dry run needs it to be there
        assert server.kubectl("apply", "-f", "-", objects=namespace).returncode == 0
        yield server


@pytest.fixture(scope="module")
def everything():
    return with_components(*COMPONENTS)


def dry_run(server, objects):
    options = "--dry-run=server", "--validate=strict", "--warnings-as-errors"
    return server.kubectl("apply", *options, "-f", "-", objects=objects)


@pytest.mark.parametrize("components", [(), *zip(COMPONENTS), tuple(COMPONENTS)], ids="+".join)
def test_the_base_and_its_components_pass_a_dry_run(api_server, components):
    done = dry_run(api_server, with_components(*components))
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("name", OVERLAYS)
def test_the_overlays_pass_a_dry_run(api_server, name):
    done = dry_run(api_server, manifests.overlay(name))
    assert (done.returncode, done.stderr) == (0, "")


def test_the_dry_run_refuses_a_pod_that_is_not_restricted(api_server):
    deployment = copy.deepcopy(of_kind(with_components(), "Deployment")["search"])
    del deployment["spec"]["template"]["spec"]["securityContext"]["seccompProfile"]
    done = dry_run(api_server, [deployment])
    assert done.returncode
    assert "PodSecurity" in done.stderr


def test_there_are_no_secrets_and_no_pod_gets_one_that_it_does_not_need(everything):
    assert not of_kind(everything, "Secret")
    holders = {}
    for name, pod in pods(everything).items():
        for variable in pod.secrets:
            holders.setdefault(variable, set()).add(name)
    assert holders["PEERLODE_FIRST_KEY"] == {"gateway"}
    assert holders["PEERLODE_ELASTICSEARCH_PASSWORD"] == {"search"}
    assert holders["PEERLODE_KAFKA_PASSWORD"] == dashed(SERVICES) | {"migrate", "admin"}


def test_every_pod_has_resources_and_ours_have_a_read_only_root(everything):
    for pod in pods(everything).values():
        assert pod.container["resources"]["requests"].keys() == {"cpu", "memory"}
        assert "memory" in pod.container["resources"]["limits"]
        assert (
            pod.container["securityContext"].get("readOnlyRootFilesystem") or "peerlode" not in pod.container["image"]
        )


def test_only_the_topic_model_runs_the_image_with_torch(everything):
    assert [name for name, pod in pods(everything).items() if "gpu" in pod.container["image"]] == ["topic-model"]


@pytest.mark.parametrize("name", sorted(dashed(PROCESSES)))
def test_each_process_has_probes_a_budget_and_two_replicas(name):
    objects = with_components()
    deployment, everyone = of_kind(objects, "Deployment")[name]["spec"], pods(objects)
    probes = [everyone[name].container[f"{kind}Probe"] for kind in ("startup", "readiness", "liveness")]
    if name == "gateway":
        assert [probe["httpGet"]["path"] for probe in probes] == ["/healthz", "/readyz", "/healthz"]
    else:
        assert [probe["grpc"].get("service") for probe in probes] == [ALIVE, None, ALIVE]
        assert {probe["grpc"]["port"] for probe in probes} == {GRPC_PORT}
    assert deployment["template"]["spec"]["terminationGracePeriodSeconds"] > DRAIN_SECONDS + 10
    budget = of_kind(objects, "PodDisruptionBudget")[name]["spec"]
    assert [other for other, pod in everyone.items() if selects(budget["selector"], pod.labels)] == [name]
    if scaler := of_kind(objects, "HorizontalPodAutoscaler").get(name):
        assert (scaler["spec"]["scaleTargetRef"]["name"], scaler["spec"]["minReplicas"]) == (name, 2)
    assert deployment.get("replicas") == (None if scaler else 2)  # else each apply would undo the scaling


def behind(objects, address):
    """The pods that an address leads to."""
    host, port = re.fullmatch(r"(?:\w+://)?([\w-]+):(\d+)", address).groups()
    service = of_kind(objects, "Service")[host]["spec"]
    assert [(entry["port"], entry.get("targetPort")) for entry in service["ports"]] == [(int(port), None)]
    found = {name: pod for name, pod in pods(objects).items() if service["selector"].items() <= pod.labels.items()}
    assert all(int(port) in [entry["containerPort"] for entry in pod.container["ports"]] for pod in found.values())
    return found


def test_each_address_leads_to_its_own_pods(everything):
    for name in SERVICES:
        address = Settings.model_fields[f"{name}_address"].default
        ((service, pod),) = behind(everything, address).items()
        assert pod.container["args"] == ["run", name]
        assert of_kind(everything, "Service")[service]["spec"]["clusterIP"] == "None"
    search, refresh = (pods(everything)[name].variables for name in ("search", "refresh"))
    assert [*behind(everything, search["PEERLODE_KAFKA_SERVERS"])] == ["kafka"]
    assert [*behind(everything, search["PEERLODE_ELASTICSEARCH_URL"])] == ["elasticsearch"]
    assert [*behind(everything, refresh["PEERLODE_SERVER"])] == ["gateway"]
    (database,) = re.findall(r"@([\w:]+)/", (ROOT / "scripts/make_secrets.sh").read_text())
    assert [*behind(everything, database)] == ["postgres"]


def calls_in_the_code():
    """Pairs of a caller and a service. A package reaches another service only through `Clients`."""

    class Channel(str):
        def __getattr__(self, _):
            return lambda *_, **__: "disambiguator" if self == WRITER else str(self)

    stubs = {name: stub for name, stub in vars(Clients(Channel)).items() if name != "health"}
    targets = {name: next(iter(vars(stub).values())) for name, stub in stubs.items()}
    for caller in PROCESSES:
        files = [*ROOT.glob(f"{'' if caller == 'gateway' else 'services/'}{caller}/**/*.py")]
        text = "".join(path.read_text() for path in [*files, ROOT / f"cli/peerlode/wiring/{caller}.py"])
        used = set(re.findall(r"(?:clients|services)\.(\w+)", text)) & targets.keys()
        yield from ((caller.replace("_", "-"), targets[name].replace("_", "-")) for name in used)


def test_the_policies_allow_exactly_the_connections_that_the_code_makes(everything):
    everyone = {name: pod.labels for name, pod in pods(everything).items()} | {"stranger": {}}
    ports = {
        name: [entry["containerPort"] for entry in pod.container.get("ports", ())]
        for name, pod in pods(everything).items()
    }
    allowed = {
        (source, target, port)
        for source, target in product(everyone, ports)
        for port in ports[target]
        if connects(everything, everyone[source], everyone[target], port)
    }
    users = dashed(SERVICES) | {"migrate", "admin"}
    expected = {(caller, service, GRPC_PORT) for caller, service in calls_in_the_code()}
    expected |= {(user, "kafka", 9092) for user in users} | {(user, "postgres", 5432) for user in users | {"gateway"}}
    expected |= {("search", "elasticsearch", 9200), ("refresh", "gateway", PORT), ("stranger", "gateway", PORT)}
    assert allowed == expected


def test_only_the_extractor_and_the_wiki_mapper_reach_the_web_and_only_its_public_part(everything):
    def reaching(address):
        def is_peer(peer):
            block = peer.get("ipBlock")
            networks = [block["cidr"], *block.get("except", ())] if block else []
            return [network for network in networks if ip_address(address) in ip_network(network)] == networks[:1] != []

        found = pods(everything).items()
        return {
            name for name, pod in found if any(lets(everything, pod.labels, "egress", p, is_peer) for p in (80, 443))
        }

    assert reaching("203.0.113.7") == reaching("2001:db8::7") == {"extractor", "wiki-mapper"}
    for private in "10.1.2.3", "172.20.0.1", "192.168.1.1", "169.254.1.1", "fd00::1":
        assert not reaching(private)


def test_prometheus_may_scrape_the_port_that_each_process_announces(everything):
    for name in dashed(PROCESSES):
        pod, template = pods(everything)[name], of_kind(everything, "Deployment")[name]["spec"]["template"]
        port = template["metadata"]["annotations"]["prometheus.io/port"]
        assert port == pod.variables["PEERLODE_METRICS_PORT"]
        assert lets(everything, pod.labels, "ingress", int(port), lambda peer: "namespaceSelector" in peer)
