import csv
import io
import re
import sys
from collections import Counter
from itertools import combinations

import bibtexparser
import httpx
import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerlode import main
from peerlode_core.stubs.common.v1.common_pb2 import PersonSummary
from peerlode_core.stubs.disambiguator.v1.network_pb2 import Authorship, Paper
from peerlode_core.stubs.search.v1.connections_pb2 import ExportGraphResponse
from peerlode_extractor import reading
from peerlode_extractor.records import Found
from peerlode_gateway.exports import bibtex, graphml, tables

HOSTILE = r'=HYPERLINK("x") 50% of {A} & B_1 cost $3 #1 }, @misc{x, \input{/etc/passwd} 1<2 ~^ a--b'


def get(server, what, **query):
    return server.get(f"/v1/exports/{what}", params=query).raise_for_status()


def rows(response):
    return list(csv.DictReader(io.StringIO(response.text, newline="")))


def read_back(content):
    return [found.record for found in reading.read(io.BufferedReader(io.BytesIO(content))) if isinstance(found, Found)]


def graph(response):
    return networkx.read_graphml(io.BytesIO(response.content))


def weights(found):
    return {frozenset(pair): weight for *pair, weight in found.edges(data="weight")}


@pytest.fixture(scope="module")
def papers(loaded):
    return loaded.read("/v1/papers", limit=1000)["items"]


@pytest.fixture(scope="module")
def shared(papers):
    teams = ([author["person_id"] for author in paper["authors"]] for paper in papers)
    return Counter(frozenset(pair) for team in teams for pair in combinations(team, 2))


@pytest.mark.parametrize(("form", "filename"), [("bibtex", "papers.bib"), ("csv", "papers.csv")])
def test_the_whole_networks_papers_can_be_imported_again(loaded, papers, form, filename, monkeypatch):
    monkeypatch.setattr("peerlode_gateway.routes.exports.MOST_ITEMS", 30)
    response = get(loaded, "papers", format=form)
    assert response.headers["content-disposition"] == f'attachment; filename="{filename}"'
    assert [
        (r.title, r.year, r.venue, r.abstract, [a.name for a in r.authors]) for r in read_back(response.content)
    ] == [(p["title"], p["year"], p["venue"], p["abstract"] or "", [a["name"] for a in p["authors"]]) for p in papers]


def test_a_persons_papers_and_a_searchs_are_those_that_the_api_lists(loaded):
    own = loaded.read("/v1/people/pl-p1/papers", limit=1000)["items"]
    assert [row["id"] for row in rows(get(loaded, "papers", person="pl-p1", format="csv"))] == [p["id"] for p in own]
    search = {"q": "coral", "year_from": 2020, "limit": 5}
    hits = [hit["paper"]["id"] for hit in loaded.read("/v1/search/papers", **search)["items"]]
    assert [row["id"] for row in rows(get(loaded, "papers", format="csv", **search))] == hits != []


def test_people_are_everyone_a_circle_or_a_ranking(loaded):
    def exported(**query):
        return [row["person"] for row in rows(get(loaded, "people", **query))]

    assert exported() == [person["id"] for person in loaded.read("/v1/people", limit=1000)["items"]]
    circle = [one["person"]["id"] for one in loaded.read("/v1/people/pl-p1/coauthors")["items"]]
    assert exported(person="pl-p1") == ["pl-p1", *circle]
    experts = loaded.read("/v1/experts", q="coral", limit=3)["items"]
    ranked = rows(get(loaded, "people", q="coral", limit=3))
    assert [(row["person"], float(row["score"])) for row in ranked] == [
        (e["person"]["id"], e["score"]) for e in experts
    ]
    assert experts[0]["papers"][0]["paper"]["title"] in ranked[0]["evidence"]


@pytest.mark.parametrize("part", [{}, {"person": "pl-p1"}, {"q": "coral", "limit": 4}])
def test_a_graph_has_its_people_and_all_the_papers_that_they_share(loaded, shared, part):
    found, people = graph(get(loaded, "coauthors", **part)), rows(get(loaded, "people", **part))
    assert dict(found.nodes(data="label")) == {row["person"]: row["name"] for row in people}
    assert weights(found) == {pair: count for pair, count in shared.items() if pair <= set(found)} != {}
    links = rows(get(loaded, "coauthors", format="csv", **part))
    assert {frozenset((row["source"], row["target"])): int(row["weight"]) for row in links} == weights(found)
    assert len(links) == found.number_of_edges()


