"""Search's own copies of the topic models, so that it can answer while that service cannot."""

import secrets
import threading
from collections.abc import Mapping

from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.events import EventLog
from peerlode_core.storage import blob, counter, set_blob, set_counter
from peerlode_core.stubs.events.v1.internal_pb2 import ModelPublished
from peerlode_core.stubs.topic_model.v1.topic_model_pb2 import StreamModelRequest
from peerlode_core.topics import TopicModel
from peerlode_search import store

DEFAULT_KIND = "act1"
_FETCH_SECONDS = 600


class Models:
    """The stored models, in memory. Each copy has a random mark, because versions repeat after a restore."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._marks: Mapping[str, int] = {}
        self._loaded: dict[str, tuple[int, TopicModel | None]] = {}
        self._loading = threading.Lock()

    def notice(self, counters: Mapping[str, int]) -> None:
        self._marks = counters

    def current(self, kind: str = DEFAULT_KIND) -> TopicModel | None:
        name = store.model_blob(kind)
        with self._loading:
            mark = self._marks.get(name, 0)
            if kind not in self._loaded or self._loaded[kind][0] != mark:
                with self._database.read() as connection:
                    packed = blob(connection, name)
                self._loaded[kind] = mark, TopicModel.from_bytes(packed) if packed else None
            return self._loaded[kind][1]


class ModelReplica:
    """Stores each model that is published."""

    def __init__(self, database: Database, published: EventLog[ModelPublished], clients: Clients) -> None:
        self._database, self._published, self._topics = database, published, clients.topics

    def seen(self) -> int:
        with self._database.read() as connection:
            return counter(connection, store.MODELS_SEEN)

    def is_behind(self) -> bool:
        return self.seen() < self._published.last()

    def step(self) -> None:
        if not (batch := self._published.after(self.seen(), 1000)):
            return
        for kind in {event.kind for _, event in batch} - {""}:
            pieces = self._topics.StreamModel(StreamModelRequest(kind=kind), _FETCH_SECONDS)
            packed = b"".join(part.piece for part in pieces)
            position = TopicModel.from_bytes(packed).network_position
            with self._database.write() as connection:
                set_blob(connection, store.model_blob(kind), packed)
                set_counter(connection, store.model_blob(kind), secrets.randbits(62))
                if kind == DEFAULT_KIND:
                    set_counter(connection, store.MODEL_POSITION, position)
        with self._database.write() as connection:
            set_counter(connection, store.MODELS_SEEN, batch[-1][0])

    def rest(self) -> None:
        """There is nothing to give back."""
