"""Sends every operation valid and invalid requests, made from the OpenAPI document, and holds the answers to it.

The server can reach nothing but a stand-in on loopback: see `site` and `tamed`.
"""

import json
import re
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, settings
from schemathesis.specs.openapi.checks import ignored_auth, positive_data_acceptance

from tests.gateway.document import DOCUMENT, OPERATIONS, fields_of
from tests.wiki_mapper.encyclopedia import archive, table_files

CONFIG = {"seed": 11, "generation": {"with-security-parameters": False}}
SCHEMA = schemathesis.openapi.from_dict(DOCUMENT, config=schemathesis.Config.from_dict(CONFIG))
QUICK = settings(
    max_examples=5, phases=[Phase.explicit, Phase.generate], suppress_health_check=list(HealthCheck), derandomize=True
)
# A request that fits its schema may still be refused, for a cursor that no page gave or a name that two people have.
# Who may call what has tests of its own.
LEFT_OUT = [positive_data_acceptance, ignored_auth]
FETCHED = {"url", "values"}  # the fields whose text the server may take for a page's address
NEVER_FETCHED = {"action", "field", "filename", "job", "min_papers", "name", "page", "people", "person"}
HEAVY = {"max_sweeps": (3, 100_000), "topics": (8, 2000)}  # what is asked for instead, and the most that is valid
UPLOADS, PAGE = "/v1/enrichments/uploads", b"<h1>Marisol Quenneville</h1><p>Professor, Port Arlen Marine Institute"
NOTHING = {
    "results": [],
    "meta": {"count": 0, "next_cursor": None},
    "message": {"items": [], "total-results": 0},
    "query": {"pages": []},
}


class StandIn(BaseHTTPRequestHandler):
    """OpenAlex, Crossref, Wikipedia and SearXNG, each of which knows nothing."""

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(NOTHING).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def stand_in():
    for name, operation in OPERATIONS.items():  # a new way to give an address stops the fuzzing, until it is listed
        fields = fields_of(operation) - FETCHED
        assert not any(re.search("url|uri|link|homepage|host", field) for field in fields), name
        if "profiles" in operation["tags"] and operation["method"] != "GET":
            assert fields <= NEVER_FETCHED, name
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def site(quick, example, stand_in, tmp_path_factory):
    """Has one of everything that the document's examples name."""
    outside = dict.fromkeys(("openalex_url", "crossref_url", "wikipedia_url", "searxng_url"), stand_in)
    key, folder = secrets.token_hex(32), tmp_path_factory.mktemp("fuzzed")
    with quick(folder, first_key=key, **outside) as server, requests.Session() as session:
        server.headers["Authorization"], session.trust_env = f"Bearer {key}", False
        for _ in range(2):  # so that undoing the first import leaves the network
            server.load(example.read_bytes())
        server.finish(server.post("/v1/wiki/loads", content=archive(table_files())))
        server.finish(server.post(UPLOADS, params={"person": "pl-p1"}, content=PAGE))
        made = {}
        for name in (
            "make_correction",
            "make_exclusion",
            "create_key",
            *(n for n in OPERATIONS if n.startswith("start_")),
        ):
            content = OPERATIONS[name].get("requestBody", {}).get("content", {}).get("application/json")
            if (content or name == "start_reindexing") and name != "start_graph_fetch":
                body = content and tamed(next(iter(content["examples"].values()))["value"], stand_in)
                answer = server.post(OPERATIONS[name]["path"], json=body)
                assert answer.is_success, answer.text
                made[name] = server.finish(answer) if answer.status_code == 202 else answer.json()
        server.settle()
        review = made["start_review"]["job"]["id"]
        yield SimpleNamespace(server=server, session=session, stand_in=stand_in, review=review)


@pytest.fixture
def statuses():
    """An operation that only ever refused would pass every check."""
    seen = []
    yield seen
    assert any(status < 300 for status in seen), f"Never succeeded, so its examples do not work: {set(seen)}"


def tamed(value, stand_in, name=""):
    """No generated address is fetched or resolved, and no training takes long."""
    if isinstance(value, dict):
        return {key: tamed(inner, stand_in, name if name in FETCHED else key) for key, inner in value.items()}
    if isinstance(value, list):
        return [tamed(inner, stand_in, name) for inner in value]
    if name in FETCHED and isinstance(value, str | bytes):
        return value and f"{stand_in}/page"
    if name in HEAVY and isinstance(value, int | float) and value <= HEAVY[name][1]:
        return min(value, HEAVY[name][0])
    return value


def check(case, site, statuses):
    body = PAGE if case.operation.path == UPLOADS else tamed(case.body, site.stand_in)
    if body != case.body:
        case.body = body
    if "url" in case.query:
        case.query["url"] = f"{site.stand_in}/page"
    if case.path_parameters.get("job") == "pl-rSECRET":
        case.path_parameters["job"] = site.review
    response = case.call_and_validate(
        str(site.server.base_url),
        site.session,
        {"Authorization": site.server.headers["Authorization"]},
        excluded_checks=LEFT_OUT,
        timeout=120,
    )
    statuses.append(response.status_code)


@SCHEMA.include(method="GET").parametrize()
@QUICK
def test_reading(case, site, statuses):
    check(case, site, statuses)


@SCHEMA.exclude(method="GET").parametrize()
@QUICK
def test_the_rest(case, site, statuses):
    check(case, site, statuses)
