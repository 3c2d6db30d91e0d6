from itertools import product

import pytest

from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_disambiguator.linkage import duplicates, fields, teams
from peerlode_disambiguator.linkage.sources import Sourced

TITLE, TEAM = "Coral reef recovery after bleaching", "Marisol Quenneville; Ingrid Solvane"


def record(source, key="x", title=TITLE, team=TEAM, year=2020, local_to=None, job=1, **more):
    authors = [{"name": name} for name in team.split("; ")] if team else []
    found = Record(id=key, title=title, authors=authors, year=year, **more)
    return Sourced(0, source, f"\t{key}" if local_to else key, found, frozenset([local_to or job]))


def ids(**values):
    return [{"source": source, "value": value} for source, value in values.items()]


ONE_PAPER = {
    "title, authors and year": (record("a"), record("b", title="CORAL-REEF Recovery After Bléaching.")),
    "names in another form and order": (record("a"), record("b", team="Solvane I; Quenneville, M.")),
    "a list cut short": (record("a"), record("b", team="M. Quenneville; others")),
    "a DOI": (record("a", doi="10.1/x"), record("b", title="Récupération des récifs", year=2021, doi="10.1/x")),
    "Crossref's id": (record("crossref", "10.1/X", team=""), record("b", doi="10.1/x")),
    "another source's id": (record("pubmed", "7", year=0), record("b", other_ids=ids(pubmed="7"))),
    "an arXiv DOI": (record("arxiv", "2001.1v2", year=2019), record("b", doi="10.48550/arxiv.2001.1")),
    "a preprint": (record("a", doi="10.1/x"), record("b", doi="10.48550/arxiv.2001.1")),
    "a short title": (record("a", title="Reef fish"), record("b", title="Reef Fish")),
    "one entry under two keys": (record("bibtex", "q20a", local_to=1), record("bibtex", "q20b", local_to=1)),
    "one DOI twice in a file": (
        record("bibtex", "a", local_to=1, venue="X", doi="10.1/x"),
        record("bibtex", "b", local_to=1, venue="Y", doi="10.1/x"),
    ),
    "two BibTeX files": (record("bibtex", "q20", local_to=1), record("bibtex", "reef", local_to=2)),
    "two authors' ORCID entries": (
        record("orcid", "1", team="Y Belkadi", doi="10.1/x"),
        record("orcid", "2", team="I Solvane", doi="10.1/x", job=2),
    ),
    "one DOI and title in native files": (record("native", "1", doi="10.1/x"), record("native", "2", doi="10.1/x")),
}
TWO_PAPERS = {
    "editorials": (record("a", title="Editorial"), record("b", title="Editorial")),
    "messages": (record("a", title="Message from the Chairs"), record("b", title="Message from the chairs")),
    "other years": (record("a"), record("b", year=2021)),
    "other authors": (record("a"), record("b", team="Miguel Quenneville; Ivan Solvane")),
    "no authors": (record("a", team=""), record("b", team="")),
    "other DOIs": (record("a", doi="10.1/x"), record("b", doi="10.1/y")),
    "no real DOI": (record("a", doi="n/a", year=1), record("b", doi="n/a")),
    "a mistyped DOI": (record("a", doi="10.1/x"), record("b", title="Tide tables", team="Y Belkadi", doi="10.1/x")),
    "two sources' ids": (record("a", "7"), record("b", "7", title="Tide tables")),
    "one source's list": (record("a", "1"), record("a", "2")),
    "a review and its update": (record("pubmed", "1", doi="10.1/x"), record("pubmed", "2", doi="10.1/x")),
    "a book's chapters": (record("native", "1", doi="10.1/x"), record("native", "2", title="Tides", doi="10.1/x")),
    "two venues in one file": (
        record("bibtex", "a", local_to=1, venue="X"),
        record("bibtex", "b", local_to=1, venue="Y"),
    ),
    "two files' keys": (record("bibtex", "q20", local_to=1), record("bibtex", "q20", title="Tides", local_to=2)),
    "C and C++": (record("a", title="Reefs in C"), record("b", title="Reefs in C++")),
}


@pytest.mark.parametrize("case", ONE_PAPER)
def test_records_of_one_paper_are_one(case):
    assert len(duplicates.group(ONE_PAPER[case])) == 1


@pytest.mark.parametrize("case", TWO_PAPERS)
def test_records_of_two_papers_are_two(case):
    assert len(duplicates.group(TWO_PAPERS[case])) == 2


def test_a_third_record_bridges_neither_a_sources_list_nor_two_dois():
    workshop, conference = record("a", "1", venue="Reef Workshop"), record("a", "2", venue="Ocean Congress")
    other = record("b", venue="Proc. Ocean Congress")
    assert duplicates.group([workshop, conference, other]) == [[workshop], [conference, other]]
    assert len(duplicates.group([record("a", doi="10.1/x"), record("b"), record("c", doi="10.1/y")])) == 2


@pytest.mark.parametrize(
    ("title", "year", "same"),
    [
        ("Coral reef recovery after bleachign", 2020, True),
        (TITLE, 2021, True),
        ("Coral reef decline after bleaching", 2020, False),
        (f"{TITLE} 2", 2020, False),
    ],
)
def test_a_slip_or_a_year_may_be_corrected_under_one_bibtex_key(title, year, same):
    assert duplicates.is_correction(record("a", title=title, year=year).record, record("a").record) == same


def test_authors_line_up_under_their_fullest_names():
    short = record("a", team="QUENNEVILLE M; Solvane I; Belkadi Y")
    other = record("b", team="Ingrid Solvane; Henrike Stavenow")
    assert {place: [m.printed for m in same] for place, same in teams.line_up([other, short]).items()} == {
        0: ["QUENNEVILLE M"],
        1: ["Ingrid Solvane", "Solvane I"],
        2: ["Belkadi Y"],
        3: ["Henrike Stavenow"],
    }


def test_a_team_of_thousands_with_one_family_name_lines_up():
    given = ["".join(letters) for letters in product("bcdfghjklmnpr", "aeiou", "bdgklmnprst", "aeiou")]
    full, short = (
        record(source, team="; ".join(f"{name[:size]} Voss" for name in given)) for source, size in [("a", 4), ("b", 1)]
    )
    assert {len(same) for same in teams.line_up([full, short]).values()} == {2}


def test_the_best_of_each_field_is_kept():
    preprint = Record(
        id="1", title="Reefs", abstract="The whole text.", year=2019, venue="CoRR", doi="10.48550/arxiv.1"
    )
    printed = Record(id="2", title="REEFS", abstract="The wh", year=2020, venue="Reef Studies", doi="10.1/x")
    assert fields.best([preprint, printed]) == ("1", "Reefs", "The whole text.", 2020, "Reef Studies", "10.1/x")
