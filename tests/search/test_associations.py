from itertools import islice, pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import entropy

from peerlode_core.topics import Table, TopicModel
from peerlode_search import coauthors
from peerlode_search.associations import Graph, divergences, near_shortest

PEOPLE = 8
teams = st.lists(st.sets(st.integers(1, PEOPLE - 1), min_size=2, max_size=3), min_size=1, max_size=12)


def links_of(catalogue):
    return coauthors.links(catalogue, np.arange(len(catalogue.ids)))


@given(teams, st.integers(0, 99), st.sampled_from([0, 0.3, 1, 50]), st.integers(1, 7), st.booleans())
def test_the_chains_are_those_that_brute_force_finds(catalogue_of, teams, seed, gamma, hops, with_ties):
    links, random = links_of(catalogue_of(*({"authors": team} for team in teams))), np.random.default_rng(seed)
    assert set(zip(*links[:2], strict=True)) == {pair for team in teams for pair in permutations(team, 2)}
    costs = (random.integers(0, 3, len(links.people)) if with_ties else random.random(len(links.people))).astype("f")
    cost, every = dict(zip(zip(*links[:2], strict=True), costs.tolist(), strict=True)), {}
    for length in range(min(hops, PEOPLE - 2)):
        for chain in ((1, *between, 2) for between in permutations(range(3, PEOPLE), length)):
            if all(pair in cost for pair in pairwise(chain)):
                every[chain] = sum(cost[pair] for pair in pairwise(chain))
    expected = {chain: score for chain, score in every.items() if score <= (1 + gamma) * min(every.values()) + 1e-9}
    graph = Graph.of(links, costs, PEOPLE)
    found = list(near_shortest(graph, 1, 2, gamma, hops))
    assert {chain.people: chain.score for chain in found} == pytest.approx(expected)
    assert [chain.score for chain in found] == pytest.approx(sorted(expected.values()))
    assert graph.connects(1, 2) == bool(every) or hops < PEOPLE - 2


@given(teams, st.integers(0, 99))
def test_a_hop_costs_the_divergence_from_one_persons_topics_to_the_others(catalogue_of, teams, seed):
    links = links_of(catalogue_of(*({"authors": team} for team in teams)))
    counts = csr_array(np.random.default_rng(seed).integers(-20, 20, (5, 6)).clip(0).astype("f"))
    people = Table(np.array([1, 2, 3, 5, 7]), counts.indptr, counts.indices.astype(np.int16), counts.data)
    model = TopicModel(1, 1, 0.25, 0.01, list("abcdef"), [], [], None, people, None, None, None, None)
    expected = entropy(model.theta(people, links.people), model.theta(people, links.others), axis=1)
    assert divergences(links, model, PEOPLE) == pytest.approx(expected, abs=1e-5)


def test_among_countless_equal_chains_the_first_few_are_found(catalogue_of):
    layers = [range(1, 2), *(range(start, start + 25) for start in range(10, 210, 25)), range(2, 3)]
    links = links_of(catalogue_of(*({"authors": [*near, *far]} for near, far in pairwise(layers))))
    graph = Graph.of(links, np.ones(len(links.people), "f"), 210)
    assert [chain.score for chain in islice(near_shortest(graph, 1, 2, 1, 20), 50)] == [9] * 50


def test_a_huge_team_makes_nobody_acquainted(catalogue_of):
    catalogue = catalogue_of({"authors": range(1, 3000)}, {"authors": [1, 2]})
    assert [column.tolist() for column in links_of(catalogue)] == [[1, 2], [2, 1], [1, 1]]


@given(st.lists(st.integers(0, 9)))
def test_the_h_index_is_the_most_papers_with_as_many_citations(citations):
    assert coauthors.h_index(np.array(citations)) == max(h for h in range(11) if sum(c >= h for c in citations) >= h)
