"""The paper index: analysed text and title vectors, on tantivy and arrays, or in Elasticsearch.

An index is derived from search's tables. Each one that is built has a random number, its generation; the tables name
the one that answers, and a rebuild fills another beside it.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from peerlode_core.arrays import Array
from peerlode_core.database import Database
from peerlode_core.settings import Settings
from peerlode_search.catalogue import Catalogue
from peerlode_search.filters import Filter
from peerlode_search.indexes.clauses import Clause
from peerlode_search.query import Phrase

LOST = "The paper index is missing, and is being rebuilt. `peerlode status` shows how far that has come."


class Entry(NamedTuple):
    id: int
    year: int
    venue: int
    authors: Sequence[int]
    title: list[str]  # terms
    abstract: list[str]
    vector: bytes = b""  # see `vectors.quantised`


class TextIndex(Protocol):
    def counts(self, phrases: Sequence[Phrase]) -> list[int]:
        """For each, the papers that have its terms side by side."""

    def search(
        self, clauses: Sequence[Clause], required: Sequence[Phrase], admitted: Filter, limit: int
    ) -> tuple[Array, Array]:
        """The ids of the best papers by BM25, best first, and their scores."""


class TitleIndex(Protocol):
    def vectors(self, ids: Array) -> tuple[Array, Array]:
        """Those of the papers that have a vector, and their vectors."""

    def nearest(self, vector: Array, catalogue: Catalogue, admitted: Filter, limit: int) -> tuple[Array, Array]:
        """The ids of about the nearest papers to a quantised vector, and their cosines."""


class Indexes(Protocol):
    """Any method raises UnavailableError for a fault of the server or the disk."""

    holds_vectors: bool  # if not, they are read from the tables

    def create(self, generation: int) -> None: ...

    def write(self, generation: int, entries: Sequence[Entry], removed: Sequence[int], position: int) -> None:
        """The papers as they are at this network position, searchable on return. Writing again does no harm."""

    def holds(self, generation: int, positions: range, is_live: bool) -> bool:
        """Whether the index is there, and was last written at one of these positions."""

    def publish(self, generation: int) -> None:
        """Makes it the one that answers."""

    def drop_all_but(self, generation: int) -> None: ...

    def text(self, generation: int) -> TextIndex:
        """Sees at least what has been written until now."""

    def titles(self, generation: int) -> TitleIndex:
        """Sees at least the vectors that have been stored until now."""


def indexes_of(settings: Settings, folder: Path, database: Database) -> Indexes:
    if settings.elasticsearch_url:
        from peerlode_search.indexes.elastic import ElasticIndexes

        return ElasticIndexes(settings, database)
    from peerlode_search.indexes.local import LocalIndexes

    return LocalIndexes(folder, database)
