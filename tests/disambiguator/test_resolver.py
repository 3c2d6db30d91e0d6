import pytest

from peerlode_core import events, ids
from peerlode_core.errors import NotFoundError
from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_core.stubs.disambiguator.v1.network_pb2 import GetPaperRequest
from peerlode_core.stubs.events.v1.internal_pb2 import ExtractedPaper, NetworkChanged, PapersExtracted
from peerlode_disambiguator import consumer, scope, tables
from peerlode_extractor.records import to_record

ORCID, OTHER_ORCID = "0000-0002-1694-233X", "0000-0001-5109-3700"


def test_namesakes_are_told_apart_by_coauthors_places_and_venues(namesakes):
    assert namesakes.first_authors() == ["b1 b2", "r1 r2 r3"]


def test_an_uncommon_name_is_not_shredded_in_a_small_network(network):
    subjects = ["reef fish", "tide tables", "kelp forests", "plankton blooms", "seagrass", "sediment cores"]
    network.add(
        *(
            {"id": f"p{n}", "title": s, "year": 2010 + n, "authors": ["Marisol Quenneville"]}
            for n, s in enumerate(subjects)
        )
    )
    assert len(network.first_authors()) == 1


def test_an_initial_never_bridges_two_first_names(network, paper):
    network.add(paper("r1", "John Harrowell"), paper("r2", "J. Harrowell"), paper("r3", "Jane Harrowell"))
    assert network.author("r1") != network.author("r3")
    assert network.author("r2") in (network.author("r1"), network.author("r3"))


def test_two_authors_of_one_paper_are_two_people(network, paper):
    twins = paper("r2")
    twins["authors"].append(twins["authors"][0])
    network.add(paper("r1"), twins, paper("r3"))
    assert network.author("r2", 0) != network.author("r2", 3)


@pytest.mark.parametrize(("kind", "one", "two"), [("id", "a", "b"), ("orcid", ORCID, OTHER_ORCID)])
def test_ids_outrank_names_and_evidence(network, paper, kind, one, two):
    network.add(paper("r1", **{kind: one}), paper("r2", **{kind: two}))
    network.add(paper("b1", "Vera Nowak", **{kind: one}))
    assert network.first_authors() == ["b1 r1", "r2"]
    assert network.person(one).profile.id == network.author("r1")


def test_two_sources_ids_do_not_collide(network, paper):
    network.add(paper("r1", id="7"))
    network.add(paper("b1", "Vera Nowak", id="7"), source="other")
    assert network.person("other:7").profile.name == "Vera Nowak"
    assert network.person("native:7").profile.name == "Wei Wang"


def test_a_new_paper_reexamines_only_the_names_that_it_touches(namesakes):
    with namesakes.database.write() as connection:
        name = connection.scalar(tables.names.select().where(tables.names.c.printed == "Yusra Belkadi"))
        connection.execute(tables.stale_names.insert().values(id=name))
        assert {mention.name.key for mention in scope.load(connection).mentions} == {"yusra belkadi"}


def test_each_changed_person_gets_one_event_and_no_change_none(namesakes, paper):
    before = namesakes.authorships()
    namesakes.add(paper("r4"))
    news = namesakes.news()
    assert sorted(event.person_id for event in news) == sorted(before["r1", position] for position in range(3))
    assert {(event.change, event.version, *event.changed_fields) for event in news} == {("updated", 2, "paper_ids")}
    namesakes.add(paper("r4"), paper("b1"))
    namesakes.rerun()
    assert namesakes.news() == []


def test_after_new_evidence_merges_two_people_the_old_id_redirects(namesakes, paper):
    larger, smaller = namesakes.author("r1"), namesakes.author("b1")
    namesakes.add(paper("r1", orcid=ORCID), paper("b1", orcid=ORCID))
    assert namesakes.first_authors() == ["b1 b2 r1 r2 r3"]
    assert (namesakes.person(smaller).moved, namesakes.person(smaller).profile.id) == (True, larger)


def test_a_newer_record_keeps_its_people_and_drops_those_it_leaves_out(network, paper):
    network.add(paper("r1"))
    before, corrected = network.authorships(), paper("r1")
    corrected["authors"] = corrected["authors"][1::-1]
    network.add(corrected)
    assert network.authorships() == {("r1", 0): before["r1", 1], ("r1", 1): before["r1", 0]}
    with pytest.raises(NotFoundError):
        network.person(before["r1", 2])


def test_contact_details_stay_out_of_events_and_papers(network, paper):
    printed = "Port Arlen Marine Institute. Tel: +1 555 010 9999. E-mail: wei@arlen.example"
    network.add(to_record(paper("r1", affiliation=printed, email="other@arlen.example"), print))
    shown = f"{network.news()} {network.reader.GetPaper(GetPaperRequest(paper='r1'), None)}"
    assert "Port Arlen" in shown
    assert "@" not in shown
    assert "555" not in shown


def test_citations_link_whichever_paper_comes_first(network, paper):
    network.add(paper("r1") | {"references": ["b1", "unknown"]})
    network.add(paper("b1"))
    cited, citing = (network.reader.GetPaper(GetPaperRequest(paper=key), None).paper for key in ("b1", "r1"))
    assert citing.references == [cited.id]


def test_the_hmrf_can_be_chosen_for_a_name_with_its_k(namesakes, paper):
    assert len(namesakes.writer.choose_method("Wei Wang", "hmrf", 1)) == 1
    namesakes.add(paper("m1"))
    assert namesakes.first_authors() == ["b1 b2 m1 r1 r2 r3"]
    assert len(namesakes.writer.choose_method("wang, wei", "default", 0)) == 3


def test_a_known_person_does_not_chain_the_hmrfs_clusters_together(network, paper):
    network.add(*map(paper, ["r1", "r2", "b1", "b2"]), paper("r3", orcid=ORCID), paper("b3", orcid=ORCID))
    assert len(network.writer.choose_method("Wei Wang", "hmrf", 2)) == 2


def test_the_hmrf_can_be_chosen_for_every_name(make_network, paper):
    network = make_network(disambiguation="hmrf")
    network.add(*map(paper, ["r1", "r2", "r3", "b1", "b2"]), {"id": "x", "title": "No authors"})
    assert network.first_authors() == ["b1 b2", "r1 r2 r3"]


@pytest.mark.parametrize("last", [["b1"], []])
def test_an_import_that_is_resolved_in_parts_promises_more_until_its_end(network, paper, monkeypatch, last):
    monkeypatch.setattr(consumer, "MOST_UNRESOLVED", 2)
    monkeypatch.setattr(consumer, "EVENTS_A_STEP", 1)
    with network.inbox.write() as connection:
        first = [ExtractedPaper(source="native", key=key, record=Record(**paper(key))) for key in ("r1", "r2")]
        events.publish(connection, PapersExtracted(import_id=ids.IMPORT.format(1), papers=first))
    network.add(*map(paper, last))
    network.add(paper("m1"))
    sent = events.OutboxLog(network.database, NetworkChanged).after(0, 9)
    expected = [(2, True), *[(1, True)] * len(last), (0, False), (1, False)]
    assert [(len(event.papers), event.unfinished) for _, event in sent] == expected
