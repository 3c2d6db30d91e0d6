import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peerlode_core import ids
from peerlode_core.errors import ConflictError, NotFoundError
from peerlode_core.stubs.disambiguator.v1 import network_pb2 as pb
from peerlode_core.stubs.events.v1.internal_pb2 import ExtractedPerson

ORCID, OTHER_ORCID = "0000-0002-1694-233X", "0000-0001-5109-3700"


def elsewhere(paper, key, **changes):
    """As another source gives it: under another id, with initials, and the authors in reverse."""
    authors = [f"{a['name'].split()[-1]}, {a['name'][0]}." for a in reversed(paper["authors"])]
    return {"id": key, "title": paper["title"].upper(), "year": paper["year"], "authors": authors} | changes


def test_one_paper_keeps_the_best_fields_and_each_records_id_and_order(network, paper):
    network.add(elsewhere(paper("r1"), "7", abstract="Reefs recover.", doi="10.1/r1"), source="pubmed")
    job = network.add(paper("r1", id="wang"))
    (found,) = network.papers()
    assert (found.title, found.abstract, found.doi) == (paper("r1")["title"], "Reefs recover.", "10.1/r1")
    assert [(key.source, key.value) for key in found.source_ids] == [("native", "r1"), ("pubmed", "7")]
    assert [author.name for author in found.authors] == ["Wei Wang", "Marisol Quenneville", "Ingrid Solvane"]
    assert [network.author("r1", n) for n in (0, 1, 2)] == [network.author("7", n) for n in (2, 1, 0)]
    assert list(network.person("wang").profile.paper_ids) == [found.id]
    assert network.paper("pubmed:7") == network.paper("https://doi.org/10.1/R1") == found
    outcome = network.reader.GetImportOutcome(pb.GetImportOutcomeRequest(import_id=job), None)
    assert (outcome.added, outcome.updated) == (0, 1)


def test_ids_of_merged_papers_and_people_keep_working_and_come_back(network, paper):
    network.add(paper("r1", id="a") | {"doi": "10.1/r1"})
    network.add(elsewhere(paper("r1"), "7", year=2021), source="pubmed")
    first, second, people = network.paper("r1").id, network.paper("7").id, set(network.authorships().values())
    other_ids = [{"source": "pubmed", "value": "7"}]
    bridge = network.add(paper("r1") | {"doi": "10.1/r1", "other_ids": other_ids}, source="openalex")
    assert network.paper(second).id == first
    assert list(network.replica()) == [first]
    assert {network.person(person).profile.id for person in people} == set(network.authorships().values())
    network.writer.undo_import(bridge)
    assert (network.paper("native:r1").id, network.paper("7").id) == (first, second)
    assert set(network.replica()) == {first, second}


def test_someone_who_lost_a_merged_paper_is_not_taken_for_its_author_later(network, paper):
    network.add(paper("r1", id="a") | {"doi": "10.1/r1"}, paper("r1", id="b") | {"id": "copy"})
    last = network.add(paper("b1", id="b"), paper("r2", id="a"))
    person = network.author("copy")
    network.add(paper("r1") | {"id": "copy", "doi": "10.1/r1"})
    assert network.author("b1") == person != network.author("copy")
    network.writer.undo_import(last)
    with pytest.raises(NotFoundError):
        network.person(person)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_record_that_finds_a_better_match_takes_no_id_with_it(network, paper, order):
    twins = [paper("r1") | {"id": venue, "venue": venue} for venue in ("Reef Workshop", "Ocean Congress")]
    network.add(*twins)
    network.add(twins[order[0]] | {"id": "x", "venue": twins[order[1]]["venue"][:5]}, source="other")
    network.add(twins[order[1]] | {"id": "y"}, source="other")
    assert [network.paper(twin["id"]).id for twin in twins] == sorted(network.replica()) == ["pl-w1", "pl-w2"]


