"""Builds the Kubernetes manifests and the Compose file with their own tools, and reads them as their engines would."""

import json
import os
import secrets
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from tests.cluster.servers import TOOLS, Process, free_port

ROOT, BIN = Path(__file__).parents[2], TOOLS / "k8s/bin"
COMPONENTS = sorted(path.name for path in (ROOT / "k8s/components").iterdir())
OVERLAYS = sorted(path.name for path in (ROOT / "k8s/overlays").iterdir())


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@cache
def with_components(*components):
    with tempfile.TemporaryDirectory() as folder:
        k8s = Path(os.path.relpath(ROOT / "k8s", folder))
        parts = {"resources": [str(k8s / "base")], "components": [str(k8s / "components" / c) for c in components]}
        Path(folder, "kustomization.yaml").write_text(json.dumps({"namespace": "peerlode", **parts}))
        return _built(folder)


@cache
def overlay(name):
    return _built(ROOT / "k8s/overlays" / name)


def _built(folder):
    return list(yaml.safe_load_all(output_of(BIN / "kustomize", "build", folder)))


@cache
def compose():
    """Without the variables of whoever runs the tests."""
    command = BIN / "docker-compose", "--file", ROOT / "docker-compose.yml", "--env-file", os.devnull
    return json.loads(output_of(*command, "config", "--format", "json", env={}))


def of_kind(objects, *kinds):
    return {found["metadata"]["name"]: found for found in objects if found["kind"] in kinds}


class Pod(NamedTuple):
    labels: dict
    container: dict
    variables: dict
    secrets: dict  # each variable's reference


def pods(objects):
    found, maps = {}, of_kind(objects, "ConfigMap")
    for name, owner in of_kind(objects, "Deployment", "StatefulSet", "Job", "CronJob").items():
        template = owner["spec"].get("jobTemplate", owner)["spec"]["template"]
        (container,) = template["spec"]["containers"]
        shared = [maps[source["configMapRef"]["name"]]["data"] for source in container.get("envFrom", ())]
        own = {entry["name"]: entry for entry in container.get("env", ())}
        variables = {key: value for data in shared for key, value in data.items()}
        variables |= {key: entry["value"] for key, entry in own.items() if "value" in entry}
        references = {key: entry["valueFrom"]["secretKeyRef"] for key, entry in own.items() if "valueFrom" in entry}
        found[name] = Pod(template["metadata"]["labels"], container, variables, references)
    return found


def selects(selector, labels):
    expressions = selector.get("matchExpressions", ())
    assert {expression["operator"] for expression in expressions} <= {"In"}
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(expression["key"]) in expression["values"] for expression in expressions
    )


def lets(objects, labels, direction, port, is_peer):
    """Whether the network policies let a pod's TCP traffic out ("egress") or in ("ingress")."""
    specs = (policy["spec"] for policy in of_kind(objects, "NetworkPolicy").values())
    binding = [
        spec
        for spec in specs
        if selects(spec["podSelector"], labels)
        and direction.title() in spec.get("policyTypes", ["Ingress", *["Egress"] * ("egress" in spec)])
    ]

    def admits(rule):
        peers = rule.get("to" if direction == "egress" else "from")
        ports = [entry for entry in rule["ports"] if entry.get("protocol", "TCP") == "TCP"]
        is_open = any(entry["port"] <= port <= entry.get("endPort", entry["port"]) for entry in ports)
        return is_open and (not peers or any(map(is_peer, peers)))

    return not binding or any(admits(rule) for spec in binding for rule in spec.get(direction, ()))


def connects(objects, source, target, port):
    def is_pod(labels):
        return lambda peer: peer.keys() == {"podSelector"} and selects(peer["podSelector"], labels)

    return lets(objects, source, "egress", port, is_pod(target)) and lets(
        objects, target, "ingress", port, is_pod(source)
    )


class ApiServer(Process):
    """With its etcd. No pod runs."""

    def __init__(self, folder):
        port, clients, peers = free_port(), *(f"http://127.0.0.1:{free_port()}" for _ in range(2))
        folder.mkdir()
        urls = {"listen-client-urls": clients, "advertise-client-urls": clients, "listen-peer-urls": peers}
        urls |= {"initial-advertise-peer-urls": peers, "initial-cluster": f"default={peers}"}
        self._etcd = Process(folder / "etcd", [BIN / "etcd", "--unsafe-no-fsync", *_flags(urls)])
        token = secrets.token_hex()
        (folder / "tokens.csv").write_text(f"{token},tester,1,system:masters\n")
        output_of("openssl", "genrsa", "-out", folder / "accounts.key", 2048)
        options = {
            "etcd-servers": clients,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": port,
            "endpoint-reconciler-type": "none",
            "cert-dir": "certificates",
            "token-auth-file": "tokens.csv",
            "authorization-mode": "RBAC",
            "service-cluster-ip-range": "10.96.0.0/16",
            "service-account-issuer": f"https://127.0.0.1:{port}",
            "service-account-key-file": "accounts.key",
            "service-account-signing-key-file": "accounts.key",
            "disable-admission-plugins": "ServiceAccount",
        }
        super().__init__(folder, [BIN / "kube-apiserver", *_flags(options)])
        self._access = {"server": f"https://127.0.0.1:{port}", "token": token, "kubeconfig": os.devnull}
        self._access |= {"certificate-authority": folder / "certificates/apiserver.crt", "cache-dir": folder / "cache"}

    def start(self):
        self._etcd.start()
        return super().start()

    def kill(self):
        super().kill()
        self._etcd.kill()

    def is_ready(self):
        return self.kubectl("get", "--raw", "/readyz").returncode == 0

    def kubectl(self, *arguments, objects=()):
        command = [BIN / "kubectl", *_flags(self._access), *arguments]
        return subprocess.run(command, input=yaml.safe_dump_all(objects), env={}, capture_output=True, text=True)


def _flags(options):
    return [f"--{name}={value}" for name, value in options.items()]
