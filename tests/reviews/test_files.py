import csv
import gzip
import io
import json
from pathlib import Path

import openpyxl
import pytest

from benchmarks.command import run
from peerlode_core.errors import InvalidError
from peerlode_core.people_lists import people, pools
from peerlode_core.people_lists.tables import File
from peerlode_extractor.calls import manuscripts, pairs

EXAMPLES = Path(__file__).parents[2] / "examples"
ANN = {"name": "Ann Lee", "affiliation": "Tarn University"}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="file.csv", encoding="utf-8"):
        if isinstance(content, str):
            (tmp_path / name).write_text(content, encoding)
        else:
            book = openpyxl.Workbook()
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(tmp_path / (name := "book.xlsx"))
        return File(name, (tmp_path / name).read_bytes())

    return save


@pytest.mark.parametrize(
    ("line", "member"),
    [
        ("pl-p7", {"id": "pl-p7"}),
        ("orcid.org/0000-0002-1825-0097", {"orcid": "orcid.org/0000-0002-1825-0097"}),
        ("Ann Lee", {"id": "Ann Lee", "name": "Ann Lee"}),
        ("Ann Lee (Tarn University)", ANN),
        ("Ann Lee, Tarn University", ANN),
        ("Ann\xa0Lee (Tarn University), chair", ANN),
        ("Ann Lee, Tarn University (TU)", ANN | {"affiliation": "Tarn University (TU)"}),
        ("Ann Lee\tTarn University", ANN),
        ("Lee, Ann, Tarn University", ANN | {"name": "Lee, Ann"}),
        ('"Ann Lee" <Ann@Tarn.edu>', {"name": "Ann Lee", "email": "ann@tarn.edu"}),
        ("Ann Lee (Tarn University) <ann@tarn.edu>", ANN | {"email": "ann@tarn.edu"}),
        ("Ann Lee <ann@tarn.edu> (Tarn University)", ANN | {"email": "ann@tarn.edu"}),
        ("~Ann_Lee1,4", {"id": "~Ann_Lee1", "name": "Ann Lee", "max_load": 4}),
    ],
)
def test_a_pools_line_is_read_as_people_type_it(saved, line, member):
    assert pools.read_pool(saved(f"\n{line}\r\n\n", "pool.txt", "utf-16")) == [member]


@pytest.mark.parametrize("comment", ["#", "# Reviewer", "sep=;"])
def test_a_comment_in_a_list_is_no_header(saved, comment):
    assert pools.read_pool(saved(f"pl-p1\n{comment}\npl-p2\n")) == [{"id": "pl-p1"}, {"id": "pl-p2"}]


def test_a_load_that_may_be_one_or_a_thousand_is_refused(saved):
    with pytest.raises(InvalidError, match="line 2, '1,000' is no whole number"):
        pools.read_pool(saved("name;max load\nAnn Lee;1,000\n"))


def test_hotcrps_committee_has_its_collaborators(saved):
    sheet = (
        'first;last;email;affiliation;collaborators\nAnn;Lee;ann@tarn.edu;Tarn University;"Bo Chen (MIT)\nAll (Acme)"\n'
    )
    declared = [{"name": "Bo Chen", "affiliation": "MIT"}, {"affiliation": "Acme"}]
    assert pools.read_pool(saved(sheet)) == [ANN | {"email": "ann@tarn.edu", "conflicts": declared}]


def test_a_total_under_a_pool_is_no_reviewer(saved):
    assert pools.read_pool(saved("name,max load\nAnn Lee,4.0\nTotal,4\n")) == [{"name": "Ann Lee", "max_load": 4}]


def test_declared_conflicts_are_people_or_institutions():
    assert people.declared("Ann Lee, Bo Chen; University of Tarn, Keld; tarn.edu; none") == [
        {"name": "Ann Lee"},
        {"name": "Bo Chen"},
        {"affiliation": "University of Tarn, Keld"},
        {"affiliation": "tarn.edu"},
    ]


