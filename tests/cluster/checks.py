"""What must hold of a cluster once its work is done, whatever happened on the way."""

import json
from collections import Counter, defaultdict
from contextlib import closing

from examples.profile_consumer import Profiles
from peerlode_core.database import batches
from tests.cluster.servers import until

QUICK = {"encoder": "none", "max_sweeps": 5}


def every(client, path, **query):
    cursor = ""
    while cursor is not None:
        page = client.read(path, limit=1000, cursor=cursor, **query)
        yield from page["items"]
        cursor = page["next_cursor"]


def finished(client, started):
    """Waits out any outage."""
    assert started.status_code == 202, started.text
    is_over = lambda found: found["job"]["state"] not in ("queued", "running")  # noqa: E731
    return client.until(started.headers["location"], is_over, patient=True)


def assert_holds_exactly(client, records, batch):
    """The network and each service that copies it have all the records, once. `batch` is in the newest ones' titles."""
    status = client.until("/v1/status", lambda status: not status["backlog"], patient=True)
    rows = [json.loads(line) for line in client.get("/v1/exports/authorships").raise_for_status().iter_lines()]
    wanted = {(paper["id"], at): author["id"] for paper in records for at, author in enumerate(paper["authors"])}
    assert Counter((row["paper"], row["position"]) for row in rows) == Counter(wanted.keys())
    people = defaultdict(set)
    for row in rows:
        people[wanted[row["paper"], row["position"]]].add(row["person"])
    assert {len(found) for found in people.values()} == {1}
    assert (status["papers"], status["people"]) == (len(records), len(people))
    assert [model["papers"] for model in status["models"]] == [len(records)]

    newest = [paper for paper in records if paper["title"].endswith(batch)]
    found = Counter(hit["paper"]["source_id"] for hit in every(client, "/v1/search/papers", q=f'"{batch}"'))
    assert found == Counter(paper["id"] for paper in newest)
    for paper in newest[:: len(newest) // 5]:
        (author,) = people[paper["authors"][0]["id"]]
        assert client.read(f"/v1/people/{author}/statistics")["papers"] == sum(r["person"] == author for r in rows)
        by_concepts = client.read("/v1/experts", q=paper["title"], model="efs", pool=author)["items"]
        assert [expert["person"]["id"] for expert in by_concepts] == [author]


def assert_topic_has_the_profiles(cluster, client):
    """A new consumer ends with exactly what the API has."""
    expected = {}
    for people in batches((person["id"] for person in every(client, "/v1/people")), 1000):
        found = client.post("/v1/people/lookup", json={"ids": people}).raise_for_status().json()["items"]
        expected |= {item["id"]: item["found"] for item in found}
    assert expected
    with closing(Profiles(cluster.settings.kafka_servers, f"{cluster.settings.kafka_prefix}profiles")) as consumer:
        until(lambda: consumer.catch_up() == expected, 60, lambda: f"{len(consumer.profiles)} of {len(expected)}")
