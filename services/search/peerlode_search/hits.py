"""Turns a page of a ranking into what users see: names, titles and evidence."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from peerlode_core import paging, pools
from peerlode_core.arrays import Array
from peerlode_core.rosters import Confinement
from peerlode_core.stubs.common.v1.common_pb2 import Page, TopicShare
from peerlode_core.stubs.disambiguator.v1.network_pb2 import SummarizeRequest, SummarizeResponse
from peerlode_core.stubs.disambiguator.v1.network_pb2_grpc import NetworkServiceStub
from peerlode_core.stubs.search.v1 import search_pb2 as pb
from peerlode_core.text import term, terms, words
from peerlode_core.topics import TopicModel
from peerlode_search.edition import Edition
from peerlode_search.ranking import Matches, Ranking

PAPERS_SHOWN, TOPICS_SHOWN, AUTHORS_SHOWN, WORDS_SHOWN = 3, 3, 5, 12
LONGEST_PASSAGE = 400
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")


class Hits:
    """Whoever was merged or erased a moment ago is left out."""

    def __init__(
        self,
        network: NetworkServiceStub,
        edition: Edition,
        model: TopicModel | None,
        wanted: Sequence[str],
        ranked: Ranking,
        page: Page,
    ) -> None:
        self._network, self._edition, self._catalogue = network, edition, edition.catalogue
        self._model, self._wanted = model, wanted
        shown, self.next_cursor = paging.slice_of(range(len(ranked.things)), page)
        self.things, self._scores = ranked.things[list(shown)], ranked.scores[list(shown)].tolist()
        self._evidence = ranked.evidence(self.things)

    def experts(self, pool: Mapping[int, str]) -> dict[int, pb.Expert]:
        people = self.things.tolist()
        found = self._summarize(SummarizeRequest(people=people))
        return {
            person: pb.Expert(
                person=(summary := found.people[person]),
                source_id=pools.source_id(pool, person, summary),
                score=score,
                matching_papers=len(evidence.rows),
                papers=self._best(evidence, found),
                topics=topics,
            )
            for person, score, evidence, topics in zip(
                people, self._scores, self._evidence, self._topics("people", self.things), strict=True
            )
            if person in found.people
        }

    def venues(self) -> list[pb.VenueHit]:
        venues = self.things.tolist()
        found = self._summarize(SummarizeRequest(venues=venues))
        return [
            pb.VenueHit(
                venue=found.venues[venue],
                score=score,
                matching_papers=len(evidence.rows),
                papers=self._best(evidence, found),
                topics=topics,
            )
            for venue, score, evidence, topics in zip(
                venues, self._scores, self._evidence, self._topics("venues", self.things), strict=True
            )
            if venue in found.venues
        ]

    def papers(self, confinement: Confinement) -> list[pb.PaperHit]:
        catalogue, rows = self._catalogue, self.things
        ids, teams = catalogue.ids[rows], [catalogue.authors.at(row)[:AUTHORS_SHOWN].tolist() for row in rows]
        found = self._summarize(SummarizeRequest(people=set(chain(*teams)), papers=ids.tolist()))
        authors = dict(found.people) | confinement.bylines(set(chain(*teams)).difference(found.people))
        columns = ids.tolist(), rows, teams, self._scores, self._edition.texts(rows), self._topics("papers", ids)
        return [
            pb.PaperHit(
                paper=found.papers[paper],
                authors=[authors[person] for person in team if person in authors],
                author_count=catalogue.team_sizes[row],
                score=score,
                citations=catalogue.citations[row],
                words=self._words(f"{title} {abstract}"),
                passage=self._passage(abstract),
                topics=topics,
                cited_by=self._best(evidence, found) if row not in evidence.rows else (),
            )
            for paper, row, team, score, (title, abstract), topics, evidence in zip(
                *columns, self._evidence, strict=True
            )
            if paper in found.papers
        ]

    def _summarize(self, request: SummarizeRequest) -> SummarizeResponse:
        best = chain(*(self._catalogue.ids[evidence.rows[:PAPERS_SHOWN]].tolist() for evidence in self._evidence))
        request.papers.extend(set(best))
        return self._network.Summarize(request)

    def _best(self, evidence: Matches, found: SummarizeResponse) -> list[pb.PaperEvidence]:
        best = zip(self._catalogue.ids[evidence.rows[:PAPERS_SHOWN]].tolist(), evidence.scores.tolist(), strict=False)
        return [
            pb.PaperEvidence(paper=found.papers[paper], share=share) for paper, share in best if paper in found.papers
        ]

    def _topics(self, table: str, ids: Array) -> list[list[TopicShare]]:
        """The topics through which each is likely to use the query's words."""
        if not (model := self._model):
            return [[] for _ in ids]
        counts = getattr(model, table).rows(ids.astype(np.int64), model.topics)
        if len(lifts := model.lifts(self._wanted)):
            counts *= lifts.sum(0)
        return [model.leading(row, TOPICS_SHOWN, least=0.1) for row in counts]

    def _words(self, text: str) -> list[str]:
        written: dict[str, str] = {}
        for word in words(text):
            written.setdefault(term(word), word)
        return [written[stem] for stem in dict.fromkeys(self._wanted) if stem in written][:WORDS_SHOWN]

    def _passage(self, abstract: str) -> str:
        wanted = set(self._wanted)
        best = max(_SENTENCE_END.split(abstract), key=lambda sentence: len(wanted.intersection(terms(sentence))))
        return best if len(best) <= LONGEST_PASSAGE else f"{best[:LONGEST_PASSAGE]}…"