def test_easychairs_workbook_gives_the_manuscripts_their_authors_and_the_committee(saved):
    person = ["first name", "last name", "email", "affiliation"]
    book = saved(
        {
            "Submissions": [
                ["#", "title", "authors", "abstract", "deleted?"],
                [7, "Coral", "Ann Lee and Bo Chen", "On reefs.", "no"],
                [8, "Gone", "Cy Dent", "Withdrawn.", "yes"],
            ],
            "Authors": [["submission #", *person, "corresponding?"], [7, "Ann", "Lee", "a@t.edu", "Tarn University"]],
            "Program committee": [["#", "person #", *person], [3, 31, "Di", "Eck", "d@k.edu", "Keld College"]],
        }
    )
    (found,) = manuscripts.read_manuscripts(book, (notices := []).append)
    assert (found["id"], found["authors"]) == ("7", [ANN | {"email": "a@t.edu"}, {"name": "Bo Chen"}])
    assert notices == ["Manuscript 8 is left out: the sheet marks it as deleted."]
    assert pools.read_pool(book) == [{"id": "3", "name": "Di Eck", "email": "d@k.edu", "affiliation": "Keld College"}]


def test_openreviews_export_keeps_its_forum_ids_and_addresses(saved):
    sheet = "number,forum,title,abstract,authors,authorids\n1,-aB3,Coral,On reefs.,Ann Lee|Bo Chen,~Ann_Lee1|bo@k.edu\n"
    (found,) = manuscripts.read_manuscripts(saved(sheet), pytest.fail)
    assert (found["id"], [author.get("email") for author in found["authors"]]) == ("-aB3", [None, "bo@k.edu"])


def test_an_institution_counts_even_if_the_sheet_does_not_say_whose_it_is(saved):
    sheet = "id,title,authors,affiliations\n1,Coral,Ann Lee; Bo Chen; Cy Dent,Tarn University; Keld College\n"
    (found,) = manuscripts.read_manuscripts(saved(sheet), pytest.fail)
    assert {"Tarn University", "Keld College"} <= {author.get("affiliation") for author in found["authors"]}


def test_json_lines_can_declare_conflicts_too(saved):
    line = json.dumps({"title": "Coral", "seats": 2, "conflicts": ["bo@k.edu", ANN]})
    found, plain = manuscripts.read_manuscripts(saved(line + '\n{"title": "Reefs"}', "call.jsonl"), pytest.fail)
    assert (found["conflicts"], found["seats"], plain["conflicts"]) == ([{"email": "bo@k.edu"}, ANN], 2, [])


CALL = {"title": "Coral", "abstract": "On reefs.", "Conflicts": "bo@k.edu", "seats": 2}
CALL_SHEET = b"title,abstract,conflicts,seats\nCoral,On reefs.,bo@k.edu,2\n"


@pytest.mark.parametrize(
    "file",
    [
        File("array.json", json.dumps([CALL], indent=1).encode()),
        File("pandas.jsonl", json.dumps(CALL | {"fields": float("nan")}).encode()),
        File("call.jsonl.gz", gzip.compress(json.dumps(CALL).encode())),
        File("call.csv.gz", gzip.compress(CALL_SHEET)),
        File("export.dat", CALL_SHEET),
        File("titled.csv", CALL_SHEET.replace(b"title", b"Article title")),
    ],
    ids=lambda file: file.name,
)
def test_declared_conflicts_survive_however_the_manuscripts_are_saved(file):
    (found,) = manuscripts.read_manuscripts(file, pytest.fail)
    assert (found["conflicts"], found["seats"], found["fields"]) == ([{"email": "bo@k.edu"}], 2, [])


def test_each_worksheets_rows_keep_their_own_conflicts(saved):
    header = ["title", "abstract", "conflicts"]
    book = saved(
        {"long": [header, ["Coral", "On reefs.", "a@t.edu"]], "short": [header, ["Kelp", "On weed.", "b@k.edu"]]}
    )
    found = manuscripts.read_manuscripts(book, pytest.fail)
    assert [one["conflicts"] for one in found] == [[{"email": "a@t.edu"}], [{"email": "b@k.edu"}]]


def test_no_listed_author_is_dropped_in_silence(saved):
    call, notices = [{"id": "1", "authors": []}], []
    (found,) = manuscripts.with_listed_authors(call, saved("paper,name\n1,Ann Lee\nI,Bo Chen\n"), notices.append)
    assert found["authors"] == [{"name": "Ann Lee"}]
    assert notices == ["file.csv: the authors of 'I' are left out: no manuscript has such an id."]
    with pytest.raises(InvalidError, match="line 3, the manuscript is missing"):
        manuscripts.with_listed_authors(call, saved("paper,name\n1,Ann Lee\n,Bo Chen\n"), pytest.fail)


