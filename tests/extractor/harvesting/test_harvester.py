"""The worker by itself, on a real database and against the local providers."""

import pytest
import sqlalchemy as sa

from peerlode_core.database import Database
from peerlode_core.errors import InvalidError, TooLargeError
from peerlode_core.settings import Settings
from peerlode_core.stubs.extractor.v1.harvests_pb2 import HarvestedPerson, StartHarvestRequest
from peerlode_extractor.harvesting import finding, runs, store
from peerlode_extractor.harvesting.harvester import Harvester

SOON = {"Retry-After": 0.05}
ORCID, OTHER_ORCID = "0000-0002-1694-233X", "0000-0001-5109-3700"


class Rig:
    def __init__(self, folder, settings):
        self.database, self.settings = Database.at(folder / "store.sqlite"), Settings(**settings)
        store.metadata.create_all(self.database.engine)
        self.worker = Harvester(self.settings, self.database)

    def start(self, kind, query="", provider="openalex", **more):
        with self.database.write() as connection:
            return runs.start(connection, StartHarvestRequest(provider=provider, kind=kind, query=query, **more))

    def finish(self):
        while (job := self.rows(store.harvests.table)[-1]).state in ("queued", "running"):
            self.worker.step()
        return job

    def harvest(self, *arguments, **more):
        self.start(*arguments, **more)
        job = self.finish()
        return job.error or len(self.rows(store.works))

    def rows(self, table):
        with self.database.read() as connection:
            return connection.execute(sa.select(table).order_by(table.c.id)).all()


@pytest.fixture
def rig(tmp_path, providers):
    return Rig(tmp_path, providers.settings)


@pytest.mark.parametrize(
    ("kind", "query", "more", "outcome"),
    [
        ("institution", "university of brisa", {}, 230),
        ("institution", "https://openalex.org/i1", {}, 6),
        ("author", f"https://orcid.org/{ORCID}", {}, 4),
        ("author", "A99", {}, 3),
        ("author", "A2", {"since": 2021}, 0),
        ("search", "malaria", {"limit": 150}, 150),
        ("search", "reefs", {"provider": "crossref", "limit": 230}, 230),
        ("venue", "1234-567x", {"provider": "crossref"}, 242),
        ("author", "Wei Wang", {}, "may be: A3 (Wei Wang, Port Arlen Marine Institute, 2 works); A4"),
        ("institution", "../works?filter=x", {}, "OpenAlex has no institution"),
        ("author", "Wei Wang", {"provider": "crossref"}, "needs an ORCID"),
        ("venue", "Reefs,type:book", {"provider": "crossref"}, "needs an ISSN"),
    ],
)
def test_a_query_fetches_all_of_its_pages_or_says_why_not(rig, kind, query, more, outcome):
    found = rig.harvest(kind, query, **more)
    assert found == outcome if isinstance(outcome, int) else outcome in found


def test_passing_faults_cost_nothing(rig, providers):
    providers.faults += [None, None, (429, "<html>", SOON), (503, "", SOON), None, (200, "<html>Wait</html>", SOON)]
    assert rig.harvest("author", "A6") == 230


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ([(200, "<!DOCTYPE html>", SOON)] * 6, "a web page"),
        ([(200, {"error": "none"}, {})], "not as documented"),
        ([(429, {"message": "Spent"}, {"Retry-After": 40_000})], "no more requests for 667 minutes"),
        ([(200, {"meta": {"count": 230, "next_cursor": "100"}, "results": []}, {})] * 150, "do not come to an end"),
    ],
)
def test_a_lasting_fault_fails_loudly_and_a_new_worker_carries_on_from_its_page(rig, providers, faults, cause):
    providers.faults += [None, None, *faults]
    assert cause in rig.harvest("author", "A6")
    assert len(rig.rows(store.works)) == 100
    providers.reset()
    rig.worker = Harvester(rig.settings, rig.database)
    assert rig.harvest("author", "A6") == 230
    assert [query["cursor"] for _, query in providers.asked] == ["100", "200", "300"]


@pytest.mark.parametrize("fault", ["lost", (404, {"message": "Cursor expired"}, {})])
def test_a_crossref_cursor_that_skips_or_expires_loses_no_work(rig, providers, fault):
    providers.faults += [None, fault]
    assert rig.harvest("venue", "Reef Studies", "crossref") == 242
    assert providers.asked[-1][1] == {"rows": "200", "cursor": "a+b/c==", "filter": "container-title:Reef Studies"}


