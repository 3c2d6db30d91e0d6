"""Every feature through the command, REST and gRPC, on networks of three sizes:  python -m benchmarks.scale DATA

Targets at a million papers: the import in 60 minutes and 12 GB; experts in 80 ms and associations in 100 ms at p95; a
restart in 15 s; 100 more papers searchable in 10 s; nothing more than 12 times its cost at a tenth of the size.
At 100,000: experts in 15 ms, and 40 ms at p95; associations in 30 ms at p95, and twice igraph's speed;
completions in 5 ms.
"""

import argparse
import json
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
import orjson

from benchmarks import enlarged
from benchmarks.chains import beside_igraph
from benchmarks.command import output_of, seconds_of, serving
from benchmarks.features import FEATURES, cases_of, pairs_of
from benchmarks.library import opened
from benchmarks.pipeline import timed_import
from benchmarks.queries import latencies
from peerlode_core import shortcut
from peerlode_core.jobs import OPEN
from peerlode_core.settings import Settings

MOST_FOR_IGRAPH = 300_000  # papers; at a million, one pair takes it too long
MORE, MOST_GROWTH, QUERY = 100, 12, "statistical machine translation"


def importing(data: Path, folder: Path, size: int) -> dict:
    corpus = folder.with_suffix(".jsonl")
    with corpus.open("wb") as file:
        file.writelines(orjson.dumps(paper) + b"\n" for paper in enlarged.papers(data, size))
    found = timed_import(folder, corpus)
    corpus.unlink()
    return {"Import, s": found["seconds"], "Import, GB": found["peak_gb"]}


def questions(data: Path, folder: Path, _: int) -> dict:
    """Commands go to a running server. Each feature's first case warms it up, and no answer is cached."""
    shortcut.METHODS.clear()  # so that gRPC calls use the socket
    with opened(Settings(data=folder)) as (library, clients):
        cases = cases_of(data, library.edition().catalogue, clients, folder.with_suffix(".txt"))
        times = {name: {"grpc": latencies(partial(f.grpc, clients), cases[: f.cases])} for name, f in FEATURES.items()}
    with _served(folder) as http:
        for name, feature in FEATURES.items():
            times[name]["rest"] = latencies(partial(feature.rest, http), cases[: feature.cases])
        for name, feature in FEATURES.items():
            times[name]["command"] = seconds_of(output_of, folder, *feature.command(cases[-1]))
    return {"questions": times}


def peers(_: Path, folder: Path, size: int) -> dict:
    if size > MOST_FOR_IGRAPH:
        return {}
    with opened(Settings(data=folder)) as (library, _clients):
        found = beside_igraph(library, pairs_of(library.edition().catalogue), 10)
    return {f"Ten chains by {name}, in one process, ms": times["median_ms"] for name, times in found.items()}


def starts(_: Path, folder: Path, _size: int) -> dict:
    began = time.perf_counter()
    with _served(folder) as http:
        assert http.get("/v1/experts", params={"q": QUERY}).json()["items"]
        restart = round(time.perf_counter() - began, 2)
        pair = {"source": "pl-p1", "target": "pl-p2"}
        chains = seconds_of(lambda: http.get("/v1/associations", params=pair).raise_for_status())
    return {
        "From a restart to the first experts, s": restart,
        "The first associations after that, s": chains,
        "`experts` with no server, s": seconds_of(output_of, folder, "experts", QUERY),
    }


def changes(data: Path, folder: Path, size: int) -> dict:
    """The new papers are by the network's own teams. The first hundred find no writer started."""
    papers, found = list(enlarged.papers(data, min(size, 2 * MORE))), {}
    with _served(folder) as http:
        http.get("/v1/experts", params={"q": QUERY}).raise_for_status()
        for name, batch in ("100 more papers", papers[:MORE]), ("The next 100", papers[MORE:]):
            found[f"{name}: searchable, s"], found[f"{name}: every stage, s"] = _add(http, batch)
        rename = {"kind": "rename", "person": "pl-p1", "name": f"Ona Velt{secrets.choice('aeiou')}"}
        found["A correction, s"] = seconds_of(lambda: http.post("/v1/corrections", json=rename).raise_for_status())
    return found


