"""Harvests from end to end."""

import csv
import json

from benchmarks.command import output_of, run, serving
from peerlode import found_people
from peerlode.calls.pools import read_pool

COMMITTEE = """Name;Institution;E-mail;ORCID;Max load
Marisol Quenneville;;mq@arlen.example;0000-0002-1694-233X;
Henrike Stavenow;Keld Valley Univ.;;;1
Wei Wang;Keld Valley University;wang@keld.example;;
Zeno Quill;University of Brisa;;;
"""
SUBMISSIONS = """ID,Title,Abstract,Authors
S1,Coral reef bleaching in warm seas,Reefs bleach.,Ivo Tarn (Tarnmouth University)
S2,Ageing of lithium battery cathodes,Cathodes age.,Ana Voss (Tarnmouth University)
S3,Malaria vaccine uptake in villages,Vaccines help.,Bo Lorn (Tarnmouth University)
"""


def rows_of(text):
    return list(csv.DictReader(text.splitlines(keepends=True)))


def test_from_two_spreadsheets_and_an_empty_folder_to_an_assignment(tmp_path, providers):
    data, committee, submissions = tmp_path / "data", tmp_path / "committee.csv", tmp_path / "submissions.csv"
    committee.write_text(COMMITTEE, "utf-16")
    submissions.write_text(SUBMISSIONS)
    with serving(data, **providers.settings):
        first = run(data, "harvest", "--people", committee)
        assert (first.returncode, "Found 2 of 4 people" in first.stderr) == (0, True), first.stderr
        sheet = tmp_path / "committee-found.csv"
        rows = rows_of(text := sheet.read_text("utf-8-sig"))
        assert [(row["name"], row["person"]) for row in rows] == [
            ("Wei Wang", ""),
            ("Zeno Quill", ""),
            ("Marisol Quenneville", "A1"),
            ("Henrike Stavenow", "A2"),
        ]
        assert "A5: Wei Wang, Keld Valley University, 1 work on Malaria vaccine uptake" in rows[0]["candidates"]

        lines = text.replace("University,,doubtful", "University,A5,doubtful").splitlines(keepends=True)
        sheet.write_text("".join(line for line in lines if "Zeno" not in line))
        assert f"Found 3 of 3 people. The pool is {sheet}." in run(data, "harvest", "--people", sheet).stderr
        assigned = output_of(data, "assign", submissions, "--pool", sheet, "--per-paper", 1, "--format", "csv")
        assert [(row["query"], row["name"]) for row in rows_of(assigned)] == [
            ("S1", "Marisol Quenneville"),
            ("S2", "Henrike Stavenow"),
            ("S3", "Wei Wang"),
        ]

        providers.publish("A5")
        refreshed = json.loads(output_of(data, "refresh", "--format", "json"))["items"]
        assert [(job["fetched"], job["added"]) for job in refreshed] == [(0, 0), (1, 1)]
        assert (
            "Undid pl-h2: 2 records removed, 0 back at an earlier version, 7 kept" in run(data, "undo", "pl-h2").stderr
        )
        assert [row["saved"] for row in rows_of(output_of(data, "harvests", "--format", "csv"))] == ["False", "True"]
    assert "mq@" not in str(providers.asked)


def test_harvests_merge_resume_cancel_and_keep_neither_the_key_nor_an_erased_person(serve, tmp_path, providers):
    def harvest(**request):
        return server.finish(server.post("/v1/harvests", json=request))

    def on_disk(text):
        return [path.name for path in tmp_path.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]

    with serve(tmp_path, **providers.settings) as server:
        providers.faults += [None, None, (429, "", {"Retry-After": 200})]
        waiting = server.post("/v1/harvests", json={"kind": "author", "query": "Amara Lindqvane"})
        server.until("/v1/harvests/pl-h1", lambda job: job["fetched"] and not providers.faults)
        assert server.post("/v1/harvests/pl-h1/undo").status_code == 409
        server.post("/v1/harvests/pl-h1/cancel").raise_for_status()
        cancelled = server.finish(waiting)
        assert (cancelled["job"]["state"], cancelled["added"], cancelled["saved"]) == ("cancelled", 100, False)
    with serve(tmp_path, **providers.settings) as server:
        resumed = harvest(kind="author", query="Amara Lindqvane")
        assert (resumed["job"]["id"], resumed["job"]["state"], resumed["added"]) == ("pl-h1", "done", 230)
        other = harvest(provider="crossref", kind="search", query="anything")
        assert (other["added"], other["updated"]) == (12, 230)
        paper = server.read("/v1/papers/W20")
        assert (paper["abstract"], paper["authors"][0]["name"]) == ("From the publisher.", "Amara Lindqvane")
        assert server.post("/v1/harvests", json={"kind": "search", "query": "x", "url": "/"}).status_code in (400, 422)

        server.post("/v1/corrections", json={"kind": "erase", "person": "A6"}).raise_for_status()
        assert server.until("/v1/harvests/pl-h1", lambda job: not job["saved"])["label"] is None
        server.settle()
    assert on_disk("Lindqvane") + on_disk(providers.settings["openalex_key"]) == []


def test_a_lists_own_id_is_taken_for_an_author_only_if_it_is_as_long_as_one():
    assert [found_people.wanted({"id": own})["author"] for own in ("A12", "A5000000012")] == ["", "A5000000012"]


def test_the_sheet_reads_back_as_the_same_pool_and_never_replaces_an_edited_one(tmp_path):
    original = tmp_path / "pc.csv"
    original.write_text(
        "#,First name,Last name,Affiliation,Min load,Max load,Collaborators,Person\n"
        '7,=Zoë,Quill,"Tarn, Inc.",0,4,"All (University of Brisa)\nAna Voss (Keld University)\nbo@lorn.example",\n'
        "8,Bo,Lorn,,,,,pl-p3\n"
    )
    members = read_pool(original)
    findings = [{"row": n, "state": "found", "reason": "by name", "author": f"A{n}", "candidates": []} for n in (0, 1)]
    sheet = found_people.write(original, members, findings)
    assert read_pool(sheet) == [members[0] | {"person": "A0"}, members[1]]
    assert "'=Zoë" in sheet.read_text()
    assert found_people.write(original, members, findings) == sheet
    sheet.write_text("edited")
    assert (found_people.write(sheet, members, findings).name, sheet.read_text()) == ("pc-found-2.csv", "edited")
