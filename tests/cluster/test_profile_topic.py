"""The relay and the example consumer, on a real broker."""

import json
import subprocess
import sys
import time
from contextlib import closing

import pytest

from examples import profile_consumer
from peerlode_core.errors import UnavailableError
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_disambiguator import publishing
from peerlode_disambiguator.feed import relay
from peerlode_disambiguator.identity.continuity import Succession
from tests.cluster.profile_topic import Topic, eventually, profiles_in
from tests.disambiguator.conftest import Disambiguator, _paper


@pytest.fixture
def topic(kafka, prefixes):
    with closing(Topic(**kafka, **prefixes)) as topic:
        yield topic.create()


@pytest.fixture
def network(tmp_path):
    network = Disambiguator(tmp_path)
    network.add(*map(_paper, ["r1", "r2", "r3", "b1", "b2"]))
    return network


@pytest.fixture
def feed(topic, network, tmp_path):
    with closing(relay.Feed(topic.settings, tmp_path, network.database)) as feed:
        yield feed


def publish(network, profiles):
    with network.database.write() as connection:
        publishing.publish_people(connection, profiles, Succession())


def test_consumers_stay_right_through_every_change_and_through_compaction(topic, network, feed):
    with closing(topic.consumer()) as follower:

        def check():
            feed.step()
            assert follower.catch_up() == profiles_in(network.database)

        check()
        reef, battery = network.author("r1"), network.author("b1")
        merge = network.correct("merge", reef, other=battery)
        check()
        assert follower.find(battery)["id"] == reef
        network.writer.undo(merge)
        check()
        assert follower.find(battery)["id"] == battery
        network.correct("split", reef, papers=["r3"])
        check()
        network.correct("rename", network.author("r1", 2), name="Ingrid Halloran", hide_former=True)
        erased = network.author("b1", 1)
        network.correct("erase", erased)
        check()
        assert follower.find(erased) is None
    assert [message.value for message in topic.messages() if message.key == erased.encode()][-1] is None
    assert topic.mentions("Solvane")
    assert topic.mentions("Stavenow")

    topic.compact(feed)
    assert not topic.mentions("Solvane")
    assert not topic.mentions("Stavenow")
    assert topic.profiles() == profiles_in(network.database)


def test_the_example_runs_as_a_program(topic, network, feed):
    feed.step()
    command = [sys.executable, profile_consumer.__file__, topic.settings.kafka_servers, "--topic"]
    printed = subprocess.run([*command, topic.name], capture_output=True, check=True).stdout
    assert {found["id"]: found for found in map(json.loads, printed.splitlines())} == profiles_in(network.database)
    assert b"There is no topic" in subprocess.run([*command, f"{topic.name}.not"], capture_output=True).stderr


def test_events_wait_for_a_topic_and_a_new_topic_is_filled_again(topic, network, feed, monkeypatch):
    monkeypatch.setattr(relay, "CHECK_SECONDS", 0)
    feed.step()
    topic.delete()
    network.add(_paper("m1"))
    with pytest.raises(UnavailableError, match="peerlode migrate"):
        feed.step()
    assert feed.waiting()
    topic.create(partitions=2)
    feed.step()
    assert topic.profiles() == profiles_in(network.database)

    topic.delete()
    topic.create(partitions=5)
    feed.background.start()  # with nothing to send, it must notice by itself
    eventually(lambda: topic.profiles() == profiles_in(network.database))
    feed.background.stop()
    feed.background.join()


def test_people_stay_on_their_partitions_when_more_are_added(topic, network, feed, monkeypatch):
    monkeypatch.setattr(relay, "CHECK_SECONDS", 0)
    feed.step()
    topic.admin.create_partitions({topic.name: 7})
    time.sleep(0.3)
    network.add(*map(_paper, ["r4", "b3"]))
    feed.close()
    feed.step()
    places = [(message.key, message.partition) for message in topic.messages()]
    assert len(set(places)) == len(dict(places)) < len(places)


def test_a_profile_too_large_for_the_broker_blocks_nothing(topic, network, feed):
    publish(network, {900: Profile(id="pl-p900", name="Reef Consortium", paper_ids=[f"pl-w{n}" for n in range(10**5)])})
    network.add(_paper("m1"))
    feed.step()
    expected = profiles_in(network.database)
    expected["pl-p900"]["paper_ids"] = []
    assert topic.profiles() == expected
    (large,) = (json.loads(message.value) for message in topic.messages() if message.key == b"pl-p900")
    assert large["omitted_fields"] == ["paper_ids"]


def test_an_import_goes_through_the_worker_in_several_steps(topic, network, feed):
    numbers = range(1000, 1000 + relay.EVENTS_A_STEP + 10)
    publish(network, {number: Profile(id=f"pl-p{number}", name="Noor Vance") for number in numbers})
    feed.step()
    assert 0 < feed.waiting() < relay.MOST_IN_THREAD
    feed.step()
    assert not feed.waiting()
    assert topic.profiles() == profiles_in(network.database)


def test_a_former_holders_late_events_are_overwritten(topic, network, feed, monkeypatch):
    """It has read its events when it is overtaken, and compaction would keep whichever lands last."""
    encode, overtaken = relay.message_of, []

    def slow(event):
        if not overtaken:
            overtaken.append(True)
            network.add(_paper("r4"))
            feed.step()
        return encode(event)

    monkeypatch.setattr(relay, "message_of", slow)
    with closing(relay.Relay(topic.settings, network.database)) as former:
        former.step()
    assert feed.waiting()
    feed.step()
    last = {message.key.decode(): json.loads(message.value)["profile"] for message in topic.messages()}
    assert last == profiles_in(network.database)
