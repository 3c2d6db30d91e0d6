"""Through the whole product. The sites and the search engine are this test's own, and link only to themselves."""

import json
import threading
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from peerlode_extractor.enriching.candidates import worth_fetching

QUICK = {"encoder": "none", "max_sweeps": 5}
ARLEN, KELD, TARN = "Port Arlen University", "Keld Valley University", "University of Tarnmouth"
REEF = "Coral bleaching after repeated marine heatwaves"
CELLS = "Lithium dendrites in solid ceramic electrolytes"
PEOPLE = {
    "reef": ("Wei Wang", ARLEN, REEF),
    "cells": ("Wei Wang", KELD, CELLS),
    "odile": ("Odile Ferrandiz", ARLEN, "Seagrass meadows as nurseries for coral reef fish"),
    "bram": ("Bram Okonedo", TARN, "Heat tolerance of the symbionts of coral larvae"),
    "ines": ("Ines Valdorra", KELD, "Ageing of cathodes in batteries for grid storage"),
    "zed": ("Zed Marrowby", KELD, "Tide tables of the northern straits and sounds"),
    "yara": ("Yara Pellicane", KELD, "Sediment transport in the estuaries of the north"),
}
PAPERS = [
    {"id": f"w-{key}", "title": title, "year": 2024, "authors": [{"id": key, "name": name, "affiliation": place}]}
    for key, (name, place, title) in PEOPLE.items()
]


def homepage(name, place, *titles, more=""):
    papers = "".join(f"<li>{name}. {title}. Field Letters, 2024.</li>" for title in titles)
    return f"""<html><head><title>{name}'s Homepage</title></head><body><h1>{name}</h1>
    <p>Associate Professor<br>Department of Biology<br>{place}</p>
    <p>Email: <a href="mailto:{name.split()[-1].lower()}@uni.example">{name.split()[-1].lower()}@uni.example</a>
    <br>Phone: +1 202 555 0142</p>
    <h2>About me</h2><p>I am an Associate Professor at {place}. I received my Ph.D. in Ecology from Brisa University
    in 2011. My research interests include reefs and storms.</p>{more}<h2>Publications</h2><ul>{papers}</ul></body>"""


class Engine:
    """Stands in for SearXNG."""

    def __init__(self, site):
        self.results, self.queries, self.status, self.gate = [], [], 200, threading.Event()
        self.silent = []
        self.gate.set()
        site.pages["/searx/search"] = self.answer

    def answer(self, handler):
        query = parse_qs(urlsplit(handler.path).query)
        assert query["format"] == ["json"]
        self.queries += query["q"]
        self.gate.wait(60)
        return (
            self.status,
            json.dumps({"results": [{"url": url} for url in self.results], "unresponsive_engines": self.silent}),
            {},
        )


@pytest.fixture(scope="module")
def web(open_site):
    with open_site() as site:
        yield site


@pytest.fixture
def engine(web):
    return Engine(web)


@pytest.fixture(scope="module")
def server(serve, web, tmp_path_factory):
    folder = tmp_path_factory.mktemp("enriched")
    with serve(folder, **QUICK, fetch_private=True, searxng_url=f"{web.url}/searx") as server:
        assert server.load(PAPERS)["job"]["state"] == "done"
        server.folder = folder
        yield server


def rows_of(server, started):
    job = server.finish(started)["job"]
    assert job["state"] == "done", job
    return server.read(f"/v1/enrichments/{job['id']}/people")["items"]


def enrich(server, **wanted):
    return rows_of(server, server.post("/v1/enrichments", json={"people": [wanted]}))[0]


def upload(server, page, **query):
    return rows_of(server, server.post("/v1/enrichments/uploads", params=query, content=page))[0]


def facts(server, person):
    return {fact["field"]: fact for fact in server.read(f"/v1/people/{person}/facts")["facts"]}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.03)


def test_a_search_finds_each_namesakes_page(server, web, engine):
    web.pages |= {
        "/~wei/": homepage("Wei Wang", TARN, more='<a href="publications.html">Publications</a>'),
        "/~wei/publications.html": f"<h1>Publications</h1><p>{REEF}</p>",
        "/~wang/": homepage("Wei Wang", KELD),
        "/~bram/": homepage("Bram Okonedo", TARN, more=f"<p>With Wei Wang: {REEF}</p>"),
        "/course": "<title>CS 101: Syllabus</title><h1>Homework, exams and grading</h1>Lecture notes. Due Friday.",
    }
    engine.results = [
        f"{web.url}{path}" for path in ("/course", "/~bram/", "/private/wei", "/~wang/", "/~wei/", "/cv.pdf")
    ]
    row = enrich(server, person="reef")
    assert engine.queries == [f"Wei Wang {ARLEN} homepage"]
    attached = [page["source"] for page in server.read("/v1/pages", state="attached")["items"]]
    assert row["outcome"] == "attached"
    assert {f"{web.url}/~wang/", f"{web.url}/~wei/", f"{web.url}/~bram/"} - set(attached) == {f"{web.url}/~bram/"}
    assert "robots.txt does not allow" in " ".join(row["notes"])
    assert not {"/private/wei", "/cv.pdf"} & set(web.paths)
    assert facts(server, "cells")["position"]["source"] == f"{web.url}/~wang/"
    profile, position = server.read("/v1/people/reef"), facts(server, "reef")["position"]
    assert (profile["position"], profile["homepage"]) == ("Associate Professor", f"{web.url}/~wei/")
    assert 0 < position["confidence"] <= 1
    assert position["value"] in position["text"]
    changes = server.get("/v1/changes", params={"limit": 1000})
    assert [e["data"]["profile"] for e in changes.json()["items"] if e["subject"] == profile["id"]][-1] == profile
    assert facts(server, "reef")["email"]["value"] == "wang@uni.example"
    assert "uni.example" not in changes.text

    assert enrich(server, person="reef")["outcome"] == "attached"  # the known page is read again, with no search
    assert len(engine.queries) == 1
    assert server.read("/v1/changes", cursor=changes.json()["next_cursor"])["items"] == []


