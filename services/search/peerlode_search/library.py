"""What a serving process knows of the papers. The tables' counters tell it what any other process has changed."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np

from peerlode_core.arrays import Array
from peerlode_core.database import Database
from peerlode_core.settings import Settings
from peerlode_search import ranking, store, vectors
from peerlode_search.catalogue import Catalogue
from peerlode_search.edition import Edition
from peerlode_search.encoder import NONE, Encoder
from peerlode_search.filters import Filter
from peerlode_search.indexes import TitleIndex, indexes_of
from peerlode_search.query import Lexicon, Query
from peerlode_search.ranking import NOTHING, Matches, Weights
from peerlode_search.replica import Models
from peerlode_search.vocabulary import Vocabulary

BY_TEXT, BY_MEANING, FED_BACK = 1000, 2500, 10  # papers
SURELY_RELATED = 0.5  # the cosine that some title must reach if no paper has any of the query's words
EMPTY = "The network is empty. Import papers first."


class Library:
    def __init__(self, settings: Settings, folder: Path, database: Database) -> None:
        self._encoder_name, self._database = settings.encoder, database
        self.indexes, self.models = indexes_of(settings, folder, database), Models(database)
        self._edition = Edition(database, self.indexes, store.Stamp(0, 0), Catalogue.empty())
        self._vocabulary: Vocabulary | None = None
        self._titles: TitleIndex | None = None
        self._titles_stored = self._titles_read = 0, 0  # the generation, and the last vector's serial number
        self._refreshing = threading.Lock()

    def edition(self) -> Edition:
        """Every question starts here."""
        with self._refreshing, self._database.read() as connection:
            counts = store.all_counters(connection)
            if (stamp := store.Stamp.of(counts)) != self._edition.stamp:
                self._edition = Edition(self._database, self.indexes, stamp, store.catalogue(connection))
            self._titles_stored = stamp.generation, counts.get(store.EMBEDDED, 0)
            self.models.notice(counts)
            return self._edition

    def lack_of_topics(self, edition: Edition) -> str:
        """A notice, if the topic model is missing or has yet to see some papers."""
        if not (model := self.models.current()):
            return "Ranked without topics: the topic model has not delivered a model yet."
        is_behind = model.network_position < edition.stamp.position
        if is_behind and edition.catalogue.ids[-1:].sum() > model.papers.ids[-1:].sum():
            return "The newest papers are ranked without topics: the topic model has not caught up yet."
        return ""

    def vocabulary(self) -> Vocabulary | None:
        if not (model := self.models.current()):
            return None
        if not (self._vocabulary and self._vocabulary.model is model):
            self._vocabulary = Vocabulary(model)
        return self._vocabulary

    def lexicon(self, edition: Edition) -> Lexicon:
        return Lexicon(
            counts=edition.counts,
            near=lambda word, edits: known.near(word, edits) if (known := self.vocabulary()) else [],
            is_word=lambda word: self._encoder_name != NONE and self._encoder.knows(word),
            glossary=lambda: edition.glossary,
        )

    def match(
        self, edition: Edition, query: Query, admitted: Filter, weights: Weights, like: Array | None = None
    ) -> Matches:
        """The papers near the query in words or in meaning. The meaning is that of the rows `like`, if given."""
        by_text, ids = edition.search(query, admitted, BY_TEXT), edition.catalogue.ids
        if not (weights.meaning and (titles := self._title_index())):
            return ranking.fuse(by_text, NOTHING, weights)
        meaning = self._encoder.encode([query.text])[0] if like is None else _centre(titles, ids[like])
        meaning = meaning + weights.feedback * _centre(titles, ids[by_text.rows[:FED_BACK]])
        if not meaning.any():
            return ranking.fuse(by_text, NOTHING, weights)
        [sought] = vectors.quantised(meaning[None])
        if query.required:
            having, theirs = titles.vectors(ids[by_text.rows])
            by_meaning = edition.matches(having, vectors.cosines(theirs, sought)) if len(having) else NOTHING
        else:
            by_meaning = edition.matches(*titles.nearest(sought, edition.catalogue, admitted, BY_MEANING))
        if not len(by_text.rows) and by_meaning.scores.max(initial=0) < SURELY_RELATED:
            return NOTHING
        return ranking.fuse(by_text, by_meaning, weights)

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._encoder_name, "int8", vectors.TOKENS)

    def _title_index(self) -> TitleIndex | None:
        with self._refreshing:
            if self._encoder_name != NONE and self._titles_read != self._titles_stored:
                generation, serial = self._titles_stored
                with self._database.read() as connection:
                    is_ours = serial and store.is_encoded_by(connection, self._encoder_name)
                with ThreadPoolExecutor(1) as meanwhile:
                    meanwhile.submit(lambda: is_ours and self._encoder)
                    self._titles = self.indexes.titles(generation) if is_ours else None
                self._titles_read = self._titles_stored
            return self._titles


def _centre(titles: TitleIndex, ids: Array) -> Array:
    """The mean direction of these papers' titles, or 0."""
    having, theirs = titles.vectors(ids)
    return vectors.centre(theirs) if len(having) else np.zeros(1)
