import json

import pytest

from peerlode_core.errors import UnavailableError
from peerlode_search.rankers import MODELS
from peerlode_wiki_mapper.knowledge import Replica

EXPERTS, PAPERS, VENUES = "/v1/experts", "/v1/search/papers", "/v1/search/venues"


def names(answer):
    return [hit["person"]["name"] for hit in answer["items"]]


def titles(answer):
    return [hit["paper"]["title"] for hit in answer["items"]]


def test_the_fields_leader_comes_first_with_the_papers_and_topics_that_earned_it(loaded):
    best = loaded.read(EXPERTS, q="coral bleaching")["items"][0]
    assert best["person"]["name"] == "Marisol Quenneville"
    assert all("bleaching" in evidence["paper"]["title"] for evidence in best["papers"])
    assert 0 < sum(evidence["share"] for evidence in best["papers"]) < 1
    assert "coral" in [word["word"] for word in loaded.read(f"/v1/topics/{best['topics'][0]['topic']}")["words"]]


def test_a_paper_shows_the_words_and_the_sentence_that_matched(loaded):
    best = loaded.read(PAPERS, q="dendrite")["items"][0]
    assert (best["words"], "dendrites" in best["passage"]) == (["dendrites"], True)
    assert len(best["authors"]) == best["author_count"]


def test_a_subject_is_found_by_its_meaning_in_words_that_no_paper_has(loaded):
    assert "malaria" in titles(loaded.read(PAPERS, q="plasmodium infections spread by anopheles"))[0].lower()


@pytest.mark.parametrize("path", [EXPERTS, PAPERS, VENUES])
def test_pages_follow_one_another(loaded, path):
    whole, first = (loaded.read(path, q="model", limit=limit) for limit in (4, 2))
    second = loaded.read(path, q="model", limit=2, cursor=first["next_cursor"])
    assert first["items"] + second["items"] == whole["items"]


def test_a_pool_limits_the_answer_and_an_unknown_member_is_named(loaded):
    fourth = loaded.read(EXPERTS, q="coral")["items"][3]["person"]["id"]
    assert [expert["source_id"] for expert in loaded.read(EXPERTS, q="coral", pool=[fourth])["items"]] == [fourth]
    assert "'nobody'" in loaded.get(EXPERTS, params={"q": "coral", "pool": [fourth, "nobody"]}).json()["detail"]


@pytest.mark.parametrize("model", ["default", "lm", "act1", "efs"])
def test_only_papers_that_pass_the_filters_are_evidence(loaded, model):
    options = {"q": "coral bleaching or machine translation", "model": model, "year_from": 2019, "year_to": 2023}
    options["venue"] = "journal of reef studies"
    found = [hit["paper"] for hit in loaded.read(PAPERS, **options)["items"]]
    for path in EXPERTS, VENUES:
        found += [evidence["paper"] for evidence in loaded.read(path, **options)["items"][0]["papers"]]
    assert {(2019 <= paper["year"] <= 2023, paper["venue"]) for paper in found} == {(True, "Journal of Reef Studies")}


def test_an_institution_admits_its_own_people_in_any_spelling(loaded):
    found = loaded.read(EXPERTS, q="model", institution="Tarnmouth Univ.")["items"]
    assert {hit["person"]["affiliation"] for hit in found} == {"University of Tarnmouth"}


@pytest.mark.parametrize("model", ["default", "lm"])
def test_a_quoted_phrase_must_occur(loaded, example, model):
    having = {
        paper["title"]
        for paper in map(json.loads, example.read_text().splitlines())
        if "reef recovery" in paper["abstract"]
    }
    assert set(titles(loaded.read(PAPERS, q='"reef recovery"', model=model))) == having


