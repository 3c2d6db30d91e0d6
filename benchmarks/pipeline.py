"""Importing the ACL corpus:  python -m benchmarks.pipeline DATA

Targets: every stage in 7 minutes and 3 GB, of which identifying people takes 60 s;
ten more papers identified in 1 s.
"""

import argparse
import gzip
import json
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks.command import PEERLODE, environment, serving


def timed_import(folder: Path, corpus: Path) -> dict:
    """Memory is the sum over the command and its workers. Stages are timed from the lines that it logs."""
    log = folder.with_suffix(".log")
    began, peak, stages, last = time.perf_counter(), 0, Counter(), time.perf_counter()
    with (
        log.open("w") as file,
        psutil.Popen([*PEERLODE, "import", corpus], env=environment(folder), stderr=file) as command,
    ):
        while command.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(process.memory_info().rss for process in (command, *command.children())))
            time.sleep(0.25)
            stage = (log.read_text().splitlines() or ["start"])[-1].rpartition(": ")[2]
            stages["finish" if " added, " in stage else stage] += time.perf_counter() - last
            last = time.perf_counter()
    if command.returncode:
        raise subprocess.CalledProcessError(command.returncode, log.read_text())
    seconds = {stage: round(spent, 1) for stage, spent in stages.items()}
    return {"seconds": round(time.perf_counter() - began, 1), "peak_gb": round(peak / 1e9, 2), "stages": seconds}


def ten_more(http: httpx.Client, papers: list[dict]) -> dict:
    """New papers by the teams of these ones."""
    body = "\n".join(
        json.dumps(paper | {"id": f"more {paper['id']}", "title": f"More on {paper['title']}"}) for paper in papers
    )
    began, identified = time.perf_counter(), None
    path = http.post("/v1/imports", content=body).headers["location"]
    while (job := http.get(path).json()["job"])["state"] in ("queued", "running"):
        if job["stage"] not in ("reading", "storing papers", "identifying people", None):
            identified = identified or time.perf_counter() - began
        time.sleep(0.05)
    return {"identified_s": round(identified, 2), "folded_in_s": round(time.perf_counter() - began, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, help="a new folder to import into, which is then left there")
    arguments = parser.parse_args()
    corpus = arguments.data / "corpora/acl/papers.jsonl.gz"
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch, "data")
        report = {"import": timed_import(folder, corpus)}
        print(report, flush=True)
        with gzip.open(corpus) as lines:
            papers = np.random.default_rng(0).choice([json.loads(line) for line in lines], (6, 10))
        with serving(folder) as url, httpx.Client(base_url=url, trust_env=False, timeout=600) as http:
            first, *later = [ten_more(http, list(ten)) for ten in papers]
            report["ten_more_with_workers_to_start"] = first
            report["ten_more"] = {key: float(np.median([run[key] for run in later])) for key in first}
    print(json.dumps(report))


if __name__ == "__main__":
    main()
