"""What access control costs:  python -m benchmarks.access [FOLDER]

The guard's CPU time for one request, and with a data folder (which gets a key and loses any roster), the times of a
reader's questions without a roster and with one of 2,000 people.
"""

import argparse
import asyncio
import json
import random
import secrets
import tempfile
import time
from pathlib import Path

import httpx

from benchmarks.command import serving
from benchmarks.queries import latencies
from peerlode import databases
from peerlode_core.settings import Settings
from peerlode_gateway.access import keys
from peerlode_gateway.access.operations import Operations
from peerlode_gateway.app import create_app
from peerlode_gateway.guard import Guard

REQUESTS, MEMBERS, QUESTIONS = 20_000, 2000, 100


async def guard_microseconds(folder: Path) -> dict:
    async def answer(scope, receive, send):
        await send({"type": "http.response.start", "status": 200})

    async def ignore(message):
        pass

    settings, found = Settings(data=folder, anonymous_reading=True), {}
    with databases.opened(settings, "gateway") as database:
        app, key = create_app(settings, database, None), keys.create(database, "reader", ["read"], "owner").key
        guard = Guard(answer, app.state.identities, Operations(app), 10**9)
        for caller, headers in ("key", [(b"authorization", f"Bearer {key}".encode())]), ("anonymous", []):
            for path in "/v1/experts", "/v1/people/pl-p1234":
                scope = {"type": "http", "method": "GET", "path": path, "headers": headers, "client": ("127.0.0.1", 1)}
                await guard(scope, None, ignore)
                began = time.process_time()
                for _ in range(REQUESTS):
                    await guard(scope, None, ignore)
                found[f"{caller} {path}"] = round((time.process_time() - began) / REQUESTS * 1e6, 1)
    return found


def roster_times(folder: Path) -> dict:
    first = secrets.token_urlsafe(32)
    with serving(folder, first_key=first) as url, _client(url, first) as admin:
        made = admin.post("/v1/keys", json={"name": f"benchmark {secrets.token_hex(4)}"}).json()
        admin.delete("/v1/roster")
        rows = [json.loads(line) for line in admin.get("/v1/exports/authorships").text.splitlines()]
        people = list(dict.fromkeys(row["person"] for row in random.Random(0).sample(rows, len(rows))))[:MEMBERS]
        titles = [paper["title"] for paper in admin.get("/v1/papers", params={"limit": 1000}).json()["items"]]
        words, found = [" ".join(title.split()[:4]) for title in titles], {}
        with _client(url, made["key"]) as reader:
            found["everyone"] = _questions(reader, words[:QUESTIONS], people[:QUESTIONS])
            began = time.perf_counter()
            admin.put("/v1/roster", json={"entries": [{"person": person} for person in people]})
            found["set_seconds"] = round(time.perf_counter() - began, 2)
            found["roster"] = _questions(reader, words[-QUESTIONS:], people[-QUESTIONS:])
        admin.delete("/v1/roster")
        admin.post(f"/v1/keys/{made['id']}/revoke")
    return found


def _client(url: str, key: str) -> httpx.Client:
    hooks = {"response": [httpx.Response.raise_for_status]}
    return httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=300, event_hooks=hooks)


def _questions(reader: httpx.Client, words: list[str], people: list[str]) -> dict:
    return {
        "experts": latencies(lambda q: reader.get("/v1/experts", params={"q": q}), words),
        "completions": latencies(lambda q: reader.get("/v1/search/completions", params={"q": q[:2]}), words),
        "coauthors": latencies(lambda person: reader.get(f"/v1/people/{person}/coauthors"), people),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        results = {"guard_microseconds": asyncio.run(guard_microseconds(Path(scratch)))}
    print(json.dumps(results | (roster_times(arguments.folder) if arguments.folder else {}), indent=1))
