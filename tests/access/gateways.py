"""Gateways without services, for what the guard decides by itself."""

import secrets
from contextlib import contextmanager

import httpx

from peerlode import databases
from peerlode.wiring import gateway
from peerlode_core.settings import Settings

FIRST_KEY = secrets.token_hex(12) + "fedcba98gh"
LIGHT = {"encoder": "none", "max_sweeps": 5}


def bearing(key):
    return {"authorization": f"Bearer {key}"}


def make_key(server, name, *scopes):
    made = server.post("/v1/keys", json={"name": name, "scopes": scopes}, headers=bearing(FIRST_KEY))
    return made.raise_for_status().json()["key"]


@contextmanager
def lone_gateway(folder, host="127.0.0.1", **options):
    settings = Settings(data=folder, **options)
    with (
        gateway.listen(host, 0) as listener,
        databases.opened(settings, "gateway") as database,
        gateway.serving(settings, listener, database, None) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        yield client
