"""The network at one position. Each part is read when a question first needs it."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import sqlalchemy as sa

from peerlode_core.arrays import Array
from peerlode_core.database import Database
from peerlode_search import store
from peerlode_search.acronyms import Definition, Glossary
from peerlode_search.catalogue import Catalogue
from peerlode_search.filters import Filter
from peerlode_search.indexes import Indexes, TextIndex
from peerlode_search.indexes.clauses import clauses_of
from peerlode_search.language_model import Postings
from peerlode_search.query import Phrase, Query
from peerlode_search.ranking import NOTHING, Careers, Matches

MOST_COUNTS = 100_000  # that are remembered


class Edition:
    def __init__(self, database: Database, indexes: Indexes, stamp: store.Stamp, catalogue: Catalogue) -> None:
        self._database, self._indexes, self.stamp, self.catalogue = database, indexes, stamp, catalogue
        self._counts: dict[tuple[str, ...], int] = {}
        self._everything = Filter()
        self.summaries: dict[int, bytes] = {}  # of papers that were shown; a change to any comes with a new edition

    @cached_property
    def careers(self) -> Careers:
        return Careers(self.catalogue)

    @cached_property
    def glossary(self) -> Glossary:
        database = self._database  # and not `self`: a cycle would keep a former edition in memory

        def starting_with(letter: str) -> list[Definition]:
            with database.read() as connection:
                return store.definitions(connection, letter)

        return Glossary(starting_with)

    @cached_property
    def postings(self) -> Postings:
        with self._database.read() as connection:
            stored: dict[int, bytes] = dict(connection.execute(sa.select(store.tokens)).all())
        codes = [stored.get(paper, b"") for paper in self.catalogue.ids.tolist()]
        return Postings(np.array([len(paper) // 4 for paper in codes], np.int64), np.frombuffer(b"".join(codes), "<u4"))

    def counts(self, phrases: Sequence[Phrase]) -> list[int]:
        """For each, the papers that have its terms side by side. The index is asked once, for those that are new."""
        if not len(self.catalogue.ids):
            return [0] * len(phrases)
        known, wanted = self._counts, list(map(tuple, phrases))
        if missing := [phrase for phrase in dict.fromkeys(wanted) if phrase and phrase not in known]:
            known.update(zip(missing, self._index.counts(missing), strict=True))
            if len(known) > MOST_COUNTS:
                self.forget_counts()
        return [known.get(phrase, 0) for phrase in wanted]

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        distinct = list(dict.fromkeys(terms))
        return dict(zip(distinct, self.counts([[term] for term in distinct]), strict=True))

    def forget_counts(self) -> None:
        self._counts = {}

    def search(self, query: Query, admitted: Filter, limit: int) -> Matches:
        """The best papers by BM25, best first."""
        if not (size := len(self.catalogue.ids)):
            return NOTHING
        clauses = clauses_of(query, self.frequencies(query.terms), size)
        return self.matches(*self._index.search(clauses, query.required, admitted, limit))

    def texts(self, rows: Array) -> list[tuple[str, str]]:
        """Titles and abstracts."""
        ids = self.catalogue.ids[rows].tolist()
        with self._database.read() as connection:
            found = store.texts_of(connection, ids)
        return [found.get(paper, ("", "")) for paper in ids]

    def venue_sizes(self, admitted: Filter) -> Array:
        return (self._everything if admitted == Filter() else admitted).venue_sizes(self.catalogue)

    def matches(self, ids: Array, scores: Array) -> Matches:
        """An index may be a moment ahead of the catalogue."""
        rows, present = self.catalogue.places(ids)
        return Matches(rows, scores[present])

    @cached_property
    def _index(self) -> TextIndex:
        return self._indexes.text(self.stamp.generation)
