"""How the cluster's processes reach each other: round robin over the healthy replicas, with retries where safe."""

import pkgutil
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module

import grpc
import orjson

from peerlode_core import rpc, stubs
from peerlode_core.clients import Clients
from peerlode_core.errors import InvalidError
from peerlode_core.settings import Settings

WRITER = "writer"  # as a health service, it is serving only in the replica that holds the lease
SHORTEST_TOKEN = 16
# A connection is replaced now and then, because only that makes a client look for new replicas.
SERVER_OPTIONS = ("grpc.max_connection_age_ms", 120_000), ("grpc.http2.min_ping_interval_without_data_ms", 5000)
_CLIENT_OPTIONS = (
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
    ("grpc.service_config_disable_resolution", 1),
)
_READS = re.compile(
    "ChoosePeople|Complete|Describe|Export|Find|Get|Identify|Infer|List|LookUp|ReadCall|Recognise|Score|Screen"
    "|SplitFields|Stream|Suggest|Summarize"
)
_RETRIES = {
    "maxAttempts": 3,
    "initialBackoff": "0.05s",
    "maxBackoff": "0.2s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE"],
}


def token_of(settings: Settings) -> str:
    token = settings.service_token.get_secret_value() if settings.service_token else ""
    if len(token) < SHORTEST_TOKEN:
        raise InvalidError(
            f"Every process needs the same PEERLODE_SERVICE_TOKEN, of {SHORTEST_TOKEN} characters or more."
        )
    return token


@contextmanager
def connected(settings: Settings) -> Iterator[Clients]:
    reads = list(_reading_methods())
    with ExitStack() as stack:

        @cache
        def channel(name: str) -> grpc.Channel:
            service, health = ("disambiguator", WRITER) if name == WRITER else (name, "")
            config = {
                "loadBalancingConfig": [{"round_robin": {}}],
                "healthCheckConfig": {"serviceName": health},
                "methodConfig": [{"name": reads, "retryPolicy": _RETRIES}],
            }
            options = *_CLIENT_OPTIONS, ("grpc.service_config", orjson.dumps(config).decode())
            return stack.enter_context(
                rpc.connect(getattr(settings, f"{service}_address"), token_of(settings), options)
            )

        yield Clients(channel)


def _reading_methods() -> Iterator[dict[str, str]]:
    """A call that changes something is never repeated: its first try may have worked."""
    for module in pkgutil.walk_packages(stubs.__path__, f"{stubs.__name__}."):
        if module.name.endswith("_pb2"):
            for service in import_module(module.name).DESCRIPTOR.services_by_name.values():
                reads = (method.name for method in service.methods if _READS.match(method.name))
                yield from ({"service": service.full_name, "method": name} for name in reads)
