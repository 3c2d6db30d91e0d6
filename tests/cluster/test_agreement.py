"""The two deployments retrieve papers with different indexes, and must still name the same experts."""

import gzip
import json
import random
from pathlib import Path

import pytest

from tests.cluster import corpora, deployment
from tests.conftest import embedded_server

TOPICS = Path(__file__).parents[3] / "shared/data/experts/acl-topics"
PAPERS = 1000


def made_up():
    papers = list(corpora.papers("agreementq", PAPERS))
    return papers, [" ".join(paper["title"].split()[:3]) for paper in papers[:40]]


def real():
    """More papers than a search retrieves, so that each index has to choose."""
    if not TOPICS.exists():
        pytest.skip(f"{TOPICS} is absent")
    with gzip.open(TOPICS / "papers.jsonl.gz") as lines:
        papers = random.Random(0).sample([json.loads(line) for line in lines], 5 * PAPERS)
    return papers, [json.loads(line)["title"] for line in (TOPICS / "queries.jsonl").read_text().splitlines()]


def top_tens(client, papers, queries):
    assert client.load(papers)["job"]["state"] == "done"
    answers = (client.read("/v1/experts", q=query, limit=10)["items"] for query in queries)
    return [{expert["person"]["source_ids"][0]["value"] for expert in answer} for answer in answers]


@pytest.mark.parametrize("corpus", [made_up, real])
def test_the_top_ten_experts_share_nine(corpus, tmp_path, postgres, kafka, elasticsearch, prefixes):
    papers, queries = corpus()
    with embedded_server(tmp_path / "embedded", max_sweeps=20) as client:
        embedded = top_tens(client, papers, queries)
    settings = postgres | kafka | elasticsearch | prefixes | {"max_sweeps": 20}
    with deployment.running(tmp_path / "cluster", settings) as cluster, cluster.client() as client:
        clustered = top_tens(client, papers, queries)
    shared = [len(one & other) for one, other in zip(embedded, clustered, strict=True) if len(one) == 10]
    assert len(shared) > 0.8 * len(queries)
    assert sum(shared) / len(shared) >= 9
