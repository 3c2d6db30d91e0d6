"""Each model's way to rank people, papers and venues for one query."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from peerlode_core.arrays import Array
from peerlode_core.errors import NotFoundError
from peerlode_core.stubs.wiki_mapper.v1 import wiki_mapper_pb2 as wiki
from peerlode_core.stubs.wiki_mapper.v1.wiki_mapper_pb2_grpc import WikiMapperServiceStub
from peerlode_search import language_model, ranking
from peerlode_search.edition import Edition
from peerlode_search.filters import Filter
from peerlode_search.library import Library
from peerlode_search.query import Query
from peerlode_search.ranking import Matches, Ranking, Weights

TOPIC_MODELS = "lda", "at", "act1", "act2", "act3"
MODELS = "default", "lm", *TOPIC_MODELS, "efs"
MOST_BY_CONCEPTS = 100_000  # papers
CONCEPT_SECONDS = 10  # a mapper that is silent so long counts as down


class Ranker(Protocol):
    def people(self) -> Ranking: ...
    def papers(self) -> Ranking: ...
    def venues(self) -> Ranking: ...


@dataclass(frozen=True)
class Question:
    library: Library
    edition: Edition
    query: Query
    admitted: Filter

    def rows(self) -> Array:
        """The papers that pass the filter and have the quoted phrases."""
        catalogue = self.edition.catalogue
        if self.query.required:
            return self.edition.search(self.query, self.admitted, len(catalogue.ids)).rows
        return np.flatnonzero(self.admitted.papers(catalogue))


class Fused:
    """The default."""

    def __init__(self, question: Question, weights: Weights, matches: Matches | None = None) -> None:
        self._asked, self._catalogue, self._weights = question, question.edition.catalogue, weights
        self._matches = matches or question.library.match(question.edition, question.query, question.admitted, weights)

    def people(self) -> Ranking:
        asked, model = self._asked, self._asked.library.models.current()
        sizes, topics = asked.edition.venue_sizes(asked.admitted), (model, asked.query.terms) if model else None
        careers = asked.edition.careers
        return ranking.people(self._catalogue, careers, self._matches, asked.admitted, sizes, topics, self._weights)

    def papers(self) -> Ranking:
        return ranking.papers(self._catalogue, self._matches, self._weights)

    def venues(self) -> Ranking:
        sizes = self._asked.edition.venue_sizes(self._asked.admitted)
        return ranking.venues(self._catalogue, self._matches, sizes, self._weights)


class Generative:
    """The language model, alone or with a topic model."""

    def __init__(self, question: Question, kind: str) -> None:
        self._admitted, self._kind = question.admitted, kind
        model = question.library.models.current(kind) if kind in TOPIC_MODELS else None
        if kind in TOPIC_MODELS and not model:
            raise NotFoundError(f"There is no {kind} model yet. Train one: peerlode train --model {kind}")
        edition, terms = question.edition, question.query.terms
        self._search = language_model.Search(edition.catalogue, edition.postings, terms, question.rows(), model)

    def people(self) -> Ranking:
        return self._search.people(self._admitted)

    def papers(self) -> Ranking:
        return self._search.papers(by_authors=self._kind != "lda")

    def venues(self) -> Ranking:
        return self._search.venues()


class Summed:
    """People and venues have the sum of their papers' scores."""

    def __init__(self, question: Question, matches: Matches) -> None:
        self._admitted, self._catalogue, self._matches = question.admitted, question.edition.catalogue, matches

    def people(self) -> Ranking:
        places, authors, _ = self._admitted.authorships(self._catalogue, self._matches.rows)
        return Ranking.summed(self._matches.rows[places], authors, self._matches.scores[places])

    def papers(self) -> Ranking:
        return Ranking.of_papers(*self._matches)

    def venues(self) -> Ranking:
        rows, scores = (column[self._catalogue.venues[self._matches.rows] > 0] for column in self._matches)
        return Ranking.summed(rows, self._catalogue.venues[rows], scores)


class Efs:
    """The wiki mapper ranks people by all of their papers. Anything else is summed from its scores for papers."""

    def __init__(self, question: Question, mapper: WikiMapperServiceStub, shown: range) -> None:
        self._asked, self._mapper, self._shown = question, mapper, shown
        self.concepts: dict[int, list[wiki.Concept]] = {}

    def people(self) -> Ranking:
        asked, shown = self._asked, self._shown
        if asked.admitted.years or asked.admitted.venues or asked.query.required:
            return self._summed.people()
        request = wiki.ScorePeopleRequest(
            text=asked.query.text,
            pool=asked.admitted.people,
            limit=min(shown.stop + 1, 1 << 30),
            explain_from=min(shown.start, 1 << 30),
            explain_to=min(shown.stop, 1 << 30),
        )
        found = self._mapper.ScorePeople(request, CONCEPT_SECONDS)
        self.concepts = {person: list(evidence.concepts) for person, evidence in found.evidence.items()}
        cited = [(p, *pair) for p, why in found.evidence.items() for pair in zip(why.papers, why.shares, strict=True)]
        owners, papers, shares = np.array(cited).reshape(-1, 3).T
        rows, kept = asked.edition.matches(papers, np.arange(len(papers)))
        people = np.array(found.people, np.int64)
        return Ranking(people, np.array(found.scores), rows, owners[kept].astype(np.int64), shares[kept])

    def papers(self) -> Ranking:
        return self._summed.papers()

    def venues(self) -> Ranking:
        return self._summed.venues()

    @cached_property
    def _summed(self) -> Summed:
        found = self._mapper.ScorePapers(
            wiki.ScorePapersRequest(text=self._asked.query.text, limit=MOST_BY_CONCEPTS), CONCEPT_SECONDS
        )
        rows, scores = self._asked.edition.matches(np.array(found.papers, np.int64), np.array(found.scores))
        kept = np.isin(rows, self._asked.rows())
        return Summed(self._asked, Matches(rows[kept], scores[kept]))


class Named(Summed):
    """For a query that names the admitted people: their papers, the newer the better."""

    def __init__(self, question: Question) -> None:
        rows = question.rows()
        super().__init__(question, Matches(rows, 0.95 ** question.edition.catalogue.ages[rows]))
