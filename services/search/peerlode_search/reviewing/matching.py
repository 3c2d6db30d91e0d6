"""What every task starts from: the scores and the verdicts of a call's pairs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from peerlode_core import ids
from peerlode_core.arrays import Array
from peerlode_core.stubs.common.v1.common_pb2 import PaperSummary
from peerlode_core.stubs.search.v1.reviews_pb2 import Call, Match, Outcome, Result, SimilarPaper
from peerlode_search.reviewing.affinity import Texts
from peerlode_search.reviewing.pool import Pool
from peerlode_search.reviewing.records import Records
from peerlode_search.reviewing.verdicts import Verdicts

PAPERS_SHOWN = 3
DIGITS = 5


@dataclass
class Matching:
    call: Call
    pool: Pool
    records: Records
    manuscripts: Texts
    scores: Array
    verdicts: Verdicts
    result: Result  # which the task completes
    report: Callable[[str, float], None]

    def outcomes(self, stage: str) -> Iterator[tuple[int, Outcome]]:
        for manuscript, outcome in enumerate(self.result.items):
            self.report(stage, manuscript / len(self.result.items))
            yield manuscript, outcome

    @property
    def distinct(self) -> Array:
        """A mask of the pool without its repeats."""
        return np.asarray(np.array(self.pool.firsts, int) == np.arange(len(self.pool.firsts)))

    def matches(self, manuscript: int, members: Iterable[int], about: Texts | None = None) -> list[Match]:
        """The evidence is for the manuscript, unless another text is given."""
        members, found = np.fromiter(members, int), []
        evidence = self.records.expertise.evidence(about or self.manuscripts.row(manuscript), members, PAPERS_SHOWN)
        for member, papers in zip(members.tolist(), evidence, strict=True):
            verdict, reasons = self.verdicts.of(manuscript, member)
            match = Match(
                reviewer=self.pool.parties[member],
                score=round(float(self.scores[manuscript, member]), DIGITS),
                verdict=verdict,
                reasons=reasons,
                evidence=[self._similar(*paper) for paper in papers],
                bid=self.pool.pairs["bid"].get(manuscript, {}).get(member, 0),
            )
            match.reviewer.ClearField("candidates")
            found.append(match)
        return found

    def _similar(self, place: int, similarity: float) -> SimilarPaper:
        paper = PaperSummary(id=ids.PAPER.format(self.records.ids[place]))
        return SimilarPaper(paper=paper, similarity=round(similarity, DIGITS))


def ranked(values: Array, mask: Array) -> Array:
    """The places in the mask, best first."""
    places = np.flatnonzero(mask)
    return np.asarray(places[np.argsort(-values[places], kind="stable")])