def jobs(_: Path, folder: Path, _size: int) -> dict:
    with tempfile.TemporaryDirectory() as scratch, serving(folder):
        commands = ("export", "authorships"), ("backup", Path(scratch, "backup")), ("reindex",)
        return {f"`{command[0]}`, s": seconds_of(output_of, folder, *command) for command in commands}


STEPS = {step.__name__: step for step in (importing, starts, questions, peers, changes, jobs)}


@contextmanager
def _served(folder: Path) -> Iterator[httpx.Client]:
    with serving(folder) as url, httpx.Client(base_url=url, trust_env=False, timeout=600) as http:
        yield http


def _add(http: httpx.Client, papers: list[dict]) -> tuple[float, float]:
    """Seconds until a search finds them all, and until the job's end."""
    mark = f"q{secrets.token_hex(4)}"
    fresh = (
        paper | {"id": f"{mark} {n}", "doi": "", "title": f"{mark} {paper['title']}"} for n, paper in enumerate(papers)
    )
    began = time.perf_counter()

    def until(condition: Callable[[], bool]) -> float:
        while not condition():
            if error := http.get(job).json()["job"]["error"]:
                raise RuntimeError(error)
            time.sleep(0.2)
        return round(time.perf_counter() - began, 1)

    job = http.post("/v1/imports", content=b"\n".join(map(orjson.dumps, fresh))).headers["location"]
    asked = {"q": f'"{mark}"', "limit": len(papers)}
    searchable = until(lambda: len(http.get("/v1/search/papers", params=asked).json()["items"]) == len(papers))
    return searchable, until(lambda: http.get(job).json()["job"]["state"] not in OPEN)


def _tables(reports: dict[int, dict]) -> Iterator[str]:
    """In Markdown. Growth is from the last size but one to the last."""

    def growth(*series: list) -> str:
        ratio = max((values[-1] / values[-2] for values in series if len(values) > 1 and all(values[-2:])), default=0)
        return f"{ratio:.1f}{', a miss' * (ratio > MOST_GROWTH)}" if ratio else ""

    def cell(times: dict) -> str:
        rest, grpc = times["rest"], times["grpc"]["median_ms"]
        return f"{grpc:,.0f} / {rest['median_ms']:,.0f} / {rest['p95_ms']:,.0f} / {times['command'] * 1000:,.0f}"

    head = "".join(f" {size:,} |" for size in reports) + " Growth |\n|---|" + "--:|" * (len(reports) + 1)
    yield f"| Papers |{head}"
    for name in dict.fromkeys(name for report in reports.values() for name in report if name != "questions"):
        values = [report.get(name) for report in reports.values()]
        shown = ("" if value is None else f"{value:,g}" for value in values)
        yield f"| {name} | {' | '.join(shown)} | {growth(values)} |"
    yield f"\n| Milliseconds: gRPC / REST / its p95 / command |{head}"
    for name in FEATURES if all("questions" in report for report in reports.values()) else ():
        times = [report["questions"][name] for report in reports.values()]
        medians = ([one[interface]["median_ms"] for one in times] for interface in ("grpc", "rest"))
        yield f"| {name} | {' | '.join(map(cell, times))} | {growth(*medians)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000, 1_000_000])
    parser.add_argument("--steps", nargs="*", choices=STEPS, default=list(STEPS))
    parser.add_argument("--keep", type=Path, help="a folder for the networks and their figures, to run steps again")
    arguments, reports = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as scratch:
        for size in arguments.sizes:
            folder = Path(arguments.keep or scratch, str(size))
            kept = folder.with_suffix(".json")
            reports[size] = json.loads(kept.read_text()) if kept.exists() else {}
            for step in arguments.steps:
                reports[size] |= STEPS[step](arguments.data, folder, size)
                kept.write_text(json.dumps(reports[size]))
    print(*_tables(reports), sep="\n")


if __name__ == "__main__":
    main()