@pytest.mark.parametrize(
    ("query", "notice", "answers"),
    [
        ({"q": "xyzzy"}, "'xyzzy'", False),
        ({"q": "of the"}, "too common", False),
        ({"q": "coral xyzzy"}, "'xyzzy'", True),
        ({"q": "bleachnig"}, "'bleaching' in place of 'bleachnig'", True),
        ({"q": '"coral anodes"'}, "phrase", False),
        ({"q": "coral", "year_to": 1990}, "filters", False),
    ],
)
def test_the_notice_says_how_the_query_was_read(loaded, query, notice, answers):
    found = loaded.read(EXPERTS, **query)
    assert notice in found["notice"]
    assert bool(found["items"]) == answers


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"year_from": 2020, "year_to": 2019}, "cannot come after"),
        ({"venue": "Nowhere"}, "no venue 'Nowhere'"),
        ({"institution": "University of Nowhere"}, "Nobody's latest affiliation"),
        ({"model": "act2"}, "peerlode train --model act2"),
        ({"model": "bert"}, "act3"),
    ],
)
def test_a_filter_or_model_that_cannot_apply_is_refused(loaded, query, cause):
    assert cause in loaded.get(EXPERTS, params={"q": "coral", **query}).json()["detail"]


@pytest.mark.parametrize("typed", ["Zoë Brandvold", "brandvold, zoe", "Brandvold"])
def test_a_name_finds_the_person(loaded, typed):
    [found] = loaded.read(EXPERTS, q=typed)["items"]
    assert (found["person"]["name"], found["named"]) == ("Zoë Brandvold", True)
    assert len(loaded.read(PAPERS, q=typed)["items"]) == found["person"]["paper_count"]


@pytest.mark.parametrize(("typed", "first"), [("mari qu", "Marisol Quenneville"), ("coral ble", "coral bleaching")])
def test_people_and_subjects_are_completed(loaded, typed, first):
    assert loaded.read("/v1/search/completions", q=typed)["items"][0]["text"] == first


def test_a_query_is_text_and_not_the_indexs_syntax(loaded):
    assert (
        loaded.read(EXPERTS, q='-coral:* AND ("', model="lm")["items"]
        == loaded.read(EXPERTS, q="coral", model="lm")["items"]
    )
    assert loaded.read(EXPERTS, q='-coral:* AND ("')["items"]


def test_every_model_ranks_people_papers_and_venues_once_there_are_papers(empty, example):
    for path in EXPERTS, PAPERS, VENUES:
        assert all("empty" in empty.read(path, q="coral", model=model)["notice"] for model in MODELS)
    empty.load(example.read_bytes())
    for model in "lda", "at", "act2", "act3":
        empty.finish(empty.post("/v1/trainings", json={"kind": model}))
    empty.settle()
    for model in MODELS:
        people, papers, venues = (
            empty.read(p, q="lithium dendrites", model=model)["items"] for p in (EXPERTS, PAPERS, VENUES)
        )
        assert people[0]["person"]["affiliation"] == "Keld Valley Polytechnic", model
        assert "dendrites" in people[0]["papers"][0]["paper"]["title"].lower(), model
        assert "dendrites" in papers[0]["words"], model
        assert venues[0]["venue"]["name"] == "Storage Materials Letters", model


@pytest.mark.embedded("it starts again on the same folder")
def test_titles_are_embedded_when_an_encoder_comes_and_again_when_they_change(serve, tmp_path):
    paper, query = {"id": "1", "title": "Cats and kittens", "authors": [{"name": "Ona Velt"}]}, {"q": "feline pets"}
    with serve(tmp_path, encoder=str(tmp_path)) as server:
        assert "PEERLODE_ENCODER=none" in server.load([paper])["job"]["error"]
    with serve(tmp_path, encoder="none") as server:
        server.settle()
        assert (names(server.read(EXPERTS, q="cats")), names(server.read(EXPERTS, **query))) == (["Ona Velt"], [])
    with serve(tmp_path) as server:
        server.settle()
        assert names(server.read(EXPERTS, **query)) == ["Ona Velt"]
        server.load([paper | {"title": "Steel bridges"}])
        assert titles(server.read(PAPERS, q="steel")) == ["Steel bridges"]
        assert not names(server.read(EXPERTS, **query))


@pytest.mark.embedded("it breaks the wiki mapper in this process")
def test_without_the_wiki_mapper_the_default_model_answers_and_says_so(loaded, monkeypatch):
    def refuse(_):
        raise UnavailableError("Its database is down.")

    usual = loaded.read(EXPERTS, q="coral bleaching")
    monkeypatch.setattr(Replica, "current", refuse)
    for path in EXPERTS, PAPERS:
        assert "the wiki mapper is not answering" in loaded.read(path, q="coral bleaching", model="efs")["notice"]
    assert loaded.read(EXPERTS, q="coral bleaching", model="efs")["items"] == usual["items"]
