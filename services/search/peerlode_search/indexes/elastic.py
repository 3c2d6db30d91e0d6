"""The cluster's index, in Elasticsearch.

Readers use the alias PREFIXpapers. Each generation is an index PREFIXpapers-N, which is written through the alias
PREFIXwriting-N, so that a write can never make a lost index anew without its mappings.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from zlib import crc32

import elasticsearch
import orjson

from peerlode_core.database import Database
from peerlode_core.events import by_size
from peerlode_core.pools import LARGEST_POOL
from peerlode_core.settings import Settings
from peerlode_search.indexes import Entry
from peerlode_search.indexes.elastic_client import WRITE_SECONDS, connect, explained, refusal
from peerlode_search.indexes.elastic_reading import ElasticText, ElasticTitles

UNFLUSHED = 1000  # papers; after a crash, the index is down while it adds those again
_CHECK_SECONDS = 5
_POSITION = "position"  # the id of an empty document whose version is the network position
_SETTINGS = {
    "number_of_shards": 1,  # so that term statistics are the whole network's
    "auto_expand_replicas": "0-1",
    "refresh_interval": -1,  # each write refreshes
    "max_terms_count": 100 * LARGEST_POOL,
    "gc_deletes": "1h",  # a removed paper's version is remembered so long
}
_MAPPINGS = {
    "dynamic": "strict",
    "_source": {"enabled": False},
    "properties": {
        "id": {"type": "long"},
        "year": {"type": "integer"},
        "venue": {"type": "keyword"},
        "authors": {"type": "keyword"},
        "title": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
        "text": {"type": "text", "analyzer": "whitespace"},
    },
}


class ElasticIndexes:
    holds_vectors = True

    def __init__(self, settings: Settings, database: Database) -> None:
        self._reading, self._database, self._prefix = connect(settings), database, settings.elasticsearch_prefix
        self._writing = self._reading.options(request_timeout=WRITE_SECONDS)
        self._alias = f"{self._prefix}papers"
        self._field = f"vector_{crc32(settings.encoder.encode()):x}"  # two encoders' vectors never meet
        self._mapped, self._unflushed = set[int](), 0

    @explained()
    def create(self, generation: int) -> None:
        aliases: dict[str, Any] = {self._write_alias(generation): {}}
        self._writing.indices.create(
            index=self._name(generation), settings=_SETTINGS, mappings=_MAPPINGS, aliases=aliases
        )

    @explained()
    def write(self, generation: int, entries: Sequence[Entry], removed: Sequence[int], position: int) -> None:
        index = self._write_alias(generation)
        if (width := max((len(entry.vector) for entry in entries), default=0)) and generation not in self._mapped:
            vector = {"type": "dense_vector", "element_type": "byte", "dims": width, "similarity": "cosine"}
            self._writing.indices.put_mapping(index=index, properties={self._field: vector})
            self._mapped.add(generation)
        for lines in by_size(self._operations(entries, removed, position), len):
            self._bulk(index, lines)
        self._bulk(index, [_operation("index", _POSITION, position) + b"{}\n"], refresh=True)
        self._unflushed += len(entries) + len(removed)
        if self._unflushed >= UNFLUSHED:
            self._writing.indices.flush(index=index)
            self._unflushed = 0

    @explained()
    def holds(self, generation: int, positions: range, is_live: bool) -> bool:
        alias = self._alias if is_live else self._write_alias(generation)
        try:
            found = self._reading.options(request_timeout=_CHECK_SECONDS, max_retries=0).get(index=alias, id=_POSITION)
        except elasticsearch.NotFoundError:
            return False
        return found["_index"] == self._name(generation) and found["_version"] in positions

    @explained()
    def publish(self, generation: int) -> None:
        self._writing.indices.flush(index=self._name(generation))
        former = [name for name, index in self._all().items() if self._alias in index["aliases"]]
        actions = [{"remove": {"index": name, "alias": self._alias}} for name in former]
        self._writing.indices.update_aliases(
            actions=[*actions, {"add": {"index": self._name(generation), "alias": self._alias}}]
        )

    @explained()
    def drop_all_but(self, generation: int) -> None:
        for name in self._all().keys() - {self._name(generation)}:
            self._writing.indices.delete(index=name, ignore_unavailable=True)

    def text(self, generation: int) -> ElasticText:
        return ElasticText(self._reading, self._alias)

    def titles(self, generation: int) -> ElasticTitles:
        return ElasticTitles(self._reading, self._alias, self._field, self._database)

    def _name(self, generation: int) -> str:
        return f"{self._alias}-{generation}"

    def _write_alias(self, generation: int) -> str:
        return f"{self._prefix}writing-{generation}"

    def _all(self) -> dict[str, Any]:
        """Another deployment's prefix may start with this one's."""
        found, own = self._reading.indices.get_alias(index=f"{self._alias}-*"), re.escape(self._alias) + r"-\d+"
        return {name: index for name, index in found.items() if re.fullmatch(own, name)}

    def _operations(self, entries: Sequence[Entry], removed: Sequence[int], position: int) -> Iterator[bytes]:
        """A paper's version is twice the position, and one more with its vector, which may come later."""
        yield from (_operation("delete", number, 2 * position + 1) for number in removed)
        for entry in entries:
            title = " ".join(entry.title)
            document = {
                "id": entry.id,
                "year": entry.year,
                "venue": entry.venue,
                "authors": list(entry.authors),
                "title": title,
                "text": [title, " ".join(entry.abstract)],
            } | ({self._field: entry.vector.hex()} if entry.vector else {})
            yield _operation("index", entry.id, 2 * position + bool(entry.vector)) + orjson.dumps(document) + b"\n"

    def _bulk(self, index: str, lines: list[Any], refresh: bool = False) -> None:
        kept = "items.*.error", "items.*.status", "errors"
        answer = self._writing.bulk(
            index=index, operations=lines, require_alias=True, refresh=refresh, filter_path=kept
        )
        for item in answer["items"] if answer["errors"] else ():
            [outcome] = item.values()
            error = outcome.get("error")
            if outcome["status"] == 400:  # the paper's own fault, which will not pass
                raise ValueError(f"Elasticsearch refused a paper: {error.get('reason')}")
            if error and error["type"] != "version_conflict_engine_exception":
                raise refusal(outcome["status"], error)


def _operation(kind: str, key: int | str, version: int) -> bytes:
    return orjson.dumps({kind: {"_id": str(key), "version": version, "version_type": "external_gte"}}) + b"\n"
