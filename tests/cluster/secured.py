"""Servers as an operator would run them: with TLS from a private CA, passwords, and no more rights than we ask for."""

import shutil
import ssl
import subprocess
from contextlib import closing
from urllib.parse import quote, urlsplit

import httpx
import psycopg
import yaml
from kafka import KafkaAdminClient, admin
from psycopg import sql

from tests.cluster import servers
from tests.cluster.deployment import PROCESSES

USER, PASSWORD = "network", "c0rrect/h@rse:%20"
PREFIXES = {"database_prefix": "library_", "kafka_prefix": "library.experts.", "elasticsearch_prefix": "library-"}
_ROLE = {"indices": [{"names": ["library-*"], "privileges": ["manage", "read", "write"]}]}


def make_authority(folder):
    """Writes ca.pem, and server.pem and server.key for 127.0.0.1."""
    new = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"]
    authority = "-subj /CN=authority -keyout ca.key -out ca.pem -addext keyUsage=critical,keyCertSign"
    server = "-subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key"
    server += " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    for options in authority, server:
        subprocess.run([*new, *options.split()], cwd=folder, check=True, capture_output=True)
    return folder


def _configure(path, authority, lines):
    """Appends to a configuration file, and puts the server's certificate beside it."""
    with path.open("a") as file:
        file.writelines(f"{line}\n" for line in lines)
    for name in "server.pem", "server.key":
        shutil.copy(authority / name, path.parent)
        if servers.UNPRIVILEGED:
            shutil.chown(path.parent / name, "nobody")


class Postgres(servers.Postgres):
    def __init__(self, folder, authority):
        super().__init__(folder)
        _configure(folder / "data/postgresql.conf", authority, ["ssl = on", "ssl_cert_file = 'server.pem'"])
        rules = f"host postgres peerlode 127.0.0.1/32 trust\nhostssl all {USER} 127.0.0.1/32 scram-sha-256\n"
        (folder / "data/pg_hba.conf").write_text(rules)
        self.authority = authority

    def grant(self):
        """The user may not make schemas: it gets six."""
        with psycopg.connect(self.settings["database_url"]) as connection:
            connection.execute(sql.SQL(f"CREATE ROLE {USER} LOGIN PASSWORD {{}}").format(PASSWORD))
            for name in PROCESSES:
                connection.execute(f"CREATE SCHEMA {PREFIXES['database_prefix']}{name} AUTHORIZATION {USER}")

    def for_user(self, password=PASSWORD, authority=None):
        address, ca = urlsplit(self.settings["database_url"]).port, (authority or self.authority) / "ca.pem"
        place = f"127.0.0.1:{address}/postgres?sslmode=verify-full&sslrootcert={ca}"
        return {"database_url": f"postgresql://{USER}:{quote(password, safe='')}@{place}"}


class Kafka(servers.Kafka):
    """The listener without a password is the operator's own."""

    def __init__(self, folder, authority):
        super().__init__(folder)
        self.authority, self._secure_port, path = authority, servers.free_port(), folder / "server.properties"
        (listeners,) = (line for line in path.read_text().splitlines() if line.startswith("listeners="))
        (folder / "both.pem").write_text("".join((authority / f"server.{end}").read_text() for end in ("key", "pem")))
        properties = [
            f"{listeners},SASL_SSL://127.0.0.1:{self._secure_port}",
            "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
            "ssl.keystore.type=PEM",
            f"ssl.keystore.location={folder / 'both.pem'}",
            "sasl.enabled.mechanisms=SCRAM-SHA-512",
            "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config="
            "org.apache.kafka.common.security.scram.ScramLoginModule required;",
            "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users=User:ANONYMOUS",
        ]
        _configure(path, authority, properties)

    def grant(self):
        """The user may not make topics: they are made for it."""
        prefix, compacted = PREFIXES["kafka_prefix"], {"cleanup.policy": "compact", "max.compaction.lag.ms": "86400000"}
        topics = {name: {"num_partitions": 1} for name in ("extracted", "changes", "models", "dead-letters")}
        topics["profiles"] = {"num_partitions": 3, "configs": compacted}
        rights = ("TOPIC", "READ"), ("TOPIC", "WRITE"), ("TOPIC", "DESCRIBE_CONFIGS"), ("GROUP", "READ")
        acls = [
            admin.ACL(
                f"User:{USER}",
                "*",
                admin.ACLOperation[operation],
                admin.ACLPermissionType.ALLOW,
                admin.ResourcePattern(admin.ResourceType[kind], prefix, admin.ACLResourcePatternType.PREFIXED),
            )
            for kind, operation in rights
        ]
        with closing(KafkaAdminClient(bootstrap_servers=self.settings["kafka_servers"])) as client:
            client.alter_user_scram_credentials([admin.UserScramCredentialUpsertion(USER, "SCRAM-SHA-512", PASSWORD)])
            client.create_acls(acls)
            client.create_topics({prefix + name: topic for name, topic in topics.items()}, wait_for_metadata=True)

    def for_user(self, password=PASSWORD, authority=None):
        return {
            "kafka_servers": f"127.0.0.1:{self._secure_port}",
            "kafka_username": USER,
            "kafka_password": password,
            "kafka_ca_file": (authority or self.authority) / "ca.pem",
        }


class Elasticsearch(servers.Elasticsearch):
    def __init__(self, folder, authority):
        super().__init__(folder)
        self.authority, config = authority, folder / "config"
        self._url, path = self.settings["elasticsearch_url"].replace("http:", "https:"), config / "elasticsearch.yml"
        path.write_text(path.read_text().replace("security.enabled: false", "security.enabled: true"))
        tls = "enabled: true", "certificate: server.pem", "key: server.key"
        _configure(path, authority, [f"xpack.security.http.ssl.{line}" for line in tls])
        (config / "roles.yml").write_text(yaml.safe_dump({USER: _ROLE}))
        tool = servers.TOOLS / "elasticsearch/bin/elasticsearch-users"
        command = [tool, "useradd", USER, "-p", PASSWORD, "-r", USER]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, **self._options)

    def is_ready(self):
        trust = ssl.create_default_context(cafile=self.authority / "ca.pem")
        url = f"{self._url}/_security/_authenticate"
        return httpx.get(url, auth=(USER, PASSWORD), verify=trust, trust_env=False).is_success

    def grant(self):
        """Its role is in its files."""

    def for_user(self, password=PASSWORD, authority=None):
        return {
            "elasticsearch_url": self._url,
            "elasticsearch_username": USER,
            "elasticsearch_password": password,
            "elasticsearch_ca_file": (authority or self.authority) / "ca.pem",
        }
