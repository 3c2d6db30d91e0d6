import logging

import httpx
import pytest

from peerlode_core.errors import InvalidError
from peerlode_core.settings import Settings
from peerlode_disambiguator import views
from peerlode_gateway.cors import origins_of
from peerlode_gateway.routes import network

PORTAL = "https://portal.example.edu"


@pytest.mark.parametrize("path", ["/v1/venues", "/v1/people/nobody", "/nowhere", "/healthz"])
def test_every_answer_has_a_request_id_of_its_own(scratch, path):
    first, second = (scratch.get(path) for _ in range(2))
    assert first.headers["x-request-id"] != second.headers["x-request-id"]
    assert first.is_success or first.json()["request_id"] == first.headers["x-request-id"]


@pytest.mark.parametrize(
    ("offered", "kept"), [(b"Root=1-67891233-abc", True), (b"two words", False), (b"x" * 129, False), (b"\xe9", False)]
)
def test_a_callers_request_id_is_kept_only_if_it_is_sane(scratch, offered, kept):
    refused = scratch.get("/v1/people", headers={"x-request-id": offered, "host": "elsewhere.example"})
    assert refused.json()["request_id"] == refused.headers["x-request-id"]
    assert (refused.headers["x-request-id"].encode() == offered) == kept


@pytest.mark.parametrize(("owner", "name"), [(views, "venues"), (network.Venue, "model_validate")])
def test_a_fault_is_logged_with_its_request_id_and_tells_the_caller_nothing(scratch, monkeypatch, caplog, owner, name):
    monkeypatch.setattr(owner, name, lambda *_: 1 / 0)
    with caplog.at_level(logging.ERROR):
        answer = scratch.get("/v1/venues/pl-v1", headers={"x-request-id": "trace-7", "origin": PORTAL})
    assert (answer.status_code, answer.json()["request_id"]) == (500, "trace-7")
    assert answer.headers["access-control-allow-origin"] == PORTAL
    assert "division" not in answer.text
    assert "division" in caplog.text
    assert "Request trace-7 (get_venue)" in caplog.text


def test_a_problem_points_at_each_wrong_value(scratch):
    answer = scratch.post("/v1/experts/search?limit=1001", json={"q": "coral", "venue": ["ACL", 7], "a/b": 1}).json()
    assert {(fault["location"], fault["pointer"]) for fault in answer["errors"]} == {
        ("query", "/limit"),
        ("body", "/venue/1"),
        ("body", "/a~1b"),
    }
    assert "1000" in answer["detail"]


def test_a_body_that_is_not_json_says_what_is_wrong(scratch):
    assert "Content-Type" in scratch.post("/v1/concepts", data={"text": "coral"}).json()["detail"]
    broken = scratch.post("/v1/concepts", content='{"text": ', headers={"content-type": "application/json"})
    assert "Not JSON" in broken.json()["detail"]


@pytest.mark.parametrize(
    ("field", "value"), [("limit", "true"), ("limit", '"7"'), ("only_clear", '"no"'), ("bid_weight", "NaN")]
)
def test_a_value_of_another_type_is_not_guessed_at(scratch, field, value):
    body = f'{{"task": "reviewers", "manuscripts": [{{"id": 7, "title": "Coral"}}], "{field}": {value}}}'
    answer = scratch.post("/v1/reviews", content=body, headers={"content-type": "application/json"})
    assert [fault["pointer"] for fault in answer.json()["errors"]] == [f"/{field}"]


def test_a_wrong_method_is_told_all_the_right_ones(scratch):
    answer = scratch.put("/v1/imports")
    assert (answer.status_code, answer.headers["allow"]) == (405, "GET, POST")
    assert scratch.put("/v1/topics/infer").headers["allow"] == "POST"


