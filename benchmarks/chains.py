"""Search's speed on a data folder that holds the ACL corpus:  python -m benchmarks.search_speed DATA FOLDER

Targets, through REST: experts in 15 ms at the median and 40 ms at p95; associations in 30 ms at p95, and twice as fast
as igraph's k shortest paths; completions in 5 ms. No question is asked twice.
"""

import argparse
import json
import time
from itertools import islice
from pathlib import Path

import httpx
import igraph
import numpy as np

from benchmarks.command import output_of, serving
from benchmarks.library import opened
from benchmarks.queries import latencies, topic_queries
from peerlode import embedded
from peerlode_core import ids
from peerlode_core.settings import Settings
from peerlode_core.stubs.search.v1.search_pb2 import FindExpertsRequest
from peerlode_search import associations, coauthors
from peerlode_search.connection_servicer import GAMMA, HOPS

CHAINS, PAIRS, PAIRS_FOR_IGRAPH = 10, 300, 10


def beside_igraph(folder: Path) -> tuple[dict, list[list[int]]]:
    """Also returns pairs of people, drawn by their numbers of papers, so that hubs are among them."""
    with opened(Settings(data=folder)) as (library, _):
        catalogue, model = library.edition().catalogue, library.models.current()
    links, size = coauthors.links(catalogue, np.arange(len(catalogue.ids))), len(catalogue.written.lengths)
    graph = associations.Graph.of(links, associations.divergences(links, model, size), size)
    peer, costs = igraph.Graph(size, np.column_stack(links[:2]), directed=True), graph.outward.tolist()
    pairs = [
        pair
        for pair in np.random.default_rng(0).choice(catalogue.authors.values, (PAIRS, 2)).tolist()
        if len(set(pair)) == 2
    ]
    few = [pair for pair in pairs if graph.connects(*pair)][: PAIRS_FOR_IGRAPH + 1]
    return {
        "peerlode": latencies(
            lambda pair: list(islice(associations.near_shortest(graph, *pair, GAMMA, HOPS), CHAINS)), few
        ),
        "igraph": latencies(lambda pair: peer.get_k_shortest_paths(*pair, k=CHAINS, weights=costs), few),
    }, pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="as `benchmarks.pipeline --keep` leaves it")
    arguments = parser.parse_args()
    folder, queries = arguments.folder, topic_queries(arguments.data)
    report = {}
    report["chains_in_process"], pairs = beside_igraph(folder)
    people = [list(map(ids.PERSON.format, pair)) for pair in pairs]
    for name, command in ("experts", ["statistical machine translation"]), ("path", people[0]):
        began = time.perf_counter()
        output_of(folder, name, *command)
        report[f"cold_{name}_command_s"] = round(time.perf_counter() - began, 2)
    with embedded.services(Settings(data=folder)) as clients:
        report["experts_grpc"] = latencies(lambda q: clients.search.FindExperts(FindExpertsRequest(query=q)), queries)
    with serving(folder) as url, httpx.Client(base_url=url, trust_env=False, timeout=600) as http:

        def get(path: str, **query: object) -> httpx.Response:
            return http.get(f"/v1/{path}", params=query).raise_for_status()

        for path in "experts", "search/papers", "search/venues":
            report[path] = latencies(lambda q, path=path: get(path, q=q), queries)
        for model in "lm", "act1", "efs":
            report[f"experts_{model}"] = latencies(
                lambda q, model=model: get("experts", q=q, model=model), queries[:30]
            )
        report["associations"] = latencies(
            lambda pair: get("associations", source=pair[0], target=pair[1], limit=CHAINS), people
        )
        names = [get(f"people/{person}").json()["name"] for person, _ in people[:100]]
        typed = dict.fromkeys(text[: 1 + place % 12] for place, text in enumerate(names + queries))
        report["completions"] = latencies(lambda q: get("search/completions", q=q), list(typed))
        for path in "coauthors", "statistics", "reading", "similar":
            report[path] = latencies(lambda pair, path=path: get(f"people/{pair[0]}/{path}"), people[:50])
    print(json.dumps(report))


if __name__ == "__main__":
    main()
