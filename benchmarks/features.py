"""Each question that peerlode answers, as a command, a REST request and a gRPC call, and the cases to ask it about."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import numpy as np

from benchmarks.acl import read_papers, sample
from benchmarks.chains import CHAINS
from benchmarks.queries import topic_queries
from peerlode_core import ids
from peerlode_core.clients import Clients
from peerlode_core.jobs import OPEN
from peerlode_core.stubs.disambiguator.v1 import corrections_pb2 as corrections
from peerlode_core.stubs.disambiguator.v1 import facts_pb2 as facts
from peerlode_core.stubs.disambiguator.v1 import network_pb2 as network
from peerlode_core.stubs.search.v1 import connections_pb2 as connections
from peerlode_core.stubs.search.v1 import reviews_pb2 as reviews
from peerlode_core.stubs.search.v1 import search_pb2 as search
from peerlode_core.stubs.search.v1 import suggestions_pb2 as suggestions
from peerlode_core.stubs.topic_model.v1 import topic_model_pb2 as topics
from peerlode_core.stubs.wiki_mapper.v1 import wiki_mapper_pb2 as wiki
from peerlode_search.catalogue import Catalogue

CASES, POOL, PAGE = 100, 20, 20


class Case(NamedTuple):
    query: str
    person: str
    other: str
    name: str  # the person's
    paper: str
    venue: str
    text: str  # a manuscript's
    pool: list[str]
    pool_file: Path


class Feature(NamedTuple):
    command: Callable[[Case], tuple]
    rest: Callable[[httpx.Client, Case], Any]
    grpc: Callable[[Clients, Case], Any]
    cases: int = 21


def pairs_of(catalogue: Catalogue) -> list[list[int]]:
    """People are drawn by their numbers of papers, so that hubs are among them."""
    drawn = np.random.default_rng(0).choice(catalogue.authors.values, (2 * CASES, 2)).tolist()
    return [pair for pair in drawn if len(set(pair)) == 2][:CASES]


def cases_of(data: Path, catalogue: Catalogue, clients: Clients, pool_file: Path) -> list[Case]:
    draw, pairs, lengths = np.random.default_rng(1), pairs_of(catalogue), catalogue.written.lengths
    named = clients.network.Summarize(network.SummarizeRequest(people=[person for person, _ in pairs])).people
    texts = [f"{p['title']}. {p['abstract']}" for p in sample(read_papers(data), 4 * CASES) if p.get("abstract")]
    pool = list(map(ids.PERSON.format, draw.permutation(np.flatnonzero((lengths > 1) & (lengths < 30)))[:POOL]))
    pool_file.write_text("\n".join(pool))
    rows = draw.choice(np.flatnonzero(catalogue.venues), CASES)
    papers, venues = map(ids.PAPER.format, catalogue.ids[rows]), map(ids.VENUE.format, catalogue.venues[rows])
    return [
        Case(query, *map(ids.PERSON.format, pair), named[pair[0]].name, paper, venue, text, pool, pool_file)
        for query, pair, paper, venue, text in zip(topic_queries(data), pairs, papers, venues, texts, strict=False)
    ]


def _get(path: str, **query: object) -> Callable[[httpx.Client, Case], Any]:
    """`{person}` and the like stand for the case's fields."""

    def ask(http: httpx.Client, case: Case) -> Any:
        filled = {name: str(value).format(**case._asdict()) for name, value in query.items()}
        return http.get(f"/v1/{path.format(**case._asdict())}", params=filled).raise_for_status()

    return ask


def _post(path: str, field: str) -> Callable[[httpx.Client, Case], Any]:
    return lambda http, case: http.post(f"/v1/{path}", json={field: case.text}).raise_for_status()


def _experts(model: str, cases: int = 21, **filters: int) -> Feature:
    flags = ("--since", filters["year_from"]) if filters else ()
    return Feature(
        lambda case: ("experts", case.query, "--model", model, "--limit", PAGE, *flags),
        _get("experts", q="{query}", model=model, **filters),
        lambda to, case: to.search.FindExperts(
            search.FindExpertsRequest(query=case.query, model=model, filter=filters)
        ),
        cases,
    )


def _review(command: str, task: str, *flags: object, **options: int) -> Feature:
    """The first call embeds the pool's papers."""

    def call(case: Case) -> dict:
        pool = [{"person": person} for person in case.pool]
        return {"task": task, "manuscripts": [{"id": "1", "abstract": case.text}], "pool": pool, **options}

    def rest(http: httpx.Client, case: Case) -> Any:
        started = http.post("/v1/reviews", json=call(case)).raise_for_status()
        job, path = started.json()["job"], started.headers["location"]
        while job["state"] in OPEN:
            time.sleep(0.01)
            job = http.get(path).json()["job"]
        return http.get(f"{path}/result").raise_for_status()

    def grpc(to: Clients, case: Case) -> Any:
        asked = call(case) | {"pool": [{"who": {"person": person}} for person in case.pool]}
        job = to.reviews.StartReview(reviews.StartReviewRequest(call=asked)).job
        while job.state in OPEN:
            time.sleep(0.01)
            job = to.reviews.GetReview(reviews.GetReviewRequest(id=job.id)).job
        return to.reviews.GetResult(reviews.GetResultRequest(id=job.id))

    return Feature(lambda case: (command, "--text", case.text, "--pool", case.pool_file, *flags), rest, grpc, 6)


def _typed(case: Case) -> str:
    return (case.name, case.query)[len(case.text) % 2][: 1 + len(case.text) % 11]


