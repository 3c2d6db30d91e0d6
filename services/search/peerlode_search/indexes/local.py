"""The embedded deployment's index: text on tantivy, which only splits it, and the tables' title vectors in memory."""

import math
import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
import tantivy
from tantivy import Occur

from peerlode_core.arrays import Array
from peerlode_core.database import Database
from peerlode_core.errors import UnavailableError
from peerlode_core.storage import counter
from peerlode_search import store
from peerlode_search.filters import Filter
from peerlode_search.indexes import LOST, Entry
from peerlode_search.indexes.clauses import Clause
from peerlode_search.query import Phrase
from peerlode_search.vectors import TitleVectors

# Neighbouring terms are also indexed as one, which is found in a third of a phrase's time. `_END` makes up the length.
_JOINED, _END = "_".join, "_"
_ALL_VECTORS = store.VECTORS.order_by(store.vectors.c.id.desc())  # the highest first, so that arrays are made once


class LocalIndexes:
    holds_vectors = False

    def __init__(self, folder: Path, database: Database) -> None:
        self._folder, self._database = folder, database
        self._titles, self._generation, self._serial = TitleVectors(0, 0), 0, 0

    def create(self, generation: int) -> None:
        builder = tantivy.SchemaBuilder()
        for name in "id", "year":
            builder.add_integer_field(name, indexed=True, fast=True)
        for name in "title", "pairs":
            builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
        builder.add_text_field("text", tokenizer_name="whitespace")
        for name in "authors", "venue":
            builder.add_text_field(name, tokenizer_name="whitespace", index_option="basic")
        self._path(generation).mkdir()
        tantivy.Index(builder.build(), str(self._path(generation)))

    def write(self, generation: int, entries: Sequence[Entry], removed: Sequence[int], position: int) -> None:
        writer = self._open(generation).writer(num_threads=1)
        for number in removed:
            writer.delete_documents_by_term("id", number)
        for entry in entries:
            document = tantivy.Document()
            document.add_integer("id", entry.id)
            document.add_integer("year", entry.year)
            for name, parts in ("title", entry.title), ("text", entry.title), ("text", entry.abstract):
                document.add_text(name, " ".join(parts))
            for parts in entry.title, entry.abstract:
                document.add_text("pairs", " ".join([*map(_JOINED, pairwise(parts)), _END] if parts else ()))
            document.add_text("authors", " ".join(map(str, entry.authors)))
            document.add_text("venue", str(entry.venue))
            writer.delete_documents_by_term("id", entry.id)
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()

    def holds(self, generation: int, positions: range, is_live: bool) -> bool:
        """It shares a folder with the tables, so it cannot be from another moment."""
        with suppress(UnavailableError):
            return bool(self._open(generation))
        return False

    def publish(self, generation: int) -> None:
        """Readers take the generation from the tables."""

    def drop_all_but(self, generation: int) -> None:
        for path in set(self._folder.glob("index*")) - {self._path(generation)}:
            shutil.rmtree(path)

    def text(self, generation: int) -> "LocalText":
        return LocalText(self._open(generation))

    def titles(self, generation: int) -> TitleVectors:
        if generation != self._generation:
            self._titles, self._generation, self._serial = TitleVectors(0, 0), generation, 0
        newer = store.VECTORS.where(store.vectors.c.serial > self._serial)
        with self._database.read() as connection:
            for rows in connection.execute(newer if self._serial else _ALL_VECTORS).partitions(10_000):
                self._titles = self._titles.with_vectors(*store.unpacked(rows))
            self._serial = counter(connection, store.EMBEDDED)
        return self._titles

    def _path(self, generation: int) -> Path:
        return self._folder / f"index-{generation}"

    def _open(self, generation: int) -> tantivy.Index:
        try:
            index = tantivy.Index.open(str(self._path(generation)))
            index.config_reader("manual")
        except ValueError:
            raise UnavailableError(LOST) from None
        return index


class LocalText:
    def __init__(self, index: tantivy.Index) -> None:
        self._schema, self._searcher = index.schema, index.searcher()
        self._size = self._searcher.doc_freq("pairs", _END)  # as BM25 counts: with deleted entries

    def counts(self, phrases: Sequence[Phrase]) -> list[int]:
        return [self._searcher.search(self._phrase(phrase), 1).count for phrase in phrases]  # type: ignore[attr-defined]

    def search(
        self, clauses: Sequence[Clause], required: Sequence[Phrase], admitted: Filter, limit: int
    ) -> tuple[Array, Array]:
        scoring = [
            tantivy.Query.boost_query(self._phrase(c.phrase, c.field), c.weight * self._boost(c.phrase))
            for c in clauses
        ]
        whole = tantivy.Query.boolean_query([(Occur.Should, part) for part in scoring])
        if conditions := [*map(self._phrase, required), *self._conditions(admitted)]:
            silent = [(Occur.Must, tantivy.Query.const_score_query(condition, 0)) for condition in conditions]
            whole = tantivy.Query.boolean_query([(Occur.Must, whole), *silent])
        hits = self._searcher.search(whole, max(min(limit, self._searcher.num_docs), 1), count=False).hits
        scores, addresses = zip(*hits, strict=True) if hits else ((), ())
        return np.array(self._searcher.fast_field_values("id", list(addresses)), np.int64), np.array(scores)

    def _conditions(self, admitted: Filter) -> list[tantivy.Query]:
        conditions = []
        if admitted.years:
            years = tantivy.Query.range_query(self._schema, "year", tantivy.FieldType.Integer, *admitted.years)
            conditions.append(years)
        for field, numbers in ("venue", admitted.venues or None), ("authors", admitted.people):
            if numbers is not None:
                conditions.append(tantivy.Query.term_set_query(self._schema, field, list(map(str, numbers))))
        return conditions

    def _phrase(self, terms: Phrase, field: str = "text") -> tantivy.Query:
        if len(terms) == 1:
            return tantivy.Query.term_query(self._schema, field, terms[0], "freq")
        if len(terms) == 2:
            return tantivy.Query.term_query(self._schema, "pairs", _JOINED(terms), "freq")
        return tantivy.Query.phrase_query(self._schema, field, list(terms))

    def _boost(self, terms: Phrase) -> float:
        """Gives a pair the rarity that it has as a phrase: the sum of its terms'."""
        if len(terms) != 2:
            return 1
        return sum(self._rarity("text", term) for term in terms) / self._rarity("pairs", _JOINED(terms))

    def _rarity(self, field: str, term: str) -> float:
        return math.log((self._size + 1) / (self._searcher.doc_freq(field, term) + 0.5))
