"""The image, the Compose file, and what Compose and Kubernetes both tell peerlode to do."""

import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
import typer
from pydantic import SecretStr

from peerlode.cluster import channels
from peerlode.main import app
from peerlode.wiring import SERVICES
from peerlode_core.settings import Settings
from tests.cluster import manifests
from tests.cluster.deployment import PROCESSES, Cluster
from tests.cluster.manifests import COMPONENTS, OVERLAYS, ROOT, compose, output_of, pods, with_components
from tests.cluster.servers import TOOLS

DOCKERFILE = (ROOT / "Dockerfile").read_text()


def ours_in_compose():
    services = compose()["services"].items()
    return {name: service for name, service in services if service["image"] == "peerlode" and name != "secrets"}


def containers(where):
    """The arguments, the variables and the secrets' names of each container that runs the command."""
    if where == "compose":
        return [(service["command"], service["environment"], []) for service in ours_in_compose().values()]
    found = pods(manifests.overlay(where) if where in OVERLAYS else with_components(*COMPONENTS)).values()
    ours = [pod for pod in found if "peerlode" in pod.container["image"] and "command" not in pod.container]
    return [(pod.container["args"], pod.variables, list(pod.secrets)) for pod in ours]


def setting_of(variable):
    return variable.removeprefix("PEERLODE_").lower()


@pytest.fixture
def made_secrets(tmp_path):
    output_of(ROOT / "scripts/make_secrets.sh", tmp_path / "secrets")
    return tmp_path / "secrets"


@pytest.mark.parametrize("where", ["compose", "components", *OVERLAYS])
def test_the_commands_exist_and_are_those_that_the_tests_run(where, tmp_path):
    commands = sorted(arguments for arguments, *_ in containers(where))
    for name, *arguments in commands:
        group = typer.main.get_command(app)
        group.commands[name].make_context(name, arguments)  # parses, and runs nothing
    tested = [replica._command[1:] for replica in Cluster(tmp_path, {}).everyone()]
    assert [command for command in commands if command != ["refresh"]] == sorted([*tested, ["migrate"]])


@pytest.mark.parametrize("where", ["compose", "components", *OVERLAYS])
def test_the_settings_exist_are_valid_and_are_those_that_the_tests_set(where):
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("*.py") if path != Path(__file__))
    for _, variables, secret_names in containers(where):
        ours = {setting_of(name): value for name, value in variables.items() if name.startswith("PEERLODE_")}
        ours.pop("secrets", None)
        Settings(**{name: __file__ if name.endswith("_file") else value for name, value in ours.items()})
        for name in *ours, *map(setting_of, secret_names):
            is_secret = Settings.model_fields[name].annotation == SecretStr | None
            assert is_secret == (name not in ours), name
            assert re.search(rf'"{name}"|\b{name}=|PEERLODE_{name.upper()}\b|--{name.replace("_", "-")}\b', tests), name


def test_the_images_own_settings_are_the_defaults():
    (encoder,) = set(re.findall(r"^ARG ENCODER=(.+)", DOCKERFILE, re.MULTILINE))
    assert encoder == Settings.model_fields["encoder"].default
    assert set(map(setting_of, re.findall(r"PEERLODE_\w+", DOCKERFILE))) <= Settings.model_fields.keys()
    wanted = re.findall(r'"([\w/]+\.(?:onnx|json))"', (ROOT / "services/search/peerlode_search/encoder.py").read_text())
    assert set(re.search(r'"\$ENCODER" (.+) \\', DOCKERFILE)[1].split()) == set(wanted)


def test_the_image_has_a_pin_for_every_dependency():
    """It installs the pins and nothing else."""
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pinned = re.findall(r"^([\w-]+)==", (ROOT / "requirements/run.txt").read_text(), re.MULTILINE)
    assert {re.match(r"[\w-]+", requirement)[0] for requirement in wanted} <= set(pinned)


def test_the_dockerfile_passes_hadolint():
    output_of(shutil.which("hadolint", path=Path(sys.executable).parent), ROOT / "Dockerfile")