FEATURES = {
    "Experts": _experts("default", CASES),
    "Experts since a year": _experts("default", year_from=2020),
    **{f"Experts by `{model}`": _experts(model, 11) for model in ("lm", "act1", "efs")},
    "Papers": Feature(
        lambda case: ("papers", case.query),
        _get("search/papers", q="{query}"),
        lambda to, case: to.search.FindPapers(search.FindPapersRequest(query=case.query)),
    ),
    "Venues": Feature(
        lambda case: ("venues", case.query),
        _get("search/venues", q="{query}"),
        lambda to, case: to.search.FindVenues(search.FindVenuesRequest(query=case.query)),
    ),
    "Completions": Feature(
        lambda case: ("complete", _typed(case)),
        lambda http, case: http.get("/v1/search/completions", params={"q": _typed(case)}).raise_for_status(),
        lambda to, case: to.search.Complete(search.CompleteRequest(text=_typed(case))),
        CASES,
    ),
    "Associations": Feature(
        lambda case: ("path", case.person, case.other),
        _get("associations", source="{person}", target="{other}", limit=CHAINS),
        lambda to, case: to.connections.FindAssociations(
            connections.FindAssociationsRequest(source=case.person, target=case.other, page={"limit": CHAINS})
        ),
        CASES,
    ),
    "Co-authors": Feature(
        lambda case: ("coauthors", case.person),
        _get("people/{person}/coauthors"),
        lambda to, case: to.connections.GetCoauthors(connections.GetCoauthorsRequest(person=case.person)),
    ),
    "Statistics": Feature(
        lambda case: ("stats", case.person),
        _get("people/{person}/statistics"),
        lambda to, case: to.connections.GetStatistics(connections.GetStatisticsRequest(person=case.person)),
    ),
    "Venues for a manuscript": Feature(
        lambda case: ("suggest", "venues", "--text", case.text),
        _post("suggestions/venues", "abstract"),
        lambda to, case: to.suggestions.SuggestVenues(
            suggestions.SuggestVenuesRequest(manuscript={"abstract": case.text})
        ),
        11,
    ),
    "Citations for a manuscript": Feature(
        lambda case: ("suggest", "citations", "--text", case.text),
        _post("suggestions/citations", "abstract"),
        lambda to, case: to.suggestions.SuggestCitations(
            suggestions.SuggestCitationsRequest(manuscript={"abstract": case.text})
        ),
        11,
    ),
    "Papers to read": Feature(
        lambda case: ("suggest", "reading", case.person),
        _get("people/{person}/reading"),
        lambda to, case: to.suggestions.SuggestReading(suggestions.SuggestReadingRequest(person=case.person)),
        11,
    ),
    "Similar people": Feature(
        lambda case: ("suggest", "people", case.person),
        _get("people/{person}/similar"),
        lambda to, case: to.suggestions.FindSimilarPeople(suggestions.FindSimilarPeopleRequest(person=case.person)),
        11,
    ),
    "Rising topics": Feature(
        lambda case: ("rising", case.venue),
        _get("venues/{venue}/rising"),
        lambda to, case: to.suggestions.FindRisingTopics(suggestions.FindRisingTopicsRequest(venue=case.venue)),
    ),
    "Reviewers, from a pool of 20": _review("reviewers", "reviewers"),
    "A panel": _review("panel", "panels"),
    "An assignment": _review("assign", "assignments", "--per-paper", 2, per_paper=2),
    "Concepts": Feature(
        lambda case: ("concepts", case.text),
        _post("concepts", "text"),
        lambda to, case: to.wiki.ListConcepts(wiki.ListConceptsRequest(text=case.text)),
    ),
    "A proposal's fields": Feature(
        lambda case: ("fields", case.text),
        _post("fields", "text"),
        lambda to, case: to.wiki.SplitFields(wiki.SplitFieldsRequest(text=case.text)),
        6,
    ),
    "Topics": Feature(
        lambda _: ("topics",), _get("topics"), lambda to, _: to.topics.ListTopics(topics.ListTopicsRequest()), 6
    ),
    "A person's topics": Feature(
        lambda case: ("topics", "--person", case.person),
        _get("people/{person}/topics"),
        lambda to, case: to.topics.DescribePerson(topics.DescribePersonRequest(person=case.person)),
    ),
    "A venue's topics": Feature(
        lambda case: ("topics", "--venue", case.venue),
        _get("venues/{venue}/topics"),
        lambda to, case: to.topics.DescribeVenue(topics.DescribeVenueRequest(venue=case.venue)),
        11,
    ),
    "A text's topics": Feature(
        lambda case: ("topics", "--text", case.text),
        _post("topics/infer", "text"),
        lambda to, case: to.topics.InferTopics(topics.InferTopicsRequest(text=case.text)),
    ),
    "People of a name": Feature(
        lambda case: ("people", case.name),
        _get("people", name="{name}"),
        lambda to, case: to.network.ListPeople(network.ListPeopleRequest(name=case.name)),
    ),
    "A person": Feature(
        lambda case: ("person", case.person),
        _get("people/{person}"),
        lambda to, case: to.network.GetPerson(network.GetPersonRequest(person=case.person)),
    ),
    "A person's facts": Feature(
        lambda case: ("facts", case.person),
        _get("people/{person}/facts"),
        lambda to, case: to.facts.GetFacts(facts.GetFactsRequest(person=case.person)),
    ),
    "A paper": Feature(
        lambda case: ("paper", case.paper),
        _get("papers/{paper}"),
        lambda to, case: to.network.GetPaper(network.GetPaperRequest(paper=case.paper)),
    ),
    "Doubts": Feature(
        lambda _: ("doubts",),
        _get("doubts"),
        lambda to, _: to.corrections.ListDoubts(corrections.ListDoubtsRequest()),
        6,
    ),
    "Status": Feature(
        lambda _: ("status",), _get("status"), lambda to, _: to.network.GetStatus(network.GetStatusRequest())
    ),
}
