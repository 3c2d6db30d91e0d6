import gzip
import io
import tempfile
from pathlib import Path

import openpyxl
import pytest

from peerlode.calls import sending
from peerlode_gateway.review_shapes import CallContent

EXAMPLES = Path(__file__).parents[2] / "examples"
PATHS = {"manuscripts": "submissions.csv", "pool": "committee.csv", "bids": "bids.csv"}
ONE = "call.csv", b"id,title,abstract\n1,Coral,On reefs.\n"


def read(server, files=None, **fields):
    parts = [(name, (None, value)) for name, values in fields.items() for value in values]
    return server.post("/v1/reviews/sheets", files=[*(files or {}).items(), *parts])


def test_uploaded_sheets_are_the_same_call_as_the_commands(loaded):
    answer = read(loaded, {role: (name, (EXAMPLES / name).read_bytes()) for role, name in PATHS.items()})
    assert answer.headers["cache-control"] == "no-store"
    options = {"file": EXAMPLES / "submissions.csv", "pool": EXAMPLES / "committee.csv", "text": None}
    local = sending.gather(options | {"bids": [EXAMPLES / "bids.csv"]})
    assert CallContent(**answer.json()["call"]) == CallContent(**local)
    assert [len(local[part]) for part in ("manuscripts", "pool", "pairs")] == [5, 9, 4]
    call = answer.json()["call"] | {"task": "assignments", "per_paper": 1}
    assert loaded.finish(loaded.post("/v1/reviews", json=call))["job"]["state"] == "done"


def test_pasted_text_comes_with_typed_authors(loaded):
    answer = read(loaded, text=["Coral\r\nOn reefs."], author=["Ann Lee (Tarn University)", "bo@k.edu"]).json()
    (found,) = answer["call"]["manuscripts"]
    assert (found["title"], found["abstract"]) == ("Coral", "On reefs.")
    assert [(one["affiliation"], one["email"]) for one in found["authors"]] == [
        ("Tarn University", None),
        (None, "bo@k.edu"),
    ]


def test_a_skipped_manuscript_is_reported(loaded):
    answer = read(loaded, {"manuscripts": ("call.jsonl", b'{"title": "Coral"}\n{"abstract": "No title."}\n')}).json()
    assert (len(answer["call"]["manuscripts"]), answer["notices"][0][:21]) == (1, "call.jsonl:2: skipped")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"pool": ("pool.txt", b"Ann Lee")}, "Give either a file of manuscripts"),
        ({"manuscripts": ONE, "pool": ("pool.csv", b"name,max load\nAnn Lee,few\n")}, "pool.csv: In line 2, 'few'"),
        ({"manuscripts": ("call.csv.gz", gzip.compress(ONE[1]))}, "Send the file that is inside it"),
        ({"manuscripts": ("call.pdf", b"%PDF-1.4\0\0")}, "call.pdf: It is not in a format"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_name_and_the_cause(loaded, files, cause):
    answer = read(loaded, files)
    assert (answer.status_code, cause in answer.json()["detail"]) == (400, True), answer.text


def test_no_upload_is_written_to_a_temporary_file(loaded, monkeypatch):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in ["id", "title", "abstract"], [1, "Coral", "On reefs."]:
        book.active.append(row)
    book.save(saved)
    made, real = [], tempfile.TemporaryFile
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda *rest, **named: made.append(real(*rest, **named)) or made[-1])
    large = ONE[1] + b"".join(b"%d,Coral,%s\n" % (number, b"On reefs. " * 2000) for number in range(2, 101))
    for file, count in (("call.xlsx", saved.getvalue()), 1), (("call.csv", large), 100):
        assert len(read(loaded, {"manuscripts": file}).json()["call"]["manuscripts"]) == count
    assert not made
