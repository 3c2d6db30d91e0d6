import csv
import gzip
import json
import os
import signal
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchmarks.command import PEERLODE, environment, output_of, run, serving
from tests.extractor.helpers import SAMPLES, zipped


def test_the_main_job_from_the_command_line(tmp_path, example):
    data, queries, odd = tmp_path / "data", tmp_path / "queries.jsonl", tmp_path / "odd.bib"
    odd.write_text("@misc{a, title={[red]Kelp[/x] forests}, author={=Cmd Voss}}\n@misc{b, author={No Title}}\n")
    imported = run(data, "import", example, odd)
    assert (imported.returncode, imported.stdout) == (0, "")
    assert f"{odd}:2: skipped: the record has no title" in imported.stderr
    assert f"{odd}: 1 added, 0 updated, 0 unchanged, 1 skipped." in imported.stderr

    queries.write_text('{"id": "q1", "title": "coral bleaching"}\n{"id": "q2", "title": "kelp"}')
    with serving(data):
        rows = list(
            csv.reader(output_of(data, "experts", "--queries", queries, "--limit", 1, "--format", "csv").splitlines())
        )
        assert [(row[0], row[3]) for row in rows] == [
            ("query", "name"),
            ("q1", "Marisol Quenneville"),
            ("q2", "'=Cmd Voss"),
        ]
        assert "[red]Kelp[/x]" in output_of(data, "experts", "kelp")
        exported = [json.loads(line) for line in output_of(data, "export", "authorships").splitlines()]
        assert exported[0] == {"paper": "ex-1", "position": 0, "person": "pl-p1"}
        assert "Recorded as pl-c1" in run(data, "rename", "pl-p1", "Vera Orvanne").stderr
        for command, shown in [
            (["person", "pl-p1"], "Vera Orvanne"),
            (["person", "Kalani Thorsby"], "pl-p2"),
            (["paper", "ex-1"], "pl-p1"),
            (["people", "wei lin"], "Tarnmouth"),
            (["corrections"], "rename"),
            (["undo", "pl-c1"], "pl-p1"),
            (["train", "--model", "ACT2", "--topics", "5"], "act2"),
            (["topics", "--model", "act2"], "coral"),
            (["topics", "--venue", "Journal of Reef Studies"], "Marisol Quenneville"),
            (["status"], "5 topics"),
        ]:
            assert shown in output_of(data, *command)
        assert 'peerlode people "Wei Lin"' in run(data, "person", "Wei Lin").stderr
        output_of(data, "enrich", "pl-p1", "--page", example.with_name("homepage.html"))
        assert "pl-e1 is done" in run(data, "cancel", "pl-e1").stderr


def test_convert_prints_native_records_and_stores_nothing(tmp_path, example):
    converted = output_of(tmp_path / "data", "convert", example).splitlines()
    assert list(map(json.loads, converted)) == list(map(json.loads, example.read_text(encoding="utf-8").splitlines()))
    assert not (tmp_path / "data").exists()


@pytest.fixture
def site(tmp_path):
    """A folder of exports, and the URL of a local server for it."""
    folder = tmp_path / "exports"
    (folder / "more").mkdir(parents=True)
    (folder / "more/dblp.xml.gz").write_bytes(gzip.compress(SAMPLES["dblp.xml"].encode()))
    (folder / "library.ris").write_text(SAMPLES["library.ris"], encoding="utf-16")
    (folder / "notes.txt").write_text("To do")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_convert_takes_folders_urls_and_standard_input_and_one_failure_costs_no_other(site):
    folder, url = site
    result = subprocess.run(
        [*PEERLODE, "convert", folder, f"{url}/missing", f"{url}/more/dblp.xml.gz", "-"],
        input=zipped({"a.json": SAMPLES["csl.json"]}),
        env=environment(folder) | {"no_proxy": "*"},
        capture_output=True,
    )
    namespaces = [json.loads(line)["namespace"] for line in result.stdout.splitlines()]
    assert (namespaces[::2], result.returncode) == (["ris", "dblp", "dblp", "csl"], 1)
    assert b"notes.txt: passed over" in result.stderr
    assert b"/missing: The server answered 404" in result.stderr