def test_pasted_text_is_a_title_and_an_abstract(saved):
    (found,) = manuscripts.read_manuscripts(saved("Title: Coral\n\nAbstract\nOn warm\nreefs.", "one.txt"), pytest.fail)
    assert (found["title"], found["abstract"]) == ("Coral", "On warm reefs.")


@pytest.mark.parametrize(
    ("kind", "content", "read"),
    [
        (
            "bid",
            "paper,email,preference\n1,a@t.edu,20X\n2,a@t.edu,-10\n3,a@t.edu,-100",
            [("bid", 1), ("bid", -0.5), ("conflict", 0)],
        ),
        ("bid", "member #,member name,submission #,bid\n9,Ann Lee,1,maybe", [("bid", 0.5)]),
        ("bid", "9,1,yes\n9,2,no", [("bid", 1), ("bid", -1)]),
        ("conflict", "1,9,-1\n2,9,0\n3,9,1", [("conflict", 0), ("forced", 0)]),
        ("conflict", "sep=;\n1.0;9.0;-1.0\n2.0;9.0;0.0\n3.0;9.0;1.0", [("conflict", 0), ("forced", 0)]),
        ("accepted", "paper,user,declined\n1,9,Y\n2,9,N", [("declined", 0), ("accepted", 0)]),
        ("conflict", "paper,reviewer,conflict\n1,9,1\n2,9,no", [("conflict", 0)]),
        (
            "accepted",
            "query,source_id,status,declined\n1,9,Declined,\n2,9,,8",
            [("declined", 0), ("declined", 0), ("accepted", 0)],
        ),
    ],
)
def test_pairs_are_read_as_each_system_writes_them(saved, kind, content, read):
    found = pairs.read_pairs(saved(content), kind, {"1", "2", "3"}, {"9"})
    assert [(pair["kind"], pair["bid"]) for pair in found] == read
    assert found[0]["manuscript"] == "1"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1,2,yes", "cannot be told apart"),
        ("paper,user,bid\n1,2,perhaps", "line 2, the bid"),
        ("# bids\n\n1,9,yes\n1,,no", "line 4, the manuscript or the reviewer"),
        ("Our bids\n1,2,yes", "needs a header line"),
    ],
)
def test_an_ambiguous_file_of_pairs_is_refused_with_the_cause(saved, content, cause):
    with pytest.raises(InvalidError, match=cause):
        pairs.read_pairs(saved(content), "bid", {"1", "2"}, {"1", "2", "9"})


def test_a_chairs_whole_job_from_the_command_line(loaded, tmp_path):
    def peerlode(*arguments):
        ended = run(tmp_path, *arguments, server=loaded.base_url)
        assert ended.returncode == 0, ended.stderr
        return ended

    def rows(text):
        return {(row["query"], row["email"]): row for row in csv.DictReader(io.StringIO(text))}

    call = EXAMPLES / "submissions.csv", "--pool", EXAMPLES / "committee.csv"
    assign = "assign", *call, "--per-paper", 2, "--max-load", 3, "--bids", EXAMPLES / "bids.csv"
    book, report = tmp_path / "first.xlsx", tmp_path / "report.html"
    first = peerlode(*assign, "--alternates", 1, "-o", book, "-o", report, "-o", f"csv:{tmp_path}/first")
    assert "sable@selwick.example is not in the network" in first.stderr
    assert "Weak matches" in report.read_text()
    before, declined = rows((tmp_path / "first").read_text()), ("4", "henrike@keld.example")
    assert (len(before), declined in before, ("4", "rohan@keld.example") in before) == (10, True, False)

    edited = openpyxl.load_workbook(book)
    next(row for row in edited["Assignments"] if (row[0].value, row[5].value) == declined)[9].value = "declined"
    edited.save(book)
    (tmp_path / "second.csv").write_text(second := peerlode(*assign, "--keep", book, "--format", "csv").stdout)
    assert before.keys() - rows(second).keys() == {declined}
    assert (
        rows(peerlode(*assign, "--keep", tmp_path / "second.csv", "--format", "csv").stdout).keys()
        == rows(second).keys()
    )

    suggested = rows(peerlode("reviewers", *call, "--with-conflicts", "--format", "csv").stdout)
    assert all(suggested[pair]["verdict"] == row["verdict"] for pair, row in before.items())
    shown = peerlode("reviewers", "--text", "Reefs in warm seas", "--author", "Marisol Quenneville").stdout
    assert "Set aside" in shown
