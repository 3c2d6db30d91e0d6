from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from peerlode_core import events
from peerlode_core.database import Database
from peerlode_core.settings import Settings
from peerlode_core.stubs.events.v1.internal_pb2 import ModelPublished
from peerlode_core.topics import Table, TopicModel
from peerlode_search import store
from peerlode_search.library import Library
from peerlode_search.replica import ModelReplica

TABLE = Table(np.array([1]), np.arange(2), np.zeros(1, int), np.ones(1))
MODEL = TopicModel(1, 1, 0.25, 0.01, ["a"], [], [], *[TABLE] * 5, np.zeros(1))


def test_a_serving_process_notices_each_model_that_another_stores_even_of_the_same_version(tmp_path):
    database = Database.at(tmp_path / "store.sqlite")
    database.migrate(store.MIGRATIONS)
    library = Library(Settings(), tmp_path, database)
    assert "without topics" in library.lack_of_topics(library.edition())
    for label in "before a restore", "after it":
        pieces = [SimpleNamespace(piece=replace(MODEL, labels=[label]).to_bytes())]
        clients = SimpleNamespace(topics=SimpleNamespace(StreamModel=lambda *_, pieces=pieces: pieces))
        with database.write() as connection:
            events.publish(connection, ModelPublished(version=1, kind="act1"))
        ModelReplica(database, events.OutboxLog(database, ModelPublished), clients).step()
        assert library.lack_of_topics(library.edition()) == ""
        assert library.models.current().labels == [label]