@pytest.mark.parametrize("encoding", ["gzip", "identity"])
def test_an_unchanged_answer_is_not_sent_again(scratch, encoding):
    first = scratch.get("/v1/papers")
    tag = first.headers["etag"]
    for known in tag, tag.removeprefix("W/"), f'"other", {tag}', "*":
        again = scratch.get("/v1/papers", headers={"if-none-match": known, "accept-encoding": encoding})
        assert (again.status_code, again.content, again.headers["etag"]) == (304, b"", tag)
    assert scratch.head("/v1/papers").headers["etag"] == tag
    assert scratch.get("/v1/papers?limit=3", headers={"if-none-match": tag}).status_code == 200
    assert "private" in first.headers["cache-control"]


def test_a_change_changes_the_tag(scratch):
    person = scratch.read("/v1/people", name="Stavenow")["items"][0]["id"]
    known = {"if-none-match": scratch.get(f"/v1/people/{person}").headers["etag"]}
    made = scratch.post("/v1/corrections", json={"kind": "rename", "person": person, "name": "Hanna Stavenow-Ek"})
    assert scratch.get(f"/v1/people/{person}", headers=known).json()["name"] == "Hanna Stavenow-Ek"
    scratch.post(f"/v1/corrections/{made.json()['correction']['id']}/undo").raise_for_status()
    assert scratch.get(f"/v1/people/{person}", headers=known).status_code == 304


def test_errors_and_confidential_answers_have_no_tag(scratch):
    call = {"task": "reviewers", "manuscripts": [{"title": "Coral reef recovery"}]}
    for path in scratch.post("/v1/reviews", json=call).headers["location"], "/v1/people/nobody":
        answer = scratch.get(path, headers={"if-none-match": "*"})
        assert (answer.status_code == 304, "etag" in answer.headers) == (False, False)


@pytest.mark.parametrize("path", ["/v1/papers?limit=50", "/v1/exports/authorships"])
def test_large_answers_are_compressed_for_those_who_ask(scratch, path):
    packed, plain = (scratch.get(path, headers={"accept-encoding": name}) for name in ("gzip", "identity"))
    assert (packed.headers["content-encoding"], plain.headers.get("content-encoding")) == ("gzip", None)
    assert packed.content == plain.content
    assert packed.num_bytes_downloaded < plain.num_bytes_downloaded / 3


def preflight(server: httpx.Client, origin):
    asked = {"access-control-request-method": "POST", "access-control-request-headers": "authorization,idempotency-key"}
    return server.options("/v1/corrections", headers={"origin": origin, **asked})


def test_only_the_listed_sites_may_call_from_a_browser(scratch):
    allowed = preflight(scratch, PORTAL)
    assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (200, PORTAL)
    assert "idempotency-key" in allowed.headers["access-control-allow-headers"]
    assert "access-control-allow-credentials" not in allowed.headers
    answer = scratch.get("/v1/venues", headers={"origin": PORTAL})
    assert {"ETag", "Location", "X-Request-ID"} <= set(answer.headers["access-control-expose-headers"].split(", "))
    for refused in preflight(scratch, f"{PORTAL}.example"), scratch.get("/v1/venues", headers={"origin": "null"}):
        assert (refused.json()["status"], refused.headers.get("access-control-allow-origin")) == (403, None)


def test_no_site_may_by_default(quick, tmp_path):
    with quick(tmp_path) as server:
        refused = preflight(server, PORTAL)
    assert (refused.status_code, refused.headers.get("access-control-allow-origin")) == (403, None)


@pytest.mark.parametrize("written", ["example.edu", "https://example.edu/experts", "null", "https://*.example.edu"])
def test_what_is_no_origin_is_refused_at_the_start(written):
    with pytest.raises(InvalidError, match="not an origin"):
        origins_of(Settings(cors_origins=written))


@pytest.mark.parametrize(("path", "body"), [("/v1/fields", {"text": "coral"}), ("/v1/experts/search", {"q": "coral"})])
def test_a_pool_has_at_most_100_000_people(scratch, path, body):
    refused = scratch.post(path, json=body | {"pool": ["pl-p1"] * 100_001})
    assert (refused.status_code, refused.json()["detail"]) == (413, "A pool has at most 100,000 people.")
