"""Queries of the cluster's index. Each is one request."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from elasticsearch import Elasticsearch

from peerlode_core.arrays import Array
from peerlode_core.database import Database, batches
from peerlode_search import store
from peerlode_search.catalogue import Catalogue
from peerlode_search.filters import Filter
from peerlode_search.indexes.clauses import Clause
from peerlode_search.indexes.elastic_client import explained
from peerlode_search.query import Phrase

PAGE = 10_000  # the most hits that a server gives at once
PHRASES_A_REQUEST = 500
CANDIDATES = 1.2  # for each neighbour that is wanted
Json = dict[str, Any]


class ElasticText:
    def __init__(self, client: Elasticsearch, alias: str) -> None:
        self._client, self._alias = client, alias

    def counts(self, phrases: Sequence[Phrase]) -> list[int]:
        counts = []
        for batch in batches(phrases, PHRASES_A_REQUEST):
            body = {"size": 0, "aggs": {"each": {"filters": {"filters": [_phrase(phrase) for phrase in batch]}}}}
            buckets = _ask(self._client, self._alias, body, "aggregations")["aggregations"]["each"]["buckets"]
            counts += [bucket["doc_count"] for bucket in buckets]
        return counts

    def search(
        self, clauses: Sequence[Clause], required: Sequence[Phrase], admitted: Filter, limit: int
    ) -> tuple[Array, Array]:
        scoring = [_phrase(phrase, field, weight) for field, phrase, weight in clauses]
        conditions = [*map(_phrase, required), *_conditions(admitted)]
        query = {"bool": {"should": scoring, "minimum_should_match": 1, "filter": conditions}}
        body: Json = {"query": query, "size": min(limit, PAGE)}
        if limit > PAGE:
            body["sort"] = ["_score", "id"]
        hits: list[Json] = []
        while clauses and len(hits) < limit:
            hits += (page := _hits(self._client, self._alias, body))
            if len(page) < PAGE:
                break
            body["search_after"] = page[-1].get("sort")
        return _columns(hits[:limit])


class ElasticTitles:
    def __init__(self, client: Elasticsearch, alias: str, field: str, database: Database) -> None:
        self._client, self._alias, self._field, self._database = client, alias, field, database

    def vectors(self, ids: Array) -> tuple[Array, Array]:
        with self._database.read() as connection:
            return store.unpacked(store.vectors_of(connection, ids.tolist()).items())

    def nearest(self, vector: Array, catalogue: Catalogue, admitted: Filter, limit: int) -> tuple[Array, Array]:
        knn = {"field": self._field, "query_vector": vector.tobytes().hex(), "filter": _conditions(admitted)}
        body = {"query": {"knn": knn | {"k": limit, "num_candidates": int(CANDIDATES * limit)}}, "size": limit}
        ids, scores = _columns(_hits(self._client, self._alias, body))
        return ids, 2 * scores - 1  # a score is (1 + cosine) / 2


@explained()
def _ask(client: Elasticsearch, alias: str, body: Json, *wanted: str) -> Any:
    """The server's cache would keep the query, which may be from a manuscript."""
    return client.search(
        index=alias,
        body=body | {"track_total_hits": False},
        filter_path=wanted,
        request_cache=False,
        allow_partial_search_results=False,
    ).body


def _hits(client: Elasticsearch, alias: str, body: Json) -> list[Json]:
    """An id is four times as quick to read from a doc value as from `_id`."""
    body = body | {"stored_fields": "_none_", "docvalue_fields": ["id"]}
    found = _ask(client, alias, body, "hits.hits._score", "hits.hits.fields", "hits.hits.sort")
    return list(found.get("hits", {}).get("hits", ()))


def _columns(hits: list[Json]) -> tuple[Array, Array]:
    return np.array([hit["fields"]["id"][0] for hit in hits], np.int64), np.array([hit["_score"] for hit in hits])


def _phrase(terms: Phrase, field: str = "text", weight: float = 1) -> Json:
    if len(terms) == 1:
        return {"term": {field: {"value": terms[0], "boost": weight}}}
    return {"match_phrase": {field: {"query": " ".join(terms), "boost": weight}}}


def _conditions(admitted: Filter) -> list[Json]:
    conditions: list[Json] = []
    if admitted.years:
        conditions.append({"range": {"year": dict(zip(("gte", "lte"), admitted.years, strict=True))}})
    for field, numbers in ("venue", admitted.venues or None), ("authors", admitted.people):
        if numbers is not None:
            conditions.append({"terms": {field: numbers}})
    return conditions
