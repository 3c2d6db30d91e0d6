"""The cluster on one machine, with its real servers:  python -m benchmarks.cluster DATA

Imports the ACL corpus, and times corrections and searches. Target: a correction is an event, and shows in search,
within 2 s.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from examples.profile_consumer import Profiles
from tests.cluster import deployment, servers
from tests.conftest import Server

CORRECTIONS = 10


def timed_import(http: Server, corpus: Path) -> dict:
    began = last = time.perf_counter()
    path, stages = http.post("/v1/imports", content=corpus.read_bytes()).headers["location"], Counter()
    while (job := http.read(path)["job"])["state"] in ("queued", "running"):
        time.sleep(1)
        stages[job["stage"]] += time.perf_counter() - last
        last = time.perf_counter()
    if job["state"] != "done":
        raise RuntimeError(job["error"])
    return {"seconds": round(last - began), "stages": {stage: round(spent) for stage, spent in stages.items()}}


def timed_merge(http: Server, consumer: Profiles, kept: dict, merged: dict) -> tuple[float, float, float]:
    """Seconds from the request to its answer, to its event at a consumer, and to search knowing of it."""
    statistics = f"/v1/people/{kept['id']}/statistics"
    before, began = http.read(statistics)["papers"], time.perf_counter()
    http.post("/v1/corrections", json={"kind": "merge", "person": kept["id"], "other": merged["id"]}).raise_for_status()
    answered, event, search = time.perf_counter() - began, None, None
    while not (event and search):
        consumer.poll(0.02)
        if not event and merged["id"] in consumer.merged_into:
            event = time.perf_counter() - began
        if not search and http.read(statistics)["papers"] > before:
            search = time.perf_counter() - began
    return answered, event, search


def timed_corrections(http: Server, cluster: deployment.Cluster) -> dict:
    """Each merges the first experts of two subjects, once the one before has passed through every service."""
    topic = f"{cluster.settings.kafka_prefix}profiles"
    experts = [
        http.read("/v1/experts", q=query, limit=CORRECTIONS + 1)["items"] for query in ("ellipsis", "hate speech")
    ]
    with closing(Profiles(cluster.settings.kafka_servers, topic)) as consumer:
        http.settle()
        servers.until(lambda: len(consumer.catch_up()) == http.read("/v1/status")["people"])
        times = []
        for kept, merged in zip(*experts, strict=True):
            times.append(timed_merge(http, consumer, kept["person"], merged["person"]))
            http.settle()
    names = "answer", "event", "search"
    summaries = {"first": times[0], "median": np.median(times[1:], axis=0), "worst": np.max(times[1:], axis=0)}
    return {key: dict(zip(names, np.round(row, 2).tolist(), strict=True)) for key, row in summaries.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--beside", type=Path, help="a data folder of the same corpus, to compare experts with")
    arguments = parser.parse_args()
    data, beside = arguments.data, ["--beside", arguments.beside] if arguments.beside else []
    with ExitStack() as stack:
        kinds = servers.Postgres, servers.Kafka, servers.Elasticsearch
        settings = {k: v for kind in kinds for k, v in stack.enter_context(servers.started(kind)).settings.items()}
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cluster = stack.enter_context(deployment.running(folder, settings))
        http = stack.enter_context(cluster.client())
        print(json.dumps({"import": timed_import(http, data / "corpora/acl/papers.jsonl.gz")}), flush=True)
        access = {"server": cluster.url(), "key": cluster.options["first_key"]}
        searching = [sys.executable, "-m", "benchmarks.cluster_search", data, *beside]
        subprocess.run(searching, env=deployment.environment_of(settings | access), check=False)
        print(json.dumps({"corrections": timed_corrections(http, cluster)}), flush=True)


if __name__ == "__main__":
    main()