def test_a_corrected_record_leaves_the_paper_that_it_was_not(network, paper):
    network.add(paper("r1") | {"doi": "10.1/r1"})
    network.add(paper("r2") | {"doi": "10.1/r1"}, source="other")
    assert len(network.papers()) == 1
    network.add(paper("r2") | {"doi": "10.1/r2"}, source="other")
    assert [(p.title[-2:], p.doi, len(p.authors)) for p in network.papers()] == [
        ("r1", "10.1/r1", 3),
        ("r2", "10.1/r2", 3),
    ]


def test_a_bibtex_entry_with_its_title_corrected_updates_its_paper(network, paper):
    network.add(paper("r1") | {"title": "Coral reef bleachign"}, source="bibtex", local=True)
    network.add(paper("r1") | {"title": "Coral reef bleaching"}, source="bibtex", local=True)
    network.add(paper("b1") | {"id": "r1"}, source="bibtex", local=True)
    assert [found.title for found in network.papers()] == ["Coral reef bleaching", paper("b1")["title"]]


@pytest.mark.parametrize("doi", ["", "10.1/r1"])
def test_a_poorer_file_with_the_same_key_takes_nothing_from_the_paper(network, paper, doi):
    rich = network.add(paper("r1") | {"abstract": "Reefs recover.", "doi": doi}, source="bibtex", local=True)
    network.add(paper("r1"), source="bibtex", local=True)
    assert [(found.abstract, found.doi) for found in network.papers()] == [("Reefs recover.", doi)]
    network.writer.undo_import(rich)
    assert [(found.abstract, found.doi) for found in network.papers()] == [("", "")]


def test_a_correction_holds_when_another_record_takes_over_the_paper(namesakes, paper):
    other = namesakes.add(elsewhere(paper("m1"), "7", authors=["W. Wang", "A. Lindqvane"]), source="pubmed")
    namesakes.correct("claim", namesakes.author("b1"), papers=["7"], position=0)
    namesakes.add(paper("m1"))
    assert namesakes.author("m1") == namesakes.author("b1")
    namesakes.writer.undo_import(other)
    namesakes.rerun()
    assert namesakes.first_authors() == ["b1 b2 m1", "r1 r2 r3"]


def test_an_undone_import_leaves_what_other_imports_said(network, paper):
    first = network.add(paper("r1"), paper("r2"))
    before = network.papers()
    second = network.add(paper("r1"), paper("r2") | {"year": 1999, "authors": ["Wei Wang"]}, paper("b1"))
    assert network.writer.undo_import(second) == {"removed": 1, "restored": 1, "kept": 1}
    assert network.papers() == before
    assert not [text for text in (b"Stavenow", b"stavenow", b"Keld") if text in network.stored()]
    with pytest.raises(ConflictError, match="undone already"):
        network.writer.undo_import(second)
    with pytest.raises(NotFoundError):
        network.writer.undo_import("pl-i9")
    network.add(paper("r1"))
    network.writer.undo_import(first)
    assert network.papers() == before[:1]
    assert network.reader.GetImportOutcome(pb.GetImportOutcomeRequest(import_id=first), None).undone


def test_corrections_and_hidden_names_come_back_with_their_records(network, paper):
    papers = paper("r1", "Tobiah Harrowell"), paper("r2", "Tobiah Harrowell"), paper("r3", "Tobiah Harrowell")
    job = network.add(*papers)
    network.correct("disown", person := network.author("r1"), papers=["r3"])
    network.correct("rename", person, name="Vera Orvanne", hide_former=True)
    network.writer.undo_import(job)
    assert (network.papers(), network.authorships(), network.replica()) == ([], {}, {})
    network.add(*papers)
    assert network.first_authors() == ["r1 r2", "r3"]
    assert (network.author("r1"), network.paper("r1").authors[0].name) == (person, "Vera Orvanne")


def test_an_erased_person_is_in_no_record_and_no_undoing_brings_them_back(network, paper):
    own = paper("r1", "Tobiah Harrowell", id="th") | {"doi": "10.1/r1"}
    listed = ExtractedPerson(source="native", ids=["th", "alias"], homepages=["https://arlen.example/harrowell"])
    network.add(own, paper("r2", "Tobiah Harrowell"), people=[listed])
    network.add(elsewhere(own, "7"), source="pubmed")
    corrected = network.add(own | {"venue": "Reefs"}, paper("r2", "Vera Orvanne"))
    network.correct("erase", "th")
    assert b"arrowell" not in network.stored()
    network.writer.undo_import(corrected)
    network.add(elsewhere(own, "8", title="Récifs", doi="10.1/r1"), source="other")
    network.add(paper("b1", "T. H.", id="alias"), people=[listed])
    assert b"arrowell" not in network.stored()
    assert [len(found.authors) for found in network.papers()] == [2, 2, 2]


