import pytest

ANA, BO, CY, DEE, ELI = "Ana Voll", "Bo Tarn", "Cy Wrenfield", "Dee Okapi", "Eli Sandvo"
PAPERS = [
    ("Glacier melt and fjord salinity", 2019, "Ice", [ANA, BO], []),
    ("Glacier calving in warm fjords", 2020, "Ice", [ANA, BO], ["1"]),
    ("Glacier melt measured by radar", 2021, "Ice", [BO, CY], ["1", "2"]),
    ("Radar antennas for cold climates (RACC)", 2021, "Waves", [CY, DEE], ["2"]),
    ("Medieval guild accounts", 2021, "Past", [ELI], []),
]


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("connected")) as server:
        server.load(
            {
                "id": str(n),
                "title": title,
                "year": year,
                "venue": venue,
                "references": cited,
                "authors": [{"name": name, "id": name[:2]} for name in team],
            }
            for n, (title, year, venue, team, cited) in enumerate(PAPERS, 1)
        )
        yield server


def test_a_chain_shows_each_hops_shared_papers(server):
    [chain] = server.read("/v1/associations", source=ANA, target="De")["items"]
    assert [person["name"] for person in chain["people"]] == [ANA, BO, CY, DEE]
    assert [[paper["source_id"] for paper in hop["papers"]] for hop in chain["hops"]] == [["2", "1"], ["3"], ["4"]]
    assert chain["score"] == pytest.approx(sum(hop["distance"] for hop in chain["hops"]))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"target": ELI}, "No chain of co-authors"),
        ({"target": DEE, "max_hops": 2}, "a longer one does"),
        ({"target": ANA}, "same person"),
        ({"target": "Nobody Atall"}, "no person with the id or name"),
        ({"target": DEE, "gamma": "nan"}, "gamma: "),
    ],
)
def test_no_chain_comes_with_the_reason(server, options, said):
    found = server.get("/v1/associations", params={"source": ANA, **options}).json()
    assert said in found.get("notice", found.get("detail"))
    assert not found.get("items")


def test_a_name_that_two_people_have_is_not_guessed(loaded):
    assert "may be pl-p" in loaded.get("/v1/people/Wei Lin/coauthors").json()["detail"]


def test_coauthors_come_closest_first_with_the_links_among_them(server, loaded):
    found = server.read(f"/v1/people/{BO}/coauthors")
    assert ([(one["person"]["name"], one["shared_papers"]) for one in found["items"]], found["links"]) == (
        [(ANA, 2), (CY, 1)],
        [],
    )
    team = loaded.read("/v1/people/Marisol Quenneville/coauthors")
    linked = {link[end] for link in team["links"] for end in ("person_id", "other_id")}
    assert linked == {one["person"]["id"] for one in team["items"]}


def test_statistics_count_the_networks_citations(server, loaded):
    found = server.read(f"/v1/people/{BO}/statistics")
    assert [found[key] for key in ("papers", "coauthors", "citations", "h_index", "notice")] == [3, 2, 4, 2, None]
    assert found["years"][0] == {"year": 2019, "papers": 1, "citations": 2}
    assert "none has citations" in loaded.read("/v1/people/Marisol Quenneville/statistics")["notice"]


def test_a_manuscript_gets_venues_and_papers_to_cite_but_never_itself(server):
    draft = {"title": PAPERS[2][0].upper(), "authors": [{"name": ANA}, {"name": "Nobody Atall"}]}
    venues, papers = (server.post(f"/v1/suggestions/{kind}", json=draft).json() for kind in ("venues", "citations"))
    assert (venues["items"][0]["venue"]["name"], "Nobody Atall" in venues["notice"]) == ("Ice", True)
    suggested = {hit["paper"]["source_id"]: hit for hit in papers["items"]}
    assert (next(iter(suggested)), "3" in suggested) == ("1", False)
    assert [evidence["paper"]["source_id"] for evidence in suggested["1"]["cited_by"]] == ["2"]


def test_reading_leaves_out_what_a_person_wrote_or_cited(server):
    assert [hit["paper"]["source_id"] for hit in server.read(f"/v1/people/{ANA}/reading")["items"]][:1] == ["3"]
    assert not {"1", "2", "3"} & {hit["paper"]["source_id"] for hit in server.read(f"/v1/people/{BO}/reading")["items"]}


def test_similar_people_are_of_the_same_field_by_papers_of_their_own(loaded):
    found = loaded.read("/v1/people/Rohan Mistral/similar", limit=3)["items"]
    own = {
        paper["id"]
        for paper in loaded.read(
            f"/v1/people/{loaded.read('/v1/experts', q='Rohan Mistral')['items'][0]['person']['id']}/papers"
        )["items"]
    }
    assert {hit["person"]["affiliation"] for hit in found} == {"Keld Valley Polytechnic"}
    assert not own & {evidence["paper"]["id"] for hit in found for evidence in hit["papers"]}


def test_rising_topics_say_which_years_were_compared(server):
    assert "Compared 2021 (papers: 1) with 2019 to 2020" in server.read("/v1/venues/Ice/rising")["notice"]
    assert [one["year"] for one in server.read("/v1/venues/Ice/rising")["years"]] == [2019, 2020, 2021]
    assert "two different years" in server.read("/v1/venues/Past/rising")["notice"]
