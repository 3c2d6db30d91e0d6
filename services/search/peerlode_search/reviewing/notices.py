"""What a chair should know about a result before trusting it."""

from collections.abc import Iterator
from statistics import median

from peerlode_core.stubs.search.v1.reviews_pb2 import Result
from peerlode_search.reviewing.calls import listing
from peerlode_search.reviewing.verdicts import UNCHECKED

WEAK_SHARE = 0.7  # of the median score: scores have no absolute scale


def notices_of(result: Result, paper_counts: list[int]) -> Iterator[str]:
    """`paper_counts` are those that count for each of the result's reviewers."""
    for state, what in ("unknown", "Not in the network"), ("ambiguous", "Not identified"):
        if names := [one.source_id for one in result.reviewers if one.state == state]:
            yield f"{what}, so kept in the pool with a score of 0: {listing(names)}."
    pairs = zip(result.reviewers, paper_counts, strict=False)
    if names := [one.source_id for one, count in pairs if one.person and not count]:
        yield f"No paper counts for these, so their scores are 0: {listing(names)}."
    matches = [match for outcome in result.items for match in outcome.matches]
    if unchecked := sum(match.verdict == UNCHECKED for match in matches):
        yield f"{unchecked:,} of {len(matches):,} pairs could not be fully checked for conflicts; each says why."
    if result.task != "affinity" and (names := [outcome.id for outcome in result.items if not outcome.matches]):
        yield f"Nobody is proposed for: {listing(names)}."
    if result.task == "assignments" and matches:
        weak = WEAK_SHARE * median(match.score for match in matches)
        if names := [one.id for one in result.items if one.matches and max(m.score for m in one.matches) <= weak]:
            yield f"Only weak matches are assigned to: {listing(names)}."
    if gaps := [f"{field} ({outcome.id})" for outcome in result.items for field in outcome.uncovered_fields]:
        yield f"Nobody on the panel covers: {listing(gaps)}."
