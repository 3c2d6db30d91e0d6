"""What Kafka brings may be junk, too large, lost, or an event that its consumer cannot apply."""

import json
import random
from contextlib import closing

import pytest
import sqlalchemy as sa
from kafka import TopicPartition

from peerlode import databases
from peerlode.cluster import logs
from peerlode.wiring import STREAMS
from peerlode_core.errors import ConflictError
from peerlode_core.events import last_published
from peerlode_core.kafka import dead_letters, framing
from peerlode_core.kafka.broker import Broker, send_all
from peerlode_core.kafka.relay import RELAYED
from peerlode_core.settings import Settings
from peerlode_core.storage import counter, outbox
from tests.cluster import corpora, deployment
from tests.cluster.checks import QUICK, finished
from tests.cluster.servers import own_prefixes, until


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres, kafka, elasticsearch):
    settings = postgres | kafka | elasticsearch | own_prefixes() | QUICK
    with deployment.running(tmp_path_factory.mktemp("cluster"), settings) as running:
        yield running


@pytest.fixture
def client(cluster):
    with cluster.client() as opened:
        yield opened


def letters(cluster):
    return json.loads(cluster.command("dead-letters", "--format", "json").stdout)["items"]


def execute(cluster, service, statement):
    with databases.in_cluster(cluster.settings, service) as database, database.write() as connection:
        connection.execute(sa.text(statement))


def titles(client, query):
    return [hit["paper"]["title"] for hit in client.read("/v1/search/papers", q=query)["items"]]


def test_junk_goes_to_the_dead_letter_topic_and_blocks_nothing(cluster, client):
    broker = Broker(cluster.settings)
    with closing(broker.producer()) as producer:
        for stream in STREAMS:
            send_all(producer, broker.named(stream.name), [(None, b"\xff junk", [("position", b"one")])])
    assert client.load(corpora.papers("junkq", 40))["job"]["state"] == "done"
    found = {(letter["stream"], letter["consumer"]) for letter in letters(cluster)}
    assert found == {(stream.name, service) for stream in STREAMS for service in stream.consumers}
    assert {record.value for record in dead_letters.read(broker)} == {b"\xff junk"}


@pytest.mark.parametrize(("service", "table"), [("disambiguator", "papers"), ("search", "texts")])
def test_an_event_that_cannot_be_applied_fails_its_import_alone_and_can_be_replayed(cluster, client, service, table):
    poisoned, later = (f"{kind} {table} of the wombat" for kind in ("Toxic", "Harmless"))
    execute(cluster, service, f"ALTER TABLE {table} ADD CONSTRAINT fussy CHECK (title <> '{poisoned}')")
    started = client.post("/v1/imports", content=json.dumps({"title": poisoned, "authors": ["Vera Quill"]}))
    job = finished(client, started)["job"]
    assert (job["state"], "dead-letters" in job["error"]) == ("failed", True)
    assert client.load([{"title": later, "authors": ["Tam Orrel"]}])["job"]["state"] == "done"
    assert later in titles(client, "wombat")
    assert [(dead["consumer"], "fussy" in dead["failure"]) for dead in letters(cluster) if dead["position"]] == [
        (service, True)
    ]

    execute(cluster, service, f"ALTER TABLE {table} DROP CONSTRAINT fussy")
    cluster.command("dead-letters", "replay")
    client.settle()
    assert finished(client, started)["job"]["state"] == "done"
    assert titles(client, "wombat").count(poisoned) == 1
    assert not any(dead["position"] for dead in letters(cluster))


def test_an_event_larger_than_a_message_arrives_whole(client):
    authors = [{"name": f"Vera Quill{n}", "affiliation": f"Institute {n} " + "of sea life " * 40} for n in range(2500)]
    paper = {"id": "large", "title": "A very large collaboration", "authors": authors}
    assert len(json.dumps(paper)) > framing.PART_BYTES * 1.3
    assert client.load([paper])["job"]["state"] == "done"
    assert len(client.read("/v1/papers/large")["authors"]) == 2500


def test_texts_as_long_as_a_record_may_have_fit_postgresql(client):
    chance = random.Random(0)

    def noise(length, first="一", count=20_000):
        return "".join(chr(ord(first) + chance.randrange(count)) for _ in range(length))

    def paper(length):
        author = {"name": noise(length), "id": noise(length), "affiliation": noise(20_000)}
        abstract = f"Q{noise(9000, 'a', 26)} Z{noise(9000, 'a', 26)} (QZ) \0 {noise(9000)}"
        return {
            "id": noise(length),
            "title": noise(5000),
            "abstract": abstract,
            "venue": noise(length),
            "authors": [author],
        }

    done = client.load([paper(333), paper(290), paper(1000)])
    assert (done["job"]["state"], done["added"], done["skipped"]) == ("done", 2, 1), done
    for path in "/v1/people/a%00b", "/v1/people?name=a%00b", f"/v1/people/pl-p{'9' * 18}", "/v1/papers/%00":
        assert client.get(path).status_code in (200, 400, 404)


def test_events_that_kafka_lost_are_sent_again(cluster, client):
    cluster.kill(["disambiguator"])
    started = client.post("/v1/imports", content=json.dumps({"title": "The lost numbat", "authors": ["Tam Orrel"]}))
    broker = Broker(cluster.settings)
    with closing(broker.admin()) as admin:
        partition = TopicPartition(broker.named("extracted"), 0)
        with databases.in_cluster(cluster.settings, "extractor") as database:
            until(lambda: is_relayed(database))
        admin.delete_records({partition: -1})
    cluster.start(["disambiguator"])
    assert finished(client, started)["added"] == 1


def is_relayed(database):
    with database.read() as connection:
        waiting = connection.scalar(sa.select(sa.func.count()).select_from(outbox))
        return waiting >= 2 and counter(connection, RELAYED) == last_published(connection)


@pytest.mark.parametrize(
    ("topic", "partitions", "configs", "advice"),
    [
        ("profiles", 3, {}, "cleanup.policy=compact"),
        ("profiles", 3, {"cleanup.policy": "compact"}, "max.compaction.lag.ms"),
        ("changes", 2, {}, "exactly one"),
        ("extracted", 1, {"cleanup.policy": "compact"}, "must not be compacted"),
        ("models", 1, {"max.message.bytes": "100000"}, "max.message.bytes"),
    ],
)
def test_a_topic_made_beforehand_is_checked(postgres, kafka, prefixes, topic, partitions, configs, advice):
    settings = Settings(**postgres, **kafka, **prefixes)
    with closing(Broker(settings).admin()) as admin:
        made = {settings.kafka_prefix + topic: {"num_partitions": partitions, "configs": configs}}
        admin.create_topics(made, wait_for_metadata=True)
    with pytest.raises(ConflictError, match=advice):
        logs.prepare(settings)


def test_migrate_changes_nothing_the_second_time(cluster, client):
    assert logs.prepare(cluster.settings) == []
    assert client.load([{"title": "One more", "authors": ["Tam Orrel"]}])["added"] == 1
