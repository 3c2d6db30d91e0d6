"""The conventions where callers differ."""

import secrets
import uuid

import pytest


@pytest.fixture(scope="module")
def site(quick, example, tmp_path_factory):
    """Its client is an admin's, and `writers` are the headers of two others."""
    key, folder = secrets.token_hex(32), tmp_path_factory.mktemp("callers")
    with quick(folder, first_key=key) as server:
        server.headers["Authorization"] = f"Bearer {key}"
        server.load(example.read_bytes())
        made = (server.post("/v1/keys", json={"name": name, "scopes": ["write"]}).json() for name in ("one", "other"))
        server.writers = [{"Authorization": f"Bearer {one['key']}"} for one in made]
        yield server


def test_callers_share_neither_idempotency_keys_nor_jobs(site):
    one, other = (
        site.post("/v1/trainings", json={}, headers=writer | {"Idempotency-Key": "1"}) for writer in site.writers
    )
    assert (other.status_code, "idempotent-replayed" in other.headers) == (202, False)
    assert one.headers["location"] != other.headers["location"]
    assert [site.get(f"{one.headers['location']}/events", headers=w).status_code for w in site.writers] == [200, 404]


def test_a_new_api_key_is_made_once_and_never_shown_again(site):
    headers = {"Idempotency-Key": str(uuid.uuid4())}
    first, again = (site.post("/v1/keys", json={"name": "twice"}, headers=headers) for _ in range(2))
    assert (first.status_code, again.status_code, again.headers["idempotent-replayed"]) == (201, 409, "true")
    assert first.json()["key"] not in again.text
    assert [key["name"] for key in site.read("/v1/keys")["items"]].count("twice") == 1


def test_exports_and_look_ups_keep_to_the_roster(site):
    members, outsider = ["pl-p1", "pl-p2"], site.read("/v1/people/pl-p3")
    site.put("/v1/roster", json={"entries": [{"person": one} for one in members]}).raise_for_status()
    site.settle()
    reader = site.writers[0]
    for what in "people", "coauthors", "coauthors?format=csv", "papers?format=csv":
        for part in {}, {"person": "pl-p1"}, {"q": "coral"}:
            url = site.base_url.join(f"/v1/exports/{what}").copy_merge_params(part)
            confined, whole = site.get(url, headers=reader).raise_for_status().text, site.get(url).text
            assert ("pl-p1" in confined, "pl-p3" in confined, "pl-p3" in whole) == (True, False, True), url
            assert (outsider["name"] in confined) == what.startswith("papers"), url
        assert site.get(f"/v1/exports/{what.partition('?')[0]}?person=pl-p3", headers=reader).status_code == 404
    found = site.post("/v1/people/lookup", json={"ids": ["pl-p1", "pl-p3"]}, headers=reader).json()["items"]
    assert [bool(item["found"]) for item in found] == [True, False]
    (paper,) = site.post("/v1/papers/lookup", json={"ids": ["ex-1"]}, headers=reader).json()["items"]
    assert [author["person_id"] for author in paper["found"]["authors"]] == [*members, None]
