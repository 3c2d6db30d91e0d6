import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from peerlode_core.errors import InvalidError
from peerlode_gateway.access import tokens
from tests.access.gateways import bearing, lone_gateway

KEYS = {
    "RS256": rsa.generate_private_key(65537, 2048),
    "ES256": ec.generate_private_key(ec.SECP256R1()),
}


class Issuer(ThreadingHTTPServer):
    """It names each key after its algorithm."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Pages)
        self.url = self.name = f"http://127.0.0.1:{self.server_port}/realms/tarn"
        self.published, self.fetches, self.is_down = ["RS256"], 0, False

    def token(self, algorithm="RS256", key=None, kid=None, **claims):
        usual = {"iss": self.url, "aud": "peerlode", "sub": "u-17", "exp": time.time() + 600, "scope": "peerlode:read"}
        claims = {name: value for name, value in (usual | claims).items() if value is not None}
        key = key or KEYS.get(algorithm)
        return jwt.encode(claims, key and jwt.Key.load(key, algorithm), algorithm, {"kid": kid or algorithm})


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer = self.server
        page = {"issuer": issuer.name, "jwks_uri": f"{issuer.url}/certs"}
        if self.path.endswith("/certs"):
            issuer.fetches += 1
            page = {"keys": [self.public(name) for name in issuer.published]}
        self.send_response(502 if issuer.is_down else 200)
        self.end_headers()
        self.wfile.write(json.dumps(page).encode())

    def public(self, name):
        return jwt.get_algorithm_by_name(name).to_jwk(KEYS[name].public_key(), as_dict=True) | {"kid": name}

    def log_message(self, *_):
        pass


@pytest.fixture
def issuer():
    with Issuer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def me(issuer, tmp_path):
    with lone_gateway(tmp_path, oidc_issuer=issuer.url, oidc_audience="peerlode") as server:
        yield lambda token, path="/v1/me": server.get(path, headers=bearing(token) if token else None)


def test_a_token_has_the_scopes_that_its_claims_grant(issuer, me):
    for claims, scopes in [
        ({"scope": "openid peerlode:contact admin"}, ["read", "contact"]),
        ({"scope": None, "scp": ["peerlode.write"]}, ["read", "write"]),
        ({"scope": "openid", "roles": [{}, "peerlode:admin"]}, ["read", "contact", "write", "admin"]),
        ({"scope": "read write admin", "aud": ["account", "peerlode"]}, []),
    ]:
        found = me(issuer.token(preferred_username="ann", **claims)).json()
        assert found == {"kind": "oidc", "id": "oidc:u-17", "name": "ann", "scopes": scopes}
    assert issuer.fetches == 1
    assert "lacks peerlode:admin" in me(issuer.token(), "/v1/keys").json()["detail"]
    assert me(None, "/v1/keys").status_code == 401


def test_a_token_that_is_not_for_this_server_and_this_moment_is_refused(issuer, me):
    for token in [
        issuer.token(exp=time.time() - 60),
        issuer.token(exp=None),
        issuer.token(nbf=time.time() + 600),
        issuer.token(aud="payroll"),
        issuer.token(aud=None),
        issuer.token(iss=issuer.url[:-1]),
        issuer.token(sub=None),
        issuer.token(key=rsa.generate_private_key(65537, 2048)),
        issuer.token("none", kid="RS256"),
        issuer.token("HS256", key="k" * 32, kid="RS256"),
        issuer.token("ES256", kid="RS256"),
        issuer.token(kid="unheard-of"),
        "a.b.c",
        "..",
    ]:
        answer = me(token)
        assert (answer.status_code, answer.headers["www-authenticate"]) == (401, 'Bearer error="invalid_token"'), token
    assert issuer.fetches == 1


def test_the_issuers_keys_may_rotate_and_it_may_be_down(issuer, me, monkeypatch):
    monkeypatch.setattr(tokens, "RETRY_SECONDS", 0)
    monkeypatch.setattr(tokens, "REMEMBER_SECONDS", 0)
    old, new = issuer.token(), issuer.token("ES256")
    assert (me(old).status_code, me(new).status_code) == (200, 401)
    issuer.published = ["RS256", "ES256"]
    assert (me(old).status_code, me(new).status_code) == (200, 200)
    monkeypatch.setattr(tokens, "REFETCH_SECONDS", 0)
    issuer.published = ["ES256"]
    assert (me(old).status_code, me(new).status_code) == (401, 200)
    issuer.is_down = True
    assert (me(old).status_code, me(new).status_code) == (503, 200)


def test_an_issuer_must_be_who_the_setting_says(issuer, me, caplog):
    issuer.name += "/"
    assert me(issuer.token()).status_code == 503
    assert f"It calls itself {issuer.name}" in caplog.text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"oidc_issuer": "https://id.tarn.example"}, "set together"),
        ({"oidc_issuer": "http://id.tarn.example", "oidc_audience": "peerlode"}, "https"),
        ({"trusted_proxies": "nginx"}, "PEERLODE_TRUSTED_PROXIES"),
    ],
)
def test_unsafe_settings_stop_the_start(tmp_path, options, cause):
    with pytest.raises(InvalidError, match=cause), lone_gateway(tmp_path, **options):
        pass
