"""The ACL Anthology as the samplers' corpus."""

import gzip
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
import orjson

from peerlode_core.text import terms
from peerlode_topic_model.sampling.corpus import NO_VENUE, Corpus, sampling_order, starts_of

LEAST_PAPERS_A_WORD = 3


def read_papers(data: Path) -> list[dict]:
    with gzip.open(data / "corpora/acl/papers.jsonl.gz") as lines:
        return [orjson.loads(line) for line in lines]


def sample(papers: list[dict], count: int) -> list[dict]:
    return [papers[index] for index in np.random.default_rng(0).permutation(len(papers))[:count]]


def corpus_of(papers: list[dict], abstracts: bool = True) -> Corpus:
    texts = [terms(f"{paper['title']} {paper.get('abstract', '') if abstracts else ''}") for paper in papers]
    spread = Counter(word for text in texts for word in dict.fromkeys(text))
    vocabulary = {word: rank for rank, (word, count) in enumerate(spread.most_common()) if count >= LEAST_PAPERS_A_WORD}
    words = [sorted(vocabulary[word] for word in text if word in vocabulary) for text in texts]
    people, venues = {}, {"": NO_VENUE}
    teams = [[people.setdefault(author["name"], len(people)) for author in paper["authors"]] for paper in papers]
    stamps = np.array([venues.setdefault(paper["venue"], len(venues)) for paper in papers], np.int32)
    corpus = Corpus(*_ragged(words), *_ragged(teams), stamps, len(vocabulary), len(people), len(venues))
    return corpus.with_papers(sampling_order(np.diff(corpus.author_starts), seed=0))


def _ragged(lists: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
    return np.fromiter(chain.from_iterable(lists), np.int32), starts_of(np.array([len(items) for items in lists]))
