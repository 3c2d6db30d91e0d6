"""What the sampler benchmarks share."""

import time
from statistics import median

from benchmarks.sequential import SequentialBackend
from peerlode_topic_model.sampling.act import Spec, with_rows
from peerlode_topic_model.sampling.chain import SWEEPS_AN_M_STEP, Chain, open_backend
from peerlode_topic_model.sampling.corpus import Corpus
from peerlode_topic_model.sampling.perplexity import hold_out, perplexity
from peerlode_topic_model.sampling.state import State


def start(corpus: Corpus, spec: Spec, backend: str, threads: int | None = None, seed: int = 0) -> Chain:
    """`corpus` has the model's rows already."""
    state = State.random(corpus, spec.topics, seed)
    if backend == "sequential":
        return Chain(corpus, spec, SequentialBackend(corpus, spec, state), seed)
    return Chain(corpus, spec, open_backend(backend, corpus, spec, state, threads), seed)


def split(corpus: Corpus, spec: Spec) -> tuple[Corpus, Corpus]:
    """The corpus with the model's rows, as nine tenths to train on and a tenth held out."""
    rows, _ = with_rows(corpus, spec.kind)
    held_out = hold_out(rows, 0.1, seed=0)
    return rows.with_tokens(~held_out), rows.with_tokens(held_out)


def held_out_perplexity(corpus: Corpus, spec: Spec, backend: str, sweeps: int, seed: int = 0) -> float:
    training, held_out = split(corpus, spec)
    chain = start(training, spec, backend, seed=seed)
    chain.run(sweeps)
    return perplexity(held_out, chain.backend.state().counts, spec)


def rates(tokens: int, runners: dict, repeats: int, sweeps: int = SWEEPS_AN_M_STEP) -> dict[str, float]:
    """Millions of tokens a second. The runners take turns, so that a busy machine slows them alike."""
    times = {name: [] for name in runners}
    for repeat in range(repeats + 1):
        for name, run in runners.items():
            began = time.perf_counter()
            run(sweeps)
            if repeat:
                times[name].append(time.perf_counter() - began)
    return {name: round(tokens * sweeps / median(seconds) / 1e6, 1) for name, seconds in times.items()}
