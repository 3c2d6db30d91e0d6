"""ArnetMiner's association search (section 7.2): near-shortest co-author chains. A hop costs KL(θ_a ‖ θ_b)."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple, Self

import numba
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from peerlode_core import arrays
from peerlode_core.arrays import Array
from peerlode_core.topics import TopicModel
from peerlode_search.coauthors import Links

MOST_STEPS = 20_000
_ROUNDING = 1e-9


class Chain(NamedTuple):
    people: tuple[int, ...]
    distances: tuple[float, ...]  # of each hop

    @property
    def score(self) -> float:
        return sum(self.distances)


class Graph(NamedTuple):
    """Compressed sparse rows, by the person's number."""

    starts: Array
    others: Array
    outward: Array  # the cost of the hop to the other
    inward: Array  # and of the hop back
    components: Array

    @classmethod
    def of(cls, links: Links, costs: Array, size: int) -> Self:
        starts = np.searchsorted(links.people, np.arange(size + 1, dtype=np.int32))
        matrix = csr_array((costs, links.others, starts), shape=(size, size))
        # Links come both ways, so the transpose has the same entries in the same order.
        components = connected_components(csr_array((links.papers, links.others, starts), shape=(size, size)))[1]
        return cls(starts, links.others, costs, matrix.tocsc().data, components)

    def connects(self, person: int, other: int) -> bool:
        return max(person, other) < len(self.components) and self.components[person] == self.components[other]


def divergences(links: Links, model: TopicModel, size: int) -> Array:
    """KL(θ_a ‖ θ_b) for each link. A person whom the model has not seen has the prior for θ."""
    table, (rows, present) = model.people, arrays.places(model.people.ids, np.arange(size))
    spans = np.zeros((size, 2), np.int64)
    spans[present] = np.column_stack([table.starts[rows], table.starts[rows + 1]])
    return np.asarray(
        _divergences(links.people, links.others, spans, table.topics, table.counts, model.alpha, model.topics)
    )


def near_shortest(graph: Graph, source: int, target: int, gamma: float, hops: int) -> Iterator[Chain]:
    """The simple chains of at most `hops` hops that cost at most 1 + γ times the cheapest of those, cheapest first.

    A chain is extended in the order of the best that it can still become, so the work follows the number of chains
    that are read, not the number that exist, which around a hub is vast.
    """
    remaining = _remaining(graph.starts, graph.others, graph.outward, graph.inward, source, target, hops)
    bound = (1 + gamma) * remaining[hops, source] + _ROUNDING
    waiting: list[tuple[float, int, Chain, Iterator[tuple[float, Chain]]]] = []

    def extensions(chain: Chain) -> Iterator[tuple[float, Chain]]:
        edges = slice(*graph.starts[chain.people[-1] : chain.people[-1] + 2])
        others, costs = graph.others[edges], graph.outward[edges]
        best = remaining[hops - len(chain.people), others] + costs + chain.score
        near = np.flatnonzero(best <= bound)
        for edge in near[np.argsort(best[near], kind="stable")].tolist():
            if (other := int(others[edge])) not in chain.people:
                yield float(best[edge]), Chain((*chain.people, other), (*chain.distances, float(costs[edge])))

    def queue(options: Iterator[tuple[float, Chain]]) -> None:
        for best, chain in options:  # only the first: the rest wait behind it
            heapq.heappush(waiting, (round(best, 9), -len(chain.people), chain, options))
            break

    if np.isfinite(bound):
        queue(extensions(Chain((source,), ())))
    for _ in range(MOST_STEPS):
        if not waiting:
            return
        *_, chain, siblings = heapq.heappop(waiting)
        queue(siblings)
        if chain.people[-1] == target:
            yield chain
        else:
            queue(extensions(chain))


@numba.njit(cache=True, nogil=True)
def _divergences(
    people: Array, others: Array, spans: Array, topics: Array, counts: Array, alpha: float, width: int
) -> Array:
    """With Z the smoothed total, log θ_bz = log(α/Z_b) + log(1 + m_bz/α), and the last term is sparse."""
    gains, totals = np.log1p(counts / alpha), np.empty(len(spans))
    for person in range(len(spans)):
        totals[person] = counts[spans[person, 0] : spans[person, 1]].sum() + width * alpha
    floors, costs, theta, own = np.log(alpha / totals), np.empty(len(people), np.float32), np.empty(width), 0.0
    for link in range(len(people)):
        person, other = people[link], others[link]
        if link == 0 or person != people[link - 1]:
            theta[:], own = alpha / totals[person], floors[person]
            for entry in range(spans[person, 0], spans[person, 1]):
                theta[topics[entry]] += counts[entry] / totals[person]
                own += theta[topics[entry]] * gains[entry]
        cost = own - floors[other]
        for entry in range(spans[other, 0], spans[other, 1]):
            cost -= theta[topics[entry]] * gains[entry]
        costs[link] = max(cost, 0.0)
    return costs


@numba.njit(cache=True, nogil=True)
def _remaining(
    starts: Array, others: Array, outward: Array, inward: Array, source: int, target: int, hops: int
) -> Array:
    """`[r, p]` is the least cost from p to the target in at most r hops, for every p that the source reaches in time.

    Half the hops spread out from the target, and the rest are worked out only around the source.
    """
    best, spread = np.full((hops + 1, len(starts) - 1), np.inf), hops - hops // 2
    best[0, target], improved = 0, np.array([target])
    for left in range(1, spread + 1):
        best[left] = best[left - 1]
        for person in improved:
            for edge in range(starts[person], starts[person + 1]):
                best[left, others[edge]] = min(best[left, others[edge]], best[left - 1, person] + inward[edge])
        improved = np.flatnonzero(best[left] < best[left - 1])
    away = np.full(len(starts) - 1, hops, np.int8)
    away[source] = 0
    for depth in range(hops - spread - 1):
        for person in np.flatnonzero(away == depth):
            for edge in range(starts[person], starts[person + 1]):
                away[others[edge]] = min(away[others[edge]], depth + 1)
    for left in range(spread + 1, hops + 1):
        for person in np.flatnonzero(away <= hops - left):
            least = best[left - 1, person]
            for edge in range(starts[person], starts[person + 1]):
                least = min(least, outward[edge] + best[left - 1, others[edge]])
            best[left, person] = least
    return best
