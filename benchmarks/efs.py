"""The EFS paper's experiment on AMiner's eight domains:  python -m benchmarks.efs DATA

Profiles are the titles up to 2008, and experts are the names with at least five of those. Proposals are later titles.
An expert is right for a proposal if their profile has a paper of its domain. The paper's means, on its own data, are
MAP .25 and P@5 .33. Weights were chosen on profiles up to 2004 and proposals of 2005 and 2006.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from benchmarks.wiki_corpus import indexed, read_slice
from peerlode.commands.files import read_records
from peerlode_core.text import terms
from peerlode_wiki_mapper.efs.index import Paper
from peerlode_wiki_mapper.efs.matching import element_scores, paper_scores
from peerlode_wiki_mapper.efs.ranking import rank
from peerlode_wiki_mapper.wikipedia.graph import Graph

LAST_PROFILE_YEAR, LEAST_PAPERS, PROPOSALS_A_DOMAIN = 2008, 5, 100
K1, B = 1.2, 0.75
Ranker = Callable[[str], np.ndarray]


def bm25(texts: Sequence[list[str]]) -> Callable[[str], np.ndarray]:
    words: dict[str, int] = {}
    cells = [(words.setdefault(word, len(words)), row) for row, text in enumerate(texts) for word in text]
    counts = csr_array((np.ones(len(cells)), np.array(cells).T), shape=(len(words), len(texts)))
    lengths, spread = counts.sum(0), np.diff(counts.indptr)
    idf = np.repeat(np.log(1 + (len(texts) - spread + 0.5) / (spread + 0.5)), spread)
    counts.data = (
        idf * counts.data * (K1 + 1) / (counts.data + K1 * (1 - B + B * lengths[counts.indices] / lengths.mean()))
    )
    return lambda query: counts[[words[word] for word in terms(query) if word in words]].sum(0)


def bm25_rankers(papers: Sequence[Paper], experts: list[int]) -> dict[str, Ranker]:
    """A person as one document, and as the sum of their papers' scores."""
    rows = {person: row for row, person in enumerate(experts)}
    cells = [(rows[person], row) for row, paper in enumerate(papers) for person in paper.authors if person in rows]
    wrote = csr_array((np.ones(len(cells)), np.array(cells).T), shape=(len(experts), len(papers)))
    titles, profiles = [terms(paper.title) for paper in papers], [[] for _ in experts]
    for person, row in cells:
        profiles[person] += titles[row]
    by_profile, by_paper = bm25(profiles), bm25(titles)

    def ordered(scores: np.ndarray) -> np.ndarray:
        return np.array(experts)[np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]]

    return {
        "BM25, profiles": lambda text: ordered(by_profile(text)),
        "BM25, papers summed": lambda text: ordered(wrote @ by_paper(text)),
    }


def efs_rankers(papers: Sequence[Paper], experts: list[int], graph: Graph) -> dict[str, Ranker]:
    (plain, plain_index), (reader, index) = indexed(papers, None), indexed(papers, graph)

    def levels_alone(text: str) -> np.ndarray:
        nodes = np.unique([node for node, _ in reader.read(text).pages]).astype(np.int64)
        return rank(index, element_scores(index, graph, nodes, np.ones(len(nodes))), experts).people

    return {
        "EFS, no Wikipedia": lambda t: (
            rank(plain_index, paper_scores(plain_index, None, plain.read(t)), experts).people
        ),
        "EFS": lambda text: rank(index, paper_scores(index, graph, reader.read(text)), experts).people,
        "EFS, Wikipedia's levels alone": levels_alone,
    }


def measures(ranked: np.ndarray, right: list[int]) -> tuple[float, ...]:
    """Average precision, P@5, P@10 and R-precision. Whoever is not ranked counts as missed."""
    hits = np.isin(ranked, right)
    precisions = np.cumsum(hits)[hits] / (np.flatnonzero(hits) + 1)
    return precisions.sum() / len(right), *(hits[:depth].sum() / depth for depth in (5, 10, len(right)))


def means(rankings: list[list[np.ndarray]], right: list[int]) -> np.ndarray:
    return np.array([np.mean([measures(ranked, right) for ranked in own], 0) for own in rankings])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    people, papers, members, proposals = {}, [], defaultdict(set), defaultdict(list)
    for path in sorted((data / "corpora/aminer").iterdir()):
        domain = path.name.partition(".")[0]
        for record in read_records(path):
            if record.year > LAST_PROFILE_YEAR:
                proposals[domain].append(record.title)
                continue
            team = [people.setdefault(author.name, len(people) + 1) for author in record.authors if author.name]
            papers.append(Paper(len(papers) + 1, record.title, team))
            members[domain].update(team)
    written = Counter(person for paper in papers for person in paper.authors)
    experts = [person for person, count in written.items() if count >= LEAST_PAPERS]
    right = {domain: sorted(team.intersection(experts)) for domain, team in members.items()}
    asked = {domain: random.Random(0).sample(titles, PROPOSALS_A_DOMAIN) for domain, titles in proposals.items()}
    print(f"{len(papers):,} profile papers, {len(experts):,} experts. Each cell: MAP, P@5, P@10, R-precision.\n")

    rankers = bm25_rankers(papers, experts) | efs_rankers(papers, experts, read_slice(data))
    results, completed, shuffled = {}, [], np.random.default_rng(0).permutation(experts)
    for domain, titles in asked.items():
        rankings = [list(map(ranker, titles)) for ranker in rankers.values()]
        results[f"{domain} ({len(right[domain]):,})"] = means(rankings, right[domain])
        rankings = [[np.append(found, shuffled[~np.isin(shuffled, found)]) for found in own] for own in rankings]
        completed.append(means(rankings, right[domain]))
    results["mean"] = np.mean(list(results.values()), 0)
    results["mean, with the unranked added at random"] = np.mean(completed, 0)
    print("| Domain (experts) |", " | ".join(rankers), "|\n|---|" + "---|" * len(rankers))
    for name, table in results.items():
        cells = (" ".join(f"{value:.3f}".lstrip("0") for value in row) for row in table)
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
