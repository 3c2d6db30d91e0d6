"""Search's own copy of the topic model, so that it can answer while that service cannot."""

import threading

from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.events import EventLog
from peerlode_core.storage import blob, counter, set_blob, set_counter
from peerlode_core.stubs.events.v1.internal_pb2 import ModelPublished
from peerlode_core.stubs.topic_model.v1.topic_model_pb2 import StreamModelRequest
from peerlode_core.topics import TopicModel
from peerlode_search import store

KIND = "act1"
_FETCH_SECONDS = 600


class ModelReplica:
    def __init__(self, database: Database, published: EventLog[ModelPublished], clients: Clients) -> None:
        self._database, self._published, self._topics = database, published, clients.topics
        self._model: TopicModel | None = None
        self._loading = threading.Lock()

    def current(self) -> TopicModel | None:
        with self._loading:
            if self._model is None:
                with self._database.read() as connection:
                    packed = blob(connection, store.MODEL_BLOB)
                self._model = TopicModel.from_bytes(packed) if packed else None
            return self._model

    def seen(self) -> int:
        with self._database.read() as connection:
            return counter(connection, store.MODELS_SEEN)

    def is_behind(self) -> bool:
        return self.seen() < self._published.last()

    def step(self) -> None:
        batch, packed = self._published.after(self.seen(), 1000), b""
        if any(event.kind == KIND for _, event in batch):
            packed = b"".join(
                part.piece for part in self._topics.StreamModel(StreamModelRequest(kind=KIND), _FETCH_SECONDS)
            )
        model = TopicModel.from_bytes(packed) if packed else None
        with self._database.write() as connection:
            if model:
                set_blob(connection, store.MODEL_BLOB, packed)
                set_counter(connection, store.MODEL_POSITION, model.network_position)
                with self._loading:
                    self._model = model
            set_counter(connection, store.MODELS_SEEN, batch[-1][0])

    def rest(self) -> None:
        """There is nothing to give back."""
