"""The compiled loops, and the short cuts, against plain statements of the same."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from peerlode_core.topics import Table, TopicModel
from peerlode_search import kernels, lifts
from peerlode_search.filters import Filter
from peerlode_search.vocabulary import Vocabulary

MODEL = TopicModel(1, 1, 0.25, 0.01, list("abcd"), [], [], None, None, None, None, None, None)
PEOPLE = st.lists(st.integers(1, 12), unique=True)


def table_of(counts):
    rows, topics = np.nonzero(counts)
    starts = np.searchsorted(rows, np.arange(len(counts) + 1))
    return Table(np.arange(len(counts)) * 2, starts, topics, counts[rows, topics])


@given(st.lists(st.tuples(PEOPLE, st.integers(2015, 2020)), min_size=1, max_size=9), st.none() | PEOPLE)
def test_a_tally_sums_each_admitted_authors_shares_and_counts_their_years(catalogue_of, papers, people):
    catalogue = catalogue_of(*({"authors": team, "year": year} for team, year in papers))
    admitted, rows = Filter(people=people if people is None else tuple(people)), np.arange(0, len(papers), 2)
    worth, teams = rows + 0.5, catalogue.authors
    found, totals, years, *evidence = kernels.tally(
        rows, worth, teams.starts, teams.values, catalogue.shares, catalogue.ages, admitted.persons(13)
    )
    places, authors, shares = admitted.authorships(catalogue, rows)
    assert list(map(list, evidence)) == list(map(list, (rows[places], authors, worth[places] * shares)))
    assert sorted(found) == sorted(set(authors))
    assert totals == pytest.approx([evidence[2][authors == person].sum() for person in found])
    assert years.tolist() == [len(set(catalogue.ages[evidence[0][authors == person]])) for person in found]


@given(st.integers(0, 999), st.lists(st.integers(0, 25)))
def test_lifts_are_weighed_by_theta_also_for_those_whom_the_model_lacks(seed, ids):
    random, ids = np.random.default_rng(seed), np.array(ids, np.int64)
    table, values = table_of(random.poisson(0.7, (10, 4)).astype(float)), random.random((3, 4))
    assert lifts.ratios(MODEL, table, ids, values) == pytest.approx(MODEL.theta(table, ids) @ values.T, rel=1e-5)


@given(st.lists(st.text("ab", min_size=3, max_size=7), min_size=2, max_size=40, unique=True), st.integers(1, 2))
def test_every_near_word_is_found(words, most):
    word, *known = words
    vocabulary = Vocabulary(replace(MODEL, spellings=known, words=table_of(np.ones((len(known), 4)))))
    expected = {(other, edits) for other in known if (edits := OSA.distance(word, other)) <= most}
    assert set(vocabulary.near(word, most)) == expected
