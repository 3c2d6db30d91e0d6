import numpy as np
import pytest

from peerlode_core.topics import Table, TopicModel
from peerlode_search.ranking import rank, word_likelihoods


def test_the_fields_leader_comes_first_with_the_papers_and_topics_that_earned_it(loaded):
    best = loaded.read("/v1/experts", q="coral bleaching")["items"][0]
    assert best["person"]["name"] == "Marisol Quenneville"
    assert all("bleaching" in evidence["paper"]["title"] for evidence in best["papers"])
    assert 0 < sum(evidence["share"] for evidence in best["papers"]) < 1
    assert "coral" in [word["word"] for word in loaded.read(f"/v1/topics/{best['topics'][0]['topic']}")["words"]]


def test_pages_follow_one_another(loaded):
    whole, first = (loaded.read("/v1/experts", q="model", limit=limit) for limit in (6, 3))
    assert (
        first["items"] + loaded.read("/v1/experts", q="model", limit=3, cursor=first["next_cursor"])["items"]
        == whole["items"]
    )


def test_a_pool_limits_the_answer_and_an_unknown_member_is_named(loaded):
    fourth = loaded.read("/v1/experts", q="coral")["items"][3]["person"]["id"]
    assert [expert["source_id"] for expert in loaded.read("/v1/experts", q="coral", pool=[fourth])["items"]] == [fourth]
    assert "'nobody'" in loaded.get("/v1/experts", params={"q": "coral", "pool": [fourth, "nobody"]}).json()["detail"]


@pytest.mark.parametrize(
    ("query", "notice", "answers"),
    [("xyzzy", "'xyzzy'", False), ("of the", "too common", False), ("coral xyzzy", "'xyzzy'", True)],
)
def test_words_that_cannot_be_searched_for_are_named(loaded, query, notice, answers):
    found = loaded.read("/v1/experts", q=query)
    assert notice in found["notice"]
    assert bool(found["items"]) == answers


def test_an_empty_network_says_so(empty):
    assert "empty" in empty.read("/v1/experts", q="coral")["notice"]


def test_a_query_is_text_and_not_the_indexs_syntax(loaded):
    assert loaded.read("/v1/experts", q='-coral:* AND ("')["items"] == loaded.read("/v1/experts", q="coral")["items"]


def test_of_two_authors_of_one_paper_the_one_who_works_on_its_topic_comes_first():
    def table(ids):  # the first id is all topic 0, and the second all topic 1
        return Table(np.array(ids), np.arange(3), np.arange(2), np.full(2, 50.0))

    others = dict.fromkeys(["people", "papers", "venues", "years"], table([7, 8]))
    model = TopicModel(1, 1, 0.25, 0.01, ["a", "b"], ["coral", "anod"], [], table([0, 1]), **others, paper_years=None)
    for word, leader in ("coral", 7), ("anod", 8):
        paper = np.array([1]), np.ones(1), np.zeros(2, int), np.array([7, 8])
        assert rank(*paper, model, word_likelihoods(model, [word]), np.zeros(0)).people[0] == leader


def test_a_place_in_a_huge_team_counts_less_than_a_paper_of_ones_own():
    places, authors = np.array([0] * 500 + [1]), np.arange(501)
    assert (
        rank(np.array([1, 2]), np.array([1.0, 0.7]), places, authors, None, np.zeros(0), np.zeros(0)).people[0] == 500
    )
