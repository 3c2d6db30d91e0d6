"""Backups of the cluster, moves to it and back, and restores under a topic that is ahead."""

import io
from contextlib import closing

import pytest
import sqlalchemy as sa

from benchmarks.command import output_of
from peerlode import databases
from peerlode.backup import clusters, restoring, saving
from peerlode.cluster import logs
from peerlode.wiring import SERVICES
from peerlode_core.errors import ConflictError
from peerlode_core.settings import Settings
from peerlode_disambiguator.feed.messages import event_of
from peerlode_disambiguator.feed.relay import Feed
from tests.backup.answers import QUICK, answers_of, furnish
from tests.backup.sites import History, Site
from tests.cluster import deployment
from tests.cluster.checks import assert_topic_has_the_profiles
from tests.cluster.profile_topic import Topic, profiles_in
from tests.conftest import embedded_server
from tests.disambiguator.conftest import _paper


def test_a_network_moves_to_the_cluster_is_restored_there_and_moves_back(
    tmp_path, postgres, kafka, elasticsearch, prefixes
):
    moved, nightly = tmp_path / "moved.backup", tmp_path / "nightly.backup"
    with embedded_server(tmp_path / "laptop", **QUICK) as server:
        furnish(server)
        before = answers_of(server)
    output_of(tmp_path / "laptop", "backup", moved)

    settings = postgres | kafka | elasticsearch | prefixes | QUICK
    with deployment.running(tmp_path / "cluster", settings) as cluster, cluster.client() as client:

        def restore(*arguments, **options):
            return cluster.command("--data", tmp_path / "scratch", "restore", *arguments, **options)

        assert "Stop its replicas" in restore(moved, check=False).stderr
        cluster.kill(SERVICES)
        with moved.open("rb") as piped:
            restore("-", stdin=piped)
        cluster.start(SERVICES)
        assert answers_of(client) == before
        cluster.command("backup", nightly)

        added = client.load([{"id": "k1", "title": "Kelp holdfasts", "authors": [{"name": "Odile Farrant"}]}])
        assert (added["job"]["id"], added["job"]["state"]) == ("pl-i2", "done")
        erased = before["people"][-1]["id"]
        client.post("/v1/corrections", json={"kind": "erase", "person": erased}).raise_for_status()
        assert_topic_has_the_profiles(cluster, client)
        cluster.kill(SERVICES)
        assert "--replace" in restore(nightly, check=False).stderr
        assert f"Erased again, as they had been since the backup: {erased}." in restore(nightly, "--replace").stderr
        cluster.start(SERVICES)
        after = answers_of(client)
        assert after["people"] == before["people"][:-1]
        assert not client.read("/v1/search/papers", q='"holdfasts"')["items"]
        assert_topic_has_the_profiles(cluster, client)
        key = client.post("/v1/keys", json={"name": "laptop", "scopes": ["admin"]}).raise_for_status().json()["key"]
        cluster.command("backup", moved)
    assert not list((tmp_path / "scratch").iterdir())

    output_of(tmp_path / "back", "restore", moved)
    with embedded_server(tmp_path / "back", **QUICK) as server:
        server.headers["Authorization"] = f"Bearer {key}"
        assert answers_of(server) == after


def test_a_restore_that_fails_at_its_last_step_leaves_the_cluster_as_it_was(
    tmp_path, postgres, kafka, prefixes, monkeypatch
):
    settings = Settings(data=tmp_path / "scratch", **postgres, **kafka, **prefixes)
    logs.prepare(settings)
    with closing(Site(tmp_path / "data")) as site:
        site.add(_paper("r1"))
        restoring.restore(settings, io.BytesIO(site.backup()), replaces=False)
        before = site.profiles()
        site.add(_paper("b1"))
        later = site.backup()
    advance = clusters._advance_sequences

    def dying(connection):
        advance(connection)
        if connection.scalar(sa.select(sa.func.current_schema())).endswith("gateway"):
            connection.invalidate()
            raise KeyboardInterrupt

    monkeypatch.setattr(clusters, "_advance_sequences", dying)
    with pytest.raises(KeyboardInterrupt):
        restoring.restore(settings, io.BytesIO(later), replaces=True)
    with databases.in_cluster(settings, "disambiguator") as database:
        assert profiles_in(database) == before
    assert saving.save(settings, io.BytesIO())[0] == 1


@pytest.mark.parametrize("seed", range(4))
def test_with_the_database_lost_the_compacted_topic_keeps_its_promises(tmp_path, kafka, prefixes, seed):
    with (
        closing(Topic(**kafka, **prefixes).create()) as topic,
        closing(Site(tmp_path / "data", **kafka, **prefixes)) as site,
        closing(topic.consumer()) as follower,
    ):

        def relay(compacts=False):
            with closing(Feed(site.settings, tmp_path, site.database)) as feed:
                feed.step()
                assert follower.catch_up() == site.profiles()
                if compacts:
                    topic.compact(feed)

        history = History(site, seed)
        history.go_on(4, kinds=("add", "merge", "split"))
        backup, before = site.backup(), site.authorships()
        history.go_on(2, kinds=("split", "undo"))
        history.go_on(1, kinds=["erase"])
        site.add(_paper("m800", "Liesel Moraine"))
        relay(compacts=True)
        ever = set(follower.versions)
        topic.admin.create_partitions({topic.name: 5})

        with pytest.raises(ConflictError, match="--replace"):
            site.restore(backup, is_lost=True, replaces=False)
        site.restore(backup)
        assert site.authorships().keys() == before.keys() - history.erased
        site.add(_paper("m900", "Noor Vance"))
        assert site.author("m900") not in ever
        relay()
        seen = {}
        for message in topic.messages():
            version, partition = seen.get(message.key, (0, message.partition))
            assert (event_of(message).version >= version, message.partition) == (True, partition)
            seen[message.key] = event_of(message).version, partition
        relay(compacts=True)
        assert topic.profiles() == site.profiles()
        assert not topic.mentions("Moraine")