def test_citations_link_by_any_id_and_follow_merges_and_undoing(network, paper):
    cited = [{"source": "doi", "value": "10.1/b1"}, {"source": "pubmed", "value": "7"}]
    network.add(paper("r1") | {"outside_references": cited, "references": ["r1"]})

    def references():
        shown = list(network.paper("r1").references)
        assert list(map(ids.PAPER.format, network.replica()["pl-w1"].references)) == shown
        return shown

    assert references() == []
    first = network.add(paper("b1") | {"doi": "10.1/b1"})
    network.add(elsewhere(paper("b1"), "7", year=2021), source="pubmed")
    assert references() == ["pl-w2", "pl-w3"]
    second = network.add(elsewhere(paper("b1"), "7"), source="pubmed")
    assert references() == ["pl-w2"]
    network.writer.undo_import(second)
    network.writer.undo_import(first)
    assert references() == ["pl-w3"]


def test_a_key_that_is_local_to_a_file_is_cited_only_from_that_file(network, paper):
    network.add(paper("b1") | {"id": "smith2020"}, source="sheet", local=True)
    network.add(
        paper("r1") | {"references": ["smith2020"]}, paper("m1") | {"id": "smith2020"}, source="sheet", local=True
    )
    assert [network.paper(cited).title for cited in network.paper("r1").references] == [paper("m1")["title"]]


def test_a_venue_is_one_under_all_its_spellings_until_a_short_one_is_ambiguous(network, paper):
    network.add(paper("r1") | {"venue": "J. Reef Stud."}, paper("r2") | {"venue": "J REEF STUD"})
    network.add(paper("r3") | {"venue": "The Journal of Reef Studies (JRS)"})

    def venues():
        assert {p.id: p.venue_id for p in network.papers()} == {
            key: ids.VENUE.format(p.venue) for key, p in network.replica().items()
        }
        return [(v.name, v.paper_count) for v in network.reader.ListVenues(pb.ListVenuesRequest(), None).items]

    assert venues() == [("The Journal of Reef Studies", 3)]
    for spelling in "j reef stud", "JRS", "pl-v3":
        assert network.reader.GetVenue(pb.GetVenueRequest(venue=spelling), None).venue.id == "pl-v1"
    rival = network.add(paper("r4") | {"venue": "Journal of Reef Students"})
    assert len(venues()) == 3
    network.writer.undo_import(rival)
    assert len(venues()) == 1


def test_an_algorithms_ids_are_strong_evidence_that_orcids_and_names_outrank(network, paper):
    network.add(
        *(paper("r1", id="A1", orcid=ORCID), paper("b1", id="A1"), paper("r2", id="A1", orcid=OTHER_ORCID)),
        *(paper("m1", id="A2", orcid=ORCID), paper("b2", "Vera Nowak", id="A1")),
        source="openalex",
    )
    assert network.first_authors() == ["b1 m1 r1", "b2", "r2"]
    assert network.person("A1").profile.id == network.author("r1")


@pytest.mark.parametrize(("kelp", "tides", "found"), [("", "", ["kelp tides"]), ("A3", "A4", ["kelp", "tides"])])
def test_two_ids_from_an_algorithm_count_against_a_join_without_forbidding_it(network, paper, kelp, tides, found):
    authors = {"kelp": {"name": "Anna Berg", "id": kelp}, "tides": {"name": "Anna Berg", "id": tides}}
    lone = [{"id": key, "title": key, "authors": [author]} for key, author in authors.items()]
    network.add(*lone, paper("r1", id="A1"), paper("r2", id="A2"), source="scopus")
    assert network.first_authors() == sorted([*found, "r1 r2"])


