"""Keeps the text index, the catalogue and the title vectors current with the network."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import sqlalchemy as sa

from peerlode_core.database import Database, delete_in, insert_all, replace_all
from peerlode_core.events import EventLog
from peerlode_core.settings import Settings
from peerlode_core.storage import blob, counter, set_blob, set_counter, take_numbers
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkChanged, NetworkPaper
from peerlode_core.text import terms
from peerlode_search import acronyms, store
from peerlode_search.encoder import Encoder
from peerlode_search.index import PaperIndex
from peerlode_search.language_model import coded
from peerlode_search.vectors import TOKENS, quantised

EVENTS_A_STEP = 32
TITLES_A_STEP = 2000


class Consumer:
    def __init__(
        self, settings: Settings, index_folder: Path, database: Database, changes: EventLog[NetworkChanged]
    ) -> None:
        self._settings, self._database, self._changes = settings, database, changes
        self._index = PaperIndex(index_folder)

    def step(self) -> None:
        with self._database.read() as connection:
            position = counter(connection, store.INDEXED)
            titles = store.titles_wait(connection, self._settings.encoder)
        if batch := self._changes.after(position, EVENTS_A_STEP):
            self._store(list({paper.id: paper for _, event in batch for paper in event.papers}.values()), batch[-1][0])
        elif titles:
            self._embed()
        else:
            with self._database.write() as connection:
                set_counter(connection, store.SEARCHABLE, position)

    def _store(self, papers: Sequence[NetworkPaper], position: int) -> None:
        present = [(paper, terms(paper.title), terms(paper.abstract)) for paper in papers if not paper.removed]
        removed = [paper.id for paper in papers if paper.removed]
        self._index.write(present, removed)  # first: if the position is lost, writing again is harmless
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
            set_blob(connection, store.CATALOGUE_BLOB, store.catalogue(connection).changed(papers).to_bytes())
            set_counter(connection, store.INDEXED, position)

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._settings.encoder, "int8", TOKENS)

    def _embed(self) -> None:
        encoder, name = self._encoder, self._settings.encoder.encode()  # before the old vectors go: it may not load
        with self._database.write() as connection:
            if blob(connection, store.ENCODER_BLOB) != name:
                for table in store.vectors, store.unembedded:
                    connection.execute(sa.delete(table))
                connection.execute(sa.insert(store.unembedded).from_select(["id"], sa.select(store.texts.c.id)))
                set_blob(connection, store.ENCODER_BLOB, name)
            found = store.texts_of(connection, connection.scalars(sa.select(store.unembedded).limit(TITLES_A_STEP)))
        titles, threads = [title for title, _ in found.values()], self._settings.threads or os.cpu_count() or 1
        vectors = quantised(encoder.encode(titles, threads)) if titles else ()
        with self._database.write() as connection:
            rows = zip(found, take_numbers(connection, store.EMBEDDED, len(found)), vectors, strict=True)
            replace_all(connection, store.vectors, [{"id": i, "serial": n, "vector": v.tobytes()} for i, n, v in rows])
            delete_in(connection, store.unembedded.c.id, found)
