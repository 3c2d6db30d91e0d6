"""Opens a data folder's search library in this process, to try weights that no interface offers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import grpc

from peerlode import embedded
from peerlode_core.database import Database
from peerlode_core.events import OutboxLog
from peerlode_core.settings import Settings
from peerlode_core.stubs.events.v1.internal_pb2 import ModelPublished
from peerlode_search import references
from peerlode_search.library import Library
from peerlode_search.replica import ModelReplica


@contextmanager
def opened(settings: Settings) -> Iterator[tuple[Library, Callable[[str], int]]]:
    """With a function that gives a person's number, or 0 if the network has no one such person."""
    with embedded.services(settings) as clients:

        def number_of(reference: str) -> int:
            try:
                return references.pool(clients, [reference]).popitem()[0]
            except grpc.RpcError:
                return 0

        database = Database.at(settings.data / "search/store.sqlite")
        models = ModelReplica(database, OutboxLog(database, ModelPublished), clients)
        yield Library(settings, settings.data / "search", database, models), number_of