def test_the_stores_images_are_the_versions_that_the_tests_run():
    script = (ROOT / "scripts/install_servers.sh").read_text()
    stores = {name: pod.container["image"] for name, pod in pods(with_components("trial-stores")).items()}
    for name in "kafka", "elasticsearch", "postgres":
        assert stores[name] == compose()["services"][name]["image"]
    for name, version in re.findall(r"^(kafka|elasticsearch)=(.+)", script, re.MULTILINE):
        assert stores[name].endswith(f"{name}:{version}")


def test_the_kafka_images_own_setup_takes_our_variables(tmp_path):
    for name in "server.properties", "log4j2.yaml", "tools-log4j2.yaml":
        (tmp_path / name).touch()
    (final := tmp_path / "final").mkdir()
    variables = compose()["services"]["kafka"]["environment"] | {"KAFKA_LOG_DIRS": str(tmp_path / "data")}
    folders = [
        f"--{kind}-configs-dir={path}" for kind, path in (("default", tmp_path), ("mounted", "none"), ("final", final))
    ]
    setup = shutil.which("java"), "-cp", TOOLS / "kafka/*", "kafka.docker.KafkaDockerWrapper", "setup"
    output_of(*setup, *folders, env=variables | {"CLUSTER_ID": "cGVlcmxvZGUtdGVzdGluZw"}, cwd=tmp_path)
    assert "auto.create.topics.enable=false" in (final / "server.properties").read_text()
    assert (tmp_path / "data/meta.properties").exists()  # it formats only with a configuration that is valid


def test_compose_publishes_only_the_gateway_on_loopback():
    services = compose()["services"]
    ports = [(name, port["host_ip"], port["target"]) for name in services for port in services[name].get("ports", ())]
    assert ports == [("gateway", "127.0.0.1", Settings.model_fields["port"].default)]
    assert compose()["networks"]["inside"]["internal"]
    outside = {name for name, service in services.items() if "outside" in service.get("networks", ())}
    assert outside == {"gateway", "extractor", "wiki-mapper"}


def test_under_compose_each_address_is_a_service_and_each_process_waits_for_migrate():
    services = ours_in_compose()
    for name in SERVICES:
        host, port = Settings.model_fields[f"{name}_address"].default.split(":")
        assert (services[host]["command"], int(port)) == (["run", name], Settings.model_fields["grpc_port"].default)
    for name in PROCESSES:
        service = services[name.replace("_", "-")]
        assert service["depends_on"]["migrate"]["condition"] == "service_completed_successfully"
        assert service["read_only"]
    advertised = compose()["services"]["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    assert advertised == f"PLAINTEXT://{services['search']['environment']['PEERLODE_KAFKA_SERVERS']}"


def test_the_made_secrets_are_private_random_and_kept(made_secrets, tmp_path):
    def contents(folder):
        output_of(ROOT / "scripts/make_secrets.sh", folder)
        return {path.name: path.read_text() for path in folder.iterdir()}

    first = {path.name: path.read_text() for path in made_secrets.iterdir()}
    assert {path.stat().st_mode & 0o777 for path in made_secrets.iterdir()} == {0o600}  # Elasticsearch insists
    assert contents(made_secrets) == first
    assert len({*first.values(), *contents(tmp_path / "other").values()}) == 2 * len(first)


def test_the_made_secrets_are_all_that_compose_and_the_trial_need(made_secrets, monkeypatch):
    names = {path.name for path in made_secrets.iterdir()}
    references = [found for pod in pods(manifests.overlay("trial")).values() for found in pod.secrets.values()]
    assert {reference["key"] for reference in references if not reference.get("optional")} == names
    files = re.findall(r"/secrets/(\w+)", (ROOT / "docker-compose.yml").read_text())
    assert set(files) <= names
    monkeypatch.setenv("PEERLODE_SECRETS", str(made_secrets))
    settings = Settings()
    assert channels.token_of(settings)
    assert (made_secrets / "POSTGRES_PASSWORD").read_text() in settings.database_url.get_secret_value()
    assert settings.elasticsearch_password


def test_the_made_first_key_opens_the_api(made_secrets, serve, tmp_path):
    key = (made_secrets / "PEERLODE_FIRST_KEY").read_text()
    with serve(tmp_path / "data", first_key=key) as server:
        assert server.get("/v1/keys", headers={"Authorization": f"Bearer {key}"}).status_code == 200
        assert server.get("/v1/keys", headers={"Authorization": f"Bearer {key[::-1]}"}).status_code == 401
