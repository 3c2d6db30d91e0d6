import csv
import json

import pytest

from benchmarks.command import output_of, run


@pytest.fixture
def command(loaded, tmp_path):
    return lambda *arguments: output_of(tmp_path, *arguments, server=loaded.base_url)


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["papers", "dendrites", "--since", "2020", "--model", "LM"], "words: dendrites"),
        (["venues", "malaria", "--limit", "1"], "Annals of Field"),
        (["complete", "mari"], "Marisol Quenneville"),
        (["path", "Marisol Quenneville", "Kalani Thorsby", "--max-hops", "1"], "↓"),
        (["coauthors", "Marisol Quenneville"], "Kalani Thorsby"),
        (["stats", "Marisol Quenneville"], "4 co-authors"),
        (["suggest", "venues", "--text", "sodium batteries", "--author", "Rohan Mistral"], "Storage Materials"),
        (["suggest", "reading", "Rohan Mistral"], "Storage Materials"),
        (["suggest", "people", "Rohan Mistral"], "Keld Valley"),
    ],
)
def test_each_command_shows_its_answer(command, monkeypatch, arguments, shown):
    monkeypatch.setenv("COLUMNS", "300")
    assert shown in command(*arguments)


def test_manuscripts_from_a_file_get_a_row_for_each_suggestion(command, tmp_path):
    (drafts := tmp_path / "drafts.bib").write_text("@misc{mine, title={Mosquito nets}, author={Priyanka Voss}}")
    rows = list(csv.DictReader(command("suggest", "citations", drafts, "--limit", 2, "--format", "csv").splitlines()))
    assert [(row["query"], row["venue"]) for row in rows] == [("mine", "Annals of Field Epidemiology")] * 2


def test_a_pool_may_name_people_and_its_names_come_back(loaded, tmp_path):
    (pool := tmp_path / "pool.txt").write_text("Ingrid Solvane\nNobody Atall\n")
    result = run(tmp_path, "experts", "coral", "--pool", pool, "--format", "json", server=loaded.base_url)
    assert [expert["source_id"] for expert in json.loads(result.stdout)["items"]] == ["Ingrid Solvane"]
    assert "Nobody Atall is not in the network" in result.stderr
