"""Puts each service together, the same way in both deployments. A module here has `MIGRATIONS` and `assemble`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.message import Message

from peerlode_core.background import Background
from peerlode_core.clients import SERVICES as SERVICES
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.events import EventLog
from peerlode_core.settings import Settings
from peerlode_core.stubs.events.v1.internal_pb2 import ModelPublished, NetworkChanged, PapersExtracted
from peerlode_core.worker import Worker


@dataclass(frozen=True)
class Stream:
    """One of the internal event logs."""

    name: str
    kind: type[Message]
    producer: str
    consumers: tuple[str, ...]


EXTRACTED = Stream("extracted", PapersExtracted, "extractor", ("disambiguator",))
CHANGES = Stream("changes", NetworkChanged, "disambiguator", ("topic_model", "wiki_mapper", "search"))
MODELS = Stream("models", ModelPublished, "topic_model", ("search",))
STREAMS = EXTRACTED, CHANGES, MODELS


@dataclass(frozen=True)
class Site:
    """What a deployment gives a service. In the cluster, `folder` is scratch space that only this replica sees."""

    settings: Settings
    folder: Path
    database: Database
    clients: Clients
    server: grpc.Server
    log: Callable[[Stream], EventLog[Any]]


@dataclass(frozen=True)
class Reader:
    """The loop that applies a stream's events, and the last position that it has applied."""

    loop: Background
    position: Callable[[], int]


@dataclass(frozen=True)
class Parts:
    """`loops` and `workers` run in the replica that holds the lease; the `local` ones in every replica.

    The first loop is the one that publishes the service's events.
    """

    loops: list[Background]
    workers: list[Worker]
    readers: dict[Stream, Reader] = field(default_factory=dict)
    local_loops: list[Background] = field(default_factory=list)
    local_workers: list[Worker] = field(default_factory=list)
    last_steps: list[Callable[[], None]] = field(default_factory=list)  # for a process that is about to end
