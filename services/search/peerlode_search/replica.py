"""Search's own copies of the topic models, so that it can answer while that service cannot."""

import threading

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


class ModelReplica:
    def __init__(self, database: Database, published: EventLog[ModelPublished], clients: Clients) -> None:
        self._database, self._published, self._topics = database, published, clients.topics
        self._models: dict[str, TopicModel] = {}
        self._loading = threading.Lock()

    def current(self, kind: str = DEFAULT_KIND) -> TopicModel | None:
        with self._loading:
            if kind not in self._models:
                with self._database.read() as connection:
                    if packed := blob(connection, store.model_blob(kind)):
                        self._models[kind] = TopicModel.from_bytes(packed)
            return self._models.get(kind)

    def seen(self) -> int:
        with self._database.read() as connection:
            return counter(connection, store.MODELS_SEEN)

    def is_behind(self) -> bool:
        return self.seen() < self._published.last()

    def step(self) -> None:
        batch = self._published.after(self.seen(), 1000)
        for kind in {event.kind for _, event in batch}:
            pieces = self._topics.StreamModel(StreamModelRequest(kind=kind), _FETCH_SECONDS)
            packed = b"".join(part.piece for part in pieces)
            model = TopicModel.from_bytes(packed)
            with self._database.write() as connection:
                set_blob(connection, store.model_blob(kind), packed)
                if kind == DEFAULT_KIND:
                    set_counter(connection, store.MODEL_POSITION, model.network_position)
                with self._loading:
                    self._models[kind] = model
        with self._database.write() as connection:
            set_counter(connection, store.MODELS_SEEN, batch[-1][0])

    def rest(self) -> None:
        """There is nothing to give back."""