def test_imports_are_listed_by_file_and_an_undone_one_says_so(tmp_path, site, monkeypatch):
    (folder, url), data = site, tmp_path / "data"
    monkeypatch.setenv("no_proxy", "*")
    (cut := tmp_path / "cut.zip").write_bytes(zipped({"a.xml": SAMPLES["pubmed.xml"][:-150], "b.txt": "To do"}))
    with serving(data, encoder="none"):
        imported = run(data, "import", folder / "more", f"{url}/library.ris?api_key=secret", cut)
        assert imported.returncode == 1
        assert "records of people: 1" in imported.stderr
        assert "cut.zip:b.txt: note: the file was passed over" in imported.stderr
        assert "cut.zip: a.xml: It is cut off at line" in imported.stderr
        output_of(data, "undo", "pl-i2")
        rows = csv.DictReader(output_of(data, "imports", "--format", "csv").splitlines())
        assert [(row["file"], row["state"], row["read"]) for row in rows] == [
            (str(cut), "failed", "1"),
            (f"{url}/library.ris", "undone", "2"),
            (str(folder / "more/dblp.xml.gz"), "done", "2"),
        ]
        assert "passed over" in run(data, "imports", "pl-i3").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "missing.bib"], "missing.bib: No such file"),
        (["import", __file__], "not in a format"),
        (["convert", __file__], "not in a format"),
        (["experts"], "either a query"),
        (["experts", "coral", "--topics", "many"], "PEERLODE_TOPICS"),
    ],
)
def test_a_mistake_fails_with_its_cause_and_no_traceback(tmp_path, arguments, cause):
    result = run(tmp_path, *arguments)
    assert (result.returncode, cause in result.stderr, "Traceback" in result.stderr) == (1, True, False)


def has_rows(data, service, table):
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"file:{data}/{service}/store.sqlite?mode=rw", uri=True)) as database,
    ):
        return database.execute(f"SELECT 1 FROM {table}").fetchone()


@pytest.fixture(scope="module")
def long_file(tmp_path_factory, example):
    """A file of several batches, and what an unbroken import makes of it."""
    folder, papers = (
        tmp_path_factory.mktemp("long"),
        list(map(json.loads, example.read_text(encoding="utf-8").splitlines())),
    )
    copies = (
        paper | {"id": f"{paper['id']}-{n}", "abstract": paper["abstract"] + " of" * 1500}
        for n in range(30)
        for paper in papers
    )
    (folder / "papers.jsonl").write_text("\n".join(map(json.dumps, copies)))
    output_of(folder / "data", "import", folder / "papers.jsonl")
    return (
        folder / "papers.jsonl",
        output_of(folder / "data", "export", "authorships"),
        output_of(folder / "data", "experts", "coral"),
    )


@pytest.mark.parametrize(
    ("service", "table", "how"),
    [
        ("extractor", "outbox", signal.SIGKILL),
        ("disambiguator", "papers", signal.SIGINT),
        ("disambiguator", "persons", signal.SIGKILL),
        ("topic_model", "trainings", signal.SIGKILL),
    ],
)
def test_after_a_kill_the_next_command_finishes_the_import(tmp_path, long_file, service, table, how):
    path, authorships, experts = long_file
    with subprocess.Popen(
        [*PEERLODE, "import", path],
        env=environment(tmp_path),
        start_new_session=True,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        while not has_rows(tmp_path, service, table):
            assert command.poll() is None
            time.sleep(0.005)
        (os.killpg if how == signal.SIGINT else os.kill)(command.pid, how)
        assert b"Traceback" not in command.communicate()[1]
    assert command.returncode != 0
    assert output_of(tmp_path, "experts", "coral") == experts
    assert output_of(tmp_path, "export", "authorships") == authorships
