"""Expert search on a cluster that holds the ACL corpus, beside plain Elasticsearch:
python -m benchmarks.cluster_search DATA

The gateway and the index are named as for any command: PEERLODE_SERVER, PEERLODE_KEY and PEERLODE_ELASTICSEARCH_*.
The plain peer is a match with a terms aggregation on authors, on the same index. It gives people's numbers, with no
names and no evidence. With --beside, the top ten experts are compared with those of a data folder of the same network.
"""

import argparse
import json
from pathlib import Path

import httpx
import numpy as np

from benchmarks.command import serving
from benchmarks.queries import latencies, topic_queries
from peerlode_core.settings import Settings
from peerlode_core.text import terms
from peerlode_search.indexes.elastic_client import connect

PEOPLE = 20
SAMPLED = 1000  # papers


def top_ten(api: httpx.Client, query: str) -> set[str]:
    """By name, since two imports need not number people alike."""
    found = api.get("/v1/experts", params={"q": query, "limit": 10}).raise_for_status().json()
    return {hit["person"]["name"] for hit in found["items"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--beside", type=Path, help="as `benchmarks.pipeline --keep` leaves it")
    arguments, settings = parser.parse_args(), Settings()
    if not (settings.server and settings.elasticsearch_url):
        parser.error("Set PEERLODE_SERVER and PEERLODE_ELASTICSEARCH_URL.")
    queries, client = topic_queries(arguments.data), connect(settings)
    by_author = {"people": {"terms": {"field": "authors", "size": PEOPLE}}}
    sampled = {"best": {"sampler": {"shard_size": SAMPLED}, "aggs": by_author}}

    def plain(query: str, aggregations: dict) -> None:
        match, index = {"match": {"text": " ".join(terms(query))}}, f"{settings.elasticsearch_prefix}papers"
        client.search(index=index, query=match, aggs=aggregations, size=0, request_cache=False)

    headers = {"Authorization": f"Bearer {settings.key.get_secret_value()}"} if settings.key else {}
    with httpx.Client(base_url=settings.server, headers=headers, trust_env=False, timeout=600) as api:
        contenders = {
            "peerlode": lambda query: api.get("/v1/experts", params={"q": query, "limit": PEOPLE}).raise_for_status(),
            "plain": lambda query: plain(query, by_author),
            "plain_sampled": lambda query: plain(query, sampled),
        }
        for ask in contenders.values():  # Java is slow until it has compiled what it runs
            latencies(ask, [" ".join(reversed(query.split())) + " methods" for query in queries])
        report: dict = {name: latencies(ask, queries) for name, ask in contenders.items()}
        if arguments.beside:
            with serving(arguments.beside) as url, httpx.Client(base_url=url, trust_env=False, timeout=600) as embedded:
                shared = [len(top_ten(api, query) & top_ten(embedded, query)) for query in queries]
            report["top_ten_shared"] = {"mean": round(float(np.mean(shared)), 2), "least": min(shared)}
    print(json.dumps(report))


if __name__ == "__main__":
    main()
