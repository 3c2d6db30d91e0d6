"""The GPU back ends on generated data of the ACL Anthology's shape. Needs only torch, Triton, NumPy and Numba:

PYTHONPATH=services/topic_model python -m benchmarks.gpu
"""

import json

import numpy as np
import torch

from benchmarks.generated import generate
from benchmarks.sampling import held_out_perplexity, rates, start
from peerlode_topic_model.sampling.act import Kind, Spec, with_rows
from peerlode_topic_model.sampling.corpus import Corpus
from peerlode_topic_model.sampling.state import State

TARGET = 1000
REPEATS = {"triton": 9, "torch": 1}


def speed(corpus: Corpus, spec: Spec, backend: str) -> float:
    rows, _ = with_rows(corpus, spec.kind)
    chain = start(rows, spec, backend)

    def run(sweeps: int) -> None:
        chain.run(sweeps)
        torch.cuda.synchronize()

    rate = rates(rows.tokens, {backend: run}, repeats=REPEATS[backend])[backend]
    state = chain.backend.state()
    if not all(map(np.array_equal, state.counts, State.of(rows, spec.topics, state.topics, state.slots).counts)):
        raise SystemExit(f"{backend} lost count in {spec}")
    return rate


def reproduces(corpus: Corpus, spec: Spec, backend: str) -> bool:
    rows, _ = with_rows(corpus, spec.kind)
    chains = [start(rows, spec, backend) for _ in range(2)]
    for chain in chains:
        chain.run(5)
    first, second = (chain.backend.state() for chain in chains)
    return np.array_equal(first.topics, second.topics) and np.array_equal(first.slots, second.slots)


def main() -> None:
    if not torch.cuda.is_available():
        raise SystemExit("torch sees no GPU.")
    specs = [Spec.of(kind, 200) for kind in Kind] + [Spec.of(Kind.ACT1, topics) for topics in (50, 1000)]
    headline = {}
    for text, corpus in ("abstracts", generate()), ("titles", generate(abstracts=0)):
        for spec in specs:
            row = {backend: speed(corpus, spec, backend) for backend in REPEATS}
            print(f"{text:9} {spec.kind:4} {spec.topics:4} topics, M tokens/s: {row}", flush=True)
            if (spec.kind, spec.topics) == (Kind.ACT1, 200):
                headline[text] = row["triton"]
        row = {backend: reproduces(corpus, specs[2], backend) for backend in REPEATS}
        print(f"{text:9} act1 repeats a run from its seed: {row}", flush=True)
        row = {
            name: round(held_out_perplexity(corpus, specs[2], name, 100), 1) for name in ("triton", "torch", "numba")
        }
        print(f"{text:9} act1 held-out perplexity after 100 sweeps: {row}", flush=True)
    print(json.dumps({"gpu": torch.cuda.get_device_name(), "act1_m_tokens_a_second": headline, "target": TARGET}))


if __name__ == "__main__":
    main()
