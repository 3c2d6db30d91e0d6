"""Academic suggestion (ArnetMiner's section 7.3): venues, papers to cite or to read, similar people, rising topics."""

from typing import NamedTuple

import numpy as np

from peerlode_core.arrays import Array
from peerlode_core.topics import TopicModel
from peerlode_search.catalogue import Catalogue
from peerlode_search.ranking import Matches, Ranking, scaled

PROFILE_PAPERS = 30  # a person's newest stand for their interests
RECENT_YEARS = 3
USUAL_PAUSE = 2  # years between a conference's meetings
SIGNIFICANT = 2.0  # standard errors


class VenueWeights(NamedTuple):
    sharpness: float = 1.5
    recency: float = 0.3  # lost in a year
    habit: float = 0.3  # of the authors, beside 1 for the text
    dormancy: float = 0.7  # lost in a year without papers, after the first few


class CitationWeights(NamedTuple):
    neighbours: int = 100  # whose references count
    cocited: float = 1.0
    popularity: float = 0.2
    recency: float = 0.05
    own: float = 0.5
    habit: float = 0.3


def venues(catalogue: Catalogue, matches: Matches, authors: Array, weights: VenueWeights) -> Ranking:
    """Where papers like this one, and its authors' papers, have lately gone."""

    def votes(rows: Array, strength: Array | float) -> Array:
        cast = strength * np.exp(-weights.recency * catalogue.ages[rows]) * (catalogue.venues[rows] > 0)
        return np.bincount(rows, cast / (cast.sum() or 1), len(catalogue.ids))

    credits = votes(matches.rows, matches.scores**weights.sharpness)
    credits = credits + weights.habit * votes(catalogue.papers_of_any(authors), 1.0)
    rows = np.flatnonzero(credits)
    homes = catalogue.venues[rows]
    pause = np.full(catalogue.venues.max(initial=0) + 1, catalogue.ages.max(initial=0))
    np.minimum.at(pause, catalogue.venues, catalogue.ages)
    return Ranking.summed(rows, homes, credits[rows] * np.exp(-weights.dormancy * (pause[homes] - USUAL_PAUSE).clip(0)))


def citations(catalogue: Catalogue, matches: Matches, authors: Array, weights: CitationWeights) -> Ranking:
    """Papers that are like this one, that those cite, or that its authors wrote or cite. The evidence is who cites."""
    near, size = matches.best(weights.neighbours), len(catalogue.ids)
    citing, cited = catalogue.cited_by(near.rows)
    votes = np.bincount(cited, near.scores[citing], size)
    scores = np.bincount(matches.rows, matches.scores, size) * (1 + catalogue.citations) ** weights.popularity
    scores = scaled(scores) + weights.cocited * scaled(votes)
    own = np.unique(catalogue.papers_of_any(authors))
    scores[own] *= 1 + weights.own
    scores *= (1 + np.bincount(catalogue.cited_by(own)[1], minlength=size)) ** weights.habit
    scores *= np.exp(-weights.recency * catalogue.ages)
    rows = np.flatnonzero(scores)
    return Ranking.of(rows, scores[rows], near.rows[citing], cited, near.scores[citing])


def profile(catalogue: Catalogue, person: int) -> Array:
    rows = catalogue.papers_of(person)[::-1]
    return np.asarray(rows[np.argsort(catalogue.ages[rows], kind="stable")][:PROFILE_PAPERS])


def reading(catalogue: Catalogue, matches: Matches, person: int) -> Ranking:
    """Near the person's own work, not yet cited by them, and the newer and more cited the better."""
    unread = ~np.isin(matches.rows, catalogue.cited_by(catalogue.papers_of(person))[1])
    rows = matches.rows[unread]
    scores = (
        matches.scores[unread] * 0.5 ** (catalogue.ages[rows] / RECENT_YEARS) * (1 + catalogue.citations[rows]) ** 0.2
    )
    return Ranking.of_papers(rows, scores)


def similar(experts: Ranking, model: TopicModel | None, person: int) -> Ranking:
    """Of the experts on the person's subjects, those whose interests as a whole are nearest come first."""
    people, scores = experts.things[:1000], np.sqrt(experts.scores[:1000])
    if model:
        counts = model.people.rows(np.append(people, person), model.topics) + 1e-6
        roots = np.sqrt(counts / counts.sum(1, keepdims=True))
        scores = scores * (roots[:-1] @ roots[-1]) ** 2  # the Bhattacharyya coefficient
    return Ranking.of(people, scores, experts.rows, experts.owners, experts.credits)


class Rise(NamedTuple):
    topic: int
    before: float  # the topic's share of the papers
    lately: float
    rows: Array  # the recent papers that are most about it


def periods(catalogue: Catalogue, venue: int) -> tuple[Array, Array]:
    """The venue's rows in its last few years with papers, after those in up to twice as many years before them."""
    rows = np.flatnonzero((catalogue.venues == venue) & (catalogue.years > 0))
    years = np.unique(catalogue.years[rows])[::-1]
    recent = min(RECENT_YEARS, len(years) // 2)
    return rows[np.isin(catalogue.years[rows], years[recent : 3 * recent])], rows[
        np.isin(catalogue.years[rows], years[:recent])
    ]


def course(catalogue: Catalogue, model: TopicModel, venue: int) -> list[tuple[int, int, Array]]:
    """For each year in which the venue has papers: how many, and their weight in each topic."""
    rows = np.flatnonzero((catalogue.venues == venue) & (catalogue.years > 0))
    by_year = ((year, rows[catalogue.years[rows] == year]) for year in np.unique(catalogue.years[rows]).tolist())
    return [(year, len(own), model.shares(model.papers, catalogue.ids[own]).sum(0)) for year, own in by_year]


def rising(catalogue: Catalogue, model: TopicModel, earlier: Array, recent: Array) -> list[Rise]:
    """The topics whose share grew by more than chance explains, the most striking first."""
    old, new = (model.shares(model.papers, catalogue.ids[rows]).tocsc() for rows in (earlier, recent))
    before, lately = old.mean(0), new.mean(0)
    variance = sum(((part**2).mean(0) - part.mean(0) ** 2) / part.shape[0] for part in (old, new))
    grown = np.flatnonzero(lately - before > SIGNIFICANT * np.sqrt(np.clip(variance, 1e-12, None)))
    rises = []
    for topic in grown[
        np.argsort((before - lately)[grown] / np.sqrt((before + lately)[grown]), kind="stable")
    ].tolist():
        column = slice(*new.indptr[topic : topic + 2])
        best = new.indices[column][np.argsort(-new.data[column], kind="stable")]
        rises.append(Rise(topic, float(before[topic]), float(lately[topic]), recent[best]))
    return rises
