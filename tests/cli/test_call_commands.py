import csv
import shutil

import pytest

from benchmarks.command import run
from peerlode import found_people
from peerlode.calls.pools import read_pool


@pytest.fixture
def assign(loaded, example, tmp_path, monkeypatch):
    shutil.copytree(example.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    call = "assign", "submissions.csv", "--pool", "committee.csv", "--bids", "bids.csv", "--per-paper", 2
    return lambda *more: run(tmp_path / "data", *call, *more, server=loaded.base_url)


@pytest.mark.parametrize("name", ["committee.csv", "bids.csv"])
def test_an_output_never_replaces_an_input(assign, example, tmp_path, name):
    refused = assign("-o", tmp_path / name)
    assert (refused.returncode, "one of this command's inputs" in refused.stderr) == (1, True)
    assert (tmp_path / name).read_bytes() == example.with_name(name).read_bytes()


def test_csv_is_not_written_under_another_formats_suffix(assign, tmp_path):
    assert ".csv, .xlsx, .html or .json" in assign("-o", "pairs.pdf").stderr
    assert not (tmp_path / "pairs.pdf").exists()


def test_unknown_authors_share_a_line_and_a_kept_assignment_may_be_replaced(assign):
    said = assign("-o", "pairs.csv").stderr
    assert "Hana Merriwell (2), Pell Ashgrove (3)" in said
    assert said.endswith("Wrote pairs.csv.\n")
    assert assign("--keep", "pairs.csv", "-o", "pairs.csv").returncode == 0


def test_the_sheet_for_a_plain_list_does_not_repeat_names_as_ids(tmp_path):
    (names := tmp_path / "names.txt").write_text("Zeno Quill\n")
    finding = {"row": 0, "state": "unknown", "reason": "nobody has the name", "author": "", "candidates": []}
    header, row = csv.reader(found_people.write(names, read_pool(names), [finding]).read_text("utf-8-sig").splitlines())
    assert (header, row[0]) == (["name", "affiliation", "person", "status", "candidates"], "Zeno Quill")