def test_a_new_institution_counts_in_searches_and_conflicts(server, web):
    def verdict():
        call = {"task": "reviewers", "manuscripts": [{"title": "Coral reef fish", "authors": [{"id": "bram"}]}]}
        started = server.post("/v1/reviews", json=call | {"pool": [{"id": "odile"}], "with_conflicts": True})
        (match,) = server.read(f"/v1/reviews/{server.finish(started)['job']['id']}/result")["items"][0]["matches"]
        return match["verdict"]

    def is_at(place):
        found = server.get("/v1/experts", params={"q": "seagrass", "institution": place}).json().get("items", ())
        return "Odile Ferrandiz" in [one["person"]["name"] for one in found]

    assert (verdict(), is_at(ARLEN), is_at(TARN)) == ("clear", True, False)
    web.pages["/odile"] = homepage("Odile Ferrandiz", TARN)
    assert enrich(server, person="odile", url=f"{web.url}/odile")["outcome"] == "attached"
    assert (verdict(), is_at(ARLEN), is_at(TARN)) == ("conflict", False, True)
    assert TARN in server.read("/v1/experts", q="seagrass")["items"][0]["person"]["affiliation"]


def test_a_homepage_in_a_dblp_record_is_read(server, web, engine):
    web.pages["/~noor/"] = homepage("Noor Halvorsen", KELD)
    author = "<author>Noor Halvorsen</author>"
    server.load(
        f"""<dblp><article key="j/1">{author}<title>Kelp forests.</title><year>2020</year></article>
        <www key="homepages/1">{author}<title>Home Page</title><url>{web.url}/~noor/</url></www></dblp>""".encode()
    )
    person = server.read("/v1/people", name="Noor Halvorsen")["items"][0]["id"]
    assert enrich(server, person=person)["outcome"] == "attached"
    assert server.read("/v1/pages", person=person)["items"][0]["found_by"] == "listed"
    assert not engine.queries


def test_an_upload_fetches_nothing_and_waits_when_unsure(server, web):
    links = f'<img src="{web.url}/wei-wang.jpg" alt="Wei Wang"><a href="{web.url}/cv.html">CV</a>'
    before, page = len(web.seen), homepage("Wei Wang", "Norvik Institute of Technology", more=links)
    row = upload(server, page.encode("utf-16"), name="Wei Wang", filename="/home/me/wei.html", url=f"{web.url}/up")
    assert (row["outcome"], len(web.seen)) == ("review", before)
    waiting = server.read("/v1/pages", state="waiting")["items"][-1]
    assert (waiting["id"], len(waiting["candidates"])) == (row["page_ids"][0], 2)
    assert server.post(f"/v1/pages/{waiting['id']}/accept").status_code == 400
    server.post(f"/v1/pages/{waiting['id']}/accept", json={"person": "cells"}).raise_for_status()
    assert "Norvik" in server.read("/v1/people/cells")["affiliation"]
    edited = server.post("/v1/people/cells/edits", json={"field": "position", "values": ["Dean"]})
    assert edited.json()["facts"][0]["by"]
    assert "TITLE:Dean\r\n" in server.get("/v1/exports/profiles?format=vcard&person=cells").text
    assert server.post(f"/v1/pages/{waiting['id']}/reject").json()["facts"] == []
    assert KELD in server.read("/v1/people/cells")["affiliation"]


@pytest.mark.parametrize(
    "request_",
    [
        {},
        {"people": [{"name": "Wei Wang"}]},
        {"people": [{"person": "reef"}], "min_papers": 1},
        {"people": [{"person": "reef", "url": "file:///page.html"}]},
    ],
)
def test_a_bad_request_starts_nothing(server, request_):
    assert server.post("/v1/enrichments", json=request_).status_code == 400


