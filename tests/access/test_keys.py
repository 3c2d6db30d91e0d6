import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.command import run
from peerlode.folder import DataFolder
from peerlode_core.errors import InvalidError
from peerlode_gateway.access import keys
from tests.access.gateways import FIRST_KEY, bearing, lone_gateway, make_key


def status(server, headers=None):
    return server.get("/v1/keys", headers=headers).status_code


def test_a_server_without_keys_answers_only_this_machines_own_programs(tmp_path):
    with lone_gateway(tmp_path, cors_origins="*, https://portal.tarn.example/") as server:
        assert server.get("/v1/me").json()["scopes"] == ["read", "contact", "write", "admin"]
        assert status(server, {"origin": "https://portal.tarn.example"}) == 200
        assert status(server, {"origin": str(server.base_url).rstrip("/")}) == 200
        for strange in [
            {"host": "localhost.rebound.example"},
            {"origin": "https://elsewhere.example"},
            {"origin": "null"},
            {"origin": "http://127.0.0.1:1"},
            {"x-forwarded-for": "203.0.113.9"},
            {"forwarded": "for=203.0.113.9"},
        ]:
            assert status(server, strange) == 403, strange
        assert status(server, bearing("no-such-key")) == 401


@pytest.mark.parametrize("setting", [{"anonymous_reading": True}, {"trusted_proxies": "127.0.0.1"}])
def test_a_server_that_expects_other_people_never_takes_them_for_its_owner(tmp_path, setting):
    with lone_gateway(tmp_path, **setting) as server:
        assert status(server) == 401


def test_the_first_key_closes_a_server_for_good_to_all_but_the_folders_owner(tmp_path):
    with lone_gateway(tmp_path) as server:
        made = server.post("/v1/keys", json={"name": "ops", "scopes": ["admin"]})
        key = made.json()["key"]
        assert made.headers["cache-control"] == "no-store"
        assert (status(server), status(server, bearing(key)), status(server, bearing(key[:-1]))) == (401, 200, 401)
        assert status(server, bearing(key) | {"host": "experts.tarn.example"}) == 200
        assert key not in server.get("/v1/keys", headers=bearing(key)).text
        assert server.post("/v1/keys", json={"name": " ops "}, headers=bearing(key)).status_code == 409
        assert server.post("/v1/keys/ops/revoke", headers=bearing(key)).json()["revoked_at"]
        assert (status(server), status(server, bearing(key))) == (401, 401)
        assert status(server, bearing(old_token := DataFolder(tmp_path).token())) == 200
        assert (tmp_path / "gateway/token").stat().st_mode & 0o077 == 0
        assert not any(key[13:].encode() in file.read_bytes() for file in (tmp_path / "gateway").iterdir())
    with lone_gateway(tmp_path) as server:
        assert (status(server), status(server, bearing(old_token))) == (401, 401)
        assert [server.get(path).status_code for path in ("/healthz", "/docs", "/openapi.json")] == [200] * 3
        assert server.get("/v1/me").json()["scopes"] == []
        assert server.get("/metrics").status_code == 401


def test_listening_beyond_loopback_takes_a_live_key(tmp_path):
    with pytest.raises(InvalidError, match="only on loopback"), lone_gateway(tmp_path, "0.0.0.0"):
        pass
    with lone_gateway(tmp_path, "0.0.0.0", first_key=f"{FIRST_KEY}\n") as server:
        assert (status(server), status(server, bearing(FIRST_KEY))) == (401, 200)
        server.post(f"/v1/keys/{keys.FIRST_KEY_NAME}/revoke", headers=bearing(FIRST_KEY)).raise_for_status()
        assert status(server, bearing(FIRST_KEY)) == 401
    with pytest.raises(InvalidError, match="only on loopback"), lone_gateway(tmp_path, "0.0.0.0", first_key=FIRST_KEY):
        pass


def test_the_key_in_the_settings_works_only_while_it_is_set(tmp_path):
    with lone_gateway(tmp_path, first_key=FIRST_KEY) as server:
        reader = make_key(server, "site", "read")
    with lone_gateway(tmp_path) as server:
        assert (status(server, bearing(FIRST_KEY)), status(server, bearing(reader))) == (401, 403)
    with lone_gateway(tmp_path, first_key=(second := FIRST_KEY[::-1])) as server:
        assert status(server, bearing(FIRST_KEY)) == 401
        listed = server.get("/v1/keys", headers=bearing(second)).json()["items"]
        assert [key["name"] for key in listed] == [keys.FIRST_KEY_NAME, "site"]


@pytest.mark.parametrize(
    "weak",
    [
        "hunter2",
        "a" * 64,
        "qwertyuiop" * 4,
        "please-change-me-before-you-deploy-it",
        "0123456789abcdef-fedcba9876543210gh é",
    ],
)
def test_a_weak_first_key_is_refused(weak):
    with pytest.raises(InvalidError, match="openssl rand"):
        keys.checked_first(weak)


@given(st.integers(0, 2**32))
def test_a_random_first_key_is_taken(seed):
    assert keys.checked_first(key := random.Random(seed).randbytes(32).hex()) == key


def test_keys_are_managed_by_command_on_the_folder_and_over_rest(tmp_path):
    data = tmp_path / "data"
    admin = run(data, "keys", "create", "Ops/Ünit 7", "--scope", "ADMIN").stdout.strip()
    assert data.stat().st_mode & 0o077 == 0
    with lone_gateway(data) as server:
        remote = tmp_path / "unused", "--server", str(server.base_url), "keys"
        assert "PEERLODE_KEY" in run(*remote, "list").stderr
        site = json.loads(
            run(*remote, "create", "site", "--scope", "contact,write", "--format", "json", key=admin).stdout
        )
        assert (site["scopes"], site["created_by"]) == (["read", "contact", "write"], f"Ops/Ünit 7 ({admin[:12]})")
        assert run(data, "keys", "revoke", site["key"]).returncode == 0
        assert status(server, bearing(site["key"])) == 401
        assert run(*remote, "revoke", "Ops/Ünit 7", key=admin).returncode == 0
    listed = json.loads(run(data, "keys", "list", "--format", "json").stdout)["items"]
    assert [(key["name"], bool(key["revoked_at"])) for key in listed] == [("site", True), ("Ops/Ünit 7", True)]
