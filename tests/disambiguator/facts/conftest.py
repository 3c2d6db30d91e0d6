from types import SimpleNamespace

import pytest

from peerlode_core import ids
from peerlode_core.stubs.disambiguator.v1 import facts_pb2 as pb
from peerlode_disambiguator.facts.servicer import Facts

URL = "https://people.example.org/wwang/"


class Desk:
    """The facts of a `network`, with its writer called in this process."""

    def __init__(self, network):
        self.network = network
        writer = SimpleNamespace(call=lambda method, request: getattr(network.writer, method)(request))
        self.service = Facts(network.database, writer)

    def submit(self, *, lists=(), person="", name="Wei Wang", url=URL, found_by="search", text="", **values):
        """A page that lists these papers. Each value's evidence is the whole page."""
        said = [
            (field, one) for field, given in values.items() for one in ([given] if isinstance(given, str) else given)
        ]
        about = " ".join([name, text, *(value for _, value in said)])
        facts = [pb.Fact(field=field, value=value, confidence=0.9, text=about) for field, value in said]
        whole = "\n".join([about, *(self.network.paper(key).title.upper() for key in lists)])
        page = pb.ReadPage(name=name, url=url, found_by=found_by, confidence=0.9, facts=facts, text=whole)
        return self.service.SubmitPage(pb.SubmitPageRequest(person=ids.PERSON.parse(person), page=page), None)

    def edit(self, person, field, *values, action="set"):
        return self.service.EditFact(pb.EditFactRequest(person=person, field=field, action=action, values=values), None)

    def facts(self, person):
        return self.service.GetFacts(pb.GetFactsRequest(person=person), None).found

    def values(self, person):
        return {fact.field: fact.value for fact in self.facts(person).facts}

    def pages(self, **query):
        return list(self.service.ListPages(pb.ListPagesRequest(**query), None).items)

    def decide(self, page, person="", accept=True):
        return self.service.DecidePage(pb.DecidePageRequest(id=page, person=person, accept=accept), None).decided

    def export(self, form, *people):
        return b"".join(
            p.chunk for p in self.service.ExportProfiles(pb.ExportProfilesRequest(format=form, people=people), None)
        )

    def everything_shown(self, person):
        edits = self.service.ListEdits(pb.ListEditsRequest(person=person), None)
        subjects = self.service.GetSubjects(pb.GetSubjectsRequest(people=[ids.PERSON.parse(person)]), None)
        exports = [self.export(form, person) for form in ("turtle", "jsonld", "vcard")]
        return f"{self.facts(person)} {edits} {subjects} {self.pages()} {exports} {self.network.person(person)}".lower()


@pytest.fixture(scope="session")
def make_desk():
    return Desk


@pytest.fixture
def desk(namesakes):
    """Its `reef` and `battery` are the two people called Wei Wang."""
    desk = Desk(namesakes)
    desk.reef, desk.battery = namesakes.author("r1"), namesakes.author("b1")
    return desk
