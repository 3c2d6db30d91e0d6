"""backup and restore, on data folders, as a user runs them."""

import io
import json
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic import command

from benchmarks.command import PEERLODE, environment, run
from peerlode import databases
from peerlode.backup import archive, restoring, saving, swapping, tables
from peerlode_core.database import Database, alembic_config
from peerlode_core.errors import ConflictError, InvalidError
from peerlode_core.settings import Settings
from peerlode_core.stubs.extractor.v1.harvests_pb2 import StartHarvestRequest
from peerlode_extractor.harvesting import runs
from peerlode_extractor.harvesting.store import harvests
from peerlode_extractor.store import imports
from peerlode_gateway.access import keys
from tests.backup.answers import QUICK, answers_of, furnish
from tests.backup.sites import Site
from tests.conftest import embedded_server
from tests.disambiguator.conftest import _paper


@pytest.fixture
def site(tmp_path):
    with closing(Site(tmp_path / "data")) as site:
        site.add(*map(_paper, ["r1", "r2", "b1"]))
        yield site


def test_a_running_server_is_backed_up_through_a_pipe_and_answers_the_same_elsewhere(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    with embedded_server(first, **QUICK) as server:
        furnish(server)
        before = answers_of(server)
        with subprocess.Popen([*PEERLODE, "backup", "-"], env=environment(first), stdout=subprocess.PIPE) as backup:
            subprocess.run([*PEERLODE, "restore", "-"], env=environment(second), stdin=backup.stdout, check=True)
    assert {path.name for path in second.iterdir() if path.is_dir()} == {p.name for p in first.iterdir() if p.is_dir()}
    with embedded_server(second, **QUICK) as server:
        assert answers_of(server) == before
        assert server.post("/v1/corrections/pl-c1/undo").is_success
        assert server.load([{"id": "new", "title": "Kelp"}])["job"]["id"] == "pl-i2"


def test_the_file_is_private_and_replaces_only_a_backup(site, tmp_path):
    data, file, papers = site.settings.data, tmp_path / "night.backup", tmp_path / "papers.jsonl"
    papers.write_text('{"title": "Kelp"}')
    assert "3 papers" in run(data, "backup", file).stderr
    assert file.stat().st_mode & 0o777 == 0o600
    whole = file.read_bytes()
    assert "not a peerlode data folder" in run(tmp_path / "typo", "backup", file).stderr
    assert file.read_bytes() == whole
    with pytest.raises(InvalidError, match="is not a backup"), saving.private_file(papers):
        pass
    with saving.private_file(file) as opened:
        opened.write(b"newer")
    assert file.read_bytes() == b"newer"
    assert {path.name for path in tmp_path.iterdir()} == {"data", "night.backup", "papers.jsonl"}


def test_a_backup_is_of_one_moment(site):
    class Interrupted(io.BytesIO):
        def write(self, frame):
            site.add(_paper(f"m{self.tell()}"))
            return super().write(frame)

    before = site.profiles()
    saving.save(site.settings, file := Interrupted())
    site.restore(file.getvalue(), is_lost=True)
    assert site.profiles() == before
    assert len(site.papers()) == 3


def test_what_is_refused_changes_nothing(site):
    backup = site.backup()
    site.add(_paper("m1"))
    before = site.stored()
    header, frames = archive.read(io.BytesIO(backup))
    archive.write(newer := io.BytesIO(), header._replace(revisions=header.revisions | {"extractor": "9999"}), frames)
    with pytest.raises(ConflictError, match="--replace"):
        site.restore(backup, replaces=False)
    for bad, cause in (backup[:-30], "cut short"), (b'{"title": "Kelp"}', "not a peerlode backup"), (b"", "not a"):
        with pytest.raises(InvalidError, match=cause):
            site.restore(bad)
    with pytest.raises(ConflictError, match="newer peerlode"):
        site.restore(newer.getvalue())
    assert site.stored() == before
    assert not (site.settings.data / swapping.UNPACKED).exists()


def test_a_damaged_folder_can_be_replaced(site):
    backup, before = site.backup(), site.profiles()
    site.close()
    (site.settings.data / "disambiguator" / databases.FILE).write_bytes(b"noise" * 1000)
    with pytest.raises(ConflictError, match="--replace"):
        restoring.restore(site.settings, io.BytesIO(backup), replaces=False)
    assert site.restore(backup).unread
    assert site.profiles() == before


class Killed(BaseException):
    pass


@pytest.mark.parametrize("renames", [0, 1, 3, 6])
def test_a_restore_that_is_killed_has_happened_wholly_or_not_at_all(site, monkeypatch, renames):
    backup, rename, left = site.backup(), os.rename, iter(range(renames))
    site.add(_paper("m1"))

    def dying(*paths):
        if next(left, None) is None:
            monkeypatch.setattr(restoring.shutil, "rmtree", lambda *_, **__: None)  # the dead tidy nothing
            raise Killed
        rename(*paths)

    site.close()
    monkeypatch.setattr(os, "rename", dying)
    with pytest.raises(Killed):
        restoring.restore(site.settings, io.BytesIO(backup), replaces=True)
    monkeypatch.undo()
    with closing(Site(site.settings.data)) as reopened:
        assert len(reopened.papers()) == (3 if renames else 4)
        reopened.add(_paper("b2"))  # the extractor's log and the network's place in it agree
        assert reopened.author("b2")
    assert not list(site.settings.data.glob("restor*/"))


def test_a_backup_of_the_first_schema_restores_through_the_migrations(site, tmp_path):
    old, before = Settings(data=tmp_path / "old"), site.profiles()
    for name, current in ("extractor", site.inbox), ("disambiguator", site.database):
        (old.data / name).mkdir(parents=True)
        database = Database.at(old.data / name / databases.FILE)
        with database.write() as connection, current.read() as source:
            command.upgrade(alembic_config(connection, databases.wiring_of(name).MIGRATIONS), "0001")
            for table in tables.of(connection).values():
                tables.insert(connection, table.name, table.c.keys(), tables.rows(source, table))
        database.engine.dispose()
    saving.save(old, file := io.BytesIO())
    assert set(archive.read(io.BytesIO(file.getvalue()))[0].revisions.values()) == {"0001"}
    site.restore(file.getvalue(), is_lost=True)
    assert site.profiles() == before
    site.correct("merge", site.author("r1"), other=site.author("b1"))


def test_an_import_under_way_is_failed_and_its_harvest_fetches_everything_again(site):
    with site.inbox.write() as connection:
        for state in "done", "done", "running":  # the network has only the first
            imports.create(connection, filename="", source="", upload="lost", state=state)
        job = runs.start(connection, StartHarvestRequest(provider="openalex", kind="venue", query="Reef Studies"))
        harvests.update(connection, job.id, state="done", imports=["pl-i2"], targets=["S1"], refreshed_at="2026-01-01")
    assert site.restore(site.backup()).failed_imports == ["pl-i2", "pl-i3"]
    with site.inbox.write() as connection:
        job = runs.refresh(connection, harvests.get(connection, "pl-h1"), full=False)
        assert (job.saved, job.only_new, job.targets) == (True, False, ["S1"])
        connection.execute(sa.delete(harvests.table))
    with embedded_server(site.settings.data, **QUICK) as server:
        server.settle()
        assert [found["job"]["state"] for found in server.read("/v1/imports")["items"]] == ["failed", "failed", "done"]


def test_keys_are_restored_and_later_keys_and_revocations_hold(site, monkeypatch):
    monkeypatch.setattr(keys, "FRESH_SECONDS", 0)

    def live():
        with closing(sqlite3.connect(site.settings.data / "gateway" / databases.FILE)) as connection:
            return json.loads(
                connection.execute("SELECT json_group_array(name) FROM keys WHERE revoked_at IS NULL").fetchone()[0]
            )

    with databases.in_folder(site.settings, "gateway") as database:
        for name in "kept", "leaked":
            keys.create(database, name, ["read"], "test")
        backup = site.backup()
        keys.revoke(database, "leaked")
        keys.create(database, "later", ["read"], "test")
    site.restore(backup)
    assert live() == ["kept", "later"]
    site.restore(backup, is_lost=True)
    assert live() == ["kept", "leaked"]
