"""Reviewer matching through the command line and REST: its loss on the rated sets, and its speed on EFS's call.

    python -m benchmarks.reviews DATA affinity
    python -m benchmarks.reviews DATA call [FOLDER]

FOLDER is a data folder for the ACL corpus, which is made if it is missing and can then be used again. Making it and
embedding the pool's 13,400 papers takes about a quarter of an hour on two cores; the timed part, two minutes.
"""

import csv
import gzip
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

import httpx

from benchmarks.command import output_of, serving

RATED = {"gold": ("person", 0.235), "lrbench": ("query", 0.175)}
MANUSCRIPTS, REVIEWERS, SINGLES = 672, 882, 10
PAPERS_EACH = 13_654 / REVIEWERS  # in EFS's pool


def affinity(data: Path, scratch: Path) -> None:
    for name, (by, target) in RATED.items():
        rated, folder, pool, run = data / "experts" / name, scratch / name, scratch / "pool.txt", scratch / "run.csv"
        pool.write_text("\n".join({line.split("\t")[1]: 0 for line in (rated / "qrels.tsv").read_text().splitlines()}))
        output_of(folder, "import", rated / "papers.jsonl.gz", max_sweeps=5)
        run.write_text(output_of(folder, "affinity", rated / "queries.jsonl", "--pool", pool, "--format", "csv"))
        scorer = sys.executable, data.parent / "score.py", "affinity", rated / "qrels.tsv", run, "--by", by
        print(name, subprocess.check_output(scorer, text=True).strip(), f"(target {target})")


def write_call(data: Path, scratch: Path) -> list[dict]:
    """The last year's papers are the manuscripts and stay out of the network. The pool is a list of names."""
    papers = list(map(json.loads, gzip.decompress((data / "corpora/acl/papers.jsonl.gz").read_bytes()).splitlines()))
    last, draw = max(paper["year"] for paper in papers), random.Random(0)
    earlier = [paper for paper in papers if paper["year"] < last]
    written = Counter(author["name"] for paper in earlier for author in paper.get("authors", ()))
    places = {
        author["name"]: author["affiliation"]
        for paper in sorted(earlier, key=lambda paper: paper["year"])
        for author in paper.get("authors", ())
        if paper["year"] >= last - 3 and "affiliation" in author
    }
    established = sorted(name for name in places if PAPERS_EACH / 2 <= written[name] <= PAPERS_EACH * 3)
    with (scratch / "pool.csv").open("w", newline="") as file:
        rows = ((name, places[name]) for name in draw.sample(established, REVIEWERS))
        csv.writer(file).writerows([("name", "affiliation"), *rows])
    manuscripts = draw.sample([p for p in papers if p["year"] == last and p.get("abstract")], MANUSCRIPTS)
    for name, chosen in ("network", earlier), ("call", manuscripts):
        (scratch / f"{name}.jsonl").write_text("\n".join(map(json.dumps, chosen)))
    return manuscripts


def one_manuscript(server: httpx.Client, manuscript: dict, pool: list[dict]) -> float:
    began = time.perf_counter()
    started = server.post("/v1/reviews", json={"task": "reviewers", "manuscripts": [manuscript], "pool": pool})
    job, path = started.json()["job"], started.headers["location"]
    while job["state"] in ("queued", "running"):
        time.sleep(0.05)
        job = server.get(path).json()["job"]
    assert server.get(f"{path}/result").raise_for_status().json()["items"][0]["matches"]
    return time.perf_counter() - began


def call(data: Path, scratch: Path, folder: Path) -> None:
    manuscripts = write_call(data, scratch)
    if not folder.exists():
        output_of(folder, "import", scratch / "network.jsonl", max_sweeps=5)
    files = scratch / "call.jsonl", "--pool", scratch / "pool.csv", "--format", "csv"

    def timed(what: str, *arguments: object) -> list[dict]:
        began = time.perf_counter()
        rows = list(csv.DictReader(output_of(folder, *arguments).splitlines()))
        print(f"{what}: {time.perf_counter() - began:.1f} s, {len(rows):,} rows", flush=True)
        return rows

    timed("embedding whatever of the pool's papers is not cached", "affinity", "--text", "parsing", *files[1:])
    timed(f"affinity, {MANUSCRIPTS} × {REVIEWERS} (target 60 s)", "affinity", *files)
    rows = timed("assign (target 60 s)", "assign", *files, "--per-paper", 3, "--max-load", 4)
    print(f"  verdicts: {dict(Counter(row['verdict'] for row in rows))}")
    pool = list(csv.DictReader((scratch / "pool.csv").read_text().splitlines()))
    with serving(folder) as url, httpx.Client(base_url=url, trust_env=False, timeout=None) as server:
        one_manuscript(server, manuscripts[-1], pool)
        seconds = [one_manuscript(server, manuscript, pool) for manuscript in manuscripts[:SINGLES]]
        print(f"one manuscript against the pool: {median(seconds) * 1000:.0f} ms at the median (target 300)")
        # The first round embeds the candidates' papers.
        seconds = [one_manuscript(server, manuscript, []) for manuscript in manuscripts[:3] * 3][3:]
        print(f"one manuscript against the whole network: {median(seconds) * 1000:.0f} ms at the median (target 300)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        data, scratch = Path(sys.argv[1]), Path(temporary)
        if sys.argv[2] == "affinity":
            affinity(data, scratch)
        else:
            call(data, scratch, Path(sys.argv[3]) if sys.argv[3:] else scratch / "acl")
