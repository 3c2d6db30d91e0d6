"""The ten best co-author chains, beside igraph's k shortest paths: in one process, and on one graph."""

from itertools import islice

import igraph
import numpy as np

from benchmarks.queries import latencies
from peerlode_search import associations, coauthors
from peerlode_search.connection_servicer import GAMMA, HOPS
from peerlode_search.library import Library

CHAINS = 10


def beside_igraph(library: Library, pairs: list[list[int]], count: int) -> dict:
    """Times the first `count` pairs that are connected."""
    catalogue, model = library.edition().catalogue, library.models.current()
    links, size = coauthors.links(catalogue, np.arange(len(catalogue.ids))), len(catalogue.written.lengths)
    graph = associations.Graph.of(links, associations.divergences(links, model, size), size)
    peer, costs = igraph.Graph(size, np.column_stack(links[:2]), directed=True), graph.outward.tolist()
    few = [pair for pair in pairs if graph.connects(*pair)][:count]
    if not few:
        return {}
    return {
        "peerlode": latencies(
            lambda pair: list(islice(associations.near_shortest(graph, *pair, GAMMA, HOPS), CHAINS)), few[:1] + few
        ),
        "igraph": latencies(lambda pair: peer.get_k_shortest_paths(*pair, k=CHAINS, weights=costs), few, warm_ups=0),
    }
