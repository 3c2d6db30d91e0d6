import json
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from peerlode import databases
from peerlode_core.settings import Settings
from peerlode_gateway.idempotency import store
from peerlode_gateway.idempotency.sealing import Fingerprint, Kept

CALL = {"task": "reviewers", "manuscripts": [{"title": "Unpublished zooxanthellae findings"}]}


@pytest.fixture
def key():
    return {"idempotency-key": str(uuid.uuid4())}


@pytest.fixture
def database(scratch):
    with databases.in_folder(Settings(data=scratch.folder), "gateway") as database:
        yield database


def rename(name):
    return {"kind": "rename", "person": "pl-p3", "name": name}


def paper(title):
    return json.dumps({"title": title, "authors": ["Ilse Marrow"]}).encode()


def count(server, path):
    return len(server.read(path, limit=1000)["items"])


def running(database):
    with database.read() as connection:
        return connection.scalar(sa.select(sa.func.count()).where(store.keys.c.answer.is_(None)))


def wait(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def slow_upload(server, database, key, body):
    """Holds the body's end back until the block ends."""
    go_on = threading.Event()

    def pieces():
        yield body[:10]
        go_on.wait(60)
        yield body[10:]

    with ThreadPoolExecutor() as pool:
        sent = pool.submit(server.post, "/v1/imports", content=pieces(), headers=key)
        try:
            wait(lambda: running(database))
            yield sent
        finally:
            go_on.set()


def test_a_write_sent_twice_is_done_once(scratch, key):
    before = count(scratch, "/v1/corrections")
    first, again = (scratch.post("/v1/corrections", json=rename("Ada Twice"), headers=key) for _ in range(2))
    assert (first.status_code, first.headers.get("idempotent-replayed")) == (201, None)
    assert (again.status_code, again.headers["idempotent-replayed"], again.json()) == (201, "true", first.json())
    assert first.headers["x-request-id"] != again.headers["x-request-id"]
    assert count(scratch, "/v1/corrections") == before + 1
    undo, other = f"/v1/corrections/{first.json()['correction']['id']}/undo", {"idempotency-key": f"{uuid.uuid4()}"}
    assert [scratch.post(undo, headers=other).status_code for _ in range(2)] == [200, 200]


def test_a_key_is_for_one_request_only(scratch, key):
    scratch.post("/v1/imports?filename=a", content=paper("First"), headers=key).raise_for_status()
    before = count(scratch, "/v1/imports")
    for path, body in ("/v1/imports?filename=a", "Other"), ("/v1/imports?filename=b", "First"), ("/v1/trainings", ""):
        assert scratch.post(path, content=paper(body), headers=key).status_code == 422
    assert count(scratch, "/v1/imports") == before


def test_a_streamed_upload_is_busy_while_it_runs_and_then_known_however_it_is_cut(scratch, database, key):
    body, before = paper("Streamed"), count(scratch, "/v1/imports")
    with slow_upload(scratch, database, key, body) as first:
        busy = scratch.post("/v1/imports", content=body, headers=key)
    assert (busy.status_code, busy.headers["retry-after"], first.result().status_code) == (409, "1", 202)
    again = scratch.post("/v1/imports", content=body, headers=key)
    assert (again.status_code, again.headers["location"]) == (202, first.result().headers["location"])
    assert count(scratch, "/v1/imports") == before + 1


def test_an_upload_that_broke_off_can_be_sent_again(scratch, database, key):
    def pieces():
        yield b'{"title": '
        wait(lambda: running(database))
        raise httpx.WriteError("The network went away.")

    with suppress(httpx.WriteError):
        scratch.post("/v1/imports", content=pieces(), headers=key)
    wait(lambda: not running(database))
    again = scratch.post("/v1/imports", content=paper("Resent"), headers=key)
    assert (again.status_code, again.headers.get("idempotent-replayed")) == (202, None)


def test_a_long_request_keeps_its_claim(scratch, database, key, monkeypatch):
    monkeypatch.setattr(store, "CLAIM_SECONDS", 0.4)

    def expiry():
        with database.read() as connection:
            return connection.scalar(sa.select(store.keys.c.expires).where(store.keys.c.answer.is_(None)))

    with slow_upload(scratch, database, key, paper("Slow")):
        first = expiry()
        wait(lambda: expiry() > first + 0.4)


def test_a_refused_write_frees_its_key(scratch, key):
    unknown = rename("Ada Mended") | {"person": "nobody"}
    assert scratch.post("/v1/corrections", json=unknown, headers=key).status_code == 404
    assert scratch.post("/v1/corrections", json=rename("Ada Mended"), headers=key).status_code == 201


def test_a_key_expires(scratch, database, key):
    first = scratch.post("/v1/imports", content=paper("Yesterday"), headers=key)
    with database.write() as connection:
        connection.execute(sa.update(store.keys).values(expires=store.keys.c.expires - store.KEPT_SECONDS))
    assert scratch.post("/v1/imports", content=paper("Today"), headers=key).json()["job"] != first.json()["job"]
    with database.read() as connection:
        assert len(connection.execute(sa.select(store.keys)).all()) == 1


def test_an_attempt_whose_claim_has_lapsed_cannot_touch_its_successors(database, monkeypatch):
    dead, heir, late = (store.Attempt(database, b"lapsing", token) for token in "abc")
    with monkeypatch.context() as patch:
        patch.setattr(store, "CLAIM_SECONDS", -1)
        assert dead.claim() is None
    assert heir.claim() is None
    dead.release()
    dead.finish(b"stale")
    heir.finish(b"fresh")
    assert late.claim().answer == b"fresh"


def test_a_confidential_call_is_done_once_and_leaves_nothing_readable(scratch, key):
    first, again = (scratch.post("/v1/reviews", json=CALL, headers=key) for _ in range(2))
    assert (again.json(), again.headers["cache-control"]) == (first.json(), "no-store")
    stored = b"".join(path.read_bytes() for path in (scratch.folder / "gateway").rglob("*") if path.is_file())
    assert b"idempotency_keys" in stored
    for secret in "zooxanthellae", first.json()["job"]["id"], key["idempotency-key"]:
        assert secret.encode() not in stored


def test_a_post_that_only_reads_ignores_the_key(scratch, key):
    for query in "coral", "lithium":
        assert scratch.post("/v1/experts/search", json={"q": query}, headers=key).json()["items"]


@pytest.mark.parametrize("bad", ["", "two words", "x" * 256])
def test_a_malformed_key_is_refused(scratch, bad):
    answer = scratch.post("/v1/corrections", json=rename("Ada Never"), headers={"idempotency-key": bad})
    assert (answer.status_code, "Idempotency-Key" in answer.json()["detail"]) == (400, True)


@given(st.lists(st.binary(max_size=20), max_size=5), st.integers(1, 30), st.integers(1, 30))
def test_a_form_is_the_same_whatever_its_boundary_and_its_pieces(parts, one, other):
    def fingerprint(parts, boundary, size):
        found, body = Fingerprint("caller", boundary=boundary), (b"--" + boundary).join([b"", *parts, b"--"])
        for start in range(0, len(body), size):
            found.add(body[start : start + size])
        return found

    answer = Kept(201, {"location": "/there"}, b"line\nline")
    sealed = fingerprint(parts, b"boundary-1", one).seal(answer)
    assert fingerprint(parts, b"another-boundary", other).open(sealed) == answer
    assert fingerprint([*parts, b"more"], b"boundary-1", one).open(sealed) is None
