"""A stand-in for OpenAlex and Crossref on loopback, with made-up people."""

import json
import threading
from collections import deque
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from peerlode_core.text import plain

KEY, ORCID = "k3y-of-the-chair", "0000-0002-1694-233X"
PLACES = {"I1": "Port Arlen Marine Institute", "I2": "Keld Valley University", "I3": "University of Brisa"}
REEFS, CELLS, CLINICS = "Coral reef bleaching", "Lithium battery cathodes", "Malaria vaccine uptake"
# Name, institution, subject and number of works.
AUTHORS = {
    "A1": ("Marisol Quenneville", "I1", REEFS, 4),
    "A2": ("Henrike Stavenow", "I2", CELLS, 3),
    "A3": ("Wei Wang", "I1", REEFS, 2),
    "A4": ("Wei Wang", "I2", CELLS, 2),
    "A5": ("Wei Wang", "I2", CLINICS, 1),
    "A6": ("Amara Lindqvane", "I3", CLINICS, 230),
}


def _work(number, key, year=2020):
    name, place, subject, _ = AUTHORS[key]
    author = {"id": f"https://openalex.org/{key}", "display_name": name, "orcid": ORCID if key == "A1" else None}
    return {
        "id": f"https://openalex.org/W{number}",
        "doi": f"https://doi.org/10.1000/{number}",
        "title": f"{subject}, study {number}",
        "publication_year": year,
        "authorships": [{"author": author, "institutions": [{"id": place, "display_name": PLACES[place]}]}],
    }


def _author(key):
    _, place, subject, works = AUTHORS[key]
    return {
        **_work(0, key)["authorships"][0]["author"],
        "works_count": works,
        "affiliations": [{"institution": {"display_name": PLACES[place]}}],
        "topics": [{"display_name": subject}],
    }


class Providers(ThreadingHTTPServer):
    """`faults` are given in turn: None for a true reply, "lost" for one that is made and not sent, or a reply."""

    def reset(self):
        keys = [key for key, (*_, count) in AUTHORS.items() for _ in range(count)]
        self.works = [_work(number, key) for number, key in enumerate(keys, 1)]
        self.faults, self.asked, self.scroll, self.most_results = deque(), [], 0, 100

    def publish(self, key):
        self.works.append(_work(len(self.works) + 1, key, date.today().year))
        return self.works[-1]

    def openalex(self, path, query):
        filters = dict(part.split(":", 1) for part in query.get("filter", "").split(",") if part)
        words = set(plain(query.get("search", "")).split())
        if path == "/works":
            found = [
                work for work in self.works if self._fits(work, filters) and words <= set(plain(work["title"]).split())
            ]
            start, size = int(query["cursor"].replace("*", "0")), int(query["per_page"])
            page = [work | {"authorships": work["authorships"][:100]} for work in found[start : start + size]]
            return {"meta": {"count": len(found), "next_cursor": str(start + size) if page else None}, "results": page}
        entities = {f"/authors/{key}": _author(key) for key in AUTHORS} | {
            f"/institutions/{key}": {"id": f"https://openalex.org/{key}", "display_name": name}
            for key, name in PLACES.items()
        }
        if path in ("/authors", "/institutions"):
            at = filters.get("affiliations.institution.id")
            found = [
                entity
                for key, entity in entities.items()
                if key.startswith(path) and words & set(plain(entity["display_name"]).split())
                if not at or AUTHORS[key[-2:]][1] in at
            ]
            return {"meta": {"count": len(found)}, "results": found[: self.most_results]}
        singles = {f"/works/{work['id'].split('/')[-1]}": work for work in self.works}
        return (entities | singles | {f"/authors/orcid:{ORCID}": _author("A1")}).get(path)

    def crossref(self, query):
        """Like Crossref's, the cursor never changes, and comes with the last page too."""
        start = 0 if query["cursor"] == "*" else self.scroll
        self.scroll = start + int(query["rows"])
        items = [
            {"DOI": work["doi"][16:], "title": [work["title"]], "abstract": "From the publisher."}
            for work in self.works[start : self.scroll]
        ]
        return {"message": {"total-results": len(self.works), "next-cursor": "a+b/c==", "items": items}}

    @staticmethod
    def _fits(work, filters):
        first = work["authorships"][0]
        values = {
            "authorships.author.id": first["author"]["id"].split("/")[-1],
            "authorships.institutions.lineage": first["institutions"][0]["id"],
        }
        is_recent = f"{work['publication_year']}-12-31" >= filters.get("from_publication_date", "")
        return is_recent and all(values[name] in filters[name].split("|") for name in filters.keys() & values.keys())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        path, query = url.path, dict(parse_qsl(url.query))
        server.asked.append((path, query))
        fault = server.faults.popleft() if server.faults else None
        if path == "/authors/A99":
            fault = 301, "", {"Location": "/authors/A2"}
        elif not path.startswith("/crossref") and query.get("api_key") != KEY:
            fault = 401, {"message": "No key"}, {}
        if fault in (None, "lost"):
            found = server.crossref(query) if path == "/crossref/works" else server.openalex(path, query)
            fault = (502, "", {"Retry-After": 0.1}) if fault else (200 if found else 404, found, {})
        status, body, headers = fault
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        pace = {"x-rate-limit-limit": 100, "x-rate-limit-interval": "1s"}
        for name, value in {**pace, **headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def _providers():
    with Providers(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        server.settings = {"openalex_url": url, "crossref_url": f"{url}/crossref", "openalex_key": KEY}
        server.settings |= {"encoder": "none", "max_sweeps": 5}
        yield server
        server.shutdown()


@pytest.fixture
def providers(_providers):
    _providers.reset()
    return _providers