@pytest.mark.parametrize("people_first", [True, False])
def test_a_sources_aliases_are_one_person_with_a_homepage(network, paper, people_first):
    listed = ExtractedPerson(source="dblp", ids=["Wang 1", "Nowak"], homepages=["https://arlen.example"], orcid=ORCID)
    job = network.add(people=[listed]) if people_first else None
    network.add(
        paper("r1", id="Wang 1"), paper("b1", "Vera Nowak", id="Nowak"), paper("r2", id="Wang 2"), source="dblp"
    )
    job = job or network.add(people=[listed])
    assert network.first_authors() == ["b1 r1", "r2"]
    profile = network.person("Nowak").profile
    assert (profile.homepages, profile.orcid) == (["https://arlen.example"], ORCID)
    network.writer.undo_import(job)
    assert (network.first_authors(), network.person("Nowak").profile.homepages) == (["b1", "r1", "r2"], [])


def test_a_listing_finds_authors_by_their_printed_name_in_its_own_source_or_by_orcid(network, paper):
    network.add(paper("r1", "Vera Nowak"), paper("b1", "Vera Orvanne"), source="dblp")
    network.add(paper("m1", "Vera Nowak", orcid=OTHER_ORCID))
    page = ExtractedPerson(
        source="dblp", ids=["Vera Nowak", "Vera Orvanne"], homepages=["https://a.example"], orcid=ORCID
    )
    network.add(people=[page, ExtractedPerson(source="orcid", orcid=OTHER_ORCID, homepages=["https://b.example"])])
    assert network.first_authors() == ["b1 r1", "m1"]
    homepages = [network.person(network.author(key)).profile.homepages for key in ("r1", "m1")]
    assert homepages == [["https://a.example"], ["https://b.example"]]
    network.correct("erase", network.author("r1"))
    network.add(people=[page])
    assert b"a.example" not in network.stored()


RECORDS = st.fixed_dictionaries(
    {
        "title": st.sampled_from(["Coral reef recovery", "CORAL REEF RECOVERY", "Tide tables", "Editorial"]),
        "year": st.sampled_from([2020, 2020, 2021]),
        "doi": st.sampled_from(["", "", "10.1/a", "10.1/b"]),
        "venue": st.sampled_from(["", "J. Reef Stud.", "Journal of Reef Studies", "CoRR"]),
        "authors": st.lists(st.sampled_from(["Wei Wang", "Wang W", "Vera Nowak", "Y Belkadi"]), min_size=1, max_size=3),
        "outside_references": st.lists(st.just({"source": "doi", "value": "10.1/a"}), max_size=1),
    }
)
FILES = st.lists(
    st.tuples(st.sampled_from(["native", "dblp", "pubmed", "bibtex"]), st.lists(RECORDS, min_size=1, max_size=2)),
    min_size=3,
    max_size=4,
)


@settings(max_examples=25)
@given(FILES, st.randoms(use_true_random=False))
def test_papers_depend_on_neither_the_order_of_imports_nor_on_undone_ones(make_network, files, random):
    def load(network, order):
        return {
            n: network.add(
                *({"id": f"{n}-{m}", **fields} for m, fields in enumerate(files[n][1])),
                source=files[n][0],
                local=files[n][0] == "bibtex",
            )
            for n in order
        }

    def content(network):
        papers = {p.id: p for p in network.papers()}
        assert {key: (p.title, [a.person_id for a in p.authors], p.references) for key, p in papers.items()} == {
            key: (p.title, list(map(ids.PERSON.format, p.authors)), list(map(ids.PAPER.format, p.references)))
            for key, p in network.replica().items()
        }
        keys = {key: [source_id.value for source_id in p.source_ids] for key, p in papers.items()}
        facts = [
            (keys[key], p.title, p.year, p.venue, p.doi, len(p.authors), sorted(keys[cited] for cited in p.references))
            for key, p in papers.items()
        ]
        return sorted(facts), set(network.authorships())

    plain, shuffled = make_network(), make_network()
    load(plain, range(1, len(files)))
    shuffled.writer.undo_import(load(shuffled, random.sample(range(len(files)), len(files)))[0])
    assert content(shuffled) == content(plain)