def test_an_author_list_that_a_page_cuts_off_is_fetched_whole(rig, providers):
    providers.works[0]["authorships"] *= 130
    rig.harvest("author", "A1")
    with rig.database.read() as connection:
        assert b"".join(store.held(connection, 1)).count(b"Quenneville") == 133


@pytest.mark.parametrize(
    ("row", "state", "candidates"),
    [
        ({"name": "M. Quenneville", "orcid": ORCID}, "found", "A1"),
        ({"author": "https://openalex.org/A99", "name": "Wei Wang"}, "found", "A2"),
        ({"name": "Prof. STAVENOW, Henrike", "affiliation": "Dept. of Physics, Keld Valley Univ."}, "found", "A2"),
        ({"name": "Amara Lindqvane", "orcid": OTHER_ORCID, "affiliation": "@brisa.edu"}, "found", "A6"),
        ({"name": "Wei Wang", "affiliation": "Port Arlen Marine Institute"}, "found", "A3"),
        ({"name": "Wei Wang", "affiliation": "Keld Valley University"}, "doubtful", "A4 A5 A3"),
        ({"name": "Henrike Stavenow"}, "doubtful", "A2"),
        ({"name": "Henrike Stavenow", "affiliation": "University of Brisa"}, "doubtful", "A2"),
        ({"name": "Holger Stavenow", "affiliation": "Keld Valley University"}, "doubtful", "A2"),
        ({"name": "Henrike Stavenow", "orcid": ORCID}, "doubtful", "A1"),
        (
            {"name": "M Quenneville", "orcid": OTHER_ORCID, "affiliation": "Port Arlen Marine Institute"},
            "doubtful",
            "A1",
        ),
        ({"name": "Zeno Quill", "affiliation": "University of Brisa"}, "unknown", ""),
        ({"author": "A404"}, "unknown", ""),
        ({}, "unknown", ""),
    ],
)
def test_a_row_is_found_by_id_or_by_name_and_institution_and_never_guessed(rig, row, state, candidates):
    fetched = rig.harvest("people", people=[row])
    found = HarvestedPerson.FromString(rig.rows(store.people)[0].finding)
    assert (found.state, " ".join(one.id for one in found.candidates)) == (state, candidates)
    assert bool(fetched) == (state == "found")


@pytest.mark.parametrize(("place", "author"), [("Port Arlen Marine Institute", "A3"), ("Keld Valley University", "")])
def test_a_name_with_more_bearers_than_a_page_holds_is_sought_at_its_institution(rig, providers, place, author):
    providers.most_results = 1
    rig.harvest("people", people=[{"name": "Wei Wang", "affiliation": place}])
    assert HarvestedPerson.FromString(rig.rows(store.people)[0].finding).author == author


@pytest.mark.parametrize(
    ("asked", "shown", "same"),
    [
        ("Li Xiao-Ming", "Xiaoming Li", True),
        ("Xiao Ming Li", "Xiaoming Li", True),
        ("J.-P. Orvanne", "Jean-Pierre Orvanne", True),
        ("Jane Voss", "Jane A. Voss", True),
        ("Jane Ann Voss", "Jané A. Voss", True),
        ("Jane B. Voss", "Jane A. Voss", False),
        ("Jane Voss", "J. Voss", False),
        ("Jane Voss", "John Voss", False),
        ("Voss", "Jane Voss", False),
    ],
)
def test_names_agree_in_any_order_but_not_on_the_providers_initial_alone(asked, shown, same):
    assert finding.is_same_name(asked, shown) == same


@pytest.mark.parametrize(
    ("kind", "request_", "error"),
    [
        ("url", {"query": "x"}, InvalidError),
        ("search", {"query": "x", "provider": "dblp"}, InvalidError),
        ("search", {"query": " "}, InvalidError),
        ("search", {"query": "x", "since": 20}, InvalidError),
        ("people", {}, InvalidError),
        ("people", {"people": [{"name": "A B"}], "provider": "crossref"}, InvalidError),
        ("search", {"query": "x" * 501}, TooLargeError),
        ("people", {"people": [{"name": "x" * 5000}]}, TooLargeError),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_asked(rig, kind, request_, error):
    with pytest.raises(error):
        rig.start(kind, **request_)
