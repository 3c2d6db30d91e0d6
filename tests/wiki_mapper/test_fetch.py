import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from peerlode_core.errors import UnavailableError
from peerlode_core.web import JsonApi
from peerlode_wiki_mapper.wikipedia.mediawiki import MediaWiki, check_reply
from tests.wiki_mapper.encyclopedia import AMBIGUOUS, CATEGORIES, HIDDEN, PAGES, PAPERS, PARENTS, REDIRECTS

RECORDED = Path(__file__).parents[3] / "shared/data/wikipedia/dump-samples/api"
LINKS_A_REPLY = 9
LAGGING = 200, {"error": {"code": "maxlag", "info": "Waiting for a database: 7 seconds lagged."}}
TOO_FAST = 429, {}
REFUSED = 200, {"error": {"code": "readapidenied", "info": "You need read permission."}}


def about(titles, skipped):
    """As MediaWiki answers: every page in every reply, with its categories spread over the replies."""
    normal = {title: title[0].upper() + title[1:] for title in titles}
    normal |= {title: "Category:" + title[9].upper() + title[10:] for title in titles if title.startswith("Category:")}
    pages, links = {}, []
    for place, title in enumerate(dict.fromkeys(REDIRECTS.get(title, title) for title in normal.values()), 1):
        name = title.removeprefix("Category:")
        page = {"ns": 0 if name == title else 14, "title": title}
        if name not in (PAGES if name == title else CATEGORIES):
            pages[-place] = page | {"missing": ""}
            continue
        pages[place] = page
        links += [(page, parent) for parent in (PAGES if name == title else PARENTS).get(name, []) if parent != HIDDEN]
        if title == AMBIGUOUS:
            page["pageprops"] = {"disambiguation": ""}
        if name != title:
            page["categoryinfo"] = {"pages": 40, "subcats": len(members(name)), "files": 0}
    for page, parent in links[skipped : skipped + LINKS_A_REPLY]:
        page.setdefault("categories", []).append({"ns": 14, "title": f"Category:{parent}"})
    moves = {
        "normalized": [{"from": title, "to": to} for title, to in normal.items() if to != title],
        "redirects": [{"from": title, "to": REDIRECTS[title]} for title in normal.values() if title in REDIRECTS],
    }
    following = {"continue": {"clcontinue": str(skipped + LINKS_A_REPLY), "continue": "||"}}
    return {"query": {"pages": pages, **moves}} | (following if skipped + LINKS_A_REPLY < len(links) else {})


def members(category):
    return [{"ns": 14, "title": f"Category:{name}"} for name, parents in PARENTS.items() if category in parents]


def answer(query):
    if "titles" in query:
        assert len(query["titles"].split("|")) <= 50
        return about(query["titles"].split("|"), int(query.get("clcontinue", 0)))
    if query["list"] == "search":
        hits = [{"ns": 0, "title": title} for title in PAGES if query["srsearch"].split()[-1][:5] in title.lower()]
        return {"continue": {"sroffset": 10, "continue": "-||"}, "query": {"search": hits}}
    found, place = members(query["cmtitle"].removeprefix("Category:")), int(query.get("cmcontinue", 0))
    following = {"continue": {"cmcontinue": str(place + 1), "continue": "-||"}} if place + 1 < len(found) else {}
    return {"batchcomplete": "", "query": {"categorymembers": found[place : place + 1]}} | following


