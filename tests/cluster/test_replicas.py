"""Two replicas of everything."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from peerlode.wiring import SERVICES
from tests.cluster import corpora, deployment
from tests.cluster.checks import QUICK, assert_holds_exactly, assert_topic_has_the_profiles, finished
from tests.cluster.servers import own_prefixes, until


@pytest.fixture(scope="module")
def site(tmp_path_factory, postgres, kafka, elasticsearch):
    settings = postgres | kafka | elasticsearch | own_prefixes() | QUICK
    with (
        deployment.running(tmp_path_factory.mktemp("cluster"), settings, replicas=2) as cluster,
        cluster.client(0) as one,
        cluster.client(1) as other,
    ):
        yield SimpleNamespace(cluster=cluster, one=one, other=other, records=[])


def start_import(site, client, batch, count):
    site.records += (new := list(corpora.papers(batch, count)))
    return client.post("/v1/imports", content=corpora.as_file(new))


def test_imports_through_both_gateways_are_served_by_either(site):
    started = [start_import(site, (site.one, site.other)[n % 2], f"both{'x' * n}q", 100) for n in range(4)]
    for number, job in enumerate(started):
        assert finished((site.other, site.one)[number % 2], job)["added"] == 100
    for client in site.one, site.other:
        assert_holds_exactly(client, site.records, "bothq")
    for name in SERVICES:
        assert [replica.is_serving("writer") for replica in site.cluster.replicas[name]].count(True) == 1


def test_corrections_reach_the_one_writer_whichever_replica_is_asked(site):
    people = [person["id"] for person in site.one.read("/v1/people", limit=8)["items"]]

    def rename(number):
        correction = {"kind": "rename", "person": people[number], "name": f"Oriane Voss{'e' * number}"}
        return (site.one, site.other)[number % 2].post("/v1/corrections", json=correction).status_code

    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(rename, range(8))) == {201}
    assert len(site.other.read("/v1/corrections")["items"]) == 8


def test_any_replica_serves_a_call_for_reviewers(site):
    call = {"task": "reviewers", "manuscripts": [{"id": "m", "title": "Coral reef recovery after bleaching"}]}
    started = site.one.post("/v1/reviews", json=call)
    assert finished(site.other, started)["job"]["state"] == "done"
    results = [client.read(started.headers["location"] + "/result") for client in (site.one, site.other) * 2]
    assert results[0]["items"][0]["matches"]
    assert results == [results[0]] * 4


def test_the_other_replicas_finish_an_import_when_every_lease_holder_is_killed(site):
    holders = [site.cluster.holder(name) for name in SERVICES]
    started = start_import(site, site.one, "failoverq", 900)
    for holder in holders:
        holder.kill()
    assert finished(site.other, started)["added"] == 900
    assert_holds_exactly(site.other, site.records, "failoverq")
    for replica in [holder.start() for holder in holders]:
        replica.wait()


def test_a_rolling_restart_fails_no_search(site):
    statuses, stopping = [], threading.Event()

    def search():
        while not stopping.wait(0.05):
            statuses.append(site.one.get("/v1/experts", params={"q": "coral reef"}).status_code)

    searching = threading.Thread(target=search)
    searching.start()
    try:
        for name in "search", "disambiguator":
            for replica in site.cluster.replicas[name]:
                assert replica.terminate() == 0
                replica.start().wait()
                seen = len(statuses)
                until(lambda seen=seen: len(statuses) > seen + 30)  # the gateway reconnects within a second
    finally:
        stopping.set()
        searching.join()
    assert set(statuses) == {200}


def test_a_writer_that_was_cut_off_cannot_write_beside_its_successor(site):
    """It is frozen with an import in hand, loses its sessions, and then wakes."""
    holder = until(lambda: site.cluster.holder("disambiguator"))
    started = start_import(site, site.one, "frozenq", 900)
    site.one.until(
        started.headers["location"], lambda found: found["job"]["stage"] not in ("reading", "passing events on")
    )
    holder.signal(signal.SIGSTOP)
    try:
        site.cluster.cut_sessions("disambiguator")
        successor = next(replica for replica in site.cluster.replicas["disambiguator"] if replica is not holder)
        until(lambda: successor.is_serving("writer"))
    finally:
        holder.signal(signal.SIGCONT)
    assert finished(site.one, started)["added"] == 900
    assert_holds_exactly(site.one, site.records, "frozenq")
    assert_topic_has_the_profiles(site.cluster, site.one)
