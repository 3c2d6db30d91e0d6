"""A cluster on this machine: `peerlode migrate`, then `peerlode run NAME` for each replica, with no folder shared."""

import os
import secrets
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import grpc
import httpx
import psycopg
from grpc_health.v1 import health_pb2, health_pb2_grpc

from peerlode.wiring import SERVICES
from peerlode_core.settings import Settings
from tests.cluster.servers import Process, free_port
from tests.conftest import Server

PEERLODE = Path(sys.executable).with_name("peerlode")
PROCESSES = *SERVICES, "gateway"


def environment_of(settings):
    return os.environ | {f"PEERLODE_{name.upper()}": str(value) for name, value in settings.items()}


class Replica(Process):
    def __init__(self, folder, name, settings, grpc_port):
        self.name, self.port, self.grpc_port = name, free_port(), grpc_port
        own = {"data": folder / "scratch", "port": self.port, "grpc_port": grpc_port}
        super().__init__(folder, [PEERLODE, "run", name], env=environment_of(settings | own))

    def is_ready(self):
        if self.name == "gateway":
            return httpx.get(f"http://127.0.0.1:{self.port}/healthz", trust_env=False).is_success
        return self.is_serving("")

    def is_serving(self, role):
        with grpc.insecure_channel(f"127.0.0.1:{self.grpc_port}", [("grpc.enable_http_proxy", 0)]) as channel:
            try:
                answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=role), 10)
            except grpc.RpcError:
                return False
        return answer.status == answer.SERVING


class Cluster:
    """`settings` are those of the backing servers, and any others."""

    def __init__(self, folder, settings, replicas=1):
        ports = {name: [free_port() for _ in range(replicas)] for name in PROCESSES}
        addresses = {f"{name}_address": "ipv4:" + ",".join(f"127.0.0.1:{p}" for p in ports[name]) for name in SERVICES}
        secret = {"service_token": secrets.token_hex(), "first_key": f"plk_{secrets.token_urlsafe(32)}"}
        self.options = secret | addresses | settings
        self.settings = Settings(**self.options)
        folder.mkdir(exist_ok=True)
        self.replicas = {
            name: [Replica(folder / f"{name}-{port}", name, self.options, port) for port in ports[name]]
            for name in PROCESSES
        }

    def everyone(self):
        return [replica for replicas in self.replicas.values() for replica in replicas]

    def command(self, *arguments, check=True, **options):
        """Runs as an operator would, with the cluster's settings."""
        settings = self.options | {"server": self.url(), "key": self.options["first_key"]}
        command = [PEERLODE, *map(str, arguments)]
        done = subprocess.run(command, env=environment_of(settings), capture_output=True, text=True, **options)
        assert not (check and done.returncode), done.stderr
        return done

    def start(self, names=PROCESSES):
        for replica in [replica.start() for name in names for replica in self.replicas[name]]:
            replica.wait()
        with self.client() as client:
            client.until(
                "/v1/status", lambda status: all(service["up"] for service in status["services"]), patient=True
            )

    def kill(self, names=PROCESSES):
        for name in names:
            for replica in self.replicas[name]:
                replica.kill()

    def holder(self, name):
        return next((replica for replica in self.replicas[name] if replica.is_serving("writer")), None)

    def cut_sessions(self, name):
        """As a network fault would, once PostgreSQL had noticed it."""
        with psycopg.connect(self.options["database_url"]) as connection:
            query = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = %s"
            connection.execute(query, [self.settings.database_prefix + name])

    def url(self, number=0):
        return f"http://127.0.0.1:{self.replicas['gateway'][number].port}"

    def client(self, number=0):
        headers = {"Authorization": f"Bearer {self.options['first_key']}"}
        return Server(base_url=self.url(number), headers=headers, trust_env=False, timeout=120)


@contextmanager
def running(folder, settings, replicas=1):
    cluster = Cluster(folder, settings, replicas)
    cluster.command("migrate")
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.kill()
