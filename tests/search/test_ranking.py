import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerlode_core.topics import Table, TopicModel
from peerlode_search import language_model, ranking, suggestions
from peerlode_search.filters import Filter
from peerlode_search.ranking import Careers, Matches, Weights


def table(ids):
    """The first id is all topic 0, and the second all topic 1."""
    return Table(np.array(ids), np.arange(3), np.arange(2), np.full(2, 50.0))


MODEL = TopicModel(
    1,
    1,
    0.25,
    0.01,
    ["a", "b"],
    ["coral", "anod"],
    [],
    table([0, 1]),
    table([7, 8]),
    table([1, 2]),
    table([1, 2]),
    None,
    None,
)


def experts(catalogue, scores, topics=None):
    matches = Matches(np.flatnonzero(scores), np.array(scores, float)[np.flatnonzero(scores)])
    sizes = np.bincount(catalogue.venues)
    return ranking.people(catalogue, Careers(catalogue), matches, Filter(), sizes, topics, Weights()).things.tolist()


@pytest.mark.parametrize(("word", "leader"), [("coral", 7), ("anod", 8)])
def test_of_two_authors_of_one_paper_the_one_who_works_on_its_topic_comes_first(catalogue_of, word, leader):
    found = experts(catalogue_of({"authors": [1, 7, 8]}), [1], (MODEL, [word]))
    assert next(person for person in found if person != 1) == leader


def test_a_place_in_a_huge_team_counts_less_than_a_paper_of_ones_own(catalogue_of):
    found = experts(catalogue_of({"authors": range(1, 501)}, {"authors": [600, 601]}), [1, 0.3])
    assert found.index(601) < found.index(2)


@pytest.mark.parametrize(
    ("lesser", "better"),
    [([2020, 2020, 2020], [2018, 2019, 2020]), ([2000, 2001, 2002], [2018, 2019, 2020])],
    ids=["sustained", "recent"],
)
def test_sustained_and_recent_work_counts_more(catalogue_of, lesser, better):
    papers = [{"authors": [person], "year": year} for person, years in ((1, lesser), (2, better)) for year in years]
    assert experts(catalogue_of(*papers), [1] * 6) == [2, 1]


def test_cited_work_counts_more(catalogue_of):
    assert experts(catalogue_of({"authors": [1]}, {"authors": [2]}, {"references": [2]}), [1, 1, 0]) == [2, 1]


def test_equal_work_counts_more_for_someone_who_does_little_else(catalogue_of):
    papers = [{"authors": [1]}] * 10 + [{"authors": [2]}] * 10 + [{"authors": [1]}] * 90
    assert experts(catalogue_of(*papers), [1] * 20 + [0] * 90) == [2, 1]


words = st.lists(st.sampled_from(["coral", "anod", "reef"]), min_size=1, max_size=5)


@given(
    st.lists(st.tuples(words, st.sets(st.sampled_from([7, 8, 9]), min_size=1)), min_size=1, max_size=5),
    words,
    st.booleans(),
)
def test_the_language_model_and_act_follow_their_equations(catalogue_of, papers, query, with_topics):
    catalogue, everything = (
        catalogue_of(*({"authors": team} for _, team in papers)),
        [w for text, _ in papers for w in text],
    )
    postings = language_model.Postings(np.array([len(text) for text, _ in papers]), language_model.coded(everything))
    query = [word for word in query if word in everything]
    search = language_model.Search(catalogue, postings, query, np.arange(len(papers)), MODEL if with_topics else None)
    texts = {
        p: Counter(w for text, team in papers if p in team for w in text) for p in catalogue.authors.values.tolist()
    }
    sizes = [text.total() for text in texts.values()]
    prior, expected = np.average(sizes, weights=sizes), {}
    for person, text in texts.items():
        if any(word in text for word in query):
            background = [everything.count(word) / len(everything) for word in query]
            ratios = [
                (text[w] + prior * p) / (text.total() + prior) / p for w, p in zip(query, background, strict=True)
            ]
            expected[person] = math.prod(ratios) ** (1 / len(query))
            if with_topics and len(phi := MODEL.phi(query)):
                lifts = phi @ MODEL.theta(MODEL.people, np.array([person]))[0] / phi.mean(1)
                expected[person] *= math.prod(lifts) ** (1 / len(lifts))
    found = search.people(Filter())
    assert dict(zip(found.things.tolist(), found.scores.tolist(), strict=True)) == pytest.approx(expected, rel=1e-4)


def test_a_paper_that_the_nearest_papers_cite_is_suggested_with_them(catalogue_of):
    catalogue = catalogue_of({}, {"references": [1]}, {"references": [1]}, {})
    near = Matches(np.array([1, 2, 3]), np.array([1, 0.9, 0.2]))
    ranked = suggestions.citations(catalogue, near, np.zeros(0, int), suggestions.CitationWeights())
    assert ranked.things.tolist().index(0) < ranked.things.tolist().index(3)
    assert ranked.evidence(np.array([0]))[0].rows.tolist() == [1, 2]


@given(st.lists(st.floats(0.1, 1), max_size=3), st.booleans(), st.booleans())
def test_scores_stay_numbers_without_matches_citations_authors_or_venues(catalogue_of, scores, cites, signed):
    catalogue = catalogue_of(*[{"references": [1] * cites, "authors": [1] * signed}] * 3)
    near = ranking.fuse(Matches(np.arange(len(scores)), np.array(scores)), ranking.NOTHING, Weights())
    for ranked in (
        suggestions.citations(catalogue, near, np.array([1]), suggestions.CitationWeights()),
        suggestions.venues(catalogue, near, np.array([1]), suggestions.VenueWeights()),
        suggestions.reading(catalogue, near, 1),
        ranking.people(catalogue, Careers(catalogue), near, Filter(), np.array([3]), (MODEL, ["coral"]), Weights()),
        ranking.venues(catalogue, near, np.array([3]), Weights()),
    ):
        assert np.all(ranked.scores > 0)


def test_a_venue_that_has_closed_is_suggested_last(catalogue_of):
    catalogue = catalogue_of(*[{"venue": 1, "year": 2005}] * 5, *[{"venue": 2, "year": 2020}] * 2)
    near = Matches(np.arange(7), np.array([1] * 5 + [0.5] * 2))
    assert suggestions.venues(catalogue, near, np.zeros(0, int), suggestions.VenueWeights()).things.tolist() == [2, 1]


def test_only_a_topic_that_grew_is_rising(catalogue_of):
    topics = [0] * 9 + [1] + [0] * 2 + [1] * 8
    catalogue = catalogue_of(*({"venue": 1, "year": 2019 + (n >= 10)} for n in range(20)))
    papers = Table(np.arange(1, 21), np.arange(21), np.array(topics), np.full(20, 9.0))
    model = TopicModel(1, 1, 0.25, 0.01, ["a", "b"], [], [], None, None, papers, None, None, None)
    [rise] = suggestions.rising(catalogue, model, *suggestions.periods(catalogue, 1))
    assert (rise.topic, rise.before, rise.lately, rise.rows.tolist()) == (
        1,
        pytest.approx(0.1),
        pytest.approx(0.8),
        list(range(12, 20)),
    )
