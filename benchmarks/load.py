"""Expert searches from many clients at once:  python -m benchmarks.load DATA FOLDER

Starts `peerlode serve` on a copy of a data folder that holds the ACL corpus. Target: with 32 clients for a minute, 120
different searches a second and no errors; and a server that stays responsive during an import and a training.
"""

import argparse
import http.client
import json
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import httpx
import numpy as np
import psutil

from benchmarks.command import serving
from benchmarks.queries import different_queries

PHASES = "idle", "training", "import"  # a training can be cancelled, so the next phase need not wait for it
MOST_A_SECOND = 400  # for which there are queries
WARMING = 20  # searches
TIMEOUT_SECONDS = 30


def client(url: str, queries: Iterator[str], goes_on: Callable[[], bool]) -> list[tuple[str, float]]:
    """Each search's outcome and seconds. It shares the cores with the server, so it uses the lightest library."""
    connection, outcomes = http.client.HTTPConnection(urlsplit(url).netloc, timeout=TIMEOUT_SECONDS), []
    while goes_on() and (query := next(queries, None)):
        began = time.perf_counter()
        try:
            connection.request("GET", f"/v1/experts?{urlencode({'q': query})}")
            answer = connection.getresponse()
            has_experts = b'"person"' in answer.read()
            outcome = ("answered" if has_experts else "empty") if answer.status == 200 else str(answer.status)
        except (OSError, http.client.HTTPException) as error:
            outcome = type(error).__name__
            connection.close()
        outcomes.append((outcome, time.perf_counter() - began))
    connection.close()
    return outcomes


def measure(url: str, queries: Iterator[str], clients: int, seconds: float, is_wanted: Callable[[], bool]) -> dict:
    """Ends early once `is_wanted` is false."""
    [server] = psutil.Process().children()
    began, spent, stopped = time.perf_counter(), sum(server.cpu_times()[:2]), False
    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(client, url, queries, lambda: not stopped) for _ in range(clients)]
        try:
            while (left := began + seconds - time.perf_counter()) > 0 and is_wanted():
                time.sleep(min(left, 1))
        finally:
            stopped = True
    outcomes, times = zip(*(outcome for one in running for outcome in one.result()), strict=True)
    passed, counts = time.perf_counter() - began, Counter(outcomes)
    answered = counts.pop("answered", 0)
    return {
        "clients": clients,
        "seconds": round(passed, 1),
        "a_second": round(answered / passed, 1),
        "other_outcomes": counts,
        **{f"p{rank}_ms": round(float(np.percentile(times, rank)) * 1000) for rank in (50, 95, 100)},
        "server_cpu_ms_a_search": round((sum(server.cpu_times()[:2]) - spent) / len(times) * 1000, 1),
    }


def start_job(api: httpx.Client, phase: str, data: Path) -> str:
    if phase == "training":
        started = api.post("/v1/trainings", json={})
    else:
        files = sorted((data / "corpora/aminer").iterdir())
        started = api.post("/v1/imports", content=b"".join(file.read_bytes() for file in files))
    return started.raise_for_status().headers["location"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="as `benchmarks.pipeline --keep` leaves it")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60, help="of each phase, at most")
    parser.add_argument("--phases", nargs="+", choices=PHASES, default=PHASES)
    arguments = parser.parse_args()
    wanted = WARMING + int(MOST_A_SECOND * arguments.seconds * len(arguments.phases))
    queries = iter(different_queries(arguments.data, min(wanted, 100_000)))
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving(shutil.copytree(arguments.folder, Path(scratch, "data"))) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=600) as api,
    ):
        for phase in arguments.phases:
            while api.get("/v1/status").json()["backlog"]:
                time.sleep(1)
            for _ in range(WARMING):
                api.get("/v1/experts", params={"q": next(queries)}).raise_for_status()
            job = None if phase == "idle" else start_job(api, phase, arguments.data)

            def state(job: str | None = job) -> dict:
                return api.get(job).json()["job"] if job else {"state": "running"}

            report = measure(
                url, queries, arguments.clients, arguments.seconds, lambda: state()["state"] in ("queued", "running")
            )
            reached = {"job": {name: state()[name] for name in ("state", "stage", "progress")}} if job else {}
            print(json.dumps({"phase": phase} | report | reached), flush=True)
            if phase == "training":
                api.post(f"{job}/cancel")


if __name__ == "__main__":
    main()
