"""What can go wrong with the data folder gives a message, and loses nothing."""

import os
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from benchmarks.command import output_of, run
from tests.cluster import corpora

QUICK = {"encoder": "none", "max_sweeps": 5}


def mount(*arguments):
    subprocess.run(["mount", *map(str, arguments)], check=True, capture_output=True)


@pytest.fixture
def disk(tmp_path):
    """A small file system of its own."""
    (folder := tmp_path / "disk").mkdir()
    if os.name != "posix" or subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], check=False).returncode:
        pytest.skip("only root can mount a file system")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def assert_says(result, cause):
    assert (result.returncode, cause in result.stderr, "Traceback" in result.stderr) == (1, True, False), result.stderr


def papers_in(data):
    return output_of(data, "status", "--format", "csv", **QUICK).splitlines()[1]


def test_a_full_disk_and_a_read_only_folder(disk, tmp_path, example):
    data, more = disk / "data", tmp_path / "more.jsonl"
    more.write_bytes(corpora.as_file(corpora.papers("moreq", 400)))
    output_of(data, "import", example, **QUICK)
    before = output_of(data, "export", "authorships", **QUICK)

    mount("-o", "remount,ro", disk)
    assert_says(run(data, "import", more, **QUICK), "Read-only file system")

    for spare in 0, 1500:  # nothing can start; the import stops part of the way
        used = os.statvfs(disk)
        mount("-o", f"remount,rw,size={(used.f_blocks - used.f_bfree) * used.f_bsize // 1024 + spare}k", disk)
        assert_says(stopped := run(data, "import", more, **QUICK), "disk is full")
        assert stopped.stderr.count("disk is full") == 1, stopped.stderr

    mount("-o", "remount,size=500m", disk)
    output_of(data, "import", more, **QUICK)
    assert papers_in(data) == "papers,477"
    assert output_of(data, "export", "authorships", **QUICK).startswith(before)


def test_two_commands_at_once_take_turns(tmp_path):
    for batch in "oneq", "twoq":
        (tmp_path / batch).write_bytes(corpora.as_file(corpora.papers(batch, 40)))
    with ThreadPoolExecutor() as threads:
        both = list(
            threads.map(lambda batch: run(tmp_path / "data", "import", tmp_path / batch, **QUICK), ("oneq", "twoq"))
        )
    assert [result.returncode for result in both] == [0, 0]
    assert sum("Waiting for another command" in result.stderr for result in both) == 1
    assert papers_in(tmp_path / "data") == "papers,80"


def test_a_newer_versions_folder_is_refused_before_any_of_it_is_changed(tmp_path):
    papers_in(tmp_path)
    with closing(sqlite3.connect(tmp_path / "search/store.sqlite")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    before = {path: path.read_bytes() for path in tmp_path.glob("*/store.sqlite")}
    assert_says(run(tmp_path, "experts", "coral"), "newer peerlode")
    assert {path: path.read_bytes() for path in before} == before
