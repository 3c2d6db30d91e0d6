"""Asks the other services for what a call needs of them, before the matching and after it."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from peerlode_core import ids
from peerlode_core.clients import Clients
from peerlode_core.database import batches
from peerlode_core.stubs.common.v1.common_pb2 import Page, PaperSummary
from peerlode_core.stubs.disambiguator.v1.network_pb2 import SummarizeRequest
from peerlode_core.stubs.disambiguator.v1.screening_pb2 import Entry, ScreenRequest, ScreenResponse
from peerlode_core.stubs.search.v1.reviews_pb2 import Call, Manuscript, Result
from peerlode_core.stubs.search.v1.search_pb2 import FindExpertsRequest
from peerlode_core.stubs.wiki_mapper.v1.wiki_mapper_pb2 import SplitFieldsRequest
from peerlode_search.reviewing.calls import Roster, check_size

CANDIDATES, CANDIDATES_A_FIELD = 50, 20  # at the least, when there is no pool
TERMS_A_FIELD = 5
_SCREENING_SECONDS = 900
_NO_QUOTES = str.maketrans('"“”„', "    ")  # in a query they demand a phrase


class Field(NamedTuple):
    name: str
    terms: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return ", ".join(dict.fromkeys((self.name, *self.terms)))


class Brief(NamedTuple):
    call: Call
    has_pool: bool  # else the call's pool is the network's best candidates
    roster: Roster
    screened: ScreenResponse
    fields: list[list[Field]]


def prepare(call: Call, clients: Clients, report: Callable[[str, float], None]) -> Brief:
    has_pool, fields, candidates = bool(call.pool), list[list[Field]](), dict[str, None]()
    for done, manuscript in enumerate(call.manuscripts if call.task == "panels" or not has_pool else ()):
        if done % 10 == 9:
            report("looking for candidates", done / len(call.manuscripts))
        fields.append(_fields(manuscript, clients) if call.task == "panels" else [])
        queries = [(f"{manuscript.title}\n\n{manuscript.abstract}", max(CANDIDATES, 3 * call.limit))]
        for text, limit in queries + [(field.text, CANDIDATES_A_FIELD) for field in fields[-1]] if not has_pool else ():
            experts = clients.search.FindExperts(
                FindExpertsRequest(query=text.translate(_NO_QUOTES), page=Page(limit=limit))
            ).items
            candidates.update(dict.fromkeys(expert.person.id for expert in experts))
    for person in candidates:
        call.pool.add(who=Entry(person=person))
    check_size(call)
    roster = Roster(call)
    request = ScreenRequest(pool=[member.who for member in call.pool], others=roster.others)
    return Brief(call, has_pool, roster, clients.screening.Screen(request, _SCREENING_SECONDS), fields)


def describe_papers(result: Result, clients: Clients) -> None:
    papers = [(ids.PAPER.parse(paper.id) or 0, paper) for paper in _papers(result)]
    known: dict[int, PaperSummary] = {}
    for batch in batches({number for number, _ in papers}, 20_000):
        known.update(clients.network.Summarize(SummarizeRequest(papers=batch)).papers)
    for number, paper in papers:
        paper.MergeFrom(known.get(number, PaperSummary()))


def _fields(manuscript: Manuscript, clients: Clients) -> list[Field]:
    if given := [Field(name.strip()) for name in dict.fromkeys(manuscript.fields) if name.strip()]:
        return given
    found = clients.wiki.SplitFields(SplitFieldsRequest(text=f"{manuscript.title}\n\n{manuscript.abstract}")).fields
    return [Field(field.concept.name, tuple(field.terms[:TERMS_A_FIELD])) for field in found]


def _papers(result: Result) -> Iterator[PaperSummary]:
    for outcome in result.items:
        for match in chain(outcome.matches, outcome.alternates, outcome.set_aside):
            yield from (similar.paper for similar in match.evidence)
            yield from (reason.paper for reason in match.reasons if reason.HasField("paper"))
