"""What a serving process knows of the papers. Each part is read when a question first needs it, and after a change."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from peerlode_core import arrays
from peerlode_core.arrays import Array
from peerlode_core.database import Database
from peerlode_core.settings import Settings
from peerlode_core.storage import blob, counters
from peerlode_search import ranking, store
from peerlode_search.acronyms import Glossary
from peerlode_search.catalogue import Catalogue
from peerlode_search.encoder import NONE, Encoder
from peerlode_search.filters import Filter
from peerlode_search.index import PaperIndex
from peerlode_search.language_model import Postings
from peerlode_search.query import Lexicon, Query
from peerlode_search.ranking import NOTHING, Careers, Matches, Weights
from peerlode_search.replica import ModelReplica
from peerlode_search.vectors import TOKENS, Shortlist, TitleVectors
from peerlode_search.vocabulary import Vocabulary

BY_TEXT, SHORTLISTED, BY_MEANING, FED_BACK = 1000, 4000, 2500, 10  # papers
SURELY_RELATED = 0.5  # the cosine that some title must reach if no paper has any of the query's words
EMPTY = "The network is empty. Import papers first."
_COUNTERS = sa.select(counters)


class Edition:
    """The network at one position."""

    def __init__(self, database: Database, position: int, catalogue: Catalogue) -> None:
        self._database, self.position, self.catalogue = database, position, catalogue

    @cached_property
    def careers(self) -> Careers:
        return Careers.of(self.catalogue)

    @cached_property
    def glossary(self) -> Glossary:
        with self._database.read() as connection:
            return Glossary(store.definitions(connection))

    @cached_property
    def postings(self) -> Postings:
        with self._database.read() as connection:
            stored: dict[int, bytes] = dict(connection.execute(sa.select(store.tokens)).all())
        codes = [stored.get(paper, b"") for paper in self.catalogue.ids.tolist()]
        return Postings(np.array([len(paper) // 4 for paper in codes], np.int64), np.frombuffer(b"".join(codes), "<u4"))

    def texts(self, rows: Array) -> list[tuple[str, str]]:
        """Titles and abstracts."""
        ids = self.catalogue.ids[rows].tolist()
        with self._database.read() as connection:
            found = store.texts_of(connection, ids)
        return [found.get(paper, ("", "")) for paper in ids]

    def venue_sizes(self, admitted: Filter) -> Array:
        return self._venue_sizes if admitted == Filter() else self._count_venues(admitted)

    def matches(self, ids: Array, scores: Array) -> Matches:
        """An index may be a moment ahead of the catalogue."""
        rows, present = arrays.places(self.catalogue.ids, ids.astype(self.catalogue.ids.dtype))
        return Matches(rows, scores[present])

    @cached_property
    def _venue_sizes(self) -> Array:
        return self._count_venues(Filter())

    def _count_venues(self, admitted: Filter) -> Array:
        return np.bincount(self.catalogue.venues, admitted.papers(self.catalogue))


class Library:
    def __init__(self, settings: Settings, folder: Path, database: Database, models: ModelReplica) -> None:
        self._encoder_name, self._database, self.models = settings.encoder, database, models
        self.index = PaperIndex(folder / "index")
        self._edition = Edition(database, 0, Catalogue.empty())
        self._vocabulary: Vocabulary | None = None
        self._vectors: TitleVectors | None = None
        self._vectors_stored = self._vectors_read = 0
        self._refreshing, self._encoding = threading.Lock(), ThreadPoolExecutor(4)

    def edition(self) -> Edition:
        with self._refreshing, self._database.read() as connection:
            counts: dict[str, int] = dict(connection.execute(_COUNTERS).all())
            if (position := counts.get(store.INDEXED, 0)) != self._edition.position:
                self.index.refresh()
                self._edition = Edition(self._database, position, store.catalogue(connection))
            self._vectors_stored = counts.get(store.EMBEDDED, 0)
            return self._edition

    def vocabulary(self) -> Vocabulary | None:
        if (model := self.models.current()) and not (self._vocabulary and self._vocabulary.model is model):
            self._vocabulary = Vocabulary(model)
        return self._vocabulary

    def lexicon(self, edition: Edition) -> Lexicon:
        return Lexicon(
            papers_with=cache(lambda term: self.index.frequencies([term])[term]),
            papers_with_phrase=self.index.count,
            near=lambda word, edits: known.near(word, edits) if (known := self.vocabulary()) else [],
            is_word=lambda word: self._encoder_name != NONE and self._encoder.knows(word),
            glossary=lambda: edition.glossary,
        )

    def match(
        self, edition: Edition, query: Query, admitted: Filter, weights: Weights, like: Array | None = None
    ) -> Matches:
        """The papers near the query in words or in meaning. The meaning is that of the rows `like`, if given."""
        catalogue, vectors = edition.catalogue, self._title_vectors() if weights.meaning else None
        if not vectors:
            return ranking.fuse(edition.matches(*self.index.search(query, admitted, BY_TEXT)), NOTHING, weights)

        def shortlisted() -> tuple[Array, Shortlist]:
            vector = self._encoder.encode([query.text])[0] if like is None else vectors.centre(catalogue.ids[like])
            among = catalogue.ids if admitted == Filter() else catalogue.ids[admitted.papers(catalogue)]
            return vector, vectors.shortlist(vector, among[:0] if query.required else among, SHORTLISTED)

        meanwhile = self._encoding.submit(shortlisted)
        by_text = edition.matches(*self.index.search(query, admitted, BY_TEXT))
        vector, near = meanwhile.result()
        if query.required:
            near = vectors.shortlist(vector, np.sort(catalogue.ids[by_text.rows]), SHORTLISTED)
        vector = vector + weights.feedback * vectors.centre(catalogue.ids[by_text.rows[:FED_BACK]])
        by_meaning = edition.matches(*near.nearest(vector / (np.linalg.norm(vector) or 1), BY_MEANING))
        if not len(by_text.rows) and by_meaning.scores.max(initial=0) < SURELY_RELATED:
            return NOTHING
        return ranking.fuse(by_text, by_meaning, weights)

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._encoder_name, "int8", TOKENS)

    def _title_vectors(self) -> TitleVectors | None:
        with self._refreshing:
            if self._encoder_name != NONE and self._vectors_read < self._vectors_stored:
                self._encoding.submit(lambda: self._encoder)  # loads meanwhile
                self._read_vectors()
            return self._vectors

    def _read_vectors(self) -> None:
        newer = sa.select(store.vectors.c.id, store.vectors.c.vector).where(store.vectors.c.serial > self._vectors_read)
        with self._database.read() as connection:
            if blob(connection, store.ENCODER_BLOB) == self._encoder_name.encode():
                for rows in connection.execute(newer).partitions(50_000):
                    ids, packed = zip(*rows, strict=True)
                    vectors = np.frombuffer(b"".join(packed), np.int8).reshape(len(ids), -1)
                    index = self._vectors or TitleVectors(
                        int(self._edition.catalogue.ids.max(initial=0)) + 1, len(packed[0])
                    )
                    self._vectors = index.with_vectors(np.array(ids), vectors)
        self._vectors_read = self._vectors_stored
