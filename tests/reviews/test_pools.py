import csv

import pytest

from peerlode_core.database import Database
from peerlode_core.stubs.disambiguator.v1.screening_pb2 import ListPeopleAtRequest
from peerlode_disambiguator.screening.servicer import Screening

CORAL = [{"id": "m", "title": "Coral bleaching"}]


@pytest.mark.parametrize(
    ("entry", "found"),
    [
        ({"id": "finn"}, "finn"),
        ({"orcid": "https://orcid.org/0000-0002-1825-0097"}, "finn"),
        ({"email": "Hugo@Brisa.example"}, "hugo"),
        ({"name": "THORSBY, Cleo"}, "cleo"),
        ({"name": "Cleo Thorsby", "affiliation": "A Newer University of Ashby"}, "cleo"),
        ({"name": "Wei Lin", "affiliation": "Univ. of Yarrow"}, "lin2"),
        ({"name": "Wei Lin", "email": "wl@yarrow.edu"}, "lin2"),
        ({"id": "finn", "name": "Dov Halloway"}, "dov"),  # the sheet's own id is a stranger's source id
    ],
)
def test_a_person_is_found_by_id_orcid_address_or_name_and_institution(network, entry, found):
    (finding,) = network.post("/v1/pools/resolve", json={"entries": [entry]}).json()["items"]
    assert (finding["state"], finding["person"]["source_ids"][0]["value"]) == ("found", found)


def test_nobody_drops_out_of_a_pool_and_nobody_is_guessed(network):
    pool = ["finn", "nobody", {"name": "Wei Lin"}, {"name": "Wei Lin", "affiliation": "Ashby University"}]
    job = network.job("affinity", CORAL, pool)["id"]
    result = network.read(f"/v1/reviews/{job}/result")
    assert [(one["state"], len(one["candidates"])) for one in result["reviewers"]] == [
        ("found", 0),
        ("unknown", 0),
        ("ambiguous", 2),
        ("ambiguous", 2),
    ]
    assert "nobody" in result["notices"][0]
    header, *rows = csv.reader(network.get(f"/v1/reviews/{job}/exports/csv").text.splitlines())
    assert header == ["query", "person", "source_id", "name", "score"]
    assert [(row[2], float(row[4]) > 0) for row in rows] == [
        ("finn", True),
        ("nobody", False),
        ("Wei Lin", False),
        ("Wei Lin (Ashby University)", False),
    ]


def test_an_exclusion_lasts_until_it_is_lifted_and_leaves_conflicts_alone(network):
    def score(title):
        return network.result("affinity", [{"title": title}], ["gita"])["items"][0]["scores"][0]

    before = score("Machine translation")
    made = network.post("/v1/exclusions", json={"person": "gita", "before": 2020}).raise_for_status().json()
    joint = network.post("/v1/exclusions", json={"person": "cleo", "papers": ["w3"]}).raise_for_status().json()
    assert network.read("/v1/exclusions")["items"] == [joint, made]
    assert score("Machine translation") == 0 < score("Battery ageing")
    assert network.verdicts({"title": "Coral", "year": 2026, "authors": [{"id": "ada"}]})["cleo"][0] == "conflict"
    for exclusion in made, joint:
        network.post(f"/v1/exclusions/{exclusion['id']}/undo").raise_for_status()
    assert score("Machine translation") == before > 0
    assert "no author of" in network.post("/v1/exclusions", json={"person": "gita", "papers": ["w3"]}).json()["detail"]


@pytest.mark.embedded("it opens the data folder")
def test_an_institution_lists_its_present_people_or_also_its_former_ones(network):
    screening = Screening(Database.at(network.folder / "disambiguator/store.sqlite"))

    def people(institution, former):
        found = screening.ListPeopleAt(ListPeopleAtRequest(institution=institution, former=former), None).people
        return {network.read(f"/v1/people/pl-p{person}")["source_ids"][0]["value"] for person in found}

    assert people("Université de Tarnmouth", False) == {"ada", "bram"}
    assert people("tarnmouth.edu", True) == {"ada", "bram", "gita"}


@pytest.mark.parametrize(
    ("manuscripts", "options", "cause"),
    [
        ([], {}, "no manuscripts"),
        ([{"id": "a"}], {}, "no title and no abstract"),
        (CORAL * 2, {}, "More than one manuscript has the id m"),
        (CORAL, {"min_load": 3, "max_load": 2}, "above its maximum"),
        (CORAL, {"per_paper": 10**6}, "Per-paper is from"),
        ([{"title": "x" * 200_000}], {}, "more than 100,000 characters"),
    ],
)
def test_a_bad_call_is_refused_at_once_with_its_cause(network, manuscripts, options, cause):
    answer = network.start("assignments", manuscripts, ["finn"], **options)
    assert answer.status_code in (400, 413)
    assert cause in answer.json()["detail"]


def test_an_empty_network_knows_nobody_and_still_answers(tmp_path, serve, client):
    with serve(tmp_path, encoder="none") as server, client(base_url=server.base_url, headers=server.headers) as empty:
        assert empty.result("reviewers", CORAL)["notices"] == ["Nobody is proposed for: m."]
        assert empty.result("panels", [{"title": "Coral", "fields": ["coral"]}])["items"][0]["uncovered_fields"]
        (outcome,) = empty.result("assignments", CORAL, ["a", "b"], per_paper=2)["items"]
        assert [match["verdict"] for match in outcome["matches"]] == ["could not check"] * 2
