"""From one version to the next: what is published, what is kept of the chain, and how topics keep their ids."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array, vstack

from peerlode_core import arrays
from peerlode_core.arrays import Array
from peerlode_core.topics import Table, TopicModel
from peerlode_topic_model.documents import Collection
from peerlode_topic_model.labels import label_topics
from peerlode_topic_model.sampling.act import Kind, Spec
from peerlode_topic_model.sampling.corpus import Corpus, in_parts, owners, spans
from peerlode_topic_model.sampling.state import State, random_assignments

_TOKENS_AT_ONCE = 200_000  # so that their positions fit a cache


def publishable(
    collection: Collection,
    spec: Spec,
    row_people: Array,
    state: State,
    version: int,
    position: int,
    labels: list[str] | None,
) -> TopicModel:
    """`row_people` is the person behind each row of θ. Labels are made anew unless they are given."""
    corpus, topics = collection.corpus, spec.topics
    paper_topic = _by_paper(corpus, state.topics, topics)
    if spec.kind is Kind.LDA:  # it knows no authors, so each gets an equal share of the paper
        papers = owners(corpus.author_starts)
        person_topic = _summed(
            paper_topic, papers, corpus.authors, corpus.author_count, 1 / np.diff(corpus.author_starts)[papers]
        )
    else:
        rows = np.flatnonzero(row_people >= 0)
        person_topic = _summed(
            csr_array(state.counts.row_topic[:, :topics]), rows, row_people[rows], corpus.author_count
        )
    years, year_of = np.unique(collection.years, return_inverse=True)
    word_topic, shown = state.counts.word_topic[:, :topics], collection.wording.commonest()
    if labels is None:
        main = paper_topic.argmax(1)[collection.pairs[:, 0]]
        labels = label_topics(word_topic, collection.pairs[:, 1:], main, collection.wording, shown)
    by_id = np.argsort(collection.paper_ids)
    return TopicModel(
        version,
        position,
        spec.alpha,
        spec.beta,
        labels,
        collection.stems,
        shown,
        words=_table(np.arange(corpus.word_count), csr_array(word_topic)),
        people=_table(collection.person_ids, person_topic),
        papers=_table(collection.paper_ids[by_id], paper_topic[by_id]),
        venues=_table(collection.venue_ids[1:], csr_array(state.counts.venue_topic[1:, :topics])),
        years=_table(years, _summed(paper_topic, np.arange(corpus.papers), year_of, len(years))),
        paper_years=collection.years[by_id].astype(np.int16),
    )


def aligned_ids(word_topic: Array, stems: list[str], earlier: TopicModel) -> Array:
    """A new id for each topic: that of the earlier topic that it resembles, by the best assignment over all."""
    topics, numbers = word_topic.shape[1], {stem: number for number, stem in enumerate(earlier.stems)}
    shared = np.array([(new, numbers[stem]) for new, stem in enumerate(stems) if stem in numbers], np.int64).reshape(
        -1, 2
    )
    new = np.sqrt(word_topic[shared[:, 0]] / word_topic.sum(0).clip(1), dtype=np.float32)
    old = np.sqrt(earlier.words.rows(shared[:, 1], earlier.topics) / earlier.totals.clip(1), dtype=np.float32)
    likeness = np.zeros((topics, topics))  # the Bhattacharyya coefficient
    likeness[:, : earlier.topics] = (new.T @ old)[:, :topics]
    return np.asarray(linear_sum_assignment(likeness, maximize=True)[1], np.int16)


def pack_chain(collection: Collection, corpus: Corpus, state: State) -> bytes:
    return arrays.pack(
        paper_ids=collection.paper_ids,
        revisions=collection.revisions,
        word_starts=corpus.word_starts,
        teams=np.diff(corpus.author_starts),
        topics=state.topics,
        slots=state.slots,
    )


def carry_over(
    packed: bytes, collection: Collection, corpus: Corpus, spec: Spec, seed: int
) -> tuple[Array, Array, Array]:
    """Topics and slots from an earlier chain, and the papers that it does not cover, whose own are random."""
    topics, slots = np.empty((2, corpus.tokens), np.int16)
    covered = np.zeros(corpus.papers, bool)
    if packed:
        chain = arrays.unpack(packed)
        order = np.argsort(chain["paper_ids"])
        found, present = arrays.places(chain["paper_ids"][order], collection.paper_ids)
        old, new = order[found], np.flatnonzero(present)
        same = chain["revisions"][old] == collection.revisions[new]
        same &= np.diff(chain["word_starts"])[old] == np.diff(corpus.word_starts)[new]
        same &= chain["teams"][old] == np.diff(corpus.author_starts)[new]
        for part in np.array_split(np.flatnonzero(same), 1 + corpus.tokens // _TOKENS_AT_ONCE):
            source, target = spans(chain["word_starts"], old[part]), spans(corpus.word_starts, new[part])
            topics[target], slots[target] = chain["topics"][source], chain["slots"][source]
        covered[new[same]] = True
    changed = np.flatnonzero(~covered)
    target = spans(corpus.word_starts, changed)
    topics[target], slots[target] = random_assignments(corpus.with_papers(changed), spec.topics, seed)
    return topics, slots, changed


def _by_paper(corpus: Corpus, topics: Array, width: int) -> csr_array:
    parts = [csr_array((0, width), dtype=np.float32)]
    for span, papers, count in in_parts(corpus.word_starts):
        cells, counts = np.unique(papers * width + topics[span], return_counts=True)
        starts = np.searchsorted(cells, np.arange(count + 1, dtype=np.int32) * width).astype(np.int32)
        parts.append(csr_array((counts.astype(np.float32), cells % width, starts), shape=(count, width)))
    return vstack(parts, "csr")


def _summed(counts: csr_array, sources: Array, targets: Array, size: int, weights: Array | None = None) -> csr_array:
    shares = np.ones(len(sources)) if weights is None else weights
    cells = targets.astype(np.int32), sources.astype(np.int32)  # or the product's indices would be widened too
    return csr_array(csr_array((shares.astype(np.float32), cells), shape=(size, counts.shape[0])) @ counts)


def _table(ids: Array, counts: csr_array) -> Table:
    return Table(ids, counts.indptr.astype(np.int64), counts.indices.astype(np.int16), counts.data.astype(np.float32))
