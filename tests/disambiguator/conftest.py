import itertools
import uuid
from collections import defaultdict, deque

import pytest
import sqlalchemy as sa

from peerlode_core import events, ids
from peerlode_core.database import Database
from peerlode_core.engines import postgres
from peerlode_core.settings import Settings
from peerlode_core.storage import service_metadata
from peerlode_core.stubs.common.v1.common_pb2 import Page, Record
from peerlode_core.stubs.disambiguator.v1 import network_pb2
from peerlode_core.stubs.disambiguator.v1.corrections_pb2 import CorrectRequest
from peerlode_core.stubs.events.v1.internal_pb2 import ExtractedPaper, NetworkChanged, PapersExtracted
from peerlode_disambiguator import tables
from peerlode_disambiguator.consumer import Consumer
from peerlode_disambiguator.servicer import Network


def _record(paper):
    authors = [{"name": author} if isinstance(author, str) else author for author in paper.get("authors", ())]
    return Record(**paper | {"authors": authors})


class Disambiguator:
    """The service on real databases, with its writer called in this process."""

    def __init__(self, folder, database=None, **settings):
        self.inbox = Database.at(folder / "in.sqlite")
        self.database = database or Database.at(folder / "network.sqlite")
        service_metadata().create_all(self.inbox.engine)
        tables.metadata.create_all(self.database.engine)
        log = events.OutboxLog(self.inbox, PapersExtracted)
        self.writer = Consumer(Settings(**settings), self.database, log)
        self.reader = Network(Settings(), folder, self.database, log)
        self._imports, self._cursor = itertools.count(1), ""

    def add(self, *papers, source="native", local=False, people=()):
        """Returns the import's id. With `local`, ids count only inside the import, as BibTeX keys do."""
        keys = (f"\t{p['id']} {p.get('doi') or p['title']}" if local else p["id"] for p in papers)
        found = [ExtractedPaper(source=source, key=key, record=_record(p)) for key, p in zip(keys, papers, strict=True)]
        job = ids.IMPORT.format(next(self._imports))
        with self.inbox.write() as connection:
            events.publish(
                connection, PapersExtracted(import_id=job, papers=found, people=people, last=True, drained=True)
            )
        while self.reader.background.backlog("").pending:
            self.writer.step()
        return job

    def correct(self, kind, person, **details):
        return ids.CORRECTION.format(self.writer.correct(CorrectRequest(kind=kind, person=person, **details))[0])

    def authorships(self):
        parts = self.reader.ExportAuthorships(None, None)
        return {
            (p, at): who for part in parts for p, at, who in zip(part.papers, part.positions, part.people, strict=True)
        }

    def author(self, paper, position=0):
        return self.authorships().get((paper, position))

    def first_authors(self):
        """The papers, grouped by who their first author is."""
        groups = defaultdict(list)
        for (paper, position), person in self.authorships().items():
            groups[person] += [paper] * (position == 0)
        return sorted(" ".join(sorted(group)) for group in groups.values() if group)

    def person(self, reference):
        return self.reader.GetPerson(network_pb2.GetPersonRequest(person=reference), None)

    def paper(self, reference):
        return self.reader.GetPaper(network_pb2.GetPaperRequest(paper=reference), None).paper

    def papers(self):
        return list(self.reader.ListPapers(network_pb2.ListPapersRequest(page=Page(limit=1000)), None).items)

    def replica(self):
        """The papers as another service has them, from the events alone."""
        changes = events.OutboxLog(self.database, NetworkChanged).after(0, 1000)
        latest = {ids.PAPER.format(paper.id): paper for _, event in changes for paper in event.papers}
        return {key: paper for key, paper in latest.items() if not paper.removed}

    def stored(self):
        """Every value in the database, as bytes."""
        with self.database.read() as connection:
            rows = [row for table in tables.metadata.sorted_tables for row in connection.execute(table.select())]
        return b"\n".join(value if isinstance(value, bytes) else str(value).encode() for row in rows for value in row)

    def news(self):
        """The profile events since the last call."""
        page = self.reader.ListChanges(network_pb2.ListChangesRequest(page=Page(limit=1000, cursor=self._cursor)), None)
        self._cursor = page.next_cursor
        return list(page.items)

    def rerun(self):
        with self.database.write() as connection:
            connection.execute(sa.insert(tables.stale_names).from_select(["id"], sa.select(tables.names.c.id)))
        self.writer.step()


FIELDS = {
    "r": (
        "Coral reef bleaching and recovery",
        "Reef Studies",
        "Port Arlen Marine Institute",
        ["Marisol Quenneville", "Ingrid Solvane"],
    ),
    "b": (
        "Lithium battery cathode ageing",
        "Storage Letters",
        "Keld Valley Polytechnic",
        ["Henrike Stavenow", "Yusra Belkadi"],
    ),
    "m": (
        "Malaria vaccine uptake in clinics",
        "Field Epidemiology",
        "Brisa Health School",
        ["Amara Lindqvane", "Joaquim Terrazo"],
    ),
}


def _paper(key, name="Wei Wang", **author):
    """The id's first letter picks a field, with its venue, place and co-authors."""
    title, venue, place, team = FIELDS[key[0]]
    authors = [{"name": name, "affiliation": place, **author}, *({"name": other} for other in team)]
    return {"id": key, "title": f"{title}, part {key}", "year": 2020, "venue": venue, "authors": authors}


@pytest.fixture(scope="session")
def paper():
    return _paper


@pytest.fixture(scope="session")
def make_network(tmp_path_factory, request):
    """With --cluster, on PostgreSQL."""
    recent = deque()

    def in_postgres():
        url = postgres.url_of(request.getfixturevalue("postgres")["database_url"])
        recent.append(database := Database(url, f"t{uuid.uuid4().hex}"))
        with database.write() as connection:
            connection.execute(sa.schema.CreateSchema(database.schema))
        if len(recent) > 4:
            recent.popleft().engine.dispose()
        return database

    def make(**settings):
        database = in_postgres() if request.config.getoption("cluster") else None
        return Disambiguator(tmp_path_factory.mktemp("network"), database, **settings)

    return make


@pytest.fixture
def network(make_network):
    return make_network()


@pytest.fixture
def namesakes(network):
    """Two people called Wei Wang: one with r1 to r3, and one with b1 and b2."""
    network.add(*map(_paper, ["r1", "r2", "r3", "b1", "b2"]))
    network.news()
    return network
