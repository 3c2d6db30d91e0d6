import json
from types import SimpleNamespace

import pytest

from tests.access.gateways import FIRST_KEY, LIGHT, bearing, make_key
from tests.wiki_mapper.encyclopedia import archive, table_files


def source_id(author):
    return f"staff.{author['name'].split()[-1].lower()}.{author['affiliation'][0].lower()}"


@pytest.fixture(scope="session")
def site(serve, example, tmp_path_factory):
    """A server with keys and anonymous reading, whose client is an admin. Every author has an id and an address."""
    papers = list(map(json.loads, example.read_text(encoding="utf-8").splitlines()))
    for author in (author for paper in papers for author in paper["authors"]):
        author |= {"id": source_id(author), "email": f"mailbox{len(author['name'])}@post.example"}
    options = LIGHT | {
        "first_key": FIRST_KEY,
        "anonymous_reading": True,
        "wikipedia_url": "unset",
        "openalex_url": "unset",
    }
    with serve(tmp_path_factory.mktemp("site"), **options) as server:
        server.headers.update(bearing(FIRST_KEY))
        server.load(papers)
        server.finish(server.post("/v1/wiki/loads", content=archive(table_files())))
        scopes = {"reader": "read", "colleague": "contact", "editor": "write", "rival": "write"}
        server.keys = SimpleNamespace(**{name: bearing(make_key(server, name, scopes[name])) for name in scopes})
        server.keys.anonymous, server.keys.admin = {"authorization": ""}, bearing(FIRST_KEY)
        yield server


@pytest.fixture
def roster(site):
    def replace(*entries):
        entries = [{"person": entry} if isinstance(entry, str) else entry for entry in entries]
        return site.put("/v1/roster", json={"entries": entries}).raise_for_status().json()

    yield replace
    site.delete("/v1/roster").raise_for_status()