def test_a_page_that_cannot_be_read_fails_its_row_and_can_be_tried_again(server, web):
    assert upload(server, b"%PDF-1.7\n", person="ines")["outcome"] == "failed"
    started = server.post("/v1/enrichments", json={"people": [{"person": "ines", "url": f"{web.url}/ines"}]})
    assert rows_of(server, started)[0]["notes"] == [f"{web.url}/ines answered 404."]
    web.pages["/ines"] = homepage("Ines Valdorra", KELD)
    assert rows_of(server, server.post(f"{started.headers['location']}/resume"))[0]["outcome"] == "attached"


def test_a_job_can_be_cancelled_and_resumed(server, engine):
    engine.gate.clear()
    location = server.post("/v1/enrichments", json={"people": [{"person": "bram"}]}).headers["location"]
    wait_until(lambda: engine.queries)
    cancelled = server.post(f"{location}/cancel").json()
    assert (cancelled["job"]["state"], cancelled["waiting"]) == ("cancelled", 1)
    engine.gate.set()
    assert server.finish(server.post(f"{location}/resume"))["none"] == 1


def test_a_search_engine_that_fails_stops_the_job_and_loses_nobody(server, engine):
    engine.silent = [["brave", "too many requests"]]
    assert enrich(server, person="bram")["outcome"] == "failed"
    engine.status = 404
    started = server.post("/v1/enrichments", json={"people": [{"person": "bram"}]})
    ended = server.finish(started)
    assert (ended["job"]["state"], ended["job"]["error"], ended["waiting"]) == ("failed", "SearXNG answered 404.", 1)


@pytest.mark.embedded("reads the data folder")
@pytest.mark.parametrize(
    ("person", "correction"),
    [("zed", {"kind": "erase"}), ("yara", {"kind": "rename", "name": "Remy Cast", "hide_former": True})],
)
def test_jobs_forget_an_erased_or_hidden_name(server, web, person, correction):
    name, place, _ = PEOPLE[person]
    trace = name.split()[-1].lower()
    web.pages[f"/{trace}"] = homepage(name, place)
    rows = [{"person": person, "url": f"{web.url}/{trace}{end}"} for end in ("", "/gone")]
    started = server.post("/v1/enrichments", json={"people": rows})
    assert [row["outcome"] for row in rows_of(server, started)] == ["attached", "failed"]
    server.post("/v1/corrections", json={"person": person, **correction}).raise_for_status()
    assert trace not in server.get(f"{started.headers['location']}/people").text
    files = [
        path
        for part in ["extractor", *["disambiguator"] * (person == "zed")]
        for path in (server.folder / part).glob("store*")
    ]
    wait_until(lambda: not any(f"/{trace}".encode() in path.read_bytes() for path in files))


def test_contact_details_need_their_scope_and_a_roster_hides_outsiders(serve, tmp_path):
    with serve(tmp_path, **QUICK) as server:
        server.load(PAPERS)
        for person in "odile", "bram":
            upload(server, homepage(*PEOPLE[person]), person=person)
        server.put("/v1/roster", json={"entries": [{"id": "odile"}]}).raise_for_status()
        for scopes in ["admin"], ["write"]:
            made = server.post("/v1/keys", json={"name": scopes[0], "scopes": scopes}).raise_for_status().json()
            server.headers["authorization"] = f"Bearer {made['key']}"
            paths = "/v1/people/odile/facts", "/v1/pages", "/v1/exports/profiles", "/v1/exports/profiles?format=vcard"
            shown = [server.get(path).raise_for_status().text for path in paths]
            assert all("Associate Professor" in text for text in shown)
            assert {"0142" in text for text in shown} | {"Okonedo" in text for text in shown[1:]} == {"admin" in scopes}
        assert server.post("/v1/enrichments", json={"min_papers": 1}).json()["people"] == 1
        row = upload(server, homepage(*PEOPLE["bram"]), name="Bram Okonedo")
        assert (row["person_id"], row["page_ids"], row["notes"]) == (None, [], [])


@pytest.mark.embedded("restarts the server")
def test_a_job_carries_on_after_a_restart_and_loopback_is_refused_by_default(serve, web, engine, tmp_path):
    engine.results, options = [f"{web.url}/never"], {**QUICK, "searxng_url": f"{web.url}/searx"}
    engine.gate.clear()
    with serve(tmp_path, **options) as server:
        server.load(PAPERS[:2])
        started = server.post("/v1/enrichments", json={"min_papers": 1})
        wait_until(lambda: engine.queries)
    engine.gate.set()
    with serve(tmp_path, **options) as server:
        rows = rows_of(server, started)
    assert [(row["outcome"], "PEERLODE_FETCH_PRIVATE" in row["notes"][0]) for row in rows] == [("failed", True)] * 2
    assert "/never" not in web.paths


def test_directories_and_documents_are_no_candidates():
    kept = ["https://linux.com/ana", "https://a.example/~ana/"]
    dropped = (
        "https://x.com/ana",
        "https://scholar.google.co.uk/citations",
        "https://dl.acm.org/profile/1",
        "ftp://a.example/",
    )
    assert worth_fetching([*dropped, *kept, "http://a.example/~ana", "https://a.example/cv.PDF"]) == kept
