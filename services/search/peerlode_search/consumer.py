"""Keeps the text index, the catalogue and the title vectors current with the network."""

import os
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path

import sqlalchemy as sa

from peerlode_core.database import Database, delete_in, insert_all, replace_all
from peerlode_core.events import EventLog
from peerlode_core.settings import Settings
from peerlode_core.storage import counter, set_blob, set_counter, take_numbers
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkChanged, NetworkPaper
from peerlode_core.text import terms
from peerlode_search import acronyms, store
from peerlode_search.encoder import Encoder
from peerlode_search.indexes import Entry, indexes_of
from peerlode_search.language_model import coded
from peerlode_search.reindexing import PURGE, Reindexer, request
from peerlode_search.vectors import TOKENS, quantised

EVENTS_A_STEP = 32
TITLES_A_STEP = 2000


class Consumer:
    def __init__(self, settings: Settings, folder: Path, database: Database, changes: EventLog[NetworkChanged]) -> None:
        self._settings, self._database, self._changes = settings, database, changes
        self._indexes = indexes_of(settings, folder, database)
        self._reindexer = Reindexer(self._indexes, database, changes, settings.encoder)

    def step(self) -> None:
        if not (generations := self._reindexer.writable()):
            self._reindexer.step()
            return
        with self._database.read() as connection:
            position, searchable = counter(connection, store.INDEXED), counter(connection, store.SEARCHABLE)
            titles, jobs = store.titles_wait(connection, self._settings.encoder), store.reindexings.waiting(connection)
        if batch := self._changes.after(position, EVENTS_A_STEP):
            papers = {paper.id: paper for _, event in batch for paper in event.papers}
            self._store(list(papers.values()), batch[-1][0], generations)
        elif titles:
            self._embed(position, generations)
        elif searchable != position:
            if not searchable and not self._database.is_shared:  # fills Numba's cache, so that no search waits for that
                import_module("peerlode_search.kernels")
            with self._database.write() as connection:
                set_counter(connection, store.SEARCHABLE, position)
        elif jobs:
            self._reindexer.step()

    def _store(self, papers: Sequence[NetworkPaper], position: int, generations: list[int]) -> None:
        present = [(paper, terms(paper.title), terms(paper.abstract)) for paper in papers if not paper.removed]
        removed = [paper.id for paper in papers if paper.removed]
        with self._database.read() as connection:
            vectors = self._reindexer.vectors(connection, [paper.id for paper in papers])
        entries = [
            Entry(paper.id, paper.year, paper.venue, paper.authors, title, abstract, vectors.get(paper.id, b""))
            for paper, title, abstract in present
        ]
        for generation in generations:  # first: if the position is lost, writing again is harmless
            self._indexes.write(generation, entries, removed, position)
        with self._database.write() as connection:
            before = store.texts_of(connection, (paper.id for paper in papers))
            rewritten = [entry for entry in present if before.get(entry[0].id) != (entry[0].title, entry[0].abstract)]
            retitled = [paper.id for paper, _, _ in rewritten if before.get(paper.id, ("",))[0] != paper.title]
            for table in store.texts, store.tokens, store.vectors, store.unembedded:
                delete_in(connection, table.c.id, removed)
            delete_in(connection, store.acronyms.c.paper_id, removed + [paper.id for paper, _, _ in rewritten])
            texts = [{"id": paper.id, "title": paper.title, "abstract": paper.abstract} for paper, _, _ in rewritten]
            replace_all(connection, store.texts, texts)
            tokens = [{"id": paper.id, "codes": coded(title + rest).tobytes()} for paper, title, rest in rewritten]
            replace_all(connection, store.tokens, tokens)
            replace_all(connection, store.unembedded, [{"id": paper} for paper in retitled])
            defined = (
                {"paper_id": paper.id, "short": short, "long": long}
                for paper, _, _ in rewritten
                for short, long in acronyms.defined_in(f"{paper.title}. {paper.abstract}").items()
            )
            insert_all(connection, store.acronyms, defined)
            former = store.catalogue(connection)
            set_blob(connection, store.CATALOGUE_BLOB, (catalogue := former.changed(papers)).to_bytes())
            if former.loses_someone(catalogue):  # an index keeps deleted entries in its files
                request(connection, PURGE)
            set_counter(connection, store.INDEXED, position)

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._settings.encoder, "int8", TOKENS)

    def _embed(self, position: int, generations: list[int]) -> None:
        encoder, name = self._encoder, self._settings.encoder  # before the old vectors go: it may not load
        with self._database.write() as connection:
            if not store.is_encoded_by(connection, name):
                for table in store.vectors, store.unembedded:
                    connection.execute(sa.delete(table))
                connection.execute(sa.insert(store.unembedded).from_select(["id"], sa.select(store.texts.c.id)))
                set_blob(connection, store.ENCODER_BLOB, name.encode())
            found = store.texts_of(connection, connection.scalars(sa.select(store.unembedded).limit(TITLES_A_STEP)))
        titles, threads = [title for title, _ in found.values()], self._settings.threads or os.cpu_count() or 1
        vectors = dict(zip(found, map(bytes, quantised(encoder.encode(titles, threads))), strict=True)) if found else {}
        if self._indexes.holds_vectors:
            entries = [entry._replace(vector=vectors[entry.id]) for entry in self._reindexer.entries(list(found))]
            for generation in generations:
                self._indexes.write(generation, entries, [], position)
        with self._database.write() as connection:
            rows = zip(vectors.items(), take_numbers(connection, store.EMBEDDED, len(found)), strict=True)
            replace_all(connection, store.vectors, [{"id": i, "serial": n, "vector": v} for (i, v), n in rows])
            delete_in(connection, store.unembedded.c.id, found)
