"""Turns a page of a ranking into what users see: names, titles and evidence."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from peerlode_core import paging, pools
from peerlode_core.arrays import Array
from peerlode_core.rosters import Confinement
from peerlode_core.stubs.common.v1.common_pb2 import Page, PaperSummary, TopicShare
from peerlode_core.stubs.disambiguator.v1.network_pb2 import SummarizeRequest, SummarizeResponse
from peerlode_core.stubs.disambiguator.v1.network_pb2_grpc import NetworkServiceStub
from peerlode_core.stubs.search.v1 import search_pb2 as pb
from peerlode_core.text import term, terms, words
from peerlode_core.topics import TopicModel
from peerlode_search.edition import Edition
from peerlode_search.ranking import Ranking

PAPERS_SHOWN, TOPICS_SHOWN, AUTHORS_SHOWN, WORDS_SHOWN = 3, 3, 5, 12
LONGEST_PASSAGE = 400
MOST_SUMMARIES = 200_000  # that are remembered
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
        self._evidence, self._papers = ranked.evidence(self.things), dict[int, PaperSummary]()
        self._bests = [
            list(zip(self._catalogue.ids[rows[:PAPERS_SHOWN]].tolist(), shares[:PAPERS_SHOWN].tolist(), strict=True))
            for rows, shares in self._evidence
        ]

    def experts(self, pool: Mapping[int, str]) -> dict[int, pb.Expert]:
        people = self.things.tolist()
        found = self._summarize(SummarizeRequest(people=people))
        return {
            person: pb.Expert(
                person=(summary := found.people[person]),
                source_id=pools.source_id(pool, person, summary),
                score=score,
                matching_papers=len(evidence.rows),
                papers=self._best(best),
                topics=topics,
            )
            for person, score, evidence, best, topics in zip(
                people, self._scores, self._evidence, self._bests, self._topics("people", self.things), strict=True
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
                papers=self._best(best),
                topics=topics,
            )
            for venue, score, evidence, best, topics in zip(
                venues, self._scores, self._evidence, self._bests, self._topics("venues", self.things), strict=True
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
                paper=self._papers[paper],
                authors=[authors[person] for person in team if person in authors],
                author_count=catalogue.team_sizes[row],
                score=score,
                citations=catalogue.citations[row],
                words=self._words(f"{title} {abstract}"),
                passage=self._passage(abstract),
                topics=topics,
                cited_by=self._best(best) if row not in evidence.rows else (),
            )
            for paper, row, team, score, (title, abstract), topics, evidence, best in zip(
                *columns, self._evidence, self._bests, strict=True
            )
            if paper in self._papers
        ]

    def _summarize(self, request: SummarizeRequest) -> SummarizeResponse:
        """Also of the papers that are evidence. People are always asked for, since who may see them differs."""
        kept, wanted = self._edition.summaries, {*request.papers, *(p for best in self._bests for p, _ in best)}
        self._papers = {paper: PaperSummary.FromString(packed) for paper in wanted if (packed := kept.get(paper))}
        request.papers[:] = wanted.difference(self._papers)
        found = self._network.Summarize(request)
        if len(kept) > MOST_SUMMARIES:
            kept.clear()
        for paper, summary in found.papers.items():
            self._papers[paper], kept[paper] = summary, summary.SerializeToString()
        return found

    def _best(self, best: list[tuple[int, float]]) -> list[pb.PaperEvidence]:
        return [
            pb.PaperEvidence(paper=self._papers[paper], share=share) for paper, share in best if paper in self._papers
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
