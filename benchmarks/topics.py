"""The CPU sampler's speed on the ACL Anthology, against tomotopy's LDA on the same tokens, priors and threads:

python -m benchmarks.topics DATA
"""

import json
import sys
import warnings
from collections.abc import Callable
from itertools import pairwise, product
from pathlib import Path

import tomotopy

from benchmarks.acl import corpus_of, read_papers
from benchmarks.sampling import rates, start
from peerlode_topic_model.sampling.act import Kind, Spec, with_rows
from peerlode_topic_model.sampling.chain import SWEEPS_AN_M_STEP
from peerlode_topic_model.sampling.corpus import Corpus

MAIN_TOPICS = 200
THREADS = 1, 2
REPEATS = 3
SWEEPS_A_TURN = {50: 4, MAIN_TOPICS: SWEEPS_AN_M_STEP, 1000: 2}  # each of ACT3's turns pays for one M-step


def documents_of(corpus: Corpus) -> list[list[str]]:
    names = [str(word) for word in range(corpus.word_count)]
    words = [names[word] for word in corpus.words.tolist()]
    return [words[first:last] for first, last in pairwise(corpus.word_starts.tolist()) if first < last]


def tomotopy_runner(documents: list[list[str]], spec: Spec, threads: int) -> Callable[[int], None]:
    model = tomotopy.LDAModel(k=spec.topics, alpha=spec.alpha, eta=spec.beta, seed=1)
    model.optim_interval = 0
    for document in documents:
        model.add_doc(document)
    return lambda sweeps: model.train(sweeps, workers=threads)


def measure(corpus: Corpus, documents: list[list[str]], topics: int, threads: int) -> dict[str, float]:
    """Thousands of tokens a second."""
    runners = {"tomotopy": tomotopy_runner(documents, Spec.of(Kind.LDA, topics), threads)}
    for kind in (Kind.ACT1, Kind.ACT2, Kind.ACT3) if topics == MAIN_TOPICS else (Kind.ACT1,):
        runners[kind.value] = start(with_rows(corpus, kind)[0], Spec.of(kind, topics), "numba", threads).run
    return rates(corpus.tokens * 1000, runners, REPEATS, SWEEPS_A_TURN[topics])


def main(data: Path) -> None:
    warnings.filterwarnings("ignore", "The training result may differ")  # tomotopy, whenever it has two threads
    papers, ratios = read_papers(data), {}
    for text in "abstracts", "titles":
        corpus = corpus_of(papers, abstracts=text == "abstracts")
        documents = documents_of(corpus)
        print(f"{text}: {corpus.tokens:,} tokens. Rates are in millions a second; tomotopy uses {tomotopy.isa}.")
        for topics, threads in product(SWEEPS_A_TURN, THREADS):
            speeds = measure(corpus, documents, topics, threads)
            row = {"act1_over_tomotopy": speeds["act1"] / speeds["tomotopy"]}
            row |= {f"{kind}_over_act1": speeds[kind] / speeds["act1"] for kind in ("act2", "act3") if kind in speeds}
            cells = [f"{name} {speed / 1000:5.1f}" for name, speed in speeds.items()]
            cells += [f"{name.replace('_over_', '/')} {ratio:.2f}" for name, ratio in row.items()]
            print(f"  topics {topics:4}  threads {threads}", *cells, sep="  ", flush=True)
            for name, ratio in row.items():
                ratios.setdefault(f"{name}_{text}_{topics}", []).append(round(ratio, 2))
    lowest = {name: min(by_threads) for name, by_threads in ratios.items()}
    print(json.dumps({"act1_over_tomotopy": lowest.pop(f"act1_over_tomotopy_abstracts_{MAIN_TOPICS}"), **lowest}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
