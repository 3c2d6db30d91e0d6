import asyncio
import threading
from contextlib import asynccontextmanager, suppress
from unittest.mock import patch

import httpx
from fastapi import HTTPException
from fastapi.responses import StreamingResponse
from hypothesis import given
from hypothesis import strategies as st

from peerlode import api, databases
from peerlode_core.settings import Settings
from peerlode_gateway.access import Scope, bodies, keys, limits, needs
from peerlode_gateway.guard import protect
from peerlode_gateway.problems import Faults
from peerlode_gateway.routes.keys import router as key_routes
from peerlode_gateway.routing import Api
from tests.access.gateways import FIRST_KEY, bearing, lone_gateway, make_key


def statuses(server, count, headers):
    return [server.get("/v1/me", headers=headers).status_code for _ in range(count)]


def test_each_caller_has_a_rate_of_its_own_and_commands_wait_for_theirs(tmp_path):
    with lone_gateway(tmp_path, first_key=FIRST_KEY, rate_limit=2, trusted_proxies="127.0.0.0/8") as server:
        key = make_key(server, "busy", "read")
        found = statuses(server, 40, bearing(key))
        assert found[:4] == [200] * 4
        assert found.count(429) > 10
        assert statuses(server, 1, bearing(FIRST_KEY)) == [200]
        assert 429 in statuses(server, 10, {"x-forwarded-for": "2001:db8::1"})
        assert statuses(server, 1, {"x-forwarded-for": "198.51.100.4"}) == [200]
        assert {server.get(path).status_code for path in ["/healthz", "/docs"] * 10} == {200}
        command = api.Api(str(server.base_url), key)
        assert [command.get("/v1/me")["name"] for _ in range(6)] == ["busy"] * 6


def test_failed_sign_ins_are_slowed_down_whatever_an_untrusted_header_says(tmp_path):
    with lone_gateway(tmp_path, first_key=FIRST_KEY) as server:
        answers = [
            server.get("/v1/me", headers=bearing(f"try-{n}") | {"x-forwarded-for": f"198.51.100.{n}"})
            for n in range(80)
        ]
        assert {answer.status_code for answer in answers[:30]} == {401}
        slowed = next(answer for answer in answers if answer.status_code == 429)
        assert (slowed.headers["retry-after"], "failed sign-ins" in slowed.json()["detail"]) == ("1", True)
        assert statuses(server, 1, bearing(FIRST_KEY)) == [200]


@given(st.lists(st.floats(0, 0.2), max_size=200))
def test_no_timing_gets_more_than_the_burst_and_the_rate(gaps):
    rate, clock, passed = limits.Rate(8, 16, "requests"), [0.0], 0
    with patch.object(limits, "time") as time:
        time.monotonic = lambda: clock[0]
        for gap in gaps:
            clock[0] += gap
            with suppress(HTTPException):
                rate.spend("ann")
                passed += 1
    assert min(len(gaps), 16) <= passed <= 16 + 8 * clock[0] + 1e-6


@asynccontextmanager
async def stalling(folder):
    """An app whose routes wait until they are let go."""
    settings = Settings(data=folder, first_key=FIRST_KEY, anonymous_reading=True)
    app, go, entered = Api(), threading.Event(), []

    @app.get("/v1/search")
    @needs(Scope.READ)
    def search():
        entered.append("search")
        go.wait(60)

    @app.post("/v1/search")
    @needs(Scope.READ)
    def long_search(body: dict):
        return len(body)

    @app.post("/v1/correct")
    @needs(Scope.WRITE)
    def correct():
        entered.append("correct")
        go.wait(60)

    @app.get("/v1/work/events")
    @needs(Scope.READ)
    def watch():
        async def events():
            entered.append("watch")
            while True:
                yield b"."
                await asyncio.sleep(0.02)

        return StreamingResponse(events())

    app.include_router(key_routes, prefix="/v1")
    app.get("/readyz")(lambda: "ok")
    app.get("/v1/forgotten")(lambda: "ok")
    app.get("/forgotten")(lambda: "ok")
    with databases.opened(settings, "gateway") as database:
        app.state.settings, app.state.database = settings, database
        protect(app)
        app.add_middleware(Faults)
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://test") as client:
            client.headers, client.entered, client.database = bearing(FIRST_KEY), entered, database
            client.go = go.set
            try:
                yield client
            finally:
                go.set()


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


def synchronous(test):
    def run(tmp_path, monkeypatch):
        async def with_client():
            async with stalling(tmp_path) as client:
                await test(client, monkeypatch)

        asyncio.run(with_client())

    return run


@synchronous
async def test_overload_is_refused_and_holds_up_neither_probes_nor_other_kinds_of_work(client, monkeypatch):
    monkeypatch.setattr(limits, "WAIT_SECONDS", 0.05)
    held = [asyncio.create_task(client.post("/v1/correct")) for _ in range(16)]
    await until(lambda: len(client.entered) == 16)
    assert (await client.post("/v1/correct")).status_code == 503
    held += [asyncio.create_task(client.get("/v1/search")) for _ in range(32)]
    await until(lambda: len(client.entered) == 48)
    refused = await client.get("/v1/search")
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "5")
    assert (await client.get("/readyz")).status_code == 200
    assert (await client.post("/v1/keys", json={"name": "relief"})).status_code == 201
    monkeypatch.setattr(limits, "MOST_OPEN_EACH", 48)
    assert (await client.get("/v1/search")).status_code == 429
    client.go()
    assert {answer.status_code for answer in await asyncio.gather(*held)} == {200}
    again = await asyncio.gather(*(client.get("/v1/search") for _ in range(32)))
    assert {answer.status_code for answer in again} == {200}


@synchronous
async def test_a_body_must_be_small_enough_and_must_arrive(client, monkeypatch):
    async def stalled():
        yield b"{"
        await asyncio.sleep(60)

    large = {"q": "x" * 1_500_000}
    assert (await client.post("/v1/search", json=large)).status_code == 200
    assert (await client.post("/v1/search", json=large, headers={"authorization": ""})).status_code == 413
    assert "8,000,000 bytes" in (await client.post("/v1/search", content=b" " * 8_000_001)).json()["detail"]
    assert (await client.post("/v1/search", content=stalled())).status_code == 411
    monkeypatch.setattr(bodies, "MOST_HELD", 1_000_000)
    assert (await client.post("/v1/search", json=large)).status_code == 503
    assert (await client.post("/v1/search", json={})).status_code == 200
    monkeypatch.setattr(bodies, "PATIENCE_SECONDS", 0.05)
    assert (await client.post("/v1/search", content=stalled(), headers={"content-length": "2"})).status_code == 408


@synchronous
async def test_event_streams_hold_no_place_and_end_with_their_key(client, monkeypatch):
    key = keys.create(client.database, "watcher", ["read"], "owner").key
    streams = [asyncio.create_task(client.get("/v1/work/events", headers=bearing(key))) for _ in range(40)]
    await until(lambda: len(client.entered) == 40)
    assert not any(stream.done() for stream in streams)
    await client.post("/v1/keys/watcher/revoke")
    await until(lambda: all(stream.done() for stream in streams))


@synchronous
async def test_a_route_that_declares_nothing_is_for_admins(client, monkeypatch):
    key = keys.create(client.database, "all but admin", ["contact", "write"], "owner").key
    for path in "/v1/forgotten", "/forgotten":
        for method in "GET", "HEAD":
            assert (await client.request(method, path, headers=bearing(key))).status_code == 403
        assert (await client.get(path)).status_code == 200