class Wikipedia(BaseHTTPRequestHandler):
    def do_GET(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        self.server.asked.append(query | {"agent": self.headers["User-Agent"]})
        status, body = self.server.scripted.get(len(self.server.asked)) or (200, answer(query))
        self.send_response(status)
        if (status, body) in (LAGGING, TOO_FAST):
            self.send_header("Retry-After", str(self.server.wait))
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def wikipedia():
    with ThreadingHTTPServer(("127.0.0.1", 0), Wikipedia) as server:
        server.asked, server.scripted, server.wait = [], {}, 1
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class Answers(dict):
    put = dict.update

    def get(self, keys):
        return {key: self[key] for key in keys if key in self}


@pytest.fixture
def client(wikipedia):
    waits = []
    with closing(JsonApi("Wikipedia", wikipedia.url, None, pace=0, inspect=check_reply, sleep=waits.append)) as api:
        yield MediaWiki(api, Answers(), lambda _: None), waits


def test_continuations_are_merged_and_answers_are_asked_for_once(wikipedia, client):
    found = client[0].pages([*PAGES, "reef whitening", "No such page"])
    assert {title: found[title]["categories"] for title in PAGES} == {
        title: [name for name in names if name != HIDDEN] for title, names in PAGES.items()
    }
    assert (found["reef whitening"]["title"], "No such page" in found) == ("Coral bleaching", False)
    assert client[0].subcategories(["Mathematics"]) == {"Mathematics": ["Linear algebra", "Graph theory"]}
    asked = len(wikipedia.asked)
    client[0].pages(["No such page", "Tree"])
    assert len(wikipedia.asked) == asked == 5


def test_maxlag_and_429_are_waited_out(wikipedia, client):
    wikipedia.scripted, wikipedia.wait = {1: LAGGING, 2: TOO_FAST}, 7
    assert list(client[0].pages(["Tree"])) == ["Tree"]
    assert client[1] == pytest.approx([0, 7, 7], abs=1)


@pytest.mark.parametrize("reply", [REFUSED, (200, {"batchcomplete": ""}), (200, [])])
def test_a_refusal_is_never_kept_as_a_missing_page(wikipedia, client, reply):
    wikipedia.scripted = {1: reply}
    with pytest.raises(UnavailableError):
        client[0].pages(["Tree"])
    assert list(client[0].pages(["Tree"])) == ["Tree"]


@pytest.mark.skipif(not RECORDED.exists(), reason="the recorded replies are not beside the repository")
def test_recorded_replies_are_understood(wikipedia, client):
    names = "2026-categories", "2026-page-missing", "2017-disambiguation", "2026-search", "2017-error"
    bodies = (json.loads((RECORDED / f"{name}.json").read_bytes())[0]["body"] for name in names)
    wikipedia.scripted = {place: (200, body) for place, body in enumerate(bodies, 1)}
    (python,) = client[0].pages(["Python_(programming_language)"]).values()
    assert "Programming languages" in python["categories"]
    assert client[0].pages(["NonExistentPage_WikiAPI_Test_12345"]) == {}
    assert client[0].pages(["Bush"])["Bush"]["is_upkeep"]
    assert client[0].search(["Python programming"])["Python programming"][0] == python["title"]
    with pytest.raises(UnavailableError, match="Invalid coordinate"):
        client[0].pages(["Tree"])


def test_a_fetch_can_be_cancelled_resumes_after_a_restart_and_never_sends_a_manuscript(serve, tmp_path, wikipedia):
    options = {"wikipedia_url": wikipedia.url, "contact": "ops@example.org", "encoder": "none", "max_sweeps": 1}
    with serve(tmp_path, **options) as server:
        server.load([PAPERS[0], PAPERS[6], {"title": "Reef whitening"}])
        server.post("/v1/fields", json={"text": "Secret zeppelin engines"}).raise_for_status()
        wikipedia.scripted, wikipedia.wait = {2: TOO_FAST}, 200
        started = server.post("/v1/wiki/fetches", json={})
        server.until(started.headers["location"], lambda _: len(wikipedia.asked) == 2)
        assert server.read("/v1/status")["backlog"] == []  # no command waits for it
        assert server.post("/v1/wiki/loads", content=b"").status_code == 409
        server.post(f"{started.headers['location']}/cancel").raise_for_status()
        assert server.finish(started)["job"]["state"] == "cancelled"
        started = server.post("/v1/wiki/fetches", json={})
        server.until(started.headers["location"], lambda _: len(wikipedia.asked) >= 6)
    with serve(tmp_path, **options) as server:
        done = server.finish(server.post("/v1/wiki/fetches", json={}))
        assert (done["job"]["id"], done["job"]["state"]) == (started.json()["job"]["id"], "done")
        found = {concept["name"]: concept for concept in server.read("/v1/papers/a0/concepts")["items"]}
        assert found["Kernel (operating system)"]["url"] == f"{wikipedia.url}/wiki/Kernel_(operating_system)"
        assert found["Device driver"]["categories"] == ["Operating systems"]
        assert server.read("/v1/wiki/categories/Marine ecology")["children"][0]["papers"] == 2
        asked = len(wikipedia.asked)
        assert server.finish(server.post("/v1/wiki/fetches", json={}))["graph"] == done["graph"]
    assert len(wikipedia.asked) == asked
    assert len({json.dumps(query) for query in wikipedia.asked}) >= asked - 2  # the refused one, and the one cut short
    assert all(query["maxlag"] == "5" and "ops@example.org" in query["agent"] for query in wikipedia.asked)
    assert "zeppelin" not in str(wikipedia.asked).lower()
