"""The samplers' held-out perplexity, their time to match gensim's author-topic model, and their memory at scale:

python -m benchmarks.topic_quality DATA

Times are by the clock, so run it on an idle machine. gensim's model has no parallel form.
"""

import json
import math
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from importlib.util import find_spec
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from gensim.models import AuthorTopicModel

from benchmarks.acl import corpus_of, read_papers, sample
from benchmarks.generated import generate
from benchmarks.sampling import held_out_perplexity, split, start
from peerlode_topic_model.sampling.act import Kind, Spec, with_rows
from peerlode_topic_model.sampling.corpus import Corpus, owners
from peerlode_topic_model.sampling.perplexity import perplexity

PAPERS, TOPICS, SWEEPS = 3000, 50, 100
GENSIM_PAPERS, GENSIM_PASSES = 10_000, 30
GENSIM_SETTINGS = (
    {"alpha": "symmetric", "eta": "symmetric"},  # its defaults
    {"alpha": 0.25, "eta": 0.01, "iterations": 10},  # the samplers' priors
    {"alpha": 0.25, "eta": 0.1, "iterations": 10, "chunksize": 500},  # the best of a small search
)
MOST_SWEEPS = 1000
AUTHORS = 1_000_000


def against_sequential(corpus: Corpus) -> dict[str, float]:
    """Each back end's worst perplexity over the five models, as a multiple of the sequential sampler's."""
    ratios = {"numba": []}
    if find_spec("torch"):
        import torch

        torch.set_num_threads(1)  # the batches are small, and its threads spin against any other load
        ratios["torch"] = []
    for kind in Kind:
        spec = Spec.of(kind, TOPICS)
        found = {backend: held_out_perplexity(corpus, spec, backend, SWEEPS) for backend in ("sequential", *ratios)}
        cells = [f"{backend} {value:7.1f} ({value / found['sequential'] - 1:+.1%})" for backend, value in found.items()]
        print(f"  {kind:4}", *cells, sep="  ", flush=True)
        for backend, values in ratios.items():
            values.append(found[backend] / found["sequential"])
    return {f"{backend}_over_sequential": round(max(values), 4) for backend, values in ratios.items()}


class TracedModel(AuthorTopicModel):
    """Notes (perplexity, seconds of training) after every pass, with the clock stopped."""

    def __init__(self, training: Corpus, held_out: Corpus, **settings) -> None:
        bags = [
            list(zip(*(part.tolist() for part in np.unique(training.words[a:b], return_counts=True)), strict=True))
            for a, b in pairwise(training.word_starts)
        ]
        teams = {paper: training.authors[a:b].tolist() for paper, (a, b) in enumerate(pairwise(training.author_starts))}
        works = {}
        for paper, team in teams.items():
            for author in team:
                works.setdefault(author, []).append(paper)
        names = {word: str(word) for word in range(training.word_count)}
        self.held_out, self.trace, self.steps, self.began = held_out, [], 0, time.perf_counter()
        super().__init__(bags, TOPICS, names, works, teams, eval_every=0, random_state=0, **settings)

    def do_mstep(self, *arguments) -> None:
        super().do_mstep(*arguments)
        self.steps += 1
        if self.steps % math.ceil(self.held_out.papers / self.chunksize):
            return
        seconds = time.perf_counter() - self.began
        self.trace.append((self.held_out_perplexity(), seconds))
        self.began = time.perf_counter() - seconds

    def held_out_perplexity(self) -> float:
        """As `perplexity.perplexity`: P(z|d) is the mean of the paper's rows of θ."""
        corpus, gamma = self.held_out, self.state.gamma
        theta = (gamma / gamma.sum(1, keepdims=True))[[self.author2id[author] for author in corpus.authors.tolist()]]
        mixtures = np.add.reduceat(theta, corpus.author_starts[:-1]) / np.diff(corpus.author_starts)[:, None]
        likelihoods = (mixtures[owners(corpus.word_starts)] * self.get_topics().T[corpus.words]).sum(1)
        return math.exp(-np.log(likelihoods).mean())


def seconds_to_reach(goal: float, corpus: Corpus, kind: Kind, threads: int) -> float | None:
    """From the random start, once the kernels are compiled."""
    spec = Spec.of(kind, TOPICS)
    training, held_out = split(corpus, spec)
    start(training, spec, "numba", threads).run(1)
    began = time.perf_counter()
    chain = start(training, spec, "numba", threads)
    seconds = time.perf_counter() - began
    while chain.sweeps < MOST_SWEEPS:
        began = time.perf_counter()
        chain.run(1)
        seconds += time.perf_counter() - began
        if (reached := perplexity(held_out, chain.backend.state().counts, spec)) <= goal:
            print(f"  {kind} on {threads}: {reached:.1f} after {seconds:.3f} s ({chain.sweeps} sweeps)")
            return seconds
    print(f"  {kind} on {threads}: still {reached:.1f} after {seconds:.1f} s ({chain.sweeps} sweeps)")
    return None


def against_gensim(corpus: Corpus) -> dict[str, float | None]:
    training, held_out = split(corpus, Spec.of(Kind.AT, TOPICS))
    bests = []
    for settings in GENSIM_SETTINGS:
        trace = TracedModel(training, held_out, passes=GENSIM_PASSES, **settings).trace
        bests.append(min(trace))
        print("  gensim {}: {:.1f} after {:.1f} s of {:.1f}".format(settings, *bests[-1], trace[-1][1]), flush=True)
    goal, theirs = min(bests)
    cases = (Kind.AT, 1), (Kind.AT, 2), (Kind.ACT1, 2)
    ours = {f"{kind}_on_{threads}": seconds_to_reach(goal, corpus, kind, threads) for kind, threads in cases}
    return {f"gensim_time_over_{case}": seconds and round(theirs / seconds, 1) for case, seconds in ours.items()}


def peak_gigabytes(corpus: Corpus) -> float:
    """Of the whole process, which must be a new one."""
    start(with_rows(corpus, Kind.ACT1)[0], Spec.of(Kind.ACT1, 200), "numba").run(1)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def memory_at_scale() -> dict[str, float]:
    # A child inherits its parent's peak, so it is forked from a server that starts before the corpus exists.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        pool.submit(int).result()
        corpus = generate(AUTHORS)
        authors = corpus.authors.copy()
        authors[corpus.author_starts[:-1]] = np.arange(AUTHORS)  # everyone writes, so that every row is in use
        peak = pool.submit(peak_gigabytes, replace(corpus, authors=authors)).result()
    print(f"  {corpus.papers:,} papers, {corpus.tokens:,} tokens: {peak:.2f} GB")
    return {"peak_gigabytes": round(peak, 2)}


def main(data: Path) -> None:
    papers = read_papers(data)
    corpus = corpus_of(sample(papers, PAPERS))
    print(f"Held-out perplexity: {PAPERS:,} papers, {corpus.tokens:,} tokens, {TOPICS} topics, {SWEEPS} sweeps")
    results = against_sequential(corpus)
    corpus = corpus_of(sample(papers, GENSIM_PAPERS))
    print(f"Time to gensim's best perplexity: {GENSIM_PAPERS:,} papers, {corpus.tokens:,} tokens, {TOPICS} topics")
    results |= against_gensim(corpus)
    print(f"Peak memory of an ACT1 sweep with {AUTHORS:,} generated authors and 200 topics")
    print(json.dumps(results | memory_at_scale()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
