"""The five relations between papers (ArnetMiner's Table 2), and the field that they make for one name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from peerlode_core.arrays import Array
from peerlode_core.text import plain, terms
from peerlode_disambiguator.identity.clues import MOST_COAUTHORS
from peerlode_disambiguator.identity.hmrf import Field
from peerlode_disambiguator.identity.mentions import Mention
from peerlode_disambiguator.identity.names import Name

WEIGHTS = {"venue": 0.2, "coauthor": 0.7, "citation": 0.3, "feedback": 1.0, "tau_coauthor": 0.7}
LONGEST_CHAIN = 3


class Attributes(NamedTuple):
    text: str  # title, abstract and year
    venue: str


class CoauthorGraph:
    """Names on papers, across the whole network."""

    def __init__(self, authorships: Iterable[tuple[int, Name]]) -> None:
        self._numbers: dict[str, int] = {}
        cells = [(paper, self._numbers.setdefault(name.key, len(self._numbers))) for paper, name in authorships]
        self._teams = csr_array((np.ones(len(cells), bool), tuple(np.array(cells).T)))
        small = self._teams[np.flatnonzero(np.diff(self._teams.indptr) <= MOST_COAUTHORS)]
        self._links = csr_array(small.T @ small)

    def chains(self, papers: list[int], names: set[Name]) -> tuple[csr_array, Array]:
        """The papers' other authors, and τ: the fewest co-authors on a chain that avoids the name, or 0."""

        def without_name(reached: csr_array) -> csr_array:
            reached.data[np.isin(reached.indices, [self._numbers[name.key] for name in names])] = False
            reached.eliminate_zeros()
            return reached

        reached = others = without_name(self._teams[papers])
        taus = np.zeros((len(papers), len(papers)), np.int8)
        for tau in range(1, LONGEST_CHAIN + 1):
            taus[(reached @ others.T).toarray() & (taus == 0)] = tau
            if tau < LONGEST_CHAIN:
                reached = without_name(csr_array(reached @ self._links))
        return others, taus


def field_of(
    mentions: Sequence[Mention],
    attributes: Mapping[int, Attributes],
    graph: CoauthorGraph,
    known_groups: Array,
    weights: Mapping[str, float] = WEIGHTS,
) -> Field:
    """`known_groups` is the user feedback: mentions with one number are known to be one person."""
    papers = [mention.paper.id for mention in mentions]
    others, taus = graph.chains(papers, {mention.name for mention in mentions})
    venues = np.array([plain(attributes[paper].venue) for paper in papers])
    cites = np.array([np.isin(papers, mention.paper.cites) for mention in mentions])
    holds = {
        "venue": (venues[:, None] == venues) & (venues != ""),
        "coauthor": taus == 1,
        "citation": cites | cites.T,
        "feedback": known_groups[:, None] == known_groups,
    }
    total = (
        sum(weights[relation] * held for relation, held in holds.items()) + (taus > 1) * weights["tau_coauthor"] ** taus
    )
    np.fill_diagonal(total, 0)
    firm = sum(weights[relation] * holds[relation] for relation in ("coauthor", "citation", "feedback"))

    columns: dict[str | int, int] = {}
    cells = []
    for row, mention in enumerate(mentions):
        words = terms(" ".join((*attributes[mention.paper.id], mention.affiliation)))
        for word in *words, *others.indices[others.indptr[row] : others.indptr[row + 1]][:MOST_COAUTHORS].tolist():
            cells.append((row, columns.setdefault(word, len(columns))))
    vectors = np.zeros((len(mentions), len(columns)), np.float32)
    np.add.at(vectors, tuple(np.array(cells, np.int64).reshape(-1, 2).T), 1)
    return Field(vectors, total.astype(np.float32), np.asarray(firm) > 0)