def test_a_search_that_finds_nobody_exports_nobody(loaded):
    assert len(graph(get(loaded, "coauthors", q='"no such phrase"'))) == 0
    assert get(loaded, "papers", q='"no such phrase"').text == ""


@pytest.mark.parametrize("what", ["papers", "people", "coauthors"])
@pytest.mark.parametrize(
    ("query", "status"),
    [("person=pl-p999", 404), ("person=", 400), ("preson=pl-p1", 400), ("year_from=2020", 400), ("q=a&person=b", 400)],
)
def test_a_wrong_choice_is_refused_and_never_exports_everything(loaded, what, query, status):
    assert loaded.get(f"/v1/exports/{what}?{query}").json()["status"] == status


@pytest.mark.embedded("it breaks the gateway's writer")
def test_an_export_that_fails_halfway_is_not_taken_for_a_whole_one(loaded, monkeypatch):
    monkeypatch.setattr(bibtex, "write", lambda _: (b"@misc{a}" * (1000 // left) for left in (1, 0)))
    with pytest.raises(httpx.RemoteProtocolError):
        get(loaded, "papers")


@pytest.mark.embedded("the command has no key")
def test_the_command_writes_what_the_api_gives(loaded, monkeypatch, capfdbinary):
    for words, expected in (
        (
            "papers --query coral --since 2020 --format CSV",
            get(loaded, "papers", q="coral", year_from=2020, format="csv"),
        ),
        ("people --person pl-p1", get(loaded, "people", person="pl-p1")),
        ("coauthors", get(loaded, "coauthors")),
    ):
        monkeypatch.setattr(sys, "argv", ["peerlode", "--server", str(loaded.base_url), "export", *words.split()])
        with pytest.raises(SystemExit, match="0"):
            main.main()
        assert capfdbinary.readouterr().out == expected.content


def test_hostile_text_stays_text():
    names = ["Research and Development Group", "Ada Lovell Jr.", "Ñuño O'Brien"]
    paper = Paper(id="pl-w1", title=HOSTILE, venue="@SUM(A1)", authors=[Authorship(name=name) for name in names])
    (record,) = read_back(b"".join(bibtex.write([paper])))
    assert (record.title, [author.name for author in record.authors]) == (HOSTILE, names)
    (row,) = csv.DictReader(io.StringIO(b"".join(tables.papers([paper])).decode()))
    assert (row["title"], row["venue"]) == (f"'{HOSTILE}", "'@SUM(A1)")


@pytest.mark.parametrize(
    ("venue", "kind"),
    [("ACL", "inproceedings"), ("Workshop on Reefs", "inproceedings"), ("Nature", "article"), ("", "misc")],
)
def test_a_papers_type_is_told_from_its_venue(venue, kind):
    (entry,) = bibtex.write([Paper(id="pl-w7", title="On BERT-like Models", venue=venue, year=2019)])
    assert entry.decode().startswith(f"@{kind}{{paper2019bert-7,\n  title = {{On {{BERT-like}} Models}},")


TEXT = st.lists(
    st.sampled_from([*"\\{}@,=%\"#$&_^~<>-'` \n\x00aB", " and "]) | st.characters(codec="utf-8"), max_size=30
).map("".join)


@given(TEXT, TEXT, TEXT)
def test_no_text_breaks_a_bibtex_entry_or_becomes_a_command(title, name, doi):
    paper = Paper(id="pl-w1", title=title, abstract=title, venue=name, doi=doi, authors=[Authorship(name=name)])
    written = b"".join(bibtex.write([paper, Paper(id="pl-w2", title="Next")])).decode()
    library = bibtexparser.parse_string(written)
    assert (len(library.entries), library.failed_blocks, library.entries[1]["title"]) == (2, [], "Next")
    assert "\\" not in re.sub(r"\\[#$%&_]|\\text(backslash|brace\w+|ascii\w+|less|greater)\{\}", "", written)


@given(TEXT)
def test_no_name_breaks_the_graph(name):
    piece = ExportGraphResponse(people=[PersonSummary(id="pl-p1", name=f"<{name}>")])
    found = networkx.read_graphml(io.BytesIO(b"".join(graphml.write([piece]))))
    assert found.nodes["pl-p1"]["label"] == re.sub("[\0-\b\v-\x1f\ufffe\uffff]", " ", f"<{name}>")
