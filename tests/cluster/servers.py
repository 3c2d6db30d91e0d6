"""Real Kafka, Elasticsearch and PostgreSQL on loopback, from what `scripts/install_servers.sh` installs."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psycopg

TOOLS = Path(os.environ.get("CLUSTER_TOOLS", f"/var/tmp/peerlode-tools-{os.getuid()}"))
# Elasticsearch and PostgreSQL refuse to run as root.
UNPRIVILEGED = (
    {"user": "nobody", "group": pwd.getpwnam("nobody").pw_gid, "extra_groups": []} if os.getuid() == 0 else {}
)
_given = set()


def free_port():
    """Below the range that outgoing connections use, so that it is still free after a restart."""
    for port in range(20_000 + os.getpid() % 100 * 100, 32_000):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            if port not in _given:
                _given.add(port)
                return port
    raise RuntimeError("No port is free.")


def until(condition, seconds=240, describe=lambda: ""):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s. {describe()}"
        time.sleep(0.1)
    return found


class Process:
    """A program in a process group of its own, with its output in its folder."""

    def __init__(self, folder, command, **options):
        self.folder, self._command, self._options, self._running = folder, list(map(str, command)), options, None
        folder.mkdir(exist_ok=True)

    def start(self):
        with (self.folder / "out.log").open("a") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self._running = subprocess.Popen(
                self._command, cwd=self.folder, start_new_session=True, **streams, **self._options
            )
        return self

    def wait(self):
        def is_up():
            assert self._running.poll() is None, self.output()
            with suppress(OSError, httpx.TransportError, psycopg.OperationalError):
                return self.is_ready()

        until(is_up, describe=self.output)
        return self

    def is_ready(self):
        raise NotImplementedError

    def kill(self):
        """As `kill -9` of it and its children."""
        if self._running:
            for pid in _family(self._running.pid):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self._running.wait()
            self._running = None

    def signal(self, number):
        os.killpg(self._running.pid, number)

    def terminate(self):
        self._running.terminate()
        return self._running.wait(120)

    def output(self):
        return (self.folder / "out.log").read_text(errors="replace")[-6000:]


@contextmanager
def started(kind):
    with tempfile.TemporaryDirectory(prefix="peerlode-") as scratch:
        Path(scratch).chmod(0o755)
        server = kind(Path(scratch, "server"))
        try:
            yield server.start().wait()
        finally:
            server.kill()


def own_prefixes():
    name = f"t{uuid.uuid4().hex[:8]}"
    return {"database_prefix": f"{name}_", "kafka_prefix": f"{name}.", "elasticsearch_prefix": f"{name}-"}


def _family(pid):
    listed = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, check=False).stdout
    return [pid, *(member for child in listed.split() for member in _family(int(child)))]


def _java_home():
    """The newest, because Elasticsearch's vectors are slow before Java 21."""

    def version(home):
        return int((home / "release").read_text().partition('JAVA_VERSION="')[2].split('"')[0].split(".")[0])

    return max((release.parent for release in Path("/usr/lib/jvm").glob("*/release")), key=version)


def _hand_over(folder):
    if UNPRIVILEGED:
        for path in folder, *folder.rglob("*"):
            shutil.chown(path, "nobody")


class Kafka(Process):
    def __init__(self, folder):
        self.port, controller = free_port(), free_port()
        java = [_java_home() / "bin/java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
        java += ["-cp", TOOLS / "kafka/*"]
        super().__init__(folder, [*java, "kafka.Kafka", "server.properties"])
        properties = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@127.0.0.1:{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://127.0.0.1:{self.port},CONTROLLER://127.0.0.1:{controller}",
            "log.dirs": folder / "data",
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "log.cleaner.backoff.ms": 500,
            "broker.session.timeout.ms": 4000,
            "broker.heartbeat.interval.ms": 1000,
        }
        (folder / "server.properties").write_text("".join(f"{name}={value}\n" for name, value in properties.items()))
        formatting = ["kafka.tools.StorageTool", "format", "-c", "server.properties", "-t", "cGVlcmxvZGUtdGVzdGluZw"]
        subprocess.run([*java, *formatting], cwd=folder, check=True, capture_output=True)
        self.settings = {"kafka_servers": f"127.0.0.1:{self.port}"}

    def start(self):
        (self.folder / "out.log").unlink(missing_ok=True)
        return super().start()

    def is_ready(self):
        return "Kafka Server started" in (self.folder / "out.log").read_text()


class Elasticsearch(Process):
    def __init__(self, folder):
        home, port = TOOLS / "elasticsearch", free_port()
        environment = {
            "PATH": os.environ["PATH"],
            "ES_JAVA_HOME": str(_java_home()),
            "ES_PATH_CONF": str(folder / "config"),
            "ES_TMPDIR": str(folder / "tmp"),
            "ES_JAVA_OPTS": "-Xms1g -Xmx1g",
        }
        super().__init__(folder, [home / "bin/elasticsearch"], env=environment, **UNPRIVILEGED)
        shutil.copytree(home / "config", folder / "config")
        (folder / "tmp").mkdir()
        options = folder / "config/jvm.options"
        options.write_text("\n".join(line for line in options.read_text().splitlines() if "gc.log" not in line))
        configuration = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "xpack.security.enabled": "false",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        (folder / "config/elasticsearch.yml").write_text("".join(f"{k}: {v}\n" for k, v in configuration.items()))
        _hand_over(folder)
        self.settings = {"elasticsearch_url": f"http://127.0.0.1:{port}"}

    def is_ready(self):
        url = f"{self.settings['elasticsearch_url']}/_cluster/health?wait_for_status=yellow&timeout=2s"
        return httpx.get(url, trust_env=False).is_success


class Postgres(Process):
    def __init__(self, folder):
        programs, port = max(Path("/usr/lib/postgresql").glob("*/bin")), free_port()
        options = ["-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-c", "max_connections=300"]
        super().__init__(folder, [programs / "postgres", *options], **UNPRIVILEGED)
        _hand_over(folder)
        initdb = [programs / "initdb", "-D", "data", "-U", "peerlode", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*initdb, "--locale=C.UTF-8"], cwd=folder, check=True, capture_output=True, **UNPRIVILEGED)
        self.settings = {"database_url": f"postgresql://peerlode@127.0.0.1:{port}/postgres"}

    def is_ready(self):
        with psycopg.connect(self.settings["database_url"]):
            return True
